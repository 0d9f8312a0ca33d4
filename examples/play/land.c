// Draws the terrain. It never changes, so it is painted into cached tiles as they come into
// view. To paint a tile, a few scalar fields are computed for the cells under it, interpolated
// to each pixel, and shaded with some noise.
#include "play.h"

#include <stdlib.h>
#include <string.h>

enum {
    TILE_EDGE = 128, // in pixels
    TILES_ACROSS =
        MAX_WINDOW_EDGE / TILE_EDGE + 1, // the cache is indexed by a tile's coordinates, modulo this
    PATCH_BORDER = 6,                    // cells this far outside a tile can affect it
    BLUR_MARGIN = 4,                     // the fields are not computed this near a patch's edge
    MAX_PATCH_EDGE = TILE_EDGE / MIN_ZOOM + 2 * PATCH_BORDER + 2
};

typedef struct land_tile {
    int x, y; // in tiles
    int zoom;
    colour *pixels;
} land_tile;

// ---- The fields ----

enum {
    WATER,       // 1 in water and 0 on land, slightly blurred
    DEPTH,       // the same, widely blurred
    HIGH_GROUND, // 1 on plateaus and rock
    ROCK,        // 1 on rock
    CLIFF_LIGHT, // positive where the edge of high ground faces the sun
    SHADOW,      // cast by high ground and woods
    ELEVATION,   // without the step of a cliff
    SLOPE,       // positive where the ground faces the sun
    FIELD_COUNT
};

// A patch is the square of cells under a tile, with a border.
typedef struct cell_patch {
    gsys_grid_cell corner;
    int edge;
    uint8_t ground[MAX_PATCH_EDGE][MAX_PATCH_EDGE];
    float fields[MAX_PATCH_EDGE][MAX_PATCH_EDGE][FIELD_COUNT];
} cell_patch;

// The height leaves out that of a rock or a tree.
static void read_cell(const skirmish_game *game, int32_t x, int32_t y, int64_t *ground, int64_t *height) {
    CHECK(gsys_grid_get(game->grid, game->ground_layer, x, y, ground));
    CHECK(gsys_grid_get(game->grid, GSYS_GRID_TERRAIN, x, y, height));
    if (*ground == GROUND_ROCK || *ground == GROUND_TREE) *height -= WALL_HEIGHT;
}

static bool is_plateau(int64_t height) {
    return height >= 2 * CLIFF_HEIGHT;
}

// One colour for a whole cell, for the minimap.
colour land_colour(const skirmish_game *game, int32_t x, int32_t y) {
    static const colour grounds[] = {[GROUND_OPEN] = 0x7FA055,
                                     [GROUND_ROCK] = 0xB0ABA2,
                                     [GROUND_TREE] = 0x36663F,
                                     [GROUND_WATER] = 0x3A7CA8};
    int64_t ground, height;
    read_cell(game, x, y, &ground, &height);
    return ground == GROUND_OPEN && is_plateau(height) ? 0xB9AE7C : grounds[ground];
}

typedef float cell_values[MAX_PATCH_EDGE][MAX_PATCH_EDGE];

// A tent filter.
static float blur(cell_values values, int x, int y, int radius) {
    float sum = 0, total_weight = 0;
    for (int dy = -radius; dy <= radius; dy++) {
        for (int dx = -radius; dx <= radius; dx++) {
            float weight = (float)((radius + 1 - abs(dx)) * (radius + 1 - abs(dy)));
            sum += weight * values[y + dy][x + dx];
            total_weight += weight;
        }
    }
    return sum / total_weight;
}

// The sun is in the north-west, which is the top left.
static void compute_fields(const game_session *session, cell_patch *patch) {
    static cell_values water, plateau, rock, wood, elevation, high;
    const float flat_elevation = 42; // for a map from a file, which has no heights
    bool is_flat = session->game.scenario->map.tiles != NULL;
    for (int y = 0; y < patch->edge; y++) {
        for (int x = 0; x < patch->edge; x++) {
            int32_t map_x = (int32_t)clamp((float)(patch->corner.x + x), 0, (float)session->width - 1);
            int32_t map_y = (int32_t)clamp((float)(patch->corner.y + y), 0, (float)session->height - 1);
            int64_t ground, height;
            read_cell(&session->game, map_x, map_y, &ground, &height);
            patch->ground[y][x] = (uint8_t)ground;
            water[y][x] = (float)(ground == GROUND_WATER);
            rock[y][x] = (float)(ground == GROUND_ROCK);
            wood[y][x] = (float)(ground == GROUND_TREE);
            plateau[y][x] = is_plateau(height);
            elevation[y][x] = is_flat ? flat_elevation : (float)height - CLIFF_HEIGHT * plateau[y][x];
        }
    }
    for (int y = 1; y < patch->edge - 1; y++) {
        for (int x = 1; x < patch->edge - 1; x++) high[y][x] = rock[y][x] + blur(plateau, x, y, 1);
    }
    for (int y = BLUR_MARGIN; y < patch->edge - BLUR_MARGIN; y++) {
        for (int x = BLUR_MARGIN; x < patch->edge - BLUR_MARGIN; x++) {
            float *fields = patch->fields[y][x];
            fields[WATER] = (water[y][x] + blur(water, x, y, 1)) / 2;
            fields[DEPTH] = blur(water, x, y, 4);
            fields[HIGH_GROUND] = high[y][x];
            fields[ROCK] = rock[y][x];
            fields[CLIFF_LIGHT] = high[y + 1][x + 1] - high[y - 1][x - 1];
            fields[SHADOW] = high[y - 1][x - 1] + 0.7f * blur(wood, x, y, 1);
            fields[ELEVATION] = blur(elevation, x, y, 1);
            fields[SLOPE] = blur(elevation, x + 1, y + 1, 3) - blur(elevation, x - 1, y - 1, 3);
        }
    }
}

// ---- Shading a pixel ----

typedef struct land_sample {
    float fields[FIELD_COUNT];
    vec2 position;                  // in cells
    float coarse_noise, fine_noise; // each from -0.5 to 0.5
    float edge_width; // a ramp this wide in a field spans about a pixel, which antialiases an edge
} land_sample;

// Grass is paler higher up and on slopes that face the sun, and has a
// contour line at every 8 units of height.
static colour shade_grass(const land_sample *sample) {
    float elevation = sample->fields[ELEVATION], slope = sample->fields[SLOPE];
    float noisy_elevation = elevation + 12 * sample->coarse_noise + 4 * sample->fine_noise;
    colour grass = mix(0x5C9150, 0x86A857, ramp(noisy_elevation, 18, 48));
    grass = mix(grass, 0xB3B96B, ramp(noisy_elevation, 48, 84));
    float contour_distance = fabsf(elevation / 8 + 0.3f - floorf(elevation / 8 + 0.8f)) * 8;
    grass = mix(grass, 0x3E6038, 0.17f * ramp(contour_distance, (1 + fabsf(slope)) * sample->edge_width, 0));
    return mix(grass, slope > 0 ? 0xF6EFB4 : 0x2B4E48, clamp(fabsf(slope) * 0.05f, 0, 0.34f));
}

// Adds a beach, foam at the shore, and water that darkens with depth.
static colour shade_water(const land_sample *sample, colour land) {
    const colour sand = 0xD9CB94, foam = 0xE4F5F0, shallow = 0x5FB3BE, deep = 0x27618F;
    float depth = sample->fields[DEPTH];
    if (depth <= 0.02f) return land;
    float wetness = sample->fields[WATER] + 0.2f * sample->fine_noise;
    land = mix(land, sand, ramp(depth + sample->fields[WATER] + 0.15f * sample->fine_noise, 0.22f, 0.36f));
    colour water = mix(shallow, deep, ramp(depth + 0.25f * sample->coarse_noise, 0.4f, 1.05f));
    water = mix(water, foam, 0.7f * ramp(wetness, 0.6f, 0.45f));
    return mix(land, water, ramp(wetness, 0.45f, 0.45f + sample->edge_width));
}

// As HIGH_GROUND rises, the pixel is low ground in shadow, then the face of a cliff, and then its top.
static colour shade_cliffs(const land_sample *sample, colour land) {
    const colour shadow = 0x17303A;
    const float cliff_foot = 0.4f, cliff_top = 0.8f, edge_width = sample->edge_width;
    const float *fields = sample->fields;
    float high = fields[HIGH_GROUND] + 0.2f * sample->fine_noise * (1 - fields[ROCK]);
    colour low = mix(land, shadow, 0.5f * ramp(fields[SHADOW] + 0.4f * fields[HIGH_GROUND], 0.15f, 0.9f));
    if (high < cliff_foot) return low;

    float x = sample->position.x, y = sample->position.y;
    float roughness = noise(x * 2.7f + y, y * 2.7f - x) - 0.5f;
    colour face = mix(0x4A4547, 0xC2AD8C, ramp(fields[CLIFF_LIGHT] + 0.6f * roughness, -0.9f, 1.1f));
    face = mix(face, 0x2E2C33, 0.28f * ramp(high, 0.6f + edge_width, 0.6f));

    colour stone = mix(0x8F8B88, 0xACA69C, 0.5f + sample->coarse_noise + 0.3f * sample->fine_noise);
    colour top = mix(mix(land, 0xD2C68A, 0.45f), shadow, 0.5f * ramp(fields[SHADOW], 1.1f, 1.7f));
    top = mix(top, stone, ramp(fields[ROCK], 0.2f, 0.5f));

    colour result = mix(low, face, ramp(high, cliff_foot, cliff_foot + edge_width));
    return mix(result, top, ramp(high, cliff_top, cliff_top + edge_width));
}

// The noise is rotated, so that its lattice does not line up with the cells.
static colour shade(land_sample *sample) {
    float x = sample->position.x, y = sample->position.y;
    sample->coarse_noise = noise(x * 0.23f + y * 0.1f, y * 0.23f - x * 0.1f) - 0.5f;
    sample->fine_noise = noise(x * 1.1f - y * 0.7f, y * 1.1f + x * 0.7f) - 0.5f;
    return shade_cliffs(sample, shade_water(sample, shade_grass(sample)));
}

// ---- Painting a tile ----

// Gives the weights of a quadratic B-spline for three cells in a row, and
// returns the coordinate of the first.
static int spline_weights(float coordinate, float weights[3]) {
    float t = coordinate - floorf(coordinate);
    weights[0] = (1 - t) * (1 - t) / 2;
    weights[2] = t * t / 2;
    weights[1] = 1 - weights[0] - weights[2];
    return (int)floorf(coordinate) - 1;
}

static void interpolate_fields(float *out, const float weights[3], const float *a, const float *b,
                               const float *c) {
    for (int field = 0; field < FIELD_COUNT; field++) {
        out[field] = weights[0] * a[field] + weights[1] * b[field] + weights[2] * c[field];
    }
}

// The fields are interpolated down to each row of pixels, and then along it.
static void paint_ground(const cell_patch *patch, land_tile *tile) {
    float cells_per_pixel = 1 / (float)tile->zoom;
    float row[MAX_PATCH_EDGE][FIELD_COUNT] = {{0}}, weights[3];
    land_sample sample = {.edge_width = 0.8f * cells_per_pixel};
    for (int y = 0; y < TILE_EDGE; y++) {
        sample.position.y = ((float)(tile->y * TILE_EDGE + y) + 0.5f) * cells_per_pixel;
        int top = spline_weights(sample.position.y, weights) - patch->corner.y;
        for (int x = 0; x < patch->edge; x++) {
            interpolate_fields(row[x], weights, patch->fields[top][x], patch->fields[top + 1][x],
                               patch->fields[top + 2][x]);
        }
        for (int x = 0; x < TILE_EDGE; x++) {
            sample.position.x = ((float)(tile->x * TILE_EDGE + x) + 0.5f) * cells_per_pixel;
            int left = spline_weights(sample.position.x, weights) - patch->corner.x;
            interpolate_fields(sample.fields, weights, row[left], row[left + 1], row[left + 2]);
            tile->pixels[y * TILE_EDGE + x] = shade(&sample);
        }
    }
}

// `scale` is the number of pixels per cell.
typedef void paint_plant_fn(bitmap *canvas, vec2 centre, float scale, gsys_random *random);

// A shadow, and three layers of leaves, each smaller, paler and nearer to the sun.
static void paint_tree(bitmap *canvas, vec2 centre, float scale, gsys_random *random) {
    float radius = scale * (0.58f + 0.24f * gsys_random_float(random));
    colour leaf = mix(0x2A5F3C, 0x55873C, gsys_random_float(random));
    draw_glow(canvas, offset_by(centre, 0.4f * radius, 0.45f * radius), 1.5f * radius, fade(0x0C2022, 0.6f));
    for (int layer = 0; layer < 3; layer++) {
        colour tint = layer ? mix(leaf, 0xC4DC78, 0.2f * (float)layer - 0.14f) : mix(leaf, 0x10302C, 0.35f);
        float angle = FULL_TURN * gsys_random_float(random);
        draw_disc(canvas, centre, 0.7f * radius, tint);
        for (int lobe = 0; lobe < 6; lobe++) {
            vec2 direction = direction_of(angle + FULL_TURN * (float)lobe / 6);
            draw_disc(canvas, add_scaled(centre, direction, 0.56f * radius), 0.45f * radius, tint);
        }
        centre = offset_by(centre, -0.16f * radius, -0.18f * radius);
        radius *= 0.7f;
    }
}

// Of 60 open cells, 6 have a dark tuft of grass, 2 a pale tuft, and 1 a pebble.
static void paint_tuft(bitmap *canvas, vec2 centre, float scale, gsys_random *random) {
    uint32_t roll = gsys_random_below(random, 60);
    if (roll < 8) {
        for (int blade = -1; blade <= 1; blade++) {
            float lean = 0.07f * scale * (float)blade;
            vec2 foot = offset_by(centre, lean, 0);
            vec2 tip = offset_by(foot, lean, (blade ? -0.14f : -0.2f) * scale);
            draw_line(canvas, foot, tip, 0.045f * scale, fade(roll < 6 ? 0x2F5A30 : 0xE5EDA8, 0.4f));
        }
    } else if (roll == 8) {
        draw_disc(canvas, offset_by(centre, 0.04f * scale, 0.05f * scale), 0.13f * scale,
                  fade(0x17303A, 0.4f));
        draw_disc(canvas, centre, 0.11f * scale, 0xB0AE9C);
    }
}

// Each cell seeds its own random numbers, so a plant that crosses two tiles is the same in both.
static void paint_plants(const cell_patch *patch, land_tile *tile, uint8_t ground,
                         paint_plant_fn *paint_plant) {
    bitmap canvas = {.pixels = tile->pixels, .width = TILE_EDGE, .height = TILE_EDGE};
    vec2 map_origin = vec((float)(-tile->x * TILE_EDGE), (float)(-tile->y * TILE_EDGE));
    float scale = (float)tile->zoom;
    for (int y = BLUR_MARGIN; y < patch->edge - BLUR_MARGIN; y++) {
        for (int x = BLUR_MARGIN; x < patch->edge - BLUR_MARGIN; x++) {
            if (patch->ground[y][x] != ground) continue;
            gsys_grid_cell cell = {.x = patch->corner.x + x, .y = patch->corner.y + y};
            gsys_random random;
            gsys_random_seed(&random, gsys_hash_bytes(&cell, sizeof cell, 0), 0);
            vec2 position =
                add_scaled(centre_of(cell), direction_of(FULL_TURN * gsys_random_float(&random)), 0.22f);
            paint_plant(&canvas, add_scaled(map_origin, position, scale), scale, &random);
        }
    }
}

// ---- The cache ----

// Returns a tile at the current zoom, and paints it if it is not in the cache.
static const land_tile *get_tile(play_app *app, int x, int y) {
    if (!app->tiles) app->tiles = allocate_or_exit(TILES_ACROSS * TILES_ACROSS, sizeof *app->tiles);
    land_tile *tile = &app->tiles[(y % TILES_ACROSS) * TILES_ACROSS + x % TILES_ACROSS];
    if (tile->x == x && tile->y == y && tile->zoom == app->zoom) return tile;
    if (!tile->pixels) tile->pixels = allocate_or_exit(TILE_EDGE * TILE_EDGE, sizeof(colour));
    tile->x = x;
    tile->y = y;
    tile->zoom = app->zoom;

    static cell_patch patch;
    patch.corner.x = x * TILE_EDGE / app->zoom - PATCH_BORDER;
    patch.corner.y = y * TILE_EDGE / app->zoom - PATCH_BORDER;
    patch.edge = TILE_EDGE / app->zoom + 2 * PATCH_BORDER + 2;
    compute_fields(app->session, &patch);
    paint_ground(&patch, tile);
    paint_plants(&patch, tile, GROUND_OPEN, paint_tuft);
    paint_plants(&patch, tile, GROUND_TREE, paint_tree);
    return tile;
}

// Copies each row of the window from the tiles that it crosses.
void land_draw(play_app *app) {
    bitmap *canvas = &app->canvas;
    vec2 origin = to_screen(app, vec(0, 0));
    int map_width = app->session->width * app->zoom, map_height = app->session->height * app->zoom;
    for (int y = 0; y < canvas->height; y++) {
        colour *row = canvas->pixels + y * canvas->width;
        for (int x = 0; x < canvas->width;) {
            int map_x = x - (int)origin.x, map_y = y - (int)origin.y;
            if (map_x < 0 || map_y < 0 || map_x >= map_width || map_y >= map_height) {
                row[x++] = NIGHT;
                continue;
            }
            int tile_x = map_x % TILE_EDGE, tile_y = map_y % TILE_EDGE;
            int count = (int)fmin(TILE_EDGE - tile_x, fmin(canvas->width - x, map_width - map_x));
            const land_tile *tile = get_tile(app, map_x / TILE_EDGE, map_y / TILE_EDGE);
            memcpy(row + x, tile->pixels + tile_y * TILE_EDGE + tile_x, (size_t)count * sizeof *row);
            x += count;
        }
    }
}

// This also clears the minimap's picture of the land.
void land_clear_cache(play_app *app) {
    for (int i = 0; app->tiles && i < TILES_ACROSS * TILES_ACROSS; i++) free(app->tiles[i].pixels);
    free(app->tiles);
    free(app->minimap.pixels);
    app->tiles = NULL;
    app->minimap.pixels = NULL;
}
