// The whole map in a corner, with the fog, the units, the mission's regions and the camera's view.
#include "play.h"

enum {
    EDGE = 160
};

static float scale_of(const session *s) {
    return EDGE / (float)(s->width > s->height ? s->width : s->height);
}

box minimap_box(const app *a) {
    float scale = scale_of(a->session);
    float width = fmaxf(roundf((float)a->session->width * scale), 1);
    return (box){(float)a->canvas.width - 20 - width, 20, width,
                 fmaxf(roundf((float)a->session->height * scale), 1)};
}

static vec place_of(const app *a, int x, int y) {
    return (vec){((float)x + 0.5f) / (float)a->map.width * (float)a->session->width,
                 ((float)y + 0.5f) / (float)a->map.height * (float)a->session->height};
}

static void draw_land(app *a, box area) {
    canvas *map = &a->map, *c = &a->canvas;
    if (!map->pixels) {
        *map = (canvas){must_allocate(EDGE * EDGE, sizeof(colour)), (int)area.width, (int)area.height, NULL};
        for (int i = 0; i < map->width * map->height; i++) {
            vec place = place_of(a, i % map->width, i / map->width);
            map->pixels[i] = land_colour(&a->session->game, (int32_t)place.x, (int32_t)place.y);
        }
    }
    for (int y = 0; y < map->height && area.x >= 0 && (int)area.y + y < c->height; y++) {
        colour *row = c->pixels + ((int)area.y + y) * c->width + (int)area.x;
        for (int x = 0; x < map->width; x++) {
            uint32_t gloom = LIGHT_FULL - light_at(a->session, place_of(a, x, y));
            row[x] = mix_256(map->pixels[y * map->width + x], NIGHT, gloom * 5 / 8);
        }
    }
}

void minimap_draw(app *a) {
    const game *g = &a->session->game;
    canvas *c = &a->canvas;
    box area = minimap_box(a);
    vec corner = {area.x, area.y};
    float scale = scale_of(a->session);
    panel_draw(c, (box){area.x - 6, area.y - 6, area.width + 12, area.height + 12});
    draw_land(a, area);

    for (object_list list = objects_of(g, "region"); next_object(&list);) {
        if (list.object.status != GSYS_ENCOUNTER_ACTIVE) continue;
        gsys_encounter_region_status region = {.size = sizeof region};
        MUST(gsys_encounter_region_info(g->encounter, list.key, &region));
        draw_ring(c, plus(corner, (vec){(float)region.x, (float)region.y}, scale), 6, 1.4f, GOLD);
    }
    for (uint32_t id = 0; id < g->state.unit_count; id++) {
        const unit *u = &g->state.units[id];
        if (!is_shown(a, id) && !(a->overlays[SHOW_SLEEPERS] && u->fate == IN_PLAY)) continue;
        vec at = plus(corner, figure_at(a, id), scale);
        bool sleeps = a->overlays[SHOW_SLEEPERS] && !gsys_sleep_is_awake(g->sleep, u->sleeper);
        draw_disc(c, at, 3, INK);
        draw_disc(c, at, 2.2f, sleeps ? CYAN : mix(team_colours[u->team], WHITE, 0.15f));
    }
    gsys_grid_rect view = cells_on_screen(a);
    vec low = {roundf((float)view.x0 * scale), roundf((float)view.y0 * scale)};
    vec high = {roundf((float)(view.x1 + 1) * scale), roundf((float)(view.y1 + 1) * scale)};
    draw_frame(c, (box){area.x + low.x, area.y + low.y, high.x - low.x + 1, high.y - low.y + 1}, 2,
               fade(WHITE, 0.8f));
}
