// A tile: up to UTILITY_TILE agents of one brain, each in a lane, with their columns in a worker's scratch.
#ifndef GSYS_UTILITY_TILE_H
#define GSYS_UTILITY_TILE_H

#include "turn.h"

typedef struct utility_tile {
    const utility_call *call;
    const utility_kernels *kernels;
    const utility_state *state;
    const utility_brain *brain;
    const utility_crowd *crowd;
    const utility_entry *entries;
    char *scratch;
    uint32_t count;
    uint32_t worker;
    bool has_nan; // some field of some lane is NaN
    uint32_t rows[UTILITY_TILE];
    uint32_t members[UTILITY_TILE];
    utility_auction auction;
    float scores[UTILITY_TILE]; // of the winners, once their tier is closed
} utility_tile;

// Scores an action for every lane, into its column of totals, and bids.
void gsys_utility_bid(utility_tile *tile, uint32_t action);

// Leaves the auction as if these actions, all of one tier, had each bid for every lane.
void gsys_utility_sieve(utility_tile *tile, const uint32_t *actions, uint32_t count);

// `offset` is one of the brain's layout, or 0 for the fields.
static inline float *utility_column(const utility_tile *tile, uint32_t offset, uint32_t index) {
    return (float *)(void *)(tile->scratch + offset) + (size_t)index * UTILITY_TILE;
}

// The agents' own weights for an action, once they are gathered; NULL if all are 1.
static inline float *utility_weight_column(const utility_tile *tile, uint32_t action) {
    return tile->crowd->weights.count ? utility_column(tile, tile->brain->layout.agent_weights, action)
                                      : NULL;
}

// For an action that has a timer.
static inline bool utility_is_cooling(const utility_tile *tile, const utility_plan *plan, uint32_t lane) {
    size_t timer = (size_t)tile->members[lane] * tile->brain->timer_count + plan->timer;
    return tile->crowd->ready_at.data[timer] > tile->state->now;
}

#endif
