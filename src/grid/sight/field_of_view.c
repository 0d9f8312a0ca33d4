// Field of view over a height map (a viewshed), by sweeping a horizon outwards through each of eight octants.
//
// Within an octant, a column is the cells at one distance along the major axis, and a cell's row is its
// offset along the minor axis. The octant's directions are divided into narrow sectors. Each sector keeps a
// lower and an upper bound on its horizon: the steepest slope that any line in the sector has met so far. A
// target above the upper bound is visible, and one below the lower bound is hidden. Only the few targets in
// between need a line of sight, so every answer is exactly the line's, at a quarter of the cost or less
// (grid/sight-field-of-view).
//
// A slope is a height divided by a distance. Both are small integers, so doubles order slopes exactly.
#include "grid/internal.h"

#include <math.h>

#define MAX_SECTOR_BITS 10
#define HEIGHT_NOT_LOADED (1 << 28) // above every line

typedef struct view_job {
    const gsys_grid *grid;
    const gsys_grid_point *viewer;
    bool is_viewer_loaded;
    int32_t eye_height; // absolute
    int32_t radius, target_height;
    uint8_t *centre;                       // the viewer's byte in the host's square
    uint32_t sector_bits;                  // an octant has 1 << sector_bits sectors
    gsys_grid_cell major_axis, minor_axis; // unit vectors, for the current octant
    int32_t last_row; // the current column's last row that is inside both the octant and the circle
    // The slope from the eye to each cell of the current column, or infinity if the cell is not loaded.
    double column_slopes[GSYS_GRID_MAX_VIEW_RADIUS + 1];
    // The heights of the last two columns, relative to the eye, indexed by the parity of their distance. Each
    // includes one cell beyond its last row, which may lie outside the octant.
    int32_t heights[2][GSYS_GRID_MAX_VIEW_RADIUS + 2];
    struct {
        double lower, upper;
    } horizons[1 << MAX_SECTOR_BITS];
} view_job;

static uint8_t classify_target(const view_job *job, uint32_t sector, double slope, int32_t x, int32_t y) {
    if (slope >= job->horizons[sector].upper) return GSYS_GRID_VISIBLE;
    if (slope < job->horizons[sector].lower) return GSYS_GRID_BLOCKED;
    gsys_grid_point target = {.x = x, .y = y, .height = job->target_height};
    return (uint8_t)gsys_grid_trace_line(job->grid, job->viewer, &target).answer;
}

// Reads the heights of the column at `distance`.
static void read_column(view_job *job, int32_t distance) {
    int32_t *heights = job->heights[distance & 1];
    int64_t x = (int64_t)job->viewer->x + distance * job->major_axis.x;
    int64_t y = (int64_t)job->viewer->y + distance * job->major_axis.y;
    const gsys_grid *grid = job->grid;
    grid_cache_entry chunk = {0}, fallback;
    for (int32_t row = 0; row <= job->last_row + 1; row++, x += job->minor_axis.x, y += job->minor_axis.y) {
        bool has_left_chunk =
            (uint64_t)(x - chunk.x0) >= chunk.width || (uint64_t)(y - chunk.y0) >= chunk.height;
        if (GSYS_UNLIKELY(has_left_chunk)) {
            bool is_readable = job->is_viewer_loaded && grid_in_bounds(&grid->state.shape, x, y);
            chunk = is_readable ? *grid_find_heights(grid, (int32_t)x, (int32_t)y, &fallback)
                                : (grid_cache_entry){0};
        }
        uint32_t cell_index = grid_entry_cell_index(&chunk, grid->state.shape.edge, (int32_t)x, (int32_t)y);
        if (chunk.values) {
            int16_t height = (int16_t)grid_bits_at(chunk.values, GRID_HEIGHT_SHIFT, cell_index);
            heights[row] = height - job->eye_height;
        } else {
            heights[row] = HEIGHT_NOT_LOADED;
        }
    }
}

// Raises the upper bounds for the corners between this column and the one before. The corner between rows
// `row` and `row + 1` lies half a step before the column, and is as high as the lower of its two cells.
//
// Most corners can be skipped. A line that passes a corner either clears or ends at the cells before and
// after the corner, so at the corner the line is at least as high as the mean of those two cells.
static void add_corners_to_horizons(view_job *job, uint32_t distance) {
    const int32_t *near_heights = job->heights[(distance - 1) & 1];
    const int32_t *far_heights = job->heights[distance & 1];
    uint32_t bits = job->sector_bits, last_sector = (1u << bits) - 1;
    int32_t target_depth = GSYS_MIN(job->target_height, 0); // a line may end below the ground
    for (uint32_t row = 0; row < (uint32_t)job->last_row; row++) {
        int32_t height = GSYS_MIN(near_heights[row + 1], far_heights[row]);
        if (GSYS_LIKELY(2 * height <= near_heights[row] + far_heights[row + 1] + target_depth)) continue;
        double slope = height / (distance - 0.5);
        // The corner's position on the minor axis, scaled so that dividing by a distance gives a sector.
        uint32_t corner_position = (2 * row + 1) << (bits - 1);
        uint32_t last = distance > 1 ? GSYS_MIN(corner_position / (distance - 1), last_sector) : last_sector;
        for (uint32_t sector = corner_position / distance; sector <= last; sector++)
            job->horizons[sector].upper = GSYS_MAX(job->horizons[sector].upper, slope);
    }
}

// Writes the answers for a column's cells, and records their slopes.
static void classify_column(view_job *job, int32_t distance) {
    // In 32.32 fixed point.
    uint64_t sectors_per_row = ((uint64_t)1 << (32 + job->sector_bits)) / (uint32_t)distance + 1;
    uint32_t last_sector = (1u << job->sector_bits) - 1;
    for (int32_t row = 0; row <= GSYS_MIN(job->last_row + 1, distance); row++) {
        int32_t dx = distance * job->major_axis.x + row * job->minor_axis.x;
        int32_t dy = distance * job->major_axis.y + row * job->minor_axis.y;
        int32_t height = job->heights[distance & 1][row];
        int64_t x = (int64_t)job->viewer->x + dx, y = (int64_t)job->viewer->y + dy;
        job->column_slopes[row] = height == HEIGHT_NOT_LOADED ? INFINITY : (double)height / distance;
        if (row > job->last_row) break;
        uint8_t *answer = &job->centre[dy * (2 * job->radius + 1) + dx];
        if (height == HEIGHT_NOT_LOADED) {
            if (grid_in_bounds(&job->grid->state.shape, x, y)) *answer = GSYS_GRID_UNKNOWN;
            continue;
        }
        uint32_t sector = (uint32_t)((uint32_t)row * sectors_per_row >> 32);
        double slope = (double)(height + job->target_height) / distance;
        *answer = classify_target(job, GSYS_MIN(sector, last_sector), slope, (int32_t)x, (int32_t)y);
    }
}

// Raises each sector's bounds for the column. A line in the sector crosses one of the cells in the rows from
// `first` to `last`, or two of them if it passes midway.
static void add_column_to_horizons(view_job *job, uint32_t distance) {
    uint32_t bits = job->sector_bits, half = 1u << (bits - 1);
    // Any sectors beyond these are outside the circle at this distance.
    uint32_t sector_count = GSYS_MIN(((uint32_t)job->last_row << bits) / distance + 1, 1u << bits);
    for (uint32_t sector = 0; sector < sector_count; sector++) {
        uint32_t first = (sector * distance + half - 1) >> bits;
        uint32_t last = ((sector + 1) * distance + half) >> bits;
        uint32_t middle = (first + last) / 2;
        double first_slope = job->column_slopes[first];
        double middle_slope = job->column_slopes[middle];
        double last_slope = job->column_slopes[last];
        double lower = GSYS_MIN(first_slope, middle_slope), upper = GSYS_MAX(first_slope, middle_slope);
        lower = GSYS_MIN(lower, last_slope);
        upper = GSYS_MAX(upper, last_slope);
        if (upper == INFINITY) lower = -INFINITY; // a cell that is not loaded hides nothing for certain
        job->horizons[sector].lower = GSYS_MAX(job->horizons[sector].lower, lower);
        job->horizons[sector].upper = GSYS_MAX(job->horizons[sector].upper, upper);
    }
}

// An octant's three bits choose the sign of each axis, and which of them is the major one.
static GSYS_NOINLINE void sweep_octants(view_job *job) {
    for (uint32_t octant = 0; octant < 8; octant++) {
        int32_t major_sign = octant & 1 ? -1 : 1, minor_sign = octant & 2 ? -1 : 1;
        job->major_axis = octant & 4 ? (gsys_grid_cell){0, major_sign} : (gsys_grid_cell){major_sign, 0};
        job->minor_axis = octant & 4 ? (gsys_grid_cell){minor_sign, 0} : (gsys_grid_cell){0, minor_sign};
        for (uint32_t sector = 0; sector < 1u << job->sector_bits; sector++)
            job->horizons[sector].lower = job->horizons[sector].upper = -INFINITY;
        job->last_row = 0;
        read_column(job, 0);
        job->heights[0][0] = 0; // lines begin at the eye, and not on the ground
        for (int32_t distance = 1; distance <= job->radius; distance++) {
            job->last_row++;
            while (distance * distance + job->last_row * job->last_row > job->radius * job->radius)
                job->last_row--;
            read_column(job, distance);
            add_corners_to_horizons(job, (uint32_t)distance);
            classify_column(job, distance);
            add_column_to_horizons(job, (uint32_t)distance);
        }
    }
}

gsys_result gsys_grid_field_of_view(const gsys_grid *grid, const gsys_grid_point *viewer, uint32_t radius,
                                    int32_t target_height, uint8_t *out, uint64_t capacity) {
    if (!grid || !viewer || !out) return GSYS_ERR_ARGUMENT;
    const grid_shape *shape = &grid->state.shape;
    gsys_grid_point target = {viewer->x, viewer->y, target_height, 0};
    if (!grid_point_is_valid(shape, viewer) || !grid_point_is_valid(shape, &target)) return GSYS_ERR_ARGUMENT;
    if (radius > GSYS_GRID_MAX_VIEW_RADIUS) return GSYS_ERR_LIMIT;
    size_t area = (size_t)(2 * radius + 1) * (2 * radius + 1);
    if (capacity < area) return GSYS_ERR_CAPACITY;

    view_job job; // not zeroed: its arrays are large, and are written before they are read
    job.grid = grid;
    job.viewer = viewer;
    job.radius = (int32_t)radius;
    job.target_height = target_height;
    job.centre = out + area / 2;
    // With this many sectors, each is at most one cell wide, and so meets at most three cells of a column.
    job.sector_bits = GSYS_MIN(gsys_highest_bit(radius | 1) + 1, MAX_SECTOR_BITS);
    job.eye_height = 0;
    job.is_viewer_loaded = grid_height_of_point(grid, viewer, &job.eye_height);
    memset(out, GSYS_GRID_BLOCKED, area);
    *job.centre = job.is_viewer_loaded ? GSYS_GRID_VISIBLE : GSYS_GRID_UNKNOWN;
    gsys_fp_mode mode = gsys_fp_enter();
    sweep_octants(&job);
    gsys_fp_leave(mode);
    return GSYS_OK;
}
