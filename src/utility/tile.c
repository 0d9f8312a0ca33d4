// Deciding for a tile, with SIMD across its agents.
//
// The agents' fields are gathered into columns, and each action's terms about those fields are combined into
// a column of totals. Then:
// - If the brain always takes the best action and has no callbacks, an argmax over the columns decides.
//   That is several times as fast as a search for each agent.
// - Otherwise each agent runs a search (search.c), starting from those totals.
#include "tile.h"

#include "search.h"

typedef struct utility_tile {
    const utility_batch *batch;
    const utility_kernels *kernels;
    const utility_state *state;
    const utility_brain *brain;
    const utility_brain_agents *brain_agents;
    const utility_batch_item *items;
    char *scratch;
    uint32_t count;
    bool has_nan; // in any field; a pass to veto NaNs after every term would cost half as much again
    uint32_t rows[UTILITY_MAX_LANES];
    uint32_t dense_indices[UTILITY_MAX_LANES];
    utility_argmax argmax;
} utility_tile;

// ---- Columns ----

static float *column_at(const utility_tile *tile, uint32_t byte_offset, uint32_t index) {
    return (float *)(void *)(tile->scratch + byte_offset) + (size_t)index * UTILITY_MAX_LANES;
}

static float *field_column(const utility_tile *tile, uint32_t input) {
    GSYS_ASSERT(input < utility_input_count(tile->brain, INPUT_AGENT_FIELD));
    return column_at(tile, 0, input);
}

static float *totals_column(const utility_tile *tile, uint32_t position) {
    GSYS_ASSERT(position == 0 || tile->brain->needs_search);
    return column_at(tile, tile->brain->scratch_layout.totals, position);
}

// NULL if every agent's weights are 1.
static float *agent_weights_column(const utility_tile *tile, uint32_t action) {
    if (!tile->brain_agents->weights.count) return NULL;
    return column_at(tile, tile->brain->scratch_layout.agent_weights, action);
}

// The padding lanes repeat the first agent, so that they read valid memory.
static void fill_lanes(utility_tile *tile) {
    const utility_agent *agents = tile->state->agents.data;
    uint32_t count = tile->count;
    for (uint32_t i = 0; i < count; i++) {
        const utility_agent *agent = &agents[tile->items[i].slot];
        GSYS_ASSERT(agent->brain == tile->items[0].brain);
        tile->rows[i] = tile->items[i].row;
        tile->dense_indices[i] = agent->dense_index;
        tile->argmax.current_action[i] = utility_current_action(agent);
    }
    for (uint32_t i = count; i < utility_padded_count(count); i++) {
        tile->rows[i] = tile->rows[0];
        tile->dense_indices[i] = tile->dense_indices[0];
        tile->argmax.current_action[i] = tile->argmax.current_action[0];
    }
}

// Floats go through the gather kernel, which transposes adjacent fields four at a time. Where a unit's inputs
// are adjacent in a struct, that makes a batch about a quarter faster than reading each field by itself.
static void gather_fields(utility_tile *tile) {
    const utility_brain *brain = tile->brain;
    uint32_t field_count = utility_input_count(brain, INPUT_AGENT_FIELD);
    tile->has_nan = false;
    for (uint32_t i = 0; i < field_count; i += brain->inputs[i].gather_width) {
        const utility_input *field = &brain->inputs[i];
        if (field->type == GSYS_UTILITY_FLOAT) {
            const gsys_span *table = &tile->batch->tables[field->table];
            const char *first_row = (const char *)table->data + field->offset;
            tile->has_nan |= tile->kernels->gather(first_row, utility_table_stride(table, field), tile->rows,
                                                   field->gather_width, tile->count, field_column(tile, i));
        } else {
            tile->has_nan |= gsys_utility_read_fields(
                tile->batch, field, tile->rows, utility_padded_count(tile->count), field_column(tile, i));
        }
    }
}

// Fills a column with an action's totals from the agents' fields. A running cooldown counts as a veto.
static void compute_totals(const utility_tile *tile, uint32_t action_index, float *totals) {
    const utility_action *action = &tile->brain->actions[action_index];
    uint32_t count = tile->count;
    tile->kernels->fill(totals, count, action->initial_total);
    for (uint32_t i = 0; i < action->first_target_term; i++) {
        const float *inputs = field_column(tile, action->terms[i].input);
        tile->kernels->apply_term(&action->terms[i], inputs, count, totals);
        if (tile->has_nan) utility_veto_nans(inputs, count, totals);
    }
    if (!utility_has_cooldown(tile->brain, action_index)) return;
    for (uint32_t i = 0; i < count; i++) {
        uint64_t end = *utility_timer(tile->brain_agents, tile->brain, tile->dense_indices[i], action_index);
        totals[i] = utility_select(end > tile->state->now, UTILITY_VETOED, totals[i]);
    }
}

// ---- Deciding by argmax ----

static void submit_action(utility_tile *tile, uint32_t action) {
    const utility_brain *brain = tile->brain;
    float *totals = totals_column(tile, 0); // reusing one column keeps it in the cache
    compute_totals(tile, action, totals);
    utility_submission submission = {.action = action,
                                     .weight = brain->desc.actions[action].weight,
                                     .inertia = brain->desc.actions[action].inertia,
                                     .min_score = brain->actions[action].min_score,
                                     .totals = totals,
                                     .agent_weights = agent_weights_column(tile, action)};
    tile->kernels->submit(&submission, tile->count, &tile->argmax);
}

static void find_best_actions(utility_tile *tile) {
    const utility_brain *brain = tile->brain;
    uint32_t action_count = brain->desc.action_count, lanes = utility_padded_count(tile->count);
    if (tile->brain_agents->weights.count) {
        tile->kernels->gather((const char *)tile->brain_agents->weights.data, action_count * sizeof(float),
                              tile->dense_indices, action_count, tile->count, agent_weights_column(tile, 0));
    }
    memset(tile->argmax.best_action, 0xFF, lanes * sizeof(uint32_t)); // GSYS_NONE
    memset(tile->argmax.best_score, 0, lanes * sizeof(float));
    memset(tile->argmax.winning_score, 0, lanes * sizeof(float));

    for (uint32_t start = 0, end; start < action_count; start = end) {
        end = utility_tier_end(brain, start);
        for (uint32_t i = start; i < end; i++) submit_action(tile, brain->by_tier[i]);
        if (tile->kernels->finish_tier(tile->count, &tile->argmax)) return;
    }
}

static void decide_by_argmax(utility_tile *tile, gsys_utility_choice *choices) {
    find_best_actions(tile);
    const utility_argmax *argmax = &tile->argmax;
    const utility_batch_item *items = tile->items;
    const utility_action *actions = tile->brain->actions;
    for (size_t i = 0, count = tile->count; i < count; i++) {
        utility_set_plain_choice(&choices[items[i].choice_index], actions, argmax->best_action[i],
                                 argmax->winning_score[i], argmax->current_action[i]);
    }
}

// ---- Deciding by search ----

static void decide_by_search(const utility_tile *tile, uint32_t worker, gsys_utility_choice *choices) {
    for (uint32_t position = 0; position < tile->brain->desc.action_count; position++) {
        compute_totals(tile, tile->brain->by_tier[position], totals_column(tile, position));
    }
    for (uint32_t i = 0; i < tile->count; i++) {
        const utility_batch_item *item = &tile->items[i];
        gsys_utility_search(tile->batch, item, worker, totals_column(tile, 0) + i,
                            &choices[item->choice_index]);
    }
}

void gsys_utility_decide_tile(const utility_batch *batch, const utility_batch_item *items, uint32_t count,
                              uint32_t worker, gsys_utility_choice *choices) {
    GSYS_ASSERT(count > 0 && count <= UTILITY_MAX_LANES);
    const gsys_utility *utility = batch->utility;
    utility_tile tile; // an initialiser would also clear its long arrays
    tile.batch = batch;
    tile.kernels = &utility->kernels;
    tile.state = &utility->state;
    tile.brain = utility_brain_at(utility, items->brain);
    tile.brain_agents = &utility->state.brain_agents.data[items->brain];
    tile.items = items;
    tile.scratch = utility_worker_scratch(utility, worker);
    tile.count = count;
    fill_lanes(&tile);
    gather_fields(&tile);
    if (tile.brain->needs_search) {
        decide_by_search(&tile, worker, choices);
    } else {
        decide_by_argmax(&tile, choices);
    }
}
