// The forms of a set, the changes between them, and the objects' links. See set.h.
#include "set.h"

enum {
    // Below this a sorted list is as quick as anything, and a bitmap would waste memory.
    FEW_MEMBERS = 64,
    // From this, shifting a sorted list costs too much, however large the world is.
    MANY_MEMBERS = 4096,
    // In between, a set is a bitmap if that takes at most 32 bytes a member.
    SLOTS_PER_MEMBER = 256
};

// ---- Finding members ----

uint32_t gsys_index_set_place(const index_set *set, uint32_t from, uint32_t slot) {
    uint32_t left = set->sorted.count - from;
    if (left == 0) return from;
    for (; left > 1; left -= left / 2) from += set->sorted.data[from + left / 2 - 1] < slot ? left / 2 : 0;
    return from + (set->sorted.data[from] < slot);
}

uint32_t gsys_index_set_next(const index_set *set, uint32_t slot) {
    if (!index_set_reaches(set, slot)) {
        uint32_t place = gsys_index_set_place(set, 0, slot);
        return place < set->sorted.count ? set->sorted.data[place] : GSYS_NONE;
    }
    uint64_t rest = set->words.data[slot >> 6] >> (slot & 63);
    if (rest) return slot + gsys_lowest_bit(rest);

    uint32_t block = slot >> 12;
    uint64_t later = set->summary.data[block] & (~(uint64_t)1 << (slot >> 6 & 63));
    while (!later && ++block < set->summary.count) later = set->summary.data[block];
    if (!later) return GSYS_NONE;
    uint32_t word = block * 64 + gsys_lowest_bit(later);
    return word * 64 + gsys_lowest_bit(set->words.data[word]);
}

void gsys_index_start_tour(index_tour *tour, const index_state *state, uint32_t slot) {
    uint64_t mask = slot < state->masks.count ? state->masks.data[slot] : 0;
    uint32_t count = 0;
    for (uint32_t layer = 0; layer < state->layer_count; layer++) {
        for (uint64_t bits = mask & state->columns_in_use[layer]; bits; bits &= bits - 1) {
            uint32_t owner = state->column_owners[layer][gsys_lowest_bit(bits)];
            const index_set *set = index_set_of(state, owner);
            if (index_set_reaches(set, slot) && index_bitmap_has(set, slot)) tour->owners[count++] = owner;
        }
    }
    tour->column_count = count;
    tour->links[0] = slot < state->roots.count ? state->roots.data[slot] : 0;
    tour->link_count = tour->links[0] != 0;
}

// ---- Links ----

// The reference to the link of `owner` in an object's tree, or to where that would go.
static uint32_t *find_link(index_state *state, uint32_t slot, uint32_t owner) {
    uint32_t *at = &state->roots.data[slot];
    for (uint32_t path = owner; *at && state->links.data[*at - 1].owner != owner; path >>= 1) {
        at = &state->links.data[*at - 1].below[path & 1];
    }
    return at;
}

static void add_link(index_state *state, uint32_t slot, uint32_t owner) {
    uint32_t link = state->free_link ? state->free_link : ++state->links.count;
    if (state->free_link) state->free_link = state->links.data[link - 1].below[0];
    state->links.data[link - 1] = (index_link){.owner = owner};
    *find_link(state, slot, owner) = link;
    state->links_in_use++;
}

// Any leaf below a link has come by the same path, and so can take its place.
static void drop_link(index_state *state, uint32_t *at) {
    index_link *dropped = &state->links.data[*at - 1], *leaf = dropped;
    while (leaf->below[0] || leaf->below[1]) {
        at = &leaf->below[leaf->below[1] != 0];
        leaf = &state->links.data[*at - 1];
    }
    dropped->owner = leaf->owner;
    leaf->below[0] = state->free_link;
    state->free_link = *at;
    *at = 0;
    state->links_in_use--;
}

gsys_result gsys_index_link_room(gsys_env *env, index_state *state, uint64_t more) {
    if (more == 0) return GSYS_OK;
    GSYS_TRY(gsys_array_reserve(env, &state->links, state->links_in_use + more));
    uint32_t slots = state->ids.count;
    return state->roots.count < slots ? gsys_array_resize(env, &state->roots, slots) : GSYS_OK;
}

// ---- Changes of form ----

static uint64_t blocks_for(uint32_t slots) {
    return ((uint64_t)slots + 4095) >> 12;
}

// Lengthens an array to cover every slot, with `per_block` items for each 4096 of them.
static gsys_result cover_slots(gsys_env *env, const index_state *state, gsys_u64s *array,
                               uint32_t per_block) {
    uint64_t total = blocks_for(state->ids.count) * per_block;
    if (total <= array->count) return GSYS_OK;
    GSYS_TRY(gsys_array_reserve(env, array, GSYS_MAX(total, blocks_for(state->reserved) * per_block)));
    return gsys_array_resize(env, array, total);
}

// Makes the set a bitmap that reaches every slot. The words come last, because they decide the form.
static gsys_result make_bitmap(gsys_env *env, index_state *state, index_set *set) {
    if (set->column) GSYS_TRY(cover_slots(env, state, &state->masks, 4096));
    GSYS_TRY(cover_slots(env, state, &set->summary, 1));
    GSYS_TRY(cover_slots(env, state, &set->words, 64));
    for (uint32_t i = 0; i < set->sorted.count; i++) index_bitmap_add(set, set->sorted.data[i]);
    gsys_array_free(env, &set->sorted);
    return GSYS_OK;
}

static gsys_result make_sorted(gsys_env *env, index_set *set, uint64_t room) {
    GSYS_TRY(gsys_array_reserve(env, &set->sorted, room));
    for (uint32_t word = 0; word < set->words.count; word++) {
        for (uint64_t bits = set->words.data[word]; bits; bits &= bits - 1) {
            gsys_array_push(&set->sorted, word * 64 + gsys_lowest_bit(bits));
        }
    }
    gsys_array_free(env, &set->words);
    gsys_array_free(env, &set->summary);
    return GSYS_OK;
}

static void free_column(index_state *state, index_set *set) {
    state->columns_in_use[set->layer] &= ~set->column;
    set->column = set->layer = set->plain_words = 0;
}

// Gives a set a free column in one of the first `layers`, if there is one.
static gsys_result seek_column(gsys_env *env, index_state *state, index_set *set, uint32_t layers) {
    uint32_t layer = 0;
    while (layer < layers && state->columns_in_use[layer] == UINT64_MAX) layer++;
    if (layer == layers) return GSYS_OK;
    GSYS_TRY(cover_slots(env, state, &state->masks, 4096));
    GSYS_TRY(make_bitmap(env, state, set));

    uint32_t place = gsys_lowest_bit(~state->columns_in_use[layer]);
    state->columns_in_use[layer] |= index_bit(place);
    state->column_owners[layer][place] = set->owner;
    set->column = index_bit(place);
    set->layer = layer;
    state->layer_count = GSYS_MAX(state->layer_count, layer + 1);
    for (uint32_t slot = 0; (slot = gsys_index_set_next(set, slot)) != GSYS_NONE; slot++) {
        drop_link(state, find_link(state, slot, set->owner));
        state->masks.data[slot] |= set->column;
    }
    return GSYS_OK;
}

static gsys_result give_up_column(gsys_env *env, index_state *state, index_set *set) {
    GSYS_TRY(gsys_index_link_room(env, state, set->count));
    for (uint32_t slot = 0; (slot = gsys_index_set_next(set, slot)) != GSYS_NONE; slot++) {
        add_link(state, slot, set->owner);
    }
    free_column(state, set);
    return GSYS_OK;
}

// The first layer is open to sparse sets too, whose queries are much faster as bitmaps: 64 of those cost
// 8 bytes an object at most.
gsys_result gsys_index_set_room(gsys_env *env, index_state *state, index_set *set, uint32_t more,
                                uint32_t highest) {
    uint64_t total = GSYS_MIN((uint64_t)set->count + more, state->objects.live_count);
    if (total <= set->count) return GSYS_OK;
    uint32_t enough = GSYS_MAX(FEW_MEMBERS, GSYS_MIN(MANY_MEMBERS, state->ids.count / SLOTS_PER_MEMBER));
    if (set->words.count) enough /= 2; // so that a set on the border does not go back and forth
    bool dense = total >= enough;

    if (!set->column && total >= FEW_MEMBERS) {
        GSYS_TRY(seek_column(env, state, set, dense ? INDEX_LAYERS : 1));
    }
    if (index_set_reaches(set, highest)) return GSYS_OK;
    if (dense || (set->column && set->layer == 0)) return make_bitmap(env, state, set);
    if (set->column) GSYS_TRY(give_up_column(env, state, set));
    return make_sorted(env, set, total);
}

// ---- Members ----

static void erase(index_set *set, uint32_t slot) {
    if (set->words.count) {
        index_bitmap_drop(set, slot);
        return;
    }
    uint32_t place = gsys_index_set_place(set, 0, slot), *at = set->sorted.data + place;
    memmove(at, at + 1, (--set->sorted.count - place) * sizeof *at);
}

void gsys_index_set_add(index_state *state, index_set *set, uint32_t slot) {
    if (set->words.count) {
        index_bitmap_add(set, slot);
    } else {
        uint32_t place = gsys_index_set_place(set, 0, slot), *at = set->sorted.data + place;
        memmove(at + 1, at, (set->sorted.count++ - place) * sizeof *at);
        *at = slot;
    }
    if (set->column) {
        state->masks.data[slot] |= set->column;
    } else {
        add_link(state, slot, set->owner);
    }
    set->count++;
    set->edited = ++state->edits;
}

void gsys_index_set_drop(index_state *state, index_set *set, uint32_t slot) {
    erase(set, slot);
    if (!set->column) drop_link(state, find_link(state, slot, set->owner));
    set->count--;
    set->edited = ++state->edits;
}

void gsys_index_drop_links(index_state *state, uint32_t slot) {
    while (slot < state->roots.count && state->roots.data[slot]) {
        index_set *set = index_set_of(state, state->links.data[state->roots.data[slot] - 1].owner);
        erase(set, slot);
        index_note_departure(state, set, slot);
        drop_link(state, &state->roots.data[slot]);
    }
}

void gsys_index_set_clear(index_state *state, index_set *set) {
    for (uint32_t slot = 0; (slot = gsys_index_set_next(set, slot)) != GSYS_NONE; slot++) {
        gsys_index_set_drop(state, set, slot);
    }
    free_column(state, set);
}

void gsys_index_visit_set(gsys_visitor *visitor, void *data) {
    index_set *set = data;
    gsys_visit_array(visitor, &set->words);
    gsys_visit_array(visitor, &set->summary);
    gsys_visit_array(visitor, &set->sorted);
    gsys_visit_bytes(visitor, &set->column, sizeof *set - offsetof(index_set, column));
}
