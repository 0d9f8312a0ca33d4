// The game as a whole: its instances, its tick, and its saves.
#include "game.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void must_succeed(gsys_result result, const char *call) {
    if (result == GSYS_OK) return;
    fprintf(stderr, "skirmish: %s: %s\n", call, gsys_result_text(result));
    exit(1);
}

void *must_allocate(size_t count, size_t size) {
    void *block = calloc(count, size);
    if (block) return block;
    fprintf(stderr, "skirmish: out of memory\n");
    exit(1);
}

static struct {
    void (*hear)(void *user, const char *line);
    void *user;
} listener;

void complaints_listen(void (*hear)(void *user, const char *line), void *user) {
    listener.hear = hear;
    listener.user = user;
}

bool complain(const gsys_error *error) {
    char line[GSYS_ERROR_TEXT_SIZE];
    fprintf(stderr, "%s\n", gsys_error_format(error, line, sizeof line));
    if (listener.hear) listener.hear(listener.user, line);
    return false;
}

void report_finding(void *user, uint32_t level, const gsys_error *finding) {
    (void)user;
    gsys_error marked = *finding;
    if (level != GSYS_LOG_ERROR)
        snprintf(marked.message, sizeof marked.message, "warning: %.480s", finding->message);
    complain(&marked);
}

bool game_create(game *g, scenario *from, const gsys_host *host) {
    memset(g, 0, sizeof *g);
    g->scenario = from;
    g->host = *host;
    gsys_random_seed(&g->state.dice, from->seed, 0);

    gsys_sleep_band every_few_ticks = {.interval = 4};
    gsys_sleep_desc sleep = {.size = sizeof sleep, .host = host, .dimensions = 2, .range = WAKE_RANGE};
    sleep.leave_scale = 1.5f;
    sleep.least_awake = 100;
    sleep.bands = &every_few_ticks;
    sleep.band_count = 1;
    MUST(gsys_sleep_create(&sleep, &g->sleep));
    MUST(gsys_index_create(&(gsys_index_desc){.size = sizeof(gsys_index_desc), .host = host}, &g->index));
    MUST(gsys_utility_create(&(gsys_utility_desc){.size = sizeof(gsys_utility_desc), .host = host},
                             &g->utility));
    MUST(gsys_fsm_create(&(gsys_fsm_desc){.size = sizeof(gsys_fsm_desc), .host = host, .user = g}, &g->fsm));
    MUST(gsys_sort_create(&(gsys_sort_desc){.size = sizeof(gsys_sort_desc), .host = host}, &g->sort));
    MUST(gsys_bus_create(&(gsys_bus_desc){.size = sizeof(gsys_bus_desc), .host = host}, &g->bus));
    MUST(gsys_blob_create(&(gsys_blob_desc){.size = sizeof(gsys_blob_desc), .host = host}, &g->saved_state));

    units_define(g);
    orders_define(g);
    story_listen(g);
    return terrain_create(g) && brain_define(g) && mission_create(g);
}

void game_destroy(game *g) {
    gsys_encounter_destroy(g->encounter);
    gsys_fsm_destroy(g->fsm); // before the paths, whose requests its exit handlers remove
    gsys_paths_destroy(g->paths);
    gsys_grid_destroy(g->grid);
    gsys_utility_destroy(g->utility);
    gsys_sleep_destroy(g->sleep);
    gsys_sort_destroy(g->sort);
    gsys_bus_destroy(g->bus);
    gsys_index_destroy(g->index);
    gsys_blob_destroy(g->saved_state);
    free(g->mainland);
}

// ---- A tick ----

static bool mission_update(game *g) {
    uint64_t now = g->state.now;
    if (now % TICKS_PER_ROUND == 0)
        MUST(gsys_trigger_advance(gsys_encounter_trigger(g->encounter), g->rounds, 1));
    gsys_error error;
    if (gsys_encounter_update(g->encounter, now, &error) == GSYS_OK &&
        gsys_bus_update(g->bus, now, &error) == GSYS_OK) {
        return true;
    }
    // Triggers that set each other off without end are the mission's fault.
    snprintf(error.source, sizeof error.source, "%s", g->scenario->files[MISSION_FILE].source);
    return complain(&error);
}

bool game_tick(game *g) {
    gsys_profiler_begin(g->host.profiler, "tick");
    g->state.now++;
    senses_update(g);                                   // sleep, grid
    brain_update(g);                                    // utility, index
    bool sound = orders_update(g) && mission_update(g); // paths, fsm; encounter, triggers, bus
    smoke_update(g);                                    // sort
    gsys_profiler_end(g->host.profiler);
    return sound;
}

// ---- Saving ----

// Lists all that changes as the game is played.
void game_list_parts(game *g, gsys_part parts[GAME_PART_COUNT]) {
    const gsys_part all[GAME_PART_COUNT] = {
        {"game", gsys_blob_instance(g->saved_state)},
        {"index", gsys_index_instance(g->index)},
        {"utility", gsys_utility_instance(g->utility)},
        {"fsm", gsys_fsm_instance(g->fsm)},
        {"grid", gsys_grid_instance(g->grid)},
        {"paths", gsys_paths_instance(g->paths)},
        {"sort", gsys_sort_instance(g->sort)},
        {"sleep", gsys_sleep_instance(g->sleep)},
        {"bus", gsys_bus_instance(g->bus)},
        {"encounter", gsys_encounter_instance(g->encounter)},
    };
    memcpy(parts, all, sizeof all);
    MUST(gsys_blob_set(g->saved_state, &g->state, sizeof g->state, GAME_STATE_VERSION));
}

uint64_t game_hash(game *g) {
    gsys_part parts[GAME_PART_COUNT];
    game_list_parts(g, parts);
    return gsys_snapshot_hash(parts, GAME_PART_COUNT);
}

bool game_save(game *g, const char *path) {
    return game_save_with(g, NULL, path);
}

bool game_save_with(game *g, const gsys_part *extra, const char *path) {
    gsys_blob *packed;
    MUST(gsys_blob_create(NULL, &packed));
    MUST(scenario_pack(g->scenario, packed) ? GSYS_OK : GSYS_ERR_MEMORY);
    gsys_part parts[2 + GAME_PART_COUNT] = {{"scenario", gsys_blob_instance(packed)}};
    game_list_parts(g, parts + 1);
    uint32_t count = 1 + GAME_PART_COUNT;
    if (extra) parts[count++] = *extra;

    uint64_t size;
    MUST(gsys_snapshot_save(parts, count, NULL, 0, &size));
    void *bytes = must_allocate((size_t)size, 1);
    MUST(gsys_snapshot_save(parts, count, bytes, size, &size));
    bool written = file_write(path, bytes, (size_t)size);
    free(bytes);
    gsys_blob_destroy(packed);
    return written;
}

// gsys checks its own sections. The game checks whatever it uses as an index.
static bool state_is_sound(const game_state *state) {
    bool sound = state->unit_count <= MAX_UNITS && state->puff_count <= MAX_PUFFS;
    for (uint32_t i = 0; i < MAX_UNITS; i++) {
        sound = sound && state->units[i].type < TYPE_COUNT && state->units[i].team < TEAM_COUNT;
    }
    for (uint32_t i = 0; i < MAX_PUFFS; i++) sound = sound && state->puff_order[i] < MAX_PUFFS;
    return sound;
}

bool game_take_state(game *g) {
    uint64_t size;
    uint32_t version;
    const game_state *state = gsys_blob_get(g->saved_state, &size, &version);
    if (version != GAME_STATE_VERSION || size != sizeof *state || !state_is_sound(state)) return false;
    g->state = *state;
    return true;
}

static void note_dropped(void *path, const char *part, const char *kind, const char *name) {
    (void)part;
    fprintf(stderr, "%s: note: the %s \"%s\" is no longer in the mission\n", (const char *)path, kind, name);
}

bool game_load(game *g, const void *bytes, size_t size, const char *path) {
    gsys_part parts[GAME_PART_COUNT];
    game_list_parts(g, parts);
    gsys_load_desc desc = {
        .size = sizeof desc, .source = path, .dropped = note_dropped, .user = (void *)path};
    gsys_error error;
    if (gsys_snapshot_load(parts, GAME_PART_COUNT, bytes, size, &desc, &error) != GSYS_OK)
        return complain(&error);
    if (game_take_state(g)) return true;
    error = (gsys_error){.message = "this is not a game that this version of skirmish saved"};
    snprintf(error.source, sizeof error.source, "%s", path);
    return complain(&error);
}
