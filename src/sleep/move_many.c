// Moving many entities in one call. The whole batch is checked first, so that a failure changes nothing.
//
// A batch that starts with the entities of the due list, in that order, takes a fast path for that prefix:
// their hot indices are known, so a step within the move budget never reads the entity's own cache line. With
// thousands awake, that makes the whole tick about twice as fast. The prefetches in this file give
// another 1.2 times among 200,000 entities.
#include "internal.h"

#if GSYS_HAS_AVX2
#include <immintrin.h>
#endif

enum {
    HOT_PREFETCH_DISTANCE = 32, // in moves
    MAX_SLOW_MOVES = 64         // that are collected before they are made
};

typedef struct move_batch {
    sleep_moves moves;
    uint32_t dimensions;
    uint32_t due_count;          // the first `due_count` entities are those of the due list
    const uint32_t *hot_indices; // of those entities
} move_batch;

static uint64_t handle_of_move(const sleep_moves *moves, uint32_t i) {
    return sleep_strided_handle(moves->handles, moves->handle_stride, i);
}

static uint32_t slot_of_move(const sleep_moves *moves, uint32_t i) {
    return (uint32_t)handle_of_move(moves, i);
}

static const void *position_of_move(const sleep_moves *moves, uint32_t i) {
    return sleep_strided_item(moves->positions, moves->position_stride, i);
}

// ---- Checking ----

gsys_result gsys_sleep_read_moves(const gsys_sleep *sleep, sleep_moves *moves, gsys_error *error) {
    if (!sleep || (moves->count && (!moves->handles || !moves->positions))) {
        return gsys_fail_plain(error, GSYS_ERR_ARGUMENT);
    }
    size_t handle_size = sizeof *moves->handles;
    size_t position_size = sleep->state.settings.dimensions * sizeof *moves->positions;
    if (!moves->handle_stride) moves->handle_stride = handle_size;
    if (!moves->position_stride) moves->position_stride = position_size;
    if (moves->handle_stride >= handle_size && moves->position_stride >= position_size) return GSYS_OK;
    return gsys_fail(error, GSYS_ERR_ARGUMENT, "a stride is shorter than its item: strides are in bytes");
}

gsys_result gsys_sleep_check_moves(const gsys_sleep *sleep, const sleep_moves *moves, bool are_observers,
                                   gsys_error *error) {
    const char *noun = are_observers ? "observer" : "entity";
    for (uint32_t i = 0; i < moves->count; i++) {
        uint64_t handle = handle_of_move(moves, i);
        uint32_t slot;
        gsys_result found = are_observers ? sleep_find_observer(sleep, handle, &slot)
                                          : sleep_find_entity(sleep, handle, &slot);
        if (found != GSYS_OK)
            return gsys_fail_item(error, found, i, "%s %u of the array does not exist", noun, i);
        double position[3];
        if (sleep_read_position(sleep->state.settings.dimensions, position_of_move(moves, i), position))
            continue;
        return gsys_fail_item(error, GSYS_ERR_ARGUMENT, i, "%s %u of the array has a bad position", noun, i);
    }
    return GSYS_OK;
}

// Sets `due_count` and `hot_indices`.
static void match_due_list(const sleep_state *state, move_batch *batch) {
    const sleep_moves *moves = &batch->moves;
    bool has_schedules = state->scalars.has_schedules;
    const gsys_sleep_turn *due = has_schedules ? state->due.data : state->awake.data;
    const gsys_u32s *hot_indices = has_schedules ? &state->due_hot_indices : &state->awake_hot_indices;
    uint32_t limit = GSYS_MIN(moves->count, hot_indices->count);
    bool is_due_list_itself = limit && moves->handles == &due->entity && moves->handle_stride == sizeof *due;
    uint32_t matched = is_due_list_itself ? limit : 0;
    while (matched < limit && handle_of_move(moves, matched) == due[matched].entity) matched++;
    // The fast path makes the next update scan every list. A small batch records its dirty regions instead.
    batch->due_count = matched > SLEEP_MAX_DIRTY_REGIONS ? matched : 0;
    batch->hot_indices = hot_indices->data;
}

static bool are_handles_valid(const gsys_sleep *sleep, const move_batch *batch) {
    const sleep_state *state = &sleep->state;
    uint32_t slot;
    // An entity of the due list is stale only if it was removed, which makes its move budget negative.
    for (uint32_t i = 0; state->scalars.removed_count && i < batch->due_count; i++) {
        if (state->move_budgets.data[batch->hot_indices[i]] > 0) continue;
        if (sleep_find_entity(sleep, handle_of_move(&batch->moves, i), &slot) != GSYS_OK) return false;
    }
    for (uint32_t i = batch->due_count; i < batch->moves.count; i++) {
        if (sleep_find_entity(sleep, handle_of_move(&batch->moves, i), &slot) != GSYS_OK) return false;
    }
    return true;
}

static bool are_positions_valid(const move_batch *batch) {
    size_t last_axis = batch->dimensions - 1; // in 2D, y is checked twice
    uint64_t overflow = 0;
    for (uint32_t i = 0; i < batch->moves.count; i++) {
        const void *position = position_of_move(&batch->moves, i);
        overflow |= sleep_coordinate_overflow(sleep_read_coordinate(position, 0)) |
                    sleep_coordinate_overflow(sleep_read_coordinate(position, 1)) |
                    sleep_coordinate_overflow(sleep_read_coordinate(position, last_axis));
    }
    return overflow >> 63 == 0;
}

// The same test as gsys_sleep_check_moves, without saying which move is invalid. It reads no entity of the
// due list, which makes a tick on the fast path about 1.4 times as fast.
static bool is_batch_valid(const gsys_sleep *sleep, const move_batch *batch) {
    return are_handles_valid(sleep, batch) && are_positions_valid(batch);
}

// ---- Entities in any order ----

static void make_move(gsys_sleep *sleep, const move_batch *batch, uint32_t i) {
    double position[3];
    sleep_read_position(batch->dimensions, position_of_move(&batch->moves, i), position);
    gsys_sleep_move_with_riders(&sleep->base.env, &sleep->state, slot_of_move(&batch->moves, i), position);
}

static inline void prefetch_hot(const sleep_hot_position *hot_positions, const double *budgets, size_t hot) {
    GSYS_PREFETCH(&hot_positions[hot]);
    GSYS_PREFETCH(&budgets[hot]);
}

static void move_in_any_order(gsys_sleep *sleep, const move_batch *batch) {
    const sleep_state *state = &sleep->state;
    const sleep_moves *moves = &batch->moves;
    for (uint32_t i = batch->due_count; i < moves->count; i++) {
        // An entity holds its own hot index, so it is prefetched twice as far ahead as its hot data.
        if (moves->count - i > 2 * SLEEP_PREFETCH_DISTANCE) {
            GSYS_PREFETCH(&state->entities.data[slot_of_move(moves, i + 2 * SLEEP_PREFETCH_DISTANCE)]);
            uint32_t hot = state->entities.data[slot_of_move(moves, i + SLEEP_PREFETCH_DISTANCE)].hot;
            if (hot != GSYS_NONE) prefetch_hot(state->hot_positions.data, state->move_budgets.data, hot);
        }
        make_move(sleep, batch, i);
    }
}

// ---- The fast path: entities in the order of the due list ----

// The moves that the fast path cannot make, because the budget is exhausted or negative. They are collected
// so that their cache misses can overlap.
typedef struct slow_moves {
    uint32_t indices[MAX_SLOW_MOVES + 4]; // the AVX2 loop adds up to four at a time
    uint32_t count;
} slow_moves;

static inline void try_fast_move(const sleep_state *state, const move_batch *batch, uint32_t i,
                                 slow_moves *slow) {
    uint32_t hot = batch->hot_indices[i];
    double *position = state->hot_positions.data[hot].position, *budget = &state->move_budgets.data[hot];
    double target[3];
    sleep_read_position(batch->dimensions, position_of_move(&batch->moves, i), target);
    double budget_left =
        sleep_budget_after_step(*budget, gsys_sqrt(sleep_distance_squared(position, target)));
    if (GSYS_LIKELY(budget_left > 0)) {
        *budget = budget_left;
        sleep_copy_position(position, target);
    } else {
        GSYS_ASSERT(slow->count < GSYS_COUNT_OF(slow->indices));
        slow->indices[slow->count++] = i;
    }
}

// Starts at move `i`, and stops when `slow` is full or the fast path ends. Returns the index of the next
// move. The batch is passed by value, so that the compiler can keep it in registers across the stores.
static uint32_t make_fast_moves(const sleep_state *state, move_batch batch, uint32_t i, slow_moves *slow) {
    for (; i < batch.due_count && slow->count < MAX_SLOW_MOVES; i++) try_fast_move(state, &batch, i, slow);
    return i;
}

#if GSYS_HAS_AVX2
GSYS_TARGET_AVX2 static inline __m256d load_four(const void *a, const void *b, const void *c, const void *d) {
    return _mm256_setr_pd(sleep_read_coordinate(a, 0), sleep_read_coordinate(b, 0),
                          sleep_read_coordinate(c, 0), sleep_read_coordinate(d, 0));
}

GSYS_TARGET_AVX2 static inline void store_four(__m256d values, double *a, double *b, double *c, double *d) {
    __m128d low = _mm256_castpd256_pd128(values), high = _mm256_extractf128_pd(values, 1);
    _mm_storel_pd(a, low);
    _mm_storeh_pd(b, low);
    _mm_storel_pd(c, high);
    _mm_storeh_pd(d, high);
}

GSYS_TARGET_AVX2 static inline __m256d squared_difference(__m256d a, __m256d b) {
    return _mm256_mul_pd(_mm256_sub_pd(a, b), _mm256_sub_pd(a, b));
}

// Makes four moves, named a to d, if all four are within their budgets. Otherwise it changes nothing.
GSYS_TARGET_AVX2 static GSYS_ALWAYS_INLINE bool try_four_fast_moves(sleep_hot_position *hot_positions,
                                                                    double *budgets, const uint32_t hot[4],
                                                                    const char *target_a, size_t stride,
                                                                    bool has_z) {
    size_t a = hot[0], b = hot[1], c = hot[2], d = hot[3];
    double *position_a = hot_positions[a].position, *position_b = hot_positions[b].position;
    double *position_c = hot_positions[c].position, *position_d = hot_positions[d].position;
    const char *target_b = target_a + stride, *target_c = target_a + 2 * stride;
    const char *target_d = target_b + 2 * stride;

    // Each of these vectors holds x and y of two moves. The horizontal add puts the sums in the order a to d.
    __m256d target_xy_ac = _mm256_loadu2_m128d((const void *)target_c, (const void *)target_a);
    __m256d target_xy_bd = _mm256_loadu2_m128d((const void *)target_d, (const void *)target_b);
    __m256d steps_squared =
        _mm256_hadd_pd(squared_difference(target_xy_ac, _mm256_loadu2_m128d(position_c, position_a)),
                       squared_difference(target_xy_bd, _mm256_loadu2_m128d(position_d, position_b)));
    __m256d target_z = _mm256_setzero_pd();
    if (has_z) {
        const size_t z_offset = 2 * sizeof(double);
        target_z =
            load_four(target_a + z_offset, target_b + z_offset, target_c + z_offset, target_d + z_offset);
        __m256d z = load_four(position_a + 2, position_b + 2, position_c + 2, position_d + 2);
        steps_squared = _mm256_add_pd(steps_squared, squared_difference(target_z, z));
    }
    __m256d old_budgets = load_four(&budgets[a], &budgets[b], &budgets[c], &budgets[d]);
    __m256d budgets_left = _mm256_sub_pd(_mm256_mul_pd(old_budgets, _mm256_set1_pd(SLEEP_BUDGET_DECAY)),
                                         _mm256_sqrt_pd(steps_squared));
    if (_mm256_movemask_pd(_mm256_cmp_pd(budgets_left, _mm256_setzero_pd(), _CMP_LE_OQ))) return false;

    store_four(budgets_left, &budgets[a], &budgets[b], &budgets[c], &budgets[d]);
    _mm256_storeu2_m128d(position_c, position_a, target_xy_ac);
    _mm256_storeu2_m128d(position_d, position_b, target_xy_bd);
    if (has_z) store_four(target_z, position_a + 2, position_b + 2, position_c + 2, position_d + 2);
    return true;
}

// Makes moves four at a time from move `i`, until one is slow or too few are left to prefetch ahead. Returns
// the index of the next move.
GSYS_TARGET_AVX2 static GSYS_ALWAYS_INLINE uint32_t make_fast_moves_by_fours(const sleep_state *state,
                                                                             const move_batch *batch,
                                                                             uint32_t i, bool has_z) {
    GSYS_ASSERT(batch->due_count >= HOT_PREFETCH_DISTANCE + 4);
    sleep_hot_position *hot_positions = state->hot_positions.data;
    double *budgets = state->move_budgets.data;
    size_t stride = batch->moves.position_stride;
    const char *target = position_of_move(&batch->moves, i);
    const uint32_t *hot = batch->hot_indices + i;
    const uint32_t *last_hot = batch->hot_indices + batch->due_count - HOT_PREFETCH_DISTANCE - 4;
    for (; hot <= last_hot; hot += 4, target += 4 * stride) {
        prefetch_hot(hot_positions, budgets, hot[HOT_PREFETCH_DISTANCE]);
        prefetch_hot(hot_positions, budgets, hot[HOT_PREFETCH_DISTANCE + 1]);
        prefetch_hot(hot_positions, budgets, hot[HOT_PREFETCH_DISTANCE + 2]);
        prefetch_hot(hot_positions, budgets, hot[HOT_PREFETCH_DISTANCE + 3]);
        if (GSYS_UNLIKELY(!try_four_fast_moves(hot_positions, budgets, hot, target, stride, has_z))) break;
    }
    return (uint32_t)(hot - batch->hot_indices);
}

// The AVX2 twin of make_fast_moves. It makes a tick on the fast path about 1.25 times as fast.
GSYS_TARGET_AVX2 static uint32_t make_fast_moves_avx2(const sleep_state *state, move_batch batch, uint32_t i,
                                                      slow_moves *slow) {
    while (i < batch.due_count && slow->count < MAX_SLOW_MOVES) {
        i = batch.dimensions == 3 ? make_fast_moves_by_fours(state, &batch, i, true)
                                  : make_fast_moves_by_fours(state, &batch, i, false);
        uint32_t end = GSYS_MIN(i + 4, batch.due_count);
        for (; i < end; i++) try_fast_move(state, &batch, i, slow);
    }
    return i;
}
#endif

// A reinsertion reads the entity, then its octree block, then the block's parent. Each of the first three
// loops prefetches one step of that chain for all the moves.
static void make_slow_moves(gsys_sleep *sleep, const move_batch *batch, const slow_moves *slow) {
    const sleep_state *state = &sleep->state;
    const sleep_octrees *octrees = &state->entity_octrees;
    const sleep_entity *entities = state->entities.data;
    for (uint32_t i = 0; i < slow->count; i++)
        GSYS_PREFETCH(&entities[slot_of_move(&batch->moves, slow->indices[i])]);
    for (uint32_t i = 0; i < slow->count; i++) {
        uint32_t slot = slot_of_move(&batch->moves, slow->indices[i]);
        sleep_prefetch_block(octrees, entities[slot].sphere.block);
        GSYS_PREFETCH(&state->hot_statuses.data[batch->hot_indices[slow->indices[i]]]);
        GSYS_PREFETCH(&state->needs_pairing.words.data[slot / 64]);
    }
    for (uint32_t i = 0; i < slow->count; i++) {
        uint32_t block = entities[slot_of_move(&batch->moves, slow->indices[i])].sphere.block;
        if (block) GSYS_PREFETCH(&octrees->nodes.data[octrees->blocks.data[block].parent_link / 8]);
    }
    for (uint32_t i = 0; i < slow->count; i++) make_move(sleep, batch, slow->indices[i]);
}

// No entity is in the due list twice, so it is safe to make the slow moves after later fast moves.
static void move_in_due_order(gsys_sleep *sleep, const move_batch *batch) {
    uint32_t (*make_fast)(const sleep_state *, move_batch, uint32_t, slow_moves *) = make_fast_moves;
#if GSYS_HAS_AVX2
    if (sleep->base.env.avx2) make_fast = make_fast_moves_avx2;
#endif
    sleep->state.scalars.dirty_region_count = SLEEP_ALL_DIRTY;
    for (uint32_t next = 0; next < batch->due_count;) {
        slow_moves slow;
        slow.count = 0;
        next = make_fast(&sleep->state, *batch, next, &slow);
        make_slow_moves(sleep, batch, &slow);
    }
}

gsys_result gsys_sleep_move_many(gsys_sleep *sleep, const gsys_sleeper *entities, uint32_t stride,
                                 const double *positions, uint32_t position_stride, uint32_t count,
                                 gsys_error *error) {
    move_batch batch = {.moves = {entities, positions, stride, position_stride, count}};
    GSYS_TRY(gsys_sleep_read_moves(sleep, &batch.moves, error));
    batch.dimensions = sleep->state.settings.dimensions;
    gsys_zone_begin(&sleep->base.env, "sleep.move");
    match_due_list(&sleep->state, &batch);
    bool is_valid = is_batch_valid(sleep, &batch);
    if (is_valid) {
        if (batch.due_count) move_in_due_order(sleep, &batch);
        move_in_any_order(sleep, &batch);
    }
    gsys_zone_end(&sleep->base.env);
    return is_valid ? GSYS_OK : gsys_sleep_check_moves(sleep, &batch.moves, false, error);
}
