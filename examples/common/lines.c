// Splits the plain-text formats (maps, scenarios, meshes) into lines and words.
// Only ASCII has meaning in them.
#include "common.h"

#include <ctype.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

// Drops a byte order mark, and converts UTF-16 in place to ASCII, with '?' for any other character.
// Returns the new size.
static size_t normalize_encoding(char *text, size_t size) {
    const unsigned char *bytes = (const unsigned char *)text;
    if (size >= 3 && memcmp(text, "\xEF\xBB\xBF", 3) == 0) {
        memmove(text, text + 3, size - 3);
        return size - 3;
    }
    if (size < 2) return size;

    // Without a mark, UTF-16 shows in the first character: exactly one of its two bytes is zero.
    bool has_mark = memcmp(text, "\xFF\xFE", 2) == 0 || memcmp(text, "\xFE\xFF", 2) == 0;
    bool is_utf16 = has_mark || (bytes[0] == 0) != (bytes[1] == 0);
    if (!is_utf16) return size;

    bool is_big_endian = bytes[0] == 0xFE || bytes[0] == 0;
    size_t length = 0;
    for (size_t offset = has_mark ? 2 : 0; offset + 1 < size; offset += 2) {
        unsigned char high = bytes[is_big_endian ? offset : offset + 1];
        unsigned char low = bytes[is_big_endian ? offset + 1 : offset];
        text[length++] = (char)(high == 0 && low < 0x80 ? low : '?');
    }
    return length;
}

bool lines_open(line_reader *lines, const char *path, size_t limit) {
    size_t size;
    *lines = (line_reader){.path = path, .text = file_read(path, limit, &size)};
    if (!lines->text) return false;
    size = normalize_encoding(lines->text, size);
    lines->text[size] = 0;
    lines->next = lines->text;
    if (strlen(lines->text) == size) return true;
    fprintf(stderr, "%s: this is not a text file\n", path);
    lines_close(lines);
    return false;
}

char *lines_next(line_reader *lines) {
    while (*lines->next) {
        char *line = lines->next;
        char *end = line + strcspn(line, "\r\n");
        lines->next = end;
        if (*lines->next == '\r') lines->next++;
        if (*lines->next == '\n') lines->next++;
        lines->line_number++;
        while (end > line && isspace((unsigned char)end[-1])) end--;
        *end = 0;
        while (isspace((unsigned char)*line)) line++;
        if (*line) return line;
    }
    return NULL;
}

bool lines_fail(const line_reader *lines, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    fprintf(stderr, "%s:%u: ", lines->path, lines->line_number ? lines->line_number : 1);
    vfprintf(stderr, format, arguments);
    fputc('\n', stderr);
    va_end(arguments);
    return false;
}

void lines_close(line_reader *lines) {
    free(lines->text);
    lines->text = lines->next = NULL;
}

char *next_word(char **rest) {
    char *word = *rest + strspn(*rest, " \t");
    char *end = word + strcspn(word, " \t");
    *rest = *end ? end + 1 : end;
    *end = 0;
    return *word ? word : NULL;
}

bool word_is(const char *word, const char *expected) {
    return word && strcasecmp(word, expected) == 0;
}
