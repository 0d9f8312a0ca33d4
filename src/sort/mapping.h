// Chooses the map from keys to bins for the bucket sort. See mapping.c.
#ifndef GSYS_SORT_MAPPING_H
#define GSYS_SORT_MAPPING_H

#include "kernels/kernels.h"

// Each of these maps `count` keys to at most `max_bins` bins, which is from 32 to half the count. They return
// false if all the keys are equal.

// For the host's keys. It reads only a sample of them, unless the sample's keys are nearly all equal.
bool gsys_sort_estimate_mapping(const sort_kernels *kernels, const sort_input *keys, uint32_t count,
                                uint32_t max_bins, sort_mapping *mapping);

// Divides the exact range of the codes, so each bin spans at most a sixteenth of it.
bool gsys_sort_exact_mapping(const sort_kernels *kernels, const sort_input *input, uint32_t count,
                             uint32_t max_bins, sort_mapping *mapping);

#endif
