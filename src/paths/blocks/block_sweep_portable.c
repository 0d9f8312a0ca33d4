// Finds the g costs within one block without SIMD. The result is that of block_sweep.inl.
//
// Sweeping one cell at a time would relax most steps several times over. So this keeps a queue of the cells
// that were lowered, and relaxes the steps from those alone (the Bellman-Ford-Moore algorithm).
#include "blocks.h"

enum {
    // The block is copied into a frame of blocked cells, so that every cell has eight neighbours.
    FRAMED_SIDE = PATHS_BLOCK_SIDE + 2,
    FRAMED_CELLS = FRAMED_SIDE * FRAMED_SIDE,
    QUEUE_CAPACITY = 128 // a power of two, above the number of cells
};

typedef struct framed_block {
    uint32_t g_costs[FRAMED_CELLS]; // 0 for a blocked cell, so that no step lowers it
    uint8_t costs[FRAMED_CELLS];
    bool is_queued[FRAMED_CELLS];
    uint32_t queue[QUEUE_CAPACITY]; // circular
} framed_block;

static int framed_index(int x, int y) {
    return (y + 1) * FRAMED_SIDE + x + 1;
}

static int index_along_edge(uint32_t edge, int i) {
    int line = edge == PATHS_EAST_EDGE || edge == PATHS_SOUTH_EDGE ? PATHS_BLOCK_LAST : 0;
    return paths_edge_is_column(edge) ? framed_index(line, i) : framed_index(i, line);
}

// Lowers a cell's g cost if `g_cost` is less, and then queues the cell. Returns the new end of the queue. It
// has no branch, since the processor could not predict one.
static GSYS_ALWAYS_INLINE uint32_t lower(framed_block *framed, int cell, uint32_t g_cost,
                                         uint32_t queue_end) {
    uint32_t old_g = framed->g_costs[cell];
    bool is_lower = g_cost < old_g, was_queued = framed->is_queued[cell];
    framed->g_costs[cell] = GSYS_MIN(g_cost, old_g);
    framed->is_queued[cell] = was_queued | is_lower;
    framed->queue[queue_end % QUEUE_CAPACITY] = (uint32_t)cell;
    return queue_end + (is_lower > was_queued);
}

static inline uint32_t relax_steps_from(framed_block *framed, int cell, bool has_diagonals,
                                        uint32_t queue_end) {
    uint32_t g_cost = framed->g_costs[cell];
    const uint8_t *costs = framed->costs;
    GSYS_UNROLL
    for (uint32_t i = 0; i < GSYS_COUNT_OF(paths_sides); i++) {
        int to = cell + paths_dy[paths_sides[i]] * FRAMED_SIDE + paths_dx[paths_sides[i]];
        queue_end = lower(framed, to, g_cost + costs[to] * (uint32_t)GSYS_PATHS_STEP, queue_end);
    }
    if (!has_diagonals) return queue_end;
    GSYS_UNROLL
    for (int corner = 0; corner < 4; corner++) {
        int across = corner % 2 ? 1 : -1, down = corner / 2 ? FRAMED_SIDE : -FRAMED_SIDE;
        if (!costs[cell + across] || !costs[cell + down]) continue;
        int to = cell + across + down;
        queue_end = lower(framed, to, g_cost + costs[to] * (uint32_t)GSYS_PATHS_DIAGONAL_STEP, queue_end);
    }
    return queue_end;
}

// Copies a block and takes in its edges. Returns the number of cells queued.
static uint32_t load_block(framed_block *framed, const paths_block *block) {
    memset(framed, 0, offsetof(framed_block, queue));
    uint32_t queue_end = 0;
    for (int y = 0; y < PATHS_BLOCK_SIDE; y++) {
        for (int x = 0; x < PATHS_BLOCK_SIDE; x++) {
            int cell = framed_index(x, y);
            framed->costs[cell] = block->costs[y][x];
            framed->g_costs[cell] = block->costs[y][x] ? block->g_costs[y][x] : 0;
            bool is_start = block->g_costs[y][x] == 0;
            if (!is_start) continue;
            framed->is_queued[cell] = true;
            framed->queue[queue_end++] = (uint32_t)cell;
        }
    }
    for (uint32_t edge = 0; edge < PATHS_EDGE_COUNT; edge++) {
        for (int i = 0; i < PATHS_BLOCK_SIDE; i++)
            queue_end = lower(framed, index_along_edge(edge, i), block->edges[edge][i], queue_end);
    }
    return queue_end;
}

static uint32_t g_cost_of(const framed_block *framed, int cell) {
    return framed->costs[cell] ? framed->g_costs[cell] : PATHS_UNREACHED;
}

void gsys_paths_sweep_block_portable(paths_block *block, bool has_diagonals,
                                     uint32_t lowered_cells[PATHS_EDGE_COUNT]) {
    framed_block framed;
    for (uint32_t next = 0, queue_end = load_block(&framed, block); next != queue_end; next++) {
        int cell = (int)framed.queue[next % QUEUE_CAPACITY];
        framed.is_queued[cell] = false;
        queue_end = relax_steps_from(&framed, cell, has_diagonals, queue_end);
    }
    for (int y = 0; y < PATHS_BLOCK_SIDE; y++) {
        for (int x = 0; x < PATHS_BLOCK_SIDE; x++)
            block->g_costs[y][x] = g_cost_of(&framed, framed_index(x, y));
    }
    for (uint32_t edge = 0; edge < PATHS_EDGE_COUNT; edge++) {
        lowered_cells[edge] = 0;
        for (int i = 0; i < PATHS_BLOCK_SIDE; i++) {
            uint32_t g_cost = g_cost_of(&framed, index_along_edge(edge, i));
            lowered_cells[edge] |= (uint32_t)(g_cost != block->edges[edge][i]) << i;
            block->edges[edge][i] = g_cost;
        }
    }
}
