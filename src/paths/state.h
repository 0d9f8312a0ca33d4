// The instance behind gsys_paths. Its state is the requests alone: profiles and filters are registered like
// code, and grounds and searches are caches.
#ifndef GSYS_PATHS_STATE_H
#define GSYS_PATHS_STATE_H

#include "search.h"

// How far a pending request has come.
typedef struct paths_progress {
    uint64_t work;
    union {
        uint64_t digest; // of the ground that the search has seen, and of all else that its course depends on
        uint64_t changes; // for the nearest cell: how many of the grid's it has followed
    };
    gsys_grid_rect seen; // in tiles
    uint32_t restarts;
    paths_rings rings;
} paths_progress;

// Pointers in `query` and `answer` are NULL; the arrays stand in for them.
typedef struct paths_request {
    gsys_paths_query query; // means nothing once it is answered
    uint64_t layer_name;    // the hash of it: a layer's number may differ after a load
    paths_progress progress;
    gsys_paths_answer answer;
    GSYS_ARRAY(gsys_grid_cell) goals, group;
    GSYS_ARRAY(gsys_paths_overlay) overlay;
    paths_output output; // means nothing while the request is pending
} paths_request;

typedef struct paths_state {
    uint64_t now;
    uint32_t budget;
    gsys_slots slots;
    GSYS_ARRAY(paths_request) requests; // by slot
    gsys_u32s queue;                    // the pending ones, oldest first
    GSYS_ARRAY(gsys_paths_event) events;
} paths_state;

// What an update has done for one request, before it is sure to succeed.
typedef struct paths_turn {
    paths_progress progress;
    gsys_paths_answer answer;
} paths_turn;

// One query of a batch.
typedef struct paths_job {
    gsys_paths_query query;
    gsys_paths_answer answer;
    gsys_result result;
    uint32_t verdict;
    uint32_t worker;
    uint32_t first_cell, first_cost, cost_count; // in that worker's output, and later in the instance's
} paths_job;

typedef struct paths_worker {
    paths_search *search;
    paths_output output;
} paths_worker;

// Profiles or filters. Inside the library each goes by its place, from 1, which is one above its name's id.
typedef struct paths_definitions {
    gsys_names names;
    gsys_map places; // by the number that the host is given
} paths_definitions;

struct gsys_paths {
    gsys_instance base;
    paths_state state;
    const gsys_grid *grid;
    uint64_t cache_limit;

    paths_definitions defined_profiles, defined_filters;
    GSYS_ARRAY(paths_ground *) grounds;
    GSYS_ARRAY(paths_filter) filters;

    paths_worker own; // for the calling thread
    GSYS_ARRAY(paths_worker) workers;
    GSYS_ARRAY(paths_job) jobs;
    GSYS_ARRAY(gsys_grid_cell) listed_cells; // an earlier answer's, while a batch reads them as its lists
    paths_search *trickle;
    gsys_paths_request trickling;               // the request that `trickle` is half way through, or 0
    uint64_t trickle_changes, trickle_restores; // the grid's counts when it last ran
    GSYS_ARRAY(paths_turn) turns;
    paths_request spare; // lists for the next request
};

extern const gsys_module gsys_paths_module;

// GSYS_OK if the instance may be changed now.
static inline gsys_result paths_ready(const gsys_paths *paths) {
    return !paths ? GSYS_ERR_ARGUMENT : paths->base.busy ? GSYS_ERR_BUSY : GSYS_OK;
}

// The place of a number from the host, which may be a place already; GSYS_NONE if it names nothing.
static inline uint32_t paths_place_of(const paths_definitions *defined, uint32_t number) {
    return number <= defined->places.count ? number : gsys_map_get(&defined->places, number);
}

static inline paths_ground *paths_ground_of(const gsys_paths *paths, uint32_t profile) {
    return profile ? paths->grounds.data[profile - 1] : NULL;
}

static inline const paths_filter *paths_filter_of(const gsys_paths *paths, uint32_t filter) {
    return filter ? &paths->filters.data[filter - 1] : NULL;
}

// Points an answer at its arrays.
static inline void paths_attach(gsys_paths_answer *answer, const paths_output *output, uint32_t first_cell,
                                uint32_t first_cost, uint32_t cost_count) {
    answer->cells = answer->count ? output->cells.data + first_cell : NULL;
    answer->costs = cost_count ? output->costs.data + first_cost : NULL;
    answer->steps = cost_count ? output->steps.data + first_cost : NULL;
}

static inline void paths_empty_output(paths_output *output) {
    output->cells.count = output->costs.count = output->steps.count = 0;
}

// ---- path_instance.c ----

// Drops the caches of ground that has unloaded, and all if they have outgrown their limit. No search may be
// running, and any may be freed.
void gsys_paths_trim(gsys_paths *paths);

// The calling thread's access to a profile's ground, which is brought up to date. Profile 0 has none.
paths_access gsys_paths_access(gsys_paths *paths, uint32_t profile);

// Allocates `*search` unless it is there.
gsys_result gsys_paths_need_search(gsys_paths *paths, paths_search **search);

// ---- path_query.c ----

// Checks all of a query but its layer, fills in its defaults, and turns its numbers into places.
gsys_result gsys_paths_check_query(const gsys_paths *paths, gsys_paths_query *query, gsys_error *error);

// Copies a host's query, and checks it.
gsys_result gsys_paths_read_query(const gsys_paths *paths, const void *theirs, gsys_paths_query *query,
                                  gsys_error *error);

// Adds the cell that a search for the nearest has found, if any, to an answer with that status.
void gsys_paths_write_nearest(paths_access *access, const paths_rings *rings, paths_output *output,
                              gsys_paths_answer *answer);

// ---- path_save.c ----

void gsys_paths_visit_output(gsys_visitor *visitor, void *output);
void gsys_paths_walk_request(gsys_visitor *visitor, void *request);

#endif
