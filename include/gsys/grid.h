// The grid: a game's map as layers of cells, kept in square chunks that can stream in and out.
//
// Cells have any 32-bit coordinates. A chunk is either loaded or not, and every query tells which.
//
//   With bounds, and no store or generator    Every chunk is loaded, from creation on.
//   With none of the three                    A chunk comes into being when it is first written to.
//   With a store or a generator               Chunks load around foci and pins, and unload elsewhere.
//
// A cell outside the bounds gives GSYS_ERR_ARGUMENT, and one that is not loaded GSYS_ERR_NOT_LOADED.
// Edits take effect at once. See also grid_sight.h, grid_path.h and grid_store.h.
#ifndef GSYS_GRID_H
#define GSYS_GRID_H

#include "snapshot.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct gsys_grid gsys_grid;

/// This struct never grows.
typedef struct gsys_grid_cell {
    int32_t x, y;
} gsys_grid_cell;

/// The cells from (x0, y0) to (x1, y1), both included. x0 <= x1 and y0 <= y1. This struct never grows.
typedef struct gsys_grid_rect {
    int32_t x0, y0, x1, y1;
} gsys_grid_rect;

#define GSYS_GRID_MIN_EDGE 4
#define GSYS_GRID_MAX_EDGE 256
#define GSYS_GRID_MAX_LAYERS 32        ///< Counting the three that every grid has.
#define GSYS_GRID_MAX_CHUNKS 4194304   ///< Loaded at once, or covered by one rectangle.
#define GSYS_GRID_MAX_DATA 67108864    ///< The host's bytes in one chunk.
#define GSYS_GRID_MAX_FOCUS_CHUNKS 256 ///< A focus's radius, and half a pin's side, in chunks.

// ---- The instance ----

/// Fills a chunk that the store does not have. `cells[layer]` is that layer's `edge * edge` values, row by
/// row from cell (chunk_x * edge, chunk_y * edge), set to the default; it is NULL for the height and the
/// steepness. It may run on any worker, and must give the same cells every time. A failure is tried
/// again later.
///
/// It is also called for a stored, saved or loaded chunk that lacks a layer. Only that layer is then taken.
typedef gsys_result gsys_grid_generate_fn(void *user, int32_t chunk_x, int32_t chunk_y, uint32_t edge,
                                          void *const *cells);

/// See grid_store.h.
typedef struct gsys_grid_store gsys_grid_store;
typedef struct gsys_grid_runner gsys_grid_runner;

enum {
    GSYS_GRID_LOCKSTEP = 1,        ///< Use `lockstep_delay` as given, even if it is 0 or there is no runner.
    GSYS_GRID_STORE_GENERATED = 2, ///< Store generated chunks, changed or not.
    GSYS_GRID_NEW_WORLD = 4,       ///< Start with no stored chunks, and not from the store's last flush.
    /// Load a stored chunk without the layers that this grid does not define, so that storing it again loses
    /// them. By default such a chunk fails to load, with GSYS_ERR_INVALID.
    GSYS_GRID_DROP_UNKNOWN_LAYERS = 8,
    /// Take each read and write when the runner has finished it, so that an update never waits. The tick at
    /// which a chunk arrives then differs from run to run. Not with GSYS_GRID_LOCKSTEP.
    GSYS_GRID_WHEN_READY = 16,
    /// Start from the flush that gsys_grid_destroy last replaced. Fails with GSYS_ERR_NOT_FOUND if there is
    /// none. Not with GSYS_GRID_NEW_WORLD.
    GSYS_GRID_PREVIOUS_FLUSH = 32
};

#define GSYS_GRID_RUNNER_DELAY 8 ///< The default `lockstep_delay` under a runner.

typedef struct gsys_grid_desc {
    uint32_t size;
    uint32_t flags;           ///< GSYS_GRID_LOCKSTEP and the like.
    uint32_t chunk_edge;      ///< In cells, from 4 to 256. Default: 64.
    uint32_t chunks_per_tick; ///< How many may start to load, and how many to leave, in a tick. Default: 16.
    /// Under a runner, each load and write ends this many ticks after it began, and the update waits for the
    /// store if need be. Default: GSYS_GRID_RUNNER_DELAY. Without a runner there is no delay.
    uint32_t lockstep_delay;
    uint32_t reserved;
    /// Streaming keeps the loaded chunks within this many bytes, counting each as if no layer were all one
    /// value, so that no edit of cells can pass it. Default: no limit.
    uint64_t memory_limit;
    double cell_size;          ///< In world units. Default: 1.
    double origin_x, origin_y; ///< Where the low corner of cell (0, 0) lies in the world.
    const gsys_host *host;
    const gsys_grid_rect *bounds;    ///< Default: none.
    const gsys_grid_store *store;    ///< Default: none, so changed chunks stay loaded.
    const gsys_grid_runner *runner;  ///< Default: the store is called on the calling thread.
    gsys_grid_generate_fn *generate; ///< Default: a new chunk holds the layers' defaults.
    void *user;                      ///< For `generate`.
} gsys_grid_desc;

/// With a store, this reads its catalogue and the last flush's obstacles, and can fail as the store does. It
/// fails with GSYS_ERR_INVALID if the flush has another chunk edge, or an obstacle beyond the bounds. The
/// host's log is told the cause.
GSYS_API gsys_result gsys_grid_create(const gsys_grid_desc *desc, gsys_grid **grid);

/// Flushes a grid that continues its store's world (see grid_store.h), and frees it. The store keeps the
/// flush that this replaces. If flushing fails, the grid is freed all the same, the failure is returned, and
/// the host's log is told the cause. gsys_grid_discard frees a grid without flushing it.
GSYS_API gsys_result gsys_grid_destroy(gsys_grid *grid);

/// Makes room for this many loaded chunks, with cells in every layer defined so far.
GSYS_API gsys_result gsys_grid_reserve(gsys_grid *grid, uint32_t chunk_count);

GSYS_API uint64_t gsys_grid_memory(const gsys_grid *grid);

typedef struct gsys_grid_status {
    uint32_t size;
    uint32_t chunk_edge;
    uint32_t layer_count;
    uint32_t loaded_chunks;
    uint32_t unstored_chunks; ///< Loaded, and changed since they were last stored.
    uint32_t missing_chunks;  ///< Wanted by a focus or a pin, and not loaded, as of the last update.
    gsys_grid_rect bounds;    ///< Every cell, in a grid without bounds.
    uint64_t charged_bytes;   ///< What counts against the memory limit.
    uint64_t sight_tests;     ///< How often updates have tested a watch. It is not saved.
    uint32_t continues_store; ///< Whether gsys_grid_destroy would flush it. It is not saved.
    uint32_t reserved;
} gsys_grid_status;

GSYS_API gsys_result gsys_grid_info(const gsys_grid *grid, gsys_grid_status *status);

// ---- Coordinates ----

/// The cell that holds a world position: with cells of size 1, -1.2 lies in cell -2.
/// Fails with GSYS_ERR_ARGUMENT if it is not finite, or lies beyond 32 bits of cells.
GSYS_API gsys_result gsys_grid_cell_at(const gsys_grid *grid, double x, double y, gsys_grid_cell *cell);

/// The world position of a cell's centre.
GSYS_API gsys_result gsys_grid_cell_centre(const gsys_grid *grid, int32_t x, int32_t y, double position[2]);

/// The chunk that holds a cell: with an edge of 16, cells -16 to -1 lie in chunk -1.
GSYS_API gsys_result gsys_grid_chunk_at(const gsys_grid *grid, int32_t x, int32_t y, gsys_grid_cell *chunk);

// ---- Layers ----

/// The types of a layer's cells.
enum {
    GSYS_GRID_U8 = 0,
    GSYS_GRID_I8 = 1,
    GSYS_GRID_U16 = 2,
    GSYS_GRID_I16 = 3,
    GSYS_GRID_U32 = 4,
    GSYS_GRID_I32 = 5,
    GSYS_GRID_F32 = 6
};

/// The layers that every grid has. Heights are whole numbers, in a unit of the host's choice.
enum {
    GSYS_GRID_TERRAIN = 0, ///< "terrain", I16: the height of the bare ground.
    GSYS_GRID_HEIGHT = 1,  ///< "height", I16, read-only: the terrain, or the tallest obstacle on it.
    /// "steepness", U16, read-only: the greatest drop in height to one of the eight neighbours that is
    /// loaded. The rim of a cliff or a roof is steep, and the ground at its foot is not.
    GSYS_GRID_STEEPNESS = 2
};

/// Adds a layer, at any time; numbers count up from 3, and hold for the life of the grid. Across versions of
/// a game, only the name identifies it. The type must hold `default_value`. In the chunks that are loaded,
/// the generator fills it at the next update, or before an earlier edit of it. Older checkpoints can no
/// longer be restored. Fails with GSYS_ERR_EXISTS or GSYS_ERR_LIMIT.
GSYS_API gsys_result gsys_grid_define_layer(gsys_grid *grid, const char *name, uint32_t type,
                                            double default_value, uint32_t *layer);

GSYS_API gsys_result gsys_grid_find_layer(const gsys_grid *grid, const char *name, uint32_t *layer);

typedef struct gsys_grid_layer_status {
    uint32_t size;
    uint32_t type;
    double default_value;
    char name[GSYS_MAX_NAME + 1];
} gsys_grid_layer_status;

GSYS_API gsys_result gsys_grid_layer_info(const gsys_grid *grid, uint32_t layer,
                                          gsys_grid_layer_status *status);

// ---- Cells ----
//
// The plain calls are for layers of whole numbers, and the _float calls for GSYS_GRID_F32. The wrong kind of
// layer, a value that it cannot hold, and NaN give GSYS_ERR_ARGUMENT.

/// O(1). A cell that is not loaded gives the layer's default, as well as GSYS_ERR_NOT_LOADED.
GSYS_API gsys_result gsys_grid_get(const gsys_grid *grid, uint32_t layer, int32_t x, int32_t y,
                                   int64_t *value);
GSYS_API gsys_result gsys_grid_get_float(const gsys_grid *grid, uint32_t layer, int32_t x, int32_t y,
                                         float *value);

/// Reads `count` cells into an array of the layer's type. Those that are not loaded or lie outside the bounds
/// give the default, and the result is then GSYS_ERR_NOT_LOADED.
GSYS_API gsys_result gsys_grid_get_many(const gsys_grid *grid, uint32_t layer, const gsys_grid_cell *cells,
                                        uint32_t stride, uint32_t count, void *values);

/// O(1). Setting the value that a cell has is no change.
GSYS_API gsys_result gsys_grid_set(gsys_grid *grid, uint32_t layer, int32_t x, int32_t y, int64_t value);
GSYS_API gsys_result gsys_grid_set_float(gsys_grid *grid, uint32_t layer, int32_t x, int32_t y, float value);

GSYS_API gsys_result gsys_grid_fill(gsys_grid *grid, uint32_t layer, const gsys_grid_rect *rect,
                                    int64_t value);
GSYS_API gsys_result gsys_grid_fill_float(gsys_grid *grid, uint32_t layer, const gsys_grid_rect *rect,
                                          float value);

/// Copies a rectangle to an array of the layer's type, whose rows are `row_stride` bytes apart. Cells that
/// are not loaded give the default, and the result is then GSYS_ERR_NOT_LOADED.
GSYS_API gsys_result gsys_grid_copy_out(const gsys_grid *grid, uint32_t layer, const gsys_grid_rect *rect,
                                        void *values, uint64_t row_stride);

/// Copies such an array into a rectangle. Floats are copied bit for bit.
GSYS_API gsys_result gsys_grid_copy_in(gsys_grid *grid, uint32_t layer, const gsys_grid_rect *rect,
                                       const void *values, uint64_t row_stride);

// ---- Chunks ----
//
// These take chunk coordinates. A pointer that they give is valid until the next call that changes the grid.

GSYS_API uint32_t gsys_grid_is_loaded(const gsys_grid *grid, int32_t chunk_x, int32_t chunk_y);

/// Whether a chunk is between its GSYS_GRID_EVENT_LEAVING and its unloading or staying. Its cells and data
/// can be read and changed, but searches treat it as not loaded.
GSYS_API uint32_t gsys_grid_is_leaving(const gsys_grid *grid, int32_t chunk_x, int32_t chunk_y);

/// Lists the loaded chunks.
GSYS_API gsys_result gsys_grid_list_chunks(const gsys_grid *grid, gsys_grid_cell *out, uint32_t capacity,
                                           uint32_t *total);

/// One layer of a chunk in place: `edge * edge` values, row by row. The stride is 0 where all are one value.
GSYS_API gsys_result gsys_grid_view_chunk(const gsys_grid *grid, uint32_t layer, int32_t chunk_x,
                                          int32_t chunk_y, gsys_span *cells);

/// The same cells, packed, to change in place before any other call on the grid or its paths. All count as
/// changed. Not for the three built-in layers, which depend on each other.
GSYS_API gsys_result gsys_grid_edit_chunk(gsys_grid *grid, uint32_t layer, int32_t chunk_x, int32_t chunk_y,
                                          void **cells);

/// Replaces the host's own bytes in a chunk, such as the objects that stand in it. They are stored, loaded
/// and hashed with it.
GSYS_API gsys_result gsys_grid_set_data(gsys_grid *grid, int32_t chunk_x, int32_t chunk_y, const void *bytes,
                                        uint64_t size);

/// Those bytes, aligned to 16.
GSYS_API gsys_result gsys_grid_get_data(const gsys_grid *grid, int32_t chunk_x, int32_t chunk_y,
                                        const void **bytes, uint64_t *size);

// ---- Obstacles ----

/// A building or a wall. It blocks walking on all its cells, and raises the height of those that lie below
/// its top. Obstacles may overlap, and may stand on chunks that are not loaded. Snapshots and flushes
/// hold them, with their handles.
typedef uint64_t gsys_grid_obstacle;

enum {
    /// `top` is 0 or more, and is measured from the terrain of each cell, up to a height of 32767.
    GSYS_GRID_ABOVE_GROUND = 1
};

/// This struct never grows.
typedef struct gsys_grid_box {
    gsys_grid_rect rect;
    int32_t top;    ///< The height of its roof, from -32768 to 32767, measured as the terrain is.
    uint32_t flags; ///< GSYS_GRID_ABOVE_GROUND, or 0.
    uint64_t id;
} gsys_grid_box;

/// Each costs by the chunks that the box covers, and by their cells where loaded. `obstacle` may be NULL.
///
/// An obstacle that came from the store's flush can be added again once, without making a second. A box with
/// its rectangle, top and flags gives its handle, and replaces its id. Among several, the same id is
/// preferred.
GSYS_API gsys_result gsys_grid_add_obstacle(gsys_grid *grid, const gsys_grid_box *box,
                                            gsys_grid_obstacle *obstacle);
GSYS_API gsys_result gsys_grid_set_obstacle(gsys_grid *grid, gsys_grid_obstacle obstacle,
                                            const gsys_grid_box *box);
GSYS_API gsys_result gsys_grid_remove_obstacle(gsys_grid *grid, gsys_grid_obstacle obstacle);

GSYS_API gsys_result gsys_grid_obstacle_info(const gsys_grid *grid, gsys_grid_obstacle obstacle,
                                             gsys_grid_box *box);

/// Lists all the obstacles, on loaded chunks or not.
GSYS_API gsys_result gsys_grid_list_obstacles(const gsys_grid *grid, gsys_grid_obstacle *out,
                                              uint32_t capacity, uint32_t *total);

/// The tallest obstacle on a cell, or 0. Where the cell is not loaded, its terrain counts as 0.
GSYS_API gsys_grid_obstacle gsys_grid_obstacle_at(const gsys_grid *grid, int32_t x, int32_t y);

// ---- Streaming ----

/// A place to keep loaded, such as a player's.
typedef uint64_t gsys_grid_focus;

/// Updates load every cell within `radius` cells of any cell in the focus's chunk, nearest first. The radius
/// is rounded up to whole chunks. A chunk stays while a focus in one of the eight neighbouring chunks would
/// load it, so a walk that spans no more than a chunk's edge each way loads nothing twice.
GSYS_API gsys_result gsys_grid_add_focus(gsys_grid *grid, int32_t x, int32_t y, uint32_t radius,
                                         gsys_grid_focus *focus);

/// Costs next to nothing while the focus stays in one chunk.
GSYS_API gsys_result gsys_grid_move_focus(gsys_grid *grid, gsys_grid_focus focus, int32_t x, int32_t y);
GSYS_API gsys_result gsys_grid_remove_focus(gsys_grid *grid, gsys_grid_focus focus);

typedef uint64_t gsys_grid_pin;

/// Updates load the chunks under a rectangle of cells before all others, and never unload them.
GSYS_API gsys_result gsys_grid_add_pin(gsys_grid *grid, const gsys_grid_rect *rect, gsys_grid_pin *pin);
GSYS_API gsys_result gsys_grid_remove_pin(gsys_grid *grid, gsys_grid_pin pin);

/// Loads the chunks under a rectangle of cells now, waiting for the store, whatever the budget. They leave
/// again unless a focus or a pin holds them. One that is leaving gets GSYS_GRID_EVENT_STAYING, and is open to
/// searches at once. After a failure, those already loaded stay.
/// Fails with GSYS_ERR_LIMIT if they would pass the memory limit.
GSYS_API gsys_result gsys_grid_fetch(gsys_grid *grid, const gsys_grid_rect *rect, gsys_error *error);

// ---- Updates and events ----

/// Streams, tests the watches that need it, and publishes the events. With nothing to do it is O(1).
///
/// A failure of the store or the generator is returned, and is an event too. The rest of the update is still
/// done, its events are there to read, and what failed is tried again after GSYS_GRID_RETRY_TICKS. So it is
/// with GSYS_ERR_LIMIT: loading has stopped, as chunks that are pinned or cannot be stored fill the memory
/// limit. After GSYS_ERR_MEMORY there are no new events, and the next update goes on from there.
GSYS_API gsys_result gsys_grid_update(gsys_grid *grid, uint64_t now, gsys_error *error);

#define GSYS_GRID_RETRY_TICKS 30

/// The kinds of event.
enum {
    GSYS_GRID_EVENT_LOADED = 1,    ///< A chunk came from the store.
    GSYS_GRID_EVENT_GENERATED = 2, ///< A chunk was made new.
    GSYS_GRID_EVENT_LEAVING = 3,   ///< A chunk is closed to searches, and about to unload: set its data now.
    GSYS_GRID_EVENT_STAYING = 4,   ///< A chunk that was leaving is wanted again.
    GSYS_GRID_EVENT_UNLOADED = 5,
    GSYS_GRID_EVENT_CHANGED = 6,      ///< Cells of a chunk changed: one event for all since the last update.
    GSYS_GRID_EVENT_LOAD_FAILED = 7,  ///< A chunk, or the `layers` that a loaded one lacks, could not be had.
    GSYS_GRID_EVENT_STORE_FAILED = 8, ///< Changed chunks could not be stored, and stay loaded.
    GSYS_GRID_EVENT_FLUSHED = 9,      ///< What gsys_grid_begin_flush last began is stored.
    GSYS_GRID_EVENT_SIGHTED = 10,     ///< A watch's viewer now sees its target.
    GSYS_GRID_EVENT_LOST = 11         ///< It no longer does.
};

/// Fields that a kind does not use are 0.
typedef struct gsys_grid_event {
    uint32_t kind;      ///< GSYS_GRID_EVENT_*.
    gsys_result result; ///< Of a failure.
    gsys_grid_cell chunk;
    uint32_t layers; ///< A bit for each layer that changed, or that failed.
    uint32_t reserved;
    uint64_t watch;
    uint64_t viewer_id, target_id;
} gsys_grid_event;

/// The last update's gsys_grid_event items: changed chunks and streaming, and then watches. The span is valid
/// until the next update, load or restore. Snapshots and checkpoints hold the events.
GSYS_API gsys_result gsys_grid_events(const gsys_grid *grid, gsys_span *events);

// ---- Outlines ----

enum {
    GSYS_GRID_OUTLINE_LEVEL = 0, ///< Round the cells at or above `value`, placed by interpolation.
    GSYS_GRID_OUTLINE_EQUAL = 1, ///< Round the cells that equal `value`.
    GSYS_GRID_OUTLINE_MASK = 2   ///< Round the cells whose byte in `mask` is not 0.
};

#define GSYS_GRID_MAX_OUTLINE_CELLS 67108864

typedef struct gsys_grid_outline_desc {
    uint32_t size;
    uint32_t kind; ///< GSYS_GRID_OUTLINE_*.
    uint32_t layer;
    uint32_t mask_stride; ///< The bytes from one row of `mask` to the next.
    double value;
    const gsys_grid_rect *rect; ///< All beyond it counts as outside, so every loop is closed.
    const uint8_t *mask;        ///< A byte for each cell of `rect`, such as a field of view.
} gsys_grid_outline_desc;

/// This struct never grows.
typedef struct gsys_grid_vertex {
    double x, y;      ///< In world units.
    uint32_t loop;    ///< Counts up from 0. A loop's last vertex joins its first.
    uint32_t is_hole; ///< Whether the loop has the region outside it.
} gsys_grid_vertex;

/// Lists the vertices of a region's outlines, found by marching squares, loop after loop. With y upwards the
/// region lies to the left of each. O(cells of the rectangle). It changes nothing but the grid's scratch
/// memory.
GSYS_API gsys_result gsys_grid_outline(gsys_grid *grid, const gsys_grid_outline_desc *desc,
                                       gsys_grid_vertex *out, uint32_t capacity, uint32_t *total);

// ---- Saving ----

/// A snapshot holds the loaded chunks, and names the revision of the store that has the rest. Writing one
/// marks that revision in the store, until gsys_grid_release_save. So it may wait for the store, and fail as
/// the store does; the host's log is told the cause. Asking for the size marks nothing.
GSYS_API gsys_result gsys_grid_save(const gsys_grid *grid, void *out, uint64_t capacity, uint64_t *size);

/// The chunk edge, bounds, cell size and origin become the snapshot's. Layers are matched by name: those
/// defined here keep their numbers, and the snapshot's others are added. The generator fills those that the
/// snapshot lacks. Fails with GSYS_ERR_INVALID if a layer's type differs, and with GSYS_ERR_NOT_FOUND if the
/// store does not have the revision.
GSYS_API gsys_result gsys_grid_load(gsys_grid *grid, const void *bytes, uint64_t size, gsys_error *error);

/// Reads the cells of only those chunks that changed since the last update.
GSYS_API uint64_t gsys_grid_hash(const gsys_grid *grid);

/// A checkpoint that is used again costs by the chunks that have changed since its last take or restore. Its
/// restore fails with GSYS_ERR_STATE if the store's revision has been released.
GSYS_API gsys_instance *gsys_grid_instance(gsys_grid *grid);

#ifdef __cplusplus
}
#endif

#endif
