// The cells that a query describes: its goals, and the window that its search may enter.
// Every query here has been checked, and has its defaults filled in.
#ifndef GSYS_PATHS_GOALS_H
#define GSYS_PATHS_GOALS_H

#include "paths/cache/nav_cache.h"

// The unit positions from which a goal's range, and a partial path's nearness, are measured. Normally `to` is
// itself a position of the unit. When `to` has to be seen it is a single cell instead, and the target is
// every position at which the unit covers that cell.
static inline paths_box paths_target(const gsys_paths_query *query, uint32_t unit_size) {
    paths_box to = paths_box_at(query->to.x, query->to.y);
    return query->flags & GSYS_PATHS_NEED_SIGHT ? paths_positions_covering(to, unit_size) : to;
}

// Whether the goals are the list in `goals`, which may be empty, and not the cells within `range` of `to`.
static inline bool paths_has_goal_list(const gsys_paths_query *query) {
    return query->goal_count || (query->flags & GSYS_PATHS_ANY_GOAL);
}

// What the query's radius is measured from: the target of a flow field, or else the start.
static inline paths_box paths_window_centre(const gsys_paths_query *query, uint32_t unit_size) {
    return query->kind == GSYS_PATHS_FLOW ? paths_target(query, unit_size)
                                          : paths_box_at(query->from.x, query->from.y);
}

// The search window: the positions within the query's radius and the grid's bounds. It may be empty.
paths_box gsys_paths_search_window(const gsys_grid *grid, const gsys_paths_query *query, uint32_t unit_size);

// `goals` is a box of the grid that is one row high.
typedef void paths_goal_fn(void *context, paths_box goals);

// Calls `visit` with all the goals within the grid's bounds. They may be blocked, or lack a line of sight.
void gsys_paths_for_each_goal(const paths_nav_cache *cache, const gsys_paths_query *query,
                              paths_goal_fn *visit, void *context);

// Whether a unit at a goal has a line of sight to `to`. Always true for a query that needs none.
bool gsys_paths_goal_has_sight(const paths_nav_cache *cache, const gsys_paths_query *query, int64_t x,
                               int64_t y);

#endif
