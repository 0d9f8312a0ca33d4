// The AVX2 twins of the kernels in kernels.c.
#include "kernels.h"

#if GSYS_HAS_AVX2

#include <immintrin.h>

#define HELPER static GSYS_ALWAYS_INLINE GSYS_TARGET_AVX2

HELPER __m256i load(const void *from) {
    return _mm256_loadu_si256((const __m256i *)from);
}

HELPER void store(void *to, __m256i value) {
    _mm256_storeu_si256((__m256i *)to, value);
}

HELPER __m256i lane_numbers(void) {
    return _mm256_setr_epi32(0, 1, 2, 3, 4, 5, 6, 7);
}

HELPER __m256i codes_of_pairs(const sort_pair *pairs) {
    __m256 mixed = _mm256_shuffle_ps(_mm256_castsi256_ps(load(pairs)), _mm256_castsi256_ps(load(pairs + 4)), 0x88);
    return _mm256_permute4x64_epi64(_mm256_castps_si256(mixed), 0xD8);
}

HELPER __m256i load_codes(sort_input input, size_t at) {
    if (input.kind == SORT_PAIRS) return codes_of_pairs((const sort_pair *)input.data + at);
    __m256i bits = _mm256_xor_si256(load((const uint32_t *)input.data + at), _mm256_set1_epi32((int)input.flip));
    if (input.kind == SORT_INTEGERS) return bits;
    __m256i magnitude = _mm256_and_si256(bits, _mm256_set1_epi32(INT32_MAX));
    __m256i nan = _mm256_cmpgt_epi32(magnitude, _mm256_set1_epi32(SORT_INFINITY));
    return _mm256_blendv_epi8(_mm256_sign_epi32(magnitude, bits), _mm256_set1_epi32(INT32_MAX), nan);
}

GSYS_TARGET_AVX2 static void bound_avx2(const sort_input *input, uint32_t begin, uint32_t count,
                                        sort_bounds *bounds) {
    const sort_input in = *input;
    size_t last = (size_t)begin + count - SORT_LANES;
    __m256i low = load_codes(in, last), high = low;
    for (size_t at = begin; at < last; at += SORT_LANES) {
        __m256i codes = load_codes(in, at);
        low = _mm256_min_epi32(low, codes);
        high = _mm256_max_epi32(high, codes);
    }
    store(bounds->low, low);
    store(bounds->high, high);
}

HELPER __m256i buckets_of(__m256i codes, sort_mapping m) {
    __m256i low = _mm256_set1_epi32(m.low);
    __m256 place;
    codes = _mm256_min_epi32(_mm256_max_epi32(codes, low), _mm256_set1_epi32(m.high));
    if (m.by_value) {
        __m256i sign = _mm256_and_si256(codes, _mm256_set1_epi32(INT32_MIN));
        __m256 value = _mm256_castsi256_ps(_mm256_or_si256(_mm256_abs_epi32(codes), sign));
        place = _mm256_sub_ps(value, _mm256_set1_ps(m.origin));
    } else {
        place = _mm256_cvtepi32_ps(_mm256_srlv_epi32(_mm256_sub_epi32(codes, low), _mm256_set1_epi32((int)m.shift)));
    }
    __m256i buckets = _mm256_cvttps_epi32(_mm256_mul_ps(place, _mm256_set1_ps(m.scale)));
    return _mm256_min_epi32(buckets, _mm256_set1_epi32(m.last_bucket));
}

GSYS_TARGET_AVX2 static void map_avx2(const sort_input *input, uint32_t begin, uint32_t count,
                                      const sort_mapping *mapping, uint32_t *buckets) {
    const sort_input in = *input;
    const sort_mapping m = *mapping;
    size_t last = count - SORT_LANES;
    for (size_t at = 0; at < last; at += SORT_LANES) store(buckets + at, buckets_of(load_codes(in, begin + at), m));
    store(buckets + last, buckets_of(load_codes(in, begin + last), m));
}

HELPER void store_pairs(sort_pair *pairs, __m256i codes, __m256i indices) {
    codes = _mm256_permute4x64_epi64(codes, 0xD8);
    store(pairs, _mm256_unpacklo_epi32(codes, indices));
    store(pairs + 4, _mm256_unpackhi_epi32(codes, indices));
}

GSYS_TARGET_AVX2 static void pair_avx2(const sort_input *input, uint32_t begin, uint32_t count,
                                       sort_pair *pairs) {
    const sort_input in = *input;
    size_t last = count - SORT_LANES;
    // In the order that unpacking takes them.
    __m256i first = _mm256_add_epi32(_mm256_setr_epi32(0, 1, 4, 5, 2, 3, 6, 7), _mm256_set1_epi32((int)begin));
    __m256i indices = first;
    for (size_t at = 0; at < last; at += SORT_LANES) {
        store_pairs(pairs + at, load_codes(in, begin + at), indices);
        indices = _mm256_add_epi32(indices, _mm256_set1_epi32(SORT_LANES));
    }
    store_pairs(pairs + last, load_codes(in, begin + last), _mm256_add_epi32(first, _mm256_set1_epi32((int)last)));
}

GSYS_TARGET_AVX2 static uint32_t accumulate_avx2(uint32_t *counts, uint32_t count, uint32_t *offset) {
    __m256i base = _mm256_set1_epi32((int)*offset), most = _mm256_setzero_si256();
    for (size_t at = 0; at < count; at += SORT_LANES) {
        __m256i here = load(counts + at);
        __m256i sums = _mm256_add_epi32(here, _mm256_slli_si256(here, 4));
        sums = _mm256_add_epi32(sums, _mm256_slli_si256(sums, 8));
        __m256i halves = _mm256_shuffle_epi32(sums, 0xFF);
        __m256i swapped = _mm256_permute2x128_si256(halves, halves, 1);
        sums = _mm256_add_epi32(sums, _mm256_blend_epi32(_mm256_setzero_si256(), swapped, 0xF0));
        store(counts + at, _mm256_add_epi32(base, _mm256_sub_epi32(sums, here)));
        base = _mm256_add_epi32(base, _mm256_add_epi32(halves, swapped));
        most = _mm256_max_epu32(most, here);
    }
    *offset = (uint32_t)_mm256_cvtsi256_si32(base);
    most = _mm256_max_epu32(most, _mm256_permute2x128_si256(most, most, 1));
    most = _mm256_max_epu32(most, _mm256_shuffle_epi32(most, 0x4E));
    return (uint32_t)_mm256_cvtsi256_si32(_mm256_max_epu32(most, _mm256_shuffle_epi32(most, 0xB1)));
}

// Copies the codes out, and follows them with `padding` sentinels, rounded up to whole vectors.
HELPER void unpack_codes(const sort_pair *pairs, size_t count, size_t padding, int32_t *codes) {
    if (count < SORT_LANES) {
        for (size_t at = 0; at < count; at++) codes[at] = pairs[at].code;
    } else {
        size_t last = count - SORT_LANES;
        for (size_t at = 0; at < last; at += SORT_LANES) store(codes + at, codes_of_pairs(pairs + at));
        store(codes + last, codes_of_pairs(pairs + last));
    }
    for (size_t at = 0; at < padding; at += SORT_LANES) store(codes + count + at, _mm256_set1_epi32(INT32_MAX));
}

HELPER void write_indices(const sort_pair *pairs, const uint32_t *places, size_t count, uint32_t *order) {
    size_t at = 0;
    for (; at + 4 <= count; at += 4) {
        order[places[at]] = pairs[at].index;
        order[places[at + 1]] = pairs[at + 1].index;
        order[places[at + 2]] = pairs[at + 2].index;
        order[places[at + 3]] = pairs[at + 3].index;
    }
    for (; at < count; at++) order[places[at]] = pairs[at].index;
}

// A comparison gives -1 for true.
HELPER __m256i step_nearby(__m256i place, __m256i own, const int32_t *codes, size_t distance) {
    __m256i down = _mm256_cmpgt_epi32(load(codes - distance), own);
    return _mm256_add_epi32(place, _mm256_sub_epi32(down, _mm256_cmpgt_epi32(own, load(codes + distance))));
}

GSYS_TARGET_AVX2 static void rank_nearby_avx2(const sort_pair *pairs, uint32_t count, uint32_t reach,
                                              uint32_t *order) {
    enum {
        STEP = 4 * SORT_LANES,
        MOST = SORT_GROUP * SORT_BUCKET_MOST
    };
    _Alignas(64) int32_t padded[STEP + MOST + STEP + SORT_BUCKET_MOST];
    _Alignas(64) uint32_t places[MOST];
    int32_t *codes = padded + STEP;
    for (size_t at = 0; at < STEP; at += SORT_LANES) store(padded + at, _mm256_set1_epi32(INT32_MIN));
    unpack_codes(pairs, count, STEP + SORT_BUCKET_MOST, codes);

    __m256i first = lane_numbers(), eight = _mm256_set1_epi32(SORT_LANES);
    for (size_t at = 0; at < count; at += STEP) {
        const int32_t *here = codes + at;
        __m256i own_a = load(here), own_b = load(here + 8), own_c = load(here + 16), own_d = load(here + 24);
        __m256i a = first, b = _mm256_add_epi32(a, eight), c = _mm256_add_epi32(b, eight);
        __m256i d = _mm256_add_epi32(c, eight);
        first = _mm256_add_epi32(d, eight);
        for (size_t distance = 1; distance <= reach; distance++) {
            a = step_nearby(a, own_a, here, distance);
            b = step_nearby(b, own_b, here + 8, distance);
            c = step_nearby(c, own_c, here + 16, distance);
            d = step_nearby(d, own_d, here + 24, distance);
        }
        store(places + at, a);
        store(places + at + 8, b);
        store(places + at + 16, c);
        store(places + at + 24, d);
    }
    write_indices(pairs, places, count, order);
}

// Within its own vector, an item also follows the earlier lanes that equal it.
HELPER __m256i count_within(__m256i own, const int32_t *codes) {
    __m256i before = _mm256_setzero_si256();
#pragma GCC unroll 8
    for (int lane = 0; lane < SORT_LANES; lane++) {
        __m256i other = _mm256_set1_epi32(codes[lane]);
        __m256i earlier = _mm256_cmpgt_epi32(lane_numbers(), _mm256_set1_epi32(lane));
        __m256i tie = _mm256_and_si256(_mm256_cmpeq_epi32(own, other), earlier);
        before = _mm256_sub_epi32(before, _mm256_or_si256(_mm256_cmpgt_epi32(own, other), tie));
    }
    return before;
}

// Each two vectors meet once, in all eight rotations, and each comparison counts for both.
GSYS_TARGET_AVX2 static void rank_avx2(const sort_pair *pairs, uint32_t count, uint32_t *order) {
    _Alignas(32) int32_t codes[SORT_RANK_MOST + SORT_LANES];
    _Alignas(32) uint32_t places[SORT_RANK_MOST];
    unpack_codes(pairs, count, SORT_LANES, codes);
    for (size_t at = 0; at < count; at += SORT_LANES) {
        __m256i own = load(codes + at);
        __m256i place = _mm256_add_epi32(_mm256_set1_epi32((int)at), count_within(own, codes + at));
        for (size_t j = 0; j < at; j += SORT_LANES) {
#pragma GCC unroll 8
            for (size_t k = 0; k < SORT_LANES; k++) place = _mm256_add_epi32(place, _mm256_cmpgt_epi32(_mm256_set1_epi32(codes[j+k]), own));
        }
        for (size_t j = at + SORT_LANES; j < count; j += SORT_LANES) {
#pragma GCC unroll 8
            for (size_t k = 0; k < SORT_LANES; k++) place = _mm256_sub_epi32(place, _mm256_cmpgt_epi32(own, _mm256_set1_epi32(codes[j+k])));
        }
        store(places + at, place);
    }
    write_indices(pairs, places, count, order);
}

const sort_kernels gsys_sort_kernels_avx2 = {bound_avx2,      map_avx2,  pair_avx2,
                                             accumulate_avx2, rank_avx2, rank_nearby_avx2};

#endif
