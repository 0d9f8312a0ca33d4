// A direction table: the precomputed draw orders of a static mesh for 8 or 26 view directions, compressed.
// table_bake.c builds one, table.c decodes and serializes it, and table_follow.c gives its orders to a list.
//
// Opposite directions share an axis. For each axis, the table gives each item a level: the rank of its depth,
// where items of equal depth (or within the tolerance) share a level. A counting sort by level, ascending or
// descending, then gives the stable order for either direction.
//
// The levels are delta-coded. Items that are close in space have similar levels on every axis. So each item
// has a parent, which is a nearby item with a lower index, and only the difference from the parent's level is
// kept. Item 0 has no parent, and its difference is from level 0.
//
// Stream 0 holds each item's index minus its parent's, minus 1. Stream 1 + axis holds the differences of
// levels, zigzag-coded. A stream is a sequence of blocks of TABLE_BLOCK_SIZE numbers, packed from the lowest
// bit up. A block is 5 bits of k, and then each number in the exponential Golomb code of order k (Teuhola,
// 1978).
#ifndef GSYS_SORT_TABLE_H
#define GSYS_SORT_TABLE_H

#include "state.h"

enum {
    TABLE_MAX_AXES = 13,
    TABLE_OCTANT_AXES = 4, // the first axes, which point at the corners of a cube
    TABLE_BLOCK_SIZE = 64,
    TABLE_K_BITS = 5,
    TABLE_PADDING = 24 // zero bytes after the last stream, so that a reader can load whole words
};

struct gsys_sort_table {
    gsys_env env;
    uint32_t count; // of items
    uint32_t axis_count;
    uint32_t level_counts[TABLE_MAX_AXES];    // by axis
    uint32_t stream_ends[1 + TABLE_MAX_AXES]; // the byte offset in `streams` at which each stream ends
    gsys_bytes streams;
    uint64_t hash; // of the serialized form; never 0
};

// ---- table.c ----

gsys_sort_table *gsys_sort_table_allocate(const gsys_sort *sort, gsys_result *result);

// Completes a table whose streams are written: trims and pads their memory, and sets the hash.
gsys_result gsys_sort_table_finish(gsys_sort_table *table);

// Writes each item's level on an axis, and counts the items at each level. Returns false if the
// streams are corrupted.
bool gsys_sort_table_decode(const gsys_sort_table *table, uint32_t axis, uint32_t *levels, uint32_t *counts);

// ---- table_follow.c ----

// Direction 2 * axis looks along the axis, and direction 2 * axis + 1 looks the opposite way.
sort_camera gsys_sort_table_camera(uint32_t direction);

#endif
