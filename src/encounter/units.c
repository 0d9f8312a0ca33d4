// Units' records, and how units leave play and come back. The records are packed: a gap is filled from the
// end.
#include "state.h"

gsys_result gsys_encounter_room_for_units(gsys_env *env, encounter_state *state, uint32_t more) {
    GSYS_TRY(gsys_array_room(env, &state->units, more));
    return gsys_map_room(env, &state->units_by_handle, more);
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

// Moves a unit from one column of its tags' tallies to another. Column 0, of those in play, is not kept.
static void change_fate(encounter_state *state, unit_record *record, uint32_t fate) {
    for (uint32_t mark = record->first_mark; mark != GSYS_NONE; mark = state->marks.data[mark].next) {
        uint32_t *left = state->tallies.data[state->marks.data[mark].tag].left;
        if (record->fate && left[record->fate]) left[record->fate]--;
        if (fate && left[fate] < UINT32_MAX) left[fate]++;
    }
    record->fate = (uint8_t)fate;
    state->at.is_stirred = true;
}

// ---- Leaving ----

// Lists a unit's tags in the scratch, with the mission's families that it belongs to.
static gsys_result list_tags(gsys_encounter *encounter, gsys_object unit) {
    const gsys_index *index = encounter->desc.index;
    gsys_u64s *tags = &encounter->tags;
    uint32_t total;
    tags->count = 0;
    GSYS_TRY(gsys_index_list_tags_of(index, unit, NULL, 0, &total));
    GSYS_TRY(gsys_array_room(&encounter->base.env, tags, (uint64_t)total + encounter->plan.families.count));
    GSYS_TRY(gsys_index_list_tags_of(index, unit, tags->data, total, &tags->count));
    for (uint32_t i = 0; i < encounter->plan.families.count; i++) {
        // The first update defines it too, but a unit may leave before that.
        gsys_tag family;
        GSYS_TRY(gsys_index_define_tag(encounter->desc.index, encounter->plan.families.data[i], &family));
        if (gsys_index_has(index, unit, family)) gsys_array_push(tags, family);
    }
    return GSYS_OK;
}

// Gives each listed tag a tally. It is the last thing that can fail, and takes its names back if it does.
static gsys_result name_tags(gsys_encounter *encounter) {
    gsys_env *env = &encounter->base.env;
    encounter_state *state = &encounter->state;
    GSYS_TRY(gsys_array_room(env, &state->tallies, encounter->tags.count));
    uint32_t named = state->tallies.count;
    for (uint32_t i = 0; i < encounter->tags.count; i++) {
        const char *name = gsys_index_tag_name(encounter->desc.index, encounter->tags.data[i]);
        uint32_t id;
        gsys_result result = gsys_names_intern(env, &state->tag_names, name, &id);
        if (result != GSYS_OK) {
            while (state->tallies.count > named) gsys_names_remove(&state->tag_names, --state->tallies.count);
            return result;
        }
        if (id == state->tallies.count) gsys_array_push(&state->tallies, (tag_tally){0});
    }
    return GSYS_OK;
}

// Turns a unit's tags in the index into marks on its record.
static gsys_result strip_tags(gsys_encounter *encounter, gsys_object unit) {
    encounter_state *state = &encounter->state;
    GSYS_TRY(list_tags(encounter, unit));
    GSYS_TRY(gsys_encounter_room_for_units(&encounter->base.env, state, 1));
    GSYS_TRY(gsys_array_room(&encounter->base.env, &state->marks, encounter->tags.count));
    GSYS_TRY(name_tags(encounter));
    unit_record *record = gsys_encounter_track(state, unit);
    for (uint32_t i = 0; i < encounter->tags.count; i++) {
        const char *name = gsys_index_tag_name(encounter->desc.index, encounter->tags.data[i]);
        gsys_encounter_mark(state, record, gsys_names_find(&state->tag_names, name));
        if (!tag_is_family(name)) gsys_index_untag(encounter->desc.index, unit, encounter->tags.data[i]);
    }
    return GSYS_OK;
}

gsys_result gsys_encounter_depart(gsys_encounter *encounter, gsys_object unit, uint32_t how) {
    encounter_state *state = &encounter->state;
    const unit_record *record = encounter_unit(encounter, unit);
    uint32_t fate = record ? record->fate : 0;
    if (fate && (fate != GSYS_ENCOUNTER_UNLOAD || how == fate)) return GSYS_ERR_STATE;
    GSYS_TRY(encounter_room_for_events(encounter, 1));
    GSYS_TRY(gsys_array_room(&encounter->base.env, &state->leaving, 1));
    if (!fate) GSYS_TRY(strip_tags(encounter, unit));
    change_fate(state, gsys_encounter_track(state, unit), how);
    if (how != GSYS_ENCOUNTER_UNLOAD) gsys_array_push(&state->leaving, unit);
    encounter_record(encounter, GSYS_ENCOUNTER_EVENT_DIED + how - GSYS_ENCOUNTER_DEATH, 0, unit, 0);
    return GSYS_OK;
}

gsys_result gsys_encounter_remove(gsys_encounter *encounter, gsys_object unit, uint32_t how) {
    if (!encounter || how < GSYS_ENCOUNTER_DEATH || how > GSYS_ENCOUNTER_UNLOAD) return GSYS_ERR_ARGUMENT;
    GSYS_TRY(gsys_encounter_depart(encounter, unit, how));
    gsys_encounter_settle(encounter);
    return GSYS_OK;
}

// ---- Coming back ----

// Gives `unit` the tags that a record is marked with. Those that it lacked are listed in the scratch.
static gsys_result give_tags(gsys_encounter *encounter, const unit_record *record, gsys_object unit) {
    const encounter_state *state = &encounter->state;
    gsys_index *index = encounter->desc.index;
    for (uint32_t mark = record->first_mark; mark != GSYS_NONE; mark = state->marks.data[mark].next) {
        const char *name = gsys_names_text(&state->tag_names, state->marks.data[mark].tag);
        gsys_tag tag;
        GSYS_TRY(gsys_index_define_tag(index, name, &tag));
        if (tag_is_family(name) || gsys_index_has(index, unit, tag)) continue;
        GSYS_TRY(gsys_array_room(&encounter->base.env, &encounter->tags, 1));
        GSYS_TRY(gsys_index_tag(index, unit, tag));
        gsys_array_push(&encounter->tags, tag);
    }
    return GSYS_OK;
}

gsys_result gsys_encounter_restore(gsys_encounter *encounter, gsys_object unloaded, gsys_object unit) {
    if (!encounter) return GSYS_ERR_ARGUMENT;
    if (!gsys_index_exists(encounter->desc.index, unit)) return GSYS_ERR_STALE_HANDLE;
    unit_record *record = encounter_unit(encounter, unloaded), *other = encounter_unit(encounter, unit);
    if (!record || record->fate != GSYS_ENCOUNTER_UNLOAD || (other && other != record && other->fate))
        return GSYS_ERR_STATE;
    encounter->tags.count = 0;
    gsys_result result = give_tags(encounter, record, unit);
    if (result != GSYS_OK) {
        for (uint32_t i = 0; i < encounter->tags.count; i++)
            gsys_index_untag(encounter->desc.index, unit, encounter->tags.data[i]);
        return result;
    }
    change_fate(&encounter->state, record, 0);
    forget(&encounter->state, unloaded);
    return GSYS_OK;
}
