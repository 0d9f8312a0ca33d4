// The stored form, which docs/utility.md lays out. An action is a place in the stored list of its brain's
// actions, so a load can match it by name.
#include "state.h"

#define STORED_EVENT_SIZE 20

static void write_events(const utility_events *events, gsys_writer *writer) {
    gsys_write_u32(writer, events->count);
    for (uint32_t i = 0; i < events->count; i++) {
        gsys_write_u32(writer, events->data[i].kind);
        gsys_write_u64(writer, events->data[i].agent);
        gsys_write_u64(writer, events->data[i].id);
    }
}

static void write_brains(const gsys_utility *utility, gsys_writer *writer) {
    const utility_crowd *crowds = utility->state.crowds.data;
    uint32_t used = 0;
    for (uint32_t i = 0; i < utility->shelves.count; i++) used += crowds[i].members.count != 0;
    gsys_write_u32(writer, used);
    for (uint32_t i = 0; i < utility->by_name.count; i++) {
        uint32_t number = utility->by_name.data[i];
        if (!crowds[number].members.count) continue;
        const gsys_utility_brain_desc *desc = &utility_brain_at(utility, number)->desc;
        gsys_write_string(writer, desc->name);
        gsys_write_u32(writer, desc->action_count);
        for (uint32_t j = 0; j < desc->action_count; j++) gsys_write_string(writer, desc->actions[j].name);
    }
}

// Writes those of an agent's 32-bit values, one for each action, that differ from `usual`.
static void write_unusual(const uint32_t *values, uint32_t count, uint32_t usual, gsys_writer *writer) {
    uint32_t unusual = 0;
    for (uint32_t i = 0; i < count; i++) unusual += values[i] != usual;
    gsys_write_u16(writer, (uint16_t)unusual);
    for (uint32_t i = 0; i < count; i++) {
        if (values[i] == usual) continue;
        gsys_write_u16(writer, (uint16_t)i);
        gsys_write_u32(writer, values[i]);
    }
}

static void write_agent(const gsys_utility *utility, const utility_agent *agent, gsys_writer *writer) {
    const utility_state *state = &utility->state;
    const utility_brain *brain = utility_brain_at(utility, agent->brain);
    gsys_write_u64(writer, utility->brain_names.entries.data[agent->brain].hash);
    gsys_write_u64(writer, agent->id);
    gsys_write_u64(writer, agent->draws);
    gsys_write_u16(writer, agent->action);
    gsys_write_u64(writer, agent->target);

    uint32_t values[GSYS_UTILITY_MAX_ACTIONS];
    uint32_t count = brain->timer_count ? brain->desc.action_count : 0;
    for (uint32_t i = 0; i < count; i++) values[i] = utility_ticks_left(state, brain, agent, i);
    write_unusual(values, count, 0, writer);

    const float *weights = utility_weights(&state->crowds.data[agent->brain], brain, agent->member);
    count = weights ? brain->desc.action_count : 0;
    for (uint32_t i = 0; i < count; i++) values[i] = gsys_float_bits(weights[i]);
    write_unusual(values, count, gsys_float_bits(1.0f), writer);
}

void gsys_utility_write(const gsys_instance *instance, gsys_writer *writer) {
    const gsys_utility *utility = (const gsys_utility *)instance;
    const utility_state *state = &utility->state;
    gsys_write_u64(writer, state->now);
    gsys_write_u64(writer, state->seed);
    gsys_slots_write(&state->slots, writer);
    write_events(&state->events, writer);
    write_events(&state->pending, writer);
    write_brains(utility, writer);
    for (uint32_t slot = 0; slot < state->agents.count; slot++) {
        if (gsys_slots_live(&state->slots, slot)) write_agent(utility, &state->agents.data[slot], writer);
    }
    gsys_write_u8(writer, state->updated);
    gsys_write_array(writer, &state->early);
}

// ---- Loading ----

typedef struct stored_brain {
    uint32_t number; // GSYS_NONE if it is gone
    uint32_t first_action;
    uint32_t action_count;
} stored_brain;

typedef struct utility_load {
    gsys_utility *utility;
    gsys_env *env;
    utility_state *state;
    gsys_reader *reader;
    GSYS_ARRAY(stored_brain) brains;
    gsys_map by_hash;
    gsys_u32s places; // of each stored action in today's brain, or GSYS_NONE
} utility_load;

static gsys_result read_events(utility_load *load, utility_events *events) {
    gsys_reader *reader = load->reader;
    GSYS_TRY(gsys_array_resize(load->env, events, gsys_read_count(reader, STORED_EVENT_SIZE)));
    for (uint32_t i = 0; i < events->count; i++) {
        events->data[i].kind = gsys_read_u32(reader);
        events->data[i].agent = gsys_read_u64(reader);
        events->data[i].id = gsys_read_u64(reader);
        uint32_t kind = events->data[i].kind;
        gsys_read_check(
            reader, kind == GSYS_UTILITY_EVENT_ACTION_LOST || kind == GSYS_UTILITY_EVENT_AGENT_LOST, "event");
    }
    return reader->result;
}

static gsys_result read_brain(utility_load *load) {
    gsys_reader *reader = load->reader;
    const char *name = gsys_read_string(reader);
    stored_brain stored = {gsys_names_find(&load->utility->brain_names, name), load->places.count,
                           gsys_read_u32(reader)};
    bool sound = gsys_name_check(name) == GSYS_OK && stored.action_count <= GSYS_UTILITY_MAX_ACTIONS &&
                 gsys_map_get(&load->by_hash, gsys_hash_name(name)) == GSYS_NONE;
    if (!gsys_read_check(reader, sound, "brain")) return reader->result;
    if (stored.number == GSYS_NONE) GSYS_TRY(gsys_read_missing(reader, "brain", name));

    GSYS_TRY(gsys_array_reserve_extra(load->env, &load->places, stored.action_count));
    for (uint32_t i = 0; i < stored.action_count; i++) {
        const char *action = gsys_read_string(reader);
        GSYS_TRY(reader->result);
        uint32_t place = GSYS_NONE;
        if (stored.number != GSYS_NONE) {
            place = gsys_utility_action_named(utility_brain_at(load->utility, stored.number), action);
            if (place == GSYS_NONE) GSYS_TRY(gsys_read_dropped(reader, "action", action));
        }
        gsys_array_push(&load->places, place);
    }
    GSYS_TRY(gsys_array_reserve_extra(load->env, &load->brains, 1));
    GSYS_TRY(gsys_map_reserve_extra(load->env, &load->by_hash, 1));
    gsys_map_put(&load->by_hash, gsys_hash_name(name), load->brains.count);
    gsys_array_push(&load->brains, stored);
    return GSYS_OK;
}

// Today's place of a stored action; GSYS_NONE if it is gone, or after a failure.
static uint32_t place_of(const utility_load *load, const stored_brain *stored, uint32_t action) {
    if (!gsys_read_check(load->reader, action < stored->action_count, "action")) return GSYS_NONE;
    return load->places.data[stored->first_action + action];
}

static gsys_result read_cooldowns(utility_load *load, const stored_brain *stored,
                                  const utility_agent *agent) {
    for (uint32_t left = gsys_read_u16(load->reader); left && load->reader->result == GSYS_OK; left--) {
        uint32_t action = place_of(load, stored, gsys_read_u16(load->reader));
        uint32_t ticks = gsys_read_u32(load->reader);
        if (action == GSYS_NONE) continue;
        const utility_brain *brain = utility_brain_at(load->utility, stored->number);
        if (brain->plans[action].timer == GSYS_NONE) continue;
        if (action == agent->action && utility_is_lasting(brain, action)) continue;
        utility_cool(load->state, brain, agent, action, ticks);
    }
    return load->reader->result;
}

static gsys_result read_weights(utility_load *load, const stored_brain *stored, const utility_agent *agent) {
    for (uint32_t left = gsys_read_u16(load->reader); left; left--) {
        uint32_t action = place_of(load, stored, gsys_read_u16(load->reader));
        uint32_t bits = gsys_read_u32(load->reader);
        if (!gsys_read_check(load->reader, bits <= gsys_float_bits(GSYS_UTILITY_MAX_WEIGHT), "weight")) break;
        if (action == GSYS_NONE) continue;
        GSYS_TRY(gsys_utility_crowd_set_weight(load->env, &load->state->crowds.data[stored->number],
                                               utility_brain_at(load->utility, stored->number), agent->member,
                                               action, gsys_float_from_bits(bits)));
    }
    return load->reader->result;
}

static gsys_result seat_agent(utility_load *load, const stored_brain *stored, uint32_t slot) {
    utility_state *state = load->state;
    utility_agent *agent = &state->agents.data[slot];
    utility_crowd *crowd = &state->crowds.data[stored->number];
    const utility_brain *brain = utility_brain_at(load->utility, stored->number);
    GSYS_TRY(gsys_utility_crowd_reserve(load->env, crowd, brain, (uint64_t)crowd->members.count + 1, false));
    agent->brain = (uint16_t)stored->number;
    agent->member = gsys_utility_crowd_join(crowd, brain, slot);

    bool idle = agent->action == UTILITY_IDLE;
    uint32_t action = idle ? GSYS_NONE : place_of(load, stored, agent->action);
    if (!idle && action == GSYS_NONE) {
        GSYS_TRY(gsys_array_reserve_extra(load->env, &state->pending, 1));
        utility_report_loss(state, slot);
    }
    gsys_utility_set_action(agent, brain, action);
    return GSYS_OK;
}

static gsys_result read_agent(utility_load *load, uint32_t slot) {
    gsys_reader *reader = load->reader;
    utility_agent *agent = &load->state->agents.data[slot];
    uint32_t found = gsys_map_get(&load->by_hash, gsys_read_u64(reader));
    agent->id = gsys_read_u64(reader);
    agent->draws = gsys_read_u64(reader);
    agent->action = gsys_read_u16(reader);
    agent->target = gsys_read_u64(reader);
    if (!gsys_read_check(reader, found != GSYS_NONE, "agent")) return reader->result;

    const stored_brain *stored = &load->brains.data[found];
    if (stored->number == GSYS_NONE) {
        GSYS_TRY(gsys_array_reserve_extra(load->env, &load->state->pending, 1));
        utility_report_dropped(load->state, gsys_slots_handle(&load->state->slots, slot), agent->id);
        gsys_slots_remove(&load->state->slots, slot);
    } else {
        GSYS_TRY(seat_agent(load, stored, slot));
    }
    GSYS_TRY(read_cooldowns(load, stored, agent));
    return read_weights(load, stored, agent);
}

static gsys_result read_state(utility_load *load) {
    utility_state *state = load->state;
    gsys_reader *reader = load->reader;
    state->now = gsys_read_u64(reader);
    state->seed = gsys_read_u64(reader);
    GSYS_TRY(gsys_slots_read(load->env, &state->slots, reader));
    GSYS_TRY(read_events(load, &state->events));
    GSYS_TRY(read_events(load, &state->pending));

    uint32_t brain_count = gsys_read_u32(reader);
    if (!gsys_read_check(reader, brain_count <= GSYS_UTILITY_MAX_BRAINS, "count of brains"))
        return reader->result;
    for (uint32_t i = 0; i < brain_count; i++) GSYS_TRY(read_brain(load));

    GSYS_TRY(gsys_array_reserve_nested(load->env, &state->crowds, load->utility->shelves.count));
    state->crowds.count = load->utility->shelves.count;
    GSYS_TRY(gsys_array_resize(load->env, &state->agents, state->slots.generations.count));
    for (uint32_t slot = 0; slot < state->agents.count; slot++) {
        if (gsys_slots_live(&state->slots, slot)) GSYS_TRY(read_agent(load, slot));
    }
    state->updated = reader->version < 2 || gsys_read_u8(reader) != 0;
    if (reader->version >= 2) GSYS_TRY(gsys_read_array(reader, load->env, &state->early));
    gsys_read_check(reader, state->updated ? state->early.count == 0 : state->now == 0, "clock");
    return reader->result;
}

gsys_result gsys_utility_prepare(gsys_instance *instance, void *staged, gsys_reader *reader) {
    utility_load load = {
        .utility = (gsys_utility *)instance, .env = &instance->env, .state = staged, .reader = reader};
    gsys_result result = gsys_read_try(reader, read_state(&load));
    gsys_array_free(load.env, &load.brains);
    gsys_array_free(load.env, &load.places);
    gsys_visit_free(load.env, gsys_map_visit, &load.by_hash);
    return result;
}
