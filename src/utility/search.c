// One agent's decision, by branch and bound.
//
// An option's upper bound is its score if every term that is not yet applied gave its highest value. An
// option is pruned as soon as its bound is too low for the shortlist. This keeps the public promise that a
// callback is called only while an action that uses it can still win. Even with cheap callbacks, it makes a
// batch 1.5 to 3 times as fast as scoring every option.
#include "search.h"

// The callback cache holds the bits of floats, and this NaN marks an empty entry. A NaN from a callback is
// cached as another NaN.
#define NOT_CACHED 0xFFFFFFFFu

static void clear_cache(uint32_t *cache, size_t count) {
    if (count) memset(cache, 0xFF, count * sizeof *cache);
}

// The agent's cache has an entry for each callback about the agent.
static uint32_t *agent_cache(const utility_search *search) {
    return (uint32_t *)(void *)(search->scratch + search->brain->scratch_layout.callback_cache);
}

void gsys_utility_search_begin(utility_search *search, const utility_batch *batch,
                               const utility_batch_item *item, uint32_t worker) {
    const utility_state *state = &batch->utility->state;
    GSYS_ASSERT(gsys_slots_live(&state->slots, item->slot));
    const utility_agent *agent = &state->agents.data[item->slot];
    const utility_brain *brain = utility_brain_at(batch->utility, agent->brain);
    // Field by field, because an initialiser would also clear the two long arrays.
    search->batch = batch;
    search->brain = brain;
    search->agent = agent;
    search->scratch = utility_worker_scratch(batch->utility, worker);
    search->query = (gsys_utility_query){.agent = gsys_slots_handle(&state->slots, item->slot),
                                         .id = agent->id,
                                         .row = item->row,
                                         .target_row = GSYS_NONE,
                                         .worker = worker};
    search->agent_weights =
        utility_weights(&state->brain_agents.data[agent->brain], brain, agent->dense_index);
    search->random_counter = agent->random_counter;
    search->current_action = utility_current_action(agent);
    search->current_target = agent->target;
    search->overlong_list = GSYS_NONE;
    search->shortlist_count = 0;
    for (uint32_t i = 0; i < brain->target_list_count; i++) search->candidate_counts[i] = UTILITY_NOT_LISTED;
    clear_cache(agent_cache(search), utility_input_count(brain, INPUT_AGENT_CALLBACK));
}

// ---- Inputs and candidates ----

static gsys_utility_candidate *candidates_of(const utility_search *search, const utility_target_list *list) {
    return (gsys_utility_candidate *)(void *)(search->scratch + list->scratch_offset);
}

// A list's cache follows its candidates. For each candidate, it has an entry for each callback about a
// target.
static uint32_t *target_cache(const utility_search *search, const utility_target_list *list) {
    return (uint32_t *)(void *)(candidates_of(search, list) + list->capacity);
}

static void list_candidates(utility_search *search, uint32_t list_index) {
    const utility_target_list *list = &search->brain->target_lists[list_index];
    gsys_fp_leave(search->batch->host_mode);
    uint32_t count = list->callback(list->user, &search->query, candidates_of(search, list), list->capacity);
    gsys_fp_enter();
    count = GSYS_MIN(count, list->capacity);
    if (count > GSYS_UTILITY_MAX_CANDIDATES && search->overlong_list == GSYS_NONE) {
        search->overlong_list = list_index;
    }
    size_t callback_count = utility_input_count(search->brain, INPUT_TARGET_CALLBACK);
    clear_cache(target_cache(search, list), count * callback_count);
    search->candidate_counts[list_index] = (uint16_t)count;
}

const gsys_utility_candidate *gsys_utility_search_candidates(utility_search *search, uint32_t action,
                                                             uint32_t *count) {
    static const gsys_utility_candidate no_target = {.row = GSYS_NONE};
    uint32_t list_index = search->brain->actions[action].target_list;
    if (list_index == GSYS_NONE) {
        *count = 1;
        return &no_target;
    }
    if (search->candidate_counts[list_index] == UTILITY_NOT_LISTED) list_candidates(search, list_index);
    *count = search->candidate_counts[list_index];
    return candidates_of(search, &search->brain->target_lists[list_index]);
}

bool gsys_utility_search_is_capped(const utility_search *search, uint32_t action) {
    uint32_t list_index = search->brain->actions[action].target_list;
    if (list_index == GSYS_NONE) return false;
    GSYS_ASSERT(search->candidate_counts[list_index] != UTILITY_NOT_LISTED);
    return search->candidate_counts[list_index] == search->brain->target_lists[list_index].capacity;
}

static inline float call_once(const utility_search *search, const utility_input *input,
                              const gsys_utility_query *query, uint32_t *cached_bits) {
    if (*cached_bits == NOT_CACHED) {
        gsys_fp_leave(search->batch->host_mode);
        float value = input->callback(input->user, query);
        gsys_fp_enter();
        *cached_bits = gsys_float_is_nan(value) ? GSYS_FLOAT_NAN_BITS : gsys_float_bits(value);
    }
    return gsys_float_from_bits(*cached_bits);
}

// An explanation shows this value, so every NaN is given the same bits.
static float read_field(const utility_search *search, const utility_input *field, uint32_t row) {
    float value;
    bool is_nan = gsys_utility_read_fields(search->batch, field, &row, 1, &value);
    return is_nan ? gsys_float_from_bits(GSYS_FLOAT_NAN_BITS) : value;
}

static GSYS_ALWAYS_INLINE float read_input(utility_search *search, uint32_t action, uint32_t candidate,
                                           const utility_term *term) {
    const utility_brain *brain = search->brain;
    const utility_input *input = &brain->inputs[term->input];
    uint32_t index_in_kind = term->input - brain->first_input[input->kind];
    if (input->kind == INPUT_AGENT_FIELD) return read_field(search, input, search->query.row);
    if (input->kind == INPUT_AGENT_CALLBACK) {
        return call_once(search, input, &search->query, agent_cache(search) + index_in_kind);
    }
    uint32_t list_index = brain->actions[action].target_list;
    GSYS_ASSERT(list_index != GSYS_NONE && search->candidate_counts[list_index] != UTILITY_NOT_LISTED);
    GSYS_ASSERT(candidate < search->candidate_counts[list_index]);
    const utility_target_list *list = &brain->target_lists[list_index];
    const gsys_utility_candidate *target = &candidates_of(search, list)[candidate];
    if (input->kind == INPUT_TARGET_FIELD) return read_field(search, input, target->row);

    gsys_utility_query query = search->query;
    query.target = target->id;
    query.target_row = target->row;
    size_t first_entry = (size_t)candidate * utility_input_count(brain, INPUT_TARGET_CALLBACK);
    return call_once(search, input, &query, target_cache(search, list) + first_entry + index_in_kind);
}

float gsys_utility_search_input(utility_search *search, uint32_t action, uint32_t candidate,
                                const utility_term *term) {
    return read_input(search, action, candidate, term);
}

// ---- The shortlist ----

static bool is_better(utility_option a, utility_option b) {
    if (a.score != b.score) return a.score > b.score;
    if (a.is_current != b.is_current) return a.is_current;
    return a.action != b.action ? a.action < b.action : a.candidate < b.candidate;
}

// Whether a score reaches the brain's `within` fraction of the best score so far.
static bool is_close_to_best(const utility_search *search, float score) {
    GSYS_ASSERT(search->shortlist_count > 0);
    return score >= search->shortlist[0].score * search->brain->desc.within;
}

// Whether the best option so far is the current one and has inertia. If it stays the best, the agent keeps it
// and there is no random choice.
static bool keeps_current_option(const utility_search *search) {
    if (search->shortlist_count == 0) return false;
    const utility_option *best = &search->shortlist[0];
    return best->is_current && search->brain->desc.actions[best->action].inertia > 1.0f;
}

static inline bool qualifies_for_shortlist(const utility_search *search, utility_option option) {
    uint32_t count = search->shortlist_count;
    if (option.score < search->brain->actions[option.action].min_score) return false;
    if (count == 0) return true;
    bool is_full = count == search->brain->desc.choose;
    if (is_full && !is_better(option, search->shortlist[count - 1])) return false;
    return is_close_to_best(search, option.score);
}

// Inserts in sorted order. A full shortlist loses its last option.
static void insert_in_shortlist(utility_search *search, utility_option option) {
    GSYS_ASSERT(qualifies_for_shortlist(search, option));
    const gsys_utility_action *actions = search->brain->desc.actions;
    GSYS_ASSERT(!search->shortlist_count ||
                actions[option.action].tier == actions[search->shortlist[0].action].tier);
    if (search->shortlist_count < search->brain->desc.choose) search->shortlist_count++;
    uint32_t index = search->shortlist_count - 1;
    for (; index > 0 && is_better(option, search->shortlist[index - 1]); index--) {
        search->shortlist[index] = search->shortlist[index - 1];
    }
    search->shortlist[index] = option;
}

void gsys_utility_search_submit(utility_search *search, utility_option option) {
    if (qualifies_for_shortlist(search, option)) insert_in_shortlist(search, option);
}

// ---- The result ----

// Weighted random selection: each option's chance is in proportion to its score.
const utility_option *gsys_utility_search_select(utility_search *search) {
    const utility_option *options = search->shortlist;
    if (search->shortlist_count == 0) return NULL;
    if (search->shortlist_count == 1) return options;
    if (keeps_current_option(search)) search->shortlist_count = 1;
    while (!is_close_to_best(search, options[search->shortlist_count - 1].score)) search->shortlist_count--;

    double score_sum = 0;
    for (uint32_t i = 0; i < search->shortlist_count; i++) score_sum += options[i].score;
    uint64_t random_53_bits =
        gsys_hash_bytes(&search->random_counter, sizeof search->random_counter, 0) >> (64 - 53);
    double remainder = score_sum * 0x1p-53 * (double)random_53_bits;
    const utility_option *chosen = options, *last = options + search->shortlist_count - 1;
    for (; chosen < last && remainder >= chosen->score; chosen++) remainder -= chosen->score;
    return chosen;
}

void gsys_utility_search_choice(const utility_search *search, const utility_option *chosen,
                                gsys_utility_choice *choice) {
    const utility_brain *brain = search->brain;
    utility_set_plain_choice(choice, brain->actions, chosen ? chosen->action : GSYS_NONE,
                             chosen ? chosen->score : 0.0f, search->current_action);
    uint32_t list_index = chosen ? brain->actions[chosen->action].target_list : GSYS_NONE;
    if (list_index != GSYS_NONE) {
        GSYS_ASSERT(chosen->candidate < search->candidate_counts[list_index]);
        const gsys_utility_candidate *target =
            &candidates_of(search, &brain->target_lists[list_index])[chosen->candidate];
        choice->target = target->id;
        choice->target_row = target->row;
    }
    choice->previous_target = search->current_target;
    choice->changed = !utility_is_current(search, choice->action, choice->target);
}

// ---- Best-first search ----

// The highest total that an action can reach, if its terms before `next_term` have given `total`.
static inline float highest_total(const utility_action *action, uint32_t next_term, float total) {
    for (uint32_t i = next_term; i < action->term_count; i++) {
        total = utility_combine(&action->terms[i], total, action->terms[i].max_value);
    }
    return total;
}

// Takes an option whose bound qualifies, and its total over all fields. Applies its callback terms one by
// one, and adds the option to the shortlist unless it is pruned on the way.
static void search_callbacks(utility_search *search, utility_option option, float total) {
    const utility_action *action = &search->brain->actions[option.action];
    utility_factors factors = utility_factors_of(search, option.action);
    for (uint32_t i = action->first_callback_term; i < action->term_count; i++) {
        const utility_term *term = &action->terms[i];
        float input = read_input(search, option.action, option.candidate, term);
        total = utility_apply_term(term, total, input);
        float bound = utility_score(&factors, highest_total(action, i + 1, total), option.is_current);
        GSYS_ASSERT(bound <= option.score);
        option.score = bound;
        if (!qualifies_for_shortlist(search, option)) return;
    }
    insert_in_shortlist(search, option);
}

// Applies the terms about the target's fields, with a lane for each candidate.
static void apply_target_fields(const utility_search *search, const utility_action *action,
                                const gsys_utility_candidate *candidates, uint32_t count, float *totals) {
    const utility_kernels *kernels = &search->batch->utility->kernels;
    float inputs[UTILITY_MAX_LANES];
    uint32_t rows[UTILITY_MAX_LANES], last_row = 0, lanes = utility_padded_count(count);
    for (uint32_t i = 0; i < count; i++) {
        rows[i] = candidates[i].row;
        last_row = GSYS_MAX(last_row, rows[i]);
    }
    for (uint32_t i = count; i < lanes; i++) rows[i] = last_row;
    for (uint32_t i = action->first_target_term; i < action->first_callback_term; i++) {
        const utility_term *term = &action->terms[i];
        const utility_input *field = &search->brain->inputs[term->input];
        const gsys_span *table = &search->batch->tables[field->table];
        bool has_nan;
        if (field->type == GSYS_UTILITY_FLOAT && last_row < table->count) {
            const char *first_row = (const char *)table->data + field->offset;
            has_nan = kernels->gather(first_row, utility_table_stride(table, field), rows, 1, count, inputs);
        } else {
            has_nan = gsys_utility_read_fields(search->batch, field, rows, lanes, inputs);
        }
        kernels->apply_term(term, inputs, count, totals);
        if (has_nan) utility_veto_nans(inputs, count, totals);
    }
}

// No option with a lower score qualifies for the shortlist.
static float score_to_reach(const utility_search *search, uint32_t action) {
    bool is_full = search->shortlist_count == search->brain->desc.choose;
    float min_score = search->brain->actions[action].min_score;
    return is_full ? GSYS_MAX(search->shortlist[search->shortlist_count - 1].score, min_score) : min_score;
}

// Writes each candidate's upper bound, given its total over all fields. Returns the index of the highest.
static uint32_t bound_candidates(const utility_search *search, uint32_t action_index,
                                 const gsys_utility_candidate *candidates, uint32_t count,
                                 const float *totals, float *restrict bounds) {
    const utility_action *action = &search->brain->actions[action_index];
    utility_factors factors = utility_factors_of(search, action_index);
    // Which bound is highest is unpredictable, and the greatest integer is found without branches.
    int64_t best_key = INT64_MIN; // a bound's bits, above the candidate's inverted index
    for (uint32_t i = 0; i < count; i++) {
        float total = highest_total(action, action->first_callback_term, totals[i]);
        bounds[i] =
            utility_score(&factors, total, utility_is_current(search, action_index, candidates[i].id));
        int64_t key = (int64_t)((uint64_t)gsys_float_bits(bounds[i]) << 32 | ~i);
        best_key = GSYS_MAX(best_key, key);
    }
    return ~(uint32_t)best_key;
}

static inline void search_candidate(utility_search *search, uint32_t action, uint32_t candidate,
                                    uint64_t target, float bound, float total) {
    utility_option option = {bound, action, candidate, utility_is_current(search, action, target)};
    if (qualifies_for_shortlist(search, option)) search_callbacks(search, option, total);
}

// Searches up to a column of candidates, which start at index `first` of their list.
static void search_candidates(utility_search *search, uint32_t action, float agent_total,
                              const gsys_utility_candidate *candidates, uint32_t first, uint32_t count) {
    float totals[UTILITY_MAX_LANES], bounds[UTILITY_MAX_LANES];
    search->batch->utility->kernels.fill(totals, count, agent_total);
    apply_target_fields(search, &search->brain->actions[action], candidates, count, totals);

    // The candidate with the highest bound goes first, so that its score prunes more of the others. With a
    // callback as costly as a line of sight, that makes a batch up to 1.3 times as fast.
    uint32_t best = bound_candidates(search, action, candidates, count, totals, bounds);
    search_candidate(search, action, first + best, candidates[best].id, bounds[best], totals[best]);
    bounds[best] = 0.0f; // below any threshold
    float threshold = score_to_reach(search, action);
    for (uint32_t i = 0; i < count; i++) {
        if (bounds[i] < threshold) continue;
        search_candidate(search, action, first + i, candidates[i].id, bounds[i], totals[i]);
        threshold = score_to_reach(search, action);
    }
}

// Takes an action's option with the bound for all its candidates, and its total over the agent's fields.
static void search_action(utility_search *search, utility_option option, float total) {
    if (search->brain->actions[option.action].target_list == GSYS_NONE) {
        search_callbacks(search, option, total);
        return;
    }
    uint32_t count;
    const gsys_utility_candidate *candidates = gsys_utility_search_candidates(search, option.action, &count);
    for (uint32_t first = 0; first < count; first += UTILITY_MAX_LANES) {
        search_candidates(search, option.action, total, candidates + first, first,
                          GSYS_MIN(count - first, UTILITY_MAX_LANES));
    }
}

// Whether an option could change the choice, given its bound.
static bool can_affect_choice(const utility_search *search, utility_option option) {
    if (search->shortlist_count == 0) return true;
    const gsys_utility_action *actions = search->brain->desc.actions;
    utility_option best = search->shortlist[0];
    if (actions[option.action].tier < actions[best.action].tier) return false;
    return qualifies_for_shortlist(search, option) &&
           (!keeps_current_option(search) || is_better(option, best));
}

// Searches a stage's actions from the highest tier and upper bound down. The current action's bound includes
// inertia, because the current target may be among its candidates.
static void search_stage(utility_search *search, const utility_stage *stage, const utility_agent_view *view,
                         const float *totals, size_t stride) {
    const utility_kernels *kernels = &search->batch->utility->kernels;
    float bounds[GSYS_UTILITY_MAX_ACTIONS];
    kernels->bound_actions(stage, view, totals, stride, bounds);
    for (uint32_t remaining = stage->action_count; remaining > 0; remaining--) {
        utility_best next = kernels->take_best(stage, view, bounds);
        if (next.score == 0.0f) return;
        uint32_t action = search->brain->by_tier[stage->first_position + next.position];
        utility_option option = {next.score, action, 0, action == search->current_action};
        // If the highest remaining bound cannot affect the choice, no lower one can.
        if (!can_affect_choice(search, option)) return;
        search_action(search, option, totals[next.position * stride]);
    }
}

void gsys_utility_search(const utility_batch *batch, const utility_batch_item *item, uint32_t worker,
                         const float *totals, gsys_utility_choice *choice) {
    utility_search search;
    gsys_utility_search_begin(&search, batch, item, worker);
    const utility_brain *brain = search.brain;
    utility_agent_view view;
    utility_view_agent(&view, &batch->utility->state, brain, search.agent);
    view.fields = totals ? NULL : utility_agent_fields(batch, brain, item->row, search.scratch);
    for (uint32_t i = 0; i < brain->blocks.stage_count && search.shortlist_count == 0; i++) {
        const utility_stage *stage = &brain->blocks.stages[i];
        if (totals) {
            size_t first_column = (size_t)stage->first_position * UTILITY_MAX_LANES;
            search_stage(&search, stage, &view, totals + first_column, UTILITY_MAX_LANES);
        } else {
            float *own_totals = (float *)(void *)(search.scratch + brain->scratch_layout.totals);
            float *ys = (float *)(void *)(search.scratch + brain->scratch_layout.ys);
            batch->utility->kernels.total_actions(stage, &view, ys, own_totals);
            search_stage(&search, stage, &view, own_totals, 1);
        }
    }
    gsys_utility_search_choice(&search, gsys_utility_search_select(&search), choice);
    if (GSYS_UNLIKELY(search.overlong_list != GSYS_NONE)) {
        *choice = (gsys_utility_choice){.target = search.overlong_list, .changed = UTILITY_LIST_TOO_LONG};
    }
}
