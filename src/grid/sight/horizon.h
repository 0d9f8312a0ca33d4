// The horizon of a field of view: the steepest slope that the lines from the eye have met so far.
//
// The eight octants around the viewer are mirror images, so one octant's geometry serves all, and each is a
// lane of a vector. In an octant, a "column" is the cells at one distance along the major axis, and a cell's
// "row" is its offset along the minor axis. A line's direction, from 0 to 1, is rows over columns.
//
// Directions are divided into "sectors", which are less than half a cell wide. Each sector keeps a lower and
// an upper bound on the horizon of its lines. A target above the upper bound is visible, and one below the
// lower bound is hidden. The one or two in a hundred that lie between need a line of sight.
#ifndef GSYS_GRID_SIGHT_HORIZON_H
#define GSYS_GRID_SIGHT_HORIZON_H

#include "core/simd/simd.h"

#define GRID_OCTANTS 8
#define GRID_VIEW_ALIGNMENT 64 // so that no vector straddles two cache lines

// A horizon covers one "wedge": a run of adjacent sectors. That bounds its size, whatever the radius.
#define GRID_WEDGE_SECTORS 66 // enough for a view of radius 32
#define GRID_WEDGE_ROWS 40    // the most rows of a column that a wedge reads

// Fixed-point rows and sectors have this many fraction bits, which makes rounding them exact.
#define GRID_SECTOR_FRACTION_BITS 40
#define GRID_SECTOR_ONE ((int64_t)1 << GRID_SECTOR_FRACTION_BITS)

// Stands for a cell that is not loaded. A loaded cell of this height costs time, but changes no answer.
#define GRID_HEIGHT_NOT_LOADED (INT16_MIN + 1)

// Below the slope of every line, and above the lower bound for a cell that is not loaded.
#define GRID_NO_HORIZON (-1e8f)

// Bounds on a slope or on a height, by octant.
typedef struct grid_octant_bounds {
    _Alignas(GRID_VIEW_ALIGNMENT) float lower[GRID_OCTANTS];
    float upper[GRID_OCTANTS];
} grid_octant_bounds;

// The part of a column that a wedge crosses. Its arrays start at `first_row`.
typedef struct grid_view_column {
    int32_t distance;
    int32_t first_row, row_count;
    // It has one row more than `row_count`, which the next column's last corner may need.
    _Alignas(GRID_VIEW_ALIGNMENT) int32_t heights[GRID_WEDGE_ROWS][GRID_OCTANTS];
} grid_view_column;

typedef struct grid_horizon {
    int32_t eye_height; // absolute
    int32_t target_height;
    // The wedge's sectors that still have targets at the current column or beyond it.
    int32_t first_sector, sector_count;
    int64_t rows_per_sector, sectors_per_row; // fixed point, at the current column
    grid_octant_bounds sectors[GRID_WEDGE_SECTORS];
    // For the current column, by row: the targets' answers, and the bounds for a line that crosses the cell.
    int32_t answers[GRID_WEDGE_ROWS][GRID_OCTANTS];
    grid_octant_bounds cells[GRID_WEDGE_ROWS];
} grid_horizon;

// Where the low side of a sector crosses the current column, in fixed point. It rounds down to the row.
static inline int64_t grid_sector_position(const grid_horizon *horizon, int32_t sector) {
    return sector * horizon->rows_per_sector + GRID_SECTOR_ONE / 2;
}

static inline int32_t grid_row_of_sector(const grid_horizon *horizon, int32_t sector) {
    return (int32_t)(grid_sector_position(horizon, sector) >> GRID_SECTOR_FRACTION_BITS);
}

// The sector of the line to a cell of the current column.
static inline int32_t grid_sector_of_row(const grid_horizon *horizon, int32_t row) {
    return (int32_t)(row * horizon->sectors_per_row >> GRID_SECTOR_FRACTION_BITS);
}

// Fills `answers` for a column, and then raises the horizon by its cells. An answer is GSYS_GRID_UNKNOWN
// where the bounds do not decide it, and the result has a bit for each row with such an answer. The answers
// in a row whose sector is outside the wedge mean nothing.
typedef uint64_t grid_sweep_column_fn(grid_horizon *horizon, const grid_view_column *previous,
                                      const grid_view_column *column);
GSYS_SIMD_DECLARE(grid_sweep_column_fn, gsys_grid_sweep_column);

#endif
