// The calls that decide, for one agent or for a batch.
//
// An agent is scored in one of two ways, which give the same bits:
// - Alone, with SIMD across its brain's terms and actions (blocks.h).
// - In a tile of agents that share a brain, with SIMD across the agents (tile.c).
//
// So no result depends on how agents are split into calls, jobs and tiles.
#include "search.h"
#include "tile.h"

// A tile has a fixed cost for each term, so a few agents are faster when each is scored alone. These are the
// measured break-even points. Scoring alone gains from wider vectors, and from enough terms to fill them.
#define MIN_TILE_PORTABLE 3
#define MIN_TILE_FEW_TERMS 5
#define MIN_TILE_128 7
#define MIN_TILE_256 10
#define FEW_TERMS 32 // in a brain's first stage

// The fewest agents that are worth a parallel job.
#define JOB_GRAIN_WITH_CALLBACKS 32
#define JOB_GRAIN (12 * UTILITY_MAX_LANES)

typedef struct decide_job {
    utility_batch batch;
    gsys_utility_choice *choices;
} decide_job;

// ---- Choosing ----

// Writes the choice of an agent whose brain needs no search, and changes no agent.
static GSYS_ALWAYS_INLINE void choose_alone(const utility_batch *batch, const utility_brain *brain,
                                            const utility_agent *agent, uint32_t row, char *scratch,
                                            gsys_utility_choice *choice) {
    const gsys_utility *utility = batch->utility;
    utility_agent_view view;
    utility_view_agent(&view, &utility->state, brain, agent);
    view.fields = utility_agent_fields(batch, brain, row, scratch);
    float *ys = (float *)(void *)(scratch + brain->scratch_layout.ys);
    const utility_stage *stage = brain->blocks.stages;
    for (uint32_t remaining = brain->blocks.stage_count; remaining > 0; remaining--, stage++) {
        utility_best best = utility->kernels.choose(stage, &view, ys);
        if (GSYS_UNLIKELY(gsys_float_bits(best.score) == 0)) continue;
        uint32_t action = brain->by_tier[stage->first_position + best.position];
        utility_set_plain_choice(choice, brain->actions, action, best.score, view.current_action);
        return;
    }
    utility_set_plain_choice(choice, brain->actions, GSYS_NONE, 0.0f, view.current_action);
}

static void decide_each_alone(const decide_job *job, const utility_brain *brain,
                              const utility_batch_item *items, uint32_t count, uint32_t worker) {
    const gsys_utility *utility = job->batch.utility;
    for (const utility_batch_item *item = items; item < items + count; item++) {
        gsys_utility_choice *choice = &job->choices[item->choice_index];
        if (brain->needs_search) {
            gsys_utility_search(&job->batch, item, worker, NULL, choice);
        } else {
            choose_alone(&job->batch, brain, &utility->state.agents.data[item->slot], item->row,
                         utility_worker_scratch(utility, worker), choice);
        }
    }
}

static uint32_t min_tile_agents(const utility_brain *brain, gsys_simd simd) {
    if (simd == GSYS_SIMD_NONE) return MIN_TILE_PORTABLE;
    const utility_blocks *blocks = &brain->blocks;
    if (blocks->stage_count == 0 || blocks->stages[0].term_count <= FEW_TERMS) return MIN_TILE_FEW_TERMS;
    return simd == GSYS_SIMD_128 ? MIN_TILE_128 : MIN_TILE_256;
}

// Writes the choices for a range of the batch's items, and changes no agent.
static void decide_range(void *context, uint32_t begin, uint32_t end, uint32_t worker) {
    const decide_job *job = context;
    const gsys_utility *utility = job->batch.utility;
    GSYS_ASSERT(end <= utility->batch_items.count);
    for (uint32_t count; begin < end; begin += count) {
        const utility_batch_item *items = &utility->batch_items.data[begin];
        count = GSYS_MIN(end - begin, UTILITY_MAX_LANES);
        while (items[count - 1].brain != items->brain) count--;
        const utility_brain *brain = utility_brain_at(utility, items->brain);
        if (count >= min_tile_agents(brain, utility->base.env.simd)) {
            gsys_utility_decide_tile(&job->batch, items, count, worker, job->choices);
        } else {
            decide_each_alone(job, brain, items, count, worker);
        }
    }
}

// ---- After choosing ----

// If any target list passed the limit, clears every choice, and fails with the first such agent in the host's
// order.
static gsys_result check_list_lengths(const gsys_utility *utility, const utility_batch_item *items,
                                      uint32_t count, gsys_utility_choice *choices, gsys_error *error) {
    uint32_t failed = 0;
    while (failed < count && choices[failed].changed != UTILITY_LIST_TOO_LONG) failed++;
    if (failed == count) return GSYS_OK;

    const utility_batch_item *item = items;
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

// Makes a choice the agent's current action.
static inline void commit_choice(const utility_state *state, const utility_brain *brain, utility_agent *agent,
                                 const gsys_utility_choice *choice) {
    GSYS_ASSERT(choice->previous == utility_current_action(agent));
    agent->action = (uint16_t)choice->action; // GSYS_NONE becomes UTILITY_NO_ACTION
    agent->target = choice->target;
    agent->random_counter++;
    if (brain->timer_count) start_cooldowns(state, brain, agent, choice);
}

// ---- The public calls ----

static gsys_result decide_for_rows(gsys_utility *utility, const gsys_utility_batch *host_batch,
                                   const uint32_t *rows, uint32_t stride, uint32_t count,
                                   gsys_utility_choice *choices, gsys_error *error) {
    decide_job job = {.choices = choices};
    GSYS_TRY(gsys_utility_batch_prepare(&job.batch, utility, host_batch, rows, stride, count, error));
    uint32_t grain = job.batch.has_callbacks ? JOB_GRAIN_WITH_CALLBACKS : JOB_GRAIN;
    utility->base.busy++;
    gsys_parallel_for(&utility->base.env, count, grain, decide_range, &job);
    utility->base.busy--;

    const utility_batch_item *items = utility->batch_items.data;
    if (job.batch.has_callbacks) GSYS_TRY(check_list_lengths(utility, items, count, choices, error));
    // This waits until every agent has decided, because callbacks must see all agents as they were before.
    for (uint32_t i = 0; i < count; i++) {
        commit_choice(&utility->state, utility_brain_at(utility, items[i].brain),
                      &utility->state.agents.data[items[i].slot], &choices[items[i].choice_index]);
    }
    return GSYS_OK;
}

gsys_result gsys_utility_decide_many(gsys_utility *utility, const gsys_utility_batch *batch,
                                     const uint32_t *rows, uint32_t stride, uint32_t count,
                                     gsys_utility_choice *choices, gsys_error *error) {
    if (count && !choices) return gsys_fail_plain(error, GSYS_ERR_ARGUMENT);
    // A callback on a worker must be refused before it can touch the profiler.
    GSYS_TRY(gsys_fail_plain(error, utility_check_writable(utility)));
    gsys_zone_begin(&utility->base.env, "utility.decide");
    gsys_result result = decide_for_rows(utility, batch, rows, stride, count, choices, error);
    gsys_zone_end(&utility->base.env);
    return result;
}

// Takes the batch and the item by value, so that the caller can keep them in registers.
static gsys_result search_for_item(utility_batch batch, utility_batch_item item, gsys_utility_choice *choice,
                                   gsys_error *error) {
    gsys_utility *utility = batch.utility;
    batch.host_mode = gsys_fp_enter();
    utility->base.busy++;
    gsys_utility_search(&batch, &item, 0, NULL, choice);
    utility->base.busy--;
    gsys_fp_leave(batch.host_mode);
    GSYS_TRY(check_list_lengths(utility, &item, 1, choice, error));
    commit_choice(&utility->state, utility_brain_at(utility, item.brain),
                  &utility->state.agents.data[item.slot], choice);
    return GSYS_OK;
}

// The same as decide_for_rows, without a list of items or a job.
static gsys_result decide_for_row(gsys_utility *utility, const gsys_utility_batch *host_batch, uint32_t row,
                                  gsys_utility_choice *choice, gsys_error *error) {
    utility_batch batch;
    GSYS_TRY(utility_batch_open(&batch, utility, host_batch, error));
    utility_batch_item item = {.row = row};
    GSYS_TRY(
        utility_find_agent(&batch.agents, &utility->state.slots, utility->state.agents.data, &item, error));
    const utility_brain *brain = utility_brain_at(utility, item.brain);
    uint32_t row_limit;
    GSYS_TRY(utility_check_tables(&batch, brain, 0, &row_limit, error));
    GSYS_TRY(utility_check_row(&item, row_limit, error));
    if (brain->needs_search) return search_for_item(batch, item, choice, error);

    utility_agent *agent = &utility->state.agents.data[item.slot];
    gsys_fp_mode host_mode = gsys_fp_enter();
    choose_alone(&batch, brain, agent, row, utility_worker_scratch(utility, 0), choice);
    gsys_fp_leave(host_mode);
    commit_choice(&utility->state, brain, agent, choice);
    return GSYS_OK;
}

gsys_result gsys_utility_decide(gsys_utility *utility, const gsys_utility_batch *batch, uint32_t row,
                                gsys_utility_choice *choice, gsys_error *error) {
    if (!choice) return gsys_fail_plain(error, GSYS_ERR_ARGUMENT);
    GSYS_TRY(gsys_fail_plain(error, utility_check_writable(utility)));
    gsys_zone_begin(&utility->base.env, "utility.decide");
    gsys_result result = decide_for_row(utility, batch, row, choice, error);
    gsys_zone_end(&utility->base.env);
    return result;
}
