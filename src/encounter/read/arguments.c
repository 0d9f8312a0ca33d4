// The parameters of missions and prefabs: binding arguments to them, and substituting an argument for each
// "$name".
//
// Substitution is hygienic. An argument is expanded once, in the scope where it is written, and keeps that
// scope and its position in the file. So a name in an argument means what it meant to the caller, and an
// error in an argument points at the caller's text.
#include "expand.h"

enum {
    MAX_COST = 1 << 19, // of one expansion, in JSON values
    MAX_PREFAB_PARAMETERS = 64
};

bool gsys_encounter_charge(mission_expander *expander, const gsys_json_value *json, uint64_t cost) {
    expander->cost += cost;
    if (expander->cost > MAX_COST)
        gsys_report_limit(expander->diagnostics, json,
                          "the mission has more than %d values once its prefabs are expanded", MAX_COST);
    return expander->diagnostics->stopped == GSYS_OK;
}

void gsys_encounter_find_keys(gsys_diagnostics *diagnostics, const gsys_json_value *json, const char *keys,
                              const char *subject, const gsys_json_value **found) {
    for (uint32_t i = 0; i < json->size && diagnostics->stopped == GSYS_OK; i++) {
        const gsys_json_value *member = &json->items[i];
        uint32_t index = gsys_words_find(keys, member->key);
        if (index == GSYS_NONE) {
            if (subject)
                gsys_report_key_error(diagnostics, member, "%s has no key \"%s\"%s", subject, member->key,
                                      gsys_words_hint(diagnostics, keys, member->key));
        } else if (found[index]) {
            gsys_report_key_error(diagnostics, member, "\"%s\" is given twice", member->key);
        } else if (member->type != GSYS_JSON_NULL) {
            found[index] = member;
        }
    }
}

// ---- Substitution ----

static bool is_word_character(char character) {
    int lower = gsys_ascii_lower(character);
    return (lower >= 'a' && lower <= 'z') || (lower >= '0' && lower <= '9') || lower == '_';
}

static bool is_identifier(const char *text) {
    const char *end = text;
    while (is_word_character(*end)) end++;
    return end > text && !*end && (*text < '0' || *text > '9');
}

// Returns `fallback` if memory ran out.
static const gsys_json_origin *copy_origin(mission_expander *expander, gsys_json_origin origin,
                                           const gsys_json_origin *fallback) {
    gsys_json_origin *copy = gsys_diagnostics_alloc(expander->diagnostics, 1, sizeof *copy);
    if (copy) *copy = origin;
    return copy ? copy : fallback;
}

static prefab_argument *find_argument(const prefab_scope *scope, const char *name) {
    uint64_t hash = gsys_hash_ignoring_case(name);
    for (uint32_t i = 0; i < scope->argument_count; i++) {
        if (scope->arguments[i].hash == hash) return &scope->arguments[i];
    }
    return NULL;
}

// A hint for an unknown parameter. If `intended` is not NULL, it is set to the parameter that was probably
// meant, if there is one.
static const char *hint_argument(mission_expander *expander, const prefab_scope *scope, const char *typed,
                                 prefab_argument **intended) {
    gsys_hint hint = {.suggestion.typed = typed};
    for (uint32_t i = 0; i < scope->argument_count; i++) gsys_hint_consider(&hint, scope->arguments[i].name);
    if (intended && hint.suggestion.best) *intended = find_argument(scope, hint.suggestion.best);
    return gsys_hint_text(expander->diagnostics, &hint);
}

// The value for `use`, which is a string "$name". The value takes over the key of `use`.
static gsys_json_value substitute_argument(mission_expander *expander, const prefab_scope *scope,
                                           const gsys_json_value *use) {
    const char *name = use->string + 1;
    const prefab_argument *found = find_argument(scope, name);
    gsys_json_value value = *use;
    if (!found || found->value.type == GSYS_JSON_MISSING) {
        gsys_report_error(expander->diagnostics, use, "unknown parameter \"%s\"%s", name,
                          found ? "; a default can use only the parameters before it"
                                : hint_argument(expander, scope, name, NULL));
        value.has_error = true;
        return value;
    }
    gsys_encounter_charge(expander, use, found->cost);
    value = found->value;
    value.key = use->key;
    value.key_length = use->key_length;
    value.key_position = use->key_position;
    gsys_json_origin origin = *value.origin;
    origin.key_source = use->origin->key_source;
    value.origin = copy_origin(expander, origin, value.origin);
    return value;
}

// Warns about a "$name" inside a longer string. It is not substituted, so the player would see it as written.
static void warn_of_embedded_parameter(mission_expander *expander, const prefab_scope *scope,
                                       const gsys_json_value *json) {
    for (const char *dollar = strchr(json->string, '$'); dollar; dollar = strchr(dollar + 1, '$')) {
        gsys_word word;
        size_t length = 0;
        for (; length < GSYS_MAX_NAME && is_word_character(dollar[length + 1]); length++)
            word.text[length] = dollar[length + 1];
        word.text[length] = 0;
        if (!length || !find_argument(scope, word.text)) continue;
        gsys_report_warning(expander->diagnostics, json,
                            "\"$%s\" is left as written: a parameter stands only for a whole value",
                            word.text);
        return;
    }
}

static gsys_json_value substitute_string(mission_expander *expander, const prefab_scope *scope,
                                         const gsys_json_value *json) {
    gsys_json_value value = *json;
    size_t dollars = strspn(json->string, "$");
    if (dollars && is_identifier(json->string + dollars)) {
        if (dollars == 1) return substitute_argument(expander, scope, json);
        value.string++; // "$$name" is the escape for the text "$name"
        value.size--;
    } else {
        warn_of_embedded_parameter(expander, scope, json);
    }
    if (!*scope->prefix) return value;
    // The string may be a name, which resolve.c must look up in this use of the prefab.
    gsys_json_origin origin = *json->origin;
    origin.scope = scope->prefix;
    value.origin = copy_origin(expander, origin, json->origin);
    return value;
}

gsys_json_value gsys_encounter_substitute(mission_expander *expander, const prefab_scope *scope,
                                          const gsys_json_value *json) {
    // A string is charged for the scope's prefix too, because a name is copied with its prefix.
    bool is_string = json->type == GSYS_JSON_STRING;
    uint64_t bytes = json->key_length + (is_string ? json->size + strlen(scope->prefix) : 0);
    if (!gsys_encounter_charge(expander, json, 1 + bytes / BYTES_PER_VALUE)) return *json;
    if (is_string) return substitute_string(expander, scope, json);
    uint32_t count = gsys_json_count(json);
    gsys_json_value *items =
        count ? gsys_diagnostics_alloc(expander->diagnostics, count, sizeof *items) : NULL;
    if (!items) return *json;
    for (uint32_t i = 0; i < count; i++)
        items[i] = gsys_encounter_substitute(expander, scope, &json->items[i]);
    gsys_json_value copy = *json;
    copy.items = items;
    return copy;
}

// ---- Binding ----

static void set_argument(mission_expander *expander, prefab_argument *bound, const prefab_scope *written_in,
                         const gsys_json_value *json) {
    uint64_t old_cost = expander->cost;
    bound->value = gsys_encounter_substitute(expander, written_in, json);
    bound->cost = expander->cost - old_cost;
}

// Gives a scope one argument for each parameter, with no value yet.
static void list_parameters(mission_expander *expander, prefab_scope *scope,
                            const gsys_json_value *parameters) {
    uint32_t count = parameters->size;
    if (count > MAX_PREFAB_PARAMETERS)
        gsys_report_limit(expander->diagnostics, parameters, "there are more than %d parameters",
                          MAX_PREFAB_PARAMETERS);
    scope->arguments = gsys_diagnostics_alloc(expander->diagnostics, count, sizeof(prefab_argument));
    for (uint32_t i = 0; scope->arguments && i < count; i++) {
        const gsys_json_value *parameter = &parameters->items[i];
        if (!gsys_encounter_charge(expander, parameter, 2 + parameter->key_length / BYTES_PER_VALUE)) return;
        if (!is_identifier(parameter->key) ||
            gsys_words_find(USE_KEYS "|kind", parameter->key) != GSYS_NONE) {
            gsys_report_key_error(expander->diagnostics, parameter,
                                  "a parameter cannot be called \"%s\": its name is letters, digits and "
                                  "underscores, and is not a key that every use of a prefab has",
                                  parameter->key);
        } else if (find_argument(scope, parameter->key)) {
            gsys_report_key_error(expander->diagnostics, parameter, "\"%s\" is given twice", parameter->key);
        }
        scope->arguments[scope->argument_count++] =
            (prefab_argument){.hash = gsys_hash_ignoring_case(parameter->key), .name = parameter->key};
    }
}

// A parameter's default, which may be the JSON null; or NULL if the parameter is required.
static const gsys_json_value *default_of(mission_expander *expander, const gsys_json_value *parameter) {
    if (parameter->type != GSYS_JSON_OBJECT) return parameter;
    const gsys_json_value *found[2] = {0};
    gsys_encounter_find_keys(expander->diagnostics, parameter, "default|doc", "a parameter", found);
    if (found[1]) gsys_expect_type(expander->diagnostics, found[1], GSYS_JSON_STRING);
    return gsys_json_member(parameter, "default");
}

bool gsys_encounter_bind_arguments(mission_expander *expander, prefab_scope *scope,
                                   const gsys_json_value *parameters, const prefab_scope *caller,
                                   const gsys_json_value *given, const char *ignored_keys,
                                   const gsys_json_value *use) {
    if (parameters && !gsys_expect_type(expander->diagnostics, parameters, GSYS_JSON_OBJECT)) return false;
    if (parameters) list_parameters(expander, scope, parameters);
    for (uint32_t i = 0; i < gsys_json_count(given) && gsys_encounter_charge(expander, given, 1); i++) {
        const gsys_json_value *member = &given->items[i];
        if (gsys_words_find(ignored_keys, member->key) != GSYS_NONE) continue;
        prefab_argument *bound = find_argument(scope, member->key);
        if (!bound) {
            gsys_report_key_error(expander->diagnostics, member, "%s has no parameter \"%s\"%s",
                                  scope->prefab->name, member->key,
                                  hint_argument(expander, scope, member->key, &bound));
            if (bound) bound->was_mistyped = true;
        } else if (bound->value.type != GSYS_JSON_MISSING) {
            gsys_report_key_error(expander->diagnostics, member, "\"%s\" is given twice", member->key);
        } else {
            set_argument(expander, bound, caller, member);
        }
    }
    for (uint32_t i = 0; parameters && i < scope->argument_count; i++) {
        const gsys_json_value *parameter = &parameters->items[i];
        const gsys_json_value *default_value = default_of(expander, parameter);
        prefab_argument *bound = &scope->arguments[i];
        bool is_given = bound->value.type > GSYS_JSON_NULL;
        if (is_given) continue;
        if (default_value) {
            set_argument(expander, bound, scope, default_value);
            continue;
        }
        if (!bound->was_mistyped)
            gsys_report_key_error(expander->diagnostics, use ? use : parameter, "%s needs \"%s\"",
                                  scope->prefab->name, parameter->key);
        // A placeholder, whose uses cause no further errors.
        bound->value = (gsys_json_value){
            .type = GSYS_JSON_STRING, .has_error = true, .origin = parameter->origin, .string = ""};
    }
    return expander->diagnostics->stopped == GSYS_OK;
}
