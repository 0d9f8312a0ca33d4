// A two-level bitset of entities' slots, which lists its members in ascending order. It has a bit for every
// slot, so adding a member never allocates.
#ifndef GSYS_SLEEP_SLOT_SET_H
#define GSYS_SLEEP_SLOT_SET_H

#include "core/serial/visitor.h"

typedef struct sleep_slot_set {
    gsys_u64s words;   // a bit for each slot; there are 64 of these words for each word of the summary
    gsys_u64s summary; // a bit for each non-zero word
    uint32_t count;
} sleep_slot_set;

// Lets the set hold any slot below `slot_limit`.
static inline gsys_result sleep_set_reserve(gsys_env *env, sleep_slot_set *set, uint64_t slot_limit) {
    if (GSYS_LIKELY(slot_limit <= (uint64_t)set->words.count * 64)) return GSYS_OK;
    uint64_t summary_words = (slot_limit + 4095) / 4096;
    GSYS_TRY(gsys_array_reserve(env, &set->words, summary_words * 64));
    GSYS_TRY(gsys_array_resize(env, &set->summary, summary_words));
    return gsys_array_resize(env, &set->words, summary_words * 64);
}

static inline bool sleep_set_has(const sleep_slot_set *set, uint32_t slot) {
    GSYS_ASSERT(slot / 64 < set->words.count);
    return set->words.data[slot / 64] >> slot % 64 & 1;
}

// The slot may be in the set already. There is no branch on `condition`.
static inline void sleep_set_add_if(sleep_slot_set *set, uint32_t slot, bool condition) {
    uint32_t word = slot / 64;
    set->count += condition & !sleep_set_has(set, slot);
    set->words.data[word] |= (uint64_t)condition << slot % 64;
    set->summary.data[word / 64] |= (uint64_t)condition << word % 64;
}

static inline void sleep_set_add(sleep_slot_set *set, uint32_t slot) {
    sleep_set_add_if(set, slot, true);
}

static inline void sleep_set_remove(sleep_slot_set *set, uint32_t slot) {
    GSYS_ASSERT(sleep_set_has(set, slot));
    uint32_t word = slot / 64;
    set->words.data[word] &= ~((uint64_t)1 << slot % 64);
    uint64_t is_word_empty = set->words.data[word] == 0;
    set->summary.data[word / 64] &= ~(is_word_empty << word % 64);
    set->count--;
}

static inline void sleep_set_clear(sleep_slot_set *set) {
    if (set->count == 0) return;
    for (uint32_t i = 0; i < set->summary.count; i++) {
        if (set->summary.data[i]) memset(&set->words.data[i * 64], 0, 64 * sizeof(uint64_t));
        set->summary.data[i] = 0;
    }
    set->count = 0;
}

// Replaces the contents of `out` with the members. If `empties` is true, they leave the set.
static inline void sleep_set_list(sleep_slot_set *set, gsys_u32s *out, bool empties) {
    GSYS_ASSERT(set->count <= out->capacity);
    uint64_t *words = set->words.data, *summaries = set->summary.data;
    uint32_t *slots = out->data;
    for (uint32_t i = 0, count = 0, total = set->count; count < total; i++) {
        for (uint64_t summary = summaries[i]; summary; summary &= summary - 1) {
            uint32_t word = i * 64 + gsys_lowest_bit(summary);
            uint64_t bits = words[word];
            do slots[count++] = word * 64 + gsys_lowest_bit(bits);
            while (bits &= bits - 1);
            if (empties) words[word] = 0;
        }
        if (empties) summaries[i] = 0;
    }
    out->count = set->count;
    if (empties) set->count = 0;
}

static inline void sleep_set_visit(gsys_visitor *visitor, sleep_slot_set *set) {
    gsys_visit_array(visitor, &set->words);
    gsys_visit_array(visitor, &set->summary);
    gsys_visit_value(visitor, &set->count);
}

#endif
