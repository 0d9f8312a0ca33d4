// The pruning rules of jump point search for a boundary cell, which has a neighbour of another cost. They
// follow "Optimal Pathfinding on Weighted Grid Maps" (Carlson, Moghadam, Harabor, Stuckey and Ebrahimi,
// 2023).
//
// A neighbour is pruned if the previous cell has a cheaper route to it than the step through this cell. On a
// tie it is pruned only if that step is diagonal and the other route ends straight, so the canonical path
// still takes its diagonal steps first. With four-way movement, vertical steps count as the diagonal ones.
//
// The routes compared stay within the bounding box of the three cells. A wider detour might leave the window
// of a search, and cached jumps serve every window.
#include "jump_points.h"

// The cost of a route through a blocked cell. It is above any other, and two of them add up safely.
#define BLOCKED (1u << 28)

typedef struct offset {
    int32_t dx, dy;
} offset;

static offset add(offset a, offset b) {
    return (offset){a.dx + b.dx, a.dy + b.dy};
}

static offset subtract(offset a, offset b) {
    return (offset){a.dx - b.dx, a.dy - b.dy};
}

static uint32_t direction_bit(offset step) {
    int32_t index =
        (step.dy + 1) * 3 + step.dx + 1; // in the square of nine cells, whose centre is no direction
    return 1u << (index - (index > PATHS_EAST));
}

// The costs of a straight and of a diagonal step into a cell.
typedef struct entry_costs {
    uint32_t straight, diagonal;
} entry_costs;

static entry_costs costs_into(const uint8_t *centre, offset step) {
    uint32_t cost = centre[step.dy * PATHS_TILE_SIDE + step.dx];
    if (cost == 0) return (entry_costs){BLOCKED, BLOCKED};
    return (entry_costs){cost * GSYS_PATHS_STEP, cost * GSYS_PATHS_DIAGONAL_STEP};
}

// The successors on one side of a cell that was entered in a straight direction:
//
//     behind     beside   corner
//     previous   centre   ahead
static uint32_t prune_straight_side(const uint8_t *centre, offset forward, offset sideways,
                                    bool has_diagonals) {
    entry_costs behind = costs_into(centre, subtract(sideways, forward)),
                beside = costs_into(centre, sideways);
    if (beside.straight == BLOCKED) return 0;
    uint32_t to_centre = GSYS_PATHS_STEP * *centre;
    uint32_t through_centre = to_centre + beside.straight, detour = behind.straight + beside.straight;
    if (!has_diagonals) {
        bool loses_tie = through_centre == detour && sideways.dy != 0;
        return through_centre <= detour && !loses_tie ? direction_bit(sideways) : 0;
    }
    if (behind.straight != BLOCKED) detour = GSYS_MIN(detour, beside.diagonal);
    uint32_t successors = through_centre <= detour ? direction_bit(sideways) : 0;

    entry_costs ahead = costs_into(centre, forward), corner = costs_into(centre, add(forward, sideways));
    if (ahead.straight == BLOCKED || corner.straight == BLOCKED) return successors;
    uint32_t to_beside_or_ahead = GSYS_MIN(GSYS_MIN(through_centre, detour), to_centre + ahead.straight);
    if (to_centre + corner.diagonal < to_beside_or_ahead + corner.straight)
        successors |= direction_bit(add(forward, sideways));
    return successors;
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
                                        uint32_t entry_direction) {
    GSYS_ASSERT(paths_is_walkable(cell) && entry_direction != PATHS_NO_DIRECTION);
    const uint8_t *centre = cell.tile->costs->cells + cell.y * PATHS_TILE_SIDE + cell.x;
    offset step = {paths_dx[entry_direction], paths_dy[entry_direction]};
    if (step.dx && step.dy) return prune_diagonal(centre, step);

    bool has_diagonals = paths_has_diagonals(profile);
    uint32_t successors = costs_into(centre, step).straight == BLOCKED ? 0 : direction_bit(step);
    return successors | prune_straight_side(centre, step, (offset){step.dy, step.dx}, has_diagonals) |
           prune_straight_side(centre, step, (offset){-step.dy, -step.dx}, has_diagonals);
}
