// Moving entities. A move that a hot entity's leash allows writes only its spot and the leash. Any other
// files the entity again, and has observers told of it.
//
// Nothing here can alter a result but the position that is stored, so the host's float mode is left alone
// except while filing.
#include "state.h"

#if GSYS_HAS_AVX2
#include <immintrin.h>
#endif

// A leash lasts for this many steps like the one that used up the last, unless that is more than a share of
// the range. A longer one saves filing, and lengthens lists.
#define LEASH_STEPS 192
#define LEASH_SHARE 0.45

// Every step takes more from a leash than rounding could give, so that many tiny ones are not lost.
#define LEASH_WEAR (1 - 0x1p-40)

// An entity that the forest has no memory for is counted; queries then look at every entity, until an update
// has filed it.
void gsys_sleep_anchor(gsys_env *env, sleep_state *state, uint32_t slot, const double at[3], float leash) {
    sleep_entity *entity = &state->entities.data[slot];
    sleep_set_point(entity->ball.at, at);
    if (entity->hot != GSYS_NONE) {
        double *own = &state->leashes.data[entity->hot];
        *own = copysign(GSYS_MAX(leash, SLEEP_LEAST_LEASH), *own);
        sleep_set_point(state->spots.data[entity->hot].at, at);
        state->at.doubtful_pairs += state->statuses.data[entity->hot].pairs;
    }
    sleep_set_add(&state->arrived, slot);

    gsys_fp_mode mode = gsys_fp_enter();
    state->at.unfiled -= !entity->ball.block;
    gsys_sleep_file(env, &state->forest, sleep_balls_of(&state->entities), slot, leash);
    state->at.unfiled += !entity->ball.block;
    gsys_fp_leave(mode);
}

void gsys_sleep_unanchor(sleep_state *state, uint32_t slot) {
    state->at.unfiled += state->entities.data[slot].ball.block != 0;
    gsys_sleep_unfile(&state->forest, sleep_balls_of(&state->entities), slot);
}

static inline double step_length(const double from[3], const double to[3]) {
    return gsys_sqrt(sleep_distance_squared(from, to));
}

static inline double leash_after(double leash, double step) {
    return leash * LEASH_WEAR - step;
}

static void take_step(gsys_env *env, sleep_state *state, uint32_t slot, uint32_t hot, const double at[3]) {
    sleep_spot *spot = &state->spots.data[hot];
    double step = step_length(spot->at, at), left = leash_after(sleep_leash(state, hot), step);
    if (left > 0) {
        state->leashes.data[hot] = copysign(left, state->leashes.data[hot]);
        sleep_set_point(spot->at, at);
    } else {
        double most = spot->range * LEASH_SHARE;
        gsys_sleep_anchor(env, state, slot, at, step > most ? 0 : (float)GSYS_MIN(step * LEASH_STEPS, most));
    }
}

void gsys_sleep_place(gsys_env *env, sleep_state *state, uint32_t slot, const double at[3]) {
    uint32_t hot = state->entities.data[slot].hot;
    if (hot == GSYS_NONE) {
        gsys_sleep_anchor(env, state, slot, at, 0);
    } else {
        sleep_stir_spot(state, hot);
        take_step(env, state, slot, hot, at);
    }
}

static void move_with_riders(gsys_env *env, sleep_state *state, uint32_t slot, const double at[3]) {
    const sleep_entity *entity = &state->entities.data[slot];
    if (entity->rides) return;
    gsys_sleep_place(env, state, slot, at);
    uint32_t first = entity->link;
    if (first == SLEEP_NO_LINK || !state->links.data[first].riders) return;
    for (uint32_t link = first; link != SLEEP_NO_LINK; link = sleep_next_link(state, link, first)) {
        uint32_t member = state->links.data[link].slot;
        if (state->entities.data[member].rides) gsys_sleep_place(env, state, member, at);
    }
}

gsys_result gsys_sleep_move(gsys_sleep *sleep, gsys_sleeper entity, const double position[3]) {
    uint32_t slot;
    double at[3];
    GSYS_TRY(sleep_find(sleep, entity, &slot));
    if (!position || !sleep_read_position(sleep->state.settings.dimensions, position, at))
        return GSYS_ERR_ARGUMENT;
    move_with_riders(&sleep->base.env, &sleep->state, slot, at);
    return GSYS_OK;
}

// ---- Many at once ----

gsys_result gsys_sleep_read_moves(const gsys_sleep *sleep, sleep_moves *moves, gsys_error *error) {
    if (!sleep || (moves->count && (!moves->handles || !moves->positions))) {
        return gsys_fail_plain(error, GSYS_ERR_ARGUMENT);
    }
    size_t position_size = sleep->state.settings.dimensions * sizeof *moves->positions;
    if (!moves->stride) moves->stride = sizeof *moves->handles;
    if (!moves->position_stride) moves->position_stride = position_size;
    if (moves->stride >= sizeof *moves->handles && moves->position_stride >= position_size) return GSYS_OK;
    return gsys_fail(error, GSYS_ERR_ARGUMENT, "a stride is shorter than its item: strides are in bytes");
}

gsys_result gsys_sleep_check_moves(const gsys_sleep *sleep, const sleep_moves *moves, bool of_observers,
                                   gsys_error *error) {
    const char *noun = of_observers ? "observer" : "entity";
    for (uint32_t i = 0, slot; i < moves->count; i++) {
        uint64_t handle = sleep_handle_at(moves->handles, moves->stride, i);
        const void *position = sleep_item(moves->positions, moves->position_stride, i);
        double at[3];
        if ((of_observers ? sleep_find_observer(sleep, handle, &slot) : sleep_find(sleep, handle, &slot)) !=
            GSYS_OK) {
            return gsys_fail_item(error, GSYS_ERR_STALE_HANDLE, i, "%s %u of the array does not exist", noun,
                                  i);
        }
        if (!sleep_read_position(sleep->state.settings.dimensions, position, at)) {
            return gsys_fail_item(error, GSYS_ERR_ARGUMENT, i, "%s %u of the array has a bad position", noun,
                                  i);
        }
    }
    return GSYS_OK;
}

enum {
    SPOTS_AHEAD = 32,
    ROUND = 64 // long moves that are made together
};

typedef struct batch {
    const gsys_sleeper *entities;
    const double *positions;
    size_t stride, position_stride;
    uint32_t count, dimensions;
    // The first `listed` entities are those of the due list, whose hot numbers are known without a look-up.
    uint32_t listed;
    const uint32_t *hots;
} batch;

static uint32_t slot_at(const batch *moves, uint32_t i) {
    return (uint32_t)sleep_handle_at(moves->entities, moves->stride, i);
}

static inline bool read_position(const batch *moves, uint32_t i, double at[3]) {
    return sleep_read_position(moves->dimensions, sleep_item(moves->positions, moves->position_stride, i),
                               at);
}

static void match_due_list(const sleep_state *state, batch *moves) {
    const gsys_sleep_turn *due = state->at.banded ? state->due.data : state->awake.data;
    const gsys_u32s *hots = state->at.banded ? &state->due_hots : &state->awake_hots;
    uint32_t most = GSYS_MIN(moves->count, hots->count), listed = 0;
    if (most && moves->entities == &due->entity && moves->stride == sizeof *due) listed = most;
    while (listed < most && sleep_handle_at(moves->entities, moves->stride, listed) == due[listed].entity)
        listed++;
    // A few are moved singly, which notes where they were, so that distant observers are not scanned.
    moves->listed = listed > SLEEP_MAX_STIRS ? listed : 0;
    moves->hots = hots->data;
}

static gsys_result check_handles(const gsys_sleep *sleep, const batch *moves) {
    const sleep_state *state = &sleep->state;
    uint32_t slot;
    for (uint32_t i = 0; state->at.removed && i < moves->listed; i++) {
        if (state->leashes.data[moves->hots[i]] > 0) continue;
        GSYS_TRY(sleep_find(sleep, sleep_handle_at(moves->entities, moves->stride, i), &slot));
    }
    for (uint32_t i = moves->listed; i < moves->count; i++) {
        GSYS_TRY(sleep_find(sleep, sleep_handle_at(moves->entities, moves->stride, i), &slot));
    }
    return GSYS_OK;
}

static bool positions_are_sound(const batch *moves) {
    size_t last = moves->dimensions - 1;
    uint64_t excess = 0;
    for (uint32_t i = 0; i < moves->count; i++) {
        const void *position = sleep_item(moves->positions, moves->position_stride, i);
        excess |= sleep_excess(sleep_coordinate(position, 0)) | sleep_excess(sleep_coordinate(position, 1)) |
                  sleep_excess(sleep_coordinate(position, last));
    }
    return excess >> 63 == 0;
}

#if GSYS_HAS_AVX2
// Of two coordinates at each address.
GSYS_TARGET_AVX2 static inline __m256i excess_of_four(const char *a, const char *b) {
    __m256i sizes = _mm256_and_si256(_mm256_loadu2_m128i((const void *)a, (const void *)b),
                                     _mm256_set1_epi64x(INT64_MAX));
    return _mm256_sub_epi64(_mm256_castpd_si256(_mm256_set1_pd(GSYS_SLEEP_MAX_COORDINATE)), sizes);
}

// Takes a position from each half of the array at a time.
GSYS_TARGET_AVX2 static bool positions_are_sound_avx2(const batch *moves) {
    size_t stride = moves->position_stride, half = moves->count / 2 * stride,
           end = moves->count * stride - half;
    __m256i excess = _mm256_setzero_si256();
    for (size_t offset = 0; offset < end; offset += stride) {
        const char *at = (const char *)moves->positions + offset;
        excess = _mm256_or_si256(excess, excess_of_four(at, at + half));
        if (moves->dimensions == 3) excess = _mm256_or_si256(excess, excess_of_four(at + 8, at + half + 8));
    }
    return _mm256_movemask_pd(_mm256_castsi256_pd(excess)) == 0;
}
#endif

// Quicker than gsys_sleep_check_moves, which is left to say what is wrong.
static bool batch_is_sound(const gsys_sleep *sleep, const batch *moves) {
    if (check_handles(sleep, moves) != GSYS_OK) return false;
#if GSYS_HAS_AVX2
    if (sleep->base.env.avx2) return positions_are_sound_avx2(moves);
#endif
    return positions_are_sound(moves);
}

static void move_one(gsys_sleep *sleep, const batch *moves, uint32_t i) {
    double at[3];
    read_position(moves, i, at);
    move_with_riders(&sleep->base.env, &sleep->state, slot_at(moves, i), at);
}

// An entity must have arrived before its spot can be asked for.
static void prefetch_unlisted(const sleep_state *state, const batch *moves, uint32_t i) {
    GSYS_PREFETCH(&state->entities.data[slot_at(moves, i + 2 * SLEEP_AHEAD)]);
    uint32_t hot = state->entities.data[slot_at(moves, i + SLEEP_AHEAD)].hot;
    if (hot == GSYS_NONE) return;
    GSYS_PREFETCH(&state->spots.data[hot]);
    GSYS_PREFETCH(&state->leashes.data[hot]);
}

// ---- Those of the due list ----

// So that a long move at the top speed is covered too, however its length rounds.
#define STRIDE_SLACK 1.01

typedef struct progress {
    double stride;                  // the longest of the short moves so far
    uint32_t long_moves[ROUND + 4]; // put off, so that what they need can be fetched together
    uint32_t count;
} progress;

static inline void try_short_move(const sleep_state *state, const batch *moves, uint32_t i, progress *rest) {
    double *at = state->spots.data[moves->hots[i]].at, *leash = &state->leashes.data[moves->hots[i]], to[3];
    read_position(moves, i, to);
    double step = step_length(at, to), left = leash_after(*leash, step);
    if (GSYS_LIKELY(left > 0)) {
        *leash = left;
        sleep_set_point(at, to);
        rest->stride = GSYS_MAX(rest->stride, step);
    } else {
        rest->long_moves[rest->count++] = i;
    }
}

// Goes on from move `i` until it has a round of long moves, and returns where it stopped.
static uint32_t make_short_moves(const sleep_state *state, batch moves, uint32_t i, progress *rest) {
    for (; i < moves.listed && rest->count < ROUND; i++) try_short_move(state, &moves, i, rest);
    return i;
}

#if GSYS_HAS_AVX2
GSYS_TARGET_AVX2 static inline __m256d load_four(const void *a, const void *b, const void *c, const void *d) {
    return _mm256_setr_pd(sleep_coordinate(a, 0), sleep_coordinate(b, 0), sleep_coordinate(c, 0),
                          sleep_coordinate(d, 0));
}

GSYS_TARGET_AVX2 static inline void store_four(__m256d values, double *a, double *b, double *c, double *d) {
    __m128d low = _mm256_castpd256_pd128(values), high = _mm256_extractf128_pd(values, 1);
    _mm_storel_pd(a, low);
    _mm_storeh_pd(b, low);
    _mm_storel_pd(c, high);
    _mm_storeh_pd(d, high);
}

GSYS_TARGET_AVX2 static inline __m256d square_between(__m256d a, __m256d b) {
    return _mm256_mul_pd(_mm256_sub_pd(a, b), _mm256_sub_pd(a, b));
}

// Makes four moves if all are short.
GSYS_TARGET_AVX2 static GSYS_ALWAYS_INLINE bool move_four(sleep_spot *spots, double *leashes,
                                                          const uint32_t hots[4], const char *to,
                                                          size_t stride, bool has_z, __m256d *longest) {
    size_t a = hots[0], b = hots[1], c = hots[2], d = hots[3];
    const char *to_b = to + stride, *to_c = to + 2 * stride, *to_d = to_b + 2 * stride;
    __m256d ac = _mm256_loadu2_m128d((const void *)to_c, (const void *)to);
    __m256d bd = _mm256_loadu2_m128d((const void *)to_d, (const void *)to_b), z = ac;
    __m256d step = _mm256_hadd_pd(square_between(ac, _mm256_loadu2_m128d(spots[c].at, spots[a].at)),
                                  square_between(bd, _mm256_loadu2_m128d(spots[d].at, spots[b].at)));
    if (has_z) {
        z = load_four(to + 16, to_b + 16, to_c + 16, to_d + 16);
        step = _mm256_add_pd(step, square_between(z, load_four(spots[a].at + 2, spots[b].at + 2,
                                                               spots[c].at + 2, spots[d].at + 2)));
    }
    step = _mm256_sqrt_pd(step);
    __m256d left = load_four(&leashes[a], &leashes[b], &leashes[c], &leashes[d]);
    left = _mm256_sub_pd(_mm256_mul_pd(left, _mm256_set1_pd(LEASH_WEAR)), step);
    if (_mm256_movemask_pd(_mm256_cmp_pd(left, _mm256_setzero_pd(), _CMP_LE_OQ))) return false;
    *longest = _mm256_max_pd(*longest, step);
    store_four(left, &leashes[a], &leashes[b], &leashes[c], &leashes[d]);
    _mm256_storeu2_m128d(spots[c].at, spots[a].at, ac);
    _mm256_storeu2_m128d(spots[d].at, spots[b].at, bd);
    if (has_z) store_four(z, spots[a].at + 2, spots[b].at + 2, spots[c].at + 2, spots[d].at + 2);
    return true;
}

static inline void prefetch_hot(const sleep_spot *spots, const double *leashes, size_t hot) {
    GSYS_PREFETCH(&spots[hot]);
    GSYS_PREFETCH(&leashes[hot]);
}

// Goes on from move `i` until it meets four that are not all short, or has too few left to look ahead.
GSYS_TARGET_AVX2 static GSYS_ALWAYS_INLINE uint32_t move_fours(const sleep_state *state, const batch *moves,
                                                               uint32_t i, bool has_z, __m256d *longest) {
    sleep_spot *spots = state->spots.data;
    double *leashes = state->leashes.data;
    size_t stride = moves->position_stride;
    const char *to = sleep_item(moves->positions, stride, i);
    const uint32_t *hots = moves->hots + i, *end = moves->hots + moves->listed - SPOTS_AHEAD - 4;
    for (; hots <= end; hots += 4, to += 4 * stride) {
        prefetch_hot(spots, leashes, hots[SPOTS_AHEAD]);
        prefetch_hot(spots, leashes, hots[SPOTS_AHEAD + 1]);
        prefetch_hot(spots, leashes, hots[SPOTS_AHEAD + 2]);
        prefetch_hot(spots, leashes, hots[SPOTS_AHEAD + 3]);
        if (GSYS_UNLIKELY(!move_four(spots, leashes, hots, to, stride, has_z, longest))) break;
    }
    return (uint32_t)(hots - moves->hots);
}

GSYS_TARGET_AVX2 static uint32_t make_short_moves_avx2(const sleep_state *state, batch moves, uint32_t i,
                                                       progress *rest) {
    __m256d longest = _mm256_setzero_pd();
    while (i < moves.listed && rest->count < ROUND) {
        i = moves.dimensions == 3 ? move_fours(state, &moves, i, true, &longest)
                                  : move_fours(state, &moves, i, false, &longest);
        for (uint32_t end = GSYS_MIN(i + 4, moves.listed); i < end; i++)
            try_short_move(state, &moves, i, rest);
    }
    double strides[4];
    _mm256_storeu_pd(strides, longest);
    for (uint32_t lane = 0; lane < 4; lane++) rest->stride = GSYS_MAX(rest->stride, strides[lane]);
    return i;
}
#endif

// Most have only come to the end of their leash, by a step that the stride covers.
static void make_long_move(gsys_sleep *sleep, const batch *moves, uint32_t i, double stride) {
    sleep_state *state = &sleep->state;
    uint32_t hot = moves->hots[i];
    double at[3];
    read_position(moves, i, at);
    if (state->leashes.data[hot] > 0 && step_length(state->spots.data[hot].at, at) <= stride) {
        take_step(&sleep->base.env, state, slot_at(moves, i), hot, at);
    } else {
        move_with_riders(&sleep->base.env, state, slot_at(moves, i), at);
    }
}

static void make_long_moves(gsys_sleep *sleep, const batch *moves, const progress *rest) {
    const sleep_state *state = &sleep->state;
    for (uint32_t i = 0; i < rest->count; i++)
        GSYS_PREFETCH(&state->entities.data[slot_at(moves, rest->long_moves[i])]);
    for (uint32_t i = 0; i < rest->count; i++) {
        uint32_t slot = slot_at(moves, rest->long_moves[i]);
        sleep_prefetch_block(&state->forest, state->entities.data[slot].ball.block);
        GSYS_PREFETCH(&state->statuses.data[moves->hots[rest->long_moves[i]]]);
        GSYS_PREFETCH(&state->arrived.words.data[slot / 64]);
    }
    for (uint32_t i = 0; i < rest->count; i++) {
        uint32_t block = state->entities.data[slot_at(moves, rest->long_moves[i])].ball.block;
        if (block) GSYS_PREFETCH(&state->forest.nodes.data[state->forest.blocks.data[block].owner / 8]);
    }
    for (uint32_t i = 0; i < rest->count; i++)
        make_long_move(sleep, moves, rest->long_moves[i], rest->stride * STRIDE_SLACK);
}

// No listed entity comes twice, so their order does not matter, and none goes further than the stride.
static void move_listed(gsys_sleep *sleep, const batch *moves) {
    uint32_t (*make_short)(const sleep_state *, batch, uint32_t, progress *) = make_short_moves;
#if GSYS_HAS_AVX2
    if (sleep->base.env.avx2) make_short = make_short_moves_avx2;
#endif
    progress rest = {.stride = SLEEP_LEAST_LEASH};
    for (uint32_t next = 0; next < moves->listed; rest.count = 0) {
        next = make_short(&sleep->state, *moves, next, &rest);
        make_long_moves(sleep, moves, &rest);
    }
    sleep->state.at.stride += rest.stride * STRIDE_SLACK;
}

gsys_result gsys_sleep_move_many(gsys_sleep *sleep, const gsys_sleeper *entities, uint32_t stride,
                                 const double *positions, uint32_t position_stride, uint32_t count,
                                 gsys_error *error) {
    sleep_moves given = {entities, positions, stride, position_stride, count};
    GSYS_TRY(gsys_sleep_read_moves(sleep, &given, error));
    batch moves = {
        .entities = entities,
        .positions = positions,
        .stride = given.stride,
        .position_stride = given.position_stride,
        .count = count,
        .dimensions = sleep->state.settings.dimensions,
    };
    gsys_zone_begin(&sleep->base.env, "sleep.move");
    match_due_list(&sleep->state, &moves);
    bool sound = batch_is_sound(sleep, &moves);
    if (sound) {
        if (moves.listed) move_listed(sleep, &moves);
        for (uint32_t i = moves.listed; i < count; i++) {
            if (count - i > 2 * SLEEP_AHEAD) prefetch_unlisted(&sleep->state, &moves, i);
            move_one(sleep, &moves, i);
        }
    }
    gsys_zone_end(&sleep->base.env);
    return sound ? GSYS_OK : gsys_sleep_check_moves(sleep, &given, false, error);
}
