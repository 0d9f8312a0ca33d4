// The panels: objectives, the squad, dialogue, the keys, faults in files, and the end of the game.
#include "play.h"

#include <inttypes.h>
#include <string.h>

enum {
    MARGIN = 14,
    BAR_HEIGHT = 56,
    MISSION_WIDTH = 270,
    MAX_OBJECTIVES = 8,
    CARD_WIDTH = 176,
    CARD_HEIGHT = 40,
    MAX_CARDS = 6,
    TALK_WIDTH = 460
};

void panel_draw(canvas *c, box b) {
    draw_box(c, b, 8, fade(INK, 0.92f));
    draw_frame(c, b, 8, fade(WHITE, 0.13f));
}

void label_draw(canvas *c, vec centre, colour paint, const char *text) {
    float width = text_width(SMALL, text) + 14;
    centre = (vec){roundf(centre.x), roundf(centre.y)};
    draw_box(c, (box){centre.x - width / 2, centre.y - 9, width, 18}, 9, fade(INK, 0.8f));
    draw_text_centred(c, SMALL, shifted(centre, 0, 4), paint, text);
}

static float middle_of(const app *a) {
    return roundf((float)a->canvas.width / 2);
}

// ---- Objectives ----

static bool is_listed(const gsys_encounter_object_status *objective) {
    return objective->status != GSYS_ENCOUNTER_INACTIVE;
}

static uint32_t count_objectives(const game *g) {
    uint32_t count = 0;
    for (object_list list = objectives_of(g); next_object(&list);) count += is_listed(&list.object);
    return count;
}

static void draw_objective(canvas *c, vec at, float width, const gsys_encounter_object_status *objective) {
    vec mark = shifted(at, 6, -5.5f);
    bool is_open = objective->status == GSYS_ENCOUNTER_ACTIVE,
         is_optional = objective->flags & GSYS_ENCOUNTER_OPTIONAL;
    if (is_open) {
        draw_ring(c, mark, 4.5f, 1.5f, is_optional ? GREY : GOLD);
    } else if (objective->status == GSYS_ENCOUNTER_SUCCEEDED) {
        draw_line(c, shifted(mark, -4.5f, 0), shifted(mark, -1.5f, 3.5f), 2, GREEN);
        draw_line(c, shifted(mark, -1.5f, 3.5f), shifted(mark, 4.5f, -4), 2, GREEN);
    } else {
        draw_line(c, shifted(mark, -3.5f, -3.5f), shifted(mark, 3.5f, 3.5f), 2, RED);
        draw_line(c, shifted(mark, -3.5f, 3.5f), shifted(mark, 3.5f, -3.5f), 2, RED);
    }
    char note[48] = "";
    if (is_optional) strcpy(note, "optional");
    if (is_open && objective->goal > 1 && !word_is(objective->kind->name, "defend"))
        snprintf(note, sizeof note, "%" PRId64 " / %" PRId64, objective->progress, objective->goal);
    if (*note) width -= draw_text_right(c, SMALL, shifted(at, width, 0), GREY, note);
    draw_paragraph(c, PLAIN, shifted(at, 20, 0), width - 24, 1, is_open ? WHITE : GREY, objective->title);
}

// Where there are too many, those that have ended make way.
static void draw_objectives(canvas *c, const game *g, vec at, float width) {
    uint32_t left = count_objectives(g), room = MAX_OBJECTIVES;
    for (object_list list = objectives_of(g); room && next_object(&list);) {
        if (!is_listed(&list.object) || (left-- > room && list.object.status != GSYS_ENCOUNTER_ACTIVE))
            continue;
        draw_objective(c, at, width, &list.object);
        at.y += 22;
        room--;
    }
}

static float objectives_height(const game *g) {
    return 22 * fminf((float)count_objectives(g), MAX_OBJECTIVES);
}

static void draw_mission(app *a) {
    const game *g = &a->session->game;
    panel_draw(&a->canvas, (box){MARGIN, MARGIN, MISSION_WIDTH, 48 + objectives_height(g)});
    vec at = {2 * MARGIN, MARGIN + 28};
    draw_paragraph(&a->canvas, LARGE, at, MISSION_WIDTH - 2 * MARGIN, 1, WHITE,
                   gsys_encounter_title(g->encounter));
    draw_objectives(&a->canvas, g, shifted(at, 0, 27), MISSION_WIDTH - 2 * MARGIN);
}

// ---- The squad ----

static uint32_t list_cards(const app *a, uint32_t ids[MAX_CARDS]) {
    const game_state *state = &a->session->game.state;
    uint32_t count = 0;
    for (uint32_t id = 0; id < state->unit_count && count < MAX_CARDS; id++) {
        const unit *u = &state->units[id];
        if (u->team == PLAYER && u->fate == IN_PLAY && unit_types[u->type].pace) ids[count++] = id;
    }
    return count;
}

static box card_box(const app *a, uint32_t place, uint32_t count) {
    float top = (float)(a->canvas.height - BAR_HEIGHT - 10 - (int)(count - place) * (CARD_HEIGHT + 4));
    return (box){MARGIN, top, CARD_WIDTH, CARD_HEIGHT};
}

uint32_t card_under(const app *a, vec pixel) {
    uint32_t ids[MAX_CARDS], count = list_cards(a, ids);
    for (uint32_t i = 0; i < count; i++) {
        if (box_holds(card_box(a, i, count), pixel)) return ids[i];
    }
    return GSYS_NONE;
}

static void draw_squad(app *a) {
    const game *g = &a->session->game;
    canvas *c = &a->canvas;
    uint32_t ids[MAX_CARDS], count = list_cards(a, ids);
    for (uint32_t i = 0; i < count; i++) {
        const unit *u = &g->state.units[ids[i]];
        box card = card_box(a, i, count);
        vec at = {card.x + 42, card.y + 20};
        float health = figure_health(a, ids[i]), width = CARD_WIDTH - 54;
        panel_draw(c, card);
        if (a->selected[ids[i]]) draw_frame(c, card, 8, fade(WHITE, 0.85f));
        figure_draw(c, u, shifted(at, -21, u->type == TRUCK ? 0 : 4), u->type == TRUCK ? 14 : 20, -TURN / 4,
                    0, 1);
        draw_text(c, PLAIN, at, WHITE, name_of(u).text);
        draw_text_right(c, SMALL, shifted(at, width, 0), player_commands(g, u) ? GOLD : GREY,
                        gsys_fsm_state_name(g->fsm, gsys_fsm_state(g->fsm, u->machine)));
        draw_box(c, (box){at.x, at.y + 7, width, 4}, 2, fade(WHITE, 0.12f));
        draw_box(c, (box){at.x, at.y + 7, width * health, 4}, 2, health_colour(health));
    }
}

// ---- Words ----

// The newest line is the lowest. Each stays for as long as it takes to read.
static void draw_dialogue(app *a) {
    const scene *seen = a->session->scene;
    canvas *c = &a->canvas;
    float bottom = (float)(c->height - BAR_HEIGHT - MARGIN);
    for (uint32_t i = 0; i < MAX_SPEECHES && i < seen->speech_count; i++) {
        const speech *said = &seen->speeches[(seen->speech_count - 1 - i) % MAX_SPEECHES];
        if (age_of(a, said->born) > (float)(6 * TICKS_PER_SECOND + strlen(said->line))) continue;
        float indent = fminf(text_width(BOLD, said->speaker), 140) + 16;
        float width = fminf(text_width(PLAIN, said->line) + 4, TALK_WIDTH);
        int lines = draw_paragraph(NULL, PLAIN, (vec){0, 0}, width, 6, 0, said->line);
        box panel = {0, 0, indent + width + 32, (float)(20 + LINE_HEIGHT * (lines ? lines : 1))};
        panel.x = roundf(middle_of(a) - panel.width / 2);
        panel.y = bottom - panel.height;
        panel_draw(c, panel);
        draw_paragraph(c, BOLD, (vec){panel.x + 18, panel.y + 25}, indent - 12, 1, GOLD, said->speaker);
        draw_paragraph(c, PLAIN, (vec){panel.x + 18 + indent, panel.y + 25}, width, 6, WHITE, said->line);
        bottom = panel.y - 6;
    }
}

static void draw_banner(app *a, float top, colour paint, const char *text) {
    float most = (float)a->canvas.width - 2 * (MISSION_WIDTH + 3 * MARGIN);
    float width = fminf(text_width(PLAIN, text) + 4, most), left = roundf(middle_of(a) - width / 2);
    int lines = draw_paragraph(NULL, PLAIN, (vec){0, 0}, width, 3, 0, text);
    panel_draw(&a->canvas,
               (box){left - MARGIN, top, width + 2 * MARGIN - 4, (float)(10 + lines * LINE_HEIGHT)});
    draw_paragraph(&a->canvas, PLAIN, (vec){left, top + 20}, width, 3, paint, text);
}

static void draw_status(app *a) {
    char text[80], speed[16] = "";
    if (a->speed > 1) snprintf(speed, sizeof speed, "    x%u", a->speed);
    snprintf(text, sizeof text, "%stick %" PRIu64 "%s", a->paused ? "Paused at " : "",
             a->session->game.state.now, speed);
    draw_banner(a, MARGIN, a->paused ? GOLD : GREY, text);
    if (a->notice_left > 0) {
        draw_banner(a, MARGIN + 36, WHITE, a->notice);
    } else if (!a->has_ordered && !session_is_over(a) && a->session->game.state.now < 12 * TICKS_PER_SECOND) {
        draw_banner(a, MARGIN + 36, WHITE,
                    "The squad follows the mission until you select it and give an order");
    }
}

static void draw_faults(app *a) {
    canvas *c = &a->canvas;
    uint32_t shown = a->fault_count < MAX_FAULTS ? a->fault_count : MAX_FAULTS;
    colour paint = a->faults_are_warnings ? GOLD : RED;
    box panel = {MISSION_WIDTH + 2 * MARGIN, 116, (float)c->width - 2 * (MISSION_WIDTH + 2 * MARGIN), 44};
    vec at = {panel.x + 18, panel.y + 27};
    for (uint32_t i = 0; i < shown; i++) {
        panel.height +=
            (float)(6 + LINE_HEIGHT * draw_paragraph(NULL, PLAIN, at, panel.width - 36, 4, 0, a->faults[i]));
    }
    draw_box(c, panel, 8, fade(mix(INK, paint, 0.1f), 0.95f));
    draw_frame(c, panel, 8, paint);
    char title[64];
    snprintf(title, sizeof title, "%u %s%s", a->fault_count, a->faults_are_warnings ? "warning" : "fault",
             a->fault_count == 1 ? "" : "s");
    draw_text(c, BOLD, at, paint, title);
    draw_text_right(c, SMALL, shifted(at, panel.width - 36, 0), GREY,
                    "Fix the file and save it, or press Esc");
    at.y += 26;
    for (uint32_t i = 0; i < shown; i++) {
        at.y +=
            (float)(6 + LINE_HEIGHT * draw_paragraph(c, PLAIN, at, panel.width - 36, 4, WHITE, a->faults[i]));
    }
}

// ---- Keys ----

typedef struct key_hint {
    const char *key, *meaning;
    bool is_on;
} key_hint;

// Draws a row of them about its centre.
static void draw_hints(canvas *c, vec centre, const key_hint *hints, uint32_t count) {
    float gap = 18, width = -gap;
    for (uint32_t i = 0; i < count; i++)
        width += text_width(SMALL, hints[i].key) + text_width(SMALL, hints[i].meaning) + 18 + gap;
    vec at = {roundf(centre.x - width / 2), centre.y};
    for (const key_hint *hint = hints; hint < hints + count; hint++) {
        box cap = {at.x, at.y - 9, text_width(SMALL, hint->key) + 12, 18};
        draw_box(c, cap, 4, hint->is_on ? GOLD : fade(WHITE, 0.14f));
        draw_text(c, SMALL, shifted(at, 6, 4), hint->is_on ? INK : WHITE, hint->key);
        at.x += cap.width + 6;
        at.x += draw_text(c, SMALL, shifted(at, 0, 4), hint->is_on ? GOLD : 0xB4BEC8, hint->meaning) + gap;
    }
}

static void draw_keys(app *a) {
    const key_hint commands[] = {
        {"Click or drag", "select", false},
        {"Tab", "select all", false},
        {"Right click", "move or attack", false},
        {"Shift", "queue", a->shift},
        {"G", "follow the mission", false},
        {"WASD", "pan", false},
        {"Wheel", "zoom", false},
        {"F", "track the squad", false},
    };
    const key_hint tools[] = {
        {"Space", "pause", a->paused},
        {"R", "rewind", false},
        {"+ -", "speed", a->speed > 1},
        {"F5", "save", false},
        {"F9", "load", false},
        {"1", "chunks", a->overlays[SHOW_CHUNKS]},
        {"2", "sleepers", a->overlays[SHOW_SLEEPERS]},
        {"3", "paths", a->overlays[SHOW_PATHS]},
        {"4", "scores", a->overlays[SHOW_SCORES]},
    };
    canvas *c = &a->canvas;
    float top = (float)(c->height - BAR_HEIGHT);
    draw_box(c, (box){0, top, (float)c->width, BAR_HEIGHT}, 0, INK);
    draw_box(c, (box){0, top, (float)c->width, 1}, 0, fade(WHITE, 0.13f));
    draw_hints(c, (vec){middle_of(a), top + 17}, commands, COUNT_OF(commands));
    draw_hints(c, (vec){middle_of(a), top + 40}, tools, COUNT_OF(tools));
}

// ---- The end ----

static void draw_ending(app *a) {
    static const key_hint choices[] = {
        {"Enter", "play again", false}, {"R", "rewind", false}, {"F9", "load", false}, {"Q", "quit", false}};
    const game *g = &a->session->game;
    canvas *c = &a->canvas;
    bool won = gsys_encounter_outcome(g->encounter) == GSYS_ENCOUNTER_WON;
    uint32_t dead[TEAM_COUNT] = {0}, seconds = (uint32_t)(g->state.now / TICKS_PER_SECOND);
    for (uint32_t id = 0; id < g->state.unit_count; id++)
        dead[g->state.units[id].team] += g->state.units[id].fate == DEAD;

    box panel = {middle_of(a) - 230, 0, 460, 190 + objectives_height(g)};
    panel.y = roundf(((float)(c->height - BAR_HEIGHT) - panel.height) / 2);
    draw_box(c, (box){0, 0, (float)c->width, (float)c->height}, 0, fade(NIGHT, 0.35f));
    panel_draw(c, panel);
    vec at = {middle_of(a), panel.y + 72};
    char text[96];
    snprintf(text, sizeof text, "Time %u:%02u      Enemies destroyed %u      Losses %u", seconds / 60,
             seconds % 60, dead[ENEMY], dead[PLAYER]);
    draw_text_centred(c, BANNER, at, won ? GOLD : RED, won ? "Mission won" : "Mission lost");
    draw_text_centred(c, PLAIN, shifted(at, 0, 34), GREY, text);
    draw_objectives(c, g, shifted(at, -150, 74), 300);
    draw_hints(c, (vec){at.x, panel.y + panel.height - 28}, choices, COUNT_OF(choices));
}

void hud_draw(app *a) {
    if (a->drag == DRAG_SELECTS) {
        box area = box_between(a->grabbed, a->mouse);
        draw_box(&a->canvas, area, 0, fade(WHITE, 0.1f));
        draw_frame(&a->canvas, area, 0, WHITE);
    }
    if (session_is_over(a)) {
        draw_ending(a);
    } else {
        draw_mission(a);
        draw_squad(a);
        draw_dialogue(a);
        if (a->overlays[SHOW_SCORES]) scores_draw(a);
    }
    minimap_draw(a);
    draw_status(a);
    draw_keys(a);
    if (a->fault_count) draw_faults(a);
}
