// Read-only access to a grid, for pathfinding. See read.h.
#include "read.h"

#include "state.h"

gsys_grid_rect gsys_grid_read_bounds(const gsys_grid *grid) {
    return grid->state.shape.bounds;
}

uint32_t gsys_grid_read_chunk_edge(const gsys_grid *grid) {
    return grid->state.shape.edge;
}

gsys_grid_rect gsys_grid_read_chunk_range(const gsys_grid *grid, gsys_grid_rect cells) {
    const grid_shape *shape = &grid->state.shape;
    return (gsys_grid_rect){grid_chunk_of(shape, cells.x0), grid_chunk_of(shape, cells.y0),
                            grid_chunk_of(shape, cells.x1), grid_chunk_of(shape, cells.y1)};
}

bool gsys_grid_is_integer_layer(const gsys_grid *grid, uint32_t layer) {
    return layer < grid->state.layer_count && grid->state.layers[layer].type != GSYS_GRID_F32;
}

uint64_t gsys_grid_read_layer_hash(const gsys_grid *grid, uint32_t layer) {
    return grid->state.layer_names.entries.data[layer].hash;
}

uint32_t gsys_grid_find_layer_by_hash(const gsys_grid *grid, uint64_t hash) {
    return gsys_map_get(&grid->state.layer_names.by_hash, hash);
}

uint32_t gsys_grid_read_chunk_count(const gsys_grid *grid) {
    return grid->state.chunks.count;
}

grid_chunk_info gsys_grid_read_chunk_info(const gsys_grid *grid, uint32_t slot) {
    const grid_chunk *chunk = &grid->state.chunks.data[slot];
    // A chunk without obstacles uses its terrain as its height.
    bool has_separate_heights =
        grid_plane_of(grid, GSYS_GRID_HEIGHT, slot) != grid_plane_of(grid, GSYS_GRID_TERRAIN, slot);
    return (grid_chunk_info){.x = chunk->x,
                             .y = chunk->y,
                             .stamp = chunk->stamp,
                             .is_available = !(chunk->flags & GRID_LEAVING),
                             .may_have_obstacles = has_separate_heights};
}

uint32_t gsys_grid_find_available_chunk(const gsys_grid *grid, int32_t chunk_x, int32_t chunk_y) {
    return grid_open_slot(grid, chunk_x, chunk_y);
}

grid_layer_view gsys_grid_read_layer_view(const gsys_grid *grid, uint32_t layer, uint32_t slot) {
    const grid_plane *plane = grid_plane_of(grid, layer, slot);
    return (grid_layer_view){.values = plane->cells.count ? plane->cells.data : NULL,
                             .uniform_bits = plane->uniform,
                             .type = grid->state.layers[layer].type,
                             .shift = grid->state.layers[layer].shift};
}

grid_change_counters gsys_grid_read_change_counters(const gsys_grid *grid) {
    return (grid_change_counters){.change_count = grid->state.change_count,
                                  .restore_count = grid->restore_count,
                                  .last_stamp = grid->last_stamp,
                                  .layout_stamp = grid->written.layout};
}

bool gsys_grid_journal_reaches(const gsys_grid *grid, uint64_t first) {
    return first <= grid->state.change_count && grid->state.change_count - first <= GRID_JOURNAL_SIZE;
}

const grid_change *gsys_grid_read_change(const gsys_grid *grid, uint64_t number) {
    return grid_change_at(grid, number);
}

uint32_t gsys_grid_next_written_chunk(const gsys_grid *grid, uint32_t slot, uint64_t stamp) {
    slot = gsys_grid_next_write(&grid->written.chunks, slot, stamp);
    return slot < grid->state.chunks.count ? slot : GSYS_NONE;
}
