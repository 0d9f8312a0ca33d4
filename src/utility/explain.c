// Explanations: a turn that skips nothing and writes down all that it reads, and the same as text.
#include "turn.h"

#include "core/containers/introsort.h"
#include "core/text.h"

typedef struct explaining {
    utility_turn turn;
    const utility_agent *agent;
    const gsys_utility_choice *made;
    uint32_t first_option[GSYS_UTILITY_MAX_ACTIONS];
} explaining;

// The ticks left of a cooldown, before the decision that is explained started any.
static uint32_t cooldown_before(const explaining *work, uint32_t action) {
    const utility_brain *brain = work->turn.brain;
    const gsys_utility_choice *made = work->made;
    if (made && (action == made->action || (action == made->previous && utility_is_lasting(brain, action))))
        return 0;
    return utility_ticks_left(&work->turn.call->utility->state, brain, work->agent, action);
}

// Adds the readings of an option, and sets its combined value and any verdict that they give.
static void read_terms(utility_turn *turn, uint32_t candidate, gsys_utility_option *option) {
    gsys_utility *utility = turn->call->utility;
    const utility_plan *plan = &turn->brain->plans[option->action];
    float total = plan->start;
    option->first_reading = utility->readings.count;
    option->reading_count = plan->term_count;
    utility->readings.count += plan->term_count;
    for (uint32_t i = 0; i < plan->term_count; i++) {
        const utility_term *term = &plan->terms[i];
        float input = gsys_utility_turn_input(turn, option->action, candidate, term);
        bool is_nan = gsys_float_is_nan(input);
        float value = is_nan ? 0.0f : utility_value(term, input);
        bool veto = is_nan || (term->veto && value == 0.0f);
        utility->readings.data[option->first_reading + term->consideration] =
            (gsys_utility_reading){term->consideration, veto, input, utility_place(term, input), value};
        total = utility_consider(term, total, input);
        if (veto)
            option->verdict =
                GSYS_MAX(option->verdict, is_nan ? GSYS_UTILITY_NAN_INPUT : GSYS_UTILITY_VETOED);
    }
    option->combined = total > 0.0f ? total : 0.0f;
}

static gsys_result list_options(explaining *work, uint32_t action) {
    utility_turn *turn = &work->turn;
    gsys_utility *utility = turn->call->utility;
    const gsys_utility_action *said = &turn->brain->desc.actions[action];
    uint32_t count;
    const gsys_utility_candidate *candidates = gsys_utility_turn_candidates(turn, action, &count);
    GSYS_TRY(gsys_array_reserve_extra(&utility->base.env, &utility->options, GSYS_MAX(count, 1)));
    GSYS_TRY(
        gsys_array_reserve_extra(&utility->base.env, &utility->readings, count * said->consideration_count));

    work->first_option[action] = utility->options.count;
    for (uint32_t i = 0; i < GSYS_MAX(count, 1); i++) {
        gsys_utility_option option = {.action = action,
                                      .verdict = GSYS_UTILITY_NO_TARGETS,
                                      .target_row = GSYS_NONE,
                                      .cooldown = cooldown_before(work, action),
                                      .weight = said->weight,
                                      .agent_weight = utility_agent_weight(turn, action),
                                      .inertia = 1.0f,
                                      .capped = gsys_utility_turn_is_capped(turn, action)};
        if (count) {
            bool current = utility_is_current(turn, action, candidates[i].id);
            option.verdict = GSYS_UTILITY_OUTSCORED;
            option.target = candidates[i].id;
            option.target_row = candidates[i].row;
            read_terms(turn, i, &option);
            option.inertia = current ? said->inertia : 1.0f;
            option.score = utility_score(turn, action, option.combined, current);
        }
        if (option.score < turn->brain->plans[action].least) {
            option.verdict = GSYS_MAX(option.verdict, GSYS_UTILITY_TOO_LOW);
        }
        if (option.cooldown) option.verdict = GSYS_UTILITY_COOLING;
        gsys_array_push(&utility->options, option);
    }
    return GSYS_OK;
}

// Settles the verdicts of the options that could be taken.
static gsys_utility_choice judge_options(explaining *work) {
    utility_turn *turn = &work->turn;
    const gsys_utility_action *actions = turn->brain->desc.actions;
    gsys_utility_option *options = turn->call->utility->options.data;
    uint32_t count = turn->call->utility->options.count;
    int32_t tier = INT32_MIN;
    for (uint32_t i = 0; i < count; i++) {
        if (options[i].verdict == GSYS_UTILITY_OUTSCORED)
            tier = GSYS_MAX(tier, actions[options[i].action].tier);
    }
    for (uint32_t i = 0; i < count; i++) {
        uint32_t action = options[i].action;
        if (options[i].verdict != GSYS_UTILITY_OUTSCORED) continue;
        if (actions[action].tier < tier) {
            options[i].verdict = GSYS_UTILITY_OUTRANKED;
        } else {
            bool current = utility_is_current(turn, action, options[i].target);
            gsys_utility_turn_offer(
                turn, (utility_pick){options[i].score, action, i - work->first_option[action], current});
        }
    }
    const utility_pick *drawn = gsys_utility_turn_draw(turn);
    for (uint32_t i = 0; i < turn->short_count; i++) {
        const utility_pick *pick = &turn->shortlist[i];
        options[work->first_option[pick->action] + pick->candidate].verdict =
            pick == drawn ? GSYS_UTILITY_CHOSEN : GSYS_UTILITY_NOT_DRAWN;
    }
    return gsys_utility_turn_choice(turn, drawn);
}

static GSYS_NOINLINE gsys_result explain_turn(const utility_call *call, const gsys_utility_choice *made,
                                              gsys_utility_explanation *explanation) {
    gsys_utility *utility = call->utility;
    const utility_entry *entry = utility->entries.data;
    explaining work = {.agent = &utility->state.agents.data[entry->slot], .made = made};
    gsys_utility_turn_begin(&work.turn, call, entry, 0);
    if (made) {
        work.turn.previous = made->previous;
        work.turn.previous_target = made->previous_target;
        work.turn.draws--;
    }
    utility->options.count = utility->readings.count = 0;
    for (uint32_t i = 0; i < work.turn.brain->desc.action_count; i++) GSYS_TRY(list_options(&work, i));
    *explanation = (gsys_utility_explanation){.size = sizeof *explanation,
                                              .brain = utility_brain_number(utility, entry->brain),
                                              .choice = judge_options(&work),
                                              .options = gsys_array_span(&utility->options),
                                              .readings = gsys_array_span(&utility->readings)};
    return GSYS_OK;
}

gsys_result gsys_utility_explain(gsys_utility *utility, const gsys_utility_batch *batch, uint32_t row,
                                 const gsys_utility_choice *made, gsys_utility_explanation *explanation,
                                 gsys_error *error) {
    if (!explanation) return gsys_fail_plain(error, GSYS_ERR_ARGUMENT);
    utility_call call;
    GSYS_TRY(gsys_utility_call_open(&call, utility, batch, &row, 0, 1, error));
    gsys_utility_explanation ours;
    gsys_fp_mode host = gsys_fp_enter();
    utility->base.busy++;
    gsys_result result = explain_turn(&call, made, &ours);
    utility->base.busy--;
    gsys_fp_leave(host);
    if (result != GSYS_OK) return gsys_fail_plain(error, result);
    if (made && (made->action != ours.choice.action || made->target != ours.choice.target)) {
        return gsys_fail(error, GSYS_ERR_STATE,
                         "the tick or the inputs have changed since the choice was made");
    }
    return gsys_fail_plain(error, gsys_desc_write(explanation, &ours, sizeof ours));
}

// ---- As text ----

typedef struct telling {
    gsys_text text;
    const gsys_utility *utility;
    const utility_brain *brain;
} telling;

// Three decimals, or three digits of a small number, are easier to compare than six digits.
static gsys_number brief(float value) {
    if (!utility_in_range(fabsf(value), 1e-30f, 1e6f)) return gsys_number_text(value);
    double scale = 1000;
    while (fabsf(value) * scale < 100) scale *= 10;
    return gsys_number_text(floor(value * scale + 0.5) / scale);
}

static bool told_before(const void *context, uint32_t a, uint32_t b) {
    const gsys_utility_option *options = context;
    uint32_t first = GSYS_MIN(options[a].verdict, GSYS_UTILITY_VETOED);
    uint32_t second = GSYS_MIN(options[b].verdict, GSYS_UTILITY_VETOED);
    if (first != second) return first < second;
    return options[a].score != options[b].score ? options[a].score > options[b].score : a < b;
}

static void tell_action(telling *tell, uint32_t action, uint64_t target, bool has_target) {
    gsys_text_add(&tell->text, tell->brain->desc.actions[action].name);
    if (has_target) gsys_text_format(&tell->text, " -> %llu", (unsigned long long)target);
}

static void tell_verdict(telling *tell, const gsys_utility_option *option) {
    const gsys_utility_action *action = &tell->brain->desc.actions[option->action];
    gsys_text *text = &tell->text;
    switch (option->verdict) {
    case GSYS_UTILITY_CHOSEN: gsys_text_add(text, "chosen"); break;
    case GSYS_UTILITY_NOT_DRAWN: gsys_text_add(text, "among the best, but not drawn"); break;
    case GSYS_UTILITY_OUTSCORED: gsys_text_add(text, "outscored"); break;
    case GSYS_UTILITY_OUTRANKED: gsys_text_add(text, "outranked by a higher tier"); break;
    case GSYS_UTILITY_VETOED: gsys_text_add(text, "vetoed"); break;
    case GSYS_UTILITY_NAN_INPUT: gsys_text_add(text, "vetoed: an input is NaN"); break;
    case GSYS_UTILITY_NO_TARGETS: gsys_text_format(text, "no candidate in \"%s\"", action->targets); break;
    case GSYS_UTILITY_COOLING:
        gsys_text_format(text, "cooling down, %u tick%s left", option->cooldown,
                         option->cooldown > 1 ? "s" : "");
        break;
    default:
        gsys_text_add(text, "too low");
        if (option->score > 0.0f) gsys_text_format(text, ": it needs %s", brief(action->least_score).text);
        break;
    }
    if (action->tier) gsys_text_format(text, " (tier %d)", (int)action->tier);
}

static void tell_reading(telling *tell, const gsys_utility_action *action,
                         const gsys_utility_reading *reading) {
    static const char kinds[][10] = {"linear", "power", "logistic", "logit", "bell", "step", "piecewise"};
    const gsys_utility_consideration *said = &action->considerations[reading->consideration];
    gsys_text *text = &tell->text;
    gsys_text_add(text, "      ");
    if (strcmp(said->name, said->input) != 0) gsys_text_format(text, "%s: ", said->name);
    gsys_text_format(text, "%s %s in %s..%s, %s%s gives %s%s\n", said->input, brief(reading->input).text,
                     brief(said->low).text, brief(said->high).text,
                     said->curve.from > said->curve.to ? "falling " : "", kinds[said->curve.kind],
                     brief(reading->value).text, reading->veto ? ": veto" : "");
}

static void tell_option(telling *tell, const gsys_utility_option *option) {
    static const char ways[][20] = {"compensated product", "sum", "min", "max"};
    const gsys_utility_action *action = &tell->brain->desc.actions[option->action];
    gsys_text *text = &tell->text;
    bool has_target = action->targets && (option->target || option->target_row != GSYS_NONE);
    gsys_text_add(text, "  ");
    tell_action(tell, option->action, option->target, has_target);
    gsys_text_format(text, ": %s, ", brief(option->score).text);
    tell_verdict(tell, option);
    gsys_text_add(text, "\n");
    for (uint32_t i = 0; i < option->reading_count; i++) {
        tell_reading(tell, action, &tell->utility->readings.data[option->first_reading + i]);
    }
    if (option->combined == 0.0f) return;
    gsys_text_add(text, "      ");
    if (option->reading_count > 1) gsys_text_format(text, "%s ", ways[action->combine]);
    if (option->reading_count) gsys_text_format(text, "%s * ", brief(option->combined).text);
    gsys_text_format(text, "weight %s", brief(option->weight).text);
    if (option->agent_weight != 1.0f)
        gsys_text_format(text, " * own weight %s", brief(option->agent_weight).text);
    if (option->inertia != 1.0f) gsys_text_format(text, " * inertia %s", brief(option->inertia).text);
    gsys_text_add(text, "\n");
}

// A line for each action whose list was capped. An action's options lie together.
static void tell_caps(telling *tell) {
    const gsys_utility_option *options = tell->utility->options.data;
    for (uint32_t i = 0; i < tell->utility->options.count; i++) {
        uint32_t action = options[i].action;
        if (!options[i].capped || (i && options[i - 1].action == action)) continue;
        const utility_list *list = &tell->brain->lists[tell->brain->plans[action].list];
        gsys_text_format(&tell->text, "  %s: \"%s\" ", tell->brain->desc.actions[action].name, list->name);
        if (list->capacity > GSYS_UTILITY_MAX_CANDIDATES) {
            gsys_text_format(&tell->text, "is past the limit of %d candidates, which fails a decision\n",
                             GSYS_UTILITY_MAX_CANDIDATES);
        } else {
            gsys_text_format(&tell->text, "is at its cap of %u, and any further candidates are not scored\n",
                             list->capacity);
        }
    }
}

static GSYS_NOINLINE void tell_all(telling *tell, const gsys_utility_choice *choice) {
    const gsys_utility *utility = tell->utility;
    const utility_agent *agent = &utility->state.agents.data[utility->entries.data->slot];
    gsys_text_format(&tell->text, "%s %llu at tick %llu: ", tell->brain->desc.name,
                     (unsigned long long)agent->id, (unsigned long long)utility->state.now);
    if (choice->action == GSYS_NONE) {
        gsys_text_add(&tell->text, "no action");
    } else {
        tell_action(tell, choice->action, choice->target,
                    tell->brain->desc.actions[choice->action].targets != NULL);
    }
    gsys_text_add(&tell->text, "\n");
    tell_caps(tell);

    uint32_t *ranking = utility->ranking.data;
    for (uint32_t i = 0; i < utility->options.count; i++) ranking[i] = i;
    gsys_introsort_ids(ranking, utility->options.count, told_before, utility->options.data);
    for (uint32_t i = 0; i < utility->options.count; i++)
        tell_option(tell, &utility->options.data[ranking[i]]);
}

gsys_result gsys_utility_explain_text(gsys_utility *utility, const gsys_utility_batch *batch, uint32_t row,
                                      const gsys_utility_choice *made, char *out, uint64_t capacity,
                                      uint64_t *size, gsys_error *error) {
    gsys_utility_explanation explanation = {.size = sizeof explanation};
    GSYS_TRY(gsys_utility_explain(utility, batch, row, made, &explanation, error));
    GSYS_TRY(gsys_fail_plain(
        error, gsys_array_reserve(&utility->base.env, &utility->ranking, utility->options.count)));
    telling tell = {gsys_text_to(out, capacity), utility,
                    utility_brain_at(utility, utility->entries.data->brain)};
    gsys_fp_mode host = gsys_fp_enter();
    tell_all(&tell, &explanation.choice);
    gsys_fp_leave(host);
    return gsys_fail_plain(error, gsys_text_finish(&tell.text, size));
}
