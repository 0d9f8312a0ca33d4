// A general in-place sort for the library's internal arrays. It replaces qsort, which may allocate and which
// orders ties differently on each platform.
#ifndef GSYS_CORE_INTROSORT_H
#define GSYS_CORE_INTROSORT_H

#include "core/compiler.h"

// Ascending, in place, O(n log n) at worst.
void gsys_introsort_u32(uint32_t *values, uint32_t count);
void gsys_introsort_u64(uint64_t *values, uint32_t count);

// Sorts ids by `before`, which must be a strict total order: break ties by the ids, if by nothing else.
typedef bool gsys_before_fn(const void *context, uint32_t a, uint32_t b);
void gsys_introsort_ids(uint32_t *ids, uint32_t count, gsys_before_fn *before, const void *context);

#endif
