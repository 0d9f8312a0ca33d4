// The loops of the spatial searches, and of sorting their results. It is part of kernels.inl.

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
    if (is_in_reach == 0) return 0;
    GSYS_UNROLL
    for (uint32_t i = 0; i < SLEEP_BLOCK_ENTRIES; i++) {
        items[count] = block->items[i];
        count += is_in_reach >> i & 1;
    }
    return count;
}

// ---- Sorting ----

VEC_TARGET void VEC_NAME(gsys_sleep_rank)(const int32_t *keys, uint32_t count, int32_t *ranks) {
    GSYS_ASSERT(count <= SLEEP_MAX_RANKED);
    for (uint32_t first = 0; first < count; first += VEC_LANES) {
        vi32 vector = vi32_load(keys + first), rank = vi32_splat(0);
        for (uint32_t i = 0; i < count; i++)
            rank = vi32_sub(rank, vi32_from_mask(vi32_greater(vector, vi32_splat(keys[i]))));
        vi32_store(ranks + first, rank);
    }
}
