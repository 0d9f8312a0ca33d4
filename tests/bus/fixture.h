// A bus with three topics, on a host that counts allocations, and listeners that write down what they hear.
#ifndef TESTS_BUS_FIXTURE_H
#define TESTS_BUS_FIXTURE_H

#include "support/support.h"

#include <gsys/bus.h>

enum {
    ADDED = 1,
    REMOVED,
    MOVED
};

typedef struct fixture {
    test_host host;
    gsys_bus *bus;
    char heard[4096];
} fixture;

// Defines the topics "added", "removed" and "moved", and `note` under the name "note".
void fixture_start(fixture *f);
void fixture_start_with(fixture *f, gsys_bus_desc desc);
void fixture_finish(fixture *f);

// Adds the value, as a letter, and the sender to `heard`: "A1 ".
gsys_result note(void *user, const gsys_bus_message *message, uint64_t value);

// Fills in the size, and the fixture as the user pointer. With no handler of either sort, it uses `note`.
gsys_bus_subscription subscribe(fixture *f, gsys_bus_subscription_desc desc);
#define SUBSCRIBE(f, ...) subscribe(f, (gsys_bus_subscription_desc){__VA_ARGS__})

void post(fixture *f, gsys_bus_topic topic, uint64_t sender);
gsys_bus_delay post_after(fixture *f, uint32_t ticks, gsys_bus_topic topic, uint64_t sender);

// Checks all that was heard since the last check.
#define assert_heard(f, text) (assert_string_equal((f)->heard, text), (f)->heard[0] = 0)

// 0 if there is none.
gsys_bus_topic topic_named(const gsys_bus *bus, const char *name);

#endif
