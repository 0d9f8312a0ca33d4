// Paths and searches over a grid: shortest paths, move ranges, flow fields and the nearest matching cell.
//
// Each is a gsys_paths_query, which can be answered at once, in a batch, or over several ticks, always with
// the same answer. Edits of the grid take effect at once. No search enters a chunk that is not loaded, and
// to searches a chunk is not loaded from its GSYS_GRID_EVENT_LEAVING on.
//
// Costs are whole numbers, so they and every tie come out the same on all platforms. Searches fill caches,
// which is why they take the instance as mutable; no cache alters an answer or the work that it is charged.
#ifndef GSYS_GRID_PATH_H
#define GSYS_GRID_PATH_H

#include "grid.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct gsys_paths gsys_paths;

/// A step costs one of these, times the cost of the cell that it enters.
/// Their ratio is within 4e-7 of the square root of 2.
#define GSYS_PATHS_STEP 985
#define GSYS_PATHS_DIAGONAL_STEP 1393

#define GSYS_PATHS_MAX_COST 4000000000u
#define GSYS_PATHS_MAX_RADIUS 16384
#define GSYS_PATHS_MAX_RANGE 256
#define GSYS_PATHS_MAX_UNIT_SIZE 16
#define GSYS_PATHS_MAX_LISTED 1048576 ///< Cells in one of a query's lists, and queries in a batch.

// ---- The instance ----

typedef struct gsys_paths_desc {
    uint32_t size;
    uint32_t budget;      ///< The work that one update does for requests. Default: 10,000.
    uint64_t cache_limit; ///< A search drops the caches first if they hold more bytes. Default: 128 MiB.
    const gsys_host *host;
    const gsys_grid *grid; ///< Required. It must outlive the instance, and not change during a call.
} gsys_paths_desc;

GSYS_API gsys_result gsys_paths_create(const gsys_paths_desc *desc, gsys_paths **paths);
GSYS_API gsys_result gsys_paths_destroy(gsys_paths *paths);

/// Makes room for this many requests, though not for their lists and answers.
GSYS_API gsys_result gsys_paths_reserve(gsys_paths *paths, uint32_t request_count);

GSYS_API uint64_t gsys_paths_memory(const gsys_paths *paths);

// ---- Profiles ----

/// The ways to step. A diagonal step needs both cells beside it open, so no path cuts a corner.
/// Other numbers are kept for other tilings, such as hexagons, and give GSYS_ERR_UNSUPPORTED.
enum {
    GSYS_PATHS_EIGHT_WAYS = 0,
    GSYS_PATHS_FOUR_WAYS = 1
};

enum {
    GSYS_PATHS_LIMIT_SLOPE = 1,     ///< Cells steeper than `max_steepness` are blocked.
    GSYS_PATHS_IGNORE_OBSTACLES = 2 ///< Cells under an obstacle are not blocked.
};

/// How a kind of unit moves.
typedef struct gsys_paths_profile_desc {
    uint32_t size;
    uint32_t flags; ///< GSYS_PATHS_LIMIT_SLOPE, GSYS_PATHS_IGNORE_OBSTACLES.
    uint32_t moves; ///< GSYS_PATHS_*_WAYS.
    /// A unit at (x, y) covers a square of this side from there towards higher x and y. All of it must be
    /// open, and its dearest cell sets the cost. Default: 1.
    uint32_t unit_size;
    uint32_t max_steepness;
    uint32_t cost_count; ///< At most 256.
    const char *layer;   ///< The name of a layer of whole numbers. Default: none, so every cell costs 1.
    /// The cost of a cell, by its value in `layer`. A cost of 0, and a value that the table lacks, is
    /// blocked. Default: value 0 costs 1, and all others are blocked.
    const uint8_t *costs;
} gsys_paths_profile_desc;

/// A profile's number is a hash of its name, so it means the same in every instance and every version of a
/// game, and can be saved. It is no array index. Calls also take n, from 1, for the nth profile defined.
///
/// Like code, profiles are not saved, and they outlive a load. Fails with GSYS_ERR_EXISTS if the name or its
/// number is taken, with GSYS_ERR_NOT_FOUND for the layer, and with GSYS_ERR_LIMIT.
GSYS_API gsys_result gsys_paths_define_profile(gsys_paths *paths, const char *name,
                                               const gsys_paths_profile_desc *desc, uint32_t *profile);

GSYS_API gsys_result gsys_paths_find_profile(const gsys_paths *paths, const char *name, uint32_t *profile);

/// Whether a loaded cell is one that a search for the nearest wants. `id` is the query's.
/// It makes only `const` calls, and may run on a worker.
typedef uint32_t gsys_paths_filter_fn(void *user, uint64_t id, int32_t x, int32_t y);

/// Filters are numbered as profiles are. Fails with GSYS_ERR_EXISTS.
GSYS_API gsys_result gsys_paths_define_filter(gsys_paths *paths, const char *name,
                                              gsys_paths_filter_fn *accepts, void *user, uint32_t *filter);

// ---- Queries ----

/// The kinds of query.
enum {
    GSYS_PATHS_PATH = 0,   ///< The cheapest path from `from` to a goal.
    GSYS_PATHS_REACH = 1,  ///< Every cell that costs at most `max_cost` from `from`, and the ways back.
    GSYS_PATHS_FLOW = 2,   ///< The way to a goal from every cell.
    GSYS_PATHS_NEAREST = 3 ///< The matching cell nearest to `from` in a straight line; then lowest y, then x.
};

enum {
    /// Path, flow: a goal within `range` must see `to`. A large unit looks, and measures the range, from its
    /// cell nearest to `to`.
    GSYS_PATHS_NEED_SIGHT = 1,
    /// Path: where there is none, give the path to the cell nearest to `to` that can be reached, as far along
    /// it as `max_cost` allows. Of equally near cells it takes the cheapest to reach.
    GSYS_PATHS_PARTIAL = 2,
    GSYS_PATHS_SMOOTH = 4,      ///< Path: give only the ends of clear straight lines, at any angle.
    GSYS_PATHS_MATCH_VALUE = 8, ///< Nearest: the cell has `value` in `layer`.
    GSYS_PATHS_CONNECTED = 16,  ///< Nearest: the cell is connected to `to`, for the profile.
    GSYS_PATHS_ANY_GOAL = 32 ///< Path, flow: `goals` is the list even if it is NULL, as an empty vector's is.
};

/// A cell that one query treats as blocked or costly, such as another unit's. This struct never grows.
typedef struct gsys_paths_overlay {
    gsys_grid_cell cell;
    uint32_t cost; ///< 0 blocks it; from 1 to 255, it costs at least this.
} gsys_paths_overlay;

/// The goal of a path or a flow is `to`; or any cell within `range` of `to`; or any of `goals`, if that is
/// not NULL. An empty list of goals gives GSYS_PATHS_UNREACHABLE, and no cells.
typedef struct gsys_paths_query {
    uint32_t size;
    uint32_t kind;    ///< GSYS_PATHS_PATH and the like.
    uint32_t profile; ///< Optional for the nearest cell, where it means one that the unit can stand on.
    uint32_t flags;   ///< GSYS_PATHS_NEED_SIGHT and the like.
    gsys_grid_cell from;
    gsys_grid_cell to;
    /// How far the search may go along each axis from `from`, or in a flow from `to`. Default: 4,096 cells.
    uint32_t radius;
    uint32_t max_cost;     ///< Default: GSYS_PATHS_MAX_COST. A reach has no default: 0 leaves only `from`.
    uint32_t range;        ///< In cells, in a straight line.
    int32_t eye_height;    ///< For sight: above the goal cell.
    int32_t target_height; ///< For sight: above `to`.
    uint32_t filter;       ///< Nearest: one that must accept the cell, or 0.
    uint32_t layer;        ///< Nearest: a layer of whole numbers, for GSYS_PATHS_MATCH_VALUE.
    uint32_t goal_count;
    uint32_t overlay_count;
    uint32_t group_count;
    int64_t value;
    uint64_t id;                       ///< Handed to the filter, and back in a request's event.
    const gsys_grid_cell *goals;       ///< The first of them stands in for `to`. Not with range or sight.
    const gsys_paths_overlay *overlay; ///< Not for the nearest. Cells under the unit at `from` are ignored.
    const gsys_grid_cell *group;       ///< Flow: stop once these cells are covered. With none, cover all.
    const void *reserved;
} gsys_paths_query;

/// How a search ended.
enum {
    GSYS_PATHS_PENDING = 0, ///< A request has not ended yet.
    GSYS_PATHS_FOUND = 1,
    GSYS_PATHS_UNREACHABLE = 2, ///< There is no way, or no cell matches. So it is when `from` is blocked.
    /// None within `radius` and `max_cost`. A reach or a flow that `radius` cut short is still given.
    GSYS_PATHS_BOUNDED = 3,
    GSYS_PATHS_NOT_LOADED = 4 ///< There is none in the loaded chunks, but others might hold one.
};

/// This struct never grows.
typedef struct gsys_paths_answer {
    uint32_t status;     ///< GSYS_PATHS_FOUND and the like.
    uint32_t is_partial; ///< Whether `cells` is a path that stops short; `status` says why.
    uint32_t cost;       ///< Of the path, before smoothing.
    uint32_t count;      ///< Of `cells`.
    gsys_grid_rect area; ///< Of a reach or a flow: what `costs` and `steps` cover, row by row.
    uint64_t work;       ///< What the search took, in the units of a budget.
    /// Every cell of the path, both ends included; or those of the reach, row by row; or the nearest one.
    const gsys_grid_cell *cells;
    const uint32_t *costs; ///< GSYS_NONE for a cell that is not covered. NULL if there is no reach or flow.
    const uint8_t *steps;  ///< For gsys_paths_follow.
    const void *reserved;
} gsys_paths_answer;

/// Answers a query now. The answer's arrays are valid until the next gsys_paths_search or _search_many.
/// Fails with GSYS_ERR_LIMIT past one of the limits above.
GSYS_API gsys_result gsys_paths_search(gsys_paths *paths, const gsys_paths_query *query,
                                       gsys_paths_answer *answer);

/// The same for `count` queries, on the host's workers. In either call a list may be the last answer's cells.
GSYS_API gsys_result gsys_paths_search_many(gsys_paths *paths, const gsys_paths_query *queries,
                                            uint32_t stride, uint32_t count, gsys_paths_answer *answers,
                                            gsys_error *error);

/// The cost of a cell in a reach or a flow, or GSYS_NONE if that does not cover it. `next`, which is
/// optional, gets the following cell on the way to the goal or back to `from`; at the end of the way, the
/// cell itself. O(1).
GSYS_API uint32_t gsys_paths_follow(const gsys_paths_answer *answer, int32_t x, int32_t y,
                                    gsys_grid_cell *next);

/// Tells whether a path joins two cells, without finding it: `status` is the one that a search of the largest
/// radius would end with. O(1) if they are known to be joined and nothing has changed since; otherwise it
/// costs by the tiles of 62 by 62 cells on the way.
GSYS_API gsys_result gsys_paths_connected(gsys_paths *paths, uint32_t profile, const gsys_grid_cell *from,
                                          const gsys_grid_cell *to, uint32_t *status);

/// Tells how many cells of a path, smoothed or not, can still be walked to: `count` while it is good.
/// O(length). Fails with GSYS_ERR_LIMIT if two in a row are more than twice GSYS_PATHS_MAX_RADIUS apart.
GSYS_API gsys_result gsys_paths_check(gsys_paths *paths, uint32_t profile, const gsys_grid_cell *cells,
                                      uint32_t stride, uint32_t count, uint32_t *good);

// ---- Requests: searches spread over ticks ----

typedef uint64_t gsys_paths_request;

/// Copies a query, with its lists, to the back of the queue.
GSYS_API gsys_result gsys_paths_add_request(gsys_paths *paths, const gsys_paths_query *query,
                                            gsys_paths_request *request);

/// Cancels a request, or frees its answer. O(queued requests).
GSYS_API gsys_result gsys_paths_remove_request(gsys_paths *paths, gsys_paths_request request);

/// The answer, whose arrays are valid until the request is removed or the instance is restored. Until the
/// request ends, the status is GSYS_PATHS_PENDING and `work` is what has been spent.
GSYS_API gsys_result gsys_paths_request_info(const gsys_paths *paths, gsys_paths_request request,
                                             gsys_paths_answer *answer);

/// Changes the work that one update does. 0 pauses the queue.
GSYS_API gsys_result gsys_paths_set_budget(gsys_paths *paths, uint32_t budget);

/// Spends the budget on the requests, oldest first. One unit is a cell or a corner searched.
///
/// A request ends with the answer that gsys_paths_search would give in that update. If ground that it has
/// seen changes, it may start again; after three such restarts it keeps its credit, and catches up outside
/// the budget. A filter is asked again about the best cell and edited cells, and not about others that it has
/// turned down. Fails with GSYS_ERR_TIME if `now` goes back.
GSYS_API gsys_result gsys_paths_update(gsys_paths *paths, uint64_t now);

/// The kinds of event.
enum {
    GSYS_PATHS_EVENT_ANSWERED = 1
};

typedef struct gsys_paths_event {
    uint32_t kind;   ///< GSYS_PATHS_EVENT_*.
    uint32_t status; ///< GSYS_PATHS_FOUND and the like.
    gsys_paths_request request;
    uint64_t id;
} gsys_paths_event;

/// A gsys_paths_event for each request that the last update ended, oldest first, valid until the next update
/// or load.
GSYS_API gsys_result gsys_paths_events(const gsys_paths *paths, gsys_span *events);

// ---- Caches ----

/// Does now, for a rectangle of cells, the work that searches would do on their first visit. It is optional.
/// Fails with GSYS_ERR_LIMIT if a side is more than twice GSYS_PATHS_MAX_RADIUS, within the grid's bounds.
GSYS_API gsys_result gsys_paths_prepare(gsys_paths *paths, uint32_t profile, const gsys_grid_rect *rect);

/// Frees the caches and the working memory. Answers stay valid.
GSYS_API gsys_result gsys_paths_drop_caches(gsys_paths *paths);

// ---- Saving ----

/// A snapshot holds the requests, half done or answered. Save and restore it together with the grid's.
GSYS_API gsys_result gsys_paths_save(const gsys_paths *paths, void *out, uint64_t capacity, uint64_t *size);

/// The next update catches a half-done search up to where it was, outside the budget. Fails with
/// GSYS_ERR_NOT_FOUND if a pending request's profile or filter is not defined; a lenient load drops the
/// request.
GSYS_API gsys_result gsys_paths_load(gsys_paths *paths, const void *bytes, uint64_t size, gsys_error *error);

GSYS_API uint64_t gsys_paths_hash(const gsys_paths *paths);
GSYS_API gsys_instance *gsys_paths_instance(gsys_paths *paths);

#ifdef __cplusplus
}
#endif

#endif
