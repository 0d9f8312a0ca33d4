// A trace holds its records and its texts as the JSON that it exports, each item followed by a comma.
//
// It remembers facts, each under a 64-bit hash of its subject: the number of a text, or a hash of the latest
// record about a thing, by which a repeat is known. A call adds to all three as it goes. The first failure
// sticks in `result` and makes the rest do nothing; gsys_trace_finish then takes the whole call back.
#ifndef GSYS_TRACE_STATE_H
#define GSYS_TRACE_STATE_H

#include "core/containers/map.h"
#include "core/text.h"

#include <gsys/trace.h>

typedef GSYS_ARRAY(char) trace_chars;

typedef struct trace_fact {
    uint64_t subject;
    uint64_t value;
} trace_fact;

// How much there is of each thing that only grows.
typedef struct trace_extent {
    uint32_t record_bytes, text_bytes, text_count, fact_count;
} trace_extent;

struct gsys_trace {
    gsys_env env;
    uint64_t now;
    uint64_t max_bytes;
    uint32_t ticks_per_second;
    uint32_t text_count;
    trace_chars title; // with its quotes
    trace_chars records;
    trace_chars texts;
    GSYS_ARRAY(trace_fact) facts;
    gsys_map by_subject;
    GSYS_ARRAY(gsys_profiler_zone) zones;

    // The call under way.
    gsys_result result;
    trace_extent before;
    GSYS_ARRAY(trace_fact) replaced;
    trace_chars draft;   // a record, without its tick
    trace_chars scratch; // a line of text, with a terminator
};

// A record is drafted as its kind and then a field at a time.
void gsys_trace_draft(gsys_trace *trace, const char *kind);
void gsys_trace_put(gsys_trace *trace, const char *json); // as it is, with no comma before it
void gsys_trace_put_word(gsys_trace *trace, const char *word);
void gsys_trace_put_count(gsys_trace *trace, uint64_t count);
void gsys_trace_put_integer(gsys_trace *trace, int64_t integer);
void gsys_trace_put_distance(gsys_trace *trace, double distance);
void gsys_trace_put_id(gsys_trace *trace, uint64_t id);
void gsys_trace_put_text(gsys_trace *trace, const char *text);
void gsys_trace_put_lines(gsys_trace *trace, const char *text);

// Adds the draft to the records.
void gsys_trace_keep(gsys_trace *trace);

// The same, unless it repeats the latest record with the same first `subject_size` bytes.
void gsys_trace_keep_change(gsys_trace *trace, uint32_t subject_size);

static inline void gsys_trace_refuse(gsys_trace *trace, gsys_result result) {
    if (trace->result == GSYS_OK) trace->result = result;
}

// Ends a call: keeps all that it added, or takes it all back.
gsys_result gsys_trace_finish(gsys_trace *trace);

#endif
