// The validator: asserts the invariants that mission.h and state.h describe. It exists only in builds with
// assertions. It does not look at the index or the bus, which the host may change or load separately.
#include "state.h"

#if GSYS_ASSERTS

#include "core/fp.h"

#include <stdlib.h>

// ---- The mission ----

// The objects are a tree in pre-order, and the map finds each of them.
static void validate_object_tree(const encounter_mission *mission) {
    const mission_object *objects = mission->objects.data;
    gsys_map_validate(&mission->objects_by_key);
    GSYS_ASSERT(mission->objects_by_key.count == mission->objects.count);
    uint32_t group = GSYS_NONE, data_words = 0;
    for (uint32_t i = 0; i < mission->objects.count; i++) {
        while (group != GSYS_NONE && objects[group].subtree_end == i) group = objects[group].group;
        uint32_t group_end = group == GSYS_NONE ? mission->objects.count : objects[group].subtree_end;
        GSYS_ASSERT(mission_find_object(mission, objects[i].key) == i);
        GSYS_ASSERT(objects[i].group == group);
        GSYS_ASSERT(objects[i].subtree_end > i && objects[i].subtree_end <= group_end);
        GSYS_ASSERT(objects[i].data_offset == data_words);
        data_words += (objects[i].kind->def.data_size + 7) / 8;
        if (object_is(&objects[i], KIND_GROUP)) group = i;
    }
    GSYS_ASSERT(mission->data_words == data_words);
}

// `objectives` and `regions` list exactly the objects of those kinds, in order.
static void validate_object_lists(const encounter_mission *mission) {
    uint32_t objective_count = 0, region_count = 0;
    for (uint32_t i = 0; i < mission->objects.count; i++) {
        const mission_object *object = &mission->objects.data[i];
        if (object_is_objective(object)) {
            GSYS_ASSERT(objective_count < mission->objectives.count &&
                        mission->objectives.data[objective_count] == i);
            objective_count++;
        } else if (object_is(object, KIND_REGION)) {
            GSYS_ASSERT(region_count < mission->regions.count &&
                        mission->regions.data[region_count].object == i);
            GSYS_ASSERT(object->region_index == region_count);
            region_count++;
        }
    }
    GSYS_ASSERT(objective_count == mission->objectives.count && region_count == mission->regions.count);
}

static bool excludes(const mission_object *group, uint32_t other) {
    for (uint32_t i = 0; i < group->exclusion_count; i++) {
        if (group->exclusions[i] == other) return true;
    }
    return false;
}

// Exclusion is symmetric, and no group excludes itself.
static void validate_exclusions(const encounter_mission *mission) {
    for (uint32_t i = 0; i < mission->objects.count; i++) {
        const mission_object *group = &mission->objects.data[i];
        for (uint32_t j = 0; j < group->exclusion_count; j++) {
            uint32_t other = group->exclusions[j];
            GSYS_ASSERT(object_is(group, KIND_GROUP) && other != i &&
                        excludes(&mission->objects.data[other], i));
        }
    }
}

// Each trigger is in the map, and in the list of its group if it has one.
static void validate_trigger_groups(const encounter_mission *mission) {
    const mission_trigger *triggers = mission->triggers.data;
    gsys_map_validate(&mission->triggers_by_key);
    uint32_t grouped_count = 0, listed_count = 0;
    for (uint32_t i = 0; i < mission->triggers.count; i++) {
        GSYS_ASSERT(gsys_map_get(&mission->triggers_by_key, triggers[i].key) == i);
        grouped_count += triggers[i].group != GSYS_NONE;
    }
    for (uint32_t group = 0; group < mission->objects.count; group++) {
        uint32_t trigger = mission->objects.data[group].last_trigger;
        for (; trigger != GSYS_NONE; trigger = triggers[trigger].previous_in_group) {
            GSYS_ASSERT(trigger < mission->triggers.count && triggers[trigger].group == group);
            listed_count++;
        }
    }
    GSYS_ASSERT(listed_count == grouped_count);
}

// Each region is in every strip from the low edge of its bounding box to the high edge.
GSYS_NOINLINE static void validate_strips(const encounter_mission *mission) {
    for (uint32_t i = 0; i < mission->regions.count; i++) {
        const mission_box *box = &mission->regions.data[i].box;
        for (uint32_t axis = 0; axis < 2; axis++) {
            const uint64_t *bits = gsys_encounter_strip_bits(&mission->strips, axis, box->low[axis]);
            const uint64_t *last = gsys_encounter_strip_bits(&mission->strips, axis, box->high[axis]);
            for (; bits <= last; bits += mission->strips.words) GSYS_ASSERT(bits[i / 64] >> i % 64 & 1);
        }
    }
}

// ---- The objects' state ----

static void validate_object_states(const gsys_encounter *encounter) {
    const encounter_state *state = &encounter->state;
    GSYS_ASSERT(state->objects.count == encounter->mission.objects.count);
    GSYS_ASSERT(state->data.count == encounter->mission.data_words);
    GSYS_ASSERT(state->scalars.outcome <= GSYS_ENCOUNTER_LOST);
    for (uint32_t i = 0; i < state->objects.count; i++) {
        const encounter_object_state *object_state = &state->objects.data[i];
        const char *states = encounter->mission.objects.data[i].kind->def.states;
        gsys_word word;
        GSYS_ASSERT(object_state->status <= GSYS_ENCOUNTER_FAILED);
        GSYS_ASSERT(object_state->state == 0 || gsys_words_at(states, object_state->state, &word));
        GSYS_ASSERT(object_state->is_initialised || state->scalars.needs_initialising);
        GSYS_ASSERT(!object_state->is_deactivated || object_state->status == GSYS_ENCOUNTER_INACTIVE);
    }
}

// The wheels hold exactly the timers that the objects record.
static void validate_timers(const gsys_encounter *encounter) {
    const encounter_state *state = &encounter->state;
    uint32_t recorded_count = 0, scheduled_count = 0;
    for (uint32_t i = 0; i < state->objects.count; i++) {
        const encounter_object_state *object_state = &state->objects.data[i];
        if (!object_state->timer_order) continue;
        GSYS_ASSERT(object_state->status == GSYS_ENCOUNTER_ACTIVE);
        GSYS_ASSERT(object_state->timer_order <= state->scalars.last_timer_order);
        GSYS_ASSERT(gsys_trigger_clock_name(encounter->trigger, object_state->clock));
        // The wheel postpones a due time that had already passed when the timer was set.
        const gsys_wheel *wheel = &state->wheels[object_state->clock];
        GSYS_ASSERT(gsys_wheel_has(wheel, i) && gsys_wheel_due(wheel, i) >= object_state->due);
        recorded_count++;
    }
    for (uint32_t clock = 0; clock < GSYS_TRIGGER_MAX_CLOCKS; clock++) {
        gsys_wheel_validate(&state->wheels[clock]);
        scheduled_count += state->wheels[clock].scalars.live_count;
    }
    GSYS_ASSERT(recorded_count == scheduled_count);
}

static void validate_tracked_objectives(const gsys_encounter *encounter) {
    const gsys_u32s *tracked = &encounter->state.tracked_objectives;
    uint32_t count = 0;
    for (uint32_t i = 0; i < encounter->state.objects.count; i++) {
        bool is_active = encounter->state.objects.data[i].status == GSYS_ENCOUNTER_ACTIVE;
        if (!is_active || !gsys_encounter_objective_tag(&encounter->mission.objects.data[i])) continue;
        GSYS_ASSERT(count < tracked->count && tracked->data[count] == i);
        count++;
    }
    GSYS_ASSERT(count == tracked->count);
}

static void validate_tasks(const gsys_encounter *encounter) {
    const encounter_state *state = &encounter->state;
    GSYS_ASSERT(state->scalars.next_task == 0 || state->scalars.next_task < state->tasks.count);
    for (uint32_t i = state->scalars.next_task; i < state->tasks.count; i++) {
        const encounter_task *task = &state->tasks.data[i];
        GSYS_ASSERT(task->count == GSYS_NONE || task->count <= ENCOUNTER_MAX_WAVE);
        GSYS_ASSERT(gsys_trigger_clock_name(encounter->trigger, task->clock));
        if (task->signal == TASK_DESPAWN) {
            GSYS_ASSERT(task->object == GSYS_NONE && !task->is_applied);
            continue;
        }
        GSYS_ASSERT(task->object < state->objects.count);
        const char *signals = encounter->mission.objects.data[task->object].kind->def.signals;
        gsys_word word;
        GSYS_ASSERT(task->signal <= GSYS_ENCOUNTER_WAKE ||
                    gsys_words_at(signals, task->signal - GSYS_ENCOUNTER_OWN_SIGNALS, &word));
        if (!task->is_applied) continue;
        GSYS_ASSERT(i == state->scalars.next_task);
        GSYS_ASSERT(state->objects.data[task->object].status == status_after_signal(task->signal));
    }
}

static void validate_events(const encounter_state *state) {
    GSYS_ASSERT(state->scalars.posted_count <= state->pending_events.count);
    for (uint32_t i = 0; i < state->pending_events.count; i++) {
        uint32_t kind = state->pending_events.data[i].kind;
        GSYS_ASSERT(kind >= GSYS_ENCOUNTER_EVENT_STARTED && kind <= GSYS_ENCOUNTER_EVENT_STALLED);
    }
}

// ---- Units ----

static void validate_unit_records(const encounter_state *state) {
    gsys_map_validate(&state->units_by_handle);
    GSYS_ASSERT(state->units_by_handle.count == state->units.count);
    for (uint32_t i = 0; i < state->units.count; i++) {
        const unit_record *record = &state->units.data[i];
        GSYS_ASSERT(gsys_map_get(&state->units_by_handle, record->unit) == i);
        GSYS_ASSERT(gsys_double_is_finite(record->x) && gsys_double_is_finite(record->y));
        GSYS_ASSERT(record->departure <= DEPARTURE_REPORTED);
        GSYS_ASSERT(record->departure != DEPARTURE_NONE || record->first_tag_node == GSYS_NONE);
    }
}

// `expiring_units` and `removed_from_index` agree with the records' departures.
static void validate_unit_lists(const encounter_state *state) {
    bool *is_listed = calloc((size_t)state->units.count + 1, sizeof *is_listed);
    if (!is_listed) return;
    GSYS_ASSERT(state->scalars.expired_count <= state->expiring_units.count);
    for (uint32_t i = 0; i < state->expiring_units.count; i++) {
        uint32_t index = gsys_map_get(&state->units_by_handle, state->expiring_units.data[i]);
        GSYS_ASSERT(index != GSYS_NONE && unit_is_expiring(&state->units.data[index]) && !is_listed[index]);
        is_listed[index] = true;
    }
    for (uint32_t i = 0; i < state->removed_from_index.count; i++) {
        uint32_t index = gsys_map_get(&state->units_by_handle, state->removed_from_index.data[i]);
        if (index != GSYS_NONE && state->units.data[index].departure == DEPARTURE_REMOVED)
            is_listed[index] = true;
    }
    for (uint32_t i = 0; i < state->units.count; i++) {
        const unit_record *record = &state->units.data[i];
        GSYS_ASSERT(is_listed[i] == (unit_is_expiring(record) || record->departure == DEPARTURE_REMOVED));
    }
    free(is_listed);
}

// Flags the nodes of one list, none of which may be in another list. Returns its length.
static uint32_t validate_tag_list(const encounter_state *state, uint32_t first, bool *is_in_list) {
    uint32_t length = 0;
    for (uint32_t node = first; node != GSYS_NONE; node = state->tag_nodes.data[node].next) {
        GSYS_ASSERT(node < state->tag_nodes.count && !is_in_list[node]);
        GSYS_ASSERT(state->tag_nodes.data[node].tag < state->departures_by_tag.count);
        is_in_list[node] = true;
        length++;
    }
    return length;
}

// Every tag node is in exactly one list: a unit's, or the free list.
static void validate_tag_nodes(const encounter_state *state) {
    bool *is_in_list = calloc((size_t)state->tag_nodes.count + 1, sizeof *is_in_list);
    if (!is_in_list) return;
    uint32_t node_count = validate_tag_list(state, state->scalars.free_tag_node, is_in_list);
    for (uint32_t i = 0; i < state->units.count; i++)
        node_count += validate_tag_list(state, state->units.data[i].first_tag_node, is_in_list);
    GSYS_ASSERT(node_count == state->tag_nodes.count);
    free(is_in_list);
}

// Each tag's count of unloaded units equals the number of such records. The other counts outlive the records.
static void validate_departures(const encounter_state *state) {
    gsys_names_validate(&state->tag_names);
    GSYS_ASSERT(state->tag_names.ids.live_count == state->departures_by_tag.count);
    uint32_t *unloaded_counts = calloc((size_t)state->departures_by_tag.count + 1, sizeof *unloaded_counts);
    if (!unloaded_counts) return;
    for (uint32_t i = 0; i < state->units.count; i++) {
        const unit_record *record = &state->units.data[i];
        if (record->departure != GSYS_ENCOUNTER_UNLOAD) continue;
        for (uint32_t node = record->first_tag_node; node != GSYS_NONE;
             node = state->tag_nodes.data[node].next)
            unloaded_counts[state->tag_nodes.data[node].tag]++;
    }
    for (uint32_t tag = 0; tag < state->departures_by_tag.count; tag++) {
        GSYS_ASSERT(gsys_names_text(&state->tag_names, tag));
        GSYS_ASSERT(state->departures_by_tag.data[tag].counts[GSYS_ENCOUNTER_UNLOAD] == unloaded_counts[tag]);
    }
    free(unloaded_counts);
}

void gsys_encounter_validate(const gsys_instance *instance) {
    const gsys_encounter *encounter = (const gsys_encounter *)instance;
    GSYS_ASSERT(!encounter->is_draining);
    validate_object_tree(&encounter->mission);
    validate_object_lists(&encounter->mission);
    validate_exclusions(&encounter->mission);
    validate_trigger_groups(&encounter->mission);
    gsys_fp_mode mode = gsys_fp_enter();
    validate_strips(&encounter->mission);
    gsys_fp_leave(mode);

    validate_object_states(encounter);
    validate_timers(encounter);
    validate_tracked_objectives(encounter);
    validate_tasks(encounter);
    validate_events(&encounter->state);
    validate_unit_records(&encounter->state);
    validate_unit_lists(&encounter->state);
    validate_tag_nodes(&encounter->state);
    validate_departures(&encounter->state);
}

#endif
