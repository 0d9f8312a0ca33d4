// Queries: checking and copying them, and the calls that answer a query at once.
#include "scan.h"

enum {
    SHORT_LIST_LENGTH = 64 // a list that stops before this many matches evaluates one block at a time
};

// ---- Checking and copying ----

static GSYS_ALWAYS_INLINE gsys_result resolve_tags(const index_state *state, const gsys_tag *tags,
                                                   uint32_t count, const index_set **sets) {
    if (count && !tags) return GSYS_ERR_ARGUMENT;
    for (uint32_t i = 0; i < count; i++) {
        const index_tag *tag = index_tag_of(state, tags[i]);
        if (!tag) return GSYS_ERR_STALE_HANDLE;
        sets[i] = &tag->members;
    }
    return GSYS_OK;
}

// An insertion sort.
static inline void sort_by_size(const index_set **sets, uint32_t count) {
    for (uint32_t i = 1; i < count; i++) {
        const index_set *set = sets[i];
        uint32_t gap = i;
        for (; gap > 0 && sets[gap - 1]->count > set->count; gap--) sets[gap] = sets[gap - 1];
        sets[gap] = set;
    }
}

gsys_result gsys_index_read_filter(const index_state *state, const gsys_index_query *query,
                                   index_filter *filter) {
    // The copy would be a large part of a query in a small world, and only other versions of the struct need
    // it.
    gsys_index_query copy;
    if (!query || query->size != sizeof *query) {
        GSYS_TRY(gsys_desc_read(&copy, sizeof copy, query));
        query = &copy;
    }
    if ((uint64_t)query->all_count + query->any_count + query->none_count > GSYS_INDEX_MAX_TERMS)
        return GSYS_ERR_LIMIT;
    filter->all_end = query->all_count;
    filter->any_end = filter->all_end + query->any_count;
    filter->count = filter->any_end + query->none_count;
    GSYS_TRY(resolve_tags(state, query->all, query->all_count, filter->sets));
    GSYS_TRY(resolve_tags(state, query->any, query->any_count, filter->sets + filter->all_end));
    GSYS_TRY(resolve_tags(state, query->none, query->none_count, filter->sets + filter->any_end));
    sort_by_size(filter->sets, filter->all_end);
    return GSYS_OK;
}

void gsys_index_filter_from_terms(index_filter *filter, const index_state *state, const index_terms *terms) {
    filter->all_end = terms->all_count;
    filter->any_end = terms->all_count + terms->any_count;
    filter->count = terms->tags.count;
    for (uint32_t i = 0; i < filter->count; i++)
        filter->sets[i] = &index_tag_of(state, terms->tags.data[i])->members;
    sort_by_size(filter->sets, filter->all_end);
}

gsys_result gsys_index_read_query(const index_state *state, const gsys_index_query *query,
                                  gsys_index_query *checked) {
    index_filter filter;
    GSYS_TRY(gsys_desc_read(checked, sizeof *checked, query));
    return gsys_index_read_filter(state, checked, &filter);
}

void gsys_index_upgrade_terms(const index_state *state, index_terms *terms) {
    for (uint32_t i = 0; i < terms->tags.count; i++)
        terms->tags.data[i] = index_tag_of(state, terms->tags.data[i])->handle;
}

gsys_result gsys_index_set_terms(gsys_env *env, const index_state *state, index_terms *terms,
                                 const gsys_index_query *query) {
    GSYS_TRY(gsys_array_reserve(env, &terms->tags, query->all_count + query->any_count + query->none_count));
    terms->tags.count = 0;
    for (uint32_t i = 0; i < query->all_count; i++) gsys_array_push(&terms->tags, query->all[i]);
    for (uint32_t i = 0; i < query->any_count; i++) gsys_array_push(&terms->tags, query->any[i]);
    for (uint32_t i = 0; i < query->none_count; i++) gsys_array_push(&terms->tags, query->none[i]);
    gsys_index_upgrade_terms(state, terms);
    terms->all_count = query->all_count;
    terms->any_count = query->any_count;
    return GSYS_OK;
}

gsys_index_query gsys_index_terms_query(const index_terms *terms) {
    gsys_index_query query = {.size = sizeof query};
    if (terms->tags.count == 0) return query;
    query.all_count = terms->all_count;
    query.any_count = terms->any_count;
    query.none_count = terms->tags.count - terms->all_count - terms->any_count;
    query.all = terms->tags.data;
    query.any = query.all + query.all_count;
    query.none = query.any + query.any_count;
    return query;
}

void gsys_index_visit_terms(gsys_visitor *visitor, void *data) {
    index_terms *terms = data;
    gsys_visit_array(visitor, &terms->tags);
    gsys_visit_value(visitor, &terms->all_count);
    gsys_visit_value(visitor, &terms->any_count);
}

// ---- One object ----

static uint32_t count_tags_held(const index_state *state, uint32_t slot, const gsys_tag *tags,
                                uint32_t count) {
    uint32_t held_count = 0;
    for (uint32_t i = 0; i < count; i++) {
        const index_tag *tag = index_tag_of(state, tags[i]);
        held_count += tag && index_set_has(&tag->members, slot);
    }
    return held_count;
}

bool gsys_index_object_matches(const index_state *state, gsys_object object, const gsys_index_query *query) {
    uint32_t slot = gsys_slots_find(&state->objects, object);
    if (slot == GSYS_NONE) return false;
    if (count_tags_held(state, slot, query->all, query->all_count) != query->all_count) return false;
    if (query->any_count && count_tags_held(state, slot, query->any, query->any_count) == 0) return false;
    return count_tags_held(state, slot, query->none, query->none_count) == 0;
}

bool gsys_index_filter_allows(const index_filter *filter, uint32_t slot, uint32_t ignored_set_id) {
    bool satisfies_any = filter->any_end == filter->all_end;
    for (uint32_t i = 0; i < filter->count; i++) {
        const index_set *set = filter->sets[i];
        bool is_in_none = i >= filter->any_end;
        bool is_satisfied = set->id == ignored_set_id || index_set_has(set, slot) != is_in_none;
        if (i >= filter->all_end && !is_in_none) {
            satisfies_any |= is_satisfied;
        } else if (!is_satisfied) {
            return false;
        }
    }
    return satisfies_any;
}

uint32_t gsys_index_matches(const gsys_index *index, gsys_object object, const gsys_index_query *query) {
    index_filter filter;
    return gsys_index_exists(index, object) &&
           gsys_index_read_filter(&index->state, query, &filter) == GSYS_OK &&
           gsys_index_filter_allows(&filter, (uint32_t)object, GSYS_NONE);
}

// ---- All the matches ----

// The number of matches of a query with at most one tag; GSYS_NONE for any other query.
static uint32_t count_without_scan(const index_state *state, const index_filter *filter) {
    if (filter->count == 0) return state->objects.live_count;
    if (filter->count > 1) return GSYS_NONE;
    uint32_t member_count = filter->sets[0]->count;
    bool is_negated = filter->any_end == 0;
    return is_negated ? state->objects.live_count - member_count : member_count;
}

// Whether enough words are likely to hold a match of the first two sets, if members are spread evenly, for
// vectors to be faster than picking out those words.
static inline bool is_dense_query(const gsys_index *index, const index_filter *filter) {
    if (!index_requires_a_tag(filter)) return true;
    if (filter->all_end && !index_set_is_bitmap(filter->sets[0])) return false;
    uint64_t word_count = index_word_count(&index->state);
    uint64_t first_words = GSYS_MIN(index_candidate_count(filter), word_count);
    uint64_t second_words = filter->all_end > 1 ? GSYS_MIN(filter->sets[1]->count, word_count) : word_count;
    return first_words * second_words * index->kernels->max_words_per_candidate >= word_count * word_count;
}

static GSYS_NOINLINE uint32_t list_by_scan(const gsys_index *index, const index_listing *listing) {
    index_scan scan;
    index_scan_start_range(&scan, index, listing->filter, listing->range);
    if (listing->stop_at < SHORT_LIST_LENGTH) index_scan_expect_early_stop(&scan);
    uint32_t total = 0;
    while (total < listing->stop_at && index_scan_next(&scan))
        total = total < listing->capacity
                    ? index->kernels->list_batch(&index->state, listing, &scan.batch, total)
                    : total + index->kernels->count_batch(&scan.batch);
    return total;
}

uint32_t gsys_index_run_listing(const gsys_index *index, const index_listing *listing) {
    if (listing->stop_at < SHORT_LIST_LENGTH || !is_dense_query(index, listing->filter))
        return list_by_scan(index, listing);
    return index->kernels->list_blocks(&index->state, listing);
}

// Writes up to `capacity` matches, and returns how many there are.
static inline uint32_t list_matches(const gsys_index *index, const index_filter *filter, index_output output,
                                    uint64_t *out, uint32_t capacity) {
    index_listing listing = {filter, index_all_words(&index->state), output, out, capacity, UINT32_MAX};
    uint32_t known_total = count_without_scan(&index->state, filter);
    if (known_total == GSYS_NONE) return gsys_index_run_listing(index, &listing);
    listing.stop_at = GSYS_MIN(known_total, capacity);
    if (listing.stop_at > 0) gsys_index_run_listing(index, &listing);
    return known_total;
}

gsys_result gsys_index_collect(gsys_env *env, const gsys_index *index, const index_filter *filter,
                               index_output output, gsys_u64s *array) {
    array->count = 0;
    uint32_t known_total = count_without_scan(&index->state, filter);
    if (known_total != GSYS_NONE) GSYS_TRY(gsys_array_reserve(env, array, known_total));
    uint32_t total = list_matches(index, filter, output, array->data, array->capacity);
    if (total > array->capacity) {
        GSYS_TRY(gsys_array_reserve(env, array, total));
        list_matches(index, filter, output, array->data, total);
    }
    array->count = total;
    return GSYS_OK;
}

// The slot of the nth match in a batch, counting from 0.
static uint32_t nth_slot_in_batch(const index_batch *batch, uint32_t n) {
    uint32_t i = 0;
    for (; n >= gsys_count_bits(batch->bits[i]); i++) n -= gsys_count_bits(batch->bits[i]);
    GSYS_ASSERT(i < batch->count);
    uint64_t bits = batch->bits[i];
    for (; n > 0; n--) bits &= bits - 1;
    return batch->words[i] * 64 + gsys_lowest_bit(bits);
}

// The nth match in slot order, counting from 0; or 0 if there are not so many.
static gsys_object nth_match(const gsys_index *index, const index_filter *filter, uint32_t n) {
    index_scan scan;
    index_scan_start(&scan, index, filter);
    index_scan_expect_early_stop(&scan);
    while (index_scan_next(&scan)) {
        uint32_t count = index->kernels->count_batch(&scan.batch);
        if (n < count) return gsys_slots_handle(&index->state.objects, nth_slot_in_batch(&scan.batch, n));
        n -= count;
    }
    return 0;
}

static gsys_result run_list_query(const gsys_index *index, const gsys_index_query *query, index_output output,
                                  uint64_t *out, uint32_t capacity, uint32_t *total) {
    if (!index || (capacity && !out) || !total) return GSYS_ERR_ARGUMENT;
    index_filter filter;
    GSYS_TRY(gsys_index_read_filter(&index->state, query, &filter));
    *total = list_matches(index, &filter, output, out, capacity);
    return GSYS_OK;
}

gsys_result gsys_index_list(const gsys_index *index, const gsys_index_query *query, gsys_object *out,
                            uint32_t capacity, uint32_t *total) {
    return run_list_query(index, query, INDEX_OUTPUT_HANDLES, out, capacity, total);
}

gsys_result gsys_index_list_ids(const gsys_index *index, const gsys_index_query *query, uint64_t *out,
                                uint32_t capacity, uint32_t *total) {
    return run_list_query(index, query, INDEX_OUTPUT_IDS, out, capacity, total);
}

gsys_result gsys_index_count(const gsys_index *index, const gsys_index_query *query, uint32_t *count) {
    return run_list_query(index, query, INDEX_OUTPUT_HANDLES, NULL, 0, count);
}

gsys_result gsys_index_first(const gsys_index *index, const gsys_index_query *query, gsys_object *object) {
    if (!index || !object) return GSYS_ERR_ARGUMENT;
    index_filter filter;
    GSYS_TRY(gsys_index_read_filter(&index->state, query, &filter));
    *object = nth_match(index, &filter, 0);
    return GSYS_OK;
}

gsys_result gsys_index_pick(const gsys_index *index, const gsys_index_query *query, gsys_random *random,
                            gsys_object *object) {
    if (!index || !random || !object) return GSYS_ERR_ARGUMENT;
    index_filter filter;
    GSYS_TRY(gsys_index_read_filter(&index->state, query, &filter));
    uint32_t count = list_matches(index, &filter, INDEX_OUTPUT_HANDLES, NULL, 0);
    *object = count ? nth_match(index, &filter, gsys_random_below(random, count)) : 0;
    return GSYS_OK;
}
