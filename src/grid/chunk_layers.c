// The cells of one layer of one chunk, kept as a single value (uniform) or in a buffer (dense).
//
// Buffers come from a pool for each value size. An edit can therefore reserve for its worst case and take
// only what it needs, and streaming reuses the buffers of the chunks that it unloads.
#include "internal.h"

static void push_buffer(grid_buffer_pool *pool, void *buffer) {
    memcpy(buffer, &pool->first, sizeof pool->first);
    pool->first = buffer;
    pool->count++;
}

static void *pop_buffer(grid_buffer_pool *pool) {
    GSYS_ASSERT(pool->count > 0);
    void *buffer = pool->first;
    memcpy(&pool->first, buffer, sizeof pool->first);
    pool->count--;
    return buffer;
}

gsys_result gsys_grid_reserve_buffers(gsys_grid *grid, uint32_t shift, uint64_t count) {
    while (grid->buffer_pools[shift].count < count) {
        void *buffer = gsys_alloc(&grid->base.env, grid_buffer_size(&grid->state.shape, shift));
        if (!buffer) return GSYS_ERR_MEMORY;
        push_buffer(&grid->buffer_pools[shift], buffer);
    }
    return GSYS_OK;
}

static void shrink_pool(gsys_grid *grid, uint32_t shift, uint64_t count) {
    while (grid->buffer_pools[shift].count > count) {
        gsys_free(&grid->base.env, pop_buffer(&grid->buffer_pools[shift]),
                  grid_buffer_size(&grid->state.shape, shift));
    }
}

void gsys_grid_trim_buffer_pools(gsys_grid *grid) {
    uint64_t streamed_per_tick =
        grid_is_streamed(grid) ? (uint64_t)grid->chunks_per_tick * grid->state.layer_count : 0;
    for (uint32_t shift = 0; shift < GRID_SHIFT_COUNT; shift++) {
        shrink_pool(grid, shift,
                    GRID_MIN_POOLED_BUFFERS + streamed_per_tick +
                        grid->buffer_pools[shift].host_reserved_count);
    }
}

void gsys_grid_free_buffer_pools(gsys_grid *grid) {
    for (uint32_t shift = 0; shift < GRID_SHIFT_COUNT; shift++) shrink_pool(grid, shift, 0);
}

void gsys_grid_fill_values(void *values, uint32_t shift, uint32_t bits, uint32_t count) {
    // By shift: multiplying a value by this repeats it throughout 64 bits.
    static const uint64_t repeaters[GRID_SHIFT_COUNT] = {0x0101010101010101u, 0x0001000100010001u,
                                                         0x0000000100000001u};
    uint8_t *bytes = values;
    size_t size = (size_t)count << shift, offset = 0;
    uint64_t pattern = bits * repeaters[shift];
    // Most fills are of zeros. With memset, streaming a flat world is a fifth faster (grid/stream-flat).
    if (pattern == (pattern & 0xFF) * repeaters[0]) {
        memset(bytes, (uint8_t)pattern, size);
        return;
    }
    for (; offset + sizeof pattern <= size; offset += sizeof pattern)
        memcpy(bytes + offset, &pattern, sizeof pattern);
    for (; offset < size; offset++) bytes[offset] = (uint8_t)(pattern >> (offset % 8 * 8));
}

gsys_result gsys_grid_attach_buffer(gsys_grid *grid, grid_chunk_layer *chunk_layer, uint32_t shift) {
    GSYS_ASSERT(chunk_layer->cells.capacity == 0);
    GSYS_TRY(gsys_grid_reserve_buffers(grid, shift, 1));
    chunk_layer->cells.data = pop_buffer(&grid->buffer_pools[shift]);
    chunk_layer->cells.capacity = grid_buffer_size(&grid->state.shape, shift);
    return GSYS_OK;
}

void gsys_grid_make_dense(gsys_grid *grid, grid_chunk_layer *chunk_layer, uint32_t shift) {
    if (grid_is_dense(chunk_layer)) return;
    // Restoring a checkpoint can leave a uniform layer with a buffer still attached.
    if (chunk_layer->cells.capacity == 0) gsys_grid_attach_buffer(grid, chunk_layer, shift);
    uint32_t size = grid_buffer_size(&grid->state.shape, shift);
    GSYS_ASSERT(chunk_layer->cells.capacity == size);
    chunk_layer->cells.count = size;
    gsys_grid_fill_values(chunk_layer->cells.data, shift, chunk_layer->uniform_bits, size >> shift);
}

void gsys_grid_make_uniform(gsys_grid *grid, grid_chunk_layer *chunk_layer, uint32_t shift, uint32_t bits) {
    if (chunk_layer->cells.capacity) push_buffer(&grid->buffer_pools[shift], chunk_layer->cells.data);
    *chunk_layer = (grid_chunk_layer){.uniform_bits = bits};
}

// All cells are equal if the buffer equals itself shifted by one cell.
bool gsys_grid_has_one_value(const grid_chunk_layer *chunk_layer, uint32_t shift) {
    const gsys_bytes *cells = &chunk_layer->cells;
    uint32_t value_size = 1u << shift;
    return cells->count == 0 || memcmp(cells->data, cells->data + value_size, cells->count - value_size) == 0;
}

void gsys_grid_compact_layer(gsys_grid *grid, grid_chunk_layer *chunk_layer, uint32_t shift) {
    if (gsys_grid_has_one_value(chunk_layer, shift))
        gsys_grid_make_uniform(grid, chunk_layer, shift, grid_cell_bits(chunk_layer, shift, 0));
}
