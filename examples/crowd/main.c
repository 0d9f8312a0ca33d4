// 64 players travel and teleport among a million creatures, or any number. This times the ticks, and prints
// what they did, the memory and the profile. game.h is the place to start reading.
#include "game.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

static const char usage[] = "usage: crowd [--entities N] [--ticks N] [--seed N] [--workers N] [--help]\n"
                            "  --entities  creatures in the world, at about 130 bytes each (1000000)\n"
                            "  --ticks     how long to play, at 30 ticks to the second (3000)\n"
                            "  --seed      picks the land, the creatures and the players' ways (1)\n"
                            "  --workers   threads, which never change the outcome (1)\n";

enum {
    ENTITIES,
    TICKS,
    SEED,
    WORKERS,
    OPTIONS
};

typedef struct option {
    const char *flag;
    uint64_t low, high, value;
} option;

// ---- The command line ----

static bool read_value(option *own, const char *text) {
    char *end;
    errno = 0;
    own->value = strtoull(text, &end, 10);
    bool is_number = text[0] >= '0' && text[0] <= '9' && !*end && !errno;
    if (is_number && own->value >= own->low && own->value <= own->high) return true;
    fprintf(stderr, "crowd: %s takes a whole number from %" PRIu64 " to %" PRIu64 ", not \"%s\"\n", own->flag,
            own->low, own->high, text);
    return false;
}

static bool read_options(int argc, char **argv, option options[OPTIONS]) {
    for (int i = 1; i < argc; i += 2) {
        option *own = options;
        while (own < options + OPTIONS && strcmp(own->flag, argv[i]) != 0) own++;
        if (own == options + OPTIONS) {
            fprintf(stderr, "crowd: unknown option \"%s\"\n%s", argv[i], usage);
            return false;
        }
        if (i + 1 == argc) {
            fprintf(stderr, "crowd: %s needs a value\n", own->flag);
            return false;
        }
        if (!read_value(own, argv[i + 1])) return false;
    }
    return true;
}

// ---- Playing ----

static double milliseconds(void) {
    struct timespec now;
    timespec_get(&now, TIME_UTC);
    return (double)now.tv_sec * 1e3 + (double)now.tv_nsec / 1e6;
}

static bool passes_a_tenth(uint64_t before, uint64_t done, uint64_t total) {
    return before * 10 / total != done * 10 / total;
}

static void show_filling(uint32_t before, uint32_t done, uint32_t total) {
    if (!passes_a_tenth(before, done, total)) return;
    printf(" %" PRIu64 "%%%s", (uint64_t)done * 10 / total * 10, done == total ? "\n" : "");
    fflush(stdout);
}

static void play(game *g, double *times, uint32_t ticks) {
    for (uint32_t tick = 0; tick < ticks; tick++) {
        double start = milliseconds();
        game_tick(g);
        times[tick] = milliseconds() - start;
        if (!passes_a_tenth(tick, tick + 1, ticks)) continue;
        printf("Tick %7u: %6u awake, %4" PRIu64 " teleports so far\n", tick + 1,
               gsys_sleep_awake_count(g->sleep), g->played.teleports);
        fflush(stdout);
    }
}

// ---- The report ----

static void print_game(const game *g, double ticks) {
    const tally *sum = &g->played;
    printf("\nIn a tick: %.0f awake, %.1f wakes, %.1f decisions, %.1f paths, %.1f steps, %.1f messages\n",
           (double)sum->awake / ticks, (double)sum->wakes / ticks, (double)sum->decisions / ticks,
           (double)sum->paths / ticks, (double)sum->steps / ticks, (double)sum->messages / ticks);

    uint32_t wary_boars;
    gsys_tag both[] = {g->wary, g->boar};
    gsys_index_query query = {.size = sizeof query, .all = both, .all_count = 2};
    check(gsys_index_count(g->index, &query, &wary_boars));
    printf("Wary of players: %u creatures, of which %u are boars\n",
           gsys_index_member_count(g->index, g->wary), wary_boars);
    printf("State hash: %016" PRIx64 "\n", game_hash(g));
}

static int compare_times(const void *a, const void *b) {
    double left = *(const double *)a, right = *(const double *)b;
    return (left > right) - (left < right);
}

static void print_times(double *times, size_t ticks) {
    qsort(times, ticks, sizeof *times, compare_times);
    printf("\nTick time: median %.3f ms, 99th percentile %.3f ms, worst %.3f ms\n", times[ticks / 2],
           times[ticks * 99 / 100], times[ticks - 1]);
}

static void print_bytes(const game *g, const char *name, uint64_t bytes) {
    printf("%-12s %9.1f %17.1f\n", name, (double)bytes / 1e6, (double)bytes / g->world.creatures);
}

static void print_memory(const game *g) {
    footprint bytes = game_footprint(g);
    printf("\n%-12s %9s %17s\n", "Memory", "MB", "bytes a creature");
    print_bytes(g, "gsys", bytes.library);
    print_bytes(g, "  sleep", bytes.sleep);
    print_bytes(g, "  index", bytes.index);
    print_bytes(g, "  grid", bytes.grid);
    print_bytes(g, "  paths", bytes.paths);
    print_bytes(g, "  utility", bytes.utility);
    print_bytes(g, "  fsm", bytes.fsm);
    print_bytes(g, "  bus", bytes.bus);
    print_bytes(g, "the game", bytes.host);
}

static void print_profile(const gsys_profiler *profiler) {
    uint64_t size;
    check(gsys_profiler_export_text(profiler, NULL, 0, &size));
    char *text = resize(NULL, (size_t)size + 1, 1);
    check(gsys_profiler_export_text(profiler, text, size + 1, &size));
    printf("\n%s", text);
    free(text);
}

static void run(land world, uint32_t ticks, uint32_t workers) {
    gsys_pool *pool;
    gsys_pool_desc threads = {.size = sizeof threads, .worker_count = workers};
    check(gsys_pool_create(&threads, &pool));
    gsys_host host = {.size = sizeof host, .jobs = gsys_pool_jobs(pool)};
    check(gsys_profiler_create(NULL, &host.profiler));

    printf("Filling %d by %d cells with %u creatures:", world.side, world.side, world.creatures);
    game *g = game_create(world, &host, show_filling);
    double *times = resize(NULL, ticks, sizeof *times);
    check(gsys_profiler_reset(host.profiler));
    play(g, times, ticks);

    print_game(g, ticks);
    print_times(times, ticks);
    print_memory(g);
    print_profile(host.profiler);

    free(times);
    game_destroy(g);
    check(gsys_profiler_destroy(host.profiler));
    check(gsys_pool_destroy(pool));
}

int main(int argc, char **argv) {
    for (int i = 1; i < argc; i++) {
        if (strcmp(argv[i], "--help") == 0) return fputs(usage, stdout) == EOF;
    }
    option options[OPTIONS] = {
        [ENTITIES] = {"--entities", 1, GSYS_SLEEP_MAX_ENTITIES, 1000000},
        [TICKS] = {"--ticks", 1, 10000000, 3000},
        [SEED] = {"--seed", 0, UINT64_MAX, 1},
        [WORKERS] = {"--workers", 1, GSYS_MAX_WORKERS, 1},
    };
    if (!read_options(argc, argv, options)) return 2;
    run(land_for((uint32_t)options[ENTITIES].value, options[SEED].value), (uint32_t)options[TICKS].value,
        (uint32_t)options[WORKERS].value);
    return 0;
}
