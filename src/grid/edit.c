// Writes cells: one at a time, by rectangles, or a whole chunk in place.
//
// An edit has two phases. The first creates any missing chunks and reserves buffers; it may fail, and then
// removes those chunks again. The second writes the cells, and cannot fail.
#include "internal.h"

// ---- Creating the chunks to write to ----

// Makes sure that every chunk under `rect` is loaded. A grid that does not stream creates the missing ones.
// Whatever the result, the caller must then call finish_new_chunks.
static gsys_result create_missing_chunks(gsys_grid *grid, gsys_grid_rect rect) {
    uint32_t missing_count = 0;
    for (grid_subrect subrect = gsys_grid_split_rect(grid, rect); gsys_grid_next_subrect(grid, &subrect);)
        missing_count += subrect.chunk_index == GSYS_NONE;
    if (missing_count == 0) return GSYS_OK;
    if (grid_is_streamed(grid)) return GSYS_ERR_NOT_LOADED;
    uint64_t charged = gsys_grid_charged_bytes(grid) + missing_count * gsys_grid_chunk_charge(grid);
    if (grid->memory_limit && charged > grid->memory_limit) return GSYS_ERR_LIMIT;
    GSYS_TRY(gsys_array_reserve_extra(&grid->base.env, &grid->state.pending_events, missing_count));
    return gsys_grid_insert_blank_chunks(grid, rect, GRID_CHUNK_DIRTY);
}

// As create_missing_chunks, and also runs the generator wherever it has yet to fill the layer.
static gsys_result prepare_chunks(gsys_grid *grid, uint32_t layer, gsys_grid_rect rect) {
    GSYS_TRY(create_missing_chunks(grid, rect));
    if (!grid->state.stream.has_unfilled_layers) return GSYS_OK;
    return gsys_grid_fill_layers_before_edit(grid, layer, rect);
}

// Ends the first phase, whose outcome is `result`. The chunks from index `first_new` on are reported if it
// succeeded, and removed if it failed.
static gsys_result finish_new_chunks(gsys_grid *grid, uint32_t first_new, gsys_result result) {
    if (result != GSYS_OK) {
        while (grid->state.chunks.count > first_new)
            gsys_grid_remove_chunk(grid, grid->state.chunks.count - 1);
        gsys_grid_trim_buffer_pools(grid);
        return result;
    }
    for (uint32_t chunk_index = first_new; chunk_index < grid->state.chunks.count; chunk_index++) {
        const grid_chunk *chunk = &grid->state.chunks.data[chunk_index];
        gsys_grid_report_load_or_unload(grid, GSYS_GRID_EVENT_GENERATED, chunk->x, chunk->y);
    }
    return GSYS_OK;
}

// ---- Rectangles ----

typedef struct cell_edit {
    uint32_t layer, shift;
    gsys_grid_rect rect;
    const uint8_t *values; // the host's array, or NULL to fill the rectangle with `fill_bits`
    uint64_t row_stride;
    uint32_t fill_bits;
} cell_edit;

// Whether the edit writes a single value to all of a subrect. If so, `bits` receives that value.
static bool writes_one_value(const cell_edit *edit, const grid_subrect *subrect, uint32_t *bits) {
    *bits = edit->fill_bits;
    if (!edit->values) return true;
    const uint8_t *first_row =
        edit->values + grid_offset_in_host_array(subrect, edit->shift, edit->row_stride);
    size_t value_size = (size_t)1 << edit->shift, row_size = subrect->width * value_size;
    memcpy(bits, first_row, value_size);
    if (memcmp(first_row, first_row + value_size, row_size - value_size) != 0) return false;
    for (uint32_t row = 1; row < subrect->height; row++) {
        if (memcmp(first_row, first_row + row * edit->row_stride, row_size) != 0) return false;
    }
    return true;
}

static bool is_whole_chunk(const gsys_grid *grid, const grid_subrect *subrect) {
    gsys_grid_rect chunk_cells = grid_chunk_cells(&grid->state.shape, subrect->chunk_x, subrect->chunk_y);
    return grid_rect_contains(subrect->cells, chunk_cells);
}

// Reserves a buffer for each layer that the edit may make dense.
static gsys_result reserve_edit(gsys_grid *grid, const cell_edit *edit) {
    uint64_t buffer_count = 0;
    for (grid_subrect subrect = gsys_grid_split_rect(grid, edit->rect);
         gsys_grid_next_subrect(grid, &subrect);) {
        if (grid_is_dense(grid_raw_layer(grid, edit->layer, subrect.chunk_index))) continue;
        uint32_t bits;
        bool stays_uniform = is_whole_chunk(grid, &subrect) && writes_one_value(edit, &subrect, &bits);
        buffer_count += !stays_uniform;
    }
    if (edit->layer == GSYS_GRID_TERRAIN)
        buffer_count += gsys_grid_count_steepness_buffers(grid, edit->rect, !edit->values);
    return gsys_grid_reserve_buffers(grid, edit->shift, buffer_count);
}

// Copies rows into a subrect of a layer, and returns whether any value changed. With a `source_stride` of 0,
// every row gets the same values.
static bool copy_rows(gsys_grid *grid, const cell_edit *edit, const grid_subrect *subrect,
                      const uint8_t *source, uint64_t source_stride) {
    grid_chunk_layer *chunk_layer = grid_raw_layer(grid, edit->layer, subrect->chunk_index);
    gsys_grid_make_dense(grid, chunk_layer, edit->shift);
    size_t row_size = (size_t)subrect->width << edit->shift;
    bool has_changed = false;
    for (uint32_t row = 0; row < subrect->height; row++) {
        uint32_t cell_index = subrect->first_cell_index + row * grid->state.shape.edge;
        uint8_t *to = chunk_layer->cells.data + (cell_index << edit->shift);
        const uint8_t *from = source + row * source_stride;
        has_changed = has_changed || memcmp(to, from, row_size) != 0;
        if (has_changed) memmove(to, from, row_size);
    }
    return has_changed;
}

// Returns whether any value changed.
static bool write_subrect(gsys_grid *grid, const cell_edit *edit, const grid_subrect *subrect) {
    uint32_t shift = edit->shift, bits;
    if (!writes_one_value(edit, subrect, &bits)) {
        const uint8_t *source = edit->values + grid_offset_in_host_array(subrect, shift, edit->row_stride);
        return copy_rows(grid, edit, subrect, source, edit->row_stride);
    }
    grid_chunk_layer *chunk_layer = grid_raw_layer(grid, edit->layer, subrect->chunk_index);
    if (gsys_grid_has_one_value(chunk_layer, shift) && grid_cell_bits(chunk_layer, shift, 0) == bits)
        return false;
    if (is_whole_chunk(grid, subrect)) {
        gsys_grid_make_uniform(grid, chunk_layer, shift, bits);
        return true;
    }
    uint32_t filled_row[GSYS_GRID_MAX_EDGE];
    gsys_grid_fill_values(filled_row, shift, bits, subrect->width);
    return copy_rows(grid, edit, subrect, (const uint8_t *)filled_row, 0);
}

static gsys_result apply_edit(gsys_grid *grid, const cell_edit *edit) {
    GSYS_TRY(grid_check_writable(grid));
    if (grid_is_derived_layer(edit->layer)) return GSYS_ERR_ARGUMENT;
    uint32_t first_new = grid->state.chunks.count;
    gsys_result result = prepare_chunks(grid, edit->layer, edit->rect);
    if (result == GSYS_OK) result = reserve_edit(grid, edit);
    GSYS_TRY(finish_new_chunks(grid, first_new, result));

    gsys_zone_begin(&grid->base.env, "grid.edit");
    bool has_changed = false;
    for (grid_subrect subrect = gsys_grid_split_rect(grid, edit->rect);
         gsys_grid_next_subrect(grid, &subrect);) {
        if (!write_subrect(grid, edit, &subrect)) continue;
        grid_mark_edited(grid, subrect.chunk_index, 1u << edit->layer);
        gsys_grid_cache_chunk(grid, subrect.chunk_index);
        has_changed = true;
    }
    if (has_changed && edit->layer == GSYS_GRID_TERRAIN) {
        gsys_grid_refresh_heights(grid, edit->rect, 1u << GSYS_GRID_TERRAIN);
    } else if (has_changed) {
        grid_add_to_journal(grid, edit->rect, 1u << edit->layer);
    }
    gsys_grid_trim_buffer_pools(grid);
    gsys_zone_end(&grid->base.env);
    return GSYS_OK;
}

static gsys_result fill_with_bits(gsys_grid *grid, uint32_t layer, const gsys_grid_rect *rect,
                                  uint32_t bits) {
    GSYS_TRY(gsys_grid_check_rect(grid, rect));
    cell_edit edit = {
        .layer = layer, .shift = grid->state.layers[layer].shift, .rect = *rect, .fill_bits = bits};
    return apply_edit(grid, &edit);
}

// Returns false unless the layer exists and can represent the value.
static bool convert_integer(const gsys_grid *grid, uint32_t layer, int64_t value, uint32_t *bits) {
    return grid_has_integer_layer(grid, layer) &&
           grid_integer_to_bits(grid->state.layers[layer].type, value, bits);
}

gsys_result gsys_grid_fill(gsys_grid *grid, uint32_t layer, const gsys_grid_rect *rect, int64_t value) {
    uint32_t bits;
    return convert_integer(grid, layer, value, &bits) ? fill_with_bits(grid, layer, rect, bits)
                                                      : GSYS_ERR_ARGUMENT;
}

gsys_result gsys_grid_fill_float(gsys_grid *grid, uint32_t layer, const gsys_grid_rect *rect, float value) {
    if (!grid_has_float_layer(grid, layer) || gsys_float_is_nan(value)) return GSYS_ERR_ARGUMENT;
    return fill_with_bits(grid, layer, rect, gsys_float_bits(value));
}

gsys_result gsys_grid_copy_in(gsys_grid *grid, uint32_t layer, const gsys_grid_rect *rect, const void *values,
                              uint64_t row_stride) {
    GSYS_TRY(gsys_grid_check_host_array(grid, layer, rect, values, &row_stride));
    cell_edit edit = {.layer = layer,
                      .shift = grid->state.layers[layer].shift,
                      .rect = *rect,
                      .values = values,
                      .row_stride = row_stride};
    return apply_edit(grid, &edit);
}

// ---- Single cells ----

// Returns whether the value changed.
static inline bool replace_bits(uint8_t *values, uint32_t shift, size_t cell_index, uint32_t bits) {
    if (grid_bits_at(values, shift, cell_index) == bits) return false;
    if (shift == 0) values[cell_index] = (uint8_t)bits;
    if (shift == 1) memcpy(values + 2 * cell_index, &bits, 2);
    if (shift == 2) memcpy(values + 4 * cell_index, &bits, 4);
    return true;
}

// A cell in a dense layer that the host defined is written directly, since nothing has to be reserved or
// recomputed. That is over ten times as fast as filling a rectangle of one cell (the benchmark grid/writes).
static inline bool allows_direct_writes(const gsys_grid *grid, uint32_t layer) {
    return layer >= GRID_BUILT_IN_LAYERS && !grid->base.busy && !grid->state.stream.has_unfilled_layers;
}

static GSYS_ALWAYS_INLINE gsys_result write_directly(gsys_grid *grid, uint32_t layer, int32_t x, int32_t y,
                                                     uint32_t bits, uint32_t chunk_index, uint8_t *values,
                                                     uint32_t cell_index) {
    if (replace_bits(values, grid->state.layers[layer].shift, cell_index, bits)) {
        grid_add_to_journal(grid, grid_rect_at(x, y), 1u << layer);
        grid_mark_edited(grid, chunk_index, 1u << layer);
    }
    return GSYS_OK;
}

static GSYS_NOINLINE gsys_result set_uncached(gsys_grid *grid, uint32_t layer, int32_t x, int32_t y,
                                              uint32_t bits) {
    uint32_t cell_index, chunk_index = grid_find_cell(grid, x, y, &cell_index);
    if (chunk_index != GSYS_NONE && allows_direct_writes(grid, layer)) {
        grid_chunk_layer *chunk_layer = grid_raw_layer(grid, layer, chunk_index);
        if (grid_is_dense(chunk_layer))
            return write_directly(grid, layer, x, y, bits, chunk_index, chunk_layer->cells.data, cell_index);
    }
    gsys_grid_rect cell = grid_rect_at(x, y);
    return fill_with_bits(grid, layer, &cell, bits);
}

static GSYS_ALWAYS_INLINE gsys_result set_bits(gsys_grid *grid, uint32_t layer, int32_t x, int32_t y,
                                               uint32_t bits) {
    const grid_chunk_cache *cache = &grid->chunk_cache;
    if (GSYS_UNLIKELY(!grid_window_contains(&cache->window, x, y) || !allows_direct_writes(grid, layer)))
        return set_uncached(grid, layer, x, y, bits);
    size_t offset = grid_window_offset(&cache->window, x, y);
    const gsys_grid_reader_entry *entry = grid_entry_at(cache->layers[layer].reader.entries, offset);
    if (GSYS_UNLIKELY(!entry->index_mask)) return set_uncached(grid, layer, x, y, bits);
    return write_directly(grid, layer, x, y, bits, grid_tag_at(cache, offset)->chunk_index,
                          (uint8_t *)entry->values, grid_value_index(entry, grid->state.shape.edge, x, y));
}

gsys_result gsys_grid_set(gsys_grid *grid, uint32_t layer, int32_t x, int32_t y, int64_t value) {
    uint32_t bits;
    return convert_integer(grid, layer, value, &bits) ? set_bits(grid, layer, x, y, bits) : GSYS_ERR_ARGUMENT;
}

gsys_result gsys_grid_set_float(gsys_grid *grid, uint32_t layer, int32_t x, int32_t y, float value) {
    if (!grid_has_float_layer(grid, layer) || gsys_float_is_nan(value)) return GSYS_ERR_ARGUMENT;
    return set_bits(grid, layer, x, y, gsys_float_bits(value));
}

// ---- Whole chunks ----

gsys_result gsys_grid_edit_chunk(gsys_grid *grid, uint32_t layer, int32_t chunk_x, int32_t chunk_y,
                                 void **cells) {
    GSYS_TRY(grid_check_writable(grid));
    grid_state *state = &grid->state;
    if (!cells || layer < GRID_BUILT_IN_LAYERS || layer >= state->layer_count) return GSYS_ERR_ARGUMENT;
    if (!grid_chunk_in_bounds(&state->shape, chunk_x, chunk_y)) return GSYS_ERR_ARGUMENT;
    gsys_grid_rect rect = grid_chunk_cells(&state->shape, chunk_x, chunk_y);
    uint32_t first_new = state->chunks.count, shift = state->layers[layer].shift;
    gsys_result result = prepare_chunks(grid, layer, rect);
    if (result == GSYS_OK) result = gsys_grid_reserve_buffers(grid, shift, 1);
    GSYS_TRY(finish_new_chunks(grid, first_new, result));

    uint32_t chunk_index = grid_find_chunk(grid, chunk_x, chunk_y);
    gsys_grid_make_dense(grid, grid_raw_layer(grid, layer, chunk_index), shift);
    grid_mark_edited(grid, chunk_index, 1u << layer);
    gsys_grid_cache_chunk(grid, chunk_index);
    grid_add_to_journal(grid, rect, 1u << layer);
    *cells = grid_raw_layer(grid, layer, chunk_index)->cells.data;
    return GSYS_OK;
}

gsys_result gsys_grid_set_data(gsys_grid *grid, int32_t chunk_x, int32_t chunk_y, const void *bytes,
                               uint64_t size) {
    GSYS_TRY(grid_check_writable(grid));
    grid_state *state = &grid->state;
    if ((size && !bytes) || !grid_chunk_in_bounds(&state->shape, chunk_x, chunk_y)) return GSYS_ERR_ARGUMENT;
    if (size > GSYS_GRID_MAX_DATA) return GSYS_ERR_LIMIT;
    uint32_t first_new = state->chunks.count;
    gsys_result result = create_missing_chunks(grid, grid_chunk_cells(&state->shape, chunk_x, chunk_y));
    if (result != GSYS_OK) return finish_new_chunks(grid, first_new, result);
    uint32_t chunk_index = grid_find_chunk(grid, chunk_x, chunk_y);
    gsys_bytes *data = &state->chunks.data[chunk_index].data;
    GSYS_TRY(finish_new_chunks(grid, first_new, gsys_array_reserve(&grid->base.env, data, size)));

    bool is_unchanged = size == data->count && (size == 0 || memcmp(data->data, bytes, (size_t)size) == 0);
    if (is_unchanged) return GSYS_OK;
    if (size) memmove(data->data, bytes, (size_t)size);
    state->stream.data_bytes += size - data->count;
    data->count = (uint32_t)size;
    grid_mark_edited(grid, chunk_index, 0);
    grid->is_plan_idle = false; // the data counts against the memory limit
    return GSYS_OK;
}
