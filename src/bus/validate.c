// Asserts the invariants of state.h, as they hold between public calls. The lists, counts, marks and cached
// routes are each compared with what a plain pass over the subscribers gives.
#include "internal.h"

#if GSYS_ASSERTS

// ---- Subscriptions ----

static const bus_subscription_table *const_table_at(const gsys_bus *bus, uint32_t table_index) {
    return table_index == BUS_SAVED ? &bus->state.saved : &bus->unsaved;
}

static bool belongs_in_list(const bus_subscription_table *table, uint32_t slot, uint32_t list) {
    if (!gsys_slots_live(&table->slots, slot)) return false;
    uint32_t flags = table->subscribers.data[slot].flags;
    return list == BUS_BY_OWNER ? flags & GSYS_BUS_OWNED : !(flags & BUS_SPENT);
}

static void validate_lists(const bus_subscription_table *table, uint32_t list) {
    const bus_subscriber *subscribers = table->subscribers.data;
    uint32_t member_count = 0, linked_count = 0, head_count = 0;
    gsys_map_validate(&table->heads[list]);
    for (uint32_t head = 0; head < table->subscribers.count; head++) {
        if (!belongs_in_list(table, head, list)) continue;
        member_count++;
        if (subscribers[head].previous[list] != GSYS_NONE) continue;
        uint64_t key = bus_list_key(&subscribers[head], list);
        GSYS_ASSERT(gsys_map_get(&table->heads[list], key) == head);
        head_count++;
        for (uint32_t slot = head, previous = GSYS_NONE; slot != GSYS_NONE;
             slot = subscribers[slot].next[list]) {
            GSYS_ASSERT(belongs_in_list(table, slot, list) && bus_list_key(&subscribers[slot], list) == key);
            GSYS_ASSERT(subscribers[slot].previous[list] == previous);
            previous = slot;
            linked_count++;
        }
    }
    GSYS_ASSERT(linked_count == member_count && head_count == table->heads[list].count);
}

// How many unspent subscribers have exactly this topic, which may be 0, and have or lack a target.
static uint32_t count_subscribers(const bus_subscription_table *table, gsys_bus_topic topic,
                                  bool is_targeted) {
    uint32_t count = 0;
    for (uint32_t slot = 0; slot < table->subscribers.count; slot++) {
        const bus_subscriber *subscriber = &table->subscribers.data[slot];
        if (!belongs_in_list(table, slot, BUS_BY_ADDRESS) || subscriber->topic != topic) continue;
        count += ((subscriber->flags & GSYS_BUS_TARGETED) != 0) == is_targeted;
    }
    return count;
}

static void validate_subscriber(const gsys_bus *bus, uint32_t table_index, const bus_subscriber *subscriber) {
    const bus_subscription_table *table = const_table_at(bus, table_index);
    bool is_targeted = subscriber->flags & GSYS_BUS_TARGETED;
    GSYS_ASSERT(subscriber->topic <= bus->routes.count && !(subscriber->flags & BUS_RUNNING));
    GSYS_ASSERT(is_targeted ? subscriber->topic < table->targeted_counts.count : subscriber->target == 0);
    GSYS_ASSERT(bus_table_index_of_rank(subscriber->rank) == table_index);
    GSYS_ASSERT((subscriber->rank & BUS_SEQUENCE_MASK) < table->next_sequence);
    if (table_index == BUS_UNSAVED) return;
    GSYS_ASSERT(!(subscriber->flags & ~(uint32_t)BUS_PUBLIC_FLAGS));
    GSYS_ASSERT(subscriber->handler_name < bus->handlers.count);
    const bus_handler *definition = &bus->handlers.data[subscriber->handler_name];
    GSYS_ASSERT(subscriber->handler.call == definition->call && subscriber->handler.user == definition->user);
}

static void validate_table(const gsys_bus *bus, uint32_t table_index) {
    const bus_subscription_table *table = const_table_at(bus, table_index);
    gsys_slots_validate(&table->slots);
    GSYS_ASSERT(table->subscribers.count == table->slots.generations.count);
    for (uint32_t slot = 0; slot < table->subscribers.count; slot++) {
        if (gsys_slots_live(&table->slots, slot))
            validate_subscriber(bus, table_index, &table->subscribers.data[slot]);
    }
    for (uint32_t list = 0; list < BUS_LIST_COUNT; list++) validate_lists(table, list);
    for (gsys_bus_topic topic = 0; topic < table->targeted_counts.count; topic++) {
        GSYS_ASSERT(table->targeted_counts.data[topic] == count_subscribers(table, topic, true));
    }
}

static void validate_rollback(const gsys_bus *bus) {
    const bus_rollback *rollback = &bus->rollback;
    const bus_subscription_table *table = &bus->unsaved;
    const bus_subscriber *subscribers = table->subscribers.data;
    GSYS_ASSERT(rollback->marks.count == table->subscribers.count);
    GSYS_ASSERT(rollback->entries.count == table->subscribers.count);
    gsys_map_validate(&rollback->replaceable);
    uint32_t spent_count = 0;
    for (uint32_t slot = 0; slot < rollback->marks.count; slot++) {
        uint64_t mark = 0;
        if (gsys_slots_live(&table->slots, slot)) {
            mark = (uint64_t)table->slots.generations.data[slot] << 32 |
                   (subscribers[slot].flags & BUS_MARKED_FLAGS);
        }
        GSYS_ASSERT(rollback->marks.data[slot] == mark);
        spent_count += (mark & BUS_SPENT) != 0;
    }

    uint32_t previous = GSYS_NONE;
    uint64_t previous_checkpoint = 0;
    for (uint32_t slot = rollback->first_spent; slot != GSYS_NONE;
         slot = subscribers[slot].next[BUS_BY_ADDRESS]) {
        GSYS_ASSERT((rollback->marks.data[slot] & BUS_SPENT) && (subscribers[slot].flags & GSYS_BUS_ONCE));
        GSYS_ASSERT(subscribers[slot].previous[BUS_BY_ADDRESS] == previous);
        GSYS_ASSERT(rollback->entries.data[slot].spent_at_checkpoint >= previous_checkpoint);
        previous_checkpoint = rollback->entries.data[slot].spent_at_checkpoint;
        previous = slot;
        spent_count--;
    }
    GSYS_ASSERT(previous == rollback->last_spent && spent_count == 0);
}

// ---- Routes ----

// Returns the rank of the call's subscriber.
static uint64_t validate_call(const gsys_bus *bus, gsys_bus_topic topic, const bus_call *call) {
    uint32_t reference = (uint32_t)call->subscription;
    uint32_t slot = reference & BUS_SLOT_MASK;
    const bus_subscription_table *table = const_table_at(bus, reference >> BUS_TABLE_SHIFT);
    GSYS_ASSERT(belongs_in_list(table, slot, BUS_BY_ADDRESS));
    GSYS_ASSERT(table->slots.generations.data[slot] == call->subscription >> 32);
    const bus_subscriber *subscriber = &table->subscribers.data[slot];
    GSYS_ASSERT(!(subscriber->flags & GSYS_BUS_TARGETED) &&
                (!subscriber->topic || subscriber->topic == topic));
    if (subscriber->flags & (GSYS_BUS_ONCE | BUS_REPLACEABLE)) {
        GSYS_ASSERT(call->handler.user == bus && call->value == (subscriber->rank << 32 | reference));
    } else {
        GSYS_ASSERT(call->handler.call == subscriber->handler.call);
        GSYS_ASSERT(call->handler.user == subscriber->handler.user && call->value == subscriber->value);
    }
    return subscriber->rank;
}

static void validate_route(const gsys_bus *bus, gsys_bus_topic topic) {
    const bus_route *route = bus_route_of(bus, topic);
    if (route->flags & BUS_ROUTE_STALE) {
        GSYS_ASSERT(!route->fast_calls);
        return;
    }
    uint32_t untargeted_count = 0, targeted_flags = 0;
    for (uint32_t source = 0; source < BUS_SOURCE_COUNT; source++) {
        const bus_subscription_table *table = const_table_at(bus, bus_source_table_index(source));
        untargeted_count += count_subscribers(table, bus_source_topic(source, topic), false);
        if (count_subscribers(table, bus_source_topic(source, topic), true) > 0) {
            targeted_flags |= (uint32_t)BUS_ROUTE_TARGETED << source;
        }
    }
    GSYS_ASSERT(route->calls.count == untargeted_count && route->flags == targeted_flags);
    const bus_call *calls = route->calls.count ? route->calls.data : gsys_bus_no_calls;
    GSYS_ASSERT(route->fast_calls == (targeted_flags ? NULL : calls));
    GSYS_ASSERT(route->calls.count == 0 || !calls[route->calls.count].handler.call);

    uint64_t previous_rank = 0;
    for (uint32_t i = 0; i < route->calls.count; i++) {
        uint64_t rank = validate_call(bus, topic, &calls[i]);
        GSYS_ASSERT(rank >= previous_rank);
        previous_rank = rank;
    }
}

// ---- Messages ----

static void validate_header(const gsys_bus *bus, const bus_header *header) {
    GSYS_ASSERT(bus_has_topic(bus, header->topic) && header->size <= GSYS_BUS_MAX_PAYLOAD);
}

// In an outbox, `key_size` bytes precede each message.
static void validate_messages(const gsys_bus *bus, gsys_bytes messages, uint32_t offset, uint32_t key_size) {
    while (offset < messages.count) {
        const bus_header *header = bus_header_at(messages.data, offset + key_size);
        validate_header(bus, header);
        offset += key_size + bus_queued_size(header->size);
    }
    GSYS_ASSERT(offset == messages.count);
}

static void validate_queues(const gsys_bus *bus) {
    const bus_state *state = &bus->state;
    validate_messages(bus, state->round, state->round_offset, 0);
    validate_messages(bus, state->posted, 0, 0);
    GSYS_ASSERT(!bus_has_retry(state) || state->round_offset < state->round.count);
    uint32_t fast_post_end = bus->fast_post_limit + bus_queued_size(BUS_MAX_FAST_PAYLOAD);
    GSYS_ASSERT(bus->fast_post_limit == 0 || fast_post_end <= state->posted.capacity);
    for (uint32_t list = 0; list < gsys_bus_outbox_list_count(bus); list++) {
        validate_messages(bus, gsys_bus_unmerged(bus, list), 0, sizeof(uint64_t));
    }
}

static void validate_delays(const gsys_bus *bus) {
    const bus_state *state = &bus->state;
    gsys_slots_validate(&state->delay_slots);
    gsys_wheel_validate(&state->wheel);
    GSYS_ASSERT(state->delays.count == state->delay_slots.generations.count);
    GSYS_ASSERT(state->wheel.scalars.live_count == state->delay_slots.live_count);
    GSYS_ASSERT(state->wheel.scalars.cursor <= state->now);
    for (uint32_t slot = 0; slot < state->delays.count; slot++) {
        if (!gsys_slots_live(&state->delay_slots, slot)) continue;
        const bus_delayed *delayed = &state->delays.data[slot];
        uint32_t size = delayed->header.size;
        validate_header(bus, &delayed->header);
        GSYS_ASSERT(gsys_wheel_has(&state->wheel, slot));
        GSYS_ASSERT(delayed->large_payload.count == (size <= BUS_SMALL_PAYLOAD ? 0 : size));
        GSYS_ASSERT(delayed->min_update_serial <= state->update_serial + 1);
    }
}

// ---- The instance ----

static void validate_recording(const gsys_bus *bus) {
    const bus_recorder *recorder = &bus->recorder;
    GSYS_ASSERT(bus->fast_topic_count == (bus->is_recording ? 0 : bus->routes.count));
    GSYS_ASSERT(bus->replayer.offset <= bus->replayer.entries.count);
    if (!bus->is_recording) return;
    GSYS_ASSERT(recorder->result == GSYS_OK && !recorder->is_cut);
    GSYS_ASSERT(recorder->entries.capacity - recorder->entries.count >= sizeof(bus_recorded_call));
}

void gsys_bus_validate(const gsys_instance *instance) {
    const gsys_bus *bus = (const gsys_bus *)instance;
    GSYS_ASSERT(!bus->is_updating && !bus->needs_slow_path && !bus->restoring_delta);
    GSYS_ASSERT(bus->cascade_limit == UINT32_MAX);
    gsys_names_validate(&bus->topic_names);
    gsys_names_validate(&bus->handler_names);
    GSYS_ASSERT(bus->routes.count == bus->topic_names.ids.live_count);
    GSYS_ASSERT(bus->handlers.count == bus->handler_names.ids.live_count);
    for (uint32_t table_index = 0; table_index < BUS_TABLE_COUNT; table_index++)
        validate_table(bus, table_index);
    validate_rollback(bus);
    GSYS_ASSERT(bus->routed_version == bus->state.version && bus->state.version <= bus->last_version);
    for (gsys_bus_topic topic = 1; topic <= bus->routes.count; topic++) validate_route(bus, topic);
    validate_queues(bus);
    validate_delays(bus);
    validate_recording(bus);
}

#endif
