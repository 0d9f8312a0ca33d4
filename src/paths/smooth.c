// Straight lines at any angle: smoothing a path by string pulling, and checking that a path is still
// walkable.
#include "search.h"

enum {
    // Smoothing stops looking further back from a turn after this many obstructed lines in a row.
    MAX_FAILED_LINES = 4
};

// ---- Lines ----

typedef bool passable_fn(void *context, int64_t x, int64_t y);

// Tests the supercover of the line between two cell centres: every cell that the line touches, even if only
// at a corner. The first cell is not tested.
static GSYS_ALWAYS_INLINE bool is_line_clear(gsys_grid_cell from, gsys_grid_cell to, passable_fn *is_passable,
                                             void *context) {
    int64_t x = from.x, y = from.y;
    int64_t step_x = to.x > from.x ? 1 : -1, step_y = to.y > from.y ? 1 : -1;
    int64_t width = (to.x - x) * step_x, height = (to.y - y) * step_y;
    // The sign of the error term tells which edge of the cell the line leaves by. At 0 it leaves by a corner.
    int64_t error = height - width;
    while (x != to.x || y != to.y) {
        bool moves_x = error <= 0, moves_y = error >= 0;
        if (moves_x && moves_y) {
            if (!is_passable(context, x + step_x, y) || !is_passable(context, x, y + step_y)) return false;
        }
        if (moves_x) {
            x += step_x;
            error += 2 * height;
        }
        if (moves_y) {
            y += step_y;
            error -= 2 * width;
        }
        if (!is_passable(context, x, y)) return false;
    }
    return true;
}

// ---- Checking a path ----

typedef struct cache_reader {
    paths_access *access;
    paths_tile *last_tile;
} cache_reader;

// A passable_fn.
static bool is_walkable_in_cache(void *context, int64_t x, int64_t y) {
    cache_reader *reader = context;
    paths_tile_cell cell = gsys_paths_locate(reader->access, reader->last_tile, x, y);
    reader->last_tile = cell.tile;
    return paths_is_walkable(cell);
}

uint32_t gsys_paths_count_reachable_waypoints(paths_access *access, const char *waypoints, uint32_t stride,
                                              uint32_t count) {
    cache_reader reader = {.access = access};
    gsys_grid_cell previous = {0};
    for (uint32_t i = 0; i < count; i++) {
        gsys_grid_cell waypoint;
        memcpy(&waypoint, waypoints + (size_t)i * stride, sizeof waypoint);
        paths_box within_limit = paths_box_around(previous, 2 * GSYS_PATHS_MAX_RADIUS);
        if (i > 0 && !paths_box_contains(within_limit, waypoint.x, waypoint.y))
            paths_try(access, GSYS_ERR_LIMIT);
        if (access->result != GSYS_OK) return 0;
        bool is_reachable = i == 0 ? is_walkable_in_cache(&reader, waypoint.x, waypoint.y)
                                   : is_line_clear(previous, waypoint, is_walkable_in_cache, &reader);
        if (!is_reachable) return i;
        previous = waypoint;
    }
    return count;
}

// ---- Smoothing ----

// A straight line that may replace a part of the path.
typedef struct shortcut {
    paths_search *search;
    const paths_search_tile *last_tile; // NULL at first, and after a failure
    gsys_grid_cell end;                 // exempt from `max_cell_cost`, since the path enters it too
    uint32_t max_cell_cost;
} shortcut;

// The cost of a cell in the search's window, given in grid coordinates; 0 if the cell is blocked.
static inline uint32_t read_cell_cost(shortcut *line, int64_t grid_x, int64_t grid_y) {
    int64_t x = grid_x - line->search->origin_x, y = grid_y - line->search->origin_y;
    const paths_search_tile *tile = line->last_tile;
    // One comparison tests that both offsets are from 0 to 63.
    bool is_in_last_tile = tile && (uint64_t)((x - tile->x0) | (y - tile->y0)) < PATHS_TILE_SIDE;
    if (GSYS_UNLIKELY(!is_in_last_tile)) tile = line->last_tile = paths_get_search_tile(line->search, x, y);
    return tile ? paths_search_tile_cost(tile, x, y) : 0;
}

// A passable_fn.
static inline bool shortcut_may_cross(void *context, int64_t x, int64_t y) {
    shortcut *line = context;
    uint32_t cost = read_cell_cost(line, x, y);
    return (cost != 0 && cost <= line->max_cell_cost) || (x == line->end.x && y == line->end.y);
}

static bool keeps_direction(gsys_grid_cell previous, gsys_grid_cell cell, gsys_grid_cell next) {
    return next.x - cell.x == cell.x - previous.x && next.y - cell.y == cell.y - previous.y;
}

// Each turn of the path is joined to the earliest waypoint from which a shortcut leads to it, and the
// waypoints in between are dropped. A shortcut may not cross a cell that costs more than the cheapest cell of
// the part that it replaces. Every waypoint is tried for the end of the path, but only the last few for a
// turn.
uint32_t gsys_paths_smooth(paths_search *search, gsys_grid_cell *cells, uint32_t count) {
    search->segment_min_costs.count = 0;
    if (count <= 2 || !paths_reserve_extra(&search->access, &search->segment_min_costs, count)) return count;
    // The waypoints overwrite the first cells. For each, this has the lowest cell cost since the one before.
    uint8_t *segment_min_costs = search->segment_min_costs.data;
    uint32_t waypoint_count = 1;
    uint32_t min_cost = UINT8_MAX; // of the cells since the last waypoint
    gsys_grid_cell previous = cells[0];
    shortcut line = {.search = search};
    for (uint32_t i = 1; i < count; i++) {
        gsys_grid_cell cell = cells[i];
        uint32_t cost = read_cell_cost(&line, cell.x, cell.y);
        bool is_end = i + 1 == count;
        bool is_waypoint = is_end || !keeps_direction(previous, cell, cells[i + 1]);
        previous = cell;
        if (!is_waypoint) {
            min_cost = GSYS_MIN(min_cost, cost);
            continue;
        }
        line.end = cell;
        line.max_cell_cost = min_cost;
        for (uint32_t first_dropped = waypoint_count - 1; first_dropped > 0; first_dropped--) {
            if (!is_end && waypoint_count - first_dropped > MAX_FAILED_LINES) break;
            line.max_cell_cost = GSYS_MIN(line.max_cell_cost, segment_min_costs[first_dropped]);
            if (!is_line_clear(cells[first_dropped - 1], cell, shortcut_may_cross, &line)) continue;
            waypoint_count = first_dropped;
            min_cost = line.max_cell_cost;
        }
        GSYS_ASSERT(waypoint_count <= i);
        segment_min_costs[waypoint_count] = (uint8_t)GSYS_MIN(min_cost, cost);
        cells[waypoint_count++] = cell;
        min_cost = UINT8_MAX;
    }
    return waypoint_count;
}
