// Adding, removing and changing entities. Each change is made at once, and marks the entity for the next
// update.
#include "state.h"

// ---- Adding ----

// Returns what is wrong with the descriptor, or NULL.
static const char *read_desc(const sleep_state *state, const gsys_sleep_entity_desc *desc,
                             sleep_entity *entity) {
    gsys_sleep_entity_desc own;
    if (gsys_desc_read(&own, sizeof own, desc) != GSYS_OK) return "size";
    *entity = (sleep_entity){
        .ball.range = sleep_is_zero(own.range) ? state->settings.range : own.range,
        .id = own.id,
        .since = state->at.now,
        .layers = own.layers ? own.layers : 1,
        .hot = GSYS_NONE,
        .link = SLEEP_NO_LINK,
        .policy = own.policy & 3,
    };
    if (!sleep_read_position(state->settings.dimensions, own.position, entity->ball.at)) return "position";
    if (!sleep_range_is_sound(entity->ball.range)) return "range";
    return own.policy > GSYS_SLEEP_MANUAL ? "policy" : NULL;
}

gsys_result gsys_sleep_entity_room(gsys_env *env, sleep_state *state, uint32_t more) {
    GSYS_TRY(gsys_sleep_reserve_entities(env, state, gsys_slots_needed(&state->slots, more)));
    return gsys_slots_reserve_extra(env, &state->slots, more);
}

gsys_sleeper gsys_sleep_insert(gsys_env *env, sleep_state *state, const sleep_entity *entity) {
    uint32_t slot = gsys_slots_add(&state->slots);
    state->entities.count = state->slots.generations.count;
    state->entities.data[slot] = *entity;
    state->entities.data[slot].generation = state->slots.generations.data[slot];
    state->at.unfiled++;
    gsys_sleep_anchor(env, state, slot, entity->ball.at, 0);
    if (entity->policy == GSYS_SLEEP_ALWAYS) sleep_set_add(&state->touched, slot);
    return sleep_handle_of(state, slot);
}

gsys_result gsys_sleep_add(gsys_sleep *sleep, const gsys_sleep_entity_desc *desc, gsys_sleeper *entity) {
    if (!sleep) return GSYS_ERR_ARGUMENT;
    sleep_entity own;
    if (read_desc(&sleep->state, desc, &own)) return GSYS_ERR_ARGUMENT;
    GSYS_TRY(gsys_sleep_entity_room(&sleep->base.env, &sleep->state, 1));
    gsys_sleeper added = gsys_sleep_insert(&sleep->base.env, &sleep->state, &own);
    if (entity) *entity = added;
    return GSYS_OK;
}

gsys_result gsys_sleep_add_many(gsys_sleep *sleep, const gsys_sleep_entity_desc *descs, uint32_t stride,
                                uint32_t count, gsys_sleeper *entities, gsys_error *error) {
    if (!sleep || (count && !descs)) return gsys_fail_plain(error, GSYS_ERR_ARGUMENT);
    if (count > GSYS_SLEEP_MAX_ENTITIES) return gsys_fail_plain(error, GSYS_ERR_LIMIT);
    if (count && !stride) stride = descs->size;
    gsys_env *env = &sleep->base.env;
    sleep_entity own;
    for (uint32_t i = 0; i < count; i++) {
        const char *fault = read_desc(&sleep->state, sleep_item(descs, stride, i), &own);
        if (fault)
            return gsys_fail_item(error, GSYS_ERR_ARGUMENT, i, "entity %u of the array has a bad %s", i,
                                  fault);
    }
    GSYS_TRY(gsys_fail_plain(error, gsys_sleep_entity_room(env, &sleep->state, count)));

    gsys_zone_begin(env, "sleep.add");
    for (uint32_t i = 0; i < count; i++) {
        read_desc(&sleep->state, sleep_item(descs, stride, i), &own);
        gsys_sleeper added = gsys_sleep_insert(env, &sleep->state, &own);
        if (entities) entities[i] = added;
    }
    gsys_zone_end(env);
    return GSYS_OK;
}

// ---- Removing ----

static void set_spot_layers(sleep_state *state, const sleep_entity *entity, uint32_t layers) {
    if (entity->hot == GSYS_NONE) return;
    sleep_stir_spot(state, entity->hot);
    state->spots.data[entity->hot].layers = layers;
    state->at.doubtful_pairs += state->statuses.data[entity->hot].pairs;
}

// On no layer, the entity leaves every observer's sight in the ordinary way.
static void remove_entity(sleep_state *state, uint32_t slot) {
    sleep_entity *entity = &state->entities.data[slot];
    if (entity->removed) return;
    gsys_sleep_part(state, slot);
    gsys_sleep_unanchor(state, slot);
    set_spot_layers(state, entity, 0);
    entity->removed = true;
    gsys_sleep_note_role(state, entity);
    state->at.unfiled--;
    state->at.removed++;
    sleep_set_add(&state->touched, slot);
}

gsys_result gsys_sleep_remove(gsys_sleep *sleep, gsys_sleeper entity) {
    return gsys_sleep_remove_many(sleep, &entity, 0, 1, NULL);
}

gsys_result gsys_sleep_remove_many(gsys_sleep *sleep, const gsys_sleeper *entities, uint32_t stride,
                                   uint32_t count, gsys_error *error) {
    if (!sleep || (count && !entities)) return gsys_fail_plain(error, GSYS_ERR_ARGUMENT);
    if (!stride) stride = sizeof *entities;
    uint32_t slot;
    for (uint32_t i = 0; i < count; i++) {
        if (sleep_find(sleep, sleep_handle_at(entities, stride, i), &slot) == GSYS_OK) continue;
        return gsys_fail_item(error, GSYS_ERR_STALE_HANDLE, i, "entity %u of the array does not exist", i);
    }
    for (uint32_t i = 0; i < count; i++) {
        remove_entity(&sleep->state, (uint32_t)sleep_handle_at(entities, stride, i));
    }
    return GSYS_OK;
}

// ---- Changing ----

gsys_result gsys_sleep_set_policy(gsys_sleep *sleep, gsys_sleeper entity, uint32_t policy) {
    uint32_t slot;
    GSYS_TRY(sleep_find(sleep, entity, &slot));
    if (policy > GSYS_SLEEP_MANUAL) return GSYS_ERR_ARGUMENT;
    sleep->state.entities.data[slot].policy = policy & 3;
    sleep_set_add(&sleep->state.touched, slot);
    return GSYS_OK;
}

gsys_result gsys_sleep_set_range(gsys_sleep *sleep, gsys_sleeper entity, float range) {
    uint32_t slot;
    GSYS_TRY(sleep_find(sleep, entity, &slot));
    sleep_state *state = &sleep->state;
    if (sleep_is_zero(range)) range = state->settings.range;
    if (!sleep_range_is_sound(range)) return GSYS_ERR_ARGUMENT;

    sleep_entity *own = &state->entities.data[slot];
    gsys_sleep_unanchor(state, slot);
    own->ball.range = range;
    if (own->hot != GSYS_NONE) {
        sleep_stir_spot(state, own->hot);
        state->spots.data[own->hot].range = range;
    }
    gsys_sleep_anchor(&sleep->base.env, state, slot, sleep_position(state, own), 0);
    return GSYS_OK;
}

gsys_result gsys_sleep_set_layers(gsys_sleep *sleep, gsys_sleeper entity, uint32_t layers) {
    uint32_t slot;
    GSYS_TRY(sleep_find(sleep, entity, &slot));
    sleep_entity *own = &sleep->state.entities.data[slot];
    own->layers = layers;
    set_spot_layers(&sleep->state, own, layers);
    sleep_set_add(&sleep->state.arrived, slot);
    return GSYS_OK;
}

gsys_result gsys_sleep_wake(gsys_sleep *sleep, gsys_sleeper entity, uint32_t ticks) {
    uint32_t slot;
    GSYS_TRY(sleep_find(sleep, entity, &slot));
    if (ticks == 0) return GSYS_ERR_ARGUMENT;
    sleep_state *state = &sleep->state;
    GSYS_TRY(gsys_sleep_heat(&sleep->base.env, state, slot));
    sleep_status *status = &state->statuses.data[state->entities.data[slot].hot];
    status->hold = GSYS_MAX(status->hold, ticks);
    state->at.holds |= ticks != GSYS_SLEEP_FOREVER;
    sleep_set_add(&state->touched, slot);
    return GSYS_OK;
}

gsys_result gsys_sleep_rest(gsys_sleep *sleep, gsys_sleeper entity) {
    uint32_t slot;
    GSYS_TRY(sleep_find(sleep, entity, &slot));
    sleep_state *state = &sleep->state;
    uint32_t hot = state->entities.data[slot].hot;
    if (hot == GSYS_NONE) return GSYS_OK;
    state->statuses.data[hot].hold = 0;
    state->statuses.data[hot].held_until = 0;
    gsys_wheel_cancel(&state->timers, hot);
    sleep_set_add(&state->touched, slot);
    return GSYS_OK;
}

// ---- Asking ----

gsys_result gsys_sleep_entity_info(const gsys_sleep *sleep, gsys_sleeper entity,
                                   gsys_sleep_entity_status *status) {
    uint32_t slot;
    GSYS_TRY(sleep_find(sleep, entity, &slot));
    const sleep_state *all = &sleep->state;
    const sleep_entity *own = &all->entities.data[slot];
    uint32_t leader = sleep_leader_of(all, own);
    gsys_sleep_entity_status info = {
        .size = sizeof info,
        .policy = own->policy,
        .range = own->ball.range,
        .layers = own->layers,
        .awake = own->awake,
        .band = sleep_band_of(all, own),
        .covers = own->hot == GSYS_NONE ? 0 : sleep_cover_count(all, own->hot),
        .rides = own->rides,
        .since = own->since > all->at.now ? 0 : own->since,
        .held_until = sleep_held_until(all, own),
        .id = own->id,
        .leader = leader == GSYS_NONE ? 0 : sleep_handle_of(all, leader),
    };
    sleep_set_point(info.position, sleep_position(all, own));
    return gsys_desc_write(status, &info, sizeof info);
}

uint32_t gsys_sleep_is_awake(const gsys_sleep *sleep, gsys_sleeper entity) {
    uint32_t slot;
    return sleep_find(sleep, entity, &slot) == GSYS_OK && sleep->state.entities.data[slot].awake;
}

uint32_t gsys_sleep_count(const gsys_sleep *sleep) {
    return sleep ? sleep->state.slots.live_count - sleep->state.at.removed : 0;
}

uint32_t gsys_sleep_awake_count(const gsys_sleep *sleep) {
    return sleep ? sleep->state.awake.count : 0;
}
