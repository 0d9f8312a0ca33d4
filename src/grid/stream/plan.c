// Plans streaming: chooses which chunks to load and which to unload.
//
// A plan examines only the anchors that need a load and the eviction candidates. Either list may have
// needless entries: loading a snapshot lists every anchor and every chunk. Choices are ordered by rank and
// key alone, so those entries cannot change a result.
//
// If the memory limit cannot hold every chunk that is needed, the loaded chunks are ranked together with the
// missing ones, and those with the best ranks get the memory.
#include "grid/store/store.h"

#include "core/containers/introsort.h"

// ---- The memory limit ----

// Bytes of bookkeeping. They are constants, so that the limit gives the same results on every platform.
#define CHUNK_OVERHEAD 192
#define LAYER_OVERHEAD 96

uint64_t gsys_grid_chunk_charge(const gsys_grid *grid) {
    const grid_state *state = &grid->state;
    uint64_t max_height_share = state->shape.edge * state->shape.edge / 4;
    uint64_t charge = CHUNK_OVERHEAD + max_height_share;
    for (uint32_t layer = 0; layer < state->layer_count; layer++)
        charge += LAYER_OVERHEAD + grid_buffer_size(&state->shape, state->layers[layer].shift);
    return charge;
}

uint64_t gsys_grid_load_charge(gsys_grid *grid, uint64_t chunk_key) {
    const grid_chunk_version *version = gsys_grid_stored_version(grid, chunk_key);
    return gsys_grid_chunk_charge(grid) + (version ? version->data_size : 0);
}

uint64_t gsys_grid_charged_bytes(const gsys_grid *grid) {
    return grid->state.chunks.count * gsys_grid_chunk_charge(grid) + grid->state.stream.data_bytes;
}

static uint64_t charge_of(gsys_grid *grid, const grid_ranked_chunk *ranked) {
    if (ranked->chunk_index == GSYS_NONE) return gsys_grid_load_charge(grid, ranked->chunk_key);
    return gsys_grid_chunk_charge(grid) + grid->state.chunks.data[ranked->chunk_index].data.count;
}

// ---- Ranking chunks ----

// A chunk that several anchors need is listed once, with its best rank.
static gsys_result add_missing_chunk(gsys_grid *grid, uint64_t chunk_key, uint32_t rank) {
    grid_plan *plan = &grid->plan;
    uint32_t index = gsys_map_get(&plan->index_by_key, chunk_key);
    if (index != GSYS_NONE) {
        plan->chunks.data[index].rank = GSYS_MIN(plan->chunks.data[index].rank, rank);
        return GSYS_OK;
    }
    GSYS_TRY(gsys_array_reserve_extra(&grid->base.env, &plan->chunks, 1));
    GSYS_TRY(gsys_map_reserve_extra(&grid->base.env, &plan->index_by_key, 1));
    gsys_map_put(&plan->index_by_key, chunk_key, plan->chunks.count);
    gsys_array_push(&plan->chunks, (grid_ranked_chunk){chunk_key, rank, GSYS_NONE});
    return GSYS_OK;
}

// Lists the chunks that an anchor needs and that are not loaded. Sets `*has_missing` if there are any.
static gsys_result list_missing_for_anchor(gsys_grid *grid, const grid_anchor *anchor, bool *has_missing) {
    gsys_grid_rect extent = grid_anchor_extent(anchor, grid->state.shape.chunk_bounds);
    for (int32_t y = extent.y0; y <= extent.y1; y++) {
        for (int32_t x = extent.x0; x <= extent.x1; x++) {
            uint32_t rank = gsys_grid_anchor_rank(anchor, x, y);
            if (rank >= GRID_RANK_MARGIN || grid_find_chunk(grid, x, y) != GSYS_NONE) continue;
            GSYS_TRY(add_missing_chunk(grid, grid_pack_key(x, y), rank));
            *has_missing = true;
        }
    }
    return GSYS_OK;
}

// Starts the plan with the missing chunks, and clears `needs_load` on each anchor that has none.
static gsys_result list_missing_chunks(gsys_grid *grid) {
    grid_plan *plan = &grid->plan;
    grid_anchors *anchors = &grid->state.anchors;
    gsys_u32s *slots = &anchors->needs_load_slots;
    while (plan->chunks.count)
        gsys_map_remove(&plan->index_by_key, plan->chunks.data[--plan->chunks.count].chunk_key);
    for (uint32_t i = slots->count; i-- > 0;) {
        grid_anchor *anchor = &anchors->by_slot.data[slots->data[i]];
        bool has_missing = false;
        if (gsys_slots_live(&anchors->slots, slots->data[i]))
            GSYS_TRY(list_missing_for_anchor(grid, anchor, &has_missing));
        if (has_missing) continue;
        anchor->needs_load = false;
        slots->data[i] = slots->data[--slots->count];
    }
    grid->state.stream.missing_count = plan->chunks.count;
    return GSYS_OK;
}

// If the loaded and the missing chunks do not all fit in the memory limit, adds the loaded ones to the plan.
static gsys_result list_loaded_chunks_if_over_limit(gsys_grid *grid) {
    grid_plan *plan = &grid->plan;
    if (grid->memory_limit == 0) return GSYS_OK;
    uint64_t total_charge = gsys_grid_charged_bytes(grid);
    for (uint32_t i = 0; i < plan->chunks.count; i++) total_charge += charge_of(grid, &plan->chunks.data[i]);
    if (total_charge <= grid->memory_limit) return GSYS_OK;
    GSYS_TRY(gsys_array_reserve_extra(&grid->base.env, &plan->chunks, grid->state.chunks.count));
    for (uint32_t chunk_index = 0; chunk_index < grid->state.chunks.count; chunk_index++) {
        const grid_chunk *chunk = &grid->state.chunks.data[chunk_index];
        uint32_t rank = gsys_grid_best_rank(grid, chunk->x, chunk->y);
        gsys_array_push(&plan->chunks,
                        (grid_ranked_chunk){grid_pack_key(chunk->x, chunk->y), rank, chunk_index});
    }
    return GSYS_OK;
}

static bool has_better_rank(const void *context, uint32_t a, uint32_t b) {
    const grid_ranked_chunk *chunks = context;
    if (chunks[a].rank != chunks[b].rank) return chunks[a].rank < chunks[b].rank;
    return chunks[a].chunk_key < chunks[b].chunk_key;
}

// Gives memory to the plan's chunks in order of rank. The missing chunks that get some form `load_order`, and
// the loaded chunks that get none are marked for eviction. Pinned chunks and the first chunk always get
// memory.
static gsys_result assign_memory(gsys_grid *grid) {
    grid_plan *plan = &grid->plan;
    gsys_u32s *order = &plan->load_order;
    order->count = 0;
    GSYS_TRY(gsys_array_reserve(&grid->base.env, order, plan->chunks.count));
    for (uint32_t i = 0; i < plan->chunks.count; i++) order->data[i] = i;
    gsys_introsort_ids(order->data, plan->chunks.count, has_better_rank, plan->chunks.data);
    uint64_t total_charge = 0;
    for (uint32_t i = 0; i < plan->chunks.count; i++) {
        uint32_t index = order->data[i];
        const grid_ranked_chunk *ranked = &plan->chunks.data[index];
        if (grid->memory_limit) total_charge += charge_of(grid, ranked);
        bool is_within_limit = grid->memory_limit == 0 || total_charge <= grid->memory_limit;
        bool gets_memory = is_within_limit || ranked->rank == GRID_RANK_PINNED || i == 0;
        bool is_loaded = ranked->chunk_index != GSYS_NONE;
        if (gets_memory && !is_loaded) {
            gsys_array_push(order, index); // in place, at or before element `i`
        } else if (!gets_memory && is_loaded) {
            grid_chunk_for_write(grid, ranked->chunk_index)->flags |= GRID_CHUNK_EVICTED_BY_LIMIT;
            gsys_grid_add_eviction_candidate(grid, ranked->chunk_index);
        }
    }
    return GSYS_OK;
}

// ---- Starting unloads and loads ----

// Drops the eviction candidates that have to stay, and makes the others leave, up to `chunks_per_tick` in a
// tick. Capacity for one event for each candidate must have been reserved.
static void review_eviction_candidates(gsys_grid *grid) {
    grid_state *state = &grid->state;
    gsys_u64s *candidates = &state->eviction_candidates;
    uint32_t kept = 0;
    gsys_introsort_u64(candidates->data, candidates->count);
    for (uint32_t i = 0; i < candidates->count; i++) {
        uint32_t chunk_index = grid_loaded_chunk(grid, candidates->data[i]);
        grid_chunk *chunk = grid_chunk_for_write(grid, chunk_index);
        bool is_anchored = !(chunk->flags & GRID_CHUNK_EVICTED_BY_LIMIT) &&
                           gsys_grid_best_rank(grid, chunk->x, chunk->y) != GSYS_NONE;
        bool would_lose_edits = !grid->io && (chunk->flags & GRID_CHUNK_DIRTY);
        chunk->flags &= ~(uint32_t)GRID_CHUNK_EVICTED_BY_LIMIT;
        if (is_anchored || would_lose_edits) {
            gsys_grid_set_leaving(grid, chunk_index, false);
            chunk->flags &= ~(uint32_t)GRID_CHUNK_EVICTION_CANDIDATE;
            continue;
        }
        candidates->data[kept++] = candidates->data[i];
        if ((chunk->flags & GRID_CHUNK_LEAVING) || state->stream.unloads_begun >= grid->chunks_per_tick)
            continue;
        state->stream.unloads_begun++;
        gsys_grid_set_leaving(grid, chunk_index, true);
    }
    candidates->count = kept;
}

// Requests are limited to this many ticks' worth beyond the lockstep delay. Otherwise a slow store would
// build up a queue of chunks that the focus left long ago.
#define MAX_BACKLOG_TICKS 4

static gsys_result add_load_request(gsys_grid *grid, uint64_t chunk_key) {
    grid_state *state = &grid->state;
    GSYS_TRY(gsys_array_reserve_extra(&grid->base.env, &state->load_requests, 1));
    GSYS_TRY(gsys_map_reserve_extra(&grid->base.env, &state->request_by_chunk, 1));
    uint64_t due_tick = grid_ticks_from_now(&state->stream, grid->lockstep_delay);
    gsys_map_put(&state->request_by_chunk, chunk_key, state->load_requests.count);
    gsys_array_push(&state->load_requests, (grid_load_request){.chunk_key = chunk_key, .due_tick = due_tick});
    state->stream.loads_begun++;
    return GSYS_OK;
}

// Requests the chunks of `load_order`, until it reaches the limit on memory, on rate or on the backlog.
static gsys_result request_loads(gsys_grid *grid) {
    const grid_state *state = &grid->state;
    const grid_plan *plan = &grid->plan;
    uint64_t total_charge = gsys_grid_charged_bytes(grid), in_flight = 0;
    uint64_t max_in_flight = grid->chunks_per_tick * ((uint64_t)grid->lockstep_delay + MAX_BACKLOG_TICKS);
    for (uint32_t i = 0; i < state->load_requests.count; i++) {
        total_charge += gsys_grid_load_charge(grid, state->load_requests.data[i].chunk_key);
        in_flight += !state->load_requests.data[i].has_failed;
    }
    for (uint32_t i = 0; i < plan->load_order.count && in_flight < max_in_flight; i++) {
        uint64_t chunk_key = plan->chunks.data[plan->load_order.data[i]].chunk_key;
        if (gsys_map_get(&state->request_by_chunk, chunk_key) != GSYS_NONE) continue;
        total_charge += gsys_grid_load_charge(grid, chunk_key);
        if (grid->memory_limit && total_charge > grid->memory_limit) {
            bool will_free_memory =
                state->eviction_candidates.count > 0 && !state->stream.pending_write.has_failed;
            grid->is_stalled_by_limit = in_flight == 0 && !will_free_memory;
            break;
        }
        grid->is_plan_idle = false;
        if (state->stream.loads_begun >= grid->chunks_per_tick) break;
        GSYS_TRY(add_load_request(grid, chunk_key));
        in_flight++;
    }
    return GSYS_OK;
}

// Chunks are unloaded before loads are requested, so that the loads can use the freed memory.
static gsys_result plan_and_unload(gsys_grid *grid, grid_first_error *first_error) {
    grid_state *state = &grid->state;
    GSYS_TRY(list_missing_chunks(grid));
    GSYS_TRY(list_loaded_chunks_if_over_limit(grid));
    uint64_t max_events = (uint64_t)state->eviction_candidates.count + grid->plan.chunks.count;
    GSYS_TRY(gsys_array_reserve_extra(&grid->base.env, &state->pending_events, max_events));
    GSYS_TRY(assign_memory(grid));
    review_eviction_candidates(grid);
    grid->is_plan_idle = state->eviction_candidates.count == 0 && state->load_requests.count == 0;
    grid->is_stalled_by_limit = false;
    GSYS_TRY(gsys_grid_unload_chunks(grid, first_error));
    return request_loads(grid);
}

static void report_stalled_by_limit(const gsys_grid *grid, grid_first_error *first_error) {
    const char *reason = "by chunks that are pinned or changed";
    if (grid->state.stream.pending_write.has_failed) reason = "by changed chunks that cannot be stored";
    if (grid->state.chunks.count == 0) reason = "by less than one chunk";
    gsys_error cause;
    gsys_fail(&cause, GSYS_ERR_LIMIT, "loading has stopped: the memory limit of %llu bytes is filled %s",
              (unsigned long long)grid->memory_limit, reason);
    grid_keep_first_error(first_error, &cause);
}

gsys_result gsys_grid_update_streaming(gsys_grid *grid, grid_first_error *first_error) {
    // Even an idle grid may have a flush to complete, which is part of unloading.
    gsys_result result =
        grid->is_plan_idle ? gsys_grid_unload_chunks(grid, first_error) : plan_and_unload(grid, first_error);
    if (result == GSYS_OK) result = gsys_grid_load_chunks(grid, first_error);
    if (result != GSYS_OK) {
        grid->is_plan_idle = false;
    } else if (grid->is_stalled_by_limit) {
        report_stalled_by_limit(grid, first_error);
    }
    return result;
}
