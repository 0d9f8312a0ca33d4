// Fitting a loaded state to the settings of the instance that loads it, which a patch may have changed.
//
// Nothing is judged here. After a load every observer scans its list and every awake entity is touched, so
// the next update finds each one's sight and band by the new settings. Until then a band that is gone reads
// as the last.
#include "state.h"

static uint32_t fit_band(const sleep_state *state, uint32_t band) {
    return GSYS_MIN(band, state->settings.band_count - 1);
}

static gsys_result fit_sights(gsys_env *env, sleep_state *state) {
    state->covers.count = 0;
    GSYS_TRY(
        gsys_array_resize(env, &state->covers, (uint64_t)state->spots.count * state->settings.band_count));
    for (uint32_t slot = 0; slot < state->observers.count; slot++) {
        sleep_observer *observer = &state->observers.data[slot];
        for (uint32_t i = 0; i < observer->pairs.count; i++) {
            sleep_pair *pair = &observer->pairs.data[i];
            uint32_t band = fit_band(state, sleep_sight_band(sleep_pair_sight(*pair)));
            *pair = sleep_pair_of(sleep_pair_slot(*pair), sleep_pair_hot(*pair), sleep_sight_in(band));
            sleep_covers(state, sleep_pair_hot(*pair))[band] +=
                !(observer->eye.flags & GSYS_SLEEP_WATCH_ONLY);
        }
    }
    return GSYS_OK;
}

// Without turns, all that are awake were due at the last update.
static gsys_result start_turns(gsys_env *env, sleep_state *state) {
    state->at.banded = true;
    GSYS_TRY(gsys_sleep_reserve_awake(env, state, 0));
    for (uint32_t place = 0; place < state->awake.count; place++) {
        gsys_array_push(&state->duties, (sleep_duty){.last = state->at.now});
        gsys_array_push(&state->due, state->awake.data[place]);
        gsys_array_push(&state->due_hots, state->awake_hots.data[place]);
    }
    return GSYS_OK;
}

gsys_result gsys_sleep_retune(gsys_env *env, sleep_state *state, const sleep_settings *given) {
    sleep_settings *settings = &state->settings;
    settings->range = given->range;
    settings->leave_scale = given->leave_scale;
    settings->least_awake = given->least_awake;
    state->at.holds |= given->least_awake != 0;
    size_t size = given->band_count * sizeof *given->bands;
    if (settings->band_count == given->band_count && memcmp(settings->bands, given->bands, size) == 0)
        return GSYS_OK;

    settings->band_count = given->band_count;
    memcpy(settings->bands, given->bands, sizeof settings->bands);
    memset(state->at.phases, 0, sizeof state->at.phases);
    GSYS_TRY(fit_sights(env, state));
    // Turns are never given up, because they hold the ticks that each entity has not yet been told of.
    if (!state->at.banded && sleep_has_long_interval(settings)) GSYS_TRY(start_turns(env, state));
    for (uint32_t i = 0; i < state->due.count; i++)
        state->due.data[i].band = fit_band(state, state->due.data[i].band);
    for (uint32_t place = 0; place < state->awake.count; place++) {
        state->awake.data[place].band = fit_band(state, state->awake.data[place].band);
        if (state->at.banded) gsys_sleep_deal_again(state, place);
    }
    return GSYS_OK;
}
