// The sort's data, shared by its files: scratch memory, which holds nothing between calls, and the lists.
#ifndef GSYS_SORT_STATE_H
#define GSYS_SORT_STATE_H

#include "buckets.h"

#include "core/containers/handle_pool.h"
#include "core/serial/instance.h"

#include <gsys/sort.h>

// A view that has been checked. Its direction has unit length, or is zero.
typedef struct sort_camera {
    uint32_t flags;
    float eye[3];
    float direction[3];
} sort_camera;

// A sort that is spread over frames. See spread.c.
typedef struct sort_spread {
    struct {
        uint64_t work;    // done so far; 0 while no sort is under way
        uint64_t varying; // the bits in which the keys differ
        uint32_t count;   // of items to sort
        uint32_t pass;    // the digit being dealt
        uint32_t dealt;   // how many items this pass has dealt
    } at;
    gsys_u64s keys;   // of the items measured so far
    gsys_u32s from;   // the order after the last pass
    gsys_u32s to;     // the order that this pass is making
    gsys_u32s counts; // this pass's offsets, then the next one's counts
} sort_spread;

typedef struct sort_list {
    struct {
        gsys_sort_list_desc desc;
        sort_camera camera; // of the latest sort to begin
        uint32_t stale;     // whether the next refresh must sort, whatever the view
        uint64_t sorts;
        uint64_t table; // the hash of the table that the order came from, or 0
        uint64_t stamp; // new whenever the order changes, and never reused; not saved or hashed
    } at;
    gsys_u32s order;
    sort_spread spread;
    uint64_t shown; // the stamp as of the last refresh. It outlives a restore
} sort_list;

typedef struct sort_state {
    gsys_slots slots;
    GSYS_ARRAY(sort_list) lists;
} sort_state;

struct gsys_sort {
    gsys_instance base;
    sort_state state;
    uint64_t stamps;          // given out so far
    gsys_u64s scratch;        // for gsys_sort_by_buckets
    GSYS_ARRAY(float) depths; // by item
    gsys_u32s digits;         // 32-bit keys made from wider ones, or a table's levels
    gsys_u32s run_order;      // the order within one run of equal digits
    gsys_u32s order;          // one that the host does not see
};

static inline sort_list *sort_find_list(const gsys_sort *sort, gsys_sort_list handle) {
    uint32_t slot = gsys_slots_find(&sort->state.slots, handle);
    return slot == GSYS_NONE ? NULL : &sort->state.lists.data[slot];
}

// Ends a refresh. A load or a restore may have replaced the order that the host has. `changed` is optional.
static inline void sort_tell_changed(gsys_sort *sort, sort_list *list, bool is_new, uint32_t *changed) {
    if (is_new) list->at.stamp = ++sort->stamps;
    if (changed) *changed = list->shown != list->at.stamp;
    list->shown = list->at.stamp;
}

// From 0 to infinity. It reads bits, so it needs no floating-point mode.
static inline bool sort_is_distance(float value) {
    return gsys_float_bits(value) <= SORT_INFINITY || gsys_float_bits(value) == SORT_SIGN;
}

// keys.c. Room for sorting `count` keys: in one stage, or with `staged` in two.
gsys_result gsys_sort_key_room(gsys_sort *sort, uint32_t count, bool staged);

// Sorts by layer, and then by depth, in reserved room. `layers` may be NULL.
void gsys_sort_depths(gsys_sort *sort, const float *depths, const void *layers, uint32_t layer_stride,
                      uint32_t count, bool descending, uint32_t *order);

// geometry.c. These check and copy the host's structs, and fill in the strides.
gsys_result gsys_sort_read_geometry(const gsys_sort_geometry *theirs, gsys_sort_geometry *geometry,
                                    gsys_error *error);
gsys_result gsys_sort_read_view(const gsys_sort_view *view, sort_camera *camera, gsys_error *error);

// Writes the depths of `count` items from `begin` to the start of `sort->depths`, growing it.
gsys_result gsys_sort_measure(gsys_sort *sort, const gsys_sort_geometry *geometry, const sort_camera *camera,
                              uint32_t begin, uint32_t count, gsys_error *error);

// Measures and sorts. Only a success writes to `order`.
gsys_result gsys_sort_geometry_order(gsys_sort *sort, const gsys_sort_geometry *geometry,
                                     const sort_camera *camera, uint32_t *order, gsys_error *error);

static inline int32_t sort_layer_at(const void *layers, uint32_t stride, size_t item) {
    int32_t layer = 0;
    if (layers) memcpy(&layer, (const uint8_t *)layers + item * stride, sizeof layer);
    return layer;
}

// spread.c
enum {
    SORT_MOST_WORK = 7 // for each item
};

gsys_result gsys_sort_spread_room(gsys_env *env, sort_spread *spread, uint32_t count);
void gsys_sort_spread_begin(sort_spread *spread, uint32_t count);
uint64_t gsys_sort_spread_key(int32_t layer, float depth, bool descending);
void gsys_sort_spread_add(sort_spread *spread, uint64_t key);

// Deals up to `budget` items once all are measured. Returns whether `from` now holds the finished order.
bool gsys_sort_spread_deal(sort_spread *spread, uint64_t budget);
void gsys_sort_spread_end(sort_spread *spread);

// list.c. Checks a descriptor that has its defaults.
bool gsys_sort_list_desc_is_sound(const gsys_sort_list_desc *desc);

bool gsys_sort_is_the_order(const sort_list *list, const uint32_t *order, uint32_t count);

// Makes a copy of `order` the list's, in reserved room, and returns whether it is another than before.
bool gsys_sort_publish(sort_list *list, const uint32_t *order, uint32_t count);

// store.c
extern const gsys_module gsys_sort_module;
void gsys_sort_visit_list(gsys_visitor *visitor, void *data);

#endif
