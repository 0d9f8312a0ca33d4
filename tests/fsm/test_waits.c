// Each kind of wait, and the order of waking.
#include "fixture.h"

enum {
    CUSTOM = FIRST_FREE_STATE
};

TEST(a_state_begins_at_the_next_update_and_wakes_after_its_ticks) {
    fsm_fixture fixture;
    fixture_start(&fixture);
    gsys_machine machine = fixture_add(&fixture, 1, SLEEP, 3, 42);
    assert_int_equal(gsys_fsm_state(fixture.fsm, machine), SLEEP);
    assert_ok(gsys_fsm_update(fixture.fsm, 100, NULL));
    fixture_run_to(&fixture, 102);
    assert_log(&fixture, "");
    fixture_run_to(&fixture, 103);
    assert_log(&fixture, "sleep#1@103 -sleep:finished");
    assert_string_equal(fixture_events(&fixture), "finished:1:sleep:42 idle:1:sleep:42");
    assert_int_equal(gsys_fsm_state(fixture.fsm, machine), GSYS_FSM_IDLE);
    fixture_run_to(&fixture, 104);
    assert_string_equal(fixture_events(&fixture), "");
    fixture_finish(&fixture);
}

TEST(any_32_bit_wait_is_exact) {
    static const uint32_t waits[] = {1,     255,   256,      257,      511,       512,
                                     65535, 65536, 1u << 24, 1u << 31, UINT32_MAX};
    fsm_fixture fixture;
    fixture_start(&fixture);
    for (uint32_t i = 0; i < COUNT_OF(waits); i++) {
        gsys_machine machine = fixture_add(&fixture, 1, SLEEP, waits[i], 0);
        uint64_t start = gsys_fsm_now(fixture.fsm);
        assert_ok(gsys_fsm_update(fixture.fsm, start, NULL));
        assert_ok(gsys_fsm_update(fixture.fsm, start + waits[i] - 1, NULL));
        assert_int_equal(gsys_fsm_state(fixture.fsm, machine), SLEEP);
        assert_ok(gsys_fsm_update(fixture.fsm, start + waits[i], NULL));
        assert_int_equal(gsys_fsm_state(fixture.fsm, machine), GSYS_FSM_IDLE);
    }
    fixture_finish(&fixture);
}

TEST(a_wait_of_no_ticks_continues_at_once) {
    fsm_fixture fixture;
    fixture_start(&fixture);
    fixture_add(&fixture, 1, SLEEP, 0, 0);
    fixture_run_to(&fixture, 0);
    assert_log(&fixture, "sleep#1@0 -sleep:finished");
    fixture_finish(&fixture);
}

TEST(machines_wake_by_due_tick_and_then_in_the_order_that_they_began_to_wait) {
    fsm_fixture fixture;
    fixture_start(&fixture);
    gsys_machine late = fixture_add(&fixture, 1, GSYS_FSM_IDLE, 0, 0);
    fixture_add(&fixture, 2, SLEEP, 1000, 0);
    fixture_add(&fixture, 3, SLEEP, 999, 0);
    fixture_run_to(&fixture, 990);
    fixture_order(&fixture, late, GSYS_FSM_REPLACE, SLEEP, 10, 0);
    fixture_run_to(&fixture, 990);
    assert_ok(gsys_fsm_update(fixture.fsm, 5000, NULL));
    assert_log(&fixture,
               "sleep#3@5000 -sleep:finished sleep#2@5000 -sleep:finished sleep#1@5000 -sleep:finished");
    fixture_finish(&fixture);
}

static gsys_fsm_step count_ticks(void *user, const gsys_fsm_run *run) {
    GSYS_FSM_BEGIN(run);
    for (;;) {
        GSYS_FSM_YIELD(run, 1);
        ((fsm_fixture *)user)->count++;
    }
    GSYS_FSM_END(run);
}

TEST(a_loop_runs_once_after_a_jump_and_not_at_all_on_a_repeated_tick) {
    fsm_fixture fixture;
    fixture_start(&fixture);
    fixture_define(&fixture, CUSTOM, "count", count_ticks);
    fixture_add(&fixture, 1, CUSTOM, 0, 0);
    fixture_run_to(&fixture, 2);
    fixture_run_to(&fixture, 2);
    assert_int_equal(fixture.count, 2);
    assert_ok(gsys_fsm_update(fixture.fsm, (uint64_t)1 << 50, NULL));
    assert_int_equal(fixture.count, 3);
    fixture_finish(&fixture);
}

static gsys_fsm_step check_wake_order(void *user, const gsys_fsm_run *run) {
    fsm_fixture *fixture = user;
    uint64_t *words = run->frame;
    assert_int_equal(fixture->count++ % 1000, run->id);
    assert_int_equal(words[3]++, run->now);
    return gsys_fsm_wait(run, 1, 1);
}

TEST(many_machines_that_wake_on_every_tick_keep_their_order_and_their_large_frames) {
    fsm_fixture fixture;
    fixture_start(&fixture);
    gsys_fsm_state_desc desc = {
        .size = sizeof desc, .frame_size = 32, .name = "turns", .run = check_wake_order};
    assert_ok(gsys_fsm_define_state(fixture.fsm, CUSTOM, &desc));
    for (uint32_t id = 0; id < 1000; id++) fixture_add(&fixture, id, CUSTOM, 0, 0);
    fixture_run_to(&fixture, 599);
    assert_int_equal(fixture.count, 600000);
    fixture_finish(&fixture);
}

TEST(a_machine_removed_in_a_one_tick_wait_never_resumes) {
    fsm_fixture fixture;
    fixture_start(&fixture);
    gsys_machine machine = fixture_add(&fixture, 1, SLEEP, 1, 0);
    fixture_run_to(&fixture, 0);
    assert_ok(gsys_fsm_remove(fixture.fsm, machine));
    assert_log(&fixture, "-sleep:removed");
    fixture_add(&fixture, 2, SLEEP, 5, 0); // in the same slot, which the old timer must not wake
    fixture_run_to(&fixture, 4);
    assert_log(&fixture, "");
    fixture_finish(&fixture);
}

TEST(a_signal_wakes_its_listener_with_the_payload) {
    fsm_fixture fixture;
    fixture_start(&fixture);
    assert_ok(gsys_fsm_define_signal(fixture.fsm, FIRST_FREE_SIGNAL, "other"));
    gsys_machine machine = fixture_add(&fixture, 1, LISTEN, 0, 0);
    assert_ok(gsys_fsm_signal(fixture.fsm, machine, FIRST_FREE_SIGNAL, 1));
    fixture_run_to(&fixture, 5);
    assert_log(&fixture, "");
    assert_ok(gsys_fsm_signal(fixture.fsm, machine, PONG, 77));
    fixture_run_to(&fixture, 5);
    assert_log(&fixture, "listen#1@5:signalled=77 -listen:finished");
    fixture_finish(&fixture);
}

TEST(signals_sent_with_the_orders_are_each_received_in_turn) {
    fsm_fixture fixture;
    fixture_start(&fixture);
    gsys_machine machine = fixture_add(&fixture, 1, LISTEN, 0, 0);
    fixture_order(&fixture, machine, GSYS_FSM_QUEUE, LISTEN, 0, 0);
    assert_ok(gsys_fsm_signal(fixture.fsm, machine, PING, 1));
    assert_ok(gsys_fsm_signal(fixture.fsm, machine, PING, 2));
    fixture_run_to(&fixture, 0);
    assert_log(&fixture, "listen#1@0:signalled=1 -listen:finished listen#1@0:signalled=2 -listen:finished");
    fixture_finish(&fixture);
}

static gsys_fsm_step ping_later(void *user, const gsys_fsm_run *run) {
    GSYS_FSM_BEGIN(run);
    GSYS_FSM_WAIT(run, 1, 5);
    assert_ok(gsys_fsm_signal(run->fsm, ((fsm_fixture *)user)->other, PING, 9));
    GSYS_FSM_HOLD(run, 2);
    GSYS_FSM_END(run);
}

TEST(a_signal_and_its_timeout_on_one_tick_give_one_wake) {
    fsm_fixture fixture;
    fixture_start(&fixture);
    fixture_define(&fixture, CUSTOM, "ping later", ping_later);
    gsys_machine machine = fixture_add(&fixture, 1, LISTEN, 5, 0);
    fixture_run_to(&fixture, 4);
    assert_ok(gsys_fsm_signal(fixture.fsm, machine, PING, 9));
    assert_ok(gsys_fsm_update(fixture.fsm, 5, NULL));
    fixture_run_to(&fixture, 10);
    assert_log(&fixture, "listen#1@5:signalled=9 -listen:finished");

    // If a state sends the signal, the wait that began first decides.
    fixture_add(&fixture, 2, CUSTOM, 0, 0);
    fixture.other = fixture_add(&fixture, 3, LISTEN, 5, 0);
    fixture_run_to(&fixture, 20);
    assert_log(&fixture, "listen#3@15:signalled=9 -listen:finished");
    fixture.other = fixture_add(&fixture, 4, LISTEN, 5, 0);
    fixture_add(&fixture, 5, CUSTOM, 0, 0);
    fixture_run_to(&fixture, 30);
    assert_log(&fixture, "listen#4@25:timeout=0 -listen:finished");
    fixture_finish(&fixture);
}

TEST(a_parent_gets_its_childs_result_on_the_same_tick) {
    fsm_fixture fixture;
    fixture_start(&fixture);
    fixture_add(&fixture, 1, CALL, 2, 42);
    fixture_run_to(&fixture, 2);
    assert_log(&fixture, "sleep#1@2 -sleep:finished call#1@2:finished=42 -call:finished");
    fixture_finish(&fixture);
}

TEST(a_wait_for_all_ends_with_the_last_child_and_keeps_every_result) {
    fsm_fixture fixture;
    fixture_start(&fixture);
    fixture_add(&fixture, 1, BOTH, 4, 2);
    fixture_run_to(&fixture, 9);
    assert_log(&fixture, "sleep#1@2 -sleep:finished sleep#1@4 -sleep:finished both#1@4:finished=10 child=0 "
                         "results=10,20 -both:finished");
    fixture_finish(&fixture);
}

TEST(a_wait_for_the_first_cancels_the_other_children) {
    fsm_fixture fixture;
    fixture_start(&fixture);
    fixture_add(&fixture, 1, RACE, 4, 2);
    fixture_run_to(&fixture, 9);
    assert_log(&fixture,
               "sleep#1@2 -sleep:finished -sleep:cancelled race#1@2:finished=20 child=1 results=0,20 "
               "-race:finished");
    fixture_add(&fixture, 2, RACE, 0, 0); // the second never begins, so its exit handler does not run
    fixture_run_to(&fixture, 9);
    assert_log(&fixture,
               "sleep#2@9 -sleep:finished race#2@9:finished=10 child=0 results=10,0 -race:finished");
    fixture_finish(&fixture);
}

static gsys_fsm_step call_with_timeout(void *user, const gsys_fsm_run *run) {
    GSYS_FSM_BEGIN(run);
    GSYS_FSM_WAIT_ALL(run, 1); // of no children
    gsys_fsm_timeout(run, 3);
    GSYS_FSM_CALL(run, 2, STILL);
    fixture_log(user, "%u@%u", run->reason == GSYS_FSM_TIMEOUT, (unsigned)run->now);
    GSYS_FSM_END(run);
}

TEST(a_timeout_cancels_children_and_ends_a_wait_for_a_machine) {
    fsm_fixture fixture;
    fixture_start(&fixture);
    fixture_define(&fixture, CUSTOM, "caller", call_with_timeout);
    gsys_machine slow = fixture_add(&fixture, 1, CUSTOM, 0, 0);
    fixture_add(&fixture, 2, FOLLOW, 2, slow);
    fixture_run_to(&fixture, 5);
    assert_log(&fixture, "follow#2@2:timeout=0 -follow:finished -still:cancelled 1@3 -caller:finished");
    fixture_finish(&fixture);
}

TEST(waiters_wake_in_turn_when_a_machines_last_order_finishes) {
    fsm_fixture fixture;
    fixture_start(&fixture);
    gsys_machine leader = fixture_add(&fixture, 1, SLEEP, 2, 5);
    fixture_order(&fixture, leader, GSYS_FSM_QUEUE, SLEEP, 2, 6);
    fixture_add(&fixture, 2, FOLLOW, 0, leader);
    fixture_add(&fixture, 3, FOLLOW, 0, leader);
    fixture_run_to(&fixture, 3);
    assert_log(&fixture, "sleep#1@2 -sleep:finished");
    fixture_run_to(&fixture, 4);
    assert_log(&fixture,
               "sleep#1@4 -sleep:finished follow#2@4:finished=6 -follow:finished follow#3@4:finished=6 "
               "-follow:finished");
    fixture_add(&fixture, 4, FOLLOW, 0, leader);
    fixture_run_to(&fixture, 4);
    assert_log(&fixture, "follow#4@4:finished=6 -follow:finished");
    fixture_finish(&fixture);
}

TEST(a_waiter_for_a_removed_machine_wakes_once_as_cancelled) {
    fsm_fixture fixture;
    fixture_start(&fixture);
    gsys_machine leader = fixture_add(&fixture, 1, SLEEP, 5, 0);
    fixture_add(&fixture, 2, FOLLOW, 0, leader);
    fixture_run_to(&fixture, 1);
    assert_ok(gsys_fsm_remove(fixture.fsm, leader));
    fixture_run_to(&fixture, 10);
    assert_log(&fixture, "-sleep:removed follow#2@1:cancelled=0 -follow:finished");
    fixture_add(&fixture, 3, FOLLOW, 0, leader);
    fixture_run_to(&fixture, 10);
    assert_log(&fixture, "follow#3@10:cancelled=0 -follow:finished");
    fixture_finish(&fixture);
}

TEST(a_waiter_outlasts_a_replaced_order_but_not_a_stop) {
    fsm_fixture fixture;
    fixture_start(&fixture);
    gsys_machine leader = fixture_add(&fixture, 1, STILL, 0, 0);
    fixture_add(&fixture, 2, FOLLOW, 0, leader);
    fixture_run_to(&fixture, 0);
    fixture_order(&fixture, leader, GSYS_FSM_REPLACE, STILL, 0, 0);
    fixture_run_to(&fixture, 1);
    assert_log(&fixture, "-still:cancelled");
    assert_ok(gsys_fsm_stop(fixture.fsm, leader));
    fixture_run_to(&fixture, 1);
    assert_log(&fixture, "-still:cancelled follow#2@1:cancelled=0 -follow:finished");
    fixture_finish(&fixture);
}

// As another language would write it.
static gsys_fsm_step without_macros(void *user, const gsys_fsm_run *run) {
    (void)user;
    switch (run->point) {
    case 0: return gsys_fsm_wait(run, 7, 2); // resume at point 7 in 2 ticks
    case 7: return gsys_fsm_finish(run, 42);
    default: return 0;
    }
}

TEST(a_state_can_be_a_plain_function) {
    fsm_fixture fixture;
    fixture_start(&fixture);
    fixture_define(&fixture, CUSTOM, "plain", without_macros);
    fixture_add(&fixture, 1, CUSTOM, 0, 0);
    fixture_run_to(&fixture, 2);
    assert_string_equal(fixture_events(&fixture), "finished:1:plain:42 idle:1:plain:42");
    fixture_finish(&fixture);
}

// Checks its `run` against its frame, which holds its state and its handle.
static gsys_fsm_step check_run(void *user, const gsys_fsm_run *run) {
    fsm_fixture *fixture = user;
    const pair *frame = GSYS_FSM_FRAME(run, pair);
    require(run->state == frame->a && gsys_fsm_self(run) == frame->b && run->id == (uint32_t)frame->b);
    require(run->now == gsys_fsm_now(fixture->fsm) && run->signal == 0 && run->value == 0);
    require(run->reason == (run->point ? GSYS_FSM_TIMEOUT : GSYS_FSM_STARTED));
    fixture->count++;
    if ((run->id + run->now) % 151 == 0) assert_ok(gsys_fsm_signal(run->fsm, frame->b, PING, 9));
    return gsys_fsm_wait(run, 1, 1);
}

TEST(each_machine_in_a_batch_receives_its_own_run) {
    fsm_fixture fixture;
    fixture_start(&fixture);
    fixture_define(&fixture, FIRST_FREE_STATE, "one", check_run);
    fixture_define(&fixture, FIRST_FREE_STATE + 1, "other", check_run);
    for (uint32_t id = 0; id < 400; id++) {
        uint32_t state = FIRST_FREE_STATE + (id < 300 ? id / 100 : id) % 2;
        gsys_machine machine = fixture_add(&fixture, id, GSYS_FSM_IDLE, 0, 0);
        fixture_order(&fixture, machine, GSYS_FSM_REPLACE, state, state, machine);
    }
    fixture_run_to(&fixture, 49);
    assert_int_equal(fixture.count, 400 * 50);
    fixture_finish(&fixture);
}

static gsys_fsm_step wait_with_timeout(void *user, const gsys_fsm_run *run) {
    (void)user;
    GSYS_FSM_BEGIN(run);
    GSYS_FSM_YIELD(run, 1);
    gsys_fsm_timeout(run, 3);
    GSYS_FSM_WAIT(run, 2, GSYS_FSM_FRAME(run, pair)->a);
    return gsys_fsm_finish(run, run->now);
    GSYS_FSM_END(run);
}

TEST(a_timeout_limits_a_wait_for_ticks_too) {
    fsm_fixture fixture;
    fixture_start(&fixture);
    fixture_define(&fixture, FIRST_FREE_STATE, "timed", wait_with_timeout);
    fixture_add(&fixture, 1, FIRST_FREE_STATE, 2, 0);
    fixture_add(&fixture, 2, FIRST_FREE_STATE, 90, 0);
    fixture_run_to(&fixture, 3);
    assert_contains(fixture_events(&fixture), "finished:1:timed:3");
    fixture_run_to(&fixture, 4);
    assert_contains(fixture_events(&fixture), "finished:2:timed:4");
    fixture_finish(&fixture);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_state_begins_at_the_next_update_and_wakes_after_its_ticks),
        cmocka_unit_test(any_32_bit_wait_is_exact),
        cmocka_unit_test(a_wait_of_no_ticks_continues_at_once),
        cmocka_unit_test(machines_wake_by_due_tick_and_then_in_the_order_that_they_began_to_wait),
        cmocka_unit_test(a_loop_runs_once_after_a_jump_and_not_at_all_on_a_repeated_tick),
        cmocka_unit_test(many_machines_that_wake_on_every_tick_keep_their_order_and_their_large_frames),
        cmocka_unit_test(a_machine_removed_in_a_one_tick_wait_never_resumes),
        cmocka_unit_test(a_signal_wakes_its_listener_with_the_payload),
        cmocka_unit_test(signals_sent_with_the_orders_are_each_received_in_turn),
        cmocka_unit_test(a_signal_and_its_timeout_on_one_tick_give_one_wake),
        cmocka_unit_test(a_parent_gets_its_childs_result_on_the_same_tick),
        cmocka_unit_test(a_wait_for_all_ends_with_the_last_child_and_keeps_every_result),
        cmocka_unit_test(a_wait_for_the_first_cancels_the_other_children),
        cmocka_unit_test(a_timeout_cancels_children_and_ends_a_wait_for_a_machine),
        cmocka_unit_test(waiters_wake_in_turn_when_a_machines_last_order_finishes),
        cmocka_unit_test(a_waiter_for_a_removed_machine_wakes_once_as_cancelled),
        cmocka_unit_test(a_waiter_outlasts_a_replaced_order_but_not_a_stop),
        cmocka_unit_test(a_state_can_be_a_plain_function),
        cmocka_unit_test(each_machine_in_a_batch_receives_its_own_run),
        cmocka_unit_test(a_timeout_limits_a_wait_for_ticks_too),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
