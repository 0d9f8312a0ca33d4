// What the replay says of a unit. The library's own explain_text calls would do, but these words name units
// where those give ids, and leave out countdowns, so that a note changes only when something happens.
#include "replay.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

enum {
    MAX_STACK = 16,
    MAX_OPTIONS = 6
};

#ifdef __GNUC__
__attribute__((format(printf, 2, 3)))
#endif
static void
add(note *out, const char *format, ...) {
    size_t used = strlen(out->text);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(out->text + used, sizeof out->text - used, format, arguments);
    va_end(arguments);
}

void note_stack(const game *g, const unit *u, note *out) {
    gsys_fsm_entry stack[MAX_STACK];
    uint32_t total;
    MUST(gsys_fsm_explain(g->fsm, u->machine, stack, MAX_STACK, &total));
    if (total == 0) add(out, "idle\n");
    for (uint32_t i = 0; i < total && i < MAX_STACK; i++) {
        const gsys_fsm_entry *entry = &stack[i];
        add(out, "%*s%s", 2 * (int)entry->depth, "", entry->name);
        if (entry->point == 0) {
            add(out, " is yet to begin\n");
        } else if (entry->signal_count) {
            add(out, ", at point %u, waits for \"%s\"\n", entry->point,
                gsys_fsm_signal_name(g->fsm, entry->signals[0]));
        } else {
            bool has_child = i + 1 < total && i + 1 < MAX_STACK && entry[1].depth > entry->depth;
            add(out, ", at point %u, waits for %s\n", entry->point,
                has_child      ? entry[1].name
                : entry->timed ? "its timer"
                               : "its turn");
        }
    }
}

// ---- A choice ----

static const gsys_utility_option *option_at(const gsys_utility_explanation *why, uint32_t i) {
    return GSYS_SPAN_AT(gsys_utility_option, why->options, i);
}

// The chosen option comes first, and the rest by score.
static bool comes_before(const gsys_utility_option *a, const gsys_utility_option *b) {
    if (a->verdict == GSYS_UTILITY_CHOSEN || b->verdict == GSYS_UTILITY_CHOSEN)
        return a->verdict < b->verdict;
    return a->score != b->score ? a->score > b->score : a < b;
}

// The best option after `last`, which may be NULL.
static const gsys_utility_option *next_option(const gsys_utility_explanation *why,
                                              const gsys_utility_option *last) {
    const gsys_utility_option *best = NULL;
    for (uint32_t i = 0; i < why->options.count; i++) {
        const gsys_utility_option *option = option_at(why, i);
        if ((!last || comes_before(last, option)) && (!best || comes_before(option, best))) best = option;
    }
    return best;
}

static void add_option(const game *g, const gsys_utility_explanation *why, const gsys_utility_action *action,
                       const gsys_utility_option *option, note *out) {
    static const char *const verdicts[] = {
        [GSYS_UTILITY_CHOSEN] = "chosen",        [GSYS_UTILITY_NOT_DRAWN] = "not drawn",
        [GSYS_UTILITY_OUTSCORED] = "outscored",  [GSYS_UTILITY_OUTRANKED] = "outranked",
        [GSYS_UTILITY_TOO_LOW] = "too low",      [GSYS_UTILITY_VETOED] = "vetoed",
        [GSYS_UTILITY_NAN_INPUT] = "NaN input",  [GSYS_UTILITY_NO_TARGETS] = "no target",
        [GSYS_UTILITY_COOLING] = "cooling down",
    };
    bool has_target = option->target_row != GSYS_NONE;
    add(out, "%.3f  %s%s%s: %s\n", option->score, action->name, has_target ? " " : "",
        has_target ? name_of(&g->state.units[option->target_row]).text : "",
        option->verdict < COUNT_OF(verdicts) ? verdicts[option->verdict] : "not chosen");
    for (uint32_t i = 0; i < option->reading_count; i++) {
        const gsys_utility_reading *reading =
            GSYS_SPAN_AT(gsys_utility_reading, why->readings, option->first_reading + i);
        add(out, "       %-14s%5.2f gives %.2f%s\n", action->considerations[i].name, reading->input,
            reading->value, reading->veto ? ", a veto" : "");
    }
    float weight = option->weight * option->agent_weight;
    if (option->score > 0 && weight != 1) add(out, "       times weight %.3g\n", weight);
    if (option->score > 0 && option->inertia != 1) add(out, "       times inertia %.3g\n", option->inertia);
}

void note_choice(const game *g, const gsys_utility_explanation *why, note *out) {
    gsys_utility_brain_desc brain = {.size = sizeof brain};
    MUST(gsys_utility_describe_brain(g->utility, why->brain, &brain));
    if (why->choice.action == GSYS_NONE) add(out, "No action can be taken.\n");
    const gsys_utility_option *option = NULL;
    for (uint32_t i = 0; i < MAX_OPTIONS && (option = next_option(why, option)); i++) {
        add_option(g, why, &brain.actions[option->action], option, out);
    }
    if (why->options.count > MAX_OPTIONS) add(out, "and %u more\n", why->options.count - MAX_OPTIONS);
}
