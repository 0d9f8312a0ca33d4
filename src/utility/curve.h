// Response curves, prepared for evaluation. Their formulas are in kernels/formulas.inl.
//
// Every function that computes with floats needs the default floating-point mode.
#ifndef GSYS_UTILITY_CURVE_H
#define GSYS_UTILITY_CURVE_H

#include "core/error.h"
#include "core/fp.h"

#include <gsys/utility.h>

#include <math.h>

// The public kinds of curve, with a separate formula for each power that needs no logarithm. Those round
// differently from FORMULA_POWER, so which one an exponent gets is part of the library's results.
typedef enum utility_formula {
    FORMULA_LINEAR,
    FORMULA_SQUARE,
    FORMULA_CUBE,
    FORMULA_SQUARE_ROOT,
    FORMULA_POWER,
    FORMULA_LOGISTIC,
    FORMULA_LOGIT,
    FORMULA_BELL,
    FORMULA_STEP,
    FORMULA_PIECEWISE
} utility_formula;

// The line segments of a piecewise curve. Segment i applies from start_x[i] up to the start of the next.
// The first and the last are horizontal.
typedef struct utility_segments {
    uint32_t count;
    float start_x[GSYS_UTILITY_MAX_POINTS + 1];
    float start_y[GSYS_UTILITY_MAX_POINTS + 1];
    float slope[GSYS_UTILITY_MAX_POINTS + 1];
} utility_segments;

// A prepared curve. Its formula turns x into y, both from 0 to 1, and y is then mapped to the output range.
typedef struct utility_curve {
    utility_formula formula;
    float rate; // multiplies the argument of exp2
    float midpoint;
    // A logistic or a logit is rescaled, by (raw - raw_start) * raw_scale, to go from exactly 0 to exactly 1.
    float raw_start, raw_scale;
    // A logit inverts a logistic whose raw values cover only part of 0..1. These are the lengths of the part
    // below, the part covered and the part above.
    float gap_below, rise, gap_above;
    float output_start, output_span;
    const utility_segments *segments;
} utility_curve;

// The rule that a curve breaks. `key` is NULL for a valid curve.
typedef struct utility_curve_error {
    const char *key;  // the field, as a brain file spells it
    const char *rule; // completes the sentence "<key> must ..."
    uint32_t point;   // the index of the invalid point, or GSYS_NONE
} utility_curve_error;

// Returns the curve with its defaults filled in, and zero in the fields that its kind ignores.
gsys_utility_curve gsys_utility_curve_with_defaults(const gsys_utility_curve *curve);

// These two take a curve with its defaults filled in. `segments` is the storage for a piecewise curve, and
// must last as long as the result.
utility_curve_error gsys_utility_curve_find_error(const gsys_utility_curve *curve);
utility_curve gsys_utility_curve_prepare(const gsys_utility_curve *curve, utility_segments *segments);

// Returns the curve's value, in its output range, for an x from 0 to 1.
float gsys_utility_curve_evaluate(const utility_curve *curve, float x);

// False for NaN.
static inline bool utility_in_range(float value, float low, float high) {
    return value >= low && value <= high;
}

// Clamps to 0..1. NaN gives 0.
static inline float utility_saturate(float x) {
    float non_negative = x > 0.0f ? x : 0.0f;
    return non_negative < 1.0f ? non_negative : 1.0f;
}

// `condition ? a : b` with bit masks, for a condition that is unpredictable. A compiler may turn the operator
// into a branch.
static inline float utility_select(bool condition, float a, float b) {
    uint32_t mask = 0u - condition;
    return gsys_float_from_bits((gsys_float_bits(a) & mask) | (gsys_float_bits(b) & ~mask));
}

// Maps a formula's y to the curve's output range.
static inline float utility_output(const utility_curve *curve, float y) {
    return curve->output_start + y * curve->output_span;
}

#endif
