// The inner loops of queries, compiled for each vector width: intersecting blocks of bitsets, and decoding
// set bits into handles or ids. See kernels.h.
//
// Decoding uses no vectors. It is here because the wider instruction sets also count and find bits in one
// instruction.
#include "kernels.h"

enum {
    // A strip takes 1.5 KB of stack for each block.
    MAX_STRIP_BLOCKS = 4,
    MAX_STRIP_WORDS = MAX_STRIP_BLOCKS * INDEX_BLOCK_WORDS,
    // How many objects decode_in_groups writes between branches.
    GROUP_SIZE = 4,
    // If this many words of a block have a match, then many of them have several.
    MIN_WORDS_FOR_GROUPS = 28
};

// A bit for each lane that is zero, moved to the position of the vector's first word.
VEC_INLINE uint64_t zero_lanes(vi64 words, uint32_t first) {
    return (uint64_t)vmask64_bits(vi64_is_zero(words)) << first;
}

static VEC_TARGET uint64_t find_overlap(const uint64_t *a, const uint64_t *b, uint32_t count) {
    GSYS_ASSERT(count >= 1 && count <= 64);
    uint64_t disjoint = 0;
    uint32_t i = 0;
    for (; i + VEC_LANES_64 <= count; i += VEC_LANES_64)
        disjoint |= zero_lanes(vi64_and(vi64_load(a + i), vi64_load(b + i)), i);
    for (; i < count; i++) disjoint |= (uint64_t)((a[i] & b[i]) == 0) << i;
    return ~disjoint & UINT64_MAX >> (64 - count);
}

// ---- Evaluating a query in a strip of blocks ----

// Consecutive blocks that are evaluated together, so that each term is looked up once for all of them.
typedef struct block_strip {
    uint32_t first_block;
    uint32_t block_count;
} block_strip;

// The matches in a strip, as a two-level bitmap, and the scratch memory for finding them.
typedef struct strip_matches {
    _Alignas(64) uint64_t words[MAX_STRIP_WORDS];
    uint64_t term_scratch[MAX_STRIP_WORDS];
    uint64_t excluded_scratch[MAX_STRIP_WORDS];
    uint64_t summary[MAX_STRIP_BLOCKS];
} strip_matches;

static VEC_TARGET void add_to_strip(const index_set *set, block_strip strip, uint64_t *words) {
    uint32_t first_word = strip.first_block * INDEX_BLOCK_WORDS;
    uint32_t end_word = first_word + strip.block_count * INDEX_BLOCK_WORDS;
    if (index_set_is_bitmap(set)) {
        const uint64_t *members = set->words.data;
        end_word = GSYS_MIN(end_word, set->words.count);
        for (size_t word = first_word; word < end_word; word += VEC_LANES_64) {
            uint64_t *united = words + (word - first_word);
            vi64_store(united, vi64_or(vi64_load(united), vi64_load(members + word)));
        }
        return;
    }
    const uint32_t *slots = set->sorted.data;
    uint32_t i = gsys_index_set_lower_bound(set, 0, first_word * 64);
    for (; i < set->count && slots[i] / 64 < end_word; i++)
        words[slots[i] / 64 - first_word] |= index_bit(slots[i]);
}

static GSYS_NOINLINE VEC_TARGET const uint64_t *write_union(const index_set *const *sets, uint32_t set_count,
                                                            block_strip strip, uint64_t *words) {
    memset(words, 0, (size_t)strip.block_count * INDEX_BLOCK_WORDS * sizeof *words);
    for (uint32_t i = 0; i < set_count; i++) add_to_strip(sets[i], strip, words);
    return words;
}

static GSYS_NOINLINE const uint64_t *write_live_slots(const index_state *state, block_strip strip,
                                                      uint64_t *words) {
    uint32_t first_word = strip.first_block * INDEX_BLOCK_WORDS, word_count = index_word_count(state);
    for (uint32_t i = 0; i < strip.block_count * INDEX_BLOCK_WORDS; i++)
        words[i] = first_word + i < word_count ? index_live_slots_in_word(state, first_word + i) : 0;
    return words;
}

// A strip's words in the union of the sets. They are written to `scratch` unless a bitmap has them already.
VEC_INLINE const uint64_t *union_in_strip(const index_set *const *sets, uint32_t set_count, block_strip strip,
                                          uint64_t *scratch) {
    size_t first_word = (size_t)strip.first_block * INDEX_BLOCK_WORDS;
    size_t end_word = first_word + (size_t)strip.block_count * INDEX_BLOCK_WORDS;
    if (GSYS_LIKELY(set_count == 1 && end_word <= sets[0]->words.count))
        return sets[0]->words.data + first_word;
    return write_union(sets, set_count, strip, scratch);
}

// For one block: writes `a & b & ~excluded` to `out`, which may be `a`. Returns a bit for each word that is
// not zero.
VEC_INLINE uint64_t intersect(const uint64_t *a, const uint64_t *b, const uint64_t *excluded, uint64_t *out) {
    const uint32_t step = 8 * VEC_LANES_64;
    uint64_t empty_words = 0;
    for (uint32_t first = 0; first < INDEX_BLOCK_WORDS; first += step) {
        uint64_t empty_in_step = 0;
        GSYS_UNROLL
        for (uint32_t offset = 0; offset < step; offset += VEC_LANES_64) {
            size_t i = (size_t)first + offset;
            vi64 words = vi64_and_not(vi64_and(vi64_load(a + i), vi64_load(b + i)), vi64_load(excluded + i));
            vi64_store(out + i, words);
            empty_in_step |= zero_lanes(words, offset);
        }
        empty_words |= empty_in_step << first;
    }
    return ~empty_words;
}

// Intersects a strip into `matches`, and returns whether any slot is left. `excluded` may be NULL.
VEC_INLINE bool intersect_strip(const uint64_t *a, const uint64_t *b, const uint64_t *excluded,
                                block_strip strip, strip_matches *matches) {
    static const uint64_t no_slots[INDEX_BLOCK_WORDS] = {0};
    uint64_t all_summaries = 0;
    for (size_t block = 0; block < strip.block_count; block++) {
        size_t first = block * INDEX_BLOCK_WORDS;
        const uint64_t *block_excluded = excluded ? excluded + first : no_slots;
        matches->summary[block] = intersect(a + first, b + first, block_excluded, matches->words + first);
        all_summaries |= matches->summary[block];
    }
    return all_summaries != 0;
}

// Fills the `words` and the `summary` of `matches`. A query of up to two required terms takes one pass.
VEC_INLINE void match_strip(const index_state *state, const index_filter *filter, block_strip strip,
                            strip_matches *matches) {
    const index_set *const *sets = filter->sets;
    uint32_t all_end = filter->all_end, any_end = filter->any_end, next_term = 0;
    uint32_t any_count = any_end - all_end, none_count = filter->count - any_end;
    const uint64_t *required, *excluded = NULL;
    if (none_count) excluded = union_in_strip(sets + any_end, none_count, strip, matches->excluded_scratch);
    if (any_count) {
        required = union_in_strip(sets + all_end, any_count, strip, matches->words);
    } else if (all_end) {
        required = union_in_strip(sets + next_term++, 1, strip, matches->words);
    } else {
        required = write_live_slots(state, strip, matches->words);
    }
    for (;; required = matches->words) {
        const uint64_t *term = required;
        if (next_term < all_end) term = union_in_strip(sets + next_term++, 1, strip, matches->term_scratch);
        bool has_match = intersect_strip(required, term, excluded, strip, matches);
        if (!has_match || next_term == all_end) return;
    }
}

// ---- Decoding ----

// The array that a list is written to. Objects beyond its capacity are only counted.
typedef struct list_writer {
    const void *source; // the objects' ids or their generations, by slot
    uint64_t *out;
    size_t capacity;
    size_t total;
} list_writer;

VEC_INLINE list_writer start_writer(const index_state *state, const index_listing *listing, uint32_t total) {
    bool has_ids = listing->output == INDEX_OUTPUT_IDS;
    const void *source = has_ids ? (const void *)state->ids.data : state->objects.generations.data;
    return (list_writer){source, listing->out, listing->capacity, total};
}

VEC_INLINE void write_object(index_output output, const void *source, size_t slot, uint64_t *out) {
    if (output == INDEX_OUTPUT_IDS) {
        *out = ((const uint64_t *)source)[slot];
        return;
    }
    // Storing the halves of a handle is faster than joining them first.
    uint32_t low_half = (uint32_t)slot;
    memcpy(out, &low_half, sizeof low_half);
    memcpy((char *)out + sizeof low_half, (const uint32_t *)source + slot, sizeof(uint32_t));
}

// Writes the objects of a word that is not zero.
VEC_INLINE void decode_word(list_writer *writer, index_output output, size_t word, uint64_t bits) {
    do {
        if (GSYS_UNLIKELY(writer->total >= writer->capacity)) {
            writer->total += gsys_count_bits(bits);
            return;
        }
        write_object(output, writer->source, word * 64 + gsys_lowest_bit(bits),
                     writer->out + writer->total++);
        bits &= bits - 1;
    } while (bits);
}

// The same, but it may write GROUP_SIZE - 1 meaningless values more. The end of a loop over single bits is
// hard to predict (Langdale and Lemire, "Parsing Gigabytes of JSON per Second").
VEC_INLINE void decode_in_groups(index_output output, const void *source, size_t word, uint64_t bits,
                                 uint64_t *out) {
    const uint64_t top_bit = (uint64_t)1 << 63;
    do {
        GSYS_UNROLL
        for (uint32_t i = 0; i < GROUP_SIZE; i++, bits &= bits - 1)
            write_object(output, source, word * 64 + gsys_lowest_bit(i ? bits | top_bit : bits), out++);
    } while (bits);
}

// `summary` has a bit for each of the block's words that is to be written. None of them is zero.
VEC_INLINE void decode_block(list_writer *writer, index_output output, size_t first_word,
                             const uint64_t *words, uint64_t summary) {
    uint32_t word_count = gsys_count_bits(summary);
    // The last few words are written singly, and overwrite any excess.
    uint32_t grouped_count = word_count >= MIN_WORDS_FOR_GROUPS ? word_count - (GROUP_SIZE - 1) : 0;
    for (; grouped_count > 0; grouped_count--) {
        size_t word = gsys_lowest_bit(summary), end = writer->total + gsys_count_bits(words[word]);
        if (end + GROUP_SIZE > writer->capacity) break;
        decode_in_groups(output, writer->source, first_word + word, words[word], writer->out + writer->total);
        writer->total = end;
        summary &= summary - 1;
    }
    for (; summary; summary &= summary - 1) {
        size_t word = gsys_lowest_bit(summary);
        decode_word(writer, output, first_word + word, words[word]);
    }
}

// ---- Listing ----

static VEC_TARGET uint32_t count_batch(const index_batch *batch) {
    uint32_t total = 0;
    for (uint32_t i = 0; i < batch->count; i++) total += gsys_count_bits(batch->bits[i]);
    return total;
}

static VEC_TARGET uint32_t list_batch(const index_state *state, const index_listing *listing,
                                      const index_batch *batch, uint32_t total) {
    list_writer writer = start_writer(state, listing, total);
    size_t count = batch->count;
    if (listing->output == INDEX_OUTPUT_IDS) {
        for (size_t i = 0; i < count; i++)
            decode_word(&writer, INDEX_OUTPUT_IDS, batch->words[i], batch->bits[i]);
    } else {
        for (size_t i = 0; i < count; i++)
            decode_word(&writer, INDEX_OUTPUT_HANDLES, batch->words[i], batch->bits[i]);
    }
    return (uint32_t)writer.total;
}

VEC_INLINE void decode_strip(list_writer *writer, index_output output, index_word_range range,
                             block_strip strip, const uint64_t *words, const uint64_t *summary) {
    for (uint32_t i = 0; i < strip.block_count; i++) {
        uint32_t block = strip.first_block + i;
        decode_block(writer, output, (size_t)block * INDEX_BLOCK_WORDS, words + (size_t)i * INDEX_BLOCK_WORDS,
                     summary[i] & index_words_in_range(range, block));
    }
}

static VEC_TARGET uint32_t list_blocks(const index_state *state, const index_listing *listing) {
    const index_filter *filter = listing->filter;
    const index_set *smallest = filter->all_end ? filter->sets[0] : NULL;
    index_word_range range = listing->range;
    uint32_t end_block = (range.end + INDEX_BLOCK_WORDS - 1) / INDEX_BLOCK_WORDS;
    if (smallest) end_block = GSYS_MIN(end_block, smallest->words.count / INDEX_BLOCK_WORDS);

    list_writer writer = start_writer(state, listing, 0);
    strip_matches matches;
    uint32_t block = range.first / INDEX_BLOCK_WORDS;
    while (block < end_block && writer.total < listing->stop_at) {
        bool is_empty = smallest ? smallest->summary.data[block] == 0 : state->live_counts.data[block] == 0;
        if (is_empty) {
            block++;
            continue;
        }
        block_strip strip = {block, GSYS_MIN(end_block - block, (uint32_t)MAX_STRIP_BLOCKS)};
        const uint64_t *words = matches.words, *summary = matches.summary;
        if (smallest && filter->count == 1) {
            words = smallest->words.data + (size_t)block * INDEX_BLOCK_WORDS;
            summary = smallest->summary.data + block;
        } else {
            match_strip(state, filter, strip, &matches);
        }
        if (listing->output == INDEX_OUTPUT_IDS) {
            decode_strip(&writer, INDEX_OUTPUT_IDS, range, strip, words, summary);
        } else {
            decode_strip(&writer, INDEX_OUTPUT_HANDLES, range, strip, words, summary);
        }
        block += strip.block_count;
    }
    return (uint32_t)writer.total;
}

const index_kernels *VEC_NAME(gsys_index_kernels)(void) {
    static const index_kernels kernels = {
        .max_words_per_candidate = VEC_LANES_64 == 1 ? 2 : 4,
        .find_overlap = find_overlap,
        .count_batch = count_batch,
        .list_batch = list_batch,
        .list_blocks = list_blocks,
    };
    return &kernels;
}
