// What the larger examples share and gsys leaves to its host: files, PNG images and Moving AI maps.
// A function that fails says why on standard error, naming the file.
#ifndef EXAMPLES_COMMON_H
#define EXAMPLES_COMMON_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

// ---- Files ----

// A whole file of at most `limit` bytes, with a terminator after it, or NULL. The caller frees it.
char *file_read(const char *path, size_t limit, size_t *size);

// Writes beside `path` and then renames, so that a failure leaves an older file whole.
bool file_write(const char *path, const void *bytes, size_t size);

// ---- Lines of text ----

// A text file, read line by line whatever its byte order mark, line endings, or UTF-8 or UTF-16 encoding.
typedef struct line_reader {
    const char *path;
    char *text;
    char *next;
    unsigned number; // of the line last read, from 1
} line_reader;

bool lines_open(line_reader *lines, const char *path, size_t limit);

// The next line that is not blank, without the spaces around it; NULL at the end. The caller may change it.
char *lines_next(line_reader *lines);

// Prints "path:line: message", and returns false.
bool lines_fail(const line_reader *lines, const char *format, ...)
#ifdef __GNUC__
    __attribute__((format(printf, 2, 3)))
#endif
    ;

void lines_close(line_reader *lines);

// Cuts the next word off `*rest`, and returns it; NULL if none is left.
char *next_word(char **rest);

// Whether `word` is `lower_case` in any letter case. Takes NULL.
bool word_is(const char *word, const char *lower_case);

// ---- Images ----

// Writes rows of red, green and blue bytes, top row first.
bool png_write(const char *path, const uint8_t *rgb, int width, int height);

// ---- Moving AI maps ----

#define TILE_MAP_MAX_EDGE 4096

typedef struct tile_map {
    int32_t width, height;
    char *tiles; // row by row: '.', 'G' and 'S' are open; '@', 'O', 'T' and 'W' are not
} tile_map;

bool tile_map_read(const char *path, tile_map *map);
void tile_map_free(tile_map *map);

static inline bool tile_is_open(char tile) {
    return tile == '.' || tile == 'G' || tile == 'S';
}

#ifdef __cplusplus
}
#endif

#endif
