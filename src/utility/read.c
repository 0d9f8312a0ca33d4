// Brain files. This turns JSON into a descriptor, with faults of form: keys, types and kinds. The rules of a
// brain are check.c's, whose faults are then traced back to the values that caused them.
#include "state.h"

#include "data/overlay.h"
#include "data/parameters.h"

#define BRAIN_KEYS "name|inertia|least_score|choose|within|actions|doc|$schema"
#define ACTION_KEYS                                                                                          \
    "weight|tier|inertia|least_score|cooldown|lasting|behaviour|targets|combine|considerations|doc"
#define CONSIDERATION_KEYS "input|range|curve|exponent|steepness|midpoint|width|points|output|veto|doc"

// In the order of their constants.
#define CURVE_KINDS "linear|power|logistic|logit|bell|step|piecewise"
#define COMBINE_KINDS "product|sum|min|max"

// ---- Values ----
//
// Each of these takes an object and a key. A value that is missing or at fault gives zero, which a descriptor
// takes as the default.

static const gsys_json_value *typed(gsys_diagnostics *diagnostics, const gsys_json_value *object,
                                    const char *key, uint32_t type) {
    const gsys_json_value *value = gsys_json_member(object, key);
    return value && gsys_expect_type(diagnostics, value, type) ? value : NULL;
}

static bool has_zero(const gsys_json_value *object, const char *key) {
    return (float)gsys_json_number(gsys_json_member(object, key), 1) == 0.0f;
}

static float read_number(gsys_diagnostics *diagnostics, const gsys_json_value *object, const char *key) {
    return (float)gsys_json_number(typed(diagnostics, object, key, GSYS_JSON_NUMBER), 0);
}

static float read_nonzero(gsys_diagnostics *diagnostics, const gsys_json_value *object, const char *key) {
    if (has_zero(object, key))
        gsys_report_error(diagnostics, gsys_json_member(object, key), "\"%s\" cannot be 0", key);
    return read_number(diagnostics, object, key);
}

static int64_t read_whole(gsys_diagnostics *diagnostics, const gsys_json_value *object, const char *key,
                          int64_t low, int64_t high) {
    const gsys_json_value *value = typed(diagnostics, object, key, GSYS_JSON_NUMBER);
    int64_t whole = 0;
    if (!value || (gsys_json_integer(value, &whole) == GSYS_OK && whole >= low && whole <= high))
        return whole;
    gsys_report_error(diagnostics, value, "\"%s\" must be a whole number from %lld to %lld", key,
                      (long long)low, (long long)high);
    return 0;
}

static const char *read_string(gsys_diagnostics *diagnostics, const gsys_json_value *object,
                               const char *key) {
    const gsys_json_value *value = typed(diagnostics, object, key, GSYS_JSON_STRING);
    uint32_t length;
    const char *text = gsys_json_string(value, &length);
    if (text && strlen(text) != length)
        gsys_report_error(diagnostics, value, "\"%s\" cannot hold \\u0000", key);
    return text;
}

static uint32_t read_kind(gsys_diagnostics *diagnostics, const gsys_json_value *object, const char *key,
                          const char *kinds) {
    const char *word = read_string(diagnostics, object, key);
    uint32_t kind = word ? gsys_words_find(kinds, word) : 0;
    if (kind != GSYS_NONE) return kind;
    gsys_report_error(diagnostics, gsys_json_member(object, key), "unknown %s \"%s\"%s", key, word,
                      gsys_words_hint(diagnostics, kinds, word));
    return 0;
}

// Reads [a, b], and returns whether it did.
static bool read_pair(gsys_diagnostics *diagnostics, const gsys_json_value *value, const char *what, float *a,
                      float *b) {
    if (!value) return false;
    const gsys_json_value *first = gsys_json_at(value, 0), *second = gsys_json_at(value, 1);
    if (gsys_json_type(value) != GSYS_JSON_ARRAY || gsys_json_count(value) != 2 ||
        gsys_json_type(first) != GSYS_JSON_NUMBER || gsys_json_type(second) != GSYS_JSON_NUMBER) {
        gsys_report_error(diagnostics, value, "%s must be two numbers, such as [0, 1]", what);
        return false;
    }
    *a = (float)gsys_json_number(first, 0);
    *b = (float)gsys_json_number(second, 0);
    return true;
}

// ---- Objects ----

static void check_keys(gsys_diagnostics *diagnostics, const gsys_json_value *object, const char *known) {
    uint32_t seen = 0;
    for (uint32_t i = 0; i < gsys_json_count(object) && diagnostics->stopped == GSYS_OK; i++) {
        const gsys_json_value *member = gsys_json_at(object, i);
        uint32_t length;
        const char *key = gsys_json_key(member, &length);
        uint32_t place = strlen(key) == length ? gsys_words_find(known, key) : GSYS_NONE;
        if (place == GSYS_NONE) {
            gsys_report_key_error(diagnostics, member, "unknown key \"%s\"%s", key,
                                  gsys_words_hint(diagnostics, known, key));
            continue;
        }
        if (seen >> place & 1) gsys_report_key_error(diagnostics, member, "\"%s\" is given twice", key);
        seen |= 1u << place;
    }
}

// Zeroed room for a descriptor of each member of a collection, or NULL.
static void *open_collection(gsys_diagnostics *diagnostics, const gsys_json_value *collection, uint32_t limit,
                             size_t item_size, uint32_t *count) {
    uint32_t members = gsys_json_count(collection);
    if (members > limit) {
        gsys_report_limit(diagnostics, gsys_json_at(collection, limit),
                          "there are %u %s, and the limit is %u", members, gsys_json_key(collection, NULL),
                          limit);
    }
    void *items = members ? gsys_diagnostics_alloc(diagnostics, members, item_size) : NULL;
    *count = items ? members : 0;
    return items;
}

static const char *member_name(gsys_diagnostics *diagnostics, const gsys_json_value *collection,
                               uint32_t place) {
    const gsys_json_value *member = gsys_json_at(collection, place);
    uint32_t length;
    const char *name = gsys_json_key(member, &length);
    if (strlen(name) != length) gsys_report_key_error(diagnostics, member, "a name cannot hold \\u0000");
    for (uint32_t i = 0; i < place; i++) {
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
    const gsys_json_value *list = typed(diagnostics, json, "points", GSYS_JSON_ARRAY);
    gsys_utility_point *points =
        open_collection(diagnostics, list, GSYS_UTILITY_MAX_POINTS, sizeof *points, &curve->point_count);
    for (uint32_t i = 0; i < curve->point_count; i++) {
        if (i) points[i] = points[i - 1]; // so that one at fault is not out of order too
        read_pair(diagnostics, gsys_json_at(list, i), "a point", &points[i].x, &points[i].y);
    }
    curve->points = points;
}

// A warning and not a fault, because an overlay that changes a curve's kind leaves the old keys behind.
static void warn_of_idle_keys(gsys_diagnostics *diagnostics, const gsys_json_value *json, uint32_t kind) {
    static const struct {
        char key[12];
        uint32_t kinds;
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
    if (diagnostics->errors == errors) warn_of_idle_keys(diagnostics, json, curve->kind);
    curve->exponent = read_nonzero(diagnostics, json, "exponent");
    curve->steepness = read_nonzero(diagnostics, json, "steepness");
    curve->width = read_nonzero(diagnostics, json, "width");
    curve->midpoint = read_number(diagnostics, json, "midpoint");
    if (has_zero(json, "midpoint")) curve->flags |= GSYS_UTILITY_ZERO_MIDPOINT;
    read_points(diagnostics, json, curve);

    const gsys_json_value *output = gsys_json_member(json, "output");
    if (!read_pair(diagnostics, output, "\"output\"", &curve->from, &curve->to)) return;
    if (!utility_in_range(curve->from, 0, 1) || !utility_in_range(curve->to, 0, 1) ||
        curve->from + curve->to == 0) {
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
    if (read_pair(diagnostics, range, "\"range\"", &consideration->low, &consideration->high) &&
        consideration->low == 0.0f && consideration->high == 0.0f) {
        gsys_report_error(diagnostics, range, "the range has no width: both ends are 0");
    }
    if (!gsys_json_boolean(typed(diagnostics, json, "veto", GSYS_JSON_BOOLEAN), 1)) {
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
    action->tier = (int32_t)read_whole(diagnostics, json, "tier", INT32_MIN, INT32_MAX);
    action->cooldown = (uint32_t)read_whole(diagnostics, json, "cooldown", 0, UINT32_MAX);
    action->weight = read_number(diagnostics, json, "weight");
    action->inertia = read_nonzero(diagnostics, json, "inertia");
    action->least_score = read_number(diagnostics, json, "least_score");
    if (has_zero(json, "weight")) action->flags |= GSYS_UTILITY_ZERO_WEIGHT;
    if (has_zero(json, "least_score")) action->flags |= GSYS_UTILITY_ZERO_LEAST_SCORE;
    const gsys_json_value *lasting = typed(diagnostics, json, "lasting", GSYS_JSON_BOOLEAN);
    if (gsys_json_boolean(lasting, 0)) {
        action->flags |= GSYS_UTILITY_LASTING;
        if (!action->cooldown)
            gsys_report_warning(diagnostics, lasting, "\"lasting\" has no effect without a \"cooldown\"");
    }

    const gsys_json_value *list = typed(diagnostics, json, "considerations", GSYS_JSON_OBJECT);
    gsys_utility_consideration *considerations =
        open_collection(diagnostics, list, GSYS_UTILITY_MAX_CONSIDERATIONS, sizeof *considerations,
                        &action->consideration_count);
    for (uint32_t i = 0; i < action->consideration_count; i++) {
        considerations[i].name = considerations[i].input = member_name(diagnostics, list, i);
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
    desc->choose = (uint32_t)read_whole(diagnostics, json, "choose", 1, GSYS_UTILITY_MAX_CHOOSE);
    desc->within = read_number(diagnostics, json, "within");

    const gsys_json_value *list = typed(diagnostics, json, "actions", GSYS_JSON_OBJECT);
    gsys_utility_action *actions =
        open_collection(diagnostics, list, GSYS_UTILITY_MAX_ACTIONS, sizeof *actions, &desc->action_count);
    for (uint32_t i = 0; i < desc->action_count; i++) {
        actions[i].name = member_name(diagnostics, list, i);
        const gsys_json_value *member = gsys_json_at(list, i);
        if (gsys_expect_type(diagnostics, member, GSYS_JSON_OBJECT))
            read_action(diagnostics, member, &actions[i]);
    }
    desc->actions = actions;
}

// ---- The whole ----

typedef struct brain_file {
    gsys_diagnostics diagnostics;
    const gsys_json_value *root;
} brain_file;

static const gsys_json_value *thing_named(const gsys_json_value *owner, const char *collection,
                                          const gsys_json_value *like) {
    return like ? gsys_json_get(gsys_json_member(owner, collection), gsys_json_key(like, NULL)) : owner;
}

// What in an overlay can put a key of the base at fault: removing that key, or changing one that it needs.
// `action` and `consideration` are the merged ones that own the key, or NULL.
static const gsys_json_value *cause_in(const gsys_json_value *overlay, const gsys_json_value *action,
                                       const gsys_json_value *consideration, const char *key) {
    const gsys_json_value *its_action = thing_named(overlay, "actions", action);
    const gsys_json_value *owner = thing_named(its_action, "considerations", consideration);
    const gsys_json_value *change = gsys_json_member(owner, key);
    if (change || !consideration || strcmp(key, "range") == 0) return change;
    if (strcmp(key, "veto") == 0) return gsys_json_member(its_action, "combine");
    if (strcmp(key, "input") != 0) return gsys_json_member(owner, "curve");
    change = gsys_json_member(its_action, "targets");
    return gsys_json_type(change) == GSYS_JSON_NULL ? change : NULL;
}

// Points at the value that a site means; or, where that was left to its default, at its owner's name.
// If an overlay elsewhere brought the fault about, it points there and mentions the other place.
static void trace_fault(void *user, const utility_site *site, gsys_result result, const char *message) {
    (void)result; // a file that passes a limit has already stopped the reading
    brain_file *file = user;
    const gsys_json_value *action = gsys_json_at(gsys_json_member(file->root, "actions"), site->action);
    const gsys_json_value *consideration =
        gsys_json_at(gsys_json_member(action, "considerations"), site->consideration);
    const gsys_json_value *owner = consideration ? consideration : action ? action : file->root;
    const gsys_json_value *value = site->key ? gsys_json_member(owner, site->key) : NULL;
    if (site->point != GSYS_NONE) value = gsys_json_at(value, site->point);
    const gsys_json_value *at = value ? value : owner;
    for (uint32_t i = file->diagnostics.documents.count; site->key && i-- > 0;) {
        const gsys_json_value *root = gsys_json_root(file->diagnostics.documents.data[i]);
        if (root->origin == at->origin) break;
        const gsys_json_value *cause = cause_in(root, action, consideration, site->key);
        if (!cause) continue;
        gsys_report_key_error(&file->diagnostics, cause, "%s (see %s:%u:%u)", message,
                              gsys_json_value_source(at), gsys_json_line(at), gsys_json_column(at));
        return;
    }
    if (value) {
        gsys_report_error(&file->diagnostics, value, "%s", message);
    } else {
        gsys_report_key_error(&file->diagnostics, owner, "%s", message);
    }
}

static void note_dropped(const gsys_utility *utility, brain_file *file, const gsys_utility_brain_desc *desc) {
    uint32_t number = gsys_names_find(&utility->brain_names, desc->name);
    if (number == GSYS_NONE) return;
    const gsys_utility_brain_desc *old = &utility_brain_at(utility, number)->desc;
    for (uint32_t i = 0; i < old->action_count; i++) {
        if (gsys_json_get(gsys_json_member(file->root, "actions"), old->actions[i].name)) continue;
        gsys_error note;
        gsys_fail_at(&note, GSYS_OK, gsys_json_value_source(file->root), 0, 0, "the action \"%s\" is gone",
                     old->actions[i].name);
        gsys_diagnostics_collect(&file->diagnostics, GSYS_LOG_INFO, &note);
    }
}

static GSYS_NOINLINE void read_and_install(gsys_utility *utility, brain_file *file,
                                           const gsys_utility_read_desc *how, uint32_t *brain) {
    gsys_diagnostics *diagnostics = &file->diagnostics;
    gsys_utility_brain_desc desc = {.size = sizeof desc, .name = how->name};
    read_desc(diagnostics, file->root, &desc);
    if (diagnostics->stopped != GSYS_OK) return;
    if (!gsys_json_member(file->root, "actions")) {
        const utility_site site = {GSYS_NONE, GSYS_NONE, GSYS_NONE, "actions"};
        trace_fault(file, &site, GSYS_ERR_INVALID, "a brain needs \"actions\"");
    }
    gsys_utility_check_brain(&utility->vocabulary, &desc, trace_fault, file);
    if (gsys_diagnostics_is_clean(diagnostics) && !(how->flags & GSYS_UTILITY_CHECK_ONLY))
        note_dropped(utility, file, &desc);
    if (!gsys_diagnostics_is_clean(diagnostics)) return;

    gsys_error error;
    gsys_result result = gsys_utility_install(utility, &desc, how->flags, brain, &error);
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
    GSYS_TRY(gsys_fail_plain(error, utility_writable(utility)));
    gsys_utility_read_desc ours;
    GSYS_TRY(gsys_fail_plain(error, gsys_desc_read(&ours, sizeof ours, desc)));
    if (!file || ours.flags > GSYS_UTILITY_CHECK_ONLY || ours.reserved ||
        (ours.overlay_count && !ours.overlays))
        return gsys_fail_plain(error, GSYS_ERR_ARGUMENT);

    gsys_zone_begin(&utility->base.env, "utility.read_brain");
    brain_file read = {.diagnostics = {.env = &utility->base.env}};
    gsys_fp_mode host = gsys_fp_enter();
    read.root = gsys_overlay_read(&read.diagnostics, file, ours.overlays, ours.overlay_count, collections);
    if (read.root) read_and_install(utility, &read, &ours, brain);
    gsys_fp_leave(host);
    utility->base.busy++;
    gsys_result result = gsys_diagnostics_finish(&read.diagnostics, ours.report, ours.user, error);
    utility->base.busy--;
    gsys_zone_end(&utility->base.env);
    return result;
}
