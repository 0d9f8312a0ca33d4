// The sky: the greatest height in each tile of 4 by 4 cells, over which a line of sight can pass unread.
//
// Tiles and their pages are aligned to the world and not to chunks, so that a line's speed does not depend on
// the chunk edge. A page exists while a loaded chunk touches it. A ceiling that is too high costs time, and
// no more.
#include "grid/parts.h"

// The cells under a row of a page's ceilings, in whole groups that compilers turn into vector code.
#define GROUP 16
typedef int16_t sky_band[GRID_TILE][GRID_PAGE + GROUP];

static gsys_grid_rect pages_under(gsys_grid_rect cells) {
    return (gsys_grid_rect){cells.x0 >> GRID_PAGE_BITS, cells.y0 >> GRID_PAGE_BITS,
                            cells.x1 >> GRID_PAGE_BITS, cells.y1 >> GRID_PAGE_BITS};
}

// ---- Pages ----

gsys_result gsys_grid_sky_room(gsys_grid *grid, gsys_grid_rect cells) {
    grid_sky *sky = &grid->state.sky;
    gsys_grid_rect pages = pages_under(cells);
    uint32_t more = (uint32_t)(grid_rect_width(pages) * grid_rect_height(pages));
    GSYS_TRY(gsys_array_reserve_extra(&grid->base.env, &sky->pages, more));
    GSYS_TRY(gsys_grid_writes_room(&grid->base.env, &grid->written.pages, sky->pages.capacity));
    return gsys_map_reserve_extra(&grid->base.env, &sky->places, more);
}

static void count_user(gsys_grid *grid, uint64_t key, bool arrives) {
    grid_sky *sky = &grid->state.sky;
    uint32_t place = gsys_map_get(&sky->places, key);
    if (place == GSYS_NONE) {
        place = sky->pages.count++;
        sky->pages.data[place].key = key;
        sky->pages.data[place].users = 0;
        gsys_grid_fill_values(sky->pages.data[place].ceilings, 1, GRID_NO_CEILING,
                              GRID_PAGE_ROW * GRID_PAGE_ROW);
        gsys_map_put(&sky->places, key, place);
    }
    grid_page *page = grid_write_page(grid, place);
    if (arrives ? ++page->users : --page->users) return;
    const grid_page *last = grid_write_page(grid, --sky->pages.count);
    gsys_map_put(&sky->places, last->key, place);
    gsys_map_remove(&sky->places, key);
    memmove(page, last, sizeof *page);
}

void gsys_grid_count_sky_user(gsys_grid *grid, gsys_grid_rect cells, bool arrives) {
    gsys_grid_rect pages = pages_under(cells);
    for (int32_t y = pages.y0; y <= pages.y1; y++) {
        for (int32_t x = pages.x0; x <= pages.x1; x++) count_user(grid, grid_key(x, y), arrives);
    }
}

// ---- Ceilings ----

// Reads `width` columns from cell (x, y), of which some are within the bounds. The rest are as low as can be.
static void read_band(const gsys_grid *grid, int64_t x, int64_t y, uint32_t width, sky_band band) {
    const grid_shape *shape = &grid->state.shape;
    gsys_grid_rect cells = grid_rect_within(shape->bounds, x, y, x + width - 1, y + GRID_TILE - 1);
    bool is_cut = grid_rect_width(cells) < width || grid_rect_height(cells) < GRID_TILE;
    for (uint32_t row = 0; is_cut && row < GRID_TILE; row++)
        gsys_grid_fill_values(band[row], 1, (uint16_t)INT16_MIN, width);
    for (grid_piece piece = gsys_grid_pieces(grid, cells); gsys_grid_next_piece(grid, &piece);) {
        const grid_plane missing = {.uniform = GRID_NO_CEILING};
        const grid_plane *plane =
            piece.slot == GSYS_NONE ? &missing : grid_plane_of(grid, GSYS_GRID_HEIGHT, piece.slot);
        for (uint32_t row = 0; row < piece.height; row++) {
            grid_copy_heights(&band[piece.cells.y0 - y + row][piece.cells.x0 - x], plane,
                              piece.first + row * shape->edge, piece.width);
        }
    }
}

static void find_ceilings(sky_band band, uint32_t count, int16_t *ceilings) {
    int16_t *columns = band[0];
    for (uint32_t group = 0; group < count * GRID_TILE; group += GROUP) {
        for (size_t i = 0, x = group; i < GROUP; i++, x++) {
            int16_t low = (int16_t)GSYS_MAX(band[0][x], band[1][x]),
                    high = (int16_t)GSYS_MAX(band[2][x], band[3][x]);
            band[0][x] = (int16_t)GSYS_MAX(low, high);
        }
    }
    for (uint32_t i = 0; i < count; i++, columns += GRID_TILE) {
        int32_t left = GSYS_MAX(columns[0], columns[1]), right = GSYS_MAX(columns[2], columns[3]);
        ceilings[i] = (int16_t)GSYS_MAX(left, right);
    }
}

// Works out the ceilings of the tiles under those of `cells` that lie in a page.
static void refresh_page(const gsys_grid *grid, grid_page *page, gsys_grid_rect cells) {
    int64_t x = (int64_t)grid_unkey(page->key).x * GRID_PAGE,
            y = (int64_t)grid_unkey(page->key).y * GRID_PAGE;
    cells = grid_rect_within(cells, x, y, x + GRID_PAGE + GRID_TILE - 1, y + GRID_PAGE + GRID_TILE - 1);
    int64_t first_column = (cells.x0 - x) / GRID_TILE, first_row = (cells.y0 - y) / GRID_TILE;
    uint32_t columns = (uint32_t)((cells.x1 - x) / GRID_TILE - first_column + 1);
    sky_band band = {{0}};
    for (int64_t row = first_row; row <= (cells.y1 - y) / GRID_TILE; row++) {
        read_band(grid, x + first_column * GRID_TILE, y + row * GRID_TILE, columns * GRID_TILE, band);
        find_ceilings(band, columns, page->ceilings + row * GRID_PAGE_ROW + first_column);
    }
}

void gsys_grid_refresh_sky(gsys_grid *grid, gsys_grid_rect cells) {
    grid_sky *sky = &grid->state.sky;
    gsys_grid_rect pages =
        pages_under(grid_rect_within(grid->state.shape.bounds, (int64_t)cells.x0 - GRID_TILE,
                                     (int64_t)cells.y0 - GRID_TILE, cells.x1, cells.y1));
    for (int32_t y = pages.y0; y <= pages.y1; y++) {
        for (int32_t x = pages.x0; x <= pages.x1; x++) {
            uint32_t place = gsys_map_get(&sky->places, grid_key(x, y));
            if (place != GSYS_NONE) refresh_page(grid, grid_write_page(grid, place), cells);
        }
    }
}

// Small scattered chunks go one by one, so that each costs by its own cells and not by a page's.
void gsys_grid_refresh_whole_sky(gsys_grid *grid) {
    const grid_state *state = &grid->state;
    uint64_t cells = (uint64_t)state->chunks.count * state->shape.edge * state->shape.edge;
    bool is_sparse = cells / (GRID_PAGE * GRID_PAGE / 8) < state->sky.pages.count;
    for (uint32_t i = 0; is_sparse && i < state->chunks.count; i++) {
        const grid_chunk *chunk = &state->chunks.data[i];
        gsys_grid_refresh_sky(grid, gsys_grid_cells_of(&state->shape, chunk->x, chunk->y));
    }
    for (uint32_t i = 0; !is_sparse && i < state->sky.pages.count; i++)
        refresh_page(grid, grid_write_page(grid, i), state->shape.bounds);
}
