// The scans of jump point search, which find a node's successors. See jump_points.h for the terms.
//
// Two techniques come from "Improving Jump Point Search" (Harabor and Grastien, 2014). Block-based scanning
// tests a tile's whole row or column of 62 cells at once. Intermediate jump points are pruned: a cell on a
// diagonal gets no node, and the jump points found from it become successors of the diagonal's start.
#include "paths/search.h"

enum {
    // Beside a road or a patch, every cell of a diagonal finds a jump point. So with terrain costs a diagonal
    // ends in a jump point of its own after about this many, and the rest is scanned only if A* expands that.
    MAX_JUMPS_FROM_DIAGONAL = 12,
    // These two bound the time of a scan. A turn beyond the first gets an ordinary jump point, and a sidestep
    // beyond the second is not tested for a dead end.
    MAX_SIDESTEPS = 64,
    MAX_LOOKAHEAD_DEPTH = 2
};

// A scan for the cache treats the cell where a straight jump reaches `max_distance` as a jump point, so that
// the continuation of a long jump is cached too.
static bool is_for_cache(const paths_scan *scan) {
    return !scan->diagonal_limits;
}

// The search tile that holds the stop cells for a tile of the cache, or NULL if there are none.
static inline const paths_search_tile *find_stop_cells(const paths_scan *scan, const paths_tile *tile) {
    const paths_search *search = scan->stop_at;
    if (GSYS_LIKELY(!search)) return NULL;
    int64_t x = (int64_t)tile->x * PATHS_TILE_INTERIOR - search->origin_x;
    int64_t y = (int64_t)tile->y * PATHS_TILE_INTERIOR - search->origin_y;
    bool is_in_window = x >= 0 && y >= 0 && x <= search->window.x1 && y <= search->window.y1;
    return is_in_window ? paths_find_search_tile(search, x, y) : NULL;
}

static inline const paths_profile *scan_profile(const paths_scan *scan) {
    return &scan->access->cache->profile;
}

// A cell that a scan has reached.
typedef struct scan_position {
    paths_tile_cell cell;
    int32_t dx, dy; // from the start of the whole scan
    uint32_t cost;  // from there too
} scan_position;

static inline void add_jump(paths_scan *scan, scan_position end, uint32_t direction, bool is_jump_point) {
    GSYS_ASSERT(scan->jump_count < PATHS_MAX_SUCCESSORS);
    GSYS_ASSERT(paths_abs(end.dx) <= scan->max_distance && paths_abs(end.dy) <= scan->max_distance);
    paths_sidestep none = {.direction = PATHS_NO_DIRECTION};
    scan->jumps[scan->jump_count++] = (paths_jump){
        end.cell, end.cost, (int8_t)end.dx, (int8_t)end.dy, (uint8_t)direction, is_jump_point, none};
}

static inline void note_distance(paths_scan *scan, uint32_t side, int32_t distance) {
    scan->furthest[side] = GSYS_MAX(scan->furthest[side], distance);
}

// The first set bit that comes after bit `offset`, in ascending or descending order.
static inline int32_t next_set_bit(uint64_t bits, int32_t offset, bool is_ascending) {
    uint64_t ahead = is_ascending ? bits & ((UINT64_MAX - 1) << offset) : bits & ~(UINT64_MAX << offset);
    GSYS_ASSERT(ahead != 0);
    return (int32_t)(is_ascending ? gsys_lowest_bit(ahead) : gsys_highest_bit(ahead));
}

// Moves `cell` by one step, into another tile if need be. Returns false if the step is not possible.
static GSYS_ALWAYS_INLINE bool try_step(paths_access *access, paths_tile_cell *cell, int32_t dx, int32_t dy) {
    const uint64_t *rows = cell->tile->rows;
    int32_t x = cell->x + dx, y = cell->y + dy;
    // The new cell must be walkable, and so must the two beside a diagonal step.
    uint64_t in_new_column = (rows[y] & rows[cell->y]) >> x; // bit 0: walkable in the new row and the old
    uint64_t in_old_column = rows[y] >> cell->x;             // bit 0: walkable in the new row
    if (!(in_new_column & in_old_column & 1)) return false;
    if (GSYS_UNLIKELY((uint32_t)(x - 1) >= PATHS_TILE_INTERIOR)) {
        cell->tile = paths_get_neighbour(access, cell->tile, x ? PATHS_EAST : PATHS_WEST);
        x -= dx * PATHS_TILE_INTERIOR;
    }
    if (GSYS_UNLIKELY((uint32_t)(y - 1) >= PATHS_TILE_INTERIOR) && cell->tile) {
        cell->tile = paths_get_neighbour(access, cell->tile, y ? PATHS_SOUTH : PATHS_NORTH);
        y -= dy * PATHS_TILE_INTERIOR;
    }
    cell->x = x;
    cell->y = y;
    return cell->tile != NULL;
}

// ---- Turns at boundary cells ----

static void scan_straight_with_costs(paths_scan *scan, scan_position from, uint32_t direction);

// Whether a sidestep leads back towards the start's own row or column, to a cell that another jump reaches
// more cheaply. That jump then lies in any window that holds the sidestep.
static bool is_needless_sidestep(const paths_scan *scan, scan_position end, uint32_t turn) {
    if (end.dx * paths_dx[turn] >= 0 && end.dy * paths_dy[turn] >= 0) return false;
    for (uint32_t i = 0; i < scan->jump_count; i++) {
        const paths_jump *jump = &scan->jumps[i];
        if (jump->dx == end.dx && jump->dy == end.dy && jump->cost < end.cost) return true;
    }
    return false;
}

// Whether the line from the end of a sidestep has no jumps but dead ends. The cells that this reads count
// towards the scan's extent.
static bool is_dead_end(paths_scan *scan, scan_position from, uint32_t direction) {
    if (scan->lookahead_depth == MAX_LOOKAHEAD_DEPTH) return false;
    note_distance(scan, from.dx > 0 ? PATHS_EAST : PATHS_WEST, paths_abs(from.dx));
    note_distance(scan, from.dy > 0 ? PATHS_SOUTH : PATHS_NORTH, paths_abs(from.dy));
    uint32_t first_jump = scan->jump_count;
    scan->lookahead_depth++;
    scan_straight_with_costs(scan, from, direction);
    scan->lookahead_depth--;
    bool has_only_dead_ends = true;
    while (scan->jump_count > first_jump)
        has_only_dead_ends &= scan->jumps[--scan->jump_count].sidestep.is_dead_end;
    return has_only_dead_ends;
}

// Returns false if the turn needs a jump point at `from` instead.
static bool try_sidestep(paths_scan *scan, scan_position from, uint32_t direction, uint32_t turn) {
    scan_position end = {from.cell, from.dx + paths_dx[turn], from.dy + paths_dy[turn], from.cost};
    if (GSYS_MAX(paths_abs(end.dx), paths_abs(end.dy)) >= scan->max_distance ||
        scan->sidestep_count == MAX_SIDESTEPS ||
        !gsys_paths_turn_leads_straight_on(from.cell, direction, turn) ||
        !try_step(scan->access, &end.cell, paths_dx[turn], paths_dy[turn]))
        return false;
    end.cost += GSYS_PATHS_DIAGONAL_STEP * paths_tile_cost(end.cell);
    if (is_needless_sidestep(scan, end, turn)) return true;
    scan->sidestep_count++;
    paths_sidestep sidestep = {(uint8_t)turn, is_dead_end(scan, end, direction)};
    add_jump(scan, end, direction, true);
    scan->jumps[scan->jump_count - 1].sidestep = sidestep;
    return true;
}

// The successors of a boundary cell that a straight leg reaches after `steps`, less the turns that need no
// jump point there.
static uint32_t prune_straight_leg(paths_scan *scan, scan_position position, uint32_t direction,
                                   int32_t steps) {
    const paths_profile *profile = scan_profile(scan);
    uint32_t successors = gsys_paths_boundary_successors(profile, position.cell, direction, steps);
    uint32_t turn_mask = ~(1u << direction);
    if (!(successors & turn_mask) || scan->stop_at || !paths_has_diagonals(profile)) return successors;
    successors &= ~gsys_paths_turns_into_strips(position.cell, direction);
    if (!is_for_cache(scan) || steps < 2 || (successors & turn_mask & PATHS_STRAIGHT_DIRECTIONS))
        return successors;
    for (uint32_t turns = successors & turn_mask; turns; turns &= turns - 1) {
        uint32_t turn = gsys_lowest_bit(turns);
        if (try_sidestep(scan, position, direction, turn)) successors &= ~(1u << turn);
    }
    return successors;
}

// The direction for the key of a jump point at which a diagonal leg could take these right-angle turns. The
// leg ends there even if they are needless, since the node's g cost then stops dearer legs from going on.
static uint32_t entry_at_right_angles(const paths_scan *scan, paths_tile_cell cell, uint32_t direction,
                                      uint32_t earlier_direction, uint32_t turns) {
    if (!turns || !is_for_cache(scan) || !paths_has_diagonals(scan_profile(scan))) return direction;
    turns &= ~gsys_paths_needless_right_angles(cell, direction, earlier_direction);
    return turns ? direction : paths_narrow_entry(direction);
}

// ---- Scans ----

// The cells of a row or a column at which a straight scan pauses, besides walls and the border.
typedef struct line_marks {
    uint64_t forced, boundaries, stops;
} line_marks;

static GSYS_ALWAYS_INLINE line_marks find_line_marks(const paths_scan *scan, const paths_tile *tile,
                                                     int32_t line, uint32_t direction, bool has_costs) {
    bool is_vertical = paths_dy[direction] != 0, is_ascending = direction >= PATHS_EAST;
    line_marks marks = {
        .forced = paths_forced_neighbour_mask(is_vertical ? tile->columns : tile->rows, line, is_ascending)};
    const paths_terrain_costs *costs = tile->costs;
    if (has_costs) marks.boundaries = is_vertical ? costs->boundary_columns[line] : costs->boundaries[line];
    const paths_search_tile *search_tile = find_stop_cells(scan, tile);
    if (search_tile)
        marks.stops = is_vertical ? search_tile->stop_columns[line] : search_tile->stop_rows[line];
    return marks;
}

// Scans along a row or a column. Adds a jump, unless the line ends at a wall. It is inlined so that each
// direction is compiled with constants, with terrain costs and without.
static GSYS_ALWAYS_INLINE void scan_straight(paths_scan *scan, scan_position from, uint32_t direction,
                                             bool has_costs) {
    bool is_vertical = paths_dy[direction] != 0, is_ascending = direction >= PATHS_EAST;
    int32_t sign = is_ascending ? 1 : -1;
    int32_t line = is_vertical ? from.cell.x : from.cell.y;            // which row or column
    int32_t offset = is_vertical ? from.cell.y : from.cell.x;          // which bit of it
    int32_t first_distance = sign * (is_vertical ? from.dy : from.dx); // from the start of the whole scan
    int32_t distance = first_distance;
    uint32_t cell_costs = 0; // the sum over the cells entered

    for (paths_tile *tile = from.cell.tile; tile;) {
        uint64_t walkable = is_vertical ? tile->columns[line] : tile->rows[line];
        line_marks marks = find_line_marks(scan, tile, line, direction, has_costs);
        uint64_t pauses = marks.forced | marks.boundaries | marks.stops | ~(walkable & PATHS_INTERIOR_BITS);
        int32_t steps = sign * (next_set_bit(pauses, offset, is_ascending) - offset);
        steps = GSYS_MIN(steps, scan->max_distance - distance);
        offset += sign * steps;
        distance += steps;
        if (!(walkable >> offset & 1)) break;

        // No boundary cell was passed, so all the cells entered cost the same as this one.
        paths_tile_cell cell = {tile, is_vertical ? line : offset, is_vertical ? offset : line};
        bool is_in_border = offset == (is_ascending ? PATHS_TILE_LAST : 0);
        if (has_costs) cell_costs += (uint32_t)(steps - is_in_border) * paths_tile_cost(cell);
        if (is_in_border) {
            // The next tile has this cell in its interior. Go on from the one before, in that tile's border.
            distance--;
            offset = PATHS_TILE_LAST - offset;
            tile = paths_get_neighbour(scan->access, tile, direction);
            continue;
        }
        if (!has_costs)
            cell_costs = (uint32_t)(distance - first_distance) * scan_profile(scan)->min_cell_cost;
        scan_position end = {cell, is_vertical ? from.dx : sign * distance,
                             is_vertical ? sign * distance : from.dy,
                             from.cost + cell_costs * GSYS_PATHS_STEP};
        if (((marks.boundaries & ~marks.stops) >> offset & 1) && distance < scan->max_distance) {
            uint32_t successors = prune_straight_leg(scan, end, direction, distance - first_distance);
            if (successors == 1u << direction) continue;
            if (successors == 0) break;
        }
        bool is_jump_point =
            is_for_cache(scan) || (((marks.forced | marks.boundaries) & ~marks.stops) >> offset & 1);
        add_jump(scan, end, direction, is_jump_point);
        break;
    }
    note_distance(scan, direction, distance);
}

static void scan_straight_with_costs(paths_scan *scan, scan_position from, uint32_t direction) {
    scan_straight(scan, from, direction, true);
}

// The natural neighbours after a diagonal step: straight on, and the two straight scans.
static inline uint32_t natural_directions(uint32_t direction) {
    int32_t dx = paths_dx[direction], dy = paths_dy[direction];
    if (dx == 0) return 1u << direction | PATHS_HORIZONTAL_DIRECTIONS;
    return 1u << direction | 1u << (dx > 0 ? PATHS_EAST : PATHS_WEST) |
           1u << (dy > 0 ? PATHS_SOUTH : PATHS_NORTH);
}

// Steps diagonally (with four-way movement, vertically), and makes two straight scans from each cell.
static GSYS_ALWAYS_INLINE void scan_diagonal(paths_scan *scan, paths_tile_cell cell, uint32_t direction,
                                             uint32_t entry_direction, bool has_costs) {
    int32_t dx = paths_dx[direction], dy = paths_dy[direction];
    uint32_t step_length = dx ? GSYS_PATHS_DIAGONAL_STEP : GSYS_PATHS_STEP, cost = 0;
    uint32_t natural = natural_directions(direction), successors = natural;
    uint32_t first_jump = scan->jump_count;
    int32_t steps = 0, max_steps = scan->max_distance;
    if (!is_for_cache(scan)) max_steps = GSYS_MIN(max_steps, scan->diagonal_limits[direction]);
    while ((successors >> direction & 1) && try_step(scan->access, &cell, dx, dy)) {
        steps++;
        cost += step_length * (has_costs ? paths_tile_cost(cell) : scan_profile(scan)->min_cell_cost);
        scan_position position = {cell, dx * steps, dy * steps, cost};
        const paths_search_tile *search_tile = find_stop_cells(scan, cell.tile);
        bool is_stop_cell = search_tile && paths_bitmap_get(search_tile->stop_rows, cell.x, cell.y);
        if (steps == max_steps || is_stop_cell) {
            // With a uniform cost, only a cell that was entered in a straight direction has a jump list.
            add_jump(scan, position, direction, is_for_cache(scan) && dx == 0);
            break;
        }
        successors = has_costs && paths_is_boundary(cell)
                         ? gsys_paths_boundary_successors(scan_profile(scan), cell, direction, 0)
                         : natural;
        bool has_enough_jumps = scan->jump_count - first_jump >= MAX_JUMPS_FROM_DIAGONAL;
        if (has_costs && ((successors & ~natural) || has_enough_jumps)) {
            uint32_t earlier_direction = steps > 1 ? direction : entry_direction;
            add_jump(scan, position,
                     entry_at_right_angles(scan, cell, direction, earlier_direction, successors & ~natural),
                     true);
            break;
        }
        if (successors >> PATHS_WEST & 1) scan_straight(scan, position, PATHS_WEST, has_costs);
        if (successors >> PATHS_EAST & 1) scan_straight(scan, position, PATHS_EAST, has_costs);
        if (dx && (successors >> PATHS_NORTH & 1)) scan_straight(scan, position, PATHS_NORTH, has_costs);
        if (dx && (successors >> PATHS_SOUTH & 1)) scan_straight(scan, position, PATHS_SOUTH, has_costs);
    }
    if (dx) note_distance(scan, dx > 0 ? PATHS_EAST : PATHS_WEST, steps);
    note_distance(scan, dy > 0 ? PATHS_SOUTH : PATHS_NORTH, steps);
}

paths_scan_extent gsys_paths_scan(paths_scan *scan, paths_tile_cell from, uint32_t entry_direction) {
    const paths_profile *profile = &scan->access->cache->profile;
    GSYS_ASSERT(scan->max_distance <= PATHS_MAX_JUMP);
    bool has_diagonals = paths_has_diagonals(profile), has_costs = !paths_has_uniform_cost(profile);
    // A scan reads this far beyond the cells that it passes, and its extent must still fit its type.
    int32_t margin = has_costs ? 2 : 1;
    scan->max_distance = GSYS_MIN(scan->max_distance, PATHS_MAX_JUMP + 1 - margin);
    uint32_t allowed = profile->direction_mask;
    if (entry_direction >= PATHS_FIRST_NARROW_ENTRY) {
        static const uint8_t diagonals[] = {PATHS_NORTH_WEST, PATHS_NORTH_EAST, PATHS_SOUTH_WEST,
                                            PATHS_SOUTH_EAST};
        entry_direction = diagonals[entry_direction - PATHS_FIRST_NARROW_ENTRY];
        allowed = natural_directions(entry_direction);
    }
    uint32_t directions = paths_is_boundary(from) && entry_direction != PATHS_NO_DIRECTION
                              ? gsys_paths_boundary_successors(profile, from, entry_direction, 0)
                              : paths_successor_directions(from.tile->rows, from.x, from.y, entry_direction,
                                                           profile->direction_mask);
    for (directions &= allowed; directions; directions &= directions - 1) {
        uint32_t direction = gsys_lowest_bit(directions);
        bool is_diagonal_leg = paths_dy[direction] && (paths_dx[direction] || !has_diagonals);
        if (is_diagonal_leg && has_costs) {
            scan_diagonal(scan, from, direction, entry_direction, true);
        } else if (is_diagonal_leg) {
            scan_diagonal(scan, from, direction, entry_direction, false);
        } else if (has_costs) {
            scan_straight_with_costs(scan, (scan_position){.cell = from}, direction);
        } else {
            scan_straight(scan, (scan_position){.cell = from}, direction, false);
        }
    }
    const int32_t *furthest = scan->furthest;
    return (paths_scan_extent){
        (int8_t)(-furthest[PATHS_WEST] - margin), (int8_t)(-furthest[PATHS_NORTH] - margin),
        (int8_t)(furthest[PATHS_EAST] + margin), (int8_t)(furthest[PATHS_SOUTH] + margin)};
}

// ---- Direct paths ----

// How many straight steps are possible, up to `max_steps`.
static int32_t count_clear_steps(paths_access *access, paths_tile_cell from, uint32_t direction,
                                 int32_t max_steps) {
    bool is_vertical = paths_dy[direction] != 0, is_ascending = direction >= PATHS_EAST;
    int32_t line = is_vertical ? from.x : from.y, offset = is_vertical ? from.y : from.x;
    int32_t steps = 0;
    for (paths_tile *tile = from.tile; tile; tile = paths_get_neighbour(access, tile, direction)) {
        uint64_t walkable = is_vertical ? tile->columns[line] : tile->rows[line];
        int32_t wall_or_border = next_set_bit(~(walkable & PATHS_INTERIOR_BITS), offset, is_ascending);
        steps += paths_abs(wall_or_border - offset) - 1;
        if (steps >= max_steps || !(walkable >> wall_or_border & 1)) break;
        offset = PATHS_TILE_LAST - wall_or_border;
    }
    return GSYS_MIN(steps, max_steps);
}

static uint32_t straight_leg_direction(paths_legs legs) {
    if (legs.straight_dx) return legs.straight_dx > 0 ? PATHS_EAST : PATHS_WEST;
    return legs.straight_dy > 0 ? PATHS_SOUTH : PATHS_NORTH;
}

bool gsys_paths_has_direct_path(paths_access *access, paths_tile_cell from, int32_t dx, int32_t dy,
                                int32_t *steps_taken) {
    paths_legs legs = paths_split_into_legs(&access->cache->profile, dx, dy);
    int32_t steps = 0;
    while (steps < legs.diagonal_steps && try_step(access, &from, legs.diagonal_dx, legs.diagonal_dy))
        steps++;
    if (steps == legs.diagonal_steps)
        steps += count_clear_steps(access, from, straight_leg_direction(legs), legs.straight_steps);
    *steps_taken = steps;
    return steps == legs.diagonal_steps + legs.straight_steps;
}

// Moves `cell` along one leg, and returns the cost of that.
static uint64_t leg_cost(paths_access *access, paths_tile_cell *cell, int32_t dx, int32_t dy, int32_t steps) {
    uint64_t cell_costs = 0;
    for (; steps > 0 && cell->tile && try_step(access, cell, dx, dy); steps--)
        cell_costs += paths_tile_cost(*cell);
    return cell_costs * (dx && dy ? GSYS_PATHS_DIAGONAL_STEP : GSYS_PATHS_STEP);
}

uint64_t gsys_paths_direct_path_cost(paths_access *access, paths_tile_cell from, int32_t dx, int32_t dy) {
    const paths_profile *profile = &access->cache->profile;
    if (paths_has_uniform_cost(profile)) return paths_open_terrain_cost(profile, dx, dy);
    paths_legs legs = paths_split_into_legs(profile, dx, dy);
    uint64_t cost = leg_cost(access, &from, legs.diagonal_dx, legs.diagonal_dy, legs.diagonal_steps);
    return cost + leg_cost(access, &from, legs.straight_dx, legs.straight_dy, legs.straight_steps);
}
