// A set of object slots, and each object's record of the sets that hold it.
//
// A set of few members is a sorted list. A larger one is a bitmap under a summary, and the largest have a
// column too. A set changes form only when room is made in it, so taking a member out never allocates.
#ifndef GSYS_INDEX_SET_H
#define GSYS_INDEX_SET_H

#include "state.h"

// Makes sure that `more` slots, up to `highest`, fit. That may use up links, so make room in all the sets
// that a call will change, and only then add up index_links_needed for gsys_index_link_room.
gsys_result gsys_index_set_room(gsys_env *env, index_state *state, index_set *set, uint32_t more,
                                uint32_t highest);
gsys_result gsys_index_link_room(gsys_env *env, index_state *state, uint64_t more);

static inline uint32_t index_links_needed(const index_set *set, uint32_t more) {
    return set->column ? 0 : more;
}

// Adds a slot that is not in the set, or drops one that is, and keeps the object's record.
void gsys_index_set_add(index_state *state, index_set *set, uint32_t slot);
void gsys_index_set_drop(index_state *state, index_set *set, uint32_t slot);

// Takes a slot out of every set without a column.
void gsys_index_drop_links(index_state *state, uint32_t slot);

// Empties a set and frees its column. Its memory stays.
void gsys_index_set_clear(index_state *state, index_set *set);
void gsys_index_visit_set(gsys_visitor *visitor, void *data);

// The first place in a sorted list, from `from` on, whose slot is at least `slot`.
uint32_t gsys_index_set_place(const index_set *set, uint32_t from, uint32_t slot);

// The lowest member that is at least `slot`, or GSYS_NONE.
uint32_t gsys_index_set_next(const index_set *set, uint32_t slot);

static inline uint64_t index_bit(uint32_t place) {
    return (uint64_t)1 << (place & 63);
}

// Whether the set is a bitmap that reaches this slot.
static inline bool index_set_reaches(const index_set *set, uint32_t slot) {
    return slot >> 6 < set->words.count;
}

static inline bool index_bitmap_has(const index_set *set, uint32_t slot) {
    return set->words.data[slot >> 6] >> (slot & 63) & 1;
}

static inline bool index_set_has(const index_set *set, uint32_t slot) {
    if (index_set_reaches(set, slot)) return index_bitmap_has(set, slot);
    uint32_t place = gsys_index_set_place(set, 0, slot);
    return place < set->sorted.count && set->sorted.data[place] == slot;
}

static inline void index_bitmap_add(index_set *set, uint32_t slot) {
    set->words.data[slot >> 6] |= index_bit(slot);
    set->summary.data[slot >> 12] |= index_bit(slot >> 6);
}

// No branch: the word is often still on its way from memory, and a wrong guess would stall the calls behind.
static inline void index_bitmap_drop(index_set *set, uint32_t slot) {
    uint64_t word = set->words.data[slot >> 6] ^= index_bit(slot);
    set->summary.data[slot >> 12] ^= (uint64_t)(word == 0) << (slot >> 6 & 63);
}

// A visit to each set that holds an object, in no useful order.
typedef struct index_tour {
    uint32_t column_count;
    uint32_t link_count;
    uint32_t owners[INDEX_COLUMNS];
    uint32_t links[34];
} index_tour;

void gsys_index_start_tour(index_tour *tour, const index_state *state, uint32_t slot);

// The next set's owner, or GSYS_NONE.
static inline uint32_t index_next_owner(index_tour *tour, const index_state *state) {
    if (tour->column_count) return tour->owners[--tour->column_count];
    if (tour->link_count == 0) return GSYS_NONE;
    const index_link *link = &state->links.data[tour->links[--tour->link_count] - 1];
    if (link->below[0]) tour->links[tour->link_count++] = link->below[0];
    if (link->below[1]) tour->links[tour->link_count++] = link->below[1];
    return link->owner;
}

// Tells a set that it has lost an object that is being removed. A watch keeps what its event will need.
static inline void index_note_departure(index_state *state, index_set *set, uint32_t slot) {
    set->count--;
    set->edited = state->edits;
    if (GSYS_LIKELY(!(set->owner & INDEX_WATCH_BIT))) return;
    index_watch *watch = &state->watches.data[set->owner & ~INDEX_WATCH_BIT];
    gsys_array_push(&watch->departed,
                    (index_departure){gsys_slots_handle(&state->objects, slot), state->ids.data[slot]});
    state->has_news = 1;
}

#endif
