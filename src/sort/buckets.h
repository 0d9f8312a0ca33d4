// The sort of 32-bit keys that all the others rest on.
#ifndef GSYS_SORT_BUCKETS_H
#define GSYS_SORT_BUCKETS_H

#include "kernels.h"

#include "core/env.h"

// The scratch bytes that sorting `count` keys needs. It never falls as `count` rises.
uint64_t gsys_sort_scratch_size(const gsys_env *env, uint32_t count);

// Writes the order of the host's keys. It runs in the default floating-point mode, and cannot fail.
void gsys_sort_by_buckets(const gsys_env *env, const sort_input *keys, uint32_t count, void *scratch,
                          uint32_t *order);

#endif
