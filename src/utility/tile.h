// Deciding for a tile: up to UTILITY_MAX_LANES agents of one brain, each in a SIMD lane.
#ifndef GSYS_UTILITY_TILE_H
#define GSYS_UTILITY_TILE_H

#include "batch.h"

// Writes each item's choice to `choices`, at its `choice_index`. Changes no agent.
void gsys_utility_decide_tile(const utility_batch *batch, const utility_batch_item *items, uint32_t count,
                              uint32_t worker, gsys_utility_choice *choices);

#endif
