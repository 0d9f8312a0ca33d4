// Exporting chosen entities as a parcel, and importing one. Version 1 holds a parcel_record for each entity,
// byte for byte; docs/formats.md has the layout.
#include "internal.h"

#include "core/serial/parcel.h"

// What a record's `leader` holds.
enum {
    LEADER_NONE,
    LEADER_INDEX, // the leader's index in the parcel
    LEADER_ID     // the host's id for a leader that is not in the parcel
};

typedef struct parcel_record {
    double position[3];
    float range;
    uint32_t layers;
    uint64_t idle_ticks;      // since the entity was last due or, if it is asleep, since it slept
    uint64_t hold_ticks_left; // UINT64_MAX for a hold without end
    uint64_t leader;
    uint32_t pending_hold; // the ticks of a hold that starts at the next update
    uint8_t policy, leader_kind, is_rider, reserved;
} parcel_record;

_Static_assert(sizeof(parcel_record) == 64, "a record is serialized byte for byte");

// ---- Export ----

static bool identify_entity(const gsys_instance *instance, uint64_t handle, uint64_t *id) {
    const gsys_sleep *sleep = (const gsys_sleep *)instance;
    uint32_t slot;
    if (sleep_find_entity(sleep, handle, &slot) != GSYS_OK) return false;
    *id = sleep->state.entities.data[slot].id;
    return true;
}

static uint64_t idle_since(const sleep_state *state, const sleep_entity *entity) {
    if (!entity->is_awake) return entity->since;
    if (!state->scalars.has_schedules) return state->scalars.now;
    return state->schedules.data[sleep_status_of(state, entity)->awake_index].last_due;
}

static uint64_t hold_ticks_left(const sleep_state *state, const sleep_entity *entity) {
    uint64_t until = sleep_held_until(state, entity);
    return until == 0 || until == UINT64_MAX ? until : until - state->scalars.now;
}

static void write_parcel(const gsys_instance *instance, const gsys_export_context *context,
                         gsys_writer *writer) {
    const sleep_state *state = &((const gsys_sleep *)instance)->state;
    for (uint32_t i = 0; i < context->count; i++) {
        const sleep_entity *entity = &state->entities.data[(uint32_t)gsys_export_handle(context, i)];
        parcel_record record = {
            .range = entity->sphere.range,
            .layers = entity->layers,
            .idle_ticks = state->scalars.now - idle_since(state, entity),
            .hold_ticks_left = hold_ticks_left(state, entity),
            .pending_hold = sleep_pending_hold(state, entity),
            .policy = entity->policy,
        };
        sleep_copy_position(record.position, sleep_entity_position(state, entity).at);
        if (sleep_is_led(state, entity)) {
            uint32_t leader_slot = sleep_leader_slot(state, entity);
            uint32_t leader_index = gsys_export_index_of(context, sleep_entity_handle(state, leader_slot));
            bool is_leader_in_parcel = leader_index != GSYS_NONE;
            record.leader_kind = is_leader_in_parcel ? LEADER_INDEX : LEADER_ID;
            record.leader = is_leader_in_parcel ? leader_index : state->entities.data[leader_slot].id;
            record.is_rider = entity->is_rider;
        }
        gsys_write_bytes(writer, &record, sizeof record);
    }
}

// ---- Import ----

// The records may be unaligned, so each is copied out.
static parcel_record read_record(const void *records, uint32_t index) {
    parcel_record record;
    memcpy(&record, sleep_strided_item(records, sizeof record, index), sizeof record);
    return record;
}

static bool has_hold(const parcel_record *record) {
    return record->hold_ticks_left || record->pending_hold;
}

static bool is_valid_record(const parcel_record *record, const void *records, uint32_t count) {
    double position[3];
    if (!sleep_read_position(3, record->position, position)) return false;
    if (!sleep_is_valid_range(record->range) || record->policy > GSYS_SLEEP_MANUAL) return false;
    if (record->leader_kind > LEADER_ID || record->is_rider > 1 || record->reserved) return false;
    if (record->leader_kind != LEADER_INDEX) return true;
    if (record->leader >= count) return false;
    // Groups do not nest, which also rules out an entity that leads itself.
    parcel_record leader = read_record(records, (uint32_t)record->leader);
    if (leader.leader_kind != LEADER_NONE) return false;
    // A rider has a copy of its leader's position. Comparing bits is safe in any floating-point mode.
    return !record->is_rider ||
           memcmp((const void *)record->position, (const void *)leader.position, sizeof position) == 0;
}

// Does all that can fail: checks the records, lists the leaders that are not in the parcel, and reserves.
static gsys_result prepare_import(gsys_env *env, sleep_state *state, gsys_import_context *context,
                                  const void *records) {
    uint32_t held_count = 0, led_count = 0;
    for (uint32_t i = 0; i < context->count; i++) {
        parcel_record record = read_record(records, i);
        if (!gsys_read_check(&context->reader, is_valid_record(&record, records, context->count), "entity")) {
            return context->reader.result;
        }
        if (record.leader_kind == LEADER_ID)
            GSYS_TRY(gsys_import_cut_reference(context, i, "leader", record.leader, NULL));
        held_count += has_hold(&record);
        led_count += record.leader_kind == LEADER_INDEX;
    }
    GSYS_TRY(gsys_sleep_reserve_extra_entities(env, state, context->count));
    GSYS_TRY(gsys_sleep_reserve_extra_hot(env, state, held_count));
    return gsys_array_reserve_extra(env, &state->members, 2 * (uint64_t)led_count);
}

static uint64_t saturating_add(uint64_t a, uint64_t b) {
    return a + GSYS_MIN(b, UINT64_MAX - a);
}

static gsys_sleeper add_from_record(gsys_env *env, sleep_state *state, const parcel_record *record,
                                    uint64_t id) {
    uint64_t now = state->scalars.now;
    sleep_entity entity = {
        .sphere.range = record->range,
        .id = id,
        .since = now - record->idle_ticks,
        .layers = record->layers,
        .hot = GSYS_NONE,
        .member = SLEEP_NO_MEMBER,
        .policy = record->policy & SLEEP_POLICY_MASK,
    };
    sleep_read_position(state->settings.dimensions, record->position, entity.sphere.centre);
    gsys_sleeper handle = gsys_sleep_add_reserved(env, state, &entity);
    uint32_t slot = (uint32_t)handle;
    if (!state->scalars.has_updated) sleep_set_add(&state->early_imports, slot);
    if (has_hold(record)) {
        uint64_t held_until = saturating_add(now, record->hold_ticks_left);
        gsys_result result = gsys_sleep_resume_hold(env, state, slot, held_until, record->pending_hold);
        GSYS_ASSERT(result == GSYS_OK); // its hot index was reserved
    }
    return handle;
}

static gsys_result read_parcel(gsys_instance *instance, gsys_import_context *context) {
    sleep_state *state = &((gsys_sleep *)instance)->state;
    const void *records = gsys_read_view(&context->reader, (uint64_t)context->count * sizeof(parcel_record));
    GSYS_TRY(context->reader.result);
    GSYS_TRY(prepare_import(&instance->env, state, context, records));
    GSYS_TRY(gsys_import_finish_reading(context));

    gsys_sleeper *handles = context->handles;
    for (uint32_t i = 0; i < context->count; i++) {
        parcel_record record = read_record(records, i);
        handles[i] = add_from_record(&instance->env, state, &record, gsys_import_id(context, i));
    }
    for (uint32_t i = 0; i < context->count; i++) {
        parcel_record record = read_record(records, i);
        if (record.leader_kind != LEADER_INDEX) continue;
        gsys_sleep_join_group(state, (uint32_t)handles[i], (uint32_t)handles[record.leader], record.is_rider);
    }
    return GSYS_OK;
}

void gsys_sleep_start_clock(sleep_state *state, uint64_t now) {
    GSYS_ASSERT(!state->scalars.has_updated);
    uint64_t previous_tick = now ? now - 1 : 0;
    for (uint32_t slot = 0; state->early_imports.count && slot < state->entities.count; slot++) {
        if (!sleep_set_has(&state->early_imports, slot)) continue;
        sleep_entity *entity = &state->entities.data[slot];
        entity->since += previous_tick;
        uint64_t held_until = sleep_held_until(state, entity);
        if (held_until)
            sleep_status_of(state, entity)->held_until = saturating_add(held_until, previous_tick);
    }
    sleep_set_clear(&state->early_imports);
    state->scalars.has_updated = true;
}

static const gsys_parcel_format parcel_format = {
    .kind = "sleep.parcel",
    .version = 1,
    .identify = identify_entity,
    .write = write_parcel,
    .read = read_parcel,
};

gsys_result gsys_sleep_export(const gsys_sleep *sleep, const gsys_sleeper *entities, uint32_t stride,
                              uint32_t count, void *out, uint64_t capacity, uint64_t *size,
                              gsys_error *error) {
    return gsys_parcel_export(&parcel_format, sleep ? &sleep->base : NULL, entities, stride, count, out,
                              capacity, size, error);
}

gsys_result gsys_sleep_import(gsys_sleep *sleep, const void *bytes, uint64_t size,
                              const gsys_import_desc *desc, gsys_sleeper *out, uint32_t capacity,
                              uint32_t *total, gsys_error *error) {
    return gsys_parcel_import(&parcel_format, gsys_sleep_instance(sleep), bytes, size, desc, out, capacity,
                              total, error);
}
