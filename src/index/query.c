// Queries: checking and keeping them, and the calls that answer one at once.
#include "scan.h"

// ---- Checking and keeping ----

static gsys_result check_tags(const index_state *state, const gsys_tag *tags, uint32_t count) {
    if (count && !tags) return GSYS_ERR_ARGUMENT;
    for (uint32_t i = 0; i < count; i++) {
        if (!index_tag_of(state, tags[i])) return GSYS_ERR_STALE_HANDLE;
    }
    return GSYS_OK;
}

gsys_result gsys_index_read_query(const index_state *state, const gsys_index_query *theirs,
                                  gsys_index_query *ours) {
    GSYS_TRY(gsys_desc_read(ours, sizeof *ours, theirs));
    if ((uint64_t)ours->all_count + ours->any_count + ours->none_count > GSYS_INDEX_MAX_TERMS) {
        return GSYS_ERR_LIMIT;
    }
    GSYS_TRY(check_tags(state, ours->all, ours->all_count));
    GSYS_TRY(check_tags(state, ours->any, ours->any_count));
    return check_tags(state, ours->none, ours->none_count);
}

void gsys_index_renew_terms(const index_state *state, index_terms *terms) {
    for (uint32_t i = 0; i < terms->tags.count; i++)
        terms->tags.data[i] = index_tag_of(state, terms->tags.data[i])->handle;
}

gsys_result gsys_index_keep_terms(gsys_env *env, const index_state *state, index_terms *terms,
                                  const gsys_index_query *query) {
    GSYS_TRY(gsys_array_reserve(env, &terms->tags, query->all_count + query->any_count + query->none_count));
    terms->tags.count = 0;
    for (uint32_t i = 0; i < query->all_count; i++) gsys_array_push(&terms->tags, query->all[i]);
    for (uint32_t i = 0; i < query->any_count; i++) gsys_array_push(&terms->tags, query->any[i]);
    for (uint32_t i = 0; i < query->none_count; i++) gsys_array_push(&terms->tags, query->none[i]);
    gsys_index_renew_terms(state, terms);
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

static uint32_t count_held(const index_state *state, uint32_t slot, const gsys_tag *tags, uint32_t count) {
    uint32_t held = 0;
    for (uint32_t i = 0; i < count; i++) {
        const index_tag *tag = index_tag_of(state, tags[i]);
        held += tag && index_set_has(&tag->members, slot);
    }
    return held;
}

bool gsys_index_passes(const index_state *state, gsys_object object, const gsys_index_query *query) {
    uint32_t slot = gsys_slots_find(&state->objects, object);
    return slot != GSYS_NONE && count_held(state, slot, query->all, query->all_count) == query->all_count &&
           (query->any_count == 0 || count_held(state, slot, query->any, query->any_count) != 0) &&
           count_held(state, slot, query->none, query->none_count) == 0;
}

uint32_t gsys_index_matches(const gsys_index *index, gsys_object object, const gsys_index_query *query) {
    gsys_index_query ours;
    return index && gsys_index_read_query(&index->state, query, &ours) == GSYS_OK &&
           gsys_index_passes(&index->state, object, &ours);
}

// ---- All the matches ----

static gsys_result read_filter(const gsys_index *index, const gsys_index_query *query, index_filter *filter) {
    gsys_index_query ours;
    GSYS_TRY(gsys_index_read_query(&index->state, query, &ours));
    gsys_index_filter_query(filter, &index->state, &ours);
    return GSYS_OK;
}

// The number of matches where that needs no scan, else GSYS_NONE.
static uint32_t known_count(const index_state *state, const index_filter *filter) {
    if (filter->count == 0) return state->objects.live_count;
    if (filter->count > 1) return GSYS_NONE;
    uint32_t members = filter->sets[0]->count;
    return filter->any_end ? members : state->objects.live_count - members;
}

// Writes up to `capacity` matches, and returns how many there are.
static uint32_t list_matches(const gsys_index *index, const index_filter *filter, index_output output,
                             uint64_t *out, uint32_t capacity) {
    uint32_t known = known_count(&index->state, filter), total = 0;
    index_scan scan;
    gsys_index_scan_start(&scan, index, filter, 0);
    while ((known == GSYS_NONE || total < GSYS_MIN(known, capacity)) && gsys_index_scan_next(&scan)) {
        uint32_t room = total < capacity ? capacity - total : 0;
        total += gsys_index_write_batch(index, &scan.batch, output, room ? out + total : NULL, room);
    }
    return known == GSYS_NONE ? total : known;
}

// The match at this place in the order, or 0.
static gsys_object match_at(const gsys_index *index, const index_filter *filter, uint32_t place) {
    index_scan scan;
    for (gsys_index_scan_start(&scan, index, filter, 0); gsys_index_scan_next(&scan);) {
        uint32_t count = gsys_index_count_batch(index, &scan.batch);
        if (place >= count) {
            place -= count;
            continue;
        }
        uint32_t i = 0;
        for (; place >= (count = gsys_count_bits(scan.batch.bits[i])); i++) place -= count;
        uint64_t bits = scan.batch.bits[i];
        while (place-- > 0) bits &= bits - 1;
        return gsys_slots_handle(&index->state.objects, scan.batch.words[i] * 64 + gsys_lowest_bit(bits));
    }
    return 0;
}

static gsys_result list(const gsys_index *index, const gsys_index_query *query, index_output output,
                        uint64_t *out, uint32_t capacity, uint32_t *total) {
    if (!index || (capacity && !out) || !total) return GSYS_ERR_ARGUMENT;
    index_filter filter;
    GSYS_TRY(read_filter(index, query, &filter));
    *total = list_matches(index, &filter, output, out, capacity);
    return GSYS_OK;
}

gsys_result gsys_index_list(const gsys_index *index, const gsys_index_query *query, gsys_object *out,
                            uint32_t capacity, uint32_t *total) {
    return list(index, query, INDEX_HANDLES, out, capacity, total);
}

gsys_result gsys_index_list_ids(const gsys_index *index, const gsys_index_query *query, uint64_t *out,
                                uint32_t capacity, uint32_t *total) {
    return list(index, query, INDEX_IDS, out, capacity, total);
}

gsys_result gsys_index_count(const gsys_index *index, const gsys_index_query *query, uint32_t *count) {
    return list(index, query, INDEX_HANDLES, NULL, 0, count);
}

gsys_result gsys_index_first(const gsys_index *index, const gsys_index_query *query, gsys_object *object) {
    if (!index || !object) return GSYS_ERR_ARGUMENT;
    index_filter filter;
    GSYS_TRY(read_filter(index, query, &filter));
    *object = match_at(index, &filter, 0);
    return GSYS_OK;
}

gsys_result gsys_index_pick(const gsys_index *index, const gsys_index_query *query, gsys_random *random,
                            gsys_object *object) {
    if (!index || !random || !object) return GSYS_ERR_ARGUMENT;
    index_filter filter;
    GSYS_TRY(read_filter(index, query, &filter));
    uint32_t count = list_matches(index, &filter, INDEX_HANDLES, NULL, 0);
    *object = count ? match_at(index, &filter, gsys_random_below(random, count)) : 0;
    return GSYS_OK;
}

// ---- A tag's members as an array ----

static gsys_result build_roster(gsys_index *index, const index_set *set, index_output output,
                                index_roster *roster) {
    GSYS_TRY(gsys_array_reserve(&index->base.env, &roster->values, set->count));
    gsys_zone_begin(&index->base.env, "index.members");
    index_filter filter;
    index_filter_set(&filter, set);
    roster->values.count = list_matches(index, &filter, output, roster->values.data, set->count);
    roster->built = set->edited + 1;
    gsys_zone_end(&index->base.env);
    return GSYS_OK;
}

static gsys_result members(gsys_index *index, gsys_tag tag, index_output output, const uint64_t **values,
                           uint32_t *count) {
    if (!index || !values || !count) return GSYS_ERR_ARGUMENT;
    const index_tag *found = index_tag_of(&index->state, tag);
    if (!found) return GSYS_ERR_STALE_HANDLE;
    uint32_t place = found->members.owner * 2 + (output == INDEX_IDS);
    if (place >= index->rosters.count) {
        GSYS_TRY(gsys_array_resize(&index->base.env, &index->rosters, place + 1));
    }
    index_roster *roster = &index->rosters.data[place];
    if (roster->built != found->members.edited + 1) {
        GSYS_TRY(build_roster(index, &found->members, output, roster));
    }
    *values = roster->values.data;
    *count = roster->values.count;
    return GSYS_OK;
}

gsys_result gsys_index_members(gsys_index *index, gsys_tag tag, const gsys_object **objects,
                               uint32_t *count) {
    return members(index, tag, INDEX_HANDLES, objects, count);
}

gsys_result gsys_index_member_ids(gsys_index *index, gsys_tag tag, const uint64_t **ids, uint32_t *count) {
    return members(index, tag, INDEX_IDS, ids, count);
}
