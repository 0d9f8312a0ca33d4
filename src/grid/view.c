// Fields of view.
#include "parts.h"

gsys_result gsys_grid_field_of_view(const gsys_grid *grid, const gsys_grid_point *viewer, uint32_t radius,
                                    int32_t target_height, uint8_t *out, uint64_t capacity) {
    if (!grid || !viewer || !out) return GSYS_ERR_ARGUMENT;
    const grid_shape *shape = &grid->state.shape;
    gsys_grid_point target = {viewer->x, viewer->y, target_height, 0};
    if (!grid_point_is_sound(shape, viewer) || !grid_point_is_sound(shape, &target)) return GSYS_ERR_ARGUMENT;
    if (radius > GSYS_GRID_MAX_VIEW_RADIUS) return GSYS_ERR_LIMIT;
    int64_t r = radius, side = 2 * r + 1;
    if (capacity < (uint64_t)(side * side)) return GSYS_ERR_CAPACITY;
    for (int64_t y = -r; y <= r; y++) {
        for (int64_t x = -r; x <= r; x++) {
            *out++ = GSYS_GRID_BLOCKED;
            if (x * x + y * y > r * r || !grid_in_bounds(shape, viewer->x + x, viewer->y + y)) continue;
            target.x = (int32_t)(viewer->x + x);
            target.y = (int32_t)(viewer->y + y);
            out[-1] = (uint8_t)gsys_grid_trace(grid, viewer, &target).answer;
        }
    }
    return GSYS_OK;
}
