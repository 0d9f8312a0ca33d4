// Version 2 of the sections of sleep, utility AI and state machines. `make_entities_2` in maker.c shows how
// each part of the kept file was made.
#include "kept.h"

static test_world world;

static void load_part(uint32_t scene_number, const char *name) {
    byte_buffer file = read_kept("entities-2.snapshot");
    section sections[MAX_SECTIONS];
    for (uint32_t i = list_sections(file, sections, MAX_SECTIONS); i--;)
        assert_int_equal(sections[i].version, 2);
    open_scene(&world, scene_number);
    assert_ok(gsys_snapshot_load(&(gsys_part){name, world.parts[0].instance}, 1, file.bytes, file.size, NULL,
                                 NULL));
    free(file.bytes);
}

TEST(a_rider_that_was_removed_with_its_leader_sleeps_first) {
    gsys_span events;
    load_part(SLEEP, "wreck");
    assert_ok(gsys_sleep_update(world.sleep, SAVED_AT + 1));
    assert_ok(gsys_sleep_events(world.sleep, &events));
    for (uint32_t i = 0; i < events.count; i++) {
        const gsys_sleep_event *event = GSYS_SPAN_AT(gsys_sleep_event, events, i);
        if (event->kind == GSYS_SLEEP_EVENT_SLEPT) world_collect(&world, event->id);
    }
    require(world.collected_count >= 2 && world.collected[0] == FIRST_ID + 4 &&
            world.collected[1] == FIRST_ID + 1);
    world_finish(&world);
}

TEST(sleepers_that_were_imported_before_any_update_count_from_the_first) {
    gsys_span events;
    load_part(SLEEP, "sleepers");
    assert_ok(gsys_sleep_update(world.sleep, 5001));
    assert_ok(gsys_sleep_events(world.sleep, &events));
    require(events.count == 1 && GSYS_SPAN_AT(gsys_sleep_event, events, 0)->ticks <= SAVED_AT + 1);
    world_finish(&world);
}

TEST(agents_that_a_lenient_load_dropped_are_reported) {
    gsys_span events;
    load_part(UTILITY, "dropped");
    assert_ok(gsys_utility_update(world.utility, SAVED_AT + 1));
    assert_ok(gsys_utility_events(world.utility, &events));
    assert_int_equal(events.count, ENTITY_COUNT - 1);
    for (uint32_t i = 0; i < events.count; i++) {
        const gsys_utility_event *event = GSYS_SPAN_AT(gsys_utility_event, events, i);
        require(event->kind == GSYS_UTILITY_EVENT_AGENT_LOST && event->id == FIRST_ID + i);
    }
    world_finish(&world);
}

TEST(an_agent_that_was_imported_before_any_update_keeps_its_cooldown) {
    gsys_span table;
    gsys_utility_explanation explanation = {.size = sizeof explanation};
    load_part(UTILITY, "agents");
    world.handles.agents[0] = (uint64_t)1 << 32; // the first handle of an instance
    gsys_utility_batch batch = batch_of_needs(&world, &table);
    assert_ok(gsys_utility_update(world.utility, 5001));
    assert_ok(gsys_utility_explain(world.utility, &batch, 0, NULL, &explanation, NULL));
    assert_int_equal(GSYS_SPAN_AT(gsys_utility_option, explanation.options, 0)->cooldown,
                     4 + 20 - SAVED_AT - 1);
    world_finish(&world);
}

TEST(machines_that_a_lenient_load_left_idle_are_reported) {
    gsys_span events;
    uint32_t kinds[GSYS_FSM_EVENT_SIGNAL_LOST + 1] = {0};
    load_part(FSM, "idled");
    assert_ok(gsys_fsm_update(world.fsm, SAVED_AT + 1, NULL));
    assert_ok(gsys_fsm_events(world.fsm, &events));
    for (uint32_t i = 0; i < events.count; i++) kinds[GSYS_SPAN_AT(gsys_fsm_event, events, i)->kind]++;
    assert_int_equal(kinds[GSYS_FSM_EVENT_IDLE], 9);
    assert_int_equal(kinds[GSYS_FSM_EVENT_SIGNAL_LOST], 5);
    world_finish(&world);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_rider_that_was_removed_with_its_leader_sleeps_first),
        cmocka_unit_test(sleepers_that_were_imported_before_any_update_count_from_the_first),
        cmocka_unit_test(agents_that_a_lenient_load_dropped_are_reported),
        cmocka_unit_test(an_agent_that_was_imported_before_any_update_keeps_its_cooldown),
        cmocka_unit_test(machines_that_a_lenient_load_left_idle_are_reported),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
