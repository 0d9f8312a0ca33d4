#include "canvas.h"

#include <math.h>
#include <string.h>

void canvas_clear(canvas *c) {
    for (int y = 0; y < CANVAS_HEIGHT; y++) {
        for (int x = 0; x < CANVAS_WIDTH; x++) {
            float grey = (x / 60 + y / 60) % 2 ? 0.1f : 0.15f;
            memcpy(c->rgb[y][x], (float[]){grey, grey, grey * 1.3f}, sizeof c->rgb[y][x]);
        }
    }
}

// ---- Triangles ----

// Corners snap to a fine grid, so that the edge tests are exact.
enum {
    SUBSAMPLES = 256
};

typedef struct corner {
    int64_t x, y;
    const float *rgba;
} corner;

static int64_t side(corner a, corner b, int64_t x, int64_t y) {
    return (b.x - a.x) * (y - a.y) - (b.y - a.y) * (x - a.x);
}

// A sample on an edge belongs to just one of the two triangles that share it; else seams would be blended
// twice.
static int64_t least_side(corner a, corner b) {
    return a.y > b.y || (a.y == b.y && a.x < b.x) ? 0 : 1;
}

static void span(int64_t a, int64_t b, int64_t c, int limit, int *first, int *last) {
    int64_t low = a < b ? (a < c ? a : c) : (b < c ? b : c), high = a > b ? (a > c ? a : c) : (b > c ? b : c);
    *first = low < 0 ? 0 : (int)(low / SUBSAMPLES);
    *last = high / SUBSAMPLES >= limit ? limit - 1 : (int)(high / SUBSAMPLES);
}

static void blend_triangle(canvas *target, corner a, corner b, corner c) {
    int left, right, top, bottom;
    float area = (float)side(a, b, c.x, c.y);
    span(a.x, b.x, c.x, CANVAS_WIDTH, &left, &right);
    span(a.y, b.y, c.y, CANVAS_HEIGHT, &top, &bottom);
    for (int64_t y = top; y <= bottom; y++) {
        for (int64_t x = left; x <= right; x++) {
            int64_t sx = x * SUBSAMPLES + SUBSAMPLES / 2, sy = y * SUBSAMPLES + SUBSAMPLES / 2;
            int64_t wa = side(b, c, sx, sy), wb = side(c, a, sx, sy), wc = side(a, b, sx, sy);
            if (wa < least_side(b, c) || wb < least_side(c, a) || wc < least_side(a, b)) continue;
            float rgba[4], *under = target->rgb[y][x];
            for (int i = 0; i < 4; i++) {
                rgba[i] = ((float)wa * a.rgba[i] + (float)wb * b.rgba[i] + (float)wc * c.rgba[i]) / area;
            }
            for (int i = 0; i < 3; i++) under[i] += (rgba[i] - under[i]) * rgba[3];
        }
    }
}

void canvas_blend(canvas *c, const canvas_vertex *vertices, const uint32_t *indices,
                  uint32_t triangle_count) {
    for (size_t triangle = 0; triangle < triangle_count; triangle++) {
        corner corners[3];
        for (size_t i = 0; i < 3; i++) {
            const canvas_vertex *v = &vertices[indices[triangle * 3 + i]];
            corners[i] = (corner){llroundf(v->x * SUBSAMPLES), llroundf(v->y * SUBSAMPLES), v->rgba};
        }
        int64_t area = side(corners[0], corners[1], corners[2].x, corners[2].y);
        if (area > 0) blend_triangle(c, corners[0], corners[1], corners[2]);
        if (area < 0) blend_triangle(c, corners[0], corners[2], corners[1]);
    }
}

// ---- Captions ----

static const char letters[] = "ABCDELNORSTUXY";

// Seven rows of five dots.
static const uint8_t glyphs[][7] = {
    {14, 17, 17, 31, 17, 17, 17}, {30, 17, 17, 30, 17, 17, 30}, {14, 17, 16, 16, 16, 17, 14},
    {30, 17, 17, 17, 17, 17, 30}, {31, 16, 16, 30, 16, 16, 31}, {16, 16, 16, 16, 16, 16, 31},
    {17, 25, 25, 21, 19, 19, 17}, {14, 17, 17, 17, 17, 17, 14}, {30, 17, 17, 30, 20, 18, 17},
    {15, 16, 16, 14, 1, 1, 30},   {31, 4, 4, 4, 4, 4, 4},       {17, 17, 17, 17, 17, 17, 14},
    {17, 17, 10, 4, 10, 17, 17},  {17, 17, 10, 4, 4, 4, 4},
};

void canvas_caption(canvas *c, const char *text) {
    const int dot = 3 * SAMPLES, top = CANVAS_HEIGHT - CAPTION_HEIGHT * SAMPLES;
    for (int left = CANVAS_WIDTH / 2 - (int)strlen(text) * 3 * dot; *text; text++, left += 6 * dot) {
        const char *letter = strchr(letters, *text);
        for (int y = 0; letter && y < 7 * dot; y++) {
            for (int x = 0; x < 5 * dot; x++) {
                if (!(glyphs[letter - letters][y / dot] >> (4 - x / dot) & 1)) continue;
                for (int i = 0; i < 3; i++) c->rgb[top + y][left + x][i] = 0.9f;
            }
        }
    }
}

void canvas_resolve(const canvas *c, uint8_t *rgb, uint32_t stride) {
    for (size_t y = 0; y < PANEL_HEIGHT; y++) {
        for (size_t at = 0; at < PANEL_WIDTH * 3; at++) {
            float sum = 0;
            for (size_t i = 0; i < SAMPLES * SAMPLES; i++) {
                sum += c->rgb[y * SAMPLES + i / SAMPLES][at / 3 * SAMPLES + i % SAMPLES][at % 3];
            }
            rgb[y * stride + at] = (uint8_t)lroundf(fminf(sum / (SAMPLES * SAMPLES), 1) * 255);
        }
    }
}
