// Asserts the invariants of the anchors, the eviction candidates, the load requests and the pending write.
#include "grid/store/store.h"

#if GSYS_ASSERTS

// An anchor that does not need a load has all of its chunks.
static void validate_anchor(const gsys_grid *grid, uint32_t slot) {
    const grid_anchors *anchors = &grid->state.anchors;
    const grid_anchor *anchor = &anchors->by_slot.data[slot];
    GSYS_ASSERT(gsys_grid_anchor_is_within_limits(anchor));
    GSYS_ASSERT(grid_rect_contains(grid->state.shape.chunk_bounds, anchor->chunks));
    gsys_grid_rect extent = grid_anchor_extent(anchor, grid->state.shape.chunk_bounds);
    gsys_grid_rect_index_validate_slot(&anchors->rect_index, slot, extent);
    if (anchor->needs_load) return;
    for (int32_t y = extent.y0; y <= extent.y1; y++) {
        for (int32_t x = extent.x0; x <= extent.x1; x++)
            GSYS_ASSERT(gsys_grid_anchor_rank(anchor, x, y) >= GRID_RANK_MARGIN ||
                        grid_find_chunk(grid, x, y) != GSYS_NONE);
    }
}

static void validate_anchors(const gsys_grid *grid) {
    const grid_anchors *anchors = &grid->state.anchors;
    const gsys_u32s *needs_load_slots = &anchors->needs_load_slots;
    gsys_slots_validate(&anchors->slots);
    gsys_grid_rect_index_validate(&anchors->rect_index, anchors->slots.live_count);
    uint32_t needs_load_count = 0;
    for (uint32_t slot = 0; slot < anchors->slots.generations.count; slot++) {
        needs_load_count += anchors->by_slot.data[slot].needs_load;
        if (gsys_slots_live(&anchors->slots, slot)) validate_anchor(grid, slot);
    }
    GSYS_ASSERT(needs_load_slots->count == needs_load_count);
    GSYS_ASSERT(needs_load_slots->capacity >= anchors->slots.generations.count);
    for (uint32_t i = 0; i < needs_load_count; i++)
        GSYS_ASSERT(anchors->by_slot.data[needs_load_slots->data[i]].needs_load);
}

static void validate_chunk_flags(const gsys_grid *grid, const grid_chunk *chunk) {
    bool is_candidate = chunk->flags & GRID_CHUNK_EVICTION_CANDIDATE;
    GSYS_ASSERT(!(chunk->flags & GRID_CHUNK_EVICTED_BY_LIMIT));
    if (chunk->flags & GRID_CHUNK_LEAVING_REPORTED) GSYS_ASSERT(chunk->flags & GRID_CHUNK_LEAVING);
    if (chunk->flags & GRID_CHUNK_LEAVING) GSYS_ASSERT(is_candidate);
    if (chunk->flags & GRID_CHUNK_IN_PENDING_WRITE) GSYS_ASSERT(chunk->flags & GRID_CHUNK_DIRTY);
    if (chunk->unfilled_layers) GSYS_ASSERT(grid->state.stream.has_unfilled_layers);
    // A chunk that nothing keeps loaded must be a candidate, or it would never be unloaded.
    bool would_lose_edits = !grid->io && (chunk->flags & GRID_CHUNK_DIRTY);
    if (!is_candidate && !would_lose_edits && !grid_is_always_loaded(grid))
        GSYS_ASSERT(gsys_grid_best_rank(grid, chunk->x, chunk->y) != GSYS_NONE);
}

static void validate_chunk_totals(const gsys_grid *grid) {
    const grid_state *state = &grid->state;
    uint32_t dirty_count = 0, candidate_count = 0;
    uint64_t data_bytes = 0;
    for (uint32_t chunk_index = 0; chunk_index < state->chunks.count; chunk_index++) {
        const grid_chunk *chunk = &state->chunks.data[chunk_index];
        validate_chunk_flags(grid, chunk);
        dirty_count += (chunk->flags & GRID_CHUNK_DIRTY) != 0;
        candidate_count += (chunk->flags & GRID_CHUNK_EVICTION_CANDIDATE) != 0;
        data_bytes += chunk->data.count;
    }
    GSYS_ASSERT(state->stream.dirty_count == dirty_count && state->stream.data_bytes == data_bytes);
    GSYS_ASSERT(state->eviction_candidates.count == candidate_count);
    GSYS_ASSERT(state->eviction_candidates.capacity >= state->chunks.count);
    for (uint32_t i = 0; i < candidate_count; i++) {
        uint32_t chunk_index = grid_loaded_chunk(grid, state->eviction_candidates.data[i]);
        GSYS_ASSERT(state->chunks.data[chunk_index].flags & GRID_CHUNK_EVICTION_CANDIDATE);
    }
    if (grid->is_plan_idle) GSYS_ASSERT(candidate_count == 0 && state->load_requests.count == 0);
}

static void validate_load_requests(const grid_state *state) {
    gsys_map_validate(&state->request_by_chunk);
    GSYS_ASSERT(state->request_by_chunk.count == state->load_requests.count);
    for (uint32_t i = 0; i < state->load_requests.count; i++) {
        uint64_t chunk_key = state->load_requests.data[i].chunk_key;
        gsys_grid_cell chunk = grid_unpack_key(chunk_key);
        GSYS_ASSERT(gsys_map_get(&state->request_by_chunk, chunk_key) == i);
        GSYS_ASSERT(grid_chunk_in_bounds(&state->shape, chunk.x, chunk.y));
    }
}

static void validate_pending_write(const gsys_grid *grid) {
    const grid_stream_scalars *stream = &grid->state.stream;
    if (!stream->pending_write.is_active) {
        GSYS_ASSERT(!stream->pending_write.is_flush && !stream->pending_write.has_failed);
        return;
    }
    uint64_t revision;
    bool are_records_valid =
        gsys_grid_revision_after(stream->revision, &grid->state.pending_write_bytes, &revision);
    GSYS_ASSERT(grid->io && are_records_valid && revision == stream->pending_write.revision);
}

void gsys_grid_validate_streaming(const gsys_grid *grid) {
    validate_anchors(grid);
    validate_chunk_totals(grid);
    validate_load_requests(&grid->state);
    validate_pending_write(grid);
}

#endif
