// A software rasterizer for translucent triangles. It tests each sample in a triangle's bounding box with
// edge functions, in fixed point, and blends the colour that it interpolates over what is already there.
#include "canvas.h"

#include <math.h>
#include <stdbool.h>
#include <stdio.h>

#ifdef __GNUC__
#pragma GCC diagnostic ignored "-Wunused-function"
#endif
#include <stb/stb_easy_font.h>

// The background is a grey chequerboard.
void canvas_clear(sample_buffer *canvas) {
    const int square = 60;
    for (int y = 0; y < CANVAS_HEIGHT; y++) {
        for (int x = 0; x < CANVAS_WIDTH; x++) {
            float grey = (x / square + y / square) % 2 ? 0.1f : 0.15f;
            canvas->rgb[y][x][0] = grey;
            canvas->rgb[y][x][1] = grey;
            canvas->rgb[y][x][2] = grey * 1.3f;
        }
    }
}

// ---- Triangles ----

enum {
    FIXED_ONE = 256 // corners snap to 1/256 of a sample, so that the edge tests are exact
};

typedef struct corner {
    int64_t x, y; // in fixed point
    const float *rgba;
} corner;

// Twice the signed area of the triangle that the edge makes with the point. Its sign gives the point's side.
static int64_t edge_function(corner from, corner to, int64_t x, int64_t y) {
    return (to.x - from.x) * (y - from.y) - (to.y - from.y) * (x - from.x);
}

// The top-left rule: a sample exactly on an edge belongs to only one of the two triangles that share the
// edge. Otherwise it would be blended twice.
static bool is_inside(corner from, corner to, int64_t edge_value) {
    bool is_top_or_left = from.y > to.y || (from.y == to.y && from.x < to.x);
    return is_top_or_left ? edge_value >= 0 : edge_value > 0;
}

static int64_t min_of(int64_t a, int64_t b) {
    return a < b ? a : b;
}

static int64_t max_of(int64_t a, int64_t b) {
    return a > b ? a : b;
}

// The corners must be in the order that gives a positive area.
static void blend_triangle(sample_buffer *canvas, corner a, corner b, corner c) {
    float area = (float)edge_function(a, b, c.x, c.y);
    int64_t left = max_of(min_of(a.x, min_of(b.x, c.x)) / FIXED_ONE, 0);
    int64_t top = max_of(min_of(a.y, min_of(b.y, c.y)) / FIXED_ONE, 0);
    int64_t right = min_of(max_of(a.x, max_of(b.x, c.x)) / FIXED_ONE, CANVAS_WIDTH - 1);
    int64_t bottom = min_of(max_of(a.y, max_of(b.y, c.y)) / FIXED_ONE, CANVAS_HEIGHT - 1);
    for (int64_t y = top; y <= bottom; y++) {
        for (int64_t x = left; x <= right; x++) {
            int64_t centre_x = x * FIXED_ONE + FIXED_ONE / 2, centre_y = y * FIXED_ONE + FIXED_ONE / 2;
            int64_t weight_a = edge_function(b, c, centre_x, centre_y);
            int64_t weight_b = edge_function(c, a, centre_x, centre_y);
            int64_t weight_c = edge_function(a, b, centre_x, centre_y);
            if (!is_inside(b, c, weight_a) || !is_inside(c, a, weight_b) || !is_inside(a, b, weight_c)) {
                continue;
            }

            float rgba[4];
            for (int i = 0; i < 4; i++) {
                float sum =
                    (float)weight_a * a.rgba[i] + (float)weight_b * b.rgba[i] + (float)weight_c * c.rgba[i];
                rgba[i] = sum / area;
            }
            float *sample = canvas->rgb[y][x];
            for (int i = 0; i < 3; i++) sample[i] += (rgba[i] - sample[i]) * rgba[3];
        }
    }
}

void canvas_blend(sample_buffer *canvas, const canvas_vertex *vertices, const uint32_t *indices,
                  uint32_t triangle_count) {
    for (size_t triangle = 0; triangle < triangle_count; triangle++) {
        corner corners[3];
        for (size_t i = 0; i < 3; i++) {
            const canvas_vertex *vertex = &vertices[indices[triangle * 3 + i]];
            corners[i] = (corner){.x = llroundf(vertex->x * FIXED_ONE),
                                  .y = llroundf(vertex->y * FIXED_ONE),
                                  .rgba = vertex->rgba};
        }
        int64_t area = edge_function(corners[0], corners[1], corners[2].x, corners[2].y);
        if (area > 0) blend_triangle(canvas, corners[0], corners[1], corners[2]);
        if (area < 0) blend_triangle(canvas, corners[0], corners[2], corners[1]);
    }
}

// ---- Captions and output ----

enum {
    MAX_CAPTION_QUADS = 256
};

// stb_easy_font turns a text into quads, each of four such vertices.
typedef struct font_vertex {
    float x, y, z;
    uint8_t rgba[4];
} font_vertex;

void canvas_caption(sample_buffer *canvas, const char *text) {
    static const uint32_t quad_as_triangles[] = {0, 1, 2, 0, 2, 3};
    char caption[32]; // stb_easy_font takes no const text
    snprintf(caption, sizeof caption, "%s", text);
    font_vertex quads[MAX_CAPTION_QUADS][4];
    int quad_count = stb_easy_font_print(0, 0, caption, NULL, quads, sizeof quads);

    const float scale = 3 * SAMPLES, top = CANVAS_HEIGHT - CAPTION_HEIGHT * SAMPLES;
    float left = (CANVAS_WIDTH - scale * (float)stb_easy_font_width(caption)) / 2;
    for (int quad = 0; quad < quad_count; quad++) {
        canvas_vertex vertices[4];
        for (int i = 0; i < 4; i++) {
            vertices[i] = (canvas_vertex){.x = left + scale * quads[quad][i].x,
                                          .y = top + scale * quads[quad][i].y,
                                          .rgba = {0.9f, 0.9f, 0.9f, 1}};
        }
        canvas_blend(canvas, vertices, quad_as_triangles, 2);
    }
}

static float average_samples(const sample_buffer *canvas, size_t x, size_t y, size_t channel) {
    float sum = 0;
    for (size_t row = y * SAMPLES; row < (y + 1) * SAMPLES; row++) {
        for (size_t column = x * SAMPLES; column < (x + 1) * SAMPLES; column++) {
            sum += canvas->rgb[row][column][channel];
        }
    }
    return sum / (SAMPLES * SAMPLES);
}

void canvas_resolve(const sample_buffer *canvas, uint8_t *rgb, uint32_t stride) {
    for (size_t y = 0; y < PANEL_HEIGHT; y++) {
        for (size_t x = 0; x < PANEL_WIDTH; x++) {
            for (size_t channel = 0; channel < 3; channel++) {
                float value = fminf(average_samples(canvas, x, y, channel), 1);
                rgb[y * stride + x * 3 + channel] = (uint8_t)lroundf(value * 255);
            }
        }
    }
}
