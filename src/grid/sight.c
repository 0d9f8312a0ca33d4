// Lines of sight.
//
// A line takes one step for each cell along its longer axis. Its place and its height advance in 32.32 fixed
// point, which is enough for rounding them down to be exact on any line within the limits. It passes over
// each stretch of steps whose ceilings in the sky are below it, and reads cells only where it is in doubt.
//
// Most of a line's time is spent waiting for those cells. So a batch follows several lines in turn, and each
// asks for its cells a turn before it reads them; and a line alone sets out before it has read its ends.
#include "parts.h"

#define ONE ((int64_t)1 << 32)
#define STRETCH GRID_TILE
#define WALK (2 * STRETCH) // the steps that are read together, from a stretch in doubt

// From this many steps, it pays to guess the heights of a line's ends while they are being fetched.
#define LONG_LINE 32
#define LINES_AT_ONCE 16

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
    int64_t step;         // the first of the next stretch; the line is done once it reaches `steps`
    int64_t least, climb; // no stretch that begins at step s is lower than least + climb * s
    bool along_x;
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

// Moves on to the next stretch that is in doubt. A stretch is the steps that cross one row or column of
// tiles, and so takes cells of two tiles at most. The first and the last may reach past the line's ends.
static void skip_clear_stretches(sight_line *line) {
    const grid_sky *sky = &line->grid->state.sky;
    const bool along_x = line->along_x;
    const int64_t first_ahead = whole(along_x ? line->start.x : line->start.y);
    const int64_t backwards = (int64_t)(along_x ? line->pace.x : line->pace.y) >> 63; // all ones, or 0
    const int64_t drift = (int64_t)(along_x ? line->pace.y : line->pace.x), climb = line->climb;
    const uint64_t lowest =
        (along_x ? line->start.y : line->start.x) + (uint64_t)(GSYS_MIN(drift, 0) * (STRETCH - 1));
    const uint64_t spread = (uint64_t)(GSYS_MAX(drift, -drift) * (STRETCH - 1));
    const int64_t ahead_stride = along_x ? 1 : GRID_PAGE_ROW, aside_stride = GRID_PAGE_ROW + 1 - ahead_stride;
    const int64_t tile_stride = (ahead_stride ^ backwards) - backwards;
    for (int64_t step = line->step; (line->step = step) < line->steps;) {
        int32_t ahead = (int32_t)(first_ahead + ((step ^ backwards) - backwards));
        uint64_t aside = lowest + (uint64_t)(drift * step);
        uint64_t key = grid_key(ahead >> GRID_PAGE_BITS, whole(aside) >> GRID_PAGE_BITS);
        uint32_t page = gsys_map_get(&sky->places, along_x ? key : key << 32 | key >> 32);
        if (GSYS_UNLIKELY(page == GSYS_NONE)) return;
        const int16_t *ceilings = sky->pages.data[page].ceilings;
        int64_t tile = ((ahead & (GRID_PAGE - 1)) >> GRID_TILE_BITS) * ahead_stride,
                z = line->least + climb * step;
        int64_t end = GSYS_MIN(line->steps, step + GRID_PAGE - ((ahead ^ backwards) & (GRID_PAGE - 1)));
        for (aside &= GRID_PAGE * ONE - 1; step < end && aside < GRID_PAGE * ONE; step += STRETCH) {
            int32_t one = ceilings[tile + (int64_t)(aside >> (32 + GRID_TILE_BITS)) * aside_stride];
            int32_t other =
                ceilings[tile + (int64_t)((aside + spread) >> (32 + GRID_TILE_BITS)) * aside_stride];
            if (GSYS_UNLIKELY(GSYS_MAX(one, other) > z >> 32)) {
                line->step = step;
                return;
            }
            tile += tile_stride;
            aside += (uint64_t)(drift * STRETCH);
            z += climb * STRETCH;
        }
    }
}

// ---- Following a line ----

// Never below its exact value, so that a place which is exactly whole does not round down past it.
static inline int64_t pace_of(int64_t distance, int64_t steps) {
    return distance * ONE / steps + (distance > 0);
}

static void aim_line(sight_line *line, const gsys_grid *grid, const gsys_grid_point *from,
                     const gsys_grid_point *to) {
    int64_t dx = to->x - from->x, dy = to->y - from->y, width = GSYS_MAX(dx, -dx), height = GSYS_MAX(dy, -dy);
    line->grid = grid;
    line->steps = GSYS_MAX(GSYS_MAX(width, height), 1);
    line->along_x = width >= height;
    line->least = line->climb = 0;
    line->start = (fixed_place){(uint64_t)(from->x * ONE + ONE / 2), (uint64_t)(from->y * ONE + ONE / 2), 0};
    line->pace = (fixed_place){(uint64_t)pace_of(dx, line->steps), (uint64_t)pace_of(dy, line->steps), 0};
    line->step = -((line->along_x ? from->x ^ dx >> 63 : from->y ^ dy >> 63) & (STRETCH - 1));
    line->sight = (gsys_grid_sight){GSYS_GRID_VISIBLE, {to->x, to->y}};
}

static inline void raise_line(sight_line *line, int32_t start, int32_t end) {
    line->start.z = start * ONE;
    line->climb = line->pace.z = pace_of(end - start, line->steps);
    line->least = line->start.z + GSYS_MIN(line->climb, 0) * (STRETCH - 1);
    if (GSYS_LIKELY(GSYS_MAX(start, end) < GRID_NO_CEILING)) return;
    // So high a line must still not pass over what is not loaded.
    line->least = GSYS_MIN(GSYS_MIN(start, end), GRID_NO_CEILING - 1) * ONE;
    line->climb = 0;
}

// Raises the line to its ends' heights, which it gives; or finishes it, if one is not loaded.
static void read_ends(sight_line *line, const gsys_grid_point *from, const gsys_grid_point *to,
                      int32_t heights[2]) {
    bool has_start = grid_height_of_point(line->grid, from, &heights[0]);
    if (GSYS_LIKELY(has_start && grid_height_of_point(line->grid, to, &heights[1]))) {
        raise_line(line, heights[0], heights[1]);
        return;
    }
    const gsys_grid_point *missing = has_start ? to : from;
    line->sight = (gsys_grid_sight){GSYS_GRID_UNKNOWN, {missing->x, missing->y}};
    line->step = line->steps;
    heights[0] = heights[1] = INT32_MAX;
}

static inline const grid_shortcut *likely_heights(const gsys_grid *grid, int32_t x, int32_t y) {
    return &grid->shortcuts.tables[GSYS_GRID_HEIGHT][grid_place_of(&grid->shortcuts.wrap, x, y)];
}

// If the shortcut does not lead to the cell, this fetches the wrong address, which is harmless.
static GSYS_ALWAYS_INLINE void ask_for_height(const gsys_grid *grid, const grid_shortcut *chunk, int32_t x,
                                              int32_t y) {
    size_t offset = grid_shortcut_index(chunk, grid->state.shape.edge, x, y) * sizeof(int16_t);
    GSYS_PREFETCH((const void *)((uintptr_t)chunk->values + offset)); // NOLINT(performance-no-int-to-ptr)
}

static void ask_for_ends(const gsys_grid *grid, const gsys_grid_point *from, const gsys_grid_point *to) {
    ask_for_height(grid, likely_heights(grid, from->x, from->y), from->x, from->y);
    ask_for_height(grid, likely_heights(grid, to->x, to->y), to->x, to->y);
}

// Returns whether the line is still in doubt, and if so starts to fetch the cells that will tell.
static bool find_doubt(sight_line *line) {
    skip_clear_stretches(line);
    if (line->step >= line->steps) return false;
    fixed_place place = moved(line->start, line->pace, line->step);
    const grid_shortcut *chunk = likely_heights(line->grid, whole(place.x), whole(place.y));
    for (uint32_t i = 0; i < WALK; i++, place = moved(place, line->pace, 1))
        ask_for_height(line->grid, chunk, whole(place.x), whole(place.y));
    return true;
}

static void read_cells(sight_line *line) {
    int64_t end = GSYS_MIN(line->step + WALK, line->steps);
    line->step = walk_cells(line, GSYS_MAX(line->step, 1), end) ? line->steps : end;
}

// A height that an end is unlikely to be below: most cells are near their tile's ceiling.
static inline int32_t guess_height(const grid_sky *sky, const gsys_grid_point *point) {
    uint32_t page =
        gsys_map_get(&sky->places, grid_key(point->x >> GRID_PAGE_BITS, point->y >> GRID_PAGE_BITS));
    if (page == GSYS_NONE || (point->flags & GSYS_GRID_ABSOLUTE)) return point->height;
    int32_t column = (point->x & (GRID_PAGE - 1)) / GRID_TILE, row = (point->y & (GRID_PAGE - 1)) / GRID_TILE;
    return sky->pages.data[page].ceilings[row * GRID_PAGE_ROW + column] + point->height - point->height / 4;
}

gsys_grid_sight gsys_grid_trace(const gsys_grid *grid, const gsys_grid_point *from,
                                const gsys_grid_point *to) {
    sight_line line;
    int32_t guesses[2] = {INT32_MIN, INT32_MIN}, heights[2];
    ask_for_ends(grid, from, to);
    aim_line(&line, grid, from, to);
    int64_t first_step = line.step;
    if (line.steps >= LONG_LINE) {
        guesses[0] = guess_height(&grid->state.sky, from);
        guesses[1] = guess_height(&grid->state.sky, to);
        raise_line(&line, guesses[0], guesses[1]);
        find_doubt(&line);
    }
    // What a lower line has passed over, so has this one.
    read_ends(&line, from, to, heights);
    if (heights[0] < guesses[0] || heights[1] < guesses[1]) line.step = first_step;
    while (skip_clear_stretches(&line), line.step < line.steps) read_cells(&line);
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

static void trace_rays(void *context, uint32_t begin, uint32_t end, uint32_t worker) {
    const ray_batch *batch = context;
    sight_line lines[LINES_AT_ONCE];
    uint32_t doubtful[LINES_AT_ONCE];
    (void)worker;
    for (uint32_t count; begin < end; begin += count) {
        uint32_t left = 0;
        count = GSYS_MIN(end - begin, LINES_AT_ONCE);
        for (uint32_t i = 0; i < count; i++) {
            gsys_grid_ray ray = ray_at(batch, begin + i);
            gsys_grid_ray later = ray_at(batch, begin + i + GSYS_MIN(LINES_AT_ONCE, end - 1 - begin - i));
            ask_for_ends(batch->grid, &later.from, &later.to);
            aim_line(&lines[i], batch->grid, &ray.from, &ray.to);
            read_ends(&lines[i], &ray.from, &ray.to, (int32_t[2]){0});
            if (find_doubt(&lines[i])) doubtful[left++] = i;
        }
        for (uint32_t turns = left; turns > 0; turns = left) {
            left = 0;
            for (uint32_t i = 0; i < turns; i++) {
                sight_line *line = &lines[doubtful[i]];
                read_cells(line);
                if (line->step < line->steps && find_doubt(line)) doubtful[left++] = doubtful[i];
            }
        }
        for (uint32_t i = 0; i < count; i++) batch->sights[begin + i] = lines[i].sight;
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
