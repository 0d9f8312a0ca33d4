// Chunks on their way in: read from the store, or else generated, a group at a time so that workers can share
// it.
//
// Only the catalogue says that a chunk was never stored. One whose read fails is never generated in its
// place.
#include "grid/store/io.h"

// ---- Drafts ----
//
// The draft of a stored chunk that lacks layers is followed by a generated draft, which supplies them.

static gsys_result add_supplier(gsys_grid *grid, uint64_t chunk) {
    GSYS_TRY(gsys_grid_add_draft(grid, chunk));
    return gsys_grid_expand_draft(grid, &grid->drafts.data[grid->drafts.count - 1]);
}

// Adds a draft of a chunk: filled from its record, which is read now unless it is ready; or fit to generate.
// A failure other than for memory stays in the draft.
static gsys_result add_draft(gsys_grid *grid, uint64_t chunk, grid_trouble *trouble) {
    GSYS_TRY(gsys_grid_add_draft(grid, chunk));
    grid_draft *draft = &grid->drafts.data[grid->drafts.count - 1];
    gsys_error cause;
    gsys_result result = gsys_grid_check_revision(grid, &cause);
    const grid_version *version = gsys_grid_stored_version(grid, chunk);
    if (result == GSYS_OK && !version) return gsys_grid_expand_draft(grid, draft);

    if (result == GSYS_OK) {
        const grid_read *read = gsys_grid_ready_read(grid, version);
        result = read ? read->result : gsys_grid_read_now(grid, version->link, &cause);
        if (result == GSYS_OK) {
            result =
                gsys_grid_read_record(grid, read ? &read->bytes : &grid->transfer->fetched, draft, &cause);
        } else if (read) {
            cause = read->error;
        }
        gsys_grid_forget_read(grid, chunk);
    }
    if (result == GSYS_OK) return draft->unfilled_layers ? add_supplier(grid, chunk) : GSYS_OK;
    if (result == GSYS_ERR_MEMORY) return result;
    draft->result = result;
    draft->unfilled_layers = 0;
    gsys_grid_name_failure(draft, &cause, trouble);
    return GSYS_OK;
}

static void take_supplied(gsys_grid *grid, grid_draft *draft, grid_draft *supplier) {
    for (uint32_t left = draft->unfilled_layers; left; left &= left - 1) {
        uint32_t layer = gsys_lowest_bit(left);
        draft->planes[layer] = supplier->planes[layer];
        supplier->planes[layer] = (grid_plane){0};
    }
    draft->result = supplier->result;
    gsys_grid_discard_draft(grid, supplier);
}

// Runs the generator, and leaves one draft for each chunk.
static void finish_drafts(gsys_grid *grid) {
    gsys_grid_run_generator(grid);
    uint32_t kept = 0;
    for (uint32_t i = 0; i < grid->drafts.count; i++, kept++) {
        grid_draft *draft = &grid->drafts.data[kept];
        if (kept != i) *draft = grid->drafts.data[i];
        if (draft->unfilled_layers) take_supplied(grid, draft, &grid->drafts.data[++i]);
    }
    grid->drafts.count = kept;
}

// Installs a draft that is sound. It fails only for want of memory or of room for more chunks.
static gsys_result land_draft(gsys_grid *grid, grid_draft *draft, grid_trouble *trouble) {
    if (draft->result == GSYS_ERR_MEMORY) return GSYS_ERR_MEMORY;
    GSYS_TRY(gsys_array_reserve_extra(&grid->base.env, &grid->state.pending, 1));
    if (draft->result != GSYS_OK) {
        gsys_grid_name_failure(draft, NULL, trouble); // a failed read is named already
        return GSYS_OK;
    }
    bool is_generated = draft->origin == GSYS_GRID_EVENT_GENERATED || draft->unfilled_layers;
    for (uint32_t layer = 0; is_generated && layer < grid->state.layer_count; layer++) {
        gsys_grid_flatten_if_uniform(grid, &draft->planes[layer], grid->state.layers[layer].shift);
    }
    bool is_dirty = is_generated && (grid->flags & GSYS_GRID_STORE_GENERATED);
    GSYS_TRY(gsys_grid_install(grid, draft, is_dirty ? GRID_DIRTY : 0));
    gsys_grid_announce(grid, draft->origin, draft->x, draft->y);
    return GSYS_OK;
}

// ---- Requests ----
//
// One that has ended is taken out of `requested` at once, and out of the list when all have been seen to.

static void end_request(gsys_grid *grid, uint64_t chunk) {
    gsys_map_remove(&grid->state.requested, chunk);
    gsys_grid_forget_read(grid, chunk);
}

static gsys_result land_requested(gsys_grid *grid, grid_trouble *trouble) {
    grid_state *state = &grid->state;
    finish_drafts(grid);
    for (uint32_t i = 0; i < grid->drafts.count; i++) {
        grid_draft *draft = &grid->drafts.data[i];
        uint64_t chunk = grid_key(draft->x, draft->y);
        GSYS_TRY(land_draft(grid, draft, trouble));
        if (draft->result == GSYS_OK) {
            bool was_missing = gsys_grid_nearest_hold(grid, draft->x, draft->y) < GRID_MARGIN;
            state->stream.missing_count -= was_missing && state->stream.missing_count != 0;
            end_request(grid, chunk);
        } else {
            grid_push_event(grid, GSYS_GRID_EVENT_LOAD_FAILED, draft->x, draft->y, draft->result);
            state->requests.data[gsys_map_get(&state->requested, chunk)] =
                (grid_request){chunk, grid_ticks_from_now(grid, GSYS_GRID_RETRY_TICKS), true};
        }
    }
    gsys_grid_discard_drafts(grid);
    return GSYS_OK;
}

// A chunk that a focus only keeps still arrives, or a walk to and fro could cancel it every time.
static bool is_needless(const gsys_grid *grid, const grid_request *request) {
    gsys_grid_cell place = grid_unkey(request->chunk);
    if (grid_slot(grid, place.x, place.y) != GSYS_NONE) return true;
    return gsys_grid_nearest_hold(grid, place.x, place.y) >= (request->failed ? GRID_MARGIN : GSYS_NONE);
}

static gsys_result serve_requests(gsys_grid *grid, grid_trouble *trouble) {
    const grid_state *state = &grid->state;
    for (uint32_t i = 0; i < state->requests.count; i++) {
        grid_request request = state->requests.data[i];
        if (state->stream.now < request.due) continue;
        if (is_needless(grid, &request)) {
            end_request(grid, request.chunk);
            continue;
        }
        const grid_version *version = gsys_grid_stored_version(grid, request.chunk);
        if (version && !gsys_grid_ready_read(grid, version)) {
            if (!(grid->flags & GSYS_GRID_LOCKSTEP)) continue;
            gsys_grid_collect(grid, true);
        }
        GSYS_TRY(add_draft(grid, request.chunk, trouble));
        if (grid->drafts.count >= GRID_DRAFTS_AT_ONCE) GSYS_TRY(land_requested(grid, trouble));
    }
    return land_requested(grid, trouble);
}

gsys_result gsys_grid_arrive(gsys_grid *grid, grid_trouble *trouble) {
    grid_state *state = &grid->state;
    if (grid->transfer) GSYS_TRY(gsys_grid_pump(grid));
    if (state->requests.count == 0) return GSYS_OK;
    gsys_result result = serve_requests(grid, trouble);
    gsys_grid_discard_drafts(grid);
    uint32_t left = 0;
    for (uint32_t i = 0; i < state->requests.count; i++) {
        grid_request request = state->requests.data[i];
        if (gsys_map_get(&state->requested, request.chunk) == GSYS_NONE) continue;
        gsys_map_put(&state->requested, request.chunk, left);
        state->requests.data[left++] = request;
    }
    state->requests.count = left;
    return result;
}

// ---- Fetching ----

static gsys_result land_fetched(gsys_grid *grid, grid_trouble *trouble) {
    finish_drafts(grid);
    for (uint32_t i = 0; i < grid->drafts.count; i++) {
        GSYS_TRY(land_draft(grid, &grid->drafts.data[i], trouble));
        if (grid->drafts.data[i].result == GSYS_OK) gsys_grid_suspect(grid, grid->state.chunks.count - 1);
    }
    gsys_grid_discard_drafts(grid);
    return GSYS_OK;
}

static gsys_result fetch_missing(gsys_grid *grid, gsys_grid_rect rect, grid_trouble *trouble) {
    for (grid_piece piece = gsys_grid_pieces(grid, rect);
         trouble->result == GSYS_OK && gsys_grid_next_piece(grid, &piece);) {
        if (piece.slot == GSYS_NONE)
            GSYS_TRY(add_draft(grid, grid_key(piece.chunk_x, piece.chunk_y), trouble));
        if (grid->drafts.count >= GRID_DRAFTS_AT_ONCE) GSYS_TRY(land_fetched(grid, trouble));
    }
    return land_fetched(grid, trouble);
}

// They stay suspects, so the next update tells of those that leave after all.
static gsys_result call_off_departures(gsys_grid *grid, gsys_grid_rect rect) {
    uint32_t leaving = 0;
    for (grid_piece piece = gsys_grid_pieces(grid, rect); gsys_grid_next_piece(grid, &piece);)
        leaving += grid_unless_leaving(grid, piece.slot) != piece.slot;
    if (leaving == 0) return GSYS_OK;
    GSYS_TRY(gsys_array_reserve_extra(&grid->base.env, &grid->state.pending, leaving));
    for (grid_piece piece = gsys_grid_pieces(grid, rect); gsys_grid_next_piece(grid, &piece);) {
        if (piece.slot != GSYS_NONE) gsys_grid_set_leaving(grid, piece.slot, false);
    }
    return GSYS_OK;
}

gsys_result gsys_grid_fetch(gsys_grid *grid, const gsys_grid_rect *rect, gsys_error *error) {
    GSYS_TRY(gsys_fail_plain(error, grid_check_writable(grid)));
    GSYS_TRY(gsys_fail_plain(error, gsys_grid_check_rect(grid, rect)));
    uint64_t needed = 0;
    for (grid_piece piece = gsys_grid_pieces(grid, *rect); gsys_grid_next_piece(grid, &piece);) {
        if (piece.slot == GSYS_NONE)
            needed += gsys_grid_arrival_charge(grid, grid_key(piece.chunk_x, piece.chunk_y));
    }
    if (needed == 0) return gsys_fail_plain(error, call_off_departures(grid, *rect));
    // Chunks that are on their way have been promised their room.
    for (uint32_t i = 0; i < grid->state.requests.count; i++) {
        gsys_grid_cell chunk = grid_unkey(grid->state.requests.data[i].chunk);
        bool is_counted =
            grid_rect_holds(grid_chunks_under(&grid->state.shape, *rect), grid_rect_at(chunk.x, chunk.y));
        if (!is_counted) needed += gsys_grid_arrival_charge(grid, grid_key(chunk.x, chunk.y));
    }
    if (grid->memory_limit && grid_charged_bytes(grid) + needed > grid->memory_limit) {
        return gsys_fail(error, GSYS_ERR_LIMIT, "the chunks would pass the memory limit");
    }
    gsys_zone_begin(&grid->base.env, "grid.fetch");
    grid_trouble trouble = {GSYS_OK, error};
    gsys_result result = fetch_missing(grid, *rect, &trouble);
    if (result == GSYS_OK && trouble.result == GSYS_OK) result = call_off_departures(grid, *rect);
    gsys_grid_discard_drafts(grid);
    gsys_grid_trim_spares(grid);
    gsys_zone_end(&grid->base.env);
    return result == GSYS_OK ? trouble.result : gsys_fail_plain(error, result);
}
