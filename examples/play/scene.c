// The scene: state that the graphics need and the rules do not. It holds where each unit is between cells,
// which way it faces and how its health bar moves, and the latest shots and dialogue. It is updated once a
// tick, and the game never reads it.
#include "play.h"

#include <SDL2/SDL_stdinc.h>

enum {
    HEALTH_EASE_TICKS = 10,
    SEPARATION = 2 // figures that are nearer than this many cells push each other apart
};

// ---- Interpolation between ticks ----

// The response curves of the utility AI serve as easing curves too.
float ease(uint32_t curve_kind, float x) {
    gsys_utility_curve curve = {.kind = curve_kind, .exponent = 0.45f, .steepness = 8};
    return gsys_utility_curve_value(&curve, x);
}

float ticks_since(const play_app *app, uint32_t tick) {
    return (float)((uint32_t)app->session->game.state.now - tick) + app->tick_fraction;
}

vec2 figure_position(const play_app *app, uint32_t id) {
    const figure_data *figure = &app->session->scene->figures[id];
    return lerp(figure->previous_position, figure->position, clamp(app->tick_fraction, 0, 1));
}

static float eased_health(const figure_data *figure, float ticks_since_change) {
    float progress = ease(GSYS_UTILITY_LOGISTIC, ticks_since_change / HEALTH_EASE_TICKS);
    return figure->health_from + (figure->health_to - figure->health_from) * progress;
}

float figure_health(const play_app *app, uint32_t id) {
    const figure_data *figure = &app->session->scene->figures[id];
    return eased_health(figure, ticks_since(app, figure->health_change_tick));
}

// Whether the player can see a unit, and so select it or order an attack on it. `id` may be any number.
bool is_shown(const play_app *app, uint32_t id) {
    const game_state *state = &app->session->game.state;
    if (id >= state->unit_count || state->units[id].status != UNIT_ALIVE) return false;
    return app->session->scene->figures[id].opacity > 0.3f;
}

// ---- Each tick ----

static bool is_open_ground(const skirmish_game *game, vec2 position) {
    int32_t x = (int32_t)floorf(position.x), y = (int32_t)floorf(position.y);
    int64_t ground;
    if (gsys_grid_get(game->grid, game->ground_layer, x, y, &ground) != GSYS_OK) return false;
    return ground == GROUND_OPEN && !gsys_grid_obstacle_at(game->grid, x, y);
}

// Where a figure should stand. Units can share a cell, so each figure is pushed away from those near it.
static vec2 separated_position(const game_session *session, uint32_t id) {
    const game_state *state = &session->game.state;
    const figure_data *figures = session->scene->figures;
    vec2 cell_centre = centre_of(state->units[id].cell), position = cell_centre;
    vec2 tie_breaker = direction_of(GOLDEN_ANGLE * (float)id); // parts two figures that are on the same point
    for (uint32_t other = 0; other < state->unit_count; other++) {
        if (other == id || state->units[other].status != UNIT_ALIVE) continue;
        vec2 away = subtract(figures[id].previous_position, figures[other].previous_position);
        away = add_scaled(away, tie_breaker, 0.1f);
        float gap = length_of(away);
        if (gap < SEPARATION) {
            position = add_scaled(position, away, (SEPARATION - gap) * 1.7f / (gap + 0.01f));
        }
    }
    return is_open_ground(&session->game, position) ? position : lerp(position, cell_centre, 0.6f);
}

// A figure looks a little way along its path, or else at its target. Returns false if it has neither.
static bool find_look_target(const game_session *session, uint32_t id, vec2 *target) {
    const skirmish_game *game = &session->game;
    const unit_data *unit = &game->state.units[id];
    const gsys_grid_cell *path;
    uint32_t steps = orders_remaining_path(game, unit, &path);
    if (steps > 0) {
        *target = centre_of(path[steps > 2 ? 2 : steps - 1]);
        return true;
    }
    // Under the player's orders, `attack_target` is the brain's old choice,
    // and the latest shot is a better guide.
    const figure_data *figure = &session->scene->figures[id];
    bool follows_brain = unit->attack_target < MAX_UNITS && !player_has_orders(game, unit);
    uint32_t target_id = figure->shot_tick && !follows_brain ? figure->shot_target : unit->attack_target;
    if (target_id >= MAX_UNITS || game->state.units[target_id].status != UNIT_ALIVE) return false;
    *target = session->scene->figures[target_id].position;
    return true;
}

// Each tick, a figure covers a fixed fraction of the way to where it should
// stand, and of the turn to its target.
static void move_figure(game_session *session, uint32_t id) {
    const unit_data *unit = &session->game.state.units[id];
    figure_data *figure = &session->scene->figures[id];
    if (unit_types[unit->type].step_ticks) {
        figure->position = lerp(figure->previous_position, separated_position(session, id), 0.26f);
    }
    float step = distance(figure->previous_position, figure->position);
    figure->distance_walked = step > 0.04f ? figure->distance_walked + step : 0;

    vec2 target;
    if (!find_look_target(session, id, &target)) return;
    float angle = atan2f(target.y - figure->position.y, target.x - figure->position.x);
    figure->facing += 0.45f * remainderf(angle - figure->facing, FULL_TURN);
}

// The player sees their own units, any unit outdoors that one of those can see, and any building once seen.
static bool is_in_sight(const skirmish_game *game, const unit_data *unit, const figure_data *figure) {
    if (unit->team == PLAYER || (unit->type == BUILDING && figure->opacity > 0)) return true;
    if (unit_is_indoors(game, unit)) return false;
    for (uint32_t id = 0; id < game->state.unit_count; id++) {
        const unit_data *viewer = &game->state.units[id];
        if (viewer->team == PLAYER && viewer->status == UNIT_ALIVE && unit_sees(game, viewer, unit)) {
            return true;
        }
    }
    return false;
}

static figure_data new_figure(const unit_data *unit, uint32_t id) {
    return (figure_data){
        .position = centre_of(unit->cell),
        .facing = 0.6f + (unit->team == PLAYER ? 0 : GOLDEN_ANGLE * (float)id),
        .opacity = unit->team == PLAYER && unit->status == UNIT_ALIVE ? 1.0f : 0.0f,
        .health_from = unit->health,
        .health_to = unit->health,
    };
}

static void update_figures(game_session *session) {
    const skirmish_game *game = &session->game;
    scene_data *scene = session->scene;
    uint32_t now = (uint32_t)game->state.now;
    for (uint32_t id = 0; id < game->state.unit_count; id++) {
        if (id >= scene->figure_count) scene->figures[id] = new_figure(&game->state.units[id], id);
        scene->figures[id].previous_position = scene->figures[id].position;
    }
    scene->figure_count = game->state.unit_count;

    for (uint32_t id = 0; id < game->state.unit_count; id++) {
        const unit_data *unit = &game->state.units[id];
        figure_data *figure = &scene->figures[id];
        if (unit->health != figure->health_to) {
            figure->health_from = eased_health(figure, (float)(now - figure->health_change_tick));
            figure->health_to = unit->health;
            figure->health_change_tick = now;
        }
        if (unit->status == UNIT_ALIVE) move_figure(session, id);
        bool fades_in = unit->status == UNIT_ALIVE && is_in_sight(game, unit, figure);
        figure->opacity = clamp(figure->opacity + (fades_in ? 0.34f : -0.12f), 0, 1);
    }
}

static void update_ships(game_session *session) {
    object_list list = objects_of(&session->game, "dropship");
    for (uint32_t i = 0; i < MAX_SHIPS && next_object(&list); i++) {
        ship_data *ship = &session->scene->ships[i];
        if (ship->state != list.object.state) ship->state_start_tick = (uint32_t)session->game.state.now;
        ship->state = list.object.state;
    }
}

void scene_update(game_session *session) {
    update_figures(session);
    update_ships(session);
    fog_update(session);
}

// ---- Cues from the game ----

// A text that is too long is truncated between characters.
static void add_dialogue(scene_data *scene, const game_cue *cue, uint32_t now) {
    dialogue_line *line = &scene->dialogue[scene->dialogue_count++ % MAX_DIALOGUE_LINES];
    *line = (dialogue_line){.start_tick = now};
    SDL_utf8strlcpy(line->speaker, cue->speaker, sizeof line->speaker);
    SDL_utf8strlcpy(line->text, cue->line, sizeof line->text);
}

static void add_effect(game_session *session, const game_cue *cue, uint32_t now) {
    scene_data *scene = session->scene;
    figure_data *source = &scene->figures[unit_id(&session->game, cue->from)];
    uint32_t target_id = unit_id(&session->game, cue->to);
    vec2 impact = scene->figures[target_id].position;
    if (cue->kind == CUE_MISS) {
        impact = add_scaled(impact, direction_of(GOLDEN_ANGLE * (float)scene->effect_count), 1.1f);
    }
    if (cue->kind != CUE_HEAL) {
        source->shot_tick = now;
        source->shot_target = target_id;
    }
    scene->effects[scene->effect_count++ % MAX_EFFECTS] = (effect_data){
        .kind = cue->kind,
        .start_tick = now,
        .is_shell = cue->from->type == MORTAR,
        .team = cue->from->team,
        .from = source->position,
        .to = impact,
    };
}

void scene_receive_cue(void *user, const game_cue *cue) {
    game_session *session = user;
    uint32_t now = (uint32_t)session->game.state.now;
    if (cue->kind == CUE_DIALOGUE) {
        add_dialogue(session->scene, cue, now);
    } else {
        add_effect(session, cue, now);
    }
}
