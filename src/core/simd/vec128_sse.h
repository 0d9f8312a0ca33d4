// The vector operations of vec32.h on four lanes, in SSE4. Include vec128.h, not this file.
#ifndef GSYS_CORE_SIMD_VEC128_SSE_H
#define GSYS_CORE_SIMD_VEC128_SSE_H

#include "simd.h"

#if defined(GSYS_SIMD_X86)

#include <nmmintrin.h>

typedef __m128 vf32;
typedef __m128i vi32;
typedef __m128d vf64;
typedef __m128i vi64;
typedef __m128 vmask;
typedef __m128d vmask64;

// ---- Masks ----

#define vmask_and _mm_and_ps
#define vmask_or _mm_or_ps
#define vmask_bits(mask) ((uint32_t)_mm_movemask_ps(mask))
#define vmask_any(mask) (_mm_movemask_ps(mask) != 0)

// ---- Floats ----

#define vf32_splat _mm_set1_ps
#define vf32_load(from) _mm_loadu_ps((const float *)(const void *)(from))
#define vf32_store(to, a) _mm_storeu_ps((float *)(void *)(to), a)
#define vf32_add _mm_add_ps
#define vf32_sub _mm_sub_ps
#define vf32_mul _mm_mul_ps
#define vf32_div _mm_div_ps
#define vf32_sqrt _mm_sqrt_ps
#define vf32_min _mm_min_ps
#define vf32_max _mm_max_ps
#define vf32_less _mm_cmplt_ps
#define vf32_less_equal _mm_cmple_ps
#define vf32_equal _mm_cmpeq_ps
#define vf32_is_nan(a) _mm_cmpunord_ps(a, _mm_setzero_ps())
#define vf32_select(mask, a, b) _mm_blendv_ps(b, a, mask)
#define vf32_keep _mm_and_ps

// ---- Conversions ----

#define vf32_from_bits _mm_castsi128_ps
#define vf32_bits _mm_castps_si128
#define vf32_from_i32 _mm_cvtepi32_ps
#define vf32_truncate _mm_cvttps_epi32

// ---- Integers ----

#define vi32_splat _mm_set1_epi32
#define vi32_lane_numbers() _mm_setr_epi32(0, 1, 2, 3)
#define vi32_load(from) _mm_loadu_si128((const vi32 *)(const void *)(from))
#define vi32_store(to, a) _mm_storeu_si128((vi32 *)(void *)(to), a)
#define vi32_add _mm_add_epi32
#define vi32_sub _mm_sub_epi32
#define vi32_mul _mm_mullo_epi32
#define vi32_and _mm_and_si128
#define vi32_or _mm_or_si128
#define vi32_xor _mm_xor_si128
#define vi32_shift_left _mm_slli_epi32
#define vi32_shift_right _mm_srai_epi32
#define vi32_shift_right_unsigned _mm_srli_epi32
#define vi32_min _mm_min_epi32
#define vi32_max _mm_max_epi32
#define vi32_min_unsigned _mm_min_epu32
#define vi32_max_unsigned _mm_max_epu32
#define vi32_greater(a, b) vf32_from_bits(_mm_cmpgt_epi32(a, b))
#define vi32_equal(a, b) vf32_from_bits(_mm_cmpeq_epi32(a, b))
#define vi32_select(mask, a, b) _mm_blendv_epi8(b, a, vf32_bits(mask))
#define vi32_from_mask vf32_bits

// ---- Moving integers between lanes ----

#define vi32_previous_lanes(before, a) _mm_alignr_epi8(a, before, 12)
#define vi32_next_lanes(a, after) _mm_alignr_epi8(after, a, 4)

VEC_INLINE vi32 vi32_load_u8(const uint8_t *from) {
    int32_t bytes;
    memcpy(&bytes, from, sizeof bytes);
    return _mm_cvtepu8_epi32(_mm_cvtsi32_si128(bytes));
}

VEC_INLINE void vi32_transpose(vi32 *rows) {
    vi32 low_01 = _mm_unpacklo_epi32(rows[0], rows[1]), high_01 = _mm_unpackhi_epi32(rows[0], rows[1]);
    vi32 low_23 = _mm_unpacklo_epi32(rows[2], rows[3]), high_23 = _mm_unpackhi_epi32(rows[2], rows[3]);
    rows[0] = _mm_unpacklo_epi64(low_01, low_23);
    rows[1] = _mm_unpackhi_epi64(low_01, low_23);
    rows[2] = _mm_unpacklo_epi64(high_01, high_23);
    rows[3] = _mm_unpackhi_epi64(high_01, high_23);
}

// ---- Gathering and reducing ----

#define vi32_first_lane _mm_cvtsi128_si32

VEC_INLINE vf32 vf32_gather(const void *base, const uint32_t *indices, size_t stride) {
    return _mm_setr_ps(
        gsys_strided_float(base, indices[0], stride), gsys_strided_float(base, indices[1], stride),
        gsys_strided_float(base, indices[2], stride), gsys_strided_float(base, indices[3], stride));
}

VEC_INLINE vi32 vi32_max_of_lanes(vi32 a) {
    a = vi32_max(a, _mm_shuffle_epi32(a, _MM_SHUFFLE(1, 0, 3, 2)));
    return vi32_max(a, _mm_shuffle_epi32(a, _MM_SHUFFLE(2, 3, 0, 1)));
}

// ---- 64-bit integers ----

#define vi64_load vi32_load
#define vi64_store vi32_store
#define vi64_and vi32_and
#define vi64_or vi32_or
#define vi64_and_not(a, b) _mm_andnot_si128(b, a)
#define vi64_is_zero(a) _mm_castsi128_pd(_mm_cmpeq_epi64(a, _mm_setzero_si128()))
#define vi64_splat(value) _mm_set1_epi64x((int64_t)(value))
#define vi64_add _mm_add_epi64
#define vi64_xor vi32_xor
#define vi64_shift_left _mm_slli_epi64
#define vi64_keep(mask, a) vi64_and(vf64_bits(mask), a)

// ---- Shuffles ----

#define vi32_even_lanes(a, b) vf32_bits(_mm_shuffle_ps(vf32_from_bits(a), vf32_from_bits(b), 0x88))
#define vi32_odd_lanes(a, b) vf32_bits(_mm_shuffle_ps(vf32_from_bits(a), vf32_from_bits(b), 0xDD))

VEC_INLINE vi32 vi32_swap_lanes(vi32 a, int bits) {
    if (bits == 1) return _mm_shuffle_epi32(a, 0xB1);
    if (bits == 2) return _mm_shuffle_epi32(a, 0x4E);
    return bits == 3 ? _mm_shuffle_epi32(a, 0x1B) : a;
}

VEC_INLINE vi32 vi32_blend_lanes(vi32 a, vi32 b, int bit) {
    return bit == 1 ? _mm_blend_epi16(a, b, 0xCC) : _mm_blend_epi16(a, b, 0xF0);
}

// ---- Doubles ----

#define vf64_splat _mm_set1_pd
#define vf64_load(from) _mm_loadu_pd((const double *)(const void *)(from))
#define vf64_store(to, a) _mm_storeu_pd((double *)(void *)(to), a)
#define vf64_add _mm_add_pd
#define vf64_sub _mm_sub_pd
#define vf64_mul _mm_mul_pd
#define vf64_less _mm_cmplt_pd
#define vf64_less_equal _mm_cmple_pd
#define vmask64_bits(mask) ((uint32_t)_mm_movemask_pd(mask))
#define vf64_select(mask, a, b) _mm_blendv_pd(b, a, mask)
#define vf64_from_bits _mm_castsi128_pd
#define vf64_bits _mm_castpd_si128

VEC_INLINE void vf64_gather_two(const char *const *addresses, size_t offset, vf64 *two) {
    vf64 even = vf64_load(addresses[0] + offset), odd = vf64_load(addresses[1] + offset);
    two[0] = _mm_unpacklo_pd(even, odd);
    two[1] = _mm_unpackhi_pd(even, odd);
}

#endif
#endif
