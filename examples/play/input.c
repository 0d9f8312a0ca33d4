// The mouse and the keys.
#include "play.h"

#include <SDL2/SDL.h>
#include <stdarg.h>

enum {
    CLICK_SLACK = 5 // pixels that a click may slip before it is a drag
};

void notify(app *a, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(a->notice, sizeof a->notice, format, arguments);
    va_end(arguments);
    a->notice_left = 2.5f;
    tell(&a->session->game, "[%s]", a->notice);
}

// ---- Selecting ----

// The nearest unit that shows there, or GSYS_NONE.
uint32_t unit_under(const app *a, vec pixel) {
    const game_state *state = &a->session->game.state;
    uint32_t found = GSYS_NONE;
    float nearest = 1;
    for (uint32_t id = 0; id < state->unit_count; id++) {
        float reach = fmaxf((state->units[id].walls ? 1.9f : 0.95f) * (float)a->zoom, 10);
        float gap = distance(to_screen(a, figure_at(a, id)), pixel) / reach;
        if (is_shown(a, id) && gap < nearest) nearest = gap, found = id;
    }
    return found;
}

static bool is_players(const app *a, uint32_t id) {
    return is_shown(a, id) && a->session->game.state.units[id].team == PLAYER;
}

// Any unit can be picked alone, to see its scores. With shift, a click adds it or takes it away.
static void select_one(app *a, uint32_t picked) {
    for (uint32_t id = 0; id < MAX_UNITS; id++) {
        a->selected[id] = (a->shift && a->selected[id]) != (id == picked);
    }
}

static void select_between(app *a, vec from, vec to) {
    box area = box_between(from, to);
    for (uint32_t id = 0; id < MAX_UNITS; id++) {
        bool inside = is_players(a, id) && box_holds(area, to_screen(a, figure_at(a, id)));
        a->selected[id] = inside || (a->shift && a->selected[id]);
    }
}

// ---- Ordering ----

static gsys_grid_cell free_cell_near(session *s, vec place) {
    gsys_grid_cell cell = {(int32_t)clamp(place.x, 0, (float)s->width - 1),
                           (int32_t)clamp(place.y, 0, (float)s->height - 1)};
    return terrain_nearest_free(&s->game, cell);
}

// The first goes to the place itself, and the rest to a spiral round it.
static gsys_grid_cell place_in_group(session *s, vec place, uint32_t rank) {
    float radius = rank ? 1 + 0.9f * sqrtf((float)rank) : 0;
    return free_cell_near(s, plus(centre_of(free_cell_near(s, place)), heading(2.4f * (float)rank), radius));
}

static void order(app *a, vec place, uint32_t target) {
    game *g = &a->session->game;
    bool attacks = target != GSYS_NONE && g->state.units[target].team == ENEMY;
    uint32_t asked = 0, ordered = 0;
    for (uint32_t id = 0; id < g->state.unit_count && !session_is_over(a); id++) {
        if (!a->selected[id] || !is_players(a, id)) continue;
        player_command command = {STATE_ENGAGE, .target = target};
        if (!attacks) command = (player_command){STATE_GO, .to = place_in_group(a->session, place, ordered)};
        ordered += player_order(g, &g->state.units[id], &command, a->shift);
        asked++;
    }
    a->has_ordered = a->has_ordered || ordered;
    if (ordered || session_is_over(a)) return;
    notify(a, !asked ? "Select one of your units first" : attacks ? "It has no weapon" : "It cannot move");
}

// With nothing selected, this is for every unit.
static void hand_back(app *a) {
    game *g = &a->session->game;
    bool any = false;
    for (uint32_t id = 0; id < g->state.unit_count; id++) any = any || (a->selected[id] && is_players(a, id));
    for (uint32_t id = 0; id < g->state.unit_count; id++) {
        if (is_players(a, id) && (a->selected[id] || !any)) player_release(g, &g->state.units[id]);
    }
    notify(a, "Following the mission's orders");
}

// ---- The mouse ----

static vec place_on_minimap(const app *a) {
    box map = minimap_box(a);
    return (vec){(a->mouse.x - map.x) / map.width * (float)a->session->width,
                 (a->mouse.y - map.y) / map.height * (float)a->session->height};
}

static void move_mouse(app *a, int x, int y) {
    vec to = {(float)x, (float)y}, moved = plus(to, a->mouse, -1);
    a->mouse = to;
    if (a->drag != DRAG_PANS && a->drag != DRAG_ON_MAP) return;
    a->follows = false;
    camera_move(a, a->drag == DRAG_PANS ? plus(a->camera, moved, -1 / (float)a->zoom) : place_on_minimap(a));
}

static void press(app *a, const SDL_MouseButtonEvent *button) {
    move_mouse(a, button->x, button->y);
    bool on_map = box_holds(minimap_box(a), a->mouse);
    uint32_t card = card_under(a, a->mouse);
    if (button->button == SDL_BUTTON_RIGHT) {
        order(a, on_map ? place_on_minimap(a) : to_world(a, a->mouse),
              on_map ? GSYS_NONE : unit_under(a, a->mouse));
    } else if (button->button == SDL_BUTTON_MIDDLE) {
        a->drag = DRAG_PANS;
    } else if (button->button == SDL_BUTTON_LEFT && card != GSYS_NONE) {
        select_one(a, card);
    } else if (button->button == SDL_BUTTON_LEFT) {
        a->drag = on_map ? DRAG_ON_MAP : DRAG_SELECTS;
        a->grabbed = a->mouse;
        move_mouse(a, button->x, button->y);
    }
}

static void release(app *a, const SDL_MouseButtonEvent *button) {
    if (button->button != (a->drag == DRAG_PANS ? SDL_BUTTON_MIDDLE : SDL_BUTTON_LEFT)) return;
    move_mouse(a, button->x, button->y);
    if (a->drag == DRAG_SELECTS && distance(a->grabbed, a->mouse) > CLICK_SLACK) {
        select_between(a, a->grabbed, a->mouse);
    } else if (a->drag == DRAG_SELECTS) {
        select_one(a, unit_under(a, a->mouse));
    }
    a->drag = NO_DRAG;
}

// ---- The keys ----

// Right, down, left and up, twice. These and the digits go by their place on the keyboard, whatever its
// layout.
static const SDL_Scancode pan_keys[] = {SDL_SCANCODE_RIGHT, SDL_SCANCODE_DOWN, SDL_SCANCODE_LEFT,
                                        SDL_SCANCODE_UP,    SDL_SCANCODE_D,    SDL_SCANCODE_S,
                                        SDL_SCANCODE_A,     SDL_SCANCODE_W};

vec input_pan(const app *a) {
    uint32_t down = a->pan_keys | a->pan_keys >> 4;
    return (vec){(float)(down & 1) - (float)(down >> 2 & 1), (float)(down >> 1 & 1) - (float)(down >> 3 & 1)};
}

static void press_key(app *a, SDL_Keysym key) {
    int overlay = (int)key.scancode - SDL_SCANCODE_1;
    if (overlay >= 0 && overlay < OVERLAY_COUNT) {
        a->overlays[overlay] = !a->overlays[overlay];
        return;
    }
    switch (key.sym) {
    case SDLK_SPACE: a->paused = !a->paused; break;
    case SDLK_EQUALS:
    case SDLK_PLUS:
    case SDLK_KP_PLUS: a->speed *= a->speed < MAX_SPEED ? 2 : 1; break;
    case SDLK_MINUS:
    case SDLK_KP_MINUS: a->speed /= a->speed > 1 ? 2 : 1; break;
    case SDLK_TAB:
        for (uint32_t id = 0; id < MAX_UNITS; id++) a->selected[id] = is_players(a, id);
        break;
    case SDLK_ESCAPE:
        memset(a->selected, 0, sizeof a->selected);
        a->fault_count = 0;
        break;
    case SDLK_g: hand_back(a); break;
    case SDLK_f:
        a->follows = true;
        camera_follow(a, 1);
        break;
    case SDLK_F2: a->wants_report = true; break;
    case SDLK_F5: session_save(a); break;
    case SDLK_F9: session_load(a); break;
    case SDLK_F12: a->wants_image = true; break;
    case SDLK_RETURN:
        if (session_is_over(a) && session_start(a)) a->paused = false, a->speed = 1;
        break;
    case SDLK_q: a->quits = (key.mod & KMOD_CTRL) || session_is_over(a); break;
    default: break;
    }
}

static void handle_key(app *a, const SDL_KeyboardEvent *key) {
    bool down = key->state == SDL_PRESSED;
    // SDL_GetModState may be ahead of the queue, and would then misjudge a click that waits in it.
    a->shift = (key->keysym.mod & KMOD_SHIFT) != 0;
    for (uint32_t i = 0; i < COUNT_OF(pan_keys); i++) {
        if (key->keysym.scancode == pan_keys[i])
            a->pan_keys = (a->pan_keys & ~(1u << i)) | (uint32_t)down << i;
    }
    if (down && key->keysym.sym == SDLK_r) {
        session_rewind(a, key->repeat ? 1 : TICKS_PER_SECOND);
    } else if (down && key->keysym.sym == SDLK_PERIOD) {
        session_tick(a);
        a->paused = true;
        a->fraction = 1;
    } else if (down && !key->repeat) {
        press_key(a, key->keysym);
    }
}

void input_handle(app *a, const SDL_Event *event) {
    switch (event->type) {
    case SDL_QUIT: a->quits = true; break;
    case SDL_MOUSEMOTION: move_mouse(a, event->motion.x, event->motion.y); break;
    case SDL_MOUSEBUTTONDOWN: press(a, &event->button); break;
    case SDL_MOUSEBUTTONUP: release(a, &event->button); break;
    case SDL_MOUSEWHEEL: camera_zoom(a, (event->wheel.y > 0) - (event->wheel.y < 0), a->mouse); break;
    case SDL_KEYDOWN:
    case SDL_KEYUP: handle_key(a, &event->key); break;
    default: break;
    }
}
