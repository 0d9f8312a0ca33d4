// Defines layers, and finds them by name. The cells of a layer are kept chunk by chunk: see chunk_layers.c.
#include "internal.h"

#include <math.h>

gsys_result gsys_grid_add_layer(gsys_grid *grid, const char *name, uint32_t type, uint32_t default_bits) {
    GSYS_ASSERT(type <= GSYS_GRID_F32);
    grid_state *state = &grid->state;
    if (state->layer_count == GSYS_GRID_MAX_LAYERS) return GSYS_ERR_LIMIT;
    grid_layer *layer = &state->layers[state->layer_count];
    GSYS_TRY(gsys_array_reserve_nested(&grid->base.env, &layer->per_chunk, state->chunks.count));
    GSYS_TRY(gsys_grid_reserve_cache(grid, state->chunks.count, state->layer_count + 1));
    GSYS_TRY(gsys_names_add(&grid->base.env, &state->layer_names, name, &(uint32_t){0}));
    *layer = (grid_layer){.type = type,
                          .shift = grid_shift_of_type(type),
                          .default_bits = default_bits,
                          .per_chunk = layer->per_chunk};
    state->layer_count++;
    gsys_grid_prepare_layer_cache(grid, state->layer_count - 1);
    for (uint32_t chunk_index = 0; chunk_index < state->chunks.count; chunk_index++) {
        gsys_array_push(&layer->per_chunk, (grid_chunk_layer){.uniform_bits = default_bits});
        if (grid->generate)
            grid_chunk_for_write(grid, chunk_index)->unfilled_layers |= 1u << (state->layer_count - 1);
        gsys_grid_restamp_and_cache(grid, chunk_index);
        gsys_grid_rehash_chunk(grid, chunk_index);
    }
    if (grid->generate && state->chunks.count) state->stream.has_unfilled_layers = true;
    return GSYS_OK;
}

// Converts a layer's default value to the bits of a cell. Returns false if the type cannot represent it.
static GSYS_NOINLINE bool default_to_bits(uint32_t type, double value, uint32_t *bits) {
    if (type == GSYS_GRID_F32) {
        bool is_infinite = fabs(value) > DBL_MAX;
        bool is_representable = fabs(value) <= FLT_MAX || is_infinite;
        *bits = is_representable ? gsys_float_bits((float)value) : 0;
        return is_representable;
    }
    bool is_small_integer = fabs(value) <= UINT32_MAX && floor(value) == value;
    return is_small_integer && grid_integer_to_bits(type, (int64_t)value, bits);
}

gsys_result gsys_grid_define_layer(gsys_grid *grid, const char *name, uint32_t type, double default_value,
                                   uint32_t *layer) {
    GSYS_TRY(grid_check_writable(grid));
    if (type > GSYS_GRID_F32 || !layer) return GSYS_ERR_ARGUMENT;
    uint32_t bits;
    gsys_fp_mode mode = gsys_fp_enter();
    bool is_representable = default_to_bits(type, default_value, &bits);
    gsys_fp_leave(mode);
    if (!is_representable) return GSYS_ERR_ARGUMENT;
    GSYS_TRY(gsys_grid_add_layer(grid, name, type, bits));
    grid->base.epoch++;         // earlier checkpoints lack the layer, and cannot be restored
    grid->is_plan_idle = false; // each chunk counts for more against the memory limit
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
    gsys_grid_layer_status info = {.size = sizeof info, .type = grid->state.layers[layer].type};
    gsys_fp_mode mode = gsys_fp_enter();
    info.default_value = grid_bits_to_double(info.type, grid->state.layers[layer].default_bits);
    memcpy(info.name, name, strlen(name) + 1);
    gsys_result result = gsys_desc_write(status, &info, sizeof info);
    gsys_fp_leave(mode);
    return result;
}
