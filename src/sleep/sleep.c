// The instance: its settings, its memory and its ties to the core. See state.h for the layout.
#include "state.h"

static void visit_observer(gsys_visitor *visitor, void *data) {
    sleep_observer *observer = data;
    gsys_visit_value(visitor, &observer->eye);
    gsys_visit_array(visitor, &observer->pairs);
    gsys_visit_array(visitor, &observer->fringe);
}

// The caches are copied too, so that a rollback has nothing to rebuild.
static void visit_state(gsys_visitor *visitor, void *data) {
    sleep_state *state = data;
    gsys_visit_value(visitor, &state->settings);
    gsys_visit_value(visitor, &state->at);
    gsys_slots_visit(visitor, &state->slots);
    gsys_visit_array(visitor, &state->entities);
    gsys_visit_array(visitor, &state->links);
    gsys_sleep_visit_forest(visitor, &state->forest);
    sleep_set_visit(visitor, &state->arrived);
    sleep_set_visit(visitor, &state->touched);
    sleep_set_visit(visitor, &state->alighted);
    sleep_set_visit(visitor, &state->early);
    gsys_visit_array(visitor, &state->spots);
    gsys_visit_array(visitor, &state->leashes);
    gsys_visit_array(visitor, &state->statuses);
    gsys_visit_array(visitor, &state->covers);
    gsys_wheel_visit(visitor, &state->timers);
    gsys_visit_value(visitor, &state->stirs);
    gsys_slots_visit(visitor, &state->observer_slots);
    gsys_visit_nested(visitor, &state->observers, visit_observer);
    gsys_sleep_visit_forest(visitor, &state->by_scale);
    gsys_sleep_visit_forest(visitor, &state->by_radius);
    gsys_visit_array(visitor, &state->awake);
    gsys_visit_array(visitor, &state->awake_hots);
    gsys_visit_array(visitor, &state->duties);
    gsys_visit_array(visitor, &state->due);
    gsys_visit_array(visitor, &state->due_hots);
    gsys_visit_array(visitor, &state->events);
}

static const gsys_module module = {
    .name = "sleep",
    .version = 2,
    .size = sizeof(gsys_sleep),
    .state_offset = offsetof(gsys_sleep, state),
    .state_size = sizeof(sleep_state),
    .visit = visit_state,
    .write = gsys_sleep_write,
    .prepare = gsys_sleep_prepare,
};

// ---- Settings ----

static bool bands_are_sound(const sleep_settings *settings) {
    if (settings->band_count == 0 || settings->band_count > GSYS_SLEEP_MAX_BANDS) return false;
    for (uint32_t band = 0; band < settings->band_count; band++) {
        const gsys_sleep_band *own = &settings->bands[band];
        if (own->interval == 0) return false;
        if (band + 1 == settings->band_count) break;
        if (!sleep_range_is_sound(own->distance) || (band && own->distance <= own[-1].distance)) return false;
    }
    return true;
}

bool gsys_sleep_start(sleep_state *state, const sleep_settings *settings) {
    if (settings->dimensions != 2 && settings->dimensions != 3) return false;
    if (!sleep_range_is_sound(settings->range) || !sleep_between(settings->leave_scale, 1, 1000))
        return false;
    if (!bands_are_sound(settings)) return false;
    state->settings = *settings;
    state->settings.bands[settings->band_count - 1].distance = 0;
    for (uint32_t band = 0; band < settings->band_count; band++) {
        state->at.banded |= settings->bands[band].interval > 1;
    }
    state->at.holds = settings->least_awake != 0;
    state->at.free_hot = GSYS_NONE;
    state->at.free_link = SLEEP_NO_LINK;
    // Entities are many and are searched for in bulk, so their leaves are large. Observers are neither.
    state->forest.at.leaf_limit = SLEEP_MAX_LEAF;
    state->by_scale.at.leaf_limit = state->by_radius.at.leaf_limit = SLEEP_BLOCK;
    return true;
}

static sleep_settings settings_of(const gsys_sleep_desc *desc) {
    sleep_settings settings = {
        .dimensions = desc->dimensions ? desc->dimensions : 3,
        .range = sleep_is_zero(desc->range) ? 100 : desc->range,
        .leave_scale = sleep_is_zero(desc->leave_scale) ? 1.1f : desc->leave_scale,
        .least_awake = desc->least_awake,
        .wake_cap = desc->wake_cap,
        .band_count = GSYS_MAX(desc->band_count, 1),
    };
    gsys_copy(settings.bands, desc->bands, desc->band_count * sizeof *desc->bands);
    for (uint32_t band = 0; band < settings.band_count; band++) {
        settings.bands[band].interval = GSYS_MAX(settings.bands[band].interval, 1);
    }
    return settings;
}

gsys_result gsys_sleep_set_wake_cap(gsys_sleep *sleep, uint32_t cap) {
    if (!sleep) return GSYS_ERR_ARGUMENT;
    sleep->state.settings.wake_cap = cap;
    return GSYS_OK;
}

// ---- Lifetime and memory ----

gsys_result gsys_sleep_create(const gsys_sleep_desc *desc, gsys_sleep **sleep) {
    if (!sleep) return GSYS_ERR_ARGUMENT;
    *sleep = NULL;
    gsys_sleep_desc own;
    GSYS_TRY(gsys_desc_read(&own, sizeof own, desc));
    if (own.band_count > GSYS_SLEEP_MAX_BANDS) return GSYS_ERR_LIMIT;
    if (own.reserved || (own.band_count && !own.bands)) return GSYS_ERR_ARGUMENT;

    gsys_result result;
    gsys_sleep *made = gsys_instance_create(&module, own.host, &result);
    if (!made) return result;
    sleep_settings settings = settings_of(&own);
    if (!gsys_sleep_start(&made->state, &settings)) {
        gsys_instance_destroy(&made->base);
        return GSYS_ERR_ARGUMENT;
    }
    *sleep = made;
    return GSYS_OK;
}

gsys_result gsys_sleep_destroy(gsys_sleep *sleep) {
    if (!sleep) return GSYS_OK;
    if (sleep->base.busy) return GSYS_ERR_BUSY;
    gsys_env *env = &sleep->base.env;
    gsys_array_free(env, &sleep->scans);
    gsys_array_free(env, &sleep->flips);
    gsys_array_free(env, &sleep->work);
    gsys_array_free(env, &sleep->found);
    gsys_array_free(env, &sleep->nearest);
    gsys_instance_destroy(&sleep->base);
    return GSYS_OK;
}

gsys_result gsys_sleep_reserve_entities(gsys_env *env, sleep_state *state, uint64_t total) {
    if (total > GSYS_SLEEP_MAX_ENTITIES) return GSYS_ERR_LIMIT;
    GSYS_TRY(gsys_array_reserve(env, &state->entities, total));
    GSYS_TRY(sleep_set_cover(env, &state->arrived, total));
    GSYS_TRY(sleep_set_cover(env, &state->alighted, total));
    GSYS_TRY(sleep_set_cover(env, &state->early, total));
    return sleep_set_cover(env, &state->touched, total);
}

static gsys_result reserve_slots(gsys_env *env, gsys_slots *slots, uint32_t total) {
    return gsys_slots_reserve_extra(env, slots, total - GSYS_MIN(total, slots->live_count));
}

gsys_result gsys_sleep_reserve(gsys_sleep *sleep, uint32_t entities, uint32_t observers) {
    if (!sleep) return GSYS_ERR_ARGUMENT;
    if (observers > GSYS_SLEEP_MAX_OBSERVERS) return GSYS_ERR_LIMIT;
    gsys_env *env = &sleep->base.env;
    sleep_state *state = &sleep->state;
    GSYS_TRY(gsys_sleep_reserve_entities(env, state, entities));
    GSYS_TRY(reserve_slots(env, &state->slots, entities));
    GSYS_TRY(gsys_array_reserve_nested(env, &state->observers, observers));
    return reserve_slots(env, &state->observer_slots, observers);
}

uint64_t gsys_sleep_memory(const gsys_sleep *sleep) {
    return gsys_instance_memory(sleep ? &sleep->base : NULL);
}

// ---- Saved state ----

gsys_result gsys_sleep_save(const gsys_sleep *sleep, void *out, uint64_t capacity, uint64_t *size) {
    return gsys_instance_save(sleep ? &sleep->base : NULL, out, capacity, size);
}

gsys_result gsys_sleep_load(gsys_sleep *sleep, const void *bytes, uint64_t size, gsys_error *error) {
    return gsys_instance_load(gsys_sleep_instance(sleep), bytes, size, error);
}

uint64_t gsys_sleep_hash(const gsys_sleep *sleep) {
    return gsys_instance_hash(sleep ? &sleep->base : NULL);
}

gsys_instance *gsys_sleep_instance(gsys_sleep *sleep) {
    return sleep ? &sleep->base : NULL;
}
