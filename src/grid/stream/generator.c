// Calls the host's procedural generator, for new chunks and for the layers that a loaded chunk lacks.
//
// The generator always writes to a whole staged chunk of default values, so the host's edits cannot affect
// what it generates.
//
// A loaded chunk lacks a layer if the layer was defined after the chunk was loaded, or if the snapshot that
// the chunk came from did not have it. Such a layer is "unfilled" until the next update, or until just before
// the host edits it in that chunk. An unfilled layer therefore never holds an edit, and filling it overwrites
// none.
#include "grid/internal.h"

// ---- Staged chunks ----

gsys_result gsys_grid_stage_chunk(gsys_grid *grid, uint64_t chunk_key) {
    GSYS_TRY(gsys_array_reserve_extra(&grid->base.env, &grid->staged_chunks, 1));
    gsys_grid_cell coordinates = grid_unpack_key(chunk_key);
    gsys_grid_init_staged(grid, &grid->staged_chunks.data[grid->staged_chunks.count++], coordinates.x,
                          coordinates.y);
    return GSYS_OK;
}

gsys_result gsys_grid_prepare_for_generator(gsys_grid *grid) {
    GSYS_ASSERT(grid->staged_chunks.count > 0);
    if (!grid->generate) return GSYS_OK;
    grid_staged_chunk *staged = &grid->staged_chunks.data[grid->staged_chunks.count - 1];
    for (uint32_t layer = 0; layer < grid->state.layer_count; layer++) {
        if (grid_is_derived_layer(layer)) continue;
        GSYS_TRY(gsys_grid_reserve_buffers(grid, grid->state.layers[layer].shift, 1));
        gsys_grid_make_dense(grid, &staged->layers[layer], grid->state.layers[layer].shift);
    }
    return GSYS_OK;
}

void gsys_grid_clear_staged(gsys_grid *grid) {
    while (grid->staged_chunks.count)
        gsys_grid_free_staged(grid, &grid->staged_chunks.data[--grid->staged_chunks.count]);
}

static void generate_staged(void *context, uint32_t begin, uint32_t end, uint32_t worker) {
    const gsys_grid *grid = context;
    (void)worker;
    for (uint32_t i = begin; i < end; i++) {
        grid_staged_chunk *staged = &grid->staged_chunks.data[i];
        if (staged->event_kind != GSYS_GRID_EVENT_GENERATED || staged->result != GSYS_OK) continue;
        void *cells[GSYS_GRID_MAX_LAYERS];
        for (uint32_t layer = 0; layer < GSYS_GRID_MAX_LAYERS; layer++)
            cells[layer] = staged->layers[layer].cells.data;
        gsys_result result = grid->generate(grid->user, staged->x, staged->y, grid->state.shape.edge, cells);
        // A positive result is a failure too. It is replaced, because the library's errors are negative.
        staged->result = result > 0 ? GSYS_ERR_INVALID : result;
    }
}

void gsys_grid_run_generator(gsys_grid *grid) {
    if (!grid->generate || grid->staged_chunks.count == 0) return;
    gsys_zone_begin(&grid->base.env, "grid.generate");
    grid->base.busy++;
    gsys_parallel_for(&grid->base.env, grid->staged_chunks.count, 1, generate_staged, grid);
    grid->base.busy--;
    gsys_zone_end(&grid->base.env);
}

void gsys_grid_keep_chunk_error(const grid_staged_chunk *staged, const gsys_error *cause,
                                grid_first_error *first_error) {
    gsys_error generator_error, error;
    if (!cause) {
        gsys_fail(&generator_error, staged->result, "the generator failed: %s",
                  gsys_result_text(staged->result));
        cause = &generator_error;
    }
    gsys_fail_at(&error, cause->result, cause->source, 0, 0, "chunk (%d, %d): %s", staged->x, staged->y,
                 cause->message);
    grid_keep_first_error(first_error, &error);
}

// ---- Unfilled layers ----

typedef struct fill_job {
    uint32_t layers; // a mask of the layers to fill, wherever they are unfilled
    // Applies a staged chunk, whose generation may have failed, to the loaded chunk with the same
    // coordinates.
    gsys_result (*apply)(gsys_grid *grid, grid_staged_chunk *staged, uint32_t chunk_index,
                         const struct fill_job *job);
    grid_first_error *first_error;
} fill_job;

static gsys_result generate_and_apply(gsys_grid *grid, const fill_job *job) {
    gsys_result result = GSYS_OK;
    gsys_grid_run_generator(grid);
    for (uint32_t i = 0; i < grid->staged_chunks.count && result == GSYS_OK; i++) {
        grid_staged_chunk *staged = &grid->staged_chunks.data[i];
        uint32_t chunk_index = grid_loaded_chunk(grid, grid_pack_key(staged->x, staged->y));
        bool is_out_of_memory = staged->result == GSYS_ERR_MEMORY;
        result = is_out_of_memory ? GSYS_ERR_MEMORY : job->apply(grid, staged, chunk_index, job);
    }
    gsys_grid_clear_staged(grid);
    return result;
}

// Stages a chunk if it lacks one of the job's layers, and generates the group once it is full. After a
// failure, no chunks are staged.
static gsys_result stage_if_unfilled(gsys_grid *grid, uint32_t chunk_index, const fill_job *job) {
    const grid_chunk *chunk = &grid->state.chunks.data[chunk_index];
    if (!(chunk->unfilled_layers & job->layers)) return GSYS_OK;
    gsys_result result = gsys_grid_stage_chunk(grid, grid_pack_key(chunk->x, chunk->y));
    if (result == GSYS_OK) result = gsys_grid_prepare_for_generator(grid);
    if (result != GSYS_OK) gsys_grid_clear_staged(grid);
    return grid->staged_chunks.count == GRID_MAX_STAGED_CHUNKS ? generate_and_apply(grid, job) : result;
}

static gsys_result fill_every_chunk(gsys_grid *grid, const fill_job *job) {
    for (uint32_t chunk_index = 0; chunk_index < grid->state.chunks.count; chunk_index++)
        GSYS_TRY(stage_if_unfilled(grid, chunk_index, job));
    return generate_and_apply(grid, job);
}

static bool has_same_values(const grid_chunk_layer *a, const grid_chunk_layer *b) {
    if (a->cells.count != b->cells.count) return false;
    return a->cells.count ? memcmp(a->cells.data, b->cells.data, a->cells.count) == 0
                          : a->uniform_bits == b->uniform_bits;
}

// Swaps some of a staged chunk's layers into the loaded chunk. Returns a mask of those whose values changed.
static uint32_t swap_in_layers(gsys_grid *grid, grid_staged_chunk *staged, uint32_t chunk_index,
                               uint32_t layers) {
    uint32_t changed_layers = 0;
    for (uint32_t remaining = grid->generate ? layers : 0; remaining; remaining &= remaining - 1) {
        uint32_t layer = gsys_lowest_bit(remaining), shift = grid->state.layers[layer].shift;
        grid_chunk_layer *current = grid_raw_layer(grid, layer, chunk_index);
        grid_chunk_layer old = *current;
        gsys_grid_compact_layer(grid, &staged->layers[layer], shift);
        if (!has_same_values(current, &staged->layers[layer])) changed_layers |= 1u << layer;
        *current = staged->layers[layer];
        staged->layers[layer] = old;
    }
    gsys_grid_restamp_and_cache(grid, chunk_index);
    return changed_layers;
}

static void apply_generated_layers(gsys_grid *grid, grid_staged_chunk *staged, uint32_t chunk_index,
                                   uint32_t layers) {
    layers &= grid->state.chunks.data[chunk_index].unfilled_layers;
    uint32_t changed_layers = swap_in_layers(grid, staged, chunk_index, layers);
    grid_chunk_for_write(grid, chunk_index)->unfilled_layers &= ~layers;
    // A mask of 0 makes the chunk dirty without an event, so that it is stored with its new layers.
    if (grid->flags & GSYS_GRID_STORE_GENERATED) grid_mark_edited(grid, chunk_index, 0);
    if (changed_layers == 0) return;
    gsys_grid_mark_generated(grid, chunk_index, changed_layers);
    grid_add_to_journal(grid, grid_chunk_cells(&grid->state.shape, staged->x, staged->y), changed_layers);
}

static gsys_result apply_in_update(gsys_grid *grid, grid_staged_chunk *staged, uint32_t chunk_index,
                                   const fill_job *job) {
    grid_state *state = &grid->state;
    if (staged->result == GSYS_OK) {
        apply_generated_layers(grid, staged, chunk_index, job->layers);
        return GSYS_OK;
    }
    GSYS_TRY(gsys_array_reserve_extra(&grid->base.env, &state->pending_events, 1));
    gsys_grid_event event = {.kind = GSYS_GRID_EVENT_LOAD_FAILED,
                             .result = staged->result,
                             .chunk = {staged->x, staged->y},
                             .layers = state->chunks.data[chunk_index].unfilled_layers};
    gsys_array_push(&state->pending_events, event);
    state->stream.fill_retry_tick = grid_ticks_from_now(&state->stream, GSYS_GRID_RETRY_TICKS);
    gsys_grid_keep_chunk_error(staged, NULL, job->first_error);
    return GSYS_OK;
}

GSYS_COLD gsys_result gsys_grid_fill_layers_in_update(gsys_grid *grid, grid_first_error *first_error) {
    grid_stream_scalars *stream = &grid->state.stream;
    if (stream->now < stream->fill_retry_tick) return GSYS_OK;
    GSYS_TRY(fill_every_chunk(grid, &(fill_job){GRID_ALL_LAYERS, apply_in_update, first_error}));
    stream->has_unfilled_layers = first_error->result != GSYS_OK;
    return GSYS_OK;
}

// The layers stay marked as unfilled, so that the first update generates them again: the generator may depend
// on a seed that the host has yet to read from the same save. That update also reports any failure.
static gsys_result apply_in_snapshot(gsys_grid *grid, grid_staged_chunk *staged, uint32_t chunk_index,
                                     const fill_job *job) {
    if (staged->result == GSYS_OK && swap_in_layers(grid, staged, chunk_index, job->layers))
        gsys_grid_rehash_chunk(grid, chunk_index);
    return GSYS_OK;
}

GSYS_COLD gsys_result gsys_grid_fill_layers_in_snapshot(gsys_grid *grid, uint32_t layers) {
    return fill_every_chunk(grid, &(fill_job){layers, apply_in_snapshot, NULL});
}

static gsys_result apply_before_edit(gsys_grid *grid, grid_staged_chunk *staged, uint32_t chunk_index,
                                     const fill_job *job) {
    if (staged->result == GSYS_OK) apply_generated_layers(grid, staged, chunk_index, job->layers);
    return staged->result;
}

GSYS_COLD gsys_result gsys_grid_fill_layers_before_edit(gsys_grid *grid, uint32_t layer,
                                                        gsys_grid_rect rect) {
    const fill_job job = {1u << layer, apply_before_edit, NULL};
    for (grid_subrect subrect = gsys_grid_split_rect(grid, rect); gsys_grid_next_subrect(grid, &subrect);)
        GSYS_TRY(stage_if_unfilled(grid, subrect.chunk_index, &job));
    return generate_and_apply(grid, &job);
}
