// The inner loops of the bucket sort, as a table of functions. kernels.c has the portable ones, and
// kernels_avx2.c has versions with the same results for AVX2.
//
// Every key is converted to a "code": a signed 32-bit integer. Ascending codes are the order requested.
#ifndef GSYS_SORT_KERNELS_H
#define GSYS_SORT_KERNELS_H

#include "core/fp.h"

enum {
    SORT_LANES = 8,
    SORT_MAX_SMALL = 64,       // the most keys that are sorted without buckets
    SORT_GROUP_SIZE = 128,     // the most buckets that one call of sort_nearly_sorted handles
    SORT_MAX_SMALL_BUCKET = 24 // the most keys in each of those; a larger bucket is sorted separately
};

typedef struct sort_pair {
    int32_t code;
    uint32_t index; // of the key in the host's array
} sort_pair;

typedef enum sort_kind {
    SORT_FLOATS,
    SORT_INTEGERS,
    SORT_PAIRS
} sort_kind;

// An array of the host's keys, or of pairs.
typedef struct sort_input {
    const void *data;
    sort_kind kind;
    uint32_t xor_mask; // applied to a key's bits, to reverse the order or to make an unsigned key signed
} sort_input;

// The lowest and highest code in each lane. A lane is every eighth key of a range.
typedef struct sort_bounds {
    int32_t low[SORT_LANES], high[SORT_LANES];
} sort_bounds;

// A linear map from a code to its bucket. The sort is exact as long as the map is monotonic, so rounding
// errors affect only its speed.
typedef struct sort_mapping {
    int32_t low, high; // codes are clamped to these first
    bool is_by_value;  // it is linear in the floats' values, and not in their codes
    uint32_t shift;    // keeps a difference of codes below 2^31
    float origin;      // the value of `low`
    float scale;
    int32_t last_bucket;
} sort_mapping;

typedef struct sort_kernels {
    // These three read `count` keys from index `begin` on. There must be at least SORT_LANES.
    void (*find_bounds)(const sort_input *input, uint32_t begin, uint32_t count, sort_bounds *bounds);
    void (*map_to_buckets)(const sort_input *input, uint32_t begin, uint32_t count,
                           const sort_mapping *mapping, uint32_t *buckets);
    void (*make_pairs)(const sort_input *input, uint32_t begin, uint32_t count, sort_pair *pairs);
    // An exclusive prefix sum, in place, that starts from `*offset` and advances it. `count` is a multiple of
    // SORT_LANES. Returns the largest of the counts.
    uint32_t (*prefix_sum)(uint32_t *counts, uint32_t count, uint32_t *offset);
    // Writes the indices of up to SORT_MAX_SMALL pairs, in stable sorted order.
    void (*sort_small)(const sort_pair *pairs, uint32_t count, uint32_t *order);
    // The same for a group of buckets, where any two pairs more than `max_distance` apart are already in
    // order.
    void (*sort_nearly_sorted)(const sort_pair *pairs, uint32_t count, uint32_t max_distance,
                               uint32_t *order);
} sort_kernels;

extern const sort_kernels gsys_sort_kernels;
#if GSYS_HAS_AVX2
extern const sort_kernels gsys_sort_kernels_avx2;
#endif

#define SORT_SIGN_BIT 0x80000000u
#define SORT_INFINITY_BITS 0x7F800000

// Converts sign and magnitude to two's complement, so -0 and +0 get the same code. NaN gets the highest code.
static inline int32_t sort_code_of_float(uint32_t bits) {
    int32_t magnitude = (int32_t)(bits & ~SORT_SIGN_BIT);
    int32_t negative_mask = -(int32_t)(bits >> 31), nan_mask = -(int32_t)(magnitude > SORT_INFINITY_BITS);
    int32_t code = (magnitude ^ negative_mask) - negative_mask;
    return (code & ~nan_mask) | (nan_mask & INT32_MAX);
}

static inline float sort_float_of_code(int32_t code) {
    return gsys_float_from_bits(code < 0 ? SORT_SIGN_BIT - (uint32_t)code : (uint32_t)code);
}

// For the host's keys only.
static inline int32_t sort_code_at(const sort_input *input, size_t index) {
    uint32_t bits;
    memcpy(&bits, (const uint8_t *)input->data + index * sizeof bits, sizeof bits);
    bits ^= input->xor_mask;
    return input->kind == SORT_FLOATS ? sort_code_of_float(bits) : (int32_t)bits;
}

#endif
