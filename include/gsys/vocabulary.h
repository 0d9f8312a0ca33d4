// Typed parameters: how programmers describe the words that designers may use in triggers and missions.
//
// A kind of message, condition, result or object lists its parameters. From that list gsys reads and checks
// the designer's file, writes the JSON Schema, and hands the kind's code one value for each parameter.
#ifndef GSYS_VOCABULARY_H
#define GSYS_VOCABULARY_H

#include "core.h"

#ifdef __cplusplus
extern "C" {
#endif

/// The most parameters of one kind.
#define GSYS_MAX_PARAMETERS 32

/// The types of parameter, each with the fields of a gsys_value that hold it.
enum {
    GSYS_TYPE_BOOLEAN = 1, ///< `integer`, 0 or 1.
    GSYS_TYPE_INTEGER = 2, ///< `integer`.
    GSYS_TYPE_NUMBER = 3,  ///< `number`, which is finite.
    GSYS_TYPE_TEXT = 4,    ///< `text`, any UTF-8.
    GSYS_TYPE_CHOICE = 5,  ///< `text`, one of the parameter's choices, and in `integer` its place from 0.
    GSYS_TYPE_NAME = 6,    ///< `text`, a name, and in `id` its gsys_hash_name.
    /// `id`, one of the host's, taken from a message; `text` is NULL. With a domain, a name will also do.
    GSYS_TYPE_ID = 7,
    GSYS_TYPE_PLACE = 8,      ///< `place`: two coordinates on the ground, and a height that is 0 if left out.
    GSYS_TYPE_MESSAGE = 9,    ///< A clause: `text` is its kind, and `items` are its `count` values.
    GSYS_TYPE_CONDITION = 10, ///< A clause.
    GSYS_TYPE_RESULT = 11     ///< A clause.
};

enum {
    GSYS_PARAMETER_REQUIRED = 1, ///< Leaving it out is a fault.
    GSYS_PARAMETER_LIST = 2, ///< Any number of the type, in `items` and `count`. One alone is a list of one.
    /// A name that this brings into being. Once any parameter declares names of a domain, a name of that
    /// domain that nothing in the file declares is a fault.
    GSYS_PARAMETER_DECLARES = 4,
    GSYS_PARAMETER_INVOLVED = 8, ///< An id that, left out, is the first id of the trigger's message.
    GSYS_PARAMETER_SENDER = 16,  ///< In a message: it travels as the sender.
    GSYS_PARAMETER_TARGET = 32   ///< In a message: it travels as the target.
};

/// This struct never grows.
typedef struct gsys_parameter {
    uint32_t type;  ///< GSYS_TYPE_*.
    uint32_t flags; ///< GSYS_PARAMETER_*.
    double low;     ///< The range of an integer or a number. Both 0: any.
    double high;
    double preset;    ///< What a boolean, an integer, a number or a choice (by its place) is when left out.
    const char *name; ///< Files may write it in any letter case.
    const char *doc;  ///< A sentence for designers. Optional.
    /// What a name is the name of, such as "dialogue". Missions know "tag", "object", "clock", "trigger" and
    /// the name of each kind of object.
    const char *domain;
    const char *choices; ///< The words of a choice, between bars: "scout|tank|medic".
} gsys_parameter;

enum {
    /// It was left out. It holds the preset, or zeros and a NULL `text`.
    GSYS_VALUE_ABSENT = 1,
    /// It comes from the field of the message that `text` names: "@amount" in a file. A kind's code is given
    /// the field's value in its place, held to the parameter's range.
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
