// The kernels of the bucket sort, for any vector width. kernels.h describes each.
#include "kernels.h"

#include "network.inl"
#include "quantise.inl"
#include "words.inl"

const sort_kernels VEC_NAME(gsys_sort_kernels) = {.block_size = NETWORK_BLOCK,
                                                  .max_small = MAX_SMALL,
                                                  .max_unbinned = MAX_UNBINNED,
                                                  .find_bounds = find_bounds,
                                                  .make_codes = make_codes,
                                                  .map_to_bins = map_to_bins,
                                                  .sort_small = sort_small,
                                                  .sort_bins = sort_bins};
