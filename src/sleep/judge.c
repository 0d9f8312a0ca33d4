// Judging: who wakes, who sleeps, and in which band. Only touched entities are judged, in slot order.
//
// Each gets a verdict from its own policy, hold and cover. A group then shares its strongest verdict and
// nearest band, the wake cap puts some off, and the rest are carried out. One that was put off stays touched.
#include "state.h"

#include "core/containers/introsort.h"

#include <math.h>

static sleep_entity *entity_at(const gsys_sleep *sleep, uint32_t i) {
    return &sleep->state.entities.data[sleep->work.data[i]];
}

static sleep_entity *member_at(const sleep_state *state, uint32_t link) {
    return &state->entities.data[state->links.data[link].slot];
}

// ---- Gathering ----

// Touches every member of each group that has a touched member, and lists all that are touched.
static void list_touched(gsys_sleep *sleep) {
    sleep_state *state = &sleep->state;
    sleep_set_list(&state->touched, &sleep->work);
    if (state->links.count == 0) return;
    for (uint32_t i = 0; i < sleep->work.count; i++) {
        const sleep_entity *entity = entity_at(sleep, i);
        if (entity->link == SLEEP_NO_LINK) continue;
        uint32_t first = state->links.data[entity->link].leader;
        if (state->links.data[first].met) continue;
        state->links.data[first].met = true;
        for (uint32_t link = first; link != SLEEP_NO_LINK; link = sleep_next_link(state, link, first)) {
            sleep_set_add(&state->touched, state->links.data[link].slot);
        }
    }
    sleep_set_list(&state->touched, &sleep->work);
    for (uint32_t i = 0; i < sleep->work.count; i++) {
        if (entity_at(sleep, i)->link != SLEEP_NO_LINK)
            state->links.data[entity_at(sleep, i)->link].met = false;
    }
}

// Those that are seen or held are hot already. A group is judged only whole, and so is heated whole.
static gsys_result heat_touched(gsys_sleep *sleep) {
    sleep_state *state = &sleep->state;
    list_touched(sleep);
    for (uint32_t i = 0; i < sleep->work.count; i++) {
        sleep_prefetch_entities(state, &sleep->work, i);
        const sleep_entity *entity = entity_at(sleep, i);
        if (entity->hot != GSYS_NONE) {
            GSYS_PREFETCH(&state->statuses.data[entity->hot]);
            GSYS_PREFETCH(sleep_covers(state, entity->hot));
        }
        if (entity->policy != GSYS_SLEEP_ALWAYS && entity->link == SLEEP_NO_LINK) continue;
        GSYS_TRY(gsys_sleep_heat(&sleep->base.env, state, sleep->work.data[i]));
    }
    return GSYS_OK;
}

gsys_result gsys_sleep_prepare_judging(gsys_sleep *sleep, uint32_t *most) {
    gsys_env *env = &sleep->base.env;
    sleep_state *state = &sleep->state;
    // Timers and groups add to the touched. A timer's entity is awake, and so is its group.
    uint64_t touched = (uint64_t)state->touched.count + state->links.count + state->timers.scalars.live_count;
    GSYS_TRY(gsys_array_reserve(env, &sleep->work, GSYS_MIN(touched, state->entities.count)));
    GSYS_TRY(heat_touched(sleep));
    uint32_t timed = state->timers.scalars.live_count && state->links.count
                         ? state->awake.count
                         : state->timers.scalars.live_count;
    *most = GSYS_MIN(state->touched.count + timed, state->spots.count);

    if (state->at.holds) GSYS_TRY(gsys_wheel_reserve_extra(env, &state->timers, state->spots.count, *most));
    if (state->settings.wake_cap) {
        GSYS_TRY(gsys_array_reserve(env, &sleep->found, *most));
        GSYS_TRY(gsys_array_reserve(env, &sleep->nearest, state->spots.count));
    }
    return gsys_sleep_reserve_awake(env, state, GSYS_MIN(state->touched.count, state->spots.count));
}

// ---- Verdicts ----

static void find_verdict(sleep_state *state, const sleep_entity *entity, uint64_t now) {
    sleep_status *status = &state->statuses.data[entity->hot];
    if (status->hold) {
        uint64_t until = status->hold == GSYS_SLEEP_FOREVER ? UINT64_MAX : gsys_tick_after(now, status->hold);
        status->held_until = GSYS_MAX(status->held_until, until);
        status->hold = 0;
    }
    if (entity->awake) {
        GSYS_PREFETCH(&state->awake.data[status->place]);
        GSYS_PREFETCH(&state->awake_hots.data[status->place]);
    }
    const uint32_t *covers = sleep_covers(state, entity->hot);
    uint32_t band = 0;
    while (band + 1 < state->settings.band_count && !covers[band]) band++;
    bool always = entity->policy == GSYS_SLEEP_ALWAYS;
    status->band = always ? 0 : (uint8_t)band;
    status->cause = covers[band] && entity->policy == GSYS_SLEEP_IN_RANGE ? SLEEP_SEEN : SLEEP_NO_CAUSE;
    if (always || status->held_until > now) status->cause = SLEEP_FORCED;
    if (entity->removed) status->cause = SLEEP_NO_CAUSE;
}

static void share_verdict(sleep_state *state, uint32_t first) {
    uint8_t cause = SLEEP_NO_CAUSE, band = GSYS_SLEEP_MAX_BANDS;
    bool awake = false;
    for (uint32_t link = first; link != SLEEP_NO_LINK; link = sleep_next_link(state, link, first)) {
        const sleep_status *status = &state->statuses.data[member_at(state, link)->hot];
        if (status->cause > cause) cause = status->cause;
        if (status->band < band) band = status->band;
        awake |= member_at(state, link)->awake;
    }
    // A newcomer does not wait under the cap while the rest of its group is up.
    if (cause && awake) cause = SLEEP_FORCED;
    for (uint32_t link = first; link != SLEEP_NO_LINK; link = sleep_next_link(state, link, first)) {
        sleep_status *status = &state->statuses.data[member_at(state, link)->hot];
        status->cause = cause;
        status->band = band;
    }
}

// ---- The wake cap ----

static bool awaits_cap(const sleep_state *state, const sleep_entity *entity) {
    return entity->hot != GSYS_NONE && !entity->awake &&
           state->statuses.data[entity->hot].cause == SLEEP_SEEN;
}

// Measures those that wait and are on one list alone, as is usual. Returns whether that was all of them.
static bool measure_lone_pairs(gsys_sleep *sleep) {
    const sleep_state *state = &sleep->state;
    for (uint32_t i = 0; i < sleep->work.count; i++) {
        const sleep_entity *entity = entity_at(sleep, i);
        if (!awaits_cap(state, entity)) continue;
        const sleep_status *status = &state->statuses.data[entity->hot];
        if (status->pairs != 1 || entity->link != SLEEP_NO_LINK) return false;
        sleep->nearest.data[entity->hot] = sleep_distance_squared(
            state->spots.data[entity->hot].at, state->observers.data[status->holders].eye.at);
    }
    return true;
}

// For each entity that waits, the squared distance to the nearest observer that sees it. A leader gets its
// group's.
static void measure_nearest(gsys_sleep *sleep) {
    const sleep_state *state = &sleep->state;
    double *nearest = sleep->nearest.data;
    if (measure_lone_pairs(sleep)) return;
    for (uint32_t hot = 0; hot < state->spots.count; hot++) nearest[hot] = INFINITY;
    for (uint32_t slot = 0; slot < state->observers.count; slot++) {
        const sleep_observer *observer = &state->observers.data[slot];
        for (uint32_t i = 0; !(observer->eye.flags & GSYS_SLEEP_WATCH_ONLY) && i < observer->pairs.count;
             i++) {
            if (!sleep_pair_sight(observer->pairs.data[i])) continue;
            uint32_t hot = sleep_pair_hot(observer->pairs.data[i]);
            double distance = sleep_distance_squared(state->spots.data[hot].at, observer->eye.at);
            nearest[hot] = GSYS_MIN(nearest[hot], distance);
        }
    }
    for (uint32_t i = 0; i < sleep->work.count; i++) {
        const sleep_entity *entity = entity_at(sleep, i);
        if (entity->link == SLEEP_NO_LINK || !awaits_cap(state, entity)) continue;
        uint32_t leader = state->entities.data[sleep_leader_of(state, entity)].hot;
        nearest[leader] = GSYS_MIN(nearest[leader], nearest[entity->hot]);
    }
}

static bool is_nearer(const void *context, uint32_t a, uint32_t b) {
    const gsys_sleep *sleep = context;
    if (sleep->nearest.data[a] != sleep->nearest.data[b])
        return sleep->nearest.data[a] < sleep->nearest.data[b];
    return sleep->state.statuses.data[a].slot < sleep->state.statuses.data[b].slot;
}

// Gives an entity, and its group, a verdict. Returns how many they are.
static uint32_t set_cause(sleep_state *state, uint32_t hot, uint8_t cause) {
    uint32_t first = state->entities.data[state->statuses.data[hot].slot].link, count = 0;
    state->statuses.data[hot].cause = cause;
    for (uint32_t link = first; link != SLEEP_NO_LINK; link = sleep_next_link(state, link, first), count++) {
        state->statuses.data[member_at(state, link)->hot].cause = cause;
    }
    return GSYS_MAX(count, 1);
}

static void apply_cap(gsys_sleep *sleep) {
    sleep_state *state = &sleep->state;
    gsys_u32s *queue = &sleep->found; // the hot numbers of leaders and of those in no group
    uint32_t waiting = queue->count = 0;
    for (uint32_t i = 0; i < sleep->work.count; i++) {
        const sleep_entity *entity = entity_at(sleep, i);
        if (!awaits_cap(state, entity)) continue;
        waiting++;
        if (entity->link == SLEEP_NO_LINK || sleep_leads(state, entity)) gsys_array_push(queue, entity->hot);
    }
    if (waiting <= state->settings.wake_cap) return;
    measure_nearest(sleep);
    gsys_introsort_ids(queue->data, queue->count, is_nearer, sleep);
    for (uint32_t i = 0, taken = 0; i < queue->count; i++) {
        taken += set_cause(state, queue->data[i], SLEEP_SEEN);
        if (i && taken > state->settings.wake_cap) set_cause(state, queue->data[i], SLEEP_PUT_OFF);
    }
}

// ---- Carrying out ----

static void add_event(sleep_state *state, uint32_t kind, uint32_t slot, uint64_t ticks) {
    const sleep_entity *entity = &state->entities.data[slot];
    gsys_array_push(&state->events, (gsys_sleep_event){
                                        .kind = kind,
                                        .flags = entity->removed ? (uint32_t)GSYS_SLEEP_ENTITY_REMOVED : 0u,
                                        .entity = sleep_handle_of(state, slot),
                                        .id = entity->id,
                                        .ticks = ticks,
                                    });
}

static void put_to_sleep(sleep_state *state, uint32_t slot, uint64_t now) {
    sleep_entity *entity = &state->entities.data[slot];
    uint32_t place = state->statuses.data[entity->hot].place;
    uint64_t last_due = gsys_sleep_delist(state, place);
    add_event(state, GSYS_SLEEP_EVENT_SLEPT, slot, now - last_due);
    if (state->timers.scalars.live_count) gsys_wheel_cancel(&state->timers, entity->hot);
    entity->awake = false;
    entity->since = now;
    if (!state->links.count || place == state->awake.count) return;
    const sleep_entity *moved = &state->entities.data[(uint32_t)state->awake.data[place].entity];
    if (moved->rides) gsys_sleep_follow_leader(state, moved);
}

static void keep_awake(sleep_state *state, uint32_t slot, uint64_t now) {
    sleep_entity *entity = &state->entities.data[slot];
    sleep_status *status = &state->statuses.data[entity->hot];
    if (entity->awake) {
        gsys_sleep_set_band(state, status->place, status->band, now);
    } else {
        add_event(state, GSYS_SLEEP_EVENT_WOKE, slot, now - entity->since);
        gsys_sleep_enlist(state, slot, status->band, now);
        status->held_until = GSYS_MAX(status->held_until, gsys_tick_after(now, state->settings.least_awake));
        entity->awake = true;
        entity->since = now;
    }
    // An entity that is seen needs no timer yet: it will be touched when that ends. One that fires early,
    // because the hold has grown, is set again here.
    bool ends = status->held_until > now && status->held_until != UINT64_MAX;
    if (!ends || gsys_wheel_has(&state->timers, entity->hot)) return;
    bool seen = entity->policy == GSYS_SLEEP_IN_RANGE && sleep_cover_count(state, entity->hot);
    if (!seen) gsys_wheel_set(&state->timers, entity->hot, status->held_until);
}

static void finish(sleep_state *state, uint32_t slot, uint64_t now) {
    sleep_entity *entity = &state->entities.data[slot];
    if (entity->hot != GSYS_NONE) {
        const sleep_status *status = &state->statuses.data[entity->hot];
        if (status->cause == SLEEP_PUT_OFF) return;
        if (status->cause) {
            keep_awake(state, slot, now);
        } else if (status->pairs == 0 || entity->removed) {
            gsys_sleep_cool(state, entity);
        }
    }
    sleep_set_remove(&state->touched, slot);
    if (entity->removed) {
        gsys_slots_remove(&state->slots, slot);
        state->at.removed--;
    }
}

static bool falls_asleep(const sleep_state *state, const sleep_entity *entity) {
    return entity->awake && !state->statuses.data[entity->hot].cause;
}

// Riders sleep before their leaders, and wake after them.
static void carry_out_with_riders(gsys_sleep *sleep, uint64_t now) {
    sleep_state *state = &sleep->state;
    const gsys_u32s *work = &sleep->work;
    for (uint32_t pass = 0; pass < SLEEP_LEAVING_PASSES; pass++) {
        for (uint32_t i = 0; i < work->count; i++) {
            if (falls_asleep(state, entity_at(sleep, i)) &&
                gsys_sleep_leaving_pass(state, work->data[i]) == pass)
                put_to_sleep(state, work->data[i], now);
        }
    }
    for (uint32_t i = 0; i < work->count; i++) {
        if (!entity_at(sleep, i)->rides) finish(state, work->data[i], now);
    }
    for (uint32_t i = 0; i < work->count; i++) {
        const sleep_entity *entity = entity_at(sleep, i);
        if (!entity->rides) continue;
        finish(state, work->data[i], now);
        if (entity->awake) gsys_sleep_follow_leader(state, entity);
    }
}

static void carry_out(gsys_sleep *sleep, uint64_t now) {
    sleep_state *state = &sleep->state;
    const gsys_u32s *work = &sleep->work;
    for (uint32_t i = 0; i < work->count; i++) {
        if (falls_asleep(state, entity_at(sleep, i))) put_to_sleep(state, work->data[i], now);
    }
    for (uint32_t i = 0; i < work->count; i++) finish(state, work->data[i], now);
}

void gsys_sleep_judge(gsys_sleep *sleep, uint64_t now) {
    sleep_state *state = &sleep->state;
    gsys_zone_begin(&sleep->base.env, "sleep.judge");
    for (uint32_t hot; state->at.holds && (hot = gsys_wheel_pop(&state->timers, now)) != GSYS_NONE;) {
        sleep_set_add(&state->touched, state->statuses.data[hot].slot);
    }
    if (state->touched.count != sleep->work.count) list_touched(sleep);

    const gsys_u32s *work = &sleep->work;
    for (uint32_t i = 0; i < work->count; i++) {
        if (entity_at(sleep, i)->hot != GSYS_NONE) find_verdict(state, entity_at(sleep, i), now);
    }
    for (uint32_t i = 0; state->links.count && i < work->count; i++) {
        if (sleep_leads(state, entity_at(sleep, i))) share_verdict(state, entity_at(sleep, i)->link);
    }
    if (state->settings.wake_cap) apply_cap(sleep);
    if (sleep_may_have_riders(state)) {
        carry_out_with_riders(sleep, now);
    } else {
        carry_out(sleep, now);
    }
    gsys_zone_end(&sleep->base.env);
}
