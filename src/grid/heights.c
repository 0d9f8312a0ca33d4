// Computes the two derived layers, and recomputes them only around a change.
//
//     height     the terrain, or the roof of the tallest obstacle on the cell if that is higher
//     steepness  the greatest drop in height from the cell to one of its eight neighbours
//
// Both are functions of the loaded terrain and the obstacles alone, so the order of edits and loads does not
// affect them.
#include "internal.h"

void gsys_grid_fit_height_buffers(gsys_grid *grid, uint32_t chunk_index) {
    const grid_shape *shape = &grid->state.shape;
    const grid_chunk *chunk = &grid->state.chunks.data[chunk_index];
    gsys_grid_rect cells = grid_chunk_cells(shape, chunk->x, chunk->y);
    grid_chunk_layer *height = grid_raw_layer(grid, GSYS_GRID_HEIGHT, chunk_index);
    grid_chunk_layer *steepness = grid_raw_layer(grid, GSYS_GRID_STEEPNESS, chunk_index);
    const grid_chunk_layer *terrain = grid_raw_layer(grid, GSYS_GRID_TERRAIN, chunk_index);

    bool has_obstacle = grid_has_obstacle(grid, cells);
    if (!has_obstacle) {
        gsys_grid_make_uniform(grid, height, GRID_HEIGHT_SHIFT, 0);
    } else if (!grid_is_dense(height)) {
        // The heights start as a copy of the terrain, which may be uniform or dense.
        height->uniform_bits = terrain->uniform_bits;
        gsys_grid_make_dense(grid, height, GRID_HEIGHT_SHIFT);
        gsys_copy(height->cells.data, terrain->cells.data, terrain->cells.count);
    }
    if (has_obstacle || grid_has_obstacle(grid, grid_with_border(shape, cells))) {
        gsys_grid_make_dense(grid, steepness, GRID_HEIGHT_SHIFT);
    } else if (grid_cell_bits(steepness, GRID_HEIGHT_SHIFT, 0) == 0) {
        gsys_grid_compact_layer(grid, steepness, GRID_HEIGHT_SHIFT);
    }
}

// ---- Height ----

// Raises to the box's roof those of a subrect's cells that the box covers. `heights` is the whole chunk's.
static void raise_to_roof(const gsys_grid *grid, const grid_subrect *subrect, const gsys_grid_box *box,
                          int16_t *heights) {
    const grid_shape *shape = &grid->state.shape;
    const grid_chunk_layer *terrain = grid_raw_layer(grid, GSYS_GRID_TERRAIN, subrect->chunk_index);
    gsys_grid_rect covered = grid_rect_intersect(box->rect, subrect->cells);
    uint32_t width = (uint32_t)grid_rect_width(covered);
    uint32_t row_start = grid_cell_index(shape, covered.x0, covered.y0, subrect->chunk_x, subrect->chunk_y);
    for (uint64_t row = 0; row < grid_rect_height(covered); row++, row_start += shape->edge) {
        for (uint32_t cell_index = row_start; cell_index < row_start + width; cell_index++) {
            int32_t roof = grid_roof_height(box, grid_height_in(terrain, cell_index));
            heights[cell_index] = (int16_t)GSYS_MAX(heights[cell_index], roof);
        }
    }
}

static void recompute_height(gsys_grid *grid, const grid_subrect *subrect) {
    const grid_chunk_layer *height_layer = grid_raw_layer(grid, GSYS_GRID_HEIGHT, subrect->chunk_index);
    if (!grid_is_dense(height_layer)) return; // the chunk has no obstacle, and uses its terrain
    const grid_chunk_layer *terrain = grid_raw_layer(grid, GSYS_GRID_TERRAIN, subrect->chunk_index);
    int16_t *heights = (int16_t *)(void *)height_layer->cells.data;
    for (uint32_t row = 0; row < subrect->height; row++) {
        uint32_t row_start = subrect->first_cell_index + row * grid->state.shape.edge;
        grid_copy_heights(heights + row_start, terrain, row_start, subrect->width);
    }
    const grid_obstacles *obstacles = &grid->state.obstacles;
    grid_rect_query query = grid_query_rects(&obstacles->rect_index, subrect->cells);
    for (uint32_t slot; (slot = gsys_grid_next_rect(&query)) != GSYS_NONE;)
        raise_to_roof(grid, subrect, &obstacles->boxes.data[slot], heights);
}

// ---- Steepness ----

// A neighbour that is out of bounds or not loaded counts as this high, so that there is no drop to it.
static const grid_chunk_layer missing_heights = {.uniform_bits = INT16_MAX};

// Returns the heights of the chunk that contains a cell, which may be out of bounds.
static const grid_chunk_layer *find_neighbour(const gsys_grid *grid, int64_t x, int64_t y,
                                              uint32_t *cell_index) {
    *cell_index = 0;
    if (!grid_in_bounds(&grid->state.shape, x, y)) return &missing_heights;
    uint32_t chunk_index = grid_find_cell(grid, (int32_t)x, (int32_t)y, cell_index);
    return chunk_index == GSYS_NONE ? &missing_heights
                                    : grid_effective_layer(grid, GSYS_GRID_HEIGHT, chunk_index);
}

// Reads the heights in row `y` for a subrect's columns, and for one more column on each side.
static void read_padded_row(const gsys_grid *grid, const grid_subrect *subrect, int64_t y, int16_t *out) {
    uint32_t cell_index;
    const grid_chunk_layer *left = find_neighbour(grid, (int64_t)subrect->cells.x0 - 1, y, &cell_index);
    out[0] = grid_height_in(left, cell_index);
    const grid_chunk_layer *middle = find_neighbour(grid, subrect->cells.x0, y, &cell_index);
    grid_copy_heights(out + 1, middle, cell_index, subrect->width);
    const grid_chunk_layer *right = find_neighbour(grid, (int64_t)subrect->cells.x1 + 1, y, &cell_index);
    out[subrect->width + 1] = grid_height_in(right, cell_index);
}

// Computes one row of steepness from three padded rows of heights.
static void compute_steepness_row(const int16_t *restrict above, const int16_t *restrict row,
                                  const int16_t *restrict below, uint32_t width, uint16_t *restrict out) {
    for (size_t x = 0; x < width; x++) {
        int16_t lowest = row[x + 1];
        const int16_t neighbours[8] = {above[x],   above[x + 1], above[x + 2], row[x],
                                       row[x + 2], below[x],     below[x + 1], below[x + 2]};
        for (size_t i = 0; i < 8; i++) lowest = (int16_t)GSYS_MIN(lowest, neighbours[i]);
        out[x] = (uint16_t)(row[x + 1] - lowest);
    }
}

// Whether a subrect's steepness is 0 and stays 0, because its chunk is flat and no neighbour is lower.
// Skipping such subrects makes streaming a flat world about five times as fast (grid/stream-flat).
static bool stays_flat(const gsys_grid *grid, const grid_subrect *subrect) {
    const grid_chunk_layer *heights = grid_effective_layer(grid, GSYS_GRID_HEIGHT, subrect->chunk_index);
    const grid_chunk_layer *steepness = grid_raw_layer(grid, GSYS_GRID_STEEPNESS, subrect->chunk_index);
    if (grid_is_dense(heights) || grid_is_dense(steepness)) return false;
    gsys_grid_rect with_border = grid_with_border(&grid->state.shape, subrect->cells);
    for (grid_subrect other = gsys_grid_split_rect(grid, with_border);
         gsys_grid_next_subrect(grid, &other);) {
        if (other.chunk_index == GSYS_NONE) continue;
        const grid_chunk_layer *other_heights =
            grid_effective_layer(grid, GSYS_GRID_HEIGHT, other.chunk_index);
        if (grid_is_dense(other_heights) || grid_height_in(other_heights, 0) < grid_height_in(heights, 0))
            return false;
    }
    return true;
}

// Returns whether any value changed. A uniform layer becomes dense only if some steepness is not 0.
static bool recompute_steepness(gsys_grid *grid, const grid_subrect *subrect) {
    static const uint16_t zeros[GSYS_GRID_MAX_EDGE] = {0};
    if (stays_flat(grid, subrect)) return false;
    grid_chunk_layer *steepness = grid_raw_layer(grid, GSYS_GRID_STEEPNESS, subrect->chunk_index);
    int16_t rows[3][GSYS_GRID_MAX_EDGE + 2]; // a sliding window, used as a ring
    uint16_t new_values[GSYS_GRID_MAX_EDGE];
    size_t row_size = subrect->width * sizeof *new_values;
    bool has_changed = false;
    read_padded_row(grid, subrect, (int64_t)subrect->cells.y0 - 1, rows[0]);
    read_padded_row(grid, subrect, subrect->cells.y0, rows[1]);
    for (uint32_t y = 0; y < subrect->height; y++) {
        read_padded_row(grid, subrect, (int64_t)subrect->cells.y0 + y + 1, rows[(y + 2) % 3]);
        compute_steepness_row(rows[y % 3], rows[(y + 1) % 3], rows[(y + 2) % 3], subrect->width, new_values);
        size_t offset = (subrect->first_cell_index + y * grid->state.shape.edge) * sizeof *new_values;
        const void *old_values =
            grid_is_dense(steepness) ? (const void *)(steepness->cells.data + offset) : zeros;
        if (memcmp(new_values, old_values, row_size) == 0) continue;
        gsys_grid_make_dense(grid, steepness, GRID_HEIGHT_SHIFT);
        memcpy(steepness->cells.data + offset, new_values, row_size);
        has_changed = true;
    }
    return has_changed;
}

// ---- After a change ----

uint64_t gsys_grid_count_steepness_buffers(const gsys_grid *grid, gsys_grid_rect rect, bool is_fill) {
    const grid_shape *shape = &grid->state.shape;
    gsys_grid_rect with_border = grid_with_border(shape, rect);
    uint64_t buffer_count = 0;
    for (grid_subrect subrect = gsys_grid_split_rect(grid, with_border);
         gsys_grid_next_subrect(grid, &subrect);) {
        if (subrect.chunk_index == GSYS_NONE) continue;
        if (grid_is_dense(grid_raw_layer(grid, GSYS_GRID_STEEPNESS, subrect.chunk_index))) continue;
        bool is_inside_fill = is_fill && grid_rect_contains(rect, grid_with_border(shape, subrect.cells));
        buffer_count += !is_inside_fill;
    }
    return buffer_count;
}

uint64_t gsys_grid_count_insertion_buffers(const gsys_grid *grid, int32_t chunk_x, int32_t chunk_y) {
    const uint64_t for_new_chunk = 2; // its height and its steepness
    gsys_grid_rect cells = grid_chunk_cells(&grid->state.shape, chunk_x, chunk_y);
    return for_new_chunk + gsys_grid_count_steepness_buffers(grid, cells, false);
}

void gsys_grid_refresh_heights(gsys_grid *grid, gsys_grid_rect rect, uint32_t other_layers) {
    for (grid_subrect subrect = gsys_grid_split_rect(grid, rect); gsys_grid_next_subrect(grid, &subrect);) {
        if (subrect.chunk_index == GSYS_NONE) continue;
        recompute_height(grid, &subrect);
        grid_mark_edited(grid, subrect.chunk_index, 1u << GSYS_GRID_HEIGHT);
        gsys_grid_invalidate_watches(grid, subrect.cells);
    }
    gsys_grid_rect with_border = grid_with_border(&grid->state.shape, rect);
    for (grid_subrect subrect = gsys_grid_split_rect(grid, with_border);
         gsys_grid_next_subrect(grid, &subrect);) {
        if (subrect.chunk_index == GSYS_NONE || !recompute_steepness(grid, &subrect)) continue;
        grid_mark_edited(grid, subrect.chunk_index, 1u << GSYS_GRID_STEEPNESS);
        gsys_grid_cache_chunk(grid, subrect.chunk_index);
    }
    gsys_grid_refresh_max_heights(grid, rect);
    gsys_grid_refresh_flat_heights(grid, rect);
    grid_add_to_journal(grid, with_border, other_layers | GRID_DERIVED_LAYERS);
}

// Whether the loaded chunks under some cells are all flat, at one height, and have no steepness.
static bool is_one_plain(const gsys_grid *grid, gsys_grid_rect cells) {
    const grid_chunk_layer *first = NULL;
    for (grid_subrect subrect = gsys_grid_split_rect(grid, cells); gsys_grid_next_subrect(grid, &subrect);) {
        if (subrect.chunk_index == GSYS_NONE) continue;
        const grid_chunk_layer *heights = grid_effective_layer(grid, GSYS_GRID_HEIGHT, subrect.chunk_index);
        if (!first) first = heights;
        if (grid_is_dense(heights) || grid_height_in(heights, 0) != grid_height_in(first, 0)) return false;
        if (grid_is_dense(grid_raw_layer(grid, GSYS_GRID_STEEPNESS, subrect.chunk_index))) return false;
    }
    return true;
}

void gsys_grid_refresh_heights_at_chunk(gsys_grid *grid, int32_t chunk_x, int32_t chunk_y) {
    gsys_grid_rect cells = grid_chunk_cells(&grid->state.shape, chunk_x, chunk_y);
    grid_subrect whole_chunk = gsys_grid_split_rect(grid, cells);
    gsys_grid_next_subrect(grid, &whole_chunk);
    bool was_removed = whole_chunk.chunk_index == GSYS_NONE;
    if (!was_removed) {
        gsys_grid_fit_height_buffers(grid, whole_chunk.chunk_index);
        recompute_height(grid, &whole_chunk);
    }
    gsys_grid_rect with_border = grid_with_border(&grid->state.shape, cells);
    if (is_one_plain(grid, with_border)) return; // a sixth of the look-ups that stays_flat would make
    for (grid_subrect subrect = gsys_grid_split_rect(grid, with_border);
         gsys_grid_next_subrect(grid, &subrect);) {
        if (subrect.chunk_index == GSYS_NONE || !recompute_steepness(grid, &subrect)) continue;
        if (was_removed) gsys_grid_fit_height_buffers(grid, subrect.chunk_index);
        gsys_grid_restamp_and_cache(grid, subrect.chunk_index);
    }
}
