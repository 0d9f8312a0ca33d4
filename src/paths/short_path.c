// A bit-parallel A* for short paths with eight-way movement at a uniform cost. It finds an optimal path or
// gives up, and then the general search runs. It has no nodes, no open list and few branches.
//
// The area round the two ends is copied, turned and mirrored so that the goal lies between east and
// south-east of the start. A column of that copy is one word. The heuristic is the octile distance as it is
// in that octant, which is linear. So each direction of step raises the f cost by a constant, wherever the
// step is taken:
//
//     step          east, south-east   south   north-east   north   west, south-west   north-west
//     low excess           0             1          0         1             2               2
//     high excess          0             0          1         1             1               2
//
// A level is the set of cells that can be reached with a given number of each excess. It follows from earlier
// levels by shifts and masks. Levels are computed in order of f cost, so the first that holds the goal gives
// an optimal path. Among small obstacles this is about twice as fast as jump point search.
#include "search.h"

enum {
    LOW_EXCESS = 2 * GSYS_PATHS_STEP - GSYS_PATHS_DIAGONAL_STEP,
    HIGH_EXCESS = 2 * (GSYS_PATHS_DIAGONAL_STEP - GSYS_PATHS_STEP),

    // The search gives up beyond a detour of about four steps. Going on would slow paths between rooms.
    MAX_LOW_COUNT = 7,
    MAX_HIGH_COUNT = 4,

    // No path within the last level leaves the box of its two ends by more than this.
    ROW_MARGIN = MAX_HIGH_COUNT,
    COLUMN_MARGIN = 2,
    SIDE = 32,
    MAX_SHORT_AXIS = SIDE - 1 - 2 * ROW_MARGIN,
    MAX_LONG_AXIS = SIDE - 1 - 2 * COLUMN_MARGIN,

    GROUP = 4, // columns are processed in whole groups of this many, which compilers vectorise
    LEVELS_PER_UNIT_OF_WORK = 4
};

typedef struct excess_counts {
    uint8_t low, high;
} excess_counts;

// Every level whose excess is below MAX_HIGH_COUNT + 1 times HIGH_EXCESS, in ascending order of excess.
static const excess_counts level_order[] = {{0, 0}, {1, 0}, {0, 1}, {2, 0}, {1, 1}, {0, 2}, {3, 0}, {2, 1},
                                            {1, 2}, {4, 0}, {0, 3}, {3, 1}, {2, 2}, {5, 0}, {1, 3}, {4, 1},
                                            {0, 4}, {3, 2}, {6, 0}, {2, 3}, {5, 1}, {1, 4}, {4, 2}, {7, 0}};

_Static_assert(LOW_EXCESS == 577 && HIGH_EXCESS == 816, "the order of the levels would change");
_Static_assert((COLUMN_MARGIN + 1) * (2 * LOW_EXCESS + HIGH_EXCESS) >= (MAX_HIGH_COUNT + 1) * HIGH_EXCESS,
               "a path within the last level could leave the copy");

// Bit y of column x is the cell (x, y) of the copy. Column x is at index x + 1, between two empty columns.
typedef struct cell_set {
    uint32_t columns[1 + SIDE + 1];
} cell_set;

typedef struct short_search {
    // The search may run from the query's goal to its start, so that rows never need mirroring.
    bool is_reversed;
    bool is_transposed;     // the copy's columns are the grid's rows
    int32_t long_sign;      // how the grid's coordinate changes from one column to the next
    int64_t long_origin;    // the grid's coordinate for column 0
    int64_t short_origin;   // and for row 0
    int32_t goal_x, goal_y; // in the copy, where the start is at (COLUMN_MARGIN, ROW_MARGIN)
    size_t column_count;    // a multiple of GROUP

    cell_set walkable;
    // The low corner of each 2 by 2 block of walkable cells, which a diagonal step can cross.
    cell_set open_squares;

    // By low and high count: an index in `levels`.
    uint8_t level_indices[MAX_LOW_COUNT + 1][MAX_HIGH_COUNT + 1];
    cell_set levels[GSYS_COUNT_OF(level_order)];
} short_search;

// Clears the columns that the search uses, and the one on each side of them. The rest are never read.
static void clear_set(const short_search *search, cell_set *cells) {
    memset(cells, 0, (1 + search->column_count + 1) * sizeof *cells->columns);
}

// ---- Copying the area ----

// Returns false if the two ends are too far apart.
static bool orient(short_search *search, gsys_grid_cell from, gsys_grid_cell to) {
    int64_t dx = (int64_t)to.x - from.x, dy = (int64_t)to.y - from.y;
    search->is_transposed = GSYS_MAX(dy, -dy) > GSYS_MAX(dx, -dx);
    int64_t long_axis = search->is_transposed ? dy : dx, short_axis = search->is_transposed ? dx : dy;
    int64_t long_length = GSYS_MAX(long_axis, -long_axis), short_length = GSYS_MAX(short_axis, -short_axis);
    if (long_length > MAX_LONG_AXIS || short_length > MAX_SHORT_AXIS) return false;

    search->is_reversed = short_axis < 0;
    search->long_sign = (long_axis < 0) == search->is_reversed ? 1 : -1;
    int64_t start_long = (search->is_transposed ? from.y : from.x) + search->is_reversed * long_axis;
    int64_t start_short = (search->is_transposed ? from.x : from.y) + search->is_reversed * short_axis;
    search->long_origin = start_long - search->long_sign * COLUMN_MARGIN;
    search->short_origin = start_short - ROW_MARGIN;
    search->goal_x = COLUMN_MARGIN + (int32_t)long_length;
    search->goal_y = ROW_MARGIN + (int32_t)short_length;
    search->column_count = ((size_t)(search->goal_x + COLUMN_MARGIN) / GROUP + 1) * GROUP;
    return true;
}

// Converts a box between the grid's axes and the copy's, in which x is the long axis.
static paths_box swap_axes_if_transposed(const short_search *search, paths_box box) {
    return search->is_transposed ? (paths_box){box.y0, box.x0, box.y1, box.x1} : box;
}

// The cells of the grid that a path within the last level could enter.
static paths_box find_area(const short_search *search) {
    int64_t long_end = search->long_origin + search->long_sign * (search->goal_x + COLUMN_MARGIN);
    paths_box area = {GSYS_MIN(search->long_origin, long_end), search->short_origin,
                      GSYS_MAX(search->long_origin, long_end),
                      search->short_origin + search->goal_y + ROW_MARGIN};
    return swap_axes_if_transposed(search, area);
}

// `tile_cells` is passed in, since reading the tile's coordinates would add a cache miss.
static void copy_from_tile(short_search *search, const paths_tile *tile, paths_box tile_cells,
                           paths_box area) {
    const uint64_t *lines = search->is_transposed ? tile->rows : tile->columns;
    paths_box whole_tile = swap_axes_if_transposed(search, tile_cells);
    paths_box cells = paths_box_intersect(swap_axes_if_transposed(search, area), whole_tile);
    uint64_t mask = paths_bit_range(0, paths_box_height(cells) - 1);
    int64_t bit_in_tile = cells.y0 - whole_tile.y0, bit_in_copy = cells.y0 - search->short_origin;
    uint32_t *column = &search->walkable.columns[1 + (cells.x0 - search->long_origin) * search->long_sign];
    for (int64_t line = cells.x0 - whole_tile.x0; line <= cells.x1 - whole_tile.x0; line++) {
        *column |= (uint32_t)((lines[line] >> bit_in_tile & mask) << bit_in_copy);
        column += search->long_sign;
    }
}

// Returns false after a failure.
static bool copy_area(short_search *search, paths_access *access, paths_box area) {
    clear_set(search, &search->walkable);
    paths_box tiles = gsys_paths_tile_range(area);
    for (int64_t y = tiles.y0; y <= tiles.y1; y++) {
        for (int64_t x = tiles.x0; x <= tiles.x1; x++) {
            const paths_tile *tile = gsys_paths_get_tile(access, x, y);
            if (!tile) return false;
            paths_box tile_cells =
                paths_box_translate(PATHS_WHOLE_TILE, paths_tile_origin(x), paths_tile_origin(y));
            copy_from_tile(search, tile, tile_cells, area);
        }
    }
    search->open_squares.columns[0] = 0;
    for (size_t first = 1; first <= search->column_count; first += GROUP) {
        for (size_t lane = 0, i = first; lane < GROUP; lane++, i++) {
            uint32_t in_both_columns = search->walkable.columns[i] & search->walkable.columns[i + 1];
            search->open_squares.columns[i] = in_both_columns & in_both_columns >> 1;
        }
    }
    return true;
}

// ---- Levels ----

static bool contains(const cell_set *cells, int32_t x, int32_t y) {
    GSYS_ASSERT(x >= -1 && x <= SIDE && y >= 0 && y < SIDE);
    return cells->columns[1 + x] >> y & 1;
}

// The level with these counts, which is empty if either is negative.
static const cell_set *level_at(const short_search *search, int32_t low, int32_t high) {
    static const cell_set empty = {0};
    return low < 0 || high < 0 ? &empty : &search->levels[search->level_indices[low][high]];
}

// Fills a level with the cells that one step with an excess leads to.
static void enter_level(const short_search *search, excess_counts counts, uint32_t *restrict level) {
    const uint32_t *walkable = search->walkable.columns, *squares = search->open_squares.columns;
    const uint32_t *before_south = level_at(search, counts.low - 1, counts.high)->columns;
    const uint32_t *before_north_east = level_at(search, counts.low, counts.high - 1)->columns;
    const uint32_t *before_north = level_at(search, counts.low - 1, counts.high - 1)->columns;
    const uint32_t *before_west = level_at(search, counts.low - 2, counts.high - 1)->columns;
    const uint32_t *before_north_west = level_at(search, counts.low - 2, counts.high - 2)->columns;
    level[0] = level[search->column_count + 1] = 0;
    for (size_t first = 1; first <= search->column_count; first += GROUP) {
        for (size_t lane = 0, i = first; lane < GROUP; lane++, i++) {
            uint32_t straight = before_south[i] << 1 | before_north[i] >> 1 | before_west[i + 1];
            uint32_t north_east = before_north_east[i - 1] >> 1 & squares[i - 1];
            uint32_t south_west = (before_west[i + 1] & squares[i]) << 1;
            uint32_t north_west = before_north_west[i + 1] >> 1 & squares[i];
            level[i] = (straight & walkable[i]) | north_east | south_west | north_west;
        }
    }
}

// Adds the cells that steps east and south-east lead to.
static void spread_level(const short_search *search, uint32_t *restrict level) {
    const uint32_t *walkable = search->walkable.columns, *squares = search->open_squares.columns;
    uint32_t reached = 0;
    for (size_t i = 1; i <= search->column_count; i++) {
        reached = level[i] | (reached & walkable[i]) | (reached & squares[i - 1]) << 1;
        level[i] = reached;
    }
}

// The index in `level_order` of the first level that holds the goal, or GSYS_NONE.
static uint32_t find_goal_level(short_search *search) {
    for (uint32_t i = 0; i < GSYS_COUNT_OF(level_order); i++) {
        excess_counts counts = level_order[i];
        cell_set *level = &search->levels[i];
        if (i == 0) {
            clear_set(search, level);
            level->columns[1 + COLUMN_MARGIN] = 1u << ROW_MARGIN;
        } else {
            enter_level(search, counts, level->columns);
        }
        spread_level(search, level->columns);
        search->level_indices[counts.low][counts.high] = (uint8_t)i;
        if (contains(level, search->goal_x, search->goal_y)) return i;
    }
    return GSYS_NONE;
}

// ---- Tracing the path back ----

typedef struct trace_point {
    int32_t x, y, low, high;
} trace_point;

// The point before `point`, which a step with an excess has led to.
static trace_point undo_costly_step(const short_search *search, trace_point point) {
    static const trace_point steps[] = {{0, 1, 1, 0},  {1, -1, 0, 1}, {0, -1, 1, 1},
                                        {-1, 0, 2, 1}, {-1, 1, 2, 1}, {-1, -1, 2, 2}};
    for (const trace_point *step = steps;; step++) {
        GSYS_ASSERT(step < steps + GSYS_COUNT_OF(steps));
        trace_point before = {point.x - step->x, point.y - step->y, point.low - step->low,
                              point.high - step->high};
        if (before.y < 0 || before.y >= SIDE) continue;
        bool cuts_no_corner =
            contains(&search->walkable, before.x, point.y) && contains(&search->walkable, point.x, before.y);
        if (cuts_no_corner && contains(level_at(search, before.low, before.high), before.x, before.y))
            return before;
    }
}

// Lists the path's cells from the search's goal to its start, and returns their number.
static uint32_t trace_back(const short_search *search, excess_counts counts, gsys_grid_cell *cells) {
    trace_point point = {search->goal_x, search->goal_y, counts.low, counts.high};
    const cell_set *level = level_at(search, point.low, point.high);
    for (uint32_t count = 1;; count++) {
        GSYS_ASSERT(count <= PATHS_MAX_SHORT_PATH);
        int32_t along = (int32_t)(search->long_origin + search->long_sign * point.x);
        int32_t across = (int32_t)(search->short_origin + point.y);
        cells[count - 1] =
            search->is_transposed ? (gsys_grid_cell){across, along} : (gsys_grid_cell){along, across};

        uint32_t previous_column = level->columns[point.x];
        uint32_t by_east = previous_column >> point.y & 1;
        uint32_t by_south_east =
            (previous_column & search->open_squares.columns[point.x]) << 1 >> point.y & 1;
        if (by_east | by_south_east) {
            point.x--;
            point.y -= !by_east;
        } else if (point.low | point.high) {
            point = undo_costly_step(search, point);
            level = level_at(search, point.low, point.high);
        } else {
            return count;
        }
    }
}

// ---- The query ----

static bool suits_query(const paths_profile *profile, const gsys_paths_query *query) {
    bool has_one_goal = !paths_has_goal_list(query) && query->range == 0;
    bool is_plain = has_one_goal && !query->overlay_count && !(query->flags & GSYS_PATHS_NEED_SIGHT);
    return query->kind == GSYS_PATHS_PATH && query->radius <= PATHS_LOCAL_RADIUS && is_plain &&
           paths_has_uniform_cost(profile) && paths_has_diagonals(profile);
}

bool gsys_paths_find_short_path(paths_search *search) {
    const gsys_paths_query *query = &search->query;
    const paths_profile *profile = &search->access.cache->profile;
    short_search state;
    if (!suits_query(profile, query) || !orient(&state, query->from, query->to)) return false;
    paths_box area = paths_box_intersect(find_area(&state), paths_window_to_grid(search, search->window));
    if (paths_box_is_empty(area) || !copy_area(&state, &search->access, area)) return false;
    search->explored = paths_box_union(search->explored, paths_grid_to_window(search, area));
    if (!contains(&state.walkable, COLUMN_MARGIN, ROW_MARGIN) ||
        !contains(&state.walkable, state.goal_x, state.goal_y))
        return false;

    uint32_t level_index = find_goal_level(&state);
    if (level_index == GSYS_NONE) return false;
    excess_counts counts = level_order[level_index];
    uint32_t cost =
        paths_open_terrain_cost(profile, state.goal_x - COLUMN_MARGIN, state.goal_y - ROW_MARGIN) +
        (uint32_t)(counts.low * LOW_EXCESS + counts.high * HIGH_EXCESS) * profile->min_cell_cost;
    if (cost > query->max_cost) return false;

    paths_short_path *path = &search->short_path;
    path->cost = cost;
    path->count = trace_back(&state, counts, path->cells);
    path->is_backwards = !state.is_reversed;
    search->work += 1 + level_index / LEVELS_PER_UNIT_OF_WORK;
    return true;
}
