// Searches that are spread over ticks.
//
// A search is a slot to go on from, and the best few objects so far. Edits need not tell it anything: the
// finalists are checked when it ends. None is dropped sooner, so the first that still matches then is the
// best of all that were scored and are left. If none does, the search starts again and keeps more, so that a
// world whose best objects are always the next to go cannot hold it up for ever.
#include "scan.h"

enum {
    CANDIDATES = 64, // looked up at a time
    GROWTH = 8       // of the finalists, at each new start
};

static void restart(const index_state *state, index_search *search) {
    index_trail *trail = &search->trail;
    trail->next_slot = trail->overflowed = search->finalists.count = 0;
    trail->end_slot = state->ids.count;
    uint64_t most = GSYS_MIN((uint64_t)trail->most_finalists * GROWTH, trail->end_slot);
    trail->most_finalists = (uint32_t)GSYS_MAX(most, INDEX_FINALISTS);
}

// ---- Adding and removing ----

void gsys_index_start_search(index_state *state, uint32_t slot) {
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
    gsys_index_search_desc ours;
    gsys_index_query query;
    GSYS_TRY(gsys_desc_read(&ours, sizeof ours, desc));
    if (ours.flags & ~(uint32_t)GSYS_INDEX_SEARCH_FIRST) return GSYS_ERR_ARGUMENT;
    GSYS_TRY(gsys_index_read_query(state, ours.query, &query));
    uint64_t total = gsys_slots_needed(&state->search_slots, 1);
    GSYS_TRY(gsys_slots_reserve_extra(env, &state->search_slots, 1));
    GSYS_TRY(gsys_array_reserve_nested(env, &state->searches, total));
    // A slot keeps its buffers, so that a host that starts searches every tick does not allocate.
    index_search *added = &state->searches.data[index_next_slot(&state->search_slots)];
    GSYS_TRY(gsys_array_reserve(env, &added->finalists, INDEX_FINALISTS));
    GSYS_TRY(gsys_index_keep_terms(env, state, &added->terms, &query));

    uint32_t slot = gsys_slots_add(&state->search_slots);
    state->searches.count = (uint32_t)total;
    added->trail.flags = ours.flags;
    restart(state, added);
    gsys_index_start_search(state, slot);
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
    gsys_visit_value(visitor, &search->trail);
    gsys_visit_array(visitor, &search->finalists);
}

// ---- Finalists ----

#define SIGN_BIT ((uint64_t)1 << 63)
#define INFINITY_BITS ((uint64_t)0x7FF << 52)

// Orders scores by their bits, because a thread that flushes denormals would compare small ones as equal.
static int64_t rank_of(uint64_t score) {
    int64_t magnitude = (int64_t)(score & ~SIGN_BIT);
    return score & SIGN_BIT ? -magnitude : magnitude;
}

static void enter(index_search *search, index_finalist entrant) {
    index_finalist *finalists = search->finalists.data;
    uint32_t place = search->finalists.count;
    if (place == search->trail.most_finalists) {
        search->trail.overflowed = 1;
        if (rank_of(finalists[--place].score) >= rank_of(entrant.score)) return;
    } else {
        search->finalists.count++;
    }
    for (; place > 0 && rank_of(finalists[place - 1].score) < rank_of(entrant.score); place--) {
        finalists[place] = finalists[place - 1];
    }
    finalists[place] = entrant;
}

// The best finalist that still matches; its object is 0 if there is none.
static index_finalist leader(const index_state *state, const index_search *search) {
    gsys_index_query query = gsys_index_terms_query(&search->terms);
    for (uint32_t i = 0; i < search->finalists.count; i++) {
        index_finalist finalist = search->finalists.data[i];
        if (search->trail.done || gsys_index_passes(state, finalist.object, &query)) return finalist;
    }
    return (index_finalist){0};
}

static void finish(index_search *search, index_finalist answer) {
    search->finalists.count = 0;
    if (answer.object) gsys_array_push(&search->finalists, answer);
    search->trail.done = 1;
}

// ---- Stepping ----

// Writes the slots of the next matches, up to `capacity`, and returns how many.
static uint32_t look_ahead(const gsys_index *index, const index_search *search, uint32_t *slots,
                           uint32_t capacity) {
    gsys_index_query query = gsys_index_terms_query(&search->terms);
    index_filter filter;
    gsys_index_filter_query(&filter, &index->state, &query);
    uint32_t from = search->trail.next_slot, count = 0;
    index_scan scan;
    for (gsys_index_scan_start(&scan, index, &filter, from / 64); gsys_index_scan_next(&scan);) {
        for (uint32_t i = 0; i < scan.batch.count; i++) {
            for (uint64_t bits = scan.batch.bits[i]; bits; bits &= bits - 1) {
                uint32_t slot = scan.batch.words[i] * 64 + gsys_lowest_bit(bits);
                if (slot >= search->trail.end_slot) return count;
                if (slot >= from) slots[count++] = slot;
                if (count == capacity) return count;
            }
        }
    }
    return count;
}

static void consider(index_state *state, index_search *search, uint32_t slot, gsys_index_score_fn *score,
                     void *user) {
    index_trail *trail = &search->trail;
    index_finalist entrant = {gsys_slots_handle(&state->objects, slot), state->ids.data[slot], 0};
    double value = 0;
    uint32_t accepted = score(user, entrant.object, entrant.id, &value);
    memcpy(&entrant.score, &value, sizeof value);
    trail->next_slot = slot + 1;
    trail->scored++;
    if (!accepted || (entrant.score & ~SIGN_BIT) > INFINITY_BITS) return;
    if (trail->flags & GSYS_INDEX_SEARCH_FIRST) {
        gsys_index_query query = gsys_index_terms_query(&search->terms);
        if (gsys_index_passes(state, entrant.object, &query)) finish(search, entrant);
    } else {
        enter(search, entrant);
    }
}

static gsys_result advance(gsys_index *index, index_search *search, uint32_t budget,
                           gsys_index_score_fn *score, void *user) {
    index_state *state = &index->state;
    index_trail *trail = &search->trail;
    while (!trail->done) {
        GSYS_TRY(gsys_array_reserve(&index->base.env, &search->finalists, trail->most_finalists));
        // With no budget left it still looks, so that the step that scores the last match ends the search.
        uint32_t slots[CANDIDATES];
        uint32_t count =
            look_ahead(index, search, slots, budget ? GSYS_MIN(budget, (uint32_t)CANDIDATES) : 1);
        if (count == 0) {
            index_finalist best = leader(state, search);
            if (best.object || !trail->overflowed) {
                finish(search, best);
            } else {
                restart(state, search);
            }
        } else if (budget == 0) {
            break;
        }
        // An edit by the callback puts the rest of the candidates in doubt.
        uint64_t edits = state->edits;
        for (uint32_t i = 0; i < count && edits == state->edits && !trail->done; i++, budget--) {
            consider(state, search, slots[i], score, user);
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
    gsys_result result = advance(index, &index->state.searches.data[slot], budget, score, user);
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
    index_finalist best = leader(&index->state, found);
    gsys_index_search_status ours = {
        .size = sizeof ours,
        .done = found->trail.done,
        .scored = found->trail.scored,
        .object = best.object,
        .id = best.id,
        .score = gsys_double_from_bits(best.score),
    };
    return gsys_desc_write(status, &ours, sizeof ours);
}
