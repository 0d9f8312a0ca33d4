// Seeded random runs, in which every event and query of two instances must match the brute-force model.
// trial.c makes the random changes.
#include "trial.h"

#include <math.h>

// ---- Checks ----

static int compare_hits(const void *a, const void *b) {
    const gsys_sleep_hit *left = a, *right = b;
    if (left->distance != right->distance) return left->distance < right->distance ? -1 : 1;
    bool is_rider = trial.world.entities[(uint32_t)left->entity].is_rider;
    if (is_rider != trial.world.entities[(uint32_t)right->entity].is_rider) return is_rider ? 1 : -1;
    return (uint32_t)left->entity < (uint32_t)right->entity ? -1 : 1;
}

// `expected` has squared distances, and may be in any order.
static void check_hits(gsys_sleep_hit *expected, uint32_t count, gsys_sleep_hit actual[2][MODEL_ENTITIES],
                       uint32_t capacity) {
    qsort(expected, count, sizeof *expected, compare_hits);
    for (uint32_t i = 0; i < count && i < capacity; i++) {
        expected[i].distance = sqrt(expected[i].distance);
        assert_memory_equal(&actual[0][i], &expected[i], sizeof *expected);
        assert_memory_equal(&actual[1][i], &expected[i], sizeof *expected);
    }
}

static uint32_t has_odd_id(void *user, gsys_sleeper entity, uint64_t id) {
    require(user == &trial && trial.world.entities[(uint32_t)entity].desc.id == id);
    return id & 1;
}

static void check_query(void) {
    static gsys_sleep_hit expected[MODEL_ENTITIES], actual[2][MODEL_ENTITIES];
    gsys_sleep_query query = {
        .size = sizeof query, .flags = random_below(3), .layers = random_below(4), .user = &trial};
    bool is_nearest_query = random_below(2);
    query.radius = random_below(3) ? random_between(0, 40) : 0;
    if (random_below(2)) query.filter = has_odd_id;
    pick_position(query.position);
    uint32_t count = 0, capacity = random_below(2) ? random_below(12) : MODEL_ENTITIES, totals[2];
    for (const model_entity *entity = trial.world.entities; entity < trial.world.entities + MODEL_ENTITIES;
         entity++) {
        double distance = model_distance_squared(entity->desc.position, query.position);
        if (!entity->handle || entity->is_removed || (query.filter && !(entity->desc.id & 1))) continue;
        if (query.flags == (entity->is_awake ? GSYS_SLEEP_SKIP_AWAKE : GSYS_SLEEP_SKIP_ASLEEP)) continue;
        if (query.layers && !(query.layers & entity->desc.layers)) continue;
        if (distance > query.radius * query.radius && !(is_nearest_query && query.radius == 0)) continue;
        expected[count++] =
            (gsys_sleep_hit){entity->handle, entity->desc.id, distance, entity->band, entity->is_awake};
    }
    BOTH((is_nearest_query ? gsys_sleep_list_nearest : gsys_sleep_list_within)(
        sleep, &query, actual[sleep == trial.twin], capacity, &totals[sleep == trial.twin]));
    require(totals[0] == totals[1] && totals[0] == (is_nearest_query && count > capacity ? capacity : count));
    check_hits(expected, count, actual, capacity);
}

static void check_seen(const model_observer *observer) {
    static gsys_sleep_hit expected[MODEL_ENTITIES], actual[2][MODEL_ENTITIES];
    if (!observer->handle || observer->is_removed) return;
    uint32_t count = 0, capacity = random_below(2) ? random_below(12) : MODEL_ENTITIES, totals[2];
    for (uint32_t slot = 0; slot < MODEL_ENTITIES; slot++) {
        const model_entity *entity = &trial.world.entities[slot];
        if (!observer->visibility[slot] || entity->is_removed) continue;
        double distance =
            model_distance_squared(entity->desc.position, model_observer_position(&trial.world, observer));
        expected[count++] = (gsys_sleep_hit){entity->handle, entity->desc.id, distance,
                                             observer->visibility[slot] - 1u, entity->is_awake};
    }
    BOTH(gsys_sleep_list_seen(sleep, observer->handle, actual[sleep == trial.twin], capacity,
                              &totals[sleep == trial.twin]));
    require(totals[0] == count && totals[1] == count);
    check_hits(expected, count, actual, capacity);
}

static void check_entity(const model_entity *entity) {
    if (!entity) return;
    gsys_sleep_entity_status info = {.size = sizeof info};
    assert_ok(gsys_sleep_entity_info(trial.primary, entity->handle, &info));
    require(info.awake == entity->is_awake &&
            gsys_sleep_is_awake(trial.primary, entity->handle) == entity->is_awake);
    require(info.band == entity->band && info.since == entity->since && info.rides == entity->is_rider);
    require(info.held_until == (entity->held_until > trial.world.now ? entity->held_until : 0));
    require(info.leader == (model_is_leader(&trial.world, entity) ? entity->handle : entity->leader));
    require(model_distance_squared(info.position, entity->desc.position) == 0);
}

// The model does not predict phases. It checks that no entity waits longer than the longest interval.
static void check_due(void) {
    gsys_span due[2];
    BOTH(gsys_sleep_due(sleep, &due[sleep == trial.twin]));
    require(due[0].count == due[1].count);
    bool is_listed[MODEL_ENTITIES] = {0}, has_listed_rider[MODEL_ENTITIES] = {0};
    for (uint32_t i = 0; i < due[0].count; i++) {
        const gsys_sleep_turn *turn = GSYS_SPAN_AT(gsys_sleep_turn, due[0], i);
        assert_memory_equal(turn, GSYS_SPAN_AT(gsys_sleep_turn, due[1], i), sizeof *turn);
        model_entity *entity = &trial.world.entities[(uint32_t)turn->entity];
        require(entity->handle == turn->entity && entity->is_awake && !is_listed[(uint32_t)turn->entity]);
        require(turn->id == entity->desc.id && turn->band == entity->band);
        require(turn->elapsed == trial.world.now - entity->last_due);
        require(!has_listed_rider[(uint32_t)turn->entity]);
        has_listed_rider[(uint32_t)entity->leader] |= entity->is_rider;
        is_listed[(uint32_t)turn->entity] = true;
        entity->last_due = trial.world.now;
    }
    uint32_t awake_count = 0;
    const gsys_sleep_desc *desc = &trial.world.desc;
    for (uint32_t slot = 0; slot < MODEL_ENTITIES; slot++) {
        const model_entity *entity = &trial.world.entities[slot];
        awake_count += entity->is_awake;
        if (!entity->is_awake || is_listed[slot]) continue;
        require(desc->bands[entity->band].interval > 1);
        require(trial.world.now - entity->last_due < desc->bands[desc->band_count - 1].interval);
    }
    require(awake_count == gsys_sleep_awake_count(trial.primary));
}

// Usually 1, sometimes 0 to 2, and rarely a long jump.
static uint32_t pick_elapsed_ticks(void) {
    if (random_below(10)) return 1;
    return random_below(4) ? random_below(3) : random_below(100);
}

static void update(void) {
    uint64_t now = trial.world.now + pick_elapsed_ticks();
    if (trial.rules.has_failed_allocations) {
        assert_ok_despite_failures(&trial.host, gsys_sleep_instance(trial.primary),
                                   gsys_sleep_update(trial.primary, now));
        assert_ok(gsys_sleep_update(trial.twin, now));
    } else {
        BOTH(gsys_sleep_update(sleep, now));
    }
    validate_both();
    model_update(&trial.world, now, &trial.events);
    gsys_span events[2];
    BOTH(gsys_sleep_events(sleep, &events[sleep == trial.twin]));
    assert_int_equal(events[0].count, trial.events.count);
    assert_int_equal(events[1].count, trial.events.count);
    for (uint32_t i = 0; i < trial.events.count; i++) {
        const gsys_sleep_event *expected = &trial.events.items[i];
        assert_memory_equal(GSYS_SPAN_AT(gsys_sleep_event, events[0], i), expected, sizeof *expected);
        assert_memory_equal(GSYS_SPAN_AT(gsys_sleep_event, events[1], i), expected, sizeof *expected);
        trial.event_counts[expected->kind]++;
    }
    check_due();
}

// ---- The run ----

static void start(const scenario *rules, uint64_t seed) {
    static const gsys_sleep_band every_tick = {0, 1};
    memset(&trial.world, 0, sizeof trial.world);
    memset(trial.event_counts, 0, sizeof trial.event_counts);
    trial.rules = *rules;
    trial.tick = 0;
    gsys_random_seed(&trial.random, seed, 0);
    test_host_start(&trial.host);
    test_host_start(&trial.twin_host);
    test_host_use_workers(&trial.twin_host, 5);
    trial.twin_host.host.flags = GSYS_HOST_PORTABLE;

    // The primary takes the vector widths in turn.
    static const uint32_t width_flags[] = {0, GSYS_HOST_SIMD_256, GSYS_HOST_SIMD_128};
    static uint32_t run_count;
    trial.host.host.flags = width_flags[run_count++ % 3];

    gsys_sleep_desc desc = rules->desc;
    desc.size = sizeof desc;
    desc.host = &trial.host.host;
    assert_ok(gsys_sleep_create(&desc, &trial.primary));
    desc.host = &trial.twin_host.host;
    assert_ok(gsys_sleep_create(&desc, &trial.twin));
    if (!desc.band_count) desc.bands = &every_tick;
    if (!desc.band_count) desc.band_count = 1;
    trial.world.desc = desc;
    trial.world.observer_limit = rules->observers + 8;
    for (uint32_t i = 0; i < rules->entities; i++) add_entity();
    for (uint32_t i = 0; i < rules->observers; i++) add_observer();
}

static void play_seed(const scenario *rules, uint64_t seed) {
    start(rules, seed);
    gsys_checkpoint *checkpoint;
    assert_ok(gsys_checkpoint_create(NULL, &checkpoint));
    gsys_part part = {"sleep", gsys_sleep_instance(trial.primary)};
    for (uint32_t tick = 0; tick < rules->ticks; tick++) {
        if (rules->has_failed_allocations) {
            // A load leaves no spare capacity, so the calls after it have to allocate.
            if (tick % 8 == 0) copy_by_snapshot(gsys_sleep_instance(trial.twin), part.instance);
            test_host_fail_after(&trial.host, 1 + random_below(2));
        }
        make_random_changes();
        test_host_fail_after(&trial.host, 0);
        check_query();
        check_seen(&trial.world.observers[random_below(trial.world.observer_limit)]);
        check_entity(pick_entity());
        if (!rules->has_failed_allocations && tick % 100 == 70) {
            assert_ok(gsys_checkpoint_take(checkpoint, &part, 1));
            trial.saved_world = trial.world;
        } else if (!rules->has_failed_allocations && tick % 100 == 85) {
            assert_ok(gsys_checkpoint_restore(checkpoint));
            validate(part.instance);
            trial.world = trial.saved_world;
        }
        if (tick % 100 == 85 || random_below(25) == 0)
            copy_by_snapshot(part.instance, gsys_sleep_instance(trial.twin));
        update();
        if (tick % 4 == 0) require(gsys_sleep_hash(trial.primary) == gsys_sleep_hash(trial.twin));
    }
    for (uint32_t kind = GSYS_SLEEP_EVENT_WOKE; kind <= GSYS_SLEEP_EVENT_LEFT; kind++)
        require(trial.event_counts[kind] > 10);
    assert_ok(gsys_checkpoint_destroy(checkpoint));
    BOTH(gsys_sleep_destroy(sleep));
    test_host_finish(&trial.host);
    test_host_finish(&trial.twin_host);
}

// Set GSYS_SEEDS in the environment to run each scenario with that many seeds.
static void play(scenario rules) {
    const char *seeds = getenv("GSYS_SEEDS");
    for (uint64_t seed = seeds ? strtoull(seeds, NULL, 10) : 1; seed; seed--) play_seed(&rules, seed);
}

static const gsys_sleep_band bands[] = {{4, 1}, {9, 3}, {0, 8}};
static const gsys_sleep_desc basic_settings = {.dimensions = 2, .leave_scale = 1.25f};
static const gsys_sleep_desc all_features = {
    .dimensions = 3, .leave_scale = 1.1f, .least_awake = 6, .wake_cap = 5, .band_count = 3, .bands = bands};

TEST(a_2d_world_matches_the_model) {
    play((scenario){basic_settings, .entities = 1000, .observers = 8, .ticks = 300, .side = 200});
}

TEST(bands_holds_and_a_wake_cap_match_the_model) {
    play((scenario){all_features, .entities = 1000, .observers = 8, .ticks = 300, .side = 80});
}

TEST(a_world_that_is_mostly_awake_matches_the_model) {
    gsys_sleep_desc desc = basic_settings;
    play((scenario){desc, .entities = 1000, .observers = 12, .ticks = 100, .side = 60});
    desc.dimensions = 3;
    play((scenario){desc, .entities = 1000, .observers = 16, .ticks = 100, .side = 40});
}

TEST(small_steps_for_hundreds_of_ticks_match_the_model) {
    gsys_sleep_desc desc = basic_settings;
    play((scenario){desc, .entities = 1000, .observers = 8, .ticks = 250, .side = 75,
                    .has_small_steps = true});
    play((scenario){desc, .entities = 600, .observers = 8, .ticks = 100, .side = 50, .has_small_steps = true,
                    .has_failed_allocations = true});
    desc.dimensions = 3;
    desc.leave_scale = 1;
    play((scenario){desc, .entities = 1000, .observers = 12, .ticks = 200, .origin = 4.5e12, .side = 45,
                    .has_small_steps = true});
}

TEST(many_observers_match_the_model) {
    play((scenario){basic_settings, .entities = 600, .observers = 150, .ticks = 120, .side = 250,
                    .has_mixed_ranges = true});
    play((scenario){all_features, .entities = 300, .observers = 150, .ticks = 150, .side = 70,
                    .is_calm = true});
}

TEST(a_world_with_one_range_matches_the_model) {
    play((scenario){basic_settings, .entities = 500, .observers = 8, .ticks = 200, .side = 120,
                    .has_one_range = true});
    play((scenario){all_features, .entities = 500, .observers = 8, .ticks = 200, .side = 60,
                    .has_one_range = true, .has_small_steps = true});
}

TEST(worlds_in_which_all_entities_move_for_a_while_match_the_model) {
    scenario rules = {basic_settings, .entities = 300, .observers = 6,         .ticks = 260,
                      .side = 100,    .is_calm = true, .has_busy_spells = true};
    play(rules);
    rules.has_small_steps = rules.has_one_range = true;
    play(rules);
    rules.origin = 3e14; // where a double's steps are a good part of a box
    play(rules);
    rules = (scenario){all_features, .entities = 300, .observers = 6,          .ticks = 260,
                       .side = 50,   .is_calm = true, .has_busy_spells = true, .has_many_riders = true};
    play(rules);
    rules.has_many_riders = false;
    rules.has_failed_allocations = true;
    play(rules);
    rules.has_failed_allocations = false;
    rules.has_mixed_ranges = true; // which keep the entities in the octrees
    play(rules);
}

TEST(a_calm_world_matches_the_model) {
    play((scenario){all_features, .entities = 400, .observers = 20, .ticks = 1200, .side = 45,
                    .is_calm = true});
}

TEST(ties_and_exact_edges_match_the_model) {
    gsys_sleep_desc desc = all_features;
    desc.dimensions = 2;
    desc.leave_scale = 1;
    play((scenario){desc, .entities = 500, .observers = 8, .ticks = 300, .side = 64,
                    .has_whole_numbers = true});
}

TEST(ranges_that_differ_ten_thousand_fold_match_the_model) {
    play((scenario){basic_settings, .entities = 1000, .observers = 8, .ticks = 300, .side = 300,
                    .has_mixed_ranges = true});
}

TEST(a_world_30_au_from_the_origin_matches_the_model) {
    play((scenario){all_features, .entities = 1000, .observers = 8, .ticks = 300, .origin = -4.5e12,
                    .side = 80});
}

TEST(a_world_at_the_limit_of_precision_matches_the_model) {
    play((scenario){basic_settings, .entities = 1000, .observers = 8, .ticks = 200, .origin = 3e16,
                    .side = 150});
}

TEST(running_out_of_memory_alters_no_result) {
    play((scenario){all_features, .entities = 250, .observers = 8, .ticks = 400, .side = 50,
                    .has_mixed_ranges = true, .has_failed_allocations = true});
    play((scenario){basic_settings, .entities = 120, .observers = 140, .ticks = 40, .side = 150,
                    .has_failed_allocations = true});
}

TEST(riders_that_change_vehicles_match_the_model) {
    play((scenario){basic_settings, .entities = 500, .observers = 14, .ticks = 150, .side = 70,
                    .has_many_riders = true});
    play((scenario){basic_settings, .entities = 500, .observers = 14, .ticks = 200, .side = 60,
                    .has_small_steps = true, .has_many_riders = true});
    play((scenario){all_features, .entities = 300, .observers = 20, .ticks = 400, .side = 40, .is_calm = true,
                    .has_many_riders = true});
    play((scenario){all_features, .entities = 250, .observers = 14, .ticks = 100, .side = 50,
                    .has_many_riders = true, .has_failed_allocations = true});
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_2d_world_matches_the_model),
        cmocka_unit_test(bands_holds_and_a_wake_cap_match_the_model),
        cmocka_unit_test(a_world_that_is_mostly_awake_matches_the_model),
        cmocka_unit_test(small_steps_for_hundreds_of_ticks_match_the_model),
        cmocka_unit_test(many_observers_match_the_model),
        cmocka_unit_test(a_world_with_one_range_matches_the_model),
        cmocka_unit_test(worlds_in_which_all_entities_move_for_a_while_match_the_model),
        cmocka_unit_test(a_calm_world_matches_the_model),
        cmocka_unit_test(ties_and_exact_edges_match_the_model),
        cmocka_unit_test(ranges_that_differ_ten_thousand_fold_match_the_model),
        cmocka_unit_test(a_world_30_au_from_the_origin_matches_the_model),
        cmocka_unit_test(a_world_at_the_limit_of_precision_matches_the_model),
        cmocka_unit_test(running_out_of_memory_alters_no_result),
        cmocka_unit_test(riders_that_change_vehicles_match_the_model),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
