// Turning a batch of bits into handles or ids.
//
// Each AVX2 twin here is the same code, compiled for processors that count and find bits in one instruction.
#include "scan.h"

static GSYS_ALWAYS_INLINE uint32_t count_slots(const index_batch *batch) {
    uint32_t total = 0;
    for (uint32_t i = 0; i < batch->count; i++) total += gsys_count_bits(batch->bits[i]);
    return total;
}

// Writes the lowest slot of a word, or junk if it has none, and returns the rest.
static GSYS_ALWAYS_INLINE uint64_t write_lowest(uint64_t bits, uint64_t base, uint64_t *out) {
    *out = base + gsys_lowest_bit(bits | (uint64_t)1 << 63);
    return bits & (bits - 1);
}

// Writes the batch's first `count` slots.
static GSYS_ALWAYS_INLINE void write_slots(const index_batch *batch, uint64_t *out, uint32_t count) {
    uint32_t i = 0, written = 0;
    // A loop over one word's bits ends where the processor cannot guess. So while later slots will cover the
    // junk, write four at a time (after Langdale and Lemire, "Parsing Gigabytes of JSON per Second").
    for (; written + 64 <= count; i++) {
        uint64_t bits = batch->bits[i], base = (uint64_t)batch->words[i] * 64, *at = out + written;
        written += gsys_count_bits(bits);
        do {
            bits = write_lowest(write_lowest(bits, base, at), base, at + 1);
            bits = write_lowest(write_lowest(bits, base, at + 2), base, at + 3);
            at += 4;
        } while (bits);
    }
    for (; written < count; i++) {
        for (uint64_t bits = batch->bits[i]; bits && written < count; written++) {
            bits = write_lowest(bits, (uint64_t)batch->words[i] * 64, out + written);
        }
    }
}

#if GSYS_HAS_AVX2
static GSYS_TARGET_AVX2 uint32_t count_slots_avx2(const index_batch *batch) {
    return count_slots(batch);
}

static GSYS_TARGET_AVX2 void write_slots_avx2(const index_batch *batch, uint64_t *out, uint32_t count) {
    write_slots(batch, out, count);
}
#else
#define count_slots_avx2 count_slots
#define write_slots_avx2 write_slots
#endif

uint32_t gsys_index_count_batch(const gsys_index *index, const index_batch *batch) {
    return index->base.env.avx2 ? count_slots_avx2(batch) : count_slots(batch);
}

uint32_t gsys_index_write_batch(const gsys_index *index, const index_batch *batch, index_output output,
                                uint64_t *out, uint32_t capacity) {
    uint32_t total = gsys_index_count_batch(index, batch), count = GSYS_MIN(total, capacity);
    if (index->base.env.avx2) {
        write_slots_avx2(batch, out, count);
    } else {
        write_slots(batch, out, count);
    }
    const index_state *state = &index->state;
    if (output == INDEX_IDS) {
        for (uint32_t i = 0; i < count; i++) out[i] = state->ids.data[out[i]];
    } else {
        for (uint32_t i = 0; i < count; i++) out[i] = gsys_slots_handle(&state->objects, (uint32_t)out[i]);
    }
    return total;
}
