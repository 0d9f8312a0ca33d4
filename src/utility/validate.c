// Asserts the invariants that state.h and brain.h describe. Only builds with assertions have this code.
#include "state.h"

#if GSYS_ASSERTS

// ---- Definitions ----

static void validate_vocabulary(const utility_vocabulary *vocabulary) {
    gsys_names_validate(&vocabulary->input_names);
    gsys_names_validate(&vocabulary->target_list_names);
    gsys_names_validate(&vocabulary->behaviour_names);
    GSYS_ASSERT(vocabulary->inputs.count == vocabulary->input_names.ids.live_count);
    GSYS_ASSERT(vocabulary->target_lists.count == vocabulary->target_list_names.ids.live_count);
    GSYS_ASSERT(vocabulary->behaviours.count == vocabulary->behaviour_names.ids.live_count);
    for (uint32_t i = 0; i < vocabulary->inputs.count; i++) {
        const utility_input *input = &vocabulary->inputs.data[i];
        GSYS_ASSERT(input->name == gsys_names_text(&vocabulary->input_names, i));
        GSYS_ASSERT((input->callback != NULL) == (input->kind >= INPUT_AGENT_CALLBACK));
        GSYS_ASSERT(input->gather_width == 1);
    }
    for (uint32_t i = 0; i < vocabulary->target_lists.count; i++) {
        const utility_target_list *list = &vocabulary->target_lists.data[i];
        GSYS_ASSERT(list->name == gsys_names_text(&vocabulary->target_list_names, i));
        GSYS_ASSERT(list->capacity > 0 && list->capacity <= GSYS_UTILITY_MAX_CANDIDATES + 1);
    }
}

static void validate_inputs(const utility_brain *brain) {
    GSYS_ASSERT(brain->first_input[0] == 0);
    for (utility_input_kind kind = 0; kind < INPUT_KIND_COUNT; kind++) {
        for (uint32_t i = brain->first_input[kind]; i < brain->first_input[kind + 1]; i++) {
            const utility_input *input = &brain->inputs[i], *next = input + 1;
            GSYS_ASSERT(input->kind == kind);
            if (input->gather_width == 1) continue;
            GSYS_ASSERT(i + input->gather_width <= utility_input_count(brain, INPUT_AGENT_FIELD));
            GSYS_ASSERT(input->type == GSYS_UTILITY_FLOAT && next->type == GSYS_UTILITY_FLOAT);
            GSYS_ASSERT(next->table == input->table && next->offset == input->offset + sizeof(float));
            GSYS_ASSERT(next->gather_width == input->gather_width - 1);
        }
    }
    bool has_input_callbacks =
        brain->first_input[INPUT_AGENT_CALLBACK] < brain->first_input[INPUT_KIND_COUNT];
    GSYS_ASSERT(brain->has_callbacks == (has_input_callbacks || brain->target_list_count > 0));
    GSYS_ASSERT(brain->needs_search == (brain->has_callbacks || brain->desc.choose > 1));
}

// Each consideration has one term, and the terms are in order of their inputs' kinds.
static void validate_terms(const utility_brain *brain, const utility_action *action,
                           const gsys_utility_action *desc) {
    GSYS_ASSERT(action->term_count == desc->consideration_count);
    uint64_t considerations_seen = 0;
    for (uint32_t i = 0; i < action->term_count; i++) {
        const utility_term *term = &action->terms[i];
        GSYS_ASSERT(term->consideration < desc->consideration_count);
        GSYS_ASSERT(!(considerations_seen >> term->consideration & 1));
        considerations_seen |= (uint64_t)1 << term->consideration;

        GSYS_ASSERT(term->input < brain->first_input[INPUT_KIND_COUNT]);
        const utility_input *input = &brain->inputs[term->input];
        GSYS_ASSERT(strcmp(input->name, desc->considerations[term->consideration].input) == 0);
        GSYS_ASSERT((i < action->first_target_term) == (input->kind == INPUT_AGENT_FIELD));
        GSYS_ASSERT((i < action->first_callback_term) == (input->callback == NULL));
        GSYS_ASSERT(!utility_is_about_target(input) || action->target_list != GSYS_NONE);
        GSYS_ASSERT(term->combine == desc->combine && utility_in_range(term->max_value, 0, 1));
    }
}

static void validate_actions(const utility_vocabulary *vocabulary, const utility_brain *brain) {
    uint32_t timer_count = 0;
    for (uint32_t i = 0; i < brain->desc.action_count; i++) {
        const utility_action *action = &brain->actions[i];
        const gsys_utility_action *desc = &brain->desc.actions[i];
        GSYS_ASSERT(action->name_hash == gsys_hash_name(desc->name));
        GSYS_ASSERT(action->min_score > 0.0f);

        GSYS_ASSERT(action->timer == (desc->cooldown ? timer_count : GSYS_NONE));
        GSYS_ASSERT(desc->cooldown || !utility_is_lasting(brain, i));
        timer_count += desc->cooldown != 0;

        GSYS_ASSERT((action->target_list != GSYS_NONE) == (desc->targets != NULL));
        if (desc->targets) {
            GSYS_ASSERT(action->target_list < brain->target_list_count);
            GSYS_ASSERT(strcmp(brain->target_lists[action->target_list].name, desc->targets) == 0);
        }
        uint32_t behaviour_id = gsys_names_find(&vocabulary->behaviour_names, desc->behaviour);
        uint32_t behaviour =
            behaviour_id == GSYS_NONE ? GSYS_NONE : vocabulary->behaviours.data[behaviour_id];
        GSYS_ASSERT(action->behaviour == behaviour);
        validate_terms(brain, action, desc);
    }
    GSYS_ASSERT(timer_count == brain->timer_count);
}

// The order is strict, so `by_tier` lists each action once.
static void validate_tiers(const utility_brain *brain) {
    uint32_t count = brain->desc.action_count;
    for (uint32_t i = 0; i < count; i++) {
        GSYS_ASSERT(brain->by_tier[i] < count && brain->actions[brain->by_tier[i]].position == i);
    }
    for (uint32_t i = 0; i + 1 < count; i++) {
        uint32_t action = brain->by_tier[i], next = brain->by_tier[i + 1];
        int32_t tier = brain->desc.actions[action].tier, next_tier = brain->desc.actions[next].tier;
        GSYS_ASSERT(tier > next_tier || (tier == next_tier && action < next));
        GSYS_ASSERT(brain->actions[action].tier_end ==
                    (tier > next_tier ? i + 1 : brain->actions[next].tier_end));
    }
    GSYS_ASSERT(count == 0 || brain->actions[brain->by_tier[count - 1]].tier_end == count);
}

// Every field lies within a last field of its table, type and kind.
static void validate_last_fields(const utility_brain *brain) {
    bool can_read_in_place = utility_input_count(brain, INPUT_AGENT_FIELD) > 0;
    for (uint32_t i = 0; i < brain->first_input[INPUT_AGENT_CALLBACK]; i++) {
        const utility_input *field = &brain->inputs[i];
        uint32_t match_count = 0;
        for (uint32_t j = 0; j < brain->last_field_count; j++) {
            const utility_input *last = brain->last_fields[j];
            if (last->kind != field->kind || last->table != field->table || last->type != field->type)
                continue;
            GSYS_ASSERT(last->offset >= field->offset);
            match_count++;
        }
        GSYS_ASSERT(match_count == 1);
        if (field->kind != INPUT_AGENT_FIELD) continue;
        can_read_in_place &= field->type == GSYS_UTILITY_FLOAT && field->table == brain->inputs[0].table;
    }
    GSYS_ASSERT(brain->reads_rows_in_place == can_read_in_place);
}

static void validate_term_lane(const utility_stage *stage, uint32_t index, const utility_term *term) {
    GSYS_ASSERT(index / UTILITY_BLOCK_LANES < stage->term_block_count);
    const utility_term_block *block = &stage->terms[index / UTILITY_BLOCK_LANES];
    uint32_t lane = index % UTILITY_BLOCK_LANES;
    GSYS_ASSERT(lane < block->lane_count && block->formula == term->curve.formula);
    GSYS_ASSERT(block->input_span[lane] == term->input_span && block->rate[lane] == term->curve.rate);
}

// An action's lane has its settings, and each of its rows leads to a lane that has the term.
static void validate_action_lane(const utility_brain *brain, const utility_stage *stage, uint32_t position) {
    const utility_action_block *block = &stage->actions[position / UTILITY_BLOCK_LANES];
    uint32_t lane = position % UTILITY_BLOCK_LANES, index = brain->by_tier[stage->first_position + position];
    const utility_action *action = &brain->actions[index];
    const gsys_utility_action *desc = &brain->desc.actions[index];
    GSYS_ASSERT(block->actions[lane] == index && block->positions[lane] == position);
    GSYS_ASSERT(block->combine[lane] == desc->combine && block->tier[lane] == (uint32_t)desc->tier);
    GSYS_ASSERT(!block->has_only_products || desc->combine == GSYS_UTILITY_PRODUCT);
    GSYS_ASSERT(!desc->cooldown || (block->has_cooldowns && block->timers[lane] == action->timer));
    GSYS_ASSERT(action->first_target_term <= block->field_row_count);
    GSYS_ASSERT(action->term_count - action->first_target_term <= block->bound_row_count);
    for (uint32_t row = 0; row < block->field_row_count; row++) {
        uint32_t y_index = block->field_rows[row].y_indices[lane];
        GSYS_ASSERT(y_index < brain->blocks.y_count);
        GSYS_ASSERT((y_index >= UTILITY_FIRST_TERM_Y) == (row < action->first_target_term));
        if (y_index < UTILITY_FIRST_TERM_Y) continue;
        GSYS_ASSERT(block->has_output_ranges || !action->terms[row].has_output_range);
        validate_term_lane(stage, y_index - UTILITY_FIRST_TERM_Y, &action->terms[row]);
    }
}

// The stages cover `by_tier` in order, and none ends inside a tier.
static void validate_stages(const utility_brain *brain) {
    uint32_t start = 0;
    for (uint32_t i = 0; i < brain->blocks.stage_count; i++) {
        const utility_stage *stage = &brain->blocks.stages[i];
        uint32_t end = start + stage->action_count;
        GSYS_ASSERT(stage->first_position == start && start < end && utility_tier_end(brain, end - 1) == end);
        GSYS_ASSERT(stage->has_several_tiers == (utility_tier_end(brain, start) < end));
        for (uint32_t j = 0; j < stage->action_count; j++) validate_action_lane(brain, stage, j);
        for (uint32_t j = stage->action_count; j < utility_padded_count(stage->action_count); j++) {
            GSYS_ASSERT(stage->actions[j / UTILITY_BLOCK_LANES].weight[j % UTILITY_BLOCK_LANES] == 0.0f);
        }
        for (uint32_t j = 1; j < stage->term_block_count; j++) {
            GSYS_ASSERT(stage->terms[j - 1].formula != FORMULA_LINEAR ||
                        stage->terms[j].formula == FORMULA_LINEAR);
        }
        start = end;
    }
    GSYS_ASSERT(start == brain->desc.action_count);
}

// Every brain can be found by name and by number, and fits in the workers' scratch.
static void validate_brains(const gsys_utility *utility) {
    uint32_t count = utility->brains.count;
    gsys_names_validate(&utility->brain_names);
    gsys_map_validate(&utility->brains_by_number);
    GSYS_ASSERT(utility->brain_names.ids.live_count == count);
    GSYS_ASSERT(utility->brains_by_number.count == count && utility->brains_by_name.count == count);
    const char *previous_name = "";
    for (uint32_t i = 0; i < count; i++) {
        uint32_t index = utility->brains_by_name.data[i];
        const utility_brain *brain = utility_brain_at(utility, index);
        const char *name = brain->desc.name;
        GSYS_ASSERT(strcmp(previous_name, name) < 0);
        previous_name = name;

        GSYS_ASSERT(gsys_names_find(&utility->brain_names, name) == index);
        GSYS_ASSERT(utility_brain_number(utility, index) == utility_number_for_name(name));
        GSYS_ASSERT(utility_brain_index(utility, utility_brain_number(utility, index)) == index);
        GSYS_ASSERT(brain->scratch_layout.size <= utility->scratch_size);
        validate_inputs(brain);
        validate_actions(&utility->vocabulary, brain);
        validate_tiers(brain);
        validate_last_fields(brain);
        validate_stages(brain);
    }
}

// ---- State ----

static void validate_agent(const utility_state *state, const utility_brain *brain,
                           const utility_agent *agent) {
    uint32_t action = utility_current_action(agent);
    GSYS_ASSERT(action == GSYS_NONE || action < brain->desc.action_count);
    bool can_have_target = action != GSYS_NONE && brain->actions[action].target_list != GSYS_NONE;
    GSYS_ASSERT(can_have_target || agent->target == 0);
    GSYS_ASSERT(!utility_is_lasting(brain, action) ||
                utility_cooldown_left(state, brain, agent, action) == 0);
}

static void validate_brain_agents(const gsys_utility *utility, uint32_t brain_index) {
    const utility_state *state = &utility->state;
    const utility_brain *brain = utility_brain_at(utility, brain_index);
    const utility_brain_agents *agents = &state->brain_agents.data[brain_index];
    uint64_t count = agents->slots.count;
    GSYS_ASSERT(agents->timers.count == count * brain->timer_count);
    GSYS_ASSERT(agents->weights.count == 0 || agents->weights.count == count * brain->desc.action_count);
    for (uint32_t i = 0; i < agents->timers.count; i++) {
        uint64_t end = agents->timers.data[i];
        GSYS_ASSERT(end <= state->now || end - state->now <= UINT32_MAX);
    }
    for (uint32_t i = 0; i < agents->weights.count; i++) {
        GSYS_ASSERT(utility_is_valid_weight(gsys_float_bits(agents->weights.data[i])));
    }
    for (uint32_t i = 0; i < count; i++) {
        GSYS_ASSERT(gsys_slots_live(&state->slots, agents->slots.data[i]));
        const utility_agent *agent = &state->agents.data[agents->slots.data[i]];
        GSYS_ASSERT(agent->brain == brain_index && agent->dense_index == i);
        validate_agent(state, brain, agent);
    }
}

// Every live agent is among the agents of exactly one brain.
static void validate_agents(const gsys_utility *utility) {
    const utility_state *state = &utility->state;
    gsys_slots_validate(&state->slots);
    GSYS_ASSERT(state->agents.count == state->slots.generations.count);
    GSYS_ASSERT(state->brain_agents.count == utility->brains.count);
    uint64_t agent_count = 0;
    for (uint32_t i = 0; i < state->brain_agents.count; i++) {
        validate_brain_agents(utility, i);
        agent_count += state->brain_agents.data[i].slots.count;
    }
    GSYS_ASSERT(agent_count == state->slots.live_count);
}

static void validate_events(const utility_events *events) {
    for (uint32_t i = 0; i < events->count; i++) {
        uint32_t kind = events->data[i].kind;
        GSYS_ASSERT(kind == GSYS_UTILITY_EVENT_ACTION_LOST || kind == GSYS_UTILITY_EVENT_AGENT_LOST);
    }
}

void gsys_utility_validate(const gsys_instance *instance) {
    const gsys_utility *utility = (const gsys_utility *)instance;
    const utility_state *state = &utility->state;
    validate_vocabulary(&utility->vocabulary);
    validate_brains(utility);
    validate_agents(utility);
    validate_events(&state->events);
    validate_events(&state->pending_events);
    GSYS_ASSERT(state->has_updated ? state->early_imports.count == 0 : state->now == 0);
    for (uint32_t i = 0; i < utility->slots_in_batch.count; i++) {
        GSYS_ASSERT(utility->slots_in_batch.data[i] == 0);
    }
}

#endif
