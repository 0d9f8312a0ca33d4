// Steps. A step is a state's return value, and says what happens next: a wait, a goto or a finish. The first
// half of this file has the public functions that describe a step, and the second applies it once the state
// has returned. A wait for ticks is encoded in the step itself. Any other step is described in
// `fsm->request`.
#include "internal.h"

// ---- Describing a step ----

// The instance, or NULL unless one of its states is the running callback.
static gsys_fsm *instance_of_running_state(const gsys_fsm_run *run) {
    gsys_fsm *fsm = run ? run->fsm : NULL;
    if (!fsm || !fsm->is_in_state || fsm->is_read_only) return NULL;
    fsm_leave_fast_path(fsm);
    return fsm;
}

static gsys_fsm_step make_request(gsys_fsm *fsm, uint32_t kind, uint32_t point, uint64_t value) {
    if (!fsm) return 0;
    fsm->request.kind = kind;
    fsm->request.point = point;
    fsm->request.value = value;
    return FSM_STEP_REQUEST;
}

static gsys_result check_next_state(gsys_fsm *fsm, uint32_t state, const void *arguments, uint32_t size) {
    gsys_result result = gsys_fsm_check_arguments(fsm, state, arguments, size);
    if (result == GSYS_OK) return result;
    if (result == GSYS_ERR_NOT_FOUND) {
        return gsys_fsm_fault(fsm, fsm->running_task, GSYS_ERR_INVALID,
                              "tries to begin state %u, which is not defined", state);
    }
    return gsys_fsm_fault(fsm, fsm->running_task, GSYS_ERR_INVALID,
                          "passes %u bytes%s to \"%s\", whose frame has %u", size,
                          arguments ? "" : " at NULL", gsys_fsm_state_name(fsm, state),
                          fsm->definitions.data[state].frame_size);
}

gsys_fsm_step gsys_fsm_wait(const gsys_fsm_run *run, uint32_t point, uint32_t ticks) {
    return run ? (gsys_fsm_step)point << 32 | ticks : 0;
}

gsys_fsm_step gsys_fsm_wait_signals(const gsys_fsm_run *run, uint32_t point, const uint32_t *signals,
                                    uint32_t count) {
    gsys_fsm *fsm = instance_of_running_state(run);
    if (!fsm) return 0;
    if (count > GSYS_FSM_MAX_SIGNALS) {
        gsys_fsm_fault(fsm, fsm->running_task, GSYS_ERR_LIMIT, "waits for more than %d signals",
                       GSYS_FSM_MAX_SIGNALS);
        return 0;
    }
    fsm->request.signals = (fsm_signals){0};
    for (uint32_t i = 0; i < count; i++) {
        uint32_t signal = signals ? signals[i] : 0;
        if (!fsm_is_defined(&fsm->signals, signal)) {
            gsys_fsm_fault(fsm, fsm->running_task, GSYS_ERR_INVALID,
                           "waits for signal %u, which is not defined", signal);
            return 0;
        }
        fsm->request.signals.numbers[i] = (uint16_t)signal;
    }
    return make_request(fsm, GSYS_FSM_WAITS_SIGNAL, point, 0);
}

gsys_fsm_step gsys_fsm_wait_machine(const gsys_fsm_run *run, uint32_t point, gsys_machine machine) {
    return make_request(instance_of_running_state(run), GSYS_FSM_WAITS_MACHINE, point, machine);
}

gsys_fsm_step gsys_fsm_wait_all(const gsys_fsm_run *run, uint32_t point) {
    return make_request(instance_of_running_state(run), GSYS_FSM_WAITS_ALL, point, 0);
}

gsys_fsm_step gsys_fsm_wait_first(const gsys_fsm_run *run, uint32_t point) {
    return make_request(instance_of_running_state(run), GSYS_FSM_WAITS_FIRST, point, 0);
}

gsys_fsm_step gsys_fsm_finish(const gsys_fsm_run *run, uint64_t result) {
    return make_request(instance_of_running_state(run), FSM_REQUEST_FINISH, 0, result);
}

gsys_fsm_step gsys_fsm_goto(const gsys_fsm_run *run, uint32_t state, const void *arguments, uint32_t size) {
    if (state == GSYS_FSM_IDLE) return gsys_fsm_finish(run, 0);
    gsys_fsm *fsm = instance_of_running_state(run);
    if (!fsm || check_next_state(fsm, state, arguments, size) != GSYS_OK) return 0;
    gsys_copy(fsm->goto_arguments, arguments, size);
    fsm->request.argument_size = size;
    return make_request(fsm, FSM_REQUEST_GOTO, 0, state);
}

gsys_result gsys_fsm_spawn(const gsys_fsm_run *run, uint32_t state, const void *arguments, uint32_t size) {
    gsys_fsm *fsm = instance_of_running_state(run);
    if (!fsm) return run ? GSYS_ERR_STATE : GSYS_ERR_ARGUMENT;
    GSYS_TRY(check_next_state(fsm, state, arguments, size));
    fsm_runtime *runtime = &fsm->runtime;
    fsm_request *request = &fsm->request;
    uint32_t parent = fsm->running_task;
    if (request->child_count == GSYS_FSM_MAX_CHILDREN) {
        return gsys_fsm_fault(fsm, parent, GSYS_ERR_LIMIT, "spawns more than %d children",
                              GSYS_FSM_MAX_CHILDREN);
    }
    if (fsm_depth_of(runtime, parent) + 1 == GSYS_FSM_MAX_DEPTH) {
        return gsys_fsm_fault(fsm, parent, GSYS_ERR_LIMIT, "nests states more than %d deep",
                              GSYS_FSM_MAX_DEPTH);
    }
    fsm->current_machine = fsm_machine_of(runtime, parent); // the fast path leaves this unset
    uint32_t child = gsys_fsm_new_task(runtime, run->id, fsm->current_machine);
    fsm_node_at(runtime, child)->links.parent = parent;
    if (request->child_count > 0) {
        fsm_node_at(runtime, request->last_child)->links.sibling = child;
    } else {
        gsys_fsm_ensure_node(runtime, parent)->links.child = child;
    }
    request->last_child = child;
    request->child_count++;
    gsys_fsm_begin_state(fsm, child, state, arguments, size);
    return GSYS_OK;
}

gsys_result gsys_fsm_timeout(const gsys_fsm_run *run, uint32_t ticks) {
    gsys_fsm *fsm = instance_of_running_state(run);
    if (!fsm) return run ? GSYS_ERR_STATE : GSYS_ERR_ARGUMENT;
    fsm->request.is_timed = true;
    fsm->request.timeout = ticks;
    return GSYS_OK;
}

uint64_t gsys_fsm_result(const gsys_fsm_run *run, uint32_t child) {
    if (!run || !run->fsm) return 0;
    return child < run->fsm->result_count ? run->fsm->results[child] : 0;
}

gsys_machine gsys_fsm_self(const gsys_fsm_run *run) {
    uint32_t running_task = run && run->fsm ? fsm_running_task(run->fsm) : GSYS_NONE;
    if (running_task == GSYS_NONE) return 0;
    const fsm_runtime *runtime = &run->fsm->runtime;
    return gsys_slots_handle(&runtime->slots, fsm_machine_of(runtime, running_task));
}

// ---- Applying a step ----

static bool is_wait_for_children(uint32_t kind) {
    return kind == GSYS_FSM_WAITS_ALL || kind == GSYS_FSM_WAITS_FIRST;
}

// An invalid request is a fault of the task.
static gsys_result check_request(gsys_fsm *fsm, uint32_t slot, const fsm_request *request) {
    if (request->child_count && !is_wait_for_children(request->kind)) {
        return gsys_fsm_fault(fsm, slot, GSYS_ERR_INVALID, "spawns children and does not wait for them");
    }
    if (request->kind == FSM_REQUEST_FINISH || request->kind == FSM_REQUEST_GOTO) return GSYS_OK;
    if (request->kind == 0) {
        return gsys_fsm_fault(fsm, slot, GSYS_ERR_INVALID, "has no resume point %u", fsm->run.point);
    }
    if (!fsm_has_point(fsm_definition_of(fsm, slot)->points, request->point)) {
        return gsys_fsm_fault(fsm, slot, GSYS_ERR_INVALID,
                              "waits at point %u, which its definition does not allow", request->point);
    }
    const fsm_runtime *runtime = &fsm->runtime;
    if (request->kind == GSYS_FSM_WAITS_MACHINE &&
        fsm_find(runtime, request->value) == fsm_machine_of(runtime, slot)) {
        return gsys_fsm_fault(fsm, slot, GSYS_ERR_INVALID, "waits for its own machine");
    }
    bool has_zero_timeout =
        request->kind != GSYS_FSM_WAITS_TICKS && request->is_timed && request->timeout == 0;
    return has_zero_timeout ? gsys_fsm_charge_hops(fsm, slot, 1) : GSYS_OK;
}

// Returns whether the task has to wait. If the other machine is idle or gone, the task is woken instead.
static bool wait_for_machine(gsys_fsm *fsm, uint32_t slot, gsys_machine handle) {
    fsm_runtime *runtime = &fsm->runtime;
    uint32_t awaited = fsm_find(runtime, handle);
    fsm_cause cause = {.reason = GSYS_FSM_CANCELLED};
    if (awaited != GSYS_NONE) {
        const fsm_task *task = fsm_task_at(runtime, awaited);
        if (task->is_cancelled || !fsm_is_empty(runtime, awaited)) {
            gsys_fsm_await_machine(runtime, slot, handle);
            return true;
        }
        if (!task->was_cancelled) cause = (fsm_cause){.value = task->result, .reason = GSYS_FSM_FINISHED};
    }
    gsys_fsm_wake(fsm, slot, cause);
    return false;
}

static void begin_wait(gsys_fsm *fsm, uint32_t slot, const fsm_request *request) {
    fsm_runtime *runtime = &fsm->runtime;
    fsm_task *task = fsm_task_at(runtime, slot);
    task->point = (uint8_t)request->point;
    if (request->kind == GSYS_FSM_WAITS_TICKS && request->timeout == 0) {
        gsys_fsm_wake(fsm, slot, (fsm_cause){0});
        return;
    }
    if (is_wait_for_children(request->kind) && request->child_count == 0) {
        gsys_fsm_wake(fsm, slot, (fsm_cause){.reason = GSYS_FSM_FINISHED});
        return;
    }
    if (request->kind == GSYS_FSM_WAITS_MACHINE && !wait_for_machine(fsm, slot, request->value)) return;
    task->waits = request->kind & FSM_WAITS_MASK;
    if (request->kind == GSYS_FSM_WAITS_SIGNAL)
        gsys_fsm_await_signals(runtime, slot, &request->signals, request->is_timed);
    if (request->is_timed) gsys_fsm_set_timer(fsm, slot, request->timeout);
}

static void apply_request(gsys_fsm *fsm, uint32_t slot, const fsm_request *request) {
    fsm_runtime *runtime = &fsm->runtime;
    fsm_clear_timer(runtime, slot);
    if (fsm_task_at(runtime, fsm_machine_of(runtime, slot))->is_cancelled) return;
    if (check_request(fsm, slot, request) != GSYS_OK) return;

    if (request->kind == FSM_REQUEST_FINISH) {
        gsys_fsm_finish_state(fsm, slot, request->value, 0);
    } else if (request->kind == FSM_REQUEST_GOTO) {
        gsys_fsm_end_state(fsm, slot, (fsm_cause){.reason = GSYS_FSM_MOVED}, (uint32_t)request->value);
        gsys_fsm_begin_state(fsm, slot, (uint32_t)request->value, fsm->goto_arguments,
                             request->argument_size);
    } else {
        begin_wait(fsm, slot, request);
    }
}

// Only a state can change the request, and none runs before it is cleared.
void gsys_fsm_apply_step(gsys_fsm *fsm, uint32_t slot, gsys_fsm_step step) {
    fsm_request *request = &fsm->request;
    if (step == GSYS_FSM_DETAIL_BAD_TICKS) {
        gsys_fsm_fault(fsm, slot, GSYS_ERR_LIMIT,
                       "waits for a negative number of ticks, or more than 2^32 - 1");
    } else if (step != FSM_STEP_REQUEST) {
        // A step of 0 means that the state has no such resume point.
        uint32_t ticks = (uint32_t)step;
        request->kind = step ? GSYS_FSM_WAITS_TICKS : 0;
        request->point = (uint32_t)(step >> 32);
        request->timeout = request->is_timed ? GSYS_MIN(request->timeout, ticks) : ticks;
        request->is_timed = true;
    }
    apply_request(fsm, slot, request);
    *request = (fsm_request){0};
}
