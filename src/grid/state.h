// The grid's data: a tile map of several layers, cut into square chunks. internal.h has its functions.
//
//     grid/          cells, chunks, layers, heights, obstacles, outlines, snapshots and checkpoints
//     grid/sight/    line of sight, field of view, watches, and the max-height map that speeds them up
//     grid/stream/   choosing which chunks to load and unload, and doing so
//     grid/store/    keeping unloaded chunks in the host's key-value store
//
// The loaded chunks are packed in the array `chunks`, and each layer has a parallel array with the cells of
// each chunk. Unloading a chunk moves the last one into the gap, so a chunk index is valid only until the
// grid next changes. Anything that lives longer identifies a chunk by its key (see grid_pack_key).
//
// Change a chunk or a max-height page only through grid_chunk_for_write or grid_page_for_write. Otherwise
// checkpoints miss the change.
//
// Two different things are loaded: a chunk, by streaming (stream/), and a snapshot of the whole grid
// (load.c). A "stamp" is a value of the counter `last_stamp`, and records when something was written.
//
// The height and steepness layers are always up to date, and depend only on the loaded terrain and the
// obstacles.
#ifndef GSYS_GRID_STATE_H
#define GSYS_GRID_STATE_H

#include "chunk_cache.h"
#include "core/containers/names.h"
#include "core/serial/instance.h"
#include "delta_checkpoint.h"
#include "grid/sight/sight.h"
#include "grid/stream/streaming.h"
#include "read.h"

// ---- Layers ----

#define GRID_BUILT_IN_LAYERS 3 // terrain, height and steepness

// The layers that the grid computes, as a bit mask.
#define GRID_DERIVED_LAYERS (1u << GSYS_GRID_HEIGHT | 1u << GSYS_GRID_STEEPNESS)

// The size of a cell's value is given as a "shift": the value takes 1 << shift bytes.
#define GRID_SHIFT_COUNT 3  // for values of 1, 2 and 4 bytes
#define GRID_HEIGHT_SHIFT 1 // of all three built-in layers

// One layer of one chunk. It is either uniform (every cell has the same value, and there is no buffer) or
// dense (a buffer holds a value for each cell).
typedef struct grid_chunk_layer {
    gsys_bytes cells;      // edge * edge values, row by row; the count is 0 while the layer is uniform
    uint32_t uniform_bits; // the value of every cell while it is uniform, in the low bytes
} grid_chunk_layer;

typedef struct grid_layer {
    uint32_t type;
    uint32_t shift;
    uint32_t default_bits;
    GSYS_ARRAY(grid_chunk_layer) per_chunk; // by chunk index
} grid_layer;

// A free list of cell buffers of one size. Each free buffer starts with the address of the next.
typedef struct grid_buffer_pool {
    void *first;
    uint32_t count;
    uint32_t host_reserved_count; // set by gsys_grid_reserve; trimming leaves this many extra buffers
} grid_buffer_pool;

// ---- Chunks ----

enum {
    GRID_CHUNK_DIRTY = 1,            // it differs from what the store or the generator would give
    GRID_CHUNK_IN_PENDING_WRITE = 2, // the pending write holds its current contents
    GRID_CHUNK_LEAVING = 4,          // it is about to be unloaded
    GRID_CHUNK_LEAVING_REPORTED = 8, // its GSYS_GRID_EVENT_LEAVING has been published
    GRID_CHUNK_SAVED_FLAGS = 15,     // a snapshot holds the flags above, and not those below

    GRID_CHUNK_EVICTION_CANDIDATE = 16, // it is in `eviction_candidates`
    GRID_CHUNK_CHANGED = 32,            // it is in `changed_chunks`
    GRID_CHUNK_HASH_VALID = 64,         // its `hash` is up to date
    GRID_CHUNK_EVICTED_BY_LIMIT = 128,  // nearer chunks fill the memory limit; set only during planning
};

typedef struct grid_chunk {
    int32_t x, y; // in chunks
    uint32_t flags;
    uint32_t changed_layers;  // a bit for each layer that has changed since the last update
    uint32_t unfilled_layers; // a bit for each layer that the generator has yet to fill; see generator.c
    // Identifies these cells and data: it is renewed whenever they change, and is never reused, even after a
    // rollback. The chunk's entry in `write_stamps` differs, because a change of flags renews that too.
    uint64_t content_stamp;
    uint64_t hash;   // of the cells and the data
    gsys_bytes data; // the host's bytes, from gsys_grid_set_data
} grid_chunk;

// A chunk that is being read or generated, and is not part of the grid yet.
struct grid_staged_chunk {
    int32_t x, y;
    uint32_t event_kind;      // GSYS_GRID_EVENT_LOADED or GSYS_GRID_EVENT_GENERATED
    uint32_t unfilled_layers; // a bit for each layer that its serialized form lacks
    gsys_result result;       // of reading or generating it
    grid_chunk_layer layers[GSYS_GRID_MAX_LAYERS];
    gsys_bytes data;
};

// ---- Obstacles ----

typedef struct grid_obstacles {
    gsys_slots slots;
    GSYS_ARRAY(gsys_grid_box) boxes; // by slot
    // By slot: whether the obstacle came from the store's flush, and the host has not added it again or
    // changed it since.
    gsys_bytes is_from_flush;
    uint32_t from_flush_count;
    grid_rect_index rect_index;
} grid_obstacles;

// ---- The instance ----

#define GRID_JOURNAL_SIZE 256

typedef GSYS_ARRAY(gsys_grid_event) grid_events;

// Everything that loading a snapshot or restoring a checkpoint replaces.
typedef struct grid_state {
    grid_shape shape;
    uint32_t layer_count;
    grid_layer layers[GSYS_GRID_MAX_LAYERS];
    gsys_names layer_names; // a name's id is its layer's number

    GSYS_ARRAY(grid_chunk) chunks;
    gsys_map chunk_by_key; // from a chunk's key to its index
    // The keys of the chunks that have changed since the last update. It has capacity for every chunk.
    gsys_u64s changed_chunks;

    grid_obstacles obstacles;

    grid_watches watches;
    grid_max_heights max_heights;

    grid_anchors anchors;
    grid_stream_scalars stream;
    // The keys of the chunks that are leaving, or that may have to. It has capacity for every chunk.
    gsys_u64s eviction_candidates;
    GSYS_ARRAY(grid_load_request) load_requests;
    gsys_map request_by_chunk;      // from a chunk's key to its index in `load_requests`
    gsys_bytes pending_write_bytes; // the records of `stream.pending_write`, end to end

    grid_events pending_events;   // the next update publishes these
    grid_events published_events; // the last update published these

    // The journal is a ring buffer of the latest changes, from which pathfinding updates its caches (see
    // read.h). It is logical state: it is saved, hashed and restored.
    uint64_t change_count;
    grid_change journal[GRID_JOURNAL_SIZE]; // change number n is at index n % GRID_JOURNAL_SIZE
} grid_state;

typedef struct grid_store_io grid_store_io;

struct gsys_grid {
    gsys_instance base;
    grid_state state;
    // Increases whenever a snapshot or a checkpoint replaces the state, which may change the shape too. It is
    // not logical state: use it to drop caches, and never to decide a result.
    uint64_t restore_count;

    // Settings from the descriptor.
    uint32_t flags; // with GSYS_GRID_LOCKSTEP added, unless GSYS_GRID_WHEN_READY is set
    uint32_t chunks_per_tick, lockstep_delay;
    uint64_t memory_limit;
    gsys_grid_generate_fn *generate;
    void *user;

    grid_store_io *io; // NULL if the grid has no store
    grid_chunk_cache chunk_cache;
    grid_flat_heights flat_heights;
    uint64_t last_stamp; // a counter that only increases, and the source of every stamp
    grid_write_stamps write_stamps;
    uint64_t sight_tests;
    grid_buffer_pool buffer_pools[GRID_SHIFT_COUNT]; // by shift
    bool is_loading_snapshot;
    bool is_plan_idle;        // a new streaming plan would do nothing, until an anchor or a chunk changes
    bool is_stalled_by_limit; // the memory limit stopped the last plan's loads, and nothing will be freed

    // Scratch memory, kept so that a steady tick allocates nothing.
    GSYS_ARRAY(grid_staged_chunk) staged_chunks;
    grid_plan plan;
    gsys_u32s chunks_to_write; // chunk indices
    gsys_bytes outline_flags;
};

#endif
