// The private types of the trigger module, an engine for event-condition-action rules. Inside the module one
// trigger is called a *rule*, because `trigger` names the instance.
//
// Definitions (kinds and rules) hold pointers and are never saved. State refers to them by a rule's key and a
// clause's index.
//
// A rule is a tree of clauses, held as an array in pre-order. Each rule is in two circular doubly linked
// lists, both in the order of adding: the list of all rules, and the list of its *route*. A route is a kind
// of message with either one particular target or none, so a message reaches at most two routes.
//
// Results never run recursively. Unfinished work is held in three arrays, and each is emptied before anything
// is taken from the next:
//
//     result_stack    the results of the current firing that have yet to run
//     listeners       the rules that have yet to receive the current message
//     message_queue   the messages after the current one
//
// So running out of memory only pauses the work, and paused work can be saved.
#ifndef GSYS_TRIGGER_STATE_H
#define GSYS_TRIGGER_STATE_H

#include "core/containers/handle_pool.h"
#include "core/containers/map.h"
#include "core/containers/timer_wheel.h"
#include "core/serial/instance.h"
#include "data/parameters.h"

#include <gsys/trigger.h>

// ---- Definitions ----

typedef struct trigger_kind {
    gsys_trigger_kind def;
    uint32_t type;  // GSYS_TYPE_MESSAGE, _CONDITION or _RESULT
    uint32_t index; // in the instance's `kinds`
    // The remaining fields are for a kind of message.
    gsys_bus_topic topic;
    gsys_bus_subscription subscriptions[2];       // of gsys_trigger_enqueue_message and _process_messages
    uint64_t field_keys[GSYS_TRIGGER_MAX_FIELDS]; // a hash of each field's name and type, for saves
    uint32_t target_field;                        // the index of the field that is the target, or GSYS_NONE
    struct trigger_rule *first_untargeted;        // heads the route of the rules that filter on no target
} trigger_kind;

typedef struct trigger_clause {
    const trigger_kind *kind;
    // One value for each parameter. `integer` holds a nested clause's index in the rule, or for a value from
    // a field, that field's index in the message.
    const gsys_value *values;
    uint64_t hash;    // of its contents, and independent of its index
    uint32_t ordinal; // its index among the rule's conditions, or among the rule's delays
    uint16_t depth;
    bool shares_name; // it is a delay, and another delay of the rule has the same name
} trigger_clause;

// A rule's links in a circular list: the `previous` of the first rule is the last rule.
typedef struct trigger_links {
    struct trigger_rule *previous, *next;
} trigger_links;

enum {
    TRIGGER_LIST_ALL,
    TRIGGER_LIST_ROUTE,
    TRIGGER_LIST_COUNT
};

typedef struct trigger_rule {
    trigger_links links[TRIGGER_LIST_COUNT];
    gsys_trigger_key key;
    uint64_t order; // grows with each rule added, so that two routes can be merged in the order of adding
    uint64_t hash;  // of its whole definition
    const char *name;
    const trigger_clause *clauses; // the first is its message filter
    uint32_t clause_count;
    uint32_t condition_count;
    uint32_t condition, result; // the indices of its top-level clauses, or GSYS_NONE
    uint32_t times;             // how many times it may fire; 0 for no limit
    uint32_t cooldown;          // in ticks
    uint32_t slot;
    uint32_t collection; // meaningful only if `was_read`
    bool starts_enabled;
    bool has_delays;
    bool was_read;                  // it came from gsys_trigger_read_triggers, and not from gsys_trigger_add
    bool is_new;                    // during a read: it may have missed its message
    struct trigger_rule *successor; // during a read: the new version that will replace it, or NULL
    gsys_arena arena;               // holds the clauses, their values and this struct itself
} trigger_rule;

// ---- State ----

// Whether a call or a result has overridden a rule's `starts_enabled`. These numbers are serialized.
enum {
    TRIGGER_AS_DEFINED,
    TRIGGER_FORCED_ON,
    TRIGGER_FORCED_OFF
};

// The stages of catching up with a message that a new rule may have missed (see catch_up.c).
// These numbers are serialized.
enum {
    TRIGGER_UP_TO_DATE,
    TRIGGER_NEW,           // the host's `missed` hook has yet to be called for it
    TRIGGER_MAYBE_RENAMED, // the same, but a rule that had fired on the same message was dropped
    TRIGGER_MISSED         // the next update delivers the message to it
};

enum {
    TRIGGER_VERDICT_BITS = 2,
    TRIGGER_VERDICT_MASK = (1 << TRIGGER_VERDICT_BITS) - 1,
    TRIGGER_VERDICTS_PER_WORD = 64 / TRIGGER_VERDICT_BITS
};

// GSYS_TRIGGER_UNTESTED, _TRUE or _FALSE for each of a rule's conditions, by ordinal.
typedef struct trigger_verdicts {
    uint64_t words[GSYS_TRIGGER_MAX_CONDITIONS / TRIGGER_VERDICTS_PER_WORD];
} trigger_verdicts;

typedef struct trigger_rule_state {
    uint64_t test_count; // how many messages have reached its condition; part of each firing's random seed
    uint64_t firings;
    uint64_t heard_at, fired_at; // the ticks of its latest message and of its latest firing
    uint32_t outcome;            // of its latest message: GSYS_TRIGGER_UNHEARD and so on
    uint16_t enable_override;    // TRIGGER_AS_DEFINED and so on
    uint16_t catch_up_stage;     // TRIGGER_UP_TO_DATE and so on
    trigger_verdicts verdicts;
} trigger_rule_state;

// A message from the bus, with its fields decoded and normalized.
typedef struct trigger_message {
    uint64_t sender, target;
    uint64_t fields[GSYS_TRIGGER_MAX_FIELDS];
    uint32_t kind; // an index into the instance's `kinds`
} trigger_message;

// One firing of a rule: the context in which its clauses run.
typedef struct trigger_firing {
    gsys_trigger_key key;
    uint64_t random_seed;
    // For a firing that a delay holds or has resumed: that delay's due time and clock. A nested delay on the
    // same clock counts from this time. For any other firing the clock is GSYS_NONE.
    uint64_t due;
    uint32_t clock;
    trigger_message message;
} trigger_firing;

// A waiting delay. Its rule exists, and its message is of the kind that the rule listens for.
typedef struct trigger_delay {
    trigger_firing firing;
    uint64_t name;           // the hash of its name, or 0; no two waiting delays have the same name
    uint32_t clause;         // the index of the `delay` clause in the rule
    uint32_t previous, next; // slots, in the order of starting, which a save preserves; GSYS_NONE at the ends
} trigger_delay;

typedef struct trigger_state {
    struct {
        uint64_t seed;
        uint64_t times[GSYS_TRIGGER_MAX_CLOCKS]; // the current time of each clock
        uint32_t first_delay, last_delay;        // slots, or GSYS_NONE
        uint32_t queue_head;                     // the index of the next message in `message_queue`
        bool has_new_rules;                      // if false, every rule is TRIGGER_UP_TO_DATE
        trigger_message message;                 // the current message, while there are `listeners`
        trigger_firing firing;                   // the current firing, while `result_stack` is not empty
    } scalars;
    GSYS_ARRAY(trigger_rule_state) rule_states; // by the rule's slot
    gsys_u32s result_stack;                     // clause indices; the next to run is last
    gsys_u64s listeners;                        // rule keys; the next to receive the message is last
    GSYS_ARRAY(trigger_message) message_queue;
    gsys_slots delay_slots;
    GSYS_ARRAY(trigger_delay) delays;              // by slot
    gsys_map delays_by_name;                       // to slots
    gsys_wheel wheels[GSYS_TRIGGER_MAX_CLOCKS];    // by clock: a timer for each delay's slot
    GSYS_ARRAY(gsys_trigger_event) events;         // published by the last update
    GSYS_ARRAY(gsys_trigger_event) pending_events; // recorded since then
} trigger_state;

struct gsys_trigger {
    gsys_instance base;
    trigger_state state;
    gsys_bus *bus; // NULL once it is destroyed
    gsys_dependent bus_dependent;
    gsys_trigger_gate_fn *gate;
    gsys_trigger_missed_fn *missed;
    void *user, *missed_user;

    gsys_arena vocabulary_arena; // holds the kinds and the clocks' names
    GSYS_ARRAY(trigger_kind *) kinds;
    gsys_map kinds_by_name;
    gsys_map declared_domains; // a set: the domains whose names some parameter declares
    const char *clock_names[GSYS_TRIGGER_MAX_CLOCKS];
    uint32_t clock_count;
    uint32_t first_renumbered_clock; // during a load: the first number that meant another clock, or 0

    gsys_slots slots;
    GSYS_ARRAY(trigger_rule *) rules; // by slot; NULL in a free slot
    gsys_map slots_by_key;
    gsys_map routes; // from a trigger_route_key to the slot of the route's first rule
    trigger_rule *first_rule;
    uint64_t next_order;
    bool has_definitions; // triggers have been added or read, even if none is left

    const trigger_rule *running_rule; // the rule whose gate, condition or result is running, or NULL
};

// The full context of a callback. The callback receives a pointer to `call`, and the library casts it back.
typedef struct trigger_frame {
    gsys_trigger_call call;
    const trigger_rule *rule;
    const trigger_firing *firing;
    uint32_t clause;
} trigger_frame;

extern const gsys_module gsys_trigger_module;

static inline gsys_signature trigger_signature(const trigger_kind *kind) {
    return (gsys_signature){kind->def.name, kind->def.parameters, kind->def.parameter_count};
}

static inline trigger_rule *trigger_find_rule(const gsys_trigger *trigger, gsys_trigger_key key) {
    uint32_t slot = trigger ? gsys_map_get(&trigger->slots_by_key, key) : GSYS_NONE;
    return slot == GSYS_NONE ? NULL : trigger->rules.data[slot];
}

// The rule after `rule` in the circular list that begins with `first`, or NULL after the last rule.
static inline trigger_rule *trigger_next_rule(const trigger_rule *first, const trigger_rule *rule,
                                              uint32_t list) {
    return rule->links[list].next == first ? NULL : rule->links[list].next;
}

#define TRIGGER_FOR_EACH_RULE(rule, trigger)                                                                 \
    for (trigger_rule *rule = (trigger)->first_rule; rule;                                                   \
         rule = trigger_next_rule((trigger)->first_rule, rule, TRIGGER_LIST_ALL))

// The key in `routes` for one target of a kind of message. The golden-ratio multiplier keeps kinds apart.
static inline uint64_t trigger_route_key(const trigger_kind *kind, uint64_t target) {
    return target + kind->index * 0x9E3779B97F4A7C15u;
}

// The kind of message that a rule listens for.
static inline const trigger_kind *trigger_message_kind(const trigger_rule *rule) {
    return rule->clauses[0].kind;
}

static inline bool trigger_has_work(const trigger_state *state) {
    return (state->message_queue.count | state->listeners.count | state->result_stack.count) != 0;
}

static inline bool trigger_is_enabled(const trigger_rule *rule, const trigger_rule_state *rule_state) {
    if (rule_state->enable_override == TRIGGER_AS_DEFINED) return rule->starts_enabled;
    return rule_state->enable_override == TRIGGER_FORCED_ON;
}

// ---- kinds.c ----

// The kind of this type with this name in any letter case, or NULL.
const trigger_kind *gsys_trigger_find_kind(const gsys_trigger *trigger, uint32_t type, const char *name);

// "message", "condition" or "result".
const char *gsys_trigger_type_name(uint32_t type);

// A value in the 8 bytes that it takes as a field of a message.
uint64_t gsys_trigger_encode_field(uint32_t type, const gsys_value *value);

// Sets a message's kind, and gives each field its canonical bits, so that equal values compare equal.
void gsys_trigger_normalize_message(const trigger_kind *kind, trigger_message *message);

// ---- builtins.c ----

gsys_result gsys_trigger_define_builtins(gsys_trigger *trigger);

// Warns about a clause whose values are each valid, but make no sense together.
void gsys_trigger_check_clause(gsys_diagnostics *diagnostics, const gsys_trigger_clause *clause,
                               const gsys_json_value *json);

// ---- compile.c ----

// The keys of a trigger in a file.
gsys_signature gsys_trigger_rule_signature(void);

// Adds one rule from a member of a JSON object. It is checked as in a read, but replaces no rule.
void gsys_trigger_add_from_json(gsys_trigger *trigger, gsys_diagnostics *diagnostics,
                                const gsys_json_value *member);

// ---- rules.c ----

gsys_result gsys_trigger_reserve_rules(gsys_trigger *trigger, uint32_t extra);

// Adds a compiled rule to the instance, in reserved capacity.
void gsys_trigger_install(gsys_trigger *trigger, trigger_rule *rule);

// Replaces the collection that `desc` names with `rules`, in reserved capacity. `fired_messages` is an empty
// scratch map. If the host has a `missed` hook, the map must have capacity for every installed rule.
void gsys_trigger_replace(gsys_trigger *trigger, const gsys_trigger_read_desc *desc, trigger_rule **rules,
                          uint32_t count, gsys_map *fired_messages);

// Frees a rule's memory. Takes NULL.
void gsys_trigger_free_rule(gsys_trigger *trigger, trigger_rule *rule);

// The key of the route that a rule is on. Returns false if the rule filters on no target.
bool gsys_trigger_find_route_key(const trigger_rule *rule, uint64_t *route_key);

// ---- delays.c ----

// The indices of the values of a `delay` clause.
enum {
    TRIGGER_DELAY_TIME,
    TRIGGER_DELAY_CLOCK,
    TRIGGER_DELAY_NAME,
    TRIGGER_DELAY_DO
};

// The callback of the result `delay`.
gsys_trigger_result_fn gsys_trigger_start_delay;

static inline bool trigger_kind_is_delay(const trigger_kind *kind) {
    return kind->def.result == gsys_trigger_start_delay;
}

// Schedules a delay, which replaces any waiting delay of the same name.
gsys_result gsys_trigger_add_delay(gsys_env *env, trigger_state *state, const trigger_delay *delay);
void gsys_trigger_remove_delay(trigger_state *state, uint32_t slot);

// ---- delay_matching.c ----

// Computes the `hash` of one of `clauses`. The clauses nested in it must have their hashes already.
uint64_t gsys_trigger_hash_clause(const trigger_clause *clauses, const trigger_clause *clause);

// The properties that distinguish a delay clause from the other delay clauses of its rule.
typedef struct trigger_delay_identity {
    uint64_t name;
    uint64_t results_hash; // 0 if it is not known
    uint32_t ordinal;
    bool shares_name;
} trigger_delay_identity;

trigger_delay_identity gsys_trigger_identify_delay(const trigger_rule *rule, uint32_t clause);

// The index of the clause that is the same delay in another version of its rule, or GSYS_NONE.
// `rule` may be NULL.
uint32_t gsys_trigger_match_delay(const trigger_rule *rule, uint32_t message_kind,
                                  trigger_delay_identity delay);

// ---- catch_up.c ----

// Marks a rule as new. The keys of `fired_messages` are the hashes of the message filters of the dropped
// rules that had fired. It is NULL if some of those hashes are not known.
void gsys_trigger_mark_new(const gsys_trigger *trigger, trigger_state *state, const trigger_rule *rule,
                           const gsys_map *fired_messages);

// The two steps of catching up. The first runs at the end of an update, and the second at the start of the
// next update.
void gsys_trigger_find_missed(gsys_trigger *trigger);
gsys_result gsys_trigger_deliver_missed(gsys_trigger *trigger);

// ---- run.c ----

// The two bus handlers of each kind of message. The first queues the message, and the second drains the
// queue.
gsys_bus_handler_fn gsys_trigger_enqueue_message, gsys_trigger_process_messages;

// Runs all unfinished work: the result stack, the listeners and the message queue.
gsys_result gsys_trigger_drain_queues(gsys_trigger *trigger);

// Copies a clause's values to `bound`, which has capacity for one per parameter, and replaces each reference
// to a field with that field's value in `message`. Returns `bound`.
const gsys_value *gsys_trigger_bind_fields(const gsys_trigger *trigger, const trigger_clause *clause,
                                           const trigger_message *message, gsys_value *bound);

// ---- validate.c ----

void gsys_trigger_validate(const gsys_instance *instance);

#endif
