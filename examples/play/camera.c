// The camera: the position at the centre of the window, and a zoom that is a whole number of pixels per cell.
#include "play.h"

static const int zoom_levels[] = {MIN_ZOOM, 6, 9, 13, 18, 24, 30, 40, 54};

// The pixel at the map's top left corner.
// It is a whole number, so that the land can be copied from cached tiles.
static vec2 map_origin(const play_app *app) {
    return vec(roundf((float)app->canvas.width / 2 - app->camera.x * (float)app->zoom),
               roundf((float)app->canvas.height / 2 - app->camera.y * (float)app->zoom));
}

vec2 to_screen(const play_app *app, vec2 position) {
    return add_scaled(map_origin(app), position, (float)app->zoom);
}

vec2 to_world(const play_app *app, vec2 pixel) {
    vec2 offset = subtract(pixel, map_origin(app));
    float cells_per_pixel = 1 / (float)app->zoom;
    return vec(offset.x * cells_per_pixel, offset.y * cells_per_pixel);
}

// The map's cells that are in the window, with a margin of one.
gsys_grid_rect cells_on_screen(const play_app *app) {
    vec2 low = to_world(app, vec(0, 0));
    vec2 high = to_world(app, vec((float)app->canvas.width, (float)app->canvas.height));
    float last_x = (float)app->session->width - 1, last_y = (float)app->session->height - 1;
    return (gsys_grid_rect){
        .x0 = (int32_t)clamp(low.x - 1, 0, last_x),
        .y0 = (int32_t)clamp(low.y - 1, 0, last_y),
        .x1 = (int32_t)clamp(high.x + 1, 0, last_x),
        .y1 = (int32_t)clamp(high.y + 1, 0, last_y),
    };
}

// The view can go a little past the map's edge, so that any cell can be brought out from under the panels.
static float clamp_to_map(float coordinate, int32_t map_cells, int window_pixels, int zoom) {
    float margin = fminf(0.39f * (float)window_pixels / (float)zoom, (float)map_cells / 2);
    return clamp(coordinate, margin, (float)map_cells - margin);
}

void camera_move(play_app *app, vec2 position) {
    app->camera = vec(clamp_to_map(position.x, app->session->width, app->canvas.width, app->zoom),
                      clamp_to_map(position.y, app->session->height, app->canvas.height, app->zoom));
}

// Zooms about `pixel`, or about the centre while the camera follows the squad.
void camera_zoom(play_app *app, int steps, vec2 pixel) {
    int level = 0, last_level = (int)COUNT_OF(zoom_levels) - 1;
    while (level < last_level && zoom_levels[level] < app->zoom) level++;
    vec2 before = to_world(app, pixel);
    app->zoom = zoom_levels[(int)clamp((float)(level + steps), 0, (float)last_level)];
    vec2 drift = subtract(to_world(app, pixel), before);
    camera_move(app, app->camera_follows_squad ? app->camera : subtract(app->camera, drift));
}

// Moves a fraction of the way to the centre of the action: the visible units
// around the player's nearest mobile unit.
void camera_follow(play_app *app, float fraction) {
    const game_state *state = &app->session->game.state;
    vec2 nearest = vec(1e9f, 1e9f);
    for (uint32_t id = 0; id < state->unit_count; id++) {
        const unit_data *unit = &state->units[id];
        if (unit->status != UNIT_ALIVE || unit->team != PLAYER || !unit_types[unit->type].step_ticks) {
            continue;
        }
        vec2 position = figure_position(app, id);
        if (distance(position, app->camera) < distance(nearest, app->camera)) nearest = position;
    }
    vec2 sum = vec(0, 0);
    float total_weight = 0;
    for (uint32_t id = 0; id < state->unit_count; id++) {
        if (!is_shown(app, id)) continue;
        vec2 position = figure_position(app, id);
        float weight = ramp(distance(position, nearest), SIGHT_RANGE + 4, SIGHT_RANGE - 2);
        sum = add_scaled(sum, position, weight);
        total_weight += weight;
    }
    if (total_weight <= 0) return;
    camera_move(app, lerp(app->camera, vec(sum.x / total_weight, sum.y / total_weight), fraction));
}
