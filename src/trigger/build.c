// Rules built in C. Their values are converted to the equivalent JSON tree, which is then compiled as a file
// is, so both ways of writing a rule share every check and every default. An absent value becomes a zeroed
// JSON value, which the compiler treats as a missing key.
#include "state.h"

#include "core/containers/names.h"
#include "data/json.h"

enum {
    MAX_VALUES = 1 << 18 // in one rule; values that share their items could otherwise expand exponentially
};

typedef struct json_builder {
    const gsys_trigger *trigger;
    gsys_diagnostics *diagnostics;
    uint64_t value_count;
} json_builder;

static gsys_json_value boolean_json(bool value) {
    return (gsys_json_value){.type = GSYS_JSON_BOOLEAN, .size = value};
}

static gsys_json_value integer_json(int64_t value) {
    return (gsys_json_value){
        .type = GSYS_JSON_NUMBER, .is_integer = true, .number = (double)value, .integer = value};
}

static gsys_json_value number_json(json_builder *builder, double value) {
    if (!gsys_double_is_finite(value))
        gsys_report_error(builder->diagnostics, NULL, "a number is not finite");
    return (gsys_json_value){.type = GSYS_JSON_NUMBER, .number = value};
}

static gsys_json_value string_json(json_builder *builder, const char *text) {
    size_t size = text ? strlen(text) : 0;
    if (!text || size > UINT32_MAX || !gsys_utf8_is_valid(text, size)) {
        gsys_report_error(builder->diagnostics, NULL, "a value's text is NULL, or is not UTF-8");
        return (gsys_json_value){0};
    }
    return (gsys_json_value){.type = GSYS_JSON_STRING, .size = (uint32_t)size, .string = text};
}

// Makes `json` an array or an object of `count` items, and returns the items; or NULL after a failure.
static gsys_json_value *make_container(json_builder *builder, gsys_json_value *json, uint8_t type,
                                       uint32_t count) {
    builder->value_count += count;
    if (builder->value_count > MAX_VALUES)
        gsys_report_limit(builder->diagnostics, NULL, "a trigger has at most %d values", MAX_VALUES);
    gsys_json_value *items = gsys_diagnostics_alloc(builder->diagnostics, count, sizeof *items);
    *json = (gsys_json_value){.type = type, .size = items ? count : 0, .items = items};
    return items;
}

static gsys_json_value with_key(const char *key, gsys_json_value json) {
    json.key = key;
    json.key_length = (uint32_t)strlen(key);
    return json;
}

static gsys_json_value clause_json(json_builder *builder, uint32_t type, const gsys_value *clause,
                                   uint32_t depth);

static gsys_json_value value_json(json_builder *builder, uint32_t type, const gsys_value *value,
                                  uint32_t depth) {
    if (value->flags & GSYS_VALUE_ABSENT) return (gsys_json_value){0};
    if (value->flags & ~(uint32_t)GSYS_VALUE_FIELD)
        gsys_report_error(builder->diagnostics, NULL, "a value has unknown flags");
    if (value->flags & GSYS_VALUE_FIELD) {
        bool can_be_field = type <= GSYS_TYPE_NUMBER || type == GSYS_TYPE_ID;
        if (!can_be_field)
            gsys_report_error(builder->diagnostics, NULL,
                              "only a boolean, a number or an id can come from a message");
        return string_json(
            builder, gsys_diagnostics_format(builder->diagnostics, "@%s", value->text ? value->text : ""));
    }
    if (gsys_type_is_clause(type)) return clause_json(builder, type, value, depth + 1);
    if (type == GSYS_TYPE_BOOLEAN) return boolean_json(value->integer != 0);
    if (type == GSYS_TYPE_INTEGER) return integer_json(value->integer);
    if (type == GSYS_TYPE_NUMBER) return number_json(builder, value->number);
    if (type == GSYS_TYPE_ID && !value->text) return integer_json((int64_t)value->id);
    if (type != GSYS_TYPE_PLACE) return string_json(builder, value->text);
    gsys_json_value json, *items = make_container(builder, &json, GSYS_JSON_ARRAY, 3);
    for (uint32_t i = 0; items && i < 3; i++) items[i] = number_json(builder, value->place[i]);
    return json;
}

static gsys_json_value parameter_json(json_builder *builder, const gsys_parameter *parameter,
                                      const gsys_value *value, uint32_t depth) {
    // A list has no flags or text of its own, so a value that has either is a single item.
    bool is_list = (parameter->flags & GSYS_PARAMETER_LIST) && !value->flags && !value->text;
    if (!is_list) return value_json(builder, parameter->type, value, depth);
    gsys_json_value json,
        *items = make_container(builder, &json, GSYS_JSON_ARRAY, value->items ? value->count : 0);
    for (uint32_t i = 0; value->items && i < json.size; i++)
        items[i] = value_json(builder, parameter->type, &value->items[i], depth);
    return json;
}

static gsys_json_value clause_json(json_builder *builder, uint32_t type, const gsys_value *clause,
                                   uint32_t depth) {
    if (!clause) return (gsys_json_value){0};
    if (depth > GSYS_TRIGGER_MAX_DEPTH)
        gsys_report_limit(builder->diagnostics, NULL, "clauses nest more than %d deep",
                          GSYS_TRIGGER_MAX_DEPTH);
    const trigger_kind *kind =
        clause->text ? gsys_trigger_find_kind(builder->trigger, type, clause->text) : NULL;
    if (!kind) return string_json(builder, clause->text); // the compiler will report the unknown kind
    gsys_json_value json = {0}, values;
    if (clause->count > kind->def.parameter_count || (clause->count && !clause->items)) {
        gsys_report_error(builder->diagnostics, NULL, "\"%s\" takes %u values, not %u", kind->def.name,
                          kind->def.parameter_count, clause->count);
        return json;
    }
    gsys_json_value *members = make_container(builder, &values, GSYS_JSON_OBJECT, clause->count);
    for (uint32_t i = 0; i < values.size; i++) {
        const gsys_parameter *parameter = &kind->def.parameters[i];
        members[i] = with_key(parameter->name, parameter_json(builder, parameter, &clause->items[i], depth));
    }
    gsys_json_value *kind_member = make_container(builder, &json, GSYS_JSON_OBJECT, 1);
    if (kind_member) *kind_member = with_key(kind->def.name, values);
    return json;
}

static void add_rule(gsys_trigger *trigger, gsys_diagnostics *diagnostics, const gsys_trigger_rule *rule) {
    json_builder builder = {trigger, diagnostics, 0};
    const gsys_json_value members[] = {
        with_key("on", clause_json(&builder, GSYS_TYPE_MESSAGE, rule->message, 0)),
        with_key("if", clause_json(&builder, GSYS_TYPE_CONDITION, rule->condition, 0)),
        with_key("do", clause_json(&builder, GSYS_TYPE_RESULT, rule->result, 0)),
        with_key("times", rule->times ? integer_json(rule->times) : (gsys_json_value){0}),
        with_key("always", boolean_json(rule->flags & GSYS_TRIGGER_ALWAYS)),
        with_key("cooldown", integer_json(rule->cooldown)),
        with_key("active", boolean_json(!(rule->flags & GSYS_TRIGGER_OFF)))};
    gsys_json_value json = {.type = GSYS_JSON_OBJECT, .size = GSYS_COUNT_OF(members), .items = members};
    json = with_key(rule->name, json);
    if (gsys_diagnostics_is_clean(diagnostics)) gsys_trigger_add_from_json(trigger, diagnostics, &json);
}

gsys_result gsys_trigger_add(gsys_trigger *trigger, const gsys_trigger_rule *rule, gsys_trigger_key *key,
                             gsys_error *error) {
    gsys_trigger_rule settings;
    if (!trigger || !rule || gsys_desc_read(&settings, sizeof settings, rule) != GSYS_OK ||
        (settings.flags & ~(uint32_t)(GSYS_TRIGGER_ALWAYS | GSYS_TRIGGER_OFF)))
        return gsys_fail_plain(error, GSYS_ERR_ARGUMENT);
    // A result may add a rule; a hook of a read or a load may not.
    if (trigger->base.busy && !trigger->running_rule) return gsys_fail_plain(error, GSYS_ERR_BUSY);
    GSYS_TRY(gsys_fail_plain(error, gsys_name_check(settings.name)));
    if (trigger_find_rule(trigger, gsys_hash_name(settings.name)))
        return gsys_fail(error, GSYS_ERR_EXISTS, "there is already a trigger \"%s\"", settings.name);
    gsys_diagnostics diagnostics = {.env = &trigger->base.env};
    add_rule(trigger, &diagnostics, &settings);
    GSYS_TRY(gsys_diagnostics_finish(&diagnostics, NULL, NULL, error));
    if (key) *key = gsys_hash_name(settings.name);
    return GSYS_OK;
}
