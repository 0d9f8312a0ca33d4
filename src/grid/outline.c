// Outlines by marching squares (Lorensen and Cline's marching cubes, in two dimensions).
//
// A vertex lies between a cell inside the region and a neighbour outside it. A loop goes from one such pair
// to the next, keeping the region on its left. Cells that touch only at a corner are apart, as they are for
// paths. The scratch is a byte for each cell, with a ring of outside cells round the rectangle.
#include "parts.h"

enum {
    INSIDE = 1,
    LEFT_DONE = 2, // a loop has passed this cell's side towards -x
    RIGHT_DONE = 4
};

// Sides, anticlockwise from +x.
static const int8_t side_x[4] = {1, 0, -1, 0}, side_y[4] = {0, 1, 0, -1};

typedef struct outline_job {
    const gsys_grid *grid;
    gsys_grid_outline_desc desc;
    gsys_grid_rect rect;
    int32_t width, height;
    uint8_t *marks; // of the rectangle's first cell
    gsys_grid_vertex *out;
    uint32_t capacity, total, loops;
} outline_job;

static uint8_t *mark_at(const outline_job *job, int32_t x, int32_t y) {
    return job->marks + (ptrdiff_t)y * (job->width + 2) + x;
}

static double value_at(const outline_job *job, uint32_t slot, uint32_t index) {
    const grid_layer *layer = &job->grid->state.layers[job->desc.layer];
    return grid_real(layer->type,
                     grid_bits(grid_plane_of(job->grid, job->desc.layer, slot), layer->shift, index));
}

static void mark_masked(const outline_job *job) {
    size_t stride = job->desc.mask_stride ? job->desc.mask_stride : (size_t)job->width;
    for (int32_t y = 0; y < job->height; y++) {
        for (int32_t x = 0; x < job->width; x++)
            *mark_at(job, x, y) = job->desc.mask[(size_t)y * stride + (size_t)x] != 0;
    }
}

static gsys_result mark_layer(const outline_job *job) {
    uint32_t edge = job->grid->state.shape.edge;
    for (grid_piece piece = gsys_grid_pieces(job->grid, job->rect);
         gsys_grid_next_piece(job->grid, &piece);) {
        if (piece.slot == GSYS_NONE) return GSYS_ERR_NOT_LOADED;
        for (uint32_t y = 0; y < piece.height; y++) {
            uint8_t *marks =
                mark_at(job, piece.cells.x0 - job->rect.x0, piece.cells.y0 - job->rect.y0 + (int32_t)y);
            for (uint32_t x = 0; x < piece.width; x++) {
                double value = value_at(job, piece.slot, piece.first + y * edge + x);
                marks[x] = job->desc.kind == GSYS_GRID_OUTLINE_LEVEL ? value >= job->desc.value
                                                                     : value == job->desc.value;
            }
        }
    }
    return GSYS_OK;
}

// How far the outline is from the centre of the inside cell towards that of the outside one.
static double crossing(const outline_job *job, int32_t x, int32_t y, uint32_t side) {
    int32_t next_x = x + side_x[side], next_y = y + side_y[side];
    bool has_next = next_x >= 0 && next_x < job->width && next_y >= 0 && next_y < job->height;
    if (job->desc.kind != GSYS_GRID_OUTLINE_LEVEL || !has_next) return 0.5;
    uint32_t index, slot = grid_locate(job->grid, job->rect.x0 + x, job->rect.y0 + y, &index);
    double inside = value_at(job, slot, index);
    slot = grid_locate(job->grid, job->rect.x0 + next_x, job->rect.y0 + next_y, &index);
    double part = (inside - job->desc.value) / (inside - value_at(job, slot, index));
    return part >= 0 && part <= 1 ? part : 0.5; // a cell may be infinite or NaN
}

static void add_vertex(outline_job *job, int32_t x, int32_t y, uint32_t side, bool is_hole) {
    if (job->total++ >= job->capacity) return;
    const grid_shape *shape = &job->grid->state.shape;
    double part = crossing(job, x, y, side);
    job->out[job->total - 1] = (gsys_grid_vertex){
        shape->origin_x + (job->rect.x0 + x + 0.5 + side_x[side] * part) * shape->cell_size,
        shape->origin_y + (job->rect.y0 + y + 0.5 + side_y[side] * part) * shape->cell_size, job->loops,
        is_hole};
}

// A scan along the rows meets an outer loop first at a left side, and a hole first at a right side.
static void follow_loop(outline_job *job, int32_t first_x, int32_t first_y, uint32_t first_side) {
    int32_t x = first_x, y = first_y;
    uint32_t side = first_side;
    do {
        add_vertex(job, x, y, side, first_side == 0);
        *mark_at(job, x, y) |= side == 0 ? RIGHT_DONE : side == 2 ? LEFT_DONE : 0;
        uint32_t ahead = (side + 1) % 4;
        if (!(*mark_at(job, x + side_x[ahead], y + side_y[ahead]) & INSIDE)) {
            side = ahead;
            continue;
        }
        x += side_x[ahead];
        y += side_y[ahead];
        if (!(*mark_at(job, x + side_x[side], y + side_y[side]) & INSIDE)) continue;
        x += side_x[side];
        y += side_y[side];
        side = (side + 3) % 4;
    } while (x != first_x || y != first_y || side != first_side);
    job->loops++;
}

static GSYS_NOINLINE gsys_result trace_outlines(outline_job *job) {
    if (job->desc.kind == GSYS_GRID_OUTLINE_MASK) {
        mark_masked(job);
    } else {
        GSYS_TRY(mark_layer(job));
    }
    for (int32_t y = 0; y < job->height; y++) {
        for (int32_t x = 0; x < job->width; x++) {
            const uint8_t *mark = mark_at(job, x, y);
            if ((mark[0] & (INSIDE | LEFT_DONE)) == INSIDE && !(mark[-1] & INSIDE)) follow_loop(job, x, y, 2);
            if ((mark[0] & (INSIDE | RIGHT_DONE)) == INSIDE && !(mark[1] & INSIDE)) follow_loop(job, x, y, 0);
        }
    }
    return GSYS_OK;
}

static gsys_result check_outline(const gsys_grid *grid, const gsys_grid_outline_desc *desc) {
    if (!desc->rect || !grid_rect_is_sound(*desc->rect) || desc->kind > GSYS_GRID_OUTLINE_MASK)
        return GSYS_ERR_ARGUMENT;
    uint64_t width = grid_rect_width(*desc->rect);
    if (grid_rect_height(*desc->rect) > GSYS_GRID_MAX_OUTLINE_CELLS / width) return GSYS_ERR_LIMIT;
    // A mask may reach beyond the bounds, as a field of view does.
    if (desc->kind == GSYS_GRID_OUTLINE_MASK) {
        return desc->mask && (desc->mask_stride == 0 || desc->mask_stride >= width) ? GSYS_OK
                                                                                    : GSYS_ERR_ARGUMENT;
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
    grid->outline_marks.count = 0;
    GSYS_TRY(gsys_array_resize(&grid->base.env, &grid->outline_marks,
                               (uint64_t)(job.width + 2) * (uint64_t)(job.height + 2)));
    job.marks = grid->outline_marks.data + job.width + 3;

    gsys_zone_begin(&grid->base.env, "grid.outline");
    gsys_fp_mode mode = gsys_fp_enter();
    gsys_result result = trace_outlines(&job);
    gsys_fp_leave(mode);
    gsys_zone_end(&grid->base.env);
    if (result == GSYS_OK) *total = job.total;
    return result;
}
