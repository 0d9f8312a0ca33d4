// Depth sorting: the instance behind gsys_sort, and a map of the module.
//
//     Sorting keys         keys.c; bucket_sort.c, with mapping.c and kernels/
//     Depths of geometry   geometry.c
//     Lists                list.c; incremental.c, for a sort that takes several frames
//     Direction tables     table.h
//
// Only the lists are logical state. The rest is scratch memory, which holds nothing between calls.
#ifndef GSYS_SORT_STATE_H
#define GSYS_SORT_STATE_H

#include "bucket_sort.h"

#include "core/containers/handle_pool.h"
#include "core/serial/instance.h"

#include <gsys/sort.h>

// A gsys_sort_view that has been checked. Its direction has unit length, or is zero.
typedef struct sort_camera {
    uint32_t flags;
    float eye[3];
    float direction[3];
} sort_camera;

enum {
    SORT_DIGIT_BITS = 11,
    SORT_RADIX = 1 << SORT_DIGIT_BITS,
    SORT_PASS_COUNT = 6,                         // the digits in a 64-bit key
    SORT_MAX_WORK_PER_ITEM = 1 + SORT_PASS_COUNT // computing its key, and one move in each pass
};

// A radix sort that can pause after any item. See incremental.c.
typedef struct sort_incremental {
    struct {
        uint64_t work;            // done so far; 0 if no sort is under way
        uint64_t varying_bits;    // in which some key differs from the first
        uint32_t count;           // of the items to sort
        uint32_t pass;            // which digit is being sorted
        uint32_t scattered_count; // of the items that this pass has moved
    } scalars;
    gsys_u64s keys;        // by item, as far as they have been computed
    gsys_u32s source;      // the order after the last complete pass
    gsys_u32s destination; // the order that this pass is writing
    gsys_u32s histograms;  // SORT_RADIX offsets for this pass, followed by SORT_RADIX counts for the next
} sort_incremental;

typedef struct sort_list {
    struct {
        gsys_sort_list_desc desc;
        sort_camera camera;  // of the latest sort to begin
        uint32_t needs_sort; // the next refresh must sort, even if the view is the same
        uint64_t sort_count;
        uint64_t table_hash; // of the direction table that the order came from, or 0
        uint64_t version;    // new whenever the order changes, and never reused; not saved or hashed
    } scalars;
    gsys_u32s order; // always a permutation
    sort_incremental incremental;
    // The version at the last refresh, which is the order that the host has. A restore leaves this alone.
    uint64_t reported_version;
} sort_list;

typedef struct sort_state {
    gsys_slots slots;
    GSYS_ARRAY(sort_list) lists; // by slot
} sort_state;

struct gsys_sort {
    gsys_instance base;
    sort_state state;
    uint64_t last_version; // of any list's order

    // Scratch memory. Only the arrays' capacities are used.
    gsys_u64s bucket_scratch; // for gsys_sort_by_buckets
    GSYS_ARRAY(float) depths; // by item
    gsys_u32s stage_keys;     // the 32-bit keys for one stage of a two-stage sort; or a table's levels
    gsys_u32s run_order;      // the order within one run of a second stage; or the counts of a table's levels
    gsys_u32s order;          // an intermediate result, for a mesh or a list
};

// NULL if the handle is stale.
static inline sort_list *sort_find_list(const gsys_sort *sort, gsys_sort_list handle) {
    uint32_t slot = gsys_slots_find(&sort->state.slots, handle);
    return slot == GSYS_NONE ? NULL : &sort->state.lists.data[slot];
}

// Ends a refresh, and sets the host's optional `changed`. That is also set if the refresh has not changed the
// order, but a load or a restore has.
static inline void sort_report_change(gsys_sort *sort, sort_list *list, bool order_changed,
                                      uint32_t *changed) {
    if (order_changed) list->scalars.version = ++sort->last_version;
    if (changed) *changed = list->reported_version != list->scalars.version;
    list->reported_version = list->scalars.version;
}

// True from zero to infinity, and false for NaN. It tests bits, so the floating-point mode does not matter.
static inline bool sort_is_non_negative(float value) {
    return gsys_float_bits(value) <= SORT_INFINITY_BITS || gsys_float_bits(value) == SORT_SIGN_BIT;
}

// 0 if `layers` is NULL.
static inline int32_t sort_layer_at(const void *layers, uint32_t stride, size_t item) {
    int32_t layer = 0;
    if (layers) memcpy(&layer, (const uint8_t *)layers + item * stride, sizeof layer);
    return layer;
}

// ---- keys.c ----

// Reserves the scratch memory for sorting `count` keys. 64-bit keys and layers need two stages.
gsys_result gsys_sort_reserve_scratch(gsys_sort *sort, uint32_t count, bool has_two_stages);

// Sorts by layer, and then by depth. `layers` may be NULL. The scratch memory has been reserved.
void gsys_sort_by_layer_and_depth(gsys_sort *sort, const float *depths, const void *layers,
                                  uint32_t layer_stride, uint32_t count, bool is_descending, uint32_t *order);

// ---- geometry.c ----

// These copy and check the host's structs, and fill in their defaults.
gsys_result gsys_sort_read_geometry(const gsys_sort_geometry *host_geometry, gsys_sort_geometry *geometry,
                                    gsys_error *error);
gsys_result gsys_sort_read_view(const gsys_sort_view *view, sort_camera *camera, gsys_error *error);

// Writes the depths of `count` items, from item `begin` on, to the start of `sort->depths`.
gsys_result gsys_sort_compute_depths(gsys_sort *sort, const gsys_sort_geometry *geometry,
                                     const sort_camera *camera, uint32_t begin, uint32_t count,
                                     gsys_error *error);

// Computes all the depths, and sorts by them. `order` is written only on success.
gsys_result gsys_sort_checked_geometry(gsys_sort *sort, const gsys_sort_geometry *geometry,
                                       const sort_camera *camera, uint32_t *order, gsys_error *error);

// ---- incremental.c ----

gsys_result gsys_sort_incremental_reserve(gsys_env *env, sort_incremental *radix, uint32_t count);
void gsys_sort_incremental_begin(sort_incremental *radix, uint32_t count);
uint64_t gsys_sort_incremental_key(int32_t layer, float depth, bool is_descending);
void gsys_sort_incremental_add_key(sort_incremental *radix, uint64_t key);

// Once all keys have been added, moves up to `budget` items. Returns whether `source` holds the final order.
bool gsys_sort_incremental_run(sort_incremental *radix, uint64_t budget);
void gsys_sort_incremental_reset(sort_incremental *radix);

// ---- list.c ----

// The descriptor has its defaults filled in.
bool gsys_sort_list_desc_is_valid(const gsys_sort_list_desc *desc);

bool gsys_sort_list_has_order(const sort_list *list, const uint32_t *order, uint32_t count);

// Copies a finished order into the list's reserved capacity, and abandons any incremental sort. Returns
// whether the list's order has changed.
bool gsys_sort_set_list_order(sort_list *list, const uint32_t *order, uint32_t count);

// ---- save.c, validate.c ----

extern const gsys_module gsys_sort_module;
void gsys_sort_visit_list(gsys_visitor *visitor, void *data);
void gsys_sort_validate(const gsys_instance *instance);

#endif
