// Playing a recording, by making the host's calls again. Its entries are all checked before the first is
// played.
#include "record.h"

#include "core/serial/envelope.h"

#define SUBJECT "the recording"

// ---- Checking ----

static bool is_message(uint32_t action) {
    return action == BUS_DID_SEND || action == BUS_DID_POST || action == BUS_DID_POST_AFTER;
}

static bool read_subscribed(const bus_entry *entry, const uint8_t *payload, bus_subscribed *subscribed) {
    uint32_t size = entry->header.size;
    if (size <= offsetof(bus_subscribed, handler_name) || size > sizeof *subscribed) return false;
    memcpy(subscribed, payload, size);
    return payload[size - 1] == 0;
}

static void check_entry(const gsys_bus *bus, const bus_player *player, gsys_reader *reader) {
    bus_entry entry;
    gsys_read_bytes(reader, &entry, sizeof entry);
    const uint8_t *payload = gsys_read_view(reader, entry.header.size);
    bool known = entry.action >= BUS_DID_SEND && entry.action <= BUS_DID_STOP;
    bool topic_fits =
        entry.header.topic < player->topics.count && (entry.header.topic || !is_message(entry.action));
    if (!gsys_read_check(reader, known && topic_fits && entry.header.size <= GSYS_BUS_MAX_PAYLOAD, "entry"))
        return;
    if (is_message(entry.action) && player->payload_version == bus->desc.payload_version) {
        entry.header.topic = player->topics.data[entry.header.topic];
        if (!bus_payload_fits(bus, &entry.header)) gsys_bus_refuse_size(bus, &entry.header, reader);
    }
    if (entry.action != BUS_DID_SUBSCRIBE) return;

    bus_subscribed subscribed;
    if (!gsys_read_check(reader, read_subscribed(&entry, payload, &subscribed), "subscription")) return;
    if (!gsys_read_check(reader, gsys_name_check(subscribed.handler_name) == GSYS_OK, "handler name")) return;
    if (gsys_names_find(&bus->handler_names, subscribed.handler_name) != GSYS_NONE) return;
    gsys_read_fail(reader, GSYS_ERR_NOT_FOUND, SUBJECT " needs the handler \"%s\", which is not defined",
                   subscribed.handler_name);
}

static gsys_result read_topics(gsys_bus *bus, bus_player *player, gsys_reader *reader) {
    uint32_t count = gsys_read_count(reader, sizeof(uint32_t));
    GSYS_TRY(gsys_read_try(reader, gsys_array_resize(&bus->base.env, &player->topics, (uint64_t)count + 1)));
    for (uint32_t i = 1; i <= count; i++) {
        const char *name = gsys_read_string(reader);
        if (!gsys_read_check(reader, gsys_name_check(name) == GSYS_OK, "topic name")) break;
        GSYS_TRY(gsys_read_try(reader, gsys_bus_define_topic(bus, name, &player->topics.data[i])));
    }
    return reader->result;
}

static gsys_result read_recording(gsys_bus *bus, bus_player *player, gsys_reader *reader) {
    uint32_t release = gsys_read_u32(reader);
    player->payload_version = gsys_read_u32(reader);
    player->hashes_agree = release == GSYS_VERSION && player->payload_version == bus->desc.payload_version;
    uint64_t first_hash = gsys_read_u64(reader);
    GSYS_TRY(read_topics(bus, player, reader));
    GSYS_TRY(gsys_read_array(reader, &bus->base.env, &player->entries));
    GSYS_TRY(gsys_section_close(reader));

    reader->cursor = player->entries.data;
    reader->left = player->entries.count;
    while (reader->left && reader->result == GSYS_OK) check_entry(bus, player, reader);
    if (player->hashes_agree && first_hash != gsys_bus_hash(bus)) {
        gsys_read_fail(reader, GSYS_ERR_STATE, "the bus is not as it was when " SUBJECT " started");
    }
    return reader->result;
}

static void free_player(gsys_env *env, bus_player *player) {
    gsys_array_free(env, &player->entries);
    gsys_array_free(env, &player->topics);
}

gsys_result gsys_bus_start_replay(gsys_bus *bus, const void *bytes, uint64_t size, gsys_error *error) {
    if (!bus || !bytes) return gsys_fail_plain(error, GSYS_ERR_ARGUMENT);
    if (bus->base.busy) return gsys_fail_plain(error, GSYS_ERR_BUSY);
    gsys_envelope envelope;
    gsys_reader reader;
    GSYS_TRY(gsys_envelope_open(&envelope, bytes, size, SUBJECT, NULL, error));
    GSYS_TRY(gsys_envelope_find(&envelope, BUS_RECORDING_KIND, NULL, BUS_RECORDING_VERSION, &reader));

    uint32_t topics_before = bus->routes.count;
    bus_player staged = {.on = true};
    gsys_result result = read_recording(bus, &staged, &reader);
    if (result != GSYS_OK) {
        gsys_bus_forget_topics(bus, topics_before);
        free_player(&bus->base.env, &staged);
        return result;
    }
    free_player(&bus->base.env, &bus->player);
    bus->player = staged;
    bus->replays++;
    bus_clear_outbox_copy(&bus->state.unmerged); // the recording has them, as posts
    return GSYS_OK;
}

// ---- Playing ----

static gsys_result diverged(const gsys_bus *bus, const char *how, gsys_error *error) {
    return gsys_fail(error, GSYS_ERR_INVALID,
                     "by tick %llu the run has gone another way than " SUBJECT ": %s",
                     (unsigned long long)bus->state.now, how);
}

// `*played` says that the entry is spent although a handler has failed.
static gsys_result play_message(gsys_bus *bus, const bus_entry *entry, const void *stored, bool *played,
                                gsys_error *error) {
    bus_header header = entry->header;
    const void *payload = stored;
    gsys_reader reader = {.error = error, .subject = SUBJECT};
    GSYS_TRY(gsys_bus_migrate(bus, bus->player.payload_version, &header, &payload, &reader));
    if (entry->action == BUS_DID_POST) {
        return gsys_fail_plain(
            error, gsys_bus_post(bus, header.topic, header.sender, header.target, payload, header.size));
    }
    if (entry->action == BUS_DID_POST_AFTER) {
        return gsys_fail_plain(error, gsys_bus_post_after(bus, entry->detail, header.topic, header.sender,
                                                          header.target, payload, header.size, NULL));
    }
    // Stored payloads are not aligned, and handlers will expect what the sender's was.
    void *aligned = gsys_alloc(&bus->base.env, header.size);
    if (header.size && !aligned) return gsys_fail_plain(error, GSYS_ERR_MEMORY);
    gsys_copy(aligned, payload, header.size);
    gsys_result outcome = GSYS_OK;
    gsys_result result = gsys_bus_send_checked(bus, &header, aligned, &outcome);
    gsys_free(&bus->base.env, aligned, header.size);
    *played = result == GSYS_OK;
    if (*played && (uint32_t)outcome != entry->detail) result = outcome;
    return gsys_fail_plain(error, result);
}

// An update that fails as the recorded one did is part of the story.
static gsys_result play_update(gsys_bus *bus, const bus_entry *entry, gsys_error *error) {
    if (entry->header.sender < bus->state.now) return diverged(bus, "the clock is ahead", error);
    gsys_error cause;
    gsys_result result = gsys_bus_update(bus, entry->header.sender, &cause);
    if (result == GSYS_OK || (uint32_t)result == entry->detail) return GSYS_OK;
    if (error) *error = cause;
    return result;
}

static gsys_result play_subscription(gsys_bus *bus, const bus_entry *entry, const uint8_t *payload) {
    bus_subscribed subscribed = {0};
    read_subscribed(entry, payload, &subscribed);
    gsys_bus_subscription_desc desc = {
        .size = sizeof desc,
        .flags = subscribed.flags,
        .topic = entry->header.topic,
        .priority = subscribed.priority,
        .target = entry->header.target,
        .owner = entry->header.sender,
        .value = subscribed.value,
        .handler_name = subscribed.handler_name,
    };
    return gsys_bus_subscribe(bus, &desc, NULL);
}

static gsys_result play(gsys_bus *bus, const bus_entry *entry, const uint8_t *payload, bool *played,
                        gsys_error *error) {
    uint64_t subject = entry->header.sender;
    switch (entry->action) {
    case BUS_DID_UPDATE: return play_update(bus, entry, error);
    case BUS_DID_SUBSCRIBE: return gsys_fail_plain(error, play_subscription(bus, entry, payload));
    case BUS_DID_DISCARD: return gsys_bus_discard(bus, entry->header.topic, NULL);
    case BUS_DID_UNSUBSCRIBE_OWNER: return gsys_bus_unsubscribe_owner(bus, subject, NULL);
    case BUS_DID_CANCEL:
        return gsys_bus_cancel(bus, subject) == GSYS_OK ? GSYS_OK
                                                        : diverged(bus, "a delay is missing", error);
    case BUS_DID_UNSUBSCRIBE:
        if (gsys_bus_unsubscribe(bus, subject) == GSYS_OK) return GSYS_OK;
        return diverged(bus, "a subscription is missing", error);
    case BUS_DID_STOP:
        if (!bus->player.hashes_agree || subject == gsys_bus_hash(bus)) return GSYS_OK;
        return diverged(bus, "it ends in another state", error);
    default: return play_message(bus, entry, payload, played, error);
    }
}

gsys_result gsys_bus_replay(gsys_bus *bus, uint64_t until, uint32_t *finished, gsys_error *error) {
    if (!bus) return gsys_fail_plain(error, GSYS_ERR_ARGUMENT);
    if (bus->base.busy) return gsys_fail_plain(error, GSYS_ERR_BUSY);
    bus_player *player = &bus->player;
    if (!player->on) return gsys_fail(error, GSYS_ERR_STATE, "no replay was started");

    gsys_result result = GSYS_OK;
    while (result == GSYS_OK && player->at < player->entries.count) {
        bus_entry entry;
        memcpy(&entry, player->entries.data + player->at, sizeof entry);
        if (entry.action == BUS_DID_UPDATE && entry.header.sender > until) break;
        entry.header.topic = player->topics.data[entry.header.topic];
        bool played = false;
        result = play(bus, &entry, player->entries.data + player->at + sizeof entry, &played, error);
        if (result == GSYS_OK || played) player->at += (uint32_t)sizeof entry + entry.header.size;
    }
    if (finished) *finished = player->at == player->entries.count;
    return result;
}
