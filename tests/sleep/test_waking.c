// Which entities wake and sleep, and which events each observer gets.
#include "scene.h"

static uint64_t ticks_of_first_event(const scene *world) {
    return GSYS_SPAN_AT(gsys_sleep_event, scene_events(world), 0)->ticks;
}

// ---- Bugs that other engines have had ----

TEST(an_entity_teleported_away_and_registered_anew_leaves_exactly_once) {
    scene world;
    scene_start(&world, NULL);
    gsys_sleeper entity = scene_add(&world, 'a', 10);
    scene_add_observer(&world, 'P', 0, GSYS_SLEEP_OWN_EVENTS);
    assert_step(&world, "+a P+a");
    assert_ok(gsys_sleep_move(world.sleep, entity, AT(5000)));
    assert_ok(gsys_sleep_remove(world.sleep, entity));
    scene_add(&world, 'a', 5000);
    assert_step(&world, "P-a! -a!");
    assert_step(&world, "");
    scene_finish(&world);
}

TEST(removing_one_of_two_observers_gives_its_leave_and_no_slept_event) {
    scene world;
    scene_start(&world, NULL);
    scene_add(&world, 'a', 0);
    gsys_observer first = scene_add_observer(&world, 'P', -50, GSYS_SLEEP_OWN_EVENTS);
    gsys_observer second = scene_add_observer(&world, 'Q', 50, GSYS_SLEEP_OWN_EVENTS);
    assert_step(&world, "+a P+a Q+a");
    assert_ok(gsys_sleep_remove_observer(world.sleep, first));
    assert_step(&world, "P-a!");
    assert_ok(gsys_sleep_remove_observer(world.sleep, second));
    assert_step(&world, "Q-a! -a");
    scene_finish(&world);
}

TEST(an_observer_pacing_across_the_edge_of_the_range_wakes_an_entity_once) {
    scene world;
    scene_start(&world, NULL);
    scene_add(&world, 'a', 0);
    gsys_observer observer = scene_add_observer(&world, 'P', 104, 0);
    assert_step(&world, "");
    for (uint32_t tick = 0; tick < 100; tick++) {
        assert_ok(gsys_sleep_move_observer(world.sleep, observer, AT(tick % 2 ? 104 : 96)));
        assert_step(&world, tick ? "" : "+a");
    }
    assert_ok(gsys_sleep_move_observer(world.sleep, observer, AT(111)));
    assert_step(&world, "-a");
    scene_finish(&world);
}

TEST(an_entity_removed_while_observed_leaves_each_observer_with_its_id) {
    scene world;
    scene_start(&world, NULL);
    gsys_sleeper entity = scene_add(&world, 'a', 0);
    scene_add_observer(&world, 'P', -50, GSYS_SLEEP_OWN_EVENTS);
    scene_add_observer(&world, 'Q', 50, GSYS_SLEEP_OWN_EVENTS | GSYS_SLEEP_WATCH_ONLY);
    assert_step(&world, "+a P+a Q+a");
    assert_ok(gsys_sleep_remove(world.sleep, entity));
    scene_add(&world, 'b', 0);
    assert_step(&world, "P-a! Q-a! -a! +b P+b Q+b");
    require(GSYS_SPAN_AT(gsys_sleep_event, scene_events(&world), 0)->entity == entity);
    scene_finish(&world);
}

TEST(a_100_m_range_30_au_from_the_origin_gives_the_events_of_brute_force) {
    enum {
        COUNT = 2000
    };
    static double positions[COUNT];
    static bool is_awake[COUNT];
    scene world;
    scene_start(&world, SETTINGS(.leave_scale = 1));
    for (uint32_t i = 0; i < COUNT; i++) scene_add(&world, 'a', positions[i] = 4.5e12 + i * 0.2509765625);
    gsys_observer observer = scene_add_observer(&world, 'P', 0, 0);
    for (uint32_t tick = 0; tick < 300; tick++) {
        double x = 4.5e12 - 120 + tick * 2.0009765625;
        assert_ok(gsys_sleep_move_observer(world.sleep, observer, AT(x)));
        scene_step(&world);
        gsys_span events = scene_events(&world);
        for (uint32_t i = 0; i < events.count; i++) {
            const gsys_sleep_event *event = GSYS_SPAN_AT(gsys_sleep_event, events, i);
            require(is_awake[(uint32_t)event->entity] == (event->kind == GSYS_SLEEP_EVENT_SLEPT));
            is_awake[(uint32_t)event->entity] = event->kind == GSYS_SLEEP_EVENT_WOKE;
        }
        for (uint32_t i = 0; i < COUNT; i++)
            require(is_awake[i] == (positions[i] - x <= 100 && x - positions[i] <= 100));
    }
    scene_finish(&world);
}

// An algorithm with quadratic time would take hours here.
TEST(a_million_entities_on_one_point_are_added_and_removed) {
    enum {
        COUNT = 1000000
    };
    static gsys_sleeper entities[COUNT];
    gsys_sleep *sleep;
    assert_ok(gsys_sleep_create(NULL, &sleep));
    assert_ok(gsys_sleep_reserve(sleep, COUNT, 1));
    for (uint32_t i = 0; i < COUNT; i++)
        assert_ok(gsys_sleep_add(sleep, ENTITY(.position = {1, 2, 3}), &entities[i]));
    assert_ok(gsys_sleep_add_observer(sleep, NULL, NULL));
    assert_ok(gsys_sleep_update(sleep, 1));
    require(gsys_sleep_awake_count(sleep) == COUNT);
    for (uint64_t i = 0; i < COUNT; i++) assert_ok(gsys_sleep_remove(sleep, entities[i * 3 % COUNT]));
    assert_ok(gsys_sleep_update(sleep, 2));
    require(gsys_sleep_count(sleep) == 0 && gsys_sleep_awake_count(sleep) == 0);
    assert_ok(gsys_sleep_destroy(sleep));
}

// ---- Policies and holds ----

TEST(each_policy_has_its_own_reason_to_wake) {
    scene world;
    scene_start(&world, NULL);
    gsys_sleeper manual;
    assert_ok(
        gsys_sleep_add(world.sleep, ENTITY(.id = 'a', .policy = GSYS_SLEEP_ALWAYS, .position = {1e6}), NULL));
    assert_ok(gsys_sleep_add(world.sleep, ENTITY(.id = 'm', .policy = GSYS_SLEEP_MANUAL), &manual));
    scene_add_observer(&world, 'P', 0, GSYS_SLEEP_OWN_EVENTS);
    assert_step(&world, "+a P+m");
    assert_ok(gsys_sleep_wake(world.sleep, manual, GSYS_SLEEP_FOREVER));
    assert_step(&world, "+m");
    world.now = UINT64_MAX - 10;
    assert_step(&world, "");
    assert_ok(gsys_sleep_rest(world.sleep, manual));
    assert_step(&world, "-m");
    scene_finish(&world);
}

TEST(a_hold_lasts_its_ticks_and_the_woke_event_gives_the_time_asleep) {
    scene world;
    scene_start(&world, NULL);
    gsys_sleeper entity = scene_add(&world, 'a', 0);
    world.now = 40;
    assert_ok(gsys_sleep_wake(world.sleep, entity, 3));
    assert_ok(gsys_sleep_wake(world.sleep, entity, 1));
    assert_step(&world, "+a");
    require(ticks_of_first_event(&world) == 41);
    assert_step(&world, "");
    assert_step(&world, "");
    assert_step(&world, "-a");
    world.now += 5000000000;
    assert_ok(gsys_sleep_wake(world.sleep, entity, 1));
    assert_step(&world, "+a");
    require(ticks_of_first_event(&world) == 5000000001);
    scene_finish(&world);
}

TEST(an_entity_stays_awake_for_the_least_time) {
    scene world;
    scene_start(&world, SETTINGS(.least_awake = 3));
    scene_add(&world, 'a', 0);
    gsys_observer observer = scene_add_observer(&world, 'P', 0, GSYS_SLEEP_OWN_EVENTS);
    assert_step(&world, "+a P+a");
    assert_ok(gsys_sleep_move_observer(world.sleep, observer, AT(1e9)));
    assert_step(&world, "P-a");
    assert_step(&world, "");
    assert_step(&world, "-a");
    scene_finish(&world);
}

// ---- Observers ----

TEST(scale_radius_and_layers_decide_what_is_seen) {
    scene world;
    scene_start(&world, NULL);
    assert_ok(gsys_sleep_add(world.sleep, ENTITY(.id = 'p', .range = 3e6f, .position = {2e6}), NULL));
    assert_ok(gsys_sleep_add(world.sleep, ENTITY(.id = 'c', .range = 2, .position = {3}), NULL));
    assert_ok(gsys_sleep_add(world.sleep, ENTITY(.id = 'g', .layers = 2), NULL));
    gsys_observer observer;
    assert_ok(gsys_sleep_add_observer(world.sleep, OBSERVER(.layers = 1), &observer));
    assert_step(&world, "+p");
    assert_ok(gsys_sleep_set_observer_reach(world.sleep, observer, 2, 0));
    assert_step(&world, "+c");
    assert_ok(gsys_sleep_set_observer_reach(world.sleep, observer, 0, 50));
    assert_step(&world, "-p");
    assert_ok(gsys_sleep_set_observer_layers(world.sleep, observer, 2));
    assert_step(&world, "-c +g");
    scene_finish(&world);
}

TEST(an_observer_follows_an_entity_and_stays_where_that_was_removed) {
    scene world;
    scene_start(&world, NULL);
    gsys_sleeper hero = scene_add(&world, 'h', 0);
    scene_add(&world, 'a', 1000);
    gsys_observer observer;
    assert_ok(gsys_sleep_add_observer(world.sleep, OBSERVER(.follow = hero, .id = 'P'), &observer));
    assert_step(&world, "+h");
    assert_ok(gsys_sleep_move(world.sleep, hero, AT(990)));
    gsys_sleep_observer_status info = {.size = sizeof info};
    assert_ok(gsys_sleep_observer_info(world.sleep, observer, &info));
    require(info.follow == hero && info.position[0] == 990 && info.id == 'P' && info.scale == 1 &&
            info.seen == 1);
    assert_ok(gsys_sleep_remove(world.sleep, hero));
    assert_step(&world, "-h! +a");
    scene_add(&world, 'b', 0);
    assert_step(&world, "");
    assert_ok(gsys_sleep_observer_info(world.sleep, observer, &info));
    require(info.follow == 0 && info.position[0] == 990);
    scene_finish(&world);
}

// 400 entities are enough for the batch to take the fast path, which records no dirty regions.
TEST(a_jump_from_the_middle_of_a_list_shows_at_once_among_small_steps) {
    static double positions[400][3];
    for (uint32_t observers = 1; observers <= 2; observers++) {
        scene world;
        scene_start(&world, NULL);
        for (uint32_t i = 0; i < 400; i++) scene_add(&world, i == 300 ? 'j' : 'a', 0);
        for (uint32_t i = 0; i < observers; i++) scene_add_observer(&world, 'P', 0, 0);
        scene_step(&world);
        for (uint32_t tick = 1; tick <= 6; tick++) {
            for (uint32_t i = 0; i < 400; i++) positions[i][0] = i == 300 && tick == 6 ? 500 : 0.01 * tick;
            gsys_span due = scene_due(&world);
            assert_ok(gsys_sleep_move_many(world.sleep, &GSYS_SPAN_AT(gsys_sleep_turn, due, 0)->entity,
                                           due.stride, positions[0], 0, due.count, NULL));
            assert_step(&world, tick == 6 ? "-j" : "");
        }
        scene_finish(&world);
    }
}

TEST(steps_too_small_for_a_float_add_up) {
    scene world;
    scene_start(&world, SETTINGS(.leave_scale = 1));
    gsys_sleeper entity = scene_add(&world, 'a', 100 + 1e-9);
    scene_add_observer(&world, 'P', 0, 0);
    assert_step(&world, "");
    assert_ok(gsys_sleep_move(world.sleep, entity, AT(100)));
    assert_step(&world, "+a");
    scene_finish(&world);
}

// ---- Groups ----

TEST(a_ship_and_its_crew_move_by_one_write_and_wake_as_one) {
    scene world;
    scene_start(&world, NULL);
    gsys_sleeper ship = scene_add(&world, 's', 1000), crew = scene_add(&world, 'c', 5000);
    gsys_sleeper drone = scene_add(&world, 'd', 9000);
    assert_ok(gsys_sleep_set_leader(world.sleep, crew, ship, GSYS_SLEEP_RIDE));
    assert_ok(gsys_sleep_set_leader(world.sleep, drone, ship, 0));
    assert_result(gsys_sleep_set_leader(world.sleep, drone, crew, 0), GSYS_ERR_STATE);
    scene_add_observer(&world, 'P', 0, GSYS_SLEEP_OWN_EVENTS);
    assert_step(&world, "");
    assert_ok(gsys_sleep_move(world.sleep, ship, AT(50)));
    assert_step(&world, "+s +d +c P+s P+c");
    assert_ok(gsys_sleep_move(world.sleep, crew, AT(7000)));
    assert_step(&world, "");
    assert_ok(gsys_sleep_remove(world.sleep, ship));
    assert_step(&world, "P-s! -s! -d");
    scene_finish(&world);
}

// ---- The wake cap ----

TEST(a_wake_cap_takes_the_nearest_first) {
    scene world;
    scene_start(&world, SETTINGS(.wake_cap = 2));
    for (int id = 'a'; id <= 'g'; id++) scene_add(&world, (char)id, 10 * ('h' - id));
    assert_ok(gsys_sleep_add(world.sleep, ENTITY(.id = 'x', .policy = GSYS_SLEEP_ALWAYS), NULL));
    scene_add_observer(&world, 'P', 0, 0);
    assert_step(&world, "+f +g +x");
    assert_step(&world, "+d +e");
    assert_ok(gsys_sleep_set_wake_cap(world.sleep, 0));
    assert_step(&world, "+a +b +c");
    scene_finish(&world);
}

TEST(a_group_larger_than_the_wake_cap_wakes_alone) {
    scene world;
    scene_start(&world, SETTINGS(.wake_cap = 2));
    scene_add(&world, 'a', 1);
    gsys_sleeper leader = scene_add(&world, 'l', 2);
    assert_ok(gsys_sleep_set_leader(world.sleep, scene_add(&world, 'm', 900), leader, 0));
    assert_ok(gsys_sleep_set_leader(world.sleep, scene_add(&world, 'n', 900), leader, 0));
    scene_add(&world, 'z', 3);
    scene_add_observer(&world, 'P', 0, 0);
    assert_step(&world, "+a");
    assert_step(&world, "+l +m +n");
    assert_step(&world, "+z");
    scene_finish(&world);
}

// ---- Bands ----

static const gsys_sleep_band bands[] = {{20, 1}, {50, 4}, {0, 10}};

TEST(each_band_is_spread_evenly_over_its_interval) {
    scene world;
    scene_start(&world, SETTINGS(.bands = bands, .band_count = 3));
    for (uint32_t i = 0; i < 600; i++) scene_add(&world, 'a', 10 + 30 * (i % 3));
    scene_add_observer(&world, 'P', 0, 0);
    for (uint32_t tick = 0; tick < 40; tick++) {
        scene_step(&world);
        gsys_span due = scene_due(&world);
        uint32_t counts[3] = {0};
        for (uint32_t i = 0; i < due.count; i++) {
            const gsys_sleep_turn *turn = GSYS_SPAN_AT(gsys_sleep_turn, due, i);
            uint32_t interval = bands[turn->band].interval;
            require(turn->elapsed == (tick < interval ? tick : interval));
            counts[turn->band]++;
        }
        require(counts[0] == 200 && counts[1] == 50 && counts[2] == 20);
    }
    scene_finish(&world);
}

TEST(an_entity_that_keeps_changing_band_is_still_due) {
    scene world;
    scene_start(&world, SETTINGS(.bands = bands, .band_count = 3));
    gsys_sleeper entity = scene_add(&world, 'a', 51);
    scene_add_observer(&world, 'P', 0, 0);
    for (uint32_t tick = 0, waited = 0; tick < 200; tick++) {
        assert_ok(gsys_sleep_move(world.sleep, entity, AT(tick % 2 ? 51 : 49)));
        scene_step(&world);
        waited = scene_due(&world).count ? 0 : waited + 1;
        require(waited <= 4);
    }
    scene_finish(&world);
}

TEST(an_observer_lists_what_it_sees_with_its_own_bands) {
    scene world;
    scene_start(&world, SETTINGS(.bands = bands, .band_count = 3));
    scene_add(&world, 'a', 80);
    scene_add(&world, 'b', 30);
    gsys_observer far = scene_add_observer(&world, 'P', 0, 0);
    scene_add_observer(&world, 'Q', 80, 0);
    scene_step(&world);
    gsys_sleep_hit hits[2];
    uint32_t total;
    assert_ok(gsys_sleep_list_seen(world.sleep, far, hits, 2, &total));
    require(total == 2 && hits[0].id == 'b' && hits[0].band == 1 && hits[1].band == 2 &&
            hits[1].distance == 80);
    gsys_sleep_entity_status info = {.size = sizeof info};
    assert_ok(gsys_sleep_entity_info(world.sleep, hits[1].entity, &info));
    require(info.band == 0 && info.covers == 2);
    scene_finish(&world);
}

// The entity is still seen after its range shrinks, but only by hysteresis.
TEST(an_entity_whose_range_has_shrunk_leaves_at_the_new_distance) {
    scene world;
    scene_start(&world, SETTINGS(.range = 100, .leave_scale = 2));
    gsys_sleeper entity = scene_add(&world, 'a', 50);
    for (uint32_t i = 0; i < 20; i++) scene_add(&world, 'b', 0);
    scene_add_observer(&world, 'P', 0, 0);
    scene_step(&world);
    assert_ok(gsys_sleep_set_range(world.sleep, entity, 30));
    scene_step(&world);
    require(gsys_sleep_is_awake(world.sleep, entity));
    assert_ok(gsys_sleep_move(world.sleep, entity, AT(90)));
    scene_step(&world);
    require(!gsys_sleep_is_awake(world.sleep, entity));
    scene_finish(&world);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_entity_teleported_away_and_registered_anew_leaves_exactly_once),
        cmocka_unit_test(removing_one_of_two_observers_gives_its_leave_and_no_slept_event),
        cmocka_unit_test(an_observer_pacing_across_the_edge_of_the_range_wakes_an_entity_once),
        cmocka_unit_test(an_entity_removed_while_observed_leaves_each_observer_with_its_id),
        cmocka_unit_test(a_100_m_range_30_au_from_the_origin_gives_the_events_of_brute_force),
        cmocka_unit_test(a_million_entities_on_one_point_are_added_and_removed),
        cmocka_unit_test(each_policy_has_its_own_reason_to_wake),
        cmocka_unit_test(a_hold_lasts_its_ticks_and_the_woke_event_gives_the_time_asleep),
        cmocka_unit_test(an_entity_stays_awake_for_the_least_time),
        cmocka_unit_test(scale_radius_and_layers_decide_what_is_seen),
        cmocka_unit_test(an_observer_follows_an_entity_and_stays_where_that_was_removed),
        cmocka_unit_test(a_jump_from_the_middle_of_a_list_shows_at_once_among_small_steps),
        cmocka_unit_test(steps_too_small_for_a_float_add_up),
        cmocka_unit_test(a_ship_and_its_crew_move_by_one_write_and_wake_as_one),
        cmocka_unit_test(a_wake_cap_takes_the_nearest_first),
        cmocka_unit_test(a_group_larger_than_the_wake_cap_wakes_alone),
        cmocka_unit_test(each_band_is_spread_evenly_over_its_interval),
        cmocka_unit_test(an_entity_that_keeps_changing_band_is_still_due),
        cmocka_unit_test(an_observer_lists_what_it_sees_with_its_own_bands),
        cmocka_unit_test(an_entity_whose_range_has_shrunk_leaves_at_the_new_distance),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
