// The battlefield as a grid, read from a Moving AI map or generated from noise, and searches for the nearest
// cell that is free or can take a building.
#include "game.h"

#include <stdio.h>
#include <stdlib.h>

enum {
    GENERATED_WIDTH = 128,
    GENERATED_HEIGHT = 128,
    SITE_SEARCH_RADIUS = 24,

    // Thresholds on the noise.
    WATER_LEVEL = 220,
    PLATEAU_LEVEL = 760,
    WOOD_LEVEL = 2150
};

// ---- Generating a map ----

// A smoothstep that falls from scale^3, at a distance of 0, to 0 at a distance of `scale`.
static int64_t falloff(int32_t distance, int32_t scale) {
    int64_t t = scale - abs(distance);
    return t * t * (3 * scale - 2 * t);
}

// Value noise from 0 to 999, on a lattice of points `scale` cells apart. It uses only integers, so that every
// machine generates the same map.
static int32_t noise(uint64_t seed, int32_t scale, int32_t x, int32_t y) {
    int64_t sum = 0;
    for (int32_t row = y / scale; row <= y / scale + 1; row++) {
        for (int32_t column = x / scale; column <= x / scale + 1; column++) {
            int32_t key[3] = {column, row, scale};
            int64_t value = (int64_t)(gsys_hash_bytes(key, sizeof key, seed) % 1000);
            sum += value * falloff(x - column * scale, scale) * falloff(y - row * scale, scale);
        }
    }
    int64_t full_weight = falloff(0, scale) * falloff(0, scale);
    return (int32_t)(sum / full_weight);
}

// Rolling hills, with lakes in the hollows, cliffs round the tops, and woods.
static void generate_cell(uint64_t seed, int32_t x, int32_t y, uint8_t *ground, int16_t *height) {
    int32_t elevation = (4 * noise(seed, 26, x, y) + noise(seed, 7, x, y)) / 5;
    bool is_wooded = 2 * noise(seed, 11, x, y) + noise(seed, 2, x, y) > WOOD_LEVEL;
    *ground = is_wooded ? GROUND_TREE : GROUND_OPEN;
    if (elevation < WATER_LEVEL) {
        *ground = GROUND_WATER;
        elevation = WATER_LEVEL;
    }
    *height = (int16_t)(elevation / 10 + (elevation > PLATEAU_LEVEL ? CLIFF_HEIGHT : 0));
}

static uint8_t ground_of_tile(char tile) {
    if (tile_is_open(tile)) return GROUND_OPEN;
    if (tile == 'T') return GROUND_TREE;
    if (tile == 'W') return GROUND_WATER;
    return GROUND_ROCK;
}

static void *allocate_cells(gsys_grid_rect bounds, size_t cell_size) {
    return allocate_or_exit((size_t)(bounds.x1 + 1) * (size_t)(bounds.y1 + 1), cell_size);
}

// ---- Finding the mainland: the largest connected area of walkable cells ----

enum {
    BLOCKED,
    UNVISITED,
    VISITED,
    MAINLAND
};

typedef struct label_map {
    uint8_t *labels; // row by row
    uint32_t width, cell_count;
    uint32_t *queue; // after a flood fill, the cells that it reached
} label_map;

// Gives a new label to the connected cells that share the label of `start`, and returns how many there are.
static uint32_t flood_fill(const label_map *map, uint32_t start, uint8_t new_label) {
    uint8_t old_label = map->labels[start];
    uint32_t count = 0;
    map->labels[start] = new_label;
    map->queue[count++] = start;
    for (uint32_t next = 0; next < count; next++) {
        uint32_t cell = map->queue[next], x = cell % map->width;
        uint32_t neighbours[] = {
            x > 0 ? cell - 1 : GSYS_NONE,
            x + 1 < map->width ? cell + 1 : GSYS_NONE,
            cell >= map->width ? cell - map->width : GSYS_NONE,
            cell + map->width < map->cell_count ? cell + map->width : GSYS_NONE,
        };
        for (uint32_t i = 0; i < COUNT_OF(neighbours); i++) {
            if (neighbours[i] == GSYS_NONE || map->labels[neighbours[i]] != old_label) continue;
            map->labels[neighbours[i]] = new_label;
            map->queue[count++] = neighbours[i];
        }
    }
    return count;
}

static gsys_grid_rect bounds_of_fill(const label_map *map, uint32_t count) {
    gsys_grid_rect bounds = {.x0 = INT32_MAX, .y0 = INT32_MAX, .x1 = 0, .y1 = 0};
    for (uint32_t i = 0; i < count; i++) {
        int32_t x = (int32_t)(map->queue[i] % map->width), y = (int32_t)(map->queue[i] / map->width);
        if (x < bounds.x0) bounds.x0 = x;
        if (y < bounds.y0) bounds.y0 = y;
        if (x > bounds.x1) bounds.x1 = x;
        if (y > bounds.y1) bounds.y1 = y;
    }
    return bounds;
}

// Returns false if no cell is walkable.
static bool find_mainland(skirmish_game *game, gsys_grid_rect bounds, const uint8_t *ground) {
    uint32_t width = (uint32_t)bounds.x1 + 1, height = (uint32_t)bounds.y1 + 1;
    label_map map = {
        .labels = allocate_cells(bounds, sizeof *map.labels),
        .width = width,
        .cell_count = width * height,
        .queue = allocate_cells(bounds, sizeof *map.queue),
    };
    uint16_t *steepness = allocate_cells(bounds, sizeof *steepness);
    CHECK(gsys_grid_copy_out(game->grid, GSYS_GRID_STEEPNESS, &bounds, steepness, 0));
    for (uint32_t cell = 0; cell < map.cell_count; cell++) {
        bool is_walkable = ground[cell] == GROUND_OPEN && steepness[cell] <= MAX_STEEPNESS;
        map.labels[cell] = is_walkable ? UNVISITED : BLOCKED;
    }
    free(steepness);

    uint32_t largest_size = 0, largest_start = 0;
    for (uint32_t cell = 0; cell < map.cell_count; cell++) {
        if (map.labels[cell] != UNVISITED) continue;
        uint32_t size = flood_fill(&map, cell, VISITED);
        if (size <= largest_size) continue;
        largest_size = size;
        largest_start = cell;
    }
    if (largest_size > 0) flood_fill(&map, largest_start, MAINLAND);
    game->mainland = map.labels;
    game->mainland_bounds = bounds_of_fill(&map, largest_size);
    free(map.queue);
    return largest_size > 0;
}

// ---- Searching for the nearest suitable cell ----

static bool is_land(const skirmish_game *game, int32_t x, int32_t y) {
    const gsys_grid_rect *bounds = &game->mainland_bounds;
    if (x < bounds->x0 || x > bounds->x1 || y < bounds->y0 || y > bounds->y1) return false;
    int32_t width = game->scenario->map.tiles ? game->scenario->map.width : GENERATED_WIDTH;
    return game->mainland[y * width + x] == MAINLAND;
}

static bool is_free(const skirmish_game *game, int32_t x, int32_t y) {
    return is_land(game, x, y) && !gsys_grid_obstacle_at(game->grid, x, y);
}

// Whether a building, which is 3 cells square, can be centred here. It needs free cells all round it, so that
// it cannot cut the mainland in two.
bool terrain_is_site(const skirmish_game *game, gsys_grid_cell centre) {
    for (int32_t y = centre.y - 2; y <= centre.y + 2; y++) {
        for (int32_t x = centre.x - 2; x <= centre.x + 2; x++) {
            if (!is_free(game, x, y)) return false;
        }
    }
    for (uint32_t id = 0; id < game->state.unit_count; id++) {
        const unit_data *unit = &game->state.units[id];
        if (unit->status == UNIT_ALIVE && is_within(unit->cell, centre, 2)) return false;
    }
    return true;
}

// These three are filters, which a search for the nearest cell calls to test each cell.
static uint32_t accept_land(void *game, uint64_t id, int32_t x, int32_t y) {
    (void)id;
    return is_land(game, x, y);
}

static uint32_t accept_free(void *game, uint64_t id, int32_t x, int32_t y) {
    (void)id;
    return is_free(game, x, y);
}

static uint32_t accept_site(void *game, uint64_t id, int32_t x, int32_t y) {
    (void)id;
    return terrain_is_site(game, (gsys_grid_cell){.x = x, .y = y});
}

// If no cell passes the filter, this returns false and sets `found` to `around`.
static bool find_nearest(skirmish_game *game, gsys_grid_cell around, uint32_t filter, uint32_t radius,
                         gsys_grid_cell *found) {
    gsys_paths_query query = {
        .size = sizeof query, .kind = GSYS_PATHS_NEAREST, .from = around, .radius = radius, .filter = filter};
    gsys_paths_answer answer;
    CHECK(gsys_paths_search(game->paths, &query, &answer));
    *found = answer.status == GSYS_PATHS_FOUND ? answer.cells[0] : around;
    return answer.status == GSYS_PATHS_FOUND;
}

gsys_grid_cell terrain_nearest_free(skirmish_game *game, gsys_grid_cell around) {
    find_nearest(game, around, game->free_ground_filter, TILE_MAP_MAX_EDGE, &around);
    return around;
}

// This ignores buildings, so that a mission's positions snap to the same cells when it is reloaded.
gsys_grid_cell terrain_nearest_land(skirmish_game *game, gsys_grid_cell around) {
    find_nearest(game, around, game->any_land_filter, TILE_MAP_MAX_EDGE, &around);
    return around;
}

bool terrain_find_site(skirmish_game *game, gsys_grid_cell around, gsys_grid_cell *site) {
    return find_nearest(game, around, game->building_site_filter, SITE_SEARCH_RADIUS, site);
}

// Rubble covers craters, and craters cover tracks.
void terrain_mark(skirmish_game *game, gsys_grid_cell cell, uint32_t mark) {
    int64_t old_mark;
    bool is_on_map = gsys_grid_get(game->grid, game->marks_layer, cell.x, cell.y, &old_mark) == GSYS_OK;
    if (!is_on_map || old_mark >= mark) return;
    CHECK(gsys_grid_set(game->grid, game->marks_layer, cell.x, cell.y, mark));
}

// ---- Setting up ----

static void create_paths(skirmish_game *game) {
    gsys_paths_desc desc = {.size = sizeof desc, .host = &game->host, .grid = game->grid};
    CHECK(gsys_paths_create(&desc, &game->paths));
    gsys_paths_profile_desc on_foot = {.size = sizeof on_foot,
                                       .flags = GSYS_PATHS_LIMIT_SLOPE,
                                       .max_steepness = MAX_STEEPNESS,
                                       .layer = "ground"};
    CHECK(gsys_paths_define_profile(game->paths, "on foot", &on_foot, &game->on_foot_profile));
    CHECK(gsys_paths_define_filter(game->paths, "free ground", accept_free, game, &game->free_ground_filter));
    CHECK(gsys_paths_define_filter(game->paths, "building site", accept_site, game,
                                   &game->building_site_filter));
    CHECK(gsys_paths_define_filter(game->paths, "any land", accept_land, game, &game->any_land_filter));
}

bool terrain_create(skirmish_game *game) {
    const tile_map *map = &game->scenario->map;
    int32_t width = map->tiles ? map->width : GENERATED_WIDTH;
    int32_t height = map->tiles ? map->height : GENERATED_HEIGHT;
    gsys_grid_rect bounds = {.x0 = 0, .y0 = 0, .x1 = width - 1, .y1 = height - 1};
    uint8_t *ground = allocate_cells(bounds, sizeof *ground);
    int16_t *heights = allocate_cells(bounds, sizeof *heights);
    for (int32_t cell = 0; cell < width * height; cell++) {
        if (map->tiles) {
            ground[cell] = ground_of_tile(map->tiles[cell]);
        } else {
            generate_cell(game->scenario->seed, cell % width, cell / width, &ground[cell], &heights[cell]);
        }
        if (ground[cell] == GROUND_ROCK || ground[cell] == GROUND_TREE) heights[cell] += WALL_HEIGHT;
    }
    gsys_grid_desc desc = {.size = sizeof desc, .host = &game->host, .bounds = &bounds};
    CHECK(gsys_grid_create(&desc, &game->grid));
    CHECK(gsys_grid_define_layer(game->grid, "ground", GSYS_GRID_U8, GROUND_OPEN, &game->ground_layer));
    CHECK(gsys_grid_define_layer(game->grid, "marks", GSYS_GRID_U8, MARK_NONE, &game->marks_layer));
    CHECK(gsys_grid_copy_in(game->grid, game->ground_layer, &bounds, ground, 0));
    CHECK(gsys_grid_copy_in(game->grid, GSYS_GRID_TERRAIN, &bounds, heights, 0));
    create_paths(game);

    bool has_mainland = find_mainland(game, bounds, ground);
    if (!has_mainland) fprintf(stderr, "%s: the map has no open ground\n", game->scenario->map_path);
    game->state.camera = (gsys_grid_cell){.x = bounds.x1 / 2, .y = bounds.y1 / 2};
    free(heights);
    free(ground);
    return has_mainland;
}
