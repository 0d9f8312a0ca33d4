// A tile map for a game's world: layers of cells, terrain heights and obstacles. The cells are kept in square
// chunks, which can be streamed in and out for an open world that is larger than memory.
//
// Cells have any 32-bit coordinates. Which chunks are loaded depends on the grid's descriptor:
//
//   Bounds, and no store or generator    Every chunk is loaded, from creation on.
//   No bounds, store or generator        A chunk is created when it is first written to.
//   A store or a generator               Chunks are streamed: they are loaded only where they are needed.
//
// A "store" keeps the chunks that are not loaded, and a "generator" is the host's function that fills new
// ones. Chunks are needed around each "focus", such as a player, and under each "pin", a fixed rectangle.
//
// A cell outside the bounds gives GSYS_ERR_ARGUMENT, and a cell that is not loaded gives GSYS_ERR_NOT_LOADED.
// Edits take effect at once.
//
// See also grid_sight.h for line of sight and field of view, grid_path.h for pathfinding, and grid_store.h
// for keeping chunks on disk.
#ifndef GSYS_GRID_H
#define GSYS_GRID_H

#include "snapshot.h"

// These macros are for the inline functions below, and are undefined at the end of this header.
#ifdef __GNUC__
#define GSYS_PURE __attribute__((pure))
#define GSYS_USUALLY(condition) __builtin_expect((condition), 1)
#define GSYS_MEMCPY __builtin_memcpy
#else
#include <string.h>
#define GSYS_PURE
#define GSYS_USUALLY(condition) (condition)
#define GSYS_MEMCPY memcpy
#endif
#ifdef __cplusplus
#define GSYS_CAST(type, value) static_cast<type>(value)
#else
#define GSYS_CAST(type, value) ((type)(value))
#endif

#ifdef __cplusplus
extern "C" {
#endif

typedef struct gsys_grid gsys_grid;

/// This struct never grows.
typedef struct gsys_grid_cell {
    int32_t x, y;
} gsys_grid_cell;

/// The cells from (x0, y0) to (x1, y1) inclusive, with x0 <= x1 and y0 <= y1. This struct never grows.
typedef struct gsys_grid_rect {
    int32_t x0, y0, x1, y1;
} gsys_grid_rect;

#define GSYS_GRID_MIN_EDGE 4
#define GSYS_GRID_MAX_EDGE 256
#define GSYS_GRID_MAX_LAYERS 32        ///< Including the three built-in layers.
#define GSYS_GRID_MAX_CHUNKS 4194304   ///< Loaded at once, or covered by one rectangle.
#define GSYS_GRID_MAX_DATA 67108864    ///< Bytes of the host's data in one chunk.
#define GSYS_GRID_MAX_FOCUS_CHUNKS 256 ///< In chunks: a focus's radius. A pin's side may be twice this.

// ---- The instance ----

/// The host's procedural generator, which fills a chunk that the store does not have. `cells[layer]` points
/// to that layer's `edge * edge` values, row by row from cell (chunk_x * edge, chunk_y * edge), already set
/// to the layer's default. It is NULL for the height and steepness layers. The function may run on any
/// worker, and must produce the same cells every time. If it fails, it is called again later.
///
/// It is also called when a stored, saved or loaded chunk lacks a layer. Only that layer of its output is
/// used.
typedef gsys_result gsys_grid_generate_fn(void *user, int32_t chunk_x, int32_t chunk_y, uint32_t edge,
                                          void *const *cells);

/// See grid_store.h.
typedef struct gsys_grid_store gsys_grid_store;
typedef struct gsys_grid_runner gsys_grid_runner;

enum {
    GSYS_GRID_LOCKSTEP = 1,        ///< Use `lockstep_delay` as given, even if it is 0 or there is no runner.
    GSYS_GRID_STORE_GENERATED = 2, ///< Store generated chunks even if they have not changed.
    GSYS_GRID_NEW_WORLD = 4,       ///< Start with an empty world, ignoring the store's last flush.
    /// If a stored chunk has layers that this grid does not define, load it without them. They are lost when
    /// the chunk is stored again. By default such a chunk fails to load, with GSYS_ERR_INVALID.
    GSYS_GRID_DROP_UNKNOWN_LAYERS = 8,
    /// Complete each read and write whenever the runner finishes it, so that an update never waits. The tick
    /// at which a chunk loads then differs from run to run. It cannot be combined with GSYS_GRID_LOCKSTEP.
    GSYS_GRID_WHEN_READY = 16,
    /// Start from the backup that gsys_grid_destroy keeps: the flush that it last replaced. Creation fails
    /// with GSYS_ERR_NOT_FOUND if there is none. It cannot be combined with GSYS_GRID_NEW_WORLD.
    GSYS_GRID_PREVIOUS_FLUSH = 32
};

#define GSYS_GRID_RUNNER_DELAY 8 ///< The default `lockstep_delay` with a runner.

typedef struct gsys_grid_desc {
    uint32_t size;
    uint32_t flags;      ///< Any of the flags above, such as GSYS_GRID_LOCKSTEP.
    uint32_t chunk_edge; ///< In cells, from 4 to 256. Default: 64.
    /// In one tick, at most this many chunks start to load, and at most this many start to leave.
    /// Default: 16.
    uint32_t chunks_per_tick;
    /// With a runner, each load and each write completes this many ticks after it began, and that tick's
    /// update waits for the store if necessary. This keeps streaming deterministic. Default:
    /// GSYS_GRID_RUNNER_DELAY. Without a runner there is no delay, unless GSYS_GRID_LOCKSTEP is set.
    uint32_t lockstep_delay;
    uint32_t reserved;
    /// Streaming keeps the loaded chunks within this many bytes. Each chunk counts at its full, uncompressed
    /// size, so editing cells can never exceed the limit. Default: no limit.
    uint64_t memory_limit;
    double cell_size;          ///< In world units. Default: 1.
    double origin_x, origin_y; ///< The world position of the low corner of cell (0, 0).
    const gsys_host *host;
    const gsys_grid_rect *bounds;    ///< Default: none.
    const gsys_grid_store *store;    ///< Keeps unloaded chunks. Default: none; changed chunks stay loaded.
    const gsys_grid_runner *runner;  ///< Runs storage I/O on another thread. Default: the calling thread.
    gsys_grid_generate_fn *generate; ///< Default: a new chunk holds the layers' defaults.
    void *user;                      ///< Passed to `generate`.
} gsys_grid_desc;

/// With a store, this reads the store's catalogue and the obstacles of its last flush, and returns any error
/// from the store. It fails with GSYS_ERR_INVALID if that flush has a different chunk edge, or an obstacle
/// beyond the bounds. The cause is written to the host's log.
GSYS_API gsys_result gsys_grid_create(const gsys_grid_desc *desc, gsys_grid **grid);

/// Frees a grid. If the grid continues its store's world (see grid_store.h), its changes are first flushed to
/// the store, which also keeps the flush that this one replaces. If flushing fails, the grid is still freed,
/// the error is returned, and its cause is written to the host's log. gsys_grid_discard frees a grid without
/// flushing.
GSYS_API gsys_result gsys_grid_destroy(gsys_grid *grid);

/// Reserves memory for this many loaded chunks, with full cells in every layer that is defined so far.
GSYS_API gsys_result gsys_grid_reserve(gsys_grid *grid, uint32_t chunk_count);

GSYS_API uint64_t gsys_grid_memory(const gsys_grid *grid);

typedef struct gsys_grid_status {
    uint32_t size;
    uint32_t chunk_edge;
    uint32_t layer_count;
    uint32_t loaded_chunks;
    uint32_t unstored_chunks; ///< Loaded, and changed since they were last stored.
    uint32_t missing_chunks;  ///< Needed by a focus or a pin but not loaded, as of the last update.
    gsys_grid_rect bounds;    ///< The whole 32-bit range, in a grid without bounds.
    uint64_t charged_bytes;   ///< The bytes that count against the memory limit.
    uint64_t sight_tests;     ///< The lines of sight that updates have tested for watches. It is not saved.
    uint32_t continues_store; ///< Whether gsys_grid_destroy would flush the grid. It is not saved.
    uint32_t reserved;
} gsys_grid_status;

GSYS_API gsys_result gsys_grid_info(const gsys_grid *grid, gsys_grid_status *status);

// ---- Coordinates ----

/// Finds the cell that contains a world position: with cells of size 1, -1.2 is in cell -2. Fails with
/// GSYS_ERR_ARGUMENT if the position is not finite, or if the cell's coordinates do not fit in 32 bits.
GSYS_API gsys_result gsys_grid_cell_at(const gsys_grid *grid, double x, double y, gsys_grid_cell *cell);

/// The world position of a cell's centre.
GSYS_API gsys_result gsys_grid_cell_centre(const gsys_grid *grid, int32_t x, int32_t y, double position[2]);

/// Finds the chunk that contains a cell: with an edge of 16, cells -16 to -1 are in chunk -1.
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

/// The layers that every grid has. Heights are integers, in a unit of the host's choice.
enum {
    GSYS_GRID_TERRAIN = 0, ///< "terrain", I16: the height of the bare ground.
    GSYS_GRID_HEIGHT = 1,  ///< "height", I16, read-only: the terrain, or the top of an obstacle on it.
    /// "steepness", U16, read-only: the greatest drop in height to any of the eight neighbouring cells,
    /// ignoring those that are not loaded. So the top edge of a cliff is steep, and the ground at its foot is
    /// not.
    GSYS_GRID_STEEPNESS = 2
};

/// Adds a layer, at any time, and gives its number. Numbers count up from 3, and stay valid for the life of
/// the grid. Across versions of a game, only the name identifies a layer. The type must be able to represent
/// `default_value`. Fails with GSYS_ERR_EXISTS if the name is taken, and with GSYS_ERR_LIMIT beyond
/// GSYS_GRID_MAX_LAYERS.
///
/// In the chunks that are already loaded, the generator fills the layer at the next update, or just before
/// the host edits it if that comes first. Checkpoints taken before this call cannot be restored after it.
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
// get, set and fill are for integer layers, and their _float forms are for GSYS_GRID_F32. They fail with
// GSYS_ERR_ARGUMENT for the wrong kind of layer, for a value that the layer cannot represent, and for NaN.

/// O(1). If the cell is not loaded, `value` receives the layer's default, and the result is
/// GSYS_ERR_NOT_LOADED.
GSYS_API gsys_result gsys_grid_get(const gsys_grid *grid, uint32_t layer, int32_t x, int32_t y,
                                   int64_t *value);
GSYS_API gsys_result gsys_grid_get_float(const gsys_grid *grid, uint32_t layer, int32_t x, int32_t y,
                                         float *value);

/// Reads `count` cells into an array of the layer's type. A cell that is not loaded, or is outside the
/// bounds, gives the layer's default, and the result is then GSYS_ERR_NOT_LOADED.
GSYS_API gsys_result gsys_grid_get_many(const gsys_grid *grid, uint32_t layer, const gsys_grid_cell *cells,
                                        uint32_t stride, uint32_t count, void *values);

/// O(1). Setting a cell to the value that it already has does not count as a change.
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

// ---- Readers ----
//
// A "reader" reads the cells of one layer with inline code, which is about as fast as a table of chunks
// written by hand. Take it once with gsys_grid_get_reader, and call the gsys_grid_read function of its type.
//
// The grid owns its readers and keeps them up to date. So the pointer is valid until the grid is destroyed,
// across edits, streaming, loads and rollbacks. A copy of the struct is not kept up to date: do not make one.
// A read counts as a `const` call on the grid, so it is allowed on other threads and in the generator.

/// One layer of one chunk, as a reader finds it. This struct never grows.
typedef struct gsys_grid_reader_entry {
    const void *values;
    uint32_t origin;     ///< The `y * edge + x` of the first value's cell, modulo 2^32.
    uint32_t index_mask; ///< 0 if one value stands for every cell of the chunk, and otherwise all ones.
} gsys_grid_reader_entry;

/// The fields are for gsys_grid_locate_inline, and for its translations to other languages. Any call that
/// changes the grid may change them. This struct never grows.
typedef struct gsys_grid_reader {
    const gsys_grid *grid;
    /// A cell's entry is `columns[x - x0] + rows[y - y0]` bytes after this address.
    const void *entries;
    const uint32_t *columns, *rows;
    int32_t x0, y0;
    /// The length of `columns` at the index of the layer's type, and 0 at the others. All are 0 while the
    /// loaded chunks are too far apart for the tables. A type that a later release adds will have no index
    /// here, and will be read through gsys_grid_locate.
    uint32_t width_by_type[7];
    uint32_t height; ///< The length of `rows`.
    uint32_t edge;
    uint32_t layer;
} gsys_grid_reader;

/// Gives a layer's reader. O(1). Fails with GSYS_ERR_ARGUMENT unless `type` is the layer's type.
GSYS_API gsys_result gsys_grid_get_reader(const gsys_grid *grid, uint32_t layer, uint32_t type,
                                          const gsys_grid_reader **reader);

/// Returns the address of a cell's value, which is valid until the next call that changes the grid. For a
/// cell that is not loaded, or is outside the bounds, the value is the layer's default. If `type` is not the
/// reader's type, the value is 0. O(1). It is "pure": it writes nothing, so a loop that may call it can
/// keep the reader's fields in registers.
GSYS_API GSYS_PURE const void *gsys_grid_locate(const gsys_grid_reader *reader, uint32_t type, int32_t x,
                                                int32_t y);

/// The same, but it calls gsys_grid_locate only for a cell that the reader's tables lack. `reader` must not
/// be NULL, and `type` must be one of the seven.
static inline const void *gsys_grid_locate_inline(const gsys_grid_reader *reader, uint32_t type, int32_t x,
                                                  int32_t y) {
    // The fields are read before the test so that a compiler can move the reads out of a loop.
    const char *entries = GSYS_CAST(const char *, reader->entries);
    const uint32_t *columns = reader->columns, *rows = reader->rows;
    const uint32_t width = reader->width_by_type[type], height = reader->height, edge = reader->edge;
    const uint32_t column = GSYS_CAST(uint32_t, x) - GSYS_CAST(uint32_t, reader->x0);
    const uint32_t row = GSYS_CAST(uint32_t, y) - GSYS_CAST(uint32_t, reader->y0);
    if (GSYS_USUALLY(column < width && row < height)) {
        const void *address = entries + (columns[column] + rows[row]);
        const gsys_grid_reader_entry *entry = GSYS_CAST(const gsys_grid_reader_entry *, address);
        const uint32_t position = GSYS_CAST(uint32_t, y) * edge + GSYS_CAST(uint32_t, x);
        const size_t index = (position - entry->origin) & entry->index_mask;
        const size_t value_size = type <= GSYS_GRID_I8 ? 1 : type <= GSYS_GRID_I16 ? 2 : 4;
        return GSYS_CAST(const char *, entry->values) + index * value_size;
    }
    return gsys_grid_locate(reader, type, x, y);
}

/// Each of these seven returns a cell's value, from a reader of its type. A cell that is not loaded, or is
/// outside the bounds, gives the layer's default. A reader of another type gives 0. `reader` must not be
/// NULL.
static inline uint8_t gsys_grid_read_u8(const gsys_grid_reader *reader, int32_t x, int32_t y) {
    uint8_t value;
    GSYS_MEMCPY(&value, gsys_grid_locate_inline(reader, GSYS_GRID_U8, x, y), sizeof value);
    return value;
}

static inline int8_t gsys_grid_read_i8(const gsys_grid_reader *reader, int32_t x, int32_t y) {
    int8_t value;
    GSYS_MEMCPY(&value, gsys_grid_locate_inline(reader, GSYS_GRID_I8, x, y), sizeof value);
    return value;
}

static inline uint16_t gsys_grid_read_u16(const gsys_grid_reader *reader, int32_t x, int32_t y) {
    uint16_t value;
    GSYS_MEMCPY(&value, gsys_grid_locate_inline(reader, GSYS_GRID_U16, x, y), sizeof value);
    return value;
}

static inline int16_t gsys_grid_read_i16(const gsys_grid_reader *reader, int32_t x, int32_t y) {
    int16_t value;
    GSYS_MEMCPY(&value, gsys_grid_locate_inline(reader, GSYS_GRID_I16, x, y), sizeof value);
    return value;
}

static inline uint32_t gsys_grid_read_u32(const gsys_grid_reader *reader, int32_t x, int32_t y) {
    uint32_t value;
    GSYS_MEMCPY(&value, gsys_grid_locate_inline(reader, GSYS_GRID_U32, x, y), sizeof value);
    return value;
}

static inline int32_t gsys_grid_read_i32(const gsys_grid_reader *reader, int32_t x, int32_t y) {
    int32_t value;
    GSYS_MEMCPY(&value, gsys_grid_locate_inline(reader, GSYS_GRID_I32, x, y), sizeof value);
    return value;
}

static inline float gsys_grid_read_f32(const gsys_grid_reader *reader, int32_t x, int32_t y) {
    float value;
    GSYS_MEMCPY(&value, gsys_grid_locate_inline(reader, GSYS_GRID_F32, x, y), sizeof value);
    return value;
}

// ---- Chunks ----
//
// These take chunk coordinates. Any pointer that they return is valid until the next call that changes the
// grid.

GSYS_API uint32_t gsys_grid_is_loaded(const gsys_grid *grid, int32_t chunk_x, int32_t chunk_y);

/// Whether a chunk is about to be unloaded. That lasts from its GSYS_GRID_EVENT_LEAVING until it is unloaded
/// or is needed again. Its cells and data can still be read and changed, but pathfinding treats it as not
/// loaded.
GSYS_API uint32_t gsys_grid_is_leaving(const gsys_grid *grid, int32_t chunk_x, int32_t chunk_y);

/// Lists the loaded chunks.
GSYS_API gsys_result gsys_grid_list_chunks(const gsys_grid *grid, gsys_grid_cell *out, uint32_t capacity,
                                           uint32_t *total);

/// Gives read access to one layer of a chunk, without copying it: `edge * edge` values, row by row. The
/// span's stride is 0 if the layer is kept as a single value for all its cells.
GSYS_API gsys_result gsys_grid_view_chunk(const gsys_grid *grid, uint32_t layer, int32_t chunk_x,
                                          int32_t chunk_y, gsys_span *cells);

/// Gives the same cells as a packed array, to change in place. Finish changing them before any other call on
/// the grid or on its paths. All of the cells count as changed. The three built-in layers are refused,
/// because they depend on each other.
GSYS_API gsys_result gsys_grid_edit_chunk(gsys_grid *grid, uint32_t layer, int32_t chunk_x, int32_t chunk_y,
                                          void **cells);

/// Replaces a chunk's data: bytes of the host's choice, such as the serialized objects in that chunk. The
/// data is stored, loaded and hashed together with the chunk.
GSYS_API gsys_result gsys_grid_set_data(gsys_grid *grid, int32_t chunk_x, int32_t chunk_y, const void *bytes,
                                        uint64_t size);

/// Gives a chunk's data, aligned to 16 bytes.
GSYS_API gsys_result gsys_grid_get_data(const gsys_grid *grid, int32_t chunk_x, int32_t chunk_y,
                                        const void **bytes, uint64_t *size);

// ---- Obstacles ----

/// A box on the map, such as a building or a wall. It blocks movement on all of its cells, and raises their
/// height to its top wherever they are lower. Obstacles may overlap, and may be on chunks that are not
/// loaded. Snapshots and flushes hold them, and preserve their handles.
typedef uint64_t gsys_grid_obstacle;

enum {
    /// Measure `top` from the terrain of each cell, so that the obstacle follows the ground. `top` must then
    /// be 0 or more, and the resulting height is capped at 32767.
    GSYS_GRID_ABOVE_GROUND = 1
};

/// This struct never grows.
typedef struct gsys_grid_box {
    gsys_grid_rect rect;
    int32_t top;    ///< The height of its roof, from -32768 to 32767, on the same scale as the terrain.
    uint32_t flags; ///< GSYS_GRID_ABOVE_GROUND, or 0.
    uint64_t id;    ///< Any value of the host's.
} gsys_grid_box;

/// Adding, changing and removing take time in proportion to the chunks that the box covers, and to its loaded
/// cells. `obstacle` may be NULL.
///
/// A host may add its buildings again after loading a world, without creating duplicates. If the box has the
/// same rectangle, top and flags as an obstacle that came from the store's flush, this gives that obstacle's
/// handle and replaces its id. Each such obstacle is matched only once. If several match, one with the same
/// id is preferred.
GSYS_API gsys_result gsys_grid_add_obstacle(gsys_grid *grid, const gsys_grid_box *box,
                                            gsys_grid_obstacle *obstacle);
GSYS_API gsys_result gsys_grid_set_obstacle(gsys_grid *grid, gsys_grid_obstacle obstacle,
                                            const gsys_grid_box *box);
GSYS_API gsys_result gsys_grid_remove_obstacle(gsys_grid *grid, gsys_grid_obstacle obstacle);

GSYS_API gsys_result gsys_grid_obstacle_info(const gsys_grid *grid, gsys_grid_obstacle obstacle,
                                             gsys_grid_box *box);

/// Lists all the obstacles, whether or not their chunks are loaded.
GSYS_API gsys_result gsys_grid_list_obstacles(const gsys_grid *grid, gsys_grid_obstacle *out,
                                              uint32_t capacity, uint32_t *total);

/// Returns the tallest obstacle on a cell, or 0 if there is none. If the cell is not loaded, its terrain
/// counts as 0.
GSYS_API gsys_grid_obstacle gsys_grid_obstacle_at(const gsys_grid *grid, int32_t x, int32_t y);

// ---- Streaming ----

/// A point around which chunks are kept loaded, such as a player's or a camera's position.
typedef uint64_t gsys_grid_focus;

/// Updates load every cell within `radius` cells of any cell in the focus's chunk, nearest chunks first. The
/// radius is rounded up to whole chunks. A loaded chunk stays loaded if the focus would need it after moving
/// by one chunk in any of the eight directions. So moving back and forth by up to one chunk's edge loads
/// nothing twice.
GSYS_API gsys_result gsys_grid_add_focus(gsys_grid *grid, int32_t x, int32_t y, uint32_t radius,
                                         gsys_grid_focus *focus);

/// O(1) while the focus stays in the same chunk.
GSYS_API gsys_result gsys_grid_move_focus(gsys_grid *grid, gsys_grid_focus focus, int32_t x, int32_t y);
GSYS_API gsys_result gsys_grid_remove_focus(gsys_grid *grid, gsys_grid_focus focus);

/// A rectangle that is kept loaded, such as a base that must keep running.
typedef uint64_t gsys_grid_pin;

/// Updates load the chunks under a rectangle of cells before all others, and do not unload them while the pin
/// exists.
GSYS_API gsys_result gsys_grid_add_pin(gsys_grid *grid, const gsys_grid_rect *rect, gsys_grid_pin *pin);
GSYS_API gsys_result gsys_grid_remove_pin(gsys_grid *grid, gsys_grid_pin pin);

/// Loads the chunks under a rectangle of cells at once, waiting for the store and ignoring `chunks_per_tick`.
/// Later updates unload them again unless a focus or a pin keeps them. A chunk that was leaving gets
/// GSYS_GRID_EVENT_STAYING, and is available to pathfinding at once. Fails with GSYS_ERR_LIMIT if the chunks
/// would exceed the memory limit. After any other failure, the chunks that were loaded before it stay loaded.
GSYS_API gsys_result gsys_grid_fetch(gsys_grid *grid, const gsys_grid_rect *rect, gsys_error *error);

// ---- Updates and events ----

/// Loads and unloads chunks, tests the watches whose answers may have changed, and publishes the events. It
/// is O(1) when there is nothing to do.
///
/// If the store or the generator fails, the error is returned and is also reported as an event. The rest of
/// the update is still done, its events can be read, and the failed work is retried after
/// GSYS_GRID_RETRY_TICKS.
///
/// GSYS_ERR_LIMIT means that loading has stopped, because the memory limit is filled by chunks that are
/// pinned or cannot be stored. The rest of the update is still done in that case too. After GSYS_ERR_MEMORY
/// there are no new events, and the next update continues the work.
GSYS_API gsys_result gsys_grid_update(gsys_grid *grid, uint64_t now, gsys_error *error);

#define GSYS_GRID_RETRY_TICKS 30

/// The kinds of event.
enum {
    GSYS_GRID_EVENT_LOADED = 1,    ///< A chunk was loaded from the store.
    GSYS_GRID_EVENT_GENERATED = 2, ///< A chunk was created, by the generator or with default values.
    GSYS_GRID_EVENT_LEAVING = 3,   ///< A chunk is about to unload, and paths avoid it. Set its data now.
    GSYS_GRID_EVENT_STAYING = 4,   ///< A chunk that was leaving is needed again.
    GSYS_GRID_EVENT_UNLOADED = 5,
    GSYS_GRID_EVENT_CHANGED = 6,      ///< Cells of a chunk have changed. There is one event for each chunk.
    GSYS_GRID_EVENT_LOAD_FAILED = 7,  ///< A chunk, or the `layers` that a loaded one lacks, failed to load.
    GSYS_GRID_EVENT_STORE_FAILED = 8, ///< Changed chunks could not be stored, and stay loaded.
    GSYS_GRID_EVENT_FLUSHED = 9,      ///< The flush from the last gsys_grid_begin_flush is complete.
    GSYS_GRID_EVENT_SIGHTED = 10,     ///< A watch's viewer now sees its target.
    GSYS_GRID_EVENT_LOST = 11         ///< A watch's viewer has lost sight of its target.
};

/// Fields that a kind does not use are 0.
typedef struct gsys_grid_event {
    uint32_t kind;        ///< GSYS_GRID_EVENT_*.
    gsys_result result;   ///< The error, in an event that reports a failure.
    gsys_grid_cell chunk; ///< In chunk coordinates.
    uint32_t layers;      ///< A bit for each layer that changed, or that failed.
    uint32_t reserved;
    uint64_t watch;
    uint64_t viewer_id, target_id;
} gsys_grid_event;

/// Gives the last update's events, as gsys_grid_event items. Those about chunks come before those about
/// watches. The span is valid until the next update, load or restore. Snapshots and checkpoints hold the
/// events.
GSYS_API gsys_result gsys_grid_events(const gsys_grid *grid, gsys_span *events);

// ---- Outlines ----

enum {
    GSYS_GRID_OUTLINE_LEVEL = 0, ///< A contour line: around the cells at or above `value`, interpolated.
    GSYS_GRID_OUTLINE_EQUAL = 1, ///< Around the cells that equal `value`.
    GSYS_GRID_OUTLINE_MASK = 2   ///< Around the cells whose byte in `mask` is not 0.
};

#define GSYS_GRID_MAX_OUTLINE_CELLS 67108864

typedef struct gsys_grid_outline_desc {
    uint32_t size;
    uint32_t kind; ///< GSYS_GRID_OUTLINE_*.
    uint32_t layer;
    uint32_t mask_stride; ///< The bytes from one row of `mask` to the next.
    double value;
    const gsys_grid_rect *rect; ///< Cells beyond it are outside the region, so every loop is closed.
    const uint8_t *mask;        ///< A byte for each cell of `rect`, such as a field of view.
} gsys_grid_outline_desc;

/// This struct never grows.
typedef struct gsys_grid_vertex {
    double x, y;      ///< In world units.
    uint32_t loop;    ///< Counts up from 0. A loop's last vertex joins its first.
    uint32_t is_hole; ///< Whether the loop surrounds a hole in the region.
} gsys_grid_vertex;

/// Lists the vertices of a region's outlines, one loop after another, found by marching squares. With y
/// upwards, the region is to the left of each loop. O(cells in the rectangle). It changes nothing but the
/// grid's scratch memory.
GSYS_API gsys_result gsys_grid_outline(gsys_grid *grid, const gsys_grid_outline_desc *desc,
                                       gsys_grid_vertex *out, uint32_t capacity, uint32_t *total);

// ---- Saving ----

/// Serializes the grid. The snapshot holds the loaded chunks, and refers to the revision of the store that
/// holds the rest (see grid_store.h). The store records that reference, and keeps the revision until
/// gsys_grid_release_save. So this call may wait for the store, and may return the store's errors, whose
/// cause is written to the host's log. A call that only queries the size records nothing.
GSYS_API gsys_result gsys_grid_save(const gsys_grid *grid, void *out, uint64_t capacity, uint64_t *size);

/// Replaces the grid's state with a snapshot. The chunk edge, bounds, cell size and origin become the
/// snapshot's. Layers are matched by name: those already defined keep their numbers, and the snapshot's
/// others are added. The generator fills those that the snapshot lacks. Fails with GSYS_ERR_INVALID if a
/// layer's type differs, and with GSYS_ERR_NOT_FOUND if the store does not have the revision.
GSYS_API gsys_result gsys_grid_load(gsys_grid *grid, const void *bytes, uint64_t size, gsys_error *error);

/// A hash of the grid's state. Only the chunks that have changed since the last update are hashed again.
GSYS_API uint64_t gsys_grid_hash(const gsys_grid *grid);

/// The grid as a part of a snapshot or a checkpoint. Reusing a checkpoint copies only the chunks that have
/// changed since it was last taken or restored. Restoring fails with GSYS_ERR_STATE if the checkpoint's
/// revision of the store has been released.
GSYS_API gsys_instance *gsys_grid_instance(gsys_grid *grid);

#ifdef __cplusplus
}
#endif

#undef GSYS_PURE
#undef GSYS_USUALLY
#undef GSYS_MEMCPY
#undef GSYS_CAST

#endif
