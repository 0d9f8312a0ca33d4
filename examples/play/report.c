// F2 prints the state of the game and of the window, for tests and bug reports. F12 saves a screenshot.
#include "play.h"

#include <inttypes.h>
#include <stdlib.h>

static void print_unit(const play_app *app, uint32_t id) {
    static const char *const teams[TEAM_COUNT] = {"player", "enemy", "neutral"};
    const skirmish_game *game = &app->session->game;
    const unit_data *unit = &game->state.units[id];
    vec2 pixel = to_screen(app, figure_position(app, id));
    printf("unit %s%u team=%s shown=%d selected=%d x=%.0f y=%.0f cell=%d,%d hit_points=%d bar=%.0f orders=",
           unit_types[unit->type].name, unit->number, teams[unit->team], is_shown(app, id), app->selected[id],
           pixel.x, pixel.y, unit->cell.x, unit->cell.y, unit->hit_points,
           figure_health(app, id) * (float)unit_types[unit->type].hit_points);
    unit_activity activity = activity_of(game, unit);
    for (uint32_t i = 0; i < activity.command_count; i++) {
        const player_command *command = &activity.commands[i];
        if (i > 0) printf(";");
        if (command->state == STATE_GO) {
            printf("%d,%d", command->to.x, command->to.y);
        } else {
            const unit_data *target = &game->state.units[command->target % MAX_UNITS];
            printf("%s%u", unit_types[target->type].name, target->number);
        }
    }
    printf(" doing=%s\n", activity.states);
}

void report_print(const play_app *app) {
    skirmish_game *game = &app->session->game;
    const bitmap *canvas = &app->canvas;
    for (uint32_t id = 0; id < game->state.unit_count; id++) print_unit(app, id);
    vec2 pointer = to_world(app, app->mouse);
    uint64_t picture_size = (uint64_t)canvas->width * (uint64_t)canvas->height * sizeof(colour);
    printf("view zoom=%d camera=%.0f,%.0f pointer=%.0f,%.0f picture=%016" PRIx64 "\n", app->zoom,
           app->camera.x, app->camera.y, floorf(pointer.x), floorf(pointer.y),
           gsys_hash_bytes(canvas->pixels, picture_size, 0));
    printf("game tick=%" PRIu64 " paused=%d hash=%016" PRIx64 " scene=%016" PRIx64 "\n", game->state.now,
           app->is_paused, game_hash(game),
           gsys_hash_bytes(app->session->scene, app->session->scene_size, 0));
}

void screenshot_write(play_app *app) {
    const bitmap *canvas = &app->canvas;
    size_t count = (size_t)canvas->width * (size_t)canvas->height;
    uint8_t *rgb = allocate_or_exit(count, 3);
    for (size_t i = 0; i < count; i++) {
        rgb[3 * i] = (uint8_t)(canvas->pixels[i] >> 16);
        rgb[3 * i + 1] = (uint8_t)(canvas->pixels[i] >> 8);
        rgb[3 * i + 2] = (uint8_t)canvas->pixels[i];
    }
    bool is_written = png_write(app->image_path, rgb, canvas->width, canvas->height);
    notify(app, is_written ? "Saved a picture to %s" : "Cannot save a picture to %s", app->image_path);
    free(rgb);
}
