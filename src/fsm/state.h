// The layout of a gsys_fsm, and what its files share.
//
// A task is one state in progress. A machine is the task in its own slot, which holds the outermost state of
// its current order; children and waiting orders are tasks in further slots, which no handle reaches. So a
// machine that only waits for ticks is 32 bytes and a timer, and waking it touches one cache line. A task
// that needs more (relatives, signals, orders) borrows a node. Whether it has one at rest is no part of the
// logical state.
//
// A task is awake if it belongs to the current order of a machine that is neither paused nor being cancelled.
// Only awake tasks have timers. Every awake task that is ready has one, due at once, unless its machine is
// the one being driven. A timed wait that is not awake is frozen, and keeps its time left in its spare word.
//
// Exit handlers never nest: cancelling only marks a machine and lists it as a chore, for when the running
// callback has returned. Nor can a step fail after its state has run: room for the largest is kept in hand.
#ifndef GSYS_FSM_STATE_H
#define GSYS_FSM_STATE_H

#include "definitions.h"

#include "core/containers/handle_pool.h"
#include "core/containers/timer_wheel.h"
#include "core/serial/instance.h"

enum {
    FSM_UNIT = 16,                      // the bytes of a task's own frame, and the grain of larger ones
    FSM_BEGUN = GSYS_FSM_MAX_POINT + 1, // the point of a task in its first run
    FSM_HANDLE_WORDS = 64,              // of a frame, that can be marked as handles
    FSM_WAITS_NOTHING = 0,              // the wait of an idle machine or a finished child
    FSM_WAITS_PAIR = 7 // for one or two signals with no timeout: they are in the spare word, to save a node
};

// So that adding a duration to the clock never wraps.
#define FSM_LAST_TICK (UINT64_MAX - UINT32_MAX)

typedef struct fsm_task {
    union {
        uint8_t frame[FSM_UNIT];
        uint32_t heap_frame; // where a larger frame starts, in units
        struct {
            uint64_t result; // of the state that was here
            uint64_t was_cancelled;
        };
    };
    uint64_t id;
    uint32_t extra; // its node if it is linked, else its spare word
    uint16_t state;
    uint8_t point;
    uint8_t waits : 3; // GSYS_FSM_WAITS_* or FSM_WAITS_*
    bool linked : 1;
    bool frozen : 1;
    // Of a machine:
    bool paused : 1;
    bool cancelled : 1; // listed as a chore, or being unwound
    bool removed : 1;
} fsm_task;

// Why a task wakes or ends. All zeros stands for a plain start, or for the end of its ticks.
typedef struct fsm_cause {
    uint64_t value;
    uint16_t signal;
    uint16_t reason;
    uint32_t child;
} fsm_cause;

typedef struct fsm_signals {
    uint16_t numbers[GSYS_FSM_MAX_SIGNALS]; // then zeros
} fsm_signals;

// What goes with a state when it moves to another slot.
typedef struct fsm_ties {
    union {
        fsm_cause cause;     // while it is ready
        fsm_signals signals; // those that it waits for
        uint32_t note;       // its place among the waiters of another machine
    };
    uint32_t parent, child, sibling;
    // The next chore if it is a cancelled machine; the time left if it is frozen; the hops of the chain that
    // set its timer, if that was due at once; or the signals of FSM_WAITS_PAIR.
    uint32_t spare;
} fsm_ties;

// Lists of notes are rings, known by their first note; GSYS_NONE is an empty one.
typedef struct fsm_node {
    fsm_ties ties;
    uint32_t machine; // or the next free node
    // Of a machine:
    uint32_t orders;  // behind the current one
    uint32_t doomed;  // cancelled orders that are yet to be unwound
    uint32_t waiters; // tasks that wait for it to finish
    uint32_t held;    // signals that came while it was paused
    uint32_t held_count;
    uint32_t ahead; // how many of `orders` are interrupts, yet to displace the current one
    uint32_t unused;
} fsm_node;

// An item of a list: a signal, an order or a waiter.
typedef struct fsm_note {
    uint32_t next, previous;
    gsys_machine machine; // that the signal is for, or that is waited for
    uint64_t value;
    union {
        uint32_t signal;
        uint32_t task;
    };
    uint32_t hops;
} fsm_note;

typedef struct fsm_unit {
    uint32_t next_free;
    uint32_t rest[FSM_UNIT / sizeof(uint32_t) - 1];
} fsm_unit;

// Where an update ran out of memory, if that was in the midst of driving a machine. The next goes on from
// there.
typedef struct fsm_stall {
    gsys_machine machine;
    uint32_t hops, steps;
} fsm_stall;

// What a lenient load or import has done to a machine. The next update makes it an event.
typedef struct fsm_loss {
    gsys_machine machine;
    uint64_t value;
    uint32_t kind; // GSYS_FSM_EVENT_IDLE or GSYS_FSM_EVENT_SIGNAL_LOST
} fsm_loss;

typedef struct fsm_state {
    gsys_slots slots;
    GSYS_ARRAY(fsm_task) tasks; // by slot
    GSYS_ARRAY(fsm_node) nodes;
    GSYS_ARRAY(fsm_note) notes;
    GSYS_ARRAY(fsm_unit) heap;
    gsys_u32s free_frames; // by their size in units
    GSYS_ARRAY(gsys_fsm_event) events;
    GSYS_ARRAY(fsm_loss) losses;
    gsys_wheel wheel;
    struct {
        uint64_t now;
        fsm_stall stall;
        uint32_t signals; // on their way
        uint32_t free_node, free_nodes;
        uint32_t free_note, free_notes;
        bool updated;    // at least once
        bool unfinished; // the tick is under way or ran out of memory, so its events are not yet to be seen
        bool has_lost_states; // a lenient load has marked machines as cancelled
    } at;
} fsm_state;

enum {
    FSM_ASKS_FINISH = FSM_WAITS_PAIR + 1,
    FSM_ASKS_GOTO
};

// A step is point << 32 | ticks, or this, which stands for the instance's request.
#define FSM_STEP_REQUEST ((gsys_fsm_step)1 << 63)

// What the running state has asked for.
typedef struct fsm_request {
    uint32_t kind; // GSYS_FSM_WAITS_* or FSM_ASKS_*
    uint32_t point;
    uint64_t value; // a result, a machine or a state
    fsm_signals signals;
    uint32_t argument_size;
    uint32_t children, last_child;
    uint32_t timeout;
    bool timed;
} fsm_request;

// The quick loop's batch: the tasks at the front of the wheel.
typedef struct fsm_quick {
    uint64_t point_limit; // a state stays in the loop by waiting at a point below this; 0 outside the loop
    gsys_fsm_step step;   // of the state that ended the loop
    uint32_t count;       // of `runs`
    uint32_t done;        // how many have run. Their timers are set together, from `rests`
    uint32_t reach;       // how many runs are worth preparing, by how soon the loop was last left
    uint32_t rests[GSYS_WHEEL_BLOCK];
    gsys_fsm_run runs[GSYS_WHEEL_BLOCK];
} fsm_quick;

struct gsys_fsm {
    gsys_instance base;
    fsm_state state;

    GSYS_ARRAY(fsm_script) scripts; // by state
    fsm_glossary states, signals;
    GSYS_ARRAY(fsm_row) rows;
    gsys_map first_rows;    // by fsm_row_key
    uint32_t largest_frame; // in units, of those too large for a task
    uint32_t chain_limit;
    void *user;
    gsys_fsm_trace_fn *trace;
    void *trace_user;

    // The rest has meaning only during a call.
    gsys_fsm_run run;
    uint32_t running; // the task that `run` is about
    uint32_t driving; // the machine that is being run until all its states wait
    uint32_t first_chore, last_chore;
    uint32_t steps;    // that `driving` has taken in a row
    uint32_t hops;     // from machine to machine in this chain, with the present one; 0 outside an update
    uint64_t fuel;     // the hops left to this update, which stops chains that branch
    uint32_t branches; // how many frames the signal being offered might need
    bool in_state;
    bool sealed; // only `const` calls are allowed
    bool closing;
    bool reporting; // an import has added its machines, and is telling the host what it cut
    bool muted;     // a load is dropping states, and must call nothing
    // An array that was outgrown while it held the running frame. It lives until the callback returns.
    gsys_array pinned;
    size_t pinned_item_size;
    fsm_quick quick;
    fsm_request request;
    uint32_t result_count;
    uint64_t results[GSYS_FSM_MAX_CHILDREN];
    gsys_error fault;                      // the update's first
    uint8_t arguments[GSYS_FSM_MAX_FRAME]; // of a goto
};

// ---- Tasks ----

static inline fsm_task *fsm_task_at(const fsm_state *state, uint32_t slot) {
    return &state->tasks.data[slot];
}

// The node of a task that is linked.
static inline fsm_node *fsm_node_at(const fsm_state *state, uint32_t slot) {
    return &state->nodes.data[fsm_task_at(state, slot)->extra];
}

#define FSM_BLANK_NODE                                                                                       \
    {                                                                                                        \
        .ties = {.parent = GSYS_NONE, .child = GSYS_NONE, .sibling = GSYS_NONE}, .orders = GSYS_NONE,        \
        .doomed = GSYS_NONE, .waiters = GSYS_NONE, .held = GSYS_NONE                                         \
    }

// The node of any task, to read.
static inline const fsm_node *fsm_view(const fsm_state *state, uint32_t slot) {
    static const fsm_node blank = FSM_BLANK_NODE;
    return fsm_task_at(state, slot)->linked ? fsm_node_at(state, slot) : &blank;
}

static inline uint32_t *fsm_spare(const fsm_state *state, uint32_t slot) {
    return fsm_task_at(state, slot)->linked ? &fsm_node_at(state, slot)->ties.spare
                                            : &fsm_task_at(state, slot)->extra;
}

static inline uint32_t fsm_machine_of(const fsm_state *state, uint32_t slot) {
    return fsm_task_at(state, slot)->linked ? fsm_node_at(state, slot)->machine : slot;
}

static inline bool fsm_is_vacant(const fsm_state *state, uint32_t slot) {
    return fsm_task_at(state, slot)->waits == FSM_WAITS_NOTHING;
}

static inline bool fsm_has_timer(const fsm_state *state, uint32_t slot) {
    return gsys_wheel_has(&state->wheel, slot);
}

static inline void fsm_clear_timer(fsm_state *state, uint32_t slot) {
    fsm_task_at(state, slot)->frozen = false;
    if (fsm_has_timer(state, slot)) gsys_wheel_cancel(&state->wheel, slot);
}

static inline uint32_t fsm_depth_of(const fsm_state *state, uint32_t slot) {
    uint32_t depth = 0;
    while ((slot = fsm_view(state, slot)->ties.parent) != GSYS_NONE) depth++;
    return depth;
}

static inline bool fsm_is_machine(const fsm_state *state, uint32_t slot) {
    return gsys_slots_live(&state->slots, slot) && fsm_machine_of(state, slot) == slot &&
           !fsm_task_at(state, slot)->removed;
}

// The slot of a live machine, or GSYS_NONE.
static inline uint32_t fsm_find(const fsm_state *state, gsys_machine machine) {
    uint32_t slot = gsys_slots_find(&state->slots, machine);
    return fsm_is_machine(state, slot) ? slot : GSYS_NONE;
}

static inline void *fsm_frame(const fsm_state *state, fsm_task *task, const fsm_script *script) {
    return GSYS_LIKELY(script->frame_size <= FSM_UNIT) ? (void *)task->frame
                                                       : (void *)&state->heap.data[task->heap_frame];
}

// What a task waits for, as the host knows it.
static inline uint32_t fsm_waits(const fsm_task *task) {
    return task->waits == FSM_WAITS_PAIR ? GSYS_FSM_WAITS_SIGNAL : task->waits;
}

// The signals that any task waits for.
static inline fsm_signals fsm_signals_of(const fsm_state *state, uint32_t slot) {
    uint32_t waits = fsm_task_at(state, slot)->waits;
    if (waits == GSYS_FSM_WAITS_SIGNAL) return fsm_view(state, slot)->ties.signals;
    uint32_t pair = waits == FSM_WAITS_PAIR ? *fsm_spare(state, slot) : 0;
    return (fsm_signals){{(uint16_t)pair, (uint16_t)(pair >> 16)}};
}

// The machine that a task of GSYS_FSM_WAITS_MACHINE waits for.
static inline gsys_machine fsm_awaited(const fsm_state *state, uint32_t slot) {
    return state->notes.data[fsm_node_at(state, slot)->ties.note].machine;
}

// The part of a task that goes with its state to another slot.
static inline void fsm_copy_state(fsm_task *to, const fsm_task *from) {
    memcpy(to->frame, from->frame, sizeof to->frame);
    to->state = from->state;
    to->point = from->point;
    to->waits = from->waits;
    to->frozen = from->frozen;
}

// The ticks left to a task that has a timer.
static inline uint32_t fsm_ticks_left(const fsm_state *state, uint32_t slot) {
    uint64_t due = gsys_wheel_due(&state->wheel, slot);
    return due > state->at.now ? (uint32_t)(due - state->at.now) : 0;
}

// The note after `note` in `list`, or GSYS_NONE at its end.
static inline uint32_t fsm_list_next(const fsm_state *state, uint32_t list, uint32_t note) {
    uint32_t next = state->notes.data[note].next;
    return next == list ? GSYS_NONE : next;
}

#define FSM_EACH_CHILD(name, state, slot)                                                                    \
    for (uint32_t name = fsm_view(state, slot)->ties.child; name != GSYS_NONE;                               \
         name = fsm_node_at(state, name)->ties.sibling)

#define FSM_EACH_NOTE(name, state, list)                                                                     \
    for (uint32_t name = (list); name != GSYS_NONE; name = fsm_list_next(state, list, name))

// The task whose callback is running, or GSYS_NONE. The quick loop does not keep `running` up to date.
static inline uint32_t fsm_running(const gsys_fsm *fsm) {
    return fsm->quick.point_limit ? gsys_wheel_peek_batch(&fsm->state.wheel).ids[fsm->quick.done]
                                  : fsm->running;
}

// Sets `run`, `running` and the timers of those that have run, as the rest of the code expects them.
void gsys_fsm_leave_quick_loop(gsys_fsm *fsm);

// Of the host code that runs while the instance is busy, only states, exit handlers and an import's report
// may change it: after any other, such as a load's report, nothing would do the chores.
static inline bool fsm_is_changeable(const gsys_fsm *fsm) {
    return !fsm->sealed && (!fsm->base.busy || fsm_running(fsm) != GSYS_NONE || fsm->reporting);
}

// Every call that changes the instance begins with this, in case it comes from a state in the quick loop.
static inline void fsm_disturb(gsys_fsm *fsm) {
    if (fsm->quick.point_limit) gsys_fsm_leave_quick_loop(fsm);
}

// ---- Definitions: define.c ----

static inline const fsm_script *fsm_script_of(const gsys_fsm *fsm, uint32_t slot) {
    return &fsm->scripts.data[fsm_task_at(&fsm->state, slot)->state];
}

// Whether a state is defined, and these arguments fit its frame.
gsys_result gsys_fsm_check_arguments(const gsys_fsm *fsm, uint32_t state, const void *arguments,
                                     uint32_t size);
void gsys_fsm_free_definitions(gsys_fsm *fsm);

// ---- Memory: pools.c ----

typedef struct fsm_needs {
    uint32_t tasks;
    uint64_t nodes, notes, units;
} fsm_needs;

// The heap units of a frame.
static inline uint32_t fsm_units(uint32_t frame_size) {
    return frame_size <= FSM_UNIT ? 0 : (frame_size + FSM_UNIT - 1) / FSM_UNIT;
}

// Makes room for `needs`, and beyond them for any one step. All that follows takes from that room.
gsys_result gsys_fsm_room(gsys_fsm *fsm, fsm_state *state, fsm_needs needs);

// Moves the running frame back from the pinned array, and frees that.
void gsys_fsm_unpin(gsys_fsm *fsm);

void gsys_fsm_start_state(fsm_state *state);
void gsys_fsm_visit_state(gsys_visitor *visitor, void *data);

// A vacant task: a machine, or with `machine`, a linked part of one.
uint32_t gsys_fsm_new_task(fsm_state *state, uint64_t id, uint32_t machine);
void gsys_fsm_free_task(fsm_state *state, uint32_t slot);

// The task's node, which is made if need be.
fsm_node *gsys_fsm_link(fsm_state *state, uint32_t slot);
void gsys_fsm_unlink(fsm_state *state, uint32_t slot);

// Gives a task a zeroed frame.
void *gsys_fsm_new_frame(fsm_state *state, uint32_t slot, uint32_t size);
void gsys_fsm_free_frame(fsm_state *state, uint32_t slot, uint32_t size);

// Adds a note at the end of a list, and returns it.
uint32_t gsys_fsm_append(fsm_state *state, uint32_t *list, fsm_note note);

// Takes a note off its list and frees it.
fsm_note gsys_fsm_take(fsm_state *state, uint32_t *list, uint32_t note);

// One list, of `front` and then `back`.
uint32_t gsys_fsm_splice(fsm_state *state, uint32_t front, uint32_t back);

// ---- The life of a state: tasks.c ----

// Puts a state in a vacant task, ready to begin.
void gsys_fsm_begin(gsys_fsm *fsm, uint32_t slot, uint32_t state, const void *arguments, uint32_t size);

// Ends a task's children and then its state, with their exit handlers, and leaves it vacant.
void gsys_fsm_end(gsys_fsm *fsm, uint32_t slot, fsm_cause cause, uint32_t to);

// Ends a state with a result, and tells whoever waits for that.
void gsys_fsm_complete(gsys_fsm *fsm, uint32_t slot, uint64_t result, uint32_t signal);

// Ends a task's wait, and makes it ready.
void gsys_fsm_wake(gsys_fsm *fsm, uint32_t slot, fsm_cause cause);

// Frees the children of a task, which have all ended.
void gsys_fsm_free_children(fsm_state *state, uint32_t slot);

// Has a task wait for signals. If the wait is timed, the caller sets the timer.
void gsys_fsm_listen(fsm_state *state, uint32_t slot, fsm_signals signals, bool timed);

// Puts a task among the waiters of a live machine.
void gsys_fsm_await(fsm_state *state, uint32_t slot, gsys_machine machine);

void gsys_fsm_set_timer(gsys_fsm *fsm, uint32_t slot, uint32_t ticks);

// Moves the end of each timed wait, of a task and those under it, later by `ticks`.
void gsys_fsm_postpone(fsm_state *state, uint32_t slot, uint64_t ticks);

// Takes the timers from a task and those under it, or gives them back if they are awake.
void gsys_fsm_freeze(fsm_state *state, uint32_t slot);
void gsys_fsm_thaw(gsys_fsm *fsm, uint32_t slot);

// ---- Machines: orders.c ----

// Marks all of a machine's orders as cancelled.
void gsys_fsm_cancel(gsys_fsm *fsm, uint32_t machine);

// Unwinds the cancelled machines.
void gsys_fsm_do_chores(gsys_fsm *fsm);

// Lets the right order be the current one; if there is none, wakes the waiters. It calls no exit handler, and
// leaves a cancelled machine for later.
void gsys_fsm_settle(gsys_fsm *fsm, uint32_t machine);

// ---- Calling the host: calls.c ----

// Fills in `run` for a callback about a task. Closing it puts the frame back if that has moved.
void gsys_fsm_open_run(gsys_fsm *fsm, uint32_t slot, fsm_cause cause);
void gsys_fsm_close_run(gsys_fsm *fsm);

void gsys_fsm_tell_trace(gsys_fsm *fsm, uint32_t kind, uint32_t slot, fsm_cause cause, uint32_t to);
void gsys_fsm_record(gsys_fsm *fsm, uint32_t kind, uint32_t machine, uint32_t state, uint64_t value);

// Reports a fault of a task, and cancels its machine. The message follows the state's name.
gsys_result gsys_fsm_fault(gsys_fsm *fsm, uint32_t slot, gsys_result result, const char *format, ...)
    GSYS_PRINTF(4, 5);

// Accounts for `count` things that a task sets off within this tick. In an endless chain that is its fault.
gsys_result gsys_fsm_hop(gsys_fsm *fsm, uint32_t slot, uint32_t count);

// ---- Steps: steps.c ----

// Does what a state has returned.
void gsys_fsm_take_step(gsys_fsm *fsm, uint32_t slot, gsys_fsm_step step);

// ---- Signals: signals.c ----

// Offers a signal to a machine that has no state ready. The caller has made room for `branches`.
void gsys_fsm_offer(gsys_fsm *fsm, uint32_t machine, uint32_t signal, uint64_t value);
void gsys_fsm_hold(gsys_fsm *fsm, uint32_t machine, fsm_note signal);

#endif
