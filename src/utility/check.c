// Checks a brain's descriptor against the rules, whether it was built in C or read from a file. One pass
// reports every error.
#include "brain.h"

#include "core/text.h"
#include "data/spelling.h"

#define MAX_INERTIA 1000

typedef struct brain_check {
    const utility_vocabulary *vocabulary;
    utility_error_fn *on_error;
    void *user;
    utility_error_site site; // the part that is being checked
} brain_check;

static GSYS_PRINTF(4, 5) void report(brain_check *check, gsys_result result, const char *key,
                                     const char *format, ...) {
    gsys_error error;
    va_list arguments;
    va_start(arguments, format);
    gsys_vfail_at(&error, result, "", 0, 0, format, arguments);
    va_end(arguments);
    check->site.key = key;
    check->on_error(check->user, &check->site, result, error.message);
}

static bool check_name(brain_check *check, const char *key, const char *description, const char *name) {
    if (gsys_name_check(name) == GSYS_OK) return true;
    report(check, GSYS_ERR_INVALID, key, "%s must be 1 to %d bytes of UTF-8", description, GSYS_MAX_NAME);
    return false;
}

// Returns the id of a name in the vocabulary. For an unknown name, reports an error and returns GSYS_NONE.
static uint32_t resolve_name(brain_check *check, const gsys_names *names, const char *key,
                             const char *description, const char *name) {
    if (gsys_name_check(name) != GSYS_OK) {
        report(check, GSYS_ERR_INVALID, key, "\"%s\" must be a name of 1 to %d bytes", key, GSYS_MAX_NAME);
        return GSYS_NONE;
    }
    uint32_t id = gsys_names_find(names, name);
    if (id != GSYS_NONE) return id;
    gsys_suggestion suggestion = {.typed = name};
    for (uint32_t i = 0; i < names->entries.count; i++) {
        if (gsys_names_text(names, i)) gsys_suggestion_consider(&suggestion, gsys_names_text(names, i));
    }
    if (suggestion.best) {
        report(check, GSYS_ERR_INVALID, key, "unknown %s \"%s\"; did you mean \"%s\"?", description, name,
               suggestion.best);
    } else if (names == &check->vocabulary->behaviour_names && gsys_names_text(names, 0)) {
        // A modder who adds an action with a new name gets this error, so it says what to do.
        report(check, GSYS_ERR_INVALID, key, "unknown %s \"%s\"; give the action a \"%s\", such as \"%s\"",
               description, name, key, gsys_names_text(names, 0));
    } else {
        report(check, GSYS_ERR_INVALID, key, "unknown %s \"%s\"", description, name);
    }
    return GSYS_NONE;
}

// Accepts 0 as well, which selects the default.
static void check_number(brain_check *check, const char *key, float value, float low, float high) {
    if (value == 0.0f || utility_in_range(value, low, high)) return;
    report(check, GSYS_ERR_INVALID, key, "\"%s\" must be from %s to %s, not %s", key,
           gsys_number_text(low).text, gsys_number_text(high).text, gsys_number_text(value).text);
}

// Returns whether the items can be read.
static bool check_count(brain_check *check, const char *key, const void *items, uint32_t count,
                        uint32_t limit) {
    if (count > limit) {
        report(check, GSYS_ERR_LIMIT, key, "there are %u %s, and the limit is %u", count, key, limit);
    } else if (count && !items) {
        report(check, GSYS_ERR_ARGUMENT, key, "`%s` is NULL", key);
    }
    return count <= limit && items;
}

static void check_range(brain_check *check, float low, float high) {
    if (!gsys_float_is_finite(high - low)) {
        report(check, GSYS_ERR_INVALID, "range", "the range must have a finite width");
    } else if (low == high && low != 0.0f) {
        report(check, GSYS_ERR_INVALID, "range", "the range has no width: both ends are %s",
               gsys_number_text(low).text);
    }
}

static void check_curve(brain_check *check, const gsys_utility_curve *curve) {
    gsys_utility_curve filled = gsys_utility_curve_with_defaults(curve);
    utility_curve_error broken = gsys_utility_curve_find_error(&filled);
    if (!broken.key) return;
    check->site.point = broken.point;
    report(check, GSYS_ERR_INVALID, broken.key, "\"%s\" must %s", broken.key, broken.rule);
    check->site.point = GSYS_NONE;
}

static void check_consideration(brain_check *check, const gsys_utility_action *action,
                                const gsys_utility_consideration *consideration) {
    const utility_vocabulary *vocabulary = check->vocabulary;
    if (consideration->name) check_name(check, NULL, "a consideration's name", consideration->name);
    uint32_t input = resolve_name(check, &vocabulary->input_names, "input", "input", consideration->input);
    bool is_about_target = input != GSYS_NONE && utility_is_about_target(&vocabulary->inputs.data[input]);
    if (is_about_target && !action->targets) {
        report(check, GSYS_ERR_INVALID, "input",
               "\"%s\" is about a target, but the action has no \"targets\"", consideration->input);
    }
    check_range(check, consideration->low, consideration->high);
    check_curve(check, &consideration->curve);
    bool always_vetoes = action->combine == GSYS_UTILITY_PRODUCT || action->combine == GSYS_UTILITY_MIN;
    if (consideration->flags > GSYS_UTILITY_NO_VETO || consideration->reserved) {
        report(check, GSYS_ERR_INVALID, NULL, "an unknown flag or a reserved field is set");
    } else if ((consideration->flags & GSYS_UTILITY_NO_VETO) && always_vetoes) {
        report(check, GSYS_ERR_INVALID, "veto", "0 always vetoes a product or a min: combine by sum or max");
    }
}

static void check_name_and_behaviour(brain_check *check, const gsys_utility_action *actions, uint32_t index) {
    const gsys_utility_action *action = &actions[index];
    if (!check_name(check, NULL, "an action's name", action->name)) return;
    for (uint32_t i = 0; i < index; i++) {
        if (actions[i].name && strcmp(actions[i].name, action->name) == 0) {
            report(check, GSYS_ERR_INVALID, NULL, "an earlier action has the same name");
            return;
        }
    }
    // If the host has defined no behaviours, an action needs none. It may still give its own name as one,
    // as a descriptor from gsys_utility_describe_brain does.
    const char *behaviour = action->behaviour ? action->behaviour : action->name;
    bool needs_behaviour = check->vocabulary->behaviours.count || strcmp(behaviour, action->name) != 0;
    if (needs_behaviour) {
        resolve_name(check, &check->vocabulary->behaviour_names, "behaviour", "behaviour", behaviour);
    }
}

static void check_action(brain_check *check, const gsys_utility_action *action) {
    if (action->targets) {
        resolve_name(check, &check->vocabulary->target_list_names, "targets", "list of targets",
                     action->targets);
    }
    check_number(check, "weight", action->weight, 0, GSYS_UTILITY_MAX_WEIGHT);
    check_number(check, "inertia", action->inertia, 1, MAX_INERTIA);
    check_number(check, "least_score", action->least_score, 0, GSYS_UTILITY_MAX_WEIGHT);
    if (action->combine > GSYS_UTILITY_MAX)
        report(check, GSYS_ERR_INVALID, "combine", "unknown way to combine");
    uint32_t known_flags = GSYS_UTILITY_LASTING | GSYS_UTILITY_ZERO_WEIGHT | GSYS_UTILITY_ZERO_LEAST_SCORE;
    if ((action->flags & ~known_flags) || action->reserved[0] || action->reserved[1]) {
        report(check, GSYS_ERR_INVALID, NULL, "an unknown flag or a reserved field is set");
    }
    if (!check_count(check, "considerations", action->considerations, action->consideration_count,
                     GSYS_UTILITY_MAX_CONSIDERATIONS)) {
        return;
    }
    for (uint32_t i = 0; i < action->consideration_count; i++) {
        check->site.consideration = i;
        check_consideration(check, action, &action->considerations[i]);
    }
    check->site.consideration = GSYS_NONE;
}

void gsys_utility_check_brain(const utility_vocabulary *vocabulary, const gsys_utility_brain_desc *desc,
                              utility_error_fn *on_error, void *user) {
    brain_check check = {vocabulary, on_error, user, {GSYS_NONE, GSYS_NONE, GSYS_NONE, NULL}};
    check_name(&check, "name", "the brain's \"name\"", desc->name);
    check_number(&check, "inertia", desc->inertia, 1, MAX_INERTIA);
    check_number(&check, "least_score", desc->least_score, 0, GSYS_UTILITY_MAX_WEIGHT);
    check_number(&check, "choose", (float)desc->choose, 1, GSYS_UTILITY_MAX_CHOOSE);
    check_number(&check, "within", desc->within, 0, 1);
    if (check_count(&check, "actions", desc->actions, desc->action_count, GSYS_UTILITY_MAX_ACTIONS)) {
        for (uint32_t i = 0; i < desc->action_count; i++) {
            check.site.action = i;
            check_name_and_behaviour(&check, desc->actions, i);
            check_action(&check, &desc->actions[i]);
        }
    }
}
