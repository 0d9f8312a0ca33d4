// Creating and destroying an encounter, its update, and the queries about its objects.
#include "state.h"

#include "core/fp.h"

enum {
    MAX_WAKES_PER_UPDATE = 4 * GSYS_ENCOUNTER_MAX_OBJECTS // only a repeating timer can come near this
};

// The triggers' gate: a trigger in a group cannot fire while the group is inactive.
static uint32_t group_allows_trigger(void *user, gsys_trigger_key key) {
    const gsys_encounter *encounter = user;
    uint32_t trigger = gsys_map_get(&encounter->mission.triggers_by_key, key);
    uint32_t group = trigger == GSYS_NONE ? GSYS_NONE : encounter->mission.triggers.data[trigger].group;
    return group == GSYS_NONE || encounter->state.objects.data[group].status != GSYS_ENCOUNTER_INACTIVE;
}

static void on_index_destroyed(void *user) {
    ((gsys_encounter *)user)->desc.index = NULL;
}

static void on_bus_destroyed(void *user) {
    ((gsys_encounter *)user)->desc.bus = NULL;
}

static gsys_result set_up(gsys_encounter *encounter) {
    encounter->index_dependent = (gsys_dependent){
        .removing = gsys_encounter_on_index_removal, .destroyed = on_index_destroyed, .user = encounter};
    encounter->bus_dependent = (gsys_dependent){.destroyed = on_bus_destroyed, .user = encounter};
    gsys_instance_add_dependent(gsys_index_instance(encounter->desc.index), &encounter->index_dependent);
    gsys_instance_add_dependent(gsys_bus_instance(encounter->desc.bus), &encounter->bus_dependent);
    encounter->state.scalars.seed = encounter->desc.seed;
    encounter->state.scalars.free_tag_node = GSYS_NONE;
    gsys_trigger_desc desc = {.size = sizeof desc,
                              .seed = encounter->desc.seed,
                              .host = encounter->desc.host,
                              .bus = encounter->desc.bus,
                              .gate = group_allows_trigger,
                              .missed = gsys_encounter_has_missed,
                              .missed_user = encounter,
                              .user = encounter};
    GSYS_TRY(gsys_trigger_create(&desc, &encounter->trigger));
    encounter->base.inner = gsys_trigger_instance(encounter->trigger);
    GSYS_TRY(gsys_encounter_define_builtins(encounter));
    return gsys_encounter_define_vocabulary(encounter);
}

gsys_result gsys_encounter_create(const gsys_encounter_desc *desc, gsys_encounter **encounter) {
    if (!encounter) return GSYS_ERR_ARGUMENT;
    *encounter = NULL;
    gsys_encounter_desc settings;
    GSYS_TRY(gsys_desc_read(&settings, sizeof settings, desc));
    if (!settings.bus || !settings.index) return GSYS_ERR_ARGUMENT;
    gsys_result result;
    gsys_encounter *created = gsys_instance_create(&gsys_encounter_module, settings.host, &result);
    if (!created) return result;
    created->desc = settings;
    result = set_up(created);
    if (result == GSYS_OK) {
        *encounter = created;
    } else {
        gsys_encounter_destroy(created);
    }
    return result;
}

void gsys_encounter_free_mission(gsys_env *env, encounter_mission *mission) {
    gsys_array_free(env, &mission->objects);
    gsys_array_free(env, &mission->triggers);
    gsys_array_free(env, &mission->objectives);
    gsys_array_free(env, &mission->regions);
    gsys_array_free(env, &mission->families);
    gsys_visit_free(env, gsys_map_visit, &mission->objects_by_key);
    gsys_visit_free(env, gsys_map_visit, &mission->triggers_by_key);
    gsys_visit_free(env, gsys_map_visit, &mission->named_tags);
    gsys_arena_free(env, &mission->arena);
}

gsys_result gsys_encounter_destroy(gsys_encounter *encounter) {
    if (!encounter) return GSYS_OK;
    if (encounter->base.busy) return GSYS_ERR_BUSY;
    GSYS_TRY(gsys_trigger_destroy(encounter->trigger));
    const gsys_encounter_desc *desc = &encounter->desc;
    if (desc->index)
        gsys_instance_remove_dependent(gsys_index_instance(desc->index), &encounter->index_dependent);
    if (desc->bus) gsys_instance_remove_dependent(gsys_bus_instance(desc->bus), &encounter->bus_dependent);
    gsys_env *env = &encounter->base.env;
    gsys_encounter_free_mission(env, &encounter->mission);
    gsys_arena_free(env, &encounter->vocabulary_arena);
    gsys_array_free(env, &encounter->kinds);
    gsys_array_free(env, &encounter->scratch_units);
    gsys_array_free(env, &encounter->scratch_tags);
    gsys_array_free(env, &encounter->scratch_tag_ids);
    gsys_array_free(env, &encounter->move_undo_log);
    gsys_instance_destroy(&encounter->base);
    return GSYS_OK;
}

gsys_result gsys_encounter_reserve(gsys_encounter *encounter, uint32_t units, uint32_t events) {
    if (!encounter) return GSYS_ERR_ARGUMENT;
    gsys_env *env = &encounter->base.env;
    encounter_state *state = &encounter->state;
    GSYS_TRY(gsys_encounter_reserve_units(env, state, units - GSYS_MIN(units, state->units.count)));
    GSYS_TRY(gsys_array_reserve(env, &encounter->move_undo_log, units));
    // The two event arrays are swapped at each update. The published array must not move while it has events,
    // because the host may be reading them.
    if (state->events.count == 0) GSYS_TRY(gsys_array_reserve(env, &state->events, events));
    return gsys_array_reserve(env, &state->pending_events, events);
}

// ---- The update ----

// A reload may have given a duration to an object that was active without one. An `occupy` is left out,
// because evaluating it starts its timer.
static gsys_result start_missing_timers(gsys_encounter *encounter) {
    if (encounter->state.scalars.outcome != GSYS_ENCOUNTER_RUNNING) return GSYS_OK;
    for (uint32_t i = 0; i < encounter->mission.objects.count; i++) {
        const mission_object *object = &encounter->mission.objects.data[i];
        const encounter_object_state *object_state = &encounter->state.objects.data[i];
        bool needs_timer = object_state->status == GSYS_ENCOUNTER_ACTIVE && object_duration(object) &&
                           !object_is(object, KIND_OCCUPY);
        if (needs_timer && !object_state->timer_order)
            GSYS_TRY(gsys_encounter_start_timer(encounter, i, object->clock, object_duration(object)));
    }
    return GSYS_OK;
}

// Activates the new objects that start active. All objects are new at the first update, and some may be new
// after a reload.
static gsys_result initialise_objects(gsys_encounter *encounter) {
    encounter_state *state = &encounter->state;
    const encounter_mission *mission = &encounter->mission;
    if (!state->scalars.needs_initialising || !mission->title) return GSYS_OK;
    GSYS_TRY(start_missing_timers(encounter));
    GSYS_TRY(gsys_encounter_define_families(encounter));
    GSYS_TRY(encounter_reserve_events(encounter, 1));
    GSYS_TRY(encounter_reserve_tasks(encounter, mission->objects.count));
    if (!state->scalars.has_started) encounter_record_event(encounter, GSYS_ENCOUNTER_EVENT_STARTED, 0, 0, 0);
    for (uint32_t i = 0; i < mission->objects.count; i++) {
        const mission_object *object = &mission->objects.data[i];
        bool is_group_active =
            object->group == GSYS_NONE || state->objects.data[object->group].status == GSYS_ENCOUNTER_ACTIVE;
        if (!state->objects.data[i].is_initialised && is_group_active && object->starts_active)
            encounter_queue_signal(encounter, i, GSYS_ENCOUNTER_ACTIVATE);
        state->objects.data[i].is_initialised = true;
    }
    state->scalars.has_started = true;
    state->scalars.needs_initialising = false;
    return gsys_encounter_drain_queue(encounter);
}

static gsys_result run_timers(gsys_encounter *encounter) {
    encounter_state *state = &encounter->state;
    uint32_t wakes = 0;
    for (uint32_t clock = 0; gsys_trigger_clock_name(encounter->trigger, clock); clock++) {
        uint64_t now = gsys_trigger_time(encounter->trigger, clock);
        for (uint32_t object; (object = gsys_wheel_peek(&state->wheels[clock], now)) != GSYS_NONE;) {
            if (wakes++ == MAX_WAKES_PER_UPDATE) return GSYS_ERR_LIMIT;
            GSYS_TRY(encounter_reserve_tasks(encounter, 1));
            encounter_task wake = {.object = object,
                                   .signal = GSYS_ENCOUNTER_WAKE,
                                   .count = GSYS_NONE,
                                   .clock = (uint8_t)clock,
                                   .due = state->objects.data[object].due};
            gsys_array_push(&state->tasks, wake);
            gsys_encounter_stop_timer(encounter, object);
            GSYS_TRY(gsys_encounter_drain_queue(encounter));
        }
    }
    return GSYS_OK;
}

// Objectives are evaluated before the timers run, so that a `defend` whose unit dies in its last tick fails.
// They are evaluated again afterwards, because the handler of a wake may have spawned or removed units.
static gsys_result run_tick(gsys_encounter *encounter) {
    GSYS_TRY(gsys_encounter_drain_queue(encounter));
    GSYS_TRY(initialise_objects(encounter));
    GSYS_TRY(gsys_encounter_report_removals(encounter));
    GSYS_TRY(gsys_encounter_evaluate_objectives(encounter));
    GSYS_TRY(run_timers(encounter));
    if (encounter->state.scalars.are_objectives_dirty)
        GSYS_TRY(gsys_encounter_evaluate_objectives(encounter));
    GSYS_TRY(gsys_encounter_update_outcome(encounter));

    encounter_state *state = &encounter->state;
    GSYS_ASSERT(state->tasks.count == 0 && state->scalars.posted_count == state->pending_events.count);
    gsys_encounter_expire_units(state);
    gsys_array published = state->pending_events.raw;
    state->pending_events.raw = state->events.raw;
    state->events.raw = published;
    state->pending_events.count = state->scalars.posted_count = 0;
    state->scalars.is_updating = false;
    return GSYS_OK;
}

// Whether another encounter has started on the same bus. The two would fire each other's triggers.
static bool shares_bus(const gsys_encounter *encounter) {
    const gsys_dependent *dependent = gsys_bus_instance(encounter->desc.bus)->dependents;
    for (; dependent; dependent = dependent->next) {
        bool is_encounter = dependent->destroyed == on_bus_destroyed;
        if (!is_encounter) continue;
        const gsys_encounter *other = dependent->user;
        if (other != encounter && other->state.scalars.has_started) return true;
    }
    return false;
}

static gsys_result update(gsys_encounter *encounter, uint64_t now, gsys_error *error) {
    if (!encounter->desc.index || !encounter->desc.bus)
        return gsys_fail(error, GSYS_ERR_STATE, "the encounter's index or bus has been destroyed");
    if (encounter->state.scalars.needs_initialising && shares_bus(encounter))
        return gsys_fail(error, GSYS_ERR_STATE, "another encounter is running on this bus; destroy it first");
    if (encounter->has_deferred_memory_error)
        return gsys_fail(error, GSYS_ERR_MEMORY, "memory ran out since the last update, and work was paused");
    // A retry must not update the triggers again, because that would discard their unread events.
    bool is_retry = encounter->state.scalars.is_updating && now == gsys_trigger_time(encounter->trigger, 0);
    gsys_result result = gsys_encounter_drain_queue(encounter);
    if (result == GSYS_OK && !is_retry) GSYS_TRY(gsys_trigger_update(encounter->trigger, now, error));
    if (result == GSYS_OK) {
        encounter->state.scalars.is_updating = true;
        result = run_tick(encounter);
    }
    if (result != GSYS_ERR_LIMIT) return gsys_fail_plain(error, result);
    const encounter_state *state = &encounter->state;
    uint32_t object = state->tasks.count ? state->tasks.data[state->scalars.next_task].object : GSYS_NONE;
    if (object == GSYS_NONE)
        return gsys_fail(error, result, "too many timers or despawns are due for one update");
    return gsys_fail(error, result, "objects signal each other without end; the next is \"%s\"",
                     encounter->mission.objects.data[object].name);
}

gsys_result gsys_encounter_update(gsys_encounter *encounter, uint64_t now, gsys_error *error) {
    if (!encounter) return gsys_fail_plain(error, GSYS_ERR_ARGUMENT);
    if (encounter->base.busy || encounter->base.inner->busy) return gsys_fail_plain(error, GSYS_ERR_BUSY);
    if (now < gsys_trigger_time(encounter->trigger, 0)) return gsys_fail_plain(error, GSYS_ERR_TIME);
    gsys_zone_begin(&encounter->base.env, "encounter.update");
    encounter->base.busy++;
    gsys_result result = update(encounter, now, error);
    if (result == GSYS_ERR_MEMORY) encounter->has_deferred_memory_error = false;
    encounter->base.busy--;
    gsys_zone_end(&encounter->base.env);
    return result;
}

// ---- Queries ----

gsys_result gsys_encounter_list(const gsys_encounter *encounter, const char *kind, gsys_encounter_key *out,
                                uint32_t capacity, uint32_t *total) {
    if (!encounter || !total || (capacity && !out)) return GSYS_ERR_ARGUMENT;
    const encounter_kind *wanted = kind ? gsys_encounter_find_kind(encounter, kind) : NULL;
    if (kind && !wanted) return GSYS_ERR_NOT_FOUND;
    uint32_t count = 0;
    for (uint32_t i = 0; i < encounter->mission.objects.count; i++) {
        const mission_object *object = &encounter->mission.objects.data[i];
        if (wanted && object->kind != wanted) continue;
        if (count < capacity) out[count] = object->key;
        count++;
    }
    *total = count;
    return GSYS_OK;
}

gsys_result gsys_encounter_list_objectives(const gsys_encounter *encounter, gsys_encounter_key *out,
                                           uint32_t capacity, uint32_t *total) {
    if (!encounter || !total || (capacity && !out)) return GSYS_ERR_ARGUMENT;
    const encounter_mission *mission = &encounter->mission;
    *total = mission->objectives.count;
    for (uint32_t i = 0; i < GSYS_MIN(capacity, *total); i++)
        out[i] = mission->objects.data[mission->objectives.data[i]].key;
    return GSYS_OK;
}

gsys_result gsys_encounter_object_info(const gsys_encounter *encounter, gsys_encounter_key key,
                                       gsys_encounter_object_status *status) {
    uint32_t index = encounter_find_object(encounter, key);
    if (index == GSYS_NONE) return encounter ? GSYS_ERR_NOT_FOUND : GSYS_ERR_ARGUMENT;
    const mission_object *object = &encounter->mission.objects.data[index];
    const encounter_object_state *state = &encounter->state.objects.data[index];
    gsys_encounter_object_status filled = {
        .flags = object->kind->def.flags | (object->is_optional ? GSYS_ENCOUNTER_OPTIONAL : 0),
        .status = state->status,
        .state = state->state,
        .progress = gsys_encounter_progress(encounter, index),
        .goal = object_duration(object) ? object_duration(object) : state->goal,
        .group = object->group == GSYS_NONE ? 0 : encounter->mission.objects.data[object->group].key,
        .name = object->name,
        .title = object->title,
        .kind = &object->kind->def,
        .values = object->values,
        .data = object->kind->def.data_size ? encounter->state.data.data + object->data_offset : NULL,
        .missing = state->history.is_stalled ? state->history.missing : 0};
    return gsys_desc_write(status, &filled, sizeof filled);
}

gsys_result gsys_encounter_find_value(const gsys_encounter *encounter, gsys_encounter_key key,
                                      const char *parameter, gsys_value *value) {
    if (!encounter || !parameter || !value) return GSYS_ERR_ARGUMENT;
    uint32_t index = encounter_find_object(encounter, key);
    if (index == GSYS_NONE) return GSYS_ERR_NOT_FOUND;
    const mission_object *object = &encounter->mission.objects.data[index];
    uint32_t parameter_index = gsys_signature_find(object->kind->keys, parameter);
    if (parameter_index >= object->kind->def.parameter_count) return GSYS_ERR_NOT_FOUND;
    *value = object->values[parameter_index];
    return GSYS_OK;
}

gsys_result gsys_encounter_region_info(const gsys_encounter *encounter, gsys_encounter_key key,
                                       gsys_encounter_region_status *status) {
    uint32_t index = encounter_find_object(encounter, key);
    if (index == GSYS_NONE) return encounter ? GSYS_ERR_NOT_FOUND : GSYS_ERR_ARGUMENT;
    const mission_object *region = &encounter->mission.objects.data[index];
    if (!object_is(region, KIND_REGION)) return GSYS_ERR_ARGUMENT;
    gsys_encounter_region_status filled = {0};
    gsys_fp_mode mode = gsys_fp_enter();
    gsys_encounter_describe_region(&encounter->mission, region, &filled);
    gsys_fp_leave(mode);
    return gsys_desc_write(status, &filled, sizeof filled);
}

uint32_t gsys_encounter_outcome(const gsys_encounter *encounter) {
    return encounter ? encounter->state.scalars.outcome : 0;
}

const char *gsys_encounter_title(const gsys_encounter *encounter) {
    if (!encounter) return NULL;
    return encounter->mission.title ? encounter->mission.title : "";
}

uint64_t gsys_encounter_mission_hash(const gsys_encounter *encounter) {
    if (!encounter) return 0;
    return gsys_hash_bytes(&encounter->mission.hash, sizeof(uint64_t),
                           gsys_trigger_definition_hash(encounter->trigger));
}

gsys_result gsys_encounter_events(const gsys_encounter *encounter, gsys_span *events) {
    if (!encounter || !events) return GSYS_ERR_ARGUMENT;
    *events = gsys_array_span(&encounter->state.events);
    return GSYS_OK;
}

gsys_trigger *gsys_encounter_trigger(gsys_encounter *encounter) {
    return encounter ? encounter->trigger : NULL;
}

uint64_t gsys_encounter_memory(const gsys_encounter *encounter) {
    return encounter ? gsys_instance_memory(&encounter->base) + gsys_trigger_memory(encounter->trigger) : 0;
}

gsys_result gsys_encounter_save(const gsys_encounter *encounter, void *out, uint64_t capacity,
                                uint64_t *size) {
    return gsys_instance_save((const gsys_instance *)encounter, out, capacity, size);
}

gsys_result gsys_encounter_load(gsys_encounter *encounter, const void *bytes, uint64_t size,
                                gsys_error *error) {
    return gsys_instance_load((gsys_instance *)encounter, bytes, size, error);
}

uint64_t gsys_encounter_hash(const gsys_encounter *encounter) {
    return gsys_instance_hash((const gsys_instance *)encounter);
}

gsys_instance *gsys_encounter_instance(gsys_encounter *encounter) {
    return (gsys_instance *)encounter;
}
