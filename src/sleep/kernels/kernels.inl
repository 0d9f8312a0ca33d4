// The vector loops of the sleep module; kernels.h has their contracts.
//
// Most test up to 64 items into one word of bits, and then visit the bits that are set. Those are rare and
// unpredictable, so a branch on each vector would discard the loads that are in flight.
#include "kernels.h"

#define WORD_BITS 64
#define ALL_LANES ((1u << VEC_LANES_64) - 1)

VEC_INLINE vf64 squared_difference(vf64 a, vf64 b) {
    vf64 difference = vf64_sub(a, b);
    return vf64_mul(difference, difference);
}

// Writes the index of each set bit, and returns their number. That number is hard to predict, so the first
// few are written without a branch, and `indices` needs room for SLEEP_SPARE_INDICES more.
VEC_INLINE uint32_t write_set_bits(uint32_t *indices, uint32_t first_index, uint64_t bits) {
    const uint64_t top_bit = (uint64_t)1 << (WORD_BITS - 1);
    uint32_t count = gsys_count_bits(bits);
    do {
        GSYS_UNROLL
        for (uint32_t i = 0; i < SLEEP_SPARE_INDICES; i++, bits &= bits - 1)
            *indices++ = first_index + gsys_lowest_bit(bits | top_bit);
    } while (bits);
    return count;
}

VEC_INLINE void append_set_bits(gsys_u32s *indices, uint32_t first_index, uint64_t bits) {
    indices->count += write_set_bits(indices->data + indices->count, first_index, bits);
}

VEC_INLINE vf64 magnitude_of(vf64 a) {
    return vf64_from_bits(vi64_and(vf64_bits(a), vi64_splat(INT64_MAX)));
}

#include "moves.inl"
#include "scan.inl"
#include "search.inl"
