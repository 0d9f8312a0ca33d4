// A direction table.
//
// Opposite directions share an axis. For each axis the table gives each item a level: the rank of its depth,
// with equal depths (or those within the tolerance) at one level. A counting sort by level, either way round,
// then gives the stable order. Neighbours have similar levels on every axis, so each item names an earlier
// item near it as its parent, and a level is stored as the difference from the parent's.
//
// Stream 0 holds how far back each parent is, less one; stream 1 + axis holds the differences, zigzagged.
// Item 0's parent stands at level 0. A stream is blocks of TABLE_BLOCK numbers, from the lowest bit up:
// 5 bits of k, then each number in the exponential Golomb code of order k (Teuhola, 1978).
#ifndef GSYS_SORT_TABLE_H
#define GSYS_SORT_TABLE_H

#include "state.h"

enum {
    TABLE_MOST_AXES = 13,
    TABLE_OCTANT_AXES = 4, // the first ones
    TABLE_BLOCK = 64,
    TABLE_K_BITS = 5,
    TABLE_PADDING = 24 // zero bytes after the last stream, so that a reader can load whole words
};

struct gsys_sort_table {
    gsys_env env;
    uint32_t count;
    uint32_t axes;
    uint32_t levels[TABLE_MOST_AXES];
    uint32_t ends[1 + TABLE_MOST_AXES]; // of the streams, in bytes
    gsys_bytes streams;
    uint64_t hash; // of the stored form, and never 0
};

// table.c
gsys_sort_table *gsys_sort_table_allocate(const gsys_sort *sort, gsys_result *result);

// Pads the streams and sets the hash.
gsys_result gsys_sort_table_seal(gsys_sort_table *table);

// Writes each item's level on an axis, and counts the items at each. Returns false for a damaged table.
bool gsys_sort_table_decode(const gsys_sort_table *table, uint32_t axis, uint32_t *levels, uint32_t *counts);

// directions.c. Direction 2 * axis looks along the axis, and the next one against it.
sort_camera gsys_sort_table_camera(uint32_t direction);

#endif
