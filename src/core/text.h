// Strings: a builder that writes into the host's buffer, escaping for JSON and Graphviz, number formatting,
// and UTF-8. None of it depends on the locale.
#ifndef GSYS_CORE_TEXT_H
#define GSYS_CORE_TEXT_H

#include "error.h"

// A string builder. Bytes that do not fit are counted in `size`, but not written.
typedef struct gsys_text {
    char *out; // NULL to measure
    uint64_t capacity;
    uint64_t size;
} gsys_text;

static inline gsys_text gsys_text_to(char *out, uint64_t capacity) {
    return (gsys_text){out, out ? capacity : 0, 0};
}

void gsys_text_bytes(gsys_text *text, const char *bytes, uint64_t size);
void gsys_text_add(gsys_text *text, const char *string); // NULL adds nothing

// The format takes no floats: pass gsys_number_text(x).text.
void gsys_text_format(gsys_text *text, const char *format, ...) GSYS_PRINTF(2, 3);

// Formats a message as one line of valid UTF-8, cut to fit, whatever the arguments hold.
void gsys_text_line(char *out, uint64_t capacity, const char *format, va_list arguments) GSYS_PRINTF(3, 0);

// Adds a JSON string with its quotes. It is also safe inside an HTML script element.
void gsys_text_json(gsys_text *text, const char *string);

// Adds a Graphviz string's contents, without the quotes, so that a label can be built from several.
void gsys_text_dot(gsys_text *text, const char *string);

// Ends a public call that writes text: adds the terminator and sets `size`, which may be NULL. If the text
// did not fit, it is cut between two characters and the result is GSYS_ERR_CAPACITY.
gsys_result gsys_text_finish(gsys_text *text, uint64_t *size);

typedef struct gsys_number {
    char text[24];
} gsys_number;

// Formats a number to six significant digits, or exactly if it is whole and below 10^15: "0.25", "1200",
// "1.5e-07", "nan".
gsys_number gsys_number_text(double value);

// The length of the UTF-8 character at `bytes`, or 0 if it is malformed. `available` bytes, at least 1, may
// be read.
uint32_t gsys_utf8_length(const uint8_t *bytes, uint64_t available);
bool gsys_utf8_is_valid(const char *bytes, uint64_t size);

// Writes a code point as one to four bytes, and returns how many.
uint32_t gsys_utf8_encode(uint32_t code, uint8_t *out);

// UTF-16 writes a code point above U+FFFF as a high surrogate and a low surrogate, with ten bits in each.
static inline bool gsys_is_high_surrogate(uint32_t unit) {
    return unit >= 0xD800 && unit < 0xDC00;
}

static inline bool gsys_is_low_surrogate(uint32_t unit) {
    return unit >= 0xDC00 && unit < 0xE000;
}

static inline uint32_t gsys_join_surrogates(uint32_t high, uint32_t low) {
    return 0x10000 + ((high & 0x3FF) << 10 | (low & 0x3FF));
}

#endif
