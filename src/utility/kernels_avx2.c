// The AVX2 kernels: the operations of curve.h, kernels.h and kernels.c, in the same order, on eight lanes.
//
// A costly curve is split into several short loops over a column. The processor can then overlap the work of
// many vectors, where one long chain of dependent operations would stall it.
#include "kernels.h"

#if GSYS_HAS_AVX2

#include <immintrin.h>

#define VECTOR_FN static GSYS_ALWAYS_INLINE GSYS_TARGET_AVX2
#define FOR_EACH_VECTOR(i, count) for (size_t i = 0; i < (count); i += UTILITY_VECTOR_LANES)

VECTOR_FN __m256 splat(float value) {
    return _mm256_set1_ps(value);
}

VECTOR_FN __m256i splat_bits(uint32_t bits) {
    return _mm256_set1_epi32((int32_t)bits);
}

VECTOR_FN __m256 load(const void *lanes) {
    return _mm256_loadu_ps(lanes);
}

VECTOR_FN void store(void *lanes, __m256 value) {
    _mm256_storeu_ps(lanes, value);
}

VECTOR_FN __m256 add(__m256 a, __m256 b) {
    return _mm256_add_ps(a, b);
}

VECTOR_FN __m256 sub(__m256 a, __m256 b) {
    return _mm256_sub_ps(a, b);
}

VECTOR_FN __m256 mul(__m256 a, __m256 b) {
    return _mm256_mul_ps(a, b);
}

// base + a * b, rounded twice as in the portable code. A fused multiply-add would give other bits.
VECTOR_FN __m256 add_product(__m256 base, __m256 a, __m256 b) {
    return add(base, mul(a, b));
}

VECTOR_FN __m256 saturate(__m256 x) {
    return _mm256_min_ps(_mm256_max_ps(x, splat(0.0f)), splat(1.0f));
}

// ---- Gathering ----

// Loads four floats into each half of a vector.
VECTOR_FN __m256 load_halves(const char *low, const char *high) {
    __m256 low_half = _mm256_castps128_ps256(_mm_loadu_ps((const float *)(const void *)low));
    return _mm256_insertf128_ps(low_half, _mm_loadu_ps((const float *)(const void *)high), 1);
}

// Gathers four adjacent fields of eight rows, as a 4 by 4 transpose in each half of the vectors. Returns a
// mask that has a lane set if any field is NaN.
VECTOR_FN __m256 gather_four_fields(const char *first_row, const size_t offsets[UTILITY_VECTOR_LANES],
                                    float *columns) {
    __m256 row0 = load_halves(first_row + offsets[0], first_row + offsets[4]);
    __m256 row1 = load_halves(first_row + offsets[1], first_row + offsets[5]);
    __m256 row2 = load_halves(first_row + offsets[2], first_row + offsets[6]);
    __m256 row3 = load_halves(first_row + offsets[3], first_row + offsets[7]);
    __m256 low01 = _mm256_unpacklo_ps(row0, row1), high01 = _mm256_unpackhi_ps(row0, row1);
    __m256 low23 = _mm256_unpacklo_ps(row2, row3), high23 = _mm256_unpackhi_ps(row2, row3);
    store(columns, _mm256_shuffle_ps(low01, low23, _MM_SHUFFLE(1, 0, 1, 0)));
    store(columns + UTILITY_MAX_LANES, _mm256_shuffle_ps(low01, low23, _MM_SHUFFLE(3, 2, 3, 2)));
    store(columns + 2 * UTILITY_MAX_LANES, _mm256_shuffle_ps(high01, high23, _MM_SHUFFLE(1, 0, 1, 0)));
    store(columns + 3 * UTILITY_MAX_LANES, _mm256_shuffle_ps(high01, high23, _MM_SHUFFLE(3, 2, 3, 2)));
    return _mm256_or_ps(_mm256_cmp_ps(row0, row1, _CMP_UNORD_Q), _mm256_cmp_ps(row2, row3, _CMP_UNORD_Q));
}

// The same for one field.
VECTOR_FN __m256 gather_one_field(const char *first_row, const size_t offsets[UTILITY_VECTOR_LANES],
                                  float *column) {
    float lane[UTILITY_VECTOR_LANES];
    for (size_t i = 0; i < UTILITY_VECTOR_LANES; i++) memcpy(&lane[i], first_row + offsets[i], sizeof(float));
    __m256 values = _mm256_setr_ps(lane[0], lane[1], lane[2], lane[3], lane[4], lane[5], lane[6], lane[7]);
    store(column, values);
    return _mm256_cmp_ps(values, values, _CMP_UNORD_Q);
}

static GSYS_TARGET_AVX2 bool gather_avx2(const char *first_row, size_t stride, const uint32_t *rows,
                                         uint32_t width, uint32_t count, float *columns) {
    __m256 nans = splat(0.0f);
    FOR_EACH_VECTOR(i, count) {
        const uint32_t *row = rows + i;
        const size_t offsets[] = {row[0] * stride, row[1] * stride, row[2] * stride, row[3] * stride,
                                  row[4] * stride, row[5] * stride, row[6] * stride, row[7] * stride};
        size_t field = 0;
        for (; field + 4 <= width; field += 4) {
            float *column = columns + field * UTILITY_MAX_LANES + i;
            nans = _mm256_or_ps(nans, gather_four_fields(first_row + field * sizeof(float), offsets, column));
        }
        for (; field < width; field++) {
            float *column = columns + field * UTILITY_MAX_LANES + i;
            nans = _mm256_or_ps(nans, gather_one_field(first_row + field * sizeof(float), offsets, column));
        }
    }
    return _mm256_movemask_ps(nans) != 0;
}

// ---- Curves ----

VECTOR_FN __m256 exp2_avx2(__m256 exponent) {
    __m256 biased = add(exponent, splat(ROUNDING_BIAS));
    __m256 fraction = sub(exponent, sub(biased, splat(ROUNDING_BIAS)));
    __m256 square = mul(fraction, fraction);
    __m256 degrees01 = add_product(splat(1.0f), fraction, splat(EXP2_1));
    __m256 degrees23 = add_product(splat(EXP2_2), fraction, splat(EXP2_3));
    __m256 degrees45 = add_product(splat(EXP2_4), fraction, splat(EXP2_5));
    __m256 power = add_product(degrees01, square, add_product(degrees23, square, degrees45));
    __m256i exponent_bits = _mm256_slli_epi32(_mm256_castps_si256(biased), MANTISSA_WIDTH);
    return _mm256_castsi256_ps(_mm256_add_epi32(_mm256_castps_si256(power), exponent_bits));
}

VECTOR_FN __m256 log2_avx2(__m256 x) {
    __m256i shifted_bits = _mm256_add_epi32(_mm256_castps_si256(x), splat_bits(ONE_BITS - SQRT_HALF_BITS));
    __m256i biased_exponent = _mm256_srli_epi32(shifted_bits, MANTISSA_WIDTH);
    __m256 exponent = _mm256_cvtepi32_ps(_mm256_sub_epi32(biased_exponent, splat_bits(EXPONENT_BIAS)));
    __m256i mantissa_bits = _mm256_and_si256(shifted_bits, splat_bits(MANTISSA_MASK));
    __m256 mantissa = _mm256_castsi256_ps(_mm256_add_epi32(mantissa_bits, splat_bits(SQRT_HALF_BITS)));
    __m256 ratio = _mm256_div_ps(sub(mantissa, splat(1.0f)), add(mantissa, splat(1.0f)));
    __m256 square = mul(ratio, ratio);
    __m256 degrees35 = add_product(splat(LOG2_3), square, splat(LOG2_5));
    return add_product(exponent, ratio, add_product(splat(LOG2_1), square, degrees35));
}

VECTOR_FN __m256 normalize(const utility_term *term, const float *inputs) {
    return saturate(_mm256_div_ps(sub(load(inputs), splat(term->input_start)), splat(term->input_span)));
}

VECTOR_FN __m256 decay_exponent(const utility_curve *curve, __m256 argument) {
    return _mm256_max_ps(mul(argument, splat(curve->rate)), splat(DECAY_MIN_EXPONENT));
}

VECTOR_FN __m256 rescale(const utility_curve *curve, __m256 raw) {
    return saturate(mul(sub(raw, splat(curve->raw_start)), splat(curve->raw_scale)));
}

// The logit is the logarithm of these.
VECTOR_FN __m256 odds(const utility_curve *curve, __m256 x) {
    __m256 probability = add_product(splat(curve->gap_below), x, splat(curve->rise));
    __m256 complement = add_product(splat(curve->gap_above), sub(splat(1.0f), x), splat(curve->rise));
    return _mm256_div_ps(probability, complement);
}

VECTOR_FN __m256 piecewise(const utility_segments *segments, __m256 x) {
    __m256 y = splat(segments->start_y[0]);
    for (uint32_t i = 1; i < segments->count; i++) {
        __m256 start_x = splat(segments->start_x[i]);
        __m256 line = add_product(splat(segments->start_y[i]), sub(x, start_x), splat(segments->slope[i]));
        y = _mm256_blendv_ps(y, line, _mm256_cmp_ps(x, start_x, _CMP_GE_OQ));
    }
    return saturate(y);
}

// Maps a formula's y to the output range, compensates it, and multiplies one vector of totals by the result.
VECTOR_FN void multiply(const utility_term *term, float *totals, __m256 y) {
    __m256 value = add_product(splat(term->curve.output_start), y, splat(term->curve.output_span));
    __m256 compensated = mul(value, sub(splat(term->linear_factor), mul(splat(term->square_factor), value)));
    store(totals, mul(load(totals), compensated));
}

// Multiplies each lane's total by the term's compensated value.
static GSYS_TARGET_AVX2 void multiply_column(const utility_term *restrict term, const float *restrict inputs,
                                             size_t count, float *restrict totals) {
    const utility_curve *curve = &term->curve;
    float pass1[UTILITY_MAX_LANES], pass2[UTILITY_MAX_LANES]; // the results of a curve's earlier loops
    switch (curve->formula) {
    case FORMULA_LINEAR:
        FOR_EACH_VECTOR(i, count) multiply(term, totals + i, normalize(term, inputs + i));
        break;
    case FORMULA_SQUARE:
        FOR_EACH_VECTOR(i, count) {
            __m256 x = normalize(term, inputs + i);
            multiply(term, totals + i, mul(x, x));
        }
        break;
    case FORMULA_CUBE:
        FOR_EACH_VECTOR(i, count) {
            __m256 x = normalize(term, inputs + i);
            multiply(term, totals + i, mul(mul(x, x), x));
        }
        break;
    case FORMULA_SQUARE_ROOT:
        FOR_EACH_VECTOR(i, count) multiply(term, totals + i, _mm256_sqrt_ps(normalize(term, inputs + i)));
        break;
    case FORMULA_POWER:
        FOR_EACH_VECTOR(i, count) store(pass1 + i, normalize(term, inputs + i));
        FOR_EACH_VECTOR(i, count) store(pass2 + i, decay_exponent(curve, log2_avx2(load(pass1 + i))));
        FOR_EACH_VECTOR(i, count) {
            __m256 is_positive = _mm256_cmp_ps(load(pass1 + i), splat(0.0f), _CMP_GT_OQ);
            multiply(term, totals + i, _mm256_and_ps(exp2_avx2(load(pass2 + i)), is_positive));
        }
        break;
    case FORMULA_LOGISTIC:
        FOR_EACH_VECTOR(i, count) {
            __m256 offset = sub(normalize(term, inputs + i), splat(curve->midpoint));
            store(pass1 + i, mul(offset, splat(curve->rate)));
        }
        FOR_EACH_VECTOR(i, count) store(pass2 + i, add(splat(1.0f), exp2_avx2(load(pass1 + i))));
        FOR_EACH_VECTOR(i, count) {
            __m256 raw = _mm256_div_ps(splat(1.0f), load(pass2 + i));
            multiply(term, totals + i, rescale(curve, raw));
        }
        break;
    case FORMULA_LOGIT:
        FOR_EACH_VECTOR(i, count) store(pass1 + i, odds(curve, normalize(term, inputs + i)));
        FOR_EACH_VECTOR(i, count) store(pass2 + i, log2_avx2(load(pass1 + i)));
        FOR_EACH_VECTOR(i, count) multiply(term, totals + i, rescale(curve, load(pass2 + i)));
        break;
    case FORMULA_BELL:
        FOR_EACH_VECTOR(i, count) {
            __m256 offset = sub(normalize(term, inputs + i), splat(curve->midpoint));
            store(pass1 + i, decay_exponent(curve, mul(offset, offset)));
        }
        FOR_EACH_VECTOR(i, count) multiply(term, totals + i, exp2_avx2(load(pass1 + i)));
        break;
    case FORMULA_STEP:
        FOR_EACH_VECTOR(i, count) {
            __m256 x = normalize(term, inputs + i);
            __m256 is_reached = _mm256_cmp_ps(x, splat(curve->midpoint), _CMP_GE_OQ);
            multiply(term, totals + i, _mm256_and_ps(is_reached, splat(1.0f)));
        }
        break;
    case FORMULA_PIECEWISE:
        FOR_EACH_VECTOR(i, count) store(pass1 + i, normalize(term, inputs + i));
        FOR_EACH_VECTOR(i, count) multiply(term, totals + i, piecewise(curve->segments, load(pass1 + i)));
        break;
    }
}

// ---- Totals and scores ----

// For a min, a sum or a max.
VECTOR_FN __m256 combine(const utility_term *term, __m256 total, __m256 value) {
    if (term->combine == GSYS_UTILITY_MIN) return _mm256_min_ps(total, value);
    __m256 is_vetoed = _mm256_cmp_ps(total, splat(0.0f), _CMP_LT_OQ);
    if (term->can_veto) is_vetoed = _mm256_or_ps(is_vetoed, _mm256_cmp_ps(value, splat(0.0f), _CMP_EQ_OQ));
    total = term->combine == GSYS_UTILITY_SUM ? add(total, value) : _mm256_max_ps(total, value);
    return _mm256_blendv_ps(total, splat(UTILITY_VETOED), is_vetoed);
}

static GSYS_TARGET_AVX2 void apply_term_avx2(const utility_term *term, const float *inputs, uint32_t count,
                                             float *totals) {
    if (term->combine == GSYS_UTILITY_PRODUCT) {
        multiply_column(term, inputs, count, totals);
        return;
    }
    float values[UTILITY_MAX_LANES];
    FOR_EACH_VECTOR(i, count) store(values + i, splat(1.0f));
    multiply_column(term, inputs, count, values);
    FOR_EACH_VECTOR(i, count) store(totals + i, combine(term, load(totals + i), load(values + i)));
}

static GSYS_TARGET_AVX2 void submit_avx2(const utility_submission *restrict submission, uint32_t count,
                                         utility_argmax *restrict argmax) {
    __m256i action = splat_bits(submission->action);
    FOR_EACH_VECTOR(i, count) {
        __m256i current_action = _mm256_castps_si256(load(argmax->current_action + i));
        __m256i is_current = _mm256_cmpeq_epi32(current_action, action);
        __m256 score = mul(load(submission->totals + i), splat(submission->weight));
        if (submission->agent_weights) score = mul(score, load(submission->agent_weights + i));
        __m256 with_inertia = mul(score, splat(submission->inertia));
        score = _mm256_blendv_ps(score, with_inertia, _mm256_castsi256_ps(is_current));
        score = _mm256_and_ps(score, _mm256_cmp_ps(score, splat(submission->min_score), _CMP_GE_OQ));

        __m256i best_action = _mm256_castps_si256(load(argmax->best_action + i));
        __m256i best_is_current = _mm256_cmpeq_epi32(best_action, current_action);
        __m256i is_earlier = _mm256_cmpgt_epi32(best_action, action);
        __m256i wins_tie = _mm256_or_si256(is_current, _mm256_andnot_si256(best_is_current, is_earlier));

        // Floats of 0 or more compare as their bits do. As an integer `wins_tie` is -1, so adding it turns
        // "greater" into "greater or equal". The threshold stays at 0 or more, so a score of 0 never wins.
        __m256 best_score = load(argmax->best_score + i);
        __m256i threshold = _mm256_add_epi32(_mm256_castps_si256(best_score), wins_tie);
        threshold = _mm256_max_epi32(threshold, splat_bits(0));
        __m256i wins = _mm256_cmpgt_epi32(_mm256_castps_si256(score), threshold);
        store(argmax->best_score + i, _mm256_max_ps(best_score, score));
        store(argmax->best_action + i, _mm256_castsi256_ps(_mm256_blendv_epi8(best_action, action, wins)));
    }
}

utility_kernels gsys_utility_kernels_avx2(void) {
    return (utility_kernels){gather_avx2, apply_term_avx2, submit_avx2};
}

#endif
