// The vocabulary as a JSON Schema. Each sort of clause is one definition, which allows its three forms.
#include "state.h"

// A filter on a message requires none of its fields, so nothing in a message is marked as required.
static gsys_signature signature_for_schema(const trigger_kind *kind, gsys_parameter *relaxed) {
    gsys_signature signature = trigger_signature(kind);
    if (kind->type != GSYS_TYPE_MESSAGE) return signature;
    for (uint32_t i = 0; i < signature.count; i++) {
        relaxed[i] = signature.parameters[i];
        relaxed[i].flags = 0;
    }
    signature.parameters = relaxed;
    return signature;
}

static bool needs_values(gsys_signature signature, uint32_t from) {
    for (uint32_t i = from; i < signature.count; i++) {
        if (signature.parameters[i].flags & GSYS_PARAMETER_REQUIRED) return true;
    }
    return false;
}

static void add_kind_alone(gsys_text *text, const trigger_kind *kind, gsys_signature signature) {
    if (needs_values(signature, 0)) return;
    gsys_text_add(text, "{");
    gsys_schema_doc(text, kind->def.doc);
    gsys_text_add(text, "\"const\":");
    gsys_text_json(text, signature.name);
    gsys_text_add(text, "},\n");
}

static void add_kind_with_values(gsys_text *text, const trigger_kind *kind, gsys_signature signature) {
    gsys_text_json(text, signature.name);
    gsys_text_add(text, ":{");
    gsys_schema_doc(text, kind->def.doc);
    gsys_text_add(text, "\"anyOf\":[");
    if (signature.count && !needs_values(signature, 1)) {
        gsys_schema_value(text, signature.parameters);
        gsys_text_add(text, ",");
    }
    gsys_text_add(text, "{\"type\":\"object\",\"additionalProperties\":false,");
    gsys_schema_members(text, signature);
    gsys_text_add(text, "}}]}");
}

static void add_clause_definition(gsys_text *text, const gsys_trigger *trigger, uint32_t type) {
    const char *word = gsys_trigger_type_word(type);
    gsys_parameter relaxed[GSYS_TRIGGER_MAX_FIELDS];
    gsys_text_format(text, "\"%s\":{\"anyOf\":[{\"$ref\":\"#/definitions/reference\"},\n", word);
    if (type != GSYS_TYPE_MESSAGE)
        gsys_text_format(text, "{\"type\":\"array\",\"items\":{\"$ref\":\"#/definitions/%s\"}},\n", word);
    for (uint32_t i = 0; i < trigger->kinds.count; i++) {
        const trigger_kind *kind = trigger->kinds.data[i];
        if (kind->type == type) add_kind_alone(text, kind, signature_for_schema(kind, relaxed));
    }
    gsys_text_add(
        text, "{\"type\":\"object\",\"minProperties\":1,\"maxProperties\":1,\"additionalProperties\":false,"
              "\"properties\":{");
    for (uint32_t i = 0, written = 0; i < trigger->kinds.count; i++) {
        const trigger_kind *kind = trigger->kinds.data[i];
        if (kind->type != type) continue;
        gsys_text_add(text, written++ ? ",\n" : "\n");
        add_kind_with_values(text, kind, signature_for_schema(kind, relaxed));
    }
    gsys_text_add(text, "}}]},\n");
}

// Inside a host's schema a trigger is left open, so that the host can add keys of its own.
static void add_definitions(gsys_text *text, const gsys_trigger *trigger, bool is_closed) {
    for (uint32_t type = GSYS_TYPE_MESSAGE; type <= GSYS_TYPE_RESULT; type++)
        add_clause_definition(text, trigger, type);
    gsys_text_add(text, "\"reference\":{\"type\":[\"string\",\"null\"],\"pattern\":\"^[$@]\"},\n"
                        "\"trigger\":{\"type\":\"object\",");
    if (is_closed) gsys_text_add(text, "\"additionalProperties\":false,");
    gsys_schema_members(text, gsys_trigger_rule_signature());
    gsys_text_add(text, "}}");
}

gsys_result gsys_trigger_export_schema(const gsys_trigger *trigger, uint32_t flags, char *out,
                                       uint64_t capacity, uint64_t *size) {
    if (!trigger || (flags & ~(uint32_t)GSYS_TRIGGER_SCHEMA_DEFINITIONS)) return GSYS_ERR_ARGUMENT;
    gsys_text text = gsys_text_to(out, capacity);
    if (!flags) {
        gsys_text_add(&text,
                      "{\"$schema\":\"http://json-schema.org/draft-07/schema#\",\"type\":\"object\",\n"
                      "\"additionalProperties\":{\"$ref\":\"#/definitions/trigger\"},\n\"definitions\":{\n");
    }
    add_definitions(&text, trigger, !flags);
    if (!flags) gsys_text_add(&text, "}}\n");
    return gsys_text_finish(&text, size);
}
