// Name resolution: what each name and place in a mission refers to.
//
// The origin of each JSON string records the use of a prefab that it was written in. A name inside a prefab
// is local to that use, so it gets the use's prefix. The exceptions are global: clocks, states, signals, and
// tags other than the names of the prefab's own spawners and `tag` objects.
#include "draft.h"

#include "data/overlay.h"

enum {
    MAX_FAMILIES = 256,
    MAX_PLACE_DEPTH = 16 // of places that refer to other places
};

#define MAX_COORDINATE 1e15 // so that no product of two distances overflows

static const char *full_name(mission_draft *draft, const gsys_json_value *json, const char *name) {
    const char *prefix = json->origin->scope;
    if (!prefix) return name;
    if (strcmp(name, "self") == 0)
        return gsys_diagnostics_format(&draft->diagnostics, "%.*s", (int)strlen(prefix) - 1, prefix);
    return gsys_diagnostics_format(&draft->diagnostics, "%s%s", prefix, name);
}

void gsys_encounter_check_spelling(mission_draft *draft, const char *domain, const char *name,
                                   const gsys_json_value *json) {
    uint64_t key = gsys_hash_ignoring_case(name) ^ gsys_hash_name(domain);
    uint32_t first = gsys_map_get(&draft->spellings_by_name, key);
    if (first == GSYS_NONE) {
        if (draft_reserve_one(draft, &draft->first_spellings) &&
            draft_put(draft, &draft->spellings_by_name, key, draft->first_spellings.count))
            gsys_array_push(&draft->first_spellings, name);
    } else if (strcmp(draft->first_spellings.data[first], name) != 0) {
        gsys_report_warning(&draft->diagnostics, json,
                            "the %s names \"%s\" and \"%s\" differ only in letter case", domain,
                            draft->first_spellings.data[first], name);
    }
}

// ---- Objects ----

// A `wanted_kind` of NULL matches any object, and the kind "objective" matches every objective.
static bool is_of_kind(const mission_object *object, const encounter_kind *wanted_kind) {
    if (!wanted_kind || !object->kind || object->kind == wanted_kind) return true;
    return wanted_kind->index == KIND_OBJECTIVE && object_is_objective(object);
}

// Whether a name is inside a prefab that could not be expanded. Such a name may be right, so it is not
// reported.
static bool is_inside_failed_prefab(const mission_draft *draft, const char *name) {
    for (const char *dot = strchr(name, '.'); dot && dot - name <= GSYS_MAX_NAME;
         dot = strchr(dot + 1, '.')) {
        char outer[GSYS_MAX_NAME + 1] = {0};
        memcpy(outer, name, (size_t)(dot - name));
        uint32_t index = mission_find_object(&draft->mission, gsys_hash_name(outer));
        if (index != GSYS_NONE && draft->objects.data[index].has_error) return true;
    }
    return false;
}

// Considers a name for a "did you mean" hint. A name inside a prefab also matches by its last part alone.
// Returns false once the budget for hints is spent.
static bool consider_name(mission_draft *draft, gsys_suggestion *suggestion, const char *known) {
    const char *dot = strrchr(known, '.');
    bool matches_last_part = dot && strcmp(dot + 1, suggestion->typed) == 0;
    bool has_close_match = suggestion->best && suggestion->distance <= 1;
    if (matches_last_part && !has_close_match)
        *suggestion = (gsys_suggestion){.typed = suggestion->typed, .best = known, .distance = 1};
    return gsys_diagnostics_consider(&draft->diagnostics, suggestion, known);
}

// The index of the object that a name refers to; or GSYS_NONE, after an error.
static uint32_t find_object(mission_draft *draft, const gsys_json_value *json, const char *written,
                            const encounter_kind *wanted_kind) {
    const char *name = full_name(draft, json, written);
    const char *noun = wanted_kind ? wanted_kind->def.name : "object";
    uint32_t index = mission_find_object(&draft->mission, gsys_hash_name(name));
    if (index != GSYS_NONE) {
        const mission_object *object = &draft->mission.objects.data[index];
        if (is_of_kind(object, wanted_kind)) return index;
        gsys_report_error(&draft->diagnostics, json, "\"%s\" is of the kind \"%s\", not \"%s\"", written,
                          object->kind->def.name, noun);
        return GSYS_NONE;
    }
    if (is_inside_failed_prefab(draft, name) || draft->diagnostics.stopped != GSYS_OK) return GSYS_NONE;

    // The name is unknown. Of the hints below, each is more specific than those before it.
    const char *prefix = json->origin->scope ? json->origin->scope : "";
    size_t prefix_length = strlen(prefix);
    gsys_suggestion suggestion = {.typed = written};
    for (uint32_t i = 0; i < draft->mission.objects.count; i++) {
        const mission_object *object = &draft->mission.objects.data[i];
        if (!is_of_kind(object, wanted_kind) || strncmp(object->name, prefix, prefix_length) != 0) continue;
        if (!consider_name(draft, &suggestion, object->name + prefix_length)) break;
    }
    const char *hint = gsys_did_you_mean(&draft->diagnostics, suggestion.best);
    if (*prefix && mission_find_object(&draft->mission, gsys_hash_name(written)) != GSYS_NONE)
        hint = "; a prefab can use the mission's names only through its parameters";
    if (gsys_map_get(&draft->mission.triggers_by_key, gsys_hash_name(name)) != GSYS_NONE)
        hint = "; it is a trigger, which \"enable\" and \"disable\" switch";
    if (gsys_map_get(&draft->left_out, draft_scoped_key(prefix, written)) != GSYS_NONE)
        hint = "; its \"only_if\" or \"unless\" leaves it out";
    const char *removal_hint = gsys_overlay_removal_hint(&draft->diagnostics, written);
    gsys_report_error(&draft->diagnostics, json, "unknown %s \"%s\"%s", noun, written,
                      removal_hint ? removal_hint : hint);
    return GSYS_NONE;
}

// ---- Places ----

static bool is_in_range(const double *position) {
    for (uint32_t i = 0; i < 3; i++) {
        if (!gsys_double_is_finite(position[i]) || position[i] < -MAX_COORDINATE ||
            position[i] > MAX_COORDINATE)
            return false;
    }
    return true;
}

// Resolves a place that is written as an object's name. That object may not have been read yet, so its "at"
// is read here in the same way, which gives the same position.
static bool resolve_named_place(mission_draft *draft, const gsys_json_value *json, gsys_value *value) {
    uint32_t index = find_object(draft, json, value->text, NULL);
    if (index == GSYS_NONE || !draft->mission.objects.data[index].kind) return false;
    draft_object *other = &draft->objects.data[index];
    gsys_signature keys = draft->mission.objects.data[index].kind->keys;
    uint32_t at_index = gsys_signature_find(keys, "at");
    const gsys_json_value *written = gsys_json_member(&other->json, "at");
    bool can_have_place = at_index != GSYS_NONE && keys.parameters[at_index].type == GSYS_TYPE_PLACE;
    if (!can_have_place || gsys_json_type(written) <= GSYS_JSON_NULL) {
        gsys_report_error(&draft->diagnostics, json, "\"%s\" has no \"at\", so it is not a place",
                          value->text);
        return false;
    }
    if (!other->has_position && draft->place_depth == MAX_PLACE_DEPTH) {
        gsys_report_error(&draft->diagnostics, json,
                          "places name each other in a circle, or more than %d deep", MAX_PLACE_DEPTH);
        return false;
    }
    if (!other->has_position) {
        gsys_value_reader reader = gsys_encounter_value_reader(draft);
        reader.arena = &draft->diagnostics.arena;
        gsys_json_value wrapper = {.type = GSYS_JSON_OBJECT, .size = 1, .items = written};
        draft->place_depth++;
        gsys_signature signature = {keys.name, &keys.parameters[at_index], 1};
        const gsys_value *read = gsys_values_read(&reader, signature, &wrapper, written);
        draft->place_depth--;
        if (!read) return false;
        memcpy(other->position, read->place, sizeof other->position);
        other->has_position = true;
    }
    memcpy(value->place, other->position, sizeof value->place);
    return true;
}

static bool resolve_place(mission_draft *draft, const gsys_parameter *parameter, const gsys_json_value *json,
                          gsys_value *value) {
    if (value->text) return resolve_named_place(draft, json, value);
    double x = value->place[0], y = value->place[1];
    bool exists = !draft->desc.place || draft->desc.place(draft->desc.user, parameter, value->place);
    if (exists && is_in_range(value->place)) return true;
    if (exists) {
        gsys_report_error(&draft->diagnostics, json, "a coordinate must be within 1e15 of 0");
    } else {
        gsys_report_error(&draft->diagnostics, json, "the game has no place at [%s, %s]",
                          gsys_number_text(x).text, gsys_number_text(y).text);
    }
    return false;
}

// ---- Tags ----

void gsys_encounter_declare_tag(mission_draft *draft, const char *name, const gsys_json_value *json) {
    uint64_t key = gsys_hash_name(name);
    if (gsys_map_get(&draft->known_tags, key) != GSYS_NONE) return;
    if (!draft_reserve_one(draft, &draft->declared_tags) || !draft_put(draft, &draft->known_tags, key, 0))
        return;
    gsys_array_push(&draft->declared_tags, (draft_name){name, json});
    gsys_encounter_check_spelling(draft, "tag", name, json);
}

static bool resolve_tag(mission_draft *draft, const gsys_parameter *parameter, const gsys_json_value *json,
                        gsys_value *value) {
    uint32_t index =
        mission_find_object(&draft->mission, gsys_hash_name(full_name(draft, json, value->text)));
    const mission_object *object = index == GSYS_NONE ? NULL : &draft->mission.objects.data[index];
    bool is_object_tag =
        object && (!object->kind || object_is(object, KIND_SPAWNER) || object_is(object, KIND_TAG));
    if (is_object_tag) {
        value->text = object->name;
    } else if (!(parameter->flags & GSYS_PARAMETER_DECLARES)) {
        if (draft_reserve_one(draft, &draft->used_tags))
            gsys_array_push(&draft->used_tags, (draft_name){value->text, json});
    } else if (tag_is_family(value->text)) {
        gsys_report_error(&draft->diagnostics, json,
                          "\"%s\" stands for a family of tags, and cannot be given", value->text);
        return false;
    } else {
        gsys_encounter_declare_tag(draft, value->text, json);
    }
    return draft_put(draft, &draft->mission.named_tags, gsys_hash_name(value->text), 0);
}

// Adds the index's tags to the declared tags. The host has defined them, or an earlier run of the mission
// has.
static void declare_index_tags(mission_draft *draft) {
    const gsys_index *index = draft->encounter->desc.index;
    uint32_t count = 0;
    gsys_index_list_tags(index, NULL, 0, &count);
    gsys_tag *tags = gsys_diagnostics_alloc(&draft->diagnostics, count, sizeof *tags);
    if (!tags || gsys_index_list_tags(index, tags, count, &count) != GSYS_OK) return;
    for (uint32_t i = 0; i < count && draft_reserve_one(draft, &draft->declared_tags); i++) {
        const char *name = gsys_index_tag_name(index, tags[i]);
        if (!tag_is_family(name)) gsys_array_push(&draft->declared_tags, (draft_name){name, NULL});
    }
}

static bool family_has_members(const mission_draft *draft, const char *family) {
    for (uint32_t i = 0; i < draft->declared_tags.count; i++) {
        if (family_covers(family, draft->declared_tags.data[i].text)) return true;
    }
    return false;
}

static void report_unknown_tag(mission_draft *draft, const draft_name *use) {
    gsys_suggestion suggestion = {.typed = use->text};
    for (uint32_t i = 0; i < draft->declared_tags.count; i++) {
        if (!consider_name(draft, &suggestion, draft->declared_tags.data[i].text)) break;
    }
    const char *hint = gsys_did_you_mean(&draft->diagnostics, suggestion.best);
    uint32_t index =
        mission_find_object(&draft->mission, gsys_hash_name(full_name(draft, use->json, use->text)));
    if (!suggestion.best && index != GSYS_NONE)
        hint = "; of the objects, only a spawner gives its name to units";
    if (!suggestion.best && strcmp(use->text, "unit") == 0) hint = "; the message's unit is \"@unit\"";
    const char *removal_hint = gsys_overlay_removal_hint(&draft->diagnostics, use->text);
    gsys_report_error(&draft->diagnostics, use->json, "unknown tag \"%s\"%s", use->text,
                      removal_hint ? removal_hint : hint);
}

void gsys_encounter_check_tags(mission_draft *draft) {
    bool has_index_tags = false;
    for (uint32_t i = 0; i < draft->used_tags.count && draft->diagnostics.stopped == GSYS_OK; i++) {
        const draft_name *use = &draft->used_tags.data[i];
        uint64_t key = gsys_hash_name(use->text);
        bool is_family = tag_is_family(use->text);
        if (gsys_map_get(&draft->known_tags, key) != GSYS_NONE) continue;
        if (!is_family && encounter_find_tag(draft->encounter, use->text)) continue;
        if (is_inside_failed_prefab(draft, use->text)) continue;
        if (!has_index_tags) declare_index_tags(draft);
        has_index_tags = true;
        if (is_family && family_has_members(draft, use->text)) {
            if (draft->mission.families.count == MAX_FAMILIES)
                gsys_report_limit(&draft->diagnostics, use->json,
                                  "a mission uses at most %d families of tags", MAX_FAMILIES);
            const char *name = draft_copy_string(draft, use->text);
            if (draft_put(draft, &draft->known_tags, key, 0) &&
                draft_reserve_one(draft, &draft->mission.families))
                gsys_array_push(&draft->mission.families, name);
        } else {
            report_unknown_tag(draft, use);
        }
    }
}

// ---- Clocks, triggers, states and signals ----

static bool check_clock(mission_draft *draft, const gsys_json_value *json, const char *name) {
    const gsys_trigger *trigger = draft->encounter->trigger;
    gsys_trigger_clock clock;
    if (gsys_trigger_find_clock(trigger, name, &clock) == GSYS_OK) return true;
    gsys_hint hint = {.suggestion.typed = name};
    for (clock = 0; gsys_trigger_clock_name(trigger, clock); clock++)
        gsys_hint_consider(&hint, gsys_trigger_clock_name(trigger, clock));
    gsys_report_error(&draft->diagnostics, json, "unknown clock \"%s\"%s", name,
                      gsys_hint_text(&draft->diagnostics, &hint));
    return false;
}

// Reports an unknown trigger, and returns false, if the mission has a specific hint for it. The trigger
// module reports all other unknown triggers.
static bool check_trigger(mission_draft *draft, const gsys_json_value *json, const char *name) {
    gsys_trigger_key key = gsys_hash_name(name);
    gsys_trigger_status status = {.size = sizeof status};
    if (gsys_map_get(&draft->mission.triggers_by_key, key) != GSYS_NONE ||
        is_inside_failed_prefab(draft, name) ||
        gsys_trigger_info(draft->encounter->trigger, key, &status) == GSYS_OK)
        return true;
    const char *cause = gsys_overlay_removal_hint(&draft->diagnostics, name);
    if (!cause && mission_find_object(&draft->mission, key) != GSYS_NONE)
        cause = "; it is an object, which \"activate\" and \"deactivate\" switch";
    if (cause) gsys_report_error(&draft->diagnostics, json, "unknown trigger \"%s\"%s", json->string, cause);
    return !cause;
}

static bool is_domain(const gsys_parameter *parameter, const char *domain) {
    return parameter->domain && strcmp(parameter->domain, domain) == 0;
}

// States and signals are compared by the hash of their names, so their letter case matters.
static bool has_word(const char *words, const char *name) {
    gsys_word word;
    return gsys_words_at(words, gsys_words_find(words, name), &word) && strcmp(word.text, name) == 0;
}

void gsys_encounter_check_state_or_signal(mission_draft *draft, const gsys_trigger_clause *clause,
                                          const gsys_json_value *json) {
    const gsys_parameter *parameters = clause->kind->parameters;
    // This applies to a clause whose first parameter is an object, and whose second is a state or a signal.
    if (clause->kind->parameter_count < 2 || !is_domain(&parameters[0], "object")) return;
    if (!clause->values[1].text) return;
    bool is_state = is_domain(&parameters[1], "state");
    if (!is_state && !is_domain(&parameters[1], "signal")) return;
    const char *name = clause->values[1].text, *words = NULL;
    uint32_t index = mission_find_object(&draft->mission, clause->values[0].id);
    const encounter_kind *object_kind = index == GSYS_NONE ? NULL : draft->mission.objects.data[index].kind;
    if (index != GSYS_NONE && !object_kind) return; // its unknown kind has been reported
    // If the clause names no object, a state or a signal of any kind is accepted.
    for (uint32_t i = 0; i < draft->encounter->kinds.count; i++) {
        const encounter_kind *kind = draft->encounter->kinds.data[i];
        const char *known = is_state ? kind->def.states : kind->def.signals;
        if ((object_kind && kind != object_kind) || !known) continue;
        if (has_word(known, name)) return;
        words = known;
    }
    gsys_report_error(&draft->diagnostics, gsys_values_find_json(json, parameters[1].name),
                      "unknown %s \"%s\"%s", parameters[1].domain, name,
                      words ? gsys_words_hint(&draft->diagnostics, words, name)
                            : "; only the game's own kinds of object have any");
}

// ---- Any name or place ----

static uint32_t known_if(bool is_valid) {
    return is_valid ? GSYS_TRIGGER_NAME_KNOWN : GSYS_TRIGGER_NAME_BAD;
}

uint32_t gsys_encounter_resolve(void *user, const gsys_parameter *parameter, const gsys_json_value *json,
                                gsys_value *value) {
    mission_draft *draft = user;
    if (draft->diagnostics.stopped != GSYS_OK) return GSYS_TRIGGER_NAME_BAD;
    if (parameter->type == GSYS_TYPE_PLACE) return known_if(resolve_place(draft, parameter, json, value));
    // States and signals depend on their object, so gsys_encounter_check_state_or_signal checks them later.
    if (!parameter->domain || is_domain(parameter, "state") || is_domain(parameter, "signal"))
        return known_if(true);
    if (is_domain(parameter, "tag")) return known_if(resolve_tag(draft, parameter, json, value));
    if (is_domain(parameter, "clock")) return known_if(check_clock(draft, json, value->text));
    const encounter_kind *kind = gsys_encounter_find_kind(draft->encounter, parameter->domain);
    if (kind || is_domain(parameter, "object")) {
        uint32_t index = find_object(draft, json, value->text, kind);
        if (index != GSYS_NONE) value->text = draft->mission.objects.data[index].name;
        return known_if(index != GSYS_NONE);
    }
    value->text = full_name(draft, json, value->text);
    if (is_domain(parameter, "trigger") && !check_trigger(draft, json, value->text)) return known_if(false);
    if (parameter->flags & GSYS_PARAMETER_DECLARES)
        gsys_encounter_check_spelling(draft, parameter->domain, value->text, json);
    if (draft->diagnostics.stopped != GSYS_OK || is_inside_failed_prefab(draft, value->text))
        return GSYS_TRIGGER_NAME_BAD;
    return GSYS_TRIGGER_NAME_OPEN;
}

static bool resolve_for_object(void *user, const gsys_parameter *parameter, const gsys_json_value *json,
                               gsys_value *value) {
    return gsys_encounter_resolve(user, parameter, json, value) != GSYS_TRIGGER_NAME_BAD;
}

gsys_value_reader gsys_encounter_value_reader(mission_draft *draft) {
    return (gsys_value_reader){&draft->diagnostics, &draft->mission.arena, .is_mission = true,
                               .resolve = resolve_for_object, .user = draft};
}
