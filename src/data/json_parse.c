// A recursive-descent parser of RFC 8259, with comments and trailing commas unless it is strict.
//
// The items of open arrays and objects are kept on a stack, and move to the document together when their
// container closes. No decoded string is longer than its source text, so one buffer holds all the strings and
// never has to grow.
#include "json.h"

#include "core/containers/map.h"
#include "core/fp.h"
#include "core/text.h"
#include "decimal.h"

enum {
    END_OF_TEXT = -1
};

typedef struct json_parser {
    gsys_json *json;
    const gsys_json_desc *desc;
    gsys_error *error;
    bool is_strict;
    const uint8_t *cursor, *end;
    const uint8_t *position_cursor; // the byte whose line and column are in `position`
    gsys_json_position position;
    GSYS_ARRAY(gsys_json_value) stack;
    gsys_map keys; // finds duplicates: from the hash of an object and a key to the member's index in `stack`
    uint32_t value_count;
} json_parser;

static int peek(const json_parser *parser) {
    return parser->cursor < parser->end ? *parser->cursor : END_OF_TEXT;
}

static bool consume(json_parser *parser, int c) {
    if (peek(parser) != c) return false;
    parser->cursor++;
    return true;
}

static bool consume_word(json_parser *parser, const char *word) {
    size_t length = strlen(word);
    if ((size_t)(parser->end - parser->cursor) < length || memcmp(parser->cursor, word, length) != 0)
        return false;
    parser->cursor += length;
    return true;
}

static bool at_digit(const json_parser *parser) {
    return peek(parser) >= '0' && peek(parser) <= '9';
}

// ---- Positions and errors ----

// Counts lines and characters up to the cursor. A line ends with LF, CRLF or CR.
static gsys_json_position current_position(json_parser *parser) {
    for (; parser->position_cursor < parser->cursor; parser->position_cursor++) {
        uint8_t c = *parser->position_cursor;
        bool is_lone_cr =
            c == '\r' && (parser->position_cursor + 1 == parser->end || parser->position_cursor[1] != '\n');
        if (c == '\n' || is_lone_cr) {
            parser->position = (gsys_json_position){parser->position.line + 1, 1};
        } else if ((c & 0xC0) != 0x80) { // not a UTF-8 continuation byte
            parser->position.column++;
        }
    }
    return parser->position;
}

GSYS_PRINTF(4, 5)
static gsys_result parse_error(json_parser *parser, gsys_result result, gsys_json_position position,
                               const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    gsys_vfail_at(parser->error, result, parser->desc->source, position.line, position.column, format,
                  arguments);
    va_end(arguments);
    return result;
}

static gsys_result check_allocation(json_parser *parser, gsys_result result) {
    if (result == GSYS_OK) return result;
    return parse_error(parser, result, current_position(parser), "%s", gsys_result_text(result));
}

static gsys_result encoding_error(json_parser *parser) {
    return parse_error(parser, GSYS_ERR_SYNTAX, current_position(parser),
                       "the text is not valid Unicode here: save it as UTF-8");
}

static bool is_letter(uint8_t c) {
    return c == '_' || (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z');
}

// Fails with "expected `what`, but found ...". Any character that is not visible ASCII is shown as its code
// point.
static gsys_result expected_error(json_parser *parser, const char *what) {
    if (peek(parser) == END_OF_TEXT)
        return parse_error(parser, GSYS_ERR_SYNTAX, current_position(parser),
                           "expected %s, but the text ends", what);
    uint64_t left = (uint64_t)(parser->end - parser->cursor);
    uint32_t length = gsys_utf8_length(parser->cursor, left), code = *parser->cursor;
    if (length == 0) return encoding_error(parser);
    // Decode the UTF-8 character.
    if (length > 1) code &= 0x7Fu >> length;
    for (uint32_t i = 1; i < length; i++) code = code << 6 | (parser->cursor[i] & 0x3Fu);
    bool is_quote = code == '\'' || (code >= 0x2018 && code <= 0x201E); // or a curly quote
    const char *hint = is_quote ? ": strings take straight double quotes" : "";
    if (code <= ' ' || code >= 0x7F) {
        return parse_error(parser, GSYS_ERR_SYNTAX, current_position(parser),
                           "expected %s, but found U+%04X%s", what, code, hint);
    }
    const uint32_t max_word_length = 32; // a whole word is quoted, such as `True`
    while (length < GSYS_MIN(left, max_word_length) && is_letter(*parser->cursor) &&
           is_letter(parser->cursor[length]))
        length++;
    return parse_error(parser, GSYS_ERR_SYNTAX, current_position(parser), "expected %s, but found `%.*s`%s",
                       what, (int)length, (const char *)parser->cursor, hint);
}

static gsys_result skip_space(json_parser *parser) {
    for (;;) {
        while (peek(parser) == ' ' || peek(parser) == '\n' || peek(parser) == '\r' || peek(parser) == '\t')
            parser->cursor++;
        if (peek(parser) != '/' || parser->is_strict) return GSYS_OK;
        gsys_json_position start_position = current_position(parser);
        if (consume_word(parser, "//")) {
            while (peek(parser) != END_OF_TEXT && peek(parser) != '\n' && peek(parser) != '\r')
                parser->cursor++;
        } else if (consume_word(parser, "/*")) {
            for (; !consume_word(parser, "*/"); parser->cursor++) {
                if (peek(parser) == END_OF_TEXT)
                    return parse_error(parser, GSYS_ERR_SYNTAX, start_position, "this comment never ends");
            }
        } else {
            return GSYS_OK;
        }
    }
}

// ---- Strings and numbers ----

static bool consume_hex4(json_parser *parser, uint32_t *code) {
    *code = 0;
    for (int i = 0; i < 4; i++, parser->cursor++) {
        int lower = peek(parser) | 0x20;
        if (!at_digit(parser) && !(lower >= 'a' && lower <= 'f')) return false;
        *code = *code << 4 | (uint32_t)(at_digit(parser) ? peek(parser) - '0' : lower - 'a' + 10);
    }
    return true;
}

static gsys_result parse_escape(json_parser *parser, uint32_t *code) {
    static const char escapes[] = "\"\\/bfnrt", characters[] = "\"\\/\b\f\n\r\t";
    gsys_json_position position = current_position(parser);
    parser->cursor++;
    for (uint32_t i = 0; escapes[i]; i++) {
        *code = (uint8_t)characters[i];
        if (consume(parser, escapes[i])) return GSYS_OK;
    }
    if (!consume(parser, 'u'))
        return parse_error(parser, GSYS_ERR_SYNTAX, position, "unknown escape: write a backslash as \\\\");
    if (!consume_hex4(parser, code))
        return parse_error(parser, GSYS_ERR_SYNTAX, position, "\\u needs four hexadecimal digits");
    if (!gsys_is_high_surrogate(*code) && !gsys_is_low_surrogate(*code)) return GSYS_OK;
    uint32_t low = 0;
    bool has_second_half =
        gsys_is_high_surrogate(*code) && consume_word(parser, "\\u") && consume_hex4(parser, &low);
    if (!has_second_half || !gsys_is_low_surrogate(low)) {
        return parse_error(parser, GSYS_ERR_SYNTAX, position, "\\u%04X is half of a surrogate pair", *code);
    }
    *code = gsys_join_surrogates(*code, low);
    return GSYS_OK;
}

static gsys_result parse_string(json_parser *parser, const char **string, uint32_t *length) {
    gsys_json_position start_position = current_position(parser);
    char *start = parser->json->strings.data + parser->json->strings.count;
    uint8_t *out = (uint8_t *)start;
    for (parser->cursor++; !consume(parser, '"');) {
        int c = peek(parser);
        if (c == END_OF_TEXT || c == '\n' || c == '\r') {
            return parse_error(parser, GSYS_ERR_SYNTAX, start_position,
                               "this string has no closing quote on its line");
        }
        if (c < ' ')
            return parse_error(parser, GSYS_ERR_SYNTAX, current_position(parser),
                               "write this control character as \\u%04X", (unsigned)c);
        if (c == '\\') {
            uint32_t code;
            GSYS_TRY(parse_escape(parser, &code));
            out += gsys_utf8_encode(code, out);
            continue;
        }
        uint32_t bytes =
            c < 0x80 ? 1 : gsys_utf8_length(parser->cursor, (uint64_t)(parser->end - parser->cursor));
        if (bytes == 0) return encoding_error(parser);
        while (bytes-- > 0) *out++ = *parser->cursor++;
    }
    *out = 0;
    *string = start;
    *length = (uint32_t)((char *)out - start);
    parser->json->strings.count += *length + 1;
    GSYS_ASSERT(parser->json->strings.count <= parser->json->strings.capacity);
    return GSYS_OK;
}

static gsys_result parse_number(json_parser *parser, gsys_json_value *value) {
    gsys_decimal decimal;
    gsys_decimal_start(&decimal, consume(parser, '-'));
    if (!at_digit(parser)) return expected_error(parser, "a digit");
    if (consume(parser, '0') && at_digit(parser))
        return parse_error(parser, GSYS_ERR_SYNTAX, value->position, "a number has no leading zeros");
    while (at_digit(parser)) gsys_decimal_append(&decimal, *parser->cursor++ - '0');
    if (consume(parser, '.')) {
        if (!at_digit(parser)) return expected_error(parser, "a digit after the point");
        for (; at_digit(parser); decimal.exponent--) gsys_decimal_append(&decimal, *parser->cursor++ - '0');
    }
    if (consume(parser, 'e') || consume(parser, 'E')) {
        bool negative = !consume(parser, '+') && consume(parser, '-');
        if (!at_digit(parser)) return expected_error(parser, "a digit in the exponent");
        int64_t power = 0;
        for (; at_digit(parser); parser->cursor++)
            power = GSYS_MIN(power * 10 + (*parser->cursor - '0'), INT32_MAX);
        decimal.exponent += negative ? -power : power;
    }
    value->type = GSYS_JSON_NUMBER;
    value->number = gsys_decimal_to_double(&decimal);
    value->is_integer = gsys_decimal_to_integer(&decimal, &value->integer);
    if (gsys_double_is_finite(value->number)) return GSYS_OK;
    return parse_error(parser, GSYS_ERR_LIMIT, value->position, "this number is too large for a double");
}

// ---- Arrays and objects ----

static gsys_result parse_value(json_parser *parser, gsys_json_value *value, uint32_t depth);

// Parses a key and its colon. The object's earlier members are on the stack from index `first`. `object_id`
// is a number that is unique to the object.
static gsys_result parse_key(json_parser *parser, gsys_json_value *member, uint32_t object_id,
                             uint32_t first) {
    if (peek(parser) != '"') return expected_error(parser, "a key in double quotes");
    member->key_position = current_position(parser);
    member->key = "";
    GSYS_TRY(parse_string(parser, &member->key, &member->key_length));

    // If the hash belongs to a different key, the next hash value is tried.
    uint64_t hash = gsys_hash_bytes(member->key, member->key_length, object_id);
    for (uint32_t index; (index = gsys_map_get(&parser->keys, hash)) != GSYS_NONE; hash++) {
        if (index < first || index >= parser->stack.count) continue;
        const gsys_json_value *other = &parser->stack.data[index];
        if (other->key_length == member->key_length &&
            memcmp(other->key, member->key, member->key_length) == 0) {
            return parse_error(parser, GSYS_ERR_SYNTAX, member->key_position,
                               "duplicate key \"%.200s\": it is also on line %u", member->key,
                               other->key_position.line);
        }
    }
    GSYS_TRY(check_allocation(parser, gsys_map_reserve_extra(&parser->json->env, &parser->keys, 1)));
    gsys_map_put(&parser->keys, hash, parser->stack.count);

    GSYS_TRY(skip_space(parser));
    return consume(parser, ':') ? skip_space(parser) : expected_error(parser, "`:` after the key");
}

// Moves the items from `first` off the stack, and into the document.
static gsys_result close_container(json_parser *parser, gsys_json_value *container, uint32_t first) {
    gsys_json *json = parser->json;
    container->size = parser->stack.count - first;
    container->first_item = json->values.count;
    GSYS_TRY(check_allocation(parser, gsys_array_reserve_extra(&json->env, &json->values, container->size)));
    for (uint32_t i = first; i < parser->stack.count; i++)
        gsys_array_push(&json->values, parser->stack.data[i]);
    parser->stack.count = first;
    return GSYS_OK;
}

static gsys_result parse_container(json_parser *parser, gsys_json_value *container, uint32_t depth) {
    if (depth == parser->desc->max_depth) {
        return parse_error(parser, GSYS_ERR_LIMIT, container->position,
                           "arrays and objects nest more than %u deep", depth);
    }
    bool is_object = *parser->cursor++ == '{';
    int closer = is_object ? '}' : ']';
    uint32_t first = parser->stack.count, object_id = parser->value_count;
    container->type = is_object ? GSYS_JSON_OBJECT : GSYS_JSON_ARRAY;
    for (bool may_continue = true;;) {
        GSYS_TRY(skip_space(parser));
        bool after_comma = may_continue && parser->stack.count > first;
        bool may_close = !after_comma || !parser->is_strict;
        if (may_close && consume(parser, closer)) return close_container(parser, container, first);
        if (peek(parser) == END_OF_TEXT) {
            return parse_error(parser, GSYS_ERR_SYNTAX, current_position(parser),
                               "the text ends, but the `%c` on line %u is not closed", is_object ? '{' : '[',
                               container->position.line);
        }
        if (!may_continue) return expected_error(parser, is_object ? "`,` or `}`" : "`,` or `]`");

        gsys_json_value item = {0};
        if (is_object) GSYS_TRY(parse_key(parser, &item, object_id, first));
        GSYS_TRY(parse_value(parser, &item, depth + 1));
        GSYS_TRY(check_allocation(parser, gsys_array_reserve_extra(&parser->json->env, &parser->stack, 1)));
        gsys_array_push(&parser->stack, item);
        GSYS_TRY(skip_space(parser));
        may_continue = consume(parser, ',');
    }
}

static gsys_result parse_value(json_parser *parser, gsys_json_value *value, uint32_t depth) {
    value->position = current_position(parser);
    if (parser->value_count++ == parser->desc->max_values) {
        return parse_error(parser, GSYS_ERR_LIMIT, value->position, "there are more than %u values",
                           parser->desc->max_values);
    }
    if (peek(parser) == '{' || peek(parser) == '[') return parse_container(parser, value, depth);
    if (peek(parser) == '-' || at_digit(parser)) return parse_number(parser, value);
    if (peek(parser) == '"') {
        value->type = GSYS_JSON_STRING;
        return parse_string(parser, &value->string, &value->size);
    }
    if (consume_word(parser, "null")) {
        value->type = GSYS_JSON_NULL;
        return GSYS_OK;
    }
    value->type = GSYS_JSON_BOOLEAN;
    value->size = consume_word(parser, "true");
    return value->size || consume_word(parser, "false") ? GSYS_OK : expected_error(parser, "a value");
}

static gsys_result parse_document(json_parser *parser) {
    gsys_json *json = parser->json;
    size_t source_size = strlen(parser->desc->source) + 1;
    GSYS_TRY(
        check_allocation(parser, gsys_array_reserve(&json->env, &json->strings,
                                                    source_size + (size_t)(parser->end - parser->cursor))));
    memcpy(json->strings.data, parser->desc->source, source_size);
    json->strings.count = (uint32_t)source_size;

    gsys_json_value root = {0};
    GSYS_TRY(skip_space(parser));
    GSYS_TRY(parse_value(parser, &root, 0));
    GSYS_TRY(skip_space(parser));
    if (peek(parser) != END_OF_TEXT) return expected_error(parser, "the end of the text");
    GSYS_TRY(check_allocation(parser, gsys_array_reserve_extra(&json->env, &json->values, 1)));
    gsys_array_push(&json->values, root);

    // The array of values has stopped growing, so the indices of items can become pointers.
    GSYS_ASSERT(parser->stack.count == 0);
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
    json_parser parser = {
        .json = json, .desc = desc, .error = error, .is_strict = desc->flags & GSYS_JSON_STRICT};
    parser.cursor = parser.position_cursor = text;
    parser.end = text + size;
    parser.position = (gsys_json_position){1, 1};
    gsys_fp_mode mode = gsys_fp_enter();
    gsys_result result = parse_document(&parser);
    gsys_fp_leave(mode);
    gsys_array_free(&json->env, &parser.stack);
    gsys_visit_free(&json->env, gsys_map_visit, &parser.keys);
    return result;
}
