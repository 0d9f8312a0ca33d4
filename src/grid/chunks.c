// Chunks coming and going, and the notes of what changed in them.
#include "parts.h"

#include "core/containers/introsort.h"

gsys_grid_rect gsys_grid_cells_of(const grid_shape *shape, int32_t x, int32_t y) {
    int64_t edge = shape->edge;
    return grid_rect_within(shape->bounds, x * edge, y * edge, (x + 1) * edge - 1, (y + 1) * edge - 1);
}

grid_piece gsys_grid_pieces(const gsys_grid *grid, gsys_grid_rect rect) {
    gsys_grid_rect chunks = grid_chunks_under(&grid->state.shape, rect);
    return (grid_piece){.whole = rect, .chunks = chunks, .chunk_x = chunks.x0 - 1, .chunk_y = chunks.y0};
}

bool gsys_grid_next_piece(const gsys_grid *grid, grid_piece *piece) {
    const grid_shape *shape = &grid->state.shape;
    if (piece->chunk_x++ == piece->chunks.x1) {
        if (piece->chunk_y++ == piece->chunks.y1) return false;
        piece->chunk_x = piece->chunks.x0;
    }
    piece->slot = grid_slot(grid, piece->chunk_x, piece->chunk_y);
    piece->cells = grid_rect_clip(piece->whole, gsys_grid_cells_of(shape, piece->chunk_x, piece->chunk_y));
    piece->first = grid_within(shape, piece->cells.y0, piece->chunk_y) * shape->edge +
                   grid_within(shape, piece->cells.x0, piece->chunk_x);
    piece->width = (uint32_t)grid_rect_width(piece->cells);
    piece->height = (uint32_t)grid_rect_height(piece->cells);
    return true;
}

// ---- Installing and evicting ----

// Shortcuts point into uniform planes, so they must follow them, even if not every layer could grow.
static gsys_result reserve_planes(gsys_grid *grid, uint64_t total) {
    gsys_result result = GSYS_OK;
    bool moved = false;
    for (uint32_t layer = 0; layer < grid->state.layer_count && result == GSYS_OK; layer++) {
        moved |= total > grid->state.layers[layer].planes.capacity;
        result = gsys_array_reserve_nested(&grid->base.env, &grid->state.layers[layer].planes, total);
    }
    if (moved) gsys_grid_link_all(grid);
    return result;
}

gsys_result gsys_grid_chunk_room(gsys_grid *grid, uint64_t more) {
    gsys_env *env = &grid->base.env;
    grid_state *state = &grid->state;
    uint64_t total = state->chunks.count + more;
    if (total > GSYS_GRID_MAX_CHUNKS) return GSYS_ERR_LIMIT;
    GSYS_TRY(gsys_array_reserve_nested(env, &state->chunks, total));
    GSYS_TRY(gsys_grid_writes_room(env, &grid->written.chunks, state->chunks.capacity));
    GSYS_TRY(gsys_grid_shortcut_room(grid, total, state->layer_count));
    GSYS_TRY(reserve_planes(grid, total));
    GSYS_TRY(gsys_array_reserve(env, &state->changed, total));
    GSYS_TRY(gsys_array_reserve(env, &state->suspects, total));
    return gsys_map_reserve_extra(env, &state->slots, (uint32_t)more);
}

void gsys_grid_start_draft(const gsys_grid *grid, grid_draft *draft, int32_t x, int32_t y) {
    *draft = (grid_draft){.x = x, .y = y, .origin = GSYS_GRID_EVENT_GENERATED};
    for (uint32_t layer = 0; layer < grid->state.layer_count; layer++) {
        draft->planes[layer].uniform = grid->state.layers[layer].default_bits;
    }
}

void gsys_grid_discard_draft(gsys_grid *grid, grid_draft *draft) {
    for (uint32_t layer = 0; layer < grid->state.layer_count; layer++) {
        gsys_grid_flatten(grid, &draft->planes[layer], grid->state.layers[layer].shift, 0);
    }
    gsys_array_free(&grid->base.env, &draft->data);
}

void gsys_grid_rehash(gsys_grid *grid, uint32_t slot) {
    grid_chunk *chunk = grid_write_chunk(grid, slot);
    chunk->hash = gsys_grid_hash_contents(grid, slot);
    chunk->flags |= GRID_HASHED;
}

gsys_result gsys_grid_install(gsys_grid *grid, grid_draft *draft, uint32_t flags) {
    grid_state *state = &grid->state;
    gsys_grid_rect cells = gsys_grid_cells_of(&state->shape, draft->x, draft->y);
    GSYS_TRY(gsys_grid_chunk_room(grid, 1));
    GSYS_TRY(gsys_grid_sky_room(grid, cells));
    GSYS_TRY(gsys_grid_spare_room(grid, 1, gsys_grid_arrival_needs(grid, draft->x, draft->y)));

    // After a checkpoint's restore, the slot beyond the last may still own memory.
    uint32_t slot = state->chunks.count++;
    grid_chunk *chunk = &state->chunks.data[slot];
    gsys_array_free(&grid->base.env, &chunk->data);
    *chunk = (grid_chunk){.x = draft->x, .y = draft->y, .flags = flags, .data = draft->data};
    draft->data = (gsys_bytes){0};
    for (uint32_t number = 0; number < state->layer_count; number++) {
        grid_layer *layer = &state->layers[number];
        gsys_grid_flatten(grid, &layer->planes.data[slot], layer->shift, 0);
        gsys_array_push(&layer->planes, draft->planes[number]);
        draft->planes[number] = (grid_plane){0};
    }
    gsys_map_put(&state->slots, grid_key(chunk->x, chunk->y), slot);
    grid->written.layout = ++grid->last_stamp;
    state->stream.data_bytes += chunk->data.count;
    state->stream.dirty_count += flags & GRID_DIRTY;
    gsys_grid_count_sky_user(grid, cells, true);
    gsys_grid_refresh_chunk(grid, chunk->x, chunk->y);
    gsys_grid_restamp(grid, slot);
    gsys_grid_rehash(grid, slot);
    return GSYS_OK;
}

void gsys_grid_evict(gsys_grid *grid, uint32_t slot) {
    grid_state *state = &grid->state;
    grid_chunk gone = *grid_write_chunk(grid, slot);
    uint32_t last = --state->chunks.count;
    const grid_chunk *moved = grid_write_chunk(grid, last);
    grid->written.layout = grid->last_stamp;
    gsys_map_put(&state->slots, grid_key(moved->x, moved->y), slot);
    gsys_map_remove(&state->slots, grid_key(gone.x, gone.y));
    state->chunks.data[slot] = *moved;
    state->chunks.data[last] = (grid_chunk){0};
    for (uint32_t number = 0; number < state->layer_count; number++) {
        grid_layer *layer = &state->layers[number];
        gsys_grid_flatten(grid, &layer->planes.data[slot], layer->shift, 0);
        layer->planes.data[slot] = layer->planes.data[last];
        layer->planes.data[last] = (grid_plane){0};
        layer->planes.count--;
    }
    state->stream.data_bytes -= gone.data.count;
    state->stream.dirty_count -= gone.flags & GRID_DIRTY;
    gsys_array_free(&grid->base.env, &gone.data);
    gsys_grid_count_sky_user(grid, gsys_grid_cells_of(&state->shape, gone.x, gone.y), false);
    if (slot != last) gsys_grid_link(grid, slot);
    gsys_grid_unlink(grid, &gone);
    gsys_grid_link_some(grid);
    gsys_grid_refresh_chunk(grid, gone.x, gone.y);
}

gsys_result gsys_grid_install_blanks(gsys_grid *grid, gsys_grid_rect rect, uint32_t flags) {
    for (grid_piece piece = gsys_grid_pieces(grid, rect); gsys_grid_next_piece(grid, &piece);) {
        if (piece.slot != GSYS_NONE) continue;
        grid_draft draft;
        gsys_grid_start_draft(grid, &draft, piece.chunk_x, piece.chunk_y);
        GSYS_TRY(gsys_grid_install(grid, &draft, flags));
    }
    return GSYS_OK;
}

void gsys_grid_announce(gsys_grid *grid, uint32_t kind, int32_t chunk_x, int32_t chunk_y) {
    grid_state *state = &grid->state;
    gsys_grid_rect cells = gsys_grid_cells_of(&state->shape, chunk_x, chunk_y);
    grid_push_event(grid, kind, chunk_x, chunk_y, GSYS_OK);
    gsys_grid_refresh_sky(grid, cells);
    gsys_grid_disturb_watches(grid, cells);
    gsys_grid_journal(grid, grid_rect_grow(cells, 1, state->shape.bounds), GRID_ALL_LAYERS);
    grid->stalled = false;
}

void gsys_grid_set_leaving(gsys_grid *grid, uint32_t slot, bool is_leaving) {
    grid_chunk *chunk = grid_write_chunk(grid, slot);
    if (is_leaving == ((chunk->flags & GRID_LEAVING) != 0)) return;
    chunk->flags = (chunk->flags ^ GRID_LEAVING) & ~(uint32_t)GRID_TOLD;
    grid_push_event(grid, is_leaving ? GSYS_GRID_EVENT_LEAVING : GSYS_GRID_EVENT_STAYING, chunk->x, chunk->y,
                    GSYS_OK);
    gsys_grid_journal(grid, gsys_grid_cells_of(&grid->state.shape, chunk->x, chunk->y), GRID_ALL_LAYERS);
}

// ---- Changes ----

void gsys_grid_restamp(gsys_grid *grid, uint32_t slot) {
    grid_chunk *chunk = grid_write_chunk(grid, slot);
    chunk->stamp = grid->last_stamp;
    gsys_grid_link(grid, slot);
}

static inline void list_change(gsys_grid *grid, grid_chunk *chunk, uint32_t layers) {
    chunk->stamp = grid->last_stamp;
    if (!(chunk->flags & GRID_CHANGED)) gsys_array_push(&grid->state.changed, grid_key(chunk->x, chunk->y));
    chunk->flags |= GRID_CHANGED;
    chunk->changed_layers |= layers;
}

void gsys_grid_note_change(gsys_grid *grid, uint32_t slot, uint32_t layers) {
    grid_chunk *chunk = grid_write_chunk(grid, slot);
    chunk->flags &= ~(uint32_t)GRID_HASHED;
    list_change(grid, chunk, layers);
}

void gsys_grid_touch(gsys_grid *grid, uint32_t slot, uint32_t layers) {
    grid_state *state = &grid->state;
    grid_chunk *chunk = grid_write_chunk(grid, slot);
    if (layers == 0 || (layers & ~GRID_HEIGHT_LAYERS)) {
        state->stream.edit_stamp = grid->last_stamp;
        state->stream.dirty_count += !(chunk->flags & GRID_DIRTY);
        chunk->flags = (chunk->flags | GRID_DIRTY) & ~(uint32_t)(GRID_WRITING | GRID_HASHED);
    }
    list_change(grid, chunk, layers);
}

void gsys_grid_journal(gsys_grid *grid, gsys_grid_rect rect, uint32_t layers) {
    grid->state.journal[grid->state.change_count++ % GRID_JOURNAL_SIZE] = (grid_change){rect, layers};
}

void gsys_grid_suspect(gsys_grid *grid, uint32_t slot) {
    const grid_chunk *chunk = &grid->state.chunks.data[slot];
    if ((chunk->flags & GRID_SUSPECT) || grid_is_resident(grid)) return;
    gsys_array_push(&grid->state.suspects, grid_key(chunk->x, chunk->y));
    grid_write_chunk(grid, slot)->flags |= GRID_SUSPECT;
}

static void compact_chunk(gsys_grid *grid, uint32_t slot, uint32_t layers) {
    for (uint32_t left = layers & ~GRID_HEIGHT_LAYERS; left; left &= left - 1) {
        uint32_t layer = gsys_lowest_bit(left);
        gsys_grid_flatten_if_uniform(grid, grid_own_plane(grid, layer, slot),
                                     grid->state.layers[layer].shift);
    }
    if (layers & GRID_HEIGHT_LAYERS) gsys_grid_fit_heights(grid, slot);
    gsys_grid_restamp(grid, slot);
}

gsys_result gsys_grid_settle_changes(gsys_grid *grid) {
    grid_state *state = &grid->state;
    GSYS_TRY(gsys_array_reserve_extra(&grid->base.env, &state->pending, state->changed.count));
    gsys_introsort_u64(state->changed.data, state->changed.count);
    for (uint32_t i = 0; i < state->changed.count; i++) {
        uint32_t slot = gsys_map_get(&state->slots, state->changed.data[i]);
        grid_chunk *chunk = grid_write_chunk(grid, slot);
        if (chunk->changed_layers) {
            gsys_grid_event event = {.kind = GSYS_GRID_EVENT_CHANGED,
                                     .chunk = {chunk->x, chunk->y},
                                     .layers = chunk->changed_layers};
            gsys_array_push(&state->pending, event);
        }
        compact_chunk(grid, slot, chunk->changed_layers);
        if (!(chunk->flags & GRID_HASHED)) gsys_grid_rehash(grid, slot);
        chunk->changed_layers = 0;
        chunk->flags &= ~(uint32_t)GRID_CHANGED;
    }
    state->changed.count = 0;
    return GSYS_OK;
}

// ---- The host's view ----

uint32_t gsys_grid_is_loaded(const gsys_grid *grid, int32_t chunk_x, int32_t chunk_y) {
    return grid && grid_slot(grid, chunk_x, chunk_y) != GSYS_NONE;
}

uint32_t gsys_grid_is_leaving(const gsys_grid *grid, int32_t chunk_x, int32_t chunk_y) {
    return gsys_grid_is_loaded(grid, chunk_x, chunk_y) && grid_open_slot(grid, chunk_x, chunk_y) == GSYS_NONE;
}

gsys_result gsys_grid_list_chunks(const gsys_grid *grid, gsys_grid_cell *out, uint32_t capacity,
                                  uint32_t *total) {
    if (!grid || !total || (capacity && !out)) return GSYS_ERR_ARGUMENT;
    *total = grid->state.chunks.count;
    for (uint32_t slot = 0; slot < GSYS_MIN(capacity, *total); slot++) {
        out[slot] = (gsys_grid_cell){grid->state.chunks.data[slot].x, grid->state.chunks.data[slot].y};
    }
    return GSYS_OK;
}

static gsys_result find_chunk(const gsys_grid *grid, int32_t chunk_x, int32_t chunk_y, uint32_t *slot) {
    if (!grid || !grid_chunk_in_bounds(&grid->state.shape, chunk_x, chunk_y)) return GSYS_ERR_ARGUMENT;
    *slot = grid_slot(grid, chunk_x, chunk_y);
    return *slot == GSYS_NONE ? GSYS_ERR_NOT_LOADED : GSYS_OK;
}

gsys_result gsys_grid_view_chunk(const gsys_grid *grid, uint32_t layer, int32_t chunk_x, int32_t chunk_y,
                                 gsys_span *cells) {
    uint32_t slot;
    if (!grid || !cells || layer >= grid->state.layer_count) return GSYS_ERR_ARGUMENT;
    GSYS_TRY(find_chunk(grid, chunk_x, chunk_y, &slot));
    const grid_plane *plane = grid_plane_of(grid, layer, slot);
    *cells = (gsys_span){&plane->uniform, grid->state.shape.edge * grid->state.shape.edge, 0};
    if (plane->cells.count)
        *cells = (gsys_span){plane->cells.data, cells->count, 1u << grid->state.layers[layer].shift};
    return GSYS_OK;
}

gsys_result gsys_grid_get_data(const gsys_grid *grid, int32_t chunk_x, int32_t chunk_y, const void **bytes,
                               uint64_t *size) {
    uint32_t slot;
    if (!bytes || !size) return GSYS_ERR_ARGUMENT;
    GSYS_TRY(find_chunk(grid, chunk_x, chunk_y, &slot));
    *bytes = grid->state.chunks.data[slot].data.data;
    *size = grid->state.chunks.data[slot].data.count;
    return GSYS_OK;
}
