// Sight over a grid's heights: lines, fields of view, and watched pairs.
//
// A line runs from the centre of one cell to the centre of another, and takes one cell in each row or column
// between them: the one nearest to it. That cell blocks it if its height is above the line there. Where the
// line passes midway between two cells, it is blocked only if both are above it. Where it passes between two
// cells that touch at a corner, it is blocked if both are above it at that corner, so a slanting wall one
// cell thick stops it. The end cells never block. The test is exact, in whole numbers, and so gives the same
// answer in both directions.
#ifndef GSYS_GRID_SIGHT_H
#define GSYS_GRID_SIGHT_H

#include "grid.h"

#ifdef __cplusplus
extern "C" {
#endif

#define GSYS_GRID_MAX_RAY 32767            ///< Cells between a line's ends, along either axis.
#define GSYS_GRID_MAX_POINT_HEIGHT 1000000 ///< Up or down.
#define GSYS_GRID_MAX_VIEW_RADIUS 1024

enum {
    GSYS_GRID_ABSOLUTE = 1 ///< A point's height is measured as the terrain is, and not from its cell's.
};

/// One end of a line of sight. This struct never grows.
typedef struct gsys_grid_point {
    int32_t x, y;
    int32_t height; ///< Above the cell's height.
    uint32_t flags; ///< GSYS_GRID_ABSOLUTE.
} gsys_grid_point;

// ---- Lines ----

/// The answers to a line of sight.
enum {
    GSYS_GRID_BLOCKED = 0,
    GSYS_GRID_VISIBLE = 1,
    GSYS_GRID_UNKNOWN = 2 ///< An end is not loaded; or nothing loaded blocks the line, but not all of it is.
};

/// This struct never grows.
typedef struct gsys_grid_sight {
    uint32_t answer;
    /// The blocker nearest to `from`, which gsys_grid_obstacle_at can name; or the first cell that is not
    /// loaded; or, when the line is clear, its far end.
    gsys_grid_cell cell;
} gsys_grid_sight;

/// O(length) at worst, and less where the line runs well above the ground.
/// Fails with GSYS_ERR_LIMIT past GSYS_GRID_MAX_RAY.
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

/// Writes a square of `2 * radius + 1` bytes a side, row by row, with the viewer at its centre. Each is the
/// answer that a line of sight gives to a point `target_height` above that cell. Cells beyond the circle or
/// the bounds are GSYS_GRID_BLOCKED. Fails with GSYS_ERR_CAPACITY if `capacity` bytes are too few.
GSYS_API gsys_result gsys_grid_field_of_view(const gsys_grid *grid, const gsys_grid_point *viewer,
                                             uint32_t radius, int32_t target_height, uint8_t *out,
                                             uint64_t capacity);

// ---- Watches ----

/// Something that sees or is seen, such as a unit. Any number of watches can share it.
typedef uint64_t gsys_grid_marker;

/// Events hand `id` back.
GSYS_API gsys_result gsys_grid_add_marker(gsys_grid *grid, const gsys_grid_point *point, uint64_t id,
                                          gsys_grid_marker *marker);

/// O(its watches), and O(1) if the point is the one that it has.
GSYS_API gsys_result gsys_grid_move_marker(gsys_grid *grid, gsys_grid_marker marker,
                                           const gsys_grid_point *point);

/// This struct never grows.
typedef struct gsys_grid_move {
    gsys_grid_marker marker;
    gsys_grid_point point;
} gsys_grid_move;

GSYS_API gsys_result gsys_grid_move_marker_many(gsys_grid *grid, const gsys_grid_move *moves, uint32_t stride,
                                                uint32_t count, gsys_error *error);

/// Removes its watches too, with no event.
GSYS_API gsys_result gsys_grid_remove_marker(gsys_grid *grid, gsys_grid_marker marker);

/// A viewer and a target. Updates report GSYS_GRID_EVENT_SIGHTED and GSYS_GRID_EVENT_LOST, and test the pair
/// only after an end has moved, or heights along the line have changed, loaded or unloaded.
typedef uint64_t gsys_grid_watch;

/// The target is seen while its line is GSYS_GRID_VISIBLE and it is within `range` cells; 0 means
/// GSYS_GRID_MAX_RAY. It starts as not seen. `watch` may be NULL.
GSYS_API gsys_result gsys_grid_add_watch(gsys_grid *grid, gsys_grid_marker viewer, gsys_grid_marker target,
                                         uint32_t range, gsys_grid_watch *watch);

/// Gives no event.
GSYS_API gsys_result gsys_grid_remove_watch(gsys_grid *grid, gsys_grid_watch watch);

/// Whether the target was seen at the last update.
GSYS_API uint32_t gsys_grid_is_sighted(const gsys_grid *grid, gsys_grid_watch watch);

#ifdef __cplusplus
}
#endif

#endif
