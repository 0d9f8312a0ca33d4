// The kinds that every instance knows. They are defined as a host's are.
#include "state.h"

// ---- Conditions ----

static uint32_t holds_all(void *user, const gsys_trigger_call *call) {
    (void)user;
    for (uint32_t i = 0; i < call->values->count; i++) {
        if (!gsys_trigger_test(call, &call->values->items[i])) return 0;
    }
    return 1;
}

static uint32_t holds_any(void *user, const gsys_trigger_call *call) {
    (void)user;
    for (uint32_t i = 0; i < call->values->count; i++) {
        if (gsys_trigger_test(call, &call->values->items[i])) return 1;
    }
    return 0;
}

static uint32_t holds_not(void *user, const gsys_trigger_call *call) {
    (void)user;
    return !gsys_trigger_test(call, call->values);
}

// Both sides are exact, so the floating-point mode cannot matter.
static uint32_t holds_chance(void *user, const gsys_trigger_call *call) {
    (void)user;
    return (double)(int64_t)(call->random >> 12) + 1 <= call->values->number * 0x1p52;
}

// An integer that orders as the number does. Comparing doubles would take denormals as 0 in some modes.
static int64_t rank_of(double number) {
    uint64_t bits = gsys_double_bits(number);
    int64_t magnitude = (int64_t)(bits & INT64_MAX);
    return bits >> 63 ? -magnitude : magnitude;
}

static uint32_t holds_compare(void *user, const gsys_trigger_call *call) {
    (void)user;
    const gsys_value *low = &call->values[1], *high = &call->values[2];
    int64_t rank = rank_of(call->values->number);
    return (!gsys_value_is_given(low) || rank >= rank_of(low->number)) &&
           (!gsys_value_is_given(high) || rank <= rank_of(high->number));
}

static uint32_t holds_waiting(void *user, const gsys_trigger_call *call) {
    (void)user;
    return gsys_map_get(&call->trigger->state.delays_by_name, call->values->id) != GSYS_NONE;
}

// ---- Results ----

static gsys_result run_each(void *user, const gsys_trigger_call *call) {
    (void)user;
    for (uint32_t i = 0; i < call->values->count; i++)
        GSYS_TRY(gsys_trigger_run(call, &call->values->items[i]));
    return GSYS_OK;
}

static gsys_result run_if(void *user, const gsys_trigger_call *call) {
    (void)user;
    return gsys_trigger_run(call, &call->values[gsys_trigger_test(call, call->values) ? 1 : 2]);
}

static uint64_t weight_of(const gsys_value *weights, uint32_t i) {
    return i < weights->count ? (uint64_t)weights->items[i].integer : 1;
}

static gsys_result run_random(void *user, const gsys_trigger_call *call) {
    (void)user;
    const gsys_value *branches = &call->values[0], *weights = &call->values[1];
    uint64_t total = 0;
    for (uint32_t i = 0; i < branches->count; i++) total += weight_of(weights, i);
    if (total == 0) return GSYS_OK;
    uint32_t chosen = 0;
    for (uint64_t left = call->random % total; left >= weight_of(weights, chosen); chosen++) {
        left -= weight_of(weights, chosen);
    }
    return gsys_trigger_run(call, &branches->items[chosen]);
}

static gsys_result run_cancel(void *user, const gsys_trigger_call *call) {
    (void)user;
    trigger_state *state = &call->trigger->state;
    uint32_t slot = gsys_map_get(&state->delays_by_name, call->values->id);
    if (slot != GSYS_NONE) gsys_trigger_drop_delay(state, slot);
    return GSYS_OK;
}

static gsys_result switch_all(const gsys_trigger_call *call, uint32_t enabled) {
    for (uint32_t i = 0; i < call->values->count; i++) {
        GSYS_TRY(gsys_trigger_enable(call->trigger, call->values->items[i].id, enabled));
    }
    return GSYS_OK;
}

static gsys_result run_enable(void *user, const gsys_trigger_call *call) {
    (void)user;
    return switch_all(call, 1);
}

static gsys_result run_disable(void *user, const gsys_trigger_call *call) {
    (void)user;
    return switch_all(call, 0);
}

static gsys_result run_post(void *user, const gsys_trigger_call *call) {
    (void)user;
    const trigger_frame *frame = (const trigger_frame *)call;
    const trigger_clause *clause = &frame->rule->clauses[call->values->integer];
    gsys_value bound[GSYS_TRIGGER_MAX_FIELDS];
    const gsys_value *values = gsys_trigger_bind(call->trigger, clause, &frame->firing->message, bound);
    uint64_t sender = 0, target = 0, payload[GSYS_TRIGGER_MAX_FIELDS];
    uint32_t count = 0;
    for (uint32_t i = 0; i < clause->kind->def.parameter_count; i++) {
        const gsys_parameter *field = &clause->kind->def.parameters[i];
        uint64_t *place = field->flags & GSYS_PARAMETER_SENDER   ? &sender
                          : field->flags & GSYS_PARAMETER_TARGET ? &target
                                                                 : &payload[count++];
        *place = gsys_trigger_field_of(field->type, &values[i]);
    }
    return gsys_bus_post(call->trigger->bus, clause->kind->topic, sender, target, payload, count * 8);
}

// ---- Warnings ----

static void warn_of_weights(gsys_diagnostics *diagnostics, const gsys_value *values,
                            const gsys_json_value *json) {
    uint32_t branches = values[0].count, weights = values[1].count, i = 0;
    while (i < branches && weight_of(&values[1], i) == 0) i++;
    if (weights > branches) {
        gsys_report_warning(diagnostics, json, "\"random\" has %u weights for %u results", weights, branches);
    } else if (i == branches) {
        gsys_report_warning(diagnostics, json, "\"random\" has no result that it can choose");
    }
}

void gsys_trigger_warn_of_clause(gsys_diagnostics *diagnostics, const gsys_trigger_clause *clause,
                                 const gsys_json_value *json) {
    const gsys_trigger_kind *kind = clause->kind;
    if (kind->result == run_random) warn_of_weights(diagnostics, clause->values, json);
    if (!kind->condition) return;
    gsys_signature signature = {kind->name, kind->parameters, kind->parameter_count};
    uint32_t at_least = gsys_signature_find(signature, "at_least"),
             at_most = gsys_signature_find(signature, "at_most");
    if (at_least == GSYS_NONE || at_most == GSYS_NONE) return;
    const gsys_value *low = &clause->values[at_least], *high = &clause->values[at_most];
    if (!low->flags && !high->flags && low->number > high->number)
        gsys_report_warning(diagnostics, json, "\"%s\" can never hold: \"at_least\" is above \"at_most\"",
                            kind->name);
    if (kind->condition == holds_compare && !gsys_value_is_given(low) && !gsys_value_is_given(high))
        gsys_report_warning(diagnostics, json,
                            "\"%s\" always holds: it has neither \"at_least\" nor \"at_most\"", kind->name);
}

// ---- Their definitions ----

enum {
    NEEDED = GSYS_PARAMETER_REQUIRED,
    NEEDED_LIST = GSYS_PARAMETER_REQUIRED | GSYS_PARAMETER_LIST
};

static const gsys_parameter event_name[] = {{GSYS_TYPE_NAME,
                                             NEEDED | GSYS_PARAMETER_DECLARES | GSYS_PARAMETER_TARGET,
                                             .name = "name", .domain = "event"}};
static const gsys_parameter conditions[] = {{GSYS_TYPE_CONDITION, NEEDED_LIST, .name = "of"}};
static const gsys_parameter one_condition[] = {{GSYS_TYPE_CONDITION, NEEDED, .name = "condition"}};
static const gsys_parameter probability[] = {{GSYS_TYPE_NUMBER, NEEDED, 0, 1, .name = "probability"}};
static const gsys_parameter bounds[] = {{GSYS_TYPE_NUMBER, NEEDED, .name = "value"},
                                        {GSYS_TYPE_NUMBER, .name = "at_least"},
                                        {GSYS_TYPE_NUMBER, .name = "at_most"}};
static const gsys_parameter delay_name[] = {{GSYS_TYPE_NAME, NEEDED, .name = "delay", .domain = "delay"}};
static const gsys_parameter results[] = {{GSYS_TYPE_RESULT, NEEDED_LIST, .name = "of"}};
static const gsys_parameter fork[] = {{GSYS_TYPE_CONDITION, NEEDED, .name = "test"},
                                      {GSYS_TYPE_RESULT, .name = "then"},
                                      {GSYS_TYPE_RESULT, .name = "else"}};
static const gsys_parameter branches[] = {{GSYS_TYPE_RESULT, NEEDED_LIST, .name = "of"},
                                          {GSYS_TYPE_INTEGER, GSYS_PARAMETER_LIST, 0, 1e6, .name = "weights",
                                           .doc = "In order. Any left off are 1."}};
static const gsys_parameter delay[] = {
    [TRIGGER_DELAY_TIME] = {GSYS_TYPE_INTEGER, NEEDED, 1, UINT32_MAX, .name = "time"},
    [TRIGGER_DELAY_CLOCK] = {GSYS_TYPE_NAME, .name = "clock", .doc = "Default: ticks.", .domain = "clock"},
    [TRIGGER_DELAY_NAME] = {GSYS_TYPE_NAME, GSYS_PARAMETER_DECLARES, .name = "name",
                            .doc = "To cancel it by, or to start it again.", .domain = "delay"},
    [TRIGGER_DELAY_DO] = {GSYS_TYPE_RESULT, NEEDED, .name = "do"}};
static const gsys_parameter triggers[] = {
    {GSYS_TYPE_NAME, NEEDED_LIST, .name = "triggers", .domain = "trigger"}};
static const gsys_parameter message[] = {{GSYS_TYPE_MESSAGE, NEEDED, .name = "message"}};

#define KIND(name, doc, parameters)                                                                          \
    sizeof(gsys_trigger_kind), GSYS_COUNT_OF(parameters), name, doc, parameters

static const gsys_trigger_kind builtins[] = {
    {KIND("event", "A trigger has posted it.", event_name), .topic = "trigger.event"},
    {KIND("all", "Every condition holds.", conditions), .condition = holds_all},
    {KIND("any", "At least one condition holds.", conditions), .condition = holds_any},
    {KIND("not", "The condition does not hold.", one_condition), .condition = holds_not},
    {KIND("chance", "Holds at random.", probability), .condition = holds_chance},
    {KIND("compare", "A number is within the bounds.", bounds), .condition = holds_compare},
    {KIND("waiting", "A named delay has started and not yet run.", delay_name), .condition = holds_waiting},
    {KIND("each", "Runs the results in order.", results), .result = run_each},
    {KIND("if", "Runs one of two results.", fork), .result = run_if},
    {KIND("random", "Runs one of the results, chosen at random.", branches), .result = run_random},
    {KIND("delay", "Runs results later.", delay), .result = gsys_trigger_start_delay},
    {KIND("cancel", "Drops a named delay.", delay_name), .result = run_cancel},
    {KIND("enable", "Switches triggers on.", triggers), .result = run_enable},
    {KIND("disable", "Switches triggers off.", triggers), .result = run_disable},
    {KIND("post", "Posts a message.", message), .result = run_post}};

gsys_result gsys_trigger_define_builtins(gsys_trigger *trigger) {
    for (const gsys_trigger_kind *kind = builtins; kind < builtins + GSYS_COUNT_OF(builtins); kind++) {
        GSYS_TRY(kind->condition ? gsys_trigger_define_condition(trigger, kind, NULL)
                 : kind->result  ? gsys_trigger_define_result(trigger, kind, NULL)
                                 : gsys_trigger_define_message(trigger, kind, NULL, NULL));
    }
    return GSYS_OK;
}
