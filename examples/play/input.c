// Turns the mouse and the keyboard into selections, orders and movements of the camera.
#include "play.h"

#include <SDL2/SDL.h>
#include <stdarg.h>
#include <string.h>

enum {
    DRAG_THRESHOLD = 5 // a click that moves by more pixels than this is a drag
};

// Shows a notice in the window for a moment, and prints it.
void notify(play_app *app, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(app->notice, sizeof app->notice, format, arguments);
    va_end(arguments);
    app->notice_seconds_left = 2.5f;
    story_print(&app->session->game, "[%s]", app->notice);
}

// ---- Selecting ----

// Returns the nearest visible unit whose pick radius contains the pixel, or GSYS_NONE.
uint32_t unit_under(const play_app *app, vec2 pixel) {
    const game_state *state = &app->session->game.state;
    uint32_t found = GSYS_NONE;
    float nearest = 1; // as a fraction of the radius
    for (uint32_t id = 0; id < state->unit_count; id++) {
        if (!is_shown(app, id)) continue;
        float radius = fmaxf((state->units[id].walls ? 1.9f : 0.95f) * (float)app->zoom, 10);
        float fraction = distance(to_screen(app, figure_position(app, id)), pixel) / radius;
        if (fraction >= nearest) continue;
        nearest = fraction;
        found = id;
    }
    return found;
}

static bool belongs_to_player(const play_app *app, uint32_t id) {
    return is_shown(app, id) && app->session->game.state.units[id].team == PLAYER;
}

// A click can select a unit of any team, to show its scores.
// With Shift, it toggles that unit and keeps the others.
static void select_one(play_app *app, uint32_t id) {
    if (!app->is_shift_down) memset(app->selected, 0, sizeof app->selected);
    if (id != GSYS_NONE) app->selected[id] = !app->selected[id];
}

static void select_between(play_app *app, vec2 from, vec2 to) {
    box area = box_between(from, to);
    for (uint32_t id = 0; id < MAX_UNITS; id++) {
        bool is_inside =
            belongs_to_player(app, id) && box_contains(area, to_screen(app, figure_position(app, id)));
        app->selected[id] = is_inside || (app->is_shift_down && app->selected[id]);
    }
}

// ---- Giving orders ----

static gsys_grid_cell free_cell_near(game_session *session, vec2 position) {
    gsys_grid_cell cell = {.x = (int32_t)clamp(position.x, 0, (float)session->width - 1),
                           .y = (int32_t)clamp(position.y, 0, (float)session->height - 1)};
    return terrain_nearest_free(&session->game, cell);
}

// The first unit of a group goes to the position itself, and the rest to a spiral round it.
static gsys_grid_cell formation_cell(game_session *session, vec2 position, uint32_t index) {
    vec2 centre = centre_of(free_cell_near(session, position));
    float radius = index == 0 ? 0 : 1 + 0.9f * sqrtf((float)index);
    return free_cell_near(session, add_scaled(centre, direction_of(GOLDEN_ANGLE * (float)index), radius));
}

// Orders the selected units to attack `target` if it is an enemy, and otherwise to go to `position`.
static void give_orders(play_app *app, vec2 position, uint32_t target) {
    if (session_is_over(app)) return;
    skirmish_game *game = &app->session->game;
    bool is_attack = target != GSYS_NONE && game->state.units[target].team == ENEMY;
    uint32_t selected_count = 0, ordered_count = 0;
    for (uint32_t id = 0; id < game->state.unit_count; id++) {
        if (!app->selected[id] || !belongs_to_player(app, id)) continue;
        player_command command = {.state = STATE_ENGAGE, .target = target};
        if (!is_attack) {
            command = (player_command){.state = STATE_GO,
                                       .to = formation_cell(app->session, position, ordered_count)};
        }
        selected_count++;
        if (player_order(game, &game->state.units[id], &command, app->is_shift_down)) ordered_count++;
    }
    if (ordered_count > 0) {
        app->has_given_order = true;
    } else if (selected_count == 0) {
        notify(app, "Select one of your units first");
    } else {
        notify(app, is_attack ? "It has no weapon" : "It cannot move");
    }
}

// This applies to the player's selected units, or to all of them if none is selected.
static void return_to_mission(play_app *app) {
    skirmish_game *game = &app->session->game;
    bool has_selection = false;
    for (uint32_t id = 0; id < game->state.unit_count; id++) {
        if (app->selected[id] && belongs_to_player(app, id)) has_selection = true;
    }
    for (uint32_t id = 0; id < game->state.unit_count; id++) {
        if (!belongs_to_player(app, id) || (has_selection && !app->selected[id])) continue;
        player_cancel_control(game, &game->state.units[id]);
    }
    notify(app, "Following the mission's orders");
}

// ---- The mouse ----

// The position in the world that the mouse points to on the minimap.
static vec2 minimap_position(const play_app *app) {
    box minimap = minimap_box(app);
    return vec((app->mouse.x - minimap.x) / minimap.width * (float)app->session->width,
               (app->mouse.y - minimap.y) / minimap.height * (float)app->session->height);
}

static void move_mouse(play_app *app, int x, int y) {
    vec2 previous = app->mouse;
    app->mouse = vec((float)x, (float)y);
    if (app->drag == DRAG_PAN) {
        app->camera_follows_squad = false;
        camera_move(app, add_scaled(app->camera, subtract(previous, app->mouse), 1 / (float)app->zoom));
    } else if (app->drag == DRAG_MINIMAP) {
        app->camera_follows_squad = false;
        camera_move(app, minimap_position(app));
    }
}

static void press_button(play_app *app, const SDL_MouseButtonEvent *button) {
    move_mouse(app, button->x, button->y);
    bool is_on_minimap = box_contains(minimap_box(app), app->mouse);
    uint32_t card = card_under(app, app->mouse);
    if (button->button == SDL_BUTTON_RIGHT && is_on_minimap) {
        give_orders(app, minimap_position(app), GSYS_NONE);
    } else if (button->button == SDL_BUTTON_RIGHT) {
        give_orders(app, to_world(app, app->mouse), unit_under(app, app->mouse));
    } else if (button->button == SDL_BUTTON_MIDDLE) {
        app->drag = DRAG_PAN;
    } else if (button->button == SDL_BUTTON_LEFT && card != GSYS_NONE) {
        select_one(app, card);
    } else if (button->button == SDL_BUTTON_LEFT) {
        app->drag = is_on_minimap ? DRAG_MINIMAP : DRAG_SELECT;
        app->drag_start = app->mouse;
        move_mouse(app, button->x, button->y); // a click on the minimap moves the camera at once
    }
}

static void release_button(play_app *app, const SDL_MouseButtonEvent *button) {
    if (button->button != (app->drag == DRAG_PAN ? SDL_BUTTON_MIDDLE : SDL_BUTTON_LEFT)) return;
    move_mouse(app, button->x, button->y);
    if (app->drag == DRAG_SELECT && distance(app->drag_start, app->mouse) > DRAG_THRESHOLD) {
        select_between(app, app->drag_start, app->mouse);
    } else if (app->drag == DRAG_SELECT) {
        select_one(app, unit_under(app, app->mouse));
    }
    app->drag = DRAG_NONE;
}

// ---- The keys ----

// These and the digits are scancodes, which name positions on the keyboard, so that they suit any layout.
static const struct {
    SDL_Scancode scancode;
    float x, y;
} pan_keys[] = {
    {.scancode = SDL_SCANCODE_RIGHT, .x = 1}, {.scancode = SDL_SCANCODE_D, .x = 1},
    {.scancode = SDL_SCANCODE_LEFT, .x = -1}, {.scancode = SDL_SCANCODE_A, .x = -1},
    {.scancode = SDL_SCANCODE_DOWN, .y = 1},  {.scancode = SDL_SCANCODE_S, .y = 1},
    {.scancode = SDL_SCANCODE_UP, .y = -1},   {.scancode = SDL_SCANCODE_W, .y = -1},
};

vec2 input_pan_direction(const play_app *app) {
    vec2 sum = vec(0, 0);
    for (uint32_t i = 0; i < COUNT_OF(pan_keys); i++) {
        if (app->pan_keys & (1u << i)) sum = offset_by(sum, pan_keys[i].x, pan_keys[i].y);
    }
    return vec(clamp(sum.x, -1, 1), clamp(sum.y, -1, 1));
}

// For the keys that do not repeat while they are held.
static void press_key(play_app *app, SDL_Keysym key) {
    int overlay = (int)key.scancode - SDL_SCANCODE_1;
    if (overlay >= 0 && overlay < OVERLAY_COUNT) {
        app->overlays[overlay] = !app->overlays[overlay];
        return;
    }
    switch (key.sym) {
    case SDLK_SPACE: app->is_paused = !app->is_paused; break;
    case SDLK_EQUALS:
    case SDLK_PLUS:
    case SDLK_KP_PLUS: app->speed = SDL_min(app->speed * 2, MAX_SPEED); break;
    case SDLK_MINUS:
    case SDLK_KP_MINUS: app->speed = SDL_max(app->speed / 2, 1); break;
    case SDLK_TAB:
        for (uint32_t id = 0; id < MAX_UNITS; id++) app->selected[id] = belongs_to_player(app, id);
        break;
    case SDLK_ESCAPE:
        memset(app->selected, 0, sizeof app->selected);
        app->diagnostic_count = 0;
        break;
    case SDLK_g: return_to_mission(app); break;
    case SDLK_f:
        app->camera_follows_squad = true;
        camera_follow(app, 1);
        break;
    case SDLK_F2: app->report_requested = true; break;
    case SDLK_F5: session_save(app); break;
    case SDLK_F9: session_load(app); break;
    case SDLK_F12: app->image_requested = true; break;
    case SDLK_RETURN:
        if (!session_is_over(app) || !session_start(app)) break;
        app->is_paused = false;
        app->speed = 1;
        break;
    case SDLK_q: app->quit_requested = (key.mod & KMOD_CTRL) || session_is_over(app); break;
    default: break;
    }
}

static void handle_key(play_app *app, const SDL_KeyboardEvent *key) {
    bool is_down = key->state == SDL_PRESSED;
    // SDL_GetModState gives the latest state, which may be wrong for a
    // click that is still in the event queue.
    app->is_shift_down = (key->keysym.mod & KMOD_SHIFT) != 0;
    for (uint32_t i = 0; i < COUNT_OF(pan_keys); i++) {
        if (key->keysym.scancode != pan_keys[i].scancode) continue;
        app->pan_keys = is_down ? app->pan_keys | (1u << i) : app->pan_keys & ~(1u << i);
    }
    if (!is_down) return;
    if (key->keysym.sym == SDLK_r) {
        session_rewind(app, key->repeat ? 1 : TICKS_PER_SECOND);
    } else if (key->keysym.sym == SDLK_PERIOD) {
        session_tick(app);
        app->is_paused = true;
        app->tick_fraction = 1;
    } else if (!key->repeat) {
        press_key(app, key->keysym);
    }
}

void input_handle(play_app *app, const SDL_Event *event) {
    switch (event->type) {
    case SDL_QUIT: app->quit_requested = true; break;
    case SDL_MOUSEMOTION: move_mouse(app, event->motion.x, event->motion.y); break;
    case SDL_MOUSEBUTTONDOWN: press_button(app, &event->button); break;
    case SDL_MOUSEBUTTONUP: release_button(app, &event->button); break;
    case SDL_MOUSEWHEEL: camera_zoom(app, SDL_clamp(event->wheel.y, -1, 1), app->mouse); break;
    case SDL_KEYDOWN:
    case SDL_KEYUP: handle_key(app, &event->key); break;
    default: break;
    }
}
