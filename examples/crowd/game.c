// The instances, the players, and the order of a tick.
#include "game.h"

#include <stdio.h>
#include <stdlib.h>

// Each budget is one and a half to two times what an average tick needs, so a teleport's work is spread out.
enum {
    CHUNKS_PER_TICK = 8,
    WAKES_PER_TICK = 64,
    PATH_WORK_PER_TICK = 600
};

// The ground is loaded as far as a path can lead from the furthest creature that is awake.
#define LOADED_RADIUS (3 * CHUNK_EDGE)

void check(gsys_result result) {
    if (result == GSYS_OK) return;
    fprintf(stderr, "crowd: %s\n", gsys_result_text(result));
    exit(1);
}

void *resize(void *items, size_t count, size_t item_size) {
    void *resized = count <= SIZE_MAX / item_size ? realloc(items, count * item_size) : NULL;
    if (!resized) check(GSYS_ERR_MEMORY);
    return resized;
}

// ---- Setting up ----

static gsys_result generate(void *user, int32_t chunk_x, int32_t chunk_y, uint32_t edge, void *const *cells) {
    const game *g = user;
    land_generate(&g->world, chunk_x, chunk_y, cells[g->ground], edge);
    return GSYS_OK;
}

static void create_ground(game *g, const gsys_host *host) {
    gsys_grid_rect bounds = {0, 0, g->world.side - 1, g->world.side - 1};
    gsys_grid_desc grid = {.size = sizeof grid,
                           .chunk_edge = CHUNK_EDGE,
                           .chunks_per_tick = CHUNKS_PER_TICK,
                           .bounds = &bounds,
                           .generate = generate,
                           .user = g,
                           .host = host};
    check(gsys_grid_create(&grid, &g->grid));
    check(gsys_grid_define_layer(g->grid, "ground", GSYS_GRID_U8, GRASS, &g->ground));

    gsys_paths_desc paths = {
        .size = sizeof paths, .budget = PATH_WORK_PER_TICK, .grid = g->grid, .host = host};
    gsys_paths_profile_desc on_foot = {.size = sizeof on_foot, .layer = "ground"};
    check(gsys_paths_create(&paths, &g->paths));
    check(gsys_paths_define_profile(g->paths, "on foot", &on_foot, &g->on_foot));
}

static void create_modules(game *g, const gsys_host *host) {
    static const gsys_sleep_band bands[] = {
        {NEAR_RANGE, NEAR_INTERVAL}, {MIDDLE_RANGE, MIDDLE_INTERVAL}, {WAKE_RANGE, FAR_INTERVAL}};
    gsys_sleep_desc sleep = {.size = sizeof sleep,
                             .dimensions = 2,
                             .range = WAKE_RANGE,
                             .leave_scale = LEAVE_SCALE,
                             .bands = bands,
                             .band_count = sizeof bands / sizeof *bands,
                             .host = host};
    gsys_index_desc index = {.size = sizeof index, .host = host};
    gsys_utility_desc utility = {.size = sizeof utility, .host = host};
    gsys_fsm_desc fsm = {.size = sizeof fsm, .user = g, .host = host};
    gsys_bus_desc bus = {.size = sizeof bus, .host = host};
    check(gsys_sleep_create(&sleep, &g->sleep));
    check(gsys_index_create(&index, &g->index));
    check(gsys_utility_create(&utility, &g->utility));
    check(gsys_fsm_create(&fsm, &g->fsm));
    check(gsys_bus_create(&bus, &g->bus));
}

static void add_players(game *g) {
    for (uint32_t i = 0; i < PLAYERS; i++) {
        g->players[i] = player_start(&g->world, i);
        gsys_grid_cell cell = player_cell(&g->players[i]);
        gsys_sleep_observer_desc observer = {.size = sizeof observer, .position = {cell.x, cell.y}};
        check(gsys_sleep_add_observer(g->sleep, &observer, &g->observers[i]));
        check(gsys_grid_add_focus(g->grid, cell.x, cell.y, LOADED_RADIUS, &g->foci[i]));
    }
}

// Behind the loading screen there is no need for budgets.
static void load_surroundings(game *g) {
    gsys_grid_status status = {.size = sizeof status};
    do {
        check(gsys_grid_update(g->grid, ++g->now, NULL));
        check(gsys_grid_info(g->grid, &status));
    } while (status.missing_chunks);
    creatures_wake_and_sleep(g);
    check(gsys_sleep_set_wake_cap(g->sleep, WAKES_PER_TICK));
}

game *game_create(land world, const gsys_host *host, progress_fn *progress) {
    game *g = resize(NULL, 1, sizeof *g);
    *g = (game){.world = world, .profiler = host ? host->profiler : NULL, .free_row = GSYS_NONE};
    create_ground(g, host);
    create_modules(g, host);
    brain_define(g);
    actions_define(g);
    creatures_populate(g, progress);
    add_players(g);
    load_surroundings(g);
    return g;
}

void game_destroy(game *g) {
    check(gsys_fsm_destroy(g->fsm)); // first, since its exit handlers give back their paths
    check(gsys_bus_destroy(g->bus));
    check(gsys_utility_destroy(g->utility));
    check(gsys_index_destroy(g->index));
    check(gsys_sleep_destroy(g->sleep));
    check(gsys_paths_destroy(g->paths));
    check(gsys_grid_destroy(g->grid));
    free(g->creatures);
    free(g->actors);
    free(g->due_rows);
    free(g->choices);
    free(g->positions);
    free(g->machines);
    free(g);
}

// ---- A tick ----

// A portal has a focus of its own, so the ground beyond it has streamed in by the time that it is needed.
static void move_players(game *g) {
    for (uint32_t i = 0; i < PLAYERS; i++) {
        player *self = &g->players[i];
        player_news news = player_step(self, &g->world);
        if (news == OPENED_PORTAL) {
            check(gsys_grid_add_focus(g->grid, self->portal.x, self->portal.y, LOADED_RADIUS,
                                      &g->portal_foci[i]));
        } else if (news == TELEPORTED) {
            check(gsys_grid_remove_focus(g->grid, g->foci[i]));
            g->foci[i] = g->portal_foci[i];
            g->played.teleports++;
        }
        gsys_grid_cell cell = player_cell(self);
        check(gsys_grid_move_focus(g->grid, g->foci[i], cell.x, cell.y));
    }
    check(gsys_sleep_move_observer_many(g->sleep, g->observers, 0, g->players[0].position, sizeof(player),
                                        PLAYERS, NULL));
    check(gsys_grid_update(g->grid, g->now, NULL));
}

static void run_phase(game *g, const char *name, void (*phase)(game *)) {
    gsys_profiler_begin(g->profiler, name);
    phase(g);
    gsys_profiler_end(g->profiler);
}

void game_tick(game *g) {
    g->now++;
    run_phase(g, "travel", move_players);
    run_phase(g, "wake and sleep", creatures_wake_and_sleep);
    run_phase(g, "take turns", brain_take_turns);
    run_phase(g, "act", actions_run);
    g->played.awake += gsys_sleep_awake_count(g->sleep);
}

// ---- Looking on ----

uint64_t game_hash(const game *g) {
    uint64_t parts[] = {gsys_grid_hash(g->grid),      gsys_paths_hash(g->paths), gsys_sleep_hash(g->sleep),
                        gsys_index_hash(g->index),    gsys_fsm_hash(g->fsm),     gsys_bus_hash(g->bus),
                        gsys_utility_hash(g->utility)};
    uint64_t hash = gsys_hash_bytes(parts, sizeof parts, 0);
    hash = gsys_hash_bytes(g->creatures, g->world.creatures * sizeof *g->creatures, hash);
    return gsys_hash_bytes(g->actors, g->row_count * sizeof *g->actors, hash);
}

footprint game_footprint(const game *g) {
    size_t row = sizeof *g->actors + sizeof *g->due_rows + sizeof *g->choices + sizeof *g->positions +
                 sizeof *g->machines;
    footprint bytes = {.sleep = gsys_sleep_memory(g->sleep),
                       .index = gsys_index_memory(g->index),
                       .grid = gsys_grid_memory(g->grid),
                       .paths = gsys_paths_memory(g->paths),
                       .utility = gsys_utility_memory(g->utility),
                       .fsm = gsys_fsm_memory(g->fsm),
                       .bus = gsys_bus_memory(g->bus),
                       .host = sizeof *g + g->world.creatures * sizeof *g->creatures + g->row_count * row};
    bytes.library =
        bytes.sleep + bytes.index + bytes.grid + bytes.paths + bytes.utility + bytes.fsm + bytes.bus;
    return bytes;
}
