// The AVX2 versions of the kernels in kernels.c. They give the same results.
#include "kernels.h"

#if GSYS_HAS_AVX2

#include <immintrin.h>

// Unrolling keeps small arrays of vectors in registers.
#if defined(__GNUC__)
#define SORT_UNROLL _Pragma("GCC unroll 19")
#else
#define SORT_UNROLL
#endif

#define AVX2_INLINE static GSYS_ALWAYS_INLINE GSYS_TARGET_AVX2

AVX2_INLINE __m256i load(const void *from) {
    return _mm256_loadu_si256((const __m256i *)from);
}

AVX2_INLINE void store(void *to, __m256i value) {
    _mm256_storeu_si256((__m256i *)to, value);
}

AVX2_INLINE __m256i lane_numbers(void) {
    return _mm256_setr_epi32(0, 1, 2, 3, 4, 5, 6, 7);
}

// The codes of eight pairs.
AVX2_INLINE __m256i codes_of_pairs(const sort_pair *pairs) {
    __m256 mixed =
        _mm256_shuffle_ps(_mm256_castsi256_ps(load(pairs)), _mm256_castsi256_ps(load(pairs + 4)), 0x88);
    return _mm256_permute4x64_epi64(_mm256_castps_si256(mixed), 0xD8);
}

AVX2_INLINE __m256i load_codes(sort_input input, size_t i) {
    if (input.kind == SORT_PAIRS) return codes_of_pairs((const sort_pair *)input.data + i);
    __m256i bits =
        _mm256_xor_si256(load((const uint32_t *)input.data + i), _mm256_set1_epi32((int)input.xor_mask));
    if (input.kind == SORT_INTEGERS) return bits;
    __m256i magnitude = _mm256_and_si256(bits, _mm256_set1_epi32(INT32_MAX));
    __m256i nan = _mm256_cmpgt_epi32(magnitude, _mm256_set1_epi32(SORT_INFINITY_BITS));
    return _mm256_blendv_epi8(_mm256_sign_epi32(magnitude, bits), _mm256_set1_epi32(INT32_MAX), nan);
}

GSYS_TARGET_AVX2 static void find_bounds_avx2(const sort_input *input, uint32_t begin, uint32_t count,
                                              sort_bounds *bounds) {
    const sort_input keys = *input;
    size_t last = (size_t)begin + count - SORT_LANES;
    __m256i low = load_codes(keys, last), high = low;
    for (size_t i = begin; i < last; i += SORT_LANES) {
        __m256i codes = load_codes(keys, i);
        low = _mm256_min_epi32(low, codes);
        high = _mm256_max_epi32(high, codes);
    }
    store(bounds->low, low);
    store(bounds->high, high);
}

AVX2_INLINE __m256i buckets_of(__m256i codes, sort_mapping map) {
    __m256i low = _mm256_set1_epi32(map.low);
    __m256 offset;
    codes = _mm256_min_epi32(_mm256_max_epi32(codes, low), _mm256_set1_epi32(map.high));
    if (map.is_by_value) {
        __m256i sign = _mm256_and_si256(codes, _mm256_set1_epi32(INT32_MIN));
        __m256 value = _mm256_castsi256_ps(_mm256_or_si256(_mm256_abs_epi32(codes), sign));
        offset = _mm256_sub_ps(value, _mm256_set1_ps(map.origin));
    } else {
        offset = _mm256_cvtepi32_ps(
            _mm256_srlv_epi32(_mm256_sub_epi32(codes, low), _mm256_set1_epi32((int)map.shift)));
    }
    __m256i buckets = _mm256_cvttps_epi32(_mm256_mul_ps(offset, _mm256_set1_ps(map.scale)));
    return _mm256_min_epi32(buckets, _mm256_set1_epi32(map.last_bucket));
}

GSYS_TARGET_AVX2 static void map_to_buckets_avx2(const sort_input *input, uint32_t begin, uint32_t count,
                                                 const sort_mapping *mapping, uint32_t *buckets) {
    const sort_input keys = *input;
    const sort_mapping map = *mapping;
    size_t last = count - SORT_LANES;
    for (size_t i = 0; i < last; i += SORT_LANES)
        store(buckets + i, buckets_of(load_codes(keys, begin + i), map));
    store(buckets + last, buckets_of(load_codes(keys, begin + last), map));
}

AVX2_INLINE void store_pairs(sort_pair *pairs, __m256i codes, __m256i indices) {
    codes = _mm256_permute4x64_epi64(codes, 0xD8);
    store(pairs, _mm256_unpacklo_epi32(codes, indices));
    store(pairs + 4, _mm256_unpackhi_epi32(codes, indices));
}

GSYS_TARGET_AVX2 static void make_pairs_avx2(const sort_input *input, uint32_t begin, uint32_t count,
                                             sort_pair *pairs) {
    const sort_input keys = *input;
    size_t last = count - SORT_LANES;
    // The indices are permuted to match the unpack instructions in store_pairs.
    __m256i first_indices =
        _mm256_add_epi32(_mm256_setr_epi32(0, 1, 4, 5, 2, 3, 6, 7), _mm256_set1_epi32((int)begin));
    __m256i indices = first_indices;
    for (size_t i = 0; i < last; i += SORT_LANES) {
        store_pairs(pairs + i, load_codes(keys, begin + i), indices);
        indices = _mm256_add_epi32(indices, _mm256_set1_epi32(SORT_LANES));
    }
    store_pairs(pairs + last, load_codes(keys, begin + last),
                _mm256_add_epi32(first_indices, _mm256_set1_epi32((int)last)));
}

GSYS_TARGET_AVX2 static uint32_t prefix_sum_avx2(uint32_t *counts, uint32_t count, uint32_t *offset) {
    __m256i base = _mm256_set1_epi32((int)*offset), largest = _mm256_setzero_si256();
    for (size_t i = 0; i < count; i += SORT_LANES) {
        __m256i sizes = load(counts + i);
        // Sum within each 128-bit half, and then add the low half's total to the high half.
        __m256i sums = _mm256_add_epi32(sizes, _mm256_slli_si256(sizes, 4));
        sums = _mm256_add_epi32(sums, _mm256_slli_si256(sums, 8));
        __m256i half_totals = _mm256_shuffle_epi32(sums, 0xFF);
        __m256i swapped = _mm256_permute2x128_si256(half_totals, half_totals, 1);
        sums = _mm256_add_epi32(sums, _mm256_blend_epi32(_mm256_setzero_si256(), swapped, 0xF0));
        store(counts + i, _mm256_add_epi32(base, _mm256_sub_epi32(sums, sizes)));
        base = _mm256_add_epi32(base, _mm256_add_epi32(half_totals, swapped));
        largest = _mm256_max_epu32(largest, sizes);
    }
    *offset = (uint32_t)_mm256_cvtsi256_si32(base);
    largest = _mm256_max_epu32(largest, _mm256_permute2x128_si256(largest, largest, 1));
    largest = _mm256_max_epu32(largest, _mm256_shuffle_epi32(largest, 0x4E));
    return (uint32_t)_mm256_cvtsi256_si32(_mm256_max_epu32(largest, _mm256_shuffle_epi32(largest, 0xB1)));
}

// Copies the codes out, and follows them with `padding` sentinels, rounded up to whole vectors.
AVX2_INLINE void unpack_codes(const sort_pair *pairs, size_t count, size_t padding, int32_t *codes) {
    if (count < SORT_LANES) {
        for (size_t i = 0; i < count; i++) codes[i] = pairs[i].code;
    } else {
        size_t last = count - SORT_LANES;
        for (size_t i = 0; i < last; i += SORT_LANES) store(codes + i, codes_of_pairs(pairs + i));
        store(codes + last, codes_of_pairs(pairs + last));
    }
    for (size_t i = 0; i < padding; i += SORT_LANES) store(codes + count + i, _mm256_set1_epi32(INT32_MAX));
}

AVX2_INLINE void write_indices(const sort_pair *pairs, const uint32_t *ranks, size_t count, uint32_t *order) {
    for (size_t i = 0; i < count; i++) order[ranks[i]] = pairs[i].index;
}

// Adjusts eight ranks for the keys at one distance on each side. A vector comparison gives -1 for true.
AVX2_INLINE __m256i adjust_ranks(__m256i rank, __m256i current, const int32_t *codes, size_t distance) {
    __m256i earlier_is_greater = _mm256_cmpgt_epi32(load(codes - distance), current);
    __m256i later_is_less = _mm256_cmpgt_epi32(current, load(codes + distance));
    return _mm256_add_epi32(rank, _mm256_sub_epi32(earlier_is_greater, later_is_less));
}

GSYS_TARGET_AVX2 static void sort_nearly_sorted_avx2(const sort_pair *pairs, uint32_t count,
                                                     uint32_t max_distance, uint32_t *order) {
    enum {
        STEP = 4 * SORT_LANES,
        MAX_KEYS = SORT_GROUP_SIZE * SORT_MAX_SMALL_BUCKET
    };
    _Alignas(64) int32_t padded[STEP + MAX_KEYS + STEP + SORT_MAX_SMALL_BUCKET];
    _Alignas(64) uint32_t ranks[MAX_KEYS];
    GSYS_ASSERT(count <= MAX_KEYS && max_distance < SORT_MAX_SMALL_BUCKET);
    int32_t *codes = padded + STEP;
    for (size_t i = 0; i < STEP; i += SORT_LANES) store(padded + i, _mm256_set1_epi32(INT32_MIN));
    unpack_codes(pairs, count, STEP + SORT_MAX_SMALL_BUCKET, codes);

    // Four vectors at a time, a to d. Each rank starts as the key's present index.
    __m256i next_ranks = lane_numbers(), eight = _mm256_set1_epi32(SORT_LANES);
    for (size_t i = 0; i < count; i += STEP) {
        const int32_t *block = codes + i;
        __m256i codes_a = load(block), codes_b = load(block + 8), codes_c = load(block + 16),
                codes_d = load(block + 24);
        __m256i a = next_ranks, b = _mm256_add_epi32(a, eight), c = _mm256_add_epi32(b, eight);
        __m256i d = _mm256_add_epi32(c, eight);
        next_ranks = _mm256_add_epi32(d, eight);
        for (size_t distance = 1; distance <= max_distance; distance++) {
            a = adjust_ranks(a, codes_a, block, distance);
            b = adjust_ranks(b, codes_b, block + 8, distance);
            c = adjust_ranks(c, codes_c, block + 16, distance);
            d = adjust_ranks(d, codes_d, block + 24, distance);
        }
        store(ranks + i, a);
        store(ranks + i + 8, b);
        store(ranks + i + 16, c);
        store(ranks + i + 24, d);
    }
    write_indices(pairs, ranks, count, order);
}

// ---- A few keys ----

// A rank sort. A key's rank is the number of earlier keys that are no greater, plus later keys that are less.
GSYS_TARGET_AVX2 static void sort_by_rank(const sort_pair *pairs, const int32_t *codes, size_t count,
                                          uint32_t *order) {
    _Alignas(32) uint32_t ranks[SORT_MAX_SMALL];
    for (size_t i = 0; i < count; i += SORT_LANES) {
        __m256i current = load(codes + i), rank = _mm256_set1_epi32((int)i);
        // Count the ties within this vector, then the earlier vectors, and then this and the later vectors.
        SORT_UNROLL for (int lane = 0; lane < SORT_LANES; lane++) {
            __m256i earlier = _mm256_cmpgt_epi32(lane_numbers(), _mm256_set1_epi32(lane));
            __m256i equal = _mm256_cmpeq_epi32(current, _mm256_set1_epi32(codes[i + (size_t)lane]));
            rank = _mm256_sub_epi32(rank, _mm256_and_si256(equal, earlier));
        }
        for (const int32_t *other = codes; other < codes + i; other += SORT_LANES) {
            SORT_UNROLL for (int lane = 0; lane < SORT_LANES; lane++) {
                rank = _mm256_add_epi32(rank, _mm256_cmpgt_epi32(_mm256_set1_epi32(other[lane]), current));
            }
        }
        for (const int32_t *other = codes + i; other < codes + count; other += SORT_LANES) {
            SORT_UNROLL for (int lane = 0; lane < SORT_LANES; lane++) {
                rank = _mm256_sub_epi32(rank, _mm256_cmpgt_epi32(current, _mm256_set1_epi32(other[lane])));
            }
        }
        store(ranks + i, rank);
    }
    write_indices(pairs, ranks, count, order);
}

// ---- A sorting network for 33 to 64 keys ----
//
// Batcher's bitonic network on 64 words, held as eight vectors ("rows"). It sorts 64 sprites or particles
// about 1.5 times as fast as the rank sort. The words end up ascending down each lane, and then from lane to
// lane. So most steps compare whole rows, and need no shuffle.

AVX2_INLINE void compare_exchange(__m256i *low, __m256i *high) {
    __m256i least = _mm256_min_epu32(*low, *high);
    *high = _mm256_max_epu32(*low, *high);
    *low = least;
}

// Swaps each lane with the lane whose number differs in the bits of `flip`, which is 1, 2, 3 or 7.
AVX2_INLINE __m256i swap_lanes(__m256i row, int flip) {
    if (flip == 1) return _mm256_shuffle_epi32(row, 0xB1);
    if (flip == 2) return _mm256_shuffle_epi32(row, 0x4E);
    if (flip == 3) return _mm256_shuffle_epi32(row, 0x1B);
    return _mm256_permutevar8x32_epi32(row, _mm256_setr_epi32(7, 6, 5, 4, 3, 2, 1, 0));
}

// Takes `b` in the lanes whose number has this bit.
AVX2_INLINE __m256i blend_lanes(__m256i a, __m256i b, int bit) {
    if (bit == 1) return _mm256_blend_epi32(a, b, 0xAA);
    return bit == 2 ? _mm256_blend_epi32(a, b, 0xCC) : _mm256_blend_epi32(a, b, 0xF0);
}

// Merges sorted runs of `lanes` lanes, two by two.
AVX2_INLINE void merge_lanes(__m256i rows[8], int lanes) {
    SORT_UNROLL for (int row = 0; row < 4; row++) {
        __m256i low = rows[row], high = swap_lanes(rows[7 - row], 2 * lanes - 1);
        compare_exchange(&low, &high);
        rows[row] = blend_lanes(low, high, lanes);
        rows[7 - row] = swap_lanes(blend_lanes(high, low, lanes), 2 * lanes - 1);
    }
    SORT_UNROLL for (int bit = 2; bit > 0; bit--) {
        if (bit >= lanes) continue;
        SORT_UNROLL for (int row = 0; row < 8; row++) {
            __m256i other = swap_lanes(rows[row], bit);
            compare_exchange(&rows[row], &other);
            rows[row] = blend_lanes(rows[row], other, bit);
        }
    }
    SORT_UNROLL for (int step = 0; step < 3; step++) {
        SORT_UNROLL for (int row = 0; row < 8; row++) {
            if (!(row & (4 >> step))) compare_exchange(&rows[row], &rows[row + (4 >> step)]);
        }
    }
}

AVX2_INLINE void sort_rows(__m256i rows[8]) {
    // An optimal network for eight inputs, which sorts each lane.
    static const uint8_t comparators[19][2] = {{0, 2}, {1, 3}, {4, 6}, {5, 7}, {0, 4}, {1, 5}, {2, 6},
                                               {3, 7}, {0, 1}, {2, 3}, {4, 5}, {6, 7}, {2, 4}, {3, 5},
                                               {1, 4}, {3, 6}, {1, 2}, {3, 4}, {5, 6}};
    SORT_UNROLL for (int i = 0; i < 19; i++)
        compare_exchange(&rows[comparators[i][0]], &rows[comparators[i][1]]);
    merge_lanes(rows, 1);
    merge_lanes(rows, 2);
    merge_lanes(rows, 4);
}

// Sorts words that hold the top 26 significant bits of a code, and 6 bits of the key's index in `pairs`.
// Returns false if the result is out of order, which happens when codes differ only in the bits left out.
GSYS_TARGET_AVX2 static bool sort_by_network(const sort_pair *pairs, const int32_t *codes, size_t count,
                                             uint32_t *order) {
    __m256i low = load(codes + count - SORT_LANES), high = low, rows[8];
    for (size_t i = 0; i + SORT_LANES < count; i += SORT_LANES) {
        low = _mm256_min_epi32(low, load(codes + i));
        high = _mm256_max_epi32(high, load(codes + i));
    }
    SORT_UNROLL for (int step = 0; step < 3; step++) {
        low = _mm256_min_epi32(low, swap_lanes(low, step < 2 ? step + 1 : 7));
        high = _mm256_max_epi32(high, swap_lanes(high, step < 2 ? step + 1 : 7));
    }
    uint32_t span = (uint32_t)_mm256_cvtsi256_si32(_mm256_sub_epi32(high, low));
    __m256i leading_zeros = _mm256_set1_epi32(31 - (int)gsys_highest_bit(span | 1));
    SORT_UNROLL for (int row = 0; row < 8; row++) {
        __m256i above_lowest = _mm256_sub_epi32(_mm256_min_epi32(load(codes + row * 8), high), low);
        __m256i top =
            _mm256_and_si256(_mm256_sllv_epi32(above_lowest, leading_zeros), _mm256_set1_epi32(~63));
        rows[row] = _mm256_or_si256(top, _mm256_add_epi32(lane_numbers(), _mm256_set1_epi32(row * 8)));
    }
    sort_rows(rows);

    _Alignas(32) uint32_t sources[8][8];
    SORT_UNROLL for (int row = 0; row < 8; row++)
        store(sources[row], _mm256_and_si256(rows[row], _mm256_set1_epi32(63)));
    int64_t previous_code = INT32_MIN;
    int64_t all_differences = 0; // ORed together, so it is negative if any of them is
    for (size_t lane = 0; lane < 8; lane++) {
        SORT_UNROLL for (size_t row = 0; row < 8; row++) {
            if (lane * 8 + row == count) return all_differences >= 0;
            const sort_pair *next = &pairs[sources[row][lane]];
            order[lane * 8 + row] = next->index;
            all_differences |= next->code - previous_code;
            previous_code = next->code;
        }
    }
    return all_differences >= 0;
}

GSYS_TARGET_AVX2 static void sort_small_avx2(const sort_pair *pairs, uint32_t count, uint32_t *order) {
    GSYS_ASSERT(count <= SORT_MAX_SMALL);
    _Alignas(32) int32_t codes[2 * SORT_MAX_SMALL];
    unpack_codes(pairs, count, SORT_MAX_SMALL / 2, codes);
    if (count > SORT_MAX_SMALL / 2 && sort_by_network(pairs, codes, count, order)) return;
    sort_by_rank(pairs, codes, count, order);
}

const sort_kernels gsys_sort_kernels_avx2 = {find_bounds_avx2, map_to_buckets_avx2, make_pairs_avx2,
                                             prefix_sum_avx2,  sort_small_avx2,     sort_nearly_sorted_avx2};

#endif
