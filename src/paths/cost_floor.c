// Finds the cost floor of a path query: a cost that no cell near its goals is below. See heuristic.h.
//
// The lowest cost in a profile's table gives a weak heuristic if the cells of that cost are far away, as with
// a road, or if there are none. So this looks at the cheapest cell of each tile, in rings around the goals,
// and stops at the first ring that has the table's lowest cost.
#include "heuristic.h"

enum {
    // The rings reach this many cells, and a quarter of the distance to the goals, beyond the start.
    MIN_MARGIN = 8,
    // Reading more tiles than this waits for the connectivity check, since an unreachable goal must fail
    // fast.
    MAX_UNCHECKED_TILES = 9
};

// What the heuristic measures to, and how far the start is from the nearest goal along its longer axis.
typedef struct goal_area {
    paths_box box;
    int64_t distance;
} goal_area;

static void add_goals(goal_area *area, gsys_grid_cell start, paths_box goals) {
    int64_t distance = GSYS_MAX(paths_distance_to_interval(start.x, goals.x0, goals.x1),
                                paths_distance_to_interval(start.y, goals.y0, goals.y1));
    *area = (goal_area){paths_box_union(area->box, goals), GSYS_MIN(area->distance, distance)};
}

static goal_area find_goal_area(const gsys_paths_query *query, uint32_t unit_size) {
    goal_area area = {PATHS_EMPTY_BOX, INT64_MAX};
    if (!paths_has_goal_list(query)) add_goals(&area, query->from, paths_target(query, unit_size));
    for (uint32_t i = 0; i < query->goal_count; i++)
        add_goals(&area, query->from, paths_box_at(query->goals[i].x, query->goals[i].y));
    return area;
}

static uint32_t min_cost_in_tile(paths_access *access, int64_t x, int64_t y) {
    const paths_tile *tile = paths_find_tile(access->cache, x, y);
    if (!tile && gsys_paths_tile_has_loaded_chunk(access->cache, x, y))
        tile = gsys_paths_get_tile(access, x, y);
    return tile ? tile->costs->min_cost : UINT8_MAX;
}

// Lowers `min_cost` to that of the tiles in `outer` but not in `inner`. It stops at the table's lowest cost.
static uint32_t min_cost_in_ring(paths_access *access, paths_box outer, paths_box inner, uint32_t min_cost) {
    uint32_t lowest_possible = access->cache->profile.min_cell_cost;
    for (int64_t y = outer.y0; y <= outer.y1; y++) {
        for (int64_t x = outer.x0; x <= outer.x1 && min_cost > lowest_possible; x++) {
            if (paths_box_contains(inner, x, y)) {
                x = inner.x1;
            } else {
                uint32_t in_tile = min_cost_in_tile(access, x, y);
                min_cost = GSYS_MIN(min_cost, in_tile);
            }
        }
    }
    return min_cost;
}

// How many cells lie between a box and the nearest edge of the tiles that hold it.
static int64_t margin_within_tiles(paths_box box, paths_box tiles) {
    paths_box cells = paths_chunk_cells(tiles.x0, tiles.y0, PATHS_TILE_INTERIOR);
    cells = paths_box_union(cells, paths_chunk_cells(tiles.x1, tiles.y1, PATHS_TILE_INTERIOR));
    return GSYS_MIN(GSYS_MIN(box.x0 - cells.x0, cells.x1 - box.x1),
                    GSYS_MIN(box.y0 - cells.y0, cells.y1 - box.y1));
}

static bool is_disconnected(paths_access *access, const gsys_paths_query *query, uint32_t *connectivity) {
    if (*connectivity == GSYS_PATHS_PENDING)
        *connectivity = gsys_paths_check_connectivity(access, query, false);
    return paths_is_disconnected(*connectivity);
}

paths_cost_floor gsys_paths_find_cost_floor(paths_access *access, const gsys_paths_query *query,
                                            uint32_t *connectivity) {
    const paths_profile *profile = &access->cache->profile;
    paths_cost_floor best = {0};
    if (query->kind != GSYS_PATHS_PATH || paths_has_uniform_cost(profile)) return best;
    goal_area goals = find_goal_area(query, profile->unit_size);
    if (goals.distance > query->radius + query->range) return best;
    int64_t max_radius = goals.distance + goals.distance / 4 + MIN_MARGIN;
    // The tiles between widely scattered goals could far outnumber those that the search reads.
    if (GSYS_MAX(paths_box_width(goals.box), paths_box_height(goals.box)) > 8 * max_radius) return best;
    paths_box cells =
        paths_box_intersect(paths_box_inflate(goals.box, max_radius, max_radius),
                            gsys_paths_search_window(access->cache->grid, query, profile->unit_size));
    if (paths_box_is_empty(cells)) return best;

    paths_box all_tiles = gsys_paths_tile_range(cells);
    paths_box inner = PATHS_EMPTY_BOX, outer = gsys_paths_tile_range(goals.box);
    uint32_t min_cost = UINT8_MAX;
    for (int64_t radius = 0, best_gain = 0; radius < max_radius;) {
        paths_box tiles = paths_box_intersect(outer, all_tiles);
        bool is_large = !paths_box_is_empty(tiles) && paths_box_area(tiles) > MAX_UNCHECKED_TILES;
        if (is_large && is_disconnected(access, query, connectivity)) break;
        min_cost = min_cost_in_ring(access, tiles, inner, min_cost);
        if (min_cost == profile->min_cell_cost) break;
        radius = GSYS_MIN(margin_within_tiles(goals.box, outer), max_radius);
        int64_t gain = (min_cost - profile->min_cell_cost) * radius;
        if (gain > best_gain) best = (paths_cost_floor){min_cost, (uint32_t)radius};
        best_gain = GSYS_MAX(best_gain, gain);
        inner = outer;
        outer = paths_box_inflate(outer, 1, 1);
    }
    return best;
}
