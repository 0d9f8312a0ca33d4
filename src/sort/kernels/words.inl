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

    TIE_WINDOW = 64,          // words are tested for ties this many at a time, with a bit for each
    MIN_DENSE_TIES = 24,      // from this many in a window, all its keys are compared at once
    MIN_LEVELS_PER_WORD = 32, // a bin with fewer has so many ties that it is quantised again first

    // A buffer of words has padding, since the network and the test for ties read past the end.
    BUFFER_CAPACITY = GSYS_MAX(MAX_SMALL, 1024),
    BUFFER_PADDING = GSYS_MAX(NETWORK_BLOCK, TIE_WINDOW)
};

// What the words in a buffer stand for.
typedef struct word_source {
    sort_input keys;
    uint32_t position_mask;
    uint32_t *order; // where their indices will go; until then it is scratch memory
} word_source;

// ---- From words to keys ----

static inline uint32_t bits_of_word(word_source source, uint32_t word) {
    return sort_bits_at(source.keys, word & source.position_mask);
}

static inline int32_t code_of_word(word_source source, uint32_t word) {
    return sort_code_at(source.keys, word & source.position_mask);
}

// Copies out the stored bits of each word's key.
VEC_TARGET static void gather_keys(const word_source *source, const uint32_t *words, size_t count,
                                   uint32_t *bits) {
    const sort_input keys = source->keys;
    uint32_t position_mask = source->position_mask;
    if (keys.kind == SORT_PAIRS) {
        const sort_pair *pairs = keys.data;
        GSYS_UNROLL_4
        for (size_t i = 0; i < count; i++) bits[i] = (uint32_t)pairs[words[i] & position_mask].code;
    } else {
        GSYS_UNROLL_4
        for (size_t i = 0; i < count; i++) bits[i] = sort_bits_at(keys, words[i] & position_mask);
    }
}

VEC_INLINE void store_positions(const uint32_t *restrict words, size_t count, uint32_t position_mask,
                                uint32_t *restrict positions) {
    if (count < KEYS_PER_STEP) {
        for (size_t i = 0; i < count; i++) positions[i] = words[i] & position_mask;
        return;
    }
    FOR_EACH_VECTOR(i, count) {
        vi32_store(positions + i, vi32_and(vi32_load(words + i), vi32_splat((int32_t)position_mask)));
    }
}

VEC_TARGET static void write_indices(const word_source *source, const uint32_t *words, size_t count) {
    uint32_t position_mask = source->position_mask, *order = source->order;
    if (source->keys.kind != SORT_PAIRS) {
        store_positions(words, count, position_mask, order);
        return;
    }
    const sort_pair *pairs = source->keys.data;
    GSYS_UNROLL_4
    for (size_t i = 0; i < count; i++) order[i] = pairs[words[i] & position_mask].index;
}

// ---- Sorting words by their whole keys ----
//
// These functions take words whose equal keys are in order of position.

// A rank sort. An item's rank is the number of earlier codes that are no greater, plus later codes that are
// less. `codes` has the code of each item, padded to MAX_RANK_SORT.
VEC_TARGET static void sort_by_rank(const int32_t *codes, const uint32_t *items, size_t count,
                                    uint32_t *sorted) {
    uint32_t ranks[MAX_RANK_SORT] = {0};
    for (size_t j = 0; j < count; j++) {
        vi32 other = vi32_splat(codes[j]);
        UNROLL_STEP
        for (size_t i = 0; i < MAX_RANK_SORT; i += VEC_LANES) {
            vi32 current = vi32_load(codes + i);
            vmask is_earlier = vi32_greater(positions_from(i), vi32_splat((int32_t)j));
            vmask is_earlier_equal = vmask_and(is_earlier, vi32_equal(current, other));
            vmask goes_before = vmask_or(vi32_greater(current, other), is_earlier_equal);
            vi32_store(ranks + i, vi32_sub(vi32_load(ranks + i), vi32_from_mask(goes_before)));
        }
    }
    for (size_t i = 0; i < count; i++) sorted[ranks[i]] = items[i];
}

// The shift that brings the highest level within these bounds up to a word's top bit.
static inline uint32_t word_shift_for(sort_bounds bounds) {
    return 31 - gsys_highest_bit(sort_span_of(bounds) | 1);
}

// Quantises the words' keys again, over their own range, and sorts them. Returns whether there may be ties to
// settle. It is not inlined, so that its array is off the stack before the caller recurses.
VEC_TARGET static GSYS_NOINLINE bool sort_over_own_range(const word_source *source, uint32_t *words,
                                                         size_t count) {
    uint32_t position_mask = source->position_mask;
    gather_keys(source, words, count, source->order);
    sort_kind kind = source->keys.kind == SORT_FLOATS ? SORT_FLOATS : SORT_INTEGERS;
    const sort_input gathered = {source->order, kind, source->keys.xor_mask};
    sort_bounds bounds = find_bounds(&gathered, (uint32_t)count);
    if (bounds.low == bounds.high) return false;
    uint32_t shift = word_shift_for(bounds);
    FOR_EACH_VECTOR(i, count) {
        vi32 levels = vi32_sub(load_codes(gathered, i), vi32_splat(bounds.low));
        vi32 positions = vi32_and(vi32_load(words + i), vi32_splat((int32_t)position_mask));
        vi32_store(words + i, make_words(levels, shift, position_mask, positions));
    }
    // The network writes past the end.
    uint32_t following[NETWORK_BLOCK];
    memcpy(following, words + count, sizeof following);
    sort_words(words, count);
    memcpy(words + count, following, sizeof following);
    return sort_word_drops_bits(shift, position_mask);
}

VEC_TARGET static void settle_ties(const word_source *source, uint32_t *words, size_t count);

VEC_TARGET static void sort_by_whole_keys(const word_source *source, uint32_t *words, size_t count) {
    if (count == 2) {
        uint32_t first = words[0], second = words[1];
        bool is_reversed = code_of_word(*source, first) > code_of_word(*source, second);
        words[is_reversed] = first;
        words[!is_reversed] = second;
    } else if (count <= MAX_RANK_SORT) {
        int32_t codes[MAX_RANK_SORT] = {0};
        uint32_t unsorted[MAX_RANK_SORT];
        memcpy(unsorted, words, sizeof unsorted);
        for (size_t i = 0; i < count; i++) codes[i] = code_of_word(*source, words[i]);
        sort_by_rank(codes, unsorted, count, words);
    } else if (sort_over_own_range(source, words, count)) {
        settle_ties(source, words, count);
    }
}

// ---- Ties ----

static inline bool are_tied(uint32_t a, uint32_t b, uint32_t position_mask) {
    return (a ^ b) <= position_mask;
}

// The lanes whose value is the same as the next, apart from the ignored bits.
VEC_INLINE vmask repeats_at(const uint32_t *values, uint32_t ignored_bits) {
    vi32 differences = vi32_xor(vi32_load(values), vi32_load(values + 1));
    return vi32_equal(vi32_and(differences, vi32_splat((int32_t)~ignored_bits)), vi32_splat(0));
}

// The same for a window, as bits.
VEC_TARGET static uint64_t find_repeats(const uint32_t *values, uint32_t ignored_bits) {
    uint64_t repeats = 0;
    GSYS_UNROLL_4
    for (size_t i = 0; i < TIE_WINDOW; i += VEC_LANES)
        repeats |= (uint64_t)vmask_bits(repeats_at(values + i, ignored_bits)) << i;
    return repeats;
}

// Whether any of `count` values is the same as the next. With few lanes, this is faster than find_repeats.
VEC_INLINE bool has_repeats(const uint32_t *values, size_t count, uint32_t ignored_bits) {
    vi32 repeats = vi32_splat(0);
    FOR_EACH_VECTOR(i, count) {
        repeats = vi32_or(repeats, vi32_from_mask(repeats_at(values + i, ignored_bits)));
    }
    return vmask_any(vi32_greater(vi32_splat(0), repeats));
}

// Looks at one window. Bit i is set if words i and i + 1 are tied, and their keys may differ.
VEC_INLINE uint64_t find_ties(const word_source *source, const uint32_t *words, size_t count) {
    size_t neighbour_count = GSYS_MIN(count - 1, TIE_WINDOW);
    bool has_quick_test = VEC_LANES <= 4 && neighbour_count >= KEYS_PER_STEP;
    if (has_quick_test && !has_repeats(words, neighbour_count, source->position_mask)) return 0;
    uint64_t before_end = UINT64_MAX >> (TIE_WINDOW - neighbour_count);
    uint64_t ties = find_repeats(words, source->position_mask) & before_end;
    if (!ties || gsys_count_bits(ties) < MIN_DENSE_TIES) return ties;
    uint32_t keys[TIE_WINDOW + 1];
    gather_keys(source, words, neighbour_count + 1, keys);
    return ties & ~find_repeats(keys, 0);
}

// Sorts each run of tied words whose keys differ.
VEC_TARGET static void settle_ties(const word_source *source, uint32_t *words, size_t count) {
    uint32_t position_mask = source->position_mask;
    size_t settled = 0; // the end of the last run that was sorted
    for (size_t window = 0; window + 1 < count; window = GSYS_MAX(window + TIE_WINDOW, settled)) {
        for (uint64_t ties = find_ties(source, words + window, count - window); ties; ties &= ties - 1) {
            size_t begin = window + gsys_lowest_bit(ties), end = begin + 2;
            uint32_t word = words[begin], next = words[begin + 1];
            if (bits_of_word(*source, word) == bits_of_word(*source, next) || begin < settled) continue;
            while (begin > settled && are_tied(words[begin - 1], word, position_mask)) begin--;
            while (end < count && are_tied(words[end], word, position_mask)) end++;
            sort_by_whole_keys(source, words + begin, end - begin);
            settled = end;
        }
    }
}

// ---- A few keys ----

VEC_INLINE void sort_tiny(sort_input keys, size_t count, uint32_t *order) {
    int32_t codes[MAX_RANK_SORT] = {0};
    uint32_t indices[MAX_RANK_SORT];
    for (size_t i = 0; i < count; i++) {
        codes[i] = sort_code_at(keys, i);
        indices[i] = keys.kind == SORT_PAIRS ? ((const sort_pair *)keys.data)[i].index : (uint32_t)i;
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
    const word_source source = {keys, position_mask, order};
    if (bounds.low != bounds.high) sort_words(words, count);
    if (sort_word_drops_bits(shift, position_mask)) settle_ties(&source, words, count);
    write_indices(&source, words, count);
}

// ---- Bins ----

// How many of the next bins end by `limit`, up to MAX_BINS_PER_BUCKET.
VEC_INLINE size_t count_bins_ending_by(const uint32_t *ends, size_t limit) {
    uint32_t past_limit = 1u << MAX_BINS_PER_BUCKET;
    GSYS_UNROLL
    for (size_t i = 0; i < MAX_BINS_PER_BUCKET; i += VEC_LANES)
        past_limit |= vmask_bits(vi32_greater(vi32_load(ends + i), vi32_splat((int32_t)limit))) << i;
    return gsys_lowest_bit(past_limit);
}

// Sorts buckets into `buffer`, starting at `*bin`, which begins at `words[first]`. It stops when the buffer
// is full, or at a bin that is larger than a block. Advances `*bin`, and returns how many words it has
// sorted.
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
VEC_INLINE void sort_large_bin(const word_source *source, size_t count, bool is_exact, uint32_t *buffer) {
    memcpy(buffer, source->order, count * sizeof *buffer);
    size_t level_count = (1u << SORT_BITS_BELOW_BIN) / (source->position_mask + 1);
    bool is_light = count <= SORT_MAX_LIGHT_BLOCKS * NETWORK_BLOCK;
    bool has_few_levels = level_count < count * MIN_LEVELS_PER_WORD;
    bool seems_all_equal = are_tied(buffer[0], buffer[count - 1], source->position_mask);
    if (!is_light && (has_few_levels || seems_all_equal)) {
        sort_by_whole_keys(source, buffer, count);
    } else {
        sort_words(buffer, count);
        if (!is_exact) settle_ties(source, buffer, count);
    }
    write_indices(source, buffer, count);
}

// Replaces a crowded bin's words with indices, and leaves them unsorted.
VEC_INLINE void convert_crowded_bin(word_source source, size_t count, uint32_t *buffer) {
    while (count) {
        size_t size = GSYS_MIN(count, BUFFER_CAPACITY);
        memcpy(buffer, source.order, size * sizeof *buffer);
        write_indices(&source, buffer, size);
        source.order += size;
        count -= size;
    }
}

VEC_TARGET static void sort_bins(const sort_input *input, const sort_mapping *mapping, const uint32_t *ends,
                                 uint32_t *order) {
    _Alignas(64) uint32_t buffer[BUFFER_CAPACITY + BUFFER_PADDING];
    size_t count = ends[mapping->bin_count - 1];
    for (size_t bin = 0, begin = 0, size; begin < count; begin += size) {
        const word_source source = {*input, mapping->position_mask, order + begin};
        size = sort_buckets(order, begin, count, ends, &bin, buffer);
        if (size) {
            if (!mapping->is_exact) settle_ties(&source, buffer, size);
            write_indices(&source, buffer, size);
            continue;
        }
        size = ends[bin++] - begin;
        if (size <= MAX_SMALL) {
            sort_large_bin(&source, size, mapping->is_exact, buffer);
        } else {
            convert_crowded_bin(source, size, buffer);
        }
    }
}
