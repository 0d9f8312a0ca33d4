// Jumps across ground of one cost, and the cache of them that makes a graph of its corners.
//
// Jump point search (Harabor and Grastien, 2011), scanning 62 cells at a time and passing over the turns on a
// diagonal ("Improving Jump Point Search", 2014). A corner's fan is cached when it is first needed, with the
// extent of the cells that it looked at, so an edit drops only the fans that could see it.
#include "search.h"

typedef struct scan {
    paths_access *access;
    const paths_search *stopping; // the search whose stops end jumps, or NULL
    const int32_t *sweeps; // by direction: the most steps that a sweep takes; NULL for as far as it reaches
    int32_t reach;
    paths_landing *landings;
    uint32_t count;
    int32_t furthest[8]; // by straight direction: how far that way it has looked
} scan;

// ---- Scanning ----

// A scan for the cache makes a corner where a straight jump runs out of reach, so that the rest is cached
// too.
static bool is_for_cache(const scan *jump) {
    return !jump->sweeps;
}

static const paths_page *page_of(const paths_search *search, const paths_tile *tile) {
    int64_t x = (int64_t)tile->x * PATHS_TILE - search->origin_x;
    int64_t y = (int64_t)tile->y * PATHS_TILE - search->origin_y;
    bool inside = x >= 0 && y >= 0 && x <= search->window.x1 && y <= search->window.y1;
    return inside ? paths_find_page(search, x, y) : NULL;
}

static void land(scan *jump, paths_spot spot, int32_t dx, int32_t dy, uint32_t direction, bool is_corner) {
    jump->landings[jump->count++] =
        (paths_landing){spot, (int16_t)dx, (int16_t)dy, (uint8_t)direction, is_corner};
}

static inline void look(scan *jump, uint32_t side, int32_t distance) {
    jump->furthest[side] = GSYS_MAX(jump->furthest[side], distance);
}

// The cells of a line at which a wall beside it has just ended, for one who goes up or down its bits.
static inline uint64_t turns_on(const uint64_t *lines, int32_t line, bool upwards) {
    uint64_t a = lines[line - 1], b = lines[line + 1];
    return upwards ? (a & ~(a << 1)) | (b & ~(b << 1)) : (a & ~(a >> 1)) | (b & ~(b >> 1));
}

// The first bit of `ends` past `along`. There is one.
static inline int32_t next_bit(uint64_t ends, int32_t along, bool upwards) {
    return (int32_t)(upwards ? gsys_lowest_bit(ends & (UINT64_MAX - 1) << along)
                             : gsys_highest_bit(ends & ~(UINT64_MAX << along)));
}

// Runs straight from a cell that is (dx, dy) from the start of the scan. A sweep inlines each direction.
static GSYS_ALWAYS_INLINE void run_in(scan *jump, paths_spot from, int32_t dx, int32_t dy,
                                      uint32_t direction) {
    bool vertical = paths_dy[direction] != 0, upwards = direction >= PATHS_EAST;
    int32_t sign = upwards ? 1 : -1, line = vertical ? from.x : from.y, along = vertical ? from.y : from.x;
    // How far the run's way it is from the start of the scan to bit 0 of the line.
    int32_t base = sign * ((vertical ? dy : dx) - along);
    for (paths_tile *tile = from.tile; tile; tile = paths_next_tile(jump->access, tile, direction)) {
        const uint64_t *lines = vertical ? tile->columns : tile->rows;
        const paths_page *page = GSYS_UNLIKELY(jump->stopping) ? page_of(jump->stopping, tile) : NULL;
        uint64_t stops = !page ? 0 : vertical ? page->stop_columns[line] : page->stop_rows[line];
        uint64_t turns = turns_on(lines, line, upwards);
        along = next_bit(turns | stops | ~lines[line] | ~PATHS_INSIDE, along, upwards);
        int32_t distance = base + sign * along;
        if (GSYS_UNLIKELY(distance > jump->reach)) {
            along -= sign * (distance - jump->reach);
            distance = jump->reach;
        }
        bool is_open = lines[line] >> along & 1;
        if (is_open && along == (upwards ? 63 : 0)) {
            along = 63 - along;
            base += PATHS_TILE;
            continue;
        }
        look(jump, direction, distance);
        if (!is_open) return;
        paths_spot end = {tile, vertical ? line : along, vertical ? along : line};
        bool is_corner = is_for_cache(jump) || ((turns & ~stops) >> along & 1);
        land(jump, end, vertical ? dx : sign * distance, vertical ? sign * distance : dy, direction,
             is_corner);
        return;
    }
}

// Takes one step, if it is allowed.
static GSYS_ALWAYS_INLINE bool step(paths_access *access, paths_spot *spot, int32_t dx, int32_t dy) {
    const uint64_t *rows = spot->tile->rows;
    int32_t x = spot->x + dx, y = spot->y + dy;
    if (!((rows[y] & rows[spot->y]) >> x & rows[y] >> spot->x & 1)) return false;
    if (GSYS_UNLIKELY((uint32_t)(x - 1) >= PATHS_TILE)) {
        spot->tile = paths_next_tile(access, spot->tile, x ? PATHS_EAST : PATHS_WEST);
        x -= dx * PATHS_TILE;
    }
    if (GSYS_UNLIKELY((uint32_t)(y - 1) >= PATHS_TILE) && spot->tile) {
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
    int32_t most = is_for_cache(jump) ? jump->reach : GSYS_MIN(jump->reach, jump->sweeps[direction]);
    while (step(jump->access, &spot, dx, dy)) {
        gone++;
        const paths_page *page = jump->stopping ? page_of(jump->stopping, spot.tile) : NULL;
        if (gone == most || (page && paths_bit(page->stop_rows, spot.x, spot.y))) {
            land(jump, spot, dx * gone, dy * gone, direction, is_for_cache(jump) && !dx);
            break;
        }
        if (dx <= 0) run_in(jump, spot, dx * gone, dy * gone, PATHS_WEST);
        if (dx >= 0) run_in(jump, spot, dx * gone, dy * gone, PATHS_EAST);
        if (dx && dy < 0) run_in(jump, spot, dx * gone, dy * gone, PATHS_NORTH);
        if (dx && dy > 0) run_in(jump, spot, dx * gone, dy * gone, PATHS_SOUTH);
    }
    if (dx) look(jump, dx > 0 ? PATHS_EAST : PATHS_WEST, gone);
    look(jump, dy > 0 ? PATHS_SOUTH : PATHS_NORTH, gone);
}

static paths_extent scan_ways(scan *jump, paths_spot from, uint32_t ways) {
    bool has_diagonals = paths_has_diagonals(jump->access->ground);
    for (; ways; ways &= ways - 1) {
        uint32_t direction = gsys_lowest_bit(ways);
        if (paths_dy[direction] && (paths_dx[direction] || !has_diagonals)) {
            sweep(jump, from, direction);
        } else {
            run_in(jump, from, 0, 0, direction);
        }
    }
    const int32_t *furthest = jump->furthest;
    return (paths_extent){(int8_t)(-furthest[PATHS_WEST] - 1), (int8_t)(-furthest[PATHS_NORTH] - 1),
                          (int8_t)(furthest[PATHS_EAST] + 1), (int8_t)(furthest[PATHS_SOUTH] + 1)};
}

uint32_t gsys_paths_jump(paths_search *search, paths_spot from, uint32_t ways, int32_t reach,
                         const int32_t sweeps[8], paths_extent *extent) {
    scan jump = {&search->access, search->has_stops ? search : NULL, sweeps, reach, search->landings, 0, {0}};
    *extent = scan_ways(&jump, from, ways);
    return jump.count;
}

// How many of `count` straight steps can be taken.
static int32_t open_steps(paths_access *access, paths_spot from, uint32_t direction, int32_t count) {
    bool vertical = paths_dy[direction] != 0, upwards = direction >= PATHS_EAST;
    int32_t line = vertical ? from.x : from.y, along = vertical ? from.y : from.x, gone = 0;
    for (paths_tile *tile = from.tile; tile; tile = paths_next_tile(access, tile, direction)) {
        uint64_t open = vertical ? tile->columns[line] : tile->rows[line];
        int32_t end = next_bit(~(open & PATHS_INSIDE), along, upwards);
        gone += paths_abs(end - along) - 1;
        if (gone >= count || !(open >> end & 1)) break;
        along = 63 - end;
    }
    return GSYS_MIN(gone, count);
}

bool gsys_paths_is_direct(paths_access *access, paths_spot from, int32_t dx, int32_t dy, int32_t *gone) {
    int32_t step_x = paths_has_diagonals(access->ground) ? paths_sign(dx) : 0, step_y = paths_sign(dy);
    int32_t swept =
                paths_has_diagonals(access->ground) ? GSYS_MIN(paths_abs(dx), paths_abs(dy)) : paths_abs(dy),
            taken = 0;
    while (taken < swept && step(access, &from, step_x, step_y)) taken++;
    *gone = taken;
    if (taken < swept) return false;
    dx -= swept * step_x;
    dy -= swept * step_y;
    uint32_t direction = dx > 0 ? PATHS_EAST : dx < 0 ? PATHS_WEST : dy > 0 ? PATHS_SOUTH : PATHS_NORTH;
    *gone += open_steps(access, from, direction, paths_abs(dx + dy));
    return *gone == swept + paths_abs(dx + dy);
}

// ---- The cache ----

static bool add_free_corner(paths_access *access) {
    paths_ground *ground = access->ground;
    uint32_t number = ground->fans.count / 4;
    if (!paths_try(access, number < PATHS_MAX_CORNERS ? GSYS_OK : GSYS_ERR_LIMIT) ||
        !paths_room(access, &ground->fans, 4) || !paths_room(access, &ground->free_corners, number + 1)) {
        return false;
    }
    for (uint32_t i = 0; i < 4; i++) gsys_array_push(&ground->fans, 0);
    gsys_array_push(&ground->free_corners, number);
    return true;
}

// Returns its number, or GSYS_NONE after a failure.
static uint32_t add_corner(paths_access *access, paths_spot spot) {
    paths_ground *ground = access->ground;
    paths_tile *tile = spot.tile;
    if (!paths_may_change(access) || (ground->free_corners.count == 0 && !add_free_corner(access)))
        return GSYS_NONE;
    if (!tile->corner_at)
        tile->corner_at = gsys_paths_alloc(access, PATHS_TILE_CELLS * sizeof *tile->corner_at);
    if (!tile->corner_at || !paths_room(access, &tile->corners, 1)) return GSYS_NONE;
    uint32_t number = ground->free_corners.data[--ground->free_corners.count];
    gsys_array_push(&tile->corners, number);
    tile->corner_at[spot.y * 64 + spot.x] = (uint16_t)tile->corners.count;
    gsys_paths_weigh_tile(ground, tile);
    return number;
}

uint32_t gsys_paths_corner_node(paths_access *access, paths_spot spot, uint32_t direction) {
    const paths_tile *tile = spot.tile;
    uint32_t place = tile->corner_at ? tile->corner_at[spot.y * 64 + spot.x] : 0;
    uint32_t number = place ? tile->corners.data[place - 1] : add_corner(access, spot);
    return number == GSYS_NONE ? GSYS_NONE : number * 16 + direction;
}

static paths_jump jump_to(paths_access *access, const paths_landing *landing) {
    int32_t x = paths_abs(landing->dx), y = paths_abs(landing->dy);
    return (paths_jump){
        .node = landing->is_corner ? gsys_paths_corner_node(access, landing->spot, landing->direction)
                                   : PATHS_CELL_NODE | landing->direction,
        .dx = (int8_t)landing->dx,
        .dy = (int8_t)landing->dy,
        .longer = (uint8_t)GSYS_MAX(x, y),
        .shorter = (uint8_t)GSYS_MIN(x, y),
    };
}

// Four numbers, each within 1,000 of 0, as 16-bit lanes that are all positive.
static uint64_t pack(int64_t a, int64_t b, int64_t c, int64_t d) {
    return (uint64_t)(a + 1024) | (uint64_t)(b + 1024) << 16 | (uint64_t)(c + 1024) << 32 |
           (uint64_t)(d + 1024) << 48;
}

static void watch(paths_spot from, uint32_t fan, paths_extent extent) {
    paths_tile *tile = from.tile;
    paths_box box = paths_extent_at(extent, from.x, from.y);
    gsys_array_push(&tile->watches, (paths_watch){pack(box.x1, box.y1, -box.x0, -box.y0), fan});
    tile->watched = paths_box_joined(
        tile->watched, paths_box_moved(box, paths_tile_start(tile->x), paths_tile_start(tile->y)));
}

uint32_t gsys_paths_cache_fan(paths_access *access, paths_landing *landings, paths_spot from, uint32_t node) {
    paths_ground *ground = access->ground;
    if (!paths_may_change(access) || !from.tile) return 0;
    scan jump = {.access = access, .reach = PATHS_JUMP, .landings = landings};
    paths_extent extent = scan_ways(
        &jump, from, paths_ways_on(from.tile->rows, from.x, from.y, node % 16, ground->profile.ways));
    if (!paths_room(access, &ground->jumps, jump.count + 2) || !paths_room(access, &from.tile->watches, 1))
        return 0;

    uint32_t head = GSYS_MAX(ground->jumps.count, 1);
    ground->jumps.data[head] = (paths_jump){.head = {.extent = extent, .count = (uint16_t)jump.count}};
    for (uint32_t i = 0; i < jump.count; i++)
        ground->jumps.data[head + 1 + i] = jump_to(access, &landings[i]);
    if (access->result != GSYS_OK) return 0;
    watch(from, paths_fan_of(node), extent);
    gsys_paths_weigh_tile(ground, from.tile);
    ground->jumps.count = head + 1 + jump.count;
    return ground->fans.data[paths_fan_of(node)] = head;
}

static void forget_in_tile(paths_ground *ground, paths_tile *tile, paths_box cells) {
    if (!paths_boxes_meet(tile->watched, cells)) return;
    paths_box local = paths_box_moved(cells, -paths_tile_start(tile->x), -paths_tile_start(tile->y));
    // Two boxes meet if no lane of the subtraction borrows its top bit.
    const uint64_t tops = 0x8000800080008000u, changed = pack(local.x0, local.y0, -local.x1, -local.y1);
    paths_watch *watches = tile->watches.data;
    for (uint32_t i = tile->watches.count; i-- > 0;) {
        if (GSYS_LIKELY((((watches[i].looked | tops) - changed) & tops) != tops)) continue;
        paths_jump *fan = &ground->jumps.data[ground->fans.data[watches[i].fan]];
        fan->head.is_dead = true;
        ground->dead_jumps += 1u + fan->head.count;
        ground->fans.data[watches[i].fan] = 0;
        watches[i] = watches[--tile->watches.count];
    }
}

// Slides the live fans down over the dead ones. Meanwhile each lends its extent to its owner, and names that.
static void compact(paths_ground *ground) {
    paths_jump *jumps = ground->jumps.data;
    uint32_t *fans = ground->fans.data, kept = 1;
    for (uint32_t fan = 0; fan < ground->fans.count; fan++) {
        uint32_t head = fans[fan];
        if (!head) continue;
        fans[fan] = jumps[head].head.owner;
        jumps[head].head.owner = fan;
    }
    for (uint32_t head = 1, length; head < ground->jumps.count; head += length) {
        length = 1u + jumps[head].head.count;
        if (jumps[head].head.is_dead) continue;
        uint32_t fan = jumps[head].head.owner;
        jumps[head].head.owner = fans[fan];
        fans[fan] = kept;
        memmove(&jumps[kept], &jumps[head], length * sizeof *jumps);
        kept += length;
    }
    ground->jumps.count = kept;
    ground->dead_jumps = 0;
}

void gsys_paths_forget_jumps(paths_ground *ground, paths_box cells) {
    if (ground->jumps.count == 0) return;
    paths_box tiles = gsys_paths_tiles_under(paths_box_grown(cells, PATHS_JUMP + 1, PATHS_JUMP + 1));
    tiles = paths_box_cut(tiles, ground->tiled);
    for (int64_t y = tiles.y0; y <= tiles.y1; y++) {
        for (int64_t x = tiles.x0; x <= tiles.x1; x++) {
            paths_tile *tile = paths_find_tile(ground, x, y);
            if (tile) forget_in_tile(ground, tile, cells);
        }
    }
    // Waiting until half of all that it walks is dead keeps its cost in proportion to the edits.
    if (ground->dead_jumps > (ground->jumps.count + (uint64_t)ground->fans.count) / 2) compact(ground);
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
                uint32_t node = gsys_paths_corner_node(access, spot, direction);
                if (node == GSYS_NONE) return;
                if (!access->ground->fans.data[paths_fan_of(node)])
                    gsys_paths_cache_fan(access, landings, spot, node);
            }
        }
    }
}
