// UTF-8 text in a TrueType font. A text's position is the left end of its baseline, and lengths are in
// pixels. A character that the font lacks is drawn as the font's missing-glyph box.
#ifndef PLAY_FONT_H
#define PLAY_FONT_H

#include "canvas.h"

typedef enum text_style {
    TEXT_SMALL,
    TEXT_PLAIN,
    TEXT_BOLD,
    TEXT_LARGE,
    TEXT_BANNER,
    TEXT_STYLE_COUNT
} text_style;

enum {
    LINE_HEIGHT = 20
};

// Call this before any other function here. On failure it prints the reason, and names a package with a font.
bool font_load(const char *path);
void font_unload(void);

float text_width(text_style style, const char *text);

// These return the text's width.
// The last two put the middle, or the right end, of the baseline at `position`.
float draw_text(bitmap *canvas, text_style style, vec2 position, colour paint, const char *text);
float draw_text_centred(bitmap *canvas, text_style style, vec2 position, colour paint, const char *text);
float draw_text_right(bitmap *canvas, text_style style, vec2 position, colour paint, const char *text);

// Wraps a text at spaces into lines no wider than `width`. A word that is too long for a line
// is broken between characters, and a text that is too long for `max_lines` ends in an
// ellipsis. Returns the number of lines.
int draw_paragraph(bitmap *canvas, text_style style, vec2 position, float width, int max_lines, colour paint,
                   const char *text);

// The number of lines that draw_paragraph would draw.
int paragraph_lines(text_style style, float width, int max_lines, const char *text);

#endif
