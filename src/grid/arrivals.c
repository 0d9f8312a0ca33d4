// Chunks on their way in: read from the store, or else generated, a group at a time so that workers can share
// it.
//
// Only the catalogue says that a chunk was never stored. One whose read fails is never generated in its
// place.
#include "transfer.h"

#define DRAFTS_AT_ONCE 64

// Puts the chunk's name before a cause.
static void name_failure(const grid_draft *draft, const gsys_error *cause, grid_trouble *trouble) {
    gsys_error error;
    gsys_fail_at(&error, cause->result, cause->source, 0, 0, "chunk (%d, %d): %s", draft->x, draft->y,
                 cause->message);
    grid_note_trouble(trouble, &error);
}

// ---- Drafts ----

static gsys_result expand_draft(gsys_grid *grid, grid_draft *draft) {
    for (uint32_t layer = 0; grid->generate && layer < grid->state.layer_count; layer++) {
        if (grid_is_derived(layer)) continue;
        GSYS_TRY(gsys_grid_spare_room(grid, grid->state.layers[layer].shift, 1));
        gsys_grid_expand(grid, &draft->planes[layer], grid->state.layers[layer].shift);
    }
    return GSYS_OK;
}

// Adds a draft of a chunk: filled from its record, which is read now unless it is ready; or fit to generate.
// A failure other than for memory stays in the draft.
static gsys_result add_draft(gsys_grid *grid, uint64_t chunk, grid_trouble *trouble) {
    GSYS_TRY(gsys_array_room(&grid->base.env, &grid->drafts, 1));
    grid_draft *draft = &grid->drafts.data[grid->drafts.count++];
    gsys_grid_start_draft(grid, draft, grid_unkey(chunk).x, grid_unkey(chunk).y);
    gsys_error cause;
    gsys_result result = gsys_grid_check_revision(grid, &cause);
    const grid_version *version = gsys_grid_stored_version(grid, chunk);
    if (result == GSYS_OK && !version) return expand_draft(grid, draft);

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
    if (result == GSYS_OK || result == GSYS_ERR_MEMORY) return result;
    draft->result = result;
    name_failure(draft, &cause, trouble);
    return GSYS_OK;
}

static void generate_drafts(void *context, uint32_t begin, uint32_t end, uint32_t worker) {
    const gsys_grid *grid = context;
    (void)worker;
    for (grid_draft *draft = grid->drafts.data + begin; draft < grid->drafts.data + end; draft++) {
        if (draft->origin != GSYS_GRID_EVENT_GENERATED || draft->result != GSYS_OK) continue;
        void *cells[GSYS_GRID_MAX_LAYERS];
        for (uint32_t layer = 0; layer < GSYS_GRID_MAX_LAYERS; layer++)
            cells[layer] = draft->planes[layer].cells.data;
        gsys_result result = grid->generate(grid->user, draft->x, draft->y, grid->state.shape.edge, cells);
        draft->result =
            result > 0 ? GSYS_ERR_INVALID : result; // to the host, only negative results are errors
    }
}

static void run_generator(gsys_grid *grid) {
    if (!grid->generate || grid->drafts.count == 0) return;
    gsys_zone_begin(&grid->base.env, "grid.generate");
    grid->base.busy++;
    gsys_parallel_for(&grid->base.env, grid->drafts.count, 1, generate_drafts, grid);
    grid->base.busy--;
    gsys_zone_end(&grid->base.env);
}

// Installs a draft that is sound. It fails only for want of memory or of room for more chunks.
static gsys_result land_draft(gsys_grid *grid, grid_draft *draft, grid_trouble *trouble) {
    if (draft->result == GSYS_ERR_MEMORY) return GSYS_ERR_MEMORY;
    GSYS_TRY(gsys_array_room(&grid->base.env, &grid->state.pending, 1));
    if (draft->result != GSYS_OK) {
        gsys_error cause;
        gsys_fail(&cause, draft->result, "the generator failed: %s", gsys_result_text(draft->result));
        name_failure(draft, &cause, trouble); // a failed read is named already
        return GSYS_OK;
    }
    bool is_new = draft->origin == GSYS_GRID_EVENT_GENERATED;
    for (uint32_t layer = 0; is_new && layer < grid->state.layer_count; layer++) {
        gsys_grid_flatten_if_uniform(grid, &draft->planes[layer], grid->state.layers[layer].shift);
    }
    GSYS_TRY(
        gsys_grid_install(grid, draft, is_new && (grid->flags & GSYS_GRID_STORE_GENERATED) ? GRID_DIRTY : 0));
    gsys_grid_announce(grid, draft->origin, draft->x, draft->y);
    return GSYS_OK;
}

static void discard_drafts(gsys_grid *grid) {
    while (grid->drafts.count) gsys_grid_discard_draft(grid, &grid->drafts.data[--grid->drafts.count]);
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
    run_generator(grid);
    for (uint32_t i = 0; i < grid->drafts.count; i++) {
        grid_draft *draft = &grid->drafts.data[i];
        uint64_t chunk = grid_key(draft->x, draft->y);
        GSYS_TRY(land_draft(grid, draft, trouble));
        if (draft->result == GSYS_OK) {
            state->stream.missing_count -= state->stream.missing_count != 0;
            end_request(grid, chunk);
        } else {
            grid_push_event(grid, GSYS_GRID_EVENT_LOAD_FAILED, draft->x, draft->y, draft->result);
            state->requests.data[gsys_map_get(&state->requested, chunk)] =
                (grid_request){chunk, grid_ticks_from_now(grid, GSYS_GRID_RETRY_TICKS), true};
        }
    }
    discard_drafts(grid);
    return GSYS_OK;
}

static gsys_result serve_requests(gsys_grid *grid, grid_trouble *trouble) {
    const grid_state *state = &grid->state;
    for (uint32_t i = 0; i < state->requests.count; i++) {
        grid_request request = state->requests.data[i];
        gsys_grid_cell place = grid_unkey(request.chunk);
        if (state->stream.now < request.due) continue;
        if (grid_slot(grid, place.x, place.y) != GSYS_NONE ||
            gsys_grid_nearest_hold(grid, place.x, place.y) >= GRID_MARGIN) {
            end_request(grid, request.chunk);
            continue;
        }
        const grid_version *version = gsys_grid_stored_version(grid, request.chunk);
        if (version && !gsys_grid_ready_read(grid, version)) {
            if (!(grid->flags & GSYS_GRID_LOCKSTEP)) continue;
            gsys_grid_collect(grid, true);
        }
        GSYS_TRY(add_draft(grid, request.chunk, trouble));
        if (grid->drafts.count == DRAFTS_AT_ONCE) GSYS_TRY(land_requested(grid, trouble));
    }
    return land_requested(grid, trouble);
}

gsys_result gsys_grid_arrive(gsys_grid *grid, grid_trouble *trouble) {
    grid_state *state = &grid->state;
    if (grid->transfer) GSYS_TRY(gsys_grid_pump(grid));
    if (state->requests.count == 0) return GSYS_OK;
    gsys_result result = serve_requests(grid, trouble);
    discard_drafts(grid);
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
    run_generator(grid);
    for (uint32_t i = 0; i < grid->drafts.count; i++) {
        GSYS_TRY(land_draft(grid, &grid->drafts.data[i], trouble));
        if (grid->drafts.data[i].result == GSYS_OK) gsys_grid_suspect(grid, grid->state.chunks.count - 1);
    }
    discard_drafts(grid);
    return GSYS_OK;
}

static gsys_result fetch_missing(gsys_grid *grid, gsys_grid_rect rect, grid_trouble *trouble) {
    for (grid_piece piece = gsys_grid_pieces(grid, rect);
         trouble->result == GSYS_OK && gsys_grid_next_piece(grid, &piece);) {
        if (piece.slot == GSYS_NONE)
            GSYS_TRY(add_draft(grid, grid_key(piece.chunk_x, piece.chunk_y), trouble));
        if (grid->drafts.count == DRAFTS_AT_ONCE) GSYS_TRY(land_fetched(grid, trouble));
    }
    return land_fetched(grid, trouble);
}

gsys_result gsys_grid_fetch(gsys_grid *grid, const gsys_grid_rect *rect, gsys_error *error) {
    GSYS_TRY(gsys_fail_plain(error, grid_check_writable(grid)));
    GSYS_TRY(gsys_fail_plain(error, gsys_grid_check_rect(grid, rect)));
    uint64_t needed = 0;
    for (grid_piece piece = gsys_grid_pieces(grid, *rect); gsys_grid_next_piece(grid, &piece);) {
        if (piece.slot == GSYS_NONE)
            needed += gsys_grid_arrival_charge(grid, grid_key(piece.chunk_x, piece.chunk_y));
    }
    if (needed == 0) return GSYS_OK;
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
    discard_drafts(grid);
    gsys_grid_trim_spares(grid);
    gsys_zone_end(&grid->base.env);
    return result == GSYS_OK ? trouble.result : gsys_fail_plain(error, result);
}
