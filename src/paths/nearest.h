// The search for the nearest matching cell, by straight-line distance. It uses no A*. See nearest.c.
#ifndef GSYS_PATHS_NEAREST_H
#define GSYS_PATHS_NEAREST_H

#include "search.h"

typedef struct paths_filter {
    gsys_paths_filter_fn *accepts;
    void *user;
} paths_filter;

// How far the search has come. All zeros is its start. It is serialized byte for byte.
typedef struct paths_nearest_progress {
    uint32_t ring, side, offset; // of the next cell to test
    uint32_t has_best;
    uint16_t has_rejected_unconnected; // a cell has failed the test for GSYS_PATHS_CONNECTED
    uint16_t is_outdated;              // after edits, `best` may not be the best of the cells searched
    gsys_grid_cell best;
} paths_nearest_progress;

typedef struct paths_nearest_args {
    paths_access *access; // has a cache if the query has a profile
    const gsys_grid *grid;
    const gsys_paths_query *query;
    const paths_filter *filter; // or NULL
    paths_nearest_progress *progress;
} paths_nearest_args;

// Continues until the search ends or `work` reaches `work_limit`. Returns the status.
uint32_t gsys_paths_run_nearest(const paths_nearest_args *args, uint64_t *work, uint64_t work_limit);

// Brings a paused search, which has done `work`, up to date with the grid's journal from `first_change` on.
// Where that is not possible, it sets `is_outdated`.
void gsys_paths_recheck_nearest(const paths_nearest_args *args, uint64_t first_change, uint64_t work);

// Adds the cell that was found, if any, to an answer whose status is set.
void gsys_paths_write_nearest(const paths_nearest_args *args, paths_output *output,
                              gsys_paths_answer *answer);

#endif
