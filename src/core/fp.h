// Floating-point determinism: controlling the rounding and flush-to-zero modes, exact square roots, and
// access to the bits of floats.
//
// A host's thread may round differently or flush denormals to zero. So a call that computes with floats does
// its work between gsys_fp_enter and gsys_fp_leave, and leaves and re-enters around each callback. Compilers
// keep loads and stores between those two calls, but may move arithmetic on plain arguments across them. Put
// such arithmetic in a GSYS_NOINLINE function that reads or writes memory.
#ifndef GSYS_CORE_FP_H
#define GSYS_CORE_FP_H

#include "compiler.h"

#if defined(__SSE2__) || defined(_M_X64) || defined(_M_IX86)
#define GSYS_HAS_SSE2 1
#include <emmintrin.h>
#else
#define GSYS_HAS_SSE2 0
#include <math.h>
#endif
#if defined(_MSC_VER) && defined(_M_ARM64)
#include <intrin.h>
#endif

// The processor's floating-point control register. GSYS_FP_CONTROL masks the bits that affect results, and
// GSYS_FP_DEFAULT is their value in the default mode.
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
#elif GSYS_HAS_SSE2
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
#elif defined(_MSC_VER) && defined(_M_ARM64)
#define GSYS_FP_CONTROL 0xFFFFFFFFu
#define GSYS_FP_DEFAULT 0u
#define GSYS_ARM64_FPCR 0x5A20 // the system register S3_3_C4_C4_0
static inline gsys_fp_mode gsys_fp_get(void) {
    return (gsys_fp_mode)_ReadStatusReg(GSYS_ARM64_FPCR);
}
static inline void gsys_fp_set(gsys_fp_mode mode) {
    _WriteStatusReg(GSYS_ARM64_FPCR, (__int64)mode);
}
#elif defined(__GNUC__) && defined(__arm__) && defined(__ARM_FP)
#define GSYS_FP_CONTROL 0x07FF9F00u // FPSCR without its comparison, saturation and sticky exception flags
#define GSYS_FP_DEFAULT 0u
static inline gsys_fp_mode gsys_fp_get(void) {
    uint32_t mode;
    __asm__ volatile("vmrs %0, fpscr" : "=r"(mode) : : "memory");
    return mode;
}
static inline void gsys_fp_set(gsys_fp_mode mode) {
    __asm__ volatile("vmsr fpscr, %0" : : "r"((uint32_t)mode) : "memory");
}
#elif defined(__wasm__) // which has one mode
#define GSYS_FP_CONTROL 0u
#define GSYS_FP_DEFAULT 0u
static inline gsys_fp_mode gsys_fp_get(void) {
    return 0;
}
static inline void gsys_fp_set(gsys_fp_mode mode) {
    (void)mode;
}
#else
#error "gsys cannot set this processor's floating-point mode: it needs SSE2, ARM with an FPU, or wasm"
#endif

// Sets the default mode and returns the host's.
static inline gsys_fp_mode gsys_fp_enter(void) {
    gsys_fp_mode host_mode = gsys_fp_get();
    if (GSYS_UNLIKELY((host_mode & GSYS_FP_CONTROL) != GSYS_FP_DEFAULT)) gsys_fp_set(GSYS_FP_DEFAULT);
    return host_mode;
}

// Restores the host's mode.
static inline void gsys_fp_leave(gsys_fp_mode host_mode) {
    if (GSYS_UNLIKELY((host_mode & GSYS_FP_CONTROL) != GSYS_FP_DEFAULT)) gsys_fp_set(host_mode);
}

// Correctly rounded square roots. On x86 they use the SSE instruction directly, because a C library may use
// the x87 unit, as MinGW's does, which rounds twice. The other processors have no wider format to round to
// first.
static inline double gsys_sqrt(double x) {
#if GSYS_HAS_SSE2
    __m128d vector = _mm_set1_pd(x);
    return _mm_cvtsd_f64(_mm_sqrt_sd(vector, vector));
#else
    return sqrt(x);
#endif
}

static inline float gsys_sqrtf(float x) {
#if GSYS_HAS_SSE2
    return _mm_cvtss_f32(_mm_sqrt_ss(_mm_set1_ps(x)));
#else
    return sqrtf(x);
#endif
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
    uint64_t exponent = gsys_double_bits(value) << 1 >> 53;
    return exponent != 0x7FF;
}

// The canonical NaN of each width: the only one that gsys returns or saves.
#define GSYS_FLOAT_NAN_BITS 0x7FC00000u
#define GSYS_DOUBLE_NAN_BITS 0x7FF8000000000000u

// Whether this build rounds a product before it adds to it. A fused multiply-add does not.
bool gsys_fp_is_valid(void);

#endif
