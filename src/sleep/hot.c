// Hot numbers: an entity takes one when it comes to matter, and gives it up when it no longer does.
// While it is hot its position is in its spot, and its ball stays where it was filed.
#include "state.h"

gsys_result gsys_sleep_hot_room(gsys_env *env, sleep_state *state, uint32_t more) {
    uint64_t total = (uint64_t)state->spots.count + more;
    if (total > SLEEP_MAX_HOT) return GSYS_ERR_LIMIT;
    GSYS_TRY(gsys_array_reserve(env, &state->spots, total));
    GSYS_TRY(gsys_array_reserve(env, &state->leashes, total));
    GSYS_TRY(gsys_array_reserve(env, &state->statuses, total));
    return gsys_array_reserve(env, &state->covers, total * state->settings.band_count);
}

static gsys_result add_hot(gsys_env *env, sleep_state *state) {
    uint32_t hot = state->spots.count;
    GSYS_TRY(gsys_sleep_hot_room(env, state, 1));
    GSYS_TRY(gsys_array_resize(env, &state->covers, (uint64_t)(hot + 1) * state->settings.band_count));
    state->spots.count++;
    state->leashes.count++;
    state->statuses.count++;
    gsys_sleep_free_hot(state, hot);
    return GSYS_OK;
}

gsys_result gsys_sleep_heat(gsys_env *env, sleep_state *state, uint32_t slot) {
    sleep_entity *entity = &state->entities.data[slot];
    if (entity->hot != GSYS_NONE) return GSYS_OK;
    if (state->at.free_hot == GSYS_NONE) GSYS_TRY(add_hot(env, state));
    uint32_t hot = entity->hot = state->at.free_hot;
    state->at.free_hot = state->statuses.data[hot].place;
    state->statuses.data[hot] = (sleep_status){.slot = slot};
    state->leashes.data[hot] = SLEEP_LEAST_LEASH;

    sleep_spot *spot = &state->spots.data[hot];
    sleep_set_point(spot->at, entity->ball.at);
    spot->range = entity->ball.range;
    spot->layers = entity->removed ? 0 : entity->layers;
    gsys_sleep_note_role(state, entity);
    return GSYS_OK;
}

gsys_result gsys_sleep_resume_hold(gsys_env *env, sleep_state *state, uint32_t slot, uint64_t until,
                                   uint32_t hold) {
    GSYS_TRY(gsys_sleep_heat(env, state, slot));
    sleep_status *status = &state->statuses.data[state->entities.data[slot].hot];
    status->held_until = until;
    status->hold = hold;
    state->at.holds = true;
    sleep_set_add(&state->touched, slot);
    return GSYS_OK;
}

// The forest is not told: the position is within a leash of where the entity was filed.
void gsys_sleep_cool(sleep_state *state, sleep_entity *entity) {
    sleep_status *status = &state->statuses.data[entity->hot];
    sleep_set_point(entity->ball.at, state->spots.data[entity->hot].at);
    status->slot = GSYS_NONE;
    if (status->pairs == 0) gsys_sleep_free_hot(state, entity->hot);
    entity->hot = GSYS_NONE;
}

void gsys_sleep_free_hot(sleep_state *state, uint32_t hot) {
    state->statuses.data[hot].place = state->at.free_hot;
    state->at.free_hot = hot;
}

void gsys_sleep_note_role(sleep_state *state, const sleep_entity *entity) {
    if (entity->hot == GSYS_NONE) return;
    bool ridden = entity->link != SLEEP_NO_LINK && state->links.data[entity->link].riders;
    double leash = sleep_leash(state, entity->hot);
    state->leashes.data[entity->hot] = entity->removed || entity->rides || ridden ? -leash : leash;
}
