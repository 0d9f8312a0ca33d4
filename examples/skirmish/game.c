// The game as a whole: creating the gsys modules, running a tick, and saving and loading.
#include "game.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void check_result(gsys_result result, const char *call) {
    if (result == GSYS_OK) return;
    fprintf(stderr, "skirmish: %s: %s\n", call, gsys_result_text(result));
    exit(1);
}

void *allocate_or_exit(size_t count, size_t size) {
    void *block = calloc(count, size);
    if (block) return block;
    fprintf(stderr, "skirmish: out of memory\n");
    exit(1);
}

static error_listener_fn *error_listener;
static void *error_listener_user;

void set_error_listener(error_listener_fn *listener, void *user) {
    error_listener = listener;
    error_listener_user = user;
}

bool report_error(const gsys_error *error) {
    char line[GSYS_ERROR_TEXT_SIZE];
    fprintf(stderr, "%s\n", gsys_error_format(error, line, sizeof line));
    if (error_listener) error_listener(error_listener_user, line);
    return false;
}

void report_diagnostic(void *user, uint32_t level, const gsys_error *diagnostic) {
    (void)user;
    gsys_error labelled = *diagnostic;
    if (level != GSYS_LOG_ERROR) {
        snprintf(labelled.message, sizeof labelled.message, "warning: %.480s", diagnostic->message);
    }
    report_error(&labelled);
}

// ---- Creating and destroying ----

static void create_modules(skirmish_game *game, const gsys_host *host) {
    // A unit that is awake is due for a decision every 4 ticks, at any distance.
    gsys_sleep_band band = {.interval = 4};
    gsys_sleep_desc sleep = {
        .size = sizeof sleep,
        .dimensions = 2,
        .range = WAKE_RANGE,
        .leave_scale = 1.5f,
        .least_awake = 100,
        .band_count = 1,
        .bands = &band,
        .host = host,
    };
    gsys_index_desc index = {.size = sizeof index, .host = host};
    gsys_utility_desc utility = {.size = sizeof utility, .host = host};
    gsys_fsm_desc fsm = {.size = sizeof fsm, .host = host, .user = game};
    gsys_sort_desc sort = {.size = sizeof sort, .host = host};
    gsys_bus_desc bus = {.size = sizeof bus, .host = host};
    gsys_blob_desc blob = {.size = sizeof blob, .host = host};
    CHECK(gsys_sleep_create(&sleep, &game->sleep));
    CHECK(gsys_index_create(&index, &game->index));
    CHECK(gsys_utility_create(&utility, &game->utility));
    CHECK(gsys_fsm_create(&fsm, &game->fsm));
    CHECK(gsys_sort_create(&sort, &game->sort));
    CHECK(gsys_bus_create(&bus, &game->bus));
    CHECK(gsys_blob_create(&blob, &game->state_blob));
}

bool game_create(skirmish_game *game, game_scenario *scenario, const gsys_host *host) {
    memset(game, 0, sizeof *game);
    game->scenario = scenario;
    game->host = *host;
    gsys_random_seed(&game->state.random, scenario->seed, 0);
    create_modules(game, host);
    units_define(game);
    orders_define(game);
    story_listen(game);
    return terrain_create(game) && brain_define(game) && mission_create(game);
}

void game_destroy(skirmish_game *game) {
    gsys_encounter_destroy(game->encounter);
    gsys_fsm_destroy(game->fsm); // before the paths, whose requests its exit handlers remove
    gsys_paths_destroy(game->paths);
    gsys_grid_destroy(game->grid);
    gsys_utility_destroy(game->utility);
    gsys_sleep_destroy(game->sleep);
    gsys_sort_destroy(game->sort);
    gsys_bus_destroy(game->bus);
    gsys_index_destroy(game->index);
    gsys_blob_destroy(game->state_blob);
    free(game->mainland);
}

// ---- A tick ----

static bool mission_update(skirmish_game *game) {
    uint64_t now = game->state.now;
    if (now % TICKS_PER_ROUND == 0) {
        CHECK(gsys_trigger_advance(gsys_encounter_trigger(game->encounter), game->rounds, 1));
    }
    gsys_error error;
    gsys_result result = gsys_encounter_update(game->encounter, now, &error);
    if (result == GSYS_OK) result = gsys_bus_update(game->bus, now, &error);
    if (result == GSYS_OK) return true;
    // The usual cause is triggers that fire each other without end, so the error names the mission's file.
    snprintf(error.source, sizeof error.source, "%s", game->scenario->files[MISSION_FILE].source);
    return report_error(&error);
}

bool game_tick(skirmish_game *game) {
    gsys_profiler_begin(game->host.profiler, "tick");
    game->state.now++;
    senses_update(game);                                   // sleep, grid
    brain_update(game);                                    // utility, index
    bool ok = orders_update(game) && mission_update(game); // paths, fsm; encounter, triggers, bus
    smoke_update(game);                                    // sort
    gsys_profiler_end(game->host.profiler);
    return ok;
}

// ---- Saving ----

// Lists everything that a snapshot or checkpoint must hold, and copies the game's own state into its blob.
void game_list_parts(skirmish_game *game, gsys_part parts[GAME_PART_COUNT]) {
    const gsys_part all[GAME_PART_COUNT] = {
        {.name = "game", .instance = gsys_blob_instance(game->state_blob)},
        {.name = "index", .instance = gsys_index_instance(game->index)},
        {.name = "utility", .instance = gsys_utility_instance(game->utility)},
        {.name = "fsm", .instance = gsys_fsm_instance(game->fsm)},
        {.name = "grid", .instance = gsys_grid_instance(game->grid)},
        {.name = "paths", .instance = gsys_paths_instance(game->paths)},
        {.name = "sort", .instance = gsys_sort_instance(game->sort)},
        {.name = "sleep", .instance = gsys_sleep_instance(game->sleep)},
        {.name = "bus", .instance = gsys_bus_instance(game->bus)},
        {.name = "encounter", .instance = gsys_encounter_instance(game->encounter)},
    };
    memcpy(parts, all, sizeof all);
    CHECK(gsys_blob_set(game->state_blob, &game->state, sizeof game->state, GAME_STATE_VERSION));
}

uint64_t game_hash(skirmish_game *game) {
    gsys_part parts[GAME_PART_COUNT];
    game_list_parts(game, parts);
    return gsys_snapshot_hash(parts, GAME_PART_COUNT);
}

bool game_save(skirmish_game *game, const char *path) {
    return game_save_with(game, NULL, path);
}

// A save holds the scenario, the game's parts, and `extra` if that is not NULL.
bool game_save_with(skirmish_game *game, const gsys_part *extra, const char *path) {
    gsys_blob *scenario_blob;
    CHECK(gsys_blob_create(NULL, &scenario_blob));
    if (!scenario_serialize(game->scenario, scenario_blob)) CHECK(GSYS_ERR_MEMORY);
    gsys_part parts[2 + GAME_PART_COUNT] = {
        {.name = "scenario", .instance = gsys_blob_instance(scenario_blob)}};
    game_list_parts(game, parts + 1);
    uint32_t count = 1 + GAME_PART_COUNT;
    if (extra) parts[count++] = *extra;

    uint64_t size;
    CHECK(gsys_snapshot_save(parts, count, NULL, 0, &size));
    void *bytes = allocate_or_exit((size_t)size, 1);
    CHECK(gsys_snapshot_save(parts, count, bytes, size, &size));
    bool is_written = file_write(path, bytes, (size_t)size);
    free(bytes);
    gsys_blob_destroy(scenario_blob);
    return is_written;
}

// gsys validates its own parts of a save.
// The game must validate every value of its state that it uses as an index.
static bool state_is_valid(const game_state *state) {
    if (state->unit_count > MAX_UNITS || state->puff_count > MAX_PUFFS) return false;
    for (uint32_t i = 0; i < MAX_UNITS; i++) {
        if (state->units[i].type >= TYPE_COUNT || state->units[i].team >= TEAM_COUNT) return false;
    }
    for (uint32_t i = 0; i < MAX_PUFFS; i++) {
        if (state->puff_order[i] >= MAX_PUFFS) return false;
    }
    return true;
}

bool game_restore_state(skirmish_game *game) {
    uint64_t size;
    uint32_t version;
    const game_state *state = gsys_blob_get(game->state_blob, &size, &version);
    if (version != GAME_STATE_VERSION || size != sizeof *state || !state_is_valid(state)) return false;
    game->state = *state;
    return true;
}

// The load calls this for each saved object or trigger that the current mission lacks.
static void print_dropped(void *path, const char *part, const char *kind, const char *name) {
    (void)part;
    fprintf(stderr, "%s: note: the %s \"%s\" is no longer in the mission\n", (const char *)path, kind, name);
}

bool game_load(skirmish_game *game, const void *bytes, size_t size, const char *path) {
    gsys_part parts[GAME_PART_COUNT];
    game_list_parts(game, parts);
    gsys_load_desc desc = {
        .size = sizeof desc, .source = path, .dropped = print_dropped, .user = (void *)path};
    gsys_error error;
    if (gsys_snapshot_load(parts, GAME_PART_COUNT, bytes, size, &desc, &error) != GSYS_OK) {
        return report_error(&error);
    }
    if (game_restore_state(game)) return true;
    error = (gsys_error){.message = "this is not a game that this version of skirmish saved"};
    snprintf(error.source, sizeof error.source, "%s", path);
    return report_error(&error);
}
