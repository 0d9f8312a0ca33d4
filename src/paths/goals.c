// Turns a query into cells: its search window, and its goals, which are a list or a disc around a target.
#include "goals.h"

#include <gsys/grid_sight.h>

paths_box gsys_paths_search_window(const gsys_grid *grid, const gsys_paths_query *query, uint32_t unit_size) {
    paths_box square = paths_box_inflate(paths_window_centre(query, unit_size), query->radius, query->radius);
    return paths_box_intersect(square, paths_unit_bounds(grid, unit_size));
}

void gsys_paths_for_each_goal(const paths_nav_cache *cache, const gsys_paths_query *query,
                              paths_goal_fn *visit, void *context) {
    paths_box bounds = paths_unit_bounds(cache->grid, cache->profile.unit_size);
    if (paths_has_goal_list(query)) {
        for (uint32_t i = 0; i < query->goal_count; i++) {
            gsys_grid_cell goal = query->goals[i];
            if (paths_box_contains(bounds, goal.x, goal.y)) visit(context, paths_box_at(goal.x, goal.y));
        }
        return;
    }
    paths_box target = paths_target(query, cache->profile.unit_size);
    int64_t range = query->range;
    int64_t half_width = 0; // of the disc in this row: the integer square root of range^2 - dy^2
    for (int64_t y = target.y0 - range; y <= target.y1 + range; y++) {
        int64_t dy = paths_distance_to_interval(y, target.y0, target.y1);
        while (half_width * half_width + dy * dy < range * range) half_width++;
        while (half_width * half_width + dy * dy > range * range) half_width--;
        paths_box row =
            paths_box_intersect((paths_box){target.x0 - half_width, y, target.x1 + half_width, y}, bounds);
        if (!paths_box_is_empty(row)) visit(context, row);
    }
}

bool gsys_paths_goal_has_sight(const paths_nav_cache *cache, const gsys_paths_query *query, int64_t x,
                               int64_t y) {
    if (!(query->flags & GSYS_PATHS_NEED_SIGHT)) return true;
    // A large unit looks from its cell nearest to the target.
    paths_box unit = paths_cells_covered(paths_box_at(x, y), cache->profile.unit_size);
    gsys_grid_point eye = {.x = (int32_t)GSYS_MIN(GSYS_MAX(query->to.x, unit.x0), unit.x1),
                           .y = (int32_t)GSYS_MIN(GSYS_MAX(query->to.y, unit.y0), unit.y1),
                           .height = query->eye_height};
    gsys_grid_point target = {.x = query->to.x, .y = query->to.y, .height = query->target_height};
    gsys_grid_sight sight;
    return gsys_grid_line_of_sight(cache->grid, &eye, &target, &sight) == GSYS_OK &&
           sight.answer == GSYS_GRID_VISIBLE;
}
