// Switching between the two spatial indices of entities, and keeping the grid right between its builds.
//
// The octrees suit a world that is mostly at rest: an entity that leaves its bounds is reinserted alone. When
// a large share of all entities moves in every tick, it is several times cheaper to sort them all into a
// uniform grid again every few dozen ticks. Each entity then has a row by its slot, and a box around its
// anchor, so moves in the order of the slots are checked and stored as whole vectors.
//
// An entity that leaves its box before the next build, or is added, is a "stray", which every search tests.
// The octrees keep their entries meanwhile, and those of the entities that have moved are corrected when the
// world stops being busy.
#include "internal.h"

enum {
    ENTITIES_PER_MOVE = 4, // a world is busy from one move in each update for this many entities
    UPDATES_TO_START = 2,
    UPDATES_TO_STOP = 128,
    BARRED_UPDATES = 1024,    // after the entities have proved too clustered for a uniform grid
    MAX_RANGE_CLASS_SPAN = 1, // a search of the grid must assume the longest range for every entity
    ENTITIES_PER_CELL = 8
};

// The first boxes have this share of the longest range as their half side. Builds adjust it to the speeds.
#define FIRST_HALF_SIDE_OVER_RANGE 0.02

// ---- Strays ----

// This balances the strays that each search tests against the entities that each build sorts.
static uint32_t usual_stray_limit(const sleep_state *state) {
    return 2 * (uint32_t)gsys_sqrt(state->entities.count);
}

// The limit grows with each build until the next update, so that many teleports in a row cause few builds.
static void make_stray(gsys_simd simd, sleep_state *state, uint32_t slot) {
    sleep_grid *grid = &state->grid;
    sleep_store_point(state, sleep_grid_anchor(state, slot), sleep_row_coordinates(state, slot + 1));
    sleep_set_add(&state->needs_pairing, slot);
    state->scalars.stale_pair_count++;
    if (grid->cells.data[slot] == SLEEP_STRAY) return;
    grid->cells.data[slot] = SLEEP_STRAY;
    grid->strays.data[grid->scalars.stray_count++] = slot;
    if (grid->scalars.stray_count <= grid->scalars.stray_limit) return;
    gsys_sleep_build_grid(simd, state);
    grid->scalars.stray_limit *= 4;
}

static void fill_row(sleep_state *state, uint32_t slot) {
    const sleep_entity *entity = &state->entities.data[slot];
    sleep_store_point(state, sleep_row_coordinates(state, slot + 1), entity->sphere.centre);
    sleep_store_point(state, sleep_grid_anchor(state, slot), entity->sphere.centre);
    state->traits.data[slot + 1] = sleep_traits_of(entity);
    gsys_sleep_update_slack_sign(state, entity);
}

void gsys_sleep_add_to_grid(gsys_simd simd, sleep_state *state, uint32_t slot) {
    fill_row(state, slot);
    make_stray(simd, state, slot);
}

void gsys_sleep_fit_box(gsys_simd simd, sleep_state *state, uint32_t slot) {
    const double *position = sleep_row_coordinates(state, slot + 1), *anchor = sleep_grid_anchor(state, slot);
    bool is_inside = true;
    for (uint32_t axis = 0; axis < state->settings.dimensions; axis++)
        is_inside &= fabs(position[axis] - anchor[axis]) < state->grid.scalars.half_side;
    if (!is_inside) make_stray(simd, state, slot);
}

// ---- Switching ----

gsys_result gsys_sleep_reserve_grid(gsys_env *env, sleep_state *state, uint64_t total) {
    sleep_grid *grid = &state->grid;
    if (total <= grid->cells.count) return GSYS_OK;
    GSYS_TRY(gsys_sleep_reserve_rows(env, state, total + 1));
    GSYS_TRY(gsys_array_resize(env, &grid->anchors, total * state->settings.dimensions));
    GSYS_TRY(gsys_array_resize(env, &grid->handles, total));
    GSYS_TRY(gsys_array_resize(env, &grid->strays, total));
    GSYS_TRY(gsys_array_resize(env, &grid->cell_slots, total));
    if (grid->cell_starts.count <
        total / ENTITIES_PER_CELL + 3) // one cell, the removed entities, and the end
        GSYS_TRY(gsys_array_resize(env, &grid->cell_starts, total / ENTITIES_PER_CELL + 3));
    return gsys_array_resize(env, &grid->cells, total);
}

static gsys_result start_grid(gsys_env *env, sleep_state *state) {
    GSYS_TRY(gsys_sleep_reserve_grid(env, state, state->entities.count));
    for (uint32_t slot = 0; slot < state->observers.count; slot++)
        gsys_sleep_drop_hidden_pairs(state, &state->observers.data[slot]);
    // As in a demotion, each entry in the octrees stays valid.
    for (uint32_t hot = 0; hot < state->hot_statuses.count; hot++) {
        uint32_t slot = state->hot_statuses.data[hot].slot;
        if (slot != GSYS_NONE)
            sleep_store_point(state, state->entities.data[slot].sphere.centre,
                              sleep_row_coordinates(state, hot));
    }
    state->scalars.is_busy = true;
    for (uint32_t slot = 0; slot < state->entities.count; slot++) fill_row(state, slot);
    state->grid.scalars.half_side =
        gsys_sleep_octrees_max_range(&state->entity_octrees) * FIRST_HALF_SIDE_OVER_RANGE;
    state->grid.scalars.built_at = state->scalars.update_count;
    state->grid.scalars.stray_limit = usual_stray_limit(state);
    gsys_sleep_build_grid(env->simd, state);
    return GSYS_OK;
}

// The rows and the grid keep their memory, but are emptied so that checkpoints do not copy them.
static void stop_grid(gsys_env *env, sleep_state *state) {
    for (uint32_t slot = 0; slot < state->entities.count; slot++) {
        sleep_entity *entity = &state->entities.data[slot];
        sleep_point position = sleep_entity_position(state, entity);
        bool has_moved = !sleep_is_same_position(position.at, entity->sphere.centre);
        sleep_copy_position(entity->sphere.centre, position.at); // even if it has not: 0 may have become -0
        if (has_moved && !entity->is_removed) gsys_sleep_reinsert(env, state, slot, 0);
    }
    state->scalars.is_busy = false;
    for (uint32_t hot = 0; hot < state->hot_statuses.count; hot++) {
        uint32_t slot = state->hot_statuses.data[hot].slot;
        if (slot != GSYS_NONE) gsys_sleep_reset_hot(state, &state->entities.data[slot]);
    }
    for (uint32_t slot = 0; slot < state->observers.count; slot++) gsys_sleep_invalidate_list(state, slot);
    state->traits.count = state->hot_statuses.count;
    state->coordinates.count = state->traits.count * state->settings.dimensions;
    gsys_visit_clear(gsys_sleep_visit_grid, &state->grid);
}

// All lists are rebuilt in the same tick as the grid, which is too much at once if there are many.
static bool can_use_grid(const sleep_state *state) {
    uint64_t classes = state->entity_octrees.scalars.occupied_classes;
    return classes && gsys_highest_bit(classes) - gsys_lowest_bit(classes) <= MAX_RANGE_CLASS_SPAN &&
           state->observers.count <= SLEEP_MAX_FLAT_OBSERVERS;
}

gsys_result gsys_sleep_choose_index(gsys_sleep *sleep) {
    sleep_state *state = &sleep->state;
    int32_t *score = &state->scalars.busy_score;
    uint64_t moved_share = (uint64_t)state->scalars.move_count * ENTITIES_PER_MOVE;
    if (!state->scalars.is_busy) {
        bool favours_grid = moved_share >= state->entities.count && can_use_grid(state);
        *score = favours_grid || *score < 0 ? *score + 1 : 0;
        if (*score < UPDATES_TO_START) return GSYS_OK;
        *score = 0;
        return start_grid(&sleep->base.env, state);
    }
    // Half as many moves keep a world busy, so that it does not switch back and forth.
    *score = 2 * moved_share < state->entities.count ? *score + 1 : 0;
    sleep_grid *grid = &state->grid;
    if (*score >= UPDATES_TO_STOP || grid->scalars.is_crowded || !can_use_grid(state)) {
        *score = *score >= UPDATES_TO_STOP ? 0 : -BARRED_UPDATES;
        stop_grid(&sleep->base.env, state);
        return GSYS_OK;
    }
    grid->scalars.stray_limit = usual_stray_limit(state);
    if (grid->scalars.stray_count > grid->scalars.stray_limit)
        gsys_sleep_build_grid(sleep->base.env.simd, state);
    return GSYS_OK;
}

void gsys_sleep_visit_grid(gsys_visitor *visitor, void *data) {
    sleep_grid *grid = data;
    gsys_visit_value(visitor, &grid->scalars);
    gsys_visit_array(visitor, &grid->anchors);
    gsys_visit_array(visitor, &grid->handles);
    gsys_visit_array(visitor, &grid->cells);
    gsys_visit_array(visitor, &grid->strays);
    gsys_visit_array(visitor, &grid->cell_slots);
    gsys_visit_array(visitor, &grid->cell_starts);
}
