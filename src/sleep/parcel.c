// Exporting and importing chosen entities. Version 1 holds one record for each, as it lies in memory.
#include "state.h"

#include "core/serial/parcel.h"

// What a record's `leader` is.
enum {
    NO_LEADER,
    LEADER_PLACE, // in the parcel
    LEADER_ID     // of one that stayed behind
};

typedef struct record {
    double position[3];
    float range;
    uint32_t layers;
    uint64_t idle; // ticks since it was last due or, if it sleeps, since it slept
    uint64_t held; // ticks left of its hold, or UINT64_MAX
    uint64_t leader;
    uint32_t hold; // ticks that start at the next update
    uint8_t policy, tie, rides, reserved;
} record;

_Static_assert(sizeof(record) == 64, "a record is stored as it lies");

// ---- Export ----

static bool identify(const gsys_instance *instance, uint64_t handle, uint64_t *id) {
    const gsys_sleep *sleep = (const gsys_sleep *)instance;
    uint32_t slot;
    if (sleep_find(sleep, handle, &slot) != GSYS_OK) return false;
    *id = sleep->state.entities.data[slot].id;
    return true;
}

static uint64_t idle_since(const sleep_state *state, const sleep_entity *entity) {
    if (!entity->awake) return entity->since;
    return state->at.banded ? state->duties.data[state->statuses.data[entity->hot].place].last
                            : state->at.now;
}

static void pack(const gsys_instance *instance, const gsys_export_context *context, gsys_writer *writer) {
    const sleep_state *state = &((const gsys_sleep *)instance)->state;
    for (uint32_t place = 0; place < context->count; place++) {
        const sleep_entity *entity = &state->entities.data[(uint32_t)gsys_export_handle(context, place)];
        uint64_t until = sleep_held_until(state, entity);
        record own = {
            .range = entity->ball.range,
            .layers = entity->layers,
            .idle = state->at.now - idle_since(state, entity),
            .held = until == 0 || until == UINT64_MAX ? until : until - state->at.now,
            .hold = entity->hot == GSYS_NONE ? 0 : state->statuses.data[entity->hot].hold,
            .policy = entity->policy,
        };
        sleep_set_point(own.position, sleep_position(state, entity));
        if (entity->link != SLEEP_NO_LINK && !sleep_leads(state, entity)) {
            uint32_t leader = sleep_leader_of(state, entity);
            uint32_t found = gsys_export_index_of(context, sleep_handle_of(state, leader));
            own.tie = found == GSYS_NONE ? LEADER_ID : LEADER_PLACE;
            own.leader = found == GSYS_NONE ? state->entities.data[leader].id : found;
            own.rides = entity->rides;
        }
        gsys_write_bytes(writer, &own, sizeof own);
    }
}

// ---- Import ----

static record record_at(const void *records, uint32_t place) {
    record own;
    memcpy(&own, sleep_item(records, sizeof own, place), sizeof own);
    return own;
}

static bool is_sound(const record *own, const void *records, uint32_t count) {
    double at[3];
    if (!sleep_read_position(3, own->position, at) || !sleep_range_is_sound(own->range)) return false;
    if (own->policy > GSYS_SLEEP_MANUAL || own->tie > LEADER_ID || own->rides > 1 || own->reserved)
        return false;
    // Groups do not nest, which also rules out leading oneself.
    return own->tie != LEADER_PLACE ||
           (own->leader < count && record_at(records, (uint32_t)own->leader).tie == NO_LEADER);
}

static gsys_result prepare(gsys_env *env, sleep_state *state, gsys_import_context *context,
                           const void *records) {
    uint32_t held = 0, led = 0;
    for (uint32_t place = 0; place < context->count; place++) {
        record own = record_at(records, place);
        if (!gsys_read_check(&context->reader, is_sound(&own, records, context->count), "entity")) {
            return context->reader.result;
        }
        if (own.tie == LEADER_ID)
            GSYS_TRY(gsys_import_cut_reference(context, place, "leader", own.leader, NULL));
        held += own.held || own.hold;
        led += own.tie == LEADER_PLACE;
    }
    GSYS_TRY(gsys_sleep_entity_room(env, state, context->count));
    GSYS_TRY(gsys_sleep_hot_room(env, state, held));
    return gsys_array_reserve_extra(env, &state->links, 2 * (uint64_t)led);
}

static gsys_sleeper add(gsys_env *env, sleep_state *state, const record *own, uint64_t id) {
    uint64_t now = state->at.now;
    sleep_entity entity = {
        .ball.range = own->range,
        .id = id,
        .since = now - own->idle,
        .layers = own->layers,
        .hot = GSYS_NONE,
        .link = SLEEP_NO_LINK,
        .policy = own->policy & 3u,
    };
    sleep_read_position(state->settings.dimensions, own->position, entity.ball.at);
    gsys_sleeper handle = gsys_sleep_insert(env, state, &entity);
    if (!state->at.updated) sleep_set_add(&state->early, (uint32_t)handle);
    if (own->held || own->hold) {
        uint64_t until = own->held > UINT64_MAX - now ? UINT64_MAX : now + own->held;
        gsys_sleep_resume_hold(env, state, (uint32_t)handle, until, own->hold);
    }
    return handle;
}

static gsys_result unpack(gsys_instance *instance, gsys_import_context *context) {
    sleep_state *state = &((gsys_sleep *)instance)->state;
    const void *records = gsys_read_view(&context->reader, (uint64_t)context->count * sizeof(record));
    GSYS_TRY(context->reader.result);
    GSYS_TRY(prepare(&instance->env, state, context, records));
    GSYS_TRY(gsys_import_finish_reading(context));

    for (uint32_t place = 0; place < context->count; place++) {
        record own = record_at(records, place);
        context->handles[place] = add(&instance->env, state, &own, gsys_import_id(context, place));
    }
    for (uint32_t place = 0; place < context->count; place++) {
        record own = record_at(records, place);
        if (own.tie != LEADER_PLACE) continue;
        gsys_sleep_join(state, (uint32_t)context->handles[place], (uint32_t)context->handles[own.leader],
                        own.rides);
    }
    return GSYS_OK;
}

void gsys_sleep_start_clock(sleep_state *state, uint64_t now) {
    uint64_t before = now ? now - 1 : 0;
    for (uint32_t slot = 0; state->early.count && slot < state->entities.count; slot++) {
        if (!sleep_set_has(&state->early, slot)) continue;
        sleep_entity *entity = &state->entities.data[slot];
        entity->since += before;
        uint64_t left = sleep_held_until(state, entity);
        if (left) state->statuses.data[entity->hot].held_until = left + GSYS_MIN(before, UINT64_MAX - left);
    }
    sleep_set_clear(&state->early);
    state->at.updated = true;
}

static const gsys_parcel_format form = {"sleep.parcel", 1, identify, pack, unpack};

gsys_result gsys_sleep_export(const gsys_sleep *sleep, const gsys_sleeper *entities, uint32_t stride,
                              uint32_t count, void *out, uint64_t capacity, uint64_t *size,
                              gsys_error *error) {
    return gsys_parcel_export(&form, sleep ? &sleep->base : NULL, entities, stride, count, out, capacity,
                              size, error);
}

gsys_result gsys_sleep_import(gsys_sleep *sleep, const void *bytes, uint64_t size,
                              const gsys_import_desc *desc, gsys_sleeper *out, uint32_t capacity,
                              uint32_t *total, gsys_error *error) {
    return gsys_parcel_import(&form, gsys_sleep_instance(sleep), bytes, size, desc, out, capacity, total,
                              error);
}
