// A recursive-descent parser of RFC 8259, with comments and trailing commas unless it is strict.
//
// The items of the containers that are still open wait on a stack, and move to the document together when
// theirs closes. No string is longer than its source, so one block holds them all and never moves.
#include "json.h"

#include "core/containers/map.h"
#include "core/fp.h"
#include "core/text.h"
#include "decimal.h"

enum {
    END = -1
};

typedef struct parser {
    gsys_json *json;
    const gsys_json_desc *desc;
    gsys_error *error;
    bool strict;
    const uint8_t *at, *end;
    const uint8_t *counted; // `place` is where this is
    gsys_json_position position;
    GSYS_ARRAY(gsys_json_value) stack;
    gsys_map keys; // from the hash of an object and a key, to the member's place on the stack
    uint32_t value_count;
} parser;

static int peek(const parser *p) {
    return p->at < p->end ? *p->at : END;
}

static bool take(parser *p, int c) {
    if (peek(p) != c) return false;
    p->at++;
    return true;
}

static bool take_word(parser *p, const char *word) {
    size_t length = strlen(word);
    if ((size_t)(p->end - p->at) < length || memcmp(p->at, word, length) != 0) return false;
    p->at += length;
    return true;
}

static bool at_digit(const parser *p) {
    return peek(p) >= '0' && peek(p) <= '9';
}

// ---- Places and errors ----

// Counts lines and characters up to where the parser is. A line ends with LF, CRLF or CR.
static gsys_json_position here(parser *p) {
    for (; p->counted < p->at; p->counted++) {
        uint8_t c = *p->counted;
        if (c == '\n' || (c == '\r' && (p->counted + 1 == p->end || p->counted[1] != '\n'))) {
            p->position = (gsys_json_position){p->position.line + 1, 1};
        } else if ((c & 0xC0) != 0x80) {
            p->position.column++;
        }
    }
    return p->position;
}

GSYS_PRINTF(4, 5)
static gsys_result refuse(parser *p, gsys_result result, gsys_json_position position, const char *format,
                          ...) {
    va_list arguments;
    va_start(arguments, format);
    gsys_vfail_at(p->error, result, p->desc->source, position.line, position.column, format, arguments);
    va_end(arguments);
    return result;
}

static gsys_result need_memory(parser *p, gsys_result result) {
    return result == GSYS_OK ? result : refuse(p, result, here(p), "%s", gsys_result_text(result));
}

static gsys_result refuse_encoding(parser *p) {
    return refuse(p, GSYS_ERR_SYNTAX, here(p), "the text is not valid Unicode here: save it as UTF-8");
}

static bool is_letter(uint8_t c) {
    return c == '_' || ((c | 0x20) >= 'a' && (c | 0x20) <= 'z');
}

// Says what should have come, and what did. Characters that cannot be seen are given by their code.
static gsys_result expected(parser *p, const char *what) {
    if (peek(p) == END) return refuse(p, GSYS_ERR_SYNTAX, here(p), "expected %s, but the text ends", what);
    uint64_t left = (uint64_t)(p->end - p->at);
    uint32_t length = gsys_utf8_length(p->at, left), code = *p->at;
    if (length == 0) return refuse_encoding(p);
    if (length > 1) code &= 0x7Fu >> length;
    for (uint32_t i = 1; i < length; i++) code = code << 6 | (p->at[i] & 0x3Fu);
    bool quote = code == '\'' || (code >= 0x2018 && code <= 0x201E);
    const char *hint = quote ? ": strings take straight double quotes" : "";
    if (code <= ' ' || code >= 0x7F) {
        return refuse(p, GSYS_ERR_SYNTAX, here(p), "expected %s, but found U+%04X%s", what, code, hint);
    }
    while (length < GSYS_MIN(left, 32) && is_letter(*p->at) && is_letter(p->at[length])) length++;
    return refuse(p, GSYS_ERR_SYNTAX, here(p), "expected %s, but found `%.*s`%s", what, (int)length,
                  (const char *)p->at, hint);
}

static gsys_result skip_space(parser *p) {
    for (;;) {
        while (peek(p) == ' ' || peek(p) == '\n' || peek(p) == '\r' || peek(p) == '\t') p->at++;
        if (peek(p) != '/' || p->strict) return GSYS_OK;
        gsys_json_position opened = here(p);
        if (take_word(p, "//")) {
            while (peek(p) != END && peek(p) != '\n' && peek(p) != '\r') p->at++;
        } else if (take_word(p, "/*")) {
            for (; !take_word(p, "*/"); p->at++) {
                if (peek(p) == END) return refuse(p, GSYS_ERR_SYNTAX, opened, "this comment never ends");
            }
        } else {
            return GSYS_OK;
        }
    }
}

// ---- Strings and numbers ----

static bool take_hex4(parser *p, uint32_t *code) {
    *code = 0;
    for (int i = 0; i < 4; i++, p->at++) {
        int lower = peek(p) | 0x20;
        if (!at_digit(p) && !(lower >= 'a' && lower <= 'f')) return false;
        *code = *code << 4 | (uint32_t)(at_digit(p) ? peek(p) - '0' : lower - 'a' + 10);
    }
    return true;
}

static gsys_result parse_escape(parser *p, uint32_t *code) {
    static const char written[] = "\"\\/bfnrt", meant[] = "\"\\/\b\f\n\r\t";
    gsys_json_position position = here(p);
    p->at++;
    for (uint32_t i = 0; written[i]; i++) {
        *code = (uint8_t)meant[i];
        if (take(p, written[i])) return GSYS_OK;
    }
    if (!take(p, 'u'))
        return refuse(p, GSYS_ERR_SYNTAX, position, "unknown escape: write a backslash as \\\\");
    if (!take_hex4(p, code)) return refuse(p, GSYS_ERR_SYNTAX, position, "\\u needs four hexadecimal digits");
    if (*code < 0xD800 || *code > 0xDFFF) return GSYS_OK;
    uint32_t low;
    if (*code >= 0xDC00 || !take_word(p, "\\u") || !take_hex4(p, &low) || low >> 10 != 0xDC00 >> 10) {
        return refuse(p, GSYS_ERR_SYNTAX, position, "\\u%04X is half of a surrogate pair", *code);
    }
    *code = 0x10000 + ((*code & 0x3FF) << 10 | (low & 0x3FF));
    return GSYS_OK;
}

static gsys_result parse_string(parser *p, const char **string, uint32_t *length) {
    gsys_json_position opened = here(p);
    char *start = p->json->strings.data + p->json->strings.count;
    uint8_t *out = (uint8_t *)start;
    for (p->at++; !take(p, '"');) {
        int c = peek(p);
        if (c == END || c == '\n' || c == '\r') {
            return refuse(p, GSYS_ERR_SYNTAX, opened, "this string has no closing quote on its line");
        }
        if (c < ' ')
            return refuse(p, GSYS_ERR_SYNTAX, here(p), "write this control character as \\u%04X",
                          (unsigned)c);
        if (c == '\\') {
            uint32_t code;
            GSYS_TRY(parse_escape(p, &code));
            out += gsys_utf8_encode(code, out);
            continue;
        }
        uint32_t bytes = c < 0x80 ? 1 : gsys_utf8_length(p->at, (uint64_t)(p->end - p->at));
        if (bytes == 0) return refuse_encoding(p);
        while (bytes-- > 0) *out++ = *p->at++;
    }
    *out = 0;
    *string = start;
    *length = (uint32_t)((char *)out - start);
    p->json->strings.count += *length + 1;
    return GSYS_OK;
}

static gsys_result parse_number(parser *p, gsys_json_value *value) {
    gsys_decimal decimal;
    gsys_decimal_start(&decimal, take(p, '-'));
    if (!at_digit(p)) return expected(p, "a digit");
    if (take(p, '0') && at_digit(p))
        return refuse(p, GSYS_ERR_SYNTAX, value->position, "a number has no leading zeros");
    while (at_digit(p)) gsys_decimal_append(&decimal, *p->at++ - '0');
    if (take(p, '.')) {
        if (!at_digit(p)) return expected(p, "a digit after the point");
        for (; at_digit(p); decimal.exponent--) gsys_decimal_append(&decimal, *p->at++ - '0');
    }
    if (take(p, 'e') || take(p, 'E')) {
        bool negative = !take(p, '+') && take(p, '-');
        if (!at_digit(p)) return expected(p, "a digit in the exponent");
        int64_t power = 0;
        for (; at_digit(p); p->at++) power = GSYS_MIN(power * 10 + (*p->at - '0'), INT32_MAX);
        decimal.exponent += negative ? -power : power;
    }
    value->type = GSYS_JSON_NUMBER;
    value->number = gsys_decimal_to_double(&decimal);
    value->is_integer = gsys_decimal_to_integer(&decimal, &value->integer);
    if (gsys_double_is_finite(value->number)) return GSYS_OK;
    return refuse(p, GSYS_ERR_LIMIT, value->position, "this number is too large for a double");
}

// ---- Arrays and objects ----

static gsys_result parse_value(parser *p, gsys_json_value *value, uint32_t depth);

// Parses a key and its colon. The object's earlier members are on the stack from `first`.
static gsys_result parse_key(parser *p, gsys_json_value *member, uint32_t object, uint32_t first) {
    if (peek(p) != '"') return expected(p, "a key in double quotes");
    member->key_position = here(p);
    member->key = "";
    GSYS_TRY(parse_string(p, &member->key, &member->key_length));

    uint64_t hash = gsys_hash_bytes(member->key, member->key_length, object);
    for (uint32_t at; (at = gsys_map_get(&p->keys, hash)) != GSYS_NONE; hash++) {
        const gsys_json_value *other = at >= first && at < p->stack.count ? &p->stack.data[at] : NULL;
        if (other && other->key_length == member->key_length &&
            memcmp(other->key, member->key, member->key_length) == 0) {
            return refuse(p, GSYS_ERR_SYNTAX, member->key_position,
                          "duplicate key \"%.200s\": it is also on line %u", member->key,
                          other->key_position.line);
        }
    }
    GSYS_TRY(need_memory(p, gsys_map_reserve_extra(&p->json->env, &p->keys, 1)));
    gsys_map_put(&p->keys, hash, p->stack.count);

    GSYS_TRY(skip_space(p));
    return take(p, ':') ? skip_space(p) : expected(p, "`:` after the key");
}

// Moves the items from `first` off the stack, and into the document.
static gsys_result close_container(parser *p, gsys_json_value *container, uint32_t first) {
    gsys_json *json = p->json;
    container->size = p->stack.count - first;
    container->first_item = json->values.count;
    GSYS_TRY(need_memory(p, gsys_array_reserve_extra(&json->env, &json->values, container->size)));
    for (uint32_t i = first; i < p->stack.count; i++) gsys_array_push(&json->values, p->stack.data[i]);
    p->stack.count = first;
    return GSYS_OK;
}

static gsys_result parse_container(parser *p, gsys_json_value *container, uint32_t depth) {
    if (depth == p->desc->max_depth) {
        return refuse(p, GSYS_ERR_LIMIT, container->position, "arrays and objects nest more than %u deep",
                      depth);
    }
    bool is_object = *p->at++ == '{';
    int closer = is_object ? '}' : ']';
    uint32_t first = p->stack.count, number = p->value_count;
    container->type = is_object ? GSYS_JSON_OBJECT : GSYS_JSON_ARRAY;
    for (bool more = true;;) {
        GSYS_TRY(skip_space(p));
        bool after_comma = more && p->stack.count > first;
        if (!(after_comma && p->strict) && take(p, closer)) return close_container(p, container, first);
        if (peek(p) == END) {
            return refuse(p, GSYS_ERR_SYNTAX, here(p), "the text ends, but the `%c` on line %u is not closed",
                          is_object ? '{' : '[', container->position.line);
        }
        if (!more) return expected(p, is_object ? "`,` or `}`" : "`,` or `]`");

        gsys_json_value item = {0};
        if (is_object) GSYS_TRY(parse_key(p, &item, number, first));
        GSYS_TRY(parse_value(p, &item, depth + 1));
        GSYS_TRY(need_memory(p, gsys_array_reserve_extra(&p->json->env, &p->stack, 1)));
        gsys_array_push(&p->stack, item);
        GSYS_TRY(skip_space(p));
        more = take(p, ',');
    }
}

static gsys_result parse_value(parser *p, gsys_json_value *value, uint32_t depth) {
    value->position = here(p);
    if (p->value_count++ == p->desc->max_values) {
        return refuse(p, GSYS_ERR_LIMIT, value->position, "there are more than %u values",
                      p->desc->max_values);
    }
    if (peek(p) == '{' || peek(p) == '[') return parse_container(p, value, depth);
    if (peek(p) == '-' || at_digit(p)) return parse_number(p, value);
    if (peek(p) == '"') {
        value->type = GSYS_JSON_STRING;
        return parse_string(p, &value->string, &value->size);
    }
    value->size = take_word(p, "true");
    value->type = value->size || take_word(p, "false") ? GSYS_JSON_BOOLEAN : GSYS_JSON_NULL;
    return value->type == GSYS_JSON_BOOLEAN || take_word(p, "null") ? GSYS_OK : expected(p, "a value");
}

static gsys_result parse_document(parser *p) {
    gsys_json *json = p->json;
    size_t source_size = strlen(p->desc->source) + 1;
    GSYS_TRY(need_memory(
        p, gsys_array_reserve(&json->env, &json->strings, source_size + (size_t)(p->end - p->at))));
    memcpy(json->strings.data, p->desc->source, source_size);
    json->strings.count = (uint32_t)source_size;

    gsys_json_value root = {0};
    GSYS_TRY(skip_space(p));
    GSYS_TRY(parse_value(p, &root, 0));
    GSYS_TRY(skip_space(p));
    if (peek(p) != END) return expected(p, "the end of the text");
    GSYS_TRY(need_memory(p, gsys_array_reserve_extra(&json->env, &json->values, 1)));
    gsys_array_push(&json->values, root);

    json->origin.source = json->origin.key_source = json->strings.data;
    for (uint32_t i = 0; i < json->values.count; i++) {
        gsys_json_value *value = &json->values.data[i];
        value->origin = &json->origin;
        if (value->type < GSYS_JSON_ARRAY) continue;
        uint32_t first = value->first_item;
        value->items = json->values.data + first;
    }
    return GSYS_OK;
}

gsys_result gsys_json_parse(gsys_json *json, const gsys_json_desc *desc, const uint8_t *text, uint32_t size,
                            gsys_error *error) {
    parser p = {.json = json, .desc = desc, .error = error, .strict = desc->flags & GSYS_JSON_STRICT};
    p.at = p.counted = text;
    p.end = text + size;
    p.position = (gsys_json_position){1, 1};
    gsys_fp_mode mode = gsys_fp_enter();
    gsys_result result = parse_document(&p);
    gsys_fp_leave(mode);
    gsys_array_free(&json->env, &p.stack);
    gsys_visit_free(&json->env, gsys_map_visit, &p.keys);
    return result;
}
