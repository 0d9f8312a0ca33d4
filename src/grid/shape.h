// The grid's shape (its chunk edge, bounds and position in the world), and conversions between the
// coordinates of cells and of chunks.
#ifndef GSYS_GRID_SHAPE_H
#define GSYS_GRID_SHAPE_H

#include "rect.h"

typedef struct grid_shape {
    uint32_t edge; // a chunk has edge * edge cells
    uint32_t is_bounded;
    gsys_grid_rect bounds;       // in cells; every 32-bit coordinate if the grid is not bounded
    gsys_grid_rect chunk_bounds; // the chunks that overlap `bounds`
    double cell_size, origin_x, origin_y;
} grid_shape;

// Checks the edge, bounds, cell size and origin, and computes the fields that follow from them.
gsys_result gsys_grid_finish_shape(grid_shape *shape);

// Checks that a rectangle from the host is valid, lies within the bounds and is not too large.
gsys_result gsys_grid_check_rect(const gsys_grid *grid, const gsys_grid_rect *rect);

// Packs the coordinates of a chunk, or of a page of the max-height map, into a key for a hash map.
static inline uint64_t grid_pack_key(int32_t x, int32_t y) {
    return (uint64_t)(uint32_t)y << 32 | (uint32_t)x;
}

static inline gsys_grid_cell grid_unpack_key(uint64_t key) {
    return (gsys_grid_cell){(int32_t)(uint32_t)key, (int32_t)(uint32_t)(key >> 32)};
}

// Floor division: cell -1 belongs to chunk -1, where C's `/` would give 0. A negative cell is complemented
// before the division and after it, which needs no branch.
static inline int32_t grid_chunk_of(const grid_shape *shape, int32_t cell) {
    uint32_t sign_mask = cell < 0 ? 0xFFFFFFFFu : 0;
    return (int32_t)((((uint32_t)cell ^ sign_mask) / shape->edge) ^ sign_mask);
}

// A cell's row or column within its chunk.
static inline uint32_t grid_offset_in_chunk(const grid_shape *shape, int32_t cell, int32_t chunk) {
    return (uint32_t)cell - (uint32_t)chunk * shape->edge;
}

// The index of cell (x, y) among the cells of its chunk, which are in row order.
static inline uint32_t grid_cell_index(const grid_shape *shape, int32_t x, int32_t y, int32_t chunk_x,
                                       int32_t chunk_y) {
    uint32_t column = grid_offset_in_chunk(shape, x, chunk_x), row = grid_offset_in_chunk(shape, y, chunk_y);
    GSYS_ASSERT(column < shape->edge && row < shape->edge);
    return row * shape->edge + column;
}

// A chunk that the bounds cut through also has cells beyond them. Their values mean nothing.
static inline bool grid_in_bounds(const grid_shape *shape, int64_t x, int64_t y) {
    return x >= shape->bounds.x0 && x <= shape->bounds.x1 && y >= shape->bounds.y0 && y <= shape->bounds.y1;
}

static inline bool grid_chunk_in_bounds(const grid_shape *shape, int32_t chunk_x, int32_t chunk_y) {
    return grid_rect_contains(shape->chunk_bounds, grid_rect_at(chunk_x, chunk_y));
}

// The chunks that overlap a rectangle of cells.
static inline gsys_grid_rect grid_chunks_under(const grid_shape *shape, gsys_grid_rect cells) {
    return (gsys_grid_rect){grid_chunk_of(shape, cells.x0), grid_chunk_of(shape, cells.y0),
                            grid_chunk_of(shape, cells.x1), grid_chunk_of(shape, cells.y1)};
}

// The cells of a chunk that lie within the bounds.
static inline gsys_grid_rect grid_chunk_cells(const grid_shape *shape, int32_t chunk_x, int32_t chunk_y) {
    int64_t edge = shape->edge, x0 = chunk_x * edge, y0 = chunk_y * edge;
    return grid_rect_clamp(shape->bounds, x0, y0, x0 + edge - 1, y0 + edge - 1);
}

// A rectangle of cells together with the ring of cells around it, as far as the bounds allow.
static inline gsys_grid_rect grid_with_border(const grid_shape *shape, gsys_grid_rect cells) {
    return grid_rect_inflate(cells, 1, shape->bounds);
}

#endif
