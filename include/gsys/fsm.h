// Coroutine state machines: what a unit does over many ticks, written as a straight-line script.
//
//     typedef struct burst_frame { uint32_t shots; } burst_frame;
//
//     static gsys_fsm_step burst(void *game, const gsys_fsm_run *run) {
//         burst_frame *my = GSYS_FSM_FRAME(run, burst_frame);
//         GSYS_FSM_BEGIN(run);
//         GSYS_FSM_WAIT(run, 1, 30); // take aim
//         for (my->shots = 0; my->shots < 3; my->shots++) {
//             fire(game, run->id);
//             GSYS_FSM_WAIT(run, 2, 5);
//         }
//         GSYS_FSM_END(run);
//     }
//
// A state is defined once and shared by any number of machines. A machine carries out orders, each of which
// starts a state; with none left it is idle. Nothing polls: an update costs by the machines that wake.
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

#define GSYS_FSM_MAX_NUMBER 65535 ///< Of a state or a signal.
#define GSYS_FSM_MAX_POINT 63     ///< Resume points run from 1 to this.
#define GSYS_FSM_MAX_FRAME 4096   ///< Bytes.
#define GSYS_FSM_MAX_SIGNALS 8    ///< In one wait.
#define GSYS_FSM_MAX_CHILDREN 16  ///< In one wait.
#define GSYS_FSM_MAX_DEPTH 64     ///< States inside one another.
#define GSYS_FSM_MAX_HELD 64      ///< Signals kept for a paused machine.

// ---- The instance ----

typedef struct gsys_fsm_desc {
    uint32_t size;
    /// The most steps that may lead one to the next within a tick, across any machines, before the chain
    /// counts as endless. Default: 10,000. At most 2^30.
    uint32_t chain_limit;
    const gsys_host *host;
    void *user; ///< For every state and guard that has no `user` of its own.
} gsys_fsm_desc;

/// The clock starts at 0.
GSYS_API gsys_result gsys_fsm_create(const gsys_fsm_desc *desc, gsys_fsm **fsm);

/// Removes every machine first, so exit handlers run: what they use must still exist. They can add nothing.
GSYS_API gsys_result gsys_fsm_destroy(gsys_fsm *fsm);

/// Makes room for `count` machines in all, each in one state with a frame of up to 16 bytes. Children,
/// waiting orders and larger frames take more, which is allocated as it is first needed.
GSYS_API gsys_result gsys_fsm_reserve(gsys_fsm *fsm, uint32_t count);

GSYS_API uint64_t gsys_fsm_memory(const gsys_fsm *fsm);

// ---- States, signals and transitions ----

/// Why a state is running, or has ended.
enum {
    GSYS_FSM_STARTED = 1,   ///< It begins, by an order, a parent or a goto.
    GSYS_FSM_TIMEOUT = 2,   ///< Its ticks have passed.
    GSYS_FSM_SIGNALLED = 3, ///< A signal ended its wait, or began it through a row.
    GSYS_FSM_FINISHED = 4,  ///< What it waited for has finished. On exit: it has finished itself.
    GSYS_FSM_CANCELLED = 5, ///< The awaited machine was stopped or removed. On exit: it was cut short.
    GSYS_FSM_MOVED = 6,     ///< On exit: a goto or a row puts another state in its place.
    GSYS_FSM_REMOVED = 7    ///< On exit: its machine is being removed.
};

/// What a state, an exit handler or a guard is told. It is valid until the callback returns.
typedef struct gsys_fsm_run {
    uint32_t size;
    uint32_t state;
    uint32_t point;  ///< Where to go on from; 0 at the start.
    uint32_t reason; ///< GSYS_FSM_STARTED and so on.
    uint32_t signal; ///< The signal behind the reason, or 0.
    uint32_t child;  ///< Which child ended the wait, from 0 in the order spawned.
    uint64_t now;
    uint64_t id;    ///< The host's id for the machine.
    uint64_t value; ///< The signal's payload, or the result of what has finished.
    gsys_fsm *fsm;
    /// The state's arguments and locals, aligned to 16 bytes. It stays put whatever the callback does, but
    /// may move between callbacks.
    void *frame;
} gsys_fsm_run;

/// What a state does next. Get one from a wait, gsys_fsm_goto or gsys_fsm_finish, and return it at once.
typedef uint64_t gsys_fsm_step;

/// Runs a state from `run->point` to its next wait. Returns 0 for a point that it does not know.
typedef gsys_fsm_step gsys_fsm_state_fn(void *user, const gsys_fsm_run *run);

/// Runs exactly once for each state that has begun, however it ends, and after those of its children.
typedef void gsys_fsm_exit_fn(void *user, const gsys_fsm_run *run);

/// A saved state that no longer fits its definition.
typedef struct gsys_fsm_migration {
    uint32_t size;
    uint32_t state;
    uint32_t old_version;
    uint32_t old_size;
    uint32_t point; ///< As saved. The hook may change it to another, unless it is 0: not yet begun.
    uint32_t reserved;
    uint64_t id;
    const void *old_frame; ///< Aligned to 16 bytes.
    void *frame;           ///< To fill: a copy of the old frame if version and size are the same, else zeros.
} gsys_fsm_migration;

/// Returns GSYS_OK, or an error to refuse the load. The state keeps its wait. The load may yet fail.
typedef gsys_result gsys_fsm_migrate_fn(void *user, gsys_fsm_migration *migration);

typedef struct gsys_fsm_state_desc {
    uint32_t size;
    /// Frames are saved and hashed as plain bytes: use fixed-width fields and no pointers. A frame starts as
    /// zeros, and the macros that fill one, such as GSYS_FSM_SET, leave its padding so.
    uint32_t frame_size;
    uint32_t version; ///< Raise it when the frame or the points change their meaning.
    /// The highest resume point, so that a load can refuse one that the code lacks. Default: a load takes
    /// any, and an unknown one is a fault when the state wakes.
    uint32_t last_point;
    uint64_t retired_points; ///< Bit n is set if point n has been taken out of the code.
    uint64_t handles; ///< A GSYS_FSM_HANDLE for each gsys_machine in the frame, for an import to renew.
    const char *name;
    gsys_fsm_state_fn *run; ///< Default: it waits until a row or an order ends it.
    gsys_fsm_exit_fn *exit;
    gsys_fsm_migrate_fn *migrate; ///< Default: a save that does not fit is refused.
    void *user;
    void *reserved;
} gsys_fsm_state_desc;

/// Marks a gsys_machine field. Join several with `|`. It does not compile unless the field lies at a multiple
/// of 8 in the first 512 bytes.
#define GSYS_FSM_HANDLE(type, field)                                                                         \
    ((uint64_t)sizeof(char[offsetof(type, field) % 8 == 0 && offsetof(type, field) < 512 ? 1 : -1])          \
     << offsetof(type, field) / 8)

/// The state of a machine that has no orders.
#define GSYS_FSM_IDLE 0u

/// In a row: from every state, and from idle.
#define GSYS_FSM_ANY 0xFFFFFFFFu

/// Defines a state under a number of the host's choosing, from 1: an enum serves well. Saves hold the name,
/// so numbers may change between builds. Fails with GSYS_ERR_EXISTS if either is taken, GSYS_ERR_LIMIT, and
/// GSYS_ERR_BUSY in a callback.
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

/// Returns non-zero to let a row apply. `run` holds the signal, its payload and the state that would end.
typedef uint32_t gsys_fsm_guard_fn(void *user, const gsys_fsm_run *run);

/// A row of the transition table: in state `from`, on `signal`, go to state `to`. This struct never grows.
typedef struct gsys_fsm_row {
    uint32_t from; ///< A state, GSYS_FSM_IDLE or GSYS_FSM_ANY.
    uint32_t signal;
    /// It begins with a zeroed frame. GSYS_FSM_IDLE finishes `from`, with the payload as its result.
    uint32_t to;
    uint32_t reserved;
    gsys_fsm_guard_fn *guard; ///< Optional.
    void *user;
} gsys_fsm_row;

/// Adds rows to the table. A signal is offered to the innermost state first: to its wait, then to its rows in
/// the order defined. If it is not taken it goes to the parent, and last to the GSYS_FSM_ANY rows, which
/// replace the outermost state unless that is `to` already. Children that run side by side are each offered
/// it. Fails with GSYS_ERR_NOT_FOUND for an undefined state or signal, and GSYS_ERR_BUSY in a callback.
GSYS_API gsys_result gsys_fsm_define_rows(gsys_fsm *fsm, const gsys_fsm_row *rows, uint32_t count,
                                          gsys_error *error);

// ---- Machines ----

/// Adds an idle machine. `id` is the host's own, and comes back in callbacks and events.
GSYS_API gsys_result gsys_fsm_add(gsys_fsm *fsm, uint64_t id, gsys_machine *machine);

/// Cancels all of a machine's orders and leaves it idle. Exit handlers run before this returns or, inside a
/// callback, as soon as that returns. A state that stops its own machine ends at its next wait.
GSYS_API gsys_result gsys_fsm_stop(gsys_fsm *fsm, gsys_machine machine);

/// Stops a machine and makes its handle stale at once. Neither call can run out of memory.
GSYS_API gsys_result gsys_fsm_remove(gsys_fsm *fsm, gsys_machine machine);

enum {
    GSYS_FSM_REPLACE = 0, ///< Cancel the current order and all that wait behind it.
    GSYS_FSM_QUEUE = 1,   ///< Go behind all the others.
    /// Go first. The current order keeps its time left and goes on afterwards. If what it waits for comes
    /// meanwhile, it wakes then; its rows do not apply meanwhile.
    GSYS_FSM_INTERRUPT = 2
};

/// Orders a machine to run a state, whose frame starts as `size` bytes of `arguments` and then zeros. When it
/// is first in line it begins in the update that is running, or else in the next. Fails with
/// GSYS_ERR_NOT_FOUND for an undefined state, and GSYS_ERR_ARGUMENT if `size` exceeds its frame.
GSYS_API gsys_result gsys_fsm_order(gsys_fsm *fsm, gsys_machine machine, uint32_t mode, uint32_t state,
                                    const void *arguments, uint32_t size);

/// Sends a signal with a payload. Signals arrive in the order sent, in the update that is running or else in
/// the next, and the machine acts on each before it gets another. One that no wait or row takes is dropped.
/// Fails with GSYS_ERR_NOT_FOUND for an undefined signal.
GSYS_API gsys_result gsys_fsm_signal(gsys_fsm *fsm, gsys_machine machine, uint32_t signal, uint64_t value);

/// Stops a machine's clock: its waits keep their time left, its signals are held, and no state of it runs.
/// It still takes orders. Pausing twice is the same as once. Neither call can run out of memory.
GSYS_API gsys_result gsys_fsm_pause(gsys_fsm *fsm, gsys_machine machine);
GSYS_API gsys_result gsys_fsm_resume(gsys_fsm *fsm, gsys_machine machine);

/// Adds `count` idle machines. `machines` is packed.
GSYS_API gsys_result gsys_fsm_add_many(gsys_fsm *fsm, const uint64_t *ids, uint32_t stride, uint32_t count,
                                       gsys_machine *machines);

/// The calls above for many machines, all or nothing. Every machine gets the same arguments or payload.
/// After GSYS_ERR_STALE_HANDLE the error's item is the first such machine.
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

/// Moves the clock to `now` and runs all that is due, by due tick and then in the order that the waits began.
/// Signals that have been sent go before any timer, so a signal beats a timeout on the same tick unless that
/// has fired already. What takes no time (a goto, a call, a child's finish, the next order) follows at once.
/// New waits count from `now`: after a jump a loop goes round once, and does not catch up.
///
/// A fault stops the machine that it happens in, and no other: GSYS_ERR_LIMIT for an endless chain or another
/// limit, GSYS_ERR_INVALID for a wrong step. The tick is completed, each fault is logged and is an event, and
/// the first is returned. After GSYS_ERR_MEMORY the tick is not complete: call again to go on with it. Fails
/// with GSYS_ERR_TIME if `now` goes back, or lies within 2^32 of the end of time.
GSYS_API gsys_result gsys_fsm_update(gsys_fsm *fsm, uint64_t now, gsys_error *error);

/// The tick of the latest update.
GSYS_API uint64_t gsys_fsm_now(const gsys_fsm *fsm);

enum {
    GSYS_FSM_EVENT_FINISHED = 1, ///< An order finished in `state`; `value` is its result.
    /// The same again, when no order is left: time to choose another. For a machine that a lenient load or
    /// import left idle it comes alone, at the next update, and `state` is GSYS_FSM_IDLE.
    GSYS_FSM_EVENT_IDLE = 2,
    GSYS_FSM_EVENT_FAULT = 3,    ///< The machine was stopped in `state`; `value` is the gsys_result, negated.
    GSYS_FSM_EVENT_OVERFLOW = 4, ///< A paused machine could hold no more signals; `value` is the one dropped.
    /// A lenient load or import forgot a signal that was sent to the machine, whose payload is `value`, or
    /// one that it waits for.
    GSYS_FSM_EVENT_SIGNAL_LOST = 5
};

typedef struct gsys_fsm_event {
    uint32_t kind; ///< GSYS_FSM_EVENT_*.
    uint32_t state;
    gsys_machine machine;
    uint64_t id;
    uint64_t value;
} gsys_fsm_event;

/// The gsys_fsm_event items of the last update, in order; none until its tick is complete. They are valid
/// until the next update or load, so the host can give orders as it reads them.
GSYS_API gsys_result gsys_fsm_events(const gsys_fsm *fsm, gsys_span *events);

// ---- Inside a state: the script ----
//
// A wait returns from the function, and the next call jumps back to just after it. So:
//   - Give each wait of a state its own `point`, a constant. Saves hold it, so keep it when the code moves.
//   - Keep in the frame whatever must outlast a wait. Code above GSYS_FSM_BEGIN runs on every call.
//   - Do not wait inside a `switch` of your own. In C++, close a local's scope before the next wait.

#define GSYS_FSM_FRAME(run, type) ((type *)(run)->frame)

// clang-format off
#define GSYS_FSM_BEGIN(run) switch ((run)->point) { default: return 0; case 0:

/// Finishes with the result 0. To finish sooner, or otherwise, return gsys_fsm_finish or gsys_fsm_goto.
#define GSYS_FSM_END(run) } return gsys_fsm_finish(run, 0)

/// Returns `step`, and goes on from here at `point`. Every other wait works as this one does.
#define GSYS_FSM_AWAIT(point, step) do { return step; case point:; } while (0)
// clang-format on

/// Waits for `ticks` ticks; for 0, goes on at once. A negative number, or one past 2^32 - 1, is a fault.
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

/// Waits until a row, an order or a timeout ends it.
#define GSYS_FSM_HOLD(run, point) GSYS_FSM_AWAIT(point, gsys_fsm_wait_signals(run, point, NULL, 0))

/// Waits for the first of the signals listed. Then `run->signal` is that one, and `run->value` its payload.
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

/// Waits until another machine has no orders left. Then `run->reason` is GSYS_FSM_FINISHED and `run->value`
/// its last result, or the reason is GSYS_FSM_CANCELLED. One that is idle or gone already answers at once.
#define GSYS_FSM_WAIT_MACHINE(run, point, machine)                                                           \
    GSYS_FSM_AWAIT(point, gsys_fsm_wait_machine(run, point, machine))

/// Runs a child state and waits for it. Then `run->value` is its result.
#define GSYS_FSM_CALL(run, point, state)                                                                     \
    do {                                                                                                     \
        gsys_fsm_spawn(run, state, NULL, 0);                                                                 \
        GSYS_FSM_WAIT_ALL(run, point);                                                                       \
    } while (0)

/// The same, with the child's frame starting as `type` initialised with the rest.
#define GSYS_FSM_CALL_WITH(run, point, state, type, ...)                                                     \
    do {                                                                                                     \
        GSYS_FSM_SPAWN_WITH(run, state, type, __VA_ARGS__);                                                  \
        GSYS_FSM_WAIT_ALL(run, point);                                                                       \
    } while (0)

/// gsys_fsm_spawn, with the child's frame starting as `type` initialised with the rest, as by GSYS_FSM_SET.
#define GSYS_FSM_SPAWN_WITH(run, state, type, ...)                                                           \
    do {                                                                                                     \
        unsigned char gsys_arguments[sizeof(type)];                                                          \
        GSYS_FSM_SET(gsys_arguments, type, __VA_ARGS__);                                                     \
        gsys_fsm_spawn(run, state, gsys_arguments, sizeof gsys_arguments);                                   \
    } while (0)

/// Runs the children just spawned side by side, and waits for all of them. gsys_fsm_result has their results.
#define GSYS_FSM_WAIT_ALL(run, point) GSYS_FSM_AWAIT(point, gsys_fsm_wait_all(run, point))

/// Waits for the first of them and cancels the rest. `run->child` is the winner, `run->value` its result.
#define GSYS_FSM_WAIT_FIRST(run, point) GSYS_FSM_AWAIT(point, gsys_fsm_wait_first(run, point))

// ---- Inside a state: the functions beneath ----
//
// None of these can run out of memory. A wrong argument is a fault: see gsys_fsm_update.

GSYS_API gsys_fsm_step gsys_fsm_wait(const gsys_fsm_run *run, uint32_t point, uint32_t ticks);
GSYS_API gsys_fsm_step gsys_fsm_wait_signals(const gsys_fsm_run *run, uint32_t point, const uint32_t *signals,
                                             uint32_t count);
GSYS_API gsys_fsm_step gsys_fsm_wait_machine(const gsys_fsm_run *run, uint32_t point, gsys_machine machine);
GSYS_API gsys_fsm_step gsys_fsm_wait_all(const gsys_fsm_run *run, uint32_t point);
GSYS_API gsys_fsm_step gsys_fsm_wait_first(const gsys_fsm_run *run, uint32_t point);

/// Ends the state, with a result for its parent or for those that wait for its machine.
GSYS_API gsys_fsm_step gsys_fsm_finish(const gsys_fsm_run *run, uint64_t result);

/// Ends the state, and begins another in its place. A parent goes on waiting, for the new one.
GSYS_API gsys_fsm_step gsys_fsm_goto(const gsys_fsm_run *run, uint32_t state, const void *arguments,
                                     uint32_t size);

/// Adds a child for the wait that follows, which must be for all or the first. Children begin in this order.
GSYS_API gsys_result gsys_fsm_spawn(const gsys_fsm_run *run, uint32_t state, const void *arguments,
                                    uint32_t size);

/// Limits the wait that follows to `ticks` ticks. When they pass, children are cancelled and the reason is
/// GSYS_FSM_TIMEOUT. With 0 they pass later in this update, or at once if the wait is for ticks.
GSYS_API gsys_result gsys_fsm_timeout(const gsys_fsm_run *run, uint32_t ticks);

/// The result of a child of the wait that has just ended; 0 if it was cancelled.
GSYS_API uint64_t gsys_fsm_result(const gsys_fsm_run *run, uint32_t child);

/// The machine that a state, an exit handler or a guard is running for.
GSYS_API gsys_machine gsys_fsm_self(const gsys_fsm_run *run);

// ---- Looking inside ----

/// The outermost state of the current order, or GSYS_FSM_IDLE.
GSYS_API uint32_t gsys_fsm_state(const gsys_fsm *fsm, gsys_machine machine);

/// Lists the machines, in the same order wherever the history is the same.
GSYS_API gsys_result gsys_fsm_list(const gsys_fsm *fsm, gsys_machine *out, uint32_t capacity,
                                   uint32_t *total);

typedef struct gsys_fsm_machine_status {
    uint32_t size;
    uint32_t state;        ///< As gsys_fsm_state gives it.
    uint32_t inner_state;  ///< The innermost, by way of each first child that has not finished.
    uint32_t orders;       ///< With the current one.
    uint32_t paused;       ///< 0 or 1.
    uint32_t held_signals; ///< Kept until it is resumed.
    uint64_t id;
} gsys_fsm_machine_status;

GSYS_API gsys_result gsys_fsm_machine_info(const gsys_fsm *fsm, gsys_machine machine,
                                           gsys_fsm_machine_status *status);

/// What a state waits for.
enum {
    GSYS_FSM_WAITS_TURN = 1, ///< Nothing but its turn to begin or go on; or it is running now.
    GSYS_FSM_WAITS_TICKS = 2,
    GSYS_FSM_WAITS_SIGNAL = 3, ///< With none listed, it holds.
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
    gsys_machine machine; ///< The one that it waits for, or 0.
    const void *frame;    ///< Valid until the instance next changes.
    const char *name;
} gsys_fsm_entry;

/// Lists a machine's states, order by order, each before its children.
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
    GSYS_FSM_TRACE_EXIT = 2,    ///< `state` is ending; if it has GSYS_FSM_MOVED, for `to`.
    GSYS_FSM_TRACE_REFUSED = 3, ///< A guard kept `signal` from taking `state` to `to`.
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

/// Tells `trace` of every transition from now on. NULL turns it off.
GSYS_API gsys_result gsys_fsm_set_trace(gsys_fsm *fsm, gsys_fsm_trace_fn *trace, void *user);

// ---- Saving ----

/// Saves every machine in mid-wait, with its orders, the signals on their way and the last update's events.
GSYS_API gsys_result gsys_fsm_save(const gsys_fsm *fsm, void *out, uint64_t capacity, uint64_t *size);

/// Replaces every machine, and runs no exit handler. Fails, naming the state, with GSYS_ERR_NOT_FOUND if it
/// is not defined, and with GSYS_ERR_VERSION if its version, frame size or resume point does not fit and no
/// hook migrates it. A lenient load forgets missing signals, and leaves idle each machine that needs a
/// missing state or waits without a timeout for missing signals alone. The next update has an event for each.
GSYS_API gsys_result gsys_fsm_load(gsys_fsm *fsm, const void *bytes, uint64_t size, gsys_error *error);

/// It depends on the names of states and signals, not on their numbers. It means nothing inside a callback.
GSYS_API uint64_t gsys_fsm_hash(const gsys_fsm *fsm);

GSYS_API gsys_instance *gsys_fsm_instance(gsys_fsm *fsm);

/// Writes machines as a parcel (see snapshot.h), with their orders and the signals that they are yet to get.
GSYS_API gsys_result gsys_fsm_export(const gsys_fsm *fsm, const gsys_machine *machines, uint32_t stride,
                                     uint32_t count, void *out, uint64_t capacity, uint64_t *size,
                                     gsys_error *error);

/// Adds a parcel's machines, and runs no state. Their time left counts from the last update; if there has
/// been none, from the tick before the first. States and signals are checked, migrated and reported as in a
/// load. `left_behind` may order, signal and remove machines. Its kinds are:
///
///     "awaited"  a machine that this one waited for: the wait ends with GSYS_FSM_CANCELLED
///     "frame"    a machine whose handle a frame held, in a field that `handles` marks: it becomes 0
///     "waiter"   a machine that waited for this one
///     "state"    in a lenient import, one that is not defined: the machine arrives idle
///     "signal"   likewise: it is forgotten
GSYS_API gsys_result gsys_fsm_import(gsys_fsm *fsm, const void *bytes, uint64_t size,
                                     const gsys_import_desc *desc, gsys_machine *out, uint32_t capacity,
                                     uint32_t *total, gsys_error *error);

#ifdef __cplusplus
}
#endif

// No part of the API: declares `gsys_ticks`, and returns a step that is a fault if they do not fit 32 bits.
#define GSYS_FSM_DETAIL_BAD_TICKS ((gsys_fsm_step)1 << 62)
#define GSYS_FSM_DETAIL_TICKS(ticks)                                                                         \
    const uint64_t gsys_ticks = (uint64_t)(int64_t)(ticks);                                                  \
    if (gsys_ticks >> 32) return GSYS_FSM_DETAIL_BAD_TICKS

#endif
