// Fields of view, an octant at a time, moving outwards by columns.
//
// The octant's directions are cut into narrow wedges. Each keeps two bounds on the steepest rise that a line
// in it has met so far. A target above the upper bound is visible and one below the lower is hidden; only the
// few in between need a line of their own. So every answer is exactly the line's.
//
// A rise is a height over a distance, both small whole numbers, so doubles order them exactly.
#include "grid/parts.h"

#include <math.h>

#define MAX_WEDGE_BITS 10
#define NO_HEIGHT (1 << 28) // of a cell that is not loaded: above every line

typedef struct view_job {
    const gsys_grid *grid;
    const gsys_grid_point *viewer;
    bool sees;   // the viewer's cell is loaded
    int32_t eye; // the viewer's absolute height
    int32_t radius, target_height;
    uint8_t *centre; // of the host's square
    uint32_t wedge_bits;
    gsys_grid_cell ahead, aside; // the octant's axes
    int32_t last_row;            // of the present column, within the octant and the circle
    // The rise to each cell of the present column; infinite where it has no height.
    double column[GSYS_GRID_MAX_VIEW_RADIUS + 1];
    // The heights above the eye of the last two columns, by the parity of their distance. Each has one cell
    // beyond its last row, which may lie outside the octant.
    int32_t heights[2][GSYS_GRID_MAX_VIEW_RADIUS + 2];
    struct {
        double low, high;
    } wedges[1 << MAX_WEDGE_BITS];
} view_job;

static uint8_t answer_for(const view_job *job, uint32_t wedge, double rise, int32_t x, int32_t y) {
    if (rise >= job->wedges[wedge].high) return GSYS_GRID_VISIBLE;
    if (rise < job->wedges[wedge].low) return GSYS_GRID_BLOCKED;
    return (uint8_t)gsys_grid_trace(job->grid, job->viewer, &(gsys_grid_point){x, y, job->target_height, 0})
        .answer;
}

static void read_column(view_job *job, int32_t distance) {
    int32_t *heights = job->heights[distance & 1];
    int64_t x = (int64_t)job->viewer->x + distance * job->ahead.x,
            y = (int64_t)job->viewer->y + distance * job->ahead.y;
    const gsys_grid *grid = job->grid;
    grid_shortcut chunk = {0}, spare;
    for (int32_t row = 0; row <= job->last_row + 1; row++, x += job->aside.x, y += job->aside.y) {
        if (GSYS_UNLIKELY((uint64_t)(x - chunk.x0) >= chunk.width ||
                          (uint64_t)(y - chunk.y0) >= chunk.height)) {
            bool exists = job->sees && grid_in_bounds(&grid->state.shape, x, y);
            chunk = exists ? *grid_find_heights(grid, (int32_t)x, (int32_t)y, &spare) : (grid_shortcut){0};
        }
        uint32_t index = grid_shortcut_index(&chunk, grid->state.shape.edge, (int32_t)x, (int32_t)y);
        heights[row] = chunk.values ? (int16_t)grid_load_bits(chunk.values, 1, index) - job->eye : NO_HEIGHT;
    }
}

// The corner between rows `row` and `row + 1` lies half a step before the column, and is as high as the lower
// of its two cells. Few matter: a line that passes one also clears the cells before and after it, or ends
// above one of them, so it is at least as high there as their mean.
static void raise_by_corners(view_job *job, uint32_t distance) {
    const int32_t *near = job->heights[~distance & 1], *far = job->heights[distance & 1];
    uint32_t bits = job->wedge_bits, last_wedge = (1u << bits) - 1;
    int32_t sunk = GSYS_MIN(job->target_height, 0);
    for (uint32_t row = 0; row < (uint32_t)job->last_row; row++) {
        int32_t height = GSYS_MIN(near[row + 1], far[row]);
        if (GSYS_LIKELY(2 * height <= near[row] + far[row + 1] + sunk)) continue;
        double rise = height / (distance - 0.5);
        uint32_t across = (2 * row + 1) << (bits - 1);
        uint32_t last = distance > 1 ? GSYS_MIN(across / (distance - 1), last_wedge) : last_wedge;
        for (uint32_t wedge = across / distance; wedge <= last; wedge++)
            job->wedges[wedge].high = GSYS_MAX(job->wedges[wedge].high, rise);
    }
}

// Answers for a column's cells, and notes their rises.
static void look_at_column(view_job *job, int32_t distance) {
    uint64_t wedges_per_cell = ((uint64_t)1 << (32 + job->wedge_bits)) / (uint32_t)distance + 1;
    uint32_t last_wedge = (1u << job->wedge_bits) - 1;
    for (int32_t row = 0; row <= GSYS_MIN(job->last_row + 1, distance); row++) {
        int32_t dx = distance * job->ahead.x + row * job->aside.x,
                dy = distance * job->ahead.y + row * job->aside.y, height = job->heights[distance & 1][row];
        int64_t x = (int64_t)job->viewer->x + dx, y = (int64_t)job->viewer->y + dy;
        job->column[row] = height == NO_HEIGHT ? INFINITY : (double)height / distance;
        if (row > job->last_row) break;
        uint8_t *answer = &job->centre[dy * (2 * job->radius + 1) + dx];
        if (height == NO_HEIGHT) {
            if (grid_in_bounds(&job->grid->state.shape, x, y)) *answer = GSYS_GRID_UNKNOWN;
            continue;
        }
        uint32_t wedge = (uint32_t)((uint32_t)row * wedges_per_cell >> 32);
        double rise = (double)(height + job->target_height) / distance;
        *answer = answer_for(job, GSYS_MIN(wedge, last_wedge), rise, (int32_t)x, (int32_t)y);
    }
}

// A line in a wedge takes one of the column's cells from `first` to `last`, or two if it passes midway.
static void raise_wedges(view_job *job, uint32_t distance) {
    uint32_t bits = job->wedge_bits, half = 1u << (bits - 1);
    // The other wedges have left the circle.
    uint32_t count = GSYS_MIN(((uint32_t)job->last_row << bits) / distance + 1, 1u << bits);
    for (uint32_t wedge = 0; wedge < count; wedge++) {
        uint32_t first = (wedge * distance + half - 1) >> bits,
                 last = ((wedge + 1) * distance + half) >> bits;
        uint32_t middle = (first + last) / 2;
        double a = job->column[first], b = job->column[middle], c = job->column[last];
        double low = GSYS_MIN(a, b), high = GSYS_MAX(a, b);
        low = GSYS_MIN(low, c);
        high = GSYS_MAX(high, c);
        if (high == INFINITY) low = -INFINITY;
        job->wedges[wedge].low = GSYS_MAX(job->wedges[wedge].low, low);
        job->wedges[wedge].high = GSYS_MAX(job->wedges[wedge].high, high);
    }
}

static GSYS_NOINLINE void look_around(view_job *job) {
    for (uint32_t octant = 0; octant < 8; octant++) {
        int32_t forwards = octant & 1 ? -1 : 1, sideways = octant & 2 ? -1 : 1;
        job->ahead = octant & 4 ? (gsys_grid_cell){0, forwards} : (gsys_grid_cell){forwards, 0};
        job->aside = octant & 4 ? (gsys_grid_cell){sideways, 0} : (gsys_grid_cell){0, sideways};
        for (uint32_t wedge = 0; wedge < 1u << job->wedge_bits; wedge++)
            job->wedges[wedge].low = job->wedges[wedge].high = -INFINITY;
        job->last_row = 0;
        read_column(job, 0);
        job->heights[0][0] = 0; // lines begin at the eye
        for (int32_t distance = 1; distance <= job->radius; distance++) {
            job->last_row++;
            while (distance * distance + job->last_row * job->last_row > job->radius * job->radius)
                job->last_row--;
            read_column(job, distance);
            raise_by_corners(job, (uint32_t)distance);
            look_at_column(job, distance);
            raise_wedges(job, (uint32_t)distance);
        }
    }
}

gsys_result gsys_grid_field_of_view(const gsys_grid *grid, const gsys_grid_point *viewer, uint32_t radius,
                                    int32_t target_height, uint8_t *out, uint64_t capacity) {
    if (!grid || !viewer || !out) return GSYS_ERR_ARGUMENT;
    const grid_shape *shape = &grid->state.shape;
    gsys_grid_point target = {viewer->x, viewer->y, target_height, 0};
    if (!grid_point_is_sound(shape, viewer) || !grid_point_is_sound(shape, &target)) return GSYS_ERR_ARGUMENT;
    if (radius > GSYS_GRID_MAX_VIEW_RADIUS) return GSYS_ERR_LIMIT;
    size_t area = (size_t)(2 * radius + 1) * (2 * radius + 1);
    if (capacity < area) return GSYS_ERR_CAPACITY;

    view_job job; // its arrays are large, and are written before they are read
    job.grid = grid;
    job.viewer = viewer;
    job.radius = (int32_t)radius;
    job.target_height = target_height;
    job.centre = out + area / 2;
    // A wedge then spans one cell at most, and so meets no more than three.
    job.wedge_bits = GSYS_MIN(gsys_highest_bit(radius | 1) + 1, MAX_WEDGE_BITS);
    job.eye = 0;
    job.sees = grid_height_of_point(grid, viewer, &job.eye);
    memset(out, GSYS_GRID_BLOCKED, area);
    *job.centre = job.sees ? GSYS_GRID_VISIBLE : GSYS_GRID_UNKNOWN;
    gsys_fp_mode mode = gsys_fp_enter();
    look_around(&job);
    gsys_fp_leave(mode);
    return GSYS_OK;
}
