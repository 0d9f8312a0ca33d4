// The directions of a step, boxes of cells, and rows of 64 cells as bit masks. North is towards lower y.
#ifndef GSYS_PATHS_GEOMETRY_H
#define GSYS_PATHS_GEOMETRY_H

#include "grid/read.h"

// ---- Directions ----

// A cell's eight neighbours in reading order. A "direction mask" has bit `1 << direction` for each member.
enum {
    PATHS_NORTH_WEST,
    PATHS_NORTH,
    PATHS_NORTH_EAST,
    PATHS_WEST,
    PATHS_EAST,
    PATHS_SOUTH_WEST,
    PATHS_SOUTH,
    PATHS_SOUTH_EAST,
    PATHS_NO_DIRECTION // of a start cell, which no step entered
};

#define PATHS_ALL_DIRECTIONS 0xFFu
#define PATHS_HORIZONTAL_DIRECTIONS (1u << PATHS_WEST | 1u << PATHS_EAST)
#define PATHS_STRAIGHT_DIRECTIONS (PATHS_HORIZONTAL_DIRECTIONS | 1u << PATHS_NORTH | 1u << PATHS_SOUTH)

static const int32_t paths_dx[9] = {-1, 0, 1, -1, 1, -1, 0, 1, 0};
static const int32_t paths_dy[9] = {-1, -1, -1, 0, 0, 1, 1, 1, 0};

// The four straight directions.
static const uint8_t paths_sides[4] = {PATHS_NORTH, PATHS_WEST, PATHS_EAST, PATHS_SOUTH};

static inline uint32_t paths_opposite(uint32_t direction) {
    GSYS_ASSERT(direction < PATHS_NO_DIRECTION);
    return PATHS_SOUTH_EAST - direction;
}

static inline int32_t paths_abs(int32_t value) {
    return value < 0 ? -value : value;
}

static inline int32_t paths_sign(int32_t value) {
    return (value > 0) - (value < 0);
}

// How far a coordinate lies outside the interval from `first` to `last`; 0 if it lies inside.
static inline int64_t paths_distance_to_interval(int64_t value, int64_t first, int64_t last) {
    return GSYS_MAX(GSYS_MAX(first - value, value - last), 0);
}

// ---- Boxes ----

// A rectangle from (x0, y0) to (x1, y1), both included. Unlike a gsys_grid_rect, a box may be empty, and may
// extend past the last 32-bit coordinate.
typedef struct paths_box {
    int64_t x0, y0, x1, y1;
} paths_box;

// The union of this box with any other is that other box.
#define PATHS_EMPTY_BOX ((paths_box){INT64_MAX / 2, INT64_MAX / 2, INT64_MIN / 2, INT64_MIN / 2})

static inline paths_box paths_box_from_rect(gsys_grid_rect rect) {
    return (paths_box){rect.x0, rect.y0, rect.x1, rect.y1};
}

static inline gsys_grid_rect paths_box_to_rect(paths_box box) {
    GSYS_ASSERT(box.x0 >= INT32_MIN && box.y0 >= INT32_MIN && box.x1 <= INT32_MAX && box.y1 <= INT32_MAX);
    return (gsys_grid_rect){(int32_t)box.x0, (int32_t)box.y0, (int32_t)box.x1, (int32_t)box.y1};
}

// The box of a single cell.
static inline paths_box paths_box_at(int64_t x, int64_t y) {
    return (paths_box){x, y, x, y};
}

// Moves the two low edges outward by `low_margin`, and the two high edges by `high_margin`.
static inline paths_box paths_box_inflate(paths_box box, int64_t low_margin, int64_t high_margin) {
    return (paths_box){box.x0 - low_margin, box.y0 - low_margin, box.x1 + high_margin, box.y1 + high_margin};
}

// The cells that are at most `radius` from a centre along each axis.
static inline paths_box paths_box_around(gsys_grid_cell centre, int64_t radius) {
    return paths_box_inflate(paths_box_at(centre.x, centre.y), radius, radius);
}

static inline paths_box paths_box_translate(paths_box box, int64_t dx, int64_t dy) {
    return (paths_box){box.x0 + dx, box.y0 + dy, box.x1 + dx, box.y1 + dy};
}

static inline paths_box paths_box_intersect(paths_box a, paths_box b) {
    return (paths_box){GSYS_MAX(a.x0, b.x0), GSYS_MAX(a.y0, b.y0), GSYS_MIN(a.x1, b.x1),
                       GSYS_MIN(a.y1, b.y1)};
}

// The smallest box that contains both.
static inline paths_box paths_box_union(paths_box a, paths_box b) {
    return (paths_box){GSYS_MIN(a.x0, b.x0), GSYS_MIN(a.y0, b.y0), GSYS_MAX(a.x1, b.x1),
                       GSYS_MAX(a.y1, b.y1)};
}

static inline int64_t paths_box_width(paths_box box) {
    return box.x1 - box.x0 + 1;
}

static inline int64_t paths_box_height(paths_box box) {
    return box.y1 - box.y0 + 1;
}

static inline int64_t paths_box_area(paths_box box) {
    return paths_box_width(box) * paths_box_height(box);
}

static inline bool paths_box_is_empty(paths_box box) {
    return box.x0 > box.x1 || box.y0 > box.y1;
}

static inline bool paths_boxes_overlap(paths_box a, paths_box b) {
    return a.x0 <= b.x1 && b.x0 <= a.x1 && a.y0 <= b.y1 && b.y0 <= a.y1;
}

static inline bool paths_box_contains(paths_box box, int64_t x, int64_t y) {
    return x >= box.x0 && x <= box.x1 && y >= box.y0 && y <= box.y1;
}

static inline bool paths_box_contains_box(paths_box outer, paths_box inner) {
    return paths_box_contains(outer, inner.x0, inner.y0) && paths_box_contains(outer, inner.x1, inner.y1);
}

// ---- The grid as boxes ----

static inline paths_box paths_grid_bounds(const gsys_grid *grid) {
    return paths_box_from_rect(gsys_grid_get_bounds(grid));
}

// The positions at which a unit lies wholly within the grid's bounds. A unit's position is its low corner.
static inline paths_box paths_unit_bounds(const gsys_grid *grid, uint32_t unit_size) {
    return paths_box_inflate(paths_grid_bounds(grid), 0, 1 - (int64_t)unit_size);
}

// The positions at which a unit covers at least one of `cells`.
static inline paths_box paths_positions_covering(paths_box cells, uint32_t unit_size) {
    return paths_box_inflate(cells, unit_size - 1, 0);
}

// The cells that a unit covers when it is at any of `positions`.
static inline paths_box paths_cells_covered(paths_box positions, uint32_t unit_size) {
    return paths_box_inflate(positions, 0, unit_size - 1);
}

// All of a chunk's cells, including any beyond the grid's bounds.
static inline paths_box paths_chunk_cells(int64_t chunk_x, int64_t chunk_y, int64_t chunk_edge) {
    return paths_box_inflate(paths_box_at(chunk_x * chunk_edge, chunk_y * chunk_edge), 0, chunk_edge - 1);
}

// The coordinates of the chunks that hold those of `cells` which are within the grid's bounds.
static inline paths_box paths_chunk_range(const gsys_grid *grid, paths_box cells) {
    cells = paths_box_intersect(cells, paths_grid_bounds(grid));
    if (paths_box_is_empty(cells)) return PATHS_EMPTY_BOX;
    return paths_box_from_rect(gsys_grid_get_chunk_range(grid, paths_box_to_rect(cells)));
}

// ---- Bit masks ----
//
// A bitmap is 64 words, one for each row, in which bit x stands for the cell in column x.

static inline bool paths_bitmap_get(const uint64_t *bitmap, int64_t x, int64_t y) {
    GSYS_ASSERT(x >= 0 && x < 64 && y >= 0 && y < 64);
    return bitmap[y] >> x & 1;
}

// The bits from `first` to `last`, both included.
static inline uint64_t paths_bit_range(int64_t first, int64_t last) {
    GSYS_ASSERT(first >= 0 && first < 64 && last >= 0 && last < 64);
    return (UINT64_MAX << first) & (UINT64_MAX >> (63 - last));
}

// The bits of row `y` that lie in a box, which may be of any size.
static inline uint64_t paths_box_row_mask(paths_box box, int64_t y) {
    box = paths_box_intersect(box, (paths_box){0, y, 63, y});
    return paths_box_is_empty(box) ? 0 : paths_bit_range(box.x0, box.x1);
}

// The first bit of each run of consecutive set bits.
static inline uint64_t paths_run_starts(uint64_t row) {
    return row & ~(row << 1);
}

#endif
