// Coroutines and finite state machines, for scripted behaviour. What a unit does over many ticks is written
// as a straight-line function that waits:
//
//     typedef struct burst_frame { uint32_t shots; } burst_frame;
//
//     static gsys_fsm_step burst(void *game, const gsys_fsm_run *run) {
//         burst_frame *frame = GSYS_FSM_FRAME(run, burst_frame);
//         GSYS_FSM_BEGIN(run);
//         GSYS_FSM_WAIT(run, 1, 30); // resume point 1: aim for 30 ticks
//         for (frame->shots = 0; frame->shots < 3; frame->shots++) {
//             fire(game, run->id);
//             GSYS_FSM_WAIT(run, 2, 5);
//         }
//         GSYS_FSM_END(run);
//     }
//
// A state is such a function, a stackless coroutine. It is defined once and shared by any number of machines,
// usually one for each unit. Its frame holds its arguments and the locals that outlast a wait. A machine has
// a queue of orders, each of which starts a state, and is idle when the queue is empty. A signal is an event
// sent to one machine: it can end a wait, or select a row of the transition table. Nothing polls, so the cost
// of an update depends only on the machines that wake.
//
// States run only inside gsys_fsm_update, and no state or exit handler runs inside another. States and exit
// handlers may add, order, signal, pause, stop and remove any machine, their own included. Guards, the trace
// and a load's callbacks may make only `const` calls; any other fails with GSYS_ERR_BUSY.
#ifndef GSYS_FSM_H
#define GSYS_FSM_H

#include "fsm_frame.h"
#include "snapshot.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct gsys_fsm gsys_fsm;

/// A handle to one machine.
typedef uint64_t gsys_machine;

#define GSYS_FSM_MAX_NUMBER 65535 ///< The highest number of a state or a signal.
#define GSYS_FSM_MAX_POINT 63     ///< Resume points run from 1 to this.
#define GSYS_FSM_MAX_FRAME 4096   ///< The most bytes in a frame.
#define GSYS_FSM_MAX_SIGNALS 8    ///< The most signals that one wait can list.
#define GSYS_FSM_MAX_CHILDREN 16  ///< The most child states that one wait can have.
#define GSYS_FSM_MAX_DEPTH 64     ///< The most states nested inside one another.
#define GSYS_FSM_MAX_HELD 64      ///< The most signals kept for a paused machine.

// ---- The instance ----

typedef struct gsys_fsm_desc {
    uint32_t size;
    /// Detects endless loops. It limits how many steps one machine may take in a row within a tick, and how
    /// long a chain of machines may be in which each wakes the next. Default: 10,000. At most 2^30.
    uint32_t chain_limit;
    const gsys_host *host;
    void *user; ///< Passed to every state and guard that has no `user` of its own.
} gsys_fsm_desc;

/// The clock starts at 0.
GSYS_API gsys_result gsys_fsm_create(const gsys_fsm_desc *desc, gsys_fsm **fsm);

/// Removes every machine first, so exit handlers run, and the data that they use must still exist. They
/// cannot add machines.
GSYS_API gsys_result gsys_fsm_destroy(gsys_fsm *fsm);

/// Reserves memory for `count` machines in all, each in one state with a frame of up to 16 bytes. Child
/// states, queued orders and larger frames take more, which is allocated when it is first needed.
GSYS_API gsys_result gsys_fsm_reserve(gsys_fsm *fsm, uint32_t count);

GSYS_API uint64_t gsys_fsm_memory(const gsys_fsm *fsm);

// ---- States, signals and transitions ----

/// Why a state is running, or has ended.
enum {
    GSYS_FSM_STARTED = 1,   ///< The state begins, by an order, a parent's spawn or a goto.
    GSYS_FSM_TIMEOUT = 2,   ///< The ticks of its wait have passed.
    GSYS_FSM_SIGNALLED = 3, ///< A signal ended its wait, or began it through a transition row.
    GSYS_FSM_FINISHED = 4,  ///< The awaited children or machine finished. On exit: the state finished.
    GSYS_FSM_CANCELLED = 5, ///< The awaited machine was stopped or removed. On exit: it was cancelled.
    GSYS_FSM_MOVED = 6,     ///< On exit: a goto or a transition row replaces it with another state.
    GSYS_FSM_REMOVED = 7    ///< On exit: its machine is being removed.
};

/// The context that is passed to a state, an exit handler or a guard. It is valid until the callback returns.
typedef struct gsys_fsm_run {
    uint32_t size;
    uint32_t state;
    uint32_t point;  ///< The resume point of the wait that has ended; 0 when the state begins.
    uint32_t reason; ///< GSYS_FSM_STARTED and so on.
    uint32_t signal; ///< The signal that caused this call, or 0.
    uint32_t child;  ///< The child that ended the wait, counted from 0 in the order spawned.
    uint64_t now;
    uint64_t id;    ///< The host's id for the machine.
    uint64_t value; ///< The signal's payload, or the result of the child or machine that finished.
    gsys_fsm *fsm;
    /// The state's arguments and locals, aligned to 16 bytes. The frame does not move during a callback,
    /// whatever that does, but may move between callbacks.
    void *frame;
} gsys_fsm_run;

/// A state's return value, which says what it does next. Get it from a wait function, gsys_fsm_goto or
/// gsys_fsm_finish, and return it at once.
typedef uint64_t gsys_fsm_step;

/// Runs a state from `run->point` to its next wait. It returns 0 if it has no such resume point.
typedef gsys_fsm_step gsys_fsm_state_fn(void *user, const gsys_fsm_run *run);

/// An exit handler. It runs exactly once for each state that has begun, however the state ends, and after the
/// exit handlers of the state's children.
typedef void gsys_fsm_exit_fn(void *user, const gsys_fsm_run *run);

/// What a migration hook receives: a saved state whose version, frame size or resume point does not match the
/// present definition.
typedef struct gsys_fsm_migration {
    uint32_t size;
    uint32_t state;
    uint32_t old_version;
    uint32_t old_size;
    /// The saved resume point. The hook may change it, unless it is 0, which means that the state has not
    /// begun.
    uint32_t point;
    uint32_t reserved;
    uint64_t id;
    const void *old_frame; ///< Aligned to 16 bytes.
    /// The new frame, to fill in. It starts as a copy of the old one if the version and size are the same,
    /// and otherwise as zeros.
    void *frame;
} gsys_fsm_migration;

/// Returns GSYS_OK, or an error to refuse the load. The state keeps its saved wait. The load may still fail
/// after the hook has run.
typedef gsys_result gsys_fsm_migrate_fn(void *user, gsys_fsm_migration *migration);

typedef struct gsys_fsm_state_desc {
    uint32_t size;
    /// Frames are saved and hashed as plain bytes, so use fixed-width fields and no pointers. A frame starts
    /// as zeros, and GSYS_FSM_SET and the other macros that fill a frame keep its padding zero.
    uint32_t frame_size;
    uint32_t version; ///< Raise it when the frame or the resume points change their meaning.
    /// The highest resume point in the code, so that a load can refuse a higher one. Default: a load accepts
    /// any point, and an unknown one is a fault when the state wakes.
    uint32_t last_point;
    uint64_t retired_points; ///< Bit n is set if resume point n has been removed from the code.
    /// A GSYS_FSM_HANDLE for each gsys_machine in the frame, so that an import can translate those handles.
    uint64_t handles;
    const char *name;
    gsys_fsm_state_fn *run; ///< Default: the state waits until a row or an order ends it.
    gsys_fsm_exit_fn *exit;
    gsys_fsm_migrate_fn *migrate; ///< Default: a save that does not match is refused.
    void *user;
    void *reserved;
} gsys_fsm_state_desc;

/// Marks a gsys_machine field of a frame, for `handles`. Join several with `|`. It does not compile unless
/// the field's offset is a multiple of 8 and below 512.
#define GSYS_FSM_HANDLE(type, field)                                                                         \
    ((uint64_t)sizeof(char[offsetof(type, field) % 8 == 0 && offsetof(type, field) < 512 ? 1 : -1])          \
     << offsetof(type, field) / 8)

/// The state of a machine that has no orders.
#define GSYS_FSM_IDLE 0u

/// As a transition row's `from`: matches every state, and an idle machine.
#define GSYS_FSM_ANY 0xFFFFFFFFu

/// Defines a state under a number that the host chooses, from 1; an enum serves well. Saves identify a state
/// by its name, so numbers may change between builds. Fails with GSYS_ERR_EXISTS if the number or the name is
/// taken, GSYS_ERR_LIMIT past one of the maximums above, and GSYS_ERR_BUSY in a callback.
GSYS_API gsys_result gsys_fsm_define_state(gsys_fsm *fsm, uint32_t state, const gsys_fsm_state_desc *desc);

/// The same for a signal. Signals are numbered and named apart from states.
GSYS_API gsys_result gsys_fsm_define_signal(gsys_fsm *fsm, uint32_t signal, const char *name);

/// The number that has this name. "idle" is GSYS_FSM_IDLE, unless the host has defined such a state.
/// Fails with GSYS_ERR_NOT_FOUND.
GSYS_API gsys_result gsys_fsm_find_state(const gsys_fsm *fsm, const char *name, uint32_t *state);
GSYS_API gsys_result gsys_fsm_find_signal(const gsys_fsm *fsm, const char *name, uint32_t *signal);

/// The name that has this number, or NULL. GSYS_FSM_IDLE is "idle".
GSYS_API const char *gsys_fsm_state_name(const gsys_fsm *fsm, uint32_t state);
GSYS_API const char *gsys_fsm_signal_name(const gsys_fsm *fsm, uint32_t signal);

/// A transition's condition, which returns non-zero to let its row apply. `run` holds the signal, its payload
/// and the state that would end.
typedef uint32_t gsys_fsm_guard_fn(void *user, const gsys_fsm_run *run);

/// A row of the transition table: in state `from`, on `signal`, go to state `to`. This struct never grows.
typedef struct gsys_fsm_row {
    uint32_t from; ///< A state, GSYS_FSM_IDLE or GSYS_FSM_ANY.
    uint32_t signal;
    /// The new state, which begins with a zeroed frame. GSYS_FSM_IDLE instead finishes `from`, with the
    /// signal's payload as its result.
    uint32_t to;
    uint32_t reserved;
    gsys_fsm_guard_fn *guard; ///< Optional.
    void *user;
} gsys_fsm_row;

/// Adds rows to the transition table. A signal is offered to the innermost state first: to its wait, then to
/// its rows in the order defined. If neither takes the signal, it goes to the parent state, and so on
/// outwards. Last come the GSYS_FSM_ANY rows, which replace the outermost state unless that is already their
/// `to`. Children that run in parallel are each offered the signal. Fails with GSYS_ERR_NOT_FOUND for an
/// undefined state or signal, and GSYS_ERR_BUSY in a callback.
GSYS_API gsys_result gsys_fsm_define_rows(gsys_fsm *fsm, const gsys_fsm_row *rows, uint32_t count,
                                          gsys_error *error);

// ---- Machines ----

/// Adds an idle machine. `id` is any value that the host chooses, and is passed back in callbacks and events.
GSYS_API gsys_result gsys_fsm_add(gsys_fsm *fsm, uint64_t id, gsys_machine *machine);

/// Cancels all of a machine's orders and leaves it idle. Exit handlers run before this returns or, inside a
/// callback, as soon as that returns. A state that stops its own machine ends at its next wait.
GSYS_API gsys_result gsys_fsm_stop(gsys_fsm *fsm, gsys_machine machine);

/// Stops a machine and makes its handle stale at once. Neither stopping nor removing can run out of memory.
GSYS_API gsys_result gsys_fsm_remove(gsys_fsm *fsm, gsys_machine machine);

/// Where a new order goes in the machine's order queue.
enum {
    GSYS_FSM_REPLACE = 0, ///< First. The current order and all queued ones are cancelled.
    GSYS_FSM_QUEUE = 1,   ///< Last.
    /// First. The current order is suspended with its ticks left, and continues afterwards. If its signal
    /// arrives or its awaited machine finishes meanwhile, it wakes as soon as it is current again. Its
    /// transition rows do not apply meanwhile.
    GSYS_FSM_INTERRUPT = 2
};

/// Orders a machine to run a state, whose frame starts as `size` bytes of `arguments` followed by zeros. Once
/// the order is first in the queue, it begins in the update that is running, or else in the next. Fails with
/// GSYS_ERR_NOT_FOUND for an undefined state, and GSYS_ERR_ARGUMENT if `size` exceeds the state's frame.
GSYS_API gsys_result gsys_fsm_order(gsys_fsm *fsm, gsys_machine machine, uint32_t mode, uint32_t state,
                                    const void *arguments, uint32_t size);

/// Sends a signal with a payload. Signals arrive in the order sent, in the update that is running or else in
/// the next, and the machine acts on each before it receives another. A signal that no wait or row takes is
/// dropped. Fails with GSYS_ERR_NOT_FOUND for an undefined signal.
GSYS_API gsys_result gsys_fsm_signal(gsys_fsm *fsm, gsys_machine machine, uint32_t signal, uint64_t value);

/// While a machine is paused, none of its states runs, its waits keep their ticks left, and its signals are
/// held until it is resumed. It still accepts orders. Pausing twice is the same as once. Neither call can run
/// out of memory.
GSYS_API gsys_result gsys_fsm_pause(gsys_fsm *fsm, gsys_machine machine);
GSYS_API gsys_result gsys_fsm_resume(gsys_fsm *fsm, gsys_machine machine);

/// Adds `count` idle machines. `machines` is packed.
GSYS_API gsys_result gsys_fsm_add_many(gsys_fsm *fsm, const uint64_t *ids, uint32_t stride, uint32_t count,
                                       gsys_machine *machines);

/// Array forms of the calls above, which change either all the machines or none. Every machine gets the same
/// arguments or payload. After GSYS_ERR_STALE_HANDLE, the error's item is the index of the first stale
/// handle.
GSYS_API gsys_result gsys_fsm_stop_many(gsys_fsm *fsm, const gsys_machine *machines, uint32_t stride,
                                        uint32_t count, gsys_error *error);
GSYS_API gsys_result gsys_fsm_remove_many(gsys_fsm *fsm, const gsys_machine *machines, uint32_t stride,
                                          uint32_t count, gsys_error *error);
GSYS_API gsys_result gsys_fsm_order_many(gsys_fsm *fsm, const gsys_machine *machines, uint32_t stride,
                                         uint32_t count, uint32_t mode, uint32_t state, const void *arguments,
                                         uint32_t size, gsys_error *error);
GSYS_API gsys_result gsys_fsm_signal_many(gsys_fsm *fsm, const gsys_machine *machines, uint32_t stride,
                                          uint32_t count, uint32_t signal, uint64_t value, gsys_error *error);
GSYS_API gsys_result gsys_fsm_pause_many(gsys_fsm *fsm, const gsys_machine *machines, uint32_t stride,
                                         uint32_t count, gsys_error *error);
GSYS_API gsys_result gsys_fsm_resume_many(gsys_fsm *fsm, const gsys_machine *machines, uint32_t stride,
                                          uint32_t count, gsys_error *error);

// ---- Time ----

/// Moves the clock to `now` and wakes every state that is due, by due tick and then in the order that the
/// waits began. Queued signals are delivered before any timer fires, so a signal wins over a timeout on the
/// same tick, unless the timeout fired before the signal was sent. Steps that take no time (a goto, a call, a
/// child's finish, the next order) follow at once. New waits count from `now`, so after a jump of the clock a
/// loop runs once, and does not catch up.
///
/// A fault is an error in a script, and stops only that script's machine. It is GSYS_ERR_LIMIT for an endless
/// chain or another limit, and GSYS_ERR_INVALID for an invalid step. The tick is still completed, each fault
/// is logged and reported as an event, and the first is returned. After GSYS_ERR_MEMORY the tick is not
/// complete: call again to continue it. Fails with GSYS_ERR_TIME if `now` is before the clock, or above 2^64
/// - 2^32.
GSYS_API gsys_result gsys_fsm_update(gsys_fsm *fsm, uint64_t now, gsys_error *error);

/// The tick of the latest update.
GSYS_API uint64_t gsys_fsm_now(const gsys_fsm *fsm);

enum {
    GSYS_FSM_EVENT_FINISHED = 1, ///< An order finished in `state`; `value` is its result.
    /// Follows GSYS_FSM_EVENT_FINISHED, with the same fields, if no order is left: the time to choose
    /// another. A machine that a lenient load or import left idle gets this event alone, at the next update,
    /// with GSYS_FSM_IDLE as its `state`.
    GSYS_FSM_EVENT_IDLE = 2,
    GSYS_FSM_EVENT_FAULT = 3,    ///< The machine was stopped in `state`; `value` is the gsys_result, negated.
    GSYS_FSM_EVENT_OVERFLOW = 4, ///< A paused machine held too many signals; `value` is the one dropped.
    /// A lenient load or import dropped an undefined signal that the machine waits for, or that was sent to
    /// it. For a sent one, `value` is its payload.
    GSYS_FSM_EVENT_SIGNAL_LOST = 5
};

typedef struct gsys_fsm_event {
    uint32_t kind; ///< GSYS_FSM_EVENT_*.
    uint32_t state;
    gsys_machine machine;
    uint64_t id;
    uint64_t value;
} gsys_fsm_event;

/// Gives the gsys_fsm_event items of the last update, in order; there are none until its tick is complete.
/// They are valid until the next update or load, so the host can give orders while it reads them.
GSYS_API gsys_result gsys_fsm_events(const gsys_fsm *fsm, gsys_span *events);

// ---- Inside a state: the script ----
//
// A wait returns from the function, and the next call jumps back to just after it. So:
//   - Give each wait of a state its own constant `point`. Saves hold that number, so do not renumber waits.
//   - Keep in the frame whatever must outlast a wait. Code above GSYS_FSM_BEGIN runs on every call.
//   - Do not wait inside a `switch` of your own. In C++, close a local's scope before the next wait.

#define GSYS_FSM_FRAME(run, type) ((type *)(run)->frame)

// clang-format off
#define GSYS_FSM_BEGIN(run) switch ((run)->point) { default: return 0; case 0:

/// Finishes with the result 0. To end sooner or in another way, return gsys_fsm_finish or gsys_fsm_goto.
#define GSYS_FSM_END(run) } return gsys_fsm_finish(run, 0)

/// Returns `step`, and marks where the state resumes at `point`. All the waiting macros work in this way.
#define GSYS_FSM_AWAIT(point, step) do { return step; case point:; } while (0)
// clang-format on

/// Waits for `ticks` ticks; for 0, continues at once. A negative count, or one past 2^32 - 1, is a fault.
#define GSYS_FSM_WAIT(run, point, ticks)                                                                     \
    do {                                                                                                     \
        {                                                                                                    \
            GSYS_FSM_DETAIL_TICKS(ticks);                                                                    \
            return (gsys_fsm_step)(point) << 32 | gsys_ticks;                                                \
        }                                                                                                    \
    case point:;                                                                                             \
    } while (0)

/// Waits for the next tick.
#define GSYS_FSM_YIELD(run, point) GSYS_FSM_WAIT(run, point, 1)

/// Waits indefinitely, until a transition row, an order or a timeout ends the wait.
#define GSYS_FSM_HOLD(run, point) GSYS_FSM_AWAIT(point, gsys_fsm_wait_signals(run, point, NULL, 0))

/// Waits for any of the signals listed. Then `run->signal` is the signal, and `run->value` its payload.
#define GSYS_FSM_WAIT_SIGNAL(run, point, ...)                                                                \
    do {                                                                                                     \
        {                                                                                                    \
            const uint32_t gsys_list[] = {__VA_ARGS__};                                                      \
            return gsys_fsm_wait_signals(run, point, gsys_list, sizeof gsys_list / sizeof(uint32_t));        \
        }                                                                                                    \
    case point:;                                                                                             \
    } while (0)

/// The same, for at most `ticks` ticks. Then `run->signal` is 0 if none came.
#define GSYS_FSM_WAIT_SIGNAL_FOR(run, point, ticks, ...)                                                     \
    do {                                                                                                     \
        {                                                                                                    \
            GSYS_FSM_DETAIL_TICKS(ticks);                                                                    \
            gsys_fsm_timeout(run, (uint32_t)gsys_ticks);                                                     \
        }                                                                                                    \
        GSYS_FSM_WAIT_SIGNAL(run, point, __VA_ARGS__);                                                       \
    } while (0)

/// Waits until another machine has no orders left. Then either `run->reason` is GSYS_FSM_FINISHED and
/// `run->value` is that machine's last result, or the reason is GSYS_FSM_CANCELLED. If the machine is already
/// idle or removed, the wait ends at once.
#define GSYS_FSM_WAIT_MACHINE(run, point, machine)                                                           \
    GSYS_FSM_AWAIT(point, gsys_fsm_wait_machine(run, point, machine))

/// Runs a child state and waits for it. Then `run->value` is its result.
#define GSYS_FSM_CALL(run, point, state)                                                                     \
    do {                                                                                                     \
        gsys_fsm_spawn(run, state, NULL, 0);                                                                 \
        GSYS_FSM_WAIT_ALL(run, point);                                                                       \
    } while (0)

/// The same, with arguments: the child's frame starts as a `type`, initialised from the remaining arguments.
#define GSYS_FSM_CALL_WITH(run, point, state, type, ...)                                                     \
    do {                                                                                                     \
        GSYS_FSM_SPAWN_WITH(run, state, type, __VA_ARGS__);                                                  \
        GSYS_FSM_WAIT_ALL(run, point);                                                                       \
    } while (0)

/// Calls gsys_fsm_spawn with a `type` that is initialised from the remaining arguments, as by GSYS_FSM_SET.
#define GSYS_FSM_SPAWN_WITH(run, state, type, ...)                                                           \
    do {                                                                                                     \
        unsigned char gsys_arguments[sizeof(type)];                                                          \
        GSYS_FSM_SET(gsys_arguments, type, __VA_ARGS__);                                                     \
        gsys_fsm_spawn(run, state, gsys_arguments, sizeof gsys_arguments);                                   \
    } while (0)

/// Runs the children just spawned in parallel, and waits for them all. gsys_fsm_result gives their results.
#define GSYS_FSM_WAIT_ALL(run, point) GSYS_FSM_AWAIT(point, gsys_fsm_wait_all(run, point))

/// The same, but waits for the first child to finish and cancels the rest. Then `run->child` is the one that
/// finished, and `run->value` its result.
#define GSYS_FSM_WAIT_FIRST(run, point) GSYS_FSM_AWAIT(point, gsys_fsm_wait_first(run, point))

// ---- Inside a state: the functions that the macros call ----
//
// None of these can run out of memory. An invalid argument is a fault: see gsys_fsm_update.

GSYS_API gsys_fsm_step gsys_fsm_wait(const gsys_fsm_run *run, uint32_t point, uint32_t ticks);
GSYS_API gsys_fsm_step gsys_fsm_wait_signals(const gsys_fsm_run *run, uint32_t point, const uint32_t *signals,
                                             uint32_t count);
GSYS_API gsys_fsm_step gsys_fsm_wait_machine(const gsys_fsm_run *run, uint32_t point, gsys_machine machine);
GSYS_API gsys_fsm_step gsys_fsm_wait_all(const gsys_fsm_run *run, uint32_t point);
GSYS_API gsys_fsm_step gsys_fsm_wait_first(const gsys_fsm_run *run, uint32_t point);

/// Ends the state, with a result for its parent, or for the states that wait for its machine.
GSYS_API gsys_fsm_step gsys_fsm_finish(const gsys_fsm_run *run, uint64_t result);

/// Ends the state, and begins another instead. A waiting parent then waits for the new state.
GSYS_API gsys_fsm_step gsys_fsm_goto(const gsys_fsm_run *run, uint32_t state, const void *arguments,
                                     uint32_t size);

/// Adds a child state. The next wait must be gsys_fsm_wait_all or gsys_fsm_wait_first. Children begin in the
/// order spawned.
GSYS_API gsys_result gsys_fsm_spawn(const gsys_fsm_run *run, uint32_t state, const void *arguments,
                                    uint32_t size);

/// Limits the next wait to `ticks` ticks. When they have passed, any children are cancelled, and the state
/// wakes with GSYS_FSM_TIMEOUT. A timeout of 0 fires later in this update, or at once if the wait is for
/// ticks.
GSYS_API gsys_result gsys_fsm_timeout(const gsys_fsm_run *run, uint32_t ticks);

/// The result of a child of the wait that has just ended; 0 if it was cancelled.
GSYS_API uint64_t gsys_fsm_result(const gsys_fsm_run *run, uint32_t child);

/// The machine that a state, an exit handler or a guard is running for.
GSYS_API gsys_machine gsys_fsm_self(const gsys_fsm_run *run);

// ---- Inspection ----

/// The outermost state of the current order, or GSYS_FSM_IDLE.
GSYS_API uint32_t gsys_fsm_state(const gsys_fsm *fsm, gsys_machine machine);

/// Lists the machines. The order is deterministic: the same calls give the same list.
GSYS_API gsys_result gsys_fsm_list(const gsys_fsm *fsm, gsys_machine *out, uint32_t capacity,
                                   uint32_t *total);

typedef struct gsys_fsm_machine_status {
    uint32_t size;
    uint32_t state;        ///< As gsys_fsm_state gives it.
    uint32_t inner_state;  ///< The innermost state, reached through each first unfinished child.
    uint32_t orders;       ///< How many orders it has, including the current one.
    uint32_t paused;       ///< 0 or 1.
    uint32_t held_signals; ///< How many signals are kept until it is resumed.
    uint64_t id;
} gsys_fsm_machine_status;

GSYS_API gsys_result gsys_fsm_machine_info(const gsys_fsm *fsm, gsys_machine machine,
                                           gsys_fsm_machine_status *status);

/// What a state waits for.
enum {
    GSYS_FSM_WAITS_TURN = 1, ///< It is ready to begin or to continue, or is running.
    GSYS_FSM_WAITS_TICKS = 2,
    GSYS_FSM_WAITS_SIGNAL = 3, ///< With no signal listed, it waits indefinitely, as in GSYS_FSM_HOLD.
    GSYS_FSM_WAITS_MACHINE = 4,
    GSYS_FSM_WAITS_ALL = 5,
    GSYS_FSM_WAITS_FIRST = 6
};

/// One state on a machine's stack. This struct never grows.
typedef struct gsys_fsm_entry {
    uint32_t order; ///< 0 for the current order, then 1, 2 and so on for those behind it.
    uint32_t depth; ///< 0 for an order's outermost state.
    uint32_t state;
    uint32_t point; ///< 0 if it has not begun.
    uint32_t waits; ///< GSYS_FSM_WAITS_*.
    uint32_t timed; ///< Whether `ticks_left` applies.
    uint32_t ticks_left;
    uint32_t signal_count;
    uint32_t signals[GSYS_FSM_MAX_SIGNALS];
    gsys_machine machine; ///< The machine that it waits for, or 0.
    const void *frame;    ///< Valid until the instance next changes.
    const char *name;
} gsys_fsm_entry;

/// Lists a machine's states, as a debugger lists a call stack: order by order, each before its children.
GSYS_API gsys_result gsys_fsm_explain(const gsys_fsm *fsm, gsys_machine machine, gsys_fsm_entry *out,
                                      uint32_t capacity, uint32_t *total);

/// The same as text, a line for each state.
GSYS_API gsys_result gsys_fsm_explain_text(const gsys_fsm *fsm, gsys_machine machine, char *out,
                                           uint64_t capacity, uint64_t *size);

/// Writes the states and the transition table as a Graphviz graph. Guarded rows are dashed.
GSYS_API gsys_result gsys_fsm_export_graphviz(const gsys_fsm *fsm, char *out, uint64_t capacity,
                                              uint64_t *size);

enum {
    GSYS_FSM_TRACE_ENTER = 1,   ///< `state` is about to begin.
    GSYS_FSM_TRACE_EXIT = 2,    ///< `state` is ending. If the reason is GSYS_FSM_MOVED, `to` replaces it.
    GSYS_FSM_TRACE_REFUSED = 3, ///< A guard refused the transition from `state` to `to` on `signal`.
    GSYS_FSM_TRACE_DROPPED = 4  ///< Nothing took `signal`; `state` is the outermost.
};

typedef struct gsys_fsm_trace {
    uint32_t size;
    uint32_t kind; ///< GSYS_FSM_TRACE_*.
    uint32_t state;
    uint32_t to;
    uint32_t depth;
    uint32_t reason; ///< As in gsys_fsm_run, and so are `signal` and `value`.
    uint32_t signal;
    uint32_t reserved;
    uint64_t value;
    uint64_t now;
    gsys_machine machine;
    uint64_t id;
} gsys_fsm_trace;

typedef void gsys_fsm_trace_fn(void *user, const gsys_fsm_trace *trace);

/// Calls `trace` for every later transition, refusal by a guard and dropped signal. NULL turns that off.
GSYS_API gsys_result gsys_fsm_set_trace(gsys_fsm *fsm, gsys_fsm_trace_fn *trace, void *user);

// ---- Saving ----

/// Serializes every machine in mid-wait, with its orders, the undelivered signals and the last update's
/// events.
GSYS_API gsys_result gsys_fsm_save(const gsys_fsm *fsm, void *out, uint64_t capacity, uint64_t *size);

/// Replaces every machine, and runs no exit handler. It fails with GSYS_ERR_NOT_FOUND if a saved state is not
/// defined, and with GSYS_ERR_VERSION if a state's version, frame size or resume point does not match and no
/// hook migrates it. The error names the state.
///
/// A lenient load (see snapshot.h) drops undefined signals instead. It leaves a machine idle if the machine
/// needs an undefined state, or waits only for undefined signals with no timeout. The next update has an
/// event for each such signal and machine.
GSYS_API gsys_result gsys_fsm_load(gsys_fsm *fsm, const void *bytes, uint64_t size, gsys_error *error);

/// The hash depends on the names of states and signals, not on their numbers. It is meaningless inside a
/// callback.
GSYS_API uint64_t gsys_fsm_hash(const gsys_fsm *fsm);

GSYS_API gsys_instance *gsys_fsm_instance(gsys_fsm *fsm);

/// Serializes chosen machines, with their orders and undelivered signals, as a parcel: bytes that another
/// instance can import (see snapshot.h).
GSYS_API gsys_result gsys_fsm_export(const gsys_fsm *fsm, const gsys_machine *machines, uint32_t stride,
                                     uint32_t count, void *out, uint64_t capacity, uint64_t *size,
                                     gsys_error *error);

/// Adds a parcel's machines, and runs no state. Their ticks left count from this instance's last update or,
/// if it has had none, from the tick before its first. States and signals are checked, migrated and reported
/// as in a load. The descriptor's `left_behind` is called for each reference that could not be kept, and may
/// order, signal and remove machines. The kinds of reference are:
///
///     "awaited"  a machine that this one waited for: the wait ends with GSYS_FSM_CANCELLED
///     "frame"    a machine whose handle was in a frame field that `handles` marks: the field becomes 0
///     "waiter"   a machine that waited for this one
///     "state"    in a lenient import, a state that is not defined: the machine arrives idle
///     "signal"   in a lenient import, a signal that is not defined: it is dropped
GSYS_API gsys_result gsys_fsm_import(gsys_fsm *fsm, const void *bytes, uint64_t size,
                                     const gsys_import_desc *desc, gsys_machine *out, uint32_t capacity,
                                     uint32_t *total, gsys_error *error);

#ifdef __cplusplus
}
#endif

// Not part of the API. It declares `gsys_ticks`, and returns a faulting step if they do not fit in 32 bits.
#define GSYS_FSM_DETAIL_BAD_TICKS ((gsys_fsm_step)1 << 62)
#define GSYS_FSM_DETAIL_TICKS(ticks)                                                                         \
    const uint64_t gsys_ticks = (uint64_t)(int64_t)(ticks);                                                  \
    if (gsys_ticks >> 32) return GSYS_FSM_DETAIL_BAD_TICKS

#endif
