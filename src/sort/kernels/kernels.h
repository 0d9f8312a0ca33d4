// The inner loops of the bucket sort, as a table of functions for each vector width. kernels.inl defines
// them, and bucket_sort.c explains the sort and its terms.
#ifndef GSYS_SORT_KERNELS_H
#define GSYS_SORT_KERNELS_H

#include "core/fp.h"
#include "core/simd/simd.h"

enum {
    SORT_MAX_LANES = 16,
    SORT_BIN_BITS = 3,                        // a word starts with this many low bits of its bin's number
    SORT_BITS_BELOW_BIN = 32 - SORT_BIN_BITS, // the rest of the word
    SORT_MAX_LIGHT_BLOCKS = 2                 // the size of a light bin; see `sort_bins`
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

// An array of the host's keys, or of pairs. A key's "position" is its place in this array.
typedef struct sort_input {
    const void *data;
    sort_kind kind;
    uint32_t xor_mask; // applied to a key's bits, to reverse the order or to make an unsigned key signed
} sort_input;

// The lowest and highest of some codes.
typedef struct sort_bounds {
    int32_t low, high;
} sort_bounds;

// A linear map that quantises a key to a "level", whose upper bits are the key's bin. The sort is exact as
// long as the map is monotonic, so rounding errors affect only its speed.
typedef struct sort_mapping {
    sort_bounds bounds; // level 0 is at `low`; keys beyond the bounds go to the first and last bins
    float scale;        // the levels in a unit of the floats' values, or 0 for a level to each code
    uint32_t shift;     // a bin holds 2^shift levels
    uint32_t bin_count;
    uint32_t position_mask; // the bits of a word that hold the position
    bool is_exact;          // words hold whole codes, so they have no ties to settle
} sort_mapping;

typedef struct sort_kernels {
    uint32_t block_size;   // the most words that the network sorts in registers
    uint32_t max_small;    // the most words that it sorts at all
    uint32_t max_unbinned; // the most keys from the host for which sort_small is faster than bins

    // These three need at least SORT_MAX_LANES keys. `words` may be NULL.
    sort_bounds (*find_bounds)(const sort_input *input, uint32_t count);
    void (*make_codes)(const sort_input *input, uint32_t begin, uint32_t count, int32_t *codes);
    void (*map_to_bins)(const sort_input *input, uint32_t begin, uint32_t count, const sort_mapping *mapping,
                        uint32_t *bins, uint32_t *words);

    // Writes the indices of up to `max_small` keys, in stable sorted order.
    void (*sort_small)(const sort_input *input, uint32_t count, uint32_t *order);

    // Sorts the words in `order`, which are grouped by bin, and replaces each with its key's index. A bin of
    // more than `max_small` words is converted but not sorted. The words of a "light" bin, of up to
    // SORT_MAX_LIGHT_BLOCKS blocks, may be in any order, and the others must be in order of position. `ends`
    // has the end of each bin, followed by SORT_MAX_LANES times INT32_MAX.
    void (*sort_bins)(const sort_input *input, const sort_mapping *mapping, const uint32_t *ends,
                      uint32_t *order);
} sort_kernels;

GSYS_SIMD_DECLARE(extern const sort_kernels, gsys_sort_kernels);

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

// A key as it is stored. Keys with the same bits have the same code.
static inline uint32_t sort_bits_at(sort_input input, size_t position) {
    uint32_t bits;
    size_t stride = input.kind == SORT_PAIRS ? sizeof(sort_pair) : sizeof bits;
    memcpy(&bits, (const uint8_t *)input.data + position * stride, sizeof bits);
    return bits;
}

static inline int32_t sort_code_at(sort_input input, size_t position) {
    uint32_t bits = sort_bits_at(input, position) ^ input.xor_mask;
    return input.kind == SORT_FLOATS ? sort_code_of_float(bits) : (int32_t)bits;
}

// The difference of the bounds, which may exceed INT32_MAX.
static inline uint32_t sort_span_of(sort_bounds bounds) {
    return (uint32_t)bounds.high - (uint32_t)bounds.low;
}

// The fewest low bits that hold every position below `count`, which is at least 2.
static inline uint32_t sort_position_mask_for(uint32_t count) {
    return (2u << gsys_highest_bit(count - 1)) - 1;
}

// Whether a level that is shifted left into a word loses bits to the position.
static inline bool sort_word_drops_bits(uint32_t shift, uint32_t position_mask) {
    return (position_mask >> shift) != 0;
}

#endif
