// Keeps the chunk cache in step with the loaded chunks. See chunk_cache.h.
#include "internal.h"

// grid_cache_index keeps only 64 - GRID_RECIPROCAL_BITS bits of a chunk's coordinate.
#define MAX_TABLE_SIZE (1u << (64 - GRID_RECIPROCAL_BITS))

#define RETRIES_PER_UNLOAD 4

// `chunk_index` is GSYS_NONE for a chunk that is not loaded.
static grid_cache_entry make_entry(const gsys_grid *grid, uint32_t layer, int32_t chunk_x, int32_t chunk_y,
                                   uint32_t chunk_index) {
    const grid_shape *shape = &grid->state.shape;
    gsys_grid_rect cells = grid_chunk_cells(shape, chunk_x, chunk_y);
    grid_cache_entry entry = {.x0 = cells.x0,
                              .y0 = cells.y0,
                              .width = (uint16_t)grid_rect_width(cells),
                              .height = (uint16_t)grid_rect_height(cells)};
    if (chunk_index == GSYS_NONE) return entry;
    const grid_chunk_layer *chunk_layer = grid_effective_layer(grid, layer, chunk_index);
    if (grid_is_dense(chunk_layer)) {
        uint32_t first_cell_index = grid_cell_index(shape, cells.x0, cells.y0, chunk_x, chunk_y);
        entry.values = chunk_layer->cells.data + (first_cell_index << grid->state.layers[layer].shift);
        entry.index_mask = UINT32_MAX;
    } else {
        entry.values = (const uint8_t *)&chunk_layer->uniform_bits;
    }
    return entry;
}

void gsys_grid_build_height_entry(const gsys_grid *grid, int32_t x, int32_t y, grid_cache_entry *entry) {
    GSYS_ASSERT(grid_in_bounds(&grid->state.shape, x, y));
    int32_t chunk_x = grid_chunk_of(&grid->state.shape, x), chunk_y = grid_chunk_of(&grid->state.shape, y);
    *entry = make_entry(grid, GSYS_GRID_HEIGHT, chunk_x, chunk_y, grid_find_chunk(grid, chunk_x, chunk_y));
}

// Finds a chunk's index in the tables. Returns false if another chunk occupies that entry.
static bool find_entry(const gsys_grid *grid, int32_t chunk_x, int32_t chunk_y, size_t *entry_index) {
    gsys_grid_rect cells = grid_chunk_cells(&grid->state.shape, chunk_x, chunk_y);
    *entry_index = grid_cache_index(&grid->chunk_cache.mapping, cells.x0, cells.y0);
    const grid_cache_entry *entry = &grid->chunk_cache.tables[0][*entry_index];
    return entry->width == 0 || grid_entry_contains(entry, cells.x0, cells.y0);
}

void gsys_grid_cache_chunk(gsys_grid *grid, uint32_t chunk_index) {
    const grid_chunk *chunk = &grid->state.chunks.data[chunk_index];
    size_t entry_index;
    if (!find_entry(grid, chunk->x, chunk->y, &entry_index)) return;
    for (uint32_t layer = 0; layer < grid->state.layer_count; layer++)
        grid->chunk_cache.tables[layer][entry_index] =
            make_entry(grid, layer, chunk->x, chunk->y, chunk_index);
}

void gsys_grid_uncache_chunk(gsys_grid *grid, int32_t chunk_x, int32_t chunk_y) {
    size_t entry_index;
    if (!find_entry(grid, chunk_x, chunk_y, &entry_index)) return;
    for (uint32_t layer = 0; layer < grid->state.layer_count; layer++)
        grid->chunk_cache.tables[layer][entry_index] = (grid_cache_entry){0};
}

void gsys_grid_retry_uncached_chunks(gsys_grid *grid) {
    uint32_t chunk_count = grid->state.chunks.count;
    for (uint32_t i = 0; i < GSYS_MIN(RETRIES_PER_UNLOAD, chunk_count); i++)
        gsys_grid_cache_chunk(grid, grid->chunk_cache.retry_cursor++ % chunk_count);
}

// If the whole world fits in a table, its chunks are laid out row by row and never collide. Otherwise the
// table is treated as a square that tiles the world, so that nearby chunks do not collide.
static grid_cache_mapping choose_mapping(const grid_shape *shape, uint32_t table_size) {
    bool does_world_fit = grid_rect_area(shape->chunk_bounds) <= table_size;
    uint64_t square_side = (uint64_t)1 << ((gsys_highest_bit(table_size) + 1) / 2); // about its square root
    return (grid_cache_mapping){
        .bias = 0x80000000u / shape->edge * shape->edge,
        .reciprocal = (((uint64_t)1 << GRID_RECIPROCAL_BITS) + shape->edge - 1) / shape->edge,
        .columns = does_world_fit ? grid_rect_width(shape->chunk_bounds) : square_side,
        .mask = table_size - 1};
}

void gsys_grid_rebuild_cache(gsys_grid *grid) {
    grid_chunk_cache *cache = &grid->chunk_cache;
    GSYS_ASSERT(cache->table_size > 0);
    cache->mapping = choose_mapping(&grid->state.shape, cache->table_size);
    for (uint32_t layer = 0; layer < cache->storage.count / cache->table_size; layer++)
        cache->tables[layer] = cache->storage.data + (size_t)layer * cache->table_size;
    gsys_zero(cache->storage.data, cache->storage.count * sizeof(grid_cache_entry));
    for (uint32_t chunk_index = 0; chunk_index < grid->state.chunks.count; chunk_index++)
        gsys_grid_cache_chunk(grid, chunk_index);
}

// Neither the size nor the number of tables ever decreases, so they are enough for any earlier state that is
// brought back by restoring a checkpoint, or by failing to load a snapshot.
gsys_result gsys_grid_reserve_cache(gsys_grid *grid, uint64_t chunk_count, uint32_t layer_count) {
    grid_chunk_cache *cache = &grid->chunk_cache;
    uint64_t entries_needed =
        GSYS_MIN(chunk_count + chunk_count / 2, grid_rect_area(grid->state.shape.chunk_bounds));
    uint32_t table_size = GSYS_MAX(cache->table_size, 1);
    uint32_t table_count = cache->storage.count / table_size;
    while (table_size < GSYS_MIN(entries_needed, MAX_TABLE_SIZE)) table_size *= 2;
    if (table_size == cache->table_size && layer_count <= table_count) return GSYS_OK;
    table_count = GSYS_MAX(layer_count, table_count);
    GSYS_TRY(gsys_array_resize(&grid->base.env, &cache->storage, (uint64_t)table_size * table_count));
    cache->table_size = table_size;
    gsys_grid_rebuild_cache(grid);
    return GSYS_OK;
}

#if GSYS_ASSERTS

void gsys_grid_validate_cache(const gsys_grid *grid) {
    const grid_chunk_cache *cache = &grid->chunk_cache;
    const grid_shape *shape = &grid->state.shape;
    GSYS_ASSERT(cache->storage.count / cache->table_size >= grid->state.layer_count);
    for (uint32_t entry_index = 0; entry_index < cache->table_size; entry_index++) {
        const grid_cache_entry *first = &cache->tables[0][entry_index];
        int32_t chunk_x = grid_chunk_of(shape, first->x0), chunk_y = grid_chunk_of(shape, first->y0);
        GSYS_ASSERT(first->width == 0 ||
                    grid_cache_index(&cache->mapping, first->x0, first->y0) == entry_index);
        for (uint32_t layer = 0; layer < grid->state.layer_count; layer++) {
            const grid_cache_entry *entry = &cache->tables[layer][entry_index];
            grid_cache_entry expected = {0};
            if (first->width) {
                uint32_t chunk_index = grid_loaded_chunk(grid, grid_pack_key(chunk_x, chunk_y));
                expected = make_entry(grid, layer, chunk_x, chunk_y, chunk_index);
            }
            GSYS_ASSERT(entry->values == expected.values && entry->index_mask == expected.index_mask);
            GSYS_ASSERT(entry->x0 == expected.x0 && entry->y0 == expected.y0);
            GSYS_ASSERT(entry->width == expected.width && entry->height == expected.height);
        }
    }
}

#endif
