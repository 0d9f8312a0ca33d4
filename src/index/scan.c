// Evaluating queries a word at a time. See scan.h.
#include "scan.h"

void gsys_index_filter_query(index_filter *filter, const index_state *state, const gsys_index_query *query) {
    const index_set **sets = filter->sets;
    uint32_t count = 0;
    for (uint32_t i = 0; i < query->all_count; i++) {
        const index_set *set = &state->tags.data[(uint32_t)query->all[i]].members;
        uint32_t place = count++;
        for (; place > 0 && sets[place - 1]->count > set->count; place--) sets[place] = sets[place - 1];
        sets[place] = set;
    }
    filter->all_end = count;
    for (uint32_t i = 0; i < query->any_count; i++) {
        sets[count++] = &state->tags.data[(uint32_t)query->any[i]].members;
    }
    filter->any_end = count;
    for (uint32_t i = 0; i < query->none_count; i++) {
        sets[count++] = &state->tags.data[(uint32_t)query->none[i]].members;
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
        if (place < set->count && slots[place] >> 6 < word)
            place = gsys_index_set_place(set, place, word * 64);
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

// The sorted set that should drive the scan, or NULL.
static const index_set *short_list(const index_scan *scan) {
    const index_set *set = scan->filter->all_end ? scan->filter->sets[0] : NULL;
    return set && !set->words.count && (!scan->only || set->count < scan->only->count) ? set : NULL;
}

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

// Gives each word of the batch its candidates. A set would rule out dead slots; without one, that is done
// here.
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
        for (uint32_t block = first; block < end; block++)
            summaries[block - first] |= set->summary.data[block];
        return;
    }
    for (uint32_t place = gsys_index_set_place(set, 0, first << 12); place < set->count; place++) {
        uint32_t slot = set->sorted.data[place];
        if ((slot >> 12) - first >= count) break;
        summaries[(slot >> 12) - first] |= index_bit(slot >> 6);
    }
}

// Lists the blocks of the next stretch that could hold a match. Returns false past the last.
static bool summarise(index_scan *scan) {
    const index_filter *filter = scan->filter;
    uint32_t word_count = (scan->state->ids.count + 63) / 64, block_count = (word_count + 63) / 64;
    uint32_t first = scan->next_block;
    if (first >= block_count) return false;
    uint32_t count = GSYS_MIN(block_count - first, (uint32_t)INDEX_STRETCH);
    scan->next_block += count;

    uint64_t *summaries = scan->summaries;
    memset(summaries, filter->any_end > filter->all_end ? 0 : 0xFF, sizeof scan->summaries);
    for (uint32_t i = filter->all_end; i < filter->any_end; i++) {
        merge_summaries(filter->sets[i], first, count, summaries);
    }
    if (first == scan->first_word / 64) summaries[0] &= UINT64_MAX << (scan->first_word & 63);
    if (first + count == block_count) summaries[count - 1] &= UINT64_MAX >> ((64 - word_count) & 63);
    for (uint32_t i = 0; i < filter->all_end; i++) {
        const index_set *set = filter->sets[i];
        if (!set->words.count) continue;
        uint32_t reach = set->words.count / 64;
        count = reach > first ? GSYS_MIN(count, reach - first) : 0;
        for (uint32_t block = 0; block < count; block++) summaries[block] &= set->summary.data[first + block];
    }

    uint32_t kept = 0;
    for (uint32_t block = 0; block < count; block++) {
        uint64_t summary = summaries[block];
        scan->blocks[kept] = first + block;
        summaries[kept] = summary;
        kept += summary != 0;
    }
    scan->block_count = kept;
    scan->place = 0;
    return true;
}

static void gather_summaries(index_scan *scan) {
    uint32_t count = 0;
    while (count < scan->quota) {
        if (scan->place == scan->block_count) {
            if (!summarise(scan)) break;
            continue;
        }
        uint32_t base = scan->blocks[scan->place] * 64;
        uint64_t summary = scan->summaries[scan->place++];
        for (; summary; summary &= summary - 1) scan->batch.words[count++] = base + gsys_lowest_bit(summary);
    }
    scan->batch.count = count;
}

// ---- The scan ----

void gsys_index_scan_start(index_scan *scan, const index_state *state, const index_filter *filter,
                           uint32_t first_word) {
    scan->state = state;
    scan->filter = filter;
    scan->only = NULL;
    scan->first_word = first_word;
    scan->quota = 1;
    scan->place = scan->block_count = 0;
    scan->next_block = first_word / 64;
}

bool gsys_index_scan_next(index_scan *scan) {
    const index_set *list = short_list(scan);
    do {
        if (list) {
            gather_members(scan, list);
        } else if (scan->only) {
            gather_only(scan);
        } else {
            gather_summaries(scan);
        }
        if (scan->batch.count == 0) return false;
        scan->quota = INDEX_BATCH - 63; // the last block may bring 64 words
        if (!list) seed_batch(scan);
        narrow(&scan->batch, scan->filter, list ? 1 : 0);
    } while (scan->batch.count == 0);
    return true;
}

// ---- Output ----

static GSYS_ALWAYS_INLINE uint32_t count_slots(const index_batch *batch) {
    uint32_t total = 0;
    for (uint32_t i = 0; i < batch->count; i++) total += gsys_count_bits(batch->bits[i]);
    return total;
}

#if GSYS_HAS_AVX2
// The same loop, where counting bits is one instruction.
static GSYS_TARGET_AVX2 uint32_t count_slots_avx2(const index_batch *batch) {
    return count_slots(batch);
}
#endif

uint32_t gsys_index_write_batch(const gsys_index *index, const index_batch *batch, index_output output,
                                uint64_t *out, uint32_t capacity) {
    const uint32_t *generations = index->state.objects.generations.data;
    const uint64_t *ids = index->state.ids.data;
    uint32_t written = 0;
    for (uint32_t i = 0; i < batch->count && written < capacity; i++) {
        uint32_t base = batch->words[i] * 64;
        for (uint64_t bits = batch->bits[i]; bits && written < capacity; bits &= bits - 1) {
            uint32_t slot = base + gsys_lowest_bit(bits);
            out[written++] = output == INDEX_IDS ? ids[slot] : (uint64_t)generations[slot] << 32 | slot;
        }
    }
    if (written < capacity) return written;
#if GSYS_HAS_AVX2
    if (index->base.env.avx2) return count_slots_avx2(batch);
#endif
    return count_slots(batch);
}
