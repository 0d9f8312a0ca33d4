// The vector operations of vec32.h on four lanes, in the instructions of the build's processor.
#ifndef GSYS_CORE_SIMD_VEC128_H
#define GSYS_CORE_SIMD_VEC128_H

#include "simd.h"

#define VEC_LANES 4
#define VEC_LANES_64 2
#define VEC_NAME(name) name##_128
#define VEC_TARGET GSYS_SIMD_TARGET("sse4.2,popcnt")
#define VEC_INLINE static GSYS_ALWAYS_INLINE VEC_TARGET

#include "vec128_neon.h"
#include "vec128_sse.h"
#include "vec128_wasm.h"

#if GSYS_HAS_SIMD_128
VEC_INLINE void vf32_gather_four(const void *base, const uint32_t *indices, size_t stride, vf32 *four) {
    vi32 rows[4];
    GSYS_UNROLL
    for (int i = 0; i < 4; i++) rows[i] = vi32_load((const char *)base + indices[i] * stride);
    vi32_transpose(rows);
    GSYS_UNROLL
    for (int i = 0; i < 4; i++) four[i] = vf32_from_bits(rows[i]);
}
#endif

#endif
