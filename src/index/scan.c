// Evaluating queries a word at a time. See scan.h.
#include "scan.h"

#if GSYS_HAS_AVX2
#include <immintrin.h>
#endif

void gsys_index_filter_query(index_filter *filter, const index_state *state, const gsys_index_query *query) {
    const index_set **sets = filter->sets;
    uint32_t count = 0;
    for (uint32_t i = 0; i < query->all_count; i++) {
        const index_set *set = &index_tag_of(state, query->all[i])->members;
        uint32_t place = count++;
        for (; place > 0 && sets[place - 1]->count > set->count; place--) sets[place] = sets[place - 1];
        sets[place] = set;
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

// ---- Narrowing a batch ----

// Adds a set's members to `bits`, which lies beside the batch's words.
static void merge_members(const index_batch *batch, const index_set *set, uint64_t *bits) {
    if (set->words.count) {
        for (uint32_t i = 0; i < batch->count && batch->words[i] < set->words.count; i++) {
            bits[i] |= set->words.data[batch->words[i]];
        }
        return;
    }
    const uint32_t *slots = set->sorted.data;
    for (uint32_t i = 0, place = 0; i < batch->count && place < set->count; i++) {
        uint32_t word = batch->words[i];
        // Lists of like length are best stepped through together, and a much longer one searched.
        for (uint32_t steps = 0; steps < 4 && place < set->count; steps++) place += slots[place] >> 6 < word;
        if (place < set->count && slots[place] >> 6 < word) {
            place = gsys_index_set_place(set, place, word * 64);
        }
        for (; place < set->count && slots[place] >> 6 == word; place++) bits[i] |= index_bit(slots[place]);
    }
}

// Keeps the slots that are in any of the sets; or, if `flip` is all ones, those that are in none.
static void keep(index_batch *batch, const index_set *const *sets, uint32_t set_count, uint64_t flip) {
    uint32_t count = batch->count, kept = 0;
    if (count == 0 || set_count == 0) return;
    if (set_count == 1 && batch->words[count - 1] < sets[0]->words.count) {
        const uint64_t *members = sets[0]->words.data;
        for (uint32_t i = 0; i < count; i++) {
            uint32_t word = batch->words[i];
            uint64_t bits = batch->bits[i] & (members[word] ^ flip);
            batch->words[kept] = word;
            batch->bits[kept] = bits;
            kept += bits != 0;
        }
    } else {
        uint64_t members[INDEX_BATCH];
        memset(members, 0, count * sizeof *members);
        for (uint32_t i = 0; i < set_count; i++) merge_members(batch, sets[i], members);
        for (uint32_t i = 0; i < count; i++) {
            uint64_t bits = batch->bits[i] & (members[i] ^ flip);
            batch->words[kept] = batch->words[i];
            batch->bits[kept] = bits;
            kept += bits != 0;
        }
    }
    batch->count = kept;
}

// The first `applied` of the filter's "all" sets have had their say.
static void narrow(index_batch *batch, const index_filter *filter, uint32_t applied) {
    for (uint32_t i = applied; i < filter->all_end; i++) keep(batch, filter->sets + i, 1, 0);
    keep(batch, filter->sets + filter->all_end, filter->any_end - filter->all_end, 0);
    keep(batch, filter->sets + filter->any_end, filter->count - filter->any_end, UINT64_MAX);
}

void gsys_index_narrow(index_batch *batch, const index_filter *filter) {
    narrow(batch, filter, 0);
}

// ---- Gathering from a list ----

static void gather_members(index_scan *scan, const index_set *set) {
    index_batch *batch = &scan->batch;
    uint32_t count = 0, place = scan->place;
    if (place == 0) place = gsys_index_set_place(set, 0, scan->first_word * 64);
    for (; place < set->count && count < scan->quota; count++) {
        uint32_t word = set->sorted.data[place] >> 6;
        uint64_t bits = 0;
        for (; place < set->count && set->sorted.data[place] >> 6 == word; place++) {
            bits |= index_bit(set->sorted.data[place]);
        }
        batch->words[count] = word;
        batch->bits[count] = bits;
    }
    batch->count = count;
    scan->place = place;
}

static uint64_t live_slots(const gsys_slots *slots, uint32_t word) {
    uint32_t issued = slots->generations.count - word * 64;
    uint64_t live = ~slots->free_slots.data[word] & (issued < 64 ? index_bit(issued) - 1 : UINT64_MAX);
    if (GSYS_LIKELY(slots->live_count + slots->free_count == slots->generations.count)) return live;
    // A retired slot is neither free nor live.
    for (uint32_t bit = 0; bit < 64; bit++) {
        if (!gsys_slots_live(slots, word * 64 + bit)) live &= ~index_bit(bit);
    }
    return live;
}

// Gives each word its candidates. A set would rule out dead slots; without one, that is done here.
static void seed_batch(index_scan *scan) {
    index_batch *batch = &scan->batch;
    uint32_t kept = 0;
    for (uint32_t i = 0; i < batch->count; i++) {
        uint32_t word = batch->words[i];
        uint64_t bits = scan->filter->any_end ? UINT64_MAX : live_slots(&scan->state->objects, word);
        batch->words[kept] = word;
        batch->bits[kept] = bits;
        kept += bits != 0;
    }
    batch->count = kept;
}

static void gather_only(index_scan *scan) {
    uint32_t count = GSYS_MIN(scan->only->count - scan->place, (uint32_t)INDEX_BATCH);
    for (uint32_t i = 0; i < count; i++) scan->batch.words[i] = scan->only->data[scan->place++];
    scan->batch.count = count;
}

// ---- Gathering from summaries ----

// Adds a set's summaries of `count` blocks to `summaries`.
static void merge_summaries(const index_set *set, uint32_t first, uint32_t count, uint64_t *summaries) {
    if (set->words.count) {
        uint32_t end = GSYS_MIN(first + count, set->words.count / 64);
        for (uint32_t block = first; block < end; block++) {
            summaries[block - first] |= set->summary.data[block];
        }
        return;
    }
    for (uint32_t place = gsys_index_set_place(set, 0, first << 12); place < set->count; place++) {
        uint32_t slot = set->sorted.data[place];
        if ((slot >> 12) - first >= count) break;
        summaries[(slot >> 12) - first] |= index_bit(slot >> 6);
    }
}

// A bit for each of `count` places, at most 64, where two arrays have a bit in common.
static uint64_t overlap(const uint64_t *a, const uint64_t *b, uint32_t count) {
    uint64_t shared = 0;
    while (count-- > 0) shared = shared * 2 + ((a[count] & b[count]) != 0);
    return shared;
}

#if GSYS_HAS_AVX2
static GSYS_TARGET_AVX2 inline __m256i disjoint_avx2(const uint64_t *a, const uint64_t *b) {
    __m256i both = _mm256_and_si256(_mm256_loadu_si256((const void *)a), _mm256_loadu_si256((const void *)b));
    return _mm256_cmpeq_epi64(both, _mm256_setzero_si256());
}

static GSYS_TARGET_AVX2 uint64_t overlap_avx2(const uint64_t *a, const uint64_t *b, uint32_t count) {
    uint32_t at = count & ~7u;
    uint64_t shared = overlap(a + at, b + at, count - at);
    for (; at > 0; at -= 8) {
        int low = _mm256_movemask_pd(_mm256_castsi256_pd(disjoint_avx2(a + at - 8, b + at - 8)));
        int high = _mm256_movemask_pd(_mm256_castsi256_pd(disjoint_avx2(a + at - 4, b + at - 4)));
        shared = shared << 8 | (uint8_t) ~(high << 4 | low);
    }
    return shared;
}
#endif

static uint64_t find_overlap(const index_scan *scan, const uint64_t *a, const uint64_t *b, uint32_t count) {
#if GSYS_HAS_AVX2
    if (scan->avx2) return overlap_avx2(a, b, count);
#endif
    (void)scan;
    return overlap(a, b, count);
}

// Moves on to the next 64 blocks, and returns how many of them come before `block_count`.
static uint32_t next_stretch(index_scan *scan, uint32_t block_count) {
    uint32_t count = scan->next_block < block_count ? GSYS_MIN(block_count - scan->next_block, 64) : 0;
    scan->stretch = scan->next_block;
    scan->next_block += count;
    return count;
}

static uint32_t take_block(index_scan *scan) {
    uint32_t block = scan->stretch + gsys_lowest_bit(scan->blocks);
    scan->blocks &= scan->blocks - 1;
    return block;
}

// The words of a block that do not come before the scan's start.
static uint64_t words_in_range(const index_scan *scan, uint32_t block) {
    return block == scan->first_word / 64 ? UINT64_MAX << (scan->first_word & 63) : UINT64_MAX;
}

// Gathers what two bitmaps share. They may be the same one.
static void gather_shared(index_scan *scan, const index_set *a, const index_set *b) {
    const uint64_t *a_words = a->words.data, *b_words = b->words.data;
    // Once most words have a member the summaries rule out little, and it pays to compare whole blocks.
    bool crowded = a != b && a->count > a->words.count / 2;
    uint32_t count = 0, quota = scan->quota;
    while (count < quota) {
        if (!scan->blocks) {
            uint32_t length = next_stretch(scan, GSYS_MIN(a->words.count, b->words.count) / 64);
            if (length == 0) break;
            scan->blocks =
                find_overlap(scan, a->summary.data + scan->stretch, b->summary.data + scan->stretch, length);
            continue;
        }
        uint32_t block = take_block(scan), base = block * 64;
        uint64_t words = crowded ? find_overlap(scan, a_words + base, b_words + base, 64)
                                 : a->summary.data[block] & b->summary.data[block];
        for (words &= words_in_range(scan, block); words; words &= words - 1) {
            uint32_t word = base + gsys_lowest_bit(words);
            uint64_t bits = a_words[word] & b_words[word];
            scan->batch.words[count] = word;
            scan->batch.bits[count] = bits;
            count += bits != 0;
        }
    }
    scan->batch.count = count;
}

// Gathers the words where one of the "any" sets has a member; with no such sets, those of all blocks in use.
static void gather_union(index_scan *scan) {
    const index_filter *filter = scan->filter;
    uint32_t word_count = (scan->state->ids.count + 63) / 64, count = 0;
    while (count < scan->quota) {
        if (!scan->blocks) {
            uint32_t length = next_stretch(scan, (word_count + 63) / 64);
            if (length == 0) break;
            memset(scan->summaries, 0, sizeof scan->summaries);
            for (uint32_t i = 0; i < length && !filter->any_end; i++) {
                scan->summaries[i] = scan->state->live_counts.data[scan->stretch + i] ? UINT64_MAX : 0;
            }
            for (uint32_t i = 0; i < filter->any_end; i++) {
                merge_summaries(filter->sets[i], scan->stretch, length, scan->summaries);
            }
            scan->blocks = find_overlap(scan, scan->summaries, scan->summaries, length);
            continue;
        }
        uint32_t block = take_block(scan);
        uint64_t words = scan->summaries[block - scan->stretch] & words_in_range(scan, block);
        for (; words; words &= words - 1) {
            scan->batch.words[count] = block * 64 + gsys_lowest_bit(words);
            count += scan->batch.words[count] < word_count;
        }
    }
    scan->batch.count = count;
}

// ---- The scan ----

void gsys_index_scan_start(index_scan *scan, const gsys_index *index, const index_filter *filter,
                           uint32_t first_word) {
    scan->state = &index->state;
    scan->avx2 = index->base.env.avx2;
    scan->filter = filter;
    scan->only = NULL;
    scan->first_word = first_word;
    scan->quota = 1;
    scan->place = 0;
    scan->next_block = first_word / 64;
    scan->blocks = 0;
}

void gsys_index_scan_hint(index_scan *scan, const gsys_u32s *words) {
    const index_filter *filter = scan->filter;
    uint64_t candidates = filter->any_end ? 0 : UINT64_MAX;
    for (uint32_t i = 0; i < (filter->all_end ? 1 : filter->any_end); i++)
        candidates += filter->sets[i]->count;
    if (words->count <= candidates) scan->only = words;
}

// Fills the batch from the cheapest source, and returns how many of the "all" sets that has applied.
static uint32_t gather(index_scan *scan) {
    const index_filter *filter = scan->filter;
    const index_set *smallest = filter->all_end ? filter->sets[0] : NULL;
    if (scan->only) {
        gather_only(scan);
        return 0;
    }
    if (!smallest) {
        gather_union(scan);
        return 0;
    }
    if (!smallest->words.count) {
        gather_members(scan, smallest);
        return 1;
    }
    uint32_t second = filter->all_end > 1 && filter->sets[1]->words.count;
    gather_shared(scan, smallest, filter->sets[second]);
    return 1 + second;
}

bool gsys_index_scan_next(index_scan *scan) {
    do {
        uint32_t applied = gather(scan);
        if (scan->batch.count == 0) return false;
        scan->quota = INDEX_BATCH - 64; // the last block may bring 64 words
        if (applied == 0) seed_batch(scan);
        narrow(&scan->batch, scan->filter, applied);
    } while (scan->batch.count == 0);
    return true;
}
