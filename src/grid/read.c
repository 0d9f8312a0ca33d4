// Read-only access to a grid, for pathfinding. See read.h.
#include "read.h"

#include "internal.h"

gsys_grid_rect gsys_grid_get_bounds(const gsys_grid *grid) {
    return grid->state.shape.bounds;
}

uint32_t gsys_grid_get_chunk_edge(const gsys_grid *grid) {
    return grid->state.shape.edge;
}

gsys_grid_rect gsys_grid_get_chunk_range(const gsys_grid *grid, gsys_grid_rect cells) {
    return grid_chunks_under(&grid->state.shape, cells);
}

bool gsys_grid_is_integer_layer(const gsys_grid *grid, uint32_t layer) {
    return grid_has_integer_layer(grid, layer);
}

uint64_t gsys_grid_get_layer_hash(const gsys_grid *grid, uint32_t layer) {
    return grid->state.layer_names.entries.data[layer].hash;
}

uint32_t gsys_grid_find_layer_by_hash(const gsys_grid *grid, uint64_t hash) {
    return gsys_map_get(&grid->state.layer_names.by_hash, hash);
}

uint32_t gsys_grid_get_chunk_count(const gsys_grid *grid) {
    return grid->state.chunks.count;
}

grid_chunk_info gsys_grid_get_chunk_info(const gsys_grid *grid, uint32_t chunk_index) {
    const grid_chunk *chunk = &grid->state.chunks.data[chunk_index];
    // Only a chunk with obstacles has a height layer apart from its terrain.
    bool has_separate_heights = grid_is_dense(grid_raw_layer(grid, GSYS_GRID_HEIGHT, chunk_index));
    return (grid_chunk_info){.x = chunk->x,
                             .y = chunk->y,
                             .content_stamp = chunk->content_stamp,
                             .is_available = !(chunk->flags & GRID_CHUNK_LEAVING),
                             .may_have_obstacles = has_separate_heights};
}

uint32_t gsys_grid_find_available_chunk(const gsys_grid *grid, int32_t chunk_x, int32_t chunk_y) {
    uint32_t chunk_index = grid_find_chunk(grid, chunk_x, chunk_y);
    return grid_chunk_is_leaving(grid, chunk_index) ? GSYS_NONE : chunk_index;
}

grid_layer_view gsys_grid_get_layer_view(const gsys_grid *grid, uint32_t layer, uint32_t chunk_index) {
    const grid_chunk_layer *chunk_layer = grid_effective_layer(grid, layer, chunk_index);
    return (grid_layer_view){.values = grid_is_dense(chunk_layer) ? chunk_layer->cells.data : NULL,
                             .uniform_bits = chunk_layer->uniform_bits,
                             .type = grid->state.layers[layer].type,
                             .shift = grid->state.layers[layer].shift};
}

grid_change_counters gsys_grid_get_change_counters(const gsys_grid *grid) {
    return (grid_change_counters){.change_count = grid->state.change_count,
                                  .restore_count = grid->restore_count,
                                  .last_stamp = grid->last_stamp,
                                  .chunk_set_stamp = grid->write_stamps.chunk_set};
}

bool gsys_grid_journal_reaches(const gsys_grid *grid, uint64_t first) {
    return first <= grid->state.change_count && grid->state.change_count - first <= GRID_JOURNAL_SIZE;
}

const grid_change *gsys_grid_get_change(const gsys_grid *grid, uint64_t number) {
    return grid_change_at(grid, number);
}

uint32_t gsys_grid_next_written_chunk(const gsys_grid *grid, uint32_t chunk_index, uint64_t stamp) {
    chunk_index = gsys_grid_next_written(&grid->write_stamps.chunks, chunk_index, stamp);
    return chunk_index < grid->state.chunks.count ? chunk_index : GSYS_NONE;
}
