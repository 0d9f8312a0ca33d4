// Small worlds for the tests of pathfinding, and shorthands for querying them.
#include "world.h"

static const uint8_t uniform_costs[] = {1, 0, 1, 1, 1}, tank_costs[] = {3, 0, 3, 3, 3},
                     terrain_costs[] = {2, 0, 5, 1, 200};

#define PROFILE(...)                                                                                         \
    { sizeof(gsys_paths_profile_desc), .layer = "ground", .cost_count = 5, __VA_ARGS__ }

const gsys_paths_profile_desc path_profiles[PATH_PROFILES] = {
    PROFILE(.costs = uniform_costs, .unit_size = 1),
    PROFILE(.costs = uniform_costs, .unit_size = 1, .moves = GSYS_PATHS_FOUR_WAYS),
    PROFILE(.costs = tank_costs, .unit_size = 2, .flags = GSYS_PATHS_LIMIT_SLOPE, .max_steepness = 2),
    PROFILE(.costs = terrain_costs, .unit_size = 1),
    PROFILE(.costs = terrain_costs, .unit_size = 3, .moves = GSYS_PATHS_FOUR_WAYS,
            .flags = GSYS_PATHS_IGNORE_OBSTACLES),
};

uint32_t path_every_nth(void *user, uint64_t id, int32_t x, int32_t y) {
    (void)user;
    return id && (uint64_t)(x + 3 * (int64_t)y) % id == 0;
}

// ---- Worlds ----

gsys_paths *path_world_twin(const path_world *world, const gsys_paths_desc *desc) {
    static const char *const names[PATH_PROFILES] = {"walker", "rook", "tank", "rider", "cart"};
    gsys_paths_desc with_grid = desc ? *desc : (gsys_paths_desc){.size = sizeof with_grid};
    with_grid.grid = world->grid;
    gsys_paths *paths;
    uint32_t number;
    assert_ok(gsys_paths_create(&with_grid, &paths));
    for (uint32_t i = 0; i < PATH_PROFILES; i++)
        assert_ok(gsys_paths_define_profile(paths, names[i], &path_profiles[i], &number));
    assert_ok(gsys_paths_define_filter(paths, "every nth", path_every_nth, NULL, &number));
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

path_world path_world_from_rows(const char *const *rows) {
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

path_world path_world_forest(int32_t side, const gsys_host *host) {
    path_world world = path_world_create(&(gsys_grid_rect){0, 0, side - 1, side - 1}, 32, host);
    for (int32_t y = 1; y < side; y += 3) {
        for (int32_t x = 1 + y % 2; x < side; x += 3) path_fill(&world, x, y, x, y, PATH_WALL);
    }
    return world;
}

void path_validate(gsys_paths *paths) {
    validate(gsys_paths_instance(paths));
}

void path_world_destroy(path_world *world) {
    path_validate(world->paths);
    assert_ok(gsys_paths_destroy(world->paths));
    assert_ok(gsys_grid_destroy(world->grid));
}

void path_fill(const path_world *world, int32_t x0, int32_t y0, int32_t x1, int32_t y1, int64_t value) {
    assert_ok(gsys_grid_fill(world->grid, world->ground, &(gsys_grid_rect){x0, y0, x1, y1}, value));
}

// ---- Queries and answers ----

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

size_t path_cell_count(gsys_grid_rect area) {
    return (size_t)((int64_t)area.x1 - area.x0 + 1) * (size_t)((int64_t)area.y1 - area.y0 + 1);
}

void path_assert_same_answer(const gsys_paths_answer *a, const gsys_paths_answer *b) {
    assert_int_equal(a->status, b->status);
    assert_int_equal(a->work, b->work);
    require(memcmp(a, b, offsetof(gsys_paths_answer, cells)) == 0 && !a->costs == !b->costs);
    require(!a->count || memcmp(a->cells, b->cells, a->count * sizeof *a->cells) == 0);
    require(!a->costs || memcmp(a->costs, b->costs, path_cell_count(a->area) * sizeof *a->costs) == 0);
    require(!a->costs || memcmp(a->steps, b->steps, path_cell_count(a->area)) == 0);
}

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

gsys_result path_generate_long_wall(void *user, int32_t chunk_x, int32_t chunk_y, uint32_t edge,
                                    void *const *cells) {
    (void)user, (void)chunk_y;
    for (uint32_t y = 0; y < edge && chunk_x == 2; y++) ((uint8_t *)cells[3])[y * edge] = PATH_WALL;
    return GSYS_OK;
}

void path_fill_queue(const path_world *world) {
    static const gsys_grid_cell cells[] = {{9, 9}, {3, 6}};
    static const gsys_paths_overlay unit = {{3, 3}, 7};
    path_add(world->paths, path_query(PATH_WALKER, 0, 0, 3, 0));
    path_add(world->paths,
             (gsys_paths_query){sizeof(gsys_paths_query), GSYS_PATHS_REACH, PATH_ROOK, .max_cost = STEP});
    path_add(world->paths,
             (gsys_paths_query){sizeof(gsys_paths_query), GSYS_PATHS_PATH, PATH_RIDER, GSYS_PATHS_PARTIAL,
                                .goals = cells, .goal_count = 2, .overlay = &unit, .overlay_count = 1});
    path_add(world->paths, (gsys_paths_query){sizeof(gsys_paths_query), GSYS_PATHS_NEAREST,
                                              .flags = GSYS_PATHS_MATCH_VALUE, .layer = world->ground,
                                              .value = PATH_WALL, .filter = PATH_EVERY_NTH, .id = 5});
    path_add(world->paths,
             (gsys_paths_query){sizeof(gsys_paths_query), GSYS_PATHS_FLOW, PATH_ROOK, GSYS_PATHS_NEED_SIGHT,
                                .range = 2, .group = cells, .group_count = 1});
    assert_ok(gsys_paths_set_budget(world->paths, 14));
    assert_ok(gsys_paths_update(world->paths, 0));
}
