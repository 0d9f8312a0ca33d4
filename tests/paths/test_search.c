// Paths, reaches and flow fields: their goals, overlays, statuses and limits.
#include "world.h"

TEST(a_path_does_not_squeeze_between_corners) {
    path_world world = path_world_from_rows((const char *[]){"....", ".#..", "..#.", "...#", NULL});
    gsys_paths_answer path = path_search(&world, path_query(PATH_WALKER, 1, 3, 3, 0));
    assert_near((double)path.cost / STEP, 6.414, 0.001);
    assert_int_equal(path.count, 7);
    assert_int_equal(path_search(&world, path_query(PATH_ROOK, 1, 3, 3, 0)).cost, 7 * STEP);
    path_world_destroy(&world);
}

TEST(a_path_to_where_it_starts_is_one_cell) {
    path_world world = path_world_from_rows((const char *[]){".#", NULL});
    gsys_paths_answer path = path_search(&world, path_query(PATH_WALKER, 0, 0, 0, 0));
    require(path.status == GSYS_PATHS_FOUND && path.count == 1 && path.cost == 0);
    assert_int_equal(path_search(&world, path_query(PATH_WALKER, 1, 0, 1, 0)).status, GSYS_PATHS_UNREACHABLE);
    assert_int_equal(path_search(&world, path_query(PATH_WALKER, -5, 0, 0, 0)).status,
                     GSYS_PATHS_UNREACHABLE);
    assert_int_equal(path_search(&world, path_query(PATH_WALKER, 0, 0, 0, 9)).status, GSYS_PATHS_UNREACHABLE);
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
    path_assert_matches_model(&world, (gsys_grid_rect){0, 0, 29, 19}, &query, &path);
    path_world_destroy(&world);
}

TEST(an_overlay_applies_to_one_query_and_not_to_the_cell_under_the_unit) {
    path_world world = path_world_from_rows((const char *[]){".....", ".###.", ".....", NULL});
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

TEST(a_partial_path_ends_as_near_as_its_max_cost_allows) {
    path_world world = path_world_from_rows((const char *[]){"......#..", "......#..", NULL});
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
        path_assert_same_answer(&direct, &batch[i]);
        path_assert_same_answer(&loaded, &batch[i]);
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
    path_fill(&world, 0, 1, 0, 1, PATH_GRASS); // an opening to a chunk that is not loaded
    assert_int_equal(path_search(&world, query).status, GSYS_PATHS_UNREACHABLE);
    path_fill(&world, 11, 1, 11, 1, PATH_GRASS);
    assert_int_equal(path_search(&world, query).status, GSYS_PATHS_NOT_LOADED);
    path_world_destroy(&world);
}

TEST(a_goal_that_is_only_too_costly_is_not_unreachable) {
    path_world world = path_world_from_rows((const char *[]){".~.#.....", NULL});
    gsys_paths_query query = path_query(PATH_RIDER, 0, 0, 0, 0);
    query.goals = (const gsys_grid_cell[]){{2, 0}, {8, 0}};
    query.goal_count = 2;
    query.overlay = &(gsys_paths_overlay){{6, 0}, 0};
    query.overlay_count = 1;
    query.max_cost = 5 * STEP;
    assert_int_equal(path_search(&world, query).status, GSYS_PATHS_BOUNDED);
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
    path_assert_matches_model(&world, (gsys_grid_rect){0, 0, 89, 89}, &query, &path);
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
        path_assert_matches_model(&world, bounds, &query, &path);
    }
    path_world_destroy(&world);
}

TEST(a_failing_search_in_an_unbounded_world_ends_with_the_right_status) {
    path_world world;
    assert_ok(gsys_grid_create(
        &(gsys_grid_desc){sizeof(gsys_grid_desc), .chunk_edge = 32, .generate = path_generate_long_wall},
        &world.grid));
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

TEST(a_reach_with_a_max_cost_of_zero_is_the_start_cell) {
    path_world world = path_world_from_rows((const char *[]){"...", "...", NULL});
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

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_path_does_not_squeeze_between_corners),
        cmocka_unit_test(a_path_to_where_it_starts_is_one_cell),
        cmocka_unit_test(an_archer_walks_on_until_it_sees_its_target),
        cmocka_unit_test(an_overlay_applies_to_one_query_and_not_to_the_cell_under_the_unit),
        cmocka_unit_test(a_partial_path_ends_as_near_as_its_max_cost_allows),
        cmocka_unit_test(a_partial_path_takes_the_cheapest_of_equally_near_ends),
        cmocka_unit_test(a_large_unit_looks_from_its_cell_nearest_to_the_target),
        cmocka_unit_test(an_empty_list_of_goals_is_unreachable),
        cmocka_unit_test(a_batch_can_take_the_last_answer_as_its_goals),
        cmocka_unit_test(the_status_tells_what_an_overlay_has_enclosed),
        cmocka_unit_test(a_goal_that_is_only_too_costly_is_not_unreachable),
        cmocka_unit_test(a_large_set_of_goals_leads_to_its_cheapest),
        cmocka_unit_test(a_path_crosses_a_plain_wider_than_any_jump),
        cmocka_unit_test(a_failing_search_in_an_unbounded_world_ends_with_the_right_status),
        cmocka_unit_test(searches_at_the_largest_and_smallest_coordinates_do_not_wrap),
        cmocka_unit_test(a_path_can_be_as_long_as_the_largest_radius),
        cmocka_unit_test(a_reach_with_a_max_cost_of_zero_is_the_start_cell),
        cmocka_unit_test(a_flow_stops_once_its_group_is_covered),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
