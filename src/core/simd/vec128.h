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

#endif
