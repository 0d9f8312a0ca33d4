// A search's pages: its own copies of the tiles that it walks cell by cell, with the query painted on them.
//
// Pages keep their memory from one search to the next. A cell on a seam is painted on the rims too.
#include "search.h"

// Every byte of a mark that no search has set.
#define UNMARKED 0xFF

// ---- Opening ----

static void clear_marks(paths_search *search) {
    for (uint32_t i = 0; i < search->pages.count; i++) {
        paths_sheet *sheet = search->pages.data[i]->sheet;
        if (sheet) memset(sheet->marks, UNMARKED, sizeof sheet->marks);
    }
    search->corner_marks.count = 0;
}

void gsys_paths_open_window(paths_search *search, paths_box window) {
    for (uint32_t i = 0; i < search->open_pages; i++)
        search->directory.data[search->pages.data[i]->place] = NULL;
    search->open_pages = 0;
    if (search->stamp == 0) clear_marks(search);
    search->stamp -= (uint64_t)1 << 32;

    paths_box tiles = gsys_paths_tiles_under(window);
    search->origin_x = tiles.x0 * PATHS_TILE;
    search->origin_y = tiles.y0 * PATHS_TILE;
    search->window = paths_box_moved(window, -search->origin_x, -search->origin_y);
    search->columns = (uint32_t)(tiles.x1 - tiles.x0 + 1);
    uint32_t places = search->columns * (uint32_t)(tiles.y1 - tiles.y0 + 1);
    if (places > search->directory.count && paths_may_change(&search->access)) {
        paths_try(&search->access, gsys_array_resize(search->access.env, &search->directory, places));
    }
}

static bool add_page(paths_access *access, paths_search *search) {
    if (!paths_try(access, search->pages.count < PATHS_MAX_PAGES ? GSYS_OK : GSYS_ERR_LIMIT)) return false;
    paths_page *page = paths_room(access, &search->pages, 1) ? gsys_paths_alloc(access, sizeof *page) : NULL;
    if (!page) return false;
    page->number = search->pages.count;
    gsys_array_push(&search->pages, page);
    return true;
}

static uint64_t span_within(int64_t first, int64_t last) {
    first = GSYS_MAX(first, 2);
    last = GSYS_MIN(last, PATHS_TILE - 1);
    return first <= last ? paths_span(first, last) : 0;
}

// A glide stops beside a wall, where the cost changes, and at the edge of the page.
static void stop_glides(paths_page *page) {
    for (uint32_t y = 1; y <= PATHS_TILE; y++) {
        uint64_t open = page->open[y - 1] & page->open[y] & page->open[y + 1];
        uint64_t inner = page->inner_rows >> y & 1 ? page->inner_columns : 0;
        page->stop_rows[y] = ~(open & open << 1 & open >> 1 & inner) | page->uneven[y];
    }
}

paths_page *gsys_paths_open_page(paths_search *search, int64_t x, int64_t y) {
    int32_t column = (int32_t)x / PATHS_TILE, row = (int32_t)y / PATHS_TILE;
    paths_tile *tile =
        gsys_paths_locate(&search->access, NULL, search->origin_x + x, search->origin_y + y).tile;
    if (!tile || (search->open_pages == search->pages.count && !add_page(&search->access, search)))
        return NULL;
    paths_page *page = search->pages.data[search->open_pages++];
    page->tile = tile;
    page->costs = tile->weights ? tile->weights->costs : search->access.ground->even_costs;
    page->place = (uint32_t)row * search->columns + (uint32_t)column;
    page->x0 = column * PATHS_TILE - 1;
    page->y0 = row * PATHS_TILE - 1;
    paths_box window = paths_box_moved(search->window, -page->x0, -page->y0);
    page->inner_columns = span_within(window.x0 + 1, window.x1 - 1);
    page->inner_rows = span_within(window.y0 + 1, window.y1 - 1);
    page->is_queued = false;
    memcpy(page->open, tile->rows, sizeof page->open);
    memset(page->uneven, 0, sizeof *page - offsetof(paths_page, uneven));
    if (tile->weights) memcpy(page->uneven, tile->weights->uneven, sizeof page->uneven);
    if (search->glides) stop_glides(page);
    search->seen = paths_box_joined(search->seen, paths_box_at(x, y));
    return search->directory.data[page->place] = page;
}

paths_sheet *gsys_paths_add_sheet(paths_access *access, paths_page *page) {
    page->sheet = gsys_paths_alloc(access, sizeof *page->sheet);
    if (page->sheet) memset(page->sheet->marks, UNMARKED, sizeof page->sheet->marks);
    return page->sheet;
}

uint32_t gsys_paths_cost_at(paths_search *search, int64_t x, int64_t y) {
    const paths_page *page = paths_box_has(search->window, x, y) ? paths_page_at(search, x, y) : NULL;
    if (!page || !paths_bit(page->open, x - page->x0, y - page->y0)) return 0;
    return page->costs[(y - page->y0) * 64 + x - page->x0];
}

// ---- Painting ----

// Gets a box of the page's own coordinates.
typedef void paint_fn(paths_search *search, paths_page *page, paths_box box, uint32_t cost);

static void paint(paths_search *search, paths_box box, paint_fn *brush, uint32_t cost) {
    paths_box around = paths_box_cut(paths_box_grown(box, 1, 1), search->window);
    if (paths_box_is_empty(around)) return;
    paths_box tiles = gsys_paths_tiles_under(around);
    for (int64_t y = tiles.y0; y <= tiles.y1; y++) {
        for (int64_t x = tiles.x0; x <= tiles.x1; x++) {
            paths_page *page = paths_page_at(search, x * PATHS_TILE, y * PATHS_TILE);
            if (!page) return;
            brush(search, page, paths_box_cut(paths_box_moved(box, -page->x0, -page->y0), PATHS_WHOLE_TILE),
                  cost);
        }
    }
}

static void set_bits(uint64_t *rows, paths_box box) {
    for (int64_t y = box.y0; y <= box.y1; y++) rows[y] |= paths_span(box.x0, box.x1);
}

static void goal_brush(paths_search *search, paths_page *page, paths_box box, uint32_t cost) {
    (void)search, (void)cost;
    set_bits(page->goals, box);
}

static void stop_brush(paths_search *search, paths_page *page, paths_box box, uint32_t is_uneven) {
    (void)search;
    set_bits(page->stop_rows, box);
    set_bits(page->stop_columns, (paths_box){box.y0, box.x0, box.y1, box.x1});
    if (is_uneven) set_bits(page->uneven, box);
}

static void cost_brush(paths_search *search, paths_page *page, paths_box box, uint32_t cost) {
    if (cost == 0) {
        for (int64_t y = box.y0; y <= box.y1; y++) page->open[y] &= ~paths_span(box.x0, box.x1);
        return;
    }
    if (!page->sheet && !gsys_paths_add_sheet(&search->access, page)) return;
    uint8_t *costs = page->sheet->costs;
    if (page->costs != costs) page->costs = memcpy(costs, page->costs, PATHS_TILE_CELLS);
    for (int64_t y = box.y0; y <= box.y1; y++) {
        for (int64_t x = box.x0; x <= box.x1; x++)
            costs[y * 64 + x] = (uint8_t)GSYS_MAX(costs[y * 64 + x], cost);
    }
}

void gsys_paths_paint_goals(paths_search *search, paths_box box) {
    paint(search, box, goal_brush, 0);
}

static void paint_stops(paths_search *search, paths_box box, bool is_uneven) {
    if (paths_boxes_meet(box, search->window)) search->stops = paths_box_joined(search->stops, box);
    paint(search, box, stop_brush, is_uneven);
}

void gsys_paths_paint_stops(paths_search *search, paths_box box) {
    paint_stops(search, box, false);
}

void gsys_paths_paint_overlay(paths_search *search) {
    const gsys_paths_query *query = &search->query;
    uint32_t size = search->access.ground->profile.unit_size;
    for (uint32_t i = 0; i < query->overlay_count; i++) {
        gsys_paths_overlay item = query->overlay[i];
        paths_box covering = paths_box_grown(paths_box_at(item.cell.x, item.cell.y), size - 1, 0);
        if (query->kind != GSYS_PATHS_FLOW && paths_box_has(covering, query->from.x, query->from.y)) continue;
        covering = paths_box_moved(covering, -search->origin_x, -search->origin_y);
        paint(search, covering, cost_brush, item.cost);
        paint_stops(search, paths_box_grown(covering, 1, 1), true);
    }
}

bool gsys_paths_has_stop_in(const paths_search *search, paths_box box) {
    box = paths_box_cut(paths_box_cut(box, search->stops), search->window);
    if (paths_box_is_empty(box)) return false;
    paths_box tiles = gsys_paths_tiles_under(box);
    for (int64_t y = tiles.y0; y <= tiles.y1; y++) {
        for (int64_t x = tiles.x0; x <= tiles.x1; x++) {
            const paths_page *page = search->directory.data[y * search->columns + x];
            if (!page) continue;
            paths_box local = paths_box_cut(paths_box_moved(box, -page->x0, -page->y0), PATHS_WHOLE_TILE);
            uint64_t stops = 0;
            for (int64_t row = local.y0; row <= local.y1; row++) stops |= page->stop_rows[row];
            if (stops & paths_span(local.x0, local.x1)) return true;
        }
    }
    return false;
}

// ---- Memory ----

static bool fit_marks(paths_access *access, gsys_u64s *marks, uint32_t count) {
    if (count <= marks->count) return true;
    if (!paths_room(access, marks, count - marks->count)) return false;
    memset(marks->data + marks->count, UNMARKED, (count - marks->count) * sizeof *marks->data);
    marks->count = count;
    return true;
}

bool gsys_paths_fit_marks(paths_search *search) {
    uint32_t count =
        search->is_local ? PATHS_LOCAL_SIDE * PATHS_LOCAL_SIDE : search->access.ground->fans.count / 4;
    return fit_marks(&search->access, &search->corner_marks, count);
}

gsys_result gsys_paths_match_memory(gsys_env *env, paths_search *search, const paths_search *model) {
    paths_access access = {.env = env};
    for (uint32_t i = 0; i < model->pages.count; i++) {
        if (i == search->pages.count && !add_page(&access, search)) return access.result;
        paths_page *page = search->pages.data[i];
        if (model->pages.data[i]->sheet && !page->sheet && !gsys_paths_add_sheet(&access, page))
            return access.result;
    }
    GSYS_TRY(gsys_array_resize(env, &search->directory,
                               GSYS_MAX(search->directory.count, model->directory.count)));
    GSYS_TRY(gsys_array_reserve(env, &search->corner_marks, model->corner_marks.capacity));
    GSYS_TRY(gsys_array_reserve(env, &search->entries, model->entries.capacity));
    GSYS_TRY(gsys_array_reserve(env, &search->ends, model->ends.capacity));
    GSYS_TRY(gsys_array_reserve(env, &search->cheapest, model->cheapest.capacity));
    return gsys_array_reserve(env, &search->flooding, model->flooding.capacity);
}

void gsys_paths_free_search(gsys_env *env, paths_search *search) {
    if (!search) return;
    for (uint32_t i = 0; i < search->pages.count; i++) {
        paths_page *page = search->pages.data[i];
        if (page->sheet) gsys_free(env, page->sheet, sizeof *page->sheet);
        gsys_free(env, page, sizeof *page);
    }
    gsys_array_free(env, &search->pages);
    gsys_array_free(env, &search->directory);
    gsys_array_free(env, &search->corner_marks);
    gsys_array_free(env, &search->entries);
    gsys_array_free(env, &search->flooding);
    gsys_array_free(env, &search->ends);
    gsys_array_free(env, &search->cheapest);
    gsys_free(env, search, sizeof *search);
}
