// The table of rules: linking them into their rings, removing them, and replacing a collection.
#include "state.h"

gsys_result gsys_trigger_room_for_rules(gsys_trigger *trigger, uint32_t more) {
    gsys_env *env = &trigger->base.env;
    uint64_t total = gsys_slots_needed(&trigger->slots, more);
    GSYS_TRY(gsys_array_reserve(env, &trigger->state.records, total));
    GSYS_TRY(gsys_array_reserve(env, &trigger->rules, total));
    GSYS_TRY(gsys_slots_reserve_extra(env, &trigger->slots, more));
    GSYS_TRY(gsys_map_reserve_extra(env, &trigger->slots_by_key, more));
    return gsys_map_reserve_extra(env, &trigger->routes, more);
}

void gsys_trigger_free_rule(gsys_trigger *trigger, trigger_rule *rule) {
    if (!rule) return;
    gsys_arena arena = rule->arena;
    gsys_arena_free(&trigger->base.env, &arena);
}

// ---- Rings ----

// Each returns the ring's first rule as it then is.
static trigger_rule *join_ring(trigger_rule *first, trigger_rule *rule, uint32_t ring) {
    trigger_rule *last = first ? first->rings[ring].before : rule;
    if (!first) first = rule;
    rule->rings[ring] = (trigger_ring){last, first};
    last->rings[ring].after = first->rings[ring].before = rule;
    return first;
}

static trigger_rule *leave_ring(trigger_rule *first, trigger_rule *rule, uint32_t ring) {
    trigger_ring links = rule->rings[ring];
    links.before->rings[ring].after = links.after;
    links.after->rings[ring].before = links.before;
    return links.after == rule ? NULL : first == rule ? links.after : first;
}

static void change_rings(gsys_trigger *trigger, trigger_rule *rule,
                         trigger_rule *(*change)(trigger_rule *, trigger_rule *, uint32_t)) {
    trigger->first = change(trigger->first, rule, TRIGGER_RING_ALL);
    trigger_kind *kind = trigger->kinds.data[rule->clauses[0].kind->number];
    uint32_t field = kind->target_field;
    if (field == GSYS_NONE || !gsys_value_is_given(&rule->clauses[0].values[field])) {
        kind->anyone = change(kind->anyone, rule, TRIGGER_RING_ROUTE);
        return;
    }
    uint64_t target =
        gsys_trigger_field_of(kind->def.parameters[field].type, &rule->clauses[0].values[field]);
    uint64_t route = trigger_route(kind, target);
    uint32_t slot = gsys_map_remove(&trigger->routes, route);
    trigger_rule *first =
        change(slot == GSYS_NONE ? NULL : trigger->rules.data[slot], rule, TRIGGER_RING_ROUTE);
    if (first) gsys_map_put(&trigger->routes, route, first->slot);
}

// ---- Adding and removing ----

void gsys_trigger_install(gsys_trigger *trigger, trigger_rule *rule) {
    rule->slot = gsys_map_get(&trigger->slots_by_key, rule->key);
    if (rule->slot == GSYS_NONE) {
        rule->slot = gsys_slots_add(&trigger->slots);
        trigger->rules.count = trigger->state.records.count = trigger->slots.generations.count;
        trigger->state.records.data[rule->slot] = (trigger_record){0};
        gsys_map_put(&trigger->slots_by_key, rule->key, rule->slot);
    }
    trigger->rules.data[rule->slot] = rule;
    rule->order = trigger->next_order++;
    change_rings(trigger, rule, join_ring);
    trigger->has_definitions = true;
    trigger->base.epoch++;
}

// Frees a rule. If it has a successor, its slot and its record wait for that to be installed.
static void uninstall(gsys_trigger *trigger, trigger_rule *rule) {
    trigger_state *state = &trigger->state;
    if (!rule->successor || rule->successor->hash != rule->hash) {
        if (state->at.firing.key == rule->key) state->agenda.count = 0;
        state->records.data[rule->slot].verdicts = (trigger_verdicts){0};
    }
    if (rule->successor && rule->successor->clauses[0].hash != rule->clauses[0].hash)
        state->records.data[rule->slot].catch_up = TRIGGER_UP_TO_DATE;
    change_rings(trigger, rule, leave_ring);
    trigger->rules.data[rule->slot] = NULL;
    if (!rule->successor) {
        gsys_map_remove(&trigger->slots_by_key, rule->key);
        gsys_slots_remove(&trigger->slots, rule->slot);
    }
    gsys_trigger_free_rule(trigger, rule);
    trigger->base.epoch++;
}

gsys_result gsys_trigger_remove(gsys_trigger *trigger, gsys_trigger_key key) {
    if (!trigger) return GSYS_ERR_ARGUMENT;
    trigger_rule *rule = trigger_find(trigger, key);
    if (!rule) return GSYS_ERR_NOT_FOUND;
    if (trigger->base.busy && (!trigger->calling || trigger->calling == rule)) return GSYS_ERR_BUSY;
    trigger_state *state = &trigger->state;
    for (uint32_t slot = rule->has_delays ? state->at.first_delay : GSYS_NONE, next; slot != GSYS_NONE;
         slot = next) {
        next = state->delays.data[slot].after;
        if (state->delays.data[slot].firing.key == key) gsys_trigger_drop_delay(state, slot);
    }
    uninstall(trigger, rule);
    return GSYS_OK;
}

// ---- Replacing a collection ----

static bool belongs(const trigger_rule *rule, const gsys_trigger_read_desc *desc) {
    return rule->was_read && rule->collection == desc->collection;
}

static void report_dropped(const gsys_trigger *trigger, const gsys_trigger_read_desc *desc, const char *what,
                           const trigger_rule *rule) {
    gsys_error note;
    gsys_fail(&note, GSYS_OK, "dropped %s \"%s\"", what, rule->name);
    if (desc->report) {
        desc->report(desc->user, GSYS_LOG_INFO, &note);
    } else {
        gsys_log(&trigger->base.env, GSYS_LOG_WARNING, "%s", note.message);
    }
}

static void carry_delays_over(gsys_trigger *trigger, const gsys_trigger_read_desc *desc) {
    trigger_state *state = &trigger->state;
    for (uint32_t slot = state->at.first_delay, next; slot != GSYS_NONE; slot = next) {
        trigger_delay *delay = &state->delays.data[slot];
        const trigger_rule *rule = trigger_find(trigger, delay->firing.key);
        next = delay->after;
        if (!belongs(rule, desc)) continue;
        delay->clause = gsys_trigger_match_delay(rule->successor, delay->firing.message.kind,
                                                 gsys_trigger_identify_delay(rule, delay->clause));
        if (delay->clause != GSYS_NONE) continue;
        gsys_trigger_drop_delay(state, slot);
        report_dropped(trigger, desc, "a delay of the trigger", rule);
    }
}

// Reports what is lost with a rule, and notes whether its successor waits for something else.
static void compare_with_successor(gsys_trigger *trigger, const gsys_trigger_read_desc *desc,
                                   const trigger_rule *rule, gsys_map *fired) {
    const trigger_state *state = &trigger->state;
    trigger_rule *successor = rule->successor;
    if (!successor) report_dropped(trigger, desc, "the trigger", rule);
    if (state->agenda.count && state->at.firing.key == rule->key &&
        (!successor || successor->hash != rule->hash))
        report_dropped(trigger, desc, "the unfinished results of the trigger", rule);
    if (successor && successor->clauses[0].hash == rule->clauses[0].hash) return;
    bool has_fired = state->records.data[rule->slot].firings != 0;
    if (has_fired && trigger->missed) gsys_map_put(fired, rule->clauses[0].hash, 0);
    if (successor) successor->is_new = !has_fired;
}

void gsys_trigger_replace(gsys_trigger *trigger, const gsys_trigger_read_desc *desc, trigger_rule **rules,
                          uint32_t count, gsys_map *fired) {
    for (uint32_t i = 0; i < count; i++) {
        trigger_rule *old = trigger_find(trigger, rules[i]->key);
        if (old) old->successor = rules[i];
        rules[i]->is_new = !old;
    }
    TRIGGER_FOR_EACH(rule, trigger) {
        if (belongs(rule, desc)) compare_with_successor(trigger, desc, rule, fired);
    }
    carry_delays_over(trigger, desc);
    for (uint32_t slot = 0; slot < trigger->rules.count; slot++) {
        trigger_rule *rule = trigger->rules.data[slot];
        if (rule && belongs(rule, desc)) uninstall(trigger, rule);
    }
    for (uint32_t i = 0; i < count; i++) {
        gsys_trigger_install(trigger, rules[i]);
        if (rules[i]->is_new) gsys_trigger_mark_new(trigger, &trigger->state, rules[i], fired);
    }
    trigger->has_definitions = true;
}

// ---- Looking rules up ----

gsys_result gsys_trigger_enable(gsys_trigger *trigger, gsys_trigger_key key, uint32_t enabled) {
    const trigger_rule *rule = trigger_find(trigger, key);
    if (!rule) return trigger ? GSYS_ERR_NOT_FOUND : GSYS_ERR_ARGUMENT;
    trigger->state.records.data[rule->slot].switched = enabled ? TRIGGER_SWITCHED_ON : TRIGGER_SWITCHED_OFF;
    return GSYS_OK;
}

gsys_result gsys_trigger_list(const gsys_trigger *trigger, gsys_trigger_key *out, uint32_t capacity,
                              uint32_t *total) {
    if (!trigger || !total || (capacity && !out)) return GSYS_ERR_ARGUMENT;
    uint32_t written = 0;
    TRIGGER_FOR_EACH(rule, trigger) {
        if (written == capacity) break;
        out[written++] = rule->key;
    }
    *total = trigger->slots.live_count;
    return GSYS_OK;
}

uint64_t gsys_trigger_definition_hash(const gsys_trigger *trigger) {
    if (!trigger) return 0;
    uint64_t hash = 1;
    TRIGGER_FOR_EACH(rule, trigger) hash = gsys_hash_bytes(&rule->hash, sizeof rule->hash, hash);
    return hash;
}
