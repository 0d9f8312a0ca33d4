// Loads chunks, for the requests that streaming has made and for gsys_grid_fetch. A chunk is read from the
// store if the store has it, and is otherwise generated. Chunks are staged in groups, so that the host's
// workers can generate them in parallel, and are then inserted into the grid.
//
// Only the store's catalogue can show that a chunk was never stored. A chunk whose read fails is never
// generated instead, since that would lose the player's changes.
#include "grid/store/record_format.h"
#include "grid/store/store.h"

// ---- Staging ----
//
// If a stored chunk lacks some layers, its staged chunk is followed by a second one at the same coordinates.
// The generator fills the second, which then supplies those layers.

// Deserializes a chunk's record. If the I/O task has not read the record already, this waits for the store.
static gsys_result read_stored_chunk(gsys_grid *grid, const grid_chunk_version *version,
                                     grid_staged_chunk *staged, gsys_error *cause) {
    const grid_read *read = gsys_grid_find_finished_read(grid, version);
    if (!read) {
        GSYS_TRY(gsys_grid_read_now(grid, version->link, cause));
        return gsys_grid_read_record(grid, &grid->io->read_buffer, staged, cause);
    }
    if (read->result == GSYS_OK) return gsys_grid_read_record(grid, &read->bytes, staged, cause);
    *cause = read->error;
    return read->result;
}

// Stages a chunk with its stored contents, or ready for the generator. Any error but lack of memory is left
// in the staged chunk's `result`.
static gsys_result stage_for_load(gsys_grid *grid, uint64_t chunk_key, grid_first_error *first_error) {
    GSYS_TRY(gsys_grid_stage_chunk(grid, chunk_key));
    grid_staged_chunk *staged = &grid->staged_chunks.data[grid->staged_chunks.count - 1];
    gsys_error cause;
    gsys_result result = gsys_grid_check_revision(grid, &cause);
    if (result == GSYS_OK) {
        const grid_chunk_version *version = gsys_grid_stored_version(grid, chunk_key);
        if (!version) return gsys_grid_prepare_for_generator(grid);
        result = read_stored_chunk(grid, version, staged, &cause);
        gsys_grid_discard_read(grid, chunk_key);
    }
    if (result == GSYS_ERR_MEMORY) return result;
    if (result != GSYS_OK) {
        staged->result = result;
        staged->unfilled_layers = 0;
        gsys_grid_keep_chunk_error(staged, &cause, first_error);
        return GSYS_OK;
    }
    if (staged->unfilled_layers == 0) return GSYS_OK;
    GSYS_TRY(gsys_grid_stage_chunk(grid, chunk_key));
    return gsys_grid_prepare_for_generator(grid);
}

static void take_missing_layers(gsys_grid *grid, grid_staged_chunk *staged, grid_staged_chunk *generated) {
    GSYS_ASSERT(generated->x == staged->x && generated->y == staged->y);
    for (uint32_t remaining = staged->unfilled_layers; remaining; remaining &= remaining - 1) {
        uint32_t layer = gsys_lowest_bit(remaining);
        staged->layers[layer] = generated->layers[layer];
        generated->layers[layer] = (grid_chunk_layer){0};
    }
    staged->result = generated->result;
    gsys_grid_free_staged(grid, generated);
}

// Runs the generator, and merges each pair of staged chunks into one.
static void generate_and_merge(gsys_grid *grid) {
    gsys_grid_run_generator(grid);
    uint32_t kept = 0;
    for (uint32_t i = 0; i < grid->staged_chunks.count; i++, kept++) {
        grid_staged_chunk *staged = &grid->staged_chunks.data[kept];
        if (kept != i) *staged = grid->staged_chunks.data[i];
        if (staged->unfilled_layers) take_missing_layers(grid, staged, &grid->staged_chunks.data[++i]);
    }
    grid->staged_chunks.count = kept;
}

// Inserts a staged chunk into the grid, or records its error if it has one. In both cases it reserves
// capacity for one event. It fails only for lack of memory, or at the limit on the number of chunks.
static gsys_result insert_staged(gsys_grid *grid, grid_staged_chunk *staged, grid_first_error *first_error) {
    if (staged->result == GSYS_ERR_MEMORY) return GSYS_ERR_MEMORY;
    GSYS_TRY(gsys_array_reserve_extra(&grid->base.env, &grid->state.pending_events, 1));
    if (staged->result != GSYS_OK) {
        // If it was the read that failed, an error is recorded already, and this call has no effect.
        gsys_grid_keep_chunk_error(staged, NULL, first_error);
        return GSYS_OK;
    }
    bool is_generated = staged->event_kind == GSYS_GRID_EVENT_GENERATED || staged->unfilled_layers;
    if (is_generated) {
        for (uint32_t layer = 0; layer < grid->state.layer_count; layer++)
            gsys_grid_compact_layer(grid, &staged->layers[layer], grid->state.layers[layer].shift);
    }
    bool is_dirty = is_generated && (grid->flags & GSYS_GRID_STORE_GENERATED);
    GSYS_TRY(gsys_grid_insert_chunk(grid, staged, is_dirty ? GRID_CHUNK_DIRTY : 0));
    gsys_grid_report_load_or_unload(grid, staged->event_kind, staged->x, staged->y);
    return GSYS_OK;
}

// ---- Load requests ----
//
// A request that has ended is removed from `request_by_chunk` at once, and from `load_requests` after the
// loop over that array.

static void end_request(gsys_grid *grid, uint64_t chunk_key) {
    gsys_map_remove(&grid->state.request_by_chunk, chunk_key);
    gsys_grid_discard_read(grid, chunk_key);
}

static void schedule_retry(gsys_grid *grid, uint64_t chunk_key) {
    grid_state *state = &grid->state;
    uint32_t index = gsys_map_get(&state->request_by_chunk, chunk_key);
    GSYS_ASSERT(index < state->load_requests.count);
    state->load_requests.data[index].due_tick = grid_ticks_from_now(&state->stream, GSYS_GRID_RETRY_TICKS);
    state->load_requests.data[index].has_failed = true;
}

static gsys_result insert_requested_group(gsys_grid *grid, grid_first_error *first_error) {
    grid_stream_scalars *stream = &grid->state.stream;
    generate_and_merge(grid);
    for (uint32_t i = 0; i < grid->staged_chunks.count; i++) {
        grid_staged_chunk *staged = &grid->staged_chunks.data[i];
        uint64_t chunk_key = grid_pack_key(staged->x, staged->y);
        GSYS_TRY(insert_staged(grid, staged, first_error));
        if (staged->result == GSYS_OK) {
            bool was_missing = gsys_grid_best_rank(grid, staged->x, staged->y) < GRID_RANK_MARGIN;
            if (was_missing && stream->missing_count > 0) stream->missing_count--;
            end_request(grid, chunk_key);
        } else {
            grid_push_event(grid, GSYS_GRID_EVENT_LOAD_FAILED, staged->x, staged->y, staged->result);
            schedule_retry(grid, chunk_key);
        }
    }
    gsys_grid_clear_staged(grid);
    return GSYS_OK;
}

// A request for a chunk that is only in a focus's margin is still completed, unless it has failed. Otherwise
// a focus that moved back and forth could cancel it every time.
static bool is_obsolete(const gsys_grid *grid, const grid_load_request *request) {
    gsys_grid_cell chunk = grid_unpack_key(request->chunk_key);
    if (grid_find_chunk(grid, chunk.x, chunk.y) != GSYS_NONE) return true;
    uint32_t rank = gsys_grid_best_rank(grid, chunk.x, chunk.y);
    return request->has_failed ? rank >= GRID_RANK_MARGIN : rank == GSYS_NONE;
}

static gsys_result complete_due_requests(gsys_grid *grid, grid_first_error *first_error) {
    const grid_state *state = &grid->state;
    for (uint32_t i = 0; i < state->load_requests.count; i++) {
        grid_load_request request = state->load_requests.data[i];
        if (state->stream.now < request.due_tick) continue;
        if (is_obsolete(grid, &request)) {
            end_request(grid, request.chunk_key);
            continue;
        }
        const grid_chunk_version *version = gsys_grid_stored_version(grid, request.chunk_key);
        bool is_read_late = version && !gsys_grid_find_finished_read(grid, version);
        if (is_read_late) {
            if (!(grid->flags & GSYS_GRID_LOCKSTEP)) continue;
            gsys_grid_collect_task(grid, true);
        }
        GSYS_TRY(stage_for_load(grid, request.chunk_key, first_error));
        if (grid->staged_chunks.count >= GRID_MAX_STAGED_CHUNKS)
            GSYS_TRY(insert_requested_group(grid, first_error));
    }
    return insert_requested_group(grid, first_error);
}

static void remove_ended_requests(grid_state *state) {
    uint32_t kept = 0;
    for (uint32_t i = 0; i < state->load_requests.count; i++) {
        grid_load_request request = state->load_requests.data[i];
        if (gsys_map_get(&state->request_by_chunk, request.chunk_key) == GSYS_NONE) continue;
        gsys_map_put(&state->request_by_chunk, request.chunk_key, kept);
        state->load_requests.data[kept++] = request;
    }
    state->load_requests.count = kept;
}

gsys_result gsys_grid_load_chunks(gsys_grid *grid, grid_first_error *first_error) {
    if (grid->io) GSYS_TRY(gsys_grid_advance_io(grid));
    if (grid->state.load_requests.count == 0) return GSYS_OK;
    gsys_result result = complete_due_requests(grid, first_error);
    gsys_grid_clear_staged(grid);
    remove_ended_requests(&grid->state);
    return result;
}

// ---- Fetching: loading a rectangle at once ----

// Fetched chunks become eviction candidates, since they may be outside every anchor.
static gsys_result insert_fetched_group(gsys_grid *grid, grid_first_error *first_error) {
    generate_and_merge(grid);
    for (uint32_t i = 0; i < grid->staged_chunks.count; i++) {
        grid_staged_chunk *staged = &grid->staged_chunks.data[i];
        GSYS_TRY(insert_staged(grid, staged, first_error));
        if (staged->result == GSYS_OK) gsys_grid_add_eviction_candidate(grid, grid->state.chunks.count - 1);
    }
    gsys_grid_clear_staged(grid);
    return GSYS_OK;
}

static gsys_result fetch_missing(gsys_grid *grid, gsys_grid_rect rect, grid_first_error *first_error) {
    for (grid_subrect subrect = gsys_grid_split_rect(grid, rect); gsys_grid_next_subrect(grid, &subrect);) {
        if (first_error->result != GSYS_OK) break;
        if (subrect.chunk_index != GSYS_NONE) continue;
        GSYS_TRY(stage_for_load(grid, grid_pack_key(subrect.chunk_x, subrect.chunk_y), first_error));
        if (grid->staged_chunks.count >= GRID_MAX_STAGED_CHUNKS)
            GSYS_TRY(insert_fetched_group(grid, first_error));
    }
    return insert_fetched_group(grid, first_error);
}

// The chunks remain eviction candidates, so the next update makes them leave again unless an anchor keeps
// them.
static gsys_result cancel_leaving(gsys_grid *grid, gsys_grid_rect rect) {
    uint32_t leaving_count = 0;
    for (grid_subrect subrect = gsys_grid_split_rect(grid, rect); gsys_grid_next_subrect(grid, &subrect);)
        leaving_count += grid_chunk_is_leaving(grid, subrect.chunk_index);
    if (leaving_count == 0) return GSYS_OK;
    GSYS_TRY(gsys_array_reserve_extra(&grid->base.env, &grid->state.pending_events, leaving_count));
    for (grid_subrect subrect = gsys_grid_split_rect(grid, rect); gsys_grid_next_subrect(grid, &subrect);) {
        if (subrect.chunk_index != GSYS_NONE) gsys_grid_set_leaving(grid, subrect.chunk_index, false);
    }
    return GSYS_OK;
}

static uint64_t charge_of_missing_chunks(gsys_grid *grid, gsys_grid_rect rect) {
    uint64_t charge = 0;
    for (grid_subrect subrect = gsys_grid_split_rect(grid, rect); gsys_grid_next_subrect(grid, &subrect);) {
        if (subrect.chunk_index == GSYS_NONE)
            charge += gsys_grid_load_charge(grid, grid_pack_key(subrect.chunk_x, subrect.chunk_y));
    }
    return charge;
}

static uint64_t charge_of_requests_outside(gsys_grid *grid, gsys_grid_rect rect) {
    gsys_grid_rect chunks = grid_chunks_under(&grid->state.shape, rect);
    uint64_t charge = 0;
    for (uint32_t i = 0; i < grid->state.load_requests.count; i++) {
        uint64_t chunk_key = grid->state.load_requests.data[i].chunk_key;
        gsys_grid_cell chunk = grid_unpack_key(chunk_key);
        if (!grid_rect_contains(chunks, grid_rect_at(chunk.x, chunk.y)))
            charge += gsys_grid_load_charge(grid, chunk_key);
    }
    return charge;
}

gsys_result gsys_grid_fetch(gsys_grid *grid, const gsys_grid_rect *rect, gsys_error *error) {
    GSYS_TRY(gsys_fail_plain(error, grid_check_writable(grid)));
    GSYS_TRY(gsys_fail_plain(error, gsys_grid_check_rect(grid, rect)));
    uint64_t extra_charge = charge_of_missing_chunks(grid, *rect);
    if (extra_charge == 0) return gsys_fail_plain(error, cancel_leaving(grid, *rect));
    // Memory has already been set aside for the chunks that streaming has requested.
    extra_charge += charge_of_requests_outside(grid, *rect);
    if (grid->memory_limit && gsys_grid_charged_bytes(grid) + extra_charge > grid->memory_limit)
        return gsys_fail(error, GSYS_ERR_LIMIT, "the chunks would exceed the memory limit");

    gsys_zone_begin(&grid->base.env, "grid.fetch");
    grid_first_error first_error = {GSYS_OK, error};
    gsys_result result = fetch_missing(grid, *rect, &first_error);
    if (result == GSYS_OK && first_error.result == GSYS_OK) result = cancel_leaving(grid, *rect);
    gsys_grid_clear_staged(grid);
    gsys_grid_trim_buffer_pools(grid);
    gsys_zone_end(&grid->base.env);
    return result == GSYS_OK ? first_error.result : gsys_fail_plain(error, result);
}
