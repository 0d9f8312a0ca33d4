// Block A* (Yap, Burch, Holte and Schaeffer, 2011): a path over rough terrain, whose cost changes so often
// that jumps would be only a few cells long.
//
// The open list holds blocks of 8 by 8 cells, and not single cells. Expanding a block sweeps it in SIMD until
// no step within it lowers a g cost (block_sweep.inl). Each edge that was lowered is then copied to the block
// beyond it, which is opened (blocks.c).
//
// A block starts every 7 cells, so adjacent blocks share the cells of an edge. Every step therefore lies
// within one block, and so do the two cells beside a diagonal step.
#ifndef GSYS_PATHS_BLOCKS_H
#define GSYS_PATHS_BLOCKS_H

#include "paths/cache/nav_cache.h"

#include "core/simd/simd.h"

enum {
    PATHS_BLOCK_SIDE = 8,
    PATHS_BLOCK_LAST = PATHS_BLOCK_SIDE - 1,
    PATHS_BLOCK_SPACING = PATHS_BLOCK_SIDE - 1,
    PATHS_BLOCKS_ALONG_TILE = (PATHS_TILE_INTERIOR + PATHS_BLOCK_SPACING - 1) / PATHS_BLOCK_SPACING
};

// The g cost of a cell that is blocked or has not been reached. It is above the cost of any path, and adding
// a step to it does not overflow.
#define PATHS_UNREACHED 0xFEFEFEFEu

// A block's edges, in the order of `paths_sides`. So the one opposite to `edge` is PATHS_SOUTH_EDGE - edge.
enum {
    PATHS_NORTH_EDGE,
    PATHS_WEST_EDGE,
    PATHS_EAST_EDGE,
    PATHS_SOUTH_EDGE,
    PATHS_EDGE_COUNT
};

static inline bool paths_edge_is_column(uint32_t edge) {
    return edge == PATHS_WEST_EDGE || edge == PATHS_EAST_EDGE;
}

typedef struct paths_block {
    uint32_t g_costs[PATHS_BLOCK_SIDE][PATHS_BLOCK_SIDE]; // by y, then x
    // The g costs along each edge, as the last sweep of this block or of the adjacent one left them.
    uint32_t edges[PATHS_EDGE_COUNT][PATHS_BLOCK_SIDE];
    uint8_t costs[PATHS_BLOCK_SIDE][PATHS_BLOCK_SIDE]; // with the overlay; 0 if blocked or outside the window
    uint64_t goals;                                    // a bit for each cell, in reading order
    int32_t x0, y0;                                    // the window coordinates of its first cell
    uint32_t f_cost;     // at which it is in the open list, or PATHS_UNREACHED if it is not there
    uint32_t entry_edge; // the edge that gave it that f cost
} paths_block;

// In window coordinates.
static inline paths_box paths_block_cells(const paths_block *block) {
    return paths_box_inflate(paths_box_at(block->x0, block->y0), 0, PATHS_BLOCK_LAST);
}

// Lowers a block's g costs as far as its edges and the steps within it allow, and updates its edges. For each
// edge, `lowered_cells` receives a bit mask of the cells whose g costs the sweep has lowered.
typedef void paths_sweep_fn(paths_block *block, bool has_diagonals, uint32_t lowered_cells[PATHS_EDGE_COUNT]);
GSYS_SIMD_DECLARE(paths_sweep_fn, gsys_paths_sweep_block);

#endif
