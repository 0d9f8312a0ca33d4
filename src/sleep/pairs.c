// Editing one neighbour list: removing the pairs that are obsolete, and merging new pairs into its order.
// neighbour_lists.c decides when.
#include "neighbourhood.h"
#include "sleep/kernels/kernels.h"

#include "core/containers/introsort.h"

// Up to this many new pairs are merged into a list; with more, the whole list is sorted.
#define MAX_MERGED_PAIRS 1024

// ---- Removing ----

// Updates the counts for a pair that leaves its list, and demotes its entity if that has no other need to be
// hot. Resolving does the same for an entity in `unresolved`.
static inline void release_pair(sleep_state *state, uint64_t observer_bit, sleep_pair pair) {
    uint32_t hot = sleep_pair_hot(pair), slot = sleep_pair_slot(pair);
    sleep_hot_status *status = &state->hot_statuses.data[hot];
    GSYS_ASSERT(sleep_pair_visibility(pair) == 0 && status->pair_count > 0);
    state->scalars.pair_count--;
    status->listed_by &= ~observer_bit;
    if (--status->pair_count) return;
    sleep_entity *entity = &state->entities.data[slot];
    if (status->slot == GSYS_NONE) {
        gsys_sleep_free_hot(state, hot);
    } else if (!status->moves_asleep && !entity->is_awake && !sleep_set_has(&state->unresolved, slot)) {
        gsys_sleep_demote(state, entity);
    }
}

// The two functions after this mark the pairs to remove in a loop of their own. In a single loop, each pair's
// new index would depend on the test before.
#define OBSOLETE_BIT ((sleep_pair)1 << 32) // which is 0 in every pair

static void remove_obsolete_pairs(sleep_state *state, sleep_observer *observer) {
    GSYS_ASSERT(observer->sorted_count == observer->pairs.count);
    sleep_pair *pairs = observer->pairs.data;
    uint32_t count = observer->pairs.count, kept = 0;
    // Swapping keeps the order of the pairs that stay, and gathers the obsolete pairs at the end.
    for (uint32_t i = 0; i < count; i++) {
        sleep_pair pair = pairs[i];
        pairs[i] = pairs[kept];
        pairs[kept] = pair;
        kept += (pair & OBSOLETE_BIT) == 0;
    }
    for (uint32_t i = kept; i < count; i++) {
        GSYS_PREFETCH(&state->hot_statuses.data[sleep_pair_hot(pairs[i])]);
        GSYS_PREFETCH(&state->entities.data[sleep_pair_slot(pairs[i])]);
        GSYS_PREFETCH(&state->unresolved.words.data[sleep_pair_slot(pairs[i]) / 64]);
    }
    uint64_t observer_bit = sleep_observer_bit(state, observer);
    for (uint32_t i = kept; i < count; i++) release_pair(state, observer_bit, pairs[i] & ~OBSOLETE_BIT);
    observer->sorted_count = observer->pairs.count = kept;
}

// If `are_alike`, every entity in the list has the shared range and a layer of the observer's. Their traits
// are then not read, which saves a cache miss for each.
static GSYS_ALWAYS_INLINE void mark_obsolete_pairs(const sleep_state *state, sleep_observer *observer,
                                                   bool is_busy, bool are_alike) {
    const sleep_neighbourhood area = sleep_neighbourhood_of(observer);
    const sleep_traits shared_traits = {observer->shared_range, observer->layers};
    sleep_pair *pairs = observer->pairs.data;
    float first_range = state->traits.data[sleep_pair_row(state, pairs[0])].range;
    uint32_t range_differences = 0, dimensions = state->settings.dimensions;
    for (uint32_t i = 0, count = observer->pairs.count; i < count; i++) {
        uint32_t slot = sleep_pair_slot(pairs[i]), hot = sleep_pair_hot(pairs[i]);
        sleep_traits traits = are_alike ? shared_traits : state->traits.data[is_busy ? slot + 1 : hot];
        range_differences |= gsys_float_bits(traits.range) ^ gsys_float_bits(first_range);
        const sleep_bounds *bounds = sleep_bounds_of(state, hot);
        const double *anchor = is_busy ? sleep_grid_anchor(state, slot) : bounds->anchor;
        double slack = is_busy ? state->grid.scalars.slack : fabs(bounds->slack);
        bool is_near = sleep_is_neighbour(&area, anchor, dimensions, slack, traits);
        pairs[i] |= OBSOLETE_BIT * (1 - (is_near | sleep_is_seen(sleep_pair_visibility(pairs[i]))));
    }
    if (!are_alike) observer->shared_range = range_differences ? 0 : first_range;
}

void gsys_sleep_prune_list(sleep_state *state, sleep_observer *observer) {
    bool are_alike =
        observer->shared_range > 0 && !observer->has_changed_traits && !sleep_has_new_traits(state, observer);
    observer->has_changed_traits = false;
    if (observer->pairs.count == 0) return;
    if (!are_alike) {
        mark_obsolete_pairs(state, observer, state->scalars.is_busy, false);
    } else if (state->scalars.is_busy) {
        mark_obsolete_pairs(state, observer, true, true);
    } else {
        mark_obsolete_pairs(state, observer, false, true);
    }
    remove_obsolete_pairs(state, observer);
}

void gsys_sleep_drop_hidden_pairs(sleep_state *state, sleep_observer *observer) {
    sleep_pair *pairs = observer->pairs.data;
    bool has_any = false;
    for (uint32_t i = 0, count = observer->pairs.count; i < count; i++) {
        if (state->traits.data[sleep_pair_row(state, pairs[i])].layers || sleep_pair_visibility(pairs[i]))
            continue;
        pairs[i] |= OBSOLETE_BIT;
        has_any = true;
    }
    if (has_any) remove_obsolete_pairs(state, observer);
}

void gsys_sleep_free_observer(sleep_state *state, uint32_t slot) {
    sleep_observer *observer = &state->observers.data[slot];
    GSYS_ASSERT(observer->is_removed && !observer->sphere.block);
    for (uint32_t i = 0; i < observer->pairs.count; i++)
        release_pair(state, sleep_observer_bit(state, observer), observer->pairs.data[i]);
    observer->pairs.count = 0;
    *observer = (sleep_observer){.pairs = observer->pairs}; // the slot keeps the list's memory
    gsys_slots_remove(&state->observer_slots, slot);
}

// ---- Sorting ----

// Copies new pairs, whose slots all differ, in ascending order.
static void sort_new_pairs(gsys_simd simd, const sleep_pair *pairs, uint32_t count, sleep_pair *sorted) {
    int32_t slots[SLEEP_MAX_RANKED], ranks[SLEEP_MAX_RANKED];
    for (uint32_t i = 0; i < count; i++) slots[i] = (int32_t)sleep_pair_slot(pairs[i]);
    GSYS_SIMD_SELECT(simd, gsys_sleep_rank)(slots, count, ranks);
    for (uint32_t i = 0; i < count; i++) sorted[ranks[i]] = pairs[i];
}

// The binary searches for the new pairs take each step together, so that their loads overlap. The old pairs
// then move in blocks, from the last, so that none is overwritten before it has moved.
static void merge_pairs(sleep_pair *pairs, uint32_t old_count, const sleep_pair *new_pairs,
                        uint32_t new_count) {
    uint32_t lows[SLEEP_MAX_RANKED];
    memset(lows, 0, new_count * sizeof *lows);
    for (uint32_t span = old_count; span > 1; span -= span / 2) {
        for (uint32_t i = 0; i < new_count; i++)
            lows[i] += span / 2 * (pairs[lows[i] + span / 2] < new_pairs[i]);
    }
    for (; old_count && new_count; new_count--) {
        uint32_t low = lows[new_count - 1], below = low + (pairs[low] < new_pairs[new_count - 1]);
        memmove(pairs + below + new_count, pairs + below, (old_count - below) * sizeof *pairs);
        pairs[below + new_count - 1] = new_pairs[new_count - 1];
        old_count = below;
    }
    memcpy(pairs, new_pairs, new_count * sizeof *pairs);
}

void gsys_sleep_sort_list(gsys_simd simd, sleep_observer *observer) {
    sleep_pair *pairs = observer->pairs.data, new_pairs[SLEEP_MAX_RANKED];
    uint32_t count = observer->pairs.count;
    if (count - observer->sorted_count > MAX_MERGED_PAIRS) {
        gsys_introsort_u64(pairs, count);
        observer->sorted_count = count;
    }
    while (observer->sorted_count < count) {
        uint32_t new_count = GSYS_MIN(count - observer->sorted_count, SLEEP_MAX_RANKED);
        sort_new_pairs(simd, pairs + observer->sorted_count, new_count, new_pairs);
        merge_pairs(pairs, observer->sorted_count, new_pairs, new_count);
        observer->sorted_count += new_count;
    }
}
