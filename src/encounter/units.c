// Units' records, and how units leave play and come back. The records are packed: a gap is filled from the
// end.
//
// A unit that leaves is marked with its tags and with every family that could cover one, defined or not, so
// that the tallies also serve a mission that is changed later.
#include "state.h"

#include "core/containers/introsort.h"

gsys_result gsys_encounter_room_for_units(gsys_env *env, encounter_state *state, uint32_t more) {
    GSYS_TRY(gsys_array_reserve_extra(env, &state->units, more));
    return gsys_map_reserve_extra(env, &state->units_by_handle, more);
}

unit_record *gsys_encounter_track(encounter_state *state, gsys_object unit) {
    uint32_t at = gsys_map_get(&state->units_by_handle, unit);
    if (at != GSYS_NONE) return &state->units.data[at];
    gsys_map_put(&state->units_by_handle, unit, state->units.count);
    gsys_array_push(&state->units, (unit_record){.unit = unit, .first_mark = GSYS_NONE});
    return &state->units.data[state->units.count - 1];
}

void gsys_encounter_mark(encounter_state *state, unit_record *record, uint32_t tag) {
    uint32_t mark = state->at.free_mark;
    if (mark == GSYS_NONE) {
        mark = state->marks.count++;
    } else {
        state->at.free_mark = state->marks.data[mark].next;
    }
    state->marks.data[mark] = (unit_mark){tag, record->first_mark};
    record->first_mark = mark;
}

static void forget(encounter_state *state, gsys_object unit) {
    uint32_t at = gsys_map_remove(&state->units_by_handle, unit);
    if (at == GSYS_NONE) return;
    for (uint32_t mark = state->units.data[at].first_mark, next; mark != GSYS_NONE; mark = next) {
        next = state->marks.data[mark].next;
        state->marks.data[mark].next = state->at.free_mark;
        state->at.free_mark = mark;
    }
    state->units.data[at] = state->units.data[--state->units.count];
    if (at < state->units.count) gsys_map_put(&state->units_by_handle, state->units.data[at].unit, at);
}

void gsys_encounter_age_units(encounter_state *state) {
    if (state->leaving.count == 0) return;
    for (uint32_t i = 0; i < state->at.aged; i++) forget(state, state->leaving.data[i]);
    state->leaving.count -= state->at.aged;
    memmove(state->leaving.data, state->leaving.data + state->at.aged,
            state->leaving.count * sizeof(uint64_t));
    state->at.aged = state->leaving.count;
}

tag_tally gsys_encounter_tally(const gsys_encounter *encounter, const char *tag) {
    uint32_t id = gsys_names_find(&encounter->state.tag_names, tag);
    return id == GSYS_NONE ? (tag_tally){0} : encounter->state.tallies.data[id];
}

bool gsys_encounter_has_tag(const gsys_encounter *encounter, gsys_object unit, const char *tag) {
    const encounter_state *state = &encounter->state;
    const unit_record *record = encounter_unit(encounter, unit);
    if (!record || !record->fate)
        return gsys_index_has(encounter->desc.index, unit, encounter_tag(encounter, tag));
    uint32_t id = gsys_names_find(&state->tag_names, tag);
    for (uint32_t mark = record->first_mark; mark != GSYS_NONE; mark = state->marks.data[mark].next) {
        if (state->marks.data[mark].tag == id) return true;
    }
    return false;
}

static bool is_tallied(uint32_t fate) {
    return fate >= GSYS_ENCOUNTER_DEATH && fate <= GSYS_ENCOUNTER_UNLOAD;
}

// Moves a unit from one column of its tags' tallies to another.
static void change_fate(encounter_state *state, unit_record *record, uint32_t fate) {
    for (uint32_t mark = record->first_mark; mark != GSYS_NONE; mark = state->marks.data[mark].next) {
        uint32_t *left = state->tallies.data[state->marks.data[mark].tag].left;
        if (is_tallied(record->fate) && left[record->fate]) left[record->fate]--;
        if (is_tallied(fate) && left[fate] < UINT32_MAX) left[fate]++;
    }
    record->fate = (uint8_t)fate;
    state->at.is_stirred = true;
}

// ---- Leaving ----

// Lists a unit's tags in the scratch.
static gsys_result list_tags(gsys_encounter *encounter, gsys_object unit) {
    gsys_u64s *tags = &encounter->tags;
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

// Gives a name a tally, and lists its id in the scratch.
static gsys_result name_tag(gsys_encounter *encounter, const char *name) {
    gsys_env *env = &encounter->base.env;
    encounter_state *state = &encounter->state;
    uint32_t id;
    GSYS_TRY(gsys_array_reserve_extra(env, &encounter->tag_ids, 1));
    GSYS_TRY(gsys_array_reserve_extra(env, &state->tallies, 1));
    GSYS_TRY(gsys_names_intern(env, &state->tag_names, name, &id));
    if (id == state->tallies.count) gsys_array_push(&state->tallies, (tag_tally){0});
    gsys_array_push(&encounter->tag_ids, id);
    return GSYS_OK;
}

// The same for each listed tag and its families, and makes room for their marks.
static gsys_result name_tags(gsys_encounter *encounter) {
    encounter->tag_ids.count = 0;
    for (uint32_t i = 0; i < encounter->tags.count; i++) {
        const char *name = gsys_index_tag_name(encounter->desc.index, encounter->tags.data[i]);
        GSYS_TRY(name_tag(encounter, name));
        char family[GSYS_MAX_NAME + 1];
        for (size_t stem = 0, length = strlen(name); stem <= length && stem + 2 <= GSYS_MAX_NAME; stem++) {
            if (name[stem] != '.' && name[stem] != 0) continue;
            memcpy(family, name, stem);
            memcpy(family + stem, ".*", sizeof ".*");
            GSYS_TRY(name_tag(encounter, family));
        }
    }
    return gsys_array_reserve_extra(&encounter->base.env, &encounter->state.marks, encounter->tag_ids.count);
}

// Marks a unit's record with the listed tags. A failure changes nothing.
static gsys_result mark_tags(gsys_encounter *encounter, gsys_object unit) {
    encounter_state *state = &encounter->state;
    GSYS_TRY(gsys_encounter_room_for_units(&encounter->base.env, state, 1));
    uint32_t named = state->tallies.count;
    gsys_result result = name_tags(encounter);
    if (result != GSYS_OK) {
        while (state->tallies.count > named) gsys_names_remove(&state->tag_names, --state->tallies.count);
        return result;
    }
    unit_record *record = gsys_encounter_track(state, unit);
    const gsys_u32s *ids = &encounter->tag_ids;
    gsys_introsort_u32(ids->data, ids->count);
    for (uint32_t i = 0; i < ids->count; i++) {
        if (i == 0 || ids->data[i] != ids->data[i - 1]) gsys_encounter_mark(state, record, ids->data[i]);
    }
    return GSYS_OK;
}

// Turns a unit's tags in the index into marks on its record.
static gsys_result strip_tags(gsys_encounter *encounter, gsys_object unit) {
    GSYS_TRY(list_tags(encounter, unit));
    GSYS_TRY(mark_tags(encounter, unit));
    for (uint32_t i = 0; i < encounter->tags.count; i++)
        gsys_index_untag(encounter->desc.index, unit, encounter->tags.data[i]);
    return GSYS_OK;
}

gsys_result gsys_encounter_depart(gsys_encounter *encounter, gsys_object unit, uint32_t how) {
    encounter_state *state = &encounter->state;
    const unit_record *record = encounter_unit(encounter, unit);
    uint32_t fate = record ? record->fate : 0;
    if (fate == FATE_REPORTED) return GSYS_ERR_STALE_HANDLE;
    if (is_tallied(fate) && (fate != GSYS_ENCOUNTER_UNLOAD || how == fate)) return GSYS_ERR_STATE;
    GSYS_TRY(encounter_room_for_events(encounter, 1));
    GSYS_TRY(gsys_array_reserve_extra(&encounter->base.env, &state->leaving, 1));
    if (!fate) GSYS_TRY(strip_tags(encounter, unit));
    change_fate(state, gsys_encounter_track(state, unit), how);
    if (how != GSYS_ENCOUNTER_UNLOAD) gsys_array_push(&state->leaving, unit);
    encounter_record(encounter, GSYS_ENCOUNTER_EVENT_DIED + how - GSYS_ENCOUNTER_DEATH, 0, unit, 0);
    return GSYS_OK;
}

gsys_result gsys_encounter_remove(gsys_encounter *encounter, gsys_object unit, uint32_t how) {
    if (!encounter || how < GSYS_ENCOUNTER_DEATH || how > GSYS_ENCOUNTER_UNLOAD) return GSYS_ERR_ARGUMENT;
    GSYS_TRY(gsys_encounter_depart(encounter, unit, how));
    return gsys_encounter_follow_through(encounter);
}

// ---- Removal from the index alone ----

// Whether the mission names one of the listed tags, or a family of one.
static bool mission_names_a_tag(const gsys_encounter *encounter) {
    const mission *plan = &encounter->plan;
    for (uint32_t i = 0; i < encounter->tags.count; i++) {
        gsys_tag tag = encounter->tags.data[i];
        if (gsys_map_get(&plan->tags, tag) != GSYS_NONE) return true;
        for (uint32_t j = 0; j < plan->families.count; j++) {
            if (family_covers(plan->families.data[j], gsys_index_tag_name(encounter->desc.index, tag)))
                return true;
        }
    }
    return false;
}

static gsys_result note_removal(gsys_encounter *encounter, gsys_object unit) {
    encounter_state *state = &encounter->state;
    const unit_record *record = encounter_unit(encounter, unit);
    if (record && record->fate) return GSYS_OK;
    GSYS_TRY(list_tags(encounter, unit));
    if (!record && !mission_names_a_tag(encounter)) return GSYS_OK;
    GSYS_TRY(gsys_array_reserve_extra(&encounter->base.env, &state->removed, 1));
    GSYS_TRY(mark_tags(encounter, unit));
    change_fate(state, gsys_encounter_track(state, unit), FATE_REMOVED);
    gsys_array_push(&state->removed, unit);
    return GSYS_OK;
}

// The removal cannot fail, so without memory the unit's tags are lost, and the next update says so.
void gsys_encounter_note_removal(void *user, uint64_t unit) {
    gsys_encounter *encounter = user;
    if (note_removal(encounter, unit) != GSYS_OK)
        encounter->lacked_memory = encounter->state.at.must_sweep = true;
}

// Finds the units that went from the index unnoticed, as they do when it alone is loaded.
static gsys_result sweep(gsys_encounter *encounter) {
    encounter_state *state = &encounter->state;
    for (uint32_t i = 0; i < state->units.count; i++) {
        unit_record *record = &state->units.data[i];
        if (record->fate || gsys_index_exists(encounter->desc.index, record->unit)) continue;
        GSYS_TRY(gsys_array_reserve_extra(&encounter->base.env, &state->removed, 1));
        change_fate(state, record, FATE_REMOVED);
        gsys_array_push(&state->removed, record->unit);
    }
    return GSYS_OK;
}

gsys_result gsys_encounter_report_removals(gsys_encounter *encounter) {
    encounter_state *state = &encounter->state;
    uint32_t epoch = gsys_index_instance(encounter->desc.index)->epoch;
    if (state->at.must_sweep || epoch != encounter->index_epoch) GSYS_TRY(sweep(encounter));
    state->at.must_sweep = false;
    encounter->index_epoch = epoch;

    GSYS_TRY(encounter_room_for_events(encounter, state->removed.count));
    GSYS_TRY(gsys_array_reserve_extra(&encounter->base.env, &state->leaving, state->removed.count));
    for (uint32_t i = 0; i < state->removed.count; i++) {
        unit_record *record = encounter_unit(encounter, state->removed.data[i]);
        if (!record || record->fate != FATE_REMOVED) continue;
        record->fate = FATE_REPORTED;
        gsys_array_push(&state->leaving, record->unit);
        encounter_record(encounter, GSYS_ENCOUNTER_EVENT_REMOVED, 0, record->unit, 0);
    }
    state->removed.count = 0;
    return GSYS_OK;
}

// ---- Coming back ----

// Gives `unit` the tags that a record is marked with. For undoing that, the scratch lists those that it
// lacked, and beside each whether it had to be defined.
static gsys_result give_tags(gsys_encounter *encounter, const unit_record *record, gsys_object unit) {
    const encounter_state *state = &encounter->state;
    gsys_index *index = encounter->desc.index;
    for (uint32_t mark = record->first_mark; mark != GSYS_NONE; mark = state->marks.data[mark].next) {
        const char *name = gsys_names_text(&state->tag_names, state->marks.data[mark].tag);
        gsys_tag known = encounter_tag(encounter, name), tag = known;
        if (tag_is_family(name) || gsys_index_has(index, unit, tag)) continue;
        GSYS_TRY(gsys_array_reserve_extra(&encounter->base.env, &encounter->tags, 1));
        GSYS_TRY(gsys_array_reserve_extra(&encounter->base.env, &encounter->tag_ids, 1));
        if (!known) GSYS_TRY(gsys_index_define_tag(index, name, &tag));
        gsys_array_push(&encounter->tags, tag);
        gsys_array_push(&encounter->tag_ids, !known);
        GSYS_TRY(gsys_index_tag(index, unit, tag));
    }
    return GSYS_OK;
}

gsys_result gsys_encounter_restore(gsys_encounter *encounter, gsys_object unloaded, gsys_object unit) {
    if (!encounter) return GSYS_ERR_ARGUMENT;
    if (!gsys_index_exists(encounter->desc.index, unit)) return GSYS_ERR_STALE_HANDLE;
    unit_record *record = encounter_unit(encounter, unloaded), *other = encounter_unit(encounter, unit);
    if (!record || record->fate != GSYS_ENCOUNTER_UNLOAD || (other && other != record && other->fate))
        return GSYS_ERR_STATE;
    encounter->tags.count = encounter->tag_ids.count = 0;
    gsys_result result = give_tags(encounter, record, unit);
    if (result != GSYS_OK) {
        for (uint32_t i = 0; i < encounter->tags.count; i++) {
            gsys_index_untag(encounter->desc.index, unit, encounter->tags.data[i]);
            if (encounter->tag_ids.data[i])
                gsys_index_remove_tag(encounter->desc.index, encounter->tags.data[i]);
        }
        return result;
    }
    change_fate(&encounter->state, record, 0);
    forget(&encounter->state, unloaded);
    return GSYS_OK;
}
