// Lines of sight.
//
// A line takes one step for each cell along its longer axis. Its place and its height advance in 32.32 fixed
// point, which is enough for rounding them down to be exact on any line within the limits. It passes over
// each stretch of steps whose ceiling in the sky is below it, and reads cells only in the others.
#include "parts.h"

#define ONE ((int64_t)1 << 32)
#define STRETCH GRID_TILE
#define WALK (2 * STRETCH)

// More than the error that a line's steps can gather, and less than the distance between its exact places.
#define MIDWAY_SLACK 0x10000u

// A place, or a move. Sums may wrap, where a stretch reaches past the end of a line at the edge of the world.
typedef struct fixed_place {
    uint64_t x, y;
    int64_t z;
} fixed_place;

typedef struct sight_line {
    const gsys_grid *grid;
    fixed_place start, pace;

    int64_t steps;
    gsys_grid_sight sight; // so far
} sight_line;

static inline fixed_place moved(fixed_place place, fixed_place pace, int64_t steps) {
    return (fixed_place){place.x + pace.x * (uint64_t)steps, place.y + pace.y * (uint64_t)steps,
                         place.z + pace.z * steps};
}

static inline int32_t whole(uint64_t fixed) {
    return (int32_t)(uint32_t)(fixed >> 32);
}

static inline bool is_midway(uint64_t fixed) {
    return (uint32_t)fixed < MIDWAY_SLACK;
}

// One step by the book. Returns whether it is blocked.
static GSYS_NOINLINE bool judge_step(sight_line *line, int64_t step) {
    fixed_place place = moved(line->start, line->pace, step);
    const gsys_grid_cell cells[2] = {
        {whole(place.x), whole(place.y)},
        {whole(place.x) - is_midway(place.x), whole(place.y) - is_midway(place.y)}};
    gsys_grid_sight here = {GSYS_GRID_BLOCKED, cells[0]};
    for (uint32_t i = 0; i < 1u + (is_midway(place.x) || is_midway(place.y)); i++) {
        int32_t height;
        if (!grid_height_at(line->grid, cells[i].x, cells[i].y, &height)) {
            here = (gsys_grid_sight){GSYS_GRID_UNKNOWN, cells[i]};
        } else if (height * ONE <= place.z) {
            return false;
        }
    }
    if (here.answer == GSYS_GRID_BLOCKED || line->sight.answer == GSYS_GRID_VISIBLE) line->sight = here;
    return here.answer == GSYS_GRID_BLOCKED;
}

// ---- Cells ----

// Returns whether one of the steps from `step` to `end` is blocked.
static inline bool walk_cells(sight_line *line, int64_t step, int64_t end) {
    const gsys_grid *grid = line->grid;
    const uint32_t edge = grid->state.shape.edge;
    while (step < end) {
        fixed_place place = moved(line->start, line->pace, step);
        grid_shortcut spare;
        const grid_shortcut *chunk = grid_find_heights(grid, whole(place.x), whole(place.y), &spare);
        const int16_t *heights = (const void *)chunk->values;
        fixed_place within = {place.x - ((uint64_t)chunk->x0 << 32), place.y - ((uint64_t)chunk->y0 << 32),
                              place.z};
        bool is_inside = true;
        while (heights &&
               heights[((within.y >> 32) * edge + (within.x >> 32)) & chunk->index_mask] <= within.z >> 32) {
            if (++step == end) return false;
            within = moved(within, line->pace, 1);
            is_inside = within.x >> 32 < chunk->width && within.y >> 32 < chunk->height;
            if (!is_inside) break;
        }
        if (!is_inside) continue;
        if (GSYS_LIKELY(heights && !is_midway(within.x) && !is_midway(within.y))) {
            line->sight = (gsys_grid_sight){GSYS_GRID_BLOCKED,
                                            {chunk->x0 + whole(within.x), chunk->y0 + whole(within.y)}};
            return true;
        }
        if (judge_step(line, step++)) return true;
    }
    return false;
}

// ---- The sky ----

// A stretch is the steps that cross one row or column of tiles, and so takes cells of two tiles at most. The
// first and the last may reach past the line's ends.
static inline void follow_line(sight_line *line, bool along_x, int32_t highest) {
    const grid_sky *sky = &line->grid->state.sky;
    const int64_t steps = line->steps, last = STRETCH - 1;
    const int32_t first_ahead = whole(along_x ? line->start.x : line->start.y);
    const int64_t backwards = (int64_t)(along_x ? line->pace.x : line->pace.y) >> 63; // all ones, or 0
    const int64_t drift = (int64_t)(along_x ? line->pace.y : line->pace.x);
    const uint64_t lowest = (along_x ? line->start.y : line->start.x) + (uint64_t)(GSYS_MIN(drift, 0) * last);
    const uint64_t spread = (uint64_t)(GSYS_MAX(drift, -drift) * last);
    const int64_t ahead_stride = along_x ? 1 : GRID_PAGE_ROW, aside_stride = GRID_PAGE_ROW + 1 - ahead_stride;
    const int64_t tile_stride = (ahead_stride ^ backwards) - backwards;
    int64_t climb = line->pace.z, least = line->start.z + GSYS_MIN(climb, 0) * last;
    if (GSYS_UNLIKELY(highest >= GRID_NO_CEILING)) { // such a line must not pass over what is not loaded
        least = GSYS_MIN(GSYS_MIN(line->start.z, line->start.z + climb * steps), (GRID_NO_CEILING - 1) * ONE);
        climb = 0;
    }
    for (int64_t step = -((first_ahead ^ backwards) & last); step < steps;) {
        int32_t ahead = (int32_t)(first_ahead + ((step ^ backwards) - backwards));
        uint64_t aside = lowest + (uint64_t)(drift * step);
        int32_t page_ahead = ahead >> GRID_PAGE_BITS, page_aside = whole(aside) >> GRID_PAGE_BITS;
        uint32_t page = gsys_map_get(&sky->places, along_x ? grid_key(page_ahead, page_aside)
                                                           : grid_key(page_aside, page_ahead));
        if (GSYS_LIKELY(page != GSYS_NONE)) {
            const int16_t *ceilings = sky->pages.data[page].ceilings;
            int64_t tile = ((ahead & (GRID_PAGE - 1)) >> GRID_TILE_BITS) * ahead_stride,
                    z = least + climb * step;
            int64_t end = GSYS_MIN(steps, step + GRID_PAGE - ((ahead ^ backwards) & (GRID_PAGE - 1)));
            aside &= GRID_PAGE * ONE - 1;
            for (; step < end && aside < GRID_PAGE * ONE; step += STRETCH) {
                int32_t one = ceilings[tile + (int64_t)(aside >> (32 + GRID_TILE_BITS)) * aside_stride];
                int32_t other =
                    ceilings[tile + (int64_t)((aside + spread) >> (32 + GRID_TILE_BITS)) * aside_stride];
                if (GSYS_UNLIKELY(GSYS_MAX(one, other) > z >> 32)) break;
                tile += tile_stride;
                aside += (uint64_t)(drift * STRETCH);
                z += climb * STRETCH;
            }
            if (step >= end || aside >= GRID_PAGE * ONE) continue;
        }
        if (walk_cells(line, GSYS_MAX(step, 1), GSYS_MIN(step + WALK, steps))) return;
        step += WALK;
    }
}

// Never below its exact value, so that a place which is exactly whole does not round down past it.
static inline int64_t pace_of(int64_t distance, int64_t steps) {
    return distance * ONE / steps + (distance > 0);
}

gsys_grid_sight gsys_grid_trace(const gsys_grid *grid, const gsys_grid_point *from,
                                const gsys_grid_point *to) {
    int32_t start, end;
    if (!grid_height_of_point(grid, from, &start))
        return (gsys_grid_sight){GSYS_GRID_UNKNOWN, {from->x, from->y}};
    if (!grid_height_of_point(grid, to, &end)) return (gsys_grid_sight){GSYS_GRID_UNKNOWN, {to->x, to->y}};
    int64_t dx = to->x - from->x, dy = to->y - from->y, width = GSYS_MAX(dx, -dx), height = GSYS_MAX(dy, -dy);
    int64_t steps = GSYS_MAX(GSYS_MAX(width, height), 1);
    sight_line line = {
        .grid = grid,
        .start = {(uint64_t)(from->x * ONE + ONE / 2), (uint64_t)(from->y * ONE + ONE / 2), start * ONE},
        .pace = {(uint64_t)pace_of(dx, steps), (uint64_t)pace_of(dy, steps), pace_of(end - start, steps)},
        .steps = steps,
        .sight = {GSYS_GRID_VISIBLE, {to->x, to->y}}};
    follow_line(&line, width >= height, GSYS_MAX(start, end));
    return line.sight;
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

// How far ahead a batch fetches the cells at its lines' ends, which every line must wait for.
#define RAYS_AHEAD 4

static GSYS_ALWAYS_INLINE void prefetch_height(const gsys_grid *grid, gsys_grid_point point) {
    const grid_shortcut *heights =
        &grid->shortcuts.tables[GSYS_GRID_HEIGHT][grid_place_of(&grid->shortcuts.wrap, point.x, point.y)];
    if (!grid_shortcut_leads_to(heights, point.x, point.y)) return;
    GSYS_PREFETCH(heights->values +
                  grid_shortcut_index(heights, grid->state.shape.edge, point.x, point.y) * sizeof(int16_t));
}

static void trace_rays(void *context, uint32_t begin, uint32_t end, uint32_t worker) {
    const ray_batch *batch = context;
    (void)worker;
    for (uint32_t i = begin; i < end; i++) {
        gsys_grid_ray ray = ray_at(batch, i), later = ray_at(batch, i + GSYS_MIN(RAYS_AHEAD, end - 1 - i));
        prefetch_height(batch->grid, later.from);
        prefetch_height(batch->grid, later.to);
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
