// The vector operations of vec32.h on four lanes, in arm64's NEON. Include vec128.h, not this file.
#ifndef GSYS_CORE_SIMD_VEC128_NEON_H
#define GSYS_CORE_SIMD_VEC128_NEON_H

#include "simd.h"

#if defined(GSYS_SIMD_NEON)

#include <arm_neon.h>

typedef float32x4_t vf32;
typedef int32x4_t vi32;
typedef float64x2_t vf64;
typedef int32x4_t vi64;
typedef uint32x4_t vmask;
typedef uint64x2_t vmask64;

// ---- Masks ----

#define vmask_and vandq_u32
#define vmask_or vorrq_u32
#define vmask_any(mask) (vmaxvq_u32(mask) != 0)

VEC_INLINE uint32_t vmask_bits(vmask mask) {
    static const uint32_t lane_bits[] = {1, 2, 4, 8};
    return vaddvq_u32(vandq_u32(mask, vld1q_u32(lane_bits)));
}

// ---- Floats ----

#define vf32_splat vdupq_n_f32
#define vf32_load(from) vreinterpretq_f32_u8(vld1q_u8((const uint8_t *)(from)))
#define vf32_store(to, a) vst1q_u8((uint8_t *)(to), vreinterpretq_u8_f32(a))
#define vf32_add vaddq_f32
#define vf32_sub vsubq_f32
#define vf32_mul vmulq_f32
#define vf32_div vdivq_f32
#define vf32_sqrt vsqrtq_f32
#define vf32_less vcltq_f32
#define vf32_less_equal vcleq_f32
#define vf32_equal vceqq_f32
#define vf32_select vbslq_f32
#define vf32_keep(mask, a) vreinterpretq_f32_u32(vandq_u32(mask, vreinterpretq_u32_f32(a)))

// NEON's own minimum and maximum treat NaN and the two zeros differently.
VEC_INLINE vf32 vf32_min(vf32 a, vf32 b) {
    return vbslq_f32(vcltq_f32(a, b), a, b);
}

VEC_INLINE vf32 vf32_max(vf32 a, vf32 b) {
    return vbslq_f32(vcgtq_f32(a, b), a, b);
}

VEC_INLINE vmask vf32_is_nan(vf32 a) {
    return vmvnq_u32(vceqq_f32(a, a));
}

// ---- Conversions ----

#define vf32_from_bits vreinterpretq_f32_s32
#define vf32_bits vreinterpretq_s32_f32
#define vf32_from_i32 vcvtq_f32_s32
#define vf32_truncate vcvtq_s32_f32

// ---- Integers ----

// Arithmetic is unsigned, because GCC assumes that signed lanes do not overflow.
#define AS_UNSIGNED(operation, a, b)                                                                         \
    vreinterpretq_s32_u32(operation(vreinterpretq_u32_s32(a), vreinterpretq_u32_s32(b)))

#define vi32_splat vdupq_n_s32
#define vi32_load(from) vreinterpretq_s32_u8(vld1q_u8((const uint8_t *)(from)))
#define vi32_store(to, a) vst1q_u8((uint8_t *)(to), vreinterpretq_u8_s32(a))
#define vi32_add(a, b) AS_UNSIGNED(vaddq_u32, a, b)
#define vi32_sub(a, b) AS_UNSIGNED(vsubq_u32, a, b)
#define vi32_mul(a, b) AS_UNSIGNED(vmulq_u32, a, b)
#define vi32_and vandq_s32
#define vi32_or vorrq_s32
#define vi32_xor veorq_s32
#define vi32_shift_left(a, bits) vshlq_s32(a, vdupq_n_s32(bits))
#define vi32_shift_right(a, bits) vshlq_s32(a, vdupq_n_s32(-(bits)))
#define vi32_shift_right_unsigned(a, bits)                                                                   \
    vreinterpretq_s32_u32(vshlq_u32(vreinterpretq_u32_s32(a), vdupq_n_s32(-(bits))))
#define vi32_min vminq_s32
#define vi32_max vmaxq_s32
#define vi32_min_unsigned(a, b) AS_UNSIGNED(vminq_u32, a, b)
#define vi32_max_unsigned(a, b) AS_UNSIGNED(vmaxq_u32, a, b)
#define vi32_greater vcgtq_s32
#define vi32_equal vceqq_s32
#define vi32_select vbslq_s32
#define vi32_from_mask vreinterpretq_s32_u32

VEC_INLINE vi32 vi32_lane_numbers(void) {
    static const int32_t numbers[] = {0, 1, 2, 3};
    return vld1q_s32(numbers);
}

// ---- Moving integers between lanes ----

#define vi32_previous_lanes(before, a) vextq_s32(before, a, 3)
#define vi32_next_lanes(a, after) vextq_s32(a, after, 1)

VEC_INLINE vi32 vi32_load_u8(const uint8_t *from) {
    uint32_t bytes;
    memcpy(&bytes, from, sizeof bytes);
    return vreinterpretq_s32_u32(vmovl_u16(vget_low_u16(vmovl_u8(vcreate_u8(bytes)))));
}

VEC_INLINE void vi32_transpose(vi32 *rows) {
    vi32 low_02 = vzip1q_s32(rows[0], rows[2]), high_02 = vzip2q_s32(rows[0], rows[2]);
    vi32 low_13 = vzip1q_s32(rows[1], rows[3]), high_13 = vzip2q_s32(rows[1], rows[3]);
    rows[0] = vzip1q_s32(low_02, low_13);
    rows[1] = vzip2q_s32(low_02, low_13);
    rows[2] = vzip1q_s32(high_02, high_13);
    rows[3] = vzip2q_s32(high_02, high_13);
}

// ---- Gathering and reducing ----

#define vi32_first_lane(a) vgetq_lane_s32(a, 0)
#define vi32_max_of_lanes(a) vdupq_n_s32(vmaxvq_s32(a))

VEC_INLINE vf32 vf32_gather(const void *base, const uint32_t *indices, size_t stride) {
    vf32 a = vdupq_n_f32(gsys_strided_float(base, indices[0], stride));
    a = vsetq_lane_f32(gsys_strided_float(base, indices[1], stride), a, 1);
    a = vsetq_lane_f32(gsys_strided_float(base, indices[2], stride), a, 2);
    return vsetq_lane_f32(gsys_strided_float(base, indices[3], stride), a, 3);
}

// ---- 64-bit integers ----

#define vi64_load vi32_load
#define vi64_store vi32_store
#define vi64_and vi32_and
#define vi64_or vi32_or
#define vi64_and_not vbicq_s32
#define vi64_is_zero(a) vceqzq_s64(vreinterpretq_s64_s32(a))
#define vi64_splat(value) vreinterpretq_s32_u64(vdupq_n_u64(value))
#define vi64_add(a, b) vreinterpretq_s32_s64(vaddq_s64(vreinterpretq_s64_s32(a), vreinterpretq_s64_s32(b)))
#define vi64_xor vi32_xor
#define vi64_shift_left(a, bits) vreinterpretq_s32_s64(vshlq_s64(vreinterpretq_s64_s32(a), vdupq_n_s64(bits)))
#define vi64_keep(mask, a) vi64_and(vreinterpretq_s32_u64(mask), a)

// ---- Shuffles ----

#define vi32_even_lanes vuzp1q_s32
#define vi32_odd_lanes vuzp2q_s32

VEC_INLINE vi32 vi32_swap_lanes(vi32 a, int bits) {
    if (bits & 1) a = vrev64q_s32(a);
    return bits & 2 ? vextq_s32(a, a, 2) : a;
}

VEC_INLINE vi32 vi32_blend_lanes(vi32 a, vi32 b, int bit) {
    return vbslq_s32(vtstq_s32(vi32_lane_numbers(), vdupq_n_s32(bit)), b, a);
}

// ---- Doubles ----

#define vf64_splat vdupq_n_f64
#define vf64_load(from) vreinterpretq_f64_u8(vld1q_u8((const uint8_t *)(from)))
#define vf64_store(to, a) vst1q_u8((uint8_t *)(to), vreinterpretq_u8_f64(a))
#define vf64_add vaddq_f64
#define vf64_sub vsubq_f64
#define vf64_mul vmulq_f64
#define vf64_less vcltq_f64
#define vf64_less_equal vcleq_f64

VEC_INLINE uint32_t vmask64_bits(vmask64 mask) {
    static const uint64_t lane_bits[] = {1, 2};
    return (uint32_t)vaddvq_u64(vandq_u64(mask, vld1q_u64(lane_bits)));
}

#define vf64_select vbslq_f64
#define vf64_from_bits vreinterpretq_f64_s32
#define vf64_bits vreinterpretq_s32_f64

VEC_INLINE void vf64_gather_two(const char *const *addresses, size_t offset, vf64 *two) {
    vf64 even = vf64_load(addresses[0] + offset), odd = vf64_load(addresses[1] + offset);
    two[0] = vzip1q_f64(even, odd);
    two[1] = vzip2q_f64(even, odd);
}

#endif
#endif
