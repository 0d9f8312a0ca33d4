// The life of one state: beginning, waking and ending, and its timer.
//
// Exit handlers run in the midst of this. They can move every array, so no pointer is kept across one; but
// they cannot reshape the tree of the machine at hand, whose changes wait for gsys_fsm_settle and the chores.
#include "state.h"

// ---- Timers ----

static bool is_awake(const fsm_state *state, uint32_t slot) {
    uint32_t machine = fsm_machine_of(state, slot);
    const fsm_task *task = fsm_task_at(state, machine);
    if (task->paused || task->cancelled) return false;
    while (fsm_view(state, slot)->ties.parent != GSYS_NONE) slot = fsm_node_at(state, slot)->ties.parent;
    return slot == machine;
}

static void start_timer(gsys_fsm *fsm, uint32_t slot, uint32_t ticks) {
    *fsm_spare(&fsm->state, slot) = ticks ? 0 : fsm->hops;
    gsys_wheel_set(&fsm->state.wheel, slot, fsm->state.at.now + ticks);
}

// Gives a ready task its turn.
static void schedule(gsys_fsm *fsm, uint32_t slot) {
    const fsm_state *state = &fsm->state;
    if (fsm_machine_of(state, slot) != fsm->driving && is_awake(state, slot)) start_timer(fsm, slot, 0);
}

void gsys_fsm_set_timer(gsys_fsm *fsm, uint32_t slot, uint32_t ticks) {
    if (is_awake(&fsm->state, slot)) {
        start_timer(fsm, slot, ticks);
    } else {
        fsm_task_at(&fsm->state, slot)->frozen = true;
        *fsm_spare(&fsm->state, slot) = ticks;
    }
}

void gsys_fsm_postpone(fsm_state *state, uint32_t slot, uint64_t ticks) {
    if (fsm_has_timer(state, slot) && fsm_task_at(state, slot)->waits != GSYS_FSM_WAITS_TURN) {
        gsys_wheel_set(&state->wheel, slot, gsys_wheel_due(&state->wheel, slot) + ticks);
    }
    FSM_EACH_CHILD (child, state, slot) gsys_fsm_postpone(state, child, ticks);
}

void gsys_fsm_freeze(fsm_state *state, uint32_t slot) {
    fsm_task *task = fsm_task_at(state, slot);
    if (fsm_has_timer(state, slot)) {
        task->frozen = task->waits != GSYS_FSM_WAITS_TURN;
        *fsm_spare(state, slot) = fsm_ticks_left(state, slot);
        gsys_wheel_cancel(&state->wheel, slot);
    }
    FSM_EACH_CHILD (child, state, slot) gsys_fsm_freeze(state, child);
}

void gsys_fsm_thaw(gsys_fsm *fsm, uint32_t slot) {
    fsm_state *state = &fsm->state;
    fsm_task *task = fsm_task_at(state, slot);
    if (task->frozen) {
        task->frozen = false;
        gsys_fsm_set_timer(fsm, slot, *fsm_spare(state, slot));
    } else if (task->waits == GSYS_FSM_WAITS_TURN && !fsm_has_timer(state, slot)) {
        schedule(fsm, slot);
    }
    FSM_EACH_CHILD (child, state, slot) gsys_fsm_thaw(fsm, child);
}

// ---- Beginning and waking ----

static void make_ready(fsm_state *state, uint32_t slot, fsm_cause cause) {
    fsm_task *task = fsm_task_at(state, slot);
    task->waits = GSYS_FSM_WAITS_TURN;
    if (task->linked || cause.reason) gsys_fsm_link(state, slot)->ties.cause = cause;
}

void gsys_fsm_begin(gsys_fsm *fsm, uint32_t slot, uint32_t state, const void *arguments, uint32_t size) {
    gsys_copy(gsys_fsm_new_frame(&fsm->state, slot, fsm->scripts.data[state].frame_size), arguments, size);
    fsm_task_at(&fsm->state, slot)->state = (uint16_t)state;
    make_ready(&fsm->state, slot, (fsm_cause){0});
    schedule(fsm, slot);
}

void gsys_fsm_listen(fsm_state *state, uint32_t slot, fsm_signals signals, bool timed) {
    fsm_task *task = fsm_task_at(state, slot);
    if (!timed && signals.numbers[2] == 0) {
        task->waits = FSM_WAITS_PAIR;
        *fsm_spare(state, slot) = signals.numbers[0] | (uint32_t)signals.numbers[1] << 16;
    } else {
        task->waits = GSYS_FSM_WAITS_SIGNAL;
        gsys_fsm_link(state, slot)->ties.signals = signals;
    }
}

void gsys_fsm_await(fsm_state *state, uint32_t slot, gsys_machine machine) {
    fsm_note note = {.machine = machine, .task = slot};
    uint32_t added = gsys_fsm_append(state, &gsys_fsm_link(state, (uint32_t)machine)->waiters, note);
    gsys_fsm_link(state, slot)->ties.note = added;
}

// Drops a task's timer and its place among another machine's waiters, and ends its children for `reason`.
static void stop_waiting(gsys_fsm *fsm, uint32_t slot, uint16_t reason) {
    fsm_state *state = &fsm->state;
    fsm_clear_timer(state, slot);
    if (fsm_task_at(state, slot)->waits == GSYS_FSM_WAITS_MACHINE) {
        uint32_t note = fsm_node_at(state, slot)->ties.note,
                 awaited = (uint32_t)state->notes.data[note].machine;
        gsys_fsm_take(state, &fsm_node_at(state, awaited)->waiters, note);
        make_ready(state, slot, (fsm_cause){0});
    }
    FSM_EACH_CHILD (child, state, slot)
        gsys_fsm_end(fsm, child, (fsm_cause){.reason = reason}, GSYS_FSM_IDLE);
}

void gsys_fsm_wake(gsys_fsm *fsm, uint32_t slot, fsm_cause cause) {
    stop_waiting(fsm, slot, GSYS_FSM_CANCELLED);
    make_ready(&fsm->state, slot, cause);
    schedule(fsm, slot);
}

// ---- Ending ----

void gsys_fsm_free_children(fsm_state *state, uint32_t slot) {
    uint32_t child;
    while ((child = fsm_view(state, slot)->ties.child) != GSYS_NONE) {
        fsm_node_at(state, slot)->ties.child = fsm_node_at(state, child)->ties.sibling;
        gsys_fsm_free_task(state, child);
    }
}

void gsys_fsm_end(gsys_fsm *fsm, uint32_t slot, fsm_cause cause, uint32_t to) {
    fsm_state *state = &fsm->state;
    if (fsm_is_vacant(state, slot)) return;
    stop_waiting(fsm, slot, cause.reason == GSYS_FSM_REMOVED ? GSYS_FSM_REMOVED : GSYS_FSM_CANCELLED);
    gsys_fsm_free_children(state, slot);

    const fsm_script *script = fsm_script_of(fsm, slot);
    if (fsm_task_at(state, slot)->point != 0 && !fsm->muted) {
        gsys_fsm_tell_trace(fsm, GSYS_FSM_TRACE_EXIT, slot, cause, to);
        if (script->exit) {
            gsys_fsm_open_run(fsm, slot, cause);
            script->exit(script->user, &fsm->run);
            gsys_fsm_close_run(fsm);
            fsm_clear_timer(state, slot); // in case it paused and resumed its own machine
        }
    }

    gsys_fsm_free_frame(state, slot, script->frame_size);
    fsm_task *task = fsm_task_at(state, slot);
    task->state = GSYS_FSM_IDLE;
    task->point = 0;
    task->waits = FSM_WAITS_NOTHING;
    task->result = cause.reason == GSYS_FSM_FINISHED ? cause.value : 0;
    task->was_cancelled = cause.reason != GSYS_FSM_FINISHED;
}

static void tell_parent(gsys_fsm *fsm, uint32_t parent, uint32_t finished, uint64_t result) {
    const fsm_state *state = &fsm->state;
    fsm_cause cause = {.value = result, .reason = GSYS_FSM_FINISHED};
    uint32_t index = 0;
    bool all = true;
    FSM_EACH_CHILD (child, state, parent) {
        if (child == finished) cause.child = index;
        all = all && fsm_is_vacant(state, child);
        index++;
    }
    if (all || fsm_task_at(state, parent)->waits == GSYS_FSM_WAITS_FIRST) gsys_fsm_wake(fsm, parent, cause);
}

void gsys_fsm_complete(gsys_fsm *fsm, uint32_t slot, uint64_t result, uint32_t signal) {
    const fsm_state *state = &fsm->state;
    uint32_t finished = fsm_task_at(state, slot)->state, parent = fsm_view(state, slot)->ties.parent;
    gsys_fsm_end(fsm, slot, (fsm_cause){result, (uint16_t)signal, GSYS_FSM_FINISHED, 0}, GSYS_FSM_IDLE);
    if (parent != GSYS_NONE) {
        tell_parent(fsm, parent, slot, result);
        return;
    }
    gsys_fsm_record(fsm, GSYS_FSM_EVENT_FINISHED, slot, finished, result);
    if (fsm_view(state, slot)->orders == GSYS_NONE && !fsm_task_at(state, slot)->removed) {
        gsys_fsm_record(fsm, GSYS_FSM_EVENT_IDLE, slot, finished, result);
    }
    gsys_fsm_settle(fsm, slot);
}
