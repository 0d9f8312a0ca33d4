// The AVX2 kernels: the operations of curve.h, lanes.h and lanes.c, in the same order, on eight lanes.
//
// A curve is several short loops over a column, not one long one. The processor then overlaps many groups,
// where a long chain of dependent operations would leave it waiting.
#include "lanes.h"

#if GSYS_HAS_AVX2

#include <immintrin.h>

#define VECTOR_FN static GSYS_ALWAYS_INLINE GSYS_TARGET_AVX2
#define EACH_GROUP(i, count) for (size_t i = 0; i < (count); i += UTILITY_GROUP)

VECTOR_FN __m256 all(float value) {
    return _mm256_set1_ps(value);
}

VECTOR_FN __m256i all_bits(uint32_t bits) {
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

// base + x * slope, rounded twice.
VECTOR_FN __m256 line(__m256 base, __m256 x, __m256 slope) {
    return add(base, mul(x, slope));
}

VECTOR_FN __m256 clamp(__m256 x) {
    return _mm256_min_ps(_mm256_max_ps(x, all(0.0f)), all(1.0f));
}

// ---- Gathering ----

VECTOR_FN __m256 load_pair(const char *low, const char *high) {
    __m256 half = _mm256_castps128_ps256(_mm_loadu_ps((const float *)(const void *)low));
    return _mm256_insertf128_ps(half, _mm_loadu_ps((const float *)(const void *)high), 1);
}

// Four fields of eight rows, by transposing. Returns a mask that is set somewhere if one is NaN.
VECTOR_FN __m256 gather_four(const char *first, const size_t at[UTILITY_GROUP], float *columns) {
    __m256 a = load_pair(first + at[0], first + at[4]), b = load_pair(first + at[1], first + at[5]);
    __m256 c = load_pair(first + at[2], first + at[6]), d = load_pair(first + at[3], first + at[7]);
    __m256 ab_low = _mm256_unpacklo_ps(a, b), ab_high = _mm256_unpackhi_ps(a, b);
    __m256 cd_low = _mm256_unpacklo_ps(c, d), cd_high = _mm256_unpackhi_ps(c, d);
    store(columns, _mm256_shuffle_ps(ab_low, cd_low, 0x44));
    store(columns + UTILITY_TILE, _mm256_shuffle_ps(ab_low, cd_low, 0xEE));
    store(columns + 2 * UTILITY_TILE, _mm256_shuffle_ps(ab_high, cd_high, 0x44));
    store(columns + 3 * UTILITY_TILE, _mm256_shuffle_ps(ab_high, cd_high, 0xEE));
    return _mm256_or_ps(_mm256_cmp_ps(a, b, _CMP_UNORD_Q), _mm256_cmp_ps(c, d, _CMP_UNORD_Q));
}

VECTOR_FN __m256 gather_one(const char *first, const size_t at[UTILITY_GROUP], float *column) {
    float f[UTILITY_GROUP];
    for (size_t i = 0; i < UTILITY_GROUP; i++) memcpy(&f[i], first + at[i], sizeof(float));
    __m256 values = _mm256_setr_ps(f[0], f[1], f[2], f[3], f[4], f[5], f[6], f[7]);
    store(column, values);
    return _mm256_cmp_ps(values, values, _CMP_UNORD_Q);
}

static GSYS_TARGET_AVX2 bool gather_avx2(const char *first, size_t stride, const uint32_t *rows,
                                         uint32_t width, uint32_t count, float *columns) {
    __m256 nans = all(0.0f);
    EACH_GROUP(i, count) {
        const uint32_t *row = rows + i;
        const size_t at[] = {row[0] * stride, row[1] * stride, row[2] * stride, row[3] * stride,
                             row[4] * stride, row[5] * stride, row[6] * stride, row[7] * stride};
        size_t field = 0;
        for (; field + 4 <= width; field += 4) {
            nans = _mm256_or_ps(nans, gather_four(first + field * 4, at, columns + field * UTILITY_TILE + i));
        }
        for (; field < width; field++) {
            nans = _mm256_or_ps(nans, gather_one(first + field * 4, at, columns + field * UTILITY_TILE + i));
        }
    }
    return _mm256_movemask_ps(nans) != 0;
}

// ---- Curves ----

VECTOR_FN __m256 exp2_avx2(__m256 t) {
    __m256 shifted = add(t, all(ROUNDER));
    __m256 f = sub(t, sub(shifted, all(ROUNDER)));
    __m256 square = mul(f, f);
    __m256 tail = line(line(all(EXP2_2), f, all(EXP2_3)), square, line(all(EXP2_4), f, all(EXP2_5)));
    __m256 power = line(line(all(1.0f), f, all(EXP2_1)), square, tail);
    __m256i whole = _mm256_slli_epi32(_mm256_castps_si256(shifted), 23);
    return _mm256_castsi256_ps(_mm256_add_epi32(_mm256_castps_si256(power), whole));
}

VECTOR_FN __m256 log2_avx2(__m256 x) {
    __m256i moved = _mm256_add_epi32(_mm256_castps_si256(x), all_bits(0x3F800000u - ROOT_HALF_BITS));
    __m256 whole = _mm256_cvtepi32_ps(_mm256_sub_epi32(_mm256_srli_epi32(moved, 23), all_bits(127)));
    __m256i fraction = _mm256_and_si256(moved, all_bits(0x7FFFFFu));
    __m256 mantissa = _mm256_castsi256_ps(_mm256_add_epi32(fraction, all_bits(ROOT_HALF_BITS)));
    __m256 s = _mm256_div_ps(sub(mantissa, all(1.0f)), add(mantissa, all(1.0f)));
    __m256 square = mul(s, s);
    return line(whole, s, line(all(LOG2_1), square, line(all(LOG2_3), square, all(LOG2_5))));
}

VECTOR_FN __m256 place(const utility_term *term, const float *inputs) {
    return clamp(_mm256_div_ps(sub(load(inputs), all(term->low)), all(term->range)));
}

VECTOR_FN __m256 decay_exponent(__m256 x, const utility_shape *shape) {
    return _mm256_max_ps(mul(x, all(shape->rate)), all(LEAST_EXPONENT));
}

VECTOR_FN __m256 stretch(const utility_shape *shape, __m256 y) {
    return clamp(mul(sub(y, all(shape->origin)), all(shape->scale)));
}

VECTOR_FN __m256 odds(const utility_shape *shape, __m256 x) {
    __m256 against = line(all(shape->above), sub(all(1.0f), x), all(shape->rise));
    return _mm256_div_ps(line(all(shape->below), x, all(shape->rise)), against);
}

VECTOR_FN __m256 piece_field(const float *table, uint32_t count, __m256i at) {
    return count <= UTILITY_GROUP ? _mm256_permutevar8x32_ps(load(table), at)
                                  : _mm256_i32gather_ps(table, at, 4);
}

VECTOR_FN __m256 piecewise(const utility_pieces *pieces, __m256 x) {
    uint32_t count = pieces->count;
    __m256i at = all_bits(0);
    for (uint32_t i = 1; i < count; i++) {
        at = _mm256_sub_epi32(at, _mm256_castps_si256(_mm256_cmp_ps(x, all(pieces->start[i]), _CMP_GE_OQ)));
    }
    __m256 along = sub(x, piece_field(pieces->start, count, at));
    return clamp(line(piece_field(pieces->base, count, at), along, piece_field(pieces->slope, count, at)));
}

// Writes the shape's value for each input.
VECTOR_FN void shape_column(const utility_term *term, const float *inputs, size_t count, float *y) {
    const utility_shape *shape = &term->shape;
    float x[UTILITY_TILE];
    switch (shape->form) {
    case FORM_LINEAR: EACH_GROUP(i, count) store(y + i, place(term, inputs + i)); break;
    case FORM_SQUARE:
        EACH_GROUP(i, count) {
            __m256 placed = place(term, inputs + i);
            store(y + i, mul(placed, placed));
        }
        break;
    case FORM_CUBE:
        EACH_GROUP(i, count) {
            __m256 placed = place(term, inputs + i);
            store(y + i, mul(mul(placed, placed), placed));
        }
        break;
    case FORM_ROOT: EACH_GROUP(i, count) store(y + i, _mm256_sqrt_ps(place(term, inputs + i))); break;
    case FORM_POWER:
        EACH_GROUP(i, count) store(x + i, place(term, inputs + i));
        EACH_GROUP(i, count) store(y + i, decay_exponent(log2_avx2(load(x + i)), shape));
        EACH_GROUP(i, count) {
            __m256 positive = _mm256_cmp_ps(load(x + i), all(0.0f), _CMP_GT_OQ);
            store(y + i, _mm256_and_ps(exp2_avx2(load(y + i)), positive));
        }
        break;
    case FORM_LOGISTIC:
        EACH_GROUP(i, count)
        store(y + i, mul(sub(place(term, inputs + i), all(shape->midpoint)), all(shape->rate)));
        EACH_GROUP(i, count) store(y + i, add(all(1.0f), exp2_avx2(load(y + i))));
        EACH_GROUP(i, count) store(y + i, stretch(shape, _mm256_div_ps(all(1.0f), load(y + i))));
        break;
    case FORM_LOGIT:
        EACH_GROUP(i, count) store(y + i, odds(shape, place(term, inputs + i)));
        EACH_GROUP(i, count) store(y + i, stretch(shape, log2_avx2(load(y + i))));
        break;
    case FORM_BELL:
        EACH_GROUP(i, count) {
            __m256 offset = sub(place(term, inputs + i), all(shape->midpoint));
            store(y + i, decay_exponent(mul(offset, offset), shape));
        }
        EACH_GROUP(i, count) store(y + i, exp2_avx2(load(y + i)));
        break;
    case FORM_STEP:
        EACH_GROUP(i, count) {
            __m256 reached = _mm256_cmp_ps(place(term, inputs + i), all(shape->midpoint), _CMP_GE_OQ);
            store(y + i, _mm256_and_ps(reached, all(1.0f)));
        }
        break;
    case FORM_PIECEWISE:
        EACH_GROUP(i, count) store(y + i, place(term, inputs + i));
        EACH_GROUP(i, count) store(y + i, piecewise(shape->pieces, load(y + i)));
        break;
    }
}

// ---- Totals and bids ----

VECTOR_FN __m256 compensated(const utility_term *term, __m256 y) {
    __m256 value = line(all(term->shape.from), y, all(term->shape.span));
    return mul(value, sub(all(term->lift), mul(all(term->bend), value)));
}

VECTOR_FN __m256 fold(const utility_term *term, __m256 total, __m256 value) {
    if (term->combine == GSYS_UTILITY_MIN) return _mm256_min_ps(total, value);
    __m256 vetoed = _mm256_cmp_ps(total, all(0.0f), _CMP_LT_OQ);
    if (term->veto) vetoed = _mm256_or_ps(vetoed, _mm256_cmp_ps(value, all(0.0f), _CMP_EQ_OQ));
    total = term->combine == GSYS_UTILITY_SUM ? add(total, value) : _mm256_max_ps(total, value);
    return _mm256_blendv_ps(total, all(UTILITY_VETOED), vetoed);
}

static GSYS_TARGET_AVX2 void consider_avx2(const utility_term *shared, const float *inputs, uint32_t count,
                                           float *totals) {
    const utility_term term = *shared; // a copy, which no store can change, so that it stays in registers
    float y[UTILITY_TILE];
    shape_column(&term, inputs, count, y);
    if (term.combine == GSYS_UTILITY_PRODUCT) {
        EACH_GROUP(i, count) store(totals + i, mul(load(totals + i), compensated(&term, load(y + i))));
    } else {
        EACH_GROUP(i, count)
        store(totals + i, fold(&term, load(totals + i), compensated(&term, load(y + i))));
    }
}

static GSYS_TARGET_AVX2 void bid_avx2(const utility_bid *shared, uint32_t count, utility_auction *auction) {
    const utility_bid bid = *shared;
    __m256i action = all_bits(bid.action);
    EACH_GROUP(i, count) {
        __m256i current = _mm256_cmpeq_epi32(_mm256_castps_si256(load(auction->current + i)), action);
        __m256 score = mul(load(bid.totals + i), all(bid.weight));
        if (bid.agent_weights) score = mul(score, load(bid.agent_weights + i));
        score = _mm256_blendv_ps(score, mul(score, all(bid.inertia)), _mm256_castsi256_ps(current));
        score = _mm256_and_ps(score, _mm256_cmp_ps(score, all(bid.least), _CMP_GE_OQ));

        // Scores order as their bits do, and `current` is -1, which lets it win a tie.
        __m256 best = load(auction->best + i);
        __m256i bar = _mm256_max_epi32(_mm256_add_epi32(_mm256_castps_si256(best), current), all_bits(0));
        __m256 wins = _mm256_castsi256_ps(_mm256_cmpgt_epi32(_mm256_castps_si256(score), bar));
        store(auction->best + i, _mm256_max_ps(best, score));
        store(auction->winner + i,
              _mm256_blendv_ps(load(auction->winner + i), _mm256_castsi256_ps(action), wins));
    }
}

utility_kernels gsys_utility_kernels_avx2(void) {
    return (utility_kernels){gather_avx2, consider_avx2, bid_avx2};
}

#endif
