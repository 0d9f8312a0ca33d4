// Path smoothing, and checking that a path is still walkable.
#include "world.h"

TEST(a_smoothed_path_is_the_straight_line_wherever_that_is_clear) {
    path_world world = path_world_create(&(gsys_grid_rect){0, 0, 60, 60}, 16, NULL);
    gsys_random random = {1, 1};
    for (uint32_t i = 0; i < 60; i++) {
        int32_t x = gsys_random_between(&random, 0, 59), y = gsys_random_between(&random, 0, 59);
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

TEST(smoothing_bends_round_the_overlay_but_not_for_a_costly_goal) {
    path_world world =
        path_world_from_rows((const char *[]){"........", "........", "........", ".......~", NULL});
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
        path_world_from_rows((const char *[]){"........", "........", "........", "........", NULL});
    gsys_paths_query query = path_query(PATH_RIDER, 0, 0, 7, 3);
    query.flags = GSYS_PATHS_SMOOTH;
    assert_int_equal(path_search(&world, query).count, 2);
    path_fill(&world, 3, 1, 4, 2, PATH_SWAMP);
    assert_true(path_search(&world, query).count > 2);
    path_world_destroy(&world);
}

TEST(a_path_stays_walkable_up_to_the_first_step_that_an_edit_blocks) {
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
    gsys_grid_cell far_apart[] = {{0, 0}, {INT32_MAX, 0}};
    assert_result(gsys_paths_check(world.paths, PATH_WALKER, far_apart, 0, 2, &good), GSYS_ERR_LIMIT);
    path_world_destroy(&world);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_smoothed_path_is_the_straight_line_wherever_that_is_clear),
        cmocka_unit_test(smoothing_bends_round_the_overlay_but_not_for_a_costly_goal),
        cmocka_unit_test(smoothing_crosses_open_ground_but_not_a_swamp),
        cmocka_unit_test(a_path_stays_walkable_up_to_the_first_step_that_an_edit_blocks),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
