// Draws units and dropships from above.
// A model is a list of rounded boxes, measured in cells and facing along x.
#include "play.h"

const colour team_colours[TEAM_COUNT] = {[PLAYER] = 0x3F9BFF, [ENEMY] = 0xF2493E, [NEUTRAL] = 0xE8C14A};

// ---- Models ----

// A part's colour. The first three are placeholders for shades of the team's colour.
enum {
    TEAM = 1,
    TEAM_DARK,
    TEAM_LIGHT,
    STEEL = 0x2A2F38,
    CONCRETE = 0xB4B0A6
};

// A part's flags.
enum {
    OUTLINED = 1, // it has an outline, and casts a shadow
    SWINGS = 2    // it moves back and forth as the unit walks
};

typedef struct model_part {
    vec2 centre, half_size;
    float corner_radius;
    colour paint;
    uint32_t flags;
} model_part;

// clang-format off
#define PART(centre_x, centre_y, half_length, half_width, radius, part_colour, part_flags) \
    {.centre = {.x = (centre_x), .y = (centre_y)}, .half_size = {.x = (half_length), .y = (half_width)}, \
     .corner_radius = (radius), .paint = (part_colour), .flags = (part_flags)}
#define END_OF_MODEL {.paint = 0}

static const model_part rifleman[] = {
    PART(0, -0.2f, 0.2f, 0.11f, 0.11f, STEEL, SWINGS),
    PART(0, 0.2f, 0.2f, 0.11f, 0.11f, STEEL, SWINGS),
    PART(-0.3f, 0, 0.16f, 0.27f, 0.08f, TEAM_DARK, OUTLINED),
    PART(0.26f, 0.3f, 0.24f, 0.11f, 0.11f, TEAM_DARK, OUTLINED),
    PART(0.58f, 0.16f, 0.44f, 0.06f, 0.03f, STEEL, OUTLINED),
    PART(0, 0, 0.26f, 0.52f, 0.26f, TEAM, OUTLINED),
    PART(0.04f, 0, 0.27f, 0.27f, 0.27f, TEAM_LIGHT, OUTLINED),
    END_OF_MODEL,
};

static const model_part medic[] = {
    PART(0, -0.2f, 0.2f, 0.11f, 0.11f, STEEL, SWINGS),
    PART(0, 0.2f, 0.2f, 0.11f, 0.11f, STEEL, SWINGS),
    PART(-0.3f, 0, 0.18f, 0.3f, 0.08f, WHITE, OUTLINED),
    PART(0.46f, 0.24f, 0.3f, 0.06f, 0.03f, STEEL, OUTLINED),
    PART(0, 0, 0.26f, 0.52f, 0.26f, TEAM, OUTLINED),
    PART(0.04f, 0, 0.3f, 0.3f, 0.3f, WHITE, OUTLINED),
    PART(0.04f, 0, 0.2f, 0.065f, 0, 0x1FA558, 0),
    PART(0.04f, 0, 0.065f, 0.2f, 0, 0x1FA558, 0),
    END_OF_MODEL,
};

static const model_part corpse[] = {
    PART(-0.42f, -0.13f, 0.28f, 0.09f, 0.09f, STEEL, 0),
    PART(-0.36f, 0.14f, 0.24f, 0.09f, 0.09f, STEEL, 0),
    PART(0.2f, 0.1f, 0.08f, 0.44f, 0.08f, TEAM_DARK, 0),
    PART(0.04f, 0, 0.28f, 0.22f, 0.12f, TEAM_DARK, 0),
    PART(0.44f, -0.03f, 0.17f, 0.17f, 0.17f, TEAM, 0),
    END_OF_MODEL,
};

static const model_part mortar[] = {
    PART(0, 0, 0.55f, 0.55f, 0.55f, TEAM, OUTLINED),
    PART(0.3f, 0, 0.05f, 0.45f, 0.05f, STEEL, 0),
    PART(0.2f, 0, 0.45f, 0.17f, 0.15f, 0x59616E, OUTLINED),
    PART(0.5f, 0, 0.1f, 0.12f, 0.1f, INK, 0),
    END_OF_MODEL,
};

static const model_part turret[] = {
    PART(0, 0, 0.68f, 0.68f, 0.68f, CONCRETE, OUTLINED),
    PART(0.6f, -0.13f, 0.42f, 0.06f, 0.02f, STEEL, OUTLINED),
    PART(0.6f, 0.13f, 0.42f, 0.06f, 0.02f, STEEL, OUTLINED),
    PART(0, 0, 0.42f, 0.38f, 0.2f, TEAM, OUTLINED),
    PART(-0.08f, 0, 0.15f, 0.15f, 0.15f, TEAM_LIGHT, 0),
    END_OF_MODEL,
};

static const model_part truck[] = {
    PART(0.6f, 0, 0.2f, 0.6f, 0.08f, INK, 0),
    PART(-0.55f, 0, 0.3f, 0.6f, 0.08f, INK, 0),
    PART(0.65f, 0, 0.42f, 0.45f, 0.18f, TEAM, OUTLINED),
    PART(0.72f, 0, 0.09f, 0.35f, 0.05f, 0xCDEBFA, 0),
    PART(-0.38f, 0, 0.66f, 0.5f, 0.1f, 0xD6C79A, OUTLINED),
    PART(-0.38f, 0, 0.66f, 0.12f, 0, TEAM, 0),
    END_OF_MODEL,
};

static const model_part building[] = {
    PART(0, 0, 1.45f, 1.45f, 0.1f, CONCRETE, OUTLINED),
    PART(0, 0, 1.52f, 1.2f, 0.05f, 0x55565E, OUTLINED),
    PART(0, -0.6f, 1.52f, 0.6f, 0.05f, 0x8C8D92, 0),
    PART(0, 0.6f, 0.34f, 0.6f, 0, TEAM_DARK, 0),
    PART(0, -0.6f, 0.34f, 0.6f, 0, TEAM, 0),
    PART(-1.14f, 0, 0.02f, 1.2f, 0, 0x46474F, 0),
    PART(-0.74f, 0, 0.02f, 1.2f, 0, 0x46474F, 0),
    PART(0.74f, 0, 0.02f, 1.2f, 0, 0x46474F, 0),
    PART(1.14f, 0, 0.02f, 1.2f, 0, 0x46474F, 0),
    PART(0, 0, 1.52f, 0.06f, 0, 0xC9C7C2, 0),
    PART(0.92f, -0.58f, 0.21f, 0.21f, 0.03f, CONCRETE, OUTLINED),
    PART(0.92f, -0.58f, 0.11f, 0.11f, 0.02f, INK, 0),
    END_OF_MODEL,
};

static const model_part dropship[] = {
    PART(-2.5f, 0, 0.3f, 1.1f, 0.2f, TEAM_DARK, OUTLINED),
    PART(-1.7f, 0, 1.1f, 0.3f, 0.25f, 0x8795A8, OUTLINED),
    PART(0, 0, 0.5f, 2.1f, 0.3f, 0x8795A8, OUTLINED),
    PART(0, -2.1f, 0.85f, 0.85f, 0.85f, TEAM, OUTLINED),
    PART(0, 2.1f, 0.85f, 0.85f, 0.85f, TEAM, OUTLINED),
    PART(0, -2.1f, 0.62f, 0.62f, 0.62f, STEEL, 0),
    PART(0, 2.1f, 0.62f, 0.62f, 0.62f, STEEL, 0),
    PART(0.4f, 0, 1.9f, 0.8f, 0.75f, 0xC3CDDA, OUTLINED),
    PART(-0.2f, 0, 0.9f, 0.16f, 0.05f, TEAM, 0),
    PART(1.55f, 0, 0.45f, 0.48f, 0.35f, 0x1E3A57, 0),
    END_OF_MODEL,
};
// clang-format on

// ---- Drawing a model ----

typedef struct model_style {
    colour team;
    float shadow_offset; // in cells; 0 for no shadow
    float darkness;      // from 0 to 1
} model_style;

// `growth` enlarges the shape by that many pixels on every side.
static shape part_shape(const model_part *part, const figure_pose *pose, float growth) {
    vec2 forward = direction_of(pose->facing), right = vec(-forward.y, forward.x);
    float swing = 0;
    if (part->flags & SWINGS) swing = copysignf(0.3f, part->centre.y) * sinf(2.6f * pose->distance_walked);
    vec2 centre = add_scaled(pose->centre, forward, (part->centre.x + swing) * pose->scale);
    return (shape){
        .centre = add_scaled(centre, right, part->centre.y * pose->scale),
        .half_size = add_scaled(vec(growth, growth), part->half_size, pose->scale),
        .corner_radius = part->corner_radius * pose->scale + growth,
        .angle = pose->facing,
    };
}

static colour part_colour(const model_part *part, colour team) {
    switch (part->paint) {
    case TEAM: return team;
    case TEAM_DARK: return mix(team, INK, 0.4f);
    case TEAM_LIGHT: return mix(team, WHITE, 0.45f);
    default: return part->paint;
    }
}

static void draw_model(bitmap *canvas, const model_part *model, figure_pose pose, model_style style) {
    float shadow_offset = style.shadow_offset * pose.scale;
    for (const model_part *part = model; part->paint; part++) {
        if (shadow_offset <= 0 || !(part->flags & OUTLINED)) continue;
        shape shadow = part_shape(part, &pose, 0);
        shadow.centre = offset_by(shadow.centre, shadow_offset, shadow_offset);
        shadow.blur = 0.25f * pose.scale;
        draw_shape(canvas, shadow, fade(0x0C2022, 0.3f * pose.opacity));
    }
    for (const model_part *part = model; part->paint; part++) {
        colour paint = mix(part_colour(part, style.team), INK, style.darkness);
        if (part->flags & OUTLINED) {
            draw_shape(canvas, part_shape(part, &pose, 0.05f * pose.scale), fade(INK, pose.opacity));
        }
        draw_shape(canvas, part_shape(part, &pose, 0), fade(paint, pose.opacity));
    }
}

// ---- Units ----

void figure_draw(bitmap *canvas, const unit_data *unit, figure_pose pose) {
    static const model_part *const models[TYPE_COUNT] = {
        [SOLDIER] = rifleman, [MEDIC] = medic, [RAIDER] = rifleman,  [MORTAR] = mortar,
        [TURRET] = turret,    [TRUCK] = truck, [BUILDING] = building};
    const model_part *model = models[unit->type];
    model_style style = {.team = team_colours[unit->team], .shadow_offset = 0.16f};
    if (unit->type == BUILDING) {
        pose.facing = 0;
        style.shadow_offset = 0.45f;
        if (!unit->walls) pose.scale /= 3; // there was no site for a full-sized building
    }
    if (unit->status == UNIT_DEAD) {
        style.shadow_offset = 0;
        style.darkness = 0.15f;
        if (model == rifleman || model == medic) model = corpse;
    }
    draw_model(canvas, model, pose, style);
}

// When the view is zoomed out, figures stay large enough to see.
static float figure_scale(const play_app *app, const unit_data *unit) {
    return unit->type == BUILDING ? (float)app->zoom : fmaxf(1.1f * (float)app->zoom, 10);
}

// In cells.
static float selection_radius(const unit_data *unit) {
    if (unit->walls) return 2.3f;
    return unit->type == TRUCK ? 1.3f : 0.82f;
}

// Selected units have a ring, and the unit under the mouse has a fainter one.
static void draw_selection_rings(play_app *app) {
    const game_state *state = &app->session->game.state;
    uint32_t hovered = app->drag == DRAG_NONE ? unit_under(app, app->mouse) : GSYS_NONE;
    for (uint32_t id = 0; id < state->unit_count; id++) {
        const unit_data *unit = &state->units[id];
        if (!is_shown(app, id) || (!app->selected[id] && id != hovered)) continue;
        vec2 centre = to_screen(app, figure_position(app, id));
        float radius = figure_scale(app, unit) * selection_radius(unit);
        colour paint = fade(unit->team == ENEMY ? RED : WHITE, app->selected[id] ? 1 : 0.6f);
        draw_disc(&app->canvas, centre, radius, fade(paint, 0.16f));
        draw_ring(&app->canvas, centre, radius, 1.8f, paint);
    }
}

void figures_draw(play_app *app) {
    const game_state *state = &app->session->game.state;
    draw_selection_rings(app);
    for (uint32_t id = 0; id < state->unit_count; id++) {
        const unit_data *unit = &state->units[id];
        const figure_data *figure = &app->session->scene->figures[id];
        if (unit->status == UNIT_DEAD || figure->opacity <= 0) continue;
        float recoil = figure->shot_tick ? 0.14f * ramp(ticks_since(app, figure->shot_tick), 4, 0) : 0;
        vec2 position = add_scaled(figure_position(app, id), direction_of(figure->facing), -recoil);
        figure_pose pose = {
            .centre = to_screen(app, position),
            .scale = figure_scale(app, unit),
            .facing = figure->facing,
            .distance_walked = figure->distance_walked,
            .opacity = figure->opacity,
        };
        figure_draw(&app->canvas, unit, pose);
    }
}

colour health_colour(float health) {
    return mix(mix(RED, GOLD, ramp(health, 0.2f, 0.45f)), GREEN, ramp(health, 0.5f, 0.75f));
}

// The white part of a bar is the health that has just been lost, and it eases away.
void health_bars_draw(play_app *app) {
    const game_state *state = &app->session->game.state;
    bitmap *canvas = &app->canvas;
    for (uint32_t id = 0; id < state->unit_count; id++) {
        const unit_data *unit = &state->units[id];
        if (!is_shown(app, id) || (unit->health == 1 && !app->selected[id])) continue;
        float scale = figure_scale(app, unit), eased = figure_health(app, id);
        float width = roundf(scale * (unit->walls ? 2.6f : 1.15f));
        float height_above = scale * (unit->walls ? 1.6f : 0.85f) + 7;
        vec2 corner = offset_by(to_screen(app, figure_position(app, id)), -width / 2, -height_above);
        draw_box(canvas, make_box(corner.x - 1.5f, corner.y - 1.5f, width + 3, 7), 3, fade(INK, 0.85f));
        draw_box(canvas, make_box(corner.x, corner.y, width * eased, 4), 2, WHITE);
        draw_box(canvas, make_box(corner.x, corner.y, width * fminf(eased, unit->health), 4), 2,
                 health_colour(eased));
    }
}

// ---- Dropships ----

// Each of the two rotors has two crossed blades.
static void draw_rotors(bitmap *canvas, figure_pose pose, float age) {
    float radius = 0.52f * pose.scale;
    for (int blade = 0; blade < 4; blade++) {
        float side = blade < 2 ? 2.1f : -2.1f;
        vec2 hub = add_scaled(pose.centre, direction_of(pose.facing + FULL_TURN / 4), side * pose.scale);
        vec2 direction = direction_of(0.9f * age + FULL_TURN / 4 * (float)blade);
        draw_line(canvas, add_scaled(hub, direction, radius), add_scaled(hub, direction, -radius),
                  0.12f * pose.scale, fade(GREY, pose.opacity));
    }
}

// A ship flies in a straight line through its landing point.
// Higher up it is larger, and its shadow is further off.
static void draw_ship(play_app *app, vec2 landing_point, uint32_t state, float age) {
    const float facing = -0.5f, flight_cells = 45;
    float progress =
        0; // from -1 at the start of its approach, through 0 on the ground, to 1 when it has left
    if (state == SHIP_INBOUND) progress = ramp(age, 0, FLIGHT_TICKS) - 1;
    if (state == SHIP_LEAVING) progress = ramp(age, 0, FLIGHT_TICKS);
    float altitude = fabsf(progress);
    vec2 position = add_scaled(landing_point, direction_of(facing), flight_cells * progress * altitude);
    figure_pose pose = {
        .centre = to_screen(app, position),
        .scale = (float)app->zoom * (1 + 0.6f * altitude),
        .facing = facing,
        .opacity = ramp(altitude, 1, 0.85f),
    };
    model_style style = {.team = team_colours[PLAYER], .shadow_offset = 0.3f + 3 * altitude};
    draw_model(&app->canvas, dropship, pose, style);
    draw_rotors(&app->canvas, pose, age);
}

void ships_draw(play_app *app) {
    const game_session *session = app->session;
    object_list list = objects_of(&session->game, "dropship");
    for (uint32_t i = 0; i < MAX_SHIPS && next_object(&list); i++) {
        if (list.object.state == SHIP_AWAY || list.object.state == SHIP_GONE) continue;
        gsys_value landing;
        CHECK(gsys_encounter_find_value(session->game.encounter, list.key, "at", &landing));
        float age = ticks_since(app, session->scene->ships[i].state_start_tick);
        draw_ship(app, vec((float)landing.place[0], (float)landing.place[1]), list.object.state, age);
    }
}
