// Searches spread over ticks, their saving, and the failures of every call on paths.
#include "world.h"

#define STEP GSYS_PATHS_STEP

// ---- Requests ----

TEST(a_path_never_crosses_a_wall_built_across_its_half_done_search) {
    path_world world = path_world_forest(100, NULL);
    gsys_paths_query query = path_query(PATH_RIDER, 0, 0, 99, 0);
    assert_ok(gsys_paths_set_budget(world.paths, (uint32_t)path_search(&world, query).work / 2));
    gsys_paths_request request = path_add(world.paths, query);
    assert_ok(gsys_paths_update(world.paths, 0));
    path_fill(&world, 6, 0, 6, 20, PATH_WALL);
    gsys_paths_answer path = path_await(world.paths, request, NULL);
    require(path.cost > 2 * 110 * STEP);
    path_assert_right(&world, (gsys_grid_rect){0, 0, 99, 99}, &query, &path);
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

TEST(a_request_ends_though_its_ground_changes_every_tick) {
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

TEST(a_request_does_not_read_the_ground_between_far_cells_of_its_query) {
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
    gsys_paths_answer trickled = path_await(world.paths, request, NULL), direct = path_search(&world, query);
    path_assert_same(&trickled, &direct);
    path_world_destroy(&world);
}

TEST(a_half_done_search_for_the_nearest_gives_no_cell_that_has_since_changed) {
    path_world world =
        path_world_drawn((const char *[]){"......", "......", "......", "...~..", ".....~", NULL});
    gsys_paths_query query = {sizeof query, GSYS_PATHS_NEAREST, .flags = GSYS_PATHS_MATCH_VALUE,
                              .layer = world.ground, .value = PATH_SWAMP};
    gsys_paths_request request = path_add(world.paths, query);
    assert_ok(gsys_paths_set_budget(world.paths, 17));
    assert_ok(gsys_paths_update(world.paths, 0));
    path_fill(&world, 3, 3, 3, 3, PATH_GRASS);
    path_assert_cell(path_await(world.paths, request, NULL).cells[0], 5, 4);
    path_world_destroy(&world);
}

TEST(a_half_done_search_for_the_nearest_finds_a_cell_that_appears_behind_it) {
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

// ---- Saving ----

// Leaves a request of each kind answered, another half done, and two more waiting.
static void fill_queue(const path_world *world) {
    static const gsys_grid_cell cells[] = {{9, 9}, {3, 6}};
    static const gsys_paths_overlay unit = {{3, 3}, 7};
    path_add(world->paths, path_query(PATH_WALKER, 0, 0, 3, 0));
    path_add(world->paths,
             (gsys_paths_query){sizeof(gsys_paths_query), GSYS_PATHS_REACH, PATH_ROOK, .max_cost = STEP});
    path_add(world->paths,
             (gsys_paths_query){sizeof(gsys_paths_query), GSYS_PATHS_PATH, PATH_RIDER, GSYS_PATHS_PARTIAL,
                                .goals = cells, .goal_count = 2, .overlay = &unit, .overlay_count = 1});
    path_add(world->paths, (gsys_paths_query){sizeof(gsys_paths_query), GSYS_PATHS_NEAREST,
                                              .flags = GSYS_PATHS_MATCH_VALUE, .layer = world->ground,
                                              .value = PATH_WALL, .filter = PATH_EVERY_NTH, .id = 5});
    path_add(world->paths,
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
    path_world world = path_world_forest(12, NULL);
    gsys_paths *twin = path_world_twin(&world, NULL);
    fill_queue(&world);
    check_damaged_snapshots(gsys_paths_instance(world.paths), gsys_paths_instance(twin), finish_queue, twin);
    assert_ok(gsys_paths_destroy(twin));
    path_world_destroy(&world);
}

TEST(a_load_matches_profiles_by_name_and_a_lenient_one_drops_what_lacks_its_own) {
    path_world world = path_world_forest(12, NULL);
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
    assert_int_equal(found, rook);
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

TEST(events_and_answers_read_the_same_after_a_restore_and_a_load) {
    path_world world = path_world_forest(12, NULL);
    gsys_paths *twin = path_world_twin(&world, NULL);
    gsys_checkpoint *checkpoint;
    fill_queue(&world);
    assert_ok(gsys_paths_set_budget(world.paths, 100000));
    assert_ok(gsys_paths_update(world.paths, 0));
    fill_queue(&world);
    uint64_t size;
    uint8_t *bytes = save_instance(gsys_paths_instance(world.paths), &size);
    assert_ok(gsys_paths_load(twin, bytes, size, NULL));
    assert_ok(gsys_checkpoint_create(NULL, &checkpoint));
    assert_ok(gsys_checkpoint_take(checkpoint, &(gsys_part){"paths", gsys_paths_instance(twin)}, 1));
    for (uint32_t round = 0; round < 3; round++) {
        if (round > 0) finish_queue(twin);
        if (round > 0)
            assert_ok(round == 1 ? gsys_checkpoint_restore(checkpoint)
                                 : gsys_paths_load(twin, bytes, size, NULL));
        gsys_span events, same;
        assert_ok(gsys_paths_events(world.paths, &events));
        assert_ok(gsys_paths_events(twin, &same));
        require(events.count == 2 && same.count == 2);
        assert_memory_equal(events.data, same.data, (size_t)2 * events.stride);
        for (uint64_t slot = 0; slot < 10; slot++) {
            gsys_paths_answer answer, other;
            assert_ok(gsys_paths_request_info(world.paths, (uint64_t)1 << 32 | slot, &answer));
            assert_ok(gsys_paths_request_info(twin, (uint64_t)1 << 32 | slot, &other));
            require((answer.status == GSYS_PATHS_PENDING) == (slot >= 7));
            path_assert_same(&answer, &other);
        }
    }
    free(bytes);
    assert_ok(gsys_checkpoint_destroy(checkpoint));
    assert_ok(gsys_paths_destroy(twin));
    path_world_destroy(&world);
}

static uint32_t is_in_column(void *user, uint64_t id, int32_t x, int32_t y) {
    (void)id, (void)y;
    return x == *(const uint8_t *)user;
}

// For each digit of `order`: a profile that pays that much for a step, and a filter that accepts that column.
static gsys_paths *define_version(const path_world *world, const char *order, uint32_t profiles[],
                                  uint32_t filters[]) {
    static uint8_t digits[] = {0, 1, 2, 3, 4};
    gsys_paths *paths;
    assert_ok(gsys_paths_create(&(gsys_paths_desc){sizeof(gsys_paths_desc), .grid = world->grid}, &paths));
    for (; *order; order++) {
        uint8_t *digit = &digits[*order - '0'];
        const char name[] = {*order, 0};
        gsys_paths_profile_desc desc = {sizeof desc, .cost_count = 1, .layer = "ground", .costs = digit};
        assert_ok(gsys_paths_define_profile(paths, name, &desc, &profiles[*digit]));
        assert_ok(gsys_paths_define_filter(paths, name, is_in_column, digit, &filters[*digit]));
    }
    return paths;
}

static void assert_numbers_mean(gsys_paths *paths, uint32_t profile, uint32_t filter, uint32_t digit) {
    gsys_paths_query path = path_query(profile, 0, 0, 1, 0),
                     nearest = {sizeof nearest, GSYS_PATHS_NEAREST, .filter = filter};
    gsys_paths_answer answer;
    assert_result(gsys_paths_search(paths, &path, &answer), digit ? GSYS_OK : GSYS_ERR_ARGUMENT);
    require(!digit || answer.cost == digit * STEP);
    assert_result(gsys_paths_search(paths, &nearest, &answer), digit ? GSYS_OK : GSYS_ERR_ARGUMENT);
    require(!digit || answer.cells[0].x == (int32_t)digit);
}

TEST(held_and_saved_numbers_keep_their_meaning_in_the_next_version) {
    static const char *const versions[] = {"4123", "312", "23"};
    path_world world = path_world_drawn((const char *[]){".....", NULL});
    uint32_t saved_profiles[5], saved_filters[5], profiles[5], filters[5];
    gsys_paths *old = define_version(&world, "123", saved_profiles, saved_filters);
    gsys_paths_request path = path_add(old, path_query(saved_profiles[2], 0, 0, 1, 0));
    gsys_paths_request nearest = path_add(
        old, (gsys_paths_query){sizeof(gsys_paths_query), GSYS_PATHS_NEAREST, .filter = saved_filters[3]});
    for (uint32_t i = 0; i < COUNT_OF(versions); i++) {
        gsys_paths *next = define_version(&world, versions[i], profiles, filters);
        copy_by_snapshot(gsys_paths_instance(old), gsys_paths_instance(next));
        for (uint32_t digit = 1; digit <= 4; digit++) {
            bool is_defined = strchr(versions[i], '0' + (int)digit) != NULL;
            if (is_defined) assert_numbers_mean(next, profiles[digit], filters[digit], digit);
            if (digit < 4)
                assert_numbers_mean(next, saved_profiles[digit], saved_filters[digit],
                                    is_defined ? digit : 0);
        }
        assert_int_equal(path_await(next, path, NULL).cost, 2 * STEP);
        path_assert_cell(path_await(next, nearest, NULL).cells[0], 3, 0);
        assert_ok(gsys_paths_destroy(next));
    }
    assert_ok(gsys_paths_destroy(old));
    path_world_destroy(&world);
}

TEST(two_names_with_one_number_are_refused) {
    path_world world = path_world_drawn((const char *[]){".", NULL});
    uint32_t number;
    assert_ok(gsys_paths_define_profile(world.paths, "unit 10755", NULL, &number));
    assert_result(gsys_paths_define_profile(world.paths, "unit 31051", NULL, &number), GSYS_ERR_EXISTS);
    assert_result(gsys_paths_find_profile(world.paths, "unit 31051", &number), GSYS_ERR_NOT_FOUND);
    path_world_destroy(&world);
}

// ---- Memory and misuse ----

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
        cmocka_unit_test(a_path_never_crosses_a_wall_built_across_its_half_done_search),
        cmocka_unit_test(requests_share_the_budget_oldest_first_and_edits_elsewhere_delay_none),
        cmocka_unit_test(a_request_ends_though_its_ground_changes_every_tick),
        cmocka_unit_test(a_request_does_not_read_the_ground_between_far_cells_of_its_query),
        cmocka_unit_test(a_half_done_search_for_the_nearest_gives_no_cell_that_has_since_changed),
        cmocka_unit_test(a_half_done_search_for_the_nearest_finds_a_cell_that_appears_behind_it),
        cmocka_unit_test(a_search_for_the_nearest_ends_soon_after_the_last_loaded_chunk),
        cmocka_unit_test(damaged_snapshots_are_refused_or_harmless),
        cmocka_unit_test(a_load_matches_profiles_by_name_and_a_lenient_one_drops_what_lacks_its_own),
        cmocka_unit_test(events_and_answers_read_the_same_after_a_restore_and_a_load),
        cmocka_unit_test(held_and_saved_numbers_keep_their_meaning_in_the_next_version),
        cmocka_unit_test(two_names_with_one_number_are_refused),
        cmocka_unit_test(a_filter_cannot_change_the_instance),
        cmocka_unit_test(every_allocation_can_fail),
        cmocka_unit_test(a_steady_tick_allocates_nothing_whatever_the_float_mode),
        cmocka_unit_test(bad_profiles_are_refused),
        cmocka_unit_test(bad_queries_are_refused_and_named),
        cmocka_unit_test(null_is_refused_everywhere),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
