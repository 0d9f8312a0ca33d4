// Explains a decision, for debugging. This scores every option without pruning, and records each input, value
// and verdict. The second half of the file prints that record as text.
#include "search.h"

#include "core/containers/introsort.h"
#include "core/text.h"

typedef struct utility_explainer {
    utility_search search;
    const gsys_utility_choice *made; // the decision to explain; NULL for the one that would be made now
    // For each action, an index into the instance's `options`.
    uint32_t first_option[GSYS_UTILITY_MAX_ACTIONS];
} utility_explainer;

// Returns the ticks that were left of a cooldown just before the decision. The decision may have started two
// cooldowns, which were both at 0 before it: that of the action taken, and that of the lasting action it
// ended.
static uint32_t cooldown_before_decision(const utility_explainer *explainer, uint32_t action) {
    const utility_brain *brain = explainer->search.brain;
    const gsys_utility_choice *made = explainer->made;
    if (made && action == made->action) return 0;
    if (made && action == made->previous && utility_is_lasting(brain, action)) return 0;
    const utility_state *state = &explainer->search.batch->utility->state;
    return utility_cooldown_left(state, brain, explainer->search.agent, action);
}

// Where several verdicts apply, an option gets the one with the highest number.
static void raise_verdict(gsys_utility_option *option, uint32_t verdict) {
    option->verdict = GSYS_MAX(option->verdict, verdict);
}

// Records a reading for each of an option's considerations, in reserved capacity. Sets the option's combined
// value, and its verdict if it is vetoed.
static void record_readings(utility_search *search, uint32_t candidate, gsys_utility_option *option) {
    gsys_utility *utility = search->batch->utility;
    const utility_action *action = &search->brain->actions[option->action];
    float total = action->initial_total;
    option->first_reading = utility->readings.count;
    option->reading_count = action->term_count;
    utility->readings.count += action->term_count;
    GSYS_ASSERT(utility->readings.count <= utility->readings.capacity);
    for (uint32_t i = 0; i < action->term_count; i++) {
        const utility_term *term = &action->terms[i];
        float input = gsys_utility_search_input(search, option->action, candidate, term);
        bool is_nan = gsys_float_is_nan(input);
        float value = is_nan ? 0.0f : utility_term_value(term, input);
        bool vetoes = is_nan || (term->can_veto && value == 0.0f);
        utility->readings.data[option->first_reading + term->consideration] =
            (gsys_utility_reading){.consideration = term->consideration,
                                   .veto = vetoes,
                                   .input = input,
                                   .x = utility_normalize(term, input),
                                   .value = value};
        total = utility_apply_term(term, total, input);
        if (vetoes) raise_verdict(option, is_nan ? GSYS_UTILITY_NAN_INPUT : GSYS_UTILITY_VETOED);
    }
    option->combined = total > 0.0f ? total : 0.0f;
}

// Records an option for each of an action's candidates, or a single one if its list is empty. An option that
// could be taken has the verdict GSYS_UTILITY_OUTSCORED, until choose_among_options has compared them all.
static gsys_result record_options(utility_explainer *explainer, uint32_t action) {
    utility_search *search = &explainer->search;
    gsys_utility *utility = search->batch->utility;
    const gsys_utility_action *desc = &search->brain->desc.actions[action];
    uint32_t count;
    const gsys_utility_candidate *candidates = gsys_utility_search_candidates(search, action, &count);
    uint32_t option_count = GSYS_MAX(count, 1), reading_count = count * desc->consideration_count;
    GSYS_TRY(gsys_array_reserve_extra(&utility->base.env, &utility->options, option_count));
    GSYS_TRY(gsys_array_reserve_extra(&utility->base.env, &utility->readings, reading_count));

    utility_factors factors = utility_factors_of(search, action);
    explainer->first_option[action] = utility->options.count;
    for (uint32_t i = 0; i < option_count; i++) {
        gsys_utility_option option = {.action = action,
                                      .verdict = GSYS_UTILITY_NO_TARGETS,
                                      .target_row = GSYS_NONE,
                                      .cooldown = cooldown_before_decision(explainer, action),
                                      .weight = factors.weight,
                                      .agent_weight = factors.agent_weight,
                                      .inertia = 1.0f,
                                      .capped = gsys_utility_search_is_capped(search, action)};
        if (count) {
            bool is_current = utility_is_current(search, action, candidates[i].id);
            option.verdict = GSYS_UTILITY_OUTSCORED;
            option.target = candidates[i].id;
            option.target_row = candidates[i].row;
            record_readings(search, i, &option);
            option.inertia = factors.inertia[is_current];
            option.score = utility_score(&factors, option.combined, is_current);
        }
        if (option.score < search->brain->actions[action].min_score)
            raise_verdict(&option, GSYS_UTILITY_TOO_LOW);
        if (option.cooldown) raise_verdict(&option, GSYS_UTILITY_COOLING);
        gsys_array_push(&utility->options, option);
    }
    return GSYS_OK;
}

// Makes the choice, and gives each option that could be taken its final verdict.
static gsys_utility_choice choose_among_options(utility_explainer *explainer) {
    utility_search *search = &explainer->search;
    const gsys_utility_action *actions = search->brain->desc.actions;
    gsys_utility_option *options = search->batch->utility->options.data;
    uint32_t count = search->batch->utility->options.count;
    int32_t top_tier = INT32_MIN;
    for (uint32_t i = 0; i < count; i++) {
        if (options[i].verdict == GSYS_UTILITY_OUTSCORED)
            top_tier = GSYS_MAX(top_tier, actions[options[i].action].tier);
    }
    for (uint32_t i = 0; i < count; i++) {
        uint32_t action = options[i].action;
        if (options[i].verdict != GSYS_UTILITY_OUTSCORED) continue;
        if (actions[action].tier < top_tier) {
            options[i].verdict = GSYS_UTILITY_OUTRANKED;
        } else {
            bool is_current = utility_is_current(search, action, options[i].target);
            uint32_t candidate = i - explainer->first_option[action];
            gsys_utility_search_submit(search,
                                       (utility_option){options[i].score, action, candidate, is_current});
        }
    }
    const utility_option *chosen = gsys_utility_search_select(search);
    for (uint32_t i = 0; i < search->shortlist_count; i++) {
        const utility_option *option = &search->shortlist[i];
        options[explainer->first_option[option->action] + option->candidate].verdict =
            option == chosen ? GSYS_UTILITY_CHOSEN : GSYS_UTILITY_NOT_DRAWN;
    }
    gsys_utility_choice choice;
    gsys_utility_search_choice(search, chosen, &choice);
    return choice;
}

// Not inlined, so that the compiler cannot move its arithmetic across the caller's change of float mode.
static GSYS_NOINLINE gsys_result explain_decision(const utility_batch *batch, const gsys_utility_choice *made,
                                                  gsys_utility_explanation *explanation) {
    gsys_utility *utility = batch->utility;
    const utility_batch_item *item = utility->batch_items.data;
    utility_explainer explainer = {.made = made};
    gsys_utility_search_begin(&explainer.search, batch, item, 0);
    if (made) { // go back to the agent's state before that decision
        explainer.search.current_action = made->previous;
        explainer.search.current_target = made->previous_target;
        explainer.search.random_counter--;
    }
    utility->options.count = utility->readings.count = 0;
    for (uint32_t i = 0; i < explainer.search.brain->desc.action_count; i++)
        GSYS_TRY(record_options(&explainer, i));
    *explanation = (gsys_utility_explanation){.size = sizeof *explanation,
                                              .brain = utility_brain_number(utility, item->brain),
                                              .choice = choose_among_options(&explainer),
                                              .options = gsys_array_span(&utility->options),
                                              .readings = gsys_array_span(&utility->readings)};
    return GSYS_OK;
}

gsys_result gsys_utility_explain(gsys_utility *utility, const gsys_utility_batch *batch, uint32_t row,
                                 const gsys_utility_choice *made, gsys_utility_explanation *explanation,
                                 gsys_error *error) {
    if (!explanation) return gsys_fail_plain(error, GSYS_ERR_ARGUMENT);
    utility_batch prepared;
    GSYS_TRY(gsys_utility_batch_prepare(&prepared, utility, batch, &row, 0, 1, error));
    gsys_utility_explanation filled;
    gsys_fp_mode host_mode = gsys_fp_enter();
    utility->base.busy++;
    gsys_result result = explain_decision(&prepared, made, &filled);
    utility->base.busy--;
    gsys_fp_leave(host_mode);
    if (result != GSYS_OK) return gsys_fail_plain(error, result);
    if (made && (made->action != filled.choice.action || made->target != filled.choice.target)) {
        return gsys_fail(error, GSYS_ERR_STATE,
                         "the tick or the inputs have changed since the choice was made");
    }
    return gsys_fail_plain(error, gsys_desc_write(explanation, &filled, sizeof filled));
}

// ---- As text ----

typedef struct explanation_printer {
    gsys_text text;
    const gsys_utility *utility;
    const utility_brain *brain;
} explanation_printer;

// Rounds to three decimals, or to three significant digits of a small number, which are easier to compare
// than the usual six digits.
static gsys_number short_number(float value) {
    if (!utility_in_range(fabsf(value), 1e-30f, 1e6f)) return gsys_number_text(value);
    double scale = 1000;
    while (fabsf(value) * scale < 100) scale *= 10; // until three digits are before the point
    return gsys_number_text(floor(value * scale + 0.5) / scale);
}

// Sorts by verdict, and then by falling score. All verdicts from GSYS_UTILITY_VETOED up count as one.
static bool option_prints_first(const void *context, uint32_t a, uint32_t b) {
    const gsys_utility_option *options = context;
    uint32_t first = GSYS_MIN(options[a].verdict, GSYS_UTILITY_VETOED);
    uint32_t second = GSYS_MIN(options[b].verdict, GSYS_UTILITY_VETOED);
    if (first != second) return first < second;
    return options[a].score != options[b].score ? options[a].score > options[b].score : a < b;
}

static void print_action(explanation_printer *printer, uint32_t action, uint64_t target, bool has_target) {
    gsys_text_add(&printer->text, printer->brain->desc.actions[action].name);
    if (has_target) gsys_text_format(&printer->text, " -> %llu", (unsigned long long)target);
}

static void print_verdict(explanation_printer *printer, const gsys_utility_option *option) {
    const gsys_utility_action *action = &printer->brain->desc.actions[option->action];
    gsys_text *text = &printer->text;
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
        if (option->score > 0.0f)
            gsys_text_format(text, ": it needs %s", short_number(action->least_score).text);
        break;
    }
    if (action->tier) gsys_text_format(text, " (tier %d)", (int)action->tier);
}

static void print_reading(explanation_printer *printer, const gsys_utility_action *action,
                          const gsys_utility_reading *reading) {
    static const char curve_names[][10] = {"linear", "power", "logistic", "logit",
                                           "bell",   "step",  "piecewise"};
    const gsys_utility_consideration *desc = &action->considerations[reading->consideration];
    gsys_text *text = &printer->text;
    gsys_text_add(text, "      ");
    if (strcmp(desc->name, desc->input) != 0) gsys_text_format(text, "%s: ", desc->name);
    gsys_text_format(text, "%s %s in %s..%s, %s%s gives %s%s\n", desc->input,
                     short_number(reading->input).text, short_number(desc->low).text,
                     short_number(desc->high).text, desc->curve.from > desc->curve.to ? "falling " : "",
                     curve_names[desc->curve.kind], short_number(reading->value).text,
                     reading->veto ? ": veto" : "");
}

static void print_option(explanation_printer *printer, const gsys_utility_option *option) {
    static const char combine_names[][20] = {"compensated product", "sum", "min", "max"};
    const gsys_utility_action *action = &printer->brain->desc.actions[option->action];
    gsys_text *text = &printer->text;
    bool has_target = action->targets && (option->target || option->target_row != GSYS_NONE);
    gsys_text_add(text, "  ");
    print_action(printer, option->action, option->target, has_target);
    gsys_text_format(text, ": %s, ", short_number(option->score).text);
    print_verdict(printer, option);
    gsys_text_add(text, "\n");
    for (uint32_t i = 0; i < option->reading_count; i++) {
        print_reading(printer, action, &printer->utility->readings.data[option->first_reading + i]);
    }
    if (option->combined == 0.0f) return;
    gsys_text_add(text, "      ");
    if (option->reading_count > 1) gsys_text_format(text, "%s ", combine_names[action->combine]);
    if (option->reading_count) gsys_text_format(text, "%s * ", short_number(option->combined).text);
    gsys_text_format(text, "weight %s", short_number(option->weight).text);
    if (option->agent_weight != 1.0f)
        gsys_text_format(text, " * own weight %s", short_number(option->agent_weight).text);
    if (option->inertia != 1.0f) gsys_text_format(text, " * inertia %s", short_number(option->inertia).text);
    gsys_text_add(text, "\n");
}

// Prints a line for each action whose target list was capped. An action's options are consecutive.
static void print_capped_lists(explanation_printer *printer) {
    const gsys_utility_option *options = printer->utility->options.data;
    for (uint32_t i = 0; i < printer->utility->options.count; i++) {
        uint32_t action = options[i].action;
        bool is_first_of_action = i == 0 || options[i - 1].action != action;
        if (!options[i].capped || !is_first_of_action) continue;
        uint32_t list_index = printer->brain->actions[action].target_list;
        const utility_target_list *list = &printer->brain->target_lists[list_index];
        gsys_text_format(&printer->text, "  %s: \"%s\" ", printer->brain->desc.actions[action].name,
                         list->name);
        if (list->capacity > GSYS_UTILITY_MAX_CANDIDATES) {
            gsys_text_format(&printer->text, "is past the limit of %d candidates, which fails a decision\n",
                             GSYS_UTILITY_MAX_CANDIDATES);
        } else {
            gsys_text_format(&printer->text,
                             "is at its cap of %u, and any further candidates are not scored\n",
                             list->capacity);
        }
    }
}

// Not inlined, for the same reason as explain_decision.
static GSYS_NOINLINE void print_explanation(explanation_printer *printer, const gsys_utility_choice *choice) {
    const gsys_utility *utility = printer->utility;
    const utility_agent *agent = &utility->state.agents.data[utility->batch_items.data->slot];
    gsys_text_format(&printer->text, "%s %llu at tick %llu: ", printer->brain->desc.name,
                     (unsigned long long)agent->id, (unsigned long long)utility->state.now);
    if (choice->action == GSYS_NONE) {
        gsys_text_add(&printer->text, "no action");
    } else {
        bool has_target = printer->brain->desc.actions[choice->action].targets != NULL;
        print_action(printer, choice->action, choice->target, has_target);
    }
    gsys_text_add(&printer->text, "\n");
    print_capped_lists(printer);

    uint32_t *order = utility->option_order.data;
    for (uint32_t i = 0; i < utility->options.count; i++) order[i] = i;
    gsys_introsort_ids(order, utility->options.count, option_prints_first, utility->options.data);
    for (uint32_t i = 0; i < utility->options.count; i++)
        print_option(printer, &utility->options.data[order[i]]);
}

gsys_result gsys_utility_explain_text(gsys_utility *utility, const gsys_utility_batch *batch, uint32_t row,
                                      const gsys_utility_choice *made, char *out, uint64_t capacity,
                                      uint64_t *size, gsys_error *error) {
    gsys_utility_explanation explanation = {.size = sizeof explanation};
    GSYS_TRY(gsys_utility_explain(utility, batch, row, made, &explanation, error));
    gsys_result result =
        gsys_array_reserve(&utility->base.env, &utility->option_order, utility->options.count);
    GSYS_TRY(gsys_fail_plain(error, result));
    explanation_printer printer = {gsys_text_to(out, capacity), utility,
                                   utility_brain_at(utility, utility->batch_items.data->brain)};
    gsys_fp_mode host_mode = gsys_fp_enter();
    print_explanation(&printer, &explanation.choice);
    gsys_fp_leave(host_mode);
    return gsys_fail_plain(error, gsys_text_finish(&printer.text, size));
}
