// The interface of kernels.inl, which has the inner loops of queries, and the types that those loops work on.
#ifndef GSYS_INDEX_KERNELS_H
#define GSYS_INDEX_KERNELS_H

#include "index/filter.h"

// The words from `first` up to `end`.
typedef struct index_word_range {
    uint32_t first, end;
} index_word_range;

static inline index_word_range index_all_words(const index_state *state) {
    return (index_word_range){0, index_word_count(state)};
}

// A bit for each word of a block that is in the range. The block must overlap the range.
static inline uint64_t index_words_in_range(index_word_range range, uint32_t block) {
    uint64_t words = UINT64_MAX;
    if (GSYS_UNLIKELY(block * INDEX_BLOCK_WORDS < range.first)) words <<= range.first % INDEX_BLOCK_WORDS;
    if (GSYS_UNLIKELY(block == range.end / INDEX_BLOCK_WORDS)) words &= index_bit(range.end) - 1;
    return words;
}

enum {
    INDEX_BATCH_WORDS = 256,
    INDEX_BATCH_TARGET = INDEX_BATCH_WORDS - INDEX_BLOCK_WORDS // the last block may pass the target
};

typedef struct index_batch {
    uint32_t count;
    uint32_t words[INDEX_BATCH_WORDS]; // indices of words, ascending
    uint64_t bits[INDEX_BATCH_WORDS];  // for each word, the slots that have not been ruled out
} index_batch;

// A request to list the matches in a range, which does not pass the last slot's word.
typedef struct index_listing {
    const index_filter *filter;
    index_word_range range;
    index_output output;
    uint64_t *out;
    uint32_t capacity; // matches beyond it are only counted
    uint32_t stop_at;  // listing may stop once it has counted this many
} index_listing;

// The functions of kernels.inl for one vector width.
typedef struct index_kernels {
    // list_blocks is faster than a scan if at least 1 word in this many could hold a match.
    uint32_t max_words_per_candidate;

    // For 1 to 64 items: sets bit i of the result if a[i] and b[i] have a bit in common.
    uint64_t (*find_overlap)(const uint64_t *a, const uint64_t *b, uint32_t count);

    uint32_t (*count_batch)(const index_batch *batch);

    // Appends a batch without empty words to a list of `total` matches, and returns the new total.
    uint32_t (*list_batch)(const index_state *state, const index_listing *listing, const index_batch *batch,
                           uint32_t total);

    // Evaluates the whole query in each block in turn, and returns the number of matches. The smallest set of
    // `all`, if there is one, must be a bitmap.
    uint32_t (*list_blocks)(const index_state *state, const index_listing *listing);
} index_kernels;

typedef const index_kernels *index_kernels_fn(void);
GSYS_SIMD_DECLARE(index_kernels_fn, gsys_index_kernels);

#endif
