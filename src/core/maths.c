// Elementary functions from + - * / alone, which IEEE 754 makes the same on every target.
// Each reduces its argument, sums a Taylor series in doubles and rounds once to a float.
#include "fp.h"

#include <gsys/core.h>

#include <math.h>

#define PI 3.14159265358979323846
#define LN2 0.69314718055994530942

// terms[0] + terms[1] x + terms[2] x^2 + ...
static double polynomial(double x, const double *terms, uint32_t count) {
    double sum = terms[count - 1];
    while (--count > 0) sum = sum * x + terms[count - 1];
    return sum;
}

// 1 + x / 3 + x^2 / 5 + ..., which is atanh(s) / s at x = s^2, and atan(s) / s at x = -s^2.
static double odd_reciprocals(double x) {
    static const double terms[] = {1.0,      1.0 / 3,  1.0 / 5,  1.0 / 7,  1.0 / 9,  1.0 / 11, 1.0 / 13,
                                   1.0 / 15, 1.0 / 17, 1.0 / 19, 1.0 / 21, 1.0 / 23, 1.0 / 25, 1.0 / 27};
    return polynomial(x, terms, GSYS_COUNT_OF(terms));
}

static bool is_negative(float x) {
    return gsys_float_bits(x) >> 31;
}

// ---- Sine and cosine ----

// Splits a positive angle into whole quarter turns and a rest within an eighth of a turn, exactly enough for
// any float (Payne and Hanek, "Radian Reduction for Trigonometric Functions", 1983). Of 2 / pi it needs only
// the 96 bits that land on the last whole turn and below.
static double reduce_angle(float angle, uint32_t *quarters) {
    static const uint32_t two_over_pi[] = {0,          0xA2F9836E, 0x4E441529, 0xFC2757D1,
                                           0xF534DDC0, 0xDB629599, 0x3C439041, 0xFE5163AB};
    *quarters = 0;
    if (angle < 0.75f) return angle;
    uint32_t bits = gsys_float_bits(angle), first = (bits >> 23) - 120;
    uint64_t mantissa = (bits & 0x7FFFFF) | 0x800000, window[3];
    for (uint32_t i = 0; i < 3; i++) {
        const uint32_t *pair = &two_over_pi[first / 32 + i];
        window[i] = (uint32_t)(((uint64_t)pair[0] << 32 | pair[1]) >> (32 - first % 32));
    }
    // Quarter turns with 62 fractional bits, plus a half to round them.
    const uint64_t half = (uint64_t)1 << 61;
    uint64_t turns =
        (mantissa * window[0] << 32) + mantissa * window[1] + (mantissa * window[2] >> 32) + half;
    *quarters = (uint32_t)(turns >> 62);
    return (double)((int64_t)(turns % (2 * half)) - (int64_t)half) * (PI * 0x1p-63);
}

// The sine of a positive angle that is first turned on by some quarters.
static double turned_sine(float angle, uint32_t more_quarters) {
    static const double sine[] = {1.0,          -1.0 / 6,        1.0 / 120,       -1.0 / 5040,
                                  1.0 / 362880, -1.0 / 39916800, 1.0 / 6227020800};
    static const double cosine[] = {1.0,         -1.0 / 2,       1.0 / 24,       -1.0 / 720,
                                    1.0 / 40320, -1.0 / 3628800, 1.0 / 479001600};
    if (!gsys_float_is_finite(angle)) return NAN;
    uint32_t quarters;
    double rest = reduce_angle(angle, &quarters);
    quarters += more_quarters;
    double value = quarters & 1 ? polynomial(rest * rest, cosine, GSYS_COUNT_OF(cosine))
                                : rest * polynomial(rest * rest, sine, GSYS_COUNT_OF(sine));
    return quarters & 2 ? -value : value;
}

static double sine_of(float x, float unused) {
    (void)unused;
    return turned_sine(fabsf(x), is_negative(x) ? 2 : 0);
}

static double cosine_of(float x, float unused) {
    (void)unused;
    return turned_sine(fabsf(x), 1);
}

static double angle_of(float y, float x) {
    if (gsys_float_is_nan(x) || gsys_float_is_nan(y)) return NAN;
    double rise = fabsf(y), run = fabsf(x);
    double slope = rise == 0 ? 0 : rise == run ? 1 : GSYS_MIN(rise, run) / GSYS_MAX(rise, run), angle = 0;
    if (slope > 0.4142) { // past an eighth of pi the series is slow, so measure from the diagonal
        slope = (slope - 1) / (slope + 1);
        angle = PI / 4;
    }
    angle += slope * odd_reciprocals(-slope * slope);
    if (rise > run) angle = PI / 2 - angle;
    if (is_negative(x)) angle = PI - angle;
    return is_negative(y) ? -angle : angle;
}

// ---- Exponentials ----

static double exponential(double x) {
    static const double terms[] = {1.0,       1.0,        1.0 / 2,     1.0 / 6,      1.0 / 24,     1.0 / 120,
                                   1.0 / 720, 1.0 / 5040, 1.0 / 40320, 1.0 / 362880, 1.0 / 3628800};
    if (!(x >= -110)) return x < 0 ? 0 : NAN;
    if (x > 90) return INFINITY;
    int32_t twos = (int32_t)(x / LN2 + 200.5) - 200;
    double scale = gsys_double_from_bits((uint64_t)(twos + 1023) << 52);
    return polynomial(x - twos * LN2, terms, GSYS_COUNT_OF(terms)) * scale;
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
    int32_t twos = (int32_t)(bits >> 52) - 1023;
    double mantissa = gsys_double_from_bits((bits << 12 >> 12) | (uint64_t)1023 << 52);
    if (mantissa > 1.4142) {
        mantissa /= 2;
        twos++;
    }
    double s = (mantissa - 1) / (mantissa + 1);
    return twos * LN2 + 2 * s * odd_reciprocals(s * s);
}

static double power_of(float base, float exponent) {
    if (exponent == 0 || base == 1) return 1;
    if (gsys_float_is_nan(base) || gsys_float_is_nan(exponent)) return NAN;
    bool huge = fabsf(exponent) >= 0x1p24f; // from here every float is an even number
    bool whole = huge || (float)(int32_t)exponent == exponent;
    bool odd = whole && !huge && (int32_t)exponent % 2 != 0;
    if (base < 0 && gsys_float_is_finite(base) && !whole) return NAN;
    double size = base == -1 ? 1 : exponential(exponent * logarithm_of(fabsf(base), 0));
    return odd && is_negative(base) ? -size : size;
}

// ---- The exported forms ----

// The volatiles hold the arithmetic between the two changes of mode.
static GSYS_ALWAYS_INLINE float evaluate(double (*function)(float, float), float a, float b) {
    gsys_fp_mode mode = gsys_fp_enter();
    volatile float first = a, second = b;
    volatile float value = (float)function(first, second);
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
    return evaluate(angle_of, y, x);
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
