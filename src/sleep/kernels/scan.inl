// Scanning a neighbour list for visibility changes. It is part of kernels.inl.

// Shifting a float's bits left by this much makes a double of 2^-896 times its value.
#define FLOAT_TO_DOUBLE_SHIFT 29
#define FLOAT_TO_DOUBLE_FACTOR 0x1p896

// The cases that the scan is compiled for. With a shared range in 2D, it gathers half as much.
typedef struct scan_shape {
    bool has_shared_range, has_bands;
    uint32_t dimensions;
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
                                const sleep_pair *pairs) {
    const char *positions[VEC_LANES_64], *traits[VEC_LANES_64];
    GSYS_UNROLL
    for (size_t lane = 0; lane < VEC_LANES_64; lane++) {
        uint32_t half;
        memcpy(&half, (const char *)&pairs[lane] + view->index_shift / 8, sizeof half);
        size_t index = half >> SLEEP_VISIBILITY_BITS;
        positions[lane] =
            (const char *)view->coordinates +
            (shape.dimensions == 2 ? half & ~SLEEP_VISIBILITY_MASK : index * 3 * sizeof(double));
        traits[lane] = (const char *)(view->traits + index - 1); // the row before, as two rows are gathered
    }
    vf64 two[2];
    vf64_gather_two(positions, 0, two);
    vf64 distance_squared = vf64_add(squared_difference(two[0], vectors->position[0]),
                                     squared_difference(two[1], vectors->position[1]));
    if (shape.dimensions == 3) {
        vf64_gather_two(positions, sizeof(double), two);
        distance_squared = vf64_add(distance_squared, squared_difference(two[1], vectors->position[2]));
    }

    vi64 old_visibility = vi64_and(vi64_load(pairs), vi64_splat(SLEEP_VISIBILITY_MASK));
    vf64 limit = vf64_select(vi64_is_zero(old_visibility), vectors->reach[0], vectors->reach[1]);
    vi64 visibility = vi64_splat(sleep_seen_in_band(0));
    for (uint32_t band = 0; shape.has_bands && band < view->band_end_count; band++) {
        vmask64 is_past = vf64_less(vf64_splat(view->band_ends_squared[band]), distance_squared);
        vi64 one_band = vi64_splat(sleep_seen_in_band(1) - sleep_seen_in_band(0));
        visibility = vi64_add(visibility, vi64_keep(is_past, one_band));
    }
    if (!shape.has_shared_range) {
        vf64_gather_two(traits, 0, two);
        vi64 layers_and_range = vf64_bits(two[1]);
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
VEC_INLINE uint32_t find_changes(const sleep_view *view, scan_shape shape, const gsys_u64s *list,
                                 uint32_t *indices) {
    const vector_view vectors = vector_view_of(view, shape);
    const sleep_pair *pairs = list->data, *last = pairs + list->count - VEC_LANES_64;
    uint32_t found = 0;
    // Each word is filled from its end, so that the last vector can overlap the one before it.
    for (size_t first = 0, count = list->count; first < count; first += WORD_BITS) {
        size_t length = GSYS_MIN(count - first, WORD_BITS), whole = length - length % VEC_LANES_64;
        uint64_t is_same = 0;
        if (whole < length)
            is_same = scan_vector(view, &vectors, shape, last) >> (whole + VEC_LANES_64 - length);
        for (const sleep_pair *vector = pairs + first + whole; vector > pairs + first;) {
            vector -= VEC_LANES_64;
            is_same = is_same << VEC_LANES_64 | scan_vector(view, &vectors, shape, vector);
        }
        found +=
            write_set_bits(indices + found, (uint32_t)first, ~is_same & UINT64_MAX >> (WORD_BITS - length));
    }
    return found;
}

VEC_INLINE uint32_t scan_pairs(const sleep_view *restrict view, uint32_t dimensions, const gsys_u64s *list,
                               sleep_change *restrict changes) {
    const sleep_pair *pairs = list->data;
    uint32_t found;
    if (view->shared_range == 0) {
        found = find_changes(view, (scan_shape){false, true, dimensions}, list, changes);
    } else if (view->band_end_count) {
        found = find_changes(view, (scan_shape){true, true, dimensions}, list, changes);
    } else {
        found = find_changes(view, (scan_shape){true, false, dimensions}, list, changes);
        if (!view->may_have_hidden_pairs) {
            // Each pair that is found has changed between seen and unseen.
            for (uint32_t i = 0; i < found; i++) {
                uint32_t visibility = sleep_pair_visibility(pairs[changes[i]]) ^ sleep_seen_in_band(0);
                changes[i] = sleep_change_of(changes[i], visibility);
            }
            return found;
        }
    }
    uint32_t change_count = 0;
    for (uint32_t i = 0; i < found; i++) {
        sleep_pair pair = pairs[changes[i]];
        uint32_t visibility = sleep_test_visibility(view, pair);
        changes[change_count] = sleep_change_of(changes[i], visibility);
        change_count += visibility != sleep_pair_visibility(pair);
    }
    return change_count;
}

VEC_TARGET uint32_t VEC_NAME(gsys_sleep_scan_pairs)(const sleep_view *view, const gsys_u64s *list,
                                                    sleep_change *changes) {
    if (VEC_LANES_64 > 1 && list->count < VEC_LANES_64)
        return gsys_sleep_scan_pairs_portable(view, list, changes);
    return view->dimensions == 2 ? scan_pairs(view, 2, list, changes) : scan_pairs(view, 3, list, changes);
}
