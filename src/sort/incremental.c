// An incremental sort, which can pause after any item: a least-significant-digit radix sort of 64-bit keys
// that hold a layer and a depth.
//
// One unit of work computes an item's key, or scatters the item in one pass. Each pass also counts the digits
// for the next. After the first pass, a digit that is the same in every key is skipped.
//
// The keys and the amount of work determine everything else, so only those are saved.
#include "state.h"

static uint32_t digit_of(uint64_t key, uint32_t pass) {
    GSYS_ASSERT(pass < SORT_PASS_COUNT);
    return (uint32_t)(key >> (pass * SORT_DIGIT_BITS)) & (SORT_RADIX - 1);
}

gsys_result gsys_sort_incremental_reserve(gsys_env *env, sort_incremental *radix, uint32_t count) {
    GSYS_TRY(gsys_array_reserve(env, &radix->keys, count));
    GSYS_TRY(gsys_array_reserve(env, &radix->source, count));
    GSYS_TRY(gsys_array_reserve(env, &radix->destination, count));
    return gsys_array_reserve(env, &radix->histograms, 2 * SORT_RADIX);
}

void gsys_sort_incremental_reset(sort_incremental *radix) {
    gsys_zero(&radix->scalars, sizeof radix->scalars);
    radix->keys.count = radix->source.count = radix->destination.count = radix->histograms.count = 0;
}

void gsys_sort_incremental_begin(sort_incremental *radix, uint32_t count) {
    GSYS_ASSERT(radix->scalars.work == 0 && radix->histograms.capacity >= 2 * SORT_RADIX);
    radix->scalars.count = count;
    radix->histograms.count = 2 * SORT_RADIX;
    gsys_zero(radix->histograms.data + SORT_RADIX, SORT_RADIX * sizeof(uint32_t));
}

// Flipping the sign bits makes the two signed halves sort correctly as one unsigned number.
uint64_t gsys_sort_incremental_key(int32_t layer, float depth, bool is_descending) {
    int32_t depth_code = sort_code_of_float(gsys_float_bits(depth) ^ (is_descending ? SORT_SIGN_BIT : 0));
    return (uint64_t)((uint32_t)layer ^ SORT_SIGN_BIT) << 32 | ((uint32_t)depth_code ^ SORT_SIGN_BIT);
}

void gsys_sort_incremental_add_key(sort_incremental *radix, uint64_t key) {
    GSYS_ASSERT(radix->keys.count < radix->scalars.count);
    gsys_array_push(&radix->source, radix->keys.count);
    gsys_array_push(&radix->keys, key);
    radix->histograms.data[SORT_RADIX + digit_of(key, 0)]++;
    radix->scalars.varying_bits |= key ^ radix->keys.data[0];
    radix->scalars.work++;
}

// SORT_PASS_COUNT if the current pass is the last.
static uint32_t next_pass(const sort_incremental *radix) {
    uint32_t pass = radix->scalars.pass + 1;
    while (pass < SORT_PASS_COUNT && digit_of(radix->scalars.varying_bits, pass) == 0) pass++;
    return pass;
}

static void begin_pass(sort_incremental *radix) {
    GSYS_ASSERT(radix->destination.capacity >= radix->scalars.count);
    uint32_t *offsets = radix->histograms.data, *counts = offsets + SORT_RADIX;
    for (uint32_t digit = 0, offset = 0; digit < SORT_RADIX; digit++) {
        offsets[digit] = offset;
        offset += counts[digit];
        counts[digit] = 0;
    }
    radix->destination.count = radix->scalars.count;
}

static void scatter(sort_incremental *radix, uint32_t item_count) {
    uint32_t *offsets = radix->histograms.data, *counts = offsets + SORT_RADIX;
    uint32_t *destination = radix->destination.data;
    const uint32_t *source = radix->source.data;
    const uint64_t *keys = radix->keys.data;
    uint32_t pass = radix->scalars.pass;
    uint32_t counted_pass = next_pass(radix) % SORT_PASS_COUNT; // the last pass's counts are never read
    uint32_t end = radix->scalars.scattered_count + item_count;
    for (uint32_t i = radix->scalars.scattered_count; i < end; i++) {
        uint64_t key = keys[source[i]];
        destination[offsets[digit_of(key, pass)]++] = source[i];
        counts[digit_of(key, counted_pass)]++;
    }
    radix->scalars.work += item_count;
    radix->scalars.scattered_count = end;
}

static void end_pass(sort_incremental *radix) {
    gsys_u32s sorted = radix->destination;
    radix->destination = radix->source;
    radix->source = sorted;
    radix->scalars.pass = next_pass(radix);
    radix->scalars.scattered_count = 0;
}

bool gsys_sort_incremental_run(sort_incremental *radix, uint64_t budget) {
    if (radix->keys.count < radix->scalars.count) return false;
    while (budget && radix->scalars.pass < SORT_PASS_COUNT) {
        if (radix->scalars.scattered_count == 0) begin_pass(radix);
        uint32_t remaining = radix->scalars.count - radix->scalars.scattered_count;
        uint32_t item_count = (uint32_t)GSYS_MIN(budget, remaining);
        scatter(radix, item_count);
        budget -= item_count;
        if (item_count == remaining) end_pass(radix);
    }
    return radix->scalars.pass == SORT_PASS_COUNT;
}
