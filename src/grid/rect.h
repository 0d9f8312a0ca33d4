// Rectangles of cells or of chunks. A rectangle includes both of its corners.
#ifndef GSYS_GRID_RECT_H
#define GSYS_GRID_RECT_H

#include "core/env.h"

#include <gsys/grid.h>

// The rectangle that contains only (x, y).
static inline gsys_grid_rect grid_rect_at(int32_t x, int32_t y) {
    return (gsys_grid_rect){x, y, x, y};
}

// A valid rectangle contains at least one cell.
static inline bool grid_rect_is_valid(gsys_grid_rect rect) {
    return rect.x0 <= rect.x1 && rect.y0 <= rect.y1;
}

static inline uint64_t grid_rect_width(gsys_grid_rect rect) {
    return (uint64_t)((int64_t)rect.x1 - rect.x0 + 1);
}

static inline uint64_t grid_rect_height(gsys_grid_rect rect) {
    return (uint64_t)((int64_t)rect.y1 - rect.y0 + 1);
}

static inline uint64_t grid_rect_area(gsys_grid_rect rect) {
    return grid_rect_width(rect) * grid_rect_height(rect);
}

// The result is invalid if the two rectangles do not overlap.
static inline gsys_grid_rect grid_rect_intersect(gsys_grid_rect a, gsys_grid_rect b) {
    return (gsys_grid_rect){GSYS_MAX(a.x0, b.x0), GSYS_MAX(a.y0, b.y0), GSYS_MIN(a.x1, b.x1),
                            GSYS_MIN(a.y1, b.y1)};
}

// The smallest rectangle that contains both.
static inline gsys_grid_rect grid_rect_union(gsys_grid_rect a, gsys_grid_rect b) {
    return (gsys_grid_rect){GSYS_MIN(a.x0, b.x0), GSYS_MIN(a.y0, b.y0), GSYS_MAX(a.x1, b.x1),
                            GSYS_MAX(a.y1, b.y1)};
}

static inline bool grid_rect_contains(gsys_grid_rect outer, gsys_grid_rect inner) {
    return outer.x0 <= inner.x0 && outer.y0 <= inner.y0 && inner.x1 <= outer.x1 && inner.y1 <= outer.y1;
}

// Intersects `limits` with a rectangle whose corners may lie beyond 32 bits. The two must overlap.
static inline gsys_grid_rect grid_rect_clamp(gsys_grid_rect limits, int64_t x0, int64_t y0, int64_t x1,
                                             int64_t y1) {
    GSYS_ASSERT(x0 <= limits.x1 && y0 <= limits.y1 && x1 >= limits.x0 && y1 >= limits.y0);
    return (gsys_grid_rect){(int32_t)GSYS_MAX(x0, limits.x0), (int32_t)GSYS_MAX(y0, limits.y0),
                            (int32_t)GSYS_MIN(x1, limits.x1), (int32_t)GSYS_MIN(y1, limits.y1)};
}

// Moves each side outwards by `margin`, but not beyond `limits`.
static inline gsys_grid_rect grid_rect_inflate(gsys_grid_rect rect, int64_t margin, gsys_grid_rect limits) {
    return grid_rect_clamp(limits, rect.x0 - margin, rect.y0 - margin, rect.x1 + margin, rect.y1 + margin);
}

#endif
