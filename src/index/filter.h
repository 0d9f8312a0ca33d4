// A filter is a query in the form that the index evaluates. It points into the index's tags, so it lasts for
// one call.
#ifndef GSYS_INDEX_FILTER_H
#define GSYS_INDEX_FILTER_H

#include "set.h"

// A query with its tags resolved to sets: those of `all` (the smallest first), then `any`, then `none`.
typedef struct index_filter {
    uint32_t all_end;
    uint32_t any_end;
    uint32_t count;
    const index_set *sets[GSYS_INDEX_MAX_TERMS + 1]; // a watch appends its `reported` set to `none`
} index_filter;

// Checks the host's query, which may be NULL, and resolves its tags.
gsys_result gsys_index_read_filter(const index_state *state, const gsys_index_query *query,
                                   index_filter *filter);
void gsys_index_filter_from_terms(index_filter *filter, const index_state *state, const index_terms *terms);

// Whether a slot satisfies every term. The set with `ignored_set_id` counts as satisfying its own terms.
bool gsys_index_filter_allows(const index_filter *filter, uint32_t slot, uint32_t ignored_set_id);

static inline void index_filter_from_set(index_filter *filter, const index_set *set) {
    filter->all_end = filter->any_end = filter->count = 1;
    filter->sets[0] = set;
}

// Whether the query has a term in `all` or `any`. Only live slots are in sets, so all its matches are then
// live.
static inline bool index_requires_a_tag(const index_filter *filter) {
    return filter->any_end != 0;
}

// The `edit_count` at the last change that may have affected the matches of a tag or a watch.
static inline uint64_t index_filter_last_edit(const index_filter *filter, const index_state *state) {
    uint64_t last_edit = index_requires_a_tag(filter) ? 0 : state->last_object_edit;
    for (uint32_t i = 0; i < filter->count; i++) last_edit = GSYS_MAX(last_edit, filter->sets[i]->last_edit);
    return last_edit;
}

// The members of the sets that drive a scan: the smallest set of `all`, or else every set of `any`.
static inline uint64_t index_candidate_count(const index_filter *filter) {
    if (filter->all_end) return filter->sets[0]->count;
    uint64_t total = 0;
    for (uint32_t i = 0; i < filter->any_end; i++) total += filter->sets[i]->count;
    return total;
}

#endif
