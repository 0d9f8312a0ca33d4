// The typed parameters of vocabulary.h: checking and copying a kind's list, reading values for it from JSON,
// and describing both. Triggers and encounters share this, so that every kind reads and errs in one way.
#ifndef GSYS_DATA_PARAMETERS_H
#define GSYS_DATA_PARAMETERS_H

#include "core/text.h"
#include "diagnostics.h"

#include <gsys/vocabulary.h>

// ---- Definitions ----

typedef struct gsys_signature {
    const char *name; // of the kind
    const gsys_parameter *parameters;
    uint32_t count;
} gsys_signature;

// A set of GSYS_TYPE_* holds this bit for each.
#define GSYS_TYPE_BIT(type) (1u << (type))

// Checks a kind's name, and that its parameters are sound and of the given types.
gsys_result gsys_signature_check(gsys_signature signature, uint32_t types, gsys_error *error);

// Replaces a string, which may be NULL, by a copy. Returns false if memory ran out.
bool gsys_copy_string_field(gsys_env *env, gsys_arena *arena, const char **text);

// A deep copy, or NULL.
const gsys_parameter *gsys_signature_copy(gsys_env *env, gsys_arena *arena, gsys_signature signature);

// The place of the parameter with this name in any letter case, or GSYS_NONE.
uint32_t gsys_signature_find(gsys_signature signature, const char *name);

static inline bool gsys_type_is_clause(uint32_t type) {
    return type >= GSYS_TYPE_MESSAGE;
}

// ---- Words between bars ----

typedef struct gsys_word {
    char text[GSYS_MAX_NAME + 1];
} gsys_word;

// Whether each word is a name, and no two are alike. NULL is an empty list.
bool gsys_words_are_valid(const char *words);

// Takes the first word off `*words`. Returns false at the end.
bool gsys_words_next(const char **words, gsys_word *word);

// Word `i`. Returns false past the end.
bool gsys_words_at(const char *words, uint32_t i, gsys_word *word);

// The place of a word in any letter case, or GSYS_NONE.
uint32_t gsys_words_find(const char *words, const char *word);

// ---- Hints ----

// For a word that is not in a vocabulary. Set `suggestion.typed`, offer each known word, and take the text.
typedef struct gsys_hint {
    gsys_suggestion suggestion;
    gsys_word best;
    char list[320];
    bool is_cut;
} gsys_hint;

void gsys_hint_consider(gsys_hint *hint, const char *known);

// "; did you mean ...?", or else the list of words.
const char *gsys_hint_text(gsys_diagnostics *diagnostics, const gsys_hint *hint);

// The same for words between bars.
const char *gsys_words_hint(gsys_diagnostics *diagnostics, const char *words, const char *typed);

// ---- Reading values ----

typedef struct gsys_value_reader {
    gsys_diagnostics *diagnostics;
    gsys_arena *arena; // where the values go
    bool is_filter;    // nothing is required, and nothing comes from a field
    bool is_mission;   // places may be names, and ids may not be numbers
    // The fields that "@name" may mean. Without a name, the message was at fault and any will do.
    const gsys_signature *message;
    // Sees each name and place before it is kept. Returns false after a fault.
    bool (*resolve)(void *user, const gsys_parameter *, const gsys_json_value *, gsys_value *);
    // Reads a clause. Returns false after a fault.
    bool (*clause)(void *user, uint32_t type, const gsys_json_value *, gsys_value *);
    void *user;
} gsys_value_reader;

// Reads one value for each parameter, in their order. `json` is an object of them by name, or the first one
// alone, or NULL for none; missing ones are faults at `owner`. Returns NULL after a fault.
const gsys_value *gsys_values_read(gsys_value_reader *reader, gsys_signature signature,
                                   const gsys_json_value *json, const gsys_json_value *owner);

// Where gsys_values_read found the value of this name; `json` itself if it is not an object that has one.
const gsys_json_value *gsys_values_find_json(const gsys_json_value *json, const char *name);

static inline bool gsys_value_is_given(const gsys_value *value) {
    return !(value->flags & GSYS_VALUE_ABSENT);
}

// ---- Describing ----

uint64_t gsys_values_hash(const gsys_value *values, uint32_t count, uint64_t seed);

// Adds " name=value" for each value that was given, but for clauses. Strings pass through `add`, to be
// escaped.
void gsys_values_text(gsys_text *text, gsys_signature signature, const gsys_value *values,
                      void (*add)(gsys_text *, const char *));

// Adds `"description":"...",` if there is one.
void gsys_schema_doc(gsys_text *text, const char *doc);

// Adds the JSON Schema of one parameter's value.
void gsys_schema_value(gsys_text *text, const gsys_parameter *parameter);

// Adds the members `"required":[...],"properties":{...`, and leaves the last open for more.
void gsys_schema_members(gsys_text *text, gsys_signature signature);

#endif
