// Connectivity: whether a path can exist, told from the regions of tiles and not from their cells.
//
// With no corner cutting, eight ways join the same cells as four. A region is found by uniting the runs of
// open cells in a tile's rows. Two floods, one from each end, then spread over regions until they meet or one
// runs dry. Regions that a flood has joined share a label, which answers the next question at once until the
// ground changes.
#include "navigation.h"

enum {
    MAX_RUNS = PATHS_TILE * PATHS_TILE / 2
};

// ---- Regions of a tile ----

// The first cell of each run.
static uint64_t run_starts(uint64_t row) {
    return row & ~(row << 1);
}

// The number of the run that holds an open cell.
static uint32_t run_at(const paths_tile *tile, uint32_t x, uint32_t y) {
    uint64_t starts = run_starts(tile->rows[y] & PATHS_INSIDE);
    return tile->first_run[y] + gsys_count_bits(starts << (63 - x)) - 1;
}

static paths_region *region_at(const paths_tile *tile, uint32_t x, uint32_t y) {
    return &tile->regions.data[tile->run_regions.data[run_at(tile, x, y)]];
}

static uint16_t root_of(uint16_t *parents, uint32_t run) {
    while (parents[run] != run) run = parents[run] = parents[parents[run]];
    return (uint16_t)run;
}

// Gives each run a parent that is itself or an earlier run of its region. Returns how many runs there are.
static uint32_t unite_runs(paths_tile *tile, uint16_t *parents, uint32_t *region_count) {
    uint32_t count = 0, unions = 0;
    for (uint32_t y = 1; y <= PATHS_TILE; y++) {
        uint64_t row = tile->rows[y] & PATHS_INSIDE, above = y > 1 ? tile->rows[y - 1] : 0;
        tile->first_run[y] = (uint16_t)count;
        for (uint64_t starts = run_starts(row); starts; starts &= starts - 1, count++)
            parents[count] = (uint16_t)count;
        for (uint64_t touches = run_starts(row & above); touches; touches &= touches - 1) {
            uint32_t x = gsys_lowest_bit(touches);
            uint16_t a = root_of(parents, run_at(tile, x, y - 1)), b = root_of(parents, run_at(tile, x, y));
            parents[GSYS_MAX(a, b)] = GSYS_MIN(a, b);
            unions += a != b;
        }
    }
    *region_count = count - unions;
    return count;
}

static void find_links(paths_tile *tile) {
    uint8_t count = 0;
    for (uint32_t i = 0; i < 4; i++) {
        uint8_t side = paths_sides[i];
        const uint64_t *lines = paths_dy[side] ? tile->rows : tile->columns;
        uint32_t edge = side <= PATHS_WEST ? 1 : PATHS_TILE, rim = side <= PATHS_WEST ? 0 : 63;
        for (uint64_t gaps = run_starts(lines[edge] & lines[rim] & PATHS_INSIDE); gaps; gaps &= gaps - 1) {
            uint32_t along = gsys_lowest_bit(gaps), beyond = 63 - edge;
            paths_region *region =
                paths_dy[side] ? region_at(tile, along, edge) : region_at(tile, edge, along);
            tile->links[++count] =
                (paths_link){side, (uint8_t)(paths_dy[side] ? along : beyond),
                             (uint8_t)(paths_dy[side] ? beyond : along), region->first_link};
            region->first_link = count;
        }
    }
}

static void find_unloaded_borders(paths_tile *tile) {
    const uint64_t *unloaded = tile->unloaded;
    for (uint32_t y = 1; y <= PATHS_TILE; y++) {
        uint64_t beside = unloaded[y - 1] | unloaded[y + 1] | unloaded[y] << 1 | unloaded[y] >> 1;
        for (uint64_t starts = run_starts(beside & tile->rows[y] & PATHS_INSIDE); starts;
             starts &= starts - 1) {
            region_at(tile, gsys_lowest_bit(starts), y)->by_unloaded = true;
        }
    }
}

bool gsys_paths_find_regions(paths_access *access, paths_tile *tile) {
    if (tile->has_regions) return true;
    if (!paths_may_change(access)) return false;
    uint16_t parents[MAX_RUNS];
    uint32_t region_count, run_count = unite_runs(tile, parents, &region_count);
    tile->run_regions.count = tile->regions.count = 0;
    if (!paths_room(access, &tile->run_regions, run_count) ||
        !paths_room(access, &tile->regions, region_count)) {
        return false;
    }
    gsys_paths_weigh_tile(access->ground, tile);
    for (uint32_t run = 0; run < run_count; run++) {
        bool is_root = parents[run] == run;
        uint16_t region = is_root ? (uint16_t)tile->regions.count : tile->run_regions.data[parents[run]];
        gsys_array_push(&tile->run_regions, region);
        if (is_root) gsys_array_push(&tile->regions, (paths_region){0});
    }
    find_links(tile);
    find_unloaded_borders(tile);
    return tile->has_regions = true;
}

paths_region *gsys_paths_region(paths_access *access, paths_spot spot) {
    if (!spot.tile || !gsys_paths_find_regions(access, spot.tile)) return NULL;
    return region_at(spot.tile, (uint32_t)spot.x, (uint32_t)spot.y);
}

// ---- Floods ----

// One of the two floods. It takes the steps that lead towards the other end first, so on open ground it runs
// straight there.
typedef struct flood {
    gsys_u32s *closer, *further; // visits to spread from
    int32_t aim_x, aim_y;        // a tile
    bool escapes;                // it would go on beyond the window
    bool by_unloaded;
} flood;

typedef struct judgement {
    paths_access *access;
    const gsys_paths_query *query;
    paths_box window, tiles;
    bool trusts_labels;
    flood floods[2]; // from the start, whose seed is visit 0, and from the goals
    bool has_met;
    uint32_t met_seed; // the goal that the start is connected to
    uint64_t label;    // the oldest that the start is known to have, or 0
} judgement;

static bool has_label(const judgement *judge, const paths_region *region) {
    return region->label >= judge->access->ground->first_label;
}

// NULL unless this judgement has been there.
static const paths_visit *visit_of(const paths_ground *ground, const paths_region *region) {
    bool visited =
        region->visit < ground->visits.count && ground->visits.data[region->visit].region == region;
    return visited ? &ground->visits.data[region->visit] : NULL;
}

static void enter(judgement *judge, paths_tile *tile, paths_region *region, uint32_t seed, bool is_closer) {
    paths_ground *ground = judge->access->ground;
    const paths_visit *earlier = visit_of(ground, region);
    if (earlier) {
        if ((earlier->seed == 0) == (seed == 0)) return;
        judge->has_met = true;
        judge->met_seed = GSYS_MAX(seed, earlier->seed);
        return;
    }
    flood *own = &judge->floods[seed != 0];
    gsys_u32s *frontier = is_closer ? own->closer : own->further;
    if (!paths_room(judge->access, &ground->visits, 1) || !paths_room(judge->access, frontier, 1)) return;
    region->visit = ground->visits.count;
    gsys_array_push(frontier, ground->visits.count);
    gsys_array_push(&ground->visits, (paths_visit){tile, region, seed});
    own->by_unloaded |= region->by_unloaded;
    if (!has_label(judge, region)) return;
    if (seed == 0 && (judge->label == 0 || region->label < judge->label)) judge->label = region->label;
    if (seed != 0 && judge->trusts_labels && region->label == judge->label) {
        judge->has_met = true;
        judge->met_seed = seed;
    }
}

static bool is_dry(const flood *own) {
    return own->closer->count == 0 && own->further->count == 0;
}

static void spread(judgement *judge, flood *own) {
    if (own->closer->count == 0) {
        gsys_u32s *emptied = own->closer;
        own->closer = own->further;
        own->further = emptied;
    }
    paths_visit from = judge->access->ground->visits.data[own->closer->data[--own->closer->count]];
    for (uint32_t at = from.region->first_link; at && !judge->has_met; at = from.tile->links[at].next) {
        paths_link link = from.tile->links[at];
        int32_t dx = paths_dx[link.side], dy = paths_dy[link.side];
        if (!paths_box_has(judge->tiles, from.tile->x + dx, from.tile->y + dy)) {
            own->escapes = true;
            continue;
        }
        paths_spot beyond = {paths_next_tile(judge->access, from.tile, link.side), link.x, link.y};
        paths_region *region = gsys_paths_region(judge->access, beyond);
        bool is_closer = dx * (own->aim_x - from.tile->x) + dy * (own->aim_y - from.tile->y) > 0;
        if (region) enter(judge, beyond.tile, region, from.seed, is_closer);
    }
}

static void seed_goals(void *context, paths_box stretch) {
    judgement *judge = context;
    paths_ground *ground = judge->access->ground;
    judge->floods[1].escapes |= !paths_box_covers(judge->window, stretch);
    stretch = paths_box_cut(stretch, judge->window);
    if (paths_box_is_empty(stretch)) return;
    paths_spot spot = {0};
    for (int64_t x = stretch.x0; x <= stretch.x1 && !judge->has_met; x++) {
        spot = gsys_paths_locate(judge->access, spot.tile, x, stretch.y0);
        if (spot.tile) judge->floods[1].by_unloaded |= paths_bit(spot.tile->unloaded, spot.x, spot.y);
        paths_region *region = paths_is_open(spot) ? gsys_paths_region(judge->access, spot) : NULL;
        if (!region) continue;
        const paths_visit *earlier = visit_of(ground, region);
        if ((earlier && earlier->seed != 0) || !gsys_paths_goal_sees(ground, judge->query, x, stretch.y0))
            continue;
        enter(judge, spot.tile, region, ground->visits.count, true);
    }
}

// Labels all that spread from one seed.
static void give_label(const paths_ground *ground, uint32_t seed, uint64_t label) {
    for (uint32_t i = 0; i < ground->visits.count; i++) {
        if (ground->visits.data[i].seed == seed) ground->visits.data[i].region->label = label;
    }
}

// Gives one label to all that is now known to be joined to the start. Keeping the oldest makes labels merge.
static void share_label(const judgement *judge) {
    paths_ground *ground = judge->access->ground;
    uint64_t label = judge->label ? judge->label : ground->next_label++;
    give_label(ground, 0, label);
    give_label(ground, judge->met_seed, label);
}

static bool has_cell_outside(const paths_visit *visit, paths_box window) {
    const paths_tile *tile = visit->tile;
    window = paths_box_moved(window, -paths_tile_start(tile->x), -paths_tile_start(tile->y));
    if (paths_box_covers(window, PATHS_WHOLE_TILE)) return false;
    for (uint32_t y = 1; y <= PATHS_TILE; y++) {
        uint64_t outside = tile->rows[y] & PATHS_INSIDE & ~paths_row_in(window, y);
        for (uint64_t starts = run_starts(outside); starts; starts &= starts - 1) {
            if (region_at(tile, gsys_lowest_bit(starts), y) == visit->region) return true;
        }
    }
    return false;
}

// Whether a flood has run dry within the window itself, and not only within its tiles.
static bool is_enclosed(judgement *judge, uint32_t side) {
    const paths_ground *ground = judge->access->ground;
    flood *own = &judge->floods[side];
    if (!is_dry(own)) return false;
    for (uint32_t i = 0; i < ground->visits.count && !own->escapes; i++) {
        const paths_visit *visit = &ground->visits.data[i];
        own->escapes = (visit->seed != 0) == side && has_cell_outside(visit, judge->window);
    }
    return !own->escapes;
}

// Why there is no path, once one side is enclosed. Which side that is must not matter.
static uint32_t cause_of(judgement *judge, uint32_t side) {
    if (!judge->floods[side].by_unloaded) return GSYS_PATHS_UNREACHABLE;
    bool has_open_goal = side == 0 || judge->access->ground->visits.count > 1;
    flood *other = &judge->floods[side ^ 1];
    while (has_open_goal && !other->escapes && !other->by_unloaded && judge->access->result == GSYS_OK) {
        if (is_dry(other))
            return is_enclosed(judge, side ^ 1) ? GSYS_PATHS_UNREACHABLE : GSYS_PATHS_NOT_LOADED;
        spread(judge, other);
    }
    return GSYS_PATHS_NOT_LOADED;
}

static uint32_t run_floods(judgement *judge) {
    for (uint32_t turn = 1; !judge->has_met && judge->access->result == GSYS_OK; turn ^= 1) {
        flood *own = &judge->floods[turn];
        if (!is_dry(own)) {
            spread(judge, own);
        } else if (is_enclosed(judge, turn)) {
            return cause_of(judge, turn);
        } else if (is_dry(&judge->floods[turn ^ 1]) && judge->floods[turn ^ 1].escapes) {
            return GSYS_PATHS_BOUNDED;
        }
    }
    if (judge->has_met) share_label(judge);
    return GSYS_PATHS_FOUND;
}

uint32_t gsys_paths_judge(paths_access *access, const gsys_paths_query *query, bool exact) {
    paths_ground *ground = access->ground;
    if (!paths_may_change(access)) return GSYS_PATHS_FOUND;
    paths_spot start = gsys_paths_locate(access, NULL, query->from.x, query->from.y);
    paths_region *region = paths_is_open(start) ? gsys_paths_region(access, start) : NULL;
    if (!region) {
        bool is_unloaded = start.tile && paths_bit(start.tile->unloaded, start.x, start.y);
        return is_unloaded ? GSYS_PATHS_NOT_LOADED : GSYS_PATHS_UNREACHABLE;
    }
    gsys_u32s *frontiers = ground->frontiers;
    judgement judge = {
        .access = access,
        .query = query,
        .window = gsys_paths_window(ground->grid, query, ground->profile.unit_size),
        .floods = {{.closer = &frontiers[0],
                    .further = &frontiers[1],
                    .aim_x = paths_tile_of(query->to.x),
                    .aim_y = paths_tile_of(query->to.y)},
                   {.closer = &frontiers[2],
                    .further = &frontiers[3],
                    .aim_x = start.tile->x,
                    .aim_y = start.tile->y}},
    };
    judge.tiles = gsys_paths_tiles_under(judge.window);
    // A label may stand for a way round that leaves the window, unless every tile is inside it.
    paths_box bounds = gsys_paths_tiles_under(paths_bounds_for(ground->grid, ground->profile.unit_size));
    judge.trusts_labels = !exact || paths_box_covers(judge.tiles, paths_box_cut(ground->tiled, bounds));
    ground->visits.count = 0;
    for (uint32_t i = 0; i < 4; i++) frontiers[i].count = 0;

    enter(&judge, start.tile, region, 0, true);
    if (access->result == GSYS_OK) gsys_paths_each_goal(ground, query, seed_goals, &judge);
    uint32_t verdict = run_floods(&judge);
    if (exact && verdict != GSYS_PATHS_FOUND) give_label(ground, 1, ground->next_label++);
    return verdict;
}
