// The handle pool: growing, reusing a slot, serialization and validation. The serialized form is the array of
// generations.
#include "handle_pool.h"

gsys_result gsys_slots_grow(gsys_env *env, gsys_slots *slots, uint64_t total) {
    GSYS_TRY(gsys_array_reserve(env, &slots->generations, total));
    uint64_t capacity = slots->generations.capacity;
    uint64_t word_count = (capacity + 63) / 64, summary_word_count = (word_count + 63) / 64;
    GSYS_TRY(gsys_array_resize(env, &slots->free_slots, word_count));
    GSYS_TRY(gsys_array_resize(env, &slots->free_words, summary_word_count));
    slots->capacity = (uint32_t)capacity;
    return GSYS_OK;
}

uint32_t gsys_slots_reuse(gsys_slots *slots) {
    GSYS_ASSERT(slots->free_count > 0);
    while (slots->free_words.data[slots->search_from] == 0) slots->search_from++;
    uint64_t *summary = &slots->free_words.data[slots->search_from];
    uint32_t word = slots->search_from * 64 + gsys_lowest_bit(*summary);
    uint64_t *bits = &slots->free_slots.data[word];
    uint32_t slot = word * 64 + gsys_lowest_bit(*bits);
    *bits &= *bits - 1; // clears the lowest set bit
    if (*bits == 0) *summary &= *summary - 1;
    slots->free_count--;
    slots->generations.data[slot]++;
    return slot;
}

void gsys_slots_visit(gsys_visitor *visitor, void *data) {
    gsys_slots *slots = data;
    gsys_visit_reserved(visitor, &slots->generations);
    gsys_visit_array(visitor, &slots->generations);
    gsys_visit_array(visitor, &slots->free_slots);
    gsys_visit_array(visitor, &slots->free_words);
    gsys_visit_value(visitor, &slots->search_from);
    gsys_visit_value(visitor, &slots->free_count);
    gsys_visit_value(visitor, &slots->live_count);
    gsys_visit_value(visitor, &slots->capacity);
}

void gsys_slots_write(const gsys_slots *slots, gsys_writer *writer) {
    gsys_write_array(writer, &slots->generations);
}

gsys_result gsys_slots_read(gsys_env *env, gsys_slots *slots, gsys_reader *reader) {
    GSYS_ASSERT(slots->generations.count == 0);
    GSYS_TRY(gsys_read_array(reader, env, &slots->generations));
    GSYS_TRY(gsys_read_try(reader, gsys_slots_grow(env, slots, slots->generations.count)));
    for (uint32_t slot = 0; slot < slots->generations.count; slot++) {
        uint32_t generation = slots->generations.data[slot];
        if (generation & 1) {
            slots->live_count++;
        } else if (generation != 0) {
            gsys_slots_mark_free(slots, slot);
        }
    }
    return GSYS_OK;
}

#if GSYS_ASSERTS

static void validate_free_bitmaps(const gsys_slots *slots) {
    uint32_t bit_count = 0;
    for (uint32_t word = 0; word < slots->free_words.count * 64; word++) {
        uint64_t bits = word < slots->free_slots.count ? slots->free_slots.data[word] : 0;
        bool is_marked = slots->free_words.data[word / 64] >> word % 64 & 1;
        GSYS_ASSERT(is_marked == (bits != 0));
        GSYS_ASSERT(!is_marked || word / 64 >= slots->search_from);
        if (bits) bit_count += gsys_count_bits(bits);
    }
    GSYS_ASSERT(bit_count == slots->free_count);
}

void gsys_slots_validate(const gsys_slots *slots) {
    GSYS_ASSERT(slots->generations.count <= slots->capacity &&
                slots->capacity <= slots->generations.capacity);
    GSYS_ASSERT(slots->capacity <= (uint64_t)slots->free_slots.count * 64);
    GSYS_ASSERT(slots->capacity <= (uint64_t)slots->free_words.count * 64 * 64);
    uint32_t live_count = 0, free_count = 0;
    for (uint32_t slot = 0; slot < slots->generations.count; slot++) {
        uint32_t generation = slots->generations.data[slot];
        bool is_live = generation & 1, is_free = !is_live && generation != 0;
        bool is_marked = slots->free_slots.data[slot / 64] >> slot % 64 & 1;
        GSYS_ASSERT(is_marked == is_free);
        live_count += is_live;
        free_count += is_free;
    }
    GSYS_ASSERT(live_count == slots->live_count);
    GSYS_ASSERT(free_count == slots->free_count);
    validate_free_bitmaps(slots);
}

#endif
