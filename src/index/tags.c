// Making, finding and removing tags and families.
//
// A family is a tag whose members the index keeps. Tags and families form a forest by name: each points to
// the nearest family that covers it, and a family's members are those of all that point to it.
#include "set.h"

static const char *name_of(const index_state *state, const index_tag *tag) {
    return gsys_names_text(&state->tag_names, tag->name);
}

void gsys_index_start_tag(index_state *state, uint32_t slot, uint32_t name) {
    index_tag *tag = &state->tags.data[slot];
    tag->members.owner = slot;
    tag->name = name;
    state->tag_by_name.data[name] = slot;
    const char *dot = strrchr(name_of(state, tag), '.');
    tag->is_family = dot && strcmp(dot, ".*") == 0;
}

// ---- Families ----

// The length of a name without a family's ".*".
static size_t stem_length(const index_state *state, const index_tag *tag) {
    return strlen(name_of(state, tag)) - (tag->is_family ? 2 : 0);
}

uint32_t gsys_index_nearest_family(const index_state *state, const index_tag *tag) {
    const char *name = name_of(state, tag);
    size_t stem = stem_length(state, tag);
    char family[GSYS_MAX_NAME + sizeof ".*"];
    memcpy(family, name, stem);
    for (size_t end = stem + !tag->is_family; end-- > 0;) {
        if (end < stem && name[end] != '.') continue;
        memcpy(family + end, ".*", sizeof ".*");
        uint32_t id = gsys_names_find(&state->tag_names, family);
        if (id != GSYS_NONE) return state->tag_by_name.data[id] + 1;
    }
    return 0;
}

// The slot of the next tag, from `slot` on, that a new family must take from the one above; or GSYS_NONE.
static uint32_t next_child(const index_state *state, const index_tag *family, uint32_t slot) {
    const char *prefix = name_of(state, family);
    size_t length = stem_length(state, family);
    for (; slot < state->tags.count; slot++) {
        const index_tag *tag = &state->tags.data[slot];
        if (!tag->handle || tag->family != family->family) continue;
        const char *name = name_of(state, tag);
        if (strncmp(name, prefix, length) != 0) continue;
        size_t stem = stem_length(state, tag);
        if (stem == length || (stem > length && name[length] == '.')) return slot;
    }
    return GSYS_NONE;
}

// Gives a new family its children and their members. A failure leaves it with none.
static gsys_result gather_family(gsys_env *env, index_state *state, index_tag *family) {
    index_set *members = &family->members;
    uint32_t first = next_child(state, family, 0);
    uint64_t total = 0;
    for (uint32_t child = first; child != GSYS_NONE; child = next_child(state, family, child + 1)) {
        total += state->tags.data[child].members.count;
    }
    uint32_t more = (uint32_t)GSYS_MIN(total, state->objects.live_count);
    GSYS_TRY(gsys_index_set_room(env, state, members, more, state->ids.count - 1));
    GSYS_TRY(gsys_index_link_room(env, state, index_links_needed(members, more)));

    for (uint32_t child = first; child != GSYS_NONE; child = next_child(state, family, child + 1)) {
        index_tag *tag = &state->tags.data[child];
        tag->family = members->owner + 1;
        tag->members.plain_words = 0;
        for (uint32_t slot = 0; (slot = gsys_index_set_next(&tag->members, slot)) != GSYS_NONE; slot++) {
            if (!index_set_has(members, slot)) gsys_index_set_add(state, members, slot);
        }
    }
    return GSYS_OK;
}

// ---- Defining and removing ----

// Frees all of a tag but its slot.
static void discard_tag(gsys_env *env, index_state *state, index_tag *tag) {
    gsys_index_set_clear(state, &tag->members);
    gsys_names_remove(&state->tag_names, tag->name);
    gsys_walk_free(env, gsys_index_walk_tag, tag);
}

static gsys_result add_tag(gsys_env *env, index_state *state, const char *name, gsys_tag *handle) {
    uint64_t total = gsys_slots_needed(&state->tag_slots, 1);
    if (total > GSYS_INDEX_MAX_TAGS) return GSYS_ERR_LIMIT;
    uint32_t id;
    GSYS_TRY(gsys_slots_room(env, &state->tag_slots, 1));
    GSYS_TRY(gsys_array_reserve_nested(env, &state->tags, total));
    GSYS_TRY(gsys_array_resize(env, &state->tag_by_name, (uint64_t)state->tag_names.entries.count + 1));
    GSYS_TRY(gsys_names_add(env, &state->tag_names, name, &id));

    uint32_t slot = index_next_slot(&state->tag_slots);
    state->tags.count = (uint32_t)total;
    index_tag *tag = &state->tags.data[slot];
    gsys_index_start_tag(state, slot, id);
    tag->family = gsys_index_nearest_family(state, tag);
    gsys_result result = tag->is_family ? gather_family(env, state, tag) : GSYS_OK;
    if (result != GSYS_OK) {
        discard_tag(env, state, tag);
        return result;
    }
    *handle = tag->handle = gsys_slots_handle(&state->tag_slots, gsys_slots_add(&state->tag_slots));
    return GSYS_OK;
}

gsys_result gsys_index_define_tag(gsys_index *index, const char *name, gsys_tag *tag) {
    gsys_result found = gsys_index_find_tag(index, name, tag);
    return found == GSYS_ERR_NOT_FOUND ? add_tag(&index->base.env, &index->state, name, tag) : found;
}

gsys_result gsys_index_remove_tag(gsys_index *index, gsys_tag tag) {
    if (!index) return GSYS_ERR_ARGUMENT;
    index_state *state = &index->state;
    index_tag *found = index_tag_of(state, tag);
    if (!found) return GSYS_ERR_STALE_HANDLE;
    if (found->watch_count || found->search_count) return GSYS_ERR_STATE;

    uint32_t own = (uint32_t)tag;
    if (found->is_family) {
        for (uint32_t i = 0; i < state->tags.count; i++) {
            if (state->tags.data[i].family == own + 1) state->tags.data[i].family = found->family;
        }
    } else {
        for (uint32_t slot = 0; (slot = gsys_index_set_next(&found->members, slot)) != GSYS_NONE; slot++) {
            gsys_index_take(state, found, slot);
        }
    }
    for (uint32_t i = own * 2; i < GSYS_MIN(own * 2 + 2, index->rosters.count); i++) {
        gsys_array_free(&index->base.env, &index->rosters.data[i].values);
        index->rosters.data[i].built = 0;
    }
    discard_tag(&index->base.env, state, found);
    gsys_slots_remove(&state->tag_slots, own);
    return GSYS_OK;
}

void gsys_index_walk_tag(gsys_walk *walk, void *data) {
    index_tag *tag = data;
    gsys_walk_bytes(walk, tag, offsetof(index_tag, members));
    gsys_index_walk_set(walk, &tag->members);
}

// ---- Reading ----

gsys_result gsys_index_find_tag(const gsys_index *index, const char *name, gsys_tag *tag) {
    if (!index || !name || !tag) return GSYS_ERR_ARGUMENT;
    const index_state *state = &index->state;
    uint32_t id = gsys_names_find(&state->tag_names, name);
    *tag = id == GSYS_NONE ? 0 : state->tags.data[state->tag_by_name.data[id]].handle;
    return *tag ? GSYS_OK : GSYS_ERR_NOT_FOUND;
}

const char *gsys_index_tag_name(const gsys_index *index, gsys_tag tag) {
    const index_tag *found = index ? index_tag_of(&index->state, tag) : NULL;
    return found ? name_of(&index->state, found) : NULL;
}

gsys_result gsys_index_list_tags(const gsys_index *index, gsys_tag *out, uint32_t capacity, uint32_t *total) {
    if (!index || (capacity && !out) || !total) return GSYS_ERR_ARGUMENT;
    const index_state *state = &index->state;
    for (uint32_t slot = 0, written = 0; slot < state->tags.count && written < capacity; slot++) {
        if (state->tags.data[slot].handle) out[written++] = state->tags.data[slot].handle;
    }
    *total = state->tag_slots.live_count;
    return GSYS_OK;
}

uint32_t gsys_index_member_count(const gsys_index *index, gsys_tag tag) {
    const index_tag *found = index ? index_tag_of(&index->state, tag) : NULL;
    return found ? found->members.count : 0;
}
