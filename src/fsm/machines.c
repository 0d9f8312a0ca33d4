// What the host does to machines: add, order, signal, pause, stop and remove. Each call checks and reserves
// for all its machines before it changes one. The single forms are the array forms with a count of 1.
#include "state.h"

// An array of the host's handles or ids.
typedef struct fsm_batch {
    const uint64_t *items;
    uint32_t stride;
    uint32_t count;
} fsm_batch;

static uint64_t item_at(fsm_batch batch, uint32_t i) {
    uint64_t item;
    memcpy(&item, (const char *)batch.items + (size_t)i * (batch.stride ? batch.stride : sizeof item),
           sizeof item);
    return item;
}

// The slot of a handle that has been checked.
static uint32_t slot_at(fsm_batch batch, uint32_t i) {
    return (uint32_t)item_at(batch, i);
}

static gsys_result begin_change(gsys_fsm *fsm, fsm_batch batch) {
    bool overlaps = batch.stride != 0 && batch.stride < sizeof(uint64_t);
    if (!fsm || (!batch.items && batch.count) || overlaps) return GSYS_ERR_ARGUMENT;
    if (!fsm_is_changeable(fsm)) return GSYS_ERR_BUSY;
    fsm_disturb(fsm);
    return GSYS_OK;
}

static gsys_result begin_change_to_machines(gsys_fsm *fsm, fsm_batch batch, gsys_error *error) {
    GSYS_TRY(gsys_fail_plain(error, begin_change(fsm, batch)));
    for (uint32_t i = 0; i < batch.count; i++) {
        if (fsm_find(&fsm->state, item_at(batch, i)) != GSYS_NONE) continue;
        return gsys_fail_item(error, GSYS_ERR_STALE_HANDLE, i, "item %u is no live machine", i);
    }
    return GSYS_OK;
}

// Makes room for `count` orders or signals, and charges them to the chain that they are part of.
static gsys_result begin_sending(gsys_fsm *fsm, uint32_t count, fsm_needs needs, gsys_error *error) {
    GSYS_TRY(gsys_fail_plain(error, gsys_fsm_room(fsm, &fsm->state, needs)));
    return gsys_fail_plain(error, gsys_fsm_hop(fsm, fsm->running, count));
}

// Inside a callback, the chores wait for it to return.
static gsys_result end_change(gsys_fsm *fsm) {
    if (!fsm->base.busy) gsys_fsm_do_chores(fsm);
    return GSYS_OK;
}

// ---- Adding and removing ----

gsys_result gsys_fsm_add_many(gsys_fsm *fsm, const uint64_t *ids, uint32_t stride, uint32_t count,
                              gsys_machine *machines) {
    fsm_batch batch = {ids, stride, count};
    GSYS_TRY(begin_change(fsm, batch));
    if (!machines && count) return GSYS_ERR_ARGUMENT;
    if (fsm->closing) return GSYS_ERR_BUSY;
    fsm_state *state = &fsm->state;
    GSYS_TRY(gsys_fsm_room(fsm, state, (fsm_needs){.tasks = count}));
    for (uint32_t i = 0; i < count; i++) {
        machines[i] =
            gsys_slots_handle(&state->slots, gsys_fsm_new_task(state, item_at(batch, i), GSYS_NONE));
    }
    return GSYS_OK;
}

gsys_result gsys_fsm_stop_many(gsys_fsm *fsm, const gsys_machine *machines, uint32_t stride, uint32_t count,
                               gsys_error *error) {
    fsm_batch batch = {machines, stride, count};
    GSYS_TRY(begin_change_to_machines(fsm, batch, error));
    for (uint32_t i = 0; i < count; i++) {
        uint32_t machine = slot_at(batch, i);
        bool idle =
            fsm_is_vacant(&fsm->state, machine) && fsm_view(&fsm->state, machine)->orders == GSYS_NONE;
        if (!idle) gsys_fsm_cancel(fsm, machine);
    }
    return end_change(fsm);
}

gsys_result gsys_fsm_remove_many(gsys_fsm *fsm, const gsys_machine *machines, uint32_t stride, uint32_t count,
                                 gsys_error *error) {
    fsm_batch batch = {machines, stride, count};
    GSYS_TRY(begin_change_to_machines(fsm, batch, error));
    for (uint32_t i = 0; i < count; i++) {
        fsm_task_at(&fsm->state, slot_at(batch, i))->removed = true;
        gsys_fsm_cancel(fsm, slot_at(batch, i));
    }
    return end_change(fsm);
}

// ---- Orders ----

// Whether the machine's tree is in use further up the call stack, and will be settled from there.
static bool is_in_hand(const gsys_fsm *fsm, uint32_t machine) {
    return machine == fsm->driving || fsm_task_at(&fsm->state, machine)->cancelled ||
           (fsm->running != GSYS_NONE && machine == fsm_machine_of(&fsm->state, fsm->running));
}

// Whether an order can go straight into the machine's own slot: it is idle, or in one state that is to be
// replaced and has no exit handler to run.
static bool has_way_clear(const gsys_fsm *fsm, uint32_t machine, uint32_t mode) {
    const fsm_state *state = &fsm->state;
    const fsm_node *node = fsm_view(state, machine);
    if (is_in_hand(fsm, machine) || node->orders != GSYS_NONE) return false;
    if (fsm_is_vacant(state, machine)) return true;
    bool quiet = fsm_task_at(state, machine)->point == 0 || !fsm_script_of(fsm, machine)->exit;
    return mode == GSYS_FSM_REPLACE && quiet && node->ties.child == GSYS_NONE;
}

// How many of a batch's orders will need a slot of their own. A machine may be listed twice, so `removed` is
// borrowed to mark those that have been seen.
static uint32_t count_waiting_orders(gsys_fsm *fsm, fsm_batch batch, uint32_t mode) {
    uint32_t waiting = 0;
    for (uint32_t i = 0; i < batch.count; i++) {
        fsm_task *task = fsm_task_at(&fsm->state, slot_at(batch, i));
        waiting += task->removed || !has_way_clear(fsm, slot_at(batch, i), mode);
        task->removed = true;
    }
    for (uint32_t i = 0; i < batch.count; i++) fsm_task_at(&fsm->state, slot_at(batch, i))->removed = false;
    return waiting;
}

// Makes a place in the machine's line, and returns the vacant task there.
static uint32_t place_order(gsys_fsm *fsm, uint32_t machine, uint32_t mode) {
    fsm_state *state = &fsm->state;
    if (has_way_clear(fsm, machine, mode)) {
        gsys_fsm_end(fsm, machine, (fsm_cause){.reason = GSYS_FSM_CANCELLED}, GSYS_FSM_IDLE);
        return machine;
    }
    if (mode == GSYS_FSM_REPLACE) gsys_fsm_cancel(fsm, machine);
    uint32_t order = gsys_fsm_new_task(state, fsm_task_at(state, machine)->id, machine);
    fsm_node *node = gsys_fsm_link(state, machine);
    uint32_t note = gsys_fsm_append(state, &node->orders, (fsm_note){.task = order});
    if (mode == GSYS_FSM_INTERRUPT) {
        node->orders = note; // the last of a ring is the one before its first
        node->ahead++;
    }
    return order;
}

static gsys_result check_order(const gsys_fsm *fsm, uint32_t mode, uint32_t state, const void *arguments,
                               uint32_t size, gsys_error *error) {
    if (mode > GSYS_FSM_INTERRUPT) return gsys_fail(error, GSYS_ERR_ARGUMENT, "%u is no mode of order", mode);
    gsys_result result = gsys_fsm_check_arguments(fsm, state, arguments, size);
    if (result == GSYS_OK) return result;
    if (result == GSYS_ERR_NOT_FOUND) return gsys_fail(error, result, "state %u is not defined", state);
    return gsys_fail(error, result, "the order passes %u bytes%s to \"%s\", whose frame has %u", size,
                     arguments ? "" : " at NULL", gsys_fsm_state_name(fsm, state),
                     fsm->scripts.data[state].frame_size);
}

gsys_result gsys_fsm_order_many(gsys_fsm *fsm, const gsys_machine *machines, uint32_t stride, uint32_t count,
                                uint32_t mode, uint32_t state, const void *arguments, uint32_t size,
                                gsys_error *error) {
    fsm_batch batch = {machines, stride, count};
    GSYS_TRY(begin_change_to_machines(fsm, batch, error));
    GSYS_TRY(check_order(fsm, mode, state, arguments, size, error));
    // The arguments may be some machine's frame, which is about to move or end.
    uint8_t copy[GSYS_FSM_MAX_FRAME];
    gsys_copy(copy, arguments, size);

    uint32_t waiting = count_waiting_orders(fsm, batch, mode);
    uint64_t units = (uint64_t)count * fsm_units(fsm->scripts.data[state].frame_size);
    GSYS_TRY(begin_sending(fsm, count, (fsm_needs){waiting, 2ull * waiting, waiting, units}, error));
    for (uint32_t i = 0; i < count; i++) {
        uint32_t machine = slot_at(batch, i);
        gsys_fsm_begin(fsm, place_order(fsm, machine, mode), state, copy, size);
        if (!is_in_hand(fsm, machine)) gsys_fsm_settle(fsm, machine);
    }
    return end_change(fsm);
}

// ---- Signals and pauses ----

gsys_result gsys_fsm_signal_many(gsys_fsm *fsm, const gsys_machine *machines, uint32_t stride, uint32_t count,
                                 uint32_t signal, uint64_t value, gsys_error *error) {
    fsm_batch batch = {machines, stride, count};
    GSYS_TRY(begin_change_to_machines(fsm, batch, error));
    if (!fsm_is_defined(&fsm->signals, signal)) {
        return gsys_fail(error, GSYS_ERR_NOT_FOUND, "signal %u is not defined", signal);
    }
    fsm_state *state = &fsm->state;
    GSYS_TRY(begin_sending(fsm, count, (fsm_needs){.notes = count}, error));
    for (uint32_t i = 0; i < count; i++) {
        fsm_note note = {.machine = item_at(batch, i), .value = value, .signal = signal, .hops = fsm->hops};
        gsys_fsm_append(state, &state->at.signals, note);
    }
    return GSYS_OK;
}

gsys_result gsys_fsm_pause_many(gsys_fsm *fsm, const gsys_machine *machines, uint32_t stride, uint32_t count,
                                gsys_error *error) {
    fsm_batch batch = {machines, stride, count};
    GSYS_TRY(begin_change_to_machines(fsm, batch, error));
    for (uint32_t i = 0; i < count; i++) {
        fsm_task *task = fsm_task_at(&fsm->state, slot_at(batch, i));
        task->paused = true;
        if (!task->cancelled) gsys_fsm_freeze(&fsm->state, slot_at(batch, i));
    }
    return GSYS_OK;
}

gsys_result gsys_fsm_resume_many(gsys_fsm *fsm, const gsys_machine *machines, uint32_t stride, uint32_t count,
                                 gsys_error *error) {
    fsm_batch batch = {machines, stride, count};
    GSYS_TRY(begin_change_to_machines(fsm, batch, error));
    fsm_state *state = &fsm->state;
    uint32_t released = GSYS_NONE;
    for (uint32_t i = 0; i < count; i++) {
        uint32_t machine = slot_at(batch, i);
        fsm_task *task = fsm_task_at(state, machine);
        if (!task->paused) continue;
        task->paused = false;
        if (!task->cancelled) gsys_fsm_thaw(fsm, machine);
        if (!task->linked) continue;
        fsm_node *node = fsm_node_at(state, machine);
        released = gsys_fsm_splice(state, released, node->held);
        node->held = GSYS_NONE;
        node->held_count = 0;
    }
    // Held signals were sent before any that are still on their way.
    state->at.signals = gsys_fsm_splice(state, released, state->at.signals);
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
