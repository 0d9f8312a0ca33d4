// Checkpoints that cost by the change.
//
// The bulk of a grid is its chunks, the pages of its sky and its obstacles. A checkpoint keeps its own mirror
// of these from one take to the next, and the grid notes when each was last written. Whatever has not been
// written since the two were last alike is alike still, and is passed over. A restore is a write like any
// other.
#ifndef GSYS_GRID_DELTA_CHECKPOINT_H
#define GSYS_GRID_DELTA_CHECKPOINT_H

#include "core/containers/map.h"
#include "core/serial/instance.h"

#define GRID_WRITES_GROUP 64

// When each item of an array, and any in each group of them, was last written, by the grid's `last_stamp`.
typedef struct grid_writes {
    gsys_u64s items, groups;
} grid_writes;

// None of this is state: it outlives loads and restores.
typedef struct grid_written {
    grid_writes chunks, pages;
    uint64_t obstacles;
    uint64_t layout;  // when a chunk last came or went
    gsys_map mirrors; // the addresses of those that have been taken from this grid
} grid_written;

gsys_result gsys_grid_writes_room(gsys_env *env, grid_writes *writes, uint32_t total);

static inline void grid_note_write(grid_writes *writes, uint32_t item, uint64_t stamp) {
    writes->items.data[item] = writes->groups.data[item / GRID_WRITES_GROUP] = stamp;
}

// The first item from `item` on that was written after `since`, or GSYS_NONE.
uint32_t gsys_grid_next_write(const grid_writes *writes, uint32_t item, uint64_t since);

void gsys_grid_free_written(gsys_env *env, grid_written *written);

extern const gsys_delta_hooks gsys_grid_mirroring;

#endif
