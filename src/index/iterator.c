// Loops that outlast edits.
//
// An iterator lists the matches when it starts. Once the index has changed, it checks each again at its turn.
#include "scan.h"

struct gsys_index_iterator {
    gsys_env env;
    const gsys_index *index;
    index_terms terms;
    gsys_u64s objects;
    uint32_t next;
    uint64_t edits; // the index's two counts, at the start
    uint64_t restores;
};

gsys_result gsys_index_iterator_create(const gsys_index_iterator_desc *desc, gsys_index_iterator **iterator) {
    if (!iterator) return GSYS_ERR_ARGUMENT;
    *iterator = NULL;
    gsys_index_iterator_desc ours;
    GSYS_TRY(gsys_desc_read(&ours, sizeof ours, desc));
    if (ours.reserved) return GSYS_ERR_ARGUMENT;
    gsys_result result = GSYS_OK;
    *iterator = gsys_env_create(ours.host, sizeof **iterator, &result);
    return result;
}

gsys_result gsys_index_iterator_destroy(gsys_index_iterator *iterator) {
    if (!iterator) return GSYS_OK;
    gsys_array_free(&iterator->env, &iterator->terms.tags);
    gsys_array_free(&iterator->env, &iterator->objects);
    gsys_env_destroy(&iterator->env, sizeof *iterator);
    return GSYS_OK;
}

static gsys_result collect(const gsys_index *index, const gsys_index_query *query,
                           gsys_index_iterator *iterator) {
    index_filter filter;
    gsys_index_filter_query(&filter, &index->state, query);
    gsys_u64s *objects = &iterator->objects;
    objects->count = 0;
    index_scan scan;
    for (gsys_index_scan_start(&scan, index, &filter, 0); gsys_index_scan_next(&scan);) {
        uint32_t count = gsys_index_count_batch(index, &scan.batch);
        GSYS_TRY(gsys_array_reserve_extra(&iterator->env, objects, count));
        gsys_index_write_batch(index, &scan.batch, INDEX_HANDLES, objects->data + objects->count, count);
        objects->count += count;
    }
    return gsys_index_keep_terms(&iterator->env, &index->state, &iterator->terms, query);
}

gsys_result gsys_index_iterate(const gsys_index *index, const gsys_index_query *query,
                               gsys_index_iterator *iterator) {
    if (iterator) iterator->index = NULL; // after a failure, the loop is empty
    if (!index || !iterator) return GSYS_ERR_ARGUMENT;
    gsys_index_query ours;
    GSYS_TRY(gsys_index_read_query(&index->state, query, &ours));
    GSYS_TRY(collect(index, &ours, iterator));
    iterator->index = index;
    iterator->next = 0;
    iterator->edits = index->state.edits;
    iterator->restores = index->restores;
    return GSYS_OK;
}

static GSYS_NOINLINE gsys_object next_that_matches(const gsys_index *index, gsys_index_iterator *iterator) {
    gsys_index_query query = gsys_index_terms_query(&iterator->terms);
    while (iterator->next < iterator->objects.count) {
        gsys_object object = iterator->objects.data[iterator->next++];
        if (gsys_index_passes(&index->state, object, &query)) return object;
    }
    return 0;
}

gsys_object gsys_index_next(const gsys_index *index, gsys_index_iterator *iterator) {
    if (!index || !iterator || iterator->index != index || iterator->restores != index->restores) return 0;
    if (iterator->edits != index->state.edits) return next_that_matches(index, iterator);
    return iterator->next < iterator->objects.count ? iterator->objects.data[iterator->next++] : 0;
}
