// Matches a waiting delay to its clause in an edited rule, by the delay's name and the hash of its results.
//
// A clause's hash covers the values that were written, each under its parameter's name. The hash therefore
// stays the same when the clause moves, and when its kind gains or reorders parameters. Saves contain these
// hashes, so changing how they are computed changes the serialized form.
#include "state.h"

static uint64_t hash_combine(uint64_t hash, uint64_t next) {
    return gsys_hash_bytes(&next, sizeof next, hash);
}

static uint64_t hash_value(const trigger_clause *clauses, uint32_t type, const gsys_value *value) {
    if (gsys_type_is_clause(type)) return clauses[value->integer].hash;
    if (value->flags & GSYS_VALUE_FIELD) return hash_combine('@', gsys_hash_ignoring_case(value->text));
    if (type == GSYS_TYPE_CHOICE) return gsys_hash_ignoring_case(value->text);
    if (value->text) return gsys_hash_name(value->text);
    if (type == GSYS_TYPE_PLACE) return gsys_hash_bytes(value->place, sizeof value->place, 0);
    return gsys_trigger_encode_field(type, value);
}

uint64_t gsys_trigger_hash_clause(const trigger_clause *clauses, const trigger_clause *clause) {
    const gsys_trigger_kind *kind = &clause->kind->def;
    uint64_t sum = 0; // a sum does not depend on the order of the parameters
    for (uint32_t i = 0; i < kind->parameter_count; i++) {
        const gsys_parameter *parameter = &kind->parameters[i];
        const gsys_value *value = &clause->values[i];
        if (!gsys_value_is_given(value)) continue;
        bool is_list = parameter->flags & GSYS_PARAMETER_LIST;
        uint64_t hash = gsys_hash_ignoring_case(parameter->name);
        const gsys_value *items = is_list ? value->items : value;
        uint32_t item_count = is_list ? value->count : 1;
        for (uint32_t j = 0; j < item_count; j++)
            hash = hash_combine(hash, hash_value(clauses, parameter->type, &items[j]));
        sum += hash;
    }
    return hash_combine(gsys_hash_ignoring_case(kind->name), sum) | 1; // never 0, which means an unknown hash
}

trigger_delay_identity gsys_trigger_identify_delay(const trigger_rule *rule, uint32_t clause) {
    const trigger_clause *delay = &rule->clauses[clause];
    GSYS_ASSERT(clause < rule->clause_count && trigger_kind_is_delay(delay->kind));
    const trigger_clause *results = &rule->clauses[delay->values[TRIGGER_DELAY_DO].integer];
    return (trigger_delay_identity){.name = delay->values[TRIGGER_DELAY_NAME].id,
                                    .results_hash = results->hash,
                                    .ordinal = delay->ordinal,
                                    .shares_name = delay->shares_name};
}

uint32_t gsys_trigger_match_delay(const trigger_rule *rule, uint32_t message_kind,
                                  trigger_delay_identity delay) {
    if (!rule || trigger_message_kind(rule)->index != message_kind) return GSYS_NONE;
    uint32_t first_match = GSYS_NONE;
    for (uint32_t i = 0; i < rule->clause_count; i++) {
        if (!trigger_kind_is_delay(rule->clauses[i].kind)) continue;
        trigger_delay_identity candidate = gsys_trigger_identify_delay(rule, i);
        if (candidate.name != delay.name) continue;
        bool has_unique_name = delay.name && !delay.shares_name && !candidate.shares_name;
        if (has_unique_name) return i;
        if (candidate.results_hash != delay.results_hash) continue;
        // Random numbers depend on a clause's index, so among delays with equal results the same ordinal is
        // preferred. An unchanged rule then behaves exactly as it would have without the reload.
        if (candidate.ordinal == delay.ordinal) return i;
        if (first_match == GSYS_NONE) first_match = i;
    }
    return first_match;
}
