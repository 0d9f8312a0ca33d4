// A machine's line of orders. The current one lies in the machine's own slot; each of the others lies in a
// slot of its own, frozen, and trades places with it when its turn comes.
#include "state.h"

// Tells a task's children, and the machine that it waits for, which slot it is in now.
static void announce_move(fsm_state *state, uint32_t slot) {
    FSM_EACH_CHILD (child, state, slot) fsm_node_at(state, child)->ties.parent = slot;
    if (fsm_task_at(state, slot)->waits == GSYS_FSM_WAITS_MACHINE) {
        state->notes.data[fsm_node_at(state, slot)->ties.note].task = slot;
    }
}

// Exchanges the states of two linked tasks that have no timers.
static void trade_places(fsm_state *state, uint32_t a, uint32_t b) {
    fsm_task task = *fsm_task_at(state, a);
    fsm_copy_state(fsm_task_at(state, a), fsm_task_at(state, b));
    fsm_copy_state(fsm_task_at(state, b), &task);
    fsm_ties ties = fsm_node_at(state, a)->ties;
    fsm_node_at(state, a)->ties = fsm_node_at(state, b)->ties;
    fsm_node_at(state, b)->ties = ties;
    announce_move(state, a);
    announce_move(state, b);
}

// Makes the first waiting order the current one. What was current goes behind the interrupts.
static void promote(gsys_fsm *fsm, uint32_t machine) {
    fsm_state *state = &fsm->state;
    fsm_node *node = fsm_node_at(state, machine);
    uint32_t other = gsys_fsm_take(state, &node->orders, node->orders).task;
    gsys_fsm_freeze(state, machine);
    trade_places(state, machine, other);
    if (fsm_is_vacant(state, other)) {
        gsys_fsm_free_task(state, other);
    } else {
        uint32_t front = GSYS_NONE;
        for (uint32_t i = 1; i < node->ahead; i++) {
            gsys_fsm_append(state, &front, gsys_fsm_take(state, &node->orders, node->orders));
        }
        gsys_fsm_append(state, &front, (fsm_note){.task = other});
        node->orders = gsys_fsm_splice(state, front, node->orders);
    }
    node->ahead = 0;
    gsys_fsm_thaw(fsm, machine);
}

static void wake_waiters(gsys_fsm *fsm, uint32_t machine) {
    const fsm_state *state = &fsm->state;
    const fsm_task *task = fsm_task_at(state, machine);
    fsm_cause cause = {.value = task->result, .reason = GSYS_FSM_FINISHED};
    if (task->was_cancelled) cause.reason = GSYS_FSM_CANCELLED;
    while (fsm_view(state, machine)->waiters != GSYS_NONE) {
        gsys_fsm_wake(fsm, state->notes.data[fsm_node_at(state, machine)->waiters].task, cause);
    }
}

static bool needs_node(const fsm_task *task, const fsm_node *node) {
    if ((node->orders & node->waiters & node->held & node->ties.child) != GSYS_NONE) return true;
    if (task->waits == GSYS_FSM_WAITS_TURN) return node->ties.cause.reason != 0;
    return task->waits == GSYS_FSM_WAITS_SIGNAL || task->waits == GSYS_FSM_WAITS_MACHINE;
}

void gsys_fsm_settle(gsys_fsm *fsm, uint32_t machine) {
    fsm_state *state = &fsm->state;
    const fsm_task *task = fsm_task_at(state, machine);
    if (!task->linked || task->cancelled) return;
    const fsm_node *node = fsm_node_at(state, machine);
    bool vacant = fsm_is_vacant(state, machine);
    if (node->orders != GSYS_NONE && (vacant || node->ahead)) {
        promote(fsm, machine);
    } else if (vacant) {
        wake_waiters(fsm, machine);
    }
    if (!needs_node(task, node)) gsys_fsm_unlink(state, machine);
}

// ---- Cancelling ----

void gsys_fsm_cancel(gsys_fsm *fsm, uint32_t machine) {
    fsm_state *state = &fsm->state;
    fsm_task *task = fsm_task_at(state, machine);
    if (task->linked) {
        fsm_node *node = fsm_node_at(state, machine);
        node->doomed = gsys_fsm_splice(state, node->doomed, node->orders);
        node->orders = GSYS_NONE;
        node->ahead = 0;
    }
    if (task->cancelled) return;
    task->cancelled = true;
    // Its spare word is needed for the list.
    if (task->waits == FSM_WAITS_PAIR) task->waits = GSYS_FSM_WAITS_TICKS;
    task->frozen = false;
    *fsm_spare(state, machine) = GSYS_NONE;
    *(fsm->first_chore == GSYS_NONE ? &fsm->first_chore : fsm_spare(state, fsm->last_chore)) = machine;
    fsm->last_chore = machine;
}

static fsm_cause cause_of_cancelling(const fsm_state *state, uint32_t machine) {
    return (fsm_cause){.reason =
                           fsm_task_at(state, machine)->removed ? GSYS_FSM_REMOVED : GSYS_FSM_CANCELLED};
}

static void free_machine(gsys_fsm *fsm, uint32_t machine) {
    fsm_state *state = &fsm->state;
    wake_waiters(fsm, machine);
    while (fsm_view(state, machine)->held != GSYS_NONE) {
        uint32_t *held = &fsm_node_at(state, machine)->held;
        gsys_fsm_take(state, held, *held);
    }
    gsys_fsm_free_task(state, machine);
    if (fsm->driving == machine) fsm->driving = GSYS_NONE;
}

static void unwind(gsys_fsm *fsm, uint32_t machine) {
    fsm_state *state = &fsm->state;
    gsys_fsm_end(fsm, machine, cause_of_cancelling(state, machine), GSYS_FSM_IDLE);
    while (fsm_view(state, machine)->doomed != GSYS_NONE) {
        uint32_t *doomed = &fsm_node_at(state, machine)->doomed;
        uint32_t order = gsys_fsm_take(state, doomed, *doomed).task;
        gsys_fsm_end(fsm, order, cause_of_cancelling(state, machine), GSYS_FSM_IDLE);
        gsys_fsm_free_task(state, order);
    }
    fsm_task *task = fsm_task_at(state, machine);
    task->result = 0;
    task->was_cancelled = true;
    task->cancelled = false;
    if (task->removed) {
        free_machine(fsm, machine);
    } else {
        gsys_fsm_settle(fsm, machine);
    }
}

void gsys_fsm_do_chores(gsys_fsm *fsm) {
    fsm->base.busy++;
    while (fsm->first_chore != GSYS_NONE) {
        uint32_t machine = fsm->first_chore;
        fsm->first_chore = *fsm_spare(&fsm->state, machine);
        unwind(fsm, machine);
    }
    fsm->base.busy--;
}
