// A store in memory: a packed array of records, and a hash map from their keys to their indices.
#include "core/containers/map.h"
#include "user_count.h"

#include <gsys/grid_store.h>

typedef struct memory_record {
    uint64_t key;
    uint64_t size;
    void *bytes;
} memory_record;

struct gsys_grid_memory_store {
    gsys_env env;
    gsys_grid_store calls;
    GSYS_ARRAY(memory_record) records;
    GSYS_ARRAY(void *) copies; // scratch: the new buffer for each record of the batch that is being written
    gsys_map index_by_key;
    uint32_t grid_count;
};

static gsys_result read_memory(void *user, uint64_t key, void *out, uint64_t size, gsys_error *error) {
    gsys_grid_memory_store *store = user;
    uint32_t index = gsys_map_get(&store->index_by_key, key);
    (void)error;
    if (gsys_store_answer_count_request(&store->grid_count, key, out, size)) return GSYS_OK;
    if (index == GSYS_NONE) return GSYS_ERR_NOT_FOUND;
    if (store->records.data[index].size != size) return GSYS_ERR_CORRUPT;
    memcpy(out, store->records.data[index].bytes, (size_t)size);
    return GSYS_OK;
}

static void delete_record(gsys_grid_memory_store *store, uint64_t key) {
    uint32_t index = gsys_map_remove(&store->index_by_key, key);
    if (index == GSYS_NONE) return;
    memory_record *record = &store->records.data[index];
    gsys_free(&store->env, record->bytes, record->size);
    *record = store->records.data[--store->records.count];
    if (index < store->records.count) gsys_map_put(&store->index_by_key, record->key, index);
}

// Everything is allocated first, so that a batch is applied whole or not at all.
static gsys_result write_memory(void *user, const gsys_grid_record *records, uint32_t count,
                                const void *bytes, gsys_error *error) {
    gsys_grid_memory_store *store = user;
    (void)error;
    GSYS_TRY(gsys_array_reserve_extra(&store->env, &store->records, count));
    GSYS_TRY(gsys_array_reserve(&store->env, &store->copies, count));
    GSYS_TRY(gsys_map_reserve_extra(&store->env, &store->index_by_key, count));
    void **copies = store->copies.data;
    for (uint32_t i = 0; i < count; i++) {
        copies[i] = gsys_alloc(&store->env, records[i].size);
        if (copies[i] || records[i].size == 0) continue;
        while (i-- > 0) gsys_free(&store->env, copies[i], records[i].size);
        return GSYS_ERR_MEMORY;
    }
    for (uint32_t i = 0; i < count; i++) {
        delete_record(store, records[i].key);
        if (records[i].size == 0) continue;
        memcpy(copies[i], (const char *)bytes + records[i].offset, (size_t)records[i].size);
        gsys_map_put(&store->index_by_key, records[i].key, store->records.count);
        gsys_array_push(&store->records, (memory_record){records[i].key, records[i].size, copies[i]});
    }
    return GSYS_OK;
}

GSYS_COLD gsys_result gsys_grid_memory_store_create(const gsys_grid_memory_store_desc *desc,
                                                    gsys_grid_memory_store **store) {
    gsys_grid_memory_store_desc settings;
    gsys_result result;
    if (!store) return GSYS_ERR_ARGUMENT;
    *store = NULL;
    GSYS_TRY(gsys_desc_read(&settings, sizeof settings, desc));
    if (settings.reserved) return GSYS_ERR_ARGUMENT;
    *store = gsys_env_create(settings.host, sizeof **store, &result);
    if (!*store) return result;
    (*store)->calls = (gsys_grid_store){sizeof(gsys_grid_store), GSYS_STORE_COUNTS_USERS, read_memory,
                                        write_memory, *store};
    return GSYS_OK;
}

GSYS_COLD gsys_result gsys_grid_memory_store_destroy(gsys_grid_memory_store *store) {
    if (!store) return GSYS_OK;
    if (store->grid_count) return GSYS_ERR_STATE;
    for (uint32_t i = 0; i < store->records.count; i++)
        gsys_free(&store->env, store->records.data[i].bytes, store->records.data[i].size);
    gsys_array_free(&store->env, &store->records);
    gsys_array_free(&store->env, &store->copies);
    gsys_visit_free(&store->env, gsys_map_visit, &store->index_by_key);
    gsys_env_destroy(&store->env, sizeof *store);
    return GSYS_OK;
}

uint64_t gsys_grid_memory_store_memory(const gsys_grid_memory_store *store) {
    return store ? store->env.bytes : 0;
}

const gsys_grid_store *gsys_grid_memory_store_calls(const gsys_grid_memory_store *store) {
    return store ? &store->calls : NULL;
}
