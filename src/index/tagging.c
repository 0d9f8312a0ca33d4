// Giving and taking tags, and asking who has them.
//
// A plain tag (one with a column, and no family or watch) is a few bit operations with no call. All others go
// through gsys_index_give and gsys_index_take.
#include "core/containers/introsort.h"
#include "set.h"

// ---- Any tag ----

gsys_result gsys_index_tag_room(gsys_env *env, index_state *state, index_tag *tag, uint32_t more,
                                uint32_t highest) {
    for (index_tag *at = tag; at; at = index_family_of(state, at)) {
        GSYS_TRY(gsys_index_set_room(env, state, &at->members, more, highest));
    }
    uint64_t links = 0;
    for (; tag; tag = index_family_of(state, tag)) links += index_links_needed(&tag->members, more);
    return gsys_index_link_room(env, state, links);
}

void gsys_index_give(index_state *state, index_tag *tag, uint32_t slot) {
    index_rank_tag(state, tag);
    for (; tag && !index_set_has(&tag->members, slot); tag = index_family_of(state, tag)) {
        gsys_index_set_add(state, &tag->members, slot);
        if (tag->watch_count) index_mark_dirty(state, slot);
    }
}

static bool is_child(const index_state *state, uint32_t owner, const index_tag *family) {
    return !(owner & INDEX_WATCH_BIT) && state->tags.data[owner].family == family->members.owner + 1;
}

// Whether any of an object's tags keeps it in a family.
static bool belongs(const index_state *state, uint32_t slot, const index_tag *family) {
    index_tour tour;
    gsys_index_start_tour(&tour, state, slot);
    for (uint32_t owner; (owner = index_next_owner(&tour, state)) != GSYS_NONE;) {
        if (is_child(state, owner, family)) return true;
    }
    return false;
}

void gsys_index_take(index_state *state, index_tag *tag, uint32_t slot) {
    if (!index_set_has(&tag->members, slot)) return;
    do {
        gsys_index_set_drop(state, &tag->members, slot);
        if (tag->watch_count) index_mark_dirty(state, slot);
        tag = index_family_of(state, tag);
    } while (tag && !belongs(state, slot, tag));
}

// ---- Plain tags ----

static void note_if_plain(index_tag *tag) {
    if (tag->members.column && !tag->family && !tag->watch_count && tag->rank != GSYS_NONE) {
        tag->members.plain_words = tag->members.words.count;
    }
}

// The members of a live tag that is known to be plain as far as a live object; else NULL. In a large world
// these calls wait on memory, and the fewer instructions each has, the more of them wait at once.
static inline index_set *plain_members(const gsys_index *index, gsys_object object, gsys_tag tag) {
    if (GSYS_UNLIKELY(!index)) return NULL;
    index_tag *found = index_hinted_tag(&index->state, tag);
    if (GSYS_UNLIKELY(found->handle != tag)) found = index_second_hinted_tag(&index->state, tag);
    if (GSYS_UNLIKELY(found->handle != tag || (uint32_t)object >> 6 >= found->members.plain_words)) {
        return NULL;
    }
    return GSYS_LIKELY(gsys_slots_find(&index->state.objects, object) != GSYS_NONE) ? &found->members : NULL;
}

static inline void give_plain(index_state *state, index_set *set, uint32_t slot) {
    if (GSYS_UNLIKELY(index_bitmap_has(set, slot))) return;
    index_bitmap_add(set, slot);
    state->masks.data[slot] |= set->column;
    set->count++;
    set->edited = ++state->edits;
}

static inline void take_plain(index_state *state, index_set *set, uint32_t slot) {
    if (GSYS_UNLIKELY(!index_bitmap_has(set, slot))) return;
    index_bitmap_drop(set, slot);
    set->count--;
    set->edited = ++state->edits;
}

// ---- Giving and taking ----

static GSYS_NOINLINE gsys_result retag(gsys_index *index, gsys_object object, gsys_tag tag, bool give) {
    if (!index) return GSYS_ERR_ARGUMENT;
    index_state *state = &index->state;
    index_tag *found = index_tag_of(state, tag);
    uint32_t slot = gsys_slots_find(&state->objects, object);
    if (!found || slot == GSYS_NONE) return GSYS_ERR_STALE_HANDLE;
    if (found->is_family) return GSYS_ERR_ARGUMENT;
    if (!give) {
        gsys_index_take(state, found, slot);
    } else if (!index_set_has(&found->members, slot)) {
        GSYS_TRY(gsys_index_tag_room(&index->base.env, state, found, 1, slot));
        gsys_index_give(state, found, slot);
    }
    note_if_plain(found);
    return GSYS_OK;
}

gsys_result gsys_index_tag(gsys_index *index, gsys_object object, gsys_tag tag) {
    index_set *members = plain_members(index, object, tag);
    if (GSYS_UNLIKELY(!members)) return retag(index, object, tag, true);
    give_plain(&index->state, members, (uint32_t)object);
    return GSYS_OK;
}

gsys_result gsys_index_untag(gsys_index *index, gsys_object object, gsys_tag tag) {
    index_set *members = plain_members(index, object, tag);
    if (GSYS_UNLIKELY(!members)) return retag(index, object, tag, false);
    take_plain(&index->state, members, (uint32_t)object);
    return GSYS_OK;
}

// The checks that the array forms share. Returns the tag, or NULL and the cause in `result`.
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
    uint32_t more = GSYS_MIN(count, state->objects.live_count);
    result = gsys_index_tag_room(&index->base.env, state, found, more, state->ids.count - 1);
    if (result != GSYS_OK) return gsys_fail_plain(error, result);

    gsys_zone_begin(&index->base.env, "index.tag_many");
    note_if_plain(found);
    for (uint32_t i = 0; i < count; i++) {
        uint32_t slot = (uint32_t)index_item(objects, stride, i);
        if (slot >> 6 < found->members.plain_words) {
            give_plain(state, &found->members, slot);
        } else {
            gsys_index_give(state, found, slot);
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
    note_if_plain(found);
    for (uint32_t i = 0; i < count; i++) {
        uint32_t slot = (uint32_t)index_item(objects, stride, i);
        if (slot >> 6 < found->members.plain_words) {
            take_plain(&index->state, &found->members, slot);
        } else {
            gsys_index_take(&index->state, found, slot);
        }
    }
    gsys_zone_end(&index->base.env);
    return GSYS_OK;
}

// ---- Asking ----

static GSYS_NOINLINE uint32_t has_slowly(const index_state *state, const index_set *set, gsys_object object) {
    return gsys_slots_find(&state->objects, object) != GSYS_NONE && index_set_has(set, (uint32_t)object);
}

// A slot in a set is live, so an equal generation is all that is left to check. No branch waits on memory,
// and a non-member reads the generation of slot 0, which is in the cache.
static inline uint32_t has(const index_state *state, const index_set *set, gsys_object object) {
    uint32_t slot = (uint32_t)object;
    if (GSYS_UNLIKELY(!index_set_reaches(set, slot))) {
        return has_slowly(state, set, object);
    }
    uint32_t member = index_bitmap_has(set, slot);
    return member & (state->objects.generations.data[slot & (0 - member)] == object >> 32);
}

static GSYS_NOINLINE uint32_t has_without_hint(const index_state *state, gsys_object object, gsys_tag tag) {
    const index_tag *found = gsys_index_look_up_tag(state, tag);
    return found ? has(state, &found->members, object) : 0;
}

// The handle 0 may match a free slot, whose set is empty.
uint32_t gsys_index_has(const gsys_index *index, gsys_object object, gsys_tag tag) {
    if (GSYS_UNLIKELY(!index)) return 0;
    const index_tag *hinted = index_hinted_tag(&index->state, tag);
    if (GSYS_UNLIKELY(hinted->handle != tag)) hinted = index_second_hinted_tag(&index->state, tag);
    if (GSYS_UNLIKELY(hinted->handle != tag)) return has_without_hint(&index->state, object, tag);
    return has(&index->state, &hinted->members, object);
}

gsys_result gsys_index_has_many(const gsys_index *index, const gsys_object *objects, uint32_t stride,
                                uint32_t count, gsys_tag tag, uint8_t *out) {
    if (!index || !index_items_are_sound(objects, stride, count) || (count && !out)) return GSYS_ERR_ARGUMENT;
    const index_tag *found = index_tag_of(&index->state, tag);
    if (!found) return GSYS_ERR_STALE_HANDLE;
    for (uint32_t i = 0; i < count; i++) {
        out[i] = (uint8_t)has(&index->state, &found->members, index_item(objects, stride, i));
    }
    return GSYS_OK;
}

// Writes up to `capacity` ranks of an object's tags that are below `limit`, and returns how many there are.
static uint32_t tags_below(const index_state *state, uint32_t slot, uint32_t limit, uint64_t *out,
                           uint32_t capacity) {
    index_tour tour;
    gsys_index_start_tour(&tour, state, slot);
    uint32_t count = 0;
    for (uint32_t owner; (owner = index_next_owner(&tour, state)) != GSYS_NONE;) {
        if (owner & INDEX_WATCH_BIT) continue;
        const index_tag *tag = &state->tags.data[owner];
        if (tag->rank >= limit || tag->is_family) continue;
        if (count < capacity) out[count] = tag->rank;
        count++;
    }
    return count;
}

gsys_result gsys_index_list_tags_of(const gsys_index *index, gsys_object object, gsys_tag *out,
                                    uint32_t capacity, uint32_t *total) {
    if (!index || (capacity && !out) || !total) return GSYS_ERR_ARGUMENT;
    const index_state *state = &index->state;
    uint32_t slot = gsys_slots_find(&state->objects, object);
    if (slot == GSYS_NONE) return GSYS_ERR_STALE_HANDLE;

    uint32_t ranks = state->ranks.generations.count,
             count = *total = tags_below(state, slot, ranks, out, capacity);
    // If they do not all fit, bisect for the limit under which just enough do.
    for (uint32_t low = 0, high = ranks; *total > capacity && capacity && count != capacity;) {
        uint32_t limit = low + (high - low) / 2;
        count = tags_below(state, slot, limit, out, capacity);
        *(count < capacity ? &low : &high) = limit;
    }
    count = GSYS_MIN(count, capacity);
    gsys_introsort_u64(out, count);
    for (uint32_t i = 0; i < count; i++) out[i] = state->tags.data[state->tag_by_rank.data[out[i]]].handle;
    return GSYS_OK;
}
