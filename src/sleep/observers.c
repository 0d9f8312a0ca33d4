// Adding, removing and changing observers. These calls only record; the next update does the work.
#include "state.h"

static sleep_eye *eye_of(gsys_sleep *sleep, uint32_t slot) {
    return &sleep->state.observers.data[slot].eye;
}

static gsys_result read_reach(sleep_eye *eye, float scale, float radius) {
    eye->scale = sleep_is_zero(scale) ? 1 : scale;
    eye->radius = sleep_is_zero(radius) ? 0 : radius;
    return sleep_reach_is_sound(eye->scale, eye->radius) ? GSYS_OK : GSYS_ERR_ARGUMENT;
}

gsys_result gsys_sleep_add_observer(gsys_sleep *sleep, const gsys_sleep_observer_desc *desc,
                                    gsys_observer *observer) {
    if (!sleep) return GSYS_ERR_ARGUMENT;
    sleep_state *state = &sleep->state;
    gsys_sleep_observer_desc own;
    GSYS_TRY(gsys_desc_read(&own, sizeof own, desc));
    sleep_eye eye = {
        .id = own.id,
        .follow = own.follow,
        .layers = own.layers ? own.layers : UINT32_MAX,
        .flags = own.flags,
    };
    GSYS_TRY(read_reach(&eye, own.scale, own.radius));
    if (own.reserved || own.flags & ~(uint32_t)SLEEP_OBSERVER_FLAGS) return GSYS_ERR_ARGUMENT;
    if (!sleep_read_position(state->settings.dimensions, own.position, eye.position))
        return GSYS_ERR_ARGUMENT;
    uint32_t slot;
    if (own.follow) GSYS_TRY(sleep_find(sleep, own.follow, &slot));

    uint64_t total = gsys_slots_needed(&state->observer_slots, 1);
    if (total > GSYS_SLEEP_MAX_OBSERVERS) return GSYS_ERR_LIMIT;
    GSYS_TRY(gsys_array_reserve_nested(&sleep->base.env, &state->observers, total));
    GSYS_TRY(gsys_slots_reserve_extra(&sleep->base.env, &state->observer_slots, 1));
    slot = gsys_slots_add(&state->observer_slots);
    state->observers.count = (uint32_t)total;
    sleep_set_point(eye.at, sleep_eye_position(state, &eye));
    *eye_of(sleep, slot) = eye;
    if (observer) *observer = gsys_slots_handle(&state->observer_slots, slot);
    return GSYS_OK;
}

static void set_layers(gsys_sleep *sleep, uint32_t slot, uint32_t layers) {
    gsys_sleep_unfile_observer(&sleep->state, slot);
    eye_of(sleep, slot)->layers = layers;
}

// Blind, the observer loses sight of everything in the ordinary way.
gsys_result gsys_sleep_remove_observer(gsys_sleep *sleep, gsys_observer observer) {
    uint32_t slot;
    GSYS_TRY(sleep_find_observer(sleep, observer, &slot));
    set_layers(sleep, slot, 0);
    eye_of(sleep, slot)->removed = true;
    return GSYS_OK;
}

gsys_result gsys_sleep_move_observer(gsys_sleep *sleep, gsys_observer observer, const double position[3]) {
    return gsys_sleep_move_observer_many(sleep, &observer, 0, position, 0, 1, NULL);
}

gsys_result gsys_sleep_move_observer_many(gsys_sleep *sleep, const gsys_observer *observers, uint32_t stride,
                                          const double *positions, uint32_t position_stride, uint32_t count,
                                          gsys_error *error) {
    sleep_moves moves = {observers, positions, stride, position_stride, count};
    GSYS_TRY(gsys_sleep_read_moves(sleep, &moves, error));
    GSYS_TRY(gsys_sleep_check_moves(sleep, &moves, true, error));
    for (uint32_t i = 0; i < count; i++) {
        sleep_eye *eye = eye_of(sleep, (uint32_t)sleep_handle_at(observers, moves.stride, i));
        sleep_read_position(sleep->state.settings.dimensions, sleep_item(positions, moves.position_stride, i),
                            eye->position);
        eye->follow = 0;
    }
    return GSYS_OK;
}

gsys_result gsys_sleep_follow(gsys_sleep *sleep, gsys_observer observer, gsys_sleeper entity) {
    uint32_t slot, followed;
    GSYS_TRY(sleep_find_observer(sleep, observer, &slot));
    if (entity) GSYS_TRY(sleep_find(sleep, entity, &followed));
    sleep_eye *eye = eye_of(sleep, slot);
    sleep_set_point(eye->position, sleep_eye_position(&sleep->state, eye));
    eye->follow = entity;
    return GSYS_OK;
}

gsys_result gsys_sleep_set_observer_reach(gsys_sleep *sleep, gsys_observer observer, float scale,
                                          float radius) {
    uint32_t slot;
    sleep_eye wanted;
    GSYS_TRY(sleep_find_observer(sleep, observer, &slot));
    GSYS_TRY(read_reach(&wanted, scale, radius));
    sleep_eye *eye = eye_of(sleep, slot);
    if (eye->scale == wanted.scale && eye->radius == wanted.radius) return GSYS_OK;
    gsys_sleep_unfile_observer(&sleep->state, slot);
    eye->scale = wanted.scale;
    eye->radius = wanted.radius;
    return GSYS_OK;
}

gsys_result gsys_sleep_set_observer_layers(gsys_sleep *sleep, gsys_observer observer, uint32_t layers) {
    uint32_t slot;
    GSYS_TRY(sleep_find_observer(sleep, observer, &slot));
    if (eye_of(sleep, slot)->layers != layers) set_layers(sleep, slot, layers);
    return GSYS_OK;
}

gsys_result gsys_sleep_observer_info(const gsys_sleep *sleep, gsys_observer observer,
                                     gsys_sleep_observer_status *status) {
    uint32_t slot;
    GSYS_TRY(sleep_find_observer(sleep, observer, &slot));
    const sleep_eye *eye = &sleep->state.observers.data[slot].eye;
    gsys_sleep_observer_status info = {
        .size = sizeof info,
        .flags = eye->flags,
        .scale = eye->scale,
        .radius = eye->radius,
        .layers = eye->layers,
        .seen = eye->seen,
        .id = eye->id,
        .follow = sleep_find(sleep, eye->follow, &slot) == GSYS_OK ? eye->follow : 0,
    };
    sleep_set_point(info.position, sleep_eye_position(&sleep->state, eye));
    return gsys_desc_write(status, &info, sizeof info);
}
