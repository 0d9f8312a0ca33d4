// Keeping the shortcuts in step with the planes. See shortcuts.h.
#include "parts.h"

// A place is 20 bits of a chunk's coordinates at most.
#define MAX_PLACES (1u << 20)

// How many chunks are offered a place each time that one is unloaded.
#define SWEPT_AT_ONCE 4

static grid_shortcut make_shortcut(const gsys_grid *grid, uint32_t layer, int32_t chunk_x, int32_t chunk_y,
                                   uint32_t slot) {
    const grid_shape *shape = &grid->state.shape;
    gsys_grid_rect cells = gsys_grid_cells_of(shape, chunk_x, chunk_y);
    grid_shortcut shortcut = {
        NULL, cells.x0, cells.y0, (uint16_t)grid_rect_width(cells), (uint16_t)grid_rect_height(cells), 0};
    if (slot == GSYS_NONE) return shortcut;
    const grid_plane *plane = grid_plane_of(grid, layer, slot);
    uint32_t first =
        grid_within(shape, cells.y0, chunk_y) * shape->edge + grid_within(shape, cells.x0, chunk_x);
    shortcut.index_mask = plane->cells.count ? UINT32_MAX : 0;
    shortcut.values = plane->cells.count ? plane->cells.data + (first << grid->state.layers[layer].shift)
                                         : (const uint8_t *)&plane->uniform;
    return shortcut;
}

void gsys_grid_heights_by_map(const gsys_grid *grid, int32_t x, int32_t y, grid_shortcut *heights) {
    int32_t chunk_x = grid_chunk_of(&grid->state.shape, x), chunk_y = grid_chunk_of(&grid->state.shape, y);
    *heights = make_shortcut(grid, GSYS_GRID_HEIGHT, chunk_x, chunk_y, grid_slot(grid, chunk_x, chunk_y));
}

// Finds a chunk's place, and returns whether it is free or the chunk's own.
static bool find_place(const gsys_grid *grid, const grid_chunk *chunk, size_t *place) {
    gsys_grid_rect cells = gsys_grid_cells_of(&grid->state.shape, chunk->x, chunk->y);
    *place = grid_place_of(&grid->shortcuts.wrap, cells.x0, cells.y0);
    const grid_shortcut *there = &grid->shortcuts.tables[0][*place];
    return there->width == 0 || grid_shortcut_leads_to(there, cells.x0, cells.y0);
}

void gsys_grid_link(gsys_grid *grid, uint32_t slot) {
    const grid_chunk *chunk = &grid->state.chunks.data[slot];
    size_t place;
    if (!find_place(grid, chunk, &place)) return;
    for (uint32_t layer = 0; layer < grid->state.layer_count; layer++) {
        grid->shortcuts.tables[layer][place] = make_shortcut(grid, layer, chunk->x, chunk->y, slot);
    }
}

void gsys_grid_unlink(gsys_grid *grid, const grid_chunk *chunk) {
    size_t place;
    if (!find_place(grid, chunk, &place)) return;
    for (uint32_t layer = 0; layer < grid->state.layer_count; layer++)
        grid->shortcuts.tables[layer][place] = (grid_shortcut){0};
}

void gsys_grid_link_some(gsys_grid *grid) {
    for (uint32_t i = 0; i < GSYS_MIN(SWEPT_AT_ONCE, grid->state.chunks.count); i++) {
        gsys_grid_link(grid, grid->shortcuts.sweep++ % grid->state.chunks.count);
    }
}

static uint64_t chunks_in_bounds(const grid_shape *shape) {
    return grid_rect_width(shape->chunk_bounds) * grid_rect_height(shape->chunk_bounds);
}

void gsys_grid_link_all(gsys_grid *grid) {
    grid_shortcuts *shortcuts = &grid->shortcuts;
    const grid_shape *shape = &grid->state.shape;
    uint32_t size = shortcuts->size;
    // No two chunks of a square this wide share a place; nor do any of a world that fits, laid out row by
    // row.
    uint64_t columns = (uint64_t)1 << (gsys_highest_bit(size) + 1) / 2;
    if (chunks_in_bounds(shape) <= size) columns = grid_rect_width(shape->chunk_bounds);
    shortcuts->wrap = (grid_wrap){0x80000000u / shape->edge * shape->edge,
                                  (((uint64_t)1 << 44) + shape->edge - 1) / shape->edge, columns, size - 1};
    for (uint32_t layer = 0; layer < shortcuts->storage.count / size; layer++)
        shortcuts->tables[layer] = shortcuts->storage.data + (size_t)layer * size;
    gsys_zero(shortcuts->storage.data, shortcuts->storage.count * sizeof(grid_shortcut));
    for (uint32_t slot = 0; slot < grid->state.chunks.count; slot++) gsys_grid_link(grid, slot);
}

// Neither the size nor the count of tables ever falls, so they serve any state that a load or a restore
// brings back.
gsys_result gsys_grid_shortcut_room(gsys_grid *grid, uint64_t chunks, uint32_t layers) {
    grid_shortcuts *shortcuts = &grid->shortcuts;
    uint64_t wanted = GSYS_MIN(chunks + chunks / 2, chunks_in_bounds(&grid->state.shape));
    uint32_t size = GSYS_MAX(shortcuts->size, 1), tables = shortcuts->storage.count / size;
    while (size < GSYS_MIN(wanted, MAX_PLACES)) size *= 2;
    if (size == shortcuts->size && layers <= tables) return GSYS_OK;
    GSYS_TRY(
        gsys_array_resize(&grid->base.env, &shortcuts->storage, (uint64_t)size * GSYS_MAX(layers, tables)));
    shortcuts->size = size;
    gsys_grid_link_all(grid);
    return GSYS_OK;
}
