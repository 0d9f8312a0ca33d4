// Exporting entities as a parcel, and importing them into another instance.
#include "scene.h"

#include "support/damage.h"

enum {
    MAX_ENTITIES = 100
};

static scene from, to;

// The latest export, and what its import gave.
static struct {
    uint8_t bytes[MAX_ENTITIES * 80];
    uint64_t size;
    gsys_sleeper entities[MAX_ENTITIES];
    uint32_t count;
    gsys_reference left_behind[MAX_ENTITIES];
    uint32_t left_behind_count;
} parcel;

static const gsys_sleep_band bands[] = {{20, 1}, {0, 8}};

static void start(const gsys_sleep_desc *first, const gsys_sleep_desc *second) {
    scene_start(&from, first);
    scene_start(&to, second);
}

static void finish(void) {
    scene_finish(&from);
    scene_finish(&to);
}

static void jump_to(scene *world, uint64_t now) {
    assert_ok(gsys_sleep_update(world->sleep, world->now = now));
}

static void export_entities(const gsys_sleeper *entities, uint32_t count) {
    uint64_t hash = gsys_sleep_hash(from.sleep), measured;
    assert_ok(gsys_sleep_export(from.sleep, entities, 0, count, NULL, 0, &measured, NULL));
    assert_ok(gsys_sleep_export(from.sleep, entities, 0, count, parcel.bytes, sizeof parcel.bytes,
                                &parcel.size, NULL));
    require(parcel.size == measured && gsys_sleep_hash(from.sleep) == hash);
}

static void record_left_behind(void *user, const gsys_reference *reference) {
    parcel.left_behind[parcel.left_behind_count++] = *reference;
    assert_result(gsys_sleep_update(user, UINT64_MAX), GSYS_ERR_BUSY);
    assert_result(gsys_sleep_destroy(user), GSYS_ERR_BUSY);
}

static gsys_result import_parcel(void *user, const uint8_t *bytes, uint64_t size, gsys_error *error) {
    gsys_import_desc desc = {.size = sizeof desc, .left_behind = record_left_behind, .user = user};
    parcel.left_behind_count = 0;
    return gsys_sleep_import(user, bytes, size, &desc, parcel.entities, MAX_ENTITIES, &parcel.count, error);
}

static void transfer(const gsys_sleeper *entities, uint32_t count) {
    export_entities(entities, count);
    assert_ok(import_parcel(to.sleep, parcel.bytes, parcel.size, NULL));
    require(parcel.count == count);
}

static gsys_sleep_entity_status imported(uint32_t index) {
    gsys_sleep_entity_status status = {.size = sizeof status};
    assert_ok(gsys_sleep_entity_info(to.sleep, parcel.entities[index], &status));
    return status;
}

static uint64_t ticks_of_event(uint32_t i) {
    return GSYS_SPAN_AT(gsys_sleep_event, scene_events(&to), i)->ticks;
}

TEST(an_entity_keeps_its_settings_in_an_instance_with_other_defaults) {
    start(SETTINGS(.range = 7), SETTINGS(.range = 900, .bands = bands, .band_count = 2));
    gsys_sleeper entities[2];
    assert_ok(gsys_sleep_add(
        from.sleep,
        ENTITY(.policy = GSYS_SLEEP_MANUAL, .layers = 6, .id = UINT64_MAX, .position = {4.5e12, -0.1, 3}),
        &entities[1]));
    entities[0] = scene_add(&from, 'a', 0);
    assert_ok(gsys_sleep_set_layers(from.sleep, entities[0], 0));
    transfer(entities, 2);
    gsys_sleep_entity_status hidden = imported(0), far = imported(1);
    require(hidden.id == 'a' && hidden.layers == 0 && hidden.range == 7);
    require(far.id == UINT64_MAX && far.policy == GSYS_SLEEP_MANUAL && far.layers == 6);
    require(far.position[0] == 4.5e12 && far.position[1] == -0.1 && far.position[2] == 3);
    require(parcel.left_behind_count == 0);
    finish();
}

TEST(a_2d_world_drops_the_third_coordinate) {
    start(NULL, SETTINGS(.dimensions = 2));
    gsys_sleeper bird;
    assert_ok(gsys_sleep_add(from.sleep, ENTITY(.id = 'b', .position = {1, 2, 5000}), &bird));
    scene_add_observer(&to, 'P', 0, GSYS_SLEEP_OWN_EVENTS);
    assert_step(&to, "");
    transfer(&bird, 1);
    require(imported(0).position[1] == 2 && imported(0).position[2] == 0);
    assert_step(&to, "+b P+b");
    finish();
}

TEST(holds_go_on_with_the_time_that_they_had_left) {
    start(NULL, NULL);
    jump_to(&from, 5000);
    jump_to(&to, 70);
    const gsys_sleeper entities[] = {scene_add(&from, 'a', 0), scene_add(&from, 'b', 0),
                                     scene_add(&from, 'c', 0)};
    assert_ok(gsys_sleep_wake(from.sleep, entities[0], 4));
    assert_ok(gsys_sleep_wake(from.sleep, entities[2], GSYS_SLEEP_FOREVER));
    assert_step(&from, "+a +c");
    assert_step(&from, "");
    assert_ok(gsys_sleep_wake(from.sleep, entities[1], 3));
    transfer(entities, 3);
    assert_step(&from, "+b");
    assert_step(&to, "+a +b +c");
    for (const char *const *events = (const char *const[]){"", "-a", "-b", "", NULL}; *events; events++) {
        assert_step(&from, *events);
        assert_step(&to, *events);
    }
    require(imported(2).held_until == UINT64_MAX);
    finish();
}

TEST(no_tick_is_lost_even_to_a_clock_that_is_behind) {
    start(SETTINGS(.bands = bands, .band_count = 2), NULL);
    const gsys_sleeper entities[] = {scene_add(&from, 'a', 5000), scene_add(&from, 'b', 50)};
    scene_add_observer(&from, 'P', 0, 0);
    jump_to(&from, 1000);
    require(scene_due(&from).count == 1);
    jump_to(&from, 1003);
    require(scene_due(&from).count == 0);
    jump_to(&to, 10);
    transfer(entities, 2);
    require(imported(0).since == 0 && imported(1).since == 7);

    copy_by_snapshot(gsys_sleep_instance(to.sleep), gsys_sleep_instance(to.sleep));
    assert_ok(gsys_sleep_add_observer(to.sleep, OBSERVER(.radius = 1e4f), NULL));
    assert_step(&to, "+a +b");
    require(ticks_of_event(0) == 1003 + 1 && ticks_of_event(1) == 3 + 1);
    finish();
}

// The parcel is padded with ungrouped entities to `count`, because a large export looks up its leaders in a
// map.
static void check_groups(uint32_t count) {
    start(NULL, NULL);
    gsys_sleeper entities[MAX_ENTITIES], captain = scene_add(&from, 'C', 0);
    for (uint32_t i = 0; i < count; i++) entities[i] = scene_add(&from, (char)('a' + i % 26), 1e4 * (i + 1));
    assert_ok(gsys_sleep_set_leader(from.sleep, entities[0], entities[2], GSYS_SLEEP_RIDE));
    assert_ok(gsys_sleep_set_leader(from.sleep, entities[1], entities[2], 0));
    assert_ok(gsys_sleep_set_leader(from.sleep, scene_add(&from, 'D', 0), entities[2], 0));
    assert_ok(gsys_sleep_set_leader(from.sleep, entities[3], captain, GSYS_SLEEP_RIDE));
    scene_add(&to, 'x', 1e9);
    transfer(entities, count);

    require(imported(0).leader == parcel.entities[2] && imported(0).rides);
    require(imported(1).leader == parcel.entities[2] && !imported(1).rides);
    require(imported(3).leader == 0 && !imported(3).rides);
    require(parcel.left_behind_count == 1 && parcel.left_behind[0].item == 3 &&
            parcel.left_behind[0].id == 'C');
    assert_string_equal(parcel.left_behind[0].kind, "leader");
    assert_ok(gsys_sleep_move(to.sleep, parcel.entities[2], AT(-700)));
    require(imported(0).position[0] == -700);
    scene_add_observer(&to, 'P', -700, 0);
    assert_step(&to, "+b +c +a");
    finish();
}

TEST(groups_are_kept_and_a_leader_outside_the_parcel_is_reported) {
    check_groups(4);
    check_groups(MAX_ENTITIES);
}

TEST(an_import_reports_its_count_and_takes_new_ids) {
    start(NULL, NULL);
    export_entities((gsys_sleeper[]){scene_add(&from, 'a', 0), scene_add(&from, 'b', 0)}, 2);
    gsys_import_desc desc = {.size = sizeof desc, .ids = (const uint64_t[]){70, 80}};
    uint32_t total;
    assert_ok(gsys_sleep_import(to.sleep, parcel.bytes, parcel.size, NULL, NULL, 0, &total, NULL));
    assert_result(
        gsys_sleep_import(to.sleep, parcel.bytes, parcel.size, NULL, parcel.entities, 1, &total, NULL),
        GSYS_ERR_CAPACITY);
    require(total == 2 && gsys_sleep_count(to.sleep) == 0);
    assert_ok(
        gsys_sleep_import(to.sleep, parcel.bytes, parcel.size, &desc, parcel.entities, 2, &total, NULL));
    require(imported(0).id == 70 && imported(1).id == 80);
    transfer(NULL, 0);
    finish();
}

TEST(bad_arguments_are_refused) {
    start(NULL, NULL);
    gsys_sleeper entity = scene_add(&from, 'a', 0), gone = scene_add(&from, 'b', 0);
    assert_ok(gsys_sleep_remove(from.sleep, gone));
    gsys_error error;
    uint64_t size;
    assert_result(gsys_sleep_export(from.sleep, (gsys_sleeper[]){entity, gone}, 0, 2, NULL, 0, &size, &error),
                  GSYS_ERR_STALE_HANDLE);
    require(error.item == 1);
    assert_result(gsys_sleep_export(from.sleep, (gsys_sleeper[]){entity, entity}, 0, 2, NULL, 0, &size, NULL),
                  GSYS_ERR_ARGUMENT);
    assert_result(gsys_sleep_export(from.sleep, &entity, 0, 1, parcel.bytes, 60, &size, NULL),
                  GSYS_ERR_CAPACITY);
    assert_result(gsys_sleep_export(NULL, &entity, 0, 1, NULL, 0, &size, NULL), GSYS_ERR_ARGUMENT);
    assert_result(import_parcel(NULL, parcel.bytes, size, NULL), GSYS_ERR_ARGUMENT);
    assert_ok(gsys_sleep_save(from.sleep, parcel.bytes, sizeof parcel.bytes, &size));
    assert_result(import_parcel(to.sleep, parcel.bytes, size, NULL), GSYS_ERR_NOT_FOUND);
    finish();
}

// Exports groups of three, each with one held member. The leader of the last group is left out of the parcel.
static void export_groups(gsys_sleeper *entities, uint32_t groups) {
    for (uint32_t i = 0; i < 3 * groups; i++) entities[i] = scene_add(&from, 'a', 10.0 * i);
    for (uint32_t i = 0; i < 3 * groups; i += 3) {
        assert_ok(gsys_sleep_set_leader(from.sleep, entities[i], entities[i + 2], GSYS_SLEEP_RIDE));
        assert_ok(gsys_sleep_set_leader(from.sleep, entities[i + 1], entities[i + 2], 0));
        assert_ok(gsys_sleep_wake(from.sleep, entities[i], 9));
    }
    scene_step(&from);
    export_entities(entities, 3 * groups - 1);
}

TEST(each_failed_allocation_leaves_both_instances_as_they_were) {
    start(NULL, SETTINGS(.bands = bands, .band_count = 2));
    gsys_sleeper entities[60];
    export_groups(entities, 20);
    assert_ok_despite_failures(&from.host, gsys_sleep_instance(from.sleep),
                               gsys_sleep_export(from.sleep, entities, 0, 59, parcel.bytes,
                                                 sizeof parcel.bytes, &parcel.size, NULL));
    // Each attempt gets a new instance, since capacity left from a failed attempt would skip some
    // allocations.
    for (uint64_t nth = 1, has_failed = 1; has_failed; nth++) {
        scene_finish(&to);
        scene_start(&to, SETTINGS(.bands = bands, .band_count = 2));
        uint64_t hash = gsys_sleep_hash(to.sleep), before = to.host.allocations;
        test_host_fail_after(&to.host, nth);
        gsys_result result = import_parcel(to.sleep, parcel.bytes, parcel.size, NULL);
        test_host_fail_after(&to.host, 0);
        has_failed = to.host.allocations - before >= nth;
        if (result != GSYS_OK) {
            require(result == GSYS_ERR_MEMORY && gsys_sleep_hash(to.sleep) == hash &&
                    parcel.left_behind_count == 0);
            assert_ok(import_parcel(to.sleep, parcel.bytes, parcel.size, NULL));
        }
        scene_step(&to);
        require(parcel.left_behind_count == 2 && gsys_sleep_count(to.sleep) == 59 &&
                gsys_sleep_awake_count(to.sleep) == 58);
    }
    finish();
}

static void exercise(void *user) {
    for (uint32_t i = 0; i < parcel.count; i += 2)
        assert_ok(gsys_sleep_move(user, parcel.entities[i], AT(i)));
    assert_ok(gsys_sleep_update(user, 2));
    copy_by_snapshot(gsys_sleep_instance(user), gsys_sleep_instance(from.sleep));
    assert_ok(gsys_sleep_remove_many(user, parcel.entities, 0, parcel.count, NULL));
    assert_ok(gsys_sleep_update(user, UINT64_MAX));
    require(gsys_sleep_count(user) == 1 && gsys_sleep_awake_count(user) == 1);
}

TEST(damaged_parcels_are_refused_or_harmless) {
    start(NULL, SETTINGS(.bands = bands, .band_count = 2, .wake_cap = 2));
    gsys_sleeper entities[6];
    export_groups(entities, 2);
    scene_add(&to, 'x', 0);
    scene_add_observer(&to, 'P', 0, GSYS_SLEEP_OWN_EVENTS);
    scene_step(&to);
    check_damaged_bytes(&(damage_trial){gsys_sleep_instance(to.sleep), import_parcel, exercise, to.sleep},
                        parcel.bytes, parcel.size);
    finish();
}

TEST(a_rider_that_is_apart_from_its_leader_is_refused) {
    enum {
        RECORD_SIZE = 64, // of an entity; it starts with the x coordinate
        CHECKSUM_SIZE = 8
    };
    start(NULL, NULL);
    gsys_sleeper cart = scene_add(&from, 'c', 5), member = scene_add(&from, 'm', 5);
    for (uint32_t is_rider = 0; is_rider < 2; is_rider++) {
        assert_ok(gsys_sleep_set_leader(from.sleep, member, cart, is_rider ? GSYS_SLEEP_RIDE : 0));
        transfer((gsys_sleeper[]){cart, member}, 2);
        const double other_x = 6;
        memcpy(parcel.bytes + parcel.size - CHECKSUM_SIZE - RECORD_SIZE, &other_x, sizeof other_x);
        repair_checksum(parcel.bytes, parcel.size);

        gsys_error error;
        uint64_t hash = gsys_sleep_hash(to.sleep);
        gsys_result result = import_parcel(to.sleep, parcel.bytes, parcel.size, &error);
        validate(gsys_sleep_instance(to.sleep));
        if (is_rider) {
            assert_result(result, GSYS_ERR_CORRUPT);
            assert_contains(error.message, "bad entity");
            assert_int_equal(gsys_sleep_hash(to.sleep), hash);
        } else { // a member that does not ride may be anywhere
            assert_ok(result);
            assert_near(imported(1).position[0], other_x, 0);
        }
    }
    finish();
}

TEST(an_import_before_the_first_update_counts_from_the_tick_before_that) {
    start(NULL, NULL);
    gsys_sleeper held = scene_add(&from, 'h', 0);
    jump_to(&from, 10);
    assert_ok(gsys_sleep_wake(from.sleep, held, 8));
    jump_to(&from, 11);
    jump_to(&from, 12);
    transfer(&held, 1);
    copy_by_snapshot(gsys_sleep_instance(to.sleep), gsys_sleep_instance(from.sleep));
    for (uint32_t loaded = 0; loaded < 2; loaded++) {
        scene *world = loaded ? &from : &to;
        world->now = 5000;
        assert_step(world, "+h");
        assert_int_equal(GSYS_SPAN_AT(gsys_sleep_event, scene_events(world), 0)->ticks, 1);
        while (world->now < 5006) assert_step(world, "");
        assert_step(world, "-h");
    }
    finish();
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_entity_keeps_its_settings_in_an_instance_with_other_defaults),
        cmocka_unit_test(a_2d_world_drops_the_third_coordinate),
        cmocka_unit_test(holds_go_on_with_the_time_that_they_had_left),
        cmocka_unit_test(no_tick_is_lost_even_to_a_clock_that_is_behind),
        cmocka_unit_test(groups_are_kept_and_a_leader_outside_the_parcel_is_reported),
        cmocka_unit_test(an_import_reports_its_count_and_takes_new_ids),
        cmocka_unit_test(bad_arguments_are_refused),
        cmocka_unit_test(each_failed_allocation_leaves_both_instances_as_they_were),
        cmocka_unit_test(damaged_parcels_are_refused_or_harmless),
        cmocka_unit_test(a_rider_that_is_apart_from_its_leader_is_refused),
        cmocka_unit_test(an_import_before_the_first_update_counts_from_the_tick_before_that),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
