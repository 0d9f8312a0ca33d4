// The SIMD kernels, which work in two directions.
//
// - Across agents, or across candidates (columns.inl). Each has a lane, and a column is an array of one float
//   for each lane. A kernel processes lanes in groups of eight, so the lanes from `count` up to the next
//   multiple of eight must be initialised, and their results are ignored.
// - Across the terms and actions of a brain, for one agent (blocks.inl). blocks.h describes the layout.
#ifndef GSYS_UTILITY_KERNELS_KERNELS_H
#define GSYS_UTILITY_KERNELS_KERNELS_H

#include "core/simd/simd.h"
#include "utility/blocks.h"

// The length of a column. A power of two would put the same lane of every column in one cache set.
#define UTILITY_MAX_LANES 104

// An action's totals for every lane, with all that turns a total into a score.
typedef struct utility_submission {
    uint32_t action;
    float weight, inertia;
    float min_score; // above 0
    const float *totals;
    const float *agent_weights; // NULL if all are 1
} utility_submission;

// For each lane, the action with the highest score of those submitted so far.
typedef struct utility_argmax {
    uint32_t current_action[UTILITY_MAX_LANES]; // which has inertia, and wins ties
    uint32_t best_action[UTILITY_MAX_LANES];    // GSYS_NONE at first
    float best_score[UTILITY_MAX_LANES];        // in this tier: 0 at first, or infinity if a higher tier won
    float winning_score[UTILITY_MAX_LANES];     // as of the last tier that was finished; 0 at first
} utility_argmax;

// What the kernels read about one agent.
typedef struct utility_agent_view {
    const char *fields;     // the floats that the term blocks' `field_offsets` refer to
    const float *weights;   // NULL if all are 1
    const uint64_t *timers; // the tick at which each cooldown ends
    uint64_t now;
    uint32_t current_action, current_position; // both GSYS_NONE if it has no action
} utility_agent_view;

typedef struct utility_best {
    uint32_t position; // in the stage; meaningless if the score is 0
    float score;
} utility_best;

typedef struct utility_kernels {
    // ---- Across agents ----

    void (*fill)(float *column, uint32_t count, float value);
    // Transposes: copies `width` adjacent floats from each lane's row into `width` consecutive columns.
    // Returns whether any of the floats is NaN.
    bool (*gather)(const char *first_row, size_t stride, const uint32_t *rows, uint32_t width, uint32_t count,
                   float *columns);
    // Combines a term's value into each lane's total. An input of NaN gives an arbitrary value, so the caller
    // must follow with utility_veto_nans if there is one.
    void (*apply_term)(const utility_term *term, const float *inputs, uint32_t count, float *totals);
    // Makes an action the best in each lane where its score wins. A tier's actions must come in rising order.
    void (*submit)(const utility_submission *submission, uint32_t count, utility_argmax *argmax);
    // Call this after each tier's actions. Returns whether every lane has an action.
    bool (*finish_tier)(uint32_t count, utility_argmax *argmax);

    // ---- For one agent and one stage ----
    //
    // `ys` is scratch memory for the blocks' `y_count` floats. Totals and bounds are indexed by position
    // in the stage, and padded to whole blocks. The best action has the highest score in the highest tier
    // that has a score above 0. A tie goes to the current action, and then to the earlier action.

    // Returns the best action, for a brain without callbacks.
    utility_best (*choose)(const utility_stage *stage, const utility_agent_view *agent, float *ys);
    // Writes each action's total over the agent's fields. A running cooldown counts as a veto.
    void (*total_actions)(const utility_stage *stage, const utility_agent_view *agent, float *ys,
                          float *totals);
    // From those totals, at a stride in floats, writes an upper bound on each action's score: the score if
    // every other term gave its highest value. A bound below the action's least score becomes 0.
    void (*bound_actions)(const utility_stage *stage, const utility_agent_view *agent, const float *totals,
                          size_t stride, float *bounds);
    // Returns the action with the best bound, and sets its bound to 0.
    utility_best (*take_best)(const utility_stage *stage, const utility_agent_view *agent, float *bounds);
} utility_kernels;

typedef utility_kernels utility_kernels_fn(void);
GSYS_SIMD_DECLARE(utility_kernels_fn, gsys_utility_kernels);

// The lanes in a vector of the kernels that `simd` selects.
static inline uint32_t utility_vector_lanes(gsys_simd simd) {
    if (simd == GSYS_SIMD_NONE) return 1;
    return simd == GSYS_SIMD_128 ? 4 : 8;
}

// Rounds a number of lanes up to a multiple of eight.
static inline uint32_t utility_padded_count(uint32_t count) {
    return (count + UTILITY_BLOCK_LANES - 1) & ~(uint32_t)(UTILITY_BLOCK_LANES - 1);
}

static inline void utility_veto_nans(const float *inputs, uint32_t count, float *totals) {
    for (uint32_t i = 0; i < count; i++) {
        if (gsys_float_is_nan(inputs[i])) totals[i] = UTILITY_VETOED;
    }
}

#endif
