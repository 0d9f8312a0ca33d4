// Sweeps the horizon over one column, in VEC_LANES octants at a time. See horizon.h.
//
// A slope is a height above the eye, divided by a distance along the major axis. Rounding a quotient to a
// float never reverses the order of two slopes, but it may make them equal.
#include "grid/sight/horizon.h"

#include <gsys/grid_sight.h>

// While a target's height above the eye, times its distance, is less than this, only a slope that is exactly
// equal to the target's rounds to the same float.
#define EXACT_TIE_LIMIT 0x1p22f

// Rounds a negative slope downwards, where it is computed with a reciprocal.
#define RECIPROCAL_MARGIN (1 + 0x1p-20f)

// A cell that is not loaded is raised by this much, which is above every line.
#define UNKNOWN_HEIGHT (1 << 28)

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

// A cell that is not loaded may hide anything, and hides nothing for certain.
typedef struct vec_cell {
    vf32 height; // above the eye
    // 0 if the cell is loaded. Otherwise it is enough to move the cell's slope above or below every line.
    vf32 doubt;
} vec_cell;

VEC_INLINE vec_cell load_cell(const int32_t *heights, vi32 eye_height) {
    vi32 height = vi32_load(heights);
    vmask is_not_loaded = vi32_equal(height, vi32_splat(GRID_HEIGHT_NOT_LOADED));
    vi32 extra = vi32_and(vi32_from_mask(is_not_loaded), vi32_splat(UNKNOWN_HEIGHT));
    // The doubt is four times as much, because the nearest corner's slope is twice its height.
    return (vec_cell){vf32_from_i32(vi32_add(vi32_sub(height, eye_height), extra)),
                      vf32_from_i32(vi32_shift_left(extra, 2))};
}

// What depends only on a column's distance.
typedef struct vec_distances {
    vf32 to_cell, to_corner;
    vf32 previous_reciprocal;  // of the distance to the previous column
    vf32 exact_height_squared; // below this, a tie with a target's slope is exact
} vec_distances;

VEC_INLINE vec_distances distances_of(const grid_view_column *column) {
    float distance = (float)column->distance, exact_height = EXACT_TIE_LIMIT / distance;
    return (vec_distances){vf32_splat(distance), vf32_splat(distance - 0.5f),
                           vf32_splat(RECIPROCAL_MARGIN / GSYS_MAX(distance - 1, 0.5f)),
                           vf32_splat(exact_height * exact_height)};
}

// Bounds the slope that a line must clear to enter a cell. The line comes either from the same row of the
// previous column, or past the corner between that cell and the cell in the row before. The corner is as high
// as the lower of those two. The lower bound holds for both ways in; without it, a diagonal wall would hide
// nothing for certain.
VEC_INLINE vec_bounds entry_bounds(vec_cell column_before, vec_cell row_before,
                                   const vec_distances *distances) {
    vf32 corner = vf32_min(column_before.height, row_before.height);
    vf32 past_corner = vf32_div(corner, distances->to_corner);
    vf32 either_way = vf32_min(past_corner, vf32_mul(corner, distances->previous_reciprocal));
    return (vec_bounds){vf32_sub(either_way, vf32_add(column_before.doubt, row_before.doubt)), past_corner};
}

// Stores the answers for the targets above a cell, and returns whether the bounds decide them all.
VEC_INLINE bool answer_target(vec_cell cell, vf32 target_height, vec_bounds horizon,
                              const vec_distances *distances, int32_t *answers) {
    vf32 height = vf32_add(cell.height, target_height), slope = vf32_div(height, distances->to_cell);
    vmask is_exact = vf32_less(vf32_mul(height, height), distances->exact_height_squared);
    vf32 least_slope = vf32_sub(slope, cell.doubt);
    vmask is_exact_tie = vmask_and(vf32_less_equal(horizon.upper, least_slope), is_exact);
    vmask is_visible = vmask_or(vf32_less(horizon.upper, least_slope), is_exact_tie);
    vmask is_hidden = vf32_less(vf32_add(slope, cell.doubt), horizon.lower);
    vi32 answer = vi32_select(is_hidden, vi32_splat(GSYS_GRID_BLOCKED), vi32_splat(GSYS_GRID_UNKNOWN));
    vi32_store(answers, vi32_select(is_visible, vi32_splat(GSYS_GRID_VISIBLE), answer));
    return vmask_bits(vmask_or(is_visible, is_hidden)) == (1u << VEC_LANES) - 1;
}

// Answers the column's targets, and finds the bounds that each of its cells sets for the lines beyond.
VEC_INLINE uint64_t answer_column(grid_horizon *horizon, const grid_view_column *previous,
                                  const grid_view_column *column, size_t octant) {
    const vec_distances distances = distances_of(column);
    const vi32 eye_height = vi32_splat(horizon->eye_height);
    const vf32 target_height = vf32_splat((float)horizon->target_height);
    const int32_t(*previous_heights)[GRID_OCTANTS] =
        &previous->heights[column->first_row - previous->first_row];
    const size_t row_count = (size_t)column->row_count;
    const uint64_t last_sector = (uint64_t)horizon->sector_count - 1;
    const int64_t sectors_per_row = horizon->sectors_per_row;
    int64_t sector_position = column->first_row * sectors_per_row - horizon->first_sector * GRID_SECTOR_ONE;

    // No corner comes before row 0. Any other first row is read only for the corner after it.
    vec_cell row_before = {vf32_splat(GRID_NO_HORIZON), vf32_splat(0)};
    uint64_t undecided_rows = 0;
    for (size_t i = 0; i < row_count; i++, sector_position += sectors_per_row) {
        vec_cell cell = load_cell(&column->heights[i][octant], eye_height);
        vec_bounds entry =
            entry_bounds(load_cell(&previous_heights[i][octant], eye_height), row_before, &distances);
        vf32 slope = vf32_div(cell.height, distances.to_cell);
        store_bounds(&horizon->cells[i], octant,
                     max_bounds(entry, (vec_bounds){vf32_sub(slope, cell.doubt), slope}));
        row_before = cell;

        // A row outside the wedge takes any sector, since its answers are not used.
        uint64_t sector = GSYS_MIN((uint64_t)sector_position >> GRID_SECTOR_FRACTION_BITS, last_sector);
        vec_bounds so_far = max_bounds(entry, load_bounds(&horizon->sectors[sector], octant));
        bool is_decided =
            answer_target(cell, target_height, so_far, &distances, &horizon->answers[i][octant]);
        undecided_rows |= (uint64_t)!is_decided << i;
    }
    return undecided_rows;
}

// Each line of a sector crosses the cell at the sector's low side, or the cell at its high side, or both.
VEC_INLINE void raise_sector(grid_octant_bounds *restrict sector, const grid_octant_bounds *restrict low_side,
                             const grid_octant_bounds *restrict high_side) {
    for (size_t octant = 0; octant < GRID_OCTANTS; octant += VEC_LANES) {
        vec_bounds low = load_bounds(low_side, octant), high = load_bounds(high_side, octant);
        vec_bounds crossed = {vf32_min(low.lower, high.lower), vf32_max(low.upper, high.upper)};
        store_bounds(sector, octant, max_bounds(crossed, load_bounds(sector, octant)));
    }
}

VEC_INLINE void raise_horizon(grid_horizon *horizon, const grid_view_column *column) {
    const int64_t rows_per_sector = horizon->rows_per_sector;
    int64_t position =
        grid_sector_position(horizon, horizon->first_sector) - column->first_row * GRID_SECTOR_ONE;
    const grid_octant_bounds *low_side = &horizon->cells[position >> GRID_SECTOR_FRACTION_BITS];
    grid_octant_bounds *end = horizon->sectors + horizon->sector_count;
    for (grid_octant_bounds *sector = horizon->sectors; sector < end; sector++) {
        position += rows_per_sector;
        const grid_octant_bounds *high_side = &horizon->cells[position >> GRID_SECTOR_FRACTION_BITS];
        raise_sector(sector, low_side, high_side);
        low_side = high_side;
    }
}

VEC_TARGET uint64_t VEC_NAME(gsys_grid_sweep_column)(grid_horizon *horizon, const grid_view_column *previous,
                                                     const grid_view_column *column) {
    uint64_t undecided_rows = 0;
    for (size_t octant = 0; octant < GRID_OCTANTS; octant += VEC_LANES)
        undecided_rows |= answer_column(horizon, previous, column, octant);
    raise_horizon(horizon, column);
    return undecided_rows;
}
