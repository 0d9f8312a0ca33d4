// The fixture of most tests: a bus with three topics, on a host that counts allocations, and a text log of
// the messages that its listeners receive.
#ifndef TESTS_BUS_FIXTURE_H
#define TESTS_BUS_FIXTURE_H

#include "support/support.h"

#include <gsys/bus.h>

enum {
    ADDED = 1,
    REMOVED,
    MOVED
};

typedef struct bus_fixture {
    test_host host;
    gsys_bus *bus;
    char log[4096];
} bus_fixture;

// Defines the topics "added", "removed" and "moved", and log_message as the handler named "log".
void fixture_start(bus_fixture *fixture);
void fixture_start_with(bus_fixture *fixture, gsys_bus_desc desc);
void fixture_finish(bus_fixture *fixture);

// Appends the subscription's value, as a letter, and the sender to the log: "A1 ".
gsys_result log_message(void *user, const gsys_bus_message *message, uint64_t value);

// Fills in the size, and the fixture as the user pointer. If the descriptor has no handler, it uses
// log_message.
gsys_bus_subscription subscribe(bus_fixture *fixture, gsys_bus_subscription_desc desc);
#define SUBSCRIBE(fixture, ...) subscribe(fixture, (gsys_bus_subscription_desc){__VA_ARGS__})

void post(bus_fixture *fixture, gsys_bus_topic topic, uint64_t sender);
gsys_bus_delay post_after(bus_fixture *fixture, uint32_t ticks, gsys_bus_topic topic, uint64_t sender);

// Checks the log, and empties it.
#define assert_log(fixture, text) (assert_string_equal((fixture)->log, text), (fixture)->log[0] = 0)

// The topic with this name, or 0.
gsys_bus_topic topic_named(const gsys_bus *bus, const char *name);

#endif
