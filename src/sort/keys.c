// Sorting the host's keys. Keys wider than 32 bits take two stages: all by their upper part, and then each
// run of equal upper parts by the lower. A layer and a depth are such a key.
#include "state.h"

// An array would grow by half, and so pass 16 bytes a key when the count creeps up.
static gsys_result grow_scratch(gsys_sort *sort, uint64_t words) {
    gsys_u64s larger = {0};
    GSYS_TRY(
        gsys_array_reserve(&sort->base.env, &larger, sort->scratch.capacity ? words + words / 16 : words));
    gsys_array_free(&sort->base.env, &sort->scratch);
    sort->scratch = larger;
    return GSYS_OK;
}

gsys_result gsys_sort_key_room(gsys_sort *sort, uint32_t count, bool staged) {
    gsys_env *env = &sort->base.env;
    if (count > GSYS_SORT_MAX_COUNT) return GSYS_ERR_LIMIT;
    uint64_t words = gsys_sort_scratch_size(env, count) / sizeof(uint64_t);
    if (words > sort->scratch.capacity) GSYS_TRY(grow_scratch(sort, words));
    if (!staged) return GSYS_OK;
    GSYS_TRY(gsys_array_reserve(env, &sort->digits, count));
    return gsys_array_reserve(env, &sort->run_order, count);
}

static sort_input float_input(const void *keys, bool descending) {
    return (sort_input){keys, SORT_FLOATS, descending ? SORT_SIGN : 0};
}

static sort_input integer_input(const void *keys, uint32_t flags) {
    uint32_t flip = flags & GSYS_SORT_SIGNED ? 0 : SORT_SIGN;
    return (sort_input){keys, SORT_INTEGERS, flags & GSYS_SORT_DESCENDING ? ~flip : flip};
}

static void sort_input_to(gsys_sort *sort, sort_input keys, uint32_t count, uint32_t *order) {
    gsys_sort_by_buckets(&sort->base.env, &keys, count, sort->scratch.data, order);
}

// Reorders a run of indices by `keys`, which holds one for each, in the run's present order.
static void sort_run(gsys_sort *sort, sort_input keys, uint32_t count, uint32_t *run) {
    uint32_t *within = sort->run_order.data;
    sort_input_to(sort, keys, count, within);
    for (uint32_t i = 0; i < count; i++) within[i] = run[within[i]];
    memcpy(run, within, count * sizeof *run);
}

void gsys_sort_depths(gsys_sort *sort, const float *depths, const void *layers, uint32_t layer_stride,
                      uint32_t count, bool descending, uint32_t *order) {
    if (!layers) {
        sort_input_to(sort, float_input(depths, descending), count, order);
        return;
    }
    uint32_t *digits = sort->digits.data;
    for (uint32_t i = 0; i < count; i++) digits[i] = (uint32_t)sort_layer_at(layers, layer_stride, i);
    sort_input_to(sort, integer_input(digits, GSYS_SORT_SIGNED), count, order);
    for (uint32_t begin = 0, end; begin < count; begin = end) {
        int32_t layer = sort_layer_at(layers, layer_stride, order[begin]);
        for (end = begin; end < count && sort_layer_at(layers, layer_stride, order[end]) == layer; end++) {
            digits[end - begin] = gsys_float_bits(depths[order[end]]);
        }
        if (end - begin > 1) sort_run(sort, float_input(digits, descending), end - begin, order + begin);
    }
}

// The upper part is the top 32 bits of a key's distance from the least, so most sorts need no second stage.
static void sort_wide(gsys_sort *sort, const uint64_t *keys, uint32_t count, uint32_t flags,
                      uint32_t *order) {
    uint64_t flip = flags & GSYS_SORT_SIGNED ? (uint64_t)SORT_SIGN << 32 : 0, low = UINT64_MAX, high = 0;
    for (uint32_t i = 0; i < count; i++) {
        low = GSYS_MIN(low, keys[i] ^ flip);
        high = GSYS_MAX(high, keys[i] ^ flip);
    }
    uint32_t shift = gsys_highest_bit((high - low) | UINT32_MAX) - 31, *digits = sort->digits.data;
    uint64_t least = low ^ flip;
    sort_input input = integer_input(digits, flags & GSYS_SORT_DESCENDING);
    for (uint32_t i = 0; i < count; i++) digits[i] = (uint32_t)((keys[i] - least) >> shift);
    sort_input_to(sort, input, count, order);

    uint64_t lower_bits = ((uint64_t)1 << shift) - 1;
    for (uint32_t begin = 0, end; shift && begin < count; begin = end) {
        uint64_t upper = (keys[order[begin]] - least) >> shift;
        for (end = begin; end < count && (keys[order[end]] - least) >> shift == upper; end++) {
            digits[end - begin] = (uint32_t)((keys[order[end]] - least) & lower_bits);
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
    GSYS_TRY(gsys_sort_key_room(sort, count, type == KEY_64));
    gsys_zone_begin(&sort->base.env, "sort.keys");
    gsys_fp_mode mode = gsys_fp_enter();
    switch (type) {
    case KEY_FLOAT: sort_input_to(sort, float_input(keys, flags & GSYS_SORT_DESCENDING), count, order); break;
    case KEY_32: sort_input_to(sort, integer_input(keys, flags), count, order); break;
    case KEY_64: sort_wide(sort, keys, count, flags, order); break;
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
