// Outboxes: buffers of a fixed size that worker threads post to, and the merge that moves their messages to
// the queue in a deterministic order.
//
// Snapshots and checkpoints hold the messages that are not yet merged. A load or a restore puts them in the
// state's `unmerged`, since the host may have other outboxes by then. The hash leaves them out, because which
// outbox has a message depends on the workers.
#include "internal.h"

#include "core/containers/introsort.h"

// The struct and its buffer are one block, padded so that two workers never write to one cache line.
enum {
    CACHE_LINE = 64
};

static uint64_t block_size(uint32_t capacity) {
    return sizeof(gsys_bus_outbox) + (uint64_t)capacity + CACHE_LINE;
}

gsys_result gsys_bus_add_outbox(gsys_bus *bus, uint32_t capacity, gsys_bus_outbox **outbox) {
    if (!bus || !outbox || capacity < bus_keyed_size(0)) return GSYS_ERR_ARGUMENT;
    GSYS_TRY(gsys_array_reserve_extra(&bus->base.env, &bus->outboxes, 1));
    gsys_bus_outbox *added = gsys_alloc(&bus->base.env, block_size(capacity));
    if (!added) return GSYS_ERR_MEMORY;
    *added = (gsys_bus_outbox){.bus = bus};
    added->messages.data = (uint8_t *)added->buffer;
    added->messages.capacity = capacity;
    gsys_array_push(&bus->outboxes, added);
    *outbox = added;
    return GSYS_OK;
}

gsys_result gsys_bus_remove_outbox(gsys_bus *bus, gsys_bus_outbox *outbox) {
    if (!bus || !outbox) return GSYS_ERR_ARGUMENT;
    uint32_t next_index = bus->outboxes.count;
    while (next_index > 0 && bus->outboxes.data[next_index - 1] != outbox) next_index--;
    if (next_index == 0) return GSYS_ERR_STALE_HANDLE;
    for (; next_index < bus->outboxes.count; next_index++)
        bus->outboxes.data[next_index - 1] = bus->outboxes.data[next_index];
    bus->outboxes.count--;
    gsys_free(&bus->base.env, outbox, block_size(outbox->messages.capacity));
    return GSYS_OK;
}

void gsys_bus_push_keyed(gsys_bytes *messages, uint64_t key, const bus_header *header, const void *payload) {
    memcpy(messages->data + messages->count, &key, sizeof key);
    messages->count += (uint32_t)sizeof key;
    bus_queue_push(messages, header, payload);
}

gsys_result gsys_bus_outbox_post(gsys_bus_outbox *outbox, uint64_t key, gsys_bus_topic topic, uint64_t sender,
                                 uint64_t target, const void *payload, uint32_t size) {
    if (!outbox) return GSYS_ERR_ARGUMENT;
    GSYS_TRY(bus_check_message(outbox->bus, topic, payload, size));
    gsys_bytes *messages = &outbox->messages;
    if (bus_keyed_size(size) > messages->capacity - messages->count) return GSYS_ERR_CAPACITY;
    gsys_bus_push_keyed(messages, key, &(bus_header){topic, size, sender, target}, payload);
    return GSYS_OK;
}

uint32_t gsys_bus_outbox_list_count(const gsys_bus *bus) {
    return 2 * GSYS_MAX(bus->outboxes.count, bus->state.unmerged.ends.count);
}

gsys_bytes gsys_bus_unmerged(const gsys_bus *bus, uint32_t list) {
    const bus_outbox_copy *copy = &bus->state.unmerged;
    uint32_t outbox_index = list / 2;
    gsys_bytes messages = {0};
    bool is_posted_list = list % 2;
    if (is_posted_list)
        return outbox_index < bus->outboxes.count ? bus->outboxes.data[outbox_index]->messages : messages;
    if (outbox_index >= copy->ends.count) return messages;
    uint32_t start = outbox_index ? copy->ends.data[outbox_index - 1] : 0;
    messages.count = copy->ends.data[outbox_index] - start;
    if (messages.count) messages.data = copy->messages.data + start;
    return messages;
}

uint32_t gsys_bus_count_keyed(gsys_bytes messages) {
    uint32_t count = 0;
    for (uint32_t offset = 0; offset < messages.count; count++)
        offset += bus_keyed_size(bus_keyed_at(&messages, offset)->header.size);
    return count;
}

uint64_t gsys_bus_count_unmerged(const gsys_bus *bus, uint64_t *bytes) {
    uint64_t count = 0;
    *bytes = 0;
    for (uint32_t list = 0; list < gsys_bus_outbox_list_count(bus); list++) {
        gsys_bytes messages = gsys_bus_unmerged(bus, list);
        count += gsys_bus_count_keyed(messages);
        *bytes += messages.count;
    }
    return count;
}

void gsys_bus_empty_outboxes(gsys_bus *bus) {
    for (uint32_t i = 0; i < bus->outboxes.count; i++) bus->outboxes.data[i]->messages.count = 0;
}

// ---- Merging ----

static const bus_keyed_header *message_to_merge(const gsys_bus *bus, uint32_t index) {
    uint64_t location = bus->merge_locations.data[index];
    uint32_t list = (uint32_t)(location >> 32);
    uint32_t offset = (uint32_t)location;
    bool is_posted_list = list % 2;
    if (is_posted_list) return bus_keyed_at(&bus->outboxes.data[list / 2]->messages, offset);
    gsys_bytes messages = gsys_bus_unmerged(bus, list);
    return bus_keyed_at(&messages, offset);
}

static bool merges_before(const void *bus, uint32_t a, uint32_t b) {
    uint64_t key_a = message_to_merge(bus, a)->key;
    uint64_t key_b = message_to_merge(bus, b)->key;
    return key_a != key_b ? key_a < key_b : a < b;
}

static gsys_result reserve_merge(gsys_bus *bus) {
    uint64_t bytes;
    uint64_t count = gsys_bus_count_unmerged(bus, &bytes);
    bus->scratch_ids.count = bus->merge_locations.count = 0;
    uint64_t bytes_without_keys = bytes - count * sizeof(uint64_t);
    uint64_t payload_bytes = bytes - count * sizeof(bus_keyed_header);
    GSYS_TRY(gsys_array_reserve_extra(&bus->base.env, &bus->state.posted, bytes_without_keys));
    GSYS_TRY(gsys_array_reserve_extra(&bus->base.env, &bus->scratch_ids, count));
    GSYS_TRY(gsys_array_reserve_extra(&bus->base.env, &bus->merge_locations, count));
    return gsys_bus_reserve_recording(bus, (uint32_t)count, payload_bytes);
}

// Lists every message, by outbox and then in the order posted, and returns whether that is already sorted by
// key. It is when each worker has one range of a loop, and skipping the sort then makes the merge more than
// twice as fast.
static bool list_messages(gsys_bus *bus) {
    bool is_sorted = true;
    uint64_t last_key = 0;
    for (uint32_t list = 0; list < gsys_bus_outbox_list_count(bus); list++) {
        gsys_bytes messages = gsys_bus_unmerged(bus, list);
        for (uint32_t offset = 0; offset < messages.count;) {
            const bus_keyed_header *keyed = bus_keyed_at(&messages, offset);
            is_sorted &= keyed->key >= last_key;
            last_key = keyed->key;
            gsys_array_push(&bus->scratch_ids, bus->merge_locations.count);
            gsys_array_push(&bus->merge_locations, (uint64_t)list << 32 | offset);
            offset += bus_keyed_size(keyed->header.size);
        }
    }
    return is_sorted;
}

gsys_result gsys_bus_merge(gsys_bus *bus) {
    if (!bus) return GSYS_ERR_ARGUMENT;
    GSYS_TRY(reserve_merge(bus));
    gsys_zone_begin(&bus->base.env, "bus.merge");
    if (!list_messages(bus))
        gsys_introsort_ids(bus->scratch_ids.data, bus->scratch_ids.count, merges_before, bus);
    for (uint32_t i = 0; i < bus->scratch_ids.count; i++) {
        const bus_keyed_header *keyed = message_to_merge(bus, bus->scratch_ids.data[i]);
        if (bus_should_record(bus)) gsys_bus_record(bus, BUS_ACTION_POST, 0, &keyed->header, keyed + 1);
        gsys_bus_enqueue(bus, &keyed->header, keyed + 1);
    }
    bus_clear_outbox_copy(&bus->state.unmerged);
    gsys_bus_empty_outboxes(bus);
    gsys_zone_end(&bus->base.env);
    return GSYS_OK;
}
