// Tagging and untagging objects, and testing and listing an object's tags.
//
// A tag that has a mask bit and a rank, and no family, takes a fast path of a few bit operations. It
// tags about 2.8 times and untags about 1.7 times as fast as gsys_index_tag_slot and gsys_index_untag_slot,
// which serve every other tag.
#include "core/containers/introsort.h"
#include "set.h"

// ---- The general path ----

gsys_result gsys_index_reserve_tagging(gsys_env *env, index_state *state, index_tag *tag, uint32_t more,
                                       uint32_t max_slot) {
    for (index_tag *level = tag; level; level = index_family_of(state, level)) {
        GSYS_TRY(gsys_index_set_reserve_extra(env, state, &level->members, more, max_slot));
    }
    uint64_t membership_count = 0;
    for (const index_tag *level = tag; level; level = index_family_of(state, level)) {
        membership_count += index_memberships_needed(&level->members, more);
    }
    return gsys_index_reserve_memberships(env, state, membership_count);
}

void gsys_index_tag_slot(index_state *state, index_tag *tag, uint32_t slot) {
    GSYS_ASSERT(!tag->is_family);
    index_rank_tag(state, tag);
    for (; tag && !index_set_has(&tag->members, slot); tag = index_family_of(state, tag)) {
        gsys_index_set_add(state, &tag->members, slot);
        index_notify_observers(state, &tag->members, slot);
    }
}

// Whether an object is in any tag or family directly under `family`.
static bool is_in_child_of(const index_state *state, uint32_t slot, const index_tag *family) {
    index_set_cursor cursor;
    gsys_index_start_cursor(&cursor, state, slot);
    for (uint32_t set_id; (set_id = index_next_set_id(&cursor, state)) != GSYS_NONE;) {
        if (set_id & INDEX_WATCH_BIT) continue;
        if (state->tags.data[set_id].family == index_tag_reference(family)) return true;
    }
    return false;
}

void gsys_index_untag_slot(index_state *state, index_tag *tag, uint32_t slot) {
    GSYS_ASSERT(!tag->is_family);
    if (!index_set_has(&tag->members, slot)) return;
    do {
        gsys_index_set_remove(state, &tag->members, slot);
        index_notify_observers(state, &tag->members, slot);
        tag = index_family_of(state, tag);
    } while (tag && !is_in_child_of(state, slot, tag));
}

// ---- The fast path ----

static void enable_fast_path_if_possible(index_tag *tag) {
    if (tag->members.mask_bit && tag->rank != GSYS_NONE && !tag->family) {
        tag->members.fast_path_words = tag->members.words.count;
    }
}

static inline bool is_on_fast_path(const index_set *set, size_t slot) {
    return slot / 64 < set->fast_path_words;
}

// The tag's members if the fast path applies to the object's slot, else NULL. In a large world these calls
// stall on cache misses, and the fewer instructions each has, the more of those misses overlap.
static inline index_set *fast_path_members(const gsys_index *index, gsys_object object, gsys_tag tag) {
    if (GSYS_UNLIKELY(!index)) return NULL;
    index_tag *cached = index_cached_tag(&index->state, tag);
    if (GSYS_UNLIKELY(cached->handle != tag)) return NULL;
    return GSYS_LIKELY(is_on_fast_path(&cached->members, (uint32_t)object)) ? &cached->members : NULL;
}

// The test of gsys_slots_find, laid out so that a live handle takes no branch.
static inline bool is_live_handle(const index_state *state, gsys_object object) {
    const gsys_u32s *generations = &state->objects.generations;
    uint32_t slot = (uint32_t)object, generation = (uint32_t)(object >> 32);
    return GSYS_LIKELY(slot < generations->count) && GSYS_LIKELY(generations->data[slot] == generation) &&
           GSYS_LIKELY(generation & 1);
}

// Whether a handle is live, given that its slot is in some set and so is live itself.
static inline bool is_handle_of_member(const index_state *state, gsys_object object) {
    GSYS_ASSERT(gsys_slots_live(&state->objects, (uint32_t)object));
    return state->objects.generations.data[(uint32_t)object] == (uint32_t)(object >> 32);
}

// Does nothing if the object already has the tag.
static GSYS_ALWAYS_INLINE void fast_tag(index_state *state, index_set *set, size_t slot,
                                        bool may_be_observed) {
    if (GSYS_UNLIKELY(index_bitmap_has(set, slot))) return;
    index_bitmap_add(set, slot);
    state->masks.data[slot] |= set->mask_bit;
    set->count++;
    set->last_edit = ++state->edit_count;
    if (may_be_observed) index_notify_observers(state, set, (uint32_t)slot);
}

// The object must have the tag.
static GSYS_ALWAYS_INLINE void fast_untag(index_state *state, index_set *set, size_t slot,
                                          bool may_be_observed) {
    index_bitmap_remove(set, slot);
    set->count--;
    set->last_edit = ++state->edit_count;
    if (may_be_observed) index_notify_observers(state, set, (uint32_t)slot);
}

// ---- One object ----

static GSYS_NOINLINE gsys_result set_tagged(gsys_index *index, gsys_object object, gsys_tag tag,
                                            bool is_tagged) {
    if (!index) return GSYS_ERR_ARGUMENT;
    index_state *state = &index->state;
    index_tag *found = index_tag_of(state, tag);
    uint32_t slot = gsys_slots_find(&state->objects, object);
    if (!found || slot == GSYS_NONE) return GSYS_ERR_STALE_HANDLE;
    if (found->is_family) return GSYS_ERR_ARGUMENT;
    if (!is_tagged) {
        gsys_index_untag_slot(state, found, slot);
    } else if (!index_set_has(&found->members, slot)) {
        GSYS_TRY(gsys_index_reserve_tagging(&index->base.env, state, found, 1, slot));
        gsys_index_tag_slot(state, found, slot);
    }
    enable_fast_path_if_possible(found);
    return GSYS_OK;
}

// The result of a call that has nothing to change.
static GSYS_NOINLINE gsys_result check_object(const gsys_index *index, gsys_object object) {
    return is_live_handle(&index->state, object) ? GSYS_OK : GSYS_ERR_STALE_HANDLE;
}

static GSYS_ALWAYS_INLINE gsys_result check_and_tag(gsys_index *index, gsys_object object, index_set *members,
                                                    bool may_be_observed) {
    if (GSYS_UNLIKELY(!is_live_handle(&index->state, object))) return check_object(index, object);
    fast_tag(&index->state, members, (uint32_t)object, may_be_observed);
    return GSYS_OK;
}

static GSYS_ALWAYS_INLINE gsys_result check_and_untag(gsys_index *index, gsys_object object,
                                                      index_set *members, bool may_be_observed) {
    if (GSYS_UNLIKELY(!index_bitmap_has(members, (uint32_t)object) ||
                      !is_handle_of_member(&index->state, object)))
        return check_object(index, object);
    fast_untag(&index->state, members, (uint32_t)object, may_be_observed);
    return GSYS_OK;
}

// These two are out of line, so that the calls for a tag without observers stay short.
static GSYS_NOINLINE gsys_result tag_observed(gsys_index *index, gsys_object object, index_set *members) {
    return check_and_tag(index, object, members, true);
}

static GSYS_NOINLINE gsys_result untag_observed(gsys_index *index, gsys_object object, index_set *members) {
    return check_and_untag(index, object, members, true);
}

gsys_result gsys_index_tag(gsys_index *index, gsys_object object, gsys_tag tag) {
    index_set *members = fast_path_members(index, object, tag);
    if (GSYS_UNLIKELY(!members)) return set_tagged(index, object, tag, true);
    if (GSYS_UNLIKELY(members->observers)) return tag_observed(index, object, members);
    return check_and_tag(index, object, members, false);
}

gsys_result gsys_index_untag(gsys_index *index, gsys_object object, gsys_tag tag) {
    index_set *members = fast_path_members(index, object, tag);
    if (GSYS_UNLIKELY(!members)) return set_tagged(index, object, tag, false);
    if (GSYS_UNLIKELY(members->observers)) return untag_observed(index, object, members);
    return check_and_untag(index, object, members, false);
}

// ---- Many objects ----

// The checks that both array forms make. Returns the tag, or else NULL with the cause in `result`.
static index_tag *check_many(const gsys_index *index, const gsys_object *objects, uint32_t stride,
                             uint32_t count, gsys_tag tag, gsys_result *result, gsys_error *error) {
    *result = gsys_index_check_objects(index, objects, stride, count, error);
    if (*result != GSYS_OK) return NULL;
    index_tag *found = index_tag_of(&index->state, tag);
    if (found && !found->is_family) return found;
    *result = found ? gsys_fail(error, GSYS_ERR_ARGUMENT, "\"%s\" is a family: use one of its tags",
                                gsys_index_tag_name(index, tag))
                    : gsys_fail(error, GSYS_ERR_STALE_HANDLE, "the tag does not exist");
    return NULL;
}

gsys_result gsys_index_tag_many(gsys_index *index, const gsys_object *objects, uint32_t stride,
                                uint32_t count, gsys_tag tag, gsys_error *error) {
    gsys_result result;
    index_tag *found = check_many(index, objects, stride, count, tag, &result, error);
    if (!found || count == 0) return result;
    index_state *state = &index->state;
    uint32_t max_added = GSYS_MIN(count, state->objects.live_count);
    result = gsys_index_reserve_tagging(&index->base.env, state, found, max_added, state->ids.count - 1);
    if (result != GSYS_OK) return gsys_fail_plain(error, result);

    gsys_zone_begin(&index->base.env, "index.tag_many");
    enable_fast_path_if_possible(found);
    for (uint32_t i = 0; i < count; i++) {
        uint32_t slot = (uint32_t)index_strided_item(objects, stride, i);
        if (!is_on_fast_path(&found->members, slot)) {
            gsys_index_tag_slot(state, found, slot);
        } else {
            fast_tag(state, &found->members, slot, true);
        }
    }
    gsys_zone_end(&index->base.env);
    return GSYS_OK;
}

gsys_result gsys_index_untag_many(gsys_index *index, const gsys_object *objects, uint32_t stride,
                                  uint32_t count, gsys_tag tag, gsys_error *error) {
    gsys_result result;
    index_tag *found = check_many(index, objects, stride, count, tag, &result, error);
    if (!found) return result;
    gsys_zone_begin(&index->base.env, "index.untag_many");
    enable_fast_path_if_possible(found);
    for (uint32_t i = 0; i < count; i++) {
        uint32_t slot = (uint32_t)index_strided_item(objects, stride, i);
        if (!is_on_fast_path(&found->members, slot)) {
            gsys_index_untag_slot(&index->state, found, slot);
        } else if (GSYS_LIKELY(index_bitmap_has(&found->members, slot))) {
            fast_untag(&index->state, &found->members, slot, true);
        }
    }
    gsys_zone_end(&index->base.env);
    return GSYS_OK;
}

// ---- Testing and listing an object's tags ----

// The set is tested first, so that an object that lacks the tag costs no cache miss for its generation.
static inline bool has_tag(const index_state *state, const index_tag *tag, gsys_object object) {
    return index_set_has(&tag->members, (uint32_t)object) && is_handle_of_member(state, object);
}

static GSYS_NOINLINE uint32_t has_slowly(const gsys_index *index, gsys_object object, gsys_tag tag) {
    const index_tag *found = index_tag_of(&index->state, tag);
    return found && has_tag(&index->state, found, object);
}

// A cached tag with a bitmap needs no call, and so no saving of registers.
uint32_t gsys_index_has(const gsys_index *index, gsys_object object, gsys_tag tag) {
    if (GSYS_UNLIKELY(!index)) return 0;
    const index_tag *cached = index_cached_tag(&index->state, tag);
    if (GSYS_UNLIKELY(cached->handle != tag || !index_bitmap_covers(&cached->members, (uint32_t)object)))
        return has_slowly(index, object, tag);
    return has_tag(&index->state, cached, object);
}

// The set is passed by value, because the compiler must assume that writing a byte changes the original. That
// makes the loop 1.5 times as fast.
static inline void test_many_in_bitmap(const index_state *state, index_set members,
                                       const gsys_object *objects, uint32_t stride, uint32_t count,
                                       uint8_t *out) {
    for (uint32_t i = 0; i < count; i++) {
        gsys_object object = index_strided_item(objects, stride, i);
        uint32_t slot = (uint32_t)object;
        out[i] = index_bitmap_covers(&members, slot) && index_bitmap_has(&members, slot) &&
                 is_handle_of_member(state, object);
    }
}

gsys_result gsys_index_has_many(const gsys_index *index, const gsys_object *objects, uint32_t stride,
                                uint32_t count, gsys_tag tag, uint8_t *out) {
    if (!index || !index_is_valid_array(objects, stride, count) || (count && !out)) return GSYS_ERR_ARGUMENT;
    const index_tag *found = index_tag_of(&index->state, tag);
    if (!found) return GSYS_ERR_STALE_HANDLE;
    if (index_set_is_bitmap(&found->members)) {
        test_many_in_bitmap(&index->state, found->members, objects, stride, count, out);
    } else {
        for (uint32_t i = 0; i < count; i++)
            out[i] = has_tag(&index->state, found, index_strided_item(objects, stride, i));
    }
    return GSYS_OK;
}

// Finds the ranks below `rank_limit` among an object's tags. Writes up to `capacity` of them, in no
// particular order, and returns how many there are.
static uint32_t list_ranks_below(const index_state *state, uint32_t slot, uint32_t rank_limit, uint64_t *out,
                                 uint32_t capacity) {
    index_set_cursor cursor;
    gsys_index_start_cursor(&cursor, state, slot);
    uint32_t count = 0;
    for (uint32_t set_id; (set_id = index_next_set_id(&cursor, state)) != GSYS_NONE;) {
        if (set_id & INDEX_WATCH_BIT) continue;
        const index_tag *tag = &state->tags.data[set_id];
        if (tag->rank >= rank_limit || tag->is_family) continue;
        if (count < capacity) out[count] = tag->rank;
        count++;
    }
    return count;
}

// For an object with more tags than `capacity`: writes its lowest ranks. A `const` call has no memory in
// which to sort them all, so this is a binary search for the limit below which there are exactly `capacity`.
static void list_lowest_ranks(const index_state *state, uint32_t slot, uint64_t *out, uint32_t capacity) {
    uint32_t too_low = 0, too_high = state->ranks.generations.count;
    for (;;) {
        GSYS_ASSERT(too_high - too_low >= 2);
        uint32_t limit = too_low + (too_high - too_low) / 2;
        uint32_t count = list_ranks_below(state, slot, limit, out, capacity);
        if (count == capacity) return;
        if (count < capacity) {
            too_low = limit;
        } else {
            too_high = limit;
        }
    }
}

gsys_result gsys_index_list_tags_of(const gsys_index *index, gsys_object object, gsys_tag *out,
                                    uint32_t capacity, uint32_t *total) {
    if (!index || (capacity && !out) || !total) return GSYS_ERR_ARGUMENT;
    const index_state *state = &index->state;
    uint32_t slot = gsys_slots_find(&state->objects, object);
    if (slot == GSYS_NONE) return GSYS_ERR_STALE_HANDLE;

    *total = list_ranks_below(state, slot, state->ranks.generations.count, out, capacity);
    if (*total > capacity && capacity > 0) list_lowest_ranks(state, slot, out, capacity);
    uint32_t count = GSYS_MIN(*total, capacity);
    gsys_introsort_u64(out, count);
    for (uint32_t i = 0; i < count; i++) out[i] = state->tags.data[state->tag_by_rank.data[out[i]]].handle;
    return GSYS_OK;
}
