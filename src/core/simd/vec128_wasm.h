// The vector operations of vec32.h on four lanes, in wasm SIMD. Include vec128.h, not this file.
#ifndef GSYS_CORE_SIMD_VEC128_WASM_H
#define GSYS_CORE_SIMD_VEC128_WASM_H

#include "simd.h"

#if defined(GSYS_SIMD_WASM)

#include <wasm_simd128.h>

typedef v128_t vf32;
typedef v128_t vi32;
typedef v128_t vf64;
typedef v128_t vi64;
typedef v128_t vmask;
typedef v128_t vmask64;

// ---- Masks ----

#define vmask_and wasm_v128_and
#define vmask_or wasm_v128_or
#define vmask_bits(mask) ((uint32_t)wasm_i32x4_bitmask(mask))
#define vmask_any wasm_v128_any_true

// ---- Floats ----

#define vf32_splat wasm_f32x4_splat
#define vf32_load wasm_v128_load
#define vf32_store wasm_v128_store
#define vf32_add wasm_f32x4_add
#define vf32_sub wasm_f32x4_sub
#define vf32_mul wasm_f32x4_mul
#define vf32_div wasm_f32x4_div
#define vf32_sqrt wasm_f32x4_sqrt
#define vf32_min(a, b) wasm_f32x4_pmin(b, a)
#define vf32_max(a, b) wasm_f32x4_pmax(b, a)
#define vf32_less wasm_f32x4_lt
#define vf32_less_equal wasm_f32x4_le
#define vf32_equal wasm_f32x4_eq
#define vf32_select(mask, a, b) wasm_v128_bitselect(a, b, mask)
#define vf32_keep wasm_v128_and

VEC_INLINE vmask vf32_is_nan(vf32 a) {
    return wasm_f32x4_ne(a, a);
}

// ---- Conversions ----

#define vf32_from_bits(a) (a)
#define vf32_bits(a) (a)
#define vf32_from_i32 wasm_f32x4_convert_i32x4
#define vf32_truncate wasm_i32x4_trunc_sat_f32x4

// ---- Integers ----

#define vi32_splat wasm_i32x4_splat
#define vi32_lane_numbers() wasm_i32x4_make(0, 1, 2, 3)
#define vi32_load wasm_v128_load
#define vi32_store wasm_v128_store
#define vi32_add wasm_i32x4_add
#define vi32_sub wasm_i32x4_sub
#define vi32_mul wasm_i32x4_mul
#define vi32_and wasm_v128_and
#define vi32_or wasm_v128_or
#define vi32_xor wasm_v128_xor
#define vi32_shift_left(a, bits) wasm_i32x4_shl(a, (uint8_t)(bits))
#define vi32_shift_right(a, bits) wasm_i32x4_shr(a, (uint8_t)(bits))
#define vi32_shift_right_unsigned(a, bits) wasm_u32x4_shr(a, (uint8_t)(bits))
#define vi32_min wasm_i32x4_min
#define vi32_max wasm_i32x4_max
#define vi32_min_unsigned wasm_u32x4_min
#define vi32_max_unsigned wasm_u32x4_max
#define vi32_greater wasm_i32x4_gt
#define vi32_equal wasm_i32x4_eq
#define vi32_select(mask, a, b) wasm_v128_bitselect(a, b, mask)
#define vi32_from_mask(mask) (mask)

// ---- Moving integers between lanes ----

#define vi32_load_u8(from)                                                                                   \
    wasm_u32x4_extend_low_u16x8(wasm_u16x8_extend_low_u8x16(wasm_v128_load32_zero(from)))
#define vi32_previous_lanes(before, a) wasm_i32x4_shuffle(before, a, 3, 4, 5, 6)
#define vi32_next_lanes(a, after) wasm_i32x4_shuffle(a, after, 1, 2, 3, 4)

VEC_INLINE void vi32_transpose(vi32 *rows) {
    vi32 low_02 = wasm_i32x4_shuffle(rows[0], rows[2], 0, 4, 1, 5);
    vi32 high_02 = wasm_i32x4_shuffle(rows[0], rows[2], 2, 6, 3, 7);
    vi32 low_13 = wasm_i32x4_shuffle(rows[1], rows[3], 0, 4, 1, 5);
    vi32 high_13 = wasm_i32x4_shuffle(rows[1], rows[3], 2, 6, 3, 7);
    rows[0] = wasm_i32x4_shuffle(low_02, low_13, 0, 4, 1, 5);
    rows[1] = wasm_i32x4_shuffle(low_02, low_13, 2, 6, 3, 7);
    rows[2] = wasm_i32x4_shuffle(high_02, high_13, 0, 4, 1, 5);
    rows[3] = wasm_i32x4_shuffle(high_02, high_13, 2, 6, 3, 7);
}

// ---- Gathering and reducing ----

#define vi32_first_lane(a) wasm_i32x4_extract_lane(a, 0)

VEC_INLINE vf32 vf32_gather(const void *base, const uint32_t *indices, size_t stride) {
    return wasm_f32x4_make(
        gsys_strided_float(base, indices[0], stride), gsys_strided_float(base, indices[1], stride),
        gsys_strided_float(base, indices[2], stride), gsys_strided_float(base, indices[3], stride));
}

VEC_INLINE vi32 vi32_max_of_lanes(vi32 a) {
    a = vi32_max(a, wasm_i32x4_shuffle(a, a, 2, 3, 0, 1));
    return vi32_max(a, wasm_i32x4_shuffle(a, a, 1, 0, 3, 2));
}

// ---- 64-bit integers ----

#define vi64_load vi32_load
#define vi64_store vi32_store
#define vi64_and vi32_and
#define vi64_or vi32_or
#define vi64_and_not wasm_v128_andnot
#define vi64_is_zero(a) wasm_i64x2_eq(a, wasm_i64x2_splat(0))
#define vi64_splat(value) wasm_i64x2_splat((int64_t)(value))
#define vi64_add wasm_i64x2_add
#define vi64_xor vi32_xor
#define vi64_shift_left(a, bits) wasm_i64x2_shl(a, (uint32_t)(bits))
#define vi64_keep vi64_and

// ---- Shuffles ----

#define vi32_even_lanes(a, b) wasm_i32x4_shuffle(a, b, 0, 2, 4, 6)
#define vi32_odd_lanes(a, b) wasm_i32x4_shuffle(a, b, 1, 3, 5, 7)

VEC_INLINE vi32 vi32_swap_lanes(vi32 a, int bits) {
    if (bits == 1) return wasm_i32x4_shuffle(a, a, 1, 0, 3, 2);
    if (bits == 2) return wasm_i32x4_shuffle(a, a, 2, 3, 0, 1);
    return bits == 3 ? wasm_i32x4_shuffle(a, a, 3, 2, 1, 0) : a;
}

VEC_INLINE vi32 vi32_blend_lanes(vi32 a, vi32 b, int bit) {
    return bit == 1 ? wasm_i32x4_shuffle(a, b, 0, 5, 2, 7) : wasm_i32x4_shuffle(a, b, 0, 1, 6, 7);
}

// ---- Doubles ----

#define vf64_splat wasm_f64x2_splat
#define vf64_load wasm_v128_load
#define vf64_store wasm_v128_store
#define vf64_add wasm_f64x2_add
#define vf64_sub wasm_f64x2_sub
#define vf64_mul wasm_f64x2_mul
#define vf64_less wasm_f64x2_lt
#define vf64_less_equal wasm_f64x2_le
#define vmask64_bits(mask) ((uint32_t)wasm_i64x2_bitmask(mask))
#define vf64_select(mask, a, b) wasm_v128_bitselect(a, b, mask)
#define vf64_from_bits(a) (a)
#define vf64_bits(a) (a)

VEC_INLINE void vf64_gather_two(const char *const *addresses, size_t offset, vf64 *two) {
    vf64 even = vf64_load(addresses[0] + offset), odd = vf64_load(addresses[1] + offset);
    two[0] = wasm_i64x2_shuffle(even, odd, 0, 2);
    two[1] = wasm_i64x2_shuffle(even, odd, 1, 3);
}

#endif
#endif
