// The layout of a trace, and the functions that build a record.
//
// A trace holds its records and its string table (`texts`) as the JSON that it exports: each item starts with
// a newline and ends with a comma. A record refers to a string by its index in the table.
//
// One deduplication table, keyed by 64-bit hashes, keeps repeats out of both. For a string, it gives the
// string's index. For a subject, such as the position of one unit, it gives a hash of the latest record.
//
// Each recording call is a transaction. Its first error is kept in `result`, and turns the later steps into
// no-ops, so that they need no checks. gsys_trace_end_call then commits the call or rolls it back.
#ifndef GSYS_TRACE_STATE_H
#define GSYS_TRACE_STATE_H

#include "core/containers/map.h"
#include "core/text.h"

#include <gsys/trace.h>

typedef GSYS_ARRAY(char) trace_chars;

typedef struct trace_dedup_entry {
    uint64_t key;
    uint64_t value;
} trace_dedup_entry;

// The sizes of the append-only arrays, to which a rollback truncates them.
typedef struct trace_sizes {
    uint32_t record_bytes, text_bytes, text_count, entry_count;
} trace_sizes;

struct gsys_trace {
    gsys_env env;
    uint64_t now;
    uint64_t max_bytes; // of `records` and `texts` together
    uint32_t ticks_per_second;
    uint32_t text_count;
    trace_chars title; // a JSON string, with its quotes
    trace_chars records;
    trace_chars texts;
    GSYS_ARRAY(trace_dedup_entry) entries;
    gsys_map entries_by_key; // to an index into `entries`
    GSYS_ARRAY(gsys_profiler_zone) zones;

    // The call in progress.
    gsys_result result;
    trace_sizes committed;
    GSYS_ARRAY(trace_dedup_entry) undo_log; // the old values of the entries that the call has changed
    trace_chars draft;                      // the record that is being built, without its tick
    trace_chars scratch;                    // a string, copied to give it a terminator
};

// ---- Building a record ----

void gsys_trace_begin_record(gsys_trace *trace, const char *kind);

// Each of these appends a comma and a field to the draft.
void gsys_trace_put_keyword(gsys_trace *trace, const char *keyword); // in quotes; it must need no escapes
void gsys_trace_put_unsigned(gsys_trace *trace, uint64_t number);
void gsys_trace_put_signed(gsys_trace *trace, int64_t number);
void gsys_trace_put_distance(gsys_trace *trace, double distance); // a coordinate or a size, to three decimals
void gsys_trace_put_null(gsys_trace *trace);

// These add strings to the string table if they are new, and append their indices.
void gsys_trace_put_id(gsys_trace *trace, uint64_t id);
void gsys_trace_put_text(gsys_trace *trace, const char *text);
void gsys_trace_put_lines(gsys_trace *trace, const char *text); // a field for each line

// Appends the draft to the records.
void gsys_trace_add_record(gsys_trace *trace);

// The same, unless the draft equals the latest record about its subject. The draft's first `subject_size`
// bytes identify the subject.
void gsys_trace_add_record_if_changed(gsys_trace *trace, uint32_t subject_size);

// ---- The call in progress ----

static inline void gsys_trace_fail(gsys_trace *trace, gsys_result result) {
    if (trace->result == GSYS_OK) trace->result = result;
}

// Commits everything that the call has added, or after an error rolls it all back. Returns the call's result.
gsys_result gsys_trace_end_call(gsys_trace *trace);

// Asserts the invariants that hold between calls. It exists only in builds with assertions.
void gsys_trace_validate(const gsys_trace *trace);

#endif
