// The vector operations of vec32.h on sixteen lanes, in AVX-512.
#ifndef GSYS_CORE_SIMD_VEC512_H
#define GSYS_CORE_SIMD_VEC512_H

#include "simd.h"

#if GSYS_HAS_SIMD_512

#include <immintrin.h>

#define VEC_LANES 16
#define VEC_LANES_64 8
#define VEC_NAME(name) name##_512
#define VEC_TARGET GSYS_SIMD_TARGET("avx512f,avx512vl,avx512bw,avx512dq,avx2,bmi,bmi2,popcnt")
#define VEC_INLINE static GSYS_ALWAYS_INLINE VEC_TARGET

typedef __m512 vf32;
typedef __m512i vi32;
typedef __m512d vf64;
typedef __m512i vi64;
typedef __mmask16 vmask;
typedef __mmask8 vmask64;

// ---- Masks ----

#define vmask_and _kand_mask16
#define vmask_or _kor_mask16
#define vmask_bits(mask) ((uint32_t)(mask))
#define vmask_any(mask) ((mask) != 0)

// ---- Floats ----

#define vf32_splat _mm512_set1_ps
#define vf32_load(from) _mm512_loadu_ps((const float *)(const void *)(from))
#define vf32_store(to, a) _mm512_storeu_ps((float *)(void *)(to), a)
#define vf32_add _mm512_add_ps
#define vf32_sub _mm512_sub_ps
#define vf32_mul _mm512_mul_ps
#define vf32_div _mm512_div_ps
#define vf32_sqrt _mm512_sqrt_ps
#define vf32_min _mm512_min_ps
#define vf32_max _mm512_max_ps
#define vf32_less(a, b) _mm512_cmp_ps_mask(a, b, _CMP_LT_OQ)
#define vf32_less_equal(a, b) _mm512_cmp_ps_mask(a, b, _CMP_LE_OQ)
#define vf32_equal(a, b) _mm512_cmp_ps_mask(a, b, _CMP_EQ_OQ)
#define vf32_is_nan(a) _mm512_cmp_ps_mask(a, _mm512_setzero_ps(), _CMP_UNORD_Q)
#define vf32_select(mask, a, b) _mm512_mask_blend_ps(mask, b, a)
#define vf32_keep _mm512_maskz_mov_ps

// ---- Conversions ----

#define vf32_from_bits _mm512_castsi512_ps
#define vf32_bits _mm512_castps_si512
#define vf32_from_i32 _mm512_cvtepi32_ps
#define vf32_truncate _mm512_cvttps_epi32

// ---- Integers ----

#define vi32_splat _mm512_set1_epi32
#define vi32_lane_numbers() _mm512_setr_epi32(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15)
#define vi32_load(from) _mm512_loadu_si512((const vi32 *)(const void *)(from))
#define vi32_store(to, a) _mm512_storeu_si512((vi32 *)(void *)(to), a)
#define vi32_add _mm512_add_epi32
#define vi32_sub _mm512_sub_epi32
#define vi32_mul _mm512_mullo_epi32
#define vi32_and _mm512_and_si512
#define vi32_or _mm512_or_si512
#define vi32_xor _mm512_xor_si512
#define vi32_shift_left(a, bits) _mm512_slli_epi32(a, (uint8_t)(bits))
#define vi32_shift_right(a, bits) _mm512_srai_epi32(a, (uint8_t)(bits))
#define vi32_shift_right_unsigned(a, bits) _mm512_srli_epi32(a, (uint8_t)(bits))
#define vi32_min _mm512_min_epi32
#define vi32_max _mm512_max_epi32
#define vi32_min_unsigned _mm512_min_epu32
#define vi32_max_unsigned _mm512_max_epu32
#define vi32_greater _mm512_cmpgt_epi32_mask
#define vi32_equal _mm512_cmpeq_epi32_mask
#define vi32_select(mask, a, b) _mm512_mask_blend_epi32(mask, b, a)
#define vi32_from_mask _mm512_movm_epi32

// ---- 64-bit integers ----

#define vi64_load vi32_load
#define vi64_store vi32_store
#define vi64_and vi32_and
#define vi64_or vi32_or
#define vi64_and_not(a, b) _mm512_andnot_si512(b, a)
#define vi64_is_zero(a) _mm512_cmpeq_epi64_mask(a, _mm512_setzero_si512())
#define vi64_splat(value) _mm512_set1_epi64((int64_t)(value))
#define vi64_add _mm512_add_epi64
#define vi64_xor vi32_xor
#define vi64_shift_left _mm512_slli_epi64
#define vi64_keep(mask, a) _mm512_maskz_mov_epi64(mask, a)

// ---- Shuffles ----

VEC_INLINE vi32 vi32_swap_lanes(vi32 a, int bits) {
    if (bits == 1) return _mm512_shuffle_epi32(a, _MM_PERM_CDAB);
    if (bits == 2) return _mm512_shuffle_epi32(a, _MM_PERM_BADC);
    if (bits == 3) return _mm512_shuffle_epi32(a, _MM_PERM_ABCD);
    return _mm512_permutexvar_epi32(vi32_xor(vi32_lane_numbers(), vi32_splat(bits)), a);
}

VEC_INLINE vi32 vi32_blend_lanes(vi32 a, vi32 b, int bit) {
    return _mm512_mask_mov_epi32(a, bit == 1 ? 0xAAAA : bit == 2 ? 0xCCCC : bit == 4 ? 0xF0F0 : 0xFF00, b);
}

VEC_INLINE vi32 vi32_even_lanes(vi32 a, vi32 b) {
    vi32 lanes = _mm512_setr_epi32(0, 2, 4, 6, 8, 10, 12, 14, 16, 18, 20, 22, 24, 26, 28, 30);
    return _mm512_permutex2var_epi32(a, lanes, b);
}

VEC_INLINE vi32 vi32_odd_lanes(vi32 a, vi32 b) {
    vi32 lanes = _mm512_setr_epi32(1, 3, 5, 7, 9, 11, 13, 15, 17, 19, 21, 23, 25, 27, 29, 31);
    return _mm512_permutex2var_epi32(a, lanes, b);
}

// ---- Doubles ----

#define vf64_splat _mm512_set1_pd
#define vf64_load(from) _mm512_loadu_pd((const double *)(const void *)(from))
#define vf64_store(to, a) _mm512_storeu_pd((double *)(void *)(to), a)
#define vf64_add _mm512_add_pd
#define vf64_sub _mm512_sub_pd
#define vf64_mul _mm512_mul_pd
#define vf64_less(a, b) _mm512_cmp_pd_mask(a, b, _CMP_LT_OQ)
#define vf64_less_equal(a, b) _mm512_cmp_pd_mask(a, b, _CMP_LE_OQ)
#define vmask64_bits(mask) ((uint32_t)(mask))
#define vf64_select(mask, a, b) _mm512_mask_blend_pd(mask, b, a)
#define vf64_from_bits _mm512_castsi512_pd
#define vf64_bits _mm512_castpd_si512

// The 16 bytes at every second place.
VEC_INLINE vf64 vec512_load_quarters(const char *const *addresses, size_t offset) {
    vf64 a = _mm512_castpd128_pd512(_mm_loadu_pd((const void *)(addresses[0] + offset)));
    a = _mm512_insertf64x2(a, _mm_loadu_pd((const void *)(addresses[2] + offset)), 1);
    a = _mm512_insertf64x2(a, _mm_loadu_pd((const void *)(addresses[4] + offset)), 2);
    return _mm512_insertf64x2(a, _mm_loadu_pd((const void *)(addresses[6] + offset)), 3);
}

VEC_INLINE void vf64_gather_two(const char *const *addresses, size_t offset, vf64 *two) {
    vf64 even = vec512_load_quarters(addresses, offset), odd = vec512_load_quarters(addresses + 1, offset);
    two[0] = _mm512_unpacklo_pd(even, odd);
    two[1] = _mm512_unpackhi_pd(even, odd);
}

#endif
#endif
