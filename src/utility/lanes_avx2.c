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

// Multiplies a group's totals by the compensated value of the curve whose shape gave `y`.
VECTOR_FN void apply(const utility_term *term, float *totals, __m256 y) {
    __m256 value = line(all(term->shape.from), y, all(term->shape.span));
    store(totals, mul(load(totals), mul(value, sub(all(term->lift), mul(all(term->bend), value)))));
}

static GSYS_TARGET_AVX2 void multiply(const utility_term *restrict term, const float *restrict inputs,
                                      size_t count, float *restrict totals) {
    const utility_shape *shape = &term->shape;
    float x[UTILITY_TILE], y[UTILITY_TILE];
    switch (shape->form) {
    case FORM_LINEAR: EACH_GROUP(i, count) apply(term, totals + i, place(term, inputs + i)); break;
    case FORM_SQUARE:
        EACH_GROUP(i, count) {
            __m256 placed = place(term, inputs + i);
            apply(term, totals + i, mul(placed, placed));
        }
        break;
    case FORM_CUBE:
        EACH_GROUP(i, count) {
            __m256 placed = place(term, inputs + i);
            apply(term, totals + i, mul(mul(placed, placed), placed));
        }
        break;
    case FORM_ROOT:
        EACH_GROUP(i, count) apply(term, totals + i, _mm256_sqrt_ps(place(term, inputs + i)));
        break;
    case FORM_POWER:
        EACH_GROUP(i, count) store(x + i, place(term, inputs + i));
        EACH_GROUP(i, count) store(y + i, decay_exponent(log2_avx2(load(x + i)), shape));
        EACH_GROUP(i, count) {
            __m256 positive = _mm256_cmp_ps(load(x + i), all(0.0f), _CMP_GT_OQ);
            apply(term, totals + i, _mm256_and_ps(exp2_avx2(load(y + i)), positive));
        }
        break;
    case FORM_LOGISTIC:
        EACH_GROUP(i, count)
        store(x + i, mul(sub(place(term, inputs + i), all(shape->midpoint)), all(shape->rate)));
        EACH_GROUP(i, count) store(y + i, add(all(1.0f), exp2_avx2(load(x + i))));
        EACH_GROUP(i, count) apply(term, totals + i, stretch(shape, _mm256_div_ps(all(1.0f), load(y + i))));
        break;
    case FORM_LOGIT:
        EACH_GROUP(i, count) store(x + i, odds(shape, place(term, inputs + i)));
        EACH_GROUP(i, count) store(y + i, log2_avx2(load(x + i)));
        EACH_GROUP(i, count) apply(term, totals + i, stretch(shape, load(y + i)));
        break;
    case FORM_BELL:
        EACH_GROUP(i, count) {
            __m256 offset = sub(place(term, inputs + i), all(shape->midpoint));
            store(x + i, decay_exponent(mul(offset, offset), shape));
        }
        EACH_GROUP(i, count) apply(term, totals + i, exp2_avx2(load(x + i)));
        break;
    case FORM_STEP:
        EACH_GROUP(i, count) {
            __m256 reached = _mm256_cmp_ps(place(term, inputs + i), all(shape->midpoint), _CMP_GE_OQ);
            apply(term, totals + i, _mm256_and_ps(reached, all(1.0f)));
        }
        break;
    case FORM_PIECEWISE:
        EACH_GROUP(i, count) store(x + i, place(term, inputs + i));
        EACH_GROUP(i, count) apply(term, totals + i, piecewise(shape->pieces, load(x + i)));
        break;
    }
}

// ---- Totals and bids ----

VECTOR_FN __m256 fold(const utility_term *term, __m256 total, __m256 value) {
    if (term->combine == GSYS_UTILITY_MIN) return _mm256_min_ps(total, value);
    __m256 vetoed = _mm256_cmp_ps(total, all(0.0f), _CMP_LT_OQ);
    if (term->veto) vetoed = _mm256_or_ps(vetoed, _mm256_cmp_ps(value, all(0.0f), _CMP_EQ_OQ));
    total = term->combine == GSYS_UTILITY_SUM ? add(total, value) : _mm256_max_ps(total, value);
    return _mm256_blendv_ps(total, all(UTILITY_VETOED), vetoed);
}

static GSYS_TARGET_AVX2 void consider_avx2(const utility_term *term, const float *inputs, uint32_t count,
                                           float *totals) {
    if (term->combine == GSYS_UTILITY_PRODUCT) {
        multiply(term, inputs, count, totals);
        return;
    }
    float values[UTILITY_TILE];
    EACH_GROUP(i, count) store(values + i, all(1.0f));
    multiply(term, inputs, count, values);
    EACH_GROUP(i, count) store(totals + i, fold(term, load(totals + i), load(values + i)));
}

static GSYS_TARGET_AVX2 void bid_avx2(const utility_bid *shared, uint32_t count, utility_auction *auction) {
    const utility_bid bid = *shared;
    __m256i action = all_bits(bid.action);
    EACH_GROUP(i, count) {
        __m256i doing = _mm256_castps_si256(load(auction->current + i));
        __m256i current = _mm256_cmpeq_epi32(doing, action);
        __m256 score = mul(load(bid.totals + i), all(bid.weight));
        if (bid.agent_weights) score = mul(score, load(bid.agent_weights + i));
        score = _mm256_blendv_ps(score, mul(score, all(bid.inertia)), _mm256_castsi256_ps(current));
        score = _mm256_and_ps(score, _mm256_cmp_ps(score, all(bid.least), _CMP_GE_OQ));

        __m256i winner = _mm256_castps_si256(load(auction->winner + i));
        __m256i earlier =
            _mm256_andnot_si256(_mm256_cmpeq_epi32(winner, doing), _mm256_cmpgt_epi32(winner, action));
        __m256i wins_tie = _mm256_or_si256(current, earlier);

        // Scores order as their bits do, and `wins_tie` is -1, which lowers the bar just enough.
        __m256 best = load(auction->best + i);
        __m256i bar = _mm256_max_epi32(_mm256_add_epi32(_mm256_castps_si256(best), wins_tie), all_bits(0));
        __m256 wins = _mm256_castsi256_ps(_mm256_cmpgt_epi32(_mm256_castps_si256(score), bar));
        store(auction->best + i, _mm256_max_ps(best, score));
        store(auction->winner + i,
              _mm256_blendv_ps(_mm256_castsi256_ps(winner), _mm256_castsi256_ps(action), wins));
    }
}

// ---- The sieve ----

#define EACH_32_BYTES(i, count) for (size_t i = 0, end = utility_whole_byte_groups(count); i < end; i += 32)

VECTOR_FN __m256i all_bytes(uint8_t value) {
    return _mm256_set1_epi8((char)value);
}

VECTOR_FN __m256i load_bytes(const uint8_t *lanes) {
    return _mm256_loadu_si256((const __m256i *)(const void *)lanes);
}

VECTOR_FN void store_bytes(uint8_t *lanes, __m256i value) {
    _mm256_storeu_si256((__m256i *)(void *)lanes, value);
}

// NaN and all that is below the first bin come out negative, which packing turns into 0.
VECTOR_FN __m256i bin_group(const float *inputs, float low, float scale, float last) {
    return _mm256_cvttps_epi32(_mm256_min_ps(all(last), mul(sub(load(inputs), all(low)), all(scale))));
}

static GSYS_TARGET_AVX2 void bin_avx2(const float *inputs, float low, float scale, float last, uint32_t count,
                                      uint8_t *bins) {
    const __m256i in_order = _mm256_setr_epi32(0, 4, 1, 5, 2, 6, 3, 7); // packing interleaves the halves
    EACH_32_BYTES(i, count) {
        const float *at = inputs + i;
        __m256i first =
            _mm256_packs_epi32(bin_group(at, low, scale, last), bin_group(at + 8, low, scale, last));
        __m256i second =
            _mm256_packs_epi32(bin_group(at + 16, low, scale, last), bin_group(at + 24, low, scale, last));
        store_bytes(bins + i, _mm256_permutevar8x32_epi32(_mm256_packus_epi16(first, second), in_order));
    }
}

static GSYS_TARGET_AVX2 void take_logs_avx2(const float *scores, float least, uint32_t count, float *logs) {
    EACH_GROUP(i, count) store(logs + i, log2_avx2(_mm256_max_ps(load(scores + i), all(least))));
}

// A shuffle looks up 16 entries, and gives 0 for an index whose top bit is set.
VECTOR_FN __m256i look_up_half(const uint8_t *entries, __m256i at) {
    __m128i half = _mm_loadu_si128((const __m128i *)(const void *)entries);
    return _mm256_shuffle_epi8(_mm256_broadcastsi128_si256(half), at);
}

VECTOR_FN __m256i look_up(const utility_guess *guess, uint32_t factor, size_t lane) {
    const uint8_t *table = guess->factors[factor].table;
    __m256i bins = load_bytes(guess->factors[factor].bins + lane);
    return _mm256_or_si256(look_up_half(table, _mm256_add_epi8(bins, all_bytes(128 - 16))),
                           look_up_half(table + 16, _mm256_sub_epi8(bins, all_bytes(16))));
}

static GSYS_TARGET_AVX2 void doubt_avx2(const utility_guess *restrict guess, uint32_t count,
                                        uint8_t *restrict doubts, uint8_t *restrict least) {
    EACH_32_BYTES(i, count) {
        __m256i current = _mm256_cmpeq_epi8(load_bytes(guess->current + i), all_bytes(guess->action));
        __m256i sum = _mm256_blendv_epi8(all_bytes(guess->base), all_bytes(guess->base_if_current), current);
        __m256i worst = all_bytes(0);
        uint32_t at = 0;
        for (; at < guess->min_count; at++) worst = _mm256_max_epu8(worst, look_up(guess, at, i));
        for (sum = _mm256_adds_epu8(sum, worst); at < guess->factor_count; at++) {
            __m256i entry = look_up(guess, at, i);
            worst = _mm256_max_epu8(worst, entry);
            sum = _mm256_adds_epu8(sum, entry);
        }
        sum = _mm256_or_si256(_mm256_min_epu8(sum, all_bytes(UTILITY_MOST_DOUBT)),
                              _mm256_cmpeq_epi8(worst, all_bytes(UTILITY_HOPELESS)));
        store_bytes(doubts + i, sum);
        store_bytes(least + i, _mm256_min_epu8(load_bytes(least + i), sum));
    }
}

// A bit for each of 32 lanes.
VECTOR_FN uint64_t is_inside(const uint8_t *doubts, const uint8_t *from, const uint8_t *to) {
    __m256i doubt = load_bytes(doubts);
    __m256i reaches_from = _mm256_cmpeq_epi8(_mm256_max_epu8(doubt, load_bytes(from)), doubt);
    __m256i reaches_to = _mm256_cmpeq_epi8(_mm256_max_epu8(doubt, load_bytes(to)), doubt);
    return (uint32_t)_mm256_movemask_epi8(_mm256_andnot_si256(reaches_to, reaches_from));
}

static GSYS_TARGET_AVX2 uint32_t select_avx2(const uint8_t *doubts, const uint8_t *from, const uint8_t *to,
                                             uint32_t count, uint16_t *lanes) {
    size_t found = 0;
    for (size_t i = 0; i < count; i += UTILITY_BYTE_GROUP) {
        uint64_t inside = is_inside(doubts + i, from + i, to + i);
        inside |= is_inside(doubts + i + 32, from + i + 32, to + i + 32) << 32;
        // Four at a time, whether or not there are so many: a loop for each would end unpredictably.
        uint16_t *out = lanes + found;
        found += (size_t)_mm_popcnt_u64(inside);
        do {
            out[0] = (uint16_t)(i + _tzcnt_u64(inside)), inside = _blsr_u64(inside);
            out[1] = (uint16_t)(i + _tzcnt_u64(inside)), inside = _blsr_u64(inside);
            out[2] = (uint16_t)(i + _tzcnt_u64(inside)), inside = _blsr_u64(inside);
            out[3] = (uint16_t)(i + _tzcnt_u64(inside)), inside = _blsr_u64(inside);
            out += 4;
        } while (inside);
    }
    return (uint32_t)found;
}

utility_kernels gsys_utility_kernels_avx2(void) {
    return (utility_kernels){gather_avx2,    consider_avx2, bid_avx2,   bin_avx2,
                             take_logs_avx2, doubt_avx2,    select_avx2};
}

#endif
