// Flattens a mission. A depth-first traversal of its groups and prefabs produces one list of objects and one
// of triggers, with full names and with parameters substituted.
#include "expand.h"

#include "data/overlay.h"

enum {
    MAX_KEYS = 256 // of an object or a trigger: more than any kind has, and few enough to search linearly
};

// The structural keys: those of an object that the expansion consumes, and that are not values of its kind.
#define STRUCTURAL_KEYS "only_if|unless|kind|prefab|objects|triggers"
enum {
    KEY_ONLY_IF,
    KEY_UNLESS,
    KEY_KIND,
    KEY_PREFAB,
    KEY_OBJECTS,
    KEY_TRIGGERS,
    STRUCTURAL_KEY_COUNT
};

static void expand_members(mission_expander *expander, prefab_scope *scope, const gsys_json_value *objects,
                           const gsys_json_value *triggers, uint32_t group);

// ---- One member of "objects" or "triggers" ----

// Evaluates the value of "only_if" or "unless".
static bool is_truthy(mission_expander *expander, prefab_scope *scope, const gsys_json_value *json) {
    gsys_json_value value = gsys_encounter_substitute(expander, scope, json);
    // Every string counts as true, so a parameter without its $ and a quoted "false" are reported as errors.
    if (value.type == GSYS_JSON_STRING && !value.has_error &&
        (*json->string != '$' || gsys_equal_ignoring_case(value.string, "false")))
        gsys_report_error(expander->diagnostics, &value,
                          "\"%s\" must be true, false or a \"$parameter\", not the string \"%s\"", json->key,
                          value.string);
    if (value.type == GSYS_JSON_NUMBER) return gsys_double_bits(value.number) << 1 != 0; // not 0 or -0
    return value.type != GSYS_JSON_NULL && gsys_json_boolean(&value, 1);
}

// Checks a member's name, and returns it with the scope's prefix; or NULL, after an error.
static const char *make_full_name(mission_expander *expander, const prefab_scope *scope,
                                  const gsys_json_value *json) {
    const char *name = json->key;
    size_t prefix_length = strlen(scope->prefix);
    bool has_dot = strchr(name, '.') != NULL, has_null_byte = strlen(name) != json->key_length;
    if (!*name || has_null_byte || has_dot || strchr("$@", *name) || strcmp(name, "self") == 0) {
        gsys_report_key_error(
            expander->diagnostics, json,
            "a name is not empty or \"self\", has no dot, and does not start with $ or @%s",
            has_dot ? "; to change part of a prefab, add \"objects\" or \"triggers\" where it is used" : "");
        return NULL;
    }
    if (prefix_length + json->key_length > GSYS_MAX_NAME) {
        gsys_report_key_error(
            expander->diagnostics, json,
            "a name has at most %d bytes, including the names of the prefabs that contain it", GSYS_MAX_NAME);
        return NULL;
    }
    char *full_name = gsys_diagnostics_alloc(expander->diagnostics, prefix_length + json->key_length + 1, 1);
    if (!full_name) return NULL;
    gsys_copy(full_name, scope->prefix, prefix_length);
    memcpy(full_name + prefix_length, name, json->key_length + 1);
    return full_name;
}

// Checks a member against the limits, and finds the structural keys that `keys` lists. Returns its full name;
// or NULL if it has an error, or if "only_if" or "unless" leaves it out.
static const char *begin_member(mission_expander *expander, prefab_scope *scope, const gsys_json_value *json,
                                const char *keys, const gsys_json_value **structural) {
    const mission_draft *draft = expander->draft;
    if (draft->objects.count + draft->triggers.count == GSYS_ENCOUNTER_MAX_OBJECTS)
        gsys_report_limit(expander->diagnostics, json, "the mission has more than %d objects and triggers",
                          GSYS_ENCOUNTER_MAX_OBJECTS);
    uint64_t cost = 1 + (uint64_t)gsys_json_count(json) + json->key_length / BYTES_PER_VALUE;
    if (!gsys_encounter_charge(expander, json, cost)) return NULL;
    if (!gsys_expect_type(expander->diagnostics, json, GSYS_JSON_OBJECT)) return NULL;
    if (json->size > MAX_KEYS)
        gsys_report_limit(expander->diagnostics, json, "\"%s\" has more than %d keys", json->key, MAX_KEYS);
    gsys_encounter_find_keys(expander->diagnostics, json, keys, NULL, structural);
    // gsys_encounter_find_keys skips null values, but "only_if": null must leave the member out.
    const gsys_json_value *only_if = gsys_json_member(json, "only_if");
    const gsys_json_value *unless = structural[KEY_UNLESS];
    bool is_left_out = only_if && !is_truthy(expander, scope, only_if);
    if (!is_left_out && unless) is_left_out = is_truthy(expander, scope, unless);
    if (is_left_out) {
        draft_put(expander->draft, &expander->draft->left_out, draft_scoped_key(scope->prefix, json->key), 0);
        return NULL;
    }
    return make_full_name(expander, scope, json);
}

// A copy of a member with its parameters substituted. It has only the keys that are listed in `keys`; or, if
// `keeps_listed` is false, only the others.
static gsys_json_value filter_keys(mission_expander *expander, prefab_scope *scope,
                                   const gsys_json_value *json, const char *keys, bool keeps_listed) {
    gsys_json_value *members = gsys_diagnostics_alloc(expander->diagnostics, json->size, sizeof *members);
    gsys_json_value copy = *json;
    copy.items = members;
    copy.size = 0;
    for (uint32_t i = 0; members && i < json->size; i++) {
        bool is_listed = gsys_words_find(keys, json->items[i].key) != GSYS_NONE;
        if (is_listed != keeps_listed) continue;
        members[copy.size++] = gsys_encounter_substitute(expander, scope, &json->items[i]);
    }
    return copy;
}

// The string that is the value of "kind" or "prefab", after substitution; or NULL, after an error.
static const char *read_string(mission_expander *expander, prefab_scope *scope, const gsys_json_value *json,
                               gsys_json_value *substituted) {
    *substituted = gsys_encounter_substitute(expander, scope, json);
    if (substituted->has_error || !gsys_expect_type(expander->diagnostics, substituted, GSYS_JSON_STRING))
        return NULL;
    return substituted->string;
}

static void expand_trigger(mission_expander *expander, prefab_scope *scope, const gsys_json_value *json,
                           uint32_t group) {
    mission_draft *draft = expander->draft;
    const gsys_json_value *structural[KEY_UNLESS + 1] = {0};
    const char *name = begin_member(expander, scope, json, "only_if|unless", structural);
    if (!name || !draft_reserve_one(draft, &draft->triggers) ||
        !draft_reserve_one(draft, &draft->mission.triggers))
        return;
    gsys_json_value member = filter_keys(expander, scope, json, "only_if|unless", false);
    member.key = name;
    member.key_length = (uint32_t)strlen(name);
    mission_trigger trigger = {.key = gsys_hash_name(name), .group = group, .previous_in_group = GSYS_NONE};
    if (group != GSYS_NONE) {
        trigger.previous_in_group = draft->mission.objects.data[group].last_trigger;
        draft->mission.objects.data[group].last_trigger = draft->triggers.count;
    }
    draft_put(draft, &draft->mission.triggers_by_key, trigger.key, draft->triggers.count);
    gsys_array_push(&draft->triggers, member);
    gsys_array_push(&draft->mission.triggers, trigger);
    gsys_encounter_check_spelling(draft, "trigger", name, json);
}

// ---- Prefabs ----

// Returns whether a prefab is being expanded already, and if so reports the cycle.
static bool is_recursive(mission_expander *expander, const prefab_scope *scope, const prefab_def *prefab,
                         const gsys_json_value *name) {
    const prefab_scope *first = scope;
    while (first && first->prefab != prefab) first = first->caller;
    if (!first) return false;
    const char *through = "";
    for (const prefab_scope *frame = scope; frame != first; frame = frame->caller) {
        through =
            gsys_diagnostics_format(expander->diagnostics, ", through %s%s", frame->prefab->name, through);
    }
    gsys_report_error(expander->diagnostics, name, "%s uses itself%s", prefab->name, through);
    return true;
}

// A prefab's definition, with the "objects" and "triggers" of one use applied to it as an overlay.
static gsys_json_value apply_overrides(mission_expander *expander, const gsys_json_value *prefab,
                                       const gsys_json_value *use) {
    static const char *const collections[] = {"objects", "triggers", NULL};
    gsys_json_value members[2], changes = {.type = GSYS_JSON_OBJECT, .items = members};
    for (uint32_t i = 0; i < GSYS_COUNT_OF(members); i++) {
        const gsys_json_value *member = gsys_json_member(use, collections[i]);
        if (gsys_json_type(member) > GSYS_JSON_NULL) members[changes.size++] = *member;
    }
    if (changes.size == 0) return *prefab;
    uint64_t visited = 0;
    gsys_json_value overridden =
        gsys_overlay_apply(expander->diagnostics, prefab, &changes, collections, &visited);
    gsys_encounter_charge(expander, use, visited);
    return overridden;
}

// Adds the members of a prefab's "prefabs" to the table.
static void add_inner_prefabs(mission_expander *expander, const prefab_def *outer,
                              const gsys_json_value *prefabs) {
    if (!gsys_expect_type(expander->diagnostics, prefabs, GSYS_JSON_OBJECT)) return;
    for (uint32_t i = 0; i < prefabs->size && gsys_encounter_charge(expander, prefabs, 2); i++) {
        const gsys_json_value *member = &prefabs->items[i];
        const char *name = gsys_diagnostics_format(expander->diagnostics, "the prefab \"%s\"", member->key);
        gsys_encounter_add_prefab(expander, member->key,
                                  (prefab_def){.name = name, .json = member, .outer = outer});
    }
}

// Expands the body of a prefab or of the mission. `given` holds its arguments, and `use` is the object that
// uses the prefab, or NULL for the mission. Returns false if the body could not be expanded.
static bool expand_body(mission_expander *expander, prefab_scope *scope, prefab_scope *caller,
                        const gsys_json_value *given, const gsys_json_value *use, uint32_t group) {
    enum {
        PARAMETERS,
        PREFABS,
        OBJECTS,
        TRIGGERS,
        TITLE,
        DOC,
        SCHEMA,
        KEY_COUNT
    };
    prefab_def *prefab = scope->prefab;
    if (!prefab->json || !gsys_expect_type(expander->diagnostics, prefab->json, GSYS_JSON_OBJECT))
        return false;
    gsys_encounter_charge(expander, prefab->json, prefab->json->size);
    gsys_json_value body = apply_overrides(expander, prefab->json, use);
    const gsys_json_value *keys[KEY_COUNT] = {0};
    gsys_encounter_find_keys(expander->diagnostics, &body,
                             "parameters|prefabs|objects|triggers|title|doc|$schema", prefab->name, keys);
    for (uint32_t i = TITLE; i < KEY_COUNT; i++) {
        if (keys[i]) gsys_expect_type(expander->diagnostics, keys[i], GSYS_JSON_STRING);
    }
    if (!prefab->has_added_inner_prefabs && keys[PREFABS]) add_inner_prefabs(expander, prefab, keys[PREFABS]);
    prefab->has_added_inner_prefabs = true;
    const char *ignored_keys = use ? USE_KEYS : NULL;
    if (!gsys_encounter_bind_arguments(expander, scope, keys[PARAMETERS], caller, given, ignored_keys, use))
        return false;
    expand_members(expander, scope, keys[OBJECTS], keys[TRIGGERS], group);
    return true;
}

static bool use_prefab(mission_expander *expander, prefab_scope *caller, const gsys_json_value *use,
                       const gsys_json_value *prefab_name, uint32_t group) {
    gsys_json_value name;
    if (!read_string(expander, caller, prefab_name, &name)) return false;
    prefab_def *prefab = gsys_encounter_look_up_prefab(expander, caller, &name);
    if (!prefab || is_recursive(expander, caller, prefab, &name)) return false;
    const char *group_name = expander->draft->mission.objects.data[group].name;
    prefab_scope scope = {.caller = caller,
                          .prefab = prefab,
                          .prefix = gsys_diagnostics_format(expander->diagnostics, "%s.", group_name)};
    return expand_body(expander, &scope, caller, use, use, group);
}

// ---- Objects ----

static const char *hint_for_missing_kind(mission_expander *expander, const gsys_json_value *json) {
    if (gsys_json_member(json, "on")) return "; a trigger belongs in \"triggers\"";
    for (uint32_t i = 0; i < json->size; i++) {
        gsys_hint hint = {.suggestion.typed = json->items[i].key};
        gsys_hint_consider(&hint, "kind");
        gsys_hint_consider(&hint, "prefab");
        if (hint.suggestion.best)
            return gsys_diagnostics_format(expander->diagnostics, "; should \"%s\" be \"%s\"?",
                                           json->items[i].key, hint.suggestion.best);
    }
    return "";
}

// An object's kind, which for the use of a prefab is `group`; or NULL, after an error.
static const encounter_kind *read_kind(mission_expander *expander, prefab_scope *scope,
                                       const gsys_json_value *json, const gsys_json_value **structural) {
    const gsys_encounter *encounter = expander->draft->encounter;
    bool has_kind = structural[KEY_KIND] != NULL, has_prefab = structural[KEY_PREFAB] != NULL;
    if (has_kind == has_prefab) {
        gsys_report_key_error(expander->diagnostics, json, "\"%s\" needs a \"kind\" or a \"prefab\"%s",
                              json->key, has_kind ? ", not both" : hint_for_missing_kind(expander, json));
        return NULL;
    }
    if (has_prefab) return encounter->kinds.data[KIND_GROUP];
    gsys_json_value substituted;
    const char *name = read_string(expander, scope, structural[KEY_KIND], &substituted);
    const encounter_kind *kind = name ? gsys_encounter_find_kind(encounter, name) : NULL;
    if (kind || !name) return kind;
    gsys_hint hint = {.suggestion.typed = name};
    for (uint32_t i = 0; i < encounter->kinds.count; i++)
        gsys_hint_consider(&hint, encounter->kinds.data[i]->def.name);
    bool is_prefab =
        gsys_encounter_is_file_name(name) || gsys_encounter_find_prefab(expander, scope->prefab, name);
    gsys_report_error(expander->diagnostics, &substituted, "unknown kind of object \"%s\"%s", name,
                      is_prefab ? "; for a prefab, write \"prefab\" in place of \"kind\""
                                : gsys_hint_text(expander->diagnostics, &hint));
    return NULL;
}

// Returns the new object's index; or GSYS_NONE, after an error.
static uint32_t add_object(mission_expander *expander, const char *name, const encounter_kind *kind,
                           uint32_t group, draft_object source) {
    mission_draft *draft = expander->draft;
    gsys_encounter_key key = gsys_hash_name(name);
    uint32_t index = draft->objects.count, duplicate = mission_find_object(&draft->mission, key);
    if (duplicate != GSYS_NONE) {
        const gsys_json_value *first = &draft->objects.data[duplicate].json;
        gsys_report_key_error(
            expander->diagnostics, &source.json, "there is already an object \"%s\", at %s:%u:%u", name,
            first->origin->key_source, first->key_position.line, first->key_position.column);
        return GSYS_NONE;
    }
    name = draft_copy_string(draft, name);
    if (!draft_reserve_one(draft, &draft->objects) || !draft_reserve_one(draft, &draft->mission.objects) ||
        !draft_put(draft, &draft->mission.objects_by_key, key, index))
        return GSYS_NONE;
    GSYS_ASSERT(draft->mission.objects.count == index && (group == GSYS_NONE || group < index));
    gsys_array_push(&draft->objects, source);
    mission_object object = {.key = key,
                             .name = name,
                             .title = name,
                             .kind = kind,
                             .group = group,
                             .subtree_end = index + 1,
                             .last_trigger = GSYS_NONE};
    gsys_array_push(&draft->mission.objects, object);
    gsys_encounter_check_spelling(draft, "object", name, &source.json);
    return index;
}

static void expand_object(mission_expander *expander, prefab_scope *scope, const gsys_json_value *json,
                          uint32_t group) {
    const gsys_json_value *structural[STRUCTURAL_KEY_COUNT] = {0};
    const char *name = begin_member(expander, scope, json, STRUCTURAL_KEYS, structural);
    if (!name) return;
    const encounter_kind *kind = read_kind(expander, scope, json, structural);
    bool is_group = kind && kind->index == KIND_GROUP, is_prefab = is_group && structural[KEY_PREFAB];
    draft_object source = {.is_prefab = is_prefab, .has_error = !kind};
    if (is_group) {
        source.json = filter_keys(expander, scope, json, "active|excludes|doc", true);
    } else {
        source.json = filter_keys(expander, scope, json, "only_if|unless|kind", false);
    }
    uint32_t index = add_object(expander, name, kind, group, source);
    if (index == GSYS_NONE || (kind && !is_group)) return;

    if (++expander->depth > GSYS_ENCOUNTER_MAX_NESTING)
        gsys_report_limit(expander->diagnostics, json, "groups and prefabs nest more than %d deep",
                          GSYS_ENCOUNTER_MAX_NESTING);
    if (is_prefab) {
        bool is_expanded = expander->diagnostics->stopped == GSYS_OK &&
                           use_prefab(expander, scope, json, structural[KEY_PREFAB], index);
        expander->draft->objects.data[index].has_error = !is_expanded;
    } else {
        if (is_group) {
            const gsys_json_value *found[8] = {0}; // unused: this call only reports unknown keys
            gsys_encounter_find_keys(expander->diagnostics, json,
                                     "objects|triggers|active|excludes|doc|kind|only_if|unless", "a group",
                                     found);
        }
        // An object of an unknown kind may be a misspelt group. Its members are expanded too, so that uses of
        // their names do not cause further errors.
        expand_members(expander, scope, structural[KEY_OBJECTS], structural[KEY_TRIGGERS], index);
    }
    expander->depth--;
    expander->draft->mission.objects.data[index].subtree_end = expander->draft->objects.count;
}

// A mod that misspells the name of a member to change adds a new member instead, with only the changed keys.
// If a member from another file has none of `required_keys` and resembles an earlier member's name, this
// reports it and returns true.
static bool is_misspelt_override(mission_expander *expander, const gsys_json_value *members,
                                 const gsys_json_value *json, const char *required_keys) {
    if (json->origin == members->origin || json->type != GSYS_JSON_OBJECT || json->size > MAX_KEYS)
        return false;
    for (uint32_t i = 0; i < json->size; i++) {
        if (gsys_words_find(required_keys, json->items[i].key) != GSYS_NONE) return false;
    }
    gsys_suggestion suggestion = {.typed = json->key};
    for (const gsys_json_value *other = members->items; other < json; other++) {
        if (!gsys_diagnostics_consider(expander->diagnostics, &suggestion, other->key)) break;
    }
    if (suggestion.best)
        gsys_report_key_error(expander->diagnostics, json, "there is no \"%s\" to change%s", json->key,
                              gsys_did_you_mean(expander->diagnostics, suggestion.best));
    return suggestion.best != NULL;
}

// Triggers run in the file's order, including those inside groups, so the two collections are expanded in the
// order in which they are written.
static void expand_members(mission_expander *expander, prefab_scope *scope, const gsys_json_value *objects,
                           const gsys_json_value *triggers, uint32_t group) {
    bool are_triggers_first = objects && triggers && triggers < objects;
    const gsys_json_value *collections[] = {are_triggers_first ? triggers : objects,
                                            are_triggers_first ? objects : triggers};
    for (uint32_t i = 0; i < 2; i++) {
        const gsys_json_value *members = collections[i];
        if (!members || !gsys_expect_type(expander->diagnostics, members, GSYS_JSON_OBJECT)) continue;
        bool are_objects = members == objects;
        for (uint32_t j = 0; j < members->size && expander->diagnostics->stopped == GSYS_OK; j++) {
            const gsys_json_value *member = &members->items[j];
            if (is_misspelt_override(expander, members, member, are_objects ? "kind|prefab" : "on")) continue;
            if (are_objects) {
                expand_object(expander, scope, member, group);
            } else {
                expand_trigger(expander, scope, member, group);
            }
        }
    }
}

void gsys_encounter_expand(mission_draft *draft) {
    mission_expander expander = {.draft = draft, .diagnostics = &draft->diagnostics};
    const gsys_json_value *arguments = NULL;
    if (draft->desc.arguments) {
        gsys_json_file file = {strlen(draft->desc.arguments), draft->desc.arguments, "arguments"};
        arguments = gsys_diagnostics_parse(&draft->diagnostics, &file);
        if (arguments && !gsys_expect_type(&draft->diagnostics, arguments, GSYS_JSON_OBJECT))
            arguments = NULL;
    }
    prefab_def *mission =
        gsys_encounter_add_prefab(&expander, NULL, (prefab_def){.name = "the mission", .json = draft->root});
    prefab_scope host_scope = {.prefix = ""}, scope = {.prefab = mission, .prefix = ""};
    if (mission) expand_body(&expander, &scope, &host_scope, arguments, NULL, GSYS_NONE);
    GSYS_ASSERT(expander.depth == 0);
    gsys_array_free(draft->diagnostics.env, &expander.prefabs);
    gsys_visit_free(draft->diagnostics.env, gsys_map_visit, &expander.prefabs_by_name);
}
