// A table of bitmasks that finds the observers near a point, for a world with at most 128 observers. It takes
// a few instructions where the observers' octrees take hundreds, which makes a tick in which sleeping
// entities move about twice as fast.
//
// Each axis of the observers' bounding box is cut into equal strips. For each strip, a mask holds the
// observers in all earlier strips, so the XOR of two masks holds the observers between two strips.
#ifndef GSYS_SLEEP_STRIP_TABLE_H
#define GSYS_SLEEP_STRIP_TABLE_H

#include "core/containers/array.h"

enum {
    SLEEP_STRIP_MASK_WORDS = 2,
    SLEEP_STRIP_MAX_OBSERVERS = 64 * SLEEP_STRIP_MASK_WORDS,
    SLEEP_STRIPS = 64
};

typedef struct sleep_strip_table {
    uint64_t masks_before[3][SLEEP_STRIPS + 1][SLEEP_STRIP_MASK_WORDS]; // by axis, then by strip
    double low_corner[3], strips_per_unit[3];
    // No observer reaches further from its anchor than `max_scale` * an entity's range + `max_radius`.
    double max_scale, max_radius;
} sleep_strip_table;

// The result never decreases as `coordinate` increases, however the arithmetic rounds.
static inline int32_t sleep_strip_of(const sleep_strip_table *table, uint32_t axis, double coordinate) {
    double strip = (coordinate - table->low_corner[axis]) * table->strips_per_unit[axis];
    strip = strip > 0 ? strip : 0;
    return (int32_t)(strip < SLEEP_STRIPS - 1 ? strip : SLEEP_STRIPS - 1);
}

// `points` has a position for each observer's slot, or NULL to leave the slot out.
static inline void sleep_strip_table_build(sleep_strip_table *table, const double *const *points,
                                           uint32_t count) {
    GSYS_ASSERT(count <= SLEEP_STRIP_MAX_OBSERVERS);
    memset(table->masks_before, 0, sizeof table->masks_before);
    for (uint32_t axis = 0; axis < 3; axis++) {
        double low = DBL_MAX, high = -DBL_MAX;
        for (uint32_t slot = 0; slot < count; slot++) {
            if (!points[slot]) continue;
            low = GSYS_MIN(low, points[slot][axis]);
            high = GSYS_MAX(high, points[slot][axis]);
        }
        table->low_corner[axis] = low;
        table->strips_per_unit[axis] = low < high ? SLEEP_STRIPS / GSYS_MAX(high - low, 1e-30) : 0;
        uint64_t(*masks)[SLEEP_STRIP_MASK_WORDS] = table->masks_before[axis];
        for (uint32_t slot = 0; slot < count; slot++) {
            if (!points[slot]) continue;
            int32_t strip = sleep_strip_of(table, axis, points[slot][axis]);
            masks[strip + 1][slot / 64] |= (uint64_t)1 << slot % 64;
        }
        for (uint32_t strip = 0; strip < SLEEP_STRIPS; strip++) {
            for (uint32_t word = 0; word < SLEEP_STRIP_MASK_WORDS; word++)
                masks[strip + 1][word] |= masks[strip][word];
        }
    }
}

// Appends the slots of all points within `reach` of `position`, and perhaps others. `found` has capacity for
// every slot.
static inline void sleep_strip_table_search(const sleep_strip_table *table, const double position[3],
                                            double reach, gsys_u32s *found) {
    uint64_t candidates[SLEEP_STRIP_MASK_WORDS];
    memset(candidates, 0xFF, sizeof candidates);
    for (uint32_t axis = 0; axis < 3; axis++) {
        int32_t first_strip = sleep_strip_of(table, axis, position[axis] - reach);
        int32_t last_strip = sleep_strip_of(table, axis, position[axis] + reach);
        const uint64_t *before_first = table->masks_before[axis][first_strip];
        const uint64_t *through_last = table->masks_before[axis][last_strip + 1];
        for (uint32_t word = 0; word < SLEEP_STRIP_MASK_WORDS; word++)
            candidates[word] &= through_last[word] ^ before_first[word];
    }
    for (uint32_t word = 0; word < SLEEP_STRIP_MASK_WORDS; word++) {
        for (uint64_t bits = candidates[word]; bits; bits &= bits - 1)
            gsys_array_push(found, word * 64 + gsys_lowest_bit(bits));
    }
}

#endif
