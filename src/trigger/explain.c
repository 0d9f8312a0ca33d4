// Why a trigger did or did not fire: what its record holds, set beside its clauses.
#include "state.h"

gsys_result gsys_trigger_info(const gsys_trigger *trigger, gsys_trigger_key key,
                              gsys_trigger_status *status) {
    const trigger_rule *rule = trigger_find(trigger, key);
    if (!rule) return trigger ? GSYS_ERR_NOT_FOUND : GSYS_ERR_ARGUMENT;
    const trigger_record *record = &trigger->state.records.data[rule->slot];
    gsys_trigger_status own = {.outcome = record->outcome,
                               .enabled = trigger_is_on(rule, record),
                               .times = rule->times,
                               .firings = record->firings,
                               .heard_at = record->heard_at,
                               .fired_at = record->fired_at,
                               .name = rule->name};
    return gsys_desc_write(status, &own, sizeof own);
}

static uint32_t verdict_of(const trigger_record *record, const trigger_clause *clause) {
    if (clause->kind->type != GSYS_TYPE_CONDITION) return GSYS_TRIGGER_UNTESTED;
    uint32_t verdict = record->verdicts.words[clause->ordinal / 32] >> clause->ordinal % 32 * 2 & 3;
    return GSYS_MIN(verdict, GSYS_TRIGGER_FALSE);
}

gsys_result gsys_trigger_explain(const gsys_trigger *trigger, gsys_trigger_key key, gsys_trigger_clause *out,
                                 uint32_t capacity, uint32_t *total) {
    if (!trigger || !total || (capacity && !out)) return GSYS_ERR_ARGUMENT;
    const trigger_rule *rule = trigger_find(trigger, key);
    if (!rule) return GSYS_ERR_NOT_FOUND;
    for (uint32_t i = 0; i < GSYS_MIN(capacity, rule->clause_count); i++) {
        const trigger_clause *clause = &rule->clauses[i];
        uint32_t verdict = verdict_of(&trigger->state.records.data[rule->slot], clause);
        out[i] = (gsys_trigger_clause){clause->kind->type, clause->depth, verdict, 0, key,
                                       &clause->kind->def, clause->values};
    }
    *total = rule->clause_count;
    return GSYS_OK;
}

static void add_outcome(gsys_text *text, const trigger_rule *rule, const trigger_record *record) {
    static const char *const reasons[] = {[GSYS_TRIGGER_MISMATCH] =
                                              "the message's fields were not those that it asks for",
                                          [GSYS_TRIGGER_DISABLED] = "it was switched off",
                                          [GSYS_TRIGGER_GATED] = "its group or gate was shut",
                                          [GSYS_TRIGGER_SPENT] = "it had fired as often as it may",
                                          [GSYS_TRIGGER_COOLING] = "it was cooling down",
                                          [GSYS_TRIGGER_REFUSED] = "its condition did not hold"};
    unsigned long long heard_at = record->heard_at, fired_at = record->fired_at;
    gsys_text_format(text, "\"%s\" ", rule->name);
    if (record->outcome == GSYS_TRIGGER_UNHEARD) {
        gsys_text_add(text, "has not heard its message");
    } else if (record->outcome == GSYS_TRIGGER_FIRED) {
        gsys_text_format(text, "fired at tick %llu", heard_at);
    } else {
        gsys_text_format(text, "did not fire at tick %llu: %s", heard_at, reasons[record->outcome]);
        if (record->firings) gsys_text_format(text, " (it last fired at tick %llu)", fired_at);
    }
    gsys_text_add(text, "\n");
}

gsys_result gsys_trigger_explain_text(const gsys_trigger *trigger, gsys_trigger_key key, char *out,
                                      uint64_t capacity, uint64_t *size) {
    const trigger_rule *rule = trigger_find(trigger, key);
    if (!rule) return trigger ? GSYS_ERR_NOT_FOUND : GSYS_ERR_ARGUMENT;
    const trigger_record *record = &trigger->state.records.data[rule->slot];
    gsys_text text = gsys_text_to(out, capacity);
    add_outcome(&text, rule, record);
    bool was_tested = record->outcome == GSYS_TRIGGER_FIRED || record->outcome == GSYS_TRIGGER_REFUSED;
    for (uint32_t i = 0; i < rule->clause_count; i++) {
        static const char *const verdicts[] = {": not tested", ": yes", ": no"};
        const trigger_clause *clause = &rule->clauses[i];
        const char *label = i == 0 ? "on" : i == rule->condition ? "if" : i == rule->result ? "do" : "";
        gsys_text_format(&text, "  %-2s %*s%s", label, clause->depth * 2, "", clause->kind->def.name);
        gsys_values_text(&text, trigger_signature(clause->kind), clause->values, gsys_text_add);
        if (was_tested && clause->kind->type == GSYS_TYPE_CONDITION)
            gsys_text_add(&text, verdicts[verdict_of(record, clause)]);
        gsys_text_add(&text, "\n");
    }
    return gsys_text_finish(&text, size);
}
