// Delta checkpoints: taking or restoring one copies only what has changed.
//
// Most of a grid's memory, called its bulk here, is its chunks, its max-height pages and its obstacles. Each
// checkpoint keeps its copy of the bulk from one take to the next, and the grid stamps each item whenever it
// is written. An item that has not been written since the grid and the checkpoint were last in sync is still
// the same in both, and is skipped. A restore counts as a write, so that other checkpoints notice it.
#ifndef GSYS_GRID_DELTA_CHECKPOINT_H
#define GSYS_GRID_DELTA_CHECKPOINT_H

#include "core/containers/map.h"
#include "core/serial/instance.h"

#define GRID_STAMP_GROUP 64

// When each item of an array was last written, as a value of the grid's `last_stamp`.
typedef struct grid_stamp_table {
    gsys_u64s items;
    gsys_u64s groups; // the latest stamp among each GRID_STAMP_GROUP items, so that a scan can skip them
} grid_stamp_table;

// This is not part of the state: snapshots and checkpoints do not replace it.
typedef struct grid_write_stamps {
    grid_stamp_table chunks, pages;
    uint64_t obstacles;         // when any obstacle last changed
    uint64_t chunk_set;         // when the set of loaded chunks last changed
    gsys_map known_checkpoints; // the addresses of the checkpoints that were taken from this grid, as keys
} grid_write_stamps;

gsys_result gsys_grid_reserve_stamps(gsys_env *env, grid_stamp_table *table, uint32_t item_count);

static inline void grid_set_stamp(grid_stamp_table *table, uint32_t item, uint64_t stamp) {
    GSYS_ASSERT(item < table->items.count);
    table->items.data[item] = table->groups.data[item / GRID_STAMP_GROUP] = stamp;
}

// Returns the first item from `item` on that was written after the stamp `since`, or GSYS_NONE.
uint32_t gsys_grid_next_written(const grid_stamp_table *table, uint32_t item, uint64_t since);

void gsys_grid_free_write_stamps(gsys_env *env, grid_write_stamps *write_stamps);

// The store revision that a checkpoint refers to.
uint64_t gsys_grid_checkpoint_revision(const void *checkpoint);

extern const gsys_delta_hooks gsys_grid_delta_hooks;

#endif
