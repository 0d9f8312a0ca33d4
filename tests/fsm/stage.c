#include "stage.h"

#include <stdio.h>

static const char *const reasons[] = {"",         "started",   "timeout", "signalled",
                                      "finished", "cancelled", "moved",   "removed"};

void stage_note(stage *s, const char *format, ...) {
    size_t used = strlen(s->journal);
    if (used + 2 >= sizeof s->journal) return;
    if (used) s->journal[used++] = ' ';
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(s->journal + used, sizeof s->journal - used, format, arguments);
    va_end(arguments);
}

void stage_note_exit(void *user, const gsys_fsm_run *run) {
    stage_note(user, "-%s:%s", gsys_fsm_state_name(run->fsm, run->state), reasons[run->reason]);
}

// Writes "name#id@tick:reason=value".
static void note_wake(void *user, const gsys_fsm_run *run) {
    stage_note(user, "%s#%u@%llu:%s=%u", gsys_fsm_state_name(run->fsm, run->state), (unsigned)run->id,
               (unsigned long long)run->now, reasons[run->reason], (unsigned)run->value);
}

gsys_fsm_step stage_sleep(void *user, const gsys_fsm_run *run) {
    const pair *my = GSYS_FSM_FRAME(run, pair);
    GSYS_FSM_BEGIN(run);
    GSYS_FSM_WAIT(run, 1, my->a);
    stage_note(user, "sleep#%u@%llu", (unsigned)run->id, (unsigned long long)run->now);
    return gsys_fsm_finish(run, my->b);
    GSYS_FSM_END(run);
}

static gsys_fsm_step listen(void *user, const gsys_fsm_run *run) {
    const pair *my = GSYS_FSM_FRAME(run, pair);
    GSYS_FSM_BEGIN(run);
    if (my->a) {
        GSYS_FSM_WAIT_SIGNAL_FOR(run, 1, (uint32_t)my->a, PING, PONG);
    } else {
        GSYS_FSM_WAIT_SIGNAL(run, 2, PING, PONG);
    }
    note_wake(user, run);
    return gsys_fsm_finish(run, run->value);
    GSYS_FSM_END(run);
}

static gsys_fsm_step follow(void *user, const gsys_fsm_run *run) {
    const pair *my = GSYS_FSM_FRAME(run, pair);
    GSYS_FSM_BEGIN(run);
    if (my->a) gsys_fsm_timeout(run, (uint32_t)my->a);
    GSYS_FSM_WAIT_MACHINE(run, 1, my->b);
    note_wake(user, run);
    GSYS_FSM_END(run);
}

static gsys_fsm_step call(void *user, const gsys_fsm_run *run) {
    const pair *my = GSYS_FSM_FRAME(run, pair);
    GSYS_FSM_BEGIN(run);
    GSYS_FSM_CALL_WITH(run, 1, SLEEP, pair, my->a, my->b);
    note_wake(user, run);
    GSYS_FSM_END(run);
}

static gsys_fsm_step two_sleeps(void *user, const gsys_fsm_run *run) {
    const pair *my = GSYS_FSM_FRAME(run, pair);
    GSYS_FSM_BEGIN(run);
    GSYS_FSM_SPAWN_WITH(run, SLEEP, pair, my->a, 10);
    GSYS_FSM_SPAWN_WITH(run, SLEEP, pair, my->b, 20);
    if (run->state == BOTH) {
        GSYS_FSM_WAIT_ALL(run, 1);
    } else {
        GSYS_FSM_WAIT_FIRST(run, 2);
    }
    note_wake(user, run);
    stage_note(user, "child=%u results=%u,%u", run->child, (unsigned)gsys_fsm_result(run, 0),
               (unsigned)gsys_fsm_result(run, 1));
    GSYS_FSM_END(run);
}

void stage_define(stage *s, uint32_t state, const char *name, gsys_fsm_state_fn *run) {
    gsys_fsm_state_desc desc = {
        .size = sizeof desc, .frame_size = sizeof(pair), .name = name, .run = run, .exit = stage_note_exit};
    assert_ok(gsys_fsm_define_state(s->fsm, state, &desc));
}

void stage_open_bare(stage *s, uint32_t chain_limit) {
    memset(s, 0, sizeof *s);
    test_host_start(&s->host);
    assert_ok(
        gsys_fsm_create(&(gsys_fsm_desc){sizeof(gsys_fsm_desc), chain_limit, &s->host.host, s}, &s->fsm));
}

void stage_open(stage *s) {
    stage_open_bare(s, 0);
    stage_define(s, SLEEP, "sleep", stage_sleep);
    stage_define(s, LISTEN, "listen", listen);
    stage_define(s, FOLLOW, "follow", follow);
    stage_define(s, CALL, "call", call);
    stage_define(s, BOTH, "both", two_sleeps);
    stage_define(s, RACE, "race", two_sleeps);
    stage_define(s, STILL, "still", NULL);
    assert_ok(gsys_fsm_define_signal(s->fsm, PING, "ping"));
    assert_ok(gsys_fsm_define_signal(s->fsm, PONG, "pong"));
}

void stage_close(stage *s) {
    assert_ok(gsys_fsm_destroy(s->fsm));
    test_host_finish(&s->host);
}

void stage_order(stage *s, gsys_machine machine, uint32_t mode, uint32_t state, uint64_t a, uint64_t b) {
    assert_ok(gsys_fsm_order(s->fsm, machine, mode, state, &(pair){a, b}, sizeof(pair)));
}

gsys_machine stage_add(stage *s, uint64_t id, uint32_t state, uint64_t a, uint64_t b) {
    gsys_machine machine;
    assert_ok(gsys_fsm_add(s->fsm, id, &machine));
    if (state != GSYS_FSM_IDLE) stage_order(s, machine, GSYS_FSM_REPLACE, state, a, b);
    return machine;
}

void stage_run_to(stage *s, uint64_t last) {
    for (uint64_t tick = gsys_fsm_now(s->fsm); tick <= last; tick++)
        assert_ok(gsys_fsm_update(s->fsm, tick, NULL));
}

const char *stage_events(const stage *s) {
    static const char *const kinds[] = {"", "finished", "idle", "fault", "overflow", "signal_lost"};
    static stage scratch;
    scratch.journal[0] = 0;
    gsys_span events;
    assert_ok(gsys_fsm_events(s->fsm, &events));
    for (uint32_t i = 0; i < events.count; i++) {
        const gsys_fsm_event *event = GSYS_SPAN_AT(gsys_fsm_event, events, i);
        stage_note(&scratch, "%s:%u:%s:%u", kinds[event->kind], (unsigned)event->id,
                   gsys_fsm_state_name(s->fsm, event->state), (unsigned)event->value);
    }
    return scratch.journal;
}

const char *stage_explain(const stage *s, gsys_machine machine) {
    static char text[8192];
    assert_ok(gsys_fsm_explain_text(s->fsm, machine, text, sizeof text, NULL));
    return text;
}
