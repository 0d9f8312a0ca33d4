// The heads-up display: objectives, the squad, dialogue, errors in files, the keys, and the end of the game.
// Lengths are in pixels.
#include "play.h"

#include <SDL2/SDL_stdinc.h>
#include <inttypes.h>
#include <string.h>

enum {
    MARGIN = 14,
    KEY_BAR_HEIGHT = 56,
    MISSION_WIDTH = 270,
    OBJECTIVE_HEIGHT = 22,
    MAX_OBJECTIVES = 8,
    CARD_WIDTH = 176,
    CARD_HEIGHT = 40,
    MAX_CARDS = 6,
    DIALOGUE_WIDTH = 460,
    MAX_SPEAKER_WIDTH = 140,
    MAX_DIALOGUE_ROWS = 6,
    MAX_DIAGNOSTIC_ROWS = 4
};

void panel_draw(bitmap *canvas, box panel) {
    draw_box(canvas, panel, 8, fade(INK, 0.92f));
    draw_outline(canvas, panel, 8, fade(WHITE, 0.13f));
}

void label_draw(bitmap *canvas, vec2 centre, colour paint, const char *text) {
    float width = text_width(TEXT_SMALL, text) + 14;
    centre = vec(roundf(centre.x), roundf(centre.y));
    draw_box(canvas, make_box(centre.x - width / 2, centre.y - 9, width, 18), 9, fade(INK, 0.8f));
    draw_text_centred(canvas, TEXT_SMALL, offset_by(centre, 0, 4), paint, text);
}

static float window_centre_x(const play_app *app) {
    return roundf((float)app->canvas.width / 2);
}

// ---- Objectives ----

static bool is_listed(const gsys_encounter_object_status *objective) {
    return objective->status != GSYS_ENCOUNTER_INACTIVE;
}

static uint32_t count_objectives(const skirmish_game *game) {
    uint32_t count = 0;
    for (object_list list = objectives_of(game); next_object(&list);) count += is_listed(&list.object);
    return count;
}

static void draw_objective(bitmap *canvas, vec2 position, float width,
                           const gsys_encounter_object_status *objective) {
    vec2 icon = offset_by(position, 6, -5.5f);
    bool is_active = objective->status == GSYS_ENCOUNTER_ACTIVE;
    bool is_optional = objective->flags & GSYS_ENCOUNTER_OPTIONAL;
    if (is_active) {
        draw_ring(canvas, icon, 4.5f, 1.5f, is_optional ? GREY : GOLD);
    } else if (objective->status == GSYS_ENCOUNTER_SUCCEEDED) { // a check mark
        draw_line(canvas, offset_by(icon, -4.5f, 0), offset_by(icon, -1.5f, 3.5f), 2, GREEN);
        draw_line(canvas, offset_by(icon, -1.5f, 3.5f), offset_by(icon, 4.5f, -4), 2, GREEN);
    } else { // a cross
        draw_line(canvas, offset_by(icon, -3.5f, -3.5f), offset_by(icon, 3.5f, 3.5f), 2, RED);
        draw_line(canvas, offset_by(icon, -3.5f, 3.5f), offset_by(icon, 3.5f, -3.5f), 2, RED);
    }
    char detail[48] = "";
    if (is_optional) strcpy(detail, "optional");
    bool has_counter = objective->goal > 1 && !word_is(objective->kind->name, "defend");
    if (is_active && has_counter) {
        snprintf(detail, sizeof detail, "%" PRId64 " / %" PRId64, objective->progress, objective->goal);
    }
    if (*detail) width -= draw_text_right(canvas, TEXT_SMALL, offset_by(position, width, 0), GREY, detail);
    draw_paragraph(canvas, TEXT_PLAIN, offset_by(position, 20, 0), width - 24, 1, is_active ? WHITE : GREY,
                   objective->title);
}

// If there are more than MAX_OBJECTIVES, objectives that have ended are left out first.
static void draw_objectives(bitmap *canvas, const skirmish_game *game, vec2 position, float width) {
    uint32_t objectives_left = count_objectives(game), rows_left = MAX_OBJECTIVES;
    for (object_list list = objectives_of(game); rows_left > 0 && next_object(&list);) {
        if (!is_listed(&list.object)) continue;
        bool all_fit = objectives_left <= rows_left;
        objectives_left--;
        if (!all_fit && list.object.status != GSYS_ENCOUNTER_ACTIVE) continue;
        draw_objective(canvas, position, width, &list.object);
        position.y += OBJECTIVE_HEIGHT;
        rows_left--;
    }
}

static float objectives_height(const skirmish_game *game) {
    return OBJECTIVE_HEIGHT * fminf((float)count_objectives(game), MAX_OBJECTIVES);
}

static void draw_mission(play_app *app) {
    const skirmish_game *game = &app->session->game;
    panel_draw(&app->canvas, make_box(MARGIN, MARGIN, MISSION_WIDTH, 48 + objectives_height(game)));
    vec2 position = vec(2 * MARGIN, MARGIN + 28);
    draw_paragraph(&app->canvas, TEXT_LARGE, position, MISSION_WIDTH - 2 * MARGIN, 1, WHITE,
                   gsys_encounter_title(game->encounter));
    draw_objectives(&app->canvas, game, offset_by(position, 0, 27), MISSION_WIDTH - 2 * MARGIN);
}

// ---- The squad: a card for each of the player's mobile units ----

static uint32_t list_cards(const play_app *app, uint32_t ids[MAX_CARDS]) {
    const game_state *state = &app->session->game.state;
    uint32_t count = 0;
    for (uint32_t id = 0; id < state->unit_count && count < MAX_CARDS; id++) {
        const unit_data *unit = &state->units[id];
        if (unit->team == PLAYER && unit->status == UNIT_ALIVE && unit_types[unit->type].step_ticks) {
            ids[count++] = id;
        }
    }
    return count;
}

static box card_box(const play_app *app, uint32_t index, uint32_t count) {
    float top = (float)(app->canvas.height - KEY_BAR_HEIGHT - 10 - (int)(count - index) * (CARD_HEIGHT + 4));
    return make_box(MARGIN, top, CARD_WIDTH, CARD_HEIGHT);
}

uint32_t card_under(const play_app *app, vec2 pixel) {
    uint32_t ids[MAX_CARDS], count = list_cards(app, ids);
    for (uint32_t i = 0; i < count; i++) {
        if (box_contains(card_box(app, i, count), pixel)) return ids[i];
    }
    return GSYS_NONE;
}

static void draw_squad(play_app *app) {
    const skirmish_game *game = &app->session->game;
    bitmap *canvas = &app->canvas;
    uint32_t ids[MAX_CARDS], count = list_cards(app, ids);
    for (uint32_t i = 0; i < count; i++) {
        const unit_data *unit = &game->state.units[ids[i]];
        box card = card_box(app, i, count);
        vec2 position = vec(card.x + 42, card.y + 20);
        float health = figure_health(app, ids[i]), width = CARD_WIDTH - 54;
        panel_draw(canvas, card);
        if (app->selected[ids[i]]) draw_outline(canvas, card, 8, fade(WHITE, 0.85f));
        bool is_truck = unit->type == TRUCK;
        figure_pose portrait = {
            .centre = offset_by(position, -21, is_truck ? 0 : 4),
            .scale = is_truck ? 14.0f : 20.0f,
            .facing = -FULL_TURN / 4,
            .opacity = 1,
        };
        figure_draw(canvas, unit, portrait);
        draw_text(canvas, TEXT_PLAIN, position, WHITE, unit_name(unit).text);
        draw_text_right(canvas, TEXT_SMALL, offset_by(position, width, 0),
                        player_has_orders(game, unit) ? GOLD : GREY,
                        gsys_fsm_state_name(game->fsm, gsys_fsm_state(game->fsm, unit->machine)));
        draw_box(canvas, make_box(position.x, position.y + 7, width, 4), 2, fade(WHITE, 0.12f));
        draw_box(canvas, make_box(position.x, position.y + 7, width * health, 4), 2, health_colour(health));
    }
}

// ---- Dialogue, notices and diagnostics ----

// A line stays for six seconds, and a tick more for each character.
static bool has_expired(const play_app *app, const dialogue_line *line) {
    size_t duration = 6 * TICKS_PER_SECOND + SDL_utf8strlen(line->text);
    return ticks_since(app, line->start_tick) > (float)duration;
}

// The panels stack upwards from the newest line.
static void draw_dialogue(play_app *app) {
    const scene_data *scene = app->session->scene;
    bitmap *canvas = &app->canvas;
    float bottom = (float)(canvas->height - KEY_BAR_HEIGHT - MARGIN);
    for (uint32_t i = 0; i < MAX_DIALOGUE_LINES && i < scene->dialogue_count; i++) {
        const dialogue_line *line = &scene->dialogue[(scene->dialogue_count - 1 - i) % MAX_DIALOGUE_LINES];
        if (has_expired(app, line)) continue;
        float indent = fminf(text_width(TEXT_BOLD, line->speaker), MAX_SPEAKER_WIDTH) + 16;
        float width = fminf(text_width(TEXT_PLAIN, line->text) + 4, DIALOGUE_WIDTH);
        int rows = SDL_max(paragraph_lines(TEXT_PLAIN, width, MAX_DIALOGUE_ROWS, line->text), 1);

        box panel = {.width = indent + width + 32, .height = (float)(20 + LINE_HEIGHT * rows)};
        panel.x = roundf(window_centre_x(app) - panel.width / 2);
        panel.y = bottom - panel.height;
        vec2 position = vec(panel.x + 18, panel.y + 25);
        panel_draw(canvas, panel);
        draw_paragraph(canvas, TEXT_BOLD, position, indent - 12, 1, GOLD, line->speaker);
        draw_paragraph(canvas, TEXT_PLAIN, offset_by(position, indent, 0), width, MAX_DIALOGUE_ROWS, WHITE,
                       line->text);
        bottom = panel.y - 6;
    }
}

// A banner is centred at the top of the window, between the objectives and the minimap.
static void draw_banner(play_app *app, float top, colour paint, const char *text) {
    const int max_rows = 3;
    float max_width = (float)app->canvas.width - 2 * (MISSION_WIDTH + 3 * MARGIN);
    float width = fminf(text_width(TEXT_PLAIN, text) + 4, max_width);
    float height = (float)(10 + LINE_HEIGHT * paragraph_lines(TEXT_PLAIN, width, max_rows, text));
    float left = roundf(window_centre_x(app) - width / 2);
    panel_draw(&app->canvas, make_box(left - MARGIN, top, width + 2 * MARGIN - 4, height));
    draw_paragraph(&app->canvas, TEXT_PLAIN, vec(left, top + 20), width, max_rows, paint, text);
}

static void draw_status(play_app *app) {
    char text[80], speed[16] = "";
    if (app->speed > 1) snprintf(speed, sizeof speed, "    x%u", app->speed);
    snprintf(text, sizeof text, "%stick %" PRIu64 "%s", app->is_paused ? "Paused at " : "",
             app->session->game.state.now, speed);
    draw_banner(app, MARGIN, app->is_paused ? GOLD : GREY, text);

    bool is_new_player = !app->has_given_order && app->session->game.state.now < 12 * TICKS_PER_SECOND;
    if (app->notice_seconds_left > 0) {
        draw_banner(app, MARGIN + 36, WHITE, app->notice);
    } else if (is_new_player && !session_is_over(app)) {
        draw_banner(app, MARGIN + 36, WHITE,
                    "The squad follows the mission until you select it and give an order");
    }
}

static float diagnostic_height(float width, const char *text) {
    return (float)(6 + LINE_HEIGHT * paragraph_lines(TEXT_PLAIN, width, MAX_DIAGNOSTIC_ROWS, text));
}

static void draw_diagnostics(play_app *app) {
    bitmap *canvas = &app->canvas;
    uint32_t count = SDL_min(app->diagnostic_count, MAX_DIAGNOSTICS);
    colour paint = app->has_only_warnings ? GOLD : RED;
    const float left = MISSION_WIDTH + 2 * MARGIN;
    box panel = make_box(left, 116, (float)canvas->width - 2 * left, 44);
    float width = panel.width - 36;
    for (uint32_t i = 0; i < count; i++) panel.height += diagnostic_height(width, app->diagnostics[i]);
    draw_box(canvas, panel, 8, fade(mix(INK, paint, 0.1f), 0.95f));
    draw_outline(canvas, panel, 8, paint);

    char title[64];
    snprintf(title, sizeof title, "%u %s%s", app->diagnostic_count,
             app->has_only_warnings ? "warning" : "error", app->diagnostic_count == 1 ? "" : "s");
    vec2 position = vec(panel.x + 18, panel.y + 27);
    draw_text(canvas, TEXT_BOLD, position, paint, title);
    draw_text_right(canvas, TEXT_SMALL, offset_by(position, width, 0), GREY,
                    "Fix the file and save it, or press Esc");
    position.y += 26;
    for (uint32_t i = 0; i < count; i++) {
        draw_paragraph(canvas, TEXT_PLAIN, position, width, MAX_DIAGNOSTIC_ROWS, WHITE, app->diagnostics[i]);
        position.y += diagnostic_height(width, app->diagnostics[i]);
    }
}

// ---- Keys ----

typedef struct key_hint {
    const char *key, *meaning;
    bool is_on;
} key_hint;

// Draws a centred row of keys, each with its meaning.
static void draw_hints(bitmap *canvas, vec2 centre, const key_hint *hints, uint32_t count) {
    const float padding = 6, gap = 18;
    float width = -gap;
    for (uint32_t i = 0; i < count; i++) {
        width += text_width(TEXT_SMALL, hints[i].key) + 3 * padding +
                 text_width(TEXT_SMALL, hints[i].meaning) + gap;
    }
    float x = roundf(centre.x - width / 2), baseline = centre.y + 4;
    for (uint32_t i = 0; i < count; i++) {
        const key_hint *hint = &hints[i];
        box keycap = make_box(x, centre.y - 9, text_width(TEXT_SMALL, hint->key) + 2 * padding, 18);
        draw_box(canvas, keycap, 4, hint->is_on ? GOLD : fade(WHITE, 0.14f));
        draw_text(canvas, TEXT_SMALL, vec(x + padding, baseline), hint->is_on ? INK : WHITE, hint->key);
        x += keycap.width + padding;
        x += draw_text(canvas, TEXT_SMALL, vec(x, baseline), hint->is_on ? GOLD : 0xB4BEC8, hint->meaning) +
             gap;
    }
}

static void draw_keys(play_app *app) {
    const key_hint commands[] = {
        {.key = "Click or drag", .meaning = "select"},
        {.key = "Tab", .meaning = "select all"},
        {.key = "Right click", .meaning = "move or attack"},
        {.key = "Shift", .meaning = "queue", .is_on = app->is_shift_down},
        {.key = "G", .meaning = "follow the mission"},
        {.key = "WASD", .meaning = "pan"},
        {.key = "Wheel", .meaning = "zoom"},
        {.key = "F", .meaning = "track the squad"},
    };
    const key_hint tools[] = {
        {.key = "Space", .meaning = "pause", .is_on = app->is_paused},
        {.key = "R", .meaning = "rewind"},
        {.key = "+ -", .meaning = "speed", .is_on = app->speed > 1},
        {.key = "F5", .meaning = "save"},
        {.key = "F9", .meaning = "load"},
        {.key = "1", .meaning = "chunks", .is_on = app->overlays[SHOW_CHUNKS]},
        {.key = "2", .meaning = "sleepers", .is_on = app->overlays[SHOW_SLEEPERS]},
        {.key = "3", .meaning = "paths", .is_on = app->overlays[SHOW_PATHS]},
        {.key = "4", .meaning = "scores", .is_on = app->overlays[SHOW_SCORES]},
    };
    bitmap *canvas = &app->canvas;
    float top = (float)(canvas->height - KEY_BAR_HEIGHT);
    draw_box(canvas, make_box(0, top, (float)canvas->width, KEY_BAR_HEIGHT), 0, INK);
    draw_box(canvas, make_box(0, top, (float)canvas->width, 1), 0, fade(WHITE, 0.13f));
    draw_hints(canvas, vec(window_centre_x(app), top + 17), commands, COUNT_OF(commands));
    draw_hints(canvas, vec(window_centre_x(app), top + 40), tools, COUNT_OF(tools));
}

// ---- The end of the game ----

static void draw_ending(play_app *app) {
    static const key_hint choices[] = {
        {.key = "Enter", .meaning = "play again"},
        {.key = "R", .meaning = "rewind"},
        {.key = "F9", .meaning = "load"},
        {.key = "Q", .meaning = "quit"},
    };
    const skirmish_game *game = &app->session->game;
    bitmap *canvas = &app->canvas;
    bool has_won = gsys_encounter_outcome(game->encounter) == GSYS_ENCOUNTER_WON;
    uint32_t deaths[TEAM_COUNT] = {0};
    uint32_t seconds = (uint32_t)(game->state.now / TICKS_PER_SECOND);
    for (uint32_t id = 0; id < game->state.unit_count; id++) {
        const unit_data *unit = &game->state.units[id];
        if (unit->status == UNIT_DEAD) deaths[unit->team]++;
    }

    box panel = make_box(window_centre_x(app) - 230, 0, 460, 190 + objectives_height(game));
    panel.y = roundf(((float)(canvas->height - KEY_BAR_HEIGHT) - panel.height) / 2);
    draw_box(canvas, make_box(0, 0, (float)canvas->width, (float)canvas->height), 0, fade(NIGHT, 0.35f));
    panel_draw(canvas, panel);
    vec2 position = vec(window_centre_x(app), panel.y + 72);
    char text[96];
    snprintf(text, sizeof text, "Time %u:%02u      Enemies destroyed %u      Losses %u", seconds / 60,
             seconds % 60, deaths[ENEMY], deaths[PLAYER]);
    draw_text_centred(canvas, TEXT_BANNER, position, has_won ? GOLD : RED,
                      has_won ? "Mission won" : "Mission lost");
    draw_text_centred(canvas, TEXT_PLAIN, offset_by(position, 0, 34), GREY, text);
    draw_objectives(canvas, game, offset_by(position, -150, 74), 300);
    draw_hints(canvas, vec(position.x, panel.y + panel.height - 28), choices, COUNT_OF(choices));
}

void hud_draw(play_app *app) {
    if (app->drag == DRAG_SELECT) {
        box area = box_between(app->drag_start, app->mouse);
        draw_box(&app->canvas, area, 0, fade(WHITE, 0.1f));
        draw_outline(&app->canvas, area, 0, WHITE);
    }
    if (session_is_over(app)) {
        draw_ending(app);
    } else {
        draw_mission(app);
        draw_squad(app);
        draw_dialogue(app);
        if (app->overlays[SHOW_SCORES]) scores_draw(app);
    }
    minimap_draw(app);
    draw_status(app);
    draw_keys(app);
    if (app->diagnostic_count) draw_diagnostics(app);
}
