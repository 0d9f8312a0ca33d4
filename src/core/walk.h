// A walk visits every field of a module's state. One function that lists those fields lets the core free the
// state, copy it to a checkpoint and copy it back:
//
//     static void walk_state(gsys_walk *walk, void *data) {
//         bus_state *state = data;
//         gsys_walk_value(walk, &state->now);
//         gsys_walk_array(walk, &state->queue);
//         gsys_walk_nested(walk, &state->topics, walk_topic);
//     }
//
// The function makes the same calls whatever the fields hold: during a restore they are half old, half new.
#ifndef GSYS_CORE_WALK_H
#define GSYS_CORE_WALK_H

#include "array.h"

typedef enum gsys_walk_mode {
    GSYS_WALK_FREE,    // release every array
    GSYS_WALK_CLEAR,   // zero the values and counts, and keep the buffers
    GSYS_WALK_MEASURE, // add up the bytes that a copy needs
    GSYS_WALK_TAKE,    // copy out
    GSYS_WALK_RESERVE, // make room for a copy to come back; the only mode that can fail
    GSYS_WALK_RESTORE  // copy back
} gsys_walk_mode;

typedef struct gsys_walk {
    gsys_walk_mode mode;
    gsys_result result;
    gsys_env *env;
    uint8_t *copy;
    uint64_t offset;
} gsys_walk;

typedef void gsys_walk_fn(gsys_walk *walk, void *data);

// A field, or a struct of fields, that owns no memory.
#define gsys_walk_value(walk, field) gsys_walk_bytes(walk, field, sizeof *(field))

// An array of such values. Only the first `count` are copied; a restore never shrinks the capacity.
#define gsys_walk_array(walk, array) gsys_walk_items(walk, &(array)->raw, sizeof *(array)->data)

// An array grown by gsys_array_reserve_nested. A restore clears the items that it drops.
#define gsys_walk_nested(walk, array, walk_item)                                                             \
    gsys_walk_owners(walk, &(array)->raw, sizeof *(array)->data, walk_item)

// The same, but much quicker, for items that are plain fields and then one gsys_bytes, named `tail`.
#define gsys_walk_tailed(walk, array, type, tail)                                                            \
    gsys_walk_heads_and_tails(walk, &(array)->raw, sizeof(type), offsetof(type, tail))

// An array of which the capacity alone matters: room set aside so that a later call cannot fail.
// A restore gives it at least the capacity that it had, and a count of 0.
#define gsys_walk_room(walk, array) gsys_walk_capacity(walk, &(array)->raw, sizeof *(array)->data)

void gsys_walk_bytes(gsys_walk *walk, void *bytes, size_t size);
void gsys_walk_items(gsys_walk *walk, gsys_array *array, size_t item_size);
void gsys_walk_owners(gsys_walk *walk, gsys_array *array, size_t item_size, gsys_walk_fn *walk_item);
void gsys_walk_heads_and_tails(gsys_walk *walk, gsys_array *array, size_t item_size, size_t head_size);
void gsys_walk_capacity(gsys_walk *walk, gsys_array *array, size_t item_size);

// Frees all that `walk_data` visits in `data`, and zeroes it.
void gsys_walk_free(gsys_env *env, gsys_walk_fn *walk_data, void *data);

// Zeroes all that `walk_data` visits in `data`, and keeps its buffers.
void gsys_walk_clear(gsys_walk_fn *walk_data, void *data);

#endif
