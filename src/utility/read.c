// Reads a brain from a JSON file and its overlays.
//
// This file turns the JSON into a descriptor, and reports unknown keys and values of the wrong type. check.c
// then checks the descriptor, and each error that it reports is mapped back to a position in a file.
#include "state.h"

#include "data/overlay.h"
#include "data/parameters.h"

#define BRAIN_KEYS "name|inertia|least_score|choose|within|actions|doc|$schema"
#define ACTION_KEYS                                                                                          \
    "weight|tier|inertia|least_score|cooldown|lasting|behaviour|targets|combine|considerations|doc"
#define CONSIDERATION_KEYS "input|range|curve|exponent|steepness|midpoint|width|points|output|veto|doc"

// In the order of the public constants.
#define CURVE_KINDS "linear|power|logistic|logit|bell|step|piecewise"
#define COMBINE_KINDS "product|sum|min|max"

// ---- Values ----
//
// Most of these take an object and a key. A missing or invalid value gives zero, which in a descriptor
// selects the default.

static const gsys_json_value *typed_member(gsys_diagnostics *diagnostics, const gsys_json_value *object,
                                           const char *key, uint32_t type) {
    const gsys_json_value *value = gsys_json_member(object, key);
    return value && gsys_expect_type(diagnostics, value, type) ? value : NULL;
}

static bool is_explicit_zero(const gsys_json_value *object, const char *key) {
    return (float)gsys_json_number(gsys_json_member(object, key), 1) == 0.0f;
}

static float read_number(gsys_diagnostics *diagnostics, const gsys_json_value *object, const char *key) {
    return (float)gsys_json_number(typed_member(diagnostics, object, key, GSYS_JSON_NUMBER), 0);
}

static float read_nonzero(gsys_diagnostics *diagnostics, const gsys_json_value *object, const char *key) {
    if (is_explicit_zero(object, key))
        gsys_report_error(diagnostics, gsys_json_member(object, key), "\"%s\" cannot be 0", key);
    return read_number(diagnostics, object, key);
}

static int64_t read_integer(gsys_diagnostics *diagnostics, const gsys_json_value *object, const char *key,
                            int64_t low, int64_t high) {
    const gsys_json_value *value = typed_member(diagnostics, object, key, GSYS_JSON_NUMBER);
    int64_t integer = 0;
    if (!value) return 0;
    if (gsys_json_integer(value, &integer) == GSYS_OK && integer >= low && integer <= high) return integer;
    gsys_report_error(diagnostics, value, "\"%s\" must be a whole number from %lld to %lld", key,
                      (long long)low, (long long)high);
    return 0;
}

static const char *read_string(gsys_diagnostics *diagnostics, const gsys_json_value *object,
                               const char *key) {
    const gsys_json_value *value = typed_member(diagnostics, object, key, GSYS_JSON_STRING);
    uint32_t length;
    const char *text = gsys_json_string(value, &length);
    if (text && strlen(text) != length)
        gsys_report_error(diagnostics, value, "\"%s\" cannot hold \\u0000", key);
    return text;
}

// Returns the index of the value among `kinds`, which are words separated by |.
static uint32_t read_kind(gsys_diagnostics *diagnostics, const gsys_json_value *object, const char *key,
                          const char *kinds) {
    const char *word = read_string(diagnostics, object, key);
    uint32_t kind = word ? gsys_words_find(kinds, word) : 0;
    if (kind != GSYS_NONE) return kind;
    gsys_report_error(diagnostics, gsys_json_member(object, key), "unknown %s \"%s\"%s", key, word,
                      gsys_words_hint(diagnostics, kinds, word));
    return 0;
}

// Reads an array of two numbers. Returns false if the value is missing or invalid.
static bool read_pair(gsys_diagnostics *diagnostics, const gsys_json_value *value, const char *description,
                      float *a, float *b) {
    if (!value) return false;
    const gsys_json_value *first = gsys_json_at(value, 0), *second = gsys_json_at(value, 1);
    bool is_pair = gsys_json_type(value) == GSYS_JSON_ARRAY && gsys_json_count(value) == 2;
    bool are_numbers =
        gsys_json_type(first) == GSYS_JSON_NUMBER && gsys_json_type(second) == GSYS_JSON_NUMBER;
    if (!is_pair || !are_numbers) {
        gsys_report_error(diagnostics, value, "%s must be two numbers, such as [0, 1]", description);
        return false;
    }
    *a = (float)gsys_json_number(first, 0);
    *b = (float)gsys_json_number(second, 0);
    return true;
}

// ---- Objects ----

static void check_keys(gsys_diagnostics *diagnostics, const gsys_json_value *object, const char *known_keys) {
    uint32_t seen_keys = 0;
    for (uint32_t i = 0; i < gsys_json_count(object) && diagnostics->stopped == GSYS_OK; i++) {
        const gsys_json_value *member = gsys_json_at(object, i);
        uint32_t length;
        const char *key = gsys_json_key(member, &length);
        uint32_t key_index = strlen(key) == length ? gsys_words_find(known_keys, key) : GSYS_NONE;
        if (key_index == GSYS_NONE) {
            gsys_report_key_error(diagnostics, member, "unknown key \"%s\"%s", key,
                                  gsys_words_hint(diagnostics, known_keys, key));
            continue;
        }
        if (seen_keys >> key_index & 1)
            gsys_report_key_error(diagnostics, member, "\"%s\" is given twice", key);
        seen_keys |= 1u << key_index;
    }
}

// Allocates a zeroed item for each member of an object or array. The items last until the diagnostics are
// finished. Returns NULL, with a count of 0, if there are no members or reading has stopped.
static void *alloc_members(gsys_diagnostics *diagnostics, const gsys_json_value *collection, uint32_t limit,
                           size_t item_size, uint32_t *count) {
    uint32_t member_count = gsys_json_count(collection);
    if (member_count > limit) {
        gsys_report_limit(diagnostics, gsys_json_at(collection, limit),
                          "there are %u %s, and the limit is %u", member_count,
                          gsys_json_key(collection, NULL), limit);
    }
    void *items = member_count ? gsys_diagnostics_alloc(diagnostics, member_count, item_size) : NULL;
    *count = items ? member_count : 0;
    return items;
}

static const char *read_member_name(gsys_diagnostics *diagnostics, const gsys_json_value *collection,
                                    uint32_t index) {
    const gsys_json_value *member = gsys_json_at(collection, index);
    uint32_t length;
    const char *name = gsys_json_key(member, &length);
    if (strlen(name) != length) gsys_report_key_error(diagnostics, member, "a name cannot hold \\u0000");
    for (uint32_t i = 0; i < index; i++) {
        const char *other = gsys_json_key(gsys_json_at(collection, i), NULL);
        if (gsys_equal_ignoring_case(name, other)) {
            gsys_report_warning(diagnostics, member, "\"%s\" differs from \"%s\" only in letter case", name,
                                other);
        }
    }
    return name;
}

static void read_points(gsys_diagnostics *diagnostics, const gsys_json_value *json,
                        gsys_utility_curve *curve) {
    const gsys_json_value *list = typed_member(diagnostics, json, "points", GSYS_JSON_ARRAY);
    gsys_utility_point *points =
        alloc_members(diagnostics, list, GSYS_UTILITY_MAX_POINTS, sizeof *points, &curve->point_count);
    for (uint32_t i = 0; i < curve->point_count; i++) {
        // An invalid point repeats the one before it, so that it is not also reported as out of order.
        if (i) points[i] = points[i - 1];
        read_pair(diagnostics, gsys_json_at(list, i), "a point", &points[i].x, &points[i].y);
    }
    curve->points = points;
}

// These are warnings and not errors, because an overlay that changes a curve's kind leaves the old keys
// behind.
static void warn_about_unused_keys(gsys_diagnostics *diagnostics, const gsys_json_value *json,
                                   uint32_t kind) {
    static const struct {
        char key[12];
        uint32_t kinds; // a bit for each kind of curve that uses the key
    } uses[] = {
        {"exponent", 1 << GSYS_UTILITY_POWER},
        {"steepness", 1 << GSYS_UTILITY_LOGISTIC | 1 << GSYS_UTILITY_LOGIT},
        {"midpoint", 1 << GSYS_UTILITY_LOGISTIC | 1 << GSYS_UTILITY_LOGIT | 1 << GSYS_UTILITY_BELL |
                         1 << GSYS_UTILITY_STEP},
        {"width", 1 << GSYS_UTILITY_BELL},
        {"points", 1 << GSYS_UTILITY_PIECEWISE},
    };
    gsys_word word;
    gsys_words_at(CURVE_KINDS, kind, &word);
    for (uint32_t i = 0; i < GSYS_COUNT_OF(uses); i++) {
        const gsys_json_value *value = gsys_json_member(json, uses[i].key);
        if (value && !(uses[i].kinds >> kind & 1)) {
            gsys_report_warning(diagnostics, value, "\"%s\" has no effect on a %s curve", uses[i].key,
                                word.text);
        }
    }
}

static void read_curve(gsys_diagnostics *diagnostics, const gsys_json_value *json,
                       gsys_utility_curve *curve) {
    uint32_t errors = diagnostics->errors;
    curve->kind = read_kind(diagnostics, json, "curve", CURVE_KINDS);
    if (diagnostics->errors == errors) warn_about_unused_keys(diagnostics, json, curve->kind);
    curve->exponent = read_nonzero(diagnostics, json, "exponent");
    curve->steepness = read_nonzero(diagnostics, json, "steepness");
    curve->width = read_nonzero(diagnostics, json, "width");
    curve->midpoint = read_number(diagnostics, json, "midpoint");
    if (is_explicit_zero(json, "midpoint")) curve->flags |= GSYS_UTILITY_ZERO_MIDPOINT;
    read_points(diagnostics, json, curve);

    const gsys_json_value *output = gsys_json_member(json, "output");
    if (!read_pair(diagnostics, output, "\"output\"", &curve->from, &curve->to)) return;
    bool is_in_range = utility_in_range(curve->from, 0, 1) && utility_in_range(curve->to, 0, 1);
    if (!is_in_range || curve->from + curve->to == 0) {
        gsys_report_error(diagnostics, output, "\"output\" must be two numbers from 0 to 1, and not both 0");
        curve->from = curve->to = 0;
    }
}

static void read_consideration(gsys_diagnostics *diagnostics, const gsys_json_value *json,
                               gsys_utility_consideration *consideration) {
    check_keys(diagnostics, json, CONSIDERATION_KEYS);
    const char *input = read_string(diagnostics, json, "input");
    if (input) consideration->input = input;
    const gsys_json_value *range = gsys_json_member(json, "range");
    bool has_range = read_pair(diagnostics, range, "\"range\"", &consideration->low, &consideration->high);
    // check.c would take two zeros as the default.
    if (has_range && consideration->low == 0.0f && consideration->high == 0.0f) {
        gsys_report_error(diagnostics, range, "the range has no width: both ends are 0");
    }
    if (!gsys_json_boolean(typed_member(diagnostics, json, "veto", GSYS_JSON_BOOLEAN), 1)) {
        consideration->flags |= GSYS_UTILITY_NO_VETO;
    }
    read_curve(diagnostics, json, &consideration->curve);
}

static void read_action(gsys_diagnostics *diagnostics, const gsys_json_value *json,
                        gsys_utility_action *action) {
    check_keys(diagnostics, json, ACTION_KEYS);
    action->behaviour = read_string(diagnostics, json, "behaviour");
    action->targets = read_string(diagnostics, json, "targets");
    action->combine = read_kind(diagnostics, json, "combine", COMBINE_KINDS);
    action->tier = (int32_t)read_integer(diagnostics, json, "tier", INT32_MIN, INT32_MAX);
    action->cooldown = (uint32_t)read_integer(diagnostics, json, "cooldown", 0, UINT32_MAX);
    action->weight = read_number(diagnostics, json, "weight");
    action->inertia = read_nonzero(diagnostics, json, "inertia");
    action->least_score = read_number(diagnostics, json, "least_score");
    if (is_explicit_zero(json, "weight")) action->flags |= GSYS_UTILITY_ZERO_WEIGHT;
    if (is_explicit_zero(json, "least_score")) action->flags |= GSYS_UTILITY_ZERO_LEAST_SCORE;
    const gsys_json_value *lasting = typed_member(diagnostics, json, "lasting", GSYS_JSON_BOOLEAN);
    if (gsys_json_boolean(lasting, 0)) {
        action->flags |= GSYS_UTILITY_LASTING;
        if (!action->cooldown)
            gsys_report_warning(diagnostics, lasting, "\"lasting\" has no effect without a \"cooldown\"");
    }

    const gsys_json_value *list = typed_member(diagnostics, json, "considerations", GSYS_JSON_OBJECT);
    gsys_utility_consideration *considerations =
        alloc_members(diagnostics, list, GSYS_UTILITY_MAX_CONSIDERATIONS, sizeof *considerations,
                      &action->consideration_count);
    for (uint32_t i = 0; i < action->consideration_count; i++) {
        considerations[i].name = considerations[i].input = read_member_name(diagnostics, list, i);
        const gsys_json_value *member = gsys_json_at(list, i);
        if (gsys_expect_type(diagnostics, member, GSYS_JSON_OBJECT))
            read_consideration(diagnostics, member, &considerations[i]);
    }
    action->considerations = considerations;
}

static void read_desc(gsys_diagnostics *diagnostics, const gsys_json_value *json,
                      gsys_utility_brain_desc *desc) {
    check_keys(diagnostics, json, BRAIN_KEYS);
    const char *name = read_string(diagnostics, json, "name");
    if (!desc->name) desc->name = name;
    desc->inertia = read_nonzero(diagnostics, json, "inertia");
    desc->least_score = read_number(diagnostics, json, "least_score");
    desc->choose = (uint32_t)read_integer(diagnostics, json, "choose", 1, GSYS_UTILITY_MAX_CHOOSE);
    desc->within = read_number(diagnostics, json, "within");

    const gsys_json_value *list = typed_member(diagnostics, json, "actions", GSYS_JSON_OBJECT);
    gsys_utility_action *actions =
        alloc_members(diagnostics, list, GSYS_UTILITY_MAX_ACTIONS, sizeof *actions, &desc->action_count);
    for (uint32_t i = 0; i < desc->action_count; i++) {
        actions[i].name = read_member_name(diagnostics, list, i);
        const gsys_json_value *member = gsys_json_at(list, i);
        if (gsys_expect_type(diagnostics, member, GSYS_JSON_OBJECT))
            read_action(diagnostics, member, &actions[i]);
    }
    desc->actions = actions;
}

// ---- Mapping errors back to the files ----

typedef struct brain_file {
    gsys_diagnostics diagnostics;
    const gsys_json_value *root; // with the overlays merged in
} brain_file;

// Returns the member of `owner`'s collection that has the same name as `merged_member`; or `owner` itself, if
// `merged_member` is NULL.
static const gsys_json_value *matching_member(const gsys_json_value *owner, const char *collection,
                                              const gsys_json_value *merged_member) {
    if (!merged_member) return owner;
    return gsys_json_get(gsys_json_member(owner, collection), gsys_json_key(merged_member, NULL));
}

// Returns the value in an overlay that can have made `key` invalid, or NULL. The overlay may have removed the
// key, or changed another that it depends on: "veto" depends on "combine", "input" on "targets", and a
// curve's parameters on "curve". `action` and `consideration` are the merged objects that hold the key, or
// NULL.
static const gsys_json_value *find_cause(const gsys_json_value *overlay, const gsys_json_value *action,
                                         const gsys_json_value *consideration, const char *key) {
    const gsys_json_value *overlay_action = matching_member(overlay, "actions", action);
    const gsys_json_value *owner = matching_member(overlay_action, "considerations", consideration);
    const gsys_json_value *change = gsys_json_member(owner, key);
    if (change || !consideration || strcmp(key, "range") == 0) return change;
    if (strcmp(key, "veto") == 0) return gsys_json_member(overlay_action, "combine");
    if (strcmp(key, "input") != 0) return gsys_json_member(owner, "curve");
    change = gsys_json_member(overlay_action, "targets");
    return gsys_json_type(change) == GSYS_JSON_NULL ? change : NULL;
}

// Reports an error from check.c at the invalid value; or, if the file leaves that value out, at the name of
// the object that lacks it. If a later overlay caused the error, it is reported there, and its message gives
// the first position too.
static void report_at_site(void *user, const utility_error_site *site, gsys_result result,
                           const char *message) {
    (void)result; // always GSYS_ERR_INVALID, because passing a limit stops the reader before the check
    brain_file *file = user;
    const gsys_json_value *action = gsys_json_at(gsys_json_member(file->root, "actions"), site->action);
    const gsys_json_value *consideration =
        gsys_json_at(gsys_json_member(action, "considerations"), site->consideration);
    const gsys_json_value *owner = action ? action : file->root;
    if (consideration) owner = consideration;
    const gsys_json_value *value = site->key ? gsys_json_member(owner, site->key) : NULL;
    if (site->point != GSYS_NONE) value = gsys_json_at(value, site->point);
    const gsys_json_value *invalid = value ? value : owner;
    for (uint32_t i = file->diagnostics.documents.count; site->key && i-- > 0;) {
        const gsys_json_value *root = gsys_json_root(file->diagnostics.documents.data[i]);
        if (root->origin == invalid->origin) break;
        const gsys_json_value *cause = find_cause(root, action, consideration, site->key);
        if (!cause) continue;
        gsys_report_key_error(&file->diagnostics, cause, "%s (see %s:%u:%u)", message,
                              gsys_json_value_source(invalid), gsys_json_line(invalid),
                              gsys_json_column(invalid));
        return;
    }
    if (value) {
        gsys_report_error(&file->diagnostics, value, "%s", message);
    } else {
        gsys_report_key_error(&file->diagnostics, owner, "%s", message);
    }
}

// ---- Reading a brain ----

// For a reload, logs each action that the old brain has and the file lacks.
static void log_removed_actions(const gsys_utility *utility, brain_file *file,
                                const gsys_utility_brain_desc *desc) {
    uint32_t brain_index = gsys_names_find(&utility->brain_names, desc->name);
    if (brain_index == GSYS_NONE) return;
    const gsys_utility_brain_desc *old_desc = &utility_brain_at(utility, brain_index)->desc;
    for (uint32_t i = 0; i < old_desc->action_count; i++) {
        if (gsys_json_get(gsys_json_member(file->root, "actions"), old_desc->actions[i].name)) continue;
        gsys_error message;
        gsys_fail_at(&message, GSYS_OK, gsys_json_value_source(file->root), 0, 0, "the action \"%s\" is gone",
                     old_desc->actions[i].name);
        gsys_diagnostics_collect(&file->diagnostics, GSYS_LOG_INFO, &message);
    }
}

// Not inlined, so that the compiler cannot move its arithmetic across the caller's change of float mode.
static GSYS_NOINLINE void read_and_install(gsys_utility *utility, brain_file *file,
                                           const gsys_utility_read_desc *read_options, uint32_t *brain) {
    gsys_diagnostics *diagnostics = &file->diagnostics;
    gsys_utility_brain_desc desc = {.size = sizeof desc, .name = read_options->name};
    read_desc(diagnostics, file->root, &desc);
    if (diagnostics->stopped != GSYS_OK) return;
    if (!gsys_json_member(file->root, "actions")) {
        const utility_error_site site = {GSYS_NONE, GSYS_NONE, GSYS_NONE, "actions"};
        report_at_site(file, &site, GSYS_ERR_INVALID, "a brain needs \"actions\"");
    }
    gsys_utility_check_brain(&utility->vocabulary, &desc, report_at_site, file);
    if (!gsys_diagnostics_is_clean(diagnostics)) return;
    if (!(read_options->flags & GSYS_UTILITY_CHECK_ONLY)) log_removed_actions(utility, file, &desc);
    if (!gsys_diagnostics_is_clean(diagnostics)) return; // logging may have run out of memory

    gsys_error error;
    gsys_result result = gsys_utility_install_brain(utility, &desc, read_options->flags, brain, &error);
    if (result == GSYS_ERR_LIMIT) gsys_report_limit(diagnostics, file->root, "%s", error.message);
    if (result == GSYS_ERR_EXISTS) {
        gsys_report_error(diagnostics, file->root, "%s", error.message);
    } else {
        gsys_diagnostics_try(diagnostics, result);
    }
}

gsys_result gsys_utility_read_brain(gsys_utility *utility, const gsys_utility_read_desc *desc,
                                    const gsys_json_file *file, uint32_t *brain, gsys_error *error) {
    static const char *const collections[] = {"actions", "considerations", NULL};
    GSYS_TRY(gsys_fail_plain(error, utility_check_writable(utility)));
    gsys_utility_read_desc copy;
    GSYS_TRY(gsys_fail_plain(error, gsys_desc_read(&copy, sizeof copy, desc)));
    bool has_unknown_bits = copy.flags > GSYS_UTILITY_CHECK_ONLY || copy.reserved;
    bool lacks_overlays = copy.overlay_count && !copy.overlays;
    if (!file || has_unknown_bits || lacks_overlays) return gsys_fail_plain(error, GSYS_ERR_ARGUMENT);

    gsys_zone_begin(&utility->base.env, "utility.read_brain");
    brain_file merged = {.diagnostics = {.env = &utility->base.env}};
    gsys_fp_mode host_mode = gsys_fp_enter();
    merged.root =
        gsys_overlay_read(&merged.diagnostics, file, copy.overlays, copy.overlay_count, collections);
    if (merged.root) read_and_install(utility, &merged, &copy, brain);
    gsys_fp_leave(host_mode);
    utility->base.busy++; // while the host's `report` runs
    gsys_result result = gsys_diagnostics_finish(&merged.diagnostics, copy.report, copy.user, error);
    utility->base.busy--;
    gsys_zone_end(&utility->base.env);
    return result;
}
