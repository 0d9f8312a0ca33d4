// Lines and words of the plain-text formats, which hold nothing but ASCII that matters.
#include "common.h"

#include <ctype.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

// Narrows UTF-16 in place and drops a byte order mark. Returns the new size.
static size_t narrow(char *text, size_t size) {
    const unsigned char *bytes = (const unsigned char *)text;
    if (size >= 3 && memcmp(text, "\xEF\xBB\xBF", 3) == 0) {
        memmove(text, text + 3, size - 3);
        return size - 3;
    }
    if (size < 2) return size;
    bool marked = memcmp(text, "\xFF\xFE", 2) == 0 || memcmp(text, "\xFE\xFF", 2) == 0;
    if (!marked && !bytes[0] == !bytes[1]) return size;
    size_t low = bytes[0] == 0xFE || bytes[0] == 0, kept = 0;
    for (size_t at = marked ? 2 : 0; at + 1 < size; at += 2) {
        bool ascii = bytes[at + 1 - low] == 0 && bytes[at + low] < 0x80;
        text[kept++] = (char)(ascii ? bytes[at + low] : '?');
    }
    return kept;
}

bool lines_open(line_reader *lines, const char *path, size_t limit) {
    size_t size;
    *lines = (line_reader){.path = path, .text = file_read(path, limit, &size)};
    if (!lines->text) return false;
    size = narrow(lines->text, size);
    lines->text[size] = 0;
    lines->next = lines->text;
    if (strlen(lines->text) == size) return true;
    fprintf(stderr, "%s: this is not a text file\n", path);
    lines_close(lines);
    return false;
}

char *lines_next(line_reader *lines) {
    while (*lines->next) {
        char *line = lines->next, *end = line + strcspn(line, "\r\n");
        lines->next = end + (end[0] == '\r' && end[1] == '\n' ? 2 : end[0] != 0);
        lines->number++;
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
    fprintf(stderr, "%s:%u: ", lines->path, lines->number ? lines->number : 1);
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
    char *word = *rest + strspn(*rest, " \t"), *end = word + strcspn(word, " \t");
    *rest = *end ? end + 1 : end;
    *end = 0;
    return *word ? word : NULL;
}

bool word_is(const char *word, const char *lower_case) {
    if (!word) return false;
    for (; *word && tolower((unsigned char)*word) == *lower_case; word++) lower_case++;
    return *word == *lower_case;
}
