// A scan finds the objects that match a query, by intersecting bitsets. It gives them in slot order, a batch
// of words at a time:
//
//     for (index_scan_start(&scan, index, &filter); index_scan_next(&scan);) use(&scan.batch);
//
// For each batch, the scan first gathers the words that could hold a match, from the summaries of the
// smallest sets or from one short list. Each remaining set then narrows the whole batch in turn.
//
// A scan only reads the index, and lives on the caller's stack. Any change to the index invalidates it.
#ifndef GSYS_INDEX_SCAN_H
#define GSYS_INDEX_SCAN_H

#include "index/kernels/kernels.h"

// Summaries are compared a "superblock" of 64 blocks at a time.
typedef struct index_scan {
    const index_state *state;
    const index_kernels *kernels;
    const index_filter *filter;
    const gsys_u32s *only_words; // if not NULL, the scan looks at no other word
    index_word_range range;
    uint32_t batch_target; // gathering stops once the batch has this many words
    uint32_t list_index;   // how far the scan has got in `only_words`, or in the sorted list that drives it
    bool is_finished;
    uint32_t superblock_start, superblock_end; // in blocks
    uint64_t pending_blocks;                   // a bit for each block of the superblock that is still to do
    uint64_t union_summaries[64];              // of those blocks, for a query without `all`
    index_batch batch;
} index_scan;

static inline void index_scan_start_range(index_scan *scan, const gsys_index *index,
                                          const index_filter *filter, index_word_range range) {
    GSYS_ASSERT(range.end <= index_word_count(&index->state));
    scan->state = &index->state;
    scan->kernels = index->kernels;
    scan->filter = filter;
    scan->only_words = NULL;
    scan->range = range;
    scan->batch_target = INDEX_BATCH_TARGET;
    scan->list_index = 0;
    scan->is_finished = range.first >= range.end;
    scan->superblock_end = range.first / INDEX_BLOCK_WORDS;
    scan->pending_blocks = 0;
}

static inline void index_scan_start(index_scan *scan, const gsys_index *index, const index_filter *filter) {
    index_scan_start_range(scan, index, filter, index_all_words(&index->state));
}

// Keeps a new scan's first batch small, for a caller that may need only a few matches.
static inline void index_scan_expect_early_stop(index_scan *scan) {
    scan->batch_target = 1;
}

// Promises that a new scan has no match outside an ascending list of words. The scan uses the list if that
// saves work.
void gsys_index_scan_hint(index_scan *scan, const gsys_u32s *words);

// Fills the batch with the next words that have a match, or returns false at the end.
bool gsys_index_scan_fill_batch(index_scan *scan);

static inline bool index_scan_next(index_scan *scan) {
    return !scan->is_finished && gsys_index_scan_fill_batch(scan);
}

// Removes the slots that do not match from a batch, and then the words that are left empty.
void gsys_index_narrow(index_batch *batch, const index_filter *filter);

// ---- query.c ----

// Lists matches by whichever method is fastest, and returns how many it has counted.
uint32_t gsys_index_run_listing(const gsys_index *index, const index_listing *listing);

// Replaces the array's contents with all the matches, and grows it with `env`.
gsys_result gsys_index_collect(gsys_env *env, const gsys_index *index, const index_filter *filter,
                               index_output output, gsys_u64s *array);

#endif
