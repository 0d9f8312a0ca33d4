// The inner loops of the sort, as a table: kernels.c has the portable ones, and kernels_avx2.c their twins.
//
// Whatever the host's keys are, they are compared as signed 32-bit codes that rise in the order wanted.
#ifndef GSYS_SORT_KERNELS_H
#define GSYS_SORT_KERNELS_H

#include "core/fp.h"

// Unrolling keeps small arrays in registers.
#if defined(__GNUC__)
#define SORT_UNROLL _Pragma("GCC unroll 19")
#else
#define SORT_UNROLL
#endif

enum {
    SORT_LANES = 8,
    SORT_BATCH = 8,       // keys that are all loaded before any is stored, so that no load waits
    SORT_RANK_MOST = 64,  // the most keys that are sorted without buckets
    SORT_GROUP = 128,     // buckets that are finished together
    SORT_BUCKET_MOST = 24 // the fullest bucket that is finished with its group
};

typedef struct sort_pair {
    int32_t code;
    uint32_t index;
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
    uint32_t flip; // a key's bits are XORed with this
} sort_input;

// The least and greatest code of each eighth of a range, the eighths being interleaved.
typedef struct sort_bounds {
    int32_t low[SORT_LANES], high[SORT_LANES];
} sort_bounds;

// From a code to its bucket. It never falls as the code rises, which is all that the result rests on.
typedef struct sort_mapping {
    int32_t low, high; // codes are clamped to these first
    bool by_value;     // linear in the floats' values, not in the codes
    uint32_t shift;    // keeps a difference of codes below 2^31
    float origin, scale;
    int32_t last_bucket;
} sort_mapping;

typedef struct sort_kernels {
    // These three read items `begin` to `begin + count - 1`, of which there are at least SORT_LANES.
    void (*bound)(const sort_input *input, uint32_t begin, uint32_t count, sort_bounds *bounds);
    void (*map)(const sort_input *input, uint32_t begin, uint32_t count, const sort_mapping *mapping,
                uint32_t *buckets);
    void (*pair)(const sort_input *input, uint32_t begin, uint32_t count, sort_pair *pairs);
    // Turns a multiple of SORT_LANES counts into offsets from `*offset`, which it advances. Returns the
    // greatest.
    uint32_t (*accumulate)(uint32_t *counts, uint32_t count, uint32_t *offset);
    // Writes the indices of up to SORT_RANK_MOST pairs in order.
    void (*rank)(const sort_pair *pairs, uint32_t count, uint32_t *order);
    // The same for a group of buckets, in which any two pairs more than `reach` apart are in order already.
    void (*rank_nearby)(const sort_pair *pairs, uint32_t count, uint32_t reach, uint32_t *order);
} sort_kernels;

extern const sort_kernels gsys_sort_kernels;
#if GSYS_HAS_AVX2
extern const sort_kernels gsys_sort_kernels_avx2;
#endif

#define SORT_SIGN 0x80000000u
#define SORT_INFINITY 0x7F800000

// Sign and magnitude become two's complement, which makes the zeros one. NaN takes the greatest code.
static inline int32_t sort_float_code(uint32_t bits) {
    int32_t magnitude = (int32_t)(bits & ~SORT_SIGN), negative = -(int32_t)(bits >> 31);
    int32_t nan = -(int32_t)(magnitude > SORT_INFINITY);
    return (((magnitude ^ negative) - negative) & ~nan) | (nan & INT32_MAX);
}

static inline float sort_code_value(int32_t code) {
    return gsys_float_from_bits(code < 0 ? SORT_SIGN - (uint32_t)code : (uint32_t)code);
}

static inline int32_t sort_code_at(const sort_input *input, size_t i) {
    if (input->kind == SORT_PAIRS) return ((const sort_pair *)input->data)[i].code;
    uint32_t bits;
    memcpy(&bits, (const uint8_t *)input->data + i * sizeof bits, sizeof bits);
    return input->kind == SORT_FLOATS ? sort_float_code(bits ^ input->flip) : (int32_t)(bits ^ input->flip);
}

#endif
