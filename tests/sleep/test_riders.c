// An observer never learns of a rider before its leader or without it, in events or in lists. The usual rider
// here has a lower slot than its leader, so slot order alone would be wrong for entering. Some tests add a
// rider with a higher slot, for which it would be wrong for leaving.
#include "scene.h"

static scene world;
static gsys_sleeper rider, truck;
static gsys_observer client;

static void start_with_rider(float rider_range, double x) {
    scene_start(&world, NULL);
    assert_ok(gsys_sleep_add(world.sleep, ENTITY(.id = 'r', .range = rider_range), &rider));
    truck = scene_add(&world, 't', x);
    assert_ok(gsys_sleep_set_leader(world.sleep, rider, truck, GSYS_SLEEP_RIDE));
    client = scene_add_observer(&world, 'P', 0, GSYS_SLEEP_OWN_EVENTS);
}

static void drive_to(double x) {
    assert_ok(gsys_sleep_move(world.sleep, truck, AT(x)));
}

TEST(a_rider_enters_after_its_leader_and_leaves_before_it) {
    start_with_rider(100, 300);
    gsys_sleeper later = scene_add(&world, 'l', 0); // after the truck by slot
    assert_ok(gsys_sleep_set_leader(world.sleep, later, truck, GSYS_SLEEP_RIDE));
    assert_step(&world, "");
    drive_to(100);
    assert_step(&world, "+t +r +l P+t P+r P+l");
    drive_to(300);
    assert_step(&world, "P-r P-l P-t -r -l -t");
    scene_finish(&world);
}

TEST(a_rider_with_a_longer_range_is_seen_only_with_its_leader) {
    start_with_rider(150, 140);
    assert_step(&world, "");
    drive_to(100);
    assert_step(&world, "+t +r P+t P+r");
    drive_to(120);
    assert_step(&world, "P-r P-t -r -t");
    assert_ok(gsys_sleep_set_leader(world.sleep, rider, 0, 0));
    assert_step(&world, "+r P+r");
    assert_ok(gsys_sleep_set_leader(world.sleep, rider, truck, GSYS_SLEEP_RIDE));
    assert_step(&world, "P-r -r");
    scene_finish(&world);
}

TEST(hiding_a_leader_hides_its_riders) {
    start_with_rider(100, 0);
    assert_step(&world, "+t +r P+t P+r");
    assert_ok(gsys_sleep_set_layers(world.sleep, truck, 0));
    assert_step(&world, "P-r P-t -r -t");
    assert_ok(gsys_sleep_set_layers(world.sleep, truck, 1));
    assert_step(&world, "+t +r P+t P+r");
    scene_finish(&world);
}

TEST(riders_that_are_removed_with_their_leader_leave_first_even_after_a_load) {
    for (uint32_t is_loaded = 0; is_loaded < 2; is_loaded++) {
        start_with_rider(100, 0);
        gsys_sleeper later = scene_add(&world, 'l', 0);
        assert_ok(gsys_sleep_set_leader(world.sleep, later, truck, GSYS_SLEEP_RIDE));
        scene_step(&world);
        assert_ok(gsys_sleep_remove_many(world.sleep, (gsys_sleeper[]){truck, later, rider}, 0, 3, NULL));
        if (is_loaded) copy_by_snapshot(gsys_sleep_instance(world.sleep), gsys_sleep_instance(world.sleep));
        assert_step(&world, "P-r! P-l! P-t! -r! -l! -t!");
        scene_finish(&world);
    }
}

// Groups do not nest, so a chain can only be a ride that ends and another that starts between two updates.
TEST(a_chain_of_rides_leaves_from_its_last_rider) {
    scene_start(&world, NULL);
    gsys_sleeper ferry = scene_add(&world, 'f', 0), car = scene_add(&world, 'c', 0);
    gsys_sleeper driver = scene_add(&world, 'd', 0);
    client = scene_add_observer(&world, 'P', 0, GSYS_SLEEP_OWN_EVENTS);
    assert_ok(gsys_sleep_set_leader(world.sleep, driver, car, GSYS_SLEEP_RIDE));
    assert_result(gsys_sleep_set_leader(world.sleep, car, ferry, GSYS_SLEEP_RIDE), GSYS_ERR_STATE);
    scene_step(&world);
    assert_ok(gsys_sleep_set_leader(world.sleep, driver, 0, 0));
    assert_ok(gsys_sleep_set_leader(world.sleep, car, ferry, GSYS_SLEEP_RIDE));
    assert_ok(gsys_sleep_remove_observer(world.sleep, client));
    assert_step(&world, "P-d! P-c! P-f! -d -c -f");
    scene_finish(&world);
}

TEST(a_list_with_capacity_for_one_holds_the_leader) {
    start_with_rider(100, 10);
    scene_step(&world);
    gsys_sleep_hit hits[3];
    uint32_t total;
    assert_ok(gsys_sleep_list_seen(world.sleep, client, &hits[0], 1, &total));
    assert_ok(gsys_sleep_list_within(world.sleep, QUERY(.radius = 50), &hits[1], 1, &total));
    assert_ok(gsys_sleep_list_nearest(world.sleep, QUERY(.radius = 50), &hits[2], 1, &total));
    for (uint32_t i = 0; i < 3; i++) assert_int_equal(hits[i].entity, truck);
    scene_finish(&world);
}

static const gsys_sleep_turn *turn(uint32_t index) {
    gsys_span due = scene_due(&world);
    require(index < due.count);
    return GSYS_SPAN_AT(gsys_sleep_turn, due, index);
}

TEST(a_leader_that_wakes_for_its_rider_is_due_first_and_both_keep_their_time) {
    scene_start(&world, NULL);
    assert_ok(gsys_sleep_add(world.sleep, ENTITY(.id = 'x', .policy = GSYS_SLEEP_ALWAYS), NULL));
    assert_ok(gsys_sleep_add(world.sleep, ENTITY(.id = 'r', .policy = GSYS_SLEEP_ALWAYS), &rider));
    truck = scene_add(&world, 't', 0);
    assert_step(&world, "+x +r");
    assert_step(&world, "");
    assert_ok(gsys_sleep_set_leader(world.sleep, rider, truck, GSYS_SLEEP_RIDE));
    assert_step(&world, "+t");
    require(turn(1)->id == 't' && turn(1)->elapsed == 0 && turn(2)->id == 'r' && turn(2)->elapsed == 1);
    assert_step(&world, "");
    require(turn(1)->elapsed == 1 && turn(2)->elapsed == 1);
    scene_finish(&world);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_rider_enters_after_its_leader_and_leaves_before_it),
        cmocka_unit_test(a_rider_with_a_longer_range_is_seen_only_with_its_leader),
        cmocka_unit_test(hiding_a_leader_hides_its_riders),
        cmocka_unit_test(riders_that_are_removed_with_their_leader_leave_first_even_after_a_load),
        cmocka_unit_test(a_chain_of_rides_leaves_from_its_last_rider),
        cmocka_unit_test(a_list_with_capacity_for_one_holds_the_leader),
        cmocka_unit_test(a_leader_that_wakes_for_its_rider_is_due_first_and_both_keep_their_time),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
