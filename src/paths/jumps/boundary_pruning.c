// The pruning rules of jump point search for a boundary cell, which has a neighbour of another cost. They
// follow "Optimal Pathfinding on Weighted Grid Maps" (Carlson, Moghadam, Harabor, Stuckey and Ebrahimi,
// 2023).
//
// A neighbour is pruned if an earlier cell of the path has a cheaper route to it than the step through this
// cell. On a tie it is pruned only if that step is diagonal and the other route ends straight, so the
// canonical path still takes its diagonal steps first. With four-way movement, vertical steps count as the
// diagonal ones.
//
// Cached jumps serve every window, so a route must lie in any window that holds the path which it replaces.
// Either it stays within that path's bounding box, or there is such a route on each side of the path.
#include "jump_points.h"

// The cost of a route through a blocked cell. It is above any other, and two of them add up safely.
#define BLOCKED (1u << 28)

typedef struct offset {
    int32_t dx, dy;
} offset;

static inline offset add(offset a, offset b) {
    return (offset){a.dx + b.dx, a.dy + b.dy};
}

static inline offset scale(offset step, int32_t factor) {
    return (offset){step.dx * factor, step.dy * factor};
}

static inline uint32_t direction_bit(offset step) {
    int32_t index = (step.dy + 1) * 3 + step.dx + 1; // in a square of nine, whose centre is no direction
    return 1u << (index - (index > PATHS_EAST));
}

static offset step_in(uint32_t direction) {
    return (offset){paths_dx[direction], paths_dy[direction]};
}

static const uint8_t *cost_address(paths_tile_cell cell) {
    return cell.tile->costs->cells + cell.y * PATHS_TILE_SIDE + cell.x;
}

static inline uint32_t cost_at(const uint8_t *centre, offset step) {
    return centre[step.dy * PATHS_TILE_SIDE + step.dx];
}

// Whether the tile, with its border, holds the cell at this offset. A rule that would read beyond is skipped.
static inline bool is_in_tile(paths_tile_cell cell, offset step) {
    return (uint32_t)((cell.x + step.dx) | (cell.y + step.dy)) < PATHS_TILE_SIDE;
}

// ---- Successors ----

// The costs of a straight and of a diagonal step into a cell.
typedef struct entry_costs {
    uint32_t straight, diagonal;
} entry_costs;

static inline entry_costs costs_into(const uint8_t *centre, offset step) {
    uint32_t cost = cost_at(centre, step);
    if (cost == 0) return (entry_costs){BLOCKED, BLOCKED};
    return (entry_costs){cost * GSYS_PATHS_STEP, cost * GSYS_PATHS_DIAGONAL_STEP};
}

// The successors on one side of a cell that was entered in a straight direction. They include `ahead`, unless
// a detour on this side is cheaper. Routes start at `earlier` if the path came from there, or else at
// `previous`.
//
//               behind     beside   corner
//     earlier   previous   centre   ahead
static GSYS_ALWAYS_INLINE uint32_t prune_straight_side(const uint8_t *centre, offset forward, offset sideways,
                                                       bool has_diagonals, bool came_from_earlier) {
    offset back = scale(forward, -1);
    entry_costs behind = costs_into(centre, add(back, sideways)), beside = costs_into(centre, sideways);
    entry_costs ahead = costs_into(centre, forward), corner = costs_into(centre, add(forward, sideways));
    uint32_t successors = ahead.straight == BLOCKED ? 0 : direction_bit(forward);
    if (beside.straight == BLOCKED) return successors;

    uint32_t to_previous = costs_into(centre, back).straight, to_behind = to_previous + behind.straight;
    uint32_t to_centre = to_previous + GSYS_PATHS_STEP * *centre, to_ahead = to_centre + ahead.straight;
    if (came_from_earlier && has_diagonals && cost_at(centre, add(scale(back, 2), sideways)))
        to_behind = GSYS_MIN(to_behind, behind.diagonal);
    uint32_t through_centre = to_centre + beside.straight, detour = to_behind + beside.straight;
    if (!has_diagonals) {
        bool loses_tie = through_centre == detour && sideways.dy != 0;
        return through_centre <= detour && !loses_tie ? successors | direction_bit(sideways) : successors;
    }
    if (behind.straight != BLOCKED) detour = GSYS_MIN(detour, to_previous + beside.diagonal);
    if (through_centre <= detour) successors |= direction_bit(sideways);
    if (ahead.straight == BLOCKED || corner.straight == BLOCKED) return successors;

    uint32_t to_beside = GSYS_MIN(through_centre, detour);
    if (to_centre + corner.diagonal < GSYS_MIN(to_beside, to_ahead) + corner.straight)
        successors |= direction_bit(add(forward, sideways));
    if (to_beside + GSYS_MIN(ahead.diagonal, corner.straight + ahead.straight) < to_ahead)
        successors &= ~direction_bit(forward);
    return successors;
}

// It is inlined so that each direction is compiled with constants.
static GSYS_ALWAYS_INLINE uint32_t prune_straight(paths_tile_cell cell, offset forward, bool has_diagonals,
                                                  int32_t straight_steps) {
    const uint8_t *centre = cost_address(cell);
    offset sideways = {forward.dy, forward.dx};
    bool came_from_earlier = straight_steps >= 2 && is_in_tile(cell, scale(forward, -2));
    return prune_straight_side(centre, forward, sideways, has_diagonals, came_from_earlier) |
           prune_straight_side(centre, forward, scale(sideways, -1), has_diagonals, came_from_earlier);
}

// The successors on one side of a cell that was entered diagonally. `to_ahead` receives the cost of the
// cheapest route from the previous cell to `ahead`.
//
//     previous   behind   corner
//                centre   ahead
static uint32_t prune_diagonal_side(const uint8_t *centre, offset forward, offset sideways,
                                    uint32_t *to_ahead) {
    entry_costs behind = costs_into(centre, sideways), ahead = costs_into(centre, forward);
    entry_costs corner = costs_into(centre, add(forward, sideways));
    *to_ahead = BLOCKED;
    if (ahead.straight == BLOCKED) return 0;
    uint32_t to_centre = GSYS_PATHS_DIAGONAL_STEP * *centre, through_centre = to_centre + ahead.straight;
    *to_ahead = through_centre;
    if (corner.straight == BLOCKED) return direction_bit(forward);

    uint32_t detour = behind.straight + GSYS_MIN(ahead.diagonal, corner.straight + ahead.straight);
    *to_ahead = GSYS_MIN(through_centre, detour);
    uint32_t successors = through_centre <= detour ? direction_bit(forward) : 0;
    if (to_centre + corner.diagonal < GSYS_MIN(behind.straight, *to_ahead) + corner.straight)
        successors |= direction_bit(add(forward, sideways));
    return successors;
}

static uint32_t prune_diagonal(const uint8_t *centre, offset step) {
    offset horizontal = {step.dx, 0}, vertical = {0, step.dy};
    offset horizontal_back = {-step.dx, 0}, vertical_back = {0, -step.dy};
    // If two straight steps reach the centre more cheaply, no optimal path enters it this way.
    uint32_t to_behind =
        GSYS_MIN(costs_into(centre, horizontal_back).straight, costs_into(centre, vertical_back).straight);
    if (to_behind + GSYS_PATHS_STEP * *centre < GSYS_PATHS_DIAGONAL_STEP * *centre) return 0;

    uint32_t to_horizontal, to_vertical;
    uint32_t successors = prune_diagonal_side(centre, horizontal, vertical_back, &to_horizontal) |
                          prune_diagonal_side(centre, vertical, horizontal_back, &to_vertical);
    entry_costs opposite = costs_into(centre, step);
    if (GSYS_MAX(GSYS_MAX(to_horizontal, to_vertical), opposite.straight) == BLOCKED) return successors;
    if (GSYS_PATHS_DIAGONAL_STEP * *centre + opposite.diagonal <
        GSYS_MIN(to_horizontal, to_vertical) + opposite.straight)
        successors |= direction_bit(step);
    return successors;
}

uint32_t gsys_paths_boundary_successors(const paths_profile *profile, paths_tile_cell cell,
                                        uint32_t entry_direction, int32_t straight_steps) {
    GSYS_ASSERT(paths_is_walkable(cell) && entry_direction != PATHS_NO_DIRECTION);
    bool has_diagonals = paths_has_diagonals(profile);
    switch (entry_direction) {
    case PATHS_NORTH: return prune_straight(cell, (offset){0, -1}, has_diagonals, straight_steps);
    case PATHS_WEST: return prune_straight(cell, (offset){-1, 0}, has_diagonals, straight_steps);
    case PATHS_EAST: return prune_straight(cell, (offset){1, 0}, has_diagonals, straight_steps);
    case PATHS_SOUTH: return prune_straight(cell, (offset){0, 1}, has_diagonals, straight_steps);
    default: return prune_diagonal(cost_address(cell), step_in(entry_direction));
    }
}

// ---- Rules that look two cells away ----

// Whether the four cells from one behind `middle` to two ahead of it all have this cost.
static bool is_even_line(const uint8_t *centre, offset middle, offset forward, uint32_t cost) {
    for (int32_t i = -1; i <= 2; i++) {
        if (cost_at(centre, add(middle, scale(forward, i))) != cost) return false;
    }
    return true;
}

// Whether a dearer line lies beside the cell, and another line of the cell's own cost beyond that.
static bool runs_beside_strip(paths_tile_cell cell, offset forward, offset sideways) {
    const uint8_t *centre = cost_address(cell);
    uint32_t strip_cost = cost_at(centre, sideways);
    return strip_cost > *centre && is_in_tile(cell, scale(add(forward, sideways), 2)) &&
           is_even_line(centre, sideways, forward, strip_cost) &&
           is_even_line(centre, scale(sideways, 2), forward, *centre) &&
           is_even_line(centre, (offset){0, 0}, forward, *centre);
}

uint32_t gsys_paths_turns_into_strips(paths_tile_cell cell, uint32_t direction) {
    offset forward = step_in(direction), sideways = {forward.dy, forward.dx};
    uint32_t turns = 0;
    for (int side = 0; side < 2; side++, sideways = scale(sideways, -1)) {
        if (runs_beside_strip(cell, forward, sideways))
            turns |= direction_bit(sideways) | direction_bit(add(forward, sideways));
    }
    return turns;
}

bool gsys_paths_may_be_in_strip(paths_tile_cell cell) {
    const uint8_t *centre = cost_address(cell);
    uint32_t west = centre[-1], north = centre[-PATHS_TILE_SIDE];
    if (west != centre[1] || north != centre[PATHS_TILE_SIDE] || !west || !north) return false;
    return GSYS_MAX(west, north) == *centre && west != north;
}

// The route from `earlier` through `behind` is the better one to `far`, and to the cell ahead of that.
//
//               .          .        far      .
//     start     behind     beside   corner
//     earlier   previous   centre   ahead
bool gsys_paths_turn_leads_straight_on(paths_tile_cell cell, uint32_t direction, uint32_t turn) {
    const uint8_t *centre = cost_address(cell);
    offset forward = step_in(direction), back = scale(forward, -1), corner = step_in(turn);
    offset sideways = add(corner, back), start = add(sideways, scale(back, 2));
    if (!is_in_tile(cell, scale(corner, 2)) || !is_in_tile(cell, start)) return false;
    if (cost_at(centre, forward) != *centre || cost_at(centre, corner) != *centre) return false;
    if (cost_at(centre, add(corner, sideways)) == 0) return true;
    return cost_at(centre, start) && cost_at(centre, back) == *centre &&
           cost_at(centre, add(back, sideways)) == *centre &&
           is_even_line(centre, scale(sideways, 2), forward, *centre);
}

// The route from either earlier cell through `top` is the cheaper one to `corner`.
//
//     earlier   earlier    top      .
//               previous   behind   corner
//                          centre
uint32_t gsys_paths_needless_right_angles(paths_tile_cell cell, uint32_t direction,
                                          uint32_t earlier_direction) {
    const uint8_t *centre = cost_address(cell);
    offset step = step_in(direction), previous = scale(step, -1);
    offset axes[2] = {{step.dx, 0}, {0, step.dy}};
    uint32_t turns = 0;
    for (int side = 0; side < 2; side++) {
        offset forward = axes[side], downward = axes[1 - side], top = scale(downward, -2);
        bool came_from_top_row =
            earlier_direction == direction || 1u << earlier_direction == direction_bit(downward);
        if (!came_from_top_row || !is_in_tile(cell, top)) continue;
        if (cost_at(centre, top) == *centre && cost_at(centre, add(top, scale(forward, -1))) == *centre &&
            cost_at(centre, previous) >= *centre && cost_at(centre, add(top, forward)))
            turns |= direction_bit(add(forward, scale(downward, -1)));
    }
    return turns;
}
