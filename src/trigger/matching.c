// Finding a waiting delay's clause in a rule that has been edited, by its name and by its results.
//
// A clause's hash covers the values that were written, under their parameters' names. So it stays the same
// when the clause moves, and when its kind gains or reorders parameters. Saves hold these hashes: a change to
// how they are computed is a change of the stored form.
#include "state.h"

static uint64_t chain(uint64_t hash, uint64_t next) {
    return gsys_hash_bytes(&next, sizeof next, hash);
}

static uint64_t hash_value(const trigger_clause *clauses, uint32_t type, const gsys_value *value) {
    if (gsys_type_is_clause(type)) return clauses[value->integer].hash;
    if (value->flags & GSYS_VALUE_FIELD) return chain('@', gsys_hash_ignoring_case(value->text));
    if (type == GSYS_TYPE_CHOICE) return gsys_hash_ignoring_case(value->text);
    if (value->text) return gsys_hash_name(value->text);
    if (type == GSYS_TYPE_PLACE) return gsys_hash_bytes(value->place, sizeof value->place, 0);
    return gsys_trigger_field_of(type, value);
}

uint64_t gsys_trigger_hash_clause(const trigger_clause *clauses, const trigger_clause *clause) {
    const gsys_trigger_kind *kind = &clause->kind->def;
    uint64_t sum = 0;
    for (uint32_t i = 0; i < kind->parameter_count; i++) {
        const gsys_parameter *parameter = &kind->parameters[i];
        const gsys_value *value = &clause->values[i];
        if (!gsys_value_is_given(value)) continue;
        bool is_list = parameter->flags & GSYS_PARAMETER_LIST;
        uint64_t hash = gsys_hash_ignoring_case(parameter->name);
        for (uint32_t j = 0; j < (is_list ? value->count : 1); j++)
            hash = chain(hash, hash_value(clauses, parameter->type, is_list ? &value->items[j] : value));
        sum += hash;
    }
    return chain(gsys_hash_ignoring_case(kind->name), sum) | 1;
}

trigger_delay_identity gsys_trigger_identify_delay(const trigger_rule *rule, uint32_t clause) {
    const trigger_clause *delay = &rule->clauses[clause];
    return (trigger_delay_identity){delay->values[TRIGGER_DELAY_NAME].id,
                                    rule->clauses[delay->values[TRIGGER_DELAY_DO].integer].hash,
                                    delay->ordinal, delay->shares_name};
}

uint32_t gsys_trigger_match_delay(const trigger_rule *rule, uint32_t message_kind,
                                  trigger_delay_identity delay) {
    if (!rule || rule->clauses[0].kind->number != message_kind) return GSYS_NONE;
    uint32_t found = GSYS_NONE;
    for (uint32_t i = 0; i < rule->clause_count; i++) {
        if (rule->clauses[i].kind->def.result != gsys_trigger_start_delay) continue;
        trigger_delay_identity other = gsys_trigger_identify_delay(rule, i);
        if (other.name != delay.name) continue;
        if (delay.name && !delay.shares_name && !other.shares_name) return i;
        if (other.results != delay.results) continue;
        // Equal results still draw their chances by their place, so an unchanged rule needs the same one.
        if (other.ordinal == delay.ordinal) return i;
        if (found == GSYS_NONE) found = i;
    }
    return found;
}
