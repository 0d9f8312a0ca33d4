// Draws text with stb_truetype, one glyph for each Unicode character, from left to right. That
// is enough for Latin, Greek, Cyrillic, Armenian and Georgian, but not for scripts whose
// letters join or run from right to left.
#include "font.h"

#include "../common/common.h"

#include <SDL2/SDL_endian.h>
#include <SDL2/SDL_stdinc.h>
#include <stdlib.h>
#include <string.h>

#define STBTT_STATIC
#ifndef __clang_analyzer__ // keeps stb's code out of the linter's report
#define STB_TRUETYPE_IMPLEMENTATION
#endif
#ifdef __GNUC__
#pragma GCC diagnostic ignored "-Wunused-function"
#endif
#include <stb/stb_truetype.h>

enum {
    MAX_FONT_SIZE = 64 << 20,
    MAX_CHARACTER_BYTES = 4,
    REPLACEMENT_CHARACTER = 0xFFFD
};

// One font file serves every style. Bold glyphs are drawn twice, the second time further to the right.
static const struct {
    float em_size, bold_offset;
} styles[TEXT_STYLE_COUNT] = {
    [TEXT_SMALL] = {.em_size = 11},
    [TEXT_PLAIN] = {.em_size = 13},
    [TEXT_BOLD] = {.em_size = 13, .bold_offset = 0.5f},
    [TEXT_LARGE] = {.em_size = 16.5f, .bold_offset = 0.6f},
    [TEXT_BANNER] = {.em_size = 48, .bold_offset = 1.5f},
};

static unsigned char *font_bytes; // `font` points into these
static stbtt_fontinfo font;
static SDL_iconv_t utf8_decoder;

// ---- Loading ----

static uint64_t read_big_endian(const unsigned char *bytes, int size) {
    uint64_t value = 0;
    for (int i = 0; i < size; i++) value = value << 8 | bytes[i];
    return value;
}

// stb_truetype does not take the file's size, so it would read past the end of a truncated font. A
// font starts with a directory of its tables: a 12-byte header with their count, and then 16 bytes
// for each, with its offset and length.
static bool tables_are_in_file(const unsigned char *bytes, size_t size) {
    if (size < 12) return false;
    uint64_t table_count = read_big_endian(bytes + 4, 2);
    if (size < 12 + 16 * table_count) return false;
    for (uint64_t i = 0; i < table_count; i++) {
        const unsigned char *entry = bytes + 12 + 16 * i;
        if (read_big_endian(entry + 8, 4) + read_big_endian(entry + 12, 4) > size) return false;
    }
    return true;
}

static bool read_font(const char *path) {
    size_t size;
    font_bytes = (unsigned char *)file_read(path, MAX_FONT_SIZE, &size);
    if (!font_bytes) return false;
    if (tables_are_in_file(font_bytes, size) && stbtt_InitFont(&font, font_bytes, 0)) return true;
    fprintf(stderr, "%s: this is not a complete TrueType font\n", path);
    free(font_bytes);
    return false;
}

bool font_load(const char *path) {
    if (!read_font(path)) {
        fprintf(stderr, "play: install the package fonts-dejavu-core, or name another font with --font\n");
        return false;
    }
    utf8_decoder = SDL_iconv_open("UCS-4LE", "UTF-8");
    if ((intptr_t)utf8_decoder != -1) return true;
    fprintf(stderr, "play: SDL cannot decode UTF-8\n");
    free(font_bytes);
    return false;
}

void font_unload(void) {
    SDL_iconv_close(utf8_decoder);
    free(font_bytes);
}

// ---- Characters ----

// Decodes the character at `*text`, which must be before `end`, and moves past it. A control character
// becomes a space, and a byte that is not valid UTF-8 becomes the replacement character.
static int next_character(const char **text, const char *end) {
    uint32_t decoded = 0;
    char *output = (char *)&decoded;
    size_t output_left = sizeof decoded; // so the decoder stops after one character
    size_t input_left = (size_t)SDL_min(end - *text, MAX_CHARACTER_BYTES);
    SDL_iconv(utf8_decoder, text, &input_left, &output, &output_left);
    if (output_left > 0) {
        *text += 1;
        return REPLACEMENT_CHARACTER;
    }
    int character = (int)SDL_SwapLE32(decoded);
    return character < ' ' ? ' ' : character;
}

static float scale_of(text_style style) {
    return stbtt_ScaleForMappingEmToPixels(&font, styles[style].em_size);
}

// How far the pen moves after a character. A combining accent does not move it.
static float advance_of(text_style style, int character) {
    int advance;
    stbtt_GetCodepointHMetrics(&font, character, &advance, NULL);
    return advance == 0 ? 0 : (float)advance * scale_of(style) + styles[style].bold_offset;
}

// The baseline snaps to a whole pixel, to keep it sharp. Along it, a glyph may start between pixels.
static void draw_glyph(bitmap *canvas, text_style style, vec2 pen, colour paint, int character) {
    float scale = scale_of(style), pen_x = floorf(pen.x);
    int width, height, offset_x, offset_y;
    unsigned char *coverage = stbtt_GetCodepointBitmapSubpixel(
        &font, scale, scale, pen.x - pen_x, 0, character, &width, &height, &offset_x, &offset_y);
    if (!coverage) return;

    int left = (int)pen_x + offset_x, top = (int)floorf(pen.y) + offset_y;
    for (int row = 0; row < height; row++) {
        for (int column = 0; column < width; column++) {
            int x = left + column, y = top + row;
            if (x < 0 || x >= canvas->width || y < 0 || y >= canvas->height) continue;
            uint32_t weight = coverage[row * width + column] * (alpha_of(paint) + 1) / 255;
            colour *pixel = &canvas->pixels[y * canvas->width + x];
            *pixel = mix_256(*pixel, paint, weight);
        }
    }
    stbtt_FreeBitmap(coverage, NULL);
}

// ---- Lines ----

// Draws the characters from `text` up to `end`, and returns their width. With no canvas it only measures.
static float draw_span(bitmap *canvas, text_style style, vec2 position, colour paint, const char *text,
                       const char *end) {
    // A label far off the screen must still have coordinates that fit an int.
    vec2 start = vec(roundf(clamp(position.x, -1e6f, 1e6f)), clamp(position.y, -1e6f, 1e6f));
    float width = 0, bold_offset = styles[style].bold_offset;
    while (text < end) {
        int character = next_character(&text, end);
        vec2 pen = offset_by(start, width, 0);
        if (canvas) draw_glyph(canvas, style, pen, paint, character);
        if (canvas && bold_offset > 0) {
            draw_glyph(canvas, style, offset_by(pen, bold_offset, 0), paint, character);
        }
        width += advance_of(style, character);
    }
    return ceilf(width);
}

static void write_transcript(const bitmap *canvas, const char *text) {
    if (!canvas || !canvas->transcript) return;
    fputs("text ", canvas->transcript);
    for (; *text; text++) fputc((unsigned char)*text < ' ' ? ' ' : *text, canvas->transcript);
    fputc('\n', canvas->transcript);
}

float text_width(text_style style, const char *text) {
    return draw_span(NULL, style, vec(0, 0), 0, text, text + strlen(text));
}

float draw_text(bitmap *canvas, text_style style, vec2 position, colour paint, const char *text) {
    write_transcript(canvas, text);
    return draw_span(canvas, style, position, paint, text, text + strlen(text));
}

float draw_text_centred(bitmap *canvas, text_style style, vec2 position, colour paint, const char *text) {
    return draw_text(canvas, style, offset_by(position, -text_width(style, text) / 2, 0), paint, text);
}

float draw_text_right(bitmap *canvas, text_style style, vec2 position, colour paint, const char *text) {
    return draw_text(canvas, style, offset_by(position, -text_width(style, text), 0), paint, text);
}

// ---- Paragraphs ----

// Returns where the first line ends: at the end of the text, at the space after the last word that fits, or
// inside a word that is too long for a line. A line always has at least one character.
static const char *find_line_end(text_style style, const char *text, const char *end, float max_width) {
    const char *last_space = NULL;
    float width = 0;
    for (const char *next = text; next < end;) {
        const char *current = next;
        int character = next_character(&next, end);
        width += advance_of(style, character);
        if (current == text) continue;
        if (character == ' ') last_space = current;
        if (width > max_width) return last_space ? last_space : current;
    }
    return end;
}

int draw_paragraph(bitmap *canvas, text_style style, vec2 position, float width, int max_lines, colour paint,
                   const char *text) {
    static const char ellipsis[] = "...";
    write_transcript(canvas, text);
    const char *end = text + strlen(text);
    int lines = 0;
    while (text < end && lines < max_lines) {
        lines++;
        const char *line_end = find_line_end(style, text, end, width);
        bool is_truncated = line_end < end && lines == max_lines;
        if (is_truncated) line_end = find_line_end(style, text, end, width - text_width(style, ellipsis) - 1);

        float line_width = draw_span(canvas, style, position, paint, text, line_end);
        if (is_truncated) {
            draw_span(canvas, style, offset_by(position, line_width, 0), paint, ellipsis,
                      ellipsis + strlen(ellipsis));
        }
        text = *line_end == ' ' ? line_end + 1 : line_end;
        position.y += LINE_HEIGHT;
    }
    return lines;
}

int paragraph_lines(text_style style, float width, int max_lines, const char *text) {
    return draw_paragraph(NULL, style, vec(0, 0), width, max_lines, 0, text);
}
