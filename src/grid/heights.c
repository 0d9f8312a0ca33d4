// The cached height and steepness, worked out again only where something changed.
//
// Both are functions of the loaded terrain and the obstacles alone, so no order of edits or loads shows in
// them.
#include "parts.h"

// No cell drops to one that is not there.
#define NO_NEIGHBOUR INT16_MAX

static bool has_obstacle(const gsys_grid *grid, gsys_grid_rect cells) {
    grid_area_search search = grid_areas_search(&grid->state.obstacles.areas, cells);
    return gsys_grid_areas_next(&search) != GSYS_NONE;
}

void gsys_grid_fit_heights(gsys_grid *grid, uint32_t slot) {
    const grid_shape *shape = &grid->state.shape;
    const grid_chunk *chunk = &grid->state.chunks.data[slot];
    gsys_grid_rect cells = gsys_grid_cells_of(shape, chunk->x, chunk->y);
    grid_plane *height = grid_own_plane(grid, GSYS_GRID_HEIGHT, slot);
    grid_plane *steepness = grid_own_plane(grid, GSYS_GRID_STEEPNESS, slot);
    const grid_plane *terrain = grid_own_plane(grid, GSYS_GRID_TERRAIN, slot);

    bool built_on = has_obstacle(grid, cells);
    if (!built_on) {
        gsys_grid_flatten(grid, height, 1, 0);
    } else if (height->cells.count == 0) {
        height->uniform = terrain->uniform;
        gsys_grid_expand(grid, height, 1);
        gsys_copy(height->cells.data, terrain->cells.data, terrain->cells.count);
    }
    if (built_on || has_obstacle(grid, grid_rect_grow(cells, 1, shape->bounds))) {
        gsys_grid_expand(grid, steepness, 1);
    } else if (grid_bits(steepness, 1, 0) == 0) {
        gsys_grid_flatten_if_uniform(grid, steepness, 1);
    }
}

// ---- Height ----

// `heights` starts at cell `first` of the chunk.
static void raise_row(int16_t *heights, uint32_t count, const gsys_grid_box *box, const grid_plane *terrain,
                      uint32_t first) {
    if (!(box->flags & GSYS_GRID_ABOVE_GROUND)) {
        int16_t top = (int16_t)box->top;
        for (uint32_t x = 0; x < count; x++) heights[x] = (int16_t)GSYS_MAX(heights[x], top);
        return;
    }
    for (uint32_t x = 0; x < count; x++) {
        int32_t top = grid_top_of(box, (int16_t)grid_bits(terrain, 1, first + x));
        heights[x] = (int16_t)GSYS_MAX(heights[x], top);
    }
}

static void raise_piece(gsys_grid *grid, const grid_piece *piece) {
    const grid_obstacles *obstacles = &grid->state.obstacles;
    const grid_plane *plane = grid_own_plane(grid, GSYS_GRID_HEIGHT, piece->slot);
    if (plane->cells.count == 0) return;
    uint32_t edge = grid->state.shape.edge;
    const grid_plane *terrain = grid_own_plane(grid, GSYS_GRID_TERRAIN, piece->slot);
    int16_t *heights = (int16_t *)(void *)plane->cells.data;
    for (uint32_t row = 0, first = piece->first; row < piece->height; row++, first += edge)
        grid_copy_heights(heights + first, terrain, first, piece->width);
    grid_area_search search = grid_areas_search(&obstacles->areas, piece->cells);
    for (uint32_t found; (found = gsys_grid_areas_next(&search)) != GSYS_NONE;) {
        const gsys_grid_box *box = &obstacles->boxes.data[found];
        gsys_grid_rect under = grid_rect_clip(box->rect, piece->cells);
        uint32_t first = piece->first + (uint32_t)(under.y0 - piece->cells.y0) * edge +
                         (uint32_t)(under.x0 - piece->cells.x0);
        for (uint64_t rows = grid_rect_height(under); rows > 0; rows--, first += edge)
            raise_row(heights + first, (uint32_t)grid_rect_width(under), box, terrain, first);
    }
}

// ---- Steepness ----

// The heights of a piece's columns and one more on each side, in row `y`, which may lie beyond the bounds.
static void read_wide_row(const gsys_grid *grid, const grid_piece *piece, int64_t y, int16_t *out) {
    const grid_shape *shape = &grid->state.shape;
    int64_t sides[2] = {(int64_t)piece->cells.x0 - 1, (int64_t)piece->cells.x1 + 1};
    uint32_t index = 0, slot = GSYS_NONE;
    for (uint32_t side = 0; side < 2; side++) {
        slot = grid_in_bounds(shape, sides[side], y)
                   ? grid_locate(grid, (int32_t)sides[side], (int32_t)y, &index)
                   : GSYS_NONE;
        out[side * (piece->width + 1)] =
            (int16_t)(slot == GSYS_NONE ? NO_NEIGHBOUR : grid_height(grid, slot, index));
    }
    slot = grid_in_bounds(shape, piece->cells.x0, y) ? grid_locate(grid, piece->cells.x0, (int32_t)y, &index)
                                                     : GSYS_NONE;
    const grid_plane missing = {.uniform = NO_NEIGHBOUR};
    grid_copy_heights(out + 1, slot == GSYS_NONE ? &missing : grid_plane_of(grid, GSYS_GRID_HEIGHT, slot),
                      index, piece->width);
}

// Rows are worked on in whole groups of this many cells, which compilers turn into vector code.
#define GROUP 16
#define WIDE_ROW (GSYS_GRID_MAX_EDGE + 2)

static void find_drops(const int16_t *restrict above, const int16_t *restrict row,
                       const int16_t *restrict below, uint32_t groups, uint16_t *restrict drops) {
    for (size_t x = 0; x < (size_t)groups * GROUP; x++) {
        int16_t lowest = row[x + 1];
        const int16_t around[8] = {above[x],   above[x + 1], above[x + 2], row[x],
                                   row[x + 2], below[x],     below[x + 1], below[x + 2]};
        for (size_t i = 0; i < 8; i++) lowest = (int16_t)GSYS_MIN(lowest, around[i]);
        drops[x] = (uint16_t)(row[x + 1] - lowest);
    }
}

// Whether a piece is level, with no steepness and nothing lower around it, as most of a flat world is.
static bool stays_level(const gsys_grid *grid, const grid_piece *piece) {
    const grid_plane *own = grid_plane_of(grid, GSYS_GRID_HEIGHT, piece->slot);
    if (own->cells.count || grid_plane_of(grid, GSYS_GRID_STEEPNESS, piece->slot)->cells.count) return false;
    gsys_grid_rect with_seams = grid_rect_grow(piece->cells, 1, grid->state.shape.bounds);
    for (grid_piece other = gsys_grid_pieces(grid, with_seams); gsys_grid_next_piece(grid, &other);) {
        const grid_plane *plane =
            other.slot == GSYS_NONE ? own : grid_plane_of(grid, GSYS_GRID_HEIGHT, other.slot);
        if (plane->cells.count || (int16_t)plane->uniform < (int16_t)own->uniform) return false;
    }
    return true;
}

// Returns whether any changed.
static bool refresh_steepness(gsys_grid *grid, const grid_piece *piece) {
    static const uint16_t level[GSYS_GRID_MAX_EDGE] = {0};
    if (stays_level(grid, piece)) return false;
    grid_plane *plane = grid_own_plane(grid, GSYS_GRID_STEEPNESS, piece->slot);
    int16_t rows[3][WIDE_ROW] = {{0}};
    uint16_t drops[GSYS_GRID_MAX_EDGE];
    bool changed = false;
    read_wide_row(grid, piece, (int64_t)piece->cells.y0 - 1, rows[0]);
    read_wide_row(grid, piece, piece->cells.y0, rows[1]);
    for (uint32_t y = 0; y < piece->height; y++) {
        read_wide_row(grid, piece, (int64_t)piece->cells.y0 + y + 1, rows[(y + 2) % 3]);
        find_drops(rows[y % 3], rows[(y + 1) % 3], rows[(y + 2) % 3], (piece->width + GROUP - 1) / GROUP,
                   drops);
        size_t at = (piece->first + y * grid->state.shape.edge) * sizeof *drops,
               size = piece->width * sizeof *drops;
        if (memcmp(drops, plane->cells.count ? (const void *)(plane->cells.data + at) : level, size) == 0)
            continue;
        gsys_grid_expand(grid, plane, 1);
        memcpy(plane->cells.data + at, drops, size);
        changed = true;
    }
    return changed;
}

// ---- After a change ----

uint64_t gsys_grid_steepness_needs(const gsys_grid *grid, gsys_grid_rect rect, bool levelled) {
    gsys_grid_rect bounds = grid->state.shape.bounds;
    uint64_t planes = 0;
    for (grid_piece piece = gsys_grid_pieces(grid, grid_rect_grow(rect, 1, bounds));
         gsys_grid_next_piece(grid, &piece);) {
        if (piece.slot == GSYS_NONE || grid_plane_of(grid, GSYS_GRID_STEEPNESS, piece.slot)->cells.count)
            continue;
        planes += !levelled || !grid_rect_holds(rect, grid_rect_grow(piece.cells, 1, bounds));
    }
    return planes;
}

void gsys_grid_refresh_heights(gsys_grid *grid, gsys_grid_rect rect, uint32_t layers) {
    gsys_grid_rect with_rim = grid_rect_grow(rect, 1, grid->state.shape.bounds);
    for (grid_piece piece = gsys_grid_pieces(grid, rect); gsys_grid_next_piece(grid, &piece);) {
        if (piece.slot == GSYS_NONE) continue;
        raise_piece(grid, &piece);
        gsys_grid_touch(grid, piece.slot, 1u << GSYS_GRID_HEIGHT);
        gsys_grid_disturb_watches(grid, piece.cells);
    }
    for (grid_piece piece = gsys_grid_pieces(grid, with_rim); gsys_grid_next_piece(grid, &piece);) {
        if (piece.slot == GSYS_NONE || !refresh_steepness(grid, &piece)) continue;
        gsys_grid_touch(grid, piece.slot, 1u << GSYS_GRID_STEEPNESS);
        gsys_grid_link(grid, piece.slot);
    }
    gsys_grid_refresh_sky(grid, rect);
    gsys_grid_journal(grid, with_rim, layers | GRID_HEIGHT_LAYERS);
}

uint64_t gsys_grid_arrival_needs(const gsys_grid *grid, int32_t chunk_x, int32_t chunk_y) {
    return 2 +
           gsys_grid_steepness_needs(grid, gsys_grid_cells_of(&grid->state.shape, chunk_x, chunk_y), false);
}

void gsys_grid_refresh_chunk(gsys_grid *grid, int32_t chunk_x, int32_t chunk_y) {
    gsys_grid_rect cells = gsys_grid_cells_of(&grid->state.shape, chunk_x, chunk_y);
    grid_piece own = gsys_grid_pieces(grid, cells);
    if (gsys_grid_next_piece(grid, &own) && own.slot != GSYS_NONE) {
        gsys_grid_fit_heights(grid, own.slot);
        raise_piece(grid, &own);
    }
    gsys_grid_rect with_seams = grid_rect_grow(cells, 1, grid->state.shape.bounds);
    for (grid_piece piece = gsys_grid_pieces(grid, with_seams); gsys_grid_next_piece(grid, &piece);) {
        if (piece.slot == GSYS_NONE || !refresh_steepness(grid, &piece)) continue;
        if (own.slot == GSYS_NONE) gsys_grid_fit_heights(grid, piece.slot);
        gsys_grid_restamp(grid, piece.slot);
    }
}
