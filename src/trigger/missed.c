// Catching up: a rule that a patch adds may wait for a message that came before the rule existed.
//
// The host is asked at the end of the first update, and the rule gets the message at the start of the second.
// The bus has had its update in between, so a rule whose message was still queued hears it once, from the
// bus.
#include "state.h"

void gsys_trigger_mark_new(const gsys_trigger *trigger, trigger_state *state, const trigger_rule *rule,
                           const gsys_map *fired) {
    if (!trigger->missed) return;
    bool may_be_renamed = !fired || gsys_map_get(fired, rule->clauses[0].hash) != GSYS_NONE;
    state->records.data[rule->slot].catch_up = may_be_renamed ? TRIGGER_MAYBE_RENAMED : TRIGGER_NEW;
    state->at.has_new_rules = true;
}

void gsys_trigger_ask_about_new(gsys_trigger *trigger) {
    trigger_state *state = &trigger->state;
    state->at.has_new_rules = false;
    TRIGGER_FOR_EACH(rule, trigger) {
        uint32_t stage = state->records.data[rule->slot].catch_up;
        if (stage == TRIGGER_UP_TO_DATE) continue;
        bool is_missed = trigger->missed && trigger->missed(trigger->missed_user, rule->key);
        if (is_missed && stage == TRIGGER_MAYBE_RENAMED) {
            gsys_log(
                &trigger->base.env, GSYS_LOG_WARNING,
                "the new trigger \"%s\" has missed its message \"%s\", and is not given it: a trigger that "
                "had fired was dropped, and may be the same one under its old name",
                rule->name, rule->clauses[0].kind->def.name);
            is_missed = false;
        }
        state->records.data[rule->slot].catch_up = is_missed ? TRIGGER_MISSED : TRIGGER_UP_TO_DATE;
        state->at.has_new_rules |= is_missed;
    }
}

// The message that has just the fields which a rule asks for.
static trigger_message message_for(const trigger_rule *rule) {
    const trigger_clause *filter = &rule->clauses[0];
    trigger_message message = {.kind = filter->kind->number};
    for (uint32_t i = 0; i < filter->kind->def.parameter_count; i++) {
        const gsys_parameter *field = &filter->kind->def.parameters[i];
        message.fields[i] = gsys_trigger_field_of(field->type, &filter->values[i]);
        if (field->flags & GSYS_PARAMETER_SENDER) message.sender = message.fields[i];
        if (field->flags & GSYS_PARAMETER_TARGET) message.target = message.fields[i];
    }
    return message;
}

static gsys_result give_message(gsys_trigger *trigger, const trigger_rule *rule) {
    trigger_state *state = &trigger->state;
    GSYS_TRY(gsys_array_reserve_extra(&trigger->base.env, &state->pending, 1));
    GSYS_TRY(gsys_array_reserve_extra(&trigger->base.env, &state->audience, 1));
    state->records.data[rule->slot].catch_up = TRIGGER_UP_TO_DATE;
    state->at.message = message_for(rule);
    gsys_array_push(&state->audience, rule->key);
    gsys_array_push(&state->pending, (gsys_trigger_event){GSYS_TRIGGER_EVENT_CAUGHT_UP, GSYS_OK, rule->key,
                                                          state->at.times[0]});
    gsys_log(&trigger->base.env, GSYS_LOG_WARNING,
             "the new trigger \"%s\" has missed its message \"%s\", and is given it now", rule->name,
             rule->clauses[0].kind->def.name);
    return gsys_trigger_finish_work(trigger);
}

gsys_result gsys_trigger_give_missed(gsys_trigger *trigger) {
    for (const trigger_rule *rule = trigger->first; rule;) {
        uint32_t epoch = trigger->base.epoch;
        if (trigger->state.records.data[rule->slot].catch_up == TRIGGER_MISSED)
            GSYS_TRY(give_message(trigger, rule));
        // Results may have added or removed rules, this one included.
        rule = epoch == trigger->base.epoch ? trigger_next(trigger->first, rule, TRIGGER_RING_ALL)
                                            : trigger->first;
    }
    return GSYS_OK;
}
