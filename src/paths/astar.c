// The main loop of A*: take a node from the open list, and relax its successors.
//
// A node's successors come from one of three sources:
//   - the jump cache, for a jump point whose cached list the query does not affect;
//   - a new scan for jump points, for any other node;
//   - the neighbouring cells, at stop cells.
//
// A vertex that is reached more cheaply gets a new node. The old node is then stale, and is skipped when it
// comes off the open list. Expanding any other node is one unit of work.
#include "heuristic.h"
#include "open_list.h"

// How far a scan outside the cache goes.
typedef struct scan_limits {
    int32_t min_distance;         // in cells
    int32_t goal_distance_factor; // times the distance to the goals, added to that
    int32_t min_diagonal_steps;
} scan_limits;

static const scan_limits usual_scan_limits = {16, 2, 12};

// Terrain costs make a scan slower. Cutting it shorter near the goals speeds up a short trip by about a
// third.
static const scan_limits tight_scan_limits = {6, 1, 3};

// By direction: what a step adds to a packed position.
static const uint32_t position_offsets[8] = {-65537u, -65536u, -65535u, -1u, 1, 65535, 65536, 65537};

GSYS_NOINLINE uint64_t gsys_paths_heuristic_to_each_goal(const paths_search *search, int64_t x, int64_t y) {
    int64_t lowest = INT64_MAX;
    for (uint32_t i = 0; i < search->query.goal_count; i++) {
        int64_t dx = search->query.goals[i].x - x, dy = search->query.goals[i].y - y;
        lowest = GSYS_MIN(lowest, paths_heuristic_for_offset(search, GSYS_MAX(dx, -dx), GSYS_MAX(dy, -dy)));
    }
    return (uint64_t)lowest;
}

// ---- Nodes ----

void gsys_paths_reset_nodes(paths_search *search, uint32_t start_position) {
    paths_open_list_reset(&search->open_list, paths_heuristic(search, start_position));
    search->nodes.count = 0;
    if (paths_reserve_extra(&search->access, &search->nodes, 1))
        gsys_array_push(&search->nodes, (paths_node){0});
}

static inline uint32_t cell_key(const paths_search_tile *tile, uint32_t cell, uint32_t direction) {
    return PATHS_CELL_KEY | paths_key(tile->index * PATHS_TILE_CELLS + cell, direction);
}

static inline paths_search_tile *tile_of_key(const paths_search *search, uint32_t key) {
    GSYS_ASSERT(paths_key_vertex(key) / PATHS_TILE_CELLS < search->active_tile_count);
    return search->tiles.data[paths_key_vertex(key) / PATHS_TILE_CELLS];
}

static inline uint32_t cell_of_key(uint32_t key) {
    return paths_key_vertex(key) % PATHS_TILE_CELLS;
}

static inline bool is_cheaper(const paths_search *search, uint32_t g_cost, uint64_t best_g) {
    return search->generation + g_cost < best_g;
}

// Whether a cheaper path to the node's vertex has been found since the node was opened.
static inline bool is_stale(const paths_search *search, paths_node node) {
    uint64_t best_g = node.key & PATHS_CELL_KEY
                          ? tile_of_key(search, node.key)->cost_tile->best_g[cell_of_key(node.key)]
                          : search->jump_point_best_g.data[paths_key_vertex(node.key)];
    return best_g != search->generation + node.g_cost;
}

// Adds a node to the open list, unless its f cost is too high. `nodes` has reserved capacity for it.
static inline void open_node(paths_search *search, uint64_t *best_g, paths_node node) {
    uint64_t f_cost = node.g_cost + paths_heuristic(search, node.position);
    if (GSYS_UNLIKELY(f_cost >= search->cost_limit)) return;
    *best_g = search->generation + node.g_cost;
    node.next = paths_open_list_push(&search->open_list, search->nodes.count, f_cost);
    gsys_array_push(&search->nodes, node);
}

static void record_path(paths_search *search, uint32_t last_node) {
    search->best_node = last_node;
    search->cost_limit = search->nodes.data[last_node].g_cost;
}

// ---- Relaxing successors ----

// Whether a successor is in the window. If it is not, this notes that the window has cut the search short.
static inline bool check_in_window(paths_search *search, uint32_t position, uint32_t g_cost) {
    if (GSYS_LIKELY(paths_box_contains(search->window, paths_x(position), paths_y(position)))) return true;
    search->hit_window_edge |= g_cost < search->cost_limit;
    return false;
}

void gsys_paths_relax_cell(paths_search *search, uint32_t position, uint32_t direction, uint32_t g_cost,
                           uint32_t parent) {
    if (!check_in_window(search, position, g_cost)) return;
    int32_t x = paths_x(position), y = paths_y(position);
    paths_search_tile *tile = paths_get_search_tile(search, x, y);
    if (!tile || (!tile->cost_tile && !gsys_paths_add_cost_tile(&search->access, tile))) return;
    uint32_t cell = (uint32_t)((y - tile->y0) * PATHS_TILE_SIDE + x - tile->x0);
    uint64_t *best_g = &tile->cost_tile->best_g[cell];
    if (!is_cheaper(search, g_cost, *best_g) || !paths_reserve_extra(&search->access, &search->nodes, 1))
        return;
    open_node(search, best_g, (paths_node){cell_key(tile, cell, direction), position, g_cost, parent, 0});
}

static GSYS_ALWAYS_INLINE void relax_jump_point(paths_search *search, uint32_t key, uint32_t position,
                                                uint32_t g_cost, uint32_t parent, bool has_costs) {
    GSYS_ASSERT(paths_key_vertex(key) < search->jump_point_best_g.count);
    uint64_t *best_g = &search->jump_point_best_g.data[paths_key_vertex(key)];
    if (!is_cheaper(search, g_cost, *best_g) || !check_in_window(search, position, g_cost)) return;
    // The node is likely to be expanded soon. Prefetching its jump list makes a path across a map of many
    // small obstacles about 1.4 times as fast.
    const paths_nav_cache *cache = search->access.cache;
    size_t offset =
        cache->jump_list_starts.data[paths_jump_list_of(key, has_costs)] * sizeof(paths_jump_item);
    GSYS_PREFETCH((const void *)((uintptr_t)cache->jump_items.data + offset)); // the array may still be NULL
    open_node(search, best_g, (paths_node){key, position, g_cost, parent, 0});
}

// A local search numbers its vertices from the corner of its window. So one search after another uses the
// same few `best_g` values, which stay in the processor's cache.
static inline void relax_local(paths_search *search, uint32_t position, uint32_t direction, uint32_t g_cost,
                               uint32_t parent) {
    if (!check_in_window(search, position, g_cost)) return;
    int64_t x = paths_x(position) - search->window.x0, y = paths_y(position) - search->window.y0;
    GSYS_ASSERT(x < PATHS_LOCAL_SIDE && y < PATHS_LOCAL_SIDE);
    uint32_t vertex = (uint32_t)(y * PATHS_LOCAL_SIDE + x);
    uint64_t *best_g = &search->jump_point_best_g.data[vertex];
    if (is_cheaper(search, g_cost, *best_g))
        open_node(search, best_g, (paths_node){paths_key(vertex, direction), position, g_cost, parent, 0});
}

// ---- Successors by jump point search ----

static void note_explored(paths_search *search, paths_box box) {
    search->explored = paths_box_union(search->explored, box);
}

static paths_tile_cell locate_position(paths_search *search, uint32_t position) {
    return gsys_paths_locate(&search->access, NULL, search->origin_x + paths_x(position),
                             search->origin_y + paths_y(position));
}

// Charges the jumps from a node to the jump meter.
static inline void charge_jumps(paths_search *search, uint32_t position, uint32_t jump_count) {
    paths_jump_meter *meter = &search->jump_meter;
    meter->jumps_left -= jump_count;
    if (!paths_enter_square(meter, (uint32_t)paths_x(position), (uint32_t)paths_y(position))) return;
    const paths_tile *tile = locate_position(search, position).tile;
    if (tile) meter->jumps_left += paths_jump_allowance(tile);
}

// Records the direct path from a node to the single goal, if that is unobstructed and the cheapest so far.
// Returns true if it costs exactly the heuristic, so that the node has no better successor. `cell` is the
// node's cell.
static bool try_direct_path(paths_search *search, uint32_t node_index, paths_tile_cell cell) {
    GSYS_ASSERT(!search->has_stop_cells);
    if (!cell.tile) return false;
    paths_node node = search->nodes.data[node_index];
    int32_t x = paths_x(node.position), y = paths_y(node.position);
    int32_t dx = (int32_t)search->goal_box.x0 - x, dy = (int32_t)search->goal_box.y0 - y;
    int32_t steps;
    bool is_unobstructed = gsys_paths_has_direct_path(&search->access, cell, dx, dy, &steps);
    int32_t furthest_x = x + paths_sign(dx) * GSYS_MIN(steps, paths_abs(dx));
    int32_t furthest_y = y + paths_sign(dy) * GSYS_MIN(steps, paths_abs(dy));
    note_explored(search, paths_box_at(furthest_x, furthest_y));
    if (!is_unobstructed) return false;

    uint64_t cost = gsys_paths_direct_path_cost(&search->access, cell, dx, dy);
    if (node.g_cost + cost >= search->cost_limit) return false;
    paths_node goal = {.position = paths_pack_position(x + dx, y + dy),
                       .g_cost = node.g_cost + (uint32_t)cost,
                       .parent = node_index};
    gsys_array_push(&search->nodes, goal);
    record_path(search, search->nodes.count - 1);
    return cost == paths_heuristic(search, node.position);
}

// Limits each diagonal scan to a few more steps than lead towards the goals. Where a scan is cut short, its
// last cell becomes a node, so the rest is scanned only if A* finds that node promising.
static void limit_diagonal_scans(const paths_search *search, uint32_t position, int32_t min_steps,
                                 int32_t limits[8]) {
    int64_t x = paths_x(position), y = paths_y(position);
    const paths_box *goals = &search->goal_box;
    for (uint32_t direction = 0; direction < 8; direction++) {
        int64_t useful_x = paths_dx[direction] > 0 ? goals->x1 - x : x - goals->x0;
        int64_t useful_y = paths_dy[direction] > 0 ? goals->y1 - y : y - goals->y0;
        int64_t useful_steps = paths_dx[direction] ? GSYS_MIN(useful_x, useful_y) : useful_y;
        limits[direction] = min_steps + (int32_t)GSYS_MAX(useful_steps, 0);
    }
}

// Jumps are limited by the distance to the goals, so that a short path never scans a wide plain.
static void expand_by_scanning(paths_search *search, uint32_t node_index, paths_tile_cell cell) {
    if (!cell.tile) return;
    paths_node node = search->nodes.data[node_index];
    uint64_t cells_to_goal = paths_heuristic(search, node.position) / search->straight_cost;
    bool has_costs = cell.tile->costs != NULL;
    const scan_limits *limits =
        has_costs && cells_to_goal <= PATHS_LOCAL_RADIUS ? &tight_scan_limits : &usual_scan_limits;
    int64_t max_distance = limits->min_distance + limits->goal_distance_factor * (int64_t)cells_to_goal;
    int32_t diagonal_limits[8];
    limit_diagonal_scans(search, node.position, limits->min_diagonal_steps, diagonal_limits);
    paths_scan scan = {.access = &search->access,
                       .stop_at = search->has_stop_cells ? search : NULL,
                       .diagonal_limits = diagonal_limits,
                       .max_distance = (int32_t)GSYS_MIN(max_distance, PATHS_MAX_JUMP),
                       .jumps = search->jumps};
    paths_scan_extent extent = gsys_paths_scan(&scan, cell, paths_key_direction(node.key));
    note_explored(search, paths_extent_to_box(extent, paths_x(node.position), paths_y(node.position)));

    if (has_costs) charge_jumps(search, node.position, scan.jump_count);
    for (const paths_jump *jump = scan.jumps, *end = jump + scan.jump_count; jump < end; jump++) {
        uint32_t position = node.position + paths_pack_position(jump->dx, jump->dy);
        uint32_t g_cost = node.g_cost + jump->cost;
        if (search->is_local) {
            relax_local(search, position, jump->direction, g_cost, node_index);
        } else if (!jump->is_jump_point) {
            gsys_paths_relax_cell(search, position, jump->direction, g_cost, node_index);
        } else {
            uint32_t key = gsys_paths_get_jump_point_key(&search->access, jump->end, jump->direction);
            if (key == GSYS_NONE) return;
            bool is_new = paths_key_vertex(key) >= search->jump_point_best_g.count;
            if (is_new && !gsys_paths_grow_best_g(search)) return;
            relax_jump_point(search, key, position, g_cost, node_index, has_costs);
        }
    }
}

// A cached jump list takes no account of the query, so its jumps may pass over a goal or the overlay. If they
// could, this expands the node without the list and returns true.
static bool try_expanding_without_cache(paths_search *search, uint32_t node_index, paths_box list_extent) {
    uint32_t position = search->nodes.data[node_index].position;
    if (!search->has_stop_cells)
        return try_direct_path(search, node_index, locate_position(search, position));
    if (!gsys_paths_has_stop_cell_in(search, list_extent)) return false;
    expand_by_scanning(search, node_index, locate_position(search, position));
    return true;
}

// Relaxes the end of a jump that has a sidestep. A path has only two legs between nodes, so the cell before
// the sidestep gets a node too, which is never opened. A dead end that is not near a goal gets neither, but
// its g cost keeps dearer paths from going on there.
static inline void relax_sidestep(paths_search *search, const paths_jump_item *jump, uint32_t position,
                                  uint32_t g_cost, uint32_t parent, bool is_near_goal) {
    uint64_t *best_g = &search->jump_point_best_g.data[paths_key_vertex(jump->key)];
    paths_node turn = {.position = position - position_offsets[jump->sidestep.direction], .parent = parent};
    if (!is_cheaper(search, g_cost, *best_g) || !check_in_window(search, turn.position, g_cost)) return;
    if (jump->sidestep.is_dead_end && !is_near_goal) {
        *best_g = search->generation + g_cost;
        return;
    }
    gsys_array_push(&search->nodes, turn);
    relax_jump_point(search, jump->key, position, g_cost, search->nodes.count - 1, true);
}

static inline uint32_t cached_jump_cost(const paths_search *search, const paths_jump_item *list,
                                        uint32_t index, bool has_costs) {
    const paths_jump_item *jumps = list + 1;
    if (has_costs) return jumps[list->header.count + index / 2].costs[index % 2];
    return jumps[index].long_axis * search->straight_cost +
           jumps[index].short_axis * search->diagonal_extra_cost;
}

// It is inlined so that it is compiled once with terrain costs, and once without.
static GSYS_ALWAYS_INLINE void expand_jump_point(paths_search *search, uint32_t node_index, paths_node node,
                                                 bool has_costs) {
    const paths_nav_cache *cache = search->access.cache;
    uint32_t start = cache->jump_list_starts.data[paths_jump_list_of(node.key, has_costs)];
    if (GSYS_UNLIKELY(!start)) {
        start = gsys_paths_cache_jump_list(&search->access, search->jumps,
                                           locate_position(search, node.position), node.key);
        if (!start || !gsys_paths_grow_best_g(search)) return;
    }
    const paths_jump_item *list = &cache->jump_items.data[start];
    GSYS_ASSERT(!list->header.is_invalidated);
    paths_box extent =
        paths_extent_to_box(list->header.extent, paths_x(node.position), paths_y(node.position));
    if (GSYS_UNLIKELY(search->records_cached_jumps)) note_explored(search, extent);
    bool may_pass_stop_cell = paths_boxes_overlap(extent, search->stop_box);
    if (GSYS_UNLIKELY(may_pass_stop_cell) && try_expanding_without_cache(search, node_index, extent)) return;

    if (has_costs) charge_jumps(search, node.position, list->header.count);
    for (uint32_t i = 0, count = list->header.count; i < count; i++) {
        const paths_jump_item *jump = &list[1 + i];
        uint32_t position = node.position + paths_pack_position(jump->dx, jump->dy);
        uint32_t g_cost = node.g_cost + cached_jump_cost(search, list, i, has_costs);
        if (GSYS_UNLIKELY(jump->key & PATHS_CELL_KEY)) {
            gsys_paths_relax_cell(search, position, paths_key_direction(jump->key), g_cost, node_index);
        } else if (has_costs && jump->sidestep.direction != PATHS_NO_DIRECTION) {
            relax_sidestep(search, jump, position, g_cost, node_index, may_pass_stop_cell);
        } else {
            relax_jump_point(search, jump->key, position, g_cost, node_index, has_costs);
        }
    }
}

// ---- Successors by single steps ----

static inline void expand_by_stepping(paths_search *search, uint32_t node_index, paths_node node,
                                      const paths_search_tile *tile) {
    uint32_t cell = cell_of_key(node.key);
    int32_t x = (int32_t)(cell % PATHS_TILE_SIDE), y = (int32_t)(cell / PATHS_TILE_SIDE);
    uint32_t entry_direction =
        paths_bitmap_get(tile->unpruned, x, y) ? PATHS_NO_DIRECTION : paths_key_direction(node.key);
    uint32_t directions = paths_successor_directions(tile->walkable, x, y, entry_direction,
                                                     search->access.cache->profile.direction_mask);
    bool neighbours_are_in_tile = (tile->inner_columns >> x) & (tile->inner_rows >> y) & 1;

    for (; directions; directions &= directions - 1) {
        uint32_t direction = gsys_lowest_bit(directions);
        uint32_t neighbour = cell + paths_cell_offsets[direction];
        uint32_t position = node.position + position_offsets[direction];
        uint32_t g_cost = node.g_cost + paths_step_lengths[direction] * tile->costs[neighbour];
        if (GSYS_UNLIKELY(!neighbours_are_in_tile)) {
            gsys_paths_relax_cell(search, position, direction, g_cost, node_index);
        } else if (is_cheaper(search, g_cost, tile->cost_tile->best_g[neighbour])) {
            paths_node successor = {cell_key(tile, neighbour, direction), position, g_cost, node_index, 0};
            open_node(search, &tile->cost_tile->best_g[neighbour], successor);
        }
    }
}

// ---- The main loop ----

// Handles a node whose cell is marked as a goal. Returns whether a path ends there.
static bool visit_goal(paths_search *search, uint32_t node_index, paths_search_tile *tile,
                       paths_tile_cell cell) {
    paths_node node = search->nodes.data[node_index];
    int64_t grid_x = search->origin_x + paths_x(node.position);
    int64_t grid_y = search->origin_y + paths_y(node.position);
    if (gsys_paths_goal_has_sight(search->access.cache, &search->query, grid_x, grid_y)) {
        record_path(search, node_index);
        return true;
    }
    tile->goals[cell.y] &= ~((uint64_t)1 << cell.x);
    return false;
}

static inline void expand_cell(paths_search *search, uint32_t node_index, paths_node node) {
    paths_search_tile *tile = tile_of_key(search, node.key);
    uint32_t cell_index = cell_of_key(node.key);
    paths_tile_cell cell = {tile->cached, (int32_t)(cell_index % PATHS_TILE_SIDE),
                            (int32_t)(cell_index / PATHS_TILE_SIDE)};
    bool is_goal = paths_bitmap_get(tile->goals, cell.x, cell.y);
    if (GSYS_UNLIKELY(is_goal) && visit_goal(search, node_index, tile, cell)) return;
    if (paths_bitmap_get(tile->stop_rows, cell.x, cell.y)) {
        expand_by_stepping(search, node_index, node, tile);
    } else if (search->has_stop_cells || !try_direct_path(search, node_index, cell)) {
        expand_by_scanning(search, node_index, cell);
    }
}

bool gsys_paths_expand_nodes(paths_search *search, uint64_t work_limit) {
    GSYS_ASSERT(search->phase == PATHS_EXPANDING);
    // Other searches may have added jump points to the cache since this one last ran.
    gsys_paths_grow_best_g(search);
    bool has_costs = !paths_has_uniform_cost(&search->access.cache->profile);
    while (search->work < work_limit && search->access.result == GSYS_OK) {
        uint32_t node_index = paths_open_list_pop(&search->open_list, search->nodes.data, search->cost_limit);
        if (!node_index) return true;
        paths_node node = search->nodes.data[node_index];
        if (is_stale(search, node)) continue;
        // A path that was found after the node was opened may have lowered the limit.
        if (search->best_node && node.g_cost + paths_heuristic(search, node.position) >= search->cost_limit)
            continue;
        if (!paths_reserve_extra(&search->access, &search->nodes, PATHS_MAX_SUCCESSORS)) break;

        search->work++;
        if (node.key & PATHS_CELL_KEY) {
            expand_cell(search, node_index, node);
        } else if (search->is_local || search->work < search->uses_jump_cache_from) {
            paths_tile_cell cell = locate_position(search, node.position);
            if (!try_direct_path(search, node_index, cell)) expand_by_scanning(search, node_index, cell);
        } else if (has_costs) {
            expand_jump_point(search, node_index, node, true);
        } else {
            expand_jump_point(search, node_index, node, false);
        }
        if (has_costs && paths_has_overspent(&search->jump_meter)) break;
    }
    return false;
}
