// Moving one entity. A move inside a hot entity's loose bounds only stores its position. Any other move gives
// the entity new bounds, reinserts it in the octrees, and makes the next update compare it with the
// observers.
//
// No arithmetic here can alter a result, only the caches. So the host's floating-point mode is left in force.
#include "internal.h"

// A slack is the distance that the entity travels in this many updates, up to a share of its range. A larger
// slack saves reinsertions, but lengthens the neighbour lists and the searches.
#define SLACK_UPDATES 80
#define MAX_SLACK_OVER_RANGE 0.6

// An entity is promoted if it moves twice within a period of this many updates.
#define PROMOTION_UPDATES 32

// A sleeping entity counts as having stopped once it has kept an anchor for this many updates.
#define EXPIRY_UPDATES 1024
#define EXPIRY_CHECKS 4 // for each promotion

// ---- Loose bounds ----

// If the octrees have no memory for the entity, it is counted in `unindexed_count`. Queries then look through
// all entities, until an update has inserted it.
void gsys_sleep_reinsert(gsys_env *env, sleep_state *state, uint32_t slot, float slack) {
    const sleep_entity *entity = &state->entities.data[slot];
    GSYS_ASSERT(!entity->is_removed && (entity->sphere.block || state->scalars.unindexed_count > 0));
    state->scalars.unindexed_count -= !entity->sphere.block;
    gsys_sleep_octrees_insert(env, &state->entity_octrees, sleep_spheres_of(&state->entities), slot, slack);
    state->scalars.unindexed_count += !entity->sphere.block;
}

void gsys_sleep_set_anchor(gsys_env *env, sleep_state *state, uint32_t slot, const double anchor[3],
                           float slack) {
    sleep_entity *entity = &state->entities.data[slot];
    sleep_copy_position(entity->sphere.centre, anchor);
    if (entity->hot != GSYS_NONE) {
        sleep_bounds *bounds = sleep_bounds_of(state, entity->hot);
        bounds->slack = copysign(GSYS_MAX(slack, SLEEP_MIN_SLACK), bounds->slack);
        sleep_store_point(state, bounds->anchor, anchor);
        sleep_hot_status *status = sleep_status_of(state, entity);
        status->anchored_at = state->scalars.update_count;
        state->scalars.stale_pair_count += status->pair_count;
    }
    sleep_set_add(&state->needs_pairing, slot);
    gsys_sleep_reinsert(env, state, slot, slack);
    if (state->scalars.is_busy) gsys_sleep_add_to_grid(env->simd, state, slot);
}

void gsys_sleep_unindex(sleep_state *state, uint32_t slot) {
    state->scalars.unindexed_count += state->entities.data[slot].sphere.block != 0;
    gsys_sleep_octrees_remove(&state->entity_octrees, sleep_spheres_of(&state->entities), slot);
}

// The new slack of an entity that is `distance` from its anchor, and so outside its bounds. An entity that
// has gone further past them than the largest slack is taken to have teleported, and gets none.
static float choose_slack(const sleep_state *state, const sleep_entity *entity, double distance) {
    double max_slack = entity->sphere.range * MAX_SLACK_OVER_RANGE;
    double old_slack = fabs(sleep_bounds_of(state, entity->hot)->slack);
    if (distance - old_slack > max_slack) return 0;
    uint32_t age = state->scalars.update_count - sleep_status_of(state, entity)->anchored_at;
    bool is_first_step = old_slack == SLEEP_MIN_SLACK || age == 0;
    double speed = (distance + SLEEP_ANCHOR_LEAD * old_slack) / (is_first_step ? 1 : age);
    return (float)GSYS_MIN(speed * SLACK_UPDATES, max_slack);
}

// The first bounds of a sleeping entity have a lead that depends on its slot, so that entities that start to
// move together are not all reinserted in the same later tick.
static double choose_lead(const sleep_bounds *bounds, bool is_awake) {
    if (is_awake || fabs(bounds->slack) > SLEEP_MIN_SLACK) return SLEEP_ANCHOR_LEAD;
    const uint32_t lead_count = 127;
    return SLEEP_ANCHOR_LEAD * (1 - 2.0 * ((uint32_t)bounds->entity % lead_count) / lead_count);
}

// Far from the origin, rounding can put an anchor too far from its entity. Bounds must also hold only valid
// positions, because a batch of moves does not check a position that is inside them.
static bool are_usable_bounds(const double anchor[3], double slack, const double position[3]) {
    double coordinate_sum = fabs(anchor[0]) + fabs(anchor[1]) + fabs(anchor[2]);
    return sleep_distance_squared(anchor, position) < slack * slack &&
           coordinate_sum < GSYS_SLEEP_MAX_COORDINATE / 2;
}

void gsys_sleep_fit_bounds(gsys_env *env, sleep_state *state, uint32_t hot) {
    const sleep_bounds *bounds = sleep_bounds_of(state, hot);
    sleep_point point = sleep_row_position(state, hot), old_anchor = sleep_load_point(state, bounds->anchor);
    const double *position = point.at;
    if (sleep_is_inside_bounds(state, bounds, position)) return;
    sleep_hot_status *status = &state->hot_statuses.data[hot];
    const sleep_entity *entity = &state->entities.data[status->slot];
    double distance = gsys_sqrt(sleep_distance_squared(old_anchor.at, position));
    float slack = choose_slack(state, entity, distance);
    double lead = choose_lead(bounds, entity->is_awake) * slack / GSYS_MAX(distance, SLEEP_MIN_SLACK),
           anchor[3];
    GSYS_UNROLL
    for (uint32_t axis = 0; axis < 3; axis++)
        anchor[axis] = position[axis] + (position[axis] - old_anchor.at[axis]) * lead;
    bool has_slack = are_usable_bounds(anchor, slack, position);
    status->moves_asleep |= !entity->is_awake;
    gsys_sleep_set_anchor(env, state, status->slot, has_slack ? anchor : position, has_slack ? slack : 0);
}

// ---- Entities that move in their sleep ----

// Lets the next update demote the entities that have stopped, among a few hot ones. Each promotion pays for
// this search, so the hot arrays do not outgrow the entities that really move, and an idle world pays
// nothing.
static void expire_movers(sleep_state *state) {
    for (uint32_t i = 0; i < EXPIRY_CHECKS; i++) {
        uint32_t *cursor = &state->scalars.expiry_cursor;
        if (++*cursor >= state->hot_statuses.count) *cursor = 0;
        sleep_hot_status *status = &state->hot_statuses.data[*cursor];
        bool is_old = state->scalars.update_count - status->anchored_at > EXPIRY_UPDATES;
        if (status->slot == GSYS_NONE || !status->moves_asleep || !is_old) continue;
        status->moves_asleep = false;
        sleep_set_add(&state->unresolved, status->slot);
    }
}

// Promotes an entity that is about to move, if it takes short steps often and there is memory for that.
static bool try_promote_mover(gsys_env *env, sleep_state *state, uint32_t slot, const double position[3]) {
    if (state->scalars.busy_score > 0) return false; // the grid is about to take over
    const sleep_sphere *sphere = &state->entities.data[slot].sphere;
    double max_step = sphere->range * MAX_SLACK_OVER_RANGE;
    if (sleep_distance_squared(sphere->centre, position) > max_step * max_step) return false;
    if (!sleep_set_has(&state->moved_lately, slot)) {
        sleep_set_add(&state->moved_lately, slot);
        return false;
    }
    if (gsys_sleep_promote(env, state, slot) != GSYS_OK) return false;
    expire_movers(state);
    sleep_hot_status *status = sleep_status_of(state, &state->entities.data[slot]);
    status->anchored_at = state->scalars.update_count;
    status->moves_asleep = true;
    return true;
}

void gsys_sleep_age_movers(sleep_state *state) {
    state->scalars.move_count = 0;
    if (++state->scalars.update_count % PROMOTION_UPDATES == 0) sleep_set_clear(&state->moved_lately);
}

// ---- Moves ----

void gsys_sleep_set_position(gsys_env *env, sleep_state *state, uint32_t slot, const double position[3]) {
    const sleep_entity *entity = &state->entities.data[slot];
    if (state->scalars.is_busy) {
        state->scalars.dirty_region_count = SLEEP_ALL_DIRTY;
        sleep_store_point(state, sleep_row_coordinates(state, slot + 1), position);
        gsys_sleep_fit_box(env->simd, state, slot);
        return;
    }
    if (entity->hot == GSYS_NONE && !try_promote_mover(env, state, slot, position)) {
        gsys_sleep_set_anchor(env, state, slot, position, 0);
        return;
    }
    sleep_mark_region_dirty(state, entity->hot);
    sleep_store_point(state, sleep_row_coordinates(state, entity->hot), position);
    if (!sleep_is_inside_bounds(state, sleep_bounds_of(state, entity->hot), position))
        gsys_sleep_fit_bounds(env, state, entity->hot);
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
    sleep->state.scalars.move_count++;
    gsys_sleep_move_with_riders(&sleep->base.env, &sleep->state, slot, checked_position);
    return GSYS_OK;
}
