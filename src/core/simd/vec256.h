// The vector operations of vec32.h on eight lanes, in AVX2.
#ifndef GSYS_CORE_SIMD_VEC256_H
#define GSYS_CORE_SIMD_VEC256_H

#include "simd.h"

#if GSYS_HAS_SIMD_256

#include <immintrin.h>

#define VEC_LANES 8
#define VEC_LANES_64 4
#define VEC_NAME(name) name##_256
#define VEC_TARGET GSYS_SIMD_TARGET("avx2,bmi,bmi2,popcnt")
#define VEC_INLINE static GSYS_ALWAYS_INLINE VEC_TARGET

typedef __m256 vf32;
typedef __m256i vi32;
typedef __m256d vf64;
typedef __m256i vi64;
typedef __m256 vmask;
typedef __m256d vmask64;

// ---- Masks ----

#define vmask_and _mm256_and_ps
#define vmask_or _mm256_or_ps
#define vmask_bits(mask) ((uint32_t)_mm256_movemask_ps(mask))
#define vmask_any(mask) (_mm256_movemask_ps(mask) != 0)

// ---- Floats ----

#define vf32_splat _mm256_set1_ps
#define vf32_load(from) _mm256_loadu_ps((const float *)(const void *)(from))
#define vf32_store(to, a) _mm256_storeu_ps((float *)(void *)(to), a)
#define vf32_add _mm256_add_ps
#define vf32_sub _mm256_sub_ps
#define vf32_mul _mm256_mul_ps
#define vf32_div _mm256_div_ps
#define vf32_sqrt _mm256_sqrt_ps
#define vf32_min _mm256_min_ps
#define vf32_max _mm256_max_ps
#define vf32_less(a, b) _mm256_cmp_ps(a, b, _CMP_LT_OQ)
#define vf32_less_equal(a, b) _mm256_cmp_ps(a, b, _CMP_LE_OQ)
#define vf32_equal(a, b) _mm256_cmp_ps(a, b, _CMP_EQ_OQ)
#define vf32_is_nan(a) _mm256_cmp_ps(a, _mm256_setzero_ps(), _CMP_UNORD_Q)
#define vf32_select(mask, a, b) _mm256_blendv_ps(b, a, mask)
#define vf32_keep _mm256_and_ps

// ---- Conversions ----

#define vf32_from_bits _mm256_castsi256_ps
#define vf32_bits _mm256_castps_si256
#define vf32_from_i32 _mm256_cvtepi32_ps
#define vf32_truncate _mm256_cvttps_epi32

// ---- Integers ----

#define vi32_splat _mm256_set1_epi32
#define vi32_lane_numbers() _mm256_setr_epi32(0, 1, 2, 3, 4, 5, 6, 7)
#define vi32_load(from) _mm256_loadu_si256((const vi32 *)(const void *)(from))
#define vi32_store(to, a) _mm256_storeu_si256((vi32 *)(void *)(to), a)
#define vi32_add _mm256_add_epi32
#define vi32_sub _mm256_sub_epi32
#define vi32_mul _mm256_mullo_epi32
#define vi32_and _mm256_and_si256
#define vi32_or _mm256_or_si256
#define vi32_xor _mm256_xor_si256
#define vi32_shift_left _mm256_slli_epi32
#define vi32_shift_right _mm256_srai_epi32
#define vi32_shift_right_unsigned _mm256_srli_epi32
#define vi32_min _mm256_min_epi32
#define vi32_max _mm256_max_epi32
#define vi32_min_unsigned _mm256_min_epu32
#define vi32_max_unsigned _mm256_max_epu32
#define vi32_greater(a, b) vf32_from_bits(_mm256_cmpgt_epi32(a, b))
#define vi32_equal(a, b) vf32_from_bits(_mm256_cmpeq_epi32(a, b))
#define vi32_select(mask, a, b) _mm256_blendv_epi8(b, a, vf32_bits(mask))
#define vi32_from_mask vf32_bits

// ---- Moving integers between lanes ----

#define vi32_load_u8(from) _mm256_cvtepu8_epi32(_mm_loadl_epi64((const __m128i *)(const void *)(from)))

VEC_INLINE vi32 vi32_previous_lanes(vi32 before, vi32 a) {
    return _mm256_alignr_epi8(a, _mm256_permute2x128_si256(before, a, 0x21), 12);
}

VEC_INLINE vi32 vi32_next_lanes(vi32 a, vi32 after) {
    return _mm256_alignr_epi8(_mm256_permute2x128_si256(a, after, 0x21), a, 4);
}

// Transposes the four squares of four lanes, and then swaps the two that are off the diagonal.
VEC_INLINE void vi32_transpose(vi32 *rows) {
    vi32 squares[8];
    GSYS_UNROLL
    for (int i = 0; i < 8; i += 4) {
        vi32 low_01 = _mm256_unpacklo_epi32(rows[i], rows[i + 1]);
        vi32 high_01 = _mm256_unpackhi_epi32(rows[i], rows[i + 1]);
        vi32 low_23 = _mm256_unpacklo_epi32(rows[i + 2], rows[i + 3]);
        vi32 high_23 = _mm256_unpackhi_epi32(rows[i + 2], rows[i + 3]);
        squares[i] = _mm256_unpacklo_epi64(low_01, low_23);
        squares[i + 1] = _mm256_unpackhi_epi64(low_01, low_23);
        squares[i + 2] = _mm256_unpacklo_epi64(high_01, high_23);
        squares[i + 3] = _mm256_unpackhi_epi64(high_01, high_23);
    }
    GSYS_UNROLL
    for (int i = 0; i < 4; i++) {
        rows[i] = _mm256_permute2x128_si256(squares[i], squares[i + 4], 0x20);
        rows[i + 4] = _mm256_permute2x128_si256(squares[i], squares[i + 4], 0x31);
    }
}

// ---- Gathering and reducing ----

#define vi32_first_lane(a) _mm_cvtsi128_si32(_mm256_castsi256_si128(a))

// Separate loads are over twice as fast as the gather instruction on many processors.
VEC_INLINE vf32 vf32_gather(const void *base, const uint32_t *indices, size_t stride) {
    vf32 pairs[4];
    GSYS_UNROLL
    for (int i = 0; i < 4; i++) {
        vf32 even = vf32_splat(gsys_strided_float(base, indices[2 * i], stride));
        vf32 odd = vf32_splat(gsys_strided_float(base, indices[2 * i + 1], stride));
        pairs[i] = _mm256_blend_ps(even, odd, 0xAA);
    }
    vf32 low = _mm256_blend_ps(pairs[0], pairs[1], 0xCC), high = _mm256_blend_ps(pairs[2], pairs[3], 0xCC);
    return _mm256_blend_ps(low, high, 0xF0);
}

// A 4 by 4 transpose in each half of the vectors.
VEC_INLINE void vf32_gather_four(const void *base, const uint32_t *indices, size_t stride, vf32 *four) {
    vf32 rows[4];
    GSYS_UNROLL
    for (int i = 0; i < 4; i++) {
        const void *low = (const char *)base + indices[i] * stride;
        const void *high = (const char *)base + indices[i + 4] * stride;
        rows[i] = _mm256_insertf128_ps(_mm256_castps128_ps256(_mm_loadu_ps(low)), _mm_loadu_ps(high), 1);
    }
    vf32 low_01 = _mm256_unpacklo_ps(rows[0], rows[1]), high_01 = _mm256_unpackhi_ps(rows[0], rows[1]);
    vf32 low_23 = _mm256_unpacklo_ps(rows[2], rows[3]), high_23 = _mm256_unpackhi_ps(rows[2], rows[3]);
    four[0] = _mm256_shuffle_ps(low_01, low_23, _MM_SHUFFLE(1, 0, 1, 0));
    four[1] = _mm256_shuffle_ps(low_01, low_23, _MM_SHUFFLE(3, 2, 3, 2));
    four[2] = _mm256_shuffle_ps(high_01, high_23, _MM_SHUFFLE(1, 0, 1, 0));
    four[3] = _mm256_shuffle_ps(high_01, high_23, _MM_SHUFFLE(3, 2, 3, 2));
}

VEC_INLINE vi32 vi32_max_of_lanes(vi32 a) {
    a = vi32_max(a, _mm256_permute2x128_si256(a, a, 0x01));
    a = vi32_max(a, _mm256_shuffle_epi32(a, _MM_SHUFFLE(1, 0, 3, 2)));
    return vi32_max(a, _mm256_shuffle_epi32(a, _MM_SHUFFLE(2, 3, 0, 1)));
}

// ---- 64-bit integers ----

#define vi64_load vi32_load
#define vi64_store vi32_store
#define vi64_and vi32_and
#define vi64_or vi32_or
#define vi64_and_not(a, b) _mm256_andnot_si256(b, a)
#define vi64_is_zero(a) _mm256_castsi256_pd(_mm256_cmpeq_epi64(a, _mm256_setzero_si256()))
#define vi64_splat(value) _mm256_set1_epi64x((int64_t)(value))
#define vi64_add _mm256_add_epi64
#define vi64_xor vi32_xor
#define vi64_shift_left _mm256_slli_epi64
#define vi64_keep(mask, a) vi64_and(vf64_bits(mask), a)

// ---- Shuffles ----

VEC_INLINE vi32 vi32_swap_lanes(vi32 a, int bits) {
    if (bits == 1) return _mm256_shuffle_epi32(a, 0xB1);
    if (bits == 2) return _mm256_shuffle_epi32(a, 0x4E);
    if (bits == 3) return _mm256_shuffle_epi32(a, 0x1B);
    if (bits == 4) return _mm256_permute2x128_si256(a, a, 1);
    return _mm256_permutevar8x32_epi32(a, vi32_xor(vi32_lane_numbers(), vi32_splat(bits)));
}

VEC_INLINE vi32 vi32_blend_lanes(vi32 a, vi32 b, int bit) {
    if (bit == 1) return _mm256_blend_epi32(a, b, 0xAA);
    return bit == 2 ? _mm256_blend_epi32(a, b, 0xCC) : _mm256_blend_epi32(a, b, 0xF0);
}

// The first shuffle works within each 128-bit half, and the second puts the 64-bit quarters in order.
VEC_INLINE vi32 vi32_even_lanes(vi32 a, vi32 b) {
    vf32 quarters = _mm256_shuffle_ps(vf32_from_bits(a), vf32_from_bits(b), 0x88);
    return _mm256_permute4x64_epi64(vf32_bits(quarters), 0xD8);
}

VEC_INLINE vi32 vi32_odd_lanes(vi32 a, vi32 b) {
    vf32 quarters = _mm256_shuffle_ps(vf32_from_bits(a), vf32_from_bits(b), 0xDD);
    return _mm256_permute4x64_epi64(vf32_bits(quarters), 0xD8);
}

// ---- Doubles ----

#define vf64_splat _mm256_set1_pd
#define vf64_load(from) _mm256_loadu_pd((const double *)(const void *)(from))
#define vf64_store(to, a) _mm256_storeu_pd((double *)(void *)(to), a)
#define vf64_add _mm256_add_pd
#define vf64_sub _mm256_sub_pd
#define vf64_mul _mm256_mul_pd
#define vf64_less(a, b) _mm256_cmp_pd(a, b, _CMP_LT_OQ)
#define vf64_less_equal(a, b) _mm256_cmp_pd(a, b, _CMP_LE_OQ)
#define vmask64_bits(mask) ((uint32_t)_mm256_movemask_pd(mask))
#define vf64_select(mask, a, b) _mm256_blendv_pd(b, a, mask)
#define vf64_from_bits _mm256_castsi256_pd
#define vf64_bits _mm256_castpd_si256

VEC_INLINE void vf64_gather_two(const char *const *addresses, size_t offset, vf64 *two) {
    vf64 even =
        _mm256_loadu2_m128d((const void *)(addresses[2] + offset), (const void *)(addresses[0] + offset));
    vf64 odd =
        _mm256_loadu2_m128d((const void *)(addresses[3] + offset), (const void *)(addresses[1] + offset));
    two[0] = _mm256_unpacklo_pd(even, odd);
    two[1] = _mm256_unpackhi_pd(even, odd);
}

#endif
#endif
