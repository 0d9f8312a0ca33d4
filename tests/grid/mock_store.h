// A store that tests can copy, break and damage, and a runner whose task waits until it is told to run.
#ifndef TESTS_GRID_MOCK_STORE_H
#define TESTS_GRID_MOCK_STORE_H

#include "support/support.h"

#include <gsys/grid_store.h>

#define MOCK_MAX_KEYS 8192

// It has no transactions: a write that is cut off leaves its first records. It must not move once it is
// started. It fails the test if it is asked to delete a record that it lacks.
typedef struct mock_store {
    gsys_grid_store calls;
    uint8_t *records[MOCK_MAX_KEYS];
    uint64_t sizes[MOCK_MAX_KEYS];
    uint32_t record_count, writes;
    uint32_t cut_after; // the next write fails after this many records, or at its end; GSYS_NONE for never
    bool is_full, is_unreadable;
    bool goes_away;                                       // a write that fails makes it unreadable
    uint32_t most_deletions;                              // in one write
    void (*after_record)(const struct mock_store *store); // optional: sees what a crash would leave
} mock_store;

mock_store *mock_store_create(const mock_store *original); // a copy, or with NULL an empty one
void mock_store_destroy(mock_store *store);
void mock_store_delete(mock_store *store, uint64_t key);

typedef struct mock_runner {
    gsys_grid_runner calls;
    gsys_grid_task_fn *task; // NULL once it has run
    void *context;
} mock_runner;

void mock_runner_start(mock_runner *runner);
void mock_runner_run(mock_runner *runner);

// ---- Looking at a grid ----

int64_t cell_value(const gsys_grid *grid, uint32_t layer, int32_t x, int32_t y);
gsys_grid_status summary_of(const gsys_grid *grid);
uint32_t count_events(const gsys_grid *grid, uint32_t kind);

#endif
