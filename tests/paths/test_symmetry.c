// Reflecting or rotating the map changes no status and no optimal cost, for any query, option or unit size.
//
// There is a copy of the map for each of the eight symmetries of a square. Each copy is also translated by
// some chunks, so that the edges of the navigation cache's tiles fall differently on it.
#include "world.h"

enum {
    SIDE = 80,
    EDGE = 8,
    COPY_COUNT = 8,
    MARK = 1 // a value of the layer "marks", which is set at a unit's position
};

typedef struct map_copy {
    uint32_t symmetry; // bit 0 reflects x, bit 1 reflects y, and bit 2 then swaps them
    gsys_grid_cell origin;
    gsys_grid *grid;
    gsys_paths *paths;
    uint32_t ground, marks, profile, filter;
} map_copy;

typedef struct symmetry_test {
    gsys_random random;
    int32_t unit_size;
    map_copy copies[COPY_COUNT];
} symmetry_test;

typedef struct query_with_lists {
    gsys_paths_query query;
    gsys_grid_cell goals[40], group[3];
    gsys_paths_overlay overlay[120];
} query_with_lists;

static int32_t random_between(symmetry_test *test, int32_t low, int32_t high) {
    return gsys_random_between(&test->random, low, high);
}

static bool one_in(symmetry_test *test, int32_t count) {
    return random_between(test, 1, count) == 1;
}

// The low corner, in a copy, of a square with this low corner in the original.
static gsys_grid_cell transform_cell(const map_copy *copy, gsys_grid_cell cell, int32_t unit_size) {
    int32_t x = copy->symmetry & 1 ? SIDE - unit_size - cell.x : cell.x,
            y = copy->symmetry & 2 ? SIDE - unit_size - cell.y : cell.y;
    return (gsys_grid_cell){copy->origin.x + (copy->symmetry & 4 ? y : x),
                            copy->origin.y + (copy->symmetry & 4 ? x : y)};
}

static gsys_grid_rect transform_rect(const map_copy *copy, gsys_grid_rect rect) {
    gsys_grid_cell a = transform_cell(copy, (gsys_grid_cell){rect.x0, rect.y0}, 1),
                   b = transform_cell(copy, (gsys_grid_cell){rect.x1, rect.y1}, 1);
    return (gsys_grid_rect){a.x < b.x ? a.x : b.x, a.y < b.y ? a.y : b.y, a.x < b.x ? b.x : a.x,
                            a.y < b.y ? b.y : a.y};
}

// ---- Maps ----

static uint32_t is_marked(void *user, uint64_t id, int32_t x, int32_t y) {
    const map_copy *copy = user;
    int64_t value;
    (void)id;
    return gsys_grid_get(copy->grid, copy->marks, x, y, &value) == GSYS_OK && value == MARK;
}

static void create_copy(map_copy *copy, bool is_bounded, const gsys_paths_profile_desc *profile) {
    gsys_grid_rect bounds = transform_rect(copy, (gsys_grid_rect){0, 0, SIDE - 1, SIDE - 1});
    gsys_grid_desc desc = {sizeof desc, .chunk_edge = EDGE, .bounds = is_bounded ? &bounds : NULL};
    assert_ok(gsys_grid_create(&desc, &copy->grid));
    assert_ok(gsys_grid_define_layer(copy->grid, "ground", GSYS_GRID_U8, PATH_WALL, &copy->ground));
    assert_ok(gsys_grid_define_layer(copy->grid, "marks", GSYS_GRID_U8, 0, &copy->marks));
    assert_ok(
        gsys_paths_create(&(gsys_paths_desc){sizeof(gsys_paths_desc), .grid = copy->grid}, &copy->paths));
    assert_ok(gsys_paths_define_profile(copy->paths, "unit", profile, &copy->profile));
    assert_ok(gsys_paths_define_filter(copy->paths, "marked", is_marked, copy, &copy->filter));
}

// Features go only where all cells are loaded, since writing to a chunk would load it.
static bool is_loaded(const symmetry_test *test, gsys_grid_rect rect) {
    static uint8_t cells[SIDE * SIDE];
    gsys_grid_rect first = transform_rect(&test->copies[0], rect);
    return rect.x0 >= 0 && rect.y0 >= 0 && rect.x1 < SIDE && rect.y1 < SIDE &&
           gsys_grid_copy_out(test->copies[0].grid, test->copies[0].ground, &first, cells, 0) == GSYS_OK;
}

static void fill(symmetry_test *test, bool is_terrain, gsys_grid_rect rect, int64_t value) {
    for (const map_copy *copy = test->copies; copy < test->copies + COPY_COUNT; copy++) {
        gsys_grid_rect transformed = transform_rect(copy, rect);
        assert_ok(
            gsys_grid_fill(copy->grid, is_terrain ? GSYS_GRID_TERRAIN : copy->ground, &transformed, value));
    }
}

static gsys_grid_cell random_cell(symmetry_test *test) {
    int32_t margin = one_in(test, 12) ? test->unit_size + 1 : 0,
            x = random_between(test, -margin, SIDE - test->unit_size + margin);
    return (gsys_grid_cell){x, random_between(test, -margin, SIDE - test->unit_size + margin)};
}

static gsys_grid_cell cell_near(symmetry_test *test, gsys_grid_cell cell, int32_t distance) {
    cell.x += random_between(test, -distance, distance);
    cell.y += random_between(test, -distance, distance);
    return cell;
}

static void add_feature(symmetry_test *test) {
    gsys_grid_cell corner = random_cell(test);
    int32_t kind = random_between(test, 0, 7), max_extent = kind < 2    ? 50
                                                            : kind == 2 ? 16 + test->unit_size
                                                                        : 9;
    gsys_grid_rect rect = {corner.x, corner.y, corner.x, corner.y};
    rect.x1 += kind == 0 ? 0 : random_between(test, 0, max_extent);
    rect.y1 += kind == 1 ? 0 : random_between(test, 0, max_extent);
    if (!is_loaded(test, rect)) return;
    gsys_grid_rect interior = {rect.x0 + 1, rect.y0 + 1, rect.x1 - 1, rect.y1 - 1};
    if (kind <= 2) fill(test, false, rect, PATH_WALL);
    if (kind == 2 && interior.x0 <= interior.x1 && interior.y0 <= interior.y1)
        fill(test, false, interior, PATH_GRASS);
    if (kind == 3 || kind == 4) fill(test, false, rect, random_between(test, PATH_MUD, PATH_SWAMP));
    if (kind == 5) fill(test, true, rect, random_between(test, 0, 5));
    for (const map_copy *copy = test->copies; kind >= 6 && copy < test->copies + COPY_COUNT; copy++)
        assert_ok(
            gsys_grid_add_obstacle(copy->grid, &(gsys_grid_box){transform_rect(copy, rect), .top = 4}, NULL));
}

static void add_mark(symmetry_test *test) {
    gsys_grid_cell corner = random_cell(test);
    if (!is_loaded(test, (gsys_grid_rect){corner.x, corner.y, corner.x + test->unit_size - 1,
                                          corner.y + test->unit_size - 1}))
        return;
    for (const map_copy *copy = test->copies; copy < test->copies + COPY_COUNT; copy++)
        assert_ok(gsys_grid_set(copy->grid, copy->marks, transform_cell(copy, corner, test->unit_size).x,
                                transform_cell(copy, corner, test->unit_size).y, MARK));
}

// A map without bounds lacks some chunks.
static void create_maps(symmetry_test *test, uint32_t seed, int32_t unit_size) {
    static const uint8_t tables[][5] = {{1, 0, 1, 1, 1}, {3, 0, 3, 3, 3}, {2, 0, 5, 1, 40}};
    gsys_random_seed(&test->random, seed, 3);
    test->unit_size = unit_size;
    gsys_paths_profile_desc profile = {sizeof profile, .unit_size = (uint32_t)unit_size, .layer = "ground",
                                       .cost_count = 5, .costs = tables[random_between(test, 0, 2)]};
    profile.moves = one_in(test, 3) ? GSYS_PATHS_FOUR_WAYS : GSYS_PATHS_EIGHT_WAYS;
    profile.flags = (uint32_t)random_between(test, 0, GSYS_PATHS_LIMIT_SLOPE | GSYS_PATHS_IGNORE_OBSTACLES);
    profile.max_steepness = profile.flags & GSYS_PATHS_LIMIT_SLOPE ? 2 : 0;
    bool is_bounded = one_in(test, 2);
    for (uint32_t i = 0; i < COPY_COUNT; i++) {
        test->copies[i] = (map_copy){.symmetry = i, .origin.x = EDGE * random_between(test, -12, 4)};
        test->copies[i].origin.y = EDGE * random_between(test, -12, 4);
        create_copy(&test->copies[i], is_bounded, &profile);
    }
    for (int32_t i = 0; i < SIDE / EDGE * (SIDE / EDGE); i++) {
        int32_t x = i % (SIDE / EDGE) * EDGE, y = i / (SIDE / EDGE) * EDGE;
        if (is_bounded || !one_in(test, 4 + 4 * unit_size))
            fill(test, false, (gsys_grid_rect){x, y, x + EDGE - 1, y + EDGE - 1}, PATH_GRASS);
    }
    for (int32_t i = 3 + random_between(test, 40, 160) / unit_size; i > 0; i--) add_feature(test);
    for (int32_t i = random_between(test, 0, 12); i > 0; i--) add_mark(test);
}

// ---- Queries ----

// Sometimes a fence round one end, which may have gaps.
static void choose_overlay(symmetry_test *test, query_with_lists *generated) {
    gsys_paths_query *query = &generated->query;
    gsys_grid_cell centre = one_in(test, 2) ? query->from : query->to;
    int32_t gap = random_between(test, 1, 4), side = test->unit_size + 2 * gap - 1,
            holes = random_between(test, 0, 1) ? 1000 : 20;
    for (int32_t i = 0; one_in(test, 1 + (i == 0)) && i < 4 * side; i++) {
        int32_t along = i % side, x[4] = {along, side, side - along, 0};
        gsys_grid_cell cell = {centre.x - gap + x[i / side], centre.y - gap + x[(i / side + 3) % 4]};
        generated->overlay[query->overlay_count++] = (gsys_paths_overlay){cell, one_in(test, holes) ? 9 : 0};
    }
    for (int32_t i = random_between(test, 0, 20); i > 0; i--) {
        gsys_grid_cell cell = cell_near(test, centre, 12);
        generated->overlay[query->overlay_count++] =
            (gsys_paths_overlay){cell, (uint32_t)random_between(test, 0, 3) * 4};
    }
}

static void choose_goal(symmetry_test *test, query_with_lists *generated) {
    gsys_paths_query *query = &generated->query;
    int32_t kind = random_between(test, 0, 5);
    if (kind == 0) {
        query->goals = generated->goals;
        query->goal_count =
            (uint32_t)random_between(test, 0, one_in(test, 4) ? (int32_t)COUNT_OF(generated->goals) : 3);
        for (uint32_t i = 0; i < query->goal_count; i++) generated->goals[i] = cell_near(test, query->to, 10);
    }
    if (kind == 1 || kind == 2) query->range = (uint32_t)random_between(test, 0, 9);
    if (kind == 2) query->flags |= GSYS_PATHS_NEED_SIGHT;
    query->eye_height = random_between(test, 0, 3);
    query->target_height = random_between(test, 0, 3);
}

static void generate_query(symmetry_test *test, query_with_lists *generated) {
    gsys_paths_query *query = &generated->query;
    *query = (gsys_paths_query){sizeof *query, .profile = test->copies[0].profile, .from = random_cell(test)};
    query->kind = (uint32_t)random_between(test, 0, 9);
    if (query->kind > GSYS_PATHS_NEAREST) query->kind = GSYS_PATHS_PATH;
    query->to = one_in(test, 2) ? random_cell(test) : cell_near(test, query->from, 20);
    if (one_in(test, 2)) query->radius = (uint32_t)random_between(test, 1, one_in(test, 2) ? 32 : SIDE);
    if (query->kind == GSYS_PATHS_NEAREST) {
        if (test->unit_size == 1 && one_in(test, 3)) query->profile = 0;
        if (query->profile && one_in(test, 2)) query->flags |= GSYS_PATHS_CONNECTED;
        if (one_in(test, 2)) query->flags |= GSYS_PATHS_MATCH_VALUE;
        if (one_in(test, 3)) query->filter = test->copies[0].filter;
        query->layer = test->copies[0].marks;
        query->value = MARK;
        return;
    }
    if (query->kind == GSYS_PATHS_REACH || one_in(test, 4))
        query->max_cost = (uint32_t)random_between(test, 1, 70 * GSYS_PATHS_STEP);
    if (query->kind != GSYS_PATHS_REACH) choose_goal(test, generated);
    if (query->kind == GSYS_PATHS_PATH && one_in(test, 2)) query->flags |= GSYS_PATHS_PARTIAL;
    if (query->kind == GSYS_PATHS_PATH && one_in(test, 4)) query->flags |= GSYS_PATHS_SMOOTH;
    if (query->kind == GSYS_PATHS_FLOW)
        query->group_count = (uint32_t)random_between(test, 0, COUNT_OF(generated->group));
    for (uint32_t i = 0; i < query->group_count; i++) generated->group[i] = cell_near(test, query->from, 3);
    if (one_in(test, 3)) choose_overlay(test, generated);
}

// The overlay, and a target that has to be seen, are cells of the map. All others are positions of the unit.
static gsys_paths_answer search_in(const symmetry_test *test, const map_copy *copy,
                                   query_with_lists generated) {
    gsys_paths_query *query = &generated.query;
    query->from = transform_cell(copy, query->from, test->unit_size);
    query->to = transform_cell(copy, query->to, query->flags & GSYS_PATHS_NEED_SIGHT ? 1 : test->unit_size);
    for (uint32_t i = 0; i < query->goal_count; i++)
        generated.goals[i] = transform_cell(copy, generated.goals[i], test->unit_size);
    for (uint32_t i = 0; i < query->group_count; i++)
        generated.group[i] = transform_cell(copy, generated.group[i], test->unit_size);
    for (uint32_t i = 0; i < query->overlay_count; i++)
        generated.overlay[i].cell = transform_cell(copy, generated.overlay[i].cell, 1);
    query->goals = query->goals ? generated.goals : NULL;
    query->group = generated.group;
    query->overlay = generated.overlay;
    gsys_paths_answer answer;
    assert_ok(gsys_paths_search(copy->paths, query, &answer));
    return answer;
}

// ---- Comparing ----

typedef struct outcome {
    uint32_t status, is_partial, cost, connected;
    uint64_t digest; // of the costs in a field; or how far the nearest cell is
} outcome;

static outcome outcome_in(const symmetry_test *test, const map_copy *copy, query_with_lists generated) {
    const gsys_paths_query *query = &generated.query;
    gsys_grid_cell from = transform_cell(copy, query->from, test->unit_size),
                   to = transform_cell(copy, query->to, test->unit_size);
    gsys_paths_answer answer = search_in(test, copy, generated);
    outcome result = {answer.status, answer.is_partial, answer.cost, 0, 0};
    for (int32_t i = 0; answer.costs && i < SIDE * SIDE; i++) {
        gsys_grid_cell cell = transform_cell(copy, (gsys_grid_cell){i % SIDE, i / SIDE}, test->unit_size);
        result.digest = result.digest * 31 + gsys_paths_follow(&answer, cell.x, cell.y, NULL);
    }
    if (query->kind == GSYS_PATHS_NEAREST && answer.count) {
        int64_t dx = answer.cells[0].x - from.x, dy = answer.cells[0].y - from.y;
        result.digest = (uint64_t)(dx * dx + dy * dy);
    }
    // Equally cheap paths run out of `max_cost` at different cells, so compare what the whole path costs.
    if (answer.is_partial && query->max_cost) {
        require(answer.cost <= query->max_cost);
        generated.query.max_cost = 0;
        result.cost = search_in(test, copy, generated).cost;
    }
    assert_ok(gsys_paths_connected(copy->paths, copy->profile, &from, &to, &result.connected));
    return result;
}

// GSYS_TEST_ROUNDS in the environment makes a longer run.
TEST(reflecting_or_rotating_the_map_changes_no_status_or_optimal_cost) {
    const char *text = getenv("GSYS_TEST_ROUNDS");
    uint32_t rounds = text ? (uint32_t)strtoul(text, NULL, 10) : 2 * GSYS_PATHS_MAX_UNIT_SIZE;
    uint32_t status_counts[GSYS_PATHS_NEAREST + 1][GSYS_PATHS_NOT_LOADED + 1] = {{0}};
    for (uint32_t seed = 0; seed < rounds; seed++) {
        symmetry_test test;
        create_maps(&test, seed, 1 + (int32_t)(seed / 2 % (seed % 2 ? GSYS_PATHS_MAX_UNIT_SIZE : 3)));
        for (uint32_t query_index = 0; query_index < 100; query_index++) {
            query_with_lists generated;
            generate_query(&test, &generated);
            outcome first = outcome_in(&test, &test.copies[0], generated);
            status_counts[generated.query.kind][first.status]++;
            for (uint32_t i = 1; i < COPY_COUNT; i++) {
                outcome other = outcome_in(&test, &test.copies[i], generated);
                if (memcmp(&first, &other, sizeof first) == 0) continue;
                fail_test(__FILE__, __LINE__,
                          "seed %u, query %u of kind %u: status %u and cost %u, but %u and %u in copy %u",
                          seed, query_index, generated.query.kind, first.status, first.cost, other.status,
                          other.cost, i);
            }
        }
        for (uint32_t i = 0; i < COPY_COUNT; i++) {
            assert_ok(gsys_paths_destroy(test.copies[i].paths));
            assert_ok(gsys_grid_destroy(test.copies[i].grid));
        }
    }
    for (uint32_t kind = 0; kind <= GSYS_PATHS_NEAREST; kind++) {
        for (uint32_t status = GSYS_PATHS_FOUND; status <= GSYS_PATHS_NOT_LOADED; status++)
            require(status_counts[kind][status] > 0);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(reflecting_or_rotating_the_map_changes_no_status_or_optimal_cost),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
