// The update. All that can fail comes first and changes only caches: refresh the lists, scan them for flips,
// and reserve for the worst that those can bring. Then the flips become sight, and the touched entities are
// judged.
#include "state.h"

static sleep_pair *pair_of(const gsys_sleep *sleep, const sleep_scan *scan, sleep_flip flip) {
    return &sleep->state.observers.data[scan->observer].pairs.data[flip >> 5];
}

// Marks the entities whose cover will change, and returns how many events observers will get at most.
static uint64_t touch_flips(gsys_sleep *sleep) {
    sleep_state *state = &sleep->state;
    uint64_t events = 0;
    for (uint32_t i = 0; i < sleep->scans.count; i++) {
        const sleep_scan *scan = &sleep->scans.data[i];
        if (scan->count == 0) continue;
        uint32_t flags = state->observers.data[scan->observer].eye.flags;
        if (flags & GSYS_SLEEP_OWN_EVENTS) events += scan->count;
        for (uint32_t k = 0; !(flags & GSYS_SLEEP_WATCH_ONLY) && k < scan->count; k++) {
            sleep_set_add(&state->touched,
                          sleep_pair_slot(*pair_of(sleep, scan, sleep->flips.data[scan->first + k])));
        }
    }
    return events;
}

static gsys_result prepare(gsys_sleep *sleep) {
    GSYS_TRY(gsys_sleep_refresh_lists(sleep));
    GSYS_TRY(gsys_sleep_scan_lists(sleep));
    uint64_t events = touch_flips(sleep);
    uint32_t judged;
    GSYS_TRY(gsys_sleep_prepare_judging(sleep, &judged));
    return gsys_array_reserve(&sleep->base.env, &sleep->state.events, events + judged);
}

// Until name_events, an event has only its entity's slot.
static void add_event(sleep_state *state, uint32_t kind, uint32_t observer, sleep_pair pair) {
    const sleep_eye *eye = &state->observers.data[observer].eye;
    gsys_array_push(&state->events, (gsys_sleep_event){
                                        .kind = kind,
                                        .flags = eye->removed ? GSYS_SLEEP_OBSERVER_REMOVED : 0,
                                        .entity = sleep_pair_slot(pair),
                                        .observer = gsys_slots_handle(&state->observer_slots, observer),
                                        .observer_id = eye->id,
                                    });
}

// Gives handles and ids to the events from `first`. In a loop of their own, the cache misses overlap.
static void name_events(sleep_state *state, uint32_t first) {
    for (uint32_t i = first; i < state->events.count; i++) {
        gsys_sleep_event *event = &state->events.data[i];
        const sleep_entity *entity = &state->entities.data[event->entity];
        event->flags |= entity->removed ? GSYS_SLEEP_ENTITY_REMOVED : 0;
        event->id = entity->id;
        event->entity = sleep_handle_of(state, (uint32_t)event->entity);
    }
}

// Reports those that leave an observer's sight, each rider before its leader.
static void report_leaving_with_riders(gsys_sleep *sleep, const sleep_scan *scan) {
    for (uint32_t pass = 0; pass < SLEEP_LEAVING_PASSES; pass++) {
        for (uint32_t i = 0; i < scan->count; i++) {
            sleep_flip flip = sleep->flips.data[scan->first + i];
            if (flip & SLEEP_SIGHT_BITS) continue;
            sleep_pair pair = *pair_of(sleep, scan, flip);
            if (gsys_sleep_leaving_pass(&sleep->state, sleep_pair_slot(pair)) == pass)
                add_event(&sleep->state, GSYS_SLEEP_EVENT_LEFT, scan->observer, pair);
        }
    }
}

// Reports those that enter it, each rider after its leader.
static void report_entering(gsys_sleep *sleep, const sleep_scan *scan) {
    sleep_state *state = &sleep->state;
    uint32_t passes = sleep_may_have_riders(state) ? SLEEP_ENTERING_PASSES : 1;
    for (uint32_t pass = 0; pass < passes; pass++) {
        for (uint32_t i = 0; i < scan->count; i++) {
            sleep_pair pair = *pair_of(sleep, scan, sleep->flips.data[scan->first + i]);
            if (passes == 1 || state->entities.data[sleep_pair_slot(pair)].rides == pass)
                add_event(state, GSYS_SLEEP_EVENT_ENTERED, scan->observer, pair);
        }
    }
}

// Makes one observer's flips its sight, and reports those that left. Only those that entered stay in the
// scan.
static void apply_flips(gsys_sleep *sleep, sleep_scan *scan) {
    sleep_state *state = &sleep->state;
    sleep_eye *eye = &state->observers.data[scan->observer].eye;
    bool reports = eye->flags & GSYS_SLEEP_OWN_EVENTS, wakes = !(eye->flags & GSYS_SLEEP_WATCH_ONLY);
    bool by_slot = reports && !sleep_may_have_riders(state);
    if (reports && !by_slot) report_leaving_with_riders(sleep, scan);
    uint32_t entered = 0;
    for (uint32_t i = 0; i < scan->count; i++) {
        sleep_flip flip = sleep->flips.data[scan->first + i];
        sleep_pair *pair = pair_of(sleep, scan, flip);
        uint32_t old = sleep_pair_sight(*pair), sight = flip & SLEEP_SIGHT_BITS;
        *pair ^= old ^ sight;
        eye->seen += (uint32_t)(old == 0) - (uint32_t)(sight == 0);
        if (wakes && old) sleep_covers(state, sleep_pair_hot(*pair))[sleep_sight_band(old)]--;
        if (wakes && sight) sleep_covers(state, sleep_pair_hot(*pair))[sleep_sight_band(sight)]++;
        if (reports && !old) sleep->flips.data[scan->first + entered++] = flip;
        if (by_slot && !sight) add_event(state, GSYS_SLEEP_EVENT_LEFT, scan->observer, *pair);
    }
    scan->count = entered;
    eye->stirred = false;
    if (eye->follow && state->entities.data[(uint32_t)eye->follow].removed) {
        sleep_set_point(eye->position, sleep_eye_position(state, eye));
        eye->follow = 0;
    }
}

static void commit(gsys_sleep *sleep, uint64_t now) {
    sleep_state *state = &sleep->state;
    if (!state->at.updated) gsys_sleep_start_clock(state, now);
    state->events.count = 0;
    for (uint32_t i = 0; i < sleep->scans.count; i++) apply_flips(sleep, &sleep->scans.data[i]);
    name_events(state, 0);

    gsys_sleep_age_awake(state, now);
    gsys_sleep_judge(sleep, now);
    gsys_sleep_list_due(state, now);

    uint32_t first = state->events.count;
    for (uint32_t i = 0; i < sleep->scans.count; i++) {
        const sleep_scan *scan = &sleep->scans.data[i];
        if (scan->count) report_entering(sleep, scan);
        if (state->observers.data[scan->observer].eye.removed)
            gsys_sleep_forget_observer(state, scan->observer);
    }
    name_events(state, first);
    sleep_set_clear(&state->alighted);
    state->at.boarded = false;
    state->at.now = now;
}

gsys_result gsys_sleep_update(gsys_sleep *sleep, uint64_t now) {
    if (!sleep) return GSYS_ERR_ARGUMENT;
    if (sleep->base.busy) return GSYS_ERR_BUSY;
    sleep_state *state = &sleep->state;
    if (now < state->at.now) return GSYS_ERR_TIME;
    gsys_zone_begin(&sleep->base.env, "sleep.update");
    gsys_fp_mode mode = gsys_fp_enter();
    gsys_result result = prepare(sleep);
    if (result == GSYS_OK) {
        commit(sleep, now);
    } else {
        // The next attempt looks for pairs only in the sorted part of a list. A fringe may be a scan ahead.
        for (uint32_t slot = 0; slot < state->observers.count; slot++) {
            gsys_sleep_sort_list(&state->observers.data[slot]);
            sleep_void_fringe(&state->observers.data[slot].eye);
        }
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
