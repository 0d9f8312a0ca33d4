// Response curves, prepared for evaluation, and the formula of each for a single value.
//
// The formulas use their own exp2 and log2, because libm's give different bits on different platforms.
// kernels_avx2.c repeats each formula operation for operation, so that both paths round alike. Every function
// that computes with floats needs the default floating-point mode.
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

// `condition ? a : b` with bit masks. A compiler may turn the operator into a branch, and then cannot
// vectorise the loop around it.
static inline float utility_select(bool condition, float a, float b) {
    uint32_t mask = 0u - condition;
    return gsys_float_from_bits((gsys_float_bits(a) & mask) | (gsys_float_bits(b) & ~mask));
}

// ---- exp2 and log2 ----

// The coefficients, by degree, of minimax polynomials for 2^f on -1/2..1/2, and for log2((1 + s) / (1 - s))
// on -0.172..0.172. Both are accurate to 1.2e-7.
#define EXP2_1 0.693146978f
#define EXP2_2 0.240222419f
#define EXP2_3 0.0555073377f
#define EXP2_4 0.00967152331f
#define EXP2_5 0.0013264756f
#define LOG2_1 2.88539042f
#define LOG2_3 0.961588095f
#define LOG2_5 0.595790827f

#define LOG2_E 1.44269504f
#define ROUNDING_BIAS 12582912.0f // adding 1.5 * 2^23 leaves the nearest integer in a float's low bits
#define DECAY_MIN_EXPONENT (-60.0f)

// The IEEE 754 encoding of a float.
#define MANTISSA_WIDTH 23
#define MANTISSA_MASK 0x7FFFFFu
#define EXPONENT_BIAS 127
#define ONE_BITS 0x3F800000u
#define SQRT_HALF_BITS 0x3F3504F3u

// For an exponent from -126 to 126. The polynomial gives 2 to its fractional part, and its integer part is
// added to the result's exponent bits.
static inline float utility_exp2(float exponent) {
    float biased = exponent + ROUNDING_BIAS;
    float fraction = exponent - (biased - ROUNDING_BIAS);
    float square = fraction * fraction;
    float high_degrees = (EXP2_2 + fraction * EXP2_3) + square * (EXP2_4 + fraction * EXP2_5);
    float power = (1.0f + fraction * EXP2_1) + square * high_degrees;
    uint32_t exponent_bits = gsys_float_bits(biased) << MANTISSA_WIDTH;
    return gsys_float_from_bits(gsys_float_bits(power) + exponent_bits);
}

// For an x of 0 or more, which is split into a power of two and a mantissa from sqrt(1/2) to sqrt(2). Zero
// and the denormals give about -127.
static inline float utility_log2(float x) {
    uint32_t shifted_bits = gsys_float_bits(x) + (ONE_BITS - SQRT_HALF_BITS);
    float exponent = (float)((int32_t)(shifted_bits >> MANTISSA_WIDTH) - EXPONENT_BIAS);
    float mantissa = gsys_float_from_bits((shifted_bits & MANTISSA_MASK) + SQRT_HALF_BITS);
    float ratio = (mantissa - 1.0f) / (mantissa + 1.0f);
    float square = ratio * ratio;
    return exponent + ratio * (LOG2_1 + square * (LOG2_3 + square * LOG2_5));
}

// exp2 that stops falling at 2^-60, so that a curve's tail never underflows to 0 and vetoes an action.
static inline float utility_decay(float exponent) {
    return utility_exp2(utility_select(exponent > DECAY_MIN_EXPONENT, exponent, DECAY_MIN_EXPONENT));
}

// ---- The formulas ----

static inline float utility_power(const utility_curve *curve, float x) {
    return utility_select(x > 0.0f, utility_decay(utility_log2(x) * curve->rate), 0.0f);
}

static inline float utility_bell(const utility_curve *curve, float x) {
    float offset = x - curve->midpoint;
    return utility_decay(offset * offset * curve->rate);
}

static inline float utility_raw_logistic(const utility_curve *curve, float x) {
    return 1.0f / (1.0f + utility_exp2((x - curve->midpoint) * curve->rate));
}

static inline float utility_raw_logit(const utility_curve *curve, float x) {
    float probability = curve->gap_below + x * curve->rise;
    float complement = curve->gap_above + (1.0f - x) * curve->rise;
    return utility_log2(probability / complement);
}

static inline float utility_rescale(const utility_curve *curve, float raw) {
    return utility_saturate((raw - curve->raw_start) * curve->raw_scale);
}

static inline float utility_segment_y(const utility_segments *segments, uint32_t segment, float x) {
    return segments->start_y[segment] + (x - segments->start_x[segment]) * segments->slope[segment];
}

static inline float utility_piecewise(const utility_segments *segments, float x) {
    uint32_t segment = 0;
    for (uint32_t i = 1; i < segments->count; i++) segment += x >= segments->start_x[i];
    return utility_saturate(utility_segment_y(segments, segment, x));
}

// Maps a formula's y to the curve's output range.
static inline float utility_output(const utility_curve *curve, float y) {
    return curve->output_start + y * curve->output_span;
}

#endif
