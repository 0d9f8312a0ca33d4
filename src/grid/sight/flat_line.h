// A short line of sight on a small map, as a walk over the flat heights (flat_heights.c).
//
// On a short line, finding and changing chunks takes longer than testing the cells. Without that, a line is
// about 1.5 times as fast (the benchmarks grid/sight-small). The walk follows the rules of line_of_sight.c,
// in the same fixed point, and gives the same answers.
#ifndef GSYS_GRID_SIGHT_FLAT_LINE_H
#define GSYS_GRID_SIGHT_FLAT_LINE_H

#include "grid/internal.h"
#include "line.h"

// A longer line uses the max-height map, with which it is much faster where it is high above the ground.
#define MAX_FLAT_LINE_STEPS 64

// False for an invalid point.
static inline bool is_flat_point(const gsys_grid *grid, const gsys_grid_point *point) {
    const gsys_grid_rect *bounds = &grid->state.shape.bounds;
    return (uint32_t)point->x - (uint32_t)bounds->x0 < grid->flat_heights.width &&
           (uint32_t)point->y - (uint32_t)bounds->y0 < grid->flat_heights.height &&
           grid_point_height_is_valid(point);
}

static GSYS_ALWAYS_INLINE bool is_flat_line(const gsys_grid *grid, const gsys_grid_point *from,
                                            const gsys_grid_point *to) {
    return grid->flat_heights.width &&
           (uint32_t)to->x - (uint32_t)from->x + MAX_FLAT_LINE_STEPS <= 2 * MAX_FLAT_LINE_STEPS &&
           (uint32_t)to->y - (uint32_t)from->y + MAX_FLAT_LINE_STEPS <= 2 * MAX_FLAT_LINE_STEPS &&
           is_flat_point(grid, from) && is_flat_point(grid, to);
}

// A line that is reflected so that both of its coordinates increase from 0.
typedef struct flat_line {
    const int16_t *start;
    int64_t step_count;
    int64_t step_stride, row_stride; // in cells, along the major and the minor axis
    int64_t minor_slope;             // fixed point
    int64_t z_start, z_slope;        // fixed point
} flat_line;

// The exact test of a step and of the corner after it. Returns the row of the blocker, or -1.
static GSYS_ALWAYS_INLINE int64_t find_blocking_row(const flat_line *line, int64_t step) {
    const int16_t *column = line->start + step * line->step_stride;
    int64_t minor = FIXED_ONE / 2 + step * line->minor_slope, z = line->z_start + step * line->z_slope;
    int64_t row = minor >> 32, next_row = (minor + line->minor_slope) >> 32;
    int64_t earlier_row = row - ((uint32_t)minor < MIDWAY_TOLERANCE);
    const int16_t *earlier = column + earlier_row * line->row_stride;
    int64_t height = GSYS_MIN(column[row * line->row_stride], *earlier);
    int64_t corner_height = GSYS_MIN(column[next_row * line->row_stride], earlier[line->step_stride]);
    // The cells at the ends never block. Of two cells midway, the blocker has the higher coordinate.
    if (step > 0 && height > z >> 32) return line->row_stride < 0 ? earlier_row : row;
    return next_row != earlier_row && corner_height > (z + half_slope(line->z_slope)) >> 32 ? next_row : -1;
}

// Returns how many steps are left at the first that may be blocked, from `step` on; or 0 if there is none.
static GSYS_ALWAYS_INLINE int64_t skip_clear_steps(const flat_line *line, int64_t step) {
    const int16_t *column = line->start + step * line->step_stride;
    int64_t minor = FIXED_ONE / 2 + step * line->minor_slope;
    int64_t offset = (minor >> 32) * line->row_stride;
    // The lowest height of the line at the step and at its corner.
    int64_t min_z = line->z_start + step * line->z_slope + GSYS_MIN(half_slope(line->z_slope), 0);
    int64_t steps_left = line->step_count - step;
    for (; steps_left > 0; steps_left--) {
        if (GSYS_UNLIKELY(column[offset] > min_z >> 32)) break;
        minor += line->minor_slope;
        offset = (minor >> 32) * line->row_stride;
        if (GSYS_UNLIKELY(column[offset] > min_z >> 32)) break;
        column += line->step_stride;
        min_z += line->z_slope;
    }
    return steps_left;
}

// Goes on from a step that may be blocked, and changes `sight` if the line is. This is out of line so that
// the walk up to that step keeps its values in registers.
static GSYS_NOINLINE void find_blocker(const flat_line *line, int64_t steps_left, const gsys_grid_point *from,
                                       gsys_grid_sight *sight) {
    for (int64_t step; steps_left > 0; steps_left = skip_clear_steps(line, step + 1)) {
        step = line->step_count - steps_left;
        int64_t row = find_blocking_row(line, step);
        if (row < 0) continue;
        int64_t dx = sight->cell.x - from->x, dy = sight->cell.y - from->y;
        axis_pair offset = swap_if(y_major_mask_of(dx, dy), step, row);
        sight->cell = (gsys_grid_cell){from->x + (int32_t)apply_sign(offset.first, dx >> 63),
                                       from->y + (int32_t)apply_sign(offset.second, dy >> 63)};
        sight->answer = GSYS_GRID_BLOCKED;
        return;
    }
}

static inline int64_t height_of_end(const gsys_grid_point *point, const int16_t *cell) {
    return point->height + (point->flags & GSYS_GRID_ABSOLUTE ? 0 : *cell);
}

// The line must pass is_flat_line.
static GSYS_ALWAYS_INLINE void trace_flat_line(const gsys_grid *grid, const gsys_grid_point *from,
                                               const gsys_grid_point *to, gsys_grid_sight *sight) {
    const gsys_grid_rect *bounds = &grid->state.shape.bounds;
    const int64_t width = grid->flat_heights.width, dx = to->x - from->x, dy = to->y - from->y;
    const int16_t *start =
        grid->flat_heights.cells.data + (from->y - bounds->y0) * width + (from->x - bounds->x0);
    const int64_t from_height = height_of_end(from, start),
                  to_height = height_of_end(to, start + dy * width + dx);
    sight->answer = GSYS_GRID_VISIBLE;
    sight->cell = (gsys_grid_cell){to->x, to->y};
    const int64_t y_major_mask = y_major_mask_of(dx, dy);
    const axis_pair length = swap_if(y_major_mask, apply_sign(dx, dx >> 63), apply_sign(dy, dy >> 63));
    const axis_pair stride = swap_if(y_major_mask, dx >> 63 | 1, apply_sign(width, dy >> 63));
    if (length.first == 0) return;
    const flat_line line = {.start = start,
                            .step_count = length.first,
                            .step_stride = stride.first,
                            .row_stride = stride.second,
                            .minor_slope = length.second * FIXED_ONE / length.first + 1,
                            .z_start = from_height * FIXED_ONE,
                            .z_slope = fixed_slope(to_height - from_height, length.first)};
    int64_t steps_left = skip_clear_steps(&line, 0);
    if (steps_left == 0) return;
    const flat_line copy = line; // so that only this branch writes the line to memory
    find_blocker(&copy, steps_left, from, sight);
}

#endif
