// What the eye needs and the rules do not: where a unit is between cells, which way it faces, how its health
// bar moves, and what was lately shot and said. It changes once a tick, and nothing in the game reads it.
#include "play.h"

#include <string.h>

enum {
    HEALTH_TICKS = 10,
    ELBOW_ROOM = 2
};

// The curves that weigh a brain's inputs serve as well for easing.
float ease(uint32_t curve, float x) {
    return gsys_utility_curve_value(&(gsys_utility_curve){.kind = curve, .exponent = 0.45f, .steepness = 8},
                                    x);
}

float age_of(const app *a, uint32_t tick) {
    return (float)((uint32_t)a->session->game.state.now - tick) + a->fraction;
}

vec figure_at(const app *a, uint32_t id) {
    const figure *f = &a->session->scene->figures[id];
    return between(f->was, f->at, clamp(a->fraction, 0, 1));
}

static float health_after(const figure *f, float age) {
    return f->health_from + (f->health_to - f->health_from) * ease(GSYS_UTILITY_LOGISTIC, age / HEALTH_TICKS);
}

float figure_health(const app *a, uint32_t id) {
    const figure *f = &a->session->scene->figures[id];
    return health_after(f, age_of(a, f->health_changed));
}

bool is_shown(const app *a, uint32_t id) {
    const game_state *state = &a->session->game.state;
    return id < state->unit_count && state->units[id].fate == IN_PLAY &&
           a->session->scene->figures[id].presence > 0.3f;
}

// ---- Each tick ----

// Units may share a cell, so their figures step apart.
static vec standing_room(const session *s, uint32_t id) {
    const game_state *state = &s->game.state;
    vec own = s->scene->figures[id].was, place = centre_of(state->units[id].cell);
    for (uint32_t other = 0; other < state->unit_count; other++) {
        if (other == id || state->units[other].fate != IN_PLAY) continue;
        vec away = plus(plus(own, s->scene->figures[other].was, -1), heading(2.4f * (float)id), 0.1f);
        float gap = distance(away, (vec){0, 0});
        if (gap < ELBOW_ROOM) place = plus(place, away, (ELBOW_ROOM - gap) * 1.7f / (gap + 0.01f));
    }
    // A figure keeps off ground where its unit could not stand.
    int64_t ground;
    gsys_grid_cell cell = {(int32_t)floorf(place.x), (int32_t)floorf(place.y)};
    bool is_open = gsys_grid_get(s->game.grid, s->game.ground_layer, cell.x, cell.y, &ground) == GSYS_OK &&
                   ground == GROUND_OPEN && !gsys_grid_obstacle_at(s->game.grid, cell.x, cell.y);
    return is_open ? place : between(place, centre_of(state->units[id].cell), 0.6f);
}

static void move_figure(session *s, uint32_t id) {
    const unit *u = &s->game.state.units[id];
    figure *f = &s->scene->figures[id];
    if (unit_types[u->type].pace) f->at = between(f->was, standing_room(s, id), 0.26f);
    float step = distance(f->was, f->at);
    f->walked = step > 0.04f ? f->walked + step : 0;

    const gsys_grid_cell *path;
    uint32_t steps = orders_path(&s->game, u, &path), aim = f->fired ? f->aim % MAX_UNITS : u->quarry;
    if (u->quarry < MAX_UNITS && !player_commands(&s->game, u)) aim = u->quarry;
    vec towards = steps ? centre_of(path[steps > 2 ? 2 : steps - 1]) : s->scene->figures[aim % MAX_UNITS].at;
    if (!steps && (aim >= MAX_UNITS || s->game.state.units[aim].fate != IN_PLAY)) return;
    f->facing += 0.45f * remainderf(atan2f(towards.y - f->at.y, towards.x - f->at.x) - f->facing, TURN);
}

// The player's units show, and others where one of them has a line of sight. Buildings are remembered.
static bool is_in_sight(const game *g, const unit *u, const figure *f) {
    if (u->team == PLAYER || (u->type == BUILDING && f->presence > 0)) return true;
    for (const unit *viewer = g->state.units; viewer < g->state.units + g->state.unit_count; viewer++) {
        if (viewer->team == PLAYER && viewer->fate == IN_PLAY && unit_sees(g, viewer, u))
            return !unit_is_sheltered(g, u);
    }
    return false;
}

static void update_figures(session *s) {
    const game *g = &s->game;
    uint32_t now = (uint32_t)g->state.now;
    for (uint32_t id = 0; id < g->state.unit_count; id++) {
        const unit *u = &g->state.units[id];
        figure *f = &s->scene->figures[id];
        if (id >= s->scene->figure_count) {
            *f = (figure){centre_of(u->cell), .facing = 0.6f + (u->team == PLAYER ? 0 : 2.4f * (float)id)};
            f->health_from = f->health_to = u->health;
            f->presence = (float)(u->team == PLAYER && u->fate == IN_PLAY);
        }
        f->was = f->at;
    }
    s->scene->figure_count = g->state.unit_count;
    for (uint32_t id = 0; id < g->state.unit_count; id++) {
        const unit *u = &g->state.units[id];
        figure *f = &s->scene->figures[id];
        if (u->health != f->health_to) {
            f->health_from = health_after(f, (float)(now - f->health_changed));
            f->health_to = u->health;
            f->health_changed = now;
        }
        if (u->fate == IN_PLAY) move_figure(s, id);
        bool shows = u->fate == IN_PLAY && is_in_sight(g, u, f);
        f->presence = clamp(f->presence + (shows ? 0.34f : -0.12f), 0, 1);
    }
}

static void update_ships(session *s) {
    uint32_t i = 0;
    for (object_list list = objects_of(&s->game, "dropship"); i < MAX_SHIPS && next_object(&list);) {
        if (s->scene->ships[i].state != list.object.state)
            s->scene->ships[i].since = (uint32_t)s->game.state.now;
        s->scene->ships[i++].state = list.object.state;
    }
}

void scene_update(session *s) {
    update_figures(s);
    update_ships(s);
    fog_update(s);
}

void scene_hear(void *audience, const cue *c) {
    session *s = audience;
    scene *seen = s->scene;
    uint32_t now = (uint32_t)s->game.state.now;
    if (c->kind == CUE_LINE) {
        speech *said = &seen->speeches[seen->speech_count++ % MAX_SPEECHES];
        *said = (speech){.born = now};
        snprintf(said->speaker, sizeof said->speaker, "%s", c->speaker);
        snprintf(said->line, sizeof said->line, "%s", c->line);
        return;
    }
    figure *from = &seen->figures[id_of(&s->game, c->from)];
    vec to = seen->figures[id_of(&s->game, c->to)].at;
    if (c->kind == CUE_MISS) to = plus(to, heading(2.4f * (float)seen->effect_count), 1.1f);
    if (c->kind != CUE_HEAL) from->fired = now, from->aim = id_of(&s->game, c->to);
    seen->effects[seen->effect_count++ % MAX_EFFECTS] =
        (effect){c->kind, now, c->from->type == MORTAR, c->from->team, from->at, to};
}

// ---- Looking into the game ----

object_list objects_of(const game *g, const char *kind) {
    object_list list = {.game = g};
    MUST(gsys_encounter_list(g->encounter, kind, list.keys, COUNT_OF(list.keys), &list.count));
    return list;
}

object_list objectives_of(const game *g) {
    object_list list = {.game = g};
    MUST(gsys_encounter_list_objectives(g->encounter, list.keys, COUNT_OF(list.keys), &list.count));
    return list;
}

bool next_object(object_list *list) {
    if (list->next >= list->count || list->next >= COUNT_OF(list->keys)) return false;
    list->key = list->keys[list->next++];
    list->object.size = sizeof list->object;
    MUST(gsys_encounter_object_info(list->game->encounter, list->key, &list->object));
    return true;
}

agenda agenda_of(const game *g, const unit *u) {
    agenda plan = {.doing = "idle"};
    gsys_fsm_entry stack[COUNT_OF(plan.commands)];
    uint32_t total = 0;
    gsys_fsm_explain(g->fsm, u->machine, stack, COUNT_OF(stack), &total);
    for (uint32_t i = 0; i < total && i < COUNT_OF(stack); i++) {
        size_t used = i ? strlen(plan.doing) : 0;
        if (stack[i].order == 0)
            snprintf(plan.doing + used, sizeof plan.doing - used, "%s%s", i ? " > " : "", stack[i].name);
        if (stack[i].state == STATE_GO || stack[i].state == STATE_ENGAGE)
            plan.commands[plan.count++] = *(const player_command *)stack[i].frame;
    }
    return plan;
}
