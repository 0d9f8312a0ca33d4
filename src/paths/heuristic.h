// The heuristic of A*: the cost to the nearest goal if all terrain were open and of the lowest cost. That is
// octile distance, or with four-way movement Manhattan distance.
//
// It is admissible (never above the true cost) and consistent (no step lowers it by more than the step
// costs). For a reach or a flow field it is zero, which turns A* into Dijkstra's algorithm.
//
// Jump point search also uses it, and its two step costs, as the exact cost of a jump. So it must agree with
// paths_open_terrain_cost in search.h.
#ifndef GSYS_PATHS_HEURISTIC_H
#define GSYS_PATHS_HEURISTIC_H

#include "search.h"

enum {
    // With up to this many goals the heuristic measures to each, and not to their bounding box. That halves
    // the time of a path to the nearest of eight scattered goals.
    PATHS_FEW_GOALS = 32
};

// The heuristic between two cells that are `width` and `height` apart.
static inline int64_t paths_heuristic_for_offset(const paths_search *search, int64_t width, int64_t height) {
    return GSYS_MAX(width, height) * search->straight_cost +
           GSYS_MIN(width, height) * search->diagonal_extra_cost;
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
