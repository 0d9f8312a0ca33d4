// The command line, and a run from its start or from a save to its end.
#include "replay.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char usage[] =
    "usage: skirmish [--map FILE.map] [--mission FILE.json] [--mod FILE.json]... [--seed N] [--ticks N]\n"
    "                [--image FILE.png] [--replay FILE.html] [--save FILE] [--load FILE] [--workers N]\n"
    "                [--portable] [--profile] [--check] [--schema FILE.json] [--graph FILE.dot] [--help]\n"
    "\n"
    "Plays a mission, and tells its story.\n"
    "\n"
    "  --map FILE.map       a Moving AI map (default: one generated from the seed)\n"
    "  --mission FILE.json  the mission (default: the game's missions/ambush.json)\n"
    "  --mod FILE.json      lay a mod over the mission; several are laid on in order\n"
    "  --seed N             of the dice, the spawn places and the generated map (default: 1)\n"
    "  --ticks N            stop when the clock reaches N (default: 100000)\n"
    "  --image FILE.png     draw the battlefield where the run stops\n"
    "  --replay FILE.html   write the run as a page for a browser, which says why things happened\n"
    "  --save FILE          write the game's state where the run stops\n"
    "  --load FILE          go on from a save, which holds its own map, mission, mods and seed\n"
    "  --workers N          threads to use, from 1 to 256 (default: 1)\n"
    "  --portable           use no SIMD\n"
    "  --profile            show where the time went\n"
    "  --check              only check the mission and its mods\n"
    "  --schema FILE.json   write the JSON Schema of this game's missions, for an editor\n"
    "  --graph FILE.dot     write what leads to what in the mission, for Graphviz\n"
    "\n"
    "The last line of a run is: result=<won|lost|running> tick=<n> hash=<16 hex digits>\n";

typedef struct options {
    const char *map, *mission, *image, *replay, *save, *load, *schema, *graph;
    mod_list mods;
    const char *seed_text, *ticks_text, *workers_text;
    uint64_t seed, ticks, workers;
    bool portable, profile, check, help;
} options;

static bool read_number(const char *flag, const char *text, uint64_t low, uint64_t high, uint64_t *number) {
    if (!text) return true;
    char *end;
    errno = 0;
    *number = strtoull(text, &end, 10);
    if (text[0] >= '0' && text[0] <= '9' && !*end && !errno && *number >= low && *number <= high) return true;
    fprintf(stderr, "skirmish: %s takes a whole number from %" PRIu64 " to %" PRIu64 ", not \"%s\"\n", flag,
            low, high, text);
    return false;
}

static bool read_options(char **arguments, options *o) {
    const char *mod;
    const struct {
        const char *flag;
        const char **value;
        bool *is_on;
    } known[] = {
        {"--map", &o->map, NULL},
        {"--mission", &o->mission, NULL},
        {"--mod", &mod, NULL},
        {"--seed", &o->seed_text, NULL},
        {"--ticks", &o->ticks_text, NULL},
        {"--workers", &o->workers_text, NULL},
        {"--image", &o->image, NULL},
        {"--replay", &o->replay, NULL},
        {"--save", &o->save, NULL},
        {"--load", &o->load, NULL},
        {"--schema", &o->schema, NULL},
        {"--graph", &o->graph, NULL},
        {"--portable", NULL, &o->portable},
        {"--profile", NULL, &o->profile},
        {"--check", NULL, &o->check},
        {"--help", NULL, &o->help},
        {"-h", NULL, &o->help},
    };
    for (const char *argument; (argument = *arguments++);) {
        size_t length = strcspn(argument, "=");
        uint32_t i = 0;
        while (i < COUNT_OF(known) &&
               (strncmp(argument, known[i].flag, length) != 0 || known[i].flag[length]))
            i++;
        if (i == COUNT_OF(known) || (argument[length] && !known[i].value)) {
            fprintf(stderr, "skirmish: unknown option \"%s\"; --help lists them\n", argument);
            return false;
        }
        if (known[i].is_on) {
            *known[i].is_on = true;
        } else if (argument[length] || (*arguments && strncmp(*arguments, "--", 2) != 0)) {
            *known[i].value = argument[length] ? argument + length + 1 : *arguments++;
            if (known[i].value == &mod && !mod_list_add(&o->mods, mod)) return false;
        } else {
            fprintf(stderr, "skirmish: %s needs a value\n", argument);
            return false;
        }
    }
    return read_number("--seed", o->seed_text, 0, UINT64_MAX, &o->seed) &&
           read_number("--ticks", o->ticks_text, 0, UINT32_MAX, &o->ticks) &&
           read_number("--workers", o->workers_text, 1, GSYS_MAX_WORKERS, &o->workers);
}

static bool choose_scenario(const options *o, scenario *s) {
    s->seed = o->seed;
    s->map_path = o->map;
    return (!o->map || tile_map_read(o->map, &s->map)) && scenario_read_mission(s, o->mission) &&
           scenario_read_mods(s, &o->mods);
}

// A save may go on under a changed mission or other mods, but only with its own map and seed.
static bool resume_scenario(const options *o, scenario *s, const void *saved, size_t size) {
    tile_map given = {0};
    s->map_path = o->load;
    if (!scenario_unpack(s, saved, size, o->load) || (o->map && !tile_map_read(o->map, &given))) return false;
    bool other_map =
        o->map && (given.width != s->map.width || given.height != s->map.height ||
                   memcmp(given.tiles, s->map.tiles, (size_t)given.width * (size_t)given.height) != 0);
    tile_map_free(&given);
    if (other_map || (o->seed_text && o->seed != s->seed)) {
        fprintf(stderr, "%s: this game was saved with another %s\n", o->load, other_map ? "map" : "seed");
        return false;
    }
    return (!o->mission || scenario_read_mission(s, o->mission)) &&
           (!o->mods.count || scenario_read_mods(s, &o->mods));
}

typedef gsys_result export_fn(const gsys_encounter *encounter, char *out, uint64_t capacity, uint64_t *size);

static bool write_export(const game *g, export_fn *write_text, const char *what, const char *path) {
    uint64_t size;
    MUST(write_text(g->encounter, NULL, 0, &size));
    char *text = must_allocate((size_t)size + 1, 1);
    MUST(write_text(g->encounter, text, size + 1, &size));
    bool written = file_write(path, text, (size_t)size);
    free(text);
    if (written) printf("Wrote the %s to %s\n", what, path);
    return written;
}

static void print_profile(const gsys_host *host) {
    static char report[1 << 14];
    MUST(gsys_profiler_export_text(host->profiler, report, sizeof report, NULL));
    printf("\n%sallocator: %s, code path: %s, workers: %u\n\n", report, gsys_allocator_default_name(),
           gsys_host_simd(host), host->jobs->worker_count);
}

static bool play(game *g, const options *o) {
    static const char *const outcomes[] = {"running", "won", "lost"};
    bool sound = true;
    if (o->replay) replay_start(g);
    while (sound && g->state.now < o->ticks &&
           gsys_encounter_outcome(g->encounter) == GSYS_ENCOUNTER_RUNNING) {
        sound = game_tick(g);
        replay_tick(g);
    }
    // A game that broke down still gets its replay, and a replay that cannot be written loses no save.
    bool replayed = o->replay && replay_finish(g, o->replay);
    if (replayed) printf("Wrote the replay to %s; open it in a browser\n", o->replay);
    if (!sound || (o->save && !game_save(g, o->save)) || (o->image && !picture_write(g, o->image)))
        return false;
    if (o->save) printf("Saved the game to %s\n", o->save);
    if (o->image) printf("Drew the battlefield to %s\n", o->image);
    if (o->replay && !replayed) return false;
    if (o->profile) print_profile(&g->host);
    printf("result=%s tick=%" PRIu64 " hash=%016" PRIx64 "\n", outcomes[gsys_encounter_outcome(g->encounter)],
           g->state.now, game_hash(g));
    return true;
}

static bool run(const options *o, const char *program, const gsys_host *host) {
    static game g; // too large for some stacks
    scenario from = {.program = program};
    size_t size = 0;
    char *saved = o->load ? file_read(o->load, (size_t)512 << 20, &size) : NULL;
    bool sound = o->load ? saved && resume_scenario(o, &from, saved, size) : choose_scenario(o, &from);
    sound = sound && game_create(&g, &from, host);
    sound = sound && (!o->schema || write_export(&g, gsys_encounter_export_schema, "schema", o->schema));
    sound = sound && (!o->graph || write_export(&g, gsys_encounter_export_graphviz, "graph", o->graph));
    bool only_exports = (o->schema || o->graph) && !(o->save || o->image || o->replay || o->profile);
    if (sound && o->check) {
        printf("%s: no faults\n", from.files[MISSION_FILE].source);
        for (uint32_t i = 0; i < from.mod_count; i++) printf("%s: no faults\n", from.mods[i].source);
    } else if (sound && !only_exports) {
        sound = (!saved || game_load(&g, saved, size, o->load)) && play(&g, o);
    }
    game_destroy(&g);
    scenario_free(&from);
    free(saved);
    return sound;
}

static void print_log(void *user, uint32_t level, const char *message) {
    (void)user;
    if (level >= GSYS_LOG_WARNING) fprintf(stderr, "skirmish: %s\n", message);
}

int main(int argc, char **argv) {
    options o = {.seed = 1, .ticks = 100000, .workers = 1};
    if (argc < 1 || !read_options(argv + 1, &o)) return 2;
    if (o.help) return fputs(usage, stdout) < 0;

    gsys_pool *pool;
    gsys_pool_desc pool_desc = {.size = sizeof pool_desc, .worker_count = (uint32_t)o.workers};
    MUST(gsys_pool_create(&pool_desc, &pool));
    gsys_host host = {.size = sizeof host, .jobs = gsys_pool_jobs(pool), .log = print_log};
    if (o.portable) host.flags = GSYS_HOST_PORTABLE;
    if (o.profile || o.replay) MUST(gsys_profiler_create(NULL, &host.profiler));

    bool finished = run(&o, argv[0], &host);
    gsys_profiler_destroy(host.profiler);
    gsys_pool_destroy(pool);
    return finished && fflush(stdout) == 0 ? 0 : 1;
}
