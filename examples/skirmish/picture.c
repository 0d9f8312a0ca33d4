// The battlefield as a picture: the whole map on the left, and a close-up of the camera's place on the right.
#include "game.h"

#include <math.h>
#include <stdlib.h>

enum {
    PANEL = 640,
    GAP = 8,
    WIDTH = 2 * PANEL + GAP,
    CLOSE_UP_CELLS = 40
};

typedef struct colour {
    float red, green, blue;
} colour;

// One square panel of the picture.
typedef struct view {
    uint8_t *pixels; // its top left
    float x, y;      // the world position there
    float scale;     // pixels to a cell
} view;

static const colour black = {16, 18, 22}, white = {240, 240, 235};
static const colour team_colours[TEAM_COUNT] = {{60, 130, 255}, {235, 60, 50}, {230, 200, 80}};

static void blend(const view *v, int x, int y, colour c, float alpha) {
    if (x < 0 || x >= PANEL || y < 0 || y >= PANEL || alpha <= 0) return;
    uint8_t *pixel = v->pixels + 3 * (y * WIDTH + x);
    const float channels[3] = {c.red, c.green, c.blue};
    for (int i = 0; i < 3; i++) {
        pixel[i] =
            (uint8_t)fminf((float)pixel[i] + (channels[i] - (float)pixel[i]) * fminf(alpha, 1) + 0.5f, 255);
    }
}

// ---- Shapes: centres in cells, sizes in pixels ----

// A disc whose edge fades over `soft` pixels, or with a `hole` a ring.
static void disc(const view *v, float x, float y, float radius, float hole, float soft, colour c,
                 float alpha) {
    float cx = (x - v->x) * v->scale, cy = (y - v->y) * v->scale;
    for (int py = (int)fmaxf(cy - radius - 1, 0); py < (int)fminf(cy + radius + 2, PANEL); py++) {
        for (int px = (int)fmaxf(cx - radius - 1, 0); px < (int)fminf(cx + radius + 2, PANEL); px++) {
            float distance = hypotf((float)px + 0.5f - cx, (float)py + 0.5f - cy);
            float inside = fminf(radius - distance, hole > 0 ? distance - hole : soft) / soft;
            blend(v, px, py, c, alpha * fminf(inside, 1));
        }
    }
}

static void box(const view *v, float x, float y, float width, float height, colour c) {
    int left = (int)floorf((x - v->x) * v->scale - width / 2),
        top = (int)floorf((y - v->y) * v->scale - height / 2);
    for (int py = 0; py < (int)ceilf(height); py++) {
        for (int px = 0; px < (int)ceilf(width); px++) blend(v, left + px, top + py, c, 1);
    }
}

// ---- The scene ----

static int64_t value_at(const game *g, uint32_t layer, int32_t x, int32_t y) {
    int64_t value;
    return gsys_grid_get(g->grid, layer, x, y, &value) == GSYS_OK ? value : -1;
}

static void draw_ground(const game *g, const view *v) {
    static const colour grounds[] = {{132, 150, 96}, {58, 56, 62}, {44, 92, 56}, {62, 112, 160}};
    static const colour marks[] = {[MARK_TRACK] = {226, 208, 150}, {62, 52, 40}, {96, 88, 84}};
    for (int py = 0; py < PANEL; py++) {
        for (int px = 0; px < PANEL; px++) {
            int32_t x = (int32_t)floorf(v->x + (float)px / v->scale),
                    y = (int32_t)floorf(v->y + (float)py / v->scale);
            int64_t ground = value_at(g, g->ground_layer, x, y), mark = value_at(g, g->marks_layer, x, y);
            blend(v, px, py, ground < 0 ? black : grounds[ground], 1);
            if (ground != GROUND_OPEN) continue;
            // Higher ground is paler, cliffs are dark, and whatever stands to the north-west casts a shadow.
            int64_t height = value_at(g, GSYS_GRID_TERRAIN, x, y);
            blend(v, px, py, (colour){226, 222, 180}, (float)height / 260);
            if (value_at(g, GSYS_GRID_STEEPNESS, x, y) > MAX_SLOPE)
                blend(v, px, py, (colour){104, 88, 72}, 0.9f);
            if (value_at(g, GSYS_GRID_HEIGHT, x - 1, y - 1) > height + MAX_SLOPE)
                blend(v, px, py, black, 0.2f);
            if (mark > MARK_NONE) blend(v, px, py, marks[mark], 0.8f);
        }
    }
}

static void draw_unit(const view *v, const unit *u) {
    float x = (float)u->cell.x + 0.5f, y = (float)u->cell.y + 0.5f, radius = fmaxf(0.55f * v->scale, 3.5f);
    colour team = team_colours[u->team];
    if (u->fate == DEAD && u->type != BUILDING) disc(v, x, y, radius, radius - 3, 1, team, 0.9f);
    if (u->fate != IN_PLAY) return;
    if (u->type == BUILDING) {
        float side = fmaxf((u->walls ? 3.0f : 1.0f) * v->scale, 6);
        box(v, x, y, side, side, team);
        box(v, x, y, side * 0.8f, side * 0.8f, (colour){150, 144, 138});
        return;
    }
    disc(v, x, y, radius + 1.5f, 0, 1, black, 1);
    disc(v, x, y, radius, 0, 1, team, 1);
    if (u->type == MEDIC) box(v, x, y, radius, radius / 3, white), box(v, x, y, radius / 3, radius, white);
    if (unit_types[u->type].pace == 0) disc(v, x, y, radius / 2, 0, 1, black, 1);
    if (v->scale < 8) return;
    box(v, x, y - 0.9f, 2 * radius + 2, 5, black);
    box(v, x, y - 0.9f, 2 * radius * u->health, 3, (colour){120, 230, 110});
}

static void draw_dropships(const game *g, const view *v) {
    gsys_encounter_key keys[1024];
    uint32_t total;
    MUST(gsys_encounter_list(g->encounter, "dropship", keys, COUNT_OF(keys), &total));
    for (uint32_t i = 0; i < total && i < COUNT_OF(keys); i++) {
        gsys_encounter_object_status ship = {.size = sizeof ship};
        MUST(gsys_encounter_object_info(g->encounter, keys[i], &ship));
        gsys_value at;
        MUST(gsys_encounter_find_value(g->encounter, keys[i], "at", &at));
        float x = (float)at.place[0], y = (float)at.place[1];
        float cell = fmaxf(v->scale, 2.5f);
        disc(v, x, y, 4 * cell, 4 * cell - 3, 1, white, 0.9f);
        if (ship.state != SHIP_LANDED && ship.state != SHIP_LEAVING) continue;
        box(v, x, y, 5 * cell, 1.2f * cell, (colour){70, 84, 110});
        box(v, x, y, 1.8f * cell, 4.4f * cell, (colour){110, 130, 165});
    }
}

static void draw_smoke(const game *g, const view *v) {
    for (uint32_t i = 0; i < g->state.puff_count; i++) {
        const puff *p = &g->state.puffs[g->state.puff_order[i]];
        float at[3], age = (float)((uint32_t)g->state.now - p->born) / PUFF_LIFE;
        smoke_position(g, p, at);
        float radius = (float)p->size / 16 * (1 + 3 * age) * v->scale, shade = p->shade;
        disc(v, at[0], at[1] - at[2], radius, 0, radius / 2, (colour){shade, shade, shade},
             0.55f * (1 - age) * (1 - age));
    }
}

static void draw_view(const game *g, view v) {
    draw_ground(g, &v);
    draw_dropships(g, &v);
    for (uint32_t id = g->state.unit_count; id-- > 0;) draw_unit(&v, &g->state.units[id]);
    draw_smoke(g, &v);
}

static view view_of(uint8_t *pixels, float x, float y, float cells) {
    return (view){pixels, x - cells / 2, y - cells / 2, PANEL / cells};
}

bool picture_write(game *g, const char *path) {
    uint8_t *pixels = must_allocate((size_t)WIDTH * PANEL, 3);
    gsys_grid_status grid = {.size = sizeof grid};
    MUST(gsys_grid_info(g->grid, &grid));
    float width = (float)grid.bounds.x1 + 1, height = (float)grid.bounds.y1 + 1;
    draw_view(g, view_of(pixels, width / 2, height / 2, fmaxf(width, height)));
    draw_view(g, view_of(pixels + 3 * (PANEL + GAP), (float)g->state.camera.x, (float)g->state.camera.y,
                         CLOSE_UP_CELLS));
    bool written = png_write(path, pixels, WIDTH, PANEL);
    free(pixels);
    return written;
}
