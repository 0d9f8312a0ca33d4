// The headless game: parses the command line, and plays a mission from its start or from a save.
#include "replay.h"

#include "../common/options.h"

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
    "  --mod FILE.json      apply a mod to the mission; several are applied in order\n"
    "  --seed N             seeds the combat, the spawns and the generated map (default: 1)\n"
    "  --ticks N            stop when the clock reaches N (default: 100000)\n"
    "  --image FILE.png     draw the battlefield where the run stops\n"
    "  --replay FILE.html   write the run as a page for a browser, which says why things happened\n"
    "  --save FILE          write the game's state where the run stops\n"
    "  --load FILE          continue from a save, which holds its own map, mission, mods and seed\n"
    "  --workers N          threads to use, from 1 to 256 (default: 1)\n"
    "  --portable           use no SIMD\n"
    "  --profile            show where the time went\n"
    "  --check              only check the mission and its mods\n"
    "  --schema FILE.json   write the JSON Schema of this game's missions, for an editor\n"
    "  --graph FILE.dot     write the mission's flow as a graph, for Graphviz\n"
    "\n"
    "The last line of a run is: result=<won|lost|running> tick=<n> hash=<16 hex digits>\n";

enum {
    MAX_SAVE_SIZE = 512 << 20
};

typedef struct command_line {
    const char *map, *mission, *image, *replay, *save, *load, *schema, *graph; // paths, or NULL
    mod_list mods;
    uint64_t seed, ticks;
    uint32_t workers;
    bool has_seed, is_portable, shows_profile, only_checks;
} command_line;

static command_line parse_options(int argc, char **argv) {
    static const struct option known[] = {
        {.name = "map", .has_arg = required_argument, .val = 'a'},
        {.name = "mission", .has_arg = required_argument, .val = 'm'},
        {.name = "mod", .has_arg = required_argument, .val = 'o'},
        {.name = "seed", .has_arg = required_argument, .val = 'e'},
        {.name = "ticks", .has_arg = required_argument, .val = 't'},
        {.name = "workers", .has_arg = required_argument, .val = 'w'},
        {.name = "image", .has_arg = required_argument, .val = 'i'},
        {.name = "replay", .has_arg = required_argument, .val = 'r'},
        {.name = "save", .has_arg = required_argument, .val = 's'},
        {.name = "load", .has_arg = required_argument, .val = 'l'},
        {.name = "schema", .has_arg = required_argument, .val = 'j'},
        {.name = "graph", .has_arg = required_argument, .val = 'g'},
        {.name = "portable", .val = 'p'},
        {.name = "profile", .val = 'f'},
        {.name = "check", .val = 'c'},
        {.name = "help", .val = 'h'},
        {.name = NULL},
    };
    command_line options = {.seed = 1, .ticks = 100000, .workers = 1};
    for (int option; (option = option_next(argc, argv, known)) != -1;) {
        switch (option) {
        case 'a': options.map = optarg; break;
        case 'm': options.mission = optarg; break;
        case 'o':
            if (!mod_list_add(&options.mods, optarg)) exit(2);
            break;
        case 'e':
            options.seed = option_number(0, UINT64_MAX);
            options.has_seed = true;
            break;
        case 't': options.ticks = option_number(0, UINT32_MAX); break;
        case 'w': options.workers = (uint32_t)option_number(1, GSYS_MAX_WORKERS); break;
        case 'i': options.image = optarg; break;
        case 'r': options.replay = optarg; break;
        case 's': options.save = optarg; break;
        case 'l': options.load = optarg; break;
        case 'j': options.schema = optarg; break;
        case 'g': options.graph = optarg; break;
        case 'p': options.is_portable = true; break;
        case 'f': options.shows_profile = true; break;
        case 'c': options.only_checks = true; break;
        default: exit(fputs(usage, stdout) == EOF);
        }
    }
    return options;
}

// ---- The scenario ----

static bool read_new_scenario(const command_line *options, game_scenario *scenario) {
    scenario->seed = options->seed;
    scenario->map_path = options->map;
    if (options->map && !tile_map_read(options->map, &scenario->map)) return false;
    return scenario_read_mission(scenario, options->mission) && scenario_read_mods(scenario, &options->mods);
}

static bool maps_are_equal(const tile_map *a, const tile_map *b) {
    if (a->width != b->width || a->height != b->height) return false;
    return memcmp(a->tiles, b->tiles, (size_t)a->width * (size_t)a->height) == 0;
}

// A saved game can continue under another mission or other mods, but only with its own map and seed.
static bool read_saved_scenario(const command_line *options, game_scenario *scenario, const void *save,
                                size_t size) {
    scenario->map_path = options->load;
    if (!scenario_deserialize(scenario, save, size, options->load)) return false;

    bool map_differs = false;
    if (options->map) {
        tile_map map;
        if (!tile_map_read(options->map, &map)) return false;
        map_differs = !maps_are_equal(&map, &scenario->map);
        tile_map_free(&map);
    }
    bool seed_differs = options->has_seed && options->seed != scenario->seed;
    if (map_differs || seed_differs) {
        fprintf(stderr, "%s: this game was saved with another %s\n", options->load,
                map_differs ? "map" : "seed");
        return false;
    }
    if (options->mission && !scenario_read_mission(scenario, options->mission)) return false;
    return options->mods.count == 0 || scenario_read_mods(scenario, &options->mods);
}

// ---- A run ----

typedef gsys_result export_fn(const gsys_encounter *encounter, char *out, uint64_t capacity, uint64_t *size);

// Does nothing if `path` is NULL.
static bool write_export(const skirmish_game *game, export_fn *export_text, const char *label,
                         const char *path) {
    if (!path) return true;
    uint64_t size;
    CHECK(export_text(game->encounter, NULL, 0, &size));
    char *text = allocate_or_exit((size_t)size + 1, 1);
    CHECK(export_text(game->encounter, text, size + 1, &size));
    bool is_written = file_write(path, text, (size_t)size);
    free(text);
    if (is_written) printf("Wrote the %s to %s\n", label, path);
    return is_written;
}

static void print_profile(const gsys_host *host) {
    static char report[1 << 14];
    CHECK(gsys_profiler_export_text(host->profiler, report, sizeof report, NULL));
    printf("\n%sallocator: %s, code path: %s, workers: %u\n\n", report, gsys_allocator_default_name(),
           gsys_host_simd(host), host->jobs->worker_count);
}

// Returns false if a tick fails.
static bool run_ticks(skirmish_game *game, uint64_t last_tick) {
    while (game->state.now < last_tick && gsys_encounter_outcome(game->encounter) == GSYS_ENCOUNTER_RUNNING) {
        bool ok = game_tick(game);
        replay_record_tick(game);
        if (!ok) return false;
    }
    return true;
}

static bool play(skirmish_game *game, const command_line *options) {
    static const char *const outcomes[] = {"running", "won", "lost"};
    if (options->replay) replay_start(game);
    bool ticks_succeeded = run_ticks(game, options->ticks);

    // The replay is written even if a tick failed, and the game is saved
    // even if the replay cannot be written.
    bool replay_is_written = options->replay && replay_finish(game, options->replay);
    if (replay_is_written) printf("Wrote the replay to %s; open it in a browser\n", options->replay);
    if (!ticks_succeeded) return false;
    if (options->save && !game_save(game, options->save)) return false;
    if (options->image && !picture_write(game, options->image)) return false;
    if (options->save) printf("Saved the game to %s\n", options->save);
    if (options->image) printf("Drew the battlefield to %s\n", options->image);
    if (options->replay && !replay_is_written) return false;

    if (options->shows_profile) print_profile(&game->host);
    printf("result=%s tick=%" PRIu64 " hash=%016" PRIx64 "\n",
           outcomes[gsys_encounter_outcome(game->encounter)], game->state.now, game_hash(game));
    return true;
}

// Does what the options ask with a game that has been created. `save` is the game to continue, or NULL.
static bool use_game(skirmish_game *game, const command_line *options, const void *save, size_t save_size) {
    if (!write_export(game, gsys_encounter_export_schema, "schema", options->schema)) return false;
    if (!write_export(game, gsys_encounter_export_graphviz, "graph", options->graph)) return false;
    if (options->only_checks) { // creating the game has checked the files
        const game_scenario *scenario = game->scenario;
        printf("%s: no errors\n", scenario->files[MISSION_FILE].source);
        for (uint32_t i = 0; i < scenario->mod_count; i++) {
            printf("%s: no errors\n", scenario->mods[i].source);
        }
        return true;
    }
    bool has_exports = options->schema || options->graph;
    bool needs_a_run = options->save || options->image || options->replay || options->shows_profile;
    if (has_exports && !needs_a_run) return true;
    if (save && !game_load(game, save, save_size, options->load)) return false;
    return play(game, options);
}

static bool run(const command_line *options, const char *program, const gsys_host *host) {
    size_t save_size = 0;
    char *save = options->load ? file_read(options->load, MAX_SAVE_SIZE, &save_size) : NULL;
    if (options->load && !save) return false;

    static skirmish_game game; // too large for some stacks
    game_scenario scenario = {.program = program};
    bool ok = save ? read_saved_scenario(options, &scenario, save, save_size)
                   : read_new_scenario(options, &scenario);
    ok = ok && game_create(&game, &scenario, host) && use_game(&game, options, save, save_size);
    game_destroy(&game);
    scenario_free(&scenario);
    free(save);
    return ok;
}

static void print_log(void *user, uint32_t level, const char *message) {
    (void)user;
    if (level >= GSYS_LOG_WARNING) fprintf(stderr, "skirmish: %s\n", message);
}

int main(int argc, char **argv) {
    command_line options = parse_options(argc, argv);

    // The host holds the services that every module shares: worker threads, the profiler and the log.
    gsys_pool *pool;
    gsys_pool_desc pool_desc = {.size = sizeof pool_desc, .worker_count = options.workers};
    CHECK(gsys_pool_create(&pool_desc, &pool));
    gsys_host host = {.size = sizeof host, .jobs = gsys_pool_jobs(pool), .log = print_log};
    if (options.is_portable) host.flags = GSYS_HOST_PORTABLE;
    if (options.shows_profile || options.replay) CHECK(gsys_profiler_create(NULL, &host.profiler));

    bool ok = run(&options, argv[0], &host);
    gsys_profiler_destroy(host.profiler);
    gsys_pool_destroy(pool);
    return ok && fflush(stdout) == 0 ? 0 : 1;
}
