// Adding, removing, changing and inspecting entities. A change to an entity's data is made at once. Its
// effect on visibility and waking is left to the next update, for which the entity is marked.
#include "internal.h"

// ---- Adding ----

// Fills `entity` from a descriptor. Returns the name of the first invalid field, or NULL if all are valid.
static const char *read_entity_desc(const sleep_state *state, const gsys_sleep_entity_desc *desc,
                                    sleep_entity *entity) {
    gsys_sleep_entity_desc full_desc;
    if (gsys_desc_read(&full_desc, sizeof full_desc, desc) != GSYS_OK) return "size";
    *entity = (sleep_entity){
        .sphere.range = sleep_is_zero(full_desc.range) ? state->settings.range : full_desc.range,
        .id = full_desc.id,
        .since = state->scalars.now,
        .layers = full_desc.layers ? full_desc.layers : 1,
        .hot = GSYS_NONE,
        .member = SLEEP_NO_MEMBER,
        .policy = full_desc.policy & SLEEP_POLICY_MASK,
    };
    if (!sleep_read_position(state->settings.dimensions, full_desc.position, entity->sphere.centre))
        return "position";
    if (!sleep_is_valid_range(entity->sphere.range)) return "range";
    return full_desc.policy > GSYS_SLEEP_MANUAL ? "policy" : NULL;
}

gsys_result gsys_sleep_reserve_extra_entities(gsys_env *env, sleep_state *state, uint32_t more) {
    GSYS_TRY(gsys_sleep_reserve_entities(env, state, gsys_slots_needed(&state->slots, more)));
    return gsys_slots_reserve_extra(env, &state->slots, more);
}

gsys_sleeper gsys_sleep_add_reserved(gsys_env *env, sleep_state *state, const sleep_entity *entity) {
    uint32_t slot = gsys_slots_add(&state->slots);
    GSYS_ASSERT(slot < state->entities.capacity);
    state->entities.count = state->slots.generations.count;
    state->entities.data[slot] = *entity;
    state->entities.data[slot].generation = state->slots.generations.data[slot];
    state->scalars.unindexed_count++;
    gsys_sleep_set_anchor(env, state, slot, entity->sphere.centre, 0);
    if (entity->policy == GSYS_SLEEP_ALWAYS) sleep_set_add(&state->unresolved, slot);
    return sleep_entity_handle(state, slot);
}

gsys_result gsys_sleep_add(gsys_sleep *sleep, const gsys_sleep_entity_desc *desc, gsys_sleeper *entity) {
    if (!sleep) return GSYS_ERR_ARGUMENT;
    sleep_entity added;
    if (read_entity_desc(&sleep->state, desc, &added) != NULL) return GSYS_ERR_ARGUMENT;
    GSYS_TRY(gsys_sleep_reserve_extra_entities(&sleep->base.env, &sleep->state, 1));
    gsys_sleeper handle = gsys_sleep_add_reserved(&sleep->base.env, &sleep->state, &added);
    if (entity) *entity = handle;
    return GSYS_OK;
}

gsys_result gsys_sleep_add_many(gsys_sleep *sleep, const gsys_sleep_entity_desc *descs, uint32_t stride,
                                uint32_t count, gsys_sleeper *entities, gsys_error *error) {
    if (!sleep || (count && !descs)) return gsys_fail_plain(error, GSYS_ERR_ARGUMENT);
    if (count > GSYS_SLEEP_MAX_ENTITIES) return gsys_fail_plain(error, GSYS_ERR_LIMIT);
    if (count && !stride) stride = descs->size;
    gsys_env *env = &sleep->base.env;
    sleep_entity added;
    for (uint32_t i = 0; i < count; i++) {
        const char *bad_field = read_entity_desc(&sleep->state, sleep_strided_item(descs, stride, i), &added);
        if (!bad_field) continue;
        return gsys_fail_item(error, GSYS_ERR_ARGUMENT, i, "entity %u of the array has a bad %s", i,
                              bad_field);
    }
    GSYS_TRY(gsys_fail_plain(error, gsys_sleep_reserve_extra_entities(env, &sleep->state, count)));

    gsys_zone_begin(env, "sleep.add");
    for (uint32_t i = 0; i < count; i++) {
        read_entity_desc(&sleep->state, sleep_strided_item(descs, stride, i), &added);
        gsys_sleeper handle = gsys_sleep_add_reserved(env, &sleep->state, &added);
        if (entities) entities[i] = handle;
    }
    gsys_zone_end(env);
    return GSYS_OK;
}

// ---- Removing ----

#define HIDDEN_PAIR_WEIGHT 8

// Sets the layers that visibility tests read, if the entity has a row.
static void set_row_layers(sleep_state *state, const sleep_entity *entity, uint32_t layers) {
    uint32_t row = sleep_row_of(state, entity);
    if (row != GSYS_NONE) state->traits.data[row].layers = layers;
    if (entity->hot == GSYS_NONE) return;
    sleep_mark_region_dirty(state, entity->hot);
    state->scalars.has_new_layers = true;
    // A pair of a removed entity is certainly obsolete, and keeps a hot index in use, so it counts for more.
    uint64_t weight = layers ? 1 : HIDDEN_PAIR_WEIGHT;
    state->scalars.stale_pair_count += weight * sleep_status_of(state, entity)->pair_count;
}

// The entity is put on no layer, so that the next update's ordinary scan gives its left events.
static void remove_entity(sleep_state *state, uint32_t slot) {
    sleep_entity *entity = &state->entities.data[slot];
    if (entity->is_removed) return;
    gsys_sleep_leave_group(state, slot);
    gsys_sleep_unindex(state, slot);
    set_row_layers(state, entity, 0);
    entity->is_removed = true;
    gsys_sleep_update_slack_sign(state, entity);
    state->scalars.unindexed_count--; // that count leaves out removed entities
    state->scalars.removed_count++;
    sleep_set_add(&state->unresolved, slot);
}

gsys_result gsys_sleep_remove(gsys_sleep *sleep, gsys_sleeper entity) {
    return gsys_sleep_remove_many(sleep, &entity, 0, 1, NULL);
}

gsys_result gsys_sleep_remove_many(gsys_sleep *sleep, const gsys_sleeper *entities, uint32_t stride,
                                   uint32_t count, gsys_error *error) {
    if (!sleep || (count && !entities)) return gsys_fail_plain(error, GSYS_ERR_ARGUMENT);
    if (!stride) stride = sizeof *entities;
    for (uint32_t i = 0; i < count; i++) {
        uint32_t slot;
        if (sleep_find_entity(sleep, sleep_strided_handle(entities, stride, i), &slot) == GSYS_OK) continue;
        return gsys_fail_item(error, GSYS_ERR_STALE_HANDLE, i, "entity %u of the array does not exist", i);
    }
    for (uint32_t i = 0; i < count; i++) {
        remove_entity(&sleep->state, (uint32_t)sleep_strided_handle(entities, stride, i));
    }
    return GSYS_OK;
}

// ---- Changing ----

gsys_result gsys_sleep_set_policy(gsys_sleep *sleep, gsys_sleeper entity, uint32_t policy) {
    uint32_t slot;
    GSYS_TRY(sleep_find_entity(sleep, entity, &slot));
    if (policy > GSYS_SLEEP_MANUAL) return GSYS_ERR_ARGUMENT;
    sleep->state.entities.data[slot].policy = policy & SLEEP_POLICY_MASK;
    sleep_set_add(&sleep->state.unresolved, slot);
    return GSYS_OK;
}

gsys_result gsys_sleep_set_range(gsys_sleep *sleep, gsys_sleeper entity, float range) {
    uint32_t slot;
    GSYS_TRY(sleep_find_entity(sleep, entity, &slot));
    sleep_state *state = &sleep->state;
    if (sleep_is_zero(range)) range = state->settings.range;
    if (!sleep_is_valid_range(range)) return GSYS_ERR_ARGUMENT;

    sleep_entity *changed = &state->entities.data[slot];
    gsys_sleep_unindex(state, slot);
    changed->sphere.range = range;
    if (changed->hot != GSYS_NONE) {
        sleep_mark_region_dirty(state, changed->hot);
        state->traits.data[sleep_row_of(state, changed)].range = range;
        state->scalars.has_new_ranges = true;
    }
    gsys_sleep_set_anchor(&sleep->base.env, state, slot, sleep_entity_position(state, changed).at, 0);
    return GSYS_OK;
}

gsys_result gsys_sleep_set_layers(gsys_sleep *sleep, gsys_sleeper entity, uint32_t layers) {
    uint32_t slot;
    GSYS_TRY(sleep_find_entity(sleep, entity, &slot));
    sleep_entity *changed = &sleep->state.entities.data[slot];
    changed->layers = layers;
    set_row_layers(&sleep->state, changed, layers);
    sleep_set_add(&sleep->state.needs_pairing, slot);
    return GSYS_OK;
}

gsys_result gsys_sleep_wake(gsys_sleep *sleep, gsys_sleeper entity, uint32_t ticks) {
    uint32_t slot;
    GSYS_TRY(sleep_find_entity(sleep, entity, &slot));
    if (ticks == 0) return GSYS_ERR_ARGUMENT;
    sleep_state *state = &sleep->state;
    GSYS_TRY(gsys_sleep_promote(&sleep->base.env, state, slot));
    sleep_hot_status *status = sleep_status_of(state, &state->entities.data[slot]);
    status->pending_hold = GSYS_MAX(status->pending_hold, ticks);
    state->scalars.uses_timers |= ticks != GSYS_SLEEP_FOREVER;
    sleep_set_add(&state->unresolved, slot);
    return GSYS_OK;
}

gsys_result gsys_sleep_rest(gsys_sleep *sleep, gsys_sleeper entity) {
    uint32_t slot;
    GSYS_TRY(sleep_find_entity(sleep, entity, &slot));
    sleep_state *state = &sleep->state;
    uint32_t hot = state->entities.data[slot].hot;
    if (hot == GSYS_NONE) return GSYS_OK; // only a hot entity can have a hold
    state->hot_statuses.data[hot].pending_hold = 0;
    state->hot_statuses.data[hot].held_until = 0;
    gsys_wheel_cancel(&state->timers, hot);
    sleep_set_add(&state->unresolved, slot);
    return GSYS_OK;
}

// ---- Inspecting ----

gsys_result gsys_sleep_entity_info(const gsys_sleep *sleep, gsys_sleeper entity,
                                   gsys_sleep_entity_status *status) {
    uint32_t slot;
    GSYS_TRY(sleep_find_entity(sleep, entity, &slot));
    const sleep_state *state = &sleep->state;
    const sleep_entity *found = &state->entities.data[slot];
    uint32_t leader_slot = sleep_leader_slot(state, found);
    bool is_since_before_tick_0 = found->since > state->scalars.now;
    gsys_sleep_entity_status info = {
        .size = sizeof info,
        .policy = found->policy,
        .range = found->sphere.range,
        .layers = found->layers,
        .awake = found->is_awake,
        .band = sleep_band_of(state, found),
        .covers = found->hot == GSYS_NONE ? 0 : sleep_total_observer_count(state, found->hot),
        .rides = found->is_rider,
        .since = is_since_before_tick_0 ? 0 : found->since,
        .held_until = sleep_held_until(state, found),
        .id = found->id,
        .leader = leader_slot == GSYS_NONE ? 0 : sleep_entity_handle(state, leader_slot),
    };
    sleep_copy_position(info.position, sleep_entity_position(state, found).at);
    return gsys_desc_write(status, &info, sizeof info);
}

uint32_t gsys_sleep_is_awake(const gsys_sleep *sleep, gsys_sleeper entity) {
    uint32_t slot;
    return sleep_find_entity(sleep, entity, &slot) == GSYS_OK && sleep->state.entities.data[slot].is_awake;
}

uint32_t gsys_sleep_count(const gsys_sleep *sleep) {
    return sleep ? sleep->state.slots.live_count - sleep->state.scalars.removed_count : 0;
}

uint32_t gsys_sleep_awake_count(const gsys_sleep *sleep) {
    return sleep ? sleep->state.awake.count : 0;
}
