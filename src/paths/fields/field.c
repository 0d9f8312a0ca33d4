// Dijkstra's algorithm for reaches and flow fields. See field.h.
//
// Each round takes a batch of nodes from the lowest bucket, and then:
//  1. settles their cells, and lists the steps to their successors;
//  2. relaxes those steps, and keeps the ones that lower a cost;
//  3. queues a node for each of those.
//
// Settling a cell is one unit of work.
#include "paths/search.h"

enum {
    // A search pauses only between batches. Their size is fixed, so where it pauses depends only on the limit
    // of work, and not on earlier pauses.
    FIELD_BATCH_SIZE = 64,
    MAX_FIELD_STEPS = FIELD_BATCH_SIZE * 8,
    // A flow field with a group may end at any point, so its radius starts at this and then doubles.
    FIRST_GROUP_RADIUS = 6
};

// The steps that leave a batch's cells.
typedef struct field_steps {
    uint32_t count;
    uint32_t cells[MAX_FIELD_STEPS];
    uint8_t directions[MAX_FIELD_STEPS];
} field_steps;

// A step that has lowered a cell's cost. The fields are those of a paths_field_node.
typedef struct field_arrival {
    uint32_t key, cost;
} field_arrival;

// ---- Successors ----

// Packs the flags that decide a cell's successors into nine bits: three of the column to the east, then three
// of the cell's own, then three of the column to the west. One multiplication moves each group to its place.
static inline uint32_t neighbourhood_of(const uint8_t *cell_flags) {
    const uint32_t side = PATHS_FIELD_WALKABLE | PATHS_FIELD_NORTH_WALKABLE | PATHS_FIELD_SOUTH_WALKABLE;
    const uint32_t centre = PATHS_FIELD_NORTH_WALKABLE | PATHS_FIELD_SOUTH_WALKABLE | PATHS_FIELD_UNPRUNED;
    uint32_t three_cells;
    memcpy(&three_cells, cell_flags - 1, sizeof three_cells);
    three_cells &= side | centre << 8 | side << 16;
    return three_cells * (1u << 29 | 1u << 17 | 1u << 7) >> 23;
}

// The cell that a step came from, and its straight neighbours. Whatever the costs, it is cheaper to reach
// them from there than through the cell that the step entered.
static uint32_t directions_behind(uint32_t entry_direction) {
    uint32_t mask = 0;
    for (uint32_t direction = 0; direction < 8 && entry_direction != PATHS_NO_DIRECTION; direction++) {
        int32_t dx = paths_dx[entry_direction] + paths_dx[direction];
        int32_t dy = paths_dy[entry_direction] + paths_dy[direction];
        mask |= (uint32_t)(paths_abs(dx) + paths_abs(dy) <= 1) << direction;
    }
    return mask;
}

// `rows` is a bitmap of three by three cells, whose centre is walkable.
static void add_to_successor_tables(paths_field_tables *tables, const uint64_t rows[3],
                                    const uint32_t *behind) {
    uint8_t flags[4] = {0};
    for (int64_t x = 0; x < 3; x++) {
        flags[x] = (uint8_t)(paths_bitmap_get(rows, x, 0) * PATHS_FIELD_NORTH_WALKABLE +
                             paths_bitmap_get(rows, x, 1) * PATHS_FIELD_WALKABLE +
                             paths_bitmap_get(rows, x, 2) * PATHS_FIELD_SOUTH_WALKABLE);
    }
    uint32_t pruned = neighbourhood_of(&flags[1]);
    flags[1] |= PATHS_FIELD_UNPRUNED;
    uint32_t unpruned = neighbourhood_of(&flags[1]);
    for (uint32_t has_diagonals = 0; has_diagonals < 2; has_diagonals++) {
        uint32_t allowed = has_diagonals ? PATHS_ALL_DIRECTIONS : PATHS_STRAIGHT_DIRECTIONS;
        uint32_t every_way = paths_successor_directions(rows, 1, 1, PATHS_NO_DIRECTION, allowed);
        for (uint32_t entry = 0; entry <= PATHS_NO_DIRECTION; entry++) {
            uint8_t *successors = tables->successors[has_diagonals][entry];
            successors[pruned] = (uint8_t)paths_successor_directions(rows, 1, 1, entry, allowed);
            successors[unpruned] = (uint8_t)(every_way & ~behind[entry]);
        }
    }
}

static GSYS_NOINLINE void build_field_tables(paths_field_tables *tables) {
    uint32_t behind[PATHS_NO_DIRECTION + 1];
    for (uint32_t entry = 0; entry <= PATHS_NO_DIRECTION; entry++) behind[entry] = directions_behind(entry);
    for (uint32_t mask = 0; mask <= PATHS_ALL_DIRECTIONS; mask++) {
        uint64_t rows[3] = {0, 2, 0}; // the centre, and the neighbours in `mask`
        for (uint32_t bits = mask; bits; bits &= bits - 1) {
            uint32_t direction = gsys_lowest_bit(bits);
            rows[1 + paths_dy[direction]] |= 1u << (1 + paths_dx[direction]);
            tables->direction_lists[mask][tables->direction_counts[mask]++] = (uint8_t)direction;
        }
        add_to_successor_tables(tables, rows, behind);
    }
    tables->is_built = true;
}

// ---- The bucket queue ----

// A search that ran to its end has left every bucket empty and every node free.
static void clear_field_queue(paths_field *field) {
    field->current_bucket = 0;
    if (field->queued_count == 0) return;
    memset(field->heads, 0, sizeof field->heads);
    memset(field->occupied, 0, sizeof field->occupied);
    field->nodes.count = field->first_free_node = field->queued_count = 0;
}

// Makes sure that the free list has `count` nodes.
static bool reserve_field_nodes(paths_access *access, paths_field *field, uint32_t count) {
    uint32_t total = 1 + field->queued_count + count;
    if (GSYS_LIKELY(total <= field->nodes.count)) return true;
    if (!paths_reserve_extra(access, &field->nodes, total - field->nodes.count)) return false;
    for (uint32_t index = GSYS_MAX(field->nodes.count, 1); index < total; index++) {
        field->nodes.data[index].next = field->first_free_node;
        field->first_free_node = index;
    }
    field->nodes.count = total;
    return true;
}

static void advance_to_lowest_bucket(paths_field *field) {
    GSYS_ASSERT(field->queued_count > 0);
    uint32_t bucket = field->current_bucket;
    uint64_t occupied = field->occupied[bucket % PATHS_FIELD_BUCKETS / 64] >> bucket % 64;
    while (!occupied) {
        bucket = (bucket | 63) + 1; // the first bucket of the next word
        occupied = field->occupied[bucket % PATHS_FIELD_BUCKETS / 64];
    }
    field->current_bucket = bucket + gsys_lowest_bit(occupied);
}

// ---- One round ----

// The current bucket must not be empty.
static void settle_batch(paths_field *field, bool has_diagonals, uint32_t cost_limit, field_steps *steps) {
    const paths_field_tables *tables = &field->tables;
    const uint8_t(*successors)[PATHS_NEIGHBOURHOODS] = tables->successors[has_diagonals];
    const uint32_t *best_costs = field->best_costs.data;
    const uint8_t *flags = field->flags.data;
    uint8_t *entry_directions = field->entry_directions.data;
    uint64_t *settled = field->settled.data;
    paths_field_node *nodes = field->nodes.data, *node;
    const uint32_t bucket = field->current_bucket % PATHS_FIELD_BUCKETS;
    uint32_t next = field->heads[bucket], taken_count = 0, skipped_count = 0;
    size_t step_count = 0;
    do {
        node = &nodes[next];
        next = node->next;
        uint32_t cell = paths_key_vertex(node->key), entry_direction = paths_key_direction(node->key);
        if (node->cost != best_costs[cell] || node->cost >= cost_limit) {
            skipped_count++;
            continue;
        }
        uint32_t mask = successors[entry_direction][neighbourhood_of(flags + cell)];
        entry_directions[cell] = (uint8_t)entry_direction;
        settled[cell / 64] |= (uint64_t)1 << cell % 64;
        memcpy(steps->directions + step_count, tables->direction_lists[mask], 8);
        for (size_t i = 0; i < 8; i++) steps->cells[step_count + i] = cell;
        step_count += tables->direction_counts[mask];
    } while (++taken_count < FIELD_BATCH_SIZE && next);

    // The nodes that were taken are still linked to each other, and go to the free list together.
    node->next = field->first_free_node;
    field->first_free_node = field->heads[bucket];
    field->heads[bucket] = next;
    field->occupied[bucket / 64] ^= (uint64_t)(next == 0) << bucket % 64;
    field->queued_count -= taken_count;
    field->settled_count += taken_count - skipped_count;
    steps->count = (uint32_t)step_count;
}

// Returns the number of arrivals. A step is charged for the cell that the unit enters. A flow field is
// searched backwards, so there the unit enters the cell that the step leaves.
static GSYS_ALWAYS_INLINE uint32_t relax_steps(paths_field *field, const field_steps *steps,
                                               bool is_backwards, field_arrival *arrivals) {
    uint32_t *best_costs = field->best_costs.data;
    const uint8_t *cell_costs = field->cell_costs.data;
    size_t arrival_count = 0;
    for (size_t i = 0, step_count = steps->count; i < step_count; i++) {
        uint32_t direction = steps->directions[i];
        uint32_t from = steps->cells[i], to = from + paths_cell_offsets[direction];
        uint32_t step_cost = paths_step_lengths[direction] * cell_costs[is_backwards ? from : to];
        uint32_t cost = best_costs[from] + step_cost, old_cost = best_costs[to];
        // Whether a step is an improvement is hard to predict, so every step is written and only some count.
        arrivals[arrival_count] = (field_arrival){paths_key(to, direction), cost};
        arrival_count += cost < old_cost;
        best_costs[to] = GSYS_MIN(cost, old_cost);
    }
    return (uint32_t)arrival_count;
}

// Lowers the cost of the cell at these window coordinates, in the tile that owns it. Returns that cell, or
// GSYS_NONE if there is nothing to queue.
static uint32_t lower_cost_at(paths_search *search, int64_t x, int64_t y, uint32_t cost) {
    if (!paths_box_contains(search->window, x, y)) {
        search->hit_window_edge = true;
        return GSYS_NONE;
    }
    paths_search_tile *tile = paths_get_search_tile(search, x, y);
    if (!tile || (!tile->field_tile && !gsys_paths_add_field_tile(search, tile))) return GSYS_NONE;
    uint32_t cell = paths_field_cell(tile, x, y);
    if (cost >= search->field.best_costs.data[cell]) return GSYS_NONE;
    search->field.best_costs.data[cell] = cost;
    return cell;
}

static GSYS_NOINLINE uint32_t pass_to_owner(paths_search *search, uint32_t cell, uint32_t cost) {
    uint32_t tile_index = search->field.search_tiles.data[cell / PATHS_TILE_CELLS];
    const paths_search_tile *tile = search->tiles.data[tile_index];
    int64_t x = cell % PATHS_TILE_SIDE, y = cell % PATHS_TILE_CELLS / PATHS_TILE_SIDE;
    return lower_cost_at(search, tile->x0 + x, tile->y0 + y, cost);
}

static void queue_arrivals(paths_search *search, const field_arrival *arrivals, uint32_t count) {
    paths_field *field = &search->field;
    if (!reserve_field_nodes(&search->access, field, count)) return;
    paths_field_node *nodes = field->nodes.data;
    uint32_t free_node = field->first_free_node;
    field->queued_count += count;
    for (const field_arrival *arrival = arrivals; arrival < arrivals + count; arrival++) {
        uint32_t key = arrival->key, cell = paths_key_vertex(key);
        if (GSYS_UNLIKELY(!(field->flags.data[cell] & PATHS_FIELD_OWNED))) {
            cell = pass_to_owner(search, cell, arrival->cost);
            if (cell == GSYS_NONE) {
                field->queued_count--;
                continue;
            }
            key = paths_key(cell, paths_key_direction(key));
        }
        uint32_t bucket = paths_field_bucket_of(field, arrival->cost) % PATHS_FIELD_BUCKETS,
                 index = free_node;
        free_node = nodes[index].next;
        nodes[index] = (paths_field_node){key, arrival->cost, field->heads[bucket]};
        field->heads[bucket] = index;
        field->occupied[bucket / 64] |= (uint64_t)1 << bucket % 64;
    }
    field->first_free_node = free_node;
}

static void expand_batch(paths_search *search) {
    paths_field *field = &search->field;
    field_steps steps;
    field_arrival arrivals[MAX_FIELD_STEPS];
    uint32_t settled_before = field->settled_count;
    settle_batch(field, paths_has_diagonals(&search->access.cache->profile), search->cost_limit, &steps);
    search->work += field->settled_count - settled_before;
    uint32_t arrival_count = search->query.kind == GSYS_PATHS_FLOW
                                 ? relax_steps(field, &steps, true, arrivals)
                                 : relax_steps(field, &steps, false, arrivals);
    queue_arrivals(search, arrivals, arrival_count);
}

// ---- A flow field's group ----

// A cell in bucket n is at most n steps from a source. Once the field is as wide as a tile, a small
// radius saves little, so it goes to its maximum.
static void widen_to_current_bucket(paths_search *search) {
    const paths_field *field = &search->field;
    if (field->radius == field->max_radius) return;
    uint32_t radius = field->current_bucket < PATHS_TILE_SIDE / 2 ? 2 * field->current_bucket : UINT32_MAX;
    gsys_paths_widen_field(search, GSYS_MIN(radius, field->max_radius));
}

// Passes over the members whose costs are final, now that the current bucket is the lowest. Once none is
// left, the field need go no further than the dearest of them.
static void cover_group(paths_search *search) {
    paths_field *field = &search->field;
    for (; field->covered_members < search->query.group_count; field->covered_members++) {
        gsys_grid_cell member = search->query.group[field->covered_members];
        int64_t x = member.x - search->origin_x, y = member.y - search->origin_y;
        if (!gsys_paths_cell_cost(search, x, y)) continue;
        const paths_search_tile *tile = paths_find_search_tile(search, x, y);
        paths_box in_use = paths_box_inflate(field->sources, field->radius, field->radius);
        if (!tile->field_tile || !paths_box_contains(in_use, x, y)) return;
        uint32_t cost = field->best_costs.data[paths_field_cell(tile, x, y)];
        if (cost >= search->cost_limit || paths_field_bucket_of(field, cost) > field->current_bucket) return;
        field->group_limit = GSYS_MAX(field->group_limit, cost + 1);
    }
    if (field->group_limit) search->cost_limit = field->group_limit;
}

// ---- The search ----

void gsys_paths_reset_field(paths_search *search, paths_box sources) {
    paths_field *field = &search->field;
    if (!field->tables.is_built) build_field_tables(&field->tables);
    uint32_t cheapest_step = GSYS_PATHS_STEP * search->access.cache->profile.min_cell_cost;
    field->sources = sources;
    field->radius = field->max_radius = (search->cost_limit - 1) / cheapest_step;
    if (search->query.group_count) field->radius = GSYS_MIN(field->radius, FIRST_GROUP_RADIUS);
    field->buckets_per_cost =
        (((uint64_t)1 << PATHS_FIELD_FRACTION_BITS) + cheapest_step - 1) / cheapest_step;
    field->search_tiles.count = field->best_costs.count = field->cell_costs.count = field->flags.count = 0;
    field->entry_directions.count = field->settled.count = 0;
    field->settled_count = field->covered_members = field->group_limit = 0;
    clear_field_queue(field);
}

void gsys_paths_add_field_source(paths_search *search, int64_t x, int64_t y) {
    uint32_t cell = lower_cost_at(search, x, y, 0);
    if (cell != GSYS_NONE)
        queue_arrivals(search, &(field_arrival){paths_key(cell, PATHS_NO_DIRECTION), 0}, 1);
}

bool gsys_paths_expand_field(paths_search *search, uint64_t work_limit) {
    paths_field *field = &search->field;
    while (search->work < work_limit && search->access.result == GSYS_OK) {
        if (field->queued_count == 0) return true;
        advance_to_lowest_bucket(field);
        if (field->current_bucket > field->radius) widen_to_current_bucket(search);
        if (field->covered_members < search->query.group_count) cover_group(search);
        if (field->current_bucket > paths_field_bucket_of(field, search->cost_limit - 1)) return true;
        expand_batch(search);
    }
    return false;
}
