// The transition table, and inspection: the trace, explanations and Graphviz.
#include "fixture.h"

enum {
    RUN = FIRST_FREE_STATE,
    JUMP,
    GROUND,
    CUSTOM
};

enum {
    LEAP = FIRST_FREE_SIGNAL,
    LAND
};

static gsys_fsm_step jump(void *user, const gsys_fsm_run *run) {
    GSYS_FSM_BEGIN(run);
    fixture_log(user, "jump:%s=%u", gsys_fsm_signal_name(run->fsm, run->signal), (unsigned)run->value);
    assert_ok(gsys_fsm_signal(run->fsm, gsys_fsm_self(run), LAND, 0));
    GSYS_FSM_HOLD(run, 1);
    GSYS_FSM_END(run);
}

static uint32_t is_large(void *user, const gsys_fsm_run *run) {
    assert_result(gsys_fsm_stop(((fsm_fixture *)user)->fsm, gsys_fsm_self(run)), GSYS_ERR_BUSY);
    assert_result(gsys_fsm_spawn(run, STILL, NULL, 0), GSYS_ERR_STATE);
    return run->value > 100;
}

static void start_with_rows(fsm_fixture *fixture, const gsys_fsm_row *rows, uint32_t count) {
    fixture_start(fixture);
    fixture_define(fixture, RUN, "run", NULL);
    fixture_define(fixture, JUMP, "jump", jump);
    fixture_define(fixture, GROUND, "ground", NULL);
    assert_ok(gsys_fsm_define_signal(fixture->fsm, LEAP, "leap"));
    assert_ok(gsys_fsm_define_signal(fixture->fsm, LAND, "land"));
    assert_ok(gsys_fsm_define_rows(fixture->fsm, rows, count, NULL));
}

static void send(fsm_fixture *fixture, gsys_machine machine, uint32_t signal, uint64_t value) {
    assert_ok(gsys_fsm_signal(fixture->fsm, machine, signal, value));
    fixture_run_to(fixture, gsys_fsm_now(fixture->fsm));
}

TEST(a_signal_sent_as_a_state_starts_takes_that_states_row) {
    const gsys_fsm_row rows[] = {{.from = RUN, .signal = LEAP, .to = JUMP},
                                 {.from = RUN, .signal = LAND, .to = STILL},
                                 {.from = JUMP, .signal = LAND, .to = GROUND}};
    fsm_fixture fixture;
    start_with_rows(&fixture, rows, COUNT_OF(rows));
    gsys_machine machine = fixture_add(&fixture, 1, RUN, 0, 0);
    send(&fixture, machine, LEAP, 3);
    assert_log(&fixture, "-run:moved jump:leap=3 -jump:moved");
    assert_int_equal(gsys_fsm_state(fixture.fsm, machine), GROUND);
    fixture_finish(&fixture);
}

TEST(the_first_row_whose_guard_agrees_is_taken) {
    const gsys_fsm_row rows[] = {{.from = RUN, .signal = LEAP, .to = STILL, .guard = is_large},
                                 {.from = RUN, .signal = LEAP, .to = GROUND},
                                 {.from = RUN, .signal = LEAP, .to = JUMP}};
    fsm_fixture fixture;
    start_with_rows(&fixture, rows, COUNT_OF(rows));
    gsys_machine small = fixture_add(&fixture, 1, RUN, 0, 0), large = fixture_add(&fixture, 2, RUN, 0, 0);
    send(&fixture, small, LEAP, 100);
    send(&fixture, large, LEAP, 101);
    assert_int_equal(gsys_fsm_state(fixture.fsm, small), GROUND);
    assert_int_equal(gsys_fsm_state(fixture.fsm, large), STILL);
    fixture_finish(&fixture);
}

TEST(a_parents_rows_cover_its_children_unless_they_have_their_own) {
    const gsys_fsm_row rows[] = {{.from = BOTH, .signal = LEAP, .to = GROUND},
                                 {.from = BOTH, .signal = LAND, .to = GROUND},
                                 {.from = SLEEP, .signal = LAND, .to = RUN}};
    fsm_fixture fixture;
    start_with_rows(&fixture, rows, COUNT_OF(rows));
    gsys_machine machine = fixture_add(&fixture, 1, BOTH, 5, 5);
    send(&fixture, machine, LAND, 0);
    assert_log(&fixture, "-sleep:moved -sleep:moved");
    gsys_fsm_machine_status info = {.size = sizeof info};
    assert_ok(gsys_fsm_machine_info(fixture.fsm, machine, &info));
    require(info.state == BOTH && info.inner_state == RUN && info.orders == 1 && info.id == 1);
    send(&fixture, machine, LEAP, 0);
    assert_log(&fixture, "-run:cancelled -run:cancelled -both:moved");
    assert_int_equal(gsys_fsm_state(fixture.fsm, machine), GROUND);
    fixture_finish(&fixture);
}

TEST(rows_from_any_state_come_last_cover_idle_and_do_not_restart_their_target) {
    const gsys_fsm_row rows[] = {{.from = GSYS_FSM_ANY, .signal = PING, .to = GROUND},
                                 {.from = GSYS_FSM_IDLE, .signal = LEAP, .to = LISTEN}};
    fsm_fixture fixture;
    start_with_rows(&fixture, rows, COUNT_OF(rows));
    gsys_machine machine = fixture_add(&fixture, 1, GSYS_FSM_IDLE, 0, 0);
    send(&fixture, machine, LEAP, 0);
    send(&fixture, machine, PING, 1);
    assert_log(&fixture, "listen#1@0:signalled=1 -listen:finished");
    send(&fixture, machine, PING, 2);
    send(&fixture, machine, PING, 3);
    assert_log(&fixture, "");
    assert_int_equal(gsys_fsm_state(fixture.fsm, machine), GROUND);
    fixture_finish(&fixture);
}

TEST(a_row_to_idle_finishes_the_state_with_the_payload) {
    const gsys_fsm_row rows[] = {{.from = SLEEP, .signal = LAND, .to = GSYS_FSM_IDLE}};
    fsm_fixture fixture;
    start_with_rows(&fixture, rows, COUNT_OF(rows));
    send(&fixture, fixture_add(&fixture, 1, CALL, 50, 0), LAND, 8);
    assert_log(&fixture, "-sleep:finished call#1@0:finished=8 -call:finished");
    fixture_finish(&fixture);
}

TEST(a_bad_row_is_named_and_none_is_added) {
    static const struct {
        gsys_fsm_row row;
        const char *message;
    } cases[] = {
        {{.from = 99, .signal = PING, .to = RUN}, "row 1 comes from state 99, which is not defined"},
        {{.from = RUN, .signal = 0, .to = RUN}, "row 1 is for signal 0, which is not defined"},
        {{.from = RUN, .signal = PING, .to = GSYS_FSM_ANY}, "row 1 goes to state 4294967295"},
        {{.signal = PING}, "row 1 goes from idle to idle"},
        {{.from = RUN, .signal = PING, .reserved = 1}, "row 1 sets `reserved`"},
    };
    fsm_fixture fixture;
    start_with_rows(&fixture, NULL, 0);
    for (uint32_t i = 0; i < COUNT_OF(cases); i++) {
        gsys_fsm_row rows[] = {{.from = RUN, .signal = LEAP, .to = GROUND}, cases[i].row};
        gsys_error error;
        require(gsys_fsm_define_rows(fixture.fsm, rows, 2, &error) != GSYS_OK && error.item == 1);
        assert_contains(error.message, cases[i].message);
    }
    gsys_machine machine = fixture_add(&fixture, 1, RUN, 0, 0);
    send(&fixture, machine, LEAP, 0);
    assert_int_equal(gsys_fsm_state(fixture.fsm, machine), RUN);
    fixture_finish(&fixture);
}

static void log_trace(void *user, const gsys_fsm_trace *trace) {
    static const char *const kinds[] = {"", "enter", "exit", "refused", "dropped"};
    fsm_fixture *fixture = user;
    assert_result(gsys_fsm_remove(fixture->fsm, trace->machine), GSYS_ERR_BUSY);
    fixture_log(fixture, "[%s %s/%u>%s by %u]", kinds[trace->kind],
                gsys_fsm_state_name(fixture->fsm, trace->state), trace->depth,
                gsys_fsm_state_name(fixture->fsm, trace->to), trace->signal);
}

TEST(the_trace_reports_transitions_refusals_and_dropped_signals) {
    const gsys_fsm_row rows[] = {{.from = CALL, .signal = PONG, .to = GROUND, .guard = is_large}};
    fsm_fixture fixture;
    start_with_rows(&fixture, rows, COUNT_OF(rows));
    assert_ok(gsys_fsm_set_trace(fixture.fsm, log_trace, &fixture));
    gsys_machine machine = fixture_add(&fixture, 1, CALL, 9, 0);
    send(&fixture, machine, PONG, 0);
    assert_log(&fixture, "[enter call/0>idle by 0] [enter sleep/1>idle by 0] [refused call/0>ground by 2] "
                         "[dropped call/0>idle by 2]");
    send(&fixture, machine, PONG, 500);
    assert_log(&fixture, "[exit sleep/1>idle by 0] -sleep:cancelled [exit call/0>ground by 2] -call:moved "
                         "[enter ground/0>idle by 2]");
    assert_ok(gsys_fsm_set_trace(fixture.fsm, NULL, NULL));
    fixture_finish(&fixture);
    assert_log(&fixture, "-ground:removed");
}

TEST(an_explanation_lists_a_machines_states_and_their_waits) {
    fsm_fixture fixture;
    start_with_rows(&fixture, NULL, 0);
    gsys_machine leader = fixture_add(&fixture, 8, STILL, 0, 0),
                 machine = fixture_add(&fixture, 7, GSYS_FSM_IDLE, 0, 0);
    assert_string_equal(fixture_explain(&fixture, machine), "machine 7, idle\n");
    const uint32_t states[] = {FOLLOW, LISTEN, RUN, CALL, RACE};
    for (uint32_t i = 0; i < COUNT_OF(states); i++) {
        fixture_order(&fixture, machine, GSYS_FSM_INTERRUPT, states[i], i * 2, i ? 2 : leader);
        fixture_run_to(&fixture, gsys_fsm_now(fixture.fsm) + 1);
    }
    fixture_order(&fixture, machine, GSYS_FSM_QUEUE, GROUND, 0, 0);
    assert_ok(gsys_fsm_pause(fixture.fsm, machine));
    send(&fixture, machine, LAND, 0);
    assert_string_equal(fixture_explain(&fixture, machine),
                        "machine 7, paused, holding 1 signal\n"
                        "  now  race at point 2 waits for the first of\n"
                        "         sleep at point 1 waits 7 more ticks\n"
                        "         sleep at point 1 waits 1 more tick\n"
                        "  then call at point 1 waits for\n"
                        "         sleep at point 1 waits 5 more ticks\n"
                        "  then run at point 1 holds\n"
                        "  then listen at point 1 waits for \"ping\" or \"pong\", at most 1 more tick\n"
                        "  then follow at point 1 waits for machine 8\n"
                        "  then ground is yet to begin\n");

    gsys_fsm_entry entries[8];
    uint32_t total;
    assert_ok(gsys_fsm_explain(fixture.fsm, machine, entries, COUNT_OF(entries), &total));
    assert_int_equal(total, 9);
    require(entries[1].depth == 1 && entries[1].waits == GSYS_FSM_WAITS_TICKS && entries[1].ticks_left == 7);
    require(((const pair *)entries[1].frame)->b == 10);
    require(entries[6].order == 3 && entries[6].signal_count == 2 && entries[6].signals[1] == PONG);
    require(entries[7].machine == leader && !entries[7].timed);

    gsys_machine listed[1];
    assert_ok(gsys_fsm_list(fixture.fsm, listed, 1, &total));
    require(total == 2 && listed[0] == leader);
    fixture_finish(&fixture);
}

static gsys_fsm_step watch_other(void *user, const gsys_fsm_run *run) {
    fsm_fixture *fixture = user;
    if (run->point && run->id == 2) fixture_log(fixture, "%s", fixture_explain(fixture, fixture->other));
    if (run->point && run->id == 2) fixture_log(fixture, "%s", fixture_explain(fixture, gsys_fsm_self(run)));
    return gsys_fsm_wait(run, 1, 4);
}

TEST(a_state_sees_the_new_wait_of_a_machine_that_ran_just_before_it) {
    fsm_fixture fixture;
    start_with_rows(&fixture, NULL, 0);
    fixture_define(&fixture, CUSTOM, "watch", watch_other);
    fixture.other = fixture_add(&fixture, 1, CUSTOM, 0, 0);
    fixture_add(&fixture, 2, CUSTOM, 0, 0);
    fixture_run_to(&fixture, 4);
    assert_log(&fixture, "machine 1\n  now  watch at point 1 waits 4 more ticks\n "
                         "machine 2\n  now  watch at point 1 is ready\n");
    fixture_finish(&fixture);
}

TEST(the_table_is_exported_as_graphviz_with_its_names_escaped) {
    fsm_fixture fixture;
    fixture_start_bare(&fixture, 0);
    fixture_define(&fixture, 1, "say \"hi\"", NULL);
    fixture_define(&fixture, 3, "dead", NULL);
    assert_ok(gsys_fsm_define_signal(fixture.fsm, 1, "hit"));
    const gsys_fsm_row rows[] = {{.from = GSYS_FSM_IDLE, .signal = 1, .to = 1},
                                 {.from = GSYS_FSM_ANY, .signal = 1, .to = 3, .guard = is_large}};
    assert_ok(gsys_fsm_define_rows(fixture.fsm, rows, COUNT_OF(rows), NULL));
    char text[512];
    uint64_t size;
    assert_ok(gsys_fsm_export_graphviz(fixture.fsm, NULL, 0, &size));
    assert_result(gsys_fsm_export_graphviz(fixture.fsm, text, size, &size), GSYS_ERR_CAPACITY);
    assert_ok(gsys_fsm_export_graphviz(fixture.fsm, text, size + 1, &size));
    assert_string_equal(text, "digraph fsm {\n"
                              "  node [shape=box, style=rounded];\n"
                              "  s0 [label=\"idle\", shape=ellipse];\n"
                              "  s1 [label=\"say \\\"hi\\\"\"];\n"
                              "  s3 [label=\"dead\"];\n"
                              "  s0 -> s1 [label=\"hit\"];\n"
                              "  any [label=\"any state\", shape=plaintext];\n"
                              "  any -> s3 [label=\"hit\", style=dashed];\n"
                              "}\n");
    fixture_finish(&fixture);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_signal_sent_as_a_state_starts_takes_that_states_row),
        cmocka_unit_test(the_first_row_whose_guard_agrees_is_taken),
        cmocka_unit_test(a_parents_rows_cover_its_children_unless_they_have_their_own),
        cmocka_unit_test(rows_from_any_state_come_last_cover_idle_and_do_not_restart_their_target),
        cmocka_unit_test(a_row_to_idle_finishes_the_state_with_the_payload),
        cmocka_unit_test(a_bad_row_is_named_and_none_is_added),
        cmocka_unit_test(the_trace_reports_transitions_refusals_and_dropped_signals),
        cmocka_unit_test(an_explanation_lists_a_machines_states_and_their_waits),
        cmocka_unit_test(a_state_sees_the_new_wait_of_a_machine_that_ran_just_before_it),
        cmocka_unit_test(the_table_is_exported_as_graphviz_with_its_names_escaped),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
