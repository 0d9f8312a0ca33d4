// Seeded random number streams: PCG32, XSH RR (O'Neill, "PCG: A Family of Simple Fast Space-Efficient
// Statistically Good Algorithms for Random Number Generation", 2014). Saved games depend on these sequences:
// they never change.
#include "compiler.h"

#include <gsys/core.h>

// The SplitMix64 finaliser. Plain PCG streams from neighbouring seeds and stream numbers are correlated.
static uint64_t splitmix64(uint64_t value) {
    value += 0x9E3779B97F4A7C15u;
    value = (value ^ value >> 30) * 0xBF58476D1CE4E5B9u;
    value = (value ^ value >> 27) * 0x94D049BB133111EBu;
    return value ^ value >> 31;
}

void gsys_random_seed(gsys_random *random, uint64_t seed, uint64_t stream) {
    if (!random) return;
    random->stream = splitmix64(stream);
    random->state = splitmix64(splitmix64(seed) + stream);
}

uint32_t gsys_random_u32(gsys_random *random) {
    if (!random) return 0;
    uint64_t state = random->state;
    const uint64_t multiplier = 6364136223846793005u, increment = random->stream | 1;
    random->state = state * multiplier + increment;
    uint32_t xorshifted = (uint32_t)((state ^ state >> 18) >> 27), rotation = (uint32_t)(state >> 59);
    return xorshifted >> rotation | xorshifted << ((32 - rotation) & 31);
}

uint64_t gsys_random_u64(gsys_random *random) {
    uint64_t high = gsys_random_u32(random);
    return high << 32 | gsys_random_u32(random);
}

// Lemire, "Fast Random Integer Generation in an Interval", 2019.
uint32_t gsys_random_below(gsys_random *random, uint32_t bound) {
    if (!random || bound == 0) return 0;
    for (;;) {
        uint64_t scaled = (uint64_t)gsys_random_u32(random) * bound;
        uint32_t fraction = (uint32_t)scaled;
        // Rejecting the lowest 2^32 % bound fractions removes the bias. The first test usually avoids the
        // division.
        bool is_unbiased = fraction >= bound || fraction >= (0 - bound) % bound;
        if (is_unbiased) return (uint32_t)(scaled >> 32);
    }
}

int32_t gsys_random_between(gsys_random *random, int32_t low, int32_t high) {
    if (high < low) return low;
    uint32_t range = (uint32_t)high - (uint32_t)low;
    uint32_t offset = range == UINT32_MAX ? gsys_random_u32(random) : gsys_random_below(random, range + 1);
    return (int32_t)((int64_t)low + offset);
}

// Both steps are exact, so the floating-point mode cannot matter.
float gsys_random_float(gsys_random *random) {
    return (float)(int32_t)(gsys_random_u32(random) >> 8) * 0x1p-24f;
}
