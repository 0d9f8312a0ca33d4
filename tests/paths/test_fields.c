// Reaches and flow fields, where their bucket queue, their tiles and their batches are under strain.
#include "world.h"

static const gsys_grid_rect area = {-70, -20, 79, 69};

// Square patches with random values from 1 to 255. One patch in ten has 0 instead.
static path_world speckled_world(gsys_random *random, uint32_t patch_side) {
    path_world world = path_world_create(&area, 16, NULL);
    int32_t side = (int32_t)patch_side;
    for (int32_t y = area.y0; y <= area.y1; y += side) {
        for (int32_t x = area.x0; x <= area.x1; x += side) {
            uint32_t value = gsys_random_below(random, 10) ? 1 + gsys_random_below(random, 255) : 0;
            path_fill(&world, x, y, x + side - 1, y + side - 1, value);
        }
    }
    return world;
}

static gsys_grid_cell random_cell(gsys_random *random) {
    int32_t x = gsys_random_between(random, area.x0, area.x1);
    return (gsys_grid_cell){x, gsys_random_between(random, area.y0, area.y1)};
}

TEST(every_range_of_costs_gives_exact_fields) {
    static const uint8_t ranges[][2] = {{1, 255}, {1, 2}, {7, 9}, {254, 255}, {255, 255}};
    gsys_random random;
    gsys_random_seed(&random, 1, 0);
    for (uint32_t round = 0; round < 20; round++) {
        path_world world = speckled_world(&random, round % 4 < 2 ? 1 : 5);
        uint32_t lowest = ranges[round % 5][0], highest = ranges[round % 5][1];
        uint8_t costs[256] = {0};
        for (uint32_t value = 1; value < 256; value++)
            costs[value] = (uint8_t)(lowest + value % (highest - lowest + 1));
        gsys_paths_profile_desc profile = {sizeof profile, .layer = "ground",
                                           .costs = costs, .cost_count = 256,
                                           .unit_size = 1, .moves = round % 2 ? GSYS_PATHS_FOUR_WAYS : 0};
        gsys_paths_query query = {.size = sizeof query};
        assert_ok(gsys_paths_define_profile(world.paths, "tested", &profile, &query.profile));
        for (uint32_t i = 0; i < 6; i++) {
            gsys_grid_cell group[2] = {random_cell(&random), random_cell(&random)};
            gsys_paths_overlay overlay = {random_cell(&random), 255};
            query.kind = i % 2 ? GSYS_PATHS_REACH : GSYS_PATHS_FLOW;
            query.from = query.to = random_cell(&random);
            query.max_cost = i % 3 ? gsys_random_below(&random, 40 * STEP * highest) : GSYS_PATHS_MAX_COST;
            query.group = i == 0 || i == 2 ? group : NULL;
            query.group_count = query.group ? 2 : 0;
            query.overlay = &overlay;
            query.overlay_count = 1;
            gsys_paths_answer answer = path_search(&world, query);
            path_assert_matches_model_of(&world, &profile, area, &query, &answer);
        }
        path_world_destroy(&world);
    }
}

// The field's radius grows in stages. A member in a wall never ends the search.
TEST(a_group_at_any_distance_is_covered_exactly) {
    path_world world = path_world_create(&area, 16, NULL);
    path_fill(&world, 1, 1, 1, 1, PATH_WALL);
    path_fill(&world, 20, -10, 25, 10, PATH_MUD);
    for (int32_t distance = 0; distance < 70; distance++) {
        gsys_grid_cell group[] = {{distance, distance}, {1, 1}};
        gsys_paths_query query = {sizeof query, GSYS_PATHS_FLOW, distance % 3 ? PATH_WALKER : PATH_RIDER,
                                  .group = group, .group_count = 2};
        gsys_paths_answer answer = path_search(&world, query);
        path_assert_matches_model(&world, area, &query, &answer);
    }
    path_world_destroy(&world);
}

TEST(a_field_is_bounded_only_if_a_step_within_its_cost_leaves_the_radius) {
    path_world world = path_world_create(&area, 16, NULL);
    for (uint32_t radius = 1; radius < 70; radius++) {
        for (uint32_t short_by = 0; short_by < 2; short_by++) {
            gsys_paths_query query = {sizeof query, radius % 2 ? GSYS_PATHS_FLOW : GSYS_PATHS_REACH,
                                      PATH_WALKER, .radius = radius,
                                      .max_cost = (radius + 1) * STEP - short_by};
            assert_int_equal(path_search(&world, query).status,
                             short_by ? GSYS_PATHS_FOUND : GSYS_PATHS_BOUNDED);
        }
    }
    path_world_destroy(&world);
}

TEST(costs_close_to_the_limit_do_not_overflow) {
    gsys_grid_rect corridor = {0, 0, 16380, 1};
    path_world world = path_world_create(&corridor, 64, NULL);
    const uint8_t costs[] = {255, 1};
    gsys_paths_profile_desc profile = {sizeof profile, .layer = "ground", .costs = costs, .cost_count = 2};
    gsys_paths_query query = {sizeof query, GSYS_PATHS_FLOW, .radius = GSYS_PATHS_MAX_RADIUS};
    assert_ok(gsys_paths_define_profile(world.paths, "slow", &profile, &query.profile));
    gsys_paths_answer answer = path_search(&world, query);
    const uint32_t last_x = GSYS_PATHS_MAX_COST / (255 * STEP);
    require(answer.status == GSYS_PATHS_FOUND && answer.area.x1 == (int32_t)last_x);
    assert_int_equal(gsys_paths_follow(&answer, answer.area.x1, 0, NULL), last_x * 255 * STEP);
    path_world_destroy(&world);
}

// The twin loses its paused search in every tick, and replays it. An abandoned search comes before each.
TEST(a_request_ends_in_the_same_tick_however_it_is_paused_and_replayed) {
    path_world world = path_world_forest(80, NULL);
    gsys_paths *twin = path_world_twin(&world, NULL);
    gsys_paths_query query = {sizeof query, GSYS_PATHS_FLOW, PATH_RIDER, .to = {60, 30}, .range = 9};
    for (uint32_t budget = 37; budget < 9000; budget *= 3) {
        gsys_paths_request request = 0;
        for (uint32_t i = 0; i < 2; i++) {
            gsys_paths *paths = i ? twin : world.paths;
            assert_ok(gsys_paths_set_budget(paths, budget));
            request = path_add(paths, query);
            assert_ok(gsys_paths_update(paths, 0));
            assert_ok(gsys_paths_remove_request(paths, request));
            request = path_add(paths, query);
        }
        gsys_paths_answer answer = {0}, twin_answer;
        uint64_t ticks = 0;
        for (; answer.status == GSYS_PATHS_PENDING; ticks++) {
            assert_ok(gsys_paths_drop_caches(twin));
            assert_ok(gsys_paths_update(twin, 0));
            assert_ok(gsys_paths_update(world.paths, 0));
            path_validate(world.paths);
            require(gsys_paths_hash(twin) == gsys_paths_hash(world.paths));
            assert_ok(gsys_paths_request_info(world.paths, request, &answer));
        }
        assert_ok(gsys_paths_request_info(twin, request, &twin_answer));
        path_assert_same_answer(&answer, &twin_answer);
        gsys_paths_answer immediate = path_search(&world, query);
        path_assert_same_answer(&answer, &immediate);
        assert_int_equal(ticks, answer.work / budget + 1);
    }
    assert_ok(gsys_paths_destroy(twin));
    path_world_destroy(&world);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_range_of_costs_gives_exact_fields),
        cmocka_unit_test(a_group_at_any_distance_is_covered_exactly),
        cmocka_unit_test(a_field_is_bounded_only_if_a_step_within_its_cost_leaves_the_radius),
        cmocka_unit_test(costs_close_to_the_limit_do_not_overflow),
        cmocka_unit_test(a_request_ends_in_the_same_tick_however_it_is_paused_and_replayed),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
