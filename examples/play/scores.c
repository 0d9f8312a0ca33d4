// The overlay that explains the selected unit's utility AI: its highest scoring options, and for the first of
// them, each consideration's input, response curve and value.
#include "play.h"

#include <stdlib.h>

enum {
    PANEL_WIDTH = 248,
    PADDING = 14,
    INNER_WIDTH = PANEL_WIDTH - 2 * PADDING,
    MAX_OPTIONS = 5,
    MAX_CONSIDERATIONS = 4,
    OPTION_HEIGHT = 27,
    CONSIDERATION_HEIGHT = 32,
    CURVE_STEPS = 24
};

// Why an option has no score, or NULL if it has one.
static const char *reason_for_no_score(const gsys_utility_option *option) {
    switch (option->verdict) {
    case GSYS_UTILITY_NO_TARGETS: return "no target";
    case GSYS_UTILITY_VETOED: return "vetoed";
    case GSYS_UTILITY_COOLING: return "cooling";
    default: return NULL;
    }
}

// An option is an action together with one of its targets. Its bar is full at `max_score`.
static void draw_option(play_app *app, vec2 position, const gsys_utility_option *option, const char *action,
                        float max_score) {
    bitmap *canvas = &app->canvas;
    char name[GSYS_MAX_NAME + 1 + sizeof(unit_label)], score[32];
    if (option->target_row < MAX_UNITS) {
        const unit_data *target = &app->session->game.state.units[option->target_row];
        snprintf(name, sizeof name, "%s %s", action, unit_name(target).text);
    } else {
        snprintf(name, sizeof name, "%s", action);
    }
    snprintf(score, sizeof score, "%.2f", option->score);

    bool is_chosen = option->verdict == GSYS_UTILITY_CHOSEN;
    colour accent = is_chosen ? GOLD : GREY;
    const char *reason = reason_for_no_score(option);
    draw_paragraph(canvas, is_chosen ? TEXT_BOLD : TEXT_PLAIN, position, PANEL_WIDTH - 96, 1,
                   is_chosen ? GOLD : WHITE, name);
    draw_text_right(canvas, TEXT_SMALL, offset_by(position, INNER_WIDTH, 0), accent, reason ? reason : score);
    box bar = make_box(position.x, position.y + 6, INNER_WIDTH, 3);
    draw_box(canvas, bar, 1.5f, fade(WHITE, 0.1f));
    bar.width = INNER_WIDTH * option->score / max_score;
    draw_box(canvas, bar, 1.5f, accent);
}

// A reading is a consideration's input and value in one decision. It is drawn as a dot on the curve.
static void draw_consideration(bitmap *canvas, vec2 corner, const gsys_utility_consideration *consideration,
                               const gsys_utility_reading *reading) {
    const float chart_width = 40, chart_height = 19;
    draw_box(canvas, make_box(corner.x, corner.y, chart_width + 8, chart_height + 8), 4, fade(WHITE, 0.07f));
    vec2 origin = offset_by(corner, 4, 4 + chart_height), previous = origin;
    for (int i = 0; i <= CURVE_STEPS; i++) {
        float x = (float)i / CURVE_STEPS, y = gsys_utility_curve_value(&consideration->curve, x);
        vec2 point = offset_by(origin, chart_width * x, -chart_height * y);
        if (i > 0) draw_line(canvas, previous, point, 1.2f, CYAN);
        previous = point;
    }
    draw_disc(canvas,
              offset_by(origin, chart_width * clamp(reading->x, 0, 1), -chart_height * reading->value), 3,
              GOLD);

    char text[64];
    draw_paragraph(canvas, TEXT_SMALL, offset_by(corner, 58, 12), 120, 1, WHITE, consideration->name);
    snprintf(text, sizeof text, "is %.3g", reading->input);
    draw_text(canvas, TEXT_SMALL, offset_by(corner, 58, 25), GREY, text);
    snprintf(text, sizeof text, "%.2f", reading->value);
    draw_text_right(canvas, TEXT_SMALL, offset_by(corner, INNER_WIDTH, 18), reading->veto ? RED : WHITE,
                    text);
}

static void draw_heading(play_app *app, vec2 position, const unit_data *unit) {
    const skirmish_game *game = &app->session->game;
    char title[96];
    snprintf(title, sizeof title, "%s %s", player_has_orders(game, unit) ? "You overrule" : "Scores of",
             unit_name(unit).text);
    draw_text(&app->canvas, TEXT_BOLD, position, WHITE, title);
    draw_text(&app->canvas, TEXT_SMALL, offset_by(position, 0, 17), GREY, activity_of(game, unit).states);
}

static void draw_scores(play_app *app, box panel, uint32_t id) {
    skirmish_game *game = &app->session->game;
    gsys_span table;
    gsys_utility_batch batch = brain_batch(game, &table);
    gsys_utility_explanation explanation = {.size = sizeof explanation};
    gsys_utility_brain_desc brain = {.size = sizeof brain};
    CHECK(gsys_utility_explain(game->utility, &batch, id, NULL, &explanation, NULL));
    CHECK(gsys_utility_describe_brain(game->utility, explanation.brain, &brain));

    const gsys_utility_option **ranked = brain_rank_options(&explanation);
    const gsys_utility_option *best = ranked[0];
    uint32_t option_count = explanation.options.count < MAX_OPTIONS ? explanation.options.count : MAX_OPTIONS;
    uint32_t reading_count = best ? best->reading_count : 0;
    if (reading_count > MAX_CONSIDERATIONS) reading_count = MAX_CONSIDERATIONS;
    panel.height = (float)(60 + option_count * OPTION_HEIGHT);
    if (reading_count > 0) panel.height += (float)(6 + reading_count * CONSIDERATION_HEIGHT);
    panel_draw(&app->canvas, panel);

    vec2 position = vec(panel.x + PADDING, panel.y + 24);
    draw_heading(app, position, &game->state.units[id]);
    position.y += 42;
    for (uint32_t i = 0; best && i < option_count; i++) {
        draw_option(app, position, ranked[i], brain.actions[ranked[i]->action].name, fmaxf(best->score, 1));
        position.y += OPTION_HEIGHT;
    }
    for (uint32_t i = 0; i < reading_count; i++) {
        const gsys_utility_reading *reading =
            GSYS_SPAN_AT(gsys_utility_reading, explanation.readings, best->first_reading + i);
        const gsys_utility_consideration *consideration =
            &brain.actions[best->action].considerations[reading->consideration];
        draw_consideration(&app->canvas, offset_by(position, 0, -7), consideration, reading);
        position.y += CONSIDERATION_HEIGHT;
    }
    free(ranked);
}

// The panel is under the minimap, and is for the first selected unit.
void scores_draw(play_app *app) {
    box minimap = minimap_box(app);
    box panel = make_box((float)app->canvas.width - PADDING - PANEL_WIDTH, minimap.y + minimap.height + 16,
                         PANEL_WIDTH, 38);
    for (uint32_t id = 0; id < MAX_UNITS; id++) {
        if (!app->selected[id] || !is_shown(app, id)) continue;
        draw_scores(app, panel, id);
        return;
    }
    panel_draw(&app->canvas, panel);
    draw_text(&app->canvas, TEXT_PLAIN, vec(panel.x + PADDING, panel.y + 24), GREY,
              "Click a unit to see its scores");
}
