// What the grid's files do for each other.
//
// Every change first reserves what it may need, spare blocks for planes included, and then cannot fail.
// So that taking something away never allocates:
//   - a chunk that an obstacle touches keeps cells for its height;
//   - one that an obstacle touches or borders keeps cells for its steepness, which otherwise lacks them only
//   when 0.
#ifndef GSYS_GRID_PARTS_H
#define GSYS_GRID_PARTS_H

#include "state.h"

#define GRID_BUILT_IN_LAYERS 3
#define GRID_HEIGHT_LAYERS (1u << GSYS_GRID_HEIGHT | 1u << GSYS_GRID_STEEPNESS)

static inline gsys_result grid_check_writable(const gsys_grid *grid) {
    if (!grid) return GSYS_ERR_ARGUMENT;
    return grid->base.busy ? GSYS_ERR_BUSY : GSYS_OK;
}

static inline bool grid_is_derived(uint32_t layer) {
    return layer == GSYS_GRID_HEIGHT || layer == GSYS_GRID_STEEPNESS;
}

// Whether a chunk that is not loaded can only be blank.
static inline bool grid_is_plain(const gsys_grid *grid) {
    return !grid->transfer && !grid->generate;
}

// Whether every chunk is always loaded.
static inline bool grid_is_resident(const gsys_grid *grid) {
    return grid_is_plain(grid) && grid->state.shape.bounded;
}

static inline gsys_grid_cell grid_unkey(uint64_t key) {
    return (gsys_grid_cell){(int32_t)(uint32_t)key, (int32_t)(uint32_t)(key >> 32)};
}

static inline gsys_grid_rect grid_rect_at(int32_t x, int32_t y) {
    return (gsys_grid_rect){x, y, x, y};
}

// The chunks under some cells.
static inline gsys_grid_rect grid_chunks_under(const grid_shape *shape, gsys_grid_rect rect) {
    return (gsys_grid_rect){grid_chunk_of(shape, rect.x0), grid_chunk_of(shape, rect.y0),
                            grid_chunk_of(shape, rect.x1), grid_chunk_of(shape, rect.y1)};
}

static inline bool grid_chunk_in_bounds(const grid_shape *shape, int32_t x, int32_t y) {
    return grid_rect_holds(shape->chunk_bounds, grid_rect_at(x, y));
}

// A chunk's cells that lie within the bounds.
gsys_grid_rect gsys_grid_cells_of(const grid_shape *shape, int32_t x, int32_t y);

static inline uint32_t grid_plane_bytes(const grid_shape *shape, uint32_t shift) {
    return shape->edge * shape->edge << shift;
}

static inline grid_plane *grid_own_plane(gsys_grid *grid, uint32_t layer, uint32_t slot) {
    return &grid->state.layers[layer].planes.data[slot];
}

static inline grid_chunk *grid_write_chunk(gsys_grid *grid, uint32_t slot) {
    grid_note_write(&grid->written.chunks, slot, ++grid->last_stamp);
    return &grid->state.chunks.data[slot];
}

static inline grid_page *grid_write_page(gsys_grid *grid, uint32_t place) {
    grid_note_write(&grid->written.pages, place, ++grid->last_stamp);
    return &grid->state.sky.pages.data[place];
}

// ---- Shape and layers (grid.c) ----

static inline uint32_t grid_shift_of(uint32_t type) {
    return GSYS_MIN(type / 2, 2);
}

static inline double grid_real(uint32_t type, uint32_t bits) {
    return type == GSYS_GRID_F32 ? (double)gsys_float_from_bits(bits) : (double)grid_number(type, bits);
}

// Whether a type of whole numbers holds a value, and as which bits.
static inline bool grid_type_holds(uint32_t type, int64_t value, uint32_t *bits) {
    *bits = (uint32_t)value & 0xFFFFFFFFu >> (32 - (8 << grid_shift_of(type)));
    return grid_number(type, *bits) == value;
}

// Checks a shape's edge, bounds, cell size and origin, and works out the rest.
gsys_result gsys_grid_finish_shape(grid_shape *shape);
gsys_result gsys_grid_add_layer(gsys_grid *grid, const char *name, uint32_t type, uint32_t default_bits);

// Checks that a host's rectangle is sound, within the bounds and not too large.
gsys_result gsys_grid_check_rect(const gsys_grid *grid, const gsys_grid_rect *rect);

// ---- A rectangle, a chunk at a time (chunks.c) ----
//
//     for (grid_piece piece = gsys_grid_pieces(grid, rect); gsys_grid_next_piece(grid, &piece);) ...

typedef struct grid_piece {
    gsys_grid_rect whole, chunks;
    int32_t chunk_x, chunk_y;
    uint32_t slot;        // GSYS_NONE if the chunk is not loaded
    gsys_grid_rect cells; // the part of `whole` in this chunk
    uint32_t first;       // the index of its first cell
    uint32_t width, height;
} grid_piece;

// `rect` lies within the bounds.
grid_piece gsys_grid_pieces(const gsys_grid *grid, gsys_grid_rect rect);
bool gsys_grid_next_piece(const gsys_grid *grid, grid_piece *piece);

// ---- Planes (planes.c) ----

// Enough for an edit at a corner, or for a chunk's arrival among its eight neighbours.
#define GRID_SPARES_KEPT 12

// Makes sure that `count` planes of this shift can be expanded.
gsys_result gsys_grid_spare_room(gsys_grid *grid, uint32_t shift, uint64_t count);

// Frees the spare blocks that steady use will not need, or all of them.
void gsys_grid_trim_spares(gsys_grid *grid);
void gsys_grid_free_spares(gsys_grid *grid);

// Gives a plane that has no block one for later use, and leaves it uniform.
gsys_result gsys_grid_give_block(gsys_grid *grid, grid_plane *plane, uint32_t shift);

// Gives a uniform plane cells of that value, from reserved room; or takes them away.
void gsys_grid_expand(gsys_grid *grid, grid_plane *plane, uint32_t shift);
void gsys_grid_flatten(gsys_grid *grid, grid_plane *plane, uint32_t shift, uint32_t bits);

// Whether all of a plane's cells hold one value.
bool gsys_grid_is_uniform(const grid_plane *plane, uint32_t shift);
void gsys_grid_flatten_if_uniform(gsys_grid *grid, grid_plane *plane, uint32_t shift);
void gsys_grid_fill_values(void *values, uint32_t shift, uint32_t bits, uint32_t count);

// ---- Shortcuts (shortcuts.c) ----

gsys_result gsys_grid_shortcut_room(gsys_grid *grid, uint64_t chunks, uint32_t layers);

// Link a chunk again whenever one of its planes moves, or gains or loses its cells.
void gsys_grid_link(gsys_grid *grid, uint32_t slot);
void gsys_grid_link_all(gsys_grid *grid);
void gsys_grid_unlink(gsys_grid *grid, const grid_chunk *chunk);
void gsys_grid_link_some(gsys_grid *grid); // after a chunk has gone, and perhaps freed a place

// Makes the shortcut to the heights round a cell within the bounds. It has no values if the cell is not
// loaded.
void gsys_grid_heights_by_map(const gsys_grid *grid, int32_t x, int32_t y, grid_shortcut *heights);

// The same from the table if it is there, or else made in `spare`.
static inline const grid_shortcut *grid_find_heights(const gsys_grid *grid, int32_t x, int32_t y,
                                                     grid_shortcut *spare) {
    const grid_shortcut *heights =
        &grid->shortcuts.tables[GSYS_GRID_HEIGHT][grid_place_of(&grid->shortcuts.wrap, x, y)];
    if (GSYS_LIKELY(grid_shortcut_leads_to(heights, x, y))) return heights;
    gsys_grid_heights_by_map(grid, x, y, spare);
    return spare;
}

// Returns whether the cell, which is within the bounds, is loaded.
static inline bool grid_height_at(const gsys_grid *grid, int32_t x, int32_t y, int32_t *height) {
    grid_shortcut spare;
    const grid_shortcut *heights = grid_find_heights(grid, x, y, &spare);
    if (!heights->values) return false;
    *height = (int16_t)grid_load_bits(heights->values, 1,
                                      grid_shortcut_index(heights, grid->state.shape.edge, x, y));
    return true;
}

static inline bool grid_height_of_point(const gsys_grid *grid, const gsys_grid_point *point,
                                        int32_t *height) {
    if (!grid_height_at(grid, point->x, point->y, height)) return false;
    *height = point->height + (point->flags & GSYS_GRID_ABSOLUTE ? 0 : *height);
    return true;
}

// ---- Chunks (chunks.c) ----

gsys_result gsys_grid_chunk_room(gsys_grid *grid, uint64_t more);

// A draft of defaults, which owns nothing yet.
void gsys_grid_start_draft(const gsys_grid *grid, grid_draft *draft, int32_t x, int32_t y);
void gsys_grid_discard_draft(gsys_grid *grid, grid_draft *draft);

// Moves a draft into the last slot. No event, journal, watch or ceiling hears of it until it is announced,
// which takes room for an event; until then gsys_grid_evict undoes it.
gsys_result gsys_grid_install(gsys_grid *grid, grid_draft *draft, uint32_t flags);
void gsys_grid_evict(gsys_grid *grid, uint32_t slot);
void gsys_grid_announce(gsys_grid *grid, uint32_t kind, int32_t chunk_x, int32_t chunk_y);

// Installs a blank chunk wherever `rect` has none.
gsys_result gsys_grid_install_blanks(gsys_grid *grid, gsys_grid_rect rect, uint32_t flags);

// Notes that some of a chunk's planes changed, or with no layers its data. Journal the change afterwards.
void gsys_grid_touch(gsys_grid *grid, uint32_t slot, uint32_t layers);
void gsys_grid_journal(gsys_grid *grid, gsys_grid_rect rect, uint32_t layers);

// The same as touching, for a change that the store need not have.
void gsys_grid_note_change(gsys_grid *grid, uint32_t slot, uint32_t layers);

// Starts a chunk's departure or calls it off, and tells the host and the searches. Takes room for an event.
void gsys_grid_set_leaving(gsys_grid *grid, uint32_t slot, bool is_leaving);

// Gives a chunk a new stamp and links it, after any change to how its planes are kept.
void gsys_grid_restamp(gsys_grid *grid, uint32_t slot);
void gsys_grid_rehash(gsys_grid *grid, uint32_t slot);
void gsys_grid_suspect(gsys_grid *grid, uint32_t slot);

// Reports, compacts and hashes the chunks that changed since the last update.
gsys_result gsys_grid_settle_changes(gsys_grid *grid);

// ---- Heights (heights.c) ----

static inline void grid_copy_heights(int16_t *out, const grid_plane *plane, uint32_t first, uint32_t count) {
    if (plane->cells.count) {
        memcpy(out, plane->cells.data + first * sizeof *out, count * sizeof *out);
    } else {
        gsys_grid_fill_values(out, 1, plane->uniform, count);
    }
}

// How many planes may expand if heights change in `rect`. `levelled` says that they all become one value.
uint64_t gsys_grid_steepness_needs(const gsys_grid *grid, gsys_grid_rect rect, bool levelled);

// Brings the height and steepness up to date after the terrain or the obstacles in `rect` have changed.
// It journals the change, as of those two and `layers`.
void gsys_grid_refresh_heights(gsys_grid *grid, gsys_grid_rect rect, uint32_t layers);

// The same after a chunk has come or gone. It touches nothing.
uint64_t gsys_grid_arrival_needs(const gsys_grid *grid, int32_t chunk_x, int32_t chunk_y);
void gsys_grid_refresh_chunk(gsys_grid *grid, int32_t chunk_x, int32_t chunk_y);

// Gives a chunk's height and steepness the cells that the obstacles now call for, and no needless ones.
void gsys_grid_fit_heights(gsys_grid *grid, uint32_t slot);

// ---- The sky (sky.c) ----

// A chunk with these cells needs room before it arrives.
gsys_result gsys_grid_sky_room(gsys_grid *grid, gsys_grid_rect cells);
void gsys_grid_count_sky_user(gsys_grid *grid, gsys_grid_rect cells, bool arrives);

// After the heights of `cells` have changed, loaded or unloaded.
void gsys_grid_refresh_sky(gsys_grid *grid, gsys_grid_rect cells);
void gsys_grid_refresh_whole_sky(gsys_grid *grid);

// ---- Obstacles and watches ----

void gsys_grid_visit_obstacles(gsys_visitor *visitor, grid_obstacles *obstacles);
void gsys_grid_write_obstacles(const gsys_grid *grid, gsys_writer *writer);
gsys_result gsys_grid_read_obstacles(gsys_grid *grid, gsys_reader *reader);

// All of them as a store's record, which is read into a grid that has none.
void gsys_grid_write_obstacle_record(const gsys_grid *grid, gsys_writer *writer);
gsys_result gsys_grid_read_obstacle_record(gsys_grid *grid, const gsys_bytes *record, gsys_error *error);

static inline bool grid_point_is_sound(const grid_shape *shape, const gsys_grid_point *point) {
    return grid_in_bounds(shape, point->x, point->y) && point->flags <= GSYS_GRID_ABSOLUTE &&
           point->height >= -GSYS_GRID_MAX_POINT_HEIGHT && point->height <= GSYS_GRID_MAX_POINT_HEIGHT;
}

// The points are sound, and at most GSYS_GRID_MAX_RAY apart.
gsys_grid_sight gsys_grid_trace(const gsys_grid *grid, const gsys_grid_point *from,
                                const gsys_grid_point *to);

// Has the watches whose lines may cross `cells`, which lie in one chunk, tested at the next update.
void gsys_grid_disturb_watches(gsys_grid *grid, gsys_grid_rect cells);
gsys_result gsys_grid_test_watches(gsys_grid *grid);
void gsys_grid_write_watches(const gsys_grid *grid, gsys_writer *writer);
gsys_result gsys_grid_read_watches(gsys_grid *grid, gsys_reader *reader);

// ---- Foci and pins (holds.c) ----

// How far a chunk is from a hold, as a rank: pinned chunks first, then those that a focus wants, then those
// that it only keeps. GSYS_NONE is beyond them all.
#define GRID_PINNED 0u
#define GRID_MARGIN 0x1000000u

uint32_t gsys_grid_hold_distance(const grid_hold *hold, int32_t chunk_x, int32_t chunk_y);
uint32_t gsys_grid_nearest_hold(const gsys_grid *grid, int32_t chunk_x, int32_t chunk_y);

// Makes the holds over a chunk that has gone look for it again.
void gsys_grid_starve_holds(gsys_grid *grid, int32_t chunk_x, int32_t chunk_y);
void gsys_grid_write_holds(const gsys_grid *grid, gsys_writer *writer);
gsys_result gsys_grid_read_holds(gsys_grid *grid, gsys_reader *reader);

// ---- Streaming (plan.c, arrivals.c, departures.c) ----

// What a chunk counts for against the memory limit, without the host's data.
uint64_t gsys_grid_chunk_charge(const gsys_grid *grid);

// The same with the data that the store has for it.
uint64_t gsys_grid_arrival_charge(gsys_grid *grid, uint64_t chunk);

// Works out the revision that some chunks' records make. Returns false if the bytes are not such records.
bool gsys_grid_revision_after(uint64_t parent, const gsys_bytes *records, uint64_t *revision);

static inline uint64_t grid_charged_bytes(const gsys_grid *grid) {
    return grid->state.chunks.count * gsys_grid_chunk_charge(grid) + grid->state.stream.data_bytes;
}

static inline uint64_t grid_ticks_from_now(const gsys_grid *grid, uint32_t ticks) {
    uint64_t now = grid->state.stream.now;
    return now + GSYS_MIN(ticks, UINT64_MAX - now);
}

static inline void grid_push_event(gsys_grid *grid, uint32_t kind, int32_t chunk_x, int32_t chunk_y,
                                   gsys_result result) {
    gsys_array_push(&grid->state.pending,
                    (gsys_grid_event){.kind = kind, .result = result, .chunk = {chunk_x, chunk_y}});
}

// The first failure of an update that goes on regardless.
typedef struct grid_trouble {
    gsys_result result;
    gsys_error *error;
} grid_trouble;

static inline void grid_note_trouble(grid_trouble *trouble, const gsys_error *cause) {
    if (trouble->result != GSYS_OK) return;
    trouble->result = cause->result;
    if (trouble->error) *trouble->error = *cause;
}

// Each fails only for want of memory.
gsys_result gsys_grid_stream(gsys_grid *grid, grid_trouble *trouble);
gsys_result gsys_grid_depart(gsys_grid *grid, grid_trouble *trouble);
gsys_result gsys_grid_arrive(gsys_grid *grid, grid_trouble *trouble);

// ---- The generator (generator.c) ----

#define GRID_DRAFTS_AT_ONCE 64

// Adds a draft of defaults to `drafts`; or gives one the cells that the generator writes to.
gsys_result gsys_grid_add_draft(gsys_grid *grid, uint64_t chunk);
gsys_result gsys_grid_expand_draft(gsys_grid *grid, grid_draft *draft);
void gsys_grid_discard_drafts(gsys_grid *grid);

// Generates the sound drafts whose origin is GSYS_GRID_EVENT_GENERATED. A failure stays in the draft.
void gsys_grid_run_generator(gsys_grid *grid);

// Notes a failure under its chunk's name: that of `cause`, or with NULL the generator's.
void gsys_grid_name_failure(const grid_draft *draft, const gsys_error *cause, grid_trouble *trouble);

// These fill the layers that loaded chunks lack. The first two fail only for want of memory.
gsys_result gsys_grid_fill_in_update(gsys_grid *grid, grid_trouble *trouble);
gsys_result gsys_grid_fill_in_load(gsys_grid *grid, uint32_t layers);
gsys_result gsys_grid_fill_before_edit(gsys_grid *grid, uint32_t layer, gsys_grid_rect rect);

// ---- Stored chunks (format.c) ----

// A chunk's cells and data as a snapshot holds them, which do not depend on how its planes are kept.
void gsys_grid_write_contents(const gsys_grid *grid, uint32_t slot, gsys_writer *writer);
uint64_t gsys_grid_hash_contents(const gsys_grid *grid, uint32_t slot);

// The layers that some stored contents have.
typedef struct grid_stored_layers {
    uint32_t count;
    uint32_t types[GSYS_GRID_MAX_LAYERS];
    uint32_t numbers[GSYS_GRID_MAX_LAYERS]; // in this grid, or GSYS_NONE
} grid_stored_layers;

// A bit for each of the grid's layers that they lack.
uint32_t gsys_grid_layers_lacking(const gsys_grid *grid, const grid_stored_layers *layers);

// Starts with the built-in layers, and reads how many of the host's follow. Then match each of those.
uint32_t gsys_grid_begin_layers(grid_stored_layers *layers, gsys_reader *reader);
gsys_result gsys_grid_match_layer(const gsys_grid *grid, grid_stored_layers *layers, const char *name,
                                  uint32_t type, gsys_reader *reader);

gsys_result gsys_grid_read_contents(gsys_grid *grid, const grid_stored_layers *layers, grid_draft *draft,
                                    gsys_reader *reader);
uint64_t gsys_grid_record_size(const gsys_grid *grid, uint32_t slot);
void gsys_grid_append_record(const gsys_grid *grid, uint32_t slot, gsys_bytes *bytes); // into reserved room
gsys_result gsys_grid_read_record(gsys_grid *grid, const gsys_bytes *record, grid_draft *draft,
                                  gsys_error *error);

// ---- Snapshots (save.c) ----

extern const gsys_module gsys_grid_module;

#endif
