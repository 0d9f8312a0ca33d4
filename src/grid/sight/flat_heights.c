// The flat heights: a copy of a small map's heights in one array, row by row, for the walk of flat_line.h.
//
// Only a grid that is always loaded has the copy. It is a cache, so it is not part of the state.
#include "grid/internal.h"

static bool is_small_and_always_loaded(const gsys_grid *grid) {
    return grid_is_always_loaded(grid) &&
           grid_rect_area(grid->state.shape.bounds) <= GRID_MAX_SMALL_MAP_CELLS;
}

// The array never shrinks, so it still fits the old state after a load has failed.
gsys_result gsys_grid_reserve_flat_heights(gsys_grid *grid) {
    if (!is_small_and_always_loaded(grid)) return GSYS_OK;
    return gsys_array_reserve(&grid->base.env, &grid->flat_heights.cells,
                              grid_rect_area(grid->state.shape.bounds));
}

static int16_t *flat_height_at(const gsys_grid *grid, int32_t x, int32_t y) {
    const gsys_grid_rect *bounds = &grid->state.shape.bounds;
    GSYS_ASSERT(grid->flat_heights.width && grid_in_bounds(&grid->state.shape, x, y));
    return grid->flat_heights.cells.data + (size_t)(y - bounds->y0) * grid->flat_heights.width +
           (x - bounds->x0);
}

void gsys_grid_refresh_flat_heights(gsys_grid *grid, gsys_grid_rect cells) {
    if (!grid->flat_heights.width) return;
    for (grid_subrect subrect = gsys_grid_split_rect(grid, cells); gsys_grid_next_subrect(grid, &subrect);) {
        const grid_chunk_layer *source = grid_effective_layer(grid, GSYS_GRID_HEIGHT, subrect.chunk_index);
        int16_t *out = flat_height_at(grid, subrect.cells.x0, subrect.cells.y0);
        for (uint32_t row = 0; row < subrect.height; row++) {
            grid_copy_heights(out + (size_t)row * grid->flat_heights.width, source,
                              subrect.first_cell_index + row * grid->state.shape.edge, subrect.width);
        }
    }
}

void gsys_grid_rebuild_flat_heights(gsys_grid *grid) {
    const grid_shape *shape = &grid->state.shape;
    // A snapshot of a streamed grid can leave this one with only some of its chunks.
    bool has_every_chunk = grid->state.chunks.count == grid_rect_area(shape->chunk_bounds);
    bool has_copy = is_small_and_always_loaded(grid) && has_every_chunk;
    GSYS_ASSERT(!has_copy || grid_rect_area(shape->bounds) <= grid->flat_heights.cells.capacity);
    grid->flat_heights.width = has_copy ? (uint32_t)grid_rect_width(shape->bounds) : 0;
    grid->flat_heights.height = has_copy ? (uint32_t)grid_rect_height(shape->bounds) : 0;
    gsys_grid_refresh_flat_heights(grid, shape->bounds);
}

#if GSYS_ASSERTS
void gsys_grid_validate_flat_heights(const gsys_grid *grid) {
    if (!grid->flat_heights.width) return;
    gsys_grid_rect bounds = grid->state.shape.bounds;
    GSYS_ASSERT(is_small_and_always_loaded(grid) && grid->flat_heights.width == grid_rect_width(bounds));
    for (grid_subrect subrect = gsys_grid_split_rect(grid, bounds); gsys_grid_next_subrect(grid, &subrect);) {
        GSYS_ASSERT(subrect.chunk_index != GSYS_NONE);
        const grid_chunk_layer *source = grid_effective_layer(grid, GSYS_GRID_HEIGHT, subrect.chunk_index);
        for (uint32_t row = 0; row < subrect.height; row++) {
            int16_t expected[GSYS_GRID_MAX_EDGE];
            grid_copy_heights(expected, source, subrect.first_cell_index + row * grid->state.shape.edge,
                              subrect.width);
            const int16_t *copy = flat_height_at(grid, subrect.cells.x0, subrect.cells.y0 + (int32_t)row);
            GSYS_ASSERT(memcmp(copy, expected, subrect.width * sizeof *copy) == 0);
        }
    }
}
#endif
