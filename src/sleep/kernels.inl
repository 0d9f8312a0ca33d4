// The vector loops of the sleep module; kernels.h has their contracts.
//
// Each tests up to 64 items into one word of bits, and then visits the bits that are set. Those are rare and
// unpredictable, so a branch on each vector would discard the loads that are in flight.
#include "kernels.h"

#define WORD_BITS 64
#define ALL_LANES ((1u << VEC_LANES_64) - 1)

VEC_INLINE vf64 squared_difference(vf64 a, vf64 b) {
    vf64 difference = vf64_sub(a, b);
    return vf64_mul(difference, difference);
}

// Writes the index of each set bit, and returns their number. Most words have none or one, so the first is
// written without a branch, and `indices` needs room for it either way.
VEC_INLINE uint32_t write_set_bits(uint32_t *indices, uint32_t first_index, uint64_t bits) {
    const uint64_t top_bit = (uint64_t)1 << (WORD_BITS - 1);
    uint32_t count = gsys_count_bits(bits);
    indices[0] = first_index + gsys_lowest_bit(bits | top_bit);
    for (uint32_t i = 1; i < count; i++) {
        bits &= bits - 1;
        indices[i] = first_index + gsys_lowest_bit(bits);
    }
    return count;
}

VEC_INLINE void append_set_bits(gsys_u32s *indices, uint32_t first_index, uint64_t bits) {
    indices->count += write_set_bits(indices->data + indices->count, first_index, bits);
}

// ---- Moves ----

typedef struct guess_table {
    const uint32_t *guesses;
    const sleep_bounds *bounds;
    size_t mask;
} guess_table;

// Returns a bit for each slow move among those of one vector.
VEC_INLINE uint32_t classify_vector(guess_table table, const char *handles, size_t handle_stride,
                                    const char *positions, size_t position_stride, bool has_z,
                                    uint32_t *targets) {
    const char *bounds[VEC_LANES_64], *moved[VEC_LANES_64];
    GSYS_UNROLL
    for (size_t lane = 0; lane < VEC_LANES_64; lane++) {
        uint32_t slot;
        memcpy(&slot, handles + lane * handle_stride, sizeof slot);
        targets[lane] = table.guesses[slot & table.mask];
        bounds[lane] = (const char *)&table.bounds[targets[lane]];
        moved[lane] = positions + lane * position_stride;
    }
    vf64 entity_and_slack[2], anchor[2], position[2];
    vf64_gather_two(bounds, offsetof(sleep_bounds, entity), entity_and_slack);
    vf64_gather_two(bounds, offsetof(sleep_bounds, anchor), anchor);
    vf64_gather_two(moved, 0, position);
    vf64 distance_squared =
        vf64_add(squared_difference(anchor[0], position[0]), squared_difference(anchor[1], position[1]));
    if (has_z) {
        // These take y and z, so that nothing after z is read.
        vf64_gather_two(bounds, offsetof(sleep_bounds, anchor) + sizeof(double), anchor);
        vf64_gather_two(moved, sizeof(double), position);
        distance_squared = vf64_add(distance_squared, squared_difference(anchor[1], position[1]));
    }
    vf64 slack = entity_and_slack[1];
    vf64 magnitude = vf64_from_bits(vi64_and(vf64_bits(slack), vi64_splat(INT64_MAX)));
    vi64 signed_square = vf64_bits(vf64_mul(slack, magnitude));
    vmask64 is_right_guess = vi64_is_zero(vi64_xor(vf64_bits(entity_and_slack[0]), vi64_load(handles)));
    vf64 limit = vf64_from_bits(vi64_keep(is_right_guess, signed_square));
    return vmask64_bits(vf64_less(distance_squared, limit)) ^ ALL_LANES;
}

VEC_INLINE uint32_t classify_whole_vectors(gsys_sleep *sleep, sleep_moves moves, bool has_z) {
    const sleep_state *state = &sleep->state;
    guess_table table = {state->hot_guesses.data, state->bounds.data, state->hot_guesses.count - 1};
    uint32_t end = moves.count - moves.count % VEC_LANES_64;
    const char *positions = moves.positions;
    for (uint32_t first = 0; first < end; first += WORD_BITS) {
        uint32_t count = GSYS_MIN(end - first, WORD_BITS);
        uint64_t packed[WORD_BITS], is_slow = 0;
        const char *handles = sleep_strided_item(moves.handles, moves.handle_stride, first);
        if (moves.handle_stride != sizeof *packed) {
            for (uint32_t i = 0; i < count; i++)
                packed[i] = sleep_strided_handle(moves.handles, moves.handle_stride, first + i);
            handles = (const char *)packed;
        }
        uint32_t *targets = sleep->move_targets.data + sleep->move_targets.count;
        for (size_t i = 0; i < count; i += VEC_LANES_64) {
            uint64_t bits = classify_vector(table, handles + i * sizeof *packed, sizeof *packed, positions,
                                            moves.position_stride, has_z, targets + i);
            is_slow |= bits << i;
            positions += VEC_LANES_64 * moves.position_stride;
        }
        append_set_bits(&sleep->slow_moves, sleep->move_targets.count, is_slow);
        sleep->move_targets.count += count;
    }
    return end;
}

VEC_TARGET void VEC_NAME(gsys_sleep_classify_moves)(gsys_sleep *sleep, const sleep_moves *moves) {
    uint32_t done = sleep->state.settings.dimensions == 3 ? classify_whole_vectors(sleep, *moves, true)
                                                          : classify_whole_vectors(sleep, *moves, false);
    if (VEC_LANES_64 == 1 || done == moves->count) return;
    sleep_moves rest = *moves;
    rest.handles = sleep_strided_item(moves->handles, moves->handle_stride, done);
    rest.positions = sleep_strided_item(moves->positions, moves->position_stride, done);
    rest.count -= done;
    gsys_sleep_classify_moves_portable(sleep, &rest);
}

// ---- Visibility ----

// Shifting a float's bits left by this much makes a double of 2^-896 times its value.
#define FLOAT_TO_DOUBLE_SHIFT 29
#define FLOAT_TO_DOUBLE_FACTOR 0x1p896

// The cases that the scan is compiled for. With a shared range in 2D, it gathers half as much.
typedef struct scan_shape {
    bool has_shared_range, has_z, has_bands;
} scan_shape;

// A sleep_view, with each value in every lane.
typedef struct vector_view {
    vf64 position[3];
    vf64 reach[2]; // squared if the range is shared; otherwise to be multiplied by the entity's range
    vi64 range_mask, default_range, layers;
} vector_view;

VEC_INLINE vector_view vector_view_of(const sleep_view *view, scan_shape shape) {
    vector_view vectors;
    GSYS_UNROLL
    for (uint32_t axis = 0; axis < 3; axis++) vectors.position[axis] = vf64_splat(view->position[axis]);
    GSYS_UNROLL
    for (uint32_t i = 0; i < 2; i++) {
        double reach =
            view->reach[i] * (shape.has_shared_range ? view->shared_range : FLOAT_TO_DOUBLE_FACTOR);
        vectors.reach[i] = vf64_splat(shape.has_shared_range ? reach * reach : reach);
    }
    vectors.range_mask = vi64_splat(view->uses_entity_range ? UINT32_MAX : 0);
    vectors.default_range = vi64_splat(view->uses_entity_range ? 0 : gsys_float_bits(1));
    vectors.layers = vi64_splat((uint64_t)view->layers << 32);
    return vectors;
}

// sleep_test_visibility for one vector of pairs. Returns a bit for each pair whose visibility stays the same.
VEC_INLINE uint32_t scan_vector(const sleep_view *view, const vector_view *vectors, scan_shape shape,
                                const sleep_hot_position *hot_positions, const sleep_pair *pairs) {
    const char *entities[VEC_LANES_64];
    GSYS_UNROLL
    for (size_t lane = 0; lane < VEC_LANES_64; lane++)
        entities[lane] = (const char *)hot_positions + ((uint32_t)pairs[lane] & ~SLEEP_VISIBILITY_MASK);
    vf64 xy[2], z_and_traits[2];
    vf64_gather_two(entities, 0, xy);
    vf64_gather_two(entities, 2 * sizeof(double), z_and_traits);
    vf64 distance_squared = vf64_add(squared_difference(xy[0], vectors->position[0]),
                                     squared_difference(xy[1], vectors->position[1]));
    if (shape.has_z)
        distance_squared =
            vf64_add(distance_squared, squared_difference(z_and_traits[0], vectors->position[2]));

    vi64 old_visibility = vi64_and(vi64_load(pairs), vi64_splat(SLEEP_VISIBILITY_MASK));
    vf64 limit = vf64_select(vi64_is_zero(old_visibility), vectors->reach[0], vectors->reach[1]);
    vi64 visibility = vi64_splat(sleep_seen_in_band(0));
    for (uint32_t band = 0; shape.has_bands && band < view->band_end_count; band++) {
        vmask64 is_past = vf64_less(vf64_splat(view->band_ends_squared[band]), distance_squared);
        vi64 one_band = vi64_splat(sleep_seen_in_band(1) - sleep_seen_in_band(0));
        visibility = vi64_add(visibility, vi64_keep(is_past, one_band));
    }
    if (!shape.has_shared_range) {
        vi64 layers_and_range = vf64_bits(z_and_traits[1]);
        vi64 range = vi64_or(vi64_and(layers_and_range, vectors->range_mask), vectors->default_range);
        vf64 reach = vf64_mul(limit, vf64_from_bits(vi64_shift_left(range, FLOAT_TO_DOUBLE_SHIFT)));
        limit = vf64_mul(reach, reach);
        vmask64 is_hidden = vi64_is_zero(vi64_and(layers_and_range, vectors->layers));
        visibility = vi64_xor(visibility, vi64_keep(is_hidden, visibility));
    }
    visibility = vi64_keep(vf64_less_equal(distance_squared, limit), visibility);
    return vmask64_bits(vi64_is_zero(vi64_xor(visibility, old_visibility)));
}

// Writes the index of each pair whose visibility may have changed, and returns their number.
VEC_INLINE uint32_t find_changes(const sleep_view *view, scan_shape shape,
                                 const sleep_hot_position *hot_positions, const gsys_u64s *list,
                                 uint32_t *indices) {
    const vector_view vectors = vector_view_of(view, shape);
    const sleep_pair *pairs = list->data, *last = pairs + list->count - VEC_LANES_64;
    uint32_t found = 0;
    // Each word is filled from its end, so that the last vector can overlap the one before it.
    for (size_t first = 0, count = list->count; first < count; first += WORD_BITS) {
        size_t length = GSYS_MIN(count - first, WORD_BITS), whole = length - length % VEC_LANES_64;
        uint64_t is_same = 0;
        if (whole < length)
            is_same =
                scan_vector(view, &vectors, shape, hot_positions, last) >> (whole + VEC_LANES_64 - length);
        for (const sleep_pair *vector = pairs + first + whole; vector > pairs + first;) {
            vector -= VEC_LANES_64;
            is_same = is_same << VEC_LANES_64 | scan_vector(view, &vectors, shape, hot_positions, vector);
        }
        found +=
            write_set_bits(indices + found, (uint32_t)first, ~is_same & UINT64_MAX >> (WORD_BITS - length));
    }
    return found;
}

VEC_TARGET uint32_t VEC_NAME(gsys_sleep_scan_pairs)(const sleep_view *view,
                                                    const sleep_hot_position *hot_positions,
                                                    const gsys_u64s *list, sleep_change *changes) {
    if (VEC_LANES_64 > 1 && list->count < VEC_LANES_64)
        return gsys_sleep_scan_pairs_portable(view, hot_positions, list, changes);
    uint32_t found, change_count = 0;
    if (view->shared_range == 0) {
        found = find_changes(view, (scan_shape){false, true, true}, hot_positions, list, changes);
    } else if (view->has_z) {
        found = find_changes(view, (scan_shape){true, true, true}, hot_positions, list, changes);
    } else {
        found = find_changes(view, (scan_shape){true, false, true}, hot_positions, list, changes);
    }
    for (uint32_t i = 0; i < found; i++) {
        sleep_pair pair = list->data[changes[i]];
        uint32_t visibility = sleep_test_visibility(view, hot_positions, pair);
        changes[change_count] = sleep_change_of(changes[i], visibility);
        change_count += visibility != sleep_pair_visibility(pair);
    }
    return change_count;
}

// ---- Observers near an entity ----

VEC_TARGET void VEC_NAME(gsys_sleep_find_flat_observers)(const sleep_flat_observers *observers,
                                                         const sleep_region *region, double reach_factor,
                                                         gsys_u32s *found) {
    vf64 range = vf64_splat(region->range), slack = vf64_splat(region->slack);
    vf64 factor = vf64_splat(reach_factor * SLEEP_ROUNDING);
    for (uint32_t first = 0; first < observers->count; first += WORD_BITS) {
        uint32_t count = GSYS_MIN(observers->count - first, WORD_BITS);
        uint64_t is_near = 0;
        for (uint32_t i = first; i < first + count; i += VEC_LANES_64) {
            vf64 distance_squared = vf64_splat(0);
            GSYS_UNROLL
            for (uint32_t axis = 0; axis < 3; axis++) {
                vf64 anchors = vf64_load(observers->anchors[axis] + i);
                distance_squared =
                    vf64_add(distance_squared, squared_difference(anchors, vf64_splat(region->anchor[axis])));
            }
            vf64 reach =
                vf64_add(vf64_mul(vf64_load(observers->scales + i), range), vf64_load(observers->radii + i));
            vf64 limit = vf64_mul(vf64_add(reach, slack), factor);
            is_near |= (uint64_t)vmask64_bits(vf64_less_equal(distance_squared, vf64_mul(limit, limit)))
                       << (i - first);
        }
        append_set_bits(found, first, is_near & UINT64_MAX >> (WORD_BITS - count));
    }
}

// ---- Octree blocks ----

VEC_INLINE vf32 field_of_codes(vi32 codes, int shift, int32_t mask) {
    return vf32_from_i32(vi32_and(vi32_shift_right_unsigned(codes, shift), vi32_splat(mask)));
}

// The last vector may read on into the block's `items`. Those lanes are ignored.
VEC_TARGET uint32_t VEC_NAME(gsys_sleep_test_block)(const sleep_leaf_search *search, const sleep_block *block,
                                                    uint32_t *items) {
    uint32_t is_in_reach = 0, count = 0;
    for (uint32_t i = 0; i < SLEEP_BLOCK_ENTRIES; i += VEC_LANES) {
        vi32 codes = vi32_load((const char *)block + offsetof(sleep_block, codes) + i * sizeof(uint32_t));
        vf32 distance_squared = vf32_splat(0);
        GSYS_UNROLL
        for (int axis = 0; axis < 3; axis++) {
            vf32 coordinate = vf32_mul(field_of_codes(codes, 8 * axis, SLEEP_CODE_STEPS - 1),
                                       vf32_splat(search->position_step));
            vf32 offset = vf32_sub(coordinate, vf32_splat(search->position[axis]));
            distance_squared = vf32_add(distance_squared, vf32_mul(offset, offset));
        }
        vf32 range_steps =
            field_of_codes(codes, SLEEP_CODE_RANGE_SHIFT, SLEEP_CODE_RANGE_BITS >> SLEEP_CODE_RANGE_SHIFT);
        vf32 range =
            vf32_mul(vf32_add(range_steps, vf32_splat(1)), vf32_splat(search->range_step)); // rounded up
        vf32 slack = vf32_keep(vi32_greater(vi32_splat(0), codes), vf32_splat(search->slack));
        vf32 reach = vf32_add(vf32_min(range, vf32_splat(search->max_range)),
                              vf32_add(slack, vf32_splat(search->base_reach)));
        is_in_reach |= vmask_bits(vf32_less_equal(distance_squared, vf32_mul(reach, reach))) << i;
    }
    is_in_reach &= (1u << block->count) - 1;
    GSYS_UNROLL
    for (uint32_t i = 0; i < SLEEP_BLOCK_ENTRIES; i++) {
        items[count] = block->items[i];
        count += is_in_reach >> i & 1;
    }
    return count;
}

// ---- Sorting ----

VEC_TARGET void VEC_NAME(gsys_sleep_rank)(int32_t *keys, uint32_t count, int32_t *ranks) {
    GSYS_ASSERT(count <= SLEEP_MAX_RANKED);
    for (uint32_t first = 0; first < count; first += VEC_LANES) {
        vi32 vector = vi32_load(keys + first), rank = vi32_splat(0);
        for (uint32_t i = 0; i < count; i++)
            rank = vi32_sub(rank, vi32_from_mask(vi32_greater(vector, vi32_splat(keys[i]))));
        vi32_store(ranks + first, rank);
    }
}
