// What a name or a place in the file means. A string knows the prefab that it was written in, and a name
// there is that prefab's own, but for clocks, states, signals and the tags that are not the names of its
// objects.
#include "draft.h"

#include "data/overlay.h"

enum {
    MAX_FAMILIES = 256,
    MAX_PLACE_DEPTH = 16 // of places that name places
};

#define FARTHEST 1e15 // so that no product of two distances overflows

static const char *full_name(draft *d, const gsys_json_value *json, const char *name) {
    const char *prefix = json->origin->scope;
    if (!prefix) return name;
    if (strcmp(name, "self") == 0)
        return gsys_diagnostics_format(&d->diagnostics, "%.*s", (int)strlen(prefix) - 1, prefix);
    return gsys_diagnostics_format(&d->diagnostics, "%s%s", prefix, name);
}

void gsys_encounter_note_spelling(draft *d, const char *domain, const char *name,
                                  const gsys_json_value *json) {
    uint64_t key = gsys_hash_ignoring_case(name) ^ gsys_hash_name(domain);
    uint32_t first = gsys_map_get(&d->spellings, key);
    if (first == GSYS_NONE) {
        if (draft_room(d, &d->spelt) && draft_put(d, &d->spellings, key, d->spelt.count))
            gsys_array_push(&d->spelt, name);
    } else if (strcmp(d->spelt.data[first], name) != 0) {
        gsys_report_warning(&d->diagnostics, json,
                            "the %s names \"%s\" and \"%s\" differ only in letter case", domain,
                            d->spelt.data[first], name);
    }
}

// ---- Objects ----

// `wanted` is a kind, or NULL for any. Every objective counts as of the kind "objective".
static bool is_of_kind(const mission_object *object, const encounter_kind *wanted) {
    if (!wanted || !object->kind || object->kind == wanted) return true;
    return wanted->number == KIND_OBJECTIVE && object_is_objective(object);
}

// Whether a name reaches into a prefab that could not be used, and so may well be right.
static bool is_inside_a_fault(const draft *d, const char *name) {
    for (const char *dot = strchr(name, '.'); dot && dot - name <= GSYS_MAX_NAME;
         dot = strchr(dot + 1, '.')) {
        char outer[GSYS_MAX_NAME + 1] = {0};
        memcpy(outer, name, (size_t)(dot - name));
        uint32_t number = mission_find(&d->plan, gsys_hash_name(outer));
        if (number != GSYS_NONE && d->objects.data[number].has_error) return true;
    }
    return false;
}

// Offers a name as gsys_diagnostics_consider does. One inside a prefab also matches by its last part alone.
static bool offer_name(draft *d, gsys_suggestion *suggestion, const char *known) {
    const char *dot = strrchr(known, '.');
    if (dot && strcmp(dot + 1, suggestion->typed) == 0 && (!suggestion->best || suggestion->distance > 1))
        *suggestion = (gsys_suggestion){.typed = suggestion->typed, .best = known, .distance = 1};
    return gsys_diagnostics_consider(&d->diagnostics, suggestion, known);
}

// The object that a name means; or GSYS_NONE, after a fault.
static uint32_t find_object(draft *d, const gsys_json_value *json, const char *written,
                            const encounter_kind *wanted) {
    const char *name = full_name(d, json, written), *noun = wanted ? wanted->def.name : "object";
    uint32_t number = mission_find(&d->plan, gsys_hash_name(name));
    if (number != GSYS_NONE) {
        const mission_object *object = &d->plan.objects.data[number];
        if (is_of_kind(object, wanted)) return number;
        gsys_report_error(&d->diagnostics, json, "\"%s\" is of the kind \"%s\", not \"%s\"", written,
                          object->kind->def.name, noun);
        return GSYS_NONE;
    }
    if (is_inside_a_fault(d, name) || d->diagnostics.stopped != GSYS_OK) return GSYS_NONE;
    const char *prefix = json->origin->scope ? json->origin->scope : "";
    size_t prefix_length = strlen(prefix);
    gsys_suggestion suggestion = {.typed = written};
    for (uint32_t i = 0; i < d->plan.objects.count; i++) {
        const mission_object *object = &d->plan.objects.data[i];
        if (!is_of_kind(object, wanted) || strncmp(object->name, prefix, prefix_length) != 0) continue;
        if (!offer_name(d, &suggestion, object->name + prefix_length)) break;
    }
    const char *hint = gsys_did_you_mean(&d->diagnostics, suggestion.best);
    if (*prefix && mission_find(&d->plan, gsys_hash_name(written)) != GSYS_NONE)
        hint = "; a prefab reaches the mission's names only through its parameters";
    if (gsys_map_get(&d->plan.triggers_by_key, gsys_hash_name(name)) != GSYS_NONE)
        hint = "; it is a trigger, which \"enable\" and \"disable\" switch";
    if (gsys_map_get(&d->left_out, draft_scoped_key(prefix, written)) != GSYS_NONE)
        hint = "; its \"only_if\" or \"unless\" leaves it out";
    const char *blame = gsys_overlay_removal_hint(&d->diagnostics, written);
    gsys_report_error(&d->diagnostics, json, "unknown %s \"%s\"%s", noun, written, blame ? blame : hint);
    return GSYS_NONE;
}

// ---- Places ----

static bool is_near_enough(const double *place) {
    for (uint32_t i = 0; i < 3; i++) {
        if (!gsys_double_is_finite(place[i]) || place[i] < -FARTHEST || place[i] > FARTHEST) return false;
    }
    return true;
}

// Reads another object's "at" as that object will, so that both get the same place.
static bool borrow_place(draft *d, const gsys_json_value *json, gsys_value *value) {
    uint32_t number = find_object(d, json, value->text, NULL);
    if (number == GSYS_NONE || !d->plan.objects.data[number].kind) return false;
    draft_object *other = &d->objects.data[number];
    gsys_signature keys = d->plan.objects.data[number].kind->keys;
    uint32_t at = gsys_signature_find(keys, "at");
    const gsys_json_value *written = gsys_json_member(&other->json, "at");
    if (at == GSYS_NONE || keys.parameters[at].type != GSYS_TYPE_PLACE ||
        gsys_json_type(written) <= GSYS_JSON_NULL) {
        gsys_report_error(&d->diagnostics, json, "\"%s\" has no \"at\", so it is not a place", value->text);
        return false;
    }
    if (!other->has_place && d->place_depth == MAX_PLACE_DEPTH) {
        gsys_report_error(&d->diagnostics, json, "places name each other in a circle, or more than %d deep",
                          MAX_PLACE_DEPTH);
        return false;
    }
    if (!other->has_place) {
        gsys_value_reader reader = gsys_encounter_value_reader(d);
        reader.arena = &d->diagnostics.arena;
        gsys_json_value alone = {.type = GSYS_JSON_OBJECT, .size = 1, .items = written};
        d->place_depth++;
        const gsys_value *read =
            gsys_values_read(&reader, (gsys_signature){keys.name, &keys.parameters[at], 1}, &alone, written);
        d->place_depth--;
        if (!read) return false;
        memcpy(other->place, read->place, sizeof other->place);
        other->has_place = true;
    }
    memcpy(value->place, other->place, sizeof value->place);
    return true;
}

static bool resolve_place(draft *d, const gsys_parameter *parameter, const gsys_json_value *json,
                          gsys_value *value) {
    if (value->text) return borrow_place(d, json, value);
    double x = value->place[0], y = value->place[1];
    bool exists = !d->desc.place || d->desc.place(d->desc.user, parameter, value->place);
    if (exists && is_near_enough(value->place)) return true;
    if (exists) {
        gsys_report_error(&d->diagnostics, json, "a coordinate must be within 1e15 of 0");
    } else {
        gsys_report_error(&d->diagnostics, json, "the game has no place at [%s, %s]",
                          gsys_number_text(x).text, gsys_number_text(y).text);
    }
    return false;
}

// ---- Tags ----

void gsys_encounter_give_tag(draft *d, const char *name, const gsys_json_value *json) {
    uint64_t key = gsys_hash_name(name);
    if (gsys_map_get(&d->tags_by_name, key) != GSYS_NONE) return;
    if (!draft_room(d, &d->given_tags) || !draft_put(d, &d->tags_by_name, key, 0)) return;
    gsys_array_push(&d->given_tags, (draft_name){name, json});
    gsys_encounter_note_spelling(d, "tag", name, json);
}

static bool resolve_tag(draft *d, const gsys_parameter *parameter, const gsys_json_value *json,
                        gsys_value *value) {
    uint32_t number = mission_find(&d->plan, gsys_hash_name(full_name(d, json, value->text)));
    const mission_object *object = number == GSYS_NONE ? NULL : &d->plan.objects.data[number];
    if (object && (!object->kind || object_is(object, KIND_SPAWNER) || object_is(object, KIND_TAG))) {
        value->text = object->name;
    } else if (!(parameter->flags & GSYS_PARAMETER_DECLARES)) {
        bool is_given = gsys_map_get(&d->tags_by_name, gsys_hash_name(value->text)) != GSYS_NONE;
        if (!is_given && draft_room(d, &d->used_tags))
            gsys_array_push(&d->used_tags, (draft_name){value->text, json});
    } else if (tag_is_family(value->text)) {
        gsys_report_error(&d->diagnostics, json, "\"%s\" stands for a family of tags, and cannot be given",
                          value->text);
        return false;
    } else {
        gsys_encounter_give_tag(d, value->text, json);
    }
    return draft_put(d, &d->plan.tags, gsys_hash_name(value->text), 0);
}

// Adds the index's tags to those that are given. The host gives them, or an earlier reading of the mission
// did.
static void take_index_tags(draft *d) {
    const gsys_index *index = d->encounter->desc.index;
    uint32_t count = 0;
    gsys_index_list_tags(index, NULL, 0, &count);
    gsys_tag *tags = gsys_diagnostics_alloc(&d->diagnostics, count, sizeof *tags);
    if (!tags || gsys_index_list_tags(index, tags, count, &count) != GSYS_OK) return;
    for (uint32_t i = 0; i < count && draft_room(d, &d->given_tags); i++) {
        const char *name = gsys_index_tag_name(index, tags[i]);
        if (!tag_is_family(name)) gsys_array_push(&d->given_tags, (draft_name){name, NULL});
    }
}

static bool family_has_members(const draft *d, const char *family) {
    for (uint32_t i = 0; i < d->given_tags.count; i++) {
        if (family_covers(family, d->given_tags.data[i].text)) return true;
    }
    return false;
}

static void fault_tag(draft *d, const draft_name *use) {
    gsys_suggestion suggestion = {.typed = use->text};
    for (uint32_t i = 0; i < d->given_tags.count; i++) {
        if (!offer_name(d, &suggestion, d->given_tags.data[i].text)) break;
    }
    const char *hint = gsys_did_you_mean(&d->diagnostics, suggestion.best);
    uint32_t number = mission_find(&d->plan, gsys_hash_name(full_name(d, use->json, use->text)));
    if (!suggestion.best && number != GSYS_NONE)
        hint = "; of the objects, only a spawner gives its name to units";
    if (!suggestion.best && strcmp(use->text, "unit") == 0) hint = "; the message's unit is \"@unit\"";
    const char *blame = gsys_overlay_removal_hint(&d->diagnostics, use->text);
    gsys_report_error(&d->diagnostics, use->json, "unknown tag \"%s\"%s", use->text, blame ? blame : hint);
}

void gsys_encounter_check_tags(draft *d) {
    bool has_index_tags = false;
    for (uint32_t i = 0; i < d->used_tags.count && d->diagnostics.stopped == GSYS_OK; i++) {
        const draft_name *use = &d->used_tags.data[i];
        uint64_t key = gsys_hash_name(use->text);
        bool is_family = tag_is_family(use->text);
        if (gsys_map_get(&d->tags_by_name, key) != GSYS_NONE ||
            (!is_family && encounter_tag(d->encounter, use->text)))
            continue;
        if (is_inside_a_fault(d, use->text)) continue;
        if (!has_index_tags) take_index_tags(d);
        has_index_tags = true;
        if (is_family && family_has_members(d, use->text)) {
            if (d->plan.families.count == MAX_FAMILIES)
                gsys_report_limit(&d->diagnostics, use->json, "a mission uses at most %d families of tags",
                                  MAX_FAMILIES);
            const char *name = draft_keep(d, use->text);
            if (draft_put(d, &d->tags_by_name, key, 0) && draft_room(d, &d->plan.families))
                gsys_array_push(&d->plan.families, name);
        } else {
            fault_tag(d, use);
        }
    }
}

// ---- Clocks, triggers, states and signals ----

static bool check_clock(draft *d, const gsys_json_value *json, const char *name) {
    const gsys_trigger *trigger = d->encounter->trigger;
    gsys_trigger_clock clock;
    if (gsys_trigger_find_clock(trigger, name, &clock) == GSYS_OK) return true;
    gsys_hint hint = {.suggestion.typed = name};
    for (clock = 0; gsys_trigger_clock_name(trigger, clock); clock++)
        gsys_hint_consider(&hint, gsys_trigger_clock_name(trigger, clock));
    gsys_report_error(&d->diagnostics, json, "unknown clock \"%s\"%s", name,
                      gsys_hint_text(&d->diagnostics, &hint));
    return false;
}

// Gives the causes that only the mission knows. The triggers check the rest.
static bool check_trigger(draft *d, const gsys_json_value *json, const char *name) {
    gsys_trigger_key key = gsys_hash_name(name);
    gsys_trigger_status status = {.size = sizeof status};
    if (gsys_map_get(&d->plan.triggers_by_key, key) != GSYS_NONE || is_inside_a_fault(d, name) ||
        gsys_trigger_info(d->encounter->trigger, key, &status) == GSYS_OK)
        return true;
    const char *cause = gsys_overlay_removal_hint(&d->diagnostics, name);
    if (!cause && mission_find(&d->plan, key) != GSYS_NONE)
        cause = "; it is an object, which \"activate\" and \"deactivate\" switch";
    if (cause) gsys_report_error(&d->diagnostics, json, "unknown trigger \"%s\"%s", json->string, cause);
    return !cause;
}

static bool is_domain(const gsys_parameter *parameter, const char *domain) {
    return parameter->domain && strcmp(parameter->domain, domain) == 0;
}

// They are names, and travel as hashes, so their letter case counts.
static bool has_word(const char *words, const char *name) {
    gsys_word word;
    return gsys_words_at(words, gsys_words_find(words, name), &word) && strcmp(word.text, name) == 0;
}

void gsys_encounter_check_words(draft *d, const gsys_trigger_clause *clause, const gsys_json_value *json) {
    const gsys_parameter *parameters = clause->kind->parameters;
    if (clause->kind->parameter_count < 2 || !is_domain(&parameters[0], "object") || !clause->values[1].text)
        return;
    bool is_state = is_domain(&parameters[1], "state");
    if (!is_state && !is_domain(&parameters[1], "signal")) return;
    const char *name = clause->values[1].text, *words = NULL;
    uint32_t number = mission_find(&d->plan, clause->values[0].id);
    const encounter_kind *own = number == GSYS_NONE ? NULL : d->plan.objects.data[number].kind;
    if (number != GSYS_NONE && !own) return;
    // With no object named, any kind's will do.
    for (uint32_t i = 0; i < d->encounter->kinds.count; i++) {
        const encounter_kind *kind = d->encounter->kinds.data[i];
        const char *known = is_state ? kind->def.states : kind->def.signals;
        if ((own && kind != own) || !known) continue;
        if (has_word(known, name)) return;
        words = known;
    }
    gsys_report_error(&d->diagnostics, gsys_values_find_json(json, parameters[1].name), "unknown %s \"%s\"%s",
                      parameters[1].domain, name,
                      words ? gsys_words_hint(&d->diagnostics, words, name)
                            : "; only the game's own kinds of object have any");
}

// ---- Any name or place ----

static uint32_t answer(bool is_sound) {
    return is_sound ? GSYS_TRIGGER_NAME_KNOWN : GSYS_TRIGGER_NAME_BAD;
}

uint32_t gsys_encounter_resolve(void *user, const gsys_parameter *parameter, const gsys_json_value *json,
                                gsys_value *value) {
    draft *d = user;
    if (d->diagnostics.stopped != GSYS_OK) return GSYS_TRIGGER_NAME_BAD;
    if (parameter->type == GSYS_TYPE_PLACE) return answer(resolve_place(d, parameter, json, value));
    if (!parameter->domain || is_domain(parameter, "state") || is_domain(parameter, "signal"))
        return answer(true);
    if (is_domain(parameter, "tag")) return answer(resolve_tag(d, parameter, json, value));
    if (is_domain(parameter, "clock")) return answer(check_clock(d, json, value->text));
    const encounter_kind *kind = gsys_encounter_find_kind(d->encounter, parameter->domain);
    if (kind || is_domain(parameter, "object")) {
        uint32_t number = find_object(d, json, value->text, kind);
        if (number != GSYS_NONE) value->text = d->plan.objects.data[number].name;
        return answer(number != GSYS_NONE);
    }
    value->text = full_name(d, json, value->text);
    if (is_domain(parameter, "trigger") && !check_trigger(d, json, value->text)) return answer(false);
    if (parameter->flags & GSYS_PARAMETER_DECLARES)
        gsys_encounter_note_spelling(d, parameter->domain, value->text, json);
    return d->diagnostics.stopped == GSYS_OK && !is_inside_a_fault(d, value->text) ? GSYS_TRIGGER_NAME_OPEN
                                                                                   : GSYS_TRIGGER_NAME_BAD;
}

static bool resolve_for_object(void *user, const gsys_parameter *parameter, const gsys_json_value *json,
                               gsys_value *value) {
    return gsys_encounter_resolve(user, parameter, json, value) != GSYS_TRIGGER_NAME_BAD;
}

gsys_value_reader gsys_encounter_value_reader(draft *d) {
    return (gsys_value_reader){&d->diagnostics, &d->plan.arena, .is_mission = true,
                               .resolve = resolve_for_object, .user = d};
}
