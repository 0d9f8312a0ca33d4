// Rules built in C. Their values are turned into the JSON that would say the same, and read as a file's are,
// so both ways share every check and every default.
#include "state.h"

#include "core/containers/names.h"
#include "data/json.h"

enum {
    MAX_VALUES = 1 << 18 // in one rule; values that share their items could otherwise multiply
};

typedef struct builder {
    const gsys_trigger *trigger;
    gsys_diagnostics *diagnostics;
    uint64_t values;
} builder;

static gsys_json_value boolean_json(bool value) {
    return (gsys_json_value){.type = GSYS_JSON_BOOLEAN, .size = value};
}

static gsys_json_value integer_json(int64_t value) {
    return (gsys_json_value){
        .type = GSYS_JSON_NUMBER, .is_integer = true, .number = (double)value, .integer = value};
}

static gsys_json_value number_json(builder *b, double value) {
    if (!gsys_double_is_finite(value)) gsys_report_error(b->diagnostics, NULL, "a number is not finite");
    return (gsys_json_value){.type = GSYS_JSON_NUMBER, .number = value};
}

static gsys_json_value string_json(builder *b, const char *text) {
    size_t size = text ? strlen(text) : 0;
    if (!text || size > UINT32_MAX || !gsys_utf8_is_valid(text, size)) {
        gsys_report_error(b->diagnostics, NULL, "a value's text is NULL, or is not UTF-8");
        return (gsys_json_value){0};
    }
    return (gsys_json_value){.type = GSYS_JSON_STRING, .size = (uint32_t)size, .string = text};
}

// Makes `json` an array or an object, and returns its items; or NULL.
static gsys_json_value *open_container(builder *b, gsys_json_value *json, uint8_t type, uint32_t count) {
    b->values += count;
    if (b->values > MAX_VALUES)
        gsys_report_limit(b->diagnostics, NULL, "a trigger has at most %d values", MAX_VALUES);
    gsys_json_value *items = gsys_diagnostics_alloc(b->diagnostics, count, sizeof *items);
    *json = (gsys_json_value){.type = type, .size = items ? count : 0, .items = items};
    return items;
}

static gsys_json_value with_key(const char *key, gsys_json_value json) {
    json.key = key;
    json.key_length = (uint32_t)strlen(key);
    return json;
}

static gsys_json_value clause_json(builder *b, uint32_t type, const gsys_value *clause, uint32_t depth);

static gsys_json_value value_json(builder *b, uint32_t type, const gsys_value *value, uint32_t depth) {
    if (value->flags & GSYS_VALUE_ABSENT) return (gsys_json_value){0};
    if (value->flags & ~(uint32_t)GSYS_VALUE_FIELD)
        gsys_report_error(b->diagnostics, NULL, "a value has unknown flags");
    if (value->flags & GSYS_VALUE_FIELD) {
        if (type > GSYS_TYPE_NUMBER && type != GSYS_TYPE_ID)
            gsys_report_error(b->diagnostics, NULL,
                              "only a boolean, a number or an id can come from a message");
        return string_json(b, gsys_diagnostics_format(b->diagnostics, "@%s", value->text ? value->text : ""));
    }
    if (gsys_type_is_clause(type)) return clause_json(b, type, value, depth + 1);
    if (type == GSYS_TYPE_BOOLEAN) return boolean_json(value->integer != 0);
    if (type == GSYS_TYPE_INTEGER) return integer_json(value->integer);
    if (type == GSYS_TYPE_NUMBER) return number_json(b, value->number);
    if (type == GSYS_TYPE_ID && !value->text) return integer_json((int64_t)value->id);
    if (type != GSYS_TYPE_PLACE) return string_json(b, value->text);
    gsys_json_value json, *items = open_container(b, &json, GSYS_JSON_ARRAY, 3);
    for (uint32_t i = 0; items && i < 3; i++) items[i] = number_json(b, value->place[i]);
    return json;
}

static gsys_json_value parameter_json(builder *b, const gsys_parameter *parameter, const gsys_value *value,
                                      uint32_t depth) {
    // A list has no text of its own, so a value that has is a list of one.
    if (!(parameter->flags & GSYS_PARAMETER_LIST) || value->flags || value->text)
        return value_json(b, parameter->type, value, depth);
    gsys_json_value json, *items = open_container(b, &json, GSYS_JSON_ARRAY, value->items ? value->count : 0);
    for (uint32_t i = 0; value->items && i < json.size; i++)
        items[i] = value_json(b, parameter->type, &value->items[i], depth);
    return json;
}

static gsys_json_value clause_json(builder *b, uint32_t type, const gsys_value *clause, uint32_t depth) {
    if (!clause) return (gsys_json_value){0};
    if (depth > GSYS_TRIGGER_MAX_DEPTH)
        gsys_report_limit(b->diagnostics, NULL, "clauses nest more than %d deep", GSYS_TRIGGER_MAX_DEPTH);
    const trigger_kind *kind = clause->text ? gsys_trigger_find_kind(b->trigger, type, clause->text) : NULL;
    if (!kind) return string_json(b, clause->text); // which the reader will not know either
    gsys_json_value json = {0}, values;
    if (clause->count > kind->def.parameter_count || (clause->count && !clause->items)) {
        gsys_report_error(b->diagnostics, NULL, "\"%s\" takes %u values, not %u", kind->def.name,
                          kind->def.parameter_count, clause->count);
        return json;
    }
    gsys_json_value *members = open_container(b, &values, GSYS_JSON_OBJECT, clause->count);
    for (uint32_t i = 0; i < values.size; i++) {
        const gsys_parameter *parameter = &kind->def.parameters[i];
        members[i] = with_key(parameter->name, parameter_json(b, parameter, &clause->items[i], depth));
    }
    gsys_json_value *only = open_container(b, &json, GSYS_JSON_OBJECT, 1);
    if (only) *only = with_key(kind->def.name, values);
    return json;
}

static void add_rule(gsys_trigger *trigger, gsys_diagnostics *diagnostics, const gsys_trigger_rule *rule) {
    builder b = {trigger, diagnostics, 0};
    const gsys_json_value members[] = {
        with_key("on", clause_json(&b, GSYS_TYPE_MESSAGE, rule->message, 0)),
        with_key("if", clause_json(&b, GSYS_TYPE_CONDITION, rule->condition, 0)),
        with_key("do", clause_json(&b, GSYS_TYPE_RESULT, rule->result, 0)),
        with_key("times", rule->times ? integer_json(rule->times) : (gsys_json_value){0}),
        with_key("always", boolean_json(rule->flags & GSYS_TRIGGER_ALWAYS)),
        with_key("cooldown", integer_json(rule->cooldown)),
        with_key("active", boolean_json(!(rule->flags & GSYS_TRIGGER_OFF)))};
    gsys_json_value json = {.type = GSYS_JSON_OBJECT, .size = GSYS_COUNT_OF(members), .items = members};
    json = with_key(rule->name, json);
    if (gsys_diagnostics_is_clean(diagnostics)) gsys_trigger_add_member(trigger, diagnostics, &json);
}

gsys_result gsys_trigger_add(gsys_trigger *trigger, const gsys_trigger_rule *rule, gsys_trigger_key *key,
                             gsys_error *error) {
    gsys_trigger_rule own;
    if (!trigger || !rule || gsys_desc_read(&own, sizeof own, rule) != GSYS_OK ||
        (own.flags & ~(uint32_t)(GSYS_TRIGGER_ALWAYS | GSYS_TRIGGER_OFF)))
        return gsys_fail_plain(error, GSYS_ERR_ARGUMENT);
    // A result may add a rule; a hook of a read or a load may not.
    if (trigger->base.busy && !trigger->calling) return gsys_fail_plain(error, GSYS_ERR_BUSY);
    GSYS_TRY(gsys_fail_plain(error, gsys_name_check(own.name)));
    if (trigger_find(trigger, gsys_hash_name(own.name)))
        return gsys_fail(error, GSYS_ERR_EXISTS, "there is already a trigger \"%s\"", own.name);
    gsys_diagnostics diagnostics = {.env = &trigger->base.env};
    add_rule(trigger, &diagnostics, &own);
    GSYS_TRY(gsys_diagnostics_finish(&diagnostics, NULL, NULL, error));
    if (key) *key = gsys_hash_name(own.name);
    return GSYS_OK;
}
