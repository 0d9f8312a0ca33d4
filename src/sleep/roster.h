// While observers are few, a table finds those near a point in a few instructions, where a tree takes
// hundreds.
//
// Each axis of the box round the observers is cut into equal strips. For each strip a mask has the observers
// that stand before it, so the difference of two masks has those between two strips.
#ifndef GSYS_SLEEP_ROSTER_H
#define GSYS_SLEEP_ROSTER_H

#include "core/containers/array.h"

enum {
    SLEEP_ROSTER_WORDS = 2,
    SLEEP_ROSTER_SIZE = 64 * SLEEP_ROSTER_WORDS,
    SLEEP_STRIPS = 64
};

typedef struct sleep_roster {
    uint64_t before[3][SLEEP_STRIPS + 1][SLEEP_ROSTER_WORDS];
    double low[3], strips_per_unit[3];
    double scale, radius; // no observer reaches further than `scale` times an entity's range, plus `radius`
} sleep_roster;

// It never falls as `coordinate` rises, however the sums round.
static inline int32_t sleep_strip_of(const sleep_roster *roster, uint32_t axis, double coordinate) {
    double strip = (coordinate - roster->low[axis]) * roster->strips_per_unit[axis];
    strip = strip > 0 ? strip : 0;
    return (int32_t)(strip < SLEEP_STRIPS - 1 ? strip : SLEEP_STRIPS - 1);
}

// `points` has one for each number below `count`, or NULL to leave that number out.
static inline void sleep_roster_write(sleep_roster *roster, const double *const *points, uint32_t count) {
    memset(roster->before, 0, sizeof roster->before);
    for (uint32_t axis = 0; axis < 3; axis++) {
        double low = DBL_MAX, high = -DBL_MAX;
        for (uint32_t i = 0; i < count; i++) {
            if (!points[i]) continue;
            low = GSYS_MIN(low, points[i][axis]);
            high = GSYS_MAX(high, points[i][axis]);
        }
        roster->low[axis] = low;
        roster->strips_per_unit[axis] = low < high ? SLEEP_STRIPS / GSYS_MAX(high - low, 1e-30) : 0;
        uint64_t(*before)[SLEEP_ROSTER_WORDS] = roster->before[axis];
        for (uint32_t i = 0; i < count; i++) {
            if (points[i])
                before[sleep_strip_of(roster, axis, points[i][axis]) + 1][i / 64] |= (uint64_t)1 << i % 64;
        }
        for (uint32_t strip = 0; strip < SLEEP_STRIPS; strip++) {
            for (uint32_t word = 0; word < SLEEP_ROSTER_WORDS; word++)
                before[strip + 1][word] |= before[strip][word];
        }
    }
}

// Adds to `found`, which has room, at least the numbers of the points within `reach`.
static inline void sleep_roster_read(const sleep_roster *roster, const double at[3], double reach,
                                     gsys_u32s *found) {
    uint64_t near[SLEEP_ROSTER_WORDS];
    memset(near, 0xFF, sizeof near);
    for (uint32_t axis = 0; axis < 3; axis++) {
        const uint64_t *first = roster->before[axis][sleep_strip_of(roster, axis, at[axis] - reach)];
        const uint64_t *past = roster->before[axis][sleep_strip_of(roster, axis, at[axis] + reach) + 1];
        for (uint32_t word = 0; word < SLEEP_ROSTER_WORDS; word++) near[word] &= past[word] ^ first[word];
    }
    for (uint32_t word = 0; word < SLEEP_ROSTER_WORDS; word++) {
        for (uint64_t bits = near[word]; bits; bits &= bits - 1)
            gsys_array_push(found, word * 64 + gsys_lowest_bit(bits));
    }
}

#endif
