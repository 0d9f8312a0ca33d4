// The navigation cache: what pathfinding derives from the grid for one movement profile, built on first use.
//
// The cache divides the world into tiles, which are unrelated to the grid's chunks. A tile holds:
//   - bitmaps of the cells where the unit can stand, and their costs (nav_read.c);
//   - its connected components, which show quickly that a goal is unreachable (components.c);
//   - its jump points, each with the cached jumps that lead on from it (jump_cache.c).
//
// A tile has an interior of 62 by 62 cells, at local coordinates 1 to 62. Around that is a border, at 0 and
// 63, which repeats cells of the neighbouring tiles. So a row is one 64-bit word, and all eight neighbours of
// an interior cell are in the same tile.
//
// After gsys_paths_sync_cache (nav_sync.c), everything cached agrees with the grid as it is now.
#ifndef GSYS_PATHS_NAV_CACHE_H
#define GSYS_PATHS_NAV_CACHE_H

#include "paths/geometry.h"

#include "core/containers/map.h"

#include <gsys/grid_path.h>

// ---- Movement profiles ----

typedef struct paths_profile {
    uint8_t costs[256];   // by a cell's value in `cost_layer`; 0 is blocked
    uint32_t cost_layer;  // or GSYS_NONE, if every cell costs 1
    uint32_t layers_read; // a bit for each layer whose edits can affect the cache
    uint32_t flags;
    uint32_t direction_mask;
    uint32_t unit_size;
    uint32_t max_steepness;
    uint32_t min_cell_cost, max_cell_cost; // among the walkable cells
} paths_profile;

// Whether every walkable cell has the same cost, so that the tiles need no costs of their own.
static inline bool paths_has_uniform_cost(const paths_profile *profile) {
    return profile->min_cell_cost == profile->max_cell_cost;
}

static inline bool paths_has_diagonals(const paths_profile *profile) {
    return profile->direction_mask != PATHS_STRAIGHT_DIRECTIONS;
}

// ---- Tiles ----

enum {
    PATHS_TILE_INTERIOR = 62, // cells along a side, without the border
    PATHS_TILE_SIDE = 64,     // with the border
    PATHS_TILE_LAST = PATHS_TILE_SIDE - 1,
    PATHS_TILE_CELLS = PATHS_TILE_SIDE * PATHS_TILE_SIDE,
    PATHS_MAX_JUMP = 126 // cells along one axis; a scan reads at most one further, which fits an int8_t
};

#define PATHS_INTERIOR_BITS 0x7FFFFFFFFFFFFFFEu // a row without its two border bits
#define PATHS_WHOLE_TILE ((paths_box){0, 0, PATHS_TILE_LAST, PATHS_TILE_LAST})

// By direction: the length of a step, and what it adds to a cell's index in a tile.
static const uint32_t paths_step_lengths[8] = {
    GSYS_PATHS_DIAGONAL_STEP, GSYS_PATHS_STEP,          GSYS_PATHS_DIAGONAL_STEP, GSYS_PATHS_STEP,
    GSYS_PATHS_STEP,          GSYS_PATHS_DIAGONAL_STEP, GSYS_PATHS_STEP,          GSYS_PATHS_DIAGONAL_STEP};
static const uint32_t paths_cell_offsets[8] = {-65u, -64u, -63u, -1u, 1, 63, 64, 65};

// A connected component of the walkable cells in one tile's interior.
typedef struct paths_component {
    // Components with the same label are connected, unless the label is below the cache's
    // `first_valid_label`. Different labels prove nothing.
    uint64_t label;
    uint32_t visit_index; // in the cache's `visits`, if the latest connectivity check reached the component
    uint8_t first_portal; // an index in the tile's `portals`, or 0
    bool touches_unloaded;
} paths_component;

// An opening from a component into a neighbouring tile.
typedef struct paths_portal {
    uint8_t direction; // towards that tile
    uint8_t x, y;      // a cell just beyond the opening, in that tile's coordinates
    uint8_t next;      // the component's next portal, or 0
} paths_portal;

// Records which cells a cached jump list was computed from, so that an edit of one can invalidate the list.
typedef struct paths_jump_dependency {
    uint64_t packed_box; // in the tile's coordinates; see pack_box in jump_cache.c
    uint32_t list;       // an index in the cache's `jump_list_starts`
} paths_jump_dependency;

// The part of a tile that only a profile with terrain costs has.
typedef struct paths_terrain_costs {
    uint8_t cells[PATHS_TILE_CELLS];
    uint64_t boundaries[PATHS_TILE_SIDE]; // a bitmap of the cells with a walkable neighbour of another cost
    uint64_t boundary_columns[PATHS_TILE_SIDE]; // the same, transposed
    uint16_t roughness;                         // how often the cost changes; see row_roughness in nav_read.c
    uint16_t corner_count; // of the corners of walls that point south-east, which are about a quarter of all
    uint32_t min_cost;     // among the walkable cells, or 255 if there are none
    // The same three for each row, so that an edit need not read the other rows.
    uint8_t row_roughness[PATHS_TILE_SIDE], row_corner_counts[PATHS_TILE_SIDE],
        row_min_costs[PATHS_TILE_SIDE];
} paths_terrain_costs;

typedef struct paths_tile {
    uint64_t rows[PATHS_TILE_SIDE];     // a bitmap of the walkable cells: where the whole unit can stand
    uint64_t columns[PATHS_TILE_SIDE];  // the same, transposed
    struct paths_tile *neighbours[8];   // by direction, straight ones only; NULL if that tile is not cached
    int32_t x, y;                       // in tiles
    paths_terrain_costs *costs;         // NULL if the profile has a uniform cost
    uint64_t unloaded[PATHS_TILE_SIDE]; // a bitmap of where the unit would cover a cell that is not loaded
    uint64_t chunk_stamps_hash;         // identifies the versions of the chunks that the tile was read from
    uint64_t content_hash;              // a hash of the bitmaps and costs; 0 until it is needed
    uint64_t counted_bytes;             // the tile's share of the cache's `tile_bytes`

    // By cell: 1 + its index in `jump_point_ids`, or 0 if it has none. NULL until the tile has a jump point.
    uint16_t *jump_point_at;
    gsys_u32s jump_point_ids;                       // each id is unique within the whole cache
    GSYS_ARRAY(paths_jump_dependency) dependencies; // one for each cached list of these jump points
    paths_box dependency_bounds; // contains the boxes of all `dependencies`, in grid coordinates

    struct paths_tile *next_to_evict;
    bool is_unloaded;         // none of its chunks is loaded, so no jump or portal leads into the tile
    bool is_in_eviction_list; // this stays set if a chunk loads again

    // The fields below are up to date only while `has_components` is set. A "run" is a row's consecutive
    // walkable cells.
    bool has_components;
    uint16_t first_run[PATHS_TILE_SIDE]; // by row: the index of its first run
    GSYS_ARRAY(uint16_t) run_components; // by run, in reading order: an index in `components`
    GSYS_ARRAY(paths_component) components;
    paths_portal portals[2 * PATHS_TILE_INTERIOR + 1]; // index 0 is unused
} paths_tile;

// A cell in the interior of a tile.
typedef struct paths_tile_cell {
    paths_tile *tile; // NULL after a failure
    int32_t x, y;     // from 1 to 62
} paths_tile_cell;

// ---- Cached jumps ----

// The bounding box of the cells that a scan read, relative to the cell where it started.
typedef struct paths_scan_extent {
    int8_t x0, y0, x1, y1;
} paths_scan_extent;

// The diagonal step that may follow the two legs of a jump. See jump_points.h.
typedef struct paths_sidestep {
    uint8_t direction; // PATHS_NO_DIRECTION if the jump has none
    bool is_dead_end;
} paths_sidestep;

// A jump list holds the successors of a jump point that was entered in one direction. It is a header followed
// by `header.count` jumps, all of which are items of this type. With terrain costs, the cost of a jump does
// not follow from its length, so the list ends with items that hold those costs.
typedef union paths_jump_item {
    struct {
        // The successor's key (see jump_points.h). For a plain cell it has only the flag and the direction.
        uint32_t key;
        int8_t dx, dy;
        union {
            struct {
                uint8_t long_axis, short_axis; // with a uniform cost: the greater and lesser of |dx| and |dy|
            };
            paths_sidestep sidestep; // with terrain costs
        };
    };
    struct {
        union {
            paths_scan_extent extent;
            uint32_t list; // takes the extent's bytes during compaction
        };
        uint16_t count;
        bool is_invalidated;
    } header;
    uint32_t costs[2]; // of two consecutive jumps
} paths_jump_item;

// The number of items in a jump list, with its header.
static inline uint32_t paths_jump_list_length(const paths_profile *profile, uint32_t jump_count) {
    return 1 + jump_count + (paths_has_uniform_cost(profile) ? 0 : (jump_count + 1) / 2);
}

// The ways to enter a vertex are the directions, and then four narrow entries (see jump_points.h).
enum {
    PATHS_FIRST_NARROW_ENTRY = PATHS_NO_DIRECTION + 1,
    PATHS_ENTRY_COUNT = PATHS_FIRST_NARROW_ENTRY + 4
};

// A jump point has a list for each way in which it can be entered. With a uniform cost, those are only the
// straight directions.
static inline uint32_t paths_lists_per_jump_point(const paths_profile *profile) {
    return paths_has_uniform_cost(profile) ? 4 : PATHS_ENTRY_COUNT;
}

// ---- The cache ----

// A component that a connectivity check has reached.
typedef struct paths_component_visit {
    paths_tile *tile;
    paths_component *component;
    uint32_t source; // the index of the visit that this one descends from: 0 for the start, or else a goal's
} paths_component_visit;

typedef struct paths_nav_cache {
    paths_profile profile;
    const gsys_grid *grid;
    gsys_simd simd;              // the instance's, which a worker's access does not otherwise reach
    grid_change_counters synced; // the grid's counters at the last sync
    uint8_t uniform_costs[PATHS_TILE_CELLS]; // all `min_cell_cost`, for tiles that have no `costs`

    GSYS_ARRAY(paths_tile *) tiles;
    gsys_map tile_indices;    // paths_tile_key -> index in `tiles`
    paths_box tile_range;     // contains the coordinates of every tile
    uint64_t tile_bytes;      // the memory of all tiles
    uint32_t peak_tile_count; // not counting tiles in the eviction list
    uint32_t evicted_count;   // since `tile_range` was last recomputed

    paths_tile *eviction_list; // holds every tile that `is_unloaded`, and perhaps others
    uint32_t eviction_list_length;
    bool needs_eviction; // a tile entered that list because its chunks were unloaded

    gsys_u32s free_jump_point_ids; // has capacity for every id, so that an eviction allocates nothing
    gsys_u32s jump_list_starts;    // by paths_jump_list_of: the header's index in `jump_items`, or 0
    GSYS_ARRAY(paths_jump_item) jump_items; // index 0 is unused
    uint32_t invalidated_item_count;

    // For connectivity.c. The two arrays are scratch memory.
    uint64_t first_valid_label, next_label;
    GSYS_ARRAY(paths_component_visit) visits;
    gsys_u32s frontiers[4];
} paths_nav_cache;

// ---- Tile coordinates ----

// Floor division: cell -1 belongs to tile -1.
static inline int32_t paths_tile_of(int64_t cell) {
    return (int32_t)((cell >= 0 ? cell : cell - (PATHS_TILE_INTERIOR - 1)) / PATHS_TILE_INTERIOR);
}

// The coordinates of the tiles whose interiors hold these cells.
paths_box gsys_paths_tile_range(paths_box cells);

// The grid coordinate of a tile's row or column 0, which is in its border.
static inline int64_t paths_tile_origin(int64_t tile) {
    return tile * PATHS_TILE_INTERIOR - 1;
}

static inline paths_box paths_tile_to_grid(const paths_tile *tile, paths_box local) {
    return paths_box_translate(local, paths_tile_origin(tile->x), paths_tile_origin(tile->y));
}

static inline paths_box paths_grid_to_tile(const paths_tile *tile, paths_box cells) {
    return paths_box_translate(cells, -paths_tile_origin(tile->x), -paths_tile_origin(tile->y));
}

static inline uint64_t paths_tile_key(int32_t x, int32_t y) {
    return (uint64_t)(uint32_t)y << 32 | (uint32_t)x;
}

// NULL if the tile is not cached.
static inline paths_tile *paths_find_tile(const paths_nav_cache *cache, int64_t x, int64_t y) {
    uint32_t index = gsys_map_get(&cache->tile_indices, paths_tile_key((int32_t)x, (int32_t)y));
    return index == GSYS_NONE ? NULL : cache->tiles.data[index];
}

static inline bool paths_is_walkable(paths_tile_cell cell) {
    return cell.tile && paths_bitmap_get(cell.tile->rows, cell.x, cell.y);
}

static inline bool paths_is_unloaded(paths_tile_cell cell) {
    return cell.tile && paths_bitmap_get(cell.tile->unloaded, cell.x, cell.y);
}

// Whether a cell has a walkable neighbour of another cost.
static inline bool paths_is_boundary(paths_tile_cell cell) {
    return cell.tile->costs && paths_bitmap_get(cell.tile->costs->boundaries, cell.x, cell.y);
}

// The cost of a cell in the interior or border of a tile that has costs.
static inline uint32_t paths_tile_cost(paths_tile_cell cell) {
    return cell.tile->costs->cells[cell.y * PATHS_TILE_SIDE + cell.x];
}

static inline uint64_t paths_hash_combine(uint64_t hash, uint64_t value) {
    return gsys_hash_bytes(&value, sizeof value, hash);
}

// ---- Errors and allocation (nav_cache.c) ----

// One thread's access to a cache, with a sticky error: `result` keeps the first failure. A tile that could
// not be built reads as blocked, so inner loops need no error checks.
//
// Worker threads have read-only access. When a worker would have to allocate or to add to the cache, it fails
// with GSYS_ERR_BUSY, and the calling thread runs that query again.
typedef struct paths_access {
    gsys_env *env;          // NULL for read-only access
    paths_nav_cache *cache; // NULL for a query without a profile
    gsys_result result;
} paths_access;

// Records a result. Returns whether everything so far has succeeded.
static inline bool paths_try(paths_access *access, gsys_result result) {
    if (access->result == GSYS_OK) access->result = result;
    return access->result == GSYS_OK;
}

// Fails the access if it is read-only. Returns whether the caller may go on to write.
static inline bool paths_require_writable(paths_access *access) {
    return paths_try(access, access->env ? GSYS_OK : GSYS_ERR_BUSY);
}

// Makes sure that an array has capacity for `extra` more items. Returns false after a failure.
#define paths_reserve_extra(access, array, extra)                                                            \
    (GSYS_LIKELY((uint64_t)(array)->count + (extra) <= (array)->capacity) ||                                 \
     gsys_paths_grow_array(access, &(array)->raw, sizeof *(array)->data, extra))

bool gsys_paths_grow_array(paths_access *access, gsys_array *array, size_t item_size, uint32_t extra);

// NULL after a failure.
void *gsys_paths_alloc_zeroed(paths_access *access, size_t bytes);

// ---- Building and evicting tiles (nav_cache.c) ----

// Builds the tile unless it is cached. NULL after a failure.
paths_tile *gsys_paths_get_tile(paths_access *access, int64_t x, int64_t y);

static inline paths_tile *paths_get_neighbour(paths_access *access, const paths_tile *tile, uint32_t side) {
    if (GSYS_LIKELY(tile->neighbours[side])) return tile->neighbours[side];
    return gsys_paths_get_tile(access, tile->x + paths_dx[side], tile->y + paths_dy[side]);
}

// Finds a cell of the grid in its tile. `hint` is a tile that is likely to hold the cell, or NULL.
paths_tile_cell gsys_paths_locate(paths_access *access, paths_tile *hint, int64_t x, int64_t y);

uint64_t gsys_paths_tile_content_hash(paths_tile *tile);

// Call this after one of a tile's arrays may have grown.
void gsys_paths_recount_tile_bytes(paths_nav_cache *cache, paths_tile *tile);
uint64_t gsys_paths_cache_bytes(const paths_nav_cache *cache);

void gsys_paths_list_for_eviction_if_unloaded(paths_nav_cache *cache, paths_tile *tile);

// Takes the first tile off the eviction list, and frees it unless one of its chunks has loaded again.
void gsys_paths_evict_first_tile(gsys_env *env, paths_nav_cache *cache);
void gsys_paths_clear_cache(gsys_env *env, paths_nav_cache *cache);

// ---- Reading the grid (nav_read.c) ----

// The bounding boxes of the cells that a read has changed, in the tile's coordinates.
typedef struct paths_tile_changes {
    paths_box walkable; // their walkable or unloaded bit changed
    paths_box any;      // that, or their cost
} paths_tile_changes;

// Reads a box of a tile, in the tile's coordinates, from the grid.
paths_tile_changes gsys_paths_read_tile(const paths_nav_cache *cache, paths_tile *tile, paths_box local);

// Whether a tile, which need not be cached, overlaps any loaded chunk.
bool gsys_paths_tile_has_loaded_chunk(const paths_nav_cache *cache, int64_t x, int64_t y);

// Whether the tile's chunks have the same content stamps as when it was read. This is valid after a rollback.
bool gsys_paths_tile_chunks_are_unchanged(const paths_nav_cache *cache, const paths_tile *tile);

// ---- Following the grid's changes (nav_sync.c) ----

// Brings the tiles up to date with the grid. It allocates nothing.
void gsys_paths_sync_cache(paths_nav_cache *cache);

// ---- Connected components (components.c) ----

// Computes the tile's components and portals, unless they are up to date. Returns false after a failure.
bool gsys_paths_build_components(paths_access *access, paths_tile *tile);

// The component of a walkable cell, in a tile that `has_components`.
paths_component *gsys_paths_component_at(const paths_tile *tile, uint32_t x, uint32_t y);

// The same for any tile. NULL after a failure.
static inline paths_component *paths_get_component(paths_access *access, paths_tile_cell cell) {
    if (!cell.tile || !gsys_paths_build_components(access, cell.tile)) return NULL;
    return gsys_paths_component_at(cell.tile, (uint32_t)cell.x, (uint32_t)cell.y);
}

// ---- Connectivity (connectivity.c) ----

// Checks whether a path query's start is connected to any of its goals, ignoring the overlay and all costs.
//
// The two are "disconnected" if everything that is connected to the start, or everything that is connected to
// the goals, lies within the search window and does not include the other end. The status is then
// GSYS_PATHS_UNREACHABLE if some such enclosed area touches no unloaded cell, and GSYS_PATHS_NOT_LOADED
// otherwise. This rule does not depend on where the edges of tiles fall.
//
// Any other case gives GSYS_PATHS_FOUND or GSYS_PATHS_BOUNDED. Unless `is_exact` is set, the choice between
// those two depends on what is cached, so only a search can decide.
//
// With `is_exact`, a check that finds no connection gives a new label to every component that it reached from
// the first goal. nearest.c skips the components with such labels.
uint32_t gsys_paths_check_connectivity(paths_access *access, const gsys_paths_query *query, bool is_exact);

static inline bool paths_is_disconnected(uint32_t connectivity) {
    return connectivity == GSYS_PATHS_UNREACHABLE || connectivity == GSYS_PATHS_NOT_LOADED;
}

#endif
