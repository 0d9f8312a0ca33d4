// Hearing messages, testing conditions and running results. state.h tells where work waits.
// Each step reserves what it needs before it runs any of the host's code, so it happens whole or not at all.
#include "state.h"

enum {
    MAX_MESSAGES_AT_ONCE = 65536 // that results may send, one causing the next
};

// The finaliser of SplitMix64.
static uint64_t mix(uint64_t a, uint64_t b) {
    uint64_t x = a + (b + 1) * 0x9E3779B97F4A7C15u;
    x = (x ^ x >> 30) * 0xBF58476D1CE4E5B9u;
    x = (x ^ x >> 27) * 0x94D049BB133111EBu;
    return x ^ x >> 31;
}

// ---- Calling a kind's code ----

GSYS_NOINLINE static void bind_number(const gsys_parameter *parameter, uint32_t field_type, uint64_t field,
                                      gsys_value *value) {
    value->number = field_type == GSYS_TYPE_NUMBER ? gsys_double_from_bits(field) : (double)(int64_t)field;
    bool has_range = parameter->low != 0 || parameter->high != 0;
    if (has_range) value->number = GSYS_MIN(GSYS_MAX(value->number, parameter->low), parameter->high);
    if (parameter->type == GSYS_TYPE_INTEGER)
        value->integer = has_range ? (int64_t)value->number : (int64_t)field;
}

const gsys_value *gsys_trigger_bind(const gsys_trigger *trigger, const trigger_clause *clause,
                                    const trigger_message *message, gsys_value *bound) {
    if (!clause->has_fields) return clause->values;
    const gsys_parameter *fields = trigger->kinds.data[message->kind]->def.parameters;
    for (uint32_t i = 0; i < clause->kind->def.parameter_count; i++) {
        const gsys_parameter *parameter = &clause->kind->def.parameters[i];
        const gsys_value *value = &clause->values[i];
        bound[i] = *value;
        if (!(value->flags & GSYS_VALUE_FIELD)) continue;
        bound[i].flags = 0;
        bound[i].integer = 0;
        bound[i].text = NULL;
        uint64_t field = message->fields[value->integer];
        if (parameter->type == GSYS_TYPE_ID) {
            bound[i].id = field;
        } else if (parameter->type == GSYS_TYPE_BOOLEAN) {
            bound[i].integer = (int64_t)field;
        } else {
            gsys_fp_mode mode = gsys_fp_enter();
            bind_number(parameter, fields[value->integer].type, field, &bound[i]);
            gsys_fp_leave(mode);
        }
    }
    return bound;
}

static trigger_frame frame_for(gsys_trigger *trigger, const trigger_rule *rule, const trigger_firing *firing,
                               uint32_t clause, gsys_value *bound) {
    const trigger_message *message = &firing->message;
    const gsys_value *values = gsys_trigger_bind(trigger, &rule->clauses[clause], message, bound);
    gsys_trigger_call call = {rule->key, mix(firing->draw, clause), message->sender, message->target, trigger,
                              values};
    return (trigger_frame){call, rule, firing, clause};
}

static bool test_clause(gsys_trigger *trigger, const trigger_rule *rule, const trigger_firing *firing,
                        uint32_t number) {
    const trigger_clause *clause = &rule->clauses[number];
    gsys_value bound[GSYS_MAX_PARAMETERS];
    trigger_frame frame = frame_for(trigger, rule, firing, number, bound);
    bool holds = clause->kind->def.condition(clause->kind->def.user, &frame.call) != 0;
    uint64_t *word = &trigger->state.records.data[rule->slot].verdicts.words[clause->ordinal / 32];
    uint32_t shift = clause->ordinal % 32 * 2;
    *word = (*word & ~((uint64_t)3 << shift)) | (uint64_t)(holds ? GSYS_TRIGGER_TRUE : GSYS_TRIGGER_FALSE)
                                                    << shift;
    return holds;
}

// Whether a value is a clause of this type that lies inside the frame's, or after it. So none can run itself.
static bool is_inner_clause(const trigger_frame *frame, const gsys_value *value, uint32_t type) {
    if (value->integer <= frame->clause || value->integer >= frame->rule->clause_count) return false;
    const trigger_clause *clause = &frame->rule->clauses[value->integer];
    return clause->values == value->items && clause->kind->type == type;
}

uint32_t gsys_trigger_test(const gsys_trigger_call *call, const gsys_value *condition) {
    const trigger_frame *frame = (const trigger_frame *)call;
    if (!call || !condition) return 0;
    if (!gsys_value_is_given(condition)) return 1;
    return is_inner_clause(frame, condition, GSYS_TYPE_CONDITION) &&
           test_clause(call->trigger, frame->rule, frame->firing, (uint32_t)condition->integer);
}

gsys_result gsys_trigger_run(const gsys_trigger_call *call, const gsys_value *result) {
    const trigger_frame *frame = (const trigger_frame *)call;
    if (!call || !result) return GSYS_ERR_ARGUMENT;
    if (!gsys_value_is_given(result)) return GSYS_OK;
    if (frame->rule->clauses[frame->clause].kind->type != GSYS_TYPE_RESULT ||
        !is_inner_clause(frame, result, GSYS_TYPE_RESULT))
        return GSYS_ERR_ARGUMENT;
    GSYS_TRY(gsys_array_reserve_extra(&call->trigger->base.env, &call->trigger->state.agenda, 1));
    gsys_array_push(&call->trigger->state.agenda, (uint32_t)result->integer);
    return GSYS_OK;
}

// ---- The steps ----

static gsys_result reserve_step(gsys_trigger *trigger) {
    GSYS_TRY(gsys_array_reserve_extra(&trigger->base.env, &trigger->state.pending, 1));
    return gsys_array_reserve_extra(&trigger->base.env, &trigger->state.agenda, 1);
}

static void record_event(trigger_state *state, uint32_t kind, gsys_result result) {
    gsys_array_push(&state->pending,
                    (gsys_trigger_event){kind, result, state->at.firing.key, state->at.times[0]});
}

static gsys_result run_result(gsys_trigger *trigger) {
    GSYS_TRY(reserve_step(trigger));
    trigger_state *state = &trigger->state;
    const trigger_rule *rule = trigger_find(trigger, state->at.firing.key);
    uint32_t place = state->agenda.count - 1, number = state->agenda.data[place];
    const gsys_trigger_kind *kind = &rule->clauses[number].kind->def;
    gsys_value bound[GSYS_MAX_PARAMETERS];
    trigger_frame frame = frame_for(trigger, rule, &state->at.firing, number, bound);
    trigger->calling = rule;
    gsys_result result = kind->result(kind->user, &frame.call);
    trigger->calling = NULL;

    if (result != GSYS_OK) state->agenda.count = place + 1;
    if (result == GSYS_ERR_MEMORY) return result;
    // Reversing puts the first result that it asked for on top, with itself above that, to be dropped.
    for (uint32_t *low = &state->agenda.data[place], *high = &state->agenda.data[--state->agenda.count];
         low < high; low++, high--) {
        uint32_t swapped = *low;
        *low = *high;
        *high = swapped;
    }
    if (result == GSYS_OK) return GSYS_OK;
    record_event(state, GSYS_TRIGGER_EVENT_FAILED, result);
    gsys_log(&trigger->base.env, GSYS_LOG_WARNING, "trigger \"%s\": the result \"%s\" failed: %s", rule->name,
             kind->name, gsys_result_text(result));
    return GSYS_OK;
}

static bool matches(const trigger_clause *filter, const trigger_message *message) {
    for (uint32_t i = 0; i < filter->kind->def.parameter_count; i++) {
        const gsys_value *wanted = &filter->values[i];
        if (!gsys_value_is_given(wanted)) continue;
        if (gsys_trigger_field_of(filter->kind->def.parameters[i].type, wanted) != message->fields[i])
            return false;
    }
    return true;
}

// What becomes of the present message for this rule. If it gets as far as the condition, this starts a
// firing.
static uint32_t judge(gsys_trigger *trigger, const trigger_rule *rule) {
    trigger_state *state = &trigger->state;
    trigger_record *record = &state->records.data[rule->slot];
    if (!matches(rule->clauses, &state->at.message)) return GSYS_TRIGGER_MISMATCH;
    if (rule->times && record->firings >= rule->times) return GSYS_TRIGGER_SPENT;
    if (!trigger_is_on(rule, record)) return GSYS_TRIGGER_DISABLED;
    if (record->firings && state->at.times[0] - record->fired_at < rule->cooldown)
        return GSYS_TRIGGER_COOLING;
    uint64_t draw = mix(state->at.seed ^ rule->key, record->tests);
    if (trigger->gate && !trigger->gate(trigger->user, rule->key)) return GSYS_TRIGGER_GATED;

    record = &state->records.data[rule->slot];
    record->tests++;
    record->verdicts = (trigger_verdicts){0};
    trigger_firing *firing = &state->at.firing;
    *firing = (trigger_firing){rule->key, draw, 0, GSYS_NONE, state->at.message};
    bool holds = rule->condition == GSYS_NONE || test_clause(trigger, rule, firing, rule->condition);
    return holds ? GSYS_TRIGGER_FIRED : GSYS_TRIGGER_REFUSED;
}

static gsys_result offer_message(gsys_trigger *trigger) {
    GSYS_TRY(reserve_step(trigger));
    trigger_state *state = &trigger->state;
    // The rule may have been removed, or replaced, since the message came.
    const trigger_rule *rule = trigger_find(trigger, state->audience.data[--state->audience.count]);
    if (!rule || rule->clauses[0].kind->number != state->at.message.kind) return GSYS_OK;
    trigger->calling = rule;
    uint32_t outcome = judge(trigger, rule);
    trigger->calling = NULL;

    trigger_record *record = &state->records.data[rule->slot];
    record->outcome = outcome;
    record->heard_at = state->at.times[0];
    if (outcome != GSYS_TRIGGER_MISMATCH) record->catch_up = TRIGGER_UP_TO_DATE;
    if (outcome != GSYS_TRIGGER_FIRED) return GSYS_OK;
    record->firings++;
    record->fired_at = record->heard_at;
    record_event(state, GSYS_TRIGGER_EVENT_FIRED, GSYS_OK);
    if (rule->result != GSYS_NONE) gsys_array_push(&state->agenda, rule->result);
    return GSYS_OK;
}

static const trigger_rule *route_to_target(const gsys_trigger *trigger, const trigger_message *message) {
    const trigger_kind *kind = trigger->kinds.data[message->kind];
    if (kind->target_field == GSYS_NONE) return NULL;
    uint32_t slot = gsys_map_get(&trigger->routes, trigger_route(kind, message->fields[kind->target_field]));
    return slot == GSYS_NONE ? NULL : trigger->rules.data[slot];
}

// Merges the message's two routes into the audience, from their ends.
static gsys_result gather_audience(gsys_trigger *trigger, const trigger_message *message) {
    const trigger_rule *firsts[] = {trigger->kinds.data[message->kind]->anyone,
                                    route_to_target(trigger, message)};
    const trigger_rule *at[2];
    for (uint32_t i = 0; i < 2; i++) at[i] = firsts[i] ? firsts[i]->rings[TRIGGER_RING_ROUTE].before : NULL;
    gsys_u64s *audience = &trigger->state.audience;
    while (at[0] || at[1]) {
        gsys_result result = gsys_array_reserve_extra(&trigger->base.env, audience, 1);
        if (result != GSYS_OK) {
            audience->count = 0;
            return result;
        }
        uint32_t later = !at[0] || (at[1] && at[1]->order > at[0]->order);
        gsys_array_push(audience, at[later]->key);
        at[later] = at[later] == firsts[later] ? NULL : at[later]->rings[TRIGGER_RING_ROUTE].before;
    }
    return GSYS_OK;
}

static gsys_result open_message(gsys_trigger *trigger) {
    trigger_state *state = &trigger->state;
    GSYS_TRY(gather_audience(trigger, &state->inbox.data[state->at.inbox_head]));
    state->at.message = state->inbox.data[state->at.inbox_head++];
    uint32_t left = state->inbox.count - state->at.inbox_head;
    if (left <= state->at.inbox_head) {
        gsys_copy(state->inbox.data, state->inbox.data + state->at.inbox_head,
                  left * sizeof(trigger_message));
        state->inbox.count = left;
        state->at.inbox_head = 0;
    }
    return GSYS_OK;
}

gsys_result gsys_trigger_finish_work(gsys_trigger *trigger) {
    trigger_state *state = &trigger->state;
    for (uint32_t opened = 0;; opened++) {
        while (state->agenda.count || state->audience.count) {
            GSYS_TRY(state->agenda.count ? run_result(trigger) : offer_message(trigger));
        }
        if (state->inbox.count == 0) return GSYS_OK;
        if (opened == MAX_MESSAGES_AT_ONCE) return GSYS_ERR_LIMIT;
        GSYS_TRY(open_message(trigger));
    }
}

// ---- The two ways in: a message, and the clock ----

static trigger_message decode(const trigger_kind *kind, const gsys_bus_message *heard) {
    trigger_message message = {.sender = heard->sender, .target = heard->target};
    for (uint32_t i = 0, offset = 0; i < kind->def.parameter_count; i++) {
        uint32_t flags = kind->def.parameters[i].flags;
        if (flags & (GSYS_PARAMETER_SENDER | GSYS_PARAMETER_TARGET)) {
            message.fields[i] = flags & GSYS_PARAMETER_SENDER ? heard->sender : heard->target;
        } else if (offset < heard->payload_size) {
            memcpy(&message.fields[i], (const char *)heard->payload + offset,
                   GSYS_MIN(heard->payload_size - offset, 8));
            offset += 8;
        }
    }
    gsys_trigger_tidy_message(kind, &message);
    return message;
}

gsys_result gsys_trigger_hear(void *user, const gsys_bus_message *heard, uint64_t kind_number) {
    gsys_trigger *trigger = user;
    const trigger_kind *kind = trigger->kinds.data[kind_number];
    if (!kind->anyone && kind->target_field == GSYS_NONE) return GSYS_OK;
    trigger_message message = decode(kind, heard);
    if (!kind->anyone && !route_to_target(trigger, &message)) return GSYS_OK;
    GSYS_TRY(gsys_array_reserve_extra(&trigger->base.env, &trigger->state.inbox, 1));
    gsys_array_push(&trigger->state.inbox, message);
    return GSYS_OK;
}

// This is a handler of its own so that, after it fails, the bus repeats only this and not the taking.
gsys_result gsys_trigger_respond(void *user, const gsys_bus_message *heard, uint64_t value) {
    (void)heard, (void)value;
    gsys_trigger *trigger = user;
    const trigger_state *state = &trigger->state;
    if (!(state->inbox.count | state->audience.count | state->agenda.count) || trigger->base.busy)
        return GSYS_OK;
    gsys_zone_begin(&trigger->base.env, "trigger.message");
    trigger->base.busy++;
    gsys_result result = gsys_trigger_finish_work(trigger);
    trigger->base.busy--;
    gsys_zone_end(&trigger->base.env);
    return result;
}

static gsys_result resume_delay(gsys_trigger *trigger, uint32_t slot) {
    GSYS_TRY(reserve_step(trigger));
    trigger_state *state = &trigger->state;
    const trigger_delay *delay = &state->delays.data[slot];
    const trigger_clause *clause = &trigger_find(trigger, delay->firing.key)->clauses[delay->clause];
    state->at.firing = delay->firing;
    gsys_array_push(&state->agenda, (uint32_t)clause->values[TRIGGER_DELAY_DO].integer);
    gsys_trigger_drop_delay(state, slot);
    record_event(state, GSYS_TRIGGER_EVENT_RESUMED, GSYS_OK);
    return gsys_trigger_finish_work(trigger);
}

static gsys_result catch_up(gsys_trigger *trigger, uint64_t now) {
    trigger_state *state = &trigger->state;
    // What was held up belongs to the tick at which it stopped.
    gsys_result held_up = gsys_trigger_finish_work(trigger);
    state->at.times[0] = now;
    GSYS_TRY(held_up);
    if (state->at.has_new_rules) GSYS_TRY(gsys_trigger_give_missed(trigger));
    for (uint32_t clock = 0; clock < trigger->clock_count; clock++) {
        for (uint32_t slot;
             (slot = gsys_wheel_peek(&state->wheels[clock], state->at.times[clock])) != GSYS_NONE;) {
            GSYS_TRY(resume_delay(trigger, slot));
        }
    }
    if (state->at.has_new_rules) gsys_trigger_ask_about_new(trigger);
    gsys_array published = state->pending.raw;
    state->pending.raw = state->events.raw;
    state->events.raw = published;
    state->pending.count = 0;
    return GSYS_OK;
}

gsys_result gsys_trigger_update(gsys_trigger *trigger, uint64_t now, gsys_error *error) {
    if (!trigger) return gsys_fail_plain(error, GSYS_ERR_ARGUMENT);
    if (trigger->base.busy) return gsys_fail_plain(error, GSYS_ERR_BUSY);
    if (now < trigger->state.at.times[0]) return gsys_fail_plain(error, GSYS_ERR_TIME);
    gsys_zone_begin(&trigger->base.env, "trigger.update");
    trigger->base.busy++;
    gsys_result result = catch_up(trigger, now);
    trigger->base.busy--;
    gsys_zone_end(&trigger->base.env);
    if (result != GSYS_ERR_LIMIT || trigger->state.inbox.count == 0) return gsys_fail_plain(error, result);
    uint32_t next = trigger->state.inbox.data[trigger->state.at.inbox_head].kind;
    return gsys_fail(error, result, "results have sent %d messages in a row; the next is \"%s\"",
                     MAX_MESSAGES_AT_ONCE, trigger->kinds.data[next]->def.name);
}
