// The awake list and the due list. A waker goes on the end of the awake list, and the last takes a sleeper's
// place, unless that would put a rider before its leader. If every interval is 1 that list is the due list
// too, and `duties` is empty.
//
// Each band deals out its phases in turn, so that every tick has an even share of those that join it.
#include "state.h"

static uint32_t elapsed_since(uint64_t then, uint64_t now) {
    return (uint32_t)GSYS_MIN(now - then, UINT32_MAX);
}

// The ticks from one whose remainder is `from` to the first, it included, whose remainder is `phase`.
static uint32_t ticks_to_phase(uint32_t from, uint32_t phase, uint32_t interval) {
    return phase >= from ? phase - from : interval - (from - phase);
}

gsys_result gsys_sleep_reserve_awake(gsys_env *env, sleep_state *state, uint32_t more) {
    uint64_t total = (uint64_t)state->awake.count + more;
    GSYS_TRY(gsys_array_reserve(env, &state->awake, total));
    GSYS_TRY(gsys_array_reserve(env, &state->awake_hots, total));
    if (!state->at.banded) return GSYS_OK;
    GSYS_TRY(gsys_array_reserve(env, &state->duties, total));
    GSYS_TRY(gsys_array_reserve(env, &state->due, total));
    return gsys_array_reserve(env, &state->due_hots, total);
}

// A change of band never puts a turn off, or one that changed often would never be due.
static void deal_phase(sleep_state *state, sleep_duty *duty, uint32_t band, uint64_t now) {
    uint32_t interval = state->settings.bands[band].interval;
    duty->phase = state->at.phases[band];
    state->at.phases[band] = duty->phase + 1 == interval ? 0 : duty->phase + 1;
    uint64_t next = gsys_tick_after(now, ticks_to_phase((uint32_t)(now % interval), duty->phase, interval));
    duty->next = GSYS_MIN(duty->next, next);
}

void gsys_sleep_enlist(sleep_state *state, uint32_t slot, uint32_t band, uint64_t now) {
    const sleep_entity *entity = &state->entities.data[slot];
    uint32_t place = state->statuses.data[entity->hot].place = state->awake.count;
    gsys_array_push(&state->awake, (gsys_sleep_turn){sleep_handle_of(state, slot), entity->id, 0, band});
    gsys_array_push(&state->awake_hots, entity->hot);
    if (!state->at.banded) return;
    gsys_array_push(&state->duties, (sleep_duty){.next = UINT64_MAX, .last = now});
    deal_phase(state, &state->duties.data[place], band, now);
}

void gsys_sleep_set_band(sleep_state *state, uint32_t place, uint32_t band, uint64_t now) {
    if (state->awake.data[place].band == band) return;
    state->awake.data[place].band = band;
    if (state->at.banded) deal_phase(state, &state->duties.data[place], band, now);
}

#define SWAP(type, array, a, b)                                                                              \
    do {                                                                                                     \
        type kept = (array).data[a];                                                                         \
        (array).data[a] = (array).data[b];                                                                   \
        (array).data[b] = kept;                                                                              \
    } while (0)

// The leader only ever moves forwards, so its other riders stay behind it.
void gsys_sleep_follow_leader(sleep_state *state, const sleep_entity *rider) {
    const sleep_entity *leader = &state->entities.data[sleep_leader_of(state, rider)];
    if (!leader->awake) return;
    uint32_t first = state->statuses.data[rider->hot].place, second = state->statuses.data[leader->hot].place;
    if (first > second) return;
    SWAP(gsys_sleep_turn, state->awake, first, second);
    SWAP(uint32_t, state->awake_hots, first, second);
    if (state->at.banded) SWAP(sleep_duty, state->duties, first, second);
    state->statuses.data[leader->hot].place = first;
    state->statuses.data[rider->hot].place = second;
    state->at.shuffled |= state->awake.data[first].elapsed != state->awake.data[second].elapsed;
}

uint64_t gsys_sleep_delist(sleep_state *state, uint32_t place) {
    state->awake.data[place] = state->awake.data[--state->awake.count];
    uint32_t moved = state->awake_hots.data[place] = state->awake_hots.data[--state->awake_hots.count];
    state->statuses.data[moved].place = place;
    if (!state->at.banded) return state->at.now;
    uint64_t last = state->duties.data[place].last;
    state->duties.data[place] = state->duties.data[--state->duties.count];
    return last;
}

// All share the last update's `elapsed` but those that it woke, which are at the end. So a steady clock
// rewrites only those.
void gsys_sleep_age_awake(sleep_state *state, uint64_t now) {
    if (state->at.banded) return;
    uint32_t elapsed = elapsed_since(state->at.now, now);
    gsys_sleep_turn *turns = state->awake.data;
    uint32_t count = state->awake.count;
    bool steady = count && turns[0].elapsed == elapsed && !state->at.shuffled;
    state->at.shuffled = false;
    for (; count && !(steady && elapsed && turns[count - 1].elapsed); count--)
        turns[count - 1].elapsed = elapsed;
}

void gsys_sleep_list_due(sleep_state *state, uint64_t now) {
    if (!state->at.banded) return;
    const gsys_sleep_band *bands = state->settings.bands;
    uint32_t following[GSYS_SLEEP_MAX_BANDS] = {0}; // the remainder of the next tick
    for (uint32_t band = 0; band < state->settings.band_count; band++) {
        following[band] = (uint32_t)((now % bands[band].interval + 1) % bands[band].interval);
    }
    // Places first, without a branch: which are due is as good as random.
    uint32_t *hots = state->due_hots.data, count = 0;
    for (uint32_t place = 0; place < state->duties.count; place++) {
        hots[count] = place;
        count += state->duties.data[place].next <= now;
    }
    for (uint32_t i = 0; i < count; i++) {
        sleep_duty *duty = &state->duties.data[hots[i]];
        gsys_sleep_turn *turn = &state->due.data[i];
        *turn = state->awake.data[hots[i]];
        turn->elapsed = elapsed_since(duty->last, now);
        uint32_t interval = bands[turn->band].interval;
        // An interval of 1 is due at every update, even one that repeats its tick.
        uint32_t wait = ticks_to_phase(following[turn->band], duty->phase, interval) + (interval > 1);
        duty->next = gsys_tick_after(now, wait);
        duty->last = now;
        hots[i] = state->awake_hots.data[hots[i]];
    }
    state->due.count = state->due_hots.count = count;
}

gsys_result gsys_sleep_due(const gsys_sleep *sleep, gsys_span *turns) {
    if (!sleep || !turns) return GSYS_ERR_ARGUMENT;
    const sleep_state *state = &sleep->state;
    *turns = state->at.banded ? gsys_array_span(&state->due) : gsys_array_span(&state->awake);
    return GSYS_OK;
}
