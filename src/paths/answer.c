// Turns an ended search into an answer. A path is reconstructed cell by cell from the chain of parents.
// field_tiles.c writes a reach or a flow field.
#include "search.h"

// ---- Paths ----

static gsys_grid_cell cell_at_position(const paths_search *search, uint32_t position) {
    return (gsys_grid_cell){(int32_t)(search->origin_x + paths_x(position)),
                            (int32_t)(search->origin_y + paths_y(position))};
}

static inline paths_legs legs_from_parent(const paths_search *search, const paths_node *node) {
    uint32_t from = search->nodes.data[node->parent].position, to = node->position;
    return paths_split_into_legs(&search->access.cache->profile, paths_x(to) - paths_x(from),
                                 paths_y(to) - paths_y(from));
}

// Writes the cells of one leg in reverse, ending just before `out`. `cell` moves from the leg's end back to
// its start, which is not written. Returns the last address written.
static gsys_grid_cell *write_leg_backwards(gsys_grid_cell *out, gsys_grid_cell *cell, int32_t dx, int32_t dy,
                                           int32_t steps) {
    for (; steps > 0; steps--) {
        *--out = *cell;
        *cell = (gsys_grid_cell){cell->x - dx, cell->y - dy};
    }
    return out;
}

// Writes the path's cells after those in `output`, but leaves the array's count unchanged. Returns the
// number written, or 0 after a failure.
static uint32_t reconstruct_path(paths_search *search, paths_output *output) {
    const paths_node *nodes = search->nodes.data, *last = &nodes[search->best_node];
    uint32_t count = 1;
    for (const paths_node *node = last; node->parent; node = &nodes[node->parent]) {
        paths_legs legs = legs_from_parent(search, node);
        count += (uint32_t)(legs.diagonal_steps + legs.straight_steps);
    }
    if (!paths_reserve_extra(&search->access, &output->cells, count)) return 0;

    gsys_grid_cell *cells = output->cells.data + output->cells.count, *out = cells + count;
    gsys_grid_cell cell = cell_at_position(search, last->position);
    for (const paths_node *node = last; node->parent; node = &nodes[node->parent]) {
        paths_legs legs = legs_from_parent(search, node);
        out = write_leg_backwards(out, &cell, legs.straight_dx, legs.straight_dy, legs.straight_steps);
        out = write_leg_backwards(out, &cell, legs.diagonal_dx, legs.diagonal_dy, legs.diagonal_steps);
    }
    GSYS_ASSERT(out == cells + 1 && cell.x == search->query.from.x && cell.y == search->query.from.y);
    cells[0] = cell;
    return count;
}

// The same for a path that short_path.c has found.
static uint32_t copy_short_path(paths_search *search, paths_output *output) {
    const paths_short_path *path = &search->short_path;
    if (!paths_reserve_extra(&search->access, &output->cells, path->count)) return 0;
    gsys_grid_cell *cells = output->cells.data + output->cells.count;
    for (uint32_t i = 0; i < path->count; i++)
        cells[i] = path->cells[path->is_backwards ? path->count - 1 - i : i];
    return path->count;
}

// A partial path is searched without the query's `max_cost`, and then truncated to it.
static void truncate_to_max_cost(paths_search *search, const gsys_grid_cell *cells,
                                 gsys_paths_answer *answer) {
    while (answer->cost > search->query.max_cost && search->access.result == GSYS_OK) {
        GSYS_ASSERT(search->is_partial && answer->count >= 2);
        answer->count--;
        gsys_grid_cell removed = cells[answer->count], previous = cells[answer->count - 1];
        bool is_diagonal = removed.x != previous.x && removed.y != previous.y;
        uint32_t cell_cost =
            gsys_paths_cell_cost(search, removed.x - search->origin_x, removed.y - search->origin_y);
        answer->cost -= cell_cost * (is_diagonal ? GSYS_PATHS_DIAGONAL_STEP : GSYS_PATHS_STEP);
    }
}

static void write_path(paths_search *search, paths_output *output, gsys_paths_answer *answer) {
    bool is_short = search->short_path.count > 0;
    answer->count = is_short ? copy_short_path(search, output) : reconstruct_path(search, output);
    if (answer->count == 0) return;
    gsys_grid_cell *cells = output->cells.data + output->cells.count;
    answer->is_partial = search->is_partial;
    answer->cost = is_short ? search->short_path.cost : search->nodes.data[search->best_node].g_cost;
    truncate_to_max_cost(search, cells, answer);
    if (search->query.flags & GSYS_PATHS_SMOOTH)
        answer->count = gsys_paths_smooth(search, cells, answer->count);
    output->cells.count += answer->count;
}

// ---- Any answer ----

void gsys_paths_write_answer(paths_search *search, paths_output *output, gsys_paths_answer *answer) {
    *answer = (gsys_paths_answer){.status = search->status, .work = search->work};
    if (search->access.result != GSYS_OK) return;
    GSYS_ASSERT(search->phase == PATHS_ENDED && search->status != GSYS_PATHS_PENDING);
    if (search->best_node || search->short_path.count) write_path(search, output, answer);
    if (search->field.settled_count) gsys_paths_write_field(search, output, answer);
}

uint32_t gsys_paths_follow(const gsys_paths_answer *answer, int32_t x, int32_t y, gsys_grid_cell *next) {
    if (next) *next = (gsys_grid_cell){x, y};
    if (!answer || !answer->costs || !answer->steps) return GSYS_NONE;
    paths_box area = paths_box_from_rect(answer->area);
    if (!paths_box_contains(area, x, y)) return GSYS_NONE;
    int64_t index = (y - area.y0) * paths_box_width(area) + x - area.x0;
    // The steps may come from a snapshot, which can hold any byte.
    uint32_t direction = GSYS_MIN(answer->steps[index], (uint32_t)PATHS_NO_DIRECTION);
    if (next) {
        next->x = (int32_t)((int64_t)x + paths_dx[direction]);
        next->y = (int32_t)((int64_t)y + paths_dy[direction]);
    }
    return answer->costs[index];
}
