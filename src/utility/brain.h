// The host's vocabulary, and brains compiled against it.
//
// A brain is one block that never changes: a filled copy of its descriptor, and beside each action a plan.
// Inputs are sorted into the order in which they are read, the cheap ones first, and each plan's terms follow
// that order. So the total of a plan's first terms bounds its score before any callback is asked.
#ifndef GSYS_UTILITY_BRAIN_H
#define GSYS_UTILITY_BRAIN_H

#include "lanes.h"

#include "core/containers/names.h"

typedef enum utility_cost {
    COST_AGENT_FIELD,
    COST_TARGET_FIELD,
    COST_AGENT_CALLBACK,
    COST_TARGET_CALLBACK,
    COST_COUNT
} utility_cost;

typedef struct utility_input {
    utility_cost cost;
    uint32_t table, offset, type;
    const char *name;
    gsys_utility_input_fn *ask;
    void *user;
    uint32_t run; // in a brain's copy: the floats that lie side by side from this field on; else 1
} utility_input;

// A stretch of one field, cut into the sieve's bins.
typedef struct utility_ruler {
    uint32_t source;
    float low, high;
    float scale;     // bins to a unit of the field
    float narrowest; // of the ranges that it serves
} utility_ruler;

typedef struct utility_list {
    uint32_t capacity;   // the host's cap, or else one more than the limit
    uint32_t scratch_at; // in a brain's copy: where a worker keeps the candidates, and the answers about them
    const char *name;
    gsys_utility_targets_fn *list;
    void *user;
} utility_list;

// Each array is indexed by the ids of the names beside it. Nothing is ever removed.
typedef struct utility_vocabulary {
    gsys_names input_names, list_names, behaviour_names;
    GSYS_ARRAY(utility_input) inputs;
    GSYS_ARRAY(utility_list) lists;
    gsys_u32s behaviours;
} utility_vocabulary;

typedef struct utility_plan {
    utility_term *terms;
    uint32_t agent_fields, fields, term_count; // terms about the agent's fields, about any field, and all
    uint32_t list;                             // among the brain's, or GSYS_NONE
    uint32_t timer;                            // among an agent's, or GSYS_NONE
    uint32_t behaviour;
    uint32_t tier_end; // the place in `by_tier` after its tier
    float start;       // the total before any term
    float least;       // the least score, and above 0
    uint64_t name_hash;
    bool sieved;
    uint8_t doubt, doubt_if_current; // of its weight
    float log_top;                   // log2 of the score that no doubt stands for, in its tier
} utility_plan;

// Offsets into a worker's scratch block, which starts with a column for each agent field.
typedef struct utility_layout {
    uint32_t totals;        // a column for each action
    uint32_t agent_weights; // likewise, in an auction
    uint32_t hopes;         // likewise, for turns
    uint32_t bins;          // a column of bytes for each ruler, and two more
    uint32_t answers;       // of each agent callback
    uint32_t size;
} utility_layout;

typedef struct utility_brain {
    gsys_utility_brain_desc desc;
    utility_plan *plans;
    const uint32_t *by_tier; // the actions, highest tier first, and in their own order within one
    utility_input *sources;
    const utility_list *lists;
    utility_ruler *rulers; // with room for one a term
    uint32_t ruler_count;
    uint32_t first_source[COST_COUNT + 1];
    uint32_t list_count;
    uint32_t timer_count;
    bool calls_host;
    uint8_t weight_doubts[UTILITY_BINS]; // of an agent's weight, by its share of the greatest
    utility_layout layout;
    uint64_t hash;
    uint64_t bytes;
} utility_brain;

// Where in a descriptor a fault lies. `key` is the field, as a brain file spells it.
typedef struct utility_site {
    uint32_t action, consideration, point; // each may be GSYS_NONE
    const char *key;
} utility_site;

typedef void utility_fault_fn(void *user, const utility_site *site, gsys_result result, const char *message);

// Tells `fault` of all that is wrong with a descriptor.
void gsys_utility_check_brain(const utility_vocabulary *vocabulary, const gsys_utility_brain_desc *desc,
                              utility_fault_fn *fault, void *user);

// Compiles a descriptor that has no fault.
gsys_result gsys_utility_compile(gsys_env *env, const utility_vocabulary *vocabulary,
                                 const gsys_utility_brain_desc *desc, utility_brain **brain);

// A bound on a term's compensated value, for x between `from` and `to`. It is 0 only if the value must be.
float gsys_utility_ceiling(const utility_term *term, const gsys_utility_curve *curve, float from, float to);

// Picks the actions to sieve, and fills in their tables.
void gsys_utility_plan_sieve(utility_brain *brain);

// The place of the action with this name, or GSYS_NONE.
uint32_t gsys_utility_action_named(const utility_brain *brain, const char *name);

void gsys_utility_vocabulary_free(gsys_env *env, utility_vocabulary *vocabulary);

static inline uint32_t utility_source_count(const utility_brain *brain, utility_cost cost) {
    return brain->first_source[cost + 1] - brain->first_source[cost];
}

// Whether the agents' own fields settle every decision.
static inline bool utility_is_plain(const utility_brain *brain) {
    return !brain->calls_host && brain->desc.choose == 1;
}

// The place in `by_tier` after the tier that starts at `rank`.
static inline uint32_t utility_tier_end(const utility_brain *brain, uint32_t rank) {
    return brain->plans[brain->by_tier[rank]].tier_end;
}

static inline bool utility_is_of_target(const utility_input *input) {
    return input->cost == COST_TARGET_FIELD || input->cost == COST_TARGET_CALLBACK;
}

static inline uint32_t utility_type_size(uint32_t type) {
    static const uint8_t sizes[] = {4, 8, 4, 4, 2, 2, 1, 1};
    return sizes[type];
}

#endif
