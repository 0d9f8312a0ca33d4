// Each kind of wait, and the order of waking.
#include "stage.h"

enum {
    OWN = FIRST_FREE_STATE
};

TEST(a_state_begins_at_the_next_update_and_wakes_after_its_ticks) {
    stage s;
    stage_open(&s);
    gsys_machine machine = stage_add(&s, 1, SLEEP, 3, 42);
    assert_int_equal(gsys_fsm_state(s.fsm, machine), SLEEP);
    assert_ok(gsys_fsm_update(s.fsm, 100, NULL));
    stage_run_to(&s, 102);
    assert_journal(&s, "");
    stage_run_to(&s, 103);
    assert_journal(&s, "sleep#1@103 -sleep:finished");
    assert_string_equal(stage_events(&s), "finished:1:sleep:42 idle:1:sleep:42");
    assert_int_equal(gsys_fsm_state(s.fsm, machine), GSYS_FSM_IDLE);
    stage_run_to(&s, 104);
    assert_string_equal(stage_events(&s), "");
    stage_close(&s);
}

TEST(any_32_bit_wait_is_exact) {
    static const uint32_t waits[] = {1,     255,   256,      257,      511,       512,
                                     65535, 65536, 1u << 24, 1u << 31, UINT32_MAX};
    stage s;
    stage_open(&s);
    for (uint32_t i = 0; i < COUNT_OF(waits); i++) {
        gsys_machine machine = stage_add(&s, 1, SLEEP, waits[i], 0);
        uint64_t start = gsys_fsm_now(s.fsm);
        assert_ok(gsys_fsm_update(s.fsm, start, NULL));
        assert_ok(gsys_fsm_update(s.fsm, start + waits[i] - 1, NULL));
        assert_int_equal(gsys_fsm_state(s.fsm, machine), SLEEP);
        assert_ok(gsys_fsm_update(s.fsm, start + waits[i], NULL));
        assert_int_equal(gsys_fsm_state(s.fsm, machine), GSYS_FSM_IDLE);
    }
    stage_close(&s);
}

TEST(a_wait_of_no_ticks_goes_on_at_once) {
    stage s;
    stage_open(&s);
    stage_add(&s, 1, SLEEP, 0, 0);
    stage_run_to(&s, 0);
    assert_journal(&s, "sleep#1@0 -sleep:finished");
    stage_close(&s);
}

TEST(machines_wake_by_due_tick_and_then_in_the_order_that_they_began_to_wait) {
    stage s;
    stage_open(&s);
    gsys_machine late = stage_add(&s, 1, GSYS_FSM_IDLE, 0, 0);
    stage_add(&s, 2, SLEEP, 1000, 0);
    stage_add(&s, 3, SLEEP, 999, 0);
    stage_run_to(&s, 990);
    stage_order(&s, late, GSYS_FSM_REPLACE, SLEEP, 10, 0);
    stage_run_to(&s, 990);
    assert_ok(gsys_fsm_update(s.fsm, 5000, NULL));
    assert_journal(&s,
                   "sleep#3@5000 -sleep:finished sleep#2@5000 -sleep:finished sleep#1@5000 -sleep:finished");
    stage_close(&s);
}

static gsys_fsm_step count_ticks(void *user, const gsys_fsm_run *run) {
    GSYS_FSM_BEGIN(run);
    for (;;) {
        GSYS_FSM_YIELD(run, 1);
        ((stage *)user)->count++;
    }
    GSYS_FSM_END(run);
}

TEST(a_loop_goes_round_once_after_a_jump_and_not_at_all_on_a_repeated_tick) {
    stage s;
    stage_open(&s);
    stage_define(&s, OWN, "count", count_ticks);
    stage_add(&s, 1, OWN, 0, 0);
    stage_run_to(&s, 2);
    stage_run_to(&s, 2);
    assert_int_equal(s.count, 2);
    assert_ok(gsys_fsm_update(s.fsm, (uint64_t)1 << 50, NULL));
    assert_int_equal(s.count, 3);
    stage_close(&s);
}

static gsys_fsm_step take_turns(void *user, const gsys_fsm_run *run) {
    stage *s = user;
    uint64_t *turns = run->frame;
    assert_int_equal(s->count++ % 1000, run->id);
    assert_int_equal(turns[3]++, run->now);
    return gsys_fsm_wait(run, 1, 1);
}

TEST(a_crowd_that_wakes_on_every_tick_keeps_its_order_and_its_large_frames) {
    stage s;
    stage_open(&s);
    gsys_fsm_state_desc desc = {.size = sizeof desc, .frame_size = 32, .name = "turns", .run = take_turns};
    assert_ok(gsys_fsm_define_state(s.fsm, OWN, &desc));
    for (uint32_t id = 0; id < 1000; id++) stage_add(&s, id, OWN, 0, 0);
    stage_run_to(&s, 599);
    assert_int_equal(s.count, 600000);
    stage_close(&s);
}

TEST(a_machine_removed_in_a_one_tick_wait_never_resumes) {
    stage s;
    stage_open(&s);
    gsys_machine machine = stage_add(&s, 1, SLEEP, 1, 0);
    stage_run_to(&s, 0);
    assert_ok(gsys_fsm_remove(s.fsm, machine));
    assert_journal(&s, "-sleep:removed");
    stage_add(&s, 2, SLEEP, 5, 0); // in the same slot, where the old timer must not find it
    stage_run_to(&s, 4);
    assert_journal(&s, "");
    stage_close(&s);
}

TEST(a_signal_wakes_its_listener_with_the_payload) {
    stage s;
    stage_open(&s);
    assert_ok(gsys_fsm_define_signal(s.fsm, FIRST_FREE_SIGNAL, "other"));
    gsys_machine machine = stage_add(&s, 1, LISTEN, 0, 0);
    assert_ok(gsys_fsm_signal(s.fsm, machine, FIRST_FREE_SIGNAL, 1));
    stage_run_to(&s, 5);
    assert_journal(&s, "");
    assert_ok(gsys_fsm_signal(s.fsm, machine, PONG, 77));
    stage_run_to(&s, 5);
    assert_journal(&s, "listen#1@5:signalled=77 -listen:finished");
    stage_close(&s);
}

TEST(signals_sent_with_the_orders_are_each_heard_in_turn) {
    stage s;
    stage_open(&s);
    gsys_machine machine = stage_add(&s, 1, LISTEN, 0, 0);
    stage_order(&s, machine, GSYS_FSM_QUEUE, LISTEN, 0, 0);
    assert_ok(gsys_fsm_signal(s.fsm, machine, PING, 1));
    assert_ok(gsys_fsm_signal(s.fsm, machine, PING, 2));
    stage_run_to(&s, 0);
    assert_journal(&s, "listen#1@0:signalled=1 -listen:finished listen#1@0:signalled=2 -listen:finished");
    stage_close(&s);
}

static gsys_fsm_step ping_later(void *user, const gsys_fsm_run *run) {
    GSYS_FSM_BEGIN(run);
    GSYS_FSM_WAIT(run, 1, 5);
    assert_ok(gsys_fsm_signal(run->fsm, ((stage *)user)->other, PING, 9));
    GSYS_FSM_HOLD(run, 2);
    GSYS_FSM_END(run);
}

TEST(a_signal_and_its_timeout_on_one_tick_give_one_wake) {
    stage s;
    stage_open(&s);
    stage_define(&s, OWN, "ping later", ping_later);
    gsys_machine machine = stage_add(&s, 1, LISTEN, 5, 0);
    stage_run_to(&s, 4);
    assert_ok(gsys_fsm_signal(s.fsm, machine, PING, 9));
    assert_ok(gsys_fsm_update(s.fsm, 5, NULL));
    stage_run_to(&s, 10);
    assert_journal(&s, "listen#1@5:signalled=9 -listen:finished");

    // From a state, it is a matter of which wait began first.
    stage_add(&s, 2, OWN, 0, 0);
    s.other = stage_add(&s, 3, LISTEN, 5, 0);
    stage_run_to(&s, 20);
    assert_journal(&s, "listen#3@15:signalled=9 -listen:finished");
    s.other = stage_add(&s, 4, LISTEN, 5, 0);
    stage_add(&s, 5, OWN, 0, 0);
    stage_run_to(&s, 30);
    assert_journal(&s, "listen#4@25:timeout=0 -listen:finished");
    stage_close(&s);
}

TEST(a_parent_gets_its_childs_result_on_the_same_tick) {
    stage s;
    stage_open(&s);
    stage_add(&s, 1, CALL, 2, 42);
    stage_run_to(&s, 2);
    assert_journal(&s, "sleep#1@2 -sleep:finished call#1@2:finished=42 -call:finished");
    stage_close(&s);
}

TEST(a_wait_for_all_ends_with_the_last_child_and_keeps_every_result) {
    stage s;
    stage_open(&s);
    stage_add(&s, 1, BOTH, 4, 2);
    stage_run_to(&s, 9);
    assert_journal(&s, "sleep#1@2 -sleep:finished sleep#1@4 -sleep:finished both#1@4:finished=10 child=0 "
                       "results=10,20 -both:finished");
    stage_close(&s);
}

TEST(a_wait_for_the_first_cancels_the_losers) {
    stage s;
    stage_open(&s);
    stage_add(&s, 1, RACE, 4, 2);
    stage_run_to(&s, 9);
    assert_journal(&s, "sleep#1@2 -sleep:finished -sleep:cancelled race#1@2:finished=20 child=1 results=0,20 "
                       "-race:finished");
    stage_add(&s, 2, RACE, 0, 0); // the second never begins, so it has nothing to clean up
    stage_run_to(&s, 9);
    assert_journal(&s, "sleep#2@9 -sleep:finished race#2@9:finished=10 child=0 results=10,0 -race:finished");
    stage_close(&s);
}

static gsys_fsm_step impatient(void *user, const gsys_fsm_run *run) {
    GSYS_FSM_BEGIN(run);
    GSYS_FSM_WAIT_ALL(run, 1); // of no children
    gsys_fsm_timeout(run, 3);
    GSYS_FSM_CALL(run, 2, STILL);
    stage_note(user, "%u@%u", run->reason == GSYS_FSM_TIMEOUT, (unsigned)run->now);
    GSYS_FSM_END(run);
}

TEST(a_timeout_cancels_children_and_ends_a_wait_for_a_machine) {
    stage s;
    stage_open(&s);
    stage_define(&s, OWN, "impatient", impatient);
    gsys_machine slow = stage_add(&s, 1, OWN, 0, 0);
    stage_add(&s, 2, FOLLOW, 2, slow);
    stage_run_to(&s, 5);
    assert_journal(&s, "follow#2@2:timeout=0 -follow:finished -still:cancelled 1@3 -impatient:finished");
    stage_close(&s);
}

TEST(waiters_wake_in_turn_when_a_machines_last_order_finishes) {
    stage s;
    stage_open(&s);
    gsys_machine leader = stage_add(&s, 1, SLEEP, 2, 5);
    stage_order(&s, leader, GSYS_FSM_QUEUE, SLEEP, 2, 6);
    stage_add(&s, 2, FOLLOW, 0, leader);
    stage_add(&s, 3, FOLLOW, 0, leader);
    stage_run_to(&s, 3);
    assert_journal(&s, "sleep#1@2 -sleep:finished");
    stage_run_to(&s, 4);
    assert_journal(&s,
                   "sleep#1@4 -sleep:finished follow#2@4:finished=6 -follow:finished follow#3@4:finished=6 "
                   "-follow:finished");
    stage_add(&s, 4, FOLLOW, 0, leader);
    stage_run_to(&s, 4);
    assert_journal(&s, "follow#4@4:finished=6 -follow:finished");
    stage_close(&s);
}

TEST(a_waiter_for_a_removed_machine_wakes_once_told_cancelled) {
    stage s;
    stage_open(&s);
    gsys_machine leader = stage_add(&s, 1, SLEEP, 5, 0);
    stage_add(&s, 2, FOLLOW, 0, leader);
    stage_run_to(&s, 1);
    assert_ok(gsys_fsm_remove(s.fsm, leader));
    stage_run_to(&s, 10);
    assert_journal(&s, "-sleep:removed follow#2@1:cancelled=0 -follow:finished");
    stage_add(&s, 3, FOLLOW, 0, leader);
    stage_run_to(&s, 10);
    assert_journal(&s, "follow#3@10:cancelled=0 -follow:finished");
    stage_close(&s);
}

TEST(a_waiter_outlasts_a_replaced_order_but_not_a_stop) {
    stage s;
    stage_open(&s);
    gsys_machine leader = stage_add(&s, 1, STILL, 0, 0);
    stage_add(&s, 2, FOLLOW, 0, leader);
    stage_run_to(&s, 0);
    stage_order(&s, leader, GSYS_FSM_REPLACE, STILL, 0, 0);
    stage_run_to(&s, 1);
    assert_journal(&s, "-still:cancelled");
    assert_ok(gsys_fsm_stop(s.fsm, leader));
    stage_run_to(&s, 1);
    assert_journal(&s, "-still:cancelled follow#2@1:cancelled=0 -follow:finished");
    stage_close(&s);
}

// As another language would write it.
static gsys_fsm_step without_macros(void *user, const gsys_fsm_run *run) {
    (void)user;
    switch (run->point) {
    case 0: return gsys_fsm_wait(run, 7, 2); // go on from point 7 in 2 ticks
    case 7: return gsys_fsm_goto(run, SLEEP, &(pair){1, 3}, sizeof(pair));
    default: return 0;
    }
}

TEST(a_state_can_be_a_plain_function) {
    stage s;
    stage_open(&s);
    stage_define(&s, OWN, "plain", without_macros);
    stage_add(&s, 1, OWN, 0, 0);
    stage_run_to(&s, 3);
    assert_journal(&s, "-plain:moved sleep#1@3 -sleep:finished");
    stage_close(&s);
}

// Checks all that it is told against its frame, which holds its state and its handle.
static gsys_fsm_step check_run(void *user, const gsys_fsm_run *run) {
    stage *s = user;
    const pair *my = GSYS_FSM_FRAME(run, pair);
    require(run->state == my->a && gsys_fsm_self(run) == my->b && run->id == (uint32_t)my->b);
    require(run->now == gsys_fsm_now(s->fsm) && run->signal == 0 && run->value == 0);
    require(run->reason == (run->point ? GSYS_FSM_TIMEOUT : GSYS_FSM_STARTED));
    s->count++;
    if ((run->id + run->now) % 151 == 0) assert_ok(gsys_fsm_signal(run->fsm, my->b, PING, 9));
    return gsys_fsm_wait(run, 1, 1);
}

TEST(each_of_a_crowd_is_told_of_itself_whether_its_neighbours_are_alike_or_not) {
    stage s;
    stage_open(&s);
    stage_define(&s, FIRST_FREE_STATE, "one", check_run);
    stage_define(&s, FIRST_FREE_STATE + 1, "other", check_run);
    for (uint32_t id = 0; id < 400; id++) {
        uint32_t state = FIRST_FREE_STATE + (id < 300 ? id / 100 : id) % 2;
        gsys_machine machine = stage_add(&s, id, GSYS_FSM_IDLE, 0, 0);
        stage_order(&s, machine, GSYS_FSM_REPLACE, state, state, machine);
    }
    stage_run_to(&s, 49);
    assert_int_equal(s.count, 400 * 50);
    stage_close(&s);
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
    stage s;
    stage_open(&s);
    stage_define(&s, FIRST_FREE_STATE, "timed", wait_with_timeout);
    stage_add(&s, 1, FIRST_FREE_STATE, 2, 0);
    stage_add(&s, 2, FIRST_FREE_STATE, 90, 0);
    stage_run_to(&s, 3);
    assert_contains(stage_events(&s), "finished:1:timed:3");
    stage_run_to(&s, 4);
    assert_contains(stage_events(&s), "finished:2:timed:4");
    stage_close(&s);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_state_begins_at_the_next_update_and_wakes_after_its_ticks),
        cmocka_unit_test(any_32_bit_wait_is_exact),
        cmocka_unit_test(a_wait_of_no_ticks_goes_on_at_once),
        cmocka_unit_test(machines_wake_by_due_tick_and_then_in_the_order_that_they_began_to_wait),
        cmocka_unit_test(a_loop_goes_round_once_after_a_jump_and_not_at_all_on_a_repeated_tick),
        cmocka_unit_test(a_crowd_that_wakes_on_every_tick_keeps_its_order_and_its_large_frames),
        cmocka_unit_test(a_machine_removed_in_a_one_tick_wait_never_resumes),
        cmocka_unit_test(a_signal_wakes_its_listener_with_the_payload),
        cmocka_unit_test(signals_sent_with_the_orders_are_each_heard_in_turn),
        cmocka_unit_test(a_signal_and_its_timeout_on_one_tick_give_one_wake),
        cmocka_unit_test(a_parent_gets_its_childs_result_on_the_same_tick),
        cmocka_unit_test(a_wait_for_all_ends_with_the_last_child_and_keeps_every_result),
        cmocka_unit_test(a_wait_for_the_first_cancels_the_losers),
        cmocka_unit_test(a_timeout_cancels_children_and_ends_a_wait_for_a_machine),
        cmocka_unit_test(waiters_wake_in_turn_when_a_machines_last_order_finishes),
        cmocka_unit_test(a_waiter_for_a_removed_machine_wakes_once_told_cancelled),
        cmocka_unit_test(a_waiter_outlasts_a_replaced_order_but_not_a_stop),
        cmocka_unit_test(a_state_can_be_a_plain_function),
        cmocka_unit_test(each_of_a_crowd_is_told_of_itself_whether_its_neighbours_are_alike_or_not),
        cmocka_unit_test(a_timeout_limits_a_wait_for_ticks_too),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
