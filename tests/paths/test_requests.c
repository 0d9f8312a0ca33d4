// Requests: searches that are spread over ticks under a budget.
#include "world.h"

TEST(a_path_never_crosses_a_wall_built_across_its_half_done_search) {
    path_world world = path_world_forest(100, NULL);
    gsys_paths_query query = path_query(PATH_RIDER, 0, 0, 99, 0);
    assert_ok(gsys_paths_set_budget(world.paths, (uint32_t)path_search(&world, query).work / 2));
    gsys_paths_request request = path_add(world.paths, query);
    assert_ok(gsys_paths_update(world.paths, 0));
    path_fill(&world, 6, 0, 6, 20, PATH_WALL);
    gsys_paths_answer path = path_await(world.paths, request, NULL);
    require(path.cost > 2 * 110 * STEP);
    path_assert_matches_model(&world, (gsys_grid_rect){0, 0, 99, 99}, &query, &path);
    path_world_destroy(&world);
}

TEST(requests_share_the_budget_oldest_first_and_edits_elsewhere_delay_none) {
    path_world world = path_world_forest(200, NULL);
    gsys_paths_query query = path_query(PATH_RIDER, 0, 0, 20, 12);
    uint64_t work = path_search(&world, query).work;
    gsys_paths_request first = path_add(world.paths, query), cancelled = path_add(world.paths, query),
                       last = path_add(world.paths, query);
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

TEST(a_request_ends_though_the_grid_changes_every_tick) {
    path_world world = path_world_forest(60, NULL);
    gsys_paths_query query = path_query(PATH_RIDER, 0, 0, 59, 39);
    uint32_t budget = (uint32_t)path_search(&world, query).work / 10, tick = 0;
    assert_ok(gsys_paths_set_budget(world.paths, budget));
    gsys_paths_request request = path_add(world.paths, query);
    for (gsys_paths_answer path = {0}; path.status == GSYS_PATHS_PENDING; tick++) {
        require(tick < 20);
        path_fill(&world, 0, 50, 0, 50, tick % 2);
        assert_ok(gsys_paths_update(world.paths, tick));
        assert_ok(gsys_paths_request_info(world.paths, request, &path));
    }
    require(tick > 12);
    path_world_destroy(&world);
}

TEST(a_request_builds_no_tiles_between_distant_cells_of_its_overlay) {
    path_world world = path_world_create(NULL, 16, NULL);
    path_fill(&world, 0, 0, 199, 199, PATH_MUD);
    gsys_paths_overlay others[] = {{{-3000, -3000}, 0}, {{3000, 3000}, 0}, {{150, 100}, 9}};
    gsys_paths_query query = path_query(PATH_RIDER, 0, 0, 199, 150);
    query.overlay = others;
    query.overlay_count = COUNT_OF(others);
    gsys_paths_request request = path_add(world.paths, query);
    assert_ok(gsys_paths_set_budget(world.paths, 20));
    assert_ok(gsys_paths_update(world.paths, 0));
    require(gsys_paths_memory(world.paths) < 1 << 20);

    // The search has not come to the overlay's tile yet, but it has a copy of it.
    path_fill(&world, 140, 62, 140, 122, PATH_WALL);
    path_fill(&world, 130, 122, 180, 122, PATH_WALL);
    gsys_paths_answer time_sliced = path_await(world.paths, request, NULL),
                      direct = path_search(&world, query);
    path_assert_same_answer(&time_sliced, &direct);
    path_world_destroy(&world);
}

TEST(a_steady_tick_allocates_nothing_whatever_the_float_mode) {
    test_host host;
    test_host_start(&host);
    path_world world = path_world_forest(70, &host.host);
    gsys_paths_query query = path_query(PATH_WALKER, 0, 0, 69, 39);
    uint64_t allocations = 0;
    uint32_t costs[2] = {0};
    for (uint32_t tick = 0; tick < 600; tick++) {
        if (tick == 300) allocations = host.allocations;
        set_hostile_float_mode(tick >= 2);
        path_fill(&world, 30, 12, 30, 21, tick % 2 ? PATH_WALL : PATH_GRASS);
        gsys_paths_request request = path_add(world.paths, query);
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

// ---- Workers ----

enum {
    FOREST_SIDE = 140
};

// Mostly short paths, with some of every other kind.
static gsys_paths_query random_query(gsys_random *random, uint32_t max_distance) {
    int32_t x = gsys_random_between(random, 0, FOREST_SIDE - 1),
            y = gsys_random_between(random, 0, FOREST_SIDE - 1);
    gsys_paths_query query = path_query(1 + gsys_random_below(random, PATH_PROFILES), x, y, x, y);
    query.to.x += gsys_random_between(random, -(int32_t)max_distance, (int32_t)max_distance);
    query.to.y += gsys_random_between(random, -(int32_t)max_distance, (int32_t)max_distance);
    query.radius = gsys_random_below(random, 2) ? 32 : 0;
    uint32_t kind = gsys_random_below(random, 40);
    if (kind <= GSYS_PATHS_NEAREST) query.kind = kind;
    if (query.kind != GSYS_PATHS_PATH) query.radius = 4;
    if (query.kind == GSYS_PATHS_REACH) query.max_cost = 5 * STEP;
    return query;
}

// Removes the requests that the last update answered.
static void assert_same_events_and_answers(gsys_paths *const twins[2]) {
    gsys_span events[2];
    assert_int_equal(gsys_paths_hash(twins[0]), gsys_paths_hash(twins[1]));
    for (uint32_t twin = 0; twin < 2; twin++) assert_ok(gsys_paths_events(twins[twin], &events[twin]));
    assert_int_equal(events[0].count, events[1].count);
    for (uint32_t i = 0; i < events[0].count; i++) {
        gsys_paths_request request = GSYS_SPAN_AT(gsys_paths_event, events[0], i)->request;
        gsys_paths_answer answers[2];
        for (uint32_t twin = 0; twin < 2; twin++)
            assert_ok(gsys_paths_request_info(twins[twin], request, &answers[twin]));
        path_assert_same_answer(&answers[0], &answers[1]);
        for (uint32_t twin = 0; twin < 2; twin++) assert_ok(gsys_paths_remove_request(twins[twin], request));
    }
}

TEST(workers_change_no_answer_order_work_or_tick_even_when_memory_runs_out) {
    for (uint32_t worker_count = 2; worker_count <= 5; worker_count += 3) {
        test_host host;
        test_host_start(&host);
        test_host_use_workers(&host, worker_count);
        path_world world = path_world_forest(FOREST_SIDE, NULL);
        gsys_paths_desc desc = {sizeof desc, .host = &host.host, .grid = world.grid};
        gsys_paths *const twins[] = {world.paths, path_world_twin(&world, &desc)};
        gsys_random random;
        gsys_random_seed(&random, worker_count, 0);
        for (uint32_t tick = 0; tick < 150; tick++) {
            bool has_long_trips = tick / 25 % 3 == 2;
            for (uint32_t count = gsys_random_below(&random, has_long_trips ? 10 : 40); count > 0; count--) {
                gsys_paths_query query = random_query(&random, has_long_trips ? 50 : 6);
                assert_int_equal(path_add(twins[0], query), path_add(twins[1], query));
            }
            uint32_t budget = gsys_random_below(&random, has_long_trips ? 6000 : 600);
            for (uint32_t twin = 0; twin < 2; twin++) assert_ok(gsys_paths_set_budget(twins[twin], budget));
            int32_t x = gsys_random_between(&random, 0, FOREST_SIDE - 1);
            path_fill(&world, x, 40, x, 70, tick % 2 ? PATH_WALL : PATH_GRASS);
            if (tick == 100) assert_ok(gsys_paths_drop_caches(twins[1]));

            assert_ok(gsys_paths_update(twins[0], tick));
            test_host_fail_after(&host, 1 + gsys_random_below(&random, 4));
            uint64_t hash = gsys_paths_hash(twins[1]);
            gsys_result result = gsys_paths_update(twins[1], tick);
            test_host_fail_after(&host, 0);
            if (result != GSYS_OK) {
                require(result == GSYS_ERR_MEMORY && gsys_paths_hash(twins[1]) == hash);
                assert_ok(gsys_paths_update(twins[1], tick));
            }
            if (tick % 10 == 0) path_validate(twins[1]);
            assert_same_events_and_answers(twins);
        }
        assert_ok(gsys_paths_destroy(twins[1]));
        path_world_destroy(&world);
        test_host_finish(&host);
    }
}

TEST(a_steady_tick_on_workers_allocates_nothing) {
    test_host host;
    test_host_start(&host);
    test_host_use_workers(&host, 3);
    path_world world = path_world_forest(70, &host.host);
    uint64_t allocations = 0;
    for (uint32_t tick = 0; tick < 40; tick++) {
        if (tick == 20) allocations = host.allocations;
        gsys_paths_request requests[30];
        for (int32_t i = 0; i < (int32_t)COUNT_OF(requests); i++)
            requests[i] = path_add(world.paths, path_query(PATH_WALKER, 0, i, 21, 2 * i));
        assert_ok(gsys_paths_update(world.paths, tick));
        for (uint32_t i = 0; i < COUNT_OF(requests); i++)
            assert_ok(gsys_paths_remove_request(world.paths, requests[i]));
    }
    assert_int_equal(host.allocations, allocations);
    path_world_destroy(&world);
    test_host_finish(&host);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_path_never_crosses_a_wall_built_across_its_half_done_search),
        cmocka_unit_test(requests_share_the_budget_oldest_first_and_edits_elsewhere_delay_none),
        cmocka_unit_test(a_request_ends_though_the_grid_changes_every_tick),
        cmocka_unit_test(a_request_builds_no_tiles_between_distant_cells_of_its_overlay),
        cmocka_unit_test(a_steady_tick_allocates_nothing_whatever_the_float_mode),
        cmocka_unit_test(workers_change_no_answer_order_work_or_tick_even_when_memory_runs_out),
        cmocka_unit_test(a_steady_tick_on_workers_allocates_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
