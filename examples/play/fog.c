// The fog of war. On each tick, the fields of view of the player's units brighten cells, and
// the other cells fade to LIGHT_EXPLORED. On each frame, that light is blurred, scaled up to
// pixels, and used to darken the picture.
#include "play.h"

#include <string.h>

enum {
    VIEW_EDGE = 2 * SIGHT_RANGE + 1,
    FADE_PER_TICK = 22,
    BRIGHTEN_PER_TICK = 70, // for each unit that sees the cell
    MAX_DARKNESS = 160      // as a weight for mix_256
};

// ---- Each tick ----

// Changes the light of an explored cell, and grows the scene's `lit_bounds` to contain it.
static void change_light(game_session *session, int32_t x, int32_t y, int change) {
    uint8_t *light = &session->scene->light[y * session->width + x];
    *light = (uint8_t)clamp((float)(*light + change), LIGHT_EXPLORED, LIGHT_FULL);
    gsys_grid_rect *bounds = &session->scene->lit_bounds;
    if (x < bounds->x0) bounds->x0 = x;
    if (y < bounds->y0) bounds->y0 = y;
    if (x > bounds->x1) bounds->x1 = x;
    if (y > bounds->y1) bounds->y1 = y;
}

static void fade_lit_cells(game_session *session) {
    gsys_grid_rect bounds = session->scene->lit_bounds;
    session->scene->lit_bounds = (gsys_grid_rect){.x0 = session->width, .y0 = session->height}; // empty
    if (bounds.x0 < 0 || bounds.y0 < 0) return; // the bounds may have come from a damaged save
    for (int32_t y = bounds.y0; y <= bounds.y1 && y < session->height; y++) {
        for (int32_t x = bounds.x0; x <= bounds.x1 && x < session->width; x++) {
            if (session->scene->light[y * session->width + x] > LIGHT_EXPLORED) {
                change_light(session, x, y, -FADE_PER_TICK);
            }
        }
    }
}

static void light_field_of_view(game_session *session, const unit_data *unit) {
    uint8_t view[VIEW_EDGE][VIEW_EDGE]; // centred on the eye
    gsys_grid_point eye = unit_eye(&session->game, unit);
    CHECK(gsys_grid_field_of_view(session->game.grid, &eye, SIGHT_RANGE, EYE_HEIGHT, view[0], sizeof view));
    for (int32_t row = 0; row < VIEW_EDGE; row++) {
        for (int32_t column = 0; column < VIEW_EDGE; column++) {
            if (view[row][column] != GSYS_GRID_VISIBLE) continue;
            change_light(session, eye.x - SIGHT_RANGE + column, eye.y - SIGHT_RANGE + row, BRIGHTEN_PER_TICK);
        }
    }
}

void fog_update(game_session *session) {
    const game_state *state = &session->game.state;
    fade_lit_cells(session);
    for (uint32_t id = 0; id < state->unit_count; id++) {
        const unit_data *unit = &state->units[id];
        if (unit->team == PLAYER && unit->status == UNIT_ALIVE) light_field_of_view(session, unit);
    }
}

// ---- Each frame ----

// A position outside the map has the light of the nearest cell.
uint8_t light_at(const game_session *session, vec2 position) {
    int32_t x = (int32_t)clamp(position.x, 0, (float)session->width - 1);
    int32_t y = (int32_t)clamp(position.y, 0, (float)session->height - 1);
    return session->scene->light[y * session->width + x];
}

// The darkness at a cell's centre, after a 3 by 3 blur, in 16.16 fixed point.
static int32_t darkness_at(const game_session *session, int32_t x, int32_t y) {
    static const int32_t weights[3] = {1, 2, 1};
    const int32_t full_sum = 16 * LIGHT_FULL;
    int32_t sum = 0;
    for (int32_t dy = -1; dy <= 1; dy++) {
        for (int32_t dx = -1; dx <= 1; dx++) {
            sum +=
                light_at(session, vec((float)(x + dx), (float)(y + dy))) * weights[dx + 1] * weights[dy + 1];
        }
    }
    return ((full_sum - sum) * MAX_DARKNESS / full_sum) << 16;
}

// Darkens `length` pixels of a row, starting at `x`, with a darkness that
// goes linearly from `left` to `right`.
static void darken_span(bitmap *canvas, int x, int y, int length, int32_t left, int32_t right) {
    if (left == 0 && right == 0) return;
    int first = x < 0 ? 0 : x;
    int end = x + length < canvas->width ? x + length : canvas->width;
    int32_t step = (right - left) / length;
    int32_t darkness = left + step * (first - x);
    colour *row = canvas->pixels + y * canvas->width;
    for (int i = first; i < end; i++, darkness += step) {
        row[i] = mix_256(row[i], NIGHT, (uint32_t)darkness >> 16);
    }
}

// The darkness is interpolated bilinearly between the centres of cells, one pair of rows of cells at a time.
void fog_draw(play_app *app) {
    enum {
        MAX_COLUMNS = MAX_WINDOW_EDGE / MIN_ZOOM + 8
    };
    gsys_grid_rect cells = cells_on_screen(app);
    gsys_grid_cell first = {.x = cells.x0 - 1, .y = cells.y0 - 1};
    int columns = cells.x1 - cells.x0 + 3, rows = cells.y1 - cells.y0 + 3, zoom = app->zoom;
    vec2 corner = to_screen(app, centre_of(first));
    int corner_x = (int)floorf(corner.x), corner_y = (int)floorf(corner.y);

    int32_t above[MAX_COLUMNS], below[MAX_COLUMNS] = {0};
    for (int row = 0; row < rows; row++) {
        memcpy(above, below, sizeof above);
        for (int i = 0; i < columns; i++) below[i] = darkness_at(app->session, first.x + i, first.y + row);
        if (row == 0) continue;
        for (int down = 0; down < zoom; down++) {
            int y = corner_y + (row - 1) * zoom + down;
            if (y < 0 || y >= app->canvas.height) continue;
            for (int i = 0; i + 1 < columns; i++) {
                int32_t left = above[i] + (below[i] - above[i]) / zoom * down;
                int32_t right = above[i + 1] + (below[i + 1] - above[i + 1]) / zoom * down;
                darken_span(&app->canvas, corner_x + i * zoom, y, zoom, left, right);
            }
        }
    }
}
