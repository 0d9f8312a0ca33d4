// Export and import of chosen agents as a parcel, for moving them between instances. docs/formats.md gives
// the layout.
//
// An import reads every agent into temporary arrays, resolves the targets and reserves memory. Only then does
// it add the agents, which cannot fail.
#include "state.h"

#include "core/serial/parcel.h"

// Whether a serialized action is the agent's current one.
enum {
    NOT_DOING,
    DOING,
    DOING_TO_TARGET
};

// ---- Export ----

static bool identify(const gsys_instance *instance, uint64_t handle, uint64_t *id) {
    const utility_state *state = &((const gsys_utility *)instance)->state;
    uint32_t slot = gsys_slots_find(&state->slots, handle);
    if (slot != GSYS_NONE) *id = state->agents.data[slot].id;
    return slot != GSYS_NONE;
}

static void write_agent(const gsys_utility *utility, const utility_agent *agent, gsys_writer *writer) {
    const utility_state *state = &utility->state;
    const utility_brain *brain = utility_brain_at(utility, agent->brain);
    const float *weights =
        utility_weights(&state->brain_agents.data[agent->brain], brain, agent->dense_index);
    gsys_write_string(writer, brain->desc.name);
    gsys_write_u64(writer, agent->id);
    gsys_write_u64(writer, agent->random_counter);
    gsys_write_u64(writer, agent->target);
    for (uint32_t i = 0; i < brain->desc.action_count; i++) {
        uint32_t ticks = utility_cooldown_left(state, brain, agent, i);
        uint32_t weight_bits = gsys_float_bits(weights ? weights[i] : 1.0f);
        bool has_default_state = i != agent->action && ticks == 0 && weight_bits == gsys_float_bits(1.0f);
        if (has_default_state) continue;
        uint8_t doing = brain->actions[i].target_list == GSYS_NONE ? DOING : DOING_TO_TARGET;
        gsys_write_string(writer, brain->desc.actions[i].name);
        gsys_write_u8(writer, i == agent->action ? doing : NOT_DOING);
        gsys_write_u32(writer, ticks);
        gsys_write_u32(writer, weight_bits);
    }
    gsys_write_string(writer, ""); // ends the list of actions
}

static void write_agents(const gsys_instance *instance, const gsys_export_context *context,
                         gsys_writer *writer) {
    const gsys_utility *utility = (const gsys_utility *)instance;
    for (uint32_t index = 0; index < context->count; index++) {
        uint32_t slot = gsys_slots_find(&utility->state.slots, gsys_export_handle(context, index));
        GSYS_ASSERT(slot != GSYS_NONE);
        write_agent(utility, &utility->state.agents.data[slot], writer);
    }
}

// ---- Import: reading ----

// An agent's cooldown and weight for one action.
typedef struct imported_action_state {
    uint32_t action, ticks, weight_bits;
} imported_action_state;

typedef struct imported_agent {
    uint64_t random_counter, target;
    uint32_t brain;  // an index; GSYS_NONE if it is not defined, which only a lenient import allows
    uint32_t action; // GSYS_NONE if the agent has none, or the brain here lacks it
    uint32_t first_action_state, end_action_state;
    bool has_target;
    bool loses_action;
} imported_agent;

// What must be reserved for one brain.
typedef struct imported_totals {
    uint32_t count;
    bool has_weights;
} imported_totals;

typedef struct utility_importer {
    gsys_utility *utility;
    gsys_import_context *context;
    GSYS_ARRAY(imported_agent) agents;
    GSYS_ARRAY(imported_action_state) action_states;
    GSYS_ARRAY(imported_totals) brain_totals; // by brain index
    gsys_map agents_by_old_id;                // to an index into `agents`
} utility_importer;

static gsys_result read_action_state(utility_importer *importer, uint32_t index, const char *name) {
    gsys_reader *reader = &importer->context->reader;
    imported_agent *agent = &importer->agents.data[index];
    uint32_t doing = gsys_read_u8(reader);
    imported_action_state action_state = {.ticks = gsys_read_u32(reader)};
    action_state.weight_bits = gsys_read_u32(reader);
    bool is_valid = doing <= DOING_TO_TARGET && utility_is_valid_weight(action_state.weight_bits);
    if (!gsys_read_check(reader, is_valid, "action") || agent->brain == GSYS_NONE) return reader->result;

    action_state.action = gsys_utility_find_action(utility_brain_at(importer->utility, agent->brain), name);
    if (doing != NOT_DOING) {
        agent->action = action_state.action;
        agent->loses_action = action_state.action == GSYS_NONE;
        agent->has_target = doing == DOING_TO_TARGET;
    }
    if (action_state.action == GSYS_NONE)
        return gsys_import_cut_reference(importer->context, index, "action", 0, name);
    importer->brain_totals.data[agent->brain].has_weights |=
        action_state.weight_bits != gsys_float_bits(1.0f);
    GSYS_TRY(gsys_array_reserve_extra(importer->context->env, &importer->action_states, 1));
    gsys_array_push(&importer->action_states, action_state);
    return GSYS_OK;
}

static gsys_result read_agent(utility_importer *importer, uint32_t index) {
    gsys_import_context *context = importer->context;
    gsys_reader *reader = &context->reader;
    imported_agent *agent = &importer->agents.data[index];
    const char *name = gsys_read_string(reader);
    gsys_map_put(&importer->agents_by_old_id, gsys_read_u64(reader), index);
    agent->random_counter = gsys_read_u64(reader);
    agent->target = gsys_read_u64(reader);
    if (!gsys_read_check(reader, gsys_name_check(name) == GSYS_OK, "brain")) return reader->result;
    agent->action = GSYS_NONE;
    agent->brain = gsys_names_find(&importer->utility->brain_names, name);
    if (agent->brain == GSYS_NONE) {
        GSYS_TRY(gsys_import_missing(context, index, "brain", name));
    } else {
        importer->brain_totals.data[agent->brain].count++;
    }
    agent->first_action_state = importer->action_states.count;
    for (const char *action = gsys_read_string(reader); *action; action = gsys_read_string(reader)) {
        GSYS_TRY(read_action_state(importer, index, action));
    }
    agent->end_action_state = importer->action_states.count;
    return reader->result;
}

// A target that is the old id of an agent in the parcel becomes that agent's new id. Any other target is
// reported to the host, and ends the action.
static gsys_result resolve_target(utility_importer *importer, uint32_t index) {
    imported_agent *agent = &importer->agents.data[index];
    if (!agent->has_target || agent->action == GSYS_NONE) return GSYS_OK;
    uint32_t target_index = gsys_map_get(&importer->agents_by_old_id, agent->target);
    agent->loses_action = target_index == GSYS_NONE;
    if (agent->loses_action)
        return gsys_import_cut_reference(importer->context, index, "target", agent->target, NULL);
    agent->target = gsys_import_id(importer->context, target_index);
    return GSYS_OK;
}

// ---- Import: adding the agents ----

static gsys_result reserve_for_import(const utility_importer *importer, uint32_t event_count) {
    gsys_env *env = importer->context->env;
    utility_state *state = &importer->utility->state;
    GSYS_TRY(gsys_utility_reserve_slots(importer->utility, importer->agents.count));
    for (uint32_t i = 0; i < importer->brain_totals.count; i++) {
        utility_brain_agents *brain_agents = &state->brain_agents.data[i];
        const utility_brain *brain = utility_brain_at(importer->utility, i);
        imported_totals totals = importer->brain_totals.data[i];
        uint64_t total = (uint64_t)brain_agents->slots.count + totals.count;
        GSYS_TRY(gsys_utility_brain_agents_reserve(env, brain_agents, brain, total, false));
        if (!totals.has_weights) continue;
        // Setting a brain's first weight reserves this much.
        GSYS_TRY(
            gsys_utility_brain_agents_reserve(env, brain_agents, brain, brain_agents->slots.capacity, true));
    }
    if (!state->has_updated)
        GSYS_TRY(gsys_array_reserve_extra(env, &state->early_imports, importer->agents.count));
    return gsys_array_reserve_extra(env, &state->pending_events, event_count);
}

static void apply_action_state(gsys_utility *utility, const utility_agent *agent,
                               const imported_agent *imported, imported_action_state action_state) {
    const utility_state *state = &utility->state;
    const utility_brain *brain = utility_brain_at(utility, agent->brain);
    uint32_t action = action_state.action;
    if (action_state.weight_bits != gsys_float_bits(1.0f)) {
        gsys_result result = gsys_utility_brain_agents_set_weight(
            &utility->base.env, &state->brain_agents.data[agent->brain], brain, agent->dense_index, action,
            gsys_float_from_bits(action_state.weight_bits));
        GSYS_ASSERT(result == GSYS_OK); // the weights are reserved
    }
    if (!utility_has_cooldown(brain, action)) return;
    bool was_doing_lasting_action = action == imported->action && utility_is_lasting(brain, action);
    if (!was_doing_lasting_action) {
        utility_set_cooldown_left(state, brain, agent, action, action_state.ticks);
    } else if (imported->loses_action) {
        utility_start_cooldown(state, brain, agent, action);
    }
}

// Returns the new handle, or 0 for an agent whose brain is not defined.
static gsys_utility_agent add_agent(const utility_importer *importer, uint32_t index) {
    const imported_agent *imported = &importer->agents.data[index];
    gsys_utility *utility = importer->utility;
    utility_state *state = &utility->state;
    if (imported->brain == GSYS_NONE) {
        utility_push_agent_lost(state, 0, gsys_import_id(importer->context, index));
        return 0;
    }
    const utility_brain *brain = utility_brain_at(utility, imported->brain);
    uint32_t slot =
        gsys_utility_add_agent(utility, imported->brain, gsys_import_id(importer->context, index));
    utility_agent *agent = &state->agents.data[slot];
    agent->random_counter = imported->random_counter;
    agent->target = imported->target;
    gsys_utility_set_action(agent, brain, imported->loses_action ? GSYS_NONE : imported->action);
    if (imported->loses_action) utility_push_action_lost(state, slot);

    for (uint32_t i = imported->first_action_state; i < imported->end_action_state; i++) {
        apply_action_state(utility, agent, imported, importer->action_states.data[i]);
    }
    gsys_utility_agent handle = gsys_slots_handle(&state->slots, slot);
    if (!state->has_updated) gsys_array_push(&state->early_imports, handle);
    return handle;
}

static gsys_result read_and_add(utility_importer *importer) {
    gsys_import_context *context = importer->context;
    uint32_t count = context->count, event_count = 0;
    GSYS_TRY(gsys_array_resize(context->env, &importer->agents, count));
    GSYS_TRY(gsys_array_resize(context->env, &importer->brain_totals, importer->utility->brains.count));
    GSYS_TRY(gsys_map_reserve_extra(context->env, &importer->agents_by_old_id, count));
    for (uint32_t index = 0; index < count; index++) GSYS_TRY(read_agent(importer, index));
    for (uint32_t index = 0; index < count; index++) {
        GSYS_TRY(resolve_target(importer, index));
        const imported_agent *agent = &importer->agents.data[index];
        event_count += agent->loses_action || agent->brain == GSYS_NONE;
    }
    GSYS_TRY(gsys_import_finish_reading(context));
    GSYS_TRY(reserve_for_import(importer, event_count));
    for (uint32_t index = 0; index < count; index++) context->handles[index] = add_agent(importer, index);
    return GSYS_OK;
}

static gsys_result import_agents(gsys_instance *instance, gsys_import_context *context) {
    utility_importer importer = {.utility = (gsys_utility *)instance, .context = context};
    gsys_result result = read_and_add(&importer);
    gsys_array_free(&instance->env, &importer.agents);
    gsys_array_free(&instance->env, &importer.action_states);
    gsys_array_free(&instance->env, &importer.brain_totals);
    gsys_visit_free(&instance->env, gsys_map_visit, &importer.agents_by_old_id);
    return result;
}

// ---- The public calls ----

static const gsys_parcel_format utility_parcel = {"utility.parcel", 1, identify, write_agents, import_agents};

gsys_result gsys_utility_export(const gsys_utility *utility, const gsys_utility_agent *agents,
                                uint32_t stride, uint32_t count, void *out, uint64_t capacity, uint64_t *size,
                                gsys_error *error) {
    return gsys_parcel_export(&utility_parcel, (const gsys_instance *)utility, agents, stride, count, out,
                              capacity, size, error);
}

gsys_result gsys_utility_import(gsys_utility *utility, const void *bytes, uint64_t size,
                                const gsys_import_desc *desc, gsys_utility_agent *out, uint32_t capacity,
                                uint32_t *total, gsys_error *error) {
    return gsys_parcel_import(&utility_parcel, gsys_utility_instance(utility), bytes, size, desc, out,
                              capacity, total, error);
}
