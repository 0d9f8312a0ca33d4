// A software renderer for antialiased shapes, so that the game looks the same on every machine.
// It also holds the vector and colour arithmetic that the drawing code shares.
// Lengths are in pixels, and angles in radians.
#ifndef PLAY_CANVAS_H
#define PLAY_CANVAS_H

#include <math.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

// ---- Numbers and vectors ----

#define FULL_TURN 6.2831853f

// Successive multiples of this, which is about the golden angle, point in directions that are well spread.
#define GOLDEN_ANGLE 2.4f

// NaN gives `low`.
static inline float clamp(float x, float low, float high) {
    if (x > high) return high;
    return x > low ? x : low;
}

// A clamped inverse lerp: 0 where `x` is `from`, and 1 where it is `to`. `from` may be the greater.
static inline float ramp(float x, float from, float to) {
    return clamp((x - from) / (to - from), 0, 1);
}

typedef struct vec2 {
    float x, y;
} vec2;

static inline vec2 vec(float x, float y) {
    return (vec2){.x = x, .y = y};
}

static inline vec2 offset_by(vec2 point, float dx, float dy) {
    return vec(point.x + dx, point.y + dy);
}

// Returns a + b * scale.
static inline vec2 add_scaled(vec2 a, vec2 b, float scale) {
    return vec(a.x + b.x * scale, a.y + b.y * scale);
}

static inline vec2 subtract(vec2 a, vec2 b) {
    return vec(a.x - b.x, a.y - b.y);
}

static inline vec2 lerp(vec2 from, vec2 to, float t) {
    return add_scaled(from, subtract(to, from), t);
}

static inline float length_of(vec2 vector) {
    return sqrtf(vector.x * vector.x + vector.y * vector.y);
}

static inline float distance(vec2 a, vec2 b) {
    return length_of(subtract(a, b));
}

// The unit vector at an angle.
static inline vec2 direction_of(float angle) {
    return vec(cosf(angle), sinf(angle));
}

typedef struct box {
    float x, y, width, height;
} box;

static inline box make_box(float x, float y, float width, float height) {
    return (box){.x = x, .y = y, .width = width, .height = height};
}

// The box that has two opposite corners at `a` and `b`.
static inline box box_between(vec2 a, vec2 b) {
    return make_box(fminf(a.x, b.x), fminf(a.y, b.y), fabsf(b.x - a.x), fabsf(b.y - a.y));
}

static inline bool box_contains(box area, vec2 point) {
    return point.x >= area.x && point.x < area.x + area.width && point.y >= area.y &&
           point.y < area.y + area.height;
}

// Value noise from 0 to 1, on a lattice of points 1 apart.
float noise(float x, float y);

// ---- Colours ----

// 0xTTRRGGBB, where TT is transparency, so that a plain 0xRRGGBB is opaque.
typedef uint32_t colour;

// From 0 to 255.
static inline uint32_t alpha_of(colour paint) {
    return 255 - (paint >> 24);
}

// Multiplies a colour's opacity.
static inline colour fade(colour paint, float opacity) {
    uint32_t alpha = (uint32_t)((float)alpha_of(paint) * clamp(opacity, 0, 1));
    return (paint & 0xFFFFFF) | (255 - alpha) << 24;
}

// Blends from `a`, at a weight of 0, to `b`, at 256. The result is opaque.
// Red and blue share one multiplication.
static inline colour mix_256(colour a, colour b, uint32_t weight) {
    uint32_t red_blue = (a & 0xFF00FF) * (256 - weight) + (b & 0xFF00FF) * weight;
    uint32_t green = (a & 0xFF00) * (256 - weight) + (b & 0xFF00) * weight;
    return ((red_blue & 0xFF00FF00) | (green & 0xFF0000)) >> 8;
}

// The same, with a weight from 0 to 1.
static inline colour mix(colour a, colour b, float weight) {
    return mix_256(a, b, (uint32_t)(int)(256 * clamp(weight, 0, 1)));
}

// ---- Shapes ----

typedef struct bitmap {
    colour *pixels; // row by row
    int width, height;
    FILE *transcript; // if not NULL, receives a line for each text that is drawn
} bitmap;

// A box with rounded corners. With a large enough radius it is a disc, or a line with round ends.
typedef struct shape {
    vec2 centre, half_size;
    float corner_radius;
    float angle;
    float stroke; // if not 0, only an outline this wide is drawn
    float blur;   // the edge fades over this many more pixels
} shape;

void draw_shape(bitmap *canvas, shape form, colour paint);
void draw_box(bitmap *canvas, box area, float corner_radius, colour paint);
void draw_outline(bitmap *canvas, box area, float corner_radius, colour paint);
void draw_disc(bitmap *canvas, vec2 centre, float radius, colour paint);
void draw_glow(bitmap *canvas, vec2 centre, float radius, colour paint);
void draw_ring(bitmap *canvas, vec2 centre, float radius, float width, colour paint);
void draw_line(bitmap *canvas, vec2 from, vec2 to, float width, colour paint);
void draw_dashed_line(bitmap *canvas, vec2 from, vec2 to, float width, colour paint);
void draw_dashed_ring(bitmap *canvas, vec2 centre, float radius, float width, colour paint);

// Returns the area that it covers on the canvas.
float draw_polygon(bitmap *canvas, const vec2 *corners, uint32_t count, colour paint);

#endif
