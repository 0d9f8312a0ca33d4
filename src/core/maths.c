// Deterministic sin, cos, atan2, exp, log and pow. They use only + - * /, whose results IEEE 754 makes the
// same on every target. Each reduces its argument, sums a Taylor series in doubles, and rounds once to a
// float.
#include "fp.h"

#include <gsys/core.h>

#include <math.h>

#define PI 3.14159265358979323846
#define LN2 0.69314718055994530942

enum {
    DOUBLE_MANTISSA_BITS = 52,
    DOUBLE_EXPONENT_BIAS = 1023
};

// By Horner's rule: terms[0] + terms[1] x + terms[2] x^2 + ...
static double polynomial(double x, const double *terms, uint32_t count) {
    double sum = terms[count - 1];
    while (--count > 0) sum = sum * x + terms[count - 1];
    return sum;
}

// 1 + x / 3 + x^2 / 5 + ..., which is atanh(s) / s at x = s^2, and atan(s) / s at x = -s^2.
static double odd_reciprocal_series(double x) {
    static const double terms[] = {1.0,      1.0 / 3,  1.0 / 5,  1.0 / 7,  1.0 / 9,  1.0 / 11, 1.0 / 13,
                                   1.0 / 15, 1.0 / 17, 1.0 / 19, 1.0 / 21, 1.0 / 23, 1.0 / 25, 1.0 / 27};
    return polynomial(x, terms, GSYS_COUNT_OF(terms));
}

static bool is_negative(float x) {
    return gsys_float_bits(x) >> 31;
}

// ---- Sine and cosine ----

// Range reduction: splits a positive angle into a quadrant and a remainder within pi / 4, accurately enough
// for any float (Payne and Hanek, "Radian Reduction for Trigonometric Functions", 1983). It multiplies by a
// 96-bit window of 2 / pi. Earlier bits would only add whole turns, and later bits are too small to matter.
static double reduce_angle(float angle, uint32_t *quadrant) {
    static const uint32_t two_over_pi[] = {0,          0xA2F9836E, 0x4E441529, 0xFC2757D1,
                                           0xF534DDC0, 0xDB629599, 0x3C439041, 0xFE5163AB};
    *quadrant = 0;
    if (angle < 0.75f) return angle;
    uint32_t bits = gsys_float_bits(angle), biased_exponent = bits >> 23;
    uint32_t first_bit = biased_exponent - 120; // where the window starts in the table
    uint64_t mantissa = (bits & 0x7FFFFF) | 0x800000, window[3];
    for (uint32_t i = 0; i < 3; i++) {
        const uint32_t *pair = &two_over_pi[first_bit / 32 + i];
        window[i] = (uint32_t)(((uint64_t)pair[0] << 32 | pair[1]) >> (32 - first_bit % 32));
    }
    // The angle in quadrants, with 62 fractional bits, plus a half to round them.
    const uint64_t half = (uint64_t)1 << 61;
    uint64_t scaled_angle =
        (mantissa * window[0] << 32) + mantissa * window[1] + (mantissa * window[2] >> 32) + half;
    *quadrant = (uint32_t)(scaled_angle >> 62);
    int64_t fraction = (int64_t)(scaled_angle % (2 * half)) - (int64_t)half;
    return (double)fraction * (PI * 0x1p-63);
}

// sin(angle + quadrant_shift * pi / 2), for a positive angle.
static double shifted_sine(float angle, uint32_t quadrant_shift) {
    static const double sine[] = {1.0,          -1.0 / 6,        1.0 / 120,       -1.0 / 5040,
                                  1.0 / 362880, -1.0 / 39916800, 1.0 / 6227020800};
    static const double cosine[] = {1.0,         -1.0 / 2,       1.0 / 24,       -1.0 / 720,
                                    1.0 / 40320, -1.0 / 3628800, 1.0 / 479001600};
    if (!gsys_float_is_finite(angle)) return NAN;
    uint32_t quadrant;
    double reduced = reduce_angle(angle, &quadrant);
    quadrant += quadrant_shift;
    double value = quadrant & 1 ? polynomial(reduced * reduced, cosine, GSYS_COUNT_OF(cosine))
                                : reduced * polynomial(reduced * reduced, sine, GSYS_COUNT_OF(sine));
    return quadrant & 2 ? -value : value;
}

static double sine_of(float x, float unused) {
    (void)unused;
    return shifted_sine(fabsf(x), is_negative(x) ? 2 : 0);
}

static double cosine_of(float x, float unused) {
    (void)unused;
    return shifted_sine(fabsf(x), 1);
}

static double arctangent_of(float y, float x) {
    if (gsys_float_is_nan(x) || gsys_float_is_nan(y)) return NAN;
    double rise = fabsf(y), run = fabsf(x);
    double slope = 0, angle = 0; // within the first octant
    if (rise != 0) slope = rise == run ? 1 : GSYS_MIN(rise, run) / GSYS_MAX(rise, run);
    if (slope > 0.4142) { // past an eighth of pi the series is slow, so measure from the diagonal
        slope = (slope - 1) / (slope + 1);
        angle = PI / 4;
    }
    angle += slope * odd_reciprocal_series(-slope * slope);
    if (rise > run) angle = PI / 2 - angle;
    if (is_negative(x)) angle = PI - angle;
    return is_negative(y) ? -angle : angle;
}

// ---- Exponentials ----

static double exponential(double x) {
    static const double terms[] = {1.0,       1.0,        1.0 / 2,     1.0 / 6,      1.0 / 24,     1.0 / 120,
                                   1.0 / 720, 1.0 / 5040, 1.0 / 40320, 1.0 / 362880, 1.0 / 3628800};
    const double underflow = -110, overflow = 90; // beyond these, the result is 0 or infinite as a float
    if (!(x >= underflow)) return x < 0 ? 0 : NAN;
    if (x > overflow) return INFINITY;
    // e^x = 2^exponent * e^(x - exponent * ln 2). The 200 keeps the cast's operand positive, so that it
    // rounds.
    int32_t exponent = (int32_t)(x / LN2 + 200.5) - 200;
    double scale = gsys_double_from_bits((uint64_t)(exponent + DOUBLE_EXPONENT_BIAS) << DOUBLE_MANTISSA_BITS);
    return polynomial(x - exponent * LN2, terms, GSYS_COUNT_OF(terms)) * scale;
}

static double exponential_of(float x, float unused) {
    (void)unused;
    return exponential(x);
}

static double logarithm_of(float x, float unused) {
    (void)unused;
    if (!(x > 0)) return x == 0 ? -INFINITY : NAN;
    if (!gsys_float_is_finite(x)) return INFINITY;
    uint64_t bits = gsys_double_bits(x);
    int32_t exponent = (int32_t)(bits >> DOUBLE_MANTISSA_BITS) - DOUBLE_EXPONENT_BIAS;
    uint64_t mantissa_bits = bits % ((uint64_t)1 << DOUBLE_MANTISSA_BITS);
    double mantissa = gsys_double_from_bits(mantissa_bits | gsys_double_bits(1));
    if (mantissa > 1.4142) { // the series converges faster from 1 / sqrt(2) to sqrt(2)
        mantissa /= 2;
        exponent++;
    }
    double s = (mantissa - 1) / (mantissa + 1); // ln(mantissa) = 2 atanh(s)
    return exponent * LN2 + 2 * s * odd_reciprocal_series(s * s);
}

static double power_of(float base, float exponent) {
    if (exponent == 0 || base == 1) return 1;
    if (gsys_float_is_nan(base) || gsys_float_is_nan(exponent)) return NAN;
    bool is_huge = fabsf(exponent) >= 0x1p24f; // from here every float is an even number
    bool is_whole = is_huge || (float)(int32_t)exponent == exponent;
    bool is_odd = is_whole && !is_huge && (int32_t)exponent % 2 != 0;
    if (base < 0 && gsys_float_is_finite(base) && !is_whole) return NAN;
    double magnitude = base == -1 ? 1 : exponential(exponent * logarithm_of(fabsf(base), 0));
    return is_odd && is_negative(base) ? -magnitude : magnitude;
}

// ---- The public functions ----

// The volatiles keep the compiler from moving the arithmetic out from between the two changes of mode.
static GSYS_ALWAYS_INLINE float evaluate(double (*function)(float, float), float a, float b) {
    gsys_fp_mode mode = gsys_fp_enter();
    volatile float pinned_a = a, pinned_b = b;
    volatile float value = (float)function(pinned_a, pinned_b);
    gsys_fp_leave(mode);
    return gsys_float_is_nan(value) ? gsys_float_from_bits(GSYS_FLOAT_NAN_BITS) : value;
}

float gsys_math_sin(float x) {
    return evaluate(sine_of, x, 0);
}

float gsys_math_cos(float x) {
    return evaluate(cosine_of, x, 0);
}

float gsys_math_atan2(float y, float x) {
    return evaluate(arctangent_of, y, x);
}

float gsys_math_exp(float x) {
    return evaluate(exponential_of, x, 0);
}

float gsys_math_log(float x) {
    return evaluate(logarithm_of, x, 0);
}

float gsys_math_pow(float base, float exponent) {
    return evaluate(power_of, base, exponent);
}

double gsys_math_sqrt(double x) {
    gsys_fp_mode mode = gsys_fp_enter();
    volatile double square = x;
    volatile double root = square >= 0 ? gsys_sqrt(square) : gsys_double_from_bits(GSYS_DOUBLE_NAN_BITS);
    gsys_fp_leave(mode);
    return root;
}
