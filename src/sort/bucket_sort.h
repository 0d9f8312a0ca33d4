// The stable sort of 32-bit keys, on which every immediate sort in this module is built. See bucket_sort.c.
#ifndef GSYS_SORT_BUCKET_SORT_H
#define GSYS_SORT_BUCKET_SORT_H

#include "sort/kernels/kernels.h"

#include "core/env.h"

// The bytes of scratch memory that sorting `count` keys needs. It never falls as `count` rises.
uint64_t gsys_sort_scratch_size(const gsys_env *env, uint32_t count);

// Writes the keys' indices in sorted order. It cannot fail. The default floating-point mode must be set.
void gsys_sort_by_buckets(const gsys_env *env, const sort_input *keys, uint32_t count, void *scratch,
                          uint32_t *order);

#endif
