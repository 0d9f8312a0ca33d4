// Posting a message: to the queue, or as a delayed message to the timer wheel. A delayed message's slot is
// its id in the wheel.
#include "internal.h"

// ---- The queue ----

void gsys_bus_enqueue(gsys_bus *bus, const bus_header *header, const void *payload) {
    gsys_bytes *queue = &bus->state.posted;
    bus_queue_push(queue, header, payload);
    if (queue->count >= bus->cascade_limit) bus->needs_slow_path = true;
    // A fast post checks neither the capacity nor the cascade limit, so it must stay short of both.
    uint32_t end = GSYS_MIN(queue->capacity, bus->cascade_limit);
    uint32_t largest_message = bus_queued_size(BUS_MAX_FAST_PAYLOAD);
    bus->fast_post_limit = end > largest_message ? end - largest_message : 0;
}

static GSYS_NOINLINE gsys_result post_slow(gsys_bus *bus, gsys_bus_topic topic, uint64_t sender,
                                           uint64_t target, const void *payload, uint32_t size) {
    GSYS_TRY(bus_check_message(bus, topic, payload, size));
    bus_header header = {topic, size, sender, target};
    GSYS_TRY(gsys_array_reserve_extra(&bus->base.env, &bus->state.posted, bus_queued_size(size)));
    if (bus_should_record(bus)) GSYS_TRY(gsys_bus_record(bus, BUS_ACTION_POST, 0, &header, payload));
    gsys_bus_enqueue(bus, &header, payload);
    return GSYS_OK;
}

// Appends a message whose payload takes `word_count` 8-byte words, of which the last may overlap the one
// before. With one listener and a small payload, this makes a post and its delivery nearly three times as
// fast as post_slow does, and a third faster than calling memcpy. Wider moves would be slower, because the
// processor cannot forward two fields that the host has just stored to a single load.
static GSYS_ALWAYS_INLINE gsys_result post_fast(gsys_bytes *queue, bus_header header, const uint8_t *payload,
                                                size_t word_count) {
    uint32_t queued_size = bus_queued_size(8 * (uint32_t)word_count);
    GSYS_ASSERT(queued_size == bus_queued_size(header.size) && queued_size <= queue->capacity - queue->count);
    bus_header *queued = (bus_header *)(void *)(queue->data + queue->count);
    uint8_t *copy = (uint8_t *)(queued + 1);
    queue->count += queued_size;
    *queued = header;
    for (size_t word = 0; word + 1 < word_count; word++) memcpy(copy + 8 * word, payload + 8 * word, 8);
    if (word_count) memcpy(copy + header.size - 8, payload + header.size - 8, 8);
    return GSYS_OK;
}

gsys_result gsys_bus_post(gsys_bus *bus, gsys_bus_topic topic, uint64_t sender, uint64_t target,
                          const void *payload, uint32_t size) {
    if (GSYS_LIKELY(bus && topic - 1 < bus->fast_topic_count &&
                    bus->state.posted.count < bus->fast_post_limit)) {
        gsys_bytes *queue = &bus->state.posted;
        bus_header header = {.topic = topic, .size = size, .sender = sender, .target = target};
        if (GSYS_LIKELY(payload)) {
            if (GSYS_LIKELY(size > 8 && size <= 16)) return post_fast(queue, header, payload, 2);
            if (size == 8) return post_fast(queue, header, payload, 1);
            if (size > 16 && size <= BUS_MAX_FAST_PAYLOAD) return post_fast(queue, header, payload, 3);
        }
        if (size == 0) return post_fast(queue, header, payload, 0);
    }
    return post_slow(bus, topic, sender, target, payload, size);
}

uint32_t gsys_bus_queued_count(const gsys_bus *bus) {
    if (!bus) return 0;
    uint32_t left_in_round = bus_queue_length(&bus->state.round, bus_round_offset(bus));
    return left_in_round + bus_queue_length(&bus->state.posted, 0);
}

// Drops the delivered messages before `offset`, and after it those of a topic, or with topic 0 all. Moves the
// rest to the front, and returns how many undelivered messages it dropped.
static uint32_t discard_from(gsys_bytes *queue, uint32_t offset, gsys_bus_topic topic) {
    uint32_t kept = 0, dropped = 0;
    while (offset < queue->count) {
        const bus_header *header = bus_header_at(queue->data, offset);
        uint32_t size = bus_queued_size(header->size);
        if (topic == 0 || header->topic == topic) {
            dropped++;
        } else {
            memmove(queue->data + kept, header, size);
            kept += size;
        }
        offset += size;
    }
    queue->count = kept;
    return dropped;
}

gsys_result gsys_bus_discard(gsys_bus *bus, gsys_bus_topic topic, uint32_t *count) {
    if (!bus) return GSYS_ERR_ARGUMENT;
    if (bus->base.busy) return GSYS_ERR_BUSY;
    if (topic > bus->routes.count) return GSYS_ERR_NOT_FOUND;
    gsys_bus_record_removal(bus, BUS_ACTION_DISCARD, topic, 0);

    bus_state *state = &bus->state;
    if (bus_has_retry(state)) {
        const bus_header *retried = bus_header_at(state->round.data, state->round_offset);
        if (topic == 0 || retried->topic == topic) state->retry = (bus_retry){0};
    }
    uint32_t dropped =
        discard_from(&state->round, state->round_offset, topic) + discard_from(&state->posted, 0, topic);
    state->round_offset = 0;
    if (count) *count = dropped;
    return GSYS_OK;
}

// ---- Delays ----

gsys_result gsys_bus_reserve_delays(gsys_bus *bus, uint32_t extra) {
    gsys_env *env = &bus->base.env;
    bus_state *state = &bus->state;
    uint64_t slots = gsys_slots_needed(&state->delay_slots, extra);
    GSYS_TRY(gsys_array_reserve_nested(env, &state->delays, slots));
    GSYS_TRY(gsys_slots_reserve_extra(env, &state->delay_slots, extra));
    return gsys_wheel_reserve_extra(env, &state->wheel, slots, extra);
}

gsys_result gsys_bus_reserve_delayed_payload(gsys_bus *bus, uint32_t size) {
    if (size <= BUS_SMALL_PAYLOAD) return GSYS_OK;
    return gsys_array_reserve(&bus->base.env, &bus->spare_payload, size);
}

void gsys_bus_set_delayed(gsys_bus *bus, bus_delayed *delayed, const bus_header *header,
                          const void *payload) {
    bool is_small = header->size <= BUS_SMALL_PAYLOAD;
    if (!is_small && delayed->large_payload.capacity < header->size) {
        GSYS_ASSERT(bus->spare_payload.capacity >= header->size);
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
    GSYS_TRY(gsys_bus_reserve_delays(bus, 1));
    GSYS_TRY(gsys_bus_reserve_delayed_payload(bus, size));
    GSYS_TRY(gsys_bus_record(bus, BUS_ACTION_POST_AFTER, ticks, &header, payload));

    uint32_t slot = gsys_slots_add(&state->delay_slots);
    uint64_t due = gsys_tick_after(state->now, ticks);
    bus_delayed *delayed = &state->delays.data[slot];
    state->delays.count = state->delay_slots.generations.count;
    gsys_bus_set_delayed(bus, delayed, &header, payload);
    // A message that is due in the running update must wait for the next one. Otherwise a handler that posts
    // to itself with a delay of 0 would never let the update end.
    bool is_due_in_this_update = bus->is_updating && due == state->now;
    delayed->min_update_serial = is_due_in_this_update ? state->update_serial + 1 : 0;
    gsys_wheel_set(&state->wheel, slot, due);
    if (delay) *delay = gsys_slots_handle(&state->delay_slots, slot);
    return GSYS_OK;
}

gsys_result gsys_bus_cancel(gsys_bus *bus, gsys_bus_delay delay) {
    if (!bus) return GSYS_ERR_ARGUMENT;
    uint32_t slot = gsys_slots_find(&bus->state.delay_slots, delay);
    if (slot == GSYS_NONE) return GSYS_ERR_STALE_HANDLE;
    gsys_bus_record_removal(bus, BUS_ACTION_CANCEL, 0, delay);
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
