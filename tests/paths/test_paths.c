// Paths and searches, one behaviour at a time.
#include "world.h"

#define STEP GSYS_PATHS_STEP
#define DIAGONAL GSYS_PATHS_DIAGONAL_STEP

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
    path_assert_cell(path.cells[path.count - 1], 15, 10);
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
    path_assert_cell(path.cells[path.count - 1], 5, 0);
    query.to.x = 5;
    query.max_cost = 3 * STEP;
    path = path_search(&world, query);
    require(path.status == GSYS_PATHS_BOUNDED && path.is_partial && path.cost == 3 * STEP);
    path_assert_cell(path.cells[path.count - 1], 3, 0);
    path_world_destroy(&world);
}

TEST(a_partial_path_takes_the_cheapest_of_equally_near_ends) {
    path_world world = path_world_create(&(gsys_grid_rect){0, 0, 40, 40}, 16, NULL);
    path_fill(&world, 15, 15, 25, 25, PATH_WALL);
    for (uint32_t side = 0; side < 4; side++) {
        int32_t dx = side & 2 ? 0 : side & 1 ? 1 : -1, dy = side & 2 ? (side & 1 ? 1 : -1) : 0;
        gsys_paths_query query = path_query(PATH_WALKER, 20 + 15 * dx, 20 + 15 * dy, 20, 20);
        query.flags = GSYS_PATHS_PARTIAL;
        gsys_paths_answer path = path_search(&world, query);
        require(path.is_partial && path.cost == 9 * STEP);
        path_assert_cell(path.cells[9], 20 + 6 * dx, 20 + 6 * dy);
        query.max_cost = 4 * STEP;
        path_assert_cell(path_search(&world, query).cells[4], 20 + 11 * dx, 20 + 11 * dy);
    }
    path_world_destroy(&world);
}

TEST(a_large_unit_looks_from_its_cell_nearest_to_the_target) {
    path_world world = path_world_create(&(gsys_grid_rect){0, 0, 20, 2}, 16, NULL);
    path_fill(&world, 10, 1, 10, 1, PATH_WALL);
    for (int32_t x = 0; x <= 18; x += 18) {
        gsys_paths_query query = path_query(PATH_CART, x, 0, 10, 1);
        query.flags = GSYS_PATHS_NEED_SIGHT;
        query.range = 1;
        gsys_paths_answer path = path_search(&world, query);
        require(path.status == GSYS_PATHS_FOUND && path.cost == 7 * 2 * STEP);
    }
    path_world_destroy(&world);
}

TEST(an_empty_list_of_goals_is_unreachable) {
    path_world world = path_world_create(&(gsys_grid_rect){0, 0, 9, 9}, 4, NULL);
    gsys_paths *twin = path_world_twin(&world, NULL);
    const gsys_grid_cell none[1] = {{3, 3}};
    const gsys_paths_query queries[] = {
        {sizeof *queries, GSYS_PATHS_PATH, PATH_WALKER, .from = {5, 5}, .goals = none},
        {sizeof *queries, GSYS_PATHS_PATH, PATH_RIDER, GSYS_PATHS_PARTIAL, .from = {5, 5}, .goals = none},
        {sizeof *queries, GSYS_PATHS_PATH, PATH_WALKER, GSYS_PATHS_ANY_GOAL, .from = {5, 5}},
        {sizeof *queries, GSYS_PATHS_FLOW, PATH_WALKER, .goals = none},
        {sizeof *queries, GSYS_PATHS_FLOW, PATH_WALKER, .flags = GSYS_PATHS_ANY_GOAL}};
    gsys_paths_answer batch[COUNT_OF(queries)];
    assert_ok(gsys_paths_search_many(world.paths, queries, 0, COUNT_OF(queries), batch, NULL));
    for (uint32_t i = 0; i < COUNT_OF(queries); i++) {
        require(batch[i].status == GSYS_PATHS_UNREACHABLE && !batch[i].is_partial && !batch[i].cells &&
                !batch[i].costs);
        gsys_paths_request request = path_add(world.paths, queries[i]);
        copy_by_snapshot(gsys_paths_instance(world.paths), gsys_paths_instance(twin));
        gsys_paths_answer direct = path_search(&world, queries[i]), loaded = path_await(twin, request, NULL);
        path_assert_same(&direct, &batch[i]);
        path_assert_same(&loaded, &batch[i]);
    }
    gsys_paths_query ranged = queries[0];
    ranged.range = 3;
    assert_result(gsys_paths_search(world.paths, &ranged, batch), GSYS_ERR_ARGUMENT);
    assert_ok(gsys_paths_destroy(twin));
    path_world_destroy(&world);
}

TEST(a_batch_can_take_the_last_answer_as_its_goals) {
    path_world world = path_world_create(&(gsys_grid_rect){0, 0, 39, 39}, 16, NULL);
    gsys_paths_query queries[] = {path_query(PATH_WALKER, 0, 20, 0, 0),
                                  path_query(PATH_WALKER, 39, 20, 0, 0)};
    for (uint32_t round = 0; round < 3; round++) {
        gsys_paths_answer answers[2],
            zone = path_search(&world, (gsys_paths_query){sizeof *queries, GSYS_PATHS_REACH, PATH_WALKER,
                                                          .from = {20, 20}, .max_cost = 2 * STEP});
        queries[0].goals = queries[1].goals = zone.cells;
        queries[0].goal_count = queries[1].goal_count = zone.count;
        assert_ok(gsys_paths_search_many(world.paths, queries, 0, 2, answers, NULL));
        require(answers[0].cost == 18 * STEP && answers[1].cost == 17 * STEP);
    }
    path_world_destroy(&world);
}

TEST(the_status_tells_what_an_overlay_has_enclosed) {
    path_world world = path_world_create(NULL, 4, NULL);
    path_fill(&world, 0, 0, 11, 3, PATH_WALL);
    path_fill(&world, 1, 1, 10, 1, PATH_GRASS);
    gsys_paths_query query = path_query(PATH_WALKER, 1, 1, 10, 1);
    query.overlay = &(gsys_paths_overlay){{5, 1}, 0};
    query.overlay_count = 1;
    assert_int_equal(path_search(&world, query).status, GSYS_PATHS_UNREACHABLE);
    path_fill(&world, 0, 1, 0, 1, PATH_GRASS); // a door to ground that is not loaded
    assert_int_equal(path_search(&world, query).status, GSYS_PATHS_UNREACHABLE);
    path_fill(&world, 11, 1, 11, 1, PATH_GRASS);
    assert_int_equal(path_search(&world, query).status, GSYS_PATHS_NOT_LOADED);
    path_world_destroy(&world);
}

TEST(a_goal_that_is_only_too_dear_is_not_called_unreachable) {
    path_world world = path_world_drawn((const char *[]){".~.#.....", NULL});
    gsys_paths_query query = path_query(PATH_RIDER, 0, 0, 0, 0);
    query.goals = (const gsys_grid_cell[]){{2, 0}, {8, 0}};
    query.goal_count = 2;
    query.overlay = &(gsys_paths_overlay){{6, 0}, 0};
    query.overlay_count = 1;
    query.max_cost = 5 * STEP;
    assert_int_equal(path_search(&world, query).status, GSYS_PATHS_BOUNDED);
    path_world_destroy(&world);
}

TEST(a_smoothed_path_is_the_straight_line_wherever_that_is_clear) {
    path_world world = path_world_create(&(gsys_grid_rect){0, 0, 60, 60}, 16, NULL);
    gsys_random dice = {1, 1};
    for (uint32_t i = 0; i < 60; i++) {
        int32_t x = gsys_random_between(&dice, 0, 59), y = gsys_random_between(&dice, 0, 59);
        if (abs(x - 30) > 3 || abs(y - 30) > 3) path_fill(&world, x, y, x + 1, y + 1, PATH_WALL);
    }
    uint32_t lines = 0, good;
    for (int32_t i = 0; i < 2 * 61 * 61; i++) {
        gsys_paths_query query = path_query(i % 2 ? PATH_WALKER : PATH_ROOK, 30, 30, i / 2 % 61, i / 2 / 61);
        query.flags = GSYS_PATHS_SMOOTH;
        assert_ok(gsys_paths_check(world.paths, query.profile, (gsys_grid_cell[]){query.from, query.to}, 0, 2,
                                   &good));
        if (good == 2) require(path_search(&world, query).count <= 2);
        lines += good == 2;
    }
    require(lines > 1000);
    path_world_destroy(&world);
}

TEST(smoothing_bends_round_the_overlay_but_not_for_a_dear_goal) {
    path_world world =
        path_world_drawn((const char *[]){"........", "........", "........", ".......~", NULL});
    gsys_paths_query query = path_query(PATH_RIDER, 0, 0, 7, 3);
    query.flags = GSYS_PATHS_SMOOTH;
    assert_int_equal(path_search(&world, query).count, 2);
    query.overlay_count = 1;
    for (uint32_t cost = 0; cost <= 9; cost += 9) {
        query.overlay = &(gsys_paths_overlay){{4, 2}, cost};
        require(path_search(&world, query).count > 2);
    }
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
    path_world world = path_world_forest(400, NULL);
    gsys_paths_query query = path_query(PATH_WALKER, 0, 0, 399, 0);
    path_fill(&world, 300, 0, 300, 398, PATH_WALL);
    assert_int_equal(path_connected(&world, query.from, query.to), GSYS_PATHS_FOUND);
    require(path_search(&world, query).work > 10000);
    path_fill(&world, 300, 399, 300, 399, PATH_WALL);
    assert_int_equal(path_connected(&world, query.from, query.to), GSYS_PATHS_UNREACHABLE);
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
        assert_int_equal(path_connected(&world, west, east), GSYS_PATHS_FOUND);
        path_fill(&world, x, 62, x, 62, PATH_WALL);
        assert_int_equal(path_connected(&world, west, east), GSYS_PATHS_UNREACHABLE);
        path_fill(&world, x, 61, x, 62, PATH_GRASS);
        assert_int_equal(path_connected(&world, west, east), GSYS_PATHS_FOUND);
    }
    path_world_destroy(&world);
}

TEST(a_large_set_of_goals_leads_to_its_cheapest) {
    path_world world = path_world_forest(90, NULL);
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
    assert_int_equal(path_connected(&world, query.from, query.to), GSYS_PATHS_NOT_LOADED);
    query.radius = 100;
    assert_int_equal(path_search(&world, query).status, GSYS_PATHS_BOUNDED);
    query.to.x = INT32_MIN;
    query.flags = GSYS_PATHS_PARTIAL;
    gsys_paths_answer answer = path_search(&world, query);
    assert_int_equal(answer.status, GSYS_PATHS_BOUNDED);
    path_assert_cell(answer.cells[answer.count - 1], -100, 0);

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

TEST(a_path_within_a_small_radius_is_as_cheap_and_caches_no_jumps) {
    path_world world = path_world_forest(130, NULL);
    gsys_random dice = {1, 1};
    for (uint32_t i = 0; i < 100; i++) {
        gsys_paths_query query = path_query(i % 2 ? PATH_WALKER : PATH_ROOK, 62, 62, 0, 0);
        query.to.x = gsys_random_between(&dice, 28, 96);
        query.to.y = gsys_random_between(&dice, 28, 96);
        query.radius = 32;
        gsys_paths_answer answer = path_search(&world, query);
        path_assert_right(&world, (gsys_grid_rect){0, 0, 129, 129}, &query, &answer);
    }
    uint64_t bytes = gsys_paths_memory(world.paths);
    gsys_paths_query wide = path_query(PATH_WALKER, 62, 62, 35, 80);
    assert_int_equal(path_search(&world, wide).status, GSYS_PATHS_FOUND);
    require(gsys_paths_memory(world.paths) > bytes + 8192); // its first corner
    path_world_destroy(&world);
}

static gsys_result make_pillars(void *user, int32_t chunk_x, int32_t chunk_y, uint32_t edge,
                                void *const *cells) {
    (void)chunk_x, (void)chunk_y;
    uint8_t *ground = cells[((const path_world *)user)->ground];
    for (uint32_t i = 0; i < edge * edge; i++)
        ground[i] = i % 8 == 5 && i / edge % 8 == 5 ? PATH_WALL : PATH_GRASS;
    return GSYS_OK;
}

static void start_endless(path_world *world, gsys_grid_generate_fn *generate, uint32_t chunks_per_tick) {
    gsys_grid_desc desc = {sizeof desc, .chunk_edge = 32, .chunks_per_tick = chunks_per_tick,
                           .generate = generate, .user = world};
    assert_ok(gsys_grid_create(&desc, &world->grid));
    assert_ok(gsys_grid_define_layer(world->grid, "ground", GSYS_GRID_U8, 0, &world->ground));
    world->paths = path_world_twin(world, NULL);
}

TEST(the_caches_let_go_of_ground_that_has_unloaded) {
    path_world world;
    start_endless(&world, make_pillars, 64);
    gsys_paths *forgetful = path_world_twin(&world, NULL);
    gsys_grid_focus focus;
    assert_ok(gsys_grid_add_focus(world.grid, 0, 0, 64, &focus));
    uint64_t early = 0;
    // Out for a long way, and then back over ground whose tiles were dropped.
    for (int32_t tick = 0; tick < 240; tick++) {
        int32_t x = 40 * (tick < 200 ? tick : 400 - tick);
        assert_ok(gsys_grid_move_focus(world.grid, focus, x, 0));
        assert_ok(gsys_grid_update(world.grid, (uint64_t)tick, NULL));
        gsys_paths_query query = path_query(PATH_WALKER, x - 16, -16, x + 24, 8);
        gsys_paths_answer kept = path_search(&world, query), fresh;
        assert_ok(gsys_paths_drop_caches(forgetful));
        assert_ok(gsys_paths_search(forgetful, &query, &fresh));
        assert_int_equal(kept.status, GSYS_PATHS_FOUND);
        path_assert_same(&kept, &fresh);
        if (tick == 20) early = gsys_paths_memory(world.paths);
    }
    require(gsys_paths_memory(world.paths) < 3 * early);
    assert_ok(gsys_paths_destroy(forgetful));
    path_world_destroy(&world);
}

TEST(memory_falls_when_the_world_unloads_though_nothing_is_searched) {
    path_world world;
    start_endless(&world, make_pillars, 1000);
    uint64_t empty = gsys_paths_memory(world.paths);
    gsys_grid_rect area = {0, 0, 400, 400};
    assert_ok(gsys_grid_fetch(world.grid, &area, NULL));
    assert_ok(gsys_paths_prepare(world.paths, PATH_WALKER, &area));
    assert_int_equal(path_search(&world, path_query(PATH_RIDER, 0, 0, 400, 300)).status, GSYS_PATHS_FOUND);
    require(gsys_paths_memory(world.paths) > empty + 2000000);
    for (uint64_t tick = 0; tick < 5; tick++) {
        assert_ok(gsys_grid_update(world.grid, tick, NULL));
        assert_ok(gsys_paths_update(world.paths, tick));
    }
    require(gsys_paths_memory(world.paths) < empty + 20000);

    assert_ok(gsys_paths_prepare(world.paths, PATH_WALKER, &(gsys_grid_rect){0, 0, 3000, 3000}));
    require(gsys_paths_memory(world.paths) < empty + 400000);
    path_world_destroy(&world);
}

static gsys_result make_rubble(void *user, int32_t chunk_x, int32_t chunk_y, uint32_t edge,
                               void *const *cells) {
    uint8_t *ground = cells[((const path_world *)user)->ground];
    gsys_random dice;
    gsys_random_seed(&dice, (uint32_t)chunk_x, (uint32_t)chunk_y);
    for (uint32_t i = 0; i < edge * edge; i++)
        ground[i] = i % edge % 4 == 2 && gsys_random_below(&dice, 3) == 0;
    return GSYS_OK;
}

TEST(a_paused_request_survives_ground_that_unloads_and_comes_back) {
    path_world world;
    start_endless(&world, make_rubble, 1000);
    gsys_grid_pin pin;
    gsys_grid_rect strip = {0, 0, 639, 31};
    assert_ok(gsys_grid_add_pin(world.grid, &(gsys_grid_rect){0, 0, 63, 31}, &pin));
    assert_ok(gsys_grid_add_pin(world.grid, &(gsys_grid_rect){576, 0, 639, 31}, &pin));
    assert_ok(gsys_grid_fetch(world.grid, &strip, NULL));
    gsys_paths_query query = path_query(PATH_WALKER, 0, 5, 639, 21);
    assert_ok(gsys_paths_set_budget(world.paths, (uint32_t)path_search(&world, query).work / 2));
    gsys_paths_request request = path_add(world.paths, query);
    assert_ok(gsys_paths_update(world.paths, 0));
    assert_ok(gsys_paths_set_budget(world.paths, 0));
    for (uint64_t tick = 0; tick < 5; tick++) assert_ok(gsys_grid_update(world.grid, tick, NULL));
    assert_ok(gsys_paths_update(world.paths, 0));

    // This gives the freed numbers of corners to others.
    assert_ok(gsys_grid_fetch(world.grid, &strip, NULL));
    assert_int_equal(path_search(&world, path_query(PATH_WALKER, 100, 29, 631, 2)).status, GSYS_PATHS_FOUND);
    assert_ok(gsys_paths_set_budget(world.paths, 100000));
    gsys_paths_answer resumed = path_await(world.paths, request, NULL), direct = path_search(&world, query);
    path_assert_same(&resumed, &direct);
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
    path_assert_cell(answer.cells[answer.count - 1], INT32_MIN + 5, INT32_MIN + 5);
    assert_int_equal(path_connected(&world, query.from, query.to), GSYS_PATHS_NOT_LOADED);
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
    path_assert_cell(back, 1, 0);
    assert_int_equal(gsys_paths_follow(&reach, 0, 1, &back), GSYS_NONE);
    path_assert_cell(back, 0, 1);
    path_world_destroy(&world);
}

TEST(a_flow_stops_once_its_group_is_covered) {
    path_world world = path_world_forest(100, NULL);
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
    path_assert_cell(path_search(&world, query).cells[0], 4, 0);
    query.value = 9;
    assert_int_equal(path_search(&world, query).status, GSYS_PATHS_UNREACHABLE);
    query =
        (gsys_paths_query){sizeof query, GSYS_PATHS_NEAREST, PATH_WALKER, GSYS_PATHS_CONNECTED, .to = {6, 3}};
    path_assert_cell(path_search(&world, query).cells[0], 2, 0);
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
        cmocka_unit_test(a_partial_path_takes_the_cheapest_of_equally_near_ends),
        cmocka_unit_test(a_large_unit_looks_from_its_cell_nearest_to_the_target),
        cmocka_unit_test(an_empty_list_of_goals_is_unreachable),
        cmocka_unit_test(a_batch_can_take_the_last_answer_as_its_goals),
        cmocka_unit_test(the_status_tells_what_an_overlay_has_enclosed),
        cmocka_unit_test(a_goal_that_is_only_too_dear_is_not_called_unreachable),
        cmocka_unit_test(a_smoothed_path_is_the_straight_line_wherever_that_is_clear),
        cmocka_unit_test(smoothing_bends_round_the_overlay_but_not_for_a_dear_goal),
        cmocka_unit_test(smoothing_crosses_open_ground_but_not_a_swamp),
        cmocka_unit_test(a_path_is_good_up_to_the_first_step_that_an_edit_forbids),
        cmocka_unit_test(an_unreachable_goal_is_known_without_flooding_the_map),
        cmocka_unit_test(closing_a_corridor_anywhere_parts_its_ends),
        cmocka_unit_test(a_large_set_of_goals_leads_to_its_cheapest),
        cmocka_unit_test(a_path_crosses_a_plain_wider_than_any_jump),
        cmocka_unit_test(a_search_with_no_answer_in_an_endless_world_ends_at_its_bound_and_says_so),
        cmocka_unit_test(a_path_within_a_small_radius_is_as_cheap_and_caches_no_jumps),
        cmocka_unit_test(the_caches_let_go_of_ground_that_has_unloaded),
        cmocka_unit_test(memory_falls_when_the_world_unloads_though_nothing_is_searched),
        cmocka_unit_test(a_paused_request_survives_ground_that_unloads_and_comes_back),
        cmocka_unit_test(a_path_follows_chunks_as_they_load_and_unload),
        cmocka_unit_test(searches_at_the_largest_and_smallest_coordinates_do_not_wrap),
        cmocka_unit_test(a_path_can_be_as_long_as_the_largest_radius),
        cmocka_unit_test(a_reach_with_nothing_to_spend_is_its_own_cell),
        cmocka_unit_test(a_flow_stops_once_its_group_is_covered),
        cmocka_unit_test(the_nearest_cell_is_nearest_in_a_straight_line_and_can_be_a_connected_one),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
