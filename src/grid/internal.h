// The functions that the files in this folder share with each other and with the three subfolders.
//
// Every change first reserves all that it may need, cell buffers included, and after that cannot fail. Two
// invariants make sure that removing an obstacle or a chunk never allocates:
//   - A chunk that an obstacle overlaps has a dense height layer.
//   - A chunk that an obstacle overlaps or borders has a dense steepness layer. Any other chunk's steepness
//     layer is uniform only if it is all 0.
#ifndef GSYS_GRID_INTERNAL_H
#define GSYS_GRID_INTERNAL_H

#include "state.h"

// ---- Checks, and the kinds of grid ----

// `busy` is above 0 while the grid is calling the host's generator, store or runner, which must not change
// it.
static inline gsys_result grid_check_writable(const gsys_grid *grid) {
    if (!grid) return GSYS_ERR_ARGUMENT;
    return grid->base.busy ? GSYS_ERR_BUSY : GSYS_OK;
}

// Whether chunks come from a store or a generator. In any other grid, a chunk that is not loaded is blank.
static inline bool grid_is_streamed(const gsys_grid *grid) {
    return grid->io || grid->generate;
}

// Whether the grid creates all of its chunks at the start, and never unloads any.
static inline bool grid_is_always_loaded(const gsys_grid *grid) {
    return !grid_is_streamed(grid) && grid->state.shape.is_bounded;
}

// ---- Finding chunks and cells ----

// Returns the chunk's index, or GSYS_NONE if it is not loaded.
static inline uint32_t grid_find_chunk(const gsys_grid *grid, int32_t chunk_x, int32_t chunk_y) {
    return gsys_map_get(&grid->state.chunk_by_key, grid_pack_key(chunk_x, chunk_y));
}

// Returns the index of a chunk that must be loaded.
static inline uint32_t grid_loaded_chunk(const gsys_grid *grid, uint64_t chunk_key) {
    uint32_t chunk_index = gsys_map_get(&grid->state.chunk_by_key, chunk_key);
    GSYS_ASSERT(chunk_index != GSYS_NONE);
    return chunk_index;
}

// Returns the index of a cell's chunk, or GSYS_NONE if the cell is out of bounds or not loaded.
static inline uint32_t grid_find_cell(const gsys_grid *grid, int32_t x, int32_t y, uint32_t *cell_index) {
    const grid_shape *shape = &grid->state.shape;
    int32_t chunk_x = grid_chunk_of(shape, x), chunk_y = grid_chunk_of(shape, y);
    *cell_index = grid_cell_index(shape, x, y, chunk_x, chunk_y);
    return grid_in_bounds(shape, x, y) ? grid_find_chunk(grid, chunk_x, chunk_y) : GSYS_NONE;
}

// Returns false for GSYS_NONE.
static inline bool grid_chunk_is_leaving(const gsys_grid *grid, uint32_t chunk_index) {
    return chunk_index != GSYS_NONE && (grid->state.chunks.data[chunk_index].flags & GRID_CHUNK_LEAVING);
}

// These two stamp the chunk or the page as written, so that checkpoints copy it.
static inline grid_chunk *grid_chunk_for_write(gsys_grid *grid, uint32_t chunk_index) {
    GSYS_ASSERT(chunk_index < grid->state.chunks.count);
    grid_set_stamp(&grid->write_stamps.chunks, chunk_index, ++grid->last_stamp);
    return &grid->state.chunks.data[chunk_index];
}

static inline grid_max_height_page *grid_page_for_write(gsys_grid *grid, uint32_t page_index) {
    GSYS_ASSERT(page_index < grid->state.max_heights.pages.count);
    grid_set_stamp(&grid->write_stamps.pages, page_index, ++grid->last_stamp);
    return &grid->state.max_heights.pages.data[page_index];
}

// ---- Splitting a rectangle by chunks (chunks.c) ----
//
//     for (grid_subrect subrect = gsys_grid_split_rect(grid, rect); gsys_grid_next_subrect(grid, &subrect);)

// The part of a rectangle that lies in one chunk.
typedef struct grid_subrect {
    gsys_grid_rect whole;  // the rectangle that is being split
    gsys_grid_rect chunks; // the chunks that `whole` overlaps
    int32_t chunk_x, chunk_y;
    uint32_t chunk_index;      // GSYS_NONE if the chunk is not loaded
    gsys_grid_rect cells;      // the part of `whole` in this chunk
    uint32_t first_cell_index; // of the low corner of `cells`, in the chunk
    uint32_t width, height;    // of `cells`
} grid_subrect;

// `rect` must lie within the bounds.
grid_subrect gsys_grid_split_rect(const gsys_grid *grid, gsys_grid_rect rect);
bool gsys_grid_next_subrect(const gsys_grid *grid, grid_subrect *subrect);

// ---- Reading cells (cells.c) ----

// These two give the address of a cell's value, or NULL if the cell is out of bounds or not loaded.
const void *gsys_grid_find_uncached_value(const gsys_grid *grid, uint32_t layer, int32_t x, int32_t y);

static GSYS_ALWAYS_INLINE const void *grid_find_value(const gsys_grid *grid, uint32_t layer, uint32_t shift,
                                                      int32_t x, int32_t y) {
    const gsys_grid_reader_entry *entry;
    if (GSYS_UNLIKELY(!grid_find_entry(&grid->chunk_cache, layer, x, y, &entry)))
        return gsys_grid_find_uncached_value(grid, layer, x, y);
    return (const uint8_t *)entry->values + (grid_value_index(entry, grid->state.shape.edge, x, y) << shift);
}

// Checks the arguments of a copy between a rectangle and an array. A stride of 0 becomes the size of a row.
gsys_result gsys_grid_check_host_array(const gsys_grid *grid, uint32_t layer, const gsys_grid_rect *rect,
                                       const void *values, uint64_t *row_stride);

// The byte offset of a subrect's first cell, in an array that holds the whole rectangle.
static inline size_t grid_offset_in_host_array(const grid_subrect *subrect, uint32_t shift,
                                               uint64_t row_stride) {
    uint64_t column = (uint64_t)((int64_t)subrect->cells.x0 - subrect->whole.x0);
    uint64_t row = (uint64_t)((int64_t)subrect->cells.y0 - subrect->whole.y0);
    return (size_t)(row * row_stride + (column << shift));
}

// ---- Layers and their types (layers.c) ----

gsys_result gsys_grid_add_layer(gsys_grid *grid, const char *name, uint32_t type, uint32_t default_bits);

// These two return false for a NULL grid.
static inline bool grid_has_integer_layer(const gsys_grid *grid, uint32_t layer) {
    return grid && layer < grid->state.layer_count && grid->state.layers[layer].type != GSYS_GRID_F32;
}

static inline bool grid_has_float_layer(const gsys_grid *grid, uint32_t layer) {
    return grid && layer < grid->state.layer_count && grid->state.layers[layer].type == GSYS_GRID_F32;
}

static inline bool grid_is_derived_layer(uint32_t layer) {
    return layer == GSYS_GRID_HEIGHT || layer == GSYS_GRID_STEEPNESS;
}

// The integer types are numbered in pairs, from 8 bits to 32, and the float follows them.
static inline uint32_t grid_shift_of_type(uint32_t type) {
    return GSYS_MIN(type / 2, 2);
}

static inline double grid_bits_to_double(uint32_t type, uint32_t bits) {
    if (type == GSYS_GRID_F32) return (double)gsys_float_from_bits(bits);
    return (double)grid_bits_to_integer(type, bits);
}

// Returns false if the integer type cannot represent the value.
static inline bool grid_integer_to_bits(uint32_t type, int64_t value, uint32_t *bits) {
    static const int32_t lowest[] = {0, INT8_MIN, 0, INT16_MIN, 0, INT32_MIN};
    static const uint32_t masks[] = {UINT8_MAX, UINT8_MAX, UINT16_MAX, UINT16_MAX, UINT32_MAX, UINT32_MAX};
    GSYS_ASSERT(type < GSYS_COUNT_OF(masks));
    *bits = (uint32_t)value & masks[type];
    return (uint64_t)value - (uint64_t)lowest[type] <= masks[type];
}

// ---- One layer of one chunk (chunk_layers.c) ----

// A chunk's layer as it is kept. To read a layer that may be the height, use grid_effective_layer.
static inline grid_chunk_layer *grid_raw_layer(const gsys_grid *grid, uint32_t layer, uint32_t chunk_index) {
    GSYS_ASSERT(layer < grid->state.layer_count && chunk_index < grid->state.chunks.count);
    return &grid->state.layers[layer].per_chunk.data[chunk_index];
}

static inline bool grid_is_dense(const grid_chunk_layer *chunk_layer) {
    return chunk_layer->cells.count != 0;
}

// A chunk's layer for reading. A chunk without obstacles keeps no heights, and uses its terrain instead.
static inline const grid_chunk_layer *grid_effective_layer(const gsys_grid *grid, uint32_t layer,
                                                           uint32_t chunk_index) {
    const grid_chunk_layer *chunk_layer = grid_raw_layer(grid, layer, chunk_index);
    bool uses_terrain = layer == GSYS_GRID_HEIGHT && !grid_is_dense(chunk_layer);
    return uses_terrain ? grid_raw_layer(grid, GSYS_GRID_TERRAIN, chunk_index) : chunk_layer;
}

static inline uint32_t grid_cell_bits(const grid_chunk_layer *chunk_layer, uint32_t shift,
                                      uint32_t cell_index) {
    if (!grid_is_dense(chunk_layer)) return chunk_layer->uniform_bits;
    GSYS_ASSERT(cell_index < chunk_layer->cells.count >> shift);
    return grid_bits_at(chunk_layer->cells.data, shift, cell_index);
}

// The bytes in a dense layer's buffer.
static inline uint32_t grid_buffer_size(const grid_shape *shape, uint32_t shift) {
    return (shape->edge * shape->edge) << shift;
}

// Trimming leaves this many buffers in each pool: enough for an edit at a corner of four chunks, or for
// loading a chunk among its eight neighbours.
#define GRID_MIN_POOLED_BUFFERS 12

// Fills the pool to at least `count` buffers, so that as many layers can be made dense.
gsys_result gsys_grid_reserve_buffers(gsys_grid *grid, uint32_t shift, uint64_t count);

// Frees the pooled buffers that steady use will not need.
void gsys_grid_trim_buffer_pools(gsys_grid *grid);
void gsys_grid_free_buffer_pools(gsys_grid *grid);

// Attaches a buffer to a layer that has none, for later use. The layer stays uniform.
gsys_result gsys_grid_attach_buffer(gsys_grid *grid, grid_chunk_layer *chunk_layer, uint32_t shift);

// Makes a layer dense without changing its values. A buffer must have been reserved.
void gsys_grid_make_dense(gsys_grid *grid, grid_chunk_layer *chunk_layer, uint32_t shift);

// Sets every cell to `bits`, and returns the layer's buffer to the pool.
void gsys_grid_make_uniform(gsys_grid *grid, grid_chunk_layer *chunk_layer, uint32_t shift, uint32_t bits);

// Whether all cells are equal. That is true of every uniform layer, and may be true of a dense one.
bool gsys_grid_has_one_value(const grid_chunk_layer *chunk_layer, uint32_t shift);

// Makes a layer uniform if all of its cells are equal.
void gsys_grid_compact_layer(gsys_grid *grid, grid_chunk_layer *chunk_layer, uint32_t shift);

// Writes `count` copies of a value to an array.
void gsys_grid_fill_values(void *values, uint32_t shift, uint32_t bits, uint32_t count);

// ---- Inserting and removing chunks (chunks.c) ----

gsys_result gsys_grid_reserve_extra_chunks(gsys_grid *grid, uint64_t extra);

// Starts a staged chunk with the layers' defaults. It owns no memory yet.
void gsys_grid_init_staged(const gsys_grid *grid, grid_staged_chunk *staged, int32_t x, int32_t y);
void gsys_grid_free_staged(gsys_grid *grid, grid_staged_chunk *staged);

// Moves a staged chunk to the end of `chunks`. Until gsys_grid_report_load_or_unload is called,
// gsys_grid_remove_chunk undoes this without trace.
gsys_result gsys_grid_insert_chunk(gsys_grid *grid, grid_staged_chunk *staged, uint32_t flags);
void gsys_grid_remove_chunk(gsys_grid *grid, uint32_t chunk_index);

// Inserts a chunk of default values wherever the cells of `rect` are not loaded.
gsys_result gsys_grid_insert_blank_chunks(gsys_grid *grid, gsys_grid_rect rect, uint32_t flags);

// Follows an insertion or a removal: adds the event, and updates the max-height map, the watches and the
// journal. Capacity for one event must have been reserved.
void gsys_grid_report_load_or_unload(gsys_grid *grid, uint32_t event_kind, int32_t chunk_x, int32_t chunk_y);

// Capacity for the event must have been reserved.
static inline void grid_push_event(gsys_grid *grid, uint32_t kind, int32_t chunk_x, int32_t chunk_y,
                                   gsys_result result) {
    gsys_array_push(&grid->state.pending_events,
                    (gsys_grid_event){.kind = kind, .result = result, .chunk = {chunk_x, chunk_y}});
}

// ---- Tracking changes (changes.c) ----
//
// Wherever a parameter is called `layers`, it is a mask with a bit for each layer.

static inline void grid_add_to_changed_chunks(gsys_grid *grid, grid_chunk *chunk, uint32_t layers) {
    chunk->content_stamp = grid->last_stamp;
    if (GSYS_UNLIKELY(!(chunk->flags & GRID_CHUNK_CHANGED)))
        gsys_array_push(&grid->state.changed_chunks, grid_pack_key(chunk->x, chunk->y));
    chunk->flags |= GRID_CHUNK_CHANGED;
    chunk->changed_layers |= layers;
}

// Marks some of a chunk's layers as changed. If `layers` is 0, the host's data has changed. The chunk
// becomes dirty, unless only derived layers changed. The caller adds the change to the journal.
static GSYS_ALWAYS_INLINE void grid_mark_edited(gsys_grid *grid, uint32_t chunk_index, uint32_t layers) {
    grid_chunk *chunk = grid_chunk_for_write(grid, chunk_index);
    bool is_host_data = layers == 0;
    if (is_host_data || (layers & ~GRID_DERIVED_LAYERS)) {
        grid->state.stream.edit_stamp = grid->last_stamp;
        if (!(chunk->flags & GRID_CHUNK_DIRTY)) grid->state.stream.dirty_count++;
        chunk->flags |= GRID_CHUNK_DIRTY;
        chunk->flags &= ~(uint32_t)(GRID_CHUNK_IN_PENDING_WRITE | GRID_CHUNK_HASH_VALID);
    }
    grid_add_to_changed_chunks(grid, chunk, layers);
}

// The same for layers that the generator has filled, which do not make the chunk dirty.
void gsys_grid_mark_generated(gsys_grid *grid, uint32_t chunk_index, uint32_t layers);

static inline void grid_add_to_journal(gsys_grid *grid, gsys_grid_rect rect, uint32_t layers) {
    GSYS_ASSERT(grid_rect_is_valid(rect) && grid_rect_contains(grid->state.shape.bounds, rect));
    grid->state.journal[grid->state.change_count++ % GRID_JOURNAL_SIZE] = (grid_change){rect, layers};
}

// Gives a chunk a new content stamp and updates its cache entries. Call it after one of its layers has become
// dense or uniform.
void gsys_grid_restamp_and_cache(gsys_grid *grid, uint32_t chunk_index);
void gsys_grid_rehash_chunk(gsys_grid *grid, uint32_t chunk_index);

// For each chunk that has changed since the last update: adds its event, compacts its layers and hashes it.
gsys_result gsys_grid_report_changes(gsys_grid *grid);

static inline const grid_change *grid_change_at(const gsys_grid *grid, uint64_t number) {
    GSYS_ASSERT(number < grid->state.change_count && grid->state.change_count - number <= GRID_JOURNAL_SIZE);
    return &grid->state.journal[number % GRID_JOURNAL_SIZE];
}

// The number of the oldest change that the journal still holds.
static inline uint64_t grid_oldest_change(const grid_state *state) {
    return state->change_count - GSYS_MIN(state->change_count, GRID_JOURNAL_SIZE);
}

// ---- Height and steepness (heights.c) ----

// Reads a cell of the terrain layer or the height layer.
static inline int16_t grid_height_in(const grid_chunk_layer *heights, uint32_t cell_index) {
    return (int16_t)grid_cell_bits(heights, GRID_HEIGHT_SHIFT, cell_index);
}

static inline void grid_copy_heights(int16_t *out, const grid_chunk_layer *heights, uint32_t first_cell_index,
                                     uint32_t count) {
    if (grid_is_dense(heights)) {
        memcpy(out, heights->cells.data + first_cell_index * sizeof *out, count * sizeof *out);
    } else {
        gsys_grid_fill_values(out, GRID_HEIGHT_SHIFT, heights->uniform_bits, count);
    }
}

// Fills `entry` with the heights of the chunk that contains a cell, which must be within the bounds, and
// returns it. Its `values` is NULL if the chunk is not loaded.
static inline const grid_cache_entry *grid_find_heights(const gsys_grid *grid, int32_t x, int32_t y,
                                                        grid_cache_entry *entry) {
    *entry = grid_cache_probe(&grid->chunk_cache, GSYS_GRID_HEIGHT, x, y);
    if (GSYS_UNLIKELY(!grid_entry_contains(entry, x, y))) *entry = gsys_grid_build_height_entry(grid, x, y);
    return entry;
}

// Reads the height of a cell. Returns false if the cell is not loaded.
static inline bool grid_height_at(const gsys_grid *grid, int32_t x, int32_t y, int32_t *height) {
    const void *address = grid_find_value(grid, GSYS_GRID_HEIGHT, GRID_HEIGHT_SHIFT, x, y);
    if (!address) return false;
    *height = (int16_t)grid_bits_at(address, GRID_HEIGHT_SHIFT, 0);
    return true;
}

// Gives a point's absolute height. Returns false if its cell is not loaded.
static inline bool grid_height_of_point(const gsys_grid *grid, const gsys_grid_point *point,
                                        int32_t *height) {
    if (!grid_height_at(grid, point->x, point->y, height)) return false;
    *height = point->height + (point->flags & GSYS_GRID_ABSOLUTE ? 0 : *height);
    return true;
}

// How many steepness layers may have to become dense if the heights in `rect` change. `is_fill` means that
// all of those heights get the same value.
uint64_t gsys_grid_count_steepness_buffers(const gsys_grid *grid, gsys_grid_rect rect, bool is_fill);

// How many height and steepness layers may have to become dense when a chunk is inserted.
uint64_t gsys_grid_count_insertion_buffers(const gsys_grid *grid, int32_t chunk_x, int32_t chunk_y);

// Recomputes the height and the steepness after the terrain or the obstacles in `rect` have changed. The
// journal gets one change, for those two layers and `other_layers`.
void gsys_grid_refresh_heights(gsys_grid *grid, gsys_grid_rect rect, uint32_t other_layers);

// Recomputes them after a chunk has been inserted or removed. This is not recorded as an edit.
void gsys_grid_refresh_heights_at_chunk(gsys_grid *grid, int32_t chunk_x, int32_t chunk_y);

// Makes a chunk's height and steepness layers dense or uniform, as the invariants at the top require.
void gsys_grid_fit_height_buffers(gsys_grid *grid, uint32_t chunk_index);

// ---- Obstacles (obstacles.c) ----

// The height of a box's roof over a cell with this terrain. It may be below the terrain.
static inline int32_t grid_roof_height(const gsys_grid_box *box, int32_t terrain) {
    return box->flags & GSYS_GRID_ABOVE_GROUND ? GSYS_MIN(terrain + box->top, INT16_MAX) : box->top;
}

static inline bool grid_has_obstacle(const gsys_grid *grid, gsys_grid_rect cells) {
    grid_rect_query query = grid_query_rects(&grid->state.obstacles.rect_index, cells);
    return gsys_grid_next_rect(&query) != GSYS_NONE;
}

gsys_result gsys_grid_check_box(const gsys_grid *grid, const gsys_grid_box *box);
gsys_result gsys_grid_reserve_obstacles(gsys_grid *grid, uint64_t slot_count);

// ---- Serialization (save.c, load.c) ----

extern const gsys_module gsys_grid_module;

// The flags of a serialized pending write.
enum {
    GRID_SAVED_WRITE_ACTIVE = 1,
    GRID_SAVED_WRITE_FLUSH = 2,
    GRID_SAVED_WRITE_FAILED = 4
};

void gsys_grid_visit_obstacles(gsys_visitor *visitor, grid_obstacles *obstacles);

// The obstacles' slots and boxes, which both a snapshot and a flush hold. They are read into a grid that has
// no obstacles and no loaded chunks.
void gsys_grid_write_boxes(const grid_obstacles *obstacles, gsys_writer *writer);
gsys_result gsys_grid_read_boxes(gsys_grid *grid, bool is_flush, gsys_reader *reader);

// Deserializes a snapshot into `staged_state`. It is the module's `prepare` hook.
gsys_result gsys_grid_read_snapshot(gsys_instance *instance, void *staged_state, gsys_reader *reader);

// Reads the grid's section of a snapshot only as far as the store revision that it refers to.
uint64_t gsys_grid_read_saved_revision(gsys_reader *reader);

// ---- Validation (validate.c, and one in each subfolder) ----

#if GSYS_ASSERTS
void gsys_grid_validate(const gsys_instance *instance);
#endif

#endif
