// Field of view over a height map (a viewshed), by sweeping a horizon outwards through all eight octants at
// once. horizon.h has the method and its terms. Every answer is exactly that of the line of sight.
//
// This file walks the wedges and their columns, and moves cells between the grid, the octants and the host's
// square. The sweep reads heights from a copy on the stack, so that it never looks for a chunk. A small view
// is copied whole. A larger one is copied a "band" of a wedge's columns at a time, as a tile for each octant.
#include "grid/internal.h"
#include "horizon.h"

// At the rim of the view. More sectors need fewer lines of sight, but gain no time.
#define SECTORS_PER_CELL 2

// A band's tile has at most TILE_ROWS rows, which the width of a wedge and BAND_COLUMNS together decide.
#define COPY_EDGE 96
#define TILE_ROWS (COPY_EDGE / 2)
#define BAND_COLUMNS 16

typedef struct view_job {
    const gsys_grid *grid;
    const gsys_grid_point *viewer;
    int32_t radius;
    int32_t sector_count; // in an octant, without the one that starts at the diagonal
    uint8_t *centre;      // the viewer's byte in the host's square
    grid_sweep_column_fn *sweep_column;
    // By octant: the index that the viewer's cell would have in `copy`. It may be outside the array.
    ptrdiff_t origins[GRID_OCTANTS];
    int32_t last_copied_row;
    int16_t copy[COPY_EDGE * COPY_EDGE];
    grid_view_column columns[2]; // the last two, by the parity of their distance
    grid_horizon horizon;
} view_job;

// ---- Octants ----

// A cell's offset from the viewer. An octant's three bits choose the sign of each axis, and which of them is
// the major one.
static inline gsys_grid_cell octant_offset(uint32_t octant, int32_t distance, int32_t row) {
    int32_t major = octant & 1 ? -distance : distance, minor = octant & 2 ? -row : row;
    return octant & 4 ? (gsys_grid_cell){minor, major} : (gsys_grid_cell){major, minor};
}

// The same offset in an array of rows that are `stride` apart.
static inline ptrdiff_t octant_index(uint32_t octant, ptrdiff_t distance, ptrdiff_t row, ptrdiff_t stride) {
    ptrdiff_t major = octant & 1 ? -distance : distance, minor = octant & 2 ? -row : row;
    return octant & 4 ? major * stride + minor : minor * stride + major;
}

// ---- Copying heights ----

static void fill_heights(gsys_grid_rect cells, int32_t height, int16_t *out) {
    for (size_t row = 0; row < grid_rect_height(cells); row++)
        gsys_grid_fill_values(out + row * COPY_EDGE, GRID_HEIGHT_SHIFT, (uint16_t)height,
                              (uint32_t)grid_rect_width(cells));
}

// Copies cells that lie in one chunk.
static void copy_from_chunk(const grid_cache_entry *chunk, uint32_t edge, gsys_grid_rect cells,
                            int16_t *out) {
    size_t width = (size_t)grid_rect_width(cells), row_count = (size_t)grid_rect_height(cells);
    const int16_t *heights = (const void *)chunk->values;
    if (!chunk->index_mask) {
        fill_heights(cells, heights ? *heights : GRID_HEIGHT_NOT_LOADED, out);
        return;
    }
    heights += grid_entry_cell_index(chunk, edge, cells.x0, cells.y0);
    for (size_t row = 0; row < row_count; row++)
        memcpy(out + row * COPY_EDGE, heights + row * edge, width * sizeof *out);
}

// Copies a rectangle of heights, given as offsets from the viewer, to a place in the copy. No line crosses a
// cell that is out of bounds, so such cells get the height that adds least to the horizon.
static void copy_heights(const view_job *job, gsys_grid_rect offsets, int16_t *out) {
    const grid_shape *shape = &job->grid->state.shape;
    int64_t x0 = (int64_t)job->viewer->x + offsets.x0, y0 = (int64_t)job->viewer->y + offsets.y0;
    int64_t x1 = (int64_t)job->viewer->x + offsets.x1, y1 = (int64_t)job->viewer->y + offsets.y1;
    if (!grid_in_bounds(shape, x0, y0) || !grid_in_bounds(shape, x1, y1))
        fill_heights(offsets, INT16_MIN, out);
    int64_t first_x = GSYS_MAX(x0, shape->bounds.x0), last_x = GSYS_MIN(x1, shape->bounds.x1);
    int64_t first_y = GSYS_MAX(y0, shape->bounds.y0), last_y = GSYS_MIN(y1, shape->bounds.y1);
    if (first_x > last_x) return;
    gsys_grid_rect cells = {0};
    for (int64_t y = first_y; y <= last_y; y = (int64_t)cells.y1 + 1) {
        for (int64_t x = first_x; x <= last_x; x = (int64_t)cells.x1 + 1) {
            grid_cache_entry fallback;
            const grid_cache_entry *chunk = grid_find_heights(job->grid, (int32_t)x, (int32_t)y, &fallback);
            cells = (gsys_grid_rect){(int32_t)x, (int32_t)y,
                                     (int32_t)GSYS_MIN(last_x, chunk->x0 + (chunk->width - 1)),
                                     (int32_t)GSYS_MIN(last_y, chunk->y0 + (chunk->height - 1))};
            copy_from_chunk(chunk, shape->edge, cells, out + (y - y0) * COPY_EDGE + (x - x0));
        }
    }
}

static inline bool is_copied_whole(const view_job *job) {
    return 2 * job->radius + 1 <= COPY_EDGE;
}

static void copy_whole_view(view_job *job) {
    int32_t radius = job->radius;
    job->last_copied_row = radius;
    copy_heights(job, (gsys_grid_rect){-radius, -radius, radius, radius}, job->copy);
    for (uint32_t octant = 0; octant < GRID_OCTANTS; octant++)
        job->origins[octant] = radius * COPY_EDGE + radius;
}

// Where an octant's tile starts in the copy. The four tiles whose major axis is x stand side by side, and the
// others lie below them, two by two.
static uint32_t tile_start(uint32_t octant) {
    if (octant < 4) return octant * BAND_COLUMNS;
    return (TILE_ROWS + (octant >> 1 & 1) * BAND_COLUMNS) * COPY_EDGE + (octant & 1) * TILE_ROWS;
}

// Copies the band that starts at a column.
static void copy_band(view_job *job, const grid_view_column *column) {
    int32_t last_distance = GSYS_MIN(column->distance + BAND_COLUMNS - 1, job->radius);
    int32_t end_sector = job->horizon.first_sector + job->horizon.sector_count;
    int32_t last_row = end_sector * last_distance / job->sector_count + 2; // for rounding, and the extra row
    GSYS_ASSERT(last_row - column->first_row < TILE_ROWS);
    job->last_copied_row = last_row;
    for (uint32_t octant = 0; octant < GRID_OCTANTS; octant++) {
        gsys_grid_cell a = octant_offset(octant, column->distance, column->first_row);
        gsys_grid_cell b = octant_offset(octant, last_distance, last_row);
        gsys_grid_rect offsets = {GSYS_MIN(a.x, b.x), GSYS_MIN(a.y, b.y), GSYS_MAX(a.x, b.x),
                                  GSYS_MAX(a.y, b.y)};
        uint32_t tile = tile_start(octant);
        copy_heights(job, offsets, &job->copy[tile]);
        job->origins[octant] = (ptrdiff_t)tile - (offsets.y0 * COPY_EDGE + offsets.x0);
    }
}

// ---- One column ----

static void read_column(view_job *job, grid_view_column *column) {
    if (!is_copied_whole(job) && column->distance % BAND_COLUMNS == 0) copy_band(job, column);
    GSYS_ASSERT(column->first_row + column->row_count <= job->last_copied_row);
    const int16_t *first[GRID_OCTANTS];
    GSYS_UNROLL
    for (uint32_t octant = 0; octant < GRID_OCTANTS; octant++)
        first[octant] = &job->copy[job->origins[octant] +
                                   octant_index(octant, column->distance, column->first_row, COPY_EDGE)];
    for (ptrdiff_t i = 0, last = column->row_count; i <= last; i++) {
        GSYS_UNROLL
        for (uint32_t octant = 0; octant < GRID_OCTANTS; octant++)
            column->heights[i][octant] = first[octant][octant_index(octant, 0, i, COPY_EDGE)];
    }
}

// Replaces the undecided answers in one row by those of lines of sight.
static void trace_undecided(const view_job *job, int32_t distance, int32_t row, int32_t *answers) {
    uint32_t undecided = 0;
    GSYS_UNROLL
    for (uint32_t octant = 0; octant < GRID_OCTANTS; octant++)
        undecided |= (uint32_t)(answers[octant] == GSYS_GRID_UNKNOWN) << octant;
    for (; undecided; undecided &= undecided - 1) {
        uint32_t octant = gsys_lowest_bit(undecided);
        gsys_grid_cell offset = octant_offset(octant, distance, row);
        int64_t x = (int64_t)job->viewer->x + offset.x, y = (int64_t)job->viewer->y + offset.y;
        int32_t height;
        if (!grid_in_bounds(&job->grid->state.shape, x, y)) continue;
        if (!grid_height_at(job->grid, (int32_t)x, (int32_t)y, &height)) continue; // it stays unknown
        gsys_grid_point target = {(int32_t)x, (int32_t)y, job->horizon.target_height, 0};
        answers[octant] = (int32_t)grid_line_answer(job->grid, job->viewer, &target);
    }
}

// The first row of the current column whose line lies in a sector or in a later one.
static int32_t first_target_row(const grid_horizon *horizon, int32_t sector) {
    return -(int32_t)(-(sector * horizon->rows_per_sector) >> GRID_SECTOR_FRACTION_BITS);
}

static void write_answers(view_job *job, const grid_view_column *column, uint64_t undecided_rows) {
    grid_horizon *horizon = &job->horizon;
    int32_t first_row = first_target_row(horizon, horizon->first_sector);
    int32_t end_row = first_target_row(horizon, horizon->first_sector + horizon->sector_count);
    for (; undecided_rows; undecided_rows &= undecided_rows - 1) {
        int32_t i = (int32_t)gsys_lowest_bit(undecided_rows), row = column->first_row + i;
        if (row >= first_row && row < end_row)
            trace_undecided(job, column->distance, row, horizon->answers[i]);
    }
    uint8_t *centre = job->centre;
    const ptrdiff_t side = 2 * job->radius + 1, distance = column->distance;
    int32_t(*answers)[GRID_OCTANTS] = &horizon->answers[first_row - column->first_row];
    for (ptrdiff_t row = first_row; row < end_row; row++, answers++) {
        GSYS_UNROLL
        for (uint32_t octant = 0; octant < GRID_OCTANTS; octant++)
            centre[octant_index(octant, distance, row, side)] = (uint8_t)(*answers)[octant];
    }
}

// ---- The sweep ----

static void start_wedge(view_job *job, int32_t first_sector) {
    grid_horizon *horizon = &job->horizon;
    horizon->first_sector = first_sector;
    horizon->sector_count = GSYS_MIN(GRID_WEDGE_SECTORS, job->sector_count + 1 - first_sector);
    for (int32_t i = 0; i < horizon->sector_count; i++) {
        for (uint32_t octant = 0; octant < GRID_OCTANTS; octant++)
            horizon->sectors[i].lower[octant] = horizon->sectors[i].upper[octant] = GRID_NO_HORIZON;
    }
    grid_view_column *column = &job->columns[0];
    column->distance = column->first_row = 0;
    column->row_count = 1;
    read_column(job, column);
}

static void sweep_wedge(view_job *job) {
    grid_horizon *horizon = &job->horizon;
    const int32_t first_sector = horizon->first_sector,
                  last_sector = first_sector + horizon->sector_count - 1;
    const int64_t sector_width = GRID_SECTOR_ONE / job->sector_count;
    int32_t last_row = 0; // inside both the octant and the circle
    for (int32_t distance = 1; distance <= job->radius; distance++) {
        last_row++;
        while (distance * distance + last_row * last_row > job->radius * job->radius) last_row--;
        horizon->rows_per_sector = distance * sector_width;
        horizon->sectors_per_row = job->sector_count * GRID_SECTOR_ONE / distance + 1;
        // The lines of later sectors have left the circle.
        int32_t end_sector = GSYS_MIN(last_sector, grid_sector_of_row(horizon, last_row)) + 1;
        if (end_sector <= first_sector) return;
        horizon->sector_count = end_sector - first_sector;

        const grid_view_column *previous = &job->columns[(distance - 1) & 1];
        grid_view_column *column = &job->columns[distance & 1];
        column->distance = distance;
        // The first cell's corner needs the row before it.
        column->first_row = GSYS_MAX(grid_row_of_sector(horizon, first_sector) - 1, 0);
        column->row_count = grid_row_of_sector(horizon, end_sector) + 1 - column->first_row;
        GSYS_ASSERT(column->row_count < GRID_WEDGE_ROWS);
        GSYS_ASSERT(column->first_row + column->row_count <= previous->first_row + previous->row_count + 1);
        read_column(job, column);
        write_answers(job, column, job->sweep_column(horizon, previous, column));
    }
}

static GSYS_NOINLINE void sweep_view(view_job *job) {
    if (is_copied_whole(job)) copy_whole_view(job);
    for (int32_t sector = 0; sector <= job->sector_count; sector += GRID_WEDGE_SECTORS) {
        start_wedge(job, sector);
        sweep_wedge(job);
    }
}

// ---- The host's square ----

// The view of a viewer whose own cell is not loaded.
static void mark_circle_unknown(uint8_t *out, int32_t radius) {
    for (int32_t y = -radius; y <= radius; y++) {
        for (int32_t x = -radius; x <= radius; x++, out++) {
            if (x * x + y * y <= radius * radius) *out = GSYS_GRID_UNKNOWN;
        }
    }
}

static void block_cells_out_of_bounds(uint8_t *out, gsys_grid_rect bounds, const gsys_grid_point *viewer,
                                      int64_t radius) {
    int64_t x0 = viewer->x - radius, y0 = viewer->y - radius, side = 2 * radius + 1;
    gsys_grid_rect inside = grid_rect_clamp(bounds, x0, y0, x0 + side - 1, y0 + side - 1);
    if (grid_rect_area(inside) == (uint64_t)(side * side)) return;
    for (int64_t y = y0; y < y0 + side; y++, out += side) {
        int64_t first = inside.x0 - x0, end = y >= inside.y0 && y <= inside.y1 ? inside.x1 - x0 + 1 : first;
        memset(out, GSYS_GRID_BLOCKED, (size_t)first);
        memset(out + end, GSYS_GRID_BLOCKED, (size_t)(side - end));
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
    // An odd count keeps the sectors' sides off the points that are midway between two cells.
    job.sector_count = (SECTORS_PER_CELL * job.radius) | 1;
    job.centre = out + area / 2;
    job.sweep_column = GSYS_SIMD_SELECT_UP_TO_256(grid->base.env.simd, gsys_grid_sweep_column);
    job.horizon.target_height = target_height;
    memset(out, GSYS_GRID_BLOCKED, area);
    if (grid_height_of_point(grid, viewer, &job.horizon.eye_height)) {
        *job.centre = GSYS_GRID_VISIBLE;
        gsys_fp_mode mode = gsys_fp_enter();
        if (radius > 0) sweep_view(&job);
        gsys_fp_leave(mode);
    } else {
        mark_circle_unknown(out, job.radius);
    }
    block_cells_out_of_bounds(out, shape->bounds, viewer, radius);
    return GSYS_OK;
}
