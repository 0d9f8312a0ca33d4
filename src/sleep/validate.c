// The validator: it asserts the invariants of state.h, and that the redundant structures agree.
// It exists only in builds with assertions.
#include "visibility.h"

#if GSYS_ASSERTS

#include <stdlib.h>

// ---- Slot sets ----

static void validate_slot_set(const sleep_slot_set *set, const gsys_slots *slots) {
    GSYS_ASSERT((uint64_t)set->words.count * 64 >= slots->generations.count);
    uint32_t count = 0;
    for (uint32_t word = 0; word < set->words.count; word++) {
        uint64_t bits = set->words.data[word];
        GSYS_ASSERT((set->summary.data[word / 64] >> word % 64 & 1) == (bits != 0));
        for (; bits; bits &= bits - 1, count++)
            GSYS_ASSERT(gsys_slots_live(slots, word * 64 + gsys_lowest_bit(bits)));
    }
    GSYS_ASSERT(count == set->count);
}

// ---- Entities ----

static void validate_hot_entity(const sleep_state *state, uint32_t slot) {
    const sleep_entity *entity = &state->entities.data[slot];
    const sleep_hot_status *status = sleep_status_of(state, entity);
    const sleep_bounds *bounds = sleep_bounds_of(state, entity->hot);
    GSYS_ASSERT(status->slot == slot && bounds->entity == sleep_entity_handle(state, slot));
    GSYS_ASSERT(sleep_needs_slow_moves(state, entity) ? bounds->slack < 0 : bounds->slack > 0);
    if (state->scalars.is_busy) return;
    GSYS_ASSERT(sleep_is_same_position(sleep_load_point(state, bounds->anchor).at, entity->sphere.centre));
    double slack = fabs(bounds->slack);
    GSYS_ASSERT(sleep_distance_squared(sleep_row_position(state, entity->hot).at, entity->sphere.centre) <
                slack * slack * SLEEP_TOLERANCE);
    if (!entity->sphere.block || slack == SLEEP_MIN_SLACK) return;
    GSYS_ASSERT(slack <=
                state->entity_octrees.scalars.trees[sleep_range_class(entity->sphere.range)].max_slack);
}

// An entity that is not in `unresolved` must be as resolving would leave it.
static void validate_resolved_entity(const sleep_state *state, const sleep_entity *entity) {
    GSYS_ASSERT(!entity->is_removed);
    if (entity->hot == GSYS_NONE) {
        GSYS_ASSERT(entity->policy != GSYS_SLEEP_ALWAYS);
        return;
    }
    const sleep_hot_status *status = sleep_status_of(state, entity);
    bool is_seen = entity->policy == GSYS_SLEEP_IN_RANGE && sleep_total_observer_count(state, entity->hot);
    bool is_held = status->held_until > state->scalars.now,
         is_held_for_ever = status->held_until == UINT64_MAX;
    bool has_own_reason = is_seen || is_held || entity->policy == GSYS_SLEEP_ALWAYS;
    GSYS_ASSERT(status->pending_hold == 0);
    GSYS_ASSERT(entity->is_awake || !has_own_reason);
    // A group is resolved, and promoted, as a whole as soon as any one member is unresolved.
    if (!sleep_is_in_group(entity)) {
        GSYS_ASSERT(!entity->is_awake || has_own_reason || is_held_for_ever);
        GSYS_ASSERT(entity->is_awake || status->pair_count > 0 || status->moves_asleep);
    }
    if (is_held && !is_held_for_ever && !is_seen) GSYS_ASSERT(gsys_wheel_has(&state->timers, entity->hot));
}

static void validate_entities(const sleep_state *state) {
    GSYS_ASSERT(state->entities.count == state->slots.generations.count);
    uint32_t removed_count = 0, indexed_count = 0, awake_count = 0;
    for (uint32_t slot = 0; slot < state->entities.count; slot++) {
        const sleep_entity *entity = &state->entities.data[slot];
        if (entity->is_removed) GSYS_ASSERT(!entity->sphere.block && !sleep_is_in_group(entity));
        if (!gsys_slots_live(&state->slots, slot)) {
            GSYS_ASSERT(entity->is_removed && !entity->is_awake && entity->hot == GSYS_NONE);
            continue;
        }
        GSYS_ASSERT(entity->generation == state->slots.generations.data[slot]);
        GSYS_ASSERT(entity->policy <= GSYS_SLEEP_MANUAL && sleep_is_valid_range(entity->sphere.range));
        GSYS_ASSERT(!entity->is_rider || sleep_is_led(state, entity));
        uint32_t row = sleep_row_of(state, entity);
        if (row != GSYS_NONE) {
            sleep_traits traits = state->traits.data[row], expected = sleep_traits_of(entity);
            GSYS_ASSERT(row < state->traits.count && traits.range == expected.range &&
                        traits.layers == expected.layers);
        }
        if (entity->hot != GSYS_NONE) validate_hot_entity(state, slot);
        if (!sleep_set_has(&state->unresolved, slot)) validate_resolved_entity(state, entity);
        removed_count += entity->is_removed;
        indexed_count += entity->sphere.block != 0;
        awake_count += entity->is_awake;
    }
    GSYS_ASSERT(removed_count == state->scalars.removed_count && awake_count == state->awake.count);
    GSYS_ASSERT(removed_count + indexed_count + state->scalars.unindexed_count == state->slots.live_count);
    uint32_t entry_count = gsys_sleep_octrees_validate(
        &state->entity_octrees, sleep_spheres_of(&state->entities), state->entities.count);
    GSYS_ASSERT(entry_count == indexed_count);
}

// Every hot index belongs to an entity, or is free, or is held only by the lists of a removed entity.
static void validate_hot_indices(const sleep_state *state) {
    uint32_t hot_count = state->hot_statuses.count, unused_count = 0, timer_count = 0;
    GSYS_ASSERT(state->bounds.count == hot_count * sleep_bounds_size(state->settings.dimensions) &&
                state->traits.count >= hot_count);
    GSYS_ASSERT(state->observer_counts.count == (uint64_t)hot_count * state->settings.band_count);
    GSYS_ASSERT((state->hot_guesses.count & (state->hot_guesses.count - 1)) == 0);
    for (uint32_t i = 0; i < state->hot_guesses.count; i++)
        GSYS_ASSERT(state->hot_guesses.data[i] < hot_count);
    for (uint32_t hot = 0; hot < hot_count; hot++) {
        const sleep_hot_status *status = &state->hot_statuses.data[hot];
        if (status->slot == GSYS_NONE) {
            unused_count += status->pair_count == 0 && hot != SLEEP_DUMMY;
            GSYS_ASSERT(sleep_bounds_of(state, hot)->slack < 0);
            GSYS_ASSERT(status->pair_count == 0 ||
                        (!state->scalars.is_busy && state->traits.data[hot].layers == 0));
            continue;
        }
        GSYS_ASSERT(hot != SLEEP_DUMMY && status->slot < state->entities.count);
        const sleep_entity *entity = &state->entities.data[status->slot];
        GSYS_ASSERT(entity->hot == hot);
        timer_count += entity->is_awake && gsys_wheel_has(&state->timers, hot);
    }
    GSYS_ASSERT(timer_count == state->timers.scalars.live_count);
    GSYS_ASSERT(timer_count == 0 || state->scalars.uses_timers);
    for (uint32_t hot = state->scalars.free_hot; hot != GSYS_NONE; unused_count--) {
        GSYS_ASSERT(hot < hot_count && unused_count > 0);
        const sleep_hot_status *status = &state->hot_statuses.data[hot];
        GSYS_ASSERT(status->slot == GSYS_NONE && status->pair_count == 0);
        hot = status->awake_index;
    }
    GSYS_ASSERT(unused_count == 0);
}

// ---- The grid ----

static void validate_grid(const sleep_state *state) {
    const sleep_grid *grid = &state->grid;
    uint32_t cell_count = grid->scalars.size[0] * grid->scalars.size[1] * grid->scalars.size[2],
             unplaced_count = 0;
    GSYS_ASSERT(cell_count < grid->cell_starts.count && grid->cells.count >= state->entities.count);
    for (uint32_t slot = 0; slot < state->entities.count; slot++) {
        const sleep_entity *entity = &state->entities.data[slot];
        uint64_t handle = entity->is_removed ? 0 : sleep_entity_handle(state, slot);
        GSYS_ASSERT(grid->handles.data[slot] ==
                    (handle | (sleep_needs_slow_moves(state, entity) ? SLEEP_SLOW_HANDLE : 0)));
        GSYS_ASSERT(entity->is_removed || grid->cells.data[slot] != cell_count);
        unplaced_count += grid->cells.data[slot] != cell_count;
        for (uint32_t axis = 0; axis < state->settings.dimensions; axis++) {
            double offset =
                sleep_row_coordinates(state, slot + 1)[axis] - sleep_grid_anchor(state, slot)[axis];
            GSYS_ASSERT(fabs(offset) < grid->scalars.half_side);
        }
    }
    for (uint32_t i = 0; i < grid->scalars.stray_count; i++, unplaced_count--)
        GSYS_ASSERT(grid->cells.data[grid->strays.data[i]] == SLEEP_STRAY);
    for (uint32_t cell = 0; cell < cell_count; cell++) {
        for (uint32_t i = grid->cell_starts.data[cell]; i < grid->cell_starts.data[cell + 1]; i++) {
            uint32_t own_cell = grid->cells.data[grid->cell_slots.data[i]];
            GSYS_ASSERT(own_cell == cell || own_cell == SLEEP_STRAY);
            unplaced_count -= own_cell == cell;
        }
    }
    GSYS_ASSERT(unplaced_count == 0);
}

// ---- Groups ----

// Returns the number of members.
static uint32_t validate_group(const sleep_state *state, const sleep_entity *leader) {
    const sleep_member *members = state->members.data;
    uint32_t count = 0, rider_count = 0;
    SLEEP_FOR_EACH_MEMBER(member, state, leader->member) {
        count++;
        GSYS_ASSERT(member < state->members.count && count <= state->members.count);
        GSYS_ASSERT(members[member].leader == leader->member && !members[member].is_visited);
        GSYS_ASSERT(members[members[member].next].previous == member);
        GSYS_ASSERT(member == leader->member || members[member].rider_count == 0);
        const sleep_entity *entity = sleep_member_entity(state, member);
        GSYS_ASSERT(entity->member == member);
        if (!entity->is_rider) continue;
        rider_count++;
        GSYS_ASSERT(sleep_is_same_position(sleep_entity_position(state, entity).at,
                                           sleep_entity_position(state, leader).at));
        if (entity->is_awake && leader->is_awake && !state->scalars.has_new_riders)
            GSYS_ASSERT(sleep_status_of(state, entity)->awake_index >
                        sleep_status_of(state, leader)->awake_index);
    }
    GSYS_ASSERT(count >= 2 && rider_count == members[leader->member].rider_count);
    return count;
}

static void validate_groups(const sleep_state *state) {
    uint32_t grouped_count = 0, member_count = 0;
    for (uint32_t slot = 0; slot < state->entities.count; slot++) {
        const sleep_entity *entity = &state->entities.data[slot];
        if (!sleep_is_in_group(entity)) continue;
        GSYS_ASSERT(entity->member < state->members.count);
        grouped_count++;
        if (sleep_is_leader(state, entity)) member_count += validate_group(state, entity);
    }
    GSYS_ASSERT(member_count == grouped_count);
    for (uint32_t member = state->scalars.free_member; member != SLEEP_NO_MEMBER; member_count++) {
        GSYS_ASSERT(member < state->members.count && member_count < state->members.count);
        member = state->members.data[member].next;
    }
    GSYS_ASSERT(member_count == state->members.count);
}

// ---- The awake list and the due list ----

// Returns the index of the turn's entity in the awake list.
static uint32_t validate_turn(const sleep_state *state, const gsys_sleep_turn *turn) {
    GSYS_ASSERT(gsys_slots_find(&state->slots, turn->entity) != GSYS_NONE);
    const sleep_entity *entity = &state->entities.data[(uint32_t)turn->entity];
    GSYS_ASSERT(entity->is_awake && entity->id == turn->id);
    GSYS_ASSERT(turn->band < state->settings.band_count && turn->band == sleep_band_of(state, entity));
    return sleep_status_of(state, entity)->awake_index;
}

static void validate_awake_list(const sleep_state *state) {
    bool has_schedules = state->scalars.has_schedules;
    GSYS_ASSERT(state->awake_hot_indices.count == state->awake.count);
    GSYS_ASSERT(state->schedules.count == (has_schedules ? state->awake.count : 0));
    for (uint32_t i = 0; i < state->awake.count; i++) {
        const gsys_sleep_turn *turn = &state->awake.data[i];
        GSYS_ASSERT(validate_turn(state, turn) == i);
        GSYS_ASSERT(state->awake_hot_indices.data[i] == state->entities.data[(uint32_t)turn->entity].hot);
        if (has_schedules) {
            GSYS_ASSERT(state->schedules.data[i].last_due <= state->scalars.now);
            GSYS_ASSERT(state->schedules.data[i].phase < state->settings.bands[turn->band].interval);
        } else if (i > 0 && !state->scalars.is_awake_list_reordered) {
            GSYS_ASSERT(turn->elapsed == turn[-1].elapsed || turn->elapsed == 0);
        }
    }
}

static void validate_due_list(const sleep_state *state) {
    GSYS_ASSERT(state->scalars.has_schedules || state->due.count == 0);
    for (uint32_t i = 0, min_awake_index = 0; i < state->due.count; i++) {
        uint32_t awake_index = validate_turn(state, &state->due.data[i]);
        GSYS_ASSERT(awake_index >= min_awake_index);
        min_awake_index = awake_index + 1;
    }
}

// ---- Observers and their neighbour lists ----

// What the lists add up to, for comparison with the counts that the state keeps.
typedef struct pair_totals {
    uint32_t *pair_counts;     // by hot index
    uint32_t *observer_counts; // by hot index, then by band
} pair_totals;

static void validate_pairs(const sleep_state *state, const sleep_observer *observer, pair_totals totals) {
    GSYS_ASSERT(observer->sorted_count == observer->pairs.count);
    uint32_t seen_count = 0, band_count = state->settings.band_count;
    for (uint32_t i = 0; i < observer->pairs.count; i++) {
        sleep_pair pair = observer->pairs.data[i];
        uint32_t hot = sleep_pair_hot(pair), visibility = sleep_pair_visibility(pair);
        GSYS_ASSERT(i == 0 || (observer->pairs.data[i - 1] | SLEEP_VISIBILITY_MASK) < pair);
        GSYS_ASSERT(hot < state->hot_statuses.count);
        uint32_t slot = state->hot_statuses.data[hot].slot;
        GSYS_ASSERT(slot == sleep_pair_slot(pair) || (slot == GSYS_NONE && !visibility));
        totals.pair_counts[hot]++;
        uint64_t bit = sleep_observer_bit(state, observer);
        GSYS_ASSERT((state->hot_statuses.data[hot].listed_by & bit) == bit);
        if (observer->shared_range > 0 && !state->scalars.has_new_ranges && visibility)
            GSYS_ASSERT(!observer->sphere.block ||
                        state->traits.data[sleep_pair_row(state, pair)].range == observer->shared_range);
        if (!observer->has_changed_traits && !sleep_has_new_traits(state, observer)) {
            sleep_traits traits = state->traits.data[sleep_pair_row(state, pair)];
            GSYS_ASSERT(traits.layers & observer->layers);
            GSYS_ASSERT(observer->shared_range == 0 || traits.range == observer->shared_range);
        }
        if (!visibility) continue;
        uint32_t band = sleep_visibility_band(visibility);
        GSYS_ASSERT(visibility == sleep_seen_in_band(band) && band < band_count);
        seen_count++;
        if (!(observer->flags & GSYS_SLEEP_WATCH_ONLY))
            totals.observer_counts[(size_t)hot * band_count + band]++;
    }
    GSYS_ASSERT(seen_count == observer->seen_count);
}

typedef struct completeness_check {
    sleep_search search; // first, so that the callback can cast its argument
    const sleep_state *state;
    const sleep_observer *observer;
} completeness_check;

static void validate_neighbours_are_listed(sleep_search *search, const uint32_t *slots, uint32_t count) {
    const sleep_state *state = ((const completeness_check *)search)->state;
    const sleep_observer *observer = ((const completeness_check *)search)->observer;
    for (uint32_t i = 0; i < count; i++) {
        const sleep_entity *entity = &state->entities.data[slots[i]];
        if (entity->is_removed) continue;
        if (sleep_set_has(&state->needs_pairing, slots[i]) || !(entity->layers & observer->layers)) continue;
        double reach =
            (double)(observer->radius > 0 ? observer->radius : entity->sphere.range) * observer->scale;
        double limit = reach + observer->margin + sleep_slack_of(state, slots[i]);
        if (sleep_distance_squared(sleep_anchor_of(state, slots[i]).at, search->position) <= limit * limit)
            GSYS_ASSERT(sleep_find_pair(observer, slots[i], entity->hot));
    }
}

// The invariant at the top of state.h. The octrees, which were validated before, supply the candidates.
static void validate_list_is_complete(const sleep_state *state, const sleep_observer *observer) {
    double margin = observer->margin;
    GSYS_ASSERT(sleep_distance_squared(observer->update_position, observer->sphere.centre) <=
                margin * margin);
    completeness_check check = {.state = state, .observer = observer};
    sleep_copy_position(check.search.position, observer->sphere.centre);
    check.search.scale = observer->radius > 0 ? 0 : observer->scale;
    check.search.radius = (double)observer->radius * observer->scale + margin;
    check.search.receive = validate_neighbours_are_listed;
    gsys_sleep_search_entities(GSYS_SIMD_NONE, state, &check.search);
}

// If nothing marks a list for a scan, then a scan must find no change in it.
static void validate_visibilities(const sleep_state *state, const sleep_observer *observer) {
    if (observer->pairs.count == 0) return;
    if (observer->needs_scan || state->scalars.dirty_region_count || state->needs_pairing.count) return;
    sleep_view view;
    sleep_fill_view(&view, state, observer);
    for (uint32_t i = 0; i < observer->pairs.count; i++) {
        sleep_pair pair = observer->pairs.data[i];
        uint32_t expected = sleep_test_visibility(&view, pair);
        const sleep_entity *entity = &state->entities.data[sleep_pair_slot(pair)];
        if (expected && entity->is_rider) {
            uint32_t leader = sleep_leader_slot(state, entity);
            const sleep_pair *leader_pair =
                sleep_find_pair(observer, leader, state->entities.data[leader].hot);
            if (!leader_pair || !sleep_pair_visibility(*leader_pair)) expected = 0;
        }
        GSYS_ASSERT(sleep_pair_visibility(pair) == expected);
    }
}

static void validate_observer(const sleep_state *state, const sleep_observer *observer) {
    GSYS_ASSERT(sleep_is_valid_reach(observer->scale, observer->radius));
    GSYS_ASSERT(!observer->follow || gsys_slots_find(&state->slots, observer->follow) != GSYS_NONE);
    GSYS_ASSERT(!observer->is_removed || (observer->layers == 0 && !observer->sphere.block));
    if (!observer->sphere.block) return;
    GSYS_ASSERT(observer->sphere.range == (observer->radius > 0 ? observer->radius : 1) * observer->scale);
    validate_list_is_complete(state, observer);
    validate_visibilities(state, observer);
}

static void validate_observers(const sleep_state *state) {
    GSYS_ASSERT(state->observers.count == state->observer_slots.generations.count);
    uint32_t with_scale_count = 0, with_radius_count = 0;
    for (uint32_t slot = 0; slot < state->observers.count; slot++) {
        const sleep_observer *observer = &state->observers.data[slot];
        if (!gsys_slots_live(&state->observer_slots, slot)) {
            GSYS_ASSERT(observer->pairs.count == 0 && !observer->sphere.block);
            continue;
        }
        validate_observer(state, observer);
        with_scale_count += observer->sphere.block && observer->radius == 0;
        with_radius_count += observer->sphere.block && observer->radius > 0;
    }
    sleep_spheres spheres = sleep_spheres_of(&state->observers);
    uint32_t scale_entries =
        gsys_sleep_octrees_validate(&state->scale_observer_octrees, spheres, state->observers.count);
    uint32_t radius_entries =
        gsys_sleep_octrees_validate(&state->radius_observer_octrees, spheres, state->observers.count);
    GSYS_ASSERT(scale_entries == with_scale_count && radius_entries == with_radius_count);
}

static void validate_lists(const sleep_state *state) {
    uint32_t hot_count = state->hot_statuses.count;
    uint32_t *counts = calloc((size_t)hot_count + state->observer_counts.count + 1, sizeof *counts);
    if (!counts) return;
    pair_totals totals = {.pair_counts = counts, .observer_counts = counts + hot_count};
    uint64_t pair_count = 0;
    for (uint32_t slot = 0; slot < state->observers.count; slot++) {
        validate_pairs(state, &state->observers.data[slot], totals);
        pair_count += state->observers.data[slot].pairs.count;
    }
    GSYS_ASSERT(pair_count == state->scalars.pair_count);
    for (uint32_t hot = 0; hot < hot_count; hot++)
        GSYS_ASSERT(totals.pair_counts[hot] == state->hot_statuses.data[hot].pair_count);
    for (uint32_t i = 0; i < state->observer_counts.count; i++)
        GSYS_ASSERT(totals.observer_counts[i] == state->observer_counts.data[i]);
    free(counts);
}

// ---- The instance ----

void gsys_sleep_validate(const gsys_instance *instance) {
    const sleep_state *state = &((const gsys_sleep *)instance)->state;
    gsys_slots_validate(&state->slots);
    gsys_slots_validate(&state->observer_slots);
    gsys_wheel_validate(&state->timers);
    validate_slot_set(&state->needs_pairing, &state->slots);
    validate_slot_set(&state->unresolved, &state->slots);
    validate_slot_set(&state->moved_lately, &state->slots);
    validate_slot_set(&state->dismounted, &state->slots);
    validate_slot_set(&state->early_imports, &state->slots);
    GSYS_ASSERT(!state->scalars.has_updated || state->early_imports.count == 0);
    GSYS_ASSERT(state->scalars.dirty_region_count <= SLEEP_ALL_DIRTY);

    gsys_fp_mode mode = gsys_fp_enter();
    validate_hot_indices(state);
    if (state->scalars.is_busy) validate_grid(state);
    validate_groups(state);
    validate_entities(state);
    validate_awake_list(state);
    validate_due_list(state);
    validate_lists(state);
    validate_observers(state);
    gsys_fp_leave(mode);
}

#endif
