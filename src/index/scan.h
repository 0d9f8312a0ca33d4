// A scan finds the objects that match a query, in slot order and a batch at a time.
//
// It works on words of 64 slots. First it gathers the words that could hold a match, from the sets' summaries
// or from one short list; then each set in turn narrows the whole batch, in a loop of its own.
//
//     for (gsys_index_scan_start(&scan, state, &filter, 0); gsys_index_scan_next(&scan);) use(&scan.batch);
//
// A scan only reads, and lives on the caller's stack. Any change to the index ends its use.
#ifndef GSYS_INDEX_SCAN_H
#define GSYS_INDEX_SCAN_H

#include "set.h"

enum {
    INDEX_BATCH = 256, // words
    INDEX_STRETCH = 64 // blocks of 64 words, whose summaries are combined at once
};

// A query as sets: all (the smallest first), then any, then none.
typedef struct index_filter {
    uint32_t all_end;
    uint32_t any_end;
    uint32_t count;
    const index_set *sets[GSYS_INDEX_MAX_TERMS + 1]; // a watch adds a term of its own
} index_filter;

// Words in rising order, and the slots in each that are still in the running.
typedef struct index_batch {
    uint32_t count;
    uint32_t words[INDEX_BATCH];
    uint64_t bits[INDEX_BATCH];
} index_batch;

typedef struct index_scan {
    const index_state *state;
    const index_filter *filter;
    const gsys_u32s *only; // if set, a rising list of words outside which there is known to be no match
    uint32_t first_word;
    uint32_t quota; // of words for the next batch; it starts low, for callers that want one match
    uint32_t place; // in the list that drives the scan, or in `blocks`
    uint32_t next_block;
    uint32_t block_count;
    uint32_t blocks[INDEX_STRETCH];
    uint64_t summaries[INDEX_STRETCH];
    index_batch batch;
} index_scan;

// The query's tags are live.
void gsys_index_filter_query(index_filter *filter, const index_state *state, const gsys_index_query *query);

static inline void index_filter_set(index_filter *filter, const index_set *set) {
    filter->all_end = filter->any_end = filter->count = 1;
    filter->sets[0] = set;
}

void gsys_index_scan_start(index_scan *scan, const index_state *state, const index_filter *filter,
                           uint32_t first_word);

// Fills the batch with the next non-zero words, or returns false at the end.
bool gsys_index_scan_next(index_scan *scan);

// Keeps the slots of a batch that match, and the words that have any.
void gsys_index_narrow(index_batch *batch, const index_filter *filter);

// Writes a batch's objects up to `capacity`, and returns how many it has.
uint32_t gsys_index_write_batch(const gsys_index *index, const index_batch *batch, index_output output,
                                uint64_t *out, uint32_t capacity);

#endif
