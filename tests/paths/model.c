// The reference model of every search: Dijkstra's algorithm over a flat array of costs, which is filled
// through the grid's public calls.
#include "world.h"

#include <math.h>

// ---- Costs and distances ----

typedef struct model {
    const path_world *world;
    const gsys_paths_query *query;
    const gsys_paths_profile_desc *profile;
    gsys_grid_rect area;
    int64_t width, height;
    gsys_grid_cell to;
    uint32_t max_cost;
    uint8_t *costs; // 0 is blocked, as is all outside the query's radius
    uint32_t *distances;
} model;

static int64_t index_of(const model *reference, int64_t x, int64_t y) {
    bool inside = x >= reference->area.x0 && x <= reference->area.x1 && y >= reference->area.y0 &&
                  y <= reference->area.y1;
    return inside ? (y - reference->area.y0) * reference->width + x - reference->area.x0 : -1;
}

static gsys_grid_cell cell_of(const model *reference, int64_t index) {
    return (gsys_grid_cell){(int32_t)(reference->area.x0 + index % reference->width),
                            (int32_t)(reference->area.y0 + index / reference->width)};
}

static uint32_t cost_at(const model *reference, int64_t x, int64_t y) {
    return index_of(reference, x, y) < 0 ? 0 : reference->costs[index_of(reference, x, y)];
}

static int64_t distance_squared(gsys_grid_cell a, gsys_grid_cell b) {
    return ((int64_t)a.x - b.x) * ((int64_t)a.x - b.x) + ((int64_t)a.y - b.y) * ((int64_t)a.y - b.y);
}

// The cell of a unit from which it measures to `to`.
static gsys_grid_cell eye_of(const model *reference, gsys_grid_cell cell) {
    for (uint32_t i = 1;
         i < reference->profile->unit_size && (reference->query->flags & GSYS_PATHS_NEED_SIGHT); i++) {
        cell.x += cell.x < reference->to.x;
        cell.y += cell.y < reference->to.y;
    }
    return cell;
}

static bool is_within_radius(const model *reference, gsys_grid_cell cell) {
    gsys_grid_cell centre =
        reference->query->kind == GSYS_PATHS_FLOW ? reference->to : reference->query->from;
    int64_t radius = reference->query->radius ? reference->query->radius : 4096;
    if (reference->query->kind == GSYS_PATHS_FLOW) cell = eye_of(reference, cell);
    return llabs((int64_t)cell.x - centre.x) <= radius && llabs((int64_t)cell.y - centre.y) <= radius;
}

// Reads a cell's value. Returns false if its chunk is not loaded, or is leaving.
static bool read_if_loaded(const model *reference, gsys_grid_cell cell, int64_t *value) {
    gsys_grid_cell chunk;
    return gsys_grid_get(reference->world->grid, reference->world->ground, cell.x, cell.y, value) ==
               GSYS_OK &&
           gsys_grid_chunk_at(reference->world->grid, cell.x, cell.y, &chunk) == GSYS_OK &&
           !gsys_grid_is_leaving(reference->world->grid, chunk.x, chunk.y);
}

static uint8_t ground_cost(const model *reference, gsys_grid_cell cell) {
    const gsys_grid *grid = reference->world->grid;
    int64_t value, steepness = 0;
    if (!read_if_loaded(reference, cell, &value)) return 0;
    if (!(reference->profile->flags & GSYS_PATHS_IGNORE_OBSTACLES) &&
        gsys_grid_obstacle_at(grid, cell.x, cell.y))
        return 0;
    if (reference->profile->flags & GSYS_PATHS_LIMIT_SLOPE)
        gsys_grid_get(grid, GSYS_GRID_STEEPNESS, cell.x, cell.y, &steepness);
    return steepness <= reference->profile->max_steepness && value >= 0 &&
                   value < reference->profile->cost_count
               ? reference->profile->costs[value]
               : 0;
}

static void read_costs(model *reference) {
    const gsys_paths_query *query = reference->query;
    int64_t cells = reference->width * reference->height, size = reference->profile->unit_size;
    for (int64_t i = 0; i < cells; i++) reference->costs[i] = ground_cost(reference, cell_of(reference, i));
    for (uint32_t i = 0; i < query->overlay_count; i++) {
        gsys_paths_overlay item = query->overlay[i];
        int64_t dx = (int64_t)item.cell.x - query->from.x, dy = (int64_t)item.cell.y - query->from.y;
        if (query->kind != GSYS_PATHS_FLOW && dx >= 0 && dx < size && dy >= 0 && dy < size) continue;
        uint32_t cell_cost = cost_at(reference, item.cell.x, item.cell.y);
        if (cell_cost && (item.cost == 0 || item.cost > cell_cost))
            reference->costs[index_of(reference, item.cell.x, item.cell.y)] = (uint8_t)item.cost;
    }
    // In place: a cell's square holds only cells that come after it.
    for (int64_t i = 0; i < cells; i++) {
        gsys_grid_cell cell = cell_of(reference, i);
        uint32_t cost = is_within_radius(reference, cell);
        for (int64_t part = 0; part < size * size && cost; part++) {
            uint32_t cell_cost = cost_at(reference, cell.x + part % size, cell.y + part / size);
            cost = cell_cost == 0 || cell_cost > cost ? cell_cost : cost;
        }
        reference->costs[i] = (uint8_t)cost;
    }
}

// What the step from `a` to `b` costs, or 0 if it is not allowed.
static uint32_t step_cost(const model *reference, int64_t ax, int64_t ay, int64_t bx, int64_t by) {
    int64_t dx = llabs(bx - ax), dy = llabs(by - ay);
    if (dx > 1 || dy > 1 || dx + dy == 0 ||
        (dx + dy == 2 && reference->profile->moves == GSYS_PATHS_FOUR_WAYS))
        return 0;
    if (!cost_at(reference, ax, ay) || !cost_at(reference, ax, by) || !cost_at(reference, bx, ay)) return 0;
    return cost_at(reference, bx, by) * (dx + dy == 2 ? GSYS_PATHS_DIAGONAL_STEP : GSYS_PATHS_STEP);
}

static bool has_no_goals(const gsys_paths_query *query) {
    return query->goals && query->goal_count == 0;
}

static bool is_goal(const model *reference, gsys_grid_cell cell) {
    const gsys_paths_query *query = reference->query;
    for (uint32_t i = 0; i < query->goal_count; i++) {
        if (query->goals[i].x == cell.x && query->goals[i].y == cell.y) return true;
    }
    cell = eye_of(reference, cell);
    if (query->goals || distance_squared(cell, reference->to) > query->range * query->range) return false;
    if (!(query->flags & GSYS_PATHS_NEED_SIGHT)) return true;
    gsys_grid_point eye = {cell.x, cell.y, query->eye_height, 0},
                    target = {reference->to.x, reference->to.y, query->target_height, 0};
    gsys_grid_sight sight;
    return gsys_grid_line_of_sight(reference->world->grid, &eye, &target, &sight) == GSYS_OK &&
           sight.answer == GSYS_GRID_VISIBLE;
}

static void heap_push(uint64_t *heap, size_t *count, uint64_t key) {
    size_t index = (*count)++;
    for (; index > 0 && heap[(index - 1) / 2] > key; index = (index - 1) / 2)
        heap[index] = heap[(index - 1) / 2];
    heap[index] = key;
}

static uint64_t heap_pop(uint64_t *heap, size_t *count) {
    uint64_t top = heap[0], key = heap[--*count];
    size_t index = 0;
    for (size_t child = 1; child < *count; index = child, child = 2 * index + 1) {
        child += child + 1 < *count && heap[child + 1] < heap[child];
        if (key <= heap[child]) break;
        heap[index] = heap[child];
    }
    heap[index] = key;
    return top;
}

static void find_distances(model *reference) {
    bool is_flow = reference->query->kind == GSYS_PATHS_FLOW;
    size_t count = 0;
    uint64_t *heap = malloc(path_cell_count(reference->area) * 9 * sizeof *heap);
    require(heap);
    for (int64_t i = 0; i < reference->width * reference->height; i++) {
        bool is_source = reference->costs[i] && (is_flow ? is_goal(reference, cell_of(reference, i))
                                                         : i == index_of(reference, reference->query->from.x,
                                                                         reference->query->from.y));
        reference->distances[i] = is_source ? 0 : GSYS_NONE;
        if (is_source) heap_push(heap, &count, (uint64_t)i);
    }
    while (count) {
        uint64_t key = heap_pop(heap, &count);
        if (key >> 32 != reference->distances[(uint32_t)key]) continue;
        gsys_grid_cell cell = cell_of(reference, (uint32_t)key);
        for (int64_t neighbour = 0; neighbour < 9; neighbour++) {
            int64_t x = cell.x + neighbour % 3 - 1, y = cell.y + neighbour / 3 - 1;
            uint64_t step = is_flow ? step_cost(reference, x, y, cell.x, cell.y)
                                    : step_cost(reference, cell.x, cell.y, x, y);
            if (!step || (key >> 32) + step >= reference->distances[index_of(reference, x, y)]) continue;
            reference->distances[index_of(reference, x, y)] = (uint32_t)((key >> 32) + step);
            heap_push(heap, &count, ((key >> 32) + step) << 32 | (uint64_t)index_of(reference, x, y));
        }
    }
    free(heap);
}

// ---- Checking answers ----

// The highest cost of the cells that a line touches between its ends, even at a corner. GSYS_NONE if any cell
// is blocked.
static uint32_t highest_cost_on_line(const model *reference, gsys_grid_cell a, gsys_grid_cell b) {
    int64_t dx = (int64_t)b.x - a.x, dy = (int64_t)b.y - a.y;
    uint32_t highest_cost = 0;
    for (int64_t y = dy < 0 ? dy : 0; y <= (dy < 0 ? 0 : dy); y++) {
        for (int64_t x = dx < 0 ? dx : 0; x <= (dx < 0 ? 0 : dx); x++) {
            if (2 * llabs(x * dy - y * dx) > llabs(dx) + llabs(dy)) continue;
            uint32_t cost = cost_at(reference, a.x + x, a.y + y);
            if (cost == 0) return GSYS_NONE;
            if (cost > highest_cost && (x || y) && (x != dx || y != dy)) highest_cost = cost;
        }
    }
    return highest_cost;
}

// No bend is left where a line over the profile's cheapest terrain would be clear.
static void check_bends(const model *reference, const gsys_paths_answer *answer) {
    uint32_t lowest_cost = reference->profile->costs[PATH_ROAD];
    for (uint32_t i = 0; i + 2 < answer->count; i++) {
        require(highest_cost_on_line(reference, answer->cells[i], answer->cells[i + 2]) > lowest_cost);
        require(highest_cost_on_line(reference, answer->cells[i], answer->cells[answer->count - 1]) >
                lowest_cost);
    }
}

static void check_steps(const model *reference, const gsys_paths_answer *answer) {
    require(answer->count > 0 && distance_squared(answer->cells[0], reference->query->from) == 0);
    uint32_t cost = 0, walkable_count;
    double length = 0;
    for (uint32_t i = 1; i < answer->count; i++) {
        gsys_grid_cell a = answer->cells[i - 1], b = answer->cells[i];
        require(highest_cost_on_line(reference, a, b) != GSYS_NONE);
        length += sqrt((double)distance_squared(a, b)) * GSYS_PATHS_STEP;
        require(step_cost(reference, a.x, a.y, b.x, b.y) || (reference->query->flags & GSYS_PATHS_SMOOTH));
        cost += step_cost(reference, a.x, a.y, b.x, b.y);
    }
    require(length <= answer->cost + 1.0);
    if (reference->query->flags & GSYS_PATHS_SMOOTH) check_bends(reference, answer);
    if (!(reference->query->flags & GSYS_PATHS_SMOOTH)) assert_int_equal(cost, answer->cost);
    gsys_grid_cell last = answer->cells[answer->count - 1];
    assert_int_equal(answer->cost, reference->distances[index_of(reference, last.x, last.y)]);
    assert_ok(gsys_paths_check(reference->world->paths, reference->query->profile, answer->cells, 0,
                               answer->count, &walkable_count));
    assert_int_equal(walkable_count, answer->count);
}

static void check_path(const model *reference, const gsys_paths_answer *answer) {
    uint32_t lowest_cost = GSYS_NONE;
    uint32_t cheapest = GSYS_NONE; // of the nearest cells
    int64_t nearest = INT64_MAX;
    for (int64_t i = 0; i < reference->width * reference->height; i++) {
        if (reference->distances[i] == GSYS_NONE) continue;
        if (reference->distances[i] < lowest_cost && is_goal(reference, cell_of(reference, i)))
            lowest_cost = reference->distances[i];
        int64_t distance = distance_squared(eye_of(reference, cell_of(reference, i)), reference->to);
        if (distance > nearest || (distance == nearest && reference->distances[i] >= cheapest)) continue;
        nearest = distance;
        cheapest = reference->distances[i];
    }
    if (lowest_cost <= reference->max_cost) {
        assert_int_equal(answer->status, GSYS_PATHS_FOUND);
        assert_int_equal(answer->cost, lowest_cost);
        check_steps(reference, answer);
        require(!answer->is_partial && is_goal(reference, answer->cells[answer->count - 1]));
        return;
    }
    require(answer->status != GSYS_PATHS_FOUND && answer->status != GSYS_PATHS_PENDING);
    if (lowest_cost != GSYS_NONE) assert_int_equal(answer->status, GSYS_PATHS_BOUNDED);
    if (!reference->query->radius && !reference->query->max_cost)
        require(answer->status != GSYS_PATHS_BOUNDED);
    assert_int_equal(answer->is_partial, (reference->query->flags & GSYS_PATHS_PARTIAL) &&
                                             cheapest != GSYS_NONE && !has_no_goals(reference->query));
    if (!answer->is_partial) {
        require(answer->count == 0 && !answer->cells);
        return;
    }
    check_steps(reference, answer);
    require(answer->cost <= reference->max_cost);
    if (cheapest > reference->max_cost) return;
    assert_int_equal(distance_squared(eye_of(reference, answer->cells[answer->count - 1]), reference->to),
                     nearest);
    assert_int_equal(answer->cost, cheapest);
}

static void check_field(const model *reference, const gsys_paths_answer *answer) {
    const gsys_paths_query *query = reference->query;
    uint32_t limit = 0, listed = 0;
    for (uint32_t i = 0; i < query->group_count; i++) {
        int64_t member = index_of(reference, query->group[i].x, query->group[i].y);
        if (member >= 0 && reference->costs[member] && reference->distances[member] >= limit)
            limit = reference->distances[member];
    }
    bool has_members = false;
    for (uint32_t i = 0; i < query->group_count; i++)
        has_members |= cost_at(reference, query->group[i].x, query->group[i].y) != 0;
    if (!has_members || limit > reference->max_cost) limit = reference->max_cost;
    for (int64_t i = 0; i < reference->width * reference->height; i++) {
        gsys_grid_cell cell = cell_of(reference, i), next;
        uint32_t cost = gsys_paths_follow(answer, cell.x, cell.y, &next);
        assert_int_equal(cost, reference->distances[i] <= limit ? reference->distances[i] : GSYS_NONE);
        if (cost == GSYS_NONE || cost == 0) require(distance_squared(cell, next) == 0);
        if (cost == GSYS_NONE) continue;
        require(answer->status == GSYS_PATHS_FOUND ||
                (answer->status == GSYS_PATHS_BOUNDED && query->radius));
        if (query->kind == GSYS_PATHS_REACH)
            require(listed < answer->count && distance_squared(answer->cells[listed++], cell) == 0);
        uint32_t step = query->kind == GSYS_PATHS_FLOW ? step_cost(reference, cell.x, cell.y, next.x, next.y)
                                                       : step_cost(reference, next.x, next.y, cell.x, cell.y);
        if (cost) require(step && cost == step + gsys_paths_follow(answer, next.x, next.y, NULL));
    }
    assert_int_equal(listed, answer->count);
    if (!answer->costs) require(answer->status != GSYS_PATHS_FOUND);
}

// For GSYS_PATHS_CONNECTED the distances are from `to`, with no radius.
static void check_nearest(model *reference, const gsys_paths_query *query, const gsys_paths_answer *answer) {
    int64_t best = -1, value;
    reference->query = query;
    for (int64_t i = 0; i < reference->width * reference->height; i++) {
        gsys_grid_cell cell = cell_of(reference, i);
        if (!is_within_radius(reference, cell) || !read_if_loaded(reference, cell, &value)) continue;
        if ((query->flags & GSYS_PATHS_MATCH_VALUE) && value != query->value) continue;
        if ((query->profile && !reference->costs[i]) ||
            (query->filter && !path_every_nth(NULL, query->id, cell.x, cell.y)))
            continue;
        if ((query->flags & GSYS_PATHS_CONNECTED) && reference->distances[i] == GSYS_NONE) continue;
        if (best < 0 ||
            distance_squared(cell, query->from) < distance_squared(cell_of(reference, best), query->from))
            best = i;
    }
    assert_int_equal(answer->status == GSYS_PATHS_FOUND, best >= 0);
    assert_int_equal(answer->count, best >= 0);
    if (best >= 0) require(distance_squared(answer->cells[0], cell_of(reference, best)) == 0);
}

void path_assert_matches_model_of(const path_world *world, const gsys_paths_profile_desc *profile,
                                  gsys_grid_rect area, const gsys_paths_query *query,
                                  const gsys_paths_answer *answer) {
    gsys_paths_query from_to = {.from = query->to};
    model reference = {.world = world,
                       .query = query->kind == GSYS_PATHS_NEAREST ? &from_to : query,
                       .profile = profile,
                       .area = area,
                       .width = (int64_t)area.x1 - area.x0 + 1,
                       .height = (int64_t)area.y1 - area.y0 + 1,
                       .to = query->goal_count ? query->goals[0] : query->to,
                       .max_cost = query->max_cost || query->kind == GSYS_PATHS_REACH ? query->max_cost
                                                                                      : GSYS_PATHS_MAX_COST,
                       .costs = calloc(path_cell_count(area), 1),
                       .distances = calloc(path_cell_count(area), sizeof(uint32_t))};
    require(reference.costs && reference.distances);
    if (has_no_goals(query)) assert_int_equal(answer->status, GSYS_PATHS_UNREACHABLE);
    read_costs(&reference);
    find_distances(&reference);
    if (query->kind == GSYS_PATHS_PATH) {
        check_path(&reference, answer);
    } else if (query->kind == GSYS_PATHS_NEAREST) {
        check_nearest(&reference, query, answer);
    } else {
        check_field(&reference, answer);
    }
    free(reference.costs);
    free(reference.distances);
}

void path_assert_matches_model(const path_world *world, gsys_grid_rect area, const gsys_paths_query *query,
                               const gsys_paths_answer *answer) {
    path_assert_matches_model_of(world, &path_profiles[query->profile ? query->profile - 1 : 0], area, query,
                                 answer);
}
