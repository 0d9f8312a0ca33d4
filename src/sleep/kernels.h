// The loops of the sleep module that are compiled for each vector width. kernels.inl defines them.
#ifndef GSYS_SLEEP_KERNELS_H
#define GSYS_SLEEP_KERNELS_H

#include "visibility.h"

// Appends the guessed hot index of each move's entity to `move_targets`. Unless that guess is right and the
// move stays inside bounds with a positive slack, it also appends the move's index there to `slow_moves`. The
// positions are doubles, and need not be valid.
typedef void sleep_classify_fn(gsys_sleep *sleep, const sleep_moves *moves);
GSYS_SIMD_DECLARE(sleep_classify_fn, gsys_sleep_classify_moves);

// Writes the visibility changes of a list in ascending order, and returns their number.
typedef uint32_t sleep_scan_fn(const sleep_view *view, const sleep_hot_position *hot_positions,
                               const gsys_u64s *pairs, sleep_change *changes);
GSYS_SIMD_DECLARE(sleep_scan_fn, gsys_sleep_scan_pairs);

// Appends the slots of the observers that can have the region's entity within `reach_factor` times their
// reach. `found` has capacity for all observers.
typedef void sleep_find_fn(const sleep_flat_observers *observers, const sleep_region *region,
                           double reach_factor, gsys_u32s *found);
GSYS_SIMD_DECLARE(sleep_find_fn, gsys_sleep_find_flat_observers);

// Writes the items of a block that a search may reach, and returns their number.
typedef uint32_t sleep_test_block_fn(const sleep_leaf_search *search, const sleep_block *block,
                                     uint32_t *items);
GSYS_SIMD_DECLARE(sleep_test_block_fn, gsys_sleep_test_block);

#define SLEEP_MAX_RANKED 128

// The heart of a rank sort: for each key, counts the keys that are below it. Both arrays have
// SLEEP_MAX_RANKED items, and those past `count` may be overwritten.
typedef void sleep_rank_fn(int32_t *keys, uint32_t count, int32_t *ranks);
GSYS_SIMD_DECLARE(sleep_rank_fn, gsys_sleep_rank);

#endif
