// Making, finding and removing tags and families.
//
// A family is a tag whose members the index keeps. Tags and families form a forest by name: each points to
// the nearest family that covers it, and a family's members are those of all that point to it.
#include "set.h"

void gsys_index_start_tag(index_state *state, uint32_t slot, uint32_t name) {
    index_tag *tag = &state->tags.data[slot];
    tag->members.owner = slot;
    tag->name = name;
    state->tag_by_name.data[name] = slot;
    const char *dot = strrchr(index_name_of(state, tag), '.');
    tag->is_family = dot && strcmp(dot, ".*") == 0;
    gsys_index_add_dotted(state, tag);
}

// ---- Families ----

// The length of a name without a family's ".*".
static size_t stem_length(const index_state *state, const index_tag *tag) {
    return strlen(index_name_of(state, tag)) - (tag->is_family ? 2 : 0);
}

uint32_t gsys_index_nearest_family(const index_state *state, const index_tag *tag) {
    const char *name = index_name_of(state, tag);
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

// A visit to the tags under a family's name that point to `parent`.
typedef struct offspring {
    const index_tag *family;
    uint32_t parent;
    uint32_t namesake; // "enemy", for "enemy.*"; this and the next are slots plus 1
    uint32_t next;     // "enemy.air" and the like
    size_t prefix_length;
} offspring;

static offspring find_offspring(index_state *state, const index_tag *family, uint32_t parent) {
    size_t stem = stem_length(state, family);
    char name[GSYS_MAX_NAME + 1];
    memcpy(name, index_name_of(state, family), stem);
    name[stem] = 0;
    uint32_t id = gsys_names_find(&state->tag_names, name);
    memcpy(name + stem, ".", sizeof ".");
    return (offspring){family, parent, id == GSYS_NONE ? 0 : state->tag_by_name.data[id] + 1,
                       *gsys_index_dotted_from(state, name), stem + 1};
}

static index_tag *next_child(const index_state *state, offspring *visit) {
    index_tag *tag = visit->namesake ? &state->tags.data[visit->namesake - 1] : NULL;
    visit->namesake = 0;
    if (tag && tag->family == visit->parent) return tag;
    const char *prefix = index_name_of(state, visit->family);
    while (visit->next) {
        tag = &state->tags.data[visit->next - 1];
        if (strncmp(index_name_of(state, tag), prefix, visit->prefix_length) != 0) break;
        visit->next = tag->next_dotted;
        if (tag != visit->family && tag->family == visit->parent) return tag;
    }
    return NULL;
}

// Gives a new family its children and their members. A failure leaves it with none.
static gsys_result gather_family(gsys_env *env, index_state *state, index_tag *family) {
    index_set *members = &family->members;
    offspring children = find_offspring(state, family, family->family), again = children;
    uint64_t total = 0;
    for (const index_tag *tag; (tag = next_child(state, &children)) != NULL;) total += tag->members.count;
    uint32_t more = (uint32_t)GSYS_MIN(total, state->objects.live_count);
    GSYS_TRY(gsys_index_set_room(env, state, members, more, state->ids.count - 1));
    GSYS_TRY(gsys_index_link_room(env, state, index_links_needed(members, more)));

    for (index_tag *tag; (tag = next_child(state, &again)) != NULL;) {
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
    gsys_index_drop_dotted(state, tag);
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
        offspring children = find_offspring(state, found, own + 1);
        for (index_tag *child; (child = next_child(state, &children)) != NULL;) child->family = found->family;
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
    return found ? index_name_of(&index->state, found) : NULL;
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
