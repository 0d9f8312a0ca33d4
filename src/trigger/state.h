// The trigger instance: definitions, which hold pointers and are never saved, and state, which refers to them
// by key and by clause number.
//
// A trigger (a "rule" here) is a tree of clauses, numbered in the order written. Rules are chained twice in
// the order of adding: all together, and by route, which is a kind of message with or without one target.
//
// Nothing recurses through a result. Work waits in three places, each emptied before the next is touched: the
// agenda, of the running rule's results; the audience, of rules yet to hear the present message; and the
// inbox. So running out of memory only pauses it, and a pause can be saved.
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
    uint32_t type; // GSYS_TYPE_MESSAGE, _CONDITION or _RESULT
    uint32_t number;
    gsys_bus_topic topic;
    gsys_bus_subscription subscriptions[2];       // of gsys_trigger_hear, and of gsys_trigger_respond
    uint64_t field_keys[GSYS_TRIGGER_MAX_FIELDS]; // a message's fields, by name and type
    uint32_t target_field;                        // or GSYS_NONE
    struct trigger_rule *anyone;                  // the route of the rules that name no target
} trigger_kind;

typedef struct trigger_clause {
    const trigger_kind *kind;
    const gsys_value *values; // a clause among them has its number in `integer`; a field has its place there
    uint64_t hash;            // of what it says, wherever it stands
    uint32_t ordinal;         // among the rule's conditions, or among its delays
    uint16_t depth;
    bool has_fields;
    bool shares_name; // it is a delay, and another of the rule's has the same name
} trigger_clause;

// A ring: the first rule's `before` is the last.
typedef struct trigger_ring {
    struct trigger_rule *before, *after;
} trigger_ring;

enum {
    TRIGGER_RING_ALL,
    TRIGGER_RING_ROUTE
};

typedef struct trigger_rule {
    trigger_ring rings[2];
    gsys_trigger_key key;
    uint64_t order;
    uint64_t hash;
    const char *name;
    const trigger_clause *clauses; // the first is its message
    uint32_t clause_count;
    uint32_t condition_count;
    uint32_t condition, result; // clause numbers, or GSYS_NONE
    uint32_t times;             // 0 for always
    uint32_t cooldown;
    uint32_t slot;
    uint32_t collection;
    bool starts_on;
    bool has_delays;
    bool was_read;
    bool is_new;                    // while a read installs it
    struct trigger_rule *successor; // while a read replaces it
    gsys_arena arena;               // holds the rule too
} trigger_rule;

// ---- State ----

enum {
    TRIGGER_AS_DEFINED,
    TRIGGER_SWITCHED_ON,
    TRIGGER_SWITCHED_OFF
};

// How far a rule is in catching up with a message that it may have missed. These numbers are stored.
enum {
    TRIGGER_UP_TO_DATE,
    TRIGGER_NEW,           // the host is yet to be asked
    TRIGGER_MAYBE_RENAMED, // the same, but a rule that had fired on its message was dropped
    TRIGGER_MISSED         // the next update gives it the message
};

typedef struct trigger_verdicts {
    uint64_t words[GSYS_TRIGGER_MAX_CONDITIONS / 32]; // two bits for each condition
} trigger_verdicts;

typedef struct trigger_record {
    uint64_t tests; // messages that reached its condition, each of which draws afresh
    uint64_t firings;
    uint64_t heard_at, fired_at;
    uint32_t outcome;
    uint16_t switched;
    uint16_t catch_up;
    trigger_verdicts verdicts;
} trigger_record;

typedef struct trigger_message {
    uint64_t sender, target;
    uint64_t fields[GSYS_TRIGGER_MAX_FIELDS];
    uint32_t kind;
} trigger_message;

// One firing of a rule.
typedef struct trigger_firing {
    gsys_trigger_key key;
    uint64_t draw;
    // When a delay resumed it: its clock and due time, from which the next delay on that clock counts.
    // Otherwise the clock is GSYS_NONE.
    uint64_t due;
    uint32_t clock;
    trigger_message message;
} trigger_firing;

typedef struct trigger_delay {
    trigger_firing firing;
    uint64_t name; // or 0
    uint32_t clause;
    uint32_t before, after; // slots in the order set, which a save keeps; GSYS_NONE at the ends
} trigger_delay;

typedef struct trigger_state {
    struct {
        uint64_t seed;
        uint64_t times[GSYS_TRIGGER_MAX_CLOCKS];
        uint32_t first_delay, last_delay;
        uint32_t inbox_head;
        bool has_new_rules;      // some may not be TRIGGER_UP_TO_DATE
        trigger_message message; // the audience's
        trigger_firing firing;   // the agenda's
    } at;
    GSYS_ARRAY(trigger_record) records; // by slot
    gsys_u32s agenda;                   // clause numbers, the next one last
    gsys_u64s audience;                 // keys, the next one last
    GSYS_ARRAY(trigger_message) inbox;
    gsys_slots delay_slots;
    GSYS_ARRAY(trigger_delay) delays;
    gsys_map delays_by_name;
    gsys_wheel wheels[GSYS_TRIGGER_MAX_CLOCKS];
    GSYS_ARRAY(gsys_trigger_event) events, pending;
} trigger_state;

struct gsys_trigger {
    gsys_instance base;
    trigger_state state;
    gsys_bus *bus; // NULL once it is destroyed
    gsys_dependent on_bus;
    gsys_trigger_gate_fn *gate;
    gsys_trigger_missed_fn *missed;
    void *user, *missed_user;

    gsys_arena vocabulary;
    GSYS_ARRAY(trigger_kind *) kinds;
    gsys_map kinds_by_name;
    gsys_map declared_domains;
    const char *clocks[GSYS_TRIGGER_MAX_CLOCKS];
    uint32_t clock_count;
    uint32_t first_renumbered; // the first number that meant another clock in the save being loaded, or 0

    gsys_slots slots;
    GSYS_ARRAY(trigger_rule *) rules; // by slot
    gsys_map slots_by_key;
    gsys_map routes; // from a kind and a target to the slot of the route's first rule
    trigger_rule *first;
    uint64_t next_order;
    bool has_definitions; // triggers have been added or read, even if none is left

    const trigger_rule *calling; // whose code is running
};

// What a kind's code is given: it sees only the first member.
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

static inline trigger_rule *trigger_find(const gsys_trigger *trigger, gsys_trigger_key key) {
    uint32_t slot = trigger ? gsys_map_get(&trigger->slots_by_key, key) : GSYS_NONE;
    return slot == GSYS_NONE ? NULL : trigger->rules.data[slot];
}

// The rule after this one in a ring that begins with `first`, or NULL.
static inline trigger_rule *trigger_next(const trigger_rule *first, const trigger_rule *rule, uint32_t ring) {
    return rule->rings[ring].after == first ? NULL : rule->rings[ring].after;
}

#define TRIGGER_FOR_EACH(rule, trigger)                                                                      \
    for (trigger_rule *rule = (trigger)->first; rule;                                                        \
         rule = trigger_next((trigger)->first, rule, TRIGGER_RING_ALL))

static inline uint64_t trigger_route(const trigger_kind *kind, uint64_t target) {
    return target + kind->number * 0x9E3779B97F4A7C15u;
}

static inline bool trigger_is_on(const trigger_rule *rule, const trigger_record *record) {
    return record->switched == TRIGGER_AS_DEFINED ? rule->starts_on : record->switched == TRIGGER_SWITCHED_ON;
}

// ---- kinds.c ----

const trigger_kind *gsys_trigger_find_kind(const gsys_trigger *trigger, uint32_t type, const char *name);

// "message", "condition" or "result".
const char *gsys_trigger_type_word(uint32_t type);

// A value as it travels in a message.
uint64_t gsys_trigger_field_of(uint32_t type, const gsys_value *value);

// Gives each field the one form that its value has, whatever bytes it arrived as.
void gsys_trigger_tidy_message(const trigger_kind *kind, trigger_message *message);

// ---- builtins.c ----

gsys_result gsys_trigger_define_builtins(gsys_trigger *trigger);

// Warns of values that are sound one by one, and make no sense together.
void gsys_trigger_warn_of_clause(gsys_diagnostics *diagnostics, const gsys_trigger_clause *clause,
                                 const gsys_json_value *json);

// ---- compile.c ----

// The keys of a trigger in a file.
gsys_signature gsys_trigger_rule_signature(void);

// Adds one rule from a member of an object, as a read would but without replacing any.
void gsys_trigger_add_member(gsys_trigger *trigger, gsys_diagnostics *diagnostics,
                             const gsys_json_value *member);

// ---- rules.c ----

gsys_result gsys_trigger_room_for_rules(gsys_trigger *trigger, uint32_t more);

// These three cannot fail, given the room. `fired` is an empty map for gsys_trigger_mark_new, with room for
// every rule if the host has a `missed` hook.
void gsys_trigger_install(gsys_trigger *trigger, trigger_rule *rule);
void gsys_trigger_replace(gsys_trigger *trigger, const gsys_trigger_read_desc *desc, trigger_rule **rules,
                          uint32_t count, gsys_map *fired);
void gsys_trigger_free_rule(gsys_trigger *trigger, trigger_rule *rule);

// ---- delays.c ----

// The places of the values of `delay`.
enum {
    TRIGGER_DELAY_TIME,
    TRIGGER_DELAY_CLOCK,
    TRIGGER_DELAY_NAME,
    TRIGGER_DELAY_DO
};

gsys_trigger_result_fn gsys_trigger_start_delay;

gsys_result gsys_trigger_add_delay(gsys_env *env, trigger_state *state, const trigger_delay *delay);
void gsys_trigger_drop_delay(trigger_state *state, uint32_t slot);

// ---- matching.c ----

// The `hash` of one of `clauses`, given those of the clauses inside it.
uint64_t gsys_trigger_hash_clause(const trigger_clause *clauses, const trigger_clause *clause);

// What tells a delay from the others of its rule.
typedef struct trigger_delay_identity {
    uint64_t name;
    uint64_t results; // their hash, or 0 if that is not known
    uint32_t ordinal;
    bool shares_name;
} trigger_delay_identity;

trigger_delay_identity gsys_trigger_identify_delay(const trigger_rule *rule, uint32_t clause);

// The clause that is the same delay in another version of its rule, or GSYS_NONE. `rule` may be NULL.
uint32_t gsys_trigger_match_delay(const trigger_rule *rule, uint32_t message_kind,
                                  trigger_delay_identity delay);

// ---- missed.c ----

// Marks a rule as new. `fired` has as keys the message hashes of the dropped rules that had fired, and is
// NULL if some of those are not known.
void gsys_trigger_mark_new(const gsys_trigger *trigger, trigger_state *state, const trigger_rule *rule,
                           const gsys_map *fired);

// The two steps of catching up: at the end of one update, and at the start of the next.
void gsys_trigger_ask_about_new(gsys_trigger *trigger);
gsys_result gsys_trigger_give_missed(gsys_trigger *trigger);

// ---- run.c ----

// The two handlers of each kind of message: one takes it into the inbox, and the next does the work.
gsys_bus_handler_fn gsys_trigger_hear, gsys_trigger_respond;

// Empties the agenda, the audience and the inbox.
gsys_result gsys_trigger_finish_work(gsys_trigger *trigger);

// A clause's values with the message's fields filled in. `bound` has room for GSYS_MAX_PARAMETERS.
const gsys_value *gsys_trigger_bind(const gsys_trigger *trigger, const trigger_clause *clause,
                                    const trigger_message *message, gsys_value *bound);

#endif
