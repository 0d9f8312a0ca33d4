// Jump point search (Harabor and Grastien, 2011): A* without a node for every cell.
//
// Of many equally cheap paths, only the canonical one is searched, which takes its diagonal steps first. So a
// search can scan along a line until it reaches a jump point: a cell where a wall beside the line has just
// ended, so that an optimal path may have to turn there. A jump is a diagonal leg followed by a straight leg,
// either of which may be empty. With four-way movement, vertical steps play the part of the diagonal ones.
//
// With terrain costs, a scan also pauses at each boundary cell, which has a neighbour of another cost. That
// cell is a jump point only if an optimal path may turn there. Otherwise the scan goes on, and adds up the
// costs. Single dear cells would still add many jump points, so the scans for the cache save some more:
//
//     . . . . c . . . . .     A line that passes a dear cell D could turn at c, to reach the cells behind D.
//             D s . . . .     The line goes on, and the jump to s ends with a "sidestep" from c.
//
// The jump point s counts as entered along the line, since its other successors have better routes. If its
// own line leads to no jump point, the sidestep is a "dead end", which matters only to a goal nearby.
#ifndef GSYS_PATHS_JUMP_POINTS_H
#define GSYS_PATHS_JUMP_POINTS_H

#include "paths/cache/nav_cache.h"

// ---- Node keys ----
//
// A key says what a search node stands for, and the direction in which it was entered. From the top bit down:
//
//     PATHS_CELL_KEY   set for a plain cell, and clear for a jump point
//     the vertex       a jump point's id; or for a cell, search tile index * PATHS_TILE_CELLS + cell index
//     4 bits           the direction, or a narrow entry
//
// A "narrow entry" is a diagonal direction after which only the natural neighbours need to be searched.

#define PATHS_CELL_KEY 0x80000000u

enum {
    PATHS_KEY_DIRECTION_BITS = 4,
    PATHS_MAX_VERTICES = 1 << (31 - PATHS_KEY_DIRECTION_BITS)
};

// The diagonal directions are numbered 0, 2, 5 and 7, so halving one gives 0 to 3.
static inline uint32_t paths_narrow_entry(uint32_t diagonal_direction) {
    return PATHS_FIRST_NARROW_ENTRY + diagonal_direction / 2;
}

static inline uint32_t paths_key(uint32_t vertex, uint32_t direction) {
    GSYS_ASSERT(vertex < PATHS_MAX_VERTICES && direction < PATHS_ENTRY_COUNT);
    return vertex << PATHS_KEY_DIRECTION_BITS | direction;
}

static inline uint32_t paths_key_vertex(uint32_t key) {
    return (key & ~PATHS_CELL_KEY) >> PATHS_KEY_DIRECTION_BITS;
}

static inline uint32_t paths_key_direction(uint32_t key) {
    return key & ((1u << PATHS_KEY_DIRECTION_BITS) - 1);
}

// The index in a cache's `jump_list_starts` for a jump point's key. The straight directions are numbered 1,
// 3, 4 and 6, so where only they have lists, halving one gives 0 to 3.
static inline uint32_t paths_jump_list_of(uint32_t key, bool has_costs) {
    uint32_t vertex = paths_key_vertex(key), direction = paths_key_direction(key);
    GSYS_ASSERT(!(key & PATHS_CELL_KEY) && direction != PATHS_NO_DIRECTION);
    GSYS_ASSERT(has_costs || (PATHS_STRAIGHT_DIRECTIONS >> direction & 1));
    return has_costs ? vertex * PATHS_ENTRY_COUNT + direction : vertex * 4 + direction / 2;
}

// ---- Pruning ----

// The mask of the directions worth searching from a cell that was entered in `entry_direction`: its natural
// and forced neighbours. Any other neighbour has a canonical path that avoids this cell and costs no more,
// provided that the cell and its neighbours all have one cost. `allowed` is the profile's direction mask.
static inline uint32_t paths_successor_directions(const uint64_t *walkable_rows, int32_t x, int32_t y,
                                                  uint32_t entry_direction, uint32_t allowed) {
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
    static const struct pruning_rule {
        uint8_t natural;
        struct {
            uint8_t if_blocked, forced; // the cell diagonally behind, and what is forced if that is blocked
        } sides[2];
    } rules[9] = {
        [PATHS_NORTH] = {N, {{SW, W | NW}, {SE, E | NE}}},
        [PATHS_WEST] = {W, {{NE, N | NW}, {SE, S | SW}}},
        [PATHS_EAST] = {E, {{NW, N | NE}, {SW, S | SE}}},
        [PATHS_SOUTH] = {S, {{NW, W | SW}, {NE, E | SE}}},
        [PATHS_NORTH_WEST] = {.natural = NW | N | W},
        [PATHS_NORTH_EAST] = {.natural = NE | N | E},
        [PATHS_SOUTH_WEST] = {.natural = SW | S | W},
        [PATHS_SOUTH_EAST] = {.natural = SE | S | E},
        [PATHS_NO_DIRECTION] = {.natural = PATHS_ALL_DIRECTIONS},
    };
    GSYS_ASSERT(x >= 1 && x <= PATHS_TILE_INTERIOR && y >= 1 && y <= PATHS_TILE_INTERIOR);

    // Gather the three rows of three cells into a direction mask.
    uint32_t north_row = (uint32_t)(walkable_rows[y - 1] >> (x - 1) & 7);
    uint32_t middle_row = (uint32_t)(walkable_rows[y] >> (x - 1));
    uint32_t south_row = (uint32_t)(walkable_rows[y + 1] >> (x - 1) & 7);
    uint32_t walkable = north_row | (middle_row & 1) << PATHS_WEST | (middle_row >> 2 & 1) << PATHS_EAST |
                        south_row << PATHS_SOUTH_WEST;

    const struct pruning_rule *rule = &rules[entry_direction];
    uint32_t successors = rule->natural;
    successors |= walkable & rule->sides[0].if_blocked ? 0u : rule->sides[0].forced;
    successors |= walkable & rule->sides[1].if_blocked ? 0u : rule->sides[1].forced;
    if (allowed == PATHS_STRAIGHT_DIRECTIONS) {
        if (paths_dy[entry_direction]) successors |= W | E;
        return successors & walkable & allowed;
    }
    // No corner cutting: a diagonal step needs both of the cells beside it to be walkable.
    uint32_t clear_vertically =
        (walkable >> PATHS_NORTH & 1) * (NW | NE) | (walkable >> PATHS_SOUTH & 1) * (SW | SE);
    uint32_t clear_horizontally =
        (walkable >> PATHS_WEST & 1) * (NW | SW) | (walkable >> PATHS_EAST & 1) * (NE | SE);
    return successors & walkable & (PATHS_STRAIGHT_DIRECTIONS | (clear_vertically & clear_horizontally));
}

// In boundary_pruning.c: the same for a boundary cell. `entry_direction` is a real direction. If it is a
// straight one, the path is known to end with `straight_steps` such steps.
uint32_t gsys_paths_boundary_successors(const paths_profile *profile, paths_tile_cell cell,
                                        uint32_t entry_direction, int32_t straight_steps);

// The rules below are for eight-way movement. They read up to two cells away, and so hold only where no
// stop cell is that near. The cell was entered in `direction`.

// After a straight step: the mask of the turns into a "strip", which is a line of dearer cells, one cell
// wide, beside the path. Crossing it one cell earlier is as cheap, so only a path that ends in it needs such
// a turn.
uint32_t gsys_paths_turns_into_strips(paths_tile_cell cell, uint32_t direction);

// True for every cell that such a turn leads to.
bool gsys_paths_may_be_in_strip(paths_tile_cell cell);

// After two straight steps: whether a path that takes the diagonal step `turn` need only go on in
// `direction`.
bool gsys_paths_turn_leads_straight_on(paths_tile_cell cell, uint32_t direction, uint32_t turn);

// After a diagonal step: the mask of the right-angle turns round a dear cell for which its other side is the
// cheaper way. `earlier_direction` is that of the step before.
uint32_t gsys_paths_needless_right_angles(paths_tile_cell cell, uint32_t direction,
                                          uint32_t earlier_direction);

// The cells of a row or column at which a wall beside it has just ended, when moving towards higher
// (`is_ascending`) or lower coordinates. Those that a scan reaches are jump points.
static inline uint64_t paths_forced_neighbour_mask(const uint64_t *lines, int32_t line, bool is_ascending) {
    uint64_t low_side = lines[line - 1], high_side = lines[line + 1];
    if (is_ascending) return (low_side & ~(low_side << 1)) | (high_side & ~(high_side << 1));
    return (low_side & ~(low_side >> 1)) | (high_side & ~(high_side >> 1));
}

// The two legs of the canonical path across open terrain: a step for each, and how many times it is taken.
typedef struct paths_legs {
    int32_t diagonal_dx, diagonal_dy, diagonal_steps;
    int32_t straight_dx, straight_dy, straight_steps;
} paths_legs;

static inline paths_legs paths_split_into_legs(const paths_profile *profile, int32_t dx, int32_t dy) {
    paths_legs legs = {.diagonal_dy = paths_sign(dy), .diagonal_steps = paths_abs(dy)};
    if (paths_has_diagonals(profile)) {
        legs.diagonal_dx = paths_sign(dx);
        legs.diagonal_steps = GSYS_MIN(paths_abs(dx), paths_abs(dy));
    }
    int32_t rest_x = dx - legs.diagonal_steps * legs.diagonal_dx;
    int32_t rest_y = dy - legs.diagonal_steps * legs.diagonal_dy;
    legs.straight_dx = paths_sign(rest_x);
    legs.straight_dy = paths_sign(rest_y);
    legs.straight_steps = paths_abs(rest_x + rest_y); // one of the two is 0
    return legs;
}

// ---- Scanning for jump points (jump_scan.c) ----

enum {
    // Two straight jumps from each cell of the four diagonals, and one jump in each of the eight directions.
    PATHS_MAX_SUCCESSORS = 8 * PATHS_MAX_JUMP + 8
};

// A successor that a scan has found.
typedef struct paths_jump {
    paths_tile_cell end;
    uint32_t cost;
    int8_t dx, dy;      // from the start of the scan
    uint8_t direction;  // for the key of its end
    bool is_jump_point; // or else a plain cell, at which the scan was cut short
    paths_sidestep sidestep;
} paths_jump;

typedef struct paths_search paths_search;

// The arguments and results of one scan. Zero the results first.
typedef struct paths_scan {
    paths_access *access;
    const paths_search *stop_at;    // the search whose stop cells end jumps, or NULL
    const int32_t *diagonal_limits; // by direction: the longest diagonal leg; NULL in a scan for the cache
    int32_t max_distance;           // along either axis
    paths_jump *jumps;              // has capacity for PATHS_MAX_SUCCESSORS

    uint32_t jump_count;
    uint32_t sidestep_count;  // including those that were found only to test for a dead end
    uint32_t lookahead_depth; // how many such tests are under way
    int32_t furthest[8];      // by straight direction: how far the scan went that way
} paths_scan;

// Finds the successors of a cell that has this direction in its key. Returns the extent of the cells read.
paths_scan_extent gsys_paths_scan(paths_scan *scan, paths_tile_cell from, uint32_t entry_direction);

static inline paths_box paths_extent_to_box(paths_scan_extent extent, int64_t start_x, int64_t start_y) {
    return (paths_box){start_x + extent.x0, start_y + extent.y0, start_x + extent.x1, start_y + extent.y1};
}

// Whether the canonical path to the cell at offset (dx, dy) is unobstructed. `steps_taken` receives how many
// of its steps were possible.
bool gsys_paths_has_direct_path(paths_access *access, paths_tile_cell from, int32_t dx, int32_t dy,
                                int32_t *steps_taken);

// The cost of that path, which must be unobstructed.
uint64_t gsys_paths_direct_path_cost(paths_access *access, paths_tile_cell from, int32_t dx, int32_t dy);

// ---- The jump cache (jump_cache.c) ----
//
// `scratch` has capacity for PATHS_MAX_SUCCESSORS.

// The key of a jump point, which gets an id if it has none. GSYS_NONE after a failure.
uint32_t gsys_paths_get_jump_point_key(paths_access *access, paths_tile_cell cell, uint32_t direction);

// Scans from a jump point and caches its jump list. Returns the header's index, or 0 after a failure.
uint32_t gsys_paths_cache_jump_list(paths_access *access, paths_jump *scratch, paths_tile_cell from,
                                    uint32_t key);

// Caches the jump lists of the jump points at the walls of a tile.
void gsys_paths_cache_tile_jump_lists(paths_access *access, paths_jump *scratch, paths_tile *tile);

// Invalidates every jump list whose scan read any of these cells of the grid.
void gsys_paths_invalidate_jump_lists(paths_nav_cache *cache, paths_box cells);

#endif
