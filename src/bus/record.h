// The entries of a recording: one for each thing that the host did from outside a handler.
//
// An entry is a bus_entry and then `header.size` bytes, with no padding. Topics are the recording bus's
// numbers.
#ifndef GSYS_BUS_RECORD_H
#define GSYS_BUS_RECORD_H

#include "state.h"

#define BUS_RECORDING_KIND "bus-recording"
#define BUS_RECORDING_VERSION 1

// These numbers are stored.
enum {
    BUS_DID_SEND = 1,              // a message; `detail` is its result
    BUS_DID_POST = 2,              // a message
    BUS_DID_POST_AFTER = 3,        // a message; `detail` is its ticks
    BUS_DID_CANCEL = 4,            // `sender` is the handle
    BUS_DID_DISCARD = 5,           // a topic, or 0
    BUS_DID_UPDATE = 6,            // `sender` is the tick, and `detail` the result
    BUS_DID_SUBSCRIBE = 7,         // a topic or 0, a target, the owner as `sender`, and bus_subscribed
    BUS_DID_UNSUBSCRIBE = 8,       // `sender` is the handle
    BUS_DID_UNSUBSCRIBE_OWNER = 9, // `sender` is the owner
    BUS_DID_STOP = 10              // `sender` is the bus's hash
};

typedef struct bus_entry {
    uint32_t action;
    uint32_t detail;
    bus_header header;
} bus_entry;

typedef struct bus_subscribed {
    uint32_t flags;
    int32_t priority;
    uint64_t value;
    char handler_name[GSYS_MAX_NAME + 1]; // stored up to its terminator
} bus_subscribed;

static inline bool bus_is_recording(const gsys_bus *bus) {
    return GSYS_UNLIKELY(bus->recording) && !bus->base.busy;
}

// Each of these does nothing unless bus_is_recording.

// Room for entries with `bytes` of payloads in all.
gsys_result gsys_bus_record_room(gsys_bus *bus, uint32_t entries, uint64_t bytes);

// Adds an entry. A call does this last among the steps that can fail.
gsys_result gsys_bus_record(gsys_bus *bus, uint32_t action, uint32_t detail, const bus_header *header,
                            const void *payload);

// For a call that must not fail: without memory, the recording is lost instead.
void gsys_bus_record_removal(gsys_bus *bus, uint32_t action, gsys_bus_topic topic, uint64_t subject);

// Sets the detail of the latest entry, whose payload has `size` bytes.
void gsys_bus_record_result(gsys_bus *bus, uint32_t size, gsys_result result);

#endif
