// The scan: for each stirred observer, find the pairs whose sight has changed. This is the work that runs on
// the host's jobs. Each observer has a stretch of `flips` as long as its list, so a job never needs more
// room.
#include "state.h"

#if GSYS_HAS_AVX2
#include <immintrin.h>
#endif

// A job is worth a thread from about this many pairs.
#define GRAIN_PAIRS 16384

// The fours of pairs that the AVX2 kernel takes at a time.
#define STRETCH 256u

// How many pairs ahead their spots are asked for.
#define AHEAD 32u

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

// The low half of a pair is the offset of a byte in its spot.
static inline void prefetch_four(const sleep_spot *spots, const sleep_pair *pairs) {
    GSYS_PREFETCH((const char *)spots + (uint32_t)pairs[0]);
    GSYS_PREFETCH((const char *)spots + (uint32_t)pairs[1]);
    GSYS_PREFETCH((const char *)spots + (uint32_t)pairs[2]);
    GSYS_PREFETCH((const char *)spots + (uint32_t)pairs[3]);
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
// The hot number is so placed in a pair that a mask gives the spot's offset.
static inline const double *spot_of(const sleep_spot *spots, sleep_pair pair) {
    return (const double *)(const void *)((const char *)spots + ((uint32_t)pair & ~31u));
}

GSYS_TARGET_AVX2 static inline __m256d square_from(__m256d values, double from) {
    __m256d difference = _mm256_sub_pd(values, _mm256_set1_pd(from));
    return _mm256_mul_pd(difference, difference);
}

// The new sight of four pairs, whose present sight is `old`.
GSYS_TARGET_AVX2 static GSYS_ALWAYS_INLINE __m256i sight_of_four(const view *eye, const sleep_spot *spots,
                                                                 const sleep_pair *pairs, __m256i old) {
    const double *a = spot_of(spots, pairs[0]), *b = spot_of(spots, pairs[1]);
    const double *c = spot_of(spots, pairs[2]), *d = spot_of(spots, pairs[3]);
    __m256d front_ac = _mm256_loadu2_m128d(c, a), front_bd = _mm256_loadu2_m128d(d, b);
    __m256d back_ac = _mm256_loadu2_m128d(c + 2, a + 2), back_bd = _mm256_loadu2_m128d(d + 2, b + 2);
    __m256d distance = _mm256_add_pd(square_from(_mm256_unpacklo_pd(front_ac, front_bd), eye->at[0]),
                                     square_from(_mm256_unpackhi_pd(front_ac, front_bd), eye->at[1]));
    distance = _mm256_add_pd(distance, square_from(_mm256_unpacklo_pd(back_ac, back_bd), eye->at[2]));

    // A range is a normal float, so moving its bits into a double's places only scales it by 2^-896.
    const __m256i zero = _mm256_setzero_si256();
    __m256i rest = _mm256_castpd_si256(_mm256_unpackhi_pd(back_ac, back_bd)); // layers << 32 | range
    __m256d range = _mm256_castsi256_pd(_mm256_mul_epu32(rest, _mm256_set1_epi64x(1 << 29)));
    __m256d reach = _mm256_mul_pd(range, _mm256_set1_pd(eye->scale * 0x1p896));
    __m256d widen = _mm256_blendv_pd(_mm256_set1_pd(eye->widen[1]), _mm256_set1_pd(eye->widen[0]),
                                     _mm256_castsi256_pd(_mm256_cmpeq_epi64(old, zero)));
    reach = _mm256_mul_pd(_mm256_add_pd(reach, _mm256_set1_pd(eye->radius)), widen);

    __m256i sight = _mm256_set1_epi64x(1);
    for (uint32_t band = 0; band < eye->end_count; band++) {
        __m256d past = _mm256_cmp_pd(distance, _mm256_set1_pd(eye->ends[band]), _CMP_GT_OQ);
        sight = _mm256_sub_epi64(sight, _mm256_castpd_si256(past));
    }
    __m256d within = _mm256_cmp_pd(distance, _mm256_mul_pd(reach, reach), _CMP_LE_OQ);
    __m256i shared = _mm256_and_si256(rest, _mm256_set1_epi64x((int64_t)((uint64_t)eye->layers << 32)));
    return _mm256_andnot_si256(_mm256_cmpeq_epi64(shared, zero),
                               _mm256_and_si256(sight, _mm256_castpd_si256(within)));
}

// Returns a bit for each of four pairs whose sight is the same.
GSYS_TARGET_AVX2 static GSYS_ALWAYS_INLINE uint32_t compare_four(const view *eye, const sleep_spot *spots,
                                                                 const sleep_pair *pairs, __m256i *sight) {
    __m256i old = _mm256_and_si256(_mm256_loadu_si256((const void *)pairs), _mm256_set1_epi64x(15));
    *sight = sight_of_four(eye, spots, pairs, old);
    return (uint32_t)_mm256_movemask_pd(_mm256_castsi256_pd(_mm256_cmpeq_epi64(*sight, old)));
}

// Flips are rare and fall at random, so the first loop only notes where they are: a branch there would throw
// away the loads in flight.
GSYS_TARGET_AVX2 static uint32_t scan_pairs_avx2(view eye, const sleep_spot *spots, const sleep_pair *pairs,
                                                 uint32_t end, sleep_flip *flips) {
    uint32_t count = 0, whole = end / 4 * 4;
    const sleep_pair *asking_until = pairs + whole - GSYS_MIN(whole, AHEAD);
    __m256i sight;
    for (uint32_t first = 0; first < whole; first += 4 * STRETCH) {
        const sleep_pair *changed[STRETCH], *last = pairs + GSYS_MIN(first + 4 * STRETCH, whole);
        size_t noted = 0;
        for (const sleep_pair *four = pairs + first; four < last; four += 4) {
            if (four < asking_until) prefetch_four(spots, four + AHEAD);
            changed[noted] = four;
            noted += compare_four(&eye, spots, four, &sight) != 15;
        }
        for (size_t i = 0; i < noted; i++) {
            uint64_t sights[4];
            uint32_t lanes = compare_four(&eye, spots, changed[i], &sight) ^ 15;
            _mm256_storeu_si256((void *)sights, sight);
            do {
                uint32_t lane = gsys_lowest_bit(lanes);
                flips[count++] = ((uint32_t)(changed[i] - pairs) + lane) << 4 | (uint32_t)sights[lane];
            } while (lanes &= lanes - 1);
        }
    }
    _mm256_zeroupper();
    return count + scan_pairs(&eye, spots, pairs, whole, end, flips + count);
}
#endif

static uint32_t scan_list(const gsys_sleep *sleep, const sleep_observer *observer, sleep_flip *flips) {
    const sleep_spot *spots = sleep->state.spots.data;
    view eye = view_of(&sleep->state.settings, &observer->eye);
#if GSYS_HAS_AVX2
    if (sleep->base.env.avx2)
        return scan_pairs_avx2(eye, spots, observer->pairs.data, observer->pairs.count, flips);
#endif
    return scan_pairs(&eye, spots, observer->pairs.data, 0, observer->pairs.count, flips);
}

// Asks for the first spots of the next list and for the list after that, which helps where lists are many and
// short.
static void prefetch_after(const gsys_sleep *sleep, uint32_t i) {
    const sleep_state *state = &sleep->state;
    const gsys_u64s *next = &state->observers.data[sleep->scans.data[i + 1].observer].pairs;
    const gsys_u64s *later = &state->observers.data[sleep->scans.data[i + 2].observer].pairs;
    for (uint32_t k = 0; k < GSYS_MIN(later->count, 128); k += 8) GSYS_PREFETCH(&later->data[k]);
    for (uint32_t k = 0; k + 4 <= GSYS_MIN(next->count, AHEAD); k += 4)
        prefetch_four(state->spots.data, next->data + k);
}

static void scan_job(void *context, uint32_t begin, uint32_t end, uint32_t worker) {
    (void)worker;
    gsys_sleep *sleep = context;
    for (uint32_t i = begin; i < end; i++) {
        sleep_scan *scan = &sleep->scans.data[i];
        sleep_observer *observer = &sleep->state.observers.data[scan->observer];
        if (i + 2 < end) prefetch_after(sleep, i);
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
