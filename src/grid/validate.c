// Asserts the invariants of a grid, for tests and fuzzers. This file covers the chunks, their layers and the
// obstacles. Each subfolder has a validator for its own structures.
#include "grid/store/record_format.h"
#include "grid/store/store.h"

#if GSYS_ASSERTS

// Checking every cell of a large grid after every operation would make the tests too slow. So each call
// checks about this many cells, in chunks that vary from call to call.
#define MAX_CHECKED_CELLS 4096

static void validate_layers(const grid_state *state) {
    GSYS_ASSERT(state->layer_count >= GRID_BUILT_IN_LAYERS && state->layer_count <= GSYS_GRID_MAX_LAYERS);
    gsys_names_validate(&state->layer_names);
    GSYS_ASSERT(state->layer_names.ids.live_count == state->layer_count);
    for (const grid_layer *layer = state->layers; layer < state->layers + state->layer_count; layer++) {
        GSYS_ASSERT(layer->type <= GSYS_GRID_F32 && layer->shift == grid_shift_of_type(layer->type));
        GSYS_ASSERT(layer->per_chunk.count == state->chunks.count);
        uint32_t buffer_size = grid_buffer_size(&state->shape, layer->shift);
        for (uint32_t chunk_index = 0; chunk_index < state->chunks.count; chunk_index++) {
            const grid_chunk_layer *chunk_layer = &layer->per_chunk.data[chunk_index];
            GSYS_ASSERT(chunk_layer->cells.capacity == 0 || chunk_layer->cells.capacity == buffer_size);
            GSYS_ASSERT(chunk_layer->cells.count == 0 ||
                        chunk_layer->cells.count == chunk_layer->cells.capacity);
            GSYS_ASSERT((uint64_t)chunk_layer->uniform_bits >> (8 << layer->shift) == 0);
        }
    }
}

static void validate_buffer_pool(const grid_buffer_pool *pool) {
    uint32_t count = 0;
    for (void *buffer = pool->first; buffer; memcpy(&buffer, buffer, sizeof buffer)) count++;
    GSYS_ASSERT(count == pool->count);
}

static void validate_chunks(const gsys_grid *grid) {
    const grid_state *state = &grid->state;
    gsys_map_validate(&state->chunk_by_key);
    GSYS_ASSERT(state->chunk_by_key.count == state->chunks.count);
    GSYS_ASSERT(grid->write_stamps.chunks.items.count >= state->chunks.count);
    uint32_t changed_count = 0;
    for (uint32_t chunk_index = 0; chunk_index < state->chunks.count; chunk_index++) {
        const grid_chunk *chunk = &state->chunks.data[chunk_index];
        GSYS_ASSERT(grid_chunk_in_bounds(&state->shape, chunk->x, chunk->y));
        GSYS_ASSERT(grid_find_chunk(grid, chunk->x, chunk->y) == chunk_index);
        GSYS_ASSERT((uint64_t)(chunk->changed_layers | chunk->unfilled_layers) >> state->layer_count == 0);
        GSYS_ASSERT(chunk->changed_layers == 0 || (chunk->flags & GRID_CHUNK_CHANGED));
        GSYS_ASSERT(chunk->flags & (GRID_CHUNK_HASH_VALID | GRID_CHUNK_CHANGED));
        GSYS_ASSERT(chunk->content_stamp <= grid->last_stamp && chunk->data.count <= GSYS_GRID_MAX_DATA);
        changed_count += (chunk->flags & GRID_CHUNK_CHANGED) != 0;
    }
    GSYS_ASSERT(state->changed_chunks.count == changed_count);
    GSYS_ASSERT(state->changed_chunks.capacity >= state->chunks.count);
    for (uint32_t i = 0; i < state->changed_chunks.count; i++)
        GSYS_ASSERT(state->chunks.data[grid_loaded_chunk(grid, state->changed_chunks.data[i])].flags &
                    GRID_CHUNK_CHANGED);
}

static void validate_stamp_table(const grid_stamp_table *table, uint64_t last_stamp) {
    for (uint32_t item = 0; item < table->items.count; item++) {
        uint64_t group_stamp = table->groups.data[item / GRID_STAMP_GROUP];
        GSYS_ASSERT(table->items.data[item] <= group_stamp && group_stamp <= last_stamp);
    }
}

static void validate_obstacles(const gsys_grid *grid) {
    const grid_obstacles *obstacles = &grid->state.obstacles;
    gsys_slots_validate(&obstacles->slots);
    gsys_grid_rect_index_validate(&obstacles->rect_index, obstacles->slots.live_count);
    uint32_t from_flush_count = 0;
    for (uint32_t slot = 0; slot < obstacles->slots.generations.count; slot++) {
        from_flush_count += obstacles->is_from_flush.data[slot];
        if (gsys_slots_live(&obstacles->slots, slot)) {
            GSYS_ASSERT(gsys_grid_check_box(grid, &obstacles->boxes.data[slot]) == GSYS_OK);
            gsys_grid_rect_index_validate_slot(&obstacles->rect_index, slot,
                                               obstacles->boxes.data[slot].rect);
        } else {
            GSYS_ASSERT(!obstacles->is_from_flush.data[slot]);
        }
    }
    GSYS_ASSERT(obstacles->from_flush_count == from_flush_count);
}

// The two invariants at the top of internal.h.
static void validate_height_buffers(const gsys_grid *grid, uint32_t chunk_index, gsys_grid_rect cells) {
    const grid_chunk_layer *height = grid_raw_layer(grid, GSYS_GRID_HEIGHT, chunk_index);
    const grid_chunk_layer *steepness = grid_raw_layer(grid, GSYS_GRID_STEEPNESS, chunk_index);
    GSYS_ASSERT(grid_is_dense(height) == grid_has_obstacle(grid, cells));
    if (grid_is_dense(steepness)) return;
    GSYS_ASSERT(steepness->uniform_bits == 0);
    GSYS_ASSERT(!grid_has_obstacle(grid, grid_with_border(&grid->state.shape, cells)));
}

static int32_t expected_height(const gsys_grid *grid, int32_t x, int32_t y, int32_t terrain,
                               bool has_obstacle) {
    int32_t height = terrain;
    grid_rect_query query = grid_query_rects(&grid->state.obstacles.rect_index, grid_rect_at(x, y));
    for (uint32_t slot; has_obstacle && (slot = gsys_grid_next_rect(&query)) != GSYS_NONE;)
        height = GSYS_MAX(height, grid_roof_height(&grid->state.obstacles.boxes.data[slot], terrain));
    return height;
}

static uint32_t expected_steepness(const gsys_grid *grid, int32_t x, int32_t y, int32_t height) {
    gsys_grid_rect around = grid_with_border(&grid->state.shape, grid_rect_at(x, y));
    int32_t lowest = height, other;
    for (int64_t other_y = around.y0; other_y <= around.y1; other_y++) {
        for (int64_t other_x = around.x0; other_x <= around.x1; other_x++) {
            if (grid_height_at(grid, (int32_t)other_x, (int32_t)other_y, &other))
                lowest = GSYS_MIN(lowest, other);
        }
    }
    return (uint32_t)(height - lowest);
}

// Computes a cell's height and steepness from their definitions, and checks that the max-height map covers
// it.
static void validate_cell(const gsys_grid *grid, uint32_t chunk_index, int32_t x, int32_t y) {
    const grid_chunk *chunk = &grid->state.chunks.data[chunk_index];
    uint32_t cell_index = grid_cell_index(&grid->state.shape, x, y, chunk->x, chunk->y);
    const grid_chunk_layer *steepness = grid_raw_layer(grid, GSYS_GRID_STEEPNESS, chunk_index);
    bool has_obstacle = grid_is_dense(grid_raw_layer(grid, GSYS_GRID_HEIGHT, chunk_index));
    int32_t terrain = grid_height_in(grid_raw_layer(grid, GSYS_GRID_TERRAIN, chunk_index), cell_index);
    int32_t height = grid_height_in(grid_effective_layer(grid, GSYS_GRID_HEIGHT, chunk_index), cell_index);
    GSYS_ASSERT(height == expected_height(grid, x, y, terrain, has_obstacle));
    GSYS_ASSERT(grid_cell_bits(steepness, GRID_HEIGHT_SHIFT, cell_index) ==
                expected_steepness(grid, x, y, height));
    gsys_grid_validate_patch_max(grid, x, y, height);
}

static void validate_contents(const gsys_grid *grid) {
    const grid_state *state = &grid->state;
    uint64_t checked_cells = 0;
    for (uint32_t i = 0; i < state->chunks.count; i++) {
        uint32_t chunk_index = (uint32_t)((grid->last_stamp + i) % state->chunks.count);
        const grid_chunk *chunk = &state->chunks.data[chunk_index];
        gsys_grid_rect cells = grid_chunk_cells(&state->shape, chunk->x, chunk->y);
        validate_height_buffers(grid, chunk_index, cells);
        if (checked_cells >= MAX_CHECKED_CELLS) continue;
        if (chunk->flags & GRID_CHUNK_HASH_VALID)
            GSYS_ASSERT(chunk->hash == gsys_grid_hash_contents(grid, chunk_index));
        for (int64_t y = cells.y0; y <= cells.y1 && checked_cells < MAX_CHECKED_CELLS; y++) {
            for (int64_t x = cells.x0; x <= cells.x1; x++)
                validate_cell(grid, chunk_index, (int32_t)x, (int32_t)y);
            checked_cells += grid_rect_width(cells);
        }
    }
}

static void validate_journal(const gsys_grid *grid) {
    for (uint64_t number = grid_oldest_change(&grid->state); number < grid->state.change_count; number++) {
        gsys_grid_rect rect = grid_change_at(grid, number)->rect;
        GSYS_ASSERT(grid_rect_is_valid(rect) && grid_rect_contains(grid->state.shape.bounds, rect));
    }
}

void gsys_grid_validate(const gsys_instance *instance) {
    const gsys_grid *grid = (const gsys_grid *)instance;
    GSYS_ASSERT(!grid->is_loading_snapshot && grid->staged_chunks.count == 0);
    validate_layers(&grid->state);
    for (uint32_t shift = 0; shift < GRID_SHIFT_COUNT; shift++)
        validate_buffer_pool(&grid->buffer_pools[shift]);
    validate_chunks(grid);
    validate_stamp_table(&grid->write_stamps.chunks, grid->last_stamp);
    validate_stamp_table(&grid->write_stamps.pages, grid->last_stamp);
    gsys_grid_validate_cache(grid);
    validate_obstacles(grid);
    validate_journal(grid);
    gsys_grid_validate_sight(grid);
    validate_contents(grid);
    gsys_grid_validate_streaming(grid);
    if (grid->io) gsys_grid_validate_store(grid);
}

#endif
