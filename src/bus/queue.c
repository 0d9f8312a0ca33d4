// Posting: to the queue, and to the timer wheel for later. A delay's slot is its id in the wheel.
#include "record.h"

// ---- The queue ----

static GSYS_NOINLINE gsys_result post_any(gsys_bus *bus, gsys_bus_topic topic, uint64_t sender,
                                          uint64_t target, const void *payload, uint32_t size) {
    GSYS_TRY(bus_check_message(bus, topic, payload, size));
    bus_header header = {topic, size, sender, target};
    GSYS_TRY(gsys_array_room(&bus->base.env, &bus->state.posted.bytes, bus_stored_size(size)));
    if (bus_is_recording(bus)) GSYS_TRY(gsys_bus_record(bus, BUS_DID_POST, 0, &header, payload));
    bus_queue_push(&bus->state.posted, &header, payload);
    return GSYS_OK;
}

// Copies up to BUS_SMALL_PAYLOAD bytes without a call, in pieces that may overlap. No piece is wider than a
// field that the host is likely to have just written: a wider load would wait for those stores to retire.
static inline void copy_small(uint8_t *to, const uint8_t *from, size_t size) {
    if (GSYS_LIKELY(size >= 8)) {
        memcpy(to, from, 8);
        memcpy(to + size - 8, from + size - 8, 8);
        if (GSYS_LIKELY(size <= 16)) return;
        memcpy(to + 8, from + 8, 8);
        memcpy(to + size - 16, from + size - 16, 8);
    } else if (size >= 4) {
        memcpy(to, from, 4);
        memcpy(to + size - 4, from + size - 4, 4);
    } else {
        for (size_t i = 0; i < size; i++) to[i] = from[i];
    }
}

gsys_result gsys_bus_post(gsys_bus *bus, gsys_bus_topic topic, uint64_t sender, uint64_t target,
                          const void *payload, uint32_t size) {
    if (GSYS_UNLIKELY(!bus || topic - 1 >= bus->routes.count || size > BUS_SMALL_PAYLOAD ||
                      (!payload && size) || bus->recording)) {
        return post_any(bus, topic, sender, target, payload, size);
    }
    bus_queue *queue = &bus->state.posted;
    uint32_t used = queue->bytes.count;
    uint64_t end = (uint64_t)used + bus_stored_size(size);
    if (GSYS_UNLIKELY(end > queue->bytes.capacity))
        return post_any(bus, topic, sender, target, payload, size);

    bus_header *header = (bus_header *)(void *)(queue->bytes.data + used);
    queue->bytes.count = (uint32_t)end;
    queue->count++;
    *header = (bus_header){topic, size, sender, target};
    copy_small((uint8_t *)(header + 1), payload, size);
    return GSYS_OK;
}

uint32_t gsys_bus_queued(const gsys_bus *bus) {
    return bus ? bus->state.round.count + bus->state.posted.count : 0;
}

// Drops a topic's messages from `head` on, and moves the rest to the front.
static void discard_from(bus_queue *queue, uint32_t head, gsys_bus_topic topic) {
    uint32_t kept = 0;
    while (head < queue->bytes.count) {
        const bus_header *header = bus_header_at(queue->bytes.data, head);
        uint32_t size = bus_stored_size(header->size);
        if (topic == 0 || header->topic == topic) {
            queue->count--;
        } else {
            memmove(queue->bytes.data + kept, header, size);
            kept += size;
        }
        head += size;
    }
    queue->bytes.count = kept;
}

gsys_result gsys_bus_discard(gsys_bus *bus, gsys_bus_topic topic, uint32_t *count) {
    if (!bus) return GSYS_ERR_ARGUMENT;
    if (bus->base.busy) return GSYS_ERR_BUSY;
    if (topic > bus->routes.count) return GSYS_ERR_NOT_FOUND;
    gsys_bus_record_removal(bus, BUS_DID_DISCARD, topic, 0);

    bus_state *state = &bus->state;
    uint32_t before = gsys_bus_queued(bus);
    if (bus_is_resuming(state) &&
        (!topic || bus_header_at(state->round.bytes.data, state->head)->topic == topic)) {
        state->resume = (bus_resume){0};
    }
    discard_from(&state->round, state->head, topic);
    discard_from(&state->posted, 0, topic);
    state->head = 0;
    if (count) *count = before - gsys_bus_queued(bus);
    return GSYS_OK;
}

// ---- Delays ----

gsys_result gsys_bus_delay_room(gsys_bus *bus, uint32_t more) {
    gsys_env *env = &bus->base.env;
    bus_state *state = &bus->state;
    uint64_t slots = gsys_slots_needed(&state->delay_slots, more);
    GSYS_TRY(gsys_array_reserve_nested(env, &state->delays, slots));
    GSYS_TRY(gsys_slots_room(env, &state->delay_slots, more));
    return gsys_wheel_room(env, &state->wheel, slots, more);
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
