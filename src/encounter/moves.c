// Where units are: moving them across the edges of regions, and counting those inside.
#include "state.h"

static bool stands_in(const mission *plan, const unit_record *record, const mission_object *region) {
    return record->is_placed && gsys_encounter_contains(plan, region, record->x, record->y);
}

static bool region_heeds(const gsys_encounter *encounter, const mission_object *region, gsys_object unit) {
    const char *tag = region->values[REGION_UNITS].text;
    return tag ? gsys_encounter_has_tag(encounter, unit, tag)
               : gsys_index_exists(encounter->desc.index, unit);
}

// ---- Moving ----

// Records the edges that a unit crosses in one direction: those of the regions that hold `to` and not `from`.
static gsys_result cross_edges(gsys_encounter *encounter, const unit_record *from, const unit_record *to,
                               uint32_t event) {
    const mission *plan = &encounter->plan;
    if (!to->is_placed || plan->regions.count == 0) return GSYS_OK;
    const uint64_t *across = gsys_encounter_strip(&plan->strips, 0, to->x),
                   *down = gsys_encounter_strip(&plan->strips, 1, to->y);
    for (uint32_t word = 0; word < plan->strips.words; word++) {
        for (uint64_t bits = across[word] & down[word]; bits; bits &= bits - 1) {
            uint32_t number = plan->regions.data[word * 64 + gsys_lowest_bit(bits)].object;
            const mission_object *region = &plan->objects.data[number];
            if (!stands_in(plan, to, region) || stands_in(plan, from, region)) continue;
            encounter->state.at.is_stirred = true;
            if (encounter->state.objects.data[number].status != GSYS_ENCOUNTER_ACTIVE ||
                !region_heeds(encounter, region, to->unit))
                continue;
            GSYS_TRY(encounter_room_for_events(encounter, 1));
            encounter_record(encounter, event, region->key, to->unit, 0);
        }
    }
    return GSYS_OK;
}

GSYS_NOINLINE static gsys_result move_all(gsys_encounter *encounter, const char *positions, uint32_t stride,
                                          uint32_t count) {
    for (uint32_t i = 0; i < count; i++) {
        gsys_encounter_position position;
        memcpy(&position, positions + (size_t)i * stride, sizeof position);
        unit_record *record = encounter_unit(encounter, position.unit);
        if (!record) {
            GSYS_TRY(gsys_encounter_room_for_units(&encounter->base.env, &encounter->state, 1));
            record = gsys_encounter_track(&encounter->state, position.unit);
        }
        if (record->fate) continue;
        unit_record before = *record;
        gsys_array_push(&encounter->before_moves, before);
        record->x = position.x;
        record->y = position.y;
        record->is_placed = true;
        GSYS_TRY(cross_edges(encounter, record, &before, GSYS_ENCOUNTER_EVENT_LEFT));
        GSYS_TRY(cross_edges(encounter, &before, record, GSYS_ENCOUNTER_EVENT_ENTERED));
    }
    return GSYS_OK;
}

// How many events the moves will cause is known only by making them, so a failure takes them back.
gsys_result gsys_encounter_place(gsys_encounter *encounter, const void *positions, uint32_t stride,
                                 uint32_t count) {
    encounter_state *state = &encounter->state;
    encounter->before_moves.count = 0;
    GSYS_TRY(gsys_array_reserve(&encounter->base.env, &encounter->before_moves, count));
    uint32_t units = state->units.count, events = state->pending.count;
    bool was_stirred = state->at.is_stirred;
    gsys_fp_mode mode = gsys_fp_enter();
    gsys_result result = move_all(encounter, positions, stride, count);
    gsys_fp_leave(mode);
    if (result == GSYS_OK) return result;

    for (uint32_t i = encounter->before_moves.count; i-- > 0;) {
        const unit_record *before = &encounter->before_moves.data[i];
        state->units.data[gsys_map_get(&state->units_by_handle, before->unit)] = *before;
    }
    while (state->units.count > units)
        gsys_map_remove(&state->units_by_handle, state->units.data[--state->units.count].unit);
    state->pending.count = events;
    state->at.is_stirred = was_stirred;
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
            return gsys_fail_item(error, GSYS_ERR_STALE_HANDLE, i,
                                  "unit %u of those moved is not in the index", i);
        if (!gsys_double_is_finite(position.x) || !gsys_double_is_finite(position.y))
            return gsys_fail_item(error, GSYS_ERR_ARGUMENT, i,
                                  "the place of unit %u of those moved is not finite", i);
    }
    gsys_zone_begin(&encounter->base.env, "encounter.move");
    gsys_result result = gsys_encounter_place(encounter, positions, stride, count);
    if (result == GSYS_OK) gsys_encounter_follow_through(encounter);
    gsys_zone_end(&encounter->base.env);
    return gsys_fail_plain(error, result);
}

gsys_result gsys_encounter_move(gsys_encounter *encounter, gsys_object unit, double x, double y) {
    return gsys_encounter_move_many(encounter, &(gsys_encounter_position){unit, x, y}, 0, 1, NULL);
}

// ---- Who is inside ----

static const mission_object *find_region(const gsys_encounter *encounter, gsys_encounter_key key) {
    uint32_t number = encounter_find(encounter, key);
    const mission_object *object = number == GSYS_NONE ? NULL : &encounter->plan.objects.data[number];
    return object && object_is(object, KIND_REGION) ? object : NULL;
}

bool gsys_encounter_is_inside(const gsys_encounter *encounter, gsys_object unit, gsys_encounter_key region) {
    const unit_record *record = encounter_unit(encounter, unit);
    const mission_object *object = find_region(encounter, region);
    gsys_fp_mode mode = gsys_fp_enter();
    bool is_inside = record && object && stands_in(&encounter->plan, record, object);
    gsys_fp_leave(mode);
    return is_inside;
}

uint32_t gsys_encounter_count(const gsys_encounter *encounter, const char *tag, gsys_encounter_key region,
                              gsys_object *out, uint32_t capacity) {
    const gsys_index *index = encounter->desc.index;
    gsys_tag handle = encounter_tag(encounter, tag);
    uint32_t count = 0;
    if (!handle) return 0;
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
        if (record->fate || !stands_in(&encounter->plan, record, object) ||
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
        *total = gsys_encounter_count(encounter, units->text, region, out, capacity);
        return GSYS_OK;
    }
    const unit_record *record = encounter_unit(encounter, units->id);
    *total = gsys_index_exists(encounter->desc.index, units->id) && !(record && record->fate) &&
             (!region || gsys_encounter_is_inside(encounter, units->id, region));
    if (*total && capacity) *out = units->id;
    return GSYS_OK;
}

// When a region opens, those who are inside enter it.
gsys_result gsys_encounter_signal_region(void *user, const gsys_encounter_call *call) {
    gsys_encounter *encounter = user;
    if (call->signal != GSYS_ENCOUNTER_ACTIVATE) return GSYS_OK;
    const mission_object *region = find_region(encounter, call->key);
    encounter_state *state = &encounter->state;
    uint32_t events = state->pending.count;
    gsys_result result = GSYS_OK;
    gsys_fp_mode mode = gsys_fp_enter();
    for (uint32_t i = 0; region && i < state->units.count && result == GSYS_OK; i++) {
        const unit_record *record = &state->units.data[i];
        if (record->fate || !stands_in(&encounter->plan, record, region) ||
            !region_heeds(encounter, region, record->unit))
            continue;
        result = encounter_room_for_events(encounter, 1);
        if (result == GSYS_OK)
            encounter_record(encounter, GSYS_ENCOUNTER_EVENT_ENTERED, call->key, record->unit, 0);
    }
    gsys_fp_leave(mode);
    if (result != GSYS_OK) state->pending.count = events;
    return result;
}
