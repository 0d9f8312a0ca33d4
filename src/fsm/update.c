// The update, which is the scheduler. It delivers the queued signals first, and then fires the due timers in
// order. Each machine that wakes becomes the current machine, and runs until all its states wait. Most wakes
// go from one wait for ticks to another, and fast_path.c takes those.
#include "internal.h"

enum {
    MAX_EVENTS_PER_STEP = 3, // a fault, a finished order and an idle machine
    BASE_HOP_BUDGET = 1 << 20,
    HOP_BUDGET_PER_OBJECT = 64 // for each task and list item
};

static gsys_result reserve_step_and_events(gsys_fsm *fsm) {
    GSYS_TRY(gsys_array_reserve_extra(&fsm->base.env, &fsm->runtime.events, MAX_EVENTS_PER_STEP));
    return fsm_reserve_step(fsm, &fsm->runtime);
}

// ---- Running one machine ----

// The first ready task of a tree in depth-first order, or GSYS_NONE.
static uint32_t first_ready_task(const fsm_runtime *runtime, uint32_t slot) {
    if (fsm_task_at(runtime, slot)->waits == GSYS_FSM_WAITS_TURN) return slot;
    FSM_EACH_CHILD (child, runtime, slot) {
        uint32_t ready_task = first_ready_task(runtime, child);
        if (ready_task != GSYS_NONE) return ready_task;
    }
    return GSYS_NONE;
}

static void run_task(gsys_fsm *fsm, uint32_t slot) {
    fsm_runtime *runtime = &fsm->runtime;
    fsm->steps++;
    if (fsm->steps > fsm->chain_limit) {
        gsys_fsm_fault(fsm, slot, GSYS_ERR_LIMIT, "is in an endless chain of steps that take no time");
        return;
    }
    fsm_clear_timer(runtime, slot);
    fsm_task *task = fsm_task_at(runtime, slot);
    GSYS_ASSERT(task->waits == GSYS_FSM_WAITS_TURN);
    fsm_cause cause = fsm_node_or_blank(runtime, slot)->links.cause;
    if (task->point == 0) gsys_fsm_call_trace(fsm, GSYS_FSM_TRACE_ENTER, slot, cause, GSYS_FSM_IDLE);
    FSM_EACH_CHILD (child, runtime, slot)
        fsm->results[fsm->result_count++] = fsm_task_at(runtime, child)->result;
    if (fsm->result_count) gsys_fsm_free_children(runtime, slot);

    const fsm_definition *definition = fsm_definition_of(fsm, slot);
    gsys_fsm_open_run(fsm, slot, cause);
    if (task->point == 0) task->point = FSM_FIRST_RUN;
    fsm->is_in_state = true;
    gsys_fsm_step step = definition->run(definition->user, &fsm->run);
    gsys_fsm_close_run(fsm);
    gsys_fsm_apply_step(fsm, slot, step);
}

// `hops` is the length of the chain that woke the machine.
static void set_current_machine(gsys_fsm *fsm, uint32_t machine, uint32_t hops) {
    fsm->current_machine = machine;
    fsm->hops = hops + 1;
    fsm->steps = 0;
}

// After a failed allocation: records where to continue, and gives the machine's ready tasks their timers.
static void stop_for_retry(gsys_fsm *fsm) {
    uint32_t machine = fsm->current_machine;
    gsys_machine handle = gsys_slots_handle(&fsm->runtime.slots, machine);
    fsm->runtime.scalars.retry = (fsm_retry){.machine = handle, .hops = fsm->hops, .steps = fsm->steps};
    fsm->current_machine = GSYS_NONE;
    gsys_fsm_restart_timers(fsm, machine);
}

// Runs the current machine until none of its states is ready. Afterwards there is no current machine.
static gsys_result run_current_machine(gsys_fsm *fsm) {
    const fsm_runtime *runtime = &fsm->runtime;
    for (;;) {
        if (fsm->first_deferred_cancel != GSYS_NONE) gsys_fsm_run_deferred_cancels(fsm);
        uint32_t machine = fsm->current_machine;
        if (machine == GSYS_NONE) break; // a callback has removed it
        if (fsm_node_or_blank(runtime, machine)->orders != GSYS_NONE) gsys_fsm_advance_orders(fsm, machine);
        bool is_paused = fsm_task_at(runtime, machine)->is_paused;
        uint32_t ready_task = is_paused ? GSYS_NONE : first_ready_task(runtime, machine);
        if (ready_task == GSYS_NONE) {
            gsys_fsm_advance_orders(fsm, machine); // to release its node, if that is not needed
            break;
        }
        gsys_result result = reserve_step_and_events(fsm);
        if (result != GSYS_OK) {
            stop_for_retry(fsm);
            return result;
        }
        run_task(fsm, ready_task);
    }
    fsm->current_machine = GSYS_NONE;
    return GSYS_OK;
}

static gsys_result retry_machine(gsys_fsm *fsm) {
    fsm_retry retry = fsm->runtime.scalars.retry;
    fsm->runtime.scalars.retry = (fsm_retry){0};
    fsm->current_machine = fsm_find(&fsm->runtime, retry.machine);
    fsm->hops = retry.hops;
    fsm->steps = retry.steps;
    return run_current_machine(fsm);
}

// ---- Timers ----

static gsys_result fire_timer(gsys_fsm *fsm, uint32_t slot) {
    const fsm_runtime *runtime = &fsm->runtime;
    uint32_t hops = *fsm_aux_word(runtime, slot);
    set_current_machine(fsm, fsm_machine_of(runtime, slot), hops);
    if (fsm_task_at(runtime, slot)->waits != GSYS_FSM_WAITS_TURN) gsys_fsm_wake(fsm, slot, (fsm_cause){0});
    return run_current_machine(fsm);
}

static gsys_result fire_timers_by_fast_path(gsys_fsm *fsm) {
    set_current_machine(fsm, GSYS_NONE, 0);
    gsys_fsm_run_fast_path(fsm);
    return run_current_machine(fsm);
}

// `prefetched_count` is how many of the next timers have had their tasks prefetched.
static gsys_result fire_next_timers(gsys_fsm *fsm, uint32_t slot, uint32_t *prefetched_count) {
    const fsm_runtime *runtime = &fsm->runtime;
    if (*prefetched_count == 0) *prefetched_count = gsys_fsm_prefetch_due_tasks(runtime);
    --*prefetched_count;
    bool waits_for_ticks = fsm_task_at(runtime, slot)->waits == GSYS_FSM_WAITS_TICKS;
    return waits_for_ticks ? fire_timers_by_fast_path(fsm) : fire_timer(fsm, slot);
}

// ---- Signals ----

static uint32_t count_tasks(const fsm_runtime *runtime, uint32_t slot) {
    uint32_t count = 1;
    FSM_EACH_CHILD (child, runtime, slot) count += count_tasks(runtime, child);
    return count;
}

// Delivers the first queued signal, or runs a ready task that must go before it.
static gsys_result deliver_signal(gsys_fsm *fsm) {
    fsm_runtime *runtime = &fsm->runtime;
    uint32_t machine = fsm_find(runtime, runtime->items.data[runtime->scalars.signal_queue].machine);
    if (machine == GSYS_NONE || fsm_task_at(runtime, machine)->is_paused) {
        fsm_list_item signal = fsm_list_pop(runtime, &runtime->scalars.signal_queue);
        if (machine != GSYS_NONE) gsys_fsm_hold_signal(fsm, machine, signal);
        return GSYS_OK;
    }
    // An order that was given before the signal must begin first, or it would not yet wait for the signal.
    uint32_t ready_task = first_ready_task(runtime, machine);
    if (ready_task != GSYS_NONE) return fire_timer(fsm, ready_task);

    // A row may give each task a new frame. The caller has reserved only for one.
    fsm->offered_task_count = count_tasks(runtime, machine);
    gsys_result result = fsm->offered_task_count > 1 ? reserve_step_and_events(fsm) : GSYS_OK;
    if (result == GSYS_OK) {
        fsm_list_item signal = fsm_list_pop(runtime, &runtime->scalars.signal_queue);
        set_current_machine(fsm, machine, signal.hops);
        gsys_fsm_offer_signal(fsm, machine, signal.signal, signal.value);
    }
    fsm->offered_task_count = 0;
    return result == GSYS_OK ? run_current_machine(fsm) : result;
}

// ---- The tick ----

// If the host has given a machine an order since the load, the machine gets no event that it is idle.
static gsys_result report_pending_events(gsys_fsm *fsm) {
    fsm_runtime *runtime = &fsm->runtime;
    GSYS_TRY(gsys_array_reserve_extra(&fsm->base.env, &runtime->events, runtime->pending_events.count));
    for (uint32_t i = 0; i < runtime->pending_events.count; i++) {
        const fsm_pending_event *event = &runtime->pending_events.data[i];
        uint32_t machine = fsm_find(runtime, event->machine);
        if (machine == GSYS_NONE) continue;
        if (event->kind == GSYS_FSM_EVENT_IDLE && !fsm_is_empty(runtime, machine)) continue;
        gsys_fsm_add_event(fsm, event->kind, machine, fsm_task_at(runtime, machine)->state, event->value);
    }
    runtime->pending_events.count = 0;
    return GSYS_OK;
}

// Before the first update, the only timed waits are imported ones, which were counted from tick 0. They must
// count from the tick before the first update instead.
static void start_clock(fsm_runtime *runtime, uint64_t now) {
    runtime->scalars.has_updated = true;
    if (now <= 1) return;
    for (uint32_t slot = 0; slot < runtime->tasks.count; slot++) {
        if (fsm_is_machine(runtime, slot)) gsys_fsm_postpone_timers(runtime, slot, now - 1);
    }
}

static gsys_result run_all_due(gsys_fsm *fsm) {
    fsm_runtime *runtime = &fsm->runtime;
    if (runtime->pending_events.count) GSYS_TRY(report_pending_events(fsm));
    if (runtime->scalars.retry.machine) GSYS_TRY(retry_machine(fsm));
    uint32_t prefetched_signals = 0, prefetched_timers = 0;
    for (;;) {
        bool has_signal = runtime->scalars.signal_queue != GSYS_NONE;
        uint32_t slot = has_signal ? GSYS_NONE : gsys_wheel_peek(&runtime->wheel, runtime->scalars.now);
        if (!has_signal && slot == GSYS_NONE) return GSYS_OK;
        GSYS_TRY(reserve_step_and_events(fsm));
        if (has_signal) {
            if (prefetched_signals == 0) prefetched_signals = gsys_fsm_prefetch_receivers(runtime);
            prefetched_signals--;
            GSYS_TRY(deliver_signal(fsm));
        } else {
            GSYS_TRY(fire_next_timers(fsm, slot, &prefetched_timers));
        }
    }
}

static gsys_result check_update(const gsys_fsm *fsm, uint64_t now, gsys_error *error) {
    if (!fsm) return gsys_fail_plain(error, GSYS_ERR_ARGUMENT);
    if (fsm->base.busy) return gsys_fail_plain(error, GSYS_ERR_BUSY);
    if (now >= fsm->runtime.scalars.now && now <= FSM_LAST_TICK) return GSYS_OK;
    return gsys_fail(error, GSYS_ERR_TIME, "the clock cannot go from tick %llu to tick %llu",
                     (unsigned long long)fsm->runtime.scalars.now, (unsigned long long)now);
}

gsys_result gsys_fsm_update(gsys_fsm *fsm, uint64_t now, gsys_error *error) {
    GSYS_TRY(check_update(fsm, now, error));
    fsm_runtime *runtime = &fsm->runtime;
    gsys_zone_begin(&fsm->base.env, "fsm.update");
    if (!runtime->scalars.is_mid_tick) runtime->events.count = 0;
    if (!runtime->scalars.has_updated) start_clock(runtime, now);
    runtime->scalars.now = now;
    runtime->scalars.is_mid_tick = true;
    uint32_t live_items = runtime->items.count - runtime->scalars.free_item_count;
    uint64_t object_count = (uint64_t)runtime->slots.live_count + live_items;
    fsm->hop_budget = BASE_HOP_BUDGET + HOP_BUDGET_PER_OBJECT * object_count;
    fsm->base.busy++;
    gsys_result result = run_all_due(fsm);
    fsm->base.busy--;
    fsm->hops = 0;
    gsys_zone_end(&fsm->base.env);
    GSYS_TRY(gsys_fail_plain(error, result));

    runtime->scalars.is_mid_tick = false;
    result = fsm->first_fault.result;
    if (result != GSYS_OK && error) *error = fsm->first_fault;
    fsm->first_fault.result = GSYS_OK;
    return result;
}
