// Triggers: when this message comes, if these conditions hold, do these results.
//
// Programmers define kinds of message, condition and result. Designers combine them in JSON, as
// docs/missions.md describes; a program can build the same in C. A trigger fires while the bus delivers its
// message, and a message costs only the triggers that listen for it.
//
// Triggers that share a message take their turns in the order of adding, and each sees what the last one did.
// Results run on the calling thread and may change the instance. Inside one, update, read, save, load and
// destroy fail with GSYS_ERR_BUSY, and a message that is sent waits until the present one is done.
#ifndef GSYS_TRIGGER_H
#define GSYS_TRIGGER_H

#include "bus.h"
#include "json.h"
#include "vocabulary.h"

#ifdef __cplusplus
extern "C" {
#endif

/// A vocabulary, and the triggers written in it.
typedef struct gsys_trigger gsys_trigger;

/// One trigger: the gsys_hash_name of its name, and so the same after any reload. A key that no trigger has
/// gives GSYS_ERR_NOT_FOUND.
typedef uint64_t gsys_trigger_key;

#define GSYS_TRIGGER_MAX_FIELDS 8       ///< Parameters of one kind of message.
#define GSYS_TRIGGER_MAX_CONDITIONS 256 ///< In one trigger, at any depth.
#define GSYS_TRIGGER_MAX_DEPTH 32       ///< Of clauses inside clauses.
#define GSYS_TRIGGER_MAX_CLOCKS 8       ///< With the ticks.

// ---- The instance ----

/// Returns 0 to keep a trigger from firing for now. It makes only `const` calls.
typedef uint32_t gsys_trigger_gate_fn(void *user, gsys_trigger_key key);

/// Returns 1 if a trigger's message, the first clause of gsys_trigger_explain, tells of something that has
/// happened already and still holds, such as an objective's success. It makes only `const` calls.
typedef uint32_t gsys_trigger_missed_fn(void *user, gsys_trigger_key key);

typedef struct gsys_trigger_desc {
    uint32_t size;
    uint32_t reserved;
    uint64_t seed; ///< Of chances and random branches.
    const gsys_host *host;
    gsys_bus *bus;              ///< Required. The two can be destroyed in either order.
    gsys_trigger_gate_fn *gate; ///< Default: every trigger may fire.
    void *user;
    /// Asked about each trigger that is new after a load or a read. One that has missed its message is given
    /// it in the second update, unless the bus brings it first. Default: none has missed anything.
    gsys_trigger_missed_fn *missed;
    void *missed_user;
} gsys_trigger_desc;

/// A new instance knows the message `event`; the conditions `all`, `any`, `not`, `chance`, `compare`,
/// `waiting`; and the results `each`, `if`, `random`, `delay`, `cancel`, `enable`, `disable` and `post`.
GSYS_API gsys_result gsys_trigger_create(const gsys_trigger_desc *desc, gsys_trigger **trigger);
GSYS_API gsys_result gsys_trigger_destroy(gsys_trigger *trigger);

/// Makes room for this many triggers, waiting delays, and events in one update.
GSYS_API gsys_result gsys_trigger_reserve(gsys_trigger *trigger, uint32_t triggers, uint32_t delays,
                                          uint32_t events);

/// The bytes that the instance holds from its allocator.
GSYS_API uint64_t gsys_trigger_memory(const gsys_trigger *trigger);

// ---- The vocabulary ----

/// What the code of a condition or a result is given. It is valid until that returns. This struct never
/// grows.
typedef struct gsys_trigger_call {
    gsys_trigger_key key;
    uint64_t random; ///< Bits drawn from the seed for this clause and this message.
    uint64_t sender; ///< Of the message.
    uint64_t target;
    gsys_trigger *trigger;
    const gsys_value *values; ///< One for each of the kind's parameters, in their order.
} gsys_trigger_call;

/// Returns 1 if the condition holds, else 0. It makes only `const` calls.
typedef uint32_t gsys_trigger_condition_fn(void *user, const gsys_trigger_call *call);

/// GSYS_ERR_MEMORY says "I have done nothing yet": the result and all that follows it wait, and the update or
/// send that ran it returns that error. The next update of the bus or the triggers tries again. Any other
/// error is logged and becomes an event, and the next result runs.
typedef gsys_result gsys_trigger_result_fn(void *user, const gsys_trigger_call *call);

/// It is copied, with its parameters and strings.
typedef struct gsys_trigger_kind {
    uint32_t size;
    uint32_t parameter_count;
    const char *name;                     ///< Files may write it in any letter case.
    const char *doc;                      ///< A sentence for designers. Optional.
    const gsys_parameter *parameters;     ///< A file may give the first one without naming it.
    const char *topic;                    ///< For a message: its topic on the bus. Default: `name`.
    gsys_trigger_condition_fn *condition; ///< For a condition.
    gsys_trigger_result_fn *result;       ///< For a result.
    void *user;
} gsys_trigger_kind;

/// Defines a kind of message, and gives the optional `topic` to post it on. Its parameters are its fields:
/// booleans, integers, numbers, choices, names and ids. Those that are not the sender or the target lie in
/// the payload in order, 8 bytes each: a double, a name's gsys_hash_name, an id, or else an int64_t. Missing
/// bytes read as 0. Triggers are looked up by target, so make that the field that they most often name.
///
/// This and the next two fail with GSYS_ERR_EXISTS if the name is taken in any letter case, and with
/// GSYS_ERR_ARGUMENT or GSYS_ERR_LIMIT for a bad parameter, which is the error's item.
GSYS_API gsys_result gsys_trigger_define_message(gsys_trigger *trigger, const gsys_trigger_kind *kind,
                                                 gsys_bus_topic *topic, gsys_error *error);
GSYS_API gsys_result gsys_trigger_define_condition(gsys_trigger *trigger, const gsys_trigger_kind *kind,
                                                   gsys_error *error);
GSYS_API gsys_result gsys_trigger_define_result(gsys_trigger *trigger, const gsys_trigger_kind *kind,
                                                gsys_error *error);

/// For a kind that holds conditions: whether one of the call's values holds. An absent one does.
GSYS_API uint32_t gsys_trigger_test(const gsys_trigger_call *call, const gsys_value *condition);

/// For a result that holds results: runs one of the call's values when this result has returned GSYS_OK,
/// before the result that follows it. Several run in the order asked. An absent one does nothing.
GSYS_API gsys_result gsys_trigger_run(const gsys_trigger_call *call, const gsys_value *result);

// ---- Triggers ----

enum {
    GSYS_TRIGGER_ALWAYS = 1, ///< It fires any number of times.
    GSYS_TRIGGER_OFF = 2     ///< It starts switched off.
};

/// A clause is a gsys_value whose `text` is its kind and whose `items` are its values, in the order of the
/// kind's parameters. Values at the end may be left off, and any other marked GSYS_VALUE_ABSENT. A choice or
/// a name needs only its `text`.
typedef struct gsys_trigger_rule {
    uint32_t size;
    uint32_t flags;    ///< GSYS_TRIGGER_ALWAYS, GSYS_TRIGGER_OFF.
    uint32_t times;    ///< How often it fires. Default: once.
    uint32_t cooldown; ///< Ticks from one firing until the next is possible.
    const char *name;
    const gsys_value *message;   ///< The values that it is given are those that a message must have.
    const gsys_value *condition; ///< Optional.
    const gsys_value *result;    ///< Optional. The kind `each` holds several.
} gsys_trigger_rule;

/// Adds a trigger from a deep copy of `rule`. `key` is optional. Fails with GSYS_ERR_EXISTS, GSYS_ERR_INVALID
/// or GSYS_ERR_LIMIT. Triggers are definitions, not state: adding, removing or reading them voids
/// checkpoints.
GSYS_API gsys_result gsys_trigger_add(gsys_trigger *trigger, const gsys_trigger_rule *rule,
                                      gsys_trigger_key *key, gsys_error *error);

/// Removes a trigger and its waiting delays. Fails with GSYS_ERR_BUSY inside one of its own results.
GSYS_API gsys_result gsys_trigger_remove(gsys_trigger *trigger, gsys_trigger_key key);

/// Switches a trigger on or off. Its delays go on waiting.
GSYS_API gsys_result gsys_trigger_enable(gsys_trigger *trigger, gsys_trigger_key key, uint32_t enabled);

/// Lists the triggers.
GSYS_API gsys_result gsys_trigger_list(const gsys_trigger *trigger, gsys_trigger_key *out, uint32_t capacity,
                                       uint32_t *total);

// ---- Reading triggers from JSON ----

/// A condition's verdict.
enum {
    GSYS_TRIGGER_UNTESTED = 0,
    GSYS_TRIGGER_TRUE = 1,
    GSYS_TRIGGER_FALSE = 2
};

/// One clause of a trigger. What it points to lasts until the trigger is removed or replaced.
/// This struct never grows.
typedef struct gsys_trigger_clause {
    uint32_t type;    ///< GSYS_TYPE_MESSAGE, GSYS_TYPE_CONDITION or GSYS_TYPE_RESULT.
    uint32_t depth;   ///< 0 for the trigger's own message, condition and result.
    uint32_t verdict; ///< Of a condition, at the trigger's latest message: GSYS_TRIGGER_TRUE and so on.
    uint32_t reserved;
    gsys_trigger_key key;
    const gsys_trigger_kind *kind;
    const gsys_value *values; ///< One for each of the kind's parameters.
} gsys_trigger_clause;

enum {
    GSYS_TRIGGER_NAME_BAD = 0,  ///< The host has found a fault, which its `finish` must then return.
    GSYS_TRIGGER_NAME_OPEN = 1, ///< Check it as usual against the names that are declared.
    GSYS_TRIGGER_NAME_KNOWN = 2 ///< The host answers for it.
};

/// The three hooks are for a host that holds triggers inside a format of its own, as missions do.
typedef struct gsys_trigger_read_desc {
    uint32_t size;
    uint32_t collection;    ///< The host's own number for this set of triggers, such as one for each file.
    gsys_report_fn *report; ///< Told of every fault, and of what a reload dropped.
    /// Sees each name and place as written in `json`, and returns a GSYS_TRIGGER_NAME_*. It may point
    /// `value->text` at another name, which is copied, or fill in `value->place`. With this hook a place may
    /// be written as a string, which is in `value->text`, and an id may not be written as a number.
    uint32_t (*resolve)(void *user, const gsys_parameter *parameter, const gsys_json_value *json,
                        gsys_value *value);
    /// Sees each clause that was read without a fault.
    void (*clause)(void *user, const gsys_trigger_clause *clause, const gsys_json_value *json);
    /// Runs last, if no fault was found, and before anything changes. An error ends the read with that error.
    gsys_result (*finish)(void *user);
    void *user;
    const void *reserved;
} gsys_trigger_read_desc;

/// Reads an object of triggers by name, in place of those that were read into the same collection before.
/// A trigger that keeps its name keeps its state. A waiting delay is kept if the trigger still has a delay of
/// that name, or for one without a name, with the same results. The rest is dropped, and told to `report` or
/// else to the log. O(size of the JSON).
/// Fails with GSYS_ERR_INVALID or GSYS_ERR_LIMIT; `error` holds the first fault.
GSYS_API gsys_result gsys_trigger_read_triggers(gsys_trigger *trigger, const gsys_trigger_read_desc *desc,
                                                const gsys_json_value *triggers, gsys_error *error);

/// A hash of what all the triggers say, for peers to compare. Layout, comments and letter case do not count.
GSYS_API uint64_t gsys_trigger_definition_hash(const gsys_trigger *trigger);

enum {
    /// Write only the members of the schema's "definitions", for a host's own schema to hold. They are
    /// "trigger", "message", "condition", "result" and "reference".
    GSYS_TRIGGER_SCHEMA_DEFINITIONS = 1
};

/// Writes a JSON Schema (draft 7) of an object of triggers in this vocabulary, for completion in editors.
GSYS_API gsys_result gsys_trigger_export_schema(const gsys_trigger *trigger, uint32_t flags, char *out,
                                                uint64_t capacity, uint64_t *size);

// ---- Time ----

/// Clock 0 is "ticks", which the update sets. The host advances the others, which are numbered in the order
/// defined. A load matches them by name, and logs a warning if a saved number means another.
typedef uint32_t gsys_trigger_clock;

/// Defines a clock such as "rounds", which starts at 0. Fails with GSYS_ERR_EXISTS or GSYS_ERR_LIMIT.
GSYS_API gsys_result gsys_trigger_define_clock(gsys_trigger *trigger, const char *name,
                                               gsys_trigger_clock *clock);

/// Fails with GSYS_ERR_NOT_FOUND.
GSYS_API gsys_result gsys_trigger_find_clock(const gsys_trigger *trigger, const char *name,
                                             gsys_trigger_clock *clock);

/// A clock's name; or NULL, past the last clock.
GSYS_API const char *gsys_trigger_clock_name(const gsys_trigger *trigger, gsys_trigger_clock clock);

/// Moves one of the host's clocks on. What falls due runs at the next update.
GSYS_API gsys_result gsys_trigger_advance(gsys_trigger *trigger, gsys_trigger_clock clock, uint32_t steps);

/// What a clock reads.
GSYS_API uint64_t gsys_trigger_time(const gsys_trigger *trigger, gsys_trigger_clock clock);

/// Sets the tick, and runs the delays that are due: clock by clock, by due time, then in the order set.
/// Call it every tick, before the bus's update. Fails with GSYS_ERR_TIME. It stops early with
/// GSYS_ERR_MEMORY, or with GSYS_ERR_LIMIT when results go on sending each other messages; the next update
/// goes on from there.
GSYS_API gsys_result gsys_trigger_update(gsys_trigger *trigger, uint64_t now, gsys_error *error);

enum {
    GSYS_TRIGGER_EVENT_FIRED = 1,
    GSYS_TRIGGER_EVENT_RESUMED = 2, ///< One of its delays ran out.
    GSYS_TRIGGER_EVENT_FAILED = 3,  ///< One of its results gave an error, and was passed over.
    /// It is new, and was given a message that it had missed. If it then fires, that event follows.
    GSYS_TRIGGER_EVENT_CAUGHT_UP = 4
};

typedef struct gsys_trigger_event {
    uint32_t kind;      ///< GSYS_TRIGGER_EVENT_*.
    gsys_result result; ///< Of a result that failed.
    gsys_trigger_key key;
    uint64_t tick;
} gsys_trigger_event;

/// The gsys_trigger_event items of the last update and the time before it, in order.
GSYS_API gsys_result gsys_trigger_events(const gsys_trigger *trigger, gsys_span *events);

// ---- Why it did or did not fire ----

/// What became of a trigger's latest message.
enum {
    GSYS_TRIGGER_UNHEARD = 0, ///< None has come.
    GSYS_TRIGGER_FIRED = 1,
    GSYS_TRIGGER_MISMATCH = 2, ///< A field was not as the trigger asks.
    GSYS_TRIGGER_DISABLED = 3,
    GSYS_TRIGGER_GATED = 4, ///< The gate said no. In a mission, its group is inactive.
    GSYS_TRIGGER_SPENT = 5, ///< It has fired as often as it may.
    GSYS_TRIGGER_COOLING = 6,
    GSYS_TRIGGER_REFUSED = 7 ///< Its condition did not hold.
};

typedef struct gsys_trigger_status {
    uint32_t size;
    uint32_t outcome; ///< GSYS_TRIGGER_UNHEARD and so on.
    uint32_t enabled;
    uint32_t times;    ///< How often it may fire; 0 for always.
    uint64_t firings;  ///< How often it has.
    uint64_t heard_at; ///< The tick of its latest message.
    uint64_t fired_at; ///< The tick of its latest firing.
    const char *name;  ///< Valid until the trigger is removed or replaced.
    const void *reserved;
} gsys_trigger_status;

GSYS_API gsys_result gsys_trigger_info(const gsys_trigger *trigger, gsys_trigger_key key,
                                       gsys_trigger_status *status);

/// Lists a trigger's clauses, each before those inside it. The verdicts are those of the latest message that
/// reached its condition, and are not worked out again.
GSYS_API gsys_result gsys_trigger_explain(const gsys_trigger *trigger, gsys_trigger_key key,
                                          gsys_trigger_clause *out, uint32_t capacity, uint32_t *total);

/// The same as text: a line on what became of the latest message, then a line for each clause.
GSYS_API gsys_result gsys_trigger_explain_text(const gsys_trigger *trigger, gsys_trigger_key key, char *out,
                                               uint64_t capacity, uint64_t *size);

// ---- Saving ----

/// Saves the clocks, each trigger's state by name, the waiting delays and the events. Definitions are not
/// saved.
GSYS_API gsys_result gsys_trigger_save(const gsys_trigger *trigger, void *out, uint64_t capacity,
                                       uint64_t *size);

/// The triggers may have changed since the save: this keeps what gsys_trigger_read_triggers would, and
/// reports the rest as dropped. Fails with GSYS_ERR_NOT_FOUND for an unknown clock or kind of message, and if
/// the save has triggers but none has been added or read yet.
GSYS_API gsys_result gsys_trigger_load(gsys_trigger *trigger, const void *bytes, uint64_t size,
                                       gsys_error *error);

GSYS_API uint64_t gsys_trigger_hash(const gsys_trigger *trigger);
GSYS_API gsys_instance *gsys_trigger_instance(gsys_trigger *trigger);

#ifdef __cplusplus
}
#endif

#endif
