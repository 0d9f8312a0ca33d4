// The parameters of missions and prefabs: binding arguments to them, and putting each in the place of
// "$name".
//
// An argument is filled in once, where it is written, and shared by all its uses. It keeps that place and
// that scope, so a fault in it points there, and a name in it means what it meant there.
#include "expand.h"

enum {
    MAX_WEIGHT = 1 << 19,
    MAX_PREFAB_PARAMETERS = 64
};

bool gsys_encounter_weigh(expansion *x, const gsys_json_value *at, uint64_t weight) {
    x->weight += weight;
    if (x->weight > MAX_WEIGHT)
        gsys_report_limit(x->diagnostics, at,
                          "the mission has more than %d values once its prefabs are expanded", MAX_WEIGHT);
    return x->diagnostics->stopped == GSYS_OK;
}

void gsys_encounter_pick_keys(gsys_diagnostics *diagnostics, const gsys_json_value *json, const char *keys,
                              const char *what, const gsys_json_value **found) {
    for (uint32_t i = 0; i < json->size && diagnostics->stopped == GSYS_OK; i++) {
        const gsys_json_value *member = &json->items[i];
        uint32_t at = gsys_words_find(keys, member->key);
        if (at == GSYS_NONE && what) {
            gsys_report_key_error(diagnostics, member, "%s has no key \"%s\"%s", what, member->key,
                                  gsys_words_hint(diagnostics, keys, member->key));
        } else if (at != GSYS_NONE && found[at]) {
            gsys_report_key_error(diagnostics, member, "\"%s\" is given twice", member->key);
        } else if (at != GSYS_NONE && member->type != GSYS_JSON_NULL) {
            found[at] = member;
        }
    }
}

// ---- Filling in ----

static bool is_word_character(char c) {
    return (gsys_ascii_lower(c) >= 'a' && gsys_ascii_lower(c) <= 'z') || (c >= '0' && c <= '9') || c == '_';
}

static bool is_identifier(const char *text) {
    const char *end = text;
    while (is_word_character(*end)) end++;
    return end > text && !*end && (*text < '0' || *text > '9');
}

static const gsys_json_origin *new_origin(expansion *x, gsys_json_origin origin,
                                          const gsys_json_origin *otherwise) {
    gsys_json_origin *kept = gsys_diagnostics_alloc(x->diagnostics, 1, sizeof *kept);
    if (kept) *kept = origin;
    return kept ? kept : otherwise;
}

static argument *find_argument(const scope *inside, const char *name) {
    uint64_t hash = gsys_hash_ignoring_case(name);
    for (uint32_t i = 0; i < inside->argument_count; i++) {
        if (inside->arguments[i].hash == hash) return &inside->arguments[i];
    }
    return NULL;
}

// With `meant`, this also finds the argument whose name was mistyped, if there is one.
static const char *hint_argument(expansion *x, const scope *inside, const char *typed, argument **meant) {
    gsys_hint hint = {.suggestion.typed = typed};
    for (uint32_t i = 0; i < inside->argument_count; i++)
        gsys_hint_consider(&hint, inside->arguments[i].name);
    if (meant && hint.suggestion.best) *meant = find_argument(inside, hint.suggestion.best);
    return gsys_hint_text(x->diagnostics, &hint);
}

// The argument's value under the key that `use` has.
static gsys_json_value put_argument(expansion *x, const scope *inside, const gsys_json_value *use) {
    const char *name = use->string + 1;
    const argument *found = find_argument(inside, name);
    gsys_json_value value = *use;
    if (!found || found->value.type == GSYS_JSON_MISSING) {
        gsys_report_error(x->diagnostics, use, "unknown parameter \"%s\"%s", name,
                          found ? "; a default can use only the parameters before it"
                                : hint_argument(x, inside, name, NULL));
        value.has_error = true;
        return value;
    }
    gsys_encounter_weigh(x, use, found->weight);
    value = found->value;
    value.key = use->key;
    value.key_length = use->key_length;
    value.key_position = use->key_position;
    value.origin =
        new_origin(x, (gsys_json_origin){value.origin->source, use->origin->key_source, value.origin->scope},
                   value.origin);
    return value;
}

// Warns of a parameter in the midst of text, where it would reach the player as written.
static void warn_of_inner_parameter(expansion *x, const scope *inside, const gsys_json_value *json) {
    for (const char *at = strchr(json->string, '$'); at; at = strchr(at + 1, '$')) {
        gsys_word word;
        size_t length = 0;
        for (; length < GSYS_MAX_NAME && is_word_character(at[length + 1]); length++)
            word.text[length] = at[length + 1];
        word.text[length] = 0;
        if (!length || !find_argument(inside, word.text)) continue;
        gsys_report_warning(x->diagnostics, json,
                            "\"$%s\" is left as written: a parameter stands only for a whole value",
                            word.text);
        return;
    }
}

static gsys_json_value fill_in_string(expansion *x, scope *inside, const gsys_json_value *json) {
    gsys_json_value value = *json;
    size_t dollars = strspn(json->string, "$");
    if (dollars && is_identifier(json->string + dollars)) {
        if (dollars == 1) return put_argument(x, inside, json);
        value.string++;
        value.size--;
    } else {
        warn_of_inner_parameter(x, inside, json);
    }
    if (!*inside->prefix) return value;
    if (inside->unmarked != json->origin) {
        gsys_json_origin marked = {json->origin->source, json->origin->key_source, inside->prefix};
        inside->unmarked = json->origin;
        inside->marked = new_origin(x, marked, json->origin);
    }
    value.origin = inside->marked;
    return value;
}

static bool is_unchanged(const gsys_json_value *filled, const gsys_json_value *json) {
    if (filled->origin != json->origin || filled->has_error) return false;
    return json->type >= GSYS_JSON_ARRAY ? filled->items == json->items : filled->size == json->size;
}

gsys_json_value gsys_encounter_fill_in(expansion *x, scope *inside, const gsys_json_value *json) {
    // A string may be a name, which will be kept with its prefix.
    uint64_t bytes =
        json->key_length + (json->type == GSYS_JSON_STRING ? json->size + strlen(inside->prefix) : 0);
    if (!gsys_encounter_weigh(x, json, 1 + bytes / BYTES_PER_WEIGHT)) return *json;
    if (json->type == GSYS_JSON_STRING) return fill_in_string(x, inside, json);
    gsys_json_value value = *json, *copies = NULL;
    for (uint32_t i = 0; i < gsys_json_count(json) && x->diagnostics->stopped == GSYS_OK; i++) {
        gsys_json_value item = gsys_encounter_fill_in(x, inside, &json->items[i]);
        if (is_unchanged(&item, &json->items[i])) continue;
        if (!copies) {
            copies = gsys_diagnostics_alloc(x->diagnostics, json->size, sizeof *copies);
            if (!copies) break;
            value.items = memcpy(copies, json->items, json->size * sizeof *copies);
        }
        copies[i] = item;
    }
    return value;
}

// ---- Binding ----

static void set_argument(expansion *x, argument *bound, scope *written_in, const gsys_json_value *json) {
    uint64_t before = x->weight;
    bound->value = gsys_encounter_fill_in(x, written_in, json);
    bound->weight = x->weight - before;
}

static void list_parameters(expansion *x, scope *inside, const gsys_json_value *parameters) {
    uint32_t count = parameters->size;
    if (count > MAX_PREFAB_PARAMETERS)
        gsys_report_limit(x->diagnostics, parameters, "there are more than %d parameters",
                          MAX_PREFAB_PARAMETERS);

    inside->arguments = gsys_diagnostics_alloc(x->diagnostics, count, sizeof(argument));
    for (uint32_t i = 0; inside->arguments && i < count; i++) {
        const gsys_json_value *parameter = &parameters->items[i];
        if (!gsys_encounter_weigh(x, parameter, 2 + parameter->key_length / BYTES_PER_WEIGHT)) return;
        if (!is_identifier(parameter->key) ||
            gsys_words_find(USE_KEYS "|kind", parameter->key) != GSYS_NONE) {
            gsys_report_key_error(x->diagnostics, parameter,
                                  "a parameter cannot be called \"%s\": its name is letters, digits and "
                                  "underscores, and is not a key that every use of a prefab has",
                                  parameter->key);
        } else if (find_argument(inside, parameter->key)) {
            gsys_report_key_error(x->diagnostics, parameter, "\"%s\" is given twice", parameter->key);
        }
        inside->arguments[inside->argument_count++] =
            (argument){.hash = gsys_hash_ignoring_case(parameter->key), .name = parameter->key};
    }
}

// A parameter's default, which may be null; or NULL if it is required.
static const gsys_json_value *default_of(expansion *x, const gsys_json_value *parameter) {
    if (parameter->type != GSYS_JSON_OBJECT) return parameter;
    const gsys_json_value *found[2] = {0};
    gsys_encounter_pick_keys(x->diagnostics, parameter, "default|doc", "a parameter", found);
    if (found[1]) gsys_expect_type(x->diagnostics, found[1], GSYS_JSON_STRING);
    return gsys_json_member(parameter, "default");
}

bool gsys_encounter_bind(expansion *x, scope *inside, const gsys_json_value *parameters, scope *caller,
                         const gsys_json_value *given, const char *except, const gsys_json_value *use) {
    if (parameters && !gsys_expect_type(x->diagnostics, parameters, GSYS_JSON_OBJECT)) return false;
    if (parameters) list_parameters(x, inside, parameters);
    for (uint32_t i = 0; i < gsys_json_count(given) && gsys_encounter_weigh(x, given, 1); i++) {
        const gsys_json_value *member = &given->items[i];
        if (gsys_words_find(except, member->key) != GSYS_NONE) continue;
        argument *bound = find_argument(inside, member->key);
        if (!bound) {
            gsys_report_key_error(x->diagnostics, member, "%s has no parameter \"%s\"%s", inside->text->name,
                                  member->key, hint_argument(x, inside, member->key, &bound));
            if (bound) bound->was_mistyped = true;
        } else if (bound->value.type != GSYS_JSON_MISSING) {
            gsys_report_key_error(x->diagnostics, member, "\"%s\" is given twice", member->key);
        } else {
            set_argument(x, bound, caller, member);
        }
    }
    for (uint32_t i = 0; parameters && i < inside->argument_count; i++) {
        const gsys_json_value *parameter = &parameters->items[i], *preset = default_of(x, parameter);
        argument *bound = &inside->arguments[i];
        if (bound->value.type > GSYS_JSON_NULL) continue;
        if (preset) {
            set_argument(x, bound, inside, preset);
            continue;
        }
        if (!bound->was_mistyped)
            gsys_report_key_error(x->diagnostics, use ? use : parameter, "%s needs \"%s\"",
                                  inside->text->name, parameter->key);
        bound->value = (gsys_json_value){
            .type = GSYS_JSON_STRING, .has_error = true, .origin = parameter->origin, .string = ""};
    }
    return x->diagnostics->stopped == GSYS_OK;
}
