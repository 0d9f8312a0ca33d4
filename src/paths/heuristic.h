// The heuristic of A*: the cost to the nearest goal if all terrain were open, and as cheap as it can be. That
// is octile distance, or with four-way movement Manhattan distance, times a cell cost.
//
// The cell cost is the lowest in the profile's table. But if the query has a cost floor, the part of the
// distance that lies within the floor's radius is charged at the floor's cost.
//
// The heuristic is admissible (never above the true cost) and consistent (no step lowers it by more than the
// step costs).
#ifndef GSYS_PATHS_HEURISTIC_H
#define GSYS_PATHS_HEURISTIC_H

#include "search.h"

enum {
    // With up to this many goals the heuristic measures to each, and not to their bounding box. That halves
    // the time of a path to the nearest of eight scattered goals.
    PATHS_FEW_GOALS = 32
};

// No cell that a search may enter, within `radius` of what the heuristic measures to, costs less than
// `cell_cost`. Both are 0 if nothing better is known than the profile's lowest cost.
typedef struct paths_cost_floor {
    uint32_t cell_cost;
    uint32_t radius; // in cells, along each axis
} paths_cost_floor;

// In cost_floor.c. The result depends only on the query and the grid. If this needs the connectivity check
// and `connectivity` is GSYS_PATHS_PENDING, it stores the check's result there.
paths_cost_floor gsys_paths_find_cost_floor(paths_access *access, const gsys_paths_query *query,
                                            uint32_t *connectivity);

// The heuristic between two cells that are `width` and `height` apart.
static inline int64_t paths_heuristic_for_offset(const paths_search *search, int64_t width, int64_t height) {
    int64_t long_axis = GSYS_MAX(width, height), short_axis = GSYS_MIN(width, height);
    int64_t at_lowest_cost = long_axis * search->straight_cost + short_axis * search->diagonal_extra_cost;
    if (GSYS_LIKELY(!search->floor_surcharge)) return at_lowest_cost;
    int64_t at_floor =
        long_axis * search->floor_straight_cost + short_axis * search->floor_diagonal_extra_cost;
    return GSYS_MIN(at_floor, at_lowest_cost + search->floor_surcharge);
}

// In astar.c, out of line. It takes grid coordinates.
uint64_t gsys_paths_heuristic_to_each_goal(const paths_search *search, int64_t x, int64_t y);

static inline uint64_t paths_heuristic(const paths_search *search, uint32_t position) {
    int64_t x = paths_x(position), y = paths_y(position);
    if (GSYS_UNLIKELY(search->has_few_goals))
        return gsys_paths_heuristic_to_each_goal(search, search->origin_x + x, search->origin_y + y);
    int64_t width = paths_distance_to_interval(x, search->goal_box.x0, search->goal_box.x1);
    int64_t height = paths_distance_to_interval(y, search->goal_box.y0, search->goal_box.y1);
    return (uint64_t)GSYS_MAX(paths_heuristic_for_offset(search, width, height) - search->range_discount, 0);
}

#endif
