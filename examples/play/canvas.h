// Smooth shapes and text, drawn by the CPU, so that the game looks the same on every machine. Lengths are in
// pixels.
#ifndef PLAY_CANVAS_H
#define PLAY_CANVAS_H

#include <math.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

#define TURN 6.2831853f

typedef struct vec {
    float x, y;
} vec;

static inline vec plus(vec a, vec b, float times) {
    return (vec){a.x + b.x * times, a.y + b.y * times};
}

static inline vec shifted(vec a, float x, float y) {
    return (vec){a.x + x, a.y + y};
}

static inline vec between(vec a, vec b, float t) {
    return plus(a, plus(b, a, -1), t);
}

static inline float distance(vec a, vec b) {
    return sqrtf((a.x - b.x) * (a.x - b.x) + (a.y - b.y) * (a.y - b.y));
}

static inline vec heading(float angle) {
    return (vec){cosf(angle), sinf(angle)};
}

// NaN gives `low`.
static inline float clamp(float x, float low, float high) {
    return x > high ? high : x > low ? x : low;
}

// From 0 at `from` to 1 at `to`.
static inline float ramp(float x, float from, float to) {
    return clamp((x - from) / (to - from), 0, 1);
}

// 0xTTRRGGBB, where TT is transparency, so that a plain RGB number is opaque.
typedef uint32_t colour;

static inline colour fade(colour c, float opacity) {
    return (c & 0xFFFFFF) | (255 - (uint32_t)((float)(255 - (c >> 24)) * clamp(opacity, 0, 1))) << 24;
}

// `share` of 256 parts is `b`.
static inline colour mix_256(colour a, colour b, uint32_t share) {
    uint32_t red_blue = (a & 0xFF00FF) * (256 - share) + (b & 0xFF00FF) * share;
    uint32_t green = (a & 0xFF00) * (256 - share) + (b & 0xFF00) * share;
    return ((red_blue & 0xFF00FF00) | (green & 0xFF0000)) >> 8;
}

static inline colour mix(colour a, colour b, float share) {
    return mix_256(a, b, (uint32_t)(int)(256 * clamp(share, 0, 1)));
}

typedef struct canvas {
    colour *pixels;
    int width, height;
    FILE *transcript; // if not NULL, gets a line for each text that is drawn
} canvas;

typedef struct box {
    float x, y, width, height;
} box;

static inline box box_between(vec a, vec b) {
    return (box){fminf(a.x, b.x), fminf(a.y, b.y), fabsf(b.x - a.x), fabsf(b.y - a.y)};
}

static inline bool box_holds(box b, vec p) {
    return p.x >= b.x && p.x < b.x + b.width && p.y >= b.y && p.y < b.y + b.height;
}

// A box with round corners, which is also a disc or a line if they are round enough.
typedef struct shape {
    vec centre, half;
    float corner;
    float angle;
    float stroke; // if not 0, only an outline this wide
    float blur;
} shape;

// canvas.c
void draw_shape(canvas *c, shape s, colour paint);
void draw_box(canvas *c, box b, float corner, colour paint);
void draw_frame(canvas *c, box b, float corner, colour paint);
void draw_disc(canvas *c, vec centre, float radius, colour paint);
void draw_glow(canvas *c, vec centre, float radius, colour paint);
void draw_ring(canvas *c, vec centre, float radius, float width, colour paint);
void draw_line(canvas *c, vec from, vec to, float width, colour paint);
void draw_dashes(canvas *c, vec from, vec to, float width, colour paint);
void draw_dashed_ring(canvas *c, vec centre, float radius, float width, colour paint);
float draw_polygon(canvas *c, const vec *corners, uint32_t count, colour paint); // returns its area on screen

// Smooth noise from 0 to 1, with bumps about 1 apart.
float noise(float x, float y);

// font.c. A text stands on the left end of its baseline, and each function returns its width.
typedef enum font {
    SMALL,
    PLAIN,
    BOLD,
    LARGE,
    BANNER,
    FONT_COUNT
} font;

float text_width(font f, const char *text);
float draw_text(canvas *c, font f, vec at, colour paint, const char *text);
float draw_text_centred(canvas *c, font f, vec at, colour paint, const char *text);
float draw_text_right(canvas *c, font f, vec at, colour paint, const char *text);

// Breaks a text into at most `most` lines, and returns how many. With no canvas it only counts.
enum {
    LINE_HEIGHT = 20
};
int draw_paragraph(canvas *c, font f, vec at, float width, int most, colour paint, const char *text);

#endif
