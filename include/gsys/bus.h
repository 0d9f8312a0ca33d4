// The message bus: systems tell each other what happened, without knowing who listens.
//
// A message has a topic, a sender, a target and a payload of plain bytes. Send it now, post it for the next
// dispatch, or post it some ticks ahead. Posted messages arrive in one order across all topics.
//
// Handlers run on the calling thread, and may send, post, cancel, subscribe and unsubscribe freely. A message
// goes to those who were subscribed when its delivery began and still are. Inside a handler, update,
// dispatch, discard, save, load, destroy, recording and replay fail with GSYS_ERR_BUSY.
#ifndef GSYS_BUS_H
#define GSYS_BUS_H

#include "snapshot.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct gsys_bus gsys_bus;

/// Topics are numbered from 1 in the order defined. They are never removed, and outlive loads and restores.
/// A topic that a load adds keeps its saved number if that is free. The log warns if a saved number means
/// another topic.
typedef uint32_t gsys_bus_topic;

typedef uint64_t gsys_bus_subscription;

/// A message that waits for its tick.
typedef uint64_t gsys_bus_delay;

/// The most bytes in one payload.
#define GSYS_BUS_MAX_PAYLOAD 1048576u

/// The most handlers that can run inside one another, through gsys_bus_send.
#define GSYS_BUS_MAX_NESTING 64

// ---- The instance ----

/// Brings a stored payload of another `version` up to date, by changing `*payload` and `*size`. The old bytes
/// are not aligned; the new ones are copied as soon as this returns. An error fails the load.
typedef gsys_result gsys_bus_migrate_fn(void *user, const char *topic, uint32_t version, const void **payload,
                                        uint32_t *size);

typedef struct gsys_bus_desc {
    uint32_t size;
    uint32_t max_cascade_depth; ///< The longest chain of replies that one dispatch follows. Default: 1,024.
    uint32_t max_cascade_size;  ///< How many bytes of replies stop a dispatch. Default: 64 MiB.
    uint32_t payload_version;   ///< The host's own, stored in snapshots and recordings.
    const gsys_host *host;
    /// Default: a stored payload of another version fails with GSYS_ERR_VERSION.
    gsys_bus_migrate_fn *migrate;
    void *user;
} gsys_bus_desc;

GSYS_API gsys_result gsys_bus_create(const gsys_bus_desc *desc, gsys_bus **bus);

/// Also frees its outboxes. Waiting messages are dropped.
GSYS_API gsys_result gsys_bus_destroy(gsys_bus *bus);

/// Makes room for this many subscriptions of each sort (saved and unsaved), queued messages and delays, with
/// payloads of up to 32 bytes. A topic still allocates its list of handlers at its first delivery.
GSYS_API gsys_result gsys_bus_reserve(gsys_bus *bus, uint32_t subscriptions, uint32_t messages,
                                      uint32_t delays);

/// The bytes that the bus holds from its allocator.
GSYS_API uint64_t gsys_bus_memory(const gsys_bus *bus);

// ---- Topics ----

/// Gives the topic of this name, defining it if it is new.
GSYS_API gsys_result gsys_bus_define_topic(gsys_bus *bus, const char *name, gsys_bus_topic *topic);

/// Declares that every payload of a topic has `size` bytes, so that its handlers never get one of another
/// size. A stored one then fails a load, or the start of a replay, with GSYS_ERR_VERSION. Any other is
/// dropped when its turn comes, and that send or update returns GSYS_ERR_INVALID. Errors and the log name the
/// topic. Fails with GSYS_ERR_NOT_FOUND, GSYS_ERR_LIMIT, or GSYS_ERR_EXISTS if the topic has another size.
GSYS_API gsys_result gsys_bus_set_payload_size(gsys_bus *bus, gsys_bus_topic topic, uint32_t size);

/// Fails with GSYS_ERR_NOT_FOUND.
GSYS_API gsys_result gsys_bus_find_topic(const gsys_bus *bus, const char *name, gsys_bus_topic *topic);

/// A topic's name, valid for the life of the bus; or NULL, past the last topic.
GSYS_API const char *gsys_bus_topic_name(const gsys_bus *bus, gsys_bus_topic topic);

// ---- Handlers and subscriptions ----

/// What a handler is given. It and its payload are valid until the handler returns, whatever the handler
/// does. This struct never grows.
typedef struct gsys_bus_message {
    gsys_bus_topic topic;
    uint32_t payload_size;
    uint64_t sender;     ///< The host's own id.
    uint64_t target;     ///< The host's own id; by custom 0 for a message to no one in particular.
    const void *payload; ///< Aligned to 8 bytes if it was posted; the sender's own pointer if it was sent.
    gsys_bus *bus;
} gsys_bus_message;

enum {
    GSYS_BUS_CONSUME = 1 ///< A handler's result: no later handler gets this message.
};

/// Returns GSYS_OK, GSYS_BUS_CONSUME or an error. An error says "I have not handled this yet": the dispatch
/// stops and returns it, and the next one begins by giving this handler the same message again.
/// `value` is the subscription's.
typedef gsys_result gsys_bus_handler_fn(void *user, const gsys_bus_message *message, uint64_t value);

/// Gives a handler a name, so that subscriptions to it can be saved. Fails with GSYS_ERR_EXISTS.
GSYS_API gsys_result gsys_bus_define_handler(gsys_bus *bus, const char *name, gsys_bus_handler_fn *handler,
                                             void *user);

enum {
    GSYS_BUS_ONCE = 1,     ///< Unsubscribe after the first message that is handled without an error.
    GSYS_BUS_TARGETED = 2, ///< `target` counts even if it is 0.
    GSYS_BUS_OWNED = 4     ///< `owner` counts even if it is 0.
};

/// Give `handler` or `handler_name`, not both.
///
/// A subscription by name is game state: it is saved, hashed and rolled back. One by pointer is wiring: it is
/// none of those, and outlives loads and checkpoint restores with its handle. So that ticks can be played
/// again:
///
/// - After a restore, a subscription with the same descriptor as one made since the checkpoint replaces that
///   one, and has its handle. Each can be replaced once, the oldest first.
/// - A restore re-arms the once-only ones that were spent since the checkpoint. So unsubscribe one before
///   freeing its `user`, even if it is spent. One that is newer than the checkpoint, and was spent or made by
///   a handler, hears nothing until the updates that came before it have been played again.
///
/// Handlers run by falling priority. Within a priority, saved subscriptions come before unsaved ones, and
/// each sort runs in the order of subscribing.
typedef struct gsys_bus_subscription_desc {
    uint32_t size;
    uint32_t flags;       ///< GSYS_BUS_ONCE, GSYS_BUS_TARGETED, GSYS_BUS_OWNED.
    gsys_bus_topic topic; ///< Default: every topic.
    int32_t priority;     ///< From -32,768 to 32,767.
    uint64_t target;      ///< Hear only messages to this id. Default: to any.
    uint64_t owner;       ///< For gsys_bus_unsubscribe_owner. Default: none.
    uint64_t value;       ///< Passed to the handler.
    const char *handler_name;
    gsys_bus_handler_fn *handler;
    void *user; ///< For `handler`.
    /// Optional, for `handler`: is set to the `user` of the subscription that this one replaces, or to NULL.
    void **replaced_user;
    /// For a `user` that is made anew each time, such as a closure: this is compared in its place, to find
    /// the subscription to replace. Default: `user` is compared.
    uint64_t key;
} gsys_bus_subscription_desc;

/// O(1). `subscription` is optional. Fails with GSYS_ERR_NOT_FOUND for an unknown topic or handler name.
GSYS_API gsys_result gsys_bus_subscribe(gsys_bus *bus, const gsys_bus_subscription_desc *desc,
                                        gsys_bus_subscription *subscription);

/// The short form: an unsaved subscription to a topic, or with topic 0 to everything.
GSYS_API gsys_result gsys_bus_listen(gsys_bus *bus, gsys_bus_topic topic, gsys_bus_handler_fn *handler,
                                     void *user, gsys_bus_subscription *subscription);

/// Takes effect at once, even for a message that is being delivered. O(1). For a once-only subscription that
/// is spent this returns GSYS_ERR_STALE_HANDLE, and makes sure that no restore re-arms an unsaved one.
GSYS_API gsys_result gsys_bus_unsubscribe(gsys_bus *bus, gsys_bus_subscription subscription);

/// Drops all of an owner's subscriptions, saved and unsaved, at a cost by their number. No restore re-arms
/// the unsaved ones that are spent. The optional `count` leaves those out.
GSYS_API gsys_result gsys_bus_unsubscribe_owner(gsys_bus *bus, uint64_t owner, uint32_t *count);

// ---- Messages ----
//
// Each of these fails with GSYS_ERR_NOT_FOUND for an unknown topic, and with GSYS_ERR_LIMIT past
// GSYS_BUS_MAX_PAYLOAD. A payload that may be saved has fixed-width fields, no pointers and zeroed padding.

/// Delivers a message now, ahead of all that wait. Nothing keeps it for a retry: if a handler fails, the
/// others still run, and the first error is returned.
///
/// Past GSYS_BUS_MAX_NESTING it fails with GSYS_ERR_LIMIT, and the host's log names the topics. So does every
/// further send fail, until the outermost handler is running again.
GSYS_API gsys_result gsys_bus_send(gsys_bus *bus, gsys_bus_topic topic, uint64_t sender, uint64_t target,
                                   const void *payload, uint32_t size);

/// Copies a message to the end of the queue, where it takes 40 bytes, or more with a payload past 16.
/// One posted by a handler is a reply, and arrives in the same dispatch.
GSYS_API gsys_result gsys_bus_post(gsys_bus *bus, gsys_bus_topic topic, uint64_t sender, uint64_t target,
                                   const void *payload, uint32_t size);

/// Copies a message, to arrive `ticks` after gsys_bus_now. With 0 ticks it arrives in the next update or
/// dispatch, never in one that is under way. `delay` is optional, and goes stale when the message's turn
/// comes.
GSYS_API gsys_result gsys_bus_post_after(gsys_bus *bus, uint32_t ticks, gsys_bus_topic topic, uint64_t sender,
                                         uint64_t target, const void *payload, uint32_t size,
                                         gsys_bus_delay *delay);

/// Drops a delayed message. A handler can cancel one that is due later in the same update.
GSYS_API gsys_result gsys_bus_cancel(gsys_bus *bus, gsys_bus_delay delay);

/// The tick at which a delayed message is due.
GSYS_API gsys_result gsys_bus_delay_due(const gsys_bus *bus, gsys_bus_delay delay, uint64_t *tick);

// ---- Delivery ----

/// Sets the clock and delivers the queue. Then it delivers each delayed message that is due, by due tick and
/// order of posting, each followed by its replies.
///
/// It stops early with a handler's error, with GSYS_ERR_MEMORY, or with GSYS_ERR_LIMIT at a cascade past the
/// descriptor's limits, whose topics the error names. The clock has then moved and nothing is lost: the next
/// update or dispatch goes on from there. Fails with GSYS_ERR_TIME if `now` is before the clock.
///
/// If it has dropped payloads that were not of their topic's size, it delivers all the rest and then returns
/// GSYS_ERR_INVALID, once.
GSYS_API gsys_result gsys_bus_update(gsys_bus *bus, uint64_t now, gsys_error *error);

/// An update that leaves the clock where it is.
GSYS_API gsys_result gsys_bus_dispatch(gsys_bus *bus, gsys_error *error);

/// The tick of the latest update; 0 at first.
GSYS_API uint64_t gsys_bus_now(const gsys_bus *bus);

/// Counts the queued messages, one by one. Delayed ones are left out, and so is one whose handler is running.
GSYS_API uint32_t gsys_bus_queued_count(const gsys_bus *bus);

/// Drops the queued messages of a topic, or with topic 0 all of them: the way out of an endless cascade.
/// Delayed messages stay. `count` is optional.
GSYS_API gsys_result gsys_bus_discard(gsys_bus *bus, gsys_bus_topic topic, uint32_t *count);

// ---- Outboxes, for worker threads ----

/// A buffer that one thread at a time posts to. Snapshots and checkpoints hold its messages, which after a
/// load or a restore await the next merge as before. They count in the hash once they are merged.
typedef struct gsys_bus_outbox gsys_bus_outbox;

/// An outbox never allocates, so it has a fixed `capacity` in bytes. A message takes 32 bytes and its
/// payload, which counts as at least 16 bytes and is rounded up to a multiple of 8.
GSYS_API gsys_result gsys_bus_add_outbox(gsys_bus *bus, uint32_t capacity, gsys_bus_outbox **outbox);

/// Frees an outbox, with any messages in it.
GSYS_API gsys_result gsys_bus_remove_outbox(gsys_bus *bus, gsys_bus_outbox *outbox);

/// Copies a message into an outbox. It may run beside any call on the bus but those that merge, save, load,
/// take or restore a checkpoint, start a replay, define a topic or free the outbox. Fails with
/// GSYS_ERR_CAPACITY when the outbox is full.
GSYS_API gsys_result gsys_bus_outbox_post(gsys_bus_outbox *outbox, uint64_t key, gsys_bus_topic topic,
                                          uint64_t sender, uint64_t target, const void *payload,
                                          uint32_t size);

/// Moves the messages of all outboxes to the queue: by rising key, then by outbox in the order added, then in
/// the order posted. With the item of a parallel loop as the key, the order is the same at any worker count.
GSYS_API gsys_result gsys_bus_merge(gsys_bus *bus);

// ---- Recording and replay ----
//
// A recording holds what the host did to the bus from outside handlers: its sends, posts, merges, cancels,
// discards, updates, and changes to saved subscriptions. A replay does the same again, and the handlers do
// the rest. Start it from the state in which the recording started: a new game, or a snapshot taken then.

/// Starts a recording, in place of any earlier one. Until it is stopped, a checkpoint restore rewinds it.
/// It cannot follow a load, or a restore to a state from before its start: either cuts it short, and the log
/// says so. Running out of memory in a call that cannot fail, such as a cancel, spoils it.
GSYS_API gsys_result gsys_bus_start_recording(gsys_bus *bus);

/// Stops recording, and notes the bus's hash for a replay to check. Fails with GSYS_ERR_STATE if none is on.
/// It fails in the same way for a recording that was cut short, whose part before the cut can then be
/// exported.
GSYS_API gsys_result gsys_bus_stop_recording(gsys_bus *bus);

/// Writes what was recorded, or has been so far. Fails with GSYS_ERR_STATE if none was started, or if it was
/// cut short and has not been stopped since; and with GSYS_ERR_MEMORY if it was spoilt.
GSYS_API gsys_result gsys_bus_export_recording(const gsys_bus *bus, void *out, uint64_t capacity,
                                               uint64_t *size);

/// Checks and copies a recording, and defines its topics. Restoring a checkpoint that was taken during the
/// replay moves the replay to that point. Any other restore ends it, and so does a load. Fails with
/// GSYS_ERR_CORRUPT, GSYS_ERR_VERSION, GSYS_ERR_NOT_FOUND for a handler that is not defined, and
/// GSYS_ERR_STATE if the bus is not as it was when the recording started.
GSYS_API gsys_result gsys_bus_start_replay(gsys_bus *bus, const void *bytes, uint64_t size,
                                           gsys_error *error);

/// Plays on, and stops before the first update past tick `until`. `finished` is optional. It stops early as
/// an update does, and can then be called again. Fails with GSYS_ERR_INVALID if the run has gone another way
/// than the recorded one, and with GSYS_ERR_STATE if no replay was started.
GSYS_API gsys_result gsys_bus_replay(gsys_bus *bus, uint64_t until, uint32_t *finished, gsys_error *error);

// ---- Saving ----

/// Saves the clock, the queued and delayed messages, and the subscriptions by name.
GSYS_API gsys_result gsys_bus_save(const gsys_bus *bus, void *out, uint64_t capacity, uint64_t *size);

/// Topics are stored by name, and defined if they are new. Fails with GSYS_ERR_NOT_FOUND for a handler that
/// is not defined, and with GSYS_ERR_VERSION for a payload that is not of its topic's size. A lenient
/// gsys_snapshot_load drops those subscriptions and messages.
GSYS_API gsys_result gsys_bus_load(gsys_bus *bus, const void *bytes, uint64_t size, gsys_error *error);

GSYS_API uint64_t gsys_bus_hash(const gsys_bus *bus);
GSYS_API gsys_instance *gsys_bus_instance(gsys_bus *bus);

#ifdef __cplusplus
}
#endif

#endif
