// Catching up: a rule that a patch or a mod adds may listen for a message that was sent before the rule
// existed. Such a rule is sent a synthetic copy of the message.
//
// The host's `missed` hook is called at the end of the first update after the load or read, and the message
// is delivered at the start of the second. The bus is updated in between, so if the real message was still
// queued there, the rule receives that message and not the copy.
#include "state.h"

void gsys_trigger_mark_new(const gsys_trigger *trigger, trigger_state *state, const trigger_rule *rule,
                           const gsys_map *fired_messages) {
    if (!trigger->missed) return;
    bool may_be_renamed = !fired_messages || gsys_map_get(fired_messages, rule->clauses[0].hash) != GSYS_NONE;
    state->rule_states.data[rule->slot].catch_up_stage = may_be_renamed ? TRIGGER_MAYBE_RENAMED : TRIGGER_NEW;
    state->scalars.has_new_rules = true;
}

void gsys_trigger_find_missed(gsys_trigger *trigger) {
    trigger_state *state = &trigger->state;
    state->scalars.has_new_rules = false;
    TRIGGER_FOR_EACH_RULE(rule, trigger) {
        uint32_t stage = state->rule_states.data[rule->slot].catch_up_stage;
        if (stage == TRIGGER_UP_TO_DATE) continue;
        bool has_missed = trigger->missed && trigger->missed(trigger->missed_user, rule->key);
        if (has_missed && stage == TRIGGER_MAYBE_RENAMED) {
            gsys_log(
                &trigger->base.env, GSYS_LOG_WARNING,
                "the new trigger \"%s\" has missed its message \"%s\", and is not given it: a trigger that "
                "had fired was dropped, and may be the same one under its old name",
                rule->name, rule->clauses[0].kind->def.name);
            has_missed = false;
        }
        state->rule_states.data[rule->slot].catch_up_stage = has_missed ? TRIGGER_MISSED : TRIGGER_UP_TO_DATE;
        state->scalars.has_new_rules |= has_missed;
    }
}

// A message with the values that a rule's filter requires. Its other fields have their defaults.
static trigger_message synthesise_message(const trigger_rule *rule) {
    const trigger_clause *filter = &rule->clauses[0];
    trigger_message message = {.kind = filter->kind->index};
    for (uint32_t i = 0; i < filter->kind->def.parameter_count; i++) {
        const gsys_parameter *field = &filter->kind->def.parameters[i];
        message.fields[i] = gsys_trigger_encode_field(field->type, &filter->values[i]);
        if (field->flags & GSYS_PARAMETER_SENDER) message.sender = message.fields[i];
        if (field->flags & GSYS_PARAMETER_TARGET) message.target = message.fields[i];
    }
    return message;
}

static gsys_result deliver_message(gsys_trigger *trigger, const trigger_rule *rule) {
    trigger_state *state = &trigger->state;
    GSYS_ASSERT(!trigger_has_work(state));
    GSYS_TRY(gsys_array_reserve_extra(&trigger->base.env, &state->pending_events, 1));
    GSYS_TRY(gsys_array_reserve_extra(&trigger->base.env, &state->listeners, 1));
    state->rule_states.data[rule->slot].catch_up_stage = TRIGGER_UP_TO_DATE;
    state->scalars.message = synthesise_message(rule);
    gsys_array_push(&state->listeners, rule->key);
    gsys_array_push(&state->pending_events, (gsys_trigger_event){GSYS_TRIGGER_EVENT_CAUGHT_UP, GSYS_OK,
                                                                 rule->key, state->scalars.times[0]});
    gsys_log(&trigger->base.env, GSYS_LOG_WARNING,
             "the new trigger \"%s\" has missed its message \"%s\", and is given it now", rule->name,
             rule->clauses[0].kind->def.name);
    return gsys_trigger_drain_queues(trigger);
}

gsys_result gsys_trigger_deliver_missed(gsys_trigger *trigger) {
    for (const trigger_rule *rule = trigger->first_rule; rule;) {
        uint32_t epoch = trigger->base.epoch;
        if (trigger->state.rule_states.data[rule->slot].catch_up_stage == TRIGGER_MISSED)
            GSYS_TRY(deliver_message(trigger, rule));
        // Results may have added or removed rules, including this rule. If so, start again from the first.
        rule = epoch == trigger->base.epoch ? trigger_next_rule(trigger->first_rule, rule, TRIGGER_LIST_ALL)
                                            : trigger->first_rule;
    }
    return GSYS_OK;
}
