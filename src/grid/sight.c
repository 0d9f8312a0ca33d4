// Lines of sight.
#include "parts.h"

static int64_t floor_div(int64_t a, int64_t b) {
    return a / b - (a % b < 0);
}

static bool height_of_end(const gsys_grid *grid, const gsys_grid_point *point, int64_t *z) {
    uint32_t index, slot = grid_locate(grid, point->x, point->y, &index);
    if (slot == GSYS_NONE) return false;
    *z = point->height + (point->flags & GSYS_GRID_ABSOLUTE ? 0 : grid_height(grid, slot, index));
    return true;
}

gsys_grid_sight gsys_grid_trace(const gsys_grid *grid, const gsys_grid_point *from,
                                const gsys_grid_point *to) {
    int64_t za, zb, dx = (int64_t)to->x - from->x, dy = (int64_t)to->y - from->y;
    if (!height_of_end(grid, from, &za)) return (gsys_grid_sight){GSYS_GRID_UNKNOWN, {from->x, from->y}};
    if (!height_of_end(grid, to, &zb)) return (gsys_grid_sight){GSYS_GRID_UNKNOWN, {to->x, to->y}};
    int64_t n = GSYS_MAX(GSYS_MAX(dx, -dx), GSYS_MAX(dy, -dy));
    gsys_grid_sight sight = {GSYS_GRID_VISIBLE, {to->x, to->y}};
    for (int64_t i = 1; i < n; i++) {
        uint32_t answer = GSYS_GRID_BLOCKED;
        gsys_grid_cell cell;
        for (int64_t tie = 1; tie >= 0; tie--) {
            cell.x = (int32_t)(from->x + floor_div(2 * i * dx + n - tie, 2 * n));
            cell.y = (int32_t)(from->y + floor_div(2 * i * dy + n - tie, 2 * n));
            uint32_t index, slot = grid_locate(grid, cell.x, cell.y, &index);
            if (slot == GSYS_NONE)
                answer = answer == GSYS_GRID_VISIBLE ? answer : GSYS_GRID_UNKNOWN;
            else if (grid_height(grid, slot, index) * n <= za * (n - i) + zb * i)
                answer = GSYS_GRID_VISIBLE;
        }
        if (answer == GSYS_GRID_BLOCKED) return (gsys_grid_sight){answer, cell};
        if (answer == GSYS_GRID_UNKNOWN && sight.answer != answer) sight = (gsys_grid_sight){answer, cell};
    }
    return sight;
}

// ---- The host's lines ----

static gsys_result check_ray(const gsys_grid *grid, const gsys_grid_point *from, const gsys_grid_point *to) {
    if (!grid_point_is_sound(&grid->state.shape, from) || !grid_point_is_sound(&grid->state.shape, to))
        return GSYS_ERR_ARGUMENT;
    bool is_short = (uint64_t)((int64_t)to->x - from->x + GSYS_GRID_MAX_RAY) <= 2 * GSYS_GRID_MAX_RAY &&
                    (uint64_t)((int64_t)to->y - from->y + GSYS_GRID_MAX_RAY) <= 2 * GSYS_GRID_MAX_RAY;
    return is_short ? GSYS_OK : GSYS_ERR_LIMIT;
}

gsys_result gsys_grid_line_of_sight(const gsys_grid *grid, const gsys_grid_point *from,
                                    const gsys_grid_point *to, gsys_grid_sight *sight) {
    if (!grid || !from || !to || !sight) return GSYS_ERR_ARGUMENT;
    GSYS_TRY(check_ray(grid, from, to));
    *sight = gsys_grid_trace(grid, from, to);
    return GSYS_OK;
}

typedef struct ray_batch {
    const gsys_grid *grid;
    const char *rays;
    uint32_t stride;
    gsys_grid_sight *sights;
} ray_batch;

static gsys_grid_ray ray_at(const ray_batch *batch, uint32_t i) {
    gsys_grid_ray ray;
    memcpy(&ray, batch->rays + (size_t)i * batch->stride, sizeof ray);
    return ray;
}

static void trace_rays(void *context, uint32_t begin, uint32_t end, uint32_t worker) {
    const ray_batch *batch = context;
    (void)worker;
    for (uint32_t i = begin; i < end; i++) {
        gsys_grid_ray ray = ray_at(batch, i);
        batch->sights[i] = gsys_grid_trace(batch->grid, &ray.from, &ray.to);
    }
}

gsys_result gsys_grid_line_of_sight_many(const gsys_grid *grid, const gsys_grid_ray *rays, uint32_t stride,
                                         uint32_t count, gsys_grid_sight *sights, gsys_error *error) {
    ray_batch batch = {grid, (const char *)rays, stride ? stride : sizeof *rays, sights};
    if (!grid || batch.stride < sizeof *rays || (count && (!rays || !sights)))
        return gsys_fail_plain(error, GSYS_ERR_ARGUMENT);
    for (uint32_t i = 0; i < count; i++) {
        gsys_grid_ray ray = ray_at(&batch, i);
        gsys_result result = check_ray(grid, &ray.from, &ray.to);
        if (result == GSYS_OK) continue;
        const char *fault = result == GSYS_ERR_LIMIT
                                ? "is too long"
                                : "has an end out of bounds, too high or with unknown flags";
        return gsys_fail_item(error, result, i, "ray %u %s", i, fault);
    }
    gsys_parallel_for(&grid->base.env, count, 256, trace_rays, &batch);
    return GSYS_OK;
}
