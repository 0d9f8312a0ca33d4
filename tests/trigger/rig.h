// The fixture of the trigger tests: a bus and a trigger instance, with the message `hit`, the condition
// `flag`, and the results `say`, `note`, `twice` and `host`. The helpers that change the instance validate
// it.
#ifndef TESTS_TRIGGER_RIG_H
#define TESTS_TRIGGER_RIG_H

#include "support/support.h"

#include <gsys/trigger.h>

#define KEY gsys_hash_name

// The payload of `hit`, whose other fields are `victim` (the target) and `by` (the sender).
typedef struct hit {
    int64_t amount;
    double range;
    int64_t critical;
    int64_t weapon;
} hit;

typedef struct test_rig {
    test_host host;
    gsys_bus *bus;
    gsys_trigger *trigger;
    gsys_bus_topic hit;
    gsys_trigger_clock rounds;
    uint64_t now;
    uint32_t flags;                 // the condition `flag` tests one of these bits
    gsys_trigger_key gated;         // the trigger that the gate blocks
    gsys_trigger_result_fn *action; // the callback of the result `host`, which receives the rig as `user`
    char transcript[4096];          // the output of the results `say` and `note`
    char diagnostics[4096];         // what the last read reported, one line each
} test_rig;

void rig_start(test_rig *rig, uint64_t seed);
void rig_finish(test_rig *rig);

// Reads triggers from JSON that is written with apostrophes for quotes.
gsys_result rig_read_into(test_rig *rig, uint32_t collection, const char *text);
gsys_result rig_read(test_rig *rig, const char *text);

// Starts a rig, and reads triggers that must have no errors.
void rig_start_with(test_rig *rig, const char *text);

// Posts `hit` and dispatches it.
void rig_hit(test_rig *rig, uint64_t victim, int64_t amount);

// Advances the tick, and updates the triggers and the bus.
void rig_wait(test_rig *rig, uint64_t ticks);

gsys_trigger_status rig_status(const test_rig *rig, const char *name);

// Checks the transcript, and then clears it.
#define assert_transcript(rig, expected)                                                                     \
    (assert_string_equal((rig)->transcript, expected), (void)((rig)->transcript[0] = 0))

#endif
