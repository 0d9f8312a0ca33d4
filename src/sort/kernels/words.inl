// The kernels that sort words, and settle their ties. Part of kernels.inl.
//
// Words are "tied" if they differ only in their positions. The network leaves those in order of position,
// which is right if their keys are equal. Otherwise the tied words are quantised again over their own range,
// and sorted again. A word has at least 4 bits for its level, so that recurses at most 8 times.

enum {
    // Each doubling of the network adds to the cost of a key, and adds more with fewer lanes.
    MAX_SMALL = (VEC_LANES == 1 ? 4 : 16) * NETWORK_BLOCK,
    MAX_UNBINNED = (VEC_LANES == 1 ? 4 : VEC_LANES == 8 ? 16 : 8) * NETWORK_BLOCK,
    MAX_RANK_SORT = KEYS_PER_STEP,
    MAX_BINS_PER_BUCKET = 1 << SORT_BIN_BITS,

    TIE_WINDOW = 64,     // words are tested for ties this many at a time, with a bit for each
    MIN_DENSE_TIES = 24, // from this many in a window, reading all its keys is faster than reading those tied
    MIN_LEVELS_PER_WORD = 32, // with fewer, so many words would tie that quantising them again is faster

    // A buffer of words has padding, since the network and the test for ties read past the end.
    BUFFER_CAPACITY = GSYS_MAX(MAX_SMALL, 1024),
    BUFFER_PADDING = GSYS_MAX(NETWORK_BLOCK, TIE_WINDOW)
};

// ---- From words to keys ----

// Copies out the stored bits of each word's key.
VEC_TARGET static void gather_keys(const sort_input *input, const uint32_t *words, size_t count,
                                   uint32_t position_mask, uint32_t *bits) {
    const sort_input keys = *input;
    if (keys.kind == SORT_PAIRS) {
        const sort_pair *pairs = keys.data;
        GSYS_UNROLL_4 for (size_t i = 0; i < count; i++) bits[i] =
            (uint32_t)pairs[words[i] & position_mask].code;
    } else {
        GSYS_UNROLL_4 for (size_t i = 0; i < count; i++) bits[i] =
            sort_bits_at(keys, words[i] & position_mask);
    }
}

VEC_TARGET static void write_indices(const sort_input *input, const uint32_t *restrict words, size_t count,
                                     uint32_t position_mask, uint32_t *restrict order) {
    if (input->kind == SORT_PAIRS) {
        const sort_pair *pairs = input->data;
        GSYS_UNROLL_4 for (size_t i = 0; i < count; i++) order[i] = pairs[words[i] & position_mask].index;
    } else if (count < KEYS_PER_STEP) {
        for (size_t i = 0; i < count; i++) order[i] = words[i] & position_mask;
    } else {
        vi32 mask = vi32_splat((int32_t)position_mask);
        FOR_EACH_VECTOR(i, count) vi32_store(order + i, vi32_and(vi32_load(words + i), mask));
    }
}

// ---- Sorting words by their whole keys ----
//
// The words that these functions take have equal keys in order of position.

// A rank sort. A word's rank is the number of earlier keys that are no greater, plus later keys that are
// less. `codes` has the code of each word, padded to MAX_RANK_SORT.
VEC_TARGET static void sort_by_rank(const int32_t *codes, const uint32_t *words, size_t count,
                                    uint32_t *sorted) {
    uint32_t ranks[MAX_RANK_SORT] = {0};
    for (size_t j = 0; j < count; j++) {
        vi32 other = vi32_splat(codes[j]);
        GSYS_UNROLL for (size_t i = 0; i < MAX_RANK_SORT; i += VEC_LANES) {
            vi32 current = vi32_load(codes + i);
            vmask is_earlier = vi32_greater(positions_from(i), vi32_splat((int32_t)j));
            vmask is_before =
                vmask_or(vi32_greater(current, other), vmask_and(vi32_equal(current, other), is_earlier));
            vi32_store(ranks + i, vi32_sub(vi32_load(ranks + i), vi32_from_mask(is_before)));
        }
    }
    for (size_t i = 0; i < count; i++) sorted[ranks[i]] = words[i];
}

// The shift that brings the highest level within these bounds up to a word's top bit.
static inline uint32_t word_shift_for(sort_bounds bounds) {
    return 31 - gsys_highest_bit(sort_span_of(bounds) | 1);
}

// Quantises the words' keys again, over their own range, and sorts them. Returns whether there may be ties to
// settle. It is not inlined, so that its buffer is off the stack before the caller recurses.
VEC_TARGET static GSYS_NOINLINE bool sort_over_own_range(const sort_input *input, uint32_t *words,
                                                         size_t count, uint32_t position_mask) {
    GSYS_ASSERT(count <= BUFFER_CAPACITY);
    _Alignas(64) uint32_t buffer[BUFFER_CAPACITY];
    gather_keys(input, words, count, position_mask, buffer);
    const sort_input keys = {buffer, input->kind == SORT_FLOATS ? SORT_FLOATS : SORT_INTEGERS,
                             input->xor_mask};
    sort_bounds bounds = find_bounds(&keys, (uint32_t)count);
    if (bounds.low == bounds.high) return false;
    uint32_t shift = word_shift_for(bounds);
    FOR_EACH_VECTOR(i, count) {
        vi32 levels = vi32_sub(load_codes(keys, i), vi32_splat(bounds.low));
        vi32 positions = vi32_and(vi32_load(words + i), vi32_splat((int32_t)position_mask));
        vi32_store(words + i, make_words(levels, shift, position_mask, positions));
    }
    sort_words(words, count, buffer);
    memcpy(words, buffer, count * sizeof *words);
    return sort_word_drops_bits(shift, position_mask);
}

VEC_TARGET static void settle_ties(const sort_input *input, uint32_t *words, size_t count,
                                   uint32_t position_mask);

VEC_TARGET static void sort_by_whole_keys(const sort_input *input, uint32_t *words, size_t count,
                                          uint32_t position_mask) {
    if (count == 2) {
        uint32_t first = words[0], second = words[1];
        bool is_reversed =
            sort_code_at(*input, first & position_mask) > sort_code_at(*input, second & position_mask);
        words[is_reversed] = first;
        words[!is_reversed] = second;
    } else if (count <= MAX_RANK_SORT) {
        int32_t codes[MAX_RANK_SORT] = {0};
        uint32_t unsorted[MAX_RANK_SORT];
        memcpy(unsorted, words, sizeof unsorted);
        for (size_t i = 0; i < count; i++) codes[i] = sort_code_at(*input, words[i] & position_mask);
        sort_by_rank(codes, unsorted, count, words);
    } else if (sort_over_own_range(input, words, count, position_mask)) {
        settle_ties(input, words, count, position_mask);
    }
}

// ---- Ties ----

static inline bool are_tied(uint32_t a, uint32_t b, uint32_t position_mask) {
    return (a ^ b) <= position_mask;
}

// Bit i is set if values i and i + 1 are the same, apart from the ignored bits.
VEC_TARGET static uint64_t find_repeats(const uint32_t *values, uint32_t ignored_bits) {
    vi32 ignored = vi32_splat((int32_t)ignored_bits);
    uint64_t repeats = 0;
    GSYS_UNROLL_4 for (size_t i = 0; i < TIE_WINDOW; i += VEC_LANES) {
        vi32 current = vi32_or(vi32_load(values + i), ignored),
             next = vi32_or(vi32_load(values + i + 1), ignored);
        repeats |= (uint64_t)vmask_bits(vi32_equal(current, next)) << i;
    }
    return repeats;
}

// Bit i is set if words i and i + 1 are tied, and their keys may differ. It looks at one window.
VEC_INLINE uint64_t find_ties(const sort_input *input, const uint32_t *words, size_t count,
                              uint32_t position_mask) {
    size_t neighbour_count = GSYS_MIN(count - 1, TIE_WINDOW);
    uint64_t ties = find_repeats(words, position_mask) & UINT64_MAX >> (TIE_WINDOW - neighbour_count);
    if (!ties || gsys_count_bits(ties) < MIN_DENSE_TIES) return ties;
    uint32_t keys[TIE_WINDOW + 1];
    gather_keys(input, words, neighbour_count + 1, position_mask, keys);
    return ties & ~find_repeats(keys, 0);
}

// Sorts each run of tied words whose keys differ.
VEC_TARGET static void settle_ties(const sort_input *input, uint32_t *words, size_t count,
                                   uint32_t position_mask) {
    const sort_input keys = *input;
    size_t settled = 0; // the end of the last run that was sorted
    for (size_t window = 0; window + 1 < count; window = GSYS_MAX(window + TIE_WINDOW, settled)) {
        for (uint64_t ties = find_ties(input, words + window, count - window, position_mask); ties;
             ties &= ties - 1) {
            size_t begin = window + gsys_lowest_bit(ties), end = begin + 2;
            uint32_t word = words[begin], next = words[begin + 1];
            bool are_keys_equal =
                sort_bits_at(keys, word & position_mask) == sort_bits_at(keys, next & position_mask);
            if (are_keys_equal || begin < settled) continue;
            while (begin > settled && are_tied(words[begin - 1], word, position_mask)) begin--;
            while (end < count && are_tied(words[end], word, position_mask)) end++;
            sort_by_whole_keys(input, words + begin, end - begin, position_mask);
            settled = end;
        }
    }
}

// ---- A few keys ----

VEC_INLINE void sort_tiny(sort_input input, size_t count, uint32_t *order) {
    int32_t codes[MAX_RANK_SORT] = {0};
    uint32_t indices[MAX_RANK_SORT];
    for (size_t i = 0; i < count; i++) {
        codes[i] = sort_code_at(input, i);
        indices[i] = input.kind == SORT_PAIRS ? ((const sort_pair *)input.data)[i].index : (uint32_t)i;
    }
    sort_by_rank(codes, indices, count, order);
}

VEC_TARGET static void sort_small(const sort_input *input, uint32_t count, uint32_t *order) {
    GSYS_ASSERT(count <= MAX_SMALL);
    const sort_input keys = *input;
    if (count < KEYS_PER_STEP) {
        sort_tiny(keys, count, order);
        return;
    }
    _Alignas(64) uint32_t words[MAX_SMALL + BUFFER_PADDING];
    sort_bounds bounds = find_bounds(input, count);
    uint32_t shift = word_shift_for(bounds), position_mask = sort_position_mask_for(count);
    FOR_EACH_VECTOR(i, count) {
        vi32 levels = vi32_sub(load_codes(keys, i), vi32_splat(bounds.low));
        vi32_store(words + i, make_words(levels, shift, position_mask, positions_from(i)));
    }
    if (bounds.low != bounds.high) sort_words(words, count, words);
    if (sort_word_drops_bits(shift, position_mask)) settle_ties(input, words, count, position_mask);
    write_indices(input, words, count, position_mask, order);
}

// ---- Bins ----

// How many of the next bins end by `limit`, up to MAX_BINS_PER_BUCKET.
VEC_INLINE size_t count_bins_ending_by(const uint32_t *ends, size_t limit) {
    uint32_t past_limit = 1u << MAX_BINS_PER_BUCKET;
    GSYS_UNROLL for (size_t i = 0; i < MAX_BINS_PER_BUCKET; i += VEC_LANES) past_limit |=
        vmask_bits(vi32_greater(vi32_load(ends + i), vi32_splat((int32_t)limit))) << i;
    return gsys_lowest_bit(past_limit);
}

// Sorts buckets into `buffer`, from `*bin` on, which begins at `words[first]`. It stops when the buffer is
// full, or at a bin that is larger than a block. Advances `*bin`, and returns the number of words in the
// buffer.
VEC_INLINE size_t sort_buckets(const uint32_t *words, size_t first, size_t count, const uint32_t *ends,
                               size_t *bin, uint32_t *buffer) {
    size_t begin = first;
    while (begin < count && begin - first + NETWORK_BLOCK <= BUFFER_CAPACITY) {
        size_t bin_count = count_bins_ending_by(ends + *bin, begin + NETWORK_BLOCK);
        if (bin_count == 0) break;
        size_t size = ends[*bin + bin_count - 1] - begin;
        const uint32_t *from = words + begin;
        uint32_t *to = buffer + (begin - first);
        // The network reads a whole block, which must not reach past the words.
        if (begin + NETWORK_BLOCK > count) from = memcpy(to, from, size * sizeof *from);
        // The bin numbers in the words wrap round, so they are made relative to the bucket's first bin.
        if (size) sort_block(from, size, (uint32_t)*bin << SORT_BITS_BELOW_BIN, to);
        begin += size;
        *bin += bin_count;
    }
    return begin - first;
}

// Sorts one bin that is larger than a block, and replaces its words with indices.
VEC_INLINE void sort_large_bin(const sort_input *input, const sort_mapping *mapping, uint32_t *order,
                               size_t count, uint32_t *buffer) {
    uint32_t position_mask = mapping->position_mask;
    size_t level_count = ((size_t)1 << SORT_BITS_BELOW_BIN) / (position_mask + 1);
    memcpy(buffer, order, count * sizeof *order);
    bool is_light = count <= SORT_MAX_LIGHT_BLOCKS * NETWORK_BLOCK;
    bool expects_many_ties =
        count * MIN_LEVELS_PER_WORD > level_count || are_tied(buffer[0], buffer[count - 1], position_mask);
    if (expects_many_ties && !is_light) {
        sort_by_whole_keys(input, buffer, count, position_mask);
    } else {
        sort_words(buffer, count, buffer);
        if (!mapping->is_exact) settle_ties(input, buffer, count, position_mask);
    }
    write_indices(input, buffer, count, position_mask, order);
}

VEC_TARGET static void sort_bins(const sort_input *input, const sort_mapping *mapping, const uint32_t *ends,
                                 uint32_t *order) {
    _Alignas(64) uint32_t buffer[BUFFER_CAPACITY + BUFFER_PADDING];
    uint32_t position_mask = mapping->position_mask;
    size_t count = ends[mapping->bin_count - 1];
    for (size_t bin = 0, begin = 0; begin < count;) {
        size_t size = sort_buckets(order, begin, count, ends, &bin, buffer);
        if (size) {
            if (!mapping->is_exact) settle_ties(input, buffer, size, position_mask);
            write_indices(input, buffer, size, position_mask, order + begin);
            begin += size;
            continue;
        }
        size_t end = ends[bin++];
        if (end - begin <= MAX_SMALL) {
            sort_large_bin(input, mapping, order + begin, end - begin, buffer);
        } else {
            for (size_t first = begin; first < end; first += size) {
                size = GSYS_MIN(end - first, BUFFER_CAPACITY);
                memcpy(buffer, order + first, size * sizeof *order);
                write_indices(input, buffer, size, position_mask, order + first);
            }
        }
        begin = end;
    }
}
