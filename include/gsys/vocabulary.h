// Typed parameters: how a programmer exposes the game's events, conditions, actions and object types to the
// designers who write triggers and missions in JSON. Together these kinds are the game's *vocabulary*.
//
// Each kind of message, condition, result or object lists its parameters. From that list gsys reads and
// checks the designer's file, writes the JSON Schema, and passes the kind's callback one value per parameter.
#ifndef GSYS_VOCABULARY_H
#define GSYS_VOCABULARY_H

#include "core.h"

#ifdef __cplusplus
extern "C" {
#endif

/// The most parameters that one kind can have.
#define GSYS_MAX_PARAMETERS 32

/// The types of parameter. Each comment names the fields of a gsys_value that hold a value of that type.
enum {
    GSYS_TYPE_BOOLEAN = 1, ///< `integer`, 0 or 1.
    GSYS_TYPE_INTEGER = 2, ///< `integer`.
    GSYS_TYPE_NUMBER = 3,  ///< `number`, which is finite.
    GSYS_TYPE_TEXT = 4,    ///< `text`, any UTF-8.
    GSYS_TYPE_CHOICE = 5,  ///< An enumeration: `text` is one of the `choices`, and `integer` its index.
    GSYS_TYPE_NAME = 6,    ///< `text` is a name, and `id` its gsys_hash_name.
    /// `id` is one of the host's ids, taken from a message, and `text` is NULL. If the parameter has a
    /// domain, a file may give a name instead, which is held as for GSYS_TYPE_NAME.
    GSYS_TYPE_ID = 7,
    GSYS_TYPE_PLACE = 8,      ///< A position: `place` is x and y on the ground, and a height (default 0).
    GSYS_TYPE_MESSAGE = 9,    ///< A nested clause: `text` is its kind, and `items` are its `count` values.
    GSYS_TYPE_CONDITION = 10, ///< A clause.
    GSYS_TYPE_RESULT = 11     ///< A clause.
};

enum {
    GSYS_PARAMETER_REQUIRED = 1, ///< Leaving it out is an error.
    /// A list of such values, in `items` and `count`. A file may write one value without brackets.
    GSYS_PARAMETER_LIST = 2,
    /// The name given here is a declaration. If any parameter declares names of a domain, then it is an error
    /// for a file to use a name of that domain without declaring it.
    GSYS_PARAMETER_DECLARES = 4,
    GSYS_PARAMETER_INVOLVED = 8, ///< An id that defaults to the first id field of the trigger's message.
    GSYS_PARAMETER_SENDER = 16,  ///< A message's field that is carried as the bus message's sender.
    GSYS_PARAMETER_TARGET = 32   ///< A message's field that is carried as the bus message's target.
};

/// One parameter of a kind. This struct never grows.
typedef struct gsys_parameter {
    uint32_t type;  ///< GSYS_TYPE_*.
    uint32_t flags; ///< GSYS_PARAMETER_*.
    double low; ///< The range of an integer or a number. If `low` and `high` are both 0, there is no limit.
    double high;
    double preset;    ///< The default of a boolean, an integer or a number, or the index of a default choice.
    const char *name; ///< Files may write it in any letter case.
    const char *doc;  ///< A sentence for designers. Optional.
    /// The namespace of a name, such as "dialogue". In missions these domains are built in: "tag", "object",
    /// "clock", "trigger", and the name of each kind of object.
    const char *domain;
    const char *choices; ///< The options of a choice, separated by bars: "scout|tank|medic".
} gsys_parameter;

enum {
    /// The value was left out. It holds the parameter's preset, or zeros and a NULL `text`.
    GSYS_VALUE_ABSENT = 1,
    /// The value comes from the message's field that `text` names; a file writes this as "@amount". A kind's
    /// callback receives the field's value instead, clamped to the parameter's range.
    GSYS_VALUE_FIELD = 2
};

/// A parameter's value. This struct never grows.
typedef struct gsys_value {
    uint32_t flags; ///< GSYS_VALUE_*.
    uint32_t count;
    int64_t integer;
    uint64_t id;
    double number;
    double place[3];
    const char *text;
    const struct gsys_value *items;
} gsys_value;

#ifdef __cplusplus
}
#endif

#endif
