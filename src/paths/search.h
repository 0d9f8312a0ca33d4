// One search in progress: A* over cells, and over corners wherever the ground has one cost.
//
// A search works in a window of the grid, whose cells have 16-bit coordinates. It opens a page for each tile
// in which it needs single cells; the query's goals and overlay are painted on those. Every node that it
// queues is an entry, and entries stay until the search ends, so a path is a chain of them.
//
// Its course depends on the query and the ground alone. So it can be dropped and run again to the same amount
// of work, and that amount is all that a snapshot has to hold.
#ifndef GSYS_PATHS_SEARCH_H
#define GSYS_PATHS_SEARCH_H

#include "navigation.h"

enum {
    PATHS_BUCKETS = 4096,
    PATHS_LOCAL_RADIUS = 32, // within it, cached jumps would cost more to fetch than to find again
    PATHS_LOCAL_SIDE = 2 * PATHS_LOCAL_RADIUS + 1,
    PATHS_MAX_PAGES = 1 << 15,
    PATHS_MAX_CORNERS = 1 << 27,
    PATHS_MAX_FAN = 8 * PATHS_JUMP + 8 // four diagonals, each with a jump to both sides of every cell
};

// Set in a node that is a cell of a page, and clear in one that is a corner.
#define PATHS_CELL_NODE 0x80000000u

typedef struct paths_entry {
    uint32_t node; // (corner, or page * PATHS_TILE_CELLS + cell) * 16 + the direction that it was entered in
    uint32_t at;   // y * 65536 + x
    uint32_t cost;
    uint32_t parent; // an entry; 0 is none
    uint32_t next;   // in its bucket
} paths_entry;

// The part of a page that only a search of its cells needs.
typedef struct paths_sheet {
    uint64_t marks[PATHS_TILE_CELLS];
    uint8_t costs[PATHS_TILE_CELLS]; // the tile's, with the overlay's on top
} paths_sheet;

typedef struct paths_page {
    paths_tile *tile;
    paths_sheet *sheet;   // NULL until it is needed; kept for later searches
    const uint8_t *costs; // the tile's or the sheet's
    uint32_t number;
    uint32_t place;         // in the directory
    int32_t x0, y0;         // where its rim begins in the window
    uint64_t inner_columns; // cells whose neighbours are all in this page and in the window
    uint64_t inner_rows;
    bool is_queued; // for a flood
    uint64_t open[64];
    uint64_t uneven[64];    // cells from which any way may be best
    uint64_t goals[64];     // or a flow's group, or what a flood has reached
    uint64_t stop_rows[64]; // cells that no jump or glide passes: goals, and those by the overlay
    uint64_t stop_columns[64];
} paths_page;

// Where a jump ended.
typedef struct paths_landing {
    paths_spot spot;
    int16_t dx, dy;
    uint8_t direction;
    bool is_corner; // or else a single cell
} paths_landing;

// Answers' arrays, one after another.
typedef struct paths_output {
    GSYS_ARRAY(gsys_grid_cell) cells;
    gsys_u32s costs;
    gsys_bytes steps; // as many as `costs`
} paths_output;

typedef enum paths_phase {
    PATHS_EXPANDING,
    PATHS_FLOODING_GOALS,   // to tell why the overlay leaves no path
    PATHS_FLOODING_START,   // likewise
    PATHS_FLOODING_PARTIAL, // for the ends of a partial path
    PATHS_ENDED
} paths_phase;

typedef struct paths_search {
    paths_access access;
    gsys_paths_query query;
    paths_phase phase;
    uint32_t status;
    uint32_t verdict; // of the regions, or GSYS_PATHS_PENDING before they are asked
    uint64_t work;
    uint64_t judge_at; // the work at which they are
    bool is_partial;   // it has given up on the query's goal, and heads for the nearest cell
    uint8_t glides;    // a bit for each direction in which steps may run on, where it does not jump
    bool jumps;
    bool is_local;      // it jumps without the cache, and any cell of its small window serves as a corner
    bool has_stops;     // without any, the one goal is found by trying a direct line to it
    bool has_few_goals; // so it estimates the cost to each, and not to a box round them
    bool met_window;    // a goal or a step lay beyond it; or a flood has left the `enclosure`
    bool met_unloaded;  // a flood has
    bool tracks_seen;   // whether `seen` covers cached jumps too

    int64_t origin_x, origin_y; // the cell of the grid at (0, 0) of the window; a tile begins there
    uint32_t columns;           // of the directory
    paths_box window, goal, stops, seen;
    paths_box enclosure; // of a flood: the window, or for a status the part that `max_cost` could pay for
    uint32_t slack;      // how much dearer `goal` may be than the furthest real goal
    uint32_t straight;   // the least that a step costs, or 0 to search without an estimate
    uint32_t slant;      // what making it diagonal adds
    uint32_t limit;      // only a cheaper path is of use
    uint32_t best;       // the entry that ends the best path so far
    uint32_t group_left, group_cost;

    // A mark is this plus the least cost so far. Each search's is lower, which spares it from clearing them.
    uint64_t stamp;
    gsys_u64s corner_marks;
    GSYS_ARRAY(paths_page *) directory; // by tile of the window; NULL where no page is open
    GSYS_ARRAY(paths_page *) pages;
    uint32_t open_pages;
    GSYS_ARRAY(paths_entry) entries;
    gsys_u32s flooding;              // pages
    GSYS_ARRAY(gsys_grid_cell) ends; // of a partial path, all equally near
    gsys_bytes cheapest; // by point of a smoothed path: the least cost of a cell since the point before

    // The queue: a ring of stacks, each for a narrow band of estimates.
    uint32_t bucket_shift;
    uint32_t bucket; // the band being emptied
    uint32_t queued;
    uint64_t filled[PATHS_BUCKETS / 64];
    uint32_t heads[PATHS_BUCKETS];

    paths_landing landings[PATHS_MAX_FAN];
} paths_search;

// The place in a ground's `fans` of a corner's node, whose direction is straight.
static inline uint32_t paths_fan_of(uint32_t node) {
    return node / 16 * 4 + node % 16 / 2;
}

static inline uint32_t paths_at(int64_t x, int64_t y) {
    return (uint32_t)y * 65536 + (uint32_t)x;
}

static inline int32_t paths_x(uint32_t at) {
    return (int32_t)(at & 0xFFFF);
}

static inline int32_t paths_y(uint32_t at) {
    return (int32_t)(at >> 16);
}

static inline int32_t paths_abs(int32_t value) {
    return value < 0 ? -value : value;
}

static inline int32_t paths_sign(int32_t value) {
    return (value > 0) - (value < 0);
}

static inline paths_box paths_extent_at(paths_extent extent, int64_t x, int64_t y) {
    return (paths_box){x + extent.x0, y + extent.y0, x + extent.x1, y + extent.y1};
}

static inline bool paths_has_diagonals(const paths_ground *ground) {
    return ground->profile.ways != PATHS_STRAIGHT_WAYS;
}

// What a line of cells costs where each costs the least.
static inline uint32_t paths_line_cost(const paths_ground *ground, int32_t dx, int32_t dy) {
    uint32_t x = (uint32_t)paths_abs(dx), y = (uint32_t)paths_abs(dy);
    uint32_t slant =
        paths_has_diagonals(ground) ? GSYS_PATHS_DIAGONAL_STEP - GSYS_PATHS_STEP : GSYS_PATHS_STEP;
    return (GSYS_MAX(x, y) * GSYS_PATHS_STEP + GSYS_MIN(x, y) * slant) * ground->profile.least_cost;
}

// A bit for each direction worth taking from a cell that was entered in direction `entered`. Any other step
// has a way at least as cheap that avoids the cell and takes its diagonals first (or, with four ways, its
// vertical steps), as long as the cell's neighbours all cost the same.
static inline uint32_t paths_ways_on(const uint64_t *rows, int32_t x, int32_t y, uint32_t entered,
                                     uint32_t ways) {
    enum {
        NW = 1 << PATHS_NORTH_WEST,
        N = 1 << PATHS_NORTH,
        NE = 1 << PATHS_NORTH_EAST,
        W = 1 << PATHS_WEST,
        E = 1 << PATHS_EAST,
        SW = 1 << PATHS_SOUTH_WEST,
        S = 1 << PATHS_SOUTH,
        SE = 1 << PATHS_SOUTH_EAST
    };
    // By direction: the ways on in the open; then for each side, the cell behind it, and the ways that are
    // added if that is blocked.
    static const uint8_t rules[9][5] = {
        [PATHS_NORTH_WEST] = {NW | N | W},
        [PATHS_NORTH] = {N, SW, W | NW, SE, E | NE},
        [PATHS_NORTH_EAST] = {NE | N | E},
        [PATHS_WEST] = {W, NE, N | NW, SE, S | SW},
        [PATHS_EAST] = {E, NW, N | NE, SW, S | SE},
        [PATHS_SOUTH_WEST] = {SW | S | W},
        [PATHS_SOUTH] = {S, NW, W | SW, NE, E | SE},
        [PATHS_SOUTH_EAST] = {SE | S | E},
        [PATHS_NOWHERE] = {0xFF},
    };
    const uint8_t *rule = rules[entered];
    uint32_t beside = (uint32_t)(rows[y] >> (x - 1));
    uint32_t open = (uint32_t)(rows[y - 1] >> (x - 1) & 7) | (beside & 1) << 3 | (beside & 4) << 2 |
                    (uint32_t)(rows[y + 1] >> (x - 1) & 7) << 5;
    uint32_t wanted = rule[0] | (open & rule[1] ? 0u : rule[2]) | (open & rule[3] ? 0u : rule[4]);
    if (ways == PATHS_STRAIGHT_WAYS) return open & ways & (paths_dy[entered] ? wanted | W | E : wanted);
    uint32_t by_row = (open >> PATHS_NORTH & 1) * (NW | NE) | (open >> PATHS_SOUTH & 1) * (SW | SE);
    uint32_t by_column = (open >> PATHS_WEST & 1) * (NW | SW) | (open >> PATHS_EAST & 1) * (NE | SE);
    return open & wanted & (PATHS_STRAIGHT_WAYS | (by_row & by_column));
}

// ---- path_page.c ----

// Forgets the last search's pages, and lays out a window, which is a box of the grid.
void gsys_paths_open_window(paths_search *search, paths_box window);

// The page of a cell of the window, if it is open.
static inline paths_page *paths_find_page(const paths_search *search, int64_t x, int64_t y) {
    return search->directory.data[(uint32_t)y / PATHS_TILE * search->columns + (uint32_t)x / PATHS_TILE];
}

// These give NULL after a failure.
paths_page *gsys_paths_open_page(paths_search *search, int64_t x, int64_t y);
paths_sheet *gsys_paths_add_sheet(paths_access *access, paths_page *page);

static inline paths_page *paths_page_at(paths_search *search, int64_t x, int64_t y) {
    paths_page *page = paths_find_page(search, x, y);
    return GSYS_LIKELY(page) ? page : gsys_paths_open_page(search, x, y);
}

// The cost of a cell of the window, or 0 if it is blocked.
uint32_t gsys_paths_cost_at(paths_search *search, int64_t x, int64_t y);

// Each takes a box of the window.
void gsys_paths_paint_goals(paths_search *search, paths_box box);
void gsys_paths_paint_stops(paths_search *search, paths_box box);
bool gsys_paths_has_stop_in(const paths_search *search, paths_box box);

void gsys_paths_paint_overlay(paths_search *search);

// Makes sure that there is a mark for each of the ground's corners, or of a local search's cells.
bool gsys_paths_fit_marks(paths_search *search);

// Gives a worker's search as much memory as the calling thread's has needed.
gsys_result gsys_paths_match_memory(gsys_env *env, paths_search *search, const paths_search *model);

void gsys_paths_free_search(gsys_env *env, paths_search *search);

// ---- path_jump.c ----

// Jumps from a cell in each of `ways`, and lists the landings in the search. No jump goes more than `reach`
// cells along an axis, and no sweep more than `sweeps` gives for its direction. `extent` gets what they saw.
uint32_t gsys_paths_jump(paths_search *search, paths_spot from, uint32_t ways, int32_t reach,
                         const int32_t sweeps[8], paths_extent *extent);

// The node of a corner, which is made if it is new; GSYS_NONE after a failure.
uint32_t gsys_paths_corner_node(paths_access *access, paths_spot spot, uint32_t direction);

// Caches a corner's fan. Returns where its head is, or 0 after a failure.
uint32_t gsys_paths_cache_fan(paths_access *access, paths_landing *landings, paths_spot from, uint32_t node);

// Caches the fans of every corner in a tile.
void gsys_paths_prepare_jumps(paths_access *access, paths_landing *landings, paths_tile *tile);

// Whether the line that takes its diagonals first is open. `gone` gets how far along it the test went.
bool gsys_paths_is_direct(paths_access *access, paths_spot from, int32_t dx, int32_t dy, int32_t *gone);

// ---- path_search.c ----

// Starts on a checked query, whose lists must outlive the search. `verdict` is the regions', if it is known.
void gsys_paths_begin(paths_search *search, paths_access access, const gsys_paths_query *query,
                      uint32_t verdict);

// Goes on until the search has ended or failed, or its work is at least `until`.
void gsys_paths_run(paths_search *search, uint64_t until);

// ---- path_expand.c ----

// Queues a cell of the window, unless it has been reached as cheaply.
void gsys_paths_reach_cell(paths_search *search, uint32_t at, uint32_t direction, uint32_t cost,
                           uint32_t parent);

// Empties the queue, for a search that starts at a cell of the window.
void gsys_paths_reset_queue(paths_search *search, uint32_t at);

// Expands nodes until the work is `until`. Returns whether none of use is left.
bool gsys_paths_expand(paths_search *search, uint64_t until);

// ---- path_flood.c ----

// Enters one of the phases that flood.
void gsys_paths_begin_flood(paths_search *search, paths_phase phase);

// Floods until the work is at least `until`. Returns whether it is done.
bool gsys_paths_flood(paths_search *search, uint64_t until);

// Whether a flood from the goals or the start has stayed in the enclosure, and not come to the other.
bool gsys_paths_flood_is_enclosed(const paths_search *search);

// Lists in `ends` the flooded cells that are nearest to the query's target.
void gsys_paths_find_ends(paths_search *search);

// ---- path_answer.c ----

// Adds an ended search's arrays to `output`, and fills all of `answer` but its pointers.
void gsys_paths_write_answer(paths_search *search, paths_output *output, gsys_paths_answer *answer);

// How many cells from the start of a path can be walked to.
uint32_t gsys_paths_walkable(paths_access *access, const char *cells, uint32_t stride, uint32_t count);

// ---- path_nearest.c ----

typedef struct paths_filter {
    gsys_paths_filter_fn *accepts;
    void *user;
} paths_filter;

// How far a search for the nearest cell has come. All zeros is its start.
typedef struct paths_rings {
    uint32_t ring, side, along;
    uint32_t has_best;
    uint16_t met_unconnected; // it has turned a cell down for that
    uint16_t is_in_doubt;     // after edits, `best` may not be the best of the cells behind it
    gsys_grid_cell best;
} paths_rings;

// Goes on until `work` is `until`, and returns the status. `access` has a ground if the query has a profile.
uint32_t gsys_paths_find_nearest(paths_access *access, const gsys_grid *grid, const gsys_paths_query *query,
                                 const paths_filter *filter, paths_rings *rings, uint64_t *work,
                                 uint64_t until);

// Brings a search that has done `work` up to date with the grid's changes from `since` on, or puts it in
// doubt.
void gsys_paths_review_nearest(paths_access *access, const gsys_grid *grid, const gsys_paths_query *query,
                               const paths_filter *filter, paths_rings *rings, uint64_t since, uint64_t work);

#endif
