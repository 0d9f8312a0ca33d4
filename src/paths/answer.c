// What an ended search gives: a path, perhaps smoothed, or a field. And whether a path is still good.
#include "search.h"

enum {
    LOOK_BACK = 4 // blocked lines in a row, after which smoothing tries no earlier point
};

// ---- Lines at any angle ----

typedef bool passable_fn(void *context, int64_t x, int64_t y);

// Tests every cell after `a` that the line between two centres touches, if only at a corner.
static GSYS_ALWAYS_INLINE bool is_clear(gsys_grid_cell a, gsys_grid_cell b, passable_fn *passable,
                                        void *context) {
    int64_t x = a.x, y = a.y, step_x = b.x > a.x ? 1 : -1, step_y = b.y > a.y ? 1 : -1;
    int64_t width = (b.x - x) * step_x, height = (b.y - y) * step_y;
    for (int64_t lean = height - width; x != b.x || y != b.y;) {
        bool moves_x = lean <= 0, moves_y = lean >= 0;
        if (moves_x && moves_y && !(passable(context, x + step_x, y) && passable(context, x, y + step_y)))
            return false;
        if (moves_x) x += step_x, lean += 2 * height;
        if (moves_y) y += step_y, lean -= 2 * width;
        if (!passable(context, x, y)) return false;
    }
    return true;
}

typedef struct walker {
    paths_access *access;
    paths_tile *tile;
} walker;

static bool can_stand(void *context, int64_t x, int64_t y) {
    walker *walk = context;
    paths_spot spot = gsys_paths_locate(walk->access, walk->tile, x, y);
    walk->tile = spot.tile;
    return paths_is_open(spot);
}

uint32_t gsys_paths_walkable(paths_access *access, const char *cells, uint32_t stride, uint32_t count) {
    walker walk = {access, NULL};
    gsys_grid_cell last = {0}, cell;
    for (uint32_t i = 0; i < count; i++, last = cell) {
        memcpy(&cell, cells + (size_t)i * stride, sizeof cell);
        paths_box around = paths_box_grown(paths_box_at(last.x, last.y), 2 * GSYS_PATHS_MAX_RADIUS,
                                           2 * GSYS_PATHS_MAX_RADIUS);
        if (i > 0 && !paths_box_has(around, cell.x, cell.y)) paths_try(access, GSYS_ERR_LIMIT);
        if (access->result != GSYS_OK) return 0;
        if (!(i > 0 ? is_clear(last, cell, can_stand, &walk) : can_stand(&walk, cell.x, cell.y))) return i;
    }
    return count;
}

// ---- Paths ----

static uint32_t cost_of(paths_search *search, int64_t x, int64_t y) {
    return gsys_paths_cost_at(search, x - search->origin_x, y - search->origin_y);
}

static uint32_t steps_between(uint32_t from, uint32_t to, bool has_diagonals) {
    int32_t dx = paths_abs(paths_x(to) - paths_x(from)), dy = paths_abs(paths_y(to) - paths_y(from));
    return (uint32_t)(has_diagonals ? GSYS_MAX(dx, dy) : dx + dy);
}

static gsys_grid_cell cell_at(const paths_search *search, uint32_t at) {
    return (gsys_grid_cell){(int32_t)(search->origin_x + paths_x(at)),
                            (int32_t)(search->origin_y + paths_y(at))};
}

// Writes `count` cells of a line backwards from `cell`, and moves that past them.
static gsys_grid_cell *trace_line(gsys_grid_cell *out, gsys_grid_cell *cell, int32_t dx, int32_t dy,
                                  int32_t count) {
    for (; count > 0; count--) {
        *--out = *cell;
        *cell = (gsys_grid_cell){cell->x - dx, cell->y - dy};
    }
    return out;
}

// Writes one jump from its end backwards: the straight run, then the sweep. Returns the last cell written.
static gsys_grid_cell *trace_jump(gsys_grid_cell *out, gsys_grid_cell from, gsys_grid_cell cell,
                                  bool has_diagonals) {
    int32_t dx = cell.x - from.x, dy = cell.y - from.y;
    int32_t sweep_x = has_diagonals ? paths_sign(dx) : 0, sweep_y = paths_sign(dy);
    int32_t swept = has_diagonals ? GSYS_MIN(paths_abs(dx), paths_abs(dy)) : paths_abs(dy);
    dx -= swept * sweep_x;
    dy -= swept * sweep_y;
    out = trace_line(out, &cell, paths_sign(dx), paths_sign(dy), paths_abs(dx + dy));
    return trace_line(out, &cell, sweep_x, sweep_y, swept);
}

// Writes the path after the cells in `output`, and returns their count; 0 after a failure.
static uint32_t trace(paths_search *search, paths_output *output) {
    bool has_diagonals = paths_has_diagonals(search->access.ground);
    const paths_entry *entries = search->entries.data, *entry;
    uint32_t count = 1;
    for (entry = &entries[search->best]; entry->parent; entry = &entries[entry->parent]) {
        count += steps_between(entries[entry->parent].at, entry->at, has_diagonals);
    }
    if (!paths_room(&search->access, &output->cells, count)) return 0;
    gsys_grid_cell *out = output->cells.data + output->cells.count + count;
    for (entry = &entries[search->best]; entry->parent; entry = &entries[entry->parent]) {
        out = trace_jump(out, cell_at(search, entries[entry->parent].at), cell_at(search, entry->at),
                         has_diagonals);
    }
    out[-1] = search->query.from;
    return count;
}

// Cuts a partial path down to what the query can afford.
static void shorten(paths_search *search, const gsys_grid_cell *cells, gsys_paths_answer *answer) {
    while (answer->cost > search->query.max_cost && search->access.result == GSYS_OK) {
        gsys_grid_cell last = cells[--answer->count], before = cells[answer->count - 1];
        uint32_t length =
            last.x != before.x && last.y != before.y ? GSYS_PATHS_DIAGONAL_STEP : GSYS_PATHS_STEP;
        answer->cost -= length * cost_of(search, last.x, last.y);
    }
}

typedef struct shortcut {
    paths_search *search;
    const paths_page *page; // of the last cell read; NULL after a failure
    gsys_grid_cell end;     // which the path enters too
    uint32_t dearest;       // that it may cross
} shortcut;

// The cost of a cell of the window, or 0 if it is blocked.
static inline uint32_t cost_under(shortcut *cut, int64_t x, int64_t y) {
    const paths_page *page = cut->page;
    x -= cut->search->origin_x;
    y -= cut->search->origin_y;
    if (GSYS_UNLIKELY(!page || (uint64_t)((x - page->x0) | (y - page->y0)) >= 64))
        page = cut->page = paths_page_at(cut->search, x, y);
    return page && paths_bit(page->open, x - page->x0, y - page->y0)
               ? page->costs[(y - page->y0) * 64 + x - page->x0]
               : 0;
}

static inline bool can_cut_across(void *context, int64_t x, int64_t y) {
    shortcut *cut = context;
    return cost_under(cut, x, y) - 1 < cut->dearest || (x == cut->end.x && y == cut->end.y);
}

static bool is_straight(gsys_grid_cell a, gsys_grid_cell b, gsys_grid_cell c) {
    return c.x - b.x == b.x - a.x && c.y - b.y == b.y - a.y;
}

// Joins each turn to the earliest point kept so far that has a line to it which is clear, and crosses no
// dearer ground than the cheapest of the path between them. The end tries every point, and a turn the last
// few.
static uint32_t smooth(paths_search *search, gsys_grid_cell *cells, uint32_t count) {
    search->cheapest.count = 0;
    if (count <= 2 || !paths_room(&search->access, &search->cheapest, count)) return count;
    uint8_t *cheapest = search->cheapest.data;
    uint32_t kept = 1, since_turn = UINT8_MAX;
    gsys_grid_cell before = cells[0];
    shortcut cut = {.search = search};
    for (uint32_t i = 1; i < count; i++) {
        gsys_grid_cell cell = cells[i];
        uint32_t cost = cost_under(&cut, cell.x, cell.y);
        bool is_end = i + 1 == count, goes_on = !is_end && is_straight(before, cell, cells[i + 1]);
        before = cell;
        if (goes_on) {
            since_turn = GSYS_MIN(since_turn, cost);
            continue;
        }
        cut.end = cell;
        cut.dearest = since_turn;
        for (uint32_t skipped = kept - 1; skipped > 0 && (is_end || kept - skipped <= LOOK_BACK); skipped--) {
            cut.dearest = GSYS_MIN(cut.dearest, cheapest[skipped]);
            if (!is_clear(cells[skipped - 1], cell, can_cut_across, &cut)) continue;
            kept = skipped;
            since_turn = cut.dearest;
        }
        cheapest[kept] = (uint8_t)GSYS_MIN(since_turn, cost);
        cells[kept++] = cell;
        since_turn = UINT8_MAX;
    }
    return kept;
}

static void write_path(paths_search *search, paths_output *output, gsys_paths_answer *answer) {
    answer->count = trace(search, output);
    if (answer->count == 0) return;
    gsys_grid_cell *cells = output->cells.data + output->cells.count;
    answer->is_partial = search->is_partial;
    answer->cost = search->entries.data[search->best].cost;
    shorten(search, cells, answer);
    if (search->query.flags & GSYS_PATHS_SMOOTH) answer->count = smooth(search, cells, answer->count);
    output->cells.count += answer->count;
}

// ---- Fields ----

static void list_reach(paths_search *search, paths_output *output, const uint32_t *costs,
                       gsys_paths_answer *answer) {
    for (int64_t y = answer->area.y0; y <= answer->area.y1; y++) {
        for (int64_t x = answer->area.x0; x <= answer->area.x1; x++) {
            if (*costs++ == GSYS_NONE) continue;
            if (!paths_room(&search->access, &output->cells, 1)) return;
            gsys_array_push(&output->cells, (gsys_grid_cell){(int32_t)x, (int32_t)y});
            answer->count++;
        }
    }
}

// A cell's later entries are cheaper than its earlier ones, so writing them all in order leaves the best.
static void write_field(paths_search *search, paths_output *output, gsys_paths_answer *answer) {
    const paths_entry *first = search->entries.data + 1, *end = search->entries.data + search->entries.count;
    paths_box box = PATHS_NO_BOX;
    for (const paths_entry *entry = first; entry < end; entry++) {
        if (entry->cost < search->limit)
            box = paths_box_joined(box, paths_box_at(paths_x(entry->at), paths_y(entry->at)));
    }
    int64_t width = box.x1 - box.x0 + 1;
    uint32_t size = (uint32_t)(width * (box.y1 - box.y0 + 1));
    if (!paths_room(&search->access, &output->costs, size) ||
        !paths_room(&search->access, &output->steps, size))
        return;
    uint32_t *costs = memset(output->costs.data + output->costs.count, 0xFF, (size_t)size * sizeof *costs);
    uint8_t *steps = memset(output->steps.data + output->steps.count, PATHS_NOWHERE, size);
    output->steps.count = output->costs.count += size;
    for (const paths_entry *entry = first; entry < end; entry++) {
        if (entry->cost >= search->limit) continue;
        int64_t index = (paths_y(entry->at) - box.y0) * width + paths_x(entry->at) - box.x0;
        costs[index] = entry->cost;
        steps[index] = (uint8_t)(entry->parent ? 7 - entry->node % 16 : PATHS_NOWHERE);
    }
    box = paths_box_moved(box, search->origin_x, search->origin_y);
    answer->area = (gsys_grid_rect){(int32_t)box.x0, (int32_t)box.y0, (int32_t)box.x1, (int32_t)box.y1};
    if (search->query.kind == GSYS_PATHS_REACH) list_reach(search, output, costs, answer);
}

void gsys_paths_write_answer(paths_search *search, paths_output *output, gsys_paths_answer *answer) {
    *answer = (gsys_paths_answer){.status = search->status, .work = search->work};
    if (search->access.result != GSYS_OK) return;
    if (search->best) write_path(search, output, answer);
    if (search->query.kind != GSYS_PATHS_PATH && search->entries.count > 1)
        write_field(search, output, answer);
}

uint32_t gsys_paths_follow(const gsys_paths_answer *answer, int32_t x, int32_t y, gsys_grid_cell *next) {
    if (next) *next = (gsys_grid_cell){x, y};
    if (!answer || !answer->costs || !answer->steps) return GSYS_NONE;
    paths_box area = paths_box_of(&answer->area);
    if (!paths_box_has(area, x, y)) return GSYS_NONE;
    int64_t index = (y - area.y0) * (area.x1 - area.x0 + 1) + x - area.x0;
    uint32_t step = GSYS_MIN(answer->steps[index], (uint32_t)PATHS_NOWHERE);
    if (next)
        *next =
            (gsys_grid_cell){(int32_t)((int64_t)x + paths_dx[step]), (int32_t)((int64_t)y + paths_dy[step])};
    return answer->costs[index];
}
