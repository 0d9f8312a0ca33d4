// The formulas of the response curves, for any vector width. curve.c uses them with one lane.
//
// They have their own exp2 and log2, because libm's give different bits on different platforms. Their
// parameters are the fields of the same names in utility_curve and utility_term. The order of the operations
// decides the rounding, so it is part of the library's results.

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

#define ROUNDING_BIAS 12582912.0f // adding 1.5 * 2^23 leaves the nearest integer in a float's low bits
#define DECAY_MIN_EXPONENT (-60.0f)

// The IEEE 754 encoding of a float.
#define MANTISSA_WIDTH 23
#define MANTISSA_MASK 0x7FFFFF
#define ONE_BITS 0x3F800000
#define SQRT_HALF_BITS 0x3F3504F3

// ---- Arithmetic ----

// base + a * b, rounded twice.
VEC_INLINE vf32 add_product(vf32 base, vf32 a, vf32 b) {
    return vf32_add(base, vf32_mul(a, b));
}

// Floats of 0 or more compare as their bits do, and the bits of a negative float are a negative integer.
// Comparing integers takes fewer instructions on NEON, and has no branch in plain C.
VEC_INLINE vf32 at_least_zero(vf32 x) {
    return vf32_from_bits(vi32_max(vf32_bits(x), vi32_splat(0)));
}

// Clamps to 0..1. NaN gives 0 or 1.
VEC_INLINE vf32 saturate(vf32 x) {
    return vf32_from_bits(vi32_min(vf32_bits(at_least_zero(x)), vi32_splat(ONE_BITS)));
}

// For an exponent from -126 to 126. The polynomial gives 2 to its fractional part, and its integer part is
// added to the result's exponent bits.
VEC_INLINE vf32 exp2_of(vf32 exponent) {
    vf32 biased = vf32_add(exponent, vf32_splat(ROUNDING_BIAS));
    vf32 fraction = vf32_sub(exponent, vf32_sub(biased, vf32_splat(ROUNDING_BIAS)));
    vf32 square = vf32_mul(fraction, fraction);
    vf32 degrees01 = add_product(vf32_splat(1.0f), fraction, vf32_splat(EXP2_1));
    vf32 degrees23 = add_product(vf32_splat(EXP2_2), fraction, vf32_splat(EXP2_3));
    vf32 degrees45 = add_product(vf32_splat(EXP2_4), fraction, vf32_splat(EXP2_5));
    vf32 power = add_product(degrees01, square, add_product(degrees23, square, degrees45));
    vi32 exponent_bits = vi32_shift_left(vf32_bits(biased), MANTISSA_WIDTH);
    return vf32_from_bits(vi32_add(vf32_bits(power), exponent_bits));
}

// For an x of 0 or more, which is split into a power of two and a mantissa from sqrt(1/2) to sqrt(2). Zero
// and the denormals give about -127.
VEC_INLINE vf32 log2_of(vf32 x) {
    vi32 shifted_bits = vi32_sub(vf32_bits(x), vi32_splat(SQRT_HALF_BITS));
    vf32 exponent = vf32_from_i32(vi32_shift_right(shifted_bits, MANTISSA_WIDTH));
    vi32 mantissa_bits = vi32_and(shifted_bits, vi32_splat(MANTISSA_MASK));
    vf32 mantissa = vf32_from_bits(vi32_add(mantissa_bits, vi32_splat(SQRT_HALF_BITS)));
    vf32 ratio = vf32_div(vf32_sub(mantissa, vf32_splat(1.0f)), vf32_add(mantissa, vf32_splat(1.0f)));
    vf32 square = vf32_mul(ratio, ratio);
    vf32 degrees35 = add_product(vf32_splat(LOG2_3), square, vf32_splat(LOG2_5));
    return add_product(exponent, ratio, add_product(vf32_splat(LOG2_1), square, degrees35));
}

// ---- From an input to an x ----

VEC_INLINE vf32 normalize(vf32 input, vf32 input_start, vf32 input_span) {
    return saturate(vf32_div(vf32_sub(input, input_start), input_span));
}

// ---- From an x to a y ----
//
// The costly formulas are in two or three steps, which a kernel may run as separate loops.

VEC_INLINE vf32 square_y(vf32 x) {
    return vf32_mul(x, x);
}

VEC_INLINE vf32 cube_y(vf32 x) {
    return vf32_mul(square_y(x), x);
}

// The exponent stops falling at -60, so that a curve's tail never underflows to 0 and vetoes an action.
VEC_INLINE vf32 decay_exponent(vf32 argument, vf32 rate) {
    // As unsigned integers, the bits of a lower negative float are greater.
    vi32 limit = vf32_bits(vf32_splat(DECAY_MIN_EXPONENT));
    return vf32_from_bits(vi32_min_unsigned(vf32_bits(vf32_mul(argument, rate)), limit));
}

VEC_INLINE vf32 power_exponent(vf32 x, vf32 rate) {
    return decay_exponent(log2_of(x), rate);
}

VEC_INLINE vf32 power_y(vf32 x, vf32 exponent) {
    return vf32_keep(vf32_less(vf32_splat(0.0f), x), exp2_of(exponent));
}

// A bell's y is exp2 of this.
VEC_INLINE vf32 bell_exponent(vf32 x, vf32 midpoint, vf32 rate) {
    vf32 offset = vf32_sub(x, midpoint);
    return decay_exponent(vf32_mul(offset, offset), rate);
}

VEC_INLINE vf32 logistic_exponent(vf32 x, vf32 midpoint, vf32 rate) {
    return vf32_mul(vf32_sub(x, midpoint), rate);
}

// Takes exp2 of the logistic's exponent.
VEC_INLINE vf32 raw_logistic(vf32 exponential) {
    return vf32_div(vf32_splat(1.0f), vf32_add(vf32_splat(1.0f), exponential));
}

// A logit's raw value is log2 of this.
VEC_INLINE vf32 logit_odds(vf32 x, vf32 gap_below, vf32 rise, vf32 gap_above) {
    vf32 probability = add_product(gap_below, x, rise);
    vf32 complement = add_product(gap_above, vf32_sub(vf32_splat(1.0f), x), rise);
    return vf32_div(probability, complement);
}

// Turns the raw value of a logistic or a logit into its y.
VEC_INLINE vf32 rescale(vf32 raw, vf32 raw_start, vf32 raw_scale) {
    return saturate(vf32_mul(vf32_sub(raw, raw_start), raw_scale));
}

VEC_INLINE vf32 step_y(vf32 x, vf32 midpoint) {
    return vf32_keep(vf32_less_equal(midpoint, x), vf32_splat(1.0f));
}

VEC_INLINE vf32 segment_y(vf32 x, vf32 start_x, vf32 start_y, vf32 slope) {
    return add_product(start_y, vf32_sub(x, start_x), slope);
}

// Replaces `y` with the y of a line segment, if x is at or past the segment's start. A piecewise curve does
// this for each segment in turn, and saturates the result.
VEC_INLINE vf32 apply_segment(vf32 y, vf32 x, vf32 start_x, vf32 start_y, vf32 slope) {
    return vf32_select(vf32_less_equal(start_x, x), segment_y(x, start_x, start_y, slope), y);
}

// ---- From a y to a value ----

VEC_INLINE vf32 compensate(vf32 value, vf32 linear_factor, vf32 square_factor) {
    return vf32_mul(value, vf32_sub(linear_factor, vf32_mul(square_factor, value)));
}
