// Offering a signal to a machine: to waits and rows from the innermost state outwards, then to the rows from
// any state, then to the waits of interrupted orders. Those that take it are left ready; none runs here.
#include "state.h"

static bool listens(const fsm_state *state, uint32_t slot, uint32_t signal) {
    fsm_signals signals = fsm_signals_of(state, slot);
    for (uint32_t i = 0; i < GSYS_FSM_MAX_SIGNALS && signals.numbers[i]; i++) {
        if (signals.numbers[i] == signal) return true;
    }
    return false;
}

static bool guard_allows(gsys_fsm *fsm, const gsys_fsm_row *row, uint32_t slot, fsm_cause cause) {
    if (!row->guard) return true;
    gsys_fsm_open_run(fsm, slot, cause);
    fsm->sealed = true;
    bool allowed = row->guard(row->user, &fsm->run) != 0;
    fsm->sealed = false;
    gsys_fsm_close_run(fsm);
    if (!allowed) gsys_fsm_tell_trace(fsm, GSYS_FSM_TRACE_REFUSED, slot, cause, row->to);
    return allowed;
}

static void follow_row(gsys_fsm *fsm, uint32_t slot, uint32_t to, fsm_cause cause) {
    if (to == GSYS_FSM_IDLE) {
        gsys_fsm_complete(fsm, slot, cause.value, cause.signal);
        return;
    }
    gsys_fsm_end(fsm, slot, (fsm_cause){cause.value, cause.signal, GSYS_FSM_MOVED, 0}, to);
    gsys_fsm_begin(fsm, slot, to, NULL, 0);
    gsys_fsm_link(&fsm->state, slot)->ties.cause = cause;
}

// Follows the first of the rows from `from` that applies to a task, and returns whether there was one.
static bool try_rows(gsys_fsm *fsm, uint32_t slot, uint32_t from, fsm_cause cause) {
    uint32_t index = gsys_map_get(&fsm->first_rows, fsm_row_key(from, cause.signal));
    for (; index != GSYS_NONE; index = fsm->rows.data[index].next) {
        const gsys_fsm_row *row = &fsm->rows.data[index].row;
        if (from == GSYS_FSM_ANY && row->to == fsm_task_at(&fsm->state, slot)->state) continue;
        if (!guard_allows(fsm, row, slot, cause)) continue;
        follow_row(fsm, slot, row->to, cause);
        return true;
    }
    return false;
}

static bool offer_to_tree(gsys_fsm *fsm, uint32_t slot, fsm_cause cause, bool with_rows) {
    const fsm_state *state = &fsm->state;
    bool taken = false;
    FSM_EACH_CHILD (child, state, slot) {
        if (!fsm_is_vacant(state, child)) taken |= offer_to_tree(fsm, child, cause, with_rows);
        if (fsm_task_at(state, fsm->driving)->cancelled) return true; // by an exit handler
    }
    if (taken) return true;
    if (listens(state, slot, cause.signal)) {
        gsys_fsm_wake(fsm, slot, cause);
        return true;
    }
    return with_rows && try_rows(fsm, slot, fsm_task_at(state, slot)->state, cause);
}

void gsys_fsm_offer(gsys_fsm *fsm, uint32_t machine, uint32_t signal, uint64_t value) {
    const fsm_state *state = &fsm->state;
    fsm_cause cause = {value, (uint16_t)signal, GSYS_FSM_SIGNALLED, 0};
    if (offer_to_tree(fsm, machine, cause, true) || try_rows(fsm, machine, GSYS_FSM_ANY, cause)) return;
    uint32_t orders = fsm_view(state, machine)->orders;
    FSM_EACH_NOTE (note, state, orders) {
        if (offer_to_tree(fsm, state->notes.data[note].task, cause, false)) return;
    }
    gsys_fsm_tell_trace(fsm, GSYS_FSM_TRACE_DROPPED, machine, cause, GSYS_FSM_IDLE);
}

void gsys_fsm_hold(gsys_fsm *fsm, uint32_t machine, fsm_note signal) {
    fsm_state *state = &fsm->state;
    fsm_node *node = gsys_fsm_link(state, machine);
    if (node->held_count == GSYS_FSM_MAX_HELD) {
        gsys_fsm_record(fsm, GSYS_FSM_EVENT_OVERFLOW, machine, fsm_task_at(state, machine)->state,
                        signal.signal);
        return;
    }
    // Its chain is over by the time it is let go, but it must not pass for the host's own.
    signal.hops = 1;
    gsys_fsm_append(state, &node->held, signal);
    node->held_count++;
}
