// Running the host's generator, for new chunks and for the layers that a chunk lacks.
//
// The generator always gets a whole chunk of defaults, so no edit changes how a layer comes out.
//
// A loaded chunk lacks a layer that was defined after it loaded, or that its snapshot did not have. That
// layer is in its `unfilled_layers` until the next update, or until the host edits it there. So an unfilled
// layer never holds an edit, and filling it overwrites none.
#include "grid/parts.h"

// ---- Drafts ----

gsys_result gsys_grid_add_draft(gsys_grid *grid, uint64_t chunk) {
    GSYS_TRY(gsys_array_reserve_extra(&grid->base.env, &grid->drafts, 1));
    gsys_grid_cell place = grid_unkey(chunk);
    gsys_grid_start_draft(grid, &grid->drafts.data[grid->drafts.count++], place.x, place.y);
    return GSYS_OK;
}

gsys_result gsys_grid_expand_draft(gsys_grid *grid, grid_draft *draft) {
    for (uint32_t layer = 0; grid->generate && layer < grid->state.layer_count; layer++) {
        if (grid_is_derived(layer)) continue;
        GSYS_TRY(gsys_grid_spare_room(grid, grid->state.layers[layer].shift, 1));
        gsys_grid_expand(grid, &draft->planes[layer], grid->state.layers[layer].shift);
    }
    return GSYS_OK;
}

void gsys_grid_discard_drafts(gsys_grid *grid) {
    while (grid->drafts.count) gsys_grid_discard_draft(grid, &grid->drafts.data[--grid->drafts.count]);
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
        // To the host, only negative results are errors.
        draft->result = result > 0 ? GSYS_ERR_INVALID : result;
    }
}

void gsys_grid_run_generator(gsys_grid *grid) {
    if (!grid->generate || grid->drafts.count == 0) return;
    gsys_zone_begin(&grid->base.env, "grid.generate");
    grid->base.busy++;
    gsys_parallel_for(&grid->base.env, grid->drafts.count, 1, generate_drafts, grid);
    grid->base.busy--;
    gsys_zone_end(&grid->base.env);
}

void gsys_grid_name_failure(const grid_draft *draft, const gsys_error *cause, grid_trouble *trouble) {
    gsys_error own, error;
    if (!cause) {
        gsys_fail(&own, draft->result, "the generator failed: %s", gsys_result_text(draft->result));
        cause = &own;
    }
    gsys_fail_at(&error, cause->result, cause->source, 0, 0, "chunk (%d, %d): %s", draft->x, draft->y,
                 cause->message);
    grid_note_trouble(trouble, &error);
}

// ---- Unfilled layers ----

typedef struct filling {
    uint32_t layers; // those to fill, where a chunk lacks them
    // Takes in a generated draft, which may have failed.
    gsys_result (*take)(gsys_grid *grid, grid_draft *draft, uint32_t slot, const struct filling *filling);
    grid_trouble *trouble;
} filling;

static gsys_result take_drafts(gsys_grid *grid, const filling *fill) {
    gsys_result result = GSYS_OK;
    gsys_grid_run_generator(grid);
    for (uint32_t i = 0; i < grid->drafts.count && result == GSYS_OK; i++) {
        grid_draft *draft = &grid->drafts.data[i];
        uint32_t slot = grid_slot(grid, draft->x, draft->y);
        result = draft->result == GSYS_ERR_MEMORY ? GSYS_ERR_MEMORY : fill->take(grid, draft, slot, fill);
    }
    gsys_grid_discard_drafts(grid);
    return result;
}

// Adds a draft for a chunk that needs one. A failure leaves no drafts.
static gsys_result offer_chunk(gsys_grid *grid, uint32_t slot, const filling *fill) {
    const grid_chunk *chunk = &grid->state.chunks.data[slot];
    if (!(chunk->unfilled_layers & fill->layers)) return GSYS_OK;
    gsys_result result = gsys_grid_add_draft(grid, grid_key(chunk->x, chunk->y));
    if (result == GSYS_OK) result = gsys_grid_expand_draft(grid, &grid->drafts.data[grid->drafts.count - 1]);
    if (result != GSYS_OK) gsys_grid_discard_drafts(grid);
    return grid->drafts.count == GRID_DRAFTS_AT_ONCE ? take_drafts(grid, fill) : result;
}

static gsys_result fill_every_chunk(gsys_grid *grid, const filling *fill) {
    for (uint32_t slot = 0; slot < grid->state.chunks.count; slot++) GSYS_TRY(offer_chunk(grid, slot, fill));
    return take_drafts(grid, fill);
}

static bool has_same_values(const grid_plane *a, const grid_plane *b) {
    if (a->cells.count != b->cells.count) return false;
    return a->cells.count ? memcmp(a->cells.data, b->cells.data, a->cells.count) == 0
                          : a->uniform == b->uniform;
}

// Moves some of a draft's planes into a chunk, and returns those that differ from what it had.
static uint32_t move_planes(gsys_grid *grid, grid_draft *draft, uint32_t slot, uint32_t layers) {
    uint32_t changed = 0;
    for (uint32_t left = grid->generate ? layers : 0; left; left &= left - 1) {
        uint32_t layer = gsys_lowest_bit(left), shift = grid->state.layers[layer].shift;
        grid_plane *own = grid_own_plane(grid, layer, slot), old = *own;
        gsys_grid_flatten_if_uniform(grid, &draft->planes[layer], shift);
        if (!has_same_values(own, &draft->planes[layer])) changed |= 1u << layer;
        *own = draft->planes[layer];
        draft->planes[layer] = old;
    }
    gsys_grid_restamp(grid, slot);
    return changed;
}

static void settle_layers(gsys_grid *grid, grid_draft *draft, uint32_t slot, uint32_t layers) {
    layers &= grid->state.chunks.data[slot].unfilled_layers;
    uint32_t changed = move_planes(grid, draft, slot, layers);
    grid_write_chunk(grid, slot)->unfilled_layers &= ~layers;
    if (grid->flags & GSYS_GRID_STORE_GENERATED) gsys_grid_touch(grid, slot, 0);
    if (changed == 0) return;
    gsys_grid_note_change(grid, slot, changed);
    gsys_grid_journal(grid, gsys_grid_cells_of(&grid->state.shape, draft->x, draft->y), changed);
}

static gsys_result take_in_update(gsys_grid *grid, grid_draft *draft, uint32_t slot, const filling *fill) {
    grid_state *state = &grid->state;
    if (draft->result == GSYS_OK) {
        settle_layers(grid, draft, slot, fill->layers);
        return GSYS_OK;
    }
    GSYS_TRY(gsys_array_reserve_extra(&grid->base.env, &state->pending, 1));
    grid_push_event(grid, GSYS_GRID_EVENT_LOAD_FAILED, draft->x, draft->y, draft->result);
    state->pending.data[state->pending.count - 1].layers = state->chunks.data[slot].unfilled_layers;
    state->stream.fill_due = grid_ticks_from_now(grid, GSYS_GRID_RETRY_TICKS);
    gsys_grid_name_failure(draft, NULL, fill->trouble);
    return GSYS_OK;
}

GSYS_COLD gsys_result gsys_grid_fill_in_update(gsys_grid *grid, grid_trouble *trouble) {
    grid_stream *stream = &grid->state.stream;
    if (stream->now < stream->fill_due) return GSYS_OK;
    GSYS_TRY(fill_every_chunk(grid, &(filling){GRID_ALL_LAYERS, take_in_update, trouble}));
    stream->has_unfilled = trouble->result != GSYS_OK;
    return GSYS_OK;
}

// The layers stay unfilled, so that the first update generates them again: the generator may depend on a seed
// that the host has yet to take from the same save. That update also reports a failure.
static gsys_result take_in_load(gsys_grid *grid, grid_draft *draft, uint32_t slot, const filling *fill) {
    if (draft->result == GSYS_OK && move_planes(grid, draft, slot, fill->layers))
        gsys_grid_rehash(grid, slot);
    return GSYS_OK;
}

GSYS_COLD gsys_result gsys_grid_fill_in_load(gsys_grid *grid, uint32_t layers) {
    return fill_every_chunk(grid, &(filling){layers, take_in_load, NULL});
}

static gsys_result take_before_edit(gsys_grid *grid, grid_draft *draft, uint32_t slot, const filling *fill) {
    if (draft->result == GSYS_OK) settle_layers(grid, draft, slot, fill->layers);
    return draft->result;
}

GSYS_COLD gsys_result gsys_grid_fill_before_edit(gsys_grid *grid, uint32_t layer, gsys_grid_rect rect) {
    const filling fill = {1u << layer, take_before_edit, NULL};
    for (grid_piece piece = gsys_grid_pieces(grid, rect); gsys_grid_next_piece(grid, &piece);)
        GSYS_TRY(offer_chunk(grid, piece.slot, &fill));
    return take_drafts(grid, &fill);
}
