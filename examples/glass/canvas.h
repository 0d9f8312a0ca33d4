// A small software renderer that blends triangles in the order given, as a GPU would without a depth buffer.
#ifndef GLASS_CANVAS_H
#define GLASS_CANVAS_H

#include <stdint.h>

enum {
    PANEL_WIDTH = 600,
    PANEL_HEIGHT = 480,
    CAPTION_HEIGHT = 36,
    SAMPLES = 2, // along each side of a pixel, for antialiasing
    CANVAS_WIDTH = PANEL_WIDTH * SAMPLES,
    CANVAS_HEIGHT = PANEL_HEIGHT * SAMPLES
};

typedef struct sample_buffer {
    float rgb[CANVAS_HEIGHT][CANVAS_WIDTH][3];
} sample_buffer;

// A position, in samples from the top left corner, and a colour with its opacity.
typedef struct canvas_vertex {
    float x, y;
    float rgba[4];
} canvas_vertex;

void canvas_clear(sample_buffer *canvas);
void canvas_blend(sample_buffer *canvas, const canvas_vertex *vertices, const uint32_t *indices,
                  uint32_t triangle_count);

// Draws a short line of ASCII text, centred at the bottom.
void canvas_caption(sample_buffer *canvas, const char *text);

// Averages each pixel's samples into red, green and blue bytes. Rows start `stride` bytes apart.
void canvas_resolve(const sample_buffer *canvas, uint8_t *rgb, uint32_t stride);

#endif
