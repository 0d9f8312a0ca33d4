// A small software renderer that blends triangles in the order given, as a GPU would without a depth buffer.
#ifndef GLASS_CANVAS_H
#define GLASS_CANVAS_H

#include <stdint.h>

enum {
    PANEL_WIDTH = 600,
    PANEL_HEIGHT = 480,
    CAPTION_HEIGHT = 36,
    SAMPLES = 2, // for each pixel, across and down
    CANVAS_WIDTH = PANEL_WIDTH * SAMPLES,
    CANVAS_HEIGHT = PANEL_HEIGHT * SAMPLES
};

typedef struct canvas {
    float rgb[CANVAS_HEIGHT][CANVAS_WIDTH][3];
} canvas;

// A place in samples from the top left corner, and a colour with its opacity.
typedef struct canvas_vertex {
    float x, y;
    float rgba[4];
} canvas_vertex;

void canvas_clear(canvas *c);
void canvas_blend(canvas *c, const canvas_vertex *vertices, const uint32_t *indices, uint32_t triangle_count);

// Writes a caption at the foot. It knows only the capitals that the captions use.
void canvas_caption(canvas *c, const char *text);

// Averages the samples into rows of bytes, which are `stride` apart.
void canvas_resolve(const canvas *c, uint8_t *rgb, uint32_t stride);

#endif
