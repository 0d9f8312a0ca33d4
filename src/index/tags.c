// Making, finding and removing tags and families.
//
// A family is a tag whose members the index keeps. Tags and families form a forest by name: each points to
// the nearest family that covers it, and a family's members are those of all that point to it.
#include "set.h"

enum {
    LEAST_HINTS = 1024,
    HINTS_PER_TAG = 8 // so that few tags share one
};

// ---- Finding a tag by its handle ----

index_tag *gsys_index_look_up_tag(const index_state *state, gsys_tag handle) {
    index_tag *hinted = index_second_hinted_tag(state, handle);
    if (hinted->handle == handle) return handle ? hinted : NULL;
    uint32_t slot = gsys_map_get(&state->tag_names.by_hash, handle);
    if (slot == GSYS_NONE) slot = gsys_map_get(&state->tag_by_old_handle, handle);
    return slot == GSYS_NONE ? NULL : &state->tags.data[slot];
}

_Static_assert(sizeof(index_tag) <= UINT32_MAX / GSYS_INDEX_MAX_TAGS, "a hint holds any tag's offset");

// Takes the hint for these bits of the tag's handle, unless another tag that belongs there has it.
static bool take_hint(index_state *state, const index_tag *tag, uint64_t bits) {
    gsys_tag holder = index_hinted_tag(state, bits)->handle;
    uint32_t mask = state->hint_mask, place = (uint32_t)bits & mask;
    bool belongs = (holder & mask) == place || (holder >> 32 & mask) == place;
    if (holder && holder != tag->handle && belongs) return false;
    state->tag_hints.data[place] = tag->members.owner * (uint32_t)sizeof *tag;
    return true;
}

static void offer_hint(index_state *state, const index_tag *tag) {
    if (!take_hint(state, tag, tag->handle)) take_hint(state, tag, tag->handle >> 32);
}

static gsys_result grow_hints(gsys_env *env, index_state *state, uint32_t tags) {
    uint32_t count = GSYS_MAX(state->tag_hints.count, (uint32_t)LEAST_HINTS);
    while (count / HINTS_PER_TAG < tags) count *= 2;
    if (count == state->tag_hints.count) return GSYS_OK;
    GSYS_TRY(gsys_array_resize(env, &state->tag_hints, count));
    state->hint_mask = count - 1;
    for (uint32_t slot = 0; slot < state->tags.count; slot++) {
        if (state->tags.data[slot].handle) offer_hint(state, &state->tags.data[slot]);
    }
    return GSYS_OK;
}

gsys_result gsys_index_room_for_tags(gsys_env *env, index_state *state, uint32_t total) {
    if (total > GSYS_INDEX_MAX_TAGS) return GSYS_ERR_LIMIT;
    GSYS_TRY(gsys_array_reserve_nested(env, &state->tags, GSYS_MAX(total, 1u)));
    if (total > state->ranks.capacity) GSYS_TRY(gsys_slots_grow(env, &state->ranks, total));
    if (total > state->tag_by_rank.count) GSYS_TRY(gsys_array_resize(env, &state->tag_by_rank, total));
    return grow_hints(env, state, total);
}

// ---- Families ----

// The length of a name without a family's ".*".
static size_t stem_length(const index_state *state, const index_tag *tag) {
    return strlen(index_name_of(state, tag)) - (tag->is_family ? 2 : 0);
}

// What a tag's `family` should be, going by the names.
static uint32_t nearest_family(const index_state *state, const index_tag *tag) {
    const char *name = index_name_of(state, tag);
    size_t stem = stem_length(state, tag);
    char family[GSYS_MAX_NAME + sizeof ".*"];
    memcpy(family, name, stem);
    for (size_t end = stem + !tag->is_family; end-- > 0;) {
        if (end < stem && name[end] != '.') continue;
        memcpy(family + end, ".*", sizeof ".*");
        uint32_t id = gsys_names_find(&state->tag_names, family);
        if (id != GSYS_NONE) return id + 1;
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
    return (offspring){family, parent, id == GSYS_NONE ? 0 : id + 1, *gsys_index_dotted_from(state, name),
                       stem + 1};
}

static index_tag *next_child(const index_state *state, offspring *visit) {
    if (visit->namesake) {
        index_tag *namesake = &state->tags.data[visit->namesake - 1];
        visit->namesake = 0;
        if (namesake->family == visit->parent) return namesake;
    }
    const char *prefix = index_name_of(state, visit->family);
    while (visit->next) {
        index_tag *tag = &state->tags.data[visit->next - 1];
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

// Ranks are not handles, so their generations start again: a slot of this pool never retires.
void gsys_index_free_rank(index_state *state, uint32_t rank) {
    state->ranks.generations.data[rank] = 1;
    gsys_slots_remove(&state->ranks, rank);
}

static void discard_tag(gsys_env *env, index_state *state, index_tag *tag) {
    gsys_index_set_clear(state, &tag->members);
    gsys_index_drop_dotted(state, tag);
    gsys_names_remove(&state->tag_names, tag->members.owner);
    if (tag->old_handle) gsys_map_remove(&state->tag_by_old_handle, tag->old_handle);
    if (tag->rank != GSYS_NONE) gsys_index_free_rank(state, tag->rank);
    gsys_visit_free(env, gsys_index_visit_tag, tag);
}

gsys_result gsys_index_add_tag(gsys_env *env, index_state *state, const char *name, uint64_t serial,
                               index_tag **added) {
    GSYS_TRY(gsys_name_check(name));
    gsys_tag handle = gsys_hash_name(name);
    if (!handle || gsys_index_look_up_tag(state, handle)) return GSYS_ERR_EXISTS;
    uint32_t slot;
    GSYS_TRY(gsys_index_room_for_tags(env, state, state->tag_names.ids.live_count + 1));
    GSYS_TRY(gsys_names_add(env, &state->tag_names, name, &slot));

    state->tags.count = GSYS_MAX(state->tags.count, slot + 1);
    index_tag *tag = &state->tags.data[slot];
    const char *dot = strrchr(name, '.');
    tag->members.owner = slot;
    tag->rank = GSYS_NONE;
    tag->is_family = dot && strcmp(dot, ".*") == 0;
    gsys_index_add_dotted(state, tag);
    tag->family = nearest_family(state, tag);
    gsys_result result = tag->is_family ? gather_family(env, state, tag) : GSYS_OK;
    if (result != GSYS_OK) {
        discard_tag(env, state, tag);
        return result;
    }
    tag->handle = handle;
    tag->serial = serial;
    state->last_serial = GSYS_MAX(state->last_serial, serial);
    offer_hint(state, tag);
    *added = tag;
    return GSYS_OK;
}

gsys_result gsys_index_define_tag(gsys_index *index, const char *name, gsys_tag *tag) {
    if (!index || !name || !tag) return GSYS_ERR_ARGUMENT;
    index_state *state = &index->state;
    uint32_t slot = gsys_names_find(&state->tag_names, name);
    index_tag *found = slot == GSYS_NONE ? NULL : &state->tags.data[slot];
    *tag = 0;
    if (slot == GSYS_NONE)
        GSYS_TRY(gsys_index_add_tag(&index->base.env, state, name, ++index->tags_made, &found));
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

    uint32_t own = found->members.owner;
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

// A restore takes `edited` back, so the count of restores is mixed in, by a large odd factor.
uint64_t gsys_index_tag_version(const gsys_index *index, gsys_tag tag) {
    const index_tag *found = index ? index_tag_of(&index->state, tag) : NULL;
    return found ? found->members.edited + 1 + index->restores * 0x9E3779B97F4A7C15u : 0;
}
