// Creates the gsys modules, moves the players, and runs the phases of a tick in order.
#include "game.h"

#include <stdio.h>
#include <stdlib.h>

// Each budget is one and a half to two times what an average tick needs, so a teleport's work is spread out.
enum {
    CHUNKS_PER_TICK = 8,
    WAKES_PER_TICK = 64,
    PATH_WORK_PER_TICK = 450
};

// Chunks stay loaded as far from a player as the path of any creature that is awake can reach.
#define LOADED_RADIUS (3 * CHUNK_EDGE)

void check(gsys_result result) {
    if (result == GSYS_OK) return;
    fprintf(stderr, "crowd: %s\n", gsys_result_text(result));
    exit(1);
}

void *resize_array(void *items, size_t count, size_t item_size) {
    void *resized = count <= SIZE_MAX / item_size ? realloc(items, count * item_size) : NULL;
    if (!resized) check(GSYS_ERR_MEMORY);
    return resized;
}

void run_in_parallel(const crowd_game *game, uint32_t count, uint32_t grain, gsys_job_fn *job,
                     void *context) {
    if (game->jobs) {
        game->jobs->parallel_for(game->jobs->user, count, grain, job, context);
    } else {
        job(context, 0, count, 0);
    }
}

// ---- Setting up ----

// The services for a module that is updated inside a job. It gets no workers, since loops cannot be nested.
static gsys_host host_inside_job(const gsys_host *host, gsys_profiler *profiler) {
    gsys_host inside = host ? *host : (gsys_host){.size = sizeof inside};
    inside.jobs = NULL;
    inside.profiler = profiler;
    return inside;
}

static gsys_result generate_chunk(void *user, int32_t chunk_x, int32_t chunk_y, uint32_t edge,
                                  void *const *cells) {
    const crowd_game *game = user;
    world_generate_chunk(&game->world, chunk_x, chunk_y, cells[game->ground_layer], edge);
    return GSYS_OK;
}

static void create_ground(crowd_game *game, const gsys_host *host) {
    gsys_host grid_host = host_inside_job(host, game->profiler);
    gsys_grid_rect bounds = {.x0 = 0, .y0 = 0, .x1 = game->world.side - 1, .y1 = game->world.side - 1};
    gsys_grid_desc grid = {
        .size = sizeof grid,
        .chunk_edge = CHUNK_EDGE,
        .chunks_per_tick = CHUNKS_PER_TICK,
        .host = &grid_host,
        .bounds = &bounds,
        .generate = generate_chunk,
        .user = game,
    };
    check(gsys_grid_create(&grid, &game->grid));
    check(gsys_grid_define_layer(game->grid, "ground", GSYS_GRID_U8, GRASS, &game->ground_layer));

    gsys_paths_desc paths = {
        .size = sizeof paths, .budget = PATH_WORK_PER_TICK, .host = host, .grid = game->grid};
    gsys_paths_profile_desc on_foot = {.size = sizeof on_foot, .layer = "ground"};
    check(gsys_paths_create(&paths, &game->paths));
    check(gsys_paths_define_profile(game->paths, "on foot", &on_foot, &game->on_foot_profile));
}

static void create_modules(crowd_game *game, const gsys_host *host) {
    static const gsys_sleep_band bands[] = {
        {.distance = NEAR_RANGE, .interval = NEAR_INTERVAL},
        {.distance = MIDDLE_RANGE, .interval = MIDDLE_INTERVAL},
        {.distance = WAKE_RANGE, .interval = FAR_INTERVAL},
    };
    if (game->profiler) check(gsys_profiler_create(NULL, &game->sleep_profiler));
    gsys_host sleep_host = host_inside_job(host, game->sleep_profiler);
    gsys_host action_host = host_inside_job(host, game->profiler);
    gsys_sleep_desc sleep = {
        .size = sizeof sleep,
        .dimensions = 2,
        .range = WAKE_RANGE,
        .leave_scale = LEAVE_SCALE,
        .band_count = sizeof bands / sizeof *bands,
        .bands = bands,
        .host = &sleep_host,
    };
    gsys_index_desc index = {.size = sizeof index, .host = &action_host};
    gsys_utility_desc utility = {.size = sizeof utility, .host = &action_host};
    gsys_fsm_desc fsm = {.size = sizeof fsm, .host = &action_host, .user = game};
    gsys_bus_desc bus = {.size = sizeof bus, .host = &action_host};
    check(gsys_sleep_create(&sleep, &game->sleep));
    check(gsys_index_create(&index, &game->index));
    check(gsys_utility_create(&utility, &game->utility));
    check(gsys_fsm_create(&fsm, &game->fsm));
    check(gsys_bus_create(&bus, &game->bus));
}

static void note_player_position(crowd_game *game, uint32_t player) {
    game->positions.x[player] = (float)game->players[player].position[0];
    game->positions.y[player] = (float)game->players[player].position[1];
}

static void add_players(crowd_game *game) {
    for (uint32_t i = 0; i < PLAYERS; i++) {
        game->players[i] = player_start(&game->world, i);
        note_player_position(game, i);
        gsys_grid_cell cell = player_cell(&game->players[i]);
        gsys_sleep_observer_desc observer = {.size = sizeof observer,
                                             .position = {(double)cell.x, (double)cell.y}};
        check(gsys_sleep_add_observer(game->sleep, &observer, &game->observers[i]));
        check(gsys_grid_add_focus(game->grid, cell.x, cell.y, LOADED_RADIUS, &game->foci[i]));
    }
}

// The initial load, as behind a loading screen: all chunks near players arrive,
// and all their creatures wake at once.
static void load_surroundings(crowd_game *game) {
    gsys_grid_status status = {.size = sizeof status};
    do {
        game->now++;
        check(gsys_grid_update(game->grid, game->now, NULL));
        check(gsys_grid_info(game->grid, &status));
    } while (status.missing_chunks);
    creatures_update_sleep(game);
    creatures_wake_and_sleep(game);
    check(gsys_sleep_set_wake_cap(game->sleep, WAKES_PER_TICK));
}

crowd_game *game_create(crowd_world world, const gsys_host *host, progress_fn *progress) {
    crowd_game *game = resize_array(NULL, 1, sizeof *game);
    *game = (crowd_game){.world = world,
                         .profiler = host ? host->profiler : NULL,
                         .jobs = host ? host->jobs : NULL,
                         .first_free_row = GSYS_NONE};
    create_ground(game, host);
    create_modules(game, host);
    brain_define(game);
    actions_define(game);
    creatures_populate(game, progress);
    add_players(game);
    load_surroundings(game);
    return game;
}

void game_destroy(crowd_game *game) {
    check(gsys_fsm_destroy(game->fsm)); // first, since its exit handlers remove their path requests
    check(gsys_bus_destroy(game->bus));
    check(gsys_utility_destroy(game->utility));
    check(gsys_index_destroy(game->index));
    check(gsys_sleep_destroy(game->sleep));
    check(gsys_paths_destroy(game->paths));
    check(gsys_grid_destroy(game->grid));
    check(gsys_profiler_destroy(game->sleep_profiler));
    creatures_free(game);
    free(game);
}

// ---- A tick ----

// A focus keeps the chunks around it loaded. A portal gets one when it opens, so that the chunks at the
// destination have streamed in before the player teleports.
static void move_players(crowd_game *game) {
    for (uint32_t i = 0; i < PLAYERS; i++) {
        player_data *player = &game->players[i];
        player_event event = player_step(player, &game->world);
        if (event == OPENED_PORTAL) {
            check(gsys_grid_add_focus(game->grid, player->portal.x, player->portal.y, LOADED_RADIUS,
                                      &game->portal_foci[i]));
        } else if (event == TELEPORTED) {
            check(gsys_grid_remove_focus(game->grid, game->foci[i]));
            game->foci[i] = game->portal_foci[i];
            game->totals.teleports++;
        }
        note_player_position(game, i);
        gsys_grid_cell cell = player_cell(player);
        check(gsys_grid_move_focus(game->grid, game->foci[i], cell.x, cell.y));
    }
}

// These two jobs share no module, and neither writes what the other reads, so they can run at the same time.
enum {
    JOB_ACT_AND_STREAM,
    JOB_UPDATE_SLEEP,
    JOB_COUNT
};

static void run_jobs(void *context, uint32_t begin, uint32_t end, uint32_t worker) {
    (void)worker;
    crowd_game *game = context;
    for (uint32_t job = begin; job < end; job++) {
        if (job == JOB_UPDATE_SLEEP) {
            creatures_update_sleep(game);
        } else {
            brain_decide(game);
            actions_run(game);
            check(gsys_grid_update(game->grid, game->now, NULL));
        }
    }
}

static void act_beside_sleep(crowd_game *game) {
    run_in_parallel(game, JOB_COUNT, 1, run_jobs, game);
}

// Each phase is a zone in the profile.
static void run_phase(crowd_game *game, const char *name, void (*phase)(crowd_game *)) {
    gsys_profiler_begin(game->profiler, name);
    phase(game);
    gsys_profiler_end(game->profiler);
}

void game_tick(crowd_game *game) {
    game->now++;
    run_phase(game, "take turns", brain_take_turns);
    run_phase(game, "find paths", actions_find_paths);
    run_phase(game, "travel", move_players);
    run_phase(game, "act, beside sleep", act_beside_sleep);
    run_phase(game, "wake and sleep", creatures_wake_and_sleep);
    game->totals.awake += gsys_sleep_awake_count(game->sleep);
}

// ---- Statistics ----

uint64_t game_hash(const crowd_game *game) {
    uint64_t parts[] = {gsys_grid_hash(game->grid),      gsys_paths_hash(game->paths),
                        gsys_sleep_hash(game->sleep),    gsys_index_hash(game->index),
                        gsys_fsm_hash(game->fsm),        gsys_bus_hash(game->bus),
                        gsys_utility_hash(game->utility)};
    uint64_t hash = gsys_hash_bytes(parts, sizeof parts, 0);
    hash = gsys_hash_bytes(game->rows, game->world.creatures * sizeof *game->rows, hash);
    hash = gsys_hash_bytes(game->objects, game->world.creatures * sizeof *game->objects, hash);
    hash = gsys_hash_bytes(game->hungers, game->world.creatures * sizeof *game->hungers, hash);
    return gsys_hash_bytes(game->actors, game->row_count * sizeof *game->actors, hash);
}

memory_use game_memory_use(const crowd_game *game) {
    size_t creature_size = sizeof *game->rows + sizeof *game->objects + sizeof *game->hungers;
    size_t row_size = sizeof *game->actors + sizeof *game->due_rows + sizeof *game->choices +
                      sizeof *game->moves + sizeof *game->machines;
    memory_use bytes = {.sleep = gsys_sleep_memory(game->sleep),
                        .index = gsys_index_memory(game->index),
                        .grid = gsys_grid_memory(game->grid),
                        .paths = gsys_paths_memory(game->paths),
                        .utility = gsys_utility_memory(game->utility),
                        .fsm = gsys_fsm_memory(game->fsm),
                        .bus = gsys_bus_memory(game->bus),
                        .host = sizeof *game + game->world.creatures * creature_size +
                                game->row_count * row_size};
    bytes.library =
        bytes.sleep + bytes.index + bytes.grid + bytes.paths + bytes.utility + bytes.fsm + bytes.bus;
    return bytes;
}
