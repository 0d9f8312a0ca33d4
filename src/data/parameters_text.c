// Describing parameters and their values: as a hash, as a line of text, and as JSON Schema.
#include "parameters.h"

#include "core/fp.h"

uint64_t gsys_values_hash(const gsys_value *values, uint32_t count, uint64_t seed) {
    for (uint32_t i = 0; i < count; i++) {
        // The fields before `text` are plain numbers.
        seed = gsys_hash_bytes(&values[i], offsetof(gsys_value, text), seed ^ gsys_hash_name(values[i].text));
        seed = gsys_values_hash(values[i].items, values[i].count, seed);
    }
    return seed;
}

// ---- Text ----

static void add_value(gsys_text *text, uint32_t type, const gsys_value *value,
                      void (*add)(gsys_text *, const char *)) {
    if (value->text) {
        const char *quote = type == GSYS_TYPE_TEXT ? "\"" : "";
        add(text, value->flags & GSYS_VALUE_FIELD ? "@" : quote);
        add(text, value->text);
        add(text, quote);
    } else if (type == GSYS_TYPE_BOOLEAN) {
        gsys_text_add(text, value->integer ? "true" : "false");
    } else if (type == GSYS_TYPE_INTEGER) {
        gsys_text_format(text, "%lld", (long long)value->integer);
    } else if (type == GSYS_TYPE_ID) {
        gsys_text_format(text, "%llu", (unsigned long long)value->id);
    } else if (type == GSYS_TYPE_NUMBER) {
        gsys_text_add(text, gsys_number_text(value->number).text);
    } else {
        gsys_text_format(text, "[%s, %s", gsys_number_text(value->place[0]).text,
                         gsys_number_text(value->place[1]).text);
        if (gsys_double_bits(value->place[2]))
            gsys_text_format(text, ", %s", gsys_number_text(value->place[2]).text);
        gsys_text_add(text, "]");
    }
}

void gsys_values_text(gsys_text *text, gsys_signature signature, const gsys_value *values,
                      void (*add)(gsys_text *, const char *)) {
    for (uint32_t i = 0; i < signature.count; i++) {
        const gsys_parameter *parameter = &signature.parameters[i];
        if (!gsys_value_is_given(&values[i]) || gsys_type_is_clause(parameter->type)) continue;
        gsys_text_add(text, " ");
        add(text, parameter->name);
        gsys_text_add(text, "=");
        if (!(parameter->flags & GSYS_PARAMETER_LIST)) add_value(text, parameter->type, &values[i], add);
        for (uint32_t j = 0; j < values[i].count; j++) {
            if (j) gsys_text_add(text, ",");
            add_value(text, parameter->type, &values[i].items[j], add);
        }
    }
}

// ---- JSON Schema ----

void gsys_schema_doc(gsys_text *text, const char *doc) {
    if (!doc) return;
    gsys_text_add(text, "\"description\":");
    gsys_text_json(text, doc);
    gsys_text_add(text, ",");
}

// Bounds are written only if they are whole: rounding any other to six digits might exclude a valid value.
static void add_bound(gsys_text *text, const char *keyword, double bound) {
    if (bound == (double)(int64_t)bound) gsys_text_format(text, ",\"%s\":%lld", keyword, (long long)bound);
}

static void add_type(gsys_text *text, const gsys_parameter *parameter) {
    static const char *const schemas[] = {
        [GSYS_TYPE_BOOLEAN] = "{\"type\":\"boolean\"",
        [GSYS_TYPE_INTEGER] = "{\"type\":\"integer\"",
        [GSYS_TYPE_NUMBER] = "{\"type\":\"number\"",
        [GSYS_TYPE_TEXT] = "{\"type\":\"string\"",
        [GSYS_TYPE_CHOICE] = "{\"enum\":[",
        [GSYS_TYPE_NAME] = "{\"type\":\"string\",\"minLength\":1",
        [GSYS_TYPE_ID] = "{\"type\":[\"string\",\"integer\"]",
        [GSYS_TYPE_PLACE] =
            ("{\"type\":[\"array\",\"string\"],\"minItems\":2,\"maxItems\":3,\"items\":{\"anyOf\":"
             "[{\"type\":\"number\"},{\"$ref\":\"#/definitions/reference\"}]}"),
        [GSYS_TYPE_MESSAGE] = "{\"$ref\":\"#/definitions/message\"",
        [GSYS_TYPE_CONDITION] = "{\"$ref\":\"#/definitions/condition\"",
        [GSYS_TYPE_RESULT] = "{\"$ref\":\"#/definitions/result\""};
    GSYS_ASSERT(parameter->type > 0 && parameter->type < GSYS_COUNT_OF(schemas));
    gsys_text_add(text, schemas[parameter->type]);
    gsys_word word;
    for (const char *rest = parameter->choices; gsys_words_next(&rest, &word);) {
        gsys_text_json(text, word.text);
        gsys_text_add(text, rest ? "," : "]");
    }
    bool is_number = parameter->type == GSYS_TYPE_INTEGER || parameter->type == GSYS_TYPE_NUMBER;
    if (is_number && (parameter->low != 0 || parameter->high != 0)) {
        add_bound(text, "minimum", parameter->low);
        add_bound(text, "maximum", parameter->high);
    }
    gsys_text_add(text, "},{\"$ref\":\"#/definitions/reference\"}");
}

void gsys_schema_value(gsys_text *text, const gsys_parameter *parameter) {
    gsys_text_add(text, "{");
    gsys_schema_doc(text, parameter->doc);
    gsys_text_add(text, "\"anyOf\":[");
    add_type(text, parameter);
    if (parameter->flags & GSYS_PARAMETER_LIST) {
        gsys_text_add(text, ",{\"type\":\"array\",\"items\":{\"anyOf\":[");
        add_type(text, parameter);
        gsys_text_add(text, "]}}");
    }
    gsys_text_add(text, "]}");
}

void gsys_schema_members(gsys_text *text, gsys_signature signature) {
    gsys_text_add(text, "\"required\":[");
    for (uint32_t i = 0, required = 0; i < signature.count; i++) {
        if (!(signature.parameters[i].flags & GSYS_PARAMETER_REQUIRED)) continue;
        if (required++) gsys_text_add(text, ",");
        gsys_text_json(text, signature.parameters[i].name);
    }
    gsys_text_add(text, "],\"properties\":{");
    for (uint32_t i = 0; i < signature.count; i++) {
        if (i) gsys_text_add(text, ",");
        gsys_text_json(text, signature.parameters[i].name);
        gsys_text_add(text, ":");
        gsys_schema_value(text, &signature.parameters[i]);
    }
}
