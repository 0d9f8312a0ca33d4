// The two representations of a set, the conversions between them, and the objects' membership trees. See
// set.h.
#include "set.h"

enum {
    // Below this many members, a sorted list is as fast as a bitmap, and much smaller.
    MIN_BITMAP_MEMBERS = 64,
    // From this many members, insertion in a sorted list costs too much, however large the world is.
    MAX_LIST_MEMBERS = 4096,
    // In between, a set is dense enough for a bitmap if that takes at most 32 bytes a member.
    MAX_SLOTS_PER_MEMBER = 256
};

// ---- Finding members ----

uint32_t gsys_index_set_lower_bound(const index_set *set, uint32_t first, uint32_t slot) {
    GSYS_ASSERT(first <= set->sorted.count);
    const uint32_t *slots = set->sorted.data;
    uint32_t count = set->sorted.count - first;
    if (count == 0) return first;
    while (count > 1) {
        uint32_t half = count / 2;
        first += slots[first + half - 1] < slot ? half : 0;
        count -= half;
    }
    return first + (slots[first] < slot);
}

uint32_t gsys_index_set_next(const index_set *set, uint32_t slot) {
    if (!index_bitmap_covers(set, slot)) {
        uint32_t found = gsys_index_set_lower_bound(set, 0, slot);
        return found < set->sorted.count ? set->sorted.data[found] : GSYS_NONE;
    }
    uint64_t rest_of_word = set->words.data[slot / 64] >> slot % 64;
    if (rest_of_word) return slot + gsys_lowest_bit(rest_of_word);

    uint32_t block = slot / INDEX_BLOCK_SLOTS;
    uint64_t later_words = set->summary.data[block] & (~(uint64_t)1 << slot / 64 % 64);
    while (!later_words && ++block < set->summary.count) later_words = set->summary.data[block];
    if (!later_words) return GSYS_NONE;
    uint32_t word = block * 64 + gsys_lowest_bit(later_words);
    return word * 64 + gsys_lowest_bit(set->words.data[word]);
}

void gsys_index_start_cursor(index_set_cursor *cursor, const index_state *state, uint32_t slot) {
    uint64_t mask = slot < state->masks.count ? state->masks.data[slot] : 0;
    uint32_t count = 0;
    for (uint32_t layer = 0; layer < state->mask_layer_count; layer++) {
        for (uint64_t bits = mask & state->used_mask_bits[layer]; bits; bits &= bits - 1) {
            uint32_t set_id = state->set_by_mask_bit[layer][gsys_lowest_bit(bits)];
            const index_set *set = index_set_of(state, set_id);
            if (index_bitmap_covers(set, slot) && index_bitmap_has(set, slot))
                cursor->masked_set_ids[count++] = set_id;
        }
    }
    cursor->masked_count = count;
    cursor->stack[0] = slot < state->membership_roots.count ? state->membership_roots.data[slot] : 0;
    cursor->stack_count = cursor->stack[0] != 0;
}

// ---- Membership trees ----

static index_membership *node_of(const index_state *state, uint32_t reference) {
    GSYS_ASSERT(reference >= 1 && reference <= state->memberships.count);
    return &state->memberships.data[reference - 1];
}

// The address of the reference to a set's node in an object's tree. If there is no such node, the reference
// is 0, and is where the node belongs.
static uint32_t *find_membership(index_state *state, uint32_t slot, uint32_t set_id) {
    GSYS_ASSERT(slot < state->membership_roots.count);
    uint32_t *reference = &state->membership_roots.data[slot];
    for (uint32_t path = set_id; *reference && node_of(state, *reference)->set_id != set_id; path >>= 1) {
        reference = &node_of(state, *reference)->children[path & 1];
    }
    return reference;
}

static void add_membership(index_state *state, uint32_t slot, uint32_t set_id) {
    uint32_t added = state->free_membership;
    if (added) {
        state->free_membership = node_of(state, added)->children[0];
    } else {
        GSYS_ASSERT(state->memberships.count < state->memberships.capacity);
        added = ++state->memberships.count;
    }
    *node_of(state, added) = (index_membership){.set_id = set_id};
    uint32_t *reference = find_membership(state, slot, set_id);
    GSYS_ASSERT(*reference == 0);
    *reference = added;
    state->membership_count++;
}

// Any leaf below a node shares the node's path. So the node takes the id of such a leaf, and the leaf is
// freed.
static void remove_membership(index_state *state, uint32_t *reference) {
    index_membership *node = node_of(state, *reference), *leaf = node;
    while (leaf->children[0] || leaf->children[1]) {
        reference = &leaf->children[leaf->children[1] != 0];
        leaf = node_of(state, *reference);
    }
    node->set_id = leaf->set_id;
    leaf->children[0] = state->free_membership;
    state->free_membership = *reference;
    *reference = 0;
    state->membership_count--;
}

gsys_result gsys_index_reserve_memberships(gsys_env *env, index_state *state, uint64_t more) {
    if (more == 0) return GSYS_OK;
    GSYS_TRY(gsys_array_reserve(env, &state->memberships, state->membership_count + more));
    if (state->membership_roots.count >= state->ids.count) return GSYS_OK;
    return gsys_array_resize(env, &state->membership_roots, state->ids.count);
}

// ---- Changes of representation ----

static uint64_t blocks_for(uint32_t slot_count) {
    return ((uint64_t)slot_count + INDEX_BLOCK_SLOTS - 1) / INDEX_BLOCK_SLOTS;
}

// Lengthens an array to `items_per_block` items for each block of slots that has been issued.
static gsys_result extend_to_all_slots(gsys_env *env, const index_state *state, gsys_u64s *array,
                                       uint32_t items_per_block) {
    uint64_t total = blocks_for(state->ids.count) * items_per_block;
    if (total <= array->count) return GSYS_OK;
    uint64_t reserved_total = blocks_for(state->reserved_objects) * items_per_block;
    GSYS_TRY(gsys_array_reserve(env, array, GSYS_MAX(total, reserved_total)));
    return gsys_array_resize(env, array, total);
}

// Makes a set a bitmap that covers every slot. The words are allocated last, because having them is what
// makes the set a bitmap.
static gsys_result make_bitmap(gsys_env *env, index_state *state, index_set *set) {
    if (set->mask_bit) GSYS_TRY(extend_to_all_slots(env, state, &state->masks, INDEX_BLOCK_SLOTS));
    GSYS_TRY(extend_to_all_slots(env, state, &set->summary, 1));
    GSYS_TRY(extend_to_all_slots(env, state, &set->words, 64));
    for (uint32_t i = 0; i < set->sorted.count; i++) index_bitmap_add(set, set->sorted.data[i]);
    gsys_array_free(env, &set->sorted);
    return GSYS_OK;
}

static gsys_result make_sorted_list(gsys_env *env, index_set *set, uint64_t capacity) {
    GSYS_ASSERT(!set->mask_bit && capacity >= set->count);
    GSYS_TRY(gsys_array_reserve(env, &set->sorted, capacity));
    for (uint32_t word = 0; word < set->words.count; word++) {
        for (uint64_t bits = set->words.data[word]; bits; bits &= bits - 1) {
            gsys_array_push(&set->sorted, word * 64 + gsys_lowest_bit(bits));
        }
    }
    gsys_array_free(env, &set->words);
    gsys_array_free(env, &set->summary);
    return GSYS_OK;
}

static void free_mask_bit(index_state *state, index_set *set) {
    state->used_mask_bits[set->mask_layer] &= ~set->mask_bit;
    set->mask_bit = 0;
    set->mask_layer = 0;
    set->fast_path_words = 0;
}

// If one of the first `layer_limit` layers has a free mask bit, the set takes it and becomes a bitmap.
static gsys_result try_assign_mask_bit(gsys_env *env, index_state *state, index_set *set,
                                       uint32_t layer_limit) {
    uint32_t layer = 0;
    while (layer < layer_limit && state->used_mask_bits[layer] == UINT64_MAX) layer++;
    if (layer == layer_limit) return GSYS_OK;
    GSYS_TRY(extend_to_all_slots(env, state, &state->masks, INDEX_BLOCK_SLOTS));
    GSYS_TRY(make_bitmap(env, state, set));

    uint32_t bit = gsys_lowest_bit(~state->used_mask_bits[layer]);
    state->used_mask_bits[layer] |= index_bit(bit);
    state->set_by_mask_bit[layer][bit] = set->id;
    state->mask_layer_count = GSYS_MAX(state->mask_layer_count, layer + 1);
    set->mask_bit = index_bit(bit);
    set->mask_layer = (uint16_t)layer;
    INDEX_FOR_EACH_MEMBER(slot, set) {
        remove_membership(state, find_membership(state, slot, set->id));
        state->masks.data[slot] |= set->mask_bit;
    }
    return GSYS_OK;
}

static gsys_result replace_mask_bit_with_memberships(gsys_env *env, index_state *state, index_set *set) {
    GSYS_TRY(gsys_index_reserve_memberships(env, state, set->count));
    INDEX_FOR_EACH_MEMBER(slot, set) {
        add_membership(state, slot, set->id);
    }
    free_mask_bit(state, set);
    return GSYS_OK;
}

static bool is_dense(const index_state *state, const index_set *set, uint64_t member_count) {
    uint32_t threshold = GSYS_MIN(state->ids.count / MAX_SLOTS_PER_MEMBER, MAX_LIST_MEMBERS);
    threshold = GSYS_MAX(threshold, MIN_BITMAP_MEMBERS);
    if (index_set_is_bitmap(set)) threshold /= 2; // hysteresis, so that a set does not convert back and forth
    return member_count >= threshold;
}

// The first layer of mask bits is open to sparse sets too. As bitmaps, tags of a few hundred members among
// 200,000 objects are queried about 20 times as fast, and 64 of them cost at most 8 bytes an object.
gsys_result gsys_index_set_reserve_extra(gsys_env *env, index_state *state, index_set *set, uint32_t more,
                                         uint32_t max_slot) {
    uint64_t total = GSYS_MIN((uint64_t)set->count + more, state->objects.live_count);
    if (total <= set->count) return GSYS_OK;
    bool will_be_dense = is_dense(state, set, total);
    if (!set->mask_bit && total >= MIN_BITMAP_MEMBERS) {
        GSYS_TRY(try_assign_mask_bit(env, state, set, will_be_dense ? INDEX_MASK_LAYERS : 1));
    }
    if (index_bitmap_covers(set, max_slot)) return GSYS_OK;
    bool is_in_first_layer = set->mask_bit && set->mask_layer == 0;
    if (will_be_dense || is_in_first_layer) return make_bitmap(env, state, set);
    if (set->mask_bit) GSYS_TRY(replace_mask_bit_with_memberships(env, state, set));
    return make_sorted_list(env, set, total);
}

// ---- Adding and removing members ----

// These two change only the bitmap or the list.
static void insert_slot(index_set *set, uint32_t slot) {
    if (index_set_is_bitmap(set)) {
        index_bitmap_add(set, slot);
        return;
    }
    GSYS_ASSERT(set->sorted.count < set->sorted.capacity);
    uint32_t *slots = set->sorted.data, gap = gsys_index_set_lower_bound(set, 0, slot);
    memmove(slots + gap + 1, slots + gap, (set->sorted.count - gap) * sizeof *slots);
    slots[gap] = slot;
    set->sorted.count++;
}

static void erase_slot(index_set *set, uint32_t slot) {
    if (index_set_is_bitmap(set)) {
        index_bitmap_remove(set, slot);
        return;
    }
    uint32_t *slots = set->sorted.data, gap = gsys_index_set_lower_bound(set, 0, slot);
    GSYS_ASSERT(gap < set->sorted.count && slots[gap] == slot);
    set->sorted.count--;
    memmove(slots + gap, slots + gap + 1, (set->sorted.count - gap) * sizeof *slots);
}

void gsys_index_set_add(index_state *state, index_set *set, uint32_t slot) {
    GSYS_ASSERT(gsys_slots_live(&state->objects, slot));
    insert_slot(set, slot);
    if (set->mask_bit) {
        state->masks.data[slot] |= set->mask_bit;
    } else {
        add_membership(state, slot, set->id);
    }
    set->count++;
    set->last_edit = ++state->edit_count;
}

void gsys_index_set_remove(index_state *state, index_set *set, uint32_t slot) {
    erase_slot(set, slot);
    if (!set->mask_bit) remove_membership(state, find_membership(state, slot, set->id));
    set->count--;
    set->last_edit = ++state->edit_count;
}

void gsys_index_remove_memberships(index_state *state, uint32_t slot) {
    if (slot >= state->membership_roots.count) return;
    uint32_t *root = &state->membership_roots.data[slot];
    while (*root) {
        index_set *set = index_set_of(state, node_of(state, *root)->set_id);
        erase_slot(set, slot);
        index_count_removal(state, set, slot);
        remove_membership(state, root);
    }
}

void gsys_index_set_clear(index_state *state, index_set *set) {
    INDEX_FOR_EACH_MEMBER(slot, set) {
        gsys_index_set_remove(state, set, slot);
    }
    GSYS_ASSERT(set->count == 0);
    free_mask_bit(state, set);
}

void gsys_index_visit_set(gsys_visitor *visitor, void *data) {
    index_set *set = data;
    gsys_visit_array(visitor, &set->words);
    gsys_visit_array(visitor, &set->summary);
    gsys_visit_array(visitor, &set->sorted);
    gsys_visit_bytes(visitor, &set->mask_bit, sizeof *set - offsetof(index_set, mask_bit));
}
