// The table of rules: adding and removing them, and replacing a whole collection in a hot reload. A rule has
// a slot, which indexes both `rules` and `rule_states`. A reloaded rule takes over its predecessor's slot,
// and with the slot its state.
#include "state.h"

gsys_result gsys_trigger_reserve_rules(gsys_trigger *trigger, uint32_t extra) {
    gsys_env *env = &trigger->base.env;
    uint64_t total = gsys_slots_needed(&trigger->slots, extra);
    GSYS_TRY(gsys_array_reserve(env, &trigger->state.rule_states, total));
    GSYS_TRY(gsys_array_reserve(env, &trigger->rules, total));
    GSYS_TRY(gsys_slots_reserve_extra(env, &trigger->slots, extra));
    GSYS_TRY(gsys_map_reserve_extra(env, &trigger->slots_by_key, extra));
    return gsys_map_reserve_extra(env, &trigger->routes, extra);
}

void gsys_trigger_free_rule(gsys_trigger *trigger, trigger_rule *rule) {
    if (!rule) return;
    gsys_arena arena = rule->arena; // copied, because the rule is inside its own arena
    gsys_arena_free(&trigger->base.env, &arena);
}

// ---- The circular lists ----

// These two return the list's first rule after the change, or NULL if the list is empty.
static trigger_rule *list_append(trigger_rule *first, trigger_rule *rule, uint32_t list) {
    trigger_rule *last = first ? first->links[list].previous : rule;
    if (!first) first = rule;
    rule->links[list] = (trigger_links){last, first};
    last->links[list].next = first->links[list].previous = rule;
    return first;
}

static trigger_rule *list_remove(trigger_rule *first, trigger_rule *rule, uint32_t list) {
    trigger_links links = rule->links[list];
    GSYS_ASSERT(links.previous->links[list].next == rule && links.next->links[list].previous == rule);
    links.previous->links[list].next = links.next;
    links.next->links[list].previous = links.previous;
    if (links.next == rule) return NULL;
    return first == rule ? links.next : first;
}

bool gsys_trigger_find_route_key(const trigger_rule *rule, uint64_t *route_key) {
    const trigger_kind *kind = trigger_message_kind(rule);
    if (kind->target_field == GSYS_NONE) return false;
    const gsys_value *target = &rule->clauses[0].values[kind->target_field];
    if (!gsys_value_is_given(target)) return false;
    uint32_t target_type = kind->def.parameters[kind->target_field].type;
    *route_key = trigger_route_key(kind, gsys_trigger_encode_field(target_type, target));
    return true;
}

// Applies list_append or list_remove to both of a rule's lists.
static void update_lists(gsys_trigger *trigger, trigger_rule *rule,
                         trigger_rule *(*operation)(trigger_rule *, trigger_rule *, uint32_t)) {
    trigger->first_rule = operation(trigger->first_rule, rule, TRIGGER_LIST_ALL);
    uint64_t route_key;
    if (!gsys_trigger_find_route_key(rule, &route_key)) {
        trigger_kind *kind = trigger->kinds.data[trigger_message_kind(rule)->index];
        kind->first_untargeted = operation(kind->first_untargeted, rule, TRIGGER_LIST_ROUTE);
        return;
    }
    uint32_t first_slot = gsys_map_remove(&trigger->routes, route_key);
    trigger_rule *first = first_slot == GSYS_NONE ? NULL : trigger->rules.data[first_slot];
    first = operation(first, rule, TRIGGER_LIST_ROUTE);
    if (first) gsys_map_put(&trigger->routes, route_key, first->slot);
}

// ---- Adding and removing ----

void gsys_trigger_install(gsys_trigger *trigger, trigger_rule *rule) {
    rule->slot = gsys_map_get(&trigger->slots_by_key, rule->key);
    if (rule->slot == GSYS_NONE) {
        rule->slot = gsys_slots_add(&trigger->slots);
        GSYS_ASSERT(rule->slot < trigger->rules.capacity && rule->slot < trigger->state.rule_states.capacity);
        trigger->rules.count = trigger->state.rule_states.count = trigger->slots.generations.count;
        trigger->state.rule_states.data[rule->slot] = (trigger_rule_state){0};
        gsys_map_put(&trigger->slots_by_key, rule->key, rule->slot);
    }
    trigger->rules.data[rule->slot] = rule;
    rule->order = trigger->next_order++;
    update_lists(trigger, rule, list_append);
    trigger->has_definitions = true;
    trigger->base.epoch++;
}

// Unlinks and frees a rule. If it has a successor, its slot and its state are kept for the successor.
static void uninstall(gsys_trigger *trigger, trigger_rule *rule) {
    GSYS_ASSERT(trigger->rules.data[rule->slot] == rule);
    trigger_state *state = &trigger->state;
    trigger_rule_state *rule_state = &state->rule_states.data[rule->slot];
    if (!rule->successor || rule->successor->hash != rule->hash) {
        // Paused results and verdicts refer to clauses by index, which means nothing in an edited rule.
        if (state->scalars.firing.key == rule->key) state->result_stack.count = 0;
        rule_state->verdicts = (trigger_verdicts){0};
    }
    if (rule->successor && rule->successor->clauses[0].hash != rule->clauses[0].hash)
        rule_state->catch_up_stage = TRIGGER_UP_TO_DATE;
    update_lists(trigger, rule, list_remove);
    trigger->rules.data[rule->slot] = NULL;
    if (!rule->successor) {
        gsys_map_remove(&trigger->slots_by_key, rule->key);
        gsys_slots_remove(&trigger->slots, rule->slot);
    }
    gsys_trigger_free_rule(trigger, rule);
    trigger->base.epoch++;
}

static void remove_delays_of_rule(trigger_state *state, gsys_trigger_key key) {
    for (uint32_t slot = state->scalars.first_delay, next; slot != GSYS_NONE; slot = next) {
        next = state->delays.data[slot].next;
        if (state->delays.data[slot].firing.key == key) gsys_trigger_remove_delay(state, slot);
    }
}

gsys_result gsys_trigger_remove(gsys_trigger *trigger, gsys_trigger_key key) {
    if (!trigger) return GSYS_ERR_ARGUMENT;
    trigger_rule *rule = trigger_find_rule(trigger, key);
    if (!rule) return GSYS_ERR_NOT_FOUND;
    bool is_inside_another_rule = trigger->running_rule && trigger->running_rule != rule;
    if (trigger->base.busy && !is_inside_another_rule) return GSYS_ERR_BUSY;
    if (rule->has_delays) remove_delays_of_rule(&trigger->state, key);
    uninstall(trigger, rule);
    return GSYS_OK;
}

// ---- Replacing a collection ----

static bool is_in_collection(const trigger_rule *rule, const gsys_trigger_read_desc *desc) {
    return rule->was_read && rule->collection == desc->collection;
}

static void report_dropped(const gsys_trigger *trigger, const gsys_trigger_read_desc *desc,
                           const char *subject, const trigger_rule *rule) {
    gsys_error notice;
    gsys_fail(&notice, GSYS_OK, "dropped %s \"%s\"", subject, rule->name);
    if (desc->report) {
        desc->report(desc->user, GSYS_LOG_INFO, &notice);
    } else {
        gsys_log(&trigger->base.env, GSYS_LOG_WARNING, "%s", notice.message);
    }
}

// Points each waiting delay of the collection at its clause in the rule's successor, or drops the delay.
static void carry_delays_over(gsys_trigger *trigger, const gsys_trigger_read_desc *desc) {
    trigger_state *state = &trigger->state;
    for (uint32_t slot = state->scalars.first_delay, next; slot != GSYS_NONE; slot = next) {
        trigger_delay *delay = &state->delays.data[slot];
        const trigger_rule *rule = trigger_find_rule(trigger, delay->firing.key);
        GSYS_ASSERT(rule);
        next = delay->next;
        if (!is_in_collection(rule, desc)) continue;
        delay->clause = gsys_trigger_match_delay(rule->successor, delay->firing.message.kind,
                                                 gsys_trigger_identify_delay(rule, delay->clause));
        if (delay->clause != GSYS_NONE) continue;
        gsys_trigger_remove_delay(state, slot);
        report_dropped(trigger, desc, "a delay of the trigger", rule);
    }
}

// Reports the state that is lost with a rule. If the rule's message filter is gone or has changed, this also
// records what catching up needs: whether the rule had fired, and whether its successor counts as new.
static void compare_with_successor(gsys_trigger *trigger, const gsys_trigger_read_desc *desc,
                                   const trigger_rule *rule, gsys_map *fired_messages) {
    const trigger_state *state = &trigger->state;
    trigger_rule *successor = rule->successor;
    if (!successor) report_dropped(trigger, desc, "the trigger", rule);
    bool has_paused_results = state->result_stack.count && state->scalars.firing.key == rule->key;
    bool is_unchanged = successor && successor->hash == rule->hash;
    if (has_paused_results && !is_unchanged)
        report_dropped(trigger, desc, "the unfinished results of the trigger", rule);
    if (successor && successor->clauses[0].hash == rule->clauses[0].hash) return;
    bool has_fired = state->rule_states.data[rule->slot].firings != 0;
    if (has_fired && trigger->missed) gsys_map_put(fired_messages, rule->clauses[0].hash, 0);
    if (successor) successor->is_new = !has_fired;
}

void gsys_trigger_replace(gsys_trigger *trigger, const gsys_trigger_read_desc *desc, trigger_rule **rules,
                          uint32_t count, gsys_map *fired_messages) {
    GSYS_ASSERT(fired_messages->count == 0);
    for (uint32_t i = 0; i < count; i++) {
        trigger_rule *predecessor = trigger_find_rule(trigger, rules[i]->key);
        if (predecessor) predecessor->successor = rules[i];
        rules[i]->is_new = !predecessor;
    }
    TRIGGER_FOR_EACH_RULE(rule, trigger) {
        if (is_in_collection(rule, desc)) compare_with_successor(trigger, desc, rule, fired_messages);
    }
    carry_delays_over(trigger, desc);
    for (uint32_t slot = 0; slot < trigger->rules.count; slot++) {
        trigger_rule *rule = trigger->rules.data[slot];
        if (rule && is_in_collection(rule, desc)) uninstall(trigger, rule);
    }
    for (uint32_t i = 0; i < count; i++) {
        gsys_trigger_install(trigger, rules[i]);
        if (rules[i]->is_new) gsys_trigger_mark_new(trigger, &trigger->state, rules[i], fired_messages);
    }
    trigger->has_definitions = true;
}

// ---- Enabling, listing and hashing ----

gsys_result gsys_trigger_enable(gsys_trigger *trigger, gsys_trigger_key key, uint32_t enabled) {
    const trigger_rule *rule = trigger_find_rule(trigger, key);
    if (!rule) return trigger ? GSYS_ERR_NOT_FOUND : GSYS_ERR_ARGUMENT;
    trigger->state.rule_states.data[rule->slot].enable_override =
        enabled ? TRIGGER_FORCED_ON : TRIGGER_FORCED_OFF;
    return GSYS_OK;
}

gsys_result gsys_trigger_list(const gsys_trigger *trigger, gsys_trigger_key *out, uint32_t capacity,
                              uint32_t *total) {
    if (!trigger || !total || (capacity && !out)) return GSYS_ERR_ARGUMENT;
    uint32_t written = 0;
    TRIGGER_FOR_EACH_RULE(rule, trigger) {
        if (written == capacity) break;
        out[written++] = rule->key;
    }
    *total = trigger->slots.live_count;
    return GSYS_OK;
}

uint64_t gsys_trigger_definition_hash(const gsys_trigger *trigger) {
    if (!trigger) return 0;
    uint64_t hash = 1;
    TRIGGER_FOR_EACH_RULE(rule, trigger) hash = gsys_hash_bytes(&rule->hash, sizeof rule->hash, hash);
    return hash;
}
