// The portable kernels. Their inner loops have a fixed length and no branches, so that compilers vectorise
// them for whatever the target has.
#include "kernels.h"

static GSYS_ALWAYS_INLINE void load_codes(const sort_input *input, size_t at, int32_t codes[SORT_LANES]) {
    uint32_t bits[SORT_LANES];
    if (input->kind == SORT_PAIRS) {
        const sort_pair *pairs = (const sort_pair *)input->data + at;
        for (size_t lane = 0; lane < SORT_LANES; lane++) codes[lane] = pairs[lane].code;
        return;
    }
    memcpy(bits, (const uint8_t *)input->data + at * sizeof *bits, sizeof bits);
    if (input->kind == SORT_FLOATS) {
        for (size_t lane = 0; lane < SORT_LANES; lane++)
            codes[lane] = sort_float_code(bits[lane] ^ input->flip);
    } else {
        for (size_t lane = 0; lane < SORT_LANES; lane++) codes[lane] = (int32_t)(bits[lane] ^ input->flip);
    }
}

// The last step of each loop overlaps the one before it, in place of a tail.
static void bound(const sort_input *input, uint32_t begin, uint32_t count, sort_bounds *bounds) {
    sort_bounds found;
    load_codes(input, begin + count - SORT_LANES, found.low);
    memcpy(found.high, found.low, sizeof found.high);
    for (uint32_t i = 0; i + SORT_LANES < count; i += SORT_LANES) {
        int32_t codes[SORT_LANES];
        load_codes(input, begin + i, codes);
        for (size_t lane = 0; lane < SORT_LANES; lane++) {
            found.low[lane] = GSYS_MIN(found.low[lane], codes[lane]);
            found.high[lane] = GSYS_MAX(found.high[lane], codes[lane]);
        }
    }
    *bounds = found;
}

static void map(const sort_input *input, uint32_t begin, uint32_t count, const sort_mapping *mapping,
                uint32_t *buckets) {
    const sort_mapping m = *mapping;
    for (uint32_t i = 0; i < count; i += SORT_LANES) {
        size_t at = GSYS_MIN(i, count - SORT_LANES);
        int32_t codes[SORT_LANES];
        float places[SORT_LANES];
        load_codes(input, begin + at, codes);
        for (size_t lane = 0; lane < SORT_LANES; lane++) codes[lane] = GSYS_MAX(codes[lane], m.low);
        for (size_t lane = 0; lane < SORT_LANES; lane++) codes[lane] = GSYS_MIN(codes[lane], m.high);
        if (m.by_value) {
            for (size_t lane = 0; lane < SORT_LANES; lane++)
                places[lane] = sort_code_value(codes[lane]) - m.origin;
        } else {
            for (size_t lane = 0; lane < SORT_LANES; lane++) {
                places[lane] = (float)(int32_t)(((uint32_t)codes[lane] - (uint32_t)m.low) >> m.shift);
            }
        }
        for (size_t lane = 0; lane < SORT_LANES; lane++) {
            int32_t bucket = (int32_t)(places[lane] * m.scale);
            buckets[at + lane] = (uint32_t)GSYS_MIN(bucket, m.last_bucket);
        }
    }
}

static void pair(const sort_input *input, uint32_t begin, uint32_t count, sort_pair *pairs) {
    for (uint32_t i = 0; i < count; i += SORT_LANES) {
        uint32_t at = GSYS_MIN(i, count - SORT_LANES);
        int32_t codes[SORT_LANES];
        sort_pair *out = pairs + at;
        load_codes(input, begin + at, codes);
        for (uint32_t lane = 0; lane < SORT_LANES; lane++) {
            out[lane].code = codes[lane];
            out[lane].index = begin + at + lane;
        }
    }
}

static uint32_t accumulate(uint32_t *counts, uint32_t count, uint32_t *offset) {
    uint32_t sum = *offset, most = 0;
    for (uint32_t i = 0; i < count; i++) {
        uint32_t here = counts[i];
        counts[i] = sum;
        sum += here;
        most = GSYS_MAX(most, here);
    }
    *offset = sum;
    return most;
}

// Half of SORT_LANES: the width of SSE2, NEON and wasm vectors.
enum {
    STEP = 4
};

// An item moves up for each later one that is less, and down for each earlier one that is greater.
// `codes` has `reach` sentinels before it, and `reach` + STEP after.
static void place(const sort_pair *pairs, const int32_t *codes, uint32_t count, uint32_t reach,
                  uint32_t *order) {
    for (uint32_t i = 0; i < count; i += STEP) {
        const int32_t *own = codes + i;
        int32_t moves[STEP] = {0};
        for (uint32_t distance = 1; distance <= reach; distance++) {
            const int32_t *later = own + distance, *earlier = own - distance;
            for (size_t lane = 0; lane < STEP; lane++) {
                moves[lane] += (later[lane] < own[lane]) - (earlier[lane] > own[lane]);
            }
        }
        for (uint32_t lane = 0; lane < GSYS_MIN(STEP, count - i); lane++) {
            order[i + lane + (uint32_t)moves[lane]] = pairs[i + lane].index;
        }
    }
}

static void rank_nearby(const sort_pair *pairs, uint32_t count, uint32_t reach, uint32_t *order) {
    int32_t padded[SORT_GROUP * SORT_BUCKET_MOST + 2 * SORT_BUCKET_MOST + STEP];
    int32_t *codes = padded + reach;
    for (uint32_t i = 0; i < reach; i++) padded[i] = INT32_MIN;
    for (uint32_t i = 0; i < count; i++) codes[i] = pairs[i].code;
    for (uint32_t i = 0; i < reach + STEP; i++) codes[count + i] = INT32_MAX;
    place(pairs, codes, count, reach, order);
}

static void rank(const sort_pair *pairs, uint32_t count, uint32_t *order) {
    int32_t codes[SORT_RANK_MOST] = {0};
    for (uint32_t i = 0; i < count; i++) codes[i] = pairs[i].code;
    for (uint32_t i = 0; i < count; i += STEP) {
        const int32_t *own = codes + i;
        int32_t moves[STEP] = {0};
        for (uint32_t j = 0; j < i; j++) {
            for (size_t lane = 0; lane < STEP; lane++) moves[lane] -= codes[j] > own[lane];
        }
        for (uint32_t j = i; j < count; j++) {
            for (int32_t lane = 0; lane < STEP; lane++) {
                moves[lane] += (codes[j] < own[lane]) + ((codes[j] == own[lane]) & ((int32_t)(j - i) < lane));
            }
        }
        for (uint32_t lane = 0; lane < GSYS_MIN(STEP, count - i); lane++) {
            order[i + (uint32_t)moves[lane]] = pairs[i + lane].index;
        }
    }
}

const sort_kernels gsys_sort_kernels = {bound, map, pair, accumulate, rank, rank_nearby};
