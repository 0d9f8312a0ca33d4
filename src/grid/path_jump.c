// Jumps across ground of one cost, and the cache of them that makes a graph of its corners.
//
// Jump point search (Harabor and Grastien, 2011), scanning 62 cells at a time and passing over the turns on a
// diagonal ("Improving Jump Point Search", 2014). A corner's fan is cached when it is first needed, with the
// extent of the cells that it looked at, so an edit drops only the fans that could see it.
#include "path_search.h"

typedef struct scan {
    paths_access *access;
    const paths_search *stopping; // the search whose stops end jumps, or NULL
    bool is_cached;               // a jump that runs out of reach then makes a corner, to be cached in turn
    int32_t reach;
    paths_landing *landings;
    uint32_t count;
    int32_t x0, y0, x1, y1;
} scan;

// ---- Scanning ----

static const paths_page *page_of(const paths_search *search, const paths_tile *tile) {
    int64_t x = (int64_t)tile->x * PATHS_TILE - search->origin_x,
            y = (int64_t)tile->y * PATHS_TILE - search->origin_y;
    bool inside = x >= 0 && y >= 0 && x <= search->window.x1 && y <= search->window.y1;
    return inside ? paths_find_page(search, x, y) : NULL;
}

static void land(scan *jump, paths_spot spot, int32_t dx, int32_t dy, uint32_t direction, bool is_corner) {
    jump->landings[jump->count++] =
        (paths_landing){spot, (int16_t)dx, (int16_t)dy, (uint8_t)direction, is_corner};
}

static void look_at(scan *jump, int32_t dx, int32_t dy) {
    jump->x0 = GSYS_MIN(jump->x0, dx);
    jump->y0 = GSYS_MIN(jump->y0, dy);
    jump->x1 = GSYS_MAX(jump->x1, dx);
    jump->y1 = GSYS_MAX(jump->y1, dy);
}

// The cells of a line at which a wall beside it has just ended, for one who goes up or down its bits.
static uint64_t turns_on(const uint64_t *lines, int32_t line, bool upwards) {
    uint64_t a = lines[line - 1], b = lines[line + 1];
    return upwards ? (a & ~(a << 1)) | (b & ~(b << 1)) : (a & ~(a >> 1)) | (b & ~(b >> 1));
}

// Runs straight from a cell that is (dx, dy) from the start of the scan.
static void run(scan *jump, paths_spot from, int32_t dx, int32_t dy, uint32_t direction, int32_t reach) {
    bool vertical = paths_dy[direction] != 0, upwards = direction >= PATHS_EAST;
    int32_t line = vertical ? from.x : from.y, along = vertical ? from.y : from.x, gone = 0;
    for (paths_tile *tile = from.tile; tile; tile = paths_next_tile(jump->access, tile, direction)) {
        const uint64_t *lines = vertical ? tile->columns : tile->rows;
        const paths_page *page = jump->stopping ? page_of(jump->stopping, tile) : NULL;
        uint64_t stops = !page ? 0 : vertical ? page->stop_columns[line] : page->stop_rows[line];
        uint64_t halts = turns_on(lines, line, upwards) | stops | ~lines[line];
        uint64_t ends = halts | ~PATHS_INSIDE;
        int32_t length = 1 + (int32_t)(upwards ? gsys_lowest_bit(ends >> (along + 1))
                                               : 63 - gsys_highest_bit(ends << (64 - along)));
        length = GSYS_MIN(length, reach - gone);
        along += upwards ? length : -length;
        gone += length;
        bool is_open = lines[line] >> along & 1;
        if (is_open && (along == 0 || along == 63)) {
            along = 63 - along;
            gone--;
            continue;
        }
        dx += paths_dx[direction] * gone;
        dy += paths_dy[direction] * gone;
        look_at(jump, dx, dy);
        bool is_corner = jump->is_cached || ((halts & ~stops) >> along & 1);
        paths_spot end = {tile, vertical ? line : along, vertical ? along : line};
        if (is_open) land(jump, end, dx, dy, direction, is_corner);
        return;
    }
}

// Takes one step, if it is allowed.
static inline bool step(paths_access *access, paths_spot *spot, int32_t dx, int32_t dy) {
    const uint64_t *rows = spot->tile->rows;
    int32_t x = spot->x + dx, y = spot->y + dy;
    if (!((rows[y] & rows[spot->y]) >> x & rows[y] >> spot->x & 1)) return false;
    if (GSYS_UNLIKELY(x == 0 || x == 63)) {
        spot->tile = paths_next_tile(access, spot->tile, x ? PATHS_EAST : PATHS_WEST);
        x -= dx * PATHS_TILE;
    }
    if (GSYS_UNLIKELY(y == 0 || y == 63) && spot->tile) {
        spot->tile = paths_next_tile(access, spot->tile, y ? PATHS_SOUTH : PATHS_NORTH);
        y -= dy * PATHS_TILE;
    }
    spot->x = x;
    spot->y = y;
    return spot->tile != NULL;
}

// Goes diagonally, or with four ways vertically, and runs to both sides from each cell.
static void sweep(scan *jump, paths_spot spot, uint32_t direction) {
    int32_t dx = paths_dx[direction], dy = paths_dy[direction], gone = 0;
    uint32_t across = dx > 0 ? PATHS_EAST : PATHS_WEST;
    uint32_t other = dx == 0 ? PATHS_EAST : dy > 0 ? PATHS_SOUTH : PATHS_NORTH;
    while (step(jump->access, &spot, dx, dy)) {
        gone++;
        const paths_page *page = jump->stopping ? page_of(jump->stopping, spot.tile) : NULL;
        if (gone == jump->reach || (page && paths_bit(page->stop_rows, spot.x, spot.y))) {
            land(jump, spot, dx * gone, dy * gone, direction, jump->is_cached);
            break;
        }
        int32_t reach = dx ? jump->reach - gone : jump->reach;
        run(jump, spot, dx * gone, dy * gone, across, reach);
        run(jump, spot, dx * gone, dy * gone, other, reach);
    }
    look_at(jump, dx * gone, dy * gone);
}

static paths_extent scan_ways(scan *jump, paths_spot from, uint32_t ways) {
    bool has_diagonals = paths_has_diagonals(jump->access->ground);
    for (; ways; ways &= ways - 1) {
        uint32_t direction = gsys_lowest_bit(ways);
        if (paths_dy[direction] && (paths_dx[direction] || !has_diagonals)) {
            sweep(jump, from, direction);
        } else {
            run(jump, from, 0, 0, direction, jump->reach);
        }
    }
    return (paths_extent){(int8_t)(jump->x0 - 1), (int8_t)(jump->y0 - 1), (int8_t)(jump->x1 + 1),
                          (int8_t)(jump->y1 + 1)};
}

uint32_t gsys_paths_jump(paths_search *search, paths_spot from, uint32_t ways, int32_t reach,
                         paths_extent *extent) {
    scan jump = {.access = &search->access,
                 .stopping = search->has_stops ? search : NULL,
                 .reach = reach,
                 .landings = search->landings};
    *extent = scan_ways(&jump, from, ways);
    return jump.count;
}

bool gsys_paths_is_direct(paths_access *access, paths_spot from, int32_t dx, int32_t dy, int32_t *gone) {
    bool has_diagonals = paths_has_diagonals(access->ground);
    for (*gone = 1; dx || dy; ++*gone) {
        int32_t step_y = paths_sign(dy), step_x = has_diagonals || !dy ? paths_sign(dx) : 0;
        if (!step(access, &from, step_x, step_y)) return false;
        dx -= step_x;
        dy -= step_y;
    }
    return true;
}

// ---- The cache ----

static bool add_corner(paths_access *access, paths_spot spot) {
    paths_ground *ground = access->ground;
    paths_tile *tile = spot.tile;
    uint32_t id = ground->fans.count / 8;
    if (!paths_may_change(access) || !paths_try(access, id < PATHS_MAX_CORNERS ? GSYS_OK : GSYS_ERR_LIMIT) ||
        !paths_room(access, &ground->fans, 8)) {
        return false;
    }
    uint64_t held = access->env->bytes;
    if (!tile->corner_at)
        tile->corner_at = gsys_paths_alloc(access, PATHS_TILE_CELLS * sizeof *tile->corner_at);
    if (!tile->corner_at || !paths_room(access, &tile->corners, 1)) return false;
    ground->tile_bytes += access->env->bytes - held;
    for (uint32_t direction = 0; direction < 8; direction++) gsys_array_push(&ground->fans, 0);
    gsys_array_push(&tile->corners, (paths_corner){.id = id, .x = (uint16_t)spot.x, .y = (uint16_t)spot.y});
    tile->corner_at[spot.y * 64 + spot.x] = (uint16_t)tile->corners.count;
    return true;
}

static paths_corner *corner_at(paths_access *access, paths_spot spot) {
    const paths_tile *tile = spot.tile;
    int32_t cell = spot.y * 64 + spot.x;
    if ((!tile->corner_at || !tile->corner_at[cell]) && !add_corner(access, spot)) return NULL;
    return &tile->corners.data[tile->corner_at[cell] - 1];
}

uint32_t gsys_paths_corner_node(paths_access *access, const paths_landing *landing) {
    const paths_corner *corner = corner_at(access, landing->spot);
    return corner ? corner->id * 16 + landing->direction : GSYS_NONE;
}

// Notes that a corner has a fan that depends on the cells of `extent`.
static void note_extent(paths_tile *tile, paths_corner *corner, paths_extent extent) {
    paths_box all = paths_box_joined(paths_extent_at(corner->extent, 0, 0), paths_extent_at(extent, 0, 0));
    corner->extent = (paths_extent){(int8_t)all.x0, (int8_t)all.y0, (int8_t)all.x1, (int8_t)all.y1};
    paths_box cells =
        paths_extent_at(extent, paths_tile_start(tile->x) + corner->x, paths_tile_start(tile->y) + corner->y);
    tile->jumped = paths_box_joined(tile->jumped, cells);
}

uint32_t gsys_paths_cache_fan(paths_access *access, paths_landing *landings, paths_spot from, uint32_t node) {
    paths_ground *ground = access->ground;
    if (!paths_may_change(access) || !from.tile) return 0;
    scan jump = {.access = access, .is_cached = true, .reach = PATHS_JUMP, .landings = landings};
    uint32_t ways = paths_ways_on(from.tile->rows, from.x, from.y, node % 16, ground->profile.ways);
    paths_extent extent = scan_ways(&jump, from, ways);
    if (!paths_room(access, &ground->jumps, jump.count + 2)) return 0;

    uint32_t head = GSYS_MAX(ground->jumps.count, 1), fan = node / 16 * 8 + node % 16;
    ground->jumps.data[head] = (paths_jump){.head = {extent, jump.count, fan}};
    for (uint32_t i = 0; i < jump.count; i++) {
        const paths_landing *landing = &landings[i];
        ground->jumps.data[head + 1 + i] =
            (paths_jump){.node = gsys_paths_corner_node(access, landing),
                         .cost = paths_line_cost(ground, landing->dx, landing->dy),
                         .offset = paths_at(landing->dx, landing->dy)};
    }
    paths_corner *corner = corner_at(access, from);
    if (!corner || access->result != GSYS_OK) return 0;
    note_extent(from.tile, corner, extent);
    ground->jumps.count = head + 1 + jump.count;
    return ground->fans.data[fan] = head;
}

static void forget_corner(paths_ground *ground, paths_corner *corner) {
    uint32_t *fans = &ground->fans.data[corner->id * 8];
    for (uint32_t direction = 0; direction < 8; direction++) {
        if (fans[direction]) ground->dead_jumps += 1 + ground->jumps.data[fans[direction]].head.count;
        fans[direction] = 0;
    }
    corner->extent = (paths_extent){0};
}

static void forget_in_tile(paths_ground *ground, paths_tile *tile, paths_box cells) {
    if (!paths_boxes_meet(tile->jumped, cells)) return;
    paths_box local = paths_box_moved(cells, -paths_tile_start(tile->x), -paths_tile_start(tile->y));
    for (uint32_t i = 0; i < tile->corners.count; i++) {
        paths_corner *corner = &tile->corners.data[i];
        if (paths_boxes_meet(paths_extent_at(corner->extent, corner->x, corner->y), local))
            forget_corner(ground, corner);
    }
}

// Slides the live fans down over the dead ones.
static void compact(paths_ground *ground) {
    paths_jump *jumps = ground->jumps.data;
    uint32_t kept = 1;
    for (uint32_t head = 1, length; head < ground->jumps.count; head += length) {
        uint32_t *owner = &ground->fans.data[jumps[head].head.owner];
        length = 1 + jumps[head].head.count;
        if (*owner != head) continue;
        memmove(&jumps[kept], &jumps[head], length * sizeof *jumps);
        *owner = kept;
        kept += length;
    }
    ground->jumps.count = kept;
    ground->dead_jumps = 0;
}

void gsys_paths_forget_jumps(paths_ground *ground, paths_box cells) {
    if (ground->jumps.count == 0) return;
    paths_box tiles = paths_tiles_under(paths_box_grown(cells, PATHS_JUMP + 1, PATHS_JUMP + 1));
    tiles = paths_box_cut(tiles, ground->tiled);
    for (int64_t y = tiles.y0; y <= tiles.y1; y++) {
        for (int64_t x = tiles.x0; x <= tiles.x1; x++) {
            paths_tile *tile = paths_find_tile(ground, x, y);
            if (tile) forget_in_tile(ground, tile, cells);
        }
    }
    if (ground->dead_jumps > ground->jumps.count / 2) compact(ground);
}

void gsys_paths_prepare_jumps(paths_access *access, paths_landing *landings, paths_tile *tile) {
    for (int32_t line = 1; line <= PATHS_TILE; line++) {
        for (uint32_t i = 0; i < 4; i++) {
            uint8_t direction = paths_sides[i];
            bool vertical = paths_dy[direction] != 0, upwards = direction >= PATHS_EAST;
            if (vertical && !paths_has_diagonals(access->ground)) continue;
            const uint64_t *lines = vertical ? tile->columns : tile->rows;
            uint64_t entered = lines[line] & (upwards ? lines[line] << 1 : lines[line] >> 1) & PATHS_INSIDE;
            for (uint64_t turns = turns_on(lines, line, upwards) & entered; turns; turns &= turns - 1) {
                int32_t along = (int32_t)gsys_lowest_bit(turns);
                paths_spot spot = {tile, vertical ? line : along, vertical ? along : line};
                const paths_corner *corner = corner_at(access, spot);
                if (!corner) return;
                if (access->ground->fans.data[corner->id * 8 + direction]) continue;
                gsys_paths_cache_fan(access, landings, spot, corner->id * 16 + direction);
            }
        }
    }
}
