// Terms, which are compiled considerations, and their arithmetic for one input.
//
// An action's total is its terms' values combined so far.
#ifndef GSYS_UTILITY_TERM_H
#define GSYS_UTILITY_TERM_H

#include "curve.h"

// The total after a veto. No further values can bring it back above 0.
#define UTILITY_VETOED (-1024.0f)

#define UTILITY_NO_VETOING_VALUE (-1.0f) // no value is negative

// A step has only two compensated values, so one comparison of the input can select the value.
typedef struct utility_step {
    float threshold; // the lowest input that gives `value_above`
    float value_below, value_above;
} utility_step;

typedef struct utility_term {
    utility_curve curve;
    float input_start, input_span; // normalize the input
    // In a product of n values, each value v is compensated to v + v (1 - v) (1 - 1/n). That is computed as
    // v * (linear_factor - square_factor * v). Outside a product, the factors are 1 and 0.
    float linear_factor, square_factor;
    utility_step step;      // only for FORMULA_STEP
    float max_value;        // an upper bound on the compensated value; at most 1
    uint32_t combine;       // the action's: GSYS_UTILITY_PRODUCT and so on
    uint32_t input;         // an index into the brain's inputs
    uint32_t consideration; // an index into the action's considerations, in the designer's order
    bool can_veto;
    bool has_output_range; // other than from 0 to 1
} utility_term;

// A term vetoes if its value equals this.
static inline float utility_vetoing_value(const utility_term *term) {
    return term->can_veto ? 0.0f : UTILITY_NO_VETOING_VALUE;
}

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
