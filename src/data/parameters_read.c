// Reading typed values from JSON. Each function reports its own faults and goes on, and returns whether it
// found none.
#include "parameters.h"

#include "core/containers/names.h"
#include "json.h"

enum {
    MAX_MISSION_VALUES = 1 << 19 // a kind's name alone makes a value for each key, and prefabs multiply that
};

static gsys_value *new_values(gsys_value_reader *reader, uint32_t count, const gsys_json_value *at) {
    bool counts = reader->is_mission && reader->arena != &reader->diagnostics->arena;
    if (counts && (reader->diagnostics->values += count) > MAX_MISSION_VALUES)
        gsys_report_limit(reader->diagnostics, at,
                          "there are more than %d values, counting the keys that are left out",
                          MAX_MISSION_VALUES);
    if (reader->diagnostics->stopped != GSYS_OK) return NULL;
    gsys_value *values =
        gsys_arena_alloc(reader->diagnostics->env, reader->arena, (uint64_t)count * sizeof *values);
    if (!values) gsys_diagnostics_try(reader->diagnostics, GSYS_ERR_MEMORY);
    return values;
}

static bool keep_text(gsys_value_reader *reader, gsys_value *value) {
    bool kept = gsys_copy_string_field(reader->diagnostics->env, reader->arena, &value->text);
    return gsys_diagnostics_try(reader->diagnostics, kept ? GSYS_OK : GSYS_ERR_MEMORY);
}

static bool fault_type(gsys_value_reader *reader, const gsys_parameter *parameter,
                       const gsys_json_value *json) {
    static const char *const wanted[] = {[GSYS_TYPE_BOOLEAN] = "true or false",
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
    const char *found = json->type == GSYS_JSON_STRING
                            ? gsys_diagnostics_format(diagnostics, "the string \"%s\"", json->string)
                        : json->type == GSYS_JSON_NUMBER
                            ? gsys_diagnostics_format(diagnostics, "%s", gsys_number_text(json->number).text)
                        : json->type == GSYS_JSON_ARRAY ? "a list"
                                                        : gsys_json_type_text(json->type);
    gsys_report_error(diagnostics, json, "\"%s\" must be %s%s, not %s", parameter->name,
                      parameter->type == GSYS_TYPE_ID && parameter->domain ? "a name or " : "",
                      wanted[parameter->type], found);
    return false;
}

// ---- Fields of the message ----

static bool field_fits(uint32_t field, uint32_t wanted) {
    return field == wanted || (field == GSYS_TYPE_INTEGER && wanted == GSYS_TYPE_NUMBER);
}

static void take_field(const gsys_signature *message, uint32_t field, gsys_value *value) {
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
    if (!message->name) return false;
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
    take_field(message, field, value);
    return true;
}

static bool take_involved(const gsys_value_reader *reader, gsys_value *value) {
    for (uint32_t i = 0; reader->message && i < reader->message->count; i++) {
        if (reader->message->parameters[i].type != GSYS_TYPE_ID) continue;
        take_field(reader->message, i, value);
        return true;
    }
    return false;
}

// ---- One value ----

static bool read_number(gsys_value_reader *reader, const gsys_parameter *parameter,
                        const gsys_json_value *json, gsys_value *value) {
    bool whole = parameter->type == GSYS_TYPE_INTEGER;
    if (json->type != GSYS_JSON_NUMBER || (whole && !json->is_integer))
        return fault_type(reader, parameter, json);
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
    value->integer = whole ? json->integer : 0;
    return true;
}

static bool take_choice(gsys_value_reader *reader, const gsys_parameter *parameter, uint32_t choice,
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
    if (choice != GSYS_NONE) return take_choice(reader, parameter, choice, value);
    gsys_report_error(reader->diagnostics, json, "\"%s\" cannot be \"%s\"%s", parameter->name, json->string,
                      gsys_words_hint(reader->diagnostics, parameter->choices, json->string));
    return false;
}

static bool read_name(gsys_value_reader *reader, const gsys_parameter *parameter, const gsys_json_value *json,
                      gsys_value *value) {
    value->text = json->string;
    bool sound = gsys_name_check(value->text) == GSYS_OK;
    if (sound && !reader->resolve(reader->user, parameter, json, value)) return false;
    if (!sound || gsys_name_check(value->text) != GSYS_OK) {
        gsys_report_error(reader->diagnostics, json, "a name has from 1 to %d bytes", GSYS_MAX_NAME);
        return false;
    }
    value->id = gsys_hash_name(value->text);
    return keep_text(reader, value);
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
    bool resolved = reader->resolve(reader->user, parameter, json, value);
    value->text = NULL;
    return resolved;
}

static bool read_one(gsys_value_reader *reader, const gsys_parameter *parameter, const gsys_json_value *json,
                     gsys_value *value) {
    uint32_t type = parameter->type;
    if (json->has_error) return false;
    if (gsys_type_is_clause(type)) return reader->clause(reader->user, type, json, value);
    bool is_string = json->type == GSYS_JSON_STRING;
    if (is_string && strlen(json->string) != json->size) {
        gsys_report_error(reader->diagnostics, json, "a string cannot hold \\u0000");
        return false;
    }
    if (is_string && json->string[0] == '@' && (type <= GSYS_TYPE_NUMBER || type == GSYS_TYPE_ID))
        return read_field(reader, parameter, json, value);
    if (type == GSYS_TYPE_INTEGER || type == GSYS_TYPE_NUMBER)
        return read_number(reader, parameter, json, value);
    if (type == GSYS_TYPE_PLACE) return read_place(reader, parameter, json, value);
    if (type == GSYS_TYPE_CHOICE && is_string) return read_choice(reader, parameter, json, value);
    if ((type == GSYS_TYPE_NAME || (type == GSYS_TYPE_ID && parameter->domain)) && is_string)
        return read_name(reader, parameter, json, value);
    if (type == GSYS_TYPE_BOOLEAN && json->type == GSYS_JSON_BOOLEAN) {
        value->integer = json->size;
    } else if (type == GSYS_TYPE_ID && json->is_integer && !reader->is_mission) {
        value->id = (uint64_t)json->integer;
    } else if (type == GSYS_TYPE_TEXT && is_string) {
        value->text = json->string;
    } else {
        return fault_type(reader, parameter, json);
    }
    return keep_text(reader, value);
}

static bool read_list(gsys_value_reader *reader, const gsys_parameter *parameter, const gsys_json_value *json,
                      gsys_value *value) {
    bool is_single =
        json->type != GSYS_JSON_ARRAY || (parameter->type == GSYS_TYPE_PLACE && is_coordinates(json));
    value->count = is_single ? 1 : json->size;
    gsys_value *items = new_values(reader, value->count, json);
    value->items = items;
    bool sound = items != NULL;
    for (uint32_t i = 0; items && i < value->count && reader->diagnostics->stopped == GSYS_OK; i++) {
        sound &= read_one(reader, parameter, is_single ? json : &json->items[i], &items[i]);
    }
    return sound;
}

// ---- A kind's values ----

static bool read_absent(gsys_value_reader *reader, const gsys_parameter *parameter, const char *kind,
                        const gsys_json_value *owner, gsys_value *value) {
    value->flags = GSYS_VALUE_ABSENT;
    if (reader->is_filter) return true;
    if (parameter->flags & GSYS_PARAMETER_INVOLVED) {
        if (take_involved(reader, value)) return true;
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
        return take_choice(reader, parameter, (uint32_t)parameter->preset, value);
    if (parameter->type == GSYS_TYPE_BOOLEAN) value->integer = parameter->preset != 0;
    if (parameter->type == GSYS_TYPE_INTEGER) value->integer = (int64_t)parameter->preset;
    if (parameter->type == GSYS_TYPE_INTEGER || parameter->type == GSYS_TYPE_NUMBER)
        value->number = parameter->preset;
    return true;
}

// Finds each member's parameter. A mistyped key is marked in `meant`, so that it is not also called missing.
static bool match_members(gsys_diagnostics *diagnostics, gsys_signature signature,
                          const gsys_json_value *json, const gsys_json_value **given, uint32_t *meant) {
    bool sound = true;
    for (uint32_t i = 0; i < json->size && diagnostics->stopped == GSYS_OK; i++) {
        const gsys_json_value *member = &json->items[i];
        uint32_t at = gsys_signature_find(signature, member->key);
        if (at != GSYS_NONE && !given[at]) {
            given[at] = member;
            continue;
        }
        sound = false;
        if (at != GSYS_NONE) {
            gsys_report_key_error(diagnostics, member, "\"%s\" is given twice", member->key);
            continue;
        }
        gsys_hint hint = {.suggestion.typed = member->key};
        for (uint32_t j = 0; j < signature.count; j++)
            gsys_hint_consider(&hint, signature.parameters[j].name);
        if (hint.suggestion.best) *meant |= 1u << gsys_signature_find(signature, hint.suggestion.best);
        gsys_report_key_error(diagnostics, member, "\"%s\" has no key \"%s\"%s", signature.name, member->key,
                              gsys_hint_text(diagnostics, &hint));
    }
    return sound;
}

const gsys_value *gsys_values_read(gsys_value_reader *reader, gsys_signature signature,
                                   const gsys_json_value *json, const gsys_json_value *owner) {
    const gsys_json_value *given[GSYS_MAX_PARAMETERS] = {0};
    uint32_t meant = 0;
    bool sound = true;
    // A clause is an object too, so for a kind that takes nothing else an object may be the value itself.
    bool wraps_clause = signature.count == 1 && gsys_type_is_clause(signature.parameters[0].type) &&
                        gsys_json_count(json) && !gsys_json_member(json, signature.parameters[0].name);
    if (gsys_json_type(json) == GSYS_JSON_OBJECT && !wraps_clause) {
        sound = match_members(reader->diagnostics, signature, json, given, &meant);
    } else if (signature.count == 0 && gsys_json_type(json) > GSYS_JSON_NULL) {
        gsys_report_error(reader->diagnostics, json, "\"%s\" takes no value: write it alone, as a string",
                          signature.name);
        sound = false;
    } else {
        given[0] = json;
    }
    gsys_value *values = new_values(reader, signature.count, owner);
    for (uint32_t i = 0; values && i < signature.count; i++) {
        const gsys_parameter *parameter = &signature.parameters[i];
        if (!given[i] || given[i]->type <= GSYS_JSON_NULL) {
            if (!(meant >> i & 1)) sound &= read_absent(reader, parameter, signature.name, owner, &values[i]);
        } else {
            bool is_list = parameter->flags & GSYS_PARAMETER_LIST;
            sound &= (is_list ? read_list : read_one)(reader, parameter, given[i], &values[i]);
        }
    }
    return sound && reader->diagnostics->stopped == GSYS_OK ? values : NULL;
}

const gsys_json_value *gsys_values_find_json(const gsys_json_value *json, const char *name) {
    const gsys_json_value *member = gsys_json_member(json, name);
    return member ? member : json;
}
