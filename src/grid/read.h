// Read-only access to a grid, for pathfinding. src/paths includes no other private header of the grid, and
// the grid's struct stays opaque here.
//
// A chunk is "available" if it is loaded and is not leaving (about to be unloaded). Pathfinding treats every
// other chunk as not loaded. A chunk index, and any pointer returned here, is valid until the grid next
// changes.
#ifndef GSYS_GRID_READ_H
#define GSYS_GRID_READ_H

#include "core/containers/array.h"

#include <gsys/grid.h>

// ---- Shape and layers ----

gsys_grid_rect gsys_grid_get_bounds(const gsys_grid *grid); // every 32-bit cell, if the grid is unbounded
uint32_t gsys_grid_get_chunk_edge(const gsys_grid *grid);

// The coordinates of the chunks that contain these cells.
gsys_grid_rect gsys_grid_get_chunk_range(const gsys_grid *grid, gsys_grid_rect cells);

// Whether the layer exists and holds integers.
bool gsys_grid_is_integer_layer(const gsys_grid *grid, uint32_t layer);

// The hash of a layer's name, and the layer with that hash (or GSYS_NONE). Unlike a layer's number, the hash
// is the same after a snapshot is loaded.
uint64_t gsys_grid_get_layer_hash(const gsys_grid *grid, uint32_t layer);
uint32_t gsys_grid_find_layer_by_hash(const gsys_grid *grid, uint64_t hash);

// ---- Chunks ----

typedef struct grid_chunk_info {
    int32_t x, y;
    uint64_t content_stamp; // changes whenever the cells do, and is never reused, even after a rollback
    bool is_available;
    bool may_have_obstacles;
} grid_chunk_info;

// The loaded chunks have the indices from 0 up to this count.
uint32_t gsys_grid_get_chunk_count(const gsys_grid *grid);
grid_chunk_info gsys_grid_get_chunk_info(const gsys_grid *grid, uint32_t chunk_index);

// The index of a chunk, or GSYS_NONE if it is not available.
uint32_t gsys_grid_find_available_chunk(const gsys_grid *grid, int32_t chunk_x, int32_t chunk_y);

// ---- Cells ----

// One layer of one chunk.
typedef struct grid_layer_view {
    const uint8_t *values; // edge * edge of them, row by row; NULL if every cell holds `uniform_bits`
    uint32_t uniform_bits;
    uint32_t type;
    uint32_t shift; // a value takes 1 << shift bytes
} grid_layer_view;

grid_layer_view gsys_grid_get_layer_view(const gsys_grid *grid, uint32_t layer, uint32_t chunk_index);

// Reads a value from a layer's cells, and returns its bits in the low bytes.
static inline uint32_t grid_bits_at(const uint8_t *values, uint32_t shift, size_t cell_index) {
    uint16_t bits16;
    uint32_t bits32;
    if (shift == 0) return values[cell_index];
    if (shift == 1) {
        memcpy(&bits16, values + cell_index * 2, sizeof bits16);
        return bits16;
    }
    memcpy(&bits32, values + cell_index * 4, sizeof bits32);
    return bits32;
}

// The integer that a cell's bits stand for.
static inline int64_t grid_bits_to_integer(uint32_t type, uint32_t bits) {
    if (type == GSYS_GRID_I8) return (int8_t)bits;
    if (type == GSYS_GRID_I16) return (int16_t)bits;
    return type == GSYS_GRID_I32 ? (int64_t)(int32_t)bits : (int64_t)bits;
}

// The value of a cell in a layer of integers.
static inline int64_t grid_view_integer(const grid_layer_view *view, uint32_t cell_index) {
    uint32_t bits = view->values ? grid_bits_at(view->values, view->shift, cell_index) : view->uniform_bits;
    return grid_bits_to_integer(view->type, bits);
}

// `bytes` has a byte for each of `cells`, which lie in one chunk. Zeroes the bytes of cells under an
// obstacle.
void gsys_grid_zero_under_obstacles(const gsys_grid *grid, gsys_grid_rect cells, uint8_t *bytes,
                                    size_t row_stride);

// ---- Following changes ----
//
// Remember the grid's counters, and later read the journal from that `change_count` up to the new one. After
// a restore, or when the journal does not reach back that far, any cell may have changed: compare stamps.

typedef struct grid_change_counters {
    uint64_t change_count; // logical state: it is saved and hashed
    // Counts snapshot loads and checkpoint restores. Use it to drop caches, and never to decide a result.
    uint64_t restore_count;
    uint64_t last_stamp;      // of the latest write to any chunk
    uint64_t chunk_set_stamp; // of the latest load or unload of a chunk
} grid_change_counters;

// An entry of the journal: cells whose values may have changed. A change to the terrain or to an obstacle
// also includes the height and steepness layers, with a rectangle that covers all three. Loading or unloading
// a chunk includes every layer, over the chunk and a border of one cell. A chunk that starts or stops leaving
// includes every layer, over its own cells.
typedef struct grid_change {
    gsys_grid_rect rect; // within the bounds
    uint32_t layers;     // a bit for each
} grid_change;

#define GRID_ALL_LAYERS 0xFFFFFFFFu

grid_change_counters gsys_grid_get_change_counters(const gsys_grid *grid);

// Whether the journal still holds every change from number `first` on.
bool gsys_grid_journal_reaches(const gsys_grid *grid, uint64_t first);
const grid_change *gsys_grid_get_change(const gsys_grid *grid, uint64_t number);

// Returns the index of the first chunk, from `chunk_index` on, that was written after `stamp`, or GSYS_NONE.
uint32_t gsys_grid_next_written_chunk(const gsys_grid *grid, uint32_t chunk_index, uint64_t stamp);

#endif
