// Testing moves against loose bounds, or against the boxes of a busy world. It is part of kernels.inl.

// ---- Moves inside loose bounds ----

// Returns a bit for each move of one vector that is not slow.
VEC_INLINE uint32_t classify_vector(const uint8_t *all_bounds, uint32_t dimensions, const uint32_t *targets,
                                    const char *handles, const char *positions, size_t position_stride) {
    const char *bounds[VEC_LANES_64], *moved[VEC_LANES_64];
    GSYS_UNROLL
    for (size_t lane = 0; lane < VEC_LANES_64; lane++) {
        bounds[lane] = (const char *)all_bounds + targets[lane] * sleep_bounds_size(dimensions);
        moved[lane] = positions + lane * position_stride;
    }
    vf64 entity_and_slack[2], anchor[2], position[2];
    vf64_gather_two(bounds, offsetof(sleep_bounds, entity), entity_and_slack);
    vf64_gather_two(bounds, offsetof(sleep_bounds, anchor), anchor);
    vf64_gather_two(moved, 0, position);
    vf64 distance_squared =
        vf64_add(squared_difference(anchor[0], position[0]), squared_difference(anchor[1], position[1]));
    if (dimensions == 3) {
        // These take y and z, so that nothing after z is read.
        vf64_gather_two(bounds, offsetof(sleep_bounds, anchor) + sizeof(double), anchor);
        vf64_gather_two(moved, sizeof(double), position);
        distance_squared = vf64_add(distance_squared, squared_difference(anchor[1], position[1]));
    }
    vi64 signed_square = vf64_bits(vf64_mul(entity_and_slack[1], magnitude_of(entity_and_slack[1])));
    vmask64 is_right_guess = vi64_is_zero(vi64_xor(vf64_bits(entity_and_slack[0]), vi64_load(handles)));
    return vmask64_bits(
        vf64_less(distance_squared, vf64_from_bits(vi64_keep(is_right_guess, signed_square))));
}

VEC_INLINE void classify_by_bounds(gsys_sleep *sleep, sleep_moves chunk, uint32_t first_move,
                                   uint32_t dimensions) {
    const uint8_t *bounds = sleep->state.bounds.data;
    const uint32_t *targets = sleep->move_targets.data + first_move;
    const char *handles = (const char *)chunk.handles, *positions = chunk.positions;
    for (size_t first = 0; first < chunk.count; first += WORD_BITS) {
        size_t end = GSYS_MIN(first + WORD_BITS, chunk.count);
        uint64_t is_fast = 0;
        // As in find_changes, the word is filled from its end.
        size_t i = end - (end - first) % VEC_LANES_64, last = chunk.count - VEC_LANES_64;
        if (i < end)
            is_fast = classify_vector(bounds, dimensions, targets + last, handles + last * sizeof(uint64_t),
                                      positions + last * chunk.position_stride, chunk.position_stride) >>
                      (i - last);
        while (i > first) {
            i -= VEC_LANES_64;
            is_fast = is_fast << VEC_LANES_64 |
                      classify_vector(bounds, dimensions, targets + i, handles + i * sizeof(uint64_t),
                                      positions + i * chunk.position_stride, chunk.position_stride);
        }
        append_set_bits(&sleep->slow_moves, first_move + (uint32_t)first,
                        ~is_fast & UINT64_MAX >> (first + WORD_BITS - end));
    }
}

VEC_TARGET void VEC_NAME(gsys_sleep_classify_by_bounds)(gsys_sleep *sleep, const sleep_moves *chunk,
                                                        uint32_t first) {
    if (VEC_LANES_64 > 1 && chunk->count < VEC_LANES_64) {
        gsys_sleep_classify_by_bounds_portable(sleep, chunk, first);
    } else if (sleep->state.settings.dimensions == 2) {
        classify_by_bounds(sleep, *chunk, first, 2);
    } else {
        classify_by_bounds(sleep, *chunk, first, 3);
    }
}

// ---- Moves inside the boxes of a busy world ----

VEC_INLINE bool is_run(const char *handles, const uint64_t *expected) {
    const uint32_t last = SLEEP_RUN_LENGTH - 1; // comparing this one first rules out most that are not runs
    if (sleep_strided_handle((const void *)handles, sizeof *expected, last) != expected[last]) return false;
    vi64 differences = vi64_splat(0);
    GSYS_UNROLL
    for (size_t i = 0; i < SLEEP_RUN_LENGTH; i += VEC_LANES_64) {
        vi64 wanted = vi64_load(expected + i);
        differences = vi64_or(differences, vi64_xor(vi64_load(handles + i * sizeof *expected), wanted));
        differences = vi64_or(differences, vi64_and(wanted, vi64_splat(SLEEP_SLOW_HANDLE)));
    }
    return vmask64_bits(vi64_is_zero(differences)) == ALL_LANES;
}

// Returns a bit for each coordinate of a run that is outside its box.
VEC_INLINE uint64_t test_run(const char *positions, const double *anchors, double half_side,
                             uint32_t dimensions) {
    uint64_t is_inside = 0;
    GSYS_UNROLL
    for (size_t i = 0; i < SLEEP_RUN_LENGTH * dimensions; i += VEC_LANES_64) {
        vf64 offset = vf64_sub(vf64_load(positions + i * sizeof *anchors), vf64_load(anchors + i));
        is_inside |= (uint64_t)vmask64_bits(vf64_less(magnitude_of(offset), vf64_splat(half_side))) << i;
    }
    return is_inside ^ UINT64_MAX >> (WORD_BITS - SLEEP_RUN_LENGTH * dimensions);
}

// What the moves of one chunk are tested against.
typedef struct box_table {
    const uint64_t *handles;
    const double *anchors;
    double half_side;
    size_t slot_count;
} box_table;

// Writes the targets of a run, as far as they are needed. Returns a bit for each slow move.
VEC_INLINE uint32_t classify_run(box_table boxes, uint32_t dimensions, uint32_t first_slot,
                                 const char *positions, uint32_t *targets) {
    uint64_t is_outside =
        test_run(positions, boxes.anchors + (size_t)first_slot * dimensions, boxes.half_side, dimensions);
    uint32_t is_slow = 0;
    for (; is_outside; is_outside &= is_outside - 1) {
        uint32_t i = gsys_lowest_bit(is_outside) / dimensions;
        is_slow |= 1u << i;
        targets[i] = first_slot + 1 + i;
    }
    targets[0] = (first_slot + 1) | SLEEP_RUN_BIT;
    return is_slow;
}

// Writes the targets of one vector of moves in any order. Returns a bit for each move that is not slow.
VEC_INLINE uint32_t classify_scattered(box_table boxes, uint32_t dimensions, const char *handles,
                                       const char *positions, uint32_t *targets) {
    const char *anchors[VEC_LANES_64], *moved[VEC_LANES_64];
    uint32_t is_inside = ALL_LANES;
    GSYS_UNROLL
    for (uint32_t lane = 0; lane < VEC_LANES_64; lane++) {
        uint64_t handle = sleep_strided_handle((const void *)handles, sizeof handle, lane);
        size_t slot = (uint32_t)handle;
        targets[lane] = (uint32_t)slot + 1;
        if (GSYS_UNLIKELY(slot >= boxes.slot_count || boxes.handles[slot] != handle)) {
            targets[lane] = SLEEP_DUMMY;
            is_inside ^= 1u << lane;
            slot = 0;
        }
        anchors[lane] = (const char *)(boxes.anchors + slot * dimensions);
        moved[lane] = positions + lane * dimensions * sizeof(double);
    }
    // In 3D, the second round takes y and z.
    GSYS_UNROLL
    for (size_t round = 0; round + 2 <= dimensions; round++) {
        vf64 anchor[2], position[2];
        vf64_gather_two(anchors, round * sizeof(double), anchor);
        vf64_gather_two(moved, round * sizeof(double), position);
        GSYS_UNROLL
        for (size_t i = round; i < 2; i++)
            is_inside &= vmask64_bits(
                vf64_less(magnitude_of(vf64_sub(position[i], anchor[i])), vf64_splat(boxes.half_side)));
    }
    return is_inside;
}

// Returns the number of moves that it has classified, which is a whole number of vectors.
VEC_INLINE uint32_t classify_by_boxes(gsys_sleep *sleep, sleep_moves chunk, uint32_t first_move,
                                      uint32_t dimensions) {
    const sleep_grid *grid = &sleep->state.grid;
    box_table boxes = {grid->handles.data, grid->anchors.data, grid->scalars.half_side,
                       sleep->state.entities.count};
    uint32_t *targets = sleep->move_targets.data + first_move, done = 0;
    const char *handles = (const char *)chunk.handles, *positions = chunk.positions;
    for (uint32_t count; done + VEC_LANES_64 <= chunk.count; done += count) {
        uint32_t slot = (uint32_t)sleep_strided_handle((const void *)handles, 0, 0), is_slow;
        bool can_be_run = (first_move + done) % SLEEP_RUN_LENGTH == 0 &&
                          done + SLEEP_RUN_LENGTH <= chunk.count &&
                          (uint64_t)slot + SLEEP_RUN_LENGTH <= boxes.slot_count;
        if (can_be_run && is_run(handles, boxes.handles + slot)) {
            count = SLEEP_RUN_LENGTH;
            is_slow = classify_run(boxes, dimensions, slot, positions, targets + done);
        } else {
            count = VEC_LANES_64;
            is_slow = classify_scattered(boxes, dimensions, handles, positions, targets + done) ^ ALL_LANES;
        }
        if (is_slow) append_set_bits(&sleep->slow_moves, first_move + done, is_slow);
        handles += count * sizeof(uint64_t);
        positions += count * dimensions * sizeof(double);
    }
    return done;
}

VEC_TARGET void VEC_NAME(gsys_sleep_classify_by_boxes)(gsys_sleep *sleep, const sleep_moves *chunk,
                                                       uint32_t first) {
    uint32_t done = sleep->state.settings.dimensions == 2 ? classify_by_boxes(sleep, *chunk, first, 2)
                                                          : classify_by_boxes(sleep, *chunk, first, 3);
    if (done == chunk->count) return;
    sleep_moves rest = *chunk;
    rest.handles = sleep_strided_item(chunk->handles, sizeof(uint64_t), done);
    rest.positions = sleep_strided_item(chunk->positions, chunk->position_stride, done);
    rest.count -= done;
    gsys_sleep_classify_by_boxes_portable(sleep, &rest, first + done);
}

// ---- New boxes ----

VEC_TARGET void VEC_NAME(gsys_sleep_move_anchors)(const double *positions, double *anchors, size_t count,
                                                  double half_side) {
    vf64 max_lead = vf64_splat(SLEEP_ANCHOR_LEAD * half_side),
         min_lead = vf64_splat(-SLEEP_ANCHOR_LEAD * half_side);
    size_t i = 0;
    for (; i + VEC_LANES_64 <= count; i += VEC_LANES_64) {
        vf64 position = vf64_load(positions + i);
        vf64 lead = vf64_mul(vf64_sub(position, vf64_load(anchors + i)), vf64_splat(SLEEP_ANCHOR_LEAD));
        lead = vf64_select(vf64_less(lead, max_lead), lead, max_lead);
        vf64 anchor = vf64_add(position, vf64_select(vf64_less(min_lead, lead), lead, min_lead));
        // Far from the origin, rounding can put that point outside the box.
        vmask64 is_inside = vf64_less(magnitude_of(vf64_sub(anchor, position)), vf64_splat(half_side));
        vf64_store(anchors + i, vf64_select(is_inside, anchor, position));
    }
    for (; i < count; i++) anchors[i] = positions[i];
}
