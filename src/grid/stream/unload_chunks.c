// Unloads chunks. A chunk goes through four stages:
//
//  1. Eviction candidate: an anchor has moved away. The next plan checks whether another keeps the chunk.
//  2. Leaving: no anchor keeps it. From here on, pathfinding treats the chunk as not loaded.
//  3. Leaving and reported: the host has the event, and can put its objects into the chunk's data.
//  4. Unloaded: at a later update, as soon as the chunk is not dirty.
//
// A chunk that is needed again before the last stage stays loaded.
#include "grid/store/store.h"

void gsys_grid_add_eviction_candidate(gsys_grid *grid, uint32_t chunk_index) {
    const grid_chunk *chunk = &grid->state.chunks.data[chunk_index];
    if ((chunk->flags & GRID_CHUNK_EVICTION_CANDIDATE) || grid_is_always_loaded(grid)) return;
    gsys_array_push(&grid->state.eviction_candidates, grid_pack_key(chunk->x, chunk->y));
    grid_chunk_for_write(grid, chunk_index)->flags |= GRID_CHUNK_EVICTION_CANDIDATE;
}

void gsys_grid_set_leaving(gsys_grid *grid, uint32_t chunk_index, bool is_leaving) {
    grid_chunk *chunk = grid_chunk_for_write(grid, chunk_index);
    if (is_leaving == ((chunk->flags & GRID_CHUNK_LEAVING) != 0)) return;
    chunk->flags = (chunk->flags ^ GRID_CHUNK_LEAVING) & ~(uint32_t)GRID_CHUNK_LEAVING_REPORTED;
    grid_push_event(grid, is_leaving ? GSYS_GRID_EVENT_LEAVING : GSYS_GRID_EVENT_STAYING, chunk->x, chunk->y,
                    GSYS_OK);
    grid_add_to_journal(grid, grid_chunk_cells(&grid->state.shape, chunk->x, chunk->y), GRID_ALL_LAYERS);
}

gsys_result gsys_grid_unload_chunks(gsys_grid *grid, grid_first_error *first_error) {
    grid_state *state = &grid->state;
    gsys_u64s *candidates = &state->eviction_candidates;
    if (grid->io) GSYS_TRY(gsys_grid_write_back_leaving_chunks(grid, first_error));
    GSYS_TRY(gsys_array_reserve_extra(&grid->base.env, &state->pending_events, candidates->count));
    uint32_t kept = 0;
    for (uint32_t i = 0; i < candidates->count; i++) {
        uint64_t chunk_key = candidates->data[i];
        uint32_t chunk_index = grid_loaded_chunk(grid, chunk_key);
        uint32_t flags = state->chunks.data[chunk_index].flags;
        if (!(flags & GRID_CHUNK_LEAVING_REPORTED) || (flags & GRID_CHUNK_DIRTY)) {
            candidates->data[kept++] = chunk_key;
            continue;
        }
        GSYS_ASSERT(!(flags & GRID_CHUNK_CHANGED)); // the update has already emptied `changed_chunks`
        gsys_grid_cell chunk = grid_unpack_key(chunk_key);
        gsys_grid_remove_chunk(grid, chunk_index);
        gsys_grid_report_load_or_unload(grid, GSYS_GRID_EVENT_UNLOADED, chunk.x, chunk.y);
        gsys_grid_mark_anchors_for_reload(grid, chunk.x, chunk.y);
    }
    candidates->count = kept;
    return GSYS_OK;
}
