// Moving one entity. A step within a hot entity's move budget writes only its hot position and the budget.
// Any other move reinserts the entity in the octrees, and makes the next update compare it with the
// observers.
//
// No arithmetic here can alter a result, only the caches. So the host's floating-point mode is left in force,
// except inside the octrees.
#include "internal.h"

// A new move budget lasts for this many steps as long as the step that exhausted the old budget, up to a
// share of the entity's range. A larger budget saves reinsertions, but lengthens the neighbour lists.
#define BUDGET_STEPS 192
#define MAX_BUDGET_OVER_RANGE 0.45

// If the octrees have no memory for the entity, it is counted in `unindexed_count`. Queries then look through
// all entities, until an update has inserted it.
void gsys_sleep_reinsert(gsys_env *env, sleep_state *state, uint32_t slot, const double position[3],
                         float move_budget) {
    sleep_entity *entity = &state->entities.data[slot];
    GSYS_ASSERT(!entity->is_removed && (entity->sphere.block || state->scalars.unindexed_count > 0));
    sleep_copy_position(entity->sphere.centre, position);
    if (entity->hot != GSYS_NONE) {
        double *signed_budget = &state->move_budgets.data[entity->hot];
        *signed_budget = copysign(GSYS_MAX(move_budget, SLEEP_MIN_MOVE_BUDGET), *signed_budget);
        sleep_copy_position(state->hot_positions.data[entity->hot].position, position);
        state->scalars.stale_pair_count += sleep_status_of(state, entity)->pair_count;
    }
    sleep_set_add(&state->needs_pairing, slot);

    gsys_fp_mode mode = gsys_fp_enter();
    state->scalars.unindexed_count -= !entity->sphere.block;
    gsys_sleep_octrees_insert(env, &state->entity_octrees, sleep_spheres_of(&state->entities), slot,
                              move_budget);
    state->scalars.unindexed_count += !entity->sphere.block;
    gsys_fp_leave(mode);
}

void gsys_sleep_unindex(sleep_state *state, uint32_t slot) {
    state->scalars.unindexed_count += state->entities.data[slot].sphere.block != 0;
    gsys_sleep_octrees_remove(&state->entity_octrees, sleep_spheres_of(&state->entities), slot);
}

// A step that is longer than the largest budget is taken for a teleport, and gets no budget.
static float new_move_budget(float range, double step) {
    double max_budget = range * MAX_BUDGET_OVER_RANGE;
    return step > max_budget ? 0 : (float)GSYS_MIN(step * BUDGET_STEPS, max_budget);
}

void gsys_sleep_set_position(gsys_env *env, sleep_state *state, uint32_t slot, const double position[3]) {
    uint32_t hot = state->entities.data[slot].hot;
    if (hot == GSYS_NONE) {
        gsys_sleep_reinsert(env, state, slot, position, 0);
        return;
    }
    sleep_mark_region_dirty(state, hot);
    sleep_hot_position *hot_position = &state->hot_positions.data[hot];
    double step = gsys_sqrt(sleep_distance_squared(hot_position->position, position));
    double budget_left = sleep_budget_after_step(sleep_move_budget(state, hot), step);
    if (budget_left > 0) {
        state->move_budgets.data[hot] = copysign(budget_left, state->move_budgets.data[hot]);
        sleep_copy_position(hot_position->position, position);
    } else {
        gsys_sleep_reinsert(env, state, slot, position, new_move_budget(hot_position->range, step));
    }
}

void gsys_sleep_move_with_riders(gsys_env *env, sleep_state *state, uint32_t slot, const double position[3]) {
    const sleep_entity *entity = &state->entities.data[slot];
    if (entity->is_rider) return;
    gsys_sleep_set_position(env, state, slot, position);
    if (!sleep_has_riders(state, entity)) return;
    SLEEP_FOR_EACH_MEMBER(member, state, entity->member) {
        if (sleep_member_entity(state, member)->is_rider)
            gsys_sleep_set_position(env, state, state->members.data[member].slot, position);
    }
}

gsys_result gsys_sleep_move(gsys_sleep *sleep, gsys_sleeper entity, const double position[3]) {
    uint32_t slot;
    double checked_position[3];
    GSYS_TRY(sleep_find_entity(sleep, entity, &slot));
    if (!position || !sleep_read_position(sleep->state.settings.dimensions, position, checked_position))
        return GSYS_ERR_ARGUMENT;
    gsys_sleep_move_with_riders(&sleep->base.env, &sleep->state, slot, checked_position);
    return GSYS_OK;
}
