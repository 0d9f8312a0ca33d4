// A scan finds the objects that match a query, in slot order and a batch at a time.
//
// A word is 64 slots, and a block is 64 words. First the scan gathers the words that could hold a match, from
// the smallest sets' summaries or from one short list; then each other set narrows the whole batch in turn.
//
//     for (gsys_index_scan_start(&scan, index, &filter, 0); gsys_index_scan_next(&scan);) use(&scan.batch);
//
// A scan only reads, and lives on the caller's stack. Any change to the index ends its use.
#ifndef GSYS_INDEX_SCAN_H
#define GSYS_INDEX_SCAN_H

#include "set.h"

#define INDEX_BATCH 256 // words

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
    bool avx2;
    const index_filter *filter;
    const gsys_u32s *only; // if set, the words to look at
    uint32_t first_word;
    uint32_t quota; // of words for the next batch; it starts low, for callers that want one match
    uint32_t place; // in the list that drives the scan, if one does
    uint32_t next_block;
    uint32_t stretch;       // the first of the 64 blocks in hand
    uint64_t blocks;        // those of them that are still to be looked at
    uint64_t summaries[64]; // theirs, for a query with no "all"
    index_batch batch;
} index_scan;

// The query's tags are live.
void gsys_index_filter_query(index_filter *filter, const index_state *state, const gsys_index_query *query);

static inline void index_filter_set(index_filter *filter, const index_set *set) {
    filter->all_end = filter->any_end = filter->count = 1;
    filter->sets[0] = set;
}

void gsys_index_scan_start(index_scan *scan, const gsys_index *index, const index_filter *filter,
                           uint32_t first_word);

// Tells a new scan that it has no match outside a rising list of words. It uses the list if that saves work.
void gsys_index_scan_hint(index_scan *scan, const gsys_u32s *words);

// Fills the batch with the next non-zero words, or returns false at the end.
bool gsys_index_scan_next(index_scan *scan);

// Keeps the slots of a batch that match, and the words that have any.
void gsys_index_narrow(index_batch *batch, const index_filter *filter);

// ---- output.c ----

uint32_t gsys_index_count_batch(const gsys_index *index, const index_batch *batch);

// Writes a batch's objects up to `capacity`, and returns how many it has.
uint32_t gsys_index_write_batch(const gsys_index *index, const index_batch *batch, index_output output,
                                uint64_t *out, uint32_t capacity);

#endif
