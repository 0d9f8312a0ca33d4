// A stroke font, so that text needs no file. Each glyph is drawn once for each size, with its stems on whole
// pixels. Accented Latin letters lose their accents, and other characters show as a box.
//
// In a glyph's path the baseline is 0, small letters are 10 high and capitals 14. M moves, L draws a line, Q
// a parabola, and h and v a quarter ellipse that sets out horizontally or vertically.
#include "canvas.h"

#include <stdlib.h>
#include <string.h>

enum {
    UNKNOWN = 127,
    GLYPH_COUNT = 128,
    GLYPH_EDGE = 64, // of the largest bitmap
    BASELINE = 46,   // its row in the bitmap
    MARGIN = 4,
    MAX_POINTS = 160
};

static const char *const paths[GLYPH_COUNT] = {
    ['!'] = "M0 14 L0 4.5 M0 .6 L0 0",
    ['"'] = "M0 14 L0 10 M3.5 14 L3.5 10",
    ['#'] = "M3.5 14 L1.5 0 M8.5 14 L6.5 0 M.5 10 L10 10 M0 4 L9.5 4",
    ['$'] = "M7.5 12 Q6 13 4 13 h0 10 Q0 8 4 7 Q8 6 8 4 v4 1 Q2 1 0 2.5 M4 15.5 L4 -1.5",
    ['%'] = "M2 14 h4 11 v2 8 h0 11 v2 14 M10 6 h12 3 v10 0 h8 3 v10 6 M10 14 L2 0",
    ['&'] = "M10 0 L2.5 9 Q0 14 4.5 14 Q9 13 4 8.5 Q0 6 0 3.5 v4 0 Q8 0 10 6",
    ['\''] = "M0 14 L0 10",
    ['('] = "M3 15 Q0 11 0 6 Q0 1 3 -3",
    [')'] = "M0 15 Q3 11 3 6 Q3 1 0 -3",
    ['*'] = "M3 14 L3 7 M0 12.3 L6 8.7 M0 8.7 L6 12.3",
    ['+'] = "M4 10 L4 2 M0 6 L8 6",
    [','] = "M1 .8 L0 -2.5",
    ['-'] = "M0 6 L5 6",
    ['.'] = "M0 .6 L0 0",
    ['/'] = "M6 14 L0 -1",
    ['0'] = "M4 14 h8 8.5 L8 5.5 v4 0 h0 5.5 L0 8.5 v4 14",
    ['1'] = "M.5 11.5 L4.5 14 L4.5 0 M1 0 L8 0",
    ['2'] = "M.3 12 Q1.5 14 4 14 h7.7 10.3 Q7.7 8 5 5.3 L0 0 L8 0",
    ['3'] = "M.4 12.6 Q1.7 14 4 14 h7.5 10.8 v3 7.4 h8 3.7 v3.8 0 Q1.5 0 0 1.5",
    ['4'] = "M6.3 0 L6.3 14 L0 4 L8.4 4",
    ['5'] = "M7.3 14 L1.2 14 L.6 7.8 Q2 8.7 3.8 8.7 h8 4.4 v3.6 0 Q1.5 0 0 1.3",
    ['6'] = "M6.8 13.6 Q6 14 5 14 h0 7 L0 4.5 v4 0 h8 4.3 v4.2 8.6 Q1 8.6 0 5.5",
    ['7'] = "M0 14 L8 14 L2.6 0",
    ['8'] = "M4 7.5 h7.5 10.8 v4 14 h.5 10.8 v4 7.5 h8 3.7 v4 0 h0 3.7 v4 7.5",
    ['9'] = "M1.2 .4 Q2 0 3 0 h8 7 L8 9.5 v4 14 h0 9.7 v3.8 5.4 Q7 5.4 8 8.5",
    [':'] = "M0 .6 L0 0 M0 9 L0 8.4",
    [';'] = "M1 .8 L0 -2.5 M1 9 L1 8.4",
    ['<'] = "M7 10.5 L0 6 L7 1.5",
    ['='] = "M0 8.5 L8 8.5 M0 3.5 L8 3.5",
    ['>'] = "M0 10.5 L7 6 L0 1.5",
    ['?'] = "M0 12.5 Q1.2 14 3.5 14 h7 11 Q7 9 5 7.8 Q3.2 6.7 3.2 4.5 M3.2 .6 L3.2 0",
    ['@'] = "M9 9 L6.5 9 h4 5.5 v6.3 3 Q9 3 9 6 M9 9 L9 4.5 Q13 0 13 7 v6.5 13.5 h0 6 v7 -1.5 L9 -1.3",
    ['A'] = "M0 0 L5.5 14 L11 0 M1.8 4.4 L9.2 4.4",
    ['B'] = "M0 7.4 L4.5 7.4 h8.2 10.7 v4.5 14 L0 14 L0 0 L5 0 h9 3.7 v4.5 7.4",
    ['C'] = "M10 12.6 Q8.5 14 6 14 h0 7 v6 0 Q8.5 0 10 1.4",
    ['D'] = "M0 0 L0 14 L3.8 14 h10 7 v3.8 0 L0 0",
    ['E'] = "M8 14 L0 14 L0 0 L8 0 M0 7.4 L7 7.4",
    ['F'] = "M8 14 L0 14 L0 0 M0 7.4 L7 7.4",
    ['G'] = "M10 12.7 Q8.5 14 6.2 14 h0 7 v6 0 Q8.7 0 10.5 1.3 L10.5 6.4 L6.3 6.4",
    ['H'] = "M0 0 L0 14 M10 0 L10 14 M0 7.4 L10 7.4",
    ['I'] = "M0 0 L0 14",
    ['J'] = "M5.5 14 L5.5 3.5 v2.2 0 Q1 0 0 .6",
    ['K'] = "M0 0 L0 14 M8.7 14 L0 5 M3.2 8 L9 0",
    ['L'] = "M0 14 L0 0 L7.5 0",
    ['M'] = "M0 0 L0 14 L6.3 2.5 L12.6 14 L12.6 0",
    ['N'] = "M0 0 L0 14 L10 0 L10 14",
    ['O'] = "M5.8 14 h11.6 7 v5.8 0 h0 7 v5.8 14",
    ['P'] = "M0 0 L0 14 L4.4 14 h8.6 10 v4.4 5.8 L0 5.8",
    ['Q'] = "M5.8 14 h11.6 7 v5.8 0 h0 7 v5.8 14 M7 3 L11.4 -1.8",
    ['R'] = "M0 0 L0 14 L4.4 14 h8.6 10.2 v4.4 6.4 L0 6.4 M4.8 6.4 L9 0",
    ['S'] = "M8.2 12.9 Q6.7 14 4.4 14 h.3 10.6 Q.3 8.2 4.4 7.2 Q8.8 6.1 8.8 3.6 v4.2 0 Q1.7 0 0 1.4",
    ['T'] = "M0 14 L10 14 M5 14 L5 0",
    ['U'] = "M0 14 L0 5 v5 0 h10 5 L10 14",
    ['V'] = "M0 14 L5.3 0 L10.6 14",
    ['W'] = "M0 14 L3.6 0 L7.8 13 L12 0 L15.6 14",
    ['X'] = "M0 0 L9.6 14 M0 14 L9.6 0",
    ['Y'] = "M0 14 L5 6 L10 14 M5 6 L5 0",
    ['Z'] = "M.3 14 L9 14 L0 0 L9 0",
    ['['] = "M3.5 15 L0 15 L0 -3 L3.5 -3",
    ['\\'] = "M0 14 L6 -1",
    [']'] = "M0 15 L3.5 15 L3.5 -3 L0 -3",
    ['^'] = "M0 9 L3.5 14 L7 9",
    ['_'] = "M0 -2.5 L8 -2.5",
    ['`'] = "M0 15 L2.5 12",
    ['a'] = "M.8 9.2 Q2 10 3.7 10 h7 6.8 L7 0 M7 5.6 L3.6 5.6 h0 2.7 v3 0 Q5.8 0 7 2.4",
    ['b'] = "M0 14.5 L0 0 M0 7 Q1.2 10 4 10 h7.6 5 v4 0 Q1.2 0 0 3",
    ['c'] = "M6.6 9.2 Q5.6 10 4.2 10 h0 5 v4.2 0 Q5.6 0 6.6 .8",
    ['d'] = "M7.6 14.5 L7.6 0 M7.6 7 Q6.4 10 3.6 10 h0 5 v3.6 0 Q6.4 0 7.6 3",
    ['e'] = "M0 5.4 L7.6 5.4 v3.9 10 h0 5 v4.2 0 Q5.8 0 7 .8",
    ['f'] = "M5.2 14.5 L4.2 14.5 h1.6 11.6 L1.6 0 M0 10 L4.8 10",
    ['g'] = "M7.6 10 L7.6 -.3 v3.7 -4 Q2 -4 .9 -3.3 M7.6 7 Q6.4 10 3.6 10 h0 5 v3.6 0 Q6.4 0 7.6 3",
    ['h'] = "M0 14.5 L0 0 M0 7 Q1.3 10 4 10 h7.2 6.5 L7.2 0",
    ['i'] = "M0 10 L0 0 M0 14.4 L0 14",
    ['j'] = "M2.4 10 L2.4 -1.6 v0 -4 M2.4 14.4 L2.4 14",
    ['k'] = "M0 14.5 L0 0 M6.3 10 L0 3.8 M2.6 6 L6.8 0",
    ['l'] = "M0 14.5 L0 2 v1.8 0",
    ['m'] = "M0 10 L0 0 M0 7.4 Q1 10 3.3 10 h6 7 L6 0 M6 7.4 Q7 10 9.3 10 h12 7 L12 0",
    ['n'] = "M0 10 L0 0 M0 7 Q1.3 10 4 10 h7.2 6.5 L7.2 0",
    ['o'] = "M4 10 h8 5 v4 0 h0 5 v4 10",
    ['p'] = "M0 10 L0 -4 M0 7 Q1.2 10 4 10 h7.6 5 v4 0 Q1.2 0 0 3",
    ['q'] = "M7.6 10 L7.6 -4 M7.6 7 Q6.4 10 3.6 10 h0 5 v3.6 0 Q6.4 0 7.6 3",
    ['r'] = "M0 10 L0 0 M0 6.4 Q1.2 10 4.5 10",
    ['s'] = "M6.1 9.3 Q5 10 3.3 10 h.2 7.5 Q.2 5.8 3.3 5.1 Q6.6 4.4 6.6 2.6 v3.1 0 Q1.3 0 0 .9",
    ['t'] = "M1.6 13 L1.6 2.6 v4 0 L5 0 M0 10 L5 10",
    ['u'] = "M7.2 10 L7.2 0 M7.2 3 Q5.9 0 3.2 0 h0 3.5 L0 10",
    ['v'] = "M0 10 L3.9 0 L7.8 10",
    ['w'] = "M0 10 L2.8 0 L6 9.5 L9.2 0 L12 10",
    ['x'] = "M0 10 L7.2 0 M0 0 L7.2 10",
    ['y'] = "M0 10 L4 0 M7.8 10 L3.3 -2 Q2.5 -4 .7 -4",
    ['z'] = "M.2 10 L6.8 10 L0 0 L6.8 0",
    ['{'] = "M5 15 h2.4 12.5 L2.4 8.5 v0 6 h2.4 3.5 L2.4 -.5 v5 -3",
    ['|'] = "M0 15 L0 -3",
    ['}'] = "M0 15 h2.6 12.5 L2.6 8.5 v5 6 h2.6 3.5 L2.6 -.5 v0 -3",
    ['~'] = "M0 5.5 Q2 8.5 4 6 Q6 3.5 8 6.5",
    [UNKNOWN] = "M0 0 L0 12 L7 12 L7 0 L0 0",
};

static const struct {
    float capital, small; // heights
    float stroke;
    int gap, space;
} sizes[FONT_COUNT] = {
    [SMALL] = {8, 6, 1.1f, 2, 4},  [PLAIN] = {10, 7, 1.25f, 3, 4}, [BOLD] = {10, 7, 1.7f, 3, 5},
    [LARGE] = {13, 9, 2.1f, 4, 6}, [BANNER] = {34, 24, 5, 11, 14},
};

typedef struct glyph {
    int advance; // 0 until it has been drawn
    int top, bottom, right;
    uint8_t cover[GLYPH_EDGE][GLYPH_EDGE];
} glyph;

typedef struct outline {
    uint32_t count;
    vec points[MAX_POINTS];
    bool joined[MAX_POINTS]; // to the point before
} outline;

static vec read_point(char **path) {
    float x = strtof(*path, path);
    return (vec){x, strtof(*path, path)};
}

static void trace(char *path, outline *out) {
    for (vec pen = {0, 0}; *path; path += *path == ' ') {
        char command = *path++;
        vec control = read_point(&path), to = command == 'Q' ? read_point(&path) : control;
        if (command == 'h') control.y = pen.y;
        if (command == 'v') control.x = pen.x;
        float pull = command == 'Q' ? 2.0f / 3 : 0.58f;
        vec first = between(pen, control, pull), second = between(to, control, pull);
        for (int steps = command == 'M' || command == 'L' ? 1 : 10, i = 1; i <= steps; i++) {
            float t = (float)i / (float)steps;
            vec middle = between(first, second, t);
            out->points[out->count] = between(between(between(pen, first, t), middle, t),
                                              between(middle, between(second, to, t), t), t);
            out->joined[out->count++] = command != 'M';
        }
        pen = to;
    }
}

static const glyph *glyph_of(font f, int character) {
    static glyph glyphs[FONT_COUNT][GLYPH_COUNT];
    glyph *g = &glyphs[f][character];
    if (g->advance) return g;
    outline line = {0};
    if (paths[character]) trace((char *)paths[character], &line);
    float natural = 0.01f, small = sizes[f].small, capital = sizes[f].capital;
    for (uint32_t i = 0; i < line.count; i++) natural = fmaxf(natural, line.points[i].x);
    float width = roundf(natural * capital / 14 + 0.2f);

    colour pixels[GLYPH_EDGE * GLYPH_EDGE] = {0};
    for (uint32_t i = 0; i < line.count; i++) {
        vec *p = &line.points[i];
        float rise = p->y <= 10 ? p->y / 10 * small : small + (p->y - 10) / 4 * (capital - small);
        *p = (vec){MARGIN + 0.5f + p->x / natural * width, BASELINE - 0.5f - rise};
        if (!line.joined[i]) continue;
        // Strokes overlap, and the greater cover counts.
        memset(pixels, 0, sizeof pixels);
        draw_line(&(canvas){pixels, GLYPH_EDGE, GLYPH_EDGE, NULL}, p[-1], *p, sizes[f].stroke, 0xFF);
        for (int at = 0; at < GLYPH_EDGE * GLYPH_EDGE; at++) {
            uint8_t *cover = &g->cover[at / GLYPH_EDGE][at % GLYPH_EDGE];
            if (pixels[at] > *cover) *cover = (uint8_t)pixels[at];
        }
    }
    g->advance = line.count ? (int)width + sizes[f].gap : sizes[f].space;
    g->top = BASELINE - (int)(capital * 1.15f) - MARGIN;
    g->bottom = BASELINE + (int)(capital * 0.3f) + MARGIN;
    g->right = (int)width + 2 * MARGIN;
    return g;
}

// Takes one UTF-8 character off a text, and returns the glyph that stands for it.
static int next_character(const char **text) {
    static const char latin[] = "AAAAAAACEEEEIIIIDNOOOOOxOUUUUYPsaaaaaaaceeeeiiiidnooooo/ouuuuypy";
    static const char punctuation[] = "------|_'','\"\"\"\"";
    uint32_t code = (unsigned char)*(*text)++;
    if (code < 0x80) return code < ' ' ? ' ' : (int)code;
    code &= code < 0xE0 ? 0x1F : 0x0F;
    while ((**text & 0xC0) == 0x80) code = code << 6 | (uint32_t)(*(*text)++ & 0x3F);
    if (code >= 0xC0 && code <= 0xFF) return latin[code - 0xC0];
    if (code >= 0x2010 && code <= 0x201F) return punctuation[code - 0x2010];
    return code == 0xA0 ? ' ' : UNKNOWN;
}

static void draw_glyph(canvas *c, const glyph *g, int left, int top, colour paint) {
    uint32_t opacity = 256 - (paint >> 24);
    for (int y = g->top; y < g->bottom; y++) {
        for (int x = 0; x < g->right && top + y >= 0 && top + y < c->height; x++) {
            if (!g->cover[y][x] || left + x < 0 || left + x >= c->width) continue;
            colour *pixel = &c->pixels[(top + y) * c->width + left + x];
            *pixel = mix_256(*pixel, paint, g->cover[y][x] * opacity / 255);
        }
    }
}

static float draw_span(canvas *c, font f, vec at, colour paint, const char *text, const char *end) {
    int width = 0, left = (int)floorf(clamp(at.x, -1e6f, 1e6f)), top = (int)floorf(clamp(at.y, -1e6f, 1e6f));
    while (text < end) {
        const glyph *g = glyph_of(f, next_character(&text));
        if (c) draw_glyph(c, g, left + width - MARGIN, top - BASELINE, paint);
        width += g->advance;
    }
    return (float)(width ? width - sizes[f].gap + 1 : 0);
}

static void transcribe(const canvas *c, const char *text) {
    if (!c || !c->transcript) return;
    fputs("text ", c->transcript);
    for (; *text; text++) fputc((unsigned char)*text < ' ' ? ' ' : *text, c->transcript);
    fputc('\n', c->transcript);
}

float draw_text(canvas *c, font f, vec at, colour paint, const char *text) {
    transcribe(c, text);
    return draw_span(c, f, at, paint, text, text + strlen(text));
}

float text_width(font f, const char *text) {
    return draw_text(NULL, f, (vec){0, 0}, 0, text);
}

float draw_text_centred(canvas *c, font f, vec at, colour paint, const char *text) {
    return draw_text(c, f, shifted(at, -text_width(f, text) / 2, 0), paint, text);
}

float draw_text_right(canvas *c, font f, vec at, colour paint, const char *text) {
    return draw_text(c, f, shifted(at, -text_width(f, text), 0), paint, text);
}

// Where a line ends: at the text's end, after the last word that fits, or inside a word that is too long.
static const char *end_of_line(font f, const char *text, float width) {
    const char *space = NULL;
    for (const char *at = text, *next = text; *at; at = next) {
        int character = next_character(&next);
        if (character == ' ' && at > text) space = at;
        width -= (float)glyph_of(f, character)->advance;
        if (width < 0 && at > text) return space ? space : at;
    }
    return text + strlen(text);
}

int draw_paragraph(canvas *c, font f, vec at, float width, int most, colour paint, const char *text) {
    static const char more[] = "...";
    int lines = 0;
    transcribe(c, text);
    for (; *text && lines < most; lines++, at.y += LINE_HEIGHT) {
        const char *end = end_of_line(f, text, width);
        bool is_cut = *end && lines + 1 == most;
        if (is_cut) end = end_of_line(f, text, width - text_width(f, more) - 4);
        float used = draw_span(c, f, at, paint, text, end);
        if (is_cut) draw_span(c, f, shifted(at, used + 3, 0), paint, more, more + strlen(more));
        text = end + (*end == ' ');
    }
    return lines;
}
