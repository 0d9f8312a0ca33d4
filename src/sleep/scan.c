// The scan: for each observer with `needs_scan`, finding the pairs whose visibility has changed.
//
// This is the part of an update that runs on the host's jobs. Each observer gets a range of `changes` as long
// as its list, so that no job allocates.
#include "sleep/kernels/kernels.h"

// A job is worth a thread from about this many pairs.
#define PAIRS_PER_JOB 16384

enum {
    MAX_PREFETCHED_CHANGES = 256, // of a list
    MAX_SHORT_LIST = 128,
    PAIRS_PER_CACHE_LINE = 8,
    PREFETCHED_PAIRS = 384 // of a list
};

static uint32_t scan_list(const gsys_sleep *sleep, const sleep_observer *observer, sleep_change *changes) {
    sleep_view view;
    sleep_fill_view(&view, &sleep->state, observer);
    sleep_scan_fn *scan_pairs = GSYS_SIMD_SELECT(sleep->base.env.simd, gsys_sleep_scan_pairs);
    return scan_pairs(&view, &observer->pairs, changes);
}

static const gsys_u64s *pairs_of_scan(const gsys_sleep *sleep, uint32_t scan_index) {
    return &sleep->state.observers.data[sleep->scans.data[scan_index].observer_slot].pairs;
}

// Prefetches the positions that the next scan tests first, and the list of the scan after that. With
// thousands of observers the lists are short, and the processor's own prefetching has no time to start.
// With 10,000 observers, this halves the time of an update.
static void prefetch_next_scans(const gsys_sleep *sleep, uint32_t scan_index) {
    const gsys_u64s *next = pairs_of_scan(sleep, scan_index + 1),
                    *after_next = pairs_of_scan(sleep, scan_index + 2);
    for (uint32_t i = 0; i < GSYS_MIN(after_next->count, PREFETCHED_PAIRS); i += PAIRS_PER_CACHE_LINE)
        GSYS_PREFETCH(&after_next->data[i]);
    const sleep_state *state = &sleep->state;
    for (uint32_t i = 0; next->count <= MAX_SHORT_LIST && i < next->count; i++) {
        const double *position = sleep_row_coordinates(state, sleep_pair_row(state, next->data[i]));
        GSYS_PREFETCH(position);
        if (state->settings.dimensions == 3)
            GSYS_PREFETCH(position + 2); // which may be in the next cache line
    }
}

// Prefetches what applying and resolving the changes will read, so that those cache misses overlap the next
// scans.
static void prefetch_changes(const sleep_state *state, const sleep_observer *observer,
                             const sleep_change *changes, uint32_t count) {
    if (observer->flags & GSYS_SLEEP_WATCH_ONLY) return;
    for (uint32_t i = 0; i < GSYS_MIN(count, MAX_PREFETCHED_CHANGES); i++) {
        sleep_pair pair = observer->pairs.data[sleep_change_pair_index(changes[i])];
        GSYS_PREFETCH(&state->entities.data[sleep_pair_slot(pair)]);
        GSYS_PREFETCH(&state->unresolved.words.data[sleep_pair_slot(pair) / 64]);
        GSYS_PREFETCH(&state->hot_statuses.data[sleep_pair_hot(pair)].awake_index);
        GSYS_PREFETCH(sleep_observer_counts(state, sleep_pair_hot(pair)));
    }
}

static void scan_job(void *context, uint32_t begin, uint32_t end, uint32_t worker) {
    (void)worker;
    gsys_sleep *sleep = context;
    for (uint32_t i = begin; i < end; i++) {
        sleep_scan *scan = &sleep->scans.data[i];
        sleep_observer *observer = &sleep->state.observers.data[scan->observer_slot];
        if (i + 2 < end && !sleep->state.scalars.is_busy &&
            sleep->state.hot_statuses.count > SLEEP_MAX_CACHED_HOT)
            prefetch_next_scans(sleep, i);
        gsys_sleep_sort_list(sleep->base.env.simd, observer);
        if (!observer->pairs.count) continue;
        if (sleep->state.scalars.has_new_ranges) observer->shared_range = 0;
        sleep_change *changes = sleep->changes.data + scan->first_change;
        scan->change_count = scan_list(sleep, observer, changes);
        prefetch_changes(&sleep->state, observer, changes, scan->change_count);
        if (sleep->state.members.count)
            scan->change_count = gsys_sleep_hide_riders(&sleep->state, observer, changes, scan->change_count);
    }
}

gsys_result gsys_sleep_scan_lists(gsys_sleep *sleep) {
    gsys_env *env = &sleep->base.env;
    const sleep_state *state = &sleep->state;
    GSYS_TRY(gsys_array_reserve(env, &sleep->scans, state->observers.count));
    GSYS_TRY(gsys_array_reserve(env, &sleep->changes,
                                state->scalars.pair_count +
                                    (uint64_t)state->observers.count * SLEEP_SPARE_INDICES));
    sleep->scans.count = 0;
    uint32_t pair_count = 0;
    for (uint32_t slot = 0; slot < state->observers.count; slot++) {
        sleep_observer *observer = &state->observers.data[slot];
        if (sleep_has_new_traits(state, observer)) observer->has_changed_traits = true;
        if (!observer->needs_scan || !gsys_slots_live(&state->observer_slots, slot)) continue;
        gsys_array_push(&sleep->scans, (sleep_scan){.observer_slot = slot, .first_change = pair_count});
        pair_count += observer->pairs.count + SLEEP_SPARE_INDICES;
    }
    GSYS_ASSERT(pair_count <= sleep->changes.capacity);
    uint64_t scans_per_job = (uint64_t)sleep->scans.count * PAIRS_PER_JOB / ((uint64_t)pair_count + 1) + 1;
    gsys_zone_begin(env, "sleep.scan");
    gsys_parallel_for(env, sleep->scans.count, (uint32_t)GSYS_MIN(scans_per_job, UINT32_MAX), scan_job,
                      sleep);
    gsys_zone_end(env);
    return GSYS_OK;
}
