// Faults and errors: endless chains, invalid steps, bad arguments and failed allocations.
#include "fixture.h"

enum {
    CUSTOM = FIRST_FREE_STATE
};

enum {
    GOTO_SELF,
    WAIT_NO_TICKS,
    TIME_OUT_AT_ONCE,
    SIGNAL_SELF,
    SIGNAL_SELF_TWICE,
    ORDER_SELF,
    ADD_ANOTHER,
    RECURSE,
    TOO_MANY_CHILDREN,
    TOO_MANY_SIGNALS,
    UNKNOWN_SIGNAL,
    UNKNOWN_STATE,
    LARGE_ARGUMENTS,
    ABANDON_CHILD,
    BAD_POINT,
    UNKNOWN_POINT,
    FOLLOW_SELF
};

static gsys_fsm_step misbehave(void *user, const gsys_fsm_run *run) {
    static const uint32_t signals[GSYS_FSM_MAX_SIGNALS + 1] = {PING};
    const pair *frame = GSYS_FSM_FRAME(run, pair);
    gsys_machine self = gsys_fsm_self(run), added;
    ((fsm_fixture *)user)->count++;
    switch (frame->a) {
    case GOTO_SELF: return gsys_fsm_goto(run, CUSTOM, frame, sizeof *frame);
    case WAIT_NO_TICKS: return gsys_fsm_wait(run, 1, 0);
    case TIME_OUT_AT_ONCE: gsys_fsm_timeout(run, 0); break;
    case SIGNAL_SELF: gsys_fsm_signal(run->fsm, self, PING, 0); break;
    case SIGNAL_SELF_TWICE:
        gsys_fsm_signal_many(run->fsm, (gsys_machine[]){self, self}, 0, 2, PING, 0, NULL);
        break;
    case ORDER_SELF: gsys_fsm_order(run->fsm, self, GSYS_FSM_REPLACE, CUSTOM, frame, sizeof *frame); break;
    case ADD_ANOTHER:
        assert_ok(gsys_fsm_add(run->fsm, 1, &added));
        gsys_fsm_order(run->fsm, added, GSYS_FSM_REPLACE, CUSTOM, frame, sizeof *frame);
        break;
    case RECURSE: gsys_fsm_spawn(run, CUSTOM, frame, sizeof *frame); return gsys_fsm_wait_all(run, 1);
    case TOO_MANY_CHILDREN:
        for (uint32_t i = 0; i < 100; i++) gsys_fsm_spawn(run, STILL, NULL, 0);
        return gsys_fsm_wait_first(run, 1);
    case TOO_MANY_SIGNALS: return gsys_fsm_wait_signals(run, 1, signals, COUNT_OF(signals));
    case UNKNOWN_SIGNAL: return gsys_fsm_wait_signals(run, 1, signals, 2);
    case UNKNOWN_STATE: return gsys_fsm_goto(run, 99, NULL, 0);
    case LARGE_ARGUMENTS: gsys_fsm_spawn(run, SLEEP, signals, sizeof signals); break;
    case ABANDON_CHILD: gsys_fsm_spawn(run, STILL, NULL, 0); return gsys_fsm_finish(run, 0);
    case BAD_POINT: return gsys_fsm_wait(run, 64, 1);
    case UNKNOWN_POINT: return 0;
    default: return gsys_fsm_wait_machine(run, 1, self);
    }
    return gsys_fsm_wait_signals(run, 1, signals, 1);
}

static void check_fault(uint64_t action, gsys_result expected, const char *message) {
    fsm_fixture fixture;
    fixture_start(&fixture);
    fixture_define(&fixture, CUSTOM, "faulty", misbehave);
    gsys_machine faulty = fixture_add(&fixture, 1, CUSTOM, action, 0),
                 unaffected = fixture_add(&fixture, 2, SLEEP, 0, 0);
    gsys_error error;
    assert_result(gsys_fsm_update(fixture.fsm, 0, &error), expected);
    assert_contains(error.message, message);
    assert_contains(error.message, "state \"faulty\" ");
    assert_contains(error.message, "the machine with id 1 is stopped");
    assert_string_equal(fixture.host.last_log, error.message);
    assert_contains(fixture_events(&fixture),
                    expected == GSYS_ERR_LIMIT ? "fault:1:faulty:7" : "fault:1:faulty:12");
    assert_contains(fixture.log, "-faulty:");
    if (action != ADD_ANOTHER) assert_int_equal(gsys_fsm_state(fixture.fsm, faulty), GSYS_FSM_IDLE);
    assert_int_equal(gsys_fsm_state(fixture.fsm, unaffected), GSYS_FSM_IDLE);
    assert_ok(gsys_fsm_update(fixture.fsm, 1, NULL));
    fixture_finish(&fixture);
}

TEST(an_endless_chain_of_instant_steps_is_stopped_and_reported) {
    for (uint64_t action = GOTO_SELF; action <= ADD_ANOTHER; action++)
        check_fault(action, GSYS_ERR_LIMIT, "endless chain");
}

TEST(a_step_past_a_limit_is_a_named_fault) {
    check_fault(RECURSE, GSYS_ERR_LIMIT, "nests states more than 64 deep");
    check_fault(TOO_MANY_CHILDREN, GSYS_ERR_LIMIT, "spawns more than 16 children");
    check_fault(TOO_MANY_SIGNALS, GSYS_ERR_LIMIT, "waits for more than 8 signals");
}

TEST(an_invalid_step_is_a_named_fault) {
    check_fault(UNKNOWN_SIGNAL, GSYS_ERR_INVALID, "waits for signal 0, which is not defined");
    check_fault(UNKNOWN_STATE, GSYS_ERR_INVALID, "tries to begin state 99, which is not defined");
    check_fault(LARGE_ARGUMENTS, GSYS_ERR_INVALID, "passes 36 bytes to \"sleep\", whose frame has 16");
    check_fault(ABANDON_CHILD, GSYS_ERR_INVALID, "spawns children and does not wait for them");
    check_fault(BAD_POINT, GSYS_ERR_INVALID, "waits at point 64");
    check_fault(UNKNOWN_POINT, GSYS_ERR_INVALID, "has no resume point 0");
    check_fault(FOLLOW_SELF, GSYS_ERR_INVALID, "waits for its own machine");
}

static gsys_fsm_step two_waits(void *user, const gsys_fsm_run *run) {
    (void)user;
    GSYS_FSM_BEGIN(run);
    GSYS_FSM_YIELD(run, 1);
    GSYS_FSM_YIELD(run, 2);
    GSYS_FSM_END(run);
}

TEST(a_wait_beyond_the_last_point_declared_is_a_fault) {
    fsm_fixture fixture;
    fixture_start(&fixture);
    gsys_fsm_state_desc desc = {
        .size = sizeof desc, .frame_size = 16, .last_point = 1, .name = "two", .run = two_waits};
    assert_ok(gsys_fsm_define_state(fixture.fsm, CUSTOM, &desc));
    fixture_add(&fixture, 1, CUSTOM, 0, 0);
    fixture_run_to(&fixture, 0);
    assert_result(gsys_fsm_update(fixture.fsm, 1, NULL), GSYS_ERR_INVALID);
    assert_contains(fixture.host.last_log, "state \"two\" waits at point 2");
    fixture_finish(&fixture);
}

// Answers each ping with one to machine `a` and one to machine `b`.
static gsys_fsm_step echo(void *user, const gsys_fsm_run *run) {
    const pair *frame = GSYS_FSM_FRAME(run, pair);
    GSYS_FSM_BEGIN(run);
    for (;;) {
        GSYS_FSM_WAIT_SIGNAL(run, 1, PING);
        ((fsm_fixture *)user)->count++;
        gsys_fsm_signal(run->fsm, frame->b, PING, 0);
        gsys_fsm_signal(run->fsm, frame->a, PING, 0);
    }
    GSYS_FSM_END(run);
}

static void order_again(void *user, const gsys_fsm_run *run) {
    (void)user;
    gsys_fsm_order(run->fsm, gsys_fsm_self(run), GSYS_FSM_QUEUE, run->state, run->frame, sizeof(pair));
}

TEST(an_endless_exchange_stops_no_mere_receiver_and_cannot_restart_itself) {
    fsm_fixture fixture;
    fixture_start_bare(&fixture, 50);
    gsys_fsm_state_desc desc = {
        .size = sizeof desc, .frame_size = 16, .name = "echo", .run = echo, .exit = order_again};
    assert_ok(gsys_fsm_define_state(fixture.fsm, CUSTOM, &desc));
    assert_ok(gsys_fsm_define_signal(fixture.fsm, PING, "ping"));
    gsys_machine listener = fixture_add(&fixture, 1, CUSTOM, 0, 0),
                 first = fixture_add(&fixture, 2, GSYS_FSM_IDLE, 0, 0);
    fixture_order(&fixture, first, GSYS_FSM_REPLACE, CUSTOM,
                  fixture_add(&fixture, 3, CUSTOM, first, listener), listener);
    assert_ok(gsys_fsm_signal(fixture.fsm, first, PING, 0));
    assert_result(gsys_fsm_update(fixture.fsm, 0, NULL), GSYS_ERR_LIMIT);
    require(fixture.count >= 50 && fixture.count <= 110);
    assert_int_equal(gsys_fsm_state(fixture.fsm, listener), CUSTOM);
    assert_ok(gsys_fsm_update(fixture.fsm, 1, NULL));
    fixture_finish(&fixture);
}

TEST(a_large_burst_of_signals_is_not_an_endless_chain) {
    fsm_fixture fixture;
    fixture_start(&fixture);
    fixture_define(&fixture, CUSTOM, "echo", echo);
    gsys_machine sender = fixture_add(&fixture, 1, CUSTOM, fixture_add(&fixture, 2, CUSTOM, 0, 0), 0);
    for (uint32_t i = 0; i < 50000; i++) assert_ok(gsys_fsm_signal(fixture.fsm, sender, PING, 0));
    fixture_run_to(&fixture, 0);
    assert_int_equal(fixture.count, 100000);
    fixture_finish(&fixture);
}

static gsys_fsm_step make_forbidden_calls(void *user, const gsys_fsm_run *run) {
    uint64_t size;
    assert_result(gsys_fsm_update(run->fsm, 9, NULL), GSYS_ERR_BUSY);
    assert_result(gsys_fsm_destroy(run->fsm), GSYS_ERR_BUSY);
    assert_result(gsys_fsm_save(run->fsm, NULL, 0, &size), GSYS_ERR_BUSY);
    assert_result(gsys_fsm_load(run->fsm, "", 1, NULL), GSYS_ERR_BUSY);
    assert_result(gsys_fsm_define_signal(run->fsm, 9, "late"), GSYS_ERR_BUSY);
    assert_result(gsys_fsm_define_rows(run->fsm, NULL, 0, NULL), GSYS_ERR_BUSY);
    ((fsm_fixture *)user)->count++;
    return gsys_fsm_goto(run, GSYS_FSM_IDLE, NULL, 0);
}

TEST(a_state_cannot_update_save_load_define_or_destroy) {
    fsm_fixture fixture;
    fixture_start(&fixture);
    fixture_define(&fixture, CUSTOM, "forbidden", make_forbidden_calls);
    fixture_add(&fixture, 1, CUSTOM, 0, 0);
    fixture_run_to(&fixture, 0);
    assert_int_equal(fixture.count, 1);
    fixture_finish(&fixture);
}

TEST(bad_definitions_are_refused) {
    fsm_fixture fixture;
    fixture_start(&fixture);
    const gsys_fsm_state_desc good = {.size = sizeof good, .name = "new"};
    assert_result(gsys_fsm_define_state(fixture.fsm, 0, &good), GSYS_ERR_ARGUMENT);
    assert_result(gsys_fsm_define_state(fixture.fsm, SLEEP, &good), GSYS_ERR_EXISTS);
    assert_result(gsys_fsm_define_state(fixture.fsm, GSYS_FSM_MAX_NUMBER + 1, &good), GSYS_ERR_LIMIT);
    assert_result(gsys_fsm_define_state(fixture.fsm, CUSTOM, NULL), GSYS_ERR_ARGUMENT);
    gsys_fsm_state_desc bad[] = {good, good, good, good, good};
    bad[0].size = 0;
    bad[1].name = "sleep";
    bad[2].frame_size = GSYS_FSM_MAX_FRAME + 1;
    bad[3].last_point = GSYS_FSM_MAX_POINT + 1;
    bad[4].reserved = &fixture;
    for (uint32_t i = 0; i < COUNT_OF(bad); i++)
        require(gsys_fsm_define_state(fixture.fsm, CUSTOM, &bad[i]) != GSYS_OK);
    uint32_t number = 0;
    assert_result(gsys_fsm_find_state(fixture.fsm, "new", &number), GSYS_ERR_NOT_FOUND);
    assert_result(gsys_fsm_find_state(fixture.fsm, NULL, &number), GSYS_ERR_ARGUMENT);
    assert_result(gsys_fsm_find_state(fixture.fsm, "sleep", NULL), GSYS_ERR_ARGUMENT);
    number = 9;
    assert_ok(gsys_fsm_find_state(fixture.fsm, gsys_fsm_state_name(fixture.fsm, GSYS_FSM_IDLE), &number));
    require(number == GSYS_FSM_IDLE && !gsys_fsm_state_name(fixture.fsm, CUSTOM));
    assert_ok(gsys_fsm_define_state(fixture.fsm, GSYS_FSM_MAX_NUMBER, &good));
    assert_ok(gsys_fsm_find_state(fixture.fsm, "new", &number));
    assert_int_equal(number, GSYS_FSM_MAX_NUMBER);
    assert_result(gsys_fsm_define_signal(fixture.fsm, 9, "ping"), GSYS_ERR_EXISTS);
    assert_result(gsys_fsm_define_signal(fixture.fsm, 9, ""), GSYS_ERR_ARGUMENT);
    assert_ok(gsys_fsm_find_signal(fixture.fsm, "pong", &number));
    assert_int_equal(number, PONG);
    fixture_finish(&fixture);
}

TEST(bad_arguments_are_refused_and_change_nothing) {
    fsm_fixture fixture;
    fixture_start(&fixture);
    gsys_machine machine = fixture_add(&fixture, 1, CALL, 50, 0);
    fixture_run_to(&fixture, 5);
    uint64_t before = gsys_fsm_hash(fixture.fsm), large[3] = {0};
    assert_result(gsys_fsm_update(fixture.fsm, 4, NULL), GSYS_ERR_TIME);
    assert_result(gsys_fsm_update(fixture.fsm, UINT64_MAX, NULL), GSYS_ERR_TIME);
    assert_result(gsys_fsm_order(fixture.fsm, machine, 3, SLEEP, NULL, 0), GSYS_ERR_ARGUMENT);
    assert_result(gsys_fsm_order(fixture.fsm, machine, 0, GSYS_FSM_IDLE, NULL, 0), GSYS_ERR_NOT_FOUND);
    assert_result(gsys_fsm_order(fixture.fsm, machine, 0, SLEEP, large, sizeof large), GSYS_ERR_ARGUMENT);
    assert_result(gsys_fsm_order(fixture.fsm, machine, 0, SLEEP, NULL, 4), GSYS_ERR_ARGUMENT);
    assert_result(gsys_fsm_signal(fixture.fsm, machine, UINT32_MAX, 0), GSYS_ERR_NOT_FOUND);
    assert_result(gsys_fsm_stop_many(fixture.fsm, NULL, 0, 1, NULL), GSYS_ERR_ARGUMENT);
    assert_result(gsys_fsm_stop_many(fixture.fsm, &machine, 4, 1, NULL), GSYS_ERR_ARGUMENT);
    assert_result(gsys_fsm_add(fixture.fsm, 0, NULL), GSYS_ERR_ARGUMENT);
    assert_result(gsys_fsm_add_many(fixture.fsm, large, 0, UINT32_MAX, large), GSYS_ERR_LIMIT);
    assert_result(gsys_fsm_reserve(fixture.fsm, UINT32_MAX), GSYS_ERR_LIMIT);
    assert_result(gsys_fsm_machine_info(fixture.fsm, machine, NULL), GSYS_ERR_ARGUMENT);
    const gsys_machine foreign_handles[] = {0, UINT64_MAX, machine + 1 /* its child's slot */,
                                            machine + (2ull << 32)};
    for (uint32_t i = 0; i < COUNT_OF(foreign_handles); i++) {
        uint32_t total;
        assert_result(gsys_fsm_remove(fixture.fsm, foreign_handles[i]), GSYS_ERR_STALE_HANDLE);
        assert_result(gsys_fsm_explain(fixture.fsm, foreign_handles[i], NULL, 0, &total),
                      GSYS_ERR_STALE_HANDLE);
        assert_int_equal(gsys_fsm_state(fixture.fsm, foreign_handles[i]), GSYS_FSM_IDLE);
    }
    assert_int_equal(gsys_fsm_hash(fixture.fsm), before);
    fixture_finish(&fixture);
}

TEST(every_function_takes_null) {
    gsys_fsm *fsm;
    gsys_machine machine;
    const gsys_result results[] = {
        gsys_fsm_create(NULL, NULL),
        gsys_fsm_create(&(gsys_fsm_desc){0}, &fsm),
        gsys_fsm_reserve(NULL, 1),
        gsys_fsm_define_state(NULL, 1, NULL),
        gsys_fsm_define_signal(NULL, 1, "a"),
        gsys_fsm_define_rows(NULL, NULL, 1, NULL),
        gsys_fsm_find_state(NULL, "a", &(uint32_t){0}),
        gsys_fsm_find_signal(NULL, "a", &(uint32_t){0}),
        gsys_fsm_add(NULL, 0, &machine),
        gsys_fsm_stop(NULL, 0),
        gsys_fsm_remove(NULL, 0),
        gsys_fsm_order(NULL, 0, 0, 0, NULL, 0),
        gsys_fsm_signal(NULL, 0, 0, 0),
        gsys_fsm_pause(NULL, 0),
        gsys_fsm_resume(NULL, 0),
        gsys_fsm_update(NULL, 0, NULL),
        gsys_fsm_events(NULL, NULL),
        gsys_fsm_spawn(NULL, 0, NULL, 0),
        gsys_fsm_timeout(NULL, 0),
        gsys_fsm_list(NULL, NULL, 0, NULL),
        gsys_fsm_machine_info(NULL, 0, NULL),
        gsys_fsm_explain(NULL, 0, NULL, 0, NULL),
        gsys_fsm_explain_text(NULL, 0, NULL, 0, NULL),
        gsys_fsm_export_graphviz(NULL, NULL, 0, NULL),
        gsys_fsm_set_trace(NULL, NULL, NULL),
        gsys_fsm_save(NULL, NULL, 0, NULL),
        gsys_fsm_load(NULL, NULL, 0, NULL),
    };
    for (uint32_t i = 0; i < COUNT_OF(results); i++) assert_result(results[i], GSYS_ERR_ARGUMENT);
    assert_int_equal(gsys_fsm_wait(NULL, 1, 1) | gsys_fsm_wait_signals(NULL, 1, NULL, 0) |
                         gsys_fsm_wait_machine(NULL, 1, 0) | gsys_fsm_wait_all(NULL, 1) |
                         gsys_fsm_wait_first(NULL, 1) | gsys_fsm_finish(NULL, 0) |
                         gsys_fsm_goto(NULL, 1, NULL, 0) | gsys_fsm_result(NULL, 0) | gsys_fsm_self(NULL) |
                         gsys_fsm_state(NULL, 0) | gsys_fsm_now(NULL) | gsys_fsm_memory(NULL) |
                         gsys_fsm_hash(NULL),
                     0);
    require(!gsys_fsm_state_name(NULL, 0) && !gsys_fsm_signal_name(NULL, 1) && !gsys_fsm_instance(NULL));
    assert_ok(gsys_fsm_destroy(NULL));
    assert_result(gsys_fsm_create(&(gsys_fsm_desc){.size = 8, .chain_limit = UINT32_MAX}, &fsm),
                  GSYS_ERR_LIMIT);
}

TEST(each_failed_allocation_changes_nothing) {
    test_host host;
    test_host_start(&host);
    gsys_fsm *fsm = NULL;
    assert_ok_despite_failures(
        &host, NULL, gsys_fsm_create(&(gsys_fsm_desc){sizeof(gsys_fsm_desc), 0, &host.host, NULL}, &fsm));
    gsys_instance *instance = gsys_fsm_instance(fsm);
    gsys_fsm_state_desc desc = {.size = sizeof desc, .frame_size = 100, .name = "still"};
    gsys_fsm_row row = {.from = STILL, .signal = PING, .to = STILL};
    assert_ok_despite_failures(&host, instance, gsys_fsm_define_state(fsm, STILL, &desc));
    assert_ok_despite_failures(&host, instance, gsys_fsm_define_signal(fsm, PING, "ping"));
    assert_ok_despite_failures(&host, instance, gsys_fsm_define_rows(fsm, &row, 1, NULL));
    uint64_t ids[100] = {0};
    gsys_machine machines[100];
    assert_ok_despite_failures(&host, instance, gsys_fsm_add_many(fsm, ids, 0, 100, machines));
    for (uint32_t mode = GSYS_FSM_REPLACE; mode <= GSYS_FSM_INTERRUPT; mode++) {
        assert_ok_despite_failures(&host, instance,
                                   gsys_fsm_order_many(fsm, machines, 0, 100, mode, STILL, NULL, 0, NULL));
        assert_ok_despite_failures(&host, instance,
                                   gsys_fsm_signal_many(fsm, machines, 0, 100, PING, 0, NULL));
    }
    assert_ok_despite_failures(&host, instance, gsys_fsm_reserve(fsm, 5000));
    uint64_t size;
    uint8_t *bytes = save_instance(instance, &size);
    assert_ok_despite_failures(&host, instance, gsys_fsm_load(fsm, bytes, size, NULL));
    free(bytes);
    assert_int_equal(gsys_fsm_memory(fsm), host.live_bytes);
    assert_ok(gsys_fsm_destroy(fsm));
    test_host_finish(&host);
}

TEST(a_steady_tick_and_a_reserved_add_allocate_nothing) {
    fsm_fixture fixture;
    fixture_start(&fixture);
    assert_ok(gsys_fsm_reserve(fixture.fsm, 300));
    uint64_t allocations = fixture.host.allocations;
    gsys_machine machines[300];
    for (uint32_t i = 0; i < 300; i++) machines[i] = fixture_add(&fixture, i, SLEEP, 1, 0);
    assert_int_equal(fixture.host.allocations, allocations);
    for (uint32_t round = 0; round < 40; round++) {
        if (round == 10) allocations = fixture.host.allocations;
        for (uint32_t i = 0; i < 300; i++) {
            fixture_order(&fixture, machines[i], GSYS_FSM_REPLACE, i % 2 ? RACE : LISTEN, 1000000, 2);
            assert_ok(gsys_fsm_signal(fixture.fsm, machines[i], PING, 0));
        }
        fixture_run_to(&fixture, gsys_fsm_now(fixture.fsm) + 3);
    }
    assert_int_equal(fixture.host.allocations, allocations);
    fixture_finish(&fixture);
}

static gsys_fsm_step wait_long(void *user, const gsys_fsm_run *run) {
    (void)user;
    const pair *frame = GSYS_FSM_FRAME(run, pair);
    GSYS_FSM_BEGIN(run);
    GSYS_FSM_YIELD(run, 1);
    if (frame->b) GSYS_FSM_WAIT_SIGNAL_FOR(run, 2, frame->a, PING);
    GSYS_FSM_WAIT(run, 3, (int64_t)frame->a);
    GSYS_FSM_END(run);
}

TEST(ticks_that_do_not_fit_a_wait_are_a_fault) {
    fsm_fixture fixture;
    fixture_start(&fixture);
    fixture_define(&fixture, FIRST_FREE_STATE, "long", wait_long);
    gsys_machine longest = fixture_add(&fixture, 1, FIRST_FREE_STATE, UINT32_MAX, false);
    fixture_add(&fixture, 2, FIRST_FREE_STATE, (uint64_t)-1, false);
    fixture_add(&fixture, 3, FIRST_FREE_STATE, 0x100000005, false);
    fixture_add(&fixture, 4, FIRST_FREE_STATE, 0x100000005, true);
    fixture_run_to(&fixture, 0);
    gsys_error error;
    assert_result(gsys_fsm_update(fixture.fsm, 1, &error), GSYS_ERR_LIMIT);
    assert_contains(error.message, "negative number of ticks");
    gsys_span events;
    assert_ok(gsys_fsm_events(fixture.fsm, &events));
    assert_int_equal(events.count, 3);
    assert_contains(fixture_explain(&fixture, longest), "4294967295");
    fixture_finish(&fixture);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_endless_chain_of_instant_steps_is_stopped_and_reported),
        cmocka_unit_test(a_step_past_a_limit_is_a_named_fault),
        cmocka_unit_test(an_invalid_step_is_a_named_fault),
        cmocka_unit_test(a_wait_beyond_the_last_point_declared_is_a_fault),
        cmocka_unit_test(an_endless_exchange_stops_no_mere_receiver_and_cannot_restart_itself),
        cmocka_unit_test(a_large_burst_of_signals_is_not_an_endless_chain),
        cmocka_unit_test(a_state_cannot_update_save_load_define_or_destroy),
        cmocka_unit_test(bad_definitions_are_refused),
        cmocka_unit_test(bad_arguments_are_refused_and_change_nothing),
        cmocka_unit_test(every_function_takes_null),
        cmocka_unit_test(each_failed_allocation_changes_nothing),
        cmocka_unit_test(a_steady_tick_and_a_reserved_add_allocate_nothing),
        cmocka_unit_test(ticks_that_do_not_fit_a_wait_are_a_fault),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
