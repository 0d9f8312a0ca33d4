// The loops of the sleep module that are compiled for each vector width. kernels.inl defines them.
#ifndef GSYS_SLEEP_KERNELS_H
#define GSYS_SLEEP_KERNELS_H

#include "sleep/visibility.h"

// A kernel may write this many indices past the last that it finds.
#define SLEEP_SPARE_INDICES 4

// Appends to `slow_moves` the moves of a chunk that do not stay inside the bounds or the box of their entity,
// or whose entity is not at their target or needs slow moves. `first` is the chunk's index in its batch. The
// handles are packed, and the positions are doubles. Neither need be valid.
typedef void sleep_classify_fn(gsys_sleep *sleep, const sleep_moves *chunk, uint32_t first);

// This reads the targets from `move_targets`.
GSYS_SIMD_DECLARE(sleep_classify_fn, gsys_sleep_classify_by_bounds);

// This is for a busy world, needs packed positions, and writes the targets. A "run" is SLEEP_RUN_LENGTH moves
// of entities in consecutive slots, from a multiple of that length. Its first target has SLEEP_RUN_BIT.
GSYS_SIMD_DECLARE(sleep_classify_fn, gsys_sleep_classify_by_boxes);

#define SLEEP_RUN_LENGTH 16
#define SLEEP_RUN_BIT 0x80000000u

// Writes the visibility changes of a list in ascending order, and returns their number. `changes` has room
// for the whole list and the spare indices.
typedef uint32_t sleep_scan_fn(const sleep_view *view, const gsys_u64s *pairs, sleep_change *changes);
GSYS_SIMD_DECLARE(sleep_scan_fn, gsys_sleep_scan_pairs);

// Appends the slots of the observers that can have the region's entity within `reach_factor` times their
// reach. `found` has capacity for all observers and the spare indices.
typedef void sleep_find_fn(const sleep_flat_observers *observers, const sleep_region *region,
                           double reach_factor, gsys_u32s *found);
GSYS_SIMD_DECLARE(sleep_find_fn, gsys_sleep_find_flat_observers);

// Writes the items of a block that a search may reach, and returns their number.
typedef uint32_t sleep_test_block_fn(const sleep_leaf_search *search, const sleep_block *block,
                                     uint32_t *items);
GSYS_SIMD_DECLARE(sleep_test_block_fn, gsys_sleep_test_block);

#define SLEEP_MAX_RANKED 128

// For each key, counts the keys that are below it, which is its index in a rank sort. Both arrays have
// SLEEP_MAX_RANKED items, and the ranks past `count` are meaningless.
typedef void sleep_rank_fn(const int32_t *keys, uint32_t count, int32_t *ranks);
GSYS_SIMD_DECLARE(sleep_rank_fn, gsys_sleep_rank);

// Puts each of `count` coordinates of anchors ahead of its entity's, in the direction in which that has moved
// from the old anchor, and less than `half_side` from it.
typedef void sleep_move_anchors_fn(const double *positions, double *anchors, size_t count, double half_side);
GSYS_SIMD_DECLARE(sleep_move_anchors_fn, gsys_sleep_move_anchors);

#endif
