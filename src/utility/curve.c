// Response curves: their defaults and rules, their preparation, and the public calls that evaluate a curve
// without an instance.
#include "curve.h"

#include "core/simd/vec32.h"

#include "utility/kernels/formulas.inl"

#define LOG2_E 1.44269504f

#define DEFAULT_EXPONENT 2.0f
#define DEFAULT_STEEPNESS 10.0f
#define DEFAULT_MIDPOINT 0.5f
#define DEFAULT_WIDTH 0.4f

// With a default of 0, this turns -0 into 0.
static float or_default(float value, float default_value) {
    return value == 0.0f ? default_value : value;
}

gsys_utility_curve gsys_utility_curve_with_defaults(const gsys_utility_curve *curve) {
    uint32_t kind = curve->kind;
    bool has_steepness = kind == GSYS_UTILITY_LOGISTIC || kind == GSYS_UTILITY_LOGIT;
    bool has_midpoint = has_steepness || kind == GSYS_UTILITY_BELL || kind == GSYS_UTILITY_STEP;
    gsys_utility_curve filled = {
        .kind = kind,
        .flags = curve->flags & ~(uint32_t)GSYS_UTILITY_ZERO_MIDPOINT,
        .from = or_default(curve->from, 0.0f),
        .to = or_default(curve->to, curve->from == 0.0f ? 1.0f : 0.0f),
        .reserved = curve->reserved,
    };
    if (kind == GSYS_UTILITY_POWER) filled.exponent = or_default(curve->exponent, DEFAULT_EXPONENT);
    if (kind == GSYS_UTILITY_BELL) filled.width = or_default(curve->width, DEFAULT_WIDTH);
    if (has_steepness) filled.steepness = or_default(curve->steepness, DEFAULT_STEEPNESS);
    if (has_midpoint) {
        bool zero_is_literal = curve->flags & GSYS_UTILITY_ZERO_MIDPOINT;
        filled.midpoint = or_default(curve->midpoint, zero_is_literal ? 0.0f : DEFAULT_MIDPOINT);
        if (filled.midpoint == 0.0f) filled.flags |= GSYS_UTILITY_ZERO_MIDPOINT;
    }
    if (kind == GSYS_UTILITY_PIECEWISE) {
        filled.point_count = curve->point_count;
        filled.points = curve->points;
    }
    return filled;
}

// ---- The rules ----

static const utility_curve_error no_error = {.point = GSYS_NONE};

static utility_curve_error must(const char *key, const char *rule) {
    return (utility_curve_error){key, rule, GSYS_NONE};
}

static utility_curve_error find_error_in_points(const gsys_utility_point *points, uint32_t count) {
    if (!points || count < 2 || count > GSYS_UTILITY_MAX_POINTS) return must("points", "number from 2 to 32");
    for (uint32_t i = 0; i < count; i++) {
        if (!utility_in_range(points[i].x, 0, 1) || !utility_in_range(points[i].y, 0, 1)) {
            return (utility_curve_error){"points", "have each x and y from 0 to 1", i};
        }
        if (i && points[i].x < points[i - 1].x) {
            return (utility_curve_error){"points", "be in order of rising x", i};
        }
    }
    return no_error;
}

utility_curve_error gsys_utility_curve_find_error(const gsys_utility_curve *curve) {
    if (curve->kind > GSYS_UTILITY_PIECEWISE) return must("kind", "be a kind of curve");
    if (curve->flags > GSYS_UTILITY_ZERO_MIDPOINT || curve->reserved) return must("flags", "be known ones");
    if (!utility_in_range(curve->from, 0, 1)) return must("from", "be from 0 to 1");
    if (!utility_in_range(curve->to, 0, 1)) return must("to", "be from 0 to 1");
    if (!utility_in_range(curve->midpoint, 0, 1)) return must("midpoint", "be from 0 to 1");
    switch (curve->kind) {
    case GSYS_UTILITY_POWER:
        if (!utility_in_range(curve->exponent, 0.01f, 100)) return must("exponent", "be from 0.01 to 100");
        break;
    case GSYS_UTILITY_LOGISTIC:
    case GSYS_UTILITY_LOGIT:
        if (!utility_in_range(curve->steepness, 1, 80)) return must("steepness", "be from 1 to 80");
        break;
    case GSYS_UTILITY_BELL:
        if (!utility_in_range(curve->width, 0.001f, 100)) return must("width", "be from 0.001 to 100");
        break;
    case GSYS_UTILITY_PIECEWISE: return find_error_in_points(curve->points, curve->point_count);
    default: break;
    }
    return no_error;
}

// ---- Preparing ----

static inline float raw_logistic_at(const utility_curve *curve, float x) {
    return raw_logistic(exp2_of(logistic_exponent(x, curve->midpoint, curve->rate)));
}

static inline float raw_logit_at(const utility_curve *curve, float x) {
    return log2_of(logit_odds(x, curve->gap_below, curve->rise, curve->gap_above));
}

static utility_formula formula_for_exponent(float exponent) {
    if (exponent == 0.5f) return FORMULA_SQUARE_ROOT;
    if (exponent == 1.0f) return FORMULA_LINEAR;
    if (exponent == 2.0f) return FORMULA_SQUARE;
    return exponent == 3.0f ? FORMULA_CUBE : FORMULA_POWER;
}

// Takes the raw values at x = 0 and x = 1. If rounding leaves the second short of 1, the scale steps up to
// the next float until it does not; the clamp then makes it exactly 1.
static void set_rescaling(utility_curve *curve, float raw_start, float raw_end) {
    GSYS_ASSERT(raw_start < raw_end);
    curve->raw_start = raw_start;
    curve->raw_scale = 1.0f / (raw_end - raw_start);
    while (rescale(raw_end, raw_start, curve->raw_scale) < 1.0f) {
        curve->raw_scale = gsys_float_from_bits(gsys_float_bits(curve->raw_scale) + 1);
    }
}

static void prepare_logistic_or_logit(utility_curve *curve, float steepness) {
    curve->rate = -steepness * LOG2_E;
    float logistic_start = raw_logistic_at(curve, 0.0f);
    float logistic_end = raw_logistic_at(curve, 1.0f);
    if (curve->formula == FORMULA_LOGISTIC) {
        set_rescaling(curve, logistic_start, logistic_end);
        return;
    }
    curve->gap_below = logistic_start;
    curve->rise = logistic_end - logistic_start;
    // This is 1 - logistic_end, without the subtraction, which would lose precision.
    curve->gap_above = raw_logistic(exp2_of((curve->midpoint - 1.0f) * curve->rate));
    set_rescaling(curve, raw_logit_at(curve, 0.0f), raw_logit_at(curve, 1.0f));
}

static void prepare_segments(utility_segments *segments, const gsys_utility_point *points, uint32_t count) {
    GSYS_ASSERT(count >= 2 && count <= GSYS_UTILITY_MAX_POINTS);
    segments->count = count + 1;
    segments->start_x[0] = segments->slope[0] = 0.0f;
    segments->start_y[0] = points[0].y;
    for (uint32_t i = 0; i < count; i++) {
        float width = i + 1 < count ? points[i + 1].x - points[i].x : 0.0f;
        segments->start_x[i + 1] = points[i].x;
        segments->start_y[i + 1] = points[i].y;
        segments->slope[i + 1] = width >= FLT_MIN ? (points[i + 1].y - points[i].y) / width : 0.0f;
    }
}

utility_curve gsys_utility_curve_prepare(const gsys_utility_curve *curve, utility_segments *segments) {
    GSYS_ASSERT(!gsys_utility_curve_find_error(curve).key);
    utility_curve prepared = {
        .midpoint = curve->midpoint, .output_start = curve->from, .output_span = curve->to - curve->from};
    switch (curve->kind) {
    case GSYS_UTILITY_POWER:
        prepared.formula = formula_for_exponent(curve->exponent);
        prepared.rate = curve->exponent;
        break;
    case GSYS_UTILITY_LOGISTIC:
    case GSYS_UTILITY_LOGIT:
        prepared.formula = curve->kind == GSYS_UTILITY_LOGIT ? FORMULA_LOGIT : FORMULA_LOGISTIC;
        prepare_logistic_or_logit(&prepared, curve->steepness);
        break;
    case GSYS_UTILITY_BELL:
        prepared.formula = FORMULA_BELL;
        prepared.rate = -4.0f / (curve->width * curve->width); // so that y is 1/2 at half the width
        break;
    case GSYS_UTILITY_STEP: prepared.formula = FORMULA_STEP; break;
    case GSYS_UTILITY_PIECEWISE:
        prepared.formula = FORMULA_PIECEWISE;
        prepared.segments = segments;
        prepare_segments(segments, curve->points, curve->point_count);
        break;
    default: prepared.formula = FORMULA_LINEAR; break;
    }
    return prepared;
}

// ---- Evaluating ----

static float piecewise_y(const utility_segments *segments, float x) {
    uint32_t last = 0; // of the segments that start at or before x
    for (uint32_t i = 1; i < segments->count; i++) last += x >= segments->start_x[i];
    return saturate(segment_y(x, segments->start_x[last], segments->start_y[last], segments->slope[last]));
}

static inline float apply_formula(const utility_curve *curve, float x) {
    switch (curve->formula) {
    case FORMULA_SQUARE: return square_y(x);
    case FORMULA_CUBE: return cube_y(x);
    case FORMULA_SQUARE_ROOT: return gsys_sqrtf(x);
    case FORMULA_POWER: return power_y(x, power_exponent(x, curve->rate));
    case FORMULA_LOGISTIC: return rescale(raw_logistic_at(curve, x), curve->raw_start, curve->raw_scale);
    case FORMULA_LOGIT: return rescale(raw_logit_at(curve, x), curve->raw_start, curve->raw_scale);
    case FORMULA_BELL: return exp2_of(bell_exponent(x, curve->midpoint, curve->rate));
    case FORMULA_STEP: return step_y(x, curve->midpoint);
    case FORMULA_PIECEWISE: return piecewise_y(curve->segments, x);
    default: return x;
    }
}

float gsys_utility_curve_evaluate(const utility_curve *curve, float x) {
    GSYS_ASSERT(utility_in_range(x, 0, 1));
    return utility_output(curve, apply_formula(curve, x));
}

// Not inlined, so that the compiler cannot move its arithmetic across the caller's change of float mode.
static GSYS_NOINLINE gsys_result check_and_evaluate(const gsys_utility_curve *curve, const char *inputs,
                                                    size_t stride, uint32_t count, float *values,
                                                    gsys_error *error) {
    gsys_utility_curve filled = gsys_utility_curve_with_defaults(curve);
    utility_curve_error broken = gsys_utility_curve_find_error(&filled);
    if (broken.key) return gsys_fail(error, GSYS_ERR_INVALID, "\"%s\" must %s", broken.key, broken.rule);
    utility_segments segments;
    utility_curve prepared = gsys_utility_curve_prepare(&filled, &segments);
    for (uint32_t i = 0; i < count; i++) {
        float x;
        memcpy(&x, inputs + i * stride, sizeof x);
        float value = gsys_utility_curve_evaluate(&prepared, utility_saturate(x));
        values[i] = gsys_float_is_nan(x) ? 0.0f : value;
    }
    return GSYS_OK;
}

gsys_result gsys_utility_curve_check(const gsys_utility_curve *curve, gsys_error *error) {
    if (!curve) return gsys_fail_plain(error, GSYS_ERR_ARGUMENT);
    gsys_fp_mode host_mode = gsys_fp_enter();
    gsys_result result = check_and_evaluate(curve, NULL, 0, 0, NULL, error);
    gsys_fp_leave(host_mode);
    return result;
}

gsys_result gsys_utility_curve_value_many(const gsys_utility_curve *curve, const float *x, uint32_t stride,
                                          uint32_t count, float *values) {
    if (!curve || (count && (!x || !values))) return GSYS_ERR_ARGUMENT;
    if (!stride) stride = sizeof *x;
    gsys_fp_mode host_mode = gsys_fp_enter();
    gsys_result result = check_and_evaluate(curve, (const char *)x, stride, count, values, NULL);
    gsys_fp_leave(host_mode);
    return result;
}

float gsys_utility_curve_value(const gsys_utility_curve *curve, float x) {
    float value = 0.0f;
    gsys_utility_curve_value_many(curve, &x, 0, 1, &value);
    return value;
}
