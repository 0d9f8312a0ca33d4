// Running handlers: for a message sent now, and for the queue, round by round.
//
// A round is all that was queued when it began; the replies to it make the next. The loop over a message's
// calls watches for just two things, a result other than GSYS_OK and an ended subscription, and leaves both
// to slower code. `base.busy` counts the handlers that are running inside one another.
#include "record.h"

#include "core/text.h"

// ---- One message ----

// Makes calls until one needs attention. Returns that one, with its result, or NULL.
static GSYS_ALWAYS_INLINE const bus_call *call_quickly(const gsys_bus *bus, const gsys_bus_message *message,
                                                       const bus_call *call, const bus_call *end,
                                                       gsys_result *result) {
    uint32_t removals = bus->removals;
    do {
        *result = call->handler.call(call->handler.user, message, call->value);
        if (GSYS_UNLIKELY(((uint32_t)*result | (bus->removals ^ removals)) != 0)) return call;
    } while (++call != end);
    return NULL;
}

// Goes on after `call`, which gave `result`, past subscriptions that have ended. Returns the call that
// failed, with its result, or NULL.
static const bus_call *call_carefully(gsys_bus *bus, const gsys_bus_message *message, const bus_call *call,
                                      const bus_call *end, gsys_result *result) {
    while (*result == GSYS_OK && ++call != end) {
        if (!bus_find_subscriber(bus, call->subscription)) continue;
        *result = call->handler.call(call->handler.user, message, call->value);
    }
    return *result < GSYS_OK ? call : NULL;
}

// ---- Sending ----

static GSYS_NOINLINE gsys_result finish_send(gsys_bus *bus, const gsys_bus_message *message,
                                             const bus_call *call, const bus_call *end, gsys_result result) {
    gsys_result first_error = GSYS_OK;
    while ((call = call_carefully(bus, message, call, end, &result)) != NULL) {
        if (first_error == GSYS_OK) first_error = result;
        result = GSYS_OK;
    }
    return first_error;
}

static GSYS_ALWAYS_INLINE gsys_result send_to(gsys_bus *bus, const gsys_bus_message *message,
                                              const bus_calls *calls) {
    if (calls->count == 0) return GSYS_OK;
    const bus_call *end = calls->data + calls->count;
    uint32_t level = bus->base.busy;
    gsys_result result;
    bus->base.busy = level + 1;
    const bus_call *stopped = call_quickly(bus, message, calls->data, end, &result);
    if (GSYS_UNLIKELY(stopped)) result = finish_send(bus, message, stopped, end, result);
    bus->base.busy = level;
    return result;
}

gsys_result gsys_bus_send_checked(gsys_bus *bus, const bus_header *header, const void *payload,
                                  gsys_result *outcome) {
    GSYS_TRY(bus_check_message(bus, header->topic, payload, header->size));
    if (bus->base.busy >= GSYS_BUS_MAX_NESTING) return GSYS_ERR_LIMIT;
    const bus_calls *calls;
    GSYS_TRY(gsys_bus_plan(bus, header, bus->base.busy, NULL, &calls));
    if (bus_is_recording(bus)) GSYS_TRY(gsys_bus_record(bus, BUS_DID_SEND, 0, header, payload));

    gsys_bus_message message = {header->topic, header->size, header->sender, header->target, payload, bus};
    *outcome = send_to(bus, &message, calls);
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
    if (GSYS_UNLIKELY(bus_check_message(bus, topic, payload, size) != GSYS_OK ||
                      bus->routes.data[topic - 1].flags || bus->recording ||
                      bus->base.busy >= GSYS_BUS_MAX_NESTING)) {
        return send_any(bus, topic, sender, target, payload, size);
    }
    gsys_bus_message message = {topic, size, sender, target, payload, bus};
    return send_to(bus, &message, &bus->routes.data[topic - 1].calls);
}

// ---- One round ----

// Puts the message that a handler failed on back at the head of the queue, with a note of who is owed it.
static void keep_for_retry(gsys_bus *bus, uint32_t payload_size, const bus_call *failed,
                           const bus_call *end) {
    bus_state *state = &bus->state;
    for (const bus_call *call = failed; call != end; call++) {
        const bus_subscriber *subscriber = bus_find_subscriber(bus, call->subscription);
        if (!subscriber) continue;
        if (!bus_is_resuming(state)) state->resume.from_rank = subscriber->rank;
        uint64_t *below = &state->resume.below_sequence[(uint32_t)call->subscription >> BUS_ROSTER_SHIFT];
        *below = GSYS_MAX(*below, (subscriber->rank & BUS_SEQUENCE_MASK) + 1);
    }
    if (!bus_is_resuming(state)) return;
    state->head -= bus_stored_size(payload_size);
    state->round.count++;
}

static GSYS_NOINLINE gsys_result finish_delivery(gsys_bus *bus, const gsys_bus_message *message,
                                                 const bus_call *call, const bus_call *end,
                                                 gsys_result result, gsys_error *error) {
    const bus_call *failed = call_carefully(bus, message, call, end, &result);
    if (!failed) return GSYS_OK;
    keep_for_retry(bus, message->payload_size, failed, end);
    return gsys_fail(error, result, "a handler of \"%s\" failed: %s",
                     gsys_bus_topic_name(bus, message->topic), gsys_result_text(result));
}

static GSYS_NOINLINE const bus_calls *plan_delivery(gsys_bus *bus, const bus_header *header,
                                                    gsys_result *result) {
    bus_state *state = &bus->state;
    const bus_calls *calls = NULL;
    *result = gsys_bus_plan(bus, header, 0, bus_is_resuming(state) ? &state->resume : NULL, &calls);
    if (*result == GSYS_OK) state->resume = (bus_resume){0};
    return calls;
}

// Delivers the round, which is not empty, or stops once `most_posted` messages wait for the next one.
static gsys_result deliver_round(gsys_bus *bus, uint32_t most_posted, gsys_error *error) {
    bus_state *state = &bus->state;
    gsys_bus_message message = {.bus = bus};
    const uint8_t *bytes = state->round.bytes.data;
    uint32_t head = state->head;
    gsys_result result;
    // Only the first message can be a retry, and a spoilt route is what sends it the long way.
    if (bus_is_resuming(state)) gsys_bus_spoil_routes(bus, bus_header_at(bytes, head)->topic);
    do {
        const bus_header *header = bus_header_at(bytes, head);
        const bus_route *route = &bus->routes.data[header->topic - 1];
        const bus_calls *calls = &route->calls;
        if (GSYS_UNLIKELY(route->flags)) {
            gsys_result planned;
            calls = plan_delivery(bus, header, &planned);
            if (!calls) return gsys_fail_plain(error, planned);
        }
        head += bus_stored_size(header->size);
        state->head = head;
        state->round.count--;
        if (calls->count == 0) continue;

        message.topic = header->topic;
        message.payload_size = header->size;
        message.sender = header->sender;
        message.target = header->target;
        message.payload = header + 1;
        const bus_call *end = calls->data + calls->count;
        const bus_call *stopped = call_quickly(bus, &message, calls->data, end, &result);
        if (GSYS_UNLIKELY(stopped)) GSYS_TRY(finish_delivery(bus, &message, stopped, end, result, error));
    } while (state->round.count && state->posted.count < most_posted);
    return GSYS_OK;
}

// ---- Cascades ----

static void note_topics(gsys_bus *bus, const bus_queue *queue) {
    bus->rounds++;
    for (uint32_t at = 0; at < queue->bytes.count;) {
        const bus_header *header = bus_header_at(queue->bytes.data, at);
        bus->routes.data[header->topic - 1].round = bus->rounds;
        at += bus_stored_size(header->size);
    }
}

// Names the topics of the later half of the rounds: by then, what merely led into the loop has died away.
static GSYS_NOINLINE gsys_result stop_cascade(gsys_bus *bus, uint32_t depth, gsys_error *error) {
    note_topics(bus, &bus->state.posted);
    char names[400];
    gsys_text text = gsys_text_to(names, sizeof names);
    for (gsys_bus_topic topic = 1; topic <= bus->routes.count; topic++) {
        uint64_t round = bus->routes.data[topic - 1].round;
        if (round == 0 || bus->rounds - round > depth / 2) continue;
        gsys_text_format(&text, "%s\"%s\"", text.size ? ", " : "", gsys_bus_topic_name(bus, topic));
    }
    gsys_text_finish(&text, NULL);
    return gsys_fail(error, GSYS_ERR_LIMIT,
                     "a cascade was stopped %u replies deep, with %u queued; its topics: %s", depth,
                     gsys_bus_queued(bus), names);
}

static void begin_round(bus_state *state) {
    bus_queue spent = state->round;
    state->round = state->posted;
    state->posted = spent;
    state->posted.bytes.count = 0;
    state->head = 0;
}

static gsys_result deliver_queue(gsys_bus *bus, gsys_error *error) {
    bus_state *state = &bus->state;
    uint32_t allowance = bus->desc.max_cascade_size;
    for (uint32_t depth = 0; state->round.count || state->posted.count; depth++) {
        if (depth > bus->desc.max_cascade_depth || allowance == 0) return stop_cascade(bus, depth - 1, error);
        if (state->round.count == 0) begin_round(state);
        if (depth > 0) note_topics(bus, &state->round);

        uint32_t waiting = state->posted.count;
        uint32_t most_posted = waiting + GSYS_MIN(allowance, UINT32_MAX - waiting);
        GSYS_TRY(deliver_round(bus, most_posted, error));
        allowance -= GSYS_MIN(allowance, state->posted.count - waiting);
    }
    state->round.bytes.count = state->head = 0;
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
        GSYS_TRY(gsys_fail_plain(error, gsys_array_room(&bus->base.env, &state->posted.bytes, size)));
        bus_queue_push(&state->posted, &delayed->header, bus_delayed_payload(delayed));
        gsys_wheel_pop(&state->wheel, state->now);
        gsys_slots_remove(&state->delay_slots, slot);
    }
    state->passes++;
    return GSYS_OK;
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
