// Tracks what has changed, for four readers:
//   - the host, which gets one GSYS_GRID_EVENT_CHANGED at the next update for each chunk whose cells changed;
//   - pathfinding, which reads the journal and the chunks' stamps;
//   - the store, to which the dirty chunks are written;
//   - gsys_grid_hash, which uses each chunk's cached hash while that is valid.
#include "grid/store/record_format.h"

#include "core/containers/introsort.h"

void gsys_grid_rehash_chunk(gsys_grid *grid, uint32_t chunk_index) {
    grid_chunk *chunk = grid_chunk_for_write(grid, chunk_index);
    chunk->hash = gsys_grid_hash_contents(grid, chunk_index);
    chunk->flags |= GRID_CHUNK_HASH_VALID;
}

void gsys_grid_restamp_and_cache(gsys_grid *grid, uint32_t chunk_index) {
    grid_chunk *chunk = grid_chunk_for_write(grid, chunk_index);
    chunk->content_stamp = grid->last_stamp;
    gsys_grid_cache_chunk(grid, chunk_index);
}

void gsys_grid_mark_generated(gsys_grid *grid, uint32_t chunk_index, uint32_t layers) {
    grid_chunk *chunk = grid_chunk_for_write(grid, chunk_index);
    chunk->flags &= ~(uint32_t)GRID_CHUNK_HASH_VALID;
    grid_add_to_changed_chunks(grid, chunk, layers);
}

// Frees the buffers of those `layers` that edits have left with a single value.
static void compact_chunk(gsys_grid *grid, uint32_t chunk_index, uint32_t layers) {
    for (uint32_t remaining = layers & ~GRID_DERIVED_LAYERS; remaining; remaining &= remaining - 1) {
        uint32_t layer = gsys_lowest_bit(remaining);
        gsys_grid_compact_layer(grid, grid_raw_layer(grid, layer, chunk_index),
                                grid->state.layers[layer].shift);
    }
    if (layers & GRID_DERIVED_LAYERS) gsys_grid_fit_height_buffers(grid, chunk_index);
    gsys_grid_restamp_and_cache(grid, chunk_index);
}

gsys_result gsys_grid_report_changes(gsys_grid *grid) {
    grid_state *state = &grid->state;
    GSYS_TRY(gsys_array_reserve_extra(&grid->base.env, &state->pending_events, state->changed_chunks.count));
    gsys_introsort_u64(state->changed_chunks.data, state->changed_chunks.count);
    for (uint32_t i = 0; i < state->changed_chunks.count; i++) {
        uint32_t chunk_index = grid_loaded_chunk(grid, state->changed_chunks.data[i]);
        grid_chunk *chunk = grid_chunk_for_write(grid, chunk_index);
        if (chunk->changed_layers) {
            gsys_grid_event event = {.kind = GSYS_GRID_EVENT_CHANGED,
                                     .chunk = {chunk->x, chunk->y},
                                     .layers = chunk->changed_layers};
            gsys_array_push(&state->pending_events, event);
        }
        compact_chunk(grid, chunk_index, chunk->changed_layers);
        if (!(chunk->flags & GRID_CHUNK_HASH_VALID)) gsys_grid_rehash_chunk(grid, chunk_index);
        chunk->changed_layers = 0;
        chunk->flags &= ~(uint32_t)GRID_CHUNK_CHANGED;
    }
    state->changed_chunks.count = 0;
    return GSYS_OK;
}
