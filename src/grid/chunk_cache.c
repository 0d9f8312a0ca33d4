// Keeps the chunk cache and its window in step with the loaded chunks. See chunk_cache.h.
#include "internal.h"

// grid_mapped_offset keeps only 64 - GRID_RECIPROCAL_BITS bits of a chunk's coordinate.
#define MAX_SLOTS (1u << (64 - GRID_RECIPROCAL_BITS))

#define RETRIES_PER_UNLOAD 4

// The axis tables have room for a window whose width and height add up to this many sides of a square of all
// the slots. A square window needs two, and the rest allows for long ones.
#define SQUARE_SIDES_PER_WINDOW 3

// ---- Slots ----

// `chunk_index` is GSYS_NONE for a chunk that is not loaded.
static grid_cache_tag make_tag(const grid_shape *shape, int32_t chunk_x, int32_t chunk_y,
                               uint32_t chunk_index) {
    gsys_grid_rect cells = grid_chunk_cells(shape, chunk_x, chunk_y);
    return (grid_cache_tag){.x0 = cells.x0,
                            .y0 = cells.y0,
                            .width = (uint16_t)grid_rect_width(cells),
                            .height = (uint16_t)grid_rect_height(cells),
                            .chunk_index = chunk_index};
}

static gsys_grid_reader_entry make_entry(const gsys_grid *grid, uint32_t layer, const grid_cache_tag *tag) {
    if (tag->chunk_index == GSYS_NONE)
        return (gsys_grid_reader_entry){.values = &grid->chunk_cache.layers[layer].default_bits};
    const grid_chunk_layer *chunk_layer = grid_effective_layer(grid, layer, tag->chunk_index);
    if (!grid_is_dense(chunk_layer)) return (gsys_grid_reader_entry){.values = &chunk_layer->uniform_bits};
    const grid_shape *shape = &grid->state.shape;
    const grid_chunk *chunk = &grid->state.chunks.data[tag->chunk_index];
    uint32_t first_cell_index = grid_cell_index(shape, tag->x0, tag->y0, chunk->x, chunk->y);
    return (gsys_grid_reader_entry){.values = chunk_layer->cells.data +
                                              (first_cell_index << grid->state.layers[layer].shift),
                                    .origin = (uint32_t)tag->y0 * shape->edge + (uint32_t)tag->x0,
                                    .index_mask = UINT32_MAX};
}

grid_cache_entry gsys_grid_build_height_entry(const gsys_grid *grid, int32_t x, int32_t y) {
    const grid_shape *shape = &grid->state.shape;
    GSYS_ASSERT(grid_in_bounds(shape, x, y));
    int32_t chunk_x = grid_chunk_of(shape, x), chunk_y = grid_chunk_of(shape, y);
    grid_cache_tag tag = make_tag(shape, chunk_x, chunk_y, grid_find_chunk(grid, chunk_x, chunk_y));
    gsys_grid_reader_entry entry = make_entry(grid, GSYS_GRID_HEIGHT, &tag);
    const uint8_t *values = tag.chunk_index == GSYS_NONE ? NULL : entry.values;
    return (grid_cache_entry){values, tag.x0, tag.y0, tag.width, tag.height, entry.index_mask};
}

static gsys_grid_reader_entry *entries_of(const grid_chunk_cache *cache, uint32_t layer) {
    return cache->entries.data + (size_t)layer * cache->tags.count;
}

// Writes a chunk's slot unless another chunk occupies it. With a `chunk_index` of GSYS_NONE, it empties it.
static void write_slot(gsys_grid *grid, int32_t chunk_x, int32_t chunk_y, uint32_t chunk_index) {
    grid_chunk_cache *cache = &grid->chunk_cache;
    grid_cache_tag tag = make_tag(&grid->state.shape, chunk_x, chunk_y, chunk_index);
    grid_cache_tag *occupant = grid_tag_at(cache, grid_cache_offset(cache, tag.x0, tag.y0));
    if (occupant->width && !grid_tag_contains(occupant, tag.x0, tag.y0)) return;
    *occupant = chunk_index == GSYS_NONE ? (grid_cache_tag){0} : tag;
    for (uint32_t layer = 0; layer < grid->state.layer_count; layer++)
        entries_of(cache, layer)[occupant - cache->tags.data] = make_entry(grid, layer, &tag);
}

static void empty_entries(gsys_grid *grid, uint32_t layer) {
    gsys_grid_reader_entry empty = make_entry(grid, layer, &(grid_cache_tag){.chunk_index = GSYS_NONE});
    gsys_grid_reader_entry *entries = entries_of(&grid->chunk_cache, layer);
    for (uint32_t slot = 0; slot < grid->chunk_cache.tags.count; slot++) entries[slot] = empty;
}

static void refill_slots(gsys_grid *grid) {
    grid_chunk_cache *cache = &grid->chunk_cache;
    gsys_zero(cache->tags.data, cache->tags.count * sizeof *cache->tags.data);
    for (uint32_t layer = 0; layer < grid->state.layer_count; layer++) empty_entries(grid, layer);
    for (uint32_t chunk_index = 0; chunk_index < grid->state.chunks.count; chunk_index++) {
        const grid_chunk *chunk = &grid->state.chunks.data[chunk_index];
        write_slot(grid, chunk->x, chunk->y, chunk_index);
    }
}

// ---- The window ----

// About the square root of a power of two.
static uint32_t square_side_of(uint32_t slot_count) {
    return 1u << ((gsys_highest_bit(slot_count) + 1) / 2);
}

// The chunks that the window has to contain: the whole world if that fits, and otherwise the loaded ones.
static gsys_grid_rect chunks_to_contain(const gsys_grid *grid) {
    const grid_state *state = &grid->state;
    gsys_grid_rect world = state->shape.chunk_bounds;
    if (grid_rect_area(world) <= grid->chunk_cache.tags.count) return world;
    if (state->chunks.count == 0) return grid_rect_at(world.x0, world.y0);
    gsys_grid_rect extent = grid_rect_at(state->chunks.data[0].x, state->chunks.data[0].y);
    for (uint32_t i = 1; i < state->chunks.count; i++)
        extent = grid_rect_union(extent, grid_rect_at(state->chunks.data[i].x, state->chunks.data[i].y));
    return extent;
}

// Shapes the rectangle of slots to hold `extent`. It keeps its shape if possible, so that the chunks keep
// their slots. Otherwise both axes get some of the spare slots.
static void shape_slots(grid_window *window, gsys_grid_rect extent, uint32_t slot_count) {
    uint32_t width = (uint32_t)grid_rect_width(extent), height = (uint32_t)grid_rect_height(extent);
    if (width <= window->slot_columns && height <= window->slot_rows) return;
    window->slot_rows = (height + slot_count / width) / 2;
    window->slot_columns = slot_count / window->slot_rows;
}

// Enlarges `extent` as far as the slots and the axis tables allow, so that few new chunks fall outside it.
static void add_margins(grid_chunk_cache *cache, const grid_shape *shape) {
    gsys_grid_rect chunks = cache->extent;
    uint64_t width = grid_rect_width(chunks), height = grid_rect_height(chunks);
    uint64_t spare_per_axis = (cache->axis_tables.count / shape->edge - width - height) / 2;
    int64_t margin_x = (int64_t)GSYS_MIN(cache->window.slot_columns - width, spare_per_axis) / 2;
    int64_t margin_y = (int64_t)GSYS_MIN(cache->window.slot_rows - height, spare_per_axis) / 2;
    cache->extent = grid_rect_clamp(shape->chunk_bounds, chunks.x0 - margin_x, chunks.y0 - margin_y,
                                    chunks.x1 + margin_x, chunks.y1 + margin_y);
}

// Fills the table for the cells from `first` to `last` of an axis that has `slot_count` slots, each
// `slot_stride` after the one before.
static void fill_axis_table(uint32_t *table, const grid_shape *shape, int32_t first, int32_t last,
                            uint32_t slot_count, uint32_t slot_stride) {
    for (int64_t cell = first, chunk = grid_chunk_of(shape, first); cell <= last; chunk++) {
        uint32_t slot = (uint32_t)(chunk - INT32_MIN) % slot_count * slot_stride;
        for (int64_t end = GSYS_MIN((chunk + 1) * shape->edge - 1, last); cell <= end; cell++)
            *table++ = slot * (uint32_t)sizeof(gsys_grid_reader_entry);
    }
}

static void open_window(grid_chunk_cache *cache, const grid_shape *shape) {
    grid_window *window = &cache->window;
    shape_slots(window, cache->extent, cache->tags.count);
    add_margins(cache, shape);
    gsys_grid_rect cells = grid_rect_union(grid_chunk_cells(shape, cache->extent.x0, cache->extent.y0),
                                           grid_chunk_cells(shape, cache->extent.x1, cache->extent.y1));
    window->x0 = cells.x0;
    window->y0 = cells.y0;
    window->width = (uint32_t)grid_rect_width(cells);
    window->height = (uint32_t)grid_rect_height(cells);
    uint32_t *columns = cache->axis_tables.data, *rows = columns + window->width;
    fill_axis_table(columns, shape, cells.x0, cells.x1, window->slot_columns, 1);
    fill_axis_table(rows, shape, cells.y0, cells.y1, window->slot_rows, window->slot_columns);
    window->columns = columns;
    window->rows = rows;
}

static void update_readers(gsys_grid *grid) {
    grid_chunk_cache *cache = &grid->chunk_cache;
    const grid_window *window = &cache->window;
    for (uint32_t layer = 0; layer < grid->state.layer_count; layer++) {
        grid_cached_layer *cached = &cache->layers[layer];
        cached->default_bits = grid->state.layers[layer].default_bits;
        cached->type = grid->state.layers[layer].type;
        cached->reader = (gsys_grid_reader){.grid = grid,
                                            .entries = entries_of(cache, layer),
                                            .columns = window->columns,
                                            .rows = window->rows,
                                            .x0 = window->x0,
                                            .y0 = window->y0,
                                            .height = window->height,
                                            .edge = grid->state.shape.edge,
                                            .layer = layer};
        cached->reader.width_by_type[cached->type] = window->width;
    }
}

// Returns whether the chunks now map to other slots.
static bool move_window(gsys_grid *grid) {
    grid_chunk_cache *cache = &grid->chunk_cache;
    const grid_window old = cache->window;
    cache->extent = chunks_to_contain(grid);
    cache->may_regain_window = false;
    uint64_t axis_cells =
        (grid_rect_width(cache->extent) + grid_rect_height(cache->extent)) * grid->state.shape.edge;
    if (grid_rect_area(cache->extent) <= cache->tags.count && axis_cells <= cache->axis_tables.count) {
        open_window(cache, &grid->state.shape);
    } else {
        cache->window = (grid_window){0};
    }
    update_readers(grid);
    return cache->window.slot_columns != old.slot_columns || cache->window.slot_rows != old.slot_rows;
}

void gsys_grid_fit_window(gsys_grid *grid) {
    if (move_window(grid)) refill_slots(grid);
}

// ---- Following the loaded chunks ----

void gsys_grid_cache_chunk(gsys_grid *grid, uint32_t chunk_index) {
    grid_chunk_cache *cache = &grid->chunk_cache;
    const grid_chunk *chunk = &grid->state.chunks.data[chunk_index];
    gsys_grid_rect position = grid_rect_at(chunk->x, chunk->y);
    if (!grid_rect_contains(cache->extent, position)) {
        cache->extent = grid_rect_union(cache->extent, position);
        if (grid_has_window(cache)) gsys_grid_fit_window(grid);
    }
    write_slot(grid, chunk->x, chunk->y, chunk_index);
}

void gsys_grid_uncache_chunk(gsys_grid *grid, int32_t chunk_x, int32_t chunk_y) {
    grid_chunk_cache *cache = &grid->chunk_cache;
    gsys_grid_rect extent = cache->extent;
    bool is_at_edge =
        chunk_x == extent.x0 || chunk_x == extent.x1 || chunk_y == extent.y0 || chunk_y == extent.y1;
    cache->may_regain_window |= is_at_edge && !grid_has_window(cache);
    write_slot(grid, chunk_x, chunk_y, GSYS_NONE);
}

void gsys_grid_retry_uncached_chunks(gsys_grid *grid) {
    if (grid_has_window(&grid->chunk_cache)) return; // every chunk is cached
    uint32_t chunk_count = grid->state.chunks.count;
    for (uint32_t i = 0; i < GSYS_MIN(RETRIES_PER_UNLOAD, chunk_count); i++)
        gsys_grid_cache_chunk(grid, grid->chunk_cache.retry_cursor++ % chunk_count);
}

void gsys_grid_prepare_layer_cache(gsys_grid *grid, uint32_t layer) {
    empty_entries(grid, layer);
    update_readers(grid);
}

void gsys_grid_rebuild_cache(gsys_grid *grid) {
    grid_chunk_cache *cache = &grid->chunk_cache;
    GSYS_ASSERT(cache->tags.count > 0);
    uint32_t edge = grid->state.shape.edge;
    cache->mapping =
        (grid_cache_mapping){.bias = (((int64_t)1 << 31) + edge - 1) / edge * edge,
                             .reciprocal = (((uint64_t)1 << GRID_RECIPROCAL_BITS) + edge - 1) / edge,
                             .columns = square_side_of(cache->tags.count),
                             .mask = cache->tags.count - 1};
    cache->window = (grid_window){0};
    move_window(grid);
    refill_slots(grid);
}

// ---- Memory ----

static uint64_t axis_cells_needed(const grid_shape *shape, uint32_t slot_count) {
    gsys_grid_rect world = shape->chunk_bounds;
    uint64_t chunk_count = grid_rect_area(world) <= slot_count
                               ? grid_rect_width(world) + grid_rect_height(world)
                               : (uint64_t)SQUARE_SIDES_PER_WINDOW * square_side_of(slot_count);
    return chunk_count * shape->edge;
}

// No array ever shrinks, so each is enough for any earlier state that is brought back by restoring a
// checkpoint, or by failing to load a snapshot.
gsys_result gsys_grid_reserve_cache(gsys_grid *grid, uint64_t chunk_count, uint32_t layer_count) {
    grid_chunk_cache *cache = &grid->chunk_cache;
    const grid_shape *shape = &grid->state.shape;
    uint64_t slots_needed = GSYS_MIN(chunk_count + chunk_count / 2, grid_rect_area(shape->chunk_bounds));
    uint32_t slot_count = GSYS_MAX(cache->tags.count, 1);
    layer_count = GSYS_MAX(layer_count, cache->entries.count / slot_count);
    while (slot_count < GSYS_MIN(slots_needed, MAX_SLOTS)) slot_count *= 2;
    uint32_t entry_count = slot_count * layer_count;
    uint64_t axis_cells = GSYS_MAX(axis_cells_needed(shape, slot_count), cache->axis_tables.count);
    if (entry_count == cache->entries.count && axis_cells == cache->axis_tables.count) return GSYS_OK;

    gsys_env *env = &grid->base.env;
    gsys_result result = gsys_array_reserve(env, &cache->tags, slot_count);
    if (result == GSYS_OK) result = gsys_array_reserve(env, &cache->entries, entry_count);
    if (result == GSYS_OK) result = gsys_array_reserve(env, &cache->axis_tables, axis_cells);
    if (result == GSYS_OK) {
        cache->tags.count = slot_count;
        cache->entries.count = entry_count;
        cache->axis_tables.count = (uint32_t)axis_cells;
    }
    // The readers point into the arrays, and one of those may have moved even after a failure.
    if (cache->tags.count) gsys_grid_rebuild_cache(grid);
    return result;
}

void gsys_grid_free_cache(gsys_grid *grid) {
    gsys_array_free(&grid->base.env, &grid->chunk_cache.tags);
    gsys_array_free(&grid->base.env, &grid->chunk_cache.entries);
    gsys_array_free(&grid->base.env, &grid->chunk_cache.axis_tables);
}

// ---- Validation ----

#if GSYS_ASSERTS

static void validate_slot(const gsys_grid *grid, uint32_t slot) {
    const grid_chunk_cache *cache = &grid->chunk_cache;
    grid_cache_tag expected_tag = {.chunk_index = GSYS_NONE};
    const grid_cache_tag *tag = &cache->tags.data[slot];
    if (tag->width) {
        GSYS_ASSERT(tag->chunk_index < grid->state.chunks.count);
        const grid_chunk *chunk = &grid->state.chunks.data[tag->chunk_index];
        expected_tag = make_tag(&grid->state.shape, chunk->x, chunk->y, tag->chunk_index);
        GSYS_ASSERT(memcmp(tag, &expected_tag, sizeof *tag) == 0);
        GSYS_ASSERT(grid_tag_at(cache, grid_cache_offset(cache, tag->x0, tag->y0)) == tag);
    }
    for (uint32_t layer = 0; layer < grid->state.layer_count; layer++) {
        gsys_grid_reader_entry expected = make_entry(grid, layer, &expected_tag);
        GSYS_ASSERT(memcmp(&entries_of(cache, layer)[slot], &expected, sizeof expected) == 0);
    }
}

static void validate_reader(const gsys_grid *grid, uint32_t layer) {
    const grid_window *window = &grid->chunk_cache.window;
    const gsys_grid_reader *reader = &grid->chunk_cache.layers[layer].reader;
    GSYS_ASSERT(reader->grid == grid && reader->layer == layer && reader->edge == grid->state.shape.edge);
    GSYS_ASSERT(reader->entries == entries_of(&grid->chunk_cache, layer));
    GSYS_ASSERT(reader->columns == window->columns && reader->rows == window->rows);
    GSYS_ASSERT(reader->x0 == window->x0 && reader->y0 == window->y0 && reader->height == window->height);
    for (uint32_t type = 0; type < GSYS_COUNT_OF(reader->width_by_type); type++)
        GSYS_ASSERT(reader->width_by_type[type] ==
                    (type == grid->state.layers[layer].type ? window->width : 0));
}

static void validate_window(const gsys_grid *grid) {
    const grid_chunk_cache *cache = &grid->chunk_cache;
    const grid_window *window = &cache->window;
    GSYS_ASSERT((uint64_t)window->slot_columns * window->slot_rows <= cache->tags.count);
    GSYS_ASSERT(grid_rect_width(cache->extent) <= window->slot_columns);
    GSYS_ASSERT(grid_rect_height(cache->extent) <= window->slot_rows);
    GSYS_ASSERT((uint64_t)window->width + window->height <= cache->axis_tables.count);
    for (uint32_t chunk_index = 0; chunk_index < grid->state.chunks.count; chunk_index++) {
        const grid_chunk *chunk = &grid->state.chunks.data[chunk_index];
        gsys_grid_rect cells = grid_chunk_cells(&grid->state.shape, chunk->x, chunk->y);
        size_t offset = grid_window_offset(window, cells.x0, cells.y0);
        GSYS_ASSERT(offset == grid_window_offset(window, cells.x1, cells.y1));
        GSYS_ASSERT(grid_tag_at(cache, offset)->width &&
                    grid_tag_at(cache, offset)->chunk_index == chunk_index);
    }
}

void gsys_grid_validate_cache(const gsys_grid *grid) {
    const grid_chunk_cache *cache = &grid->chunk_cache;
    GSYS_ASSERT(cache->entries.count / cache->tags.count >= grid->state.layer_count);
    for (uint32_t slot = 0; slot < cache->tags.count; slot++) validate_slot(grid, slot);
    for (uint32_t layer = 0; layer < grid->state.layer_count; layer++) validate_reader(grid, layer);
    for (uint32_t chunk_index = 0; chunk_index < grid->state.chunks.count; chunk_index++) {
        const grid_chunk *chunk = &grid->state.chunks.data[chunk_index];
        GSYS_ASSERT(grid_rect_contains(cache->extent, grid_rect_at(chunk->x, chunk->y)));
    }
    if (grid_has_window(cache)) validate_window(grid);
}

#endif
