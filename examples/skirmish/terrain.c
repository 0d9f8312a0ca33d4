// The battlefield as a grid: from a Moving AI map, or from noise. Then places on it.
#include "game.h"

#include <stdio.h>
#include <stdlib.h>

enum {
    GENERATED_WIDTH = 128,
    GENERATED_HEIGHT = 128,
    SITE_SEARCH = 24
};

// Smooth noise from 0 to 999, with bumps about `scale` cells across.
static int32_t noise(uint64_t seed, int32_t scale, int32_t x, int32_t y) {
    int64_t sum = 0, whole = (int64_t)scale * scale * scale;
    for (int32_t corner = 0; corner < 4; corner++) {
        int32_t at[3] = {x / scale + corner % 2, y / scale + corner / 2, scale};
        int64_t weight = 1;
        for (int axis = 0; axis < 2; axis++) {
            int64_t t = scale - abs((axis ? y : x) - at[axis] * scale);
            weight *= t * t * (3 * scale - 2 * t);
        }
        sum += weight * (int64_t)(gsys_hash_bytes(at, sizeof at, seed) % 1000);
    }
    return (int32_t)(sum / (whole * whole));
}

// Rolling hills, with lakes in the hollows, cliffs round the tops, and woods.
static void generate_cell(uint64_t seed, int32_t x, int32_t y, uint8_t *ground, int16_t *height) {
    int32_t land = (4 * noise(seed, 26, x, y) + noise(seed, 7, x, y)) / 5;
    bool wooded = 2 * noise(seed, 11, x, y) + noise(seed, 2, x, y) > 2150;
    *ground = land < 220 ? GROUND_WATER : wooded ? GROUND_TREE : GROUND_OPEN;
    *height = (int16_t)((land < 220 ? 220 : land) / 10 + (land > 760 ? CLIFF_HEIGHT : 0));
}

static uint8_t ground_of(char tile) {
    return tile_is_open(tile) ? GROUND_OPEN
           : tile == 'T'      ? GROUND_TREE
           : tile == 'W'      ? GROUND_WATER
                              : GROUND_ROCK;
}

static void *allocate_cells(gsys_grid_rect bounds, size_t cell_size) {
    return must_allocate((size_t)(bounds.x1 + 1) * (size_t)(bounds.y1 + 1), cell_size);
}

// ---- The mainland ----

enum {
    BLOCKED,
    UNVISITED,
    VISITED,
    MAINLAND
};

// Changes the stretch of cells that are joined to `start` to the mark `to`, and returns its size.
static uint32_t flood(uint8_t *cells, uint32_t width, uint32_t count, uint32_t *queue, uint32_t start,
                      uint8_t to) {
    uint8_t from = cells[start];
    uint32_t queued = 0;
    cells[queue[queued++] = start] = to;
    for (uint32_t i = 0; i < queued; i++) {
        uint32_t at = queue[i], x = at % width;
        uint32_t neighbours[] = {x > 0 ? at - 1 : count, x + 1 < width ? at + 1 : count, at - width,
                                 at + width};
        for (uint32_t n = 0; n < COUNT_OF(neighbours); n++) {
            if (neighbours[n] < count && cells[neighbours[n]] == from)
                cells[queue[queued++] = neighbours[n]] = to;
        }
    }
    return queued;
}

static bool find_mainland(game *g, gsys_grid_rect bounds, const uint8_t *ground) {
    uint32_t width = (uint32_t)bounds.x1 + 1, count = width * ((uint32_t)bounds.y1 + 1), largest = 0,
             start = 0;
    uint16_t *steepness = allocate_cells(bounds, sizeof *steepness);
    uint32_t *queue = allocate_cells(bounds, sizeof *queue);
    uint8_t *cells = g->mainland = allocate_cells(bounds, 1);
    MUST(gsys_grid_copy_out(g->grid, GSYS_GRID_STEEPNESS, &bounds, steepness, 0));
    for (uint32_t i = 0; i < count; i++) {
        cells[i] = ground[i] == GROUND_OPEN && steepness[i] <= MAX_SLOPE ? UNVISITED : BLOCKED;
    }
    for (uint32_t i = 0; i < count; i++) {
        uint32_t size = cells[i] == UNVISITED ? flood(cells, width, count, queue, i, VISITED) : 0;
        if (size > largest) largest = size, start = i;
    }
    if (largest) flood(cells, width, count, queue, start, MAINLAND);

    gsys_grid_rect *box = &g->mainland_bounds;
    *box = (gsys_grid_rect){bounds.x1, (int32_t)(start / width), 0, 0};
    for (uint32_t i = 0; i < largest; i++) {
        int32_t x = (int32_t)(queue[i] % width), y = (int32_t)(queue[i] / width);
        if (x < box->x0) box->x0 = x;
        if (x > box->x1) box->x1 = x;
        if (y > box->y1) box->y1 = y;
    }
    free(queue);
    free(steepness);
    return largest > 0;
}

// ---- Places ----

static bool is_land(const game *g, int32_t x, int32_t y) {
    const gsys_grid_rect *box = &g->mainland_bounds;
    if (x < box->x0 || x > box->x1 || y < box->y0 || y > box->y1) return false;
    int32_t width = g->scenario->map.tiles ? g->scenario->map.width : GENERATED_WIDTH;
    return g->mainland[y * width + x] == MAINLAND;
}

static bool is_free(const game *g, int32_t x, int32_t y) {
    return is_land(g, x, y) && !gsys_grid_obstacle_at(g->grid, x, y);
}

// A building is three cells square. With a free path all round it, it cannot cut the mainland in two.
bool terrain_is_site(const game *g, gsys_grid_cell centre) {
    for (int32_t i = 0; i < 25; i++) {
        if (!is_free(g, centre.x - 2 + i % 5, centre.y - 2 + i / 5)) return false;
    }
    for (uint32_t id = 0; id < g->state.unit_count; id++) {
        if (g->state.units[id].fate == IN_PLAY && within(g->state.units[id].cell, centre, 2)) return false;
    }
    return true;
}

static uint32_t accept_land(void *g, uint64_t id, int32_t x, int32_t y) {
    (void)id;
    return is_land(g, x, y);
}

static uint32_t accept_free(void *g, uint64_t id, int32_t x, int32_t y) {
    (void)id;
    return is_free(g, x, y);
}

static uint32_t accept_site(void *g, uint64_t id, int32_t x, int32_t y) {
    (void)id;
    return terrain_is_site(g, (gsys_grid_cell){x, y});
}

static bool find_nearest(game *g, gsys_grid_cell around, uint32_t filter, uint32_t radius,
                         gsys_grid_cell *found) {
    gsys_paths_query query = {
        .size = sizeof query, .kind = GSYS_PATHS_NEAREST, .from = around, .filter = filter};
    query.radius = radius;
    gsys_paths_answer answer;
    MUST(gsys_paths_search(g->paths, &query, &answer));
    *found = answer.status == GSYS_PATHS_FOUND ? answer.cells[0] : around;
    return answer.status == GSYS_PATHS_FOUND;
}

gsys_grid_cell terrain_nearest_free(game *g, gsys_grid_cell around) {
    find_nearest(g, around, g->free_ground, TILE_MAP_MAX_EDGE, &around);
    return around;
}

// Buildings do not count, so a mission's places are the same whenever it is read.
gsys_grid_cell terrain_nearest_land(game *g, gsys_grid_cell around) {
    find_nearest(g, around, g->any_land, TILE_MAP_MAX_EDGE, &around);
    return around;
}

bool terrain_find_site(game *g, gsys_grid_cell around, gsys_grid_cell *site) {
    return find_nearest(g, around, g->building_site, SITE_SEARCH, site);
}

// Rubble covers craters, and craters cover tracks.
void terrain_mark(game *g, gsys_grid_cell cell, uint32_t mark) {
    int64_t old;
    if (gsys_grid_get(g->grid, g->marks_layer, cell.x, cell.y, &old) != GSYS_OK || old >= mark) return;
    MUST(gsys_grid_set(g->grid, g->marks_layer, cell.x, cell.y, mark));
}

// ---- Setting up ----

static void create_paths(game *g) {
    gsys_paths_desc desc = {.size = sizeof desc, .host = &g->host, .grid = g->grid};
    MUST(gsys_paths_create(&desc, &g->paths));
    gsys_paths_profile_desc on_foot = {.size = sizeof on_foot,
                                       .layer = "ground",
                                       .flags = GSYS_PATHS_LIMIT_SLOPE,
                                       .max_steepness = MAX_SLOPE};
    MUST(gsys_paths_define_profile(g->paths, "on foot", &on_foot, &g->on_foot));
    MUST(gsys_paths_define_filter(g->paths, "free ground", accept_free, g, &g->free_ground));
    MUST(gsys_paths_define_filter(g->paths, "building site", accept_site, g, &g->building_site));
    MUST(gsys_paths_define_filter(g->paths, "any land", accept_land, g, &g->any_land));
}

bool terrain_create(game *g) {
    const tile_map *map = &g->scenario->map;
    gsys_grid_rect bounds = {0, 0, (map->tiles ? map->width : GENERATED_WIDTH) - 1,
                             (map->tiles ? map->height : GENERATED_HEIGHT) - 1};
    uint8_t *ground = allocate_cells(bounds, sizeof *ground);
    int16_t *heights = allocate_cells(bounds, sizeof *heights);
    for (int32_t y = 0, i = 0; y <= bounds.y1; y++) {
        for (int32_t x = 0; x <= bounds.x1; x++, i++) {
            if (map->tiles) ground[i] = ground_of(map->tiles[i]);
            if (!map->tiles) generate_cell(g->scenario->seed, x, y, &ground[i], &heights[i]);
            if (ground[i] == GROUND_ROCK || ground[i] == GROUND_TREE) heights[i] += WALL_HEIGHT;
        }
    }
    gsys_grid_desc desc = {.size = sizeof desc, .host = &g->host, .bounds = &bounds};
    MUST(gsys_grid_create(&desc, &g->grid));
    MUST(gsys_grid_define_layer(g->grid, "ground", GSYS_GRID_U8, GROUND_OPEN, &g->ground_layer));
    MUST(gsys_grid_define_layer(g->grid, "marks", GSYS_GRID_U8, MARK_NONE, &g->marks_layer));
    MUST(gsys_grid_copy_in(g->grid, g->ground_layer, &bounds, ground, 0));
    MUST(gsys_grid_copy_in(g->grid, GSYS_GRID_TERRAIN, &bounds, heights, 0));
    create_paths(g);

    bool has_room = find_mainland(g, bounds, ground);
    if (!has_room) fprintf(stderr, "%s: the map has no open ground\n", g->scenario->map_path);
    g->state.camera = (gsys_grid_cell){bounds.x1 / 2, bounds.y1 / 2};
    free(heights);
    free(ground);
    return has_room;
}
