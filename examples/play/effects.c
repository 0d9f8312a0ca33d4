// Visual effects: decals on the ground (puddles, tracks, craters and rubble), smoke, shots and explosions.
#include "play.h"

// ---- Puddles ----
//
// A puddle is a contour of a height field. A noisy mound is written to a small grid of its own, and
// gsys_grid_outline traces the contour at a level that sinks with time, so the puddle spreads.

enum {
    PUDDLE_EDGE = 32,  // in the small grid's cells
    PUDDLE_DETAIL = 9, // its cells along one cell of the map
    SPREAD_TICKS = 90,
    MAX_CORNERS = 512
};

static const gsys_grid_rect puddle_bounds = {.x0 = 0, .y0 = 0, .x1 = PUDDLE_EDGE - 1, .y1 = PUDDLE_EDGE - 1};

// The grid is centred on the origin, so that its outlines are offsets from the
// puddle's centre, in the map's cells.
static void create_puddle_grid(play_app *app) {
    const double cell_size = 1.0 / PUDDLE_DETAIL, origin = -cell_size * PUDDLE_EDGE / 2;
    gsys_grid_desc desc = {
        .size = sizeof desc,
        .chunk_edge = PUDDLE_EDGE,
        .cell_size = cell_size,
        .origin_x = origin,
        .origin_y = origin,
        .bounds = &puddle_bounds,
    };
    CHECK(gsys_grid_create(&desc, &app->puddle_grid));
    CHECK(gsys_grid_define_layer(app->puddle_grid, "mound", GSYS_GRID_F32, 0, &app->puddle_layer));
}

// Each unit's id gives its mound a different shape.
static void write_mound(play_app *app, uint32_t id) {
    const float middle = (PUDDLE_EDGE - 1) / 2.0f;
    float heights[PUDDLE_EDGE][PUDDLE_EDGE];
    for (int y = 0; y < PUDDLE_EDGE; y++) {
        for (int x = 0; x < PUDDLE_EDGE; x++) {
            vec2 offset = vec(((float)x - middle) / middle, ((float)y - middle) / middle);
            float coarse = noise(2.6f * offset.x + 7.3f * (float)id, 2.6f * offset.y);
            float fine = noise(7 * offset.x, 7 * offset.y + (float)id);
            heights[y][x] = 1 - length_of(offset) * (0.6f + 0.9f * (coarse + 0.35f * fine));
        }
    }
    if (!app->puddle_grid) create_puddle_grid(app);
    CHECK(gsys_grid_copy_in(app->puddle_grid, app->puddle_layer, &puddle_bounds, heights, 0));
}

// Fills each loop of the contour, except holes. Returns the area, in cells.
static float draw_contour(play_app *app, vec2 centre, float level, colour paint) {
    gsys_grid_outline_desc desc = {
        .size = sizeof desc, .layer = app->puddle_layer, .value = level, .rect = &puddle_bounds};
    gsys_grid_vertex outline[MAX_CORNERS];
    uint32_t total;
    CHECK(gsys_grid_outline(app->puddle_grid, &desc, outline, MAX_CORNERS, &total));
    if (total > MAX_CORNERS) return 0;

    vec2 corners[MAX_CORNERS];
    uint32_t count = 0;
    float area = 0;
    for (uint32_t i = 0; i < total; i++) {
        corners[count++] = to_screen(app, offset_by(centre, (float)outline[i].x, (float)outline[i].y));
        bool ends_loop = i + 1 == total || outline[i + 1].loop != outline[i].loop;
        if (!ends_loop) continue;
        if (!outline[i].is_hole) area += draw_polygon(&app->canvas, corners, count, paint);
        count = 0;
    }
    return area / (float)(app->zoom * app->zoom);
}

// A dead unit lies in a puddle of blood or oil, which is darker in the middle.
static void draw_dead_unit(play_app *app, uint32_t id) {
    const unit_data *unit = &app->session->game.state.units[id];
    const figure_data *figure = &app->session->scene->figures[id];
    bool bleeds = unit->type != TRUCK && unit->type != TURRET && unit->type != BUILDING;
    float spread = ease(GSYS_UTILITY_POWER, ticks_since(app, figure->health_change_tick) / SPREAD_TICKS);
    write_mound(app, id);
    float area =
        draw_contour(app, figure->position, 1 - 0.72f * spread, fade(bleeds ? 0x7E2228 : 0x24222A, 0.8f));
    draw_contour(app, figure->position, 1 - 0.56f * spread, fade(bleeds ? 0x521620 : 0x121218, 0.7f));
    if (app->canvas.transcript) {
        fprintf(app->canvas.transcript, "puddle %s area=%.0f\n", unit_name(unit).text, 100 * area);
    }
    if (unit->type == BUILDING) return;

    figure_pose pose = {
        .centre = to_screen(app, figure->position),
        .scale = 1.15f * (float)app->zoom,
        .facing = figure->facing,
        .opacity = 1,
    };
    figure_draw(&app->canvas, unit, pose);
}

// ---- Marks. Here and below, `scale` is the number of pixels per cell. ----

static void draw_crater(bitmap *canvas, vec2 centre, float scale) {
    draw_glow(canvas, centre, 1.1f * scale, fade(0x3A2E22, 0.7f));
    draw_disc(canvas, offset_by(centre, 0.05f * scale, 0.06f * scale), 0.36f * scale, fade(0xA08C62, 0.7f));
    draw_disc(canvas, centre, 0.33f * scale, 0x3A3028);
}

static void draw_rubble(bitmap *canvas, vec2 centre, float scale, gsys_grid_cell cell) {
    gsys_random random; // seeded by the cell, so that the stones are the same in every frame
    gsys_random_seed(&random, gsys_hash_bytes(&cell, sizeof cell, 1), 0);
    draw_glow(canvas, centre, 1.2f * scale, fade(0x3A3634, 0.75f));
    for (int i = 0; i < 4; i++) {
        float angle = FULL_TURN * gsys_random_float(&random);
        float half_width = scale * (0.08f + 0.14f * gsys_random_float(&random));
        shape stone = {
            .centre = add_scaled(centre, direction_of(3 * angle), 0.33f * scale),
            .half_size = vec(1.4f * half_width, half_width),
            .angle = angle,
        };
        draw_shape(canvas, stone, mix(0x5E5A58, 0xB5B0A6, gsys_random_float(&random)));
    }
}

static void draw_mark(play_app *app, gsys_grid_cell cell) {
    const skirmish_game *game = &app->session->game;
    int64_t mark;
    CHECK(gsys_grid_get(game->grid, game->marks_layer, cell.x, cell.y, &mark));
    if (mark == MARK_NONE || light_at(app->session, centre_of(cell)) == LIGHT_UNEXPLORED) return;
    vec2 centre = to_screen(app, centre_of(cell));
    float scale = (float)app->zoom;
    if (mark == MARK_TRACK) draw_glow(&app->canvas, centre, 1.2f * scale, fade(0xD8C58E, 0.16f));
    if (mark == MARK_CRATER) draw_crater(&app->canvas, centre, scale);
    if (mark == MARK_RUBBLE) draw_rubble(&app->canvas, centre, scale, cell);
}

static bool is_near_rect(gsys_grid_cell cell, gsys_grid_rect rect, int32_t margin) {
    return cell.x > rect.x0 - margin && cell.x < rect.x1 + margin && cell.y > rect.y0 - margin &&
           cell.y < rect.y1 + margin;
}

void decals_draw(play_app *app) {
    const game_state *state = &app->session->game.state;
    gsys_grid_rect cells = cells_on_screen(app);
    for (int32_t y = cells.y0; y <= cells.y1; y++) {
        for (int32_t x = cells.x0; x <= cells.x1; x++) draw_mark(app, (gsys_grid_cell){.x = x, .y = y});
    }
    for (uint32_t id = 0; id < state->unit_count; id++) {
        const unit_data *unit = &state->units[id];
        if (unit->status != UNIT_DEAD || !is_near_rect(unit->cell, cells, 3)) continue;
        if (light_at(app->session, centre_of(unit->cell)) != LIGHT_UNEXPLORED) draw_dead_unit(app, id);
    }
}

// ---- Smoke ----

enum {
    TEXTURE_EDGE = 128
};

typedef struct smoke_texel {
    uint8_t density, light;
} smoke_texel;

// Returns a ragged ball of smoke, lit from the top left, row by row. It is generated on first use.
static const smoke_texel *smoke_texture(void) {
    static smoke_texel texels[TEXTURE_EDGE * TEXTURE_EDGE];
    static bool is_generated;
    if (is_generated) return texels;
    for (int row = 0; row < TEXTURE_EDGE; row++) {
        for (int column = 0; column < TEXTURE_EDGE; column++) {
            float x = 2 * (float)column / TEXTURE_EDGE - 1, y = 2 * (float)row / TEXTURE_EDGE - 1;
            float lumps = 0.7f * noise(3 * x + 9, 3 * y + 9) + 0.3f * noise(7 * x + 30, 7 * y + 30);
            float density = ramp(length_of(vec(x, y)) + 0.4f * lumps, 1, 0.45f);
            texels[row * TEXTURE_EDGE + column] = (smoke_texel){
                .density = (uint8_t)(255 * density * density * (3 - 2 * density)),
                .light = (uint8_t)(1 + 254 * ramp(x + y + lumps, 1.6f, -0.2f)),
            };
        }
    }
    is_generated = true;
    return texels;
}

// Some puffs use the texture transposed, for variety.
static void draw_puff(bitmap *canvas, vec2 centre, float radius, colour paint, float opacity,
                      bool is_transposed) {
    uint32_t weight = (uint32_t)(256 * clamp(opacity, 0, 1));
    if (weight <= 2) return;
    const smoke_texel *texture = smoke_texture();
    colour shadow = mix(paint, NIGHT, 0.42f);
    int edge = (int)(2 * radius) + 1;
    int left = (int)floorf(centre.x - radius), top = (int)floorf(centre.y - radius);
    int texels_per_pixel = (TEXTURE_EDGE << 16) / edge; // in 16.16 fixed point
    int x_end = left + edge < canvas->width ? left + edge : canvas->width;
    int y_end = top + edge < canvas->height ? top + edge : canvas->height;
    for (int y = top < 0 ? 0 : top; y < y_end; y++) {
        colour *row = canvas->pixels + y * canvas->width;
        int v = (y - top) * texels_per_pixel >> 16;
        for (int x = left < 0 ? 0 : left; x < x_end; x++) {
            int u = (x - left) * texels_per_pixel >> 16;
            smoke_texel texel = texture[is_transposed ? u * TEXTURE_EDGE + v : v * TEXTURE_EDGE + u];
            if (texel.density == 0) continue;
            row[x] = mix_256(row[x], mix_256(shadow, paint, texel.light), texel.density * weight >> 8);
        }
    }
}

// The game has sorted the puffs from back to front. Each grows and fades, and a small one does so sooner.
void smoke_draw(play_app *app) {
    const skirmish_game *game = &app->session->game;
    for (uint32_t i = 0; i < game->state.puff_count; i++) {
        const smoke_puff *puff = &game->state.puffs[game->state.puff_order[i]];
        float age = ticks_since(app, puff->start_tick), size = (float)puff->size / SUBCELLS;
        float progress = clamp(age / fminf(PUFF_TICKS, 300 * size), 0, 1);

        // Height moves a puff up the screen. Between ticks it keeps drifting and rising.
        float position[3];
        smoke_position(game, puff, position);
        vec2 centre =
            vec(position[0] + app->tick_fraction / 64, position[1] - position[2] - app->tick_fraction / 32);

        float radius = size * (0.7f + 2 * ease(GSYS_UTILITY_POWER, progress)) * (float)app->zoom;
        float light =
            ramp(light_at(app->session, vec(position[0], position[1])), LIGHT_UNEXPLORED, LIGHT_FULL);
        float opacity = 0.8f * ramp(age, 0, 8) * (1 - progress) * (1 - progress) * light;
        colour grey = 0x010101u * (puff->shade > 255 ? 255 : puff->shade);
        draw_puff(&app->canvas, to_screen(app, centre), radius, mix(grey, 0xFFFAF0, 0.42f), opacity,
                  puff->x & 1);
    }
}

// ---- Shots, explosions and healing. `age` is in ticks. ----

enum {
    EFFECT_TICKS = 16,
    WRECK_EXPLOSION_TICKS = 14
};

static void draw_shot(bitmap *canvas, const effect_data *effect, vec2 from, vec2 to, float age, float scale) {
    // A tracer, with a trail behind it.
    colour tracer = effect->team == PLAYER ? 0xFFF2B8 : 0xFFB088;
    vec2 muzzle = lerp(from, to, fminf(scale / (distance(from, to) + 1), 1));
    vec2 tail = lerp(muzzle, to, ramp(age, 0.8f, 4)), head = lerp(muzzle, to, ramp(age, -0.3f, 2));
    draw_line(canvas, muzzle, head, 0.05f * scale, fade(tracer, 0.45f * ramp(age, 9, 2)));
    draw_line(canvas, tail, head, 0.2f * scale, fade(0xFF9A3C, 0.3f * ramp(age, 4, 2)));
    draw_line(canvas, tail, head, 0.07f * scale, fade(tracer, ramp(age, 4, 2)));

    // The muzzle flash.
    draw_glow(canvas, muzzle, 0.8f * scale, fade(0xFFC24A, 0.8f * ramp(age, 3, 0)));
    draw_glow(canvas, muzzle, 0.35f * scale, fade(0xFFFFFF, ramp(age, 3, 1)));

    // Sparks from a hit, or dust from a miss.
    if (age <= 1.5f) return;
    float radius = scale * 0.7f * ease(GSYS_UTILITY_POWER, ramp(age, 1.5f, 6));
    colour spark = fade(effect->kind == CUE_HIT ? GOLD : 0xD8C58E, ramp(age, 6, 3));
    for (int i = 0; i < 6; i++) {
        vec2 direction = direction_of((float)effect->start_tick + 1.1f * (float)i);
        draw_line(canvas, add_scaled(to, direction, 0.6f * radius), add_scaled(to, direction, radius),
                  0.06f * scale, spark);
    }
}

static void draw_explosion(bitmap *canvas, vec2 centre, float age, float scale) {
    float radius = scale * (0.5f + 1.5f * ease(GSYS_UTILITY_POWER, age / 8));
    float opacity = ramp(age, 8, 1);
    draw_glow(canvas, centre, 1.3f * radius, fade(0xFF7A2E, opacity));
    draw_glow(canvas, centre, 0.7f * radius, fade(0xFFF0B0, opacity));
    draw_ring(canvas, centre, radius, 0.07f * scale, fade(0xFFF0B0, 0.5f * opacity));
}

// A ring that grows, and a cross that rises.
static void draw_healing(bitmap *canvas, vec2 centre, float age, float scale) {
    float progress = age / EFFECT_TICKS, arm = 0.2f * scale;
    colour paint = fade(GREEN, ramp(age, EFFECT_TICKS, 8));
    draw_ring(canvas, centre, scale * (0.6f + 0.7f * ease(GSYS_UTILITY_POWER, progress)), 0.08f * scale,
              paint);
    vec2 cross = offset_by(centre, 0.8f * scale, -scale * (0.6f + progress));
    draw_line(canvas, offset_by(cross, -arm, 0), offset_by(cross, arm, 0), 0.14f * scale, paint);
    draw_line(canvas, offset_by(cross, 0, -arm), offset_by(cross, 0, arm), 0.14f * scale, paint);
}

void effects_draw(play_app *app) {
    const game_session *session = app->session;
    float scale = (float)app->zoom;
    for (uint32_t i = 0; i < session->scene->effect_count && i < MAX_EFFECTS; i++) {
        const effect_data *effect = &session->scene->effects[i];
        float age = ticks_since(app, effect->start_tick);
        if (age > EFFECT_TICKS || light_at(session, effect->to) <= LIGHT_EXPLORED) continue;
        vec2 from = to_screen(app, effect->from), to = to_screen(app, effect->to);
        if (effect->kind == CUE_HEAL) {
            draw_healing(&app->canvas, to, age, scale);
        } else if (effect->is_shell) {
            draw_explosion(&app->canvas, to, age, scale);
        } else {
            draw_shot(&app->canvas, effect, from, to, age, scale);
        }
    }
    // A building or a truck is destroyed in a larger and slower explosion.
    for (uint32_t id = 0; id < session->game.state.unit_count; id++) {
        const unit_data *unit = &session->game.state.units[id];
        const figure_data *figure = &session->scene->figures[id];
        bool is_wreck = unit->status == UNIT_DEAD && (unit->type == BUILDING || unit->type == TRUCK);
        float age = ticks_since(app, figure->health_change_tick);
        if (!is_wreck || age > WRECK_EXPLOSION_TICKS ||
            light_at(session, figure->position) == LIGHT_UNEXPLORED) {
            continue;
        }
        draw_explosion(&app->canvas, to_screen(app, figure->position), age * 0.6f, 2 * scale);
    }
}
