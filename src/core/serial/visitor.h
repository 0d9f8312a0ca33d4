// A walk visits every field of a module's state. One function that lists those fields lets the core free the
// state, copy it to a checkpoint and copy it back:
//
//     static void visit_state(gsys_visitor *walk, void *data) {
//         bus_state *state = data;
//         gsys_visit_value(walk, &state->now);
//         gsys_visit_array(walk, &state->queue);
//         gsys_visit_nested(walk, &state->topics, visit_topic);
//     }
//
// The function makes the same calls whatever the fields hold: during a restore they are half old, half new.
#ifndef GSYS_CORE_VISITOR_H
#define GSYS_CORE_VISITOR_H

#include "core/containers/array.h"

typedef enum gsys_visit_mode {
    GSYS_VISIT_FREE,    // release every array
    GSYS_VISIT_CLEAR,   // zero the values and counts, and keep the buffers
    GSYS_VISIT_MEASURE, // add up the bytes that a copy needs
    GSYS_VISIT_TAKE,    // copy out
    GSYS_VISIT_RESERVE, // make room for a copy to come back; the only mode that can fail
    GSYS_VISIT_RESTORE  // copy back
} gsys_visit_mode;

typedef struct gsys_visitor {
    gsys_visit_mode mode;
    gsys_result result;
    gsys_env *env;
    uint8_t *copy;
    uint64_t offset;
} gsys_visitor;

typedef void gsys_visit_fn(gsys_visitor *visitor, void *data);

// A field, or a struct of fields, that owns no memory.
#define gsys_visit_value(visitor, field) gsys_visit_bytes(visitor, field, sizeof *(field))

// An array of such values. Only the first `count` are copied; a restore never shrinks the capacity.
#define gsys_visit_array(visitor, array) gsys_visit_items(visitor, &(array)->raw, sizeof *(array)->data)

// An array grown by gsys_array_reserve_nested. A restore clears the items that it drops.
#define gsys_visit_nested(visitor, array, visit_item)                                                        \
    gsys_visit_owners(visitor, &(array)->raw, sizeof *(array)->data, visit_item)

// The same, but much quicker, for items that are plain fields and then one gsys_bytes, named `tail`.
#define gsys_visit_tailed(visitor, array, type, tail)                                                        \
    gsys_visit_heads_and_tails(visitor, &(array)->raw, sizeof(type), offsetof(type, tail))

// An array of which the capacity alone matters: room set aside so that a later call cannot fail.
// A restore gives it at least the capacity that it had, and a count of 0.
#define gsys_visit_reserved(visitor, array) gsys_visit_capacity(visitor, &(array)->raw, sizeof *(array)->data)

void gsys_visit_bytes(gsys_visitor *visitor, void *bytes, size_t size);
void gsys_visit_items(gsys_visitor *visitor, gsys_array *array, size_t item_size);
void gsys_visit_owners(gsys_visitor *visitor, gsys_array *array, size_t item_size, gsys_visit_fn *visit_item);
void gsys_visit_heads_and_tails(gsys_visitor *visitor, gsys_array *array, size_t item_size, size_t head_size);
void gsys_visit_capacity(gsys_visitor *visitor, gsys_array *array, size_t item_size);

// Frees all that `visit_data` visits in `data`, and zeroes it.
void gsys_visit_free(gsys_env *env, gsys_visit_fn *visit_data, void *data);

// Zeroes all that `visit_data` visits in `data`, and keeps its buffers.
void gsys_visit_clear(gsys_visit_fn *visit_data, void *data);

#endif
