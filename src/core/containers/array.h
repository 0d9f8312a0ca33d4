// A growable array. A zeroed struct is an empty array. Reserve capacity first, which may fail, and then make
// the change, which cannot.
//
//     GSYS_ARRAY(event) events;
//     GSYS_TRY(gsys_array_reserve_extra(env, &events, 1));
//     gsys_array_push(&events, woke);
//
// The macros take a pointer to the array, and may evaluate their arguments more than once.
#ifndef GSYS_CORE_ARRAY_H
#define GSYS_CORE_ARRAY_H

#include "core/env.h"

typedef struct gsys_array {
    void *data;
    uint32_t count;
    uint32_t capacity;
} gsys_array;

#define GSYS_ARRAY(type)                                                                                     \
    union {                                                                                                  \
        struct {                                                                                             \
            type *data;                                                                                      \
            uint32_t count;                                                                                  \
            uint32_t capacity;                                                                               \
        };                                                                                                   \
        gsys_array raw;                                                                                      \
    }

typedef GSYS_ARRAY(uint8_t) gsys_bytes;
typedef GSYS_ARRAY(uint32_t) gsys_u32s;
typedef GSYS_ARRAY(uint64_t) gsys_u64s;

// Makes the capacity at least `total`. It grows by half, or to exactly `total` if that is more. Only the
// first `count` items are copied to the new buffer. Fails with GSYS_ERR_LIMIT for 2^32 - 1 items or more.
#define gsys_array_reserve(env, array, total) gsys_array_fit(env, &(array)->raw, sizeof *(array)->data, total)

// Reserves capacity for `more` items beyond the count.
#define gsys_array_reserve_extra(env, array, more)                                                           \
    gsys_array_reserve(env, array, (uint64_t)(array)->count + (more))

// Sets the count; new items are zero. It cannot fail within the capacity.
#define gsys_array_resize(env, array, total)                                                                 \
    gsys_array_set_count(env, &(array)->raw, sizeof *(array)->data, total)

// Reserves capacity in an array whose items own arrays themselves. An item beyond the count is either zero or
// keeps its buffers for reuse. So growing copies all `capacity` items, and gsys_visit_nested frees them all.
#define gsys_array_reserve_nested(env, array, total)                                                         \
    gsys_array_fit_nested(env, &(array)->raw, sizeof *(array)->data, total)

// Appends an item. Needs reserved capacity.
#define gsys_array_push(array, ...)                                                                          \
    (GSYS_ASSERT((array)->count < (array)->capacity), (array)->data[(array)->count++] = (__VA_ARGS__))

// Frees the memory and leaves the array empty.
#define gsys_array_free(env, array) gsys_array_release(env, &(array)->raw, sizeof *(array)->data)

// The items as a span, as gsys_x_events returns them.
#define gsys_array_span(array) ((gsys_span){(array)->data, (array)->count, (uint32_t)sizeof *(array)->data})

// The untyped functions behind the macros.
gsys_result gsys_array_grow(gsys_env *env, gsys_array *array, size_t item_size, uint64_t total);
gsys_result gsys_array_fit_nested(gsys_env *env, gsys_array *array, size_t item_size, uint64_t total);
gsys_result gsys_array_set_count(gsys_env *env, gsys_array *array, size_t item_size, uint64_t total);
void gsys_array_release(gsys_env *env, gsys_array *array, size_t item_size);

static inline gsys_result gsys_array_fit(gsys_env *env, gsys_array *array, size_t item_size, uint64_t total) {
    return GSYS_LIKELY(total <= array->capacity) ? GSYS_OK : gsys_array_grow(env, array, item_size, total);
}

#endif
