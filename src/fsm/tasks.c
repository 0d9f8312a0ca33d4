// Beginning, waking and ending the state in a task, and the task's timer.
//
// Exit handlers run in the middle of these functions. They can make every array move, so no pointer is kept
// across a call to one. They cannot change the task tree of the machine whose state is ending: such changes
// wait for gsys_fsm_advance_orders and gsys_fsm_run_deferred_cancels.
#include "internal.h"

// ---- Timers ----

static bool is_active(const fsm_runtime *runtime, uint32_t slot) {
    uint32_t machine = fsm_machine_of(runtime, slot);
    const fsm_task *task = fsm_task_at(runtime, machine);
    if (task->is_paused || task->is_cancelled) return false;
    while (fsm_parent_of(runtime, slot) != GSYS_NONE) slot = fsm_parent_of(runtime, slot);
    return slot == machine; // the root of a queued order is in another slot
}

static void start_timer(gsys_fsm *fsm, uint32_t slot, uint32_t ticks) {
    *fsm_aux_word(&fsm->runtime, slot) = ticks ? 0 : fsm->hops;
    gsys_wheel_set(&fsm->runtime.wheel, slot, fsm->runtime.scalars.now + ticks);
}

// Gives a ready task a timer that is due at once. The current machine needs none: it runs until it waits.
static void schedule(gsys_fsm *fsm, uint32_t slot) {
    const fsm_runtime *runtime = &fsm->runtime;
    if (fsm_machine_of(runtime, slot) != fsm->current_machine && is_active(runtime, slot))
        start_timer(fsm, slot, 0);
}

void gsys_fsm_set_timer(gsys_fsm *fsm, uint32_t slot, uint32_t ticks) {
    if (is_active(&fsm->runtime, slot)) {
        start_timer(fsm, slot, ticks);
    } else {
        fsm_task_at(&fsm->runtime, slot)->is_suspended = true;
        *fsm_aux_word(&fsm->runtime, slot) = ticks;
    }
}

void gsys_fsm_postpone_timers(fsm_runtime *runtime, uint32_t slot, uint64_t ticks) {
    if (fsm_has_timer(runtime, slot) && fsm_task_at(runtime, slot)->waits != GSYS_FSM_WAITS_TURN) {
        gsys_wheel_set(&runtime->wheel, slot, gsys_wheel_due(&runtime->wheel, slot) + ticks);
    }
    FSM_EACH_CHILD (child, runtime, slot) gsys_fsm_postpone_timers(runtime, child, ticks);
}

void gsys_fsm_suspend_timers(fsm_runtime *runtime, uint32_t slot) {
    fsm_task *task = fsm_task_at(runtime, slot);
    if (fsm_has_timer(runtime, slot)) {
        task->is_suspended = task->waits != GSYS_FSM_WAITS_TURN;
        *fsm_aux_word(runtime, slot) = fsm_ticks_left(runtime, slot);
        gsys_wheel_cancel(&runtime->wheel, slot);
    }
    FSM_EACH_CHILD (child, runtime, slot) gsys_fsm_suspend_timers(runtime, child);
}

void gsys_fsm_restart_timers(gsys_fsm *fsm, uint32_t slot) {
    fsm_runtime *runtime = &fsm->runtime;
    fsm_task *task = fsm_task_at(runtime, slot);
    if (task->is_suspended) {
        task->is_suspended = false;
        gsys_fsm_set_timer(fsm, slot, *fsm_aux_word(runtime, slot));
    } else if (task->waits == GSYS_FSM_WAITS_TURN && !fsm_has_timer(runtime, slot)) {
        schedule(fsm, slot);
    }
    FSM_EACH_CHILD (child, runtime, slot) gsys_fsm_restart_timers(fsm, child);
}

// ---- Beginning and waking ----

static void make_ready(fsm_runtime *runtime, uint32_t slot, fsm_cause cause) {
    fsm_task *task = fsm_task_at(runtime, slot);
    task->waits = GSYS_FSM_WAITS_TURN;
    if (task->has_node || cause.reason) gsys_fsm_ensure_node(runtime, slot)->links.cause = cause;
}

void gsys_fsm_begin_state(gsys_fsm *fsm, uint32_t slot, uint32_t state, const void *arguments,
                          uint32_t size) {
    GSYS_ASSERT(fsm_is_empty(&fsm->runtime, slot) && size <= fsm->definitions.data[state].frame_size);
    void *frame = gsys_fsm_new_frame(&fsm->runtime, slot, fsm->definitions.data[state].frame_size);
    gsys_copy(frame, arguments, size);
    fsm_task_at(&fsm->runtime, slot)->state = (uint16_t)state;
    make_ready(&fsm->runtime, slot, (fsm_cause){0});
    schedule(fsm, slot);
}

void gsys_fsm_await_signals(fsm_runtime *runtime, uint32_t slot, const fsm_signals *signals, bool is_timed) {
    fsm_task *task = fsm_task_at(runtime, slot);
    bool has_at_most_two = signals->numbers[2] == 0;
    if (has_at_most_two && !is_timed) {
        task->waits = FSM_WAITS_INLINE_SIGNALS;
        *fsm_aux_word(runtime, slot) = signals->numbers[0] | (uint32_t)signals->numbers[1] << 16;
    } else {
        task->waits = GSYS_FSM_WAITS_SIGNAL;
        gsys_fsm_ensure_node(runtime, slot)->links.signals = *signals;
    }
}

void gsys_fsm_await_machine(fsm_runtime *runtime, uint32_t slot, gsys_machine handle) {
    uint32_t awaited = (uint32_t)handle;
    GSYS_ASSERT(fsm_find(runtime, handle) == awaited);
    uint32_t *waiters = &gsys_fsm_ensure_node(runtime, awaited)->waiters;
    uint32_t item = gsys_fsm_list_append(runtime, waiters, (fsm_list_item){.machine = handle, .task = slot});
    gsys_fsm_ensure_node(runtime, slot)->links.item = item;
}

// Drops a task's timer, removes it from another machine's waiters, and ends its children with `reason`.
static void stop_waiting(gsys_fsm *fsm, uint32_t slot, uint16_t reason) {
    fsm_runtime *runtime = &fsm->runtime;
    fsm_clear_timer(runtime, slot);
    if (fsm_task_at(runtime, slot)->waits == GSYS_FSM_WAITS_MACHINE) {
        uint32_t item = fsm_node_at(runtime, slot)->links.item;
        uint32_t awaited = (uint32_t)fsm_awaited_machine(runtime, slot);
        gsys_fsm_list_remove(runtime, &fsm_node_at(runtime, awaited)->waiters, item);
        make_ready(runtime, slot, (fsm_cause){0});
    }
    FSM_EACH_CHILD (child, runtime, slot)
        gsys_fsm_end_state(fsm, child, (fsm_cause){.reason = reason}, GSYS_FSM_IDLE);
}

void gsys_fsm_wake(gsys_fsm *fsm, uint32_t slot, fsm_cause cause) {
    GSYS_ASSERT(!fsm_is_empty(&fsm->runtime, slot));
    stop_waiting(fsm, slot, GSYS_FSM_CANCELLED);
    make_ready(&fsm->runtime, slot, cause);
    schedule(fsm, slot);
}

// ---- Ending ----

void gsys_fsm_free_children(fsm_runtime *runtime, uint32_t slot) {
    uint32_t child;
    while ((child = fsm_node_or_blank(runtime, slot)->links.child) != GSYS_NONE) {
        fsm_node_at(runtime, slot)->links.child = fsm_node_at(runtime, child)->links.sibling;
        gsys_fsm_free_task(runtime, child);
    }
}

void gsys_fsm_end_state(gsys_fsm *fsm, uint32_t slot, fsm_cause cause, uint32_t next_state) {
    fsm_runtime *runtime = &fsm->runtime;
    if (fsm_is_empty(runtime, slot)) return;
    stop_waiting(fsm, slot, cause.reason == GSYS_FSM_REMOVED ? GSYS_FSM_REMOVED : GSYS_FSM_CANCELLED);
    gsys_fsm_free_children(runtime, slot);

    const fsm_definition *definition = fsm_definition_of(fsm, slot);
    bool has_begun = fsm_task_at(runtime, slot)->point != 0;
    if (has_begun && !fsm->skips_callbacks) {
        gsys_fsm_call_trace(fsm, GSYS_FSM_TRACE_EXIT, slot, cause, next_state);
        if (definition->exit) {
            gsys_fsm_open_run(fsm, slot, cause);
            definition->exit(definition->user, &fsm->run);
            gsys_fsm_close_run(fsm);
            fsm_clear_timer(runtime, slot); // in case the handler paused and resumed this machine
        }
    }

    gsys_fsm_free_frame(runtime, slot, definition->frame_size);
    fsm_task *task = fsm_task_at(runtime, slot);
    task->state = GSYS_FSM_IDLE;
    task->point = 0;
    task->waits = FSM_WAITS_NOTHING;
    task->result = cause.reason == GSYS_FSM_FINISHED ? cause.value : 0;
    task->was_cancelled = cause.reason != GSYS_FSM_FINISHED;
}

// Wakes a parent if the child that has just finished ends its wait.
static void notify_parent(gsys_fsm *fsm, uint32_t parent, uint32_t finished_child, uint64_t result) {
    const fsm_runtime *runtime = &fsm->runtime;
    fsm_cause cause = {.value = result, .reason = GSYS_FSM_FINISHED};
    uint32_t index = 0;
    bool have_all_ended = true;
    FSM_EACH_CHILD (child, runtime, parent) {
        if (child == finished_child) cause.child = index;
        have_all_ended = have_all_ended && fsm_is_empty(runtime, child);
        index++;
    }
    if (have_all_ended || fsm_task_at(runtime, parent)->waits == GSYS_FSM_WAITS_FIRST)
        gsys_fsm_wake(fsm, parent, cause);
}

void gsys_fsm_finish_state(gsys_fsm *fsm, uint32_t slot, uint64_t result, uint32_t signal) {
    const fsm_runtime *runtime = &fsm->runtime;
    uint32_t state = fsm_task_at(runtime, slot)->state;
    uint32_t parent = fsm_parent_of(runtime, slot);
    fsm_cause cause = {.value = result, .signal = (uint16_t)signal, .reason = GSYS_FSM_FINISHED};
    gsys_fsm_end_state(fsm, slot, cause, GSYS_FSM_IDLE);
    if (parent != GSYS_NONE) {
        notify_parent(fsm, parent, slot, result);
        return;
    }
    gsys_fsm_add_event(fsm, GSYS_FSM_EVENT_FINISHED, slot, state, result);
    if (fsm_node_or_blank(runtime, slot)->orders == GSYS_NONE && !fsm_task_at(runtime, slot)->is_removed) {
        gsys_fsm_add_event(fsm, GSYS_FSM_EVENT_IDLE, slot, state, result);
    }
    gsys_fsm_advance_orders(fsm, slot);
}
