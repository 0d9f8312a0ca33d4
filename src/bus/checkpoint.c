// What a checkpoint holds beside the state, in its delta: the marks of the unsaved subscriptions, the
// messages that await a merge, and the progress of a recording and of a replay.
//
// A restore truncates the recording. Each later checkpoint then keeps a copy of the truncated bytes that it
// needs, so checkpoints can be restored in any order.
#include "internal.h"

// ---- The recording ----

static bool is_recording_rewindable(const gsys_bus *bus) {
    return bus->is_recording || bus->recorder.is_cut;
}

static bool is_in_recording(const gsys_bus *bus, const bus_delta *delta) {
    return delta && is_recording_rewindable(bus) && delta->recording_serial == bus->recorder.serial;
}

// How many of the recorder's bytes the checkpoint `other` would lose if `restored` were restored.
static uint32_t bytes_lost(const gsys_bus *bus, const bus_delta *other, const bus_delta *restored) {
    if (!is_in_recording(bus, other) || other->recorded_size <= restored->recorded_size) return 0;
    return other->recorded_size - restored->recorded_size;
}

static gsys_result reserve_rewind(gsys_bus *bus, const bus_delta *delta) {
    for (const gsys_checkpoint_entry *entry = bus->base.checkpoints; entry; entry = entry->next) {
        bus_delta *other = bus_delta_of(bus, entry);
        uint32_t lost_size = bytes_lost(bus, other, delta);
        if (lost_size) GSYS_TRY(gsys_array_reserve_extra(other->env, &other->undone, lost_size));
    }
    uint64_t size = (uint64_t)delta->recorded_size + delta->undone.count + sizeof(bus_recorded_call);
    return gsys_array_reserve(&bus->base.env, &bus->recorder.entries, size);
}

static void rewind_recording(gsys_bus *bus, bus_delta *delta) {
    gsys_bytes *entries = &bus->recorder.entries;
    for (const gsys_checkpoint_entry *entry = bus->base.checkpoints; entry; entry = entry->next) {
        bus_delta *other = bus_delta_of(bus, entry);
        uint32_t lost_size = bytes_lost(bus, other, delta);
        if (!lost_size) continue;
        memmove(other->undone.data + lost_size, other->undone.data, other->undone.count);
        memcpy(other->undone.data, entries->data + delta->recorded_size, lost_size);
        other->undone.count += lost_size;
        other->recorded_size = delta->recorded_size;
    }
    gsys_copy(entries->data + delta->recorded_size, delta->undone.data, delta->undone.count);
    delta->recorded_size += delta->undone.count;
    entries->count = delta->recorded_size;
    delta->undone.count = 0;
    bus->recorder.is_cut = false;
    bus_set_recording(bus, true);
}

static void cut_recording(gsys_bus *bus, const char *cause) {
    if (!bus->is_recording) return;
    bus->recorder.is_cut = true;
    bus_set_recording(bus, false);
    gsys_log(&bus->base.env, GSYS_LOG_WARNING, "the bus's recording is cut short by %s", cause);
}

static void restore_recording(gsys_bus *bus, bus_delta *delta) {
    if (is_in_recording(bus, delta)) {
        rewind_recording(bus, delta);
    } else if (is_recording_rewindable(bus) && gsys_bus_hash(bus) == bus->recorder.start_hash) {
        // The checkpoint is older than the recording, but holds the state in which that started.
        delta->recording_serial = bus->recorder.serial;
        delta->recorded_size = delta->undone.count = 0;
        rewind_recording(bus, delta);
    } else {
        cut_recording(bus, "a restore to a state from before its start");
    }
}

// ---- The delta hooks ----

static void append_bytes(gsys_bytes *to, const gsys_bytes *from) {
    GSYS_ASSERT(from->count <= to->capacity - to->count);
    if (from->count) memcpy(to->data + to->count, from->data, from->count);
    to->count += from->count;
}

static gsys_result reserve_outbox_copy(gsys_env *env, bus_outbox_copy *copy, uint64_t bytes,
                                       uint32_t outbox_count) {
    GSYS_TRY(gsys_array_reserve(env, &copy->messages, bytes));
    return gsys_array_reserve(env, &copy->ends, outbox_count);
}

static void copy_outboxes(const gsys_bus *bus, bus_outbox_copy *copy) {
    bus_clear_outbox_copy(copy);
    for (uint32_t list = 0; list < gsys_bus_outbox_list_count(bus); list++) {
        gsys_bytes messages = gsys_bus_unmerged(bus, list);
        append_bytes(&copy->messages, &messages);
        bool is_last_of_outbox = list % 2;
        if (is_last_of_outbox) gsys_array_push(&copy->ends, copy->messages.count);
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
    bus_delta *delta = data;
    delta->env = delta_env;
    uint64_t unmerged_bytes;
    gsys_bus_count_unmerged(bus, &unmerged_bytes);
    uint32_t outbox_count = gsys_bus_outbox_list_count(bus) / 2;
    GSYS_TRY(reserve_outbox_copy(delta_env, &delta->unmerged, unmerged_bytes, outbox_count));
    return gsys_array_reserve(delta_env, &delta->marks, bus->rollback.marks.count);
}

static void take(gsys_instance *instance, void *data) {
    gsys_bus *bus = (gsys_bus *)instance;
    bus_delta *delta = data;
    gsys_bus_take_marks(bus, delta);
    delta->recording_serial = bus->is_recording ? bus->recorder.serial : 0;
    delta->recorded_size = bus->recorder.entries.count;
    delta->undone.count = 0;
    delta->replay_serial = bus->replayer.is_on ? bus->replay_count : 0;
    delta->replay_offset = bus->replayer.offset;
    copy_outboxes(bus, &delta->unmerged);
}

static gsys_result reserve_restore(gsys_instance *instance, void *data) {
    gsys_bus *bus = (gsys_bus *)instance;
    const bus_delta *delta = data;
    GSYS_TRY(reserve_outbox_copy(&bus->base.env, &bus->state.unmerged, delta->unmerged.messages.count,
                                 delta->unmerged.ends.count));
    GSYS_TRY(gsys_bus_reserve_restore_marks(bus, delta));
    if (!is_recording_rewindable(bus)) return GSYS_OK;
    // An older checkpoint may prove to hold the state in which the recording started.
    return reserve_rewind(bus, is_in_recording(bus, delta) ? delta : &(bus_delta){0});
}

// The work needs the restored state, so gsys_bus_commit does it.
static void restore(gsys_instance *instance, void *delta) {
    ((gsys_bus *)instance)->restoring_delta = delta;
}

static void release(gsys_env *delta_env, void *data) {
    bus_delta *delta = data;
    gsys_array_free(delta_env, &delta->marks);
    gsys_array_free(delta_env, &delta->undone);
    gsys_array_free(delta_env, &delta->unmerged.messages);
    gsys_array_free(delta_env, &delta->unmerged.ends);
}

const gsys_delta_hooks gsys_bus_delta_hooks = {.size = sizeof(bus_delta),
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
    bus_delta *delta = bus->restoring_delta; // NULL for a load
    bus->restoring_delta = NULL;
    bus->fast_post_limit = bus->wrong_sizes.count = 0;
    gsys_bus_restore_routes(bus);
    gsys_bus_empty_outboxes(bus);
    bus->replayer.is_on = delta && delta->replay_serial && delta->replay_serial == bus->replay_count;
    if (delta) {
        if (bus->replayer.is_on) bus->replayer.offset = delta->replay_offset;
        restore_outboxes(bus, &delta->unmerged);
        gsys_bus_restore_marks(bus, delta);
        restore_recording(bus, delta);
    } else {
        gsys_bus_reset_marks(bus);
        cut_recording(bus, "a load");
        warn_of_renumbering(bus);
    }
}
