// Lines and labels over the map: the mission's regions, the player's orders, and
// debug views of chunks, sleep and paths.
#include "play.h"

#include <SDL2/SDL_stdinc.h>

// ---- Regions ----

// `index` wraps round.
static vec2 polygon_corner(const play_app *app, gsys_span corners, uint32_t index) {
    const double *corner = GSYS_SPAN_AT(double, corners, index % corners.count);
    return to_screen(app, vec((float)corner[0], (float)corner[1]));
}

// Draws a region's outline, and returns a point on it for the label.
static vec2 draw_region(play_app *app, gsys_encounter_key key, colour paint) {
    gsys_encounter_region_status region = {.size = sizeof region};
    CHECK(gsys_encounter_region_info(app->session->game.encounter, key, &region));
    vec2 centre = to_screen(app, vec((float)region.x, (float)region.y));
    vec2 half = vec((float)(region.width * app->zoom / 2), (float)(region.height * app->zoom / 2));
    if (region.shape == GSYS_ENCOUNTER_CIRCLE) {
        draw_dashed_ring(&app->canvas, centre, half.x, 1.6f, paint);
        return add_scaled(centre, direction_of(-FULL_TURN / 10), half.x);
    }
    if (region.shape == GSYS_ENCOUNTER_BOX) {
        draw_shape(&app->canvas, (shape){.centre = centre, .half_size = half, .stroke = 1.6f}, paint);
        return offset_by(centre, 0, -half.y);
    }
    vec2 top = vec(0, INFINITY); // the polygon's highest corner
    for (uint32_t i = 0; i < region.corners.count; i++) {
        vec2 corner = polygon_corner(app, region.corners, i);
        draw_dashed_line(&app->canvas, corner, polygon_corner(app, region.corners, i + 1), 1.6f, paint);
        if (corner.y < top.y) top = corner;
    }
    return top;
}

void regions_draw(play_app *app) {
    for (object_list list = objects_of(&app->session->game, "region"); next_object(&list);) {
        if (list.object.status != GSYS_ENCOUNTER_ACTIVE) continue;
        char name[40];
        SDL_utf8strlcpy(name, list.object.name, sizeof name);
        for (char *letter = name; *letter; letter++) {
            if (*letter == '_' || *letter == '.') *letter = ' ';
        }
        label_draw(&app->canvas, draw_region(app, list.key, fade(GOLD, 0.55f)), GOLD, name);
    }
}

// ---- The player's orders ----

static void draw_waypoint(bitmap *canvas, vec2 from, vec2 waypoint) {
    draw_dashed_line(canvas, waypoint, from, 1.4f, fade(WHITE, 0.8f));
    draw_ring(canvas, waypoint, 6, 1.8f, WHITE);
    draw_disc(canvas, waypoint, 2.2f, WHITE);
}

static void draw_crosshair(bitmap *canvas, vec2 from, vec2 target, float radius) {
    draw_dashed_line(canvas, target, from, 1.4f, fade(RED, 0.8f));
    draw_ring(canvas, target, radius, 1.8f, RED);
    for (int i = 0; i < 4; i++) {
        vec2 direction = direction_of(FULL_TURN * (float)i / 4);
        draw_line(canvas, add_scaled(target, direction, radius - 4),
                  add_scaled(target, direction, radius + 5), 1.8f, RED);
    }
}

// The selected units' orders, queued ones included, are read back from their state machines.
void orders_draw(play_app *app) {
    const skirmish_game *game = &app->session->game;
    for (uint32_t id = 0; id < game->state.unit_count; id++) {
        if (!app->selected[id] || !is_shown(app, id)) continue;
        unit_activity activity = activity_of(game, &game->state.units[id]);
        vec2 from = to_screen(app, figure_position(app, id));
        for (uint32_t i = 0; i < activity.command_count; i++) {
            const player_command *command = &activity.commands[i];
            if (command->state == STATE_GO) {
                vec2 waypoint = to_screen(app, centre_of(command->to));
                draw_waypoint(&app->canvas, from, waypoint);
                from = waypoint;
            } else if (is_shown(app, command->target)) {
                vec2 target = to_screen(app, figure_position(app, command->target));
                float radius_in_cells = game->state.units[command->target].walls ? 2.3f : 0.85f;
                draw_crosshair(&app->canvas, from, target, 4 + radius_in_cells * (float)app->zoom);
                from = target;
            }
        }
    }
}

// ---- The debug overlays ----

static vec2 corner_on_screen(const play_app *app, int32_t x, int32_t y) {
    return to_screen(app, vec((float)x, (float)y));
}

static void draw_cell_lines(play_app *app, vec2 low, vec2 high) {
    colour paint = fade(CYAN, 0.12f);
    for (int x = (int)low.x; x < (int)high.x; x += app->zoom) {
        draw_box(&app->canvas, make_box((float)x, low.y, 1, high.y - low.y), 0, paint);
    }
    for (int y = (int)low.y; y < (int)high.y; y += app->zoom) {
        draw_box(&app->canvas, make_box(low.x, (float)y, high.x - low.x, 1), 0, paint);
    }
}

static bool chunk_changed_this_tick(const gsys_grid *grid, int32_t x, int32_t y) {
    gsys_span events;
    CHECK(gsys_grid_events(grid, &events));
    for (uint32_t i = 0; i < events.count; i++) {
        const gsys_grid_event *event = GSYS_SPAN_AT(gsys_grid_event, events, i);
        if (event->kind == GSYS_GRID_EVENT_CHANGED && event->chunk.x == x && event->chunk.y == y) return true;
    }
    return false;
}

// Outlines the grid's chunks, and from close up its cells too.
// A chunk that has just changed has a gold label.
static void draw_chunks(play_app *app) {
    const gsys_grid *grid = app->session->game.grid;
    gsys_grid_status status = {.size = sizeof status};
    CHECK(gsys_grid_info(grid, &status));
    int32_t edge = (int32_t)status.chunk_edge;
    gsys_grid_rect cells = cells_on_screen(app);
    vec2 low = corner_on_screen(app, cells.x0, cells.y0),
         high = corner_on_screen(app, cells.x1 + 1, cells.y1 + 1);
    if (app->zoom > 12) draw_cell_lines(app, low, high);

    for (int32_t y = cells.y0 / edge; y <= cells.y1 / edge; y++) {
        for (int32_t x = cells.x0 / edge; x <= cells.x1 / edge; x++) {
            // The label goes in the middle of the part that is in view.
            vec2 from = corner_on_screen(app, x * edge, y * edge);
            vec2 to = corner_on_screen(app, (x + 1) * edge, (y + 1) * edge);
            from = vec(fmaxf(from.x, low.x), fmaxf(from.y, low.y));
            to = vec(fminf(to.x, high.x), fminf(to.y, high.y));
            draw_outline(&app->canvas, box_between(from, to), 0, CYAN);
            char text[64];
            snprintf(text, sizeof text, "chunk %d, %d", x, y);
            label_draw(&app->canvas, lerp(from, to, 0.5f), chunk_changed_this_tick(grid, x, y) ? GOLD : CYAN,
                       text);
        }
    }
}

// Each of the player's units gets a ring at the range within which it wakes others.
// The other units are labelled as awake or asleep, even in the fog.
static void draw_sleepers(play_app *app) {
    const skirmish_game *game = &app->session->game;
    float scale = (float)app->zoom;
    for (uint32_t id = 0; id < game->state.unit_count; id++) {
        const unit_data *unit = &game->state.units[id];
        if (unit->status != UNIT_ALIVE) continue;
        vec2 centre = to_screen(app, figure_position(app, id));
        if (unit->observer) {
            draw_dashed_ring(&app->canvas, centre, WAKE_RANGE * scale, 1.3f, fade(CYAN, 0.45f));
            continue;
        }
        if (!is_shown(app, id)) {
            float facing = app->session->scene->figures[id].facing;
            figure_pose ghost = {.centre = centre, .scale = scale, .facing = facing, .opacity = 0.5f};
            figure_draw(&app->canvas, unit, ghost);
        }
        bool is_awake = gsys_sleep_is_awake(game->sleep, unit->sleeper);
        label_draw(&app->canvas, offset_by(centre, 0, 12 + 0.6f * scale), is_awake ? GOLD : CYAN,
                   is_awake ? "awake" : "asleep");
    }
}

// Draws the cells that each unit has yet to walk to.
static void draw_paths(play_app *app) {
    const skirmish_game *game = &app->session->game;
    for (uint32_t id = 0; id < game->state.unit_count; id++) {
        const unit_data *unit = &game->state.units[id];
        const gsys_grid_cell *cells;
        uint32_t count = unit->status == UNIT_ALIVE ? orders_remaining_path(game, unit, &cells) : 0;
        colour paint = mix(team_colours[unit->team], WHITE, 0.45f);
        vec2 from = to_screen(app, figure_position(app, id));
        for (uint32_t i = 0; i < count; i++) {
            vec2 to = to_screen(app, centre_of(cells[i]));
            draw_line(&app->canvas, from, to, 1.5f, fade(paint, i ? 0.7f : 0.3f));
            draw_disc(&app->canvas, to, i + 1 < count ? 0.1f * (float)app->zoom : 5, paint);
            from = to;
        }
        if (app->canvas.transcript && count) {
            fprintf(app->canvas.transcript, "path %s cells=%u\n", unit_name(unit).text, count);
        }
    }
}

void overlays_draw(play_app *app) {
    if (app->overlays[SHOW_CHUNKS]) draw_chunks(app);
    if (app->overlays[SHOW_PATHS]) draw_paths(app);
    if (app->overlays[SHOW_SLEEPERS]) draw_sleepers(app);
}
