// Short paths within a small radius, which have a search of their own.
#include "world.h"

// The map straddles the corner of four tiles at the origin, and has room for the longest trip.
static const gsys_grid_rect map = {-22, -22, 22, 22};

static gsys_grid_cell random_cell(gsys_random *random) {
    int32_t x = gsys_random_between(random, map.x0, map.x1);
    return (gsys_grid_cell){x, gsys_random_between(random, map.y0, map.y1)};
}

static path_world world_with_walls(gsys_random *random, uint32_t wall_count, int32_t longest_wall) {
    path_world world = path_world_create(&map, 16, NULL);
    for (uint32_t i = 0; i < wall_count; i++) {
        gsys_grid_cell start = random_cell(random), end = start;
        int32_t *axis = i % 2 ? &end.x : &end.y;
        *axis += gsys_random_between(random, 0, longest_wall - 1);
        if (*axis <= map.x1) path_fill(&world, start.x, start.y, end.x, end.y, PATH_WALL);
    }
    return world;
}

TEST(short_paths_are_optimal_in_every_direction_and_round_every_detour) {
    gsys_random random;
    gsys_random_seed(&random, 1, 0);
    for (uint32_t round = 0; round < 40; round++) {
        int32_t longest_wall = 1 + (int32_t)(round % 4) * 6;
        path_world world = world_with_walls(&random, round * 16 / (uint32_t)longest_wall, longest_wall);
        for (uint32_t i = 0; i < 600; i++) {
            gsys_paths_query query = {sizeof query, .profile = i % 5 ? PATH_WALKER : PATH_TANK};
            query.from = random_cell(&random);
            query.to = random_cell(&random);
            query.radius = i % 3 ? 32 : 1 + gsys_random_below(&random, 32);
            if (i % 7 == 0) query.max_cost = gsys_random_below(&random, 40 * STEP);
            if (i % 11 == 0) query.flags = GSYS_PATHS_SMOOTH | GSYS_PATHS_PARTIAL;
            gsys_paths_answer answer = path_search(&world, query);
            if (i % 13 == 0) path_assert_matches_model(&world, map, &query, &answer);

            // The model is slow. An overlay that is out of the way sends the query to the general search.
            query.overlay = &(gsys_paths_overlay){{1000, 1000}, 0};
            query.overlay_count = 1;
            gsys_paths_answer general = path_search(&world, query);
            assert_int_equal(answer.status == GSYS_PATHS_FOUND, general.status == GSYS_PATHS_FOUND);
            if (!general.is_partial) assert_int_equal(answer.cost, general.cost);
        }
        path_world_destroy(&world);
    }
}

TEST(a_short_path_may_lead_away_from_its_goal_first) {
    path_world world = path_world_from_rows((const char *const[]){
        ".....",
        ".###.",
        "...#.",
        ".###.",
        ".....",
        NULL,
    });
    gsys_paths_query query = path_query(PATH_WALKER, 1, 2, 4, 2);
    query.radius = 8;
    gsys_paths_answer path = path_search(&world, query);
    assert_int_equal(path.cost, 9 * STEP);
    path_assert_cell(path.cells[1], 0, 2);
    path_world_destroy(&world);
}

TEST(a_short_path_that_waits_for_its_budget_sees_a_new_wall_in_the_next_tile) {
    path_world world = path_world_create(&map, 16, NULL);
    gsys_paths_query query = path_query(PATH_WALKER, -3, -1, -3, -12);
    query.radius = 32;
    path_fill(&world, -12, -6, 0, -6, PATH_WALL);
    assert_ok(gsys_paths_set_budget(world.paths, 1));
    gsys_paths_request request = path_add(world.paths, query);
    assert_ok(gsys_paths_update(world.paths, 0));
    path_fill(&world, 1, -6, 2, -6, PATH_WALL);
    gsys_paths_answer path = path_await(world.paths, request, NULL);
    path_assert_matches_model(&world, map, &query, &path);
    path_world_destroy(&world);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(short_paths_are_optimal_in_every_direction_and_round_every_detour),
        cmocka_unit_test(a_short_path_may_lead_away_from_its_goal_first),
        cmocka_unit_test(a_short_path_that_waits_for_its_budget_sees_a_new_wall_in_the_next_tile),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
