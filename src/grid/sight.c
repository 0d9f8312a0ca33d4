// Lines of sight.
//
// A line takes one step for each cell along its longer axis. Its place and its height advance in 32.32 fixed
// point, which is enough for rounding them down to be exact on any line within the limits. It passes over
// each stretch of steps whose ceiling in the sky is below it, and reads cells only in the others.
#include "parts.h"

#define ONE ((int64_t)1 << 32)
#define STRETCH GRID_TILE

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
    uint64_t packed_pace;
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

// Within a chunk or a page, both coordinates share a word: each has 23 bits of fraction, 8 of cell, and one
// that is set once it has left. That spares the inner loops an addition, a test and a register.
#define PACKED_BITS 23
#define PACKED_ONE ((uint64_t)1 << PACKED_BITS)
#define OUTSIDE 0x8000000080000000u

// Rounds down.
static inline uint64_t packed(int64_t x, int64_t y) {
    return (uint64_t)(x >> (32 - PACKED_BITS)) + ((uint64_t)(y >> (32 - PACKED_BITS)) << 32);
}

// Rounds up, which over one stretch stays within MIDWAY_SLACK.
static inline uint64_t packed_up(uint64_t x, uint64_t y) {
    return packed((int64_t)x, (int64_t)y) + 0x100000001u;
}

// How many steps of a stretch, up to `count`, stay in a chunk with their cells not above the line.
static inline int64_t cross_cells(const sight_line *line, const grid_shortcut *chunk, fixed_place first,
                                  int64_t count) {
    const int16_t *heights = (const void *)chunk->values;
    const uint64_t edge = line->grid->state.shape.edge, mask = chunk->index_mask;
    const uint64_t beyond =
        ((uint64_t)(256 - chunk->height) << 32 | (uint64_t)(256 - chunk->width)) * PACKED_ONE;
    uint64_t place = packed_up(first.x - ((uint64_t)chunk->x0 << 32), first.y - ((uint64_t)chunk->y0 << 32));
    int64_t z = first.z, done = 0;
    for (; done < count && !((place | (place + beyond)) & OUTSIDE);
         done++, place += line->packed_pace, z += line->pace.z) {
        if (heights[((place >> (32 + PACKED_BITS)) * edge + ((uint32_t)place >> PACKED_BITS)) & mask] > z >>
            32)
            break;
    }
    return done;
}

// Returns whether one of the steps from `step` to `end` is blocked.
static GSYS_NOINLINE bool walk_cells(sight_line *line, int64_t step, int64_t end) {
    for (fixed_place place = moved(line->start, line->pace, step); step < end;
         place = moved(line->start, line->pace, step)) {
        grid_shortcut spare;
        const grid_shortcut *chunk = grid_find_heights(line->grid, whole(place.x), whole(place.y), &spare);
        if (chunk->values) {
            step += cross_cells(line, chunk, place, end - step);
            if (step == end) break;
            place = moved(line->start, line->pace, step);
            if (!grid_shortcut_leads_to(chunk, whole(place.x), whole(place.y))) continue;
            if (!is_midway(place.x) && !is_midway(place.y)) {
                line->sight = (gsys_grid_sight){GSYS_GRID_BLOCKED, {whole(place.x), whole(place.y)}};
                return true;
            }
        }
        if (judge_step(line, step++)) return true;
    }
    return false;
}

// ---- The sky ----

static inline const grid_ceiling *ceiling_at(const grid_ceiling *ceilings, uint64_t corner) {
    const uint32_t shift = PACKED_BITS + GRID_TILE_BITS;
    return &ceilings[(corner >> (32 + shift)) * GRID_PAGE_TILES + ((uint32_t)corner >> shift)];
}

// From a stretch's first step to the low corner of the box round it.
static inline int64_t least_move(int64_t pace) {
    return (pace & pace >> 63) * (STRETCH - 1);
}

// Whether both ends of a stretch are on or above a tilted ceiling.
static GSYS_NOINLINE bool clears_tilt(const sight_line *line, const grid_ceiling *ceiling, uint64_t corner,
                                      int64_t step) {
    const uint64_t in_tile = (GRID_TILE * PACKED_ONE - 1) * 0x100000001u;
    const int64_t pace_x = (int64_t)line->pace.x, pace_y = (int64_t)line->pace.y,
                  unpack = 1 << (32 - PACKED_BITS);
    int64_t x = (uint32_t)(corner & in_tile) * unpack - least_move(pace_x),
            y = (int64_t)((corner & in_tile) >> 32) * unpack - least_move(pace_y);
    int64_t gap = line->start.z + line->pace.z * step - ceiling->base * ONE -
                  ((ceiling->tilt_x * x + ceiling->tilt_y * y) >> GRID_TILT_BITS);
    int64_t gain = line->pace.z - ((ceiling->tilt_x * pace_x + ceiling->tilt_y * pace_y) >> GRID_TILT_BITS);
    int64_t last_gap = gap + gain * GSYS_MIN(STRETCH - 1, line->steps - 1 - step);
    return (gap | last_gap) >= 0 && ceiling->level != GRID_NO_CEILING;
}

// A stretch is known by that corner. Rounding moves it back by less than the one cell that a ceiling has to
// spare.
static inline void follow_line(sight_line *line, int32_t highest) {
    const grid_sky *sky = &line->grid->state.sky;
    const int64_t page_mask = GRID_PAGE * ONE - 1, pace_x = (int64_t)line->pace.x,
                  pace_y = (int64_t)line->pace.y, steps = line->steps;
    fixed_place pace = line->pace,
                least = {(uint64_t)least_move(pace_x), (uint64_t)least_move(pace_y), least_move(pace.z)};
    fixed_place first = moved(line->start, least, 1);
    if (highest >= GRID_NO_CEILING) { // such a line must not pass over what is not loaded
        first.z =
            GSYS_MIN(GSYS_MIN(line->start.z, line->start.z + pace.z * steps), (GRID_NO_CEILING - 1) * ONE);
        pace.z = 0;
    }
    const uint64_t stride = packed(pace_x * STRETCH, pace_y * STRETCH);
    for (int64_t step = 1; step < steps;) {
        fixed_place corner = moved(first, pace, step);
        uint32_t page = gsys_map_get(
            &sky->places, grid_key(whole(corner.x) >> GRID_PAGE_BITS, whole(corner.y) >> GRID_PAGE_BITS));
        const grid_ceiling *ceilings = page == GSYS_NONE ? NULL : sky->pages.data[page].ceilings;
        uint64_t place = packed((int64_t)corner.x & page_mask, (int64_t)corner.y & page_mask);
        for (int64_t z = corner.z; step < steps && !(place & OUTSIDE);
             step += STRETCH, place += stride, z += pace.z * STRETCH) {
            if (GSYS_LIKELY(ceilings)) {
                const grid_ceiling *ceiling = ceiling_at(ceilings, place);
                if (GSYS_LIKELY(ceiling->level <= z >> 32) || clears_tilt(line, ceiling, place, step))
                    continue;
            }
            if (walk_cells(line, step, GSYS_MIN(step + STRETCH, steps))) return;
        }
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
    line.packed_pace = packed_up(line.pace.x, line.pace.y);
    follow_line(&line, GSYS_MAX(start, end));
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
