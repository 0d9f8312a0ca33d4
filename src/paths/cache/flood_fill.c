// A flood fill of everything that a unit could reach, whatever the cost. Unlike the connectivity check, it
// respects the overlay. It finds where a partial path should end, and whether the overlay encloses the start
// or the goals.
//
// It fills one search tile at a time, a whole row of bits in each step, and then seeds the neighbouring
// tiles. The cells reached are in each tile's `flooded`.
#include "paths/search.h"

enum {
    WORK_PER_TILE = 64
};

// ---- Filling one tile ----

// Extends `seeds` in both directions, to the ends of the runs of `walkable` that hold them.
static uint64_t fill_row(uint64_t seeds, uint64_t walkable) {
    // Towards higher bits, the carry of an addition travels along each run.
    uint64_t filled = (((walkable + seeds) ^ walkable) & walkable) | seeds;
    // Towards lower bits, the distance covered doubles with each step.
    for (uint32_t shift = 1; shift < 64; shift *= 2) {
        filled |= (filled >> shift) & walkable;
        walkable &= walkable >> shift;
    }
    return filled;
}

// Floods row `y` from an adjacent row, within a mask of columns. Returns whether any cell was added.
static inline bool fill_from_row(paths_search_tile *tile, int64_t y, int64_t adjacent_y, uint64_t columns) {
    uint64_t seeds = tile->flooded[adjacent_y] & tile->walkable[y] & ~tile->flooded[y];
    if (!seeds) return false;
    tile->flooded[y] |= fill_row(seeds, tile->walkable[y] & columns);
    return true;
}

static void fill_tile(const paths_search *search, paths_search_tile *tile) {
    paths_box box = paths_clip_to_search_tile(tile, search->flood_bounds);
    uint64_t columns = paths_bit_range(box.x0, box.x1);
    for (int64_t y = box.y0; y <= box.y1; y++)
        tile->flooded[y] = fill_row(tile->flooded[y], tile->walkable[y] & columns);
    for (bool has_grown = true; has_grown;) {
        has_grown = false;
        for (int64_t y = box.y0 + 1; y <= box.y1; y++) has_grown |= fill_from_row(tile, y, y - 1, columns);
        for (int64_t y = box.y1 - 1; y >= box.y0; y--) has_grown |= fill_from_row(tile, y, y + 1, columns);
    }
}

// ---- From tile to tile ----

// Floods some cells in one row of a tile's interior, and schedules the tile if any of them is new. Bit 0 of
// `cells` is at the window coordinates (x, y).
static void add_seeds(paths_search *search, int64_t x, int64_t y, uint64_t cells) {
    paths_search_tile *tile = paths_get_search_tile(search, x, y);
    if (!tile) return;
    uint64_t *row = &tile->flooded[y - tile->y0];
    uint64_t new_cells = (cells << (x - tile->x0)) & ~*row;
    if (!new_cells) return;
    *row |= new_cells;
    if (tile->is_in_flood_stack || !paths_reserve_extra(&search->access, &search->flood_stack, 1)) return;
    tile->is_in_flood_stack = true;
    gsys_array_push(&search->flood_stack, tile->index);
}

// Passes the flooded cells of a tile's border to the tiles that have those cells in their interiors.
static void seed_neighbours(paths_search *search, const paths_search_tile *tile) {
    for (int32_t border = 0; border <= PATHS_TILE_LAST; border += PATHS_TILE_LAST) {
        uint64_t row = tile->flooded[border] & PATHS_INTERIOR_BITS;
        if (row) add_seeds(search, tile->x0 + 1, tile->y0 + border, row >> 1);
        for (int32_t y = 1; y <= PATHS_TILE_INTERIOR; y++) {
            if (paths_bitmap_get(tile->flooded, border, y))
                add_seeds(search, tile->x0 + border, tile->y0 + y, 1);
        }
    }
}

// Notes whether a flooded cell lies beside a walkable cell outside `flood_bounds`, or beside an unloaded
// cell.
static void check_flood_edges(paths_search *search, const paths_search_tile *tile) {
    paths_box box = paths_clip_to_search_tile(tile, search->flood_bounds);
    uint64_t columns = paths_bit_range(box.x0, box.x1);
    const uint64_t *walkable = tile->walkable, *unloaded = tile->cached->unloaded;
    int64_t last_row = GSYS_MIN(box.y1, PATHS_TILE_INTERIOR);
    for (int64_t y = GSYS_MAX(box.y0, 1); y <= last_row && !search->hit_window_edge; y++) {
        uint64_t flooded = tile->flooded[y] & PATHS_INTERIOR_BITS;
        uint64_t beside_flooded = flooded << 1 | flooded >> 1;
        uint64_t exits = beside_flooded & walkable[y] & ~columns;
        if (y == box.y0) exits |= flooded & walkable[y - 1];
        if (y == box.y1) exits |= flooded & walkable[y + 1];
        search->hit_window_edge = exits != 0;
        search->hit_unloaded |=
            (beside_flooded & unloaded[y]) || (flooded & (unloaded[y - 1] | unloaded[y + 1]));
    }
}

// A paths_goal_fn.
static void seed_goals(void *context, paths_box goals) {
    paths_search *search = context;
    goals = paths_grid_to_window(search, goals);
    search->hit_window_edge |= !paths_box_contains_box(search->flood_bounds, goals);
    for (int64_t x = goals.x0, y = goals.y0; x <= goals.x1 && !search->hit_window_edge; x++) {
        const paths_search_tile *tile = paths_get_search_tile(search, x, y);
        if (!tile) return;
        search->hit_unloaded |= paths_bitmap_get(tile->cached->unloaded, x - tile->x0, y - tile->y0);
        if (!paths_bitmap_get(tile->walkable, x - tile->x0, y - tile->y0)) continue;
        if (gsys_paths_goal_has_sight(search->access.cache, &search->query, search->origin_x + x,
                                      search->origin_y + y))
            add_seeds(search, x, y, 1);
    }
}

void gsys_paths_begin_flood(paths_search *search, paths_phase phase) {
    GSYS_ASSERT(phase != PATHS_EXPANDING && phase != PATHS_ENDED && search->query.kind == GSYS_PATHS_PATH);
    for (uint32_t i = 0; i < search->active_tile_count; i++) {
        paths_search_tile *tile = search->tiles.data[i];
        memset(tile->flooded, 0, sizeof tile->flooded);
        tile->is_in_flood_stack = false;
    }
    paths_box start = paths_grid_to_window(search, paths_box_at(search->query.from.x, search->query.from.y));
    uint32_t max_steps =
        phase == PATHS_FLOODING_PARTIAL ? UINT32_MAX : search->query.max_cost / search->straight_cost;
    search->flood_bounds =
        paths_box_intersect(search->window, paths_box_inflate(start, max_steps, max_steps));
    search->phase = phase;
    search->flood_stack.count = 0;
    search->hit_window_edge = search->hit_unloaded = false;
    if (phase == PATHS_FLOODING_GOALS) {
        gsys_paths_for_each_goal(search->access.cache, &search->query, seed_goals, search);
    } else {
        add_seeds(search, start.x0, start.y0, 1);
    }
}

bool gsys_paths_run_flood(paths_search *search, uint64_t work_limit) {
    // A test for enclosure has its answer as soon as the flood gets out of bounds.
    while (search->flood_stack.count && !search->hit_window_edge) {
        if (search->work >= work_limit) return false;
        paths_search_tile *tile = search->tiles.data[search->flood_stack.data[--search->flood_stack.count]];
        tile->is_in_flood_stack = false;
        fill_tile(search, tile);
        if (search->phase != PATHS_FLOODING_PARTIAL) check_flood_edges(search, tile);
        if (!search->hit_window_edge) seed_neighbours(search, tile);
        search->work += WORK_PER_TILE;
    }
    return search->access.result == GSYS_OK;
}

// ---- Enclosure ----

static bool is_flooded(const paths_search *search, int64_t grid_x, int64_t grid_y) {
    int64_t x = grid_x - search->origin_x, y = grid_y - search->origin_y;
    const paths_search_tile *tile =
        paths_box_contains(search->window, x, y) ? paths_find_search_tile(search, x, y) : NULL;
    return tile && paths_bitmap_get(tile->flooded, x - tile->x0, y - tile->y0);
}

typedef struct flooded_goal_test {
    const paths_search *search;
    bool has_flooded_goal;
} flooded_goal_test;

// A paths_goal_fn.
static void test_goals(void *context, paths_box goals) {
    flooded_goal_test *test = context;
    const paths_search *search = test->search;
    for (int64_t x = goals.x0; x <= goals.x1 && !test->has_flooded_goal; x++) {
        test->has_flooded_goal = is_flooded(search, x, goals.y0) &&
                                 gsys_paths_goal_has_sight(search->access.cache, &search->query, x, goals.y0);
    }
}

bool gsys_paths_flood_is_enclosed(const paths_search *search) {
    GSYS_ASSERT(search->phase == PATHS_FLOODING_GOALS || search->phase == PATHS_FLOODING_START);
    if (search->hit_window_edge) return false;
    if (search->phase == PATHS_FLOODING_GOALS)
        return !is_flooded(search, search->query.from.x, search->query.from.y);
    flooded_goal_test test = {.search = search};
    gsys_paths_for_each_goal(search->access.cache, &search->query, test_goals, &test);
    return !test.has_flooded_goal;
}

// ---- The goals of a partial path ----

// The set bits that could be nearest to the columns from `first` to `last`: those among the columns, and the
// closest on each side. The columns may lie outside the row.
static uint64_t nearest_bits(uint64_t row, int64_t first, int64_t last) {
    uint64_t below = row & paths_box_row_mask((paths_box){0, 0, first - 1, 0}, 0);
    uint64_t above = row & paths_box_row_mask((paths_box){last + 1, 0, PATHS_TILE_LAST, 0}, 0);
    uint64_t within = row & ~below & ~above;
    uint64_t highest_below = below ? (uint64_t)1 << gsys_highest_bit(below) : 0;
    uint64_t lowest_above = above & (0 - above);
    return within | highest_below | lowest_above;
}

// Along one axis: the squared distance from `value` to an interval, minus that from `start`. The squares
// themselves could overflow for a distant target, but this difference cannot.
static int64_t relative_distance_squared(int64_t value, int64_t start, int64_t first, int64_t last) {
    int64_t from_value = paths_distance_to_interval(value, first, last);
    int64_t from_start = paths_distance_to_interval(start, first, last);
    return (from_value - from_start) * (from_value + from_start);
}

void gsys_paths_find_partial_goals(paths_search *search) {
    paths_box target = paths_target(&search->query, search->access.cache->profile.unit_size);
    gsys_grid_cell start = search->query.from;
    int64_t best_distance = INT64_MAX;
    for (uint32_t i = 0; i < search->active_tile_count; i++) {
        const paths_search_tile *tile = search->tiles.data[i];
        int64_t x0 = search->origin_x + tile->x0, y0 = search->origin_y + tile->y0;
        for (int64_t y = y0 + 1; y <= y0 + PATHS_TILE_INTERIOR; y++) {
            uint64_t row = tile->flooded[y - y0] & PATHS_INTERIOR_BITS;
            if (!row) continue;
            for (uint64_t candidates = nearest_bits(row, target.x0 - x0, target.x1 - x0); candidates;
                 candidates &= candidates - 1) {
                int64_t x = x0 + gsys_lowest_bit(candidates);
                int64_t distance = relative_distance_squared(x, start.x, target.x0, target.x1) +
                                   relative_distance_squared(y, start.y, target.y0, target.y1);
                if (distance > best_distance) continue;
                if (distance < best_distance) search->partial_goals.count = 0;
                if (!paths_reserve_extra(&search->access, &search->partial_goals, 1)) return;
                gsys_array_push(&search->partial_goals, (gsys_grid_cell){(int32_t)x, (int32_t)y});
                best_distance = distance;
            }
        }
    }
}
