// Paths and searches, one behaviour at a time.
#include "path_world.h"

#define STEP GSYS_PATHS_STEP
#define DIAGONAL GSYS_PATHS_DIAGONAL_STEP

static void assert_cell(gsys_grid_cell cell, int32_t x, int32_t y) {
    assert_int_equal(cell.x, x);
    assert_int_equal(cell.y, y);
}

static uint32_t connected(const path_world *world, gsys_grid_cell from, gsys_grid_cell to) {
    uint32_t status;
    assert_ok(gsys_paths_connected(world->paths, PATH_WALKER, &from, &to, &status));
    return status;
}

static gsys_paths_request add(gsys_paths *paths, gsys_paths_query query) {
    gsys_paths_request request;
    assert_ok(gsys_paths_add_request(paths, &query, &request));
    return request;
}

// A square world with a pillar on every third cell each way, so that every search has many corners.
static path_world forest(int32_t side, const gsys_host *host) {
    path_world world = path_world_create(&(gsys_grid_rect){0, 0, side - 1, side - 1}, 32, host);
    for (int32_t y = 1; y < side; y += 3) {
        for (int32_t x = 1 + y % 2; x < side; x += 3) path_fill(&world, x, y, x, y, PATH_WALL);
    }
    return world;
}

// ---- Paths ----

TEST(a_path_does_not_squeeze_between_corners) {
    path_world world = path_world_drawn((const char *[]){"....", ".#..", "..#.", "...#", NULL});
    gsys_paths_answer path = path_search(&world, path_query(PATH_WALKER, 1, 3, 3, 0));
    assert_near((double)path.cost / STEP, 6.414, 0.001);
    assert_int_equal(path.count, 7);
    assert_int_equal(path_search(&world, path_query(PATH_ROOK, 1, 3, 3, 0)).cost, 7 * STEP);
    path_world_destroy(&world);
}

TEST(a_path_to_where_it_starts_is_one_cell) {
    path_world world = path_world_drawn((const char *[]){".#", NULL});
    gsys_paths_answer path = path_search(&world, path_query(PATH_WALKER, 0, 0, 0, 0));
    require(path.status == GSYS_PATHS_FOUND && path.count == 1 && path.cost == 0);
    assert_int_equal(path_search(&world, path_query(PATH_WALKER, 1, 0, 1, 0)).status, GSYS_PATHS_UNREACHABLE);
    assert_int_equal(path_search(&world, path_query(PATH_WALKER, -5, 0, 0, 0)).status,
                     GSYS_PATHS_UNREACHABLE);
    assert_int_equal(path_search(&world, path_query(PATH_WALKER, 0, 0, 0, 9)).status, GSYS_PATHS_UNREACHABLE);
    path_world_destroy(&world);
}

TEST(a_building_and_a_cliff_block_until_they_go) {
    path_world world = path_world_create(&(gsys_grid_rect){0, 0, 19, 9}, 4, NULL);
    gsys_paths_query query = path_query(PATH_TANK, 1, 1, 17, 1);
    gsys_grid_obstacle building;
    assert_ok(gsys_grid_add_obstacle(world.grid, &(gsys_grid_box){{8, 0, 9, 9}, .top = 1}, &building));
    assert_int_equal(path_search(&world, query).status, GSYS_PATHS_UNREACHABLE);
    assert_int_equal(path_search(&world, path_query(PATH_CART, 1, 1, 17, 1)).status, GSYS_PATHS_FOUND);
    assert_ok(gsys_grid_remove_obstacle(world.grid, building));
    assert_int_equal(path_search(&world, query).cost, 16 * 3 * STEP);

    assert_ok(gsys_grid_fill(world.grid, GSYS_GRID_TERRAIN, &(gsys_grid_rect){10, 0, 19, 9}, 3));
    assert_int_equal(path_search(&world, query).status, GSYS_PATHS_UNREACHABLE);
    assert_ok(gsys_grid_fill(world.grid, GSYS_GRID_TERRAIN, &(gsys_grid_rect){10, 0, 19, 9}, 2));
    assert_int_equal(path_search(&world, query).status, GSYS_PATHS_FOUND);
    path_world_destroy(&world);
}

TEST(the_largest_unit_needs_a_gap_of_its_own_size) {
    path_world world = path_world_create(&(gsys_grid_rect){0, 0, 139, 99}, 10, NULL);
    gsys_paths_profile_desc giant = {sizeof giant, .unit_size = GSYS_PATHS_MAX_UNIT_SIZE, .layer = "ground"};
    gsys_paths_query query = path_query(0, 0, 55, 124, 55);
    assert_ok(gsys_paths_define_profile(world.paths, "giant", &giant, &query.profile));
    path_fill(&world, 70, 0, 70, 54, PATH_WALL);
    path_fill(&world, 70, 70, 70, 99, PATH_WALL);
    assert_int_equal(path_search(&world, query).status, GSYS_PATHS_UNREACHABLE);
    path_fill(&world, 70, 70, 70, 70, PATH_GRASS);
    assert_int_equal(path_search(&world, query).cost, 124 * STEP);
    query.to.x++;
    assert_int_equal(path_search(&world, query).status, GSYS_PATHS_UNREACHABLE);
    path_world_destroy(&world);
}

TEST(an_archer_walks_on_until_it_sees_its_target) {
    path_world world = path_world_create(&(gsys_grid_rect){0, 0, 29, 19}, 16, NULL);
    assert_ok(gsys_grid_add_obstacle(world.grid, &(gsys_grid_box){{18, 8, 18, 12}, .top = 9}, NULL));
    gsys_paths_query query = path_query(PATH_WALKER, 0, 10, 20, 10);
    query.range = 5;
    gsys_paths_answer path = path_search(&world, query);
    assert_cell(path.cells[path.count - 1], 15, 10);
    query.flags = GSYS_PATHS_NEED_SIGHT;
    query.eye_height = query.target_height = 2;
    path = path_search(&world, query);
    require(path.cost > 17 * STEP);
    path_assert_right(&world, (gsys_grid_rect){0, 0, 29, 19}, &query, &path);
    path_world_destroy(&world);
}

TEST(an_overlay_holds_for_one_query_and_spares_the_unit_itself) {
    path_world world = path_world_drawn((const char *[]){".....", ".###.", ".....", NULL});
    gsys_paths_overlay units[] = {{{0, 0}, 0}, {{2, 0}, 3}};
    gsys_paths_query query = path_query(PATH_WALKER, 0, 0, 4, 0);
    query.overlay = units;
    query.overlay_count = 2;
    assert_int_equal(path_search(&world, query).cost, 6 * STEP);
    units[1].cost = 0;
    assert_int_equal(path_search(&world, query).cost, 8 * STEP);
    assert_int_equal(path_search(&world, path_query(PATH_WALKER, 0, 0, 4, 0)).cost, 4 * STEP);
    path_world_destroy(&world);
}

TEST(a_partial_path_ends_as_near_as_it_can_afford) {
    path_world world = path_world_drawn((const char *[]){"......#..", "......#..", NULL});
    gsys_paths_query query = path_query(PATH_WALKER, 0, 0, 8, 0);
    query.flags = GSYS_PATHS_PARTIAL;
    gsys_paths_answer path = path_search(&world, query);
    require(path.status == GSYS_PATHS_UNREACHABLE && path.is_partial);
    assert_cell(path.cells[path.count - 1], 5, 0);
    query.to.x = 5;
    query.max_cost = 3 * STEP;
    path = path_search(&world, query);
    require(path.status == GSYS_PATHS_BOUNDED && path.is_partial && path.cost == 3 * STEP);
    assert_cell(path.cells[path.count - 1], 3, 0);
    path_world_destroy(&world);
}

TEST(smoothing_crosses_open_ground_but_not_a_swamp) {
    path_world world =
        path_world_drawn((const char *[]){"........", "........", "........", "........", NULL});
    gsys_paths_query query = path_query(PATH_RIDER, 0, 0, 7, 3);
    query.flags = GSYS_PATHS_SMOOTH;
    assert_int_equal(path_search(&world, query).count, 2);
    path_fill(&world, 3, 1, 4, 2, PATH_SWAMP);
    assert_true(path_search(&world, query).count > 2);
    path_world_destroy(&world);
}

TEST(a_path_is_good_up_to_the_first_step_that_an_edit_forbids) {
    path_world world = path_world_create(&(gsys_grid_rect){0, 0, 9, 9}, 4, NULL);
    gsys_paths_answer path = path_search(&world, path_query(PATH_WALKER, 0, 0, 9, 9));
    uint32_t good;
    assert_ok(gsys_paths_check(world.paths, PATH_WALKER, path.cells, 0, path.count, &good));
    assert_int_equal(good, 10);
    path_fill(&world, 5, 4, 5, 4, PATH_WALL); // beside the path, at a corner that it would now cut
    assert_ok(gsys_paths_check(world.paths, PATH_WALKER, path.cells, 0, path.count, &good));
    assert_int_equal(good, 5);
    assert_ok(gsys_paths_check(world.paths, PATH_WALKER, path.cells, 3 * sizeof *path.cells, 4, &good));
    assert_int_equal(good, 2);
    gsys_grid_cell leap[] = {{0, 0}, {INT32_MAX, 0}};
    assert_result(gsys_paths_check(world.paths, PATH_WALKER, leap, 0, 2, &good), GSYS_ERR_LIMIT);
    path_world_destroy(&world);
}

TEST(an_unreachable_goal_is_known_without_flooding_the_map) {
    path_world world = forest(400, NULL);
    gsys_paths_query query = path_query(PATH_WALKER, 0, 0, 399, 0);
    path_fill(&world, 300, 0, 300, 398, PATH_WALL);
    assert_int_equal(connected(&world, query.from, query.to), GSYS_PATHS_FOUND);
    require(path_search(&world, query).work > 10000);
    path_fill(&world, 300, 399, 300, 399, PATH_WALL);
    assert_int_equal(connected(&world, query.from, query.to), GSYS_PATHS_UNREACHABLE);
    for (query.profile = PATH_WALKER; query.profile <= PATH_RIDER;
         query.profile += PATH_RIDER - PATH_WALKER) {
        gsys_paths_answer path = path_search(&world, query);
        require(path.status == GSYS_PATHS_UNREACHABLE && path.work < 200);
    }
    path_world_destroy(&world);
}

TEST(closing_a_corridor_anywhere_parts_its_ends) {
    path_world world = path_world_create(&(gsys_grid_rect){-70, 61, 130, 62}, 16, NULL);
    gsys_grid_cell west = {-70, 61}, east = {130, 62};
    for (int32_t x = -69; x < 130; x++) {
        path_fill(&world, x, 61, x, 61, PATH_WALL);
        assert_int_equal(connected(&world, west, east), GSYS_PATHS_FOUND);
        path_fill(&world, x, 62, x, 62, PATH_WALL);
        assert_int_equal(connected(&world, west, east), GSYS_PATHS_UNREACHABLE);
        path_fill(&world, x, 61, x, 62, PATH_GRASS);
        assert_int_equal(connected(&world, west, east), GSYS_PATHS_FOUND);
    }
    path_world_destroy(&world);
}

TEST(a_large_set_of_goals_leads_to_its_cheapest) {
    path_world world = forest(90, NULL);
    gsys_grid_cell goals[100];
    for (int32_t i = 0; i < 100; i++) goals[i] = (gsys_grid_cell){i % 2 ? 89 : i - 5, i % 2 ? i : 80};
    gsys_paths_query query = path_query(PATH_WALKER, 30, 30, 0, 0);
    query.goals = goals;
    query.goal_count = 100;
    gsys_paths_answer path = path_search(&world, query);
    path_assert_right(&world, (gsys_grid_rect){0, 0, 89, 89}, &query, &path);
    path_world_destroy(&world);
}

TEST(a_path_crosses_a_plain_wider_than_any_jump) {
    gsys_grid_rect bounds = {0, 0, 299, 299};
    path_world world = path_world_create(&bounds, 100, NULL);
    path_fill(&world, 0, 5, 5, 5, PATH_WALL);
    path_fill(&world, 280, 290, 299, 290, PATH_WALL);
    for (uint32_t profile = PATH_WALKER; profile <= PATH_ROOK; profile++) {
        gsys_paths_query query = path_query(profile, 0, 4, 299, 299);
        gsys_paths_answer path = path_search(&world, query);
        path_assert_right(&world, bounds, &query, &path);
    }
    path_world_destroy(&world);
}

// ---- Endless worlds ----

static gsys_result make_plain(void *user, int32_t chunk_x, int32_t chunk_y, uint32_t edge,
                              void *const *cells) {
    (void)user, (void)chunk_y;
    // An endless wall runs along x = 64.
    for (uint32_t y = 0; y < edge && chunk_x == 2; y++) ((uint8_t *)cells[3])[y * edge] = PATH_WALL;
    return GSYS_OK;
}

TEST(a_search_with_no_answer_in_an_endless_world_ends_at_its_bound_and_says_so) {
    path_world world;
    assert_ok(gsys_grid_create(
        &(gsys_grid_desc){sizeof(gsys_grid_desc), .chunk_edge = 32, .generate = make_plain}, &world.grid));
    assert_ok(gsys_grid_define_layer(world.grid, "ground", GSYS_GRID_U8, 0, &world.ground));
    world.paths = path_world_twin(&world, NULL);
    gsys_paths_query query = path_query(PATH_WALKER, 0, 0, 70, 0);
    assert_int_equal(path_search(&world, query).status, GSYS_PATHS_NOT_LOADED);
    assert_ok(gsys_grid_fetch(world.grid, &(gsys_grid_rect){-300, -300, 300, 300}, NULL));
    assert_int_equal(path_search(&world, query).status, GSYS_PATHS_NOT_LOADED);
    assert_int_equal(connected(&world, query.from, query.to), GSYS_PATHS_NOT_LOADED);
    query.radius = 100;
    assert_int_equal(path_search(&world, query).status, GSYS_PATHS_BOUNDED);
    query.to.x = INT32_MIN;
    query.flags = GSYS_PATHS_PARTIAL;
    gsys_paths_answer answer = path_search(&world, query);
    assert_int_equal(answer.status, GSYS_PATHS_BOUNDED);
    assert_cell(answer.cells[answer.count - 1], -100, 0);

    query = (gsys_paths_query){sizeof query, GSYS_PATHS_FLOW, PATH_WALKER, .radius = 20};
    assert_int_equal(path_search(&world, query).status, GSYS_PATHS_BOUNDED);
    query.to.x = 1000;
    assert_int_equal(path_search(&world, query).status, GSYS_PATHS_NOT_LOADED);
    query = (gsys_paths_query){sizeof query, GSYS_PATHS_NEAREST, .radius = 100, .filter = PATH_EVERY_NTH};
    assert_int_equal(path_search(&world, query).status, GSYS_PATHS_BOUNDED);
    query.radius = 500;
    assert_int_equal(path_search(&world, query).status, GSYS_PATHS_NOT_LOADED);
    path_world_destroy(&world);
}

TEST(a_path_follows_chunks_as_they_load_and_unload) {
    path_world world;
    assert_ok(gsys_grid_create(
        &(gsys_grid_desc){sizeof(gsys_grid_desc), .chunk_edge = 32, .generate = make_plain}, &world.grid));
    assert_ok(gsys_grid_define_layer(world.grid, "ground", GSYS_GRID_U8, 0, &world.ground));
    world.paths = path_world_twin(&world, NULL);
    gsys_grid_pin pin;
    assert_ok(gsys_grid_add_pin(world.grid, &(gsys_grid_rect){0, 0, 0, 0}, &pin));
    assert_ok(gsys_grid_add_pin(world.grid, &(gsys_grid_rect){0, 90, 0, 90}, &pin));
    assert_ok(gsys_grid_update(world.grid, 0, NULL));
    gsys_paths_query query = path_query(PATH_WALKER, 0, 0, 0, 90);
    assert_int_equal(path_search(&world, query).status, GSYS_PATHS_NOT_LOADED);
    assert_ok(gsys_grid_fetch(world.grid, &(gsys_grid_rect){0, 0, 0, 90}, NULL));
    assert_int_equal(path_search(&world, query).cost, 90 * STEP);
    for (uint64_t tick = 1; tick < 10; tick++) assert_ok(gsys_grid_update(world.grid, tick, NULL));
    assert_int_equal(path_search(&world, query).status, GSYS_PATHS_NOT_LOADED);
    path_world_destroy(&world);
}

TEST(searches_at_the_largest_and_smallest_coordinates_do_not_wrap) {
    path_world world = path_world_create(NULL, 10, NULL);
    path_fill(&world, INT32_MAX - 5, INT32_MAX - 5, INT32_MAX, INT32_MAX, PATH_ROAD);
    path_fill(&world, INT32_MIN, INT32_MIN, INT32_MIN + 5, INT32_MIN + 5, PATH_ROAD);
    assert_int_equal(
        path_search(&world, path_query(PATH_WALKER, INT32_MAX, INT32_MAX, INT32_MAX - 5, INT32_MAX - 5)).cost,
        5 * DIAGONAL);
    gsys_paths_query query = path_query(PATH_RIDER, INT32_MIN, INT32_MIN, INT32_MAX, INT32_MAX);
    query.flags = GSYS_PATHS_PARTIAL | GSYS_PATHS_NEED_SIGHT;
    query.range = GSYS_PATHS_MAX_RANGE;
    query.radius = 5;
    gsys_paths_answer answer = path_search(&world, query);
    assert_int_equal(answer.status, GSYS_PATHS_BOUNDED);
    assert_cell(answer.cells[answer.count - 1], INT32_MIN + 5, INT32_MIN + 5);
    assert_int_equal(connected(&world, query.from, query.to), GSYS_PATHS_NOT_LOADED);
    query = (gsys_paths_query){sizeof query, GSYS_PATHS_REACH, PATH_WALKER, .from = {INT32_MAX, INT32_MAX},
                               .max_cost = DIAGONAL};
    assert_int_equal(path_search(&world, query).count, 4);
    path_world_destroy(&world);
}

TEST(a_path_can_be_as_long_as_the_largest_radius) {
    path_world world = path_world_create(&(gsys_grid_rect){-20000, 0, 20000, 2}, 256, NULL);
    path_fill(&world, 100, 0, 100, 1, PATH_WALL);
    gsys_paths_query query = path_query(PATH_WALKER, 0, 0, GSYS_PATHS_MAX_RADIUS, 0);
    assert_int_equal(path_search(&world, query).status, GSYS_PATHS_BOUNDED);
    query.radius = GSYS_PATHS_MAX_RADIUS;
    assert_int_equal(path_search(&world, query).cost, (GSYS_PATHS_MAX_RADIUS - 4) * STEP + 4 * DIAGONAL);
    assert_result(gsys_paths_prepare(world.paths, PATH_WALKER, &(gsys_grid_rect){INT32_MIN, 0, INT32_MAX, 0}),
                  GSYS_ERR_LIMIT);
    path_world_destroy(&world);
}

// ---- Other searches ----

TEST(a_reach_with_nothing_to_spend_is_its_own_cell) {
    path_world world = path_world_drawn((const char *[]){"...", "...", NULL});
    gsys_paths_query query = {sizeof query, GSYS_PATHS_REACH, PATH_ROOK, .from = {1, 0}};
    assert_int_equal(path_search(&world, query).count, 1);
    query.max_cost = STEP;
    gsys_paths_answer reach = path_search(&world, query);
    gsys_grid_cell back;
    assert_int_equal(reach.count, 4);
    assert_int_equal(gsys_paths_follow(&reach, 1, 1, &back), STEP);
    assert_cell(back, 1, 0);
    assert_int_equal(gsys_paths_follow(&reach, 0, 1, &back), GSYS_NONE);
    assert_cell(back, 0, 1);
    path_world_destroy(&world);
}

TEST(a_flow_stops_once_its_group_is_covered) {
    path_world world = forest(100, NULL);
    gsys_grid_cell group[] = {{9, 0}, {0, 6}, {0, 6}};
    gsys_paths_query query = {sizeof query, GSYS_PATHS_FLOW, PATH_WALKER, .group = group, .group_count = 3};
    gsys_paths_answer flow = path_search(&world, query);
    require(flow.status == GSYS_PATHS_FOUND && flow.work < 100);
    assert_int_equal(gsys_paths_follow(&flow, 9, 0, NULL), 9 * STEP);
    assert_int_equal(gsys_paths_follow(&flow, 10, 0, NULL), GSYS_NONE);
    path_world_destroy(&world);
}

TEST(the_nearest_cell_is_nearest_in_a_straight_line_and_can_be_a_connected_one) {
    path_world world = path_world_drawn((const char *[]){".#..~..", "##.....", ".......", "...~...", NULL});
    gsys_paths_query query = {sizeof query, GSYS_PATHS_NEAREST, .flags = GSYS_PATHS_MATCH_VALUE,
                              .layer = world.ground, .value = PATH_SWAMP};
    assert_cell(path_search(&world, query).cells[0], 4, 0);
    query.value = 9;
    assert_int_equal(path_search(&world, query).status, GSYS_PATHS_UNREACHABLE);
    query =
        (gsys_paths_query){sizeof query, GSYS_PATHS_NEAREST, PATH_WALKER, GSYS_PATHS_CONNECTED, .to = {6, 3}};
    assert_cell(path_search(&world, query).cells[0], 2, 0);
    path_world_destroy(&world);
}

static uint32_t meddle(void *user, uint64_t id, int32_t x, int32_t y) {
    gsys_paths *paths = user;
    uint64_t size;
    (void)id, (void)x, (void)y;
    assert_result(gsys_paths_update(paths, 0), GSYS_ERR_BUSY);
    assert_result(gsys_paths_destroy(paths), GSYS_ERR_BUSY);
    assert_result(gsys_paths_save(paths, NULL, 0, &size), GSYS_ERR_BUSY);
    return 1;
}

TEST(a_filter_cannot_change_the_instance) {
    path_world world = path_world_drawn((const char *[]){".", NULL});
    gsys_paths_query query = {.size = sizeof query, .kind = GSYS_PATHS_NEAREST};
    assert_ok(gsys_paths_define_filter(world.paths, "meddler", meddle, world.paths, &query.filter));
    assert_int_equal(path_search(&world, query).count, 1);
    assert_int_equal(path_await(world.paths, add(world.paths, query), NULL).count, 1);
    path_world_destroy(&world);
}

// ---- Requests ----

TEST(a_path_never_crosses_a_wall_built_across_its_half_done_search) {
    path_world world = forest(100, NULL);
    gsys_paths_query query = path_query(PATH_RIDER, 0, 0, 99, 0);
    assert_ok(gsys_paths_set_budget(world.paths, (uint32_t)path_search(&world, query).work / 2));
    gsys_paths_request request = add(world.paths, query);
    assert_ok(gsys_paths_update(world.paths, 0));
    path_fill(&world, 6, 0, 6, 20, PATH_WALL);
    gsys_paths_answer path = path_await(world.paths, request, NULL);
    require(path.cost > 2 * 110 * STEP);
    path_assert_right(&world, (gsys_grid_rect){0, 0, 99, 99}, &query, &path);
    path_world_destroy(&world);
}

TEST(requests_share_the_budget_oldest_first_and_edits_elsewhere_delay_none) {
    path_world world = forest(200, NULL);
    gsys_paths_query query = path_query(PATH_RIDER, 0, 0, 20, 12);
    uint64_t work = path_search(&world, query).work;
    gsys_paths_request first = add(world.paths, query), cancelled = add(world.paths, query),
                       last = add(world.paths, query);
    assert_ok(gsys_paths_remove_request(world.paths, cancelled));
    assert_ok(gsys_paths_set_budget(world.paths, 7));
    for (uint64_t tick = 1; (tick - 1) * 7 < 2 * work; tick++) {
        gsys_paths_answer a, b;
        path_fill(&world, 190, 190, 190, 190, (int64_t)tick % 2);
        assert_ok(gsys_paths_update(world.paths, tick));
        assert_ok(gsys_paths_request_info(world.paths, first, &a));
        assert_ok(gsys_paths_request_info(world.paths, last, &b));
        assert_int_equal(a.work + b.work, tick * 7 < 2 * work ? tick * 7 : 2 * work);
        require(b.work == 0 || a.status == GSYS_PATHS_FOUND);
    }
    assert_result(gsys_paths_remove_request(world.paths, cancelled), GSYS_ERR_STALE_HANDLE);
    assert_result(gsys_paths_update(world.paths, 0), GSYS_ERR_TIME);
    path_world_destroy(&world);
}

TEST(a_request_ends_though_its_ground_changes_every_tick) {
    path_world world = forest(60, NULL);
    gsys_paths_query query = path_query(PATH_RIDER, 0, 0, 59, 39);
    uint32_t budget = (uint32_t)path_search(&world, query).work / 10, tick = 0;
    assert_ok(gsys_paths_set_budget(world.paths, budget));
    gsys_paths_request request = add(world.paths, query);
    for (gsys_paths_answer path = {0}; path.status == GSYS_PATHS_PENDING; tick++) {
        require(tick < 20);
        path_fill(&world, 0, 50, 0, 50, tick % 2);
        assert_ok(gsys_paths_update(world.paths, tick));
        assert_ok(gsys_paths_request_info(world.paths, request, &path));
    }
    require(tick > 12);
    path_world_destroy(&world);
}

TEST(a_request_does_not_read_the_ground_between_far_cells_of_its_query) {
    path_world world = path_world_create(NULL, 16, NULL);
    path_fill(&world, 0, 0, 199, 199, PATH_MUD);
    gsys_paths_overlay others[] = {{{-3000, -3000}, 0}, {{3000, 3000}, 0}, {{150, 100}, 9}};
    gsys_paths_query query = path_query(PATH_RIDER, 0, 0, 199, 150);
    query.overlay = others;
    query.overlay_count = COUNT_OF(others);
    gsys_paths_request request = add(world.paths, query);
    assert_ok(gsys_paths_set_budget(world.paths, 20));
    assert_ok(gsys_paths_update(world.paths, 0));
    require(gsys_paths_memory(world.paths) < 1 << 20);

    // The search has not come to the overlay's tile yet, but it has a copy of it.
    path_fill(&world, 140, 62, 140, 122, PATH_WALL);
    path_fill(&world, 130, 122, 180, 122, PATH_WALL);
    gsys_paths_answer trickled = path_await(world.paths, request, NULL), direct = path_search(&world, query);
    path_assert_same(&trickled, &direct);
    path_world_destroy(&world);
}

TEST(a_half_done_search_for_the_nearest_gives_no_cell_that_has_since_changed) {
    path_world world =
        path_world_drawn((const char *[]){"......", "......", "......", "...~..", ".....~", NULL});
    gsys_paths_query query = {sizeof query, GSYS_PATHS_NEAREST, .flags = GSYS_PATHS_MATCH_VALUE,
                              .layer = world.ground, .value = PATH_SWAMP};
    gsys_paths_request request = add(world.paths, query);
    assert_ok(gsys_paths_set_budget(world.paths, 17));
    assert_ok(gsys_paths_update(world.paths, 0));
    path_fill(&world, 3, 3, 3, 3, PATH_GRASS);
    assert_cell(path_await(world.paths, request, NULL).cells[0], 5, 4);
    path_world_destroy(&world);
}

TEST(a_half_done_search_for_the_nearest_finds_a_cell_that_appears_behind_it) {
    path_world world = path_world_create(&(gsys_grid_rect){-50, -50, 50, 50}, 16, NULL);
    gsys_paths_query query = {sizeof query, GSYS_PATHS_NEAREST, .flags = GSYS_PATHS_MATCH_VALUE,
                              .layer = world.ground, .value = PATH_SWAMP};
    path_fill(&world, 40, 0, 40, 0, PATH_SWAMP);
    gsys_paths_request request = add(world.paths, query);
    assert_ok(gsys_paths_set_budget(world.paths, 100));
    for (uint32_t tick = 0; tick < 30; tick++) assert_ok(gsys_paths_update(world.paths, 0));
    path_fill(&world, -9, 9, -9, 9, PATH_SWAMP);
    uint32_t ticks;
    assert_cell(path_await(world.paths, request, &ticks).cells[0], -9, 9);
    assert_int_equal(ticks, 1);
    path_world_destroy(&world);
}

TEST(a_search_for_the_nearest_ends_soon_after_the_last_loaded_chunk) {
    path_world world = path_world_create(NULL, 16, NULL);
    gsys_paths_query query = {sizeof query, GSYS_PATHS_NEAREST, .flags = GSYS_PATHS_MATCH_VALUE,
                              .layer = world.ground, .value = PATH_SWAMP};
    path_fill(&world, -20, -20, 20, 20, PATH_MUD);
    path_fill(&world, 5000, 0, 5000, 0, PATH_SWAMP);
    gsys_paths_answer answer = path_search(&world, query);
    require(answer.status == GSYS_PATHS_NOT_LOADED && answer.work < 10000);
    path_fill(&world, 0, 511, 0, 511, PATH_SWAMP);
    assert_cell(path_search(&world, query).cells[0], 0, 511);
    path_world_destroy(&world);
}

// ---- Saving ----

// Leaves a request of each kind answered, another half done, and two more waiting.
static void fill_queue(const path_world *world) {
    static const gsys_grid_cell cells[] = {{9, 9}, {3, 6}};
    static const gsys_paths_overlay unit = {{3, 3}, 7};
    add(world->paths, path_query(PATH_WALKER, 0, 0, 3, 0));
    add(world->paths,
        (gsys_paths_query){sizeof(gsys_paths_query), GSYS_PATHS_REACH, PATH_ROOK, .max_cost = STEP});
    add(world->paths,
        (gsys_paths_query){sizeof(gsys_paths_query), GSYS_PATHS_PATH, PATH_RIDER, GSYS_PATHS_PARTIAL,
                           .goals = cells, .goal_count = 2, .overlay = &unit, .overlay_count = 1});
    add(world->paths,
        (gsys_paths_query){sizeof(gsys_paths_query), GSYS_PATHS_NEAREST, .flags = GSYS_PATHS_MATCH_VALUE,
                           .layer = world->ground, .value = PATH_WALL, .filter = PATH_EVERY_NTH, .id = 5});
    add(world->paths,
        (gsys_paths_query){sizeof(gsys_paths_query), GSYS_PATHS_FLOW, PATH_ROOK, GSYS_PATHS_NEED_SIGHT,
                           .range = 2, .group = cells, .group_count = 1});
    assert_ok(gsys_paths_set_budget(world->paths, 14));
    assert_ok(gsys_paths_update(world->paths, 0));
}

static void finish_queue(void *paths) {
    assert_ok(gsys_paths_set_budget(paths, 100000));
    assert_ok(gsys_paths_update(paths, UINT64_MAX));
    for (uint64_t slot = 0; slot < 5; slot++) {
        gsys_paths_answer answer;
        if (gsys_paths_request_info(paths, (uint64_t)1 << 32 | slot, &answer) != GSYS_OK) continue;
        gsys_paths_follow(&answer, answer.area.x1, answer.area.y1, &(gsys_grid_cell){0});
        assert_ok(gsys_paths_remove_request(paths, (uint64_t)1 << 32 | slot));
    }
}

TEST(damaged_snapshots_are_refused_or_harmless) {
    path_world world = forest(12, NULL);
    gsys_paths *twin = path_world_twin(&world, NULL);
    fill_queue(&world);
    check_damaged_snapshots(gsys_paths_instance(world.paths), gsys_paths_instance(twin), finish_queue, twin);
    assert_ok(gsys_paths_destroy(twin));
    path_world_destroy(&world);
}

TEST(a_load_matches_profiles_by_name_and_a_lenient_one_drops_what_lacks_its_own) {
    path_world world = forest(12, NULL);
    fill_queue(&world);
    uint8_t bytes[4096];
    uint64_t size;
    assert_ok(gsys_paths_save(world.paths, bytes, sizeof bytes, &size));
    gsys_paths *other;
    uint32_t rook, found;
    gsys_error error;
    assert_ok(gsys_paths_create(&(gsys_paths_desc){sizeof(gsys_paths_desc), .grid = world.grid}, &other));
    assert_ok(gsys_paths_define_profile(other, "rook", NULL, &rook));
    assert_ok(gsys_paths_find_profile(other, "rook", &found));
    require(found == rook && rook != PATH_ROOK);
    assert_result(gsys_paths_load(other, bytes, size, &error), GSYS_ERR_NOT_FOUND);
    assert_contains(error.message, "rider");

    gsys_part part = {NULL, gsys_paths_instance(other)};
    assert_ok(gsys_snapshot_load(
        &part, 1, bytes, size, &(gsys_load_desc){sizeof(gsys_load_desc), .flags = GSYS_LOAD_LENIENT}, NULL));
    gsys_span events;
    assert_ok(gsys_paths_set_budget(other, 1000));
    assert_ok(gsys_paths_update(other, 1));
    assert_ok(gsys_paths_events(other, &events));
    require(events.count == 1 && GSYS_SPAN_AT(gsys_paths_event, events, 0)->status == GSYS_PATHS_FOUND);
    assert_ok(gsys_paths_destroy(other));
    path_world_destroy(&world);
}

// ---- Memory and misuse ----

TEST(every_allocation_can_fail) {
    test_host host;
    test_host_start(&host);
    test_host_use_workers(&host, 2);
    path_world world = forest(70, NULL);
    gsys_paths *paths,
        *twin = path_world_twin(&world, &(gsys_paths_desc){sizeof(gsys_paths_desc), .host = &host.host});
    uint32_t number;
    assert_ok_despite_failures(
        &host, NULL,
        gsys_paths_create(&(gsys_paths_desc){sizeof(gsys_paths_desc), .host = &host.host, .grid = world.grid},
                          &paths));
    assert_ok_despite_failures(&host, NULL, gsys_paths_define_profile(paths, "walker", NULL, &number));
    assert_ok_despite_failures(&host, NULL,
                               gsys_paths_define_filter(paths, "meddler", meddle, NULL, &number));
    assert_ok_despite_failures(&host, NULL, gsys_paths_reserve(paths, 10));
    assert_ok(gsys_paths_destroy(paths));

    path_fill(&world, 66, 0, 66, 69, PATH_WALL);
    gsys_paths_overlay unit = {{60, 3}, 9};
    gsys_paths_query queries[] = {
        path_query(PATH_WALKER, 57, 0, 63, 69),
        {sizeof(gsys_paths_query),
         GSYS_PATHS_PATH,
         PATH_WALKER,
         GSYS_PATHS_PARTIAL | GSYS_PATHS_SMOOTH,
         {51, 0},
         {69, 9},
         .overlay = &unit,
         .overlay_count = 1},
        {sizeof(gsys_paths_query), GSYS_PATHS_REACH, PATH_RIDER, .from = {60, 60}, .max_cost = 9 * STEP},
        {sizeof(gsys_paths_query), GSYS_PATHS_FLOW, PATH_ROOK, .to = {60, 60}, .radius = 4},
        {sizeof(gsys_paths_query), GSYS_PATHS_NEAREST, PATH_ROOK, GSYS_PATHS_CONNECTED, .from = {69, 69}},
    };
    // Starting cold each time, so that no allocation is skipped because an earlier try made it.
#define COLD(call) (gsys_paths_drop_caches(twin), call)
    gsys_instance *instance = gsys_paths_instance(twin);
    gsys_paths_answer answers[COUNT_OF(queries)], answer;
    for (uint32_t i = 0; i < COUNT_OF(queries); i++) {
        gsys_paths_request request;
        gsys_paths_answer expected = path_search(&world, queries[i]);
        assert_ok_despite_failures(&host, instance, COLD(gsys_paths_search(twin, &queries[i], &answer)));
        path_assert_same(&answer, &expected);
        assert_ok_despite_failures(&host, instance, gsys_paths_add_request(twin, &queries[i], &request));
        assert_ok(gsys_paths_set_budget(twin, (uint32_t)expected.work / 2 + 1));
        assert_ok_despite_failures(&host, instance, COLD(gsys_paths_update(twin, 0)));
        assert_ok_despite_failures(&host, instance, gsys_paths_update(twin, 0));
        assert_ok(gsys_paths_request_info(twin, request, &answer));
        path_assert_same(&answer, &expected);
    }
    assert_ok_despite_failures(
        &host, instance, COLD(gsys_paths_search_many(twin, queries, 0, COUNT_OF(queries), answers, NULL)));
    assert_ok_despite_failures(
        &host, instance,
        COLD(gsys_paths_check(twin, PATH_WALKER, answers[0].cells, 0, answers[0].count, &number)));
    assert_ok_despite_failures(
        &host, instance,
        COLD(gsys_paths_connected(twin, PATH_WALKER, &queries[0].from, &queries[0].to, &number)));
    assert_ok_despite_failures(&host, instance,
                               COLD(gsys_paths_prepare(twin, PATH_WALKER, &(gsys_grid_rect){69, 0, 69, 69})));
    fill_queue(&world);
    uint64_t size;
    uint8_t *bytes = save_instance(gsys_paths_instance(world.paths), &size);
    assert_ok_despite_failures(&host, instance, gsys_paths_load(twin, bytes, size, NULL));
    free(bytes);
    assert_ok(gsys_paths_destroy(twin));
    path_world_destroy(&world);
    test_host_finish(&host);
}

TEST(a_steady_tick_allocates_nothing_whatever_the_float_mode) {
    test_host host;
    test_host_start(&host);
    path_world world = forest(70, &host.host);
    gsys_paths_query query = path_query(PATH_WALKER, 0, 0, 69, 39);
    uint64_t allocations = 0;
    uint32_t costs[2] = {0};
    for (uint32_t tick = 0; tick < 600; tick++) {
        if (tick == 300) allocations = host.allocations;
        set_hostile_float_mode(tick >= 2);
        path_fill(&world, 30, 12, 30, 21, tick % 2 ? PATH_WALL : PATH_GRASS);
        gsys_paths_request request = add(world.paths, query);
        if (tick < 2) costs[tick] = path_search(&world, query).cost;
        assert_int_equal(path_await(world.paths, request, NULL).cost, costs[tick % 2]);
        assert_ok(gsys_paths_remove_request(world.paths, request));
    }
    set_hostile_float_mode(false);
    assert_int_equal(host.allocations, allocations);
    assert_int_equal(gsys_paths_memory(world.paths), host.live_bytes);
    path_world_destroy(&world);
    test_host_finish(&host);
}

TEST(bad_profiles_are_refused) {
    path_world world = path_world_drawn((const char *[]){".", NULL});
    uint32_t number;
    assert_ok(gsys_grid_define_layer(world.grid, "heat", GSYS_GRID_F32, 0, &number));
    static const uint8_t costs[300] = {0};
    static const struct {
        gsys_paths_profile_desc desc;
        gsys_result result;
    } cases[] = {
        {{.flags = 64}, GSYS_ERR_ARGUMENT},
        {{.max_steepness = 3}, GSYS_ERR_ARGUMENT},
        {{.moves = 2}, GSYS_ERR_UNSUPPORTED},
        {{.unit_size = GSYS_PATHS_MAX_UNIT_SIZE + 1}, GSYS_ERR_LIMIT},
        {{.layer = "water"}, GSYS_ERR_NOT_FOUND},
        {{.layer = "heat"}, GSYS_ERR_ARGUMENT},
        {{.layer = "ground", .cost_count = 1}, GSYS_ERR_ARGUMENT},
        {{.layer = "ground", .cost_count = 4, .costs = costs}, GSYS_ERR_ARGUMENT},
        {{.layer = "ground", .cost_count = 300, .costs = costs}, GSYS_ERR_LIMIT},
    };
    for (uint32_t i = 0; i < COUNT_OF(cases); i++) {
        gsys_paths_profile_desc desc = cases[i].desc;
        desc.size = sizeof desc;
        assert_result(gsys_paths_define_profile(world.paths, "new", &desc, &number), cases[i].result);
    }
    assert_result(gsys_paths_find_profile(world.paths, "new", &number), GSYS_ERR_NOT_FOUND);
    assert_result(gsys_paths_define_profile(world.paths, "walker", NULL, &number), GSYS_ERR_EXISTS);
    assert_result(gsys_paths_define_profile(world.paths, NULL, NULL, &number), GSYS_ERR_ARGUMENT);
    assert_result(gsys_paths_define_filter(world.paths, "none", NULL, NULL, &number), GSYS_ERR_ARGUMENT);
    path_world_destroy(&world);
}

TEST(bad_queries_are_refused_and_named) {
    path_world world = path_world_drawn((const char *[]){".", NULL});
    static const gsys_grid_cell cell = {0};
    static const gsys_paths_overlay dear = {.cost = 256};
    static const struct {
        gsys_paths_query query;
        gsys_result result;
        const char *cause;
    } cases[] = {
        {{.profile = 0}, GSYS_ERR_ARGUMENT, "profile"},
        {{.profile = 99}, GSYS_ERR_ARGUMENT, "profile"},
        {{.profile = 1, .kind = 4}, GSYS_ERR_ARGUMENT, "kind"},
        {{.profile = 1, .flags = GSYS_PATHS_CONNECTED}, GSYS_ERR_ARGUMENT, "kind"},
        {{.profile = 1, .goal_count = 1}, GSYS_ERR_ARGUMENT, "NULL"},
        {{.profile = 1, .goal_count = 1, .goals = &cell, .range = 1}, GSYS_ERR_ARGUMENT, "range"},
        {{.profile = 1, .group_count = 1, .group = &cell}, GSYS_ERR_ARGUMENT, "kind"},
        {{.profile = 1, .overlay_count = 1, .overlay = &dear}, GSYS_ERR_ARGUMENT, "255"},
        {{.profile = 1, .overlay_count = UINT32_MAX, .overlay = &dear}, GSYS_ERR_LIMIT, "list"},
        {{.profile = 1, .radius = UINT32_MAX}, GSYS_ERR_LIMIT, "radius"},
        {{.profile = 1, .range = UINT32_MAX}, GSYS_ERR_LIMIT, "range"},
        {{.profile = 1, .eye_height = INT32_MIN}, GSYS_ERR_LIMIT, "height"},
        {{.kind = GSYS_PATHS_NEAREST, .filter = 9}, GSYS_ERR_ARGUMENT, "filter"},
        {{.kind = GSYS_PATHS_NEAREST, .flags = GSYS_PATHS_MATCH_VALUE, .layer = 99},
         GSYS_ERR_ARGUMENT,
         "layer"},
    };
    for (uint32_t i = 0; i < COUNT_OF(cases); i++) {
        gsys_paths_query queries[] = {path_query(PATH_WALKER, 0, 0, 0, 0), cases[i].query};
        gsys_paths_answer answers[2];
        gsys_paths_request request;
        gsys_error error;
        queries[1].size = sizeof *queries;
        assert_result(gsys_paths_search(world.paths, &queries[1], answers), cases[i].result);
        assert_result(gsys_paths_add_request(world.paths, &queries[1], &request), cases[i].result);
        assert_result(gsys_paths_search_many(world.paths, queries, 0, 2, answers, &error), cases[i].result);
        assert_int_equal(error.item, 1);
        assert_contains(error.message, cases[i].cause);
    }
    path_world_destroy(&world);
}

TEST(null_is_refused_everywhere) {
    path_world world = path_world_drawn((const char *[]){".", NULL});
    gsys_paths_query query = path_query(PATH_WALKER, 0, 0, 0, 0);
    gsys_paths_answer answer;
    gsys_paths *instances[] = {NULL, world.paths};
    for (uint32_t i = 0; i < 2; i++) {
        gsys_paths *paths = instances[i];
        gsys_result results[] = {
            gsys_paths_create(NULL, &paths),
            gsys_paths_define_profile(paths, "new", NULL, NULL),
            gsys_paths_find_profile(paths, NULL, NULL),
            gsys_paths_search(paths, NULL, &answer),
            gsys_paths_search(paths, &query, NULL),
            gsys_paths_search_many(paths, NULL, 0, 1, NULL, NULL),
            gsys_paths_connected(paths, PATH_WALKER, NULL, NULL, NULL),
            gsys_paths_check(paths, PATH_WALKER, NULL, 0, 1, NULL),
            gsys_paths_prepare(paths, PATH_WALKER, NULL),
            gsys_paths_add_request(paths, &query, NULL),
            gsys_paths_request_info(paths, 0, NULL),
            gsys_paths_events(paths, NULL),
            gsys_paths_load(paths, NULL, 9, NULL),
        };
        for (uint32_t call = 0; call < COUNT_OF(results); call++)
            assert_result(results[call], GSYS_ERR_ARGUMENT);
    }
    assert_result(gsys_paths_request_info(world.paths, 0, &answer), GSYS_ERR_STALE_HANDLE);
    assert_result(gsys_paths_search_many(world.paths, &query, 0, UINT32_MAX, &answer, NULL), GSYS_ERR_LIMIT);
    assert_result(gsys_paths_update(NULL, 0), GSYS_ERR_ARGUMENT);
    assert_ok(gsys_paths_destroy(NULL));
    require(gsys_paths_follow(NULL, 0, 0, NULL) == GSYS_NONE && !gsys_paths_hash(NULL) &&
            !gsys_paths_memory(NULL));
    path_world_destroy(&world);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_path_does_not_squeeze_between_corners),
        cmocka_unit_test(a_path_to_where_it_starts_is_one_cell),
        cmocka_unit_test(a_building_and_a_cliff_block_until_they_go),
        cmocka_unit_test(the_largest_unit_needs_a_gap_of_its_own_size),
        cmocka_unit_test(an_archer_walks_on_until_it_sees_its_target),
        cmocka_unit_test(an_overlay_holds_for_one_query_and_spares_the_unit_itself),
        cmocka_unit_test(a_partial_path_ends_as_near_as_it_can_afford),
        cmocka_unit_test(smoothing_crosses_open_ground_but_not_a_swamp),
        cmocka_unit_test(a_path_is_good_up_to_the_first_step_that_an_edit_forbids),
        cmocka_unit_test(an_unreachable_goal_is_known_without_flooding_the_map),
        cmocka_unit_test(closing_a_corridor_anywhere_parts_its_ends),
        cmocka_unit_test(a_large_set_of_goals_leads_to_its_cheapest),
        cmocka_unit_test(a_path_crosses_a_plain_wider_than_any_jump),
        cmocka_unit_test(a_search_with_no_answer_in_an_endless_world_ends_at_its_bound_and_says_so),
        cmocka_unit_test(a_path_follows_chunks_as_they_load_and_unload),
        cmocka_unit_test(searches_at_the_largest_and_smallest_coordinates_do_not_wrap),
        cmocka_unit_test(a_path_can_be_as_long_as_the_largest_radius),
        cmocka_unit_test(a_reach_with_nothing_to_spend_is_its_own_cell),
        cmocka_unit_test(a_flow_stops_once_its_group_is_covered),
        cmocka_unit_test(the_nearest_cell_is_nearest_in_a_straight_line_and_can_be_a_connected_one),
        cmocka_unit_test(a_filter_cannot_change_the_instance),
        cmocka_unit_test(a_path_never_crosses_a_wall_built_across_its_half_done_search),
        cmocka_unit_test(requests_share_the_budget_oldest_first_and_edits_elsewhere_delay_none),
        cmocka_unit_test(a_request_ends_though_its_ground_changes_every_tick),
        cmocka_unit_test(a_request_does_not_read_the_ground_between_far_cells_of_its_query),
        cmocka_unit_test(a_half_done_search_for_the_nearest_gives_no_cell_that_has_since_changed),
        cmocka_unit_test(a_half_done_search_for_the_nearest_finds_a_cell_that_appears_behind_it),
        cmocka_unit_test(a_search_for_the_nearest_ends_soon_after_the_last_loaded_chunk),
        cmocka_unit_test(damaged_snapshots_are_refused_or_harmless),
        cmocka_unit_test(a_load_matches_profiles_by_name_and_a_lenient_one_drops_what_lacks_its_own),
        cmocka_unit_test(every_allocation_can_fail),
        cmocka_unit_test(a_steady_tick_allocates_nothing_whatever_the_float_mode),
        cmocka_unit_test(bad_profiles_are_refused),
        cmocka_unit_test(bad_queries_are_refused_and_named),
        cmocka_unit_test(null_is_refused_everywhere),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
