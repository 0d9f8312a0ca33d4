// Serialization of a bus, whose layout is in docs/formats.md. Topics and handlers are saved by name, so their
// numbers may differ after a load. The hash covers the same bytes, without the list of topics and the
// messages in outboxes. A load checks every value, because the bytes may be damaged.
#include "internal.h"

// ---- Checkpoints ----

static void visit_state(gsys_visitor *visitor, void *data) {
    bus_state *state = data;
    gsys_visit_array(visitor, &state->posted);
    gsys_visit_array(visitor, &state->round);
    gsys_visit_value(visitor, &state->round_offset);
    gsys_visit_value(visitor, &state->retry);
    gsys_visit_value(visitor, &state->now);
    gsys_visit_value(visitor, &state->update_serial);
    gsys_bus_visit_table(visitor, &state->saved);
    gsys_visit_value(visitor, &state->version);
    gsys_slots_visit(visitor, &state->delay_slots);
    gsys_visit_tailed(visitor, &state->delays, bus_delayed, large_payload);
    gsys_wheel_visit(visitor, &state->wheel);
    if (visitor->mode != GSYS_VISIT_FREE) return; // a checkpoint holds the rest in its delta
    gsys_visit_array(visitor, &state->unmerged.messages);
    gsys_visit_array(visitor, &state->unmerged.ends);
}

// ---- Writing ----

static void write_message(const gsys_bus *bus, const bus_header *header, const void *payload,
                          gsys_writer *writer) {
    gsys_write_string(writer, gsys_bus_topic_name(bus, header->topic));
    gsys_write_u64(writer, header->sender);
    gsys_write_u64(writer, header->target);
    gsys_write_u32(writer, header->size);
    gsys_write_bytes(writer, payload, header->size);
}

static void write_queue(const gsys_bus *bus, const gsys_bytes *queue, uint32_t offset, gsys_writer *writer) {
    gsys_write_u32(writer, bus_queue_length(queue, offset));
    while (offset < queue->count) {
        const bus_header *header = bus_header_at(queue->data, offset);
        write_message(bus, header, header + 1, writer);
        offset += bus_queued_size(header->size);
    }
}

static void write_subscribers(const gsys_bus *bus, gsys_writer *writer) {
    const bus_subscription_table *table = &bus->state.saved;
    gsys_slots_write(&table->slots, writer);
    gsys_write_u64(writer, table->next_sequence);
    for (uint32_t slot = 0; slot < table->subscribers.count; slot++) {
        if (!gsys_slots_live(&table->slots, slot)) continue;
        const bus_subscriber *subscriber = &table->subscribers.data[slot];
        gsys_write_string(writer, gsys_names_text(&bus->handler_names, subscriber->handler_name));
        gsys_write_string(writer, gsys_bus_topic_name(bus, subscriber->topic));
        gsys_write_u32(writer, subscriber->flags & BUS_PUBLIC_FLAGS);
        gsys_write_u64(writer, subscriber->rank);
        gsys_write_u64(writer, subscriber->target);
        gsys_write_u64(writer, subscriber->owner);
        gsys_write_u64(writer, subscriber->value);
    }
}

static void write_delays(const gsys_bus *bus, gsys_writer *writer) {
    const bus_state *state = &bus->state;
    gsys_slots_write(&state->delay_slots, writer);
    for (uint32_t slot = 0; slot < state->delays.count; slot++) {
        if (!gsys_slots_live(&state->delay_slots, slot)) continue;
        const bus_delayed *delayed = &state->delays.data[slot];
        gsys_write_u8(writer, delayed->min_update_serial > state->update_serial);
        write_message(bus, &delayed->header, bus_delayed_payload(delayed), writer);
    }
    gsys_wheel_write(&state->wheel, writer);
}

static void write_hashed(const gsys_instance *instance, gsys_writer *writer) {
    const gsys_bus *bus = (const gsys_bus *)instance;
    const bus_state *state = &bus->state;
    gsys_write_u32(writer, bus->desc.payload_version);
    gsys_write_u64(writer, state->now);
    write_subscribers(bus, writer);
    write_queue(bus, &state->round, bus_round_offset(bus), writer);
    write_queue(bus, &state->posted, 0, writer);
    gsys_write_u64(writer, state->retry.from_rank);
    gsys_write_bytes(writer, state->retry.cutoffs, sizeof state->retry.cutoffs);
    write_delays(bus, writer);
}

void gsys_bus_write_topics(const gsys_bus *bus, gsys_writer *writer) {
    gsys_write_u32(writer, bus->routes.count);
    for (gsys_bus_topic topic = 1; topic <= bus->routes.count; topic++)
        gsys_write_string(writer, gsys_bus_topic_name(bus, topic));
}

static void write_keyed(const gsys_bus *bus, gsys_bytes messages, gsys_writer *writer) {
    for (uint32_t offset = 0; offset < messages.count;) {
        const bus_keyed_header *keyed = bus_keyed_at(&messages, offset);
        gsys_write_u64(writer, keyed->key);
        write_message(bus, &keyed->header, keyed + 1, writer);
        offset += bus_keyed_size(keyed->header.size);
    }
}

// Empty outboxes at the end are left out, so a bus with nothing to merge saves the same bytes at any worker
// count.
static void write_unmerged(const gsys_bus *bus, gsys_writer *writer) {
    uint64_t left = gsys_bus_count_unmerged(bus, &(uint64_t){0});
    for (uint32_t list = 0; list == 0 || left > 0; list += 2) {
        gsys_bytes restored = gsys_bus_unmerged(bus, list), posted = gsys_bus_unmerged(bus, list + 1);
        uint32_t count = gsys_bus_count_keyed(restored) + gsys_bus_count_keyed(posted);
        gsys_write_u32(writer, count);
        write_keyed(bus, restored, writer);
        write_keyed(bus, posted, writer);
        left -= count;
    }
}

static void write_state(const gsys_instance *instance, gsys_writer *writer) {
    gsys_bus_write_topics((const gsys_bus *)instance, writer);
    write_hashed(instance, writer);
    write_unmerged((const gsys_bus *)instance, writer);
}

// ---- Reading ----

enum {
    MIN_MESSAGE_BYTES = 24
};

typedef struct bus_loader {
    gsys_bus *bus;
    gsys_env *env;
    bus_state *state;
    gsys_reader *reader;
    uint32_t payload_version;
    bool has_dropped_first; // a lenient load has dropped the round's first message
} bus_loader;

gsys_result gsys_bus_migrate(const gsys_bus *bus, uint32_t version, bus_header *header, const void **payload,
                             gsys_reader *reader) {
    if (version == bus->desc.payload_version) return GSYS_OK;
    const char *topic = gsys_bus_topic_name(bus, header->topic);
    gsys_result result = header->size ? GSYS_ERR_VERSION : GSYS_OK; // an empty payload needs no hook
    if (bus->desc.migrate) result = bus->desc.migrate(bus->desc.user, topic, version, payload, &header->size);
    if (result >= GSYS_OK) result = bus_check_message(bus, header->topic, *payload, header->size);
    if (result == GSYS_OK) return GSYS_OK;
    return gsys_read_fail(reader, result, "a payload of \"%s\" cannot be migrated from version %u to %u",
                          topic, version, bus->desc.payload_version);
}

gsys_result gsys_bus_refuse_size(const gsys_bus *bus, const bus_header *header, gsys_reader *reader) {
    return gsys_read_fail(
        reader, GSYS_ERR_VERSION,
        "a saved payload of \"%s\" has %u bytes, and the topic's have %u; a new layout needs a "
        "higher payload_version and a migrate hook",
        gsys_bus_topic_name(bus, header->topic), header->size,
        bus_route_of(bus, header->topic)->payload_size);
}

static gsys_result define_saved_topic(bus_loader *loader, const char *name, gsys_bus_topic *topic) {
    if (!gsys_read_check(loader->reader, gsys_name_check(name) == GSYS_OK, "topic name"))
        return loader->reader->result;
    return gsys_read_try(loader->reader, gsys_bus_define_topic(loader->bus, name, topic));
}

// The host may have saved topic numbers in its own data. So a topic that is not defined yet gets its saved
// number, if that is the next free one.
static gsys_result read_topics(bus_loader *loader) {
    gsys_bus *bus = loader->bus;
    uint32_t count = gsys_read_count(loader->reader, sizeof(uint32_t));
    for (gsys_bus_topic saved_topic = 1; saved_topic <= count && loader->reader->result == GSYS_OK;
         saved_topic++) {
        const char *name = gsys_read_string(loader->reader);
        gsys_bus_topic topic = 0;
        gsys_bus_find_topic(bus, name, &topic);
        if (!topic && saved_topic == bus->routes.count + 1)
            GSYS_TRY(define_saved_topic(loader, name, &topic));
        if (topic != saved_topic && !bus->first_renumbered) bus->first_renumbered = saved_topic;
    }
    return loader->reader->result;
}

// A message that a lenient load drops is given the topic 0.
static gsys_result read_message(bus_loader *loader, bus_header *header, const void **payload) {
    gsys_reader *reader = loader->reader;
    GSYS_TRY(define_saved_topic(loader, gsys_read_string(reader), &header->topic));
    header->sender = gsys_read_u64(reader);
    header->target = gsys_read_u64(reader);
    header->size = gsys_read_u32(reader);
    *payload = gsys_read_view(reader, header->size);
    if (!gsys_read_check(reader, header->size <= GSYS_BUS_MAX_PAYLOAD, "payload size")) return reader->result;
    GSYS_TRY(gsys_bus_migrate(loader->bus, loader->payload_version, header, payload, reader));
    if (bus_has_valid_size(loader->bus, header)) return GSYS_OK;
    if (!gsys_read_is_lenient(reader)) return gsys_bus_refuse_size(loader->bus, header, reader);
    const char *topic = gsys_bus_topic_name(loader->bus, header->topic);
    *header = (bus_header){0};
    return gsys_read_dropped(reader, "message", topic);
}

static gsys_result read_queue(bus_loader *loader, gsys_bytes *queue) {
    for (uint32_t left = gsys_read_count(loader->reader, MIN_MESSAGE_BYTES); left > 0; left--) {
        bus_header header = {0};
        const void *payload = NULL;
        GSYS_TRY(read_message(loader, &header, &payload));
        bool is_first_of_round = queue == &loader->state->round && queue->count == 0;
        if (!header.topic && is_first_of_round) loader->has_dropped_first = true;
        if (!header.topic) continue;
        GSYS_TRY(gsys_read_try(loader->reader,
                               gsys_array_reserve_extra(loader->env, queue, bus_queued_size(header.size))));
        bus_queue_push(queue, &header, payload);
    }
    return loader->reader->result;
}

static bool is_valid_subscriber(const bus_subscriber *subscriber, uint64_t next_sequence) {
    if (subscriber->flags & ~(uint32_t)BUS_PUBLIC_FLAGS) return false;
    if (subscriber->target && !(subscriber->flags & GSYS_BUS_TARGETED)) return false;
    bool is_saved = bus_table_index_of_rank(subscriber->rank) == BUS_SAVED;
    return is_saved && (subscriber->rank & BUS_SEQUENCE_MASK) < next_sequence;
}

static gsys_result read_subscriber(bus_loader *loader, uint32_t slot) {
    gsys_reader *reader = loader->reader;
    bus_subscription_table *table = &loader->state->saved;
    bus_subscriber *subscriber = &table->subscribers.data[slot];
    const char *handler = gsys_read_string(reader);
    const char *topic = gsys_read_string(reader);
    subscriber->flags = gsys_read_u32(reader);
    subscriber->rank = gsys_read_u64(reader);
    subscriber->target = gsys_read_u64(reader);
    subscriber->owner = gsys_read_u64(reader);
    subscriber->value = gsys_read_u64(reader);
    if (!gsys_read_check(reader, is_valid_subscriber(subscriber, table->next_sequence), "subscription"))
        return reader->result;

    subscriber->handler_name = gsys_names_find(&loader->bus->handler_names, handler);
    if (subscriber->handler_name == GSYS_NONE) {
        gsys_slots_remove(&table->slots, slot);
        return gsys_read_missing(reader, "handler", handler);
    }
    subscriber->handler = loader->bus->handlers.data[subscriber->handler_name];
    if (*topic) GSYS_TRY(define_saved_topic(loader, topic, &subscriber->topic));
    bus_subscriber example = *subscriber; // reserving may move the original
    GSYS_TRY(gsys_read_try(reader, gsys_bus_reserve_table(loader->env, table, &example, 1)));
    gsys_bus_link_subscriber(table, slot);
    return GSYS_OK;
}

static gsys_result read_subscribers(bus_loader *loader) {
    gsys_reader *reader = loader->reader;
    bus_subscription_table *table = &loader->state->saved;
    GSYS_TRY(gsys_slots_read(loader->env, &table->slots, reader));
    uint32_t slot_count = table->slots.generations.count;
    table->next_sequence = gsys_read_u64(reader);
    if (!gsys_read_check(reader, table->next_sequence <= BUS_SEQUENCE_MASK, "sequence"))
        return reader->result;
    GSYS_TRY(gsys_read_try(reader, gsys_array_resize(loader->env, &table->subscribers, slot_count)));
    for (uint32_t slot = 0; slot < slot_count; slot++) {
        if (gsys_slots_live(&table->slots, slot)) GSYS_TRY(read_subscriber(loader, slot));
    }
    return GSYS_OK;
}

static gsys_result read_delayed(bus_loader *loader, bus_delayed *delayed) {
    bus_header header = {0};
    const void *payload = NULL;
    bool waits_for_next_update = gsys_read_u8(loader->reader) != 0;
    delayed->min_update_serial = waits_for_next_update ? 1 : 0; // a loaded state's update_serial is 0
    GSYS_TRY(read_message(loader, &header, &payload));
    GSYS_TRY(gsys_read_try(loader->reader, gsys_bus_reserve_delayed_payload(loader->bus, header.size)));
    gsys_bus_set_delayed(loader->bus, delayed, &header, payload);
    return GSYS_OK;
}

static gsys_result read_delays(bus_loader *loader) {
    gsys_reader *reader = loader->reader;
    bus_state *state = loader->state;
    GSYS_TRY(gsys_slots_read(loader->env, &state->delay_slots, reader));
    uint32_t slot_count = state->delay_slots.generations.count;
    GSYS_TRY(gsys_read_try(reader, gsys_array_reserve_nested(loader->env, &state->delays, slot_count)));
    state->delays.count = slot_count;
    for (uint32_t slot = 0; slot < slot_count; slot++) {
        if (gsys_slots_live(&state->delay_slots, slot))
            GSYS_TRY(read_delayed(loader, &state->delays.data[slot]));
    }
    GSYS_TRY(gsys_wheel_read(loader->env, &state->wheel, slot_count, reader));
    bool is_valid = state->wheel.scalars.cursor <= state->now;
    for (uint32_t slot = 0; slot < slot_count; slot++) {
        is_valid &= gsys_slots_live(&state->delay_slots, slot) == gsys_wheel_has(&state->wheel, slot);
    }
    if (!gsys_read_check(reader, is_valid, "delays")) return reader->result;
    // Remove the messages that a lenient load has dropped.
    for (uint32_t slot = 0; slot < slot_count; slot++) {
        if (!gsys_slots_live(&state->delay_slots, slot) || state->delays.data[slot].header.topic) continue;
        gsys_wheel_cancel(&state->wheel, slot);
        gsys_slots_remove(&state->delay_slots, slot);
    }
    return GSYS_OK;
}

// Whether this process's unsaved subscription with this sequence number could be the one that the save means:
// it matches the message, or it has ended.
static bool could_await_retry(const gsys_bus *bus, uint64_t sequence, const bus_header *header) {
    const bus_subscription_table *table = &bus->unsaved;
    for (uint32_t slot = 0; slot < table->subscribers.count; slot++) {
        const bus_subscriber *subscriber = &table->subscribers.data[slot];
        if (!gsys_slots_live(&table->slots, slot) || (subscriber->rank & BUS_SEQUENCE_MASK) != sequence)
            continue;
        bool matches_topic = !subscriber->topic || subscriber->topic == header->topic;
        bool matches_target =
            !(subscriber->flags & GSYS_BUS_TARGETED) || subscriber->target == header->target;
        return matches_topic && matches_target;
    }
    return sequence < table->next_sequence;
}

// A save identifies the unsaved subscriptions that await a retry only by their sequence numbers. If this
// process has made different subscriptions, none may miss the message. It then goes to all unsaved ones, from
// the priority of the failed handler down.
static gsys_result read_retry(bus_loader *loader) {
    bus_retry *retry = &loader->state->retry;
    retry->from_rank = gsys_read_u64(loader->reader);
    gsys_read_bytes(loader->reader, retry->cutoffs, sizeof retry->cutoffs);
    if (loader->has_dropped_first) *retry = (bus_retry){0};
    bool lacks_message = bus_has_retry(loader->state) && loader->state->round.count == 0;
    if (!gsys_read_check(loader->reader, !lacks_message, "retry")) return loader->reader->result;
    uint64_t cutoff = retry->cutoffs[BUS_UNSAVED];
    if (cutoff == 0 || cutoff == BUS_SEQUENCE_MASK) return GSYS_OK;

    const bus_header *header = bus_header_at(loader->state->round.data, 0);
    bool did_unsaved_fail = bus_table_index_of_rank(retry->from_rank) == BUS_UNSAVED;
    bool newest_matches = could_await_retry(loader->bus, cutoff - 1, header);
    bool failed_matches =
        !did_unsaved_fail || could_await_retry(loader->bus, retry->from_rank & BUS_SEQUENCE_MASK, header);
    if (newest_matches && failed_matches) return GSYS_OK;
    if (did_unsaved_fail) retry->from_rank &= ~BUS_SEQUENCE_MASK;
    retry->cutoffs[BUS_UNSAVED] = BUS_SEQUENCE_MASK;
    return gsys_read_dropped(loader->reader, "progress of a message",
                             gsys_bus_topic_name(loader->bus, header->topic));
}

static gsys_result read_outbox(bus_loader *loader) {
    gsys_bytes *messages = &loader->state->unmerged.messages;
    uint32_t count = gsys_read_count(loader->reader, sizeof(uint64_t) + MIN_MESSAGE_BYTES);
    for (uint32_t i = 0; i < count; i++) {
        uint64_t key = gsys_read_u64(loader->reader);
        bus_header header = {0};
        const void *payload = NULL;
        GSYS_TRY(read_message(loader, &header, &payload));
        if (!header.topic) continue;
        GSYS_TRY(gsys_read_try(loader->reader,
                               gsys_array_reserve_extra(loader->env, messages, bus_keyed_size(header.size))));
        gsys_bus_push_keyed(messages, key, &header, payload);
    }
    return loader->reader->result;
}

static gsys_result read_unmerged(bus_loader *loader) {
    bus_outbox_copy *copy = &loader->state->unmerged;
    do {
        GSYS_TRY(read_outbox(loader));
        GSYS_TRY(gsys_read_try(loader->reader, gsys_array_reserve_extra(loader->env, &copy->ends, 1)));
        gsys_array_push(&copy->ends, copy->messages.count);
    } while (loader->reader->left > 0);
    return GSYS_OK;
}

static gsys_result prepare_state(gsys_instance *instance, void *staged, gsys_reader *reader) {
    gsys_bus *bus = (gsys_bus *)instance;
    bus_state *state = staged;
    bus->topics_before_load = bus->routes.count;
    bus->first_renumbered = 0;
    bus_loader loader = {.bus = bus, .env = &instance->env, .state = state, .reader = reader};
    if (reader->version > 1) GSYS_TRY(read_topics(&loader));
    loader.payload_version = gsys_read_u32(reader);
    state->version = ++bus->last_version;
    state->now = gsys_read_u64(reader);
    GSYS_TRY(read_subscribers(&loader));
    GSYS_TRY(read_queue(&loader, &state->round));
    GSYS_TRY(read_queue(&loader, &state->posted));
    GSYS_TRY(read_retry(&loader));
    GSYS_TRY(read_delays(&loader));
    return reader->version > 1 ? read_unmerged(&loader) : GSYS_OK;
}

static void abort_load(gsys_instance *instance, void *staged) {
    (void)staged;
    gsys_bus *bus = (gsys_bus *)instance;
    gsys_bus_truncate_topics(bus, bus->topics_before_load);
}

const gsys_module gsys_bus_module = {
    .name = "bus",
    .version = 2,
    .size = sizeof(gsys_bus),
    .state_offset = offsetof(gsys_bus, state),
    .state_size = sizeof(bus_state),
    .visit = visit_state,
    .write = write_state,
    .hash = write_hashed,
    .prepare = prepare_state,
    .commit = gsys_bus_commit,
    .abort = abort_load,
    .delta_hooks = &gsys_bus_delta_hooks,
    .validate = GSYS_VALIDATOR(gsys_bus_validate),
};

gsys_result gsys_bus_save(const gsys_bus *bus, void *out, uint64_t capacity, uint64_t *size) {
    return gsys_instance_save(bus ? &bus->base : NULL, out, capacity, size);
}

gsys_result gsys_bus_load(gsys_bus *bus, const void *bytes, uint64_t size, gsys_error *error) {
    return gsys_instance_load(gsys_bus_instance(bus), bytes, size, error);
}

uint64_t gsys_bus_hash(const gsys_bus *bus) {
    return gsys_instance_hash(bus ? &bus->base : NULL);
}

gsys_instance *gsys_bus_instance(gsys_bus *bus) {
    return bus ? &bus->base : NULL;
}
