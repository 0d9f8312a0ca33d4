// The sky: for each tile of the world, a ceiling above which a short stretch of a line of sight meets
// nothing.
//
// Tiles and their pages are aligned to the world and not to chunks, so that a line's speed does not depend on
// the chunk edge. A page exists while a loaded chunk touches it. A ceiling that is too high costs time, and
// no more.
#include "parts.h"

// A band of tiles is one wider than a page, since a ceiling covers its tile and the next.
#define BAND_CELLS (GRID_PAGE + GRID_TILE)

static gsys_grid_rect pages_under(gsys_grid_rect cells) {
    return (gsys_grid_rect){cells.x0 >> GRID_PAGE_BITS, cells.y0 >> GRID_PAGE_BITS,
                            cells.x1 >> GRID_PAGE_BITS, cells.y1 >> GRID_PAGE_BITS};
}

// ---- Pages ----

gsys_result gsys_grid_sky_room(gsys_grid *grid, gsys_grid_rect cells) {
    grid_sky *sky = &grid->state.sky;
    gsys_grid_rect pages = pages_under(cells);
    uint32_t more = (uint32_t)(grid_rect_width(pages) * grid_rect_height(pages));
    GSYS_TRY(gsys_array_room(&grid->base.env, &sky->pages, more));
    return gsys_map_room(&grid->base.env, &sky->places, more);
}

static void count_user(grid_sky *sky, uint64_t key, bool arrives) {
    uint32_t place = gsys_map_get(&sky->places, key);
    if (place == GSYS_NONE) {
        place = sky->pages.count++;
        sky->pages.data[place].key = key;
        sky->pages.data[place].users = 0;
        gsys_grid_fill_values(sky->pages.data[place].ceilings, 1, GRID_NO_CEILING,
                              GRID_PAGE_TILES * GRID_PAGE_TILES);
        gsys_map_put(&sky->places, key, place);
    }
    grid_page *page = &sky->pages.data[place];
    if (arrives ? ++page->users : --page->users) return;
    const grid_page *last = &sky->pages.data[--sky->pages.count];
    gsys_map_put(&sky->places, last->key, place);
    gsys_map_remove(&sky->places, key);
    memmove(page, last, sizeof *page);
}

void gsys_grid_count_sky_user(gsys_grid *grid, gsys_grid_rect cells, bool arrives) {
    gsys_grid_rect pages = pages_under(cells);
    for (int32_t y = pages.y0; y <= pages.y1; y++) {
        for (int32_t x = pages.x0; x <= pages.x1; x++) count_user(&grid->state.sky, grid_key(x, y), arrives);
    }
}

// ---- Ceilings ----

static void raise_columns(int16_t *restrict columns, const int16_t *restrict heights, size_t count) {
    size_t x = 0;
    for (; x + GRID_TILE <= count; x += GRID_TILE) { // a constant width is what lets compilers use vectors
        for (size_t i = 0; i < GRID_TILE; i++)
            columns[x + i] = (int16_t)GSYS_MAX(columns[x + i], heights[x + i]);
    }
    for (; x < count; x++) columns[x] = (int16_t)GSYS_MAX(columns[x], heights[x]);
}

// The greatest height in each of `count` tiles in a row, from the one whose first cell is (x, y).
static void measure_band(const gsys_grid *grid, int64_t x, int64_t y, uint32_t count, int16_t *highest) {
    const grid_shape *shape = &grid->state.shape;
    int16_t columns[BAND_CELLS];
    gsys_grid_fill_values(columns, 1, (uint16_t)INT16_MIN, count * GRID_TILE);
    bool exists = y <= shape->bounds.y1 && y + GRID_TILE > shape->bounds.y0;
    gsys_grid_rect band =
        exists ? grid_rect_within(shape->bounds, x, y, x + count * GRID_TILE - 1, y + GRID_TILE - 1)
               : shape->bounds;
    for (grid_piece piece = grid_pieces(grid, band); exists && gsys_grid_next_piece(grid, &piece);) {
        const grid_plane missing = {.uniform = GRID_NO_CEILING};
        const grid_plane *plane =
            piece.slot == GSYS_NONE ? &missing : grid_plane_of(grid, GSYS_GRID_HEIGHT, piece.slot);
        const int16_t *heights = (const void *)plane->cells.data;
        int16_t level[GSYS_GRID_MAX_EDGE], *own = columns + (piece.cells.x0 - x);
        if (plane->cells.count) {
            for (uint32_t row = 0; row < piece.height; row++)
                raise_columns(own, heights + piece.first + row * shape->edge, piece.width);
        } else {
            gsys_grid_fill_values(level, 1, plane->uniform, piece.width);
            raise_columns(own, level, piece.width);
        }
    }
    for (size_t tile = 0; tile < count; tile++) {
        int16_t most = INT16_MIN;
        for (size_t i = 0; i < GRID_TILE; i++) most = (int16_t)GSYS_MAX(most, columns[tile * GRID_TILE + i]);
        highest[tile] = most;
    }
}

// Works out the ceilings of the tiles under those of `cells` that lie in a page.
static void refresh_page(const gsys_grid *grid, grid_page *page, gsys_grid_rect cells) {
    int64_t x = (int64_t)grid_unkey(page->key).x * GRID_PAGE,
            y = (int64_t)grid_unkey(page->key).y * GRID_PAGE;
    cells = grid_rect_within(cells, x, y, x + GRID_PAGE - 1, y + GRID_PAGE - 1);
    int64_t first_column = (cells.x0 - x) / GRID_TILE, first_row = (cells.y0 - y) / GRID_TILE;
    uint32_t columns = (uint32_t)((cells.x1 - x) / GRID_TILE - first_column + 1);
    int16_t bands[2][GRID_PAGE_TILES + 1];
    measure_band(grid, x + first_column * GRID_TILE, y + first_row * GRID_TILE, columns + 1,
                 bands[first_row % 2]);
    for (int64_t row = first_row; row <= (cells.y1 - y) / GRID_TILE; row++) {
        measure_band(grid, x + first_column * GRID_TILE, y + (row + 1) * GRID_TILE, columns + 1,
                     bands[(row + 1) % 2]);
        for (uint32_t i = 0; i < columns; i++) {
            int32_t here = GSYS_MAX(bands[0][i], bands[1][i]),
                    next = GSYS_MAX(bands[0][i + 1], bands[1][i + 1]);
            page->ceilings[row * GRID_PAGE_TILES + first_column + i] = (int16_t)GSYS_MAX(here, next);
        }
    }
}

void gsys_grid_refresh_sky(gsys_grid *grid, gsys_grid_rect cells) {
    grid_sky *sky = &grid->state.sky;
    cells = grid_rect_within(grid->state.shape.bounds, (int64_t)cells.x0 - GRID_TILE,
                             (int64_t)cells.y0 - GRID_TILE, cells.x1, cells.y1);
    gsys_grid_rect pages = pages_under(cells);
    for (int32_t y = pages.y0; y <= pages.y1; y++) {
        for (int32_t x = pages.x0; x <= pages.x1; x++) {
            uint32_t place = gsys_map_get(&sky->places, grid_key(x, y));
            if (place != GSYS_NONE) refresh_page(grid, &sky->pages.data[place], cells);
        }
    }
}

void gsys_grid_refresh_whole_sky(gsys_grid *grid) {
    for (uint32_t i = 0; i < grid->state.sky.pages.count; i++)
        refresh_page(grid, &grid->state.sky.pages.data[i], grid->state.shape.bounds);
}
