// The land, which never changes, so it is painted into tiles as they come into view. Each pixel's colour
// comes from a few fields that are made from the grid's cells and smoothed between them, and from noise.
#include "play.h"

#include <stdlib.h>
#include <string.h>

enum {
    TILE_EDGE = 128,
    TILES_ACROSS = MAX_WINDOW_EDGE / TILE_EDGE + 1, // a tile's slot is its place, modulo this
    BORDER = 6,                                     // cells round a tile that have a say in it
    PATCH_EDGE = TILE_EDGE / MIN_ZOOM + 2 * BORDER + 2
};

typedef struct tile {
    int x, y, zoom;
    colour *pixels;
} tile;

enum {
    WATER,
    DEPTH,
    HIGH, // plateaus and rock
    ROCK,
    FACE, // how much the edge of high ground turns to the sun
    SHADE,
    LEVEL,
    SLOPE,
    FIELD_COUNT
};

typedef struct patch {
    gsys_grid_cell corner;
    int edge;
    uint8_t ground[PATCH_EDGE][PATCH_EDGE];
    float fields[PATCH_EDGE][PATCH_EDGE][FIELD_COUNT];
} patch;

static void read_cell(const game *g, int32_t x, int32_t y, int64_t *ground, int64_t *level) {
    MUST(gsys_grid_get(g->grid, g->ground_layer, x, y, ground));
    MUST(gsys_grid_get(g->grid, GSYS_GRID_TERRAIN, x, y, level));
    if (*ground == GROUND_ROCK || *ground == GROUND_TREE) *level -= WALL_HEIGHT;
}

static bool is_plateau(int64_t level) {
    return level >= 2 * CLIFF_HEIGHT;
}

// A cell at a glance, for the small map.
colour land_colour(const game *g, int32_t x, int32_t y) {
    static const colour grounds[] = {0x7FA055, 0xB0ABA2, 0x36663F, 0x3A7CA8};
    int64_t ground, level;
    read_cell(g, x, y, &ground, &level);
    return ground == GROUND_OPEN && is_plateau(level) ? 0xB9AE7C : grounds[ground];
}

typedef float plane[PATCH_EDGE][PATCH_EDGE];

static float average(plane values, int x, int y, int reach) {
    float sum = 0, total = 0;
    for (int dy = -reach; dy <= reach; dy++) {
        for (int dx = -reach; dx <= reach; dx++) {
            float weight = (float)((reach + 1 - abs(dx)) * (reach + 1 - abs(dy)));
            sum += weight * values[y + dy][x + dx];
            total += weight;
        }
    }
    return sum / total;
}

static void survey(const session *s, patch *p) {
    static plane water, plateau, rock, wood, level, high;
    for (int y = 0; y < p->edge; y++) {
        for (int x = 0; x < p->edge; x++) {
            int64_t ground, height;
            read_cell(&s->game, (int32_t)clamp((float)(p->corner.x + x), 0, (float)s->width - 1),
                      (int32_t)clamp((float)(p->corner.y + y), 0, (float)s->height - 1), &ground, &height);
            p->ground[y][x] = (uint8_t)ground;
            water[y][x] = (float)(ground == GROUND_WATER);
            rock[y][x] = (float)(ground == GROUND_ROCK);
            wood[y][x] = (float)(ground == GROUND_TREE);
            plateau[y][x] = is_plateau(height);
            level[y][x] = s->game.scenario->map.tiles ? 42 : (float)height - CLIFF_HEIGHT * plateau[y][x];
        }
    }
    for (int y = 1; y < p->edge - 1; y++) {
        for (int x = 1; x < p->edge - 1; x++) high[y][x] = rock[y][x] + average(plateau, x, y, 1);
    }
    for (int y = 4; y < p->edge - 4; y++) {
        for (int x = 4; x < p->edge - 4; x++) {
            float *field = p->fields[y][x];
            field[WATER] = (water[y][x] + average(water, x, y, 1)) / 2;
            field[DEPTH] = average(water, x, y, 4);
            field[HIGH] = high[y][x];
            field[ROCK] = rock[y][x];
            field[FACE] = high[y + 1][x + 1] - high[y - 1][x - 1];
            field[SHADE] = high[y - 1][x - 1] + 0.7f * average(wood, x, y, 1);
            field[LEVEL] = average(level, x, y, 1);
            field[SLOPE] = average(level, x + 1, y + 1, 3) - average(level, x - 1, y - 1, 3);
        }
    }
}

// `sharp` is the change in a field over one pixel, where it changes fastest.
static colour shade(const float field[FIELD_COUNT], vec at, float sharp) {
    float broad = noise(at.x * 0.23f + at.y * 0.1f, at.y * 0.23f - at.x * 0.1f) - 0.5f;
    float fine = noise(at.x * 1.1f - at.y * 0.7f, at.y * 1.1f + at.x * 0.7f) - 0.5f;
    float level = field[LEVEL] + 12 * broad + 4 * fine;
    colour c = mix(mix(0x5C9150, 0x86A857, ramp(level, 18, 48)), 0xB3B96B, ramp(level, 48, 84));
    // A contour line at every eighth unit of height.
    float off_contour = fabsf(field[LEVEL] / 8 + 0.3f - floorf(field[LEVEL] / 8 + 0.8f)) * 8;
    c = mix(c, 0x3E6038, 0.17f * ramp(off_contour, (1 + fabsf(field[SLOPE])) * sharp, 0));
    c = mix(c, field[SLOPE] > 0 ? 0xF6EFB4 : 0x2B4E48, clamp(fabsf(field[SLOPE]) * 0.05f, 0, 0.34f));

    float wet = field[WATER] + 0.2f * fine;
    if (field[DEPTH] > 0.02f) {
        colour sea = mix(0x5FB3BE, 0x27618F, ramp(field[DEPTH] + 0.25f * broad, 0.4f, 1.05f));
        c = mix(c, 0xD9CB94, ramp(field[DEPTH] + field[WATER] + 0.15f * fine, 0.22f, 0.36f));
        c = mix(c, mix(sea, 0xE4F5F0, 0.7f * ramp(wet, 0.6f, 0.45f)), ramp(wet, 0.45f, 0.45f + sharp));
    }

    float high = field[HIGH] + 0.2f * fine * (1 - field[ROCK]), shadow = field[SHADE];
    colour low = mix(c, 0x17303A, 0.5f * ramp(shadow + 0.4f * field[HIGH], 0.15f, 0.9f));
    if (high < 0.4f) return low;
    float crag = noise(at.x * 2.7f + at.y, at.y * 2.7f - at.x) - 0.5f;
    colour face = mix(0x4A4547, 0xC2AD8C, ramp(field[FACE] + 0.6f * crag, -0.9f, 1.1f));
    face = mix(face, 0x2E2C33, 0.28f * ramp(high, 0.6f + sharp, 0.6f));
    colour top = mix(mix(c, 0xD2C68A, 0.45f), 0x17303A, 0.5f * ramp(shadow, 1.1f, 1.7f));
    top = mix(top, mix(0x8F8B88, 0xACA69C, 0.5f + broad + 0.3f * fine), ramp(field[ROCK], 0.2f, 0.5f));
    return mix(mix(low, face, ramp(high, 0.4f, 0.4f + sharp)), top, ramp(high, 0.8f, 0.8f + sharp));
}

// A quadratic B-spline: the weights of three cells in a row, the first of which it returns.
static int spline(float at, float weights[3]) {
    float t = at - floorf(at);
    weights[0] = (1 - t) * (1 - t) / 2;
    weights[2] = t * t / 2;
    weights[1] = 1 - weights[0] - weights[2];
    return (int)floorf(at) - 1;
}

static void paint_ground(const patch *p, tile *t) {
    float pixel = 1 / (float)t->zoom, row[PATCH_EDGE][FIELD_COUNT] = {{0}}, w[3];
    for (int y = 0; y < TILE_EDGE; y++) {
        vec at = {0, ((float)(t->y * TILE_EDGE + y) + 0.5f) * pixel};
        int top = spline(at.y, w) - p->corner.y;
        for (int x = 0; x < p->edge; x++) {
            for (int f = 0; f < FIELD_COUNT; f++) {
                row[x][f] = w[0] * p->fields[top][x][f] + w[1] * p->fields[top + 1][x][f] +
                            w[2] * p->fields[top + 2][x][f];
            }
        }
        for (int x = 0; x < TILE_EDGE; x++) {
            at.x = ((float)(t->x * TILE_EDGE + x) + 0.5f) * pixel;
            int left = spline(at.x, w) - p->corner.x;
            float field[FIELD_COUNT];
            for (int f = 0; f < FIELD_COUNT; f++) {
                field[f] = w[0] * row[left][f] + w[1] * row[left + 1][f] + w[2] * row[left + 2][f];
            }
            t->pixels[y * TILE_EDGE + x] = shade(field, at, 0.8f * pixel);
        }
    }
}

static void paint_tree(canvas *c, vec at, float cell, gsys_random *dice) {
    float radius = cell * (0.58f + 0.24f * gsys_random_float(dice));
    colour leaf = mix(0x2A5F3C, 0x55873C, gsys_random_float(dice));
    draw_glow(c, shifted(at, 0.4f * radius, 0.45f * radius), 1.5f * radius, fade(0x0C2022, 0.6f));
    for (int layer = 0; layer < 3; layer++, radius *= 0.7f) {
        colour tint = layer ? mix(leaf, 0xC4DC78, 0.2f * (float)layer - 0.14f) : mix(leaf, 0x10302C, 0.35f);
        float turn = TURN * gsys_random_float(dice);
        draw_disc(c, at, 0.7f * radius, tint);
        for (int lobe = 0; lobe < 6; lobe++) {
            draw_disc(c, plus(at, heading(turn + TURN * (float)lobe / 6), 0.56f * radius), 0.45f * radius,
                      tint);
        }
        at = shifted(at, -0.16f * radius, -0.18f * radius);
    }
}

static void paint_tuft(canvas *c, vec at, float cell, gsys_random *dice) {
    uint32_t kind = gsys_random_below(dice, 60);
    for (int blade = -1; blade <= 1 && kind < 8; blade++) {
        vec foot = shifted(at, 0.07f * cell * (float)blade, 0);
        vec tip = shifted(foot, 0.07f * cell * (float)blade, (blade ? -0.14f : -0.2f) * cell);
        draw_line(c, foot, tip, 0.045f * cell, fade(kind < 6 ? 0x2F5A30 : 0xE5EDA8, 0.4f));
    }
    if (kind != 8) return;
    draw_disc(c, shifted(at, 0.04f * cell, 0.05f * cell), 0.13f * cell, fade(0x17303A, 0.4f));
    draw_disc(c, at, 0.11f * cell, 0xB0AE9C);
}

static void paint_plants(const patch *p, tile *t) {
    canvas c = {t->pixels, TILE_EDGE, TILE_EDGE, NULL};
    float cell = (float)t->zoom;
    for (int trees = 0; trees < 2; trees++) {
        for (int y = 4; y < p->edge - 4; y++) {
            for (int x = 4; x < p->edge - 4; x++) {
                if (p->ground[y][x] != (trees ? GROUND_TREE : GROUND_OPEN)) continue;
                gsys_grid_cell place = {p->corner.x + x, p->corner.y + y};
                gsys_random dice;
                gsys_random_seed(&dice, gsys_hash_bytes(&place, sizeof place, 0), 0);
                vec at = plus(centre_of(place), heading(TURN * gsys_random_float(&dice)), 0.22f);
                at = plus((vec){(float)(-t->x * TILE_EDGE), (float)(-t->y * TILE_EDGE)}, at, cell);
                (trees ? paint_tree : paint_tuft)(&c, at, cell, &dice);
            }
        }
    }
}

static const tile *tile_at(app *a, int x, int y) {
    if (!a->tiles) a->tiles = must_allocate(TILES_ACROSS * TILES_ACROSS, sizeof *a->tiles);
    tile *t = &a->tiles[y % TILES_ACROSS * TILES_ACROSS + x % TILES_ACROSS];
    if (t->x == x && t->y == y && t->zoom == a->zoom) return t;
    *t = (tile){x, y, a->zoom, t->pixels ? t->pixels : must_allocate(TILE_EDGE * TILE_EDGE, sizeof(colour))};
    static patch p;
    p.corner = (gsys_grid_cell){x * TILE_EDGE / a->zoom - BORDER, y * TILE_EDGE / a->zoom - BORDER};
    p.edge = TILE_EDGE / a->zoom + 2 * BORDER + 2;
    survey(a->session, &p);
    paint_ground(&p, t);
    paint_plants(&p, t);
    return t;
}

void land_draw(app *a) {
    canvas *c = &a->canvas;
    vec origin = to_screen(a, (vec){0, 0});
    int width = a->session->width * a->zoom, height = a->session->height * a->zoom;
    for (int y = 0; y < c->height; y++) {
        colour *row = c->pixels + y * c->width;
        for (int x = 0, count; x < c->width; x += count) {
            int u = x - (int)origin.x, v = y - (int)origin.y;
            count = 1;
            row[x] = NIGHT;
            if (u < 0 || v < 0 || u >= width || v >= height) continue;
            count = (int)fmin(TILE_EDGE - u % TILE_EDGE, fmin(c->width - x, width - u));
            const colour *pixels = tile_at(a, u / TILE_EDGE, v / TILE_EDGE)->pixels;
            memcpy(row + x, pixels + v % TILE_EDGE * TILE_EDGE + u % TILE_EDGE, (size_t)count * sizeof *row);
        }
    }
}

void land_forget(app *a) {
    for (int i = 0; a->tiles && i < TILES_ACROSS * TILES_ACROSS; i++) free(a->tiles[i].pixels);
    free(a->tiles);
    free(a->map.pixels);
    a->tiles = NULL;
    a->map.pixels = NULL;
}
