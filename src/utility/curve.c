// Curves: their defaults and rules, preparing them, and the calls that evaluate one without an instance.
#include "curve.h"

static float or_default(float value, float otherwise) {
    return value == 0.0f ? otherwise : value;
}

gsys_utility_curve gsys_utility_curve_filled(const gsys_utility_curve *curve) {
    uint32_t kind = curve->kind;
    bool sloped = kind == GSYS_UTILITY_LOGISTIC || kind == GSYS_UTILITY_LOGIT;
    gsys_utility_curve filled = {
        .kind = kind,
        .flags = curve->flags & ~(uint32_t)GSYS_UTILITY_ZERO_MIDPOINT,
        .from = or_default(curve->from, 0.0f),
        .to = or_default(curve->to, curve->from == 0.0f ? 1.0f : 0.0f),
        .reserved = curve->reserved,
    };
    if (kind == GSYS_UTILITY_POWER) filled.exponent = or_default(curve->exponent, 2.0f);
    if (kind == GSYS_UTILITY_BELL) filled.width = or_default(curve->width, 0.4f);
    if (sloped) filled.steepness = or_default(curve->steepness, 10.0f);
    if (sloped || kind == GSYS_UTILITY_BELL || kind == GSYS_UTILITY_STEP) {
        filled.midpoint =
            or_default(curve->midpoint, curve->flags & GSYS_UTILITY_ZERO_MIDPOINT ? 0.0f : 0.5f);
        if (filled.midpoint == 0.0f) filled.flags |= GSYS_UTILITY_ZERO_MIDPOINT;
    }
    if (kind == GSYS_UTILITY_PIECEWISE) {
        filled.point_count = curve->point_count;
        filled.points = curve->points;
    }
    return filled;
}

static utility_flaw flaw(const char *key, const char *rule) {
    return (utility_flaw){key, rule, GSYS_NONE};
}

static utility_flaw points_flaw(const gsys_utility_point *points, uint32_t count) {
    if (!points || count < 2 || count > GSYS_UTILITY_MAX_POINTS) return flaw("points", "number from 2 to 32");
    for (uint32_t i = 0; i < count; i++) {
        if (!utility_in_range(points[i].x, 0, 1) || !utility_in_range(points[i].y, 0, 1)) {
            return (utility_flaw){"points", "have each x and y from 0 to 1", i};
        }
        if (i && points[i].x < points[i - 1].x) return (utility_flaw){"points", "be in order of rising x", i};
    }
    return flaw(NULL, NULL);
}

utility_flaw gsys_utility_curve_flaw(const gsys_utility_curve *curve) {
    if (curve->kind > GSYS_UTILITY_PIECEWISE) return flaw("kind", "be a kind of curve");
    if (curve->flags > GSYS_UTILITY_ZERO_MIDPOINT || curve->reserved) return flaw("flags", "be known ones");
    if (!utility_in_range(curve->from, 0, 1)) return flaw("from", "be from 0 to 1");
    if (!utility_in_range(curve->to, 0, 1)) return flaw("to", "be from 0 to 1");
    if (!utility_in_range(curve->midpoint, 0, 1)) return flaw("midpoint", "be from 0 to 1");
    switch (curve->kind) {
    case GSYS_UTILITY_POWER:
        if (!utility_in_range(curve->exponent, 0.01f, 100)) return flaw("exponent", "be from 0.01 to 100");
        break;
    case GSYS_UTILITY_LOGISTIC:
    case GSYS_UTILITY_LOGIT:
        if (!utility_in_range(curve->steepness, 1, 80)) return flaw("steepness", "be from 1 to 80");
        break;
    case GSYS_UTILITY_BELL:
        if (!utility_in_range(curve->width, 0.001f, 100)) return flaw("width", "be from 0.001 to 100");
        break;
    case GSYS_UTILITY_PIECEWISE: return points_flaw(curve->points, curve->point_count);
    default: break;
    }
    return flaw(NULL, NULL);
}

// ---- Preparing ----

static utility_form power_form(float exponent) {
    if (exponent == 0.5f) return FORM_ROOT;
    if (exponent == 1.0f) return FORM_LINEAR;
    if (exponent == 2.0f) return FORM_SQUARE;
    return exponent == 3.0f ? FORM_CUBE : FORM_POWER;
}

// The scale is rounded up where it must be, so that the clamp makes the far end exactly 1.
static void set_ends(utility_shape *shape, float first, float last) {
    shape->origin = first;
    shape->scale = 1.0f / (last - first);
    while (utility_stretch(shape, last) < 1.0f) {
        shape->scale = gsys_float_from_bits(gsys_float_bits(shape->scale) + 1);
    }
}

static void prepare_sigmoid(utility_shape *shape, float steepness) {
    shape->rate = -steepness * LOG2_E;
    float first = utility_sigmoid(shape, 0.0f), last = utility_sigmoid(shape, 1.0f);
    if (shape->form == FORM_LOGISTIC) {
        set_ends(shape, first, last);
        return;
    }
    shape->below = first;
    shape->rise = last - first;
    shape->above =
        1.0f / (1.0f + utility_exp2((shape->midpoint - 1.0f) * shape->rate)); // 1 - last, precisely
    set_ends(shape, utility_log_odds(shape, 0.0f), utility_log_odds(shape, 1.0f));
}

static void prepare_pieces(utility_pieces *pieces, const gsys_utility_point *points, uint32_t count) {
    pieces->count = count + 1;
    pieces->start[0] = pieces->slope[0] = 0.0f;
    pieces->base[0] = points[0].y;
    for (uint32_t i = 0; i < count; i++) {
        float run = i + 1 < count ? points[i + 1].x - points[i].x : 0.0f;
        pieces->start[i + 1] = points[i].x;
        pieces->base[i + 1] = points[i].y;
        pieces->slope[i + 1] = run >= FLT_MIN ? (points[i + 1].y - points[i].y) / run : 0.0f;
    }
}

utility_shape gsys_utility_curve_prepare(const gsys_utility_curve *curve, utility_pieces *pieces) {
    utility_shape shape = {.midpoint = curve->midpoint, .from = curve->from, .span = curve->to - curve->from};
    switch (curve->kind) {
    case GSYS_UTILITY_POWER:
        shape.form = power_form(curve->exponent);
        shape.rate = curve->exponent;
        break;
    case GSYS_UTILITY_LOGISTIC:
    case GSYS_UTILITY_LOGIT:
        shape.form = curve->kind == GSYS_UTILITY_LOGIT ? FORM_LOGIT : FORM_LOGISTIC;
        prepare_sigmoid(&shape, curve->steepness);
        break;
    case GSYS_UTILITY_BELL:
        shape.form = FORM_BELL;
        shape.rate = -4.0f / (curve->width * curve->width);
        break;
    case GSYS_UTILITY_STEP: shape.form = FORM_STEP; break;
    case GSYS_UTILITY_PIECEWISE:
        shape.form = FORM_PIECEWISE;
        shape.pieces = pieces;
        prepare_pieces(pieces, curve->points, curve->point_count);
        break;
    default: shape.form = FORM_LINEAR; break;
    }
    return shape;
}

// ---- Evaluating ----

float gsys_utility_shape_at(const utility_shape *shape, float x) {
    switch (shape->form) {
    case FORM_SQUARE: return x * x;
    case FORM_CUBE: return x * x * x;
    case FORM_ROOT: return gsys_sqrtf(x);
    case FORM_POWER: return utility_power(shape, x);
    case FORM_LOGISTIC: return utility_stretch(shape, utility_sigmoid(shape, x));
    case FORM_LOGIT: return utility_stretch(shape, utility_log_odds(shape, x));
    case FORM_BELL: return utility_bell(shape, x);
    case FORM_STEP: return x >= shape->midpoint ? 1.0f : 0.0f;
    case FORM_PIECEWISE: return utility_piecewise(shape->pieces, x);
    default: return x;
    }
}

static GSYS_NOINLINE gsys_result evaluate(const gsys_utility_curve *curve, const char *inputs, size_t stride,
                                          uint32_t count, float *values, gsys_error *error) {
    gsys_utility_curve filled = gsys_utility_curve_filled(curve);
    utility_flaw found = gsys_utility_curve_flaw(&filled);
    if (found.key) return gsys_fail(error, GSYS_ERR_INVALID, "\"%s\" must %s", found.key, found.rule);
    utility_pieces pieces;
    utility_shape shape = gsys_utility_curve_prepare(&filled, &pieces);
    for (uint32_t i = 0; i < count; i++) {
        float x;
        memcpy(&x, inputs + i * stride, sizeof x);
        float value = utility_output(&shape, gsys_utility_shape_at(&shape, utility_clamp(x)));
        values[i] = gsys_float_is_nan(x) ? 0.0f : value;
    }
    return GSYS_OK;
}

gsys_result gsys_utility_curve_check(const gsys_utility_curve *curve, gsys_error *error) {
    if (!curve) return gsys_fail_plain(error, GSYS_ERR_ARGUMENT);
    gsys_fp_mode host = gsys_fp_enter();
    gsys_result result = evaluate(curve, NULL, 0, 0, NULL, error);
    gsys_fp_leave(host);
    return result;
}

gsys_result gsys_utility_curve_value_many(const gsys_utility_curve *curve, const float *x, uint32_t stride,
                                          uint32_t count, float *values) {
    if (!curve || (count && (!x || !values))) return GSYS_ERR_ARGUMENT;
    gsys_fp_mode host = gsys_fp_enter();
    gsys_result result = evaluate(curve, (const char *)x, stride ? stride : sizeof *x, count, values, NULL);
    gsys_fp_leave(host);
    return result;
}

float gsys_utility_curve_value(const gsys_utility_curve *curve, float x) {
    float value = 0.0f;
    gsys_utility_curve_value_many(curve, &x, 0, 1, &value);
    return value;
}
