// The arithmetic of a consideration, for one input and as SIMD kernels for many agents or candidates at once.
//
// The kernels work on a structure of arrays. Each agent or candidate has a lane, and a column is an array of
// one float for each lane. A kernel processes whole vectors of eight lanes, so the lanes from `count` up to
// the next multiple of eight must be initialised, and their results are ignored.
#ifndef GSYS_UTILITY_KERNELS_H
#define GSYS_UTILITY_KERNELS_H

#include "curve.h"

// The length of a column. A power of two would put the same lane of every column in one cache set.
#define UTILITY_MAX_LANES 208
#define UTILITY_VECTOR_LANES 8

// An action's total is its considerations' values combined so far. This is the total after a veto, and no
// further values can bring it back above 0.
#define UTILITY_VETOED (-1024.0f)

// A term is a compiled consideration.
typedef struct utility_term {
    utility_curve curve;
    float input_start, input_span; // normalize the input
    // In a product of n values, each value v is compensated to v + v (1 - v) (1 - 1/n). That is computed as
    // v * (linear_factor - square_factor * v). Outside a product, the factors are 1 and 0.
    float linear_factor, square_factor;
    float max_value;        // an upper bound on the compensated value; at most 1
    uint32_t combine;       // the action's: GSYS_UTILITY_PRODUCT and so on
    uint32_t input;         // an index into the brain's inputs
    uint32_t consideration; // an index into the action's considerations, in the designer's order
    bool can_veto;
} utility_term;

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
    float best_score[UTILITY_MAX_LANES];        // 0 at first
} utility_argmax;

typedef struct utility_kernels {
    // Transposes: copies `width` adjacent floats from each lane's row into `width` consecutive columns.
    // Returns whether any of the floats is NaN.
    bool (*gather)(const char *first_row, size_t stride, const uint32_t *rows, uint32_t width, uint32_t count,
                   float *columns);
    // Combines a term's value into each lane's total. An input of NaN is normalized to 0, so the caller must
    // follow with utility_veto_nans if there is one.
    void (*apply_term)(const utility_term *term, const float *inputs, uint32_t count, float *totals);
    // Makes an action the best in each lane where its score wins. The order of submissions does not matter.
    void (*submit)(const utility_submission *submission, uint32_t count, utility_argmax *argmax);
} utility_kernels;

utility_kernels gsys_utility_kernels_portable(void);
#if GSYS_HAS_AVX2
utility_kernels gsys_utility_kernels_avx2(void);
#endif

// ---- Columns ----

// Rounds a number of lanes up to whole vectors.
static inline uint32_t utility_padded_count(uint32_t count) {
    GSYS_ASSERT(count <= UTILITY_MAX_LANES);
    return (count + UTILITY_VECTOR_LANES - 1) & ~(uint32_t)(UTILITY_VECTOR_LANES - 1);
}

// Sets `count` lanes and their padding.
static inline void utility_fill(float *column, uint32_t count, float value) {
    for (float *vector = column; vector < column + count; vector += UTILITY_VECTOR_LANES) {
        for (size_t i = 0; i < UTILITY_VECTOR_LANES; i++) vector[i] = value;
    }
}

static inline void utility_veto_nans(const float *inputs, uint32_t count, float *totals) {
    for (uint32_t i = 0; i < count; i++) {
        if (gsys_float_is_nan(inputs[i])) totals[i] = UTILITY_VETOED;
    }
}

// ---- One input ----

// Maps an input to an x from 0 to 1. Multiplying by a reciprocal would be faster, but only division puts 30
// in a range of 0..100 exactly on a step at 0.3.
static inline float utility_normalize(const utility_term *term, float input) {
    return utility_saturate((input - term->input_start) / term->input_span);
}

// The curve's value for an input, before compensation.
static inline float utility_term_value(const utility_term *term, float input) {
    return gsys_utility_curve_evaluate(&term->curve, utility_normalize(term, input));
}

static inline float utility_compensate(const utility_term *term, float value) {
    return value * (term->linear_factor - term->square_factor * value);
}

// Combines a compensated value into a total. A higher value never gives a lower positive result, so combining
// each term's `max_value` gives an upper bound.
static inline float utility_combine(const utility_term *term, float total, float value) {
    if (term->combine == GSYS_UTILITY_PRODUCT) return total * value;
    if (term->combine == GSYS_UTILITY_MIN) return total < value ? total : value;
    if (total < 0.0f || (term->can_veto && value == 0.0f)) return UTILITY_VETOED;
    if (term->combine == GSYS_UTILITY_SUM) return total + value;
    return total > value ? total : value;
}

// Returns the total after one more term.
static inline float utility_apply_term(const utility_term *term, float total, float input) {
    if (gsys_float_is_nan(input)) return UTILITY_VETOED;
    return utility_combine(term, total, utility_compensate(term, utility_term_value(term, input)));
}

#endif
