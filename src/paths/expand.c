// The inner loop of A*: the queue, and the successors of cells and of corners.
//
// The queue is a ring of stacks (Dial, 1969), so it orders nodes only to within a band. That costs no
// optimality: a node that is reached more cheaply is queued again, and the search goes on until no band could
// beat its path.
#include "search.h"

enum {
    SHORTEST_REACH = 16,
    SHORTEST_SWEEP = 12,
    LONGEST_GLIDE = 16
};

// ---- The queue ----

static inline int64_t least_cost(const paths_search *search, int64_t dx, int64_t dy) {
    return GSYS_MAX(dx, dy) * search->straight + GSYS_MIN(dx, dy) * search->slant;
}

static GSYS_NOINLINE uint64_t estimate_to_each(const paths_search *search, int64_t x, int64_t y) {
    int64_t least = INT64_MAX;
    for (uint32_t i = 0; i < search->query.goal_count; i++) {
        int64_t dx = search->query.goals[i].x - x, dy = search->query.goals[i].y - y;
        least = GSYS_MIN(least, least_cost(search, GSYS_MAX(dx, -dx), GSYS_MAX(dy, -dy)));
    }
    return (uint64_t)least;
}

// No more than the cost from a cell to a goal, and no step lowers it by more than that step costs.
static inline uint64_t estimate(const paths_search *search, uint32_t at) {
    int64_t x = paths_x(at), y = paths_y(at);
    if (GSYS_UNLIKELY(search->has_few_goals))
        return estimate_to_each(search, search->origin_x + x, search->origin_y + y);
    int64_t dx = GSYS_MAX(GSYS_MAX(search->goal.x0 - x, x - search->goal.x1), 0);
    int64_t dy = GSYS_MAX(GSYS_MAX(search->goal.y0 - y, y - search->goal.y1), 0);
    return (uint64_t)GSYS_MAX(least_cost(search, dx, dy) - search->slack, 0);
}

void gsys_paths_reset_queue(paths_search *search, uint32_t at) {
    for (uint32_t word = 0; search->queued && word < GSYS_COUNT_OF(search->filled); word++) {
        for (uint64_t bits = search->filled[word]; bits; bits &= bits - 1)
            search->heads[word * 64 + gsys_lowest_bit(bits)] = 0;
        search->filled[word] = 0;
    }
    search->queued = 0;
    search->bucket = (uint32_t)(GSYS_MIN(estimate(search, at), UINT32_MAX) >> search->bucket_shift);
    search->entries.count = 0;
    if (paths_room(&search->access, &search->entries, 1)) gsys_array_push(&search->entries, (paths_entry){0});
}

// Queues an entry, for which there is room, unless it is of no use.
static inline void push(paths_search *search, uint64_t *mark, paths_entry entry) {
    uint64_t total = entry.cost + estimate(search, entry.at);
    if (GSYS_UNLIKELY(total >= search->limit)) return;
    *mark = search->stamp + entry.cost;
    // One that lies beyond the ring comes out early, which is safe.
    uint32_t ahead = GSYS_MIN((uint32_t)(total >> search->bucket_shift) - search->bucket, PATHS_BUCKETS - 1);
    uint32_t bucket = (search->bucket + ahead) % PATHS_BUCKETS;
    entry.next = search->heads[bucket];
    search->heads[bucket] = search->entries.count;
    search->filled[bucket / 64] |= (uint64_t)1 << bucket % 64;
    search->queued++;
    gsys_array_push(&search->entries, entry);
}

// The next entry, or 0 if none is of use.
static inline uint32_t pop(paths_search *search) {
    if (search->queued == 0) return 0;
    uint32_t band = search->bucket;
    uint64_t ahead = search->filled[band % PATHS_BUCKETS / 64] >> band % 64;
    while (!ahead) {
        band = (band | 63) + 1;
        ahead = search->filled[band % PATHS_BUCKETS / 64];
    }
    band += gsys_lowest_bit(ahead);
    if ((uint64_t)band << search->bucket_shift >= search->limit) return 0;
    uint32_t bucket = band % PATHS_BUCKETS, index = search->heads[bucket],
             next = search->entries.data[index].next;
    search->heads[bucket] = next;
    search->filled[bucket / 64] ^= (uint64_t)(next == 0) << bucket % 64;
    search->bucket = band;
    search->queued--;
    return index;
}

// ---- Reaching nodes ----

static inline bool is_inside(paths_search *search, uint32_t at, uint32_t cost) {
    if (GSYS_LIKELY(paths_box_has(search->window, paths_x(at), paths_y(at)))) return true;
    search->met_window |= cost < search->limit;
    return false;
}

static inline uint32_t cell_node(const paths_page *page, uint32_t cell, uint32_t direction) {
    return PATHS_CELL_NODE | (page->number * PATHS_TILE_CELLS + cell) * 16 | direction;
}

static inline paths_page *page_of(const paths_search *search, uint32_t node) {
    return search->pages.data[(node & ~PATHS_CELL_NODE) / 16 / PATHS_TILE_CELLS];
}

static inline uint32_t cell_of(uint32_t node) {
    return node / 16 % PATHS_TILE_CELLS;
}

void gsys_paths_reach_cell(paths_search *search, uint32_t at, uint32_t direction, uint32_t cost,
                           uint32_t parent) {
    paths_page *page = is_inside(search, at, cost) ? paths_page_at(search, paths_x(at), paths_y(at)) : NULL;
    if (!page || (!page->sheet && !gsys_paths_add_sheet(&search->access, page))) return;
    uint32_t cell = (uint32_t)((paths_y(at) - page->y0) * 64 + paths_x(at) - page->x0);
    uint64_t *mark = &page->sheet->marks[cell];
    if (search->stamp + cost >= *mark || !paths_room(&search->access, &search->entries, 1)) return;
    push(search, mark, (paths_entry){cell_node(page, cell, direction), at, cost, parent, 0});
}

static inline void reach_corner(paths_search *search, uint32_t node, uint32_t at, uint32_t cost,
                                uint32_t parent) {
    uint64_t *mark = &search->corner_marks.data[node / 16];
    if (search->stamp + cost >= *mark || !is_inside(search, at, cost)) return;
    const paths_ground *ground = search->access.ground;
    GSYS_PREFETCH(ground->jumps.data + ground->fans.data[paths_fan_of(node)]);
    push(search, mark, (paths_entry){node, at, cost, parent, 0});
}

// Numbered from the window's corner, the marks of one search after another fall on the same few cache lines.
static inline void reach_locally(paths_search *search, uint32_t at, uint32_t direction, uint32_t cost,
                                 uint32_t parent) {
    if (!is_inside(search, at, cost)) return;
    int64_t x = paths_x(at) - search->window.x0, y = paths_y(at) - search->window.y0;
    uint32_t corner = (uint32_t)(y * PATHS_LOCAL_SIDE + x);
    uint64_t *mark = &search->corner_marks.data[corner];
    if (search->stamp + cost < *mark)
        push(search, mark, (paths_entry){corner * 16 + direction, at, cost, parent, 0});
}

static inline uint64_t mark_of(const paths_search *search, uint32_t node) {
    return node & PATHS_CELL_NODE ? page_of(search, node)->sheet->marks[cell_of(node)]
                                  : search->corner_marks.data[node / 16];
}

static void arrive(paths_search *search, uint32_t index) {
    search->best = index;
    search->limit = search->entries.data[index].cost;
}

// ---- Jumping ----

static void note_seen(paths_search *search, paths_box box) {
    search->seen = paths_box_joined(search->seen, box);
}

static paths_spot spot_at(paths_search *search, uint32_t at) {
    return gsys_paths_locate(&search->access, NULL, search->origin_x + paths_x(at),
                             search->origin_y + paths_y(at));
}

// A direct line costs just the estimate, so where there is one the node has no better successor.
static bool goes_direct(paths_search *search, uint32_t index, paths_spot spot) {
    paths_entry from = search->entries.data[index];
    int32_t x = paths_x(from.at), y = paths_y(from.at), gone;
    int32_t dx = (int32_t)search->goal.x0 - x, dy = (int32_t)search->goal.y0 - y;
    if (!spot.tile) return false;
    bool is_direct = gsys_paths_is_direct(&search->access, spot, dx, dy, &gone);
    note_seen(search, paths_box_at(x + paths_sign(dx) * GSYS_MIN(gone, paths_abs(dx)),
                                   y + paths_sign(dy) * GSYS_MIN(gone, paths_abs(dy))));
    if (!is_direct) return false;
    uint32_t cost = from.cost + (uint32_t)estimate(search, from.at);
    gsys_array_push(&search->entries,
                    (paths_entry){.at = paths_at(x + dx, y + dy), .cost = cost, .parent = index});
    arrive(search, search->entries.count - 1);
    return true;
}

// How many steps a sweep takes before its rest is queued: a few more than lead straight to the goal.
static void limit_sweeps(const paths_search *search, uint32_t at, int32_t sweeps[8]) {
    int64_t x = paths_x(at), y = paths_y(at);
    for (uint32_t direction = 0; direction < 8; direction++) {
        int64_t across = paths_dx[direction] > 0 ? search->goal.x1 - x : x - search->goal.x0;
        int64_t down = paths_dy[direction] > 0 ? search->goal.y1 - y : y - search->goal.y0;
        sweeps[direction] =
            SHORTEST_SWEEP + (int32_t)GSYS_MAX(paths_dx[direction] ? GSYS_MIN(across, down) : down, 0);
    }
}

// Jumps without the cache. Near the goal the jumps are short, so that a short path never scans a wide plain.
static void jump_afresh(paths_search *search, uint32_t index, paths_spot spot) {
    const paths_ground *ground = search->access.ground;
    paths_entry from = search->entries.data[index];
    if (!spot.tile) return;
    uint64_t cells_left = estimate(search, from.at) / search->straight;
    int32_t reach = (int32_t)GSYS_MIN(SHORTEST_REACH + 2 * cells_left, PATHS_JUMP), sweeps[8];
    limit_sweeps(search, from.at, sweeps);
    uint32_t ways = paths_ways_on(spot.tile->rows, spot.x, spot.y, from.node % 16, ground->profile.ways);
    paths_extent extent;
    uint32_t count = gsys_paths_jump(search, spot, ways, reach, sweeps, &extent);
    note_seen(search, paths_extent_at(extent, paths_x(from.at), paths_y(from.at)));
    for (const paths_landing *landing = search->landings; landing < search->landings + count; landing++) {
        uint32_t at = from.at + paths_at(landing->dx, landing->dy);
        uint32_t cost = from.cost + paths_line_cost(ground, landing->dx, landing->dy);
        if (search->is_local) {
            reach_locally(search, at, landing->direction, cost, index);
            continue;
        }
        if (!landing->is_corner) {
            gsys_paths_reach_cell(search, at, landing->direction, cost, index);
            continue;
        }
        uint32_t node = gsys_paths_corner_node(&search->access, landing->spot, landing->direction);
        if (node == GSYS_NONE || (node / 16 >= search->corner_marks.count && !gsys_paths_fit_marks(search)))
            return;
        reach_corner(search, node, at, cost, index);
    }
}

// Whether a goal or the overlay in a fan's extent has made the fan of no use.
static bool bypasses_fan(paths_search *search, uint32_t index, paths_box extent) {
    uint32_t at = search->entries.data[index].at;
    if (!search->has_stops) return goes_direct(search, index, spot_at(search, at));
    if (!gsys_paths_has_stop_in(search, extent)) return false;
    jump_afresh(search, index, spot_at(search, at));
    return true;
}

static inline void expand_corner(paths_search *search, uint32_t index, paths_entry from) {
    const paths_ground *ground = search->access.ground;
    uint32_t head = ground->fans.data[paths_fan_of(from.node)];
    if (GSYS_UNLIKELY(!head)) {
        head = gsys_paths_cache_fan(&search->access, search->landings, spot_at(search, from.at), from.node);
        if (!head || !gsys_paths_fit_marks(search)) return;
    }
    const paths_jump *fan = &ground->jumps.data[head];
    paths_box extent = paths_extent_at(fan->head.extent, paths_x(from.at), paths_y(from.at));
    if (GSYS_UNLIKELY(search->tracks_seen)) note_seen(search, extent);
    if (GSYS_UNLIKELY(paths_boxes_meet(extent, search->stops)) && bypasses_fan(search, index, extent)) return;
    for (const paths_jump *jump = fan + 1, *end = jump + fan->head.count; jump < end; jump++) {
        uint32_t at = from.at + paths_at(jump->dx, jump->dy);
        uint32_t cost = from.cost + jump->longer * search->straight + jump->shorter * search->slant;
        if (GSYS_UNLIKELY(jump->node & PATHS_CELL_NODE)) {
            gsys_paths_reach_cell(search, at, jump->node % 16, cost, index);
        } else {
            reach_corner(search, jump->node, at, cost, index);
        }
    }
}

// ---- Stepping ----

// Returns whether a path ends at this cell, which is marked as a goal.
static bool meet_goal(paths_search *search, uint32_t index, paths_page *page, uint32_t cell) {
    paths_entry entry = search->entries.data[index];
    if (search->query.kind == GSYS_PATHS_FLOW) {
        search->group_cost = GSYS_MAX(search->group_cost, entry.cost);
        if (--search->group_left == 0) search->limit = search->group_cost + 1;
    } else if (gsys_paths_goal_sees(search->access.ground, &search->query,
                                    search->origin_x + paths_x(entry.at),
                                    search->origin_y + paths_y(entry.at))) {
        arrive(search, index);
        return true;
    }
    page->goals[cell / 64] &= ~((uint64_t)1 << cell % 64);
    return false;
}

// By direction: a step's length, and what it adds to a cell's place in a page and in the window.
static const uint32_t step_lengths[8] = {
    GSYS_PATHS_DIAGONAL_STEP, GSYS_PATHS_STEP,          GSYS_PATHS_DIAGONAL_STEP, GSYS_PATHS_STEP,
    GSYS_PATHS_STEP,          GSYS_PATHS_DIAGONAL_STEP, GSYS_PATHS_STEP,          GSYS_PATHS_DIAGONAL_STEP};
static const uint32_t page_steps[8] = {-65u, -64u, -63u, -1u, 1, 63, 64, 65};
static const uint32_t window_steps[8] = {-65537u, -65536u, -65535u, -1u, 1, 65535, 65536, 65537};

// Queues a cell that has been reached more cheaply. From a cell that is no stop, a straight step can lead
// only straight on, so a few such cells are marked at once and never queued (Sturtevant and Rabin, 2016).
static inline void glide(paths_search *search, const paths_page *page, uint32_t cell, uint32_t direction,
                         paths_entry entry) {
    uint64_t *marks = page->sheet->marks, stamp = search->stamp;
    uint32_t step = GSYS_PATHS_STEP * page->costs[cell];
    for (uint32_t left = search->glides >> direction & 1 ? LONGEST_GLIDE : 0;
         left && !paths_bit(page->stop_rows, cell % 64, cell / 64); left--) {
        marks[cell] = stamp + entry.cost;
        cell += page_steps[direction];
        entry.at += window_steps[direction];
        entry.cost += step;
        if (stamp + entry.cost >= marks[cell]) return;
    }
    entry.node = cell_node(page, cell, direction);
    push(search, &marks[cell], entry);
}

static inline void step_from(paths_search *search, uint32_t index, paths_entry from, const paths_page *page) {
    uint32_t cell = cell_of(from.node);
    int32_t x = (int32_t)(cell % 64), y = (int32_t)(cell / 64);
    uint32_t entered = paths_bit(page->uneven, x, y) ? PATHS_NOWHERE : from.node % 16;
    uint32_t ways = paths_ways_on(page->open, x, y, entered, search->access.ground->profile.ways);
    // A flow is searched backwards, so there a step enters the cell that the search is leaving.
    uint32_t onward = search->query.kind == GSYS_PATHS_FLOW ? 0 : UINT32_MAX, costs[8], cheaper = 0;
    // Testing all eight without a branch is quicker than guessing which of a few will pass.
    for (uint32_t direction = 0; direction < 8; direction++) {
        costs[direction] =
            from.cost + step_lengths[direction] * page->costs[cell + (page_steps[direction] & onward)];
        cheaper |=
            (uint32_t)(search->stamp + costs[direction] < page->sheet->marks[cell + page_steps[direction]])
            << direction;
    }
    if (GSYS_UNLIKELY(!(page->inner_columns >> x & page->inner_rows >> y & 1))) {
        for (; ways; ways &= ways - 1) {
            uint32_t direction = gsys_lowest_bit(ways);
            gsys_paths_reach_cell(search, from.at + window_steps[direction], direction, costs[direction],
                                  index);
        }
    }
    for (ways &= cheaper; ways; ways &= ways - 1) {
        uint32_t direction = gsys_lowest_bit(ways);
        glide(search, page, cell + page_steps[direction], direction,
              (paths_entry){0, from.at + window_steps[direction], costs[direction], index, 0});
    }
}

static inline void expand_cell(paths_search *search, uint32_t index, paths_entry from) {
    paths_page *page = page_of(search, from.node);
    uint32_t cell = cell_of(from.node);
    paths_spot spot = {page->tile, (int32_t)(cell % 64), (int32_t)(cell / 64)};
    if (GSYS_UNLIKELY(paths_bit(page->goals, spot.x, spot.y)) && meet_goal(search, index, page, cell)) return;
    if (!search->jumps || paths_bit(page->stop_rows, spot.x, spot.y)) {
        step_from(search, index, from, page);
    } else if (search->has_stops || !goes_direct(search, index, spot)) {
        jump_afresh(search, index, spot);
    }
}

bool gsys_paths_expand(paths_search *search, uint64_t until) {
    // Other searches may have added corners since this one last ran.
    if (search->jumps) gsys_paths_fit_marks(search);
    while (search->work < until && search->access.result == GSYS_OK) {
        uint32_t index = pop(search);
        if (!index) return true;
        paths_entry entry = search->entries.data[index];
        if (mark_of(search, entry.node) != search->stamp + entry.cost) continue;
        if (search->best && entry.cost + estimate(search, entry.at) >= search->limit) continue;
        if (!paths_room(&search->access, &search->entries, PATHS_MAX_FAN)) break;
        search->work++;
        if (entry.node & PATHS_CELL_NODE) {
            expand_cell(search, index, entry);
        } else if (search->is_local) {
            paths_spot spot = spot_at(search, entry.at);
            if (!goes_direct(search, index, spot)) jump_afresh(search, index, spot);
        } else {
            expand_corner(search, index, entry);
        }
    }
    return false;
}
