// Time-sliced searches: finding the best-scoring match of a query over several ticks.
//
// A search holds the slot at which to continue, and its best few objects so far. Edits to the index do not
// notify it. Instead the best objects are tested against the query when the pass ends. None is dropped for an
// edit before then, so the first that still matches is the best of all the scored objects that remain. If
// none matches, the search starts another pass and keeps more objects. It therefore ends even in a world
// whose best objects are always the next to be removed.
#include "scan.h"

enum {
    LOOK_AHEAD = 64, // matches that are listed at a time
    BEST_GROWTH = 8  // each new pass keeps this many times as many objects
};

static void start_pass(const index_state *state, index_search *search) {
    index_search_progress *progress = &search->progress;
    progress->next_slot = progress->has_overflowed = search->best.count = 0;
    progress->end_slot = state->ids.count;
    uint64_t max_best = GSYS_MIN((uint64_t)progress->max_best * BEST_GROWTH, progress->end_slot);
    progress->max_best = (uint32_t)GSYS_MAX(max_best, INDEX_INITIAL_BEST);
}

// ---- Adding and removing ----

void gsys_index_attach_search(index_state *state, uint32_t slot) {
    const gsys_u64s *tags = &state->searches.data[slot].terms.tags;
    for (uint32_t i = 0; i < tags->count; i++) {
        index_tag *tag = index_tag_of(state, tags->data[i]);
        index_rank_tag(state, tag);
        tag->search_count++;
    }
}

gsys_result gsys_index_add_search(gsys_index *index, const gsys_index_search_desc *desc,
                                  gsys_index_search *search) {
    if (!index || !search) return GSYS_ERR_ARGUMENT;
    if (index->base.busy) return GSYS_ERR_BUSY;
    gsys_env *env = &index->base.env;
    index_state *state = &index->state;
    gsys_index_search_desc full_desc;
    gsys_index_query query;
    GSYS_TRY(gsys_desc_read(&full_desc, sizeof full_desc, desc));
    if (full_desc.flags & ~(uint32_t)GSYS_INDEX_SEARCH_FIRST) return GSYS_ERR_ARGUMENT;
    GSYS_TRY(gsys_index_read_query(state, full_desc.query, &query));
    uint64_t total = gsys_slots_needed(&state->search_slots, 1);
    GSYS_TRY(gsys_slots_reserve_extra(env, &state->search_slots, 1));
    GSYS_TRY(gsys_array_reserve_nested(env, &state->searches, total));
    // A free slot keeps its arrays, so that a host that starts searches in every tick does not allocate.
    index_search *added = &state->searches.data[index_peek_next_slot(&state->search_slots)];
    GSYS_TRY(gsys_array_reserve(env, &added->best, INDEX_INITIAL_BEST));
    GSYS_TRY(gsys_index_set_terms(env, state, &added->terms, &query));

    uint32_t slot = gsys_slots_add(&state->search_slots);
    state->searches.count = (uint32_t)total;
    added->progress.flags = full_desc.flags;
    start_pass(state, added);
    gsys_index_attach_search(state, slot);
    *search = gsys_slots_handle(&state->search_slots, slot);
    return GSYS_OK;
}

gsys_result gsys_index_remove_search(gsys_index *index, gsys_index_search search) {
    if (!index) return GSYS_ERR_ARGUMENT;
    if (index->base.busy) return GSYS_ERR_BUSY;
    index_state *state = &index->state;
    uint32_t slot = gsys_slots_find(&state->search_slots, search);
    if (slot == GSYS_NONE) return GSYS_ERR_STALE_HANDLE;
    const gsys_u64s *tags = &state->searches.data[slot].terms.tags;
    for (uint32_t i = 0; i < tags->count; i++) index_tag_of(state, tags->data[i])->search_count--;
    gsys_visit_clear(gsys_index_visit_search, &state->searches.data[slot]);
    gsys_slots_remove(&state->search_slots, slot);
    return GSYS_OK;
}

void gsys_index_visit_search(gsys_visitor *visitor, void *data) {
    index_search *search = data;
    gsys_index_visit_terms(visitor, &search->terms);
    gsys_visit_value(visitor, &search->progress);
    gsys_visit_array(visitor, &search->best);
}

// ---- The best objects ----

#define SIGN_BIT ((uint64_t)1 << 63)
#define INFINITY_BITS ((uint64_t)0x7FF << 52)

static bool is_nan(uint64_t score) {
    return (score & ~SIGN_BIT) > INFINITY_BITS;
}

// Scores are compared by their bits, because a thread that flushes denormals would find small scores equal.
static int64_t sort_key_of(uint64_t score) {
    int64_t magnitude = (int64_t)(score & ~SIGN_BIT);
    return score & SIGN_BIT ? -magnitude : magnitude;
}

bool gsys_index_are_scores_ordered(const index_search *search) {
    const index_scored_object *best = search->best.data;
    for (uint32_t i = 0; i < search->best.count; i++) {
        if (is_nan(best[i].score)) return false;
        if (i > 0 && sort_key_of(best[i - 1].score) < sort_key_of(best[i].score)) return false;
    }
    return true;
}

// An insertion sort, in which the earlier of two equal scores stays ahead.
static void insert_best(index_search *search, index_scored_object scored) {
    GSYS_ASSERT(search->best.capacity >= search->progress.max_best);
    index_scored_object *best = search->best.data;
    uint32_t gap = search->best.count;
    if (gap == search->progress.max_best) {
        search->progress.has_overflowed = 1;
        if (sort_key_of(best[--gap].score) >= sort_key_of(scored.score)) return;
    } else {
        search->best.count++;
    }
    for (; gap > 0 && sort_key_of(best[gap - 1].score) < sort_key_of(scored.score); gap--) {
        best[gap] = best[gap - 1];
    }
    best[gap] = scored;
}

// The best object that still matches, or the answer of a search that is done. Its `object` is 0 if there is
// none.
static index_scored_object best_match(const index_state *state, const index_search *search) {
    gsys_index_query query = gsys_index_terms_query(&search->terms);
    for (uint32_t i = 0; i < search->best.count; i++) {
        index_scored_object scored = search->best.data[i];
        if (search->progress.is_done || gsys_index_object_matches(state, scored.object, &query))
            return scored;
    }
    return (index_scored_object){0};
}

static void finish_search(index_search *search, index_scored_object answer) {
    search->best.count = 0;
    if (answer.object) gsys_array_push(&search->best, answer);
    search->progress.is_done = 1;
}

// ---- Stepping ----

// Writes the slots of the next matches, up to `capacity`, and returns how many.
static uint32_t list_next_matches(const gsys_index *index, const index_search *search, uint32_t *slots,
                                  uint32_t capacity) {
    index_filter filter;
    gsys_index_filter_from_terms(&filter, &index->state, &search->terms);
    uint32_t first_slot = search->progress.next_slot, count = 0;
    index_scan scan;
    index_scan_start_range(&scan, index, &filter,
                           (index_word_range){first_slot / 64, index_word_count(&index->state)});
    index_scan_expect_early_stop(&scan);
    while (index_scan_next(&scan)) {
        for (uint32_t i = 0; i < scan.batch.count; i++) {
            for (uint64_t bits = scan.batch.bits[i]; bits; bits &= bits - 1) {
                uint32_t slot = scan.batch.words[i] * 64 + gsys_lowest_bit(bits);
                if (slot >= search->progress.end_slot) return count;
                if (slot >= first_slot) slots[count++] = slot;
                if (count == capacity) return count;
            }
        }
    }
    return count;
}

static void score_object(index_state *state, index_search *search, uint32_t slot, gsys_index_score_fn *score,
                         void *user) {
    index_search_progress *progress = &search->progress;
    index_scored_object scored = {gsys_slots_handle(&state->objects, slot), state->ids.data[slot], 0};
    double value = 0;
    uint32_t is_accepted = score(user, scored.object, scored.id, &value);
    memcpy(&scored.score, &value, sizeof value);
    progress->next_slot = slot + 1;
    progress->scored_count++;
    if (!is_accepted || is_nan(scored.score)) return;
    if (progress->flags & GSYS_INDEX_SEARCH_FIRST) {
        gsys_index_query query = gsys_index_terms_query(&search->terms);
        if (gsys_index_object_matches(state, scored.object, &query)) finish_search(search, scored);
    } else {
        insert_best(search, scored);
    }
}

static gsys_result step_search(gsys_index *index, index_search *search, uint32_t budget,
                               gsys_index_score_fn *score, void *user) {
    index_state *state = &index->state;
    index_search_progress *progress = &search->progress;
    while (!progress->is_done) {
        GSYS_TRY(gsys_array_reserve(&index->base.env, &search->best, progress->max_best));
        // Look ahead even with no budget left, so that the step that scores the last match ends the search.
        uint32_t slots[LOOK_AHEAD];
        uint32_t limit = budget ? GSYS_MIN(budget, (uint32_t)LOOK_AHEAD) : 1;
        uint32_t count = list_next_matches(index, search, slots, limit);
        if (count == 0) {
            index_scored_object best = best_match(state, search);
            if (best.object || !progress->has_overflowed) {
                finish_search(search, best);
            } else {
                start_pass(state, search);
            }
        } else if (budget == 0) {
            break;
        }
        // If the callback edits the index, the rest of the listed slots may not match any more, and are
        // listed again.
        uint64_t edit_count = state->edit_count;
        for (uint32_t i = 0; i < count; i++) {
            GSYS_ASSERT(budget > 0);
            budget--;
            score_object(state, search, slots[i], score, user);
            if (progress->is_done || state->edit_count != edit_count) break;
        }
    }
    return GSYS_OK;
}

gsys_result gsys_index_step_search(gsys_index *index, gsys_index_search search, uint32_t budget,
                                   gsys_index_score_fn *score, void *user, gsys_index_search_status *status) {
    if (!index || !score || (status && status->size == 0)) return GSYS_ERR_ARGUMENT;
    if (index->base.busy) return GSYS_ERR_BUSY;
    uint32_t slot = gsys_slots_find(&index->state.search_slots, search);
    if (slot == GSYS_NONE) return GSYS_ERR_STALE_HANDLE;
    gsys_zone_begin(&index->base.env, "index.search");
    index->base.busy++;
    gsys_result result = step_search(index, &index->state.searches.data[slot], budget, score, user);
    index->base.busy--;
    gsys_zone_end(&index->base.env);
    return status && result == GSYS_OK ? gsys_index_search_info(index, search, status) : result;
}

gsys_result gsys_index_search_info(const gsys_index *index, gsys_index_search search,
                                   gsys_index_search_status *status) {
    if (!index || !status) return GSYS_ERR_ARGUMENT;
    uint32_t slot = gsys_slots_find(&index->state.search_slots, search);
    if (slot == GSYS_NONE) return GSYS_ERR_STALE_HANDLE;
    const index_search *found = &index->state.searches.data[slot];
    index_scored_object best = best_match(&index->state, found);
    gsys_index_search_status info = {
        .size = sizeof info,
        .done = found->progress.is_done,
        .scored = found->progress.scored_count,
        .object = best.object,
        .id = best.id,
        .score = gsys_double_from_bits(best.score),
    };
    return gsys_desc_write(status, &info, sizeof info);
}
