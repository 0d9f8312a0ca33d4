// Reading typed parameter values from JSON. Each read_ function reports the errors that it finds, and returns
// true if there were none.
#include "parameters.h"

#include "core/containers/names.h"
#include "json.h"

// A use of a kind allocates a value for every parameter, even those left out, and prefabs multiply the uses.
enum {
    MAX_MISSION_VALUES = 1 << 19
};

static gsys_value *new_values(gsys_value_reader *reader, uint32_t count, const gsys_json_value *json) {
    bool is_scratch = reader->arena == &reader->diagnostics->arena;
    if (reader->is_mission && !is_scratch && (reader->diagnostics->values += count) > MAX_MISSION_VALUES)
        gsys_report_limit(reader->diagnostics, json,
                          "there are more than %d values, counting the keys that are left out",
                          MAX_MISSION_VALUES);
    if (reader->diagnostics->stopped != GSYS_OK) return NULL;
    gsys_value *values =
        gsys_arena_alloc(reader->diagnostics->env, reader->arena, (uint64_t)count * sizeof *values);
    if (!values) gsys_diagnostics_try(reader->diagnostics, GSYS_ERR_MEMORY);
    return values;
}

static bool copy_value_text(gsys_value_reader *reader, gsys_value *value) {
    bool is_copied = gsys_copy_string_field(reader->diagnostics->env, reader->arena, &value->text);
    return gsys_diagnostics_try(reader->diagnostics, is_copied ? GSYS_OK : GSYS_ERR_MEMORY);
}

static const char *describe_json(gsys_diagnostics *diagnostics, const gsys_json_value *json) {
    switch (json->type) {
    case GSYS_JSON_STRING: return gsys_diagnostics_format(diagnostics, "the string \"%s\"", json->string);
    case GSYS_JSON_NUMBER:
        return gsys_diagnostics_format(diagnostics, "%s", gsys_number_text(json->number).text);
    case GSYS_JSON_ARRAY: return "a list";
    default: return gsys_json_type_text(json->type);
    }
}

// Always returns false.
static bool report_wrong_type(gsys_value_reader *reader, const gsys_parameter *parameter,
                              const gsys_json_value *json) {
    static const char *const expected[] = {[GSYS_TYPE_BOOLEAN] = "true or false",
                                           [GSYS_TYPE_INTEGER] = "a whole number",
                                           [GSYS_TYPE_NUMBER] = "a number",
                                           [GSYS_TYPE_TEXT] = "a string",
                                           [GSYS_TYPE_CHOICE] = "a string",
                                           [GSYS_TYPE_NAME] = "a name",
                                           [GSYS_TYPE_ID] = "a field of the message, such as \"@unit\"",
                                           [GSYS_TYPE_PLACE] = "a place, such as [10, 20]"};
    gsys_diagnostics *diagnostics = reader->diagnostics;
    if (parameter->type == GSYS_TYPE_ID && reader->is_filter && reader->is_mission) {
        gsys_report_error(diagnostics, json,
                          "\"on\" cannot pick out its \"%s\"; test that in \"if\", as with \"has_tag\"",
                          parameter->name);
        return false;
    }
    GSYS_ASSERT(parameter->type < GSYS_COUNT_OF(expected));
    const char *found = describe_json(diagnostics, json);
    gsys_report_error(diagnostics, json, "\"%s\" must be %s%s, not %s", parameter->name,
                      parameter->type == GSYS_TYPE_ID && parameter->domain ? "a name or " : "",
                      expected[parameter->type], found);
    return false;
}

// ---- Fields of the message ----

static bool field_fits(uint32_t field_type, uint32_t parameter_type) {
    return field_type == parameter_type ||
           (field_type == GSYS_TYPE_INTEGER && parameter_type == GSYS_TYPE_NUMBER);
}

static void refer_to_field(const gsys_signature *message, uint32_t field, gsys_value *value) {
    *value =
        (gsys_value){.flags = GSYS_VALUE_FIELD, .integer = field, .text = message->parameters[field].name};
}

static bool read_field(gsys_value_reader *reader, const gsys_parameter *parameter,
                       const gsys_json_value *json, gsys_value *value) {
    const gsys_signature *message = reader->message;
    if (!message || reader->is_filter || (parameter->flags & GSYS_PARAMETER_LIST)) {
        gsys_report_error(reader->diagnostics, json, "\"%s\" cannot come from a message here",
                          parameter->name);
        return false;
    }
    if (!message->name) return false; // the message's own error is already reported
    uint32_t field = gsys_signature_find(*message, json->string + 1);
    if (field == GSYS_NONE) {
        gsys_hint hint = {.suggestion.typed = json->string + 1};
        for (uint32_t i = 0; i < message->count; i++) gsys_hint_consider(&hint, message->parameters[i].name);
        gsys_report_error(reader->diagnostics, json, "the message \"%s\" has no field \"%s\"%s",
                          message->name, json->string + 1, gsys_hint_text(reader->diagnostics, &hint));
        return false;
    }
    if (!field_fits(message->parameters[field].type, parameter->type)) {
        gsys_report_error(reader->diagnostics, json, "\"%s\" is of the wrong type for \"%s\"", json->string,
                          parameter->name);
        return false;
    }
    refer_to_field(message, field, value);
    return true;
}

static bool refer_to_first_id_field(const gsys_value_reader *reader, gsys_value *value) {
    for (uint32_t i = 0; reader->message && i < reader->message->count; i++) {
        if (reader->message->parameters[i].type != GSYS_TYPE_ID) continue;
        refer_to_field(reader->message, i, value);
        return true;
    }
    return false;
}

// ---- One value ----

static bool read_number(gsys_value_reader *reader, const gsys_parameter *parameter,
                        const gsys_json_value *json, gsys_value *value) {
    bool is_integer = parameter->type == GSYS_TYPE_INTEGER;
    if (json->type != GSYS_JSON_NUMBER || (is_integer && !json->is_integer))
        return report_wrong_type(reader, parameter, json);
    bool has_range = parameter->low != 0 || parameter->high != 0;
    if (has_range && (json->number < parameter->low || json->number > parameter->high)) {
        bool is_low = json->number < parameter->low;
        gsys_report_error(reader->diagnostics, json, "\"%s\" must be at %s %s, not %s", parameter->name,
                          is_low ? "least" : "most",
                          gsys_number_text(is_low ? parameter->low : parameter->high).text,
                          gsys_number_text(json->number).text);
        return false;
    }
    value->number = json->number;
    value->integer = is_integer ? json->integer : 0;
    return true;
}

static bool set_choice(gsys_value_reader *reader, const gsys_parameter *parameter, uint32_t choice,
                       gsys_value *value) {
    gsys_word word;
    gsys_words_at(parameter->choices, choice, &word);
    value->integer = choice;
    value->text = gsys_arena_strdup(reader->diagnostics->env, reader->arena, word.text);
    return gsys_diagnostics_try(reader->diagnostics, value->text ? GSYS_OK : GSYS_ERR_MEMORY);
}

static bool read_choice(gsys_value_reader *reader, const gsys_parameter *parameter,
                        const gsys_json_value *json, gsys_value *value) {
    uint32_t choice = gsys_words_find(parameter->choices, json->string);
    if (choice != GSYS_NONE) return set_choice(reader, parameter, choice, value);
    gsys_report_error(reader->diagnostics, json, "\"%s\" cannot be \"%s\"%s", parameter->name, json->string,
                      gsys_words_hint(reader->diagnostics, parameter->choices, json->string));
    return false;
}

static bool read_name(gsys_value_reader *reader, const gsys_parameter *parameter, const gsys_json_value *json,
                      gsys_value *value) {
    value->text = json->string;
    // The name is checked again after `resolve`, which may add a prefix to it.
    bool is_valid = gsys_name_check(value->text) == GSYS_OK;
    if (is_valid && !reader->resolve(reader->user, parameter, json, value)) return false;
    if (!is_valid || gsys_name_check(value->text) != GSYS_OK) {
        gsys_report_error(reader->diagnostics, json, "a name has from 1 to %d bytes", GSYS_MAX_NAME);
        return false;
    }
    value->id = gsys_hash_name(value->text);
    return copy_value_text(reader, value);
}

static bool is_coordinates(const gsys_json_value *json) {
    if (json->type != GSYS_JSON_ARRAY || json->size < 2 || json->size > 3) return false;
    for (uint32_t i = 0; i < json->size; i++) {
        if (json->items[i].type != GSYS_JSON_NUMBER && !json->items[i].has_error) return false;
    }
    return true;
}

static bool read_place(gsys_value_reader *reader, const gsys_parameter *parameter,
                       const gsys_json_value *json, gsys_value *value) {
    for (uint32_t i = 0; i < gsys_json_count(json); i++) {
        if (json->items[i].has_error) return false;
    }
    if (is_coordinates(json)) {
        for (uint32_t i = 0; i < json->size; i++) value->place[i] = json->items[i].number;
    } else if (json->type == GSYS_JSON_STRING && reader->is_mission) {
        value->text = json->string;
    } else {
        gsys_report_error(reader->diagnostics, json,
                          "\"%s\" must be a place: two or three numbers, such as [10, 20]", parameter->name);
        return false;
    }
    bool is_resolved = reader->resolve(reader->user, parameter, json, value);
    value->text = NULL;
    return is_resolved;
}

static bool read_value(gsys_value_reader *reader, const gsys_parameter *parameter,
                       const gsys_json_value *json, gsys_value *value) {
    uint32_t type = parameter->type;
    if (json->has_error) return false;
    if (gsys_type_is_clause(type)) return reader->clause(reader->user, type, json, value);
    bool is_string = json->type == GSYS_JSON_STRING;
    if (is_string && strlen(json->string) != json->size) {
        gsys_report_error(reader->diagnostics, json, "a string cannot hold \\u0000");
        return false;
    }
    bool accepts_field = type <= GSYS_TYPE_NUMBER || type == GSYS_TYPE_ID;
    bool accepts_name = type == GSYS_TYPE_NAME || (type == GSYS_TYPE_ID && parameter->domain);
    if (accepts_field && is_string && json->string[0] == '@')
        return read_field(reader, parameter, json, value);
    if (type == GSYS_TYPE_INTEGER || type == GSYS_TYPE_NUMBER)
        return read_number(reader, parameter, json, value);
    if (type == GSYS_TYPE_PLACE) return read_place(reader, parameter, json, value);
    if (type == GSYS_TYPE_CHOICE && is_string) return read_choice(reader, parameter, json, value);
    if (accepts_name && is_string) return read_name(reader, parameter, json, value);
    if (type == GSYS_TYPE_BOOLEAN && json->type == GSYS_JSON_BOOLEAN) {
        value->integer = json->size;
    } else if (type == GSYS_TYPE_ID && json->is_integer && !reader->is_mission) {
        value->id = (uint64_t)json->integer;
    } else if (type == GSYS_TYPE_TEXT && is_string) {
        value->text = json->string;
    } else {
        return report_wrong_type(reader, parameter, json);
    }
    return copy_value_text(reader, value);
}

static bool read_list(gsys_value_reader *reader, const gsys_parameter *parameter, const gsys_json_value *json,
                      gsys_value *value) {
    bool is_single =
        json->type != GSYS_JSON_ARRAY || (parameter->type == GSYS_TYPE_PLACE && is_coordinates(json));
    value->count = is_single ? 1 : json->size;
    gsys_value *items = new_values(reader, value->count, json);
    value->items = items;
    bool is_valid = items != NULL;
    for (uint32_t i = 0; items && i < value->count && reader->diagnostics->stopped == GSYS_OK; i++) {
        is_valid &= read_value(reader, parameter, is_single ? json : &json->items[i], &items[i]);
    }
    return is_valid;
}

// ---- A kind's values ----

static bool read_absent(gsys_value_reader *reader, const gsys_parameter *parameter, const char *kind,
                        const gsys_json_value *owner, gsys_value *value) {
    value->flags = GSYS_VALUE_ABSENT;
    if (reader->is_filter) return true;
    if (parameter->flags & GSYS_PARAMETER_INVOLVED) {
        if (refer_to_first_id_field(reader, value)) return true;
        if (reader->message && !reader->message->name) return false;
        gsys_report_key_error(reader->diagnostics, owner,
                              "\"%s\" needs \"%s\", because no message gives one here", kind,
                              parameter->name);
        return false;
    }
    if (parameter->flags & GSYS_PARAMETER_REQUIRED) {
        gsys_report_key_error(reader->diagnostics, owner, "\"%s\" needs \"%s\"", kind, parameter->name);
        return false;
    }
    if (parameter->flags & GSYS_PARAMETER_LIST) return true;
    if (parameter->type == GSYS_TYPE_CHOICE)
        return set_choice(reader, parameter, (uint32_t)parameter->preset, value);
    if (parameter->type == GSYS_TYPE_BOOLEAN) value->integer = parameter->preset != 0;
    if (parameter->type == GSYS_TYPE_INTEGER) value->integer = (int64_t)parameter->preset;
    if (parameter->type == GSYS_TYPE_INTEGER || parameter->type == GSYS_TYPE_NUMBER)
        value->number = parameter->preset;
    return true;
}

// Fills `given` with the member for each parameter. If an unknown key looks like a mistyped parameter, that
// parameter's bit is set in `mistyped_mask`, so that it is not reported as missing too.
static bool match_members(gsys_diagnostics *diagnostics, gsys_signature signature,
                          const gsys_json_value *json, const gsys_json_value **given,
                          uint32_t *mistyped_mask) {
    bool is_valid = true;
    for (uint32_t i = 0; i < json->size && diagnostics->stopped == GSYS_OK; i++) {
        const gsys_json_value *member = &json->items[i];
        uint32_t index = gsys_signature_find(signature, member->key);
        if (index != GSYS_NONE && !given[index]) {
            given[index] = member;
            continue;
        }
        is_valid = false;
        if (index != GSYS_NONE) {
            gsys_report_key_error(diagnostics, member, "\"%s\" is given twice", member->key);
            continue;
        }
        gsys_hint hint = {.suggestion.typed = member->key};
        for (uint32_t j = 0; j < signature.count; j++)
            gsys_hint_consider(&hint, signature.parameters[j].name);
        if (hint.suggestion.best)
            *mistyped_mask |= 1u << gsys_signature_find(signature, hint.suggestion.best);
        gsys_report_key_error(diagnostics, member, "\"%s\" has no key \"%s\"%s", signature.name, member->key,
                              gsys_hint_text(diagnostics, &hint));
    }
    return is_valid;
}

const gsys_value *gsys_values_read(gsys_value_reader *reader, gsys_signature signature,
                                   const gsys_json_value *json, const gsys_json_value *owner) {
    GSYS_ASSERT(signature.count <= GSYS_MAX_PARAMETERS);
    const gsys_json_value *given[GSYS_MAX_PARAMETERS] = {0};
    uint32_t mistyped_mask = 0;
    bool is_valid = true;
    // A clause is a JSON object too. So if a kind's only parameter is a clause, `json` may be that clause
    // itself.
    bool takes_one_clause = signature.count == 1 && gsys_type_is_clause(signature.parameters[0].type);
    bool is_bare_clause =
        takes_one_clause && gsys_json_count(json) && !gsys_json_member(json, signature.parameters[0].name);
    if (gsys_json_type(json) == GSYS_JSON_OBJECT && !is_bare_clause) {
        is_valid = match_members(reader->diagnostics, signature, json, given, &mistyped_mask);
    } else if (signature.count == 0 && gsys_json_type(json) > GSYS_JSON_NULL) {
        gsys_report_error(reader->diagnostics, json, "\"%s\" takes no value: write it alone, as a string",
                          signature.name);
        is_valid = false;
    } else {
        given[0] = json;
    }
    gsys_value *values = new_values(reader, signature.count, owner);
    for (uint32_t i = 0; values && i < signature.count; i++) {
        const gsys_parameter *parameter = &signature.parameters[i];
        if (!given[i] || given[i]->type <= GSYS_JSON_NULL) {
            bool is_mistyped = mistyped_mask >> i & 1;
            if (!is_mistyped) is_valid &= read_absent(reader, parameter, signature.name, owner, &values[i]);
        } else if (parameter->flags & GSYS_PARAMETER_LIST) {
            is_valid &= read_list(reader, parameter, given[i], &values[i]);
        } else {
            is_valid &= read_value(reader, parameter, given[i], &values[i]);
        }
    }
    return is_valid && reader->diagnostics->stopped == GSYS_OK ? values : NULL;
}

const gsys_json_value *gsys_values_find_json(const gsys_json_value *json, const char *name) {
    const gsys_json_value *member = gsys_json_member(json, name);
    return member ? member : json;
}
