// The connectivity check, which rules a path out without searching for it.
#include "world.h"

TEST(an_unreachable_goal_is_detected_without_searching_the_map) {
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

TEST(blocking_a_corridor_anywhere_disconnects_its_ends) {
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

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_unreachable_goal_is_detected_without_searching_the_map),
        cmocka_unit_test(blocking_a_corridor_anywhere_disconnects_its_ends),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
