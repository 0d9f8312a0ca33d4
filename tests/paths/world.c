// The model is Dijkstra's algorithm over a flat array, filled through the grid's public calls.
#include "world.h"

#include <math.h>

static const uint8_t even_costs[] = {1, 0, 1, 1, 1}, tank_costs[] = {3, 0, 3, 3, 3},
                     terrain_costs[] = {2, 0, 5, 1, 200};

#define PROFILE(...)                                                                                         \
    { sizeof(gsys_paths_profile_desc), .layer = "ground", .cost_count = 5, __VA_ARGS__ }

static const gsys_paths_profile_desc profiles[PATH_PROFILES] = {
    PROFILE(.costs = even_costs, .unit_size = 1),
    PROFILE(.costs = even_costs, .unit_size = 1, .moves = GSYS_PATHS_FOUR_WAYS),
    PROFILE(.costs = tank_costs, .unit_size = 2, .flags = GSYS_PATHS_LIMIT_SLOPE, .max_steepness = 2),
    PROFILE(.costs = terrain_costs, .unit_size = 1),
    PROFILE(.costs = terrain_costs, .unit_size = 3, .moves = GSYS_PATHS_FOUR_WAYS,
            .flags = GSYS_PATHS_IGNORE_OBSTACLES),
};

static uint32_t every_nth(void *user, uint64_t id, int32_t x, int32_t y) {
    (void)user;
    return id && (uint64_t)(x + 3 * (int64_t)y) % id == 0;
}

// ---- Worlds ----

gsys_paths *path_world_twin(const path_world *world, const gsys_paths_desc *desc) {
    static const char *const names[PATH_PROFILES] = {"walker", "rook", "tank", "rider", "cart"};
    gsys_paths_desc own = desc ? *desc : (gsys_paths_desc){.size = sizeof own};
    own.grid = world->grid;
    gsys_paths *paths;
    uint32_t number;
    assert_ok(gsys_paths_create(&own, &paths));
    for (uint32_t i = 0; i < PATH_PROFILES; i++)
        assert_ok(gsys_paths_define_profile(paths, names[i], &profiles[i], &number));
    assert_ok(gsys_paths_define_filter(paths, "every nth", every_nth, NULL, &number));
    return paths;
}

path_world path_world_create(const gsys_grid_rect *bounds, uint32_t chunk_edge, const gsys_host *host) {
    path_world world;
    assert_ok(gsys_grid_create(
        &(gsys_grid_desc){sizeof(gsys_grid_desc), .chunk_edge = chunk_edge, .bounds = bounds}, &world.grid));
    assert_ok(gsys_grid_define_layer(world.grid, "ground", chunk_edge % 2 ? GSYS_GRID_I16 : GSYS_GRID_U8,
                                     PATH_GRASS, &world.ground));
    world.paths = path_world_twin(&world, &(gsys_paths_desc){sizeof(gsys_paths_desc), .host = host});
    return world;
}

path_world path_world_drawn(const char *const *rows) {
    gsys_grid_rect bounds = {0, 0, (int32_t)strlen(rows[0]) - 1, 0};
    while (rows[bounds.y1 + 1]) bounds.y1++;
    path_world world = path_world_create(&bounds, 4, NULL);
    for (int32_t y = 0; rows[y]; y++) {
        for (int32_t x = 0; x <= bounds.x1; x++) {
            if (rows[y][x] != '.') path_fill(&world, x, y, x, y, rows[y][x] == '#' ? PATH_WALL : PATH_SWAMP);
        }
    }
    return world;
}

void path_world_destroy(path_world *world) {
    assert_ok(gsys_paths_destroy(world->paths));
    assert_ok(gsys_grid_destroy(world->grid));
}

void path_fill(const path_world *world, int32_t x0, int32_t y0, int32_t x1, int32_t y1, int64_t value) {
    assert_ok(gsys_grid_fill(world->grid, world->ground, &(gsys_grid_rect){x0, y0, x1, y1}, value));
}

gsys_paths_query path_query(uint32_t profile, int32_t from_x, int32_t from_y, int32_t to_x, int32_t to_y) {
    return (gsys_paths_query){sizeof(gsys_paths_query), .profile = profile, .from = {from_x, from_y},
                              .to = {to_x, to_y}};
}

gsys_paths_answer path_search(const path_world *world, gsys_paths_query query) {
    gsys_paths_answer answer;
    assert_ok(gsys_paths_search(world->paths, &query, &answer));
    return answer;
}

gsys_paths_answer path_await(gsys_paths *paths, gsys_paths_request request, uint32_t *ticks) {
    gsys_paths_answer answer;
    for (uint32_t tick = 0;; tick++) {
        assert_ok(gsys_paths_request_info(paths, request, &answer));
        if (ticks) *ticks = tick;
        if (answer.status != GSYS_PATHS_PENDING) return answer;
        require(tick < 100000);
        assert_ok(gsys_paths_update(paths, 0));
    }
}

static size_t size_of(gsys_grid_rect area) {
    return (size_t)((int64_t)area.x1 - area.x0 + 1) * (size_t)((int64_t)area.y1 - area.y0 + 1);
}

void path_assert_same(const gsys_paths_answer *a, const gsys_paths_answer *b) {
    assert_int_equal(a->status, b->status);
    assert_int_equal(a->work, b->work);
    require(memcmp(a, b, offsetof(gsys_paths_answer, cells)) == 0 && !a->costs == !b->costs);
    require(!a->count || memcmp(a->cells, b->cells, a->count * sizeof *a->cells) == 0);
    require(!a->costs || memcmp(a->costs, b->costs, size_of(a->area) * sizeof *a->costs) == 0);
    require(!a->costs || memcmp(a->steps, b->steps, size_of(a->area)) == 0);
}

// ---- The model ----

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

static int64_t index_of(const model *m, int64_t x, int64_t y) {
    bool inside = x >= m->area.x0 && x <= m->area.x1 && y >= m->area.y0 && y <= m->area.y1;
    return inside ? (y - m->area.y0) * m->width + x - m->area.x0 : -1;
}

static gsys_grid_cell cell_of(const model *m, int64_t index) {
    return (gsys_grid_cell){(int32_t)(m->area.x0 + index % m->width),
                            (int32_t)(m->area.y0 + index / m->width)};
}

static uint32_t cost_at(const model *m, int64_t x, int64_t y) {
    return index_of(m, x, y) < 0 ? 0 : m->costs[index_of(m, x, y)];
}

static int64_t squared(gsys_grid_cell a, gsys_grid_cell b) {
    return ((int64_t)a.x - b.x) * ((int64_t)a.x - b.x) + ((int64_t)a.y - b.y) * ((int64_t)a.y - b.y);
}

// The cell of a unit from which it measures to `to`.
static gsys_grid_cell eye_of(const model *m, gsys_grid_cell cell) {
    for (uint32_t i = 1; i < m->profile->unit_size && (m->query->flags & GSYS_PATHS_NEED_SIGHT); i++) {
        cell.x += cell.x < m->to.x;
        cell.y += cell.y < m->to.y;
    }
    return cell;
}

static bool is_within_radius(const model *m, gsys_grid_cell cell) {
    gsys_grid_cell centre = m->query->kind == GSYS_PATHS_FLOW ? m->to : m->query->from;
    int64_t radius = m->query->radius ? m->query->radius : 4096;
    if (m->query->kind == GSYS_PATHS_FLOW) cell = eye_of(m, cell);
    return llabs((int64_t)cell.x - centre.x) <= radius && llabs((int64_t)cell.y - centre.y) <= radius;
}

// Whether a search may enter a cell's chunk.
static bool read_ground(const model *m, gsys_grid_cell cell, int64_t *value) {
    gsys_grid_cell chunk;
    return gsys_grid_get(m->world->grid, m->world->ground, cell.x, cell.y, value) == GSYS_OK &&
           gsys_grid_chunk_at(m->world->grid, cell.x, cell.y, &chunk) == GSYS_OK &&
           !gsys_grid_is_leaving(m->world->grid, chunk.x, chunk.y);
}

static uint8_t ground_cost(const model *m, gsys_grid_cell cell) {
    const gsys_grid *grid = m->world->grid;
    int64_t value, steepness = 0;
    if (!read_ground(m, cell, &value)) return 0;
    if (!(m->profile->flags & GSYS_PATHS_IGNORE_OBSTACLES) && gsys_grid_obstacle_at(grid, cell.x, cell.y))
        return 0;
    if (m->profile->flags & GSYS_PATHS_LIMIT_SLOPE)
        gsys_grid_get(grid, GSYS_GRID_STEEPNESS, cell.x, cell.y, &steepness);
    return steepness <= m->profile->max_steepness && value >= 0 && value < 5 ? m->profile->costs[value] : 0;
}

static void read_costs(model *m) {
    const gsys_paths_query *query = m->query;
    int64_t cells = m->width * m->height, size = m->profile->unit_size;
    for (int64_t i = 0; i < cells; i++) m->costs[i] = ground_cost(m, cell_of(m, i));
    for (uint32_t i = 0; i < query->overlay_count; i++) {
        gsys_paths_overlay item = query->overlay[i];
        int64_t dx = (int64_t)item.cell.x - query->from.x, dy = (int64_t)item.cell.y - query->from.y;
        if (query->kind != GSYS_PATHS_FLOW && dx >= 0 && dx < size && dy >= 0 && dy < size) continue;
        uint32_t own = cost_at(m, item.cell.x, item.cell.y);
        if (own && (item.cost == 0 || item.cost > own))
            m->costs[index_of(m, item.cell.x, item.cell.y)] = (uint8_t)item.cost;
    }
    // In place: a cell's square holds only cells that come after it.
    for (int64_t i = 0; i < cells; i++) {
        gsys_grid_cell cell = cell_of(m, i);
        uint32_t cost = is_within_radius(m, cell);
        for (int64_t part = 0; part < size * size && cost; part++) {
            uint32_t own = cost_at(m, cell.x + part % size, cell.y + part / size);
            cost = own == 0 || own > cost ? own : cost;
        }
        m->costs[i] = (uint8_t)cost;
    }
}

// What the step from `a` to `b` costs, or 0 if it is not allowed.
static uint32_t step_cost(const model *m, int64_t ax, int64_t ay, int64_t bx, int64_t by) {
    int64_t dx = llabs(bx - ax), dy = llabs(by - ay);
    if (dx > 1 || dy > 1 || dx + dy == 0 || (dx + dy == 2 && m->profile->moves == GSYS_PATHS_FOUR_WAYS))
        return 0;
    if (!cost_at(m, ax, ay) || !cost_at(m, ax, by) || !cost_at(m, bx, ay)) return 0;
    return cost_at(m, bx, by) * (dx + dy == 2 ? GSYS_PATHS_DIAGONAL_STEP : GSYS_PATHS_STEP);
}

static bool has_no_goals(const gsys_paths_query *query) {
    return query->goals && query->goal_count == 0;
}

static bool is_goal(const model *m, gsys_grid_cell cell) {
    const gsys_paths_query *query = m->query;
    for (uint32_t i = 0; i < query->goal_count; i++) {
        if (query->goals[i].x == cell.x && query->goals[i].y == cell.y) return true;
    }
    cell = eye_of(m, cell);
    if (query->goals || squared(cell, m->to) > query->range * query->range) return false;
    if (!(query->flags & GSYS_PATHS_NEED_SIGHT)) return true;
    gsys_grid_point eye = {cell.x, cell.y, query->eye_height, 0},
                    target = {m->to.x, m->to.y, query->target_height, 0};
    gsys_grid_sight sight;
    return gsys_grid_line_of_sight(m->world->grid, &eye, &target, &sight) == GSYS_OK &&
           sight.answer == GSYS_GRID_VISIBLE;
}

static void heap_push(uint64_t *heap, size_t *count, uint64_t key) {
    size_t at = (*count)++;
    for (; at > 0 && heap[(at - 1) / 2] > key; at = (at - 1) / 2) heap[at] = heap[(at - 1) / 2];
    heap[at] = key;
}

static uint64_t heap_pop(uint64_t *heap, size_t *count) {
    uint64_t top = heap[0], key = heap[--*count];
    size_t at = 0;
    for (size_t child = 1; child < *count; at = child, child = 2 * at + 1) {
        child += child + 1 < *count && heap[child + 1] < heap[child];
        if (key <= heap[child]) break;
        heap[at] = heap[child];
    }
    heap[at] = key;
    return top;
}

static void find_distances(model *m) {
    bool is_flow = m->query->kind == GSYS_PATHS_FLOW;
    size_t count = 0;
    uint64_t *heap = malloc(size_of(m->area) * 9 * sizeof *heap);
    require(heap);
    for (int64_t i = 0; i < m->width * m->height; i++) {
        bool is_source = m->costs[i] && (is_flow ? is_goal(m, cell_of(m, i))
                                                 : i == index_of(m, m->query->from.x, m->query->from.y));
        m->distances[i] = is_source ? 0 : GSYS_NONE;
        if (is_source) heap_push(heap, &count, (uint64_t)i);
    }
    while (count) {
        uint64_t key = heap_pop(heap, &count);
        if (key >> 32 != m->distances[(uint32_t)key]) continue;
        gsys_grid_cell cell = cell_of(m, (uint32_t)key);
        for (int64_t way = 0; way < 9; way++) {
            int64_t x = cell.x + way % 3 - 1, y = cell.y + way / 3 - 1;
            uint64_t step = is_flow ? step_cost(m, x, y, cell.x, cell.y) : step_cost(m, cell.x, cell.y, x, y);
            if (!step || (key >> 32) + step >= m->distances[index_of(m, x, y)]) continue;
            m->distances[index_of(m, x, y)] = (uint32_t)((key >> 32) + step);
            heap_push(heap, &count, ((key >> 32) + step) << 32 | (uint64_t)index_of(m, x, y));
        }
    }
    free(heap);
}

// ---- Checking answers ----

// The dearest cell between two that the line touches, even at a corner; GSYS_NONE if one is blocked.
static uint32_t dearest_on_line(const model *m, gsys_grid_cell a, gsys_grid_cell b) {
    int64_t dx = (int64_t)b.x - a.x, dy = (int64_t)b.y - a.y;
    uint32_t dearest = 0;
    for (int64_t y = dy < 0 ? dy : 0; y <= (dy < 0 ? 0 : dy); y++) {
        for (int64_t x = dx < 0 ? dx : 0; x <= (dx < 0 ? 0 : dx); x++) {
            if (2 * llabs(x * dy - y * dx) > llabs(dx) + llabs(dy)) continue;
            uint32_t cost = cost_at(m, a.x + x, a.y + y);
            if (cost == 0) return GSYS_NONE;
            if (cost > dearest && (x || y) && (x != dx || y != dy)) dearest = cost;
        }
    }
    return dearest;
}

// No bend is left where a line over the profile's cheapest ground would do.
static void check_bends(const model *m, const gsys_paths_answer *answer) {
    uint32_t least = m->profile->costs[PATH_ROAD];
    for (uint32_t i = 0; i + 2 < answer->count; i++) {
        require(dearest_on_line(m, answer->cells[i], answer->cells[i + 2]) > least);
        require(dearest_on_line(m, answer->cells[i], answer->cells[answer->count - 1]) > least);
    }
}

static void check_steps(const model *m, const gsys_paths_answer *answer) {
    require(answer->count > 0 && squared(answer->cells[0], m->query->from) == 0);
    uint32_t cost = 0, good;
    double length = 0;
    for (uint32_t i = 1; i < answer->count; i++) {
        gsys_grid_cell a = answer->cells[i - 1], b = answer->cells[i];
        require(dearest_on_line(m, a, b) != GSYS_NONE);
        length += sqrt((double)squared(a, b)) * GSYS_PATHS_STEP;
        require(step_cost(m, a.x, a.y, b.x, b.y) || (m->query->flags & GSYS_PATHS_SMOOTH));
        cost += step_cost(m, a.x, a.y, b.x, b.y);
    }
    require(length <= answer->cost + 1.0);
    if (m->query->flags & GSYS_PATHS_SMOOTH) check_bends(m, answer);
    if (!(m->query->flags & GSYS_PATHS_SMOOTH)) assert_int_equal(cost, answer->cost);
    gsys_grid_cell last = answer->cells[answer->count - 1];
    assert_int_equal(answer->cost, m->distances[index_of(m, last.x, last.y)]);
    assert_ok(gsys_paths_check(m->world->paths, m->query->profile, answer->cells, 0, answer->count, &good));
    assert_int_equal(good, answer->count);
}

static void check_path(const model *m, const gsys_paths_answer *answer) {
    uint32_t least = GSYS_NONE;
    uint32_t cheapest = GSYS_NONE; // of the nearest cells
    int64_t nearest = INT64_MAX;
    for (int64_t i = 0; i < m->width * m->height; i++) {
        if (m->distances[i] == GSYS_NONE) continue;
        if (m->distances[i] < least && is_goal(m, cell_of(m, i))) least = m->distances[i];
        int64_t distance = squared(eye_of(m, cell_of(m, i)), m->to);
        if (distance > nearest || (distance == nearest && m->distances[i] >= cheapest)) continue;
        nearest = distance;
        cheapest = m->distances[i];
    }
    if (least <= m->max_cost) {
        assert_int_equal(answer->status, GSYS_PATHS_FOUND);
        assert_int_equal(answer->cost, least);
        check_steps(m, answer);
        require(!answer->is_partial && is_goal(m, answer->cells[answer->count - 1]));
        return;
    }
    require(answer->status != GSYS_PATHS_FOUND && answer->status != GSYS_PATHS_PENDING);
    if (least != GSYS_NONE) assert_int_equal(answer->status, GSYS_PATHS_BOUNDED);
    if (!m->query->radius && !m->query->max_cost) require(answer->status != GSYS_PATHS_BOUNDED);
    assert_int_equal(answer->is_partial, (m->query->flags & GSYS_PATHS_PARTIAL) && cheapest != GSYS_NONE &&
                                             !has_no_goals(m->query));
    if (!answer->is_partial) {
        require(answer->count == 0 && !answer->cells);
        return;
    }
    check_steps(m, answer);
    require(answer->cost <= m->max_cost);
    if (cheapest > m->max_cost) return;
    assert_int_equal(squared(eye_of(m, answer->cells[answer->count - 1]), m->to), nearest);
    assert_int_equal(answer->cost, cheapest);
}

static void check_field(const model *m, const gsys_paths_answer *answer) {
    const gsys_paths_query *query = m->query;
    uint32_t limit = 0, listed = 0;
    for (uint32_t i = 0; i < query->group_count; i++) {
        int64_t member = index_of(m, query->group[i].x, query->group[i].y);
        if (member >= 0 && m->costs[member] && m->distances[member] >= limit) limit = m->distances[member];
    }
    bool has_members = false;
    for (uint32_t i = 0; i < query->group_count; i++)
        has_members |= cost_at(m, query->group[i].x, query->group[i].y) != 0;
    if (!has_members || limit > m->max_cost) limit = m->max_cost;
    for (int64_t i = 0; i < m->width * m->height; i++) {
        gsys_grid_cell cell = cell_of(m, i), next;
        uint32_t cost = gsys_paths_follow(answer, cell.x, cell.y, &next);
        assert_int_equal(cost, m->distances[i] <= limit ? m->distances[i] : GSYS_NONE);
        if (cost == GSYS_NONE || cost == 0) require(squared(cell, next) == 0);
        if (cost == GSYS_NONE) continue;
        require(answer->status == GSYS_PATHS_FOUND ||
                (answer->status == GSYS_PATHS_BOUNDED && query->radius));
        if (query->kind == GSYS_PATHS_REACH)
            require(listed < answer->count && squared(answer->cells[listed++], cell) == 0);
        uint32_t step = query->kind == GSYS_PATHS_FLOW ? step_cost(m, cell.x, cell.y, next.x, next.y)
                                                       : step_cost(m, next.x, next.y, cell.x, cell.y);
        if (cost) require(step && cost == step + gsys_paths_follow(answer, next.x, next.y, NULL));
    }
    assert_int_equal(listed, answer->count);
    if (!answer->costs) require(answer->status != GSYS_PATHS_FOUND);
}

// For GSYS_PATHS_CONNECTED the distances are from `to`, with no radius.
static void check_nearest(model *m, const gsys_paths_query *query, const gsys_paths_answer *answer) {
    int64_t best = -1, value;
    m->query = query;
    for (int64_t i = 0; i < m->width * m->height; i++) {
        gsys_grid_cell cell = cell_of(m, i);
        if (!is_within_radius(m, cell) || !read_ground(m, cell, &value)) continue;
        if ((query->flags & GSYS_PATHS_MATCH_VALUE) && value != query->value) continue;
        if ((query->profile && !m->costs[i]) ||
            (query->filter && !every_nth(NULL, query->id, cell.x, cell.y)))
            continue;
        if ((query->flags & GSYS_PATHS_CONNECTED) && m->distances[i] == GSYS_NONE) continue;
        if (best < 0 || squared(cell, query->from) < squared(cell_of(m, best), query->from)) best = i;
    }
    assert_int_equal(answer->status == GSYS_PATHS_FOUND, best >= 0);
    assert_int_equal(answer->count, best >= 0);
    if (best >= 0) require(squared(answer->cells[0], cell_of(m, best)) == 0);
}

void path_assert_right(const path_world *world, gsys_grid_rect area, const gsys_paths_query *query,
                       const gsys_paths_answer *answer) {
    gsys_paths_query from_to = {.from = query->to};
    model m = {.world = world,
               .query = query->kind == GSYS_PATHS_NEAREST ? &from_to : query,
               .profile = &profiles[query->profile ? query->profile - 1 : 0],
               .area = area,
               .width = (int64_t)area.x1 - area.x0 + 1,
               .height = (int64_t)area.y1 - area.y0 + 1,
               .to = query->goal_count ? query->goals[0] : query->to,
               .max_cost =
                   query->max_cost || query->kind == GSYS_PATHS_REACH ? query->max_cost : GSYS_PATHS_MAX_COST,
               .costs = calloc(size_of(area), 1),
               .distances = calloc(size_of(area), sizeof(uint32_t))};
    require(m.costs && m.distances);
    if (has_no_goals(query)) assert_int_equal(answer->status, GSYS_PATHS_UNREACHABLE);
    read_costs(&m);
    find_distances(&m);
    if (query->kind == GSYS_PATHS_PATH) {
        check_path(&m, answer);
    } else if (query->kind == GSYS_PATHS_NEAREST) {
        check_nearest(&m, query, answer);
    } else {
        check_field(&m, answer);
    }
    free(m.costs);
    free(m.distances);
}

// ---- Shorthands ----

void path_assert_cell(gsys_grid_cell cell, int32_t x, int32_t y) {
    assert_int_equal(cell.x, x);
    assert_int_equal(cell.y, y);
}

uint32_t path_connected(const path_world *world, gsys_grid_cell from, gsys_grid_cell to) {
    uint32_t status;
    assert_ok(gsys_paths_connected(world->paths, PATH_WALKER, &from, &to, &status));
    return status;
}

gsys_paths_request path_add(gsys_paths *paths, gsys_paths_query query) {
    gsys_paths_request request;
    assert_ok(gsys_paths_add_request(paths, &query, &request));
    return request;
}

path_world path_world_forest(int32_t side, const gsys_host *host) {
    path_world world = path_world_create(&(gsys_grid_rect){0, 0, side - 1, side - 1}, 32, host);
    for (int32_t y = 1; y < side; y += 3) {
        for (int32_t x = 1 + y % 2; x < side; x += 3) path_fill(&world, x, y, x, y, PATH_WALL);
    }
    return world;
}
