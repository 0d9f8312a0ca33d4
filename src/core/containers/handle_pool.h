// A pool of generational handles. It issues slots, which a module uses as indices into its arrays. A zeroed
// struct is an empty pool.
//
// A handle is generation << 32 | slot. A slot's generation is odd while the slot is live, and even while it
// is free. When the generation wraps to 0, the slot is retired and never issued again.
//
// The lowest free slot is always issued next. That keeps the live slots dense, and means that the generations
// alone are the logical state. A two-level bitmap finds that slot. A slot costs 4 bytes and a bit.
#ifndef GSYS_CORE_HANDLE_POOL_H
#define GSYS_CORE_HANDLE_POOL_H

#include "core/serial/stream.h"
#include "core/serial/visitor.h"

typedef struct gsys_slots {
    gsys_u32s generations; // its count is the number of slots ever issued
    gsys_u64s free_slots;  // a bit for each free slot
    gsys_u64s free_words;  // a bit for each non-zero word of free_slots
    uint32_t search_from;  // all words of free_words before this index are 0
    uint32_t free_count;
    uint32_t live_count;
    uint32_t capacity; // how many slots all three arrays can hold
} gsys_slots;

gsys_result gsys_slots_grow(gsys_env *env, gsys_slots *slots, uint64_t total);
uint32_t gsys_slots_reuse(gsys_slots *slots);

static inline bool gsys_slots_live(const gsys_slots *slots, uint32_t slot) {
    return slot < slots->generations.count && (slots->generations.data[slot] & 1);
}

// The number of slots that will exist after `more` adds. The module's arrays must hold this many items.
static inline uint64_t gsys_slots_needed(const gsys_slots *slots, uint32_t more) {
    return (uint64_t)slots->generations.count + (more > slots->free_count ? more - slots->free_count : 0);
}

// Reserves capacity for `more` adds.
static inline gsys_result gsys_slots_reserve_extra(gsys_env *env, gsys_slots *slots, uint32_t more) {
    uint64_t total = gsys_slots_needed(slots, more);
    return GSYS_LIKELY(total <= slots->capacity) ? GSYS_OK : gsys_slots_grow(env, slots, total);
}

// Issues the lowest free slot, or else a new slot after the last. Needs reserved capacity.
static inline uint32_t gsys_slots_add(gsys_slots *slots) {
    GSYS_ASSERT(slots->free_count > 0 || slots->generations.count < slots->capacity);
    slots->live_count++;
    if (slots->free_count) return gsys_slots_reuse(slots);
    gsys_array_push(&slots->generations, 1);
    return slots->generations.count - 1;
}

static inline void gsys_slots_mark_free(gsys_slots *slots, uint32_t slot) {
    uint32_t word = slot / 64, summary_word = word / 64;
    slots->free_slots.data[word] |= (uint64_t)1 << slot % 64;
    slots->free_words.data[summary_word] |= (uint64_t)1 << word % 64;
    slots->search_from = GSYS_MIN(slots->search_from, summary_word);
    slots->free_count++;
}

// Frees a live slot.
static inline void gsys_slots_remove(gsys_slots *slots, uint32_t slot) {
    GSYS_ASSERT(gsys_slots_live(slots, slot));
    slots->live_count--;
    bool is_retired = ++slots->generations.data[slot] == 0;
    if (GSYS_LIKELY(!is_retired)) gsys_slots_mark_free(slots, slot);
}

// The handle of a live slot.
static inline uint64_t gsys_slots_handle(const gsys_slots *slots, uint32_t slot) {
    GSYS_ASSERT(gsys_slots_live(slots, slot));
    return (uint64_t)slots->generations.data[slot] << 32 | slot;
}

// The slot of a live handle; GSYS_NONE for any other value.
static inline uint32_t gsys_slots_find(const gsys_slots *slots, uint64_t handle) {
    uint32_t slot = (uint32_t)handle, generation = (uint32_t)(handle >> 32);
    bool is_live =
        slot < slots->generations.count && slots->generations.data[slot] == generation && (generation & 1);
    return is_live ? slot : GSYS_NONE;
}

void gsys_slots_visit(gsys_visitor *visitor, void *data);
void gsys_slots_write(const gsys_slots *slots, gsys_writer *writer);
gsys_result gsys_slots_read(gsys_env *env, gsys_slots *slots, gsys_reader *reader); // into an empty pool

#if GSYS_ASSERTS
// Asserts the invariants of the pool.
void gsys_slots_validate(const gsys_slots *slots);
#endif

#endif
