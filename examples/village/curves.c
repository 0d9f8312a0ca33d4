// Draws a brain's response curves as SVG: a row for each action, and a chart for each of its considerations.
#include "curves.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

enum {
    TOP_MARGIN = 64,
    LEFT_MARGIN = 150,
    CHART_WIDTH = 190,
    CHART_HEIGHT = 76,
    COLUMN_WIDTH = CHART_WIDTH + 44,
    ROW_HEIGHT = CHART_HEIGHT + 54,
    SAMPLES = 2 * CHART_WIDTH
};

// Escapes the text, since a name from a designer's file may hold any character.
static void put_text(FILE *out, int x, int y, const char *style, const char *text) {
    fprintf(out, "<text x='%d' y='%d' %s>", x, y, style);
    for (; *text; text++) {
        if (*text == '<' || *text == '&' || *text == '>') {
            fprintf(out, "&#%d;", *text);
        } else {
            fputc((unsigned char)*text < ' ' ? ' ' : *text, out);
        }
    }
    fputs("</text>\n", out);
}

static void put_label(FILE *out, int x, int y, const char *anchor, const char *text) {
    char style[64];
    snprintf(style, sizeof style, "font-size='11' fill='#666' text-anchor='%s'", anchor);
    put_text(out, x, y, style, text);
}

static void draw_chart(FILE *out, const gsys_utility_consideration *consideration,
                       const gsys_utility_reading *reading) {
    char low[24], high[24];
    snprintf(low, sizeof low, "%g", (double)consideration->low);
    snprintf(high, sizeof high, "%g", (double)consideration->high);
    put_text(out, 0, -7, "", consideration->name);
    put_label(out, 0, CHART_HEIGHT + 14, "start", low);
    put_label(out, CHART_WIDTH / 2, CHART_HEIGHT + 14, "middle", consideration->input);
    put_label(out, CHART_WIDTH, CHART_HEIGHT + 14, "end", high);
    put_label(out, -6, 8, "end", "1");
    put_label(out, -6, CHART_HEIGHT, "end", "0");
    fprintf(out, "<rect width='%d' height='%d' fill='#f5f6f8' stroke='#d5d8dd'/>\n", CHART_WIDTH,
            CHART_HEIGHT);

    fputs("<polyline fill='none' stroke='#2563b0' stroke-width='2' stroke-linejoin='round' points='", out);
    for (int i = 0; i <= SAMPLES; i++) {
        double x = (double)i / SAMPLES;
        double y = gsys_utility_curve_value(&consideration->curve, (float)x);
        fprintf(out, "%.1f,%.1f ", x * CHART_WIDTH, (1 - y) * CHART_HEIGHT);
    }
    fputs("'/>\n", out);
    if (!reading) return;
    fprintf(out, "<circle cx='%.1f' cy='%.1f' r='4.5' fill='#d9480f' stroke='white'/>\n",
            (double)reading->x * CHART_WIDTH, (1 - (double)reading->value) * CHART_HEIGHT);
}

// An action has an option for each target. Returns the chosen option, or else the highest scoring, or NULL.
static const gsys_utility_option *best_option(const gsys_utility_explanation *explanation, uint32_t action) {
    const gsys_utility_option *best = NULL;
    for (uint32_t i = 0; i < explanation->options.count; i++) {
        const gsys_utility_option *option = GSYS_SPAN_AT(gsys_utility_option, explanation->options, i);
        if (option->action != action) continue;
        if (option->verdict == GSYS_UTILITY_CHOSEN) return option;
        if (!best || option->score > best->score) best = option;
    }
    return best;
}

static void draw_action(FILE *out, const gsys_utility_action *action, const gsys_utility_option *option,
                        gsys_span readings, int y) {
    char line[64];
    put_text(out, 20, y + 14, "font-size='16' font-weight='bold'", action->name);
    snprintf(line, sizeof line, "weight %g, tier %d", (double)action->weight, (int)action->tier);
    put_label(out, 20, y + 32, "start", line);
    if (option) {
        const char *note = "";
        if (option->cooldown) note = ", cooling";
        if (option->verdict == GSYS_UTILITY_CHOSEN) note = ", chosen";
        snprintf(line, sizeof line, "score %.2f%s", (double)option->score, note);
        put_text(out, 20, y + 48, "font-size='11' fill='#d9480f'", line);
    }
    for (uint32_t i = 0; i < action->consideration_count; i++) {
        bool was_read = option && i < option->reading_count;
        fprintf(out, "<g transform='translate(%d %d)'>\n", LEFT_MARGIN + 10 + (int)i * COLUMN_WIDTH, y);
        draw_chart(out, &action->considerations[i],
                   was_read ? GSYS_SPAN_AT(gsys_utility_reading, readings, option->first_reading + i) : NULL);
        fputs("</g>\n", out);
    }
}

bool draw_curves(const char *path, const gsys_utility_brain_desc *brain,
                 const gsys_utility_explanation *explanation, const char *caption) {
    uint32_t columns = 2;
    for (uint32_t i = 0; i < brain->action_count; i++) {
        if (brain->actions[i].consideration_count > columns) columns = brain->actions[i].consideration_count;
    }
    FILE *out = fopen(path, "w");
    if (out) {
        fprintf(out,
                "<svg xmlns='http://www.w3.org/2000/svg' width='%u' height='%u' font-family='sans-serif' "
                "font-size='13' fill='#222'>\n<rect width='100%%' height='100%%' fill='white'/>\n",
                LEFT_MARGIN + columns * COLUMN_WIDTH, TOP_MARGIN + brain->action_count * ROW_HEIGHT - 20);
        put_text(out, 20, 28, "font-size='15'", caption);
        for (uint32_t i = 0; i < brain->action_count; i++) {
            draw_action(out, &brain->actions[i], best_option(explanation, i), explanation->readings,
                        TOP_MARGIN + (int)i * ROW_HEIGHT);
        }
        fputs("</svg>\n", out);
        bool is_written = !ferror(out);
        if (fclose(out) == 0 && is_written) return true;
    }
    fprintf(stderr, "%s: %s\n", path, strerror(errno));
    return false;
}
