// Keeping each observer's Verlet neighbour list complete. See state.h for the invariant.
//
// The invariant is restored from whichever side has moved too far. An observer that has left its margin
// rebuilds its list, by a search of the entities' octrees. An entity in `needs_pairing` searches for the
// observers near it, and joins their lists. New pairs are appended, and are merged in before the list is
// scanned. If memory runs out, the work that remains is still marked, so the next update continues it.
#include "neighbourhood.h"
#include "sleep/kernels/kernels.h"

// Costs, in units of the scan of one pair.
#define REBUILD_FIXED_COST 1500
#define REBUILD_COST_PER_PAIR 20
#define DIRTY_REGION_COST 128 // of finding the observers near one region

// How far ahead of a moving observer its anchor is put, as a share of its margin.
#define ANCHOR_LEAD 0.75

// A margin is at most this many of the observer's steps.
#define MAX_MARGIN_STEPS 128

static sleep_octrees *octrees_of(sleep_state *state, const sleep_observer *observer) {
    return observer->radius > 0 ? &state->radius_observer_octrees : &state->scale_observer_octrees;
}

void gsys_sleep_invalidate_list(sleep_state *state, uint32_t slot) {
    sleep_octrees *octrees = octrees_of(state, &state->observers.data[slot]);
    gsys_sleep_octrees_remove(octrees, sleep_spheres_of(&state->observers), slot);
}

// For iteration `i` of a loop over scattered entities. The first iteration prefetches all that come before
// the usual distance too.
static inline void prefetch_entities(const sleep_state *state, const gsys_u32s *slots, uint32_t i) {
    uint32_t last = i + SLEEP_PREFETCH_DISTANCE;
    for (uint32_t ahead = i == 0 ? 0 : last; ahead <= last && ahead < slots->count; ahead++) {
        GSYS_PREFETCH(&state->entities.data[slots->data[ahead]]);
    }
}

// ---- Adding pairs ----

static GSYS_ALWAYS_INLINE bool is_entity_neighbour(const sleep_state *state, const sleep_neighbourhood *area,
                                                   uint32_t slot) {
    uint32_t dimensions = state->settings.dimensions;
    if (state->scalars.is_busy)
        return sleep_is_neighbour(area, sleep_grid_anchor(state, slot), dimensions, state->grid.scalars.slack,
                                  state->traits.data[slot + 1]);
    const sleep_entity *entity = &state->entities.data[slot];
    return sleep_is_neighbour(area, entity->sphere.centre, dimensions, sleep_slack_of(state, slot),
                              sleep_traits_of(entity));
}

static inline bool is_listed(const sleep_state *state, const sleep_observer *observer, uint32_t slot) {
    uint32_t hot = state->entities.data[slot].hot;
    uint64_t bit = sleep_observer_bit(state, observer);
    if (hot == GSYS_NONE) return false;
    return bit ? state->hot_statuses.data[hot].listed_by & bit : sleep_find_pair(observer, slot, hot) != NULL;
}

static inline void include_range(sleep_observer *observer, float range) {
    if (observer->pairs.count == 0) observer->shared_range = range;
    if (observer->shared_range != range) observer->shared_range = 0;
}

static inline gsys_result add_pair(gsys_env *env, sleep_state *state, sleep_observer *observer,
                                   uint32_t slot) {
    const sleep_entity *entity = &state->entities.data[slot];
    GSYS_TRY(gsys_array_reserve_extra(env, &observer->pairs, 1));
    if (entity->hot == GSYS_NONE) GSYS_TRY(gsys_sleep_promote(env, state, slot));
    include_range(observer, entity->sphere.range);
    gsys_array_push(&observer->pairs, sleep_pair_of(slot, entity->hot, 0));
    sleep_hot_status *status = sleep_status_of(state, entity);
    status->pair_count++;
    status->listed_by |= sleep_observer_bit(state, observer);
    state->scalars.pair_count++;
    return GSYS_OK;
}

// ---- Searching ----

typedef struct candidate_search {
    sleep_search search; // first, so that the callback can cast its argument
    gsys_sleep *sleep;
    gsys_result result;
} candidate_search;

static void append_candidates(sleep_search *search, const uint32_t *items, uint32_t count) {
    candidate_search *context = (candidate_search *)search;
    gsys_u32s *candidates = &context->sleep->candidates;
    if (context->result != GSYS_OK) return;
    context->result = gsys_array_reserve_extra(&context->sleep->base.env, candidates, count);
    if (context->result != GSYS_OK) return;
    memcpy(candidates->data + candidates->count, items, count * sizeof *items);
    candidates->count += count;
}

// Appends the results of a search to `candidates`. If `octrees` is NULL, it searches the entities.
static gsys_result find_candidates(gsys_sleep *sleep, const sleep_octrees *octrees, const double position[3],
                                   double scale, double radius) {
    if (octrees && !octrees->scalars.occupied_classes) return GSYS_OK;
    candidate_search context = {
        .search = {.scale = scale * SLEEP_ROUNDING,
                   .radius = radius * SLEEP_ROUNDING,
                   .receive = append_candidates},
        .sleep = sleep,
        .result = GSYS_OK,
    };
    sleep_copy_position(context.search.position, position);
    if (octrees) {
        gsys_sleep_octrees_search(sleep->base.env.simd, octrees, &context.search);
    } else {
        gsys_sleep_search_entities(sleep->base.env.simd, &sleep->state, &context.search);
    }
    return context.result;
}

static bool has_few_observers(const sleep_state *state) {
    return state->observers.count <= SLEEP_MAX_FLAT_OBSERVERS;
}

// An observer that is in no octree is about to rebuild its list, so it is put where no entity can be near it.
static gsys_result flatten_observers(gsys_sleep *sleep) {
    const sleep_state *state = &sleep->state;
    sleep_flat_observers *flat = &sleep->flat_observers;
    flat->count = state->observers.count;
    for (uint32_t slot = 0; slot < flat->count; slot++) {
        const sleep_observer *observer = &state->observers.data[slot];
        sleep_neighbourhood area = sleep_neighbourhood_of(observer);
        flat->anchors[0][slot] = observer->sphere.block ? area.anchor[0] : INFINITY;
        flat->anchors[1][slot] = area.anchor[1];
        flat->anchors[2][slot] = area.anchor[2];
        flat->scales[slot] = area.scale;
        flat->radii[slot] = area.radius;
    }
    return gsys_array_reserve(&sleep->base.env, &sleep->candidates, flat->count + SLEEP_SPARE_INDICES);
}

// Fills `candidates` with at least the observers that can have the entity of `region` within `reach_factor`
// times their reach.
static gsys_result find_observers(gsys_sleep *sleep, const sleep_region *region, double reach_factor) {
    const sleep_state *state = &sleep->state;
    sleep->candidates.count = 0;
    if (has_few_observers(state)) {
        sleep_find_fn *find = GSYS_SIMD_SELECT(sleep->base.env.simd, gsys_sleep_find_flat_observers);
        find(&sleep->flat_observers, region, reach_factor, &sleep->candidates);
        return GSYS_OK;
    }
    GSYS_TRY(find_candidates(sleep, &state->scale_observer_octrees, region->anchor,
                             region->range * reach_factor, region->slack));
    return find_candidates(sleep, &state->radius_observer_octrees, region->anchor, reach_factor,
                           region->slack);
}

// ---- From the entities' side ----

// Tries again to insert the entities for which the octrees had no memory.
static gsys_result insert_unindexed(gsys_env *env, sleep_state *state) {
    for (uint32_t slot = 0; state->scalars.unindexed_count; slot++) {
        GSYS_ASSERT(slot < state->entities.count);
        const sleep_entity *entity = &state->entities.data[slot];
        if (entity->is_removed || entity->sphere.block) continue;
        // The entity may have moved since the attempt that failed, so it starts again with no slack.
        gsys_sleep_set_anchor(env, state, slot, sleep_entity_position(state, entity).at, 0);
        if (!entity->sphere.block) return GSYS_ERR_MEMORY;
    }
    return GSYS_OK;
}

static gsys_result pair_entity(gsys_sleep *sleep, uint32_t slot) {
    sleep_state *state = &sleep->state;
    const sleep_entity *entity = &state->entities.data[slot];
    if (entity->is_removed) return GSYS_OK;
    sleep_region region = {.slack = sleep_slack_of(state, slot), .range = entity->sphere.range};
    sleep_copy_position(region.anchor, sleep_anchor_of(state, slot).at);
    GSYS_TRY(find_observers(sleep, &region, 1));
    for (uint32_t i = 0; i < sleep->candidates.count; i++) {
        sleep_observer *observer = &state->observers.data[sleep->candidates.data[i]];
        bool was_listed = is_listed(state, observer, slot);
        if (!was_listed) {
            sleep_neighbourhood area = sleep_neighbourhood_of(observer);
            if (!is_entity_neighbour(state, &area, slot)) continue;
        }
        observer->needs_scan = true;
        if (!was_listed) GSYS_TRY(add_pair(&sleep->base.env, state, observer, slot));
        include_range(observer, entity->sphere.range);
    }
    return GSYS_OK;
}

static gsys_result pair_marked_entities(gsys_sleep *sleep) {
    sleep_state *state = &sleep->state;
    gsys_u32s *slots = &sleep->work_slots;
    // After a load and in a new world, every list is about to be rebuilt, which finds these entities too.
    bool has_valid_list = state->scale_observer_octrees.scalars.occupied_classes ||
                          state->radius_observer_octrees.scalars.occupied_classes;
    if (!has_valid_list) sleep_set_clear(&state->needs_pairing);
    GSYS_TRY(gsys_array_reserve(&sleep->base.env, slots, state->needs_pairing.count));
    sleep_set_list(&state->needs_pairing, slots, false);
    for (uint32_t i = 0; i < slots->count; i++) {
        prefetch_entities(state, slots, i);
        GSYS_TRY(pair_entity(sleep, slots->data[i]));
        sleep_set_remove(&state->needs_pairing, slots->data[i]);
    }
    return GSYS_OK;
}

// Sets `needs_scan` in the observers near each dirty region, or in all observers if that is cheaper.
static gsys_result process_dirty_regions(gsys_sleep *sleep) {
    sleep_state *state = &sleep->state;
    uint32_t *count = &state->scalars.dirty_region_count;
    if (*count == SLEEP_ALL_DIRTY || (uint64_t)*count * DIRTY_REGION_COST > state->scalars.pair_count) {
        for (uint32_t slot = 0; slot < state->observers.count; slot++)
            state->observers.data[slot].needs_scan = true;
        *count = 0;
    }
    for (; *count; --*count) {
        GSYS_TRY(find_observers(sleep, &state->dirty_regions[*count - 1], state->settings.leave_scale));
        for (uint32_t i = 0; i < sleep->candidates.count; i++) {
            state->observers.data[sleep->candidates.data[i]].needs_scan = true;
        }
    }
    return GSYS_OK;
}

// ---- From the observers' side ----

static bool is_outside_margin(const sleep_observer *observer) {
    double margin = observer->margin;
    return sleep_distance_squared(observer->update_position, observer->sphere.centre) > margin * margin;
}

// Records an observer's position for this update, and invalidates its list if it has left its margin.
static void update_observer_position(sleep_state *state, uint32_t slot) {
    sleep_observer *observer = &state->observers.data[slot];
    // An update detaches an observer from a removed entity only if it scans that observer.
    if (observer->follow && state->entities.data[(uint32_t)observer->follow].is_removed)
        observer->needs_scan = true;
    sleep_point point = sleep_observer_position(state, observer);
    const double *position = point.at;
    if (sleep_is_same_position(position, observer->update_position)) return;
    observer->needs_scan = true;
    observer->previous_step = observer->step;
    observer->step = (float)gsys_sqrt(sleep_distance_squared(position, observer->update_position));
    sleep_copy_position(observer->previous_position, observer->update_position);
    sleep_copy_position(observer->update_position, position);
    if (is_outside_margin(observer)) gsys_sleep_invalidate_list(state, slot);
}

// A wide margin makes rebuilds rare but lists long. Each rebuild adjusts the margin towards the width at
// which the two cost about the same.
static float choose_margin(const sleep_state *state, uint32_t slot) {
    const sleep_observer *observer = &state->observers.data[slot];
    double step = GSYS_MIN(observer->step, observer->previous_step); // which ignores a single teleport
    float range =
        observer->radius > 0 ? observer->radius : gsys_sleep_octrees_max_range(&state->entity_octrees);
    double max_margin = (double)range * observer->scale / 2;
    if (step == 0 || step > max_margin) return 0;

    double margin;
    if (state->scalars.is_busy) {
        margin =
            step * SLEEP_GRID_UPDATES / (2 * ANCHOR_LEAD); // a little more than it needs until the next build
    } else if (observer->margin == 0) {
        // From 4 to 8 steps, by slot, so that observers that start together do not rebuild in the same ticks.
        margin = step * (4 + slot % 61 / 15.0);
    } else {
        double updates_per_rebuild = observer->margin * (1 + ANCHOR_LEAD) / step;
        double unseen_scan_cost = updates_per_rebuild * (observer->pairs.count - observer->seen_count);
        double rebuild_cost = REBUILD_FIXED_COST + (double)REBUILD_COST_PER_PAIR * observer->pairs.count;
        double growth = unseen_scan_cost < rebuild_cost ? 1.2 : 0.8;
        if (unseen_scan_cost < rebuild_cost / 4) growth = 2;
        margin = observer->margin * growth;
    }
    return (float)GSYS_MIN(margin, GSYS_MIN(MAX_MARGIN_STEPS * step, max_margin));
}

// Most observers keep their direction, so a list lasts longer if the anchor is ahead of the observer.
static void choose_anchor(sleep_observer *observer) {
    bool can_lead = observer->step > 0 && observer->step < observer->margin;
    double steps_ahead = can_lead ? ANCHOR_LEAD * observer->margin / observer->step : 0;
    for (uint32_t axis = 0; axis < 3; axis++) {
        double velocity = observer->update_position[axis] - observer->previous_position[axis];
        observer->sphere.centre[axis] = observer->update_position[axis] + velocity * steps_ahead;
    }
    // Far from the origin, rounding can put that point outside the margin.
    if (is_outside_margin(observer)) sleep_copy_position(observer->sphere.centre, observer->update_position);
}

// Keeps only the candidates that are not in an observer's list, and are its neighbours. Neither loop branches
// on its test.
static gsys_result keep_new_neighbours(gsys_sleep *sleep, const sleep_observer *observer) {
    const sleep_state *state = &sleep->state;
    GSYS_ASSERT(observer->sorted_count == observer->pairs.count);
    GSYS_TRY(gsys_array_resize(&sleep->base.env, &sleep->listed_slots, state->entities.count / 64 + 1));
    uint64_t *listed = sleep->listed_slots.data;
    const sleep_pair *pairs = observer->pairs.data;
    uint32_t *slots = sleep->candidates.data, unlisted_count = 0, kept = 0;
    // The pairs are in slot order, so each word is built up in a register, and is never read back.
    uint64_t bits = 0;
    for (uint32_t i = 0, count = observer->pairs.count, previous_word = 0; i < count; i++) {
        uint32_t slot = sleep_pair_slot(pairs[i]), word = slot / 64;
        listed[word] = bits = bits * (word == previous_word) | (uint64_t)1 << slot % 64;
        previous_word = word;
    }
    for (uint32_t i = 0, count = sleep->candidates.count; i < count; i++) {
        uint32_t slot = slots[unlisted_count] = slots[i];
        unlisted_count += !(listed[slot / 64] >> slot % 64 & 1);
    }
    for (uint32_t i = 0, count = observer->pairs.count; i < count; i++)
        listed[sleep_pair_slot(pairs[i]) / 64] = 0;

    const sleep_neighbourhood area = sleep_neighbourhood_of(observer);
    for (uint32_t i = 0; i < unlisted_count; i++) GSYS_PREFETCH(&state->entities.data[slots[i]]);
    for (uint32_t i = 0; i < unlisted_count; i++) {
        uint32_t hot = state->entities.data[slots[i]].hot;
        if (hot == GSYS_NONE) continue;
        if (!state->scalars.is_busy) GSYS_PREFETCH(&sleep_bounds_of(state, hot)->slack);
        GSYS_PREFETCH(&state->hot_statuses.data[hot].pair_count);
    }
    for (uint32_t i = 0; i < unlisted_count; i++) {
        uint32_t slot = slots[kept] = slots[i];
        kept += is_entity_neighbour(state, &area, slot);
    }
    sleep->candidates.count = kept;
    return GSYS_OK;
}

static gsys_result rebuild_list(gsys_sleep *sleep, uint32_t slot) {
    gsys_env *env = &sleep->base.env;
    sleep_state *state = &sleep->state;
    sleep_observer *observer = &state->observers.data[slot];
    observer->needs_scan = true;
    if (observer->is_removed) return GSYS_OK;
    bool has_radius = observer->radius > 0;
    observer->margin = choose_margin(state, slot);
    observer->sphere.range = has_radius ? observer->radius * observer->scale : observer->scale;
    choose_anchor(observer);
    gsys_sleep_prune_list(state, observer);

    gsys_u32s *candidates = &sleep->candidates;
    candidates->count = 0;
    sleep_neighbourhood area = sleep_neighbourhood_of(observer);
    GSYS_TRY(find_candidates(sleep, NULL, area.anchor, area.scale, area.radius));
    GSYS_TRY(keep_new_neighbours(sleep, observer));
    for (uint32_t i = 0; i < candidates->count; i++)
        GSYS_TRY(add_pair(env, state, observer, candidates->data[i]));
    return gsys_sleep_octrees_insert(env, octrees_of(state, observer), sleep_spheres_of(&state->observers),
                                     slot, observer->margin);
}

// ---- All lists ----

static gsys_result refresh_lists(gsys_sleep *sleep) {
    sleep_state *state = &sleep->state;
    // An observer that stands still never rebuilds its list. Without this pruning, the entities that have
    // moved away from it would stay hot for ever.
    bool must_prune = state->scalars.stale_pair_count > 2 * state->scalars.pair_count;
    if (must_prune) state->scalars.stale_pair_count = 0;
    for (uint32_t slot = 0; slot < state->observers.count; slot++) {
        if (!gsys_slots_live(&state->observer_slots, slot)) continue;
        if (must_prune) gsys_sleep_prune_list(state, &state->observers.data[slot]);
        update_observer_position(state, slot);
    }
    GSYS_TRY(insert_unindexed(&sleep->base.env, state));
    bool will_find_observers = state->scalars.dirty_region_count || state->needs_pairing.count;
    if (will_find_observers && has_few_observers(state)) GSYS_TRY(flatten_observers(sleep));
    GSYS_TRY(process_dirty_regions(sleep));
    GSYS_TRY(pair_marked_entities(sleep));
    for (uint32_t slot = 0; slot < state->observers.count; slot++) {
        bool has_valid_list = state->observers.data[slot].sphere.block != 0;
        if (!has_valid_list && gsys_slots_live(&state->observer_slots, slot))
            GSYS_TRY(rebuild_list(sleep, slot));
    }
    return GSYS_OK;
}

gsys_result gsys_sleep_refresh_lists(gsys_sleep *sleep) {
    gsys_zone_begin(&sleep->base.env, "sleep.lists");
    gsys_result result = refresh_lists(sleep);
    gsys_zone_end(&sleep->base.env);
    return result;
}
