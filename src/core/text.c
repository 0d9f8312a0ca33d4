// The string builder, escaping, number formatting and UTF-8. A builder fills its whole buffer, even the last
// byte, so that gsys_text_finish can tell whether truncation would split a character.
#include "text.h"

#include "fp.h"

#include <stdio.h>

// Whether a byte of UTF-8 is any but the first of its character.
static bool is_continuation(uint8_t byte) {
    return (byte & 0xC0) == 0x80;
}

void gsys_text_bytes(gsys_text *text, const char *bytes, uint64_t size) {
    if (text->size < text->capacity) {
        gsys_copy(text->out + text->size, bytes, (size_t)GSYS_MIN(size, text->capacity - text->size));
    }
    text->size += size;
}

void gsys_text_add(gsys_text *text, const char *string) {
    if (string) gsys_text_bytes(text, string, strlen(string));
}

GSYS_PRINTF(2, 0) static void add_formatted(gsys_text *text, const char *format, va_list arguments) {
    // Some C libraries refuse a size past INT_MAX.
    size_t space = text->size < text->capacity ? (size_t)GSYS_MIN(text->capacity - text->size, INT32_MAX) : 0;
    int length = vsnprintf(space ? text->out + text->size : NULL, space, format, arguments);
    if (length > 0) text->size += (uint64_t)length;
}

void gsys_text_format(gsys_text *text, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    add_formatted(text, format, arguments);
    va_end(arguments);
}

gsys_result gsys_text_finish(gsys_text *text, uint64_t *size) {
    if (size) *size = text->size;
    if (!text->out) return GSYS_OK;
    if (text->size < text->capacity) {
        text->out[text->size] = 0;
        return GSYS_OK;
    }
    if (text->capacity) {
        const uint8_t *bytes = (const uint8_t *)text->out;
        uint64_t end = text->capacity - 1, last = end; // `last` moves to the start of the last character
        while (last > 0 && end - last < 4) {
            if (!is_continuation(bytes[--last])) break;
        }
        bool is_complete = last == end || gsys_utf8_length(bytes + last, end - last) != 0;
        text->out[is_complete ? end : last] = 0;
    }
    return GSYS_ERR_CAPACITY;
}

void gsys_text_line(char *out, uint64_t capacity, const char *format, va_list arguments) {
    GSYS_ASSERT(out && capacity > 0);
    gsys_text text = gsys_text_to(out, capacity);
    add_formatted(&text, format, arguments);
    gsys_text_finish(&text, NULL);
    for (uint64_t offset = 0, size = strlen(out); offset < size;) {
        uint32_t length = gsys_utf8_length((const uint8_t *)out + offset, size - offset);
        if (length == 0) out[offset] = '?';
        if ((uint8_t)out[offset] < ' ' || out[offset] == 0x7F) out[offset] = ' ';
        offset += GSYS_MAX(length, 1);
    }
}

// ---- Escaping ----

// Adds a string, passing each ASCII character through `escape`. Bytes that are not UTF-8 become U+FFFD.
static void add_escaped(gsys_text *text, const char *string, void (*escape)(gsys_text *, char)) {
    for (uint64_t offset = 0, size = string ? strlen(string) : 0; offset < size;) {
        uint32_t length = gsys_utf8_length((const uint8_t *)string + offset, size - offset);
        if (length == 0) gsys_text_add(text, "\xEF\xBF\xBD");
        if (length == 1) escape(text, string[offset]);
        if (length > 1) gsys_text_bytes(text, string + offset, length);
        offset += GSYS_MAX(length, 1);
    }
}

static void escape_json(gsys_text *text, char c) {
    if (c < ' ' || c == '<' || c == '>' || c == '&') {
        gsys_text_format(text, "\\u%04x", (unsigned)c);
        return;
    }
    if (c == '"' || c == '\\') gsys_text_add(text, "\\");
    gsys_text_bytes(text, &c, 1);
}

void gsys_text_json(gsys_text *text, const char *string) {
    gsys_text_add(text, "\"");
    add_escaped(text, string, escape_json);
    gsys_text_add(text, "\"");
}

static void escape_dot(gsys_text *text, char c) {
    switch (c) {
    case '"': gsys_text_add(text, "\\\""); break;
    case '\\': gsys_text_add(text, "\\\\"); break;
    case '\n': gsys_text_add(text, "\\n"); break;
    case '&': gsys_text_add(text, "&amp;"); break; // Graphviz expands entities in plain labels too
    default: gsys_text_bytes(text, c < ' ' ? " " : &c, 1);
    }
}

void gsys_text_dot(gsys_text *text, const char *string) {
    add_escaped(text, string, escape_dot);
}

// ---- Numbers ----

// Rounds a positive number to six significant digits, and drops trailing zeros. Returns the power of ten of
// the first digit.
static int round_to_six_digits(double value, char digits[8]) {
    int power = 5;
    for (; value >= 999999.5; power++) value /= 10;
    for (; value < 99999.95; power--) value *= 10;
    uint32_t whole = (uint32_t)GSYS_MIN(value + 0.5, 999999);
    while (whole % 10 == 0) whole /= 10;
    snprintf(digits, 8, "%u", whole % 1000000);
    return power;
}

GSYS_NOINLINE static void add_number(gsys_text *text, double value) {
    if (value < 0) {
        gsys_text_add(text, "-");
        value = -value;
    }
    if (!gsys_double_is_finite(value)) {
        gsys_text_add(text, value > 0 ? "inf" : "nan");
        return;
    }
    if (value < 1e15 && value == (double)(uint64_t)value) {
        gsys_text_format(text, "%llu", (unsigned long long)value);
        return;
    }
    char digits[8];
    int power = round_to_six_digits(value, digits), count = (int)strlen(digits);
    if (power < -4 || power > 5) {
        gsys_text_format(text, "%c%s%se%+03d", digits[0], count > 1 ? "." : "", digits + 1, power);
    } else if (power < 0) {
        gsys_text_format(text, "0.%.*s%s", -power - 1, "000", digits);
    } else if (count > power + 1) {
        gsys_text_format(text, "%.*s.%s", power + 1, digits, digits + power + 1);
    } else {
        gsys_text_format(text, "%s%.*s", digits, power + 1 - count, "00000");
    }
}

gsys_number gsys_number_text(double value) {
    gsys_number number;
    gsys_text text = gsys_text_to(number.text, sizeof number.text);
    gsys_fp_mode mode = gsys_fp_enter();
    add_number(&text, value);
    gsys_fp_leave(mode);
    gsys_text_finish(&text, NULL);
    return number;
}

// ---- UTF-8 ----

uint32_t gsys_utf8_length(const uint8_t *bytes, uint64_t available) {
    GSYS_ASSERT(available > 0);
    uint8_t lead = bytes[0];
    if (lead < 0x80) return 1;
    uint32_t length = 2u + (lead >= 0xE0) + (lead >= 0xF0);
    if (lead < 0xC2 || lead > 0xF4 || available < length) return 0;
    // The second byte's range rules out overlong forms, surrogates and codes past U+10FFFF.
    uint8_t low = 0x80, high = 0xBF;
    if (lead == 0xE0) low = 0xA0;
    if (lead == 0xF0) low = 0x90;
    if (lead == 0xED) high = 0x9F;
    if (lead == 0xF4) high = 0x8F;
    if (bytes[1] < low || bytes[1] > high) return 0;
    for (uint32_t i = 2; i < length; i++) {
        if (!is_continuation(bytes[i])) return 0;
    }
    return length;
}

bool gsys_utf8_is_valid(const char *bytes, uint64_t size) {
    for (uint64_t offset = 0; offset < size;) {
        uint32_t length = gsys_utf8_length((const uint8_t *)bytes + offset, size - offset);
        if (length == 0) return false;
        offset += length;
    }
    return true;
}

uint32_t gsys_utf8_encode(uint32_t code, uint8_t *out) {
    static const uint8_t leads[] = {0, 0, 0xC0, 0xE0, 0xF0};
    GSYS_ASSERT(code <= 0x10FFFF);
    uint32_t length = 1u + (code >= 0x80) + (code >= 0x800) + (code >= 0x10000);
    for (uint32_t i = length - 1; i > 0; i--, code >>= 6) out[i] = (uint8_t)(0x80 | (code & 0x3F));
    out[0] = (uint8_t)(leads[length] | code);
    return length;
}
