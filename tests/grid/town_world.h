// The fixture for the tests of streaming and storage: a generated world on a mock store, with one focus. The
// "town" is a value that tests write to two chunks at the origin, and then look for after unloading, saving
// or restarting.
#ifndef TESTS_GRID_TOWN_WORLD_H
#define TESTS_GRID_TOWN_WORLD_H

#include "mock_store.h"

#include <gsys/grid_sight.h>

enum {
    EDGE = 4,
    TOWN = 3, // a layer
    FAR = 1000
};

typedef struct town_world {
    test_host host;
    mock_store *store;
    mock_runner runner;
    gsys_grid *grid;
    gsys_grid_focus focus;
    uint64_t now;
    gsys_result generator_result;
} town_world;

extern town_world world;

#define DESC(...) ((gsys_grid_desc){__VA_ARGS__})
#define DEFAULTS DESC(0)

void start(gsys_grid_desc desc);
void finish(void);

// Replaces the grid with a new one, by default on the same store. The old one is not flushed.
gsys_result reopen(gsys_grid_desc desc);

// Destroys the grid, which may flush it.
gsys_result quit(void);

gsys_result tick(gsys_error *error);

// Moves the focus, and updates until streaming has caught up.
void walk_to(int32_t x);

// Writes the town's value, and reads it.
void build(int64_t size);
int64_t town(void);

typedef struct town_save {
    uint8_t *bytes;
    uint64_t size;
} town_save;

// The caller frees its bytes.
town_save save_town(void);
gsys_result load_town(town_save save);
gsys_result release_town(town_save save);

// Replaces the grid with a new one on the same store, and returns the town's value there.
int64_t town_after_restart(void);
uint32_t count_revisions(void);

#endif
