// Signal dispatch, as in a hierarchical state machine. A signal is offered to waits and transition rows from
// the innermost state outwards, then to the GSYS_FSM_ANY rows, then to the waits of interrupted orders. A
// task that takes the signal is left ready. No state runs here, though guards and exit handlers do.
#include "internal.h"

static bool waits_for_signal(const fsm_runtime *runtime, uint32_t slot, uint32_t signal) {
    fsm_signals signals = fsm_signals_of(runtime, slot);
    for (uint32_t i = 0; i < GSYS_FSM_MAX_SIGNALS && signals.numbers[i]; i++) {
        if (signals.numbers[i] == signal) return true;
    }
    return false;
}

static bool guard_allows(gsys_fsm *fsm, const gsys_fsm_row *row, uint32_t slot, fsm_cause cause) {
    if (!row->guard) return true;
    gsys_fsm_open_run(fsm, slot, cause);
    fsm->is_read_only = true;
    bool is_allowed = row->guard(row->user, &fsm->run) != 0;
    fsm->is_read_only = false;
    gsys_fsm_close_run(fsm);
    if (!is_allowed) gsys_fsm_call_trace(fsm, GSYS_FSM_TRACE_REFUSED, slot, cause, row->to);
    return is_allowed;
}

static void follow_row(gsys_fsm *fsm, uint32_t slot, uint32_t next_state, fsm_cause cause) {
    if (next_state == GSYS_FSM_IDLE) {
        gsys_fsm_finish_state(fsm, slot, cause.value, cause.signal);
        return;
    }
    fsm_cause exit_cause = {.value = cause.value, .signal = cause.signal, .reason = GSYS_FSM_MOVED};
    gsys_fsm_end_state(fsm, slot, exit_cause, next_state);
    gsys_fsm_begin_state(fsm, slot, next_state, NULL, 0);
    gsys_fsm_ensure_node(&fsm->runtime, slot)->links.cause = cause;
}

// Follows the first row from `from` that applies to a task, and returns whether there was such a row.
static bool try_rows(gsys_fsm *fsm, uint32_t slot, uint32_t from, fsm_cause cause) {
    uint32_t index = gsys_map_get(&fsm->first_rows, fsm_row_key(from, cause.signal));
    for (; index != GSYS_NONE; index = fsm->rows.data[index].next) {
        const gsys_fsm_row *row = &fsm->rows.data[index].row;
        if (from == GSYS_FSM_ANY && row->to == fsm_task_at(&fsm->runtime, slot)->state) continue;
        if (!guard_allows(fsm, row, slot, cause)) continue;
        follow_row(fsm, slot, row->to, cause);
        return true;
    }
    return false;
}

// Offers a signal to each child of a task and, if none takes it, to the task. Returns whether it was taken.
static bool offer_to_tree(gsys_fsm *fsm, uint32_t slot, fsm_cause cause, bool with_rows) {
    const fsm_runtime *runtime = &fsm->runtime;
    bool is_taken = false;
    FSM_EACH_CHILD (child, runtime, slot) {
        if (!fsm_is_empty(runtime, child)) is_taken |= offer_to_tree(fsm, child, cause, with_rows);
        if (fsm_task_at(runtime, fsm->current_machine)->is_cancelled) return true; // by an exit handler
    }
    if (is_taken) return true;
    if (waits_for_signal(runtime, slot, cause.signal)) {
        gsys_fsm_wake(fsm, slot, cause);
        return true;
    }
    return with_rows && try_rows(fsm, slot, fsm_task_at(runtime, slot)->state, cause);
}

void gsys_fsm_offer_signal(gsys_fsm *fsm, uint32_t machine, uint32_t signal, uint64_t value) {
    const fsm_runtime *runtime = &fsm->runtime;
    fsm_cause cause = {.value = value, .signal = (uint16_t)signal, .reason = GSYS_FSM_SIGNALLED};
    GSYS_ASSERT(machine == fsm->current_machine);
    if (offer_to_tree(fsm, machine, cause, true) || try_rows(fsm, machine, GSYS_FSM_ANY, cause)) return;
    uint32_t orders = fsm_node_or_blank(runtime, machine)->orders;
    FSM_EACH_ITEM (item, runtime, orders) {
        if (offer_to_tree(fsm, runtime->items.data[item].task, cause, false)) return;
    }
    gsys_fsm_call_trace(fsm, GSYS_FSM_TRACE_DROPPED, machine, cause, GSYS_FSM_IDLE);
}

void gsys_fsm_hold_signal(gsys_fsm *fsm, uint32_t machine, fsm_list_item signal) {
    GSYS_ASSERT(fsm_task_at(&fsm->runtime, machine)->is_paused);
    fsm_runtime *runtime = &fsm->runtime;
    fsm_node *node = gsys_fsm_ensure_node(runtime, machine);
    if (node->held_count == GSYS_FSM_MAX_HELD) {
        gsys_fsm_add_event(fsm, GSYS_FSM_EVENT_OVERFLOW, machine, fsm_task_at(runtime, machine)->state,
                           signal.signal);
        return;
    }
    // The signal's chain is over when the machine is resumed. It keeps one hop, because a signal with none
    // counts as the host's, and the receiver's replies to it are not charged to the hop budget.
    signal.hops = 1;
    gsys_fsm_list_append(runtime, &node->held, signal);
    node->held_count++;
}
