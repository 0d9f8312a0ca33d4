// The ground as one profile sees it: a cache of bit tiles, with their regions and the jumps between corners.
//
// A tile is 62 by 62 cells inside a rim of its neighbours' cells, so that a row is one word and every cell's
// eight neighbours lie in its own tile. Tiles are made on first use. Once gsys_paths_sync has run, all that
// is cached is a function of the grid as it is now.
#ifndef GSYS_PATHS_NAVIGATION_H
#define GSYS_PATHS_NAVIGATION_H

#include "core/containers/map.h"
#include "core/containers/names.h"
#include "core/serial/instance.h"
#include "grid/read.h"

#include <gsys/grid_path.h>
#include <gsys/grid_sight.h>

// ---- Directions ----

// In the reading order of a cell's neighbours, so that the opposite of `d` is 7 - d.
enum {
    PATHS_NORTH_WEST,
    PATHS_NORTH,
    PATHS_NORTH_EAST,
    PATHS_WEST,
    PATHS_EAST,
    PATHS_SOUTH_WEST,
    PATHS_SOUTH,
    PATHS_SOUTH_EAST,
    PATHS_NOWHERE // how a search's first cell was entered
};

#define PATHS_STRAIGHT_WAYS 0x5Au

static const int32_t paths_dx[9] = {-1, 0, 1, -1, 1, -1, 0, 1, 0};
static const int32_t paths_dy[9] = {-1, -1, -1, 0, 0, 1, 1, 1, 0};
static const uint8_t paths_sides[4] = {PATHS_NORTH, PATHS_WEST, PATHS_EAST, PATHS_SOUTH};

// ---- Boxes ----

// Cells from (x0, y0) to (x1, y1), wide enough to reach past the last 32-bit coordinate. It may be empty.
typedef struct paths_box {
    int64_t x0, y0, x1, y1;
} paths_box;

#define PATHS_NO_BOX ((paths_box){INT64_MAX / 2, INT64_MAX / 2, INT64_MIN / 2, INT64_MIN / 2})

static inline paths_box paths_box_of(const gsys_grid_rect *rect) {
    return (paths_box){rect->x0, rect->y0, rect->x1, rect->y1};
}

static inline paths_box paths_grid_bounds(const gsys_grid *grid) {
    gsys_grid_rect bounds = gsys_grid_read_bounds(grid);
    return paths_box_of(&bounds);
}

static inline paths_box paths_box_at(int64_t x, int64_t y) {
    return (paths_box){x, y, x, y};
}

static inline paths_box paths_box_grown(paths_box box, int64_t below, int64_t above) {
    return (paths_box){box.x0 - below, box.y0 - below, box.x1 + above, box.y1 + above};
}

static inline paths_box paths_box_moved(paths_box box, int64_t dx, int64_t dy) {
    return (paths_box){box.x0 + dx, box.y0 + dy, box.x1 + dx, box.y1 + dy};
}

static inline paths_box paths_box_cut(paths_box a, paths_box b) {
    return (paths_box){GSYS_MAX(a.x0, b.x0), GSYS_MAX(a.y0, b.y0), GSYS_MIN(a.x1, b.x1),
                       GSYS_MIN(a.y1, b.y1)};
}

static inline paths_box paths_box_joined(paths_box a, paths_box b) {
    return (paths_box){GSYS_MIN(a.x0, b.x0), GSYS_MIN(a.y0, b.y0), GSYS_MAX(a.x1, b.x1),
                       GSYS_MAX(a.y1, b.y1)};
}

static inline bool paths_box_is_empty(paths_box box) {
    return box.x0 > box.x1 || box.y0 > box.y1;
}

static inline bool paths_boxes_meet(paths_box a, paths_box b) {
    return a.x0 <= b.x1 && b.x0 <= a.x1 && a.y0 <= b.y1 && b.y0 <= a.y1;
}

static inline bool paths_box_has(paths_box box, int64_t x, int64_t y) {
    return x >= box.x0 && x <= box.x1 && y >= box.y0 && y <= box.y1;
}

static inline bool paths_box_covers(paths_box outer, paths_box inner) {
    return paths_box_has(outer, inner.x0, inner.y0) && paths_box_has(outer, inner.x1, inner.y1);
}

// Bits `first` to `last` of a row.
static inline uint64_t paths_span(int64_t first, int64_t last) {
    return (UINT64_MAX << first) & (UINT64_MAX >> (63 - last));
}

// ---- Tiles ----

enum {
    PATHS_TILE = 62,
    PATHS_TILE_CELLS = 64 * 64, // with the rim
    PATHS_JUMP = 126            // the longest jump along an axis; one more still fits 8 bits
};

#define PATHS_INSIDE 0x7FFFFFFFFFFFFFFEu // the bits of a row that are not rim
#define PATHS_WHOLE_TILE ((paths_box){0, 0, 63, 63})

// The cells that a jump looked at, from where it began.
typedef struct paths_extent {
    int8_t x0, y0, x1, y1;
} paths_extent;

// What a cached fan depends on.
typedef struct paths_watch {
    uint64_t looked; // its extent in the tile's coordinates, packed to be tested at once
    uint32_t fan;    // its place in the ground's `fans`
} paths_watch;

// Open cells that are joined within one tile.
typedef struct paths_region {
    uint64_t label; // two regions with one label are connected, unless it is below the ground's `first_label`
    uint32_t visit; // its place in the last flood that reached it
    uint8_t first_link;
    bool by_unloaded;
} paths_region;

// Where a region touches the next tile. Links count from 1, and 0 ends a chain.
typedef struct paths_link {
    uint8_t side, x, y, next;
} paths_link;

// What a profile with several costs keeps as well.
typedef struct paths_weights {
    uint8_t costs[PATHS_TILE_CELLS];
    uint64_t uneven[64]; // cells with an open neighbour of another cost
} paths_weights;

typedef struct paths_tile {
    uint64_t rows[64];          // a bit for each cell that the unit can stand on
    uint64_t columns[64];       // the same, transposed
    struct paths_tile *next[8]; // by straight direction; NULL until that tile is made
    int32_t x, y;
    paths_weights *weights; // NULL where the profile has one cost
    uint64_t unloaded[64];
    uint64_t signature; // of its chunks when it was last read
    uint64_t bytes;     // that it holds, as last counted
    uint64_t hash;      // 0 until it is asked for

    // A corner is a cell at which straight jumps end.
    uint16_t *corner_at; // by cell: 1 + its place in `corners`, or 0; NULL until there is one
    gsys_u32s corners;   // their numbers in the ground
    GSYS_ARRAY(paths_watch) watches;
    paths_box watched; // covers them all, in cells of the grid

    struct paths_tile *next_vacant;
    bool is_vacant; // no chunk under it is loaded, so no fan or region leads into it
    bool is_listed; // in the ground's `vacant`, which stays so if a chunk loads

    bool has_regions;
    uint16_t first_run[64];           // by row
    GSYS_ARRAY(uint16_t) run_regions; // by run of open cells, in reading order
    GSYS_ARRAY(paths_region) regions;
    paths_link links[2 * PATHS_TILE + 1];
} paths_tile;

// A cell within a tile: 1 to 62 each way.
typedef struct paths_spot {
    paths_tile *tile;
    int32_t x, y;
} paths_spot;

// A fan is the jumps that follow from entering a corner in one direction: a head, and then its jumps.
typedef union paths_jump {
    struct {
        uint32_t node; // as in paths_entry; of a cell's, only the flag and the direction
        int8_t dx, dy;
        uint8_t longer, shorter; // of the two, without their signs
    };
    struct {
        union {
            paths_extent extent;
            uint32_t owner; // while fans are being moved
        };
        uint16_t count;
        bool is_dead;
    } head;
} paths_jump;

typedef struct paths_visit {
    paths_tile *tile;
    paths_region *region;
    uint32_t seed; // the visit that it spread from at first
} paths_visit;

typedef struct paths_profile {
    uint8_t costs[256];
    uint32_t layer;  // or GSYS_NONE
    uint32_t layers; // a bit for each that it reads
    uint32_t flags;
    uint32_t ways; // a bit for each direction
    uint32_t unit_size;
    uint32_t max_steepness;
    uint32_t least_cost, most_cost;
} paths_profile;

typedef struct paths_ground {
    paths_profile profile;
    const gsys_grid *grid;
    uint64_t seen_changes, seen_restores, seen_stamp;
    uint8_t even_costs[PATHS_TILE_CELLS]; // all the least cost: stands in for weights that a tile lacks

    GSYS_ARRAY(paths_tile *) tiles;
    gsys_map tile_places;
    paths_box tiled;        // covers the tiles' coordinates
    uint64_t tile_bytes;    // what the tiles hold
    uint32_t most_tiles;    // that it has had at once, the vacant ones aside
    uint32_t dropped_tiles; // since `tiled` was last fitted to them

    paths_tile *vacant; // the first of a list
    uint32_t vacant_count;
    bool has_unloaded; // a tile of that list once had ground

    gsys_u32s free_corners;       // numbers to use again; has room for all
    gsys_u32s fans;               // by corner * 4 + direction / 2: where its head is in `jumps`, or 0
    GSYS_ARRAY(paths_jump) jumps; // item 0 is unused
    uint32_t dead_jumps;

    uint64_t first_label, next_label;
    GSYS_ARRAY(paths_visit) visits;
    gsys_u32s frontiers[4];
} paths_ground;

// Floor division: cell -1 belongs to tile -1.
static inline int32_t paths_tile_of(int64_t cell) {
    return (int32_t)((cell >= 0 ? cell : cell - (PATHS_TILE - 1)) / PATHS_TILE);
}

paths_box gsys_paths_tiles_under(paths_box box);
paths_box gsys_paths_chunks_under(const gsys_grid *grid, paths_box cells); // within the bounds

// The cell of the grid at a tile's row or column 0, which is rim.
static inline int64_t paths_tile_start(int64_t tile) {
    return tile * PATHS_TILE - 1;
}

static inline uint64_t paths_fold(uint64_t hash, uint64_t value) {
    return gsys_hash_bytes(&value, sizeof value, hash);
}

// The bits of row `y` that lie in a box.
static inline uint64_t paths_row_in(paths_box box, int64_t y) {
    box = paths_box_cut(box, (paths_box){0, y, 63, y});
    return paths_box_is_empty(box) ? 0 : paths_span(box.x0, box.x1);
}

static inline bool paths_bit(const uint64_t *rows, int64_t x, int64_t y) {
    return rows[y] >> x & 1;
}

static inline bool paths_is_open(paths_spot spot) {
    return spot.tile && paths_bit(spot.tile->rows, spot.x, spot.y);
}

static inline uint64_t paths_key(int32_t x, int32_t y) {
    return (uint64_t)(uint32_t)y << 32 | (uint32_t)x;
}

static inline paths_tile *paths_find_tile(const paths_ground *ground, int64_t x, int64_t y) {
    uint32_t place = gsys_map_get(&ground->tile_places, paths_key((int32_t)x, (int32_t)y));
    return place == GSYS_NONE ? NULL : ground->tiles.data[place];
}

// ---- Access ----

// One thread's use of a ground. The first failure sticks, and a tile that cannot be had reads as blocked, so
// that inner loops need no exits. A worker has no `env`: where it would have to allocate or fill a cache it
// fails with GSYS_ERR_BUSY, and the calling thread does that query instead.
typedef struct paths_access {
    gsys_env *env;
    paths_ground *ground;
    gsys_result result;
} paths_access;

static inline bool paths_try(paths_access *access, gsys_result result) {
    if (access->result == GSYS_OK) access->result = result;
    return access->result == GSYS_OK;
}

static inline bool paths_may_change(paths_access *access) {
    return paths_try(access, access->env ? GSYS_OK : GSYS_ERR_BUSY);
}

// Whether an array has, or can be given, room for `more` items.
#define paths_room(access, array, more)                                                                      \
    (GSYS_LIKELY((uint64_t)(array)->count + (more) <= (array)->capacity) ||                                  \
     gsys_paths_grow(access, &(array)->raw, sizeof *(array)->data, more))

bool gsys_paths_grow(paths_access *access, gsys_array *array, size_t item_size, uint32_t more);

// Zeroed memory, or NULL.
void *gsys_paths_alloc(paths_access *access, size_t bytes);

// ---- path_ground.c ----

// NULL after a failure.
paths_tile *gsys_paths_tile(paths_access *access, int64_t x, int64_t y);

static inline paths_tile *paths_next_tile(paths_access *access, const paths_tile *tile, uint32_t side) {
    if (GSYS_LIKELY(tile->next[side])) return tile->next[side];
    return gsys_paths_tile(access, tile->x + paths_dx[side], tile->y + paths_dy[side]);
}

// A cell of the grid in its tile. `hint` is a tile that it is likely to be in, or NULL.
paths_spot gsys_paths_locate(paths_access *access, paths_tile *hint, int64_t x, int64_t y);

// Brings the tiles up to date with the grid. It allocates nothing.
void gsys_paths_sync(paths_ground *ground);

// Counts a tile's memory again, after it may have grown.
void gsys_paths_weigh_tile(paths_ground *ground, paths_tile *tile);

uint64_t gsys_paths_tile_hash(paths_tile *tile);
uint64_t gsys_paths_ground_bytes(const paths_ground *ground);

// Frees the first of the `vacant` tiles, unless it has ground again.
void gsys_paths_drop_vacant_tile(gsys_env *env, paths_ground *ground);
void gsys_paths_clear_ground(gsys_env *env, paths_ground *ground);

// ---- path_jump.c ----

// Drops the fans that looked at any of these cells.
void gsys_paths_forget_jumps(paths_ground *ground, paths_box cells);

// ---- path_regions.c ----

bool gsys_paths_find_regions(paths_access *access, paths_tile *tile);

// The region of an open cell; NULL after a failure.
paths_region *gsys_paths_region(paths_access *access, paths_spot spot);

// What the regions tell of a query for a path, overlay and costs aside. It is hopeless if all that is joined
// to the start, or to the goals, lies in the window and is apart from the other: GSYS_PATHS_UNREACHABLE if
// one such side borders nothing that is not loaded, and else _NOT_LOADED. So where the tiles lie plays no
// part. GSYS_PATHS_FOUND and _BOUNDED leave the search to decide, and which of them is given depends on the
// caches unless `exact` is set. If it is, a first goal that is not connected gets a new label, as does all
// that was found to be joined to it.
uint32_t gsys_paths_judge(paths_access *access, const gsys_paths_query *query, bool exact);

static inline bool paths_is_hopeless(uint32_t verdict) {
    return verdict == GSYS_PATHS_UNREACHABLE || verdict == GSYS_PATHS_NOT_LOADED;
}

// ---- Queries, with their defaults filled in ----

// Where a unit lies wholly within the grid's bounds.
static inline paths_box paths_bounds_for(const gsys_grid *grid, uint32_t unit_size) {
    return paths_box_grown(paths_grid_bounds(grid), 0, 1 - (int64_t)unit_size);
}

// What a range and nearness are measured from. `to` is a place for the unit; but one that it has to see is a
// single cell, and then this is every place at which the unit covers it.
static inline paths_box paths_target(const gsys_paths_query *query, uint32_t unit_size) {
    return paths_box_grown(paths_box_at(query->to.x, query->to.y),
                           query->flags & GSYS_PATHS_NEED_SIGHT ? unit_size - 1 : 0, 0);
}

static inline bool paths_lists_goals(const gsys_paths_query *query) {
    return query->goal_count || (query->flags & GSYS_PATHS_ANY_GOAL);
}

// The cells that a search may enter.
paths_box gsys_paths_window(const gsys_grid *grid, const gsys_paths_query *query, uint32_t unit_size);

// Calls `visit` with each stretch of a row that is goal, sight aside, where the unit is within bounds.
typedef void paths_goal_fn(void *context, paths_box stretch);
void gsys_paths_each_goal(const paths_ground *ground, const gsys_paths_query *query, paths_goal_fn *visit,
                          void *context);

// Whether a goal has the sight that the query asks for, if any.
bool gsys_paths_goal_sees(const paths_ground *ground, const gsys_paths_query *query, int64_t x, int64_t y);

#endif
