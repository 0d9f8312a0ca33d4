// Promoting and demoting entities: giving them an index into the dense arrays that a tick touches, and taking
// it away again. Free hot indices form a list through sleep_hot_status.awake_index.
#include "internal.h"

// Lengthens the dense arrays by one unused hot index, for which they have capacity.
static uint32_t append_hot(sleep_state *state) {
    state->bounds.count += (uint32_t)sleep_bounds_size(state->settings.dimensions);
    gsys_array_push(&state->hot_statuses, (sleep_hot_status){.slot = GSYS_NONE});
    for (uint32_t band = 0; band < state->settings.band_count; band++)
        gsys_array_push(&state->observer_counts, 0);
    uint32_t hot = state->hot_statuses.count - 1;
    memset(sleep_bounds_of(state, hot), 0, sleep_bounds_size(state->settings.dimensions));
    sleep_bounds_of(state, hot)->slack = -SLEEP_MIN_SLACK;
    return hot;
}

gsys_result gsys_sleep_reserve_rows(gsys_env *env, sleep_state *state, uint64_t total) {
    if (total <= state->traits.count) return GSYS_OK;
    GSYS_TRY(gsys_array_resize(env, &state->coordinates, total * state->settings.dimensions));
    return gsys_array_resize(env, &state->traits, total);
}

gsys_result gsys_sleep_reserve_extra_hot(gsys_env *env, sleep_state *state, uint32_t more) {
    bool lacks_dummy = state->hot_statuses.count == 0;
    uint64_t total = (uint64_t)state->hot_statuses.count + lacks_dummy + more;
    if (total > SLEEP_MAX_HOT) return GSYS_ERR_LIMIT;
    GSYS_TRY(gsys_sleep_reserve_rows(env, state, total));
    GSYS_TRY(gsys_array_reserve(env, &state->bounds, total * sleep_bounds_size(state->settings.dimensions)));
    GSYS_TRY(gsys_array_reserve(env, &state->hot_statuses, total));
    GSYS_TRY(gsys_array_reserve(env, &state->observer_counts, total * state->settings.band_count));
    if (lacks_dummy) append_hot(state);
    return GSYS_OK;
}

void gsys_sleep_reset_hot(sleep_state *state, const sleep_entity *entity) {
    sleep_bounds *bounds = sleep_bounds_of(state, entity->hot);
    bounds->entity = sleep_entity_handle(state, sleep_status_of(state, entity)->slot);
    bounds->slack = SLEEP_MIN_SLACK;
    if (sleep_needs_slow_moves(state, entity)) bounds->slack = -SLEEP_MIN_SLACK;
    if (state->scalars.is_busy) return;
    sleep_store_point(state, bounds->anchor, entity->sphere.centre);
    sleep_store_point(state, sleep_row_coordinates(state, entity->hot), entity->sphere.centre);
    state->traits.data[entity->hot] = sleep_traits_of(entity);
}

gsys_result gsys_sleep_promote(gsys_env *env, sleep_state *state, uint32_t slot) {
    sleep_entity *entity = &state->entities.data[slot];
    if (entity->hot != GSYS_NONE) return GSYS_OK;
    if (state->scalars.free_hot == GSYS_NONE) {
        GSYS_TRY(gsys_sleep_reserve_extra_hot(env, state, 1));
        gsys_sleep_free_hot(state, append_hot(state));
    }
    uint32_t hot = entity->hot = state->scalars.free_hot;
    state->scalars.free_hot = state->hot_statuses.data[hot].awake_index;
    state->hot_statuses.data[hot] = (sleep_hot_status){.slot = slot};
    gsys_sleep_reset_hot(state, entity);
    return GSYS_OK;
}

gsys_result gsys_sleep_resume_hold(gsys_env *env, sleep_state *state, uint32_t slot, uint64_t held_until,
                                   uint32_t pending_hold) {
    GSYS_TRY(gsys_sleep_promote(env, state, slot));
    sleep_hot_status *status = sleep_status_of(state, &state->entities.data[slot]);
    status->held_until = held_until;
    status->pending_hold = pending_hold;
    state->scalars.uses_timers = true;
    sleep_set_add(&state->unresolved, slot);
    return GSYS_OK;
}

// The entity's entry in the octrees stays valid, because the entity is still within its slack.
void gsys_sleep_demote(sleep_state *state, sleep_entity *entity) {
    GSYS_ASSERT(!entity->is_awake && sleep_total_observer_count(state, entity->hot) == 0);
    sleep_hot_status *status = sleep_status_of(state, entity);
    if (!state->scalars.is_busy)
        sleep_store_point(state, entity->sphere.centre, sleep_row_coordinates(state, entity->hot));
    sleep_bounds_of(state, entity->hot)->slack = -SLEEP_MIN_SLACK;
    status->slot = GSYS_NONE;
    if (status->pair_count == 0) gsys_sleep_free_hot(state, entity->hot);
    entity->hot = GSYS_NONE;
}

void gsys_sleep_free_hot(sleep_state *state, uint32_t hot) {
    sleep_hot_status *status = &state->hot_statuses.data[hot];
    GSYS_ASSERT(status->slot == GSYS_NONE && status->pair_count == 0);
    status->awake_index = state->scalars.free_hot;
    state->scalars.free_hot = hot;
}

void gsys_sleep_update_slack_sign(sleep_state *state, const sleep_entity *entity) {
    bool is_slow = sleep_needs_slow_moves(state, entity);
    if (entity->hot != GSYS_NONE) {
        sleep_bounds *bounds = sleep_bounds_of(state, entity->hot);
        bounds->slack = copysign(bounds->slack, is_slow ? -1 : 1);
    }
    if (!state->scalars.is_busy) return;
    uint32_t slot = (uint32_t)(entity - state->entities.data);
    uint64_t handle = entity->is_removed ? 0 : sleep_entity_handle(state, slot);
    state->grid.handles.data[slot] = handle | (is_slow ? SLEEP_SLOW_HANDLE : 0);
}
