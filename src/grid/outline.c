// Traces the outlines of a region of cells, by marching squares (the two-dimensional form of Lorensen and
// Cline's marching cubes).
//
// Each vertex lies between a cell inside the region and a neighbour outside it. A loop moves from one such
// pair to the next, keeping the region on its left. Cells that touch only at a corner are not connected, as
// in pathfinding. The scratch memory has a byte of flags for each cell, and a border of outside cells.
#include "internal.h"

enum {
    INSIDE = 1,
    LEFT_TRACED = 2, // a loop has passed this cell's left side
    RIGHT_TRACED = 4
};

// A cell's four sides are numbered anticlockwise, with y upwards.
enum {
    SIDE_RIGHT = 0,
    SIDE_LEFT = 2
};

// The direction in which each side faces.
static const int8_t side_x[4] = {1, 0, -1, 0}, side_y[4] = {0, 1, 0, -1};

typedef struct outline_job {
    const gsys_grid *grid;
    gsys_grid_outline_desc desc;
    gsys_grid_rect rect;
    int32_t width, height;
    uint8_t *flags; // points at the flags of the rectangle's first cell
    gsys_grid_vertex *out;
    uint32_t capacity, total, loop_count;
} outline_job;

static uint8_t *flags_at(const outline_job *job, int32_t x, int32_t y) {
    return job->flags + (ptrdiff_t)y * (job->width + 2) + x;
}

static double value_at(const outline_job *job, uint32_t chunk_index, uint32_t cell_index) {
    const grid_layer *layer = &job->grid->state.layers[job->desc.layer];
    const grid_chunk_layer *chunk_layer = grid_effective_layer(job->grid, job->desc.layer, chunk_index);
    return grid_bits_to_double(layer->type, grid_cell_bits(chunk_layer, layer->shift, cell_index));
}

static void classify_by_mask(const outline_job *job) {
    size_t stride = job->desc.mask_stride ? job->desc.mask_stride : (size_t)job->width;
    for (int32_t y = 0; y < job->height; y++) {
        for (int32_t x = 0; x < job->width; x++)
            *flags_at(job, x, y) = job->desc.mask[(size_t)y * stride + (size_t)x] != 0;
    }
}

static gsys_result classify_by_layer(const outline_job *job) {
    uint32_t edge = job->grid->state.shape.edge;
    for (grid_subrect subrect = gsys_grid_split_rect(job->grid, job->rect);
         gsys_grid_next_subrect(job->grid, &subrect);) {
        if (subrect.chunk_index == GSYS_NONE) return GSYS_ERR_NOT_LOADED;
        for (uint32_t y = 0; y < subrect.height; y++) {
            uint8_t *flags =
                flags_at(job, subrect.cells.x0 - job->rect.x0, subrect.cells.y0 - job->rect.y0 + (int32_t)y);
            for (uint32_t x = 0; x < subrect.width; x++) {
                double value = value_at(job, subrect.chunk_index, subrect.first_cell_index + y * edge + x);
                flags[x] = job->desc.kind == GSYS_GRID_OUTLINE_LEVEL ? value >= job->desc.value
                                                                     : value == job->desc.value;
            }
        }
    }
    return GSYS_OK;
}

// How far the outline is from the centre of inside cell (x, y), as a fraction of the way to its neighbour's.
static double crossing_fraction(const outline_job *job, int32_t x, int32_t y, uint32_t side) {
    int32_t next_x = x + side_x[side], next_y = y + side_y[side];
    bool has_next = next_x >= 0 && next_x < job->width && next_y >= 0 && next_y < job->height;
    if (job->desc.kind != GSYS_GRID_OUTLINE_LEVEL || !has_next) return 0.5;
    uint32_t cell_index;
    uint32_t chunk_index = grid_find_cell(job->grid, job->rect.x0 + x, job->rect.y0 + y, &cell_index);
    double inside = value_at(job, chunk_index, cell_index);
    chunk_index = grid_find_cell(job->grid, job->rect.x0 + next_x, job->rect.y0 + next_y, &cell_index);
    double fraction = (inside - job->desc.value) / (inside - value_at(job, chunk_index, cell_index));
    return fraction >= 0 && fraction <= 1 ? fraction : 0.5; // a cell's value may be infinite or NaN
}

static void add_vertex(outline_job *job, int32_t x, int32_t y, uint32_t side, bool is_hole) {
    if (job->total++ >= job->capacity) return;
    const grid_shape *shape = &job->grid->state.shape;
    double fraction = crossing_fraction(job, x, y, side);
    job->out[job->total - 1] = (gsys_grid_vertex){
        shape->origin_x + (job->rect.x0 + x + 0.5 + side_x[side] * fraction) * shape->cell_size,
        shape->origin_y + (job->rect.y0 + y + 0.5 + side_y[side] * fraction) * shape->cell_size,
        job->loop_count, is_hole};
}

// A row-by-row scan first meets an outer loop at a cell's left side, and a hole at a cell's right side.
static void trace_loop(outline_job *job, int32_t first_x, int32_t first_y, uint32_t first_side) {
    int32_t x = first_x, y = first_y;
    uint32_t side = first_side;
    do {
        add_vertex(job, x, y, side, first_side == SIDE_RIGHT);
        if (side == SIDE_RIGHT) *flags_at(job, x, y) |= RIGHT_TRACED;
        if (side == SIDE_LEFT) *flags_at(job, x, y) |= LEFT_TRACED;
        uint32_t ahead = (side + 1) % 4;
        if (!(*flags_at(job, x + side_x[ahead], y + side_y[ahead]) & INSIDE)) {
            side = ahead; // a convex corner: turn left around this cell
            continue;
        }
        x += side_x[ahead];
        y += side_y[ahead];
        if (!(*flags_at(job, x + side_x[side], y + side_y[side]) & INSIDE)) continue; // a straight edge
        // A concave corner: turn right onto the diagonal neighbour.
        x += side_x[side];
        y += side_y[side];
        side = (side + 3) % 4;
    } while (x != first_x || y != first_y || side != first_side);
    job->loop_count++;
}

static GSYS_NOINLINE gsys_result trace_outlines(outline_job *job) {
    if (job->desc.kind == GSYS_GRID_OUTLINE_MASK) {
        classify_by_mask(job);
    } else {
        GSYS_TRY(classify_by_layer(job));
    }
    for (int32_t y = 0; y < job->height; y++) {
        for (int32_t x = 0; x < job->width; x++) {
            const uint8_t *flags = flags_at(job, x, y);
            if (!(flags[0] & INSIDE)) continue;
            if (!(flags[0] & LEFT_TRACED) && !(flags[-1] & INSIDE)) trace_loop(job, x, y, SIDE_LEFT);
            if (!(flags[0] & RIGHT_TRACED) && !(flags[1] & INSIDE)) trace_loop(job, x, y, SIDE_RIGHT);
        }
    }
    return GSYS_OK;
}

static gsys_result check_outline(const gsys_grid *grid, const gsys_grid_outline_desc *desc) {
    if (!desc->rect || !grid_rect_is_valid(*desc->rect) || desc->kind > GSYS_GRID_OUTLINE_MASK)
        return GSYS_ERR_ARGUMENT;
    uint64_t width = grid_rect_width(*desc->rect);
    if (grid_rect_height(*desc->rect) > GSYS_GRID_MAX_OUTLINE_CELLS / width) return GSYS_ERR_LIMIT;
    // A mask may reach beyond the bounds, as a field of view does.
    if (desc->kind == GSYS_GRID_OUTLINE_MASK) {
        bool is_stride_valid = desc->mask_stride == 0 || desc->mask_stride >= width;
        return desc->mask && is_stride_valid ? GSYS_OK : GSYS_ERR_ARGUMENT;
    }
    if (desc->layer >= grid->state.layer_count || !gsys_double_is_finite(desc->value))
        return GSYS_ERR_ARGUMENT;
    return gsys_grid_check_rect(grid, desc->rect);
}

gsys_result gsys_grid_outline(gsys_grid *grid, const gsys_grid_outline_desc *desc, gsys_grid_vertex *out,
                              uint32_t capacity, uint32_t *total) {
    outline_job job = {.grid = grid, .out = out, .capacity = capacity};
    GSYS_TRY(grid_check_writable(grid));
    if (!total || (capacity && !out)) return GSYS_ERR_ARGUMENT;
    GSYS_TRY(gsys_desc_read(&job.desc, sizeof job.desc, desc));
    GSYS_TRY(check_outline(grid, &job.desc));
    job.rect = *job.desc.rect;
    job.width = (int32_t)grid_rect_width(job.rect);
    job.height = (int32_t)grid_rect_height(job.rect);
    grid->outline_flags.count = 0;
    GSYS_TRY(gsys_array_resize(&grid->base.env, &grid->outline_flags,
                               (uint64_t)(job.width + 2) * (uint64_t)(job.height + 2)));
    job.flags = grid->outline_flags.data + (job.width + 2) + 1; // past the border's first row and column

    gsys_zone_begin(&grid->base.env, "grid.outline");
    gsys_fp_mode mode = gsys_fp_enter();
    gsys_result result = trace_outlines(&job);
    gsys_fp_leave(mode);
    gsys_zone_end(&grid->base.env);
    if (result == GSYS_OK) *total = job.total;
    return result;
}
