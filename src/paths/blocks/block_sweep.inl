// Finds the g costs within one block by fast sweeping. See blocks.h for the layout.
//
// A "line" is a row of the block, or a column while the block is transposed. A pass sweeps the lines forwards
// and backwards, and relaxes all the steps from each line to the next at once. Passes over the rows and over
// the columns take turns, until one of them lowers nothing.
//
// That is enough, though a backward sweep may lower a cell after the forward sweep has left it. The other
// pass has the same diagonal steps. And a straight step after a backward diagonal one is never needed, since
// one step along the line reaches the same cell more cheaply.
#include "blocks.h"

enum {
    VECTORS_PER_LINE = PATHS_BLOCK_SIDE / VEC_LANES
};

// A value for each cell of a block. `parts[part][line]` holds VEC_LANES adjacent cells of a line.
typedef struct block_vectors {
    vi32 parts[VECTORS_PER_LINE][PATHS_BLOCK_SIDE];
} block_vectors;

typedef struct step_costs {
    block_vectors straight, diagonal; // of a step into each cell
    block_vectors walls;              // PATHS_UNREACHED where a cell is blocked, and 0 elsewhere
} step_costs;

VEC_INLINE vi32 unreached(void) {
    return vi32_splat((int32_t)PATHS_UNREACHED);
}

VEC_INLINE void transpose_block(block_vectors *block) {
    block_vectors original = *block;
    GSYS_UNROLL
    for (int part = 0; part < VECTORS_PER_LINE; part++) {
        GSYS_UNROLL
        for (int square = 0; square < VECTORS_PER_LINE; square++) {
            vi32 *lines = &original.parts[part][square * VEC_LANES];
            vi32_transpose(lines);
            GSYS_UNROLL
            for (int i = 0; i < VEC_LANES; i++) block->parts[square][part * VEC_LANES + i] = lines[i];
        }
    }
}

VEC_INLINE void find_step_costs(const block_vectors *cell_costs, step_costs *steps) {
    for (int part = 0; part < VECTORS_PER_LINE; part++) {
        GSYS_UNROLL
        for (int line = 0; line < PATHS_BLOCK_SIDE; line++) {
            vi32 costs = cell_costs->parts[part][line];
            vi32 is_blocked = vi32_from_mask(vi32_equal(costs, vi32_splat(0)));
            steps->straight.parts[part][line] = vi32_mul(costs, vi32_splat(GSYS_PATHS_STEP));
            steps->diagonal.parts[part][line] = vi32_mul(costs, vi32_splat(GSYS_PATHS_DIAGONAL_STEP));
            steps->walls.parts[part][line] = vi32_and(is_blocked, unreached());
        }
    }
}

// ---- One pass ----

// Lowers `g` to `candidate` where that is less, and sets bits in the same lanes of `changes`.
VEC_INLINE void lower(vi32 *g, vi32 candidate, vi32 *changes) {
    vi32 lowest = vi32_min_unsigned(*g, candidate);
    *changes = vi32_or(*changes, vi32_xor(lowest, *g));
    *g = lowest;
}

// Relaxes every step from the line `from` to the adjacent line `to`.
VEC_INLINE void relax_line(block_vectors *g, const step_costs *steps, int from, int to, bool has_diagonals,
                           vi32 *changes) {
    // No step leaves a cell if the one straight ahead is blocked, since a diagonal step would cut its corner.
    vi32 sources[VECTORS_PER_LINE + 2];
    sources[0] = sources[VECTORS_PER_LINE + 1] = unreached();
    GSYS_UNROLL
    for (int part = 0; part < VECTORS_PER_LINE; part++)
        sources[1 + part] = vi32_max_unsigned(g->parts[part][from], steps->walls.parts[part][to]);

    GSYS_UNROLL
    for (int part = 0; part < VECTORS_PER_LINE; part++) {
        const vi32 *source = &sources[1 + part], *walls = steps->walls.parts[part];
        lower(&g->parts[part][to], vi32_add(*source, steps->straight.parts[part][to]), changes);
        if (!has_diagonals) continue;
        vi32 diagonal_source = vi32_min_unsigned(vi32_previous_lanes(source[-1], source[0]),
                                                 vi32_next_lanes(source[0], source[1]));
        diagonal_source = vi32_max_unsigned(diagonal_source, vi32_or(walls[from], walls[to]));
        lower(&g->parts[part][to], vi32_add(diagonal_source, steps->diagonal.parts[part][to]), changes);
    }
}

// Takes in the edges that lie along the first and the last line, sweeps, and gives those two lines back.
// Returns whether any g cost was lowered.
VEC_INLINE bool run_pass(block_vectors *g, const step_costs *steps, bool has_diagonals, uint32_t *first_edge,
                         uint32_t *last_edge) {
    vi32 changes = vi32_splat(0);
    GSYS_UNROLL
    for (size_t part = 0; part < VECTORS_PER_LINE; part++) {
        lower(&g->parts[part][0], vi32_load(first_edge + part * VEC_LANES), &changes);
        lower(&g->parts[part][PATHS_BLOCK_LAST], vi32_load(last_edge + part * VEC_LANES), &changes);
    }
    // Each line waits for the one before, so the two sweeps are interleaved to keep the processor busy.
    GSYS_UNROLL
    for (int line = 0; line < PATHS_BLOCK_LAST; line++) {
        relax_line(g, steps, line, line + 1, has_diagonals, &changes);
        relax_line(g, steps, PATHS_BLOCK_LAST - line, PATHS_BLOCK_LAST - line - 1, has_diagonals, &changes);
    }
    GSYS_UNROLL
    for (size_t part = 0; part < VECTORS_PER_LINE; part++) {
        vi32_store(first_edge + part * VEC_LANES, g->parts[part][0]);
        vi32_store(last_edge + part * VEC_LANES, g->parts[part][PATHS_BLOCK_LAST]);
    }
    return vmask_bits(vi32_equal(changes, vi32_splat(0))) != (1u << VEC_LANES) - 1;
}

// ---- A whole block ----

VEC_INLINE void load_step_costs(const paths_block *block, step_costs *by_row, step_costs *by_column) {
    block_vectors cell_costs;
    for (size_t part = 0; part < VECTORS_PER_LINE; part++) {
        GSYS_UNROLL
        for (int y = 0; y < PATHS_BLOCK_SIDE; y++)
            cell_costs.parts[part][y] = vi32_load_u8(&block->costs[y][part * VEC_LANES]);
    }
    find_step_costs(&cell_costs, by_row);
    transpose_block(&cell_costs);
    find_step_costs(&cell_costs, by_column);
}

VEC_INLINE void load_g_costs(const paths_block *block, block_vectors *g) {
    for (size_t part = 0; part < VECTORS_PER_LINE; part++) {
        GSYS_UNROLL
        for (int y = 0; y < PATHS_BLOCK_SIDE; y++)
            g->parts[part][y] = vi32_load(&block->g_costs[y][part * VEC_LANES]);
    }
}

VEC_INLINE void store_g_costs(paths_block *block, const block_vectors *g) {
    for (size_t part = 0; part < VECTORS_PER_LINE; part++) {
        GSYS_UNROLL
        for (int y = 0; y < PATHS_BLOCK_SIDE; y++)
            vi32_store(&block->g_costs[y][part * VEC_LANES], g->parts[part][y]);
    }
}

// A bit mask of the cells in which two edges differ.
VEC_INLINE uint32_t compare_edges(const uint32_t *a, const uint32_t *b) {
    uint32_t equal_cells = 0;
    for (uint32_t i = 0; i < PATHS_BLOCK_SIDE; i += VEC_LANES)
        equal_cells |= vmask_bits(vi32_equal(vi32_load(a + i), vi32_load(b + i))) << i;
    return equal_cells ^ ((1u << PATHS_BLOCK_SIDE) - 1);
}

VEC_TARGET void VEC_NAME(gsys_paths_sweep_block)(paths_block *block, bool has_diagonals,
                                                 uint32_t lowered_cells[PATHS_EDGE_COUNT]) {
    uint32_t old_edges[PATHS_EDGE_COUNT][PATHS_BLOCK_SIDE];
    memcpy(old_edges, block->edges, sizeof old_edges);
    step_costs by_row, by_column;
    load_step_costs(block, &by_row, &by_column);
    block_vectors g;
    load_g_costs(block, &g);

    // The first pass leads away from the edge of entry, so it often leaves nothing for the second to lower.
    bool is_transposed = paths_edge_is_column(block->entry_edge);
    for (bool is_first_pass = true;; is_first_pass = false, is_transposed = !is_transposed) {
        if (is_transposed || !is_first_pass) transpose_block(&g);
        uint32_t first_edge = is_transposed ? PATHS_WEST_EDGE : PATHS_NORTH_EDGE;
        bool has_lowered = run_pass(&g, is_transposed ? &by_column : &by_row, has_diagonals,
                                    block->edges[first_edge], block->edges[PATHS_SOUTH_EDGE - first_edge]);
        if (!is_transposed) store_g_costs(block, &g);
        if (!has_lowered && !is_first_pass) break;
    }
    for (int edge = 0; edge < PATHS_EDGE_COUNT; edge++)
        lowered_cells[edge] = compare_edges(old_edges[edge], block->edges[edge]);
}
