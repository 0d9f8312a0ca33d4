// The handle pool's slow paths. Stored as its generations.
#include "handle_pool.h"

gsys_result gsys_slots_grow(gsys_env *env, gsys_slots *slots, uint64_t total) {
    GSYS_TRY(gsys_array_reserve(env, &slots->generations, total));
    uint64_t room = slots->generations.capacity;
    GSYS_TRY(gsys_array_resize(env, &slots->free_slots, (room + 63) >> 6));
    GSYS_TRY(gsys_array_resize(env, &slots->free_words, (room + 4095) >> 12));
    slots->room = (uint32_t)room;
    return GSYS_OK;
}

uint32_t gsys_slots_reuse(gsys_slots *slots) {
    while (slots->free_words.data[slots->search_from] == 0) slots->search_from++;
    uint64_t *words = &slots->free_words.data[slots->search_from];
    uint32_t word = slots->search_from << 6 | gsys_lowest_bit(*words);
    uint64_t *bits = &slots->free_slots.data[word];
    uint32_t slot = word << 6 | gsys_lowest_bit(*bits);
    *bits &= *bits - 1;
    if (*bits == 0) *words &= *words - 1;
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
    gsys_visit_value(visitor, &slots->room);
}

void gsys_slots_write(const gsys_slots *slots, gsys_writer *writer) {
    gsys_write_array(writer, &slots->generations);
}

gsys_result gsys_slots_read(gsys_env *env, gsys_slots *slots, gsys_reader *reader) {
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
