// Why the selected unit does what it does: its best options, and each curve behind the first of them.
#include "play.h"

#include <stddef.h>

enum {
    WIDTH = 248,
    MAX_OPTIONS = 5,
    MAX_READINGS = 4,
    OPTION_HEIGHT = 27,
    READING_HEIGHT = 32,
    CURVE_STEPS = 24
};

static uint32_t list_best(const gsys_utility_explanation *why,
                          const gsys_utility_option *best[MAX_OPTIONS + 1]) {
    uint32_t count = 0;
    for (uint32_t i = 0; i < why->options.count; i++) {
        const gsys_utility_option *option = GSYS_SPAN_AT(gsys_utility_option, why->options, i);
        uint32_t at = count;
        for (; at > 0 && best[at - 1]->score < option->score; at--) best[at] = best[at - 1];
        best[at] = option;
        count += count < MAX_OPTIONS;
    }
    return count;
}

static void draw_option(app *a, vec at, const gsys_utility_option *option, const char *action, float most) {
    canvas *c = &a->canvas;
    bool chosen = option->verdict == GSYS_UTILITY_CHOSEN, has_target = option->target_row < MAX_UNITS;
    char name[80], score[32];
    snprintf(name, sizeof name, "%.40s%s%s", action, has_target ? " " : "",
             has_target ? name_of(&a->session->game.state.units[option->target_row]).text : "");
    snprintf(score, sizeof score, "%.2f", option->score);
    draw_paragraph(c, chosen ? BOLD : PLAIN, at, WIDTH - 96, 1, chosen ? GOLD : WHITE, name);
    draw_text_right(c, SMALL, shifted(at, WIDTH - 28, 0), chosen ? GOLD : GREY,
                    option->verdict == GSYS_UTILITY_NO_TARGETS ? "no target"
                    : option->verdict == GSYS_UTILITY_VETOED   ? "vetoed"
                    : option->verdict == GSYS_UTILITY_COOLING  ? "cooling"
                                                               : score);
    draw_box(c, (box){at.x, at.y + 6, WIDTH - 28, 3}, 1.5f, fade(WHITE, 0.1f));
    draw_box(c, (box){at.x, at.y + 6, (WIDTH - 28) * option->score / most, 3}, 1.5f, chosen ? GOLD : GREY);
}

static void draw_reading(canvas *c, vec at, const gsys_utility_reading *reading,
                         const gsys_utility_consideration *consideration) {
    draw_box(c, (box){at.x, at.y, 48, 27}, 4, fade(WHITE, 0.07f));
    vec corner = shifted(at, 4, 23), from = corner;
    for (int i = 0; i <= CURVE_STEPS; i++) {
        float x = (float)i / CURVE_STEPS;
        vec to = shifted(corner, 40 * x, -19 * gsys_utility_curve_value(&consideration->curve, x));
        if (i) draw_line(c, from, to, 1.2f, CYAN);
        from = to;
    }
    draw_disc(c, shifted(corner, 40 * clamp(reading->x, 0, 1), -19 * reading->value), 3, GOLD);
    char text[64];
    draw_paragraph(c, SMALL, shifted(at, 58, 12), 120, 1, WHITE, consideration->name);
    snprintf(text, sizeof text, "is %.3g", reading->input);
    draw_text(c, SMALL, shifted(at, 58, 25), GREY, text);
    snprintf(text, sizeof text, "%.2f", reading->value);
    draw_text_right(c, SMALL, shifted(at, WIDTH - 28, 18), reading->veto ? RED : WHITE, text);
}

static void draw_scores(app *a, box panel, uint32_t id) {
    game *g = &a->session->game;
    canvas *c = &a->canvas;
    gsys_span units = {g->state.units, g->state.unit_count, sizeof(unit)};
    gsys_utility_batch batch = {.size = sizeof batch, .tables = &units, .table_count = 1};
    batch.agents = (gsys_span){&g->state.units[0].agent, units.count, units.stride};
    gsys_utility_explanation why = {.size = sizeof why};
    gsys_utility_brain_desc brain = {.size = sizeof brain};
    MUST(gsys_utility_explain(g->utility, &batch, id, NULL, &why, NULL));
    MUST(gsys_utility_describe_brain(g->utility, why.brain, &brain));
    const gsys_utility_option *best[MAX_OPTIONS + 1];
    uint32_t count = list_best(&why, best), readings = count ? best[0]->reading_count : 0;
    if (readings > MAX_READINGS) readings = MAX_READINGS;

    panel.height = (float)(60 + count * OPTION_HEIGHT + (readings ? 6 : 0) + readings * READING_HEIGHT);
    panel_draw(c, panel);
    const unit *u = &g->state.units[id];
    vec at = {panel.x + 14, panel.y + 24};
    char text[96];
    snprintf(text, sizeof text, "%s %s", player_commands(g, u) ? "You overrule" : "Scores of",
             name_of(u).text);
    draw_text(c, BOLD, at, WHITE, text);
    draw_text(c, SMALL, shifted(at, 0, 17), GREY, agenda_of(g, u).doing);
    at.y += 42;
    for (uint32_t i = 0; i < count; i++, at.y += OPTION_HEIGHT) {
        draw_option(a, at, best[i], brain.actions[best[i]->action].name, fmaxf(best[0]->score, 1));
    }
    for (uint32_t i = 0; i < readings; i++, at.y += READING_HEIGHT) {
        const gsys_utility_reading *reading =
            GSYS_SPAN_AT(gsys_utility_reading, why.readings, best[0]->first_reading + i);
        draw_reading(c, shifted(at, 0, -7), reading,
                     &brain.actions[best[0]->action].considerations[reading->consideration]);
    }
}

void scores_draw(app *a) {
    box map = minimap_box(a),
        panel = {(float)a->canvas.width - 14 - WIDTH, map.y + map.height + 16, WIDTH, 38};
    for (uint32_t id = 0; id < MAX_UNITS; id++) {
        if (!a->selected[id] || !is_shown(a, id)) continue;
        draw_scores(a, panel, id);
        return;
    }
    panel_draw(&a->canvas, panel);
    draw_text(&a->canvas, PLAIN, (vec){panel.x + 14, panel.y + 24}, GREY, "Click a unit to see its scores");
}
