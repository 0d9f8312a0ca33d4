// Explains why a trigger did or did not fire, as data and as text. Everything comes from the outcome and the
// verdicts that were recorded at the latest message; nothing is evaluated here.
#include "state.h"

gsys_result gsys_trigger_info(const gsys_trigger *trigger, gsys_trigger_key key,
                              gsys_trigger_status *status) {
    const trigger_rule *rule = trigger_find_rule(trigger, key);
    if (!rule) return trigger ? GSYS_ERR_NOT_FOUND : GSYS_ERR_ARGUMENT;
    const trigger_rule_state *rule_state = &trigger->state.rule_states.data[rule->slot];
    gsys_trigger_status filled = {.outcome = rule_state->outcome,
                                  .enabled = trigger_is_enabled(rule, rule_state),
                                  .times = rule->times,
                                  .firings = rule_state->firings,
                                  .heard_at = rule_state->heard_at,
                                  .fired_at = rule_state->fired_at,
                                  .name = rule->name};
    return gsys_desc_write(status, &filled, sizeof filled);
}

static uint32_t verdict_of(const trigger_rule_state *rule_state, const trigger_clause *clause) {
    if (clause->kind->type != GSYS_TYPE_CONDITION) return GSYS_TRIGGER_UNTESTED;
    uint64_t word = rule_state->verdicts.words[clause->ordinal / TRIGGER_VERDICTS_PER_WORD];
    uint32_t shift = clause->ordinal % TRIGGER_VERDICTS_PER_WORD * TRIGGER_VERDICT_BITS;
    uint32_t verdict = word >> shift & TRIGGER_VERDICT_MASK;
    return GSYS_MIN(verdict, GSYS_TRIGGER_FALSE); // a load does not check these bits
}

gsys_result gsys_trigger_explain(const gsys_trigger *trigger, gsys_trigger_key key, gsys_trigger_clause *out,
                                 uint32_t capacity, uint32_t *total) {
    if (!trigger || !total || (capacity && !out)) return GSYS_ERR_ARGUMENT;
    const trigger_rule *rule = trigger_find_rule(trigger, key);
    if (!rule) return GSYS_ERR_NOT_FOUND;
    for (uint32_t i = 0; i < GSYS_MIN(capacity, rule->clause_count); i++) {
        const trigger_clause *clause = &rule->clauses[i];
        uint32_t verdict = verdict_of(&trigger->state.rule_states.data[rule->slot], clause);
        out[i] = (gsys_trigger_clause){.type = clause->kind->type,
                                       .depth = clause->depth,
                                       .verdict = verdict,
                                       .key = key,
                                       .kind = &clause->kind->def,
                                       .values = clause->values};
    }
    *total = rule->clause_count;
    return GSYS_OK;
}

static void add_outcome(gsys_text *text, const trigger_rule *rule, const trigger_rule_state *rule_state) {
    static const char *const reasons[] = {[GSYS_TRIGGER_MISMATCH] = "the message's fields did not match",
                                          [GSYS_TRIGGER_DISABLED] = "it was switched off",
                                          [GSYS_TRIGGER_GATED] =
                                              "its group was inactive, or the game blocked it",
                                          [GSYS_TRIGGER_SPENT] = "it had fired as often as it may",
                                          [GSYS_TRIGGER_COOLING] = "it was cooling down",
                                          [GSYS_TRIGGER_REFUSED] = "its condition did not hold"};
    unsigned long long heard_at = rule_state->heard_at, fired_at = rule_state->fired_at;
    gsys_text_format(text, "\"%s\" ", rule->name);
    if (rule_state->outcome == GSYS_TRIGGER_UNHEARD) {
        gsys_text_add(text, "has not received its message");
    } else if (rule_state->outcome == GSYS_TRIGGER_FIRED) {
        gsys_text_format(text, "fired at tick %llu", heard_at);
    } else {
        GSYS_ASSERT(rule_state->outcome < GSYS_COUNT_OF(reasons));
        gsys_text_format(text, "did not fire at tick %llu: %s", heard_at, reasons[rule_state->outcome]);
        if (rule_state->firings) gsys_text_format(text, " (it last fired at tick %llu)", fired_at);
    }
    gsys_text_add(text, "\n");
}

// The key under which a file writes a top-level clause, or "" for a nested clause.
static const char *clause_label(const trigger_rule *rule, uint32_t index) {
    if (index == 0) return "on";
    if (index == rule->condition) return "if";
    return index == rule->result ? "do" : "";
}

gsys_result gsys_trigger_explain_text(const gsys_trigger *trigger, gsys_trigger_key key, char *out,
                                      uint64_t capacity, uint64_t *size) {
    const trigger_rule *rule = trigger_find_rule(trigger, key);
    if (!rule) return trigger ? GSYS_ERR_NOT_FOUND : GSYS_ERR_ARGUMENT;
    const trigger_rule_state *rule_state = &trigger->state.rule_states.data[rule->slot];
    gsys_text text = gsys_text_to(out, capacity);
    add_outcome(&text, rule, rule_state);
    bool was_tested =
        rule_state->outcome == GSYS_TRIGGER_FIRED || rule_state->outcome == GSYS_TRIGGER_REFUSED;
    for (uint32_t i = 0; i < rule->clause_count; i++) {
        static const char *const verdicts[] = {": not tested", ": yes", ": no"};
        const trigger_clause *clause = &rule->clauses[i];
        const char *label = clause_label(rule, i);
        gsys_text_format(&text, "  %-2s %*s%s", label, clause->depth * 2, "", clause->kind->def.name);
        gsys_values_text(&text, trigger_signature(clause->kind), clause->values, gsys_text_add);
        if (was_tested && clause->kind->type == GSYS_TYPE_CONDITION)
            gsys_text_add(&text, verdicts[verdict_of(rule_state, clause)]);
        gsys_text_add(&text, "\n");
    }
    return gsys_text_finish(&text, size);
}
