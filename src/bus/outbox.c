// Outboxes: fixed buffers that worker threads fill, and the merge that empties them in a fixed order.
#include "record.h"

#include "core/order.h"

typedef struct keyed_header {
    uint64_t key;
    bus_header header;
} keyed_header;

// The struct and its buffer are one block, padded so that two workers never write to one cache line.
enum {
    CACHE_LINE = 64
};

static uint64_t block_size(uint32_t capacity) {
    return sizeof(gsys_bus_outbox) + (uint64_t)capacity + CACHE_LINE;
}

static uint32_t keyed_size(uint32_t payload_size) {
    return (uint32_t)sizeof(uint64_t) + bus_stored_size(payload_size);
}

static keyed_header *keyed_at(gsys_bus_outbox *outbox, uint32_t offset) {
    return (keyed_header *)(void *)(outbox->words + offset / sizeof *outbox->words);
}

gsys_result gsys_bus_add_outbox(gsys_bus *bus, uint32_t capacity, gsys_bus_outbox **outbox) {
    if (!bus || !outbox || capacity < keyed_size(0)) return GSYS_ERR_ARGUMENT;
    GSYS_TRY(gsys_array_room(&bus->base.env, &bus->outboxes, 1));
    gsys_bus_outbox *added = gsys_alloc(&bus->base.env, block_size(capacity));
    if (!added) return GSYS_ERR_MEMORY;
    *added = (gsys_bus_outbox){.bus = bus, .capacity = capacity};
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
    gsys_free(&bus->base.env, outbox, block_size(outbox->capacity));
    return GSYS_OK;
}

gsys_result gsys_bus_outbox_post(gsys_bus_outbox *outbox, uint64_t key, gsys_bus_topic topic, uint64_t sender,
                                 uint64_t target, const void *payload, uint32_t size) {
    if (!outbox) return GSYS_ERR_ARGUMENT;
    GSYS_TRY(bus_check_message(outbox->bus, topic, payload, size));
    if (keyed_size(size) > outbox->capacity - outbox->size) return GSYS_ERR_CAPACITY;
    keyed_header *keyed = keyed_at(outbox, outbox->size);
    *keyed = (keyed_header){key, {topic, size, sender, target}};
    gsys_copy(keyed + 1, payload, size);
    outbox->size += keyed_size(size);
    outbox->count++;
    return GSYS_OK;
}

// ---- Merging ----

static const keyed_header *merged_at(const gsys_bus *bus, uint32_t index) {
    uint64_t place = bus->merged.data[index];
    return keyed_at(bus->outboxes.data[place >> 32], (uint32_t)place);
}

static bool merges_before(const void *bus, uint32_t a, uint32_t b) {
    uint64_t key_a = merged_at(bus, a)->key, key_b = merged_at(bus, b)->key;
    return key_a != key_b ? key_a < key_b : a < b;
}

static gsys_result merge_room(gsys_bus *bus) {
    uint64_t count = 0, bytes = 0;
    for (uint32_t i = 0; i < bus->outboxes.count; i++) {
        count += bus->outboxes.data[i]->count;
        bytes += bus->outboxes.data[i]->size;
    }
    bus->order.count = bus->merged.count = 0;
    GSYS_TRY(gsys_array_room(&bus->base.env, &bus->state.posted, bytes - count * sizeof(uint64_t)));
    GSYS_TRY(gsys_array_room(&bus->base.env, &bus->order, count));
    GSYS_TRY(gsys_array_room(&bus->base.env, &bus->merged, count));
    return gsys_bus_record_room(bus, (uint32_t)count, bytes - count * sizeof(keyed_header));
}

// Lists every message by outbox and order of posting, and returns whether the keys already rise.
static bool list_messages(gsys_bus *bus) {
    bool rising = true;
    uint64_t last_key = 0;
    for (uint32_t i = 0; i < bus->outboxes.count; i++) {
        gsys_bus_outbox *outbox = bus->outboxes.data[i];
        for (uint32_t at = 0; at < outbox->size; at += keyed_size(keyed_at(outbox, at)->header.size)) {
            rising &= keyed_at(outbox, at)->key >= last_key;
            last_key = keyed_at(outbox, at)->key;
            gsys_array_push(&bus->order, bus->merged.count);
            gsys_array_push(&bus->merged, (uint64_t)i << 32 | at);
        }
        outbox->size = outbox->count = 0;
    }
    return rising;
}

gsys_result gsys_bus_merge(gsys_bus *bus) {
    if (!bus) return GSYS_ERR_ARGUMENT;
    GSYS_TRY(merge_room(bus));
    gsys_zone_begin(&bus->base.env, "bus.merge");
    if (!list_messages(bus)) gsys_order_ids(bus->order.data, bus->order.count, merges_before, bus);
    for (uint32_t i = 0; i < bus->order.count; i++) {
        const keyed_header *keyed = merged_at(bus, bus->order.data[i]);
        if (bus_is_recording(bus)) gsys_bus_record(bus, BUS_DID_POST, 0, &keyed->header, keyed + 1);
        gsys_bus_enqueue(bus, &keyed->header, keyed + 1);
    }
    gsys_zone_end(&bus->base.env);
    return GSYS_OK;
}
