// All that is passed to the host: the `run` that a callback receives, the trace, events and faults.
#include "internal.h"

enum {
    FREE_HOPS = 1
};

static uint32_t reason_of(const fsm_task *task, fsm_cause cause) {
    if (cause.reason) return cause.reason;
    return task->point ? GSYS_FSM_TIMEOUT : GSYS_FSM_STARTED;
}

void gsys_fsm_open_run(gsys_fsm *fsm, uint32_t slot, fsm_cause cause) {
    GSYS_ASSERT(fsm->running_task == GSYS_NONE); // callbacks never nest
    fsm_task *task = fsm_task_at(&fsm->runtime, slot);
    gsys_fsm_run *run = &fsm->run;
    run->state = task->state;
    run->point = fsm_public_point(task);
    run->reason = reason_of(task, cause);
    run->signal = cause.signal;
    run->child = cause.child;
    run->now = fsm->runtime.scalars.now;
    run->id = task->id;
    run->value = cause.value;
    run->frame = fsm_frame(&fsm->runtime, task, fsm_definition_of(fsm, slot));
    fsm->running_task = slot;
}

void gsys_fsm_close_run(gsys_fsm *fsm) {
    if (GSYS_UNLIKELY(fsm->outgrown_array.data)) gsys_fsm_release_outgrown_array(fsm);
    fsm->running_task = GSYS_NONE;
    fsm->is_in_state = false;
    fsm->result_count = 0;
}

void gsys_fsm_call_trace(gsys_fsm *fsm, uint32_t kind, uint32_t slot, fsm_cause cause, uint32_t next_state) {
    if (!fsm->trace || fsm->skips_callbacks) return;
    const fsm_runtime *runtime = &fsm->runtime;
    const fsm_task *task = fsm_task_at(runtime, slot);
    gsys_fsm_trace trace = {
        .size = sizeof trace,
        .kind = kind,
        .state = task->state,
        .to = next_state,
        .depth = fsm_depth_of(runtime, slot),
        .reason = reason_of(task, cause),
        .signal = cause.signal,
        .value = cause.value,
        .now = runtime->scalars.now,
        .machine = gsys_slots_handle(&runtime->slots, fsm_machine_of(runtime, slot)),
        .id = task->id,
    };
    fsm->base.busy++;
    fsm->is_read_only = true;
    fsm->trace(fsm->trace_user, &trace);
    fsm->is_read_only = false;
    fsm->base.busy--;
}

void gsys_fsm_add_event(gsys_fsm *fsm, uint32_t kind, uint32_t machine, uint32_t state, uint64_t value) {
    gsys_machine handle = gsys_slots_handle(&fsm->runtime.slots, machine);
    uint64_t id = fsm_task_at(&fsm->runtime, machine)->id;
    gsys_array_push(&fsm->runtime.events, (gsys_fsm_event){kind, state, handle, id, value});
}

gsys_result gsys_fsm_fault(gsys_fsm *fsm, uint32_t slot, gsys_result result, const char *format, ...) {
    const fsm_task *task = fsm_task_at(&fsm->runtime, slot);
    uint32_t machine = fsm_machine_of(&fsm->runtime, slot);
    if (fsm_task_at(&fsm->runtime, machine)->is_cancelled) return result;

    gsys_error detail, error;
    va_list arguments;
    va_start(arguments, format);
    gsys_vfail_at(&detail, result, NULL, 0, 0, format, arguments);
    va_end(arguments);
    gsys_fail(&error, result, "state \"%s\" %s; the machine with id %llu is stopped",
              gsys_fsm_state_name(fsm, task->state), detail.message, (unsigned long long)task->id);
    if (fsm->first_fault.result == GSYS_OK) fsm->first_fault = error;
    fsm->is_read_only = true;
    gsys_log(&fsm->base.env, GSYS_LOG_ERROR, "%s", error.message);
    fsm->is_read_only = false;

    gsys_fsm_add_event(fsm, GSYS_FSM_EVENT_FAULT, machine, task->state, (uint64_t)-result);
    gsys_fsm_cancel(fsm, machine);
    return result;
}

// The fault is charged to the sender, so that a machine which only receives signals from an endless loop is
// not stopped. The first hop of a chain is free: a timer or the host began it, and those are finite.
gsys_result gsys_fsm_charge_hops(gsys_fsm *fsm, uint32_t slot, uint32_t count) {
    if (fsm->hops <= FREE_HOPS) return GSYS_OK;
    if (fsm->hops < fsm->chain_limit && count <= fsm->hop_budget) {
        fsm->hop_budget -= count;
        return GSYS_OK;
    }
    // The machine's exit handlers may still signal other machines, at a charge, but cannot restart this one.
    fsm->hops = FREE_HOPS + 1;
    fsm->steps = fsm->chain_limit;
    return gsys_fsm_fault(fsm, slot, GSYS_ERR_LIMIT, "is in an endless chain of signals, orders or timeouts");
}
