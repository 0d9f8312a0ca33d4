// A scan finds the objects that match a query, by intersecting bitsets. It gives them in slot order, a batch
// of words at a time:
//
//     for (gsys_index_scan_start(&scan, index, &filter, 0); gsys_index_scan_next(&scan);) use(&scan.batch);
//
// For each batch, the scan first gathers the words that could hold a match, from the summaries of the
// smallest sets or from one short list. Each remaining set then narrows the whole batch in turn.
//
// A scan only reads the index, and lives on the caller's stack. Any change to the index invalidates it.
#ifndef GSYS_INDEX_SCAN_H
#define GSYS_INDEX_SCAN_H

#include "set.h"

#define INDEX_BATCH_WORDS 256

// A query with its tags resolved to sets: those of `all` (the smallest first), then `any`, then `none`.
typedef struct index_filter {
    uint32_t all_end;
    uint32_t any_end;
    uint32_t count;
    const index_set *sets[GSYS_INDEX_MAX_TERMS + 1]; // a watch appends its `reported` set to `none`
} index_filter;

typedef struct index_batch {
    uint32_t count;
    uint32_t words[INDEX_BATCH_WORDS]; // indices of words, ascending
    uint64_t bits[INDEX_BATCH_WORDS];  // for each word, the slots that have not been ruled out
} index_batch;

// Summaries are compared a "superblock" of 64 blocks at a time.
typedef struct index_scan {
    const index_state *state;
    bool uses_avx2;
    const index_filter *filter;
    const gsys_u32s *only_words; // if not NULL, the scan looks at no other word
    uint32_t first_word;
    uint32_t batch_target; // the words to gather next; it starts at 1, for callers that need a single match
    uint32_t list_index;   // how far the scan has got in `only_words`, or in the sorted list that drives it
    uint32_t superblock_start, superblock_end; // in blocks
    uint64_t pending_blocks;                   // a bit for each block of the superblock that is still to do
    uint64_t union_summaries[64];              // of those blocks, for a query without `all`
    index_batch batch;
} index_scan;

// All the query's tags must exist.
void gsys_index_filter_from_query(index_filter *filter, const index_state *state,
                                  const gsys_index_query *query);

static inline void index_filter_from_set(index_filter *filter, const index_set *set) {
    filter->all_end = filter->any_end = filter->count = 1;
    filter->sets[0] = set;
}

void gsys_index_scan_start(index_scan *scan, const gsys_index *index, const index_filter *filter,
                           uint32_t first_word);

// Promises that a new scan has no match outside an ascending list of words. The scan uses the list if that
// saves work.
void gsys_index_scan_hint(index_scan *scan, const gsys_u32s *words);

// Fills the batch with the next words that have a match, or returns false at the end.
bool gsys_index_scan_next(index_scan *scan);

// Removes the slots that do not match from a batch, and then the words that are left empty.
void gsys_index_narrow(index_batch *batch, const index_filter *filter);

// ---- output.c ----

uint32_t gsys_index_count_batch(const gsys_index *index, const index_batch *batch);

// Writes up to `capacity` of a batch's objects, and returns how many the batch has.
uint32_t gsys_index_write_batch(const gsys_index *index, const index_batch *batch, index_output output,
                                uint64_t *out, uint32_t capacity);

#endif
