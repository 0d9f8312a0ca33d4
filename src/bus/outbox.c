// Outboxes: fixed buffers that worker threads fill, and the merge that empties them in a fixed order.
//
// Saves and checkpoints hold what is not yet merged. It comes back in the state's `unmerged`, since the host
// may have other outboxes by then. The hash leaves it out: which outbox has a message depends on the workers.
#include "record.h"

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
    added->messages.data = (uint8_t *)added->words;
    added->messages.capacity = capacity;
    gsys_array_push(&bus->outboxes, added);
    *outbox = added;
    return GSYS_OK;
}

gsys_result gsys_bus_remove_outbox(gsys_bus *bus, gsys_bus_outbox *outbox) {
    if (!bus || !outbox) return GSYS_ERR_ARGUMENT;
    uint32_t at = bus->outboxes.count;
    while (at > 0 && bus->outboxes.data[at - 1] != outbox) at--;
    if (at == 0) return GSYS_ERR_STALE_HANDLE;
    for (; at < bus->outboxes.count; at++) bus->outboxes.data[at - 1] = bus->outboxes.data[at];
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

uint32_t gsys_bus_outbox_places(const gsys_bus *bus) {
    return GSYS_MAX(bus->outboxes.count, bus->state.unmerged.ends.count);
}

gsys_bytes gsys_bus_unmerged(const gsys_bus *bus, uint32_t list) {
    const bus_outbox_copy *copy = &bus->state.unmerged;
    uint32_t place = list / 2;
    gsys_bytes messages = {0};
    if (list % 2) return place < bus->outboxes.count ? bus->outboxes.data[place]->messages : messages;
    if (place >= copy->ends.count) return messages;
    uint32_t start = place ? copy->ends.data[place - 1] : 0;
    messages.count = copy->ends.data[place] - start;
    if (messages.count) messages.data = copy->messages.data + start;
    return messages;
}

uint32_t gsys_bus_count_keyed(gsys_bytes messages) {
    uint32_t count = 0;
    for (uint32_t at = 0; at < messages.count; count++)
        at += bus_keyed_size(bus_keyed_at(&messages, at)->header.size);
    return count;
}

uint64_t gsys_bus_count_unmerged(const gsys_bus *bus, uint64_t *bytes) {
    uint64_t count = 0;
    *bytes = 0;
    for (uint32_t list = 0; list < 2 * gsys_bus_outbox_places(bus); list++) {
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

static const bus_keyed_header *merged_at(const gsys_bus *bus, uint32_t index) {
    uint64_t place = bus->merged.data[index];
    uint32_t list = (uint32_t)(place >> 32), at = (uint32_t)place;
    if (list % 2) return bus_keyed_at(&bus->outboxes.data[list / 2]->messages, at);
    gsys_bytes messages = gsys_bus_unmerged(bus, list);
    return bus_keyed_at(&messages, at);
}

static bool merges_before(const void *bus, uint32_t a, uint32_t b) {
    uint64_t key_a = merged_at(bus, a)->key, key_b = merged_at(bus, b)->key;
    return key_a != key_b ? key_a < key_b : a < b;
}

static gsys_result merge_room(gsys_bus *bus) {
    uint64_t bytes, count = gsys_bus_count_unmerged(bus, &bytes);
    bus->order.count = bus->merged.count = 0;
    GSYS_TRY(gsys_array_reserve_extra(&bus->base.env, &bus->state.posted, bytes - count * sizeof(uint64_t)));
    GSYS_TRY(gsys_array_reserve_extra(&bus->base.env, &bus->order, count));
    GSYS_TRY(gsys_array_reserve_extra(&bus->base.env, &bus->merged, count));
    return gsys_bus_record_room(bus, (uint32_t)count, bytes - count * sizeof(bus_keyed_header));
}

// Lists every message by outbox and order of posting, and returns whether the keys already rise.
static bool list_messages(gsys_bus *bus) {
    bool rising = true;
    uint64_t last_key = 0;
    for (uint32_t list = 0; list < 2 * gsys_bus_outbox_places(bus); list++) {
        gsys_bytes messages = gsys_bus_unmerged(bus, list);
        for (uint32_t at = 0; at < messages.count;) {
            const bus_keyed_header *keyed = bus_keyed_at(&messages, at);
            rising &= keyed->key >= last_key;
            last_key = keyed->key;
            gsys_array_push(&bus->order, bus->merged.count);
            gsys_array_push(&bus->merged, (uint64_t)list << 32 | at);
            at += bus_keyed_size(keyed->header.size);
        }
    }
    return rising;
}

gsys_result gsys_bus_merge(gsys_bus *bus) {
    if (!bus) return GSYS_ERR_ARGUMENT;
    GSYS_TRY(merge_room(bus));
    gsys_zone_begin(&bus->base.env, "bus.merge");
    if (!list_messages(bus)) gsys_introsort_ids(bus->order.data, bus->order.count, merges_before, bus);
    for (uint32_t i = 0; i < bus->order.count; i++) {
        const bus_keyed_header *keyed = merged_at(bus, bus->order.data[i]);
        if (bus_is_recording(bus)) gsys_bus_record(bus, BUS_DID_POST, 0, &keyed->header, keyed + 1);
        gsys_bus_enqueue(bus, &keyed->header, keyed + 1);
    }
    bus_clear_outbox_copy(&bus->state.unmerged);
    gsys_bus_empty_outboxes(bus);
    gsys_zone_end(&bus->base.env);
    return GSYS_OK;
}
