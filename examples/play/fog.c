// The fog of war. Each tick, the fields of view of the player's units brighten cells, and the rest fade to a
// memory. Each frame, that light is blurred and stretched over the picture.
#include "play.h"

#include <stdlib.h>
#include <string.h>

enum {
    VIEW_EDGE = 2 * SIGHT_RANGE + 1,
    FADING = 22,     // in a tick
    BRIGHTENING = 70 // in a tick, for each unit that sees the cell
};

static bool on_map(const session *s, int32_t x, int32_t y) {
    return x >= 0 && y >= 0 && x < s->width && y < s->height;
}

static void include(gsys_grid_rect *rect, int32_t x, int32_t y) {
    if (x < rect->x0) rect->x0 = x;
    if (y < rect->y0) rect->y0 = y;
    if (x > rect->x1) rect->x1 = x;
    if (y > rect->y1) rect->y1 = y;
}

static void look_around(session *s, const unit *u) {
    uint8_t view[VIEW_EDGE][VIEW_EDGE];
    gsys_grid_point eye = unit_eye(&s->game, u);
    MUST(gsys_grid_field_of_view(s->game.grid, &eye, SIGHT_RANGE, EYE_HEIGHT, view[0], sizeof view));
    for (int32_t i = 0; i < VIEW_EDGE * VIEW_EDGE; i++) {
        int32_t x = eye.x - SIGHT_RANGE + i % VIEW_EDGE, y = eye.y - SIGHT_RANGE + i / VIEW_EDGE;
        if (view[i / VIEW_EDGE][i % VIEW_EDGE] != GSYS_GRID_VISIBLE) continue;
        uint8_t *light = &s->scene->light[y * s->width + x];
        *light = (uint8_t)clamp((float)(*light + BRIGHTENING), LIGHT_REMEMBERED, LIGHT_FULL);
        include(&s->scene->lit, x, y);
    }
}

void fog_update(session *s) {
    const game_state *state = &s->game.state;
    gsys_grid_rect was = s->scene->lit;
    s->scene->lit = (gsys_grid_rect){s->width, s->height, 0, 0};
    for (int32_t y = was.y0; y <= was.y1 && on_map(s, was.x0, y); y++) {
        for (int32_t x = was.x0; x <= was.x1 && x < s->width; x++) {
            uint8_t *light = &s->scene->light[y * s->width + x];
            if (*light <= LIGHT_REMEMBERED) continue;
            *light = (uint8_t)clamp((float)(*light - FADING), LIGHT_REMEMBERED, LIGHT_FULL);
            include(&s->scene->lit, x, y);
        }
    }
    for (const unit *u = state->units; u < state->units + state->unit_count; u++) {
        if (u->team == PLAYER && u->fate == IN_PLAY) look_around(s, u);
    }
}

static uint8_t light_of(const session *s, int32_t x, int32_t y) {
    x = x < 0 ? 0 : x < s->width ? x : s->width - 1;
    y = y < 0 ? 0 : y < s->height ? y : s->height - 1;
    return s->scene->light[y * s->width + x];
}

uint8_t light_at(const session *s, vec place) {
    return light_of(s, (int32_t)clamp(place.x, 0, (float)s->width),
                    (int32_t)clamp(place.y, 0, (float)s->height));
}

// How much of 256 parts the fog covers at a cell's centre.
static int32_t gloom_of(const session *s, int32_t x, int32_t y) {
    int32_t sum = 0;
    for (int32_t i = 0; i < 9; i++) {
        sum += light_of(s, x - 1 + i % 3, y - 1 + i / 3) * (1 + (i % 3 == 1)) * (1 + (i / 3 == 1));
    }
    return (16 * LIGHT_FULL - sum) * 160 / (16 * LIGHT_FULL);
}

static void darken(colour *pixels, int count, int32_t gloom, int32_t step) {
    for (int i = 0; i < count; i++, gloom += step)
        pixels[i] = mix_256(pixels[i], NIGHT, (uint32_t)gloom >> 16);
}

// Between the centres of four cells the gloom is interpolated, in 16.16 fixed point.
void fog_draw(app *a) {
    enum {
        MAX_COLUMNS = MAX_WINDOW_EDGE / MIN_ZOOM + 8
    };
    canvas *c = &a->canvas;
    gsys_grid_rect cells = cells_on_screen(a);
    vec corner = to_screen(a, centre_of((gsys_grid_cell){cells.x0 - 1, cells.y0 - 1}));
    int zoom = a->zoom, columns = cells.x1 - cells.x0 + 3;
    int32_t above[MAX_COLUMNS], below[MAX_COLUMNS] = {0};
    for (int row = 0; row < cells.y1 - cells.y0 + 3; row++) {
        memcpy(above, below, sizeof above);
        for (int i = 0; i < columns; i++)
            below[i] = gloom_of(a->session, cells.x0 - 1 + i, cells.y0 - 1 + row) << 16;
        for (int down = 0; row > 0 && down < zoom; down++) {
            int y = (int)floorf(corner.y) + (row - 1) * zoom + down;
            for (int i = 0; i + 1 < columns && y >= 0 && y < c->height; i++) {
                int32_t left = above[i] + (below[i] - above[i]) / zoom * down;
                int32_t right = above[i + 1] + (below[i + 1] - above[i + 1]) / zoom * down;
                int x = (int)floorf(corner.x) + i * zoom, from = x < 0 ? 0 : x;
                int count = (x + zoom < c->width ? x + zoom : c->width) - from, step = (right - left) / zoom;
                if (count > 0 && (left || right))
                    darken(c->pixels + y * c->width + from, count, left + step * (from - x), step);
            }
        }
    }
}
