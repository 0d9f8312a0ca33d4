// The floating-point mode, and floats as bits.
//
// A host's thread may round differently or flush denormals to zero. A call that computes with floats does its
// work between gsys_fp_enter and gsys_fp_leave, and leaves and re-enters around each callback. Compilers keep
// loads and stores inside that pair but may move arithmetic on plain arguments across it: put such work in
// a GSYS_NOINLINE function that reads or writes memory.
#ifndef GSYS_CORE_FP_H
#define GSYS_CORE_FP_H

#include "compiler.h"

#if defined(_MSC_VER) && (defined(_M_X64) || defined(_M_IX86))
#include <xmmintrin.h>
#endif

typedef uint64_t gsys_fp_mode;

#if defined(__GNUC__) && defined(__SSE2__)
#define GSYS_FP_CONTROL 0xFFC0u // MXCSR without its sticky exception flags
#define GSYS_FP_DEFAULT 0x1F80u
static inline gsys_fp_mode gsys_fp_get(void) {
    uint32_t mode;
    __asm__ volatile("stmxcsr %0" : "=m"(mode) : : "memory");
    return mode;
}
static inline void gsys_fp_set(gsys_fp_mode mode) {
    uint32_t word = (uint32_t)mode;
    __asm__ volatile("ldmxcsr %0" : : "m"(word) : "memory");
}
#elif defined(_MSC_VER) && (defined(_M_X64) || defined(_M_IX86))
#define GSYS_FP_CONTROL 0xFFC0u
#define GSYS_FP_DEFAULT 0x1F80u
static inline gsys_fp_mode gsys_fp_get(void) {
    return _mm_getcsr();
}
static inline void gsys_fp_set(gsys_fp_mode mode) {
    _mm_setcsr((unsigned)mode);
}
#elif defined(__GNUC__) && defined(__aarch64__)
#define GSYS_FP_CONTROL 0xFFFFFFFFu
#define GSYS_FP_DEFAULT 0u
static inline gsys_fp_mode gsys_fp_get(void) {
    uint64_t mode;
    __asm__ volatile("mrs %0, fpcr" : "=r"(mode) : : "memory");
    return mode;
}
static inline void gsys_fp_set(gsys_fp_mode mode) {
    __asm__ volatile("msr fpcr, %0" : : "r"(mode) : "memory");
}
#else // wasm has one mode
#define GSYS_FP_CONTROL 0u
#define GSYS_FP_DEFAULT 0u
static inline gsys_fp_mode gsys_fp_get(void) {
    return 0;
}
static inline void gsys_fp_set(gsys_fp_mode mode) {
    (void)mode;
}
#endif

// Sets the default mode and returns the host's.
static inline gsys_fp_mode gsys_fp_enter(void) {
    gsys_fp_mode host = gsys_fp_get();
    if (GSYS_UNLIKELY((host & GSYS_FP_CONTROL) != GSYS_FP_DEFAULT)) gsys_fp_set(GSYS_FP_DEFAULT);
    return host;
}

static inline void gsys_fp_leave(gsys_fp_mode host) {
    if (GSYS_UNLIKELY((host & GSYS_FP_CONTROL) != GSYS_FP_DEFAULT)) gsys_fp_set(host);
}

static inline uint32_t gsys_float_bits(float value) {
    uint32_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

static inline float gsys_float_from_bits(uint32_t bits) {
    float value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

static inline uint64_t gsys_double_bits(double value) {
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

static inline double gsys_double_from_bits(uint64_t bits) {
    double value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

// These read bits, so they need no mode and raise no exception.
static inline bool gsys_float_is_finite(float value) {
    return (gsys_float_bits(value) & 0x7FFFFFFFu) < 0x7F800000u;
}

static inline bool gsys_float_is_nan(float value) {
    return (gsys_float_bits(value) & 0x7FFFFFFFu) > 0x7F800000u;
}

static inline bool gsys_double_is_finite(double value) {
    return (gsys_double_bits(value) << 1 >> 53) != 0x7FF;
}

// The one NaN that gsys hands out or stores.
#define GSYS_FLOAT_NAN_BITS 0x7FC00000u

// Whether this build rounds a product before it adds to it. A fused multiply-add does not.
bool gsys_fp_is_sound(void);

#endif
