// Utility AI: each agent scores the actions of its brain, and takes the best.
//
// The host defines inputs: numbers in its own structs, or callbacks. A brain, built in C or read from JSON,
// lists actions. An action's considerations each put one input through a curve, and
//
//     score = the curves' values combined * the action's weight * the agent's weight * inertia
//
// The best score in the highest tier wins. A tie goes to what the agent is already doing, then to the earlier
// action, then to the earlier candidate. An action that scores 0 is never taken.
//
// Inside one of an instance's callbacks, every call that takes it as non-const fails with GSYS_ERR_BUSY.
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
#define GSYS_UTILITY_MAX_CHOOSE 16
#define GSYS_UTILITY_MAX_TABLES 64
#define GSYS_UTILITY_MAX_CANDIDATES 4096 ///< For one agent, in one list.
#define GSYS_UTILITY_MAX_WEIGHT 1e9f

// ---- Curves ----

/// Each shape takes x from 0 to 1. The first four go from exactly 0 to exactly 1.
enum {
    GSYS_UTILITY_LINEAR = 0,
    GSYS_UTILITY_POWER = 1,    ///< x to the `exponent`.
    GSYS_UTILITY_LOGISTIC = 2, ///< An S that is steepest at `midpoint`.
    GSYS_UTILITY_LOGIT = 3,    ///< The logistic's inverse: steep at the ends, flat between.
    GSYS_UTILITY_BELL = 4,     ///< 1 at `midpoint`, and never quite 0.
    GSYS_UTILITY_STEP = 5,     ///< 0 below `midpoint`, 1 from there on.
    /// Straight lines through `points`, level before the first and after the last.
    GSYS_UTILITY_PIECEWISE = 6
};

enum {
    GSYS_UTILITY_ZERO_MIDPOINT = 1 ///< A `midpoint` of 0 means 0.
};

/// This struct never grows.
typedef struct gsys_utility_point {
    float x, y; ///< Each from 0 to 1.
} gsys_utility_point;

/// All zeros is the line y = x. A shape ignores the fields that it does not name. This struct never grows.
typedef struct gsys_utility_curve {
    uint32_t kind;   ///< GSYS_UTILITY_LINEAR and so on.
    uint32_t flags;  ///< GSYS_UTILITY_ZERO_MIDPOINT, or 0.
    float exponent;  ///< From 0.01 to 100. Default 2.
    float steepness; ///< Of the logistic and the logit, from 1 to 80. Default 10.
    float midpoint;  ///< From 0 to 1. Default 0.5.
    float width;     ///< Of the bell at half its height, from 0.001 to 100. Default 0.4.
    /// What the shape's 0 and 1 become, each from 0 to 1. Default, if both are 0: 0 and 1.
    /// `from = 1` alone makes any curve fall.
    float from, to;
    uint32_t point_count;
    uint32_t reserved;
    const gsys_utility_point *points; ///< By rising x. Two with the same x make a jump, to the later.
} gsys_utility_curve;

/// Checks a curve. Fails with GSYS_ERR_INVALID, and the error names the field.
GSYS_API gsys_result gsys_utility_curve_check(const gsys_utility_curve *curve, gsys_error *error);

/// The curve's value at `x`, which is first clamped to 0..1. It needs no instance, and gives the bits that a
/// brain gets, on every platform. 0 if `x` is NaN or the curve is bad.
GSYS_API float gsys_utility_curve_value(const gsys_utility_curve *curve, float x);

/// The same for many, checking and preparing the curve once. `values` is packed, and may be a packed `x`.
GSYS_API gsys_result gsys_utility_curve_value_many(const gsys_utility_curve *curve, const float *x,
                                                   uint32_t stride, uint32_t count, float *values);

// ---- The instance ----

typedef struct gsys_utility gsys_utility;

/// A unit that decides, by one brain.
typedef uint64_t gsys_utility_agent;

typedef struct gsys_utility_desc {
    uint32_t size;
    uint32_t reserved;
    uint64_t seed; ///< For brains that choose among the best few.
    const gsys_host *host;
    void *user; ///< For every input and list of targets that has no `user` of its own.
} gsys_utility_desc;

GSYS_API gsys_result gsys_utility_create(const gsys_utility_desc *desc, gsys_utility **utility);
GSYS_API gsys_result gsys_utility_destroy(gsys_utility *utility);

/// Makes room for `count` agents of this brain in all, and for deciding for them in one call.
GSYS_API gsys_result gsys_utility_reserve(gsys_utility *utility, uint32_t brain, uint32_t count);

/// The bytes that the instance holds from its allocator.
GSYS_API uint64_t gsys_utility_memory(const gsys_utility *utility);

/// Sets the clock that cooldowns run on, and shows the events since the last update. O(1): it decides
/// nothing. Fails with GSYS_ERR_TIME if the clock would go back.
GSYS_API gsys_result gsys_utility_update(gsys_utility *utility, uint64_t now);

enum {
    /// A reload, a change of brain, a load or an import took away the action that the agent was doing. It now
    /// has none.
    GSYS_UTILITY_EVENT_ACTION_LOST = 1,
    /// A lenient load or import dropped the agent, whose brain is not defined. Its handle is stale, or 0.
    GSYS_UTILITY_EVENT_AGENT_LOST = 2
};

typedef struct gsys_utility_event {
    uint32_t kind; ///< GSYS_UTILITY_EVENT_*.
    uint32_t reserved;
    gsys_utility_agent agent; ///< May have been removed since.
    uint64_t id;
} gsys_utility_event;

/// The last update's gsys_utility_event items, valid until the next update or load.
GSYS_API gsys_result gsys_utility_events(const gsys_utility *utility, gsys_span *events);

// ---- The host's vocabulary ----
//
// Define these before the brains that name them. Each fails with GSYS_ERR_EXISTS if its name is taken.
// Callbacks may run on workers, several at once and in any order. They see every agent as it was before
// the call that asks them, and run in the calling thread's floating-point mode.

/// Whom a callback is asked about. It may grow.
typedef struct gsys_utility_query {
    gsys_utility_agent agent;
    uint64_t id;
    uint64_t target;     ///< The candidate's id, for an input about a target; else 0.
    uint32_t row;        ///< The agent's, in the batch.
    uint32_t target_row; ///< The candidate's, or GSYS_NONE.
    uint32_t worker;     ///< Below the host's worker count, for picking scratch memory.
    uint32_t reserved;
} gsys_utility_query;

typedef float gsys_utility_input_fn(void *user, const gsys_utility_query *query);

/// The type of a field. It is rounded to a float, and need not be aligned.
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
    GSYS_UTILITY_OF_TARGET = 1 ///< The input is about the candidate, or the pair: its health, its distance.
};

/// An input is a field in one of the batch's tables, unless it has a callback.
typedef struct gsys_utility_input_desc {
    uint32_t size;
    uint32_t flags;  ///< GSYS_UTILITY_OF_TARGET, or 0.
    uint32_t table;  ///< Which of the batch's tables. Default: the first.
    uint32_t offset; ///< Of the field in a row, as `offsetof` gives it.
    uint32_t type;   ///< Default: GSYS_UTILITY_FLOAT.
    uint32_t reserved;
    const char *name;
    /// Asked at most once a decision (once for each candidate, if it is about a target), after the fields,
    /// and only while an action that uses it can still win.
    gsys_utility_input_fn *ask;
    void *user;
} gsys_utility_input_desc;

GSYS_API gsys_result gsys_utility_define_input(gsys_utility *utility, const gsys_utility_input_desc *desc,
                                               gsys_error *error);

/// Something that an action can be aimed at. This struct never grows.
typedef struct gsys_utility_candidate {
    uint64_t id;  ///< The host's own. Inertia knows a target by it.
    uint32_t row; ///< Where fields about the target are read. Past a table's end they read as NaN.
    uint32_t reserved;
} gsys_utility_candidate;

/// Writes up to `capacity` candidates for an agent, and returns how many it wrote.
typedef uint32_t gsys_utility_targets_fn(void *user, const gsys_utility_query *query,
                                         gsys_utility_candidate *out, uint32_t capacity);

/// A named list of candidates, such as "enemies".
typedef struct gsys_utility_targets_desc {
    uint32_t size;
    /// A cap on the candidates for one agent. An explanation says when it is reached. Default: none. The
    /// callback then has room for GSYS_UTILITY_MAX_CANDIDATES and one more, which fails the decision.
    uint32_t capacity;
    const char *name;
    /// Asked at most once a decision, and only while an action that uses it can still win.
    gsys_utility_targets_fn *list;
    void *user;
} gsys_utility_targets_desc;

GSYS_API gsys_result gsys_utility_define_targets(gsys_utility *utility, const gsys_utility_targets_desc *desc,
                                                 gsys_error *error);

/// Names something that the host can make a unit do, with a number of the host's choosing (not GSYS_NONE) to
/// `switch` on. The number holds across brains, reloads and mods. Behaviours are optional; once there is one,
/// every new action must have one. Actions that already name this one get it too.
GSYS_API gsys_result gsys_utility_define_behaviour(gsys_utility *utility, uint32_t behaviour,
                                                   const char *name, gsys_error *error);

// ---- Brains ----

enum {
    GSYS_UTILITY_NO_VETO = 1 ///< A value of 0 does not veto the action. Only for a sum or a max.
};

/// This struct never grows.
typedef struct gsys_utility_consideration {
    const char *name; ///< Default: the input's.
    const char *input;
    /// The inputs that become x = 0 and x = 1; either may be the greater, but they must differ.
    /// Default, if both are 0: 0 and 1.
    float low, high;
    uint32_t flags; ///< GSYS_UTILITY_NO_VETO, or 0.
    uint32_t reserved;
    gsys_utility_curve curve;
} gsys_utility_consideration;

/// How an action's values combine: fields first, then callbacks, each in the order given. In every way, a
/// value of 0 or an input of NaN vetoes the action. With no considerations the result is 1.
enum {
    /// Each of n values is first raised to v + v (1 - v) (1 - 1/n), so that more of them is no handicap.
    GSYS_UTILITY_PRODUCT = 0,
    GSYS_UTILITY_SUM = 1,
    GSYS_UTILITY_MIN = 2,
    GSYS_UTILITY_MAX = 3
};

enum {
    /// The cooldown starts when the agent stops the action, not when it takes it.
    GSYS_UTILITY_LASTING = 1,
    GSYS_UTILITY_ZERO_WEIGHT = 2,     ///< A `weight` of 0 means 0.
    GSYS_UTILITY_ZERO_LEAST_SCORE = 4 ///< A `least_score` of 0 means 0.
};

/// This struct never grows.
typedef struct gsys_utility_action {
    const char *name;
    const char *behaviour; ///< Default: the action's name.
    const char *targets;   ///< Score the action once for each candidate of this list. Default: no target.
    const gsys_utility_consideration *considerations;
    uint32_t consideration_count;
    uint32_t combine;  ///< Default: GSYS_UTILITY_PRODUCT.
    uint32_t flags;    ///< GSYS_UTILITY_LASTING and so on.
    int32_t tier;      ///< Any action that can be taken beats all those of lower tiers.
    float weight;      ///< Default 1.
    float inertia;     ///< Default: the brain's.
    float least_score; ///< Default: the brain's.
    uint32_t cooldown; ///< Ticks before the agent can take the action again.
    uint32_t reserved[2];
} gsys_utility_action;

typedef struct gsys_utility_brain_desc {
    uint32_t size;
    uint32_t action_count;
    /// From 1 to 1000: multiplies the score of the action, and target, that the agent last took. Default 1.
    float inertia;
    float least_score; ///< An action that scores less, inertia included, is not taken.
    /// Draw among this many of the winning tier's best, with chances in proportion to their scores.
    /// Default 1. An agent whose own action is the best, and has inertia, keeps it without a draw.
    uint32_t choose;
    float within; ///< From 0 to 1: leave out of the draw what scores below this fraction of the best.
    const char *name;
    const gsys_utility_action *actions;
} gsys_utility_brain_desc;

/// Defines a brain from a deep copy of `desc`. `brain`, which is optional, gets its number. That is a hash of
/// its name, so it means the same brain in every instance and every version of a game, and can be saved. It
/// is no array index. Calls also take n, from 0, for the brain defined after n others. A second name with the
/// same number fails with GSYS_ERR_EXISTS.
///
/// If the name is taken, that brain is reloaded. It keeps its number, and its agents keep their action,
/// cooldowns and weights for every action that kept its name. A reload that changes anything voids earlier
/// checkpoints, and costs O(the brain's agents * its actions).
///
/// Fails with GSYS_ERR_INVALID or GSYS_ERR_LIMIT, and the error's item is the action at fault.
GSYS_API gsys_result gsys_utility_define_brain(gsys_utility *utility, const gsys_utility_brain_desc *desc,
                                               uint32_t *brain, gsys_error *error);

enum {
    GSYS_UTILITY_CHECK_ONLY = 1 ///< Report the faults and warnings, and change nothing, not even `*brain`.
};

typedef struct gsys_utility_read_desc {
    uint32_t size;
    uint32_t flags; ///< GSYS_UTILITY_CHECK_ONLY, or 0.
    uint32_t overlay_count;
    uint32_t reserved;
    const gsys_json_file *overlays; ///< Mods' files, laid over the brain's in this order.
    const char *name;               ///< What to call the brain. Default: the file's "name".
    gsys_report_fn *report;         ///< Told of every fault and warning; `error` holds only the first fault.
    void *user;
} gsys_utility_read_desc;

/// Defines or reloads a brain from JSON, as docs/utility.md describes it. `desc` and `brain` are optional.
/// Fails with GSYS_ERR_SYNTAX, GSYS_ERR_INVALID or GSYS_ERR_LIMIT, and the error gives file, line and column.
GSYS_API gsys_result gsys_utility_read_brain(gsys_utility *utility, const gsys_utility_read_desc *desc,
                                             const gsys_json_file *file, uint32_t *brain, gsys_error *error);

/// A brain's number. Fails with GSYS_ERR_NOT_FOUND.
GSYS_API gsys_result gsys_utility_find_brain(const gsys_utility *utility, const char *name, uint32_t *brain);

/// Describes a brain, with every default filled in. What `desc` then points to is the instance's, and lasts
/// until the brain is reloaded. Fails with GSYS_ERR_NOT_FOUND.
GSYS_API gsys_result gsys_utility_describe_brain(const gsys_utility *utility, uint32_t brain,
                                                 gsys_utility_brain_desc *desc);

/// The name of a brain's action, or NULL. It lasts until the brain is reloaded.
GSYS_API const char *gsys_utility_action_name(const gsys_utility *utility, uint32_t brain, uint32_t action);

/// A hash of what one brain says, or all of them for GSYS_NONE, for peers to compare. It does not depend on
/// how the files were laid out or split into overlays, or on the order in which brains were defined.
GSYS_API uint64_t gsys_utility_brain_hash(const gsys_utility *utility, uint32_t brain);

// ---- Agents ----

/// Adds an agent, doing nothing. Fails with GSYS_ERR_NOT_FOUND for an unknown brain.
GSYS_API gsys_result gsys_utility_add(gsys_utility *utility, uint32_t brain, uint64_t id,
                                      gsys_utility_agent *agent);

/// Adds `count` agents. `agents` is packed.
GSYS_API gsys_result gsys_utility_add_many(gsys_utility *utility, uint32_t brain, const uint64_t *ids,
                                           uint32_t stride, uint32_t count, gsys_utility_agent *agents);

GSYS_API gsys_result gsys_utility_remove(gsys_utility *utility, gsys_utility_agent agent);

/// Removes all or none. An agent that is listed twice is removed once.
/// Fails with GSYS_ERR_STALE_HANDLE, and the error's item is the first such agent.
GSYS_API gsys_result gsys_utility_remove_many(gsys_utility *utility, const gsys_utility_agent *agents,
                                              uint32_t stride, uint32_t count, gsys_error *error);

/// Gives an agent another brain. It keeps its action, cooldowns and weights where the names match. The loss
/// of its action is an event.
GSYS_API gsys_result gsys_utility_set_brain(gsys_utility *utility, gsys_utility_agent agent, uint32_t brain);

/// Sets the agent's own weight for an action, from 0 to GSYS_UTILITY_MAX_WEIGHT; at first it is 1.
/// Fails with GSYS_ERR_NOT_FOUND if its brain has no such action.
GSYS_API gsys_result gsys_utility_set_weight(gsys_utility *utility, gsys_utility_agent agent,
                                             const char *action, float weight);

/// Sets the ticks left of a cooldown: 0 ends it, and more stops a lasting action that the agent is doing.
/// Fails with GSYS_ERR_NOT_FOUND, or with GSYS_ERR_STATE for an action that has no cooldown.
GSYS_API gsys_result gsys_utility_set_cooldown(gsys_utility *utility, gsys_utility_agent agent,
                                               const char *action, uint32_t ticks);

/// Says that the agent's action is over: it loses its inertia, and a lasting action starts its cooldown.
GSYS_API gsys_result gsys_utility_finish(gsys_utility *utility, gsys_utility_agent agent);

typedef struct gsys_utility_agent_status {
    uint32_t size;
    uint32_t brain;
    uint32_t action;    ///< What it last took, or GSYS_NONE.
    uint32_t behaviour; ///< That action's, or GSYS_NONE.
    uint64_t id;
    uint64_t target;
} gsys_utility_agent_status;

GSYS_API gsys_result gsys_utility_agent_info(const gsys_utility *utility, gsys_utility_agent agent,
                                             gsys_utility_agent_status *status);

// ---- Deciding ----

/// The host's arrays, for one call. A row number picks an agent's handle from `agents` and its fields from
/// each table. Each span is {first item, count, stride}; a packed table holds one field.
typedef struct gsys_utility_batch {
    uint32_t size;
    uint32_t table_count;
    gsys_span agents; ///< Of gsys_utility_agent.
    const gsys_span *tables;
} gsys_utility_batch;

/// This struct never grows.
typedef struct gsys_utility_choice {
    uint32_t action;     ///< Its place in the brain, or GSYS_NONE if none can be taken.
    uint32_t behaviour;  ///< The action's, or GSYS_NONE.
    float score;         ///< With inertia; 0 for no action.
    uint32_t target_row; ///< The candidate's row, or GSYS_NONE.
    uint64_t target;     ///< The candidate's id, or 0.
    uint64_t previous_target;
    uint32_t previous; ///< The action that the agent had before, or GSYS_NONE.
    uint32_t changed;  ///< 1 if the action or the target differs from the previous.
} gsys_utility_choice;

/// Decides for the agent in one row. The choice becomes its action, and starts any cooldown.
/// Fails with GSYS_ERR_ARGUMENT if the batch lacks the row, or a table that the brain reads, and with
/// GSYS_ERR_LIMIT if a list without a cap gives more than GSYS_UTILITY_MAX_CANDIDATES.
GSYS_API gsys_result gsys_utility_decide(gsys_utility *utility, const gsys_utility_batch *batch, uint32_t row,
                                         gsys_utility_choice *choice, gsys_error *error);

/// Decides for `count` rows, or for rows 0 to `count - 1` if `rows` is NULL, with SIMD and the host's jobs.
/// The agents may have different brains. `choices` is packed, in the order of `rows`. The error's item is the
/// place in that order; an agent that appears twice is GSYS_ERR_ARGUMENT.
GSYS_API gsys_result gsys_utility_decide_many(gsys_utility *utility, const gsys_utility_batch *batch,
                                              const uint32_t *rows, uint32_t stride, uint32_t count,
                                              gsys_utility_choice *choices, gsys_error *error);

// ---- Explaining ----

/// What became of an option. Where several reasons hold, it has the last.
enum {
    GSYS_UTILITY_CHOSEN = 1,
    GSYS_UTILITY_NOT_DRAWN = 2,  ///< It was among the best few.
    GSYS_UTILITY_OUTSCORED = 3,  ///< Others in its tier came first.
    GSYS_UTILITY_OUTRANKED = 4,  ///< An action of a higher tier won.
    GSYS_UTILITY_TOO_LOW = 5,    ///< It scored 0, or below the least score.
    GSYS_UTILITY_VETOED = 6,     ///< A consideration gave 0.
    GSYS_UTILITY_NAN_INPUT = 7,  ///< An input was NaN.
    GSYS_UTILITY_NO_TARGETS = 8, ///< There was no candidate.
    GSYS_UTILITY_COOLING = 9     ///< Its cooldown is running.
};

/// One consideration of one option. It may grow.
typedef struct gsys_utility_reading {
    uint32_t consideration; ///< Its place in the action.
    uint32_t veto;          ///< 1 if it vetoes the option.
    float input;
    float x;     ///< The input's place in the range, from 0 to 1.
    float value; ///< The curve's, before compensation; 0 for an input of NaN.
} gsys_utility_reading;

/// An action, or an action and one of its candidates. It may grow.
typedef struct gsys_utility_option {
    uint32_t action;
    uint32_t verdict; ///< GSYS_UTILITY_CHOSEN and so on.
    uint64_t target;
    uint32_t target_row;
    uint32_t cooldown;      ///< Ticks left.
    uint32_t first_reading; ///< Its readings are these of the explanation's, in the action's order.
    uint32_t reading_count;
    float combined;
    float weight;
    float agent_weight;
    float inertia; ///< 1 unless the agent was doing this.
    float score;   ///< The product of those four. A cooldown does not change it.
    /// 1 if its list reached its cap or passed the limit, so that any further candidates were not scored.
    uint32_t capped;
} gsys_utility_option;

/// The spans are the instance's, and last until it next explains.
typedef struct gsys_utility_explanation {
    uint32_t size;
    uint32_t brain;
    gsys_utility_choice choice;
    gsys_span options;  ///< Of gsys_utility_option, in the brain's order and then the candidates'.
    gsys_span readings; ///< Of gsys_utility_reading.
} gsys_utility_explanation;

/// Explains the decision that the agent in `row` would make now; or, given `made`, the decision that it has
/// just made. It changes no state, and asks every callback, even those that a decision skips. Fails as
/// gsys_utility_decide does, but marks a list that is too long as `capped`; and with GSYS_ERR_STATE if the
/// tick or the inputs have changed, so that they do not lead to `made`.
GSYS_API gsys_result gsys_utility_explain(gsys_utility *utility, const gsys_utility_batch *batch,
                                          uint32_t row, const gsys_utility_choice *made,
                                          gsys_utility_explanation *explanation, gsys_error *error);

/// The same as lines of text, the chosen option first and the rest from best to worst.
GSYS_API gsys_result gsys_utility_explain_text(gsys_utility *utility, const gsys_utility_batch *batch,
                                               uint32_t row, const gsys_utility_choice *made, char *out,
                                               uint64_t capacity, uint64_t *size, gsys_error *error);

// ---- Saving ----
//
// A snapshot holds the clock, the seed, the events and the agents. It holds no brain: define those first.
// Agents find their brain and their actions by name, as in a reload. A missing brain fails the load, and a
// lenient load drops its agents, each with an event at the next update.

GSYS_API gsys_result gsys_utility_save(const gsys_utility *utility, void *out, uint64_t capacity,
                                       uint64_t *size);
GSYS_API gsys_result gsys_utility_load(gsys_utility *utility, const void *bytes, uint64_t size,
                                       gsys_error *error);
GSYS_API uint64_t gsys_utility_hash(const gsys_utility *utility);
GSYS_API gsys_instance *gsys_utility_instance(gsys_utility *utility);

/// Writes agents as a parcel (see snapshot.h), with their action, target, cooldowns, weights and draws.
GSYS_API gsys_result gsys_utility_export(const gsys_utility *utility, const gsys_utility_agent *agents,
                                         uint32_t stride, uint32_t count, void *out, uint64_t capacity,
                                         uint64_t *size, gsys_error *error);

/// Adds a parcel's agents. Their cooldowns count from the last update; if there has been none, from the tick
/// before the first. A target that has the id of one of them follows it to its new id. The kinds of reference
/// left behind are:
///
///     "target"  any other target: the agent's action ends, as by gsys_utility_finish, with an event
///     "action"  one that its brain lacks here: its cooldown and weight are dropped, as in a reload
///     "brain"   in a lenient import, one that is not defined: the agent is left out, with an event and the
///               handle 0
GSYS_API gsys_result gsys_utility_import(gsys_utility *utility, const void *bytes, uint64_t size,
                                         const gsys_import_desc *desc, gsys_utility_agent *out,
                                         uint32_t capacity, uint32_t *total, gsys_error *error);

#ifdef __cplusplus
}
#endif

#endif
