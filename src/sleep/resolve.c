// Resolving: deciding which entities wake, which sleep, and which band each is in. Only the entities in
// `unresolved` are considered, in slot order.
//
// Each gets a wake reason and a band from its own policy, hold and observers. Every group then shares its
// strongest reason and its nearest band, the wake cap defers some entities, and the other decisions are
// applied. A deferred entity stays in `unresolved` for the next update.
#include "awake_list.h"

#include "core/containers/introsort.h"

static sleep_entity *work_entity(const gsys_sleep *sleep, uint32_t i) {
    return &sleep->state.entities.data[sleep->work_slots.data[i]];
}

static sleep_hot_status *member_status(const sleep_state *state, uint32_t member) {
    return sleep_status_of(state, sleep_member_entity(state, member));
}

// ---- Preparing ----

static void extend_unresolved_to_groups(gsys_sleep *sleep) {
    sleep_state *state = &sleep->state;
    if (state->members.count == 0) return;
    sleep_set_list(&state->unresolved, &sleep->work_slots, false);
    sleep_member *members = state->members.data;
    for (uint32_t i = 0; i < sleep->work_slots.count; i++) {
        const sleep_entity *entity = work_entity(sleep, i);
        if (!sleep_is_in_group(entity)) continue;
        uint32_t leader = members[entity->member].leader;
        if (members[leader].is_visited) continue;
        members[leader].is_visited = true;
        SLEEP_FOR_EACH_MEMBER(member, state, leader) {
            sleep_set_add(&state->unresolved, members[member].slot);
        }
    }
    for (uint32_t i = 0; i < sleep->work_slots.count; i++) {
        const sleep_entity *entity = work_entity(sleep, i);
        if (sleep_is_in_group(entity)) members[members[entity->member].leader].is_visited = false;
    }
}

// An entity that is seen or held is hot already. Any other can wake only by its policy or with its group.
static gsys_result promote_unresolved(gsys_sleep *sleep) {
    extend_unresolved_to_groups(sleep);
    sleep_set_list(&sleep->state.unresolved, &sleep->work_slots, false);
    for (uint32_t i = 0; i < sleep->work_slots.count; i++) {
        const sleep_entity *entity = work_entity(sleep, i);
        if (entity->policy != GSYS_SLEEP_ALWAYS && !sleep_is_in_group(entity)) continue;
        GSYS_TRY(gsys_sleep_promote(&sleep->base.env, &sleep->state, sleep->work_slots.data[i]));
    }
    return GSYS_OK;
}

gsys_result gsys_sleep_prepare_resolve(gsys_sleep *sleep, uint32_t max_added, uint32_t *max_events) {
    gsys_env *env = &sleep->base.env;
    sleep_state *state = &sleep->state;
    // Groups, and later the timers that fire, add entities to `unresolved`.
    uint32_t timer_count = state->timers.scalars.live_count;
    uint64_t max_unresolved =
        (uint64_t)state->unresolved.count + max_added + state->members.count + timer_count;
    GSYS_TRY(gsys_array_reserve(env, &sleep->work_slots, GSYS_MIN(max_unresolved, state->entities.count)));
    GSYS_TRY(promote_unresolved(sleep));

    // A timer's entity is awake, and so is the group that it brings along. All of them are hot already.
    uint32_t hot_count = state->hot_statuses.count;
    uint32_t max_added_by_timers = timer_count && state->members.count ? state->awake.count : timer_count;
    uint32_t max_woken = (uint32_t)GSYS_MIN((uint64_t)state->unresolved.count + max_added, hot_count);
    *max_events = GSYS_MIN(max_woken + max_added_by_timers, hot_count);

    if (state->scalars.uses_timers)
        GSYS_TRY(gsys_wheel_reserve_extra(env, &state->timers, hot_count, *max_events));
    GSYS_TRY(gsys_array_reserve(env, &sleep->to_be_awake, sleep->work_slots.capacity));
    GSYS_TRY(gsys_array_reserve(env, &sleep->to_be_asleep, sleep->work_slots.capacity));
    if (state->settings.wake_cap) {
        GSYS_TRY(gsys_array_reserve(env, &sleep->candidates, *max_events));
        GSYS_TRY(gsys_array_reserve(env, &sleep->nearest_distances, hot_count));
    }
    return gsys_sleep_reserve_extra_awake(env, state, max_woken);
}

// ---- Wake reasons and bands ----

static void start_pending_hold(sleep_hot_status *status, uint64_t now) {
    bool is_forever = status->pending_hold == GSYS_SLEEP_FOREVER;
    uint64_t until = is_forever ? UINT64_MAX : gsys_tick_after(now, status->pending_hold);
    status->held_until = GSYS_MAX(status->held_until, until);
    status->pending_hold = 0;
}

// Sets a hot entity's wake reason and band, without regard to its group, and returns the reason. Nothing
// branches on the observer counts, which are hard to predict.
static inline uint32_t decide_alone(const sleep_state *state, const sleep_entity *entity, uint64_t now) {
    sleep_hot_status *status = sleep_status_of(state, entity);
    if (GSYS_UNLIKELY(status->pending_hold)) start_pending_hold(status, now);
    // The nearest band that has an observer, or else the last band.
    const uint32_t *observer_counts = sleep_observer_counts(state, entity->hot);
    uint32_t band = state->settings.band_count - 1;
    for (uint32_t nearer = band; nearer--;) band = observer_counts[nearer] ? nearer : band;

    uint32_t reason = observer_counts[band] ? SLEEP_REASON_SEEN : SLEEP_REASON_NONE;
    if (entity->policy != GSYS_SLEEP_IN_RANGE) {
        reason = entity->policy == GSYS_SLEEP_ALWAYS ? SLEEP_REASON_FORCED : SLEEP_REASON_NONE;
        if (entity->policy == GSYS_SLEEP_ALWAYS) band = 0;
    }
    if (status->held_until > now) reason = SLEEP_REASON_FORCED;
    if (entity->is_removed) reason = SLEEP_REASON_NONE;
    status->band = (uint8_t)band;
    status->wake_reason = (uint8_t)reason;
    return reason;
}

// An entity holds its own hot index, so it is prefetched further ahead than its status.
static inline void prefetch_for_decisions(const sleep_state *state, const uint32_t *slots, size_t count) {
    const size_t entity_distance = 3 * SLEEP_PREFETCH_DISTANCE;
    if (count > entity_distance) GSYS_PREFETCH(&state->entities.data[slots[entity_distance]]);
    if (count <= SLEEP_PREFETCH_DISTANCE) return;
    uint32_t hot = state->entities.data[slots[SLEEP_PREFETCH_DISTANCE]].hot;
    if (hot == GSYS_NONE) return;
    GSYS_PREFETCH(&state->hot_statuses.data[hot]);
    GSYS_PREFETCH(&state->hot_statuses.data[hot].band); // which may be in the next cache line
}

// Splits `work_slots` into `to_be_awake` and `to_be_asleep`, so that the loops over those are predictable.
// The reasons are worked out here if `decides` is true.
static GSYS_ALWAYS_INLINE void split_by_reason(gsys_sleep *sleep, bool decides, uint64_t now) {
    sleep_state *state = &sleep->state;
    const sleep_entity *entities = state->entities.data;
    uint32_t *awake = sleep->to_be_awake.data, *asleep = sleep->to_be_asleep.data;
    const uint32_t *slots = sleep->work_slots.data;
    size_t awake_count = 0, asleep_count = 0;
    bool prefetches = decides && state->hot_statuses.count > SLEEP_MAX_CACHED_HOT;
    for (size_t i = 0, count = sleep->work_slots.count; i < count; i++) {
        if (prefetches) prefetch_for_decisions(state, slots + i, count - i);
        const sleep_entity *entity = &entities[slots[i]];
        uint32_t reason = SLEEP_REASON_NONE;
        if (GSYS_LIKELY(entity->hot != GSYS_NONE))
            reason = decides ? decide_alone(state, entity, now) : sleep_status_of(state, entity)->wake_reason;
        if (!decides && reason == SLEEP_REASON_DEFERRED) {
            sleep_set_add(&state->unresolved, slots[i]);
            continue;
        }
        asleep[asleep_count] = awake[awake_count] = slots[i];
        asleep_count += reason == SLEEP_REASON_NONE;
        awake_count += reason != SLEEP_REASON_NONE;
    }
    sleep->to_be_awake.count = (uint32_t)awake_count;
    sleep->to_be_asleep.count = (uint32_t)asleep_count;
}

static void share_within_group(sleep_state *state, uint32_t leader) {
    uint8_t reason = SLEEP_REASON_NONE, band = GSYS_SLEEP_MAX_BANDS;
    bool is_any_awake = false;
    SLEEP_FOR_EACH_MEMBER(member, state, leader) {
        const sleep_hot_status *status = member_status(state, member);
        if (status->wake_reason > reason) reason = status->wake_reason;
        if (status->band < band) band = status->band;
        is_any_awake |= sleep_member_entity(state, member)->is_awake;
    }
    // The wake cap does not delay a new member of a group that is awake already.
    if (reason != SLEEP_REASON_NONE && is_any_awake) reason = SLEEP_REASON_FORCED;
    SLEEP_FOR_EACH_MEMBER(member, state, leader) {
        member_status(state, member)->wake_reason = reason;
        member_status(state, member)->band = band;
    }
}

// ---- The wake cap ----

static bool is_subject_to_cap(const sleep_state *state, const sleep_entity *entity) {
    return entity->hot != GSYS_NONE && !entity->is_awake &&
           sleep_status_of(state, entity)->wake_reason == SLEEP_REASON_SEEN;
}

// Gives each hot entity the squared distance to the nearest observer that sees it and can wake it. A leader
// that is subject to the cap gets the least distance of its whole group.
static void measure_nearest_distances(gsys_sleep *sleep) {
    const sleep_state *state = &sleep->state;
    double *nearest = sleep->nearest_distances.data;
    for (uint32_t hot = 0; hot < state->hot_statuses.count; hot++) nearest[hot] = INFINITY;
    for (uint32_t slot = 0; slot < state->observers.count; slot++) {
        const sleep_observer *observer = &state->observers.data[slot];
        if (observer->flags & GSYS_SLEEP_WATCH_ONLY) continue;
        for (uint32_t i = 0; i < observer->pairs.count; i++) {
            if (!sleep_pair_visibility(observer->pairs.data[i])) continue;
            uint32_t hot = sleep_pair_hot(observer->pairs.data[i]);
            double distance_squared = sleep_distance_squared(
                sleep_row_position(state, sleep_pair_row(state, observer->pairs.data[i])).at,
                observer->update_position);
            nearest[hot] = GSYS_MIN(nearest[hot], distance_squared);
        }
    }
    for (uint32_t i = 0; i < sleep->work_slots.count; i++) {
        const sleep_entity *entity = work_entity(sleep, i);
        if (!sleep_is_in_group(entity) || !is_subject_to_cap(state, entity)) continue;
        uint32_t leader_hot = state->entities.data[sleep_leader_slot(state, entity)].hot;
        nearest[leader_hot] = GSYS_MIN(nearest[leader_hot], nearest[entity->hot]);
    }
}

// Orders hot indices by distance, and then by slot.
static bool is_nearer(const void *context, uint32_t a, uint32_t b) {
    const gsys_sleep *sleep = context;
    const double *nearest = sleep->nearest_distances.data;
    if (nearest[a] != nearest[b]) return nearest[a] < nearest[b];
    return sleep->state.hot_statuses.data[a].slot < sleep->state.hot_statuses.data[b].slot;
}

// Sets the wake reason of an entity and of its whole group, and returns how many entities that is.
static uint32_t set_group_reason(sleep_state *state, uint32_t hot, uint8_t reason) {
    sleep_hot_status *status = &state->hot_statuses.data[hot];
    uint32_t first = state->entities.data[status->slot].member, count = 0;
    status->wake_reason = reason;
    SLEEP_FOR_EACH_MEMBER(member, state, first) {
        member_status(state, member)->wake_reason = reason;
        count++;
    }
    return GSYS_MAX(count, 1);
}

// Returns whether any entity may have been deferred.
static bool apply_wake_cap(gsys_sleep *sleep) {
    sleep_state *state = &sleep->state;
    gsys_u32s *queue = &sleep->candidates; // the hot indices of leaders, and of entities in no group
    queue->count = 0;
    uint32_t waiting_count = 0;
    for (uint32_t i = 0; i < sleep->work_slots.count; i++) {
        const sleep_entity *entity = work_entity(sleep, i);
        if (!is_subject_to_cap(state, entity)) continue;
        waiting_count++;
        if (!sleep_is_led(state, entity)) gsys_array_push(queue, entity->hot);
    }
    if (waiting_count <= state->settings.wake_cap) return false;
    measure_nearest_distances(sleep);
    gsys_introsort_ids(queue->data, queue->count, is_nearer, sleep);
    uint32_t count_so_far = 0;
    for (uint32_t i = 0; i < queue->count; i++) {
        count_so_far += set_group_reason(state, queue->data[i], SLEEP_REASON_SEEN);
        // The first group always wakes, even if it is larger than the cap.
        if (i > 0 && count_so_far > state->settings.wake_cap)
            set_group_reason(state, queue->data[i], SLEEP_REASON_DEFERRED);
    }
    return true;
}

// ---- Applying the decisions ----

static inline void add_entity_event(sleep_state *state, uint32_t kind, gsys_sleeper handle,
                                    const sleep_entity *entity, uint64_t ticks) {
    gsys_sleep_event event = {.kind = kind,
                              .flags = entity->is_removed ? GSYS_SLEEP_ENTITY_REMOVED : 0u,
                              .entity = handle,
                              .id = entity->id,
                              .ticks = ticks};
    gsys_array_push(&state->events, event);
}

static inline void put_to_sleep(sleep_state *state, uint32_t slot, uint64_t now) {
    sleep_entity *entity = &state->entities.data[slot];
    uint32_t awake_index = sleep_status_of(state, entity)->awake_index;
    uint64_t last_due = sleep_remove_awake(state, awake_index);
    add_entity_event(state, GSYS_SLEEP_EVENT_SLEPT, sleep_entity_handle(state, slot), entity, now - last_due);
    if (state->timers.scalars.live_count) gsys_wheel_cancel(&state->timers, entity->hot);
    entity->is_awake = false;
    entity->since = now;

    // The entry that has filled the gap may be a rider that has passed its leader.
    if (!state->members.count || awake_index == state->awake.count) return;
    const sleep_entity *moved = &state->entities.data[(uint32_t)state->awake.data[awake_index].entity];
    if (moved->is_rider) gsys_sleep_order_after_leader(state, moved);
}

static GSYS_ALWAYS_INLINE void wake_or_keep_awake(sleep_state *state, uint32_t slot, uint64_t now) {
    sleep_entity *entity = &state->entities.data[slot];
    sleep_hot_status *status = sleep_status_of(state, entity);
    if (entity->is_awake) {
        gsys_sleep_set_band(state, status->awake_index, status->band, now);
    } else {
        add_entity_event(state, GSYS_SLEEP_EVENT_WOKE, sleep_entity_handle(state, slot), entity,
                         now - entity->since);
        sleep_append_awake(state, slot, status->band, now);
        if (state->settings.least_awake)
            status->held_until =
                GSYS_MAX(status->held_until, gsys_tick_after(now, state->settings.least_awake));
        entity->is_awake = true;
        entity->since = now;
    }
    // A timer fires early if the hold was extended after it was set, and is then set again here.
    bool will_hold_end = status->held_until > now && status->held_until != UINT64_MAX;
    if (!will_hold_end || gsys_wheel_has(&state->timers, entity->hot)) return;
    // An entity that an observer keeps awake needs no timer yet. It is resolved again when that stops.
    bool is_kept_by_observer =
        entity->policy == GSYS_SLEEP_IN_RANGE && sleep_total_observer_count(state, entity->hot) != 0;
    if (!is_kept_by_observer) gsys_wheel_set(&state->timers, entity->hot, status->held_until);
}

// The last step for an entity that has no reason to be awake: demotes it or frees its slot, if either
// applies.
static void release_sleeper(sleep_state *state, uint32_t slot) {
    sleep_entity *entity = &state->entities.data[slot];
    if (entity->hot != GSYS_NONE) {
        const sleep_hot_status *status = sleep_status_of(state, entity);
        if ((status->pair_count == 0 && !status->moves_asleep) || entity->is_removed)
            gsys_sleep_demote(state, entity);
    }
    if (!entity->is_removed) return;
    GSYS_ASSERT(state->scalars.removed_count > 0);
    if (sleep_set_has(&state->moved_lately, slot)) sleep_set_remove(&state->moved_lately, slot);
    gsys_slots_remove(&state->slots, slot);
    state->scalars.removed_count--;
}

// Riders sleep before their leaders, and wake after them.
static void apply_decisions(gsys_sleep *sleep, uint64_t now) {
    sleep_state *state = &sleep->state;
    const gsys_u32s awake = sleep->to_be_awake, asleep = sleep->to_be_asleep;
    bool may_have_riders = sleep_may_have_riders(state);
    for (uint32_t pass = sleep_first_leaving_pass(state); pass < SLEEP_LEAVING_PASSES; pass++) {
        for (uint32_t i = 0; i < asleep.count; i++) {
            uint32_t slot = asleep.data[i];
            if (may_have_riders && sleep_leaving_pass(state, slot) != pass) continue;
            if (state->entities.data[slot].is_awake) put_to_sleep(state, slot, now);
            release_sleeper(state, slot);
        }
    }
    for (uint32_t of_riders = 0; of_riders <= may_have_riders; of_riders++) {
        for (uint32_t i = 0; i < awake.count; i++) {
            const sleep_entity *entity = &state->entities.data[awake.data[i]];
            if (entity->is_rider != of_riders) continue;
            wake_or_keep_awake(state, awake.data[i], now);
            if (of_riders) gsys_sleep_order_after_leader(state, entity);
        }
    }
}

// Adds the entities whose timers are due to `unresolved`.
static void fire_timers(gsys_sleep *sleep, uint64_t now) {
    sleep_state *state = &sleep->state;
    if (!state->scalars.uses_timers) return;
    for (uint32_t hot; (hot = gsys_wheel_pop(&state->timers, now)) != GSYS_NONE;) {
        sleep_set_add(&state->unresolved, state->hot_statuses.data[hot].slot);
    }
}

void gsys_sleep_resolve(gsys_sleep *sleep, uint64_t now) {
    sleep_state *state = &sleep->state;
    gsys_zone_begin(&sleep->base.env, "sleep.resolve");
    fire_timers(sleep, now);
    extend_unresolved_to_groups(sleep);
    sleep_set_list(&state->unresolved, &sleep->work_slots, true);
    split_by_reason(sleep, true, now);
    for (uint32_t i = 0; state->members.count && i < sleep->work_slots.count; i++) {
        const sleep_entity *entity = work_entity(sleep, i);
        if (sleep_is_leader(state, entity)) share_within_group(state, entity->member);
    }
    bool has_deferred = state->settings.wake_cap && apply_wake_cap(sleep);
    if (has_deferred || state->members.count) split_by_reason(sleep, false, now);
    apply_decisions(sleep, now);
    gsys_zone_end(&sleep->base.env);
}
