// Chunk streaming: keeping the chunks near the players loaded, and unloading the rest.
//
//     anchors.c        foci and pins, which say where chunks are needed
//     plan.c           chooses which chunks to load and to unload, within the limits on rate and memory
//     load_chunks.c    reads the chosen chunks from the store, or has them generated
//     generator.c      calls the host's generator
//     unload_chunks.c  unloads chunks, once the store has their changes
//
// Streaming is deterministic. Each load and each write is due at a fixed tick, and the update at that tick
// waits for the store if it has to. GSYS_GRID_WHEN_READY turns that waiting off.
#ifndef GSYS_GRID_STREAMING_H
#define GSYS_GRID_STREAMING_H

#include "core/containers/handle_pool.h"
#include "grid/rect_index.h"

// ---- State ----

typedef struct grid_load_request {
    uint64_t chunk_key;
    uint64_t due_tick; // when the chunk is inserted; after a failure, when it is tried again
    bool has_failed;
} grid_load_request;

// A batch of dirty chunks that is being written to the store. They stay loaded and dirty until it is
// complete.
typedef struct grid_pending_write {
    uint64_t revision; // the store revision that it creates
    uint64_t due_tick; // when it completes; after a failure, when it is tried again
    bool is_active, is_flush, has_failed;
} grid_pending_write;

typedef struct grid_stream_scalars {
    uint64_t now;
    uint64_t revision;                   // the store revision from which chunks are loaded
    uint64_t data_bytes;                 // the size of the host's data, over all loaded chunks
    uint32_t loads_begun, unloads_begun; // in this tick
    uint32_t dirty_count;
    uint32_t missing_count;   // chunks that an anchor needs, and that are not loaded
    uint64_t fill_retry_tick; // when to fill the unfilled layers again, after the generator has failed
    bool has_unfilled_layers; // if false, no chunk has any
    grid_pending_write pending_write;
    // The grid's `last_stamp` at the last change that a flush would store. Checkpoints hold it; snapshots do
    // not.
    uint64_t edit_stamp;
} grid_stream_scalars;

// ---- Errors ----

// An update carries on after the store or the generator fails, and returns the first such error at its end.
// The functions that take this struct record those errors in it, and themselves fail only for lack of memory.
typedef struct grid_first_error {
    gsys_result result;
    gsys_error *error; // the host's, or NULL
} grid_first_error;

static inline void grid_keep_first_error(grid_first_error *first_error, const gsys_error *cause) {
    GSYS_ASSERT(cause->result != GSYS_OK);
    if (first_error->result != GSYS_OK) return;
    first_error->result = cause->result;
    if (first_error->error) *first_error->error = *cause;
}

// The tick that is `ticks` from now, or UINT64_MAX if the sum would overflow.
static inline uint64_t grid_ticks_from_now(const grid_stream_scalars *stream, uint32_t ticks) {
    return stream->now + GSYS_MIN(ticks, UINT64_MAX - stream->now);
}

// ---- Anchors (anchors.c) ----

// An anchor keeps chunks loaded. It is a focus (a circle) or a pin (a rectangle).
typedef struct grid_anchor {
    gsys_grid_rect chunks; // a pin's chunks, or the one chunk that a focus is in
    uint32_t radius;       // of a focus, in chunks
    bool is_pin;
    bool needs_load; // its slot is in `needs_load_slots`; this stays true if the anchor is removed
} grid_anchor;

typedef struct grid_anchors {
    gsys_slots slots;
    GSYS_ARRAY(grid_anchor) by_slot;
    // Every anchor that needs a chunk which is not loaded, and perhaps others. It has capacity for every
    // slot.
    gsys_u32s needs_load_slots;
    grid_rect_index rect_index; // the chunks that each anchor may keep loaded
} grid_anchors;

// An anchor gives each chunk a rank, and a lower rank is a higher priority:
//
//     GRID_RANK_PINNED           under a pin: needed
//     below GRID_RANK_MARGIN     within a focus's radius, by squared distance: needed
//     from GRID_RANK_MARGIN on   in the margin around that radius: not needed, but kept if already loaded
//     GSYS_NONE                  neither needed nor kept
//
// The margin is hysteresis: without it, a focus that moved back and forth would load the same chunks
// repeatedly.
#define GRID_RANK_PINNED 0u
#define GRID_RANK_MARGIN 0x1000000u

uint32_t gsys_grid_anchor_rank(const grid_anchor *anchor, int32_t chunk_x, int32_t chunk_y);

// The lowest rank that any anchor gives a chunk.
uint32_t gsys_grid_best_rank(const gsys_grid *grid, int32_t chunk_x, int32_t chunk_y);

// A rectangle of chunks that contains all those to which the anchor gives a rank.
static inline gsys_grid_rect grid_anchor_extent(const grid_anchor *anchor, gsys_grid_rect chunk_bounds) {
    return grid_rect_inflate(anchor->chunks, anchor->is_pin ? 0 : anchor->radius + 1, chunk_bounds);
}

bool gsys_grid_anchor_is_within_limits(const grid_anchor *anchor);
gsys_result gsys_grid_reserve_anchors(gsys_env *env, grid_anchors *anchors, uint64_t slot_count);

// Puts an anchor in a live slot that is not in the spatial index.
void gsys_grid_insert_anchor(gsys_grid *grid, uint32_t slot, grid_anchor anchor);

// Sets `needs_load` on each anchor that needs a chunk which has just been unloaded.
void gsys_grid_mark_anchors_for_reload(gsys_grid *grid, int32_t chunk_x, int32_t chunk_y);

// ---- Planning (plan.c) ----

typedef struct grid_ranked_chunk {
    uint64_t chunk_key;
    uint32_t rank;
    uint32_t chunk_index; // GSYS_NONE if it is not loaded
} grid_ranked_chunk;

// The scratch memory for making a plan.
typedef struct grid_plan {
    GSYS_ARRAY(grid_ranked_chunk) chunks; // the missing chunks, and at the memory limit the loaded ones too
    gsys_map index_by_key;                // from a missing chunk's key to its index in `chunks`
    gsys_u32s load_order;                 // indices into `chunks`: those to load, best rank first
} grid_plan;

// A chunk's "charge" is the bytes that count against the memory limit. This is the charge of any chunk,
// without the host's data.
uint64_t gsys_grid_chunk_charge(const gsys_grid *grid);

// The charge of a chunk that is not loaded yet, with the host's data that the store holds for it.
uint64_t gsys_grid_load_charge(gsys_grid *grid, uint64_t chunk_key);

// The charge of all loaded chunks, with their data.
uint64_t gsys_grid_charged_bytes(const gsys_grid *grid);

// Does one update's streaming: plans, unloads and loads.
gsys_result gsys_grid_update_streaming(gsys_grid *grid, grid_first_error *first_error);

// ---- Loading (load_chunks.c) ----

// Completes the load requests that are due.
gsys_result gsys_grid_load_chunks(gsys_grid *grid, grid_first_error *first_error);

// ---- Unloading (unload_chunks.c) ----

// Lists a chunk for the next plan, which decides whether to unload it.
void gsys_grid_add_eviction_candidate(gsys_grid *grid, uint32_t chunk_index);

// Starts or cancels a chunk's leaving, and notifies the host and pathfinding. Capacity for one event must
// have been reserved.
void gsys_grid_set_leaving(gsys_grid *grid, uint32_t chunk_index, bool is_leaving);

// Takes the chunks whose leaving has been reported to the host, stores the dirty ones and unloads the clean
// ones.
gsys_result gsys_grid_unload_chunks(gsys_grid *grid, grid_first_error *first_error);

// ---- The generator (generator.c) ----

typedef struct grid_staged_chunk grid_staged_chunk;

// Chunks are staged and then generated in groups of about this many, which the host's workers share.
#define GRID_MAX_STAGED_CHUNKS 64

// Appends a chunk of default values to `staged_chunks`.
gsys_result gsys_grid_stage_chunk(gsys_grid *grid, uint64_t chunk_key);
void gsys_grid_clear_staged(gsys_grid *grid);

// Makes the layers of the last staged chunk dense, so that the generator can write to them.
gsys_result gsys_grid_prepare_for_generator(gsys_grid *grid);

// Generates each staged chunk of kind GSYS_GRID_EVENT_GENERATED that has not failed, and sets its `result`.
void gsys_grid_run_generator(gsys_grid *grid);

// Records an error, prefixed with the chunk's coordinates. A NULL `cause` means that the generator failed.
void gsys_grid_keep_chunk_error(const grid_staged_chunk *staged, const gsys_error *cause,
                                grid_first_error *first_error);

// These generate the unfilled layers of loaded chunks: in an update, while a snapshot is loaded, or before an
// edit. Only the last returns the generator's errors.
gsys_result gsys_grid_fill_layers_in_update(gsys_grid *grid, grid_first_error *first_error);
gsys_result gsys_grid_fill_layers_in_snapshot(gsys_grid *grid, uint32_t layers);
gsys_result gsys_grid_fill_layers_before_edit(gsys_grid *grid, uint32_t layer, gsys_grid_rect rect);

#if GSYS_ASSERTS
void gsys_grid_validate_streaming(const gsys_grid *grid);
#endif

#endif
