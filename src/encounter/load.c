// Deserializes an encounter's state from versions 1 and 2, for a load and for a hot reload. docs/formats.md
// gives the byte layout.
//
// Saved objects are matched to the mission by name and kind, and those with no match are dropped. Nothing
// that is read is trusted: a state that loads satisfies every invariant in state.h.
#include "state.h"

#include "core/containers/introsort.h"

// The fewest bytes that an item takes in any version. They bound the counts that a load accepts.
enum {
    MIN_OBJECT_BYTES = 71,
    MIN_TAG_BYTES = 17,
    MIN_UNIT_BYTES = 26,
    MIN_TASK_BYTES = 59
};

// Far above any real count, and low enough that sums of counts cannot overflow.
#define MAX_UNIT_COUNT (((uint64_t)1 << 48) - 1)

typedef struct encounter_loader {
    gsys_encounter *encounter;
    gsys_env *env;
    const encounter_mission *mission;
    encounter_state *state;
    gsys_reader *reader;
} encounter_loader;

// False after the first failure.
static bool is_loading(const encounter_loader *loader) {
    return loader->reader->result == GSYS_OK;
}

// Fails the load unless `result` is GSYS_OK. Returns whether the load continues.
static bool try_step(const encounter_loader *loader, gsys_result result) {
    return gsys_read_try(loader->reader, result) == GSYS_OK;
}

static double read_coordinate(gsys_reader *reader) {
    double coordinate = gsys_read_f64(reader);
    return gsys_read_check(reader, gsys_double_is_finite(coordinate), "position") ? coordinate : 0;
}

// ---- Objects ----

// The mission's object of this name and kind, or GSYS_NONE.
static uint32_t find_saved_object(const encounter_loader *loader, const char *name, const char *kind) {
    uint32_t index = mission_find_object(loader->mission, gsys_hash_name(name));
    if (index == GSYS_NONE) return GSYS_NONE;
    const char *current_kind = loader->mission->objects.data[index].kind->def.name;
    return gsys_equal_ignoring_case(current_kind, kind) ? index : GSYS_NONE;
}

static void read_data(const encounter_loader *loader, const mission_object *object, uint32_t version,
                      const void *bytes, uint32_t size) {
    const gsys_encounter_kind *kind = &object->kind->def;
    void *data = kind->data_size ? loader->state->data.data + object->data_offset : NULL;
    if (version == kind->data_version && size == kind->data_size) {
        if (data) memcpy(data, bytes, size);
    } else if (kind->migrate) {
        gsys_read_try(loader->reader, kind->migrate(kind->user, version, bytes, size, data));
    } else {
        gsys_read_fail(loader->reader, GSYS_ERR_VERSION,
                       "\"%s\" was saved as version %u of \"%s\" in %u bytes, not version %u in %u",
                       object->name, version, kind->name, size, kind->data_version, kind->data_size);
    }
}

static unit_history read_history(gsys_reader *reader) {
    unit_history history = {0};
    history.total = gsys_read_u64(reader);
    history.losses = gsys_read_u64(reader);
    history.untagged = gsys_read_u64(reader);
    history.untagged_tick = gsys_read_u64(reader);
    history.missing = gsys_read_u64(reader);
    history.shortage_start = gsys_read_u64(reader);
    history.had_units = gsys_read_u8(reader) != 0;
    history.is_stalled = gsys_read_u8(reader) != 0;
    gsys_read_check(reader, history.total <= MAX_UNIT_COUNT && history.untagged <= MAX_UNIT_COUNT,
                    "count of units");
    return history;
}

static bool is_valid_status(const encounter_object_state *object_state) {
    if (object_state->timer_order && object_state->status != GSYS_ENCOUNTER_ACTIVE) return false;
    if (object_state->is_deactivated && object_state->status != GSYS_ENCOUNTER_INACTIVE) return false;
    return object_state->status <= GSYS_ENCOUNTER_FAILED;
}

static void read_object(const encounter_loader *loader) {
    gsys_reader *reader = loader->reader;
    const char *name = gsys_read_string(reader), *kind = gsys_read_string(reader);
    const char *state_name = gsys_read_string(reader), *clock_name = gsys_read_string(reader);
    encounter_object_state object_state = {0};
    object_state.status = gsys_read_u8(reader);
    object_state.is_initialised = gsys_read_u8(reader) != 0;
    object_state.is_deactivated = gsys_read_u8(reader) != 0;
    object_state.progress = gsys_read_i64(reader);
    object_state.goal = gsys_read_i64(reader);
    // Version 1 has no histories. It has the sizes of an objective's tags here, which are ignored.
    bool has_history = gsys_read_u64(reader) != 0 && reader->version > 1;
    uint64_t due = gsys_read_u64(reader);
    object_state.timer_order = gsys_read_u64(reader);
    uint32_t data_version = gsys_read_u32(reader), data_size = gsys_read_u32(reader);
    const void *data = gsys_read_view(reader, data_size);
    if (has_history) object_state.history = read_history(reader);
    if (!gsys_read_check(reader, is_valid_status(&object_state), "status")) return;

    uint32_t index = find_saved_object(loader, name, kind);
    if (index == GSYS_NONE) {
        if (!gsys_encounter_find_kind(loader->encounter, kind))
            gsys_read_missing(reader, "kind of object", kind);
        gsys_read_dropped(reader, "object", name);
        return;
    }
    const mission_object *object = &loader->mission->objects.data[index];
    uint32_t state_index = gsys_words_find(object->kind->def.states, state_name);
    if (state_index != GSYS_NONE) {
        object_state.state = state_index;
    } else if (*state_name) {
        gsys_read_missing(reader, "state", state_name);
    }
    if (object_state.timer_order) {
        gsys_trigger_clock clock;
        if (gsys_trigger_find_clock(loader->encounter->trigger, clock_name, &clock) == GSYS_OK) {
            object_state.clock = (uint8_t)clock;
            object_state.due = due;
        } else {
            object_state.timer_order = 0;
            gsys_read_missing(reader, "clock", clock_name);
        }
    }
    loader->state->objects.data[index] = object_state;
    read_data(loader, object, data_version, data, data_size);
}

static bool was_set_earlier(const void *context, uint32_t first, uint32_t second) {
    const encounter_object_state *objects = context;
    if (objects[first].timer_order == objects[second].timer_order) return first < second;
    return objects[first].timer_order < objects[second].timer_order;
}

// Rebuilds the timer wheels and `tracked_objectives` from the objects' states. The timers are scheduled in
// the order in which they were first set, and the same array serves as scratch for sorting them.
static void rebuild_timers_and_tracking(const encounter_loader *loader) {
    encounter_state *state = loader->state;
    gsys_u32s *list = &state->tracked_objectives;
    if (!try_step(loader, gsys_array_reserve(loader->env, list, state->objects.count))) return;
    for (uint32_t i = 0; i < state->objects.count; i++) {
        if (state->objects.data[i].timer_order) gsys_array_push(list, i);
    }
    gsys_introsort_ids(list->data, list->count, was_set_earlier, state->objects.data);
    for (uint32_t i = 0; i < list->count; i++) {
        const encounter_object_state *object_state = &state->objects.data[list->data[i]];
        gsys_wheel *wheel = &state->wheels[object_state->clock];
        if (!try_step(loader, gsys_wheel_reserve_extra(loader->env, wheel, state->objects.count, 1))) return;
        gsys_wheel_set(wheel, list->data[i], object_state->due);
        gsys_read_check(loader->reader, object_state->timer_order <= state->scalars.last_timer_order,
                        "timer");
    }
    list->count = 0;
    for (uint32_t i = 0; i < state->objects.count; i++) {
        bool is_active = state->objects.data[i].status == GSYS_ENCOUNTER_ACTIVE;
        if (is_active && gsys_encounter_objective_tag(&loader->mission->objects.data[i]))
            gsys_array_push(list, i);
    }
}

static void read_objects(const encounter_loader *loader) {
    encounter_state *state = loader->state;
    if (!try_step(loader, gsys_array_resize(loader->env, &state->objects, loader->mission->objects.count)) ||
        !try_step(loader, gsys_array_resize(loader->env, &state->data, loader->mission->data_words)))
        return;
    // A counter that the save lacks starts at its initial value.
    for (uint32_t i = 0; i < state->objects.count; i++) {
        const mission_object *object = &loader->mission->objects.data[i];
        if (object_is(object, KIND_COUNTER))
            state->objects.data[i].progress = object->values[COUNTER_VALUE].integer;
    }
    uint32_t remaining = gsys_read_count(loader->reader, MIN_OBJECT_BYTES);
    if (remaining && !loader->mission->title)
        gsys_read_fail(loader->reader, GSYS_ERR_STATE, "%s needs its mission: read that before the load",
                       loader->reader->subject);
    for (; remaining && is_loading(loader); remaining--) read_object(loader);
    rebuild_timers_and_tracking(loader);
}

// ---- Units ----

static void read_departures(const encounter_loader *loader) {
    encounter_state *state = loader->state;
    uint32_t count = gsys_read_count(loader->reader, MIN_TAG_BYTES);
    if (!try_step(loader, gsys_array_resize(loader->env, &state->departures_by_tag, count))) return;
    for (uint32_t i = 0, id; i < count && is_loading(loader); i++) {
        gsys_result result =
            gsys_names_add(loader->env, &state->tag_names, gsys_read_string(loader->reader), &id);
        gsys_read_check(loader->reader, result == GSYS_OK || result == GSYS_ERR_MEMORY, "tag");
        gsys_read_try(loader->reader, result);
        for (uint32_t how = GSYS_ENCOUNTER_DEATH; how <= GSYS_ENCOUNTER_UNLOAD; how++)
            state->departures_by_tag.data[i].counts[how] = gsys_read_u32(loader->reader);
    }
}

static void read_unit(const encounter_loader *loader) {
    gsys_reader *reader = loader->reader;
    encounter_state *state = loader->state;
    uint32_t old_count = state->units.count;
    unit_record *record = gsys_encounter_find_or_add_unit(state, gsys_read_u64(reader));
    record->x = read_coordinate(reader);
    record->y = read_coordinate(reader);
    record->has_position = gsys_read_u8(reader) != 0;
    record->departure = gsys_read_u8(reader);
    bool is_duplicate = state->units.count == old_count;
    if (!gsys_read_check(reader, !is_duplicate && record->departure <= DEPARTURE_REPORTED, "unit")) return;
    if (record->departure == DEPARTURE_NONE) return;
    uint32_t count = gsys_read_count(reader, sizeof(uint32_t));
    const char *tags = gsys_read_view(reader, count * (uint64_t)sizeof(uint32_t));
    if (!try_step(loader, gsys_array_reserve_extra(loader->env, &state->tag_nodes, count))) return;
    // Each node goes to the front of the list, so the tags are added from the last to the first.
    for (uint32_t tag; count-- > 0;) {
        memcpy(&tag, tags + count * sizeof tag, sizeof tag);
        if (gsys_read_check(reader, tag < state->departures_by_tag.count, "tag of a unit"))
            gsys_encounter_add_tag_node(state, record, tag);
    }
}

// Each tag's count of unloaded units must equal the number of unloaded records that have the tag.
static void check_unloaded_counts(const encounter_loader *loader) {
    const encounter_state *state = loader->state;
    gsys_u32s counts = {0};
    if (try_step(loader, gsys_array_resize(loader->env, &counts, state->departures_by_tag.count))) {
        for (uint32_t i = 0; i < state->units.count; i++) {
            const unit_record *record = &state->units.data[i];
            if (record->departure != GSYS_ENCOUNTER_UNLOAD) continue;
            for (uint32_t node = record->first_tag_node; node != GSYS_NONE;
                 node = state->tag_nodes.data[node].next)
                counts.data[state->tag_nodes.data[node].tag]++;
        }
        for (uint32_t tag = 0; tag < counts.count; tag++) {
            uint32_t saved_count = state->departures_by_tag.data[tag].counts[GSYS_ENCOUNTER_UNLOAD];
            gsys_read_check(loader->reader, counts.data[tag] == saved_count, "count of unloaded units");
        }
    }
    gsys_array_free(loader->env, &counts);
}

// `expiring_units` must list each expiring record once, and `removed_from_index` each removed record.
static void check_unit_lists(const encounter_loader *loader) {
    const encounter_state *state = loader->state;
    gsys_bytes is_listed = {0}; // by record
    if (try_step(loader, gsys_array_resize(loader->env, &is_listed, state->units.count))) {
        bool is_valid = state->scalars.expired_count <= state->expiring_units.count;
        for (uint32_t i = 0; i < state->expiring_units.count && is_valid; i++) {
            uint32_t index = gsys_map_get(&state->units_by_handle, state->expiring_units.data[i]);
            is_valid =
                index != GSYS_NONE && unit_is_expiring(&state->units.data[index]) && !is_listed.data[index];
            if (is_valid) is_listed.data[index] = true;
        }
        for (uint32_t i = 0; i < state->removed_from_index.count; i++) {
            uint32_t index = gsys_map_get(&state->units_by_handle, state->removed_from_index.data[i]);
            if (index != GSYS_NONE && state->units.data[index].departure == DEPARTURE_REMOVED)
                is_listed.data[index] = true;
        }
        for (uint32_t i = 0; i < state->units.count; i++) {
            const unit_record *record = &state->units.data[i];
            if (unit_is_expiring(record) || record->departure == DEPARTURE_REMOVED)
                is_valid &= is_listed.data[i] != 0;
        }
        gsys_read_check(loader->reader, is_valid, "list of departed units");
    }
    gsys_array_free(loader->env, &is_listed);
}

static void read_units(const encounter_loader *loader) {
    encounter_state *state = loader->state;
    read_departures(loader);
    uint32_t count = gsys_read_count(loader->reader, MIN_UNIT_BYTES);
    if (!try_step(loader, gsys_encounter_reserve_units(loader->env, state, count))) return;
    for (; count && is_loading(loader); count--) read_unit(loader);
    gsys_read_array(loader->reader, loader->env, &state->expiring_units);
    state->scalars.expired_count = gsys_read_u32(loader->reader);
    if (loader->reader->version > 1) gsys_read_array(loader->reader, loader->env, &state->removed_from_index);
    check_unloaded_counts(loader);
    check_unit_lists(loader);
}

// ---- Tasks and events ----

static void read_task(const encounter_loader *loader) {
    gsys_reader *reader = loader->reader;
    const char *name = gsys_read_string(reader), *kind = gsys_read_string(reader);
    const char *custom_signal = gsys_read_string(reader), *clock_name = gsys_read_string(reader);
    encounter_task task = {.object = GSYS_NONE};
    task.signal = gsys_read_u8(reader);
    task.is_applied = gsys_read_u8(reader) != 0;
    task.skipped_count = gsys_read_u8(reader);
    task.count = gsys_read_u32(reader);
    task.due = gsys_read_u64(reader);
    task.unit = gsys_read_u64(reader);
    task.x = read_coordinate(reader);
    task.y = read_coordinate(reader);
    bool is_custom = task.signal == GSYS_ENCOUNTER_OWN_SIGNALS;
    bool is_valid_signal = is_custom || task.signal <= GSYS_ENCOUNTER_WAKE;
    bool is_valid_count = task.count == GSYS_NONE || task.count <= ENCOUNTER_MAX_WAVE;
    bool is_first = loader->state->tasks.count == 0;
    bool is_valid_progress = !task.is_applied || (is_first && task.signal != TASK_DESPAWN);
    if (!gsys_read_check(reader, is_valid_signal && is_valid_count && is_valid_progress, "task")) return;

    gsys_trigger_clock clock = 0;
    gsys_trigger_find_clock(loader->encounter->trigger, clock_name, &clock);
    task.clock = (uint8_t)clock;
    if (task.signal != TASK_DESPAWN) {
        task.object = find_saved_object(loader, name, kind);
        if (task.object == GSYS_NONE) return; // it is dropped with its object
        uint8_t status = loader->state->objects.data[task.object].status;
        gsys_read_check(reader, !task.is_applied || status == status_after_signal(task.signal), "task");
    }
    if (is_custom) {
        const char *signals = loader->mission->objects.data[task.object].kind->def.signals;
        uint32_t signal_index = gsys_words_find(signals, custom_signal);
        if (signal_index == GSYS_NONE) {
            gsys_read_missing(reader, "signal", custom_signal);
            return;
        }
        task.signal += signal_index;
    }
    if (try_step(loader, gsys_array_reserve_extra(loader->env, &loader->state->tasks, 1)))
        gsys_array_push(&loader->state->tasks, task);
}

static void read_events(const encounter_loader *loader, gsys_array *events) {
    gsys_read_prefixes(loader->reader, loader->env, events, sizeof(gsys_encounter_event),
                       GSYS_BYTES_UP_TO(gsys_encounter_event, value));
    for (uint32_t i = 0; i < events->count; i++) {
        uint32_t kind = ((const gsys_encounter_event *)events->data)[i].kind;
        gsys_read_check(loader->reader,
                        kind >= GSYS_ENCOUNTER_EVENT_STARTED && kind <= GSYS_ENCOUNTER_EVENT_STALLED,
                        "event");
    }
}

// ---- The whole state ----

static gsys_result read_state(const encounter_loader *loader) {
    gsys_reader *reader = loader->reader;
    encounter_state *state = loader->state;
    uint64_t mission_hash = gsys_read_u64(reader);
    state->scalars.seed = gsys_read_u64(reader);
    state->scalars.last_timer_order = gsys_read_u64(reader);
    state->scalars.outcome = gsys_read_u8(reader);
    state->scalars.has_started = gsys_read_u8(reader) != 0;
    state->scalars.is_updating = gsys_read_u8(reader) != 0;
    bool were_objectives_dirty = gsys_read_u8(reader) != 0;
    gsys_read_check(reader, state->scalars.outcome <= GSYS_ENCOUNTER_LOST, "outcome");
    gsys_read_check(reader, state->scalars.last_timer_order <= INT64_MAX, "count of timers");
    // The mission and the index may both differ from those that the state was saved with.
    state->scalars.are_objectives_dirty = were_objectives_dirty || mission_hash != loader->mission->hash;
    state->scalars.needs_initialising = true;
    state->scalars.is_outcome_dirty = true;
    state->scalars.needs_unit_scan = true;
    state->scalars.free_tag_node = GSYS_NONE;

    read_objects(loader);
    read_units(loader);
    uint32_t task_count = gsys_read_count(reader, MIN_TASK_BYTES);
    for (uint32_t i = 0; i < task_count && is_loading(loader); i++) read_task(loader);
    read_events(loader, &state->pending_events.raw);
    state->scalars.posted_count = gsys_read_u32(reader);
    gsys_read_check(reader, state->scalars.posted_count <= state->pending_events.count, "count of events");
    if (reader->version > 1) read_events(loader, &state->events.raw);
    return reader->result;
}

gsys_result gsys_encounter_prepare_load(gsys_instance *instance, void *staged, gsys_reader *reader) {
    gsys_encounter *encounter = (gsys_encounter *)instance;
    return read_state(&(encounter_loader){encounter, &instance->env, &encounter->mission, staged, reader});
}

gsys_result gsys_encounter_migrate_state(gsys_encounter *encounter, const encounter_mission *mission,
                                         encounter_state *staged) {
    gsys_env *env = &encounter->base.env;
    gsys_writer writer = gsys_writer_to(NULL, 0); // the first pass only measures
    gsys_encounter_module.write(&encounter->base, &writer);
    uint8_t *bytes = gsys_alloc(env, writer.size);
    if (!bytes) return GSYS_ERR_MEMORY;
    writer = gsys_writer_to(bytes, writer.size);
    gsys_encounter_module.write(&encounter->base, &writer);
    gsys_reader reader = {.cursor = bytes,
                          .left = writer.size,
                          .subject = "the encounter",
                          .version = gsys_encounter_module.version};
    gsys_result result = read_state(&(encounter_loader){encounter, env, mission, staged, &reader});
    gsys_free(env, bytes, writer.size);
    return result;
}
