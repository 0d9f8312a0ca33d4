// The max-height map: the greatest height in each patch of 4 by 4 cells. It is like one level of a maximum
// mipmap. A line of sight that is above a patch's maximum need not read the patch's cells, which makes lines
// from 1.2 times as fast near the ground to 3 times as fast from a tower (the benchmarks grid/sight).
//
// Patches are grouped in pages of 256 by 256 cells. Both are aligned to the world and not to chunks, so a
// line's speed does not depend on the chunk edge. A page exists while a loaded chunk overlaps it. A maximum
// is never too low. It may be too high, which costs time but changes no result.
#include "grid/internal.h"

// ---- Pages ----

gsys_result gsys_grid_reserve_pages(gsys_grid *grid, gsys_grid_rect cells) {
    gsys_env *env = &grid->base.env;
    grid_max_heights *max_heights = &grid->state.max_heights;
    uint32_t page_count = (uint32_t)grid_rect_area(grid_pages_under(cells));
    GSYS_TRY(gsys_array_reserve_extra(env, &max_heights->pages, page_count));
    GSYS_TRY(gsys_grid_reserve_stamps(env, &grid->write_stamps.pages, max_heights->pages.capacity));
    return gsys_map_reserve_extra(env, &max_heights->page_by_key, page_count);
}

static void retain_page(gsys_grid *grid, uint64_t key) {
    grid_max_heights *max_heights = &grid->state.max_heights;
    uint32_t page_index = gsys_map_get(&max_heights->page_by_key, key);
    if (page_index == GSYS_NONE) {
        GSYS_ASSERT(max_heights->pages.count < max_heights->pages.capacity);
        page_index = max_heights->pages.count++;
        grid_max_height_page *page = &max_heights->pages.data[page_index];
        page->key = key;
        page->chunk_count = 0;
        gsys_grid_fill_values(page->patch_max, GRID_HEIGHT_SHIFT, GRID_UNKNOWN_MAX,
                              GRID_PAGE_STRIDE * GRID_PAGE_STRIDE);
        gsys_map_put(&max_heights->page_by_key, key, page_index);
    }
    grid_page_for_write(grid, page_index)->chunk_count++;
}

// When a page is removed, the last page moves into the gap.
static void release_page(gsys_grid *grid, uint64_t key) {
    grid_max_heights *max_heights = &grid->state.max_heights;
    uint32_t page_index = gsys_map_get(&max_heights->page_by_key, key);
    grid_max_height_page *page = grid_page_for_write(grid, page_index);
    GSYS_ASSERT(page->chunk_count > 0);
    if (--page->chunk_count > 0) return;
    const grid_max_height_page *last = grid_page_for_write(grid, max_heights->pages.count - 1);
    max_heights->pages.count--;
    gsys_map_put(&max_heights->page_by_key, last->key, page_index);
    gsys_map_remove(&max_heights->page_by_key, key);
    memmove(page, last, sizeof *page);
}

void gsys_grid_retain_pages(gsys_grid *grid, gsys_grid_rect cells) {
    gsys_grid_rect pages = grid_pages_under(cells);
    for (int32_t y = pages.y0; y <= pages.y1; y++) {
        for (int32_t x = pages.x0; x <= pages.x1; x++) retain_page(grid, grid_pack_key(x, y));
    }
}

void gsys_grid_release_pages(gsys_grid *grid, gsys_grid_rect cells) {
    gsys_grid_rect pages = grid_pages_under(cells);
    for (int32_t y = pages.y0; y <= pages.y1; y++) {
        for (int32_t x = pages.x0; x <= pages.x1; x++) release_page(grid, grid_pack_key(x, y));
    }
}

// ---- Computing the maxima ----

// Columns are reduced in whole groups of this many, which compilers vectorize. That makes streaming a flat
// world 1.6 times as fast as reducing patch by patch (grid/stream-flat).
#define VECTOR_WIDTH 16

// The heights of the cells under one row of a page's patches.
typedef int16_t patch_row_heights[GRID_PATCH_EDGE][GRID_PAGE_EDGE + VECTOR_WIDTH];

// Reads `width` columns of a row of patches, starting at cell (x, y). At least one of the cells must be
// within the bounds. Those outside get the lowest height, so that they do not affect a maximum.
static void read_patch_row(const gsys_grid *grid, int64_t x, int64_t y, uint32_t width,
                           patch_row_heights heights) {
    static const grid_chunk_layer not_loaded = {.uniform_bits = GRID_UNKNOWN_MAX};
    const grid_shape *shape = &grid->state.shape;
    gsys_grid_rect cells = grid_rect_clamp(shape->bounds, x, y, x + width - 1, y + GRID_PATCH_EDGE - 1);
    if (grid_rect_width(cells) < width || grid_rect_height(cells) < GRID_PATCH_EDGE) {
        for (uint32_t row = 0; row < GRID_PATCH_EDGE; row++)
            gsys_grid_fill_values(heights[row], GRID_HEIGHT_SHIFT, (uint16_t)INT16_MIN, width);
    }
    for (grid_subrect subrect = gsys_grid_split_rect(grid, cells); gsys_grid_next_subrect(grid, &subrect);) {
        const grid_chunk_layer *source = &not_loaded;
        if (subrect.chunk_index != GSYS_NONE)
            source = grid_effective_layer(grid, GSYS_GRID_HEIGHT, subrect.chunk_index);
        for (uint32_t row = 0; row < subrect.height; row++) {
            int16_t *out = &heights[subrect.cells.y0 - y + row][subrect.cells.x0 - x];
            grid_copy_heights(out, source, subrect.first_cell_index + row * shape->edge, subrect.width);
        }
    }
}

// Reduces each column to its maximum, in the first row of `heights`, and then each four columns to a patch's.
static void reduce_patch_row(patch_row_heights heights, uint32_t patch_count, int16_t *patch_max) {
    for (uint32_t group_start = 0; group_start < patch_count * GRID_PATCH_EDGE; group_start += VECTOR_WIDTH) {
        for (size_t lane = 0, x = group_start; lane < VECTOR_WIDTH; lane++, x++) {
            int16_t first_pair = (int16_t)GSYS_MAX(heights[0][x], heights[1][x]);
            int16_t second_pair = (int16_t)GSYS_MAX(heights[2][x], heights[3][x]);
            heights[0][x] = (int16_t)GSYS_MAX(first_pair, second_pair);
        }
    }
    const int16_t *columns = heights[0];
    for (uint32_t patch = 0; patch < patch_count; patch++, columns += GRID_PATCH_EDGE) {
        int32_t left = GSYS_MAX(columns[0], columns[1]), right = GSYS_MAX(columns[2], columns[3]);
        patch_max[patch] = (int16_t)GSYS_MAX(left, right);
    }
}

// Whether some cells are all in one chunk that is flat or not loaded. If so, `maximum` receives their
// maximum.
static bool find_uniform_maximum(const gsys_grid *grid, gsys_grid_rect cells, uint32_t *maximum) {
    grid_subrect subrect = gsys_grid_split_rect(grid, cells);
    gsys_grid_next_subrect(grid, &subrect);
    if (!grid_rect_contains(subrect.cells, cells)) return false;
    *maximum = GRID_UNKNOWN_MAX;
    if (subrect.chunk_index == GSYS_NONE) return true;
    const grid_chunk_layer *heights = grid_effective_layer(grid, GSYS_GRID_HEIGHT, subrect.chunk_index);
    *maximum = heights->uniform_bits;
    return !grid_is_dense(heights);
}

// Recomputes those of a page's patches that overlap `cells`.
static void refresh_page(const gsys_grid *grid, grid_max_height_page *page, gsys_grid_rect cells) {
    const int64_t covered_edge = GRID_PAGE_STRIDE * GRID_PATCH_EDGE;
    int64_t page_x = (int64_t)grid_unpack_key(page->key).x * GRID_PAGE_EDGE;
    int64_t page_y = (int64_t)grid_unpack_key(page->key).y * GRID_PAGE_EDGE;
    cells = grid_rect_clamp(cells, page_x, page_y, page_x + covered_edge - 1, page_y + covered_edge - 1);
    int64_t first_column = (cells.x0 - page_x) / GRID_PATCH_EDGE;
    int64_t last_column = (cells.x1 - page_x) / GRID_PATCH_EDGE;
    int64_t first_row = (cells.y0 - page_y) / GRID_PATCH_EDGE;
    int64_t last_row = (cells.y1 - page_y) / GRID_PATCH_EDGE;
    uint32_t patch_count = (uint32_t)(last_column - first_column + 1);
    gsys_grid_rect under_patches = grid_rect_clamp(
        grid->state.shape.bounds, page_x + first_column * GRID_PATCH_EDGE,
        page_y + first_row * GRID_PATCH_EDGE, page_x + (last_column + 1) * GRID_PATCH_EDGE - 1,
        page_y + (last_row + 1) * GRID_PATCH_EDGE - 1);
    uint32_t maximum;
    if (find_uniform_maximum(grid, under_patches, &maximum)) {
        for (int64_t row = first_row; row <= last_row; row++)
            gsys_grid_fill_values(page->patch_max + row * GRID_PAGE_STRIDE + first_column, GRID_HEIGHT_SHIFT,
                                  maximum, patch_count);
        return;
    }
    patch_row_heights heights = {{0}};
    for (int64_t row = first_row; row <= last_row; row++) {
        read_patch_row(grid, page_x + first_column * GRID_PATCH_EDGE, page_y + row * GRID_PATCH_EDGE,
                       patch_count * GRID_PATCH_EDGE, heights);
        reduce_patch_row(heights, patch_count, page->patch_max + row * GRID_PAGE_STRIDE + first_column);
    }
}

void gsys_grid_refresh_max_heights(gsys_grid *grid, gsys_grid_rect cells) {
    // The pages before a page hold copies of its first patches, so those pages may need refreshing too.
    gsys_grid_rect extended = grid_rect_clamp(grid->state.shape.bounds, (int64_t)cells.x0 - GRID_PATCH_EDGE,
                                              (int64_t)cells.y0 - GRID_PATCH_EDGE, cells.x1, cells.y1);
    gsys_grid_rect pages = grid_pages_under(extended);
    for (int32_t y = pages.y0; y <= pages.y1; y++) {
        for (int32_t x = pages.x0; x <= pages.x1; x++) {
            uint32_t page_index = gsys_map_get(&grid->state.max_heights.page_by_key, grid_pack_key(x, y));
            if (page_index != GSYS_NONE) refresh_page(grid, grid_page_for_write(grid, page_index), cells);
        }
    }
}

// If the loaded chunks cover less than an eighth of their pages, they are refreshed one by one. The cost is
// then bounded by the loaded cells, however small and scattered the chunks are.
void gsys_grid_refresh_all_max_heights(gsys_grid *grid) {
    const grid_state *state = &grid->state;
    uint64_t loaded_cells = (uint64_t)state->chunks.count * state->shape.edge * state->shape.edge;
    bool is_sparse = loaded_cells / (GRID_PAGE_EDGE * GRID_PAGE_EDGE / 8) < state->max_heights.pages.count;
    if (is_sparse) {
        for (uint32_t chunk_index = 0; chunk_index < state->chunks.count; chunk_index++) {
            const grid_chunk *chunk = &state->chunks.data[chunk_index];
            gsys_grid_refresh_max_heights(grid, grid_chunk_cells(&state->shape, chunk->x, chunk->y));
        }
    } else {
        for (uint32_t page_index = 0; page_index < state->max_heights.pages.count; page_index++)
            refresh_page(grid, grid_page_for_write(grid, page_index), state->shape.bounds);
    }
}
