// Evaluating a query 64 slots at a time, with bitwise operations. See scan.h.
#include "scan.h"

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
    if (next == 0 && scan->range.first != 0)
        next = gsys_index_set_lower_bound(set, 0, scan->range.first * 64);
    for (; next < set->count && count < scan->batch_target; count++) {
        uint32_t word = slots[next] / 64;
        if (word >= scan->range.end) break;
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
    uint32_t count = GSYS_MIN(scan->only_words->count - scan->list_index, scan->batch_target);
    for (uint32_t i = 0; i < count; i++) scan->batch.words[i] = scan->only_words->data[scan->list_index++];
    scan->batch.count = count;
}

// Fills the `bits` of a batch that has only `words`, with every slot that could match.
static void fill_candidates(index_scan *scan) {
    index_batch *batch = &scan->batch;
    uint32_t kept = 0;
    for (uint32_t i = 0; i < batch->count; i++) {
        uint32_t word = batch->words[i];
        uint64_t bits =
            index_requires_a_tag(scan->filter) ? UINT64_MAX : index_live_slots_in_word(scan->state, word);
        batch->words[kept] = word;
        batch->bits[kept] = bits;
        kept += bits != 0;
    }
    batch->count = kept;
}

// ---- Gathering from summaries ----

// Advances to the next superblock, and returns how many of its blocks begin before `word_limit`.
static uint32_t next_superblock(index_scan *scan, uint32_t word_limit) {
    uint32_t start = scan->superblock_end,
             block_limit = (word_limit + INDEX_BLOCK_WORDS - 1) / INDEX_BLOCK_WORDS;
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

// Gathers the intersection of two bitmaps, which may be the same set. Taking two at once makes queries over
// sparse tags 2 to 4 times as fast as narrowing by the second.
static void gather_intersection(index_scan *scan, const index_set *a, const index_set *b) {
    const uint64_t *a_words = a->words.data, *b_words = b->words.data;
    const uint64_t *a_summary = a->summary.data, *b_summary = b->summary.data;
    const index_word_range range = scan->range;
    // Once most words have a member, the summaries rule out little, and comparing a whole block's words is
    // faster.
    bool compares_words = a != b && a->count > a->words.count / 2;
    uint32_t count = 0, target = scan->batch_target;
    while (count < target) {
        if (!scan->pending_blocks) {
            uint32_t word_limit = GSYS_MIN(GSYS_MIN(a->words.count, b->words.count), range.end);
            uint32_t block_count = next_superblock(scan, word_limit), start = scan->superblock_start;
            if (block_count == 0) break;
            scan->pending_blocks =
                scan->kernels->find_overlap(a_summary + start, b_summary + start, block_count);
            continue;
        }
        uint32_t block = pop_pending_block(scan), first_word = block * INDEX_BLOCK_WORDS;
        uint64_t words = compares_words ? scan->kernels->find_overlap(a_words + first_word,
                                                                      b_words + first_word, INDEX_BLOCK_WORDS)
                                        : a_summary[block] & b_summary[block];
        for (words &= index_words_in_range(range, block); words; words &= words - 1) {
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
    if (!index_requires_a_tag(filter)) {
        const uint32_t *live_counts = scan->state->live_counts.data + scan->superblock_start;
        for (uint32_t i = 0; i < block_count; i++) summaries[i] = live_counts[i] ? UINT64_MAX : 0;
    }
    scan->pending_blocks = scan->kernels->find_overlap(summaries, summaries, block_count);
}

// For a query without `all`: gathers the words in which a set of `any` has a member or, without `any` either,
// every word of each block that has a live slot. It fills only the batch's `words`.
static void gather_union(index_scan *scan) {
    uint32_t count = 0;
    while (count < scan->batch_target) {
        if (!scan->pending_blocks) {
            uint32_t block_count = next_superblock(scan, scan->range.end);
            if (block_count == 0) break;
            summarize_union(scan, block_count);
            continue;
        }
        uint32_t block = pop_pending_block(scan);
        uint64_t words = scan->union_summaries[block - scan->superblock_start];
        for (words &= index_words_in_range(scan->range, block); words; words &= words - 1) {
            GSYS_ASSERT(count < INDEX_BATCH_WORDS);
            scan->batch.words[count++] = block * INDEX_BLOCK_WORDS + gsys_lowest_bit(words);
        }
    }
    scan->batch.count = count;
}

// ---- The scan ----

void gsys_index_scan_hint(index_scan *scan, const gsys_u32s *words) {
    GSYS_ASSERT(scan->range.first == 0 && scan->list_index == 0);
    const index_filter *filter = scan->filter;
    if (!index_requires_a_tag(filter) || words->count <= index_candidate_count(filter))
        scan->only_words = words;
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

bool gsys_index_scan_fill_batch(index_scan *scan) {
    index_batch *batch = &scan->batch;
    do {
        uint32_t applied_count = gather(scan);
        scan->is_finished = batch->count < scan->batch_target;
        scan->batch_target = INDEX_BATCH_TARGET;
        if (applied_count == 0) fill_candidates(scan);
        narrow(batch, scan->filter, applied_count);
    } while (batch->count == 0 && !scan->is_finished);
    return batch->count != 0;
}
