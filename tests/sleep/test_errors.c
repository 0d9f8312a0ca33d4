// Invalid arguments, failed allocations, damaged snapshots, real threads, and memory over a long run.
#include "scene.h"

#include <math.h>

static const gsys_sleep_band bands[] = {{20, 1}, {0, 4}};

// ---- Arguments ----

TEST(invalid_settings_are_refused) {
    static const gsys_sleep_band backwards[] = {{20, 1}, {10, 2}, {0, 4}},
                                 not_a_number[] = {{NAN, 1}, {0, 2}};
    const gsys_sleep_desc *bad[] = {
        SETTINGS(.dimensions = 4),     SETTINGS(.range = -1),
        SETTINGS(.range = NAN),        SETTINGS(.range = INFINITY),
        SETTINGS(.leave_scale = 0.9f), SETTINGS(.reserved = 1),
        SETTINGS(.band_count = 1),     SETTINGS(.band_count = 3, .bands = backwards),
        &(gsys_sleep_desc){.size = 0}, SETTINGS(.band_count = 2, .bands = not_a_number),
    };
    gsys_sleep *sleep;
    for (uint32_t i = 0; i < COUNT_OF(bad); i++)
        assert_result(gsys_sleep_create(bad[i], &sleep), GSYS_ERR_ARGUMENT);
    assert_result(gsys_sleep_create(SETTINGS(.band_count = 9, .bands = bands), &sleep), GSYS_ERR_LIMIT);
    assert_result(gsys_sleep_create(NULL, NULL), GSYS_ERR_ARGUMENT);
}

static void check_entity_calls(gsys_sleep *sleep, gsys_sleeper entity, gsys_result expected) {
    gsys_sleep_entity_status info = {.size = sizeof info};
    assert_result(gsys_sleep_remove(sleep, entity), expected);
    assert_result(gsys_sleep_move(sleep, entity, AT(0)), expected);
    assert_result(gsys_sleep_move_many(sleep, &entity, 0, AT(0), 0, 1, NULL), expected);
    assert_result(gsys_sleep_set_policy(sleep, entity, 0), expected);
    assert_result(gsys_sleep_set_range(sleep, entity, 1), expected);
    assert_result(gsys_sleep_set_layers(sleep, entity, 1), expected);
    assert_result(gsys_sleep_set_leader(sleep, entity, 0, 0), expected);
    assert_result(gsys_sleep_wake(sleep, entity, 1), expected);
    assert_result(gsys_sleep_rest(sleep, entity), expected);
    assert_result(gsys_sleep_entity_info(sleep, entity, &info), expected);
    require(!gsys_sleep_is_awake(sleep, entity));
}

static void check_observer_calls(gsys_sleep *sleep, gsys_observer observer, gsys_result expected) {
    uint32_t total;
    gsys_sleep_observer_status info = {.size = sizeof info};
    assert_result(gsys_sleep_remove_observer(sleep, observer), expected);
    assert_result(gsys_sleep_move_observer(sleep, observer, AT(0)), expected);
    assert_result(gsys_sleep_follow(sleep, observer, 0), expected);
    assert_result(gsys_sleep_set_observer_reach(sleep, observer, 1, 1), expected);
    assert_result(gsys_sleep_set_observer_layers(sleep, observer, 1), expected);
    assert_result(gsys_sleep_observer_info(sleep, observer, &info), expected);
    assert_result(gsys_sleep_list_seen(sleep, observer, NULL, 0, &total), expected);
}

TEST(a_null_instance_is_refused) {
    gsys_span span;
    uint32_t total;
    uint64_t size;
    check_entity_calls(NULL, 1, GSYS_ERR_ARGUMENT);
    check_observer_calls(NULL, 1, GSYS_ERR_ARGUMENT);
    const gsys_result results[] = {
        gsys_sleep_reserve(NULL, 1, 1),
        gsys_sleep_set_wake_cap(NULL, 1),
        gsys_sleep_add(NULL, NULL, NULL),
        gsys_sleep_add_many(NULL, NULL, 0, 0, NULL, NULL),
        gsys_sleep_add_observer(NULL, NULL, NULL),
        gsys_sleep_update(NULL, 0),
        gsys_sleep_events(NULL, &span),
        gsys_sleep_due(NULL, &span),
        gsys_sleep_list_within(NULL, NULL, NULL, 0, &total),
        gsys_sleep_list_nearest(NULL, NULL, NULL, 0, &total),
        gsys_sleep_save(NULL, NULL, 0, &size),
        gsys_sleep_load(NULL, "", 0, NULL),
    };
    for (uint32_t i = 0; i < COUNT_OF(results); i++) assert_result(results[i], GSYS_ERR_ARGUMENT);
    require(!gsys_sleep_count(NULL) && !gsys_sleep_awake_count(NULL) && !gsys_sleep_memory(NULL));
    require(!gsys_sleep_hash(NULL) && !gsys_sleep_instance(NULL));
    assert_ok(gsys_sleep_destroy(NULL));
}

TEST(a_handle_is_stale_from_the_moment_that_it_is_removed) {
    scene world;
    scene_start(&world, NULL);
    gsys_sleeper entity = scene_add(&world, 'a', 0), other = scene_add(&world, 'b', 0);
    gsys_observer observer = scene_add_observer(&world, 'P', 0, 0);
    scene_step(&world);
    assert_ok(gsys_sleep_remove_many(world.sleep, (gsys_sleeper[]){entity, entity}, 0, 2, NULL));
    assert_ok(gsys_sleep_remove_observer(world.sleep, observer));
    for (uint32_t round = 0; round < 3; round++) {
        check_entity_calls(world.sleep, entity, GSYS_ERR_STALE_HANDLE);
        check_observer_calls(world.sleep, observer, GSYS_ERR_STALE_HANDLE);
        assert_result(gsys_sleep_set_leader(world.sleep, other, entity, 0), GSYS_ERR_STALE_HANDLE);
        assert_result(gsys_sleep_add_observer(world.sleep, OBSERVER(.follow = entity), NULL),
                      GSYS_ERR_STALE_HANDLE);
        require(gsys_sleep_count(world.sleep) == 1 + round);
        scene_step(&world);
        scene_add(&world, 'c', 0);
        scene_add_observer(&world, 'Q', 0, 0);
    }
    check_entity_calls(world.sleep, 0, GSYS_ERR_STALE_HANDLE);
    check_observer_calls(world.sleep, UINT64_MAX, GSYS_ERR_STALE_HANDLE);
    scene_finish(&world);
}

TEST(invalid_numbers_are_refused_and_change_nothing) {
    scene world;
    scene_start(&world, NULL);
    gsys_sleep *sleep = world.sleep;
    gsys_sleeper entity = scene_add(&world, 'a', 0);
    gsys_observer observer = scene_add_observer(&world, 'P', 0, 0);
    scene_step(&world);
    uint64_t hash = gsys_sleep_hash(sleep);
    uint32_t total;
    const float bad[] = {NAN, -NAN, INFINITY, -INFINITY, -1e30f};
    for (uint32_t i = 0; i < COUNT_OF(bad); i++) {
        const gsys_result results[] = {
            gsys_sleep_add(sleep, ENTITY(.position = {0, 0, bad[i]}), NULL),
            gsys_sleep_add(sleep, ENTITY(.range = bad[i]), NULL),
            gsys_sleep_add(sleep, ENTITY(.policy = 256), NULL),
            gsys_sleep_move(sleep, entity, AT(bad[i])),
            gsys_sleep_move(sleep, entity, NULL),
            gsys_sleep_set_range(sleep, entity, bad[i]),
            gsys_sleep_set_policy(sleep, entity, 3),
            gsys_sleep_set_leader(sleep, entity, entity, 0),
            gsys_sleep_wake(sleep, entity, 0),
            gsys_sleep_add_observer(sleep, OBSERVER(.scale = bad[i]), NULL),
            gsys_sleep_add_observer(sleep, OBSERVER(.position = {0, bad[i]}), NULL),
            gsys_sleep_add_observer(sleep, OBSERVER(.flags = 4), NULL),
            gsys_sleep_move_observer(sleep, observer, AT(bad[i])),
            gsys_sleep_set_observer_reach(sleep, observer, 1, bad[i]),
            gsys_sleep_list_within(sleep, QUERY(.radius = bad[i]), NULL, 0, &total),
            gsys_sleep_list_nearest(sleep, QUERY(.position = {bad[i]}), NULL, 0, &total),
            gsys_sleep_list_within(sleep, NULL, NULL, 1, &total),
            gsys_sleep_list_seen(sleep, observer, NULL, 1, &total),
        };
        for (uint32_t k = 0; k < COUNT_OF(results); k++) assert_result(results[k], GSYS_ERR_ARGUMENT);
    }
    assert_result(gsys_sleep_update(sleep, 0), GSYS_ERR_TIME);
    assert_result(gsys_sleep_reserve(sleep, UINT32_MAX, 0), GSYS_ERR_LIMIT);
    assert_result(gsys_sleep_reserve(sleep, 0, UINT32_MAX), GSYS_ERR_LIMIT);
    assert_result(gsys_sleep_add_many(sleep, ENTITY(), 0, UINT32_MAX, NULL, NULL), GSYS_ERR_LIMIT);
    require(gsys_sleep_hash(sleep) == hash);
    scene_finish(&world);
}

enum {
    ENTITY_COUNT = 403
};

static void check_all_or_nothing(uint32_t dimensions, uint32_t flags) {
    static gsys_sleep_entity_desc descs[ENTITY_COUNT];
    static gsys_sleeper entities[ENTITY_COUNT];
    gsys_sleep *sleep;
    gsys_host host = {.size = sizeof host, .flags = flags};
    assert_ok(gsys_sleep_create(SETTINGS(.dimensions = dimensions, .host = &host), &sleep));
    for (uint32_t i = 0; i < ENTITY_COUNT; i++) descs[i] = *ENTITY(.policy = GSYS_SLEEP_ALWAYS, .id = i);
    descs[ENTITY_COUNT - 1].range = -1;
    assert_result(gsys_sleep_add_many(sleep, descs, 0, ENTITY_COUNT, entities, NULL), GSYS_ERR_ARGUMENT);
    require(gsys_sleep_count(sleep) == 0);
    descs[ENTITY_COUNT - 1].range = 0;
    assert_ok(gsys_sleep_add_many(sleep, descs, 0, ENTITY_COUNT, entities, NULL));
    assert_ok(gsys_sleep_update(sleep, 1));

    // Packed and of the exact size, so that a sanitizer sees any read past the last coordinate.
    uint32_t count = ENTITY_COUNT * dimensions;
    double *positions = malloc(count * sizeof *positions);
    require(positions);
    gsys_span due;
    assert_ok(gsys_sleep_due(sleep, &due));
    const gsys_sleeper *due_entities = &GSYS_SPAN_AT(gsys_sleep_turn, due, 0)->entity;
    for (uint32_t round = 1; round <= 3; round++) {
        for (uint32_t i = 0; i < count; i++) positions[i] = round * 0.001 * i;
        assert_ok(gsys_sleep_move_many(sleep, due_entities, due.stride, positions, 0, ENTITY_COUNT, NULL));
    }
    gsys_sleep_entity_status info = {.size = sizeof info};
    assert_ok(gsys_sleep_entity_info(sleep, entities[100], &info));
    assert_memory_equal(info.position, &positions[100 * dimensions], dimensions * sizeof *positions);
    assert_ok(gsys_sleep_remove(sleep, entities[ENTITY_COUNT - 1]));
    uint64_t hash = gsys_sleep_hash(sleep);
    positions[0] = 77;
    assert_result(gsys_sleep_move_many(sleep, due_entities, due.stride, positions, 0, ENTITY_COUNT, NULL),
                  GSYS_ERR_STALE_HANDLE);
    assert_result(gsys_sleep_remove_many(sleep, entities, 0, ENTITY_COUNT, NULL), GSYS_ERR_STALE_HANDLE);
    positions[count - dimensions - 1] = NAN;
    assert_result(gsys_sleep_move_many(sleep, entities, 0, positions, 0, ENTITY_COUNT - 1, NULL),
                  GSYS_ERR_ARGUMENT);
    require(gsys_sleep_hash(sleep) == hash);
    free(positions);
    assert_ok(gsys_sleep_destroy(sleep));
}

TEST(array_calls_do_all_or_nothing) {
    for (uint32_t dimensions = 2; dimensions <= 3; dimensions++) {
        check_all_or_nothing(dimensions, 0);
        check_all_or_nothing(dimensions, GSYS_HOST_PORTABLE);
    }
}

static void check_error(const gsys_error *error, gsys_result result, uint32_t item, const char *words) {
    assert_result(error->result, result);
    assert_int_equal(error->item, item);
    assert_contains(error->message, words);
}

TEST(array_calls_name_the_invalid_item) {
    scene world;
    scene_start(&world, NULL);
    gsys_sleep *sleep = world.sleep;
    const gsys_sleep_entity_desc descs[] = {*ENTITY(), *ENTITY(.range = -1)};
    const gsys_sleeper entities[] = {scene_add(&world, 'a', 0), scene_add(&world, 'b', 0), 0};
    const gsys_observer observers[] = {scene_add_observer(&world, 'P', 0, 0), 0};
    const double valid[9] = {0}, invalid[9] = {[5] = NAN};
    gsys_error error;
    gsys_sleep_add_many(sleep, descs, 0, 2, NULL, &error);
    check_error(&error, GSYS_ERR_ARGUMENT, 1, "bad range");
    gsys_sleep_remove_many(sleep, entities, 0, 3, &error);
    check_error(&error, GSYS_ERR_STALE_HANDLE, 2, "entity 2");
    gsys_sleep_move_many(sleep, entities, 0, invalid, 0, 3, &error);
    check_error(&error, GSYS_ERR_ARGUMENT, 1, "bad position");
    gsys_sleep_move_many(sleep, entities, 0, valid, 0, 3, &error);
    check_error(&error, GSYS_ERR_STALE_HANDLE, 2, "entity 2");
    gsys_sleep_move_many(sleep, entities, 0, valid, 3, 2, &error);
    check_error(&error, GSYS_ERR_ARGUMENT, GSYS_NONE, "strides are in bytes");
    gsys_sleep_move_observer_many(sleep, observers, 0, valid, 0, 2, &error);
    check_error(&error, GSYS_ERR_STALE_HANDLE, 1, "observer 1");
    scene_finish(&world);
}

TEST(the_largest_and_smallest_numbers_work) {
    scene world;
    scene_start(&world, NULL);
    const double edge = GSYS_SLEEP_MAX_COORDINATE;
    for (uint32_t i = 0; i < 300; i++) {
        double x = i % 3 == 0 ? edge : i % 3 == 1 ? -edge : i * 5e-324;
        assert_ok(
            gsys_sleep_add(world.sleep, ENTITY(.range = GSYS_SLEEP_MIN_RANGE, .position = {x, x, x}), NULL));
    }
    assert_ok(
        gsys_sleep_add(world.sleep, ENTITY(.range = GSYS_SLEEP_MAX_RANGE, .position = {edge / 2}), NULL));
    assert_ok(gsys_sleep_add_observer(world.sleep, OBSERVER(.scale = 1e6f), NULL));
    assert_ok(
        gsys_sleep_add_observer(world.sleep, OBSERVER(.scale = 1e-6f, .position = {edge, edge, edge}), NULL));
    scene_step(&world);
    require(gsys_sleep_awake_count(world.sleep) == 201);
    gsys_sleep_hit hit;
    uint32_t total;
    assert_ok(gsys_sleep_list_within(world.sleep, QUERY(.radius = 1e308), &hit, 1, &total));
    require(total == 301);
    assert_ok(gsys_sleep_list_nearest(
        world.sleep, QUERY(.position = {-edge, -edge, -edge}, .flags = GSYS_SLEEP_SKIP_ASLEEP), &hit, 1,
        &total));
    require(total == 1 && hit.distance > edge);
    scene_finish(&world);
}

// ---- Memory ----

// Gives a scene some of every feature, including changes that await the next update.
static void fill(scene *world) {
    gsys_sleeper entities[7];
    for (uint32_t i = 0; i < COUNT_OF(entities); i++) entities[i] = scene_add(world, 'a', 25.0 * i);
    gsys_observer observer = scene_add_observer(world, 'P', 0, GSYS_SLEEP_OWN_EVENTS);
    assert_ok(gsys_sleep_add_observer(world->sleep, OBSERVER(.radius = 30, .follow = entities[1]), NULL));
    assert_ok(gsys_sleep_set_leader(world->sleep, entities[5], entities[0], GSYS_SLEEP_RIDE));
    assert_ok(gsys_sleep_set_leader(world->sleep, entities[6], entities[0], 0));
    scene_step(world);
    scene_step(world);
    assert_ok(gsys_sleep_wake(world->sleep, entities[4], 9));
    assert_ok(gsys_sleep_remove(world->sleep, entities[1]));
    assert_ok(gsys_sleep_remove_observer(world->sleep, observer));
}

TEST(each_failed_allocation_changes_nothing) {
    scene from, to;
    scene_start(&from, SETTINGS(.bands = bands, .band_count = 2, .least_awake = 2));
    fill(&from);
    test_host_start(&to.host);
    assert_ok_despite_failures(&to.host, NULL, gsys_sleep_create(SETTINGS(.host = &to.host.host), &to.sleep));
    gsys_instance *instance = gsys_sleep_instance(to.sleep);
    gsys_sleeper first, second;
    assert_ok_despite_failures(&to.host, instance, gsys_sleep_add(to.sleep, NULL, &first));
    assert_ok_despite_failures(&to.host, instance,
                               gsys_sleep_add_many(to.sleep, ENTITY(), 0, 1, &second, NULL));
    assert_ok_despite_failures(&to.host, instance, gsys_sleep_add_observer(to.sleep, NULL, NULL));
    assert_ok_despite_failures(&to.host, instance, gsys_sleep_reserve(to.sleep, 5000, 50));
    assert_ok_despite_failures(&to.host, instance, gsys_sleep_set_leader(to.sleep, first, second, 0));
    assert_ok_despite_failures(&to.host, instance, gsys_sleep_wake(to.sleep, first, 5));
    assert_ok_despite_failures(&to.host, instance, gsys_sleep_update(to.sleep, 1));
    require(gsys_sleep_awake_count(to.sleep) == 2);

    uint8_t bytes[4096];
    uint64_t size;
    assert_ok(gsys_sleep_save(from.sleep, bytes, sizeof bytes, &size));
    assert_ok_despite_failures(&to.host, instance, gsys_sleep_load(to.sleep, bytes, size, NULL));
    require(gsys_sleep_hash(to.sleep) == gsys_sleep_hash(from.sleep));
    scene_finish(&from);
    scene_finish(&to);
}

TEST(removing_allocates_nothing) {
    static gsys_sleeper entities[ENTITY_COUNT];
    scene world;
    scene_start(&world, NULL);
    for (uint32_t i = 0; i < ENTITY_COUNT; i++) entities[i] = scene_add(&world, 'a', i * 0.125);
    for (uint32_t i = 1; i < 50; i++)
        assert_ok(gsys_sleep_set_leader(world.sleep, entities[i], entities[0], 0));
    gsys_observer observer = scene_add_observer(&world, 'P', 0, GSYS_SLEEP_OWN_EVENTS);
    scene_step(&world);
    uint64_t allocations = world.host.allocations;
    assert_ok(gsys_sleep_remove_many(world.sleep, entities, 0, ENTITY_COUNT, NULL));
    assert_ok(gsys_sleep_remove_observer(world.sleep, observer));
    require(world.host.allocations == allocations);
    scene_step(&world);
    require(scene_events(&world).count == 2 * ENTITY_COUNT);
    scene_finish(&world);
}

TEST(a_move_with_no_memory_still_shows_in_queries) {
    scene world;
    scene_start(&world, NULL);
    static gsys_sleeper entities[ENTITY_COUNT];
    for (uint32_t i = 0; i < ENTITY_COUNT; i++) entities[i] = scene_add(&world, 'a', 0);
    uint64_t allocations = world.host.allocations;
    for (uint32_t i = 0; i < ENTITY_COUNT; i++) {
        test_host_fail_after(&world.host, 1);
        assert_ok(gsys_sleep_set_range(world.sleep, entities[i], ldexpf(1, (int)(i % 50))));
        test_host_fail_after(&world.host, 1);
        assert_ok(gsys_sleep_move(world.sleep, entities[i], AT(1000)));
    }
    test_host_fail_after(&world.host, 0);
    require(world.host.allocations > allocations);
    uint32_t total;
    assert_ok(gsys_sleep_list_within(world.sleep, QUERY(.position = {1000}), NULL, 0, &total));
    require(total == ENTITY_COUNT);
    scene_add_observer(&world, 'P', 1000, 0);
    assert_ok_despite_failures(&world.host, gsys_sleep_instance(world.sleep),
                               gsys_sleep_update(world.sleep, 1));
    require(gsys_sleep_awake_count(world.sleep) == ENTITY_COUNT);
    scene_finish(&world);
}

// Steps of a sixteenth of the range give loose bounds that would reach past the limit.
TEST(small_steps_cannot_pass_the_limit_of_coordinates) {
    // With few entities at rest the world is busy, and with many it is not.
    for (uint32_t resting_count = 0; resting_count <= 100; resting_count += 100) {
        scene world;
        scene_start(&world, SETTINGS(.range = GSYS_SLEEP_MAX_RANGE));
        const double step = GSYS_SLEEP_MAX_RANGE / 16.0;
        gsys_sleeper entity = scene_add(&world, 'a', GSYS_SLEEP_MAX_COORDINATE - 30 * step);
        for (uint32_t i = 0; i < resting_count; i++) scene_add(&world, 'b', 0);
        for (int32_t steps_left = 29; steps_left > -3; steps_left--) {
            const double *position = AT(GSYS_SLEEP_MAX_COORDINATE - steps_left * step);
            assert_result(gsys_sleep_move_many(world.sleep, &entity, 0, position, 0, 1, NULL),
                          steps_left < 0 ? GSYS_ERR_ARGUMENT : GSYS_OK);
            scene_step(&world);
        }
        scene_finish(&world);
    }
}

// Each batch spoils one move of a batch that is otherwise as fast as can be.
TEST(a_bad_move_in_a_busy_world_changes_nothing) {
    enum {
        COUNT = 70,
        SPOILT = 21
    };
    gsys_sleeper entities[COUNT];
    double positions[COUNT][3] = {0};
    float floats[COUNT][3] = {0};
    scene world;
    scene_start(&world, NULL);
    for (uint32_t i = 0; i < COUNT; i++) entities[i] = scene_add(&world, 'a', 0);
    for (uint32_t tick = 0; tick < 4; tick++) {
        assert_ok(gsys_sleep_move_many(world.sleep, entities, 0, positions[0], 0, COUNT, NULL));
        scene_step(&world);
    }
    positions[0][0] = floats[0][0] = 1;
    uint64_t hash = gsys_sleep_hash(world.sleep);
    gsys_error error;
    positions[SPOILT][2] = NAN;
    floats[SPOILT][1] = 1e25f;
    assert_result(gsys_sleep_move_many(world.sleep, entities, 0, positions[0], 0, COUNT, NULL),
                  GSYS_ERR_ARGUMENT);
    assert_result(gsys_sleep_move_many_float(world.sleep, entities, 0, floats[0], 0, COUNT, &error),
                  GSYS_ERR_ARGUMENT);
    require(error.item == SPOILT && gsys_sleep_hash(world.sleep) == hash);

    positions[SPOILT][2] = 0;
    assert_ok(gsys_sleep_remove(world.sleep, entities[SPOILT]));
    hash = gsys_sleep_hash(world.sleep);
    const gsys_sleeper stale_handles[] = {entities[SPOILT], 0, 0x80000000u, UINT64_MAX};
    for (uint32_t i = 0; i < 4; i++) {
        entities[SPOILT] = stale_handles[i];
        assert_result(gsys_sleep_move_many(world.sleep, entities, 0, positions[0], 0, COUNT, NULL),
                      GSYS_ERR_STALE_HANDLE);
    }
    require(gsys_sleep_hash(world.sleep) == hash);
    scene_finish(&world);
}

TEST(a_world_that_stops_being_busy_keeps_the_sign_of_a_zero) {
    scene world;
    scene_start(&world, NULL);
    gsys_sleeper entity = scene_add(&world, 'a', 0);
    for (uint32_t tick = 0; tick < 200; tick++) {
        if (tick < 5) assert_ok(gsys_sleep_move(world.sleep, entity, AT(tick == 4 ? -0.0 : 0.0)));
        scene_step(&world);
    }
    gsys_sleep_entity_status info = {.size = sizeof info};
    assert_ok(gsys_sleep_entity_info(world.sleep, entity, &info));
    require(signbit(info.position[0]));
    scene_finish(&world);
}

// Squads of sleepers take turns to walk, with long pauses between them.
TEST(sleepers_that_stop_moving_give_their_memory_to_others) {
    enum {
        SQUAD_SIZE = 50,
        SQUAD_COUNT = 16,
        PAUSE = 1100
    };
    static gsys_sleeper entities[SQUAD_COUNT][SQUAD_SIZE];
    scene world;
    scene_start(&world, NULL);
    for (uint32_t i = 0; i < SQUAD_COUNT * SQUAD_SIZE; i++)
        entities[i / SQUAD_SIZE][i % SQUAD_SIZE] = scene_add(&world, 'a', i);
    uint64_t memory = 0, now = 0;
    for (uint32_t squad = 0; squad < SQUAD_COUNT; squad++) {
        if (squad == SQUAD_COUNT / 2) memory = gsys_sleep_memory(world.sleep);
        for (uint32_t tick = 0; tick < PAUSE; tick++) {
            for (uint32_t i = 0; tick < 4 && i < SQUAD_SIZE; i++)
                assert_ok(gsys_sleep_move(world.sleep, entities[squad][i],
                                          AT(squad * SQUAD_SIZE + i + 0.01 * tick)));
            assert_ok(gsys_sleep_update(world.sleep, ++now));
        }
        validate(gsys_sleep_instance(world.sleep));
    }
    require(gsys_sleep_memory(world.sleep) == memory);
    scene_finish(&world);
}

// A stream of entities passes an observer that stands still, while a second observer walks and a third is
// removed and added again in every tick.
TEST(a_steady_tick_allocates_nothing) {
    static gsys_sleeper entities[200];
    scene world;
    scene_start(&world, SETTINGS(.bands = bands, .band_count = 2, .least_awake = 3, .wake_cap = 4));
    for (uint32_t i = 0; i < 200; i++) entities[i] = scene_add(&world, 'a', 5.0 * i);
    scene_add_observer(&world, 'P', 500, GSYS_SLEEP_OWN_EVENTS);
    gsys_observer walker = scene_add_observer(&world, 'Q', 0, 0),
                  visitor = scene_add_observer(&world, 'R', 0, 0);
    uint64_t allocations = 0;
    for (uint32_t tick = 0; tick < 4000; tick++) {
        if (tick == 2000) allocations = world.host.allocations;
        for (uint32_t i = 0; i < 200; i++)
            assert_ok(gsys_sleep_move(world.sleep, entities[i], AT(5.0 * ((i + tick) % 200))));
        assert_ok(gsys_sleep_remove(world.sleep, entities[tick * 7 % 200]));
        entities[tick * 7 % 200] = scene_add(&world, 'a', 0);
        assert_ok(gsys_sleep_move_observer(world.sleep, walker, AT(1000 - 2.5 * (tick % 400))));
        assert_ok(gsys_sleep_remove_observer(world.sleep, visitor));
        visitor = scene_add_observer(&world, 'R', 800, 0);
        scene_step(&world);
    }
    require(world.host.allocations == allocations);
    scene_finish(&world);
}

// ---- Snapshots ----

static void exercise(void *user) {
    gsys_sleep *sleep = user;
    gsys_sleep_hit hits[8];
    uint32_t total;
    assert_ok(gsys_sleep_list_nearest(sleep, NULL, hits, COUNT_OF(hits), &total));
    for (uint32_t i = 0; i < total; i += 2) assert_ok(gsys_sleep_move(sleep, hits[i].entity, AT(90)));
    gsys_sleep_update(sleep, 3); // this may fail, if the saved tick was damaged
    for (uint32_t i = 0; i < total; i += 3) assert_ok(gsys_sleep_remove(sleep, hits[i].entity));
    gsys_sleep_update(sleep, 20);
    assert_ok(gsys_sleep_update(sleep, UINT64_MAX));
    require(gsys_sleep_hash(sleep) != 0);
}

TEST(damaged_snapshots_are_refused_or_harmless) {
    const gsys_sleep_desc *descs[] = {
        NULL, SETTINGS(.dimensions = 2, .bands = bands, .band_count = 2, .least_awake = 4, .wake_cap = 4)};
    for (uint32_t i = 0; i < COUNT_OF(descs); i++) {
        scene from, to;
        scene_start(&from, descs[i]);
        scene_start(&to, NULL);
        fill(&from);
        check_damaged_snapshots(gsys_sleep_instance(from.sleep), gsys_sleep_instance(to.sleep), exercise,
                                to.sleep);
        scene_finish(&from);
        scene_finish(&to);
    }
}

TEST(a_saved_rider_that_is_apart_from_its_leader_is_refused) {
    scene world;
    scene_start(&world, NULL);
    const double x = 1234.5;
    gsys_sleeper leader = scene_add(&world, 'l', x);
    assert_ok(gsys_sleep_set_leader(world.sleep, scene_add(&world, 'r', 0), leader, GSYS_SLEEP_RIDE));
    uint64_t size;
    uint8_t *bytes = save_instance(gsys_sleep_instance(world.sleep), &size);
    uint64_t offset = 0;
    while (memcmp(bytes + offset, (const void *)&x, sizeof x) != 0) require(++offset + sizeof x <= size);
    bytes[offset] ^= 1;
    repair_checksum(bytes, size);
    assert_result(gsys_sleep_load(world.sleep, bytes, size, NULL), GSYS_ERR_CORRUPT);
    free(bytes);
    scene_finish(&world);
}

// ---- Threads ----

static uint64_t hash_with_workers(uint32_t workers) {
    gsys_pool *pool;
    assert_ok(
        gsys_pool_create(&(gsys_pool_desc){.size = sizeof(gsys_pool_desc), .worker_count = workers}, &pool));
    gsys_host host = {.size = sizeof host, .jobs = gsys_pool_jobs(pool)};
    gsys_sleep *sleep;
    assert_ok(gsys_sleep_create(SETTINGS(.host = &host, .bands = bands, .band_count = 2), &sleep));
    gsys_observer observers[200];
    for (uint32_t i = 0; i < 4000; i++)
        assert_ok(gsys_sleep_add(sleep, ENTITY(.position = {i * 37 % 1000}), NULL));
    for (uint32_t i = 0; i < COUNT_OF(observers); i++) {
        assert_ok(gsys_sleep_add_observer(sleep, OBSERVER(.flags = i % 4), &observers[i]));
    }
    uint64_t hash = 0;
    for (uint32_t tick = 1; tick <= 6; tick++) {
        for (uint32_t i = 0; i < COUNT_OF(observers); i++) {
            assert_ok(gsys_sleep_move_observer(sleep, observers[i], AT(5.0 * i + 3 * tick)));
        }
        assert_ok(gsys_sleep_update(sleep, tick));
        hash = hash * 31 + gsys_sleep_hash(sleep); // which covers the events
    }
    assert_ok(gsys_sleep_destroy(sleep));
    assert_ok(gsys_pool_destroy(pool));
    return hash;
}

TEST(threads_give_the_same_events_in_the_same_order) {
    uint64_t alone = hash_with_workers(1);
    require(hash_with_workers(2) == alone && hash_with_workers(8) == alone);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(invalid_settings_are_refused),
        cmocka_unit_test(a_null_instance_is_refused),
        cmocka_unit_test(a_handle_is_stale_from_the_moment_that_it_is_removed),
        cmocka_unit_test(invalid_numbers_are_refused_and_change_nothing),
        cmocka_unit_test(array_calls_do_all_or_nothing),
        cmocka_unit_test(array_calls_name_the_invalid_item),
        cmocka_unit_test(the_largest_and_smallest_numbers_work),
        cmocka_unit_test(each_failed_allocation_changes_nothing),
        cmocka_unit_test(removing_allocates_nothing),
        cmocka_unit_test(a_move_with_no_memory_still_shows_in_queries),
        cmocka_unit_test(small_steps_cannot_pass_the_limit_of_coordinates),
        cmocka_unit_test(a_bad_move_in_a_busy_world_changes_nothing),
        cmocka_unit_test(a_world_that_stops_being_busy_keeps_the_sign_of_a_zero),
        cmocka_unit_test(sleepers_that_stop_moving_give_their_memory_to_others),
        cmocka_unit_test(a_steady_tick_allocates_nothing),
        cmocka_unit_test(damaged_snapshots_are_refused_or_harmless),
        cmocka_unit_test(a_saved_rider_that_is_apart_from_its_leader_is_refused),
        cmocka_unit_test(threads_give_the_same_events_in_the_same_order),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
