// The chunk cache, which leads from a cell's coordinates to its value in two memory reads.
//
// Each layer has a direct-mapped table: a chunk's coordinates determine the one entry that can hold it. In a
// bounded world with no more chunks than entries, every chunk has an entry to itself. Elsewhere two chunks
// may collide, and the one that came later is found through the hash map `chunk_by_key` instead. The entries
// hold pointers, so the cache is not part of the state, and is rebuilt when a snapshot replaces the state.
//
// Random reads are two to seven times as fast as through the hash map, and lines of sight a third faster or
// more (the benchmarks grid/reads and grid/sight).
#ifndef GSYS_GRID_CHUNK_CACHE_H
#define GSYS_GRID_CHUNK_CACHE_H

#include "core/containers/array.h"

#include <gsys/grid.h>

// One layer of one chunk, clipped to the grid's bounds.
typedef struct grid_cache_entry {
    const uint8_t *values;  // points at the value of cell (x0, y0)
    int32_t x0, y0;         // in cells
    uint16_t width, height; // 0 in an empty entry
    uint32_t index_mask;    // all ones if the layer is dense; 0 if it is uniform, so every cell has index 0
} grid_cache_entry;

// Dividing by the chunk edge is done by multiplying with its reciprocal, which has this many fraction bits.
#define GRID_RECIPROCAL_BITS 44

// The constants that map a cell to an index in a table.
typedef struct grid_cache_mapping {
    uint32_t bias;       // a multiple of the chunk edge, which is added to make a coordinate positive
    uint64_t reciprocal; // of the chunk edge, rounded up
    uint64_t columns;    // the entries from one row of chunks to the next
    uint64_t mask;       // the size of a table, minus 1
} grid_cache_mapping;

typedef struct grid_chunk_cache {
    grid_cache_mapping mapping;
    grid_cache_entry *tables[GSYS_GRID_MAX_LAYERS]; // by layer; they point into `storage`
    GSYS_ARRAY(grid_cache_entry) storage;
    uint32_t table_size;   // a power of two
    uint32_t retry_cursor; // see gsys_grid_retry_uncached_chunks
} grid_chunk_cache;

// The multiplications may overflow, but lose only bits that the mask would drop. A few of the lowest
// coordinates wrap around when the bias is added, which only causes a cache miss.
static inline size_t grid_cache_index(const grid_cache_mapping *mapping, int32_t x, int32_t y) {
    uint64_t column = ((uint32_t)x + mapping->bias) * mapping->reciprocal >> GRID_RECIPROCAL_BITS;
    uint64_t row = ((uint32_t)y + mapping->bias) * mapping->reciprocal >> GRID_RECIPROCAL_BITS;
    return (size_t)((row * mapping->columns + column) & mapping->mask);
}

// The entry that a cell maps to. It may be empty or hold another chunk: test it with grid_entry_contains.
static inline const grid_cache_entry *grid_cache_probe(const grid_chunk_cache *cache, uint32_t layer,
                                                       int32_t x, int32_t y) {
    return &cache->tables[layer][grid_cache_index(&cache->mapping, x, y)];
}

static inline bool grid_entry_contains(const grid_cache_entry *entry, int32_t x, int32_t y) {
    return (uint32_t)x - (uint32_t)entry->x0 < entry->width &&
           (uint32_t)y - (uint32_t)entry->y0 < entry->height;
}

// A cell's index in the entry's `values`.
static inline uint32_t grid_entry_cell_index(const grid_cache_entry *entry, uint32_t edge, int32_t x,
                                             int32_t y) {
    uint32_t column = (uint32_t)x - (uint32_t)entry->x0, row = (uint32_t)y - (uint32_t)entry->y0;
    return (row * edge + column) & entry->index_mask;
}

gsys_result gsys_grid_reserve_cache(gsys_grid *grid, uint64_t chunk_count, uint32_t layer_count);
void gsys_grid_rebuild_cache(gsys_grid *grid);

// Writes a chunk's entries, unless another chunk occupies them. Call it whenever one of the chunk's layers
// moves in memory, or becomes dense or uniform.
void gsys_grid_cache_chunk(gsys_grid *grid, uint32_t chunk_index);
void gsys_grid_uncache_chunk(gsys_grid *grid, int32_t chunk_x, int32_t chunk_y);

// Tries to cache a few chunks, taking all of them in turn. It is called after each unload, so that a chunk
// that once collided does not stay uncached for ever.
void gsys_grid_retry_uncached_chunks(gsys_grid *grid);

// Builds the entry for the heights of a cell's chunk, without using the cache. The cell must be within the
// bounds. The entry's `values` is NULL if the chunk is not loaded.
void gsys_grid_build_height_entry(const gsys_grid *grid, int32_t x, int32_t y, grid_cache_entry *entry);

#if GSYS_ASSERTS
// Asserts that every entry in use matches the loaded chunk that it describes.
void gsys_grid_validate_cache(const gsys_grid *grid);
#endif

#endif
