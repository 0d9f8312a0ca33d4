// Chosen agents as a parcel. docs/utility.md gives the layout.
//
// An import reads the agents into two arrays, settles their targets and reserves, and only then adds them.
#include "state.h"

#include "core/serial/parcel.h"

// How an agent stands to an action.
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
    const float *weights = utility_weights(&state->crowds.data[agent->brain], brain, agent->member);
    gsys_write_string(writer, brain->desc.name);
    gsys_write_u64(writer, agent->id);
    gsys_write_u64(writer, agent->draws);
    gsys_write_u64(writer, agent->target);
    for (uint32_t i = 0; i < brain->desc.action_count; i++) {
        uint32_t ticks = utility_ticks_left(state, brain, agent, i);
        uint32_t weight = gsys_float_bits(weights ? weights[i] : 1.0f);
        if (i != agent->action && ticks == 0 && weight == gsys_float_bits(1.0f)) continue;
        uint8_t doing = brain->plans[i].list == GSYS_NONE ? DOING : DOING_TO_TARGET;
        gsys_write_string(writer, brain->desc.actions[i].name);
        gsys_write_u8(writer, i == agent->action ? doing : NOT_DOING);
        gsys_write_u32(writer, ticks);
        gsys_write_u32(writer, weight);
    }
    gsys_write_string(writer, "");
}

static void pack(const gsys_instance *instance, const gsys_export_context *context, gsys_writer *writer) {
    const gsys_utility *utility = (const gsys_utility *)instance;
    for (uint32_t place = 0; place < context->count; place++) {
        write_agent(utility, &utility->state.agents.data[(uint32_t)gsys_export_handle(context, place)],
                    writer);
    }
}

// ---- Reading ----

// An agent's cooldown and weight for one action.
typedef struct arriving_habit {
    uint32_t action, ticks, weight_bits;
} arriving_habit;

typedef struct arriving_agent {
    uint64_t draws, target;
    uint32_t brain;  // GSYS_NONE if a lenient import lacks it
    uint32_t action; // GSYS_NONE if it has none, or that is gone
    uint32_t first_habit, end_habit;
    bool aimed;
    bool loses_action;
} arriving_agent;

// What arrives for one brain.
typedef struct arriving_crowd {
    uint32_t count;
    bool weighted;
} arriving_crowd;

typedef struct utility_arrival {
    gsys_utility *utility;
    gsys_import_context *context;
    GSYS_ARRAY(arriving_agent) agents;
    GSYS_ARRAY(arriving_habit) habits;
    GSYS_ARRAY(arriving_crowd) crowds;
    gsys_map places; // by the id that each agent had
} utility_arrival;

static gsys_result read_habit(utility_arrival *arrival, uint32_t place, const char *name) {
    gsys_reader *reader = &arrival->context->reader;
    arriving_agent *agent = &arrival->agents.data[place];
    uint32_t doing = gsys_read_u8(reader);
    arriving_habit habit = {.ticks = gsys_read_u32(reader)};
    habit.weight_bits = gsys_read_u32(reader);
    bool sound = doing <= DOING_TO_TARGET && habit.weight_bits <= gsys_float_bits(GSYS_UTILITY_MAX_WEIGHT);
    if (!gsys_read_check(reader, sound, "action") || agent->brain == GSYS_NONE) return reader->result;

    habit.action = gsys_utility_action_named(utility_brain_at(arrival->utility, agent->brain), name);
    if (doing != NOT_DOING) {
        agent->action = habit.action;
        agent->loses_action = habit.action == GSYS_NONE;
        agent->aimed = doing == DOING_TO_TARGET;
    }
    if (habit.action == GSYS_NONE)
        return gsys_import_cut_reference(arrival->context, place, "action", 0, name);
    arrival->crowds.data[agent->brain].weighted |= habit.weight_bits != gsys_float_bits(1.0f);
    GSYS_TRY(gsys_array_reserve_extra(arrival->context->env, &arrival->habits, 1));
    gsys_array_push(&arrival->habits, habit);
    return GSYS_OK;
}

static gsys_result read_agent(utility_arrival *arrival, uint32_t place) {
    gsys_import_context *context = arrival->context;
    gsys_reader *reader = &context->reader;
    arriving_agent *agent = &arrival->agents.data[place];
    const char *name = gsys_read_string(reader);
    gsys_map_put(&arrival->places, gsys_read_u64(reader), place);
    agent->draws = gsys_read_u64(reader);
    agent->target = gsys_read_u64(reader);
    if (!gsys_read_check(reader, gsys_name_check(name) == GSYS_OK, "brain")) return reader->result;
    agent->action = GSYS_NONE;
    agent->brain = gsys_names_find(&arrival->utility->brain_names, name);
    if (agent->brain == GSYS_NONE) {
        GSYS_TRY(gsys_import_missing(context, place, "brain", name));
    } else {
        arrival->crowds.data[agent->brain].count++;
    }
    agent->first_habit = arrival->habits.count;
    while (*(name = gsys_read_string(reader))) GSYS_TRY(read_habit(arrival, place, name));
    agent->end_habit = arrival->habits.count;
    return reader->result;
}

// A target comes along if it has the id of an agent in the parcel, and then follows that to its new id.
static gsys_result settle_target(utility_arrival *arrival, uint32_t place) {
    arriving_agent *agent = &arrival->agents.data[place];
    if (!agent->aimed || agent->action == GSYS_NONE) return GSYS_OK;
    uint32_t found = gsys_map_get(&arrival->places, agent->target);
    agent->loses_action = found == GSYS_NONE;
    if (agent->loses_action)
        return gsys_import_cut_reference(arrival->context, place, "target", agent->target, NULL);
    agent->target = gsys_import_id(arrival->context, found);
    return GSYS_OK;
}

// ---- Adding what was read ----

static gsys_result make_room(const utility_arrival *arrival, uint32_t losses) {
    gsys_env *env = arrival->context->env;
    utility_state *state = &arrival->utility->state;
    GSYS_TRY(gsys_slots_reserve_extra(env, &state->slots, arrival->agents.count));
    GSYS_TRY(
        gsys_array_reserve(env, &state->agents, gsys_slots_needed(&state->slots, arrival->agents.count)));
    for (uint32_t i = 0; i < arrival->crowds.count; i++) {
        utility_crowd *crowd = &state->crowds.data[i];
        const utility_brain *brain = utility_brain_at(arrival->utility, i);
        arriving_crowd more = arrival->crowds.data[i];
        GSYS_TRY(gsys_utility_crowd_reserve(env, crowd, brain, (uint64_t)crowd->members.count + more.count,
                                            false));
        // As much as a crowd's first weight asks for.
        if (more.weighted)
            GSYS_TRY(gsys_utility_crowd_reserve(env, crowd, brain, crowd->members.capacity, true));
    }
    if (!state->updated) GSYS_TRY(gsys_array_reserve_extra(env, &state->early, arrival->agents.count));
    return gsys_array_reserve_extra(env, &state->pending, losses);
}

static gsys_utility_agent add_agent(const utility_arrival *arrival, uint32_t place) {
    const arriving_agent *arriving = &arrival->agents.data[place];
    gsys_utility *utility = arrival->utility;
    utility_state *state = &utility->state;
    if (arriving->brain == GSYS_NONE) {
        utility_report_dropped(state, 0, gsys_import_id(arrival->context, place));
        return 0;
    }
    const utility_brain *brain = utility_brain_at(utility, arriving->brain);
    uint32_t slot = gsys_utility_seat(utility, arriving->brain, gsys_import_id(arrival->context, place));
    utility_agent *agent = &state->agents.data[slot];
    agent->draws = arriving->draws;
    agent->target = arriving->target;
    gsys_utility_set_action(agent, brain, arriving->loses_action ? GSYS_NONE : arriving->action);
    if (arriving->loses_action) utility_report_loss(state, slot);

    for (uint32_t i = arriving->first_habit; i < arriving->end_habit; i++) {
        arriving_habit habit = arrival->habits.data[i];
        if (habit.weight_bits != gsys_float_bits(1.0f)) {
            gsys_utility_crowd_set_weight(&utility->base.env, &state->crowds.data[agent->brain], brain,
                                          agent->member, habit.action,
                                          gsys_float_from_bits(habit.weight_bits));
        }
        if (brain->plans[habit.action].timer == GSYS_NONE) continue;
        if (habit.action != arriving->action || !utility_is_lasting(brain, habit.action)) {
            utility_cool(state, brain, agent, habit.action, habit.ticks);
        } else if (arriving->loses_action) {
            utility_start_cooldown(state, brain, agent, habit.action);
        }
    }
    gsys_utility_agent handle = gsys_slots_handle(&state->slots, slot);
    if (!state->updated) gsys_array_push(&state->early, handle);
    return handle;
}

static gsys_result receive(utility_arrival *arrival) {
    gsys_import_context *context = arrival->context;
    uint32_t count = context->count, losses = 0;
    GSYS_TRY(gsys_array_resize(context->env, &arrival->agents, count));
    GSYS_TRY(gsys_array_resize(context->env, &arrival->crowds, arrival->utility->shelves.count));
    GSYS_TRY(gsys_map_reserve_extra(context->env, &arrival->places, count));
    for (uint32_t place = 0; place < count; place++) GSYS_TRY(read_agent(arrival, place));
    for (uint32_t place = 0; place < count; place++) {
        GSYS_TRY(settle_target(arrival, place));
        losses += arrival->agents.data[place].loses_action || arrival->agents.data[place].brain == GSYS_NONE;
    }
    GSYS_TRY(gsys_import_finish_reading(context));
    GSYS_TRY(make_room(arrival, losses));
    for (uint32_t place = 0; place < count; place++) context->handles[place] = add_agent(arrival, place);
    return GSYS_OK;
}

static gsys_result unpack(gsys_instance *instance, gsys_import_context *context) {
    utility_arrival arrival = {.utility = (gsys_utility *)instance, .context = context};
    gsys_result result = receive(&arrival);
    gsys_array_free(&instance->env, &arrival.agents);
    gsys_array_free(&instance->env, &arrival.habits);
    gsys_array_free(&instance->env, &arrival.crowds);
    gsys_visit_free(&instance->env, gsys_map_visit, &arrival.places);
    return result;
}

// ---- The calls ----

static const gsys_parcel_format utility_parcel = {"utility.parcel", 1, identify, pack, unpack};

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
