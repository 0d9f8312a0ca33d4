// Pathfinding on a grid: shortest paths (A* and jump point search), movement ranges and flow fields
// (Dijkstra's algorithm), and the nearest matching cell.
//
// Define a profile for each kind of unit, and describe each search with a gsys_paths_query. A query gives the
// same answer whether it runs at once, in a batch on worker threads, or as a request that is spread over
// several ticks.
//
// Edits of the grid take effect at once, with nothing to rebuild. No search enters a chunk that is not
// loaded. A chunk counts as not loaded from its GSYS_GRID_EVENT_LEAVING on.
//
// Costs are integers, so costs and ties come out the same on every platform. Searches fill caches, which is
// why they take a mutable instance. No cache changes an answer, or the work that is charged for it.
#ifndef GSYS_GRID_PATH_H
#define GSYS_GRID_PATH_H

#include "grid.h"

#ifdef __cplusplus
extern "C" {
#endif

/// A pathfinder for one grid. It holds the profiles, their caches, and the queue of requests.
typedef struct gsys_paths gsys_paths;

/// A step costs one of these two lengths, times the cost of the cell that it enters.
/// Their ratio is within 4e-7 of the square root of 2.
#define GSYS_PATHS_STEP 985
#define GSYS_PATHS_DIAGONAL_STEP 1393

#define GSYS_PATHS_MAX_COST 4000000000u
#define GSYS_PATHS_MAX_RADIUS 16384
#define GSYS_PATHS_MAX_RANGE 256
#define GSYS_PATHS_MAX_UNIT_SIZE 16
#define GSYS_PATHS_MAX_LISTED 1048576 ///< The most cells in a query's list, or queries in a batch.

// ---- The instance ----

typedef struct gsys_paths_desc {
    uint32_t size;
    uint32_t budget; ///< The units of work that each update spends on requests. Default: 10,000.
    /// If the caches hold more bytes than this, they are cleared before the next search. Default: 128 MiB.
    uint64_t cache_limit;
    const gsys_host *host;
    const gsys_grid *grid; ///< Required. It must outlive the instance, and must not change during a call.
} gsys_paths_desc;

GSYS_API gsys_result gsys_paths_create(const gsys_paths_desc *desc, gsys_paths **paths);
GSYS_API gsys_result gsys_paths_destroy(gsys_paths *paths);

/// Reserves memory for this many requests, though not for their lists and answers.
GSYS_API gsys_result gsys_paths_reserve(gsys_paths *paths, uint32_t request_count);

/// The bytes that the instance holds from its allocator, including its caches.
GSYS_API uint64_t gsys_paths_memory(const gsys_paths *paths);

// ---- Movement profiles and filters ----

/// The directions in which a unit can step. A diagonal step needs both cells beside it to be walkable, so no
/// path cuts a corner. Other numbers are reserved for other tilings, such as hexagons, and give
/// GSYS_ERR_UNSUPPORTED.
enum {
    GSYS_PATHS_EIGHT_WAYS = 0,
    GSYS_PATHS_FOUR_WAYS = 1
};

enum {
    GSYS_PATHS_LIMIT_SLOPE = 1,     ///< Cells steeper than `max_steepness` are blocked.
    GSYS_PATHS_IGNORE_OBSTACLES = 2 ///< Cells under an obstacle are not blocked.
};

/// A movement profile: where a kind of unit can walk, and at what cost.
typedef struct gsys_paths_profile_desc {
    uint32_t size;
    uint32_t flags; ///< GSYS_PATHS_LIMIT_SLOPE, GSYS_PATHS_IGNORE_OBSTACLES.
    uint32_t moves; ///< GSYS_PATHS_*_WAYS.
    /// The side of the square that the unit covers. Its position is the cell of that square with the lowest x
    /// and y. The whole square must be walkable, and its most expensive cell sets the cost. Default: 1.
    uint32_t unit_size;
    uint32_t max_steepness; ///< Only with GSYS_PATHS_LIMIT_SLOPE.
    uint32_t cost_count;    ///< The length of `costs`, at most 256.
    const char *layer;      ///< The name of an integer layer. Default: none, so every cell costs 1.
    /// The cost of a cell, indexed by its value in `layer`. A cell is blocked if its cost is 0, or if its
    /// value is outside the table. Default: value 0 costs 1, and all other values are blocked.
    const uint8_t *costs;
} gsys_paths_profile_desc;

/// Defines a profile, and returns the number by which queries refer to it. The number is a hash of the name,
/// and not an array index. So it is the same in every instance and every version of a game, and can be saved.
/// Wherever a profile is expected, 1 also means the first one defined, 2 the second, and so on.
///
/// Profiles are not saved in a snapshot, and a load keeps them. Fails with GSYS_ERR_EXISTS if the name or its
/// number is taken, GSYS_ERR_NOT_FOUND if the layer is not defined, or GSYS_ERR_LIMIT.
GSYS_API gsys_result gsys_paths_define_profile(gsys_paths *paths, const char *name,
                                               const gsys_paths_profile_desc *desc, uint32_t *profile);

/// Gets a profile's number from its name. Fails with GSYS_ERR_NOT_FOUND.
GSYS_API gsys_result gsys_paths_find_profile(const gsys_paths *paths, const char *name, uint32_t *profile);

/// Returns nonzero if a loaded cell is acceptable to a GSYS_PATHS_NEAREST query. `id` is the query's.
/// A filter may make only `const` calls, and may run on a worker thread.
typedef uint32_t gsys_paths_filter_fn(void *user, uint64_t id, int32_t x, int32_t y);

/// Defines a filter. Filters are numbered in the same way as profiles. Fails with GSYS_ERR_EXISTS.
GSYS_API gsys_result gsys_paths_define_filter(gsys_paths *paths, const char *name,
                                              gsys_paths_filter_fn *accepts, void *user, uint32_t *filter);

// ---- Queries ----

/// The kinds of query.
enum {
    /// The cheapest path from `from` to a goal.
    GSYS_PATHS_PATH = 0,
    /// A movement range, called a "reach": every cell with a path from `from` that costs at most `max_cost`.
    GSYS_PATHS_REACH = 1,
    /// A flow field: for every cell, the cost of reaching a goal and the next step towards it.
    GSYS_PATHS_FLOW = 2,
    /// The matching cell nearest to `from` in a straight line. Ties go to the lowest y, then lowest x.
    GSYS_PATHS_NEAREST = 3
};

/// A query's flags. Each comment starts with the kinds of query that take the flag.
enum {
    /// Path, flow: a goal must have a line of sight to `to`, as well as being within `range`. For a large
    /// unit, both are measured from the unit's cell nearest to `to`.
    GSYS_PATHS_NEED_SIGHT = 1,
    /// Path: if no goal can be reached, return the path to the reachable cell nearest to `to`, cut short
    /// where it exceeds `max_cost`. Of equally near cells, the cheapest to reach is chosen.
    GSYS_PATHS_PARTIAL = 2,
    /// Path: return only waypoints, which are joined by unobstructed straight lines at any angle.
    GSYS_PATHS_SMOOTH = 4,
    /// Nearest: the cell must have `value` in `layer`.
    GSYS_PATHS_MATCH_VALUE = 8,
    /// Nearest: a unit of the query's profile must have a path between the cell and `to`.
    GSYS_PATHS_CONNECTED = 16,
    /// Path, flow: the goals are the list in `goals`, even if that pointer is NULL, as an empty std::vector's
    /// data may be. Without this flag, a NULL `goals` makes `to` the goal.
    GSYS_PATHS_ANY_GOAL = 32
};

/// A temporary obstacle or cost for one query, such as the cell of another unit. This struct never grows.
typedef struct gsys_paths_overlay {
    gsys_grid_cell cell;
    uint32_t cost; ///< 0 blocks the cell. From 1 to 255, it raises the cell's cost to at least this.
} gsys_paths_overlay;

/// The goal of a path or a flow field is the cell `to`, or any cell within `range` of it. If `goals` is not
/// NULL, the goal is any of those cells instead. An empty list of goals gives GSYS_PATHS_UNREACHABLE, and no
/// cells.
typedef struct gsys_paths_query {
    uint32_t size;
    uint32_t kind;    ///< GSYS_PATHS_PATH, _REACH, _FLOW or _NEAREST.
    uint32_t profile; ///< Required. For the nearest cell it is optional, and accepts only walkable cells.
    uint32_t flags;   ///< GSYS_PATHS_NEED_SIGHT and the like.
    gsys_grid_cell from;
    gsys_grid_cell to;
    /// How far the search may go along each axis from `from`, or for a flow field from `to`. Default: 4,096
    /// cells.
    uint32_t radius;
    uint32_t max_cost;     ///< Default: GSYS_PATHS_MAX_COST. A reach has no default: 0 gives only `from`.
    uint32_t range;        ///< How far from `to` a goal may be, in cells along a straight line.
    int32_t eye_height;    ///< For GSYS_PATHS_NEED_SIGHT: the height above the goal cell.
    int32_t target_height; ///< For GSYS_PATHS_NEED_SIGHT: the height above `to`.
    uint32_t filter;       ///< Nearest: a filter that must accept the cell, or 0 for none.
    uint32_t layer;        ///< For GSYS_PATHS_MATCH_VALUE: an integer layer.
    uint32_t goal_count;
    uint32_t overlay_count;
    uint32_t group_count;
    int64_t value; ///< For GSYS_PATHS_MATCH_VALUE.
    uint64_t id;   ///< The host's value. It is passed to the filter, and returned in a request's event.
    /// The first goal replaces `to`. A list cannot be combined with `range` or GSYS_PATHS_NEED_SIGHT.
    const gsys_grid_cell *goals;
    /// Path, reach, flow: cells to block or to make more expensive. A path or a reach ignores any that the
    /// unit covers at `from`.
    const gsys_paths_overlay *overlay;
    /// Flow: the cells of the units that will follow the field. The search stops once the field covers them
    /// all. Default: it covers every cell.
    const gsys_grid_cell *group;
    const void *reserved;
} gsys_paths_query;

/// How a search ended.
enum {
    GSYS_PATHS_PENDING = 0, ///< A request has not ended yet.
    GSYS_PATHS_FOUND = 1,
    /// There is no path, or no cell matches. A blocked `from` gives this too.
    GSYS_PATHS_UNREACHABLE = 2,
    /// There is no result within `radius` and `max_cost`. A reach or a flow field that `radius` cut short has
    /// this status too, and is still returned.
    GSYS_PATHS_BOUNDED = 3,
    /// There is no result in the loaded chunks, but there might be one if more were loaded.
    GSYS_PATHS_NOT_LOADED = 4
};

/// The result of a query. This struct never grows.
typedef struct gsys_paths_answer {
    uint32_t status;     ///< GSYS_PATHS_FOUND and the like.
    uint32_t is_partial; ///< Whether `cells` is a path that stops short of the goal. `status` says why.
    uint32_t cost;       ///< The cost of the path, before smoothing.
    uint32_t count;      ///< The length of `cells`.
    gsys_grid_rect area; ///< For a reach or a flow field: the cells that `costs` and `steps` cover.
    uint64_t work;       ///< The units of work that the search took. See gsys_paths_update.
    /// Every cell of a path, including both ends; or every cell of a reach, row by row; or the nearest cell.
    const gsys_grid_cell *cells;
    /// For a reach or a flow field, and otherwise NULL: the cost of each cell of `area`, row by row. A cell
    /// that the search did not reach has GSYS_NONE.
    const uint32_t *costs;
    const uint8_t *steps; ///< Read these through gsys_paths_follow.
    const void *reserved;
} gsys_paths_answer;

/// Answers a query now. The answer's arrays are valid until the next gsys_paths_search or _search_many.
/// Finding no path is a status, and not an error. Fails with GSYS_ERR_LIMIT past one of the limits above.
GSYS_API gsys_result gsys_paths_search(gsys_paths *paths, const gsys_paths_query *query,
                                       gsys_paths_answer *answer);

/// Answers `count` queries on the host's worker threads. In this call and in gsys_paths_search, a query may
/// use the previous answer's `cells` as its `goals` or `group`.
GSYS_API gsys_result gsys_paths_search_many(gsys_paths *paths, const gsys_paths_query *queries,
                                            uint32_t stride, uint32_t count, gsys_paths_answer *answers,
                                            gsys_error *error);

/// Returns a cell's cost in a reach or a flow field, or GSYS_NONE if the cell is not covered. `next` is
/// optional. It receives the next cell towards the goal of a flow field, or back towards the start of a
/// reach. Where there is no next cell, it receives the cell itself. O(1).
GSYS_API uint32_t gsys_paths_follow(const gsys_paths_answer *answer, int32_t x, int32_t y,
                                    gsys_grid_cell *next);

/// Checks whether any path joins two cells, without finding the path. `status` receives the status that a
/// search with the largest radius would give. O(1) if an earlier check found the cells connected, and the
/// grid has not changed since. Otherwise the cost grows with the number of tiles, of 62 by 62 cells, between
/// them.
GSYS_API gsys_result gsys_paths_connected(gsys_paths *paths, uint32_t profile, const gsys_grid_cell *from,
                                          const gsys_grid_cell *to, uint32_t *status);

/// Checks a path, smoothed or not, after the grid has changed. `good` receives how many of its cells, from
/// the first, can still be reached along it: `count` if the whole path is still walkable. O(the path's
/// length). Fails with GSYS_ERR_LIMIT if two consecutive cells are more than twice GSYS_PATHS_MAX_RADIUS
/// apart.
GSYS_API gsys_result gsys_paths_check(gsys_paths *paths, uint32_t profile, const gsys_grid_cell *cells,
                                      uint32_t stride, uint32_t count, uint32_t *good);

// ---- Requests: time-sliced searches ----

/// A query that is queued, and searched a little in each gsys_paths_update.
typedef uint64_t gsys_paths_request;

/// Copies a query, with its lists, to the back of the queue.
GSYS_API gsys_result gsys_paths_add_request(gsys_paths *paths, const gsys_paths_query *query,
                                            gsys_paths_request *request);

/// Cancels a pending request, or releases an answered one. O(queued requests).
GSYS_API gsys_result gsys_paths_remove_request(gsys_paths *paths, gsys_paths_request request);

/// Gets a request's answer. Its arrays are valid until the request is removed or the instance is restored.
/// While the request is pending, the status is GSYS_PATHS_PENDING and `work` is the work spent so far.
GSYS_API gsys_result gsys_paths_request_info(const gsys_paths *paths, gsys_paths_request request,
                                             gsys_paths_answer *answer);

/// Sets the units of work that each update spends. 0 pauses the queue.
GSYS_API gsys_result gsys_paths_set_budget(gsys_paths *paths, uint32_t budget);

/// Spends the budget on the pending requests, oldest first. One unit of work takes about as long as expanding
/// one jump point. The host's workers share the requests, and their number changes no result.
///
/// A request ends with the answer that gsys_paths_search would give in the same update. If cells that it has
/// explored change, it may restart. After three restarts, the work that it has to repeat is not charged to
/// the budget, so constant edits cannot starve it. When a nearest-cell request resumes, its filter is called
/// again for the best cell so far and for edited cells, but not for the other cells that the filter has
/// rejected.
///
/// Fails with GSYS_ERR_TIME if `now` is earlier than in the last update.
GSYS_API gsys_result gsys_paths_update(gsys_paths *paths, uint64_t now);

/// The kinds of event.
enum {
    GSYS_PATHS_EVENT_ANSWERED = 1
};

typedef struct gsys_paths_event {
    uint32_t kind;   ///< GSYS_PATHS_EVENT_*.
    uint32_t status; ///< GSYS_PATHS_FOUND and the like.
    gsys_paths_request request;
    uint64_t id; ///< The query's.
} gsys_paths_event;

/// Gets a gsys_paths_event for each request that the last update answered, oldest first. They are valid until
/// the next update or load.
GSYS_API gsys_result gsys_paths_events(const gsys_paths *paths, gsys_span *events);

// ---- Caches ----

/// Fills a profile's cache for a rectangle of cells, which the first searches there would otherwise do. It is
/// optional. Fails with GSYS_ERR_LIMIT if the part within the grid's bounds has a side of more than twice
/// GSYS_PATHS_MAX_RADIUS.
GSYS_API gsys_result gsys_paths_prepare(gsys_paths *paths, uint32_t profile, const gsys_grid_rect *rect);

/// Frees the caches and the working memory. Answers stay valid.
GSYS_API gsys_result gsys_paths_drop_caches(gsys_paths *paths);

// ---- Saving ----

/// Saves the requests, both pending and answered. Save and restore this instance together with its grid.
GSYS_API gsys_result gsys_paths_save(const gsys_paths *paths, void *out, uint64_t capacity, uint64_t *size);

/// After a load, the next update replays a half-done search up to where it was, outside the budget. Fails
/// with GSYS_ERR_NOT_FOUND if a pending request's profile or filter is not defined. With GSYS_LOAD_LENIENT
/// (see snapshot.h), that request is dropped instead.
GSYS_API gsys_result gsys_paths_load(gsys_paths *paths, const void *bytes, uint64_t size, gsys_error *error);

GSYS_API uint64_t gsys_paths_hash(const gsys_paths *paths);
GSYS_API gsys_instance *gsys_paths_instance(gsys_paths *paths);

#ifdef __cplusplus
}
#endif

#endif
