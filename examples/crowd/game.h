// The game on gsys. Sleep and the index hold every creature; the other modules know only those that are
// awake.
//
//   game.c       the instances, the players, and the order of a tick
//   creatures.c  filling the world, waking and sleeping
//   brain.c      a creature's turn: walking on, sensing and deciding
//   actions.c    doing it: paths, steps and messages
#ifndef CROWD_GAME_H
#define CROWD_GAME_H

#include "rules.h"

#include <gsys/gsys.h>

#ifdef __cplusplus
extern "C" {
#endif

// All that the host keeps of a creature while it sleeps. Sleep has its position, and the index its traits.
typedef struct creature {
    gsys_object object;
    uint32_t row; // of its actor, or GSYS_NONE
    float hunger;
} creature;

// A creature that is awake. Its row is its id to the state machines, the brain and the paths.
typedef struct actor {
    gsys_utility_agent agent;
    struct body body;
    gsys_machine machine;
    uint32_t id;
    uint32_t next_free;
} actor;

typedef struct game {
    land world;
    uint32_t now;
    tally played;

    gsys_profiler *profiler;
    gsys_grid *grid;
    gsys_paths *paths;
    gsys_sleep *sleep;
    gsys_index *index;
    gsys_utility *utility;
    gsys_fsm *fsm;
    gsys_bus *bus;
    uint32_t ground, on_foot, brain; // a layer, a profile and a brain
    gsys_tag boar, wary;
    gsys_bus_topic alarm, call;

    player players[PLAYERS];
    gsys_observer observers[PLAYERS];
    gsys_grid_focus foci[PLAYERS], portal_foci[PLAYERS];

    creature *creatures;
    actor *actors;
    uint32_t row_count, free_row;

    // A tick's batches, with room for every row.
    uint32_t *due_rows;
    gsys_utility_choice *choices;
    double (*positions)[2];
    gsys_machine *machines;
} game;

typedef void progress_fn(uint32_t before, uint32_t done, uint32_t total);

// `host` and `progress` may be NULL.
game *game_create(land world, const gsys_host *host, progress_fn *progress);
void game_destroy(game *g);
void game_tick(game *g);
uint64_t game_hash(const game *g);

// In bytes.
typedef struct footprint {
    uint64_t sleep, index, grid, paths, utility, fsm, bus;
    uint64_t library; // those together
    uint64_t host;
} footprint;

footprint game_footprint(const game *g);

// ---- Shared by the game's files ----

// These end the program with a message when they fail.
void check(gsys_result result);
void *resize(void *items, size_t count, size_t item_size);

void creatures_populate(game *g, progress_fn *progress);
void creatures_wake_and_sleep(game *g);
void brain_define(game *g);
void brain_take_turns(game *g);
void actions_define(game *g);
void actions_run(game *g);

#ifdef __cplusplus
}
#endif

#endif
