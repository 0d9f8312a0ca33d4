// The scalar search: one agent's decision, made option by option. An option is an action, paired with one
// candidate if the action has targets.
//
// The search serves brains with callbacks, targets or a random choice, and explanations. A decision needs
// only gsys_utility_search. An explanation calls gsys_utility_search_begin, submits the options itself, and
// then calls gsys_utility_search_select and gsys_utility_search_choice.
#ifndef GSYS_UTILITY_SEARCH_H
#define GSYS_UTILITY_SEARCH_H

#include "batch.h"

typedef struct utility_option {
    float score; // an upper bound, until every term has been applied
    uint32_t action;
    uint32_t candidate; // an index into the action's target list; 0 if it has none
    // 1 if the agent is already doing this. A bool would leave padding, which GCC copies with a stall.
    uint32_t is_current;
} utility_option;

typedef struct utility_search {
    const utility_batch *batch;
    const utility_brain *brain;
    const utility_agent *agent;
    char *scratch;
    gsys_utility_query query;
    const float *agent_weights; // NULL if all are 1

    // The agent's state before this decision.
    uint64_t random_counter;
    uint64_t current_target;
    uint32_t current_action;

    uint32_t overlong_list; // the first target list that passed the limit, or GSYS_NONE
    uint32_t shortlist_count;
    // The brain's `choose` best options so far, best first. All are in one tier.
    utility_option shortlist[GSYS_UTILITY_MAX_CHOOSE];
    // For each target list; UTILITY_NOT_LISTED until its callback has been called.
    uint16_t candidate_counts[GSYS_UTILITY_MAX_ACTIONS];
} utility_search;

#define UTILITY_NOT_LISTED 0xFFFFu

// A job cannot return an error. If a target list passes the limit, the search writes this as the choice's
// `changed`, and the list's index as its `target`.
#define UTILITY_LIST_TOO_LONG 2u

// Makes one agent's choice. `totals` holds each action's total over the agent's fields, in `by_tier` order
// and at a stride of UTILITY_MAX_LANES floats. If it is NULL, the search computes them.
void gsys_utility_search(const utility_batch *batch, const utility_batch_item *item, uint32_t worker,
                         const float *totals, gsys_utility_choice *choice);

void gsys_utility_search_begin(utility_search *search, const utility_batch *batch,
                               const utility_batch_item *item, uint32_t worker);

// ---- Inputs and candidates ----

// Returns an action's candidates. The list's callback is called at most once in a search. An action without
// targets has one candidate, with the id 0 and no row.
const gsys_utility_candidate *gsys_utility_search_candidates(utility_search *search, uint32_t action,
                                                             uint32_t *count);

// Whether an action's candidates, already listed, filled their list, so that the host may have had more.
bool gsys_utility_search_is_capped(const utility_search *search, uint32_t action);

// Returns a term's input for one of those candidates. A callback's result is cached for the search.
float gsys_utility_search_input(utility_search *search, uint32_t action, uint32_t candidate,
                                const utility_term *term);

// ---- The shortlist ----

// Adds a fully scored option if it is good enough. It must be in the same tier as any earlier option.
void gsys_utility_search_submit(utility_search *search, utility_option option);

// ---- The result ----

// Cuts the shortlist to the options that take part in the random choice, and returns the chosen option.
// Returns NULL if the shortlist is empty.
const utility_option *gsys_utility_search_select(utility_search *search);

void gsys_utility_search_choice(const utility_search *search, const utility_option *chosen,
                                gsys_utility_choice *choice);

// ---- Scoring ----

// What an action's total is multiplied by, for one agent.
typedef struct utility_factors {
    float weight, agent_weight;
    float inertia[2]; // indexed by whether the option is current, which is too unpredictable for a branch
} utility_factors;

static inline utility_factors utility_factors_of(const utility_search *search, uint32_t action) {
    const gsys_utility_action *desc = &search->brain->desc.actions[action];
    float agent_weight = search->agent_weights ? search->agent_weights[action] : 1.0f;
    return (utility_factors){desc->weight, agent_weight, {1.0f, desc->inertia}};
}

// A vetoed total gives 0 or less.
static inline float utility_score(const utility_factors *factors, float total, bool is_current) {
    return total * factors->weight * factors->agent_weight * factors->inertia[is_current];
}

static inline bool utility_is_current(const utility_search *search, uint32_t action, uint64_t target) {
    return (action == search->current_action) & (target == search->current_target);
}

#endif
