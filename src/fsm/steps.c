// Steps: the functions by which a state says what it does next, and the doing of it once the state has
// returned. A wait for ticks is all in the step itself; anything else is written down in the instance's
// request.
#include "state.h"

// ---- Asking ----

// The instance, if `run` is that of the state that is running.
static gsys_fsm *asker(const gsys_fsm_run *run) {
    gsys_fsm *fsm = run ? run->fsm : NULL;
    if (!fsm || !fsm->in_state || fsm->sealed) return NULL;
    fsm_disturb(fsm);
    return fsm;
}

static gsys_fsm_step ask(gsys_fsm *fsm, uint32_t kind, uint32_t point, uint64_t value) {
    if (!fsm) return 0;
    fsm->request.kind = kind;
    fsm->request.point = point;
    fsm->request.value = value;
    return FSM_STEP_REQUEST;
}

static gsys_result check_target(gsys_fsm *fsm, uint32_t state, const void *arguments, uint32_t size) {
    gsys_result result = gsys_fsm_check_arguments(fsm, state, arguments, size);
    if (result == GSYS_OK) return result;
    if (result == GSYS_ERR_NOT_FOUND) {
        return gsys_fsm_fault(fsm, fsm->running, GSYS_ERR_INVALID, "asks for state %u, which is not defined",
                              state);
    }
    return gsys_fsm_fault(
        fsm, fsm->running, GSYS_ERR_INVALID, "passes %u bytes%s to \"%s\", whose frame has %u", size,
        arguments ? "" : " at NULL", gsys_fsm_state_name(fsm, state), fsm->scripts.data[state].frame_size);
}

gsys_fsm_step gsys_fsm_wait(const gsys_fsm_run *run, uint32_t point, uint32_t ticks) {
    return run ? (gsys_fsm_step)point << 32 | ticks : 0;
}

gsys_fsm_step gsys_fsm_wait_signals(const gsys_fsm_run *run, uint32_t point, const uint32_t *signals,
                                    uint32_t count) {
    gsys_fsm *fsm = asker(run);
    if (!fsm) return 0;
    if (count > GSYS_FSM_MAX_SIGNALS) {
        gsys_fsm_fault(fsm, fsm->running, GSYS_ERR_LIMIT, "waits for more than %d signals",
                       GSYS_FSM_MAX_SIGNALS);
        return 0;
    }
    fsm->request.signals = (fsm_signals){0};
    for (uint32_t i = 0; i < count; i++) {
        uint32_t signal = signals ? signals[i] : 0;
        if (!fsm_is_defined(&fsm->signals, signal)) {
            gsys_fsm_fault(fsm, fsm->running, GSYS_ERR_INVALID, "waits for signal %u, which is not defined",
                           signal);
            return 0;
        }
        fsm->request.signals.numbers[i] = (uint16_t)signal;
    }
    return ask(fsm, GSYS_FSM_WAITS_SIGNAL, point, 0);
}

gsys_fsm_step gsys_fsm_wait_machine(const gsys_fsm_run *run, uint32_t point, gsys_machine machine) {
    return ask(asker(run), GSYS_FSM_WAITS_MACHINE, point, machine);
}

gsys_fsm_step gsys_fsm_wait_all(const gsys_fsm_run *run, uint32_t point) {
    return ask(asker(run), GSYS_FSM_WAITS_ALL, point, 0);
}

gsys_fsm_step gsys_fsm_wait_first(const gsys_fsm_run *run, uint32_t point) {
    return ask(asker(run), GSYS_FSM_WAITS_FIRST, point, 0);
}

gsys_fsm_step gsys_fsm_finish(const gsys_fsm_run *run, uint64_t result) {
    return ask(asker(run), FSM_ASKS_FINISH, 0, result);
}

gsys_fsm_step gsys_fsm_goto(const gsys_fsm_run *run, uint32_t state, const void *arguments, uint32_t size) {
    if (state == GSYS_FSM_IDLE) return gsys_fsm_finish(run, 0);
    gsys_fsm *fsm = asker(run);
    if (!fsm || check_target(fsm, state, arguments, size) != GSYS_OK) return 0;
    gsys_copy(fsm->arguments, arguments, size);
    fsm->request.argument_size = size;
    return ask(fsm, FSM_ASKS_GOTO, 0, state);
}

gsys_result gsys_fsm_spawn(const gsys_fsm_run *run, uint32_t state, const void *arguments, uint32_t size) {
    gsys_fsm *fsm = asker(run);
    if (!fsm) return run ? GSYS_ERR_STATE : GSYS_ERR_ARGUMENT;
    GSYS_TRY(check_target(fsm, state, arguments, size));
    fsm_state *world = &fsm->state;
    fsm_request *request = &fsm->request;
    uint32_t parent = fsm->running;
    if (request->children == GSYS_FSM_MAX_CHILDREN) {
        return gsys_fsm_fault(fsm, parent, GSYS_ERR_LIMIT, "spawns more than %d children",
                              GSYS_FSM_MAX_CHILDREN);
    }
    if (fsm_depth_of(world, parent) + 1 == GSYS_FSM_MAX_DEPTH) {
        return gsys_fsm_fault(fsm, parent, GSYS_ERR_LIMIT, "nests states more than %d deep",
                              GSYS_FSM_MAX_DEPTH);
    }
    fsm->driving = fsm_machine_of(world, parent); // the quick loop has not said so
    uint32_t child = gsys_fsm_new_task(world, run->id, fsm->driving);
    fsm_node_at(world, child)->ties.parent = parent;
    if (request->children++) {
        fsm_node_at(world, request->last_child)->ties.sibling = child;
    } else {
        gsys_fsm_link(world, parent)->ties.child = child;
    }
    request->last_child = child;
    gsys_fsm_begin(fsm, child, state, arguments, size);
    return GSYS_OK;
}

gsys_result gsys_fsm_timeout(const gsys_fsm_run *run, uint32_t ticks) {
    gsys_fsm *fsm = asker(run);
    if (!fsm) return run ? GSYS_ERR_STATE : GSYS_ERR_ARGUMENT;
    fsm->request.timed = true;
    fsm->request.timeout = ticks;
    return GSYS_OK;
}

uint64_t gsys_fsm_result(const gsys_fsm_run *run, uint32_t child) {
    return run && run->fsm && child < run->fsm->result_count ? run->fsm->results[child] : 0;
}

gsys_machine gsys_fsm_self(const gsys_fsm_run *run) {
    uint32_t running = run && run->fsm ? fsm_running(run->fsm) : GSYS_NONE;
    if (running == GSYS_NONE) return 0;
    const fsm_state *state = &run->fsm->state;
    return gsys_slots_handle(&state->slots, fsm_machine_of(state, running));
}

// ---- Doing ----

static bool is_for_children(uint32_t kind) {
    return kind == GSYS_FSM_WAITS_ALL || kind == GSYS_FSM_WAITS_FIRST;
}

static gsys_result check_request(gsys_fsm *fsm, uint32_t slot, const fsm_request *request) {
    if (request->children && !is_for_children(request->kind)) {
        return gsys_fsm_fault(fsm, slot, GSYS_ERR_INVALID, "spawns children and does not wait for them");
    }
    if (request->kind == FSM_ASKS_FINISH || request->kind == FSM_ASKS_GOTO) return GSYS_OK;
    if (request->kind == 0) {
        return gsys_fsm_fault(fsm, slot, GSYS_ERR_INVALID, "does not know resume point %u", fsm->run.point);
    }
    if (!fsm_has_point(fsm_script_of(fsm, slot)->points, request->point)) {
        return gsys_fsm_fault(fsm, slot, GSYS_ERR_INVALID,
                              "waits at point %u, which its definition does not allow", request->point);
    }
    const fsm_state *state = &fsm->state;
    if (request->kind == GSYS_FSM_WAITS_MACHINE &&
        fsm_find(state, request->value) == fsm_machine_of(state, slot)) {
        return gsys_fsm_fault(fsm, slot, GSYS_ERR_INVALID, "waits for its own machine");
    }
    bool times_out_now = request->kind != GSYS_FSM_WAITS_TICKS && request->timed && request->timeout == 0;
    return times_out_now ? gsys_fsm_hop(fsm, slot, 1) : GSYS_OK;
}

// Returns whether the task has to wait; if not, it is ready.
static bool wait_for_machine(gsys_fsm *fsm, uint32_t slot, gsys_machine handle) {
    fsm_state *state = &fsm->state;
    uint32_t awaited = fsm_find(state, handle);
    fsm_cause cause = {.reason = GSYS_FSM_CANCELLED};
    if (awaited != GSYS_NONE) {
        const fsm_task *task = fsm_task_at(state, awaited);
        if (task->cancelled || !fsm_is_vacant(state, awaited)) {
            gsys_fsm_await(state, slot, handle);
            return true;
        }
        if (!task->was_cancelled) cause = (fsm_cause){.value = task->result, .reason = GSYS_FSM_FINISHED};
    }
    gsys_fsm_wake(fsm, slot, cause);
    return false;
}

static void begin_wait(gsys_fsm *fsm, uint32_t slot, const fsm_request *request) {
    fsm_state *state = &fsm->state;
    fsm_task *task = fsm_task_at(state, slot);
    task->point = (uint8_t)request->point;
    if (request->kind == GSYS_FSM_WAITS_TICKS && request->timeout == 0) {
        gsys_fsm_wake(fsm, slot, (fsm_cause){0});
        return;
    }
    if (is_for_children(request->kind) && request->children == 0) {
        gsys_fsm_wake(fsm, slot, (fsm_cause){.reason = GSYS_FSM_FINISHED});
        return;
    }
    if (request->kind == GSYS_FSM_WAITS_MACHINE && !wait_for_machine(fsm, slot, request->value)) return;
    task->waits = request->kind & 7;
    if (request->kind == GSYS_FSM_WAITS_SIGNAL)
        gsys_fsm_listen(state, slot, request->signals, request->timed);
    if (request->timed) gsys_fsm_set_timer(fsm, slot, request->timeout);
}

void gsys_fsm_take_step(gsys_fsm *fsm, uint32_t slot, gsys_fsm_step step) {
    fsm_state *state = &fsm->state;
    fsm_request request = fsm->request;
    fsm->request = (fsm_request){0};
    if (step == GSYS_FSM_DETAIL_BAD_TICKS) {
        gsys_fsm_fault(fsm, slot, GSYS_ERR_LIMIT,
                       "waits for a negative number of ticks, or more than 2^32 - 1");
    } else if (step != FSM_STEP_REQUEST) {
        request.kind = step ? GSYS_FSM_WAITS_TICKS : 0;
        request.point = (uint32_t)(step >> 32);
        request.timeout = request.timed ? GSYS_MIN(request.timeout, (uint32_t)step) : (uint32_t)step;
        request.timed = true;
    }
    fsm_clear_timer(state, slot);
    if (fsm_task_at(state, fsm_machine_of(state, slot))->cancelled) return;
    if (check_request(fsm, slot, &request) != GSYS_OK) return;

    if (request.kind == FSM_ASKS_FINISH) {
        gsys_fsm_complete(fsm, slot, request.value, 0);
    } else if (request.kind == FSM_ASKS_GOTO) {
        gsys_fsm_end(fsm, slot, (fsm_cause){.reason = GSYS_FSM_MOVED}, (uint32_t)request.value);
        gsys_fsm_begin(fsm, slot, (uint32_t)request.value, fsm->arguments, request.argument_size);
    } else {
        begin_wait(fsm, slot, &request);
    }
}
