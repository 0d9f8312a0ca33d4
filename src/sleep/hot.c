// Promoting and demoting entities: giving them an index into the dense arrays that a tick touches, and taking
// it away again. Free hot indices form a list through sleep_hot_status.awake_index.
#include "internal.h"

// Lengthens the dense arrays by one unused hot index, for which they have capacity.
static uint32_t append_hot(sleep_state *state) {
    gsys_array_push(&state->hot_positions, (sleep_hot_position){0});
    gsys_array_push(&state->bounds, (sleep_bounds){.slack = -SLEEP_MIN_SLACK});
    gsys_array_push(&state->hot_statuses, (sleep_hot_status){.slot = GSYS_NONE});
    for (uint32_t band = 0; band < state->settings.band_count; band++)
        gsys_array_push(&state->observer_counts, 0);
    return state->hot_positions.count - 1;
}

gsys_result gsys_sleep_reserve_extra_hot(gsys_env *env, sleep_state *state, uint32_t more) {
    bool lacks_dummy = state->hot_positions.count == 0;
    uint64_t total = (uint64_t)state->hot_positions.count + lacks_dummy + more;
    if (total > SLEEP_MAX_HOT) return GSYS_ERR_LIMIT;
    GSYS_TRY(gsys_array_reserve(env, &state->hot_positions, total));
    GSYS_TRY(gsys_array_reserve(env, &state->bounds, total));
    GSYS_TRY(gsys_array_reserve(env, &state->hot_statuses, total));
    GSYS_TRY(gsys_array_reserve(env, &state->observer_counts, total * state->settings.band_count));
    if (lacks_dummy) append_hot(state);
    return GSYS_OK;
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

    sleep_bounds *bounds = &state->bounds.data[hot];
    *bounds = (sleep_bounds){.entity = sleep_entity_handle(state, slot), .slack = SLEEP_MIN_SLACK};
    sleep_copy_position(bounds->anchor, entity->sphere.centre);

    sleep_hot_position *hot_position = &state->hot_positions.data[hot];
    sleep_copy_position(hot_position->position, entity->sphere.centre);
    hot_position->range = entity->sphere.range;
    hot_position->layers = entity->is_removed ? 0 : entity->layers;
    gsys_sleep_update_slack_sign(state, entity);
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
    sleep_copy_position(entity->sphere.centre, state->hot_positions.data[entity->hot].position);
    state->bounds.data[entity->hot].slack = -SLEEP_MIN_SLACK;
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
    if (entity->hot == GSYS_NONE) return;
    bool needs_slow_path = entity->is_removed || entity->is_rider || sleep_has_riders(state, entity);
    double slack = sleep_slack(state, entity->hot);
    state->bounds.data[entity->hot].slack = needs_slow_path ? -slack : slack;
}
