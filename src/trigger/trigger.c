// Creating and destroying a trigger instance, its clocks, and the calls that every stateful module has.
#include "state.h"

#include "core/containers/names.h"

static void on_bus_destroyed(void *user) {
    ((gsys_trigger *)user)->bus = NULL;
}

gsys_result gsys_trigger_create(const gsys_trigger_desc *desc, gsys_trigger **trigger) {
    if (!trigger) return GSYS_ERR_ARGUMENT;
    *trigger = NULL;
    gsys_trigger_desc settings;
    GSYS_TRY(gsys_desc_read(&settings, sizeof settings, desc));
    if (!settings.bus || settings.reserved) return GSYS_ERR_ARGUMENT;
    gsys_result result;
    gsys_trigger *created = gsys_instance_create(&gsys_trigger_module, settings.host, &result);
    if (!created) return result;
    created->bus = settings.bus;
    created->bus_dependent = (gsys_dependent){.destroyed = on_bus_destroyed, .user = created};
    gsys_instance_add_dependent(gsys_bus_instance(settings.bus), &created->bus_dependent);
    created->gate = settings.gate;
    created->missed = settings.missed;
    created->missed_user = settings.missed_user;
    created->user = settings.user;
    created->clock_names[created->clock_count++] = "ticks";
    created->state.scalars.seed = settings.seed;
    created->state.scalars.first_delay = created->state.scalars.last_delay = GSYS_NONE;
    result = gsys_trigger_define_builtins(created);
    if (result == GSYS_OK) {
        *trigger = created;
    } else {
        gsys_trigger_destroy(created);
    }
    return result;
}

gsys_result gsys_trigger_destroy(gsys_trigger *trigger) {
    if (!trigger) return GSYS_OK;
    if (trigger->base.busy) return GSYS_ERR_BUSY;
    gsys_env *env = &trigger->base.env;
    if (trigger->bus)
        gsys_instance_remove_dependent(gsys_bus_instance(trigger->bus), &trigger->bus_dependent);
    for (uint32_t i = 0; i < trigger->kinds.count; i++) {
        const trigger_kind *kind = trigger->kinds.data[i];
        for (uint32_t j = 0; kind->type == GSYS_TYPE_MESSAGE && j < GSYS_COUNT_OF(kind->subscriptions); j++)
            gsys_bus_unsubscribe(trigger->bus, kind->subscriptions[j]);
    }
    for (uint32_t slot = 0; slot < trigger->rules.count; slot++) {
        gsys_trigger_free_rule(trigger, trigger->rules.data[slot]);
    }
    gsys_array_free(env, &trigger->kinds);
    gsys_array_free(env, &trigger->rules);
    gsys_map *maps[] = {&trigger->kinds_by_name, &trigger->declared_domains, &trigger->slots_by_key,
                        &trigger->routes};
    for (uint32_t i = 0; i < GSYS_COUNT_OF(maps); i++) gsys_visit_free(env, gsys_map_visit, maps[i]);
    gsys_visit_free(env, gsys_slots_visit, &trigger->slots);
    gsys_arena_free(env, &trigger->vocabulary_arena);
    gsys_instance_destroy(&trigger->base);
    return GSYS_OK;
}

// How far `count` is below `total`, or 0.
static uint32_t shortfall(uint32_t total, uint32_t count) {
    return total > count ? total - count : 0;
}

gsys_result gsys_trigger_reserve(gsys_trigger *trigger, uint32_t triggers, uint32_t delays, uint32_t events) {
    if (!trigger) return GSYS_ERR_ARGUMENT;
    gsys_env *env = &trigger->base.env;
    trigger_state *state = &trigger->state;
    GSYS_TRY(gsys_trigger_reserve_rules(trigger, shortfall(triggers, trigger->slots.live_count)));
    GSYS_TRY(gsys_array_reserve(env, &state->listeners, triggers));
    uint32_t extra = shortfall(delays, state->delay_slots.live_count);
    GSYS_TRY(gsys_slots_reserve_extra(env, &state->delay_slots, extra));
    GSYS_TRY(gsys_array_reserve(env, &state->delays, delays));
    GSYS_TRY(gsys_map_reserve_extra(env, &state->delays_by_name, extra));
    for (uint32_t clock = 0; clock < trigger->clock_count && delays; clock++) {
        GSYS_TRY(gsys_wheel_reserve_extra(env, &state->wheels[clock], delays, extra));
    }
    // The two event arrays are swapped at each update. The published array must not move while it has events,
    // because the host may be reading them.
    if (state->events.count == 0) GSYS_TRY(gsys_array_reserve(env, &state->events, events));
    return gsys_array_reserve(env, &state->pending_events, events);
}

// ---- Clocks ----

gsys_result gsys_trigger_define_clock(gsys_trigger *trigger, const char *name, gsys_trigger_clock *clock) {
    if (!trigger || !clock) return GSYS_ERR_ARGUMENT;
    GSYS_TRY(gsys_name_check(name));
    gsys_trigger_clock existing;
    if (gsys_trigger_find_clock(trigger, name, &existing) == GSYS_OK) return GSYS_ERR_EXISTS;
    if (trigger->clock_count == GSYS_TRIGGER_MAX_CLOCKS) return GSYS_ERR_LIMIT;
    if (!gsys_copy_string_field(&trigger->base.env, &trigger->vocabulary_arena, &name))
        return GSYS_ERR_MEMORY;
    *clock = trigger->clock_count++;
    trigger->clock_names[*clock] = name;
    return GSYS_OK;
}

gsys_result gsys_trigger_find_clock(const gsys_trigger *trigger, const char *name,
                                    gsys_trigger_clock *clock) {
    if (!trigger || !name || !clock) return GSYS_ERR_ARGUMENT;
    for (uint32_t i = 0; i < trigger->clock_count; i++) {
        if (strcmp(trigger->clock_names[i], name) != 0) continue;
        *clock = i;
        return GSYS_OK;
    }
    return GSYS_ERR_NOT_FOUND;
}

const char *gsys_trigger_clock_name(const gsys_trigger *trigger, gsys_trigger_clock clock) {
    return trigger && clock < trigger->clock_count ? trigger->clock_names[clock] : NULL;
}

gsys_result gsys_trigger_advance(gsys_trigger *trigger, gsys_trigger_clock clock, uint32_t steps) {
    if (!trigger || clock == 0) return GSYS_ERR_ARGUMENT;
    if (clock >= trigger->clock_count) return GSYS_ERR_NOT_FOUND;
    trigger->state.scalars.times[clock] = gsys_tick_after(trigger->state.scalars.times[clock], steps);
    return GSYS_OK;
}

uint64_t gsys_trigger_time(const gsys_trigger *trigger, gsys_trigger_clock clock) {
    return trigger && clock < trigger->clock_count ? trigger->state.scalars.times[clock] : 0;
}

// ---- Events, memory and saving ----

gsys_result gsys_trigger_events(const gsys_trigger *trigger, gsys_span *events) {
    if (!trigger || !events) return GSYS_ERR_ARGUMENT;
    *events = gsys_array_span(&trigger->state.events);
    return GSYS_OK;
}

uint64_t gsys_trigger_memory(const gsys_trigger *trigger) {
    return gsys_instance_memory((const gsys_instance *)trigger);
}

gsys_result gsys_trigger_save(const gsys_trigger *trigger, void *out, uint64_t capacity, uint64_t *size) {
    return gsys_instance_save((const gsys_instance *)trigger, out, capacity, size);
}

gsys_result gsys_trigger_load(gsys_trigger *trigger, const void *bytes, uint64_t size, gsys_error *error) {
    return gsys_instance_load((gsys_instance *)trigger, bytes, size, error);
}

uint64_t gsys_trigger_hash(const gsys_trigger *trigger) {
    return gsys_instance_hash((const gsys_instance *)trigger);
}

gsys_instance *gsys_trigger_instance(gsys_trigger *trigger) {
    return (gsys_instance *)trigger;
}
