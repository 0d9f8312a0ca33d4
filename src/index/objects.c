// Adding, removing and naming objects.
//
// Adding an object writes only its generation and its id, and counts it in its block. Its mask and its
// membership tree are allocated when a set first needs them.
#include "set.h"

// ---- Adding ----

gsys_result gsys_index_reserve_objects(gsys_env *env, index_state *state, uint64_t total) {
    if (total <= state->object_capacity) return GSYS_OK;
    if (total > GSYS_INDEX_MAX_OBJECTS) return GSYS_ERR_LIMIT;
    GSYS_TRY(gsys_array_reserve(env, &state->ids, total));
    if (total > state->objects.capacity) GSYS_TRY(gsys_slots_grow(env, &state->objects, total));
    uint32_t capacity =
        GSYS_MIN(GSYS_MIN(state->ids.capacity, state->objects.capacity), GSYS_INDEX_MAX_OBJECTS);
    GSYS_TRY(gsys_array_resize(env, &state->dirty, capacity / INDEX_BLOCK_SLOTS + 1));
    GSYS_TRY(gsys_array_resize(env, &state->live_counts, capacity / INDEX_BLOCK_SLOTS + 1));
    state->object_capacity = capacity;
    return GSYS_OK;
}

gsys_result gsys_index_reserve(gsys_index *index, uint32_t count) {
    if (!index) return GSYS_ERR_ARGUMENT;
    GSYS_TRY(gsys_index_reserve_objects(&index->base.env, &index->state, count));
    index->state.reserved_objects = GSYS_MAX(index->state.reserved_objects, count);
    return GSYS_OK;
}

// Records that an object has been added or removed, for the arrays of watches that match untagged objects.
static inline void record_object_edit(index_state *state, uint32_t slot) {
    state->last_object_edit = ++state->edit_count;
    if (state->journal) index_journal_change(state->journal, INDEX_ALL_OBJECTS, slot);
}

static inline gsys_object add_object(index_state *state, uint64_t id) {
    uint32_t slot = gsys_slots_add(&state->objects);
    GSYS_ASSERT(slot < state->object_capacity);
    state->ids.count = state->objects.generations.count;
    state->ids.data[slot] = id;
    state->live_counts.data[slot / INDEX_BLOCK_SLOTS]++;
    if (GSYS_UNLIKELY(state->untagged_watch_count)) {
        index_mark_dirty(state, slot);
        record_object_edit(state, slot);
    }
    return gsys_slots_handle(&state->objects, slot);
}

// Reusing a slot and growing are out of line, so that appending makes no call. That makes filling a new index
// about 1.25 times as fast.
static GSYS_NOINLINE gsys_result add_slowly(gsys_index *index, uint64_t id, gsys_object *object) {
    index_state *state = &index->state;
    GSYS_TRY(gsys_index_reserve_objects(&index->base.env, state, gsys_slots_needed(&state->objects, 1)));
    *object = add_object(state, id);
    return GSYS_OK;
}

gsys_result gsys_index_add(gsys_index *index, uint64_t id, gsys_object *object) {
    if (!index || !object) return GSYS_ERR_ARGUMENT;
    index_state *state = &index->state;
    if (state->objects.free_count || state->ids.count == state->object_capacity) {
        return add_slowly(index, id, object);
    }
    *object = add_object(state, id);
    return GSYS_OK;
}

gsys_result gsys_index_add_many(gsys_index *index, const uint64_t *ids, uint32_t stride, uint32_t count,
                                gsys_object *objects) {
    if (!index || !index_is_valid_array(ids, stride, count) || (count && !objects)) return GSYS_ERR_ARGUMENT;
    index_state *state = &index->state;
    GSYS_TRY(gsys_index_reserve_objects(&index->base.env, state, gsys_slots_needed(&state->objects, count)));
    gsys_zone_begin(&index->base.env, "index.add_many");
    for (uint32_t i = 0; i < count; i++) objects[i] = add_object(state, index_strided_item(ids, stride, i));
    gsys_zone_end(&index->base.env);
    return GSYS_OK;
}

// ---- Names ----

static void remove_name(index_state *state, uint32_t slot) {
    uint32_t name_id = gsys_map_remove(&state->name_by_object, slot);
    if (name_id != GSYS_NONE) gsys_names_remove(&state->object_names, name_id);
}

gsys_result gsys_index_name_object(gsys_env *env, index_state *state, uint32_t slot, const char *name) {
    uint32_t name_id;
    GSYS_TRY(gsys_map_reserve_extra(env, &state->name_by_object, 1));
    GSYS_TRY(gsys_array_resize(env, &state->object_by_name, (uint64_t)state->object_names.entries.count + 1));
    GSYS_TRY(gsys_names_add(env, &state->object_names, name, &name_id));
    remove_name(state, slot);
    gsys_map_put(&state->name_by_object, slot, name_id);
    state->object_by_name.data[name_id] = slot;
    return GSYS_OK;
}

gsys_result gsys_index_set_name(gsys_index *index, gsys_object object, const char *name) {
    if (!index) return GSYS_ERR_ARGUMENT;
    index_state *state = &index->state;
    uint32_t slot = gsys_slots_find(&state->objects, object);
    if (slot == GSYS_NONE) return GSYS_ERR_STALE_HANDLE;
    if (!name) {
        remove_name(state, slot);
        return GSYS_OK;
    }
    const char *current_name = gsys_index_name(index, object);
    if (current_name && strcmp(current_name, name) == 0) return GSYS_OK;
    return gsys_index_name_object(&index->base.env, state, slot, name);
}

const char *gsys_index_name(const gsys_index *index, gsys_object object) {
    if (!gsys_index_exists(index, object)) return NULL;
    const index_state *state = &index->state;
    return gsys_names_text(&state->object_names, gsys_map_get(&state->name_by_object, (uint32_t)object));
}

gsys_result gsys_index_find_object(const gsys_index *index, const char *name, gsys_object *object) {
    if (!index || !name || !object) return GSYS_ERR_ARGUMENT;
    const index_state *state = &index->state;
    uint32_t name_id = gsys_names_find(&state->object_names, name);
    *object = 0;
    if (name_id == GSYS_NONE) return GSYS_ERR_NOT_FOUND;
    *object = gsys_slots_handle(&state->objects, state->object_by_name.data[name_id]);
    return GSYS_OK;
}

// ---- Removing ----

// For one layer: `set_ids` has the set of each bit, and `mask` has the bits to try.
static inline void remove_from_masked_sets(index_state *state, const uint32_t *set_ids, uint64_t mask,
                                           uint32_t slot) {
    for (; mask; mask &= mask - 1) {
        index_set *set = index_set_of(state, set_ids[gsys_lowest_bit(mask)]);
        if (!index_bitmap_covers(set, slot) || !index_bitmap_has(set, slot)) continue;
        index_bitmap_remove(set, slot);
        index_count_removal(state, set, slot);
    }
}

// Families and watches have sets like any tag, so they need no special case here.
static GSYS_ALWAYS_INLINE void remove_object(index_state *state, uint32_t slot) {
    state->edit_count++;
    if (GSYS_UNLIKELY(state->untagged_watch_count)) record_object_edit(state, slot);
    if (state->membership_count) gsys_index_remove_memberships(state, slot);
    if (state->name_by_object.count) remove_name(state, slot);
    if (slot < state->masks.count) {
        uint64_t mask = state->masks.data[slot];
        state->masks.data[slot] = 0;
        for (uint32_t layer = 0; layer < state->mask_layer_count; layer++) {
            remove_from_masked_sets(state, state->set_by_mask_bit[layer], mask & state->used_mask_bits[layer],
                                    slot);
        }
    }
    GSYS_ASSERT(state->live_counts.data[slot / INDEX_BLOCK_SLOTS] > 0);
    state->live_counts.data[slot / INDEX_BLOCK_SLOTS]--;
    gsys_slots_remove(&state->objects, slot);
}

// The dependents are the encounters on this index. They are notified while the object still has its tags.
static GSYS_NOINLINE gsys_result notify_and_remove(gsys_index *index, gsys_object object) {
    for (gsys_dependent *dependent = index->base.dependents; dependent; dependent = dependent->next)
        dependent->removing(dependent->user, object);
    remove_object(&index->state, (uint32_t)object);
    return GSYS_OK;
}

gsys_result gsys_index_remove(gsys_index *index, gsys_object object) {
    if (!index) return GSYS_ERR_ARGUMENT;
    if (gsys_slots_find(&index->state.objects, object) == GSYS_NONE) return GSYS_ERR_STALE_HANDLE;
    if (GSYS_UNLIKELY(index->base.dependents)) return notify_and_remove(index, object);
    remove_object(&index->state, (uint32_t)object);
    return GSYS_OK;
}

gsys_result gsys_index_check_objects(const gsys_index *index, const gsys_object *objects, uint32_t stride,
                                     uint32_t count, gsys_error *error) {
    if (!index || !index_is_valid_array(objects, stride, count)) {
        return gsys_fail_plain(error, GSYS_ERR_ARGUMENT);
    }
    for (uint32_t i = 0; i < count; i++) {
        if (gsys_slots_find(&index->state.objects, index_strided_item(objects, stride, i)) != GSYS_NONE)
            continue;
        return gsys_fail_item(error, GSYS_ERR_STALE_HANDLE, i, "object %u of the array does not exist", i);
    }
    return GSYS_OK;
}

gsys_result gsys_index_remove_many(gsys_index *index, const gsys_object *objects, uint32_t stride,
                                   uint32_t count, gsys_error *error) {
    GSYS_TRY(gsys_index_check_objects(index, objects, stride, count, error));
    gsys_zone_begin(&index->base.env, "index.remove_many");
    // The second removal of an object that is listed twice fails, and does no harm.
    for (uint32_t i = 0; i < count; i++) gsys_index_remove(index, index_strided_item(objects, stride, i));
    gsys_zone_end(&index->base.env);
    return GSYS_OK;
}

// ---- Reading ----

uint32_t gsys_index_exists(const gsys_index *index, gsys_object object) {
    return index && gsys_slots_find(&index->state.objects, object) != GSYS_NONE;
}

uint64_t gsys_index_id(const gsys_index *index, gsys_object object) {
    return gsys_index_exists(index, object) ? index->state.ids.data[(uint32_t)object] : 0;
}

gsys_result gsys_index_id_many(const gsys_index *index, const gsys_object *objects, uint32_t stride,
                               uint32_t count, uint64_t *ids) {
    if (!index || !index_is_valid_array(objects, stride, count) || (count && !ids)) return GSYS_ERR_ARGUMENT;
    for (uint32_t i = 0; i < count; i++)
        ids[i] = gsys_index_id(index, index_strided_item(objects, stride, i));
    return GSYS_OK;
}
