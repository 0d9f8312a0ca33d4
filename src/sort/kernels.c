// The portable kernels of the bucket sort; kernels.h describes each. Their inner loops have a fixed length
// and no branches, so that compilers vectorise them for any target.
#include "kernels.h"

static GSYS_ALWAYS_INLINE void load_codes(const sort_input *input, size_t first, int32_t codes[SORT_LANES]) {
    uint32_t bits[SORT_LANES];
    if (input->kind == SORT_PAIRS) {
        const sort_pair *pairs = (const sort_pair *)input->data + first;
        for (size_t lane = 0; lane < SORT_LANES; lane++) codes[lane] = pairs[lane].code;
        return;
    }
    memcpy(bits, (const uint8_t *)input->data + first * sizeof *bits, sizeof bits);
    if (input->kind == SORT_FLOATS) {
        for (size_t lane = 0; lane < SORT_LANES; lane++)
            codes[lane] = sort_code_of_float(bits[lane] ^ input->xor_mask);
    } else {
        for (size_t lane = 0; lane < SORT_LANES; lane++)
            codes[lane] = (int32_t)(bits[lane] ^ input->xor_mask);
    }
}

// In these three kernels, the last group of lanes overlaps the one before it, so no loop needs a scalar tail.
static void find_bounds(const sort_input *input, uint32_t begin, uint32_t count, sort_bounds *bounds) {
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

static void map_to_buckets(const sort_input *input, uint32_t begin, uint32_t count,
                           const sort_mapping *mapping, uint32_t *buckets) {
    const sort_mapping map = *mapping;
    for (uint32_t i = 0; i < count; i += SORT_LANES) {
        size_t first = GSYS_MIN(i, count - SORT_LANES);
        int32_t codes[SORT_LANES];
        float offsets[SORT_LANES];
        load_codes(input, begin + first, codes);
        for (size_t lane = 0; lane < SORT_LANES; lane++) codes[lane] = GSYS_MAX(codes[lane], map.low);
        for (size_t lane = 0; lane < SORT_LANES; lane++) codes[lane] = GSYS_MIN(codes[lane], map.high);
        if (map.is_by_value) {
            for (size_t lane = 0; lane < SORT_LANES; lane++)
                offsets[lane] = sort_float_of_code(codes[lane]) - map.origin;
        } else {
            for (size_t lane = 0; lane < SORT_LANES; lane++) {
                offsets[lane] = (float)(int32_t)(((uint32_t)codes[lane] - (uint32_t)map.low) >> map.shift);
            }
        }
        for (size_t lane = 0; lane < SORT_LANES; lane++) {
            int32_t bucket = (int32_t)(offsets[lane] * map.scale);
            buckets[first + lane] = (uint32_t)GSYS_MIN(bucket, map.last_bucket);
        }
    }
}

static void make_pairs(const sort_input *input, uint32_t begin, uint32_t count, sort_pair *pairs) {
    for (uint32_t i = 0; i < count; i += SORT_LANES) {
        uint32_t first = GSYS_MIN(i, count - SORT_LANES);
        int32_t codes[SORT_LANES];
        sort_pair *out = pairs + first;
        load_codes(input, begin + first, codes);
        for (uint32_t lane = 0; lane < SORT_LANES; lane++) {
            out[lane].code = codes[lane];
            out[lane].index = begin + first + lane;
        }
    }
}

static uint32_t prefix_sum(uint32_t *counts, uint32_t count, uint32_t *offset) {
    uint32_t sum = *offset, largest = 0;
    for (uint32_t i = 0; i < count; i++) {
        uint32_t bucket_size = counts[i];
        counts[i] = sum;
        sum += bucket_size;
        largest = GSYS_MAX(largest, bucket_size);
    }
    *offset = sum;
    return largest;
}

// Half of SORT_LANES: the width of SSE2, NEON and wasm vectors.
enum {
    STEP = 4
};

// A rank sort within a window. A key's final index is its present index, plus the number of later keys that
// are less, minus the number of earlier keys that are greater. `codes` has `max_distance` sentinels before
// it, and `max_distance` + STEP after it.
static void rank_within_window(const sort_pair *pairs, const int32_t *codes, uint32_t count,
                               uint32_t max_distance, uint32_t *order) {
    for (uint32_t i = 0; i < count; i += STEP) {
        const int32_t *current = codes + i;
        int32_t moves[STEP] = {0};
        for (uint32_t distance = 1; distance <= max_distance; distance++) {
            const int32_t *later = current + distance, *earlier = current - distance;
            for (size_t lane = 0; lane < STEP; lane++) {
                moves[lane] += (later[lane] < current[lane]) - (earlier[lane] > current[lane]);
            }
        }
        for (uint32_t lane = 0; lane < GSYS_MIN(STEP, count - i); lane++) {
            order[i + lane + (uint32_t)moves[lane]] = pairs[i + lane].index;
        }
    }
}

static void sort_nearly_sorted(const sort_pair *pairs, uint32_t count, uint32_t max_distance,
                               uint32_t *order) {
    GSYS_ASSERT(count <= SORT_GROUP_SIZE * SORT_MAX_SMALL_BUCKET && max_distance < SORT_MAX_SMALL_BUCKET);
    int32_t padded[SORT_GROUP_SIZE * SORT_MAX_SMALL_BUCKET + 2 * SORT_MAX_SMALL_BUCKET + STEP];
    int32_t *codes = padded + max_distance;
    for (uint32_t i = 0; i < max_distance; i++) padded[i] = INT32_MIN;
    for (uint32_t i = 0; i < count; i++) codes[i] = pairs[i].code;
    for (uint32_t i = 0; i < max_distance + STEP; i++) codes[count + i] = INT32_MAX;
    rank_within_window(pairs, codes, count, max_distance, order);
}

// A rank sort: each key's final index is found by comparing it with all the others.
static void sort_small(const sort_pair *pairs, uint32_t count, uint32_t *order) {
    GSYS_ASSERT(count <= SORT_MAX_SMALL);
    int32_t codes[SORT_MAX_SMALL] = {0};
    for (uint32_t i = 0; i < count; i++) codes[i] = pairs[i].code;
    for (uint32_t i = 0; i < count; i += STEP) {
        const int32_t *current = codes + i;
        int32_t moves[STEP] = {0};
        for (uint32_t j = 0; j < i; j++) {
            for (size_t lane = 0; lane < STEP; lane++) moves[lane] -= codes[j] > current[lane];
        }
        for (uint32_t j = i; j < count; j++) {
            for (int32_t lane = 0; lane < STEP; lane++) {
                int32_t is_earlier_tie = (codes[j] == current[lane]) & ((int32_t)(j - i) < lane);
                moves[lane] += (codes[j] < current[lane]) + is_earlier_tie;
            }
        }
        for (uint32_t lane = 0; lane < GSYS_MIN(STEP, count - i); lane++) {
            order[i + (uint32_t)moves[lane]] = pairs[i + lane].index;
        }
    }
}

const sort_kernels gsys_sort_kernels = {find_bounds, map_to_buckets, make_pairs,
                                        prefix_sum,  sort_small,     sort_nearly_sorted};
