// One reading of a designer's files: their documents, scratch memory, and every fault found in them.
//
//     gsys_diagnostics reading = {.env = env};
//     const gsys_json_value *root = gsys_diagnostics_parse(&reading, file);
//     ... gsys_report_error(&reading, value, "a weight cannot be negative"); ...
//     return gsys_diagnostics_finish(&reading, report, user, error);
//
// A reader goes on after a fault, so that one pass finds them all. Running out of memory or past a limit
// sticks in `stopped`: every later allocation gives NULL, and finishing returns the cause.
#ifndef GSYS_DATA_DIAGNOSTICS_H
#define GSYS_DATA_DIAGNOSTICS_H

#include "core/containers/arena.h"
#include "core/containers/array.h"
#include "core/text.h"
#include "spelling.h"

#include <gsys/json.h>

// Past this many errors a reading stops, and further warnings are left out.
#define GSYS_DIAGNOSTICS_MAX_ERRORS 200

// The work that one reading spends on hints, in pairs of letters compared.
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
    uint32_t compared; // pairs of letters, for suggestions
    uint32_t values;   // that gsys_values_read has kept
    gsys_arena arena;
    const struct gsys_removal *removals; // the things that overlays took out, latest first
    GSYS_ARRAY(gsys_json *) documents;
    GSYS_ARRAY(gsys_diagnostic) list;
} gsys_diagnostics;

// The root of a file, which lives until the reading is finished; or NULL, after a fault.
const gsys_json_value *gsys_diagnostics_parse(gsys_diagnostics *diagnostics, const gsys_json_file *file);

// Zeroed scratch that lives as long, or NULL.
void *gsys_diagnostics_alloc(gsys_diagnostics *diagnostics, uint64_t count, size_t item_size);

// A string made as by printf, cut to the length of an error's message. "" once the reading has stopped.
const char *gsys_diagnostics_format(gsys_diagnostics *diagnostics, const char *format, ...) GSYS_PRINTF(2, 3);

// Stops the reading unless `result` is GSYS_OK. Returns whether it goes on.
bool gsys_diagnostics_try(gsys_diagnostics *diagnostics, gsys_result result);

static inline bool gsys_diagnostics_is_clean(const gsys_diagnostics *diagnostics) {
    return diagnostics->stopped == GSYS_OK && diagnostics->errors == 0;
}

// An error at a value, an error at a member's key, and a warning at a member's key.
void gsys_report_error(gsys_diagnostics *diagnostics, const gsys_json_value *at, const char *format, ...)
    GSYS_PRINTF(3, 4);
void gsys_report_key_error(gsys_diagnostics *diagnostics, const gsys_json_value *at, const char *format, ...)
    GSYS_PRINTF(3, 4);
void gsys_report_warning(gsys_diagnostics *diagnostics, const gsys_json_value *at, const char *format, ...)
    GSYS_PRINTF(3, 4);

// An error of GSYS_ERR_LIMIT at a value, which stops the reading.
void gsys_report_limit(gsys_diagnostics *diagnostics, const gsys_json_value *at, const char *format, ...)
    GSYS_PRINTF(3, 4);

// Whether a value is of a GSYS_JSON_* type; if not, that is a fault.
bool gsys_expect_type(gsys_diagnostics *diagnostics, const gsys_json_value *value, uint32_t type);

// gsys_suggestion_consider for lists as long as a file can make them. Past a budget it compares no more
// names, and returns false.
bool gsys_diagnostics_consider(gsys_diagnostics *diagnostics, gsys_suggestion *suggestion, const char *known);

// "; did you mean \"best\"?", or "" for NULL.
const char *gsys_did_you_mean(gsys_diagnostics *diagnostics, const char *best);

// The member whose key is `key` in any letter case, or NULL.
const gsys_json_value *gsys_json_member(const gsys_json_value *object, const char *key);

// A hash that is the same in any letter case.
uint64_t gsys_hash_ignoring_case(const char *text);

// Takes over a finding that another reading reported. It is a gsys_report_fn whose `user` is the reading.
void gsys_diagnostics_collect(void *user, uint32_t level, const gsys_error *finding);

// Gives `report`, if there is one, each finding once, by file and position. Fills `error` with the first
// error and returns its result, or the cause of a stop. Frees all that the reading holds.
gsys_result gsys_diagnostics_finish(gsys_diagnostics *diagnostics, gsys_report_fn *report, void *user,
                                    gsys_error *error);

#endif
