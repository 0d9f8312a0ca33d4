// The vector operations on one lane, in plain C. This is the definition that the wider versions follow.
#ifndef GSYS_CORE_SIMD_VEC32_H
#define GSYS_CORE_SIMD_VEC32_H

#include "core/fp.h"
#include "simd.h"

#define VEC_LANES 1
#define VEC_LANES_64 1
#define VEC_NAME(name) name##_portable
#define VEC_TARGET
#define VEC_INLINE static GSYS_ALWAYS_INLINE

typedef float vf32;
typedef int32_t vi32;
typedef double vf64;
typedef uint64_t vi64;
typedef bool vmask;
typedef bool vmask64;

// clang-format off

// ---- Masks. Bit i of `bits` is lane i. ----

VEC_INLINE vmask vmask_and(vmask a, vmask b) { return a & b; }
VEC_INLINE vmask vmask_or(vmask a, vmask b) { return a | b; }
VEC_INLINE uint32_t vmask_bits(vmask mask) { return mask; }
VEC_INLINE bool vmask_any(vmask mask) { return mask; }

// ---- Floats ----

VEC_INLINE vf32 vf32_splat(float value) { return value; }
VEC_INLINE vf32 vf32_load(const void *from) { vf32 a; memcpy(&a, from, sizeof a); return a; }
VEC_INLINE void vf32_store(void *to, vf32 a) { memcpy(to, &a, sizeof a); }
VEC_INLINE vf32 vf32_add(vf32 a, vf32 b) { return a + b; }
VEC_INLINE vf32 vf32_sub(vf32 a, vf32 b) { return a - b; }
VEC_INLINE vf32 vf32_mul(vf32 a, vf32 b) { return a * b; }
VEC_INLINE vf32 vf32_div(vf32 a, vf32 b) { return a / b; }
VEC_INLINE vf32 vf32_sqrt(vf32 a) { return gsys_sqrtf(a); }
VEC_INLINE vf32 vf32_min(vf32 a, vf32 b) { return a < b ? a : b; }
VEC_INLINE vf32 vf32_max(vf32 a, vf32 b) { return a > b ? a : b; }
VEC_INLINE vmask vf32_less(vf32 a, vf32 b) { return a < b; }
VEC_INLINE vmask vf32_less_equal(vf32 a, vf32 b) { return a <= b; }
VEC_INLINE vmask vf32_equal(vf32 a, vf32 b) { return a == b; }
VEC_INLINE vmask vf32_is_nan(vf32 a) { return gsys_float_is_nan(a); }
// `mask ? a : b`, which GCC would turn into a branch. That mispredicts, and stops it from vectorising a loop.
VEC_INLINE vf32 vf32_select(vmask mask, vf32 a, vf32 b) {
    uint32_t bits = 0u - mask;
    return gsys_float_from_bits((gsys_float_bits(a) & bits) | (gsys_float_bits(b) & ~bits));
}
VEC_INLINE vf32 vf32_keep(vmask mask, vf32 a) { return vf32_select(mask, a, 0.0f); }

// ---- Conversions. A float that is truncated must lie within the range of an int32_t. ----

VEC_INLINE vf32 vf32_from_bits(vi32 a) { return gsys_float_from_bits((uint32_t)a); }
VEC_INLINE vi32 vf32_bits(vf32 a) { return (int32_t)gsys_float_bits(a); }
VEC_INLINE vf32 vf32_from_i32(vi32 a) { return (float)a; }
VEC_INLINE vi32 vf32_truncate(vf32 a) { return (int32_t)a; }

// ---- Integers. They are signed unless the name says otherwise, and arithmetic wraps. A shift is below 32. ----

VEC_INLINE vi32 vi32_splat(int32_t value) { return value; }
VEC_INLINE vi32 vi32_lane_numbers(void) { return 0; }
VEC_INLINE vi32 vi32_load(const void *from) { vi32 a; memcpy(&a, from, sizeof a); return a; }
VEC_INLINE void vi32_store(void *to, vi32 a) { memcpy(to, &a, sizeof a); }
VEC_INLINE vi32 vi32_add(vi32 a, vi32 b) { return (int32_t)((uint32_t)a + (uint32_t)b); }
VEC_INLINE vi32 vi32_sub(vi32 a, vi32 b) { return (int32_t)((uint32_t)a - (uint32_t)b); }
VEC_INLINE vi32 vi32_mul(vi32 a, vi32 b) { return (int32_t)((uint32_t)a * (uint32_t)b); }
VEC_INLINE vi32 vi32_and(vi32 a, vi32 b) { return a & b; }
VEC_INLINE vi32 vi32_or(vi32 a, vi32 b) { return a | b; }
VEC_INLINE vi32 vi32_xor(vi32 a, vi32 b) { return a ^ b; }
VEC_INLINE vi32 vi32_shift_left(vi32 a, int bits) { return (int32_t)((uint32_t)a << bits); }
VEC_INLINE vi32 vi32_shift_right(vi32 a, int bits) { return a >> bits; }
VEC_INLINE vi32 vi32_shift_right_unsigned(vi32 a, int bits) { return (int32_t)((uint32_t)a >> bits); }
VEC_INLINE vi32 vi32_min(vi32 a, vi32 b) { return a < b ? a : b; }
VEC_INLINE vi32 vi32_max(vi32 a, vi32 b) { return a > b ? a : b; }
VEC_INLINE vi32 vi32_min_unsigned(vi32 a, vi32 b) { return (uint32_t)a < (uint32_t)b ? a : b; }
VEC_INLINE vi32 vi32_max_unsigned(vi32 a, vi32 b) { return (uint32_t)a > (uint32_t)b ? a : b; }
VEC_INLINE vmask vi32_greater(vi32 a, vi32 b) { return a > b; }
VEC_INLINE vmask vi32_equal(vi32 a, vi32 b) { return a == b; }
VEC_INLINE vi32 vi32_select(vmask mask, vi32 a, vi32 b) { return mask ? a : b; }
VEC_INLINE vi32 vi32_from_mask(vmask mask) { return -(int32_t)mask; }

// ---- Moving integers between lanes. vec512.h has none of these. ----

// Widens VEC_LANES bytes.
VEC_INLINE vi32 vi32_load_u8(const uint8_t *from) { return *from; }
// Each lane takes the value of the lane before it, and the first takes the last of `before`.
VEC_INLINE vi32 vi32_previous_lanes(vi32 before, vi32 a) { (void)a; return before; }
// Each lane takes the value of the lane after it, and the last takes the first of `after`.
VEC_INLINE vi32 vi32_next_lanes(vi32 a, vi32 after) { (void)a; return after; }
// Transposes a square of VEC_LANES vectors, in place.
VEC_INLINE void vi32_transpose(vi32 *rows) { (void)rows; }

// ---- Gathering and reducing. vec512.h has none of these. ----

// Lane i is the float at `indices[i] * stride` bytes from `base`.
VEC_INLINE vf32 vf32_gather(const void *base, const uint32_t *indices, size_t stride) {
    return gsys_strided_float(base, indices[0], stride);
}
// The same for the four adjacent floats at each address, which go to four vectors.
VEC_INLINE void vf32_gather_four(const void *base, const uint32_t *indices, size_t stride, vf32 *four) {
    memcpy(four, (const char *)base + indices[0] * stride, 4 * sizeof *four);
}
// Every lane of the result is the greatest lane of `a`.
VEC_INLINE vi32 vi32_max_of_lanes(vi32 a) { return a; }
VEC_INLINE int32_t vi32_first_lane(vi32 a) { return a; }

// ---- 64-bit integers ----

VEC_INLINE vi64 vi64_load(const void *from) { vi64 a; memcpy(&a, from, sizeof a); return a; }
VEC_INLINE void vi64_store(void *to, vi64 a) { memcpy(to, &a, sizeof a); }
VEC_INLINE vi64 vi64_and(vi64 a, vi64 b) { return a & b; }
VEC_INLINE vi64 vi64_or(vi64 a, vi64 b) { return a | b; }
VEC_INLINE vi64 vi64_and_not(vi64 a, vi64 b) { return a & ~b; }
VEC_INLINE vmask64 vi64_is_zero(vi64 a) { return a == 0; }
VEC_INLINE vi64 vi64_splat(uint64_t value) { return value; }
VEC_INLINE vi64 vi64_add(vi64 a, vi64 b) { return a + b; }
VEC_INLINE vi64 vi64_xor(vi64 a, vi64 b) { return a ^ b; }
VEC_INLINE vi64 vi64_shift_left(vi64 a, int bits) { return a << bits; }
VEC_INLINE vi64 vi64_keep(vmask64 mask, vi64 a) { return a & (0 - (uint64_t)mask); }

// ---- Shuffles. `bits` and `bit` are below VEC_LANES, and should be constants. ----

// Lane i of the result is lane `i ^ bits`.
VEC_INLINE vi32 vi32_swap_lanes(vi32 a, int bits) { (void)bits; return a; }
// Lane i comes from `b` if `i & bit` is set, and otherwise from `a`. `bit` is a power of two.
VEC_INLINE vi32 vi32_blend_lanes(vi32 a, vi32 b, int bit) { (void)b, (void)bit; return a; }
// Every second lane of the sequence in which `b` follows `a`.
VEC_INLINE vi32 vi32_even_lanes(vi32 a, vi32 b) { (void)b; return a; }
VEC_INLINE vi32 vi32_odd_lanes(vi32 a, vi32 b) { (void)a; return b; }

// ---- Doubles ----

VEC_INLINE vf64 vf64_splat(double value) { return value; }
VEC_INLINE vf64 vf64_load(const void *from) { vf64 a; memcpy(&a, from, sizeof a); return a; }
VEC_INLINE void vf64_store(void *to, vf64 a) { memcpy(to, &a, sizeof a); }
VEC_INLINE vf64 vf64_add(vf64 a, vf64 b) { return a + b; }
VEC_INLINE vf64 vf64_sub(vf64 a, vf64 b) { return a - b; }
VEC_INLINE vf64 vf64_mul(vf64 a, vf64 b) { return a * b; }
VEC_INLINE vmask64 vf64_less(vf64 a, vf64 b) { return a < b; }
VEC_INLINE vmask64 vf64_less_equal(vf64 a, vf64 b) { return a <= b; }
VEC_INLINE uint32_t vmask64_bits(vmask64 mask) { return mask; }
VEC_INLINE vf64 vf64_select(vmask64 mask, vf64 a, vf64 b) { return mask ? a : b; }
VEC_INLINE vf64 vf64_from_bits(vi64 a) { return gsys_double_from_bits(a); }
VEC_INLINE vi64 vf64_bits(vf64 a) { return gsys_double_bits(a); }
// Lane i of two vectors takes the two adjacent doubles at `offset` bytes from `addresses[i]`.
VEC_INLINE void vf64_gather_two(const char *const *addresses, size_t offset, vf64 *two) {
    two[0] = vf64_load(addresses[0] + offset);
    two[1] = vf64_load(addresses[0] + offset + sizeof(double));
}

// clang-format on

#endif
