// The bus's data, shared by its files.
//
// Messages lie end to end in two byte queues. Handlers post to one while the other is delivered, so a payload
// never moves under its handler. Subscriptions live in two rosters: the saved one is part of the state, and
// the unsaved one is not. Each topic caches a route: the flat list of calls that a message to it makes.
#ifndef GSYS_BUS_STATE_H
#define GSYS_BUS_STATE_H

#include "core/containers/names.h"
#include "core/containers/timer_wheel.h"
#include "core/serial/instance.h"

#include <gsys/bus.h>

// ---- Messages ----

// What comes before each payload in a queue. Payloads are padded to 8 bytes, with bytes that nothing reads.
typedef struct bus_header {
    gsys_bus_topic topic;
    uint32_t size;
    uint64_t sender, target;
} bus_header;

enum {
    BUS_LEAST_PAYLOAD = 16, // the room that even an empty one takes in a queue
    BUS_SMALL_PAYLOAD = 32  // the most that a delay keeps in place
};

typedef struct bus_delayed {
    bus_header header;
    uint64_t held_through; // it is not delivered while `passes` is below this
    uint8_t small_payload[BUS_SMALL_PAYLOAD];
    gsys_bytes large_payload;
} bus_delayed;

// ---- Subscriptions ----

enum {
    BUS_SAVED,
    BUS_UNSAVED,
    BUS_ROSTERS
};

// Each subscription is in the list of its address (topic and target), and in that of its owner if it has one.
enum {
    BUS_BY_ADDRESS,
    BUS_BY_OWNER,
    BUS_LISTS
};

enum {
    BUS_PUBLIC_FLAGS = GSYS_BUS_ONCE | GSYS_BUS_TARGETED | GSYS_BUS_OWNED,
    BUS_RUNNING = 8, // a once-only handler is running, and must not be entered again
    // The rest are for unsaved subscriptions: see wiring.c.
    BUS_SPENT = 16,       // it is kept only so that a restore can re-arm it
    BUS_REPLACEABLE = 32, // it is newer than a checkpoint that was restored
    BUS_WAITING = 64,     // it hears nothing until the bus is back where it was made
    BUS_MADE_BY_HANDLER = 128,
    BUS_HAS_HEARD = 256 // a message, while it was replaceable
};

// Handlers run by rising rank: 16 bits of inverted priority, the roster, then the order of subscribing.
#define BUS_SEQUENCE_BITS 47
#define BUS_SEQUENCE_MASK (((uint64_t)1 << BUS_SEQUENCE_BITS) - 1)

// A reference to a subscription is its slot, with its roster in the top bit. So is a handle's low half.
#define BUS_ROSTER_SHIFT 31
#define BUS_SLOT_MASK 0x7FFFFFFFu

typedef struct bus_handler {
    gsys_bus_handler_fn *call;
    void *user;
} bus_handler;

typedef struct bus_subscriber {
    uint64_t rank, target, owner, value;
    bus_handler handler; // in a saved one, a copy of the definition, which never changes
    gsys_bus_topic topic;
    uint32_t flags;
    uint32_t handler_name;
    uint32_t previous[BUS_LISTS], next[BUS_LISTS];
} bus_subscriber;

typedef struct bus_roster {
    gsys_slots slots;
    GSYS_ARRAY(bus_subscriber) subscribers;
    gsys_map heads[BUS_LISTS];
    gsys_u32s targeted; // by topic, with "every topic" at 0: how many subscribers have a target
    uint64_t sequence;
} bus_roster;

// What an unsaved subscription needs for a rollback, beside its subscriber.
typedef struct bus_wire {
    uint64_t key;
    uint64_t made_at;     // a tick
    uint64_t first_pass;  // the first value of `passes` in which every message came after it
    uint64_t spent_after; // so many checkpoints had been taken
    uint32_t next_alike;  // in `replaceable`
} bus_wire;

typedef struct bus_wiring {
    GSYS_ARRAY(bus_wire) wires;       // by slot
    gsys_u64s marks;                  // by slot, what a checkpoint copies: generation << 32 | flags, or 0
    uint64_t edition;                 // of `marks`
    uint64_t takes;                   // of checkpoints
    gsys_map replaceable;             // from the hash of a descriptor to the oldest such subscription
    uint32_t first_spent, last_spent; // in the order of spending, linked in place of by address
} bus_wiring;

// ---- Routes ----

typedef struct bus_call {
    bus_handler handler;
    uint64_t value;
    gsys_bus_subscription subscription;
} bus_call;

// A list of calls ends with one that has no handler, which its count leaves out.
typedef GSYS_ARRAY(bus_call) bus_calls;

enum {
    BUS_ROUTE_STALE = 1,
    BUS_ROUTE_PINNED = 2, // it went stale inside a handler: until that era ends, a delivery may be reading it
    BUS_ROUTE_REORDERED = 4, // `calls` cannot be patched, and is made afresh
    BUS_ROUTE_TARGETED = 8   // shifted by roster * 2 + (every topic ? 1 : 0): that list must be looked up too
};

typedef struct bus_route {
    const bus_call *quick; // a list that is not empty and is all there is to do, or NULL
    bus_calls calls;       // to the subscribers that have no target
    uint16_t flags;
    uint16_t era;   // in which it was pinned
    uint32_t round; // the latest round of replies that held this topic
} bus_route;

// A topic with a declared size keeps its quick list here, so that other topics pay nothing for the check.
typedef struct bus_sizing {
    const bus_call *quick;
    uint32_t size; // or GSYS_NONE
} bus_sizing;

// The messages that were dropped for their size, and that no update has reported yet.
typedef struct bus_misfits {
    uint32_t count;
    bus_header first;
} bus_misfits;

// ---- The instance ----

// Who has yet to get the first queued message, after a handler failed on it.
typedef struct bus_resume {
    uint64_t from_rank;
    uint64_t below_sequence[BUS_ROSTERS]; // both 0 when there is nothing to resume
} bus_resume;

// The messages that outboxes held, and where those of each outbox end.
typedef struct bus_outbox_copy {
    gsys_bytes messages;
    GSYS_ARRAY(uint32_t) ends;
} bus_outbox_copy;

typedef struct bus_state {
    gsys_bytes posted;
    gsys_bytes round; // being delivered, from `head`
    uint32_t head;
    bus_resume resume;
    uint64_t now;
    uint64_t passes; // counts the updates that ended well, and moves of the clock
    bus_roster saved;
    uint64_t edition; // of `saved`: no two of its contents share one, even across restores
    gsys_slots delay_slots;
    GSYS_ARRAY(bus_delayed) delays;
    gsys_wheel wheel;
    bus_outbox_copy unmerged; // from the save or checkpoint that was last put back, until the next merge
} bus_state;

// How a message begins in an outbox. Its padded payload follows.
typedef struct bus_keyed_header {
    uint64_t key;
    bus_header header;
} bus_keyed_header;

struct gsys_bus_outbox {
    gsys_bus *bus;
    gsys_bytes messages; // in `words`
    uint64_t words[];
};

typedef struct bus_recorder {
    gsys_bytes entries;
    uint64_t first_hash;
    uint64_t serial;    // counts the starts
    gsys_result result; // GSYS_ERR_STATE before the first start, GSYS_ERR_MEMORY if an entry was lost
    bool is_cut;        // by a load or a restore, and the host has not stopped it since
} bus_recorder;

typedef struct bus_player {
    gsys_bytes entries;
    gsys_u32s topics; // ours, by the recording's number
    uint32_t at;
    uint32_t payload_version;
    bool on;
    bool hashes_agree; // whether the recording's hashes can be compared with ours
} bus_player;

// What a checkpoint holds of the things that are not state, and that a restore only adjusts.
typedef struct bus_mirror {
    gsys_env *env; // the checkpoint's
    uint64_t take, wiring_edition;
    gsys_u64s marks;
    // Its recording is the recorder's first `recorded` bytes, and then those that other restores have undone.
    uint64_t recording; // a serial, or 0
    uint32_t recorded;
    gsys_bytes undone;
    uint64_t replay; // a value of `replays`, or 0
    uint32_t played;
    bus_outbox_copy unmerged;
} bus_mirror;

struct gsys_bus {
    gsys_instance base;
    GSYS_ARRAY(bus_route) routes; // by topic - 1
    uint32_t quick_topics;        // how many topics may take the short paths: all, or while recording none
    uint32_t quick_below; // a short post may begin below this offset; 0 until a long one has worked it out
    uint32_t most_posted; // during a round, the size of `posted` that stops it as a cascade
    uint32_t disturbed;   // a handler has changed a subscription or reached `most_posted`
    gsys_bus_message outermost; // the one being delivered at nesting level 0
    bool recording;
    bool updating;       // `state.head` is then out of date inside handlers: see bus_head
    bool runaway;        // sends have reached the nesting limit, and are refused until they have unwound
    uint16_t era;        // counts the outermost deliveries that were disturbed; it may wrap
    uint32_t warm_until; // the offset in the round up to which subscribers have been prefetched
    bus_state state;
    uint64_t editions, routed_edition; // the latest one issued, and the one that the routes were made from
    bus_roster unsaved;
    bus_wiring wiring;
    GSYS_ARRAY(bus_sizing) sizings; // by topic - 1
    bus_misfits misfits;
    bus_mirror *restoring; // from the start of a restore until its commit
    gsys_bus_desc desc;
    gsys_names topic_names; // by topic - 1
    gsys_names handler_names;
    GSYS_ARRAY(bus_handler) handlers;
    GSYS_ARRAY(gsys_bus_outbox *) outboxes;
    bus_recorder recorder;
    bus_player player;
    uint64_t replays; // counts their starts
    uint32_t rounds;  // of replies, ever; it may wrap
    uint32_t topics_before_load;
    gsys_bus_topic
        first_renumbered;     // the first number that meant another topic in the save being loaded, or 0
    gsys_bytes spare_payload; // grown before a slot is known, and swapped in if that slot needs it
    gsys_u32s order;          // scratch for sorting
    gsys_u64s merged;         // scratch: outbox << 32 | offset
    bus_calls plans[GSYS_BUS_MAX_NESTING]; // by nesting level: the calls of a message that no route covers
    gsys_bus_topic sent[GSYS_BUS_MAX_NESTING]; // by nesting level, from 1
};

static inline bus_roster *bus_roster_of(gsys_bus *bus, uint32_t which) {
    return which == BUS_SAVED ? &bus->state.saved : &bus->unsaved;
}

static inline bus_subscriber *bus_subscriber_at(gsys_bus *bus, uint32_t reference) {
    return &bus_roster_of(bus, reference >> BUS_ROSTER_SHIFT)->subscribers.data[reference & BUS_SLOT_MASK];
}

static inline gsys_bus_subscription bus_handle_of(gsys_bus *bus, uint32_t reference) {
    const gsys_slots *slots = &bus_roster_of(bus, reference >> BUS_ROSTER_SHIFT)->slots;
    return gsys_slots_handle(slots, reference & BUS_SLOT_MASK) | reference;
}

// The subscriber that has a handle's slot, even if it is spent; or NULL.
static inline bus_subscriber *bus_find_kept(gsys_bus *bus, gsys_bus_subscription handle) {
    bus_roster *roster = bus_roster_of(bus, (uint32_t)handle >> BUS_ROSTER_SHIFT);
    uint32_t slot = gsys_slots_find(&roster->slots, handle & ~((uint64_t)1 << BUS_ROSTER_SHIFT));
    return slot == GSYS_NONE ? NULL : &roster->subscribers.data[slot];
}

// The subscriber of a live handle, or NULL.
static inline bus_subscriber *bus_find_subscriber(gsys_bus *bus, gsys_bus_subscription handle) {
    bus_subscriber *subscriber = bus_find_kept(bus, handle);
    return subscriber && !(subscriber->flags & BUS_SPENT) ? subscriber : NULL;
}

// The mirror in one of the bus's checkpoints, or NULL if a load has made that void.
static inline bus_mirror *bus_mirror_of(const gsys_bus *bus, const gsys_checkpoint_entry *entry) {
    return entry->epoch == bus->base.epoch ? entry->delta : NULL;
}

// Two addresses may share a key, and so a list: readers compare each subscriber's own address.
static inline uint64_t bus_address_key(gsys_bus_topic topic, bool targeted, uint64_t target) {
    return target + ((uint64_t)topic * 2 + targeted) * 0xD6E8FEB86659FD93u;
}

// A sequence for each roster, `below`, stands for the subscriptions made before some moment.
static inline bool bus_covers(const uint64_t below[BUS_ROSTERS], uint64_t rank) {
    return (rank & BUS_SEQUENCE_MASK) < below[rank >> BUS_SEQUENCE_BITS & 1];
}

static inline void bus_cover(uint64_t below[BUS_ROSTERS], uint64_t rank) {
    if (!bus_covers(below, rank)) below[rank >> BUS_SEQUENCE_BITS & 1] = (rank & BUS_SEQUENCE_MASK) + 1;
}

static inline bool bus_is_resuming(const bus_state *state) {
    return (state->resume.below_sequence[BUS_SAVED] | state->resume.below_sequence[BUS_UNSAVED]) != 0;
}

static inline uint32_t bus_stored_size(uint32_t payload_size) {
    return (uint32_t)sizeof(bus_header) + GSYS_MAX((payload_size + 7) & ~7u, BUS_LEAST_PAYLOAD);
}

static inline const bus_header *bus_header_at(const uint8_t *bytes, size_t offset) {
    return (const bus_header *)(const void *)(bytes + offset);
}

// Where the rest of the round begins, even inside a handler.
static inline uint32_t bus_head(const gsys_bus *bus) {
    if (!bus->updating) return bus->state.head;
    const uint8_t *header = (const uint8_t *)bus->outermost.payload - sizeof(bus_header);
    return (uint32_t)(header - bus->state.round.data) + bus_stored_size(bus->outermost.payload_size);
}

static inline const uint8_t *bus_delayed_payload(const bus_delayed *delayed) {
    return delayed->header.size <= BUS_SMALL_PAYLOAD ? delayed->small_payload : delayed->large_payload.data;
}

// Fills a header, or the start of a message. Short paths are bound by their stores, so two fields share one.
static inline void bus_set_header(void *header, gsys_bus_topic topic, uint32_t size, uint64_t sender,
                                  uint64_t target) {
    uint64_t topic_and_size = (uint64_t)size << 32 | topic;
    memcpy(header, &topic_and_size, sizeof topic_and_size);
    memcpy((uint8_t *)header + offsetof(bus_header, sender), &sender, sizeof sender);
    memcpy((uint8_t *)header + offsetof(bus_header, target), &target, sizeof target);
}

// Adds a message in reserved room.
static inline void bus_queue_push(gsys_bytes *queue, const bus_header *header, const void *payload) {
    uint8_t *at = queue->data + queue->count;
    memcpy(at, header, sizeof *header);
    gsys_copy(at + sizeof *header, payload, header->size);
    queue->count += bus_stored_size(header->size);
}

static inline uint32_t bus_queue_length(const gsys_bytes *queue, uint32_t head) {
    uint32_t length = 0;
    for (; head < queue->count; length++) head += bus_stored_size(bus_header_at(queue->data, head)->size);
    return length;
}

static inline void bus_set_recording(gsys_bus *bus, bool recording) {
    bus->recording = recording;
    bus->quick_topics = recording ? 0 : bus->routes.count;
}

static inline gsys_result bus_check_message(const gsys_bus *bus, gsys_bus_topic topic, const void *payload,
                                            uint32_t size) {
    if (!bus || (!payload && size)) return GSYS_ERR_ARGUMENT;
    if (topic - 1 >= bus->routes.count) return GSYS_ERR_NOT_FOUND;
    return size > GSYS_BUS_MAX_PAYLOAD ? GSYS_ERR_LIMIT : GSYS_OK;
}

static inline bool bus_payload_fits(const gsys_bus *bus, const bus_header *header) {
    uint32_t size = bus->sizings.data[header->topic - 1].size;
    return size == GSYS_NONE || size == header->size;
}

// The calls that a message makes, if they are ready and it may make them; else NULL.
static GSYS_ALWAYS_INLINE const bus_call *bus_quick_calls(const gsys_bus *bus, size_t route,
                                                          const uint32_t *size) {
    const bus_call *calls = bus->routes.data[route].quick;
    if (GSYS_LIKELY(calls)) return calls;
    return bus->sizings.data[route].size == *size ? bus->sizings.data[route].quick : NULL;
}

static inline uint32_t bus_keyed_size(uint32_t payload_size) {
    return (uint32_t)sizeof(uint64_t) + bus_stored_size(payload_size);
}

static inline const bus_keyed_header *bus_keyed_at(const gsys_bytes *messages, uint32_t offset) {
    return (const bus_keyed_header *)(const void *)(messages->data + offset);
}

static inline void bus_clear_outbox_copy(bus_outbox_copy *copy) {
    copy->messages.count = copy->ends.count = 0;
}

// outbox.c

// Adds a message to such a list, in reserved room.
void gsys_bus_push_keyed(gsys_bytes *messages, uint64_t key, const bus_header *header, const void *payload);

// Each place among the outboxes has two lists of messages that await a merge: list 2n is what was put back
// for outbox n, and list 2n + 1 is what it has been given since.
uint32_t gsys_bus_outbox_places(const gsys_bus *bus);
gsys_bytes gsys_bus_unmerged(const gsys_bus *bus, uint32_t list);
uint32_t gsys_bus_count_keyed(gsys_bytes messages);

// How many messages await a merge, and their bytes.
uint64_t gsys_bus_count_unmerged(const gsys_bus *bus, uint64_t *bytes);
void gsys_bus_empty_outboxes(gsys_bus *bus);

// bus.c
void gsys_bus_forget_topics(gsys_bus *bus, uint32_t keep); // undoes the definitions of a failed load

// subscribe.c. Room for `more` subscribers like `like`, of which the topic and flags matter.
gsys_result gsys_bus_roster_room(gsys_env *env, bus_roster *roster, const bus_subscriber *like,
                                 uint32_t more);
void gsys_bus_roster_link(bus_roster *roster, uint32_t slot);
void gsys_bus_roster_visit(gsys_visitor *visitor, void *data);
void gsys_bus_drop_subscriber(gsys_bus *bus, uint32_t reference);

// Puts a subscriber in the list of its address, in reserved room, or takes it out.
void gsys_bus_connect(gsys_bus *bus, uint32_t reference);
void gsys_bus_disconnect(gsys_bus *bus, uint32_t reference);

// wiring.c. Each `slot` is of the unsaved roster.
gsys_result gsys_bus_wiring_room(gsys_bus *bus, uint32_t more);
void gsys_bus_wiring_free(gsys_bus *bus);

// Notes that a subscription has just been made, or is about to be dropped.
void gsys_bus_wire(gsys_bus *bus, uint32_t slot, uint64_t key);
void gsys_bus_unwire(gsys_bus *bus, uint32_t slot);

// The slot of the subscription that `subscriber` replaces, or GSYS_NONE.
uint32_t gsys_bus_find_replaced(gsys_bus *bus, const bus_subscriber *subscriber, uint64_t key);
void gsys_bus_replace(gsys_bus *bus, uint32_t slot, const bus_subscriber *subscriber);

// Whether a replaceable subscription gets the message that is being delivered.
bool gsys_bus_admit(gsys_bus *bus, uint32_t slot);

// Ends a once-only subscription of either roster.
void gsys_bus_spend(gsys_bus *bus, uint32_t reference);

void gsys_bus_take_wiring(gsys_bus *bus, bus_mirror *mirror);
gsys_result gsys_bus_reserve_wiring(gsys_bus *bus, const bus_mirror *mirror);
void gsys_bus_restore_wiring(gsys_bus *bus, const bus_mirror *mirror);
void gsys_bus_wiring_after_load(gsys_bus *bus);

// route.c. Marks the route of a topic, or with 0 of all, as out of date. `how` is BUS_ROUTE_REORDERED, or 0
// if subscriptions have only begun and ended.
void gsys_bus_spoil_routes(gsys_bus *bus, gsys_bus_topic topic, uint16_t how);

// The calls of a message that no one gets.
extern const bus_call gsys_bus_unheard[2];

// After a load or a restore: empties the routes, if the saved subscriptions are now others.
void gsys_bus_restore_routes(gsys_bus *bus);

// Prefetches the targeted subscribers of a few messages of the round, from this offset on.
void gsys_bus_warm(gsys_bus *bus, uint32_t offset);

// The calls that a message makes: at least one, valid until the next plan at this nesting level.
// `resume` may be NULL.
gsys_result gsys_bus_plan(gsys_bus *bus, const bus_header *header, uint32_t level, const bus_resume *resume,
                          const bus_call **calls);

// queue.c. Adds a message to `posted`, in reserved room.
void gsys_bus_enqueue(gsys_bus *bus, const bus_header *header, const void *payload);

// Room for more delays, room for the payload of one, and keeping a message in a delay's slot.
gsys_result gsys_bus_delay_room(gsys_bus *bus, uint32_t more);
gsys_result gsys_bus_payload_room(gsys_bus *bus, uint32_t size);
void gsys_bus_delayed_set(gsys_bus *bus, bus_delayed *delayed, const bus_header *header, const void *payload);

// deliver.c. gsys_bus_send, which tells apart its own failure from the handlers' `outcome`.
gsys_result gsys_bus_send_checked(gsys_bus *bus, const bus_header *header, const void *payload,
                                  gsys_result *outcome);

// checkpoint.c
extern const gsys_delta_hooks gsys_bus_mirroring;

// Adjusts what is not state, once a load or a restore has replaced the state.
void gsys_bus_commit(gsys_instance *instance);

// store.c
extern const gsys_module gsys_bus_module;

void gsys_bus_write_topics(const gsys_bus *bus, gsys_writer *writer);

// Passes a payload stored under `version` through the host's hook, if that is not the present version.
gsys_result gsys_bus_migrate(const gsys_bus *bus, uint32_t version, bus_header *header, const void **payload,
                             gsys_reader *reader);

// Fails the reader, for a stored payload that is not of its topic's size.
gsys_result gsys_bus_refuse_size(const gsys_bus *bus, const bus_header *header, gsys_reader *reader);

#endif
