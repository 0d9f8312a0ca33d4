// Dispatch: receiving messages from the bus, evaluating conditions and running results. state.h describes
// the three arrays that hold unfinished work.
//
// The work is done in small steps. Each step reserves the memory that it needs before it calls any of the
// host's code, so a step happens either completely or not at all.
#include "state.h"

enum {
    MAX_MESSAGES_PER_DRAIN = 65536 // stops results that send each other messages without end
};

// Output number `counter` of the SplitMix64 generator that starts at `seed`.
static uint64_t mix_seed(uint64_t seed, uint64_t counter) {
    uint64_t bits = seed + (counter + 1) * 0x9E3779B97F4A7C15u;
    bits = (bits ^ bits >> 30) * 0xBF58476D1CE4E5B9u;
    bits = (bits ^ bits >> 27) * 0x94D049BB133111EBu;
    return bits ^ bits >> 31;
}

// ---- Calling a kind's callback ----

// Converts a field to a number, clamped to the parameter's range. Needs the default floating-point mode.
GSYS_NOINLINE static void bind_number(const gsys_parameter *parameter, uint32_t field_type, uint64_t field,
                                      gsys_value *value) {
    value->number = field_type == GSYS_TYPE_NUMBER ? gsys_double_from_bits(field) : (double)(int64_t)field;
    bool has_range = parameter->low != 0 || parameter->high != 0;
    if (has_range) value->number = GSYS_MIN(GSYS_MAX(value->number, parameter->low), parameter->high);
    if (parameter->type == GSYS_TYPE_INTEGER)
        value->integer = has_range ? (int64_t)value->number : (int64_t)field;
}

const gsys_value *gsys_trigger_bind_fields(const gsys_trigger *trigger, const trigger_clause *clause,
                                           const trigger_message *message, gsys_value *bound) {
    const gsys_parameter *fields = trigger->kinds.data[message->kind]->def.parameters;
    for (uint32_t i = 0; i < clause->kind->def.parameter_count; i++) {
        const gsys_parameter *parameter = &clause->kind->def.parameters[i];
        const gsys_value *value = &clause->values[i];
        bound[i] = *value;
        if (!(value->flags & GSYS_VALUE_FIELD)) continue;
        bound[i].flags = 0;
        bound[i].integer = 0;
        bound[i].text = NULL;
        GSYS_ASSERT(value->integer < trigger->kinds.data[message->kind]->def.parameter_count);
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

static trigger_frame make_frame(gsys_trigger *trigger, const trigger_rule *rule, const trigger_firing *firing,
                                uint32_t clause, gsys_value *bound) {
    const trigger_message *message = &firing->message;
    const gsys_value *values = gsys_trigger_bind_fields(trigger, &rule->clauses[clause], message, bound);
    gsys_trigger_call call = {.key = rule->key,
                              .random = mix_seed(firing->random_seed, clause),
                              .sender = message->sender,
                              .target = message->target,
                              .trigger = trigger,
                              .values = values};
    return (trigger_frame){call, rule, firing, clause};
}

// Evaluates a condition, and records its verdict for explanations.
static bool test_clause(gsys_trigger *trigger, const trigger_rule *rule, const trigger_firing *firing,
                        uint32_t index) {
    const trigger_clause *clause = &rule->clauses[index];
    GSYS_ASSERT(clause->kind->type == GSYS_TYPE_CONDITION && clause->ordinal < rule->condition_count);
    gsys_value bound[GSYS_MAX_PARAMETERS];
    trigger_frame frame = make_frame(trigger, rule, firing, index, bound);
    bool holds = clause->kind->def.condition(clause->kind->def.user, &frame.call) != 0;
    trigger_verdicts *verdicts = &trigger->state.rule_states.data[rule->slot].verdicts;
    uint64_t *word = &verdicts->words[clause->ordinal / TRIGGER_VERDICTS_PER_WORD];
    uint32_t shift = clause->ordinal % TRIGGER_VERDICTS_PER_WORD * TRIGGER_VERDICT_BITS;
    uint64_t verdict = holds ? GSYS_TRIGGER_TRUE : GSYS_TRIGGER_FALSE;
    *word = (*word & ~((uint64_t)TRIGGER_VERDICT_MASK << shift)) | verdict << shift;
    return holds;
}

// Whether a value that a callback passed back is a clause of this type, in the same rule, with a higher index
// than the callback's clause. Requiring a higher index means that no clause can run itself.
static bool is_later_clause(const trigger_frame *frame, const gsys_value *value, uint32_t type) {
    if (value->integer <= frame->clause || value->integer >= frame->rule->clause_count) return false;
    const trigger_clause *clause = &frame->rule->clauses[value->integer];
    return clause->values == value->items && clause->kind->type == type;
}

uint32_t gsys_trigger_test(const gsys_trigger_call *call, const gsys_value *condition) {
    const trigger_frame *frame = (const trigger_frame *)call;
    if (!call || !condition) return 0;
    if (!gsys_value_is_given(condition)) return 1;
    return is_later_clause(frame, condition, GSYS_TYPE_CONDITION) &&
           test_clause(call->trigger, frame->rule, frame->firing, (uint32_t)condition->integer);
}

gsys_result gsys_trigger_run(const gsys_trigger_call *call, const gsys_value *result) {
    const trigger_frame *frame = (const trigger_frame *)call;
    if (!call || !result) return GSYS_ERR_ARGUMENT;
    if (!gsys_value_is_given(result)) return GSYS_OK;
    bool is_called_from_result = frame->rule->clauses[frame->clause].kind->type == GSYS_TYPE_RESULT;
    if (!is_called_from_result || !is_later_clause(frame, result, GSYS_TYPE_RESULT)) return GSYS_ERR_ARGUMENT;
    GSYS_TRY(gsys_array_reserve_extra(&call->trigger->base.env, &call->trigger->state.result_stack, 1));
    gsys_array_push(&call->trigger->state.result_stack, (uint32_t)result->integer);
    return GSYS_OK;
}

// ---- The steps ----

// A step adds at most one event and one result.
static gsys_result reserve_step(gsys_trigger *trigger) {
    GSYS_TRY(gsys_array_reserve_extra(&trigger->base.env, &trigger->state.pending_events, 1));
    return gsys_array_reserve_extra(&trigger->base.env, &trigger->state.result_stack, 1);
}

static void record_event(trigger_state *state, uint32_t kind, gsys_result result) {
    gsys_array_push(&state->pending_events,
                    (gsys_trigger_event){kind, result, state->scalars.firing.key, state->scalars.times[0]});
}

// Reverses the items from `first` to `last`, inclusive.
static void reverse(uint32_t *first, uint32_t *last) {
    for (; first < last; first++, last--) {
        uint32_t swapped = *first;
        *first = *last;
        *last = swapped;
    }
}

// Runs the result on top of the stack. It stays there while it runs, so that it can be retried.
static gsys_result run_next_result(gsys_trigger *trigger) {
    GSYS_TRY(reserve_step(trigger));
    trigger_state *state = &trigger->state;
    const trigger_rule *rule = trigger_find_rule(trigger, state->scalars.firing.key);
    GSYS_ASSERT(rule && state->result_stack.count > 0);
    uint32_t top = state->result_stack.count - 1, index = state->result_stack.data[top];
    GSYS_ASSERT(index < rule->clause_count);
    const gsys_trigger_kind *kind = &rule->clauses[index].kind->def;
    gsys_value bound[GSYS_MAX_PARAMETERS];
    trigger_frame frame = make_frame(trigger, rule, &state->scalars.firing, index, bound);
    trigger->running_rule = rule;
    gsys_result result = kind->result(kind->user, &frame.call);
    trigger->running_rule = NULL;

    if (result != GSYS_OK) state->result_stack.count = top + 1; // discards the results that it queued
    if (result == GSYS_ERR_MEMORY) return result;
    // The results that it queued are above it, in the order queued. Reversing them together with the finished
    // result puts that result on top, where it is popped, and leaves the first queued result next.
    reverse(&state->result_stack.data[top], &state->result_stack.data[state->result_stack.count - 1]);
    state->result_stack.count--;
    if (result == GSYS_OK) return GSYS_OK;
    record_event(state, GSYS_TRIGGER_EVENT_FAILED, result);
    gsys_log(&trigger->base.env, GSYS_LOG_WARNING, "trigger \"%s\": the result \"%s\" failed: %s", rule->name,
             kind->name, gsys_result_text(result));
    return GSYS_OK;
}

static bool filter_matches(const trigger_clause *filter, const trigger_message *message) {
    for (uint32_t i = 0; i < filter->kind->def.parameter_count; i++) {
        const gsys_value *wanted = &filter->values[i];
        if (!gsys_value_is_given(wanted)) continue;
        if (gsys_trigger_encode_field(filter->kind->def.parameters[i].type, wanted) != message->fields[i])
            return false;
    }
    return true;
}

// Returns the outcome of the current message for a rule. If the message gets as far as the rule's condition,
// this sets up the current firing.
static uint32_t evaluate_rule(gsys_trigger *trigger, const trigger_rule *rule) {
    trigger_state *state = &trigger->state;
    trigger_rule_state *rule_state = &state->rule_states.data[rule->slot];
    if (!filter_matches(rule->clauses, &state->scalars.message)) return GSYS_TRIGGER_MISMATCH;
    if (rule->times && rule_state->firings >= rule->times) return GSYS_TRIGGER_SPENT;
    if (!trigger_is_enabled(rule, rule_state)) return GSYS_TRIGGER_DISABLED;
    uint64_t ticks_since_firing = state->scalars.times[0] - rule_state->fired_at;
    if (rule_state->firings && ticks_since_firing < rule->cooldown) return GSYS_TRIGGER_COOLING;
    uint64_t random_seed = mix_seed(state->scalars.seed ^ rule->key, rule_state->test_count);
    if (trigger->gate && !trigger->gate(trigger->user, rule->key)) return GSYS_TRIGGER_GATED;

    rule_state = &state->rule_states.data[rule->slot];
    rule_state->test_count++;
    rule_state->verdicts = (trigger_verdicts){0};
    trigger_firing *firing = &state->scalars.firing;
    *firing = (trigger_firing){
        .key = rule->key, .random_seed = random_seed, .clock = GSYS_NONE, .message = state->scalars.message};
    bool holds = rule->condition == GSYS_NONE || test_clause(trigger, rule, firing, rule->condition);
    return holds ? GSYS_TRIGGER_FIRED : GSYS_TRIGGER_REFUSED;
}

static gsys_result deliver_to_next_listener(gsys_trigger *trigger) {
    GSYS_TRY(reserve_step(trigger));
    trigger_state *state = &trigger->state;
    GSYS_ASSERT(state->result_stack.count == 0 && state->listeners.count > 0);
    // The rule may have been removed or replaced since the message was dequeued.
    const trigger_rule *rule = trigger_find_rule(trigger, state->listeners.data[--state->listeners.count]);
    if (!rule || trigger_message_kind(rule)->index != state->scalars.message.kind) return GSYS_OK;
    trigger->running_rule = rule;
    uint32_t outcome = evaluate_rule(trigger, rule);
    trigger->running_rule = NULL;

    trigger_rule_state *rule_state = &state->rule_states.data[rule->slot];
    rule_state->outcome = outcome;
    rule_state->heard_at = state->scalars.times[0];
    if (outcome != GSYS_TRIGGER_MISMATCH) rule_state->catch_up_stage = TRIGGER_UP_TO_DATE;
    if (outcome != GSYS_TRIGGER_FIRED) return GSYS_OK;
    rule_state->firings++;
    rule_state->fired_at = rule_state->heard_at;
    record_event(state, GSYS_TRIGGER_EVENT_FIRED, GSYS_OK);
    if (rule->result != GSYS_NONE) gsys_array_push(&state->result_stack, rule->result);
    return GSYS_OK;
}

// The first rule on the route for a message's target, or NULL.
static const trigger_rule *first_targeted_rule(const gsys_trigger *trigger, const trigger_message *message) {
    const trigger_kind *kind = trigger->kinds.data[message->kind];
    if (kind->target_field == GSYS_NONE) return NULL;
    uint32_t slot =
        gsys_map_get(&trigger->routes, trigger_route_key(kind, message->fields[kind->target_field]));
    return slot == GSYS_NONE ? NULL : trigger->rules.data[slot];
}

static const trigger_rule *last_on_route(const trigger_rule *first) {
    return first ? first->links[TRIGGER_LIST_ROUTE].previous : NULL;
}

// Merges the message's two routes into `listeners`. The merge runs backwards, because `listeners` is a stack.
static gsys_result collect_listeners(gsys_trigger *trigger, const trigger_message *message) {
    const trigger_rule *firsts[] = {trigger->kinds.data[message->kind]->first_untargeted,
                                    first_targeted_rule(trigger, message)};
    const trigger_rule *cursors[] = {last_on_route(firsts[0]), last_on_route(firsts[1])};
    gsys_u64s *listeners = &trigger->state.listeners;
    GSYS_ASSERT(listeners->count == 0);
    while (cursors[0] || cursors[1]) {
        gsys_result result = gsys_array_reserve_extra(&trigger->base.env, listeners, 1);
        if (result != GSYS_OK) {
            listeners->count = 0;
            return result;
        }
        bool is_second_later = !cursors[0] || (cursors[1] && cursors[1]->order > cursors[0]->order);
        uint32_t route = is_second_later ? 1 : 0;
        const trigger_rule *rule = cursors[route];
        gsys_array_push(listeners, rule->key);
        cursors[route] = rule == firsts[route] ? NULL : rule->links[TRIGGER_LIST_ROUTE].previous;
    }
    return GSYS_OK;
}

static gsys_result dequeue_message(gsys_trigger *trigger) {
    trigger_state *state = &trigger->state;
    GSYS_ASSERT(state->scalars.queue_head < state->message_queue.count);
    GSYS_TRY(collect_listeners(trigger, &state->message_queue.data[state->scalars.queue_head]));
    state->scalars.message = state->message_queue.data[state->scalars.queue_head++];
    // Once half of the queue has been consumed, the rest moves to the front. The two ranges do not overlap.
    uint32_t remaining = state->message_queue.count - state->scalars.queue_head;
    if (remaining <= state->scalars.queue_head) {
        gsys_copy(state->message_queue.data, state->message_queue.data + state->scalars.queue_head,
                  remaining * sizeof(trigger_message));
        state->message_queue.count = remaining;
        state->scalars.queue_head = 0;
    }
    return GSYS_OK;
}

gsys_result gsys_trigger_drain_queues(gsys_trigger *trigger) {
    trigger_state *state = &trigger->state;
    for (uint32_t dequeued = 0;; dequeued++) {
        while (state->result_stack.count || state->listeners.count) {
            GSYS_TRY(state->result_stack.count ? run_next_result(trigger)
                                               : deliver_to_next_listener(trigger));
        }
        if (state->message_queue.count == 0) return GSYS_OK;
        if (dequeued == MAX_MESSAGES_PER_DRAIN) return GSYS_ERR_LIMIT;
        GSYS_TRY(dequeue_message(trigger));
    }
}

// ---- The two entry points: a message from the bus, and the update ----

static trigger_message decode_message(const trigger_kind *kind, const gsys_bus_message *bus_message) {
    trigger_message message = {.sender = bus_message->sender, .target = bus_message->target};
    for (uint32_t i = 0, offset = 0; i < kind->def.parameter_count; i++) {
        uint32_t flags = kind->def.parameters[i].flags;
        if (flags & (GSYS_PARAMETER_SENDER | GSYS_PARAMETER_TARGET)) {
            message.fields[i] = flags & GSYS_PARAMETER_SENDER ? bus_message->sender : bus_message->target;
        } else if (offset < bus_message->payload_size) {
            memcpy(&message.fields[i], (const char *)bus_message->payload + offset,
                   GSYS_MIN(bus_message->payload_size - offset, sizeof(uint64_t)));
            offset += sizeof(uint64_t);
        }
    }
    gsys_trigger_normalize_message(kind, &message);
    return message;
}

gsys_result gsys_trigger_enqueue_message(void *user, const gsys_bus_message *bus_message,
                                         uint64_t kind_index) {
    gsys_trigger *trigger = user;
    const trigger_kind *kind = trigger->kinds.data[kind_index];
    // Returning before the fields are decoded saves a third of the cost of a message with no listeners.
    if (!kind->first_untargeted && kind->target_field == GSYS_NONE) return GSYS_OK;
    trigger_message message = decode_message(kind, bus_message);
    if (!kind->first_untargeted && !first_targeted_rule(trigger, &message)) return GSYS_OK;
    GSYS_TRY(gsys_array_reserve_extra(&trigger->base.env, &trigger->state.message_queue, 1));
    gsys_array_push(&trigger->state.message_queue, message);
    return GSYS_OK;
}

// This is a separate handler so that, when it runs out of memory, the bus retries it without queueing the
// message a second time.
gsys_result gsys_trigger_process_messages(void *user, const gsys_bus_message *bus_message, uint64_t value) {
    (void)bus_message, (void)value;
    gsys_trigger *trigger = user;
    if (!trigger_has_work(&trigger->state) || trigger->base.busy) return GSYS_OK;
    gsys_zone_begin(&trigger->base.env, "trigger.message");
    trigger->base.busy++;
    gsys_result result = gsys_trigger_drain_queues(trigger);
    trigger->base.busy--;
    gsys_zone_end(&trigger->base.env);
    return result;
}

static gsys_result resume_delay(gsys_trigger *trigger, uint32_t slot) {
    GSYS_TRY(reserve_step(trigger));
    trigger_state *state = &trigger->state;
    GSYS_ASSERT(!trigger_has_work(state));
    const trigger_delay *delay = &state->delays.data[slot];
    const trigger_clause *clause = &trigger_find_rule(trigger, delay->firing.key)->clauses[delay->clause];
    state->scalars.firing = delay->firing;
    gsys_array_push(&state->result_stack, (uint32_t)clause->values[TRIGGER_DELAY_DO].integer);
    gsys_trigger_remove_delay(state, slot);
    record_event(state, GSYS_TRIGGER_EVENT_RESUMED, GSYS_OK);
    return gsys_trigger_drain_queues(trigger);
}

static gsys_result run_update(gsys_trigger *trigger, uint64_t now) {
    trigger_state *state = &trigger->state;
    // Paused work is finished before the clock is set, because it belongs to the tick at which it stopped.
    gsys_result paused_result = gsys_trigger_drain_queues(trigger);
    state->scalars.times[0] = now;
    GSYS_TRY(paused_result);
    if (state->scalars.has_new_rules) GSYS_TRY(gsys_trigger_deliver_missed(trigger));
    for (uint32_t clock = 0; clock < trigger->clock_count; clock++) {
        for (uint32_t slot;
             (slot = gsys_wheel_peek(&state->wheels[clock], state->scalars.times[clock])) != GSYS_NONE;) {
            GSYS_TRY(resume_delay(trigger, slot));
        }
    }
    if (state->scalars.has_new_rules) gsys_trigger_find_missed(trigger);
    gsys_array published = state->pending_events.raw;
    state->pending_events.raw = state->events.raw;
    state->events.raw = published;
    state->pending_events.count = 0;
    return GSYS_OK;
}

gsys_result gsys_trigger_update(gsys_trigger *trigger, uint64_t now, gsys_error *error) {
    if (!trigger) return gsys_fail_plain(error, GSYS_ERR_ARGUMENT);
    if (trigger->base.busy) return gsys_fail_plain(error, GSYS_ERR_BUSY);
    if (now < trigger->state.scalars.times[0]) return gsys_fail_plain(error, GSYS_ERR_TIME);
    gsys_zone_begin(&trigger->base.env, "trigger.update");
    trigger->base.busy++;
    gsys_result result = run_update(trigger, now);
    trigger->base.busy--;
    gsys_zone_end(&trigger->base.env);
    if (result != GSYS_ERR_LIMIT || trigger->state.message_queue.count == 0)
        return gsys_fail_plain(error, result);
    uint32_t next_kind = trigger->state.message_queue.data[trigger->state.scalars.queue_head].kind;
    return gsys_fail(error, result, "results have sent %d messages in a row; the next is \"%s\"",
                     MAX_MESSAGES_PER_DRAIN, trigger->kinds.data[next_kind]->def.name);
}
