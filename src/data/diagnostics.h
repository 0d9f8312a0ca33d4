// Diagnostics for designers' files: the errors and warnings found while a mission, a brain or a set of
// triggers is read. The same object owns the parsed documents and the scratch memory for that read.
//
//     gsys_diagnostics diagnostics = {.env = env};
//     const gsys_json_value *root = gsys_diagnostics_parse(&diagnostics, file);
//     ... gsys_report_error(&diagnostics, value, "a weight cannot be negative"); ...
//     return gsys_diagnostics_finish(&diagnostics, report, user, error);
//
// A reader continues after an error, so that one pass finds all the errors. Running out of memory or passing
// a limit stops the read: the cause is kept in `stopped`, every later allocation returns NULL, and
// gsys_diagnostics_finish returns that cause.
#ifndef GSYS_DATA_DIAGNOSTICS_H
#define GSYS_DATA_DIAGNOSTICS_H

#include "core/containers/arena.h"
#include "core/containers/array.h"
#include "core/text.h"
#include "spelling.h"

#include <gsys/json.h>

// A read stops at this many errors. Warnings beyond this many are left out.
#define GSYS_DIAGNOSTICS_MAX_ERRORS 200

// The most work that one read may spend on hints, in pairs of letters compared.
#define GSYS_DIAGNOSTICS_HINT_BUDGET (1u << 25)

typedef struct gsys_diagnostic {
    uint32_t level; // GSYS_LOG_*
    gsys_result result;
    uint32_t line, column;
    const char *source;
    const char *message;
} gsys_diagnostic;

typedef struct gsys_diagnostics {
    gsys_env *env;
    gsys_result stopped;
    uint32_t errors;
    uint32_t warnings;
    uint32_t compared; // pairs of letters, counted against GSYS_DIAGNOSTICS_HINT_BUDGET
    uint32_t values;   // how many values gsys_values_read has allocated for a mission
    gsys_arena arena;
    const struct gsys_removal *removals; // the entries that overlays removed, latest first
    GSYS_ARRAY(gsys_json *) documents;
    GSYS_ARRAY(gsys_diagnostic) list;
} gsys_diagnostics;

// Parses a file and returns its root, which is valid until gsys_diagnostics_finish. Returns NULL after an
// error.
const gsys_json_value *gsys_diagnostics_parse(gsys_diagnostics *diagnostics, const gsys_json_file *file);

// Returns zeroed scratch memory that is valid until gsys_diagnostics_finish, or NULL once the read has
// stopped.
void *gsys_diagnostics_alloc(gsys_diagnostics *diagnostics, uint64_t count, size_t item_size);

// Formats a string in scratch memory, cut to the length of an error message. Returns "" once the read has
// stopped.
const char *gsys_diagnostics_format(gsys_diagnostics *diagnostics, const char *format, ...) GSYS_PRINTF(2, 3);

// Stops the read unless `result` is GSYS_OK. Returns whether the read may continue.
bool gsys_diagnostics_try(gsys_diagnostics *diagnostics, gsys_result result);

static inline bool gsys_diagnostics_is_clean(const gsys_diagnostics *diagnostics) {
    return diagnostics->stopped == GSYS_OK && diagnostics->errors == 0;
}

// These report an error at a value, an error at a member's key, and a warning at a member's key.
void gsys_report_error(gsys_diagnostics *diagnostics, const gsys_json_value *value, const char *format, ...)
    GSYS_PRINTF(3, 4);
void gsys_report_key_error(gsys_diagnostics *diagnostics, const gsys_json_value *value, const char *format,
                           ...) GSYS_PRINTF(3, 4);
void gsys_report_warning(gsys_diagnostics *diagnostics, const gsys_json_value *value, const char *format, ...)
    GSYS_PRINTF(3, 4);

// Reports GSYS_ERR_LIMIT at a value, and stops the read.
void gsys_report_limit(gsys_diagnostics *diagnostics, const gsys_json_value *value, const char *format, ...)
    GSYS_PRINTF(3, 4);

// Returns whether a value has this GSYS_JSON_* type, and reports an error if it does not.
bool gsys_expect_type(gsys_diagnostics *diagnostics, const gsys_json_value *value, uint32_t type);

// Like gsys_suggestion_consider, for lists of names whose length a file controls. Once the hint budget is
// spent, it compares no more names and returns false.
bool gsys_diagnostics_consider(gsys_diagnostics *diagnostics, gsys_suggestion *suggestion, const char *known);

// Returns "; did you mean \"best\"?", or "" for NULL.
const char *gsys_did_you_mean(gsys_diagnostics *diagnostics, const char *best);

// The member whose key is `key` in any letter case, or NULL.
const gsys_json_value *gsys_json_member(const gsys_json_value *object, const char *key);

// A hash that is the same in any letter case.
uint64_t gsys_hash_ignoring_case(const char *text);

// Adds a diagnostic that another reader reported. It is a gsys_report_fn whose `user` is the
// gsys_diagnostics.
void gsys_diagnostics_collect(void *user, uint32_t level, const gsys_error *diagnostic);

// Ends the read. Passes each diagnostic once to the optional `report`, ordered by file and position. Fills
// `error` with the first error and returns its result, or else returns the reason why the read stopped. Frees
// the documents and the scratch memory.
gsys_result gsys_diagnostics_finish(gsys_diagnostics *diagnostics, gsys_report_fn *report, void *user,
                                    gsys_error *error);

#endif
