// Draws the battlefield to a PNG file: the whole map on the left, and a
// close-up round the camera on the right.
#include "game.h"

#include <math.h>
#include <stdlib.h>

enum {
    PANEL_EDGE = 640, // in pixels
    PANEL_GAP = 8,
    PICTURE_WIDTH = 2 * PANEL_EDGE + PANEL_GAP,
    CLOSE_UP_CELLS = 40
};

typedef uint32_t colour; // 0xRRGGBB

enum {
    BLACK = 0x101216,
    WHITE = 0xF0F0EB
};

// One square panel of the picture.
typedef struct panel_view {
    uint8_t *pixels; // its top left pixel
    float x, y;      // the world position of that pixel
    float scale;     // pixels per cell
} panel_view;

static void blend(const panel_view *view, int x, int y, colour paint, float alpha) {
    if (x < 0 || x >= PANEL_EDGE || y < 0 || y >= PANEL_EDGE || alpha <= 0) return;
    uint8_t *pixel = view->pixels + 3 * (y * PICTURE_WIDTH + x);
    const uint8_t channels[3] = {(uint8_t)(paint >> 16), (uint8_t)(paint >> 8), (uint8_t)paint};
    for (int i = 0; i < 3; i++) {
        float blended = (float)pixel[i] + (float)(channels[i] - pixel[i]) * fminf(alpha, 1);
        pixel[i] = (uint8_t)fminf(blended + 0.5f, 255);
    }
}

// ---- Shapes: their centres are in cells, and their sizes in pixels ----

typedef struct disc_shape {
    float radius;
    float hole_radius; // if not 0, the disc is a ring
    float softness;    // the edge fades over this many pixels
} disc_shape;

static void draw_soft_disc(const panel_view *view, float x, float y, disc_shape disc, colour paint,
                           float alpha) {
    float centre_x = (x - view->x) * view->scale, centre_y = (y - view->y) * view->scale;
    int left = (int)fmaxf(centre_x - disc.radius - 1, 0),
        right = (int)fminf(centre_x + disc.radius + 2, PANEL_EDGE);
    int top = (int)fmaxf(centre_y - disc.radius - 1, 0),
        bottom = (int)fminf(centre_y + disc.radius + 2, PANEL_EDGE);
    for (int row = top; row < bottom; row++) {
        for (int column = left; column < right; column++) {
            float distance = hypotf((float)column + 0.5f - centre_x, (float)row + 0.5f - centre_y);
            float depth_inside = disc.radius - distance;
            if (disc.hole_radius > 0) depth_inside = fminf(depth_inside, distance - disc.hole_radius);
            blend(view, column, row, paint, alpha * fminf(depth_inside / disc.softness, 1));
        }
    }
}

static void draw_disc(const panel_view *view, float x, float y, float radius, colour paint) {
    draw_soft_disc(view, x, y, (disc_shape){.radius = radius, .softness = 1}, paint, 1);
}

static void draw_ring(const panel_view *view, float x, float y, float radius, colour paint) {
    draw_soft_disc(view, x, y, (disc_shape){.radius = radius, .hole_radius = radius - 3, .softness = 1},
                   paint, 0.9f);
}

static void draw_box(const panel_view *view, float x, float y, float width, float height, colour paint) {
    int left = (int)floorf((x - view->x) * view->scale - width / 2);
    int top = (int)floorf((y - view->y) * view->scale - height / 2);
    for (int row = 0; row < (int)ceilf(height); row++) {
        for (int column = 0; column < (int)ceilf(width); column++) {
            blend(view, left + column, top + row, paint, 1);
        }
    }
}

// ---- The battlefield ----

// Returns -1 outside the map.
static int64_t value_at(const skirmish_game *game, uint32_t layer, int32_t x, int32_t y) {
    int64_t value;
    return gsys_grid_get(game->grid, layer, x, y, &value) == GSYS_OK ? value : -1;
}

static void draw_ground_pixel(const skirmish_game *game, const panel_view *view, int column, int row) {
    static const colour grounds[] = {[GROUND_OPEN] = 0x849660,
                                     [GROUND_ROCK] = 0x3A383E,
                                     [GROUND_TREE] = 0x2C5C38,
                                     [GROUND_WATER] = 0x3E70A0};
    static const colour marks[] = {
        [MARK_TRACK] = 0xE2D096, [MARK_CRATER] = 0x3E3428, [MARK_RUBBLE] = 0x605854};
    const colour highland = 0xE2DEB4, cliff = 0x685848;
    int32_t x = (int32_t)floorf(view->x + (float)column / view->scale);
    int32_t y = (int32_t)floorf(view->y + (float)row / view->scale);
    int64_t ground = value_at(game, game->ground_layer, x, y);
    blend(view, column, row, ground < 0 ? BLACK : grounds[ground], 1);
    if (ground != GROUND_OPEN) return;

    // Higher ground is paler, cliffs are dark, and anything tall to the north-west casts a shadow.
    int64_t height = value_at(game, GSYS_GRID_TERRAIN, x, y);
    int64_t mark = value_at(game, game->marks_layer, x, y);
    bool is_cliff = value_at(game, GSYS_GRID_STEEPNESS, x, y) > MAX_STEEPNESS;
    bool is_shadowed = value_at(game, GSYS_GRID_HEIGHT, x - 1, y - 1) > height + MAX_STEEPNESS;
    blend(view, column, row, highland, (float)height / 260);
    if (is_cliff) blend(view, column, row, cliff, 0.9f);
    if (is_shadowed) blend(view, column, row, BLACK, 0.2f);
    if (mark > MARK_NONE) blend(view, column, row, marks[mark], 0.8f);
}

static void draw_unit(const panel_view *view, const unit_data *unit) {
    static const colour team_colours[TEAM_COUNT] = {
        [PLAYER] = 0x3C82FF, [ENEMY] = 0xEB3C32, [NEUTRAL] = 0xE6C850};
    const colour team = team_colours[unit->team], roof = 0x96908A, health = 0x78E66E;
    float x = (float)unit->cell.x + 0.5f, y = (float)unit->cell.y + 0.5f;
    float radius = fmaxf(0.55f * view->scale, 3.5f);
    if (unit->status == UNIT_DEAD && unit->type != BUILDING) draw_ring(view, x, y, radius, team);
    if (unit->status != UNIT_ALIVE) return;
    if (unit->type == BUILDING) {
        float side = fmaxf((unit->walls ? 3.0f : 1.0f) * view->scale, 6);
        draw_box(view, x, y, side, side, team);
        draw_box(view, x, y, side * 0.8f, side * 0.8f, roof);
        return;
    }
    draw_disc(view, x, y, radius + 1.5f, BLACK);
    draw_disc(view, x, y, radius, team);
    if (unit->type == MEDIC) { // a cross
        draw_box(view, x, y, radius, radius / 3, WHITE);
        draw_box(view, x, y, radius / 3, radius, WHITE);
    }
    if (unit_types[unit->type].step_ticks == 0) draw_disc(view, x, y, radius / 2, BLACK);
    if (view->scale < 8) return; // too small for a health bar
    draw_box(view, x, y - 0.9f, 2 * radius + 2, 5, BLACK);
    draw_box(view, x, y - 0.9f, 2 * radius * unit->health, 3, health);
}

static void draw_dropships(const skirmish_game *game, const panel_view *view) {
    const colour wings = 0x46546E, hull = 0x6E82A5;
    gsys_encounter_key keys[1024];
    uint32_t total;
    CHECK(gsys_encounter_list(game->encounter, "dropship", keys, COUNT_OF(keys), &total));
    for (uint32_t i = 0; i < total && i < COUNT_OF(keys); i++) {
        gsys_encounter_object_status ship = {.size = sizeof ship};
        gsys_value position;
        CHECK(gsys_encounter_object_info(game->encounter, keys[i], &ship));
        CHECK(gsys_encounter_find_value(game->encounter, keys[i], "at", &position));
        float x = (float)position.place[0], y = (float)position.place[1];
        float scale = fmaxf(view->scale, 2.5f);
        draw_ring(view, x, y, 4 * scale, WHITE);
        if (ship.state != SHIP_LANDED && ship.state != SHIP_LEAVING) continue;
        draw_box(view, x, y, 5 * scale, 1.2f * scale, wings);
        draw_box(view, x, y, 1.8f * scale, 4.4f * scale, hull);
    }
}

// The puffs are blended in the order that the sort gave. Each grows and fades with age.
static void draw_smoke(const skirmish_game *game, const panel_view *view) {
    for (uint32_t i = 0; i < game->state.puff_count; i++) {
        const smoke_puff *puff = &game->state.puffs[game->state.puff_order[i]];
        float position[3];
        smoke_position(game, puff, position);
        float age = (float)((uint32_t)game->state.now - puff->start_tick) / PUFF_TICKS;
        float radius = (float)puff->size / SUBCELLS * (1 + 3 * age) * view->scale;
        disc_shape disc = {.radius = radius, .softness = radius / 2};
        colour grey = 0x010101u * puff->shade;
        draw_soft_disc(view, position[0], position[1] - position[2], disc, grey,
                       0.55f * (1 - age) * (1 - age));
    }
}

// Draws a square of the world, `cells` across and centred on (x, y).
static void draw_panel(const skirmish_game *game, uint8_t *pixels, float x, float y, float cells) {
    panel_view view = {.pixels = pixels, .x = x - cells / 2, .y = y - cells / 2, .scale = PANEL_EDGE / cells};
    for (int row = 0; row < PANEL_EDGE; row++) {
        for (int column = 0; column < PANEL_EDGE; column++) draw_ground_pixel(game, &view, column, row);
    }
    draw_dropships(game, &view);
    for (uint32_t id = game->state.unit_count; id-- > 0;) draw_unit(&view, &game->state.units[id]);
    draw_smoke(game, &view);
}

bool picture_write(skirmish_game *game, const char *path) {
    gsys_grid_status grid = {.size = sizeof grid};
    CHECK(gsys_grid_info(game->grid, &grid));
    float width = (float)grid.bounds.x1 + 1, height = (float)grid.bounds.y1 + 1;
    gsys_grid_cell camera = game->state.camera;

    uint8_t *pixels = allocate_or_exit((size_t)PICTURE_WIDTH * PANEL_EDGE, 3);
    uint8_t *right_panel = pixels + 3 * (PANEL_EDGE + PANEL_GAP);
    draw_panel(game, pixels, width / 2, height / 2, fmaxf(width, height));
    draw_panel(game, right_panel, (float)camera.x, (float)camera.y, CLOSE_UP_CELLS);
    bool is_written = png_write(path, pixels, PICTURE_WIDTH, PANEL_EDGE);
    free(pixels);
    return is_written;
}
