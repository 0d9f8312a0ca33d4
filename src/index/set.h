// Sets of object slots, and each object's record of the sets that hold it. The types are in state.h.
//
// A set with few members is a sorted list, which keeps a tag's memory in proportion to its members. A larger
// set is a two-level bitmap, and has a mask bit if one is free. A set changes its representation only when
// capacity is reserved in it, so removing a member never allocates.
#ifndef GSYS_INDEX_SET_H
#define GSYS_INDEX_SET_H

#include "state.h"

// ---- Reserving ----

// Makes sure that `more` slots, up to `max_slot`, can be added to a set. A change of representation can use
// up membership nodes. So first reserve in every set that a call will change, and only then add up
// index_memberships_needed for gsys_index_reserve_memberships.
gsys_result gsys_index_set_reserve_extra(gsys_env *env, index_state *state, index_set *set, uint32_t more,
                                         uint32_t max_slot);
gsys_result gsys_index_reserve_memberships(gsys_env *env, index_state *state, uint64_t more);

static inline uint32_t index_memberships_needed(const index_set *set, uint32_t more) {
    return set->mask_bit ? 0 : more;
}

// ---- Reading ----

// The first index of a sorted list, from `first` on, whose slot is at least `slot`.
uint32_t gsys_index_set_lower_bound(const index_set *set, uint32_t first, uint32_t slot);

// The lowest member that is at least `slot`, or GSYS_NONE.
uint32_t gsys_index_set_next(const index_set *set, uint32_t slot);

// Loops `slot` over a set's members in ascending order. The body may remove the current member.
#define INDEX_FOR_EACH_MEMBER(slot, set)                                                                     \
    for (uint32_t slot = 0; ((slot) = gsys_index_set_next(set, slot)) != GSYS_NONE; (slot)++)

// The bit for a slot within its word, or for a word within its block.
static inline uint64_t index_bit(size_t index) {
    return (uint64_t)1 << index % 64;
}

static inline bool index_set_is_bitmap(const index_set *set) {
    return set->words.count != 0;
}

// Whether the set is a bitmap that is long enough for this slot.
static inline bool index_bitmap_covers(const index_set *set, size_t slot) {
    return slot / 64 < set->words.count;
}

static inline bool index_bitmap_has(const index_set *set, size_t slot) {
    GSYS_ASSERT(index_bitmap_covers(set, slot));
    return set->words.data[slot / 64] >> slot % 64 & 1;
}

static inline bool index_set_has(const index_set *set, uint32_t slot) {
    if (index_bitmap_covers(set, slot)) return index_bitmap_has(set, slot);
    uint32_t found = gsys_index_set_lower_bound(set, 0, slot);
    return found < set->sorted.count && set->sorted.data[found] == slot;
}

static inline uint64_t index_live_slots_in_word(const index_state *state, uint32_t word) {
    const gsys_slots *slots = &state->objects;
    GSYS_ASSERT(word * 64 < slots->generations.count);
    uint32_t issued_count = slots->generations.count - word * 64;
    uint64_t issued = issued_count < 64 ? index_bit(issued_count) - 1 : UINT64_MAX;
    uint64_t live = issued & ~slots->free_slots.data[word];
    if (GSYS_LIKELY(slots->live_count + slots->free_count == slots->generations.count)) return live;
    // Some slot has retired, and is neither free nor live.
    for (uint32_t bit = 0; bit < 64; bit++) {
        if (!gsys_slots_live(slots, word * 64 + bit)) live &= ~index_bit(bit);
    }
    return live;
}

// ---- Changing ----

// Adds a slot that is not in the set, or removes a slot that is, and updates the object's record of its sets.
void gsys_index_set_add(index_state *state, index_set *set, uint32_t slot);
void gsys_index_set_remove(index_state *state, index_set *set, uint32_t slot);

// Takes an object that is being removed out of every set in its membership tree.
void gsys_index_remove_memberships(index_state *state, uint32_t slot);

// Empties a set and frees its mask bit. The set keeps its memory.
void gsys_index_set_clear(index_state *state, index_set *set);
void gsys_index_visit_set(gsys_visitor *visitor, void *data);

// These two change only the bitmap, and leave the counts and the object's record to the caller.
static inline void index_bitmap_add(index_set *set, size_t slot) {
    GSYS_ASSERT(!index_bitmap_has(set, slot));
    set->words.data[slot / 64] |= index_bit(slot);
    set->summary.data[slot / INDEX_BLOCK_SLOTS] |= index_bit(slot / 64);
}

// It has no branch, because the word is often a cache miss, and a misprediction would stall the next calls.
static inline void index_bitmap_remove(index_set *set, size_t slot) {
    GSYS_ASSERT(index_bitmap_has(set, slot));
    uint64_t is_word_empty = (set->words.data[slot / 64] ^= index_bit(slot)) == 0;
    set->summary.data[slot / INDEX_BLOCK_SLOTS] ^= is_word_empty << slot / 64 % 64;
}

// Updates a set's counts for an object that is being removed. A watch records the object for its left event.
static inline void index_count_removal(index_state *state, index_set *set, uint32_t slot) {
    set->count--;
    set->last_edit = state->edit_count;
    if (GSYS_LIKELY(!set->observers)) return;
    if (set->observers & INDEX_OBSERVER_JOURNAL) index_journal_change(state->journal, set->id, slot);
    if (!(set->observers & INDEX_OBSERVER_REMOVALS)) return;
    index_watch *watch = &state->watches.data[set->id & ~INDEX_WATCH_BIT];
    index_removal removal = {.object = gsys_slots_handle(&state->objects, slot), .id = state->ids.data[slot]};
    gsys_array_push(&watch->removals, removal);
    state->needs_update = true;
}

// ---- The sets of one object ----

// A cursor over the sets that hold an object, in no particular order.
typedef struct index_set_cursor {
    uint32_t masked_count;
    uint32_t stack_count;
    uint32_t masked_set_ids[INDEX_MAX_MASKED_SETS];
    uint32_t stack[34]; // the membership nodes still to visit: at most one more than the depth of the tree
} index_set_cursor;

void gsys_index_start_cursor(index_set_cursor *cursor, const index_state *state, uint32_t slot);

// The id of the next set, or GSYS_NONE.
static inline uint32_t index_next_set_id(index_set_cursor *cursor, const index_state *state) {
    if (cursor->masked_count) return cursor->masked_set_ids[--cursor->masked_count];
    if (cursor->stack_count == 0) return GSYS_NONE;
    const index_membership *node = &state->memberships.data[cursor->stack[--cursor->stack_count] - 1];
    GSYS_ASSERT(cursor->stack_count + 2 <= GSYS_COUNT_OF(cursor->stack));
    if (node->children[0]) cursor->stack[cursor->stack_count++] = node->children[0];
    if (node->children[1]) cursor->stack[cursor->stack_count++] = node->children[1];
    return node->set_id;
}

#endif
