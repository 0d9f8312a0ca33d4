// A small host for the tests: a bus and triggers that know the message `hit`, the condition `flag`, and the
// results `say`, `note`, `twice` and `host`.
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

typedef struct rig {
    test_host host;
    gsys_bus *bus;
    gsys_trigger *trigger;
    gsys_bus_topic hit;
    gsys_trigger_clock rounds;
    uint64_t now;
    uint32_t flags;                 // `flag` tests a bit of these
    gsys_trigger_key gated;         // the one that the gate shuts out
    gsys_trigger_result_fn *action; // what `host` does, with the rig as its user
    char story[4096];               // what `say` and `note` did
    char findings[4096];            // what the last read reported, a line each
} rig;

void rig_start(rig *r, uint64_t seed);
void rig_finish(rig *r);

// Reads triggers from JSON that is written with apostrophes for quotes.
gsys_result rig_read_into(rig *r, uint32_t collection, const char *text);
gsys_result rig_read(rig *r, const char *text);

// Starts a rig with triggers that must be without faults.
void rig_play(rig *r, const char *text);

void rig_hit(rig *r, uint64_t victim, int64_t amount);
void rig_wait(rig *r, uint64_t ticks);
gsys_trigger_status rig_status(const rig *r, const char *name);

// Checks the story so far, and starts a new one.
#define assert_story(r, expected) (assert_string_equal((r)->story, expected), (void)((r)->story[0] = 0))

#endif
