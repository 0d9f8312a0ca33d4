// The growable array: growing, resizing and freeing, which are not inlined.
#include "array.h"

#define MAX_ITEMS (UINT32_MAX - 1) // so that GSYS_NONE is never an index or a count
#define MIN_BUFFER_SIZE 32         // bytes

// Moves the first `copy_count` items to a new buffer that holds at least `total`.
static gsys_result reallocate_array(gsys_env *env, gsys_array *array, size_t item_size, uint64_t total,
                                    uint32_t copy_count) {
    GSYS_ASSERT(copy_count <= array->capacity && total > array->capacity);
    if (total > MAX_ITEMS) return GSYS_ERR_LIMIT;
    uint64_t capacity = GSYS_MIN((uint64_t)array->capacity + array->capacity / 2, MAX_ITEMS);
    capacity = GSYS_MAX(capacity, GSYS_MAX(total, MIN_BUFFER_SIZE / item_size));
    void *data = gsys_alloc(env, capacity * item_size);
    if (!data) return GSYS_ERR_MEMORY;
    gsys_copy(data, array->data, copy_count * item_size);
    gsys_free(env, array->data, (uint64_t)array->capacity * item_size);
    array->data = data;
    array->capacity = (uint32_t)capacity;
    return GSYS_OK;
}

static void zero_items(gsys_array *array, size_t item_size, uint32_t begin, uint32_t end) {
    if (begin < end) memset((char *)array->data + begin * item_size, 0, (end - begin) * item_size);
}

gsys_result gsys_array_grow(gsys_env *env, gsys_array *array, size_t item_size, uint64_t total) {
    return reallocate_array(env, array, item_size, total, array->count);
}

gsys_result gsys_array_fit_nested(gsys_env *env, gsys_array *array, size_t item_size, uint64_t total) {
    uint32_t old_capacity = array->capacity;
    if (total <= old_capacity) return GSYS_OK;
    GSYS_TRY(reallocate_array(env, array, item_size, total, old_capacity));
    zero_items(array, item_size, old_capacity, array->capacity);
    return GSYS_OK;
}

gsys_result gsys_array_set_count(gsys_env *env, gsys_array *array, size_t item_size, uint64_t total) {
    GSYS_TRY(gsys_array_fit(env, array, item_size, total));
    zero_items(array, item_size, array->count, (uint32_t)total);
    array->count = (uint32_t)total;
    return GSYS_OK;
}

void gsys_array_release(gsys_env *env, gsys_array *array, size_t item_size) {
    gsys_free(env, array->data, (uint64_t)array->capacity * item_size);
    *array = (gsys_array){0};
}
