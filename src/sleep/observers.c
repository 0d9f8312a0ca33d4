// Adding, removing, changing and inspecting observers. These calls only record a change. The next update
// works out what the observer then sees.
#include "internal.h"

// Applies the defaults to a scale and a radius, and returns whether they are valid.
static bool normalize_reach(float *scale, float *radius) {
    if (sleep_is_zero(*scale)) *scale = 1;
    if (sleep_is_zero(*radius)) *radius = 0; // and not -0
    return sleep_is_valid_reach(*scale, *radius);
}

gsys_result gsys_sleep_add_observer(gsys_sleep *sleep, const gsys_sleep_observer_desc *desc,
                                    gsys_observer *observer) {
    if (!sleep) return GSYS_ERR_ARGUMENT;
    sleep_state *state = &sleep->state;
    gsys_sleep_observer_desc full_desc;
    GSYS_TRY(gsys_desc_read(&full_desc, sizeof full_desc, desc));
    sleep_observer added = {
        .id = full_desc.id,
        .follow = full_desc.follow,
        .scale = full_desc.scale,
        .radius = full_desc.radius,
        .layers = full_desc.layers ? full_desc.layers : UINT32_MAX,
        .flags = full_desc.flags,
    };
    if (!normalize_reach(&added.scale, &added.radius)) return GSYS_ERR_ARGUMENT;
    if (full_desc.reserved || added.flags & ~(uint32_t)SLEEP_OBSERVER_FLAGS) return GSYS_ERR_ARGUMENT;
    if (!sleep_read_position(state->settings.dimensions, full_desc.position, added.given_position))
        return GSYS_ERR_ARGUMENT;
    uint32_t followed_slot;
    if (added.follow) GSYS_TRY(sleep_find_entity(sleep, added.follow, &followed_slot));

    uint64_t total = gsys_slots_needed(&state->observer_slots, 1);
    if (total > GSYS_SLEEP_MAX_OBSERVERS) return GSYS_ERR_LIMIT;
    GSYS_TRY(gsys_array_reserve_nested(&sleep->base.env, &state->observers, total));
    GSYS_TRY(gsys_slots_reserve_extra(&sleep->base.env, &state->observer_slots, 1));

    uint32_t slot = gsys_slots_add(&state->observer_slots);
    state->observers.count = (uint32_t)total;
    sleep_copy_position(added.update_position, sleep_observer_position(state, &added).at);
    added.pairs = state->observers.data[slot].pairs; // the memory that the slot has kept
    GSYS_ASSERT(added.pairs.count == 0);
    state->observers.data[slot] = added;
    if (observer) *observer = gsys_slots_handle(&state->observer_slots, slot);
    return GSYS_OK;
}

static void set_observer_layers(sleep_state *state, uint32_t slot, uint32_t layers) {
    gsys_sleep_invalidate_list(state, slot);
    state->observers.data[slot].layers = layers;
    state->observers.data[slot].has_new_layers = true;
}

// The observer is given no layers, so that the next update's ordinary scan gives its left events.
gsys_result gsys_sleep_remove_observer(gsys_sleep *sleep, gsys_observer observer) {
    uint32_t slot;
    GSYS_TRY(sleep_find_observer(sleep, observer, &slot));
    set_observer_layers(&sleep->state, slot, 0);
    sleep->state.observers.data[slot].is_removed = true;
    return GSYS_OK;
}

gsys_result gsys_sleep_move_observer(gsys_sleep *sleep, gsys_observer observer, const double position[3]) {
    return gsys_sleep_move_observer_many(sleep, &observer, 0, position, 0, 1, NULL);
}

gsys_result gsys_sleep_move_observer_many(gsys_sleep *sleep, const gsys_observer *observers, uint32_t stride,
                                          const double *positions, uint32_t position_stride, uint32_t count,
                                          gsys_error *error) {
    sleep_moves moves = {observers, positions, stride, position_stride, count, false};
    GSYS_TRY(gsys_sleep_read_moves(sleep, &moves, error));
    GSYS_TRY(gsys_sleep_check_moves(sleep, &moves, true, error));
    for (uint32_t i = 0; i < count; i++) {
        uint32_t slot = (uint32_t)sleep_strided_handle(observers, moves.handle_stride, i);
        const void *position = sleep_strided_item(positions, moves.position_stride, i);
        sleep_observer *moved = &sleep->state.observers.data[slot];
        sleep_read_position(sleep->state.settings.dimensions, position, moved->given_position);
        moved->follow = 0;
    }
    return GSYS_OK;
}

gsys_result gsys_sleep_follow(gsys_sleep *sleep, gsys_observer observer, gsys_sleeper entity) {
    uint32_t slot, followed_slot;
    GSYS_TRY(sleep_find_observer(sleep, observer, &slot));
    if (entity) GSYS_TRY(sleep_find_entity(sleep, entity, &followed_slot));
    sleep_observer *changed = &sleep->state.observers.data[slot];
    sleep_copy_position(changed->given_position, sleep_observer_position(&sleep->state, changed).at);
    changed->follow = entity;
    return GSYS_OK;
}

gsys_result gsys_sleep_set_observer_reach(gsys_sleep *sleep, gsys_observer observer, float scale,
                                          float radius) {
    uint32_t slot;
    GSYS_TRY(sleep_find_observer(sleep, observer, &slot));
    if (!normalize_reach(&scale, &radius)) return GSYS_ERR_ARGUMENT;
    sleep_observer *changed = &sleep->state.observers.data[slot];
    if (changed->scale == scale && changed->radius == radius) return GSYS_OK;
    gsys_sleep_invalidate_list(&sleep->state, slot);
    changed->scale = scale;
    changed->radius = radius;
    return GSYS_OK;
}

gsys_result gsys_sleep_set_observer_layers(gsys_sleep *sleep, gsys_observer observer, uint32_t layers) {
    uint32_t slot;
    GSYS_TRY(sleep_find_observer(sleep, observer, &slot));
    if (sleep->state.observers.data[slot].layers != layers) set_observer_layers(&sleep->state, slot, layers);
    return GSYS_OK;
}

gsys_result gsys_sleep_observer_info(const gsys_sleep *sleep, gsys_observer observer,
                                     gsys_sleep_observer_status *status) {
    uint32_t slot, followed_slot;
    GSYS_TRY(sleep_find_observer(sleep, observer, &slot));
    const sleep_observer *found = &sleep->state.observers.data[slot];
    bool follows_live_entity = sleep_find_entity(sleep, found->follow, &followed_slot) == GSYS_OK;
    gsys_sleep_observer_status info = {
        .size = sizeof info,
        .flags = found->flags,
        .scale = found->scale,
        .radius = found->radius,
        .layers = found->layers,
        .seen = found->seen_count,
        .id = found->id,
        .follow = follows_live_entity ? found->follow : 0,
    };
    sleep_copy_position(info.position, sleep_observer_position(&sleep->state, found).at);
    return gsys_desc_write(status, &info, sizeof info);
}
