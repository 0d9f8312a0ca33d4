// Serialization of the instance for snapshots. docs/formats.md gives the layout.
//
// A snapshot holds no brain, only the names of each brain's actions. An agent refers to an action by its
// index among those names, so a load can match it by name to a brain that has changed since.
#include "state.h"

#define SAVED_EVENT_SIZE 20

// ---- Saving ----

static void write_events(const utility_events *events, gsys_writer *writer) {
    gsys_write_u32(writer, events->count);
    for (uint32_t i = 0; i < events->count; i++) {
        gsys_write_u32(writer, events->data[i].kind);
        gsys_write_u64(writer, events->data[i].agent);
        gsys_write_u64(writer, events->data[i].id);
    }
}

// Only brains that have agents are written, in order of name, so that the bytes do not depend on which other
// brains are defined, or in what order.
static void write_brains(const gsys_utility *utility, gsys_writer *writer) {
    const utility_brain_agents *brain_agents = utility->state.brain_agents.data;
    uint32_t used_count = 0;
    for (uint32_t i = 0; i < utility->brains.count; i++) used_count += brain_agents[i].slots.count != 0;
    gsys_write_u32(writer, used_count);
    for (uint32_t i = 0; i < utility->brains_by_name.count; i++) {
        uint32_t brain_index = utility->brains_by_name.data[i];
        if (!brain_agents[brain_index].slots.count) continue;
        const gsys_utility_brain_desc *desc = &utility_brain_at(utility, brain_index)->desc;
        gsys_write_string(writer, desc->name);
        gsys_write_u32(writer, desc->action_count);
        for (uint32_t j = 0; j < desc->action_count; j++) gsys_write_string(writer, desc->actions[j].name);
    }
}

// Takes a 32-bit value for each action. Writes the index and the value of each that is not `default_value`.
static void write_sparse(const uint32_t *values, uint32_t count, uint32_t default_value,
                         gsys_writer *writer) {
    uint32_t sparse_count = 0;
    for (uint32_t i = 0; i < count; i++) sparse_count += values[i] != default_value;
    gsys_write_u16(writer, (uint16_t)sparse_count);
    for (uint32_t i = 0; i < count; i++) {
        if (values[i] == default_value) continue;
        gsys_write_u16(writer, (uint16_t)i);
        gsys_write_u32(writer, values[i]);
    }
}

static void write_agent(const gsys_utility *utility, const utility_agent *agent, gsys_writer *writer) {
    const utility_state *state = &utility->state;
    const utility_brain *brain = utility_brain_at(utility, agent->brain);
    gsys_write_u64(writer, utility->brain_names.entries.data[agent->brain].hash);
    gsys_write_u64(writer, agent->id);
    gsys_write_u64(writer, agent->random_counter);
    gsys_write_u16(writer, agent->action);
    gsys_write_u64(writer, agent->target);

    uint32_t values[GSYS_UTILITY_MAX_ACTIONS];
    uint32_t count = brain->timer_count ? brain->desc.action_count : 0;
    for (uint32_t i = 0; i < count; i++) values[i] = utility_cooldown_left(state, brain, agent, i);
    write_sparse(values, count, 0, writer);

    const float *weights =
        utility_weights(&state->brain_agents.data[agent->brain], brain, agent->dense_index);
    count = weights ? brain->desc.action_count : 0;
    for (uint32_t i = 0; i < count; i++) values[i] = gsys_float_bits(weights[i]);
    write_sparse(values, count, gsys_float_bits(1.0f), writer);
}

void gsys_utility_write(const gsys_instance *instance, gsys_writer *writer) {
    const gsys_utility *utility = (const gsys_utility *)instance;
    const utility_state *state = &utility->state;
    gsys_write_u64(writer, state->now);
    gsys_write_u64(writer, state->seed);
    gsys_slots_write(&state->slots, writer);
    write_events(&state->events, writer);
    write_events(&state->pending_events, writer);
    write_brains(utility, writer);
    for (uint32_t slot = 0; slot < state->agents.count; slot++) {
        if (gsys_slots_live(&state->slots, slot)) write_agent(utility, &state->agents.data[slot], writer);
    }
    gsys_write_u8(writer, state->has_updated);
    gsys_write_array(writer, &state->early_imports);
}

// ---- Loading ----

typedef struct saved_brain {
    uint32_t brain_index;  // in the instance; GSYS_NONE if it is not defined
    uint32_t first_action; // an index into the loader's `new_action_indices`
    uint32_t action_count;
} saved_brain;

typedef struct utility_loader {
    gsys_utility *utility;
    gsys_env *env;
    utility_state *state; // the staged copy
    gsys_reader *reader;
    GSYS_ARRAY(saved_brain) brains;
    gsys_map brains_by_hash; // from the hash of a name to an index into `brains`
    // For each saved action, its index in the instance's brain, or GSYS_NONE.
    gsys_u32s new_action_indices;
} utility_loader;

static gsys_result read_events(utility_loader *loader, utility_events *events) {
    gsys_reader *reader = loader->reader;
    GSYS_TRY(gsys_array_resize(loader->env, events, gsys_read_count(reader, SAVED_EVENT_SIZE)));
    for (uint32_t i = 0; i < events->count; i++) {
        events->data[i].kind = gsys_read_u32(reader);
        events->data[i].agent = gsys_read_u64(reader);
        events->data[i].id = gsys_read_u64(reader);
        uint32_t kind = events->data[i].kind;
        bool is_known = kind == GSYS_UTILITY_EVENT_ACTION_LOST || kind == GSYS_UTILITY_EVENT_AGENT_LOST;
        gsys_read_check(reader, is_known, "event");
    }
    return reader->result;
}

static gsys_result read_brain(utility_loader *loader) {
    gsys_reader *reader = loader->reader;
    const char *name = gsys_read_string(reader);
    saved_brain saved = {.brain_index = gsys_names_find(&loader->utility->brain_names, name),
                         .first_action = loader->new_action_indices.count,
                         .action_count = gsys_read_u32(reader)};
    bool is_duplicate = gsys_map_get(&loader->brains_by_hash, gsys_hash_name(name)) != GSYS_NONE;
    bool is_valid =
        gsys_name_check(name) == GSYS_OK && !is_duplicate && saved.action_count <= GSYS_UTILITY_MAX_ACTIONS;
    if (!gsys_read_check(reader, is_valid, "brain")) return reader->result;
    if (saved.brain_index == GSYS_NONE) GSYS_TRY(gsys_read_missing(reader, "brain", name));

    GSYS_TRY(gsys_array_reserve_extra(loader->env, &loader->new_action_indices, saved.action_count));
    for (uint32_t i = 0; i < saved.action_count; i++) {
        const char *action = gsys_read_string(reader);
        GSYS_TRY(reader->result);
        uint32_t new_index = GSYS_NONE;
        if (saved.brain_index != GSYS_NONE) {
            new_index =
                gsys_utility_find_action(utility_brain_at(loader->utility, saved.brain_index), action);
            if (new_index == GSYS_NONE) GSYS_TRY(gsys_read_dropped(reader, "action", action));
        }
        gsys_array_push(&loader->new_action_indices, new_index);
    }
    GSYS_TRY(gsys_array_reserve_extra(loader->env, &loader->brains, 1));
    GSYS_TRY(gsys_map_reserve_extra(loader->env, &loader->brains_by_hash, 1));
    gsys_map_put(&loader->brains_by_hash, gsys_hash_name(name), loader->brains.count);
    gsys_array_push(&loader->brains, saved);
    return GSYS_OK;
}

// Maps a saved action to its index in the instance's brain. Returns GSYS_NONE if the brain lacks it, or if
// the saved index is invalid, which also fails the reader.
static uint32_t map_saved_action(const utility_loader *loader, const saved_brain *saved, uint32_t action) {
    if (!gsys_read_check(loader->reader, action < saved->action_count, "action")) return GSYS_NONE;
    return loader->new_action_indices.data[saved->first_action + action];
}

static gsys_result read_cooldowns(utility_loader *loader, const saved_brain *saved,
                                  const utility_agent *agent) {
    uint32_t count = gsys_read_u16(loader->reader);
    for (uint32_t i = 0; i < count && loader->reader->result == GSYS_OK; i++) {
        uint32_t action = map_saved_action(loader, saved, gsys_read_u16(loader->reader));
        uint32_t ticks = gsys_read_u32(loader->reader);
        if (action == GSYS_NONE) continue;
        const utility_brain *brain = utility_brain_at(loader->utility, saved->brain_index);
        // Since the save, the action may have lost its cooldown or become a lasting one.
        if (!utility_has_cooldown(brain, action)) continue;
        if (action == agent->action && utility_is_lasting(brain, action)) continue;
        utility_set_cooldown_left(loader->state, brain, agent, action, ticks);
    }
    return loader->reader->result;
}

static gsys_result read_weights(utility_loader *loader, const saved_brain *saved,
                                const utility_agent *agent) {
    uint32_t count = gsys_read_u16(loader->reader);
    for (uint32_t i = 0; i < count; i++) {
        uint32_t action = map_saved_action(loader, saved, gsys_read_u16(loader->reader));
        uint32_t bits = gsys_read_u32(loader->reader);
        if (!gsys_read_check(loader->reader, utility_is_valid_weight(bits), "weight")) break;
        if (action == GSYS_NONE) continue;
        const utility_brain *brain = utility_brain_at(loader->utility, saved->brain_index);
        utility_brain_agents *brain_agents = &loader->state->brain_agents.data[saved->brain_index];
        GSYS_TRY(gsys_utility_brain_agents_set_weight(loader->env, brain_agents, brain, agent->dense_index,
                                                      action, gsys_float_from_bits(bits)));
    }
    return loader->reader->result;
}

// Adds an agent to its brain's arrays, and maps its saved action to the instance's brain.
static gsys_result attach_to_brain(utility_loader *loader, const saved_brain *saved, uint32_t slot) {
    utility_state *state = loader->state;
    utility_agent *agent = &state->agents.data[slot];
    utility_brain_agents *brain_agents = &state->brain_agents.data[saved->brain_index];
    const utility_brain *brain = utility_brain_at(loader->utility, saved->brain_index);
    uint64_t total = (uint64_t)brain_agents->slots.count + 1;
    GSYS_TRY(gsys_utility_brain_agents_reserve(loader->env, brain_agents, brain, total, false));
    agent->brain = (uint16_t)saved->brain_index;
    agent->dense_index = gsys_utility_brain_agents_add(brain_agents, brain, slot);

    bool is_idle = agent->action == UTILITY_NO_ACTION;
    uint32_t action = is_idle ? GSYS_NONE : map_saved_action(loader, saved, agent->action);
    if (!is_idle && action == GSYS_NONE) {
        GSYS_TRY(gsys_array_reserve_extra(loader->env, &state->pending_events, 1));
        utility_push_action_lost(state, slot);
    }
    gsys_utility_set_action(agent, brain, action);
    return GSYS_OK;
}

static gsys_result read_agent(utility_loader *loader, uint32_t slot) {
    gsys_reader *reader = loader->reader;
    utility_agent *agent = &loader->state->agents.data[slot];
    uint32_t saved_index = gsys_map_get(&loader->brains_by_hash, gsys_read_u64(reader));
    agent->id = gsys_read_u64(reader);
    agent->random_counter = gsys_read_u64(reader);
    agent->action = gsys_read_u16(reader);
    agent->target = gsys_read_u64(reader);
    if (!gsys_read_check(reader, saved_index != GSYS_NONE, "agent")) return reader->result;

    const saved_brain *saved = &loader->brains.data[saved_index];
    if (saved->brain_index == GSYS_NONE) { // only in a lenient load
        GSYS_TRY(gsys_array_reserve_extra(loader->env, &loader->state->pending_events, 1));
        utility_push_agent_lost(loader->state, gsys_slots_handle(&loader->state->slots, slot), agent->id);
        gsys_slots_remove(&loader->state->slots, slot);
    } else {
        GSYS_TRY(attach_to_brain(loader, saved, slot));
    }
    GSYS_TRY(read_cooldowns(loader, saved, agent));
    return read_weights(loader, saved, agent);
}

static gsys_result read_state(utility_loader *loader) {
    utility_state *state = loader->state;
    gsys_reader *reader = loader->reader;
    state->now = gsys_read_u64(reader);
    state->seed = gsys_read_u64(reader);
    GSYS_TRY(gsys_slots_read(loader->env, &state->slots, reader));
    GSYS_TRY(read_events(loader, &state->events));
    GSYS_TRY(read_events(loader, &state->pending_events));

    uint32_t brain_count = gsys_read_u32(reader);
    if (!gsys_read_check(reader, brain_count <= GSYS_UTILITY_MAX_BRAINS, "count of brains"))
        return reader->result;
    for (uint32_t i = 0; i < brain_count; i++) GSYS_TRY(read_brain(loader));

    GSYS_TRY(gsys_array_reserve_nested(loader->env, &state->brain_agents, loader->utility->brains.count));
    state->brain_agents.count = loader->utility->brains.count;
    GSYS_TRY(gsys_array_resize(loader->env, &state->agents, state->slots.generations.count));
    for (uint32_t slot = 0; slot < state->agents.count; slot++) {
        if (gsys_slots_live(&state->slots, slot)) GSYS_TRY(read_agent(loader, slot));
    }
    // Version 1 ends here, and is loaded as an instance that has been updated.
    state->has_updated = reader->version < 2 || gsys_read_u8(reader) != 0;
    if (reader->version >= 2) GSYS_TRY(gsys_read_array(reader, loader->env, &state->early_imports));
    bool is_clock_valid = state->has_updated ? state->early_imports.count == 0 : state->now == 0;
    gsys_read_check(reader, is_clock_valid, "clock");
    return reader->result;
}

gsys_result gsys_utility_prepare(gsys_instance *instance, void *staged, gsys_reader *reader) {
    utility_loader loader = {
        .utility = (gsys_utility *)instance, .env = &instance->env, .state = staged, .reader = reader};
    gsys_result result = gsys_read_try(reader, read_state(&loader));
    gsys_array_free(loader.env, &loader.brains);
    gsys_array_free(loader.env, &loader.new_action_indices);
    gsys_visit_free(loader.env, gsys_map_visit, &loader.brains_by_hash);
    return result;
}
