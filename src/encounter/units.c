// The records of units, and how units leave play and come back. The array of records is dense: removing one
// moves the last record into the gap.
//
// When a unit leaves, its record gets its tags and every family that covers one of them, whether or not the
// family is defined. The departure counts are therefore also right for a mission that is edited later.
#include "state.h"

#include "core/containers/introsort.h"

gsys_result gsys_encounter_reserve_units(gsys_env *env, encounter_state *state, uint32_t extra) {
    GSYS_TRY(gsys_array_reserve_extra(env, &state->units, extra));
    return gsys_map_reserve_extra(env, &state->units_by_handle, extra);
}

unit_record *gsys_encounter_find_or_add_unit(encounter_state *state, gsys_object unit) {
    uint32_t index = gsys_map_get(&state->units_by_handle, unit);
    if (index != GSYS_NONE) return &state->units.data[index];
    gsys_map_put(&state->units_by_handle, unit, state->units.count);
    gsys_array_push(&state->units, (unit_record){.unit = unit, .first_tag_node = GSYS_NONE});
    return &state->units.data[state->units.count - 1];
}

void gsys_encounter_add_tag_node(encounter_state *state, unit_record *record, uint32_t tag) {
    GSYS_ASSERT(tag < state->departures_by_tag.count);
    uint32_t node = state->scalars.free_tag_node;
    if (node == GSYS_NONE) {
        GSYS_ASSERT(state->tag_nodes.count < state->tag_nodes.capacity);
        node = state->tag_nodes.count++;
    } else {
        state->scalars.free_tag_node = state->tag_nodes.data[node].next;
    }
    state->tag_nodes.data[node] = (tag_node){tag, record->first_tag_node};
    record->first_tag_node = node;
}

static void remove_record(encounter_state *state, gsys_object unit) {
    uint32_t index = gsys_map_remove(&state->units_by_handle, unit);
    GSYS_ASSERT(index != GSYS_NONE);
    for (uint32_t node = state->units.data[index].first_tag_node, next; node != GSYS_NONE; node = next) {
        next = state->tag_nodes.data[node].next;
        state->tag_nodes.data[node].next = state->scalars.free_tag_node;
        state->scalars.free_tag_node = node;
    }
    state->units.data[index] = state->units.data[--state->units.count];
    if (index < state->units.count)
        gsys_map_put(&state->units_by_handle, state->units.data[index].unit, index);
}

void gsys_encounter_expire_units(encounter_state *state) {
    if (state->expiring_units.count == 0) return;
    for (uint32_t i = 0; i < state->scalars.expired_count; i++)
        remove_record(state, state->expiring_units.data[i]);
    state->expiring_units.count -= state->scalars.expired_count;
    memmove(state->expiring_units.data, state->expiring_units.data + state->scalars.expired_count,
            state->expiring_units.count * sizeof(uint64_t));
    state->scalars.expired_count = state->expiring_units.count;
}

tag_departures gsys_encounter_departures(const gsys_encounter *encounter, const char *tag) {
    uint32_t id = gsys_names_find(&encounter->state.tag_names, tag);
    return id == GSYS_NONE ? (tag_departures){0} : encounter->state.departures_by_tag.data[id];
}

bool gsys_encounter_has_tag(const gsys_encounter *encounter, gsys_object unit, const char *tag) {
    const encounter_state *state = &encounter->state;
    const unit_record *record = encounter_find_unit(encounter, unit);
    if (!record || !record->departure)
        return gsys_index_has(encounter->desc.index, unit, encounter_find_tag(encounter, tag));
    uint32_t id = gsys_names_find(&state->tag_names, tag);
    for (uint32_t node = record->first_tag_node; node != GSYS_NONE; node = state->tag_nodes.data[node].next) {
        if (state->tag_nodes.data[node].tag == id) return true;
    }
    return false;
}

// Whether `departures_by_tag` counts this kind of departure.
static bool is_counted(uint32_t departure) {
    return departure >= GSYS_ENCOUNTER_DEATH && departure <= GSYS_ENCOUNTER_UNLOAD;
}

// Sets a unit's departure, and updates the counts of each of its tags.
static void set_departure(encounter_state *state, unit_record *record, uint32_t departure) {
    for (uint32_t node = record->first_tag_node; node != GSYS_NONE; node = state->tag_nodes.data[node].next) {
        uint32_t *counts = state->departures_by_tag.data[state->tag_nodes.data[node].tag].counts;
        if (is_counted(record->departure)) {
            GSYS_ASSERT(counts[record->departure] > 0);
            counts[record->departure]--;
        }
        if (is_counted(departure) && counts[departure] < UINT32_MAX) counts[departure]++;
    }
    record->departure = (uint8_t)departure;
    state->scalars.are_objectives_dirty = true;
}

// ---- Leaving ----

// Lists a unit's tags in `scratch_tags`.
static gsys_result list_tags(gsys_encounter *encounter, gsys_object unit) {
    gsys_u64s *tags = &encounter->scratch_tags;
    uint32_t total;
    tags->count = 0;
    GSYS_TRY(gsys_index_list_tags_of(encounter->desc.index, unit, tags->data, tags->capacity, &total));
    if (total > tags->capacity) {
        GSYS_TRY(gsys_array_reserve(&encounter->base.env, tags, total));
        GSYS_TRY(gsys_index_list_tags_of(encounter->desc.index, unit, tags->data, total, &total));
    }
    tags->count = total;
    return GSYS_OK;
}

// Gives a tag's name an id and departure counts if it has none, and appends the id to `scratch_tag_ids`.
static gsys_result intern_tag(gsys_encounter *encounter, const char *name) {
    gsys_env *env = &encounter->base.env;
    encounter_state *state = &encounter->state;
    uint32_t id;
    GSYS_TRY(gsys_array_reserve_extra(env, &encounter->scratch_tag_ids, 1));
    GSYS_TRY(gsys_array_reserve_extra(env, &state->departures_by_tag, 1));
    GSYS_TRY(gsys_names_intern(env, &state->tag_names, name, &id));
    if (id == state->departures_by_tag.count) gsys_array_push(&state->departures_by_tag, (tag_departures){0});
    GSYS_ASSERT(id < state->departures_by_tag.count);
    gsys_array_push(&encounter->scratch_tag_ids, id);
    return GSYS_OK;
}

// Interns each of `scratch_tags` and its families ("a.b" has "a.*" and "a.b.*"), and reserves their nodes.
static gsys_result intern_tags_and_families(gsys_encounter *encounter) {
    encounter->scratch_tag_ids.count = 0;
    for (uint32_t i = 0; i < encounter->scratch_tags.count; i++) {
        const char *name = gsys_index_tag_name(encounter->desc.index, encounter->scratch_tags.data[i]);
        GSYS_TRY(intern_tag(encounter, name));
        char family[GSYS_MAX_NAME + 1];
        for (size_t stem = 0, length = strlen(name); stem <= length && stem + 2 <= GSYS_MAX_NAME; stem++) {
            if (name[stem] != '.' && name[stem] != 0) continue;
            memcpy(family, name, stem);
            memcpy(family + stem, ".*", sizeof ".*");
            GSYS_TRY(intern_tag(encounter, family));
        }
    }
    return gsys_array_reserve_extra(&encounter->base.env, &encounter->state.tag_nodes,
                                    encounter->scratch_tag_ids.count);
}

// Adds `scratch_tags` and their families to a unit's record, once each. A failure changes nothing.
static gsys_result copy_tags_to_record(gsys_encounter *encounter, gsys_object unit) {
    encounter_state *state = &encounter->state;
    GSYS_TRY(gsys_encounter_reserve_units(&encounter->base.env, state, 1));
    uint32_t old_name_count = state->departures_by_tag.count;
    gsys_result result = intern_tags_and_families(encounter);
    if (result != GSYS_OK) {
        while (state->departures_by_tag.count > old_name_count)
            gsys_names_remove(&state->tag_names, --state->departures_by_tag.count);
        return result;
    }
    unit_record *record = gsys_encounter_find_or_add_unit(state, unit);
    GSYS_ASSERT(record->first_tag_node == GSYS_NONE);
    const gsys_u32s *ids = &encounter->scratch_tag_ids;
    gsys_introsort_u32(ids->data, ids->count);
    for (uint32_t i = 0; i < ids->count; i++) {
        if (i == 0 || ids->data[i] != ids->data[i - 1])
            gsys_encounter_add_tag_node(state, record, ids->data[i]);
    }
    return GSYS_OK;
}

// Takes a unit's tags out of the index, and keeps them in its record.
static gsys_result move_tags_to_record(gsys_encounter *encounter, gsys_object unit) {
    GSYS_TRY(list_tags(encounter, unit));
    GSYS_TRY(copy_tags_to_record(encounter, unit));
    for (uint32_t i = 0; i < encounter->scratch_tags.count; i++)
        gsys_index_untag(encounter->desc.index, unit, encounter->scratch_tags.data[i]);
    return GSYS_OK;
}

gsys_result gsys_encounter_remove_from_play(gsys_encounter *encounter, gsys_object unit, uint32_t how) {
    encounter_state *state = &encounter->state;
    const unit_record *record = encounter_find_unit(encounter, unit);
    uint32_t departure = record ? record->departure : DEPARTURE_NONE;
    if (departure == DEPARTURE_REPORTED) return GSYS_ERR_STALE_HANDLE;
    bool is_gone_for_good = departure == GSYS_ENCOUNTER_DEATH || departure == GSYS_ENCOUNTER_DESPAWN;
    if (is_gone_for_good || departure == how) return GSYS_ERR_STATE;
    GSYS_TRY(encounter_reserve_events(encounter, 1));
    GSYS_TRY(gsys_array_reserve_extra(&encounter->base.env, &state->expiring_units, 1));
    if (departure == DEPARTURE_NONE) GSYS_TRY(move_tags_to_record(encounter, unit));
    set_departure(state, gsys_encounter_find_or_add_unit(state, unit), how);
    if (how != GSYS_ENCOUNTER_UNLOAD) gsys_array_push(&state->expiring_units, unit);
    uint32_t event = GSYS_ENCOUNTER_EVENT_DIED + (how - GSYS_ENCOUNTER_DEATH); // the two enums are parallel
    encounter_record_event(encounter, event, 0, unit, 0);
    return GSYS_OK;
}

gsys_result gsys_encounter_remove(gsys_encounter *encounter, gsys_object unit, uint32_t how) {
    if (!encounter || how < GSYS_ENCOUNTER_DEATH || how > GSYS_ENCOUNTER_UNLOAD) return GSYS_ERR_ARGUMENT;
    GSYS_TRY(gsys_encounter_remove_from_play(encounter, unit, how));
    return gsys_encounter_drain_deferring_errors(encounter);
}

// ---- Removal from the index without gsys_encounter_remove ----

// Whether the mission names one of `scratch_tags`, or a family that covers one.
static bool mission_names_a_tag(const gsys_encounter *encounter) {
    const encounter_mission *mission = &encounter->mission;
    for (uint32_t i = 0; i < encounter->scratch_tags.count; i++) {
        gsys_tag tag = encounter->scratch_tags.data[i];
        if (gsys_map_get(&mission->named_tags, tag) != GSYS_NONE) return true;
        for (uint32_t j = 0; j < mission->families.count; j++) {
            if (family_covers(mission->families.data[j], gsys_index_tag_name(encounter->desc.index, tag)))
                return true;
        }
    }
    return false;
}

static gsys_result record_removal(gsys_encounter *encounter, gsys_object unit) {
    encounter_state *state = &encounter->state;
    const unit_record *record = encounter_find_unit(encounter, unit);
    if (record && record->departure) return GSYS_OK;
    GSYS_TRY(list_tags(encounter, unit));
    if (!record && !mission_names_a_tag(encounter)) return GSYS_OK;
    GSYS_TRY(gsys_array_reserve_extra(&encounter->base.env, &state->removed_from_index, 1));
    GSYS_TRY(copy_tags_to_record(encounter, unit));
    set_departure(state, gsys_encounter_find_or_add_unit(state, unit), DEPARTURE_REMOVED);
    gsys_array_push(&state->removed_from_index, unit);
    return GSYS_OK;
}

// A removal from the index cannot fail. If memory runs out here, the unit's tags are not recorded, and the
// next update reports the error.
void gsys_encounter_on_index_removal(void *user, uint64_t unit) {
    gsys_encounter *encounter = user;
    if (record_removal(encounter, unit) != GSYS_OK)
        encounter->has_deferred_memory_error = encounter->state.scalars.needs_unit_scan = true;
}

// Finds the units that left the index without a notification, as happens when only the index is loaded.
static gsys_result scan_for_removed_units(gsys_encounter *encounter) {
    encounter_state *state = &encounter->state;
    for (uint32_t i = 0; i < state->units.count; i++) {
        unit_record *record = &state->units.data[i];
        if (record->departure || gsys_index_exists(encounter->desc.index, record->unit)) continue;
        GSYS_TRY(gsys_array_reserve_extra(&encounter->base.env, &state->removed_from_index, 1));
        set_departure(state, record, DEPARTURE_REMOVED);
        gsys_array_push(&state->removed_from_index, record->unit);
    }
    return GSYS_OK;
}

gsys_result gsys_encounter_report_removals(gsys_encounter *encounter) {
    encounter_state *state = &encounter->state;
    uint32_t epoch = gsys_index_instance(encounter->desc.index)->epoch;
    if (state->scalars.needs_unit_scan || epoch != encounter->index_epoch)
        GSYS_TRY(scan_for_removed_units(encounter));
    state->scalars.needs_unit_scan = false;
    encounter->index_epoch = epoch;

    GSYS_TRY(encounter_reserve_events(encounter, state->removed_from_index.count));
    GSYS_TRY(gsys_array_reserve_extra(&encounter->base.env, &state->expiring_units,
                                      state->removed_from_index.count));
    for (uint32_t i = 0; i < state->removed_from_index.count; i++) {
        unit_record *record = encounter_find_unit(encounter, state->removed_from_index.data[i]);
        if (!record || record->departure != DEPARTURE_REMOVED) continue;
        record->departure = DEPARTURE_REPORTED;
        gsys_array_push(&state->expiring_units, record->unit);
        encounter_record_event(encounter, GSYS_ENCOUNTER_EVENT_REMOVED, 0, record->unit, 0);
    }
    state->removed_from_index.count = 0;
    return GSYS_OK;
}

// ---- Coming back ----

// Gives `unit` the tags in a record. So that the caller can undo this, each tag that is added is appended to
// `scratch_tags`, and the parallel item of `scratch_tag_ids` is 1 if the tag also had to be defined.
static gsys_result restore_tags(gsys_encounter *encounter, const unit_record *record, gsys_object unit) {
    const encounter_state *state = &encounter->state;
    gsys_index *index = encounter->desc.index;
    for (uint32_t node = record->first_tag_node; node != GSYS_NONE; node = state->tag_nodes.data[node].next) {
        const char *name = gsys_names_text(&state->tag_names, state->tag_nodes.data[node].tag);
        gsys_tag existing = encounter_find_tag(encounter, name), tag = existing;
        if (tag_is_family(name) || gsys_index_has(index, unit, tag)) continue;
        GSYS_TRY(gsys_array_reserve_extra(&encounter->base.env, &encounter->scratch_tags, 1));
        GSYS_TRY(gsys_array_reserve_extra(&encounter->base.env, &encounter->scratch_tag_ids, 1));
        if (!existing) GSYS_TRY(gsys_index_define_tag(index, name, &tag));
        gsys_array_push(&encounter->scratch_tags, tag);
        gsys_array_push(&encounter->scratch_tag_ids, !existing);
        GSYS_TRY(gsys_index_tag(index, unit, tag));
    }
    return GSYS_OK;
}

gsys_result gsys_encounter_restore(gsys_encounter *encounter, gsys_object unloaded, gsys_object unit) {
    if (!encounter) return GSYS_ERR_ARGUMENT;
    if (!gsys_index_exists(encounter->desc.index, unit)) return GSYS_ERR_STALE_HANDLE;
    unit_record *record = encounter_find_unit(encounter, unloaded);
    if (!record || record->departure != GSYS_ENCOUNTER_UNLOAD) return GSYS_ERR_STATE;
    const unit_record *new_record = encounter_find_unit(encounter, unit);
    if (new_record && new_record != record && new_record->departure) return GSYS_ERR_STATE;
    encounter->scratch_tags.count = encounter->scratch_tag_ids.count = 0;
    gsys_result result = restore_tags(encounter, record, unit);
    if (result != GSYS_OK) {
        for (uint32_t i = 0; i < encounter->scratch_tags.count; i++) {
            gsys_index_untag(encounter->desc.index, unit, encounter->scratch_tags.data[i]);
            if (encounter->scratch_tag_ids.data[i])
                gsys_index_remove_tag(encounter->desc.index, encounter->scratch_tags.data[i]);
        }
        return result;
    }
    set_departure(&encounter->state, record, DEPARTURE_NONE);
    remove_record(&encounter->state, unloaded);
    return GSYS_OK;
}
