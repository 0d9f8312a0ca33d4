// SIMD kernels that are written once, and compiled for each vector width.
//
// A kernel is a template: a file NAME.inl that uses the operations below. For each width, a file of a few
// lines includes that width's header and then the template:
//
//     #include "core/simd/vec256.h"
//     #if GSYS_HAS_SIMD_256
//     #include "kernels.inl"
//     #endif
//
// | Header   | Lanes of 32 bits | Instructions                   | Suffix    |
// |----------|------------------|--------------------------------|-----------|
// | vec32.h  | 1                | Plain C                        | _portable |
// | vec128.h | 4                | SSE4, NEON on arm64, wasm SIMD | _128      |
// | vec256.h | 8                | AVX2                           | _256      |
// | vec512.h | 16               | AVX-512                        | _512      |
//
// Each header defines VEC_LANES, and VEC_NAME(name), which appends the suffix to an exported name. Every
// function of a template is marked VEC_TARGET, or VEC_INLINE if it is static and must be inlined. The caller
// picks a width at run time with GSYS_SIMD_SELECT.
//
// A `vf32` holds VEC_LANES floats and a `vi32` as many 32-bit integers. Comparing them gives a `vmask`. A
// `vf64` holds VEC_LANES_64 doubles and a `vi64` as many 64-bit integers, and comparing those gives a
// `vmask64`. Every operation gives the same bits in a lane on every processor, unless arithmetic produces a
// NaN. There is no fused multiply-add. vec32.h is the definition of each operation, and tests/system/widths
// holds the others to it. An operation may be a macro, but evaluates each argument once. Loads and stores
// need no alignment.
#ifndef GSYS_CORE_SIMD_SIMD_H
#define GSYS_CORE_SIMD_SIMD_H

#include "core/compiler.h"

typedef enum gsys_simd {
    GSYS_SIMD_NONE,
    GSYS_SIMD_128,
    GSYS_SIMD_256,
    GSYS_SIMD_512
} gsys_simd;

// The widths that this build has. 32-bit ARM has none: its NEON flushes denormals to zero, and cannot divide.
#if (defined(__x86_64__) && defined(__GNUC__)) || (defined(_M_X64) && !defined(_M_ARM64EC))
#define GSYS_SIMD_X86
#define GSYS_SIMD_128_NAME "sse4"
#elif defined(__aarch64__) || defined(_M_ARM64)
#define GSYS_SIMD_NEON
#define GSYS_SIMD_128_NAME "neon"
#elif defined(__wasm_simd128__)
#define GSYS_SIMD_WASM
#define GSYS_SIMD_128_NAME "simd128"
#else
#define GSYS_SIMD_128_NAME "portable"
#endif

#if defined(GSYS_SIMD_X86) || defined(GSYS_SIMD_NEON) || defined(GSYS_SIMD_WASM)
#define GSYS_HAS_SIMD_128 1
#else
#define GSYS_HAS_SIMD_128 0
#endif

#if defined(GSYS_SIMD_X86) && !defined(GSYS_AVX_IS_UNSAFE)
#define GSYS_HAS_SIMD_256 1
#define GSYS_HAS_SIMD_512 1
#else
#define GSYS_HAS_SIMD_256 0
#define GSYS_HAS_SIMD_512 0
#endif

// Lets a function use instructions beyond those of the build. MSVC needs no such permission.
#if defined(GSYS_SIMD_X86) && defined(__GNUC__)
#define GSYS_SIMD_TARGET(features) __attribute__((target(features)))
#else
#define GSYS_SIMD_TARGET(features)
#endif

// Unrolls the loop that follows, so that a small array of vectors stays in registers. The second is for a
// short loop body with a variable count.
#if defined(__GNUC__)
#define GSYS_UNROLL _Pragma("GCC unroll 32")
#define GSYS_UNROLL_4 _Pragma("GCC unroll 4")
#else
#define GSYS_UNROLL
#define GSYS_UNROLL_4
#endif

// The float at `index * stride` bytes from `base`, which needs no alignment.
static GSYS_ALWAYS_INLINE float gsys_strided_float(const void *base, uint32_t index, size_t stride) {
    float value;
    memcpy(&value, (const char *)base + index * stride, sizeof value);
    return value;
}

// Declares every version of a function. `type` is the function's type.
#define GSYS_SIMD_DECLARE(type, name) type name##_portable, name##_128, name##_256, name##_512

// The widest version of a function that `simd` allows. Use a lower limit if the wider ones are not compiled.
#define GSYS_SIMD_SELECT(simd, name) GSYS_SIMD_SELECT_UP_TO_512(simd, name)

#if GSYS_HAS_SIMD_128
#define GSYS_SIMD_SELECT_UP_TO_128(simd, name) ((simd) >= GSYS_SIMD_128 ? name##_128 : name##_portable)
#else
#define GSYS_SIMD_SELECT_UP_TO_128(simd, name) ((void)(simd), name##_portable)
#endif

#if GSYS_HAS_SIMD_256
#define GSYS_SIMD_SELECT_UP_TO_256(simd, name)                                                               \
    ((simd) >= GSYS_SIMD_256 ? name##_256 : GSYS_SIMD_SELECT_UP_TO_128(simd, name))
#define GSYS_SIMD_SELECT_UP_TO_512(simd, name)                                                               \
    ((simd) >= GSYS_SIMD_512 ? name##_512 : GSYS_SIMD_SELECT_UP_TO_256(simd, name))
#else
#define GSYS_SIMD_SELECT_UP_TO_256(simd, name) GSYS_SIMD_SELECT_UP_TO_128(simd, name)
#define GSYS_SIMD_SELECT_UP_TO_512(simd, name) GSYS_SIMD_SELECT_UP_TO_128(simd, name)
#endif

#endif
