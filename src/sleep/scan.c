// The scan: for each stirred observer, find the pairs whose sight has changed. This is the work that runs on
// the host's jobs. Each observer has a stretch of `flips` as long as its list, so a job never needs more
// room.
//
// While every move is small, most pairs are too far from the edge to flip soon. So now and then a scan with
// the edge shifted picks out the rest, the fringe, and the next few updates scan those alone.
#include "view.h"

#if GSYS_HAS_AVX2
#include <immintrin.h>
#endif

// A job is worth a thread from about this many pairs.
#define GRAIN_PAIRS 16384

// How many pairs ahead their spots are asked for.
#define AHEAD 32u

// A fringe is made to last about this many updates. After one that was too large, the next try is this many
// scans later.
#define CALM_UPDATES 10
#define RESTLESS_SCANS 64

// The low half of a pair is the offset of a byte in its spot.
static inline void prefetch_four(const sleep_spot *spots, const sleep_pair *pairs) {
    GSYS_PREFETCH((const char *)spots + (uint32_t)pairs[0]);
    GSYS_PREFETCH((const char *)spots + (uint32_t)pairs[1]);
    GSYS_PREFETCH((const char *)spots + (uint32_t)pairs[2]);
    GSYS_PREFETCH((const char *)spots + (uint32_t)pairs[3]);
}

// Scans pairs `begin` to `end - 1`, and returns how many flips it wrote.
static uint32_t scan_pairs(const sleep_view *eye, const sleep_spot *spots, const sleep_pair *pairs,
                           uint32_t begin, uint32_t end, sleep_flip *flips) {
    uint32_t count = 0;
    for (uint32_t i = begin; i < end; i++) {
        uint32_t sight = sleep_sight_of(eye, spots, pairs[i]);
        if (sight != sleep_pair_sight(pairs[i])) flips[count++] = i << 5 | sight;
    }
    return count;
}

#if GSYS_HAS_AVX2
// What the AVX2 kernel is compiled for. The usual cases get loops of their own, without a branch.
typedef struct variant {
    bool has_z, by_range;
    uint32_t end_count;
} variant;

// The hot number is so placed in a pair that a mask gives the spot's offset.
static inline const double *spot_of(const sleep_spot *spots, sleep_pair pair) {
    return (const double *)(const void *)((const char *)spots + ((uint32_t)pair & ~SLEEP_SIGHT_BITS));
}

GSYS_TARGET_AVX2 static inline __m256d square_from(__m256d values, double from) {
    __m256d difference = _mm256_sub_pd(values, _mm256_set1_pd(from));
    return _mm256_mul_pd(difference, difference);
}

// The squared distances of four pairs' spots, and in `rest` each one's layers << 32 | range.
GSYS_TARGET_AVX2 static inline __m256d measure_four(const sleep_view *eye, const sleep_spot *spots,
                                                    const sleep_pair *pairs, bool has_z, __m256i *rest) {
    const double *a = spot_of(spots, pairs[0]), *b = spot_of(spots, pairs[1]);
    const double *c = spot_of(spots, pairs[2]), *d = spot_of(spots, pairs[3]);
    __m256d front_ac = _mm256_loadu2_m128d(c, a), front_bd = _mm256_loadu2_m128d(d, b);
    __m256d back_ac = _mm256_loadu2_m128d(c + 2, a + 2), back_bd = _mm256_loadu2_m128d(d + 2, b + 2);
    *rest = _mm256_castpd_si256(_mm256_unpackhi_pd(back_ac, back_bd));
    __m256d flat = _mm256_add_pd(square_from(_mm256_unpacklo_pd(front_ac, front_bd), eye->at[0]),
                                 square_from(_mm256_unpackhi_pd(front_ac, front_bd), eye->at[1]));
    if (!has_z) return flat;
    return _mm256_add_pd(flat, square_from(_mm256_unpacklo_pd(back_ac, back_bd), eye->at[2]));
}

// Finds the new sight of four pairs, and returns a bit for each that is the same as the old.
GSYS_TARGET_AVX2 static GSYS_ALWAYS_INLINE uint32_t compare_four(const sleep_view *eye, variant kind,
                                                                 const sleep_spot *spots,
                                                                 const sleep_pair *pairs, __m256i *sight) {
    __m256i rest, own = _mm256_loadu_si256((const void *)pairs);
    __m256d distance = measure_four(eye, spots, pairs, kind.has_z, &rest);

    // Bit 1 of a pair picks its reach. Moving a range's bits into a double's places scales it by 2^-896.
    double unit = kind.by_range ? 0x1p896 : 1, enter = eye->reach[0] * unit, leave = eye->reach[1] * unit;
    __m256d reach = _mm256_permutevar_pd(_mm256_setr_pd(enter, leave, enter, leave), own);
    if (kind.by_range) {
        reach =
            _mm256_mul_pd(reach, _mm256_castsi256_pd(_mm256_mul_epu32(rest, _mm256_set1_epi64x(1 << 29))));
    }
    reach = _mm256_add_pd(
        reach, _mm256_permutevar_pd(
                   _mm256_setr_pd(eye->shift[0], eye->shift[1], eye->shift[0], eye->shift[1]), own));
    reach = _mm256_mul_pd(reach, _mm256_andnot_pd(_mm256_set1_pd(-0.0), reach));
    __m256i within = _mm256_castpd_si256(_mm256_cmp_pd(distance, reach, _CMP_LE_OQ));

    __m256i seen = _mm256_set1_epi64x(sleep_sight_in(0));
    for (uint32_t band = 0; band < kind.end_count; band++) {
        __m256d past = _mm256_cmp_pd(distance, _mm256_set1_pd(eye->ends[band]), _CMP_GT_OQ);
        seen = _mm256_sub_epi64(seen, _mm256_slli_epi64(_mm256_castpd_si256(past), 2));
    }
    __m256i shared = _mm256_and_si256(rest, _mm256_set1_epi64x((int64_t)((uint64_t)eye->layers << 32)));
    seen = _mm256_andnot_si256(_mm256_cmpeq_epi64(shared, _mm256_setzero_si256()), seen);
    *sight = _mm256_and_si256(seen, within);
    __m256i old = _mm256_and_si256(own, _mm256_set1_epi64x(SLEEP_SIGHT_BITS));
    return (uint32_t)_mm256_movemask_pd(_mm256_castsi256_pd(_mm256_cmpeq_epi64(*sight, old)));
}

// Returns a bit for each of up to 64 fours of pairs that has a flip. Flips are rare and fall at random, so a
// branch here would throw away the loads in flight.
GSYS_TARGET_AVX2 static GSYS_ALWAYS_INLINE uint64_t find_changes(const sleep_view *eye, variant kind,
                                                                 const sleep_spot *spots,
                                                                 const sleep_pair *pairs, size_t fours,
                                                                 const sleep_pair *ahead) {
    uint64_t same = 0;
    for (size_t i = 0; i < 4 * fours; i += 4) {
        __m256i sight;
        prefetch_four(spots, ahead + i);
        same = same >> 1 | (uint64_t)((compare_four(eye, kind, spots, pairs + i, &sight) + 1) >> 4) << 63;
    }
    return ~same >> (64 - fours);
}

GSYS_TARGET_AVX2 static uint32_t scan_pairs_avx2(sleep_view eye, const sleep_spot *spots,
                                                 const sleep_pair *pairs, uint32_t end, sleep_flip *flips) {
    const variant own = {eye.has_z, eye.by_range, eye.end_count}, flat = {false, true, 0},
                  deep = {true, true, 0};
    bool usual = eye.by_range && eye.end_count == 0;
    uint32_t count = 0, whole = end / 4 * 4;
    for (uint32_t first = 0, fours; first < whole; first += 4 * fours) {
        // The last stretch is short, since it has nothing ahead to ask for.
        uint32_t left = whole - first, lead = left > AHEAD ? AHEAD : 0;
        const sleep_pair *from = pairs + first;
        fours = GSYS_MIN((left - lead) / 4, 64);
        uint64_t changed = !usual      ? find_changes(&eye, own, spots, from, fours, from + lead)
                           : eye.has_z ? find_changes(&eye, deep, spots, from, fours, from + lead)
                                       : find_changes(&eye, flat, spots, from, fours, from + lead);
        for (; changed; changed &= changed - 1) {
            __m256i sight;
            uint64_t sights[4];
            uint32_t four = first + 4 * gsys_lowest_bit(changed);
            uint32_t lanes = compare_four(&eye, own, spots, pairs + four, &sight) ^ 15;
            _mm256_storeu_si256((void *)sights, sight);
            for (; lanes; lanes &= lanes - 1) {
                flips[count++] =
                    (four + gsys_lowest_bit(lanes)) << 5 | (uint32_t)sights[gsys_lowest_bit(lanes)];
            }
        }
    }
    _mm256_zeroupper();
    return count + scan_pairs(&eye, spots, pairs, whole, end, flips + count);
}
#endif

static uint32_t find_flips(const gsys_sleep *sleep, const sleep_view *eye, const gsys_u64s *pairs,
                           sleep_flip *flips) {
    const sleep_spot *spots = sleep->state.spots.data;
#if GSYS_HAS_AVX2
    if (sleep->base.env.avx2) return scan_pairs_avx2(*eye, spots, pairs->data, pairs->count, flips);
#endif
    return scan_pairs(eye, spots, pairs->data, 0, pairs->count, flips);
}

// ---- The fringe ----

// Bands have edges of their own, which a fringe does not cover.
static bool wants_fringe(const sleep_state *state, const sleep_eye *eye) {
    return eye->calm <= 0 && !eye->restless && eye->drift > 0 && state->settings.band_count == 1;
}

// Those that would flip if the edge came closer to them by `calm`, and by more than any rounding.
static void find_fringe(const gsys_sleep *sleep, sleep_view eye, sleep_observer *observer,
                        sleep_flip *flips) {
    double calm = (double)observer->eye.drift * CALM_UPDATES;
    eye.reach[0] *= 1 + 1e-9;
    eye.reach[1] *= 1 - 1e-9;
    eye.shift[0] = calm;
    eye.shift[1] = -calm;
    uint32_t count = find_flips(sleep, &eye, &observer->pairs, flips);
    if (count > observer->pairs.count / 2) {
        observer->eye.restless = RESTLESS_SCANS;
        return;
    }
    for (uint32_t i = 0; i < count; i++) {
        uint32_t place = flips[i] >> 5;
        observer->fringe.data[i] = (uint64_t)place << 32 | (uint32_t)observer->pairs.data[place];
    }
    observer->fringe.count = count;
    observer->eye.calm = calm;
}

static uint32_t scan_list(const gsys_sleep *sleep, sleep_observer *observer, sleep_flip *flips) {
    sleep_view eye = sleep_view_of(&sleep->state.settings, &observer->eye);
    if (wants_fringe(&sleep->state, &observer->eye)) find_fringe(sleep, eye, observer, flips);
    if (observer->eye.restless) observer->eye.restless--;
    if (observer->eye.calm <= 0) return find_flips(sleep, &eye, &observer->pairs, flips);

    uint32_t count = observer->fringe.count ? find_flips(sleep, &eye, &observer->fringe, flips) : 0;
    for (uint32_t i = 0; i < count; i++) {
        sleep_pair *pair = &observer->fringe.data[flips[i] >> 5];
        uint32_t sight = flips[i] & SLEEP_SIGHT_BITS;
        *pair ^= sleep_pair_sight(*pair) ^ sight;
        flips[i] = sleep_pair_slot(*pair) << 5 | sight;
    }
    return count;
}

// ---- All lists ----

static const gsys_u64s *pairs_to_scan(const gsys_sleep *sleep, uint32_t i) {
    const sleep_observer *observer = &sleep->state.observers.data[sleep->scans.data[i].observer];
    return observer->eye.calm > 0 ? &observer->fringe : &observer->pairs;
}

// Asks for the first spots of the next list and for the list after that, which helps where lists are many and
// short.
static void prefetch_after(const gsys_sleep *sleep, uint32_t i) {
    const sleep_state *state = &sleep->state;
    const gsys_u64s *next = pairs_to_scan(sleep, i + 1), *later = pairs_to_scan(sleep, i + 2);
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
        if (!observer->pairs.count) continue;
        sleep_flip *flips = sleep->flips.data + scan->first;
        scan->count = scan_list(sleep, observer, flips);
        if (sleep->state.links.count)
            scan->count = gsys_sleep_hide_riders(&sleep->state, observer, flips, scan->count);
    }
}

gsys_result gsys_sleep_scan_lists(gsys_sleep *sleep) {
    gsys_env *env = &sleep->base.env;
    const sleep_state *state = &sleep->state;
    GSYS_TRY(gsys_array_reserve(env, &sleep->scans, state->observers.count));
    GSYS_TRY(gsys_array_reserve(env, &sleep->flips, state->at.pairs));
    uint32_t pairs = sleep->scans.count = 0;
    for (uint32_t slot = 0; slot < state->observers.count; slot++) {
        sleep_observer *observer = &state->observers.data[slot];
        if (!observer->eye.stirred || !gsys_slots_live(&state->observer_slots, slot)) continue;
        if (wants_fringe(state, &observer->eye))
            GSYS_TRY(gsys_array_reserve(env, &observer->fringe, observer->pairs.capacity / 2));
        gsys_array_push(&sleep->scans, (sleep_scan){.observer = slot, .first = pairs});
        pairs += observer->pairs.count;
    }
    uint64_t grain = (uint64_t)sleep->scans.count * GRAIN_PAIRS / ((uint64_t)pairs + 1) + 1;
    gsys_zone_begin(env, "sleep.scan");
    gsys_parallel_for(env, sleep->scans.count, (uint32_t)GSYS_MIN(grain, UINT32_MAX), scan_job, sleep);
    gsys_zone_end(env);
    return GSYS_OK;
}
