// The validator: asserts the invariants that state.h describes. It exists only in builds with assertions.
#include "state.h"

#if GSYS_ASSERTS

// ---- Definitions ----

static void validate_kinds(const gsys_trigger *trigger) {
    gsys_map_validate(&trigger->kinds_by_name);
    gsys_map_validate(&trigger->declared_domains);
    GSYS_ASSERT(trigger->kinds_by_name.count == trigger->kinds.count);
    for (uint32_t i = 0; i < trigger->kinds.count; i++) {
        const trigger_kind *kind = trigger->kinds.data[i];
        GSYS_ASSERT(kind->index == i);
        GSYS_ASSERT(gsys_trigger_find_kind(trigger, kind->type, kind->def.name) == kind);
        GSYS_ASSERT(kind->target_field == GSYS_NONE || kind->target_field < kind->def.parameter_count);
    }
}

static void validate_clauses(const trigger_rule *rule) {
    GSYS_ASSERT(rule->clause_count > 0 && trigger_message_kind(rule)->type == GSYS_TYPE_MESSAGE);
    uint32_t condition_count = 0, delay_count = 0;
    for (uint32_t i = 1; i < rule->clause_count; i++) {
        const trigger_clause *clause = &rule->clauses[i];
        GSYS_ASSERT(clause->depth <= rule->clauses[i - 1].depth + 1);
        GSYS_ASSERT((clause->depth == 0) == (i == rule->condition || i == rule->result));
        if (clause->kind->type == GSYS_TYPE_CONDITION) {
            GSYS_ASSERT(clause->ordinal == condition_count);
            condition_count++;
        } else if (trigger_kind_is_delay(clause->kind)) {
            GSYS_ASSERT(clause->ordinal == delay_count);
            delay_count++;
        }
    }
    GSYS_ASSERT(rule->condition_count == condition_count && condition_count <= GSYS_TRIGGER_MAX_CONDITIONS);
    GSYS_ASSERT(rule->has_delays == (delay_count != 0));
}

// Checks that a circular list is doubly linked, in the order of adding, and holds only installed rules.
// Returns its length.
static uint32_t validate_list(const gsys_trigger *trigger, const trigger_rule *first, uint32_t list) {
    uint32_t length = 0;
    for (const trigger_rule *rule = first; rule; rule = trigger_next_rule(first, rule, list)) {
        const trigger_rule *next = rule->links[list].next;
        GSYS_ASSERT(trigger_find_rule(trigger, rule->key) == rule);
        GSYS_ASSERT(next->links[list].previous == rule);
        GSYS_ASSERT(next == first || next->order > rule->order);
        length++;
    }
    return length;
}

static void validate_rules(const gsys_trigger *trigger) {
    gsys_slots_validate(&trigger->slots);
    gsys_map_validate(&trigger->slots_by_key);
    GSYS_ASSERT(trigger->rules.count == trigger->slots.generations.count);
    GSYS_ASSERT(trigger->slots_by_key.count == trigger->slots.live_count);
    GSYS_ASSERT(validate_list(trigger, trigger->first_rule, TRIGGER_LIST_ALL) == trigger->slots.live_count);
    for (uint32_t slot = 0; slot < trigger->rules.count; slot++) {
        const trigger_rule *rule = trigger->rules.data[slot];
        GSYS_ASSERT((rule != NULL) == gsys_slots_live(&trigger->slots, slot));
        if (!rule) continue;
        GSYS_ASSERT(rule->slot == slot && rule->order < trigger->next_order && !rule->successor);
        validate_clauses(rule);
    }
}

// The first rule of the route that a rule belongs on.
static const trigger_rule *first_on_route(const gsys_trigger *trigger, const trigger_rule *rule) {
    uint64_t route_key;
    if (!gsys_trigger_find_route_key(rule, &route_key)) return trigger_message_kind(rule)->first_untargeted;
    uint32_t slot = gsys_map_get(&trigger->routes, route_key);
    GSYS_ASSERT(gsys_slots_live(&trigger->slots, slot));
    return trigger->rules.data[slot];
}

// Every rule is on the route for its filter, and on no other.
static void validate_routes(const gsys_trigger *trigger) {
    gsys_map_validate(&trigger->routes);
    uint32_t routed_rule_count = 0, targeted_route_count = 0;
    TRIGGER_FOR_EACH_RULE(rule, trigger) {
        const trigger_rule *first = first_on_route(trigger, rule);
        GSYS_ASSERT(first && first == first_on_route(trigger, rule->links[TRIGGER_LIST_ROUTE].next));
        if (rule != first) continue;
        routed_rule_count += validate_list(trigger, first, TRIGGER_LIST_ROUTE);
        targeted_route_count += first != trigger_message_kind(rule)->first_untargeted;
    }
    GSYS_ASSERT(routed_rule_count == trigger->slots.live_count);
    GSYS_ASSERT(targeted_route_count == trigger->routes.count);
}

// ---- State ----

static void validate_rule_states(const gsys_trigger *trigger) {
    const trigger_state *state = &trigger->state;
    GSYS_ASSERT(state->rule_states.count == trigger->rules.count);
    TRIGGER_FOR_EACH_RULE(rule, trigger) {
        const trigger_rule_state *rule_state = &state->rule_states.data[rule->slot];
        GSYS_ASSERT(rule_state->outcome <= GSYS_TRIGGER_REFUSED);
        GSYS_ASSERT(rule_state->enable_override <= TRIGGER_FORCED_OFF);
        GSYS_ASSERT(rule_state->catch_up_stage <= TRIGGER_MISSED);
        GSYS_ASSERT(rule_state->catch_up_stage == TRIGGER_UP_TO_DATE || state->scalars.has_new_rules);
    }
}

static void validate_message(const gsys_trigger *trigger, const trigger_message *message) {
    GSYS_ASSERT(message->kind < trigger->kinds.count);
    trigger_message normalized = *message;
    gsys_trigger_normalize_message(trigger->kinds.data[message->kind], &normalized);
    GSYS_ASSERT(memcmp(normalized.fields, message->fields, sizeof message->fields) == 0);
}

// Returns the firing's rule.
static const trigger_rule *validate_firing(const gsys_trigger *trigger, const trigger_firing *firing) {
    const trigger_rule *rule = trigger_find_rule(trigger, firing->key);
    GSYS_ASSERT(rule && trigger_message_kind(rule)->index == firing->message.kind);
    GSYS_ASSERT(firing->clock == GSYS_NONE || firing->clock < trigger->clock_count);
    validate_message(trigger, &firing->message);
    return rule;
}

static void validate_delay(const gsys_trigger *trigger, uint32_t slot) {
    const trigger_state *state = &trigger->state;
    const trigger_delay *delay = &state->delays.data[slot];
    const trigger_rule *rule = validate_firing(trigger, &delay->firing);
    GSYS_ASSERT(gsys_trigger_identify_delay(rule, delay->clause).name == delay->name);
    GSYS_ASSERT(!delay->name || gsys_map_get(&state->delays_by_name, delay->name) == slot);
    GSYS_ASSERT(delay->firing.clock != GSYS_NONE);
    // The wheel postpones a due time that had already passed when the timer was set.
    const gsys_wheel *wheel = &state->wheels[delay->firing.clock];
    GSYS_ASSERT(gsys_wheel_has(wheel, slot) && gsys_wheel_due(wheel, slot) >= delay->firing.due);
}

// The slots, the list, the map of names and the timer wheels all describe the same set of delays.
static void validate_delays(const gsys_trigger *trigger) {
    const trigger_state *state = &trigger->state;
    gsys_slots_validate(&state->delay_slots);
    gsys_map_validate(&state->delays_by_name);
    GSYS_ASSERT(state->delays.count == state->delay_slots.generations.count);
    uint32_t delay_count = 0, named_count = 0, timer_count = 0, previous = GSYS_NONE;
    for (uint32_t slot = state->scalars.first_delay; slot != GSYS_NONE;
         slot = state->delays.data[slot].next) {
        GSYS_ASSERT(gsys_slots_live(&state->delay_slots, slot) &&
                    state->delays.data[slot].previous == previous);
        validate_delay(trigger, slot);
        delay_count++;
        named_count += state->delays.data[slot].name != 0;
        previous = slot;
    }
    for (uint32_t clock = 0; clock < GSYS_TRIGGER_MAX_CLOCKS; clock++) {
        gsys_wheel_validate(&state->wheels[clock]);
        timer_count += state->wheels[clock].scalars.live_count;
    }
    GSYS_ASSERT(state->scalars.last_delay == previous);
    GSYS_ASSERT(delay_count == state->delay_slots.live_count && delay_count == timer_count);
    GSYS_ASSERT(named_count == state->delays_by_name.count);
}

// `listeners` is not checked against the rules, because a rule may be removed while its key is there.
static void validate_paused_work(const gsys_trigger *trigger) {
    const trigger_state *state = &trigger->state;
    if (state->result_stack.count) {
        const trigger_rule *rule = validate_firing(trigger, &state->scalars.firing);
        for (uint32_t i = 0; i < state->result_stack.count; i++) {
            uint32_t clause = state->result_stack.data[i];
            GSYS_ASSERT(clause < rule->clause_count && rule->clauses[clause].kind->type == GSYS_TYPE_RESULT);
        }
    }
    if (state->listeners.count) validate_message(trigger, &state->scalars.message);
    GSYS_ASSERT(state->scalars.queue_head == 0 || state->scalars.queue_head < state->message_queue.count);
    for (uint32_t i = state->scalars.queue_head; i < state->message_queue.count; i++)
        validate_message(trigger, &state->message_queue.data[i]);
}

void gsys_trigger_validate(const gsys_instance *instance) {
    const gsys_trigger *trigger = (const gsys_trigger *)instance;
    GSYS_ASSERT(!trigger->running_rule && !trigger->first_renumbered_clock);
    validate_kinds(trigger);
    validate_rules(trigger);
    validate_routes(trigger);
    validate_rule_states(trigger);
    validate_delays(trigger);
    validate_paused_work(trigger);
}

#endif
