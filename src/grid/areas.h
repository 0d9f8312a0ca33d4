// An index of rectangles, for finding the obstacles, watches or foci that touch a place. All zeros is empty.
//
// A rectangle lies in one bucket: the one that holds its low corner, at the finest level whose buckets are as
// large as it is. So it reaches at most one bucket further, and adding or removing it is O(1) whatever its
// size. The order in which a search finds them depends on history, and must decide nothing.
#ifndef GSYS_GRID_AREAS_H
#define GSYS_GRID_AREAS_H

#include "core/containers/map.h"

#include <gsys/grid.h>

#define GRID_AREA_FINEST 4 // buckets of 16 a side
#define GRID_AREA_LEVELS (33 - GRID_AREA_FINEST)

typedef struct grid_area {
    gsys_grid_rect rect;
    uint32_t next, previous; // in its bucket
} grid_area;

typedef struct grid_areas {
    GSYS_ARRAY(grid_area) items; // by the owner's slot
    gsys_map buckets;            // -> the first item
    uint32_t counts[GRID_AREA_LEVELS];
    uint32_t used_levels; // a bit for each count above 0
} grid_areas;

// Makes sure that any of the items below `total` can be inserted.
gsys_result gsys_grid_areas_reserve(gsys_env *env, grid_areas *areas, uint64_t total);
void gsys_grid_areas_insert(grid_areas *areas, uint32_t item, gsys_grid_rect rect);
void gsys_grid_areas_remove(grid_areas *areas, uint32_t item);
void gsys_grid_areas_visit(gsys_visitor *visitor, grid_areas *areas);

// A search visits a bucket for each 16 cells of its rectangle's side, so search a chunk at a time.
typedef struct grid_area_search {
    const grid_areas *areas;
    gsys_grid_rect rect;
    uint32_t levels;        // still to visit
    uint32_t level;         // being visited
    gsys_grid_rect buckets; // of that level
    int32_t x, y;           // the next of them
    uint32_t item;          // the next in the present bucket
} grid_area_search;

static inline grid_area_search grid_areas_search(const grid_areas *areas, gsys_grid_rect rect) {
    return (grid_area_search){
        .areas = areas, .rect = rect, .levels = areas->used_levels, .y = 1, .item = GSYS_NONE};
}

// The next item that touches the rectangle, or GSYS_NONE. The item last given may be removed.
uint32_t gsys_grid_areas_next(grid_area_search *search);

// ---- Rectangles ----

static inline bool grid_rect_is_sound(gsys_grid_rect rect) {
    return rect.x0 <= rect.x1 && rect.y0 <= rect.y1;
}

static inline uint64_t grid_rect_width(gsys_grid_rect rect) {
    return (uint64_t)((int64_t)rect.x1 - rect.x0 + 1);
}

static inline uint64_t grid_rect_height(gsys_grid_rect rect) {
    return (uint64_t)((int64_t)rect.y1 - rect.y0 + 1);
}

// What two rectangles share, which is not sound if they share nothing.
static inline gsys_grid_rect grid_rect_clip(gsys_grid_rect a, gsys_grid_rect b) {
    return (gsys_grid_rect){GSYS_MAX(a.x0, b.x0), GSYS_MAX(a.y0, b.y0), GSYS_MIN(a.x1, b.x1),
                            GSYS_MIN(a.y1, b.y1)};
}

static inline bool grid_rect_holds(gsys_grid_rect outer, gsys_grid_rect inner) {
    return outer.x0 <= inner.x0 && outer.y0 <= inner.y0 && inner.x1 <= outer.x1 && inner.y1 <= outer.y1;
}

// The part of a rectangle, given in wider numbers, that lies within `limits`. They share a cell.
static inline gsys_grid_rect grid_rect_within(gsys_grid_rect limits, int64_t x0, int64_t y0, int64_t x1,
                                              int64_t y1) {
    return (gsys_grid_rect){(int32_t)GSYS_MAX(x0, limits.x0), (int32_t)GSYS_MAX(y0, limits.y0),
                            (int32_t)GSYS_MIN(x1, limits.x1), (int32_t)GSYS_MIN(y1, limits.y1)};
}

static inline gsys_grid_rect grid_rect_grow(gsys_grid_rect rect, int64_t by, gsys_grid_rect limits) {
    return grid_rect_within(limits, rect.x0 - by, rect.y0 - by, rect.x1 + by, rect.y1 + by);
}

#endif
