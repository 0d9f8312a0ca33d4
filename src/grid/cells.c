// Reads cells: one at a time, from a list, or by rectangles. edit.c writes them.
//
// A read tries the chunk cache first, and after a miss finds the chunk through the hash map.
#include "internal.h"

// ---- Single cells ----

static GSYS_NOINLINE gsys_result read_bits_uncached(const gsys_grid *grid, uint32_t layer, int32_t x,
                                                    int32_t y, uint32_t *bits) {
    uint32_t cell_index, chunk_index = grid_find_cell(grid, x, y, &cell_index);
    if (chunk_index == GSYS_NONE) {
        *bits = grid->state.layers[layer].default_bits;
        return grid_in_bounds(&grid->state.shape, x, y) ? GSYS_ERR_NOT_LOADED : GSYS_ERR_ARGUMENT;
    }
    const grid_chunk_layer *chunk_layer = grid_effective_layer(grid, layer, chunk_index);
    *bits = grid_cell_bits(chunk_layer, grid->state.layers[layer].shift, cell_index);
    return GSYS_OK;
}

static GSYS_NOINLINE gsys_result get_uncached(const gsys_grid *grid, uint32_t layer, int32_t x, int32_t y,
                                              int64_t *value) {
    uint32_t bits;
    if (!grid_has_integer_layer(grid, layer)) return GSYS_ERR_ARGUMENT;
    gsys_result result = read_bits_uncached(grid, layer, x, y, &bits);
    *value = grid_bits_to_integer(grid->state.layers[layer].type, bits);
    return result;
}

// Random reads are limited by memory latency. The fewer instructions this function has, the more reads the
// processor overlaps. Testing for the commonest type first makes its reads a fifth faster (grid/reads).
gsys_result gsys_grid_get(const gsys_grid *grid, uint32_t layer, int32_t x, int32_t y, int64_t *value) {
    if (GSYS_UNLIKELY(!grid || layer >= grid->state.layer_count || !value)) return GSYS_ERR_ARGUMENT;
    const grid_cache_entry *entry = grid_cache_probe(&grid->chunk_cache, layer, x, y);
    if (GSYS_UNLIKELY(!grid_entry_contains(entry, x, y))) return get_uncached(grid, layer, x, y, value);
    size_t cell_index = grid_entry_cell_index(entry, grid->state.shape.edge, x, y);
    uint32_t type = grid->state.layers[layer].type;
    if (GSYS_LIKELY(type == GSYS_GRID_U8)) {
        *value = entry->values[cell_index];
        return GSYS_OK;
    }
    if (type == GSYS_GRID_F32) return GSYS_ERR_ARGUMENT;
    *value =
        grid_bits_to_integer(type, grid_bits_at(entry->values, grid->state.layers[layer].shift, cell_index));
    return GSYS_OK;
}

gsys_result gsys_grid_get_float(const gsys_grid *grid, uint32_t layer, int32_t x, int32_t y, float *value) {
    if (!grid_has_float_layer(grid, layer) || !value) return GSYS_ERR_ARGUMENT;
    gsys_result result = gsys_grid_get_many(grid, layer, &(gsys_grid_cell){x, y}, 0, 1, value);
    return result == GSYS_OK || grid_in_bounds(&grid->state.shape, x, y) ? result : GSYS_ERR_ARGUMENT;
}

// ---- Lists of cells ----

#define PREFETCH_BATCH 64

// Finds the address of each cell's value and prefetches it, so that the memory reads overlap. On a map that
// is larger than the processor's cache, that is 1.4 times as fast as reading each in turn
// (grid/reads-*-many). After a miss in the chunk cache the value is read into `fallbacks`, and the address
// points there.
static gsys_result prefetch_values(const gsys_grid *grid, uint32_t layer, const char *cells, uint32_t stride,
                                   uint32_t count, const uint8_t **addresses, uint32_t *fallbacks) {
    const grid_cache_entry *table = grid->chunk_cache.tables[layer];
    const grid_cache_mapping mapping = grid->chunk_cache.mapping;
    const uint32_t edge = grid->state.shape.edge, shift = grid->state.layers[layer].shift;
    gsys_result result = GSYS_OK;
    for (size_t i = 0; i < count; i++, cells += stride) {
        gsys_grid_cell cell;
        memcpy(&cell.x, cells, sizeof cell.x);
        memcpy(&cell.y, cells + sizeof cell.x, sizeof cell.y);
        const grid_cache_entry *entry = &table[grid_cache_index(&mapping, cell.x, cell.y)];
        if (GSYS_LIKELY(grid_entry_contains(entry, cell.x, cell.y))) {
            addresses[i] = entry->values + (grid_entry_cell_index(entry, edge, cell.x, cell.y) << shift);
            GSYS_PREFETCH(addresses[i]);
        } else {
            if (read_bits_uncached(grid, layer, cell.x, cell.y, &fallbacks[i]) != GSYS_OK)
                result = GSYS_ERR_NOT_LOADED;
            addresses[i] = (const uint8_t *)&fallbacks[i];
        }
    }
    return result;
}

static void gather_values(uint8_t *out, const uint8_t *const *addresses, uint32_t shift, size_t count) {
    if (shift == 0) {
        for (size_t i = 0; i < count; i++) out[i] = *addresses[i];
    } else if (shift == 1) {
        for (size_t i = 0; i < count; i++) memcpy(out + 2 * i, addresses[i], 2);
    } else {
        for (size_t i = 0; i < count; i++) memcpy(out + 4 * i, addresses[i], 4);
    }
}

gsys_result gsys_grid_get_many(const gsys_grid *grid, uint32_t layer, const gsys_grid_cell *cells,
                               uint32_t stride, uint32_t count, void *values) {
    if (stride == 0) stride = sizeof *cells;
    if (!grid || layer >= grid->state.layer_count || stride < sizeof *cells) return GSYS_ERR_ARGUMENT;
    if (count && (!cells || !values)) return GSYS_ERR_ARGUMENT;
    uint32_t shift = grid->state.layers[layer].shift;
    gsys_result result = GSYS_OK;
    for (uint32_t first = 0, batch_size; first < count; first += batch_size) {
        const uint8_t *addresses[PREFETCH_BATCH];
        uint32_t fallbacks[PREFETCH_BATCH];
        const char *batch_cells = (const char *)cells + (size_t)first * stride;
        batch_size = GSYS_MIN(count - first, PREFETCH_BATCH);
        if (prefetch_values(grid, layer, batch_cells, stride, batch_size, addresses, fallbacks) != GSYS_OK)
            result = GSYS_ERR_NOT_LOADED;
        gather_values((uint8_t *)values + ((size_t)first << shift), addresses, shift, batch_size);
    }
    return result;
}

// ---- Rectangles ----

gsys_result gsys_grid_check_host_array(const gsys_grid *grid, uint32_t layer, const gsys_grid_rect *rect,
                                       const void *values, uint64_t *row_stride) {
    if (!grid || layer >= grid->state.layer_count || !values) return GSYS_ERR_ARGUMENT;
    GSYS_TRY(gsys_grid_check_rect(grid, rect));
    uint64_t row_size = grid_rect_width(*rect) << grid->state.layers[layer].shift;
    uint64_t max_stride = SIZE_MAX / 2 / grid_rect_height(*rect);
    if (*row_stride == 0) *row_stride = row_size;
    return *row_stride >= row_size && *row_stride <= max_stride ? GSYS_OK : GSYS_ERR_ARGUMENT;
}

gsys_result gsys_grid_copy_out(const gsys_grid *grid, uint32_t layer, const gsys_grid_rect *rect,
                               void *values, uint64_t row_stride) {
    GSYS_TRY(gsys_grid_check_host_array(grid, layer, rect, values, &row_stride));
    uint32_t shift = grid->state.layers[layer].shift, edge = grid->state.shape.edge;
    const grid_chunk_layer defaults = {.uniform_bits = grid->state.layers[layer].default_bits};
    gsys_result result = GSYS_OK;
    for (grid_subrect subrect = gsys_grid_split_rect(grid, *rect); gsys_grid_next_subrect(grid, &subrect);) {
        bool is_loaded = subrect.chunk_index != GSYS_NONE;
        if (!is_loaded) result = GSYS_ERR_NOT_LOADED;
        const grid_chunk_layer *source =
            is_loaded ? grid_effective_layer(grid, layer, subrect.chunk_index) : &defaults;
        uint8_t *first_row = (uint8_t *)values + grid_offset_in_host_array(&subrect, shift, row_stride);
        for (uint32_t row = 0; row < subrect.height; row++) {
            uint8_t *out = first_row + row * row_stride;
            if (grid_is_dense(source)) {
                uint32_t cell_index = subrect.first_cell_index + row * edge;
                memcpy(out, source->cells.data + (cell_index << shift), subrect.width << shift);
            } else {
                gsys_grid_fill_values(out, shift, source->uniform_bits, subrect.width);
            }
        }
    }
    return result;
}
