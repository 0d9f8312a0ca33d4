// The awake list, and the due list that is drawn from it: time slicing of updates by distance band.
//
// An entity that wakes is appended to the awake list. When an entity sleeps, the last entry takes its index,
// and is then swapped with its leader if it is a rider that would come first. If every band's interval is 1,
// there are no schedules, and the awake list is the due list too.
//
// Each band assigns its phases round-robin, so that the entities that join it are spread evenly over ticks.
#include "internal.h"

static uint32_t elapsed_since(uint64_t tick, uint64_t now) {
    return (uint32_t)GSYS_MIN(now - tick, UINT32_MAX);
}

// The wait from a tick of phase `from` until a tick of phase `to`, which is 0 if they are equal.
static uint32_t ticks_between_phases(uint32_t from, uint32_t to, uint32_t interval) {
    GSYS_ASSERT(from < interval && to < interval);
    return to >= from ? to - from : interval - (from - to);
}

// ---- The awake list ----

gsys_result gsys_sleep_reserve_extra_awake(gsys_env *env, sleep_state *state, uint32_t more) {
    uint64_t total = (uint64_t)state->awake.count + more;
    GSYS_TRY(gsys_array_reserve(env, &state->awake, total));
    GSYS_TRY(gsys_array_reserve(env, &state->awake_hot_indices, total));
    if (!state->scalars.has_schedules) return GSYS_OK;
    GSYS_TRY(gsys_array_reserve(env, &state->schedules, total));
    return gsys_array_reserve(env, &state->due, total);
}

// A new phase never postpones the next turn. Otherwise an entity that changed band often would never be due.
void gsys_sleep_assign_phase(sleep_state *state, sleep_schedule *schedule, uint32_t band, uint64_t now) {
    uint32_t interval = state->settings.bands[band].interval;
    schedule->phase = state->scalars.next_phases[band];
    state->scalars.next_phases[band] = schedule->phase + 1 == interval ? 0 : schedule->phase + 1;
    uint32_t wait = ticks_between_phases((uint32_t)(now % interval), schedule->phase, interval);
    schedule->next_due = GSYS_MIN(schedule->next_due, gsys_tick_after(now, wait));
}

void gsys_sleep_set_band(sleep_state *state, uint32_t awake_index, uint32_t band, uint64_t now) {
    if (state->awake.data[awake_index].band == band) return;
    state->awake.data[awake_index].band = band;
    if (state->scalars.has_schedules)
        gsys_sleep_assign_phase(state, &state->schedules.data[awake_index], band, now);
}

#define SWAP_ITEMS(type, array, a, b)                                                                        \
    do {                                                                                                     \
        type swapped = (array).data[a];                                                                      \
        (array).data[a] = (array).data[b];                                                                   \
        (array).data[b] = swapped;                                                                           \
    } while (0)

// The swap moves the leader towards the front of the list, so its other riders still come after it.
void gsys_sleep_order_after_leader(sleep_state *state, const sleep_entity *rider) {
    GSYS_ASSERT(rider->is_rider && rider->is_awake);
    const sleep_entity *leader = &state->entities.data[sleep_leader_slot(state, rider)];
    if (!leader->is_awake) return;
    uint32_t earlier = sleep_status_of(state, rider)->awake_index;
    uint32_t later = sleep_status_of(state, leader)->awake_index;
    if (earlier > later) return;
    SWAP_ITEMS(gsys_sleep_turn, state->awake, earlier, later);
    SWAP_ITEMS(uint32_t, state->awake_hot_indices, earlier, later);
    if (state->scalars.has_schedules) SWAP_ITEMS(sleep_schedule, state->schedules, earlier, later);
    sleep_status_of(state, leader)->awake_index = earlier;
    sleep_status_of(state, rider)->awake_index = later;
    const gsys_sleep_turn *turns = state->awake.data;
    state->scalars.is_awake_list_reordered |= turns[earlier].elapsed != turns[later].elapsed;
}

// ---- The due list ----

// Without schedules, every entry has the same `elapsed`, except that the entities that the last update woke
// have 0 and are at the end. So while the clock advances steadily only those are rewritten, and an update
// does not cost by the number of awake entities.
void gsys_sleep_update_elapsed(sleep_state *state, uint64_t now) {
    if (state->scalars.has_schedules) return;
    uint32_t elapsed = elapsed_since(state->scalars.now, now);
    gsys_sleep_turn *turns = state->awake.data;
    uint32_t count = state->awake.count;
    bool is_clock_steady = count > 0 && elapsed != 0 && turns[0].elapsed == elapsed;
    if (is_clock_steady && !state->scalars.is_awake_list_reordered) {
        for (; turns[count - 1].elapsed == 0; count--) turns[count - 1].elapsed = elapsed;
    } else {
        for (uint32_t i = 0; i < count; i++) turns[i].elapsed = elapsed;
    }
    state->scalars.is_awake_list_reordered = false;
}

void gsys_sleep_build_due_list(sleep_state *state, uint64_t now) {
    if (!state->scalars.has_schedules) return;
    const gsys_sleep_band *bands = state->settings.bands;
    uint32_t next_tick_phases[GSYS_SLEEP_MAX_BANDS] = {0};
    for (uint32_t band = 0; band < state->settings.band_count; band++) {
        next_tick_phases[band] = (uint32_t)((now % bands[band].interval + 1) % bands[band].interval);
    }
    // The first loop has no branch, because which entities are due is hard to predict. It borrows the
    // turns' `band` for their indices in the awake list, which the second loop replaces.
    GSYS_ASSERT(state->schedules.count <= state->due.capacity);
    gsys_sleep_turn *due = state->due.data;
    uint32_t due_count = 0;
    for (uint32_t i = 0; i < state->schedules.count; i++) {
        due[due_count].band = i;
        due_count += state->schedules.data[i].next_due <= now;
    }
    for (uint32_t i = 0; i < due_count; i++) {
        uint32_t awake_index = due[i].band;
        sleep_schedule *schedule = &state->schedules.data[awake_index];
        gsys_sleep_turn *turn = &due[i];
        *turn = state->awake.data[awake_index];
        turn->elapsed = elapsed_since(schedule->last_due, now);
        uint32_t interval = bands[turn->band].interval;
        // With an interval of 1 the wait is 0, so the entity is due even in an update that repeats a tick.
        uint32_t wait = ticks_between_phases(next_tick_phases[turn->band], schedule->phase, interval);
        schedule->next_due = gsys_tick_after(now, wait + (interval > 1));
        schedule->last_due = now;
    }
    state->due.count = due_count;
}

gsys_result gsys_sleep_due(const gsys_sleep *sleep, gsys_span *turns) {
    if (!sleep || !turns) return GSYS_ERR_ARGUMENT;
    const sleep_state *state = &sleep->state;
    *turns = state->scalars.has_schedules ? gsys_array_span(&state->due) : gsys_array_span(&state->awake);
    return GSYS_OK;
}
