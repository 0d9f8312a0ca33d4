// F2 prints the state of the game and of the window, for tests and bug reports. F12 saves the picture.
#include "play.h"

#include <inttypes.h>
#include <stdlib.h>

static void print_unit(const app *a, uint32_t id) {
    static const char *const teams[TEAM_COUNT] = {"player", "enemy", "neutral"};
    const game *g = &a->session->game;
    const unit *u = &g->state.units[id];
    vec pixel = to_screen(a, figure_at(a, id));
    printf("unit %s%u team=%s shown=%d selected=%d x=%.0f y=%.0f cell=%d,%d hit_points=%d bar=%.0f orders=",
           unit_types[u->type].name, u->number, teams[u->team], is_shown(a, id), a->selected[id], pixel.x,
           pixel.y, u->cell.x, u->cell.y, u->hit_points,
           figure_health(a, id) * (float)unit_types[u->type].hit_points);
    agenda plan = agenda_of(g, u);
    for (uint32_t i = 0; i < plan.count; i++) {
        const unit *target = &g->state.units[plan.commands[i].target % MAX_UNITS];
        if (plan.commands[i].state == STATE_GO) {
            printf("%s%d,%d", i ? ";" : "", plan.commands[i].to.x, plan.commands[i].to.y);
        } else {
            printf("%s%s%u", i ? ";" : "", unit_types[target->type].name, target->number);
        }
    }
    printf(" doing=%s\n", plan.doing);
}

void report_print(const app *a) {
    game *g = &a->session->game;
    const canvas *c = &a->canvas;
    for (uint32_t id = 0; id < g->state.unit_count; id++) print_unit(a, id);
    vec pointed = to_world(a, a->mouse);
    printf("view zoom=%d camera=%.0f,%.0f pointer=%.0f,%.0f picture=%016" PRIx64 "\n", a->zoom, a->camera.x,
           a->camera.y, floorf(pointed.x), floorf(pointed.y),
           gsys_hash_bytes(c->pixels, (uint64_t)c->width * (uint64_t)c->height * sizeof(colour), 0));
    printf("game tick=%" PRIu64 " paused=%d hash=%016" PRIx64 " scene=%016" PRIx64 "\n", g->state.now,
           a->paused, game_hash(g), gsys_hash_bytes(a->session->scene, a->session->scene_size, 0));
}

void image_write(app *a) {
    const canvas *c = &a->canvas;
    size_t count = (size_t)c->width * (size_t)c->height;
    uint8_t *rgb = must_allocate(count, 3);
    for (size_t i = 0; i < 3 * count; i++) rgb[i] = (uint8_t)(c->pixels[i / 3] >> (16 - 8 * (i % 3)));
    bool written = png_write(a->image_path, rgb, c->width, c->height);
    notify(a, written ? "Saved a picture to %s" : "Cannot save a picture to %s", a->image_path);
    free(rgb);
}
