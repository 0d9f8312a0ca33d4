// A machine's order queue, and cancelling it. The current order is in the machine's own slot. Each queued
// order is in a slot of its own with its timers suspended, and is swapped into the machine's slot when it
// becomes current.
#include "internal.h"

// After a state has moved to `slot`, updates the links to it from its children and from a list of waiters.
static void update_back_links(fsm_runtime *runtime, uint32_t slot) {
    FSM_EACH_CHILD (child, runtime, slot) fsm_node_at(runtime, child)->links.parent = slot;
    if (fsm_task_at(runtime, slot)->waits == GSYS_FSM_WAITS_MACHINE) {
        runtime->items.data[fsm_node_at(runtime, slot)->links.item].task = slot;
    }
}

static void swap_states(fsm_runtime *runtime, uint32_t a, uint32_t b) {
    GSYS_ASSERT(!fsm_has_timer(runtime, a) && !fsm_has_timer(runtime, b));
    fsm_task task = *fsm_task_at(runtime, a);
    fsm_copy_state(fsm_task_at(runtime, a), fsm_task_at(runtime, b));
    fsm_copy_state(fsm_task_at(runtime, b), &task);
    fsm_links links = fsm_node_at(runtime, a)->links;
    fsm_node_at(runtime, a)->links = fsm_node_at(runtime, b)->links;
    fsm_node_at(runtime, b)->links = links;
    update_back_links(runtime, a);
    update_back_links(runtime, b);
}

// Makes the first queued order current. If that interrupts an order, the interrupted one is queued behind the
// other new interrupts.
static void make_next_order_current(gsys_fsm *fsm, uint32_t machine) {
    fsm_runtime *runtime = &fsm->runtime;
    fsm_node *node = fsm_node_at(runtime, machine);
    uint32_t order_slot = fsm_list_pop(runtime, &node->orders).task;
    gsys_fsm_suspend_timers(runtime, machine);
    swap_states(runtime, machine, order_slot);
    if (fsm_is_empty(runtime, order_slot)) {
        gsys_fsm_free_task(runtime, order_slot);
    } else {
        uint32_t front = GSYS_NONE;
        for (uint32_t i = 1; i < node->new_interrupts; i++) {
            gsys_fsm_list_append(runtime, &front, fsm_list_pop(runtime, &node->orders));
        }
        gsys_fsm_list_append(runtime, &front, (fsm_list_item){.task = order_slot});
        node->orders = gsys_fsm_list_join(runtime, front, node->orders);
    }
    node->new_interrupts = 0;
    gsys_fsm_restart_timers(fsm, machine);
}

static void wake_waiters(gsys_fsm *fsm, uint32_t machine) {
    GSYS_ASSERT(fsm_is_empty(&fsm->runtime, machine));
    const fsm_runtime *runtime = &fsm->runtime;
    const fsm_task *task = fsm_task_at(runtime, machine);
    fsm_cause cause = {.value = task->result, .reason = GSYS_FSM_FINISHED};
    if (task->was_cancelled) cause.reason = GSYS_FSM_CANCELLED;
    while (fsm_node_or_blank(runtime, machine)->waiters != GSYS_NONE) {
        uint32_t first_item = fsm_node_at(runtime, machine)->waiters;
        gsys_fsm_wake(fsm, runtime->items.data[first_item].task, cause); // which removes the item
    }
}

static bool needs_node(const fsm_task *task, const fsm_node *node) {
    bool has_lists = node->orders != GSYS_NONE || node->waiters != GSYS_NONE || node->held != GSYS_NONE;
    if (has_lists || node->links.child != GSYS_NONE) return true;
    if (task->waits == GSYS_FSM_WAITS_TURN) return node->links.cause.reason != 0;
    return task->waits == GSYS_FSM_WAITS_SIGNAL || task->waits == GSYS_FSM_WAITS_MACHINE;
}

void gsys_fsm_advance_orders(gsys_fsm *fsm, uint32_t machine) {
    fsm_runtime *runtime = &fsm->runtime;
    const fsm_task *task = fsm_task_at(runtime, machine);
    if (!task->has_node || task->is_cancelled) return;
    const fsm_node *node = fsm_node_at(runtime, machine);
    bool is_empty = fsm_is_empty(runtime, machine);
    if (node->orders != GSYS_NONE && (is_empty || node->new_interrupts)) {
        make_next_order_current(fsm, machine);
    } else if (is_empty) {
        wake_waiters(fsm, machine);
    }
    if (!needs_node(task, node)) gsys_fsm_release_node(runtime, machine);
}

// ---- Cancelling ----

void gsys_fsm_cancel(gsys_fsm *fsm, uint32_t machine) {
    fsm_runtime *runtime = &fsm->runtime;
    fsm_task *task = fsm_task_at(runtime, machine);
    if (task->has_node) {
        fsm_node *node = fsm_node_at(runtime, machine);
        node->cancelled_orders = gsys_fsm_list_join(runtime, node->cancelled_orders, node->orders);
        node->orders = GSYS_NONE;
        node->new_interrupts = 0;
    }
    if (task->is_cancelled) return;
    task->is_cancelled = true;
    // The auxiliary word becomes the link of the list, so the task can keep no signals or ticks left in it.
    if (task->waits == FSM_WAITS_INLINE_SIGNALS) task->waits = GSYS_FSM_WAITS_TICKS;
    task->is_suspended = false;
    *fsm_aux_word(runtime, machine) = GSYS_NONE;
    if (fsm->first_deferred_cancel == GSYS_NONE) {
        fsm->first_deferred_cancel = machine;
    } else {
        *fsm_aux_word(runtime, fsm->last_deferred_cancel) = machine;
    }
    fsm->last_deferred_cancel = machine;
}

static fsm_cause cause_of_cancelling(const fsm_runtime *runtime, uint32_t machine) {
    bool is_removed = fsm_task_at(runtime, machine)->is_removed;
    return (fsm_cause){.reason = is_removed ? GSYS_FSM_REMOVED : GSYS_FSM_CANCELLED};
}

static void free_machine(gsys_fsm *fsm, uint32_t machine) {
    fsm_runtime *runtime = &fsm->runtime;
    wake_waiters(fsm, machine);
    while (fsm_node_or_blank(runtime, machine)->held != GSYS_NONE) {
        fsm_list_pop(runtime, &fsm_node_at(runtime, machine)->held);
    }
    gsys_fsm_free_task(runtime, machine);
    if (fsm->current_machine == machine) fsm->current_machine = GSYS_NONE;
}

static void end_cancelled_orders(gsys_fsm *fsm, uint32_t machine) {
    GSYS_ASSERT(fsm_task_at(&fsm->runtime, machine)->is_cancelled);
    fsm_runtime *runtime = &fsm->runtime;
    gsys_fsm_end_state(fsm, machine, cause_of_cancelling(runtime, machine), GSYS_FSM_IDLE);
    while (fsm_node_or_blank(runtime, machine)->cancelled_orders != GSYS_NONE) {
        uint32_t order = fsm_list_pop(runtime, &fsm_node_at(runtime, machine)->cancelled_orders).task;
        gsys_fsm_end_state(fsm, order, cause_of_cancelling(runtime, machine), GSYS_FSM_IDLE);
        gsys_fsm_free_task(runtime, order);
    }
    fsm_task *task = fsm_task_at(runtime, machine);
    task->result = 0;
    task->was_cancelled = true;
    task->is_cancelled = false;
    if (task->is_removed) {
        free_machine(fsm, machine);
    } else {
        gsys_fsm_advance_orders(fsm, machine);
    }
}

void gsys_fsm_run_deferred_cancels(gsys_fsm *fsm) {
    fsm->base.busy++;
    while (fsm->first_deferred_cancel != GSYS_NONE) {
        uint32_t machine = fsm->first_deferred_cancel;
        fsm->first_deferred_cancel = *fsm_aux_word(&fsm->runtime, machine);
        end_cancelled_orders(fsm, machine);
    }
    fsm->base.busy--;
}
