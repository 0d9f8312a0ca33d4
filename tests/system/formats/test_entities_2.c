// Version 2 of the sections of sleep, utility AI and state machines. `keep_entities_2` in maker.c tells how
// each part of the kept file came about.
#include "kept.h"

static world w;

static void load_part(uint32_t scene_number, const char *name) {
    byte_buffer file = read_kept("entities-2.snapshot");
    section sections[MAX_SECTIONS];
    for (uint32_t i = list_sections(file, sections, MAX_SECTIONS); i--;)
        assert_int_equal(sections[i].version, 2);
    open_scene(&w, scene_number);
    assert_ok(
        gsys_snapshot_load(&(gsys_part){name, w.parts[0].instance}, 1, file.bytes, file.size, NULL, NULL));
    free(file.bytes);
}

TEST(a_rider_that_was_removed_with_its_leader_sleeps_first) {
    gsys_span events;
    load_part(SLEEP, "wreck");
    assert_ok(gsys_sleep_update(w.sleep, SAVED_AT + 1));
    assert_ok(gsys_sleep_events(w.sleep, &events));
    for (uint32_t i = 0; i < events.count; i++) {
        const gsys_sleep_event *event = GSYS_SPAN_AT(gsys_sleep_event, events, i);
        if (event->kind == GSYS_SLEEP_EVENT_SLEPT) world_note(&w, event->id);
    }
    require(w.note_count >= 2 && w.notes[0] == FIRST_ID + 4 && w.notes[1] == FIRST_ID + 1);
    world_finish(&w);
}

TEST(sleepers_that_were_imported_before_any_update_count_from_the_first) {
    gsys_span events;
    load_part(SLEEP, "sleepers");
    assert_ok(gsys_sleep_update(w.sleep, 5001));
    assert_ok(gsys_sleep_events(w.sleep, &events));
    require(events.count == 1 && GSYS_SPAN_AT(gsys_sleep_event, events, 0)->ticks <= SAVED_AT + 1);
    world_finish(&w);
}

TEST(agents_that_a_lenient_load_dropped_are_reported) {
    gsys_span events;
    load_part(UTILITY, "dropped");
    assert_ok(gsys_utility_update(w.utility, SAVED_AT + 1));
    assert_ok(gsys_utility_events(w.utility, &events));
    assert_int_equal(events.count, CROWD - 1);
    for (uint32_t i = 0; i < events.count; i++) {
        const gsys_utility_event *event = GSYS_SPAN_AT(gsys_utility_event, events, i);
        require(event->kind == GSYS_UTILITY_EVENT_AGENT_LOST && event->id == FIRST_ID + i);
    }
    world_finish(&w);
}

TEST(an_agent_that_was_imported_before_any_update_keeps_its_cooldown) {
    gsys_span table;
    gsys_utility_explanation why = {.size = sizeof why};
    load_part(UTILITY, "agents");
    w.handles.agents[0] = (uint64_t)1 << 32; // the first handle of an instance
    gsys_utility_batch batch = batch_of_needs(&w, &table);
    assert_ok(gsys_utility_update(w.utility, 5001));
    assert_ok(gsys_utility_explain(w.utility, &batch, 0, NULL, &why, NULL));
    assert_int_equal(GSYS_SPAN_AT(gsys_utility_option, why.options, 0)->cooldown, 4 + 20 - SAVED_AT - 1);
    world_finish(&w);
}

TEST(machines_that_a_lenient_load_left_idle_are_reported) {
    gsys_span events;
    uint32_t kinds[GSYS_FSM_EVENT_SIGNAL_LOST + 1] = {0};
    load_part(FSM, "idled");
    assert_ok(gsys_fsm_update(w.fsm, SAVED_AT + 1, NULL));
    assert_ok(gsys_fsm_events(w.fsm, &events));
    for (uint32_t i = 0; i < events.count; i++) kinds[GSYS_SPAN_AT(gsys_fsm_event, events, i)->kind]++;
    assert_int_equal(kinds[GSYS_FSM_EVENT_IDLE], 9);
    assert_int_equal(kinds[GSYS_FSM_EVENT_SIGNAL_LOST], 5);
    world_finish(&w);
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
