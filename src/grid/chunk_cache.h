// The chunk cache, which leads from a cell's coordinates to its value without the hash map.
//
// The cache is direct-mapped: a chunk's coordinates determine the one "slot" that can hold it. A slot has a
// tag, which says which chunk is there, and an entry for each layer, which points at that chunk's values. The
// entries of an empty slot point at the layers' defaults. The slots form a rectangle that tiles the world.
//
// The "window" is a rectangle of chunks that contains all the loaded ones, and is no larger than the
// rectangle of slots. No two of its chunks collide, so a read need not test the tag, and takes its slot from
// two tables, one for each axis. That is what the inline readers of grid.h do.
//
// While the loaded chunks are too far apart, there is no window. The slots then form a square, and a read
// computes its slot and tests the tag. Of two chunks that collide, the one that came later is found through
// the hash map `chunk_by_key`.
//
// The entries hold pointers, so the cache is not part of the state, and is rebuilt when a snapshot replaces
// the state.
#ifndef GSYS_GRID_CHUNK_CACHE_H
#define GSYS_GRID_CHUNK_CACHE_H

#include "core/containers/array.h"

#include <gsys/grid.h>

// The cells of the chunk in a slot, clipped to the grid's bounds.
typedef struct grid_cache_tag {
    int32_t x0, y0;
    uint16_t width, height; // 0 in an empty slot
    uint32_t chunk_index;
} grid_cache_tag;

// Dividing by the chunk edge is done by multiplying with its reciprocal, which has this many fraction bits.
#define GRID_RECIPROCAL_BITS 44

// The constants that map a cell to a slot where there is no window.
typedef struct grid_cache_mapping {
    int64_t bias;        // a multiple of the chunk edge, which is added to make a coordinate positive
    uint64_t reciprocal; // of the chunk edge, rounded up
    uint64_t columns;    // the slots from one row of chunks to the next
    uint64_t mask;       // the number of slots, minus 1
} grid_cache_mapping;

typedef struct grid_window {
    int32_t x0, y0;
    uint32_t width, height; // in cells; 0 if there is no window
    // By cell, from (x0, y0). A column's value plus a row's is the slot times the size of an entry.
    const uint32_t *columns, *rows;
    uint32_t slot_columns, slot_rows; // the size of the rectangle of slots; 0 if there is no window
} grid_window;

// All that a read needs of one layer, in one place.
typedef struct grid_cached_layer {
    uint32_t default_bits; // the entry of an empty slot points here
    uint32_t type;
    gsys_grid_reader reader; // the host keeps a pointer to this
} grid_cached_layer;

typedef struct grid_chunk_cache {
    grid_window window;
    grid_cache_mapping mapping;
    GSYS_ARRAY(grid_cache_tag) tags;            // by slot; the count is a power of two
    GSYS_ARRAY(gsys_grid_reader_entry) entries; // by layer, and then by slot
    gsys_u32s axis_tables;                      // the window's `columns`, and then its `rows`
    gsys_grid_rect extent;  // in chunks; it contains every loaded chunk, and is the window if there is one
    bool may_regain_window; // there is no window, but a chunk at the edge of `extent` has been unloaded
    uint32_t retry_cursor;  // see gsys_grid_retry_uncached_chunks
    grid_cached_layer layers[GSYS_GRID_MAX_LAYERS];
} grid_chunk_cache;

static inline bool grid_has_window(const grid_chunk_cache *cache) {
    return cache->window.width != 0;
}

// ---- Finding a cell's slot ----
//
// A slot is given as an "offset": its number times the size of an entry.

static inline bool grid_window_contains(const grid_window *window, int32_t x, int32_t y) {
    return (uint32_t)x - (uint32_t)window->x0 < window->width &&
           (uint32_t)y - (uint32_t)window->y0 < window->height;
}

static inline size_t grid_window_offset(const grid_window *window, int32_t x, int32_t y) {
    GSYS_ASSERT(grid_window_contains(window, x, y));
    return window->columns[(uint32_t)x - (uint32_t)window->x0] +
           window->rows[(uint32_t)y - (uint32_t)window->y0];
}

// The multiplications may overflow, but lose only bits that the mask would drop.
static inline size_t grid_mapped_offset(const grid_cache_mapping *mapping, int32_t x, int32_t y) {
    uint64_t column = (uint64_t)(x + mapping->bias) * mapping->reciprocal >> GRID_RECIPROCAL_BITS;
    uint64_t row = (uint64_t)(y + mapping->bias) * mapping->reciprocal >> GRID_RECIPROCAL_BITS;
    return (size_t)((row * mapping->columns + column) & mapping->mask) * sizeof(gsys_grid_reader_entry);
}

// The slot that a cell maps to. It may be empty, and outside a window it may hold another chunk.
static inline size_t grid_cache_offset(const grid_chunk_cache *cache, int32_t x, int32_t y) {
    return GSYS_LIKELY(grid_window_contains(&cache->window, x, y))
               ? grid_window_offset(&cache->window, x, y)
               : grid_mapped_offset(&cache->mapping, x, y);
}

static inline grid_cache_tag *grid_tag_at(const grid_chunk_cache *cache, size_t offset) {
    return &cache->tags.data[offset / sizeof(gsys_grid_reader_entry)];
}

static inline bool grid_tag_contains(const grid_cache_tag *tag, int32_t x, int32_t y) {
    return (uint32_t)x - (uint32_t)tag->x0 < tag->width && (uint32_t)y - (uint32_t)tag->y0 < tag->height;
}

static inline const gsys_grid_reader_entry *grid_entry_at(const void *layer_entries, size_t offset) {
    return (const void *)((const char *)layer_entries + offset);
}

// Finds a layer's entry for the chunk that contains a cell. Returns false if that chunk is not cached.
static GSYS_ALWAYS_INLINE bool grid_find_entry(const grid_chunk_cache *cache, uint32_t layer, int32_t x,
                                               int32_t y, const gsys_grid_reader_entry **entry) {
    const grid_cached_layer *cached = &cache->layers[layer];
    if (GSYS_LIKELY(grid_window_contains(&cache->window, x, y))) {
        *entry = grid_entry_at(cached->reader.entries, grid_window_offset(&cache->window, x, y));
        return (*entry)->values != &cached->default_bits;
    }
    size_t offset = grid_mapped_offset(&cache->mapping, x, y);
    *entry = grid_entry_at(cached->reader.entries, offset);
    return grid_tag_contains(grid_tag_at(cache, offset), x, y);
}

// A cell's index in the `values` of its chunk's entry.
static inline uint32_t grid_value_index(const gsys_grid_reader_entry *entry, uint32_t edge, int32_t x,
                                        int32_t y) {
    return ((uint32_t)y * edge + (uint32_t)x - entry->origin) & entry->index_mask;
}

// ---- Reading many cells of one chunk ----

// One layer of one chunk, clipped to the grid's bounds: a slot's tag together with one of its entries.
typedef struct grid_cache_entry {
    const uint8_t *values;  // points at the value of cell (x0, y0)
    int32_t x0, y0;         // in cells
    uint16_t width, height; // 0 if the slot is empty
    uint32_t index_mask;    // all ones if the layer is dense; 0 if it is uniform, so every cell has index 0
} grid_cache_entry;

// What the slot of a cell holds. It may be empty or another chunk: test it with grid_entry_contains.
static inline grid_cache_entry grid_cache_probe(const grid_chunk_cache *cache, uint32_t layer, int32_t x,
                                                int32_t y) {
    size_t offset = grid_cache_offset(cache, x, y);
    const grid_cache_tag *tag = grid_tag_at(cache, offset);
    const gsys_grid_reader_entry *entry = grid_entry_at(cache->layers[layer].reader.entries, offset);
    return (grid_cache_entry){entry->values, tag->x0, tag->y0, tag->width, tag->height, entry->index_mask};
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

// Builds the entry for the heights of a cell's chunk, without using the cache. The cell must be within the
// bounds. The entry's `values` is NULL if the chunk is not loaded.
grid_cache_entry gsys_grid_build_height_entry(const gsys_grid *grid, int32_t x, int32_t y);

// ---- Keeping the cache up to date (chunk_cache.c) ----

gsys_result gsys_grid_reserve_cache(gsys_grid *grid, uint64_t chunk_count, uint32_t layer_count);

// Gives a new layer its reader, and empty entries. Every chunk must then be cached again.
void gsys_grid_prepare_layer_cache(gsys_grid *grid, uint32_t layer);

// Call this when all of the chunks may have changed or moved.
void gsys_grid_rebuild_cache(gsys_grid *grid);
void gsys_grid_free_cache(gsys_grid *grid);

// Fits the window to the loaded chunks. It costs O(chunks).
void gsys_grid_fit_window(gsys_grid *grid);

// Fills a chunk's slot, unless another chunk occupies it. Call it whenever the chunk's index changes, and
// whenever one of its layers moves in memory, or becomes dense or uniform.
void gsys_grid_cache_chunk(gsys_grid *grid, uint32_t chunk_index);
void gsys_grid_uncache_chunk(gsys_grid *grid, int32_t chunk_x, int32_t chunk_y);

// Tries to cache a few chunks, taking all of them in turn. It is called after each unload, so that a chunk
// that once collided does not stay uncached for ever.
void gsys_grid_retry_uncached_chunks(gsys_grid *grid);

#if GSYS_ASSERTS
// Asserts that every slot in use matches the loaded chunk that it describes, and that the window is sound.
void gsys_grid_validate_cache(const gsys_grid *grid);
#endif

#endif
