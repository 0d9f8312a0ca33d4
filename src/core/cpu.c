// Run-time checks: whether the processor has AVX2, and whether this build uses fused multiply-adds.
#include "cpu.h"

#include "fp.h"

#if GSYS_HAS_AVX2 && defined(_MSC_VER)
#include <intrin.h>

bool gsys_cpu_has_avx2(void) {
    const int popcnt_osxsave_avx = 1 << 23 | 1 << 27 | 1 << 28, bmi_avx2_bmi2 = 1 << 3 | 1 << 5 | 1 << 8;
    int registers[4];
    __cpuid(registers, 0);
    if (registers[0] < 7) return false;
    __cpuid(registers, 1);
    if ((registers[2] & popcnt_osxsave_avx) != popcnt_osxsave_avx) return false;
    const unsigned sse_and_avx_state = 1 << 1 | 1 << 2; // the registers that the operating system saves
    if ((_xgetbv(0) & sse_and_avx_state) != sse_and_avx_state) return false;
    __cpuidex(registers, 7, 0);
    return (registers[1] & bmi_avx2_bmi2) == bmi_avx2_bmi2;
}

#elif GSYS_HAS_AVX2

bool gsys_cpu_has_avx2(void) {
    __builtin_cpu_init(); // a host may create an instance in a static constructor
    return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi") &&
           __builtin_cpu_supports("bmi2") && __builtin_cpu_supports("popcnt");
}

#else

bool gsys_cpu_has_avx2(void) {
    return false;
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
