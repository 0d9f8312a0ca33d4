// Lines of sight.
//
// A line takes one step for each cell along its longer axis. Its place and its height advance in 32.32 fixed
// point, which is enough for rounding them down to be exact on any line within the limits. It passes over
// each stretch of steps whose ceilings in the sky are below it, and reads cells only where it is in doubt.
//
// Where it moves aside between two steps it passes between two cells that touch at a corner. Both have to be
// above it to block it, so it is enough to show that the first, beside the earlier step, is not.
//
// Most of a line's time is spent waiting for those cells. So a batch follows several lines in turn, and each
// asks for its cells a turn before it reads them; and a line alone sets out before it has read its ends.
#include "grid/parts.h"

#define ONE ((int64_t)1 << 32)
#define STRETCH GRID_TILE
#define WALK (2 * STRETCH) // the steps that are read together, from a stretch in doubt

// From this many steps, it pays to guess the heights of a line's ends while they are being fetched.
#define LONG_LINE 32
#define LINES_AT_ONCE 16

// More than the error that a line's steps can gather, and less than the distance between its exact places.
#define MIDWAY_SLACK 0x10000u

// "Ahead" is along the longer axis, and "aside" along the other. Sums aside may wrap, where a stretch reaches
// past the end of a line at the edge of the world.
typedef struct sight_line {
    const gsys_grid *grid;
    int64_t ahead, backwards; // at step 0; all ones if it falls, or 0
    uint64_t aside;           // at step 0; where it is midway, it rounds to the cell that it drifts towards
    int64_t drift;
    int64_t z, climb;

    int64_t steps;
    int64_t step;               // the first of the next stretch; the line is done once it reaches `steps`
    int64_t least, least_climb; // no stretch that begins at step s is lower than least + least_climb * s
    bool along_x;
    gsys_grid_sight sight; // so far
} sight_line;

static inline int32_t whole(uint64_t fixed) {
    return (int32_t)(uint32_t)(fixed >> 32);
}

static inline int32_t ahead_at(const sight_line *line, int64_t step) {
    return (int32_t)(line->ahead + ((step ^ line->backwards) - line->backwards));
}

static inline uint64_t aside_at(const sight_line *line, int64_t step) {
    return line->aside + (uint64_t)(line->drift * step);
}

static inline gsys_grid_cell cell_of(const sight_line *line, int32_t ahead, int32_t aside) {
    return line->along_x ? (gsys_grid_cell){ahead, aside} : (gsys_grid_cell){aside, ahead};
}

static inline bool is_midway(const sight_line *line, uint64_t aside) {
    return (uint32_t)(aside ^ (uint64_t)(line->drift >> 63)) < MIDWAY_SLACK;
}

// Rounded up, as every pace is.
static inline int64_t half_of(int64_t climb) {
    return (climb + 1) >> 1;
}

// Returns whether two cells, which may be the same, are both above `z`. The first is then the blocker.
static inline bool judge_pair(sight_line *line, gsys_grid_cell first, gsys_grid_cell second, int64_t z) {
    const gsys_grid_cell cells[2] = {first, second};
    gsys_grid_sight here = {GSYS_GRID_BLOCKED, first};
    for (uint32_t i = 2; i-- > 0;) {
        int32_t height;
        if (!grid_height_at(line->grid, cells[i].x, cells[i].y, &height)) {
            here = (gsys_grid_sight){GSYS_GRID_UNKNOWN, cells[i]};
        } else if (height * ONE <= z) {
            return false;
        }
    }
    if (here.answer == GSYS_GRID_BLOCKED || line->sight.answer == GSYS_GRID_VISIBLE) line->sight = here;
    return here.answer == GSYS_GRID_BLOCKED;
}

// The cell of a step, or its two. Returns whether it is blocked.
static GSYS_NOINLINE bool judge_cell(sight_line *line, int64_t step) {
    uint64_t aside = aside_at(line, step);
    int32_t ahead = ahead_at(line, step), midway = is_midway(line, aside);
    int32_t higher = whole(aside) + (line->drift < 0 ? midway : 0);
    return step > 0 && judge_pair(line, cell_of(line, ahead, higher), cell_of(line, ahead, higher - midway),
                                  line->z + line->climb * step);
}

// The corner between a step and the next, if there is one. Returns whether it is blocked.
static GSYS_NOINLINE bool judge_corner(sight_line *line, int64_t step) {
    uint64_t aside = aside_at(line, step);
    int32_t after = whole(aside_at(line, step + 1));
    if (after == whole(aside) && !is_midway(line, aside)) return false;
    int32_t before = line->drift < 0 ? after + 1 : after - 1;
    return judge_pair(line, cell_of(line, ahead_at(line, step), after),
                      cell_of(line, ahead_at(line, step + 1), before),
                      line->z + line->climb * step + half_of(line->climb));
}

// ---- Cells ----

typedef enum walk_end {
    WALK_CLEAR,
    WALK_AT_CELL,  // the step's cell is above the line
    WALK_AT_CORNER // it is not, but the first cell of the corner after it is, or lies in another chunk
} walk_end;

// Moves `*step` on through one loaded chunk, as far as `end`, while the line is sure to be clear.
static GSYS_ALWAYS_INLINE walk_end visit_chunk(const sight_line *line, const grid_shortcut *chunk,
                                               int64_t *step, int64_t end) {
    const bool along_x = line->along_x;
    const int64_t x_stride = chunk->index_mask & 1,
                  y_stride = chunk->index_mask & line->grid->state.shape.edge;
    const int64_t ahead_stride = along_x ? x_stride : y_stride, aside_stride = along_x ? y_stride : x_stride;
    const int64_t pace = (ahead_stride ^ line->backwards) - line->backwards;
    const int64_t ahead = (int64_t)ahead_at(line, *step) - (along_x ? chunk->x0 : chunk->y0);
    const int64_t room = line->backwards ? ahead + 1 : (along_x ? chunk->width : chunk->height) - ahead;
    const uint64_t breadth = along_x ? chunk->height : chunk->width;
    const int16_t *heights = (const void *)chunk->values;
    const int64_t half = half_of(line->climb), last = GSYS_MIN(end, *step + room);
    uint64_t aside = aside_at(line, *step) - ((uint64_t)(along_x ? chunk->y0 : chunk->x0) << 32);
    int64_t z = line->z + line->climb * *step;
    for (int64_t column = ahead * ahead_stride, row = (int64_t)(aside >> 32) * aside_stride; *step < last;
         ++*step, column += pace, z += line->climb) {
        if (heights[column + row] > z >> 32) return WALK_AT_CELL;
        aside += (uint64_t)line->drift;
        row = (int64_t)(aside >> 32) * aside_stride;
        if (aside >> 32 >= breadth || heights[column + row] > (z + half) >> 32) return WALK_AT_CORNER;
    }
    return WALK_CLEAR;
}

// Returns whether one of the steps from `step` to `end` is blocked, or the corner after one.
static inline bool walk_cells(sight_line *line, int64_t step, int64_t end) {
    while (step < end) {
        gsys_grid_cell cell = cell_of(line, ahead_at(line, step), whole(aside_at(line, step)));
        grid_shortcut spare;
        const grid_shortcut *chunk = grid_find_heights(line->grid, cell.x, cell.y, &spare);
        walk_end met = chunk->values ? visit_chunk(line, chunk, &step, end) : WALK_AT_CELL;
        if (met == WALK_CLEAR) continue;
        if (met == WALK_AT_CELL) {
            uint64_t aside = aside_at(line, step);
            if (GSYS_LIKELY(chunk->values && step > 0 && !is_midway(line, aside))) {
                line->sight =
                    (gsys_grid_sight){GSYS_GRID_BLOCKED, cell_of(line, ahead_at(line, step), whole(aside))};
                return true;
            }
            if (judge_cell(line, step)) return true;
        }
        if (judge_corner(line, step++)) return true;
    }
    return false;
}

// ---- The sky ----

// Moves on to the next stretch that is in doubt, and returns whether there is one. A stretch is the steps
// that cross one row or column of tiles, with the first cell of the corner after each, and so takes cells of
// two tiles at most. The first and the last may reach past the line's ends.
static bool skip_clear_stretches(sight_line *line) {
    const grid_sky *sky = &line->grid->state.sky;
    const bool along_x = line->along_x;
    const int64_t backwards = line->backwards, drift = line->drift, climb = line->least_climb;
    const uint64_t lowest = line->aside + (uint64_t)(GSYS_MIN(drift, 0) * STRETCH);
    const uint64_t spread = (uint64_t)(GSYS_MAX(drift, -drift) * STRETCH);
    const int64_t ahead_stride = along_x ? 1 : GRID_PAGE_ROW, aside_stride = GRID_PAGE_ROW + 1 - ahead_stride;
    const int64_t tile_stride = (ahead_stride ^ backwards) - backwards;
    for (int64_t step = line->step; (line->step = step) < line->steps;) {
        int32_t ahead = ahead_at(line, step);
        uint64_t aside = lowest + (uint64_t)(drift * step);
        uint64_t key = grid_key(ahead >> GRID_PAGE_BITS, whole(aside) >> GRID_PAGE_BITS);
        uint32_t page = gsys_map_get(&sky->places, along_x ? key : key << 32 | key >> 32);
        if (GSYS_UNLIKELY(page == GSYS_NONE)) return true;
        const int16_t *ceilings = sky->pages.data[page].ceilings;
        int64_t tile = ((ahead & (GRID_PAGE - 1)) >> GRID_TILE_BITS) * ahead_stride,
                z = line->least + climb * step;
        int64_t end = GSYS_MIN(line->steps, step + GRID_PAGE - ((ahead ^ backwards) & (GRID_PAGE - 1)));
        aside &= GRID_PAGE * ONE - 1;
        // Most lines stay in the page as far as its end, and so need no test of that at each stretch.
        if (aside + (uint64_t)(drift * (end - 1 - step)) >= GRID_PAGE * ONE)
            end = step + 1 +
                  (int64_t)(drift < 0 ? aside : GRID_PAGE * ONE - 1 - aside) / GSYS_MAX(drift, -drift);
        for (; step < end; step += STRETCH) {
            int32_t one = ceilings[tile + (int64_t)(aside >> (32 + GRID_TILE_BITS)) * aside_stride];
            int32_t other =
                ceilings[tile + (int64_t)((aside + spread) >> (32 + GRID_TILE_BITS)) * aside_stride];
            if (GSYS_UNLIKELY(GSYS_MAX(one, other) > z >> 32)) {
                line->step = step;
                return true;
            }
            tile += tile_stride;
            aside += (uint64_t)(drift * STRETCH);
            z += climb * STRETCH;
        }
    }
    return false;
}

// ---- Following a line ----

// Never below its exact value, so that a place which is exactly whole does not round down past it.
static inline int64_t pace_of(int64_t distance, int64_t steps) {
    return distance * ONE / steps + (distance > 0);
}

static void aim_line(sight_line *line, const gsys_grid *grid, const gsys_grid_point *from,
                     const gsys_grid_point *to) {
    int64_t dx = to->x - from->x, dy = to->y - from->y, width = GSYS_MAX(dx, -dx), height = GSYS_MAX(dy, -dy);
    bool along_x = width >= height;
    int64_t falls = (along_x ? dy : dx) >> 63; // such a line is the mirror image of one that rises
    line->grid = grid;
    line->steps = GSYS_MAX(GSYS_MAX(width, height), 1);
    line->along_x = along_x;
    line->ahead = along_x ? from->x : from->y;
    line->backwards = (along_x ? dx : dy) >> 63;
    line->aside = (uint64_t)((along_x ? from->y : from->x) * ONE + ONE / 2 + falls);
    line->drift = (pace_of(GSYS_MIN(width, height), line->steps) ^ falls) - falls;
    line->z = line->climb = line->least = line->least_climb = 0;
    line->step = -((line->ahead ^ line->backwards) & (STRETCH - 1));
    line->sight = (gsys_grid_sight){GSYS_GRID_VISIBLE, {to->x, to->y}};
}

static inline void raise_line(sight_line *line, int32_t start, int32_t end) {
    line->z = start * ONE;
    line->least_climb = line->climb = pace_of(end - start, line->steps);
    int64_t fall = GSYS_MIN(line->climb, 0);
    line->least = line->z + fall * (STRETCH - 1) + half_of(fall);
    if (GSYS_LIKELY(GSYS_MAX(start, end) < GRID_NO_CEILING)) return;
    // So high a line must still not pass over what is not loaded.
    line->least = GSYS_MIN(GSYS_MIN(start, end), GRID_NO_CEILING - 1) * ONE;
    line->least_climb = 0;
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
static GSYS_ALWAYS_INLINE void ask_for_height(const grid_shortcut *chunk, uint32_t index) {
    size_t offset = index * sizeof(int16_t);
    GSYS_PREFETCH((const void *)((uintptr_t)chunk->values + offset)); // NOLINT(performance-no-int-to-ptr)
}

static void ask_for_ends(const gsys_grid *grid, const gsys_grid_point *from, const gsys_grid_point *to) {
    const grid_shortcut *start = likely_heights(grid, from->x, from->y),
                        *end = likely_heights(grid, to->x, to->y);
    ask_for_height(start, grid_shortcut_index(start, grid->state.shape.edge, from->x, from->y));
    ask_for_height(end, grid_shortcut_index(end, grid->state.shape.edge, to->x, to->y));
}

// Returns whether the line is still in doubt, and if so starts to fetch the cells that will tell.
static bool find_doubt(sight_line *line) {
    if (!skip_clear_stretches(line)) return false;
    uint64_t aside = aside_at(line, line->step);
    gsys_grid_cell cell = cell_of(line, ahead_at(line, line->step), whole(aside));
    const grid_shortcut *chunk = likely_heights(line->grid, cell.x, cell.y);
    const uint32_t edge = line->grid->state.shape.edge;
    const uint32_t x_stride = chunk->index_mask & 1, y_stride = chunk->index_mask & edge;
    const uint32_t aside_stride = line->along_x ? y_stride : x_stride;
    const uint32_t pace = (x_stride + y_stride - aside_stride) * (uint32_t)(line->backwards | 1);
    uint32_t index =
        grid_shortcut_index(chunk, edge, cell.x, cell.y) - (uint32_t)(aside >> 32) * aside_stride;
    for (uint32_t i = 0; i < WALK; i++, index += pace, aside += (uint64_t)line->drift)
        ask_for_height(chunk, index + (uint32_t)(aside >> 32) * aside_stride);
    return true;
}

static void read_cells(sight_line *line) {
    int64_t end = GSYS_MIN(line->step + WALK, line->steps);
    line->step = walk_cells(line, GSYS_MAX(line->step, 0), end) ? line->steps : end;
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
    while (line.step < line.steps && skip_clear_stretches(&line)) read_cells(&line);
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
