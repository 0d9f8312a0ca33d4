// Sweeps the horizon over one column, in VEC_LANES octants at a time. See horizon.h.
//
// A slope is a height above the eye, divided by a distance along the major axis.
#include "grid/sight/horizon.h"

#include <gsys/grid_sight.h>

// Slopes are rounded. A target's slope is moved by this fraction before it is compared, which is more than
// the error on both sides, so that no answer depends on the rounding.
#define SLOPE_MARGIN 0x1p-20f

// Further from the eye than any height, even after it is divided by a distance.
#define UNBOUNDED_HEIGHT 1e30f

typedef struct vec_bounds {
    vf32 lower, upper;
} vec_bounds;

VEC_INLINE vec_bounds load_bounds(const grid_octant_bounds *bounds, size_t octant) {
    return (vec_bounds){vf32_load(&bounds->lower[octant]), vf32_load(&bounds->upper[octant])};
}

VEC_INLINE void store_bounds(grid_octant_bounds *bounds, size_t octant, vec_bounds value) {
    vf32_store(&bounds->lower[octant], value.lower);
    vf32_store(&bounds->upper[octant], value.upper);
}

VEC_INLINE vec_bounds max_bounds(vec_bounds a, vec_bounds b) {
    return (vec_bounds){vf32_max(a.lower, b.lower), vf32_max(a.upper, b.upper)};
}

// A cell's height above the eye. A cell that is not loaded may have any height.
VEC_INLINE vec_bounds load_height(const int32_t *heights, vi32 eye_height) {
    vi32 height = vi32_load(heights);
    vmask is_not_loaded = vi32_equal(height, vi32_splat(GRID_HEIGHT_NOT_LOADED));
    vf32 above_eye = vf32_from_i32(vi32_sub(height, eye_height));
    vf32 uncertainty = vf32_keep(is_not_loaded, vf32_splat(UNBOUNDED_HEIGHT));
    return (vec_bounds){vf32_sub(above_eye, uncertainty), vf32_add(above_eye, uncertainty)};
}

// Answers the column's targets, and finds the bounds that each of its cells sets for the lines beyond.
//
// A line enters a cell either from the same row of the previous column, or past the corner between that cell
// and the cell in the row before. The corner is as high as the lower of those two, and half a column nearer.
// So the corner adds to the upper bound. To the lower bound it adds the lesser slope of the two ways in,
// without which a diagonal wall would hide nothing for certain.
VEC_INLINE uint64_t answer_targets(grid_horizon *horizon, const grid_view_column *previous,
                                   const grid_view_column *column, size_t octant) {
    const float distance = (float)column->distance, reciprocal = 1 / distance;
    const vf32 cell_scale = vf32_splat(reciprocal), corner_scale = vf32_splat(1 / (distance - 0.5f));
    const vf32 previous_scale = vf32_splat(1 / GSYS_MAX(distance - 1, 0.5f));
    const vf32 low_scale = vf32_splat(reciprocal * (1 - SLOPE_MARGIN));
    const vf32 high_scale = vf32_splat(reciprocal * (1 + SLOPE_MARGIN));
    const vi32 eye_height = vi32_splat(horizon->eye_height);
    const vf32 target_height = vf32_splat((float)horizon->target_height);
    const int32_t(*previous_heights)[GRID_OCTANTS] =
        &previous->heights[column->first_row - previous->first_row];
    const uint64_t last_sector = (uint64_t)horizon->sector_count - 1;
    const int64_t sectors_per_row = horizon->sectors_per_row;
    const size_t row_count = (size_t)column->row_count;

    int64_t sector_position =
        column->first_row * sectors_per_row - ((int64_t)horizon->first_sector << GRID_SECTOR_FRACTION_BITS);
    vec_bounds row_before = {vf32_splat(-UNBOUNDED_HEIGHT), vf32_splat(-UNBOUNDED_HEIGHT)};
    uint64_t undecided_rows = 0;
    for (size_t i = 0; i < row_count; i++, sector_position += sectors_per_row) {
        vec_bounds height = load_height(&column->heights[i][octant], eye_height);
        vec_bounds column_before = load_height(&previous_heights[i][octant], eye_height);
        vf32 lowest_corner = vf32_min(column_before.lower, row_before.lower);
        vf32 highest_corner = vf32_min(column_before.upper, row_before.upper);
        vec_bounds entry = {
            vf32_min(vf32_mul(lowest_corner, corner_scale), vf32_mul(lowest_corner, previous_scale)),
            vf32_mul(highest_corner, corner_scale)};
        vec_bounds cell = {vf32_mul(height.lower, cell_scale), vf32_mul(height.upper, cell_scale)};
        store_bounds(&horizon->cells[i], octant, max_bounds(cell, entry));
        row_before = height;

        uint64_t sector = GSYS_MIN((uint64_t)sector_position >> GRID_SECTOR_FRACTION_BITS, last_sector);
        vec_bounds needed = max_bounds(load_bounds(&horizon->sectors[sector], octant), entry);
        vf32 lowest = vf32_add(height.lower, target_height), highest = vf32_add(height.upper, target_height);
        vmask is_visible = vf32_less_equal(
            needed.upper, vf32_min(vf32_mul(lowest, low_scale), vf32_mul(lowest, high_scale)));
        vmask is_hidden =
            vf32_less(vf32_max(vf32_mul(highest, low_scale), vf32_mul(highest, high_scale)), needed.lower);
        vi32 answer = vi32_select(is_hidden, vi32_splat(GSYS_GRID_BLOCKED), vi32_splat(GSYS_GRID_UNKNOWN));
        vi32_store(&horizon->answers[i][octant],
                   vi32_select(is_visible, vi32_splat(GSYS_GRID_VISIBLE), answer));
        bool is_decided = vmask_bits(vmask_or(is_visible, is_hidden)) == (1u << VEC_LANES) - 1;
        undecided_rows |= (uint64_t)!is_decided << i;
    }
    return undecided_rows;
}

// Each line of a sector crosses the cell at the sector's low side, or the cell at its high side, or both.
VEC_INLINE void raise_horizon(grid_horizon *horizon, const grid_view_column *column, size_t octant) {
    const int64_t rows_per_sector = horizon->rows_per_sector;
    int64_t position = horizon->first_sector * rows_per_sector +
                       ((int64_t)1 << (GRID_SECTOR_FRACTION_BITS - 1)) -
                       ((int64_t)column->first_row << GRID_SECTOR_FRACTION_BITS);
    vec_bounds low_side = load_bounds(&horizon->cells[position >> GRID_SECTOR_FRACTION_BITS], octant);
    grid_octant_bounds *end = horizon->sectors + horizon->sector_count;
    for (grid_octant_bounds *sector = horizon->sectors; sector < end; sector++) {
        position += rows_per_sector;
        vec_bounds high_side = load_bounds(&horizon->cells[position >> GRID_SECTOR_FRACTION_BITS], octant);
        vec_bounds crossed = {vf32_min(low_side.lower, high_side.lower),
                              vf32_max(low_side.upper, high_side.upper)};
        store_bounds(sector, octant, max_bounds(crossed, load_bounds(sector, octant)));
        low_side = high_side;
    }
}

VEC_TARGET uint64_t VEC_NAME(gsys_grid_sweep_column)(grid_horizon *horizon, const grid_view_column *previous,
                                                     const grid_view_column *column) {
    uint64_t undecided_rows = 0;
    for (size_t octant = 0; octant < GRID_OCTANTS; octant += VEC_LANES) {
        undecided_rows |= answer_targets(horizon, previous, column, octant);
        raise_horizon(horizon, column, octant);
    }
    return undecided_rows;
}
