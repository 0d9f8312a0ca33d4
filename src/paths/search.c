// The phases of a search: setting it up for its query, running A*, and deciding the status if there is no
// path.
//
//  1. A* runs. If it finds a path, the search ends. After a little work, the connectivity check may show that
//     there is no path, which skips to step 3. A path that meets rough terrain starts again with Block A*.
//  2. If A* runs out of nodes and the query has an overlay, flood fills from the goals and from the start
//     test whether the overlay encloses either. That decides the status.
//  3. There is no path. For a partial path, a flood fill from the start finds the reachable cells nearest to
//     the target, and A* runs again with those cells as its goals.
//
// A reach or a flow field has only one phase, which is Dijkstra's algorithm.
#include "heuristic.h"

enum {
    // A search that succeeds within this much work never pays for a connectivity check.
    WORK_BEFORE_CONNECTIVITY_CHECK = 128,
    // A short trip with terrain costs bypasses the jump cache for this much work, which is usually all of it.
    // Caching long jumps would make it up to 1.5 times as slow from cold or after an edit.
    WORK_BEFORE_JUMP_CACHE = 12,
    // A bucket of the open list holds 1 << shift consecutive f costs, scaled by the profile's lowest cost.
    ASTAR_BUCKET_SHIFT = 8
};

// ---- Ending ----

// A partial path keeps the status which says why the real goals were not reached.
static void end_search(paths_search *search, uint32_t status) {
    search->phase = PATHS_ENDED;
    if (!search->is_partial) search->status = status;
}

// Ends the search, unless the query asks for a partial path instead.
static void report_no_path(paths_search *search, uint32_t status) {
    end_search(search, status);
    if ((search->query.flags & GSYS_PATHS_PARTIAL) && !search->is_partial)
        gsys_paths_begin_flood(search, PATHS_FLOODING_PARTIAL);
}

// ---- Setting up ----

static paths_box cell_in_window(const paths_search *search, gsys_grid_cell cell) {
    return paths_grid_to_window(search, paths_box_at(cell.x, cell.y));
}

static paths_box target_in_window(const paths_search *search) {
    return paths_grid_to_window(search,
                                paths_target(&search->query, search->access.cache->profile.unit_size));
}

// Converts a row of goals to window coordinates, and clips it to the window.
static paths_box clip_goals(paths_search *search, paths_box goals) {
    goals = paths_grid_to_window(search, goals);
    search->hit_window_edge |= !paths_box_contains_box(search->window, goals);
    return paths_box_intersect(goals, search->window);
}

// GSYS_PATHS_FOUND if the unit can stand at these window coordinates, or else the status that says why not.
static uint32_t cell_status(paths_search *search, int64_t x, int64_t y) {
    if (gsys_paths_cell_cost(search, x, y)) return GSYS_PATHS_FOUND;
    if (!paths_box_contains(search->window, x, y)) return GSYS_PATHS_UNREACHABLE;
    const paths_search_tile *tile = paths_find_search_tile(search, x, y);
    bool is_unloaded = tile && paths_bitmap_get(tile->cached->unloaded, x - tile->x0, y - tile->y0);
    return is_unloaded ? GSYS_PATHS_NOT_LOADED : GSYS_PATHS_UNREACHABLE;
}

// Opens the start node. If the unit cannot stand there, ends the search and returns false.
static bool open_start_node(paths_search *search) {
    paths_box start = cell_in_window(search, search->query.from);
    uint32_t status = cell_status(search, start.x0, start.y0);
    if (status != GSYS_PATHS_FOUND) {
        end_search(search, status);
        return false;
    }
    uint32_t position = paths_pack_position(start.x0, start.y0);
    gsys_paths_reset_nodes(search, position);
    if (search->access.result != GSYS_OK) return true;
    if (search->uses_blocks) {
        gsys_paths_open_start_block(search, position);
    } else {
        gsys_paths_relax_cell(search, position, PATHS_NO_DIRECTION, 0, 0);
    }
    return true;
}

// A paths_goal_fn. Marks the goals of a path, and fits the heuristic to them.
static void add_path_goals(void *context, paths_box goals) {
    paths_search *search = context;
    goals = clip_goals(search, goals);
    if (paths_box_is_empty(goals)) return;
    search->goal_box = paths_box_union(search->goal_box, goals);
    if (!search->has_stop_cells) return;
    gsys_paths_mark_goals(search, goals);
    if (search->query.range == 0) return;

    // With a range the heuristic measures to the target, so it must be discounted to be 0 at every goal.
    paths_box target = target_in_window(search);
    int64_t dx = GSYS_MAX(GSYS_MAX(target.x0 - goals.x0, goals.x1 - target.x1), 0);
    int64_t dy = paths_distance_to_interval(goals.y0, target.y0, target.y1);
    uint32_t from_furthest_goal = (uint32_t)paths_heuristic_for_offset(search, dx, dy);
    search->range_discount = GSYS_MAX(search->range_discount, from_furthest_goal);
}

static void set_heuristic_costs(paths_search *search) {
    const paths_profile *profile = &search->access.cache->profile;
    uint32_t min_cost = profile->min_cell_cost;
    search->straight_cost = paths_open_terrain_cost(profile, 1, 0);
    search->diagonal_extra_cost = paths_open_terrain_cost(profile, 1, 1) - search->straight_cost;
    search->open_list.bucket_shift = ASTAR_BUCKET_SHIFT + gsys_highest_bit(min_cost);
    // A request's digest covers the floor of its own query only, and a partial path has other goals.
    if (search->is_partial) return;
    paths_cost_floor cost_floor =
        gsys_paths_find_cost_floor(&search->access, &search->query, &search->connectivity);
    if (cost_floor.radius == 0) return;
    search->floor_straight_cost = search->straight_cost / min_cost * cost_floor.cell_cost;
    search->floor_diagonal_extra_cost = search->diagonal_extra_cost / min_cost * cost_floor.cell_cost;
    search->floor_surcharge =
        (int64_t)cost_floor.radius * (search->floor_straight_cost - search->straight_cost);
}

static bool starts_in_rough_tile(paths_search *search) {
    paths_box start = cell_in_window(search, search->query.from);
    if (!paths_box_contains_box(search->window, start)) return false;
    const paths_search_tile *tile = paths_get_search_tile(search, start.x0, start.y0);
    return tile && paths_jump_allowance(tile->cached) == 0;
}

// Only a scan with stop cells turns into a strip. See gsys_paths_turns_into_strips.
static bool may_be_in_strip(paths_search *search, paths_box goal) {
    if (paths_has_uniform_cost(&search->access.cache->profile)) return false;
    if (!paths_box_contains_box(search->window, goal)) return false;
    const paths_search_tile *tile = paths_get_search_tile(search, goal.x0, goal.y0);
    return tile && gsys_paths_may_be_in_strip((paths_tile_cell){tile->cached, (int32_t)goal.x0 - tile->x0,
                                                                (int32_t)goal.y0 - tile->y0});
}

// A search that has turned to Block A* stays with it.
static void choose_path_algorithm(paths_search *search) {
    if (!paths_has_uniform_cost(&search->access.cache->profile)) {
        search->uses_blocks |= starts_in_rough_tile(search);
        search->jump_meter = (paths_jump_meter){0};
    }
}

static bool is_short_trip_with_costs(const paths_search *search) {
    paths_box nearby = paths_box_around(search->query.from, PATHS_LOCAL_RADIUS);
    return !paths_has_uniform_cost(&search->access.cache->profile) &&
           paths_box_contains(nearby, search->query.to.x, search->query.to.y);
}

static void set_up_path(paths_search *search) {
    const gsys_paths_query *query = &search->query;
    paths_box target = target_in_window(search);
    bool has_one_goal = query->goal_count <= 1 && query->range == 0 && paths_box_width(target) == 1;
    bool is_plain_query = has_one_goal && !query->overlay_count && !(query->flags & GSYS_PATHS_NEED_SIGHT);

    choose_path_algorithm(search);
    search->has_stop_cells = search->uses_blocks || !is_plain_query || may_be_in_strip(search, target);
    search->is_local = !search->has_stop_cells && query->radius <= PATHS_LOCAL_RADIUS;
    bool starts_uncached = !search->has_stop_cells && is_short_trip_with_costs(search);
    search->uses_jump_cache_from = starts_uncached ? search->work + WORK_BEFORE_JUMP_CACHE : 0;
    search->has_few_goals = query->goal_count > 1 && query->goal_count <= PATHS_FEW_GOALS;
    set_heuristic_costs(search);

    search->goal_box = PATHS_EMPTY_BOX;
    gsys_paths_for_each_goal(search->access.cache, query, add_path_goals, search);
    bool has_goal_in_window = !paths_box_is_empty(search->goal_box);
    if (!has_goal_in_window) {
        search->goal_box = cell_in_window(search, query->from);
    } else if (query->range) {
        search->goal_box = target;
    }
    if (!search->has_stop_cells) search->stop_box = search->goal_box;
    if (!open_start_node(search)) return;

    if (!has_goal_in_window) {
        report_no_path(search, search->hit_window_edge ? GSYS_PATHS_BOUNDED : GSYS_PATHS_UNREACHABLE);
    } else if (has_one_goal) {
        uint32_t status = cell_status(search, search->goal_box.x0, search->goal_box.y0);
        if (status != GSYS_PATHS_FOUND) report_no_path(search, status);
    }
}

static void set_up_reach(paths_search *search) {
    paths_box start = cell_in_window(search, search->query.from);
    uint32_t status = cell_status(search, start.x0, start.y0);
    if (status != GSYS_PATHS_FOUND) {
        end_search(search, status);
        return;
    }
    gsys_paths_reset_field(search, start);
    gsys_paths_add_field_source(search, start.x0, start.y0);
}

// A paths_goal_fn.
static void add_to_goal_box(void *context, paths_box goals) {
    paths_search *search = context;
    goals = clip_goals(search, goals);
    if (!paths_box_is_empty(goals)) search->goal_box = paths_box_union(search->goal_box, goals);
}

// A paths_goal_fn. A flow field is searched backwards, so its goals are its sources.
static void open_flow_goals(void *context, paths_box goals) {
    paths_search *search = context;
    goals = clip_goals(search, goals);
    if (paths_box_is_empty(goals)) return;
    for (int64_t x = goals.x0, y = goals.y0; x <= goals.x1; x++) {
        uint32_t status = cell_status(search, x, y);
        if (status == GSYS_PATHS_NOT_LOADED) search->status = status;
        if (status != GSYS_PATHS_FOUND) continue;
        if (gsys_paths_goal_has_sight(search->access.cache, &search->query, search->origin_x + x,
                                      search->origin_y + y))
            gsys_paths_add_field_source(search, x, y);
    }
}

static void set_up_flow_field(paths_search *search) {
    // Reading the group's tiles here keeps them out of `explored`.
    for (uint32_t i = 0; i < search->query.group_count; i++) {
        paths_box member = cell_in_window(search, search->query.group[i]);
        gsys_paths_cell_cost(search, member.x0, member.y0);
    }
    search->status = GSYS_PATHS_UNREACHABLE;
    search->goal_box = PATHS_EMPTY_BOX;
    gsys_paths_for_each_goal(search->access.cache, &search->query, add_to_goal_box, search);
    gsys_paths_reset_field(search, search->goal_box);
    gsys_paths_for_each_goal(search->access.cache, &search->query, open_flow_goals, search);
    if (search->field.queued_count == 0)
        end_search(search, search->hit_window_edge ? GSYS_PATHS_BOUNDED : search->status);
}

static void reset_algorithm(paths_search *search, uint32_t max_cost) {
    search->phase = PATHS_EXPANDING;
    search->is_local = search->has_stop_cells = search->has_few_goals = search->hit_window_edge = false;
    search->goal_box = paths_box_at(0, 0);
    search->stop_box = PATHS_EMPTY_BOX;
    search->straight_cost = search->diagonal_extra_cost = search->range_discount = 0;
    search->cost_limit = max_cost + 1;
    search->floor_surcharge = 0;
    search->best_node = 0;
    search->best_goal = GSYS_NONE;
    search->jump_meter.jumps_left = 0;
    search->nodes.count = search->blocks.count = 0;
    search->field.settled_count = 0;
}

// Runs when a search begins, and again when it turns to Block A* or to a partial path.
static void set_up(paths_search *search, uint32_t max_cost) {
    const gsys_paths_query *query = &search->query;
    const paths_nav_cache *cache = search->access.cache;
    reset_algorithm(search, max_cost);
    search->work +=
        1 + (uint64_t)query->goal_count + query->overlay_count + query->group_count + query->range;
    bool may_be_disconnected = query->kind == GSYS_PATHS_PATH && !search->is_partial;
    search->connectivity_check_at =
        may_be_disconnected ? search->work + WORK_BEFORE_CONNECTIVITY_CHECK : UINT64_MAX;

    paths_box window = gsys_paths_search_window(cache->grid, query, cache->profile.unit_size);
    if (paths_box_is_empty(window)) {
        // The query lies outside the grid. A window of one blocked cell gives the right status.
        paths_box centre = paths_window_centre(query, cache->profile.unit_size);
        window = paths_box_at(centre.x1, centre.y1);
    }
    gsys_paths_set_window(search, window);
    if (search->access.result != GSYS_OK) return;
    if (paths_has_goal_list(query) && query->goal_count == 0) {
        end_search(search, GSYS_PATHS_UNREACHABLE);
        return;
    }
    if (!search->is_partial && gsys_paths_find_short_path(search)) {
        end_search(search, GSYS_PATHS_FOUND);
        return;
    }
    paths_box explored_before = search->explored;
    gsys_paths_apply_overlay(search);
    if (query->kind == GSYS_PATHS_PATH) set_up_path(search);
    if (query->kind == GSYS_PATHS_REACH) set_up_reach(search);
    if (query->kind == GSYS_PATHS_FLOW) set_up_flow_field(search);
    // A box around the goals and the overlay could span the whole window, and then any edit would restart a
    // request. So those cells are left out of `explored`, and digest.c takes their tiles one by one.
    search->explored = explored_before;
    if (query->kind != GSYS_PATHS_FLOW)
        search->explored = paths_box_union(search->explored, cell_in_window(search, query->from));
    if (search->blocks.count)
        search->explored = paths_box_union(search->explored, paths_block_cells(&search->blocks.data[0]));
}

void gsys_paths_begin_search(paths_search *search, paths_access access, const gsys_paths_query *query,
                             uint32_t connectivity) {
    GSYS_ASSERT(access.cache && query->kind != GSYS_PATHS_NEAREST);
    GSYS_ASSERT(query->radius >= 1 && query->radius <= GSYS_PATHS_MAX_RADIUS &&
                query->max_cost <= GSYS_PATHS_MAX_COST);
    search->access = access;
    search->query = *query;
    search->connectivity = connectivity;
    search->status = GSYS_PATHS_PENDING;
    search->work = 0;
    search->is_partial = false;
    search->short_path.count = 0;
    search->uses_blocks = false;
    search->explored = PATHS_EMPTY_BOX;
    set_up(search, query->max_cost);
}

// ---- From phase to phase ----

// Runs the connectivity check, unless its result is known.
static bool check_disconnected(paths_search *search) {
    if (search->connectivity == GSYS_PATHS_PENDING)
        search->connectivity = gsys_paths_check_connectivity(&search->access, &search->query, false);
    return paths_is_disconnected(search->connectivity);
}

static void finish_expanding(paths_search *search) {
    if (search->query.kind != GSYS_PATHS_PATH) {
        bool covers_group =
            search->query.group_count && search->field.covered_members == search->query.group_count;
        end_search(search, search->hit_window_edge && !covers_group ? GSYS_PATHS_BOUNDED : GSYS_PATHS_FOUND);
    } else if (search->best_node || search->is_partial) {
        end_search(search, GSYS_PATHS_FOUND);
    } else if (check_disconnected(search)) {
        report_no_path(search, search->connectivity);
    } else if (search->query.overlay_count) {
        search->status = GSYS_PATHS_BOUNDED;
        gsys_paths_begin_flood(search, PATHS_FLOODING_GOALS);
    } else {
        report_no_path(search, GSYS_PATHS_BOUNDED);
    }
}

// The connectivity check ignores the overlay. So flood fills apply the same rule with the overlay included,
// first to the goals and then to the start.
static void finish_enclosure_flood(paths_search *search) {
    if (gsys_paths_flood_is_enclosed(search))
        search->status = search->hit_unloaded ? GSYS_PATHS_NOT_LOADED : GSYS_PATHS_UNREACHABLE;
    if (search->phase == PATHS_FLOODING_GOALS && search->status != GSYS_PATHS_UNREACHABLE) {
        gsys_paths_begin_flood(search, PATHS_FLOODING_START);
    } else {
        report_no_path(search, search->status);
    }
}

// Searches again with the nearest reachable cells as the goals, and so finds the cheapest of them.
static void begin_partial_path(paths_search *search) {
    gsys_paths_find_partial_goals(search);
    if (search->access.result != GSYS_OK) return;
    GSYS_ASSERT(search->partial_goals.count > 0); // the start, at least, is reachable
    search->is_partial = true;
    search->query.to = search->partial_goals.data[0];
    search->query.goals = search->partial_goals.data;
    search->query.goal_count = search->partial_goals.count;
    search->query.range = 0;
    search->query.flags &= ~(uint32_t)GSYS_PATHS_NEED_SIGHT;
    set_up(search, GSYS_PATHS_MAX_COST);
}

// Starts the path again with Block A*. If jumps have found a path, no dearer one needs to be searched.
static void turn_to_blocks(paths_search *search) {
    uint64_t connectivity_check_at = search->connectivity_check_at;
    search->uses_blocks = true;
    set_up(search, search->best_node ? search->cost_limit : search->cost_limit - 1);
    search->connectivity_check_at = connectivity_check_at;
}

// Returns whether A* or Dijkstra's algorithm has finished.
static bool expand(paths_search *search, uint64_t work_limit) {
    if (search->query.kind != GSYS_PATHS_PATH) return gsys_paths_expand_field(search, work_limit);
    work_limit = GSYS_MIN(work_limit, search->connectivity_check_at);
    return search->uses_blocks ? gsys_paths_expand_blocks(search, work_limit)
                               : gsys_paths_expand_nodes(search, work_limit);
}

void gsys_paths_run_search(paths_search *search, uint64_t work_limit) {
    while (search->phase != PATHS_ENDED && search->work < work_limit && search->access.result == GSYS_OK) {
        if (search->phase == PATHS_FLOODING_PARTIAL) {
            if (gsys_paths_run_flood(search, work_limit)) begin_partial_path(search);
        } else if (search->phase != PATHS_EXPANDING) {
            if (gsys_paths_run_flood(search, work_limit)) finish_enclosure_flood(search);
        } else if (expand(search, work_limit)) {
            finish_expanding(search);
        } else if (paths_has_overspent(&search->jump_meter)) {
            turn_to_blocks(search);
        } else if (search->work >= search->connectivity_check_at) {
            search->connectivity_check_at = UINT64_MAX;
            if (!search->best_node && check_disconnected(search))
                report_no_path(search, search->connectivity);
        }
    }
}
