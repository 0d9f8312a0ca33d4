// Inserts chunks into the packed array of loaded chunks, removes them, and lets the host inspect them.
#include "internal.h"

// ---- Splitting a rectangle by chunks ----

grid_subrect gsys_grid_split_rect(const gsys_grid *grid, gsys_grid_rect rect) {
    GSYS_ASSERT(grid_rect_is_valid(rect) && grid_rect_contains(grid->state.shape.bounds, rect));
    gsys_grid_rect chunks = grid_chunks_under(&grid->state.shape, rect);
    // It starts one chunk before the first, since gsys_grid_next_subrect advances before it reads.
    return (grid_subrect){.whole = rect, .chunks = chunks, .chunk_x = chunks.x0 - 1, .chunk_y = chunks.y0};
}

bool gsys_grid_next_subrect(const gsys_grid *grid, grid_subrect *subrect) {
    const grid_shape *shape = &grid->state.shape;
    if (subrect->chunk_x++ == subrect->chunks.x1) {
        if (subrect->chunk_y++ == subrect->chunks.y1) return false;
        subrect->chunk_x = subrect->chunks.x0;
    }
    subrect->chunk_index = grid_find_chunk(grid, subrect->chunk_x, subrect->chunk_y);
    subrect->cells =
        grid_rect_intersect(subrect->whole, grid_chunk_cells(shape, subrect->chunk_x, subrect->chunk_y));
    subrect->first_cell_index =
        grid_cell_index(shape, subrect->cells.x0, subrect->cells.y0, subrect->chunk_x, subrect->chunk_y);
    subrect->width = (uint32_t)grid_rect_width(subrect->cells);
    subrect->height = (uint32_t)grid_rect_height(subrect->cells);
    return true;
}

// ---- Inserting and removing ----

// Returns a layer's buffer, if it has one, to the pool.
static void release_buffer(gsys_grid *grid, grid_chunk_layer *chunk_layer, uint32_t shift) {
    gsys_grid_make_uniform(grid, chunk_layer, shift, 0);
}

// The cache entries of uniform layers point into the `per_chunk` arrays. So if any array moves, the cache is
// rebuilt, even if a later array then fails to grow.
static gsys_result reserve_chunk_layers(gsys_grid *grid, uint64_t chunk_count) {
    gsys_result result = GSYS_OK;
    bool has_moved = false;
    for (uint32_t layer = 0; layer < grid->state.layer_count && result == GSYS_OK; layer++) {
        has_moved |= chunk_count > grid->state.layers[layer].per_chunk.capacity;
        result =
            gsys_array_reserve_nested(&grid->base.env, &grid->state.layers[layer].per_chunk, chunk_count);
    }
    if (has_moved) gsys_grid_rebuild_cache(grid);
    return result;
}

gsys_result gsys_grid_reserve_extra_chunks(gsys_grid *grid, uint64_t extra) {
    gsys_env *env = &grid->base.env;
    grid_state *state = &grid->state;
    uint64_t total = state->chunks.count + extra;
    if (total > GSYS_GRID_MAX_CHUNKS) return GSYS_ERR_LIMIT;
    GSYS_TRY(gsys_array_reserve_nested(env, &state->chunks, total));
    GSYS_TRY(gsys_grid_reserve_stamps(env, &grid->write_stamps.chunks, state->chunks.capacity));
    GSYS_TRY(gsys_grid_reserve_cache(grid, total, state->layer_count));
    GSYS_TRY(reserve_chunk_layers(grid, total));
    GSYS_TRY(gsys_array_reserve(env, &state->changed_chunks, total));
    GSYS_TRY(gsys_array_reserve(env, &state->eviction_candidates, total));
    return gsys_map_reserve_extra(env, &state->chunk_by_key, (uint32_t)extra);
}

void gsys_grid_init_staged(const gsys_grid *grid, grid_staged_chunk *staged, int32_t x, int32_t y) {
    *staged = (grid_staged_chunk){.x = x, .y = y, .event_kind = GSYS_GRID_EVENT_GENERATED};
    for (uint32_t layer = 0; layer < grid->state.layer_count; layer++) {
        staged->layers[layer].uniform_bits = grid->state.layers[layer].default_bits;
    }
}

void gsys_grid_free_staged(gsys_grid *grid, grid_staged_chunk *staged) {
    for (uint32_t layer = 0; layer < grid->state.layer_count; layer++) {
        release_buffer(grid, &staged->layers[layer], grid->state.layers[layer].shift);
    }
    gsys_array_free(&grid->base.env, &staged->data);
}

gsys_result gsys_grid_insert_chunk(gsys_grid *grid, grid_staged_chunk *staged, uint32_t flags) {
    GSYS_ASSERT(grid_find_chunk(grid, staged->x, staged->y) == GSYS_NONE);
    grid_state *state = &grid->state;
    gsys_grid_rect cells = grid_chunk_cells(&state->shape, staged->x, staged->y);
    GSYS_TRY(gsys_grid_reserve_extra_chunks(grid, 1));
    GSYS_TRY(gsys_grid_reserve_pages(grid, cells));
    GSYS_TRY(gsys_grid_reserve_buffers(grid, GRID_HEIGHT_SHIFT,
                                       gsys_grid_count_insertion_buffers(grid, staged->x, staged->y)));

    // After a checkpoint is restored, the array element beyond the last chunk may still own memory.
    uint32_t chunk_index = state->chunks.count++;
    grid_chunk *chunk = &state->chunks.data[chunk_index];
    gsys_array_free(&grid->base.env, &chunk->data);
    *chunk = (grid_chunk){.x = staged->x, .y = staged->y, .flags = flags, .data = staged->data};
    staged->data = (gsys_bytes){0};
    for (uint32_t number = 0; number < state->layer_count; number++) {
        grid_layer *layer = &state->layers[number];
        release_buffer(grid, &layer->per_chunk.data[chunk_index], layer->shift);
        gsys_array_push(&layer->per_chunk, staged->layers[number]);
        staged->layers[number] = (grid_chunk_layer){0};
    }
    gsys_map_put(&state->chunk_by_key, grid_pack_key(chunk->x, chunk->y), chunk_index);
    grid->write_stamps.chunk_set = ++grid->last_stamp;
    state->stream.data_bytes += chunk->data.count;
    state->stream.dirty_count += (flags & GRID_CHUNK_DIRTY) != 0;
    gsys_grid_retain_pages(grid, cells);
    gsys_grid_refresh_heights_at_chunk(grid, chunk->x, chunk->y);
    gsys_grid_restamp_and_cache(grid, chunk_index);
    gsys_grid_rehash_chunk(grid, chunk_index);
    return GSYS_OK;
}

// The last chunk moves into the gap.
void gsys_grid_remove_chunk(gsys_grid *grid, uint32_t chunk_index) {
    grid_state *state = &grid->state;
    grid_chunk removed = *grid_chunk_for_write(grid, chunk_index);
    uint32_t last_index = state->chunks.count - 1;
    const grid_chunk *moved = grid_chunk_for_write(grid, last_index);
    state->chunks.count--;
    grid->write_stamps.chunk_set = grid->last_stamp;
    gsys_map_put(&state->chunk_by_key, grid_pack_key(moved->x, moved->y), chunk_index);
    gsys_map_remove(&state->chunk_by_key, grid_pack_key(removed.x, removed.y));
    state->chunks.data[chunk_index] = *moved;
    state->chunks.data[last_index] = (grid_chunk){0};
    for (uint32_t number = 0; number < state->layer_count; number++) {
        grid_layer *layer = &state->layers[number];
        release_buffer(grid, &layer->per_chunk.data[chunk_index], layer->shift);
        layer->per_chunk.data[chunk_index] = layer->per_chunk.data[last_index];
        layer->per_chunk.data[last_index] = (grid_chunk_layer){0};
        layer->per_chunk.count--;
    }
    state->stream.data_bytes -= removed.data.count;
    state->stream.dirty_count -= (removed.flags & GRID_CHUNK_DIRTY) != 0;
    gsys_array_free(&grid->base.env, &removed.data);
    gsys_grid_release_pages(grid, grid_chunk_cells(&state->shape, removed.x, removed.y));
    if (chunk_index != last_index) gsys_grid_cache_chunk(grid, chunk_index);
    gsys_grid_uncache_chunk(grid, removed.x, removed.y);
    gsys_grid_retry_uncached_chunks(grid);
    gsys_grid_refresh_heights_at_chunk(grid, removed.x, removed.y);
}

gsys_result gsys_grid_insert_blank_chunks(gsys_grid *grid, gsys_grid_rect rect, uint32_t flags) {
    for (grid_subrect subrect = gsys_grid_split_rect(grid, rect); gsys_grid_next_subrect(grid, &subrect);) {
        if (subrect.chunk_index != GSYS_NONE) continue;
        grid_staged_chunk staged;
        gsys_grid_init_staged(grid, &staged, subrect.chunk_x, subrect.chunk_y);
        GSYS_TRY(gsys_grid_insert_chunk(grid, &staged, flags));
    }
    return GSYS_OK;
}

void gsys_grid_report_load_or_unload(gsys_grid *grid, uint32_t event_kind, int32_t chunk_x, int32_t chunk_y) {
    grid_state *state = &grid->state;
    gsys_grid_rect cells = grid_chunk_cells(&state->shape, chunk_x, chunk_y);
    grid_push_event(grid, event_kind, chunk_x, chunk_y, GSYS_OK);
    gsys_grid_refresh_max_heights(grid, cells);
    gsys_grid_invalidate_watches(grid, cells);
    grid_add_to_journal(grid, grid_with_border(&state->shape, cells), GRID_ALL_LAYERS);
    grid->is_plan_idle = false;
}

// ---- Public queries ----

uint32_t gsys_grid_is_loaded(const gsys_grid *grid, int32_t chunk_x, int32_t chunk_y) {
    return grid && grid_find_chunk(grid, chunk_x, chunk_y) != GSYS_NONE;
}

uint32_t gsys_grid_is_leaving(const gsys_grid *grid, int32_t chunk_x, int32_t chunk_y) {
    return grid && grid_chunk_is_leaving(grid, grid_find_chunk(grid, chunk_x, chunk_y));
}

gsys_result gsys_grid_list_chunks(const gsys_grid *grid, gsys_grid_cell *out, uint32_t capacity,
                                  uint32_t *total) {
    if (!grid || !total || (capacity && !out)) return GSYS_ERR_ARGUMENT;
    *total = grid->state.chunks.count;
    for (uint32_t chunk_index = 0; chunk_index < GSYS_MIN(capacity, *total); chunk_index++) {
        const grid_chunk *chunk = &grid->state.chunks.data[chunk_index];
        out[chunk_index] = (gsys_grid_cell){chunk->x, chunk->y};
    }
    return GSYS_OK;
}

static gsys_result find_chunk_for_host(const gsys_grid *grid, int32_t chunk_x, int32_t chunk_y,
                                       uint32_t *chunk_index) {
    if (!grid || !grid_chunk_in_bounds(&grid->state.shape, chunk_x, chunk_y)) return GSYS_ERR_ARGUMENT;
    *chunk_index = grid_find_chunk(grid, chunk_x, chunk_y);
    return *chunk_index == GSYS_NONE ? GSYS_ERR_NOT_LOADED : GSYS_OK;
}

gsys_result gsys_grid_view_chunk(const gsys_grid *grid, uint32_t layer, int32_t chunk_x, int32_t chunk_y,
                                 gsys_span *cells) {
    uint32_t chunk_index;
    if (!grid || !cells || layer >= grid->state.layer_count) return GSYS_ERR_ARGUMENT;
    GSYS_TRY(find_chunk_for_host(grid, chunk_x, chunk_y, &chunk_index));
    const grid_chunk_layer *chunk_layer = grid_effective_layer(grid, layer, chunk_index);
    uint32_t cell_count = grid->state.shape.edge * grid->state.shape.edge;
    if (grid_is_dense(chunk_layer)) {
        *cells = (gsys_span){chunk_layer->cells.data, cell_count, 1u << grid->state.layers[layer].shift};
    } else {
        *cells = (gsys_span){&chunk_layer->uniform_bits, cell_count, 0};
    }
    return GSYS_OK;
}

gsys_result gsys_grid_get_data(const gsys_grid *grid, int32_t chunk_x, int32_t chunk_y, const void **bytes,
                               uint64_t *size) {
    uint32_t chunk_index;
    if (!bytes || !size) return GSYS_ERR_ARGUMENT;
    GSYS_TRY(find_chunk_for_host(grid, chunk_x, chunk_y, &chunk_index));
    *bytes = grid->state.chunks.data[chunk_index].data.data;
    *size = grid->state.chunks.data[chunk_index].data.count;
    return GSYS_OK;
}
