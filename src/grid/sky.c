// The sky: for each tile of the world, a ceiling above which a short stretch of a line of sight meets
// nothing.
//
// Tiles and their pages are aligned to the world and not to chunks, so that a line's speed does not depend on
// the chunk edge. A page exists while a loaded chunk touches it. A ceiling that is too high costs time, and
// no more.
#include "parts.h"

#define SQUARE (2 * GRID_TILE)

// The cells under a row of a page's ceilings.
typedef int16_t sky_band[SQUARE][GRID_PAGE + GRID_TILE];

// Heights within this of 0 can be tilted in 16 bits.
#define TILTABLE 32000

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
        for (uint32_t i = 0; i < GRID_PAGE_TILES * GRID_PAGE_TILES; i++) {
            sky->pages.data[place].ceilings[i] = (grid_ceiling){GRID_NO_CEILING, GRID_NO_CEILING, 0, 0};
        }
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

// Reads `width` columns from cell (x, y), of which some are within the bounds. The rest are as low as can be.
static void read_band(const gsys_grid *grid, int64_t x, int64_t y, uint32_t width, sky_band band) {
    const grid_shape *shape = &grid->state.shape;
    gsys_grid_rect cells = grid_rect_within(shape->bounds, x, y, x + width - 1, y + SQUARE - 1);
    bool is_cut = grid_rect_width(cells) < width || grid_rect_height(cells) < SQUARE;
    for (uint32_t row = 0; is_cut && row < SQUARE; row++)
        gsys_grid_fill_values(band[row], 1, (uint16_t)INT16_MIN, width);
    for (grid_piece piece = grid_pieces(grid, cells); gsys_grid_next_piece(grid, &piece);) {
        const grid_plane missing = {.uniform = GRID_NO_CEILING};
        const grid_plane *plane =
            piece.slot == GSYS_NONE ? &missing : grid_plane_of(grid, GSYS_GRID_HEIGHT, piece.slot);
        for (uint32_t row = 0; row < piece.height; row++) {
            grid_copy_heights(&band[piece.cells.y0 - y + row][piece.cells.x0 - x], plane,
                              piece.first + row * shape->edge, piece.width);
        }
    }
}

// The most by which a square's cells rise above a plane through its first. Compilers turn this into vector
// code.
static inline int32_t rise_above(sky_band band, uint32_t first, int32_t tilt_x, int32_t tilt_y) {
    int16_t columns[SQUARE], most = INT16_MIN;
    for (int32_t x = 0; x < SQUARE; x++) columns[x] = INT16_MIN;
    for (int32_t y = 0; y < SQUARE; y++) {
        const int16_t *row = band[y] + first, plane = (int16_t)(tilt_y * y >> GRID_TILT_BITS);
        for (int32_t x = 0; x < SQUARE; x++) {
            int16_t height = (int16_t)GSYS_MAX(row[x], -TILTABLE), rise = (int16_t)(height - plane);
            columns[x] = (int16_t)GSYS_MAX(columns[x], rise);
        }
    }
    for (int32_t x = 0; x < SQUARE; x++) {
        int16_t rise = (int16_t)(columns[x] - (tilt_x * x >> GRID_TILT_BITS));
        most = (int16_t)GSYS_MAX(most, rise);
    }
    return most;
}

// From the rises along two lines across a square.
static int8_t tilt_of(int32_t rises) {
    int32_t tilt = rises * (1 << GRID_TILT_BITS) / (2 * (SQUARE - 1));
    return (int8_t)(tilt > INT8_MAX || tilt < -INT8_MAX ? 0 : tilt);
}

static grid_ceiling fit_ceiling(sky_band band, uint32_t x) {
    const uint32_t low = SQUARE / 4, high = SQUARE - 1 - low, last = SQUARE - 1;
    int16_t level = (int16_t)rise_above(band, x, 0, 0);
    int8_t tilt_x = tilt_of(band[low][x + last] - band[low][x] + band[high][x + last] - band[high][x]);
    int8_t tilt_y =
        tilt_of(band[last][x + low] - band[0][x + low] + band[last][x + high] - band[0][x + high]);
    if (level > TILTABLE || (tilt_x == 0 && tilt_y == 0)) return (grid_ceiling){level, level, 0, 0};
    // What the plane may fall across a cell, rounded up with enough to spare for the rounding of a line's
    // place.
    int32_t across = (GSYS_MAX(-tilt_x, 0) + GSYS_MAX(-tilt_y, 0)) / (1 << GRID_TILT_BITS) + 1;
    return (grid_ceiling){level, (int16_t)(rise_above(band, x, tilt_x, tilt_y) + across), tilt_x, tilt_y};
}

// Works out the ceilings of the tiles under those of `cells` that lie in a page.
static void refresh_page(const gsys_grid *grid, grid_page *page, gsys_grid_rect cells) {
    int64_t x = (int64_t)grid_unkey(page->key).x * GRID_PAGE,
            y = (int64_t)grid_unkey(page->key).y * GRID_PAGE;
    cells = grid_rect_within(cells, x, y, x + GRID_PAGE - 1, y + GRID_PAGE - 1);
    int64_t first_column = (cells.x0 - x) / GRID_TILE, first_row = (cells.y0 - y) / GRID_TILE;
    uint32_t columns = (uint32_t)((cells.x1 - x) / GRID_TILE - first_column + 1);
    sky_band band;
    for (int64_t row = first_row; row <= (cells.y1 - y) / GRID_TILE; row++) {
        read_band(grid, x + first_column * GRID_TILE, y + row * GRID_TILE, (columns + 1) * GRID_TILE, band);
        grid_ceiling *ceilings = page->ceilings + row * GRID_PAGE_TILES + first_column;
        for (uint32_t i = 0; i < columns; i++) ceilings[i] = fit_ceiling(band, i * GRID_TILE);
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
