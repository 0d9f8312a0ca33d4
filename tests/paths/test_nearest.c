// The search for the nearest matching cell, at once and as a request.
#include "world.h"

TEST(the_nearest_cell_is_nearest_in_a_straight_line_and_can_be_a_connected_one) {
    path_world world =
        path_world_from_rows((const char *[]){".#..~..", "##.....", ".......", "...~...", NULL});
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

TEST(a_half_done_search_for_the_nearest_gives_no_cell_that_has_since_changed) {
    path_world world =
        path_world_from_rows((const char *[]){"......", "......", "......", "...~..", ".....~", NULL});
    gsys_paths_query query = {sizeof query, GSYS_PATHS_NEAREST, .flags = GSYS_PATHS_MATCH_VALUE,
                              .layer = world.ground, .value = PATH_SWAMP};
    gsys_paths_request request = path_add(world.paths, query);
    assert_ok(gsys_paths_set_budget(world.paths, 17));
    assert_ok(gsys_paths_update(world.paths, 0));
    path_fill(&world, 3, 3, 3, 3, PATH_GRASS);
    path_assert_cell(path_await(world.paths, request, NULL).cells[0], 5, 4);
    path_world_destroy(&world);
}

TEST(a_half_done_search_for_the_nearest_finds_a_new_cell_in_a_searched_ring) {
    path_world world = path_world_create(&(gsys_grid_rect){-50, -50, 50, 50}, 16, NULL);
    gsys_paths_query query = {sizeof query, GSYS_PATHS_NEAREST, .flags = GSYS_PATHS_MATCH_VALUE,
                              .layer = world.ground, .value = PATH_SWAMP};
    path_fill(&world, 40, 0, 40, 0, PATH_SWAMP);
    gsys_paths_request request = path_add(world.paths, query);
    assert_ok(gsys_paths_set_budget(world.paths, 100));
    for (uint32_t tick = 0; tick < 30; tick++) assert_ok(gsys_paths_update(world.paths, 0));
    path_fill(&world, -9, 9, -9, 9, PATH_SWAMP);
    uint32_t ticks;
    path_assert_cell(path_await(world.paths, request, &ticks).cells[0], -9, 9);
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
    path_assert_cell(path_search(&world, query).cells[0], 0, 511);
    path_world_destroy(&world);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_nearest_cell_is_nearest_in_a_straight_line_and_can_be_a_connected_one),
        cmocka_unit_test(a_half_done_search_for_the_nearest_gives_no_cell_that_has_since_changed),
        cmocka_unit_test(a_half_done_search_for_the_nearest_finds_a_new_cell_in_a_searched_ring),
        cmocka_unit_test(a_search_for_the_nearest_ends_soon_after_the_last_loaded_chunk),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
