// The main loop of Block A*, and the tracing of its path. See blocks.h for the algorithm.
//
// A block is created when an edge is first copied to it, and is listed in the search tile that holds its
// first cell. A node in the open list stands for a block: its `key` is the block's index, and its `g_cost`
// holds the f cost at which the block was opened. No cell has a parent, so the path is traced back through
// the g costs.
#include "paths/heuristic.h"
#include "paths/open_list.h"

enum {
    WORK_PER_SWEEP = 4 // a sweep takes about as long as expanding this many jump points
};

// The first coordinate of the last block that holds a cell's coordinate.
static int32_t block_start(int32_t coordinate) {
    return coordinate - coordinate % PATHS_BLOCK_SPACING;
}

// ---- Creating blocks ----

// Copies a box of a search tile, in the tile's coordinates, to a block.
static void copy_cells(paths_block *block, const paths_search_tile *tile, paths_box local) {
    size_t width = (size_t)paths_box_width(local);
    uint64_t columns = paths_bit_range(local.x0, local.x1);
    int64_t block_x = tile->x0 + local.x0 - block->x0, block_y = tile->y0 + local.y0 - block->y0;
    for (int64_t y = local.y0; y <= local.y1; y++, block_y++) {
        const uint8_t *tile_costs = tile->costs + y * PATHS_TILE_SIDE + local.x0;
        uint8_t *costs = &block->costs[block_y][block_x];
        if (GSYS_LIKELY(width == PATHS_BLOCK_SIDE)) {
            memcpy(costs, tile_costs, PATHS_BLOCK_SIDE); // a constant size needs no call
        } else {
            memcpy(costs, tile_costs, width);
        }
        uint64_t blocked_by_overlay = (tile->cached->rows[y] & ~tile->walkable[y] & columns) >> local.x0;
        for (; blocked_by_overlay; blocked_by_overlay &= blocked_by_overlay - 1)
            costs[gsys_lowest_bit(blocked_by_overlay)] = 0;
        block->goals |= (tile->goals[y] & columns) >> local.x0 << (block_y * PATHS_BLOCK_SIDE + block_x);
    }
}

// Reads a block's costs and goals from the search tiles, of which it overlaps up to four.
static void read_block(paths_search *search, paths_block *block) {
    paths_box cells = paths_box_intersect(paths_block_cells(block), search->window);
    if (paths_box_is_empty(cells)) return;
    for (int64_t x = cells.x0, y = cells.y0; y <= cells.y1;) {
        const paths_search_tile *tile = paths_get_search_tile(search, x, y);
        if (!tile) return;
        paths_box local = paths_clip_to_search_tile(tile, (paths_box){x, y, cells.x1, cells.y1});
        copy_cells(block, tile, local);
        x += paths_box_width(local);
        if (x <= cells.x1) continue;
        x = cells.x0;
        y += paths_box_height(local);
    }
}

static uint32_t *block_slot(paths_search_tile *tile, int32_t x0, int32_t y0) {
    uint32_t x = (uint32_t)(x0 - tile->x0 - 1), y = (uint32_t)(y0 - tile->y0 - 1);
    return &tile->blocks[y / PATHS_BLOCK_SPACING][x / PATHS_BLOCK_SPACING];
}

// The block that starts at these window coordinates, or NULL if it has not been created.
static const paths_block *find_block(const paths_search *search, int32_t x0, int32_t y0) {
    paths_search_tile *tile = x0 < 0 || y0 < 0 ? NULL : paths_find_search_tile(search, x0, y0);
    uint32_t index_plus_1 = tile ? *block_slot(tile, x0, y0) : 0;
    return index_plus_1 ? &search->blocks.data[index_plus_1 - 1] : NULL;
}

// Creates the block if need be, which may move all the others. NULL after a failure.
static paths_block *get_block(paths_search *search, int32_t x0, int32_t y0) {
    paths_search_tile *tile = paths_get_search_tile(search, x0, y0);
    if (!tile) return NULL;
    uint32_t *index_plus_1 = block_slot(tile, x0, y0);
    if (*index_plus_1) return &search->blocks.data[*index_plus_1 - 1];
    if (!paths_reserve_extra(&search->access, &search->blocks, 1)) return NULL;

    paths_block *block = &search->blocks.data[search->blocks.count++];
    *index_plus_1 = search->blocks.count;
    for (int i = 0; i < PATHS_BLOCK_SIDE; i++) {
        for (int y = 0; y < PATHS_BLOCK_SIDE; y++) block->g_costs[y][i] = PATHS_UNREACHED;
        for (int edge = 0; edge < PATHS_EDGE_COUNT; edge++) block->edges[edge][i] = PATHS_UNREACHED;
    }
    memset(block->costs, 0, sizeof block->costs);
    block->goals = 0;
    block->x0 = x0;
    block->y0 = y0;
    block->f_cost = PATHS_UNREACHED;
    read_block(search, block);
    return block;
}

// ---- Opening and expanding blocks ----

static void open_block(paths_search *search, paths_block *block, uint32_t f_cost, uint32_t entry_edge) {
    if (f_cost >= block->f_cost || !paths_reserve_extra(&search->access, &search->nodes, 1)) return;
    block->f_cost = f_cost;
    block->entry_edge = entry_edge;
    paths_node node = {.key = (uint32_t)(block - search->blocks.data), .g_cost = f_cost};
    node.next = paths_open_list_push(&search->open_list, search->nodes.count, f_cost);
    gsys_array_push(&search->nodes, node);
}

void gsys_paths_open_start_block(paths_search *search, uint32_t position) {
    int32_t x = paths_x(position), y = paths_y(position);
    uint64_t f_cost = paths_heuristic(search, position);
    if (f_cost >= search->cost_limit) return;
    paths_block *block = get_block(search, block_start(x), block_start(y));
    if (!block) return;
    block->g_costs[y - block->y0][x - block->x0] = 0;
    open_block(search, block, (uint32_t)f_cost, PATHS_NORTH_EDGE);
}

// The lowest f cost among some cells of an edge, which are given as a bit mask.
static inline uint64_t lowest_f_cost(const paths_search *search, const paths_block *block, uint32_t edge,
                                     uint32_t cells) {
    uint32_t first_position =
        paths_pack_position(block->x0 + (edge == PATHS_EAST_EDGE ? PATHS_BLOCK_LAST : 0),
                            block->y0 + (edge == PATHS_SOUTH_EDGE ? PATHS_BLOCK_LAST : 0));
    uint32_t stride = paths_edge_is_column(edge) ? paths_pack_position(0, 1) : paths_pack_position(1, 0);
    uint64_t lowest = UINT64_MAX;
    for (; cells; cells &= cells - 1) {
        uint32_t i = gsys_lowest_bit(cells);
        uint64_t f_cost = block->edges[edge][i] + paths_heuristic(search, first_position + i * stride);
        lowest = GSYS_MIN(lowest, f_cost);
    }
    return lowest;
}

// Copies an edge that a sweep has lowered to the block beyond, unless it cannot lead to a cheap enough path.
static void pass_edge_on(paths_search *search, uint32_t block_index, uint32_t edge, uint32_t lowered_cells) {
    const paths_block *block = &search->blocks.data[block_index];
    int32_t x0 = block->x0 + paths_dx[paths_sides[edge]] * PATHS_BLOCK_SPACING;
    int32_t y0 = block->y0 + paths_dy[paths_sides[edge]] * PATHS_BLOCK_SPACING;
    if (x0 < 0 || y0 < 0) return;
    uint64_t f_cost = lowest_f_cost(search, block, edge, lowered_cells);
    if (f_cost >= search->cost_limit) return;

    paths_block *neighbour = get_block(search, x0, y0);
    if (!neighbour) return;
    uint32_t entry_edge = PATHS_SOUTH_EDGE - edge;
    memcpy(neighbour->edges[entry_edge], search->blocks.data[block_index].edges[edge],
           sizeof *neighbour->edges);
    open_block(search, neighbour, (uint32_t)f_cost, entry_edge);
}

// Records the block's cheapest goal, if that improves on the best path. Lines of sight are slow to test, so
// the goals are tried from the cheapest up.
static void record_cheapest_goal(paths_search *search, paths_block *block) {
    while (block->goals) {
        uint32_t cheapest = 0, lowest_g = PATHS_UNREACHED;
        for (uint64_t goals = block->goals; goals; goals &= goals - 1) {
            uint32_t cell = gsys_lowest_bit(goals);
            uint32_t g_cost = block->g_costs[cell / PATHS_BLOCK_SIDE][cell % PATHS_BLOCK_SIDE];
            if (g_cost >= lowest_g) continue;
            cheapest = cell;
            lowest_g = g_cost;
        }
        if (lowest_g >= search->cost_limit) return;
        int64_t x = block->x0 + (int64_t)(cheapest % PATHS_BLOCK_SIDE);
        int64_t y = block->y0 + (int64_t)(cheapest / PATHS_BLOCK_SIDE);
        if (gsys_paths_goal_has_sight(search->access.cache, &search->query, search->origin_x + x,
                                      search->origin_y + y)) {
            search->cost_limit = lowest_g;
            search->best_goal = paths_pack_position(x, y);
            return;
        }
        block->goals &= ~((uint64_t)1 << cheapest);
    }
}

static void expand_block(paths_search *search, uint32_t block_index) {
    const paths_nav_cache *cache = search->access.cache;
    paths_block *block = &search->blocks.data[block_index];
    block->f_cost = PATHS_UNREACHED;
    uint32_t lowered_cells[PATHS_EDGE_COUNT];
    paths_sweep_fn *sweep = GSYS_SIMD_SELECT_UP_TO_256(cache->simd, gsys_paths_sweep_block);
    sweep(block, paths_has_diagonals(&cache->profile), lowered_cells);
    record_cheapest_goal(search, block);
    for (uint32_t edge = 0; edge < PATHS_EDGE_COUNT; edge++) {
        if (lowered_cells[edge]) pass_edge_on(search, block_index, edge, lowered_cells[edge]);
    }
}

// ---- Tracing the path ----

// A cell of the path, which is traced from its goal back to its start.
typedef struct trace {
    const paths_block *block; // one that holds the cell
    int32_t x, y;             // window coordinates
    uint32_t g_cost;
    uint32_t direction; // of the step out of the cell
} trace;

// Moves back along a step in `direction`, if that step lies in `block` and gives the cell its g cost.
static inline bool try_step_back(trace *cell, const paths_block *block, uint32_t direction) {
    int32_t dx = paths_dx[direction], dy = paths_dy[direction];
    int32_t x = cell->x - block->x0, y = cell->y - block->y0, from_x = x - dx, from_y = y - dy;
    if ((uint32_t)(from_x | from_y) >= PATHS_BLOCK_SIDE) return false;
    uint32_t length = dx && dy ? GSYS_PATHS_DIAGONAL_STEP : GSYS_PATHS_STEP;
    uint32_t from_g = block->g_costs[from_y][from_x];
    if (from_g + length * block->costs[y][x] != cell->g_cost) return false;
    if (!block->costs[from_y][x] || !block->costs[y][from_x]) return false;
    *cell = (trace){block, cell->x - dx, cell->y - dy, from_g, direction};
    return true;
}

// Takes a step back, in the same direction as the last one if possible, so that the path has few turns.
static void step_back(const paths_search *search, trace *cell) {
    if (cell->block && try_step_back(cell, cell->block, cell->direction)) return;
    // A cell on an edge lies in two blocks, and one at a corner in four.
    const paths_block *blocks[4];
    uint32_t block_count = 0;
    for (int32_t y0 = block_start(cell->y); y0 + PATHS_BLOCK_LAST >= cell->y; y0 -= PATHS_BLOCK_SPACING) {
        for (int32_t x0 = block_start(cell->x); x0 + PATHS_BLOCK_LAST >= cell->x; x0 -= PATHS_BLOCK_SPACING) {
            const paths_block *block = find_block(search, x0, y0);
            if (block && cell->block && try_step_back(cell, block, cell->direction)) return;
            if (block) blocks[block_count++] = block;
        }
    }
    uint32_t directions = search->access.cache->profile.direction_mask;
    for (; directions; directions &= directions - 1) {
        for (uint32_t i = 0; i < block_count; i++) {
            if (try_step_back(cell, blocks[i], gsys_lowest_bit(directions))) return;
        }
    }
    GSYS_ASSERT(false); // every g cost but the start's came from a step
}

// Replaces the nodes with one for the goal, one for each turn of the path, and one for the start. Each is the
// parent of the one before.
static void trace_path(paths_search *search) {
    trace cell = {NULL, paths_x(search->best_goal), paths_y(search->best_goal), search->cost_limit,
                  PATHS_NO_DIRECTION};
    search->nodes.count = 1;
    while (paths_reserve_extra(&search->access, &search->nodes, 1)) {
        paths_node node = {.position = paths_pack_position(cell.x, cell.y), .g_cost = cell.g_cost};
        if (cell.g_cost == 0) {
            gsys_array_push(&search->nodes, node);
            search->best_node = 1;
            return;
        }
        uint32_t direction_out = cell.direction;
        step_back(search, &cell);
        node.parent = search->nodes.count + 1;
        if (cell.direction != direction_out) gsys_array_push(&search->nodes, node);
    }
}

// ---- The main loop ----

bool gsys_paths_expand_blocks(paths_search *search, uint64_t work_limit) {
    GSYS_ASSERT(search->phase == PATHS_EXPANDING && search->uses_blocks);
    while (search->work < work_limit && search->access.result == GSYS_OK) {
        uint32_t node_index = paths_open_list_pop(&search->open_list, search->nodes.data, search->cost_limit);
        if (!node_index) {
            if (search->best_goal != GSYS_NONE) trace_path(search);
            return true;
        }
        paths_node node = search->nodes.data[node_index];
        bool is_stale = node.g_cost != search->blocks.data[node.key].f_cost;
        if (is_stale || node.g_cost >= search->cost_limit) continue;
        search->work += WORK_PER_SWEEP;
        expand_block(search, node.key);
    }
    return false;
}
