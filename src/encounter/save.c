// Serializes an encounter's state as version 2; docs/formats.md gives the byte layout, and load.c reads it.
// The core appends the triggers' state to the same section.
//
// Objects, kinds, states, signals, clocks and tags are saved by name, so a save still loads after the mission
// or the vocabulary has been edited.
#include "state.h"

static void visit_state(gsys_visitor *visitor, void *data) {
    encounter_state *state = data;
    gsys_visit_value(visitor, &state->scalars);
    gsys_visit_array(visitor, &state->objects);
    gsys_visit_array(visitor, &state->data);
    gsys_visit_array(visitor, &state->tracked_objectives);
    for (uint32_t i = 0; i < GSYS_TRIGGER_MAX_CLOCKS; i++) gsys_wheel_visit(visitor, &state->wheels[i]);
    gsys_visit_array(visitor, &state->tasks);
    gsys_visit_array(visitor, &state->units);
    gsys_map_visit(visitor, &state->units_by_handle);
    gsys_visit_array(visitor, &state->removed_from_index);
    gsys_visit_array(visitor, &state->expiring_units);
    gsys_visit_array(visitor, &state->tag_nodes);
    gsys_names_visit(visitor, &state->tag_names);
    gsys_visit_array(visitor, &state->departures_by_tag);
    gsys_visit_array(visitor, &state->events);
    gsys_visit_array(visitor, &state->pending_events);
}

// Writes word `i` of a list that is separated by bars, or "" if there is no such word.
static void write_nth_word(gsys_writer *writer, const char *words, uint32_t i) {
    gsys_word word;
    gsys_write_string(writer, gsys_words_at(words, i, &word) ? word.text : "");
}

static void write_history(const unit_history *history, gsys_writer *writer) {
    gsys_write_u64(writer, history->total);
    gsys_write_u64(writer, history->losses);
    gsys_write_u64(writer, history->untagged);
    gsys_write_u64(writer, history->untagged_tick);
    gsys_write_u64(writer, history->missing);
    gsys_write_u64(writer, history->shortage_start);
    gsys_write_u8(writer, history->had_units);
    gsys_write_u8(writer, history->is_stalled);
}

static void write_object(const gsys_encounter *encounter, uint32_t index, gsys_writer *writer) {
    const mission_object *object = &encounter->mission.objects.data[index];
    const gsys_encounter_kind *kind = &object->kind->def;
    const encounter_object_state *object_state = &encounter->state.objects.data[index];
    gsys_write_string(writer, object->name);
    gsys_write_string(writer, kind->name);
    write_nth_word(writer, kind->states, object_state->state);
    gsys_write_string(writer, object_state->timer_order
                                  ? gsys_trigger_clock_name(encounter->trigger, object_state->clock)
                                  : "");
    bool has_history = object_state->status == GSYS_ENCOUNTER_ACTIVE && gsys_encounter_objective_tag(object);
    gsys_write_u8(writer, object_state->status);
    gsys_write_u8(writer, object_state->is_initialised);
    gsys_write_u8(writer, object_state->is_deactivated);
    gsys_write_i64(writer, object_state->progress);
    gsys_write_i64(writer, object_state->goal);
    gsys_write_u64(writer, has_history);
    gsys_write_u64(writer, object_state->due);
    gsys_write_u64(writer, object_state->timer_order);
    gsys_write_u32(writer, kind->data_version);
    gsys_write_u32(writer, kind->data_size);
    if (kind->data_size)
        gsys_write_bytes(writer, encounter->state.data.data + object->data_offset, kind->data_size);
    if (has_history) write_history(&object_state->history, writer);
}

static void write_units(const encounter_state *state, gsys_writer *writer) {
    gsys_write_u32(writer, state->departures_by_tag.count);
    for (uint32_t i = 0; i < state->departures_by_tag.count; i++) {
        gsys_write_string(writer, gsys_names_text(&state->tag_names, i));
        for (uint32_t how = GSYS_ENCOUNTER_DEATH; how <= GSYS_ENCOUNTER_UNLOAD; how++)
            gsys_write_u32(writer, state->departures_by_tag.data[i].counts[how]);
    }
    gsys_write_u32(writer, state->units.count);
    for (uint32_t i = 0; i < state->units.count; i++) {
        const unit_record *record = &state->units.data[i];
        gsys_write_u64(writer, record->unit);
        gsys_write_f64(writer, record->x);
        gsys_write_f64(writer, record->y);
        gsys_write_u8(writer, record->has_position);
        gsys_write_u8(writer, record->departure);
        if (!record->departure) continue;
        uint32_t count = 0;
        for (uint32_t node = record->first_tag_node; node != GSYS_NONE;
             node = state->tag_nodes.data[node].next)
            count++;
        gsys_write_u32(writer, count);
        for (uint32_t node = record->first_tag_node; node != GSYS_NONE;
             node = state->tag_nodes.data[node].next) {
            gsys_write_u32(writer, state->tag_nodes.data[node].tag);
        }
    }
    gsys_write_array(writer, &state->expiring_units);
    gsys_write_u32(writer, state->scalars.expired_count);
    gsys_write_array(writer, &state->removed_from_index);
}

static void write_task(const gsys_encounter *encounter, const encounter_task *task, gsys_writer *writer) {
    const mission_object *object =
        task->signal == TASK_DESPAWN ? NULL : &encounter->mission.objects.data[task->object];
    gsys_write_string(writer, object ? object->name : "");
    gsys_write_string(writer, object ? object->kind->def.name : "");
    write_nth_word(writer, object ? object->kind->def.signals : NULL,
                   task->signal - GSYS_ENCOUNTER_OWN_SIGNALS);
    gsys_write_string(writer, gsys_trigger_clock_name(encounter->trigger, task->clock));
    gsys_write_u8(writer, (uint8_t)GSYS_MIN(task->signal, GSYS_ENCOUNTER_OWN_SIGNALS));
    gsys_write_u8(writer, task->is_applied);
    gsys_write_u8(writer, task->skipped_count);
    gsys_write_u32(writer, task->count);
    gsys_write_u64(writer, task->due);
    gsys_write_u64(writer, task->unit);
    gsys_write_f64(writer, task->x);
    gsys_write_f64(writer, task->y);
}

static void write_state(const gsys_instance *instance, gsys_writer *writer) {
    const gsys_encounter *encounter = (const gsys_encounter *)instance;
    const encounter_state *state = &encounter->state;
    gsys_write_u64(writer, encounter->mission.hash);
    gsys_write_u64(writer, state->scalars.seed);
    gsys_write_u64(writer, state->scalars.last_timer_order);
    gsys_write_u8(writer, (uint8_t)state->scalars.outcome);
    gsys_write_u8(writer, state->scalars.has_started);
    gsys_write_u8(writer, state->scalars.is_updating);
    gsys_write_u8(writer, state->scalars.are_objectives_dirty);
    gsys_write_u32(writer, state->objects.count);
    for (uint32_t i = 0; i < state->objects.count; i++) write_object(encounter, i, writer);
    write_units(state, writer);
    gsys_write_u32(writer, state->tasks.count - state->scalars.next_task);
    for (uint32_t i = state->scalars.next_task; i < state->tasks.count; i++)
        write_task(encounter, &state->tasks.data[i], writer);
    gsys_write_events(writer, &state->pending_events, gsys_encounter_event, value);
    gsys_write_u32(writer, state->scalars.posted_count);
    gsys_write_events(writer, &state->events, gsys_encounter_event, value);
}

const gsys_module gsys_encounter_module = {.name = "encounter",
                                           .version = 2,
                                           .size = sizeof(gsys_encounter),
                                           .state_offset = offsetof(gsys_encounter, state),
                                           .state_size = sizeof(encounter_state),
                                           .visit = visit_state,
                                           .write = write_state,
                                           .prepare = gsys_encounter_prepare_load,
                                           .validate = GSYS_VALIDATOR(gsys_encounter_validate)};
