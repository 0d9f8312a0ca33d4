// A spatial index of rectangles: a hierarchical spatial hash with loose buckets. The grid has three, to find
// the obstacles, the watches and the anchors that overlap an area. A zeroed struct is an empty index.
//
// Each level's buckets are twice as wide as those of the level below. A rectangle is in exactly one bucket:
// the one that contains its low corner, on the finest level whose buckets are at least as large as the
// rectangle. It therefore extends at most one bucket further, and inserting or removing it is O(1) whatever
// its size.
//
// The order in which a query returns rectangles depends on the order of earlier edits, so no result may
// depend on it.
#ifndef GSYS_GRID_RECT_INDEX_H
#define GSYS_GRID_RECT_INDEX_H

#include "core/containers/map.h"
#include "rect.h"

#define GRID_FINEST_BUCKET_BITS 4 // the buckets of level 0 are 16 by 16
#define GRID_BUCKET_LEVELS (33 - GRID_FINEST_BUCKET_BITS)

typedef struct grid_indexed_rect {
    gsys_grid_rect rect;
    uint32_t next, previous; // slots, in the bucket's linked list
} grid_indexed_rect;

typedef struct grid_rect_index {
    GSYS_ARRAY(grid_indexed_rect) items; // by the slot of the obstacle, watch or anchor
    gsys_map buckets;                    // from a bucket's key to the first slot in its list
    uint32_t level_counts[GRID_BUCKET_LEVELS];
    uint32_t used_levels; // a bit for each level whose count is above 0
} grid_rect_index;

// Reserves capacity, so that any slot below `slot_count` can be inserted.
gsys_result gsys_grid_rect_index_reserve(gsys_env *env, grid_rect_index *index, uint64_t slot_count);
void gsys_grid_rect_index_insert(grid_rect_index *index, uint32_t slot, gsys_grid_rect rect);
void gsys_grid_rect_index_remove(grid_rect_index *index, uint32_t slot);
void gsys_grid_rect_index_visit(gsys_visitor *visitor, grid_rect_index *index);

// An iterator over the indexed rectangles that overlap `rect`. It looks up a bucket for every 16 by 16 cells
// of `rect`, so query no more than a chunk at a time.
typedef struct grid_rect_query {
    const grid_rect_index *index;
    gsys_grid_rect rect;
    uint32_t levels_left;       // a bit for each level that has yet to be searched
    uint32_t level;             // the level being searched
    gsys_grid_rect buckets;     // the buckets to search on that level
    int32_t bucket_x, bucket_y; // the next bucket
    uint32_t next_slot;         // in the current bucket
} grid_rect_query;

static inline grid_rect_query grid_query_rects(const grid_rect_index *index, gsys_grid_rect rect) {
    // `bucket_y` starts beyond `buckets`, so that the first step moves to the first level.
    return (grid_rect_query){.index = index,
                             .rect = rect,
                             .levels_left = index->used_levels,
                             .bucket_y = 1,
                             .next_slot = GSYS_NONE};
}

// Returns the slot of the next overlapping rectangle, or GSYS_NONE. The caller may remove the slot that was
// returned last.
uint32_t gsys_grid_next_rect(grid_rect_query *query);

#if GSYS_ASSERTS
// Asserts the index's invariants, and that it holds `expected_count` rectangles.
void gsys_grid_rect_index_validate(const grid_rect_index *index, uint32_t expected_count);

// Asserts that `slot` is in the index, with this rectangle.
void gsys_grid_rect_index_validate_slot(const grid_rect_index *index, uint32_t slot, gsys_grid_rect rect);
#endif

#endif
