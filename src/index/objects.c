// Objects: adding, removing and naming them.
//
// Adding one writes its generation and its id, and counts it. Masks and links come when a set needs them.
#include "set.h"

// ---- Adding ----

gsys_result gsys_index_object_room(gsys_env *env, index_state *state, uint64_t total) {
    if (total <= state->object_room) return GSYS_OK;
    if (total > GSYS_INDEX_MAX_OBJECTS) return GSYS_ERR_LIMIT;
    GSYS_TRY(gsys_array_reserve(env, &state->ids, total));
    if (total > state->objects.capacity) GSYS_TRY(gsys_slots_grow(env, &state->objects, total));
    uint32_t room = GSYS_MIN(GSYS_MIN(state->ids.capacity, state->objects.capacity), GSYS_INDEX_MAX_OBJECTS);
    GSYS_TRY(gsys_array_resize(env, &state->dirty, room / 4096 + 1));
    GSYS_TRY(gsys_array_resize(env, &state->live_counts, room / 4096 + 1));
    state->object_room = room;
    return GSYS_OK;
}

gsys_result gsys_index_reserve(gsys_index *index, uint32_t count) {
    if (!index) return GSYS_ERR_ARGUMENT;
    GSYS_TRY(gsys_index_object_room(&index->base.env, &index->state, count));
    index->state.reserved = GSYS_MAX(index->state.reserved, count);
    return GSYS_OK;
}

static inline gsys_object add_object(index_state *state, uint64_t id) {
    uint32_t slot = gsys_slots_add(&state->objects);
    state->ids.count = state->objects.generations.count;
    state->ids.data[slot] = id;
    state->live_counts.data[slot >> 12]++;
    if (GSYS_UNLIKELY(state->open_watches)) index_mark_dirty(state, slot);
    return gsys_slots_handle(&state->objects, slot);
}

static GSYS_NOINLINE gsys_result add_anywhere(gsys_index *index, uint64_t id, gsys_object *object) {
    index_state *state = &index->state;
    GSYS_TRY(gsys_index_object_room(&index->base.env, state, gsys_slots_needed(&state->objects, 1)));
    *object = add_object(state, id);
    return GSYS_OK;
}

gsys_result gsys_index_add(gsys_index *index, uint64_t id, gsys_object *object) {
    if (!index || !object) return GSYS_ERR_ARGUMENT;
    index_state *state = &index->state;
    if (state->objects.free_count || state->ids.count == state->object_room) {
        return add_anywhere(index, id, object);
    }
    *object = add_object(state, id);
    return GSYS_OK;
}

gsys_result gsys_index_add_many(gsys_index *index, const uint64_t *ids, uint32_t stride, uint32_t count,
                                gsys_object *objects) {
    if (!index || !index_items_are_sound(ids, stride, count) || (count && !objects)) return GSYS_ERR_ARGUMENT;
    index_state *state = &index->state;
    GSYS_TRY(gsys_index_object_room(&index->base.env, state, gsys_slots_needed(&state->objects, count)));
    gsys_zone_begin(&index->base.env, "index.add_many");
    for (uint32_t i = 0; i < count; i++) objects[i] = add_object(state, index_item(ids, stride, i));
    gsys_zone_end(&index->base.env);
    return GSYS_OK;
}

// ---- Names ----

static void unname(index_state *state, uint32_t slot) {
    uint32_t name = gsys_map_remove(&state->name_by_object, slot);
    if (name != GSYS_NONE) gsys_names_remove(&state->object_names, name);
}

gsys_result gsys_index_name_object(gsys_env *env, index_state *state, uint32_t slot, const char *name) {
    uint32_t id;
    GSYS_TRY(gsys_map_reserve_extra(env, &state->name_by_object, 1));
    GSYS_TRY(gsys_array_resize(env, &state->object_by_name, (uint64_t)state->object_names.entries.count + 1));
    GSYS_TRY(gsys_names_add(env, &state->object_names, name, &id));
    unname(state, slot);
    gsys_map_put(&state->name_by_object, slot, id);
    state->object_by_name.data[id] = slot;
    return GSYS_OK;
}

gsys_result gsys_index_set_name(gsys_index *index, gsys_object object, const char *name) {
    if (!index) return GSYS_ERR_ARGUMENT;
    index_state *state = &index->state;
    uint32_t slot = gsys_slots_find(&state->objects, object);
    if (slot == GSYS_NONE) return GSYS_ERR_STALE_HANDLE;
    if (!name) {
        unname(state, slot);
        return GSYS_OK;
    }
    const char *present = gsys_index_name(index, object);
    if (present && strcmp(present, name) == 0) return GSYS_OK;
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
    uint32_t id = gsys_names_find(&state->object_names, name);
    *object = id == GSYS_NONE ? 0 : gsys_slots_handle(&state->objects, state->object_by_name.data[id]);
    return *object ? GSYS_OK : GSYS_ERR_NOT_FOUND;
}

// ---- Removing ----

static inline void drop_columns(index_state *state, const uint32_t *owners, uint64_t mask, uint32_t slot) {
    for (; mask; mask &= mask - 1) {
        index_set *set = index_set_of(state, owners[gsys_lowest_bit(mask)]);
        if (!index_set_reaches(set, slot) || !index_bitmap_has(set, slot)) continue;
        index_bitmap_drop(set, slot);
        index_note_departure(state, set, slot);
    }
}

// Families and watches hold the object in sets of their own, so they need no special care here.
static GSYS_ALWAYS_INLINE void remove_object(index_state *state, uint32_t slot) {
    state->edits++;
    if (state->links_in_use) gsys_index_drop_links(state, slot);
    if (state->name_by_object.count) unname(state, slot);
    if (slot < state->masks.count) {
        uint64_t mask = state->masks.data[slot];
        state->masks.data[slot] = 0;
        for (uint32_t layer = 0; layer < state->layer_count; layer++) {
            drop_columns(state, state->column_owners[layer], mask & state->columns_in_use[layer], slot);
        }
    }
    state->live_counts.data[slot >> 12]--;
    gsys_slots_remove(&state->objects, slot);
}

static GSYS_NOINLINE gsys_result tell_and_remove(gsys_index *index, gsys_object object) {
    for (gsys_dependent *one = index->base.dependents; one; one = one->next) one->removing(one->user, object);
    remove_object(&index->state, (uint32_t)object);
    return GSYS_OK;
}

gsys_result gsys_index_remove(gsys_index *index, gsys_object object) {
    if (!index) return GSYS_ERR_ARGUMENT;
    if (gsys_slots_find(&index->state.objects, object) == GSYS_NONE) return GSYS_ERR_STALE_HANDLE;
    if (GSYS_UNLIKELY(index->base.dependents)) return tell_and_remove(index, object);
    remove_object(&index->state, (uint32_t)object);
    return GSYS_OK;
}

gsys_result gsys_index_check_objects(const gsys_index *index, const gsys_object *objects, uint32_t stride,
                                     uint32_t count, gsys_error *error) {
    if (!index || !index_items_are_sound(objects, stride, count)) {
        return gsys_fail_plain(error, GSYS_ERR_ARGUMENT);
    }
    for (uint32_t i = 0; i < count; i++) {
        if (gsys_slots_find(&index->state.objects, index_item(objects, stride, i)) != GSYS_NONE) continue;
        return gsys_fail_item(error, GSYS_ERR_STALE_HANDLE, i, "object %u of the array does not exist", i);
    }
    return GSYS_OK;
}

gsys_result gsys_index_remove_many(gsys_index *index, const gsys_object *objects, uint32_t stride,
                                   uint32_t count, gsys_error *error) {
    GSYS_TRY(gsys_index_check_objects(index, objects, stride, count, error));
    gsys_zone_begin(&index->base.env, "index.remove_many");
    for (uint32_t i = 0; i < count; i++) gsys_index_remove(index, index_item(objects, stride, i));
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
    if (!index || !index_items_are_sound(objects, stride, count) || (count && !ids)) return GSYS_ERR_ARGUMENT;
    for (uint32_t i = 0; i < count; i++) ids[i] = gsys_index_id(index, index_item(objects, stride, i));
    return GSYS_OK;
}
