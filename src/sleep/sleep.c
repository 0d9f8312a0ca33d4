// The instance: its settings, its memory and its ties to the core. See state.h for the layout.
#include "state.h"

static void walk_observer(gsys_walk *walk, void *data) {
    sleep_observer *observer = data;
    gsys_walk_value(walk, &observer->eye);
    gsys_walk_array(walk, &observer->pairs);
    gsys_walk_array(walk, &observer->fringe);
}

// The caches are copied too, so that a rollback has nothing to rebuild.
static void walk_state(gsys_walk *walk, void *data) {
    sleep_state *state = data;
    gsys_walk_value(walk, &state->settings);
    gsys_walk_value(walk, &state->at);
    gsys_slots_walk(walk, &state->slots);
    gsys_walk_array(walk, &state->entities);
    gsys_walk_array(walk, &state->links);
    gsys_sleep_walk_forest(walk, &state->forest);
    sleep_set_walk(walk, &state->arrived);
    sleep_set_walk(walk, &state->touched);
    sleep_set_walk(walk, &state->alighted);
    sleep_set_walk(walk, &state->early);
    gsys_walk_array(walk, &state->spots);
    gsys_walk_array(walk, &state->leashes);
    gsys_walk_array(walk, &state->statuses);
    gsys_walk_array(walk, &state->covers);
    gsys_wheel_walk(walk, &state->timers);
    gsys_walk_value(walk, &state->stirs);
    gsys_slots_walk(walk, &state->observer_slots);
    gsys_walk_nested(walk, &state->observers, walk_observer);
    gsys_sleep_walk_forest(walk, &state->by_scale);
    gsys_sleep_walk_forest(walk, &state->by_radius);
    gsys_walk_array(walk, &state->awake);
    gsys_walk_array(walk, &state->awake_hots);
    gsys_walk_array(walk, &state->duties);
    gsys_walk_array(walk, &state->due);
    gsys_walk_array(walk, &state->due_hots);
    gsys_walk_array(walk, &state->events);
}

static const gsys_module module = {
    .name = "sleep",
    .version = 2,
    .size = sizeof(gsys_sleep),
    .state_offset = offsetof(gsys_sleep, state),
    .state_size = sizeof(sleep_state),
    .walk = walk_state,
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
    return gsys_slots_room(env, slots, total - GSYS_MIN(total, slots->live_count));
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
