// The life of an encounter, its update, and the calls that ask about its objects.
#include "state.h"

#include "core/fp.h"

enum {
    MAX_WAKES_AT_ONCE = 4 * GSYS_ENCOUNTER_MAX_OBJECTS // in one update; only a repeating timer can come near
};

static uint32_t group_is_open(void *user, gsys_trigger_key key) {
    const gsys_encounter *encounter = user;
    uint32_t trigger = gsys_map_get(&encounter->plan.triggers_by_key, key);
    uint32_t group = trigger == GSYS_NONE ? GSYS_NONE : encounter->plan.triggers.data[trigger].group;
    return group == GSYS_NONE || encounter->state.objects.data[group].status != GSYS_ENCOUNTER_INACTIVE;
}

static void lose_index(void *user) {
    ((gsys_encounter *)user)->desc.index = NULL;
}

static void lose_bus(void *user) {
    ((gsys_encounter *)user)->desc.bus = NULL;
}

static gsys_result set_up(gsys_encounter *encounter) {
    encounter->on_index = (gsys_dependent){NULL, gsys_encounter_note_removal, lose_index, encounter};
    encounter->on_bus = (gsys_dependent){NULL, NULL, lose_bus, encounter};
    gsys_instance_add_dependent(gsys_index_instance(encounter->desc.index), &encounter->on_index);
    gsys_instance_add_dependent(gsys_bus_instance(encounter->desc.bus), &encounter->on_bus);
    encounter->state.at.seed = encounter->desc.seed;
    encounter->state.at.free_mark = GSYS_NONE;
    gsys_trigger_desc desc = {.size = sizeof desc,
                              .seed = encounter->desc.seed,
                              .host = encounter->desc.host,
                              .bus = encounter->desc.bus,
                              .gate = group_is_open,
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
    gsys_encounter_desc own;
    GSYS_TRY(gsys_desc_read(&own, sizeof own, desc));
    if (!own.bus || !own.index) return GSYS_ERR_ARGUMENT;
    gsys_result result;
    gsys_encounter *created = gsys_instance_create(&gsys_encounter_module, own.host, &result);
    if (!created) return result;
    created->desc = own;
    result = set_up(created);
    if (result == GSYS_OK) {
        *encounter = created;
    } else {
        gsys_encounter_destroy(created);
    }
    return result;
}

void gsys_encounter_free_mission(gsys_env *env, mission *plan) {
    gsys_array_free(env, &plan->objects);
    gsys_array_free(env, &plan->triggers);
    gsys_array_free(env, &plan->objectives);
    gsys_array_free(env, &plan->regions);
    gsys_array_free(env, &plan->families);
    gsys_visit_free(env, gsys_map_visit, &plan->objects_by_key);
    gsys_visit_free(env, gsys_map_visit, &plan->triggers_by_key);
    gsys_visit_free(env, gsys_map_visit, &plan->tags);
    gsys_arena_free(env, &plan->arena);
}

gsys_result gsys_encounter_destroy(gsys_encounter *encounter) {
    if (!encounter) return GSYS_OK;
    if (encounter->base.busy) return GSYS_ERR_BUSY;
    GSYS_TRY(gsys_trigger_destroy(encounter->trigger));
    const gsys_encounter_desc *desc = &encounter->desc;
    if (desc->index) gsys_instance_remove_dependent(gsys_index_instance(desc->index), &encounter->on_index);
    if (desc->bus) gsys_instance_remove_dependent(gsys_bus_instance(desc->bus), &encounter->on_bus);
    gsys_env *env = &encounter->base.env;
    gsys_encounter_free_mission(env, &encounter->plan);
    gsys_arena_free(env, &encounter->vocabulary);
    gsys_array_free(env, &encounter->kinds);
    gsys_array_free(env, &encounter->chosen_units);
    gsys_array_free(env, &encounter->tags);
    gsys_array_free(env, &encounter->tag_ids);
    gsys_array_free(env, &encounter->before_moves);
    gsys_instance_destroy(&encounter->base);
    return GSYS_OK;
}

gsys_result gsys_encounter_reserve(gsys_encounter *encounter, uint32_t units, uint32_t events) {
    if (!encounter) return GSYS_ERR_ARGUMENT;
    gsys_env *env = &encounter->base.env;
    encounter_state *state = &encounter->state;
    GSYS_TRY(gsys_encounter_room_for_units(env, state, units - GSYS_MIN(units, state->units.count)));
    GSYS_TRY(gsys_array_reserve(env, &encounter->before_moves, units));
    // The two lists change places at each update. One that the host may be reading must not move.
    if (state->events.count == 0) GSYS_TRY(gsys_array_reserve(env, &state->events, events));
    return gsys_array_reserve(env, &state->pending, events);
}

// ---- The update ----

// A reload may have given a time to an object that was running without one.
static gsys_result start_missing_timers(gsys_encounter *encounter) {
    for (uint32_t i = 0;
         i < encounter->plan.objects.count && encounter->state.at.outcome == GSYS_ENCOUNTER_RUNNING; i++) {
        const mission_object *object = &encounter->plan.objects.data[i];
        const object_state *own = &encounter->state.objects.data[i];
        if (own->status != GSYS_ENCOUNTER_ACTIVE || own->order || !object_time(object) ||
            object_is(object, KIND_OCCUPY))
            continue;
        GSYS_TRY(gsys_encounter_start_timer(encounter, i, object->clock, object_time(object)));
    }
    return GSYS_OK;
}

// Starts the objects that are new: all of them at first, and a few after a reload.
static gsys_result begin_objects(gsys_encounter *encounter) {
    encounter_state *state = &encounter->state;
    const mission *plan = &encounter->plan;
    if (!state->at.may_begin || !plan->title) return GSYS_OK;
    GSYS_TRY(start_missing_timers(encounter));
    GSYS_TRY(gsys_encounter_define_families(encounter));
    GSYS_TRY(encounter_room_for_events(encounter, 1));
    GSYS_TRY(encounter_room_for_tasks(encounter, plan->objects.count));
    if (!state->at.has_started) encounter_record(encounter, GSYS_ENCOUNTER_EVENT_STARTED, 0, 0, 0);
    for (uint32_t i = 0; i < plan->objects.count; i++) {
        const mission_object *object = &plan->objects.data[i];
        bool is_open =
            object->group == GSYS_NONE || state->objects.data[object->group].status == GSYS_ENCOUNTER_ACTIVE;
        if (!state->objects.data[i].has_begun && is_open && object->starts_active)
            encounter_queue(encounter, i, GSYS_ENCOUNTER_ACTIVATE);
        state->objects.data[i].has_begun = true;
    }
    state->at.has_started = true;
    state->at.may_begin = false;
    return gsys_encounter_settle(encounter);
}

static gsys_result run_timers(gsys_encounter *encounter) {
    encounter_state *state = &encounter->state;
    uint32_t wakes = 0;
    for (uint32_t clock = 0; gsys_trigger_clock_name(encounter->trigger, clock); clock++) {
        uint64_t now = gsys_trigger_time(encounter->trigger, clock);
        for (uint32_t object; (object = gsys_wheel_peek(&state->wheels[clock], now)) != GSYS_NONE;) {
            if (wakes++ == MAX_WAKES_AT_ONCE) return GSYS_ERR_LIMIT;
            GSYS_TRY(encounter_room_for_tasks(encounter, 1));
            gsys_array_push(&state->tasks,
                            (encounter_task){object, GSYS_ENCOUNTER_WAKE, GSYS_NONE, (uint8_t)clock,
                                             .due = state->objects.data[object].due});
            gsys_encounter_stop_timer(encounter, object);
            GSYS_TRY(gsys_encounter_settle(encounter));
        }
    }
    return GSYS_OK;
}

// Objectives are judged before the timers, so that a defence that falls in its last tick is lost, and again
// after them, for what they have spawned.
static gsys_result play_tick(gsys_encounter *encounter) {
    GSYS_TRY(gsys_encounter_settle(encounter));
    GSYS_TRY(begin_objects(encounter));
    GSYS_TRY(gsys_encounter_report_removals(encounter));
    GSYS_TRY(gsys_encounter_judge(encounter));
    GSYS_TRY(run_timers(encounter));
    if (encounter->state.at.is_stirred) GSYS_TRY(gsys_encounter_judge(encounter));
    GSYS_TRY(gsys_encounter_decide(encounter));

    encounter_state *state = &encounter->state;
    gsys_encounter_age_units(state);
    gsys_array published = state->pending.raw;
    state->pending.raw = state->events.raw;
    state->events.raw = published;
    state->pending.count = state->at.posted = 0;
    state->at.is_updating = false;
    return GSYS_OK;
}

// Whether another encounter's mission has started on this one's bus. Each would fire the other's triggers.
static bool shares_bus(const gsys_encounter *encounter) {
    for (const gsys_dependent *one = gsys_bus_instance(encounter->desc.bus)->dependents; one;
         one = one->next) {
        const gsys_encounter *other = one->destroyed == lose_bus ? one->user : encounter;
        if (other != encounter && other->state.at.has_started) return true;
    }
    return false;
}

static gsys_result update(gsys_encounter *encounter, uint64_t now, gsys_error *error) {
    if (!encounter->desc.index || !encounter->desc.bus)
        return gsys_fail(error, GSYS_ERR_STATE, "the encounter's index or bus has been destroyed");
    if (encounter->state.at.may_begin && shares_bus(encounter))
        return gsys_fail(error, GSYS_ERR_STATE, "another encounter is playing on this bus; destroy it first");
    if (encounter->lacked_memory)
        return gsys_fail(error, GSYS_ERR_MEMORY,
                         "memory ran out since the last update, and work was held up");
    // A retry must not update the triggers again, which would wipe their events before the host has seen
    // them.
    bool is_retry = encounter->state.at.is_updating && now == gsys_trigger_time(encounter->trigger, 0);
    gsys_result result = gsys_encounter_settle(encounter);
    if (result == GSYS_OK && !is_retry) GSYS_TRY(gsys_trigger_update(encounter->trigger, now, error));
    if (result == GSYS_OK) {
        encounter->state.at.is_updating = true;
        result = play_tick(encounter);
    }
    if (result != GSYS_ERR_LIMIT) return gsys_fail_plain(error, result);
    const encounter_state *state = &encounter->state;
    uint32_t object = state->tasks.count ? state->tasks.data[state->at.next_task].object : GSYS_NONE;
    if (object == GSYS_NONE) return gsys_fail(error, result, "too much has fallen due for one update");
    return gsys_fail(error, result, "objects go on signalling each other; the next is \"%s\"",
                     encounter->plan.objects.data[object].name);
}

gsys_result gsys_encounter_update(gsys_encounter *encounter, uint64_t now, gsys_error *error) {
    if (!encounter) return gsys_fail_plain(error, GSYS_ERR_ARGUMENT);
    if (encounter->base.busy || encounter->base.inner->busy) return gsys_fail_plain(error, GSYS_ERR_BUSY);
    if (now < gsys_trigger_time(encounter->trigger, 0)) return gsys_fail_plain(error, GSYS_ERR_TIME);
    gsys_zone_begin(&encounter->base.env, "encounter.update");
    encounter->base.busy++;
    gsys_result result = update(encounter, now, error);
    if (result == GSYS_ERR_MEMORY) encounter->lacked_memory = false;
    encounter->base.busy--;
    gsys_zone_end(&encounter->base.env);
    return result;
}

// ---- Questions ----

gsys_result gsys_encounter_list(const gsys_encounter *encounter, const char *kind, gsys_encounter_key *out,
                                uint32_t capacity, uint32_t *total) {
    if (!encounter || !total || (capacity && !out)) return GSYS_ERR_ARGUMENT;
    const encounter_kind *wanted = kind ? gsys_encounter_find_kind(encounter, kind) : NULL;
    if (kind && !wanted) return GSYS_ERR_NOT_FOUND;
    uint32_t count = 0;
    for (uint32_t i = 0; i < encounter->plan.objects.count; i++) {
        const mission_object *object = &encounter->plan.objects.data[i];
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
    const mission *plan = &encounter->plan;
    *total = plan->objectives.count;
    for (uint32_t i = 0; i < GSYS_MIN(capacity, *total); i++)
        out[i] = plan->objects.data[plan->objectives.data[i]].key;
    return GSYS_OK;
}

gsys_result gsys_encounter_object_info(const gsys_encounter *encounter, gsys_encounter_key key,
                                       gsys_encounter_object_status *status) {
    uint32_t number = encounter_find(encounter, key);
    if (number == GSYS_NONE) return encounter ? GSYS_ERR_NOT_FOUND : GSYS_ERR_ARGUMENT;
    const mission_object *def = &encounter->plan.objects.data[number];
    const object_state *state = &encounter->state.objects.data[number];
    gsys_encounter_object_status own = {
        .flags = def->kind->def.flags | (def->is_optional ? GSYS_ENCOUNTER_OPTIONAL : 0),
        .status = state->status,
        .state = state->state,
        .progress = gsys_encounter_progress(encounter, number),
        .goal = object_time(def) ? object_time(def) : state->goal,
        .group = def->group == GSYS_NONE ? 0 : encounter->plan.objects.data[def->group].key,
        .name = def->name,
        .title = def->title,
        .kind = &def->kind->def,
        .values = def->values,
        .data = def->kind->def.data_size ? encounter->state.data.data + def->data_word : NULL,
        .missing = state->units.is_stalled ? state->units.missing : 0};
    return gsys_desc_write(status, &own, sizeof own);
}

gsys_result gsys_encounter_find_value(const gsys_encounter *encounter, gsys_encounter_key key,
                                      const char *parameter, gsys_value *value) {
    if (!encounter || !parameter || !value) return GSYS_ERR_ARGUMENT;
    uint32_t number = encounter_find(encounter, key);
    if (number == GSYS_NONE) return GSYS_ERR_NOT_FOUND;
    const mission_object *object = &encounter->plan.objects.data[number];
    uint32_t place = gsys_signature_find(object->kind->keys, parameter);
    if (place >= object->kind->def.parameter_count) return GSYS_ERR_NOT_FOUND;
    *value = object->values[place];
    return GSYS_OK;
}

gsys_result gsys_encounter_region_info(const gsys_encounter *encounter, gsys_encounter_key key,
                                       gsys_encounter_region_status *status) {
    uint32_t number = encounter_find(encounter, key);
    if (number == GSYS_NONE) return encounter ? GSYS_ERR_NOT_FOUND : GSYS_ERR_ARGUMENT;
    const mission_object *region = &encounter->plan.objects.data[number];
    if (!object_is(region, KIND_REGION)) return GSYS_ERR_ARGUMENT;
    gsys_encounter_region_status own = {0};
    gsys_fp_mode mode = gsys_fp_enter();
    gsys_encounter_measure(&encounter->plan, region, &own);
    gsys_fp_leave(mode);
    return gsys_desc_write(status, &own, sizeof own);
}

uint32_t gsys_encounter_outcome(const gsys_encounter *encounter) {
    return encounter ? encounter->state.at.outcome : 0;
}

const char *gsys_encounter_title(const gsys_encounter *encounter) {
    return !encounter ? NULL : encounter->plan.title ? encounter->plan.title : "";
}

uint64_t gsys_encounter_mission_hash(const gsys_encounter *encounter) {
    if (!encounter) return 0;
    return gsys_hash_bytes(&encounter->plan.hash, sizeof(uint64_t),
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
