// The built-in kinds of message, condition and result. They are defined through the same public calls as the
// host's kinds. A callback's `values` are in the order of its parameter list at the end of this file.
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

// Compares a random integer from 1 to 2^52 with the probability times 2^52. Both sides are exact, so the
// floating-point mode cannot change the result.
static uint32_t holds_chance(void *user, const gsys_trigger_call *call) {
    (void)user;
    int64_t random_52_bits = (int64_t)(call->random >> 12);
    return (double)random_52_bits + 1 <= call->values->number * 0x1p52;
}

// Maps a double to an integer with the same ordering. Comparing the doubles directly would treat denormals
// as 0 in some floating-point modes.
static int64_t sortable_bits(double number) {
    uint64_t bits = gsys_double_bits(number);
    int64_t magnitude = (int64_t)(bits & INT64_MAX);
    return bits >> 63 ? -magnitude : magnitude;
}

static uint32_t holds_compare(void *user, const gsys_trigger_call *call) {
    (void)user;
    const gsys_value *low = &call->values[1], *high = &call->values[2];
    int64_t value = sortable_bits(call->values->number);
    return (!gsys_value_is_given(low) || value >= sortable_bits(low->number)) &&
           (!gsys_value_is_given(high) || value <= sortable_bits(high->number));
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
    const gsys_value *test = &call->values[0], *then_result = &call->values[1],
                     *else_result = &call->values[2];
    return gsys_trigger_run(call, gsys_trigger_test(call, test) ? then_result : else_result);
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
    for (uint64_t remaining = call->random % total; remaining >= weight_of(weights, chosen); chosen++) {
        remaining -= weight_of(weights, chosen);
    }
    GSYS_ASSERT(chosen < branches->count);
    return gsys_trigger_run(call, &branches->items[chosen]);
}

static gsys_result run_cancel(void *user, const gsys_trigger_call *call) {
    (void)user;
    trigger_state *state = &call->trigger->state;
    uint32_t slot = gsys_map_get(&state->delays_by_name, call->values->id);
    if (slot != GSYS_NONE) gsys_trigger_remove_delay(state, slot);
    return GSYS_OK;
}

static gsys_result set_enabled(const gsys_trigger_call *call, uint32_t enabled) {
    for (uint32_t i = 0; i < call->values->count; i++) {
        GSYS_TRY(gsys_trigger_enable(call->trigger, call->values->items[i].id, enabled));
    }
    return GSYS_OK;
}

static gsys_result run_enable(void *user, const gsys_trigger_call *call) {
    (void)user;
    return set_enabled(call, 1);
}

static gsys_result run_disable(void *user, const gsys_trigger_call *call) {
    (void)user;
    return set_enabled(call, 0);
}

static gsys_result run_post(void *user, const gsys_trigger_call *call) {
    (void)user;
    const trigger_frame *frame = (const trigger_frame *)call;
    const trigger_clause *clause = &frame->rule->clauses[call->values->integer];
    GSYS_ASSERT(clause->kind->type == GSYS_TYPE_MESSAGE);
    gsys_value bound[GSYS_TRIGGER_MAX_FIELDS];
    const gsys_value *values =
        gsys_trigger_bind_fields(call->trigger, clause, &frame->firing->message, bound);
    uint64_t sender = 0, target = 0, payload[GSYS_TRIGGER_MAX_FIELDS];
    uint32_t count = 0;
    for (uint32_t i = 0; i < clause->kind->def.parameter_count; i++) {
        const gsys_parameter *field = &clause->kind->def.parameters[i];
        uint64_t encoded = gsys_trigger_encode_field(field->type, &values[i]);
        if (field->flags & GSYS_PARAMETER_SENDER) {
            sender = encoded;
        } else if (field->flags & GSYS_PARAMETER_TARGET) {
            target = encoded;
        } else {
            payload[count++] = encoded;
        }
    }
    uint32_t payload_size = count * (uint32_t)sizeof(uint64_t);
    return gsys_bus_post(call->trigger->bus, clause->kind->topic, sender, target, payload, payload_size);
}

// ---- Warnings ----

static void check_weights(gsys_diagnostics *diagnostics, const gsys_value *values,
                          const gsys_json_value *json) {
    uint32_t branch_count = values[0].count, weight_count = values[1].count;
    bool can_choose = false;
    for (uint32_t i = 0; i < branch_count; i++) can_choose |= weight_of(&values[1], i) != 0;
    if (weight_count > branch_count) {
        gsys_report_warning(diagnostics, json, "\"random\" has %u weights for %u results", weight_count,
                            branch_count);
    } else if (!can_choose) {
        gsys_report_warning(diagnostics, json, "\"random\" has no result that it can choose");
    }
}

void gsys_trigger_check_clause(gsys_diagnostics *diagnostics, const gsys_trigger_clause *clause,
                               const gsys_json_value *json) {
    const gsys_trigger_kind *kind = clause->kind;
    if (kind->result == run_random) check_weights(diagnostics, clause->values, json);
    if (!kind->condition) return;
    gsys_signature signature = {kind->name, kind->parameters, kind->parameter_count};
    // The host's conditions are checked too, if they have both of these parameters.
    uint32_t at_least = gsys_signature_find(signature, "at_least");
    uint32_t at_most = gsys_signature_find(signature, "at_most");
    if (at_least == GSYS_NONE || at_most == GSYS_NONE) return;
    const gsys_value *low = &clause->values[at_least], *high = &clause->values[at_most];
    bool are_constants = !low->flags && !high->flags;
    if (are_constants && low->number > high->number)
        gsys_report_warning(diagnostics, json, "\"%s\" can never hold: \"at_least\" is above \"at_most\"",
                            kind->name);
    if (kind->condition == holds_compare && !gsys_value_is_given(low) && !gsys_value_is_given(high))
        gsys_report_warning(diagnostics, json,
                            "\"%s\" always holds: it has neither \"at_least\" nor \"at_most\"", kind->name);
}

// ---- The definitions ----

enum {
    REQUIRED = GSYS_PARAMETER_REQUIRED,
    REQUIRED_LIST = GSYS_PARAMETER_REQUIRED | GSYS_PARAMETER_LIST
};

static const gsys_parameter event_name[] = {{GSYS_TYPE_NAME,
                                             REQUIRED | GSYS_PARAMETER_DECLARES | GSYS_PARAMETER_TARGET,
                                             .name = "name", .domain = "event"}};
static const gsys_parameter conditions[] = {{GSYS_TYPE_CONDITION, REQUIRED_LIST, .name = "of"}};
static const gsys_parameter one_condition[] = {{GSYS_TYPE_CONDITION, REQUIRED, .name = "condition"}};
static const gsys_parameter probability[] = {{GSYS_TYPE_NUMBER, REQUIRED, 0, 1, .name = "probability"}};
static const gsys_parameter bounds[] = {{GSYS_TYPE_NUMBER, REQUIRED, .name = "value"},
                                        {GSYS_TYPE_NUMBER, .name = "at_least"},
                                        {GSYS_TYPE_NUMBER, .name = "at_most"}};
static const gsys_parameter delay_name[] = {{GSYS_TYPE_NAME, REQUIRED, .name = "delay", .domain = "delay"}};
static const gsys_parameter results[] = {{GSYS_TYPE_RESULT, REQUIRED_LIST, .name = "of"}};
static const gsys_parameter if_parameters[] = {{GSYS_TYPE_CONDITION, REQUIRED, .name = "test"},
                                               {GSYS_TYPE_RESULT, .name = "then"},
                                               {GSYS_TYPE_RESULT, .name = "else"}};
static const gsys_parameter branches[] = {{GSYS_TYPE_RESULT, REQUIRED_LIST, .name = "of"},
                                          {GSYS_TYPE_INTEGER, GSYS_PARAMETER_LIST, 0, 1e6, .name = "weights",
                                           .doc = "In order. Any left off are 1."}};
static const gsys_parameter delay[] = {
    [TRIGGER_DELAY_TIME] = {GSYS_TYPE_INTEGER, REQUIRED, 1, UINT32_MAX, .name = "time"},
    [TRIGGER_DELAY_CLOCK] = {GSYS_TYPE_NAME, .name = "clock", .doc = "Default: ticks.", .domain = "clock"},
    [TRIGGER_DELAY_NAME] = {GSYS_TYPE_NAME, GSYS_PARAMETER_DECLARES, .name = "name",
                            .doc = "To cancel it by, or to start it again.", .domain = "delay"},
    [TRIGGER_DELAY_DO] = {GSYS_TYPE_RESULT, REQUIRED, .name = "do"}};
static const gsys_parameter triggers[] = {
    {GSYS_TYPE_NAME, REQUIRED_LIST, .name = "triggers", .domain = "trigger"}};
static const gsys_parameter message[] = {{GSYS_TYPE_MESSAGE, REQUIRED, .name = "message"}};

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
    {KIND("if", "Runs one of two results.", if_parameters), .result = run_if},
    {KIND("random", "Runs one of the results, chosen at random.", branches), .result = run_random},
    {KIND("delay", "Runs results later.", delay), .result = gsys_trigger_start_delay},
    {KIND("cancel", "Drops a named delay.", delay_name), .result = run_cancel},
    {KIND("enable", "Switches triggers on.", triggers), .result = run_enable},
    {KIND("disable", "Switches triggers off.", triggers), .result = run_disable},
    {KIND("post", "Posts a message.", message), .result = run_post}};

static gsys_result define_builtin(gsys_trigger *trigger, const gsys_trigger_kind *kind) {
    if (kind->condition) return gsys_trigger_define_condition(trigger, kind, NULL);
    if (kind->result) return gsys_trigger_define_result(trigger, kind, NULL);
    return gsys_trigger_define_message(trigger, kind, NULL, NULL);
}

gsys_result gsys_trigger_define_builtins(gsys_trigger *trigger) {
    for (uint32_t i = 0; i < GSYS_COUNT_OF(builtins); i++) GSYS_TRY(define_builtin(trigger, &builtins[i]));
    return GSYS_OK;
}
