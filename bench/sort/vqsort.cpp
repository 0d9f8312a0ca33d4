// The peer: Highway's vqsort on 64-bit words of key and index. Its packing and unpacking are vectorised too,
// so that it is at its best.
#include "sort.hpp"

#include <hwy/contrib/sort/vqsort.h>
#include <hwy/targets.h>

#include <bit>

#if defined(__x86_64__) && defined(__GNUC__) && !defined(__clang__)
#define VECTORISED __attribute__((target_clones("avx2", "default"), optimize("O3")))
#else
#define VECTORISED
#endif

// The index is the low half, which makes the sort stable. The benchmark has no NaN or -0 to provide for.
VECTORISED static void pack(const float *depths, size_t count, uint64_t *packed) {
    for (size_t i = 0; i < count; i++) {
        auto bits = std::bit_cast<uint32_t>(depths[i]);
        auto negative = static_cast<uint32_t>(static_cast<int32_t>(bits) >> 31);
        packed[i] = uint64_t{bits ^ (~negative >> 1)} << 32 | i;
    }
}

VECTORISED static void unpack(const uint64_t *packed, size_t count, uint32_t *order) {
    for (size_t i = 0; i < count; i++) order[i] = static_cast<uint32_t>(packed[i]);
}

void vqsort_depths(const float *depths, uint32_t count, uint64_t *packed, uint32_t *order) {
    pack(depths, count, packed);
    hwy::VQSort(packed, count, hwy::SortAscending());
    unpack(packed, count, order);
}

// Better targets have lower bits.
static const int64_t beyond_avx2 = HWY_ARCH_X86 ? HWY_AVX2 - 1 : 0;

bool vqsort_has_avx512() {
    vqsort_limit_to_avx2(false);
    return (hwy::SupportedTargets() & beyond_avx2) != 0;
}

void vqsort_limit_to_avx2(bool is_limited) {
    hwy::DisableTargets(is_limited ? beyond_avx2 : 0);
}
