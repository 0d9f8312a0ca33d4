// Saving and loading requests, and the numbers of profiles and filters across versions of a game.
#include "world.h"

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
    path_fill_queue(&world);
    check_damaged_snapshots(gsys_paths_instance(world.paths), gsys_paths_instance(twin), finish_queue, twin);
    assert_ok(gsys_paths_destroy(twin));
    path_world_destroy(&world);
}

TEST(a_load_matches_profiles_by_name_and_a_lenient_load_drops_undefined_ones) {
    path_world world = path_world_forest(12, NULL);
    path_fill_queue(&world);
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
    path_fill_queue(&world);
    assert_ok(gsys_paths_set_budget(world.paths, 100000));
    assert_ok(gsys_paths_update(world.paths, 0));
    path_fill_queue(&world);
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
            path_assert_same_answer(&answer, &other);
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
static gsys_paths *create_game_version(const path_world *world, const char *order, uint32_t profiles[],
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

TEST(profile_and_filter_numbers_keep_their_meaning_in_a_later_game_version) {
    static const char *const versions[] = {"4123", "312", "23"};
    path_world world = path_world_from_rows((const char *[]){".....", NULL});
    uint32_t saved_profiles[5], saved_filters[5], profiles[5], filters[5];
    gsys_paths *old = create_game_version(&world, "123", saved_profiles, saved_filters);
    gsys_paths_request path = path_add(old, path_query(saved_profiles[2], 0, 0, 1, 0));
    gsys_paths_request nearest = path_add(
        old, (gsys_paths_query){sizeof(gsys_paths_query), GSYS_PATHS_NEAREST, .filter = saved_filters[3]});
    for (uint32_t i = 0; i < COUNT_OF(versions); i++) {
        gsys_paths *next = create_game_version(&world, versions[i], profiles, filters);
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
    path_world world = path_world_from_rows((const char *[]){".", NULL});
    uint32_t number;
    assert_ok(gsys_paths_define_profile(world.paths, "unit 10755", NULL, &number));
    assert_result(gsys_paths_define_profile(world.paths, "unit 31051", NULL, &number), GSYS_ERR_EXISTS);
    assert_result(gsys_paths_find_profile(world.paths, "unit 31051", &number), GSYS_ERR_NOT_FOUND);
    path_world_destroy(&world);
}

TEST(the_widest_flow_field_can_be_loaded) {
    path_world world = path_world_create(&(gsys_grid_rect){-17000, 0, 17000, 1}, 64, NULL);
    gsys_paths *twin = path_world_twin(&world, NULL);
    // With sight, the radius is measured from both of the positions at which the tank covers its target.
    gsys_paths_query query = {.size = sizeof query,
                              .kind = GSYS_PATHS_FLOW,
                              .profile = PATH_TANK,
                              .flags = GSYS_PATHS_NEED_SIGHT,
                              .radius = GSYS_PATHS_MAX_RADIUS};
    gsys_paths_request request = path_add(world.paths, query);
    gsys_paths_answer field = path_await(world.paths, request, NULL);
    assert_int_equal(path_cell_count(field.area), 2 * GSYS_PATHS_MAX_RADIUS + 2);
    copy_by_snapshot(gsys_paths_instance(world.paths), gsys_paths_instance(twin));
    gsys_paths_answer loaded = path_await(twin, request, NULL);
    path_assert_same_answer(&field, &loaded);
    assert_ok(gsys_paths_destroy(twin));
    path_world_destroy(&world);
}

// Snapshots in hexadecimal, which release 0.1.0 made of the world below. Each has one request for the rider,
// three quarters done by the work that it took there.
static const char *const released_snapshots[] = {
    "475359530d0a1a0a0100000001000000fa0000000000000005000000706174687300000000000001000000bf00000000"
    "000000000000000000000082030000010000000100000001000000000000000500000072696465720000000000000000"
    "00000000000000000000000000003b000000130000000010000000286bee000000000000000000000000000000000000"
    "00000000000000000000000000000000000000000000000000000000000082030000000000005bff99d0fadc28420000"
    "000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000"
    "0000c165db8a5fffc0ae",
    "475359530d0a1a0a0100000001000000fa0000000000000005000000706174687300000000000001000000bf00000000"
    "0000000000000000000000f1000000010000000100000001000000000000000500000072696465720000000000000000"
    "0000000000009600000000000000c7000000130000000010000000286bee000000000000000000000000000000000000"
    "000000000000000000000000000000000000000000000000000000000000f100000000000000238f5294d3ab21130200"
    "000000000000020000000000000000000000000000000000000000000000000000000000000000000000000000000000"
    "0000e7065d5aac50a351",
};

static size_t decode_hex(const char *text, uint8_t *bytes, size_t capacity) {
    size_t size = strlen(text) / 2;
    require(size <= capacity);
    for (size_t i = 0; i < size; i++)
        bytes[i] = (uint8_t)strtoul((char[]){text[2 * i], text[2 * i + 1], 0}, NULL, 16);
    return size;
}

TEST(a_half_done_path_over_terrain_costs_from_the_first_release_finishes) {
    path_world world = path_world_create(&(gsys_grid_rect){0, 0, 199, 19}, 32, NULL);
    for (int32_t x = 1; x < 60; x += 3) path_fill(&world, x, 0, x, 19, x % 2 ? PATH_ROAD : PATH_MUD);
    path_fill(&world, 170, 0, 175, 15, PATH_MUD);
    const uint32_t costs[] = {147354, 112034}; // across the stripes, and round the mud
    const gsys_paths_request request = (uint64_t)1 << 32;
    for (uint32_t i = 0; i < COUNT_OF(costs); i++) {
        uint8_t bytes[512];
        assert_ok(gsys_paths_load(world.paths, bytes, decode_hex(released_snapshots[i], bytes, sizeof bytes),
                                  NULL));
        gsys_paths_answer answer;
        assert_ok(gsys_paths_request_info(world.paths, request, &answer));
        require(answer.status == GSYS_PATHS_PENDING && answer.work > 200);
        answer = path_await(world.paths, request, NULL);
        require(answer.status == GSYS_PATHS_FOUND && answer.cost == costs[i]);
    }
    path_world_destroy(&world);
}

// From the same release: a flow field and a reach for the rider, each after 2,000 units of work.
static const char *const released_field_snapshots[] = {
    "475359530d0a1a0a0100000001000000fa0000000000000005000000706174687300000000000001000000bf00000000"
    "00000000000000000000002c010000010000000100000001000000000000000500000072696465720000000000000200"
    "000000000000000000000000000000000000000000000010000000286bee000000000000000000000000000000000000"
    "000000000000000000000000000000000000000000000000000000000000d007000000000000620a1c5fd862be430100"
    "000000000000010000000000000000000000000000000000000000000000000000000000000000000000000000000000"
    "0000c8840ce20f33e07f",
    "475359530d0a1a0a0100000001000000fa0000000000000005000000706174687300000000000001000000bf00000000"
    "00000000000000000000002c010000010000000100000001000000000000000500000072696465720000000000000100"
    "00000000000000000000000000000000000000000000001000004c820400000000000000000000000000000000000000"
    "000000000000000000000000000000000000000000000000000000000000d0070000000000003f5bb793cb2c8ccb0000"
    "000000000000010000000000000000000000000000000000000000000000000000000000000000000000000000000000"
    "0000a6a9d04ead7628de",
};

TEST(a_half_done_flow_field_or_reach_from_the_first_release_finishes) {
    const gsys_grid_rect bounds = {0, 0, 199, 19};
    path_world world = path_world_create(&bounds, 32, NULL);
    path_fill(&world, 50, 0, 70, 15, PATH_MUD);
    const gsys_paths_query queries[] = {
        {sizeof *queries, GSYS_PATHS_FLOW, .profile = PATH_RIDER},
        {sizeof *queries, GSYS_PATHS_REACH, PATH_RIDER, .max_cost = 300 * STEP}};
    for (uint32_t i = 0; i < COUNT_OF(queries); i++) {
        uint8_t bytes[512];
        size_t size = decode_hex(released_field_snapshots[i], bytes, sizeof bytes);
        assert_ok(gsys_paths_load(world.paths, bytes, size, NULL));
        uint32_t ticks;
        gsys_paths_answer answer = path_await(world.paths, (uint64_t)1 << 32, &ticks);
        path_assert_matches_model(&world, bounds, &queries[i], &answer);
        assert_int_equal(ticks, (answer.work - 2000) / 300 + 1); // it kept its progress, and the saved budget
    }
    path_world_destroy(&world);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(damaged_snapshots_are_refused_or_harmless),
        cmocka_unit_test(a_load_matches_profiles_by_name_and_a_lenient_load_drops_undefined_ones),
        cmocka_unit_test(events_and_answers_read_the_same_after_a_restore_and_a_load),
        cmocka_unit_test(profile_and_filter_numbers_keep_their_meaning_in_a_later_game_version),
        cmocka_unit_test(two_names_with_one_number_are_refused),
        cmocka_unit_test(the_widest_flow_field_can_be_loaded),
        cmocka_unit_test(a_half_done_path_over_terrain_costs_from_the_first_release_finishes),
        cmocka_unit_test(a_half_done_flow_field_or_reach_from_the_first_release_finishes),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
