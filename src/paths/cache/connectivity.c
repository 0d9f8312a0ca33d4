// The connectivity check: whether any path joins a start to a goal. It saves A* from searching a whole map
// for a goal that cannot be reached.
//
// The check is a bidirectional search over the tiles' connected components (components.c), not over cells.
// One side begins at the start, and the other at the goals. They take turns until they meet, or until one
// side has nothing left to visit.
//
// When the sides meet, the components on the way get a common label. A later check between two components
// with one label ends at once, which is several times as fast on a map of rooms. An edit that may have
// disconnected something invalidates all labels (nav_sync.c).
#include "paths/goals.h"

enum {
    START_SIDE,
    GOAL_SIDE
};

enum {
    START_SOURCE = 0, // the index of the start's visit
    FIRST_GOAL_SOURCE = 1
};

// One side of the search. It first takes the portals that lead towards the other end, so on open terrain it
// goes straight there.
typedef struct search_side {
    gsys_u32s *preferred, *deferred; // the frontier: two stacks of indices in the cache's `visits`
    int32_t target_x, target_y;      // the tile of the other end
    bool leaves_window;
    bool touches_unloaded;
} search_side;

typedef struct connectivity_check {
    paths_access *access;
    const gsys_paths_query *query;
    paths_box window;       // in cells
    paths_box window_tiles; // the same, in tiles
    search_side sides[2];
    bool may_use_labels;
    uint64_t start_label; // the oldest valid label among the components on the start's side, or 0
    bool is_connected;
    uint32_t connected_source; // of the goal that is connected to the start
} connectivity_check;

// ---- Visiting components ----

static uint32_t side_of_source(uint32_t source) {
    return source == START_SOURCE ? START_SIDE : GOAL_SIDE;
}

// NULL unless the present check has visited the component. Its `visit_index` may be left from an older check.
static const paths_component_visit *find_visit(const paths_nav_cache *cache,
                                               const paths_component *component) {
    if (component->visit_index >= cache->visits.count) return NULL;
    const paths_component_visit *visit = &cache->visits.data[component->visit_index];
    return visit->component == component ? visit : NULL;
}

static void note_connection(connectivity_check *check, uint32_t goal_source) {
    GSYS_ASSERT(goal_source != START_SOURCE);
    check->is_connected = true;
    check->connected_source = goal_source;
}

static void visit_component(connectivity_check *check, paths_component_visit visit, bool is_preferred) {
    paths_nav_cache *cache = check->access->cache;
    paths_component *component = visit.component;
    uint32_t side_index = side_of_source(visit.source);
    const paths_component_visit *earlier = find_visit(cache, component);
    if (earlier) {
        if (side_of_source(earlier->source) != side_index)
            note_connection(check, GSYS_MAX(visit.source, earlier->source));
        return;
    }
    search_side *side = &check->sides[side_index];
    gsys_u32s *frontier = is_preferred ? side->preferred : side->deferred;
    if (!paths_reserve_extra(check->access, &cache->visits, 1) ||
        !paths_reserve_extra(check->access, frontier, 1))
        return;
    component->visit_index = cache->visits.count;
    gsys_array_push(frontier, cache->visits.count);
    gsys_array_push(&cache->visits, visit);
    side->touches_unloaded |= component->touches_unloaded;

    if (component->label < cache->first_valid_label) return;
    if (side_index == START_SIDE) {
        if (check->start_label == 0 || component->label < check->start_label)
            check->start_label = component->label;
    } else if (check->may_use_labels && component->label == check->start_label) {
        note_connection(check, visit.source);
    }
}

static bool is_exhausted(const search_side *side) {
    return side->preferred->count == 0 && side->deferred->count == 0;
}

// Takes one component off a side's frontier, and visits the components beyond its portals.
static void expand_side(connectivity_check *check, search_side *side) {
    GSYS_ASSERT(!is_exhausted(side));
    if (side->preferred->count == 0) {
        gsys_u32s *empty = side->preferred;
        side->preferred = side->deferred;
        side->deferred = empty;
    }
    uint32_t visit_index = side->preferred->data[--side->preferred->count];
    paths_component_visit from = check->access->cache->visits.data[visit_index];
    const paths_tile *tile = from.tile;
    for (uint32_t i = from.component->first_portal; i && !check->is_connected; i = tile->portals[i].next) {
        paths_portal portal = tile->portals[i];
        int32_t dx = paths_dx[portal.direction], dy = paths_dy[portal.direction];
        if (!paths_box_contains(check->window_tiles, tile->x + dx, tile->y + dy)) {
            side->leaves_window = true;
            continue;
        }
        paths_tile_cell beyond = {paths_get_neighbour(check->access, tile, portal.direction), portal.x,
                                  portal.y};
        paths_component *component = paths_get_component(check->access, beyond);
        bool leads_towards_target = dx * (side->target_x - tile->x) + dy * (side->target_y - tile->y) > 0;
        if (component)
            visit_component(check, (paths_component_visit){beyond.tile, component, from.source},
                            leads_towards_target);
    }
}

// A paths_goal_fn. Each component that holds a goal becomes a source of its own.
static void add_goal_sources(void *context, paths_box goals) {
    connectivity_check *check = context;
    paths_nav_cache *cache = check->access->cache;
    search_side *side = &check->sides[GOAL_SIDE];
    side->leaves_window |= !paths_box_contains_box(check->window, goals);
    goals = paths_box_intersect(goals, check->window);
    if (paths_box_is_empty(goals)) return;
    paths_tile_cell cell = {0};
    for (int64_t x = goals.x0, y = goals.y0; x <= goals.x1 && !check->is_connected; x++) {
        cell = gsys_paths_locate(check->access, cell.tile, x, y);
        side->touches_unloaded |= paths_is_unloaded(cell);
        paths_component *component =
            paths_is_walkable(cell) ? paths_get_component(check->access, cell) : NULL;
        if (!component) continue;
        const paths_component_visit *earlier = find_visit(cache, component);
        bool is_source_already = earlier && earlier->source != START_SOURCE;
        if (is_source_already || !gsys_paths_goal_has_sight(cache, check->query, x, y)) continue;
        visit_component(check, (paths_component_visit){cell.tile, component, cache->visits.count}, true);
    }
}

// ---- Labels ----

// Labels every component that was reached from one source.
static void label_components(const paths_nav_cache *cache, uint32_t source, uint64_t label) {
    for (uint32_t i = 0; i < cache->visits.count; i++) {
        if (cache->visits.data[i].source == source) cache->visits.data[i].component->label = label;
    }
}

// Gives one label to every component that is now known to be connected to the start. Reusing the oldest label
// makes a connected area converge on a single label over many checks.
static void label_connected_components(const connectivity_check *check) {
    paths_nav_cache *cache = check->access->cache;
    uint64_t label = check->start_label ? check->start_label : cache->next_label++;
    label_components(cache, START_SOURCE, label);
    label_components(cache, check->connected_source, label);
}

// ---- The result ----

static bool has_cell_outside_window(const paths_component_visit *visit, paths_box window) {
    const paths_tile *tile = visit->tile;
    paths_box local_window = paths_grid_to_tile(tile, window);
    if (paths_box_contains_box(local_window, PATHS_WHOLE_TILE)) return false;
    for (uint32_t y = 1; y <= PATHS_TILE_INTERIOR; y++) {
        uint64_t outside = tile->rows[y] & PATHS_INTERIOR_BITS & ~paths_box_row_mask(local_window, y);
        for (uint64_t starts = paths_run_starts(outside); starts; starts &= starts - 1) {
            if (gsys_paths_component_at(tile, gsys_lowest_bit(starts), y) == visit->component) return true;
        }
    }
    return false;
}

// Whether everything that an exhausted side has visited lies within the window. The search itself stops only
// at the window's tiles, which extend beyond the window.
static bool is_enclosed(connectivity_check *check, uint32_t side_index) {
    const paths_nav_cache *cache = check->access->cache;
    search_side *side = &check->sides[side_index];
    GSYS_ASSERT(is_exhausted(side));
    for (uint32_t i = 0; i < cache->visits.count && !side->leaves_window; i++) {
        const paths_component_visit *visit = &cache->visits.data[i];
        side->leaves_window =
            side_of_source(visit->source) == side_index && has_cell_outside_window(visit, check->window);
    }
    return !side->leaves_window;
}

// The status once one side is known to be enclosed. It must not depend on which side finished first. So if
// this side touches unloaded cells, the other is searched too: it may be enclosed by walls alone.
static uint32_t disconnected_status(connectivity_check *check, uint32_t enclosed_side) {
    if (!check->sides[enclosed_side].touches_unloaded) return GSYS_PATHS_UNREACHABLE;
    bool no_goal_is_walkable = enclosed_side == GOAL_SIDE && check->access->cache->visits.count == 1;
    if (no_goal_is_walkable) return GSYS_PATHS_NOT_LOADED;
    search_side *other = &check->sides[enclosed_side ^ 1];
    while (!other->leaves_window && !other->touches_unloaded && check->access->result == GSYS_OK) {
        if (is_exhausted(other))
            return is_enclosed(check, enclosed_side ^ 1) ? GSYS_PATHS_UNREACHABLE : GSYS_PATHS_NOT_LOADED;
        expand_side(check, other);
    }
    return GSYS_PATHS_NOT_LOADED;
}

static uint32_t search_from_both_sides(connectivity_check *check) {
    for (uint32_t side_index = GOAL_SIDE; !check->is_connected && check->access->result == GSYS_OK;
         side_index ^= 1) {
        search_side *side = &check->sides[side_index];
        const search_side *other = &check->sides[side_index ^ 1];
        if (!is_exhausted(side)) {
            expand_side(check, side);
        } else if (is_enclosed(check, side_index)) {
            return disconnected_status(check, side_index);
        } else if (is_exhausted(other) && other->leaves_window) {
            return GSYS_PATHS_BOUNDED;
        }
    }
    if (check->is_connected) label_connected_components(check);
    return GSYS_PATHS_FOUND;
}

uint32_t gsys_paths_check_connectivity(paths_access *access, const gsys_paths_query *query, bool is_exact) {
    paths_nav_cache *cache = access->cache;
    if (!paths_require_writable(access)) return GSYS_PATHS_FOUND;
    paths_tile_cell start = gsys_paths_locate(access, NULL, query->from.x, query->from.y);
    paths_component *component = paths_is_walkable(start) ? paths_get_component(access, start) : NULL;
    if (!component) return paths_is_unloaded(start) ? GSYS_PATHS_NOT_LOADED : GSYS_PATHS_UNREACHABLE;

    gsys_u32s *frontiers = cache->frontiers;
    connectivity_check check = {
        .access = access,
        .query = query,
        .window = gsys_paths_search_window(cache->grid, query, cache->profile.unit_size),
        .sides = {[START_SIDE] = {.preferred = &frontiers[0],
                                  .deferred = &frontiers[1],
                                  .target_x = paths_tile_of(query->to.x),
                                  .target_y = paths_tile_of(query->to.y)},
                  [GOAL_SIDE] = {.preferred = &frontiers[2],
                                 .deferred = &frontiers[3],
                                 .target_x = start.tile->x,
                                 .target_y = start.tile->y}},
    };
    check.window_tiles = gsys_paths_tile_range(check.window);
    // A label may come from a detour outside this window, unless every cached tile is inside the window.
    paths_box tiles_in_bounds =
        gsys_paths_tile_range(paths_unit_bounds(cache->grid, cache->profile.unit_size));
    paths_box cached_tiles = paths_box_intersect(cache->tile_range, tiles_in_bounds);
    check.may_use_labels = !is_exact || paths_box_contains_box(check.window_tiles, cached_tiles);
    cache->visits.count = 0;
    for (uint32_t i = 0; i < GSYS_COUNT_OF(cache->frontiers); i++) frontiers[i].count = 0;

    visit_component(&check, (paths_component_visit){start.tile, component, START_SOURCE}, true);
    if (access->result == GSYS_OK) gsys_paths_for_each_goal(cache, query, add_goal_sources, &check);
    uint32_t status = search_from_both_sides(&check);
    if (is_exact && status != GSYS_PATHS_FOUND)
        label_components(cache, FIRST_GOAL_SOURCE, cache->next_label++);
    return status;
}
