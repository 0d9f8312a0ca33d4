// Moving many entities in one call, in any order. It takes three passes, so that a failure changes nothing.
//
// 1. Each move gets a target: the row that its entity is guessed to have. A move that is inside the bounds of
//    the right entity is valid. The others are slow moves, which are checked alone, and whose
//    wrong guesses are corrected.
// 2. Each position is stored at its target. That is the dummy if the entity has no row, or needs slow moves.
// 3. Each slow move gets new bounds, or is made from the start if it had no target.
//
// All the moves of one entity have the same target, so its last move wins.
#include "sleep/kernels/kernels.h"

enum {
    GUESSES_PER_ENTITY = 16, // so that few entities share a guess
    MOVES_PER_CHUNK = 256,
    MARK_COST = 16, // of looking for a move's dirty region, in units of the scan of one pair
    SLOW_MOVES_PER_CHUNK = 32
};

static uint64_t handle_of_move(const sleep_moves *moves, uint32_t i) {
    return sleep_strided_handle(moves->handles, moves->handle_stride, i);
}

static uint32_t slot_of_move(const sleep_moves *moves, uint32_t i) {
    return (uint32_t)handle_of_move(moves, i);
}

static const void *position_of_move(const sleep_moves *moves, uint32_t i) {
    return sleep_strided_item(moves->positions, moves->position_stride, i);
}

static double read_float(const void *position, size_t axis) {
    float coordinate;
    memcpy(&coordinate, (const char *)position + axis * sizeof coordinate, sizeof coordinate);
    return coordinate;
}

// Copies the coordinates that the world has, as doubles.
static GSYS_ALWAYS_INLINE void copy_coordinates(double *to, const void *from, uint32_t dimensions,
                                                bool has_floats) {
    if (has_floats) {
        to[0] = read_float(from, 0);
        to[1] = read_float(from, 1);
        if (dimensions == 3) to[2] = read_float(from, 2);
    } else {
        memcpy(to, from, dimensions == 3 ? 3 * sizeof *to : 2 * sizeof *to);
    }
}

// Returns whether the position is valid.
static inline bool read_move(const sleep_state *state, const sleep_moves *moves, uint32_t i,
                             double position[3]) {
    uint32_t dimensions = state->settings.dimensions;
    if (!moves->has_floats) return sleep_read_position(dimensions, position_of_move(moves, i), position);
    copy_coordinates(position, position_of_move(moves, i), dimensions, true);
    return sleep_read_position(dimensions, position, position);
}

// ---- Checking ----

gsys_result gsys_sleep_read_moves(const gsys_sleep *sleep, sleep_moves *moves, gsys_error *error) {
    if (!sleep || (moves->count && (!moves->handles || !moves->positions))) {
        return gsys_fail_plain(error, GSYS_ERR_ARGUMENT);
    }
    size_t handle_size = sizeof *moves->handles;
    size_t position_size =
        sleep->state.settings.dimensions * (moves->has_floats ? sizeof(float) : sizeof(double));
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
        if (read_move(&sleep->state, moves, i, position)) continue;
        return gsys_fail_item(error, GSYS_ERR_ARGUMENT, i, "%s %u of the array has a bad position", noun, i);
    }
    return GSYS_OK;
}

// ---- The first pass ----

// Whether the handles are in the awake list itself, whose hot indices are known.
static bool is_awake_list(const sleep_state *state, const sleep_moves *moves) {
    return moves->count <= state->awake.count && moves->handles == &state->awake.data->entity &&
           moves->handle_stride == sizeof *state->awake.data;
}

static gsys_result reserve_guesses(gsys_env *env, sleep_state *state, uint32_t move_count) {
    if (state->hot_statuses.count == 0) GSYS_TRY(gsys_sleep_reserve_extra_hot(env, state, 0));
    uint64_t mover_count = GSYS_MAX(move_count, state->hot_statuses.count);
    uint64_t min_guesses = GSYS_MIN(mover_count * GUESSES_PER_ENTITY, (uint64_t)state->entities.count + 1);
    if (state->hot_guesses.count >= min_guesses) return GSYS_OK;
    return gsys_array_resize(env, &state->hot_guesses, (uint64_t)2 << gsys_highest_bit(min_guesses));
}

static gsys_result reserve_batch(gsys_sleep *sleep, const sleep_moves *moves) {
    gsys_env *env = &sleep->base.env;
    sleep_state *state = &sleep->state;
    if (!state->scalars.is_busy && !is_awake_list(state, moves))
        GSYS_TRY(reserve_guesses(env, state, moves->count));
    GSYS_TRY(gsys_array_reserve(env, &sleep->move_targets, moves->count));
    return gsys_array_reserve(env, &sleep->slow_moves, (uint64_t)moves->count + SLEEP_SPARE_INDICES);
}

static void guess_targets(const gsys_u32s *table, const uint64_t *handles, size_t count, uint32_t *targets) {
    const uint32_t *guesses = table->data, mask = table->count - 1;
    uint32_t i = 0;
    for (; i + SLEEP_RUN_LENGTH <= count; i += SLEEP_RUN_LENGTH) {
        const uint64_t *group = sleep_strided_item(handles, sizeof *handles, i);
        uint32_t *group_targets = targets + i;
        GSYS_UNROLL
        for (uint32_t n = 0; n < SLEEP_RUN_LENGTH; n++)
            group_targets[n] = guesses[sleep_strided_handle(group, sizeof *handles, n) & mask];
    }
    for (; i < count; i++) targets[i] = guesses[sleep_strided_handle(handles, sizeof *handles, i) & mask];
}

static void prefetch_targets(const sleep_state *state, const uint32_t *targets, uint32_t count) {
    if (state->hot_statuses.count <= SLEEP_MAX_CACHED_HOT) return;
    const uint8_t *bounds = state->bounds.data;
    size_t bounds_size = sleep_bounds_size(state->settings.dimensions);
    for (uint32_t i = 0; i < count; i++) {
        GSYS_PREFETCH(bounds + targets[i] * bounds_size);
        GSYS_PREFETCH(sleep_row_coordinates(state, targets[i]));
    }
}

typedef struct chunk_buffers {
    uint64_t handles[MOVES_PER_CHUNK];
    double positions[MOVES_PER_CHUNK * 3];
} chunk_buffers;

// The moves from `first` on, in the form that the kernels take. Whatever has another form is copied to
// `buffers`.
static sleep_moves chunk_of(const sleep_state *state, sleep_moves moves, uint32_t first,
                            chunk_buffers *buffers) {
    sleep_moves chunk = moves;
    chunk.count = GSYS_MIN(moves.count - first, MOVES_PER_CHUNK);
    chunk.handles = sleep_strided_item(moves.handles, moves.handle_stride, first);
    chunk.positions = position_of_move(&moves, first);
    if (moves.handle_stride != sizeof *moves.handles) {
        for (uint32_t i = 0; i < chunk.count; i++) buffers->handles[i] = handle_of_move(&moves, first + i);
        chunk.handles = buffers->handles;
        chunk.handle_stride = sizeof *moves.handles;
    }
    uint32_t dimensions = state->settings.dimensions;
    size_t packed_stride = dimensions * sizeof(double);
    if (!moves.has_floats && (!state->scalars.is_busy || moves.position_stride == packed_stride))
        return chunk;
    for (uint32_t i = 0; i < chunk.count; i++) {
        copy_coordinates(buffers->positions + (size_t)i * dimensions, position_of_move(&moves, first + i),
                         dimensions, moves.has_floats);
    }
    return (sleep_moves){chunk.handles, buffers->positions, chunk.handle_stride,
                         packed_stride, chunk.count,        false};
}

// Fills `move_targets` and `slow_moves`.
static void classify_moves(gsys_sleep *sleep, const sleep_moves *moves) {
    const sleep_state *state = &sleep->state;
    gsys_simd simd = sleep->base.env.simd;
    chunk_buffers buffers;
    sleep->slow_moves.count = 0;
    sleep->move_targets.count = moves->count;
    for (uint32_t first = 0; first < moves->count; first += GSYS_MIN(moves->count - first, MOVES_PER_CHUNK)) {
        sleep_moves chunk = chunk_of(state, *moves, first, &buffers);
        if (state->scalars.is_busy) {
            GSYS_SIMD_SELECT(simd, gsys_sleep_classify_by_boxes)(sleep, &chunk, first);
            continue;
        }
        uint32_t *targets = sleep->move_targets.data + first;
        if (is_awake_list(state, moves)) {
            memcpy(targets, state->awake_hot_indices.data + first, chunk.count * sizeof *targets);
        } else {
            guess_targets(&state->hot_guesses, chunk.handles, chunk.count, targets);
        }
        prefetch_targets(state, targets, chunk.count);
        GSYS_SIMD_SELECT(simd, gsys_sleep_classify_by_bounds)(sleep, &chunk, first);
    }
}

static bool is_right_target(const sleep_state *state, uint32_t target, uint64_t handle) {
    if (state->scalars.is_busy) return target != SLEEP_DUMMY;
    return sleep_bounds_of(state, target)->entity == handle && sleep_bounds_of(state, target)->slack > 0;
}

// Returns the target for a live entity whose guess was wrong, and corrects the guess for the next batch.
static uint32_t look_up_target(sleep_state *state, uint32_t slot) {
    if (state->scalars.is_busy) return SLEEP_DUMMY;
    uint32_t hot = state->entities.data[slot].hot;
    if (hot == GSYS_NONE || sleep_bounds_of(state, hot)->slack < 0) return SLEEP_DUMMY;
    if (state->hot_guesses.count) state->hot_guesses.data[slot & (state->hot_guesses.count - 1)] = hot;
    return hot;
}

// Returns whether the slow moves are valid, and corrects their targets. A move that proves to be inside the
// bounds of its entity stops being slow.
static bool check_slow_moves(gsys_sleep *sleep, const sleep_moves *moves) {
    sleep_state *state = &sleep->state;
    gsys_u32s *slow = &sleep->slow_moves;
    for (uint32_t n = 0; n < GSYS_MIN(slow->count, MOVES_PER_CHUNK) && !state->scalars.is_busy; n++) {
        uint32_t slot = slot_of_move(moves, slow->data[n]);
        if (slot < state->entities.count) GSYS_PREFETCH(&state->entities.data[slot]);
    }
    uint32_t kept = 0;
    for (uint32_t n = 0; n < slow->count; n++) {
        uint32_t i = slow->data[n], *target = &sleep->move_targets.data[i], slot;
        double position[3];
        if (!read_move(state, moves, i, position)) return false;
        if (!is_right_target(state, *target & ~SLEEP_RUN_BIT, handle_of_move(moves, i))) {
            if (sleep_find_entity(sleep, handle_of_move(moves, i), &slot) != GSYS_OK) return false;
            *target = look_up_target(state, slot);
            if (*target != SLEEP_DUMMY &&
                sleep_is_inside_bounds(state, sleep_bounds_of(state, *target), position))
                continue;
        }
        slow->data[kept++] = i;
    }
    slow->count = kept;
    return true;
}

// ---- The second pass ----

static void mark_dirty_regions(sleep_state *state, const gsys_u32s *targets) {
    uint32_t *region_count = &state->scalars.dirty_region_count;
    if (state->scalars.is_busy || (uint64_t)targets->count * MARK_COST > state->scalars.pair_count)
        *region_count = SLEEP_ALL_DIRTY;
    for (uint32_t i = 0; i < targets->count && *region_count != SLEEP_ALL_DIRTY; i++)
        sleep_mark_region_dirty(state, targets->data[i]);
}

static GSYS_ALWAYS_INLINE void store_positions_as(gsys_sleep *sleep, const sleep_moves *moves,
                                                  uint32_t dimensions, bool has_floats) {
    double *rows = sleep->state.coordinates.data;
    const uint32_t *targets = sleep->move_targets.data;
    const char *positions = moves->positions;
    size_t count = moves->count, stride = moves->position_stride;
    for (; count >= SLEEP_RUN_LENGTH; count -= SLEEP_RUN_LENGTH, targets += SLEEP_RUN_LENGTH) {
        double *run = rows + (size_t)(targets[0] & ~SLEEP_RUN_BIT) * dimensions;
        if (!(targets[0] & SLEEP_RUN_BIT)) {
            GSYS_UNROLL
            for (size_t i = 0; i < SLEEP_RUN_LENGTH; i++, positions += stride)
                copy_coordinates(rows + (size_t)targets[i] * dimensions, positions, dimensions, has_floats);
        } else {
            GSYS_UNROLL
            for (size_t i = 0; i < SLEEP_RUN_LENGTH; i++, positions += stride)
                copy_coordinates(run + i * dimensions, positions, dimensions, has_floats);
        }
    }
    for (size_t i = 0; i < count; i++, positions += stride)
        copy_coordinates(rows + (size_t)targets[i] * dimensions, positions, dimensions, has_floats);
}

static void store_positions(gsys_sleep *sleep, const sleep_moves *moves) {
    uint32_t dimensions = sleep->state.settings.dimensions;
    if (moves->has_floats && dimensions == 2) {
        store_positions_as(sleep, moves, 2, true);
    } else if (moves->has_floats) {
        store_positions_as(sleep, moves, 3, true);
    } else if (dimensions == 2) {
        store_positions_as(sleep, moves, 2, false);
    } else {
        store_positions_as(sleep, moves, 3, false);
    }
}

// ---- The third pass ----

// Makes a move that has no target.
static void make_whole_move(gsys_sleep *sleep, const sleep_moves *moves, uint32_t i) {
    double position[3];
    read_move(&sleep->state, moves, i, position);
    gsys_sleep_move_with_riders(&sleep->base.env, &sleep->state, slot_of_move(moves, i), position);
}

static const sleep_block *first_block_of_leaf(const sleep_octrees *octrees, uint32_t link) {
    return &octrees->blocks.data[octrees->nodes.data[link / 8].children[link % 8] & ~SLEEP_LEAF_BIT];
}

// A reinsertion reads the entity, its octree block, the block's parent, the leaf's first block, and the
// entity whose entry fills the gap. Each loop prefetches one step of that chain for all the moves, so that
// their cache misses overlap.
static void prefetch_slow_moves(const sleep_state *state, const sleep_moves *moves, const uint32_t *indices,
                                uint32_t count) {
    const sleep_octrees *octrees = &state->entity_octrees;
    const sleep_entity *entities = state->entities.data;
    for (uint32_t i = 0; i < count; i++) GSYS_PREFETCH(&entities[slot_of_move(moves, indices[i])]);
    for (uint32_t i = 0; i < count; i++) {
        uint32_t slot = slot_of_move(moves, indices[i]);
        sleep_prefetch_block(octrees, entities[slot].sphere.block);
        GSYS_PREFETCH(&state->needs_pairing.words.data[slot / 64]);
        if (entities[slot].hot == GSYS_NONE) continue;
        const sleep_hot_status *status = sleep_status_of(state, &entities[slot]);
        GSYS_PREFETCH(status);
        GSYS_PREFETCH(&status->anchored_at); // which may be in the next cache line
    }
    uint32_t links[SLOW_MOVES_PER_CHUNK], link_count = 0;
    for (uint32_t i = 0; i < count; i++) {
        uint32_t block = entities[slot_of_move(moves, indices[i])].sphere.block;
        if (!block) continue;
        uint32_t link = links[link_count++] = octrees->blocks.data[block].parent_link;
        GSYS_PREFETCH(&octrees->nodes.data[link / 8]);
    }
    if (state->hot_statuses.count <= SLEEP_MAX_CACHED_HOT) return;
    for (uint32_t i = 0; i < link_count; i++) {
        const sleep_block *first = first_block_of_leaf(octrees, links[i]);
        GSYS_PREFETCH(first);
        GSYS_PREFETCH(&first->items[SLEEP_BLOCK_ENTRIES - 1]);
        GSYS_PREFETCH(&octrees->nodes.data[octrees->nodes.data[links[i] / 8].parent_link / 8]);
    }
    for (uint32_t i = 0; i < link_count; i++) {
        const sleep_block *first = first_block_of_leaf(octrees, links[i]);
        GSYS_PREFETCH(&entities[first->items[first->count - 1]]);
    }
}

// Until each stored move has been fitted, its entity may be outside its box. A build in between fits them
// all.
static void make_slow_moves_in_grid(gsys_sleep *sleep, const sleep_moves *moves) {
    for (uint32_t n = 0; n < sleep->slow_moves.count; n++) {
        uint32_t i = sleep->slow_moves.data[n];
        if (sleep->move_targets.data[i] == SLEEP_DUMMY) {
            make_whole_move(sleep, moves, i);
        } else {
            gsys_sleep_fit_box(sleep->base.env.simd, &sleep->state, slot_of_move(moves, i));
        }
    }
}

static void make_slow_moves(gsys_sleep *sleep, const sleep_moves *moves) {
    const gsys_u32s *slow = &sleep->slow_moves;
    if (sleep->state.scalars.is_busy) {
        make_slow_moves_in_grid(sleep, moves);
        return;
    }
    for (uint32_t n = 0; n < slow->count; n++) {
        if (n % SLOW_MOVES_PER_CHUNK == 0)
            prefetch_slow_moves(&sleep->state, moves, slow->data + n,
                                GSYS_MIN(slow->count - n, SLOW_MOVES_PER_CHUNK));
        uint32_t target = sleep->move_targets.data[slow->data[n]];
        if (target == SLEEP_DUMMY) {
            make_whole_move(sleep, moves, slow->data[n]);
        } else {
            gsys_sleep_fit_bounds(&sleep->base.env, &sleep->state, target);
        }
    }
}

// ---- The whole batch ----

static GSYS_NOINLINE gsys_result make_moves(gsys_sleep *sleep, const sleep_moves *moves, gsys_error *error) {
    if (reserve_batch(sleep, moves) != GSYS_OK) {
        // Moves never fail for lack of memory, so they are made one at a time.
        GSYS_TRY(gsys_sleep_check_moves(sleep, moves, false, error));
        for (uint32_t i = 0; i < moves->count; i++) make_whole_move(sleep, moves, i);
        return GSYS_OK;
    }
    classify_moves(sleep, moves);
    if (!check_slow_moves(sleep, moves)) return gsys_sleep_check_moves(sleep, moves, false, error);
    mark_dirty_regions(&sleep->state, &sleep->move_targets);
    store_positions(sleep, moves);
    make_slow_moves(sleep, moves);
    return GSYS_OK;
}

static gsys_result move_many(gsys_sleep *sleep, sleep_moves moves, gsys_error *error) {
    GSYS_TRY(gsys_sleep_read_moves(sleep, &moves, error));
    if (moves.count == 0) return GSYS_OK;
    gsys_zone_begin(&sleep->base.env, "sleep.move");
    gsys_fp_mode mode = gsys_fp_enter();
    gsys_result result = make_moves(sleep, &moves, error);
    gsys_fp_leave(mode);
    if (result == GSYS_OK) sleep->state.scalars.move_count += moves.count;
    gsys_zone_end(&sleep->base.env);
    return result;
}

gsys_result gsys_sleep_move_many(gsys_sleep *sleep, const gsys_sleeper *entities, uint32_t stride,
                                 const double *positions, uint32_t position_stride, uint32_t count,
                                 gsys_error *error) {
    return move_many(sleep, (sleep_moves){entities, positions, stride, position_stride, count, false}, error);
}

gsys_result gsys_sleep_move_many_float(gsys_sleep *sleep, const gsys_sleeper *entities, uint32_t stride,
                                       const float *positions, uint32_t position_stride, uint32_t count,
                                       gsys_error *error) {
    return move_many(sleep, (sleep_moves){entities, positions, stride, position_stride, count, true}, error);
}
