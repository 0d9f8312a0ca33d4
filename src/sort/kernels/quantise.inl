// The kernels that convert keys to codes, levels, bins and words. Part of kernels.inl.
//
// A kernel tests the kind of its input before it loops, so that the tests within the loop are compiled away.

// The keys in one step of a loop. The narrow widths take several vectors, which also lets compilers vectorise
// the plain C version.
enum {
    KEYS_PER_STEP = GSYS_MAX(VEC_LANES, 8)
};

// Compilers vectorise a plain C loop better than its unrolled steps.
#if VEC_LANES > 1
#define UNROLL_STEP GSYS_UNROLL
#else
#define UNROLL_STEP
#endif

// Loops `i` over the first key of each vector. There are at least KEYS_PER_STEP keys. The last step overlaps
// the one before it, so no loop needs a scalar tail.
#define FOR_EACH_VECTOR(i, count)                                                                            \
    for (size_t step = 0; step < (count); step += KEYS_PER_STEP)                                             \
    UNROLL_STEP for (size_t lane = 0, i = GSYS_MIN(step, (size_t)(count)-KEYS_PER_STEP);                     \
                     lane < KEYS_PER_STEP; lane += VEC_LANES, i += VEC_LANES)

// ---- Codes ----

// sort_code_at for a vector of keys.
VEC_INLINE vi32 load_codes(sort_input input, size_t first) {
    const uint32_t *data = input.data;
    if (input.kind == SORT_PAIRS)
        return vi32_even_lanes(vi32_load(data + 2 * first), vi32_load(data + 2 * first + VEC_LANES));
    vi32 bits = vi32_xor(vi32_load(data + first), vi32_splat((int32_t)input.xor_mask));
    if (input.kind == SORT_INTEGERS) return bits;
    vi32 magnitude = vi32_and(bits, vi32_splat(INT32_MAX)), negative_mask = vi32_shift_right(bits, 31);
    vi32 codes = vi32_sub(vi32_xor(magnitude, negative_mask), negative_mask);
    return vi32_select(vi32_greater(magnitude, vi32_splat(SORT_INFINITY_BITS)), vi32_splat(INT32_MAX), codes);
}

VEC_TARGET static void make_codes(const sort_input *input, uint32_t begin, uint32_t count,
                                  int32_t *restrict codes) {
    const sort_input keys = *input;
    GSYS_ASSERT(keys.kind != SORT_PAIRS);
    if (keys.kind == SORT_FLOATS) {
        FOR_EACH_VECTOR(i, count) {
            vi32_store(codes + i, load_codes(keys, begin + i));
        }
    } else {
        const sort_input integers = {keys.data, SORT_INTEGERS, keys.xor_mask};
        FOR_EACH_VECTOR(i, count) {
            vi32_store(codes + i, load_codes(integers, begin + i));
        }
    }
}

VEC_INLINE sort_bounds bounds_of(sort_input input, size_t count) {
    vi32 low = vi32_splat(INT32_MAX), high = vi32_splat(INT32_MIN);
    FOR_EACH_VECTOR(i, count) {
        vi32 codes = load_codes(input, i);
        low = vi32_min(low, codes);
        high = vi32_max(high, codes);
    }
    GSYS_UNROLL
    for (int bit = 0; bit < NETWORK_LANE_BITS; bit++) {
        low = vi32_min(low, vi32_swap_lanes(low, 1 << bit));
        high = vi32_max(high, vi32_swap_lanes(high, 1 << bit));
    }
    int32_t lows[VEC_LANES], highs[VEC_LANES];
    vi32_store(lows, low);
    vi32_store(highs, high);
    return (sort_bounds){lows[0], highs[0]};
}

VEC_TARGET static sort_bounds find_bounds(const sort_input *input, uint32_t count) {
    if (input->kind == SORT_PAIRS)
        return bounds_of((sort_input){.data = input->data, .kind = SORT_PAIRS}, count);
    return bounds_of(*input, count);
}

// ---- Levels, bins and words ----

VEC_INLINE vi32 levels_by_value(sort_input input, size_t first, sort_mapping mapping) {
    // Negating the origin and the scale has the same effect as negating each key.
    float sign = input.xor_mask ? -1.0f : 1.0f;
    vf32 origin = vf32_splat(sign * sort_float_of_code(mapping.bounds.low));
    vf32 last_level = vf32_splat((float)(int32_t)((mapping.bin_count - 1) << mapping.shift));
    vf32 offsets = vf32_sub(vf32_load((const uint32_t *)input.data + first), origin);
    vf32 levels = vf32_mul(offsets, vf32_splat(sign * mapping.scale));
    // vf32_min gives its second argument for NaN, which therefore goes to the last bin.
    return vf32_truncate(vf32_max(vf32_min(levels, last_level), vf32_splat(0)));
}

VEC_INLINE vi32 levels_by_code(sort_input input, size_t first, sort_bounds bounds) {
    vi32 codes = load_codes(input, first), low = vi32_splat(bounds.low);
    // Only the host's keys have estimated bounds.
    if (input.kind != SORT_PAIRS) codes = vi32_min(vi32_max(codes, low), vi32_splat(bounds.high));
    return vi32_sub(codes, low);
}

VEC_INLINE vi32 positions_from(size_t first) {
    return vi32_add(vi32_lane_numbers(), vi32_splat((int32_t)first));
}

VEC_INLINE vi32 make_words(vi32 levels, uint32_t shift, uint32_t position_mask, vi32 positions) {
    vi32 leading_bits = vi32_and(vi32_shift_left(levels, (int)shift), vi32_splat((int32_t)~position_mask));
    return vi32_or(leading_bits, positions);
}

VEC_INLINE vi32 load_levels(sort_input input, size_t first, sort_mapping mapping, bool is_by_value) {
    return is_by_value ? levels_by_value(input, first, mapping)
                       : levels_by_code(input, first, mapping.bounds);
}

VEC_INLINE void map_keys(sort_input input, size_t begin, size_t count, sort_mapping mapping, bool is_by_value,
                         uint32_t *restrict bins, uint32_t *restrict words) {
    if (!words) {
        FOR_EACH_VECTOR(i, count) {
            vi32 levels = load_levels(input, begin + i, mapping, is_by_value);
            vi32_store(bins + i, vi32_shift_right_unsigned(levels, (int)mapping.shift));
        }
        return;
    }
    uint32_t word_shift = SORT_BITS_BELOW_BIN - mapping.shift;
    FOR_EACH_VECTOR(i, count) {
        vi32 levels = load_levels(input, begin + i, mapping, is_by_value);
        vi32_store(bins + i, vi32_shift_right_unsigned(levels, (int)mapping.shift));
        vi32 positions = positions_from(begin + i);
        vi32_store(words + i, make_words(levels, word_shift, mapping.position_mask, positions));
    }
}

VEC_TARGET static void map_to_bins(const sort_input *input, uint32_t begin, uint32_t count,
                                   const sort_mapping *mapping, uint32_t *restrict bins,
                                   uint32_t *restrict words) {
    if (mapping->scale != 0) {
        GSYS_ASSERT(input->kind == SORT_FLOATS);
        map_keys(*input, begin, count, *mapping, true, bins, words);
    } else if (input->kind == SORT_PAIRS) {
        const sort_input pairs = {.data = input->data, .kind = SORT_PAIRS};
        map_keys(pairs, begin, count, *mapping, false, bins, words);
    } else {
        map_keys(*input, begin, count, *mapping, false, bins, words);
    }
}
