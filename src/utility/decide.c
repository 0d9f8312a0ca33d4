// Deciding for a batch, a tile of one brain's agents at a time.
//
// The agents' fields are gathered into columns, and each action's terms about them are folded into a column
// of totals. Where that is all there is to a brain, the actions bid for the lanes side by side. Otherwise
// each agent takes a turn of its own from those totals. No lane depends on another, so neither does any
// result on how the batch is split.
#include "turn.h"

typedef struct decide_job {
    utility_call call;
    gsys_utility_choice *choices;
} decide_job;

typedef struct agent_tile {
    const decide_job *job;
    const utility_state *state;
    const utility_brain *brain;
    const utility_crowd *crowd;
    const utility_entry *entries;
    char *scratch;
    uint32_t count;
    uint32_t worker;
    bool has_nan;
    uint32_t rows[UTILITY_TILE];
    uint32_t members[UTILITY_TILE];
    utility_auction auction;
} agent_tile;

static float *column_at(const agent_tile *tile, uint32_t offset, uint32_t index) {
    return (float *)(void *)(tile->scratch + offset) + (size_t)index * UTILITY_TILE;
}

static void fill_lanes(agent_tile *tile) {
    const utility_agent *agents = tile->state->agents.data;
    uint32_t count = tile->count;
    for (uint32_t i = 0; i < count; i++) {
        const utility_agent *agent = &agents[tile->entries[i].slot];
        tile->rows[i] = tile->entries[i].row;
        tile->members[i] = agent->member;
        tile->auction.current[i] = agent->action;
    }
    for (uint32_t i = count; i < utility_whole_groups(count); i++) {
        tile->rows[i] = tile->rows[0];
        tile->members[i] = tile->members[0];
        tile->auction.current[i] = UTILITY_IDLE;
    }
}

// How many of these fields are floats that lie side by side, from the first.
static uint32_t float_run(const utility_input *fields, uint32_t count) {
    uint32_t run = 0;
    while (run < count && fields[run].type == GSYS_UTILITY_FLOAT && fields[run].table == fields->table &&
           fields[run].offset - fields->offset == run * sizeof(float)) {
        run++;
    }
    return run;
}

static void gather_fields(agent_tile *tile) {
    const utility_call *call = &tile->job->call;
    uint32_t field_count = utility_source_count(tile->brain, COST_AGENT_FIELD);
    tile->has_nan = false;
    for (uint32_t at = 0; at < field_count;) {
        const utility_input *field = &tile->brain->sources[at];
        const gsys_span *table = &call->tables[field->table];
        float *column = column_at(tile, 0, at);
        uint32_t run = float_run(field, field_count - at);
        if (run) {
            tile->has_nan |= call->utility->kernels.gather((const char *)table->data + field->offset,
                                                           utility_table_stride(table, field), tile->rows,
                                                           run, tile->count, column);
        } else {
            tile->has_nan |=
                gsys_utility_fields(call, field, tile->rows, utility_whole_groups(tile->count), column);
        }
        at += GSYS_MAX(run, 1);
    }
}

// Writes an action's totals over the agents' fields. A cooldown counts as a veto.
static void total_action(const agent_tile *tile, uint32_t action, float *totals) {
    const utility_plan *plan = &tile->brain->plans[action];
    uint32_t count = tile->count;
    float start = plan->start;
    for (uint32_t i = 0; i < utility_whole_groups(count); i++) totals[i] = start;
    for (uint32_t i = 0; i < plan->agent_fields; i++) {
        const float *inputs = column_at(tile, 0, plan->terms[i].source);
        tile->job->call.utility->kernels.consider(&plan->terms[i], inputs, count, totals);
        if (tile->has_nan) utility_veto_nans(inputs, count, totals);
    }
    if (plan->timer == GSYS_NONE) return;
    const uint64_t *timers = utility_timer(tile->crowd, tile->brain, 0, action);
    size_t width = tile->brain->timer_count;
    uint64_t now = tile->state->now;
    for (uint32_t i = 0; i < count; i++) {
        const float outcomes[] = {totals[i], UTILITY_VETOED}; // a branch here would be a guess
        totals[i] = outcomes[timers[tile->members[i] * width] > now];
    }
}

// Closes the bidding for the lanes that have a winner, and keeps their scores. Returns how many are still
// open.
static uint32_t close_tier(agent_tile *tile, float *scores) {
    utility_auction *auction = &tile->auction;
    uint32_t open = 0;
    for (uint32_t i = 0; i < tile->count; i++) {
        if (auction->best[i] != INFINITY) scores[i] = auction->best[i];
        auction->best[i] = scores[i] > 0.0f ? INFINITY : 0.0f;
        open += auction->winner[i] == GSYS_NONE;
    }
    return open;
}

static void hold_auction(agent_tile *tile, float *scores) {
    const utility_brain *brain = tile->brain;
    const utility_kernels *kernels = &tile->job->call.utility->kernels;
    const gsys_utility_action *actions = brain->desc.actions;
    uint32_t action_count = brain->desc.action_count;
    bool weighted = tile->crowd->weights.count != 0;
    if (weighted) {
        kernels->gather((const char *)tile->crowd->weights.data, action_count * sizeof(float), tile->members,
                        action_count, tile->count, column_at(tile, brain->layout.agent_weights, 0));
    }
    memset(tile->auction.winner, 0xFF, utility_whole_groups(tile->count) * sizeof(uint32_t));
    memset(tile->auction.best, 0, utility_whole_groups(tile->count) * sizeof(float));

    float *totals = column_at(tile, brain->layout.totals, 0);
    for (uint32_t rank = 0; rank < action_count; rank++) {
        uint32_t action = brain->by_tier[rank];
        bool new_tier = rank > 0 && actions[action].tier != actions[brain->by_tier[rank - 1]].tier;
        if (new_tier && close_tier(tile, scores) == 0) return;
        total_action(tile, action, totals);
        utility_bid bid = {.action = action,
                           .weight = actions[action].weight,
                           .inertia = actions[action].inertia,
                           .least = brain->plans[action].least,
                           .totals = totals,
                           .agent_weights =
                               weighted ? column_at(tile, brain->layout.agent_weights, action) : NULL};
        kernels->bid(&bid, tile->count, &tile->auction);
    }
    close_tier(tile, scores);
}

static void decide_by_auction(agent_tile *tile) {
    float scores[UTILITY_TILE];
    hold_auction(tile, scores);
    const utility_plan *plans = tile->brain->plans;
    gsys_utility_choice *choices = tile->job->choices;
    for (uint32_t i = 0; i < tile->count; i++) {
        uint32_t action = tile->auction.winner[i], current = tile->auction.current[i];
        uint32_t previous = current == UTILITY_IDLE ? GSYS_NONE : current;
        choices[tile->entries[i].place] = (gsys_utility_choice){
            .action = action,
            .behaviour = action == GSYS_NONE ? GSYS_NONE : plans[action].behaviour,
            .score = scores[i],
            .target_row = GSYS_NONE,
            .previous = previous,
            .changed = action != previous,
        };
    }
}

static void decide_by_turns(const agent_tile *tile) {
    const utility_brain *brain = tile->brain;
    for (uint32_t action = 0; action < brain->desc.action_count; action++) {
        total_action(tile, action, column_at(tile, brain->layout.totals, action));
    }
    for (uint32_t i = 0; i < tile->count; i++) {
        utility_turn turn;
        gsys_utility_turn_begin(&turn, &tile->job->call, &tile->entries[i], tile->worker);
        gsys_utility_turn_search(&turn, column_at(tile, brain->layout.totals, 0) + i);
        tile->job->choices[tile->entries[i].place] =
            gsys_utility_turn_choice(&turn, gsys_utility_turn_draw(&turn));
    }
}

// Makes the choices the agents' own.
static void commit_choices(const decide_job *job, const utility_entry *entries, uint32_t count) {
    const gsys_utility *utility = job->call.utility;
    const utility_state *state = &utility->state;
    for (uint32_t i = 0; i < count; i++) {
        const gsys_utility_choice *choice = &job->choices[entries[i].place];
        const utility_brain *brain = utility_brain_at(utility, entries[i].brain);
        utility_agent *agent = &state->agents.data[entries[i].slot];
        agent->action = (uint16_t)choice->action; // GSYS_NONE becomes UTILITY_IDLE
        agent->target = choice->target;
        agent->draws++;
        if (!brain->timer_count) continue;
        if (choice->action != choice->previous && utility_is_lasting(brain, choice->previous)) {
            utility_start_cooldown(state, brain, agent, choice->previous);
        }
        if (choice->action != GSYS_NONE && brain->plans[choice->action].timer != GSYS_NONE &&
            !utility_is_lasting(brain, choice->action)) {
            utility_start_cooldown(state, brain, agent, choice->action);
        }
    }
}

static void decide_range(void *context, uint32_t begin, uint32_t end, uint32_t worker) {
    const decide_job *job = context;
    const gsys_utility *utility = job->call.utility;
    agent_tile tile;
    tile.job = job;
    tile.state = &utility->state;
    tile.scratch = utility->scratch + (size_t)worker * utility->scratch_size;
    tile.worker = worker;
    for (; begin < end; begin += tile.count) {
        tile.entries = &utility->entries.data[begin];
        uint32_t number = tile.entries->brain;
        tile.brain = utility_brain_at(utility, number);
        tile.crowd = &utility->state.crowds.data[number];
        tile.count = GSYS_MIN(end - begin, UTILITY_TILE);
        while (tile.entries[tile.count - 1].brain != number) tile.count--;

        fill_lanes(&tile);
        gather_fields(&tile);
        if (tile.brain->calls_host || tile.brain->desc.choose > 1) {
            decide_by_turns(&tile);
        } else {
            decide_by_auction(&tile);
        }
        if (!job->call.calls_host) commit_choices(job, tile.entries, tile.count);
    }
}

gsys_result gsys_utility_decide_many(gsys_utility *utility, const gsys_utility_batch *batch,
                                     const uint32_t *rows, uint32_t stride, uint32_t count,
                                     gsys_utility_choice *choices, gsys_error *error) {
    if (!utility || (count && !choices)) return gsys_fail_plain(error, GSYS_ERR_ARGUMENT);
    GSYS_TRY(gsys_fail_plain(error, utility_writable(utility))); // before the zone: a worker may be calling
    gsys_env *env = &utility->base.env;
    gsys_zone_begin(env, "utility.decide");
    decide_job job = {.choices = choices};
    gsys_result result = gsys_utility_call_open(&job.call, utility, batch, rows, stride, count, error);
    if (result == GSYS_OK) {
        utility->base.busy++;
        gsys_parallel_for(env, count, job.call.calls_host ? UTILITY_TILE / 4 : 4 * UTILITY_TILE, decide_range,
                          &job);
        utility->base.busy--;
        // Callbacks must see every agent as it was, so where there are any, no job commits.
        if (job.call.calls_host) commit_choices(&job, utility->entries.data, count);
    }
    gsys_zone_end(env);
    return result;
}

gsys_result gsys_utility_decide(gsys_utility *utility, const gsys_utility_batch *batch, uint32_t row,
                                gsys_utility_choice *choice, gsys_error *error) {
    return gsys_utility_decide_many(utility, batch, &row, 0, 1, choice, error);
}
