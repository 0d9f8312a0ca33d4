// What a checkpoint keeps beside the state, in its mirror: the marks of the unsaved subscriptions, the
// messages that await a merge, and how far a recording and a replay had come.
//
// A restore cuts the recording back. Checkpoints that were taken later keep a copy of what they lose by that,
// so they can be restored in any order.
#include "record.h"

// ---- The recording ----

static bool follows_restores(const gsys_bus *bus) {
    return bus->recording || bus->recorder.is_cut;
}

static bool is_in_recording(const gsys_bus *bus, const bus_mirror *mirror) {
    return mirror && follows_restores(bus) && mirror->recording == bus->recorder.serial;
}

// How many of the recorder's bytes a checkpoint loses when `mirror` is restored.
static uint32_t bytes_lost(const gsys_bus *bus, const bus_mirror *other, const bus_mirror *mirror) {
    return is_in_recording(bus, other) && other->recorded > mirror->recorded
               ? other->recorded - mirror->recorded
               : 0;
}

static gsys_result reserve_rewind(gsys_bus *bus, const bus_mirror *mirror) {
    for (const gsys_checkpoint_entry *entry = bus->base.checkpoints; entry; entry = entry->next) {
        bus_mirror *other = bus_mirror_of(bus, entry);
        uint32_t lost = bytes_lost(bus, other, mirror);
        if (lost) GSYS_TRY(gsys_array_reserve_extra(other->env, &other->undone, lost));
    }
    uint64_t size = (uint64_t)mirror->recorded + mirror->undone.count + sizeof(bus_entry);
    return gsys_array_reserve(&bus->base.env, &bus->recorder.entries, size);
}

static void rewind_recording(gsys_bus *bus, bus_mirror *mirror) {
    gsys_bytes *entries = &bus->recorder.entries;
    for (const gsys_checkpoint_entry *entry = bus->base.checkpoints; entry; entry = entry->next) {
        bus_mirror *other = bus_mirror_of(bus, entry);
        uint32_t lost = bytes_lost(bus, other, mirror);
        if (!lost) continue;
        memmove(other->undone.data + lost, other->undone.data, other->undone.count);
        memcpy(other->undone.data, entries->data + mirror->recorded, lost);
        other->undone.count += lost;
        other->recorded = mirror->recorded;
    }
    gsys_copy(entries->data + mirror->recorded, mirror->undone.data, mirror->undone.count);
    entries->count = mirror->recorded += mirror->undone.count;
    mirror->undone.count = 0;
    bus->recorder.is_cut = false;
    bus_set_recording(bus, true);
}

static void cut_recording(gsys_bus *bus, const char *cause) {
    if (!bus->recording) return;
    bus->recorder.is_cut = true;
    bus_set_recording(bus, false);
    gsys_log(&bus->base.env, GSYS_LOG_WARNING, "the bus's recording is cut short by %s", cause);
}

static void restore_recording(gsys_bus *bus, bus_mirror *mirror) {
    if (is_in_recording(bus, mirror)) {
        rewind_recording(bus, mirror);
    } else if (follows_restores(bus) && gsys_bus_hash(bus) == bus->recorder.first_hash) {
        mirror->recording = bus->recorder.serial;
        mirror->recorded = mirror->undone.count = 0;
        rewind_recording(bus, mirror);
    } else {
        cut_recording(bus, "a restore to a state from before its start");
    }
}

// ---- The mirror ----

static void append_bytes(gsys_bytes *to, const gsys_bytes *from) {
    if (from->count) memcpy(to->data + to->count, from->data, from->count);
    to->count += from->count;
}

static gsys_result reserve_outbox_copy(gsys_env *env, bus_outbox_copy *copy, uint64_t bytes,
                                       uint32_t places) {
    GSYS_TRY(gsys_array_reserve(env, &copy->messages, bytes));
    return gsys_array_reserve(env, &copy->ends, places);
}

static void copy_outboxes(const gsys_bus *bus, bus_outbox_copy *copy) {
    bus_clear_outbox_copy(copy);
    for (uint32_t list = 0; list < 2 * gsys_bus_outbox_places(bus); list++) {
        gsys_bytes messages = gsys_bus_unmerged(bus, list);
        append_bytes(&copy->messages, &messages);
        if (list % 2) gsys_array_push(&copy->ends, copy->messages.count);
    }
}

static void restore_outboxes(gsys_bus *bus, const bus_outbox_copy *copy) {
    bus_outbox_copy *unmerged = &bus->state.unmerged;
    bus_clear_outbox_copy(unmerged);
    append_bytes(&unmerged->messages, &copy->messages);
    for (uint32_t i = 0; i < copy->ends.count; i++) gsys_array_push(&unmerged->ends, copy->ends.data[i]);
}

static gsys_result reserve_take(gsys_instance *instance, void *data, gsys_env *delta_env) {
    const gsys_bus *bus = (gsys_bus *)instance;
    bus_mirror *mirror = data;
    mirror->env = delta_env;
    uint64_t unmerged;
    gsys_bus_count_unmerged(bus, &unmerged);
    GSYS_TRY(reserve_outbox_copy(delta_env, &mirror->unmerged, unmerged, gsys_bus_outbox_places(bus)));
    return gsys_array_reserve(delta_env, &mirror->marks, bus->wiring.marks.count);
}

static void take(gsys_instance *instance, void *data) {
    gsys_bus *bus = (gsys_bus *)instance;
    bus_mirror *mirror = data;
    gsys_bus_take_wiring(bus, mirror);
    mirror->recording = bus->recording ? bus->recorder.serial : 0;
    mirror->recorded = bus->recorder.entries.count;
    mirror->undone.count = 0;
    mirror->replay = bus->player.on ? bus->replays : 0;
    mirror->played = bus->player.at;
    copy_outboxes(bus, &mirror->unmerged);
}

static gsys_result reserve_restore(gsys_instance *instance, void *data) {
    gsys_bus *bus = (gsys_bus *)instance;
    const bus_mirror *mirror = data;
    GSYS_TRY(reserve_outbox_copy(&bus->base.env, &bus->state.unmerged, mirror->unmerged.messages.count,
                                 mirror->unmerged.ends.count));
    GSYS_TRY(gsys_bus_reserve_wiring(bus, mirror));
    if (!follows_restores(bus)) return GSYS_OK;
    // An older checkpoint may prove to hold the state in which the recording started.
    return reserve_rewind(bus, is_in_recording(bus, mirror) ? mirror : &(bus_mirror){0});
}

// The work needs the restored state, so it waits for the commit.
static void restore(gsys_instance *instance, void *mirror) {
    ((gsys_bus *)instance)->restoring = mirror;
}

static void release(gsys_env *delta_env, void *data) {
    bus_mirror *mirror = data;
    gsys_array_free(delta_env, &mirror->marks);
    gsys_array_free(delta_env, &mirror->undone);
    gsys_array_free(delta_env, &mirror->unmerged.messages);
    gsys_array_free(delta_env, &mirror->unmerged.ends);
}

const gsys_delta_hooks gsys_bus_mirroring = {.size = sizeof(bus_mirror),
                                             .reserve_take = reserve_take,
                                             .take = take,
                                             .reserve_restore = reserve_restore,
                                             .restore = restore,
                                             .release = release};

static void warn_of_renumbering(const gsys_bus *bus) {
    if (!bus->first_renumbered) return;
    gsys_log(&bus->base.env, GSYS_LOG_WARNING,
             "from topic %u, \"%s\", the bus's topics have other numbers than in the save; its messages go "
             "by name",
             bus->first_renumbered, gsys_bus_topic_name(bus, bus->first_renumbered));
}

void gsys_bus_commit(gsys_instance *instance) {
    gsys_bus *bus = (gsys_bus *)instance;
    bus_mirror *mirror = bus->restoring;
    bus->restoring = NULL;
    bus->quick_below = bus->misfits.count = 0;
    gsys_bus_restore_routes(bus);
    gsys_bus_empty_outboxes(bus);
    bus->player.on = mirror && mirror->replay && mirror->replay == bus->replays;
    if (mirror) {
        if (bus->player.on) bus->player.at = mirror->played;
        restore_outboxes(bus, &mirror->unmerged);
        gsys_bus_restore_wiring(bus, mirror);
        restore_recording(bus, mirror);
    } else {
        gsys_bus_wiring_after_load(bus);
        cut_recording(bus, "a load");
        warn_of_renumbering(bus);
    }
}
