// Delivery: calling the handlers of a sent message, and of the queued messages round by round.
//
// The fast loop over a message's calls tests only two things after each handler: a result other than GSYS_OK,
// and `needs_slow_path`. Either one hands the rest of the message to the slow loop, which checks that each
// subscription still exists. Using the slow loop for every message would take 1.3 to 1.7 times as long.
#include "internal.h"

#include "core/text.h"

_Static_assert(offsetof(gsys_bus_message, payload) == sizeof(bus_header), "a message begins with its header");

enum {
    MAX_TOPIC_LIST_BYTES = 400 // in the report of a cascade
};

// ---- One message ----

// Makes calls until one returns something other than GSYS_OK or sets `needs_slow_path`. Returns that call,
// with its result, or NULL if all were made.
static GSYS_ALWAYS_INLINE const bus_call *call_fast(const gsys_bus *bus, const gsys_bus_message *message,
                                                    const bus_call *call, gsys_result *result) {
    GSYS_ASSERT(call->handler.call);
    do {
        *result = call->handler.call(call->handler.user, message, call->value);
        if (GSYS_UNLIKELY(((uint32_t)*result | bus->needs_slow_path) != 0)) return call;
        call++;
    } while (GSYS_UNLIKELY(call->handler.call)); // many topics have one listener
    return NULL;
}

// Continues after `call`, which returned `*result`, and skips subscriptions that have ended. Returns the call
// that failed, with its result, or NULL.
static const bus_call *call_slow(const gsys_bus_message *message, const bus_call *call, gsys_result *result) {
    while (*result == GSYS_OK && (++call)->handler.call) {
        if (!bus_find_subscriber(message->bus, call->subscription)) continue;
        *result = call->handler.call(call->handler.user, message, call->value);
    }
    return *result < GSYS_OK ? call : NULL;
}

// Ends an outermost delivery that took the slow path. No route is being read any more, so none stays pinned.
static void end_slow_delivery(gsys_bus *bus) {
    bus->needs_slow_path = false;
    bus->slow_delivery_count++;
}

static void add_topic_name(const gsys_bus *bus, gsys_bus_topic topic, gsys_text *text) {
    gsys_text_format(text, "%s\"%s\"", text->size ? ", " : "", gsys_bus_topic_name(bus, topic));
}

// Logs and returns the error for payloads that are not of their topic's size.
static GSYS_NOINLINE gsys_result report_wrong_sizes(const gsys_bus *bus, bus_wrong_sizes wrong_sizes,
                                                    gsys_error *error) {
    gsys_error local_error;
    if (!error) error = &local_error;
    gsys_fail(error, GSYS_ERR_INVALID,
              "a message of \"%s\" was dropped: its payload has %u bytes, and the topic's have %u (%u "
              "dropped in all)",
              gsys_bus_topic_name(bus, wrong_sizes.first.topic), wrong_sizes.first.size,
              bus_route_of(bus, wrong_sizes.first.topic)->payload_size, wrong_sizes.count);
    gsys_log(&bus->base.env, GSYS_LOG_ERROR, "%s", error->message);
    return GSYS_ERR_INVALID;
}

// ---- Sending ----

// Stops a loop of sends at the nesting limit, and logs the topics of the inner half of the levels, each once.
// Every send is then refused until the outermost handler runs again. If only the innermost were refused, a
// handler that sends twice would still run 2^64 times.
static GSYS_NOINLINE gsys_result stop_nested_sends(gsys_bus *bus) {
    char names[MAX_TOPIC_LIST_BYTES];
    gsys_text text = gsys_text_to(names, sizeof names);
    for (uint32_t level = GSYS_BUS_MAX_NESTING / 2; level < GSYS_BUS_MAX_NESTING; level++) {
        uint32_t first = GSYS_BUS_MAX_NESTING / 2;
        while (bus->sent_topics[first] != bus->sent_topics[level]) first++;
        if (first == level) add_topic_name(bus, bus->sent_topics[level], &text);
    }
    gsys_text_finish(&text, NULL);
    gsys_log(&bus->base.env, GSYS_LOG_ERROR, "a cascade was stopped %d sends deep; its topics: %s",
             GSYS_BUS_MAX_NESTING, names);
    bus->is_refusing_sends = true;
    return GSYS_ERR_LIMIT;
}

// The slow path of a send, after `call` returned `result`. A failed handler does not stop the others.
static GSYS_NOINLINE gsys_result finish_send(const gsys_bus_message *message, const bus_call *call,
                                             gsys_result result) {
    gsys_result first_error = GSYS_OK;
    while ((call = call_slow(message, call, &result)) != NULL) {
        if (first_error == GSYS_OK) first_error = result;
        result = GSYS_OK;
    }
    if (--message->bus->base.busy == 0) end_slow_delivery(message->bus);
    return first_error;
}

static GSYS_ALWAYS_INLINE gsys_result send_to(gsys_bus *bus, const gsys_bus_message *message,
                                              const bus_call *calls, uint32_t level) {
    gsys_result result;
    bus->base.busy = level + 1;
    const bus_call *last_call = call_fast(bus, message, calls, &result);
    if (GSYS_UNLIKELY(last_call)) return finish_send(message, last_call, result);
    bus->base.busy = level;
    return GSYS_OK;
}

gsys_result gsys_bus_send_checked(gsys_bus *bus, const bus_header *header, const void *payload,
                                  gsys_result *outcome) {
    GSYS_TRY(bus_check_message(bus, header->topic, payload, header->size));
    bool is_outermost_caller = bus->base.busy <= 1; // the host, or the outermost handler
    if (is_outermost_caller) bus->is_refusing_sends = false;
    if (bus->is_refusing_sends) return GSYS_ERR_LIMIT;
    if (bus->base.busy >= GSYS_BUS_MAX_NESTING) return stop_nested_sends(bus);
    bus->sent_topics[bus->base.busy] = header->topic;
    const bus_call *calls = bus_fast_calls(bus, header->topic, header->size);
    if (!calls && !bus_has_valid_size(bus, header)) {
        *outcome = report_wrong_sizes(bus, (bus_wrong_sizes){.count = 1, .first = *header}, NULL);
        return GSYS_OK;
    }
    if (!calls) GSYS_TRY(gsys_bus_find_calls(bus, header, bus->base.busy, NULL, &calls));
    if (bus_should_record(bus)) GSYS_TRY(gsys_bus_record(bus, BUS_ACTION_SEND, 0, header, payload));

    gsys_bus_message message = {header->topic, header->size, header->sender, header->target, payload, bus};
    *outcome = send_to(bus, &message, calls, bus->base.busy);
    if (bus_should_record(bus)) gsys_bus_record_result(bus, header->size, *outcome);
    return GSYS_OK;
}

static GSYS_NOINLINE gsys_result send_slow(gsys_bus *bus, gsys_bus_topic topic, uint64_t sender,
                                           uint64_t target, const void *payload, uint32_t size) {
    bus_header header = {topic, size, sender, target};
    gsys_result outcome = GSYS_OK;
    GSYS_TRY(gsys_bus_send_checked(bus, &header, payload, &outcome));
    return outcome;
}

// The fast path is for a send from outside any handler, to a topic with a cached route. With one listener it
// is more than twice as fast as send_slow.
gsys_result gsys_bus_send(gsys_bus *bus, gsys_bus_topic topic, uint64_t sender, uint64_t target,
                          const void *payload, uint32_t size) {
    if (GSYS_LIKELY(bus && topic - 1 < bus->fast_topic_count && !bus->base.busy)) {
        const bus_call *calls = bus_fast_calls(bus, topic, size);
        bool is_payload_valid = GSYS_LIKELY(payload) ? size <= GSYS_BUS_MAX_PAYLOAD : size == 0;
        if (GSYS_LIKELY(calls && is_payload_valid)) {
            gsys_bus_message *message = &bus->outermost_message;
            message->topic = topic;
            message->payload_size = size;
            message->sender = sender;
            message->target = target;
            message->payload = payload;
            return send_to(bus, message, calls, 0);
        }
    }
    return send_slow(bus, topic, sender, target, payload, size);
}

// ---- One round ----

// Records which subscriptions have yet to receive the message on which a handler failed. There may be none.
static void record_retry(gsys_bus *bus, const bus_call *failed) {
    GSYS_ASSERT(!bus_has_retry(&bus->state));
    bus_state *state = &bus->state;
    for (const bus_call *call = failed; call->handler.call; call++) {
        const bus_subscriber *subscriber = bus_find_subscriber(bus, call->subscription);
        if (!subscriber) continue;
        if (!bus_has_retry(state)) state->retry.from_rank = subscriber->rank;
        bus_extend_cutoff(state->retry.cutoffs, subscriber->rank);
    }
}

// The slow path of a queued message, after `call` returned `result`. A failed handler stops the delivery.
static GSYS_NOINLINE gsys_result finish_delivery(const gsys_bus_message *message, const bus_call *call,
                                                 gsys_result result, gsys_error *error) {
    gsys_bus *bus = message->bus;
    const bus_call *failed = call_slow(message, call, &result);
    end_slow_delivery(bus);
    if (!failed) return GSYS_OK;
    record_retry(bus, failed);
    return gsys_fail(error, result, "a handler of \"%s\" failed: %s",
                     gsys_bus_topic_name(bus, message->topic), gsys_result_text(result));
}

// The calls of a queued message that has no cached list, or NULL if memory has run out.
static GSYS_NOINLINE const bus_call *find_calls_for_queued(gsys_bus *bus, const bus_header *header) {
    bus_state *state = &bus->state;
    uint32_t offset = (uint32_t)((const uint8_t *)header - state->round.data);
    if (offset >= bus->prefetched_until) gsys_bus_prefetch_targets(bus, offset);
    const bus_call *calls = gsys_bus_no_calls;
    if (bus_has_valid_size(bus, header)) {
        const bus_retry *retry = bus_has_retry(state) ? &state->retry : NULL;
        if (gsys_bus_find_calls(bus, header, 0, retry, &calls) != GSYS_OK) return NULL;
    } else {
        if (bus->wrong_sizes.count == 0) bus->wrong_sizes.first = *header;
        bus->wrong_sizes.count++;
    }
    state->retry = (bus_retry){0};
    return calls;
}

// Delivers the message at `*cursor`, and moves the cursor past it unless it must be retried. Returns whether
// the round continues. `*result` is an error only if it does not.
static GSYS_ALWAYS_INLINE bool deliver_next(gsys_bus *bus, const uint8_t **cursor, gsys_result *result,
                                            gsys_error *error) {
    const bus_header *header = bus_header_at(*cursor, 0);
    const bus_call *calls = bus_fast_calls(bus, header->topic, header->size);
    if (GSYS_UNLIKELY(!calls)) calls = find_calls_for_queued(bus, header);
    if (GSYS_UNLIKELY(!calls)) {
        *result = gsys_fail_plain(error, GSYS_ERR_MEMORY);
        return false;
    }
    gsys_bus_message *message = &bus->outermost_message;
    // The branch lets the processor start on the next message before this one's size has loaded. With one
    // listener and small payloads, computing the size without it takes 1.3 times as long.
    if (GSYS_UNLIKELY(header->size > BUS_MIN_QUEUED_PAYLOAD))
        *cursor += bus_queued_size(header->size) - bus_queued_size(0);
    *cursor += bus_queued_size(0);
    memcpy(message, header, sizeof *header);
    message->payload = header + 1;

    gsys_result outcome;
    const bus_call *last_call = call_fast(bus, message, calls, &outcome);
    if (GSYS_LIKELY(!last_call)) return true;
    *result = finish_delivery(message, last_call, outcome, error);
    if (bus_has_retry(&bus->state)) *cursor -= bus_queued_size(message->payload_size);
    return *result == GSYS_OK && bus->state.posted.count < bus->cascade_limit;
}

// Delivers the rest of the round. It stops early at an error, or when the replies reach `cascade_limit`.
static GSYS_NOINLINE gsys_result deliver_round(gsys_bus *bus, gsys_error *error) {
    GSYS_ASSERT(bus->state.round_offset < bus->state.round.count);
    bus_state *state = &bus->state;
    const uint8_t *cursor = state->round.data + state->round_offset;
    const uint8_t *end = state->round.data + state->round.count;
    gsys_result result = GSYS_OK;
    bus->prefetched_until = 0;
    // Only the first message can be a retry. A stale route sends it through find_calls_for_queued.
    if (bus_has_retry(state)) gsys_bus_invalidate_routes(bus, bus_header_at(cursor, 0)->topic, 0);
    while (deliver_next(bus, &cursor, &result, error) && GSYS_LIKELY(cursor != end)) continue;
    state->round_offset = (uint32_t)(cursor - state->round.data);
    return result;
}

// ---- Cascades ----

// Counts a round of replies, and stamps each of its topics with that count.
static void stamp_topics(gsys_bus *bus, const gsys_bytes *queue) {
    bus->round_count++;
    for (uint32_t offset = 0; offset < queue->count;) {
        const bus_header *header = bus_header_at(queue->data, offset);
        bus_route_of(bus, header->topic)->last_round = bus->round_count;
        offset += bus_queued_size(header->size);
    }
}

// The error names the topics of the later half of the rounds. By then, the messages that only led into the
// loop have ended.
static GSYS_NOINLINE gsys_result stop_cascade(gsys_bus *bus, uint32_t depth, gsys_error *error) {
    stamp_topics(bus, &bus->state.posted);
    char names[MAX_TOPIC_LIST_BYTES];
    gsys_text text = gsys_text_to(names, sizeof names);
    for (gsys_bus_topic topic = 1; topic <= bus->routes.count; topic++) {
        uint32_t round = bus_route_of(bus, topic)->last_round;
        bool is_recent = round != 0 && bus->round_count - round <= depth / 2;
        if (is_recent) add_topic_name(bus, topic, &text);
    }
    gsys_text_finish(&text, NULL);
    return gsys_fail(error, GSYS_ERR_LIMIT,
                     "a cascade was stopped %u replies deep, with %u queued; its topics: %s", depth,
                     gsys_bus_queued_count(bus), names);
}

static void swap_queues(gsys_bus *bus) {
    bus_state *state = &bus->state;
    gsys_bytes delivered = state->round;
    state->round = state->posted;
    state->posted = delivered;
    state->posted.count = state->round_offset = bus->fast_post_limit = 0;
}

// Delivers round after round, until no message is queued.
static gsys_result deliver_queue(gsys_bus *bus, gsys_error *error) {
    bus_state *state = &bus->state;
    uint32_t reply_budget = bus->desc.max_cascade_size; // the bytes of replies that are still allowed
    uint32_t swap_count = 0;
    for (uint32_t depth = 0; state->round_offset != state->round.count || state->posted.count; depth++) {
        bool is_past_limit = depth > bus->desc.max_cascade_depth || reply_budget == 0;
        if (is_past_limit) return stop_cascade(bus, depth - 1, error);
        if (state->round_offset == state->round.count) {
            swap_queues(bus);
            swap_count++;
        }
        if (depth > 0) stamp_topics(bus, &state->round);

        uint32_t posted_before = state->posted.count;
        bus->cascade_limit = posted_before + GSYS_MIN(reply_budget, UINT32_MAX - posted_before);
        bus->fast_post_limit = 0;
        gsys_result result = deliver_round(bus, error);
        bus->cascade_limit = UINT32_MAX;
        GSYS_TRY(result);
        reply_budget -= GSYS_MIN(reply_budget, state->posted.count - posted_before);
    }
    // Give the host the same buffer to post to as before, so that a tick like the last one allocates nothing.
    if (swap_count % 2) swap_queues(bus);
    state->round.count = state->round_offset = 0;
    return GSYS_OK;
}

// ---- Updates ----

// Delayed messages join the queue one at a time, so that each can be cancelled until it is delivered.
static gsys_result deliver_all_due(gsys_bus *bus, gsys_error *error) {
    bus_state *state = &bus->state;
    for (;;) {
        GSYS_TRY(deliver_queue(bus, error));
        uint32_t slot = gsys_wheel_peek(&state->wheel, state->now);
        if (slot == GSYS_NONE) break;
        const bus_delayed *delayed = &state->delays.data[slot];
        if (delayed->min_update_serial > state->update_serial) break; // it was posted in this update
        uint32_t size = bus_queued_size(delayed->header.size);
        GSYS_TRY(gsys_fail_plain(error, gsys_array_reserve_extra(&bus->base.env, &state->posted, size)));
        bus_queue_push(&state->posted, &delayed->header, bus_delayed_payload(delayed));
        gsys_wheel_pop(&state->wheel, state->now);
        gsys_slots_remove(&state->delay_slots, slot);
    }
    state->update_serial++;
    if (GSYS_LIKELY(bus->wrong_sizes.count == 0)) return GSYS_OK;
    bus_wrong_sizes wrong_sizes = bus->wrong_sizes;
    bus->wrong_sizes.count = 0;
    return report_wrong_sizes(bus, wrong_sizes, error);
}

gsys_result gsys_bus_update(gsys_bus *bus, uint64_t now, gsys_error *error) {
    if (!bus) return gsys_fail_plain(error, GSYS_ERR_ARGUMENT);
    if (bus->base.busy) return gsys_fail_plain(error, GSYS_ERR_BUSY);
    if (now < bus->state.now) return gsys_fail_plain(error, GSYS_ERR_TIME);
    bus_header recorded = {.sender = now};
    GSYS_TRY(gsys_fail_plain(error, gsys_bus_record(bus, BUS_ACTION_UPDATE, 0, &recorded, NULL)));

    gsys_zone_begin(&bus->base.env, "bus.update");
    if (now > bus->state.now) bus->state.update_serial++;
    bus->state.now = now;
    bus->base.busy = 1;
    bus->is_updating = true;
    gsys_result result = deliver_all_due(bus, error);
    bus->is_updating = false;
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
