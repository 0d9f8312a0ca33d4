// Accessors for the data of state.h, and the functions that the module's files call in one another.
// A parameter named `slot` is any task's slot, and one named `machine` is a machine's slot.
#ifndef GSYS_FSM_INTERNAL_H
#define GSYS_FSM_INTERNAL_H

#include "state.h"

// ---- Tasks and nodes ----

static inline fsm_task *fsm_task_at(const fsm_runtime *runtime, uint32_t slot) {
    GSYS_ASSERT(slot < runtime->tasks.count);
    return &runtime->tasks.data[slot];
}

static inline fsm_node *fsm_node_at(const fsm_runtime *runtime, uint32_t slot) {
    const fsm_task *task = fsm_task_at(runtime, slot);
    GSYS_ASSERT(task->has_node);
    return &runtime->nodes.data[task->node_or_aux];
}

#define FSM_BLANK_NODE                                                                                       \
    {                                                                                                        \
        .links = {.parent = GSYS_NONE, .child = GSYS_NONE, .sibling = GSYS_NONE}, .orders = GSYS_NONE,       \
        .cancelled_orders = GSYS_NONE, .waiters = GSYS_NONE, .held = GSYS_NONE                               \
    }

// The task's node or, if it has none, a constant node with no relatives and empty lists.
static inline const fsm_node *fsm_node_or_blank(const fsm_runtime *runtime, uint32_t slot) {
    static const fsm_node blank = FSM_BLANK_NODE;
    return fsm_task_at(runtime, slot)->has_node ? fsm_node_at(runtime, slot) : &blank;
}

static inline uint32_t *fsm_aux_word(const fsm_runtime *runtime, uint32_t slot) {
    fsm_task *task = fsm_task_at(runtime, slot);
    return task->has_node ? &fsm_node_at(runtime, slot)->links.aux : &task->node_or_aux;
}

static inline uint32_t fsm_machine_of(const fsm_runtime *runtime, uint32_t slot) {
    return fsm_task_at(runtime, slot)->has_node ? fsm_node_at(runtime, slot)->machine : slot;
}

static inline uint32_t fsm_parent_of(const fsm_runtime *runtime, uint32_t slot) {
    return fsm_node_or_blank(runtime, slot)->links.parent;
}

static inline uint32_t fsm_depth_of(const fsm_runtime *runtime, uint32_t slot) {
    uint32_t depth = 0;
    while ((slot = fsm_parent_of(runtime, slot)) != GSYS_NONE) depth++;
    return depth;
}

static inline bool fsm_is_empty(const fsm_runtime *runtime, uint32_t slot) {
    return fsm_task_at(runtime, slot)->waits == FSM_WAITS_NOTHING;
}

static inline bool fsm_is_machine(const fsm_runtime *runtime, uint32_t slot) {
    return gsys_slots_live(&runtime->slots, slot) && fsm_machine_of(runtime, slot) == slot &&
           !fsm_task_at(runtime, slot)->is_removed;
}

// The slot of a live machine, or GSYS_NONE for any other handle.
static inline uint32_t fsm_find(const fsm_runtime *runtime, gsys_machine handle) {
    uint32_t slot = gsys_slots_find(&runtime->slots, handle);
    return fsm_is_machine(runtime, slot) ? slot : GSYS_NONE;
}

static inline void *fsm_frame(const fsm_runtime *runtime, fsm_task *task, const fsm_definition *definition) {
    if (GSYS_LIKELY(definition->frame_size <= FSM_FRAME_UNIT)) return task->frame;
    return &runtime->frame_heap.data[task->heap_frame];
}

// Copies the part of a task that belongs to its state, and leaves the part that belongs to its slot.
static inline void fsm_copy_state(fsm_task *to, const fsm_task *from) {
    memcpy(to->frame, from->frame, sizeof to->frame);
    to->state = from->state;
    to->point = from->point;
    to->waits = from->waits;
    to->is_suspended = from->is_suspended;
}

#define FSM_EACH_CHILD(name, runtime, slot)                                                                  \
    for (uint32_t name = fsm_node_or_blank(runtime, slot)->links.child; name != GSYS_NONE;                   \
         name = fsm_node_at(runtime, name)->links.sibling)

// ---- Waits ----

static inline bool fsm_has_timer(const fsm_runtime *runtime, uint32_t slot) {
    return gsys_wheel_has(&runtime->wheel, slot);
}

// Drops a task's timer, whether that is running or suspended.
static inline void fsm_clear_timer(fsm_runtime *runtime, uint32_t slot) {
    fsm_task_at(runtime, slot)->is_suspended = false;
    if (fsm_has_timer(runtime, slot)) gsys_wheel_cancel(&runtime->wheel, slot);
}

static inline uint32_t fsm_ticks_left(const fsm_runtime *runtime, uint32_t slot) {
    uint64_t due = gsys_wheel_due(&runtime->wheel, slot);
    return due > runtime->scalars.now ? (uint32_t)(due - runtime->scalars.now) : 0;
}

// The task's wait as a GSYS_FSM_WAITS_*, or 0 if the task is empty.
static inline uint32_t fsm_public_wait(const fsm_task *task) {
    return task->waits == FSM_WAITS_INLINE_SIGNALS ? GSYS_FSM_WAITS_SIGNAL : task->waits;
}

// The task's resume point as the host sees it, which is 0 throughout the first call.
static inline uint32_t fsm_public_point(const fsm_task *task) {
    return task->point % FSM_FIRST_RUN;
}

// The signals that a task waits for: none, if its wait is of another kind.
static inline fsm_signals fsm_signals_of(const fsm_runtime *runtime, uint32_t slot) {
    uint32_t waits = fsm_task_at(runtime, slot)->waits;
    if (waits == GSYS_FSM_WAITS_SIGNAL) return fsm_node_or_blank(runtime, slot)->links.signals;
    uint32_t pair = waits == FSM_WAITS_INLINE_SIGNALS ? *fsm_aux_word(runtime, slot) : 0;
    return (fsm_signals){{(uint16_t)pair, (uint16_t)(pair >> 16)}};
}

static inline gsys_machine fsm_awaited_machine(const fsm_runtime *runtime, uint32_t slot) {
    GSYS_ASSERT(fsm_task_at(runtime, slot)->waits == GSYS_FSM_WAITS_MACHINE);
    return runtime->items.data[fsm_node_at(runtime, slot)->links.item].machine;
}

// ---- Definitions: define.c ----

static inline const fsm_definition *fsm_definition_of(const gsys_fsm *fsm, uint32_t slot) {
    return &fsm->definitions.data[fsm_task_at(&fsm->runtime, slot)->state];
}

static inline bool fsm_is_defined(const fsm_name_table *table, uint32_t number) {
    return number < table->name_ids.count && table->name_ids.data[number] != 0;
}

static inline uint32_t fsm_name_id(const fsm_name_table *table, uint32_t number) {
    GSYS_ASSERT(fsm_is_defined(table, number));
    return table->name_ids.data[number] - 1;
}

static inline bool fsm_has_point(uint64_t points, uint64_t point) {
    return GSYS_LIKELY(point <= GSYS_FSM_MAX_POINT) && (points >> point & 1);
}

static inline uint64_t fsm_row_key(uint32_t from, uint32_t signal) {
    return (uint64_t)from << 32 | signal;
}

// Fails with GSYS_ERR_NOT_FOUND for an undefined state, and GSYS_ERR_ARGUMENT unless the arguments fit its
// frame.
gsys_result gsys_fsm_check_arguments(const gsys_fsm *fsm, uint32_t state, const void *arguments,
                                     uint32_t size);
void gsys_fsm_free_definitions(gsys_fsm *fsm);

// ---- Memory and lists: pools.c ----

typedef struct fsm_reservation {
    uint32_t tasks;
    uint64_t nodes, items, units;
} fsm_reservation;

// How many units of the frame heap a frame takes.
static inline uint32_t fsm_heap_units(uint32_t frame_size) {
    return frame_size <= FSM_FRAME_UNIT ? 0 : (frame_size + FSM_FRAME_UNIT - 1) / FSM_FRAME_UNIT;
}

// Reserves capacity for `extra`, and beyond that for any one step. No other function of pools.c allocates.
gsys_result gsys_fsm_reserve_extra(gsys_fsm *fsm, fsm_runtime *runtime, fsm_reservation extra);

static inline gsys_result fsm_reserve_step(gsys_fsm *fsm, fsm_runtime *runtime) {
    return gsys_fsm_reserve_extra(fsm, runtime, (fsm_reservation){0});
}

// Copies the running frame from the outgrown array to the new one, and frees the outgrown array.
void gsys_fsm_release_outgrown_array(gsys_fsm *fsm);

void gsys_fsm_init_runtime(fsm_runtime *runtime);
void gsys_fsm_visit_runtime(gsys_visitor *visitor, void *data);

// Adds an empty task to `machine`, with a node. If `machine` is GSYS_NONE, the task is a new machine.
uint32_t gsys_fsm_new_task(fsm_runtime *runtime, uint64_t id, uint32_t machine);
void gsys_fsm_free_task(fsm_runtime *runtime, uint32_t slot);

// Returns the task's node, after giving it one if it had none.
fsm_node *gsys_fsm_ensure_node(fsm_runtime *runtime, uint32_t slot);
void gsys_fsm_release_node(fsm_runtime *runtime, uint32_t slot);

// Gives a task a zeroed frame.
void *gsys_fsm_new_frame(fsm_runtime *runtime, uint32_t slot, uint32_t size);
void gsys_fsm_free_frame(fsm_runtime *runtime, uint32_t slot, uint32_t size);

// Adds an item at the end of a list, and returns its index.
uint32_t gsys_fsm_list_append(fsm_runtime *runtime, uint32_t *list, fsm_list_item item);

// Frees an item of a list, and returns a copy of it.
fsm_list_item gsys_fsm_list_remove(fsm_runtime *runtime, uint32_t *list, uint32_t index);

static inline fsm_list_item fsm_list_pop(fsm_runtime *runtime, uint32_t *list) {
    return gsys_fsm_list_remove(runtime, list, *list);
}

// Joins two lists into one, and returns it.
uint32_t gsys_fsm_list_join(fsm_runtime *runtime, uint32_t front, uint32_t back);

// The item that follows `index` in `list`, or GSYS_NONE after the last.
static inline uint32_t fsm_list_next(const fsm_runtime *runtime, uint32_t list, uint32_t index) {
    uint32_t next = runtime->items.data[index].next;
    return next == list ? GSYS_NONE : next;
}

#define FSM_EACH_ITEM(name, runtime, list)                                                                   \
    for (uint32_t name = (list); name != GSYS_NONE; name = fsm_list_next(runtime, list, name))

// ---- Beginning, waking and ending a state: tasks.c ----

// Puts a state in an empty task, which is then ready.
void gsys_fsm_begin_state(gsys_fsm *fsm, uint32_t slot, uint32_t state, const void *arguments, uint32_t size);

// Ends a task's children and then its state, calls their exit handlers, and leaves the task empty.
// `next_state` is only for the trace.
void gsys_fsm_end_state(gsys_fsm *fsm, uint32_t slot, fsm_cause cause, uint32_t next_state);

// Ends a state with a result. That may wake its parent or, if it has none, begin the machine's next order.
void gsys_fsm_finish_state(gsys_fsm *fsm, uint32_t slot, uint64_t result, uint32_t signal);

// Ends a task's wait, and makes it ready.
void gsys_fsm_wake(gsys_fsm *fsm, uint32_t slot, fsm_cause cause);

// Frees the children of a task, which must all be empty.
void gsys_fsm_free_children(fsm_runtime *runtime, uint32_t slot);

// Makes a task wait for signals. If the wait is timed, the caller sets the timer.
void gsys_fsm_await_signals(fsm_runtime *runtime, uint32_t slot, const fsm_signals *signals, bool is_timed);

// Adds a task to the waiters of a live machine.
void gsys_fsm_await_machine(fsm_runtime *runtime, uint32_t slot, gsys_machine handle);

// Starts a task's timer or, if the task is not active, keeps the ticks as a suspended wait.
void gsys_fsm_set_timer(gsys_fsm *fsm, uint32_t slot, uint32_t ticks);

// These three apply to a task and all its descendants. Restarting gives timers only to active tasks.
void gsys_fsm_postpone_timers(fsm_runtime *runtime, uint32_t slot, uint64_t ticks);
void gsys_fsm_suspend_timers(fsm_runtime *runtime, uint32_t slot);
void gsys_fsm_restart_timers(gsys_fsm *fsm, uint32_t slot);

// ---- The order queue: orders.c ----

// Marks all of a machine's orders as cancelled, and adds the machine to the list of deferred cancels.
void gsys_fsm_cancel(gsys_fsm *fsm, uint32_t machine);

// Ends the states of every machine in that list, with their exit handlers.
void gsys_fsm_run_deferred_cancels(gsys_fsm *fsm);

// Makes the next order current, if the current one has ended or is interrupted. With no order left, it wakes
// the machine's waiters. It also releases a node that is not needed. It calls no exit handler, and does
// nothing to a cancelled machine.
void gsys_fsm_advance_orders(gsys_fsm *fsm, uint32_t machine);

// ---- Callbacks, events and faults: callbacks.c ----

// These bracket a callback about a task. Opening fills in `fsm->run`.
void gsys_fsm_open_run(gsys_fsm *fsm, uint32_t slot, fsm_cause cause);
void gsys_fsm_close_run(gsys_fsm *fsm);

void gsys_fsm_call_trace(gsys_fsm *fsm, uint32_t kind, uint32_t slot, fsm_cause cause, uint32_t next_state);
void gsys_fsm_add_event(gsys_fsm *fsm, uint32_t kind, uint32_t machine, uint32_t state, uint64_t value);

// Reports a fault of a task, cancels its machine, and returns `result`. The message follows the state's name.
gsys_result gsys_fsm_fault(gsys_fsm *fsm, uint32_t slot, gsys_result result, const char *format, ...)
    GSYS_PRINTF(4, 5);

// Counts the signals, orders or zero timeouts with which a task causes more work in this tick. If the chain
// is too long or the update's hop budget is used up, the task has a fault.
gsys_result gsys_fsm_charge_hops(gsys_fsm *fsm, uint32_t slot, uint32_t count);

// ---- Steps: steps.c ----

// Carries out the step that a state has returned.
void gsys_fsm_apply_step(gsys_fsm *fsm, uint32_t slot, gsys_fsm_step step);

// ---- Signals: signals.c ----

// Offers a signal to the current machine, none of whose states is ready. The caller has reserved a frame for
// each of its tasks.
void gsys_fsm_offer_signal(gsys_fsm *fsm, uint32_t machine, uint32_t signal, uint64_t value);

// Keeps a signal for a paused machine, or drops it with an event if too many are held.
void gsys_fsm_hold_signal(gsys_fsm *fsm, uint32_t machine, fsm_list_item signal);

// ---- The fast path: fast_path.c ----

// Resumes the due tasks at the front of the wheel, for as long as they wait for ticks. The first must do so.
// If a state does anything else, this applies its step and returns with its machine as the current one.
void gsys_fsm_run_fast_path(gsys_fsm *fsm);

void gsys_fsm_turn_off_fast_path(gsys_fsm *fsm);

static inline bool fsm_is_in_fast_path(const gsys_fsm *fsm) {
    return fsm->fast_path.point_limit != 0;
}

// Brings `run`, `running_task` and the timers up to date, if the caller is a state in the fast path. Every
// call that changes the instance begins with this.
static inline void fsm_leave_fast_path(gsys_fsm *fsm) {
    if (fsm_is_in_fast_path(fsm)) gsys_fsm_turn_off_fast_path(fsm);
}

// The task whose callback is running, or GSYS_NONE.
static inline uint32_t fsm_running_task(const gsys_fsm *fsm) {
    if (!fsm_is_in_fast_path(fsm)) return fsm->running_task;
    return fsm->fast_path.slots[fsm->fast_path.done_count];
}

// While the instance is busy, only states, exit handlers and an import's `left_behind` may change it. After
// any other callback, such as a load's report, nothing would run the deferred cancels.
static inline bool fsm_may_change(const gsys_fsm *fsm) {
    if (fsm->is_read_only) return false;
    return !fsm->base.busy || fsm_running_task(fsm) != GSYS_NONE || fsm->is_reporting_import;
}

// ---- Prefetching: prefetch.c ----

enum {
    FSM_PREFETCH_BATCH = GSYS_WHEEL_BLOCK
};

// Prefetches some tasks, with the parent or first child of each. A slot may be free or out of range.
void gsys_fsm_prefetch_families(const fsm_runtime *runtime, const uint32_t *slots, uint32_t count);

// These do so for the first few queued signals or due timers, of which there is at least one. They return how
// many.
uint32_t gsys_fsm_prefetch_receivers(const fsm_runtime *runtime);
uint32_t gsys_fsm_prefetch_due_tasks(const fsm_runtime *runtime);

// Prefetches an array's item. The index may be out of range, which pointer arithmetic would not allow.
static inline void fsm_prefetch(const void *array, uint32_t index, size_t item_size) {
    GSYS_PREFETCH((const void *)((uintptr_t)array + index * item_size));
}

// Prefetches the two things that firing a timer touches: its task, and the wheel's record of its location.
static GSYS_ALWAYS_INLINE void fsm_prefetch_timer(const fsm_runtime *runtime, uint32_t slot) {
    fsm_prefetch(runtime->tasks.data, slot, sizeof(fsm_task));
    fsm_prefetch(runtime->wheel.locations.data, slot, sizeof(uint32_t));
}

// ---- Invariants: validate.c ----

void gsys_fsm_validate(const gsys_instance *instance);

#endif
