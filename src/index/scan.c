// Evaluating a query 64 slots at a time, with bitwise operations. See scan.h.
#include "scan.h"

#if GSYS_HAS_AVX2
#include <immintrin.h>
#endif

void gsys_index_filter_from_query(index_filter *filter, const index_state *state,
                                  const gsys_index_query *query) {
    GSYS_ASSERT(query->all_count + query->any_count + query->none_count <= GSYS_INDEX_MAX_TERMS);
    const index_set **sets = filter->sets;
    uint32_t count = 0;
    for (uint32_t i = 0; i < query->all_count; i++) { // an insertion sort by size
        const index_set *set = &index_tag_of(state, query->all[i])->members;
        uint32_t gap = count++;
        for (; gap > 0 && sets[gap - 1]->count > set->count; gap--) sets[gap] = sets[gap - 1];
        sets[gap] = set;
    }
    filter->all_end = count;
    for (uint32_t i = 0; i < query->any_count; i++) {
        sets[count++] = &index_tag_of(state, query->any[i])->members;
    }
    filter->any_end = count;
    for (uint32_t i = 0; i < query->none_count; i++) {
        sets[count++] = &index_tag_of(state, query->none[i])->members;
    }
    filter->count = count;
}

// Whether the query has a term in `all` or `any`. Only live slots are in sets, so all its matches are then
// live.
static bool requires_a_tag(const index_filter *filter) {
    return filter->any_end != 0;
}

// ---- Narrowing a batch ----

// ORs a set's members into `bits`, which has an item for each word of the batch.
static void add_members(const index_batch *batch, const index_set *set, uint64_t *bits) {
    if (index_set_is_bitmap(set)) {
        const uint64_t *words = set->words.data;
        uint32_t word_count = set->words.count;
        for (uint32_t i = 0; i < batch->count && batch->words[i] < word_count; i++) {
            bits[i] |= words[batch->words[i]];
        }
        return;
    }
    const uint32_t *slots = set->sorted.data;
    for (uint32_t i = 0, next = 0; i < batch->count && next < set->count; i++) {
        uint32_t word = batch->words[i];
        if (slots[next] / 64 < word) next = gsys_index_set_lower_bound(set, next, word * 64);
        for (; next < set->count && slots[next] / 64 == word; next++) bits[i] |= index_bit(slots[next]);
    }
}

// Keeps the slots that are in any of the sets or, with `is_negated`, those that are in none of them.
static void narrow_by_union(index_batch *batch, const index_set *const *sets, uint32_t set_count,
                            bool is_negated) {
    uint32_t count = batch->count, kept = 0;
    if (count == 0 || set_count == 0) return;
    uint64_t members[INDEX_BATCH_WORDS], inversion = is_negated ? UINT64_MAX : 0;
    memset(members, 0, count * sizeof *members);
    for (uint32_t i = 0; i < set_count; i++) add_members(batch, sets[i], members);
    for (uint32_t i = 0; i < count; i++) {
        uint64_t bits = batch->bits[i] & (members[i] ^ inversion);
        batch->words[kept] = batch->words[i];
        batch->bits[kept] = bits;
        kept += bits != 0;
    }
    batch->count = kept;
}

// The first `applied_count` sets of `all` have been applied already.
static void narrow(index_batch *batch, const index_filter *filter, uint32_t applied_count) {
    for (uint32_t i = applied_count; i < filter->all_end; i++)
        narrow_by_union(batch, filter->sets + i, 1, false);
    narrow_by_union(batch, filter->sets + filter->all_end, filter->any_end - filter->all_end, false);
    narrow_by_union(batch, filter->sets + filter->any_end, filter->count - filter->any_end, true);
}

void gsys_index_narrow(index_batch *batch, const index_filter *filter) {
    narrow(batch, filter, 0);
}

// ---- Gathering from a list ----

static void gather_sorted_list(index_scan *scan, const index_set *set) {
    index_batch *batch = &scan->batch;
    const uint32_t *slots = set->sorted.data;
    uint32_t count = 0, next = scan->list_index;
    if (next == 0) next = gsys_index_set_lower_bound(set, 0, scan->first_word * 64);
    for (; next < set->count && count < scan->batch_target; count++) {
        uint32_t word = slots[next] / 64;
        uint64_t bits = 0;
        for (; next < set->count && slots[next] / 64 == word; next++) bits |= index_bit(slots[next]);
        batch->words[count] = word;
        batch->bits[count] = bits;
    }
    batch->count = count;
    scan->list_index = next;
}

// Fills only the batch's `words`.
static void gather_only_words(index_scan *scan) {
    uint32_t count = GSYS_MIN(scan->only_words->count - scan->list_index, (uint32_t)INDEX_BATCH_WORDS);
    for (uint32_t i = 0; i < count; i++) scan->batch.words[i] = scan->only_words->data[scan->list_index++];
    scan->batch.count = count;
}

static uint64_t live_slots_in_word(const gsys_slots *slots, uint32_t word) {
    GSYS_ASSERT(word * 64 < slots->generations.count);
    uint32_t issued_count = slots->generations.count - word * 64;
    uint64_t issued = issued_count < 64 ? index_bit(issued_count) - 1 : UINT64_MAX;
    uint64_t live = issued & ~slots->free_slots.data[word];
    if (GSYS_LIKELY(slots->live_count + slots->free_count == slots->generations.count)) return live;
    // Some slot has retired, and is neither free nor live.
    for (uint32_t bit = 0; bit < 64; bit++) {
        if (!gsys_slots_live(slots, word * 64 + bit)) live &= ~index_bit(bit);
    }
    return live;
}

// Fills the `bits` of a batch that has only `words`, with every slot that could match.
static void fill_candidates(index_scan *scan) {
    index_batch *batch = &scan->batch;
    uint32_t kept = 0;
    for (uint32_t i = 0; i < batch->count; i++) {
        uint32_t word = batch->words[i];
        uint64_t bits =
            requires_a_tag(scan->filter) ? UINT64_MAX : live_slots_in_word(&scan->state->objects, word);
        batch->words[kept] = word;
        batch->bits[kept] = bits;
        kept += bits != 0;
    }
    batch->count = kept;
}

// ---- Gathering from summaries ----

// For `count` items, at most 64: sets bit i of the result if a[i] and b[i] have a bit in common.
static uint64_t overlap(const uint64_t *a, const uint64_t *b, uint32_t count) {
    uint64_t result = 0;
    while (count-- > 0) result = result * 2 + ((a[count] & b[count]) != 0);
    return result;
}

#if GSYS_HAS_AVX2
// Sets bit i of the result if a[i] and b[i] have no bit in common, for four items.
static GSYS_TARGET_AVX2 inline int disjoint_four(const uint64_t *a, const uint64_t *b) {
    __m256i both = _mm256_and_si256(_mm256_loadu_si256((const void *)a), _mm256_loadu_si256((const void *)b));
    return _mm256_movemask_pd(_mm256_castsi256_pd(_mm256_cmpeq_epi64(both, _mm256_setzero_si256())));
}

// This makes queries over tags that 1% to 5% of the objects have 1.3 to 1.9 times as fast.
static GSYS_TARGET_AVX2 uint64_t overlap_avx2(const uint64_t *a, const uint64_t *b, uint32_t count) {
    uint32_t end = count / 8 * 8;
    uint64_t result = overlap(a + end, b + end, count - end);
    for (; end > 0; end -= 8) {
        int disjoint = disjoint_four(a + end - 4, b + end - 4) << 4 | disjoint_four(a + end - 8, b + end - 8);
        result = result << 8 | (uint8_t)~disjoint;
    }
    return result;
}
#endif

static uint64_t find_overlap(const index_scan *scan, const uint64_t *a, const uint64_t *b, uint32_t count) {
    GSYS_ASSERT(count <= 64);
#if GSYS_HAS_AVX2
    if (scan->uses_avx2) return overlap_avx2(a, b, count);
#endif
    (void)scan;
    return overlap(a, b, count);
}

// Advances to the next superblock, and returns how many of its blocks are below `block_limit`.
static uint32_t next_superblock(index_scan *scan, uint32_t block_limit) {
    uint32_t start = scan->superblock_end;
    uint32_t block_count = start < block_limit ? GSYS_MIN(block_limit - start, 64) : 0;
    scan->superblock_start = start;
    scan->superblock_end = start + block_count;
    return block_count;
}

static uint32_t pop_pending_block(index_scan *scan) {
    uint32_t block = scan->superblock_start + gsys_lowest_bit(scan->pending_blocks);
    scan->pending_blocks &= scan->pending_blocks - 1;
    return block;
}

// A bit for each word of a block that is not before the scan's first word.
static uint64_t words_in_range(const index_scan *scan, uint32_t block) {
    return block == scan->first_word / 64 ? UINT64_MAX << scan->first_word % 64 : UINT64_MAX;
}

// Gathers the intersection of two bitmaps, which may be the same set. Taking two at once makes queries over
// tags that up to 5% of the objects have 2 to 4 times as fast as narrowing by the second.
static void gather_intersection(index_scan *scan, const index_set *a, const index_set *b) {
    const uint64_t *a_words = a->words.data, *b_words = b->words.data;
    // Once most words have a member, the summaries rule out little. Comparing the words of a whole block
    // instead is about 1.5 times as fast for tags that 5% of the objects have.
    bool compares_words = a != b && a->count > a->words.count / 2;
    uint32_t count = 0, target = scan->batch_target;
    while (count < target) {
        if (!scan->pending_blocks) {
            uint32_t block_count = next_superblock(scan, GSYS_MIN(a->words.count, b->words.count) / 64);
            if (block_count == 0) break;
            uint32_t start = scan->superblock_start;
            scan->pending_blocks =
                find_overlap(scan, a->summary.data + start, b->summary.data + start, block_count);
            continue;
        }
        uint32_t block = pop_pending_block(scan), first_word = block * 64;
        uint64_t words = compares_words ? find_overlap(scan, a_words + first_word, b_words + first_word, 64)
                                        : a->summary.data[block] & b->summary.data[block];
        for (words &= words_in_range(scan, block); words; words &= words - 1) {
            uint32_t word = first_word + gsys_lowest_bit(words);
            uint64_t bits = a_words[word] & b_words[word];
            GSYS_ASSERT(count < INDEX_BATCH_WORDS);
            scan->batch.words[count] = word;
            scan->batch.bits[count] = bits;
            count += bits != 0;
        }
    }
    scan->batch.count = count;
}

// ORs a set's summaries of `block_count` blocks into `summaries`.
static void add_summaries(const index_set *set, uint32_t first_block, uint32_t block_count,
                          uint64_t *summaries) {
    if (index_set_is_bitmap(set)) {
        uint32_t end_block = GSYS_MIN(first_block + block_count, set->words.count / 64);
        for (uint32_t block = first_block; block < end_block; block++) {
            summaries[block - first_block] |= set->summary.data[block];
        }
        return;
    }
    for (uint32_t i = gsys_index_set_lower_bound(set, 0, first_block * INDEX_BLOCK_SLOTS); i < set->count;
         i++) {
        uint32_t slot = set->sorted.data[i], offset = slot / INDEX_BLOCK_SLOTS - first_block;
        if (offset >= block_count) break;
        summaries[offset] |= index_bit(slot / 64);
    }
}

// Fills `union_summaries` and `pending_blocks` for the current superblock.
static void summarize_union(index_scan *scan, uint32_t block_count) {
    const index_filter *filter = scan->filter;
    uint64_t *summaries = scan->union_summaries;
    memset(summaries, 0, sizeof scan->union_summaries);
    for (uint32_t i = 0; i < filter->any_end; i++) {
        add_summaries(filter->sets[i], scan->superblock_start, block_count, summaries);
    }
    if (!requires_a_tag(filter)) {
        const uint32_t *live_counts = scan->state->live_counts.data + scan->superblock_start;
        for (uint32_t i = 0; i < block_count; i++) summaries[i] = live_counts[i] ? UINT64_MAX : 0;
    }
    scan->pending_blocks = find_overlap(scan, summaries, summaries, block_count);
}

// For a query without `all`: gathers the words in which a set of `any` has a member or, without `any` either,
// every word of each block that has a live slot. It fills only the batch's `words`.
static void gather_union(index_scan *scan) {
    uint32_t word_limit = (scan->state->ids.count + 63) / 64, count = 0;
    while (count < scan->batch_target) {
        if (!scan->pending_blocks) {
            uint32_t block_count = next_superblock(scan, (word_limit + 63) / 64);
            if (block_count == 0) break;
            summarize_union(scan, block_count);
            continue;
        }
        uint32_t block = pop_pending_block(scan);
        uint64_t words = scan->union_summaries[block - scan->superblock_start] & words_in_range(scan, block);
        for (; words; words &= words - 1) {
            uint32_t word = block * 64 + gsys_lowest_bit(words);
            GSYS_ASSERT(count < INDEX_BATCH_WORDS);
            scan->batch.words[count] = word;
            count += word < word_limit;
        }
    }
    scan->batch.count = count;
}

// ---- The scan ----

void gsys_index_scan_start(index_scan *scan, const gsys_index *index, const index_filter *filter,
                           uint32_t first_word) {
    scan->state = &index->state;
    scan->uses_avx2 = index->base.env.avx2;
    scan->filter = filter;
    scan->only_words = NULL;
    scan->first_word = first_word;
    scan->batch_target = 1;
    scan->list_index = 0;
    scan->superblock_end = first_word / 64;
    scan->pending_blocks = 0;
}

void gsys_index_scan_hint(index_scan *scan, const gsys_u32s *words) {
    GSYS_ASSERT(scan->first_word == 0 && scan->list_index == 0);
    const index_filter *filter = scan->filter;
    // Without the list, the scan would be driven by the smallest set of `all`, or else by every set of `any`.
    uint32_t driving_set_count = filter->all_end ? 1 : filter->any_end;
    uint64_t candidate_count = 0;
    for (uint32_t i = 0; i < driving_set_count; i++) candidate_count += filter->sets[i]->count;
    if (!requires_a_tag(filter) || words->count <= candidate_count) scan->only_words = words;
}

// Fills the batch from the cheapest source, and returns how many sets of `all` that has applied. If it
// returns 0, the batch has only `words`.
static uint32_t gather(index_scan *scan) {
    const index_filter *filter = scan->filter;
    if (scan->only_words) {
        gather_only_words(scan);
        return 0;
    }
    if (filter->all_end == 0) {
        gather_union(scan);
        return 0;
    }
    const index_set *smallest = filter->sets[0];
    if (!index_set_is_bitmap(smallest)) {
        gather_sorted_list(scan, smallest);
        return 1;
    }
    bool has_second_bitmap = filter->all_end > 1 && index_set_is_bitmap(filter->sets[1]);
    gather_intersection(scan, smallest, has_second_bitmap ? filter->sets[1] : smallest);
    return has_second_bitmap ? 2 : 1;
}

bool gsys_index_scan_next(index_scan *scan) {
    do {
        uint32_t applied_count = gather(scan);
        if (scan->batch.count == 0) return false;
        scan->batch_target = INDEX_BATCH_WORDS - 64; // the last block may pass the target by 63 words
        if (applied_count == 0) fill_candidates(scan);
        narrow(&scan->batch, scan->filter, applied_count);
    } while (scan->batch.count == 0);
    return true;
}
