// The texts that the replay shows for a unit: its state stack, and the scores behind its latest choice.
//
// The library's explain_text functions would serve, but they give ids where these give names. These also
// leave out countdowns, so that a note changes, and is recorded again, only when something happens.
#include "replay.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    MAX_STACK = 16,
    MAX_OPTIONS = 6
};

#ifdef __GNUC__
static void append(replay_note *note, const char *format, ...) __attribute__((format(printf, 2, 3)));
#endif

static void append(replay_note *note, const char *format, ...) {
    size_t used = strlen(note->text);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(note->text + used, sizeof note->text - used, format, arguments);
    va_end(arguments);
}

void describe_state_stack(const skirmish_game *game, const unit_data *unit, replay_note *note) {
    gsys_fsm_entry stack[MAX_STACK];
    uint32_t total;
    CHECK(gsys_fsm_explain(game->fsm, unit->machine, stack, MAX_STACK, &total));
    if (total == 0) append(note, "idle\n");
    for (uint32_t i = 0; i < total && i < MAX_STACK; i++) {
        const gsys_fsm_entry *entry = &stack[i];
        append(note, "%*s%s", 2 * (int)entry->depth, "", entry->name);
        if (entry->point == 0) {
            append(note, " is yet to begin\n");
            continue;
        }
        append(note, ", at point %u, waits for ", entry->point);
        bool has_child = i + 1 < total && i + 1 < MAX_STACK && stack[i + 1].depth > entry->depth;
        if (entry->signal_count) {
            append(note, "\"%s\"\n", gsys_fsm_signal_name(game->fsm, entry->signals[0]));
        } else if (has_child) {
            append(note, "%s\n", stack[i + 1].name);
        } else {
            append(note, "%s\n", entry->timed ? "its timer" : "its turn");
        }
    }
}

// ---- A choice ----

static void append_option(const skirmish_game *game, const gsys_utility_explanation *explanation,
                          const gsys_utility_action *action, const gsys_utility_option *option,
                          replay_note *note) {
    static const char *const verdicts[] = {
        [GSYS_UTILITY_CHOSEN] = "chosen",        [GSYS_UTILITY_NOT_DRAWN] = "not drawn",
        [GSYS_UTILITY_OUTSCORED] = "outscored",  [GSYS_UTILITY_OUTRANKED] = "outranked",
        [GSYS_UTILITY_TOO_LOW] = "too low",      [GSYS_UTILITY_VETOED] = "vetoed",
        [GSYS_UTILITY_NAN_INPUT] = "NaN input",  [GSYS_UTILITY_NO_TARGETS] = "no target",
        [GSYS_UTILITY_COOLING] = "cooling down",
    };
    bool has_target = option->target_row != GSYS_NONE;
    append(note, "%.3f  %s%s%s: %s\n", option->score, action->name, has_target ? " " : "",
           has_target ? unit_name(&game->state.units[option->target_row]).text : "",
           option->verdict < COUNT_OF(verdicts) ? verdicts[option->verdict] : "not chosen");
    for (uint32_t i = 0; i < option->reading_count; i++) {
        const gsys_utility_reading *reading =
            GSYS_SPAN_AT(gsys_utility_reading, explanation->readings, option->first_reading + i);
        append(note, "       %-14s%5.2f gives %.2f%s\n", action->considerations[i].name, reading->input,
               reading->value, reading->veto ? ", a veto" : "");
    }
    float weight = option->weight * option->agent_weight;
    if (option->score > 0 && weight != 1) append(note, "       times weight %.3g\n", weight);
    if (option->score > 0 && option->inertia != 1) {
        append(note, "       times inertia %.3g\n", option->inertia);
    }
}

void describe_choice(const skirmish_game *game, const gsys_utility_explanation *explanation,
                     replay_note *note) {
    gsys_utility_brain_desc brain = {.size = sizeof brain};
    CHECK(gsys_utility_describe_brain(game->utility, explanation->brain, &brain));
    if (explanation->choice.action == GSYS_NONE) append(note, "No action can be taken.\n");

    uint32_t count = explanation->options.count;
    const gsys_utility_option **ranked = brain_rank_options(explanation);
    for (uint32_t i = 0; i < count && i < MAX_OPTIONS; i++) {
        append_option(game, explanation, &brain.actions[ranked[i]->action], ranked[i], note);
    }
    if (count > MAX_OPTIONS) append(note, "and %u more\n", count - MAX_OPTIONS);
    free(ranked);
}
