// The public calls that change machines: add, order, signal, pause, stop and remove. Each call checks all its
// machines and reserves for them before it changes any. A call for one machine is the array form with a count
// of 1.
#include "internal.h"

enum {
    MAX_PREFETCHED = 512 // machines in one call; more would not stay in the cache
};

// An array of the host's handles or ids.
typedef struct fsm_host_array {
    const uint64_t *values;
    uint32_t stride;
    uint32_t count;
} fsm_host_array;

static uint64_t value_at(fsm_host_array array, uint32_t i) {
    uint64_t value;
    size_t stride = array.stride ? array.stride : sizeof value;
    memcpy(&value, (const char *)array.values + i * stride, sizeof value);
    return value;
}

// The slot of a handle that has been checked.
static uint32_t slot_at(fsm_host_array array, uint32_t i) {
    return (uint32_t)value_at(array, i);
}

static gsys_result begin_change(gsys_fsm *fsm, fsm_host_array array) {
    bool is_stride_too_small = array.stride != 0 && array.stride < sizeof(uint64_t);
    if (!fsm || (!array.values && array.count) || is_stride_too_small) return GSYS_ERR_ARGUMENT;
    if (!fsm_may_change(fsm)) return GSYS_ERR_BUSY;
    fsm_leave_fast_path(fsm);
    return GSYS_OK;
}

static gsys_result begin_change_to_machines(gsys_fsm *fsm, fsm_host_array array, gsys_error *error) {
    GSYS_TRY(gsys_fail_plain(error, begin_change(fsm, array)));
    for (uint32_t i = 0; i < array.count; i++) {
        if (fsm_find(&fsm->runtime, value_at(array, i)) != GSYS_NONE) continue;
        return gsys_fail_item(error, GSYS_ERR_STALE_HANDLE, i, "item %u is not a live machine", i);
    }
    return GSYS_OK;
}

// For a call that ends the machines' states.
static void prefetch_machines(const gsys_fsm *fsm, fsm_host_array array) {
    if (array.count == 1) return;
    uint32_t slots[FSM_PREFETCH_BATCH];
    for (uint32_t first = 0; first < GSYS_MIN(array.count, MAX_PREFETCHED); first += FSM_PREFETCH_BATCH) {
        uint32_t count = GSYS_MIN(array.count - first, FSM_PREFETCH_BATCH);
        for (uint32_t i = 0; i < count; i++) slots[i] = slot_at(array, first + i);
        gsys_fsm_prefetch_families(&fsm->runtime, slots, count);
    }
}

// Reserves for `count` orders or signals, and charges them to the chain that they are part of.
static gsys_result begin_sending(gsys_fsm *fsm, uint32_t count, fsm_reservation extra, gsys_error *error) {
    GSYS_TRY(gsys_fail_plain(error, gsys_fsm_reserve_extra(fsm, &fsm->runtime, extra)));
    return gsys_fail_plain(error, gsys_fsm_charge_hops(fsm, fsm->running_task, count));
}

// Runs the deferred cancels, unless a callback is running: then they wait until it returns.
static gsys_result end_change(gsys_fsm *fsm) {
    if (!fsm->base.busy) gsys_fsm_run_deferred_cancels(fsm);
    return GSYS_OK;
}

// ---- Adding and removing ----

gsys_result gsys_fsm_add_many(gsys_fsm *fsm, const uint64_t *ids, uint32_t stride, uint32_t count,
                              gsys_machine *machines) {
    fsm_host_array array = {ids, stride, count};
    GSYS_TRY(begin_change(fsm, array));
    if (!machines && count) return GSYS_ERR_ARGUMENT;
    if (fsm->is_destroying) return GSYS_ERR_BUSY;
    fsm_runtime *runtime = &fsm->runtime;
    GSYS_TRY(gsys_fsm_reserve_extra(fsm, runtime, (fsm_reservation){.tasks = count}));
    for (uint32_t i = 0; i < count; i++) {
        uint32_t slot = gsys_fsm_new_task(runtime, value_at(array, i), GSYS_NONE);
        machines[i] = gsys_slots_handle(&runtime->slots, slot);
    }
    return GSYS_OK;
}

gsys_result gsys_fsm_stop_many(gsys_fsm *fsm, const gsys_machine *machines, uint32_t stride, uint32_t count,
                               gsys_error *error) {
    fsm_host_array array = {machines, stride, count};
    GSYS_TRY(begin_change_to_machines(fsm, array, error));
    prefetch_machines(fsm, array);
    for (uint32_t i = 0; i < count; i++) {
        uint32_t machine = slot_at(array, i);
        bool is_idle = fsm_is_empty(&fsm->runtime, machine) &&
                       fsm_node_or_blank(&fsm->runtime, machine)->orders == GSYS_NONE;
        if (!is_idle) gsys_fsm_cancel(fsm, machine);
    }
    return end_change(fsm);
}

gsys_result gsys_fsm_remove_many(gsys_fsm *fsm, const gsys_machine *machines, uint32_t stride, uint32_t count,
                                 gsys_error *error) {
    fsm_host_array array = {machines, stride, count};
    GSYS_TRY(begin_change_to_machines(fsm, array, error));
    prefetch_machines(fsm, array);
    for (uint32_t i = 0; i < count; i++) {
        fsm_task_at(&fsm->runtime, slot_at(array, i))->is_removed = true;
        gsys_fsm_cancel(fsm, slot_at(array, i));
    }
    return end_change(fsm);
}

// ---- Orders ----

// Whether a function further up the call stack is working on the machine, and will advance its orders.
static bool is_in_use(const gsys_fsm *fsm, uint32_t machine) {
    if (machine == fsm->current_machine || fsm_task_at(&fsm->runtime, machine)->is_cancelled) return true;
    return fsm->running_task != GSYS_NONE && machine == fsm_machine_of(&fsm->runtime, fsm->running_task);
}

// Whether an order can go straight into the machine's own slot. It can if the machine is idle, or if the
// order replaces a single state that has no exit handler to run.
static bool can_order_in_place(const gsys_fsm *fsm, uint32_t machine, uint32_t mode) {
    const fsm_runtime *runtime = &fsm->runtime;
    const fsm_node *node = fsm_node_or_blank(runtime, machine);
    if (is_in_use(fsm, machine) || node->orders != GSYS_NONE) return false;
    if (fsm_is_empty(runtime, machine)) return true;
    bool has_no_exit_to_run =
        fsm_task_at(runtime, machine)->point == 0 || !fsm_definition_of(fsm, machine)->exit;
    return mode == GSYS_FSM_REPLACE && has_no_exit_to_run && node->links.child == GSYS_NONE;
}

// Counts the machines whose new order will need a slot of its own. A machine that is listed twice needs one
// for its second order, so `is_removed` temporarily marks the machines already seen.
static uint32_t count_queued_orders(gsys_fsm *fsm, fsm_host_array array, uint32_t mode) {
    uint32_t queued_count = 0;
    for (uint32_t i = 0; i < array.count; i++) {
        fsm_task *task = fsm_task_at(&fsm->runtime, slot_at(array, i));
        queued_count += task->is_removed || !can_order_in_place(fsm, slot_at(array, i), mode);
        task->is_removed = true;
    }
    for (uint32_t i = 0; i < array.count; i++)
        fsm_task_at(&fsm->runtime, slot_at(array, i))->is_removed = false;
    return queued_count;
}

// Returns an empty task, at the position in the machine's order queue that `mode` calls for.
static uint32_t make_task_for_order(gsys_fsm *fsm, uint32_t machine, uint32_t mode) {
    fsm_runtime *runtime = &fsm->runtime;
    if (can_order_in_place(fsm, machine, mode)) {
        gsys_fsm_end_state(fsm, machine, (fsm_cause){.reason = GSYS_FSM_CANCELLED}, GSYS_FSM_IDLE);
        return machine;
    }
    if (mode == GSYS_FSM_REPLACE) gsys_fsm_cancel(fsm, machine);
    uint32_t order = gsys_fsm_new_task(runtime, fsm_task_at(runtime, machine)->id, machine);
    fsm_node *node = gsys_fsm_ensure_node(runtime, machine);
    uint32_t item = gsys_fsm_list_append(runtime, &node->orders, (fsm_list_item){.task = order});
    if (mode == GSYS_FSM_INTERRUPT) {
        node->orders = item; // the list is circular, so this moves the last item to the front
        node->new_interrupts++;
    }
    return order;
}

static gsys_result check_order(const gsys_fsm *fsm, uint32_t mode, uint32_t state, const void *arguments,
                               uint32_t size, gsys_error *error) {
    if (mode > GSYS_FSM_INTERRUPT)
        return gsys_fail(error, GSYS_ERR_ARGUMENT, "%u is not an order mode", mode);
    gsys_result result = gsys_fsm_check_arguments(fsm, state, arguments, size);
    if (result == GSYS_OK) return result;
    if (result == GSYS_ERR_NOT_FOUND) return gsys_fail(error, result, "state %u is not defined", state);
    return gsys_fail(error, result, "the order passes %u bytes%s to \"%s\", whose frame has %u", size,
                     arguments ? "" : " at NULL", gsys_fsm_state_name(fsm, state),
                     fsm->definitions.data[state].frame_size);
}

gsys_result gsys_fsm_order_many(gsys_fsm *fsm, const gsys_machine *machines, uint32_t stride, uint32_t count,
                                uint32_t mode, uint32_t state, const void *arguments, uint32_t size,
                                gsys_error *error) {
    fsm_host_array array = {machines, stride, count};
    GSYS_TRY(begin_change_to_machines(fsm, array, error));
    prefetch_machines(fsm, array);
    GSYS_TRY(check_order(fsm, mode, state, arguments, size, error));
    // The arguments may point into a machine's frame, which is about to move or be freed.
    uint8_t arguments_copy[GSYS_FSM_MAX_FRAME];
    gsys_copy(arguments_copy, arguments, size);

    uint32_t queued_count = count_queued_orders(fsm, array, mode);
    uint64_t units = (uint64_t)count * fsm_heap_units(fsm->definitions.data[state].frame_size);
    // A queued order has a node, and its machine may need one too.
    fsm_reservation extra = {
        .tasks = queued_count, .nodes = 2ull * queued_count, .items = queued_count, .units = units};
    GSYS_TRY(begin_sending(fsm, count, extra, error));
    for (uint32_t i = 0; i < count; i++) {
        uint32_t machine = slot_at(array, i);
        gsys_fsm_begin_state(fsm, make_task_for_order(fsm, machine, mode), state, arguments_copy, size);
        if (!is_in_use(fsm, machine)) gsys_fsm_advance_orders(fsm, machine);
    }
    return end_change(fsm);
}

// ---- Signals and pauses ----

gsys_result gsys_fsm_signal_many(gsys_fsm *fsm, const gsys_machine *machines, uint32_t stride, uint32_t count,
                                 uint32_t signal, uint64_t value, gsys_error *error) {
    fsm_host_array array = {machines, stride, count};
    GSYS_TRY(begin_change_to_machines(fsm, array, error));
    if (!fsm_is_defined(&fsm->signals, signal)) {
        return gsys_fail(error, GSYS_ERR_NOT_FOUND, "signal %u is not defined", signal);
    }
    fsm_runtime *runtime = &fsm->runtime;
    GSYS_TRY(begin_sending(fsm, count, (fsm_reservation){.items = count}, error));
    for (uint32_t i = 0; i < count; i++) {
        fsm_list_item item = {
            .machine = value_at(array, i), .value = value, .signal = signal, .hops = fsm->hops};
        gsys_fsm_list_append(runtime, &runtime->scalars.signal_queue, item);
    }
    return GSYS_OK;
}

gsys_result gsys_fsm_pause_many(gsys_fsm *fsm, const gsys_machine *machines, uint32_t stride, uint32_t count,
                                gsys_error *error) {
    fsm_host_array array = {machines, stride, count};
    GSYS_TRY(begin_change_to_machines(fsm, array, error));
    for (uint32_t i = 0; i < count; i++) {
        fsm_task *task = fsm_task_at(&fsm->runtime, slot_at(array, i));
        task->is_paused = true;
        if (!task->is_cancelled) gsys_fsm_suspend_timers(&fsm->runtime, slot_at(array, i));
    }
    return GSYS_OK;
}

gsys_result gsys_fsm_resume_many(gsys_fsm *fsm, const gsys_machine *machines, uint32_t stride, uint32_t count,
                                 gsys_error *error) {
    fsm_host_array array = {machines, stride, count};
    GSYS_TRY(begin_change_to_machines(fsm, array, error));
    fsm_runtime *runtime = &fsm->runtime;
    uint32_t released_signals = GSYS_NONE;
    for (uint32_t i = 0; i < count; i++) {
        uint32_t machine = slot_at(array, i);
        fsm_task *task = fsm_task_at(runtime, machine);
        if (!task->is_paused) continue;
        task->is_paused = false;
        if (!task->is_cancelled) gsys_fsm_restart_timers(fsm, machine);
        if (!task->has_node) continue;
        fsm_node *node = fsm_node_at(runtime, machine);
        released_signals = gsys_fsm_list_join(runtime, released_signals, node->held);
        node->held = GSYS_NONE;
        node->held_count = 0;
    }
    // Held signals were sent before any that are still queued.
    runtime->scalars.signal_queue =
        gsys_fsm_list_join(runtime, released_signals, runtime->scalars.signal_queue);
    return GSYS_OK;
}

// ---- One machine ----

gsys_result gsys_fsm_add(gsys_fsm *fsm, uint64_t id, gsys_machine *machine) {
    return gsys_fsm_add_many(fsm, &id, 0, 1, machine);
}

gsys_result gsys_fsm_stop(gsys_fsm *fsm, gsys_machine machine) {
    return gsys_fsm_stop_many(fsm, &machine, 0, 1, NULL);
}

gsys_result gsys_fsm_remove(gsys_fsm *fsm, gsys_machine machine) {
    return gsys_fsm_remove_many(fsm, &machine, 0, 1, NULL);
}

gsys_result gsys_fsm_order(gsys_fsm *fsm, gsys_machine machine, uint32_t mode, uint32_t state,
                           const void *arguments, uint32_t size) {
    return gsys_fsm_order_many(fsm, &machine, 0, 1, mode, state, arguments, size, NULL);
}

gsys_result gsys_fsm_signal(gsys_fsm *fsm, gsys_machine machine, uint32_t signal, uint64_t value) {
    return gsys_fsm_signal_many(fsm, &machine, 0, 1, signal, value, NULL);
}

gsys_result gsys_fsm_pause(gsys_fsm *fsm, gsys_machine machine) {
    return gsys_fsm_pause_many(fsm, &machine, 0, 1, NULL);
}

gsys_result gsys_fsm_resume(gsys_fsm *fsm, gsys_machine machine) {
    return gsys_fsm_resume_many(fsm, &machine, 0, 1, NULL);
}
