// The instance: creating and destroying it, its settings, its memory, and its gsys_module. See state.h for
// the layout.
#include "internal.h"

#define DEFAULT_RANGE 100
#define DEFAULT_LEAVE_SCALE 1.1f
#define MAX_LEAVE_SCALE 1000

static void visit_observer(gsys_visitor *visitor, void *data) {
    sleep_observer *observer = data;
    gsys_visit_bytes(visitor, observer, offsetof(sleep_observer, pairs));
    gsys_visit_array(visitor, &observer->pairs);
}

// A checkpoint copies the caches too, so that a rollback has nothing to rebuild.
static void visit_state(gsys_visitor *visitor, void *data) {
    sleep_state *state = data;
    gsys_visit_value(visitor, &state->settings);
    gsys_visit_value(visitor, &state->scalars);
    gsys_slots_visit(visitor, &state->slots);
    gsys_visit_array(visitor, &state->entities);
    gsys_visit_array(visitor, &state->members);
    gsys_sleep_octrees_visit(visitor, &state->entity_octrees);
    sleep_set_visit(visitor, &state->needs_pairing);
    sleep_set_visit(visitor, &state->unresolved);
    sleep_set_visit(visitor, &state->moved_lately);
    sleep_set_visit(visitor, &state->dismounted);
    sleep_set_visit(visitor, &state->early_imports);
    gsys_sleep_visit_grid(visitor, &state->grid);
    gsys_visit_array(visitor, &state->coordinates);
    gsys_visit_array(visitor, &state->traits);
    gsys_visit_array(visitor, &state->bounds);
    gsys_visit_array(visitor, &state->hot_statuses);
    gsys_visit_array(visitor, &state->observer_counts);
    gsys_wheel_visit(visitor, &state->timers);
    gsys_visit_array(visitor, &state->hot_guesses);
    gsys_visit_value(visitor, &state->dirty_regions);
    gsys_slots_visit(visitor, &state->observer_slots);
    gsys_visit_nested(visitor, &state->observers, visit_observer);
    gsys_sleep_octrees_visit(visitor, &state->scale_observer_octrees);
    gsys_sleep_octrees_visit(visitor, &state->radius_observer_octrees);
    gsys_visit_array(visitor, &state->awake);
    gsys_visit_array(visitor, &state->awake_hot_indices);
    gsys_visit_array(visitor, &state->schedules);
    gsys_visit_array(visitor, &state->due);
    gsys_visit_array(visitor, &state->events);
}

static const gsys_module sleep_module = {
    .name = "sleep",
    .version = 2,
    .size = sizeof(gsys_sleep),
    .state_offset = offsetof(gsys_sleep, state),
    .state_size = sizeof(sleep_state),
    .visit = visit_state,
    .write = gsys_sleep_write,
    .prepare = gsys_sleep_prepare,
    .validate = GSYS_VALIDATOR(gsys_sleep_validate),
};

// ---- Settings ----

static bool are_valid_bands(const sleep_settings *settings) {
    if (settings->band_count == 0 || settings->band_count > GSYS_SLEEP_MAX_BANDS) return false;
    const gsys_sleep_band *bands = settings->bands;
    for (uint32_t band = 0; band < settings->band_count; band++) {
        if (bands[band].interval == 0) return false;
    }
    // The last band has no end, so its distance is ignored.
    for (uint32_t band = 0; band + 1 < settings->band_count; band++) {
        if (!sleep_is_valid_range(bands[band].distance)) return false;
        if (band > 0 && bands[band].distance <= bands[band - 1].distance) return false;
    }
    return true;
}

bool gsys_sleep_init_state(sleep_state *state, const sleep_settings *settings) {
    if (settings->dimensions != 2 && settings->dimensions != 3) return false;
    if (!sleep_is_valid_range(settings->range)) return false;
    if (!sleep_is_between(settings->leave_scale, 1, MAX_LEAVE_SCALE)) return false;
    if (!are_valid_bands(settings)) return false;
    state->settings = *settings;
    state->settings.bands[settings->band_count - 1].distance = 0;
    for (uint32_t band = 0; band < settings->band_count; band++) {
        state->scalars.has_schedules |= settings->bands[band].interval > 1;
    }
    state->scalars.uses_timers = settings->least_awake != 0;
    state->scalars.free_hot = GSYS_NONE;
    state->scalars.free_member = SLEEP_NO_MEMBER;
    // A search returns many entities but few observers, so only the entities get large leaves.
    state->entity_octrees.scalars.leaf_limit = SLEEP_MAX_LEAF_ENTRIES;
    state->scale_observer_octrees.scalars.leaf_limit = SLEEP_BLOCK_ENTRIES;
    state->radius_observer_octrees.scalars.leaf_limit = SLEEP_BLOCK_ENTRIES;
    return true;
}

static sleep_settings settings_with_defaults(const gsys_sleep_desc *desc) {
    sleep_settings settings = {
        .dimensions = desc->dimensions ? desc->dimensions : 3,
        .range = sleep_is_zero(desc->range) ? DEFAULT_RANGE : desc->range,
        .leave_scale = sleep_is_zero(desc->leave_scale) ? DEFAULT_LEAVE_SCALE : desc->leave_scale,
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
    gsys_sleep_desc full_desc;
    GSYS_TRY(gsys_desc_read(&full_desc, sizeof full_desc, desc));
    if (full_desc.band_count > GSYS_SLEEP_MAX_BANDS) return GSYS_ERR_LIMIT;
    if (full_desc.reserved || (full_desc.band_count && !full_desc.bands)) return GSYS_ERR_ARGUMENT;

    gsys_result result;
    gsys_sleep *created = gsys_instance_create(&sleep_module, full_desc.host, &result);
    if (!created) return result;
    sleep_settings settings = settings_with_defaults(&full_desc);
    if (!gsys_sleep_init_state(&created->state, &settings)) {
        gsys_instance_destroy(&created->base);
        return GSYS_ERR_ARGUMENT;
    }
    *sleep = created;
    return GSYS_OK;
}

gsys_result gsys_sleep_destroy(gsys_sleep *sleep) {
    if (!sleep) return GSYS_OK;
    if (sleep->base.busy) return GSYS_ERR_BUSY;
    gsys_env *env = &sleep->base.env;
    gsys_array_free(env, &sleep->scans);
    gsys_array_free(env, &sleep->changes);
    gsys_array_free(env, &sleep->work_slots);
    gsys_array_free(env, &sleep->candidates);
    gsys_array_free(env, &sleep->to_be_awake);
    gsys_array_free(env, &sleep->to_be_asleep);
    gsys_array_free(env, &sleep->listed_slots);
    gsys_array_free(env, &sleep->move_targets);
    gsys_array_free(env, &sleep->slow_moves);
    gsys_array_free(env, &sleep->nearest_distances);
    gsys_instance_destroy(&sleep->base);
    return GSYS_OK;
}

gsys_result gsys_sleep_reserve_entities(gsys_env *env, sleep_state *state, uint64_t total) {
    if (total > GSYS_SLEEP_MAX_ENTITIES) return GSYS_ERR_LIMIT;
    GSYS_TRY(gsys_array_reserve(env, &state->entities, total));
    if (state->scalars.is_busy) GSYS_TRY(gsys_sleep_reserve_grid(env, state, total));
    GSYS_TRY(sleep_set_reserve(env, &state->needs_pairing, total));
    GSYS_TRY(sleep_set_reserve(env, &state->moved_lately, total));
    GSYS_TRY(sleep_set_reserve(env, &state->dismounted, total));
    GSYS_TRY(sleep_set_reserve(env, &state->early_imports, total));
    return sleep_set_reserve(env, &state->unresolved, total);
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
