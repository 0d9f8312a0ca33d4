// Where a partial path ends: the cell nearest to the goal that can be reached.
//
// It floods whole rows of bits at a time, page by page, and keeps what it has reached in the pages' `goals`.
#include "path_search.h"

enum {
    WORK_PER_PAGE = 64
};

// Spreads `seeds` both ways along the runs of `open` that hold them.
static uint64_t fill_row(uint64_t seeds, uint64_t open) {
    uint64_t filled = (((open + seeds) ^ open) & open) | seeds;
    for (uint32_t shift = 1; shift < 64; shift *= 2) {
        filled |= filled >> shift & open;
        open &= open >> shift;
    }
    return filled;
}

static void fill_page(const paths_search *search, paths_page *page) {
    paths_box box = paths_box_cut(paths_box_moved(search->window, -page->x0, -page->y0), PATHS_WHOLE_TILE);
    uint64_t *reached = page->goals, columns = paths_span(box.x0, box.x1);
    for (int64_t y = box.y0; y <= box.y1; y++) reached[y] = fill_row(reached[y], page->open[y] & columns);
    for (bool grew = true; grew;) {
        grew = false;
        // Down the rows, and then up again.
        for (int64_t i = 1, height = box.y1 - box.y0; i <= 2 * height; i++) {
            int64_t y = i <= height ? box.y0 + i : box.y1 + height - i;
            uint64_t seeds = reached[i <= height ? y - 1 : y + 1] & page->open[y] & ~reached[y];
            if (!seeds) continue;
            reached[y] |= fill_row(seeds, page->open[y] & columns);
            grew = true;
        }
    }
}

// Adds cells in one row of a page to what the flood has reached. Bit 0 is at (x, y) of the window.
static void seed(paths_search *search, int64_t x, int64_t y, uint64_t cells) {
    paths_page *page = paths_page_at(search, x, y);
    if (!page || !(cells << (x - page->x0) & ~page->goals[y - page->y0])) return;
    page->goals[y - page->y0] |= cells << (x - page->x0);
    if (page->is_queued || !paths_room(&search->access, &search->flooding, 1)) return;
    page->is_queued = true;
    gsys_array_push(&search->flooding, page->number);
}

// Hands the cells reached in a page's rim to the pages that they belong to.
static void spill(paths_search *search, const paths_page *page) {
    for (int32_t rim = 0; rim < 64; rim += 63) {
        uint64_t row = page->goals[rim] & PATHS_INSIDE;
        if (row) seed(search, page->x0 + 1, page->y0 + rim, row >> 1);
        for (int32_t y = 1; y <= PATHS_TILE; y++) {
            if (paths_bit(page->goals, rim, y)) seed(search, page->x0 + rim, page->y0 + y, 1);
        }
    }
}

// The set bit nearest to `x`, which may lie outside the row; the lower of two.
static int64_t nearest_bit(uint64_t row, int64_t x) {
    uint64_t below = x < 0 ? 0 : row & paths_span(0, GSYS_MIN(x, 63)), above = row & ~below;
    if (!below) return gsys_lowest_bit(above);
    if (!above) return gsys_highest_bit(below);
    return x - gsys_highest_bit(below) <= gsys_lowest_bit(above) - x ? gsys_highest_bit(below)
                                                                     : gsys_lowest_bit(above);
}

static gsys_grid_cell nearest_reached(const paths_search *search) {
    // Scaling a very distant goal down keeps its direction, and the squares within 64 bits.
    gsys_grid_cell from = search->query.from;
    int64_t dx = (int64_t)search->query.to.x - from.x, dy = (int64_t)search->query.to.y - from.y;
    int64_t scale = GSYS_MAX(GSYS_MAX(dx, -dx), GSYS_MAX(dy, -dy)) > 1 << 30 ? 4 : 1;
    int64_t aim_x = from.x - search->origin_x + dx / scale, aim_y = from.y - search->origin_y + dy / scale;
    int64_t least = INT64_MAX, best_x = 0, best_y = 0;
    for (uint32_t i = 0; i < search->open_pages; i++) {
        const paths_page *page = search->pages.data[i];
        for (int64_t y = page->y0; y < page->y0 + 64; y++) {
            if (!page->goals[y - page->y0]) continue;
            int64_t x = page->x0 + nearest_bit(page->goals[y - page->y0], aim_x - page->x0);
            int64_t distance = (x - aim_x) * (x - aim_x) + (y - aim_y) * (y - aim_y);
            if (distance > least || (distance == least && paths_at(x, y) > paths_at(best_x, best_y)))
                continue;
            least = distance;
            best_x = x;
            best_y = y;
        }
    }
    return (gsys_grid_cell){(int32_t)(search->origin_x + best_x), (int32_t)(search->origin_y + best_y)};
}

void gsys_paths_begin_flood(paths_search *search) {
    for (uint32_t i = 0; i < search->open_pages; i++)
        memset(search->pages.data[i]->goals, 0, sizeof search->pages.data[i]->goals);
    search->phase = PATHS_FLOODING;
    search->flooding.count = 0;
    seed(search, search->query.from.x - search->origin_x, search->query.from.y - search->origin_y, 1);
}

bool gsys_paths_flood(paths_search *search, uint64_t until, gsys_grid_cell *nearest) {
    while (search->flooding.count && search->work < until) {
        paths_page *page = search->pages.data[search->flooding.data[--search->flooding.count]];
        page->is_queued = false;
        fill_page(search, page);
        spill(search, page);
        search->work += WORK_PER_PAGE;
    }
    if (search->flooding.count || search->access.result != GSYS_OK) return false;
    *nearest = nearest_reached(search);
    return true;
}
