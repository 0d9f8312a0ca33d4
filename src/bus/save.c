// The stored form, version 2. Topics and handlers are stored by name, so their numbers may differ on loading.
//
//     u32 count and every topic's name, which version 1 lacks and the hash leaves out
//     u32 payload version, u64 clock
//     slots, u64 sequence; for each live slot: handler, topic, u32 flags, u64 rank, target, owner, value
//     the unfinished round, then the queue: u32 count, and messages
//     u64 rank and two sequences: who is owed the first message
//     slots; for each live slot: u8 held, and a message; the timer wheel
//     for each outbox, to the end: u32 count, and a u64 key and a message for each; left out as the topics
//     are
//
// A message is its topic, u64 sender, u64 target, u32 size and the payload.
#include "state.h"

// ---- Checkpoints ----

static void visit_state(gsys_visitor *visitor, void *data) {
    bus_state *state = data;
    gsys_visit_array(visitor, &state->posted);
    gsys_visit_array(visitor, &state->round);
    gsys_visit_value(visitor, &state->head);
    gsys_visit_value(visitor, &state->resume);
    gsys_visit_value(visitor, &state->now);
    gsys_visit_value(visitor, &state->passes);
    gsys_bus_roster_visit(visitor, &state->saved);
    gsys_visit_value(visitor, &state->edition);
    gsys_slots_visit(visitor, &state->delay_slots);
    gsys_visit_tailed(visitor, &state->delays, bus_delayed, large_payload);
    gsys_wheel_visit(visitor, &state->wheel);
    if (visitor->mode != GSYS_VISIT_FREE) return; // checkpoints mirror the rest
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

static void write_queue(const gsys_bus *bus, const gsys_bytes *queue, uint32_t head, gsys_writer *writer) {
    gsys_write_u32(writer, bus_queue_length(queue, head));
    while (head < queue->count) {
        const bus_header *header = bus_header_at(queue->data, head);
        write_message(bus, header, header + 1, writer);
        head += bus_stored_size(header->size);
    }
}

static void write_subscribers(const gsys_bus *bus, gsys_writer *writer) {
    const bus_roster *roster = &bus->state.saved;
    gsys_slots_write(&roster->slots, writer);
    gsys_write_u64(writer, roster->sequence);
    for (uint32_t slot = 0; slot < roster->subscribers.count; slot++) {
        if (!gsys_slots_live(&roster->slots, slot)) continue;
        const bus_subscriber *subscriber = &roster->subscribers.data[slot];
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
        gsys_write_u8(writer, delayed->held_through > state->passes);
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
    write_queue(bus, &state->round, bus_head(bus), writer);
    write_queue(bus, &state->posted, 0, writer);
    gsys_write_u64(writer, state->resume.from_rank);
    gsys_write_bytes(writer, state->resume.below_sequence, sizeof state->resume.below_sequence);
    write_delays(bus, writer);
}

void gsys_bus_write_topics(const gsys_bus *bus, gsys_writer *writer) {
    gsys_write_u32(writer, bus->routes.count);
    for (gsys_bus_topic topic = 1; topic <= bus->routes.count; topic++)
        gsys_write_string(writer, gsys_bus_topic_name(bus, topic));
}

static void write_keyed(const gsys_bus *bus, gsys_bytes messages, gsys_writer *writer) {
    for (uint32_t at = 0; at < messages.count;) {
        const bus_keyed_header *keyed = bus_keyed_at(&messages, at);
        gsys_write_u64(writer, keyed->key);
        write_message(bus, &keyed->header, keyed + 1, writer);
        at += bus_keyed_size(keyed->header.size);
    }
}

// Empty outboxes at the end are left out, so a bus with nothing to merge has the same bytes at any worker
// count.
static void write_unmerged(const gsys_bus *bus, gsys_writer *writer) {
    uint64_t left = gsys_bus_count_unmerged(bus, &(uint64_t){0});
    for (uint32_t list = 0; list == 0 || left > 0; list += 2) {
        gsys_bytes older = gsys_bus_unmerged(bus, list), newer = gsys_bus_unmerged(bus, list + 1);
        uint32_t count = gsys_bus_count_keyed(older) + gsys_bus_count_keyed(newer);
        gsys_write_u32(writer, count);
        write_keyed(bus, older, writer);
        write_keyed(bus, newer, writer);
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
    LEAST_MESSAGE_SIZE = 24
};

typedef struct loader {
    gsys_bus *bus;
    gsys_env *env;
    bus_state *state;
    gsys_reader *reader;
    uint32_t payload_version;
    bool has_lost_first; // of the round's messages
} loader;

gsys_result gsys_bus_migrate(const gsys_bus *bus, uint32_t version, bus_header *header, const void **payload,
                             gsys_reader *reader) {
    if (version == bus->desc.payload_version) return GSYS_OK;
    const char *topic = gsys_bus_topic_name(bus, header->topic);
    gsys_result result = header->size ? GSYS_ERR_VERSION : GSYS_OK;
    if (bus->desc.migrate) result = bus->desc.migrate(bus->desc.user, topic, version, payload, &header->size);
    if (result >= GSYS_OK) result = bus_check_message(bus, header->topic, *payload, header->size);
    if (result == GSYS_OK) return GSYS_OK;
    return gsys_read_fail(reader, result, "a payload of \"%s\" cannot be brought from version %u to %u",
                          topic, version, bus->desc.payload_version);
}

gsys_result gsys_bus_refuse_size(const gsys_bus *bus, const bus_header *header, gsys_reader *reader) {
    return gsys_read_fail(
        reader, GSYS_ERR_VERSION,
        "a stored payload of \"%s\" has %u bytes, and the topic's have %u; a new layout needs a "
        "higher payload_version and a migrate hook",
        gsys_bus_topic_name(bus, header->topic), header->size, bus->sizings.data[header->topic - 1].size);
}

static gsys_result define_stored_topic(loader *load, const char *name, gsys_bus_topic *topic) {
    if (!gsys_read_check(load->reader, gsys_name_check(name) == GSYS_OK, "topic name"))
        return load->reader->result;
    return gsys_read_try(load->reader, gsys_bus_define_topic(load->bus, name, topic));
}

// The host may have saved topics' numbers too. Each keeps its meaning if that number is free.
static gsys_result read_topics(loader *load) {
    gsys_bus *bus = load->bus;
    uint32_t count = gsys_read_count(load->reader, sizeof(uint32_t));
    for (gsys_bus_topic stored = 1; stored <= count && load->reader->result == GSYS_OK; stored++) {
        const char *name = gsys_read_string(load->reader);
        gsys_bus_topic ours = 0;
        gsys_bus_find_topic(bus, name, &ours);
        if (!ours && stored == bus->routes.count + 1) GSYS_TRY(define_stored_topic(load, name, &ours));
        if (ours != stored && !bus->first_renumbered) bus->first_renumbered = stored;
    }
    return load->reader->result;
}

// A message that a lenient load drops is given the topic 0.
static gsys_result read_message(loader *load, bus_header *header, const void **payload) {
    gsys_reader *reader = load->reader;
    GSYS_TRY(define_stored_topic(load, gsys_read_string(reader), &header->topic));
    header->sender = gsys_read_u64(reader);
    header->target = gsys_read_u64(reader);
    header->size = gsys_read_u32(reader);
    *payload = gsys_read_view(reader, header->size);
    if (!gsys_read_check(reader, header->size <= GSYS_BUS_MAX_PAYLOAD, "payload size")) return reader->result;
    GSYS_TRY(gsys_bus_migrate(load->bus, load->payload_version, header, payload, reader));
    if (bus_payload_fits(load->bus, header)) return GSYS_OK;
    if (!gsys_read_is_lenient(reader)) return gsys_bus_refuse_size(load->bus, header, reader);
    const char *topic = gsys_bus_topic_name(load->bus, header->topic);
    *header = (bus_header){0};
    return gsys_read_dropped(reader, "message", topic);
}

static gsys_result read_queue(loader *load, gsys_bytes *queue) {
    for (uint32_t left = gsys_read_count(load->reader, LEAST_MESSAGE_SIZE); left > 0; left--) {
        bus_header header = {0};
        const void *payload = NULL;
        GSYS_TRY(read_message(load, &header, &payload));
        load->has_lost_first |= !header.topic && queue == &load->state->round && queue->count == 0;
        if (!header.topic) continue;
        GSYS_TRY(gsys_read_try(load->reader,
                               gsys_array_reserve_extra(load->env, queue, bus_stored_size(header.size))));
        bus_queue_push(queue, &header, payload);
    }
    return load->reader->result;
}

static bool is_sound(const bus_subscriber *subscriber, uint64_t sequence) {
    uint64_t roster_and_sequence = subscriber->rank & (BUS_SEQUENCE_MASK << 1 | 1);
    return !(subscriber->flags & ~(uint32_t)BUS_PUBLIC_FLAGS) && roster_and_sequence < sequence &&
           (!subscriber->target || (subscriber->flags & GSYS_BUS_TARGETED));
}

static gsys_result read_subscriber(loader *load, uint32_t slot) {
    gsys_reader *reader = load->reader;
    bus_roster *roster = &load->state->saved;
    bus_subscriber *subscriber = &roster->subscribers.data[slot];
    const char *handler = gsys_read_string(reader);
    const char *topic = gsys_read_string(reader);
    subscriber->flags = gsys_read_u32(reader);
    subscriber->rank = gsys_read_u64(reader);
    subscriber->target = gsys_read_u64(reader);
    subscriber->owner = gsys_read_u64(reader);
    subscriber->value = gsys_read_u64(reader);
    if (!gsys_read_check(reader, is_sound(subscriber, roster->sequence), "subscription"))
        return reader->result;

    subscriber->handler_name = gsys_names_find(&load->bus->handler_names, handler);
    if (subscriber->handler_name == GSYS_NONE) {
        gsys_slots_remove(&roster->slots, slot);
        return gsys_read_missing(reader, "handler", handler);
    }
    subscriber->handler = load->bus->handlers.data[subscriber->handler_name];
    if (*topic) GSYS_TRY(define_stored_topic(load, topic, &subscriber->topic));
    bus_subscriber like = *subscriber; // making room may move the original
    GSYS_TRY(gsys_read_try(reader, gsys_bus_roster_room(load->env, roster, &like, 1)));
    gsys_bus_roster_link(roster, slot);
    return GSYS_OK;
}

static gsys_result read_subscribers(loader *load) {
    gsys_reader *reader = load->reader;
    bus_roster *roster = &load->state->saved;
    GSYS_TRY(gsys_slots_read(load->env, &roster->slots, reader));
    uint32_t slots = roster->slots.generations.count;
    roster->sequence = gsys_read_u64(reader);
    if (!gsys_read_check(reader, roster->sequence <= BUS_SEQUENCE_MASK, "sequence")) return reader->result;
    GSYS_TRY(gsys_read_try(reader, gsys_array_resize(load->env, &roster->subscribers, slots)));
    for (uint32_t slot = 0; slot < slots; slot++) {
        if (gsys_slots_live(&roster->slots, slot)) GSYS_TRY(read_subscriber(load, slot));
    }
    return GSYS_OK;
}

static gsys_result read_delayed(loader *load, bus_delayed *delayed) {
    bus_header header = {0};
    const void *payload = NULL;
    delayed->held_through = gsys_read_u8(load->reader) != 0;
    GSYS_TRY(read_message(load, &header, &payload));
    GSYS_TRY(gsys_read_try(load->reader, gsys_bus_payload_room(load->bus, header.size)));
    gsys_bus_delayed_set(load->bus, delayed, &header, payload);
    return GSYS_OK;
}

static gsys_result read_delays(loader *load) {
    gsys_reader *reader = load->reader;
    bus_state *state = load->state;
    GSYS_TRY(gsys_slots_read(load->env, &state->delay_slots, reader));
    uint32_t slots = state->delay_slots.generations.count;
    GSYS_TRY(gsys_read_try(reader, gsys_array_reserve_nested(load->env, &state->delays, slots)));
    state->delays.count = slots;
    for (uint32_t slot = 0; slot < slots; slot++) {
        if (gsys_slots_live(&state->delay_slots, slot))
            GSYS_TRY(read_delayed(load, &state->delays.data[slot]));
    }
    GSYS_TRY(gsys_wheel_read(load->env, &state->wheel, slots, reader));
    bool sound = state->wheel.scalars.cursor <= state->now;
    for (uint32_t slot = 0; slot < slots; slot++) {
        sound &= gsys_slots_live(&state->delay_slots, slot) == gsys_wheel_has(&state->wheel, slot);
    }
    if (!gsys_read_check(reader, sound, "delays")) return reader->result;
    for (uint32_t slot = 0; slot < slots; slot++) {
        if (!gsys_slots_live(&state->delay_slots, slot) || state->delays.data[slot].header.topic) continue;
        gsys_wheel_cancel(&state->wheel, slot);
        gsys_slots_remove(&state->delay_slots, slot);
    }
    return GSYS_OK;
}

// Whether the unsaved subscription of this sequence could be one that was owed a message: it hears that
// message, or it has ended.
static bool could_be_owed(const gsys_bus *bus, uint64_t sequence, const bus_header *header) {
    const bus_roster *roster = &bus->unsaved;
    for (uint32_t slot = 0; slot < roster->subscribers.count; slot++) {
        const bus_subscriber *one = &roster->subscribers.data[slot];
        if (!gsys_slots_live(&roster->slots, slot) || (one->rank & BUS_SEQUENCE_MASK) != sequence) continue;
        return (!one->topic || one->topic == header->topic) &&
               (!(one->flags & GSYS_BUS_TARGETED) || one->target == header->target);
    }
    return sequence < roster->sequence;
}

// A save knows the unsaved subscriptions that are owed a message only by the order in which they were made.
// If this process made others, none may miss it: all get it, from the priority of the one that failed.
static gsys_result read_resume(loader *load) {
    bus_resume *resume = &load->state->resume;
    resume->from_rank = gsys_read_u64(load->reader);
    gsys_read_bytes(load->reader, resume->below_sequence, sizeof resume->below_sequence);
    if (load->has_lost_first) *resume = (bus_resume){0};
    if (!gsys_read_check(load->reader, load->state->round.count || !bus_is_resuming(load->state), "retry"))
        return load->reader->result;
    uint64_t below = resume->below_sequence[BUS_UNSAVED];
    if (below == 0 || below == BUS_SEQUENCE_MASK) return GSYS_OK;

    const bus_header *header = bus_header_at(load->state->round.data, 0);
    bool unsaved_failed = resume->from_rank >> BUS_SEQUENCE_BITS & 1;
    if (could_be_owed(load->bus, below - 1, header) &&
        (!unsaved_failed || could_be_owed(load->bus, resume->from_rank & BUS_SEQUENCE_MASK, header)))
        return GSYS_OK;
    if (unsaved_failed) resume->from_rank &= ~BUS_SEQUENCE_MASK;
    resume->below_sequence[BUS_UNSAVED] = BUS_SEQUENCE_MASK;
    return gsys_read_dropped(load->reader, "progress of a message",
                             gsys_bus_topic_name(load->bus, header->topic));
}

static gsys_result read_outbox(loader *load) {
    gsys_bytes *messages = &load->state->unmerged.messages;
    for (uint32_t left = gsys_read_count(load->reader, sizeof(uint64_t) + LEAST_MESSAGE_SIZE); left > 0;
         left--) {
        uint64_t key = gsys_read_u64(load->reader);
        bus_header header = {0};
        const void *payload = NULL;
        GSYS_TRY(read_message(load, &header, &payload));
        if (!header.topic) continue;
        GSYS_TRY(gsys_read_try(load->reader,
                               gsys_array_reserve_extra(load->env, messages, bus_keyed_size(header.size))));
        gsys_bus_push_keyed(messages, key, &header, payload);
    }
    return load->reader->result;
}

static gsys_result read_unmerged(loader *load) {
    bus_outbox_copy *copy = &load->state->unmerged;
    do {
        GSYS_TRY(read_outbox(load));
        GSYS_TRY(gsys_read_try(load->reader, gsys_array_reserve_extra(load->env, &copy->ends, 1)));
        gsys_array_push(&copy->ends, copy->messages.count);
    } while (load->reader->left > 0);
    return GSYS_OK;
}

static gsys_result prepare_state(gsys_instance *instance, void *staged, gsys_reader *reader) {
    gsys_bus *bus = (gsys_bus *)instance;
    bus_state *state = staged;
    bus->topics_before_load = bus->routes.count;
    bus->first_renumbered = 0;
    loader load = {bus, &instance->env, state, .reader = reader};
    if (reader->version > 1) GSYS_TRY(read_topics(&load));
    load.payload_version = gsys_read_u32(reader);
    state->edition = ++bus->editions;
    state->now = gsys_read_u64(reader);
    GSYS_TRY(read_subscribers(&load));
    GSYS_TRY(read_queue(&load, &state->round));
    GSYS_TRY(read_queue(&load, &state->posted));
    GSYS_TRY(read_resume(&load));
    GSYS_TRY(read_delays(&load));
    return reader->version > 1 ? read_unmerged(&load) : GSYS_OK;
}

static void abort_load(gsys_instance *instance, void *staged) {
    (void)staged;
    gsys_bus *bus = (gsys_bus *)instance;
    gsys_bus_forget_topics(bus, bus->topics_before_load);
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
    .delta_hooks = &gsys_bus_mirroring,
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
