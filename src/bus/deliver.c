// Running handlers: for a message sent now, and for the queue, round by round.
//
// A round is all that was queued when it began; the replies to it make the next. The loop over a message's
// calls watches for just two things, a result other than GSYS_OK and the `disturbed` flag, and leaves both
// to slower code. `base.busy` counts the handlers that are running inside one another.
#include "record.h"

#include "core/text.h"

_Static_assert(offsetof(gsys_bus_message, payload) == sizeof(bus_header), "a message begins with its header");

enum {
    MOST_NAME_BYTES = 400 // in the report of a cascade
};

// ---- One message ----

// Makes calls until one needs attention. Returns that one, with its result, or NULL.
static GSYS_ALWAYS_INLINE const bus_call *call_quickly(const gsys_bus *bus, const gsys_bus_message *message,
                                                       const bus_call *call, gsys_result *result) {
    // The first call stands apart, so that a topic with one listener takes no jump.
    *result = call->handler.call(call->handler.user, message, call->value);
    if (GSYS_UNLIKELY(((uint32_t)*result | bus->disturbed) != 0)) return call;
    if (GSYS_LIKELY(!call[1].handler.call)) return NULL;
    do {
        call++;
        *result = call->handler.call(call->handler.user, message, call->value);
        if (GSYS_UNLIKELY(((uint32_t)*result | bus->disturbed) != 0)) return call;
    } while (GSYS_LIKELY(call[1].handler.call));
    return NULL;
}

// Goes on after `call`, which gave `result`, past subscriptions that have ended. Returns the call that
// failed, with its result, or NULL.
static const bus_call *call_carefully(const gsys_bus_message *message, const bus_call *call,
                                      gsys_result *result) {
    while (*result == GSYS_OK && (++call)->handler.call) {
        if (!bus_find_subscriber(message->bus, call->subscription)) continue;
        *result = call->handler.call(call->handler.user, message, call->value);
    }
    return *result < GSYS_OK ? call : NULL;
}

// Ends an outermost delivery that may have been disturbed. No route is being read any more.
static void calm(gsys_bus *bus) {
    bus->disturbed = false;
    bus->era++;
}

static void add_topic_name(const gsys_bus *bus, gsys_bus_topic topic, gsys_text *text) {
    gsys_text_format(text, "%s\"%s\"", text->size ? ", " : "", gsys_bus_topic_name(bus, topic));
}

// Logs and returns the error for payloads that are not of their topic's size.
static GSYS_NOINLINE gsys_result report_misfits(const gsys_bus *bus, bus_misfits misfits, gsys_error *error) {
    gsys_error own;
    if (!error) error = &own;
    gsys_fail(error, GSYS_ERR_INVALID,
              "a message of \"%s\" was dropped: its payload has %u bytes, and the topic's have %u (%u "
              "dropped in all)",
              gsys_bus_topic_name(bus, misfits.first.topic), misfits.first.size,
              bus->sizings.data[misfits.first.topic - 1].size, misfits.count);
    gsys_log(&bus->base.env, GSYS_LOG_ERROR, "%s", error->message);
    return GSYS_ERR_INVALID;
}

// ---- Sending ----

// To refuse only the innermost send would not do: a handler that sends twice would still run 2^64 times.
static GSYS_NOINLINE gsys_result stop_runaway(gsys_bus *bus) {
    char names[MOST_NAME_BYTES];
    gsys_text text = gsys_text_to(names, sizeof names);
    for (uint32_t level = GSYS_BUS_MAX_NESTING / 2; level < GSYS_BUS_MAX_NESTING; level++) {
        uint32_t first = GSYS_BUS_MAX_NESTING / 2;
        while (bus->sent[first] != bus->sent[level]) first++;
        if (first == level) add_topic_name(bus, bus->sent[level], &text);
    }
    gsys_text_finish(&text, NULL);
    gsys_log(&bus->base.env, GSYS_LOG_ERROR, "a cascade was stopped %d sends deep; its topics: %s",
             GSYS_BUS_MAX_NESTING, names);
    bus->runaway = true;
    return GSYS_ERR_LIMIT;
}

static GSYS_NOINLINE gsys_result finish_send(const gsys_bus_message *message, const bus_call *call,
                                             gsys_result result) {
    gsys_result first_error = GSYS_OK;
    while ((call = call_carefully(message, call, &result)) != NULL) {
        if (first_error == GSYS_OK) first_error = result;
        result = GSYS_OK;
    }
    if (--message->bus->base.busy == 0) calm(message->bus);
    return first_error;
}

static GSYS_ALWAYS_INLINE gsys_result send_to(gsys_bus *bus, const gsys_bus_message *message,
                                              const bus_call *calls, uint32_t level) {
    gsys_result result;
    bus->base.busy = level + 1;
    const bus_call *stopped = call_quickly(bus, message, calls, &result);
    if (GSYS_UNLIKELY(stopped)) return finish_send(message, stopped, result);
    bus->base.busy = level;
    return GSYS_OK;
}

gsys_result gsys_bus_send_checked(gsys_bus *bus, const bus_header *header, const void *payload,
                                  gsys_result *outcome) {
    GSYS_TRY(bus_check_message(bus, header->topic, payload, header->size));
    if (bus->base.busy <= 1) bus->runaway = false;
    if (bus->runaway) return GSYS_ERR_LIMIT;
    if (bus->base.busy >= GSYS_BUS_MAX_NESTING) return stop_runaway(bus);
    bus->sent[bus->base.busy] = header->topic;
    const bus_call *calls = bus_quick_calls(bus, header->topic - 1, &header->size);
    if (!calls && !bus_payload_fits(bus, header)) {
        *outcome = report_misfits(bus, (bus_misfits){1, *header}, NULL);
        return GSYS_OK;
    }
    if (!calls) GSYS_TRY(gsys_bus_plan(bus, header, bus->base.busy, NULL, &calls));
    if (bus_is_recording(bus)) GSYS_TRY(gsys_bus_record(bus, BUS_DID_SEND, 0, header, payload));

    gsys_bus_message message = {header->topic, header->size, header->sender, header->target, payload, bus};
    *outcome = send_to(bus, &message, calls, bus->base.busy);
    if (bus_is_recording(bus)) gsys_bus_record_result(bus, header->size, *outcome);
    return GSYS_OK;
}

static GSYS_NOINLINE gsys_result send_any(gsys_bus *bus, gsys_bus_topic topic, uint64_t sender,
                                          uint64_t target, const void *payload, uint32_t size) {
    bus_header header = {topic, size, sender, target};
    gsys_result outcome = GSYS_OK;
    GSYS_TRY(gsys_bus_send_checked(bus, &header, payload, &outcome));
    return outcome;
}

gsys_result gsys_bus_send(gsys_bus *bus, gsys_bus_topic topic, uint64_t sender, uint64_t target,
                          const void *payload, uint32_t size) {
    size_t route = topic - 1;
    if (GSYS_LIKELY(bus && route < bus->quick_topics && size <= GSYS_BUS_MAX_PAYLOAD && !bus->base.busy)) {
        const bus_call *calls = bus_quick_calls(bus, route, &size);
        if (GSYS_LIKELY(calls) && (GSYS_LIKELY(payload) || size == 0)) {
            bus_set_header(&bus->outermost, topic, size, sender, target);
            bus->outermost.payload = payload;
            return send_to(bus, &bus->outermost, calls, 0);
        }
    }
    return send_any(bus, topic, sender, target, payload, size);
}

// ---- One round ----

// Notes who is still owed the message that a handler failed on. There may be no one left.
static void note_debt(gsys_bus *bus, const bus_call *failed) {
    bus_state *state = &bus->state;
    for (const bus_call *call = failed; call->handler.call; call++) {
        const bus_subscriber *subscriber = bus_find_subscriber(bus, call->subscription);
        if (!subscriber) continue;
        if (!bus_is_resuming(state)) state->resume.from_rank = subscriber->rank;
        bus_cover(state->resume.below_sequence, subscriber->rank);
    }
}

static GSYS_NOINLINE gsys_result finish_delivery(const gsys_bus_message *message, const bus_call *call,
                                                 gsys_result result, gsys_error *error) {
    gsys_bus *bus = message->bus;
    const bus_call *failed = call_carefully(message, call, &result);
    calm(bus);
    if (!failed) return GSYS_OK;
    note_debt(bus, failed);
    return gsys_fail(error, result, "a handler of \"%s\" failed: %s",
                     gsys_bus_topic_name(bus, message->topic), gsys_result_text(result));
}

// NULL when memory has run out.
static GSYS_NOINLINE const bus_call *plan_delivery(gsys_bus *bus, const bus_header *header) {
    bus_state *state = &bus->state;
    const bus_call *calls;
    uint32_t offset = (uint32_t)((const uint8_t *)header - state->round.data);
    if (offset >= bus->warm_until) gsys_bus_warm(bus, offset);
    if (!bus_payload_fits(bus, header)) {
        if (bus->misfits.count++ == 0) bus->misfits.first = *header;
        calls = gsys_bus_unheard;
    } else if (gsys_bus_plan(bus, header, 0, bus_is_resuming(state) ? &state->resume : NULL, &calls) !=
               GSYS_OK) {
        return NULL;
    }
    state->resume = (bus_resume){0};
    return calls;
}

// Delivers the message at `*at` and steps over it. Returns whether to go on; `result` is set only if not.
static GSYS_ALWAYS_INLINE bool deliver_next(gsys_bus *bus, const uint8_t **at, gsys_result *result,
                                            gsys_error *error) {
    const bus_header *header = bus_header_at(*at, 0);
    const bus_call *calls = bus_quick_calls(bus, (size_t)header->topic - 1, &header->size);
    if (GSYS_UNLIKELY(!calls) && (calls = plan_delivery(bus, header)) == NULL) {
        *result = gsys_fail_plain(error, GSYS_ERR_MEMORY);
        return false;
    }
    gsys_bus_message *message = &bus->outermost;
    // With a branch here, the processor can go on to the next message before this one's size has loaded.
    if (GSYS_UNLIKELY(header->size > BUS_LEAST_PAYLOAD))
        *at += bus_stored_size(header->size) - bus_stored_size(0);
    *at += bus_stored_size(0);
    memcpy(message, header, sizeof *header);
    message->payload = header + 1;

    gsys_result outcome;
    const bus_call *stopped = call_quickly(bus, message, calls, &outcome);
    if (GSYS_LIKELY(!stopped)) return true;
    *result = finish_delivery(message, stopped, outcome, error);
    if (bus_is_resuming(&bus->state)) *at -= bus_stored_size(message->payload_size);
    return *result == GSYS_OK && bus->state.posted.count < bus->most_posted;
}

// Delivers the round, which is not empty, or stops once `most_posted` bytes wait for the next one.
static GSYS_NOINLINE gsys_result deliver_round(gsys_bus *bus, gsys_error *error) {
    bus_state *state = &bus->state;
    const uint8_t *at = state->round.data + state->head, *end = state->round.data + state->round.count;
    gsys_result result = GSYS_OK;
    bus->warm_until = 0;
    // Only the first message can be a retry, and a spoilt route is what sends it the long way.
    if (bus_is_resuming(state)) gsys_bus_spoil_routes(bus, bus_header_at(at, 0)->topic, 0);
    while (deliver_next(bus, &at, &result, error) && GSYS_LIKELY(at != end)) continue;
    state->head = (uint32_t)(at - state->round.data);
    return result;
}

// ---- Cascades ----

static void note_topics(gsys_bus *bus, const gsys_bytes *queue) {
    bus->rounds++;
    for (uint32_t at = 0; at < queue->count;) {
        const bus_header *header = bus_header_at(queue->data, at);
        bus->routes.data[header->topic - 1].round = bus->rounds;
        at += bus_stored_size(header->size);
    }
}

// Names the topics of the later half of the rounds: by then, what merely led into the loop has died away.
static GSYS_NOINLINE gsys_result stop_cascade(gsys_bus *bus, uint32_t depth, gsys_error *error) {
    note_topics(bus, &bus->state.posted);
    char names[MOST_NAME_BYTES];
    gsys_text text = gsys_text_to(names, sizeof names);
    for (gsys_bus_topic topic = 1; topic <= bus->routes.count; topic++) {
        uint32_t round = bus->routes.data[topic - 1].round;
        if (round != 0 && bus->rounds - round <= depth / 2) add_topic_name(bus, topic, &text);
    }
    gsys_text_finish(&text, NULL);
    return gsys_fail(error, GSYS_ERR_LIMIT,
                     "a cascade was stopped %u replies deep, with %u queued; its topics: %s", depth,
                     gsys_bus_queued_count(bus), names);
}

static void swap_queues(gsys_bus *bus) {
    bus_state *state = &bus->state;
    gsys_bytes spent = state->round;
    state->round = state->posted;
    state->posted = spent;
    state->posted.count = state->head = bus->quick_below = 0;
}

static gsys_result deliver_queue(gsys_bus *bus, gsys_error *error) {
    bus_state *state = &bus->state;
    uint32_t allowance = bus->desc.max_cascade_size, swaps = 0;
    for (uint32_t depth = 0; state->head != state->round.count || state->posted.count; depth++) {
        if (depth > bus->desc.max_cascade_depth || allowance == 0) return stop_cascade(bus, depth - 1, error);
        if (state->head == state->round.count) {
            swap_queues(bus);
            swaps++;
        }
        if (depth > 0) note_topics(bus, &state->round);

        uint32_t waiting = state->posted.count;
        bus->most_posted = waiting + GSYS_MIN(allowance, UINT32_MAX - waiting);
        bus->quick_below = 0;
        gsys_result result = deliver_round(bus, error);
        bus->most_posted = UINT32_MAX;
        GSYS_TRY(result);
        allowance -= GSYS_MIN(allowance, state->posted.count - waiting);
    }
    // The host gets back the buffer that it filled last time, which is large enough and still in the cache.
    if (swaps % 2) swap_queues(bus);
    state->round.count = state->head = 0;
    return GSYS_OK;
}

// ---- Updates ----

// Delayed messages join the queue one at a time, so that each can be cancelled until its turn.
static gsys_result deliver_all_due(gsys_bus *bus, gsys_error *error) {
    bus_state *state = &bus->state;
    for (;;) {
        GSYS_TRY(deliver_queue(bus, error));
        uint32_t slot = gsys_wheel_peek(&state->wheel, state->now);
        if (slot == GSYS_NONE || state->delays.data[slot].held_through > state->passes) break;
        const bus_delayed *delayed = &state->delays.data[slot];
        uint32_t size = bus_stored_size(delayed->header.size);
        GSYS_TRY(gsys_fail_plain(error, gsys_array_reserve_extra(&bus->base.env, &state->posted, size)));
        bus_queue_push(&state->posted, &delayed->header, bus_delayed_payload(delayed));
        gsys_wheel_pop(&state->wheel, state->now);
        gsys_slots_remove(&state->delay_slots, slot);
    }
    state->passes++;
    if (GSYS_LIKELY(bus->misfits.count == 0)) return GSYS_OK;
    bus_misfits misfits = bus->misfits;
    bus->misfits.count = 0;
    return report_misfits(bus, misfits, error);
}

gsys_result gsys_bus_update(gsys_bus *bus, uint64_t now, gsys_error *error) {
    if (!bus) return gsys_fail_plain(error, GSYS_ERR_ARGUMENT);
    if (bus->base.busy) return gsys_fail_plain(error, GSYS_ERR_BUSY);
    if (now < bus->state.now) return gsys_fail_plain(error, GSYS_ERR_TIME);
    GSYS_TRY(
        gsys_fail_plain(error, gsys_bus_record(bus, BUS_DID_UPDATE, 0, &(bus_header){.sender = now}, NULL)));

    gsys_zone_begin(&bus->base.env, "bus.update");
    if (now > bus->state.now) bus->state.passes++;
    bus->state.now = now;
    bus->base.busy = 1;
    bus->updating = true;
    gsys_result result = deliver_all_due(bus, error);
    bus->updating = false;
    bus->base.busy = 0;
    gsys_zone_end(&bus->base.env);
    gsys_bus_record_result(bus, 0, result);
    return result;
}

gsys_result gsys_bus_dispatch(gsys_bus *bus, gsys_error *error) {
    return gsys_bus_update(bus, gsys_bus_now(bus), error);
}

uint64_t gsys_bus_now(const gsys_bus *bus) {
    return bus ? bus->state.now : 0;
}
