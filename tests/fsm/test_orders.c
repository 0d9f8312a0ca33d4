// Orders, pauses and exit handlers, and states that change machines as they run.
#include "fixture.h"

enum {
    CUSTOM = FIRST_FREE_STATE
};

TEST(queued_orders_run_in_turn_and_only_the_last_leaves_the_machine_idle) {
    fsm_fixture fixture;
    fixture_start(&fixture);
    gsys_machine machine = fixture_add(&fixture, 1, SLEEP, 2, 1);
    fixture_order(&fixture, machine, GSYS_FSM_QUEUE, SLEEP, 3, 2);
    fixture_run_to(&fixture, 2);
    assert_string_equal(fixture_events(&fixture), "finished:1:sleep:1");
    fixture_run_to(&fixture, 5);
    assert_string_equal(fixture_events(&fixture), "finished:1:sleep:2 idle:1:sleep:2");
    fixture_finish(&fixture);
}

TEST(a_replacing_order_cancels_innermost_first_and_skips_what_never_began) {
    fsm_fixture fixture;
    fixture_start(&fixture);
    gsys_machine machine = fixture_add(&fixture, 1, LISTEN, 0, 0);
    fixture_order(&fixture, machine, GSYS_FSM_QUEUE, STILL, 0, 0);
    fixture_run_to(&fixture, 0);
    fixture_order(&fixture, machine, GSYS_FSM_INTERRUPT, CALL, 9, 0);
    fixture_run_to(&fixture, 0);
    fixture_order(&fixture, machine, GSYS_FSM_REPLACE, SLEEP, 1, 0);
    assert_log(&fixture, "-sleep:cancelled -call:cancelled -listen:cancelled");
    fixture_run_to(&fixture, 20);
    assert_log(&fixture, "sleep#1@1 -sleep:finished");
    fixture_finish(&fixture);
}

TEST(an_interrupted_order_keeps_its_time_left) {
    fsm_fixture fixture;
    fixture_start(&fixture);
    gsys_machine machine = fixture_add(&fixture, 1, CALL, 10, 0);
    fixture_run_to(&fixture, 3);
    fixture_order(&fixture, machine, GSYS_FSM_INTERRUPT, SLEEP, 100, 0);
    fixture_run_to(&fixture, 109);
    assert_log(&fixture, "sleep#1@103 -sleep:finished");
    fixture_run_to(&fixture, 110);
    assert_log(&fixture, "sleep#1@110 -sleep:finished call#1@110:finished=0 -call:finished");
    fixture_finish(&fixture);
}

TEST(an_interrupted_order_keeps_its_wait_for_a_signal_or_a_machine) {
    fsm_fixture fixture;
    fixture_start(&fixture);
    gsys_machine listener = fixture_add(&fixture, 1, LISTEN, 4, 0),
                 leader = fixture_add(&fixture, 2, SLEEP, 2, 8);
    gsys_machine follower = fixture_add(&fixture, 3, FOLLOW, 0, leader);
    fixture_run_to(&fixture, 0);
    fixture_order(&fixture, listener, GSYS_FSM_INTERRUPT, SLEEP, 10, 0);
    fixture_order(&fixture, follower, GSYS_FSM_INTERRUPT, SLEEP, 11, 0);
    assert_ok(gsys_fsm_signal(fixture.fsm, listener, PING, 7));
    fixture_run_to(&fixture, 11);
    assert_log(&fixture,
               "sleep#2@2 -sleep:finished sleep#1@10 -sleep:finished listen#1@10:signalled=7 "
               "-listen:finished sleep#3@11 -sleep:finished follow#3@11:finished=8 -follow:finished");
    fixture_finish(&fixture);
}

TEST(a_paused_machine_keeps_its_time_left_and_its_signals) {
    fsm_fixture fixture;
    fixture_start(&fixture);
    gsys_machine both[] = {fixture_add(&fixture, 1, SLEEP, 10, 0), fixture_add(&fixture, 2, LISTEN, 5, 0)};
    fixture_run_to(&fixture, 3);
    assert_ok(gsys_fsm_pause_many(fixture.fsm, both, 0, 2, NULL));
    assert_ok(gsys_fsm_signal(fixture.fsm, both[1], PING, 1));
    fixture_run_to(&fixture, 500);
    assert_ok(gsys_fsm_pause(fixture.fsm, both[0]));
    assert_ok(gsys_fsm_signal(fixture.fsm, both[1], PING, 2));
    assert_ok(gsys_fsm_resume_many(fixture.fsm, both, 0, 2, NULL));
    assert_ok(gsys_fsm_resume(fixture.fsm, both[0]));
    fixture_run_to(&fixture, 600);
    assert_log(&fixture, "listen#2@500:signalled=1 -listen:finished sleep#1@507 -sleep:finished");
    fixture_finish(&fixture);
}

TEST(a_paused_machine_reports_the_signals_that_it_cannot_hold) {
    fsm_fixture fixture;
    fixture_start(&fixture);
    gsys_machine machine = fixture_add(&fixture, 1, STILL, 0, 0);
    assert_ok(gsys_fsm_pause(fixture.fsm, machine));
    for (uint32_t i = 0; i < GSYS_FSM_MAX_HELD; i++)
        assert_ok(gsys_fsm_signal(fixture.fsm, machine, PING, i));
    assert_ok(gsys_fsm_signal(fixture.fsm, machine, PONG, 0));
    fixture_run_to(&fixture, 0);
    assert_string_equal(fixture_events(&fixture), "overflow:1:still:2");
    fsm_fixture twin;
    fixture_start(&twin);
    copy_by_snapshot(gsys_fsm_instance(fixture.fsm), gsys_fsm_instance(twin.fsm));
    assert_string_equal(fixture_events(&twin), "overflow:1:still:2");
    fixture_finish(&twin);
    fixture_finish(&fixture);
}

TEST(a_removed_machines_exit_handlers_run_exactly_once) {
    fsm_fixture fixture;
    fixture_start(&fixture);
    gsys_machine machine = fixture_add(&fixture, 1, BOTH, 5, 6);
    fixture_run_to(&fixture, 1);
    assert_ok(gsys_fsm_remove_many(fixture.fsm, (gsys_machine[]){machine, machine}, 0, 2, NULL));
    assert_log(&fixture, "-sleep:removed -sleep:removed -both:removed");
    assert_result(gsys_fsm_remove(fixture.fsm, machine), GSYS_ERR_STALE_HANDLE);
    fixture_run_to(&fixture, 10);
    fixture_finish(&fixture);
    assert_log(&fixture, "");
}

static void exit_and_add(void *user, const gsys_fsm_run *run) {
    gsys_machine added;
    fixture_log(user, "add=%d destroy=%d", gsys_fsm_add(run->fsm, 0, &added), gsys_fsm_destroy(run->fsm));
}

TEST(destroying_the_instance_runs_exit_handlers_which_can_add_nothing) {
    fsm_fixture fixture;
    fixture_start(&fixture);
    gsys_fsm_state_desc desc = {.size = sizeof desc, .frame_size = 16, .name = "adder", .exit = exit_and_add};
    assert_ok(gsys_fsm_define_state(fixture.fsm, CUSTOM, &desc));
    fixture_add(&fixture, 1, CALL, 5, 0);
    fixture_add(&fixture, 2, CUSTOM, 0, 0);
    fixture_run_to(&fixture, 1);
    fixture_finish(&fixture);
    assert_log(&fixture, "-sleep:removed -call:removed add=-6 destroy=-6");
}

enum {
    REMOVE_SELF,
    REPLACE_SELF,
    INTERRUPT_SELF_TWICE,
    PAUSE_SELF,
    REMOVE_OTHER
};

static gsys_fsm_step change_machines(void *user, const gsys_fsm_run *run) {
    fsm_fixture *fixture = user;
    uint64_t action = GSYS_FSM_FRAME(run, pair)->a;
    gsys_machine self = gsys_fsm_self(run);
    GSYS_FSM_BEGIN(run);
    GSYS_FSM_YIELD(run, 1);
    if (action == REMOVE_SELF) assert_ok(gsys_fsm_remove(fixture->fsm, self));
    if (action == REPLACE_SELF) fixture_order(fixture, self, GSYS_FSM_REPLACE, SLEEP, 0, 0);
    if (action == INTERRUPT_SELF_TWICE) fixture_order(fixture, self, GSYS_FSM_INTERRUPT, SLEEP, 10, 0);
    if (action == INTERRUPT_SELF_TWICE) fixture_order(fixture, self, GSYS_FSM_INTERRUPT, SLEEP, 3, 0);
    if (action == PAUSE_SELF) assert_ok(gsys_fsm_pause(fixture->fsm, self));
    if (action == REMOVE_OTHER) assert_ok(gsys_fsm_remove(fixture->fsm, fixture->other));
    fixture_log(fixture, "changed");
    GSYS_FSM_WAIT(run, 2, 2);
    fixture_log(fixture, "back@%u", (unsigned)run->now);
    GSYS_FSM_END(run);
}

static void check_change(uint64_t action, const char *expected) {
    fsm_fixture fixture;
    fixture_start(&fixture);
    fixture_define(&fixture, CUSTOM, "change", change_machines);
    gsys_machine machine = fixture_add(&fixture, 1, CUSTOM, action, 0);
    if (action == REMOVE_OTHER) fixture.other = fixture_add(&fixture, 2, SLEEP, 1, 0);
    fixture_run_to(&fixture, 20);
    if (action == PAUSE_SELF) assert_ok(gsys_fsm_resume(fixture.fsm, machine));
    fixture_run_to(&fixture, 30);
    assert_log(&fixture, expected);
    fixture_finish(&fixture);
}

TEST(a_state_may_remove_redirect_or_pause_its_own_machine) {
    check_change(REMOVE_SELF, "changed -change:removed");
    check_change(REPLACE_SELF, "changed -change:cancelled sleep#1@1 -sleep:finished");
    check_change(INTERRUPT_SELF_TWICE,
                 "changed sleep#1@4 -sleep:finished sleep#1@14 -sleep:finished back@16 -change:finished");
    check_change(PAUSE_SELF, "changed back@22 -change:finished");
}

TEST(a_state_may_remove_the_machine_that_was_to_wake_next) {
    check_change(REMOVE_OTHER, "changed -sleep:removed back@3 -change:finished");
}

static void remove_next(void *user, const gsys_fsm_run *run) {
    ((fsm_fixture *)user)->count++;
    gsys_fsm_remove(run->fsm, GSYS_FSM_FRAME(run, pair)->a);
}

TEST(a_long_chain_of_exit_handlers_does_not_nest) {
    fsm_fixture fixture;
    fixture_start(&fixture);
    gsys_fsm_state_desc desc = {.size = sizeof desc, .frame_size = 16, .name = "link", .exit = remove_next};
    assert_ok(gsys_fsm_define_state(fixture.fsm, CUSTOM, &desc));
    gsys_machine last = 0;
    for (uint32_t i = 0; i < 100000; i++) last = fixture_add(&fixture, i, CUSTOM, last, 0);
    fixture_run_to(&fixture, 0);
    uint64_t allocations = fixture.host.allocations;
    assert_ok(gsys_fsm_remove(fixture.fsm, last));
    assert_int_equal(fixture.count, 100000);
    assert_int_equal(fixture.host.allocations, allocations);
    fixture_finish(&fixture);
}

// Fills its frame through one pointer, before and after making every array grow many times.
static gsys_fsm_step add_many_machines(void *user, const gsys_fsm_run *run) {
    fsm_fixture *fixture = user;
    uint32_t *words = run->frame, count = fixture->count / sizeof *words;
    GSYS_FSM_BEGIN(run);
    if (run->id == 0) GSYS_FSM_YIELD(run, 1);
    for (uint32_t i = 0; i < 3000; i++) {
        gsys_machine added = fixture_add(fixture, 9, GSYS_FSM_IDLE, 0, 0);
        assert_ok(gsys_fsm_pause(fixture->fsm, added));
        assert_ok(gsys_fsm_order(fixture->fsm, added, GSYS_FSM_REPLACE, CUSTOM, words, fixture->count));
        words[i % count]++;
    }
    GSYS_FSM_YIELD(run, 2);
    for (uint32_t i = 0; i < count; i++) assert_int_equal(words[i], 3000 / count);
    fixture_log(fixture, "intact");
    GSYS_FSM_END(run);
}

TEST(a_frame_does_not_move_while_its_state_adds_machines) {
    static const uint32_t sizes[] = {16, 200};
    for (uint32_t i = 0; i < 4; i++) {
        fsm_fixture fixture;
        fixture_start(&fixture);
        fixture.count = sizes[i % 2];
        gsys_fsm_state_desc desc = {
            .size = sizeof desc, .frame_size = fixture.count, .name = "add many", .run = add_many_machines};
        assert_ok(gsys_fsm_define_state(fixture.fsm, CUSTOM, &desc));
        fixture_add(&fixture, i / 2, CUSTOM, 0, 0);
        fixture_run_to(&fixture, 2);
        assert_log(&fixture, "intact");
        fixture_finish(&fixture);
    }
}

TEST(array_calls_read_with_a_stride_and_are_all_or_nothing) {
    fsm_fixture fixture;
    fixture_start(&fixture);
    pair units[] = {{5, 0}, {6, 0}, {7, 0}};
    gsys_machine machines[3];
    assert_ok(gsys_fsm_add_many(fixture.fsm, &units->a, sizeof *units, 3, machines));
    for (uint32_t i = 0; i < 3; i++) units[i].b = machines[i];
    assert_ok(
        gsys_fsm_order_many(fixture.fsm, &units->b, sizeof *units, 3, GSYS_FSM_QUEUE, LISTEN, NULL, 0, NULL));
    assert_ok(gsys_fsm_signal_many(fixture.fsm, &units->b, sizeof *units, 2, PING, 4, NULL));
    fixture_run_to(&fixture, 0);
    assert_log(&fixture, "listen#5@0:signalled=4 -listen:finished listen#6@0:signalled=4 -listen:finished");

    uint64_t before = gsys_fsm_hash(fixture.fsm);
    gsys_machine with_stale[] = {machines[2], 0};
    gsys_error errors[6];
    const gsys_result results[] = {
        gsys_fsm_stop_many(fixture.fsm, with_stale, 0, 2, &errors[0]),
        gsys_fsm_remove_many(fixture.fsm, with_stale, 0, 2, &errors[1]),
        gsys_fsm_pause_many(fixture.fsm, with_stale, 0, 2, &errors[2]),
        gsys_fsm_resume_many(fixture.fsm, with_stale, 0, 2, &errors[3]),
        gsys_fsm_signal_many(fixture.fsm, with_stale, 0, 2, PING, 0, &errors[4]),
        gsys_fsm_order_many(fixture.fsm, with_stale, 0, 2, 0, STILL, NULL, 0, &errors[5]),
    };
    for (uint32_t i = 0; i < COUNT_OF(results); i++) {
        assert_result(results[i], GSYS_ERR_STALE_HANDLE);
        assert_int_equal(errors[i].item, 1);
    }
    assert_result(gsys_fsm_order_many(fixture.fsm, with_stale, 0, 1, 0, STILL, units, 17, errors),
                  GSYS_ERR_ARGUMENT);
    assert_string_equal(errors->message, "the order passes 17 bytes to \"still\", whose frame has 16");
    assert_int_equal(gsys_fsm_hash(fixture.fsm), before);

    gsys_machine repeated[500];
    for (uint32_t i = 0; i < COUNT_OF(repeated); i++) repeated[i] = machines[0];
    assert_ok(gsys_fsm_order_many(fixture.fsm, repeated, 0, COUNT_OF(repeated), GSYS_FSM_QUEUE, STILL, NULL,
                                  0, NULL));
    gsys_fsm_machine_status info = {.size = sizeof info};
    assert_ok(gsys_fsm_machine_info(fixture.fsm, machines[0], &info));
    assert_int_equal(info.orders, COUNT_OF(repeated));
    fixture_finish(&fixture);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(queued_orders_run_in_turn_and_only_the_last_leaves_the_machine_idle),
        cmocka_unit_test(a_replacing_order_cancels_innermost_first_and_skips_what_never_began),
        cmocka_unit_test(an_interrupted_order_keeps_its_time_left),
        cmocka_unit_test(an_interrupted_order_keeps_its_wait_for_a_signal_or_a_machine),
        cmocka_unit_test(a_paused_machine_keeps_its_time_left_and_its_signals),
        cmocka_unit_test(a_paused_machine_reports_the_signals_that_it_cannot_hold),
        cmocka_unit_test(a_removed_machines_exit_handlers_run_exactly_once),
        cmocka_unit_test(destroying_the_instance_runs_exit_handlers_which_can_add_nothing),
        cmocka_unit_test(a_state_may_remove_redirect_or_pause_its_own_machine),
        cmocka_unit_test(a_state_may_remove_the_machine_that_was_to_wake_next),
        cmocka_unit_test(a_long_chain_of_exit_handlers_does_not_nest),
        cmocka_unit_test(a_frame_does_not_move_while_its_state_adds_machines),
        cmocka_unit_test(array_calls_read_with_a_stride_and_are_all_or_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
