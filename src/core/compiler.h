// Compiler extensions, each with a plain C fallback, and the guards that keep float results reproducible.
// Every source file includes this header, directly or not, before it defines a function.
#ifndef GSYS_CORE_COMPILER_H
#define GSYS_CORE_COMPILER_H

// On 64-bit Windows, GCC keeps AVX values on a stack that it has not aligned for them, and moves them with
// instructions that need the alignment (GCC bug 54412). So GCC may use AVX there only if the build tells the
// assembler to turn those into unaligned moves, and defines GSYS_UNALIGNED_VECTOR_MOVES. The Makefile and
// CMakeLists.txt do both.
#if defined(__SEH__) && defined(__x86_64__) && !defined(__clang__) && !defined(GSYS_UNALIGNED_VECTOR_MOVES)
#define GSYS_AVX_IS_UNSAFE
#pragma GCC target("no-avx")
#endif

#include "assertion.h"

#include <float.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#if defined(__FAST_MATH__) || defined(_M_FP_FAST) || (defined(__FINITE_MATH_ONLY__) && __FINITE_MATH_ONLY__)
#error "gsys cannot be built with fast-math: its results would differ between machines"
#endif
#if defined(FLT_EVAL_METHOD) && (FLT_EVAL_METHOD == 1 || FLT_EVAL_METHOD == 2)
#error "gsys needs floats computed in their own precision: on 32-bit x86, build with -msse2 -mfpmath=sse"
#endif
#if defined(__BYTE_ORDER__) && __BYTE_ORDER__ != __ORDER_LITTLE_ENDIAN__
#error "gsys needs a little-endian target"
#endif

// Forbid fused multiply-adds. GCC has no working pragma for this, and clang's -ffp-contract=fast overrides
// the pragma. Both cases are detected when an instance is created: see gsys_fp_is_valid.
#if defined(__clang__)
#pragma STDC FP_CONTRACT OFF
#elif defined(_MSC_VER)
#pragma fp_contract(off)
#endif

#if defined(__GNUC__)
#define GSYS_LIKELY(condition) __builtin_expect(!!(condition), 1)
#define GSYS_UNLIKELY(condition) __builtin_expect(!!(condition), 0)
#define GSYS_ALWAYS_INLINE inline __attribute__((always_inline))
#define GSYS_NOINLINE __attribute__((noinline))
#define GSYS_COLD __attribute__((cold)) // compiled for size, with the static functions that only it calls
// Without the empty asm, GCC takes a function that only prefetches to have no effect, and drops calls to it.
#define GSYS_PREFETCH(address)                                                                               \
    __extension__({                                                                                          \
        __builtin_prefetch(address);                                                                         \
        __asm__ volatile("");                                                                                \
    })
#else
#define GSYS_LIKELY(condition) (condition)
#define GSYS_UNLIKELY(condition) (condition)
#define GSYS_ALWAYS_INLINE inline
#define GSYS_NOINLINE
#define GSYS_COLD
#define GSYS_PREFETCH(address) ((void)(address))
#endif

#if defined(__GNUC__) && !defined(_WIN32)
#define GSYS_PRINTF(format_index, first_argument_index)                                                      \
    __attribute__((format(printf, format_index, first_argument_index)))
#else
#define GSYS_PRINTF(format_index, first_argument_index)
#endif

#define GSYS_COUNT_OF(array) ((uint32_t)(sizeof(array) / sizeof((array)[0])))
#define GSYS_MIN(a, b) ((a) < (b) ? (a) : (b))
#define GSYS_MAX(a, b) ((a) > (b) ? (a) : (b))

static inline uint32_t gsys_count_bits(uint64_t word) {
#if defined(__GNUC__)
    return (uint32_t)__builtin_popcountll(word);
#else
    // Sums the bits in pairs, then in fours, then in bytes, and then adds the bytes with one multiplication.
    word -= (word >> 1) & 0x5555555555555555u;
    word = (word & 0x3333333333333333u) + ((word >> 2) & 0x3333333333333333u);
    return (uint32_t)((((word + (word >> 4)) & 0x0F0F0F0F0F0F0F0Fu) * 0x0101010101010101u) >> 56);
#endif
}

// The index of the lowest set bit. `word` is not 0.
static inline uint32_t gsys_lowest_bit(uint64_t word) {
    GSYS_ASSERT(word != 0);
#if defined(__GNUC__)
    return (uint32_t)__builtin_ctzll(word);
#else
    return gsys_count_bits(~word & (word - 1));
#endif
}

// The index of the highest set bit. `word` is not 0.
static inline uint32_t gsys_highest_bit(uint64_t word) {
    GSYS_ASSERT(word != 0);
#if defined(__GNUC__)
    return 63u ^ (uint32_t)__builtin_clzll(word);
#else
    for (uint32_t shift = 1; shift < 64; shift *= 2) word |= word >> shift;
    return gsys_count_bits(word) - 1;
#endif
}

// memcpy and memset that accept NULL when the size is 0, since an empty array's data is NULL.
static inline void gsys_copy(void *to, const void *from, size_t bytes) {
    if (bytes) memcpy(to, from, bytes);
}

static inline void gsys_zero(void *to, size_t bytes) {
    if (bytes) memset(to, 0, bytes);
}

#endif
