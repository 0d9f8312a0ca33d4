// The minimap: the whole map in a corner, with the fog, the units, the
// mission's regions and the camera's view.
#include "play.h"

enum {
    MINIMAP_EDGE = 160, // the longer side, in pixels
    MINIMAP_MARGIN = 20
};

static float pixels_per_cell(const game_session *session) {
    return MINIMAP_EDGE / (float)(session->width > session->height ? session->width : session->height);
}

box minimap_box(const play_app *app) {
    float scale = pixels_per_cell(app->session);
    float width = fmaxf(roundf((float)app->session->width * scale), 1);
    float height = fmaxf(roundf((float)app->session->height * scale), 1);
    return make_box((float)app->canvas.width - MINIMAP_MARGIN - width, MINIMAP_MARGIN, width, height);
}

// The position in the world of one of the minimap's pixels.
static vec2 world_position(const play_app *app, int x, int y) {
    return vec(((float)x + 0.5f) / (float)app->minimap.width * (float)app->session->width,
               ((float)y + 0.5f) / (float)app->minimap.height * (float)app->session->height);
}

// The land never changes, so its picture is cached.
static void paint_land(play_app *app, box area) {
    bitmap *minimap = &app->minimap;
    minimap->width = (int)area.width;
    minimap->height = (int)area.height;
    minimap->pixels = allocate_or_exit(MINIMAP_EDGE * MINIMAP_EDGE, sizeof(colour));
    for (int y = 0; y < minimap->height; y++) {
        for (int x = 0; x < minimap->width; x++) {
            vec2 position = world_position(app, x, y);
            minimap->pixels[y * minimap->width + x] =
                land_colour(&app->session->game, (int32_t)position.x, (int32_t)position.y);
        }
    }
}

static void draw_land_and_fog(play_app *app, box area) {
    const bitmap *minimap = &app->minimap;
    bitmap *canvas = &app->canvas;
    if (!minimap->pixels) paint_land(app, area);
    if (area.x < 0) return; // the window is too narrow
    for (int y = 0; y < minimap->height && (int)area.y + y < canvas->height; y++) {
        colour *row = canvas->pixels + ((int)area.y + y) * canvas->width + (int)area.x;
        for (int x = 0; x < minimap->width; x++) {
            uint32_t darkness = LIGHT_FULL - light_at(app->session, world_position(app, x, y));
            row[x] = mix_256(minimap->pixels[y * minimap->width + x], NIGHT, darkness * 5 / 8);
        }
    }
}

void minimap_draw(play_app *app) {
    const skirmish_game *game = &app->session->game;
    bitmap *canvas = &app->canvas;
    box area = minimap_box(app);
    vec2 corner = vec(area.x, area.y);
    float scale = pixels_per_cell(app->session);
    panel_draw(canvas, make_box(area.x - 6, area.y - 6, area.width + 12, area.height + 12));
    draw_land_and_fog(app, area);

    for (object_list list = objects_of(game, "region"); next_object(&list);) {
        if (list.object.status != GSYS_ENCOUNTER_ACTIVE) continue;
        gsys_encounter_region_status region = {.size = sizeof region};
        CHECK(gsys_encounter_region_info(game->encounter, list.key, &region));
        draw_ring(canvas, add_scaled(corner, vec((float)region.x, (float)region.y), scale), 6, 1.4f, GOLD);
    }
    for (uint32_t id = 0; id < game->state.unit_count; id++) {
        const unit_data *unit = &game->state.units[id];
        bool is_in_overlay = app->overlays[SHOW_SLEEPERS] && unit->status == UNIT_ALIVE;
        if (!is_shown(app, id) && !is_in_overlay) continue;
        bool is_marked_asleep = is_in_overlay && !gsys_sleep_is_awake(game->sleep, unit->sleeper);
        vec2 centre = add_scaled(corner, figure_position(app, id), scale);
        draw_disc(canvas, centre, 3, INK);
        draw_disc(canvas, centre, 2.2f,
                  is_marked_asleep ? CYAN : mix(team_colours[unit->team], WHITE, 0.15f));
    }
    gsys_grid_rect cells = cells_on_screen(app);
    vec2 low = vec(roundf((float)cells.x0 * scale), roundf((float)cells.y0 * scale));
    vec2 high = vec(roundf((float)(cells.x1 + 1) * scale), roundf((float)(cells.y1 + 1) * scale));
    box view = make_box(area.x + low.x, area.y + low.y, high.x - low.x + 1, high.y - low.y + 1);
    draw_outline(canvas, view, 2, fade(WHITE, 0.8f));
}
