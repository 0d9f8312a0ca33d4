// A small cast of states for the tests, and a journal of what they do.
#ifndef TESTS_FSM_STAGE_H
#define TESTS_FSM_STAGE_H

#include "support/support.h"

#include <gsys/fsm.h>

enum {
    SLEEP = 1, // waits `a` ticks, and finishes with `b`
    LISTEN, // waits for PING or PONG, for at most `a` ticks unless that is 0, and finishes with the payload
    FOLLOW, // waits for the machine `b`
    CALL,   // calls SLEEP with its own arguments
    BOTH,   // waits for all of two SLEEPs, of `a` and `b` ticks
    RACE,   // waits for the first of them
    STILL,  // has no script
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

typedef struct stage {
    test_host host;
    gsys_fsm *fsm;
    char journal[4096];
    gsys_machine other; // for a test's own states to act on
    uint32_t count;
} stage;

// The stage is every callback's `user`, and must not move.
void stage_open(stage *s);
void stage_open_bare(stage *s, uint32_t chain_limit);
void stage_close(stage *s);

// Defines a state with a `pair` for its frame, and an exit handler that writes "-name:reason".
void stage_define(stage *s, uint32_t state, const char *name, gsys_fsm_state_fn *run);
void stage_note_exit(void *user, const gsys_fsm_run *run);
gsys_fsm_step stage_sleep(void *user, const gsys_fsm_run *run);

// Adds a machine with an order, unless `state` is GSYS_FSM_IDLE.
gsys_machine stage_add(stage *s, uint64_t id, uint32_t state, uint64_t a, uint64_t b);
void stage_order(stage *s, gsys_machine machine, uint32_t mode, uint32_t state, uint64_t a, uint64_t b);

// Updates on every tick from the present one to `last`.
void stage_run_to(stage *s, uint64_t last);

__attribute__((format(printf, 2, 3))) void stage_note(stage *s, const char *format, ...);

// Checks the journal, and empties it.
#define assert_journal(s, expected) (assert_string_equal((s)->journal, expected), (s)->journal[0] = 0)

// The last update's events, as "kind:id:state:value" with spaces between.
const char *stage_events(const stage *s);
const char *stage_explain(const stage *s, gsys_machine machine);

#endif
