// The fixture of most tests: an instance with a few simple states, and a text log of what they do. The frame
// of each state is a `pair` of arguments, `a` and `b`.
#ifndef TESTS_FSM_FIXTURE_H
#define TESTS_FSM_FIXTURE_H

#include "support/support.h"

#include <gsys/fsm.h>

enum {
    SLEEP = 1, // waits `a` ticks, and finishes with `b`
    LISTEN, // waits for PING or PONG, for at most `a` ticks unless that is 0, and finishes with the payload
    FOLLOW, // waits for the machine `b`
    CALL,   // calls SLEEP with its own arguments
    BOTH,   // waits for all of two SLEEPs, of `a` and `b` ticks
    RACE,   // waits for the first of them
    STILL,  // has no function, so it waits until an order or a row ends it
    FIRST_FREE_STATE
};

enum {
    PING = 1,
    PONG,
    FIRST_FREE_SIGNAL
};

typedef struct pair {
    uint64_t a, b;
} pair;

typedef struct fsm_fixture {
    test_host host;
    gsys_fsm *fsm;
    char log[4096];
    gsys_machine other; // for a test's own states to act on
    uint32_t count;
} fsm_fixture;

// The fixture is every callback's `user`, and must not move. A bare one has no states or signals.
void fixture_start(fsm_fixture *fixture);
void fixture_start_bare(fsm_fixture *fixture, uint32_t chain_limit);
void fixture_finish(fsm_fixture *fixture);

// Defines a state with a `pair` for its frame, and an exit handler that writes "-name:reason".
void fixture_define(fsm_fixture *fixture, uint32_t state, const char *name, gsys_fsm_state_fn *run);
void fixture_log_exit(void *user, const gsys_fsm_run *run);
gsys_fsm_step fixture_sleep(void *user, const gsys_fsm_run *run);

// Adds a machine with an order, unless `state` is GSYS_FSM_IDLE.
gsys_machine fixture_add(fsm_fixture *fixture, uint64_t id, uint32_t state, uint64_t a, uint64_t b);
void fixture_order(fsm_fixture *fixture, gsys_machine machine, uint32_t mode, uint32_t state, uint64_t a,
                   uint64_t b);

// Updates on every tick from the present one to `last`.
void fixture_run_to(fsm_fixture *fixture, uint64_t last);

__attribute__((format(printf, 2, 3))) void fixture_log(fsm_fixture *fixture, const char *format, ...);

// Checks the log, and empties it.
#define assert_log(fixture, expected) (assert_string_equal((fixture)->log, expected), (fixture)->log[0] = 0)

// The last update's events, as "kind:id:state:value" with spaces between.
const char *fixture_events(const fsm_fixture *fixture);
const char *fixture_explain(const fsm_fixture *fixture, gsys_machine machine);

#endif
