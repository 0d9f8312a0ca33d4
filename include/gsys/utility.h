// Utility AI: decision making for game characters, as an alternative to behaviour trees. Each character
// scores every action that it could take, and takes the best.
//
// An agent is one character. Its brain, built in C or read from JSON, is a list of actions. Each action has
// considerations, and each of those puts one input through a response curve. The host defines the inputs,
// as fields of its structs or as callbacks. Then
//
//     score = the curves' values combined * the action's weight * the agent's weight * inertia
//
// Inertia is a bonus for the action that the agent is already doing. A tier is a priority level: the best
// score in the highest tier wins. A tie goes to the agent's current action, then to the earlier action, then
// to the earlier candidate target. An action that scores 0 is never taken.
//
// During one of an instance's callbacks, every call that takes the instance as non-const fails with
// GSYS_ERR_BUSY.
#ifndef GSYS_UTILITY_H
#define GSYS_UTILITY_H

#include "json.h"
#include "snapshot.h"

#ifdef __cplusplus
extern "C" {
#endif

#define GSYS_UTILITY_MAX_BRAINS 4096
#define GSYS_UTILITY_MAX_ACTIONS 256       ///< In a brain.
#define GSYS_UTILITY_MAX_CONSIDERATIONS 32 ///< In an action.
#define GSYS_UTILITY_MAX_POINTS 32         ///< In a piecewise curve.
#define GSYS_UTILITY_MAX_CHOOSE 16         ///< Options in a random choice.
#define GSYS_UTILITY_MAX_TABLES 64         ///< In a batch.
#define GSYS_UTILITY_MAX_CANDIDATES 4096   ///< For one agent, in one list.
#define GSYS_UTILITY_MAX_WEIGHT 1e9f

// ---- Response curves ----

/// The kinds of curve. Each takes an x from 0 to 1. The first four rise from exactly 0 to exactly 1.
enum {
    GSYS_UTILITY_LINEAR = 0,
    GSYS_UTILITY_POWER = 1,    ///< x to the power of `exponent`.
    GSYS_UTILITY_LOGISTIC = 2, ///< An S-curve that is steepest at `midpoint`.
    GSYS_UTILITY_LOGIT = 3,    ///< The logistic's inverse: steep at the ends, flat between.
    GSYS_UTILITY_BELL = 4,     ///< A Gaussian: 1 at `midpoint`, and never quite 0.
    GSYS_UTILITY_STEP = 5,     ///< 0 below `midpoint`, 1 from there on.
    /// Straight lines through `points`, and flat before the first point and after the last.
    GSYS_UTILITY_PIECEWISE = 6
};

enum {
    GSYS_UTILITY_ZERO_MIDPOINT = 1 ///< A `midpoint` of 0 means 0, and not the default.
};

/// This struct never grows.
typedef struct gsys_utility_point {
    float x, y; ///< Each from 0 to 1.
} gsys_utility_point;

/// A response curve. All zeros is the line y = x. Each kind ignores the parameters of other kinds.
/// This struct never grows.
typedef struct gsys_utility_curve {
    uint32_t kind;   ///< GSYS_UTILITY_LINEAR and so on.
    uint32_t flags;  ///< GSYS_UTILITY_ZERO_MIDPOINT, or 0.
    float exponent;  ///< From 0.01 to 100. Default 2.
    float steepness; ///< Of the logistic and the logit, from 1 to 80. Default 10.
    float midpoint;  ///< From 0 to 1. Default 0.5.
    float width;     ///< Of the bell at half its height, from 0.001 to 100. Default 0.4.
    /// The output range: the curve's 0 becomes `from` and its 1 becomes `to`. Each is from 0 to 1. Default,
    /// if both are 0: 0 and 1. Setting only `from = 1` turns any curve upside down.
    float from, to;
    uint32_t point_count;
    uint32_t reserved;
    /// In order of rising x. Two points with the same x make a jump, and at that x the later one applies.
    const gsys_utility_point *points;
} gsys_utility_curve;

/// Checks a curve. Fails with GSYS_ERR_INVALID, and the error names the field.
GSYS_API gsys_result gsys_utility_curve_check(const gsys_utility_curve *curve, gsys_error *error);

/// Returns the curve's value at `x`, which is first clamped to 0..1. This needs no instance, and gives the
/// same bits as a brain gets, on every platform. Returns 0 if `x` is NaN or the curve is invalid.
GSYS_API float gsys_utility_curve_value(const gsys_utility_curve *curve, float x);

/// Evaluates a curve at `count` values of x, checking and preparing it only once. `values` is packed. It may
/// be the same array as `x`, if that is packed too.
GSYS_API gsys_result gsys_utility_curve_value_many(const gsys_utility_curve *curve, const float *x,
                                                   uint32_t stride, uint32_t count, float *values);

// ---- The instance ----

typedef struct gsys_utility gsys_utility;

/// The handle of an agent: one character that makes decisions with one brain.
typedef uint64_t gsys_utility_agent;

typedef struct gsys_utility_desc {
    uint32_t size;
    uint32_t reserved;
    uint64_t seed; ///< For brains that choose at random among their best options.
    const gsys_host *host;
    void *user; ///< The default `user` for the callbacks of inputs and target lists.
} gsys_utility_desc;

GSYS_API gsys_result gsys_utility_create(const gsys_utility_desc *desc, gsys_utility **utility);
GSYS_API gsys_result gsys_utility_destroy(gsys_utility *utility);

/// Reserves memory for a total of `count` agents of this brain, and for deciding for all of them in one call.
GSYS_API gsys_result gsys_utility_reserve(gsys_utility *utility, uint32_t brain, uint32_t count);

/// The bytes that the instance holds from its allocator.
GSYS_API uint64_t gsys_utility_memory(const gsys_utility *utility);

/// Sets the clock that cooldowns run on, and publishes the events raised since the last update. It makes no
/// decisions, and is O(1). Fails with GSYS_ERR_TIME if the clock would go back.
GSYS_API gsys_result gsys_utility_update(gsys_utility *utility, uint64_t now);

enum {
    /// The agent's current action was removed by a reload, a change of brain, a load or an import. The agent
    /// has no action until it next decides.
    GSYS_UTILITY_EVENT_ACTION_LOST = 1,
    /// A lenient load or import (GSYS_LOAD_LENIENT) dropped the agent, because its brain is not defined. The
    /// event's handle is stale after a load, and 0 after an import.
    GSYS_UTILITY_EVENT_AGENT_LOST = 2
};

typedef struct gsys_utility_event {
    uint32_t kind; ///< GSYS_UTILITY_EVENT_*.
    uint32_t reserved;
    gsys_utility_agent agent; ///< May have been removed since.
    uint64_t id;              ///< The host's id for the agent.
} gsys_utility_event;

/// The last update's gsys_utility_event items, valid until the next update or load.
GSYS_API gsys_result gsys_utility_events(const gsys_utility *utility, gsys_span *events);

// ---- Inputs, targets and behaviours ----
//
// Define these before any brain that names them. Each call fails with GSYS_ERR_EXISTS if the name is taken.
//
// Callbacks may run on worker threads, several at once and in any order. They run in the floating-point mode
// of the thread that called the library, and see every agent as it was before that call.

/// Tells a callback which agent, and which candidate target, it is called for. This struct may grow.
typedef struct gsys_utility_query {
    gsys_utility_agent agent;
    uint64_t id;         ///< The host's id for the agent.
    uint64_t target;     ///< For an input about a target, the candidate's id; otherwise 0.
    uint32_t row;        ///< The agent's row in the batch.
    uint32_t target_row; ///< The candidate's row, or GSYS_NONE.
    uint32_t worker;     ///< The worker's index, below the host's worker count, for choosing scratch memory.
    uint32_t reserved;
} gsys_utility_query;

typedef float gsys_utility_input_fn(void *user, const gsys_utility_query *query);

/// The type of a field. Its value is converted to a float, and the field need not be aligned.
enum {
    GSYS_UTILITY_FLOAT = 0,
    GSYS_UTILITY_DOUBLE = 1,
    GSYS_UTILITY_INT32 = 2,
    GSYS_UTILITY_UINT32 = 3,
    GSYS_UTILITY_INT16 = 4,
    GSYS_UTILITY_UINT16 = 5,
    GSYS_UTILITY_INT8 = 6,
    GSYS_UTILITY_UINT8 = 7 ///< Also a `bool`.
};

enum {
    /// The input is about the candidate target (its health), or about the agent and the candidate (their
    /// distance).
    GSYS_UTILITY_OF_TARGET = 1
};

/// An input is a number that brains can read. It is a field in one of the host's arrays (the tables of a
/// gsys_utility_batch), unless it has a callback.
typedef struct gsys_utility_input_desc {
    uint32_t size;
    uint32_t flags;  ///< GSYS_UTILITY_OF_TARGET, or 0.
    uint32_t table;  ///< An index into the batch's tables.
    uint32_t offset; ///< Of the field in a row, as `offsetof` gives it.
    uint32_t type;   ///< Default: GSYS_UTILITY_FLOAT.
    uint32_t reserved;
    const char *name;
    /// An optional callback that computes the input. It is called at most once in a decision (once for each
    /// candidate, if the input is about a target), after the fields are read, and only while an action that
    /// uses it can still win.
    gsys_utility_input_fn *ask;
    void *user;
} gsys_utility_input_desc;

GSYS_API gsys_result gsys_utility_define_input(gsys_utility *utility, const gsys_utility_input_desc *desc,
                                               gsys_error *error);

/// A possible target of an action, such as one enemy. This struct never grows.
typedef struct gsys_utility_candidate {
    uint64_t id;  ///< The host's id for the target. Inertia applies while this stays the same.
    uint32_t row; ///< The row of the fields about the target. Past a table's end they read as NaN.
    uint32_t reserved;
} gsys_utility_candidate;

/// Writes up to `capacity` candidates for an agent, and returns how many it wrote.
typedef uint32_t gsys_utility_targets_fn(void *user, const gsys_utility_query *query,
                                         gsys_utility_candidate *out, uint32_t capacity);

/// A target list: a named callback, such as "enemies", that lists an agent's candidates.
typedef struct gsys_utility_targets_desc {
    uint32_t size;
    /// A cap on the number of candidates for one agent. An explanation reports when the cap is reached.
    /// Default: no cap. The callback then gets a capacity of GSYS_UTILITY_MAX_CANDIDATES + 1, and filling all
    /// of it fails the decision.
    uint32_t capacity;
    const char *name;
    /// Called at most once in a decision, and only while an action that uses it can still win.
    gsys_utility_targets_fn *list;
    void *user;
} gsys_utility_targets_desc;

GSYS_API gsys_result gsys_utility_define_targets(gsys_utility *utility, const gsys_utility_targets_desc *desc,
                                                 gsys_error *error);

/// Defines a behaviour: something that the host's code can make a character do. `behaviour` is any number but
/// GSYS_NONE, for the host to `switch` on. Unlike an action's index, it stays the same across brains, reloads
/// and mods. Behaviours are optional, but once one is defined, every action of a brain that is defined later
/// must have one. Existing actions that name this behaviour get its number too.
GSYS_API gsys_result gsys_utility_define_behaviour(gsys_utility *utility, uint32_t behaviour,
                                                   const char *name, gsys_error *error);

// ---- Brains ----

enum {
    GSYS_UTILITY_NO_VETO = 1 ///< A value of 0 does not veto the action. Only for a sum or a max.
};

/// One factor in an action's score: an input, normalized to an x from 0 to 1 and put through a response
/// curve. This struct never grows.
typedef struct gsys_utility_consideration {
    const char *name; ///< Default: the input's name.
    const char *input;
    /// The input values that become x = 0 and x = 1. Either may be the greater, but they must differ.
    /// Default, if both are 0: 0 and 1.
    float low, high;
    uint32_t flags; ///< GSYS_UTILITY_NO_VETO, or 0.
    uint32_t reserved;
    gsys_utility_curve curve;
} gsys_utility_consideration;

/// How the values of an action's considerations are combined. Fields about the agent come first, then fields
/// about the target, then callbacks, each in the order given. An input of NaN vetoes the action, so that it
/// scores 0. So does a value of 0, unless the consideration has GSYS_UTILITY_NO_VETO. With no considerations
/// the result is 1.
enum {
    /// Each of the n values is first compensated to v + v (1 - v) (1 - 1/n), so that an action is not
    /// penalised for having more considerations.
    GSYS_UTILITY_PRODUCT = 0,
    GSYS_UTILITY_SUM = 1,
    GSYS_UTILITY_MIN = 2,
    GSYS_UTILITY_MAX = 3
};

enum {
    /// The agent may keep doing the action, and the cooldown starts when it stops. By default the cooldown
    /// starts when the action is taken.
    GSYS_UTILITY_LASTING = 1,
    GSYS_UTILITY_ZERO_WEIGHT = 2,     ///< A `weight` of 0 means 0, and not the default.
    GSYS_UTILITY_ZERO_LEAST_SCORE = 4 ///< A `least_score` of 0 means 0, and not the default.
};

/// Something that an agent can choose to do. This struct never grows.
typedef struct gsys_utility_action {
    const char *name;
    const char *behaviour; ///< Default: the action's name.
    const char *targets;   ///< A target list. The action is scored for each candidate. Default: none.
    const gsys_utility_consideration *considerations;
    uint32_t consideration_count;
    uint32_t combine;  ///< Default: GSYS_UTILITY_PRODUCT.
    uint32_t flags;    ///< GSYS_UTILITY_LASTING and so on.
    int32_t tier;      ///< An action that can be taken beats every action of a lower tier.
    float weight;      ///< Default 1.
    float inertia;     ///< Default: the brain's.
    float least_score; ///< Default: the brain's.
    uint32_t cooldown; ///< Ticks before the agent can take the action again.
    uint32_t reserved[2];
} gsys_utility_action;

typedef struct gsys_utility_brain_desc {
    uint32_t size;
    uint32_t action_count;
    /// From 1 to 1000: multiplies the score of the agent's current action and target, so that the agent does
    /// not flip between close scores. Default 1.
    float inertia;
    float least_score; ///< The minimum score, inertia included, at which an action can be taken.
    /// The agent chooses at random among this many of the best options in the winning tier, with chances in
    /// proportion to their scores. Default 1. If its current action is the best, and has an inertia above 1,
    /// the agent keeps that action.
    uint32_t choose;
    float within; ///< From 0 to 1: the random choice excludes scores below this fraction of the best.
    const char *name;
    const gsys_utility_action *actions;
} gsys_utility_brain_desc;

/// Defines a brain from a deep copy of `desc`. `brain` is optional, and receives the brain's number.
///
/// The number is a hash of the name, and not an array index. It means the same brain in every instance and
/// every version of a game, so it can be saved. A different name with the same number fails with
/// GSYS_ERR_EXISTS. Wherever a call takes a brain's number, it also accepts the brain's index in order of
/// definition, from 0.
///
/// If a brain with this name exists, it is reloaded. It keeps its number, and its agents keep their current
/// action, cooldowns and weights for every action that kept its name. A reload that changes anything
/// invalidates earlier checkpoints, and costs O(the brain's agents * its actions).
///
/// Fails with GSYS_ERR_INVALID or GSYS_ERR_LIMIT, and the error's item is the index of the invalid action.
GSYS_API gsys_result gsys_utility_define_brain(gsys_utility *utility, const gsys_utility_brain_desc *desc,
                                               uint32_t *brain, gsys_error *error);

enum {
    GSYS_UTILITY_CHECK_ONLY = 1 ///< Report errors and warnings, and change nothing, not even `*brain`.
};

typedef struct gsys_utility_read_desc {
    uint32_t size;
    uint32_t flags; ///< GSYS_UTILITY_CHECK_ONLY, or 0.
    uint32_t overlay_count;
    uint32_t reserved;
    const gsys_json_file *overlays; ///< Patches from mods, applied to the brain's file in this order.
    const char *name;               ///< The brain's name. Default: the file's "name".
    gsys_report_fn *report;         ///< Receives every error and warning; `error` holds only the first error.
    void *user;
} gsys_utility_read_desc;

/// Defines or reloads a brain from JSON, as docs/utility.md describes it. `desc` and `brain` are optional.
/// Fails with GSYS_ERR_SYNTAX, GSYS_ERR_INVALID or GSYS_ERR_LIMIT, and the error gives file, line and column.
GSYS_API gsys_result gsys_utility_read_brain(gsys_utility *utility, const gsys_utility_read_desc *desc,
                                             const gsys_json_file *file, uint32_t *brain, gsys_error *error);

/// Finds a brain's number by its name. Fails with GSYS_ERR_NOT_FOUND.
GSYS_API gsys_result gsys_utility_find_brain(const gsys_utility *utility, const char *name, uint32_t *brain);

/// Writes a brain's definition to `desc`, with every default filled in. The arrays and strings that it
/// points to belong to the instance, and are valid until the brain is reloaded. Fails with
/// GSYS_ERR_NOT_FOUND.
GSYS_API gsys_result gsys_utility_describe_brain(const gsys_utility *utility, uint32_t brain,
                                                 gsys_utility_brain_desc *desc);

/// Returns the name of the action with this index, or NULL. It is valid until the brain is reloaded.
GSYS_API const char *gsys_utility_action_name(const gsys_utility *utility, uint32_t brain, uint32_t action);

/// Returns a hash of one brain's definition, or of all brains for GSYS_NONE, so that the peers in a
/// multiplayer game can check that they have the same data. It does not depend on how the files were
/// formatted or split into overlays, or on the order in which brains were defined. Returns 0 for an unknown
/// brain.
GSYS_API uint64_t gsys_utility_brain_hash(const gsys_utility *utility, uint32_t brain);

// ---- Agents ----

/// Adds an agent with no current action. `id` is any value that the host chooses, and is passed back in
/// callbacks and events. Fails with GSYS_ERR_NOT_FOUND for an unknown brain.
GSYS_API gsys_result gsys_utility_add(gsys_utility *utility, uint32_t brain, uint64_t id,
                                      gsys_utility_agent *agent);

/// Adds `count` agents. `agents` is packed.
GSYS_API gsys_result gsys_utility_add_many(gsys_utility *utility, uint32_t brain, const uint64_t *ids,
                                           uint32_t stride, uint32_t count, gsys_utility_agent *agents);

GSYS_API gsys_result gsys_utility_remove(gsys_utility *utility, gsys_utility_agent agent);

/// Removes all of the agents or none. An agent that is listed twice is removed once. Fails with
/// GSYS_ERR_STALE_HANDLE, and the error's item is the index of the first stale handle.
GSYS_API gsys_result gsys_utility_remove_many(gsys_utility *utility, const gsys_utility_agent *agents,
                                              uint32_t stride, uint32_t count, gsys_error *error);

/// Gives an agent another brain. The agent keeps its current action, cooldowns and weights for every action
/// whose name is in both brains. Losing the current action raises GSYS_UTILITY_EVENT_ACTION_LOST.
GSYS_API gsys_result gsys_utility_set_brain(gsys_utility *utility, gsys_utility_agent agent, uint32_t brain);

/// Sets one agent's weight for an action, to give the agent a personality. The weight is from 0 to
/// GSYS_UTILITY_MAX_WEIGHT, and starts at 1. Fails with GSYS_ERR_NOT_FOUND if the agent's brain has no such
/// action.
GSYS_API gsys_result gsys_utility_set_weight(gsys_utility *utility, gsys_utility_agent agent,
                                             const char *action, float weight);

/// Sets the ticks left of an action's cooldown; 0 ends it. If the agent is doing that action and it is
/// GSYS_UTILITY_LASTING, any other value also stops the action. Fails with GSYS_ERR_NOT_FOUND, or with
/// GSYS_ERR_STATE for an action that has no cooldown.
GSYS_API gsys_result gsys_utility_set_cooldown(gsys_utility *utility, gsys_utility_agent agent,
                                               const char *action, uint32_t ticks);

/// Ends the agent's current action. The action loses its inertia, and a lasting action starts its cooldown.
GSYS_API gsys_result gsys_utility_finish(gsys_utility *utility, gsys_utility_agent agent);

typedef struct gsys_utility_agent_status {
    uint32_t size;
    uint32_t brain;     ///< The brain's number.
    uint32_t action;    ///< The index of the current action, or GSYS_NONE.
    uint32_t behaviour; ///< That action's behaviour, or GSYS_NONE.
    uint64_t id;        ///< The host's id for the agent.
    uint64_t target;    ///< The id of the current target, or 0.
} gsys_utility_agent_status;

GSYS_API gsys_result gsys_utility_agent_info(const gsys_utility *utility, gsys_utility_agent agent,
                                             gsys_utility_agent_status *status);

// ---- Deciding ----

/// The host's arrays, for one call. A table is an array of structs or of components, and a row is an index
/// into those arrays: it selects an agent's handle from `agents`, and its fields from each table. Each span
/// is {first item, count, stride}. A table with a stride of 0 is a packed array of one field.
typedef struct gsys_utility_batch {
    uint32_t size;
    uint32_t table_count;
    gsys_span agents; ///< Of gsys_utility_agent.
    const gsys_span *tables;
} gsys_utility_batch;

/// The result of one agent's decision. This struct never grows.
typedef struct gsys_utility_choice {
    uint32_t action;     ///< The action's index in the brain, or GSYS_NONE if no action can be taken.
    uint32_t behaviour;  ///< The action's behaviour, or GSYS_NONE.
    float score;         ///< With inertia; 0 for no action.
    uint32_t target_row; ///< The candidate's row, or GSYS_NONE.
    uint64_t target;     ///< The candidate's id, or 0.
    uint64_t previous_target;
    uint32_t previous; ///< The action that the agent had before, or GSYS_NONE.
    uint32_t changed;  ///< 1 if the action or the target differs from the previous.
} gsys_utility_choice;

/// Decides for the agent in one row. The choice becomes the agent's current action, and starts any cooldown.
/// Fails with GSYS_ERR_ARGUMENT if the batch lacks the row, or a table that the brain reads. Fails with
/// GSYS_ERR_LIMIT if a target list without a cap gives more than GSYS_UTILITY_MAX_CANDIDATES.
GSYS_API gsys_result gsys_utility_decide(gsys_utility *utility, const gsys_utility_batch *batch, uint32_t row,
                                         gsys_utility_choice *choice, gsys_error *error);

/// Decides for the `count` rows in `rows`, or for rows 0 to `count - 1` if that is NULL, using SIMD and the
/// host's jobs. The agents may have different brains. `choices` is packed, in the order of `rows`, and the
/// error's item is an index in that order. Fails as gsys_utility_decide does, and with GSYS_ERR_ARGUMENT if
/// an agent appears twice.
GSYS_API gsys_result gsys_utility_decide_many(gsys_utility *utility, const gsys_utility_batch *batch,
                                              const uint32_t *rows, uint32_t stride, uint32_t count,
                                              gsys_utility_choice *choices, gsys_error *error);

// ---- Explaining a decision ----
//
// An option is an action, paired with one candidate if the action has targets.

/// An option's verdict: why it was or was not chosen. If several apply, the one with the highest number is
/// given.
enum {
    GSYS_UTILITY_CHOSEN = 1,
    GSYS_UTILITY_NOT_DRAWN = 2,  ///< It took part in the random choice, and lost.
    GSYS_UTILITY_OUTSCORED = 3,  ///< Other options in its tier were better.
    GSYS_UTILITY_OUTRANKED = 4,  ///< An action of a higher tier won.
    GSYS_UTILITY_TOO_LOW = 5,    ///< It scored 0, or below the least score.
    GSYS_UTILITY_VETOED = 6,     ///< A consideration gave 0.
    GSYS_UTILITY_NAN_INPUT = 7,  ///< An input was NaN.
    GSYS_UTILITY_NO_TARGETS = 8, ///< The action's target list was empty.
    GSYS_UTILITY_COOLING = 9     ///< Its cooldown is running.
};

/// The input and the value of one consideration of one option. This struct may grow.
typedef struct gsys_utility_reading {
    uint32_t consideration; ///< Its index in the action.
    uint32_t veto;          ///< 1 if it vetoes the option.
    float input;
    float x;     ///< The normalized input, from 0 to 1.
    float value; ///< The curve's value, before compensation; 0 for an input of NaN.
} gsys_utility_reading;

/// How one option was scored. This struct may grow.
typedef struct gsys_utility_option {
    uint32_t action;
    uint32_t verdict; ///< GSYS_UTILITY_CHOSEN and so on.
    uint64_t target;
    uint32_t target_row;
    uint32_t cooldown;      ///< Ticks left.
    uint32_t first_reading; ///< An index into the explanation's `readings`.
    uint32_t reading_count; ///< One for each consideration, in the action's order.
    float combined;         ///< The considerations' values, combined.
    float weight;
    float agent_weight;
    float inertia; ///< 1 unless this was the agent's current action and target.
    float score;   ///< The product of the four fields above. A cooldown does not change it.
    /// 1 if the target list reached its cap or passed the limit, so that any further candidates were not
    /// scored.
    uint32_t capped;
} gsys_utility_option;

/// The spans point into the instance, and are valid until its next explanation.
typedef struct gsys_utility_explanation {
    uint32_t size;
    uint32_t brain;
    gsys_utility_choice choice;
    gsys_span options;  ///< Of gsys_utility_option, in the brain's order and then the candidates'.
    gsys_span readings; ///< Of gsys_utility_reading.
} gsys_utility_explanation;

/// Explains the decision that the agent in `row` would make now. If `made` is not NULL, explains that
/// decision instead, which the agent must just have made. This changes no saved state. It calls every
/// callback, even those that a decision would skip.
///
/// Fails as gsys_utility_decide does, except that a target list that is too long is only marked as `capped`.
/// Fails with GSYS_ERR_STATE if the tick or the inputs have changed so that they lead to a choice other than
/// `made`.
GSYS_API gsys_result gsys_utility_explain(gsys_utility *utility, const gsys_utility_batch *batch,
                                          uint32_t row, const gsys_utility_choice *made,
                                          gsys_utility_explanation *explanation, gsys_error *error);

/// Writes the same explanation as text, with the chosen option first and the rest from best to worst.
GSYS_API gsys_result gsys_utility_explain_text(gsys_utility *utility, const gsys_utility_batch *batch,
                                               uint32_t row, const gsys_utility_choice *made, char *out,
                                               uint64_t capacity, uint64_t *size, gsys_error *error);

// ---- Saving ----
//
// A snapshot holds the clock, the seed, the events and the agents. It holds no brains, so define them before
// loading. Agents are matched to brains and actions by name, as in a reload. A missing brain fails the load.
// A lenient load drops that brain's agents instead, and the next update has an event for each.

GSYS_API gsys_result gsys_utility_save(const gsys_utility *utility, void *out, uint64_t capacity,
                                       uint64_t *size);
GSYS_API gsys_result gsys_utility_load(gsys_utility *utility, const void *bytes, uint64_t size,
                                       gsys_error *error);
GSYS_API uint64_t gsys_utility_hash(const gsys_utility *utility);
GSYS_API gsys_instance *gsys_utility_instance(gsys_utility *utility);

/// Serializes chosen agents as a parcel (see snapshot.h), to move them to another instance. It holds their
/// current action, target, cooldowns, weights and random state.
GSYS_API gsys_result gsys_utility_export(const gsys_utility *utility, const gsys_utility_agent *agents,
                                         uint32_t stride, uint32_t count, void *out, uint64_t capacity,
                                         uint64_t *size, gsys_error *error);

/// Adds the agents in a parcel. Their cooldowns count from this instance's last update; if there has been
/// none, from the tick before its first. A target that is the id of an agent in the parcel becomes that
/// agent's new id. The descriptor's `left_behind` callback receives these kinds of reference:
///
///     "target"  Any other target. The action ends as in gsys_utility_finish, with an event.
///     "action"  An action that the brain here lacks. Its cooldown and weight are dropped, as in a reload.
///     "brain"   In a lenient import, a brain that is not defined. The agent is left out, with an event, and
///               its handle is 0.
GSYS_API gsys_result gsys_utility_import(gsys_utility *utility, const void *bytes, uint64_t size,
                                         const gsys_import_desc *desc, gsys_utility_agent *out,
                                         uint32_t capacity, uint32_t *total, gsys_error *error);

#ifdef __cplusplus
}
#endif

#endif
