// Curves made ready to evaluate, and the arithmetic of one value.
//
// lanes_avx2.c repeats each formula here operation for operation, so that both paths round alike. Every
// function that computes needs the default floating-point mode.
#ifndef GSYS_UTILITY_CURVE_H
#define GSYS_UTILITY_CURVE_H

#include "core/error.h"
#include "core/fp.h"

#include <gsys/utility.h>

#include <math.h>

// The public kinds, with the powers that need no logarithm set apart.
typedef enum utility_form {
    FORM_LINEAR,
    FORM_SQUARE,
    FORM_CUBE,
    FORM_ROOT,
    FORM_POWER,
    FORM_LOGISTIC,
    FORM_LOGIT,
    FORM_BELL,
    FORM_STEP,
    FORM_PIECEWISE
} utility_form;

// Piece i holds from start[i] until the next starts. The first and the last are level.
typedef struct utility_pieces {
    uint32_t count;
    float start[GSYS_UTILITY_MAX_POINTS + 1];
    float base[GSYS_UTILITY_MAX_POINTS + 1];
    float slope[GSYS_UTILITY_MAX_POINTS + 1];
} utility_pieces;

typedef struct utility_shape {
    utility_form form;
    float rate; // what multiplies the argument of exp2
    float midpoint;
    float origin, scale;      // stretch a logistic or a logit to go from 0 to 1
    float below, rise, above; // the parts of 0..1 below, inside and above the logistic that a logit inverts
    float from, span;
    const utility_pieces *pieces;
} utility_shape;

// What is wrong with a curve: the field, as a brain file spells it, and its rule. No flaw has no `key`.
typedef struct utility_flaw {
    const char *key;
    const char *rule;
    uint32_t point; // the one at fault, or GSYS_NONE
} utility_flaw;

// The curve with its defaults filled in, and zero in the fields that its kind ignores.
gsys_utility_curve gsys_utility_curve_filled(const gsys_utility_curve *curve);

// These take a filled curve. `pieces` is for a piecewise one, and must last as long as the shape.
utility_flaw gsys_utility_curve_flaw(const gsys_utility_curve *curve);
utility_shape gsys_utility_curve_prepare(const gsys_utility_curve *curve, utility_pieces *pieces);

// The shape's value, before `from` and `span`, for an x from 0 to 1.
float gsys_utility_shape_at(const utility_shape *shape, float x);

static inline bool utility_in_range(float value, float low, float high) {
    return value >= low && value <= high; // false for NaN
}

// NaN gives 0.
static inline float utility_clamp(float x) {
    float raised = x > 0.0f ? x : 0.0f;
    return raised < 1.0f ? raised : 1.0f;
}

// Minimax fits: 2^f on -1/2..1/2, and log2((1 + s) / (1 - s)) on -0.172..0.172, both good to 1.2e-7.
#define EXP2_1 0.693146978f
#define EXP2_2 0.240222419f
#define EXP2_3 0.0555073377f
#define EXP2_4 0.00967152331f
#define EXP2_5 0.0013264756f
#define LOG2_1 2.88539042f
#define LOG2_3 0.961588095f
#define LOG2_5 0.595790827f

#define LOG2_E 1.44269504f
#define ROUNDER 12582912.0f        // adding 1.5 * 2^23 leaves the nearest whole number in the low bits
#define ROOT_HALF_BITS 0x3F3504F3u // the square root of 1/2
#define LEAST_EXPONENT (-60.0f)    // a tail stops at 2^-60, so that it never vetoes by underflow

// For t from -126 to 126.
static inline float utility_exp2(float t) {
    float shifted = t + ROUNDER;
    float f = t - (shifted - ROUNDER);
    float square = f * f;
    float tail = (EXP2_2 + f * EXP2_3) + square * (EXP2_4 + f * EXP2_5);
    float power = (1.0f + f * EXP2_1) + square * tail;
    return gsys_float_from_bits(gsys_float_bits(power) + (gsys_float_bits(shifted) << 23));
}

// For x of 0 or more. Zero and the denormals give about -127.
static inline float utility_log2(float x) {
    uint32_t moved = gsys_float_bits(x) + (0x3F800000u - ROOT_HALF_BITS);
    float whole = (float)((int32_t)(moved >> 23) - 127);
    float mantissa = gsys_float_from_bits((moved & 0x7FFFFFu) + ROOT_HALF_BITS);
    float s = (mantissa - 1.0f) / (mantissa + 1.0f);
    float square = s * s;
    return whole + s * (LOG2_1 + square * (LOG2_3 + square * LOG2_5));
}

// `condition ? a : b`, in a form that compilers do not turn into a branch, which would keep a loop from SIMD.
static inline float utility_select(bool condition, float a, float b) {
    uint32_t mask = 0u - condition;
    return gsys_float_from_bits((gsys_float_bits(a) & mask) | (gsys_float_bits(b) & ~mask));
}

static inline float utility_decay(float t) {
    return utility_exp2(utility_select(t > LEAST_EXPONENT, t, LEAST_EXPONENT));
}

static inline float utility_power(const utility_shape *shape, float x) {
    return utility_select(x > 0.0f, utility_decay(utility_log2(x) * shape->rate), 0.0f);
}

static inline float utility_bell(const utility_shape *shape, float x) {
    float offset = x - shape->midpoint;
    return utility_decay(offset * offset * shape->rate);
}

static inline float utility_sigmoid(const utility_shape *shape, float x) {
    return 1.0f / (1.0f + utility_exp2((x - shape->midpoint) * shape->rate));
}

static inline float utility_log_odds(const utility_shape *shape, float x) {
    return utility_log2((shape->below + x * shape->rise) / (shape->above + (1.0f - x) * shape->rise));
}

static inline float utility_stretch(const utility_shape *shape, float y) {
    return utility_clamp((y - shape->origin) * shape->scale);
}

static inline float utility_piece(const utility_pieces *pieces, uint32_t at, float x) {
    return pieces->base[at] + (x - pieces->start[at]) * pieces->slope[at];
}

static inline float utility_piecewise(const utility_pieces *pieces, float x) {
    uint32_t at = 0;
    for (uint32_t i = 1; i < pieces->count; i++) at += x >= pieces->start[i];
    return utility_clamp(utility_piece(pieces, at, x));
}

static inline float utility_output(const utility_shape *shape, float y) {
    return shape->from + y * shape->span;
}

#endif
