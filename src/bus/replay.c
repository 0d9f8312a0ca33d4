// Replay: repeating the host's calls from a recording. All its entries are checked before the first is
// played.
#include "internal.h"

#include "core/serial/envelope.h"

#define SUBJECT "the recording"

// ---- Checking ----

static bool is_message(uint32_t action) {
    return action == BUS_ACTION_SEND || action == BUS_ACTION_POST || action == BUS_ACTION_POST_AFTER;
}

static bool read_subscription(const bus_recorded_call *entry, const uint8_t *payload,
                              bus_recorded_subscription *subscription) {
    uint32_t size = entry->header.size;
    if (size <= offsetof(bus_recorded_subscription, handler_name) || size > sizeof *subscription)
        return false;
    memcpy(subscription, payload, size);
    return payload[size - 1] == 0;
}

static void check_entry(const gsys_bus *bus, const bus_replayer *replayer, gsys_reader *reader) {
    bus_recorded_call entry;
    gsys_read_bytes(reader, &entry, sizeof entry);
    const uint8_t *payload = gsys_read_view(reader, entry.header.size);
    bool is_known_action = entry.action >= BUS_ACTION_SEND && entry.action <= BUS_ACTION_STOP;
    bool is_topic_valid =
        entry.header.topic < replayer->topics.count && (entry.header.topic || !is_message(entry.action));
    if (!gsys_read_check(
            reader, is_known_action && is_topic_valid && entry.header.size <= GSYS_BUS_MAX_PAYLOAD, "entry"))
        return;
    if (is_message(entry.action) && replayer->payload_version == bus->desc.payload_version) {
        entry.header.topic = replayer->topics.data[entry.header.topic];
        if (!bus_has_valid_size(bus, &entry.header)) gsys_bus_refuse_size(bus, &entry.header, reader);
    }
    if (entry.action != BUS_ACTION_SUBSCRIBE) return;

    bus_recorded_subscription subscription;
    if (!gsys_read_check(reader, read_subscription(&entry, payload, &subscription), "subscription")) return;
    if (!gsys_read_check(reader, gsys_name_check(subscription.handler_name) == GSYS_OK, "handler name"))
        return;
    if (gsys_names_find(&bus->handler_names, subscription.handler_name) != GSYS_NONE) return;
    gsys_read_fail(reader, GSYS_ERR_NOT_FOUND, SUBJECT " needs the handler \"%s\", which is not defined",
                   subscription.handler_name);
}

static gsys_result read_topics(gsys_bus *bus, bus_replayer *replayer, gsys_reader *reader) {
    uint32_t count = gsys_read_count(reader, sizeof(uint32_t));
    GSYS_TRY(
        gsys_read_try(reader, gsys_array_resize(&bus->base.env, &replayer->topics, (uint64_t)count + 1)));
    for (uint32_t i = 1; i <= count; i++) {
        const char *name = gsys_read_string(reader);
        if (!gsys_read_check(reader, gsys_name_check(name) == GSYS_OK, "topic name")) break;
        GSYS_TRY(gsys_read_try(reader, gsys_bus_define_topic(bus, name, &replayer->topics.data[i])));
    }
    return reader->result;
}

static gsys_result read_recording(gsys_bus *bus, bus_replayer *replayer, gsys_reader *reader) {
    uint32_t release = gsys_read_u32(reader);
    replayer->payload_version = gsys_read_u32(reader);
    replayer->are_hashes_comparable =
        release == GSYS_VERSION && replayer->payload_version == bus->desc.payload_version;
    uint64_t start_hash = gsys_read_u64(reader);
    GSYS_TRY(read_topics(bus, replayer, reader));
    GSYS_TRY(gsys_read_array(reader, &bus->base.env, &replayer->entries));
    GSYS_TRY(gsys_section_close(reader));

    reader->cursor = replayer->entries.data;
    reader->left = replayer->entries.count;
    while (reader->left && reader->result == GSYS_OK) check_entry(bus, replayer, reader);
    if (replayer->are_hashes_comparable && start_hash != gsys_bus_hash(bus)) {
        gsys_read_fail(reader, GSYS_ERR_STATE, "the bus is not as it was when " SUBJECT " started");
    }
    return reader->result;
}

static void free_replayer(gsys_env *env, bus_replayer *replayer) {
    gsys_array_free(env, &replayer->entries);
    gsys_array_free(env, &replayer->topics);
}

gsys_result gsys_bus_start_replay(gsys_bus *bus, const void *bytes, uint64_t size, gsys_error *error) {
    if (!bus || !bytes) return gsys_fail_plain(error, GSYS_ERR_ARGUMENT);
    if (bus->base.busy) return gsys_fail_plain(error, GSYS_ERR_BUSY);
    gsys_envelope envelope;
    gsys_reader reader;
    GSYS_TRY(gsys_envelope_open(&envelope, bytes, size, SUBJECT, NULL, error));
    GSYS_TRY(gsys_envelope_find(&envelope, BUS_RECORDING_KIND, NULL, BUS_RECORDING_VERSION, &reader));

    uint32_t topics_before = bus->routes.count;
    bus_replayer staged = {.is_on = true};
    gsys_result result = read_recording(bus, &staged, &reader);
    if (result != GSYS_OK) {
        gsys_bus_truncate_topics(bus, topics_before);
        free_replayer(&bus->base.env, &staged);
        return result;
    }
    free_replayer(&bus->base.env, &bus->replayer);
    bus->replayer = staged;
    bus->replay_count++;
    bus_clear_outbox_copy(&bus->state.unmerged); // the recording has them, as posts
    return GSYS_OK;
}

// ---- Playing ----

static gsys_result fail_as_diverged(const gsys_bus *bus, const char *reason, gsys_error *error) {
    return gsys_fail(error, GSYS_ERR_INVALID, "by tick %llu the run has diverged from " SUBJECT ": %s",
                     (unsigned long long)bus->state.now, reason);
}

// Sets `*was_played` if a send was delivered, so that it is not repeated even if a handler failed.
static gsys_result play_message(gsys_bus *bus, const bus_recorded_call *entry, const void *recorded_payload,
                                bool *was_played, gsys_error *error) {
    bus_header header = entry->header;
    const void *payload = recorded_payload;
    gsys_reader reader = {.error = error, .subject = SUBJECT};
    GSYS_TRY(gsys_bus_migrate(bus, bus->replayer.payload_version, &header, &payload, &reader));
    if (entry->action == BUS_ACTION_POST) {
        return gsys_fail_plain(
            error, gsys_bus_post(bus, header.topic, header.sender, header.target, payload, header.size));
    }
    if (entry->action == BUS_ACTION_POST_AFTER) {
        return gsys_fail_plain(error, gsys_bus_post_after(bus, entry->detail, header.topic, header.sender,
                                                          header.target, payload, header.size, NULL));
    }
    // A recorded payload is not aligned, but handlers expect the alignment that the sender's had.
    void *aligned = gsys_alloc(&bus->base.env, header.size);
    if (header.size && !aligned) return gsys_fail_plain(error, GSYS_ERR_MEMORY);
    gsys_copy(aligned, payload, header.size);
    gsys_result outcome = GSYS_OK;
    gsys_result result = gsys_bus_send_checked(bus, &header, aligned, &outcome);
    gsys_free(&bus->base.env, aligned, header.size);
    *was_played = result == GSYS_OK;
    if (*was_played && (uint32_t)outcome != entry->detail) result = outcome;
    return gsys_fail_plain(error, result);
}

// An update that fails with the recorded error is not a failure of the replay.
static gsys_result play_update(gsys_bus *bus, const bus_recorded_call *entry, gsys_error *error) {
    if (entry->header.sender < bus->state.now) return fail_as_diverged(bus, "the clock is ahead", error);
    gsys_error cause;
    gsys_result result = gsys_bus_update(bus, entry->header.sender, &cause);
    if (result == GSYS_OK || (uint32_t)result == entry->detail) return GSYS_OK;
    if (error) *error = cause;
    return result;
}

static gsys_result play_subscription(gsys_bus *bus, const bus_recorded_call *entry, const uint8_t *payload) {
    bus_recorded_subscription subscription = {0};
    read_subscription(entry, payload, &subscription);
    gsys_bus_subscription_desc desc = {
        .size = sizeof desc,
        .flags = subscription.flags,
        .topic = entry->header.topic,
        .priority = subscription.priority,
        .target = entry->header.target,
        .owner = entry->header.sender,
        .value = subscription.value,
        .handler_name = subscription.handler_name,
    };
    return gsys_bus_subscribe(bus, &desc, NULL);
}

static gsys_result play(gsys_bus *bus, const bus_recorded_call *entry, const uint8_t *payload,
                        bool *was_played, gsys_error *error) {
    uint64_t subject = entry->header.sender;
    switch (entry->action) {
    case BUS_ACTION_UPDATE: return play_update(bus, entry, error);
    case BUS_ACTION_SUBSCRIBE: return gsys_fail_plain(error, play_subscription(bus, entry, payload));
    case BUS_ACTION_DISCARD: return gsys_bus_discard(bus, entry->header.topic, NULL);
    case BUS_ACTION_UNSUBSCRIBE_OWNER: return gsys_bus_unsubscribe_owner(bus, subject, NULL);
    case BUS_ACTION_CANCEL:
        if (gsys_bus_cancel(bus, subject) == GSYS_OK) return GSYS_OK;
        return fail_as_diverged(bus, "a delay is missing", error);
    case BUS_ACTION_UNSUBSCRIBE:
        if (gsys_bus_unsubscribe(bus, subject) == GSYS_OK) return GSYS_OK;
        return fail_as_diverged(bus, "a subscription is missing", error);
    case BUS_ACTION_STOP:
        if (!bus->replayer.are_hashes_comparable || subject == gsys_bus_hash(bus)) return GSYS_OK;
        return fail_as_diverged(bus, "it ends in another state", error);
    default: return play_message(bus, entry, payload, was_played, error);
    }
}

gsys_result gsys_bus_replay(gsys_bus *bus, uint64_t until, uint32_t *finished, gsys_error *error) {
    if (!bus) return gsys_fail_plain(error, GSYS_ERR_ARGUMENT);
    if (bus->base.busy) return gsys_fail_plain(error, GSYS_ERR_BUSY);
    bus_replayer *replayer = &bus->replayer;
    if (!replayer->is_on) return gsys_fail(error, GSYS_ERR_STATE, "no replay was started");

    gsys_result result = GSYS_OK;
    while (result == GSYS_OK && replayer->offset < replayer->entries.count) {
        bus_recorded_call entry;
        memcpy(&entry, replayer->entries.data + replayer->offset, sizeof entry);
        if (entry.action == BUS_ACTION_UPDATE && entry.header.sender > until) break;
        entry.header.topic = replayer->topics.data[entry.header.topic];
        const uint8_t *payload = replayer->entries.data + replayer->offset + sizeof entry;
        bool was_played = false;
        result = play(bus, &entry, payload, &was_played, error);
        if (result == GSYS_OK || was_played) replayer->offset += (uint32_t)sizeof entry + entry.header.size;
    }
    if (finished) *finished = replayer->offset == replayer->entries.count;
    return result;
}
