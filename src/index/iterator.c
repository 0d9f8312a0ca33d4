// Iterators, which allow the index to be changed during a loop.
//
// An iterator lists all the matches when it starts. Once the index has changed, it tests each listed object
// again before returning it.
#include "scan.h"

struct gsys_index_iterator {
    gsys_env env;
    const gsys_index *index;
    index_terms terms;
    gsys_u64s objects;
    uint32_t next;       // an index into `objects`
    uint64_t edit_count; // this and the next are the index's counts at the start of the loop
    uint64_t restore_count;
};

gsys_result gsys_index_iterator_create(const gsys_index_iterator_desc *desc, gsys_index_iterator **iterator) {
    if (!iterator) return GSYS_ERR_ARGUMENT;
    *iterator = NULL;
    gsys_index_iterator_desc full_desc;
    GSYS_TRY(gsys_desc_read(&full_desc, sizeof full_desc, desc));
    if (full_desc.reserved) return GSYS_ERR_ARGUMENT;
    gsys_result result = GSYS_OK;
    *iterator = gsys_env_create(full_desc.host, sizeof **iterator, &result);
    return result;
}

gsys_result gsys_index_iterator_destroy(gsys_index_iterator *iterator) {
    if (!iterator) return GSYS_OK;
    gsys_array_free(&iterator->env, &iterator->terms.tags);
    gsys_array_free(&iterator->env, &iterator->objects);
    gsys_env_destroy(&iterator->env, sizeof *iterator);
    return GSYS_OK;
}

gsys_result gsys_index_iterate(const gsys_index *index, const gsys_index_query *query,
                               gsys_index_iterator *iterator) {
    if (iterator) iterator->index = NULL; // after a failure, the loop is empty
    if (!index || !iterator) return GSYS_ERR_ARGUMENT;
    gsys_index_query checked;
    GSYS_TRY(gsys_index_read_query(&index->state, query, &checked));
    GSYS_TRY(gsys_index_set_terms(&iterator->env, &index->state, &iterator->terms, &checked));
    index_filter filter;
    gsys_index_filter_from_terms(&filter, &index->state, &iterator->terms);
    GSYS_TRY(gsys_index_collect(&iterator->env, index, &filter, INDEX_OUTPUT_HANDLES, &iterator->objects));
    iterator->index = index;
    iterator->next = 0;
    iterator->edit_count = index->state.edit_count;
    iterator->restore_count = index->restore_count;
    return GSYS_OK;
}

static GSYS_NOINLINE gsys_object next_that_matches(const gsys_index *index, gsys_index_iterator *iterator) {
    gsys_index_query query = gsys_index_terms_query(&iterator->terms);
    while (iterator->next < iterator->objects.count) {
        gsys_object object = iterator->objects.data[iterator->next++];
        if (gsys_index_object_matches(&index->state, object, &query)) return object;
    }
    return 0;
}

gsys_object gsys_index_next(const gsys_index *index, gsys_index_iterator *iterator) {
    if (!index || !iterator || iterator->index != index) return 0;
    if (iterator->restore_count != index->restore_count) return 0;
    if (iterator->edit_count != index->state.edit_count) return next_that_matches(index, iterator);
    return iterator->next < iterator->objects.count ? iterator->objects.data[iterator->next++] : 0;
}
