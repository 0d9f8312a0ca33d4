// The positions of units: moving them, reporting when they enter and leave regions, and counting the units in
// a region. A crossing is found by testing a unit's old and new positions against the regions near them.
#include "state.h"

static bool is_in_region(const encounter_mission *mission, const unit_record *record,
                         const mission_object *region) {
    return record->has_position && gsys_encounter_region_contains(mission, region, record->x, record->y);
}

// Whether a unit passes a region's "units" filter.
static bool region_reports_unit(const gsys_encounter *encounter, const mission_object *region,
                                gsys_object unit) {
    const char *tag = region->values[REGION_UNITS].text;
    return tag ? gsys_encounter_has_tag(encounter, unit, tag)
               : gsys_index_exists(encounter->desc.index, unit);
}

// ---- Moving ----

// Records `event` for each region that contains `to` and does not contain `from`. With the old position as
// `from` these are the regions entered, and with the two swapped they are the regions left.
static gsys_result record_crossings(gsys_encounter *encounter, const unit_record *from, const unit_record *to,
                                    uint32_t event) {
    const encounter_mission *mission = &encounter->mission;
    if (!to->has_position || mission->regions.count == 0) return GSYS_OK;
    const uint64_t *x_regions = gsys_encounter_strip_bits(&mission->strips, 0, to->x),
                   *y_regions = gsys_encounter_strip_bits(&mission->strips, 1, to->y);
    for (uint32_t word = 0; word < mission->strips.words; word++) {
        for (uint64_t bits = x_regions[word] & y_regions[word]; bits; bits &= bits - 1) {
            uint32_t index = mission->regions.data[word * 64 + gsys_lowest_bit(bits)].object;
            const mission_object *region = &mission->objects.data[index];
            if (!is_in_region(mission, to, region) || is_in_region(mission, from, region)) continue;
            encounter->state.scalars.are_objectives_dirty = true;
            bool is_active = encounter->state.objects.data[index].status == GSYS_ENCOUNTER_ACTIVE;
            if (!is_active || !region_reports_unit(encounter, region, to->unit)) continue;
            GSYS_TRY(encounter_reserve_events(encounter, 1));
            encounter_record_event(encounter, event, region->key, to->unit, 0);
        }
    }
    return GSYS_OK;
}

// Needs the default floating-point mode.
GSYS_NOINLINE static gsys_result move_all(gsys_encounter *encounter, const char *positions, uint32_t stride,
                                          uint32_t count) {
    for (uint32_t i = 0; i < count; i++) {
        gsys_encounter_position position;
        memcpy(&position, positions + (size_t)i * stride, sizeof position);
        unit_record *record = encounter_find_unit(encounter, position.unit);
        if (!record) {
            GSYS_TRY(gsys_encounter_reserve_units(&encounter->base.env, &encounter->state, 1));
            record = gsys_encounter_find_or_add_unit(&encounter->state, position.unit);
        }
        if (record->departure) continue;
        unit_record before = *record;
        gsys_array_push(&encounter->move_undo_log, before);
        record->x = position.x;
        record->y = position.y;
        record->has_position = true;
        GSYS_TRY(record_crossings(encounter, record, &before, GSYS_ENCOUNTER_EVENT_LEFT));
        GSYS_TRY(record_crossings(encounter, &before, record, GSYS_ENCOUNTER_EVENT_ENTERED));
    }
    return GSYS_OK;
}

// The number of events is not known in advance, so capacity cannot be reserved first. After a failure the
// moves are rolled back from an undo log.
gsys_result gsys_encounter_apply_moves(gsys_encounter *encounter, const void *positions, uint32_t stride,
                                       uint32_t count) {
    encounter_state *state = &encounter->state;
    encounter->move_undo_log.count = 0;
    GSYS_TRY(gsys_array_reserve(&encounter->base.env, &encounter->move_undo_log, count));
    uint32_t old_unit_count = state->units.count, old_event_count = state->pending_events.count;
    bool were_objectives_dirty = state->scalars.are_objectives_dirty;
    gsys_fp_mode mode = gsys_fp_enter();
    gsys_result result = move_all(encounter, positions, stride, count);
    gsys_fp_leave(mode);
    if (result == GSYS_OK) return result;

    for (uint32_t i = encounter->move_undo_log.count; i-- > 0;) {
        const unit_record *before = &encounter->move_undo_log.data[i];
        state->units.data[gsys_map_get(&state->units_by_handle, before->unit)] = *before;
    }
    while (state->units.count > old_unit_count)
        gsys_map_remove(&state->units_by_handle, state->units.data[--state->units.count].unit);
    state->pending_events.count = old_event_count;
    state->scalars.are_objectives_dirty = were_objectives_dirty;
    return result;
}

gsys_result gsys_encounter_move_many(gsys_encounter *encounter, const gsys_encounter_position *positions,
                                     uint32_t stride, uint32_t count, gsys_error *error) {
    if (stride == 0) stride = sizeof *positions;
    if (!encounter || (count && !positions) || stride < sizeof *positions)
        return gsys_fail_plain(error, GSYS_ERR_ARGUMENT);
    for (uint32_t i = 0; i < count; i++) {
        gsys_encounter_position position;
        memcpy(&position, (const char *)positions + (size_t)i * stride, sizeof position);
        if (!gsys_index_exists(encounter->desc.index, position.unit))
            return gsys_fail_item(error, GSYS_ERR_STALE_HANDLE, i, "moved unit %u is not in the index", i);
        if (!gsys_double_is_finite(position.x) || !gsys_double_is_finite(position.y))
            return gsys_fail_item(error, GSYS_ERR_ARGUMENT, i, "the position of moved unit %u is not finite",
                                  i);
    }
    gsys_zone_begin(&encounter->base.env, "encounter.move");
    gsys_result result = gsys_encounter_apply_moves(encounter, positions, stride, count);
    if (result == GSYS_OK) gsys_encounter_drain_deferring_errors(encounter);
    gsys_zone_end(&encounter->base.env);
    return gsys_fail_plain(error, result);
}

gsys_result gsys_encounter_move(gsys_encounter *encounter, gsys_object unit, double x, double y) {
    return gsys_encounter_move_many(encounter, &(gsys_encounter_position){unit, x, y}, 0, 1, NULL);
}

// ---- The units inside a region ----

static const mission_object *find_region(const gsys_encounter *encounter, gsys_encounter_key key) {
    uint32_t index = encounter_find_object(encounter, key);
    const mission_object *object = index == GSYS_NONE ? NULL : &encounter->mission.objects.data[index];
    return object && object_is(object, KIND_REGION) ? object : NULL;
}

bool gsys_encounter_is_inside(const gsys_encounter *encounter, gsys_object unit, gsys_encounter_key region) {
    const unit_record *record = encounter_find_unit(encounter, unit);
    const mission_object *object = find_region(encounter, region);
    gsys_fp_mode mode = gsys_fp_enter();
    bool is_inside = record && object && is_in_region(&encounter->mission, record, object);
    gsys_fp_leave(mode);
    return is_inside;
}

uint32_t gsys_encounter_count_units(const gsys_encounter *encounter, const char *tag,
                                    gsys_encounter_key region, gsys_object *out, uint32_t capacity) {
    const gsys_index *index = encounter->desc.index;
    gsys_tag handle = encounter_find_tag(encounter, tag);
    uint32_t count = 0;
    if (!handle) return 0;
    // The index keeps a count of each tag. Using a query instead makes a `count` condition on a thousand
    // units take a third longer, and its cost would grow with their number.
    if (!region && !capacity) return gsys_index_member_count(index, handle);
    if (!region) {
        gsys_index_query query = {.size = sizeof query, .all_count = 1, .all = &handle};
        gsys_index_list(index, &query, out, capacity, &count);
        return count;
    }
    const mission_object *object = find_region(encounter, region);
    gsys_fp_mode mode = gsys_fp_enter();
    for (uint32_t i = 0; object && i < encounter->state.units.count; i++) {
        const unit_record *record = &encounter->state.units.data[i];
        if (record->departure || !is_in_region(&encounter->mission, record, object) ||
            !gsys_index_has(index, record->unit, handle))
            continue;
        if (count < capacity) out[count] = record->unit;
        count++;
    }
    gsys_fp_leave(mode);
    return count;
}

gsys_result gsys_encounter_list_units(const gsys_encounter *encounter, const gsys_value *units,
                                      gsys_encounter_key region, gsys_object *out, uint32_t capacity,
                                      uint32_t *total) {
    if (!encounter || !units || !total || (capacity && !out)) return GSYS_ERR_ARGUMENT;
    if (region && !find_region(encounter, region)) return GSYS_ERR_NOT_FOUND;
    if (units->text) {
        *total = gsys_encounter_count_units(encounter, units->text, region, out, capacity);
        return GSYS_OK;
    }
    const unit_record *record = encounter_find_unit(encounter, units->id);
    bool is_in_play = gsys_index_exists(encounter->desc.index, units->id) && !(record && record->departure);
    bool is_selected = is_in_play && (!region || gsys_encounter_is_inside(encounter, units->id, region));
    *total = is_selected ? 1 : 0;
    if (is_selected && capacity) *out = units->id;
    return GSYS_OK;
}

// When a region is activated, each unit that is already inside gets an ENTERED event.
gsys_result gsys_encounter_signal_region(void *user, const gsys_encounter_call *call) {
    gsys_encounter *encounter = user;
    if (call->signal != GSYS_ENCOUNTER_ACTIVATE) return GSYS_OK;
    const mission_object *region = find_region(encounter, call->key);
    encounter_state *state = &encounter->state;
    uint32_t old_event_count = state->pending_events.count;
    gsys_result result = GSYS_OK;
    gsys_fp_mode mode = gsys_fp_enter();
    for (uint32_t i = 0; region && i < state->units.count && result == GSYS_OK; i++) {
        const unit_record *record = &state->units.data[i];
        if (record->departure || !is_in_region(&encounter->mission, record, region) ||
            !region_reports_unit(encounter, region, record->unit))
            continue;
        result = encounter_reserve_events(encounter, 1);
        if (result == GSYS_OK)
            encounter_record_event(encounter, GSYS_ENCOUNTER_EVENT_ENTERED, call->key, record->unit, 0);
    }
    gsys_fp_leave(mode);
    if (result != GSYS_OK) state->pending_events.count = old_event_count;
    return result;
}
