// Queries: checking and copying them, the calls that answer a query at once, and the dense arrays of members.
#include "scan.h"

// ---- Checking and copying ----

static gsys_result check_tags(const index_state *state, const gsys_tag *tags, uint32_t count) {
    if (count && !tags) return GSYS_ERR_ARGUMENT;
    for (uint32_t i = 0; i < count; i++) {
        if (!index_tag_of(state, tags[i])) return GSYS_ERR_STALE_HANDLE;
    }
    return GSYS_OK;
}

gsys_result gsys_index_read_query(const index_state *state, const gsys_index_query *query,
                                  gsys_index_query *checked) {
    GSYS_TRY(gsys_desc_read(checked, sizeof *checked, query));
    if ((uint64_t)checked->all_count + checked->any_count + checked->none_count > GSYS_INDEX_MAX_TERMS) {
        return GSYS_ERR_LIMIT;
    }
    GSYS_TRY(check_tags(state, checked->all, checked->all_count));
    GSYS_TRY(check_tags(state, checked->any, checked->any_count));
    return check_tags(state, checked->none, checked->none_count);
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

uint32_t gsys_index_matches(const gsys_index *index, gsys_object object, const gsys_index_query *query) {
    gsys_index_query checked;
    return index && gsys_index_read_query(&index->state, query, &checked) == GSYS_OK &&
           gsys_index_object_matches(&index->state, object, &checked);
}

// ---- All the matches ----

static gsys_result read_filter(const gsys_index *index, const gsys_index_query *query, index_filter *filter) {
    gsys_index_query checked;
    GSYS_TRY(gsys_index_read_query(&index->state, query, &checked));
    gsys_index_filter_from_query(filter, &index->state, &checked);
    return GSYS_OK;
}

// The number of matches of a query with at most one tag; GSYS_NONE for any other query.
static uint32_t count_without_scan(const index_state *state, const index_filter *filter) {
    if (filter->count == 0) return state->objects.live_count;
    if (filter->count > 1) return GSYS_NONE;
    uint32_t member_count = filter->sets[0]->count;
    bool is_negated = filter->any_end == 0;
    return is_negated ? state->objects.live_count - member_count : member_count;
}

// Writes up to `capacity` matches, and returns how many there are.
static uint32_t list_matches(const gsys_index *index, const index_filter *filter, index_output output,
                             uint64_t *out, uint32_t capacity) {
    uint32_t known_total = count_without_scan(&index->state, filter), total = 0;
    // If the total is known, the scan can stop once `out` is full.
    uint32_t stop_at = known_total == GSYS_NONE ? UINT32_MAX : GSYS_MIN(known_total, capacity);
    index_scan scan;
    gsys_index_scan_start(&scan, index, filter, 0);
    while (total < stop_at && gsys_index_scan_next(&scan)) {
        uint32_t capacity_left = total < capacity ? capacity - total : 0;
        total += gsys_index_write_batch(index, &scan.batch, output, capacity_left ? out + total : NULL,
                                        capacity_left);
    }
    return known_total == GSYS_NONE ? total : known_total;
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
    for (gsys_index_scan_start(&scan, index, filter, 0); gsys_index_scan_next(&scan);) {
        uint32_t count = gsys_index_count_batch(index, &scan.batch);
        if (n < count) return gsys_slots_handle(&index->state.objects, nth_slot_in_batch(&scan.batch, n));
        n -= count;
    }
    return 0;
}

static gsys_result run_list_query(const gsys_index *index, const gsys_index_query *query, index_output output,
                                  uint64_t *out, uint32_t capacity, uint32_t *total) {
    if (!index || (capacity && !out) || !total) return GSYS_ERR_ARGUMENT;
    index_filter filter;
    GSYS_TRY(read_filter(index, query, &filter));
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
    GSYS_TRY(read_filter(index, query, &filter));
    *object = nth_match(index, &filter, 0);
    return GSYS_OK;
}

gsys_result gsys_index_pick(const gsys_index *index, const gsys_index_query *query, gsys_random *random,
                            gsys_object *object) {
    if (!index || !random || !object) return GSYS_ERR_ARGUMENT;
    index_filter filter;
    GSYS_TRY(read_filter(index, query, &filter));
    uint32_t count = list_matches(index, &filter, INDEX_OUTPUT_HANDLES, NULL, 0);
    *object = count ? nth_match(index, &filter, gsys_random_below(random, count)) : 0;
    return GSYS_OK;
}

// ---- A tag's members as an array ----
//
// The array is rebuilt only after the tag has changed. Reading an unchanged tag is then 4 to 15 times as
// fast.

static gsys_result build_member_array(gsys_index *index, const index_set *set, index_output output,
                                      index_member_array *array) {
    GSYS_TRY(gsys_array_reserve(&index->base.env, &array->values, set->count));
    gsys_zone_begin(&index->base.env, "index.members");
    index_filter filter;
    index_filter_from_set(&filter, set);
    array->values.count = list_matches(index, &filter, output, array->values.data, set->count);
    GSYS_ASSERT(array->values.count == set->count);
    array->version = set->last_edit + 1;
    gsys_zone_end(&index->base.env);
    return GSYS_OK;
}

static gsys_result get_member_array(gsys_index *index, gsys_tag tag, index_output output,
                                    const uint64_t **values, uint32_t *count) {
    if (!index || !values || !count) return GSYS_ERR_ARGUMENT;
    const index_tag *found = index_tag_of(&index->state, tag);
    if (!found) return GSYS_ERR_STALE_HANDLE;
    uint32_t array_index = index_tag_slot(found) * INDEX_OUTPUT_KINDS + output;
    if (array_index >= index->member_arrays.count) {
        GSYS_TRY(gsys_array_resize(&index->base.env, &index->member_arrays, array_index + 1));
    }
    index_member_array *array = &index->member_arrays.data[array_index];
    if (array->version != found->members.last_edit + 1) {
        GSYS_TRY(build_member_array(index, &found->members, output, array));
    }
    *values = array->values.data;
    *count = array->values.count;
    return GSYS_OK;
}

gsys_result gsys_index_members(gsys_index *index, gsys_tag tag, const gsys_object **objects,
                               uint32_t *count) {
    return get_member_array(index, tag, INDEX_OUTPUT_HANDLES, objects, count);
}

gsys_result gsys_index_member_ids(gsys_index *index, gsys_tag tag, const uint64_t **ids, uint32_t *count) {
    return get_member_array(index, tag, INDEX_OUTPUT_IDS, ids, count);
}
