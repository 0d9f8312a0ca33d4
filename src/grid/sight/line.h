// The arithmetic of a line of sight, in 32.32 fixed point. line_of_sight.c explains it.
#ifndef GSYS_GRID_SIGHT_LINE_H
#define GSYS_GRID_SIGHT_LINE_H

#include "core/compiler.h"

#define FIXED_ONE ((int64_t)1 << 32)

// A position within this distance of a cell boundary is exactly on it. The value is more than the rounding
// error that a line can accumulate, and less than the distance between two of its exact positions.
#define MIDWAY_TOLERANCE 0x10000u

// The result is never below the exact slope, so a position that is exactly an integer never rounds down past
// it.
static inline int64_t fixed_slope(int64_t distance, int64_t step_count) {
    return distance * FIXED_ONE / step_count + (distance > 0);
}

// The change in height over half a step. It is rounded up, as slopes are.
static inline int64_t half_slope(int64_t z_slope) {
    return (z_slope + 1) >> 1;
}

// Negates `value` if `sign_mask` is all ones, without a branch.
static inline int64_t apply_sign(int64_t value, int64_t sign_mask) {
    return (value ^ sign_mask) - sign_mask;
}

// All ones if a line is longer along y than along x, and otherwise 0.
static inline int64_t y_major_mask_of(int64_t dx, int64_t dy) {
    return (apply_sign(dx, dx >> 63) - apply_sign(dy, dy >> 63)) >> 63;
}

// Values for x and y, or for the major and the minor axis.
typedef struct axis_pair {
    int64_t first, second;
} axis_pair;

// Swaps two values if `mask` is all ones, without a branch.
static inline axis_pair swap_if(int64_t mask, int64_t first, int64_t second) {
    int64_t difference = (first ^ second) & mask;
    return (axis_pair){first ^ difference, second ^ difference};
}

#endif
