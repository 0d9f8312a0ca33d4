// The instance: its shape, its layers and its update.
#include "grid/store/io.h"

#include <math.h>

#define DEFAULT_EDGE 64
#define DEFAULT_CHUNKS_PER_TICK 16

// ---- Shape ----

static bool covers_few_chunks(const grid_shape *shape, gsys_grid_rect rect) {
    gsys_grid_rect chunks = grid_chunks_under(shape, rect);
    return grid_rect_width(chunks) * grid_rect_height(chunks) <= GSYS_GRID_MAX_CHUNKS;
}

gsys_result gsys_grid_check_rect(const gsys_grid *grid, const gsys_grid_rect *rect) {
    if (!rect || !grid_rect_is_sound(*rect) || !grid_rect_holds(grid->state.shape.bounds, *rect))
        return GSYS_ERR_ARGUMENT;
    return covers_few_chunks(&grid->state.shape, *rect) ? GSYS_OK : GSYS_ERR_LIMIT;
}

GSYS_COLD gsys_result gsys_grid_finish_shape(grid_shape *shape) {
    bool sized = gsys_double_is_finite(shape->cell_size) && (int64_t)gsys_double_bits(shape->cell_size) > 0;
    bool placed = gsys_double_is_finite(shape->origin_x) && gsys_double_is_finite(shape->origin_y);
    if (!shape->bounded) shape->bounds = (gsys_grid_rect){INT32_MIN, INT32_MIN, INT32_MAX, INT32_MAX};
    if (shape->edge < GSYS_GRID_MIN_EDGE || shape->edge > GSYS_GRID_MAX_EDGE) return GSYS_ERR_ARGUMENT;
    if (!sized || !placed || shape->bounded > 1 || !grid_rect_is_sound(shape->bounds))
        return GSYS_ERR_ARGUMENT;
    // Granlund and Montgomery, "Division by invariant integers using multiplication": exact below 2^31.
    shape->reciprocal_shift = 32 + gsys_highest_bit(shape->edge - 1);
    shape->reciprocal =
        (uint32_t)((((uint64_t)1 << shape->reciprocal_shift) + shape->edge - 1) / shape->edge);
    shape->chunk_bounds = grid_chunks_under(shape, shape->bounds);
    return GSYS_OK;
}

static GSYS_NOINLINE bool floor_to_cell(double position, const double *origin, const double *size,
                                        int32_t *cell) {
    double whole = floor((position - *origin) / *size);
    if (!(whole >= INT32_MIN && whole <= INT32_MAX)) return false;
    *cell = (int32_t)whole;
    return true;
}

gsys_result gsys_grid_cell_at(const gsys_grid *grid, double x, double y, gsys_grid_cell *cell) {
    if (!grid || !cell) return GSYS_ERR_ARGUMENT;
    const grid_shape *shape = &grid->state.shape;
    gsys_grid_cell found;
    gsys_fp_mode mode = gsys_fp_enter();
    bool fits = floor_to_cell(x, &shape->origin_x, &shape->cell_size, &found.x) &&
                floor_to_cell(y, &shape->origin_y, &shape->cell_size, &found.y);
    gsys_fp_leave(mode);
    if (fits) *cell = found;
    return fits ? GSYS_OK : GSYS_ERR_ARGUMENT;
}

gsys_result gsys_grid_cell_centre(const gsys_grid *grid, int32_t x, int32_t y, double position[2]) {
    if (!grid || !position) return GSYS_ERR_ARGUMENT;
    const grid_shape *shape = &grid->state.shape;
    gsys_fp_mode mode = gsys_fp_enter();
    position[0] = shape->origin_x + (x + 0.5) * shape->cell_size;
    position[1] = shape->origin_y + (y + 0.5) * shape->cell_size;
    gsys_fp_leave(mode);
    return GSYS_OK;
}

gsys_result gsys_grid_chunk_at(const gsys_grid *grid, int32_t x, int32_t y, gsys_grid_cell *chunk) {
    if (!grid || !chunk) return GSYS_ERR_ARGUMENT;
    *chunk = (gsys_grid_cell){grid_chunk_of(&grid->state.shape, x), grid_chunk_of(&grid->state.shape, y)};
    return GSYS_OK;
}

// ---- Layers ----

GSYS_COLD gsys_result gsys_grid_add_layer(gsys_grid *grid, const char *name, uint32_t type,
                                          uint32_t default_bits) {
    grid_state *state = &grid->state;
    if (state->layer_count == GSYS_GRID_MAX_LAYERS) return GSYS_ERR_LIMIT;
    grid_layer *layer = &state->layers[state->layer_count];
    GSYS_TRY(gsys_array_reserve_nested(&grid->base.env, &layer->planes, state->chunks.count));
    GSYS_TRY(gsys_grid_shortcut_room(grid, state->chunks.count, state->layer_count + 1));
    GSYS_TRY(gsys_names_add(&grid->base.env, &state->layer_names, name, &(uint32_t){0}));
    *layer = (grid_layer){
        .type = type, .shift = grid_shift_of(type), .default_bits = default_bits, .planes = layer->planes};
    state->layer_count++;
    for (uint32_t slot = 0; slot < state->chunks.count; slot++) {
        gsys_array_push(&layer->planes, (grid_plane){.uniform = default_bits});
        if (grid->generate) grid_write_chunk(grid, slot)->unfilled_layers |= 1u << (state->layer_count - 1);
        gsys_grid_restamp(grid, slot);
        gsys_grid_rehash(grid, slot);
    }
    if (grid->generate && state->chunks.count) state->stream.has_unfilled = true;
    return GSYS_OK;
}

static GSYS_NOINLINE bool default_to_bits(uint32_t type, double value, uint32_t *bits) {
    if (type == GSYS_GRID_F32) {
        bool fits = fabs(value) <= FLT_MAX || fabs(value) > DBL_MAX;
        *bits = fits ? gsys_float_bits((float)value) : 0;
        return fits;
    }
    return fabs(value) <= UINT32_MAX && floor(value) == value && grid_type_holds(type, (int64_t)value, bits);
}

GSYS_COLD gsys_result gsys_grid_define_layer(gsys_grid *grid, const char *name, uint32_t type,
                                             double default_value, uint32_t *layer) {
    GSYS_TRY(grid_check_writable(grid));
    if (type > GSYS_GRID_F32 || !layer) return GSYS_ERR_ARGUMENT;
    uint32_t bits;
    gsys_fp_mode mode = gsys_fp_enter();
    bool fits = default_to_bits(type, default_value, &bits);
    gsys_fp_leave(mode);
    if (!fits) return GSYS_ERR_ARGUMENT;
    GSYS_TRY(gsys_grid_add_layer(grid, name, type, bits));
    grid->base.epoch++;
    grid->stalled = false;
    *layer = grid->state.layer_count - 1;
    return GSYS_OK;
}

gsys_result gsys_grid_find_layer(const gsys_grid *grid, const char *name, uint32_t *layer) {
    if (!grid || !name || !layer) return GSYS_ERR_ARGUMENT;
    uint32_t found = gsys_names_find(&grid->state.layer_names, name);
    if (found == GSYS_NONE) return GSYS_ERR_NOT_FOUND;
    *layer = found;
    return GSYS_OK;
}

gsys_result gsys_grid_layer_info(const gsys_grid *grid, uint32_t layer, gsys_grid_layer_status *status) {
    if (!grid || !status || layer >= grid->state.layer_count) return GSYS_ERR_ARGUMENT;
    const char *name = gsys_names_text(&grid->state.layer_names, layer);
    gsys_grid_layer_status ours = {.size = sizeof ours, .type = grid->state.layers[layer].type};
    gsys_fp_mode mode = gsys_fp_enter();
    ours.default_value = grid_real(ours.type, grid->state.layers[layer].default_bits);
    memcpy(ours.name, name, strlen(name) + 1);
    gsys_result result = gsys_desc_write(status, &ours, sizeof ours);
    gsys_fp_leave(mode);
    return result;
}

// ---- The instance ----

static uint32_t delay_of(const gsys_grid_desc *desc) {
    if (desc->flags & GSYS_GRID_LOCKSTEP) return desc->lockstep_delay;
    if (!desc->store || !desc->runner || (desc->flags & GSYS_GRID_WHEN_READY)) return 0;
    return desc->lockstep_delay ? desc->lockstep_delay : GSYS_GRID_RUNNER_DELAY;
}

static gsys_result set_up_grid(gsys_grid *grid, const gsys_grid_desc *desc) {
    grid_shape *shape = &grid->state.shape;
    *shape = (grid_shape){.edge = desc->chunk_edge ? desc->chunk_edge : DEFAULT_EDGE,
                          .bounded = desc->bounds != NULL,
                          .cell_size = gsys_double_bits(desc->cell_size) ? desc->cell_size : 1,
                          .origin_x = desc->origin_x,
                          .origin_y = desc->origin_y};
    if (desc->bounds) shape->bounds = *desc->bounds;
    GSYS_TRY(gsys_grid_finish_shape(shape));
    grid->flags = desc->flags & GSYS_GRID_WHEN_READY ? desc->flags : desc->flags | GSYS_GRID_LOCKSTEP;
    grid->chunks_per_tick = desc->chunks_per_tick ? desc->chunks_per_tick : DEFAULT_CHUNKS_PER_TICK;
    grid->lockstep_delay = delay_of(desc);
    grid->memory_limit = desc->memory_limit;
    grid->generate = desc->generate;
    grid->user = desc->user;
    GSYS_TRY(gsys_grid_add_layer(grid, "terrain", GSYS_GRID_I16, 0));
    GSYS_TRY(gsys_grid_add_layer(grid, "height", GSYS_GRID_I16, 0));
    GSYS_TRY(gsys_grid_add_layer(grid, "steepness", GSYS_GRID_U16, 0));
    if (desc->store) return gsys_grid_open_store(grid, desc->store, desc->runner);
    if (!grid_is_resident(grid)) return GSYS_OK;

    GSYS_TRY(gsys_grid_check_rect(grid, &shape->bounds));
    GSYS_TRY(gsys_grid_chunk_room(grid, grid_rect_width(shape->chunk_bounds) *
                                            grid_rect_height(shape->chunk_bounds)));
    GSYS_TRY(gsys_grid_install_blanks(grid, shape->bounds, 0));
    gsys_grid_refresh_whole_sky(grid);
    gsys_grid_free_spares(grid);
    return GSYS_OK;
}

static void free_grid(gsys_grid *grid) {
    gsys_env *env = &grid->base.env;
    gsys_grid_close_store(grid);
    gsys_grid_free_spares(grid);
    gsys_array_free(env, &grid->shortcuts.storage);
    gsys_grid_free_written(env, &grid->written);
    gsys_array_free(env, &grid->drafts);
    gsys_array_free(env, &grid->candidates);
    gsys_visit_free(env, gsys_map_visit, &grid->candidate_places);
    gsys_array_free(env, &grid->admitted);
    gsys_array_free(env, &grid->listed);
    gsys_array_free(env, &grid->outline_marks);
    gsys_instance_destroy(&grid->base);
}

GSYS_COLD gsys_result gsys_grid_create(const gsys_grid_desc *desc, gsys_grid **grid) {
    const uint32_t known_flags = GSYS_GRID_LOCKSTEP | GSYS_GRID_STORE_GENERATED | GSYS_GRID_NEW_WORLD |
                                 GSYS_GRID_DROP_UNKNOWN_LAYERS | GSYS_GRID_WHEN_READY |
                                 GSYS_GRID_PREVIOUS_FLUSH;
    gsys_grid_desc ours;
    gsys_result result;
    if (!grid) return GSYS_ERR_ARGUMENT;
    *grid = NULL;
    GSYS_TRY(gsys_desc_read(&ours, sizeof ours, desc));
    if ((ours.flags & ~known_flags) || ours.reserved) return GSYS_ERR_ARGUMENT;
    if ((ours.flags & GSYS_GRID_LOCKSTEP) && (ours.flags & GSYS_GRID_WHEN_READY)) return GSYS_ERR_ARGUMENT;
    if ((ours.flags & GSYS_GRID_PREVIOUS_FLUSH) && (!ours.store || (ours.flags & GSYS_GRID_NEW_WORLD)))
        return GSYS_ERR_ARGUMENT;
    gsys_grid *created = gsys_instance_create(&gsys_grid_module, ours.host, &result);
    if (!created) return result;
    result = set_up_grid(created, &ours);
    if (result != GSYS_OK) {
        free_grid(created);
        return result;
    }
    *grid = created;
    return GSYS_OK;
}

static gsys_result end_grid(gsys_grid *grid, bool may_flush) {
    if (!grid) return GSYS_OK;
    GSYS_TRY(grid_check_writable(grid));
    gsys_result result = gsys_grid_leave_store(grid, may_flush);
    free_grid(grid);
    return result;
}

GSYS_COLD gsys_result gsys_grid_destroy(gsys_grid *grid) {
    return end_grid(grid, true);
}

GSYS_COLD gsys_result gsys_grid_discard(gsys_grid *grid) {
    return end_grid(grid, false);
}

GSYS_COLD gsys_result gsys_grid_reserve(gsys_grid *grid, uint32_t chunk_count) {
    GSYS_TRY(grid_check_writable(grid));
    const grid_state *state = &grid->state;
    uint32_t total = GSYS_MAX(chunk_count, state->chunks.count);
    GSYS_TRY(gsys_grid_chunk_room(grid, total - state->chunks.count));
    uint32_t planes[3] = {0}, expanded[3] = {0};
    for (const grid_layer *layer = state->layers; layer < state->layers + state->layer_count; layer++) {
        planes[layer->shift] += total;
        for (uint32_t slot = 0; slot < state->chunks.count; slot++)
            expanded[layer->shift] += layer->planes.data[slot].cells.count != 0;
    }
    for (uint32_t shift = 0; shift < 3; shift++) {
        GSYS_TRY(gsys_grid_spare_room(grid, shift, planes[shift] - expanded[shift] + GRID_SPARES_KEPT));
        grid->spares[shift].reserved = planes[shift];
    }
    return GSYS_OK;
}

uint64_t gsys_grid_memory(const gsys_grid *grid) {
    return grid ? gsys_instance_memory(&grid->base) : 0;
}

gsys_result gsys_grid_info(const gsys_grid *grid, gsys_grid_status *status) {
    if (!grid || !status) return GSYS_ERR_ARGUMENT;
    const grid_state *state = &grid->state;
    gsys_grid_status ours = {.size = sizeof ours,
                             .chunk_edge = state->shape.edge,
                             .layer_count = state->layer_count,
                             .loaded_chunks = state->chunks.count,
                             .unstored_chunks = state->stream.dirty_count,
                             .missing_chunks = state->stream.missing_count,
                             .bounds = state->shape.bounds,
                             .charged_bytes = grid_charged_bytes(grid),
                             .sight_tests = grid->sight_tests,
                             .continues_store = grid->transfer && grid->transfer->continues};
    return gsys_desc_write(status, &ours, sizeof ours);
}

// ---- Updates ----

static void publish_events(gsys_grid *grid) {
    grid_events spare = grid->state.published;
    grid->state.published = grid->state.pending;
    grid->state.pending = spare;
    grid->state.pending.count = 0;
    for (uint32_t i = 0; i < grid->state.suspects.count; i++) {
        grid_chunk *chunk =
            grid_write_chunk(grid, gsys_map_get(&grid->state.slots, grid->state.suspects.data[i]));
        if (chunk->flags & GRID_LEAVING) chunk->flags |= GRID_TOLD;
    }
}

gsys_result gsys_grid_update(gsys_grid *grid, uint64_t now, gsys_error *error) {
    GSYS_TRY(gsys_fail_plain(error, grid_check_writable(grid)));
    grid_stream *stream = &grid->state.stream;
    if (now < stream->now) return gsys_fail_plain(error, GSYS_ERR_TIME);
    if (now > stream->now) stream->loads = stream->departures = 0;
    stream->now = now;
    grid->state.published.count = 0;

    gsys_zone_begin(&grid->base.env, "grid.update");
    grid_trouble trouble = {GSYS_OK, error};
    gsys_result result = stream->has_unfilled ? gsys_grid_fill_in_update(grid, &trouble) : GSYS_OK;
    if (result == GSYS_OK) result = gsys_grid_settle_changes(grid);
    if (result == GSYS_OK && !grid_is_resident(grid)) result = gsys_grid_stream(grid, &trouble);
    if (result == GSYS_OK) result = gsys_grid_test_watches(grid);
    if (result == GSYS_OK) publish_events(grid);
    gsys_grid_trim_spares(grid);
    gsys_zone_end(&grid->base.env);
    return result == GSYS_OK ? trouble.result : gsys_fail_plain(error, result);
}

gsys_result gsys_grid_events(const gsys_grid *grid, gsys_span *events) {
    if (!grid || !events) return GSYS_ERR_ARGUMENT;
    *events = gsys_array_span(&grid->state.published);
    return GSYS_OK;
}
