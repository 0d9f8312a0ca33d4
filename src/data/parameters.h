// The typed parameters of vocabulary.h. A "kind" is a message, condition, result or mission object that
// designers can name in a file, and its signature is its list of parameters. This code checks and copies
// signatures, reads values for them from JSON, and describes both. Triggers and encounters share it, so that
// all kinds have the same syntax and the same error messages.
#ifndef GSYS_DATA_PARAMETERS_H
#define GSYS_DATA_PARAMETERS_H

#include "core/text.h"
#include "diagnostics.h"

#include <gsys/vocabulary.h>

// ---- Signatures ----

typedef struct gsys_signature {
    const char *name; // of the kind
    const gsys_parameter *parameters;
    uint32_t count;
} gsys_signature;

// The bit for a GSYS_TYPE_* in a mask of types.
#define GSYS_TYPE_BIT(type) (1u << (type))

// Checks a kind's name, and that its parameters are valid and have only types in the mask `types`.
gsys_result gsys_signature_check(gsys_signature signature, uint32_t types, gsys_error *error);

// Replaces `*text`, unless it is NULL, with a copy in the arena. Returns false if memory ran out.
bool gsys_copy_string_field(gsys_env *env, gsys_arena *arena, const char **text);

// Returns a deep copy of the parameters, or NULL if memory runs out.
const gsys_parameter *gsys_signature_copy(gsys_env *env, gsys_arena *arena, gsys_signature signature);

// The index of the parameter with this name in any letter case, or GSYS_NONE.
uint32_t gsys_signature_find(gsys_signature signature, const char *name);

// A clause is a nested message, condition or result.
static inline bool gsys_type_is_clause(uint32_t type) {
    return type >= GSYS_TYPE_MESSAGE;
}

// ---- Word lists: strings such as "north|south|east" ----

typedef struct gsys_word {
    char text[GSYS_MAX_NAME + 1];
} gsys_word;

// Whether each word is a valid name, and no two are equal when case is ignored. NULL is an empty list.
bool gsys_words_are_valid(const char *words);

// Takes the first word off `*words`. Returns false at the end.
bool gsys_words_next(const char **words, gsys_word *word);

// Gets the word at index `i`. Returns false past the end.
bool gsys_words_at(const char *words, uint32_t i, gsys_word *word);

// The index of a word in any letter case, or GSYS_NONE.
uint32_t gsys_words_find(const char *words, const char *word);

// ---- Hints ----

// Builds the hint for an error about an unknown word. Set `suggestion.typed`, pass each known word to
// gsys_hint_consider, and then call gsys_hint_text.
typedef struct gsys_hint {
    gsys_suggestion suggestion;
    gsys_word best;
    char list[320]; // the known words, separated by commas
    bool is_truncated;
} gsys_hint;

void gsys_hint_consider(gsys_hint *hint, const char *known);

// Returns "; did you mean ...?" if a known word is close, or else the list of known words.
const char *gsys_hint_text(gsys_diagnostics *diagnostics, const gsys_hint *hint);

// The same, where the known words are a word list.
const char *gsys_words_hint(gsys_diagnostics *diagnostics, const char *words, const char *typed);

// ---- Reading values ----

typedef struct gsys_value_reader {
    gsys_diagnostics *diagnostics;
    gsys_arena *arena; // where the values go
    bool is_filter;    // reading a trigger's "on": no value is required, and none may be "@field"
    bool is_mission;   // a GSYS_TYPE_PLACE may be given as a name, and an id may not be a number
    // The message whose fields "@field" refers to. If its name is NULL, the message itself had an error, and
    // references to its fields are rejected without further errors.
    const gsys_signature *message;
    // Checks or rewrites each name and GSYS_TYPE_PLACE value before it is copied. Returns false after an
    // error.
    bool (*resolve)(void *user, const gsys_parameter *, const gsys_json_value *, gsys_value *);
    // Reads a clause. Returns false after an error.
    bool (*clause)(void *user, uint32_t type, const gsys_json_value *, gsys_value *);
    void *user;
} gsys_value_reader;

// Reads one value for each parameter, in the signature's order. `json` is an object of values by name, or the
// value of the first parameter alone, or NULL for no values. A missing value is reported at `owner`. Returns
// NULL after an error.
const gsys_value *gsys_values_read(gsys_value_reader *reader, gsys_signature signature,
                                   const gsys_json_value *json, const gsys_json_value *owner);

// The JSON from which gsys_values_read took the value of this name: that member of `json`, or else `json`
// itself.
const gsys_json_value *gsys_values_find_json(const gsys_json_value *json, const char *name);

static inline bool gsys_value_is_given(const gsys_value *value) {
    return !(value->flags & GSYS_VALUE_ABSENT);
}

// ---- Describing ----

uint64_t gsys_values_hash(const gsys_value *values, uint32_t count, uint64_t seed);

// Adds " name=value" for each value that was given, except clauses. Strings are written with `add`, which
// escapes them.
void gsys_values_text(gsys_text *text, gsys_signature signature, const gsys_value *values,
                      void (*add)(gsys_text *, const char *));

// Adds `"description":"...",` if there is one.
void gsys_schema_doc(gsys_text *text, const char *doc);

// Adds the JSON Schema of one parameter's value.
void gsys_schema_value(gsys_text *text, const gsys_parameter *parameter);

// Adds the members `"required":[...],"properties":{...`, and leaves "properties" open so that the caller can
// add more.
void gsys_schema_members(gsys_text *text, gsys_signature signature);

#endif
