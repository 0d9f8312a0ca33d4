// Reads cells: one at a time, through a reader, from a list, or by rectangles. edit.c writes them.
//
// A read tries the chunk cache first, and after a miss finds the chunk through the hash map.
#include "internal.h"

// ---- Single cells ----

GSYS_NOINLINE const void *gsys_grid_find_uncached_value(const gsys_grid *grid, uint32_t layer, int32_t x,
                                                        int32_t y) {
    if (grid_has_window(&grid->chunk_cache)) return NULL; // every loaded chunk is cached
    uint32_t cell_index, chunk_index = grid_find_cell(grid, x, y, &cell_index);
    if (chunk_index == GSYS_NONE) return NULL;
    const grid_chunk_layer *chunk_layer = grid_effective_layer(grid, layer, chunk_index);
    if (!grid_is_dense(chunk_layer)) return &chunk_layer->uniform_bits;
    return chunk_layer->cells.data + (cell_index << grid->state.layers[layer].shift);
}

static gsys_result error_for_missing_cell(const gsys_grid *grid, int32_t x, int32_t y) {
    return grid_in_bounds(&grid->state.shape, x, y) ? GSYS_ERR_NOT_LOADED : GSYS_ERR_ARGUMENT;
}

// Random reads are limited by memory latency. The fewer instructions a read has, the more reads the processor
// overlaps, so the two commonest types come first.
static GSYS_ALWAYS_INLINE gsys_result load_integer(uint32_t type, const uint8_t *values, size_t cell_index,
                                                   int64_t *value) {
    if (GSYS_LIKELY(type == GSYS_GRID_U8)) {
        *value = values[cell_index];
    } else if (GSYS_LIKELY(type == GSYS_GRID_I16)) {
        *value = (int16_t)grid_bits_at(values, GRID_HEIGHT_SHIFT, cell_index);
    } else if (type != GSYS_GRID_F32) {
        *value = grid_bits_to_integer(type, grid_bits_at(values, grid_shift_of_type(type), cell_index));
    } else {
        return GSYS_ERR_ARGUMENT;
    }
    return GSYS_OK;
}

static GSYS_NOINLINE gsys_result get_uncached(const gsys_grid *grid, uint32_t layer, int32_t x, int32_t y,
                                              int64_t *value) {
    const grid_layer *found = &grid->state.layers[layer];
    const void *address = gsys_grid_find_uncached_value(grid, layer, x, y);
    GSYS_TRY(load_integer(found->type, address ? address : &found->default_bits, 0, value));
    return address ? GSYS_OK : error_for_missing_cell(grid, x, y);
}

gsys_result gsys_grid_get(const gsys_grid *grid, uint32_t layer, int32_t x, int32_t y, int64_t *value) {
    if (GSYS_UNLIKELY(!grid || layer >= grid->state.layer_count || !value)) return GSYS_ERR_ARGUMENT;
    const gsys_grid_reader_entry *entry;
    if (GSYS_UNLIKELY(!grid_find_entry(&grid->chunk_cache, layer, x, y, &entry)))
        return get_uncached(grid, layer, x, y, value);
    return load_integer(grid->chunk_cache.layers[layer].type, entry->values,
                        grid_value_index(entry, grid->state.shape.edge, x, y), value);
}

gsys_result gsys_grid_get_float(const gsys_grid *grid, uint32_t layer, int32_t x, int32_t y, float *value) {
    if (!grid_has_float_layer(grid, layer) || !value) return GSYS_ERR_ARGUMENT;
    const void *address = grid_find_value(grid, layer, grid_shift_of_type(GSYS_GRID_F32), x, y);
    memcpy(value, address ? address : &grid->state.layers[layer].default_bits, sizeof *value);
    return address ? GSYS_OK : error_for_missing_cell(grid, x, y);
}

// ---- Readers ----

gsys_result gsys_grid_get_reader(const gsys_grid *grid, uint32_t layer, uint32_t type,
                                 const gsys_grid_reader **reader) {
    if (!grid || layer >= grid->state.layer_count || !reader) return GSYS_ERR_ARGUMENT;
    if (type != grid->state.layers[layer].type) return GSYS_ERR_ARGUMENT;
    *reader = &grid->chunk_cache.layers[layer].reader;
    return GSYS_OK;
}

const void *gsys_grid_locate(const gsys_grid_reader *reader, uint32_t type, int32_t x, int32_t y) {
    static const uint32_t zero = 0;
    if (!reader) return NULL;
    const grid_layer *layer = &reader->grid->state.layers[reader->layer];
    if (type != layer->type) return &zero;
    const void *address = grid_find_value(reader->grid, reader->layer, layer->shift, x, y);
    return address ? address : &layer->default_bits;
}

// ---- Lists of cells ----

#define PREFETCH_BATCH 64

// Finds the address of each cell's value and prefetches it, so that the memory reads overlap. On a map that
// is larger than the processor's cache, that is 1.4 times as fast as reading each in turn
// (grid/reads-*-many).
static gsys_result prefetch_values(const gsys_grid *grid, uint32_t layer, const char *cells, uint32_t stride,
                                   uint32_t count, const uint8_t **addresses) {
    const uint32_t shift = grid->state.layers[layer].shift;
    gsys_result result = GSYS_OK;
    for (size_t i = 0; i < count; i++, cells += stride) {
        int32_t x, y;
        memcpy(&x, cells, sizeof x);
        memcpy(&y, cells + sizeof x, sizeof y);
        const void *address = grid_find_value(grid, layer, shift, x, y);
        if (GSYS_UNLIKELY(!address)) {
            address = &grid->state.layers[layer].default_bits;
            result = GSYS_ERR_NOT_LOADED;
        }
        GSYS_PREFETCH(address);
        addresses[i] = address;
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
        const char *batch_cells = (const char *)cells + (size_t)first * stride;
        batch_size = GSYS_MIN(count - first, PREFETCH_BATCH);
        if (prefetch_values(grid, layer, batch_cells, stride, batch_size, addresses) != GSYS_OK)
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
