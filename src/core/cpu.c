// Run-time checks: which SIMD instructions the processor has, and whether this build uses fused
// multiply-adds.
#include "cpu.h"

#include "fp.h"

#if defined(GSYS_SIMD_X86) && defined(_MSC_VER)
#include <intrin.h>

static bool has_all(uint64_t features, uint64_t required) {
    return (features & required) == required;
}

gsys_simd gsys_cpu_simd(void) {
    const uint32_t sse42_popcnt = 1 << 20 | 1 << 23, osxsave_avx = 1 << 27 | 1 << 28;
    const uint32_t bmi_avx2_bmi2 = 1 << 3 | 1 << 5 | 1 << 8;
    const uint32_t avx512_f_dq_bw_vl = 1 << 16 | 1 << 17 | 1 << 30 | 1u << 31;
    const uint32_t avx_state = 0x06, avx512_state = 0xE0; // the registers that the operating system saves
    int highest_leaf[4], basic[4], extended[4];
    __cpuid(highest_leaf, 0);
    __cpuid(basic, 1);
    if (!has_all((uint32_t)basic[2], sse42_popcnt)) return GSYS_SIMD_NONE;
    if (highest_leaf[0] < 7 || !has_all((uint32_t)basic[2], osxsave_avx)) return GSYS_SIMD_128;
    __cpuidex(extended, 7, 0);
    uint64_t features = (uint32_t)extended[1], saved_state = _xgetbv(0);
    if (!has_all(features, bmi_avx2_bmi2) || !has_all(saved_state, avx_state)) return GSYS_SIMD_128;
    if (!has_all(features, avx512_f_dq_bw_vl) || !has_all(saved_state, avx512_state)) return GSYS_SIMD_256;
    return GSYS_SIMD_512;
}

#elif defined(GSYS_SIMD_X86)

gsys_simd gsys_cpu_simd(void) {
    __builtin_cpu_init(); // a host may create an instance in a static constructor
    bool has_sse4 = __builtin_cpu_supports("sse4.2") && __builtin_cpu_supports("popcnt");
    bool has_avx2 =
        __builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi") && __builtin_cpu_supports("bmi2");
    bool has_avx512 = __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512dq") &&
                      __builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512vl");
    if (!has_sse4) return GSYS_SIMD_NONE;
    if (!has_avx2 || !GSYS_HAS_SIMD_256) return GSYS_SIMD_128;
    return has_avx512 ? GSYS_SIMD_512 : GSYS_SIMD_256;
}

#else

// Every arm64 processor has NEON, and a wasm module that was compiled with SIMD loads only where that exists.
gsys_simd gsys_cpu_simd(void) {
    return GSYS_HAS_SIMD_128 ? GSYS_SIMD_128 : GSYS_SIMD_NONE;
}

#endif

// (1 + 2^-13)(1 - 2^-13) is 1 - 2^-26, which rounds to 1 as a float. Only a fused operation keeps the 2^-26.
bool gsys_fp_is_valid(void) {
    gsys_fp_mode mode = gsys_fp_enter();
    volatile float above = 1 + 0x1p-13f, below = 1 - 0x1p-13f, one = 1;
    volatile float difference = above * below - one;
    gsys_fp_leave(mode);
    return difference == 0;
}
