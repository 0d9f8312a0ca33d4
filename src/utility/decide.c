// Deciding for a batch, a tile of one brain's agents at a time.
//
// The agents' fields are gathered into columns, and each action's terms about them are folded into a column
// of totals. Where that is all there is to a brain, the actions bid for the lanes side by side, those of a
// large tier through the sieve. Otherwise each agent takes a turn of its own from those totals. No lane
// depends on another, so neither does any result on how the batch is split.
#include "tile.h"

// As the `changed` of a choice, until the call has looked: one of its lists is too long. `target` is its
// place.
#define LIST_TOO_LONG 2u

typedef struct decide_job {
    utility_call call;
    gsys_utility_choice *choices;
} decide_job;

static void fill_lanes(utility_tile *tile) {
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
        tile->auction.current[i] = tile->auction.current[0];
    }
}

static void gather_fields(utility_tile *tile) {
    const utility_call *call = tile->call;
    uint32_t field_count = utility_source_count(tile->brain, COST_AGENT_FIELD);
    tile->has_nan = false;
    for (uint32_t at = 0; at < field_count;) {
        const utility_input *field = &tile->brain->sources[at];
        const gsys_span *table = &call->tables[field->table];
        float *column = utility_column(tile, 0, at);
        if (field->type == GSYS_UTILITY_FLOAT) {
            tile->has_nan |= tile->kernels->gather((const char *)table->data + field->offset,
                                                   utility_table_stride(table, field), tile->rows, field->run,
                                                   tile->count, column);
        } else {
            tile->has_nan |=
                gsys_utility_fields(call, field, tile->rows, utility_whole_groups(tile->count), column);
        }
        at += field->run;
    }
}

// Writes an action's totals over the agents' fields. A cooldown counts as a veto.
static void total_action(const utility_tile *tile, uint32_t action) {
    float *totals = utility_column(tile, tile->brain->layout.totals, action);
    const utility_plan *plan = &tile->brain->plans[action];
    uint32_t count = tile->count;
    utility_fill(totals, count, plan->start);
    for (uint32_t i = 0; i < plan->agent_fields; i++) {
        const float *inputs = utility_column(tile, 0, plan->terms[i].source);
        tile->kernels->consider(&plan->terms[i], inputs, count, totals);
        if (tile->has_nan) utility_veto_nans(inputs, count, totals);
    }
    if (plan->timer == GSYS_NONE) return;
    for (uint32_t i = 0; i < count; i++) {
        totals[i] = utility_select(utility_is_cooling(tile, plan, i), UTILITY_VETOED, totals[i]);
    }
}

// Ends the bidding in lanes that have a winner, with a score that none can beat. Returns how many are open.
static uint32_t close_tier(utility_tile *tile) {
    utility_auction *auction = &tile->auction;
    uint32_t open = 0;
    size_t lanes = utility_whole_groups(tile->count);
    for (size_t i = 0; i < lanes; i++) {
        bool is_open = auction->winner[i] == GSYS_NONE;
        tile->scores[i] = utility_select(auction->best[i] == INFINITY, tile->scores[i], auction->best[i]);
        auction->best[i] = utility_select(is_open, 0.0f, INFINITY);
        open += is_open & (i < tile->count);
    }
    return open;
}

void gsys_utility_bid(utility_tile *tile, uint32_t action) {
    const utility_brain *brain = tile->brain;
    total_action(tile, action);
    utility_bid bid = {.action = action,
                       .weight = brain->desc.actions[action].weight,
                       .inertia = brain->desc.actions[action].inertia,
                       .least = brain->plans[action].least,
                       .totals = utility_column(tile, brain->layout.totals, action),
                       .agent_weights = utility_weight_column(tile, action)};
    tile->kernels->bid(&bid, tile->count, &tile->auction);
}

static void hold_auction(utility_tile *tile) {
    const utility_brain *brain = tile->brain;
    uint32_t action_count = brain->desc.action_count, lanes = utility_whole_groups(tile->count);
    if (tile->crowd->weights.count) {
        tile->kernels->gather((const char *)tile->crowd->weights.data, action_count * sizeof(float),
                              tile->members, action_count, tile->count, utility_weight_column(tile, 0));
    }
    memset(tile->auction.winner, 0xFF, lanes * sizeof(uint32_t));
    memset(tile->auction.best, 0, lanes * sizeof(float));
    memset(tile->scores, 0, lanes * sizeof(float));

    for (uint32_t rank = 0; rank < action_count;) {
        uint32_t sieved[GSYS_UTILITY_MAX_ACTIONS], sieved_count = 0;
        for (uint32_t end = utility_tier_end(brain, rank); rank < end; rank++) {
            uint32_t action = brain->by_tier[rank];
            if (brain->plans[action].sieved) {
                sieved[sieved_count++] = action;
            } else {
                gsys_utility_bid(tile, action);
            }
        }
        if (sieved_count) gsys_utility_sieve(tile, sieved, sieved_count);
        if (close_tier(tile) == 0) return;
    }
}

static void decide_by_auction(utility_tile *tile, gsys_utility_choice *choices) {
    hold_auction(tile);
    const utility_plan *plans = tile->brain->plans;
    for (uint32_t i = 0; i < tile->count; i++) {
        uint32_t action = tile->auction.winner[i], current = tile->auction.current[i];
        uint32_t previous = current == UTILITY_IDLE ? GSYS_NONE : current;
        choices[tile->entries[i].place] = (gsys_utility_choice){
            .action = action,
            .behaviour = action == GSYS_NONE ? GSYS_NONE : plans[action].behaviour,
            .score = tile->scores[i],
            .target_row = GSYS_NONE,
            .previous = previous,
            .changed = action != previous,
        };
    }
}

// Writes an action's weighted total, supposing that every term not yet read gives its highest value.
static void hope_action(const utility_tile *tile, uint32_t action, float *restrict hopes) {
    const utility_plan *plan = &tile->brain->plans[action];
    size_t lanes = utility_whole_groups(tile->count);
    memcpy(hopes, utility_column(tile, tile->brain->layout.totals, action), lanes * sizeof *hopes);
    for (uint32_t t = plan->agent_fields; t < plan->term_count; t++) {
        const utility_term term = plan->terms[t];
        if (term.combine == GSYS_UTILITY_PRODUCT) {
            for (size_t i = 0; i < lanes; i++) hopes[i] *= term.ceiling;
        } else {
            for (size_t i = 0; i < lanes; i++) hopes[i] = utility_fold(&term, hopes[i], term.ceiling);
        }
    }
    float weight = tile->brain->desc.actions[action].weight;
    for (size_t i = 0; i < lanes; i++) hopes[i] *= weight;
}

static void decide_by_turns(const utility_tile *tile, gsys_utility_choice *choices) {
    const utility_layout *layout = &tile->brain->layout;
    for (uint32_t action = 0; action < tile->brain->desc.action_count; action++) {
        total_action(tile, action);
        hope_action(tile, action, utility_column(tile, layout->hopes, action));
    }
    for (uint32_t i = 0; i < tile->count; i++) {
        utility_turn turn;
        gsys_utility_turn_begin(&turn, tile->call, &tile->entries[i], tile->worker);
        gsys_utility_turn_search(&turn, utility_column(tile, layout->totals, 0) + i,
                                 utility_column(tile, layout->hopes, 0) + i);
        gsys_utility_choice *choice = &choices[tile->entries[i].place];
        *choice = gsys_utility_turn_choice(&turn, gsys_utility_turn_draw(&turn));
        if (GSYS_UNLIKELY(turn.long_list != GSYS_NONE)) {
            *choice = (gsys_utility_choice){.target = turn.long_list, .changed = LIST_TOO_LONG};
        }
    }
}

static void start_cooldowns(const utility_state *state, const utility_brain *brain,
                            const utility_agent *agent, const gsys_utility_choice *choice) {
    if (choice->action != choice->previous && utility_is_lasting(brain, choice->previous)) {
        utility_start_cooldown(state, brain, agent, choice->previous);
    }
    if (choice->action != GSYS_NONE && brain->plans[choice->action].timer != GSYS_NONE &&
        !utility_is_lasting(brain, choice->action)) {
        utility_start_cooldown(state, brain, agent, choice->action);
    }
}

// Makes the choices the agents' own.
static void commit_choices(const decide_job *job, const utility_entry *entries, uint32_t count) {
    const gsys_utility *utility = job->call.utility;
    const gsys_utility_choice *choices = job->choices;
    utility_agent *agents = utility->state.agents.data;
    for (const utility_entry *entry = entries, *end = entries + count; entry < end;) {
        uint32_t number = entry->brain;
        const utility_brain *brain = utility_brain_at(utility, number);
        bool timed = brain->timer_count != 0;
        for (; entry < end && entry->brain == number; entry++) {
            const gsys_utility_choice *choice = &choices[entry->place];
            utility_agent *agent = &agents[entry->slot];
            agent->action = (uint16_t)choice->action; // GSYS_NONE becomes UTILITY_IDLE
            agent->target = choice->target;
            agent->draws++;
            if (timed) start_cooldowns(&utility->state, brain, agent, choice);
        }
    }
}

// Names the first agent, in the host's order, that has too many candidates, and then clears every choice.
static gsys_result check_lists(const decide_job *job, uint32_t count, gsys_error *error) {
    const gsys_utility *utility = job->call.utility;
    uint32_t place = 0;
    while (place < count && job->choices[place].changed != LIST_TOO_LONG) place++;
    if (place == count) return GSYS_OK;
    const utility_entry *entry = utility->entries.data;
    while (entry->place != place) entry++;
    const char *list = utility_brain_at(utility, entry->brain)->lists[job->choices[place].target].name;
    const gsys_utility_choice none = {
        .action = GSYS_NONE, .behaviour = GSYS_NONE, .target_row = GSYS_NONE, .previous = GSYS_NONE};
    for (uint32_t i = 0; i < count; i++) job->choices[i] = none;
    return gsys_fail_item(error, GSYS_ERR_LIMIT, place,
                          "the list \"%s\" has more than %d candidates for the agent with id %llu", list,
                          GSYS_UTILITY_MAX_CANDIDATES,
                          (unsigned long long)utility->state.agents.data[entry->slot].id);
}

static void decide_range(void *context, uint32_t begin, uint32_t end, uint32_t worker) {
    const decide_job *job = context;
    const gsys_utility *utility = job->call.utility;
    utility_tile tile;
    tile.call = &job->call;
    tile.kernels = &utility->kernels;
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
        if (utility_is_plain(tile.brain)) {
            decide_by_auction(&tile, job->choices);
        } else {
            decide_by_turns(&tile, job->choices);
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
        gsys_parallel_for(env, count, job.call.calls_host ? 32 : 2 * UTILITY_TILE, decide_range, &job);
        utility->base.busy--;
        // Callbacks must see every agent as it was, so where there are any, no job commits.
        if (job.call.calls_host) result = check_lists(&job, count, error);
        if (job.call.calls_host && result == GSYS_OK) commit_choices(&job, utility->entries.data, count);
    }
    gsys_zone_end(env);
    return result;
}

gsys_result gsys_utility_decide(gsys_utility *utility, const gsys_utility_batch *batch, uint32_t row,
                                gsys_utility_choice *choice, gsys_error *error) {
    return gsys_utility_decide_many(utility, batch, &row, 0, 1, choice, error);
}
