// A store that tests can copy, damage and cause to fail, and a runner whose task runs only when the test says
// so.
#ifndef TESTS_GRID_MOCK_STORE_H
#define TESTS_GRID_MOCK_STORE_H

#include "support/support.h"

#include <gsys/grid_store.h>

#define MOCK_MAX_KEYS 8192

// It has no transactions, so an interrupted write leaves its first records in the store. Deleting a record
// that does not exist fails the test. The struct must not be moved.
typedef struct mock_store {
    gsys_grid_store calls;
    uint8_t *records[MOCK_MAX_KEYS];
    uint64_t sizes[MOCK_MAX_KEYS];
    uint32_t record_count, writes;
    uint32_t cut_after; // the next write fails after this many records, or at its end; GSYS_NONE for never
    bool is_full, is_unreadable;
    bool is_unreadable_after_failure;                     // a failed write also sets `is_unreadable`
    uint32_t max_deletions;                               // the most that any one write has had
    void (*after_record)(const struct mock_store *store); // optional: called wherever a crash could occur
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

// ---- Inspecting a grid ----

const gsys_grid_reader *reader_of(const gsys_grid *grid, uint32_t layer);

// Adds up the reads of all seven types. Those of the six wrong types give 0.
double value_by_reader(const gsys_grid_reader *reader, int32_t x, int32_t y);

// It also checks that the layer's reader agrees.
int64_t cell_value(const gsys_grid *grid, uint32_t layer, int32_t x, int32_t y);
gsys_grid_status grid_status_of(const gsys_grid *grid);
uint32_t count_events(const gsys_grid *grid, uint32_t kind);

#endif
