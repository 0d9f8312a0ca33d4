// Text for people: building it in the host's buffer, escaping it, and reading UTF-8. None of it depends on
// the locale.
#ifndef GSYS_CORE_TEXT_H
#define GSYS_CORE_TEXT_H

#include "error.h"

// Text under construction. What does not fit is only counted.
typedef struct gsys_text {
    char *out; // NULL to measure
    uint64_t capacity;
    uint64_t size;
} gsys_text;

static inline gsys_text gsys_text_to(char *out, uint64_t capacity) {
    return (gsys_text){out, out ? capacity : 0, 0};
}

void gsys_text_bytes(gsys_text *text, const char *bytes, uint64_t size);
void gsys_text_add(gsys_text *text, const char *string); // takes NULL

// The format takes no floats: pass gsys_number_text(x).text.
void gsys_text_format(gsys_text *text, const char *format, ...) GSYS_PRINTF(2, 3);

// Formats a message as one line of valid UTF-8, cut to fit, whatever the arguments hold.
void gsys_text_line(char *out, uint64_t capacity, const char *format, va_list arguments) GSYS_PRINTF(3, 0);

// A JSON string with its quotes. It is also safe inside an HTML script element.
void gsys_text_json(gsys_text *text, const char *string);

// A Graphviz string's contents, without the quotes, so that a label can be built from several.
void gsys_text_dot(gsys_text *text, const char *string);

// Terminates the text and tells its size, as public calls that write text do. `size` may be NULL.
// Text that did not fit is cut between characters.
gsys_result gsys_text_finish(gsys_text *text, uint64_t *size);

typedef struct gsys_number {
    char text[24];
} gsys_number;

// A number to six significant digits, or all of a whole one below 10^15: "0.25", "1200", "1.5e-07", "nan".
gsys_number gsys_number_text(double value);

// The length of the well-formed UTF-8 character at `bytes`, of which `left` > 0 remain; or 0.
uint32_t gsys_utf8_length(const uint8_t *bytes, uint64_t left);
bool gsys_utf8_is_valid(const char *bytes, uint64_t size);

// Writes a code point as one to four bytes, and returns how many.
uint32_t gsys_utf8_encode(uint32_t code, uint8_t *out);

#endif
