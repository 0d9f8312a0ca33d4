// Failed allocations, invalid arguments, and calls from within a filter.
#include "world.h"

static uint32_t try_to_modify(void *user, uint64_t id, int32_t x, int32_t y) {
    gsys_paths *paths = user;
    uint64_t size;
    (void)id, (void)x, (void)y;
    assert_result(gsys_paths_update(paths, 0), GSYS_ERR_BUSY);
    assert_result(gsys_paths_destroy(paths), GSYS_ERR_BUSY);
    assert_result(gsys_paths_save(paths, NULL, 0, &size), GSYS_ERR_BUSY);
    return 1;
}

TEST(a_filter_cannot_change_the_instance) {
    path_world world = path_world_from_rows((const char *[]){".", NULL});
    gsys_paths_query query = {.size = sizeof query, .kind = GSYS_PATHS_NEAREST};
    assert_ok(gsys_paths_define_filter(world.paths, "modifier", try_to_modify, world.paths, &query.filter));
    assert_int_equal(path_search(&world, query).count, 1);
    assert_int_equal(path_await(world.paths, path_add(world.paths, query), NULL).count, 1);
    path_world_destroy(&world);
}

TEST(every_allocation_can_fail) {
    test_host host;
    test_host_start(&host);
    test_host_use_workers(&host, 2);
    path_world world = path_world_forest(70, NULL);
    gsys_paths *paths,
        *twin = path_world_twin(&world, &(gsys_paths_desc){sizeof(gsys_paths_desc), .host = &host.host});
    uint32_t number;
    assert_ok_despite_failures(
        &host, NULL,
        gsys_paths_create(&(gsys_paths_desc){sizeof(gsys_paths_desc), .host = &host.host, .grid = world.grid},
                          &paths));
    assert_ok_despite_failures(&host, NULL, gsys_paths_define_profile(paths, "walker", NULL, &number));
    assert_ok_despite_failures(&host, NULL,
                               gsys_paths_define_filter(paths, "modifier", try_to_modify, NULL, &number));
    assert_ok_despite_failures(&host, NULL, gsys_paths_reserve(paths, 10));
    assert_ok(gsys_paths_destroy(paths));

    path_fill(&world, 66, 0, 66, 69, PATH_WALL);
    // The rider sweeps blocks over this chequered strip, and jumps past the single cell of mud.
    for (int32_t y = 62; y < 70; y++) {
        for (int32_t x = 0; x < 62; x++) path_fill(&world, x, y, x, y, (x + y) % 2 ? PATH_MUD : PATH_ROAD);
    }
    path_fill(&world, 31, 30, 31, 30, PATH_MUD);
    gsys_paths_overlay unit = {{60, 3}, 9};
    gsys_paths_query queries[] = {
        path_query(PATH_WALKER, 57, 0, 63, 69),
        path_query(PATH_RIDER, 0, 63, 9, 69),
        path_query(PATH_RIDER, 30, 30, 33, 32),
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
        path_assert_same_answer(&answer, &expected);
        assert_ok_despite_failures(&host, instance, gsys_paths_add_request(twin, &queries[i], &request));
        assert_ok(gsys_paths_set_budget(twin, (uint32_t)expected.work / 2 + 1));
        assert_ok_despite_failures(&host, instance, COLD(gsys_paths_update(twin, 0)));
        assert_ok_despite_failures(&host, instance, gsys_paths_update(twin, 0));
        assert_ok(gsys_paths_request_info(twin, request, &answer));
        path_assert_same_answer(&answer, &expected);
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
    path_fill_queue(&world);
    uint64_t size;
    uint8_t *bytes = save_instance(gsys_paths_instance(world.paths), &size);
    assert_ok_despite_failures(&host, instance, gsys_paths_load(twin, bytes, size, NULL));
    free(bytes);
    assert_ok(gsys_paths_destroy(twin));
    path_world_destroy(&world);
    test_host_finish(&host);
}

TEST(bad_profiles_are_refused) {
    path_world world = path_world_from_rows((const char *[]){".", NULL});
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
    path_world world = path_world_from_rows((const char *[]){".", NULL});
    static const gsys_grid_cell cell = {0};
    static const gsys_paths_overlay too_costly = {.cost = 256};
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
        {{.profile = 1, .overlay_count = 1, .overlay = &too_costly}, GSYS_ERR_ARGUMENT, "255"},
        {{.profile = 1, .overlay_count = UINT32_MAX, .overlay = &too_costly}, GSYS_ERR_LIMIT, "list"},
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

TEST(a_failed_create_gives_null_which_can_be_destroyed) {
    int unrelated = 0;
    gsys_paths *paths = (gsys_paths *)(void *)&unrelated;
    assert_result(gsys_paths_create(NULL, &paths), GSYS_ERR_ARGUMENT);
    assert_null(paths);
    assert_ok(gsys_paths_destroy(paths));
}

TEST(null_is_refused_everywhere) {
    path_world world = path_world_from_rows((const char *[]){".", NULL});
    gsys_paths_query query = path_query(PATH_WALKER, 0, 0, 0, 0);
    gsys_paths_answer answer;
    gsys_paths *instances[] = {NULL, world.paths};
    for (uint32_t i = 0; i < 2; i++) {
        gsys_paths *paths = instances[i];
        gsys_result results[] = {
            gsys_paths_create(NULL, NULL),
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
        cmocka_unit_test(a_filter_cannot_change_the_instance),
        cmocka_unit_test(every_allocation_can_fail),
        cmocka_unit_test(bad_profiles_are_refused),
        cmocka_unit_test(bad_queries_are_refused_and_named),
        cmocka_unit_test(a_failed_create_gives_null_which_can_be_destroyed),
        cmocka_unit_test(null_is_refused_everywhere),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
