// A set of slots that lists them in order. It has a bit for every slot, so adding one never allocates.
#ifndef GSYS_SLEEP_SLOT_SET_H
#define GSYS_SLEEP_SLOT_SET_H

#include "core/serial/visitor.h"

typedef struct sleep_slot_set {
    gsys_u64s words;
    gsys_u64s summary; // a bit for each non-zero word
    uint32_t count;
} sleep_slot_set;

// Lets the set hold any slot below `limit`.
static inline gsys_result sleep_set_cover(gsys_env *env, sleep_slot_set *set, uint64_t limit) {
    if (GSYS_LIKELY(limit <= (uint64_t)set->words.count * 64)) return GSYS_OK;
    uint64_t groups = (limit + 4095) / 4096;
    GSYS_TRY(gsys_array_reserve(env, &set->words, groups * 64));
    GSYS_TRY(gsys_array_resize(env, &set->summary, groups));
    return gsys_array_resize(env, &set->words, groups * 64);
}

static inline void sleep_set_add(sleep_slot_set *set, uint32_t slot) {
    set->count += (uint32_t)(~set->words.data[slot >> 6] >> (slot & 63) & 1);
    set->words.data[slot >> 6] |= (uint64_t)1 << (slot & 63);
    set->summary.data[slot >> 12] |= (uint64_t)1 << (slot >> 6 & 63);
}

static inline bool sleep_set_has(const sleep_slot_set *set, uint32_t slot) {
    return set->words.data[slot >> 6] >> (slot & 63) & 1;
}

// `slot` is in the set.
static inline void sleep_set_remove(sleep_slot_set *set, uint32_t slot) {
    uint64_t word = set->words.data[slot >> 6] &= ~((uint64_t)1 << (slot & 63));
    set->summary.data[slot >> 12] &= ~((uint64_t)(word == 0) << (slot >> 6 & 63));
    set->count--;
}

static inline void sleep_set_clear(sleep_slot_set *set) {
    for (uint32_t group = 0; set->count && group < set->summary.count; group++) {
        if (set->summary.data[group]) memset(&set->words.data[group * 64], 0, 64 * sizeof(uint64_t));
        set->summary.data[group] = 0;
    }
    set->count = 0;
}

// Replaces the contents of `out`, which has room for them all.
static inline void sleep_set_list(const sleep_slot_set *set, gsys_u32s *out) {
    uint32_t count = 0;
    for (uint32_t group = 0; count < set->count; group++) {
        for (uint64_t words = set->summary.data[group]; words; words &= words - 1) {
            uint32_t word = group * 64 + gsys_lowest_bit(words);
            for (uint64_t bits = set->words.data[word]; bits; bits &= bits - 1) {
                out->data[count++] = word * 64 + gsys_lowest_bit(bits);
            }
        }
    }
    out->count = count;
}

static inline void sleep_set_visit(gsys_visitor *visitor, sleep_slot_set *set) {
    gsys_visit_array(visitor, &set->words);
    gsys_visit_array(visitor, &set->summary);
    gsys_visit_value(visitor, &set->count);
}

#endif
