// Deciding for a batch of agents.
//
// The batch is cut into tiles. A tile is up to UTILITY_MAX_LANES agents of one brain, each in a SIMD lane.
// Their fields are gathered into columns, and each action's terms about those fields are combined into a
// column of totals. Then:
// - If the brain always takes the best action and has no callbacks, an argmax over the columns decides.
//   That is several times as fast as a search for each agent.
// - Otherwise each agent runs a scalar search (search.c), starting from those totals.
//
// No lane depends on another, so no result depends on how the batch is split into tiles and jobs.
#include "search.h"

// A vector costs the same however few of its lanes are used. For an agent that is alone in its tile, a scalar
// search that prunes is about 1.5 times as fast as the kernels. For two agents it is slower.
#define MIN_SIMD_AGENTS 2

// The fewest agents that are worth a parallel job.
#define JOB_GRAIN_WITH_CALLBACKS 32
#define JOB_GRAIN (6 * UTILITY_MAX_LANES)

// A job cannot return an error. If a target list passes the limit, the job writes this as the choice's
// `changed`, and the list's index as its `target`. check_list_lengths replaces it before the call returns.
#define LIST_TOO_LONG 2u

typedef struct decide_job {
    utility_batch batch;
    gsys_utility_choice *choices;
} decide_job;

typedef struct utility_tile {
    const utility_batch *batch;
    const utility_kernels *kernels;
    const utility_state *state;
    const utility_brain *brain;
    const utility_brain_agents *brain_agents;
    const utility_batch_item *items;
    char *scratch;
    uint32_t count;
    uint32_t worker;
    bool has_nan; // in any field; a pass to veto NaNs after every term would cost half as much again
    uint32_t rows[UTILITY_MAX_LANES];
    uint32_t dense_indices[UTILITY_MAX_LANES];
    utility_argmax argmax;
    float winning_scores[UTILITY_MAX_LANES]; // kept here when a lane's tier is finished
} utility_tile;

// ---- Columns ----

static float *column_at(const utility_tile *tile, uint32_t byte_offset, uint32_t index) {
    return (float *)(void *)(tile->scratch + byte_offset) + (size_t)index * UTILITY_MAX_LANES;
}

static float *field_column(const utility_tile *tile, uint32_t input) {
    GSYS_ASSERT(input < utility_input_count(tile->brain, INPUT_AGENT_FIELD));
    return column_at(tile, 0, input);
}

static float *totals_column(const utility_tile *tile, uint32_t action) {
    return column_at(tile, tile->brain->scratch_layout.totals, action);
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
        tile->argmax.current_action[i] = agent->action;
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

// Fills an action's column of totals from the agents' fields. A running cooldown counts as a veto.
static void compute_totals(const utility_tile *tile, uint32_t action_index) {
    const utility_action *action = &tile->brain->actions[action_index];
    float *totals = totals_column(tile, action_index);
    uint32_t count = tile->count;
    utility_fill(totals, count, action->initial_total);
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
    compute_totals(tile, action);
    utility_submission submission = {.action = action,
                                     .weight = brain->desc.actions[action].weight,
                                     .inertia = brain->desc.actions[action].inertia,
                                     .min_score = brain->actions[action].min_score,
                                     .totals = totals_column(tile, action),
                                     .agent_weights = agent_weights_column(tile, action)};
    tile->kernels->submit(&submission, tile->count, &tile->argmax);
}

// In each lane that has a best action, saves its score and replaces that with infinity, so that no action of
// a lower tier can win. Returns the number of agents that still have no action.
static uint32_t finish_tier(utility_tile *tile) {
    utility_argmax *argmax = &tile->argmax;
    size_t lanes = utility_padded_count(tile->count);
    uint32_t undecided_count = 0;
    for (size_t i = 0; i < lanes; i++) {
        bool is_undecided = argmax->best_action[i] == GSYS_NONE;
        bool is_saved = argmax->best_score[i] == INFINITY;
        tile->winning_scores[i] = utility_select(is_saved, tile->winning_scores[i], argmax->best_score[i]);
        argmax->best_score[i] = utility_select(is_undecided, 0.0f, INFINITY);
        undecided_count += is_undecided & (i < tile->count);
    }
    return undecided_count;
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
    memset(tile->winning_scores, 0, lanes * sizeof(float));

    for (uint32_t start = 0, end; start < action_count; start = end) {
        end = utility_tier_end(brain, start);
        for (uint32_t i = start; i < end; i++) submit_action(tile, brain->by_tier[i]);
        if (finish_tier(tile) == 0) return;
    }
}

static void decide_by_argmax(utility_tile *tile, gsys_utility_choice *choices) {
    find_best_actions(tile);
    const utility_action *actions = tile->brain->actions;
    for (uint32_t i = 0; i < tile->count; i++) {
        uint32_t action = tile->argmax.best_action[i], current = tile->argmax.current_action[i];
        uint32_t previous = current == UTILITY_NO_ACTION ? GSYS_NONE : current;
        choices[tile->items[i].choice_index] = (gsys_utility_choice){
            .action = action,
            .behaviour = action == GSYS_NONE ? GSYS_NONE : actions[action].behaviour,
            .score = tile->winning_scores[i],
            .target_row = GSYS_NONE,
            .previous = previous,
            .changed = action != previous,
        };
    }
}

// ---- Deciding by search ----

// Runs a search for each agent: from the columns of totals, or else from its fields.
static void decide_by_search(const utility_tile *tile, bool has_totals, gsys_utility_choice *choices) {
    for (uint32_t i = 0; i < tile->count; i++) {
        utility_search search;
        gsys_utility_search_begin(&search, tile->batch, &tile->items[i], tile->worker);
        if (has_totals) {
            gsys_utility_search_best_first(&search, totals_column(tile, 0) + i);
        } else {
            gsys_utility_search_fields(&search);
        }
        gsys_utility_choice *choice = &choices[tile->items[i].choice_index];
        *choice = gsys_utility_search_choice(&search, gsys_utility_search_select(&search));
        if (GSYS_UNLIKELY(search.overlong_list != GSYS_NONE)) {
            *choice = (gsys_utility_choice){.target = search.overlong_list, .changed = LIST_TOO_LONG};
        }
    }
}

// ---- The parallel job ----

static void decide_tile(utility_tile *tile, gsys_utility_choice *choices) {
    const utility_brain *brain = tile->brain;
    if (tile->count < MIN_SIMD_AGENTS && !brain->has_callbacks) {
        decide_by_search(tile, false, choices);
        return;
    }
    fill_lanes(tile);
    gather_fields(tile);
    if (brain->desc.choose == 1 && !brain->has_callbacks) {
        decide_by_argmax(tile, choices);
        return;
    }
    for (uint32_t action = 0; action < brain->desc.action_count; action++) compute_totals(tile, action);
    decide_by_search(tile, true, choices);
}

// Writes the choices for a range of the batch's items, and changes no agent.
static void decide_range(void *context, uint32_t begin, uint32_t end, uint32_t worker) {
    const decide_job *job = context;
    const gsys_utility *utility = job->batch.utility;
    GSYS_ASSERT(end <= utility->batch_items.count);
    utility_tile tile; // an initialiser would also clear its long arrays
    tile.batch = &job->batch;
    tile.kernels = &utility->kernels;
    tile.state = &utility->state;
    tile.scratch = utility_worker_scratch(utility, worker);
    tile.worker = worker;
    for (; begin < end; begin += tile.count) {
        tile.items = &utility->batch_items.data[begin];
        uint32_t brain_index = tile.items[0].brain;
        tile.brain = utility_brain_at(utility, brain_index);
        tile.brain_agents = &utility->state.brain_agents.data[brain_index];
        tile.count = GSYS_MIN(end - begin, UTILITY_MAX_LANES);
        while (tile.items[tile.count - 1].brain != brain_index) tile.count--;
        decide_tile(&tile, job->choices);
    }
}

// ---- After the job ----

// If any target list passed the limit, clears every choice, and fails with the first such agent in the host's
// order.
static gsys_result check_list_lengths(const gsys_utility *utility, gsys_utility_choice *choices,
                                      gsys_error *error) {
    uint32_t count = utility->batch_items.count, failed = 0;
    while (failed < count && choices[failed].changed != LIST_TOO_LONG) failed++;
    if (failed == count) return GSYS_OK;

    const utility_batch_item *item = utility->batch_items.data;
    while (item->choice_index != failed) item++;
    const char *list_name = utility_brain_at(utility, item->brain)->target_lists[choices[failed].target].name;
    const gsys_utility_choice no_choice = {
        .action = GSYS_NONE, .behaviour = GSYS_NONE, .target_row = GSYS_NONE, .previous = GSYS_NONE};
    for (uint32_t i = 0; i < count; i++) choices[i] = no_choice;
    return gsys_fail_item(error, GSYS_ERR_LIMIT, failed,
                          "the list \"%s\" has more than %d candidates for the agent with id %llu", list_name,
                          GSYS_UTILITY_MAX_CANDIDATES,
                          (unsigned long long)utility->state.agents.data[item->slot].id);
}

// A lasting action's cooldown starts when the agent leaves it, and any other's when the agent takes it.
static void start_cooldowns(const utility_state *state, const utility_brain *brain,
                            const utility_agent *agent, const gsys_utility_choice *choice) {
    if (choice->action != choice->previous && utility_is_lasting(brain, choice->previous)) {
        utility_start_cooldown(state, brain, agent, choice->previous);
    }
    if (choice->action == GSYS_NONE || !utility_has_cooldown(brain, choice->action)) return;
    GSYS_ASSERT(utility_cooldown_left(state, brain, agent, choice->action) == 0);
    if (!utility_is_lasting(brain, choice->action))
        utility_start_cooldown(state, brain, agent, choice->action);
}

// Makes each choice its agent's current action. This waits until every agent has decided, because callbacks
// must see all agents as they were before the call.
static void commit_choices(const gsys_utility *utility, const gsys_utility_choice *choices) {
    utility_agent *agents = utility->state.agents.data;
    const utility_batch_item *item = utility->batch_items.data;
    for (uint32_t remaining = utility->batch_items.count; remaining > 0; remaining--, item++) {
        const gsys_utility_choice *choice = &choices[item->choice_index];
        const utility_brain *brain = utility_brain_at(utility, item->brain);
        utility_agent *agent = &agents[item->slot];
        GSYS_ASSERT(choice->previous == utility_current_action(agent));
        agent->action = (uint16_t)choice->action; // GSYS_NONE becomes UTILITY_NO_ACTION
        agent->target = choice->target;
        agent->random_counter++;
        if (brain->timer_count) start_cooldowns(&utility->state, brain, agent, choice);
    }
}

gsys_result gsys_utility_decide_many(gsys_utility *utility, const gsys_utility_batch *batch,
                                     const uint32_t *rows, uint32_t stride, uint32_t count,
                                     gsys_utility_choice *choices, gsys_error *error) {
    if (!utility || (count && !choices)) return gsys_fail_plain(error, GSYS_ERR_ARGUMENT);
    // A callback on a worker must be refused before it can touch the profiler.
    GSYS_TRY(gsys_fail_plain(error, utility_check_writable(utility)));
    gsys_env *env = &utility->base.env;
    gsys_zone_begin(env, "utility.decide");
    decide_job job = {.choices = choices};
    gsys_result result = gsys_utility_batch_prepare(&job.batch, utility, batch, rows, stride, count, error);
    if (result == GSYS_OK) {
        uint32_t grain = job.batch.has_callbacks ? JOB_GRAIN_WITH_CALLBACKS : JOB_GRAIN;
        utility->base.busy++;
        gsys_parallel_for(env, count, grain, decide_range, &job);
        utility->base.busy--;
        if (job.batch.has_callbacks) result = check_list_lengths(utility, choices, error);
    }
    if (result == GSYS_OK) commit_choices(utility, choices);
    gsys_zone_end(env);
    return result;
}

gsys_result gsys_utility_decide(gsys_utility *utility, const gsys_utility_batch *batch, uint32_t row,
                                gsys_utility_choice *choice, gsys_error *error) {
    return gsys_utility_decide_many(utility, batch, &row, 0, 1, choice, error);
}
