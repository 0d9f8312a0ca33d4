// Lines and labels over the field: the mission's regions, the player's orders, and views into the modules.
#include "play.h"

#include <ctype.h>

static vec corner_of(const app *a, gsys_span corners, uint32_t i) {
    const double *corner = GSYS_SPAN_AT(double, corners, i % corners.count);
    return to_screen(a, (vec){(float)corner[0], (float)corner[1]});
}

// Draws a region's edge, and returns a place on it for the label.
static vec draw_region(app *a, gsys_encounter_key key, colour paint) {
    gsys_encounter_region_status region = {.size = sizeof region};
    MUST(gsys_encounter_region_info(a->session->game.encounter, key, &region));
    vec centre = to_screen(a, (vec){(float)region.x, (float)region.y});
    vec half = {(float)(region.width * a->zoom / 2), (float)(region.height * a->zoom / 2)};
    if (region.shape == GSYS_ENCOUNTER_CIRCLE) {
        draw_dashed_ring(&a->canvas, centre, half.x, 1.6f, paint);
        return plus(centre, heading(-TURN / 10), half.x);
    }
    if (region.shape == GSYS_ENCOUNTER_BOX) {
        draw_shape(&a->canvas, (shape){centre, half, .stroke = 1.6f}, paint);
        return shifted(centre, 0, -half.y);
    }
    vec top = {0, INFINITY};
    for (uint32_t i = 0; i < region.corners.count; i++) {
        vec corner = corner_of(a, region.corners, i);
        draw_dashes(&a->canvas, corner, corner_of(a, region.corners, i + 1), 1.6f, paint);
        if (corner.y < top.y) top = corner;
    }
    return top;
}

void regions_draw(app *a) {
    for (object_list list = objects_of(&a->session->game, "region"); next_object(&list);) {
        if (list.object.status != GSYS_ENCOUNTER_ACTIVE) continue;
        char name[40];
        snprintf(name, sizeof name, "%s", list.object.name);
        for (char *c = name; *c; c++) *c = (char)(*c == '_' || *c == '.' ? ' ' : toupper((unsigned char)*c));
        label_draw(&a->canvas, draw_region(a, list.key, fade(GOLD, 0.55f)), GOLD, name);
    }
}

// The selected units' orders are read back from their state machines, queue and all.
void orders_draw(app *a) {
    const game *g = &a->session->game;
    canvas *c = &a->canvas;
    for (uint32_t id = 0; id < g->state.unit_count; id++) {
        if (!a->selected[id] || !is_shown(a, id)) continue;
        agenda plan = agenda_of(g, &g->state.units[id]);
        vec from = to_screen(a, figure_at(a, id));
        for (const player_command *order = plan.commands; order < plan.commands + plan.count; order++) {
            bool goes = order->state == STATE_GO;
            if (!goes && !is_shown(a, order->target)) continue;
            vec to = to_screen(a, goes ? centre_of(order->to) : figure_at(a, order->target));
            draw_dashes(c, to, from, 1.4f, fade(goes ? WHITE : RED, 0.8f));
            float radius =
                goes ? 6 : 4 + (g->state.units[order->target].walls ? 2.3f : 0.85f) * (float)a->zoom;
            draw_ring(c, to, radius, 1.8f, goes ? WHITE : RED);
            if (goes) draw_disc(c, to, 2.2f, WHITE);
            for (int i = 0; i < 4 && !goes; i++) {
                vec way = heading(TURN * (float)i / 4);
                draw_line(c, plus(to, way, radius - 4), plus(to, way, radius + 5), 1.8f, RED);
            }
            from = to;
        }
    }
}

// ---- The overlays ----

// The grid's chunks, and their cells. Those that changed in the last tick are lit.
static void draw_chunks(app *a) {
    const game *g = &a->session->game;
    canvas *c = &a->canvas;
    gsys_grid_status grid = {.size = sizeof grid};
    gsys_span events;
    MUST(gsys_grid_info(g->grid, &grid));
    MUST(gsys_grid_events(g->grid, &events));
    gsys_grid_rect cells = cells_on_screen(a);
    int32_t edge = (int32_t)grid.chunk_edge;
    vec low = to_screen(a, (vec){(float)cells.x0, (float)cells.y0});
    vec high = to_screen(a, (vec){(float)cells.x1 + 1, (float)cells.y1 + 1});
    for (int i = 0; a->zoom > 12 && (i <= cells.x1 - cells.x0 || i <= cells.y1 - cells.y0); i++) {
        vec at = shifted(low, (float)(i * a->zoom), (float)(i * a->zoom));
        if (at.x < high.x) draw_box(c, (box){at.x, low.y, 1, high.y - low.y}, 0, fade(CYAN, 0.12f));
        if (at.y < high.y) draw_box(c, (box){low.x, at.y, high.x - low.x, 1}, 0, fade(CYAN, 0.12f));
    }
    for (int32_t y = cells.y0 / edge; y <= cells.y1 / edge; y++) {
        for (int32_t x = cells.x0 / edge; x <= cells.x1 / edge; x++) {
            bool changed = false;
            for (uint32_t i = 0; i < events.count; i++) {
                const gsys_grid_event *event = GSYS_SPAN_AT(gsys_grid_event, events, i);
                changed |=
                    event->kind == GSYS_GRID_EVENT_CHANGED && event->chunk.x == x && event->chunk.y == y;
            }
            vec from = to_screen(a, (vec){(float)(x * edge), (float)(y * edge)});
            vec to = to_screen(a, (vec){(float)((x + 1) * edge), (float)((y + 1) * edge)});
            from = (vec){fmaxf(from.x, low.x), fmaxf(from.y, low.y)};
            to = (vec){fminf(to.x, high.x), fminf(to.y, high.y)};
            draw_frame(c, (box){from.x, from.y, to.x - from.x, to.y - from.y}, 0, CYAN);
            char text[64];
            snprintf(text, sizeof text, "chunk %d, %d", x, y);
            label_draw(c, between(from, to, 0.5f), changed ? GOLD : CYAN, text);
        }
    }
}

// Every unit, through the fog, and the range within which the player's units wake the others.
static void draw_sleepers(app *a) {
    const game *g = &a->session->game;
    for (uint32_t id = 0; id < g->state.unit_count; id++) {
        const unit *u = &g->state.units[id];
        if (u->fate != IN_PLAY) continue;
        vec at = to_screen(a, figure_at(a, id));
        if (u->observer) {
            draw_dashed_ring(&a->canvas, at, (float)(WAKE_RANGE * a->zoom), 1.3f, fade(CYAN, 0.45f));
            continue;
        }
        bool awake = gsys_sleep_is_awake(g->sleep, u->sleeper);
        float facing = a->session->scene->figures[id].facing;
        if (!is_shown(a, id)) figure_draw(&a->canvas, u, at, (float)a->zoom, facing, 0, 0.5f);
        label_draw(&a->canvas, shifted(at, 0, 12 + 0.6f * (float)a->zoom), awake ? GOLD : CYAN,
                   awake ? "awake" : "asleep");
    }
}

static void draw_paths(app *a) {
    const game *g = &a->session->game;
    for (uint32_t id = 0; id < g->state.unit_count; id++) {
        const unit *u = &g->state.units[id];
        const gsys_grid_cell *cells;
        uint32_t count = u->fate == IN_PLAY ? orders_path(g, u, &cells) : 0;
        colour paint = mix(team_colours[u->team], WHITE, 0.45f);
        vec from = to_screen(a, figure_at(a, id));
        for (uint32_t i = 0; i < count; i++) {
            vec to = to_screen(a, centre_of(cells[i]));
            draw_line(&a->canvas, from, to, 1.5f, fade(paint, i ? 0.7f : 0.3f));
            draw_disc(&a->canvas, to, i + 1 < count ? 0.1f * (float)a->zoom : 5, paint);
            from = to;
        }
        if (a->canvas.transcript && count)
            fprintf(a->canvas.transcript, "path %s cells=%u\n", name_of(u).text, count);
    }
}

void overlays_draw(app *a) {
    if (a->overlays[SHOW_CHUNKS]) draw_chunks(a);
    if (a->overlays[SHOW_PATHS]) draw_paths(a);
    if (a->overlays[SHOW_SLEEPERS]) draw_sleepers(a);
}
