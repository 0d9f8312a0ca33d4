// Triggers: event-condition-action rules, for level scripting, tutorials, achievements and game rules.
//
// A trigger says: when this *message* (the event) arrives on the bus, if this *condition* holds, run these
// *results* (the actions). Each message, condition or result in a trigger is a *clause*. Programmers define
// the kinds of clause. Designers combine them in JSON, as docs/missions.md describes, and a program can build
// the same triggers in C. A trigger fires while the bus delivers its message, and the cost of a message
// depends only on the triggers that listen for it.
//
// Triggers that listen for the same message run in the order in which they were added, and each sees the
// changes made by those before it. Results run on the calling thread and may change the instance. Inside a
// result, update, read, save, load and destroy fail with GSYS_ERR_BUSY, and a message that the result sends
// is queued until every trigger has handled the current message.
#ifndef GSYS_TRIGGER_H
#define GSYS_TRIGGER_H

#include "bus.h"
#include "json.h"
#include "vocabulary.h"

#ifdef __cplusplus
extern "C" {
#endif

/// A set of triggers, with the vocabulary (the kinds of clause) that they are written in.
typedef struct gsys_trigger gsys_trigger;

/// Identifies one trigger. It is the gsys_hash_name of the trigger's name, so it stays the same after a
/// reload. A call that is given a key that no trigger has fails with GSYS_ERR_NOT_FOUND.
typedef uint64_t gsys_trigger_key;

#define GSYS_TRIGGER_MAX_FIELDS 8       ///< Parameters of one kind of message.
#define GSYS_TRIGGER_MAX_CONDITIONS 256 ///< In one trigger, at any depth.
#define GSYS_TRIGGER_MAX_DEPTH 32       ///< Levels of clauses nested inside clauses.
#define GSYS_TRIGGER_MAX_CLOCKS 8       ///< Including the built-in clock, "ticks".

// ---- The instance ----

/// The gate: the host's veto over firing. Returns 0 to keep the trigger from firing on the current message.
/// It may make only `const` calls.
typedef uint32_t gsys_trigger_gate_fn(void *user, gsys_trigger_key key);

/// Returns 1 if the message that a trigger listens for reports something that has already happened and is
/// still true, such as an objective's success. That message is the first clause that gsys_trigger_explain
/// lists. The function may make only `const` calls.
typedef uint32_t gsys_trigger_missed_fn(void *user, gsys_trigger_key key);

typedef struct gsys_trigger_desc {
    uint32_t size;
    uint32_t reserved;
    uint64_t seed; ///< For the condition `chance`, the result `random` and gsys_trigger_call's `random`.
    const gsys_host *host;
    gsys_bus *bus;              ///< Required. The bus and the triggers can be destroyed in either order.
    gsys_trigger_gate_fn *gate; ///< Default: every trigger may fire.
    void *user;                 ///< Passed to `gate`.
    /// Called for each trigger that is new after a load or a read. If it returns 1, the trigger receives the
    /// message that it missed in the second update after that, unless the bus delivers such a message
    /// first. Default: no trigger has missed a message.
    gsys_trigger_missed_fn *missed;
    void *missed_user; ///< Passed to `missed`.
} gsys_trigger_desc;

/// A new instance has these kinds built in: the message `event`; the conditions `all`, `any`, `not`,
/// `chance`, `compare` and `waiting`; and the results `each`, `if`, `random`, `delay`, `cancel`, `enable`,
/// `disable` and `post`.
GSYS_API gsys_result gsys_trigger_create(const gsys_trigger_desc *desc, gsys_trigger **trigger);
GSYS_API gsys_result gsys_trigger_destroy(gsys_trigger *trigger);

/// Reserves memory for these totals of triggers, of waiting delays, and of events in one update.
GSYS_API gsys_result gsys_trigger_reserve(gsys_trigger *trigger, uint32_t triggers, uint32_t delays,
                                          uint32_t events);

/// The bytes that the instance holds from its allocator.
GSYS_API uint64_t gsys_trigger_memory(const gsys_trigger *trigger);

// ---- The vocabulary ----

/// The arguments of a condition's or a result's callback, valid until the callback returns.
/// This struct never grows.
typedef struct gsys_trigger_call {
    gsys_trigger_key key;
    uint64_t random; ///< Random bits, derived from the seed, for this clause and this message.
    uint64_t sender; ///< The message's sender.
    uint64_t target; ///< The message's target.
    gsys_trigger *trigger;
    const gsys_value *values; ///< One for each of the kind's parameters, in their order.
} gsys_trigger_call;

/// Returns 1 if the condition holds, else 0. It may make only `const` calls.
typedef uint32_t gsys_trigger_condition_fn(void *user, const gsys_trigger_call *call);

/// Runs a result. Return GSYS_ERR_MEMORY only if the callback has changed nothing: this result and all the
/// work after it are then paused, the update or send that ran it returns that error, and the next update of
/// the bus or the triggers calls it again. Any other error is logged and recorded as an event, and the next
/// result runs.
typedef gsys_result gsys_trigger_result_fn(void *user, const gsys_trigger_call *call);

/// Describes a kind of message, condition or result. The library copies it, with its parameters and strings.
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

/// Defines a kind of message. If `topic` is not NULL, it receives the bus topic to post such messages on.
///
/// The kind's parameters are the message's fields: booleans, integers, numbers, choices, names and ids. One
/// field may be carried as the bus message's sender, and one as its target. The other fields are in the
/// payload, in order, 8 bytes each: a double for a number, the gsys_hash_name of a name, a uint64_t for an
/// id, and an int64_t otherwise. Bytes missing from the payload read as 0. Triggers are looked up by target,
/// so the target should be the field that they most often filter on.
///
/// All three define calls fail with GSYS_ERR_EXISTS if a kind of the same type has that name in any letter
/// case, and with GSYS_ERR_ARGUMENT or GSYS_ERR_LIMIT for a bad parameter, whose index is the error's `item`.
GSYS_API gsys_result gsys_trigger_define_message(gsys_trigger *trigger, const gsys_trigger_kind *kind,
                                                 gsys_bus_topic *topic, gsys_error *error);
GSYS_API gsys_result gsys_trigger_define_condition(gsys_trigger *trigger, const gsys_trigger_kind *kind,
                                                   gsys_error *error);
GSYS_API gsys_result gsys_trigger_define_result(gsys_trigger *trigger, const gsys_trigger_kind *kind,
                                                gsys_error *error);

/// For a kind whose parameters include conditions, as those of `not` do: evaluates `condition`, which is one
/// of the call's values, and returns 1 if it holds. An absent condition holds.
GSYS_API uint32_t gsys_trigger_test(const gsys_trigger_call *call, const gsys_value *condition);

/// For a result whose parameters include results, as those of `if` do: queues `result`, which is one of the
/// call's values. It runs once the calling result has returned GSYS_OK, before the result that follows the
/// caller. Several queued results run in the order of these calls. An absent result does nothing.
GSYS_API gsys_result gsys_trigger_run(const gsys_trigger_call *call, const gsys_value *result);

// ---- Triggers ----

enum {
    GSYS_TRIGGER_ALWAYS = 1, ///< It fires any number of times.
    GSYS_TRIGGER_OFF = 2     ///< It starts disabled.
};

/// A trigger built in C. Each clause is a gsys_value whose `text` is the name of its kind and whose `items`
/// are its values, in the order of the kind's parameters. Values at the end may be left off; to leave out any
/// other value, mark it GSYS_VALUE_ABSENT. A choice or a name needs only its `text`.
typedef struct gsys_trigger_rule {
    uint32_t size;
    uint32_t flags;    ///< GSYS_TRIGGER_ALWAYS, GSYS_TRIGGER_OFF.
    uint32_t times;    ///< How many times it may fire. Default: once.
    uint32_t cooldown; ///< Ticks from one firing until the next is possible.
    const char *name;
    const gsys_value *message;   ///< A filter: a message matches if it has every value that is given here.
    const gsys_value *condition; ///< Optional.
    const gsys_value *result;    ///< Optional. Use the kind `each` to run several results.
} gsys_trigger_rule;

/// Adds a trigger from a deep copy of `rule`. `key` is optional. Fails with GSYS_ERR_EXISTS, GSYS_ERR_INVALID
/// or GSYS_ERR_LIMIT. Triggers are definitions, not state, so a checkpoint cannot be restored once a trigger
/// has been added, removed or read.
GSYS_API gsys_result gsys_trigger_add(gsys_trigger *trigger, const gsys_trigger_rule *rule,
                                      gsys_trigger_key *key, gsys_error *error);

/// Removes a trigger and its waiting delays. Fails with GSYS_ERR_BUSY inside one of its own results.
GSYS_API gsys_result gsys_trigger_remove(gsys_trigger *trigger, gsys_trigger_key key);

/// Enables or disables a trigger. Delays that it has already started keep running.
GSYS_API gsys_result gsys_trigger_enable(gsys_trigger *trigger, gsys_trigger_key key, uint32_t enabled);

/// Lists the triggers, in the order in which they were added.
GSYS_API gsys_result gsys_trigger_list(const gsys_trigger *trigger, gsys_trigger_key *out, uint32_t capacity,
                                       uint32_t *total);

// ---- Reading triggers from JSON ----

/// A verdict: what a condition gave when it was last evaluated.
enum {
    GSYS_TRIGGER_UNTESTED = 0,
    GSYS_TRIGGER_TRUE = 1,
    GSYS_TRIGGER_FALSE = 2
};

/// One clause of a trigger. Its pointers are valid until the trigger is removed or replaced.
/// This struct never grows.
typedef struct gsys_trigger_clause {
    uint32_t type;    ///< GSYS_TYPE_MESSAGE, GSYS_TYPE_CONDITION or GSYS_TYPE_RESULT.
    uint32_t depth;   ///< 0 for the trigger's own message, condition and result.
    uint32_t verdict; ///< For a condition, its verdict at the latest message: GSYS_TRIGGER_TRUE and so on.
    uint32_t reserved;
    gsys_trigger_key key;
    const gsys_trigger_kind *kind;
    const gsys_value *values; ///< One for each of the kind's parameters.
} gsys_trigger_clause;

/// What the `resolve` hook returns.
enum {
    GSYS_TRIGGER_NAME_BAD = 0,  ///< The host has found an error, which its `finish` hook must then return.
    GSYS_TRIGGER_NAME_OPEN = 1, ///< The library checks the name as usual, against the declared names.
    GSYS_TRIGGER_NAME_KNOWN = 2 ///< The host has checked the name, and the library accepts it.
};

/// The hooks `resolve`, `clause` and `finish` are optional. They are for a host that embeds triggers in a
/// file format of its own, as missions do.
typedef struct gsys_trigger_read_desc {
    uint32_t size;
    uint32_t collection; ///< A number that the host chooses for this set of triggers, such as one per file.
    /// Receives every error and warning, and a notice for each piece of state that a reload drops.
    gsys_report_fn *report;
    /// Called for each name and place as it is written in `json`, and returns a GSYS_TRIGGER_NAME_*. It may
    /// point `value->text` at another name, which is copied, or fill in `value->place`. When this hook is
    /// set, a place may be written as a string, which is in `value->text`, and an id may not be a number.
    uint32_t (*resolve)(void *user, const gsys_parameter *parameter, const gsys_json_value *json,
                        gsys_value *value);
    /// Called for each clause that was read without an error.
    void (*clause)(void *user, const gsys_trigger_clause *clause, const gsys_json_value *json);
    /// Called last, if no error was found, and before anything changes. If it fails, the read fails with the
    /// same error.
    gsys_result (*finish)(void *user);
    void *user;
    const void *reserved;
} gsys_trigger_read_desc;

/// Reads a JSON object that maps names to triggers. They replace the triggers that were read into the same
/// collection before, so reading again is a hot reload. O(size of the JSON).
///
/// A trigger that keeps its name keeps its state. A waiting delay with a name is kept if its trigger still
/// has a delay of that name; an unnamed delay is kept if the trigger still has one with the same results.
/// Everything else is dropped, and reported to `report`, or without that hook to the log.
/// Fails with GSYS_ERR_INVALID or GSYS_ERR_LIMIT; `error` holds the first error in the JSON.
GSYS_API gsys_result gsys_trigger_read_triggers(gsys_trigger *trigger, const gsys_trigger_read_desc *desc,
                                                const gsys_json_value *triggers, gsys_error *error);

/// A hash of all the triggers' definitions, for network peers to compare. Whitespace, comments and the letter
/// case of keys and kinds do not affect it.
GSYS_API uint64_t gsys_trigger_definition_hash(const gsys_trigger *trigger);

enum {
    /// Write only the members of the schema's "definitions", for the host to embed in a schema of its own.
    /// They are "trigger", "message", "condition", "result" and "reference".
    GSYS_TRIGGER_SCHEMA_DEFINITIONS = 1
};

/// Writes a JSON Schema (draft 7) of an object of triggers in this vocabulary, for completion in editors.
GSYS_API gsys_result gsys_trigger_export_schema(const gsys_trigger *trigger, uint32_t flags, char *out,
                                                uint64_t capacity, uint64_t *size);

// ---- Time ----

/// A clock is a counter that delays can wait on, such as turns or rounds. Clock 0 is "ticks", which the
/// update sets. The host advances the other clocks, which are numbered in the order defined. A load matches
/// clocks by name, and logs a warning if a clock's number differs from its number in the save.
typedef uint32_t gsys_trigger_clock;

/// Defines a clock such as "rounds", which starts at 0. Fails with GSYS_ERR_EXISTS or GSYS_ERR_LIMIT.
GSYS_API gsys_result gsys_trigger_define_clock(gsys_trigger *trigger, const char *name,
                                               gsys_trigger_clock *clock);

/// Finds a clock by its name. Fails with GSYS_ERR_NOT_FOUND.
GSYS_API gsys_result gsys_trigger_find_clock(const gsys_trigger *trigger, const char *name,
                                             gsys_trigger_clock *clock);

/// A clock's name, or NULL if there is no such clock.
GSYS_API const char *gsys_trigger_clock_name(const gsys_trigger *trigger, gsys_trigger_clock clock);

/// Advances one of the host's clocks. The delays that become due run at the next update.
GSYS_API gsys_result gsys_trigger_advance(gsys_trigger *trigger, gsys_trigger_clock clock, uint32_t steps);

/// A clock's current time.
GSYS_API uint64_t gsys_trigger_time(const gsys_trigger *trigger, gsys_trigger_clock clock);

/// Sets the tick, and runs the delays that are due: clock by clock, by due time, then in the order started.
/// Call it every tick, before the bus's update. Fails with GSYS_ERR_TIME if `now` goes back. It stops early
/// with GSYS_ERR_MEMORY, or with GSYS_ERR_LIMIT when results send each other messages without end; the next
/// update continues from where it stopped.
GSYS_API gsys_result gsys_trigger_update(gsys_trigger *trigger, uint64_t now, gsys_error *error);

enum {
    GSYS_TRIGGER_EVENT_FIRED = 1,
    GSYS_TRIGGER_EVENT_RESUMED = 2, ///< One of the trigger's delays became due.
    GSYS_TRIGGER_EVENT_FAILED = 3,  ///< One of the trigger's results returned an error, and was skipped.
    /// A new trigger received a message that it had missed. If the trigger then fires, that event follows.
    GSYS_TRIGGER_EVENT_CAUGHT_UP = 4
};

typedef struct gsys_trigger_event {
    uint32_t kind;      ///< GSYS_TRIGGER_EVENT_*.
    gsys_result result; ///< For GSYS_TRIGGER_EVENT_FAILED: the error that the result returned.
    gsys_trigger_key key;
    uint64_t tick;
} gsys_trigger_event;

/// The gsys_trigger_event items from the end of the previous update to the end of the last one, in order.
GSYS_API gsys_result gsys_trigger_events(const gsys_trigger *trigger, gsys_span *events);

// ---- Why it did or did not fire ----

/// An outcome: what happened when a trigger last received a message.
enum {
    GSYS_TRIGGER_UNHEARD = 0, ///< It has received no message yet.
    GSYS_TRIGGER_FIRED = 1,
    GSYS_TRIGGER_MISMATCH = 2, ///< A field of the message did not match the trigger's filter.
    GSYS_TRIGGER_DISABLED = 3,
    GSYS_TRIGGER_GATED = 4,   ///< The gate returned 0. In a mission, the trigger's group was inactive.
    GSYS_TRIGGER_SPENT = 5,   ///< It had already fired as many times as it may.
    GSYS_TRIGGER_COOLING = 6, ///< Its cooldown had not ended.
    GSYS_TRIGGER_REFUSED = 7  ///< Its condition did not hold.
};

typedef struct gsys_trigger_status {
    uint32_t size;
    uint32_t outcome; ///< GSYS_TRIGGER_UNHEARD and so on.
    uint32_t enabled;
    uint32_t times;    ///< How many times it may fire; 0 for no limit.
    uint64_t firings;  ///< How many times it has fired.
    uint64_t heard_at; ///< The tick of its latest message.
    uint64_t fired_at; ///< The tick of its latest firing.
    const char *name;  ///< Valid until the trigger is removed or replaced.
    const void *reserved;
} gsys_trigger_status;

/// Fills in a trigger's status. Set `status->size` first.
GSYS_API gsys_result gsys_trigger_info(const gsys_trigger *trigger, gsys_trigger_key key,
                                       gsys_trigger_status *status);

/// Lists a trigger's clauses in pre-order: each comes before the clauses nested in it. The verdicts were
/// recorded at the latest message that reached the condition; this call evaluates nothing.
GSYS_API gsys_result gsys_trigger_explain(const gsys_trigger *trigger, gsys_trigger_key key,
                                          gsys_trigger_clause *out, uint32_t capacity, uint32_t *total);

/// The same explanation as text: one line for the outcome of the latest message, then one for each clause.
GSYS_API gsys_result gsys_trigger_explain_text(const gsys_trigger *trigger, gsys_trigger_key key, char *out,
                                               uint64_t capacity, uint64_t *size);

// ---- Saving ----

/// Serializes the clocks, each trigger's state under its name, the waiting delays and the events. The
/// definitions of kinds and triggers are not saved.
GSYS_API gsys_result gsys_trigger_save(const gsys_trigger *trigger, void *out, uint64_t capacity,
                                       uint64_t *size);

/// Loads a save. The triggers may have changed since it was made: the load keeps the same state as
/// gsys_trigger_read_triggers does, and reports the rest as dropped. Fails with GSYS_ERR_NOT_FOUND for an
/// unknown clock or kind of message, and if the save has triggers but none has been added or read yet.
GSYS_API gsys_result gsys_trigger_load(gsys_trigger *trigger, const void *bytes, uint64_t size,
                                       gsys_error *error);

GSYS_API uint64_t gsys_trigger_hash(const gsys_trigger *trigger);
GSYS_API gsys_instance *gsys_trigger_instance(gsys_trigger *trigger);

#ifdef __cplusplus
}
#endif

#endif
