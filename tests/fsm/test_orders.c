// Orders, pauses and exit handlers, and states that change machines as they run.
#include "stage.h"

enum {
    OWN = FIRST_FREE_STATE
};

TEST(queued_orders_run_in_turn_and_only_the_last_leaves_the_machine_idle) {
    stage s;
    stage_open(&s);
    gsys_machine machine = stage_add(&s, 1, SLEEP, 2, 1);
    stage_order(&s, machine, GSYS_FSM_QUEUE, SLEEP, 3, 2);
    stage_run_to(&s, 2);
    assert_string_equal(stage_events(&s), "finished:1:sleep:1");
    stage_run_to(&s, 5);
    assert_string_equal(stage_events(&s), "finished:1:sleep:2 idle:1:sleep:2");
    stage_close(&s);
}

TEST(a_replacing_order_cancels_innermost_first_and_skips_what_never_began) {
    stage s;
    stage_open(&s);
    gsys_machine machine = stage_add(&s, 1, LISTEN, 0, 0);
    stage_order(&s, machine, GSYS_FSM_QUEUE, STILL, 0, 0);
    stage_run_to(&s, 0);
    stage_order(&s, machine, GSYS_FSM_INTERRUPT, CALL, 9, 0);
    stage_run_to(&s, 0);
    stage_order(&s, machine, GSYS_FSM_REPLACE, SLEEP, 1, 0);
    assert_journal(&s, "-sleep:cancelled -call:cancelled -listen:cancelled");
    stage_run_to(&s, 20);
    assert_journal(&s, "sleep#1@1 -sleep:finished");
    stage_close(&s);
}

TEST(an_interrupted_order_keeps_its_time_left) {
    stage s;
    stage_open(&s);
    gsys_machine machine = stage_add(&s, 1, CALL, 10, 0);
    stage_run_to(&s, 3);
    stage_order(&s, machine, GSYS_FSM_INTERRUPT, SLEEP, 100, 0);
    stage_run_to(&s, 109);
    assert_journal(&s, "sleep#1@103 -sleep:finished");
    stage_run_to(&s, 110);
    assert_journal(&s, "sleep#1@110 -sleep:finished call#1@110:finished=0 -call:finished");
    stage_close(&s);
}

TEST(an_interrupted_order_remembers_what_it_was_waiting_for) {
    stage s;
    stage_open(&s);
    gsys_machine listener = stage_add(&s, 1, LISTEN, 4, 0), leader = stage_add(&s, 2, SLEEP, 2, 8);
    gsys_machine follower = stage_add(&s, 3, FOLLOW, 0, leader);
    stage_run_to(&s, 0);
    stage_order(&s, listener, GSYS_FSM_INTERRUPT, SLEEP, 10, 0);
    stage_order(&s, follower, GSYS_FSM_INTERRUPT, SLEEP, 11, 0);
    assert_ok(gsys_fsm_signal(s.fsm, listener, PING, 7));
    stage_run_to(&s, 11);
    assert_journal(&s, "sleep#2@2 -sleep:finished sleep#1@10 -sleep:finished listen#1@10:signalled=7 "
                       "-listen:finished sleep#3@11 -sleep:finished follow#3@11:finished=8 -follow:finished");
    stage_close(&s);
}

TEST(a_paused_machine_keeps_its_time_left_and_its_signals) {
    stage s;
    stage_open(&s);
    gsys_machine both[] = {stage_add(&s, 1, SLEEP, 10, 0), stage_add(&s, 2, LISTEN, 5, 0)};
    stage_run_to(&s, 3);
    assert_ok(gsys_fsm_pause_many(s.fsm, both, 0, 2, NULL));
    assert_ok(gsys_fsm_signal(s.fsm, both[1], PING, 1));
    stage_run_to(&s, 500);
    assert_ok(gsys_fsm_pause(s.fsm, both[0]));
    assert_ok(gsys_fsm_signal(s.fsm, both[1], PING, 2));
    assert_ok(gsys_fsm_resume_many(s.fsm, both, 0, 2, NULL));
    assert_ok(gsys_fsm_resume(s.fsm, both[0]));
    stage_run_to(&s, 600);
    assert_journal(&s, "listen#2@500:signalled=1 -listen:finished sleep#1@507 -sleep:finished");
    stage_close(&s);
}

TEST(a_paused_machine_reports_the_signals_that_it_cannot_hold) {
    stage s;
    stage_open(&s);
    gsys_machine machine = stage_add(&s, 1, STILL, 0, 0);
    assert_ok(gsys_fsm_pause(s.fsm, machine));
    for (uint32_t i = 0; i < GSYS_FSM_MAX_HELD; i++) assert_ok(gsys_fsm_signal(s.fsm, machine, PING, i));
    assert_ok(gsys_fsm_signal(s.fsm, machine, PONG, 0));
    stage_run_to(&s, 0);
    assert_string_equal(stage_events(&s), "overflow:1:still:2");
    stage twin;
    stage_open(&twin);
    copy_by_snapshot(gsys_fsm_instance(s.fsm), gsys_fsm_instance(twin.fsm));
    assert_string_equal(stage_events(&twin), "overflow:1:still:2");
    stage_close(&twin);
    stage_close(&s);
}

TEST(a_removed_machines_clean_up_runs_exactly_once) {
    stage s;
    stage_open(&s);
    gsys_machine machine = stage_add(&s, 1, BOTH, 5, 6);
    stage_run_to(&s, 1);
    assert_ok(gsys_fsm_remove_many(s.fsm, (gsys_machine[]){machine, machine}, 0, 2, NULL));
    assert_journal(&s, "-sleep:removed -sleep:removed -both:removed");
    assert_result(gsys_fsm_remove(s.fsm, machine), GSYS_ERR_STALE_HANDLE);
    stage_run_to(&s, 10);
    stage_close(&s);
    assert_journal(&s, "");
}

static void exit_and_add(void *user, const gsys_fsm_run *run) {
    gsys_machine added;
    stage_note(user, "add=%d destroy=%d", gsys_fsm_add(run->fsm, 0, &added), gsys_fsm_destroy(run->fsm));
}

TEST(destroying_the_instance_runs_exit_handlers_which_can_add_nothing) {
    stage s;
    stage_open(&s);
    gsys_fsm_state_desc desc = {.size = sizeof desc, .frame_size = 16, .name = "adder", .exit = exit_and_add};
    assert_ok(gsys_fsm_define_state(s.fsm, OWN, &desc));
    stage_add(&s, 1, CALL, 5, 0);
    stage_add(&s, 2, OWN, 0, 0);
    stage_run_to(&s, 1);
    stage_close(&s);
    assert_journal(&s, "-sleep:removed -call:removed add=-6 destroy=-6");
}

enum {
    REMOVE_SELF,
    REPLACE_SELF,
    INTERRUPT_SELF_TWICE,
    PAUSE_SELF,
    REMOVE_OTHER
};

static gsys_fsm_step meddle(void *user, const gsys_fsm_run *run) {
    stage *s = user;
    uint64_t what = GSYS_FSM_FRAME(run, pair)->a;
    gsys_machine self = gsys_fsm_self(run);
    GSYS_FSM_BEGIN(run);
    GSYS_FSM_YIELD(run, 1);
    if (what == REMOVE_SELF) assert_ok(gsys_fsm_remove(s->fsm, self));
    if (what == REPLACE_SELF) stage_order(s, self, GSYS_FSM_REPLACE, SLEEP, 0, 0);
    if (what == INTERRUPT_SELF_TWICE) stage_order(s, self, GSYS_FSM_INTERRUPT, SLEEP, 10, 0);
    if (what == INTERRUPT_SELF_TWICE) stage_order(s, self, GSYS_FSM_INTERRUPT, SLEEP, 3, 0);
    if (what == PAUSE_SELF) assert_ok(gsys_fsm_pause(s->fsm, self));
    if (what == REMOVE_OTHER) assert_ok(gsys_fsm_remove(s->fsm, s->other));
    stage_note(s, "meddled");
    GSYS_FSM_WAIT(run, 2, 2);
    stage_note(s, "back@%u", (unsigned)run->now);
    GSYS_FSM_END(run);
}

static void check_meddling(uint64_t what, const char *expected) {
    stage s;
    stage_open(&s);
    stage_define(&s, OWN, "meddle", meddle);
    gsys_machine machine = stage_add(&s, 1, OWN, what, 0);
    if (what == REMOVE_OTHER) s.other = stage_add(&s, 2, SLEEP, 1, 0);
    stage_run_to(&s, 20);
    if (what == PAUSE_SELF) assert_ok(gsys_fsm_resume(s.fsm, machine));
    stage_run_to(&s, 30);
    assert_journal(&s, expected);
    stage_close(&s);
}

TEST(a_state_may_remove_redirect_or_pause_its_own_machine) {
    check_meddling(REMOVE_SELF, "meddled -meddle:removed");
    check_meddling(REPLACE_SELF, "meddled -meddle:cancelled sleep#1@1 -sleep:finished");
    check_meddling(INTERRUPT_SELF_TWICE,
                   "meddled sleep#1@4 -sleep:finished sleep#1@14 -sleep:finished back@16 -meddle:finished");
    check_meddling(PAUSE_SELF, "meddled back@22 -meddle:finished");
}

TEST(a_state_may_remove_the_machine_that_was_to_wake_next) {
    check_meddling(REMOVE_OTHER, "meddled -sleep:removed back@3 -meddle:finished");
}

static void remove_next(void *user, const gsys_fsm_run *run) {
    ((stage *)user)->count++;
    gsys_fsm_remove(run->fsm, GSYS_FSM_FRAME(run, pair)->a);
}

TEST(a_long_chain_of_exit_handlers_does_not_nest) {
    stage s;
    stage_open(&s);
    gsys_fsm_state_desc desc = {.size = sizeof desc, .frame_size = 16, .name = "link", .exit = remove_next};
    assert_ok(gsys_fsm_define_state(s.fsm, OWN, &desc));
    gsys_machine last = 0;
    for (uint32_t i = 0; i < 100000; i++) last = stage_add(&s, i, OWN, last, 0);
    stage_run_to(&s, 0);
    uint64_t allocations = s.host.allocations;
    assert_ok(gsys_fsm_remove(s.fsm, last));
    assert_int_equal(s.count, 100000);
    assert_int_equal(s.host.allocations, allocations);
    stage_close(&s);
}

// Fills its frame through one pointer, before and after making every array grow many times.
static gsys_fsm_step breed(void *user, const gsys_fsm_run *run) {
    stage *s = user;
    uint32_t *words = run->frame, count = s->count / sizeof *words;
    GSYS_FSM_BEGIN(run);
    if (run->id == 0) GSYS_FSM_YIELD(run, 1);
    for (uint32_t i = 0; i < 3000; i++) {
        gsys_machine added = stage_add(s, 9, GSYS_FSM_IDLE, 0, 0);
        assert_ok(gsys_fsm_pause(s->fsm, added));
        assert_ok(gsys_fsm_order(s->fsm, added, GSYS_FSM_REPLACE, OWN, words, s->count));
        words[i % count]++;
    }
    GSYS_FSM_YIELD(run, 2);
    for (uint32_t i = 0; i < count; i++) assert_int_equal(words[i], 3000 / count);
    stage_note(s, "whole");
    GSYS_FSM_END(run);
}

TEST(a_frame_stays_put_while_its_state_adds_machines) {
    static const uint32_t sizes[] = {16, 200};
    for (uint32_t i = 0; i < 4; i++) {
        stage s;
        stage_open(&s);
        s.count = sizes[i % 2];
        gsys_fsm_state_desc desc = {
            .size = sizeof desc, .frame_size = s.count, .name = "breed", .run = breed};
        assert_ok(gsys_fsm_define_state(s.fsm, OWN, &desc));
        stage_add(&s, i / 2, OWN, 0, 0);
        stage_run_to(&s, 2);
        assert_journal(&s, "whole");
        stage_close(&s);
    }
}

TEST(array_calls_read_with_a_stride_and_are_all_or_nothing) {
    stage s;
    stage_open(&s);
    pair units[] = {{5, 0}, {6, 0}, {7, 0}};
    gsys_machine machines[3];
    assert_ok(gsys_fsm_add_many(s.fsm, &units->a, sizeof *units, 3, machines));
    for (uint32_t i = 0; i < 3; i++) units[i].b = machines[i];
    assert_ok(gsys_fsm_order_many(s.fsm, &units->b, sizeof *units, 3, GSYS_FSM_QUEUE, LISTEN, NULL, 0, NULL));
    assert_ok(gsys_fsm_signal_many(s.fsm, &units->b, sizeof *units, 2, PING, 4, NULL));
    stage_run_to(&s, 0);
    assert_journal(&s, "listen#5@0:signalled=4 -listen:finished listen#6@0:signalled=4 -listen:finished");

    uint64_t before = gsys_fsm_hash(s.fsm);
    gsys_machine spoilt[] = {machines[2], 0};
    gsys_error errors[6];
    const gsys_result results[] = {
        gsys_fsm_stop_many(s.fsm, spoilt, 0, 2, &errors[0]),
        gsys_fsm_remove_many(s.fsm, spoilt, 0, 2, &errors[1]),
        gsys_fsm_pause_many(s.fsm, spoilt, 0, 2, &errors[2]),
        gsys_fsm_resume_many(s.fsm, spoilt, 0, 2, &errors[3]),
        gsys_fsm_signal_many(s.fsm, spoilt, 0, 2, PING, 0, &errors[4]),
        gsys_fsm_order_many(s.fsm, spoilt, 0, 2, 0, STILL, NULL, 0, &errors[5]),
    };
    for (uint32_t i = 0; i < COUNT_OF(results); i++) {
        assert_result(results[i], GSYS_ERR_STALE_HANDLE);
        assert_int_equal(errors[i].item, 1);
    }
    assert_result(gsys_fsm_order_many(s.fsm, spoilt, 0, 1, 0, STILL, units, 17, errors), GSYS_ERR_ARGUMENT);
    assert_string_equal(errors->message, "the order passes 17 bytes to \"still\", whose frame has 16");
    assert_int_equal(gsys_fsm_hash(s.fsm), before);

    gsys_machine repeated[500];
    for (uint32_t i = 0; i < COUNT_OF(repeated); i++) repeated[i] = machines[0];
    assert_ok(
        gsys_fsm_order_many(s.fsm, repeated, 0, COUNT_OF(repeated), GSYS_FSM_QUEUE, STILL, NULL, 0, NULL));
    gsys_fsm_machine_status info = {.size = sizeof info};
    assert_ok(gsys_fsm_machine_info(s.fsm, machines[0], &info));
    assert_int_equal(info.orders, COUNT_OF(repeated));
    stage_close(&s);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(queued_orders_run_in_turn_and_only_the_last_leaves_the_machine_idle),
        cmocka_unit_test(a_replacing_order_cancels_innermost_first_and_skips_what_never_began),
        cmocka_unit_test(an_interrupted_order_keeps_its_time_left),
        cmocka_unit_test(an_interrupted_order_remembers_what_it_was_waiting_for),
        cmocka_unit_test(a_paused_machine_keeps_its_time_left_and_its_signals),
        cmocka_unit_test(a_paused_machine_reports_the_signals_that_it_cannot_hold),
        cmocka_unit_test(a_removed_machines_clean_up_runs_exactly_once),
        cmocka_unit_test(destroying_the_instance_runs_exit_handlers_which_can_add_nothing),
        cmocka_unit_test(a_state_may_remove_redirect_or_pause_its_own_machine),
        cmocka_unit_test(a_state_may_remove_the_machine_that_was_to_wake_next),
        cmocka_unit_test(a_long_chain_of_exit_handlers_does_not_nest),
        cmocka_unit_test(a_frame_stays_put_while_its_state_adds_machines),
        cmocka_unit_test(array_calls_read_with_a_stride_and_are_all_or_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
