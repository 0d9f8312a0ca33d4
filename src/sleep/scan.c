// The scan: for each stirred observer, find the pairs whose sight has changed. This is the work that runs on
// the host's jobs. Each observer has a stretch of `flips` as long as its list, so a job never needs more
// room.
#include "state.h"

#if GSYS_HAS_AVX2
#include <immintrin.h>
#endif

// A job is worth a thread from about this many pairs.
#define GRAIN_PAIRS 16384

// One observer, in the form that the kernels want. An entity's reach is range * scale + radius.
typedef struct view {
    double at[3];
    double scale, radius;
    double widen[2];                       // of the reach, for an unseen and a seen entity
    double ends[GSYS_SLEEP_MAX_BANDS - 1]; // squared
    uint32_t end_count;
    uint32_t layers;
} view;

static view view_of(const sleep_settings *settings, const sleep_eye *eye) {
    view own = {
        .at = {eye->at[0], eye->at[1], eye->at[2]},
        .scale = eye->radius > 0 ? 0 : eye->scale,
        .radius = (double)eye->radius * eye->scale,
        .widen = {1, settings->leave_scale},
        .end_count = settings->band_count - 1,
        .layers = eye->layers,
    };
    for (uint32_t band = 0; band < own.end_count; band++) {
        double end = (double)settings->bands[band].distance * eye->scale;
        own.ends[band] = end * end;
    }
    return own;
}

// Scans pairs `begin` to `end - 1`, and returns how many flips it wrote.
static uint32_t scan_pairs(const view *eye, const sleep_spot *spots, const sleep_pair *pairs, uint32_t begin,
                           uint32_t end, sleep_flip *flips) {
    uint32_t count = 0;
    for (uint32_t i = begin; i < end; i++) {
        const sleep_spot *spot = &spots[sleep_pair_hot(pairs[i])];
        uint32_t old = sleep_pair_sight(pairs[i]);
        double distance = sleep_distance_squared(spot->at, eye->at);
        double reach = (spot->range * eye->scale + eye->radius) * eye->widen[old != 0];
        uint32_t sight = 1;
        for (uint32_t band = 0; band < eye->end_count; band++) sight += distance > eye->ends[band];
        sight *= (uint32_t)(distance <= reach * reach) & (uint32_t)((spot->layers & eye->layers) != 0);
        if (sight != old) flips[count++] = i << 4 | sight;
    }
    return count;
}

#if GSYS_HAS_AVX2
// Half of the first 32 bytes of two spots: their x and y, or their z, range and layers.
GSYS_TARGET_AVX2 static inline __m256d load_halves(const sleep_spot *low, const sleep_spot *high,
                                                   size_t offset) {
    __m128d first = _mm_loadu_pd((const double *)(const void *)((const char *)low + offset));
    __m128d second = _mm_loadu_pd((const double *)(const void *)((const char *)high + offset));
    return _mm256_insertf128_pd(_mm256_castpd128_pd256(first), second, 1);
}

GSYS_TARGET_AVX2 static inline __m256d square_from(__m256d values, double from) {
    __m256d difference = _mm256_sub_pd(values, _mm256_set1_pd(from));
    return _mm256_mul_pd(difference, difference);
}

GSYS_TARGET_AVX2 static uint32_t scan_pairs_avx2(const view *eye, const sleep_spot *spots,
                                                 const sleep_pair *pairs, uint32_t end, sleep_flip *flips) {
    const __m256i zero = _mm256_setzero_si256(), evens = _mm256_setr_epi32(0, 2, 4, 6, 0, 2, 4, 6);
    const __m256i layers = _mm256_set1_epi64x((int64_t)((uint64_t)eye->layers << 32));
    uint32_t count = 0, i = 0;
    for (; i + 4 <= end; i += 4) {
        const sleep_spot *a = &spots[sleep_pair_hot(pairs[i])], *b = &spots[sleep_pair_hot(pairs[i + 1])];
        const sleep_spot *c = &spots[sleep_pair_hot(pairs[i + 2])], *d = &spots[sleep_pair_hot(pairs[i + 3])];
        __m256d front_ac = load_halves(a, c, 0), front_bd = load_halves(b, d, 0);
        __m256d back_ac = load_halves(a, c, 16), back_bd = load_halves(b, d, 16);
        __m256d distance = _mm256_add_pd(square_from(_mm256_unpacklo_pd(front_ac, front_bd), eye->at[0]),
                                         square_from(_mm256_unpackhi_pd(front_ac, front_bd), eye->at[1]));
        distance = _mm256_add_pd(distance, square_from(_mm256_unpacklo_pd(back_ac, back_bd), eye->at[2]));

        __m256i rest = _mm256_castpd_si256(_mm256_unpackhi_pd(back_ac, back_bd)); // layers << 32 | range
        __m128 ranges = _mm_castsi128_ps(_mm256_castsi256_si128(_mm256_permutevar8x32_epi32(rest, evens)));
        __m256i old = _mm256_and_si256(_mm256_loadu_si256((const void *)(pairs + i)), _mm256_set1_epi64x(15));
        __m256d widen = _mm256_blendv_pd(_mm256_set1_pd(eye->widen[1]), _mm256_set1_pd(eye->widen[0]),
                                         _mm256_castsi256_pd(_mm256_cmpeq_epi64(old, zero)));
        __m256d reach = _mm256_mul_pd(_mm256_cvtps_pd(ranges), _mm256_set1_pd(eye->scale));
        reach = _mm256_mul_pd(_mm256_add_pd(reach, _mm256_set1_pd(eye->radius)), widen);

        __m256i sight = _mm256_set1_epi64x(1);
        for (uint32_t band = 0; band < eye->end_count; band++) {
            __m256d past = _mm256_cmp_pd(distance, _mm256_set1_pd(eye->ends[band]), _CMP_GT_OQ);
            sight = _mm256_sub_epi64(sight, _mm256_castpd_si256(past));
        }
        __m256d within = _mm256_cmp_pd(distance, _mm256_mul_pd(reach, reach), _CMP_LE_OQ);
        sight = _mm256_and_si256(sight, _mm256_castpd_si256(within));
        sight = _mm256_andnot_si256(_mm256_cmpeq_epi64(_mm256_and_si256(rest, layers), zero), sight);

        uint32_t changed =
            (uint32_t)_mm256_movemask_pd(_mm256_castsi256_pd(_mm256_cmpeq_epi64(sight, old))) ^ 15;
        if (GSYS_LIKELY(!changed)) continue;
        uint64_t sights[4];
        _mm256_storeu_si256((void *)sights, sight);
        for (; changed; changed &= changed - 1) {
            uint32_t lane = gsys_lowest_bit(changed);
            flips[count++] = (i + lane) << 4 | (uint32_t)sights[lane];
        }
    }
    _mm256_zeroupper();
    return count + scan_pairs(eye, spots, pairs, i, end, flips + count);
}
#endif

static uint32_t scan_list(const gsys_sleep *sleep, const sleep_observer *observer, sleep_flip *flips) {
    const sleep_spot *spots = sleep->state.spots.data;
    view eye = view_of(&sleep->state.settings, &observer->eye);
#if GSYS_HAS_AVX2
    if (sleep->base.env.avx2)
        return scan_pairs_avx2(&eye, spots, observer->pairs.data, observer->pairs.count, flips);
#endif
    return scan_pairs(&eye, spots, observer->pairs.data, 0, observer->pairs.count, flips);
}

static void scan_job(void *context, uint32_t begin, uint32_t end, uint32_t worker) {
    (void)worker;
    gsys_sleep *sleep = context;
    for (uint32_t i = begin; i < end; i++) {
        sleep_scan *scan = &sleep->scans.data[i];
        sleep_observer *observer = &sleep->state.observers.data[scan->observer];
        gsys_sleep_sort_list(observer);
        if (observer->pairs.count) scan->count = scan_list(sleep, observer, sleep->flips.data + scan->first);
    }
}

gsys_result gsys_sleep_scan_lists(gsys_sleep *sleep) {
    gsys_env *env = &sleep->base.env;
    const sleep_state *state = &sleep->state;
    GSYS_TRY(gsys_array_reserve(env, &sleep->scans, state->observers.count));
    GSYS_TRY(gsys_array_reserve(env, &sleep->flips, state->at.pairs));
    uint32_t pairs = sleep->scans.count = 0;
    for (uint32_t slot = 0; slot < state->observers.count; slot++) {
        const sleep_observer *observer = &state->observers.data[slot];
        if (!observer->eye.stirred || !gsys_slots_live(&state->observer_slots, slot)) continue;
        gsys_array_push(&sleep->scans, (sleep_scan){.observer = slot, .first = pairs});
        pairs += observer->pairs.count;
    }
    uint64_t grain = (uint64_t)sleep->scans.count * GRAIN_PAIRS / ((uint64_t)pairs + 1) + 1;
    gsys_zone_begin(env, "sleep.scan");
    gsys_parallel_for(env, sleep->scans.count, (uint32_t)GSYS_MIN(grain, UINT32_MAX), scan_job, sleep);
    gsys_zone_end(env);
    return GSYS_OK;
}
