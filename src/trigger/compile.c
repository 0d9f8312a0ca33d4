// Compiles rules from JSON. Each rule is first built in an arena of its own, outside the instance. Names that
// one rule uses and another declares are checked once all rules are built. The rules are installed only if
// there was no error, so a failed read changes nothing.
#include "state.h"

#include "core/containers/names.h"
#include "data/json.h"

// A declaration or a use of a name.
typedef struct name_reference {
    const char *domain, *name;
    const gsys_json_value *json; // of a use, for its error; NULL for a declaration
} name_reference;

typedef struct rule_compiler {
    gsys_trigger *trigger;
    gsys_diagnostics *diagnostics;
    gsys_trigger_read_desc desc;
    bool host_found_error;            // the host's `resolve` hook has returned GSYS_TRIGGER_NAME_BAD
    GSYS_ARRAY(trigger_rule *) rules; // compiled, and not yet installed
    GSYS_ARRAY(name_reference) declared, used;
    gsys_map declared_set;   // the name_key of each of `declared`
    gsys_map delays_by_name; // from a rule and a delay's name to the index of the latest such clause
    gsys_map fired_messages; // scratch for gsys_trigger_replace

    // The rule that is being compiled.
    trigger_rule *rule;
    gsys_value_reader reader;
    gsys_signature message; // the fields that "@name" may refer to
    GSYS_ARRAY(trigger_clause) clauses;
    uint32_t depth, delay_count;
} rule_compiler;

// The indices of a trigger's keys in gsys_trigger_rule_signature.
enum {
    RULE_ON,
    RULE_IF,
    RULE_DO,
    RULE_TIMES,
    RULE_ALWAYS,
    RULE_COOLDOWN,
    RULE_ACTIVE,
    RULE_DOC
};

gsys_signature gsys_trigger_rule_signature(void) {
    static const gsys_parameter keys[] = {
        [RULE_ON] = {GSYS_TYPE_MESSAGE, GSYS_PARAMETER_REQUIRED, .name = "on",
                     .doc = "The message to listen for."},
        [RULE_IF] = {GSYS_TYPE_CONDITION, .name = "if", .doc = "What must hold."},
        [RULE_DO] = {GSYS_TYPE_RESULT, .name = "do", .doc = "What to do, in order."},
        [RULE_TIMES] = {GSYS_TYPE_INTEGER, 0, 1, UINT32_MAX, 1, .name = "times",
                        .doc = "How often it fires. Default: once."},
        [RULE_ALWAYS] = {GSYS_TYPE_BOOLEAN, .name = "always", .doc = "It fires any number of times."},
        [RULE_COOLDOWN] = {GSYS_TYPE_INTEGER, 0, 0, UINT32_MAX, .name = "cooldown",
                           .doc = "Ticks between firings."},
        [RULE_ACTIVE] = {GSYS_TYPE_BOOLEAN, .preset = 1, .name = "active",
                         .doc = "False: off until it is enabled."},
        [RULE_DOC] = {GSYS_TYPE_TEXT, .name = "doc"}};
    return (gsys_signature){"trigger", keys, GSYS_COUNT_OF(keys)};
}

// These two reserve capacity for one more item or key. If memory runs out, they stop the read and return
// false.
#define reserve_item(compiler, array)                                                                        \
    gsys_diagnostics_try((compiler)->diagnostics,                                                            \
                         gsys_array_reserve_extra((compiler)->diagnostics->env, array, 1))

static bool reserve_key(rule_compiler *compiler, gsys_map *map) {
    return gsys_diagnostics_try(compiler->diagnostics,
                                gsys_map_reserve_extra(compiler->diagnostics->env, map, 1));
}

// ---- Names ----

static uint64_t name_key(const char *domain, const char *name) {
    return gsys_hash_bytes(name, strlen(name), gsys_hash_name(domain));
}

// Declares a name. Returns false if it was declared already.
static bool declare(rule_compiler *compiler, const char *domain, const char *name) {
    uint64_t key = name_key(domain, name);
    if (gsys_map_get(&compiler->declared_set, key) != GSYS_NONE) return false;
    if (reserve_key(compiler, &compiler->declared_set) && reserve_item(compiler, &compiler->declared)) {
        gsys_map_put(&compiler->declared_set, key, 0);
        gsys_array_push(&compiler->declared, (name_reference){domain, name, NULL});
    }
    return true;
}

// The value reader's `resolve` hook. It runs the host's hook, then records the declaration or use of a name.
static bool resolve(void *user, const gsys_parameter *parameter, const gsys_json_value *json,
                    gsys_value *value) {
    rule_compiler *compiler = user;
    uint32_t resolution = compiler->desc.resolve
                              ? compiler->desc.resolve(compiler->desc.user, parameter, json, value)
                              : GSYS_TRIGGER_NAME_OPEN;
    compiler->host_found_error |= resolution == GSYS_TRIGGER_NAME_BAD;
    if (resolution != GSYS_TRIGGER_NAME_OPEN) return resolution != GSYS_TRIGGER_NAME_BAD;
    const char *domain = parameter->domain;
    if (parameter->type != GSYS_TYPE_NAME || !domain || !value->text) return true;
    bool is_checked = strcmp(domain, "trigger") == 0 || strcmp(domain, "clock") == 0 ||
                      gsys_map_get(&compiler->trigger->declared_domains, gsys_hash_name(domain)) != GSYS_NONE;
    if (!is_checked) return true;
    const char *name =
        gsys_arena_strdup(compiler->diagnostics->env, &compiler->diagnostics->arena, value->text);
    if (!name) return gsys_diagnostics_try(compiler->diagnostics, GSYS_ERR_MEMORY);
    if ((parameter->flags & GSYS_PARAMETER_DECLARES) && !compiler->reader.is_filter) {
        declare(compiler, domain, name);
    } else if (reserve_item(compiler, &compiler->used)) {
        gsys_array_push(&compiler->used, (name_reference){domain, name, json});
    }
    return true;
}

// Declares the names of an installed rule that this read does not replace.
static void declare_names_of(rule_compiler *compiler, const trigger_rule *rule) {
    declare(compiler, "trigger", rule->name);
    for (const trigger_clause *clause = rule->clauses + 1; clause < rule->clauses + rule->clause_count;
         clause++) {
        for (uint32_t i = 0; i < clause->kind->def.parameter_count; i++) {
            const gsys_parameter *parameter = &clause->kind->def.parameters[i];
            const gsys_value *value = &clause->values[i];
            if (!(parameter->flags & GSYS_PARAMETER_DECLARES)) continue;
            if (value->text) declare(compiler, parameter->domain, value->text);
            for (uint32_t j = 0; j < value->count; j++)
                declare(compiler, parameter->domain, value->items[j].text);
        }
    }
}

// Reports each used name that is not declared. Rules that are added singly may refer to each other in any
// order, so for them only the names of clocks are checked.
static void check_names(rule_compiler *compiler, bool clocks_only) {
    for (uint32_t i = 0; i < compiler->trigger->clock_count; i++)
        declare(compiler, "clock", compiler->trigger->clock_names[i]);
    for (uint32_t i = 0; i < compiler->used.count && compiler->diagnostics->stopped == GSYS_OK; i++) {
        const name_reference *use = &compiler->used.data[i];
        if (clocks_only && strcmp(use->domain, "clock") != 0) continue;
        if (gsys_map_get(&compiler->declared_set, name_key(use->domain, use->name)) != GSYS_NONE) continue;
        gsys_suggestion suggestion = {.typed = use->name};
        for (uint32_t j = 0; j < compiler->declared.count; j++) {
            const name_reference *known = &compiler->declared.data[j];
            if (strcmp(known->domain, use->domain) != 0) continue;
            if (!gsys_diagnostics_consider(compiler->diagnostics, &suggestion, known->name)) break;
        }
        gsys_report_error(compiler->diagnostics, use->json, "unknown %s \"%s\"%s", use->domain, use->name,
                          gsys_did_you_mean(compiler->diagnostics, suggestion.best));
    }
}

// ---- Clauses ----

static void report_unknown_kind(rule_compiler *compiler, uint32_t type, const char *name,
                                const gsys_json_value *json, bool is_key) {
    gsys_hint hint = {.suggestion.typed = name};
    const char *wrong_type_hint = NULL;
    for (uint32_t i = 0; i < compiler->trigger->kinds.count; i++) {
        const trigger_kind *kind = compiler->trigger->kinds.data[i];
        if (kind->type == type) {
            gsys_hint_consider(&hint, kind->def.name);
        } else if (gsys_equal_ignoring_case(kind->def.name, name)) {
            wrong_type_hint = gsys_diagnostics_format(compiler->diagnostics, "; it is a %s",
                                                      gsys_trigger_type_name(kind->type));
        }
    }
    const char *hint_text = wrong_type_hint ? wrong_type_hint : gsys_hint_text(compiler->diagnostics, &hint);
    const char *type_name = gsys_trigger_type_name(type);
    if (is_key) {
        gsys_report_key_error(compiler->diagnostics, json, "unknown %s \"%s\"%s", type_name, name, hint_text);
    } else {
        gsys_report_error(compiler->diagnostics, json, "unknown %s \"%s\"%s", type_name, name, hint_text);
    }
}

// A hint for JSON that has none of the forms of a clause, or "".
static const char *hint_form(rule_compiler *compiler, uint32_t type, const gsys_json_value *json) {
    if (gsys_json_count(json) < 2) return "";
    if (json->type == GSYS_JSON_OBJECT) {
        const char *first = json->items[0].key, *second = json->items[1].key;
        const trigger_kind *kind = gsys_trigger_find_kind(compiler->trigger, type, first);
        if (kind && gsys_signature_find(trigger_signature(kind), second) != GSYS_NONE)
            return gsys_diagnostics_format(compiler->diagnostics,
                                           "; \"%s\" belongs inside the value of \"%s\"", second, first);
        if (!kind) return "";
    }
    return type == GSYS_TYPE_MESSAGE ? "; each message needs a trigger of its own"
                                     : "; put several in a list";
}

// Finds the kind of a clause, which is written "KIND", {"KIND": VALUES}, or as a list, which means `all` or
// `each`. Sets `*values` to the JSON of its values, or to NULL if it has none. Returns NULL after an error.
static const trigger_kind *read_kind(rule_compiler *compiler, uint32_t type, const gsys_json_value *json,
                                     const gsys_json_value **values) {
    const char *name;
    if (json->type == GSYS_JSON_STRING) {
        name = json->string;
        *values = NULL;
    } else if (json->type == GSYS_JSON_OBJECT && json->size == 1) {
        name = json->items->key;
        *values = json->items;
    } else if (json->type == GSYS_JSON_ARRAY && type != GSYS_TYPE_MESSAGE) {
        name = type == GSYS_TYPE_CONDITION ? "all" : "each";
        *values = json;
    } else {
        gsys_report_error(compiler->diagnostics, json,
                          "a %s is written \"KIND\" or {\"KIND\": VALUE}, with one key%s",
                          gsys_trigger_type_name(type), hint_form(compiler, type, json));
        return NULL;
    }
    const trigger_kind *kind = gsys_trigger_find_kind(compiler->trigger, type, name);
    if (!kind) report_unknown_kind(compiler, type, name, *values ? *values : json, *values != NULL);
    return kind;
}

// Appends a clause before its values are read, so that clauses are in pre-order.
static bool begin_clause(rule_compiler *compiler, const trigger_kind *kind, const gsys_json_value *json) {
    trigger_clause clause = {.kind = kind, .depth = (uint16_t)compiler->depth};
    if (kind->type == GSYS_TYPE_CONDITION) clause.ordinal = compiler->rule->condition_count++;
    if (trigger_kind_is_delay(kind)) clause.ordinal = compiler->delay_count++;
    if (compiler->depth == GSYS_TRIGGER_MAX_DEPTH)
        gsys_report_limit(compiler->diagnostics, json, "clauses nest more than %d deep",
                          GSYS_TRIGGER_MAX_DEPTH);
    if (compiler->rule->condition_count > GSYS_TRIGGER_MAX_CONDITIONS)
        gsys_report_limit(compiler->diagnostics, json, "a trigger has at most %d conditions",
                          GSYS_TRIGGER_MAX_CONDITIONS);
    if (!reserve_item(compiler, &compiler->clauses)) return false;
    gsys_array_push(&compiler->clauses, clause);
    return true;
}

// Sets `shares_name` on the delay clauses of one rule that have the same name.
static void record_delay_name(rule_compiler *compiler, uint32_t index) {
    uint64_t name = compiler->clauses.data[index].values[TRIGGER_DELAY_NAME].id;
    if (!name || !reserve_key(compiler, &compiler->delays_by_name)) return;
    uint64_t key = gsys_hash_bytes(&name, sizeof name, compiler->rules.count);
    uint32_t other = gsys_map_get(&compiler->delays_by_name, key);
    if (other < compiler->clauses.count)
        compiler->clauses.data[other].shares_name = compiler->clauses.data[index].shares_name = true;
    gsys_map_put(&compiler->delays_by_name, key, index);
}

// The value reader's `clause` hook, which the reader calls recursively for nested clauses.
static bool read_clause(void *user, uint32_t type, const gsys_json_value *json, gsys_value *value) {
    rule_compiler *compiler = user;
    const gsys_json_value *values_json;
    const trigger_kind *kind = read_kind(compiler, type, json, &values_json);
    uint32_t index = compiler->clauses.count;
    if (!kind || !begin_clause(compiler, kind, json)) return false;
    // A rule's top-level message is a filter. A nested message is one that a result posts.
    compiler->reader.is_filter = type == GSYS_TYPE_MESSAGE && compiler->depth == 0;
    if (compiler->reader.is_filter) compiler->message = trigger_signature(kind);
    compiler->reader.arena = &compiler->rule->arena;
    compiler->depth++;
    // A missing value is reported at the kind's name. For a clause written as "KIND", that name is the JSON
    // value, so its key is removed to keep the error from pointing there.
    gsys_json_value keyless = *json;
    keyless.key = NULL;
    const gsys_json_value *error_json = values_json ? values_json : &keyless;
    const gsys_value *values =
        gsys_values_read(&compiler->reader, trigger_signature(kind), values_json, error_json);
    if (--compiler->depth == 0) compiler->reader.arena = &compiler->diagnostics->arena;
    compiler->reader.is_filter = false;
    if (!values) return false;

    trigger_clause *clause = &compiler->clauses.data[index];
    clause->values = values;
    clause->hash = gsys_trigger_hash_clause(compiler->clauses.data, clause);
    if (trigger_kind_is_delay(kind)) record_delay_name(compiler, index);
    *value = (gsys_value){
        .count = kind->def.parameter_count, .integer = index, .text = kind->def.name, .items = values};
    gsys_trigger_clause description = {.type = type,
                                       .depth = compiler->depth,
                                       .key = compiler->rule->key,
                                       .kind = &kind->def,
                                       .values = values};
    gsys_trigger_check_clause(compiler->diagnostics, &description, error_json);
    if (compiler->desc.clause)
        compiler->desc.clause(compiler->desc.user, &description, values_json ? values_json : json);
    return true;
}

// ---- Rules ----

static uint32_t clause_index(const gsys_value *value) {
    return gsys_value_is_given(value) ? (uint32_t)value->integer : GSYS_NONE;
}

// Checks the keys that say how often a rule fires.
static void check_settings(rule_compiler *compiler, const gsys_json_value *json, const gsys_value *values) {
    if (values[RULE_ALWAYS].integer && gsys_value_is_given(&values[RULE_TIMES]))
        gsys_report_key_error(compiler->diagnostics, gsys_values_find_json(json, "times"),
                              "give \"times\" or \"always\", not both");
    bool fires_once = !values[RULE_ALWAYS].integer && values[RULE_TIMES].integer == 1;
    if (values[RULE_COOLDOWN].integer && fires_once)
        gsys_report_warning(compiler->diagnostics, gsys_values_find_json(json, "cooldown"),
                            "a trigger fires once, so \"cooldown\" needs \"times\" or \"always\"");
    for (uint32_t i = RULE_TIMES; i <= RULE_ACTIVE; i++) {
        if (!(values[i].flags & GSYS_VALUE_FIELD)) continue;
        const char *key = gsys_trigger_rule_signature().parameters[i].name;
        gsys_report_error(compiler->diagnostics, gsys_values_find_json(json, key),
                          "\"%s\" cannot come from a message", key);
    }
}

// Copies the clauses into the rule's arena, and fills in its settings and its hash.
static void finish_rule(rule_compiler *compiler, const gsys_value *values) {
    GSYS_ASSERT(compiler->depth == 0 && compiler->clauses.count > 0);
    trigger_rule *rule = compiler->rule;
    size_t size = compiler->clauses.count * sizeof(trigger_clause);
    trigger_clause *clauses = gsys_arena_alloc(compiler->diagnostics->env, &rule->arena, size);
    if (!gsys_diagnostics_try(compiler->diagnostics, clauses ? GSYS_OK : GSYS_ERR_MEMORY) || !clauses) return;
    gsys_copy(clauses, compiler->clauses.data, size);
    rule->clauses = clauses;
    rule->clause_count = compiler->clauses.count;
    rule->condition = clause_index(&values[RULE_IF]);
    rule->result = clause_index(&values[RULE_DO]);
    rule->times = values[RULE_ALWAYS].integer ? 0 : (uint32_t)values[RULE_TIMES].integer;
    rule->cooldown = (uint32_t)values[RULE_COOLDOWN].integer;
    rule->starts_enabled = values[RULE_ACTIVE].integer != 0;
    rule->has_delays = compiler->delay_count != 0;
    uint32_t settings[] = {rule->times, rule->cooldown, rule->starts_enabled};
    uint64_t settings_hash = gsys_hash_bytes(settings, sizeof settings, rule->key);
    rule->hash = gsys_values_hash(values, RULE_DO + 1, settings_hash);
}

static trigger_rule *new_rule(rule_compiler *compiler, const char *name) {
    gsys_env *env = compiler->diagnostics->env;
    if (!reserve_item(compiler, &compiler->rules)) return NULL;
    gsys_arena arena = {0};
    trigger_rule *rule = gsys_arena_alloc(env, &arena, sizeof *rule);
    if (rule) {
        *rule = (trigger_rule){.key = gsys_hash_name(name), .name = name, .arena = arena};
        gsys_array_push(&compiler->rules, rule);
    }
    if (rule && gsys_copy_string_field(env, &rule->arena, &rule->name)) return rule;
    gsys_diagnostics_try(compiler->diagnostics, GSYS_ERR_MEMORY);
    return NULL;
}

static void read_rule(rule_compiler *compiler, const gsys_json_value *json) {
    if (strlen(json->key) != json->key_length || gsys_name_check(json->key) != GSYS_OK) {
        gsys_report_key_error(compiler->diagnostics, json, "a name has from 1 to %d bytes, and no \\u0000",
                              GSYS_MAX_NAME);
        return;
    }
    if (!declare(compiler, "trigger", json->key))
        gsys_report_key_error(compiler->diagnostics, json, "there is already a trigger \"%s\"", json->key);
    if (!gsys_expect_type(compiler->diagnostics, json, GSYS_JSON_OBJECT)) return;
    compiler->rule = new_rule(compiler, json->key);
    if (!compiler->rule) return;
    compiler->message = (gsys_signature){0};
    compiler->clauses.count = compiler->delay_count = 0;
    // The rule's top-level values go in scratch memory. read_clause switches to the rule's arena for clauses.
    compiler->reader = (gsys_value_reader){compiler->diagnostics,
                                           &compiler->diagnostics->arena,
                                           .is_mission = compiler->desc.resolve != NULL,
                                           .message = &compiler->message,
                                           .resolve = resolve,
                                           .clause = read_clause,
                                           .user = compiler};
    const gsys_value *values = gsys_values_read(&compiler->reader, gsys_trigger_rule_signature(), json, json);
    if (!values) return;
    check_settings(compiler, json, values);
    finish_rule(compiler, values);
}

// Frees the compiler's memory, and the rules that were not installed.
static void free_compiler(rule_compiler *compiler) {
    gsys_env *env = compiler->diagnostics->env;
    for (uint32_t i = 0; i < compiler->rules.count; i++)
        gsys_trigger_free_rule(compiler->trigger, compiler->rules.data[i]);
    gsys_array_free(env, &compiler->rules);
    gsys_array_free(env, &compiler->declared);
    gsys_array_free(env, &compiler->used);
    gsys_array_free(env, &compiler->clauses);
    gsys_map *maps[] = {&compiler->declared_set, &compiler->delays_by_name, &compiler->fired_messages};
    for (uint32_t i = 0; i < GSYS_COUNT_OF(maps); i++) gsys_visit_free(env, gsys_map_visit, maps[i]);
}

// Returns whether there was no error and the compiled rules can be installed.
static bool reserve_for_install(rule_compiler *compiler) {
    return gsys_diagnostics_is_clean(compiler->diagnostics) &&
           gsys_diagnostics_try(compiler->diagnostics,
                                gsys_trigger_reserve_rules(compiler->trigger, compiler->rules.count));
}

void gsys_trigger_add_from_json(gsys_trigger *trigger, gsys_diagnostics *diagnostics,
                                const gsys_json_value *member) {
    rule_compiler compiler = {.trigger = trigger, .diagnostics = diagnostics};
    read_rule(&compiler, member);
    check_names(&compiler, true);
    if (reserve_for_install(&compiler) && compiler.rules.count)
        gsys_trigger_install(trigger, compiler.rules.data[--compiler.rules.count]);
    free_compiler(&compiler);
}

static void read_collection(rule_compiler *compiler, const gsys_json_value *triggers) {
    TRIGGER_FOR_EACH_RULE(rule, compiler->trigger) {
        if (!rule->was_read || rule->collection != compiler->desc.collection)
            declare_names_of(compiler, rule);
    }
    for (uint32_t i = 0; i < triggers->size && compiler->diagnostics->stopped == GSYS_OK; i++)
        read_rule(compiler, &triggers->items[i]);
    check_names(compiler, false);
    if (!reserve_for_install(compiler)) return;
    uint32_t most_fired = compiler->trigger->missed ? compiler->trigger->slots.live_count : 0;
    gsys_result reserved =
        gsys_map_reserve_extra(compiler->diagnostics->env, &compiler->fired_messages, most_fired);
    if (!gsys_diagnostics_try(compiler->diagnostics, reserved)) return;
    if (compiler->desc.finish &&
        !gsys_diagnostics_try(compiler->diagnostics, compiler->desc.finish(compiler->desc.user)))
        return;
    if (!gsys_diagnostics_try(compiler->diagnostics, compiler->host_found_error ? GSYS_ERR_INVALID : GSYS_OK))
        return;
    for (uint32_t i = 0; i < compiler->rules.count; i++) {
        compiler->rules.data[i]->was_read = true;
        compiler->rules.data[i]->collection = compiler->desc.collection;
    }
    gsys_trigger_replace(compiler->trigger, &compiler->desc, compiler->rules.data, compiler->rules.count,
                         &compiler->fired_messages);
    compiler->rules.count = 0;
}

gsys_result gsys_trigger_read_triggers(gsys_trigger *trigger, const gsys_trigger_read_desc *desc,
                                       const gsys_json_value *triggers, gsys_error *error) {
    if (!trigger || !triggers) return gsys_fail_plain(error, GSYS_ERR_ARGUMENT);
    if (trigger->base.busy) return gsys_fail_plain(error, GSYS_ERR_BUSY);
    gsys_diagnostics diagnostics = {.env = &trigger->base.env};
    rule_compiler compiler = {.trigger = trigger, .diagnostics = &diagnostics};
    if (gsys_desc_read(&compiler.desc, sizeof compiler.desc, desc) != GSYS_OK || compiler.desc.reserved)
        return gsys_fail_plain(error, GSYS_ERR_ARGUMENT);
    gsys_zone_begin(diagnostics.env, "trigger.read");
    trigger->base.busy++;
    if (gsys_expect_type(&diagnostics, triggers, GSYS_JSON_OBJECT)) read_collection(&compiler, triggers);
    free_compiler(&compiler);
    gsys_result result =
        gsys_diagnostics_finish(&diagnostics, compiler.desc.report, compiler.desc.user, error);
    trigger->base.busy--;
    gsys_zone_end(diagnostics.env);
    return result;
}
