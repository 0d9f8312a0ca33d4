// What the host hears: the `run` that callbacks get, the trace, events and faults.
#include "state.h"

static uint32_t reason_of(const fsm_task *task, fsm_cause cause) {
    if (cause.reason) return cause.reason;
    return task->point ? GSYS_FSM_TIMEOUT : GSYS_FSM_STARTED;
}

void gsys_fsm_open_run(gsys_fsm *fsm, uint32_t slot, fsm_cause cause) {
    fsm_task *task = fsm_task_at(&fsm->state, slot);
    gsys_fsm_run *run = &fsm->run;
    run->state = task->state;
    run->point = task->point % FSM_BEGUN;
    run->reason = reason_of(task, cause);
    run->signal = cause.signal;
    run->child = cause.child;
    run->now = fsm->state.at.now;
    run->id = task->id;
    run->value = cause.value;
    run->frame = fsm_frame(&fsm->state, task, fsm_script_of(fsm, slot));
    fsm->running = slot;
}

void gsys_fsm_close_run(gsys_fsm *fsm) {
    if (GSYS_UNLIKELY(fsm->pinned.data)) gsys_fsm_unpin(fsm);
    fsm->running = GSYS_NONE;
    fsm->in_state = false;
    fsm->result_count = 0;
}

void gsys_fsm_tell_trace(gsys_fsm *fsm, uint32_t kind, uint32_t slot, fsm_cause cause, uint32_t to) {
    if (!fsm->trace || fsm->muted) return;
    const fsm_state *state = &fsm->state;
    const fsm_task *task = fsm_task_at(state, slot);
    gsys_fsm_trace trace = {
        .size = sizeof trace,
        .kind = kind,
        .state = task->state,
        .to = to,
        .depth = fsm_depth_of(state, slot),
        .reason = reason_of(task, cause),
        .signal = cause.signal,
        .value = cause.value,
        .now = state->at.now,
        .machine = gsys_slots_handle(&state->slots, fsm_machine_of(state, slot)),
        .id = task->id,
    };
    fsm->base.busy++;
    fsm->sealed = true;
    fsm->trace(fsm->trace_user, &trace);
    fsm->sealed = false;
    fsm->base.busy--;
}

void gsys_fsm_record(gsys_fsm *fsm, uint32_t kind, uint32_t machine, uint32_t state, uint64_t value) {
    gsys_machine handle = gsys_slots_handle(&fsm->state.slots, machine);
    uint64_t id = fsm_task_at(&fsm->state, machine)->id;
    gsys_array_push(&fsm->state.events, (gsys_fsm_event){kind, state, handle, id, value});
}

gsys_result gsys_fsm_fault(gsys_fsm *fsm, uint32_t slot, gsys_result result, const char *format, ...) {
    const fsm_task *task = fsm_task_at(&fsm->state, slot);
    uint32_t machine = fsm_machine_of(&fsm->state, slot);
    if (fsm_task_at(&fsm->state, machine)->cancelled) return result;

    gsys_error what, error;
    va_list arguments;
    va_start(arguments, format);
    gsys_vfail_at(&what, result, NULL, 0, 0, format, arguments);
    va_end(arguments);
    gsys_fail(&error, result, "state \"%s\" %s; the machine with id %llu is stopped",
              gsys_fsm_state_name(fsm, task->state), what.message, (unsigned long long)task->id);
    if (fsm->fault.result == GSYS_OK) fsm->fault = error;
    fsm->sealed = true;
    gsys_log(&fsm->base.env, GSYS_LOG_ERROR, "%s", error.message);
    fsm->sealed = false;

    gsys_fsm_record(fsm, GSYS_FSM_EVENT_FAULT, machine, task->state, (uint64_t)-result);
    gsys_fsm_cancel(fsm, machine);
    return result;
}

// The fault is the sender's, so that a machine which only listens to a runaway comes to no harm. The first
// hop is free: a timer or the host began it, and there are only so many of those.
gsys_result gsys_fsm_hop(gsys_fsm *fsm, uint32_t slot, uint32_t count) {
    if (fsm->hops <= 1) return GSYS_OK;
    if (fsm->hops < fsm->chain_limit && count <= fsm->fuel) {
        fsm->fuel -= count;
        return GSYS_OK;
    }
    // Its exit handlers may still tell others, but not start it again.
    fsm->hops = 2;
    fsm->steps = fsm->chain_limit;
    return gsys_fsm_fault(fsm, slot, GSYS_ERR_LIMIT, "is in an endless chain of signals, orders or timeouts");
}
