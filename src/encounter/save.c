// The stored form, version 2. Objects, kinds, states, signals, clocks and tags go by name, so that a save
// outlives changes to the mission and the vocabulary. The triggers' state follows it.
//
//     u64 mission hash, seed and timers set; u8 outcome, started, updating, stirred
//     the objects: name, kind, state, clock; status and two flags; progress, goal, whether it has a history,
//         due time and order; data version and bytes; the history, if any
//     the tags that units left with: name, how many died, despawned and are unloaded
//     the units: handle, place, fate, marks; then those who are leaving, how many of them have aged, and
//     those
//         who were removed from the index alone
//     the tasks
//     the pending events, how many of them are posted, and the last update's events
//
// Version 1 lacks the histories, the removed units and the last update's events. In place of whether an
// object has a history it has the sizes of its tags, which are ignored.
#include "state.h"

#include "core/containers/introsort.h"

static void visit_state(gsys_visitor *visitor, void *data) {
    encounter_state *state = data;
    gsys_visit_value(visitor, &state->at);
    gsys_visit_array(visitor, &state->objects);
    gsys_visit_array(visitor, &state->data);
    gsys_visit_array(visitor, &state->watched);
    for (uint32_t i = 0; i < GSYS_TRIGGER_MAX_CLOCKS; i++) gsys_wheel_visit(visitor, &state->wheels[i]);
    gsys_visit_array(visitor, &state->tasks);
    gsys_visit_array(visitor, &state->units);
    gsys_map_visit(visitor, &state->units_by_handle);
    gsys_visit_array(visitor, &state->removed);
    gsys_visit_array(visitor, &state->leaving);
    gsys_visit_array(visitor, &state->marks);
    gsys_names_visit(visitor, &state->tag_names);
    gsys_visit_array(visitor, &state->tallies);
    gsys_visit_array(visitor, &state->events);
    gsys_visit_array(visitor, &state->pending);
}

// ---- Writing ----

static void write_word(gsys_writer *writer, const char *words, uint32_t i) {
    gsys_word word;
    gsys_write_string(writer, gsys_words_at(words, i, &word) ? word.text : "");
}

static void write_history(const unit_history *history, gsys_writer *writer) {
    const uint64_t numbers[] = {history->total,      history->losses,  history->dropped,
                                history->dropped_at, history->missing, history->short_from};
    gsys_write_bytes(writer, numbers, sizeof numbers);
    gsys_write_u8(writer, history->had_units);
    gsys_write_u8(writer, history->is_stalled);
}

static void write_object(const gsys_encounter *encounter, uint32_t number, gsys_writer *writer) {
    const mission_object *object = &encounter->plan.objects.data[number];
    const gsys_encounter_kind *kind = &object->kind->def;
    const object_state *own = &encounter->state.objects.data[number];
    gsys_write_string(writer, object->name);
    gsys_write_string(writer, kind->name);
    write_word(writer, kind->states, own->state);
    gsys_write_string(writer, own->order ? gsys_trigger_clock_name(encounter->trigger, own->clock) : "");
    const uint8_t flags[] = {own->status, own->has_begun, own->is_dropped};
    bool has_history = own->status == GSYS_ENCOUNTER_ACTIVE && gsys_encounter_watched_tag(object);
    const uint64_t numbers[] = {(uint64_t)own->progress, (uint64_t)own->goal, has_history, own->due,
                                own->order};
    gsys_write_bytes(writer, flags, sizeof flags);
    gsys_write_bytes(writer, numbers, sizeof numbers);
    gsys_write_u32(writer, kind->data_version);
    gsys_write_u32(writer, kind->data_size);
    if (kind->data_size)
        gsys_write_bytes(writer, encounter->state.data.data + object->data_word, kind->data_size);
    if (has_history) write_history(&own->units, writer);
}

static void write_units(const encounter_state *state, gsys_writer *writer) {
    gsys_write_u32(writer, state->tallies.count);
    for (uint32_t i = 0; i < state->tallies.count; i++) {
        gsys_write_string(writer, gsys_names_text(&state->tag_names, i));
        gsys_write_bytes(writer, &state->tallies.data[i].left[GSYS_ENCOUNTER_DEATH], 3 * sizeof(uint32_t));
    }
    gsys_write_u32(writer, state->units.count);
    for (uint32_t i = 0; i < state->units.count; i++) {
        const unit_record *record = &state->units.data[i];
        gsys_write_u64(writer, record->unit);
        gsys_write_f64(writer, record->x);
        gsys_write_f64(writer, record->y);
        gsys_write_u8(writer, record->is_placed);
        gsys_write_u8(writer, record->fate);
        if (!record->fate) continue;
        uint32_t count = 0;
        for (uint32_t mark = record->first_mark; mark != GSYS_NONE; mark = state->marks.data[mark].next)
            count++;
        gsys_write_u32(writer, count);
        for (uint32_t mark = record->first_mark; mark != GSYS_NONE; mark = state->marks.data[mark].next) {
            gsys_write_u32(writer, state->marks.data[mark].tag);
        }
    }
    gsys_write_array(writer, &state->leaving);
    gsys_write_u32(writer, state->at.aged);
    gsys_write_array(writer, &state->removed);
}

static void write_task(const gsys_encounter *encounter, const encounter_task *task, gsys_writer *writer) {
    const mission_object *object =
        task->signal == TASK_DESPAWN ? NULL : &encounter->plan.objects.data[task->object];
    gsys_write_string(writer, object ? object->name : "");
    gsys_write_string(writer, object ? object->kind->def.name : "");
    write_word(writer, object ? object->kind->def.signals : NULL, task->signal - GSYS_ENCOUNTER_OWN_SIGNALS);
    gsys_write_string(writer, gsys_trigger_clock_name(encounter->trigger, task->clock));
    const uint8_t flags[] = {(uint8_t)GSYS_MIN(task->signal, GSYS_ENCOUNTER_OWN_SIGNALS), task->is_applied,
                             task->left_out};
    gsys_write_bytes(writer, flags, sizeof flags);
    gsys_write_u32(writer, task->count);
    gsys_write_u64(writer, task->due);
    gsys_write_u64(writer, task->unit);
    gsys_write_f64(writer, task->x);
    gsys_write_f64(writer, task->y);
}

static void write_state(const gsys_instance *instance, gsys_writer *writer) {
    const gsys_encounter *encounter = (const gsys_encounter *)instance;
    const encounter_state *state = &encounter->state;
    const uint64_t numbers[] = {encounter->plan.hash, state->at.seed, state->at.timers_set};
    const uint8_t flags[] = {(uint8_t)state->at.outcome, state->at.has_started, state->at.is_updating,
                             state->at.is_stirred};
    gsys_write_bytes(writer, numbers, sizeof numbers);
    gsys_write_bytes(writer, flags, sizeof flags);
    gsys_write_u32(writer, state->objects.count);
    for (uint32_t i = 0; i < state->objects.count; i++) write_object(encounter, i, writer);
    write_units(state, writer);
    gsys_write_u32(writer, state->tasks.count - state->at.next_task);
    for (uint32_t i = state->at.next_task; i < state->tasks.count; i++)
        write_task(encounter, &state->tasks.data[i], writer);
    gsys_write_events(writer, &state->pending, gsys_encounter_event, value);
    gsys_write_u32(writer, state->at.posted);
    gsys_write_events(writer, &state->events, gsys_encounter_event, value);
}

// ---- Reading ----

typedef struct loader {
    gsys_encounter *encounter;
    gsys_env *env;
    const mission *plan;
    encounter_state *state;
    gsys_reader *reader;
} loader;

static bool is_sound(const loader *load) {
    return load->reader->result == GSYS_OK;
}

static bool allocated(const loader *load, gsys_result result) {
    return gsys_read_try(load->reader, result) == GSYS_OK;
}

static double read_coordinate(gsys_reader *reader) {
    double coordinate = gsys_read_f64(reader);
    return gsys_read_check(reader, gsys_double_is_finite(coordinate), "place") ? coordinate : 0;
}

// The mission's object of this name and kind, or GSYS_NONE.
static uint32_t find_same(const loader *load, const char *name, const char *kind) {
    uint32_t number = mission_find(load->plan, gsys_hash_name(name));
    return number != GSYS_NONE &&
                   gsys_equal_ignoring_case(load->plan->objects.data[number].kind->def.name, kind)
               ? number
               : GSYS_NONE;
}

static void read_data(const loader *load, const mission_object *object, uint32_t version, const void *bytes,
                      uint32_t size) {
    const gsys_encounter_kind *kind = &object->kind->def;
    void *data = kind->data_size ? load->state->data.data + object->data_word : NULL;
    if (version == kind->data_version && size == kind->data_size) {
        if (data) memcpy(data, bytes, size);
    } else if (kind->migrate) {
        gsys_read_try(load->reader, kind->migrate(kind->user, version, bytes, size, data));
    } else {
        gsys_read_fail(load->reader, GSYS_ERR_VERSION,
                       "\"%s\" was saved as version %u of \"%s\" in %u bytes, not version %u in %u",
                       object->name, version, kind->name, size, kind->data_version, kind->data_size);
    }
}

static unit_history read_history(gsys_reader *reader) {
    uint64_t numbers[6];
    uint8_t flags[2];
    gsys_read_bytes(reader, numbers, sizeof numbers);
    gsys_read_bytes(reader, flags, sizeof flags);
    gsys_read_check(reader, (numbers[0] | numbers[2]) >> 48 == 0, "count of units");
    return (unit_history){numbers[0], numbers[1], numbers[2],    numbers[3],
                          numbers[4], numbers[5], flags[0] != 0, flags[1] != 0};
}

static void read_object(const loader *load) {
    gsys_reader *reader = load->reader;
    const char *name = gsys_read_string(reader), *kind = gsys_read_string(reader);
    const char *state = gsys_read_string(reader), *clock_name = gsys_read_string(reader);
    uint8_t flags[3];
    uint64_t numbers[5];
    gsys_read_bytes(reader, flags, sizeof flags);
    gsys_read_bytes(reader, numbers, sizeof numbers);
    uint32_t version = gsys_read_u32(reader), size = gsys_read_u32(reader);
    const void *bytes = gsys_read_view(reader, size);
    unit_history history = reader->version > 1 && numbers[2] ? read_history(reader) : (unit_history){0};
    if (!gsys_read_check(reader, flags[0] <= GSYS_ENCOUNTER_FAILED, "status")) return;

    uint32_t number = find_same(load, name, kind);
    if (number == GSYS_NONE) {
        if (!gsys_encounter_find_kind(load->encounter, kind))
            gsys_read_missing(reader, "kind of object", kind);
        gsys_read_dropped(reader, "object", name);
        return;
    }
    const mission_object *object = &load->plan->objects.data[number];
    object_state own = {(int64_t)numbers[0], (int64_t)numbers[1],        .units = history,
                        .status = flags[0],  .has_begun = flags[1] != 0, .is_dropped = flags[2] != 0};
    uint32_t found = gsys_words_find(object->kind->def.states, state), clock;
    if (found != GSYS_NONE) own.state = found;
    if (found == GSYS_NONE && *state) gsys_read_missing(reader, "state", state);
    if (numbers[4] && gsys_trigger_find_clock(load->encounter->trigger, clock_name, &clock) == GSYS_OK) {
        own.clock = (uint8_t)clock;
        own.due = numbers[3];
        own.order = numbers[4];
    } else if (numbers[4]) {
        gsys_read_missing(reader, "clock", clock_name);
    }
    load->state->objects.data[number] = own;
    read_data(load, object, version, bytes, size);
}

static bool was_set_earlier(const void *context, uint32_t a, uint32_t b) {
    const object_state *objects = context;
    return objects[a].order != objects[b].order ? objects[a].order < objects[b].order : a < b;
}

// Builds what follows from the objects' states: the wheels, and then the watched objectives in the same
// array.
static void index_objects(const loader *load) {
    encounter_state *state = load->state;
    gsys_u32s *list = &state->watched;
    if (!allocated(load, gsys_array_reserve(load->env, list, state->objects.count))) return;
    for (uint32_t i = 0; i < state->objects.count; i++) {
        if (state->objects.data[i].order) gsys_array_push(list, i);
    }
    gsys_introsort_ids(list->data, list->count, was_set_earlier, state->objects.data);
    for (uint32_t i = 0; i < list->count; i++) {
        const object_state *own = &state->objects.data[list->data[i]];
        if (!allocated(load, gsys_wheel_reserve_extra(load->env, &state->wheels[own->clock],
                                                      state->objects.count, 1)))
            return;
        gsys_wheel_set(&state->wheels[own->clock], list->data[i], own->due);
        gsys_read_check(load->reader, own->order <= state->at.timers_set, "timer");
    }
    list->count = 0;
    for (uint32_t i = 0; i < state->objects.count; i++) {
        bool is_active = state->objects.data[i].status == GSYS_ENCOUNTER_ACTIVE;
        if (is_active && gsys_encounter_watched_tag(&load->plan->objects.data[i])) gsys_array_push(list, i);
    }
}

static void read_objects(const loader *load) {
    encounter_state *state = load->state;
    if (!allocated(load, gsys_array_resize(load->env, &state->objects, load->plan->objects.count)) ||
        !allocated(load, gsys_array_resize(load->env, &state->data, load->plan->data_words)))
        return;
    for (uint32_t i = 0; i < state->objects.count; i++) {
        const mission_object *object = &load->plan->objects.data[i];
        if (object_is(object, KIND_COUNTER))
            state->objects.data[i].progress = object->values[COUNTER_VALUE].integer;
    }
    uint32_t left = gsys_read_count(load->reader, 71);
    if (left && !load->plan->title)
        gsys_read_fail(load->reader, GSYS_ERR_STATE, "%s needs its mission: read that before the load",
                       load->reader->subject);
    for (; left && is_sound(load); left--) read_object(load);
    index_objects(load);
}

static void read_tallies(const loader *load) {
    encounter_state *state = load->state;
    uint32_t count = gsys_read_count(load->reader, 17);
    if (!allocated(load, gsys_array_resize(load->env, &state->tallies, count))) return;
    for (uint32_t i = 0, id; i < count && is_sound(load); i++) {
        gsys_result result =
            gsys_names_add(load->env, &state->tag_names, gsys_read_string(load->reader), &id);
        gsys_read_check(load->reader, result == GSYS_OK || result == GSYS_ERR_MEMORY, "tag");
        gsys_read_try(load->reader, result);
        gsys_read_bytes(load->reader, &state->tallies.data[i].left[GSYS_ENCOUNTER_DEATH],
                        3 * sizeof(uint32_t));
    }
}

static void read_unit(const loader *load) {
    gsys_reader *reader = load->reader;
    encounter_state *state = load->state;
    uint32_t before = state->units.count;
    unit_record *record = gsys_encounter_track(state, gsys_read_u64(reader));
    record->x = read_coordinate(reader);
    record->y = read_coordinate(reader);
    record->is_placed = gsys_read_u8(reader) != 0;
    record->fate = gsys_read_u8(reader);
    if (!gsys_read_check(reader, state->units.count > before && record->fate <= FATE_REPORTED, "unit") ||
        !record->fate)
        return;
    uint32_t count = gsys_read_count(reader, sizeof(uint32_t));
    const char *tags = gsys_read_view(reader, count * (uint64_t)sizeof(uint32_t));
    if (!allocated(load, gsys_array_reserve_extra(load->env, &state->marks, count))) return;
    for (uint32_t tag; count-- > 0;) {
        memcpy(&tag, tags + count * sizeof tag, sizeof tag);
        if (gsys_read_check(reader, tag < state->tallies.count, "mark"))
            gsys_encounter_mark(state, record, tag);
    }
}

static void read_units(const loader *load) {
    encounter_state *state = load->state;
    read_tallies(load);
    uint32_t count = gsys_read_count(load->reader, 26);
    if (!allocated(load, gsys_encounter_room_for_units(load->env, state, count))) return;
    for (; count && is_sound(load); count--) read_unit(load);
    gsys_read_array(load->reader, load->env, &state->leaving);
    state->at.aged = gsys_read_u32(load->reader);
    gsys_read_check(load->reader, state->at.aged <= state->leaving.count, "list of those leaving");
    if (load->reader->version > 1) gsys_read_array(load->reader, load->env, &state->removed);
}

static void read_task(const loader *load) {
    gsys_reader *reader = load->reader;
    const char *name = gsys_read_string(reader), *kind = gsys_read_string(reader);
    const char *own_signal = gsys_read_string(reader), *clock_name = gsys_read_string(reader);
    uint8_t flags[3];
    gsys_read_bytes(reader, flags, sizeof flags);
    encounter_task task = {GSYS_NONE, flags[0], gsys_read_u32(reader), .is_applied = flags[1] != 0,
                           .left_out = flags[2]};
    task.due = gsys_read_u64(reader);
    task.unit = gsys_read_u64(reader);
    task.x = read_coordinate(reader);
    task.y = read_coordinate(reader);
    bool is_own = task.signal == GSYS_ENCOUNTER_OWN_SIGNALS;
    bool sound = (is_own || task.signal <= GSYS_ENCOUNTER_WAKE) &&
                 (task.count == GSYS_NONE || task.count <= ENCOUNTER_MAX_WAVE);
    if (!gsys_read_check(reader, sound, "task")) return;

    gsys_trigger_clock clock = 0;
    gsys_trigger_find_clock(load->encounter->trigger, clock_name, &clock);
    task.clock = (uint8_t)clock;
    if (task.signal != TASK_DESPAWN) {
        task.object = find_same(load, name, kind);
        if (task.object == GSYS_NONE) return; // it goes with its object
        uint32_t found =
            is_own ? gsys_words_find(load->plan->objects.data[task.object].kind->def.signals, own_signal) : 0;
        if (found == GSYS_NONE) {
            gsys_read_missing(reader, "signal", own_signal);
            return;
        }
        task.signal += found;
    }
    if (allocated(load, gsys_array_reserve_extra(load->env, &load->state->tasks, 1)))
        gsys_array_push(&load->state->tasks, task);
}

static void read_events(const loader *load, gsys_array *events) {
    gsys_read_prefixes(load->reader, load->env, events, sizeof(gsys_encounter_event),
                       GSYS_BYTES_UP_TO(gsys_encounter_event, value));
    for (uint32_t i = 0; i < events->count; i++) {
        uint32_t kind = ((const gsys_encounter_event *)events->data)[i].kind;
        gsys_read_check(load->reader,
                        kind >= GSYS_ENCOUNTER_EVENT_STARTED && kind <= GSYS_ENCOUNTER_EVENT_STALLED,
                        "event");
    }
}

static gsys_result read_state(const loader *load) {
    gsys_reader *reader = load->reader;
    encounter_state *state = load->state;
    uint64_t numbers[3];
    uint8_t flags[4];
    gsys_read_bytes(reader, numbers, sizeof numbers);
    gsys_read_bytes(reader, flags, sizeof flags);
    state->at.seed = numbers[1];
    state->at.timers_set = numbers[2];
    state->at.outcome = flags[0];
    state->at.has_started = flags[1] != 0;
    state->at.is_updating = flags[2] != 0;
    state->at.is_stirred = flags[3] || numbers[0] != load->plan->hash;
    state->at.may_begin = state->at.may_have_ended = state->at.must_sweep = true;
    state->at.free_mark = GSYS_NONE;
    gsys_read_check(reader, flags[0] <= GSYS_ENCOUNTER_LOST && numbers[2] <= INT64_MAX, "outcome");

    read_objects(load);
    read_units(load);
    for (uint32_t left = gsys_read_count(reader, 59); left && is_sound(load); left--) read_task(load);
    read_events(load, &state->pending.raw);
    state->at.posted = gsys_read_u32(reader);
    gsys_read_check(reader, state->at.posted <= state->pending.count, "count of events");
    if (reader->version > 1) read_events(load, &state->events.raw);
    return reader->result;
}

static gsys_result prepare_state(gsys_instance *instance, void *staged, gsys_reader *reader) {
    gsys_encounter *encounter = (gsys_encounter *)instance;
    return read_state(&(loader){encounter, &instance->env, &encounter->plan, staged, reader});
}

gsys_result gsys_encounter_carry_over(gsys_encounter *encounter, const mission *plan,
                                      encounter_state *staged) {
    gsys_env *env = &encounter->base.env;
    gsys_writer writer = gsys_writer_to(NULL, 0);
    write_state(&encounter->base, &writer);
    uint8_t *bytes = gsys_alloc(env, writer.size);
    if (!bytes) return GSYS_ERR_MEMORY;
    writer = gsys_writer_to(bytes, writer.size);
    write_state(&encounter->base, &writer);
    gsys_reader reader = {.cursor = bytes,
                          .left = writer.size,
                          .subject = "the encounter",
                          .version = gsys_encounter_module.version};
    gsys_result result = read_state(&(loader){encounter, env, plan, staged, &reader});
    gsys_free(env, bytes, writer.size);
    return result;
}

const gsys_module gsys_encounter_module = {.name = "encounter",
                                           .version = 2,
                                           .size = sizeof(gsys_encounter),
                                           .state_offset = offsetof(gsys_encounter, state),
                                           .state_size = sizeof(encounter_state),
                                           .visit = visit_state,
                                           .write = write_state,
                                           .prepare = prepare_state};
