// A visitor over the fields of a module's state. The module writes one function that lists those fields, and
// the core uses it to free the state, to copy it to a checkpoint and to copy it back:
//
//     static void visit_state(gsys_visitor *visitor, void *data) {
//         bus_state *state = data;
//         gsys_visit_value(visitor, &state->now);
//         gsys_visit_array(visitor, &state->queue);
//         gsys_visit_nested(visitor, &state->topics, visit_topic);
//     }
//
// The function must make the same calls whatever values the fields hold, because during a restore some fields
// are already restored and others are not.
#ifndef GSYS_CORE_VISITOR_H
#define GSYS_CORE_VISITOR_H

#include "core/containers/array.h"

typedef enum gsys_visit_mode {
    GSYS_VISIT_FREE,    // release every array
    GSYS_VISIT_CLEAR,   // zero the values and counts, and keep the buffers
    GSYS_VISIT_MEASURE, // add up the bytes that a copy needs
    GSYS_VISIT_TAKE,    // copy the state to a checkpoint
    GSYS_VISIT_RESERVE, // reserve the capacity that a restore needs; the only mode that can fail
    GSYS_VISIT_RESTORE  // copy a checkpoint back to the state
} gsys_visit_mode;

typedef struct gsys_visitor {
    gsys_visit_mode mode;
    gsys_result result;
    gsys_env *env;
    uint8_t *copy;   // the checkpoint's buffer
    uint64_t offset; // of the next field in `copy`
} gsys_visitor;

typedef void gsys_visit_fn(gsys_visitor *visitor, void *data);

// Visits a field, or a struct of fields, that owns no memory.
#define gsys_visit_value(visitor, field) gsys_visit_bytes(visitor, field, sizeof *(field))

// Visits an array of such values. Only the first `count` are copied; a restore never shrinks the capacity.
#define gsys_visit_array(visitor, array) gsys_visit_items(visitor, &(array)->raw, sizeof *(array)->data)

// Visits an array grown by gsys_array_reserve_nested. A restore clears the items that it drops.
#define gsys_visit_nested(visitor, array, visit_item)                                                        \
    gsys_visit_nested_items(visitor, &(array)->raw, sizeof *(array)->data, visit_item)

// Like gsys_visit_nested, for items that consist of plain fields followed by one gsys_bytes, named `tail`.
// It makes no call for an item whose tail is empty. In a game with thousands of delayed messages, that halves
// the time to take or restore a checkpoint.
#define gsys_visit_tailed(visitor, array, type, tail)                                                        \
    gsys_visit_heads_and_tails(visitor, &(array)->raw, sizeof(type), offsetof(type, tail))

// Visits only an array's capacity, which was reserved so that a later call cannot fail. A restore gives the
// array at least the capacity that it had, and a count of 0.
#define gsys_visit_reserved(visitor, array) gsys_visit_capacity(visitor, &(array)->raw, sizeof *(array)->data)

// The untyped functions behind the macros.
void gsys_visit_bytes(gsys_visitor *visitor, void *bytes, size_t size);
void gsys_visit_items(gsys_visitor *visitor, gsys_array *array, size_t item_size);
void gsys_visit_nested_items(gsys_visitor *visitor, gsys_array *array, size_t item_size,
                             gsys_visit_fn *visit_item);
void gsys_visit_heads_and_tails(gsys_visitor *visitor, gsys_array *items, size_t item_size, size_t head_size);
void gsys_visit_capacity(gsys_visitor *visitor, gsys_array *array, size_t item_size);

// Frees all that `visit_data` visits in `data`, and zeroes it.
void gsys_visit_free(gsys_env *env, gsys_visit_fn *visit_data, void *data);

// Zeroes all that `visit_data` visits in `data`, and keeps its buffers.
void gsys_visit_clear(gsys_visit_fn *visit_data, void *data);

#endif
