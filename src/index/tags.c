// Defining, finding and removing tags and families.
//
// A family is a tag whose members the index maintains. Tags and families form trees by their names: each
// refers to the nearest family that covers it, and is that family's child. A family's members are the union
// of its children's members.
#include "set.h"

enum {
    MIN_CACHE_ENTRIES = 1024,
    CACHE_ENTRIES_PER_TAG = 8 // so that few tags collide
};

// ---- Finding a tag by its handle ----

index_tag *gsys_index_look_up_tag(const index_state *state, gsys_tag handle) {
    uint32_t slot = gsys_map_get(&state->tag_names.by_hash, handle);
    if (slot == GSYS_NONE) slot = gsys_map_get(&state->tag_by_v1_handle, handle);
    return slot == GSYS_NONE ? NULL : &state->tags.data[slot];
}

_Static_assert(sizeof(index_tag) <= UINT32_MAX / GSYS_INDEX_MAX_TAGS, "the cache can hold any tag's offset");

// Puts a tag in the cache, unless its entry is taken by another tag that hashes there.
static void try_cache_tag(index_state *state, const index_tag *tag) {
    uint32_t entry = (uint32_t)tag->handle & state->tag_cache_mask;
    gsys_tag cached = index_cached_tag(state, tag->handle)->handle;
    bool is_taken = cached && (cached & state->tag_cache_mask) == entry;
    if (!is_taken) state->tag_cache.data[entry] = index_tag_slot(tag) * (uint32_t)sizeof *tag;
}

static gsys_result reserve_tag_cache(gsys_env *env, index_state *state, uint32_t tag_count) {
    uint32_t entry_count = GSYS_MAX(state->tag_cache.count, (uint32_t)MIN_CACHE_ENTRIES);
    while (entry_count / CACHE_ENTRIES_PER_TAG < tag_count) entry_count *= 2;
    if (entry_count == state->tag_cache.count) return GSYS_OK;
    GSYS_TRY(gsys_array_resize(env, &state->tag_cache, entry_count));
    state->tag_cache_mask = entry_count - 1;
    for (uint32_t slot = 0; slot < state->tags.count; slot++) {
        if (state->tags.data[slot].handle) try_cache_tag(state, &state->tags.data[slot]);
    }
    return GSYS_OK;
}

gsys_result gsys_index_reserve_tags(gsys_env *env, index_state *state, uint32_t total) {
    if (total > GSYS_INDEX_MAX_TAGS) return GSYS_ERR_LIMIT;
    GSYS_TRY(gsys_array_reserve_nested(env, &state->tags, GSYS_MAX(total, 1u)));
    if (total > state->ranks.capacity) GSYS_TRY(gsys_slots_grow(env, &state->ranks, total));
    if (total > state->tag_by_rank.count) GSYS_TRY(gsys_array_resize(env, &state->tag_by_rank, total));
    return reserve_tag_cache(env, state, total);
}

// ---- Families ----

// The length of a name without a family's ".*".
static size_t stem_length(const index_state *state, const index_tag *tag) {
    return strlen(index_name_of(state, tag)) - (tag->is_family ? 2 : 0);
}

// For the tag "a.b" this tries "a.b.*" and then "a.*". For the family "a.b.*" it tries only "a.*".
uint32_t gsys_index_nearest_family(const index_state *state, const index_tag *tag) {
    const char *name = index_name_of(state, tag);
    size_t stem = stem_length(state, tag);
    char family_name[GSYS_MAX_NAME + sizeof ".*"];
    memcpy(family_name, name, stem);
    for (size_t prefix = tag->is_family ? stem : stem + 1; prefix-- > 0;) {
        if (prefix < stem && name[prefix] != '.') continue;
        memcpy(family_name + prefix, ".*", sizeof ".*");
        const index_tag *family = index_tag_named(state, family_name);
        if (family) return index_tag_reference(family);
    }
    return 0;
}

// A cursor over the tags that a family's name covers, and whose `family` has a given value.
typedef struct child_cursor {
    const index_tag *family;
    uint32_t current_family; // that value
    index_tag *stem_tag;  // "enemy" for the family "enemy.*"; NULL if there is none, or once it is returned
    uint32_t next_dotted; // a reference to the next of "enemy.air" and the like
    size_t prefix_length; // of "enemy."
} child_cursor;

static child_cursor start_child_cursor(index_state *state, const index_tag *family, uint32_t current_family) {
    GSYS_ASSERT(family->is_family);
    size_t stem = stem_length(state, family);
    child_cursor cursor = {.family = family, .current_family = current_family, .prefix_length = stem + 1};
    char name[GSYS_MAX_NAME + 1];
    memcpy(name, index_name_of(state, family), stem);
    name[stem] = 0;
    cursor.stem_tag = index_tag_named(state, name);
    memcpy(name + stem, ".", sizeof ".");
    cursor.next_dotted = *gsys_index_dotted_lower_bound(state, name);
    return cursor;
}

static index_tag *next_child(const index_state *state, child_cursor *cursor) {
    index_tag *stem_tag = cursor->stem_tag;
    cursor->stem_tag = NULL;
    if (stem_tag && stem_tag->family == cursor->current_family) return stem_tag;
    const char *prefix = index_name_of(state, cursor->family);
    while (cursor->next_dotted) {
        index_tag *tag = index_referenced_tag(state, cursor->next_dotted);
        if (strncmp(index_name_of(state, tag), prefix, cursor->prefix_length) != 0) break;
        cursor->next_dotted = tag->next_dotted;
        if (tag != cursor->family && tag->family == cursor->current_family) return tag;
    }
    return NULL;
}

// Gives a new family its children, which until now share its own parent, and their members. After a failure
// it has no children and no members.
static gsys_result populate_family(gsys_env *env, index_state *state, index_tag *family) {
    index_set *members = &family->members;
    child_cursor counting = start_child_cursor(state, family, family->family), linking = counting;
    uint64_t total = 0;
    for (const index_tag *child; (child = next_child(state, &counting)) != NULL;)
        total += child->members.count;
    uint32_t max_members = (uint32_t)GSYS_MIN(total, state->objects.live_count);
    GSYS_TRY(gsys_index_set_reserve_extra(env, state, members, max_members, state->ids.count - 1));
    GSYS_TRY(gsys_index_reserve_memberships(env, state, index_memberships_needed(members, max_members)));

    for (index_tag *child; (child = next_child(state, &linking)) != NULL;) {
        child->family = index_tag_reference(family);
        child->members.fast_path_words = 0;
        INDEX_FOR_EACH_MEMBER(slot, &child->members) {
            if (!index_set_has(members, slot)) gsys_index_set_add(state, members, slot);
        }
    }
    return GSYS_OK;
}

// ---- Defining and removing ----

// A rank is not a handle, so its generation is reset, and a slot of this pool never retires.
void gsys_index_free_rank(index_state *state, uint32_t rank) {
    state->ranks.generations.data[rank] = 1;
    gsys_slots_remove(&state->ranks, rank);
}

static void free_tag(gsys_env *env, index_state *state, index_tag *tag) {
    GSYS_ASSERT(tag->watch_count == 0 && tag->search_count == 0);
    gsys_index_set_clear(state, &tag->members);
    gsys_index_remove_dotted(state, tag);
    gsys_names_remove(&state->tag_names, index_tag_slot(tag));
    if (tag->v1_handle) gsys_map_remove(&state->tag_by_v1_handle, tag->v1_handle);
    if (tag->rank != GSYS_NONE) gsys_index_free_rank(state, tag->rank);
    gsys_visit_free(env, gsys_index_visit_tag, tag);
}

gsys_result gsys_index_add_tag(gsys_env *env, index_state *state, const char *name, uint64_t serial,
                               index_tag **added) {
    GSYS_TRY(gsys_name_check(name));
    gsys_tag handle = gsys_hash_name(name);
    if (!handle || gsys_index_look_up_tag(state, handle)) return GSYS_ERR_EXISTS;
    uint32_t slot;
    GSYS_TRY(gsys_index_reserve_tags(env, state, state->tag_names.ids.live_count + 1));
    GSYS_TRY(gsys_names_add(env, &state->tag_names, name, &slot));

    state->tags.count = GSYS_MAX(state->tags.count, slot + 1);
    index_tag *tag = &state->tags.data[slot];
    const char *last_dot = strrchr(name, '.');
    tag->members.id = slot;
    tag->rank = GSYS_NONE;
    tag->is_family = last_dot && strcmp(last_dot, ".*") == 0;
    gsys_index_insert_dotted(state, tag);
    tag->family = gsys_index_nearest_family(state, tag);
    gsys_result result = tag->is_family ? populate_family(env, state, tag) : GSYS_OK;
    if (result != GSYS_OK) {
        free_tag(env, state, tag);
        return result;
    }
    tag->handle = handle;
    tag->serial = serial;
    state->max_tag_serial = GSYS_MAX(state->max_tag_serial, serial);
    try_cache_tag(state, tag);
    *added = tag;
    return GSYS_OK;
}

gsys_result gsys_index_define_tag(gsys_index *index, const char *name, gsys_tag *tag) {
    if (!index || !name || !tag) return GSYS_ERR_ARGUMENT;
    index_state *state = &index->state;
    index_tag *found = index_tag_named(state, name);
    *tag = 0;
    if (!found) GSYS_TRY(gsys_index_add_tag(&index->base.env, state, name, ++index->tag_serial, &found));
    index_rank_tag(state, found);
    *tag = found->handle;
    return GSYS_OK;
}

gsys_result gsys_index_remove_tag(gsys_index *index, gsys_tag tag) {
    if (!index) return GSYS_ERR_ARGUMENT;
    index_state *state = &index->state;
    index_tag *found = index_tag_of(state, tag);
    if (!found) return GSYS_ERR_STALE_HANDLE;
    if (found->watch_count || found->search_count) return GSYS_ERR_STATE;

    if (found->is_family) {
        child_cursor children = start_child_cursor(state, found, index_tag_reference(found));
        for (index_tag *child; (child = next_child(state, &children)) != NULL;) child->family = found->family;
    } else {
        INDEX_FOR_EACH_MEMBER(slot, &found->members) {
            gsys_index_untag_slot(state, found, slot);
        }
    }
    gsys_index_free_member_arrays(&index->base.env, &index->tag_arrays, index_tag_slot(found));
    free_tag(&index->base.env, state, found);
    return GSYS_OK;
}

void gsys_index_visit_tag(gsys_visitor *visitor, void *data) {
    index_tag *tag = data;
    gsys_visit_bytes(visitor, tag, offsetof(index_tag, members));
    gsys_index_visit_set(visitor, &tag->members);
}

// ---- Reading ----

gsys_result gsys_index_find_tag(const gsys_index *index, const char *name, gsys_tag *tag) {
    if (!index || !name || !tag) return GSYS_ERR_ARGUMENT;
    const index_tag *found = index_tag_named(&index->state, name);
    *tag = found ? found->handle : 0;
    return *tag ? GSYS_OK : GSYS_ERR_NOT_FOUND;
}

const char *gsys_index_tag_name(const gsys_index *index, gsys_tag tag) {
    const index_tag *found = index ? index_tag_of(&index->state, tag) : NULL;
    return found ? index_name_of(&index->state, found) : NULL;
}

gsys_result gsys_index_list_tags(const gsys_index *index, gsys_tag *out, uint32_t capacity, uint32_t *total) {
    if (!index || (capacity && !out) || !total) return GSYS_ERR_ARGUMENT;
    const index_state *state = &index->state;
    uint32_t written = 0;
    for (uint32_t rank = 0; rank < state->ranks.generations.count && written < capacity; rank++) {
        if (gsys_slots_live(&state->ranks, rank))
            out[written++] = state->tags.data[state->tag_by_rank.data[rank]].handle;
    }
    for (uint32_t slot = 0; slot < state->tags.count && written < capacity; slot++) {
        const index_tag *tag = &state->tags.data[slot];
        if (tag->handle && tag->rank == GSYS_NONE) out[written++] = tag->handle;
    }
    *total = state->tag_names.ids.live_count;
    return GSYS_OK;
}

uint32_t gsys_index_member_count(const gsys_index *index, gsys_tag tag) {
    const index_tag *found = index ? index_tag_of(&index->state, tag) : NULL;
    return found ? found->members.count : 0;
}

// A restore sets `last_edit` back. So the count of restores is mixed in, multiplied by a large odd number,
// and no earlier version comes round again.
uint64_t gsys_index_tag_version(const gsys_index *index, gsys_tag tag) {
    const index_tag *found = index ? index_tag_of(&index->state, tag) : NULL;
    return found ? found->members.last_edit + 1 + index->restore_count * 0x9E3779B97F4A7C15u : 0;
}
