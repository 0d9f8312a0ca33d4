// The course of a search: setting out, asking the regions, and what follows when there is no path.
#include "search.h"

enum {
    // After this much work a search asks the regions whether it can succeed. Short ones never pay for that.
    WORK_BEFORE_JUDGING = 128,
    FEW_GOALS = 32,
    // A band of the queue is 1 << this wide: for a path, about that times the least cost. With no estimate,
    // any band narrower than a step keeps the order exact.
    PATH_BAND_SHIFT = 8,
    FIELD_BAND_SHIFT = 9
};

static paths_box centre_of(const gsys_paths_query *query, uint32_t unit_size) {
    return query->kind == GSYS_PATHS_FLOW ? paths_target(query, unit_size)
                                          : paths_box_at(query->from.x, query->from.y);
}

paths_box gsys_paths_window(const gsys_grid *grid, const gsys_paths_query *query, uint32_t unit_size) {
    paths_box square = paths_box_grown(centre_of(query, unit_size), query->radius, query->radius);
    return paths_box_cut(square, paths_bounds_for(grid, unit_size));
}

// ---- Goals ----

void gsys_paths_each_goal(const paths_ground *ground, const gsys_paths_query *query, paths_goal_fn *visit,
                          void *context) {
    paths_box bounds = paths_bounds_for(ground->grid, ground->profile.unit_size);
    for (uint32_t i = 0; i < query->goal_count; i++) {
        gsys_grid_cell goal = query->goals[i];
        if (paths_box_has(bounds, goal.x, goal.y)) visit(context, paths_box_at(goal.x, goal.y));
    }
    if (paths_lists_goals(query)) return;
    paths_box target = paths_target(query, ground->profile.unit_size);
    int64_t range = query->range, half = 0;
    for (int64_t y = target.y0 - range; y <= target.y1 + range; y++) {
        int64_t dy = GSYS_MAX(GSYS_MAX(target.y0 - y, y - target.y1), 0);
        while (half * half + dy * dy < range * range) half++;
        while (half * half + dy * dy > range * range) half--;
        paths_box stretch = paths_box_cut((paths_box){target.x0 - half, y, target.x1 + half, y}, bounds);
        if (!paths_box_is_empty(stretch)) visit(context, stretch);
    }
}

bool gsys_paths_goal_sees(const paths_ground *ground, const gsys_paths_query *query, int64_t x, int64_t y) {
    if (!(query->flags & GSYS_PATHS_NEED_SIGHT)) return true;
    int64_t more = ground->profile.unit_size - 1;
    gsys_grid_point eye = {(int32_t)GSYS_MIN(GSYS_MAX(x, query->to.x), x + more),
                           (int32_t)GSYS_MIN(GSYS_MAX(y, query->to.y), y + more), query->eye_height, 0};
    gsys_grid_point target = {query->to.x, query->to.y, query->target_height, 0};
    gsys_grid_sight sight;
    return gsys_grid_line_of_sight(ground->grid, &eye, &target, &sight) == GSYS_OK &&
           sight.answer == GSYS_GRID_VISIBLE;
}

static paths_box in_window(const paths_search *search, paths_box cells) {
    return paths_box_moved(cells, -search->origin_x, -search->origin_y);
}

static paths_box cell_in_window(const paths_search *search, gsys_grid_cell cell) {
    return in_window(search, paths_box_at(cell.x, cell.y));
}

// The part of a stretch of goals that is in the window.
static paths_box cut_goals(paths_search *search, paths_box stretch) {
    stretch = in_window(search, stretch);
    search->met_window |= !paths_box_covers(search->window, stretch);
    return paths_box_cut(stretch, search->window);
}

static void aim_at_goals(void *context, paths_box stretch) {
    paths_search *search = context;
    stretch = cut_goals(search, stretch);
    if (paths_box_is_empty(stretch)) return;
    search->goal = paths_box_joined(search->goal, stretch);
    if (!search->has_stops) return;
    gsys_paths_paint_goals(search, stretch);
    gsys_paths_paint_stops(search, stretch);
    if (search->query.range == 0) return;
    paths_box target =
        in_window(search, paths_target(&search->query, search->access.ground->profile.unit_size));
    int64_t dx = GSYS_MAX(GSYS_MAX(target.x0 - stretch.x0, stretch.x1 - target.x1), 0);
    int64_t dy = GSYS_MAX(GSYS_MAX(target.y0 - stretch.y0, stretch.y0 - target.y1), 0);
    uint32_t furthest = paths_line_cost(search->access.ground, (int32_t)dx, (int32_t)dy);
    search->slack = GSYS_MAX(search->slack, furthest);
}

// ---- Setting out ----

static void end(paths_search *search, uint32_t status) {
    search->phase = PATHS_ENDED;
    if (!search->is_partial) search->status = status;
}

static void give_up(paths_search *search, uint32_t status) {
    end(search, status);
    if ((search->query.flags & GSYS_PATHS_PARTIAL) && !search->is_partial)
        gsys_paths_begin_flood(search, PATHS_FLOODING_PARTIAL);
}

// Why a cell of the window cannot be stood on; GSYS_PATHS_FOUND if it can.
static uint32_t standing(paths_search *search, paths_box cell) {
    if (gsys_paths_cost_at(search, cell.x0, cell.y0)) return GSYS_PATHS_FOUND;
    const paths_page *page =
        paths_box_covers(search->window, cell) ? paths_find_page(search, cell.x0, cell.y0) : NULL;
    bool is_unloaded = page && paths_bit(page->tile->unloaded, cell.x0 - page->x0, cell.y0 - page->y0);
    return is_unloaded ? GSYS_PATHS_NOT_LOADED : GSYS_PATHS_UNREACHABLE;
}

// Queues `from`, or ends the search.
static bool start(paths_search *search) {
    paths_box from = cell_in_window(search, search->query.from);
    uint32_t status = standing(search, from);
    if (status != GSYS_PATHS_FOUND) {
        end(search, status);
        return false;
    }
    gsys_paths_reset_queue(search, paths_at(from.x0, from.y0));
    if (search->access.result == GSYS_OK)
        gsys_paths_reach_cell(search, paths_at(from.x0, from.y0), PATHS_NOWHERE, 0, 0);
    return true;
}

static void begin_path(paths_search *search) {
    const gsys_paths_query *query = &search->query;
    const paths_ground *ground = search->access.ground;
    paths_box target = in_window(search, paths_target(query, ground->profile.unit_size));
    bool has_one_goal = query->goal_count <= 1 && query->range == 0 && target.x0 == target.x1;

    search->has_stops =
        !search->jumps || !has_one_goal || query->overlay_count || (query->flags & GSYS_PATHS_NEED_SIGHT);
    search->is_local = !search->has_stops && query->radius <= PATHS_LOCAL_RADIUS;
    search->has_few_goals = query->goal_count > 1 && query->goal_count <= FEW_GOALS;
    search->straight = paths_line_cost(ground, 1, 0);
    search->slant = paths_line_cost(ground, 1, 1) - search->straight;
    search->bucket_shift = PATH_BAND_SHIFT + gsys_highest_bit(ground->profile.least_cost);

    search->goal = PATHS_NO_BOX;
    gsys_paths_each_goal(ground, query, aim_at_goals, search);
    bool has_goal = !paths_box_is_empty(search->goal);
    if (!has_goal) search->goal = cell_in_window(search, query->from);
    if (has_goal && query->range) search->goal = target;
    if (!search->has_stops) search->stops = search->goal;
    if (!start(search)) return;

    uint32_t status = search->met_window ? GSYS_PATHS_BOUNDED : GSYS_PATHS_UNREACHABLE;
    if (has_goal) status = has_one_goal ? standing(search, search->goal) : GSYS_PATHS_FOUND;
    if (status != GSYS_PATHS_FOUND) give_up(search, status);
}

static void seed_flow(void *context, paths_box stretch) {
    paths_search *search = context;
    stretch = cut_goals(search, stretch);
    for (int64_t x = stretch.x0, y = stretch.y0; x <= stretch.x1 && y <= stretch.y1; x++) {
        uint32_t status = standing(search, paths_box_at(x, y));
        if (status == GSYS_PATHS_NOT_LOADED) search->status = status;
        if (status != GSYS_PATHS_FOUND) continue;
        if (gsys_paths_goal_sees(search->access.ground, &search->query, search->origin_x + x,
                                 search->origin_y + y)) {
            gsys_paths_reach_cell(search, paths_at(x, y), PATHS_NOWHERE, 0, 0);
        }
    }
}

static void begin_flow(paths_search *search) {
    const gsys_paths_query *query = &search->query;
    for (uint32_t i = 0; i < query->group_count; i++) {
        paths_box member = cell_in_window(search, query->group[i]);
        if (!gsys_paths_cost_at(search, member.x0, member.y0)) continue;
        paths_page *page = paths_find_page(search, member.x0, member.y0);
        search->group_left += !paths_bit(page->goals, member.x0 - page->x0, member.y0 - page->y0);
        page->goals[member.y0 - page->y0] |= (uint64_t)1 << (member.x0 - page->x0);
    }
    search->status = GSYS_PATHS_UNREACHABLE;
    gsys_paths_reset_queue(search, 0);
    if (search->access.result == GSYS_OK)
        gsys_paths_each_goal(search->access.ground, query, seed_flow, search);
    if (search->queued == 0) end(search, search->met_window ? GSYS_PATHS_BOUNDED : search->status);
}

static void set_out(paths_search *search, uint32_t max_cost) {
    const gsys_paths_query *query = &search->query;
    search->phase = PATHS_EXPANDING;
    const paths_ground *ground = search->access.ground;
    uint8_t runs = paths_has_diagonals(ground) ? PATHS_STRAIGHT_WAYS : 1 << PATHS_WEST | 1 << PATHS_EAST;
    search->jumps = query->kind == GSYS_PATHS_PATH && ground->profile.least_cost == ground->profile.most_cost;
    search->glides = query->kind == GSYS_PATHS_PATH && !search->jumps ? runs : 0;
    search->is_local = search->has_stops = search->has_few_goals = search->met_window = false;
    search->goal = paths_box_at(0, 0);
    search->stops = PATHS_NO_BOX;
    search->slack = search->straight = search->slant = search->best = 0;
    search->group_left = search->group_cost = 0;
    search->limit = max_cost + 1;
    search->entries.count = 0;
    search->bucket_shift = FIELD_BAND_SHIFT;
    search->work +=
        1 + (uint64_t)query->goal_count + query->overlay_count + query->group_count + query->range;
    search->judge_at = query->kind == GSYS_PATHS_PATH && !search->is_partial
                           ? search->work + WORK_BEFORE_JUDGING
                           : UINT64_MAX;

    paths_box window = gsys_paths_window(ground->grid, query, ground->profile.unit_size);
    paths_box centre = centre_of(query, ground->profile.unit_size);
    gsys_paths_open_window(search, paths_box_is_empty(window) ? paths_box_at(centre.x1, centre.y1) : window);
    if (search->access.result != GSYS_OK) return;
    if (paths_lists_goals(query) && query->goal_count == 0) {
        end(search, GSYS_PATHS_UNREACHABLE);
        return;
    }
    paths_box seen = search->seen;
    gsys_paths_paint_overlay(search);
    if (query->kind == GSYS_PATHS_PATH) begin_path(search);
    if (query->kind == GSYS_PATHS_REACH) start(search);
    if (query->kind == GSYS_PATHS_FLOW) begin_flow(search);
    // A box round the query's own cells could span the window, so a digest takes those one by one.
    search->seen =
        query->kind == GSYS_PATHS_FLOW ? seen : paths_box_joined(seen, cell_in_window(search, query->from));
}

void gsys_paths_begin(paths_search *search, paths_access access, const gsys_paths_query *query,
                      uint32_t verdict) {
    search->access = access;
    search->query = *query;
    search->verdict = verdict;
    search->status = GSYS_PATHS_PENDING;
    search->work = 0;
    search->is_partial = false;
    search->seen = PATHS_NO_BOX;
    set_out(search, query->max_cost);
}

// ---- Going on ----

static bool is_hopeless(paths_search *search) {
    if (search->verdict == GSYS_PATHS_PENDING)
        search->verdict = gsys_paths_judge(&search->access, &search->query, false);
    return paths_is_hopeless(search->verdict);
}

static void conclude(paths_search *search) {
    if (search->query.kind != GSYS_PATHS_PATH) {
        bool covers_group = search->query.group_count && search->group_left == 0;
        end(search, search->met_window && !covers_group ? GSYS_PATHS_BOUNDED : GSYS_PATHS_FOUND);
    } else if (search->best || search->is_partial) {
        end(search, GSYS_PATHS_FOUND);
    } else if (is_hopeless(search)) {
        give_up(search, search->verdict);
    } else if (search->query.overlay_count) {
        search->status = GSYS_PATHS_BOUNDED;
        gsys_paths_begin_flood(search, PATHS_FLOODING_GOALS);
    } else {
        give_up(search, GSYS_PATHS_BOUNDED);
    }
}

// The regions know nothing of the overlay, so floods of cells apply their rule, to each side in turn.
static void judge_flood(paths_search *search) {
    if (gsys_paths_flood_is_enclosed(search))
        search->status = search->met_unloaded ? GSYS_PATHS_NOT_LOADED : GSYS_PATHS_UNREACHABLE;
    if (search->phase == PATHS_FLOODING_GOALS && search->status != GSYS_PATHS_UNREACHABLE) {
        gsys_paths_begin_flood(search, PATHS_FLOODING_START);
    } else {
        give_up(search, search->status);
    }
}

// The search for a list of goals finds the cheapest of them.
static void head_for_ends(paths_search *search) {
    gsys_paths_find_ends(search);
    if (search->access.result != GSYS_OK) return;
    search->is_partial = true;
    search->query.to = search->ends.data[0];
    search->query.goals = search->ends.data;
    search->query.goal_count = search->ends.count;
    search->query.range = 0;
    search->query.flags &= ~(uint32_t)GSYS_PATHS_NEED_SIGHT;
    set_out(search, GSYS_PATHS_MAX_COST);
}

void gsys_paths_run(paths_search *search, uint64_t until) {
    while (search->phase != PATHS_ENDED && search->work < until && search->access.result == GSYS_OK) {
        if (search->phase == PATHS_FLOODING_PARTIAL) {
            if (gsys_paths_flood(search, until)) head_for_ends(search);
        } else if (search->phase != PATHS_EXPANDING) {
            if (gsys_paths_flood(search, until)) judge_flood(search);
        } else if (gsys_paths_expand(search, GSYS_MIN(until, search->judge_at))) {
            conclude(search);
        } else if (search->work == search->judge_at) {
            search->judge_at = UINT64_MAX;
            if (!search->best && is_hopeless(search)) give_up(search, search->verdict);
        }
    }
}
