// One search in progress, which can be paused after any unit of work.
//
//     Query                     Algorithm
//     a path                    A* with jump point search (jump_points.h)
//     a path, rough terrain     Block A* (blocks.h)
//     a reach                   Dijkstra's algorithm from the start (field.h)
//     a flow field              Dijkstra's algorithm backwards from the goals
//
//     vertex      a cell or a jump point that a path can pass through
//     node        one path to a vertex: its last step, its parent node, and its g cost
//     g cost      the cost from the start to a node
//     f cost      the g cost plus the heuristic, which estimates the cost from the node to a goal
//     reach       the public name of a movement range
//     overlay     the cells that one query treats as blocked or more expensive
//     boundary    a cell with a walkable neighbour of another cost
//     stop cell   a goal, or a cell in or beside the overlay; no jump may pass over one
//
// A search stays within a window of the grid, and uses 16-bit "window coordinates" whose origin is at the
// corner of a tile. Where it needs single cells, it keeps a search tile: a private copy of a tile of the
// navigation cache, on which the query's goals and overlay are marked. Nodes are never freed or reused during
// a search, so a path is the chain of parents from its last node.
//
// A search depends only on its query and on the grid's cells, and never on what was cached. So it can be
// discarded and replayed up to the same amount of work, and a snapshot needs to hold only that amount.
#ifndef GSYS_PATHS_SEARCH_H
#define GSYS_PATHS_SEARCH_H

#include "goals.h"
#include "paths/blocks/blocks.h"
#include "paths/fields/field.h"
#include "paths/jumps/jump_meter.h"
#include "paths/jumps/jump_points.h"

enum {
    PATHS_BUCKET_COUNT = 4096,
    PATHS_MAX_SEARCH_TILES = PATHS_MAX_VERTICES / PATHS_TILE_CELLS,
    // A path query with at most this radius bypasses the jump cache. For short trips all over a large world,
    // scanning again is about three times as fast as filling and fetching jump lists.
    PATHS_LOCAL_RADIUS = 32,
    PATHS_LOCAL_SIDE = 2 * PATHS_LOCAL_RADIUS + 1
};

typedef struct paths_node {
    uint32_t key;      // its vertex, and the direction of its last step; see jump_points.h
    uint32_t position; // its window coordinates; see paths_pack_position
    uint32_t g_cost;
    uint32_t parent; // an index in the search's `nodes`, or 0 for none
    uint32_t next;   // the next node in the same bucket of the open list, or 0
} paths_node;

// The open list: a circular bucket queue of nodes, ordered by f cost. See open_list.h.
typedef struct paths_open_list {
    uint32_t bucket_shift;   // an f cost's bucket number is f >> bucket_shift
    uint32_t current_bucket; // the number of the bucket being emptied; take it modulo PATHS_BUCKET_COUNT
    uint32_t count;
    uint64_t occupied[PATHS_BUCKET_COUNT / 64]; // a bit for each bucket that is not empty
    uint32_t heads[PATHS_BUCKET_COUNT];         // the node on top of each bucket's stack, or 0
} paths_open_list;

// The large part of a search tile, which is allocated only if one of its cells gets a node or an overlay
// cost.
typedef struct paths_cost_tile {
    uint64_t best_g[PATHS_TILE_CELLS];       // see `generation` in paths_search
    uint8_t overlay_costs[PATHS_TILE_CELLS]; // the cache's costs with the overlay applied
} paths_cost_tile;

typedef struct paths_search_tile {
    paths_tile *cached;         // the tile that this is a copy of
    paths_cost_tile *cost_tile; // NULL until it is needed, and then kept for later searches
    const uint8_t *costs;       // by cell: the cache's costs, or `overlay_costs`
    uint32_t index;             // in the search's `tiles`
    uint32_t directory_index;
    int32_t x0, y0; // the window coordinates of its cell (0, 0), which is in the border
    // Masks of the columns and rows whose cells have all their neighbours in this interior and in the window.
    uint64_t inner_columns, inner_rows;
    bool is_in_flood_stack;

    uint64_t walkable[PATHS_TILE_SIDE];

    // The fields from here on are zeroed together.

    // Cells at a change of cost or near the overlay. Pruning is not valid there, so all their neighbours are
    // searched.
    uint64_t unpruned[PATHS_TILE_SIDE];
    union {
        uint64_t goals[PATHS_TILE_SIDE];
        uint64_t flooded[PATHS_TILE_SIDE]; // during a flood fill
    };
    uint64_t stop_rows[PATHS_TILE_SIDE];    // the stop cells
    uint64_t stop_columns[PATHS_TILE_SIDE]; // transposed
    // For each block that starts in the interior: 1 + its index in the search's `blocks`, or 0.
    uint32_t blocks[PATHS_BLOCKS_ALONG_TILE][PATHS_BLOCKS_ALONG_TILE];
    uint32_t field_tile; // 1 + the number of its field tile, or 0
} paths_search_tile;

// The arrays of one or more answers, end to end.
typedef struct paths_output {
    GSYS_ARRAY(gsys_grid_cell) cells;
    gsys_u32s costs;
    gsys_bytes steps; // as many as `costs`
} paths_output;

enum {
    PATHS_MAX_SHORT_PATH = 40 // cells
};

// The result of short_path.c.
typedef struct paths_short_path {
    uint32_t count; // 0 if it has found no path
    uint32_t cost;
    bool is_backwards; // the cells lead from the goal to the start
    gsys_grid_cell cells[PATHS_MAX_SHORT_PATH];
} paths_short_path;

typedef enum paths_phase {
    PATHS_EXPANDING,        // A* or Dijkstra's algorithm is running
    PATHS_FLOODING_GOALS,   // A* found no path: has the overlay enclosed the goals?
    PATHS_FLOODING_START,   // has it enclosed the start?
    PATHS_FLOODING_PARTIAL, // finding the reachable cell nearest to the target, for a partial path
    PATHS_ENDED
} paths_phase;

struct paths_search {
    paths_access access;
    gsys_paths_query query;
    paths_phase phase;
    uint32_t status;
    uint32_t connectivity; // the result of the connectivity check, or GSYS_PATHS_PENDING before it
    uint64_t work;
    uint64_t uses_jump_cache_from;  // the amount of work before which jump points are scanned afresh
    uint64_t connectivity_check_at; // the amount of work at which that check is due

    bool is_partial; // there is no path to the query's goals, and `partial_goals` have replaced them
    bool uses_blocks;
    bool is_local;        // it bypasses the jump cache, and a vertex is a cell's index in the small window
    bool has_stop_cells;  // if not, there is one goal, which is found by testing for a direct path to it
    bool has_few_goals;   // the heuristic measures to each goal, and not to `goal_box`
    bool hit_window_edge; // a goal or a step lay outside the window, or a flood fill left `flood_bounds`
    bool hit_unloaded;    // a flood fill touched a cell that is not loaded
    bool records_cached_jumps; // `explored` must include the extents of cached jump lists

    int64_t origin_x, origin_y; // the grid coordinates of the window coordinates (0, 0)
    // These boxes are in window coordinates.
    paths_box window;
    paths_box goal_box; // what the heuristic measures to: the goals' bounding box, or a range's target
    paths_box stop_box; // contains every stop cell; or without stop cells, the one goal
    // Overlaps every tile that the search has read, except those read only to mark the goals, overlay or
    // group.
    paths_box explored;
    // Limits a flood fill. For a partial path it is the window. For a test of enclosure, it is the part of
    // the window that a path within `max_cost` could enter.
    paths_box flood_bounds;

    // The heuristic is long axis * straight_cost + short axis * diagonal_extra_cost - range_discount.
    uint32_t straight_cost;       // the cheapest straight step
    uint32_t diagonal_extra_cost; // how much more the cheapest diagonal step costs
    uint32_t range_discount;      // the most that the heuristic could give from any goal within range
    // With a cost floor: the same two costs at the floor's cell cost, and how much more that adds at most.
    uint32_t floor_straight_cost, floor_diagonal_extra_cost;
    int64_t floor_surcharge; // 0 without a floor

    uint32_t cost_limit; // nodes with this f cost or more are discarded
    uint32_t best_node;  // the end of the cheapest path found so far, or 0
    uint32_t best_goal;  // for Block A*: the position at the end of that path, or GSYS_NONE

    // There is no closed list. Each vertex has a `best_g`, which is `generation` plus its lowest g cost so
    // far. Every search has a lower generation than the last, so old values count as infinite and need no
    // clearing.
    uint64_t generation;
    gsys_u64s jump_point_best_g;  // by vertex; the values for cells are in the cost tiles
    GSYS_ARRAY(paths_node) nodes; // index 0 is unused
    GSYS_ARRAY(paths_block) blocks;

    GSYS_ARRAY(paths_search_tile *) tiles; // the first `active_tile_count` are in use, and the rest are spare
    uint32_t active_tile_count;
    GSYS_ARRAY(paths_search_tile *) directory; // by tile of the window, row by row; NULL if it is not active
    uint32_t directory_width;

    gsys_u32s flood_stack;                    // indices in `tiles`
    GSYS_ARRAY(gsys_grid_cell) partial_goals; // the reachable cells nearest to the target, all equally near
    gsys_bytes segment_min_costs;             // scratch for smooth.c

    paths_short_path short_path;
    paths_jump_meter jump_meter;
    paths_open_list open_list;
    paths_field field;
    paths_jump jumps[PATHS_MAX_SUCCESSORS]; // scratch for scans
};

// ---- Positions ----

// Packs window coordinates into one word. Adding a packed offset, even a negative one, moves a position.
static inline uint32_t paths_pack_position(int64_t x, int64_t y) {
    return ((uint32_t)y << 16) + (uint32_t)x;
}

static inline int32_t paths_x(uint32_t position) {
    return (int32_t)(position & 0xFFFF);
}

static inline int32_t paths_y(uint32_t position) {
    return (int32_t)(position >> 16);
}

static inline paths_box paths_grid_to_window(const paths_search *search, paths_box box) {
    return paths_box_translate(box, -search->origin_x, -search->origin_y);
}

static inline paths_box paths_window_to_grid(const paths_search *search, paths_box box) {
    return paths_box_translate(box, search->origin_x, search->origin_y);
}

// Converts window coordinates to a search tile's, and clips the box to that tile.
static inline paths_box paths_clip_to_search_tile(const paths_search_tile *tile, paths_box box) {
    return paths_box_intersect(paths_box_translate(box, -tile->x0, -tile->y0), PATHS_WHOLE_TILE);
}

// The cost of crossing open terrain of the profile's lowest cost: octile distance, or with four-way movement
// Manhattan distance.
static inline uint32_t paths_open_terrain_cost(const paths_profile *profile, int32_t dx, int32_t dy) {
    uint32_t width = (uint32_t)paths_abs(dx), height = (uint32_t)paths_abs(dy);
    uint32_t diagonal_extra =
        paths_has_diagonals(profile) ? GSYS_PATHS_DIAGONAL_STEP - GSYS_PATHS_STEP : GSYS_PATHS_STEP;
    return (GSYS_MAX(width, height) * GSYS_PATHS_STEP + GSYS_MIN(width, height) * diagonal_extra) *
           profile->min_cell_cost;
}

// ---- Search tiles (search_tiles.c) ----
//
// Cells and boxes are in window coordinates, unless stated otherwise.

// Starts a new generation, with no active tiles. `window` is in grid coordinates.
void gsys_paths_set_window(paths_search *search, paths_box window);

// The search tile that has a cell in its interior, or NULL if that tile is not active.
static inline paths_search_tile *paths_find_search_tile(const paths_search *search, int64_t x, int64_t y) {
    GSYS_ASSERT(x >= 0 && x <= search->window.x1 && y >= 0 && y <= search->window.y1);
    uint32_t column = (uint32_t)x / PATHS_TILE_INTERIOR, row = (uint32_t)y / PATHS_TILE_INTERIOR;
    return search->directory.data[row * search->directory_width + column];
}

// These two, and paths_get_search_tile, return NULL after a failure.
paths_search_tile *gsys_paths_activate_search_tile(paths_search *search, int64_t x, int64_t y);
paths_cost_tile *gsys_paths_add_cost_tile(paths_access *access, paths_search_tile *tile);

static inline paths_search_tile *paths_get_search_tile(paths_search *search, int64_t x, int64_t y) {
    paths_search_tile *tile = paths_find_search_tile(search, x, y);
    return GSYS_LIKELY(tile) ? tile : gsys_paths_activate_search_tile(search, x, y);
}

// The cost of a cell in a tile's interior or border, with the overlay applied; 0 if the cell is blocked.
static inline uint32_t paths_search_tile_cost(const paths_search_tile *tile, int64_t x, int64_t y) {
    int64_t local_x = x - tile->x0, local_y = y - tile->y0;
    if (!paths_bitmap_get(tile->walkable, local_x, local_y)) return 0;
    return tile->costs[local_y * PATHS_TILE_SIDE + local_x];
}

// The same for any cell. A cell outside the window is blocked.
uint32_t gsys_paths_cell_cost(paths_search *search, int64_t x, int64_t y);

// Marks cells as goals, and so as stop cells.
void gsys_paths_mark_goals(paths_search *search, paths_box cells);
void gsys_paths_apply_overlay(paths_search *search);
bool gsys_paths_has_stop_cell_in(const paths_search *search, paths_box box);

// Makes sure that `jump_point_best_g` covers every jump point in the cache, or a local search's window.
bool gsys_paths_grow_best_g(paths_search *search);

// Gives a worker's search, which cannot allocate, as much memory as `model` has needed.
gsys_result gsys_paths_reserve_like(gsys_env *env, paths_search *search, const paths_search *model);

void gsys_paths_free_search(gsys_env *env, paths_search *search);

// ---- The phases of a search (search.c) ----

// The query has been checked, and its lists must outlive the search. `connectivity` is the result of the
// connectivity check if the caller has it, and otherwise GSYS_PATHS_PENDING.
void gsys_paths_begin_search(paths_search *search, paths_access access, const gsys_paths_query *query,
                             uint32_t connectivity);

// Continues until the search has ended or failed, or its work is at least `work_limit`.
void gsys_paths_run_search(paths_search *search, uint64_t work_limit);

// ---- A* (astar.c) ----

// Discards all nodes, for a search that starts at this position.
void gsys_paths_reset_nodes(paths_search *search, uint32_t start_position);

// Adds a node for a cell to the open list, unless the cell has already been reached as cheaply.
void gsys_paths_relax_cell(paths_search *search, uint32_t position, uint32_t direction, uint32_t g_cost,
                           uint32_t parent);

// Expands nodes until the work is `work_limit`, or the jump meter is overspent. Returns true once no open
// node could improve the result.
bool gsys_paths_expand_nodes(paths_search *search, uint64_t work_limit);

// ---- Short paths (short_path.c) ----

// Tries to fill `short_path`, for a search that has its window. Returns false if the general search must run.
bool gsys_paths_find_short_path(paths_search *search);

// ---- Block A* (blocks.c) ----

// Opens the block of the start cell, after gsys_paths_reset_nodes.
void gsys_paths_open_start_block(paths_search *search, uint32_t position);

// Like gsys_paths_expand_nodes, but the work may pass `work_limit` by a few units.
bool gsys_paths_expand_blocks(paths_search *search, uint64_t work_limit);

// ---- Reaches and flow fields (field.c, field_tiles.c) ----

// Starts an empty field, whose sources will all lie in this box.
void gsys_paths_reset_field(paths_search *search, paths_box sources);

// Queues a walkable cell of the window at a cost of 0.
void gsys_paths_add_field_source(paths_search *search, int64_t x, int64_t y);

// Like gsys_paths_expand_nodes, but the work may pass `work_limit` by part of a batch.
bool gsys_paths_expand_field(paths_search *search, uint64_t work_limit);

// Gives a search tile its field tile. Returns false after a failure.
bool gsys_paths_add_field_tile(paths_search *search, paths_search_tile *tile);

// Raises the field's radius, and sets up the cells that this adds to its tiles.
void gsys_paths_widen_field(paths_search *search, uint32_t radius);

// The index in the field's arrays of a cell in a tile's interior or border.
static inline uint32_t paths_field_cell(const paths_search_tile *tile, int64_t x, int64_t y) {
    GSYS_ASSERT(tile->field_tile && paths_box_contains(PATHS_WHOLE_TILE, x - tile->x0, y - tile->y0));
    uint32_t row = (tile->field_tile - 1) * PATHS_TILE_SIDE + (uint32_t)(y - tile->y0);
    return row * PATHS_TILE_SIDE + (uint32_t)(x - tile->x0);
}

// The part of gsys_paths_write_answer for a field that has settled a cell.
void gsys_paths_write_field(paths_search *search, paths_output *output, gsys_paths_answer *answer);

gsys_result gsys_paths_reserve_field_like(gsys_env *env, paths_field *field, const paths_field *model);
void gsys_paths_free_field(gsys_env *env, paths_field *field);

// ---- Flood fill (flood_fill.c) ----

// Enters one of the three flooding phases.
void gsys_paths_begin_flood(paths_search *search, paths_phase phase);

// Continues until the work is at least `work_limit`. Returns whether the flood fill has finished.
bool gsys_paths_run_flood(paths_search *search, uint64_t work_limit);

// Whether a finished flood fill from the goals or the start stayed in bounds, and did not reach the other
// end.
bool gsys_paths_flood_is_enclosed(const paths_search *search);

// Fills `partial_goals` with the flooded cells that are nearest to the query's target.
void gsys_paths_find_partial_goals(paths_search *search);

// ---- Answers (answer.c, smooth.c) ----

// Appends an ended search's arrays to `output`, and fills all of `answer` except its pointers.
void gsys_paths_write_answer(paths_search *search, paths_output *output, gsys_paths_answer *answer);

// Reduces a path's cells, in place, to the waypoints of an any-angle path. Returns their count.
uint32_t gsys_paths_smooth(paths_search *search, gsys_grid_cell *cells, uint32_t count);

// How many of a host's waypoints, counted from the first, a unit can still reach along straight lines.
uint32_t gsys_paths_count_reachable_waypoints(paths_access *access, const char *waypoints, uint32_t stride,
                                              uint32_t count);

#endif
