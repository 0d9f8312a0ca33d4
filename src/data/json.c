// The public JSON functions: creating a document from UTF-8 or UTF-16 text, and reading its values.
#include "json.h"

#include "core/text.h"

enum {
    DEFAULT_DEPTH = 64,
    DEFAULT_BYTES = 16 << 20,
    DEFAULT_VALUES = 1 << 20,
    MAX_BYTES = 1 << 30
};

// Converts into reserved capacity. Invalid UTF-16 becomes invalid UTF-8, so that the parser reports its
// position.
static void utf16_to_utf8(const uint8_t *text, uint32_t size, bool big_endian, gsys_bytes *utf8) {
    uint32_t high_byte = big_endian ? 0 : 1;
    for (uint32_t offset = 0; offset + 1 < size; offset += 2) {
        uint32_t code = (uint32_t)text[offset + high_byte] << 8 | text[offset + 1 - high_byte];
        uint32_t next = offset + 3 < size
                            ? (uint32_t)text[offset + 2 + high_byte] << 8 | text[offset + 3 - high_byte]
                            : 0;
        if (gsys_is_high_surrogate(code) && gsys_is_low_surrogate(next)) {
            code = gsys_join_surrogates(code, next);
            offset += 2;
        }
        utf8->count += gsys_utf8_encode(code, utf8->data + utf8->count);
    }
    GSYS_ASSERT(utf8->count <= utf8->capacity);
    if (size % 2) gsys_array_push(utf8, 0xFF);
}

static gsys_result parse_any_encoding(gsys_json *json, const gsys_json_desc *desc, const uint8_t *text,
                                      uint32_t size, gsys_error *error) {
    if ((desc->flags & GSYS_JSON_STRICT) || size < 2) return gsys_json_parse(json, desc, text, size, error);
    // Without a byte order mark, UTF-16 shows by a zero byte in the first character, which in JSON is ASCII.
    bool big_endian = (text[0] == 0xFE && text[1] == 0xFF) || (text[0] == 0 && text[1] != 0);
    bool little_endian = (text[0] == 0xFF && text[1] == 0xFE) || (text[0] != 0 && text[1] == 0);
    gsys_bytes utf8 = {0};
    if (big_endian || little_endian) {
        gsys_result result = gsys_array_reserve(&json->env, &utf8, size / 2 * 3 + 1);
        if (result != GSYS_OK) return gsys_fail_at(error, result, desc->source, 0, 0, "out of memory");
        utf16_to_utf8(text, size, big_endian, &utf8);
        text = utf8.data;
        size = utf8.count;
    }
    uint32_t bom_size = size >= 3 && memcmp(text, "\xEF\xBB\xBF", 3) == 0 ? 3 : 0;
    gsys_result result = gsys_json_parse(json, desc, text + bom_size, size - bom_size, error);
    gsys_array_free(&json->env, &utf8);
    return result;
}

static gsys_result read_json_desc(gsys_json_desc *settings, const gsys_json_desc *desc) {
    GSYS_TRY(gsys_desc_read(settings, sizeof *settings, desc));
    if ((settings->flags & ~(uint32_t)GSYS_JSON_STRICT) || settings->reserved) return GSYS_ERR_ARGUMENT;
    if (settings->max_depth > GSYS_JSON_MAX_DEPTH || settings->max_bytes > MAX_BYTES)
        return GSYS_ERR_ARGUMENT;
    if (settings->max_depth == 0) settings->max_depth = DEFAULT_DEPTH;
    if (settings->max_bytes == 0) settings->max_bytes = DEFAULT_BYTES;
    if (settings->max_values == 0) settings->max_values = DEFAULT_VALUES;
    if (!settings->source) settings->source = "";
    return GSYS_OK;
}

gsys_result gsys_json_create(const gsys_json_desc *desc, const void *text, uint64_t size, gsys_json **json,
                             gsys_error *error) {
    if (json) *json = NULL;
    if (!json || (!text && size)) return gsys_fail_plain(error, GSYS_ERR_ARGUMENT);
    gsys_json_desc settings;
    GSYS_TRY(gsys_fail_plain(error, read_json_desc(&settings, desc)));
    if (size > settings.max_bytes) {
        return gsys_fail_at(error, GSYS_ERR_LIMIT, settings.source, 0, 0,
                            "the text has %llu bytes; the limit is %u", (unsigned long long)size,
                            settings.max_bytes);
    }
    gsys_result result;
    gsys_json *created = gsys_env_create(settings.host, sizeof *created, &result);
    if (!created) return gsys_fail_plain(error, result);
    result = parse_any_encoding(created, &settings, text ? text : "", (uint32_t)size, error);
    if (result == GSYS_OK) {
        *json = created;
    } else {
        gsys_json_destroy(created);
    }
    return result;
}

gsys_result gsys_json_destroy(gsys_json *json) {
    if (!json) return GSYS_OK;
    gsys_array_free(&json->env, &json->values);
    gsys_array_free(&json->env, &json->strings);
    gsys_env_destroy(&json->env, sizeof *json);
    return GSYS_OK;
}

const gsys_json_value *gsys_json_root(const gsys_json *json) {
    return json ? &json->values.data[json->values.count - 1] : NULL;
}

const char *gsys_json_source(const gsys_json *json) {
    return json ? json->strings.data : "";
}

uint32_t gsys_json_type(const gsys_json_value *value) {
    return value ? value->type : GSYS_JSON_MISSING;
}

const char *gsys_json_type_text(uint32_t type) {
    static const char *const texts[] = {"nothing",  "null",     "true or false", "a number",
                                        "a string", "an array", "an object"};
    return texts[type < GSYS_COUNT_OF(texts) ? type : GSYS_JSON_MISSING];
}

uint32_t gsys_json_count(const gsys_json_value *value) {
    return gsys_json_type(value) >= GSYS_JSON_ARRAY ? value->size : 0;
}

const gsys_json_value *gsys_json_at(const gsys_json_value *value, uint32_t i) {
    return i < gsys_json_count(value) ? &value->items[i] : NULL;
}

const gsys_json_value *gsys_json_get(const gsys_json_value *object, const char *key) {
    if (gsys_json_type(object) != GSYS_JSON_OBJECT || !key) return NULL;
    size_t length = strlen(key);
    for (uint32_t i = 0; i < object->size; i++) {
        const gsys_json_value *member = &object->items[i];
        if (member->key_length == length && memcmp(member->key, key, length) == 0) return member;
    }
    return NULL;
}

const char *gsys_json_key(const gsys_json_value *member, uint32_t *length) {
    if (length) *length = member ? member->key_length : 0;
    return member ? member->key : NULL;
}

uint32_t gsys_json_boolean(const gsys_json_value *value, uint32_t otherwise) {
    return gsys_json_type(value) == GSYS_JSON_BOOLEAN ? value->size : otherwise;
}

double gsys_json_number(const gsys_json_value *value, double otherwise) {
    return gsys_json_type(value) == GSYS_JSON_NUMBER ? value->number : otherwise;
}

gsys_result gsys_json_integer(const gsys_json_value *value, int64_t *integer) {
    if (!integer) return GSYS_ERR_ARGUMENT;
    if (!value || !value->is_integer) return GSYS_ERR_INVALID;
    *integer = value->integer;
    return GSYS_OK;
}

const char *gsys_json_string(const gsys_json_value *value, uint32_t *length) {
    bool is_string = gsys_json_type(value) == GSYS_JSON_STRING;
    if (length) *length = is_string ? value->size : 0;
    return is_string ? value->string : NULL;
}

uint32_t gsys_json_line(const gsys_json_value *value) {
    return value ? value->position.line : 0;
}

uint32_t gsys_json_column(const gsys_json_value *value) {
    return value ? value->position.column : 0;
}

uint32_t gsys_json_key_line(const gsys_json_value *member) {
    return member && member->key ? member->key_position.line : gsys_json_line(member);
}

uint32_t gsys_json_key_column(const gsys_json_value *member) {
    return member && member->key ? member->key_position.column : gsys_json_column(member);
}

const char *gsys_json_value_source(const gsys_json_value *value) {
    return value && value->origin ? value->origin->source : "";
}
