// All that a search could reach, costs aside: where a partial path ends, and what an overlay has enclosed.
//
// It floods whole rows of bits at a time, page by page, and keeps what it has reached in the pages' `goals`.
#include "search.h"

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

// The part of a page that the flood may fill.
static paths_box box_in(const paths_search *search, const paths_page *page) {
    return paths_box_cut(paths_box_moved(search->enclosure, -page->x0, -page->y0), PATHS_WHOLE_TILE);
}

static void fill_page(const paths_search *search, paths_page *page) {
    paths_box box = box_in(search, page);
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

// Notes what lies beside the cells reached in a page.
static void look_beyond(paths_search *search, const paths_page *page) {
    paths_box box = box_in(search, page);
    uint64_t columns = paths_span(box.x0, box.x1);
    for (int64_t y = GSYS_MAX(box.y0, 1); y <= GSYS_MIN(box.y1, PATHS_TILE) && !search->met_window; y++) {
        const uint64_t *open = page->open + y, *unloaded = page->tile->unloaded + y;
        uint64_t row = page->goals[y] & PATHS_INSIDE, beside = row << 1 | row >> 1;
        uint64_t upright = (y == box.y0 ? open[-1] : 0) | (y == box.y1 ? open[1] : 0);
        search->met_window = (beside & *open & ~columns) || (row & upright);
        search->met_unloaded |= (beside & *unloaded) || (row & (unloaded[-1] | unloaded[1]));
    }
}

static void seed_goals(void *context, paths_box stretch) {
    paths_search *search = context;
    stretch = paths_box_moved(stretch, -search->origin_x, -search->origin_y);
    search->met_window |= !paths_box_covers(search->enclosure, stretch);
    for (int64_t x = stretch.x0, y = stretch.y0; x <= stretch.x1 && !search->met_window; x++) {
        const paths_page *page = paths_page_at(search, x, y);
        if (!page) return;
        search->met_unloaded |= paths_bit(page->tile->unloaded, x - page->x0, y - page->y0);
        if (paths_bit(page->open, x - page->x0, y - page->y0) &&
            gsys_paths_goal_sees(search->access.ground, &search->query, search->origin_x + x,
                                 search->origin_y + y))
            seed(search, x, y, 1);
    }
}

void gsys_paths_begin_flood(paths_search *search, paths_phase phase) {
    for (uint32_t i = 0; i < search->open_pages; i++) {
        memset(search->pages.data[i]->goals, 0, sizeof search->pages.data[i]->goals);
        search->pages.data[i]->is_queued = false;
    }
    paths_box from =
        paths_box_at(search->query.from.x - search->origin_x, search->query.from.y - search->origin_y);
    uint32_t steps = phase == PATHS_FLOODING_PARTIAL ? UINT32_MAX : search->query.max_cost / search->straight;
    search->enclosure = paths_box_cut(search->window, paths_box_grown(from, steps, steps));
    search->phase = phase;
    search->flooding.count = 0;
    search->met_window = search->met_unloaded = false;
    if (phase == PATHS_FLOODING_GOALS) {
        gsys_paths_each_goal(search->access.ground, &search->query, seed_goals, search);
    } else {
        seed(search, from.x0, from.y0, 1);
    }
}

bool gsys_paths_flood(paths_search *search, uint64_t until) {
    while (search->flooding.count && !search->met_window) {
        if (search->work >= until) return false;
        paths_page *page = search->pages.data[search->flooding.data[--search->flooding.count]];
        page->is_queued = false;
        fill_page(search, page);
        if (search->phase != PATHS_FLOODING_PARTIAL) look_beyond(search, page);
        if (!search->met_window) spill(search, page);
        search->work += WORK_PER_PAGE;
    }
    return search->access.result == GSYS_OK;
}

static bool is_flooded(const paths_search *search, int64_t x, int64_t y) {
    x -= search->origin_x;
    y -= search->origin_y;
    const paths_page *page = paths_box_has(search->window, x, y) ? paths_find_page(search, x, y) : NULL;
    return page && paths_bit(page->goals, x - page->x0, y - page->y0);
}

typedef struct goal_finder {
    const paths_search *search;
    bool has_found;
} goal_finder;

static void find_flooded_goal(void *context, paths_box stretch) {
    goal_finder *find = context;
    const paths_search *search = find->search;
    for (int64_t x = stretch.x0; x <= stretch.x1 && !find->has_found; x++) {
        find->has_found = is_flooded(search, x, stretch.y0) &&
                          gsys_paths_goal_sees(search->access.ground, &search->query, x, stretch.y0);
    }
}

bool gsys_paths_flood_is_enclosed(const paths_search *search) {
    if (search->met_window) return false;
    if (search->phase == PATHS_FLOODING_GOALS)
        return !is_flooded(search, search->query.from.x, search->query.from.y);
    goal_finder find = {search, false};
    gsys_paths_each_goal(search->access.ground, &search->query, find_flooded_goal, &find);
    return !find.has_found;
}

// ---- The ends of a partial path ----

// The set bits from `first` to `last`, which may lie outside the row, and the nearest on each side of them.
static uint64_t nearest_bits(uint64_t row, int64_t first, int64_t last) {
    uint64_t below = row & paths_row_in((paths_box){0, 0, first - 1, 0}, 0);
    uint64_t above = row & paths_row_in((paths_box){last + 1, 0, 63, 0}, 0);
    return (row & ~below & ~above) | (below ? (uint64_t)1 << gsys_highest_bit(below) : 0) |
           (above & (0 - above));
}

// How much greater the square of the distance to a span is from `at` than from `start`. Unlike the squares
// themselves, this fits 64 bits for any goal.
static int64_t further(int64_t at, int64_t start, int64_t first, int64_t last) {
    int64_t here = GSYS_MAX(GSYS_MAX(first - at, at - last), 0);
    int64_t there = GSYS_MAX(GSYS_MAX(first - start, start - last), 0);
    return (here - there) * (here + there);
}

void gsys_paths_find_ends(paths_search *search) {
    paths_box aim = paths_target(&search->query, search->access.ground->profile.unit_size);
    gsys_grid_cell from = search->query.from;
    int64_t least = INT64_MAX;
    for (uint32_t i = 0; i < search->open_pages; i++) {
        const paths_page *page = search->pages.data[i];
        int64_t x0 = search->origin_x + page->x0, y0 = search->origin_y + page->y0;
        for (int64_t y = y0 + 1; y <= y0 + PATHS_TILE; y++) {
            uint64_t row = page->goals[y - y0] & PATHS_INSIDE;
            for (row = row ? nearest_bits(row, aim.x0 - x0, aim.x1 - x0) : 0; row; row &= row - 1) {
                int64_t x = x0 + gsys_lowest_bit(row);
                int64_t distance = further(x, from.x, aim.x0, aim.x1) + further(y, from.y, aim.y0, aim.y1);
                if (distance > least) continue;
                if (distance < least) search->ends.count = 0;
                if (!paths_room(&search->access, &search->ends, 1)) return;
                gsys_array_push(&search->ends, (gsys_grid_cell){(int32_t)x, (int32_t)y});
                least = distance;
            }
        }
    }
}
