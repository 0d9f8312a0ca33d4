// Chooses the map from keys to bins for the bucket sort. See mapping.c.
#ifndef GSYS_SORT_MAPPING_H
#define GSYS_SORT_MAPPING_H

#include "sort/kernels/kernels.h"

enum {
    SORT_MIN_KEYS_PER_BIN = 2,
    SORT_MAX_BINS = 32768
};

// No mapping of `count` keys has more bins than this.
static inline uint32_t sort_max_bins_for(uint32_t count) {
    return GSYS_MIN(count / SORT_MIN_KEYS_PER_BIN, SORT_MAX_BINS);
}

// These two return false if all the keys are equal.

// Divides the exact range of the codes into at most `max_bins` bins. That is at least 32, so no bin spans
// more than a sixteenth of the range.
bool gsys_sort_exact_mapping(const sort_kernels *kernels, const sort_input *input, uint32_t count,
                             uint32_t max_bins, sort_mapping *mapping);

// Maps the host's keys to about `usual_bins` bins, or to more if the keys are clustered. It reads only a
// sample, unless the sample's keys are nearly all equal.
bool gsys_sort_estimate_mapping(const sort_kernels *kernels, const sort_input *keys, uint32_t count,
                                uint32_t usual_bins, sort_mapping *mapping);

#endif
