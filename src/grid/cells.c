// Reading and writing cells, one at a time and by rectangles.
#include "parts.h"

static bool is_layer(const gsys_grid *grid, uint32_t layer, bool of_floats) {
    return grid && layer < grid->state.layer_count &&
           (grid->state.layers[layer].type == GSYS_GRID_F32) == of_floats;
}

static void put_bits(void *values, uint32_t shift, uint32_t index, uint32_t bits) {
    uint8_t *to = (uint8_t *)values + ((size_t)index << shift);
    if (shift == 0) *to = (uint8_t)bits;
    if (shift == 1) memcpy(to, &bits, 2);
    if (shift == 2) memcpy(to, &bits, 4);
}

// ---- Reading ----

static GSYS_NOINLINE gsys_result read_by_map(const gsys_grid *grid, uint32_t layer, int32_t x, int32_t y,
                                             uint32_t *bits) {
    uint32_t index, slot = grid_locate(grid, x, y, &index);
    if (slot == GSYS_NONE) {
        *bits = grid->state.layers[layer].default_bits;
        return grid_in_bounds(&grid->state.shape, x, y) ? GSYS_ERR_NOT_LOADED : GSYS_ERR_ARGUMENT;
    }
    *bits = grid_bits(grid_plane_of(grid, layer, slot), grid->state.layers[layer].shift, index);
    return GSYS_OK;
}

static GSYS_NOINLINE gsys_result get_by_map(const gsys_grid *grid, uint32_t layer, int32_t x, int32_t y,
                                            int64_t *value) {
    uint32_t bits;
    if (!is_layer(grid, layer, false)) return GSYS_ERR_ARGUMENT;
    gsys_result result = read_by_map(grid, layer, x, y, &bits);
    *value = grid_number(grid->state.layers[layer].type, bits);
    return result;
}

// Random reads wait for memory, and the fewer instructions each takes, the more of them wait together.
gsys_result gsys_grid_get(const gsys_grid *grid, uint32_t layer, int32_t x, int32_t y, int64_t *value) {
    if (GSYS_UNLIKELY(!grid || layer >= grid->state.layer_count || !value)) return GSYS_ERR_ARGUMENT;
    const grid_shortcut *shortcut =
        &grid->shortcuts.tables[layer][grid_place_of(&grid->shortcuts.wrap, x, y)];
    if (GSYS_UNLIKELY(!grid_shortcut_leads_to(shortcut, x, y))) return get_by_map(grid, layer, x, y, value);
    size_t index = grid_shortcut_index(shortcut, grid->state.shape.edge, x, y);
    uint32_t type = grid->state.layers[layer].type;
    if (GSYS_LIKELY(type == GSYS_GRID_U8)) {
        *value = shortcut->values[index];
    } else if (type == GSYS_GRID_I16) {
        *value = (int16_t)grid_load_bits(shortcut->values, 1, index);
    } else if (type != GSYS_GRID_F32) {
        *value = grid_number(type, grid_load_bits(shortcut->values, grid_shift_of(type), index));
    } else {
        return GSYS_ERR_ARGUMENT;
    }
    return GSYS_OK;
}

gsys_result gsys_grid_get_float(const gsys_grid *grid, uint32_t layer, int32_t x, int32_t y, float *value) {
    if (!is_layer(grid, layer, true) || !value) return GSYS_ERR_ARGUMENT;
    gsys_result result = gsys_grid_get_many(grid, layer, &(gsys_grid_cell){x, y}, 0, 1, value);
    return result == GSYS_OK || grid_in_bounds(&grid->state.shape, x, y) ? result : GSYS_ERR_ARGUMENT;
}

#define READS_AT_ONCE 64

// Finds where each cell's value lies and starts to fetch it, so that all are on their way before one is
// needed.
static gsys_result find_values(const gsys_grid *grid, uint32_t layer, const char *cells, uint32_t stride,
                               uint32_t count, const uint8_t **sources, uint32_t *spares) {
    const grid_shortcut *table = grid->shortcuts.tables[layer];
    const grid_wrap wrap = grid->shortcuts.wrap;
    const uint32_t edge = grid->state.shape.edge, shift = grid->state.layers[layer].shift;
    gsys_result result = GSYS_OK;
    for (size_t i = 0; i < count; i++, cells += stride) {
        gsys_grid_cell cell;
        memcpy(&cell.x, cells, sizeof cell.x);
        memcpy(&cell.y, cells + sizeof cell.x, sizeof cell.y);
        const grid_shortcut *shortcut = &table[grid_place_of(&wrap, cell.x, cell.y)];
        if (GSYS_LIKELY(grid_shortcut_leads_to(shortcut, cell.x, cell.y))) {
            sources[i] = shortcut->values + (grid_shortcut_index(shortcut, edge, cell.x, cell.y) << shift);
            GSYS_PREFETCH(sources[i]);
        } else {
            if (read_by_map(grid, layer, cell.x, cell.y, &spares[i]) != GSYS_OK) result = GSYS_ERR_NOT_LOADED;
            sources[i] = (const uint8_t *)&spares[i];
        }
    }
    return result;
}

gsys_result gsys_grid_get_many(const gsys_grid *grid, uint32_t layer, const gsys_grid_cell *cells,
                               uint32_t stride, uint32_t count, void *values) {
    if (stride == 0) stride = sizeof *cells;
    if (!grid || layer >= grid->state.layer_count || stride < sizeof *cells ||
        (count && (!cells || !values))) {
        return GSYS_ERR_ARGUMENT;
    }
    uint32_t shift = grid->state.layers[layer].shift;
    gsys_result result = GSYS_OK;
    for (uint32_t done = 0, some; done < count; done += some) {
        const uint8_t *sources[READS_AT_ONCE];
        uint32_t spares[READS_AT_ONCE];
        uint8_t *out = (uint8_t *)values + ((size_t)done << shift);
        some = GSYS_MIN(count - done, READS_AT_ONCE);
        if (find_values(grid, layer, (const char *)cells + (size_t)done * stride, stride, some, sources,
                        spares) != GSYS_OK)
            result = GSYS_ERR_NOT_LOADED;
        for (size_t i = 0; shift == 0 && i < some; i++) out[i] = *sources[i];
        for (size_t i = 0; shift == 1 && i < some; i++) memcpy(out + 2 * i, sources[i], 2);
        for (size_t i = 0; shift == 2 && i < some; i++) memcpy(out + 4 * i, sources[i], 4);
    }
    return result;
}

// Checks a host's array for a rectangle, and makes a stride of 0 the packed one.
static gsys_result check_rows(const gsys_grid *grid, uint32_t layer, const gsys_grid_rect *rect,
                              const void *values, uint64_t *row_stride) {
    if (!grid || layer >= grid->state.layer_count || !values) return GSYS_ERR_ARGUMENT;
    GSYS_TRY(gsys_grid_check_rect(grid, rect));
    uint64_t row_bytes = grid_rect_width(*rect) << grid->state.layers[layer].shift;
    if (*row_stride == 0) *row_stride = row_bytes;
    return *row_stride >= row_bytes && *row_stride <= SIZE_MAX / 2 / grid_rect_height(*rect)
               ? GSYS_OK
               : GSYS_ERR_ARGUMENT;
}

// Where a piece's first cell lies in the host's array.
static size_t offset_of_piece(const grid_piece *piece, uint32_t shift, uint64_t row_stride) {
    uint64_t column = (uint64_t)((int64_t)piece->cells.x0 - piece->whole.x0);
    return (size_t)((uint64_t)((int64_t)piece->cells.y0 - piece->whole.y0) * row_stride + (column << shift));
}

gsys_result gsys_grid_copy_out(const gsys_grid *grid, uint32_t layer, const gsys_grid_rect *rect,
                               void *values, uint64_t row_stride) {
    GSYS_TRY(check_rows(grid, layer, rect, values, &row_stride));
    uint32_t shift = grid->state.layers[layer].shift, edge = grid->state.shape.edge;
    const grid_plane missing = {.uniform = grid->state.layers[layer].default_bits};
    gsys_result result = GSYS_OK;
    for (grid_piece piece = gsys_grid_pieces(grid, *rect); gsys_grid_next_piece(grid, &piece);) {
        if (piece.slot == GSYS_NONE) result = GSYS_ERR_NOT_LOADED;
        const grid_plane *plane = piece.slot == GSYS_NONE ? &missing : grid_plane_of(grid, layer, piece.slot);
        for (uint32_t row = 0; row < piece.height; row++) {
            uint8_t *to = (uint8_t *)values + offset_of_piece(&piece, shift, row_stride) + row * row_stride;
            if (plane->cells.count) {
                memcpy(to, plane->cells.data + ((piece.first + row * edge) << shift), piece.width << shift);
            } else {
                gsys_grid_fill_values(to, shift, plane->uniform, piece.width);
            }
        }
    }
    return result;
}

// ---- Making chunks to write to ----

// Makes sure that every chunk under `rect` is loaded. A plain grid installs those that it lacks; whatever
// this returns, pass the result of reserving the rest to `finish_creating`.
static gsys_result begin_creating(gsys_grid *grid, gsys_grid_rect rect) {
    uint32_t missing = 0;
    for (grid_piece piece = gsys_grid_pieces(grid, rect); gsys_grid_next_piece(grid, &piece);)
        missing += piece.slot == GSYS_NONE;
    if (missing == 0) return GSYS_OK;
    if (!grid_is_plain(grid)) return GSYS_ERR_NOT_LOADED;
    uint64_t charged = grid_charged_bytes(grid) + missing * gsys_grid_chunk_charge(grid);
    if (grid->memory_limit && charged > grid->memory_limit) return GSYS_ERR_LIMIT;
    GSYS_TRY(gsys_array_reserve_extra(&grid->base.env, &grid->state.pending, missing));
    return gsys_grid_install_blanks(grid, rect, GRID_DIRTY);
}

// The same, and has the generator fill the layer wherever it has yet to.
static gsys_result begin_editing(gsys_grid *grid, uint32_t layer, gsys_grid_rect rect) {
    GSYS_TRY(begin_creating(grid, rect));
    return grid->state.stream.has_unfilled ? gsys_grid_fill_before_edit(grid, layer, rect) : GSYS_OK;
}

// Announces the chunks from slot `first` on, or after a failure takes them back.
static gsys_result finish_creating(gsys_grid *grid, uint32_t first, gsys_result result) {
    if (result != GSYS_OK) {
        while (grid->state.chunks.count > first) gsys_grid_evict(grid, grid->state.chunks.count - 1);
        gsys_grid_trim_spares(grid);
    }
    for (uint32_t slot = first; slot < grid->state.chunks.count; slot++) {
        gsys_grid_announce(grid, GSYS_GRID_EVENT_GENERATED, grid->state.chunks.data[slot].x,
                           grid->state.chunks.data[slot].y);
    }
    return result;
}

// ---- Writing ----

typedef struct cell_edit {
    uint32_t layer, shift;
    gsys_grid_rect rect;
    const uint8_t *values; // the host's array, or NULL to fill with `bits`
    uint64_t row_stride;
    uint32_t bits;
} cell_edit;

// Whether an edit gives all of a piece one value, and which.
static bool fills_piece(const cell_edit *edit, const grid_piece *piece, uint32_t *bits) {
    *bits = edit->bits;
    if (!edit->values) return true;
    const uint8_t *first = edit->values + offset_of_piece(piece, edit->shift, edit->row_stride);
    size_t size = (size_t)1 << edit->shift, row_bytes = piece->width * size;
    memcpy(bits, first, size);
    if (memcmp(first, first + size, row_bytes - size) != 0) return false;
    for (uint32_t row = 1; row < piece->height; row++) {
        if (memcmp(first, first + row * edit->row_stride, row_bytes) != 0) return false;
    }
    return true;
}

static bool is_whole_chunk(const gsys_grid *grid, const grid_piece *piece) {
    return grid_rect_holds(piece->cells,
                           gsys_grid_cells_of(&grid->state.shape, piece->chunk_x, piece->chunk_y));
}

static gsys_result reserve_edit(gsys_grid *grid, const cell_edit *edit) {
    uint64_t planes = 0;
    for (grid_piece piece = gsys_grid_pieces(grid, edit->rect); gsys_grid_next_piece(grid, &piece);) {
        uint32_t bits;
        if (grid_own_plane(grid, edit->layer, piece.slot)->cells.count) continue;
        planes += !is_whole_chunk(grid, &piece) || !fills_piece(edit, &piece, &bits);
    }
    if (edit->layer == GSYS_GRID_TERRAIN)
        planes += gsys_grid_steepness_needs(grid, edit->rect, !edit->values);
    return gsys_grid_spare_room(grid, edit->shift, planes);
}

// Returns whether a value changed.
static bool write_piece(gsys_grid *grid, const cell_edit *edit, const grid_piece *piece) {
    grid_plane *plane = grid_own_plane(grid, edit->layer, piece->slot);
    uint32_t shift = edit->shift, bits;
    bool filled = fills_piece(edit, piece, &bits) || !edit->values;
    if (filled && gsys_grid_is_uniform(plane, shift) && grid_bits(plane, shift, 0) == bits) return false;
    if (filled && is_whole_chunk(grid, piece)) {
        gsys_grid_flatten(grid, plane, shift, bits);
        return true;
    }
    uint32_t filling[GSYS_GRID_MAX_EDGE];
    if (filled) gsys_grid_fill_values(filling, shift, bits, piece->width);
    const uint8_t *from =
        filled ? (uint8_t *)filling : edit->values + offset_of_piece(piece, shift, edit->row_stride);
    gsys_grid_expand(grid, plane, shift);
    bool changed = false;
    for (uint32_t row = 0; row < piece->height; row++) {
        uint8_t *to = plane->cells.data + ((piece->first + row * grid->state.shape.edge) << shift);
        const uint8_t *values = filled ? from : from + row * edit->row_stride;
        changed = changed || memcmp(to, values, piece->width << shift) != 0;
        if (changed) memmove(to, values, piece->width << shift);
    }
    return changed;
}

static gsys_result apply_edit(gsys_grid *grid, const cell_edit *edit) {
    GSYS_TRY(grid_check_writable(grid));
    if (grid_is_derived(edit->layer)) return GSYS_ERR_ARGUMENT;
    uint32_t first_new = grid->state.chunks.count;
    gsys_result result = begin_editing(grid, edit->layer, edit->rect);
    GSYS_TRY(finish_creating(grid, first_new, result == GSYS_OK ? reserve_edit(grid, edit) : result));

    gsys_zone_begin(&grid->base.env, "grid.edit");
    bool changed = false;
    for (grid_piece piece = gsys_grid_pieces(grid, edit->rect); gsys_grid_next_piece(grid, &piece);) {
        if (!write_piece(grid, edit, &piece)) continue;
        gsys_grid_touch(grid, piece.slot, 1u << edit->layer);
        gsys_grid_link(grid, piece.slot);
        changed = true;
    }
    if (changed && edit->layer == GSYS_GRID_TERRAIN) {
        gsys_grid_refresh_heights(grid, edit->rect, 1u << GSYS_GRID_TERRAIN);
    } else if (changed) {
        gsys_grid_journal(grid, edit->rect, 1u << edit->layer);
    }
    gsys_grid_trim_spares(grid);
    gsys_zone_end(&grid->base.env);
    return GSYS_OK;
}

static gsys_result fill_bits(gsys_grid *grid, uint32_t layer, const gsys_grid_rect *rect, uint32_t bits) {
    GSYS_TRY(gsys_grid_check_rect(grid, rect));
    return apply_edit(grid, &(cell_edit){layer, grid->state.layers[layer].shift, *rect, .bits = bits});
}

static gsys_result set_bits(gsys_grid *grid, uint32_t layer, int32_t x, int32_t y, uint32_t bits) {
    gsys_grid_rect cell = grid_rect_at(x, y);
    uint32_t index, slot = grid_locate(grid, x, y, &index), shift = grid->state.layers[layer].shift;
    bool is_simple = slot != GSYS_NONE && layer >= GRID_BUILT_IN_LAYERS && !grid->base.busy &&
                     !grid->state.stream.has_unfilled;
    grid_plane *plane = is_simple ? grid_own_plane(grid, layer, slot) : NULL;
    if (!plane || plane->cells.count == 0) return fill_bits(grid, layer, &cell, bits);
    if (grid_bits(plane, shift, index) == bits) return GSYS_OK;
    put_bits(plane->cells.data, shift, index, bits);
    gsys_grid_touch(grid, slot, 1u << layer);
    gsys_grid_journal(grid, cell, 1u << layer);
    return GSYS_OK;
}

static bool number_to_bits(const gsys_grid *grid, uint32_t layer, int64_t value, uint32_t *bits) {
    return is_layer(grid, layer, false) && grid_type_holds(grid->state.layers[layer].type, value, bits);
}

gsys_result gsys_grid_set(gsys_grid *grid, uint32_t layer, int32_t x, int32_t y, int64_t value) {
    uint32_t bits;
    return number_to_bits(grid, layer, value, &bits) ? set_bits(grid, layer, x, y, bits) : GSYS_ERR_ARGUMENT;
}

gsys_result gsys_grid_set_float(gsys_grid *grid, uint32_t layer, int32_t x, int32_t y, float value) {
    if (!is_layer(grid, layer, true) || gsys_float_is_nan(value)) return GSYS_ERR_ARGUMENT;
    return set_bits(grid, layer, x, y, gsys_float_bits(value));
}

gsys_result gsys_grid_fill(gsys_grid *grid, uint32_t layer, const gsys_grid_rect *rect, int64_t value) {
    uint32_t bits;
    return number_to_bits(grid, layer, value, &bits) ? fill_bits(grid, layer, rect, bits) : GSYS_ERR_ARGUMENT;
}

gsys_result gsys_grid_fill_float(gsys_grid *grid, uint32_t layer, const gsys_grid_rect *rect, float value) {
    if (!is_layer(grid, layer, true) || gsys_float_is_nan(value)) return GSYS_ERR_ARGUMENT;
    return fill_bits(grid, layer, rect, gsys_float_bits(value));
}

gsys_result gsys_grid_copy_in(gsys_grid *grid, uint32_t layer, const gsys_grid_rect *rect, const void *values,
                              uint64_t row_stride) {
    GSYS_TRY(check_rows(grid, layer, rect, values, &row_stride));
    return apply_edit(grid,
                      &(cell_edit){layer, grid->state.layers[layer].shift, *rect, values, row_stride, 0});
}

// ---- Writing a chunk ----

gsys_result gsys_grid_edit_chunk(gsys_grid *grid, uint32_t layer, int32_t chunk_x, int32_t chunk_y,
                                 void **cells) {
    GSYS_TRY(grid_check_writable(grid));
    grid_state *state = &grid->state;
    if (!cells || layer < GRID_BUILT_IN_LAYERS || layer >= state->layer_count) return GSYS_ERR_ARGUMENT;
    if (!grid_chunk_in_bounds(&state->shape, chunk_x, chunk_y)) return GSYS_ERR_ARGUMENT;
    gsys_grid_rect rect = gsys_grid_cells_of(&state->shape, chunk_x, chunk_y);
    uint32_t first_new = state->chunks.count, shift = state->layers[layer].shift;
    gsys_result result = begin_editing(grid, layer, rect);
    GSYS_TRY(
        finish_creating(grid, first_new, result == GSYS_OK ? gsys_grid_spare_room(grid, shift, 1) : result));

    uint32_t slot = grid_slot(grid, chunk_x, chunk_y);
    gsys_grid_expand(grid, grid_own_plane(grid, layer, slot), shift);
    gsys_grid_touch(grid, slot, 1u << layer);
    gsys_grid_link(grid, slot);
    gsys_grid_journal(grid, rect, 1u << layer);
    *cells = grid_own_plane(grid, layer, slot)->cells.data;
    return GSYS_OK;
}

gsys_result gsys_grid_set_data(gsys_grid *grid, int32_t chunk_x, int32_t chunk_y, const void *bytes,
                               uint64_t size) {
    GSYS_TRY(grid_check_writable(grid));
    grid_state *state = &grid->state;
    if ((size && !bytes) || !grid_chunk_in_bounds(&state->shape, chunk_x, chunk_y)) return GSYS_ERR_ARGUMENT;
    if (size > GSYS_GRID_MAX_DATA) return GSYS_ERR_LIMIT;
    uint32_t first_new = state->chunks.count;
    gsys_result result = begin_creating(grid, gsys_grid_cells_of(&state->shape, chunk_x, chunk_y));
    if (result != GSYS_OK) return finish_creating(grid, first_new, result);
    uint32_t slot = grid_slot(grid, chunk_x, chunk_y);
    gsys_bytes *data = &state->chunks.data[slot].data;
    GSYS_TRY(finish_creating(grid, first_new, gsys_array_reserve(&grid->base.env, data, size)));

    if (size == data->count && (size == 0 || memcmp(data->data, bytes, (size_t)size) == 0)) return GSYS_OK;
    if (size) memmove(data->data, bytes, (size_t)size);
    state->stream.data_bytes += size - data->count;
    data->count = (uint32_t)size;
    gsys_grid_touch(grid, slot, 0);
    grid->stalled = false;
    return GSYS_OK;
}
