// Compiled brains, and the vocabulary that they refer to by name: the host's inputs, target lists and
// behaviours.
//
// A brain holds a copy of its descriptor with the defaults filled in, and a compiled form of each action. It
// is one allocation, and its blocks (blocks.h) are another. Once compiled it is constant, except that a
// behaviour which is defined later is written into the actions that name it.
//
// A brain's inputs are sorted by kind, the cheapest first. Each action's terms are in the same order, except
// that callbacks of both kinds stay in the designer's order. So the fields bound an action's score before any
// callback is called.
#ifndef GSYS_UTILITY_BRAIN_H
#define GSYS_UTILITY_BRAIN_H

#include "utility/kernels/kernels.h"

#include "core/containers/names.h"

// ---- The vocabulary ----

typedef enum utility_input_kind {
    INPUT_AGENT_FIELD,
    INPUT_TARGET_FIELD,
    INPUT_AGENT_CALLBACK,
    INPUT_TARGET_CALLBACK,
    INPUT_KIND_COUNT
} utility_input_kind;

typedef struct utility_input {
    utility_input_kind kind;
    uint32_t table, offset, type, size; // of a field
    const char *name;
    gsys_utility_input_fn *callback;
    void *user;
    // How many of a brain's inputs, starting with this one, are floats that are adjacent in the agent's row,
    // and so are gathered together. It is 1 for any other input, and in the vocabulary.
    uint32_t gather_width;
} utility_input;

typedef struct utility_target_list {
    uint32_t capacity; // the host's cap; with no cap, one more than the limit, so that an excess shows
    // In a brain's copy only: where a worker's scratch holds the candidates, and then the cached results of
    // the callbacks about them.
    uint32_t scratch_offset;
    const char *name;
    gsys_utility_targets_fn *callback;
    void *user;
} utility_target_list;

// Each array is indexed by the ids of the matching table of names. Nothing is ever removed.
typedef struct utility_vocabulary {
    gsys_names input_names, target_list_names, behaviour_names;
    GSYS_ARRAY(utility_input) inputs;
    GSYS_ARRAY(utility_target_list) target_lists;
    gsys_u32s behaviours; // the host's number for each
} utility_vocabulary;

void gsys_utility_vocabulary_free(gsys_env *env, utility_vocabulary *vocabulary);

static inline bool utility_is_about_target(const utility_input *input) {
    return input->kind == INPUT_TARGET_FIELD || input->kind == INPUT_TARGET_CALLBACK;
}

// ---- Brains ----

// A compiled action. Its weight, inertia and other settings are in the brain's `desc`, at the same index.
typedef struct utility_action {
    utility_term *terms; // the agent's fields, then the target's fields, then the callbacks
    uint32_t first_target_term, first_callback_term, term_count;
    uint32_t target_list; // an index into the brain's lists, or GSYS_NONE
    uint32_t timer;       // an index into an agent's cooldown timers, or GSYS_NONE
    uint32_t behaviour;   // the host's number, or GSYS_NONE
    uint32_t position;    // its index in `by_tier`
    uint32_t tier_end;    // the index in `by_tier` after the last action of this one's tier
    float initial_total;  // before any term
    float min_score;      // `least_score`, raised to be above 0
    uint64_t name_hash;
} utility_action;

// Byte offsets into a worker's scratch. It starts with a column for each agent field, and ends with the
// target lists.
typedef struct utility_scratch_layout {
    uint32_t totals;         // for a search, a column for each action in `by_tier`; otherwise one column
    uint32_t agent_weights;  // a column for each action
    uint32_t ys;             // of one stage's terms, for one decision
    uint32_t callback_cache; // the result of each agent callback, for one decision
    uint32_t size;
} utility_scratch_layout;

typedef struct utility_brain {
    gsys_utility_brain_desc desc;
    utility_action *actions;
    const uint32_t *by_tier; // action indices, highest tier first, and in rising order within a tier
    utility_input *inputs;
    // The field that ends last, for each table, type and kind. If a row holds these, it holds every field.
    const utility_input **last_fields;
    const utility_target_list *target_lists;
    utility_blocks blocks;
    uint32_t first_input[INPUT_KIND_COUNT + 1]; // of each kind; the last is the number of inputs
    uint32_t last_field_count;
    uint32_t target_list_count;
    uint32_t timer_count; // the number of actions that have a cooldown
    bool has_callbacks;   // for an input or for a target list
    bool needs_search;    // it has callbacks or a random choice, so an argmax cannot decide
    // Whether the agent's fields are all floats in one table. The blocks then read the host's row itself, and
    // otherwise a copy of the fields as floats, in the order of `inputs`.
    bool reads_rows_in_place;
    utility_scratch_layout scratch_layout;
    uint64_t hash;  // of `desc`
    uint64_t bytes; // of the allocation
} utility_brain;

static inline uint32_t utility_input_count(const utility_brain *brain, utility_input_kind kind) {
    return brain->first_input[kind + 1] - brain->first_input[kind];
}

// The index in `by_tier` after the tier that starts at `tier_start`.
static inline uint32_t utility_tier_end(const utility_brain *brain, uint32_t tier_start) {
    GSYS_ASSERT(tier_start < brain->desc.action_count);
    return brain->actions[brain->by_tier[tier_start]].tier_end;
}

static inline bool utility_has_cooldown(const utility_brain *brain, uint32_t action) {
    GSYS_ASSERT(action < brain->desc.action_count);
    return brain->actions[action].timer != GSYS_NONE;
}

// False for GSYS_NONE.
static inline bool utility_is_lasting(const utility_brain *brain, uint32_t action) {
    return action != GSYS_NONE && (brain->desc.actions[action].flags & GSYS_UTILITY_LASTING);
}

// ---- check.c ----

// The part of a descriptor that an error is about.
typedef struct utility_error_site {
    uint32_t action, consideration, point; // indices; each may be GSYS_NONE
    const char *key;                       // the field, as a brain file spells it, or NULL
} utility_error_site;

typedef void utility_error_fn(void *user, const utility_error_site *site, gsys_result result,
                              const char *message);

// Calls `on_error` for every error in a descriptor.
void gsys_utility_check_brain(const utility_vocabulary *vocabulary, const gsys_utility_brain_desc *desc,
                              utility_error_fn *on_error, void *user);

// ---- blocks.c ----

// Allocates and fills the `blocks` of a brain whose actions and inputs are compiled.
gsys_result gsys_utility_build_blocks(gsys_env *env, utility_brain *brain);

// ---- compile.c ----

// Compiles a descriptor that has passed the check. Fails with GSYS_ERR_LIMIT if it needs too much scratch.
gsys_result gsys_utility_compile(gsys_env *env, const utility_vocabulary *vocabulary,
                                 const gsys_utility_brain_desc *desc, utility_brain **brain);

void gsys_utility_brain_free(gsys_env *env, utility_brain *brain);

// The index of the action with this name, or GSYS_NONE.
uint32_t gsys_utility_find_action(const utility_brain *brain, const char *name);

#endif
