// Shortcuts: from a cell's coordinates to its value in two loads.
//
// Each layer has a direct-mapped table, onto which the plane of chunks is wrapped. A bounded world that fits
// has a place for every chunk. Elsewhere two chunks may want one place, and the loser is found through the
// map of slots. The tables hold addresses, so they are a cache outside the state, and are built again when
// that is replaced.
#ifndef GSYS_GRID_CHUNK_CACHE_H
#define GSYS_GRID_CHUNK_CACHE_H

#include "core/containers/array.h"

#include <gsys/grid.h>

// The part of a chunk's plane that lies within the bounds.
typedef struct grid_shortcut {
    const uint8_t *values;
    int32_t x0, y0;
    uint16_t width, height; // 0 in an empty place
    uint32_t index_mask;    // 0 if the plane is uniform
} grid_shortcut;

typedef struct grid_wrap {
    uint32_t bias;       // a multiple of the edge that makes a coordinate positive
    uint64_t reciprocal; // 2^44 / edge, rounded up
    uint64_t columns;
    uint64_t mask; // the size of a table, less 1
} grid_wrap;

typedef struct grid_shortcuts {
    grid_wrap wrap;
    grid_shortcut *tables[GSYS_GRID_MAX_LAYERS]; // in `storage`
    GSYS_ARRAY(grid_shortcut) storage;
    uint32_t size;  // of a table
    uint32_t sweep; // the next slot to offer a place that has come free
} grid_shortcuts;

// Overflow loses only bits that are not used. A few of the lowest coordinates wrap, and merely miss their
// place.
static inline size_t grid_place_of(const grid_wrap *wrap, int32_t x, int32_t y) {
    uint64_t column = ((uint32_t)x + wrap->bias) * wrap->reciprocal >> 44;
    uint64_t row = ((uint32_t)y + wrap->bias) * wrap->reciprocal >> 44;
    return (size_t)((row * wrap->columns + column) & wrap->mask);
}

// The shortcut in a cell's place may be another chunk's.
static inline bool grid_shortcut_leads_to(const grid_shortcut *shortcut, int32_t x, int32_t y) {
    return (uint32_t)x - (uint32_t)shortcut->x0 < shortcut->width &&
           (uint32_t)y - (uint32_t)shortcut->y0 < shortcut->height;
}

static inline uint32_t grid_shortcut_index(const grid_shortcut *shortcut, uint32_t edge, int32_t x,
                                           int32_t y) {
    return (((uint32_t)y - (uint32_t)shortcut->y0) * edge + ((uint32_t)x - (uint32_t)shortcut->x0)) &
           shortcut->index_mask;
}

#endif
