// One agent's decision, taken option by option: for brains with callbacks, targets or a draw, and to explain.
#ifndef GSYS_UTILITY_TURN_H
#define GSYS_UTILITY_TURN_H

#include "state.h"

// What all the decisions of one call share.
typedef struct utility_call {
    gsys_utility *utility;
    gsys_span agents;
    const gsys_span *tables;
    uint32_t table_count;
    bool calls_host;        // one of its brains does
    gsys_fp_mode host_mode; // which callbacks run in, on every worker
} utility_call;

// An action, and for one with targets a candidate.
typedef struct utility_pick {
    float score;
    uint32_t action;
    uint32_t candidate; // its place in the list
    bool current;       // the agent is doing this now
} utility_pick;

typedef struct utility_turn {
    const utility_call *call;
    const utility_brain *brain;
    char *scratch;
    gsys_utility_query query;
    const float *weights; // NULL if all are 1
    uint64_t draws;
    uint64_t previous_target;
    uint32_t previous;
    uint32_t long_list; // the first that passed the limit, or GSYS_NONE
    uint32_t short_count;
    utility_pick shortlist[GSYS_UTILITY_MAX_CHOOSE]; // the best so far, best first, all of one tier
    uint16_t listed[GSYS_UTILITY_MAX_ACTIONS];       // by list: 0 until asked, then 1 more than its length
} utility_turn;

// Checks a batch and its rows, and leaves in `utility->entries` one for each row, those of a brain together.
gsys_result gsys_utility_call_open(utility_call *call, gsys_utility *utility, const gsys_utility_batch *batch,
                                   const uint32_t *rows, uint32_t stride, uint32_t count, gsys_error *error);

// Reads a field of each row as a float; NaN past the table's end. Returns whether any is NaN.
bool gsys_utility_fields(const utility_call *call, const utility_input *source, const uint32_t *rows,
                         uint32_t count, float *values);

void gsys_utility_turn_begin(utility_turn *turn, const utility_call *call, const utility_entry *entry,
                             uint32_t worker);

// An action's candidates, listed once a turn. An action without targets has one, of id 0 and no row.
const gsys_utility_candidate *gsys_utility_turn_candidates(utility_turn *turn, uint32_t action,
                                                           uint32_t *count);

// Whether an action's list, once listed, may have had more candidates than it gave.
bool gsys_utility_turn_is_capped(const utility_turn *turn, uint32_t action);

// A term's input for one of those candidates. A callback's answer is kept for the turn.
float gsys_utility_turn_input(utility_turn *turn, uint32_t action, uint32_t candidate,
                              const utility_term *term);

// Puts an option of the shortlist's tier on it, if it belongs there.
void gsys_utility_turn_offer(utility_turn *turn, utility_pick pick);

// Fills the shortlist. Each array has an item every UTILITY_TILE floats, for each action: its total over the
// agent's fields, and its bound before the agent's weight and inertia.
void gsys_utility_turn_search(utility_turn *turn, const float *totals, const float *hopes);

// Cuts the shortlist to those in the draw, and returns the one drawn; NULL if it is empty.
const utility_pick *gsys_utility_turn_draw(utility_turn *turn);

gsys_utility_choice gsys_utility_turn_choice(utility_turn *turn, const utility_pick *drawn);

static inline float utility_agent_weight(const utility_turn *turn, uint32_t action) {
    return turn->weights ? turn->weights[action] : 1.0f;
}

static inline float utility_score(const utility_turn *turn, uint32_t action, float total, bool current) {
    const gsys_utility_action *said = &turn->brain->desc.actions[action];
    float score = (total > 0.0f ? total : 0.0f) * said->weight * utility_agent_weight(turn, action);
    return current ? score * said->inertia : score;
}

static inline bool utility_is_current(const utility_turn *turn, uint32_t action, uint64_t target) {
    return action == turn->previous && target == turn->previous_target;
}

static inline size_t utility_table_stride(const gsys_span *table, const utility_input *source) {
    return table->stride ? table->stride : utility_type_size(source->type);
}

#endif
