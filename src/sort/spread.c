// A sort that can stop after any item: a radix sort from the lowest digit up, over keys of layer and depth.
//
// One unit of work measures an item or deals it in one pass. Each pass counts the digits for the next, and
// digits in which no keys differ are passed over. The keys and the work done fix all the rest, so they are
// all that is saved.
#include "state.h"

enum {
    DIGIT_BITS = 11,
    DIGITS = 1 << DIGIT_BITS,
    PASSES = SORT_MOST_WORK - 1
};

static uint32_t digit_of(uint64_t key, uint32_t pass) {
    return (uint32_t)(key >> (pass * DIGIT_BITS)) & (DIGITS - 1);
}

gsys_result gsys_sort_spread_room(gsys_env *env, sort_spread *spread, uint32_t count) {
    GSYS_TRY(gsys_array_reserve(env, &spread->keys, count));
    GSYS_TRY(gsys_array_reserve(env, &spread->from, count));
    GSYS_TRY(gsys_array_reserve(env, &spread->to, count));
    return gsys_array_reserve(env, &spread->counts, 2 * DIGITS);
}

void gsys_sort_spread_end(sort_spread *spread) {
    gsys_zero(&spread->at, sizeof spread->at);
    spread->keys.count = spread->from.count = spread->to.count = spread->counts.count = 0;
}

void gsys_sort_spread_begin(sort_spread *spread, uint32_t count) {
    spread->at.count = count;
    spread->counts.count = 2 * DIGITS;
    gsys_zero(spread->counts.data + DIGITS, DIGITS * sizeof(uint32_t));
}

uint64_t gsys_sort_spread_key(int32_t layer, float depth, bool descending) {
    int32_t code = sort_float_code(gsys_float_bits(depth) ^ (descending ? SORT_SIGN : 0));
    return (uint64_t)((uint32_t)layer ^ SORT_SIGN) << 32 | ((uint32_t)code ^ SORT_SIGN);
}

void gsys_sort_spread_add(sort_spread *spread, uint64_t key) {
    gsys_array_push(&spread->from, spread->keys.count);
    gsys_array_push(&spread->keys, key);
    spread->counts.data[DIGITS + digit_of(key, 0)]++;
    spread->at.varying |= key ^ spread->keys.data[0];
    spread->at.work++;
}

static uint32_t next_pass(const sort_spread *spread) {
    uint32_t pass = spread->at.pass + 1;
    while (pass < PASSES && digit_of(spread->at.varying, pass) == 0) pass++;
    return pass;
}

static void begin_pass(sort_spread *spread) {
    uint32_t *offsets = spread->counts.data, *counts = offsets + DIGITS;
    for (uint32_t digit = 0, offset = 0; digit < DIGITS; digit++) {
        offsets[digit] = offset;
        offset += counts[digit];
        counts[digit] = 0;
    }
    spread->to.count = spread->at.count;
}

static void deal(sort_spread *spread, uint32_t end) {
    uint32_t *offsets = spread->counts.data, *counts = offsets + DIGITS, *to = spread->to.data;
    const uint32_t *from = spread->from.data;
    const uint64_t *keys = spread->keys.data;
    uint32_t pass = spread->at.pass, next = next_pass(spread) % PASSES;
    for (uint32_t i = spread->at.dealt; i < end; i++) {
        uint64_t key = keys[from[i]];
        to[offsets[digit_of(key, pass)]++] = from[i];
        counts[digit_of(key, next)]++;
    }
    spread->at.work += end - spread->at.dealt;
    spread->at.dealt = end;
}

bool gsys_sort_spread_deal(sort_spread *spread, uint64_t budget) {
    if (spread->keys.count < spread->at.count) return false;
    while (budget && spread->at.pass < PASSES) {
        if (spread->at.dealt == 0) begin_pass(spread);
        uint32_t step = (uint32_t)GSYS_MIN(budget, spread->at.count - spread->at.dealt);
        deal(spread, spread->at.dealt + step);
        budget -= step;
        if (spread->at.dealt < spread->at.count) break;

        gsys_u32s dealt = spread->to;
        spread->to = spread->from;
        spread->from = dealt;
        spread->at.pass = next_pass(spread);
        spread->at.dealt = 0;
    }
    return spread->at.pass == PASSES;
}
