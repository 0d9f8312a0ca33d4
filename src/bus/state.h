// The data of a gsys_bus: an event queue, with publish and subscribe.
//
// Messages are packed end to end in two byte queues, which are double buffered. Handlers post to `posted`
// while `round` is being delivered, so a payload never moves under its handler. A round is all the messages
// that were queued when it began, and the replies to it form the next round.
//
// There are two subscription tables. The saved table is part of the state that a load or a restore replaces,
// and the unsaved table is not. Each topic caches a route: the flat list of calls that a message to it makes.
#ifndef GSYS_BUS_STATE_H
#define GSYS_BUS_STATE_H

#include "core/containers/names.h"
#include "core/containers/timer_wheel.h"
#include "core/serial/instance.h"

#include <gsys/bus.h>

// ---- Messages ----

// Precedes each payload in a queue. A payload is padded to a multiple of 8, with bytes that nothing reads.
typedef struct bus_header {
    gsys_bus_topic topic;
    uint32_t size; // of the payload
    uint64_t sender, target;
} bus_header;

enum {
    BUS_MIN_QUEUED_PAYLOAD = 16, // in a queue, a smaller payload is padded to this size
    BUS_MAX_FAST_PAYLOAD = 24,   // the largest payload that the fast path of a post copies
    BUS_SMALL_PAYLOAD = 32       // a delayed message holds a payload of up to this size without allocating
};

typedef struct bus_delayed {
    bus_header header;
    uint64_t min_update_serial; // it is not delivered while the bus's `update_serial` is below this
    uint8_t small_payload[BUS_SMALL_PAYLOAD];
    gsys_bytes large_payload;
} bus_delayed;

// The messages that were dropped because they were not of their topic's size, and are not yet reported.
typedef struct bus_wrong_sizes {
    uint32_t count;
    bus_header first;
} bus_wrong_sizes;

// ---- Subscriptions ----

enum {
    BUS_SAVED,
    BUS_UNSAVED,
    BUS_TABLE_COUNT
};

// A subscription's address is its topic and target. Each subscription is in a doubly linked list of those
// with its address and, if it has an owner, in a list of those with that owner.
enum {
    BUS_BY_ADDRESS,
    BUS_BY_OWNER,
    BUS_LIST_COUNT
};

// A subscriber's flags.
enum {
    BUS_PUBLIC_FLAGS = GSYS_BUS_ONCE | GSYS_BUS_TARGETED | GSYS_BUS_OWNED,
    BUS_RUNNING = 8, // its once-only handler is running, and must not be entered again
    // The rest are for unsaved subscriptions: see unsaved.c.
    BUS_SPENT = 16,       // it was once-only and has fired, and is kept only so that a restore can re-arm it
    BUS_REPLACEABLE = 32, // it was made after a checkpoint that has been restored
    BUS_WAITING = 64,     // it receives nothing until the bus is back at the update at which it was made
    BUS_MADE_BY_HANDLER = 128,
    BUS_HAS_RECEIVED = 256, // it has received a message while it was replaceable
    BUS_MARKED_FLAGS = BUS_SPENT | BUS_REPLACEABLE | BUS_WAITING // the flags that a checkpoint keeps
};

// Handlers run in ascending order of rank. From its top bit down, a rank is 16 bits of inverted priority, one
// bit for the table, and a sequence number, which counts the subscriptions made in that table.
#define BUS_SEQUENCE_BITS 47
#define BUS_SEQUENCE_MASK (((uint64_t)1 << BUS_SEQUENCE_BITS) - 1)
#define BUS_PRIORITY_SHIFT (BUS_SEQUENCE_BITS + 1)

// A reference to a subscription is its slot, with its table in the top bit. It is the low half of the handle.
#define BUS_TABLE_SHIFT 31
#define BUS_SLOT_MASK 0x7FFFFFFFu

typedef struct bus_handler {
    gsys_bus_handler_fn *call;
    void *user;
} bus_handler;

// The record of one subscription.
typedef struct bus_subscriber {
    uint64_t rank, target, owner, value;
    bus_handler handler;  // if it is saved: a copy of the named handler, whose definition never changes
    gsys_bus_topic topic; // or 0 for every topic
    uint32_t flags;
    uint32_t handler_name;                                   // if it is saved: an id in `handler_names`
    uint32_t previous[BUS_LIST_COUNT], next[BUS_LIST_COUNT]; // slots, or GSYS_NONE
} bus_subscriber;

typedef struct bus_subscription_table {
    gsys_slots slots;
    GSYS_ARRAY(bus_subscriber) subscribers; // by slot
    gsys_map heads[BUS_LIST_COUNT];         // from bus_list_key to the first slot of a list
    gsys_u32s targeted_counts;              // by topic, from 0: how many unspent subscribers have a target
    uint64_t next_sequence;
} bus_subscription_table;

// What a rollback needs to have recorded about an unsaved subscription.
typedef struct bus_rollback_entry {
    uint64_t key;                 // from its descriptor
    uint64_t made_at;             // a tick
    uint64_t first_update_serial; // from this `update_serial` on, every message came after the subscription
    uint64_t spent_at_checkpoint; // the value of `checkpoint_count` when it was spent
    uint32_t next_equal;          // the next slot in its list in `replaceable`
} bus_rollback_entry;

// How the unsaved subscriptions follow a rollback: see unsaved.c.
typedef struct bus_rollback {
    GSYS_ARRAY(bus_rollback_entry) entries; // by slot
    gsys_u64s marks;           // by slot: generation << 32 | its BUS_MARKED_FLAGS, or 0 for a free slot
    uint64_t version;          // changes whenever a mark is set
    uint64_t checkpoint_count; // how many have been taken
    gsys_map replaceable;      // from the hash of a descriptor to a list of such subscriptions, oldest first
    // The list of spent subscriptions, in the order spent. It uses their BUS_BY_ADDRESS links.
    uint32_t first_spent, last_spent;
} bus_rollback;

// After a handler has failed: which subscriptions have yet to receive the first message of the round.
typedef struct bus_retry {
    uint64_t from_rank;
    // For each table, a cutoff: the sequence numbers below it existed when the delivery began. Both are 0 if
    // there is nothing to retry.
    uint64_t cutoffs[BUS_TABLE_COUNT];
} bus_retry;

// ---- Routes ----

typedef struct bus_call {
    bus_handler handler;
    uint64_t value;
    gsys_bus_subscription subscription;
} bus_call;

// A list of calls, in the order of rank. A call with a NULL handler follows the last, and is not counted.
typedef GSYS_ARRAY(bus_call) bus_calls;

// A message matches up to four lists of subscribers with no target, and four with its target. Each of the
// four is a source: the saved or the unsaved table, and the message's topic or every topic.
enum {
    BUS_SOURCE_COUNT = 2 * BUS_TABLE_COUNT
};

// A route's flags.
enum {
    BUS_ROUTE_STALE = 1,     // a subscription has changed since `calls` was made
    BUS_ROUTE_PINNED = 2,    // it went stale in a handler, so an outer delivery may still be reading `calls`
    BUS_ROUTE_REORDERED = 4, // `calls` cannot be patched, and must be rebuilt
    BUS_ROUTE_TARGETED = 8   // shifted left by a source: that source has subscribers with a target
};

typedef struct bus_route {
    // The whole list of calls for any message, which is never empty. It is NULL if the route is stale, or if
    // a subscriber with a target may match.
    const bus_call *fast_calls;
    bus_calls calls;       // to the subscribers that have no target
    uint32_t payload_size; // as declared, or GSYS_NONE
    uint16_t flags;
    uint16_t pinned_during; // the pin holds while this equals the bus's `slow_delivery_count`
    uint32_t last_round;    // the latest round of replies that held this topic, for reporting a cascade
} bus_route;

// ---- Outboxes ----

// Precedes each padded payload in an outbox.
typedef struct bus_keyed_header {
    uint64_t key;
    bus_header header;
} bus_keyed_header;

struct gsys_bus_outbox {
    gsys_bus *bus;
    gsys_bytes messages; // its data is `buffer`
    uint64_t buffer[];
};

// The messages of all outboxes, as a snapshot or a checkpoint holds them.
typedef struct bus_outbox_copy {
    gsys_bytes messages;
    GSYS_ARRAY(uint32_t) ends; // by outbox: the offset at which its messages end
} bus_outbox_copy;

// ---- Recordings ----

#define BUS_RECORDING_KIND "bus-recording"
#define BUS_RECORDING_VERSION 1

// The calls that are recorded, and how each uses bus_recorded_call. These numbers are serialized.
enum {
    BUS_ACTION_SEND = 1,              // a message; `detail` is the result
    BUS_ACTION_POST = 2,              // a message
    BUS_ACTION_POST_AFTER = 3,        // a message; `detail` is the ticks
    BUS_ACTION_CANCEL = 4,            // `sender` is the handle
    BUS_ACTION_DISCARD = 5,           // a topic, or 0
    BUS_ACTION_UPDATE = 6,            // `sender` is the tick, and `detail` the result
    BUS_ACTION_SUBSCRIBE = 7,         // a topic or 0, a target, the owner as `sender`, and a payload
    BUS_ACTION_UNSUBSCRIBE = 8,       // `sender` is the handle
    BUS_ACTION_UNSUBSCRIBE_OWNER = 9, // `sender` is the owner
    BUS_ACTION_STOP = 10              // `sender` is the bus's hash
};

// An entry of a recording: one call that the host made from outside a handler. `header.size` bytes of payload
// follow it, with no padding. Its topic is a number of the bus that recorded it.
typedef struct bus_recorded_call {
    uint32_t action;
    uint32_t detail;
    bus_header header;
} bus_recorded_call;

// The payload of BUS_ACTION_SUBSCRIBE.
typedef struct bus_recorded_subscription {
    uint32_t flags;
    int32_t priority;
    uint64_t value;
    char handler_name[GSYS_MAX_NAME + 1]; // recorded only up to its terminator
} bus_recorded_subscription;

typedef struct bus_recorder {
    gsys_bytes entries;
    uint64_t start_hash;
    uint64_t serial;    // how many recordings have been started
    gsys_result result; // GSYS_ERR_STATE before the first start, and an error if an entry was lost
    bool is_cut;        // a load or a restore has cut it short, and the host has not stopped it since
} bus_recorder;

typedef struct bus_replayer {
    gsys_bytes entries;
    gsys_u32s topics; // from the recording's topic numbers to this bus's
    uint32_t offset;  // of the next entry
    uint32_t payload_version;
    bool is_on;
    bool are_hashes_comparable; // the recording has this release and payload version
} bus_replayer;

// ---- The instance ----

// All that a load or a checkpoint replaces.
typedef struct bus_state {
    gsys_bytes posted;
    gsys_bytes round;
    uint32_t round_offset; // of its first undelivered message; in a handler, use bus_round_offset
    bus_retry retry;
    uint64_t now;
    uint64_t update_serial; // rises when the clock moves, and when an update has delivered all that is due
    bus_subscription_table saved;
    uint64_t version; // of `saved`; no two different contents have the same one, even across restores
    gsys_slots delay_slots;
    GSYS_ARRAY(bus_delayed) delays; // by slot
    gsys_wheel wheel;               // has a timer for each live slot of `delay_slots`
    bus_outbox_copy unmerged;       // from the last load or restore, until the next merge
} bus_state;

// What a checkpoint holds beside the state. A restore does not replace these things, but adjusts them.
typedef struct bus_delta {
    gsys_env *env; // the checkpoint's
    uint64_t checkpoint_number;
    uint64_t marks_version;
    gsys_u64s marks;
    // The recording as it was at the checkpoint is the recorder's first `recorded_size` bytes, followed by
    // `undone`: the bytes that restores of earlier checkpoints have since removed from the recorder.
    uint64_t recording_serial; // or 0 if no recording was on
    uint32_t recorded_size;
    gsys_bytes undone;
    uint64_t replay_serial; // the bus's `replay_count`, or 0 if no replay was on
    uint32_t replay_offset;
    bus_outbox_copy unmerged;
} bus_delta;

// `base.busy` counts the handlers that are running inside one another.
struct gsys_bus {
    gsys_instance base;

    // The fast paths read these, so they are together.
    GSYS_ARRAY(bus_route) routes; // by topic - 1
    uint32_t fast_topic_count;    // the topics that may take the fast paths: all, or none while recording
    uint32_t fast_post_limit; // a fast post needs `posted.count` below this; 0 until a slow post computes it
    uint32_t cascade_limit;   // the size of `posted` that stops the round as a cascade; else UINT32_MAX
    // Non-zero if a handler has changed a subscription, or has reached `cascade_limit`. It is not a bool, so
    // that one test covers both it and a handler's result.
    uint32_t needs_slow_path;
    gsys_bus_message outermost_message; // the one being delivered at nesting level 0
    bool is_recording;
    bool is_updating;
    bool is_refusing_sends;       // sends have reached the nesting limit, and have not yet returned
    uint16_t slow_delivery_count; // the outermost deliveries that ended on the slow path; it may wrap
    uint32_t prefetched_until;    // the offset in the round up to which subscribers have been prefetched

    bus_state state;
    uint64_t last_version;   // the latest value given to `state.version`
    uint64_t routed_version; // the value of `state.version` from which the routes were made
    bus_subscription_table unsaved;
    bus_rollback rollback;
    bus_wrong_sizes wrong_sizes;
    gsys_bus_desc desc;
    gsys_names topic_names; // a name's id is its topic - 1
    gsys_names handler_names;
    GSYS_ARRAY(bus_handler) handlers; // by the id of the name
    GSYS_ARRAY(gsys_bus_outbox *) outboxes;
    bus_recorder recorder;
    bus_replayer replayer;
    uint64_t replay_count; // how many have been started
    uint32_t round_count;  // the rounds of replies so far; it may wrap

    // The remaining fields have meaning only during a call.
    bus_delta *restoring_delta; // from the start of a restore until its commit
    uint32_t topics_before_load;
    gsys_bus_topic first_renumbered; // the first number that means another topic in the loaded save, or 0
    gsys_bytes spare_payload;  // reserved before a delay's slot is known, and swapped in if the slot needs it
    gsys_u32s scratch_ids;     // references, slots or indices that are being sorted
    gsys_u64s merge_locations; // for each message being merged: its outbox list << 32 | its offset
    bus_calls scratch_calls[GSYS_BUS_MAX_NESTING];    // by nesting level: a call list that is not cached
    gsys_bus_topic sent_topics[GSYS_BUS_MAX_NESTING]; // by nesting level, from 1, for reporting a cascade
};

#endif
