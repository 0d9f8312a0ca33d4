// Line of sight over a height map, by a fixed-point DDA (digital differential analyser). grid_sight.h defines
// exactly when a cell blocks a line.
//
// The major axis is the one along which the line is longer, and the line takes one step for each cell along
// it. A "row" is a coordinate on the minor axis. The line's position on that axis and its height advance in
// 32.32 fixed point. That is precise enough for rounding down to give the exact cell and height on any line
// within the limits.
//
// A trace alternates between two phases. The broad phase skips each span of four steps for which the
// max-height map is below the line. The narrow phase then tests the next few steps cell by cell.
//
// When the minor coordinate changes between two steps, the line passes between two cells that touch at a
// corner. They block it only if both are above it. So to show that a corner is clear, it is enough to test
// its "first cell": the one that has the same major coordinate as the earlier step.
//
// A processor cannot predict a line's direction, so masks stand in for branches on it.
#include "flat_line.h"

#define SPAN_STEPS GRID_PATCH_EDGE
#define NARROW_PHASE_STEPS (2 * SPAN_STEPS)

// For this many steps or fewer, the narrow phase alone is faster.
#define SHORT_LINE_STEPS 16

// Sums on the minor axis are unsigned because they may wrap around, where a span extends past the end of a
// line at the edge of the world.
typedef struct sight_line {
    const gsys_grid *grid;
    int64_t y_major_mask; // all ones if the major axis is y, and otherwise 0
    int64_t major_start;
    int64_t major_sign_mask; // all ones if the major coordinate decreases, and otherwise 0
    // Fixed point. Exactly midway between two cells, it rounds to the cell that the line is moving towards.
    uint64_t minor_start;
    int64_t minor_slope;      // fixed point, for each step
    int64_t z_start, z_slope; // fixed point: the line's height

    int64_t step_count;
    int64_t step;          // the next step to test; the trace is finished when it reaches `step_count`
    gsys_grid_sight sight; // the answer so far
    bool is_high;          // an end is at least as high as GRID_UNKNOWN_MAX
} sight_line;

static inline int32_t integer_part(uint64_t fixed) {
    return (int32_t)(uint32_t)(fixed >> 32);
}

static inline int32_t major_at(const sight_line *line, int64_t step) {
    return (int32_t)(line->major_start + apply_sign(step, line->major_sign_mask));
}

static inline uint64_t minor_at(const sight_line *line, int64_t step) {
    return line->minor_start + (uint64_t)(line->minor_slope * step);
}

static inline int64_t z_at(const sight_line *line, int64_t step) {
    return line->z_start + line->z_slope * step;
}

static inline int64_t on_major_axis(const sight_line *line, int64_t x, int64_t y) {
    return swap_if(line->y_major_mask, x, y).first;
}

static inline int64_t on_minor_axis(const sight_line *line, int64_t x, int64_t y) {
    return swap_if(line->y_major_mask, x, y).second;
}

// Swapping the axes a second time gives x and y again.
static inline gsys_grid_cell cell_from_axes(const sight_line *line, int32_t major, int32_t minor) {
    return (gsys_grid_cell){(int32_t)on_major_axis(line, major, minor),
                            (int32_t)on_minor_axis(line, major, minor)};
}

static inline gsys_grid_cell cell_at_step(const sight_line *line, int64_t step) {
    return cell_from_axes(line, major_at(line, step), integer_part(minor_at(line, step)));
}

// Whether a position on the minor axis is exactly midway between the centres of two cells.
static inline bool is_midway(const sight_line *line, uint64_t minor) {
    uint64_t minor_sign_mask = (uint64_t)(line->minor_slope >> 63);
    return (uint32_t)(minor ^ minor_sign_mask) < MIDWAY_TOLERANCE;
}

// ---- The exact test ----

// Returns whether two cells, which may be the same, are both above height `z`. The first is then the blocker.
// If only cells that are not loaded could block the line, its answer becomes unknown, and the trace goes on.
static inline bool cell_pair_blocks_line(sight_line *line, gsys_grid_cell first, gsys_grid_cell second,
                                         int64_t z) {
    const gsys_grid_cell cells[2] = {first, second};
    gsys_grid_sight result = {GSYS_GRID_BLOCKED, first};
    for (uint32_t i = 2; i-- > 0;) { // backwards, so that `first` is reported if neither is loaded
        int32_t height;
        if (!grid_height_at(line->grid, cells[i].x, cells[i].y, &height)) {
            result = (gsys_grid_sight){GSYS_GRID_UNKNOWN, cells[i]};
        } else if (height * FIXED_ONE <= z) {
            return false;
        }
    }
    if (result.answer == GSYS_GRID_BLOCKED || line->sight.answer == GSYS_GRID_VISIBLE) line->sight = result;
    return result.answer == GSYS_GRID_BLOCKED;
}

// Returns whether the line is blocked at a step, or at a corner between that step and the next.
static GSYS_NOINLINE bool step_blocks_line(sight_line *line, int64_t step) {
    uint64_t minor = minor_at(line, step);
    int32_t major = major_at(line, step), row = integer_part(minor);
    int32_t earlier_row = row, next_row = integer_part(minor_at(line, step + 1));
    if (is_midway(line, minor)) earlier_row += line->minor_slope < 0 ? 1 : -1;
    // The cells at the ends never block.
    if (step > 0 &&
        cell_pair_blocks_line(line, cell_from_axes(line, major, GSYS_MAX(row, earlier_row)),
                              cell_from_axes(line, major, GSYS_MIN(row, earlier_row)), z_at(line, step)))
        return true;
    return next_row != earlier_row &&
           cell_pair_blocks_line(line, cell_from_axes(line, major, next_row),
                                 cell_from_axes(line, major_at(line, step + 1), earlier_row),
                                 z_at(line, step) + half_slope(line->z_slope));
}

// ---- The narrow phase ----

typedef enum scan_result {
    SCAN_CLEAR,   // as far as the last step, or the edge of the chunk
    SCAN_BLOCKED, // by the step's cell
    SCAN_DOUBTFUL // the step needs the exact test
} scan_result;

// Advances `*step` through one loaded chunk, up to `end_step`, for as long as the line is certainly clear.
// `*row` is the minor coordinate of the next cell to read. After the line has left a chunk sideways, that is
// the first cell of the step's corner.
static GSYS_ALWAYS_INLINE scan_result scan_chunk(const sight_line *line, const grid_cache_entry *chunk,
                                                 int64_t *step, int32_t *row, int64_t end_step) {
    // Both strides are 0 if the chunk's heights are uniform.
    const int64_t edge = line->grid->state.shape.edge;
    const int64_t major_stride = on_major_axis(line, 1, edge) & chunk->index_mask;
    const int64_t minor_stride = on_minor_axis(line, 1, edge) & chunk->index_mask;
    const int64_t step_stride = apply_sign(major_stride, line->major_sign_mask);
    const int64_t major_size = on_major_axis(line, chunk->width, chunk->height);
    const uint64_t minor_size = (uint64_t)on_minor_axis(line, chunk->width, chunk->height);
    const int64_t first_row = on_minor_axis(line, chunk->x0, chunk->y0);

    // These two coordinates are relative to the chunk.
    const int64_t major = major_at(line, *step) - on_major_axis(line, chunk->x0, chunk->y0);
    uint64_t minor = minor_at(line, *step) - ((uint64_t)first_row << 32);
    const int64_t steps_in_chunk = (major_size & ~line->major_sign_mask) - (major ^ line->major_sign_mask);
    const int64_t stop_step = GSYS_MIN(end_step, *step + steps_in_chunk);
    const int16_t *column = (const int16_t *)(const void *)chunk->values + major * major_stride;
    int64_t offset = (*row - first_row) * minor_stride, steps_left = stop_step - *step;
    int64_t min_z = z_at(line, *step) + GSYS_MIN(half_slope(line->z_slope), 0); // of the step and its corner
    for (;; column += step_stride, min_z += line->z_slope) {
        if (GSYS_UNLIKELY(column[offset] > min_z >> 32)) {
            *step = stop_step - steps_left;
            // The cell alone decides, unless it is an end or a corner's first cell, or the line is midway.
            bool is_plain_step = *step > 0 && minor >> 32 < minor_size && !is_midway(line, minor);
            bool is_above = column[offset] > z_at(line, *step) >> 32;
            return is_plain_step && is_above ? SCAN_BLOCKED : SCAN_DOUBTFUL;
        }
        minor += (uint64_t)line->minor_slope;
        if (GSYS_UNLIKELY(minor >> 32 >= minor_size)) break;
        offset = (int64_t)(minor >> 32) * minor_stride;
        if (GSYS_UNLIKELY(column[offset] > min_z >> 32)) {
            *step = stop_step - steps_left;
            return SCAN_DOUBTFUL;
        }
        if (--steps_left == 0) break;
    }
    *step = stop_step - steps_left;
    *row = (int32_t)(first_row + integer_part(minor));
    return SCAN_CLEAR;
}

// Returns whether the line is blocked at a step from `step` up to `end_step`, or at the corner after one.
static GSYS_ALWAYS_INLINE bool steps_block_line(sight_line *line, int64_t step, int64_t end_step) {
    int32_t row = integer_part(minor_at(line, step));
    do {
        gsys_grid_cell cell = cell_from_axes(line, major_at(line, step), row);
        grid_cache_entry entry;
        const grid_cache_entry *chunk = grid_find_heights(line->grid, cell.x, cell.y, &entry);
        scan_result result = chunk->values ? scan_chunk(line, chunk, &step, &row, end_step) : SCAN_DOUBTFUL;
        if (result == SCAN_CLEAR) continue;
        if (result == SCAN_BLOCKED) {
            line->sight = (gsys_grid_sight){GSYS_GRID_BLOCKED, cell_at_step(line, step)};
            return true;
        }
        if (step_blocks_line(line, step++)) return true;
        row = integer_part(minor_at(line, step));
    } while (step < end_step);
    return false;
}

// Tests the next few steps cell by cell. A blocker finishes the trace.
static GSYS_ALWAYS_INLINE void run_narrow_phase(sight_line *line) {
    bool is_near_end = line->step_count - line->step <= SHORT_LINE_STEPS;
    int64_t end_step = is_near_end ? line->step_count : line->step + NARROW_PHASE_STEPS;
    line->step = steps_block_line(line, GSYS_MAX(line->step, 0), end_step) ? line->step_count : end_step;
}

// ---- The broad phase ----

// Advances the line to the next span that the max-height map cannot show to be clear, and returns whether
// there is one. A span is the steps that cross one row or column of patches, together with the first cell of
// the corner after each, so its cells lie in at most two patches. The first and last spans may extend past
// the line's ends.
static GSYS_ALWAYS_INLINE bool skip_clear_spans(sight_line *line) {
    const grid_max_heights *max_heights = &line->grid->state.max_heights;
    const int64_t sign_mask = line->major_sign_mask;
    const int64_t span_slope = line->minor_slope * SPAN_STEPS;
    const int64_t major_stride = on_major_axis(line, 1, GRID_PAGE_STRIDE);
    const int64_t minor_stride = on_minor_axis(line, 1, GRID_PAGE_STRIDE);
    const int64_t span_stride = apply_sign(major_stride, sign_mask);
    // Throughout a span that begins at step s, the line is no lower than min_z_start + min_z_slope * s.
    int64_t min_z_slope = line->z_slope, fall = GSYS_MIN(min_z_slope, 0);
    int64_t min_z_start = line->z_start + fall * (SPAN_STEPS - 1) + half_slope(fall);
    if (GSYS_UNLIKELY(line->is_high)) {
        // However high it is, a line must not skip the patches that are not loaded.
        min_z_start =
            GSYS_MIN(line->z_start + fall * (line->step_count + 1), (GRID_UNKNOWN_MAX - 1) * FIXED_ONE);
        min_z_slope = 0;
    }

    // Each pass of this loop crosses one page.
    int64_t step = line->step;
    do {
        int32_t major = major_at(line, step);
        uint64_t minor = minor_at(line, step);
        // The page holds the span's low side, and so its high side too.
        int32_t minor_page = integer_part(minor + (uint64_t)GSYS_MIN(span_slope, 0)) >> GRID_PAGE_BITS;
        gsys_grid_cell page = cell_from_axes(line, major >> GRID_PAGE_BITS, minor_page);
        uint32_t page_index = gsys_map_get(&max_heights->page_by_key, grid_pack_key(page.x, page.y));
        if (GSYS_UNLIKELY(page_index == GSYS_NONE)) break;
        const int16_t *patch_max = max_heights->pages.data[page_index].patch_max;
        int64_t steps_since_page_edge = (major ^ sign_mask) & (GRID_PAGE_EDGE - 1);
        int64_t end_step = GSYS_MIN(line->step_count, step + GRID_PAGE_EDGE - steps_since_page_edge);
        minor -= (uint64_t)minor_page << (32 + GRID_PAGE_BITS);
        patch_max += ((major & (GRID_PAGE_EDGE - 1)) >> GRID_PATCH_BITS) * major_stride;
        int64_t entry_offset = (int64_t)(minor >> (32 + GRID_PATCH_BITS)) * minor_stride;
        int64_t min_z = min_z_start + min_z_slope * step;
        for (;;) {
            minor += (uint64_t)span_slope;
            int64_t exit_patch = (int64_t)(minor >> (32 + GRID_PATCH_BITS));
            if (GSYS_UNLIKELY(exit_patch >= GRID_PAGE_STRIDE)) break;
            int64_t exit_offset = exit_patch * minor_stride;
            if (GSYS_UNLIKELY(GSYS_MAX(patch_max[entry_offset], patch_max[exit_offset]) > min_z >> 32)) {
                line->step = step;
                return true;
            }
            step += SPAN_STEPS;
            if (step >= end_step) break;
            entry_offset = exit_offset;
            patch_max += span_stride;
            min_z += min_z_slope * SPAN_STEPS;
        }
    } while (step < line->step_count);
    line->step = step;
    return step < line->step_count;
}

// ---- One line ----

// If either end is not loaded, the line has no steps.
static GSYS_ALWAYS_INLINE void start_line(sight_line *line, const gsys_grid *grid,
                                          const gsys_grid_point *from, const gsys_grid_point *to) {
    int32_t from_height, to_height;
    bool is_from_loaded = grid_height_of_point(grid, from, &from_height);
    if (GSYS_UNLIKELY(!is_from_loaded || !grid_height_of_point(grid, to, &to_height))) {
        const gsys_grid_point *missing = is_from_loaded ? to : from;
        *line = (sight_line){.sight = {GSYS_GRID_UNKNOWN, {missing->x, missing->y}}};
        return;
    }
    int64_t dx = to->x - from->x, dy = to->y - from->y;
    int64_t abs_dx = GSYS_MAX(dx, -dx), abs_dy = GSYS_MAX(dy, -dy);
    GSYS_ASSERT(abs_dx <= GSYS_GRID_MAX_RAY && abs_dy <= GSYS_GRID_MAX_RAY);
    line->grid = grid;
    line->y_major_mask = y_major_mask_of(dx, dy);
    line->step_count = GSYS_MAX(GSYS_MAX(abs_dx, abs_dy), 1);
    line->major_start = on_major_axis(line, from->x, from->y);
    line->major_sign_mask = on_major_axis(line, dx, dy) >> 63;
    // A line whose minor coordinate decreases is rounded as the reflection of one whose coordinate increases.
    int64_t minor_distance = on_minor_axis(line, dx, dy), minor_sign_mask = minor_distance >> 63;
    line->minor_start =
        (uint64_t)(on_minor_axis(line, from->x, from->y) * FIXED_ONE + FIXED_ONE / 2 + minor_sign_mask);
    line->minor_slope = minor_distance * FIXED_ONE / line->step_count + (minor_sign_mask | 1);
    line->z_start = from_height * FIXED_ONE;
    line->z_slope = fixed_slope(to_height - from_height, line->step_count);
    line->is_high = GSYS_MAX(from_height, to_height) >= GRID_UNKNOWN_MAX;
    // Spans are aligned to patches, so the first may begin before step 0.
    line->step = -((line->major_start ^ line->major_sign_mask) & (SPAN_STEPS - 1));
    line->sight = (gsys_grid_sight){GSYS_GRID_VISIBLE, {to->x, to->y}};
}

static GSYS_ALWAYS_INLINE void trace_through_chunks(const gsys_grid *grid, const gsys_grid_point *from,
                                                    const gsys_grid_point *to, gsys_grid_sight *sight) {
    sight_line line;
    start_line(&line, grid, from, to);
    if (line.step_count > SHORT_LINE_STEPS) {
        while (line.step < line.step_count && skip_clear_spans(&line)) run_narrow_phase(&line);
    } else if (line.step_count > 0) {
        steps_block_line(&line, 0, line.step_count);
    }
    sight->answer = line.sight.answer;
    sight->cell = line.sight.cell;
}

static GSYS_ALWAYS_INLINE gsys_result check_ray(const gsys_grid *grid, const gsys_grid_point *from,
                                                const gsys_grid_point *to) {
    if (!grid_point_is_valid(&grid->state.shape, from) || !grid_point_is_valid(&grid->state.shape, to))
        return GSYS_ERR_ARGUMENT;
    int64_t dx = (int64_t)to->x - from->x, dy = (int64_t)to->y - from->y;
    if (dx < -GSYS_GRID_MAX_RAY || dx > GSYS_GRID_MAX_RAY) return GSYS_ERR_LIMIT;
    return dy < -GSYS_GRID_MAX_RAY || dy > GSYS_GRID_MAX_RAY ? GSYS_ERR_LIMIT : GSYS_OK;
}

static GSYS_NOINLINE gsys_result check_and_trace_through_chunks(const gsys_grid *grid,
                                                                const gsys_grid_point *from,
                                                                const gsys_grid_point *to,
                                                                gsys_grid_sight *sight) {
    GSYS_TRY(check_ray(grid, from, to));
    trace_through_chunks(grid, from, to, sight);
    return GSYS_OK;
}

gsys_result gsys_grid_line_of_sight(const gsys_grid *grid, const gsys_grid_point *from,
                                    const gsys_grid_point *to, gsys_grid_sight *sight) {
    if (!grid || !from || !to || !sight) return GSYS_ERR_ARGUMENT;
    if (!is_flat_line(grid, from, to)) return check_and_trace_through_chunks(grid, from, to, sight);
    trace_flat_line(grid, from, to, sight);
    return GSYS_OK;
}

// Checking a line costs little beside tracing it, so the library's own lines take the public path too.
void gsys_grid_trace_line(const gsys_grid *grid, const gsys_grid_point *from, const gsys_grid_point *to,
                          gsys_grid_sight *sight) {
    gsys_result result = gsys_grid_line_of_sight(grid, from, to, sight);
    GSYS_ASSERT(result == GSYS_OK);
    (void)result;
}

// ---- Batches ----
//
// On a large map, a line spends most of its time waiting for memory. So a batch interleaves several lines,
// and prefetches the cells of each one a round before it reads them. On a map of 2048 by 2048 cells that
// is up to twice as fast as tracing the lines one by one (grid/sight-*-many).

#define INTERLEAVED_LINES 16
#define MIN_RAYS_PER_JOB 256

// If the cache entry holds another chunk, this prefetches a wrong address, which is harmless.
static GSYS_ALWAYS_INLINE void prefetch_height(const grid_cache_entry *chunk, uint32_t cell_index) {
    size_t offset = cell_index * sizeof(int16_t);
    GSYS_PREFETCH((const void *)((uintptr_t)chunk->values + offset)); // NOLINT(performance-no-int-to-ptr)
}

static GSYS_ALWAYS_INLINE void prefetch_point(const gsys_grid *grid, const gsys_grid_point *point) {
    grid_cache_entry probed = grid_cache_probe(&grid->chunk_cache, GSYS_GRID_HEIGHT, point->x, point->y);
    const grid_cache_entry *chunk = &probed;
    prefetch_height(chunk, grid_entry_cell_index(chunk, grid->state.shape.edge, point->x, point->y));
}

// Runs the broad phase. If the line then needs the narrow phase, prefetches the cells for it and returns
// true.
static bool skip_and_prefetch(sight_line *line) {
    if (line->step >= line->step_count || !skip_clear_spans(line)) return false;
    gsys_grid_cell cell = cell_at_step(line, line->step);
    grid_cache_entry probed = grid_cache_probe(&line->grid->chunk_cache, GSYS_GRID_HEIGHT, cell.x, cell.y);
    const grid_cache_entry *chunk = &probed;
    const uint32_t edge = line->grid->state.shape.edge;
    const uint32_t x_stride = chunk->index_mask & 1, y_stride = chunk->index_mask & edge;
    const uint32_t minor_stride = (uint32_t)on_minor_axis(line, x_stride, y_stride);
    const uint32_t step_stride =
        (uint32_t)apply_sign(on_major_axis(line, x_stride, y_stride), line->major_sign_mask);
    uint64_t minor = minor_at(line, line->step);
    uint32_t major_offset =
        grid_entry_cell_index(chunk, edge, cell.x, cell.y) - (uint32_t)(minor >> 32) * minor_stride;
    for (uint32_t i = 0; i < NARROW_PHASE_STEPS; i++) {
        prefetch_height(chunk, major_offset + (uint32_t)(minor >> 32) * minor_stride);
        major_offset += step_stride;
        minor += (uint64_t)line->minor_slope;
    }
    return true;
}

typedef struct ray_batch {
    const gsys_grid *grid;
    const char *rays;
    uint32_t stride;
    gsys_grid_sight *sights;
} ray_batch;

static gsys_grid_ray ray_at(const ray_batch *batch, uint32_t index) {
    gsys_grid_ray ray;
    memcpy(&ray, batch->rays + (size_t)index * batch->stride, sizeof ray);
    return ray;
}

// Traces `count` rays from index `first`. It also prefetches the end cells of the next group of rays, as far
// as index `end`.
static void trace_interleaved(const ray_batch *batch, uint32_t first, uint32_t count, uint32_t end) {
    sight_line lines[INTERLEAVED_LINES];
    uint32_t unfinished[INTERLEAVED_LINES], unfinished_count = 0;
    for (uint32_t i = 0; i < count; i++) {
        uint32_t index = first + i;
        gsys_grid_ray ray = ray_at(batch, index);
        gsys_grid_ray upcoming = ray_at(batch, index + GSYS_MIN(INTERLEAVED_LINES, end - 1 - index));
        prefetch_point(batch->grid, &upcoming.from);
        prefetch_point(batch->grid, &upcoming.to);
        start_line(&lines[i], batch->grid, &ray.from, &ray.to);
        if (skip_and_prefetch(&lines[i])) unfinished[unfinished_count++] = i;
    }
    while (unfinished_count > 0) {
        uint32_t kept = 0;
        for (uint32_t i = 0; i < unfinished_count; i++) {
            sight_line *line = &lines[unfinished[i]];
            run_narrow_phase(line);
            if (skip_and_prefetch(line)) unfinished[kept++] = unfinished[i];
        }
        unfinished_count = kept;
    }
    for (uint32_t i = 0; i < count; i++) batch->sights[first + i] = lines[i].sight;
}

static void trace_rays_singly(void *context, uint32_t begin, uint32_t end, uint32_t worker) {
    const ray_batch *batch = context;
    (void)worker;
    for (uint32_t i = begin; i < end; i++) {
        gsys_grid_ray ray = ray_at(batch, i);
        gsys_grid_trace_line(batch->grid, &ray.from, &ray.to, &batch->sights[i]);
    }
}

static void trace_rays_in_groups(void *context, uint32_t begin, uint32_t end, uint32_t worker) {
    (void)worker;
    for (uint32_t first = begin, count; first < end; first += count) {
        count = GSYS_MIN(end - first, INTERLEAVED_LINES);
        trace_interleaved(context, first, count, end);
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
        const char *problem = result == GSYS_ERR_LIMIT
                                  ? "is too long"
                                  : "has an end out of bounds, too high or with unknown flags";
        return gsys_fail_item(error, result, i, "ray %u %s", i, problem);
    }
    // On a small map, interleaving would cost a fifth more time.
    uint64_t edge = grid->state.shape.edge, loaded_cells = grid->state.chunks.count * edge * edge;
    gsys_parallel_for(&grid->base.env, count, MIN_RAYS_PER_JOB,
                      loaded_cells <= GRID_MAX_SMALL_MAP_CELLS ? trace_rays_singly : trace_rays_in_groups,
                      &batch);
    return GSYS_OK;
}
