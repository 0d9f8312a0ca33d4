// Input and output that gsys leaves to the game, shared by the examples: files, PNG images and Moving AI
// maps. A function that fails prints the file's name and the reason to standard error.
#ifndef EXAMPLES_COMMON_H
#define EXAMPLES_COMMON_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

// ---- Files ----

// Reads a whole file of at most `limit` bytes, and adds a null byte. The caller frees it.
// Returns NULL on failure.
char *file_read(const char *path, size_t limit, size_t *size);

// Writes a temporary file and then renames it, so that a failure does not damage an existing file.
bool file_write(const char *path, const void *bytes, size_t size);

// ---- Lines of text ----

// A text file, read line by line whatever its byte order mark, line endings, or UTF-8 or UTF-16 encoding.
typedef struct line_reader {
    const char *path;
    char *text;
    char *next;
    unsigned line_number; // of the line last read, counted from 1
} line_reader;

bool lines_open(line_reader *lines, const char *path, size_t limit);

// Returns the next line that is not blank, trimmed of spaces, or NULL at the end.
// The caller may modify the line.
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

// Compares without regard to letter case. `word` may be NULL, which equals nothing.
bool word_is(const char *word, const char *expected);

// ---- Images ----

// Writes rows of red, green and blue bytes, top row first.
bool png_write(const char *path, const uint8_t *rgb, int width, int height);

// ---- Moving AI maps ----

#define TILE_MAP_MAX_EDGE 4096

typedef struct tile_map {
    int32_t width, height;
    char *tiles; // row by row: '.', 'G' and 'S' are open; '@', 'O', 'T' and 'W' are blocked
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
