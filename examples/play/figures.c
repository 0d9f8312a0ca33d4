// Units and dropships, seen from above. Each is a list of rounded boxes, which face along x and are measured
// in cells.
#include "play.h"

const colour team_colours[TEAM_COUNT] = {0x3F9BFF, 0xF2493E, 0xE8C14A};

// Paints that stand for a shade of the team's colour.
enum {
    TEAM = 1,
    TEAM_DARK,
    TEAM_LIGHT
};

enum {
    STEEL = 0x2A2F38,
    CONCRETE = 0xB4B0A6,
    OUTLINED = 1,
    SWINGS = 2 // with its stride
};

typedef struct piece {
    vec at, half;
    float corner;
    colour paint; // 0 ends a list
    uint32_t flags;
} piece;

#define BOOTS                                                                                                \
    {{0, -0.2f}, {0.2f, 0.11f}, 0.11f, STEEL, SWINGS}, {                                                     \
        {0, 0.2f}, {0.2f, 0.11f}, 0.11f, STEEL, SWINGS                                                       \
    }

static const piece rifleman[] = {
    BOOTS,
    {{-0.3f, 0}, {0.16f, 0.27f}, 0.08f, TEAM_DARK, OUTLINED},
    {{0.26f, 0.3f}, {0.24f, 0.11f}, 0.11f, TEAM_DARK, OUTLINED},
    {{0.58f, 0.16f}, {0.44f, 0.06f}, 0.03f, STEEL, OUTLINED},
    {{0, 0}, {0.26f, 0.52f}, 0.26f, TEAM, OUTLINED},
    {{0.04f, 0}, {0.27f, 0.27f}, 0.27f, TEAM_LIGHT, OUTLINED},
    {.paint = 0},
};

static const piece medic[] = {
    BOOTS,
    {{-0.3f, 0}, {0.18f, 0.3f}, 0.08f, WHITE, OUTLINED},
    {{0.46f, 0.24f}, {0.3f, 0.06f}, 0.03f, STEEL, OUTLINED},
    {{0, 0}, {0.26f, 0.52f}, 0.26f, TEAM, OUTLINED},
    {{0.04f, 0}, {0.3f, 0.3f}, 0.3f, WHITE, OUTLINED},
    {{0.04f, 0}, {0.2f, 0.065f}, 0, 0x1FA558, 0},
    {{0.04f, 0}, {0.065f, 0.2f}, 0, 0x1FA558, 0},
    {.paint = 0},
};

static const piece fallen[] = {
    {{-0.42f, -0.13f}, {0.28f, 0.09f}, 0.09f, STEEL, 0}, {{-0.36f, 0.14f}, {0.24f, 0.09f}, 0.09f, STEEL, 0},
    {{0.2f, 0.1f}, {0.08f, 0.44f}, 0.08f, TEAM_DARK, 0}, {{0.04f, 0}, {0.28f, 0.22f}, 0.12f, TEAM_DARK, 0},
    {{0.44f, -0.03f}, {0.17f, 0.17f}, 0.17f, TEAM, 0},   {.paint = 0},
};

static const piece mortar[] = {
    {{0, 0}, {0.55f, 0.55f}, 0.55f, TEAM, OUTLINED},
    {{0.3f, 0}, {0.05f, 0.45f}, 0.05f, STEEL, 0},
    {{0.2f, 0}, {0.45f, 0.17f}, 0.15f, 0x59616E, OUTLINED},
    {{0.5f, 0}, {0.1f, 0.12f}, 0.1f, INK, 0},
    {.paint = 0},
};

static const piece turret[] = {
    {{0, 0}, {0.68f, 0.68f}, 0.68f, CONCRETE, OUTLINED},
    {{0.6f, -0.13f}, {0.42f, 0.06f}, 0.02f, STEEL, OUTLINED},
    {{0.6f, 0.13f}, {0.42f, 0.06f}, 0.02f, STEEL, OUTLINED},
    {{0, 0}, {0.42f, 0.38f}, 0.2f, TEAM, OUTLINED},
    {{-0.08f, 0}, {0.15f, 0.15f}, 0.15f, TEAM_LIGHT, 0},
    {.paint = 0},
};

static const piece truck[] = {
    {{0.6f, 0}, {0.2f, 0.6f}, 0.08f, INK, 0},
    {{-0.55f, 0}, {0.3f, 0.6f}, 0.08f, INK, 0},
    {{0.65f, 0}, {0.42f, 0.45f}, 0.18f, TEAM, OUTLINED},
    {{0.72f, 0}, {0.09f, 0.35f}, 0.05f, 0xCDEBFA, 0},
    {{-0.38f, 0}, {0.66f, 0.5f}, 0.1f, 0xD6C79A, OUTLINED},
    {{-0.38f, 0}, {0.66f, 0.12f}, 0, TEAM, 0},
    {.paint = 0},
};

static const piece building[] = {
    {{0, 0}, {1.45f, 1.45f}, 0.1f, CONCRETE, OUTLINED},
    {{0, 0}, {1.52f, 1.2f}, 0.05f, 0x55565E, OUTLINED},
    {{0, -0.6f}, {1.52f, 0.6f}, 0.05f, 0x8C8D92, 0},
    {{0, 0.6f}, {0.34f, 0.6f}, 0, TEAM_DARK, 0},
    {{0, -0.6f}, {0.34f, 0.6f}, 0, TEAM, 0},
    {{-1.14f, 0}, {0.02f, 1.2f}, 0, 0x46474F, 0},
    {{-0.74f, 0}, {0.02f, 1.2f}, 0, 0x46474F, 0},
    {{0.74f, 0}, {0.02f, 1.2f}, 0, 0x46474F, 0},
    {{1.14f, 0}, {0.02f, 1.2f}, 0, 0x46474F, 0},
    {{0, 0}, {1.52f, 0.06f}, 0, 0xC9C7C2, 0},
    {{0.92f, -0.58f}, {0.21f, 0.21f}, 0.03f, CONCRETE, OUTLINED},
    {{0.92f, -0.58f}, {0.11f, 0.11f}, 0.02f, INK, 0},
    {.paint = 0},
};

static const piece dropship[] = {
    {{-2.5f, 0}, {0.3f, 1.1f}, 0.2f, TEAM_DARK, OUTLINED},
    {{-1.7f, 0}, {1.1f, 0.3f}, 0.25f, 0x8795A8, OUTLINED},
    {{0, 0}, {0.5f, 2.1f}, 0.3f, 0x8795A8, OUTLINED},
    {{0, -2.1f}, {0.85f, 0.85f}, 0.85f, TEAM, OUTLINED},
    {{0, 2.1f}, {0.85f, 0.85f}, 0.85f, TEAM, OUTLINED},
    {{0, -2.1f}, {0.62f, 0.62f}, 0.62f, STEEL, 0},
    {{0, 2.1f}, {0.62f, 0.62f}, 0.62f, STEEL, 0},
    {{0.4f, 0}, {1.9f, 0.8f}, 0.75f, 0xC3CDDA, OUTLINED},
    {{-0.2f, 0}, {0.9f, 0.16f}, 0.05f, TEAM, 0},
    {{1.55f, 0}, {0.45f, 0.48f}, 0.35f, 0x1E3A57, 0},
    {.paint = 0},
};

typedef struct pose {
    vec at;
    float size, facing, stride;
    float lift; // how far its shadow falls, in cells
    colour team;
    float opacity, gloom;
} pose;

static shape shape_of(const piece *p, const pose *how, float growth) {
    vec ahead = heading(how->facing), aside = {-ahead.y, ahead.x};
    float swing = p->flags & SWINGS ? copysignf(0.3f, p->at.y) * sinf(2.6f * how->stride) : 0;
    vec centre = plus(plus(how->at, ahead, (p->at.x + swing) * how->size), aside, p->at.y * how->size);
    return (shape){centre, plus((vec){growth, growth}, p->half, how->size), p->corner * how->size + growth,
                   .angle = how->facing};
}

static void draw_pieces(canvas *c, const piece *pieces, pose how) {
    for (const piece *p = pieces; p->paint && how.lift > 0; p++) {
        shape shadow = shape_of(p, &how, 0);
        shadow.centre = shifted(shadow.centre, how.lift * how.size, how.lift * how.size);
        shadow.blur = 0.25f * how.size;
        if (p->flags & OUTLINED) draw_shape(c, shadow, fade(0x0C2022, 0.3f * how.opacity));
    }
    const colour shades[] = {[TEAM] = how.team, mix(how.team, INK, 0.4f), mix(how.team, WHITE, 0.45f)};
    for (const piece *p = pieces; p->paint; p++) {
        colour paint = mix(p->paint <= TEAM_LIGHT ? shades[p->paint] : p->paint, INK, how.gloom);
        if (p->flags & OUTLINED) draw_shape(c, shape_of(p, &how, 0.05f * how.size), fade(INK, how.opacity));
        draw_shape(c, shape_of(p, &how, 0), fade(paint, how.opacity));
    }
}

void figure_draw(canvas *c, const unit *u, vec at, float size, float facing, float stride, float opacity) {
    static const piece *const looks[TYPE_COUNT] = {
        [SOLDIER] = rifleman, [MEDIC] = medic, [RAIDER] = rifleman,  [MORTAR] = mortar,
        [TURRET] = turret,    [TRUCK] = truck, [BUILDING] = building};
    const piece *pieces = looks[u->type];
    pose how = {at, size, facing, stride, 0.16f, team_colours[u->team], opacity, 0};
    if (u->type == BUILDING) how.facing = 0, how.lift = 0.45f, how.size /= u->walls ? 1 : 3;
    if (u->fate == DEAD) how.lift = 0, how.gloom = 0.15f;
    draw_pieces(c, u->fate == DEAD && (pieces == rifleman || pieces == medic) ? fallen : pieces, how);
}

// Far out, figures stay large enough to see.
static float figure_size(const app *a, const unit *u) {
    return u->type == BUILDING ? (float)a->zoom : fmaxf(1.1f * (float)a->zoom, 10);
}

void figures_draw(app *a) {
    const game_state *state = &a->session->game.state;
    uint32_t pointed = a->drag == NO_DRAG ? unit_under(a, a->mouse) : GSYS_NONE;
    for (uint32_t id = 0; id < state->unit_count; id++) {
        const unit *u = &state->units[id];
        if (!is_shown(a, id) || (!a->selected[id] && id != pointed)) continue;
        vec at = to_screen(a, figure_at(a, id));
        float radius = figure_size(a, u) * (u->walls ? 2.3f : u->type == TRUCK ? 1.3f : 0.82f);
        colour paint = fade(u->team == ENEMY ? RED : WHITE, a->selected[id] ? 1 : 0.6f);
        draw_disc(&a->canvas, at, radius, fade(paint, 0.16f));
        draw_ring(&a->canvas, at, radius, 1.8f, paint);
    }
    for (uint32_t id = 0; id < state->unit_count; id++) {
        const unit *u = &state->units[id];
        const figure *f = &a->session->scene->figures[id];
        if (u->fate == DEAD || f->presence <= 0) continue;
        vec recoil = plus(figure_at(a, id), heading(f->facing),
                          f->fired ? -0.14f * ramp(age_of(a, f->fired), 4, 0) : 0);
        figure_draw(&a->canvas, u, to_screen(a, recoil), figure_size(a, u), f->facing, f->walked,
                    f->presence);
    }
}

colour health_colour(float health) {
    return mix(mix(RED, GOLD, ramp(health, 0.2f, 0.45f)), GREEN, ramp(health, 0.5f, 0.75f));
}

// The pale part of a bar is what has just been lost, and it eases away.
void health_bars_draw(app *a) {
    const game_state *state = &a->session->game.state;
    for (uint32_t id = 0; id < state->unit_count; id++) {
        const unit *u = &state->units[id];
        if (!is_shown(a, id) || (u->health == 1 && !a->selected[id])) continue;
        float size = figure_size(a, u), width = roundf(size * (u->walls ? 2.6f : 1.15f)),
              shown = figure_health(a, id);
        vec at = shifted(to_screen(a, figure_at(a, id)), -width / 2, -size * (u->walls ? 1.6f : 0.85f) - 7);
        draw_box(&a->canvas, (box){at.x - 1.5f, at.y - 1.5f, width + 3, 7}, 3, fade(INK, 0.85f));
        draw_box(&a->canvas, (box){at.x, at.y, width * shown, 4}, 2, WHITE);
        draw_box(&a->canvas, (box){at.x, at.y, width * fminf(shown, u->health), 4}, 2, health_colour(shown));
    }
}

void ships_draw(app *a) {
    const session *s = a->session;
    uint32_t i = 0;
    for (object_list list = objects_of(&s->game, "dropship"); i < MAX_SHIPS && next_object(&list);) {
        uint32_t state = list.object.state;
        float age = age_of(a, s->scene->ships[i++].since), flown = ramp(age, 0, FLIGHT_TICKS);
        if (state == SHIP_AWAY || state == SHIP_GONE) continue;
        float away = state == SHIP_LANDED ? 0 : state == SHIP_INBOUND ? flown - 1 : flown, facing = -0.5f;
        gsys_value at;
        MUST(gsys_encounter_find_value(s->game.encounter, list.key, "at", &at));
        vec spot = {(float)at.place[0], (float)at.place[1]};
        pose how = {to_screen(a, plus(spot, heading(facing), 45 * away * fabsf(away))),
                    (float)a->zoom * (1 + 0.6f * fabsf(away)),
                    facing,
                    0,
                    0.3f + 3 * fabsf(away),
                    team_colours[PLAYER],
                    ramp(fabsf(away), 1, 0.85f),
                    0};
        draw_pieces(&a->canvas, dropship, how);
        for (int blade = 0; blade < 4; blade++) {
            vec hub = plus(how.at, heading(facing + TURN / 4), (blade < 2 ? 2.1f : -2.1f) * how.size);
            vec tip = heading(0.9f * age + TURN / 4 * (float)blade);
            draw_line(&a->canvas, plus(hub, tip, 0.52f * how.size), plus(hub, tip, -0.52f * how.size),
                      0.12f * how.size, fade(GREY, how.opacity));
        }
    }
}
