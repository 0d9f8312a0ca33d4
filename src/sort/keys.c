// Sorts the host's keys, and depths within layers.
//
// The bucket sort takes 32-bit keys, so wider ones need two stages. The first sorts all keys by their upper
// part. The second sorts each run of equal upper parts by the lower part. A layer and a depth are such a wide
// key.
#include "state.h"

// The usual growth of an array, by half, would exceed 16 bytes a key when the count rises slowly. So this
// grows by a sixteenth.
static gsys_result grow_scratch(gsys_sort *sort, uint64_t words) {
    gsys_u64s larger = {0};
    uint64_t capacity = sort->bucket_scratch.capacity ? words + words / 16 : words;
    GSYS_TRY(gsys_array_reserve(&sort->base.env, &larger, capacity));
    gsys_array_free(&sort->base.env, &sort->bucket_scratch);
    sort->bucket_scratch = larger;
    return GSYS_OK;
}

gsys_result gsys_sort_reserve_scratch(gsys_sort *sort, uint32_t count, bool has_two_stages) {
    gsys_env *env = &sort->base.env;
    if (count > GSYS_SORT_MAX_COUNT) return GSYS_ERR_LIMIT;
    uint64_t words = gsys_sort_scratch_size(env, count) / sizeof(uint64_t);
    if (words > sort->bucket_scratch.capacity) GSYS_TRY(grow_scratch(sort, words));
    if (!has_two_stages) return GSYS_OK;
    GSYS_TRY(gsys_array_reserve(env, &sort->stage_keys, count));
    return gsys_array_reserve(env, &sort->run_order, count);
}

static sort_input float_input(const void *keys, bool is_descending) {
    return (sort_input){keys, SORT_FLOATS, is_descending ? SORT_SIGN_BIT : 0};
}

static sort_input integer_input(const void *keys, uint32_t flags) {
    uint32_t xor_mask = flags & GSYS_SORT_SIGNED ? 0 : SORT_SIGN_BIT;
    return (sort_input){keys, SORT_INTEGERS, flags & GSYS_SORT_DESCENDING ? ~xor_mask : xor_mask};
}

static void sort_32_bit_keys(gsys_sort *sort, sort_input keys, uint32_t count, uint32_t *order) {
    GSYS_ASSERT(gsys_sort_scratch_size(&sort->base.env, count) / sizeof(uint64_t) <=
                sort->bucket_scratch.capacity);
    gsys_sort_by_buckets(&sort->base.env, &keys, count, sort->bucket_scratch.data, order);
}

// The second stage: reorders a run of indices. `keys` has the key of each, in the run's present order.
static void sort_run(gsys_sort *sort, sort_input keys, uint32_t count, uint32_t *run) {
    GSYS_ASSERT(count <= sort->run_order.capacity);
    uint32_t *permutation = sort->run_order.data;
    sort_32_bit_keys(sort, keys, count, permutation);
    for (uint32_t i = 0; i < count; i++) permutation[i] = run[permutation[i]];
    memcpy(run, permutation, count * sizeof *run);
}

void gsys_sort_by_layer_and_depth(gsys_sort *sort, const float *depths, const void *layers,
                                  uint32_t layer_stride, uint32_t count, bool is_descending,
                                  uint32_t *order) {
    if (!layers) {
        sort_32_bit_keys(sort, float_input(depths, is_descending), count, order);
        return;
    }
    uint32_t *stage_keys = sort->stage_keys.data;
    for (uint32_t i = 0; i < count; i++) stage_keys[i] = (uint32_t)sort_layer_at(layers, layer_stride, i);
    sort_32_bit_keys(sort, integer_input(stage_keys, GSYS_SORT_SIGNED), count, order);
    for (uint32_t begin = 0, end; begin < count; begin = end) {
        int32_t layer = sort_layer_at(layers, layer_stride, order[begin]);
        for (end = begin; end < count && sort_layer_at(layers, layer_stride, order[end]) == layer; end++) {
            stage_keys[end - begin] = gsys_float_bits(depths[order[end]]);
        }
        if (end - begin > 1)
            sort_run(sort, float_input(stage_keys, is_descending), end - begin, order + begin);
    }
}

// The upper part is the top 32 significant bits of a key's difference from the lowest key. So keys that span
// less than 2^32 need no second stage.
static void sort_64_bit_keys(gsys_sort *sort, const uint64_t *keys, uint32_t count, uint32_t flags,
                             uint32_t *order) {
    uint64_t xor_mask = flags & GSYS_SORT_SIGNED ? (uint64_t)SORT_SIGN_BIT << 32 : 0;
    uint64_t low = UINT64_MAX, high = 0;
    for (uint32_t i = 0; i < count; i++) {
        low = GSYS_MIN(low, keys[i] ^ xor_mask);
        high = GSYS_MAX(high, keys[i] ^ xor_mask);
    }
    uint32_t shift = gsys_highest_bit((high - low) | UINT32_MAX) - 31;
    uint32_t *stage_keys = sort->stage_keys.data;
    uint64_t lowest_key = low ^ xor_mask;
    sort_input input = integer_input(stage_keys, flags & GSYS_SORT_DESCENDING);
    for (uint32_t i = 0; i < count; i++) stage_keys[i] = (uint32_t)((keys[i] - lowest_key) >> shift);
    sort_32_bit_keys(sort, input, count, order);

    uint64_t lower_mask = ((uint64_t)1 << shift) - 1;
    for (uint32_t begin = 0, end; shift && begin < count; begin = end) {
        uint64_t upper = (keys[order[begin]] - lowest_key) >> shift;
        for (end = begin; end < count && (keys[order[end]] - lowest_key) >> shift == upper; end++) {
            stage_keys[end - begin] = (uint32_t)((keys[order[end]] - lowest_key) & lower_mask);
        }
        if (end - begin > 1) sort_run(sort, input, end - begin, order + begin);
    }
}

typedef enum key_type {
    KEY_FLOAT,
    KEY_32,
    KEY_64
} key_type;

static gsys_result sort_keys(gsys_sort *sort, const void *keys, key_type type, uint32_t count, uint32_t flags,
                             uint32_t *order) {
    if (!sort || (count && (!keys || !order))) return GSYS_ERR_ARGUMENT;
    if (flags & ~(uint32_t)(GSYS_SORT_DESCENDING | GSYS_SORT_SIGNED)) return GSYS_ERR_ARGUMENT;
    GSYS_TRY(gsys_sort_reserve_scratch(sort, count, type == KEY_64));
    gsys_zone_begin(&sort->base.env, "sort.keys");
    gsys_fp_mode mode = gsys_fp_enter();
    switch (type) {
    case KEY_FLOAT:
        sort_32_bit_keys(sort, float_input(keys, flags & GSYS_SORT_DESCENDING), count, order);
        break;
    case KEY_32: sort_32_bit_keys(sort, integer_input(keys, flags), count, order); break;
    case KEY_64: sort_64_bit_keys(sort, keys, count, flags, order); break;
    }
    gsys_fp_leave(mode);
    gsys_zone_end(&sort->base.env);
    return GSYS_OK;
}

gsys_result gsys_sort_floats(gsys_sort *sort, const float *keys, uint32_t count, uint32_t flags,
                             uint32_t *order) {
    return sort_keys(sort, keys, KEY_FLOAT, count, flags, order);
}

gsys_result gsys_sort_u32(gsys_sort *sort, const uint32_t *keys, uint32_t count, uint32_t flags,
                          uint32_t *order) {
    return sort_keys(sort, keys, KEY_32, count, flags, order);
}

gsys_result gsys_sort_u64(gsys_sort *sort, const uint64_t *keys, uint32_t count, uint32_t flags,
                          uint32_t *order) {
    return sort_keys(sort, keys, KEY_64, count, flags, order);
}
