// Accessors for the data of state.h, and the functions that the module's files call in one another.
#ifndef GSYS_BUS_INTERNAL_H
#define GSYS_BUS_INTERNAL_H

#include "state.h"

// ---- Topics: bus.c ----

static inline bool bus_has_topic(const gsys_bus *bus, gsys_bus_topic topic) {
    return topic - 1 < bus->routes.count; // topic 0 wraps round, and fails
}

static inline bus_route *bus_route_of(const gsys_bus *bus, gsys_bus_topic topic) {
    GSYS_ASSERT(bus_has_topic(bus, topic));
    return &bus->routes.data[(size_t)topic - 1];
}

// Removes all but the first `count` topics, to undo the definitions of a failed load or replay.
void gsys_bus_truncate_topics(gsys_bus *bus, uint32_t count);

// ---- Messages and queues: queue.c ----

static inline gsys_result bus_check_message(const gsys_bus *bus, gsys_bus_topic topic, const void *payload,
                                            uint32_t size) {
    if (!bus || (!payload && size)) return GSYS_ERR_ARGUMENT;
    if (!bus_has_topic(bus, topic)) return GSYS_ERR_NOT_FOUND;
    return size > GSYS_BUS_MAX_PAYLOAD ? GSYS_ERR_LIMIT : GSYS_OK;
}

static inline bool bus_route_accepts_size(const bus_route *route, uint32_t size) {
    return GSYS_LIKELY(route->payload_size == GSYS_NONE) || route->payload_size == size;
}

static inline bool bus_has_valid_size(const gsys_bus *bus, const bus_header *header) {
    return bus_route_accepts_size(bus_route_of(bus, header->topic), header->size);
}

// The bytes that a message takes in a queue.
static inline uint32_t bus_queued_size(uint32_t payload_size) {
    uint32_t padded_size = (payload_size + 7) & ~7u;
    return (uint32_t)sizeof(bus_header) + GSYS_MAX(padded_size, BUS_MIN_QUEUED_PAYLOAD);
}

static inline const bus_header *bus_header_at(const uint8_t *bytes, size_t offset) {
    return (const bus_header *)(const void *)(bytes + offset);
}

// Appends a message, in reserved capacity.
static inline void bus_queue_push(gsys_bytes *queue, const bus_header *header, const void *payload) {
    GSYS_ASSERT(bus_queued_size(header->size) <= queue->capacity - queue->count);
    uint8_t *end = queue->data + queue->count;
    memcpy(end, header, sizeof *header);
    gsys_copy(end + sizeof *header, payload, header->size);
    queue->count += bus_queued_size(header->size);
}

// Counts the messages from `offset` on.
static inline uint32_t bus_queue_length(const gsys_bytes *queue, uint32_t offset) {
    uint32_t length = 0;
    for (; offset < queue->count; length++)
        offset += bus_queued_size(bus_header_at(queue->data, offset)->size);
    return length;
}

// The offset of the round's first undelivered message. The delivery loop keeps that in a local, so inside a
// handler it is computed from the message being delivered.
static inline uint32_t bus_round_offset(const gsys_bus *bus) {
    if (!bus->is_updating) return bus->state.round_offset;
    const gsys_bus_message *message = &bus->outermost_message;
    const uint8_t *header = (const uint8_t *)message->payload - sizeof(bus_header);
    return (uint32_t)(header - bus->state.round.data) + bus_queued_size(message->payload_size);
}

static inline const uint8_t *bus_delayed_payload(const bus_delayed *delayed) {
    return delayed->header.size <= BUS_SMALL_PAYLOAD ? delayed->small_payload : delayed->large_payload.data;
}

// Appends a message to `posted`, in reserved capacity.
void gsys_bus_enqueue(gsys_bus *bus, const bus_header *header, const void *payload);

gsys_result gsys_bus_reserve_delays(gsys_bus *bus, uint32_t extra);

// Copying a message into a delay's slot cannot fail once its payload's size has been reserved.
gsys_result gsys_bus_reserve_delayed_payload(gsys_bus *bus, uint32_t size);
void gsys_bus_set_delayed(gsys_bus *bus, bus_delayed *delayed, const bus_header *header, const void *payload);

// ---- Subscriptions: subscribe.c ----

static inline bus_subscription_table *bus_table_at(gsys_bus *bus, uint32_t table_index) {
    return table_index == BUS_SAVED ? &bus->state.saved : &bus->unsaved;
}

static inline uint32_t bus_reference(uint32_t table_index, uint32_t slot) {
    return table_index << BUS_TABLE_SHIFT | slot;
}

static inline bus_subscription_table *bus_table_of(gsys_bus *bus, uint32_t reference) {
    return bus_table_at(bus, reference >> BUS_TABLE_SHIFT);
}

static inline bus_subscriber *bus_subscriber_at(gsys_bus *bus, uint32_t reference) {
    bus_subscription_table *table = bus_table_of(bus, reference);
    GSYS_ASSERT((reference & BUS_SLOT_MASK) < table->subscribers.count);
    return &table->subscribers.data[reference & BUS_SLOT_MASK];
}

static inline gsys_bus_subscription bus_handle_of(gsys_bus *bus, uint32_t reference) {
    return gsys_slots_handle(&bus_table_of(bus, reference)->slots, reference & BUS_SLOT_MASK) | reference;
}

// The subscriber of a handle, or NULL.
static inline bus_subscriber *bus_find_even_if_spent(gsys_bus *bus, gsys_bus_subscription handle) {
    bus_subscription_table *table = bus_table_of(bus, (uint32_t)handle);
    uint32_t slot = gsys_slots_find(&table->slots, handle & ~((uint64_t)1 << BUS_TABLE_SHIFT));
    return slot == GSYS_NONE ? NULL : &table->subscribers.data[slot];
}

// The subscriber of a handle, or NULL if the subscription has ended or is spent.
static inline bus_subscriber *bus_find_subscriber(gsys_bus *bus, gsys_bus_subscription handle) {
    bus_subscriber *subscriber = bus_find_even_if_spent(bus, handle);
    return subscriber && !(subscriber->flags & BUS_SPENT) ? subscriber : NULL;
}

// A hash of an address. Two addresses may collide and share a list, so whoever reads a list must compare each
// subscriber's own address.
static inline uint64_t bus_address_key(gsys_bus_topic topic, bool is_targeted, uint64_t target) {
    return target + ((uint64_t)topic * 2 + is_targeted) * 0xD6E8FEB86659FD93u;
}

static inline uint64_t bus_list_key(const bus_subscriber *subscriber, uint32_t list) {
    if (list == BUS_BY_OWNER) return subscriber->owner;
    return bus_address_key(subscriber->topic, subscriber->flags & GSYS_BUS_TARGETED, subscriber->target);
}

static inline uint32_t bus_table_index_of_rank(uint64_t rank) {
    return rank >> BUS_SEQUENCE_BITS & 1;
}

// Cutoffs are a sequence number for each table. They select the subscriptions made before some moment.
static inline bool bus_is_before_cutoff(const uint64_t cutoffs[BUS_TABLE_COUNT], uint64_t rank) {
    return (rank & BUS_SEQUENCE_MASK) < cutoffs[bus_table_index_of_rank(rank)];
}

// Raises a cutoff, if need be, so that the subscription of this rank is before it.
static inline void bus_extend_cutoff(uint64_t cutoffs[BUS_TABLE_COUNT], uint64_t rank) {
    if (bus_is_before_cutoff(cutoffs, rank)) return;
    cutoffs[bus_table_index_of_rank(rank)] = (rank & BUS_SEQUENCE_MASK) + 1;
}

// Reserves for `extra` subscribers that have the topic and the flags of `example`.
gsys_result gsys_bus_reserve_table(gsys_env *env, bus_subscription_table *table,
                                   const bus_subscriber *example, uint32_t extra);

// Adds a new subscriber to the lists of its address and its owner, in reserved capacity.
void gsys_bus_link_subscriber(bus_subscription_table *table, uint32_t slot);

void gsys_bus_visit_table(gsys_visitor *visitor, void *data);

// Ends a subscription, spent or not, and frees its slot.
void gsys_bus_drop_subscriber(gsys_bus *bus, uint32_t reference);

// Adds a subscriber to the list of its address, in reserved capacity, or removes it. Both invalidate routes.
void gsys_bus_connect(gsys_bus *bus, uint32_t reference);
void gsys_bus_disconnect(gsys_bus *bus, uint32_t reference);

// ---- Unsaved subscriptions and rollback: unsaved.c. Each `slot` is in the unsaved table. ----

gsys_result gsys_bus_reserve_rollback_entries(gsys_bus *bus, uint32_t extra);
void gsys_bus_free_rollback(gsys_bus *bus);

// Called when a subscription has just been made or replaced, and when one is about to be dropped.
void gsys_bus_track_unsaved(gsys_bus *bus, uint32_t slot, uint64_t key);
void gsys_bus_untrack_unsaved(gsys_bus *bus, uint32_t slot);

// The slot of the replaceable subscription that `subscriber` repeats, or GSYS_NONE.
uint32_t gsys_bus_find_replaced(gsys_bus *bus, const bus_subscriber *subscriber, uint64_t key);
void gsys_bus_replace(gsys_bus *bus, uint32_t slot, const bus_subscriber *subscriber);

// Returns whether a replaceable subscription may receive the message being delivered, and records it if so.
bool gsys_bus_admit_message(gsys_bus *bus, uint32_t slot);

// Ends a once-only subscription, of either table, after its message.
void gsys_bus_spend(gsys_bus *bus, uint32_t reference);

// Called when a checkpoint is taken, before and during its restore, and after a load.
void gsys_bus_take_marks(gsys_bus *bus, bus_delta *delta);
gsys_result gsys_bus_reserve_restore_marks(gsys_bus *bus, const bus_delta *delta);
void gsys_bus_restore_marks(gsys_bus *bus, const bus_delta *delta);
void gsys_bus_reset_marks(gsys_bus *bus);

// ---- Routes: route.c ----

static inline uint32_t bus_source_table_index(uint32_t source) {
    return source / 2;
}

// The topic under which a source lists the subscribers to `topic`: that topic, or 0 for every topic.
static inline gsys_bus_topic bus_source_topic(uint32_t source, gsys_bus_topic topic) {
    return source % 2 ? 0 : topic;
}

// A message's cached calls, or NULL if it must go through gsys_bus_find_calls and the check of its size.
static GSYS_ALWAYS_INLINE const bus_call *bus_fast_calls(const gsys_bus *bus, gsys_bus_topic topic,
                                                         uint32_t payload_size) {
    const bus_route *route = bus_route_of(bus, topic);
    if (GSYS_UNLIKELY(!bus_route_accepts_size(route, payload_size))) return NULL;
    return route->fast_calls;
}

// The list for a message that has no subscriber. Its one call does nothing, so no list of calls is empty.
extern const bus_call gsys_bus_no_calls[2];

// Marks the route of a topic as stale, or with topic 0 every route. `flags` is BUS_ROUTE_REORDERED, or 0 if
// subscriptions have only been added and removed.
void gsys_bus_invalidate_routes(gsys_bus *bus, gsys_bus_topic topic, uint16_t flags);

// After a load or a restore: invalidates every route, if the saved subscriptions have changed.
void gsys_bus_restore_routes(gsys_bus *bus);

// Gives the calls that a message makes. They are valid until this is next called for the same nesting level.
// `retry` may be NULL.
gsys_result gsys_bus_find_calls(gsys_bus *bus, const bus_header *header, uint32_t level,
                                const bus_retry *retry, const bus_call **calls);

// Prefetches the targeted subscribers of the next few messages of the round, from `offset` on.
void gsys_bus_prefetch_targets(gsys_bus *bus, uint32_t offset);

// ---- Delivery: deliver.c ----

static inline bool bus_has_retry(const bus_state *state) {
    return state->retry.cutoffs[BUS_SAVED] != 0 || state->retry.cutoffs[BUS_UNSAVED] != 0;
}

// As gsys_bus_send, but it returns only its own failures. The result of the delivery goes to `outcome`.
gsys_result gsys_bus_send_checked(gsys_bus *bus, const bus_header *header, const void *payload,
                                  gsys_result *outcome);

// ---- Outboxes: outbox.c ----

// The bytes that a message takes in an outbox.
static inline uint32_t bus_keyed_size(uint32_t payload_size) {
    return (uint32_t)sizeof(uint64_t) + bus_queued_size(payload_size);
}

static inline const bus_keyed_header *bus_keyed_at(const gsys_bytes *messages, uint32_t offset) {
    return (const bus_keyed_header *)(const void *)(messages->data + offset);
}

static inline void bus_clear_outbox_copy(bus_outbox_copy *copy) {
    copy->messages.count = copy->ends.count = 0;
}

// Appends a message with its key, in reserved capacity.
void gsys_bus_push_keyed(gsys_bytes *messages, uint64_t key, const bus_header *header, const void *payload);
uint32_t gsys_bus_count_keyed(gsys_bytes messages);

// The messages that await a merge are in numbered lists, two for each outbox. List 2n holds what a load or a
// restore brought back for outbox n, and list 2n + 1 what has been posted to it since.
uint32_t gsys_bus_outbox_list_count(const gsys_bus *bus);
gsys_bytes gsys_bus_unmerged(const gsys_bus *bus, uint32_t list);

// Returns how many messages await a merge, and gives their size in `bytes`.
uint64_t gsys_bus_count_unmerged(const gsys_bus *bus, uint64_t *bytes);
void gsys_bus_empty_outboxes(gsys_bus *bus);

// ---- Recording: record.c ----

static inline void bus_set_recording(gsys_bus *bus, bool is_recording) {
    bus->is_recording = is_recording;
    bus->fast_topic_count = is_recording ? 0 : bus->routes.count;
}

// Calls from handlers are not recorded, since a replay makes the handlers repeat them. Unless this is true,
// the four functions below do nothing.
static inline bool bus_should_record(const gsys_bus *bus) {
    return GSYS_UNLIKELY(bus->is_recording) && !bus->base.busy;
}

// Reserves for `entry_count` entries, whose payloads have `bytes` in all.
gsys_result gsys_bus_reserve_recording(gsys_bus *bus, uint32_t entry_count, uint64_t bytes);

// Adds an entry. It must be the last step of a public call that can fail, since it is not undone.
gsys_result gsys_bus_record(gsys_bus *bus, uint32_t action, uint32_t detail, const bus_header *header,
                            const void *payload);

// Adds an entry for a call that must not fail. If memory runs out, the recording is lost instead.
void gsys_bus_record_removal(gsys_bus *bus, uint32_t action, gsys_bus_topic topic, uint64_t subject);

// Sets the `detail` of the latest entry, whose payload has `size` bytes.
void gsys_bus_record_result(gsys_bus *bus, uint32_t size, gsys_result result);

// ---- Checkpoints: checkpoint.c ----

extern const gsys_delta_hooks gsys_bus_delta_hooks;

// The delta of one of the bus's checkpoints, or NULL if a load has since made that impossible to restore.
static inline bus_delta *bus_delta_of(const gsys_bus *bus, const gsys_checkpoint_entry *entry) {
    return entry->epoch == bus->base.epoch ? entry->delta : NULL;
}

// Adjusts all that is outside the state, once a load or a restore has replaced the state.
void gsys_bus_commit(gsys_instance *instance);

// ---- Serialization: save.c ----

extern const gsys_module gsys_bus_module;

void gsys_bus_write_topics(const gsys_bus *bus, gsys_writer *writer);

// Passes a payload that was saved under `version` through the host's hook, unless that version is current.
gsys_result gsys_bus_migrate(const gsys_bus *bus, uint32_t version, bus_header *header, const void **payload,
                             gsys_reader *reader);

// Fails the reader, because a saved payload is not of its topic's size.
gsys_result gsys_bus_refuse_size(const gsys_bus *bus, const bus_header *header, gsys_reader *reader);

// ---- Invariants: validate.c ----

void gsys_bus_validate(const gsys_instance *instance);

#endif
