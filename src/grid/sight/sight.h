// Visibility over the grid's heights: the types and functions that the rest of the grid uses.
//
//     line_of_sight.c   tests one line, or a batch of them
//     flat_line.h       tests a short line on a small map
//     flat_heights.c    keeps the copy of a small map's heights that such a line reads
//     field_of_view.c   finds every cell that a viewer sees
//     horizon.inl       the field of view's inner loops, for each SIMD width
//     watches.c         reports when a viewer gains or loses sight of a target
//     max_heights.c     keeps the max-height map, with which a line skips the cells far below it
#ifndef GSYS_GRID_SIGHT_SIGHT_H
#define GSYS_GRID_SIGHT_SIGHT_H

#include "core/containers/handle_pool.h"
#include "grid/rect_index.h"
#include "grid/shape.h"

#include <gsys/grid_sight.h>

// ---- Line of sight ----

static inline bool grid_point_height_is_valid(const gsys_grid_point *point) {
    return point->height >= -GSYS_GRID_MAX_POINT_HEIGHT && point->height <= GSYS_GRID_MAX_POINT_HEIGHT &&
           point->flags <= GSYS_GRID_ABSOLUTE;
}

static inline bool grid_point_is_valid(const grid_shape *shape, const gsys_grid_point *point) {
    return grid_in_bounds(shape, point->x, point->y) && grid_point_height_is_valid(point);
}

// Tests a line of sight. The points must be valid, and at most GSYS_GRID_MAX_RAY apart on each axis.
void gsys_grid_trace_line(const gsys_grid *grid, const gsys_grid_point *from, const gsys_grid_point *to,
                          gsys_grid_sight *sight);

static inline uint32_t grid_line_answer(const gsys_grid *grid, const gsys_grid_point *from,
                                        const gsys_grid_point *to) {
    gsys_grid_sight sight;
    gsys_grid_trace_line(grid, from, to, &sight);
    return sight.answer;
}

// ---- The flat heights ----

// The heights of a map this small stay in the processor's cache.
#define GRID_MAX_SMALL_MAP_CELLS (512 * 512)

typedef struct grid_flat_heights {
    GSYS_ARRAY(int16_t) cells; // the grid's bounds, row by row; only the capacity is kept
    uint32_t width, height;    // the width is 0 while there is no copy
} grid_flat_heights;

// Reserve once the shape is known, and rebuild once the chunks are in place. Refresh after heights change.
gsys_result gsys_grid_reserve_flat_heights(gsys_grid *grid);
void gsys_grid_rebuild_flat_heights(gsys_grid *grid);
void gsys_grid_refresh_flat_heights(gsys_grid *grid, gsys_grid_rect cells);

// ---- The max-height map ----
//
// It holds the greatest height in each "patch" of 4 by 4 cells. Patches are grouped in square "pages".

#define GRID_PATCH_BITS 2
#define GRID_PATCH_EDGE (1 << GRID_PATCH_BITS) // in cells
#define GRID_PAGE_BITS 8
#define GRID_PAGE_EDGE (1 << GRID_PAGE_BITS) // in cells

// The number of patches in a row or a column of a page. The last of them is a copy of the next page's first,
// so that a line on the boundary reads only one page.
#define GRID_PAGE_STRIDE (GRID_PAGE_EDGE / GRID_PATCH_EDGE + 1)

// The maximum of a patch that has a cell which is not loaded. No line skips such a patch.
#define GRID_UNKNOWN_MAX INT16_MAX

typedef struct grid_max_height_page {
    uint64_t key;                                           // its packed coordinates, in pages
    uint32_t chunk_count;                                   // of the loaded chunks that overlap it
    int16_t patch_max[GRID_PAGE_STRIDE * GRID_PAGE_STRIDE]; // each patch's greatest height, row by row
} grid_max_height_page;

typedef struct grid_max_heights {
    GSYS_ARRAY(grid_max_height_page) pages;
    gsys_map page_by_key; // from a page's key to its index
} grid_max_heights;

// The pages that a rectangle of cells overlaps.
static inline gsys_grid_rect grid_pages_under(gsys_grid_rect cells) {
    return (gsys_grid_rect){cells.x0 >> GRID_PAGE_BITS, cells.y0 >> GRID_PAGE_BITS,
                            cells.x1 >> GRID_PAGE_BITS, cells.y1 >> GRID_PAGE_BITS};
}

// Pages are reference-counted by the loaded chunks. `cells` are those of the chunk that is being inserted or
// removed, and retaining must follow reserving.
gsys_result gsys_grid_reserve_pages(gsys_grid *grid, gsys_grid_rect cells);
void gsys_grid_retain_pages(gsys_grid *grid, gsys_grid_rect cells);
void gsys_grid_release_pages(gsys_grid *grid, gsys_grid_rect cells);

// Recomputes the patches over `cells`, after their heights have changed or they have been loaded or unloaded.
void gsys_grid_refresh_max_heights(gsys_grid *grid, gsys_grid_rect cells);
void gsys_grid_refresh_all_max_heights(gsys_grid *grid);

// ---- Markers and watches ----

// A watch has two ends. Across all watches, an end is identified by its "end id": the watch's slot * 2 + end.
enum {
    GRID_VIEWER_END = 0,
    GRID_TARGET_END = 1
};

typedef struct grid_marker {
    gsys_grid_point point;
    uint64_t id;        // the host's
    uint32_t first_end; // an end id: the head of a linked list of the watch ends at this marker
} grid_marker;

typedef struct grid_watch_end {
    uint32_t marker;         // a slot
    uint32_t next, previous; // end ids, in that marker's list
} grid_watch_end;

typedef struct grid_watch {
    grid_watch_end ends[2];
    uint32_t range;
    bool is_sighted;    // as last reported to the host
    bool is_line_clear; // the result of its last test
    bool is_indexed;    // it is in `rect_index`, because it is within range and not stale
    bool is_stale;      // its slot is in `stale_slots`; this stays true if the watch is removed
} grid_watch;

typedef struct grid_watches {
    gsys_slots marker_slots;
    GSYS_ARRAY(grid_marker) markers; // by slot
    gsys_slots slots;                // of the watches
    GSYS_ARRAY(grid_watch) by_slot;
    gsys_u32s stale_slots;      // the watches to test at the next update; it has capacity for every slot
    grid_rect_index rect_index; // the bounding boxes of the watches' lines
} grid_watches;

static inline const grid_marker *grid_marker_of(const grid_watches *watches, const grid_watch *watch,
                                                uint32_t end) {
    GSYS_ASSERT(gsys_slots_live(&watches->marker_slots, watch->ends[end].marker));
    return &watches->markers.data[watch->ends[end].marker];
}

static inline grid_watch_end *grid_watch_end_at(const grid_watches *watches, uint32_t end_id) {
    GSYS_ASSERT(end_id / 2 < watches->by_slot.count);
    return &watches->by_slot.data[end_id / 2].ends[end_id % 2];
}

static inline gsys_grid_rect grid_bounding_box(const gsys_grid_point *a, const gsys_grid_point *b) {
    return (gsys_grid_rect){GSYS_MIN(a->x, b->x), GSYS_MIN(a->y, b->y), GSYS_MAX(a->x, b->x),
                            GSYS_MAX(a->y, b->y)};
}

static inline bool grid_is_in_range(const gsys_grid_point *from, const gsys_grid_point *to, int64_t range) {
    int64_t dx = (int64_t)to->x - from->x, dy = (int64_t)to->y - from->y;
    // The square is tested first, so that the products cannot overflow.
    bool is_in_square = dx >= -range && dx <= range && dy >= -range && dy <= range;
    return is_in_square && dx * dx + dy * dy <= range * range;
}

gsys_result gsys_grid_reserve_watches(gsys_env *env, grid_watches *watches, uint64_t slot_count);

// Sets up the watch in a live slot, between the markers in two other slots. It starts stale and not sighted.
void gsys_grid_init_watch(grid_watches *watches, uint32_t slot, const uint32_t markers[2], uint32_t range);

// Makes stale each watch whose line may cross `cells`, which lie in one chunk.
void gsys_grid_invalidate_watches(gsys_grid *grid, gsys_grid_rect cells);

// Tests the stale watches, and adds an event for each whose answer has changed.
gsys_result gsys_grid_test_watches(gsys_grid *grid);

#if GSYS_ASSERTS
void gsys_grid_validate_sight(const gsys_grid *grid);
void gsys_grid_validate_flat_heights(const gsys_grid *grid);

// Asserts that every copy of the patch over a loaded cell has a maximum of at least `height`.
void gsys_grid_validate_patch_max(const gsys_grid *grid, int32_t x, int32_t y, int32_t height);
#endif

#endif
