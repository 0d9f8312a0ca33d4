#include "fixture.h"

#include <stdio.h>

static const char *const reasons[] = {"",         "started",   "timeout", "signalled",
                                      "finished", "cancelled", "moved",   "removed"};

void fixture_log(fsm_fixture *fixture, const char *format, ...) {
    size_t used = strlen(fixture->log);
    if (used + 2 >= sizeof fixture->log) return;
    if (used) fixture->log[used++] = ' ';
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(fixture->log + used, sizeof fixture->log - used, format, arguments);
    va_end(arguments);
}

void fixture_log_exit(void *user, const gsys_fsm_run *run) {
    fixture_log(user, "-%s:%s", gsys_fsm_state_name(run->fsm, run->state), reasons[run->reason]);
}

// Writes "name#id@tick:reason=value".
static void log_wake(void *user, const gsys_fsm_run *run) {
    fixture_log(user, "%s#%u@%llu:%s=%u", gsys_fsm_state_name(run->fsm, run->state), (unsigned)run->id,
                (unsigned long long)run->now, reasons[run->reason], (unsigned)run->value);
}

gsys_fsm_step fixture_sleep(void *user, const gsys_fsm_run *run) {
    const pair *frame = GSYS_FSM_FRAME(run, pair);
    GSYS_FSM_BEGIN(run);
    GSYS_FSM_WAIT(run, 1, frame->a);
    fixture_log(user, "sleep#%u@%llu", (unsigned)run->id, (unsigned long long)run->now);
    return gsys_fsm_finish(run, frame->b);
    GSYS_FSM_END(run);
}

static gsys_fsm_step listen(void *user, const gsys_fsm_run *run) {
    const pair *frame = GSYS_FSM_FRAME(run, pair);
    GSYS_FSM_BEGIN(run);
    if (frame->a) {
        GSYS_FSM_WAIT_SIGNAL_FOR(run, 1, (uint32_t)frame->a, PING, PONG);
    } else {
        GSYS_FSM_WAIT_SIGNAL(run, 2, PING, PONG);
    }
    log_wake(user, run);
    return gsys_fsm_finish(run, run->value);
    GSYS_FSM_END(run);
}

static gsys_fsm_step follow(void *user, const gsys_fsm_run *run) {
    const pair *frame = GSYS_FSM_FRAME(run, pair);
    GSYS_FSM_BEGIN(run);
    if (frame->a) gsys_fsm_timeout(run, (uint32_t)frame->a);
    GSYS_FSM_WAIT_MACHINE(run, 1, frame->b);
    log_wake(user, run);
    GSYS_FSM_END(run);
}

static gsys_fsm_step call(void *user, const gsys_fsm_run *run) {
    const pair *frame = GSYS_FSM_FRAME(run, pair);
    GSYS_FSM_BEGIN(run);
    GSYS_FSM_CALL_WITH(run, 1, SLEEP, pair, frame->a, frame->b);
    log_wake(user, run);
    GSYS_FSM_END(run);
}

static gsys_fsm_step two_sleeps(void *user, const gsys_fsm_run *run) {
    const pair *frame = GSYS_FSM_FRAME(run, pair);
    GSYS_FSM_BEGIN(run);
    GSYS_FSM_SPAWN_WITH(run, SLEEP, pair, frame->a, 10);
    GSYS_FSM_SPAWN_WITH(run, SLEEP, pair, frame->b, 20);
    if (run->state == BOTH) {
        GSYS_FSM_WAIT_ALL(run, 1);
    } else {
        GSYS_FSM_WAIT_FIRST(run, 2);
    }
    log_wake(user, run);
    fixture_log(user, "child=%u results=%u,%u", run->child, (unsigned)gsys_fsm_result(run, 0),
                (unsigned)gsys_fsm_result(run, 1));
    GSYS_FSM_END(run);
}

void fixture_define(fsm_fixture *fixture, uint32_t state, const char *name, gsys_fsm_state_fn *run) {
    gsys_fsm_state_desc desc = {
        .size = sizeof desc, .frame_size = sizeof(pair), .name = name, .run = run, .exit = fixture_log_exit};
    assert_ok(gsys_fsm_define_state(fixture->fsm, state, &desc));
}

void fixture_start_bare(fsm_fixture *fixture, uint32_t chain_limit) {
    memset(fixture, 0, sizeof *fixture);
    test_host_start(&fixture->host);
    assert_ok(gsys_fsm_create(
        &(gsys_fsm_desc){sizeof(gsys_fsm_desc), chain_limit, &fixture->host.host, fixture}, &fixture->fsm));
}

void fixture_start(fsm_fixture *fixture) {
    fixture_start_bare(fixture, 0);
    fixture_define(fixture, SLEEP, "sleep", fixture_sleep);
    fixture_define(fixture, LISTEN, "listen", listen);
    fixture_define(fixture, FOLLOW, "follow", follow);
    fixture_define(fixture, CALL, "call", call);
    fixture_define(fixture, BOTH, "both", two_sleeps);
    fixture_define(fixture, RACE, "race", two_sleeps);
    fixture_define(fixture, STILL, "still", NULL);
    assert_ok(gsys_fsm_define_signal(fixture->fsm, PING, "ping"));
    assert_ok(gsys_fsm_define_signal(fixture->fsm, PONG, "pong"));
}

void fixture_finish(fsm_fixture *fixture) {
    assert_ok(gsys_fsm_destroy(fixture->fsm));
    test_host_finish(&fixture->host);
}

void fixture_order(fsm_fixture *fixture, gsys_machine machine, uint32_t mode, uint32_t state, uint64_t a,
                   uint64_t b) {
    assert_ok(gsys_fsm_order(fixture->fsm, machine, mode, state, &(pair){a, b}, sizeof(pair)));
}

gsys_machine fixture_add(fsm_fixture *fixture, uint64_t id, uint32_t state, uint64_t a, uint64_t b) {
    gsys_machine machine;
    assert_ok(gsys_fsm_add(fixture->fsm, id, &machine));
    if (state != GSYS_FSM_IDLE) fixture_order(fixture, machine, GSYS_FSM_REPLACE, state, a, b);
    return machine;
}

void fixture_run_to(fsm_fixture *fixture, uint64_t last) {
    for (uint64_t tick = gsys_fsm_now(fixture->fsm); tick <= last; tick++)
        assert_ok(gsys_fsm_update(fixture->fsm, tick, NULL));
    validate(gsys_fsm_instance(fixture->fsm));
}

const char *fixture_events(const fsm_fixture *fixture) {
    static const char *const kinds[] = {"", "finished", "idle", "fault", "overflow", "signal_lost"};
    static fsm_fixture scratch;
    scratch.log[0] = 0;
    gsys_span events;
    assert_ok(gsys_fsm_events(fixture->fsm, &events));
    for (uint32_t i = 0; i < events.count; i++) {
        const gsys_fsm_event *event = GSYS_SPAN_AT(gsys_fsm_event, events, i);
        fixture_log(&scratch, "%s:%u:%s:%u", kinds[event->kind], (unsigned)event->id,
                    gsys_fsm_state_name(fixture->fsm, event->state), (unsigned)event->value);
    }
    return scratch.log;
}

const char *fixture_explain(const fsm_fixture *fixture, gsys_machine machine) {
    static char text[8192];
    assert_ok(gsys_fsm_explain_text(fixture->fsm, machine, text, sizeof text, NULL));
    return text;
}
