// Checks the grid's shape, and converts between world positions, cells and chunks for the host.
#include "internal.h"

#include <math.h>

GSYS_COLD gsys_result gsys_grid_finish_shape(grid_shape *shape) {
    if (!shape->is_bounded) shape->bounds = (gsys_grid_rect){INT32_MIN, INT32_MIN, INT32_MAX, INT32_MAX};
    // The sign is read from the bits, so that the host's floating-point mode cannot affect the test.
    bool is_size_positive = (int64_t)gsys_double_bits(shape->cell_size) > 0;
    if (!is_size_positive || !gsys_double_is_finite(shape->cell_size)) return GSYS_ERR_ARGUMENT;
    if (!gsys_double_is_finite(shape->origin_x) || !gsys_double_is_finite(shape->origin_y))
        return GSYS_ERR_ARGUMENT;
    if (shape->edge < GSYS_GRID_MIN_EDGE || shape->edge > GSYS_GRID_MAX_EDGE) return GSYS_ERR_ARGUMENT;
    if (shape->is_bounded > 1 || !grid_rect_is_valid(shape->bounds)) return GSYS_ERR_ARGUMENT;
    shape->chunk_bounds = grid_chunks_under(shape, shape->bounds);
    return GSYS_OK;
}

gsys_result gsys_grid_check_rect(const gsys_grid *grid, const gsys_grid_rect *rect) {
    const grid_shape *shape = &grid->state.shape;
    if (!rect || !grid_rect_is_valid(*rect) || !grid_rect_contains(shape->bounds, *rect))
        return GSYS_ERR_ARGUMENT;
    return grid_rect_area(grid_chunks_under(shape, *rect)) <= GSYS_GRID_MAX_CHUNKS ? GSYS_OK : GSYS_ERR_LIMIT;
}

// Returns false if the result is NaN or lies beyond 32 bits.
static GSYS_NOINLINE bool floor_to_cell(double position, const double *origin, const double *cell_size,
                                        int32_t *cell) {
    double floored = floor((position - *origin) / *cell_size);
    if (!(floored >= INT32_MIN && floored <= INT32_MAX)) return false;
    *cell = (int32_t)floored;
    return true;
}

gsys_result gsys_grid_cell_at(const gsys_grid *grid, double x, double y, gsys_grid_cell *cell) {
    if (!grid || !cell) return GSYS_ERR_ARGUMENT;
    const grid_shape *shape = &grid->state.shape;
    gsys_grid_cell found;
    gsys_fp_mode mode = gsys_fp_enter();
    bool is_in_range = floor_to_cell(x, &shape->origin_x, &shape->cell_size, &found.x) &&
                       floor_to_cell(y, &shape->origin_y, &shape->cell_size, &found.y);
    gsys_fp_leave(mode);
    if (is_in_range) *cell = found;
    return is_in_range ? GSYS_OK : GSYS_ERR_ARGUMENT;
}

gsys_result gsys_grid_cell_centre(const gsys_grid *grid, int32_t x, int32_t y, double position[2]) {
    if (!grid || !position) return GSYS_ERR_ARGUMENT;
    const grid_shape *shape = &grid->state.shape;
    gsys_fp_mode mode = gsys_fp_enter();
    position[0] = shape->origin_x + (x + 0.5) * shape->cell_size;
    position[1] = shape->origin_y + (y + 0.5) * shape->cell_size;
    gsys_fp_leave(mode);
    return GSYS_OK;
}

gsys_result gsys_grid_chunk_at(const gsys_grid *grid, int32_t x, int32_t y, gsys_grid_cell *chunk) {
    if (!grid || !chunk) return GSYS_ERR_ARGUMENT;
    *chunk = (gsys_grid_cell){grid_chunk_of(&grid->state.shape, x), grid_chunk_of(&grid->state.shape, y)};
    return GSYS_OK;
}
