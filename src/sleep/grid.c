// The uniform grid of a busy world: building it by a counting sort, and searching it. busy.c says when it is
// used, and state.h has the layout.
//
// The grid has an entity in the cell of its anchor. Cells are numbered along x first, so the cells of one row
// are one range of `cell_slots`.
#include "sleep/kernels/kernels.h"

enum {
    SAMPLE_COUNT = 256,   // of the entities whose extent the grid covers
    MAX_CELL_MATES = 256, // on average over the entities; with more, the grid is crowded
    RESULTS_PER_CALL = 128
};

#define MAX_SLACK_OVER_RANGE 0.35

// A step this short cannot lead from a valid position to one past GSYS_SLEEP_MAX_COORDINATE, because doubles
// are further apart there. So a position inside a box needs no other check.
#define MAX_HALF_SIDE 1e6

// The result never decreases as `coordinate` increases, however the arithmetic rounds.
static inline uint32_t cell_along(double coordinate, double corner, double cells_per_unit, uint32_t size) {
    double cell = (coordinate - corner) * cells_per_unit, last = size - 1;
    cell = cell > 0 ? cell : 0;
    return (uint32_t)(int32_t)(cell < last ? cell : last);
}

// ---- Building ----

// Scales the boxes so that they last for about SLEEP_GRID_UPDATES.
static void choose_half_side(sleep_state *state) {
    const double max_growth = 8, min_growth = 0.7;
    sleep_grid *grid = &state->grid;
    uint32_t age = state->scalars.update_count - grid->scalars.built_at;
    double growth = age ? (double)SLEEP_GRID_UPDATES / age : 1;
    double half_side = grid->scalars.half_side * GSYS_MAX(min_growth, GSYS_MIN(growth, max_growth));
    double diagonal = gsys_sqrt(state->settings.dimensions);
    double max_slack = gsys_sleep_octrees_max_range(&state->entity_octrees) * MAX_SLACK_OVER_RANGE;
    double max_half_side = GSYS_MIN(max_slack / diagonal, MAX_HALF_SIDE);
    grid->scalars.half_side = GSYS_MAX(GSYS_MIN(half_side, max_half_side), GSYS_SLEEP_MIN_RANGE);
    grid->scalars.slack = grid->scalars.half_side * diagonal * SLEEP_ROUNDING;
    grid->scalars.built_at = state->scalars.update_count;
}

static bool is_removed(const sleep_grid *grid, uint32_t slot) {
    return grid->handles.data[slot] == SLEEP_SLOW_HANDLE;
}

// Only a sample is measured, so that a few distant entities rarely stretch the grid.
static void measure_extent(sleep_state *state, double extent[3]) {
    double low[3] = {DBL_MAX, DBL_MAX, DBL_MAX}, high[3] = {-DBL_MAX, -DBL_MAX, -DBL_MAX};
    for (uint32_t slot = 0; slot < state->entities.count; slot += state->entities.count / SAMPLE_COUNT + 1) {
        if (is_removed(&state->grid, slot)) continue;
        sleep_point anchor = sleep_anchor_of(state, slot);
        for (uint32_t axis = 0; axis < 3; axis++) {
            low[axis] = GSYS_MIN(low[axis], anchor.at[axis]);
            high[axis] = GSYS_MAX(high[axis], anchor.at[axis]);
        }
    }
    for (uint32_t axis = 0; axis < 3; axis++) {
        bool has_sample = low[axis] <= high[axis];
        state->grid.scalars.corner[axis] = has_sample ? low[axis] : 0;
        extent[axis] = has_sample ? high[axis] - low[axis] : 0;
    }
}

// Chooses about the smallest cubic cells for which `cell_starts` has room. Returns their number.
static uint32_t choose_cells(sleep_state *state) {
    const double refinement = 1.1;
    sleep_grid *grid = &state->grid;
    double extent[3];
    measure_extent(state, extent);
    double longest = GSYS_MAX(extent[0], GSYS_MAX(extent[1], extent[2]));
    double cells_per_unit = 1 / GSYS_MAX(longest, grid->scalars.half_side);
    uint32_t cell_count = grid->scalars.size[0] = grid->scalars.size[1] = grid->scalars.size[2] = 1;
    grid->scalars.cells_per_unit = cells_per_unit;
    for (; cells_per_unit * grid->scalars.half_side < 4; cells_per_unit *= refinement) {
        uint32_t size[3];
        for (uint32_t axis = 0; axis < 3; axis++) size[axis] = (uint32_t)(extent[axis] * cells_per_unit) + 1;
        if ((uint64_t)size[0] * size[1] * size[2] > grid->cell_starts.count - 2) break;
        memcpy(grid->scalars.size, size, sizeof size);
        grid->scalars.cells_per_unit = cells_per_unit;
        cell_count = size[0] * size[1] * size[2];
    }
    return cell_count;
}

// Fills `cells`, and counts each cell's entities in `cell_starts`. Removed entities go in an extra cell.
static GSYS_ALWAYS_INLINE void assign_cells(sleep_state *state, uint32_t cell_count, uint32_t dimensions) {
    const sleep_grid grid = state->grid; // a copy, which the stores below cannot change
    for (uint32_t slot = 0, count = state->entities.count; slot < count; slot++) {
        uint32_t cell = 0;
        GSYS_UNROLL
        for (uint32_t axis = dimensions; axis--;) {
            uint32_t size = grid.scalars.size[axis];
            double coordinate = grid.anchors.data[(size_t)slot * dimensions + axis];
            cell = cell * size +
                   cell_along(coordinate, grid.scalars.corner[axis], grid.scalars.cells_per_unit, size);
        }
        cell = is_removed(&grid, slot) ? cell_count : cell;
        grid.cells.data[slot] = cell;
        grid.cell_starts.data[cell]++;
    }
}

static GSYS_NOINLINE void build_grid(gsys_simd simd, sleep_state *state) {
    sleep_grid *grid = &state->grid;
    choose_half_side(state);
    GSYS_SIMD_SELECT(simd, gsys_sleep_move_anchors)
    (sleep_row_coordinates(state, 1), grid->anchors.data,
     (size_t)state->entities.count * state->settings.dimensions, grid->scalars.half_side);
    uint32_t cell_count = choose_cells(state), *starts = grid->cell_starts.data;
    memset(starts, 0, (cell_count + 1) * sizeof *starts);
    if (state->settings.dimensions == 2) {
        assign_cells(state, cell_count, 2);
    } else {
        assign_cells(state, cell_count, 3);
    }
    // Each count becomes the end of its cell, and then moves back to the start as the cell is filled.
    uint64_t cell_mate_count = 0;
    for (uint32_t cell = 0, end = 0; cell <= cell_count; cell++) {
        cell_mate_count += cell < cell_count ? (uint64_t)starts[cell] * starts[cell] : 0;
        starts[cell] = end += starts[cell];
    }
    const uint32_t *cells = grid->cells.data;
    uint32_t *cell_slots = grid->cell_slots.data;
    for (uint32_t slot = state->entities.count; slot--;) cell_slots[--starts[cells[slot]]] = slot;
    grid->scalars.is_crowded = cell_mate_count > (uint64_t)MAX_CELL_MATES * state->entities.count;
    grid->scalars.stray_count = 0;
    for (uint32_t slot = 0; slot < state->observers.count; slot++) gsys_sleep_invalidate_list(state, slot);
}

// A move may call this, in the host's floating-point mode. A search must round to the same cells.
void gsys_sleep_build_grid(gsys_simd simd, sleep_state *state) {
    gsys_fp_mode mode = gsys_fp_enter();
    build_grid(simd, state);
    gsys_fp_leave(mode);
}

// ---- Searching ----

typedef struct grid_search {
    const sleep_state *state;
    sleep_search *search;
    double reach; // to an anchor
    uint32_t results[RESULTS_PER_CALL];
    uint32_t result_count;
} grid_search;

static void flush_results(grid_search *context) {
    if (context->result_count)
        context->search->receive(context->search, context->results, context->result_count);
    context->result_count = 0;
}

// Keeps the entities whose anchors are in reach, of those that are strays or of those that are not.
static GSYS_ALWAYS_INLINE void test_anchors_in(grid_search *context, const uint32_t *slots, uint32_t count,
                                               bool are_strays, uint32_t dimensions) {
    const double *anchors = context->state->grid.anchors.data;
    const uint32_t *cells = context->state->grid.cells.data;
    sleep_point centre = sleep_load_point(context->state, context->search->position);
    double reach_squared = context->reach * context->reach;
    for (uint32_t first = 0, end; first < count; first = end) {
        uint32_t kept = context->result_count;
        end = GSYS_MIN(count, first + RESULTS_PER_CALL - kept);
        for (uint32_t i = first; i < end; i++) {
            size_t slot = context->results[kept] = slots[i];
            double distance_squared = 0;
            GSYS_UNROLL
            for (size_t axis = 0; axis < dimensions; axis++) {
                double offset = anchors[slot * dimensions + axis] - centre.at[axis];
                distance_squared = axis ? distance_squared + offset * offset : offset * offset;
            }
            kept += (distance_squared <= reach_squared) & (are_strays | (cells[slot] != SLEEP_STRAY));
        }
        context->result_count = kept;
        if (kept > RESULTS_PER_CALL / 2) flush_results(context);
    }
}

static void test_anchors(grid_search *context, const uint32_t *slots, uint32_t count, bool are_strays) {
    if (context->state->settings.dimensions == 2) {
        test_anchors_in(context, slots, count, are_strays, 2);
    } else {
        test_anchors_in(context, slots, count, are_strays, 3);
    }
}

static void search_grid(const sleep_state *state, sleep_search *search) {
    const sleep_grid *grid = &state->grid;
    double max_range = gsys_sleep_octrees_max_range(&state->entity_octrees);
    grid_search context; // its array is left uninitialised
    context.state = state;
    context.search = search;
    context.reach = (search->scale * max_range + search->radius + grid->scalars.slack) * SLEEP_ROUNDING;
    context.result_count = 0;
    uint32_t low[3], high[3];
    for (uint32_t axis = 0; axis < 3; axis++) {
        double corner = grid->scalars.corner[axis], position = search->position[axis];
        low[axis] = cell_along(position - context.reach, corner, grid->scalars.cells_per_unit,
                               grid->scalars.size[axis]);
        high[axis] = cell_along(position + context.reach, corner, grid->scalars.cells_per_unit,
                                grid->scalars.size[axis]);
    }
    for (uint32_t z = low[2]; z <= high[2]; z++) {
        for (uint32_t y = low[1]; y <= high[1]; y++) {
            const uint32_t *starts =
                &grid->cell_starts.data[(z * grid->scalars.size[1] + y) * grid->scalars.size[0]];
            test_anchors(&context, grid->cell_slots.data + starts[low[0]],
                         starts[high[0] + 1] - starts[low[0]], false);
        }
    }
    test_anchors(&context, grid->strays.data, grid->scalars.stray_count, true);
    flush_results(&context);
}

void gsys_sleep_search_entities(gsys_simd simd, const sleep_state *state, sleep_search *search) {
    if (state->scalars.is_busy) {
        search_grid(state, search);
        return;
    }
    gsys_sleep_octrees_search(simd, &state->entity_octrees, search);
    // The octrees lack the entities for which they had no memory.
    for (uint32_t slot = 0; state->scalars.unindexed_count && slot < state->entities.count; slot++) {
        if (!state->entities.data[slot].sphere.block) search->receive(search, &slot, 1);
    }
}
