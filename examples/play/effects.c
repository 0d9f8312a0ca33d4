// What a fight leaves on the ground, and what it puts in the air.
#include "play.h"

// ---- Puddles ----

enum {
    PUDDLE_EDGE = 32,
    PUDDLE_DETAIL = 9, // of its cells to one of the map's
    SPREAD_TICKS = 90,
    MAX_CORNERS = 512
};

// A puddle has a small grid to itself. A mound, roughened by noise, is written into it, and the puddle is the
// mound's contour at a level that sinks as time goes by.
static void raise_mound(app *a, uint32_t id) {
    static const gsys_grid_rect bounds = {0, 0, PUDDLE_EDGE - 1, PUDDLE_EDGE - 1};
    if (!a->puddle) {
        gsys_grid_desc desc = {.size = sizeof desc, .chunk_edge = PUDDLE_EDGE, .bounds = &bounds};
        desc.cell_size = 1.0 / PUDDLE_DETAIL;
        desc.origin_x = desc.origin_y = -desc.cell_size * PUDDLE_EDGE / 2;
        MUST(gsys_grid_create(&desc, &a->puddle));
        MUST(gsys_grid_define_layer(a->puddle, "depth", GSYS_GRID_F32, 0, &a->puddle_layer));
    }
    float depths[PUDDLE_EDGE][PUDDLE_EDGE], middle = (PUDDLE_EDGE - 1) / 2.0f;
    for (int y = 0; y < PUDDLE_EDGE; y++) {
        for (int x = 0; x < PUDDLE_EDGE; x++) {
            vec at = {((float)x - middle) / middle, ((float)y - middle) / middle};
            float rough = noise(2.6f * at.x + 7.3f * (float)id, 2.6f * at.y) +
                          0.35f * noise(7 * at.x, 7 * at.y + (float)id);
            depths[y][x] = 1 - distance(at, (vec){0, 0}) * (0.6f + 0.9f * rough);
        }
    }
    MUST(gsys_grid_copy_in(a->puddle, a->puddle_layer, &bounds, depths, 0));
}

// Returns the area inside it, in cells.
static float draw_contour(app *a, vec place, float level, colour paint) {
    gsys_grid_outline_desc desc = {.size = sizeof desc, .layer = a->puddle_layer, .value = level};
    desc.rect = &(gsys_grid_rect){0, 0, PUDDLE_EDGE - 1, PUDDLE_EDGE - 1};
    gsys_grid_vertex outline[MAX_CORNERS];
    vec corners[MAX_CORNERS];
    uint32_t total, count = 0;
    float area = 0;
    MUST(gsys_grid_outline(a->puddle, &desc, outline, MAX_CORNERS, &total));
    for (uint32_t i = 0; i < total && total <= MAX_CORNERS; i++) {
        corners[count++] = to_screen(a, shifted(place, (float)outline[i].x, (float)outline[i].y));
        if (i + 1 < total && outline[i + 1].loop == outline[i].loop) continue;
        if (!outline[i].is_hole) area += draw_polygon(&a->canvas, corners, count, paint);
        count = 0;
    }
    return area / (float)(a->zoom * a->zoom);
}

static void draw_fallen(app *a, uint32_t id) {
    const unit *u = &a->session->game.state.units[id];
    const figure *f = &a->session->scene->figures[id];
    bool bleeds = u->type != TRUCK && u->type != TURRET && u->type != BUILDING;
    float spread = ease(GSYS_UTILITY_POWER, age_of(a, f->health_changed) / SPREAD_TICKS);
    raise_mound(a, id);
    float area = draw_contour(a, f->at, 1 - 0.72f * spread, fade(bleeds ? 0x7E2228 : 0x24222A, 0.8f));
    draw_contour(a, f->at, 1 - 0.56f * spread, fade(bleeds ? 0x521620 : 0x121218, 0.7f));
    if (a->canvas.transcript)
        fprintf(a->canvas.transcript, "puddle %s area=%.0f\n", name_of(u).text, 100 * area);
    if (u->type != BUILDING)
        figure_draw(&a->canvas, u, to_screen(a, f->at), 1.15f * (float)a->zoom, f->facing, 0, 1);
}

// ---- Marks ----

static void draw_mark(app *a, gsys_grid_cell cell, int64_t mark) {
    canvas *c = &a->canvas;
    vec at = to_screen(a, centre_of(cell));
    float size = (float)a->zoom;
    gsys_random dice;
    gsys_random_seed(&dice, gsys_hash_bytes(&cell, sizeof cell, 1), 0);
    if (mark == MARK_TRACK) draw_glow(c, at, 1.2f * size, fade(0xD8C58E, 0.16f));
    if (mark == MARK_RUBBLE) draw_glow(c, at, 1.2f * size, fade(0x3A3634, 0.75f));
    if (mark == MARK_CRATER) {
        draw_glow(c, at, 1.1f * size, fade(0x3A2E22, 0.7f));
        draw_disc(c, shifted(at, 0.05f * size, 0.06f * size), 0.36f * size, fade(0xA08C62, 0.7f));
        draw_disc(c, at, 0.33f * size, 0x3A3028);
    }
    for (int i = 0; mark == MARK_RUBBLE && i < 4; i++) {
        float turn = TURN * gsys_random_float(&dice),
              half = size * (0.08f + 0.14f * gsys_random_float(&dice));
        shape stone = {plus(at, heading(3 * turn), 0.33f * size), {1.4f * half, half}, .angle = turn};
        draw_shape(c, stone, mix(0x5E5A58, 0xB5B0A6, gsys_random_float(&dice)));
    }
}

void stains_draw(app *a) {
    const game *g = &a->session->game;
    gsys_grid_rect cells = cells_on_screen(a);
    for (int32_t y = cells.y0; y <= cells.y1; y++) {
        for (int32_t x = cells.x0; x <= cells.x1; x++) {
            int64_t mark;
            MUST(gsys_grid_get(g->grid, g->marks_layer, x, y, &mark));
            if (mark && light_at(a->session, (vec){(float)x, (float)y}))
                draw_mark(a, (gsys_grid_cell){x, y}, mark);
        }
    }
    for (uint32_t id = 0; id < g->state.unit_count; id++) {
        const unit *u = &g->state.units[id];
        bool on_screen = u->cell.x + 3 > cells.x0 && u->cell.x - 3 < cells.x1 && u->cell.y + 3 > cells.y0 &&
                         u->cell.y - 3 < cells.y1;
        if (u->fate == DEAD && on_screen && light_at(a->session, centre_of(u->cell))) draw_fallen(a, id);
    }
}

// ---- Smoke ----

enum {
    CLOUD_EDGE = 128
};

// A ragged ball, lit from the top left: for each texel, its density and its light, of 256.
typedef struct cloud {
    uint8_t texels[CLOUD_EDGE][CLOUD_EDGE][2];
} cloud;

static const cloud *the_cloud(void) {
    static cloud ball;
    for (int i = ball.texels[CLOUD_EDGE - 1][CLOUD_EDGE - 1][1] ? 0 : CLOUD_EDGE * CLOUD_EDGE; i-- > 0;) {
        int x = i % CLOUD_EDGE, y = i / CLOUD_EDGE;
        vec at = {2 * (float)x / CLOUD_EDGE - 1, 2 * (float)y / CLOUD_EDGE - 1};
        float lumps = 0.7f * noise(3 * at.x + 9, 3 * at.y + 9) + 0.3f * noise(7 * at.x + 30, 7 * at.y + 30);
        float density = ramp(distance(at, (vec){0, 0}) + 0.4f * lumps, 1, 0.45f);
        ball.texels[y][x][0] = (uint8_t)(255 * density * density * (3 - 2 * density));
        ball.texels[y][x][1] = (uint8_t)(1 + 254 * ramp(at.x + at.y + lumps, 1.6f, -0.2f));
    }
    return &ball;
}

static void draw_puff(canvas *c, vec at, float radius, colour paint, float opacity, bool mirrored) {
    const cloud *ball = the_cloud();
    int edge = (int)(2 * radius) + 1, left = (int)floorf(at.x - radius), top = (int)floorf(at.y - radius);
    int step = (CLOUD_EDGE << 16) / edge, from = left < 0 ? -left : 0;
    int to = left + edge > c->width ? c->width - left : edge;
    uint32_t strength = (uint32_t)(256 * clamp(opacity, 0, 1));
    colour dark = mix(paint, NIGHT, 0.42f);
    for (int y = top < 0 ? -top : 0; strength > 2 && y < edge && top + y < c->height; y++) {
        colour *row = c->pixels + (top + y) * c->width;
        for (int x = from, v = y * step >> 16; x < to; x++) {
            const uint8_t *texel =
                mirrored ? ball->texels[x * step >> 16][v] : ball->texels[v][x * step >> 16];
            if (texel[0])
                row[left + x] =
                    mix_256(row[left + x], mix_256(dark, paint, texel[1]), texel[0] * strength >> 8);
        }
    }
}

// The game has sorted the puffs from back to front.
void smoke_draw(app *a) {
    const game *g = &a->session->game;
    for (uint32_t i = 0; i < g->state.puff_count; i++) {
        const puff *p = &g->state.puffs[g->state.puff_order[i]];
        float at[3], age = age_of(a, p->born), size = (float)p->size / 16;
        float life = clamp(age / fminf(PUFF_LIFE, 300 * size), 0, 1);
        smoke_position(g, p, at);
        vec place = {at[0] + a->fraction / 64, at[1] - at[2] - a->fraction / 32};
        float light = ramp(light_at(a->session, (vec){at[0], at[1]}), LIGHT_UNSEEN, LIGHT_FULL);
        float radius = size * (0.7f + 2 * ease(GSYS_UTILITY_POWER, life)) * (float)a->zoom;
        colour grey = 0x010101u * (p->shade > 255 ? 255 : p->shade);
        draw_puff(&a->canvas, to_screen(a, place), radius, mix(grey, 0xFFFAF0, 0.42f),
                  0.8f * ramp(age, 0, 8) * (1 - life) * (1 - life) * light, p->x & 1);
    }
}

// ---- Shots ----

static void draw_shot(canvas *c, const effect *e, vec from, vec to, float age, float size) {
    colour tracer = e->team == PLAYER ? 0xFFF2B8 : 0xFFB088;
    from = between(from, to, fminf(size / (distance(from, to) + 1), 1));
    vec tail = between(from, to, ramp(age, 0.8f, 4)), head = between(from, to, ramp(age, -0.3f, 2));
    draw_line(c, from, head, 0.05f * size, fade(tracer, 0.45f * ramp(age, 9, 2)));
    draw_line(c, tail, head, 0.2f * size, fade(0xFF9A3C, 0.3f * ramp(age, 4, 2)));
    draw_line(c, tail, head, 0.07f * size, fade(tracer, ramp(age, 4, 2)));
    draw_glow(c, from, 0.8f * size, fade(0xFFC24A, 0.8f * ramp(age, 3, 0)));
    draw_glow(c, from, 0.35f * size, fade(0xFFFFFF, ramp(age, 3, 1)));
    for (int i = 0; i < 6 && age > 1.5f; i++) {
        vec way = heading((float)e->born + 1.1f * (float)i);
        float flown = size * 0.7f * ease(GSYS_UTILITY_POWER, ramp(age, 1.5f, 6));
        draw_line(c, plus(to, way, 0.6f * flown), plus(to, way, flown), 0.06f * size,
                  fade(e->kind == CUE_HIT ? GOLD : 0xD8C58E, ramp(age, 6, 3)));
    }
}

static void draw_blast(canvas *c, vec at, float age, float size) {
    float radius = size * (0.5f + 1.5f * ease(GSYS_UTILITY_POWER, age / 8)), left = ramp(age, 8, 1);
    draw_glow(c, at, 1.3f * radius, fade(0xFF7A2E, left));
    draw_glow(c, at, 0.7f * radius, fade(0xFFF0B0, left));
    draw_ring(c, at, radius, 0.07f * size, fade(0xFFF0B0, 0.5f * left));
}

static void draw_healing(canvas *c, vec at, float age, float size) {
    colour paint = fade(GREEN, ramp(age, 16, 8));
    draw_ring(c, at, size * (0.6f + 0.7f * ease(GSYS_UTILITY_POWER, age / 16)), 0.08f * size, paint);
    at = shifted(at, 0.8f * size, -size * (0.6f + age / 16));
    draw_line(c, shifted(at, -0.2f * size, 0), shifted(at, 0.2f * size, 0), 0.14f * size, paint);
    draw_line(c, shifted(at, 0, -0.2f * size), shifted(at, 0, 0.2f * size), 0.14f * size, paint);
}

void effects_draw(app *a) {
    const session *s = a->session;
    float size = (float)a->zoom;
    for (uint32_t i = 0; i < s->scene->effect_count && i < MAX_EFFECTS; i++) {
        const effect *e = &s->scene->effects[i];
        float age = age_of(a, e->born);
        vec from = to_screen(a, e->from), to = to_screen(a, e->to);
        if (age > 16 || light_at(s, e->to) <= LIGHT_REMEMBERED) continue;
        if (e->kind == CUE_HEAL) {
            draw_healing(&a->canvas, to, age, size);
        } else if (e->is_shell) {
            draw_blast(&a->canvas, to, age, size);
        } else {
            draw_shot(&a->canvas, e, from, to, age, size);
        }
    }
    for (uint32_t id = 0; id < s->game.state.unit_count; id++) {
        const unit *u = &s->game.state.units[id];
        const figure *f = &s->scene->figures[id];
        float age = age_of(a, f->health_changed);
        if (u->fate != DEAD || (u->type != BUILDING && u->type != TRUCK) || age > 14) continue;
        if (light_at(s, f->at)) draw_blast(&a->canvas, to_screen(a, f->at), age * 0.6f, 2 * size);
    }
}
