// A world of millions of creatures, of which only those near a player are simulated. Every creature is in the
// sleep module and the index. Only one that is awake has a utility agent, a state machine and paths.
//
//   game.c       the instances, the players, and the order of a tick
//   creatures.c  filling the world, waking and sleeping
//   brain.c      updating the creatures that are due: moving, sensing and deciding
//   actions.c    carrying out decisions: paths, waits and messages
#ifndef CROWD_GAME_H
#define CROWD_GAME_H

#include "rules.h"

#include <gsys/gsys.h>

#ifdef __cplusplus
extern "C" {
#endif

// An actor is the extra state of a creature that is awake. Its row (its index in `actors`) is the id that the
// game gives to the state machine, utility and path modules. An actor fills two cache lines, and most updates
// read only the first.
typedef struct actor_data {
    gsys_utility_agent agent;
    body_data body;
    gsys_machine machine;
    uint32_t id;        // of the creature
    uint32_t next_free; // if this row is free: the next free row, or GSYS_NONE
    uint64_t padding;   // to 128 bytes
} actor_data;

// A creature's new position, for the sleep module.
typedef struct creature_move {
    gsys_sleeper sleeper;
    double position[2];
    bool has_moved;
} creature_move;

typedef struct crowd_game {
    crowd_world world;
    uint32_t now;
    activity_counts totals;

    // The sleep module is updated beside the others, perhaps on another thread, so it has its own profiler.
    gsys_profiler *profiler, *sleep_profiler;
    const gsys_jobs *jobs; // or NULL
    gsys_grid *grid;
    gsys_paths *paths;
    gsys_sleep *sleep;
    gsys_index *index;
    gsys_utility *utility;
    gsys_fsm *fsm;
    gsys_bus *bus;
    uint32_t ground_layer, on_foot_profile, brain;
    gsys_tag boar, wary;
    gsys_bus_topic alarm, call;

    player_data players[PLAYERS];
    player_positions positions;
    gsys_observer observers[PLAYERS];
    gsys_grid_focus foci[PLAYERS], portal_foci[PLAYERS];

    // What the game keeps for every creature, by id. The sleep module holds its position, and the index its
    // tags.
    uint32_t *rows; // an index in `actors`, or GSYS_NONE while it sleeps
    gsys_object *objects;
    float *hungers; // as of when it last fell asleep

    actor_data *actors;
    uint32_t row_count, first_free_row;

    // Scratch arrays for a tick's batched calls, each with capacity for every row.
    uint32_t *due_rows;
    gsys_utility_choice *choices;
    gsys_machine *machines;
    creature_move *moves;
    uint32_t turn_count; // how many creatures are due in this tick
} crowd_game;

typedef void progress_fn(uint32_t before, uint32_t done, uint32_t total);

// `host` and `progress` may be NULL.
crowd_game *game_create(crowd_world world, const gsys_host *host, progress_fn *progress);
void game_destroy(crowd_game *game);
void game_tick(crowd_game *game);
uint64_t game_hash(const crowd_game *game);

// In bytes.
typedef struct memory_use {
    uint64_t sleep, index, grid, paths, utility, fsm, bus;
    uint64_t library; // the sum of the modules above
    uint64_t host;
} memory_use;

memory_use game_memory_use(const crowd_game *game);

// ---- Shared by the game's files ----

#ifdef __GNUC__
#define PREFETCH(address) __builtin_prefetch(address)
#else
#define PREFETCH(address) ((void)(address))
#endif

// These print an error and exit if they fail.
void check(gsys_result result);
void *resize_array(void *items, size_t count, size_t item_size);

// Runs a loop on the host's workers, if it has any.
void run_in_parallel(const crowd_game *game, uint32_t count, uint32_t grain, gsys_job_fn *job, void *context);

void creatures_populate(crowd_game *game, progress_fn *progress);
void creatures_free(crowd_game *game);
void creatures_update_sleep(crowd_game *game);
void creatures_wake_and_sleep(crowd_game *game);
void brain_define(crowd_game *game);
void brain_take_turns(crowd_game *game);
void brain_decide(crowd_game *game);
void actions_define(crowd_game *game);
void actions_find_paths(crowd_game *game);
void actions_run(crowd_game *game);

#ifdef __cplusplus
}
#endif

#endif
