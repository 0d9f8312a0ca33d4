// Posting: to the queue, and to the timer wheel for later. A delay's slot is its id in the wheel.
#include "record.h"

// ---- The queue ----

enum {
    MOST_WORDS = 3 // in the payload of a short post
};

void gsys_bus_enqueue(gsys_bus *bus, const bus_header *header, const void *payload) {
    gsys_bytes *queue = &bus->state.posted;
    bus_queue_push(queue, header, payload);
    if (queue->count >= bus->most_posted) bus->disturbed = true;
    uint32_t end = GSYS_MIN(queue->capacity, bus->most_posted), longest = bus_stored_size(8 * MOST_WORDS);
    bus->quick_below = end > longest ? end - longest : 0;
}

static GSYS_NOINLINE gsys_result post_any(gsys_bus *bus, gsys_bus_topic topic, uint64_t sender,
                                          uint64_t target, const void *payload, uint32_t size) {
    GSYS_TRY(bus_check_message(bus, topic, payload, size));
    bus_header header = {topic, size, sender, target};
    GSYS_TRY(gsys_array_reserve_extra(&bus->base.env, &bus->state.posted, bus_stored_size(size)));
    if (bus_is_recording(bus)) GSYS_TRY(gsys_bus_record(bus, BUS_DID_POST, 0, &header, payload));
    gsys_bus_enqueue(bus, &header, payload);
    return GSYS_OK;
}

// Adds a message whose payload fills `words` 8-byte words, the last perhaps in part, without a call. Wider
// moves would be slower: a load that spans two fields which the host has just written waits for both to
// retire.
static GSYS_ALWAYS_INLINE gsys_result post_words(gsys_bytes *queue, gsys_bus_topic topic, uint64_t sender,
                                                 uint64_t target, const uint8_t *payload, size_t size,
                                                 size_t words) {
    bus_header *header = (bus_header *)(void *)(queue->data + queue->count);
    uint8_t *to = (uint8_t *)(header + 1);
    queue->count += bus_stored_size(8 * (uint32_t)words);
    bus_set_header(header, topic, (uint32_t)size, sender, target);
    for (size_t word = 0; word + 1 < words; word++) memcpy(to + 8 * word, payload + 8 * word, 8);
    if (words) memcpy(to + size - 8, payload + size - 8, 8);
    return GSYS_OK;
}

gsys_result gsys_bus_post(gsys_bus *bus, gsys_bus_topic topic, uint64_t sender, uint64_t target,
                          const void *payload, uint32_t size) {
    if (GSYS_LIKELY(bus && topic - 1 < bus->quick_topics && bus->state.posted.count < bus->quick_below)) {
        gsys_bytes *queue = &bus->state.posted;
        if (GSYS_LIKELY(payload)) {
            if (GSYS_LIKELY(size == 16)) return post_words(queue, topic, sender, target, payload, 16, 2);
            if (size - 9 < 8) return post_words(queue, topic, sender, target, payload, size, 2);
            if (size == 8) return post_words(queue, topic, sender, target, payload, size, 1);
            if (size - 17 < 8) return post_words(queue, topic, sender, target, payload, size, MOST_WORDS);
        }
        if (size == 0) return post_words(queue, topic, sender, target, payload, size, 0);
    }
    return post_any(bus, topic, sender, target, payload, size);
}

uint32_t gsys_bus_queued_count(const gsys_bus *bus) {
    if (!bus) return 0;
    return bus_queue_length(&bus->state.round, bus_head(bus)) + bus_queue_length(&bus->state.posted, 0);
}

// Drops a topic's messages from `head` on, moves the rest to the front, and returns how many it dropped.
static uint32_t discard_from(gsys_bytes *queue, uint32_t head, gsys_bus_topic topic) {
    uint32_t kept = 0, dropped = 0;
    while (head < queue->count) {
        const bus_header *header = bus_header_at(queue->data, head);
        uint32_t size = bus_stored_size(header->size);
        if (topic == 0 || header->topic == topic) {
            dropped++;
        } else {
            memmove(queue->data + kept, header, size);
            kept += size;
        }
        head += size;
    }
    queue->count = kept;
    return dropped;
}

gsys_result gsys_bus_discard(gsys_bus *bus, gsys_bus_topic topic, uint32_t *count) {
    if (!bus) return GSYS_ERR_ARGUMENT;
    if (bus->base.busy) return GSYS_ERR_BUSY;
    if (topic > bus->routes.count) return GSYS_ERR_NOT_FOUND;
    gsys_bus_record_removal(bus, BUS_DID_DISCARD, topic, 0);

    bus_state *state = &bus->state;
    if (bus_is_resuming(state) && (!topic || bus_header_at(state->round.data, state->head)->topic == topic)) {
        state->resume = (bus_resume){0};
    }
    uint32_t dropped =
        discard_from(&state->round, state->head, topic) + discard_from(&state->posted, 0, topic);
    state->head = 0;
    if (count) *count = dropped;
    return GSYS_OK;
}

// ---- Delays ----

gsys_result gsys_bus_delay_room(gsys_bus *bus, uint32_t more) {
    gsys_env *env = &bus->base.env;
    bus_state *state = &bus->state;
    uint64_t slots = gsys_slots_needed(&state->delay_slots, more);
    GSYS_TRY(gsys_array_reserve_nested(env, &state->delays, slots));
    GSYS_TRY(gsys_slots_reserve_extra(env, &state->delay_slots, more));
    return gsys_wheel_reserve_extra(env, &state->wheel, slots, more);
}

gsys_result gsys_bus_payload_room(gsys_bus *bus, uint32_t size) {
    return size <= BUS_SMALL_PAYLOAD ? GSYS_OK
                                     : gsys_array_reserve(&bus->base.env, &bus->spare_payload, size);
}

void gsys_bus_delayed_set(gsys_bus *bus, bus_delayed *delayed, const bus_header *header,
                          const void *payload) {
    bool is_small = header->size <= BUS_SMALL_PAYLOAD;
    if (!is_small && delayed->large_payload.capacity < header->size) {
        gsys_bytes outgrown = delayed->large_payload;
        delayed->large_payload = bus->spare_payload;
        bus->spare_payload = outgrown;
        bus->spare_payload.count = 0;
    }
    delayed->header = *header;
    delayed->large_payload.count = is_small ? 0 : header->size;
    gsys_copy(is_small ? delayed->small_payload : delayed->large_payload.data, payload, header->size);
}

gsys_result gsys_bus_post_after(gsys_bus *bus, uint32_t ticks, gsys_bus_topic topic, uint64_t sender,
                                uint64_t target, const void *payload, uint32_t size, gsys_bus_delay *delay) {
    GSYS_TRY(bus_check_message(bus, topic, payload, size));
    bus_state *state = &bus->state;
    bus_header header = {topic, size, sender, target};
    GSYS_TRY(gsys_bus_delay_room(bus, 1));
    GSYS_TRY(gsys_bus_payload_room(bus, size));
    GSYS_TRY(gsys_bus_record(bus, BUS_DID_POST_AFTER, ticks, &header, payload));

    uint32_t slot = gsys_slots_add(&state->delay_slots);
    uint64_t due = gsys_tick_after(state->now, ticks);
    bus_delayed *delayed = &state->delays.data[slot];
    state->delays.count = state->delay_slots.generations.count;
    gsys_bus_delayed_set(bus, delayed, &header, payload);
    // Without the hold, a handler that posts itself 0 ticks ahead would never let the update end.
    delayed->held_through = bus->updating && due == state->now ? state->passes + 1 : 0;
    gsys_wheel_set(&state->wheel, slot, due);
    if (delay) *delay = gsys_slots_handle(&state->delay_slots, slot);
    return GSYS_OK;
}

gsys_result gsys_bus_cancel(gsys_bus *bus, gsys_bus_delay delay) {
    if (!bus) return GSYS_ERR_ARGUMENT;
    uint32_t slot = gsys_slots_find(&bus->state.delay_slots, delay);
    if (slot == GSYS_NONE) return GSYS_ERR_STALE_HANDLE;
    gsys_bus_record_removal(bus, BUS_DID_CANCEL, 0, delay);
    gsys_wheel_cancel(&bus->state.wheel, slot);
    gsys_slots_remove(&bus->state.delay_slots, slot);
    return GSYS_OK;
}

gsys_result gsys_bus_delay_due(const gsys_bus *bus, gsys_bus_delay delay, uint64_t *tick) {
    if (!bus || !tick) return GSYS_ERR_ARGUMENT;
    uint32_t slot = gsys_slots_find(&bus->state.delay_slots, delay);
    if (slot == GSYS_NONE) return GSYS_ERR_STALE_HANDLE;
    *tick = gsys_wheel_due(&bus->state.wheel, slot);
    return GSYS_OK;
}
