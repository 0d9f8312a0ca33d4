// Asserts the invariants of state.h, as they hold between public calls. Starting from each machine, it visits
// every task, node, list item, frame and timer, and then compares what it has counted with the pools.
#include "internal.h"

#if GSYS_ASSERTS

// How many of each thing have been visited so far.
typedef struct fsm_usage {
    uint32_t tasks, nodes, items, frame_units, timers;
    uint32_t waiting_tasks, waiter_items;
} fsm_usage;

// ---- Definitions ----

static void validate_name_table(const fsm_name_table *table) {
    gsys_names_validate(&table->names);
    GSYS_ASSERT(table->numbers.count == table->names.ids.live_count);
    for (uint32_t id = 0; id < table->numbers.count; id++) {
        GSYS_ASSERT(table->numbers.data[id] != 0 && fsm_name_id(table, table->numbers.data[id]) == id);
    }
}

static void validate_definitions(const gsys_fsm *fsm) {
    uint32_t largest_units = 0;
    for (uint32_t state = 0; state < fsm->definitions.count; state++) {
        const fsm_definition *definition = &fsm->definitions.data[state];
        GSYS_ASSERT((definition->run != NULL) == fsm_is_defined(&fsm->states, state));
        GSYS_ASSERT(!fsm_has_point(definition->points, 0));
        largest_units = GSYS_MAX(largest_units, fsm_heap_units(definition->frame_size));
    }
    GSYS_ASSERT(fsm->largest_frame_units == largest_units);
}

static void validate_rows(const gsys_fsm *fsm) {
    const fsm_chained_row *rows = fsm->rows.data;
    uint32_t chained_count = 0;
    gsys_map_validate(&fsm->first_rows);
    for (uint32_t first = 0; first < fsm->rows.count; first++) {
        uint64_t key = fsm_row_key(rows[first].row.from, rows[first].row.signal);
        if (gsys_map_get(&fsm->first_rows, key) != first) continue;
        for (uint32_t index = first; index != GSYS_NONE; index = rows[index].next) {
            GSYS_ASSERT(fsm_row_key(rows[index].row.from, rows[index].row.signal) == key);
            GSYS_ASSERT(rows[index].next > index);
            GSYS_ASSERT((rows[index].next == GSYS_NONE) == (index == rows[first].last));
            chained_count++;
        }
    }
    GSYS_ASSERT(chained_count == fsm->rows.count);
}

// ---- Lists ----

// Returns the list's length.
static uint32_t validate_list(const fsm_runtime *runtime, uint32_t list, fsm_usage *usage) {
    uint32_t length = 0;
    FSM_EACH_ITEM (index, runtime, list) {
        GSYS_ASSERT(index < runtime->items.count && runtime->items.data[index].next < runtime->items.count);
        GSYS_ASSERT(runtime->items.data[runtime->items.data[index].next].previous == index);
        length++;
    }
    usage->items += length;
    return length;
}

static uint32_t validate_signal_list(const gsys_fsm *fsm, uint32_t list, fsm_usage *usage) {
    const fsm_runtime *runtime = &fsm->runtime;
    uint32_t length = validate_list(runtime, list, usage);
    FSM_EACH_ITEM (index, runtime, list) {
        GSYS_ASSERT(fsm_is_defined(&fsm->signals, runtime->items.data[index].signal));
    }
    return length;
}

static void validate_waiters(const fsm_runtime *runtime, uint32_t machine, fsm_usage *usage) {
    uint32_t waiters = fsm_node_or_blank(runtime, machine)->waiters;
    usage->waiter_items += validate_list(runtime, waiters, usage);
    FSM_EACH_ITEM (index, runtime, waiters) {
        uint32_t waiter = runtime->items.data[index].task;
        GSYS_ASSERT(gsys_slots_live(&runtime->slots, waiter) && fsm_machine_of(runtime, waiter) != machine);
        GSYS_ASSERT(fsm_node_at(runtime, waiter)->links.item == index);
        GSYS_ASSERT(fsm_awaited_machine(runtime, waiter) == gsys_slots_handle(&runtime->slots, machine));
    }
}

// ---- Tasks ----

static void validate_timer(const fsm_runtime *runtime, uint32_t slot, bool is_active) {
    const fsm_task *task = fsm_task_at(runtime, slot);
    bool has_timer = fsm_has_timer(runtime, slot);
    bool is_timed = has_timer || task->is_suspended;
    GSYS_ASSERT(is_active ? !task->is_suspended : !has_timer);
    switch (task->waits) {
    case GSYS_FSM_WAITS_TURN:
        GSYS_ASSERT(has_timer == is_active && !task->is_suspended);
        GSYS_ASSERT(!has_timer || gsys_wheel_due(&runtime->wheel, slot) <= runtime->scalars.now);
        break;
    case GSYS_FSM_WAITS_TICKS: GSYS_ASSERT(is_timed); break;
    case FSM_WAITS_NOTHING:
    case FSM_WAITS_INLINE_SIGNALS: GSYS_ASSERT(!is_timed); break;
    default: break; // any other wait may have a timeout
    }
}

static void validate_state(const gsys_fsm *fsm, uint32_t slot, fsm_usage *usage) {
    const fsm_runtime *runtime = &fsm->runtime;
    const fsm_task *task = fsm_task_at(runtime, slot);
    if (fsm_is_empty(runtime, slot)) {
        GSYS_ASSERT(task->state == GSYS_FSM_IDLE && task->point == 0 && task->was_cancelled <= 1);
        return;
    }
    GSYS_ASSERT(fsm_is_defined(&fsm->states, task->state));
    const fsm_definition *definition = fsm_definition_of(fsm, slot);
    bool has_begun = task->point != 0;
    GSYS_ASSERT(has_begun ? fsm_has_point(definition->points, task->point)
                          : task->waits == GSYS_FSM_WAITS_TURN);

    uint32_t units = fsm_heap_units(definition->frame_size);
    GSYS_ASSERT(units == 0 || (uint64_t)task->heap_frame + units <= runtime->frame_heap.count);
    usage->frame_units += units;

    GSYS_ASSERT(task->has_node || task->waits != GSYS_FSM_WAITS_SIGNAL);
    fsm_signals signals = fsm_signals_of(runtime, slot);
    for (uint32_t i = 0; i < GSYS_FSM_MAX_SIGNALS; i++) {
        GSYS_ASSERT(signals.numbers[i] == 0 || fsm_is_defined(&fsm->signals, signals.numbers[i]));
    }
    usage->waiting_tasks += task->waits == GSYS_FSM_WAITS_MACHINE;
}

static void validate_children(const fsm_runtime *runtime, uint32_t slot) {
    uint32_t count = 0, unfinished = 0;
    FSM_EACH_CHILD (child, runtime, slot) {
        count++;
        GSYS_ASSERT(count <= GSYS_FSM_MAX_CHILDREN && fsm_parent_of(runtime, child) == slot);
        unfinished += !fsm_is_empty(runtime, child);
    }
    switch (fsm_task_at(runtime, slot)->waits) {
    case GSYS_FSM_WAITS_ALL: GSYS_ASSERT(unfinished > 0); break;
    case GSYS_FSM_WAITS_FIRST: GSYS_ASSERT(unfinished > 0 && unfinished == count); break;
    case GSYS_FSM_WAITS_TURN: GSYS_ASSERT(unfinished == 0); break;
    default: GSYS_ASSERT(count == 0); break;
    }
}

static void validate_tree(const gsys_fsm *fsm, uint32_t machine, uint32_t slot, bool is_active,
                          fsm_usage *usage) {
    const fsm_runtime *runtime = &fsm->runtime;
    const fsm_task *task = fsm_task_at(runtime, slot);
    GSYS_ASSERT(gsys_slots_live(&runtime->slots, slot) && !task->is_cancelled && !task->is_removed);
    GSYS_ASSERT(!task->has_node || task->node_or_aux < runtime->nodes.count);
    GSYS_ASSERT(fsm_machine_of(runtime, slot) == machine && task->id == fsm_task_at(runtime, machine)->id);
    GSYS_ASSERT(fsm_depth_of(runtime, slot) < GSYS_FSM_MAX_DEPTH);
    usage->tasks++;
    usage->nodes += task->has_node;
    usage->timers += fsm_has_timer(runtime, slot);
    validate_timer(runtime, slot, is_active);
    validate_state(fsm, slot, usage);
    validate_children(runtime, slot);
    FSM_EACH_CHILD (child, runtime, slot) validate_tree(fsm, machine, child, is_active, usage);
}

static void validate_machine(const gsys_fsm *fsm, uint32_t machine, fsm_usage *usage) {
    const fsm_runtime *runtime = &fsm->runtime;
    const fsm_node *node = fsm_node_or_blank(runtime, machine);
    bool is_paused = fsm_task_at(runtime, machine)->is_paused;
    GSYS_ASSERT(node->links.parent == GSYS_NONE);
    GSYS_ASSERT(node->cancelled_orders == GSYS_NONE && node->new_interrupts == 0);
    GSYS_ASSERT(!fsm_is_empty(runtime, machine) || (node->orders == GSYS_NONE && node->waiters == GSYS_NONE));
    validate_tree(fsm, machine, machine, !is_paused, usage);

    validate_list(runtime, node->orders, usage);
    FSM_EACH_ITEM (index, runtime, node->orders) {
        uint32_t order = runtime->items.data[index].task;
        GSYS_ASSERT(order != machine && !fsm_is_empty(runtime, order));
        GSYS_ASSERT(fsm_parent_of(runtime, order) == GSYS_NONE);
        validate_tree(fsm, machine, order, false, usage);
    }

    uint32_t held_count = validate_signal_list(fsm, node->held, usage);
    GSYS_ASSERT(held_count == node->held_count && held_count <= (is_paused ? GSYS_FSM_MAX_HELD : 0));
    validate_waiters(runtime, machine, usage);
}

// ---- The instance ----

// Everything in a pool is either in use or on a free list.
static void validate_pools(const fsm_runtime *runtime, const fsm_usage *usage) {
    GSYS_ASSERT(runtime->tasks.count == runtime->slots.generations.count);
    GSYS_ASSERT(usage->tasks == runtime->slots.live_count &&
                usage->timers == runtime->wheel.scalars.live_count);
    GSYS_ASSERT(usage->nodes + runtime->scalars.free_node_count == runtime->nodes.count);
    GSYS_ASSERT(usage->items + runtime->scalars.free_item_count == runtime->items.count);
    GSYS_ASSERT(usage->waiting_tasks == usage->waiter_items);
    uint64_t total_units = usage->frame_units;
    for (uint32_t units = 0; units < runtime->free_frame_lists.count; units++) {
        uint32_t frame = runtime->free_frame_lists.data[units];
        for (; frame != GSYS_NONE; frame = runtime->frame_heap.data[frame].next_free) {
            total_units += units;
            GSYS_ASSERT(frame < runtime->frame_heap.count && total_units <= runtime->frame_heap.count);
        }
    }
    GSYS_ASSERT(total_units == runtime->frame_heap.count);
}

static void validate_no_call_in_progress(const gsys_fsm *fsm) {
    GSYS_ASSERT(fsm->running_task == GSYS_NONE && fsm->current_machine == GSYS_NONE && fsm->hops == 0);
    GSYS_ASSERT(fsm->first_deferred_cancel == GSYS_NONE && !fsm->runtime.scalars.has_machines_to_cancel);
    GSYS_ASSERT(!fsm_is_in_fast_path(fsm) && fsm->fast_path.done_count == 0);
    GSYS_ASSERT(!fsm->is_in_state && !fsm->is_read_only && !fsm->is_reporting_import &&
                !fsm->skips_callbacks);
    GSYS_ASSERT(!fsm->outgrown_array.data && fsm->request.child_count == 0 && fsm->result_count == 0);
}

void gsys_fsm_validate(const gsys_instance *instance) {
    const gsys_fsm *fsm = (const gsys_fsm *)instance;
    const fsm_runtime *runtime = &fsm->runtime;
    validate_no_call_in_progress(fsm);
    validate_name_table(&fsm->states);
    validate_name_table(&fsm->signals);
    validate_definitions(fsm);
    validate_rows(fsm);
    gsys_slots_validate(&runtime->slots);
    gsys_wheel_validate(&runtime->wheel);
    GSYS_ASSERT(runtime->wheel.scalars.cursor <= runtime->scalars.now &&
                runtime->scalars.now <= FSM_LAST_TICK);

    fsm_usage usage = {0};
    for (uint32_t slot = 0; slot < runtime->tasks.count; slot++) {
        if (fsm_is_machine(runtime, slot)) validate_machine(fsm, slot, &usage);
    }
    validate_signal_list(fsm, runtime->scalars.signal_queue, &usage);
    validate_pools(runtime, &usage);
}

#endif
