// Reading rules from JSON. Every rule is built aside, in an arena of its own; names that one rule uses and
// another declares are checked at the end; and only if nothing was at fault do the rules go into the table.
#include "state.h"

#include "core/containers/names.h"
#include "data/json.h"

typedef struct mention {
    const char *domain, *name;
    const gsys_json_value *json;
} mention;

typedef struct compiler {
    gsys_trigger *trigger;
    gsys_diagnostics *diagnostics;
    gsys_trigger_read_desc desc;
    bool was_refused; // by the host's `resolve`
    GSYS_ARRAY(trigger_rule *) rules;
    GSYS_ARRAY(mention) declared, used;
    gsys_map declared_set;
    gsys_map delays_by_name; // from a rule and a name to the number of such a clause
    gsys_map fired;          // for gsys_trigger_replace

    // Of the rule being read.
    trigger_rule *rule;
    gsys_value_reader reader;
    gsys_signature message;
    GSYS_ARRAY(trigger_clause) clauses;
    uint32_t depth, delay_count;
} compiler;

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

// ---- Names ----

static uint64_t mention_key(const char *domain, const char *name) {
    return gsys_hash_bytes(name, strlen(name), gsys_hash_name(domain));
}

// Returns whether the name is new.
static bool declare(compiler *c, const char *domain, const char *name) {
    gsys_env *env = c->diagnostics->env;
    uint64_t key = mention_key(domain, name);
    if (gsys_map_get(&c->declared_set, key) != GSYS_NONE) return false;
    if (gsys_diagnostics_try(c->diagnostics, gsys_map_reserve_extra(env, &c->declared_set, 1)) &&
        gsys_diagnostics_try(c->diagnostics, gsys_array_reserve_extra(env, &c->declared, 1))) {
        gsys_map_put(&c->declared_set, key, 0);
        gsys_array_push(&c->declared, (mention){domain, name, NULL});
    }
    return true;
}

static bool resolve(void *user, const gsys_parameter *parameter, const gsys_json_value *json,
                    gsys_value *value) {
    compiler *c = user;
    uint32_t answer =
        c->desc.resolve ? c->desc.resolve(c->desc.user, parameter, json, value) : GSYS_TRIGGER_NAME_OPEN;
    c->was_refused |= answer == GSYS_TRIGGER_NAME_BAD;
    if (answer != GSYS_TRIGGER_NAME_OPEN) return answer != GSYS_TRIGGER_NAME_BAD;
    const char *domain = parameter->domain;
    if (parameter->type != GSYS_TYPE_NAME || !domain || !value->text) return true;
    bool is_checked = strcmp(domain, "trigger") == 0 || strcmp(domain, "clock") == 0 ||
                      gsys_map_get(&c->trigger->declared_domains, gsys_hash_name(domain)) != GSYS_NONE;
    if (!is_checked) return true;
    const char *name = gsys_arena_strdup(c->diagnostics->env, &c->diagnostics->arena, value->text);
    if (!name) return gsys_diagnostics_try(c->diagnostics, GSYS_ERR_MEMORY);
    if ((parameter->flags & GSYS_PARAMETER_DECLARES) && !c->reader.is_filter) {
        declare(c, domain, name);
    } else if (gsys_diagnostics_try(c->diagnostics,
                                    gsys_array_reserve_extra(c->diagnostics->env, &c->used, 1))) {
        gsys_array_push(&c->used, (mention){domain, name, json});
    }
    return true;
}

// Declares the names of a rule that this read leaves in place.
static void declare_names_of(compiler *c, const trigger_rule *rule) {
    declare(c, "trigger", rule->name);
    for (const trigger_clause *clause = rule->clauses + 1; clause < rule->clauses + rule->clause_count;
         clause++) {
        for (uint32_t i = 0; i < clause->kind->def.parameter_count; i++) {
            const gsys_parameter *parameter = &clause->kind->def.parameters[i];
            const gsys_value *value = &clause->values[i];
            if (!(parameter->flags & GSYS_PARAMETER_DECLARES)) continue;
            if (value->text) declare(c, parameter->domain, value->text);
            for (uint32_t j = 0; j < value->count; j++) declare(c, parameter->domain, value->items[j].text);
        }
    }
}

// Rules that are added one by one may name each other in any order, so only their clocks are checked.
static void check_names(compiler *c, bool clocks_only) {
    for (uint32_t i = 0; i < c->trigger->clock_count; i++) declare(c, "clock", c->trigger->clocks[i]);
    for (uint32_t i = 0; i < c->used.count && c->diagnostics->stopped == GSYS_OK; i++) {
        const mention *use = &c->used.data[i];
        if (clocks_only && strcmp(use->domain, "clock") != 0) continue;
        if (gsys_map_get(&c->declared_set, mention_key(use->domain, use->name)) != GSYS_NONE) continue;
        gsys_suggestion suggestion = {.typed = use->name};
        for (uint32_t j = 0; j < c->declared.count; j++) {
            const mention *known = &c->declared.data[j];
            if (strcmp(known->domain, use->domain) != 0) continue;
            if (!gsys_diagnostics_consider(c->diagnostics, &suggestion, known->name)) break;
        }
        gsys_report_error(c->diagnostics, use->json, "unknown %s \"%s\"%s", use->domain, use->name,
                          gsys_did_you_mean(c->diagnostics, suggestion.best));
    }
}

// ---- Clauses ----

static void fault_kind(compiler *c, uint32_t type, const char *name, const gsys_json_value *at, bool at_key) {
    gsys_hint hint = {.suggestion.typed = name};
    const char *other = NULL;
    for (uint32_t i = 0; i < c->trigger->kinds.count; i++) {
        const trigger_kind *kind = c->trigger->kinds.data[i];
        if (kind->type == type) {
            gsys_hint_consider(&hint, kind->def.name);
        } else if (gsys_equal_ignoring_case(kind->def.name, name)) {
            other =
                gsys_diagnostics_format(c->diagnostics, "; it is a %s", gsys_trigger_type_word(kind->type));
        }
    }
    (at_key ? gsys_report_key_error
            : gsys_report_error)(c->diagnostics, at, "unknown %s \"%s\"%s", gsys_trigger_type_word(type),
                                 name, other ? other : gsys_hint_text(c->diagnostics, &hint));
}

// What was likely meant by something that is none of the forms of a clause.
static const char *hint_form(compiler *c, uint32_t type, const gsys_json_value *json) {
    if (gsys_json_count(json) < 2) return "";
    if (json->type == GSYS_JSON_OBJECT) {
        const char *first = json->items[0].key, *second = json->items[1].key;
        const trigger_kind *kind = gsys_trigger_find_kind(c->trigger, type, first);
        if (kind && gsys_signature_find(trigger_signature(kind), second) != GSYS_NONE)
            return gsys_diagnostics_format(c->diagnostics, "; \"%s\" belongs inside the value of \"%s\"",
                                           second, first);
        if (!kind) return "";
    }
    return type == GSYS_TYPE_MESSAGE ? "; each message needs a trigger of its own"
                                     : "; put several in a list";
}

// Takes the three forms of a clause apart. A list stands for `all` or `each`.
static const trigger_kind *read_kind(compiler *c, uint32_t type, const gsys_json_value *json,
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
        gsys_report_error(c->diagnostics, json,
                          "a %s is written \"KIND\" or {\"KIND\": VALUE}, with one key%s",
                          gsys_trigger_type_word(type), hint_form(c, type, json));
        return NULL;
    }
    const trigger_kind *kind = gsys_trigger_find_kind(c->trigger, type, name);
    if (!kind) fault_kind(c, type, name, *values ? *values : json, *values != NULL);
    return kind;
}

static bool begin_clause(compiler *c, const trigger_kind *kind, const gsys_json_value *json) {
    trigger_clause clause = {.kind = kind, .depth = (uint16_t)c->depth};
    if (kind->type == GSYS_TYPE_CONDITION) clause.ordinal = c->rule->condition_count++;
    if (kind->def.result == gsys_trigger_start_delay) clause.ordinal = c->delay_count++;
    if (c->depth == GSYS_TRIGGER_MAX_DEPTH)
        gsys_report_limit(c->diagnostics, json, "clauses nest more than %d deep", GSYS_TRIGGER_MAX_DEPTH);
    if (c->rule->condition_count > GSYS_TRIGGER_MAX_CONDITIONS)
        gsys_report_limit(c->diagnostics, json, "a trigger has at most %d conditions",
                          GSYS_TRIGGER_MAX_CONDITIONS);
    if (!gsys_diagnostics_try(c->diagnostics, gsys_array_reserve_extra(c->diagnostics->env, &c->clauses, 1)))
        return false;
    gsys_array_push(&c->clauses, clause);
    return true;
}

static void note_delay_name(compiler *c, uint32_t number) {
    uint64_t name = c->clauses.data[number].values[TRIGGER_DELAY_NAME].id;
    if (!name || !gsys_diagnostics_try(c->diagnostics,
                                       gsys_map_reserve_extra(c->diagnostics->env, &c->delays_by_name, 1)))
        return;
    uint64_t key = gsys_hash_bytes(&name, sizeof name, c->rules.count);
    uint32_t other = gsys_map_get(&c->delays_by_name, key);
    if (other < c->clauses.count)
        c->clauses.data[other].shares_name = c->clauses.data[number].shares_name = true;
    gsys_map_put(&c->delays_by_name, key, number);
}

static bool read_clause(void *user, uint32_t type, const gsys_json_value *json, gsys_value *value) {
    compiler *c = user;
    const gsys_json_value *written;
    const trigger_kind *kind = read_kind(c, type, json, &written);
    uint32_t number = c->clauses.count;
    if (!kind || !begin_clause(c, kind, json)) return false;
    c->reader.is_filter = type == GSYS_TYPE_MESSAGE && c->depth == 0;
    if (c->reader.is_filter) c->message = trigger_signature(kind);
    c->reader.arena = &c->rule->arena;
    c->depth++;
    // What is missing is reported at the kind's name, which for a kind alone is the value and not its key.
    gsys_json_value alone = *json;
    alone.key = NULL;
    const gsys_value *values =
        gsys_values_read(&c->reader, trigger_signature(kind), written, written ? written : &alone);
    if (--c->depth == 0) c->reader.arena = &c->diagnostics->arena;
    c->reader.is_filter = false;
    if (!values) return false;

    trigger_clause *clause = &c->clauses.data[number];
    clause->values = values;
    clause->hash = gsys_trigger_hash_clause(c->clauses.data, clause);
    if (kind->def.result == gsys_trigger_start_delay) note_delay_name(c, number);
    for (uint32_t i = 0; i < kind->def.parameter_count; i++)
        clause->has_fields |= (values[i].flags & GSYS_VALUE_FIELD) != 0;
    *value = (gsys_value){
        .count = kind->def.parameter_count, .integer = number, .text = kind->def.name, .items = values};
    gsys_trigger_clause seen = {type, c->depth, .key = c->rule->key, .kind = &kind->def, .values = values};
    gsys_trigger_warn_of_clause(c->diagnostics, &seen, written ? written : &alone);
    if (c->desc.clause) c->desc.clause(c->desc.user, &seen, written ? written : json);
    return true;
}

// ---- Rules ----

static uint32_t clause_number(const gsys_value *value) {
    return gsys_value_is_given(value) ? (uint32_t)value->integer : GSYS_NONE;
}

static void finish_rule(compiler *c, const gsys_json_value *json, const gsys_value *values) {
    trigger_rule *rule = c->rule;
    if (values[RULE_ALWAYS].integer && gsys_value_is_given(&values[RULE_TIMES]))
        gsys_report_key_error(c->diagnostics, gsys_values_find_json(json, "times"),
                              "give \"times\" or \"always\", not both");
    if (values[RULE_COOLDOWN].integer && !values[RULE_ALWAYS].integer && values[RULE_TIMES].integer == 1)
        gsys_report_warning(c->diagnostics, gsys_values_find_json(json, "cooldown"),
                            "a trigger fires once, so \"cooldown\" needs \"times\" or \"always\"");
    for (uint32_t i = RULE_TIMES; i <= RULE_ACTIVE; i++) {
        if (!(values[i].flags & GSYS_VALUE_FIELD)) continue;
        const char *key = gsys_trigger_rule_signature().parameters[i].name;
        gsys_report_error(c->diagnostics, gsys_values_find_json(json, key),
                          "\"%s\" cannot come from a message", key);
    }
    size_t size = c->clauses.count * sizeof(trigger_clause);
    trigger_clause *clauses = gsys_arena_alloc(c->diagnostics->env, &rule->arena, size);
    if (!gsys_diagnostics_try(c->diagnostics, clauses ? GSYS_OK : GSYS_ERR_MEMORY) || !clauses) return;
    gsys_copy(clauses, c->clauses.data, size);
    rule->clauses = clauses;
    rule->clause_count = c->clauses.count;
    rule->condition = clause_number(&values[RULE_IF]);
    rule->result = clause_number(&values[RULE_DO]);
    rule->times = values[RULE_ALWAYS].integer ? 0 : (uint32_t)values[RULE_TIMES].integer;
    rule->cooldown = (uint32_t)values[RULE_COOLDOWN].integer;
    rule->starts_on = values[RULE_ACTIVE].integer != 0;
    rule->has_delays = c->delay_count != 0;
    uint32_t settings[] = {rule->times, rule->cooldown, rule->starts_on};
    rule->hash = gsys_values_hash(values, RULE_DO + 1, gsys_hash_bytes(settings, sizeof settings, rule->key));
}

static trigger_rule *new_rule(compiler *c, const char *name) {
    gsys_env *env = c->diagnostics->env;
    if (!gsys_diagnostics_try(c->diagnostics, gsys_array_reserve_extra(env, &c->rules, 1))) return NULL;
    gsys_arena arena = {0};
    trigger_rule *rule = gsys_arena_alloc(env, &arena, sizeof *rule);
    if (rule) {
        *rule = (trigger_rule){.key = gsys_hash_name(name), .name = name, .arena = arena};
        gsys_array_push(&c->rules, rule);
    }
    if (rule && gsys_copy_string_field(env, &rule->arena, &rule->name)) return rule;
    gsys_diagnostics_try(c->diagnostics, GSYS_ERR_MEMORY);
    return NULL;
}

static void read_rule(compiler *c, const gsys_json_value *json) {
    if (strlen(json->key) != json->key_length || gsys_name_check(json->key) != GSYS_OK) {
        gsys_report_key_error(c->diagnostics, json, "a name has from 1 to %d bytes, and no \\u0000",
                              GSYS_MAX_NAME);
        return;
    }
    if (!declare(c, "trigger", json->key))
        gsys_report_key_error(c->diagnostics, json, "there is already a trigger \"%s\"", json->key);
    if (!gsys_expect_type(c->diagnostics, json, GSYS_JSON_OBJECT) || !(c->rule = new_rule(c, json->key)))
        return;
    c->message = (gsys_signature){0};
    c->clauses.count = c->delay_count = 0;
    // Only the clauses are kept: the rule's own values are scratch.
    c->reader = (gsys_value_reader){c->diagnostics,
                                    &c->diagnostics->arena,
                                    .is_mission = c->desc.resolve != NULL,
                                    .message = &c->message,
                                    .resolve = resolve,
                                    .clause = read_clause,
                                    .user = c};
    const gsys_value *values = gsys_values_read(&c->reader, gsys_trigger_rule_signature(), json, json);
    if (values) finish_rule(c, json, values);
}

// Frees what is left: the rules too, unless they were installed.
static void free_compiler(compiler *c) {
    gsys_env *env = c->diagnostics->env;
    for (uint32_t i = 0; i < c->rules.count; i++) gsys_trigger_free_rule(c->trigger, c->rules.data[i]);
    gsys_array_free(env, &c->rules);
    gsys_array_free(env, &c->declared);
    gsys_array_free(env, &c->used);
    gsys_array_free(env, &c->clauses);
    gsys_map *maps[] = {&c->declared_set, &c->delays_by_name, &c->fired};
    for (uint32_t i = 0; i < GSYS_COUNT_OF(maps); i++) gsys_visit_free(env, gsys_map_visit, maps[i]);
}

static bool is_ready(compiler *c) {
    return gsys_diagnostics_is_clean(c->diagnostics) &&
           gsys_diagnostics_try(c->diagnostics, gsys_trigger_room_for_rules(c->trigger, c->rules.count));
}

void gsys_trigger_add_member(gsys_trigger *trigger, gsys_diagnostics *diagnostics,
                             const gsys_json_value *member) {
    compiler c = {.trigger = trigger, .diagnostics = diagnostics};
    read_rule(&c, member);
    check_names(&c, true);
    if (is_ready(&c) && c.rules.count) gsys_trigger_install(trigger, c.rules.data[--c.rules.count]);
    free_compiler(&c);
}

static void read_rules(compiler *c, const gsys_json_value *triggers) {
    TRIGGER_FOR_EACH(rule, c->trigger) {
        if (!rule->was_read || rule->collection != c->desc.collection) declare_names_of(c, rule);
    }
    for (uint32_t i = 0; i < triggers->size && c->diagnostics->stopped == GSYS_OK; i++)
        read_rule(c, &triggers->items[i]);
    check_names(c, false);
    uint32_t most_fired = c->trigger->missed ? c->trigger->slots.live_count : 0;
    if (!is_ready(c) || !gsys_diagnostics_try(c->diagnostics, gsys_map_reserve_extra(c->diagnostics->env,
                                                                                     &c->fired, most_fired)))
        return;
    if (c->desc.finish && !gsys_diagnostics_try(c->diagnostics, c->desc.finish(c->desc.user))) return;
    if (!gsys_diagnostics_try(c->diagnostics, c->was_refused ? GSYS_ERR_INVALID : GSYS_OK)) return;
    for (uint32_t i = 0; i < c->rules.count; i++) {
        c->rules.data[i]->was_read = true;
        c->rules.data[i]->collection = c->desc.collection;
    }
    gsys_trigger_replace(c->trigger, &c->desc, c->rules.data, c->rules.count, &c->fired);
    c->rules.count = 0;
}

gsys_result gsys_trigger_read_triggers(gsys_trigger *trigger, const gsys_trigger_read_desc *desc,
                                       const gsys_json_value *triggers, gsys_error *error) {
    if (!trigger || !triggers) return gsys_fail_plain(error, GSYS_ERR_ARGUMENT);
    if (trigger->base.busy) return gsys_fail_plain(error, GSYS_ERR_BUSY);
    gsys_diagnostics diagnostics = {.env = &trigger->base.env};
    compiler c = {.trigger = trigger, .diagnostics = &diagnostics};
    if (gsys_desc_read(&c.desc, sizeof c.desc, desc) != GSYS_OK || c.desc.reserved)
        return gsys_fail_plain(error, GSYS_ERR_ARGUMENT);
    gsys_zone_begin(diagnostics.env, "trigger.read");
    trigger->base.busy++;
    if (gsys_expect_type(&diagnostics, triggers, GSYS_JSON_OBJECT)) read_rules(&c, triggers);
    free_compiler(&c);
    gsys_result result = gsys_diagnostics_finish(&diagnostics, c.desc.report, c.desc.user, error);
    trigger->base.busy--;
    gsys_zone_end(diagnostics.env);
    return result;
}
