// Pathfinding on a grid: the instance behind gsys_paths, and a map of the module.
//
//     The instance           paths.c, profiles.c, save.c
//     Queries                query.c checks one; goals.h gives its goals and its search window
//     Running a query        immediate.c, at once; request.c, over several ticks, with digest.c and
//                            request_rounds.c
//     The navigation cache   cache/nav_cache.h; nav_read.c finds what is walkable; nav_sync.c follows edits
//     Reachability           cache/components.c, connectivity.c; flood_fill.c, which respects the overlay
//     A*                     search.h, astar.c, heuristic.h, cost_floor.c, open_list.h, search_tiles.c
//     Jump point search      jumps/jump_points.h
//     Block A*               blocks/blocks.h; jumps/jump_meter.h chooses it over jumps
//     Short paths            short_path.c
//     Reaches, flow fields   fields/field.h
//     Results                answer.c, smooth.c
//     The nearest cell       nearest.h
//     Directions and boxes   geometry.h
//
// Only the requests are logical state, which is saved and hashed. Profiles and filters are registered like
// code. Navigation caches and searches can be discarded at any time, without changing any result.
#ifndef GSYS_PATHS_STATE_H
#define GSYS_PATHS_STATE_H

#include "nearest.h"

#include "core/containers/handle_pool.h"
#include "core/containers/names.h"
#include "core/serial/instance.h"

// How far a pending request has come. It is serialized byte for byte.
typedef struct paths_progress {
    uint64_t work;
    union {
        uint64_t digest;       // of everything that the search has depended on so far; see digest.c
        uint64_t change_count; // for the nearest cell: the grid's, when the request last ran
    };
    gsys_grid_rect explored_tiles;
    uint32_t restart_count;
    paths_nearest_progress nearest;
} paths_progress;

// A request is pending while its answer's status is GSYS_PATHS_PENDING, and answered after that. The pointers
// in `query` and `answer` are NULL, and the arrays below hold their data.
typedef struct paths_request {
    gsys_paths_query query; // meaningless once the request is answered
    uint64_t layer_hash;    // replaces the query's `layer`, since a layer's number may differ after a load
    paths_progress progress;
    gsys_paths_answer answer;
    GSYS_ARRAY(gsys_grid_cell) goals, group;
    GSYS_ARRAY(gsys_paths_overlay) overlay;
    paths_output output; // meaningless while the request is pending
} paths_request;

typedef struct paths_state {
    uint64_t now;
    uint32_t budget;
    gsys_slots slots;
    GSYS_ARRAY(paths_request) requests; // by slot
    gsys_u32s queue;                    // the slot of each pending request, oldest first
    GSYS_ARRAY(gsys_paths_event) events;
} paths_state;

// What an update has done for one request. It is committed only if the whole update succeeds.
typedef struct paths_staged_result {
    paths_progress progress;
    gsys_paths_answer answer;
} paths_staged_result;

// A query that is answered at once, alone or in a batch; or, without its `query`, a request in a round.
typedef struct paths_job {
    gsys_paths_query query;
    gsys_paths_answer answer;
    gsys_result result;
    uint32_t connectivity; // the result of the connectivity check, or GSYS_PATHS_PENDING before it
    uint32_t worker;
    uint32_t first_cell, first_cost, cost_count; // in that worker's output, and later in the calling thread's
} paths_job;

// One thread's working memory.
typedef struct paths_worker {
    paths_search *search; // NULL until it is needed
    paths_output output;
    uint64_t work_left; // in a round of requests
} paths_worker;

// The names of the profiles, or of the filters.
//
// The host is given a number that is a hash of the name. Inside the library, and in a checked query, each has
// an ordinal instead: 1 for the first one defined, and so on, which is its name's id plus 1. Ordinal 0 is
// none.
typedef struct paths_registry {
    gsys_names names;
    gsys_map ordinals; // by the host's number
} paths_registry;

struct gsys_paths {
    gsys_instance base;
    paths_state state;
    const gsys_grid *grid;
    uint64_t cache_limit;

    paths_registry profile_registry, filter_registry;
    GSYS_ARRAY(paths_nav_cache *) caches; // by a profile's ordinal - 1
    GSYS_ARRAY(paths_filter) filters;     // by a filter's ordinal - 1

    // For queries that are answered at once. Rounds of requests also use `workers` and `jobs`.
    paths_worker calling_thread;
    GSYS_ARRAY(paths_worker) workers;
    GSYS_ARRAY(paths_job) jobs;
    // The last answer's cells, while a batch uses them as goals or a group.
    GSYS_ARRAY(gsys_grid_cell) previous_cells;

    // For requests.
    paths_search *request_search;
    gsys_paths_request active_request;     // the request that `request_search` can be resumed for, or 0
    grid_change_counters request_counters; // the grid's, when `request_search` last ran
    GSYS_ARRAY(paths_staged_result) staged_results;
    uint64_t recent_request_work; // the total for the last `recent_request_count` requests that were answered
    uint32_t recent_request_count;
    paths_request spare_request; // only its lists are used; see gsys_paths_add_request
};

static inline gsys_result paths_check_writable(const gsys_paths *paths) {
    if (!paths) return GSYS_ERR_ARGUMENT;
    return paths->base.busy ? GSYS_ERR_BUSY : GSYS_OK;
}

// Converts a number from the host, which may be an ordinal already. GSYS_NONE if nothing has that number.
static inline uint32_t paths_ordinal_of(const paths_registry *registry, uint32_t number) {
    return number <= registry->ordinals.count ? number : gsys_map_get(&registry->ordinals, number);
}

static inline paths_nav_cache *paths_cache_of(const gsys_paths *paths, uint32_t profile_ordinal) {
    GSYS_ASSERT(profile_ordinal <= paths->caches.count);
    return profile_ordinal ? paths->caches.data[profile_ordinal - 1] : NULL;
}

static inline const paths_filter *paths_filter_of(const gsys_paths *paths, uint32_t filter_ordinal) {
    GSYS_ASSERT(filter_ordinal <= paths->filters.count);
    return filter_ordinal ? &paths->filters.data[filter_ordinal - 1] : NULL;
}

static inline paths_request *paths_queued_request(const gsys_paths *paths, uint32_t index) {
    GSYS_ASSERT(index < paths->state.queue.count);
    return &paths->state.requests.data[paths->state.queue.data[index]];
}

// A pending request's query, with its pointers set to the request's lists.
static inline gsys_paths_query paths_query_of(const paths_request *request) {
    gsys_paths_query query = request->query;
    query.goals = request->goals.data;
    query.group = request->group.data;
    query.overlay = request->overlay.data;
    return query;
}

static inline void paths_set_answer_pointers(gsys_paths_answer *answer, const paths_output *output,
                                             uint32_t first_cell, uint32_t first_cost, uint32_t cost_count) {
    GSYS_ASSERT(first_cell + answer->count <= output->cells.count &&
                first_cost + cost_count <= output->costs.count);
    answer->cells = answer->count ? output->cells.data + first_cell : NULL;
    answer->costs = cost_count ? output->costs.data + first_cost : NULL;
    answer->steps = cost_count ? output->steps.data + first_cost : NULL;
}

static inline void paths_clear_output(paths_output *output) {
    output->cells.count = output->costs.count = output->steps.count = 0;
}

// ---- paths.c ----

// Evicts the tiles whose chunks have unloaded, and clears all caches if they exceed the limit. No search may
// be running, since this may free any of them.
void gsys_paths_trim_caches(gsys_paths *paths);

// Brings a profile's cache up to date, and returns the calling thread's access to it. Ordinal 0 has no cache.
paths_access gsys_paths_sync_and_access(gsys_paths *paths, uint32_t profile_ordinal);

// Allocates `*search` if it is NULL.
gsys_result gsys_paths_ensure_search(gsys_paths *paths, paths_search **search);

// ---- query.c ----

// Checks all of a query except its layer, fills in its defaults, and converts its numbers to ordinals.
gsys_result gsys_paths_check_query(const gsys_paths *paths, gsys_paths_query *query, gsys_error *error);

// Copies a host's query, and checks all of it.
gsys_result gsys_paths_read_query(const gsys_paths *paths, const void *host_query, gsys_paths_query *query,
                                  gsys_error *error);

// ---- immediate.c ----

// Gives each worker an empty output, and a search with as much memory as `model` has needed.
gsys_result gsys_paths_prepare_workers(gsys_paths *paths, const paths_search *model);

// Appends a job's arrays, which are in its worker's output, to `output`, and points the job at the copy.
gsys_result gsys_paths_collect_output(gsys_paths *paths, paths_job *job, paths_output *output);

// Takes the size of a round's output. A single worker may get every job of the next round, so each is given
// capacity for all of it.
gsys_result gsys_paths_reserve_worker_outputs(gsys_paths *paths, uint64_t cell_count, uint64_t cost_count);

// ---- request_rounds.c ----

// Records the work of an answered request, from which the sizes of later rounds are estimated.
void gsys_paths_note_request_work(gsys_paths *paths, uint64_t work);

// How many requests to run in a round that starts at index `first` of the queue; 0 if a round would not pay.
uint32_t gsys_paths_round_size(const gsys_paths *paths, uint32_t first, uint64_t budget);

// Fills `jobs` with one for each request of the round. A job whose result is GSYS_OK has an answer.
gsys_result gsys_paths_run_round(gsys_paths *paths, uint32_t first, uint32_t count, uint64_t budget);

// ---- digest.c ----

// The tiles that a search has explored.
gsys_grid_rect gsys_paths_explored_tiles(const paths_search *search);

// A hash of everything in the grid that a search has depended on, given the tiles that it has explored.
uint64_t gsys_paths_digest(paths_access *access, const gsys_paths_query *query, uint32_t connectivity,
                           gsys_grid_rect explored_tiles);

// ---- save.c, validate.c ----

extern const gsys_module gsys_paths_module;

void gsys_paths_visit_output(gsys_visitor *visitor, void *data);
void gsys_paths_visit_request(gsys_visitor *visitor, void *data);

void gsys_paths_validate(const gsys_instance *instance);
void gsys_paths_validate_cache(const paths_nav_cache *cache);

#endif
