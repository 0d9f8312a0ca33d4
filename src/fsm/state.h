// The data of a gsys_fsm: stackless coroutines in a pool, scheduled by a timer wheel.
//
// A task is one state in progress, and occupies one slot of the handle pool. A machine is the task in the
// slot of its handle, which holds the outermost state of its current order. Child states and queued orders
// are tasks in further slots, for which no handle is issued. A task is empty while it holds no state: it is
// then an idle machine, or a child that has ended and whose result its parent has yet to read.
//
// A machine that waits only for ticks is one 32-byte task and a timer. A task that needs more (a parent,
// children, several signals, queued orders) also has a node. Whether a task has a node that it does not need
// is not part of the logical state.
//
// A task is active if it belongs to the current order of a machine that is neither paused nor cancelled. Only
// active tasks have timers. An active task that is ready to run has a timer that is due at once, unless the
// update is running its machine. The timed wait of an inactive task is suspended: it keeps its ticks left in
// the task's auxiliary word.
//
// Exit handlers never nest. Cancelling only marks a machine and adds it to the list of deferred cancels,
// which is processed when the running callback has returned. A step cannot fail once its state has run,
// because enough capacity for the largest step is reserved beforehand.
#ifndef GSYS_FSM_STATE_H
#define GSYS_FSM_STATE_H

#include "core/containers/handle_pool.h"
#include "core/containers/names.h"
#include "core/containers/timer_wheel.h"
#include "core/serial/instance.h"

#include <gsys/fsm.h>

enum {
    // A frame of up to this many bytes is inside its task, so gsys_fsm_reserve covers it, and a wake has one
    // cache miss fewer: timeouts among 50,000 machines are 1.7 times as fast. Larger frames are allocated in
    // units of this size.
    FSM_FRAME_UNIT = 16,
    FSM_FIRST_RUN = GSYS_FSM_MAX_POINT + 1, // a task's resume point from its first call until its first wait
    FSM_HANDLE_WORDS = 64                   // how many 8-byte words of a frame can be marked as handles
};

// The kinds of wait and of request that extend the public GSYS_FSM_WAITS_*.
enum {
    FSM_WAITS_NOTHING = 0, // the task is empty
    // A wait for up to two signals, with no timeout. Their numbers are in the auxiliary word and need no
    // node, which halves the memory of a machine that only waits for a signal.
    FSM_WAITS_INLINE_SIGNALS = 7,
    FSM_WAITS_MASK = 7,
    FSM_REQUEST_FINISH = 8,
    FSM_REQUEST_GOTO = 9
};

// The latest value of the clock, chosen so that adding a 32-bit duration never wraps.
#define FSM_LAST_TICK (UINT64_MAX - UINT32_MAX)

// ---- Definitions, which only grow and are not saved ----

// The definition of a state. It is all zeros for an unused number, and for GSYS_FSM_IDLE.
typedef struct fsm_definition {
    gsys_fsm_state_fn *run;
    void *user;
    uint64_t points; // a bit for each resume point at which the state may wait
    uint32_t frame_size;
    uint32_t version;
    gsys_fsm_exit_fn *exit;
    gsys_fsm_migrate_fn *migrate;
    uint64_t handles;
    uint64_t padding; // to 64 bytes, so that finding a state's definition takes one shift
} fsm_definition;

// Maps between names and the numbers that the host chose for them.
typedef struct fsm_name_table {
    gsys_names names;
    gsys_u32s numbers;  // by the name's id
    gsys_u32s name_ids; // by number: the name's id + 1, or 0 if the number is unused
} fsm_name_table;

// A row of the transition table. Rows with the same `from` and `signal` form a chain, in the order defined.
typedef struct fsm_chained_row {
    gsys_fsm_row row;
    uint32_t next; // or GSYS_NONE
    uint32_t last; // of the chain; kept up to date only in its first row
} fsm_chained_row;

// ---- The runtime: all that a load or a checkpoint replaces ----

typedef struct fsm_task {
    union {
        uint8_t frame[FSM_FRAME_UNIT];
        uint32_t heap_frame; // for a larger frame: its index in `frame_heap`
        struct {             // in an empty task: how its last state ended
            uint64_t result;
            uint64_t was_cancelled;
        };
    };
    uint64_t id;          // the host's id for the machine
    uint32_t node_or_aux; // the index of its node if it has one, else its auxiliary word (see fsm_links)
    uint16_t state;
    uint8_t point;     // the resume point; 0 until the state begins
    uint8_t waits : 3; // GSYS_FSM_WAITS_* or FSM_WAITS_*. GSYS_FSM_WAITS_TURN means ready to run.
    bool has_node : 1;
    bool is_suspended : 1;
    // For a machine only:
    bool is_paused : 1;
    bool is_cancelled : 1; // it is in the list of deferred cancels, or its states are being ended
    bool is_removed : 1;
} fsm_task;

// Why a task wakes or ends. All zeros means that it starts without a signal, or that its ticks have passed.
typedef struct fsm_cause {
    uint64_t value;
    uint16_t signal;
    uint16_t reason;
    uint32_t child;
} fsm_cause;

typedef struct fsm_signals {
    uint16_t numbers[GSYS_FSM_MAX_SIGNALS]; // unused ones come last, and are 0
} fsm_signals;

// The part of a node that belongs to the state, and moves with it to another slot.
typedef struct fsm_links {
    union {
        fsm_cause cause;     // while the task is ready
        fsm_signals signals; // while it waits for signals
        uint32_t item;       // while it waits for a machine: its item in that machine's `waiters`
    };
    uint32_t parent, child, sibling; // slots, or GSYS_NONE; `child` is the first
    // The auxiliary word. Its meaning depends on the task:
    //   a cancelled machine          the next machine in the list of deferred cancels
    //   a suspended wait             the ticks left
    //   a timer                      the hops of the chain that set it, if it was due at once; else 0
    //   FSM_WAITS_INLINE_SIGNALS     two 16-bit signal numbers
    uint32_t aux;
} fsm_links;

// A list is circular and doubly linked. It is named by the index of its first item, or GSYS_NONE if empty.
typedef struct fsm_node {
    fsm_links links;
    union {
        uint32_t machine; // the slot of the machine that the task belongs to
        uint32_t next_free;
    };
    // For a machine only:
    uint32_t orders;           // a list: the orders queued behind the current one
    uint32_t cancelled_orders; // a list: the orders that a deferred cancel has yet to end
    uint32_t waiters;          // a list: the tasks that wait for this machine to go idle
    uint32_t held;             // a list: the signals that arrived while it was paused
    uint32_t held_count;
    uint32_t new_interrupts; // how many at the front of `orders` have yet to displace the current order
    uint32_t padding;        // to 64 bytes
} fsm_node;

// A signal, a queued order or a waiter.
typedef struct fsm_list_item {
    uint32_t next, previous;
    gsys_machine machine; // the signal's receiver, or the machine that the waiter waits for
    uint64_t value;       // the signal's payload
    union {
        uint32_t signal;
        uint32_t task; // the slot of the order or of the waiter
    };
    uint32_t hops; // of the chain that sent the signal
} fsm_list_item;

typedef struct fsm_frame_unit {
    uint32_t next_free; // in the first unit of a free frame
    uint32_t padding[FSM_FRAME_UNIT / sizeof(uint32_t) - 1];
} fsm_frame_unit;

// The machine that an update was running when it ran out of memory, or 0. The next update continues with it.
typedef struct fsm_retry {
    gsys_machine machine;
    uint32_t hops, steps;
} fsm_retry;

// An event that a lenient load or import has caused, and that the next update will report.
typedef struct fsm_pending_event {
    gsys_machine machine;
    uint64_t value;
    uint32_t kind; // GSYS_FSM_EVENT_IDLE or GSYS_FSM_EVENT_SIGNAL_LOST
} fsm_pending_event;

// Other modules call this struct their state. Here, a state is always a state of a machine.
typedef struct fsm_runtime {
    gsys_slots slots;
    GSYS_ARRAY(fsm_task) tasks; // by slot
    GSYS_ARRAY(fsm_node) nodes;
    GSYS_ARRAY(fsm_list_item) items;
    GSYS_ARRAY(fsm_frame_unit) frame_heap;
    gsys_u32s free_frame_lists; // by size in units: the first free frame, or GSYS_NONE
    GSYS_ARRAY(gsys_fsm_event) events;
    GSYS_ARRAY(fsm_pending_event) pending_events;
    gsys_wheel wheel; // its ids are slots
    struct {
        uint64_t now;
        fsm_retry retry;
        uint32_t signal_queue; // a list: the signals that are sent and not yet delivered
        uint32_t free_node, free_node_count;
        uint32_t free_item, free_item_count;
        bool has_updated;
        bool is_mid_tick; // an update is running or ran out of memory, so the host may not see the events yet
        bool has_machines_to_cancel; // a lenient load has marked some as cancelled, for its commit
    } scalars;
} fsm_runtime;

// ---- The instance ----

// A step that waits for ticks is point << 32 | ticks. Every other step has this value, and its details are in
// the instance's `request`.
#define FSM_STEP_REQUEST ((gsys_fsm_step)1 << 63)

// The next step of the running state, as its calls have described it so far.
typedef struct fsm_request {
    uint32_t kind; // GSYS_FSM_WAITS_*, FSM_REQUEST_*, or 0 for none
    uint32_t point;
    uint64_t value; // the result of a finish, the state of a goto, or the machine to wait for
    fsm_signals signals;
    uint32_t argument_size; // of a goto
    uint32_t child_count, last_child;
    uint32_t timeout;
    bool is_timed;
} fsm_request;

// The batch of tasks that fast_path.c is resuming.
typedef struct fsm_fast_path {
    // Above every resume point while the fast path is on, and 0 otherwise. One comparison with it therefore
    // checks both a step's point and that the state has not turned the fast path off.
    uint64_t point_limit;
    gsys_fsm_step last_step; // of the state that ended the batch early
    const uint32_t *slots;   // of the batch, in the wheel
    uint32_t run_count;
    uint32_t done_count; // how many of the batch have run; their timers are not yet rescheduled
    // The most runs to prepare. It shrinks when a batch ends early and doubles otherwise, which is 1.6 times
    // as fast when every state calls the instance.
    uint32_t batch_limit;
    uint32_t wait_ticks[GSYS_WHEEL_BLOCK]; // the new wait of each task that has run
    fsm_task *tasks[GSYS_WHEEL_BLOCK];     // a call that could move them turns the fast path off first
    gsys_fsm_run runs[GSYS_WHEEL_BLOCK];
} fsm_fast_path;

struct gsys_fsm {
    gsys_instance base;
    fsm_runtime runtime;

    GSYS_ARRAY(fsm_definition) definitions; // by state
    fsm_name_table states, signals;
    GSYS_ARRAY(fsm_chained_row) rows;
    gsys_map first_rows;          // from fsm_row_key to the first row of a chain
    uint32_t largest_frame_units; // 0 if every frame fits inside a task
    uint32_t chain_limit;
    void *user;
    gsys_fsm_trace_fn *trace;
    void *trace_user;

    // The remaining fields have meaning only during a call.
    gsys_fsm_run run;
    uint32_t running_task;    // the slot that `run` describes, or GSYS_NONE
    uint32_t current_machine; // the machine that the update runs until all its states wait, or GSYS_NONE
    uint32_t first_deferred_cancel, last_deferred_cancel;
    // Three counters detect endless loops within a tick. A hop is one machine waking another, or itself.
    uint32_t steps;      // that the current machine has taken in a row
    uint32_t hops;       // in the chain that leads to the current machine, from 1; 0 outside an update
    uint64_t hop_budget; // the hops left to the whole update, which stops chains that branch
    uint32_t offered_task_count; // the tasks that a signal is being offered to; each may need a new frame
    bool is_in_state;            // the running callback is a state, not an exit handler or a guard
    bool is_read_only;           // the running callback may make only `const` calls
    bool is_destroying;
    bool is_reporting_import; // an import has added its machines, and is calling the host's `left_behind`
    bool skips_callbacks;     // a load is ending states, and must call no host code
    // The old block of an array that grew while it held the running frame. It is freed after the callback.
    gsys_array outgrown_array;
    size_t outgrown_item_size;
    fsm_fast_path fast_path;
    fsm_request request;
    uint32_t result_count;
    uint64_t results[GSYS_FSM_MAX_CHILDREN]; // of the children that the running state waited for
    gsys_error first_fault;                  // of this tick
    uint8_t goto_arguments[GSYS_FSM_MAX_FRAME];
};

#endif
