// Visibility over a grid's heights, for stealth, targeting and fog of war: line of sight, field of view, and
// watches, which report when one unit gains or loses sight of another.
//
// A line of sight runs from the centre of one cell to the centre of another. In each row or column between
// them it crosses the cell that is nearest to it. The rules are:
//   - A cell blocks the line if the cell's height is above the line there. The two end cells never block.
//   - Where the line passes exactly midway between two cells, it is blocked only if both are above it.
//   - Where it passes between two cells that touch at a corner, it is blocked if both are above it at that
//     corner. So a diagonal wall that is one cell thick blocks it.
//
// The test uses exact integer arithmetic, so it is symmetric: both directions give the same answer.
#ifndef GSYS_GRID_SIGHT_H
#define GSYS_GRID_SIGHT_H

#include "grid.h"

#ifdef __cplusplus
extern "C" {
#endif

#define GSYS_GRID_MAX_RAY 32767            ///< The most cells between a line's ends, along either axis.
#define GSYS_GRID_MAX_POINT_HEIGHT 1000000 ///< The greatest magnitude of a point's height.
#define GSYS_GRID_MAX_VIEW_RADIUS 1024

enum {
    GSYS_GRID_ABSOLUTE = 1 ///< A point's height is on the terrain's scale, and not relative to its cell.
};

/// One end of a line of sight. This struct never grows.
typedef struct gsys_grid_point {
    int32_t x, y;
    int32_t height; ///< Above the height of its cell, such as an eye's height.
    uint32_t flags; ///< GSYS_GRID_ABSOLUTE, or 0.
} gsys_grid_point;

// ---- Lines ----

/// The answers to a line of sight.
enum {
    GSYS_GRID_BLOCKED = 0,
    GSYS_GRID_VISIBLE = 1,
    GSYS_GRID_UNKNOWN = 2 ///< An end is not loaded, or only cells that are not loaded could block the line.
};

/// This struct never grows.
typedef struct gsys_grid_sight {
    uint32_t answer;
    /// If the line is blocked, the blocking cell nearest to `from`; gsys_grid_obstacle_at finds any obstacle
    /// there. If the answer is unknown, the first cell that is not loaded. If the line is clear, its far end.
    gsys_grid_cell cell;
} gsys_grid_sight;

/// Tests whether `to` is visible from `from`. O(length) at worst, and faster where the line is well above the
/// ground. Fails with GSYS_ERR_LIMIT if the line is longer than GSYS_GRID_MAX_RAY.
GSYS_API gsys_result gsys_grid_line_of_sight(const gsys_grid *grid, const gsys_grid_point *from,
                                             const gsys_grid_point *to, gsys_grid_sight *sight);

/// This struct never grows.
typedef struct gsys_grid_ray {
    gsys_grid_point from, to;
} gsys_grid_ray;

/// Tests `count` lines, on the host's workers.
GSYS_API gsys_result gsys_grid_line_of_sight_many(const gsys_grid *grid, const gsys_grid_ray *rays,
                                                  uint32_t stride, uint32_t count, gsys_grid_sight *sights,
                                                  gsys_error *error);

// ---- Fields of view ----

/// Finds every cell that a viewer sees. It writes a square of `2 * radius + 1` bytes on each side, row by
/// row, with the viewer at its centre. Each byte is the answer for a line of sight to a point `target_height`
/// above that cell. Cells outside the circle or the bounds are GSYS_GRID_BLOCKED. Fails with
/// GSYS_ERR_CAPACITY if the square has more than `capacity` bytes. O(area), plus a line of sight for each
/// cell at the edge of a shadow or behind cells that are not loaded. It uses about 30 KB of stack.
GSYS_API gsys_result gsys_grid_field_of_view(const gsys_grid *grid, const gsys_grid_point *viewer,
                                             uint32_t radius, int32_t target_height, uint8_t *out,
                                             uint64_t capacity);

// ---- Watches ----

/// The position of something that sees or is seen, such as a unit. Any number of watches can share it.
typedef uint64_t gsys_grid_marker;

/// `id` is any value of the host's. Events report it as `viewer_id` or `target_id`.
GSYS_API gsys_result gsys_grid_add_marker(gsys_grid *grid, const gsys_grid_point *point, uint64_t id,
                                          gsys_grid_marker *marker);

/// O(the marker's watches), and O(1) if the point has not changed.
GSYS_API gsys_result gsys_grid_move_marker(gsys_grid *grid, gsys_grid_marker marker,
                                           const gsys_grid_point *point);

/// This struct never grows.
typedef struct gsys_grid_move {
    gsys_grid_marker marker;
    gsys_grid_point point;
} gsys_grid_move;

GSYS_API gsys_result gsys_grid_move_marker_many(gsys_grid *grid, const gsys_grid_move *moves, uint32_t stride,
                                                uint32_t count, gsys_error *error);

/// Also removes the marker's watches, without any event.
GSYS_API gsys_result gsys_grid_remove_marker(gsys_grid *grid, gsys_grid_marker marker);

/// A line of sight from one marker to another that the grid keeps up to date. Updates report
/// GSYS_GRID_EVENT_SIGHTED and GSYS_GRID_EVENT_LOST when its answer changes. They test it only after a marker
/// has moved, or after cells along the line have changed height, loaded or unloaded.
typedef uint64_t gsys_grid_watch;

/// The target is seen while the line is GSYS_GRID_VISIBLE and the target is within `range` cells. A `range`
/// of 0 means GSYS_GRID_MAX_RAY. The target starts as not seen. `watch` may be NULL.
GSYS_API gsys_result gsys_grid_add_watch(gsys_grid *grid, gsys_grid_marker viewer, gsys_grid_marker target,
                                         uint32_t range, gsys_grid_watch *watch);

/// Removing a watch causes no event.
GSYS_API gsys_result gsys_grid_remove_watch(gsys_grid *grid, gsys_grid_watch watch);

/// Whether the target was seen at the last update.
GSYS_API uint32_t gsys_grid_is_sighted(const gsys_grid *grid, gsys_grid_watch watch);

#ifdef __cplusplus
}
#endif

#endif
