// The scan: for each observer with `needs_scan`, finding the pairs whose visibility has changed.
//
// This is the part of an update that runs on the host's jobs. Each observer gets a range of `changes` as long
// as its list, so that no job allocates.
#include "visibility.h"

#if GSYS_HAS_AVX2
#include <immintrin.h>
#endif

// A job is worth a thread from about this many pairs.
#define PAIRS_PER_JOB 16384

enum {
    PAIRS_PER_CACHE_LINE = 8,
    PREFETCHED_PAIRS = 128 // of a list
};

// Scans the pairs from `begin` to `end - 1`, and returns how many changes it wrote.
static uint32_t scan_pairs(const sleep_view *view, const sleep_hot_position *hot_positions,
                           const sleep_pair *pairs, uint32_t begin, uint32_t end, sleep_change *changes) {
    uint32_t count = 0;
    for (uint32_t i = begin; i < end; i++) {
        uint32_t visibility = sleep_test_visibility(view, hot_positions, pairs[i]);
        if (visibility != sleep_pair_visibility(pairs[i])) changes[count++] = sleep_change_of(i, visibility);
    }
    return count;
}

// ---- AVX2: four pairs, a "quad", at a time. With thousands awake, a tick is about 1.3 times as fast. ----

#if GSYS_HAS_AVX2
static inline const double *hot_position_of(const sleep_hot_position *hot_positions, sleep_pair pair) {
    uint32_t byte_offset = (uint32_t)pair & ~SLEEP_VISIBILITY_MASK;
    return (const double *)(const void *)((const char *)hot_positions + byte_offset);
}

GSYS_TARGET_AVX2 static inline __m256d squared_offsets(__m256d coordinates, double origin) {
    __m256d offsets = _mm256_sub_pd(coordinates, _mm256_set1_pd(origin));
    return _mm256_mul_pd(offsets, offsets);
}

// Returns the squared distances of a quad's entities. Each lane of `layers_and_ranges` gets the last 8 bytes
// of the entity's sleep_hot_position: its layers << 32 | the bits of its range.
GSYS_TARGET_AVX2 static inline __m256d measure_quad(const sleep_view *view,
                                                    const sleep_hot_position *hot_positions,
                                                    const sleep_pair *quad, __m256i *layers_and_ranges) {
    const double *a = hot_position_of(hot_positions, quad[0]), *b = hot_position_of(hot_positions, quad[1]);
    const double *c = hot_position_of(hot_positions, quad[2]), *d = hot_position_of(hot_positions, quad[3]);
    __m256d xy_ac = _mm256_loadu2_m128d(c, a), xy_bd = _mm256_loadu2_m128d(d, b);
    __m256d tail_ac = _mm256_loadu2_m128d(c + 2, a + 2), tail_bd = _mm256_loadu2_m128d(d + 2, b + 2);
    *layers_and_ranges = _mm256_castpd_si256(_mm256_unpackhi_pd(tail_ac, tail_bd));
    __m256d sum = _mm256_add_pd(squared_offsets(_mm256_unpacklo_pd(xy_ac, xy_bd), view->position[0]),
                                squared_offsets(_mm256_unpackhi_pd(xy_ac, xy_bd), view->position[1]));
    if (!view->has_z) return sum;
    return _mm256_add_pd(sum, squared_offsets(_mm256_unpacklo_pd(tail_ac, tail_bd), view->position[2]));
}

GSYS_TARGET_AVX2 static inline __m256d reach_of_quad(const sleep_view *view, __m256i pairs,
                                                     __m256i layers_and_ranges) {
    // Shifting a float's bits left by 29 makes a double of 2^-896 times its value, which `unit` undoes.
    double unit = view->uses_entity_range ? 0x1p896 : 1;
    double enter = view->reach[0] * unit, leave = view->reach[1] * unit;
    // The permutation selects by bit 1 of each pair, which is set if the pair is seen.
    __m256d reach = _mm256_permutevar_pd(_mm256_setr_pd(enter, leave, enter, leave), pairs);
    if (!view->uses_entity_range) return reach;
    __m256i shifted_ranges = _mm256_mul_epu32(layers_and_ranges, _mm256_set1_epi64x(1 << 29));
    return _mm256_mul_pd(reach, _mm256_castsi256_pd(shifted_ranges));
}

// sleep_test_visibility for a quad. Returns a bit for each pair whose visibility has changed.
GSYS_TARGET_AVX2 static GSYS_ALWAYS_INLINE uint32_t test_quad(const sleep_view *view,
                                                              const sleep_hot_position *hot_positions,
                                                              const sleep_pair *quad, __m256i *visibilities) {
    __m256i layers_and_ranges, pairs = _mm256_loadu_si256((const void *)quad);
    __m256d distances_squared = measure_quad(view, hot_positions, quad, &layers_and_ranges);
    __m256d reach = reach_of_quad(view, pairs, layers_and_ranges);
    __m256d is_in_reach = _mm256_cmp_pd(distances_squared, _mm256_mul_pd(reach, reach), _CMP_LE_OQ);

    // A true comparison is -1, so subtracting it shifted left by 2 moves a visibility to the next band.
    __m256i if_seen = _mm256_set1_epi64x(sleep_seen_in_band(0));
    for (uint32_t band = 0; band < view->band_end_count; band++) {
        __m256d is_past =
            _mm256_cmp_pd(distances_squared, _mm256_set1_pd(view->band_ends_squared[band]), _CMP_GT_OQ);
        if_seen = _mm256_sub_epi64(if_seen, _mm256_slli_epi64(_mm256_castpd_si256(is_past), 2));
    }
    __m256i observer_layers = _mm256_set1_epi64x((int64_t)((uint64_t)view->layers << 32));
    __m256i shares_no_layer =
        _mm256_cmpeq_epi64(_mm256_and_si256(layers_and_ranges, observer_layers), _mm256_setzero_si256());
    *visibilities =
        _mm256_and_si256(_mm256_andnot_si256(shares_no_layer, if_seen), _mm256_castpd_si256(is_in_reach));

    __m256i old_visibilities = _mm256_and_si256(pairs, _mm256_set1_epi64x(SLEEP_VISIBILITY_MASK));
    __m256i is_unchanged = _mm256_cmpeq_epi64(*visibilities, old_visibilities);
    return (uint32_t)_mm256_movemask_pd(_mm256_castsi256_pd(is_unchanged)) ^ 15;
}

// Returns a bit for each of up to 64 quads that has a change. Changes are rare and unpredictable, so a branch
// on each quad would discard the loads that are in flight.
GSYS_TARGET_AVX2 static inline uint64_t find_changed_quads(const sleep_view *view,
                                                           const sleep_hot_position *hot_positions,
                                                           const sleep_pair *pairs, size_t quad_count) {
    GSYS_ASSERT(quad_count >= 1 && quad_count <= 64);
    uint64_t changed_quads = 0;
    for (size_t quad = quad_count; quad--;) {
        __m256i visibilities;
        uint32_t changed_lanes = test_quad(view, hot_positions, pairs + 4 * quad, &visibilities);
        changed_quads = changed_quads * 2 + (changed_lanes != 0);
    }
    return changed_quads;
}

GSYS_TARGET_AVX2 static uint32_t scan_pairs_avx2(sleep_view view, const sleep_hot_position *hot_positions,
                                                 const sleep_pair *pairs, uint32_t pair_count,
                                                 sleep_change *changes) {
    uint32_t count = 0, quads_end = pair_count / 4 * 4;
    for (uint32_t first = 0; first < quads_end; first += 4 * 64) {
        uint32_t quad_count = GSYS_MIN((quads_end - first) / 4, 64);
        uint64_t changed_quads = find_changed_quads(&view, hot_positions, pairs + first, quad_count);
        // The few quads that have a change are tested again, for their new visibilities.
        for (; changed_quads; changed_quads &= changed_quads - 1) {
            uint32_t quad_start = first + 4 * gsys_lowest_bit(changed_quads);
            __m256i visibility_vector;
            uint32_t changed_lanes = test_quad(&view, hot_positions, pairs + quad_start, &visibility_vector);
            uint64_t visibilities[4];
            _mm256_storeu_si256((void *)visibilities, visibility_vector);
            for (; changed_lanes; changed_lanes &= changed_lanes - 1) {
                uint32_t lane = gsys_lowest_bit(changed_lanes);
                changes[count++] = sleep_change_of(quad_start + lane, (uint32_t)visibilities[lane]);
            }
        }
    }
    _mm256_zeroupper();
    return count + scan_pairs(&view, hot_positions, pairs, quads_end, pair_count, changes + count);
}
#endif

// ---- All lists ----

static uint32_t scan_list(const gsys_sleep *sleep, const sleep_observer *observer, sleep_change *changes) {
    sleep_view view = sleep_view_of(&sleep->state.settings, observer);
    const sleep_hot_position *hot_positions = sleep->state.hot_positions.data;
    const gsys_u64s *pairs = &observer->pairs;
#if GSYS_HAS_AVX2
    if (sleep->base.env.avx2) return scan_pairs_avx2(view, hot_positions, pairs->data, pairs->count, changes);
#endif
    return scan_pairs(&view, hot_positions, pairs->data, 0, pairs->count, changes);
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
    for (uint32_t i = 0; i < GSYS_MIN(next->count, PREFETCHED_PAIRS); i++)
        GSYS_PREFETCH(&sleep->state.hot_positions.data[sleep_pair_hot(next->data[i])]);
}

static void scan_job(void *context, uint32_t begin, uint32_t end, uint32_t worker) {
    (void)worker;
    gsys_sleep *sleep = context;
    for (uint32_t i = begin; i < end; i++) {
        sleep_scan *scan = &sleep->scans.data[i];
        sleep_observer *observer = &sleep->state.observers.data[scan->observer_slot];
        if (i + 2 < end) prefetch_next_scans(sleep, i);
        gsys_sleep_sort_list(observer);
        if (!observer->pairs.count) continue;
        sleep_change *changes = sleep->changes.data + scan->first_change;
        scan->change_count = scan_list(sleep, observer, changes);
        if (sleep->state.members.count)
            scan->change_count = gsys_sleep_hide_riders(&sleep->state, observer, changes, scan->change_count);
    }
}

gsys_result gsys_sleep_scan_lists(gsys_sleep *sleep) {
    gsys_env *env = &sleep->base.env;
    const sleep_state *state = &sleep->state;
    GSYS_TRY(gsys_array_reserve(env, &sleep->scans, state->observers.count));
    GSYS_TRY(gsys_array_reserve(env, &sleep->changes, state->scalars.pair_count));
    sleep->scans.count = 0;
    uint32_t pair_count = 0;
    for (uint32_t slot = 0; slot < state->observers.count; slot++) {
        const sleep_observer *observer = &state->observers.data[slot];
        if (!observer->needs_scan || !gsys_slots_live(&state->observer_slots, slot)) continue;
        gsys_array_push(&sleep->scans, (sleep_scan){.observer_slot = slot, .first_change = pair_count});
        pair_count += observer->pairs.count;
    }
    GSYS_ASSERT(pair_count <= sleep->changes.capacity);
    uint64_t scans_per_job = (uint64_t)sleep->scans.count * PAIRS_PER_JOB / ((uint64_t)pair_count + 1) + 1;
    gsys_zone_begin(env, "sleep.scan");
    gsys_parallel_for(env, sleep->scans.count, (uint32_t)GSYS_MIN(scans_per_job, UINT32_MAX), scan_job,
                      sleep);
    gsys_zone_end(env);
    return GSYS_OK;
}
