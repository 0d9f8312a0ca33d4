// Flattening a mission: groups, prefabs and their files become one list of objects and one of triggers, by
// full name.
#include "expand.h"

#include "data/overlay.h"

enum {
    MAX_PATH = 1024,
    MAX_KEYS = 256 // of an object or a trigger: more than any can use, and few enough to search
};

// The keys of an object that shape the file.
#define SHAPE_KEYS "only_if|unless|kind|prefab|objects|triggers"
enum {
    SHAPE_ONLY_IF,
    SHAPE_UNLESS,
    SHAPE_KIND,
    SHAPE_PREFAB,
    SHAPE_OBJECTS,
    SHAPE_TRIGGERS,
    SHAPE_COUNT
};

static void expand_members(expansion *x, scope *inside, const gsys_json_value *objects,
                           const gsys_json_value *triggers, uint32_t group);

// ---- One member ----

static bool is_truthy(expansion *x, scope *inside, const gsys_json_value *json) {
    gsys_json_value value = gsys_encounter_fill_in(x, inside, json);
    // Any string counts as true, which is not what a forgotten $ or a quoted false was meant to say.
    if (value.type == GSYS_JSON_STRING && !value.has_error &&
        (*json->string != '$' || gsys_equal_ignoring_case(value.string, "false")))
        gsys_report_error(x->diagnostics, &value,
                          "\"%s\" must be true, false or a \"$parameter\", not the string \"%s\"", json->key,
                          value.string);
    if (value.type == GSYS_JSON_NUMBER) return gsys_double_bits(value.number) << 1 != 0;
    return value.type != GSYS_JSON_NULL && gsys_json_boolean(&value, 1);
}

// Checks a member's name and form, and finds its keys among `keys`. Returns its full name; or NULL, to leave
// it out.
static const char *open_member(expansion *x, scope *inside, const gsys_json_value *json, const char *keys,
                               const gsys_json_value **shape) {
    const draft *d = x->d;
    if (d->objects.count + d->triggers.count == GSYS_ENCOUNTER_MAX_OBJECTS)
        gsys_report_limit(x->diagnostics, json, "the mission has more than %d objects and triggers",
                          GSYS_ENCOUNTER_MAX_OBJECTS);
    if (!gsys_encounter_weigh(x, json,
                              1 + (uint64_t)gsys_json_count(json) + json->key_length / BYTES_PER_WEIGHT) ||
        !gsys_expect_type(x->diagnostics, json, GSYS_JSON_OBJECT))
        return NULL;
    if (json->size > MAX_KEYS)
        gsys_report_limit(x->diagnostics, json, "\"%s\" has more than %d keys", json->key, MAX_KEYS);
    gsys_encounter_pick_keys(x->diagnostics, json, keys, NULL, shape);
    const gsys_json_value *only_if = gsys_json_member(json, "only_if");
    if ((only_if && !is_truthy(x, inside, only_if)) ||
        (shape[SHAPE_UNLESS] && is_truthy(x, inside, shape[SHAPE_UNLESS]))) {
        draft_put(x->d, &x->d->left_out, draft_scoped_key(inside->prefix, json->key), 0);
        return NULL;
    }

    const char *name = json->key;
    size_t prefix_length = strlen(inside->prefix);
    if (!*name || strlen(name) != json->key_length || strchr("$@", *name) || strchr(name, '.') ||
        strcmp(name, "self") == 0) {
        gsys_report_key_error(
            x->diagnostics, json,
            "a name is not empty or \"self\", has no dot, and does not start with $ or @%s",
            strchr(name, '.') ? "; reach into a prefab by the \"objects\" or \"triggers\" of its use" : "");
        return NULL;
    }
    if (prefix_length + json->key_length > GSYS_MAX_NAME) {
        gsys_report_key_error(x->diagnostics, json,
                              "a name has at most %d bytes, with those of the prefabs round it",
                              GSYS_MAX_NAME);
        return NULL;
    }
    char *full = gsys_diagnostics_alloc(x->diagnostics, prefix_length + json->key_length + 1, 1);
    if (!full) return NULL;
    gsys_copy(full, inside->prefix, prefix_length);
    memcpy(full + prefix_length, name, json->key_length + 1);
    return full;
}

// A member with its parameters filled in, and with only the keys that are in `keys`, or only those that are
// not.
static gsys_json_value with_keys(expansion *x, scope *inside, const gsys_json_value *json, const char *keys,
                                 bool wanted) {
    gsys_json_value copy = *json,
                    *members = gsys_diagnostics_alloc(x->diagnostics, json->size, sizeof *members);
    copy.items = members;
    copy.size = 0;
    for (uint32_t i = 0; members && i < json->size; i++) {
        if ((gsys_words_find(keys, json->items[i].key) != GSYS_NONE) != wanted) continue;
        members[copy.size++] = gsys_encounter_fill_in(x, inside, &json->items[i]);
    }
    return copy;
}

// The string that "kind" or "prefab" has; or NULL, after a fault.
static const char *word_of(expansion *x, scope *inside, const gsys_json_value *json,
                           gsys_json_value *filled) {
    *filled = gsys_encounter_fill_in(x, inside, json);
    return !filled->has_error && gsys_expect_type(x->diagnostics, filled, GSYS_JSON_STRING) ? filled->string
                                                                                            : NULL;
}

static void expand_trigger(expansion *x, scope *inside, const gsys_json_value *json, uint32_t group) {
    draft *d = x->d;
    const gsys_json_value *shape[SHAPE_UNLESS + 1] = {0};
    const char *name = open_member(x, inside, json, "only_if|unless", shape);
    if (!name || !draft_room(d, &d->triggers) || !draft_room(d, &d->plan.triggers)) return;
    gsys_json_value member = with_keys(x, inside, json, "only_if|unless", false);
    member.key = name;
    member.key_length = (uint32_t)strlen(name);
    mission_trigger trigger = {gsys_hash_name(name), group, GSYS_NONE};
    if (group != GSYS_NONE) {
        trigger.earlier = d->plan.objects.data[group].last_trigger;
        d->plan.objects.data[group].last_trigger = d->triggers.count;
    }
    draft_put(d, &d->plan.triggers_by_key, trigger.key, d->triggers.count);
    gsys_array_push(&d->triggers, member);
    gsys_array_push(&d->plan.triggers, trigger);
    gsys_encounter_note_spelling(d, "trigger", name, json);
}

// ---- Prefabs ----

static prefab *add_prefab(expansion *x, uint64_t key, prefab text) {
    prefab *kept = gsys_diagnostics_alloc(x->diagnostics, 1, sizeof *kept);
    if (!kept || !draft_room(x->d, &x->prefabs) ||
        !draft_put(x->d, &x->prefabs_by_name, key, x->prefabs.count))
        return NULL;
    *kept = text;
    kept->number = x->prefabs.count;
    gsys_array_push(&x->prefabs, kept);
    return kept;
}

// Files are listed by path, with no outer prefab.
static uint64_t prefab_key(const prefab *outer, const char *name) {
    return gsys_hash_bytes(name, strlen(name), outer ? outer->number + 1u : 0);
}

static prefab *find_prefab(const expansion *x, const prefab *outer, const char *name) {
    uint32_t number = gsys_map_get(&x->prefabs_by_name, prefab_key(outer, name));
    return number == GSYS_NONE ? NULL : x->prefabs.data[number];
}

static bool is_slash(char c) {
    return c == '/' || c == '\\';
}

// Adds the steps of a path to `path`, taking "." and ".." out, so that one file has one name.
static bool add_steps(char *path, size_t *length, const char *steps, size_t size) {
    if (*length == 0 && size && is_slash(*steps)) path[(*length)++] = '/';
    for (size_t at = 0, end; at < size; at = end + 1) {
        for (end = at; end < size && !is_slash(steps[end]);) end++;
        size_t step = end - at, last = *length;
        while (last > 0 && path[last - 1] != '/') last--;
        if (step == 0 || (step == 1 && steps[at] == '.')) continue;
        bool can_go_up = last < *length && !(*length - last == 2 && memcmp(path + last, "..", 2) == 0);
        if (step == 2 && memcmp(steps + at, "..", 2) == 0 && can_go_up) {
            *length = last > 1 ? last - 1 : last;
            continue;
        }
        if (*length + step + 2 > MAX_PATH) return false;
        if (last < *length) path[(*length)++] = '/';
        memcpy(path + *length, steps + at, step);
        *length += step;
    }
    path[*length] = 0;
    return true;
}

static bool join_path(char *path, const gsys_json_value *name) {
    const char *source = name->origin->source;
    size_t folder = is_slash(*name->string) ? 0 : strlen(source), length = 0;
    while (folder > 0 && !is_slash(source[folder - 1])) folder--;
    return add_steps(path, &length, source, folder) &&
           add_steps(path, &length, name->string, strlen(name->string));
}

static prefab *open_file(expansion *x, const gsys_json_value *name) {
    char path[MAX_PATH];
    if (!join_path(path, name)) {
        gsys_report_error(x->diagnostics, name, "a prefab's path has at most %d bytes", MAX_PATH - 2);
        return NULL;
    }
    prefab *known = find_prefab(x, NULL, path);
    if (known) return known;
    const gsys_encounter_read_desc *desc = &x->d->desc;
    gsys_json_file file = {.source = path};
    gsys_result result =
        desc->open ? desc->open(desc->user, path, &file.text, &file.size) : GSYS_ERR_UNSUPPORTED;
    prefab text = {.name = gsys_diagnostics_format(x->diagnostics, "the prefab \"%s\"", path)};
    if (result == GSYS_OK) {
        // A file counts by its size, so that many large ones cannot take all the memory.
        if (gsys_encounter_weigh(x, name, file.size / 64))
            text.json = gsys_diagnostics_parse(x->diagnostics, &file);
    } else if (result == GSYS_ERR_MEMORY) {
        gsys_diagnostics_try(x->diagnostics, result);
    } else {
        gsys_report_error(x->diagnostics, name, "cannot read %s: %s", text.name,
                          desc->open ? gsys_result_text(result) : "this game opens no files");
    }
    return add_prefab(x, prefab_key(NULL, path), text);
}

static bool names_a_file(const char *name) {
    size_t length = strlen(name);
    return length > 5 && gsys_equal_ignoring_case(name + length - 5, ".json");
}

static prefab *look_up_prefab(expansion *x, const scope *inside, const gsys_json_value *name) {
    if (names_a_file(name->string)) return open_file(x, name);
    gsys_suggestion suggestion = {.typed = name->string};
    for (const prefab *outer = inside->text; outer; outer = outer->outer) {
        prefab *found = find_prefab(x, outer, name->string);
        if (!found) continue;
        bool is_alias = found->json->type == GSYS_JSON_STRING && names_a_file(found->json->string);
        return is_alias ? open_file(x, found->json) : found;
    }
    for (const prefab *outer = inside->text; outer; outer = outer->outer) {
        const gsys_json_value *listed = gsys_json_member(outer->json, "prefabs");
        for (uint32_t i = 0; gsys_json_type(listed) == GSYS_JSON_OBJECT && i < listed->size; i++) {
            gsys_diagnostics_consider(x->diagnostics, &suggestion, listed->items[i].key);
        }
    }
    gsys_report_error(x->diagnostics, name, "unknown prefab \"%s\"%s", name->string,
                      suggestion.best ? gsys_did_you_mean(x->diagnostics, suggestion.best)
                                      : "; give a member of \"prefabs\", or a path that ends in .json");
    return NULL;
}

static bool closes_a_circle(expansion *x, const scope *inside, const prefab *text,
                            const gsys_json_value *name) {
    const scope *first = inside;
    while (first && first->text != text) first = first->caller;
    if (!first) return false;
    const char *through = "";
    for (const scope *at = inside; at != first; at = at->caller) {
        through = gsys_diagnostics_format(x->diagnostics, ", through %s%s", at->text->name, through);
    }
    gsys_report_error(x->diagnostics, name, "%s uses itself%s", text->name, through);
    return true;
}

// A prefab's text with the "objects" and "triggers" of one use laid over it.
static gsys_json_value adapt(expansion *x, const gsys_json_value *text, const gsys_json_value *use) {
    static const char *const collections[] = {"objects", "triggers", NULL};
    gsys_json_value members[2], changes = {.type = GSYS_JSON_OBJECT, .items = members};
    for (uint32_t i = 0; i < GSYS_COUNT_OF(members); i++) {
        const gsys_json_value *member = gsys_json_member(use, collections[i]);
        if (gsys_json_type(member) > GSYS_JSON_NULL) members[changes.size++] = *member;
    }
    if (changes.size == 0) return *text;
    uint64_t visited = 0;
    gsys_json_value adapted = gsys_overlay_apply(x->diagnostics, text, &changes, collections, &visited);
    gsys_encounter_weigh(x, use, visited);
    return adapted;
}

// Expands the text of a prefab or of the mission. `given` holds its arguments.
static bool expand_text(expansion *x, scope *inside, scope *caller, const gsys_json_value *given,
                        const gsys_json_value *use, uint32_t group) {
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
    prefab *text = inside->text;
    if (!text->json || !gsys_expect_type(x->diagnostics, text->json, GSYS_JSON_OBJECT)) return false;
    gsys_encounter_weigh(x, text->json, text->json->size);
    gsys_json_value body = adapt(x, text->json, use);
    const gsys_json_value *keys[KEY_COUNT] = {0};
    gsys_encounter_pick_keys(x->diagnostics, &body, "parameters|prefabs|objects|triggers|title|doc|$schema",
                             text->name, keys);
    for (uint32_t i = TITLE; i < KEY_COUNT; i++) {
        if (keys[i]) gsys_expect_type(x->diagnostics, keys[i], GSYS_JSON_STRING);
    }
    if (!text->is_listed && keys[PREFABS] &&
        gsys_expect_type(x->diagnostics, keys[PREFABS], GSYS_JSON_OBJECT)) {
        for (uint32_t i = 0; i < keys[PREFABS]->size && gsys_encounter_weigh(x, keys[PREFABS], 2); i++) {
            const gsys_json_value *member = &keys[PREFABS]->items[i];
            const char *name = gsys_diagnostics_format(x->diagnostics, "the prefab \"%s\"", member->key);
            add_prefab(x, prefab_key(text, member->key),
                       (prefab){.name = name, .json = member, .outer = text});
        }
    }
    text->is_listed = true;
    const char *except = use ? USE_KEYS : NULL;
    if (!gsys_encounter_bind(x, inside, keys[PARAMETERS], caller, given, except, use)) return false;
    expand_members(x, inside, keys[OBJECTS], keys[TRIGGERS], group);
    return true;
}

static bool use_prefab(expansion *x, scope *caller, const gsys_json_value *use, const gsys_json_value *which,
                       uint32_t group) {
    gsys_json_value name;
    prefab *text = word_of(x, caller, which, &name) ? look_up_prefab(x, caller, &name) : NULL;
    if (!text || closes_a_circle(x, caller, text, &name)) return false;
    scope inside = {caller, text,
                    .prefix =
                        gsys_diagnostics_format(x->diagnostics, "%s.", x->d->plan.objects.data[group].name)};
    return expand_text(x, &inside, caller, use, use, group);
}

// ---- Objects ----

static const char *hint_kindless(expansion *x, const gsys_json_value *json) {
    if (gsys_json_member(json, "on")) return "; a trigger belongs in \"triggers\"";
    for (uint32_t i = 0; i < json->size; i++) {
        gsys_hint hint = {.suggestion.typed = json->items[i].key};
        gsys_hint_consider(&hint, "kind");
        gsys_hint_consider(&hint, "prefab");
        if (hint.suggestion.best)
            return gsys_diagnostics_format(x->diagnostics, "; should \"%s\" be \"%s\"?", json->items[i].key,
                                           hint.suggestion.best);
    }
    return "";
}

static const encounter_kind *read_kind(expansion *x, scope *inside, const gsys_json_value *json,
                                       const gsys_json_value **shape) {
    const gsys_encounter *encounter = x->d->encounter;
    if (!shape[SHAPE_KIND] == !shape[SHAPE_PREFAB]) {
        gsys_report_key_error(x->diagnostics, json, "\"%s\" needs a \"kind\" or a \"prefab\"%s", json->key,
                              shape[SHAPE_KIND] ? ", not both" : hint_kindless(x, json));
        return NULL;
    }
    if (shape[SHAPE_PREFAB]) return encounter->kinds.data[KIND_GROUP];
    gsys_json_value filled;
    const char *name = word_of(x, inside, shape[SHAPE_KIND], &filled);
    const encounter_kind *kind = name ? gsys_encounter_find_kind(encounter, name) : NULL;
    if (kind || !name) return kind;
    gsys_hint hint = {.suggestion.typed = name};
    for (uint32_t i = 0; i < encounter->kinds.count; i++)
        gsys_hint_consider(&hint, encounter->kinds.data[i]->def.name);
    bool is_prefab = names_a_file(name) || find_prefab(x, inside->text, name);
    gsys_report_error(x->diagnostics, &filled, "unknown kind of object \"%s\"%s", name,
                      is_prefab ? "; for a prefab, write \"prefab\" in place of \"kind\""
                                : gsys_hint_text(x->diagnostics, &hint));
    return NULL;
}

// Returns the new object's number; or GSYS_NONE, after a fault.
static uint32_t add_object(expansion *x, const char *name, const encounter_kind *kind, uint32_t group,
                           draft_object written) {
    draft *d = x->d;
    gsys_encounter_key key = gsys_hash_name(name);
    uint32_t number = d->objects.count, twin = mission_find(&d->plan, key);
    if (twin != GSYS_NONE) {
        const gsys_json_value *first = &d->objects.data[twin].json;
        gsys_report_key_error(x->diagnostics, &written.json, "there is already an object \"%s\", at %s:%u:%u",
                              name, first->origin->key_source, first->key_position.line,
                              first->key_position.column);
        return GSYS_NONE;
    }
    name = draft_keep(d, name);
    if (!draft_room(d, &d->objects) || !draft_room(d, &d->plan.objects) ||
        !draft_put(d, &d->plan.objects_by_key, key, number))
        return GSYS_NONE;
    gsys_array_push(&d->objects, written);
    gsys_array_push(&d->plan.objects, (mission_object){key, name, name, kind, .group = group,
                                                       .end = number + 1, .last_trigger = GSYS_NONE});
    gsys_encounter_note_spelling(d, "object", name, &written.json);
    return number;
}

static void expand_object(expansion *x, scope *inside, const gsys_json_value *json, uint32_t group) {
    const gsys_json_value *shape[SHAPE_COUNT] = {0};
    const char *name = open_member(x, inside, json, SHAPE_KEYS, shape);
    if (!name) return;
    const encounter_kind *kind = read_kind(x, inside, json, shape);
    bool is_group = kind && kind->number == KIND_GROUP, is_prefab = is_group && shape[SHAPE_PREFAB];
    draft_object written = {.is_prefab = is_prefab, .has_error = !kind};
    written.json =
        with_keys(x, inside, json, is_group ? "active|excludes|doc" : "only_if|unless|kind", is_group);
    uint32_t number = add_object(x, name, kind, group, written);
    if (number == GSYS_NONE || (kind && !is_group)) return;

    if (++x->depth > GSYS_ENCOUNTER_MAX_NESTING)
        gsys_report_limit(x->diagnostics, json, "groups and prefabs nest more than %d deep",
                          GSYS_ENCOUNTER_MAX_NESTING);
    if (is_prefab) {
        bool is_used =
            x->diagnostics->stopped == GSYS_OK && use_prefab(x, inside, json, shape[SHAPE_PREFAB], number);
        x->d->objects.data[number].has_error = !is_used;
    } else {
        // An object of an unknown kind may be a misspelt group, whose members' names are wanted.
        const gsys_json_value *unused[8] = {0};
        if (kind)
            gsys_encounter_pick_keys(x->diagnostics, json,
                                     "objects|triggers|active|excludes|doc|kind|only_if|unless", "a group",
                                     unused);
        expand_members(x, inside, shape[SHAPE_OBJECTS], shape[SHAPE_TRIGGERS], number);
    }
    x->depth--;
    x->d->plan.objects.data[number].end = x->d->objects.count;
}

// A mod that misspells a name adds a thing with only the keys that it meant to change. This reports that, if
// the member has none of `needed`.
static bool is_a_stray_change(expansion *x, const gsys_json_value *members, const gsys_json_value *json,
                              const char *needed) {
    if (json->origin == members->origin || json->type != GSYS_JSON_OBJECT || json->size > MAX_KEYS)
        return false;
    for (uint32_t i = 0; i < json->size; i++) {
        if (gsys_words_find(needed, json->items[i].key) != GSYS_NONE) return false;
    }
    gsys_suggestion suggestion = {.typed = json->key};
    for (const gsys_json_value *other = members->items; other < json; other++) {
        if (!gsys_diagnostics_consider(x->diagnostics, &suggestion, other->key)) break;
    }
    if (suggestion.best)
        gsys_report_key_error(x->diagnostics, json, "there is no \"%s\" to change%s", json->key,
                              gsys_did_you_mean(x->diagnostics, suggestion.best));
    return suggestion.best != NULL;
}

// Triggers take their turns in the file's order, so the two collections are expanded in the order written.
static void expand_members(expansion *x, scope *inside, const gsys_json_value *objects,
                           const gsys_json_value *triggers, uint32_t group) {
    bool triggers_lead = objects && triggers && triggers < objects;
    const gsys_json_value *collections[] = {triggers_lead ? triggers : objects,
                                            triggers_lead ? objects : triggers};
    for (uint32_t i = 0; i < 2; i++) {
        const gsys_json_value *members = collections[i];
        if (!members || !gsys_expect_type(x->diagnostics, members, GSYS_JSON_OBJECT)) continue;
        for (uint32_t j = 0; j < members->size && x->diagnostics->stopped == GSYS_OK; j++) {
            if (is_a_stray_change(x, members, &members->items[j], members == objects ? "kind|prefab" : "on"))
                continue;
            (members == objects ? expand_object : expand_trigger)(x, inside, &members->items[j], group);
        }
    }
}

void gsys_encounter_expand(draft *d) {
    expansion x = {.d = d, .diagnostics = &d->diagnostics};
    const gsys_json_value *arguments = NULL;
    if (d->desc.arguments) {
        gsys_json_file file = {strlen(d->desc.arguments), d->desc.arguments, "arguments"};
        arguments = gsys_diagnostics_parse(&d->diagnostics, &file);
        if (arguments && !gsys_expect_type(&d->diagnostics, arguments, GSYS_JSON_OBJECT)) arguments = NULL;
    }
    scope host = {.prefix = ""};
    scope inside = {.text = add_prefab(&x, 0, (prefab){.name = "the mission", .json = d->root}),
                    .prefix = ""};
    if (inside.text) expand_text(&x, &inside, &host, arguments, NULL, GSYS_NONE);
    gsys_array_free(d->diagnostics.env, &x.prefabs);
    gsys_visit_free(d->diagnostics.env, gsys_map_visit, &x.prefabs_by_name);
}
