// The camera: the place at the middle of the window, and a whole number of pixels to a cell.
#include "play.h"

static const int zooms[] = {MIN_ZOOM, 6, 9, 13, 18, 24, 30, 40, 54};

// The map's corner lies on a whole pixel, so that the land can be copied from its tiles.
static vec origin(const app *a) {
    return (vec){roundf((float)a->canvas.width / 2 - a->camera.x * (float)a->zoom),
                 roundf((float)a->canvas.height / 2 - a->camera.y * (float)a->zoom)};
}

vec to_screen(const app *a, vec place) {
    return plus(origin(a), place, (float)a->zoom);
}

vec to_world(const app *a, vec pixel) {
    return plus((vec){0, 0}, plus(pixel, origin(a), -1), 1 / (float)a->zoom);
}

gsys_grid_rect cells_on_screen(const app *a) {
    vec low = to_world(a, (vec){0, 0}),
        high = to_world(a, (vec){(float)a->canvas.width, (float)a->canvas.height});
    float right = (float)a->session->width - 1, bottom = (float)a->session->height - 1;
    return (gsys_grid_rect){(int32_t)clamp(low.x - 1, 0, right), (int32_t)clamp(low.y - 1, 0, bottom),
                            (int32_t)clamp(high.x + 1, 0, right), (int32_t)clamp(high.y + 1, 0, bottom)};
}

// The view may pass the map's edge by enough to bring any cell out from under the panels.
static float kept_on_map(float at, int32_t cells, int pixels, int zoom) {
    float half = fminf(0.39f * (float)pixels / (float)zoom, (float)cells / 2);
    return clamp(at, half, (float)cells - half);
}

void camera_move(app *a, vec place) {
    a->camera = (vec){kept_on_map(place.x, a->session->width, a->canvas.width, a->zoom),
                      kept_on_map(place.y, a->session->height, a->canvas.height, a->zoom)};
}

// What lies under `pixel` stays there.
void camera_zoom(app *a, int steps, vec pixel) {
    int level = 0, last = (int)COUNT_OF(zooms) - 1;
    while (level < last && zooms[level] < a->zoom) level++;
    vec held = to_world(a, pixel);
    a->zoom = zooms[(int)clamp((float)(level + steps), 0, (float)last)];
    camera_move(a, a->follows ? a->camera : plus(a->camera, plus(held, to_world(a, pixel), -1), 1));
}

// Goes a share of the way to the nearest group of the player's units, and the enemies that they face.
void camera_follow(app *a, float share) {
    const game_state *state = &a->session->game.state;
    vec nearest = {1e9f, 1e9f}, sum = {0, 0};
    for (uint32_t id = 0; id < state->unit_count; id++) {
        const unit *u = &state->units[id];
        if (u->fate != IN_PLAY || u->team != PLAYER || !unit_types[u->type].pace) continue;
        if (distance(figure_at(a, id), a->camera) < distance(nearest, a->camera)) nearest = figure_at(a, id);
    }
    float total = 0;
    for (uint32_t id = 0; id < state->unit_count; id++) {
        if (!is_shown(a, id)) continue;
        float weight = ramp(distance(figure_at(a, id), nearest), SIGHT_RANGE + 4, SIGHT_RANGE - 2);
        sum = plus(sum, figure_at(a, id), weight);
        total += weight;
    }
    if (total > 0) camera_move(a, between(a->camera, (vec){sum.x / total, sum.y / total}, share));
}
