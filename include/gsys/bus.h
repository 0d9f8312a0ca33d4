// An event bus, for publish and subscribe: one system reports what happened, and any others can listen.
//
// A message has a topic (its type), a sender, a target and a payload of plain bytes. There are three ways to
// publish it. Sending delivers it at once. Posting queues it for the next update. Posting with a delay
// delivers it some ticks later. Posted messages arrive in one order across all topics.
//
// Handlers run on the calling thread, and may send, post, cancel, subscribe and unsubscribe freely. A message
// goes to the subscriptions that existed when its delivery began, unless they end before it reaches them.
// Inside a handler, update, dispatch, discard, save, load, destroy, recording and replay fail with
// GSYS_ERR_BUSY.
#ifndef GSYS_BUS_H
#define GSYS_BUS_H

#include "snapshot.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct gsys_bus gsys_bus;

/// A type of message. Topics are numbered from 1 in the order defined. They are never removed, not even by a
/// load or a restore. A topic that a load adds keeps its saved number if that is free. The host's log gets a
/// warning if a saved number means another topic.
typedef uint32_t gsys_bus_topic;

/// A handle to a subscription.
typedef uint64_t gsys_bus_subscription;

/// A handle to a delayed message.
typedef uint64_t gsys_bus_delay;

/// The most bytes in one payload.
#define GSYS_BUS_MAX_PAYLOAD 1048576u

/// The most handlers that can run inside one another, through gsys_bus_send.
#define GSYS_BUS_MAX_NESTING 64

// ---- The instance ----

/// Converts a payload that was saved or recorded under another `version`, by changing `*payload` and `*size`.
/// The old bytes are not aligned. The new bytes are copied as soon as this returns. An error fails the load.
typedef gsys_result gsys_bus_migrate_fn(void *user, const char *topic, uint32_t version, const void **payload,
                                        uint32_t *size);

typedef struct gsys_bus_desc {
    uint32_t size;
    /// A message that a handler posts is a reply, and replies to replies are a cascade. This is the longest
    /// chain of replies that one update follows. Default: 1,024.
    uint32_t max_cascade_depth;
    uint32_t max_cascade_size; ///< An update stops once a cascade has this many bytes. Default: 64 MiB.
    uint32_t payload_version;  ///< The host's version of its payloads, kept in snapshots and recordings.
    const gsys_host *host;
    /// Default: a saved payload of another version fails with GSYS_ERR_VERSION.
    gsys_bus_migrate_fn *migrate;
    void *user; ///< Passed to `migrate`.
} gsys_bus_desc;

GSYS_API gsys_result gsys_bus_create(const gsys_bus_desc *desc, gsys_bus **bus);

/// Also frees the bus's outboxes. Queued and delayed messages are dropped.
GSYS_API gsys_result gsys_bus_destroy(gsys_bus *bus);

/// Reserves memory for this many subscriptions of each kind (saved and unsaved), queued messages and delayed
/// messages, with payloads of up to 32 bytes. Each topic still allocates its list of handlers at its first
/// delivery.
GSYS_API gsys_result gsys_bus_reserve(gsys_bus *bus, uint32_t subscriptions, uint32_t messages,
                                      uint32_t delays);

/// The bytes that the bus holds from its allocator.
GSYS_API uint64_t gsys_bus_memory(const gsys_bus *bus);

// ---- Topics ----

/// Gives the topic of this name, defining it if it is new.
GSYS_API gsys_result gsys_bus_define_topic(gsys_bus *bus, const char *name, gsys_bus_topic *topic);

/// Declares that every payload of a topic has `size` bytes, so that its handlers never receive another size.
/// A saved or recorded payload of another size then fails the load, or the start of the replay, with
/// GSYS_ERR_VERSION. A sent or posted one is dropped at its delivery, and that send or update returns
/// GSYS_ERR_INVALID. Errors and the log name the topic.
///
/// Fails with GSYS_ERR_NOT_FOUND for an unknown topic, GSYS_ERR_LIMIT past GSYS_BUS_MAX_PAYLOAD, and
/// GSYS_ERR_EXISTS if another size is already declared.
GSYS_API gsys_result gsys_bus_set_payload_size(gsys_bus *bus, gsys_bus_topic topic, uint32_t size);

/// Gives the topic of this name, or fails with GSYS_ERR_NOT_FOUND.
GSYS_API gsys_result gsys_bus_find_topic(const gsys_bus *bus, const char *name, gsys_bus_topic *topic);

/// A topic's name, valid for the life of the bus; or NULL if there is no such topic.
GSYS_API const char *gsys_bus_topic_name(const gsys_bus *bus, gsys_bus_topic topic);

// ---- Handlers and subscriptions ----

/// A message, as a handler receives it. The struct and its payload are valid until the handler returns,
/// whatever the handler does. This struct never grows.
typedef struct gsys_bus_message {
    gsys_bus_topic topic;
    uint32_t payload_size;
    uint64_t sender;     ///< Any id that the host chooses.
    uint64_t target;     ///< Likewise. By convention it is 0 for a message to no one in particular.
    const void *payload; ///< Aligned to 8 bytes if it was posted; the sender's own pointer if it was sent.
    gsys_bus *bus;
} gsys_bus_message;

enum {
    GSYS_BUS_CONSUME = 1 ///< A handler's result: no later handler gets this message.
};

/// Returns GSYS_OK, GSYS_BUS_CONSUME or an error. An error means that the message is not handled yet: the
/// update stops and returns the error, and the next update begins by giving this handler the same message
/// again. `value` comes from the subscription's descriptor.
typedef gsys_result gsys_bus_handler_fn(void *user, const gsys_bus_message *message, uint64_t value);

/// Gives a handler a name, so that subscriptions to it can be saved. Fails with GSYS_ERR_EXISTS if the name
/// is taken.
GSYS_API gsys_result gsys_bus_define_handler(gsys_bus *bus, const char *name, gsys_bus_handler_fn *handler,
                                             void *user);

enum {
    GSYS_BUS_ONCE = 1,     ///< Once-only: it is spent by the first message handled without an error.
    GSYS_BUS_TARGETED = 2, ///< `target` counts even if it is 0.
    GSYS_BUS_OWNED = 4     ///< `owner` counts even if it is 0.
};

/// Give `handler` or `handler_name`, not both.
///
/// A subscription with `handler_name` is a saved one. It is game state, and is saved, hashed and rolled back.
/// A subscription with `handler` is unsaved, and is none of those: it survives loads and checkpoint restores,
/// and keeps its handle. Two rules let a game replay its ticks after a restore, although the unsaved ones
/// stay:
///
/// - Subscribing with the same descriptor as a subscription made since the checkpoint replaces that one, and
///   gives the same handle. Each can be replaced once, the oldest first.
/// - A restore re-arms the once-only subscriptions that were spent since the checkpoint. So unsubscribe one
///   before freeing its `user`, even if it is spent. If it is newer than the checkpoint, and was spent or was
///   made by a handler, it receives nothing until the updates that came before it have been replayed.
///
/// Handlers run from the highest priority to the lowest. Within a priority, saved subscriptions come before
/// unsaved ones, and each kind runs in the order of subscribing.
typedef struct gsys_bus_subscription_desc {
    uint32_t size;
    uint32_t flags;       ///< GSYS_BUS_ONCE, GSYS_BUS_TARGETED, GSYS_BUS_OWNED.
    gsys_bus_topic topic; ///< Default: every topic.
    int32_t priority;     ///< From -32,768 to 32,767.
    uint64_t target;      ///< Receive only messages to this id. Default: any target.
    uint64_t owner;       ///< For gsys_bus_unsubscribe_owner. Default: none.
    uint64_t value;       ///< Passed to the handler.
    const char *handler_name;
    gsys_bus_handler_fn *handler;
    void *user; ///< Passed to `handler`.
    /// Optional, with `handler`. Receives the `user` of the subscription that this one replaces, or NULL.
    void **replaced_user;
    /// For a `user` that is allocated each time, such as a closure: this key is compared instead, to find the
    /// subscription to replace. Default: `user` is compared.
    uint64_t key;
} gsys_bus_subscription_desc;

/// Subscribes a handler. O(1), or O(topics) for a subscription to every topic. `subscription` is optional.
/// Fails with GSYS_ERR_NOT_FOUND for an unknown topic or handler name.
GSYS_API gsys_result gsys_bus_subscribe(gsys_bus *bus, const gsys_bus_subscription_desc *desc,
                                        gsys_bus_subscription *subscription);

/// The short form: an unsaved subscription to a topic, or with topic 0 to everything.
GSYS_API gsys_result gsys_bus_listen(gsys_bus *bus, gsys_bus_topic topic, gsys_bus_handler_fn *handler,
                                     void *user, gsys_bus_subscription *subscription);

/// Takes effect at once, even for a message that is being delivered. O(1). For a spent once-only subscription
/// it returns GSYS_ERR_STALE_HANDLE, but still ensures that no restore re-arms it if it is unsaved.
GSYS_API gsys_result gsys_bus_unsubscribe(gsys_bus *bus, gsys_bus_subscription subscription);

/// Ends all of an owner's subscriptions, saved and unsaved, in time linear in their number. No restore
/// re-arms the owner's spent unsaved ones. The optional `count` does not include spent ones.
GSYS_API gsys_result gsys_bus_unsubscribe_owner(gsys_bus *bus, uint64_t owner, uint32_t *count);

// ---- Messages ----
//
// Each of these fails with GSYS_ERR_NOT_FOUND for an unknown topic, and with GSYS_ERR_LIMIT past
// GSYS_BUS_MAX_PAYLOAD. A payload that may be saved has fixed-width fields, no pointers and zeroed padding.

/// Delivers a message now, ahead of all queued ones. It is never retried: if a handler fails, the others
/// still run, and the first error is returned.
///
/// A send that would nest handlers deeper than GSYS_BUS_MAX_NESTING fails with GSYS_ERR_LIMIT, and the host's
/// log names the topics. Every further send fails too, until control returns to the outermost handler.
GSYS_API gsys_result gsys_bus_send(gsys_bus *bus, gsys_bus_topic topic, uint64_t sender, uint64_t target,
                                   const void *payload, uint32_t size);

/// Copies a message to the end of the queue, where it takes 40 bytes, or more if its payload exceeds 16. A
/// message that a handler posts during an update arrives in that same update.
GSYS_API gsys_result gsys_bus_post(gsys_bus *bus, gsys_bus_topic topic, uint64_t sender, uint64_t target,
                                   const void *payload, uint32_t size);

/// Copies a message, to arrive `ticks` after gsys_bus_now. With 0 ticks it arrives in the next update or
/// dispatch, never in the one that is running. `delay` is optional, and goes stale when the message is
/// delivered.
GSYS_API gsys_result gsys_bus_post_after(gsys_bus *bus, uint32_t ticks, gsys_bus_topic topic, uint64_t sender,
                                         uint64_t target, const void *payload, uint32_t size,
                                         gsys_bus_delay *delay);

/// Drops a delayed message. A handler can cancel a message that is due later in the same update.
GSYS_API gsys_result gsys_bus_cancel(gsys_bus *bus, gsys_bus_delay delay);

/// The tick at which a delayed message is due.
GSYS_API gsys_result gsys_bus_delay_due(const gsys_bus *bus, gsys_bus_delay delay, uint64_t *tick);

// ---- Delivery ----

/// Sets the clock and delivers the queue. Then it delivers each delayed message that is due, by due tick and
/// then in the order posted, each followed by its replies.
///
/// It stops early with a handler's error, with GSYS_ERR_MEMORY, or with GSYS_ERR_LIMIT if a cascade exceeds
/// the descriptor's limits; that error names the cascade's topics. The clock has then moved and no message is
/// lost: the next update or dispatch continues from there. Fails with GSYS_ERR_TIME if `now` is before the
/// clock.
///
/// If it drops payloads that are not of their topic's size, it delivers all the rest and then returns
/// GSYS_ERR_INVALID, once.
GSYS_API gsys_result gsys_bus_update(gsys_bus *bus, uint64_t now, gsys_error *error);

/// An update that leaves the clock where it is.
GSYS_API gsys_result gsys_bus_dispatch(gsys_bus *bus, gsys_error *error);

/// The tick of the latest update; 0 at first.
GSYS_API uint64_t gsys_bus_now(const gsys_bus *bus);

/// Counts the queued messages, in linear time. It leaves out delayed messages, and the message being
/// delivered.
GSYS_API uint32_t gsys_bus_queued_count(const gsys_bus *bus);

/// Drops the queued messages of a topic, or with topic 0 all of them. Use it to end an endless cascade.
/// Delayed messages stay. `count` is optional, and receives how many were dropped.
GSYS_API gsys_result gsys_bus_discard(gsys_bus *bus, gsys_bus_topic topic, uint32_t *count);

// ---- Outboxes, for worker threads ----

/// A buffer that a worker thread posts to without locking. Only one thread may use it at a time. Snapshots
/// and checkpoints hold its messages, which after a load or a restore await the next merge as before. They
/// count in the hash only once they are merged.
typedef struct gsys_bus_outbox gsys_bus_outbox;

/// An outbox never allocates, so it has a fixed `capacity` in bytes. A message takes 32 bytes and its
/// payload, which counts as at least 16 bytes and is rounded up to a multiple of 8.
GSYS_API gsys_result gsys_bus_add_outbox(gsys_bus *bus, uint32_t capacity, gsys_bus_outbox **outbox);

/// Frees an outbox, with any messages in it.
GSYS_API gsys_result gsys_bus_remove_outbox(gsys_bus *bus, gsys_bus_outbox *outbox);

/// Copies a message into an outbox. Other threads may meanwhile make any call on the bus, except to merge,
/// save, load, take or restore a checkpoint, start a replay, define a topic or free the outbox. Fails with
/// GSYS_ERR_CAPACITY when the outbox is full.
GSYS_API gsys_result gsys_bus_outbox_post(gsys_bus_outbox *outbox, uint64_t key, gsys_bus_topic topic,
                                          uint64_t sender, uint64_t target, const void *payload,
                                          uint32_t size);

/// Moves the messages of all outboxes to the queue, sorted by key, then by outbox in the order added, then in
/// the order posted. If the key is the index of a parallel loop, the order is the same at any worker count.
GSYS_API gsys_result gsys_bus_merge(gsys_bus *bus);

// ---- Recording and replay ----
//
// A recording holds what the host did to the bus from outside handlers: its sends, posts, merges, cancels,
// discards, updates, and changes to saved subscriptions. A replay does the same again, and the handlers do
// the rest. Start it from the state in which the recording started: a new game, or a snapshot taken then.

/// Starts a recording, which replaces any earlier one. Until it is stopped, a checkpoint restore rewinds it.
/// A load, or a restore to a state from before its start, cuts it short with a warning in the log. If memory
/// runs out in a call that cannot fail, such as a cancel, the recording is lost.
GSYS_API gsys_result gsys_bus_start_recording(gsys_bus *bus);

/// Stops recording, and adds the bus's hash for a replay to check. Fails with GSYS_ERR_STATE if no recording
/// is on. That includes a recording that was cut short, but the part before the cut can then be exported.
GSYS_API gsys_result gsys_bus_stop_recording(gsys_bus *bus);

/// Serializes the recording, finished or not. Fails with GSYS_ERR_STATE if none was started, or if it was
/// cut short and has not been stopped since; and with GSYS_ERR_MEMORY if it was lost.
GSYS_API gsys_result gsys_bus_export_recording(const gsys_bus *bus, void *out, uint64_t capacity,
                                               uint64_t *size);

/// Checks and copies a recording, and defines its topics. Restoring a checkpoint that was taken during the
/// replay moves the replay to that point. Any other restore ends it, and so does a load. Fails with
/// GSYS_ERR_CORRUPT, GSYS_ERR_VERSION, GSYS_ERR_NOT_FOUND for a handler that is not defined, and
/// GSYS_ERR_STATE if the bus is not as it was when the recording started.
GSYS_API gsys_result gsys_bus_start_replay(gsys_bus *bus, const void *bytes, uint64_t size,
                                           gsys_error *error);

/// Continues the replay, and stops before the first update past tick `until`. The optional `finished` is set
/// to 1 at the end of the recording. It stops early as an update does, and can then be called again. Fails
/// with GSYS_ERR_INVALID if the run has diverged from the recorded one, and with GSYS_ERR_STATE if no replay
/// was started.
GSYS_API gsys_result gsys_bus_replay(gsys_bus *bus, uint64_t until, uint32_t *finished, gsys_error *error);

// ---- Saving ----

/// Serializes the clock, the queued and delayed messages, and the subscriptions that have a `handler_name`.
GSYS_API gsys_result gsys_bus_save(const gsys_bus *bus, void *out, uint64_t capacity, uint64_t *size);

/// Topics are saved by name, and defined if they are new. Fails with GSYS_ERR_NOT_FOUND for a handler that
/// is not defined, and with GSYS_ERR_VERSION for a payload that is not of its topic's size. A lenient
/// gsys_snapshot_load drops those subscriptions and messages.
GSYS_API gsys_result gsys_bus_load(gsys_bus *bus, const void *bytes, uint64_t size, gsys_error *error);

GSYS_API uint64_t gsys_bus_hash(const gsys_bus *bus);
GSYS_API gsys_instance *gsys_bus_instance(gsys_bus *bus);

#ifdef __cplusplus
}
#endif

#endif
