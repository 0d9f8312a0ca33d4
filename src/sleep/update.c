// The update, in two phases.
//
// The first phase does all that can fail, and changes only caches. It refreshes the neighbour lists, scans
// them for visibility changes, and reserves memory for the most that those changes can bring. The second
// phase applies the changes, resolves who wakes and sleeps, and makes the events and the due list.
#include "internal.h"

static sleep_observer *observer_of_scan(const gsys_sleep *sleep, const sleep_scan *scan) {
    return &sleep->state.observers.data[scan->observer_slot];
}

static sleep_change change_of_scan(const gsys_sleep *sleep, const sleep_scan *scan, uint32_t i) {
    return sleep->changes.data[scan->first_change + i];
}

static sleep_pair *changed_pair(const sleep_observer *observer, sleep_change change) {
    GSYS_ASSERT(sleep_change_pair_index(change) < observer->pairs.count);
    return &observer->pairs.data[sleep_change_pair_index(change)];
}

// ---- Preparing ----

// A group's members must be promoted before the update commits, so a change to any of them marks it early.
static void mark_changed_members(gsys_sleep *sleep, const sleep_scan *scan) {
    sleep_state *state = &sleep->state;
    for (uint32_t i = 0; i < scan->change_count; i++) {
        uint32_t slot =
            sleep_pair_slot(*changed_pair(observer_of_scan(sleep, scan), change_of_scan(sleep, scan, i)));
        if (sleep_is_in_group(&state->entities.data[slot])) sleep_set_add(&state->unresolved, slot);
    }
}

static gsys_result prepare_update(gsys_sleep *sleep) {
    GSYS_TRY(gsys_sleep_choose_index(sleep));
    GSYS_TRY(gsys_sleep_refresh_lists(sleep));
    GSYS_TRY(gsys_sleep_scan_lists(sleep));
    uint64_t max_observer_events = 0;
    uint32_t waking_change_count = 0, max_entity_events;
    for (uint32_t i = 0; i < sleep->scans.count; i++) {
        const sleep_scan *scan = &sleep->scans.data[i];
        if (scan->change_count == 0) continue;
        uint32_t flags = observer_of_scan(sleep, scan)->flags;
        if (flags & GSYS_SLEEP_OWN_EVENTS) max_observer_events += scan->change_count;
        if (flags & GSYS_SLEEP_WATCH_ONLY) continue;
        waking_change_count += scan->change_count;
        if (sleep->state.members.count) mark_changed_members(sleep, scan);
    }
    GSYS_TRY(gsys_sleep_prepare_resolve(sleep, waking_change_count, &max_entity_events));
    return gsys_array_reserve(&sleep->base.env, &sleep->state.events,
                              max_observer_events + max_entity_events);
}

// ---- Entered and left events ----

// The event's `entity` is only a slot, until complete_observer_events.
static void add_observer_event(sleep_state *state, uint32_t kind, uint32_t observer_slot,
                               uint32_t entity_slot) {
    const sleep_observer *observer = &state->observers.data[observer_slot];
    gsys_sleep_event event = {
        .kind = kind,
        .flags = observer->is_removed ? GSYS_SLEEP_OBSERVER_REMOVED : 0,
        .entity = entity_slot,
        .observer = gsys_slots_handle(&state->observer_slots, observer_slot),
        .observer_id = observer->id,
    };
    gsys_array_push(&state->events, event);
}

// Fills in the entities' side of the events from `first` on. In a loop of their own, the cache misses
// overlap.
static void complete_observer_events(sleep_state *state, uint32_t first) {
    for (uint32_t i = first; i < state->events.count; i++) {
        gsys_sleep_event *event = &state->events.data[i];
        uint32_t slot = (uint32_t)event->entity;
        const sleep_entity *entity = &state->entities.data[slot];
        event->flags |= entity->is_removed ? GSYS_SLEEP_ENTITY_REMOVED : 0;
        event->id = entity->id;
        event->entity = sleep_entity_handle(state, slot);
    }
}

// Each rider's event comes before its leader's.
static void add_left_events(gsys_sleep *sleep, const sleep_scan *scan) {
    sleep_state *state = &sleep->state;
    const sleep_observer *observer = observer_of_scan(sleep, scan);
    for (uint32_t pass = sleep_first_leaving_pass(state); pass < SLEEP_LEAVING_PASSES; pass++) {
        for (uint32_t i = 0; i < scan->change_count; i++) {
            sleep_change change = change_of_scan(sleep, scan, i);
            if (sleep_change_visibility(change)) continue;
            uint32_t slot = sleep_pair_slot(*changed_pair(observer, change));
            if (sleep_leaving_pass(state, slot) == pass)
                add_observer_event(state, GSYS_SLEEP_EVENT_LEFT, scan->observer_slot, slot);
        }
    }
}

// Adds the events either of the riders or of the other entities, among the changes that apply_changes kept.
static void add_entered_events(gsys_sleep *sleep, const sleep_scan *scan, bool of_riders) {
    sleep_state *state = &sleep->state;
    const sleep_observer *observer = observer_of_scan(sleep, scan);
    bool may_have_riders = sleep_may_have_riders(state);
    if (of_riders && !may_have_riders) return;
    for (uint32_t i = 0; i < scan->change_count; i++) {
        uint32_t slot = sleep_pair_slot(*changed_pair(observer, change_of_scan(sleep, scan, i)));
        bool is_rider = may_have_riders && state->entities.data[slot].is_rider;
        if (is_rider == of_riders)
            add_observer_event(state, GSYS_SLEEP_EVENT_ENTERED, scan->observer_slot, slot);
    }
}

// ---- Committing ----

// Moves an observer between an entity's counts, and returns whether the entity may have to wake, sleep or
// change band: whether a count has become 0 or stopped being 0. That is hard to predict, so nothing here
// branches on it.
static GSYS_ALWAYS_INLINE bool change_observer_counts(uint32_t *counts, bool has_bands,
                                                      uint32_t old_visibility, uint32_t new_visibility) {
    uint32_t was_seen = sleep_is_seen(old_visibility), is_seen = sleep_is_seen(new_visibility);
    if (!has_bands) return (*counts += is_seen - was_seen) == is_seen;
    uint32_t old_band_count = counts[sleep_visibility_band(old_visibility)] -= was_seen;
    uint32_t new_band_count = counts[sleep_visibility_band(new_visibility)] += is_seen;
    return (old_band_count < was_seen) | ((new_band_count == 1) & is_seen);
}

// Writes one scan's changes to the observer's list, and keeps only those that are entries into its sight.
static GSYS_ALWAYS_INLINE void write_changes(gsys_sleep *sleep, sleep_scan *scan, bool can_wake,
                                             bool has_bands) {
    sleep_state *state = &sleep->state;
    sleep_observer *observer = observer_of_scan(sleep, scan);
    sleep_slot_set unresolved = state->unresolved; // a copy, which the stores below cannot change
    sleep_change *changes = sleep->changes.data + scan->first_change;
    sleep_pair *pairs = observer->pairs.data;
    uint32_t *all_counts = state->observer_counts.data, entered_count = 0, left_count = 0;
    size_t band_count = has_bands ? state->settings.band_count : 1;
    for (uint32_t i = 0, count = scan->change_count; i < count; i++) {
        sleep_change change = changes[entered_count] = changes[i];
        sleep_pair pair = pairs[sleep_change_pair_index(change)];
        uint32_t old_visibility = sleep_pair_visibility(pair),
                 new_visibility = sleep_change_visibility(change);
        GSYS_ASSERT(old_visibility != new_visibility);
        pairs[sleep_change_pair_index(change)] = pair ^ old_visibility ^ new_visibility;
        entered_count += 1 - sleep_is_seen(old_visibility);
        left_count += 1 - sleep_is_seen(new_visibility);
        if (!can_wake) continue;
        uint32_t *counts = all_counts + sleep_pair_hot(pair) * band_count;
        sleep_set_add_if(&unresolved, sleep_pair_slot(pair),
                         change_observer_counts(counts, has_bands, old_visibility, new_visibility));
    }
    state->unresolved.count = unresolved.count;
    observer->seen_count += entered_count - left_count;
    scan->change_count = entered_count;
}

// Applies one scan's changes, and adds its left events. Afterwards the scan holds only the changes that need
// an entered event.
static void apply_changes(gsys_sleep *sleep, sleep_scan *scan) {
    sleep_observer *observer = observer_of_scan(sleep, scan);
    observer->needs_scan = observer->has_new_layers = false;
    if (scan->change_count == 0) return;
    bool has_events = observer->flags & GSYS_SLEEP_OWN_EVENTS,
         can_wake = !(observer->flags & GSYS_SLEEP_WATCH_ONLY);
    if (has_events) add_left_events(sleep, scan);
    if (can_wake && sleep->state.settings.band_count == 1) {
        write_changes(sleep, scan, true, false);
    } else {
        write_changes(sleep, scan, can_wake, true);
    }
    if (!has_events) scan->change_count = 0;
}

static void stop_following_if_removed(const sleep_state *state, sleep_observer *observer) {
    if (!observer->follow || !state->entities.data[(uint32_t)observer->follow].is_removed) return;
    sleep_copy_position(observer->given_position, sleep_observer_position(state, observer).at);
    observer->follow = 0;
}

// The order of the steps gives the order of the events: left, slept, woke, entered.
static void commit_update(gsys_sleep *sleep, uint64_t now) {
    sleep_state *state = &sleep->state;
    if (!state->scalars.has_updated) gsys_sleep_start_clock(state, now);
    state->events.count = 0;
    for (uint32_t i = 0; i < sleep->scans.count; i++) {
        apply_changes(sleep, &sleep->scans.data[i]);
        stop_following_if_removed(state, observer_of_scan(sleep, &sleep->scans.data[i]));
    }
    complete_observer_events(state, 0);

    gsys_sleep_update_elapsed(state, now);
    gsys_sleep_resolve(sleep, now);
    gsys_sleep_build_due_list(state, now);

    uint32_t first_entered_event = state->events.count;
    for (uint32_t i = 0; i < sleep->scans.count; i++) {
        const sleep_scan *scan = &sleep->scans.data[i];
        if (scan->change_count) {
            add_entered_events(sleep, scan, false);
            add_entered_events(sleep, scan, true);
        }
        if (observer_of_scan(sleep, scan)->is_removed) gsys_sleep_free_observer(state, scan->observer_slot);
    }
    complete_observer_events(state, first_entered_event);

    GSYS_ASSERT(state->scalars.removed_count == 0);
    bool may_have_freed_rows = state->scalars.is_busy && state->scalars.has_new_layers;
    for (uint32_t slot = 0; may_have_freed_rows && slot < state->observers.count; slot++)
        gsys_sleep_drop_hidden_pairs(state, &state->observers.data[slot]);
    sleep_set_clear(&state->dismounted);
    gsys_sleep_age_movers(state);
    state->scalars.has_new_riders = state->scalars.has_new_ranges = state->scalars.has_new_layers = false;
    state->scalars.now = now;
}

gsys_result gsys_sleep_update(gsys_sleep *sleep, uint64_t now) {
    if (!sleep) return GSYS_ERR_ARGUMENT;
    if (sleep->base.busy) return GSYS_ERR_BUSY;
    sleep_state *state = &sleep->state;
    if (now < state->scalars.now) return GSYS_ERR_TIME;
    gsys_zone_begin(&sleep->base.env, "sleep.update");
    gsys_fp_mode mode = gsys_fp_enter();
    gsys_result result = prepare_update(sleep);
    if (result == GSYS_OK) {
        commit_update(sleep, now);
    } else {
        // The next attempt looks for existing pairs only in the sorted part of each list.
        for (uint32_t slot = 0; slot < state->observers.count; slot++)
            gsys_sleep_sort_list(sleep->base.env.simd, &state->observers.data[slot]);
    }
    gsys_fp_leave(mode);
    gsys_zone_end(&sleep->base.env);
    return result;
}

gsys_result gsys_sleep_events(const gsys_sleep *sleep, gsys_span *events) {
    if (!sleep || !events) return GSYS_ERR_ARGUMENT;
    *events = gsys_array_span(&sleep->state.events);
    return GSYS_OK;
}
