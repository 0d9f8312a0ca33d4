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
    __m256 mixed =
        _mm256_shuffle_ps(_mm256_castsi256_ps(load(pairs)), _mm256_castsi256_ps(load(pairs + 4)), 0x88);
    return _mm256_permute4x64_epi64(_mm256_castps_si256(mixed), 0xD8);
}

HELPER __m256i load_codes(sort_input input, size_t at) {
    if (input.kind == SORT_PAIRS) return codes_of_pairs((const sort_pair *)input.data + at);
    __m256i bits =
        _mm256_xor_si256(load((const uint32_t *)input.data + at), _mm256_set1_epi32((int)input.flip));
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
        place = _mm256_cvtepi32_ps(
            _mm256_srlv_epi32(_mm256_sub_epi32(codes, low), _mm256_set1_epi32((int)m.shift)));
    }
    __m256i buckets = _mm256_cvttps_epi32(_mm256_mul_ps(place, _mm256_set1_ps(m.scale)));
    return _mm256_min_epi32(buckets, _mm256_set1_epi32(m.last_bucket));
}

GSYS_TARGET_AVX2 static void map_avx2(const sort_input *input, uint32_t begin, uint32_t count,
                                      const sort_mapping *mapping, uint32_t *buckets) {
    const sort_input in = *input;
    const sort_mapping m = *mapping;
    size_t last = count - SORT_LANES;
    for (size_t at = 0; at < last; at += SORT_LANES)
        store(buckets + at, buckets_of(load_codes(in, begin + at), m));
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
    __m256i first =
        _mm256_add_epi32(_mm256_setr_epi32(0, 1, 4, 5, 2, 3, 6, 7), _mm256_set1_epi32((int)begin));
    __m256i indices = first;
    for (size_t at = 0; at < last; at += SORT_LANES) {
        store_pairs(pairs + at, load_codes(in, begin + at), indices);
        indices = _mm256_add_epi32(indices, _mm256_set1_epi32(SORT_LANES));
    }
    store_pairs(pairs + last, load_codes(in, begin + last),
                _mm256_add_epi32(first, _mm256_set1_epi32((int)last)));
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
    for (size_t at = 0; at < padding; at += SORT_LANES)
        store(codes + count + at, _mm256_set1_epi32(INT32_MAX));
}

HELPER void write_indices(const sort_pair *pairs, const uint32_t *places, size_t count, uint32_t *order) {
    size_t at = 0;
    for (; at + SORT_BATCH <= count; at += SORT_BATCH) {
        uint32_t batch[SORT_BATCH];
        SORT_UNROLL for (size_t i = 0; i < SORT_BATCH; i++) batch[i] = places[at + i];
        SORT_UNROLL for (size_t i = 0; i < SORT_BATCH; i++) order[batch[i]] = pairs[at + i].index;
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

// ---- A few keys ----

// An item's place is the number of those before it that are no greater, and of those after it that are less.
GSYS_TARGET_AVX2 static void rank_by_counting(const sort_pair *pairs, const int32_t *codes, size_t count,
                                              uint32_t *order) {
    _Alignas(32) uint32_t places[SORT_RANK_MOST];
    for (size_t at = 0; at < count; at += SORT_LANES) {
        __m256i own = load(codes + at), place = _mm256_set1_epi32((int)at);
        SORT_UNROLL for (int lane = 0; lane < SORT_LANES; lane++) {
            __m256i earlier = _mm256_cmpgt_epi32(lane_numbers(), _mm256_set1_epi32(lane));
            __m256i equal = _mm256_cmpeq_epi32(own, _mm256_set1_epi32(codes[at + (size_t)lane]));
            place = _mm256_sub_epi32(place, _mm256_and_si256(equal, earlier));
        }
        for (const int32_t *other = codes; other < codes + at; other += SORT_LANES) {
            SORT_UNROLL for (int i = 0; i < SORT_LANES; i++) {
                place = _mm256_add_epi32(place, _mm256_cmpgt_epi32(_mm256_set1_epi32(other[i]), own));
            }
        }
        for (const int32_t *other = codes + at; other < codes + count; other += SORT_LANES) {
            SORT_UNROLL for (int i = 0; i < SORT_LANES; i++) {
                place = _mm256_sub_epi32(place, _mm256_cmpgt_epi32(own, _mm256_set1_epi32(other[i])));
            }
        }
        store(places + at, place);
    }
    write_indices(pairs, places, count, order);
}

// Batcher's bitonic network on 64 words, which end up rising down each lane of eight rows and then across.
// Most of its steps are then between rows, and need no shuffle.
HELPER void exchange(__m256i *low, __m256i *high) {
    __m256i least = _mm256_min_epu32(*low, *high);
    *high = _mm256_max_epu32(*low, *high);
    *low = least;
}

HELPER __m256i swap_lanes(__m256i row, int flip) {
    if (flip == 1) return _mm256_shuffle_epi32(row, 0xB1);
    if (flip == 2) return _mm256_shuffle_epi32(row, 0x4E);
    if (flip == 3) return _mm256_shuffle_epi32(row, 0x1B);
    return _mm256_permutevar8x32_epi32(row, _mm256_setr_epi32(7, 6, 5, 4, 3, 2, 1, 0));
}

// Takes `b` in the lanes whose number has this bit.
HELPER __m256i blend_lanes(__m256i a, __m256i b, int bit) {
    if (bit == 1) return _mm256_blend_epi32(a, b, 0xAA);
    return bit == 2 ? _mm256_blend_epi32(a, b, 0xCC) : _mm256_blend_epi32(a, b, 0xF0);
}

// Merges sorted runs of `lanes` lanes, two by two.
HELPER void merge_lanes(__m256i rows[8], int lanes) {
    SORT_UNROLL for (int row = 0; row < 4; row++) {
        __m256i low = rows[row], high = swap_lanes(rows[7 - row], 2 * lanes - 1);
        exchange(&low, &high);
        rows[row] = blend_lanes(low, high, lanes);
        rows[7 - row] = swap_lanes(blend_lanes(high, low, lanes), 2 * lanes - 1);
    }
    SORT_UNROLL for (int bit = 2; bit > 0; bit--) {
        if (bit >= lanes) continue;
        SORT_UNROLL for (int row = 0; row < 8; row++) {
            __m256i other = swap_lanes(rows[row], bit);
            exchange(&rows[row], &other);
            rows[row] = blend_lanes(rows[row], other, bit);
        }
    }
    SORT_UNROLL for (int step = 0; step < 3; step++) {
        SORT_UNROLL for (int row = 0; row < 8; row++) {
            if (!(row & (4 >> step))) exchange(&rows[row], &rows[row + (4 >> step)]);
        }
    }
}

HELPER void sort_rows(__m256i rows[8]) {
    static const uint8_t eight[19][2] = {{0, 2}, {1, 3}, {4, 6}, {5, 7}, {0, 4}, {1, 5}, {2, 6},
                                         {3, 7}, {0, 1}, {2, 3}, {4, 5}, {6, 7}, {2, 4}, {3, 5},
                                         {1, 4}, {3, 6}, {1, 2}, {3, 4}, {5, 6}};
    SORT_UNROLL for (int i = 0; i < 19; i++) exchange(&rows[eight[i][0]], &rows[eight[i][1]]);
    merge_lanes(rows, 1);
    merge_lanes(rows, 2);
    merge_lanes(rows, 4);
}

// Sorts words of 26 bits of code and 6 of position. Returns false if the bits left out would have mattered.
GSYS_TARGET_AVX2 static bool rank_by_network(const sort_pair *pairs, const int32_t *codes, size_t count,
                                             uint32_t *order) {
    __m256i low = load(codes + count - SORT_LANES), high = low, rows[8];
    for (size_t at = 0; at + SORT_LANES < count; at += SORT_LANES) {
        low = _mm256_min_epi32(low, load(codes + at));
        high = _mm256_max_epi32(high, load(codes + at));
    }
    SORT_UNROLL for (int step = 0; step < 3; step++) {
        low = _mm256_min_epi32(low, swap_lanes(low, step < 2 ? step + 1 : 7));
        high = _mm256_max_epi32(high, swap_lanes(high, step < 2 ? step + 1 : 7));
    }
    uint32_t span = (uint32_t)_mm256_cvtsi256_si32(_mm256_sub_epi32(high, low));
    __m256i spare_bits = _mm256_set1_epi32(31 - (int)gsys_highest_bit(span | 1));
    SORT_UNROLL for (int row = 0; row < 8; row++) {
        __m256i above = _mm256_sub_epi32(_mm256_min_epi32(load(codes + row * 8), high), low);
        __m256i top = _mm256_and_si256(_mm256_sllv_epi32(above, spare_bits), _mm256_set1_epi32(~63));
        rows[row] = _mm256_or_si256(top, _mm256_add_epi32(lane_numbers(), _mm256_set1_epi32(row * 8)));
    }
    sort_rows(rows);

    _Alignas(32) uint32_t positions[8][8];
    SORT_UNROLL for (int row = 0; row < 8; row++)
        store(positions[row], _mm256_and_si256(rows[row], _mm256_set1_epi32(63)));
    int64_t last = INT32_MIN, falls = 0;
    for (size_t lane = 0; lane < 8; lane++) {
        SORT_UNROLL for (size_t row = 0; row < 8; row++) {
            if (lane * 8 + row == count) return falls >= 0;
            const sort_pair *next = &pairs[positions[row][lane]];
            order[lane * 8 + row] = next->index;
            falls |= next->code - last;
            last = next->code;
        }
    }
    return falls >= 0;
}

GSYS_TARGET_AVX2 static void rank_avx2(const sort_pair *pairs, uint32_t count, uint32_t *order) {
    _Alignas(32) int32_t codes[2 * SORT_RANK_MOST];
    unpack_codes(pairs, count, SORT_RANK_MOST / 2, codes);
    if (count > SORT_RANK_MOST / 2 && rank_by_network(pairs, codes, count, order)) return;
    rank_by_counting(pairs, codes, count, order);
}

const sort_kernels gsys_sort_kernels_avx2 = {bound_avx2,      map_avx2,  pair_avx2,
                                             accumulate_avx2, rank_avx2, rank_nearby_avx2};

#endif
