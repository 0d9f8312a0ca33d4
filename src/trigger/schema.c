// Exports the vocabulary as a JSON Schema. Each type of clause (message, condition, result) is one
// definition, which allows the three ways to write a clause: the kind alone, with its first value, or with
// named values.
#include "state.h"

// A message filter may leave out any field, so for a message this returns a copy of the parameters, made in
// `relaxed`, with none required.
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

static bool has_required_parameter(gsys_signature signature, uint32_t first) {
    for (uint32_t i = first; i < signature.count; i++) {
        if (signature.parameters[i].flags & GSYS_PARAMETER_REQUIRED) return true;
    }
    return false;
}

static void add_kind_alone(gsys_text *text, const trigger_kind *kind, gsys_signature signature) {
    if (has_required_parameter(signature, 0)) return;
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
    if (signature.count && !has_required_parameter(signature, 1)) {
        gsys_schema_value(text, signature.parameters);
        gsys_text_add(text, ",");
    }
    gsys_text_add(text, "{\"type\":\"object\",\"additionalProperties\":false,");
    gsys_schema_members(text, signature);
    gsys_text_add(text, "}}]}");
}

static void add_clause_definition(gsys_text *text, const gsys_trigger *trigger, uint32_t type) {
    const char *type_name = gsys_trigger_type_name(type);
    gsys_parameter relaxed[GSYS_TRIGGER_MAX_FIELDS];
    gsys_text_format(text, "\"%s\":{\"anyOf\":[{\"$ref\":\"#/definitions/reference\"},\n", type_name);
    if (type != GSYS_TYPE_MESSAGE)
        gsys_text_format(text, "{\"type\":\"array\",\"items\":{\"$ref\":\"#/definitions/%s\"}},\n",
                         type_name);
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

// A closed schema rejects unknown keys in a trigger. The definitions that a host embeds are not closed, so
// that the host can add keys of its own.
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
