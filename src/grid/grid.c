// Creates, destroys and updates a grid. state.h describes its data, and what each folder does.
#include "grid/store/store.h"

#define DEFAULT_EDGE 64
#define DEFAULT_CHUNKS_PER_TICK 16

// ---- Creating and destroying ----

static uint32_t choose_lockstep_delay(const gsys_grid_desc *desc) {
    if (desc->flags & GSYS_GRID_LOCKSTEP) return desc->lockstep_delay;
    if (!desc->store || !desc->runner || (desc->flags & GSYS_GRID_WHEN_READY)) return 0;
    return desc->lockstep_delay ? desc->lockstep_delay : GSYS_GRID_RUNNER_DELAY;
}

static gsys_result insert_every_chunk(gsys_grid *grid) {
    const grid_shape *shape = &grid->state.shape;
    GSYS_TRY(gsys_grid_check_rect(grid, &shape->bounds));
    GSYS_TRY(gsys_grid_reserve_extra_chunks(grid, grid_rect_area(shape->chunk_bounds)));
    GSYS_TRY(gsys_grid_insert_blank_chunks(grid, shape->bounds, 0));
    GSYS_TRY(gsys_grid_reserve_flat_heights(grid));
    gsys_grid_rebuild_flat_heights(grid);
    gsys_grid_refresh_all_max_heights(grid);
    gsys_grid_free_buffer_pools(grid);
    return GSYS_OK;
}

static gsys_result set_up_grid(gsys_grid *grid, const gsys_grid_desc *desc) {
    grid_shape *shape = &grid->state.shape;
    *shape = (grid_shape){.edge = desc->chunk_edge ? desc->chunk_edge : DEFAULT_EDGE,
                          .is_bounded = desc->bounds != NULL,
                          .cell_size = gsys_double_bits(desc->cell_size) ? desc->cell_size : 1,
                          .origin_x = desc->origin_x,
                          .origin_y = desc->origin_y};
    if (desc->bounds) shape->bounds = *desc->bounds;
    GSYS_TRY(gsys_grid_finish_shape(shape));
    grid->flags = desc->flags & GSYS_GRID_WHEN_READY ? desc->flags : desc->flags | GSYS_GRID_LOCKSTEP;
    grid->chunks_per_tick = desc->chunks_per_tick ? desc->chunks_per_tick : DEFAULT_CHUNKS_PER_TICK;
    grid->lockstep_delay = choose_lockstep_delay(desc);
    grid->memory_limit = desc->memory_limit;
    grid->generate = desc->generate;
    grid->user = desc->user;
    GSYS_TRY(gsys_grid_add_layer(grid, "terrain", GSYS_GRID_I16, 0));
    GSYS_TRY(gsys_grid_add_layer(grid, "height", GSYS_GRID_I16, 0));
    GSYS_TRY(gsys_grid_add_layer(grid, "steepness", GSYS_GRID_U16, 0));
    if (desc->store) return gsys_grid_open_store(grid, desc->store, desc->runner);
    return grid_is_always_loaded(grid) ? insert_every_chunk(grid) : GSYS_OK;
}

static void free_grid(gsys_grid *grid) {
    gsys_env *env = &grid->base.env;
    gsys_grid_close_store(grid);
    gsys_grid_free_buffer_pools(grid);
    gsys_grid_free_cache(grid);
    gsys_array_free(env, &grid->flat_heights.cells);
    gsys_grid_free_write_stamps(env, &grid->write_stamps);
    gsys_array_free(env, &grid->staged_chunks);
    gsys_array_free(env, &grid->plan.chunks);
    gsys_visit_free(env, gsys_map_visit, &grid->plan.index_by_key);
    gsys_array_free(env, &grid->plan.load_order);
    gsys_array_free(env, &grid->chunks_to_write);
    gsys_array_free(env, &grid->outline_flags);
    gsys_instance_destroy(&grid->base);
}

static bool are_flags_valid(const gsys_grid_desc *desc) {
    const uint32_t known_flags = GSYS_GRID_LOCKSTEP | GSYS_GRID_STORE_GENERATED | GSYS_GRID_NEW_WORLD |
                                 GSYS_GRID_DROP_UNKNOWN_LAYERS | GSYS_GRID_WHEN_READY |
                                 GSYS_GRID_PREVIOUS_FLUSH;
    if (desc->flags & ~known_flags) return false;
    if ((desc->flags & GSYS_GRID_LOCKSTEP) && (desc->flags & GSYS_GRID_WHEN_READY)) return false;
    if (desc->flags & GSYS_GRID_PREVIOUS_FLUSH) return desc->store && !(desc->flags & GSYS_GRID_NEW_WORLD);
    return true;
}

GSYS_COLD gsys_result gsys_grid_create(const gsys_grid_desc *desc, gsys_grid **grid) {
    gsys_grid_desc settings;
    gsys_result result;
    if (!grid) return GSYS_ERR_ARGUMENT;
    *grid = NULL;
    GSYS_TRY(gsys_desc_read(&settings, sizeof settings, desc));
    if (!are_flags_valid(&settings) || settings.reserved) return GSYS_ERR_ARGUMENT;
    gsys_grid *created = gsys_instance_create(&gsys_grid_module, settings.host, &result);
    if (!created) return result;
    result = set_up_grid(created, &settings);
    if (result != GSYS_OK) {
        free_grid(created);
        return result;
    }
    *grid = created;
    return GSYS_OK;
}

static gsys_result destroy_grid(gsys_grid *grid, bool may_flush) {
    if (!grid) return GSYS_OK;
    GSYS_TRY(grid_check_writable(grid));
    gsys_result result = gsys_grid_write_on_close(grid, may_flush);
    free_grid(grid);
    return result;
}

GSYS_COLD gsys_result gsys_grid_destroy(gsys_grid *grid) {
    return destroy_grid(grid, true);
}

GSYS_COLD gsys_result gsys_grid_discard(gsys_grid *grid) {
    return destroy_grid(grid, false);
}

// ---- Memory and status ----

GSYS_COLD gsys_result gsys_grid_reserve(gsys_grid *grid, uint32_t chunk_count) {
    GSYS_TRY(grid_check_writable(grid));
    const grid_state *state = &grid->state;
    uint32_t total = GSYS_MAX(chunk_count, state->chunks.count);
    GSYS_TRY(gsys_grid_reserve_extra_chunks(grid, total - state->chunks.count));
    uint32_t buffers_needed[GRID_SHIFT_COUNT] = {0}, buffers_in_use[GRID_SHIFT_COUNT] = {0};
    for (const grid_layer *layer = state->layers; layer < state->layers + state->layer_count; layer++) {
        buffers_needed[layer->shift] += total;
        for (uint32_t chunk_index = 0; chunk_index < state->chunks.count; chunk_index++)
            buffers_in_use[layer->shift] += grid_is_dense(&layer->per_chunk.data[chunk_index]);
    }
    for (uint32_t shift = 0; shift < GRID_SHIFT_COUNT; shift++) {
        uint32_t lacking = buffers_needed[shift] - buffers_in_use[shift];
        GSYS_TRY(gsys_grid_reserve_buffers(grid, shift, lacking + GRID_MIN_POOLED_BUFFERS));
        grid->buffer_pools[shift].host_reserved_count = buffers_needed[shift];
    }
    return GSYS_OK;
}

uint64_t gsys_grid_memory(const gsys_grid *grid) {
    return grid ? gsys_instance_memory(&grid->base) : 0;
}

gsys_result gsys_grid_info(const gsys_grid *grid, gsys_grid_status *status) {
    if (!grid || !status) return GSYS_ERR_ARGUMENT;
    const grid_state *state = &grid->state;
    gsys_grid_status info = {.size = sizeof info,
                             .chunk_edge = state->shape.edge,
                             .layer_count = state->layer_count,
                             .loaded_chunks = state->chunks.count,
                             .unstored_chunks = state->stream.dirty_count,
                             .missing_chunks = state->stream.missing_count,
                             .bounds = state->shape.bounds,
                             .charged_bytes = gsys_grid_charged_bytes(grid),
                             .sight_tests = grid->sight_tests,
                             .continues_store = grid->io && grid->io->continues_world};
    return gsys_desc_write(status, &info, sizeof info);
}

// ---- Updates ----

// Swaps the two event lists. A leaving chunk may be unloaded from the next update on, when the host has had
// the chance to read its event.
static void publish_events(gsys_grid *grid) {
    grid_state *state = &grid->state;
    grid_events old_events = state->published_events;
    state->published_events = state->pending_events;
    state->pending_events = old_events;
    state->pending_events.count = 0;
    for (uint32_t i = 0; i < state->eviction_candidates.count; i++) {
        uint32_t chunk_index = grid_loaded_chunk(grid, state->eviction_candidates.data[i]);
        grid_chunk *chunk = grid_chunk_for_write(grid, chunk_index);
        if (chunk->flags & GRID_CHUNK_LEAVING) chunk->flags |= GRID_CHUNK_LEAVING_REPORTED;
    }
}

static gsys_result run_update(gsys_grid *grid, grid_first_error *first_error) {
    if (grid->state.stream.has_unfilled_layers) GSYS_TRY(gsys_grid_fill_layers_in_update(grid, first_error));
    GSYS_TRY(gsys_grid_report_changes(grid));
    if (!grid_is_always_loaded(grid)) GSYS_TRY(gsys_grid_update_streaming(grid, first_error));
    if (grid->chunk_cache.may_regain_window) gsys_grid_fit_window(grid);
    GSYS_TRY(gsys_grid_test_watches(grid));
    publish_events(grid);
    return GSYS_OK;
}

gsys_result gsys_grid_update(gsys_grid *grid, uint64_t now, gsys_error *error) {
    GSYS_TRY(gsys_fail_plain(error, grid_check_writable(grid)));
    grid_stream_scalars *stream = &grid->state.stream;
    if (now < stream->now) return gsys_fail_plain(error, GSYS_ERR_TIME);
    if (now > stream->now) stream->loads_begun = stream->unloads_begun = 0;
    stream->now = now;
    grid->state.published_events.count = 0;

    gsys_zone_begin(&grid->base.env, "grid.update");
    grid_first_error first_error = {GSYS_OK, error};
    gsys_result result = run_update(grid, &first_error);
    gsys_grid_trim_buffer_pools(grid);
    gsys_zone_end(&grid->base.env);
    return result == GSYS_OK ? first_error.result : gsys_fail_plain(error, result);
}

gsys_result gsys_grid_events(const gsys_grid *grid, gsys_span *events) {
    if (!grid || !events) return GSYS_ERR_ARGUMENT;
    *events = gsys_array_span(&grid->state.published_events);
    return GSYS_OK;
}
