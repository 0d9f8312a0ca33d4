// The grid's layout, shared by its files.
//
// Loaded chunks lie packed in `chunks`, and a chunk's place there is its slot. Each layer has a plane for
// every slot. Unloading moves the last chunk into the gap, so a slot or a plane is good only until the grid
// next changes: key anything longer-lived by chunk coordinates.
//
// Change a chunk or a page only through grid_write_chunk or grid_write_page, or checkpoints will miss it.
//
// Heights and steepness are always up to date, and depend only on the loaded terrain and the obstacles.
#ifndef GSYS_GRID_STATE_H
#define GSYS_GRID_STATE_H

#include "areas.h"
#include "chunk_cache.h"
#include "core/containers/names.h"
#include "core/serial/instance.h"
#include "delta_checkpoint.h"
#include "grid/store/catalogue.h"
#include "read.h"

#include <gsys/grid_sight.h>

// ---- Layout ----

// One layer of one chunk.
typedef struct grid_plane {
    gsys_bytes cells; // edge * edge values, row by row; its count is 0 while all are `uniform`
    uint32_t uniform; // a value's bits, in the low bytes
} grid_plane;

typedef struct grid_layer {
    uint32_t type;
    uint32_t shift; // a value takes 1 << shift bytes
    uint32_t default_bits;
    GSYS_ARRAY(grid_plane) planes; // by slot
} grid_layer;

enum {
    GRID_DIRTY = 1,   // it differs from what the store or the generator would give
    GRID_WRITING = 2, // `outgoing` holds it as it is now
    GRID_LEAVING = 4,
    GRID_TOLD = 8, // the event that it is leaving has been published
    GRID_SAVED_FLAGS = 15,
    GRID_SUSPECT = 16,  // it is in `suspects`
    GRID_CHANGED = 32,  // it is in `changed`
    GRID_HASHED = 64,   // its `hash` is up to date
    GRID_CROWDED = 128, // nearer chunks fill the memory limit; set only while a plan is made
};

typedef struct grid_chunk {
    int32_t x, y;
    uint32_t flags;
    uint32_t changed_layers;  // since the last update
    uint32_t unfilled_layers; // that the generator has yet to fill; see generator.c
    uint64_t stamp; // new with each change to its planes or data, and never used again, even after a rollback
    uint64_t hash;  // of its contents
    gsys_bytes data; // the host's
} grid_chunk;

typedef struct grid_shape {
    uint32_t edge;
    uint32_t bounded;
    gsys_grid_rect bounds; // every cell, if not bounded
    uint32_t reciprocal;   // with `reciprocal_shift`, divides by the edge
    uint32_t reciprocal_shift;
    gsys_grid_rect chunk_bounds;
    double cell_size, origin_x, origin_y;
} grid_shape;

#define GRID_TILE_BITS 2
#define GRID_PAGE_BITS 8
#define GRID_TILE (1 << GRID_TILE_BITS)
#define GRID_PAGE (1 << GRID_PAGE_BITS)
#define GRID_PAGE_TILES (GRID_PAGE / GRID_TILE)
#define GRID_PAGE_ROW (GRID_PAGE_TILES + 1) // with the first tile of the next page
#define GRID_NO_CEILING INT16_MAX           // some of the tile is not loaded

typedef struct grid_page {
    uint64_t key;
    uint32_t users; // loaded chunks that touch it
    int16_t ceilings[GRID_PAGE_ROW * GRID_PAGE_ROW];
} grid_page;

typedef struct grid_sky {
    GSYS_ARRAY(grid_page) pages;
    gsys_map places;
} grid_sky;

#define GRID_JOURNAL_SIZE 256

typedef struct grid_obstacles {
    gsys_slots slots;
    GSYS_ARRAY(gsys_grid_box) boxes;
    gsys_bytes from_flush; // by slot: it came from the store, and the host has not added or changed it since
    uint32_t from_flush_count;
    grid_areas areas;
} grid_obstacles;

typedef struct grid_marker {
    gsys_grid_point point;
    uint64_t id;
    uint32_t first_end; // of the watches' ends that are this marker, as watch * 2 + end
} grid_marker;

typedef struct grid_watch_end {
    uint32_t marker, next, previous;
} grid_watch_end;

typedef struct grid_watch {
    grid_watch_end ends[2]; // the viewer and the target
    uint32_t range;
    bool sighted;
    bool is_clear; // as of its last test
    bool indexed;  // it is in `areas`: in range, and tested since anything that matters to it changed
    bool stale;    // its slot is in `stale`, which stays so if the watch is removed
} grid_watch;

typedef struct grid_watches {
    gsys_slots marker_slots, slots;
    GSYS_ARRAY(grid_marker) markers;
    GSYS_ARRAY(grid_watch) pairs;
    gsys_u32s stale; // has room for every slot
    grid_areas areas;
} grid_watches;

// A focus or a pin.
typedef struct grid_hold {
    gsys_grid_rect chunks; // a focus's is the one that it is in
    uint32_t radius;       // in chunks
    bool is_pin;
    bool hungry; // its slot is in `hungry`, which stays so if the hold is removed
} grid_hold;

typedef struct grid_holds {
    gsys_slots slots;
    GSYS_ARRAY(grid_hold) list;
    gsys_u32s hungry; // all that want a chunk which is not loaded, and perhaps more; has room for every slot
    grid_areas areas; // in chunks
} grid_holds;

// A chunk on its way in.
typedef struct grid_request {
    uint64_t chunk;
    uint64_t due;
    bool failed; // it is not tried again until it is due
} grid_request;

// Chunks on their way out. They stay loaded and dirty until the store has them.
typedef struct grid_outgoing {
    uint64_t revision; // that they make
    uint64_t due;
    bool active, is_flush, failed;
} grid_outgoing;

typedef struct grid_stream {
    uint64_t now;
    uint64_t revision;
    uint64_t data_bytes;        // the host's, in all loaded chunks
    uint32_t loads, departures; // begun in this tick
    uint32_t dirty_count, missing_count;
    uint64_t fill_due; // when unfilled layers are tried again, after the generator has failed
    bool has_unfilled; // some chunk may have unfilled layers
    grid_outgoing outgoing;
    // The grid's `last_stamp` at the last change that a flush would store. Only checkpoints hold it.
    uint64_t edit_stamp;
} grid_stream;

typedef GSYS_ARRAY(gsys_grid_event) grid_events;

typedef struct grid_state {
    grid_shape shape;
    uint32_t layer_count;
    grid_layer layers[GSYS_GRID_MAX_LAYERS];
    gsys_names layer_names; // ids are layer numbers
    GSYS_ARRAY(grid_chunk) chunks;
    gsys_map slots; // grid_key of a chunk -> its slot
    // Chunks' keys, each with room for every chunk: those changed since the last update, and those that are
    // leaving or may have to.
    gsys_u64s changed, suspects;
    grid_obstacles obstacles;
    grid_watches watches;
    grid_holds holds;
    grid_stream stream;
    GSYS_ARRAY(grid_request) requests;
    gsys_map requested;        // their chunks -> their places
    gsys_bytes outgoing_bytes; // chunks' records, end to end
    grid_events pending;       // for the next update to publish
    grid_events published;     // by the last update
    grid_sky sky;
    // The journal is logical state: it is saved and hashed, and comes back with a load or a checkpoint.
    uint64_t change_count;
    grid_change journal[GRID_JOURNAL_SIZE]; // change n is at n % GRID_JOURNAL_SIZE
} grid_state;

// A chunk before it is installed.
typedef struct grid_draft {
    int32_t x, y;
    uint32_t origin;          // GSYS_GRID_EVENT_LOADED or GSYS_GRID_EVENT_GENERATED
    uint32_t unfilled_layers; // those that its stored form lacks
    gsys_result result;
    grid_plane planes[GSYS_GRID_MAX_LAYERS];
    gsys_bytes data;
} grid_draft;

// A chunk that streaming ranks.
typedef struct grid_candidate {
    uint64_t chunk;
    uint32_t distance;
    uint32_t slot;
} grid_candidate;

// Blocks for planes of one value size, each holding the address of the next.
typedef struct grid_spares {
    void *first;
    uint32_t count;
    uint32_t reserved; // by the host
} grid_spares;

typedef struct grid_transfer grid_transfer;

struct gsys_grid {
    gsys_instance base;
    grid_state state;
    // Goes up when a load or a checkpoint replaces the state, the shape perhaps too. It is not logical state:
    // use it to drop caches, and never to decide a result.
    uint64_t restore_count;

    uint32_t flags; // the descriptor's, with GSYS_GRID_LOCKSTEP unless it has GSYS_GRID_WHEN_READY
    uint32_t chunks_per_tick, lockstep_delay;
    uint64_t memory_limit;
    gsys_grid_generate_fn *generate;
    void *user;
    grid_transfer *transfer; // NULL without a store

    grid_shortcuts shortcuts;
    uint64_t last_stamp;
    grid_written written;
    uint64_t sight_tests;
    grid_spares spares[3]; // by a layer's shift
    bool is_loading;       // a snapshot
    bool stalled;          // planning would do nothing, until a hold or a chunk changes
    bool jammed;           // the last plan found no room for a chunk that it should load

    // Scratch.
    GSYS_ARRAY(grid_draft) drafts;
    GSYS_ARRAY(grid_candidate) candidates;
    gsys_map candidate_places;
    gsys_u32s admitted; // candidates
    gsys_u32s listed;   // slots
    gsys_bytes outline_marks;
};

// ---- Finding cells ----

static inline uint64_t grid_key(int32_t x, int32_t y) {
    return (uint64_t)(uint32_t)y << 32 | (uint32_t)x;
}

// Floor division: cell -1 belongs to chunk -1, where C's `/` would say 0.
static inline int32_t grid_chunk_of(const grid_shape *shape, int32_t cell) {
    uint32_t sign = cell < 0 ? 0xFFFFFFFFu : 0;
    uint64_t product = (uint64_t)((uint32_t)cell ^ sign) * shape->reciprocal;
    return (int32_t)((uint32_t)(product >> shape->reciprocal_shift) ^ sign);
}

// A cell's row or column within its chunk.
static inline uint32_t grid_within(const grid_shape *shape, int32_t cell, int32_t chunk) {
    return (uint32_t)cell - (uint32_t)chunk * shape->edge;
}

// A chunk on the border has cells beyond the bounds, whose values mean nothing.
static inline bool grid_in_bounds(const grid_shape *shape, int64_t x, int64_t y) {
    return x >= shape->bounds.x0 && x <= shape->bounds.x1 && y >= shape->bounds.y0 && y <= shape->bounds.y1;
}

// A chunk's slot, or GSYS_NONE if it is not loaded.
static inline uint32_t grid_slot(const gsys_grid *grid, int32_t chunk_x, int32_t chunk_y) {
    return gsys_map_get(&grid->state.slots, grid_key(chunk_x, chunk_y));
}

// The slot of a cell's chunk, and the cell's `index` in its planes; GSYS_NONE if out of bounds or not loaded.
static inline uint32_t grid_locate(const gsys_grid *grid, int32_t x, int32_t y, uint32_t *index) {
    const grid_shape *shape = &grid->state.shape;
    int32_t chunk_x = grid_chunk_of(shape, x), chunk_y = grid_chunk_of(shape, y);
    *index = grid_within(shape, y, chunk_y) * shape->edge + grid_within(shape, x, chunk_x);
    return grid_in_bounds(shape, x, y) ? grid_slot(grid, chunk_x, chunk_y) : GSYS_NONE;
}

// The same for searches, to which a chunk that is leaving is not loaded.
static inline uint32_t grid_unless_leaving(const gsys_grid *grid, uint32_t slot) {
    return slot != GSYS_NONE && (grid->state.chunks.data[slot].flags & GRID_LEAVING) ? GSYS_NONE : slot;
}

static inline uint32_t grid_open_slot(const gsys_grid *grid, int32_t chunk_x, int32_t chunk_y) {
    return grid_unless_leaving(grid, grid_slot(grid, chunk_x, chunk_y));
}

// Where no obstacle stands, a chunk's height has no cells of its own, and is its terrain.
static inline const grid_plane *grid_plane_of(const gsys_grid *grid, uint32_t layer, uint32_t slot) {
    const grid_plane *plane = &grid->state.layers[layer].planes.data[slot];
    bool borrowed = layer == GSYS_GRID_HEIGHT && plane->cells.count == 0;
    return borrowed ? &grid->state.layers[GSYS_GRID_TERRAIN].planes.data[slot] : plane;
}

static inline uint32_t grid_bits(const grid_plane *plane, uint32_t shift, uint32_t index) {
    return plane->cells.count ? grid_load_bits(plane->cells.data, shift, index) : plane->uniform;
}

static inline int32_t grid_height(const gsys_grid *grid, uint32_t slot, uint32_t index) {
    return (int16_t)grid_bits(grid_plane_of(grid, GSYS_GRID_HEIGHT, slot), 1, index);
}

// ---- Obstacles ----

// The height of a box's roof over a cell with this terrain. It may be below the terrain.
static inline int32_t grid_top_of(const gsys_grid_box *box, int32_t terrain) {
    return box->flags & GSYS_GRID_ABOVE_GROUND ? GSYS_MIN(terrain + box->top, INT16_MAX) : box->top;
}

// ---- The journal ----

static inline const grid_change *grid_change_at(const gsys_grid *grid, uint64_t number) {
    return &grid->state.journal[number % GRID_JOURNAL_SIZE];
}

#endif
