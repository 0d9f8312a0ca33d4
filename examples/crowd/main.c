// 64 players travel and teleport among a million creatures, or any number. This times the ticks, and prints
// what they did, the memory and the profile. Read game.h first.
#include "game.h"

#include "common/options.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

static const char usage[] = "usage: crowd [--entities N] [--ticks N] [--seed N] [--workers N] [--help]\n"
                            "  --entities  creatures in the world, at about 130 bytes each (1000000)\n"
                            "  --ticks     how long to play, at 30 ticks to the second (3000)\n"
                            "  --seed      picks the map, the creatures and the players' routes (1)\n"
                            "  --workers   threads, which never change the outcome (1)\n";

// ---- Playing ----

static double milliseconds(void) {
    struct timespec now;
    timespec_get(&now, TIME_UTC);
    return (double)now.tv_sec * 1e3 + (double)now.tv_nsec / 1e6;
}

// Progress is printed at every tenth of the total.
static bool crosses_a_tenth(uint64_t before, uint64_t done, uint64_t total) {
    return before * 10 / total != done * 10 / total;
}

static void print_progress(uint32_t before, uint32_t done, uint32_t total) {
    if (!crosses_a_tenth(before, done, total)) return;
    printf(" %" PRIu64 "%%%s", (uint64_t)done * 10 / total * 10, done == total ? "\n" : "");
    fflush(stdout);
}

static void play(crowd_game *game, double *times, uint32_t ticks) {
    for (uint32_t tick = 0; tick < ticks; tick++) {
        double start = milliseconds();
        game_tick(game);
        times[tick] = milliseconds() - start;
        if (!crosses_a_tenth(tick, tick + 1, ticks)) continue;
        printf("Tick %7u: %6u awake, %4" PRIu64 " teleports so far\n", tick + 1,
               gsys_sleep_awake_count(game->sleep), game->totals.teleports);
        fflush(stdout);
    }
}

// ---- The report ----

static void print_game(const crowd_game *game, double ticks) {
    const activity_counts *totals = &game->totals;
    printf("\nIn a tick: %.0f awake, %.1f wakes, %.1f decisions, %.1f paths, %.1f steps, %.1f messages\n",
           (double)totals->awake / ticks, (double)totals->wakes / ticks, (double)totals->decisions / ticks,
           (double)totals->paths / ticks, (double)totals->steps / ticks, (double)totals->messages / ticks);

    uint32_t wary_boars;
    gsys_tag both[] = {game->wary, game->boar};
    gsys_index_query query = {.size = sizeof query, .all_count = 2, .all = both};
    check(gsys_index_count(game->index, &query, &wary_boars));
    printf("Wary of players: %u creatures, of which %u are boars\n",
           gsys_index_member_count(game->index, game->wary), wary_boars);
    printf("State hash: %016" PRIx64 "\n", game_hash(game));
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

static void print_bytes(const crowd_game *game, const char *name, uint64_t bytes) {
    printf("%-12s %9.1f %17.1f\n", name, (double)bytes / 1e6, (double)bytes / game->world.creatures);
}

static void print_memory(const crowd_game *game) {
    memory_use bytes = game_memory_use(game);
    printf("\n%-12s %9s %17s\n", "Memory", "MB", "bytes a creature");
    print_bytes(game, "gsys", bytes.library);
    print_bytes(game, "  sleep", bytes.sleep);
    print_bytes(game, "  index", bytes.index);
    print_bytes(game, "  grid", bytes.grid);
    print_bytes(game, "  paths", bytes.paths);
    print_bytes(game, "  utility", bytes.utility);
    print_bytes(game, "  fsm", bytes.fsm);
    print_bytes(game, "  bus", bytes.bus);
    print_bytes(game, "the game", bytes.host);
}

static void print_profile(const gsys_profiler *profiler) {
    uint64_t size;
    check(gsys_profiler_export_text(profiler, NULL, 0, &size));
    char *text = resize_array(NULL, (size_t)size + 1, 1);
    check(gsys_profiler_export_text(profiler, text, size + 1, &size));
    printf("\n%s", text);
    free(text);
}

static void run(crowd_world world, uint32_t ticks, uint32_t workers) {
    gsys_pool *pool;
    gsys_pool_desc pool_desc = {.size = sizeof pool_desc, .worker_count = workers};
    check(gsys_pool_create(&pool_desc, &pool));
    gsys_host host = {.size = sizeof host, .jobs = gsys_pool_jobs(pool)};
    check(gsys_profiler_create(NULL, &host.profiler));

    printf("Filling %d by %d cells with %u creatures:", world.side, world.side, world.creatures);
    crowd_game *game = game_create(world, &host, print_progress);
    double *times = resize_array(NULL, ticks, sizeof *times);
    check(gsys_profiler_reset(host.profiler));
    check(gsys_profiler_reset(game->sleep_profiler));
    play(game, times, ticks);

    print_game(game, ticks);
    print_times(times, ticks);
    print_memory(game);
    print_profile(game->profiler);
    print_profile(game->sleep_profiler);

    free(times);
    game_destroy(game);
    check(gsys_profiler_destroy(host.profiler));
    check(gsys_pool_destroy(pool));
}

int main(int argc, char **argv) {
    static const struct option known[] = {
        {.name = "entities", .has_arg = required_argument, .val = 'e'},
        {.name = "ticks", .has_arg = required_argument, .val = 't'},
        {.name = "seed", .has_arg = required_argument, .val = 's'},
        {.name = "workers", .has_arg = required_argument, .val = 'w'},
        {.name = "help", .val = 'h'},
        {.name = NULL},
    };
    uint32_t entities = 1000000, ticks = 3000, workers = 1;
    uint64_t seed = 1;
    for (int option; (option = option_next(argc, argv, known)) != -1;) {
        switch (option) {
        case 'e': entities = (uint32_t)option_number(1, GSYS_SLEEP_MAX_ENTITIES); break;
        case 't': ticks = (uint32_t)option_number(1, 10000000); break;
        case 's': seed = option_number(0, UINT64_MAX); break;
        case 'w': workers = (uint32_t)option_number(1, GSYS_MAX_WORKERS); break;
        default: return fputs(usage, stdout) == EOF;
        }
    }
    run(world_for_creatures(entities, seed), ticks, workers);
    return 0;
}
