// Decides between the two algorithms for a path with terrain costs: jump point search and Block A*.
//
// Block A* takes time in proportion to the area searched. Jump point search is many times faster where the
// cost seldom changes, and several times slower where it often does. So a search starts with jumps, and earns
// an allowance of them for each square of the map that it enters. Once it has overspent, it starts again with
// Block A*. The meter counts jumps whether or not they were cached, so the choice depends only on the cells.
#ifndef GSYS_PATHS_JUMP_METER_H
#define GSYS_PATHS_JUMP_METER_H

#include "paths/cache/nav_cache.h"

enum {
    PATHS_SQUARE_SIDE = 32,
    // Block A* searches a square in the time of about this many cached jumps.
    PATHS_MAX_JUMP_ALLOWANCE = 700,
    // A tile with this roughness is "rough", and its squares earn no jumps. Single cells of another cost give
    // it at about 2%.
    PATHS_MAX_ROUGHNESS = 70,
    // A tile with this `corner_count`, as with 6% of scattered obstacles, has jump points nearly everywhere.
    // If it has any roughness, its squares earn only enough jumps for a short path.
    PATHS_CLUTTERED_CORNER_COUNT = 200,
    PATHS_CLUTTERED_JUMP_ALLOWANCE = 100
};

typedef struct paths_jump_meter {
    int64_t jumps_left;
    uint32_t square_count;
    uint64_t squares[64]; // a bitmap of the squares entered, which repeats across the window
} paths_jump_meter;

// The jumps that a square of this tile earns. Roughness lowers it, since that makes jumps slow to cache.
static inline uint32_t paths_jump_allowance(const paths_tile *tile) {
    uint32_t roughness = GSYS_MIN((uint32_t)tile->costs->roughness, PATHS_MAX_ROUGHNESS);
    uint32_t allowance = PATHS_MAX_JUMP_ALLOWANCE * (PATHS_MAX_ROUGHNESS - roughness) / PATHS_MAX_ROUGHNESS;
    bool is_cluttered = roughness && tile->costs->corner_count >= PATHS_CLUTTERED_CORNER_COUNT;
    return is_cluttered ? GSYS_MIN(allowance, PATHS_CLUTTERED_JUMP_ALLOWANCE) : allowance;
}

// Marks the square of a cell, given in window coordinates. Returns whether the square is new.
static inline bool paths_enter_square(paths_jump_meter *meter, uint32_t x, uint32_t y) {
    uint64_t *row = &meter->squares[y / PATHS_SQUARE_SIDE % 64];
    uint64_t square = (uint64_t)1 << (x / PATHS_SQUARE_SIDE % 64);
    if (*row & square) return false;
    // In a full bitmap no square would be new, so it is cleared when half full.
    if (++meter->square_count % (64 * 64 / 2) == 0) memset(meter->squares, 0, sizeof meter->squares);
    *row |= square;
    return true;
}

static inline bool paths_has_overspent(const paths_jump_meter *meter) {
    return meter->jumps_left < 0;
}

#endif
