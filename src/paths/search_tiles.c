// A search's working memory: its private copies of the cache's tiles, with the query's goals and overlay
// marked on them, and its `best_g` values.
//
// A search tile is activated when the search first needs one of its cells, and its memory is reused by later
// searches. A cell at the edge of a tile is also marked in the borders of the neighbouring tiles.
#include "search.h"

// A `best_g` with this in every byte is higher than that of any generation.
#define UNREACHED_BYTE 0xFF

// Greater than any g cost.
#define GENERATION_STEP ((uint64_t)1 << 32)

// ---- Activating tiles ----

static void clear_all_best_g(paths_search *search) {
    for (uint32_t i = 0; i < search->tiles.count; i++) {
        paths_cost_tile *cost_tile = search->tiles.data[i]->cost_tile;
        if (cost_tile) memset(cost_tile->best_g, UNREACHED_BYTE, sizeof cost_tile->best_g);
    }
    search->jump_point_best_g.count = 0;
}

void gsys_paths_set_window(paths_search *search, paths_box window) {
    GSYS_ASSERT(!paths_box_is_empty(window));
    for (uint32_t i = 0; i < search->active_tile_count; i++)
        search->directory.data[search->tiles.data[i]->directory_index] = NULL;
    search->active_tile_count = 0;
    if (search->generation == 0) clear_all_best_g(search); // it is about to wrap around
    search->generation -= GENERATION_STEP;

    paths_box tiles = gsys_paths_tile_range(window);
    search->origin_x = tiles.x0 * PATHS_TILE_INTERIOR;
    search->origin_y = tiles.y0 * PATHS_TILE_INTERIOR;
    search->window = paths_grid_to_window(search, window);
    // A jump may end outside the window, and its packed position must not wrap around into the window.
    GSYS_ASSERT(GSYS_MAX(search->window.x1, search->window.y1) < UINT16_MAX - PATHS_MAX_JUMP);
    search->directory_width = (uint32_t)paths_box_width(tiles);
    uint32_t directory_size = (uint32_t)paths_box_area(tiles);
    if (directory_size > search->directory.count && paths_require_writable(&search->access))
        paths_try(&search->access, gsys_array_resize(search->access.env, &search->directory, directory_size));
}

static bool add_spare_tile(paths_access *access, paths_search *search) {
    if (!paths_try(access, search->tiles.count < PATHS_MAX_SEARCH_TILES ? GSYS_OK : GSYS_ERR_LIMIT))
        return false;
    if (!paths_reserve_extra(access, &search->tiles, 1)) return false;
    paths_search_tile *tile = gsys_paths_alloc_zeroed(access, sizeof *tile);
    if (!tile) return false;
    tile->index = search->tiles.count;
    gsys_array_push(&search->tiles, tile);
    return true;
}

// The columns or rows whose two neighbours both lie in the tile's interior and between these edges of the
// window.
static uint64_t inner_mask(int64_t window_first, int64_t window_last) {
    int64_t first = GSYS_MAX(window_first, 1) + 1;
    int64_t last = GSYS_MIN(window_last, PATHS_TILE_INTERIOR) - 1;
    return first <= last ? paths_bit_range(first, last) : 0;
}

paths_search_tile *gsys_paths_activate_search_tile(paths_search *search, int64_t x, int64_t y) {
    GSYS_ASSERT(!paths_find_search_tile(search, x, y));
    paths_tile *cached =
        gsys_paths_locate(&search->access, NULL, search->origin_x + x, search->origin_y + y).tile;
    if (!cached) return NULL;
    bool has_spare = search->active_tile_count < search->tiles.count;
    if (!has_spare && !add_spare_tile(&search->access, search)) return NULL;

    int32_t column = (int32_t)x / PATHS_TILE_INTERIOR, row = (int32_t)y / PATHS_TILE_INTERIOR;
    paths_search_tile *tile = search->tiles.data[search->active_tile_count++];
    tile->cached = cached;
    tile->costs = cached->costs ? cached->costs->cells : search->access.cache->uniform_costs;
    tile->directory_index = (uint32_t)row * search->directory_width + (uint32_t)column;
    tile->x0 = (int32_t)paths_tile_origin(column);
    tile->y0 = (int32_t)paths_tile_origin(row);
    paths_box window = paths_box_translate(search->window, -tile->x0, -tile->y0);
    tile->inner_columns = inner_mask(window.x0, window.x1);
    tile->inner_rows = inner_mask(window.y0, window.y1);
    tile->is_in_flood_stack = false;

    memcpy(tile->walkable, cached->rows, sizeof tile->walkable);
    memset(tile->unpruned, 0, sizeof *tile - offsetof(paths_search_tile, unpruned));
    if (cached->costs) memcpy(tile->unpruned, cached->costs->boundaries, sizeof tile->unpruned);
    search->explored = paths_box_union(search->explored, paths_box_at(x, y));
    search->directory.data[tile->directory_index] = tile;
    return tile;
}

paths_cost_tile *gsys_paths_add_cost_tile(paths_access *access, paths_search_tile *tile) {
    GSYS_ASSERT(!tile->cost_tile);
    tile->cost_tile = gsys_paths_alloc_zeroed(access, sizeof *tile->cost_tile);
    if (tile->cost_tile) memset(tile->cost_tile->best_g, UNREACHED_BYTE, sizeof tile->cost_tile->best_g);
    return tile->cost_tile;
}

uint32_t gsys_paths_cell_cost(paths_search *search, int64_t x, int64_t y) {
    if (!paths_box_contains(search->window, x, y)) return 0;
    const paths_search_tile *tile = paths_get_search_tile(search, x, y);
    return tile ? paths_search_tile_cost(tile, x, y) : 0;
}

// ---- Marking goals and the overlay ----

typedef enum mark_kind {
    MARK_GOAL,
    MARK_NEAR_OVERLAY,
    MARK_BLOCKED,
    MARK_COSTLY
} mark_kind;

static void set_bits(uint64_t *bitmap, paths_box box) {
    for (int64_t y = box.y0; y <= box.y1; y++) bitmap[y] |= paths_bit_range(box.x0, box.x1);
}

static void clear_bits(uint64_t *bitmap, paths_box box) {
    for (int64_t y = box.y0; y <= box.y1; y++) bitmap[y] &= ~paths_bit_range(box.x0, box.x1);
}

static void set_stop_cells(paths_search_tile *tile, paths_box local) {
    set_bits(tile->stop_rows, local);
    set_bits(tile->stop_columns, (paths_box){local.y0, local.x0, local.y1, local.x1});
}

// Copies the tile's costs on the first write. A blocked cell keeps its cost of 0.
static void raise_costs(paths_search *search, paths_search_tile *tile, paths_box local, uint32_t cost) {
    if (!tile->cost_tile && !gsys_paths_add_cost_tile(&search->access, tile)) return;
    uint8_t *costs = tile->cost_tile->overlay_costs;
    if (tile->costs != costs) {
        memcpy(costs, tile->costs, PATHS_TILE_CELLS);
        tile->costs = costs;
    }
    for (int64_t y = local.y0; y <= local.y1; y++) {
        uint8_t *row = costs + y * PATHS_TILE_SIDE;
        for (int64_t x = local.x0; x <= local.x1; x++) row[x] = row[x] ? (uint8_t)GSYS_MAX(row[x], cost) : 0;
    }
}

// Marks cells in every tile that has them in its interior or its border. Only MARK_COSTLY uses `cost`.
static void mark_cells(paths_search *search, paths_box cells, mark_kind kind, uint32_t cost) {
    bool makes_stop_cells = kind == MARK_GOAL || kind == MARK_NEAR_OVERLAY;
    if (makes_stop_cells && paths_boxes_overlap(cells, search->window))
        search->stop_box = paths_box_union(search->stop_box, cells);
    paths_box with_neighbours = paths_box_intersect(paths_box_inflate(cells, 1, 1), search->window);
    if (paths_box_is_empty(with_neighbours)) return;
    paths_box tiles = gsys_paths_tile_range(with_neighbours);
    for (int64_t y = tiles.y0; y <= tiles.y1; y++) {
        for (int64_t x = tiles.x0; x <= tiles.x1; x++) {
            paths_search_tile *tile =
                paths_get_search_tile(search, x * PATHS_TILE_INTERIOR, y * PATHS_TILE_INTERIOR);
            if (!tile) return;
            paths_box local = paths_clip_to_search_tile(tile, cells);
            if (makes_stop_cells) set_stop_cells(tile, local);
            switch (kind) {
            case MARK_GOAL: set_bits(tile->goals, local); break;
            case MARK_NEAR_OVERLAY: set_bits(tile->unpruned, local); break;
            case MARK_BLOCKED: clear_bits(tile->walkable, local); break;
            case MARK_COSTLY: raise_costs(search, tile, local, cost); break;
            }
        }
    }
}

void gsys_paths_mark_goals(paths_search *search, paths_box cells) {
    mark_cells(search, cells, MARK_GOAL, 0);
}

void gsys_paths_apply_overlay(paths_search *search) {
    const gsys_paths_query *query = &search->query;
    uint32_t unit_size = search->access.cache->profile.unit_size;
    for (uint32_t i = 0; i < query->overlay_count; i++) {
        gsys_paths_overlay item = query->overlay[i];
        paths_box positions = paths_positions_covering(paths_box_at(item.cell.x, item.cell.y), unit_size);
        bool is_under_unit =
            query->kind != GSYS_PATHS_FLOW && paths_box_contains(positions, query->from.x, query->from.y);
        if (is_under_unit) continue;
        positions = paths_grid_to_window(search, positions);
        mark_cells(search, positions, item.cost == 0 ? MARK_BLOCKED : MARK_COSTLY, item.cost);
        mark_cells(search, paths_box_inflate(positions, 1, 1), MARK_NEAR_OVERLAY, 0);
    }
}

bool gsys_paths_has_stop_cell_in(const paths_search *search, paths_box box) {
    box = paths_box_intersect(paths_box_intersect(box, search->stop_box), search->window);
    if (paths_box_is_empty(box)) return false;
    paths_box tiles = gsys_paths_tile_range(box);
    for (int64_t y = tiles.y0; y <= tiles.y1; y++) {
        for (int64_t x = tiles.x0; x <= tiles.x1; x++) {
            const paths_search_tile *tile = search->directory.data[y * search->directory_width + x];
            if (!tile) continue;
            paths_box local = paths_clip_to_search_tile(tile, box);
            uint64_t columns_with_stops = 0;
            for (int64_t row = local.y0; row <= local.y1; row++) columns_with_stops |= tile->stop_rows[row];
            if (columns_with_stops & paths_bit_range(local.x0, local.x1)) return true;
        }
    }
    return false;
}

// ---- Memory ----

bool gsys_paths_grow_best_g(paths_search *search) {
    const paths_nav_cache *cache = search->access.cache;
    gsys_u64s *best_g = &search->jump_point_best_g;
    uint32_t vertex_count = search->is_local
                                ? PATHS_LOCAL_SIDE * PATHS_LOCAL_SIDE
                                : cache->jump_list_starts.count / paths_lists_per_jump_point(&cache->profile);
    if (vertex_count <= best_g->count) return true;
    uint32_t extra = vertex_count - best_g->count;
    if (!paths_reserve_extra(&search->access, best_g, extra)) return false;
    memset(best_g->data + best_g->count, UNREACHED_BYTE, extra * sizeof *best_g->data);
    best_g->count = vertex_count;
    return true;
}

gsys_result gsys_paths_reserve_like(gsys_env *env, paths_search *search, const paths_search *model) {
    paths_access access = {.env = env};
    for (uint32_t i = 0; i < model->tiles.count; i++) {
        if (i == search->tiles.count && !add_spare_tile(&access, search)) return access.result;
        paths_search_tile *tile = search->tiles.data[i];
        bool needs_cost_tile = model->tiles.data[i]->cost_tile && !tile->cost_tile;
        if (needs_cost_tile && !gsys_paths_add_cost_tile(&access, tile)) return access.result;
    }
    uint32_t directory_size = GSYS_MAX(search->directory.count, model->directory.count);
    GSYS_TRY(gsys_array_resize(env, &search->directory, directory_size));
    GSYS_TRY(gsys_array_reserve(env, &search->jump_point_best_g, model->jump_point_best_g.capacity));
    GSYS_TRY(gsys_array_reserve(env, &search->nodes, model->nodes.capacity));
    GSYS_TRY(gsys_array_reserve(env, &search->blocks, model->blocks.capacity));
    GSYS_TRY(gsys_array_reserve(env, &search->partial_goals, model->partial_goals.capacity));
    GSYS_TRY(gsys_array_reserve(env, &search->segment_min_costs, model->segment_min_costs.capacity));
    GSYS_TRY(gsys_paths_reserve_field_like(env, &search->field, &model->field));
    return gsys_array_reserve(env, &search->flood_stack, model->flood_stack.capacity);
}

void gsys_paths_free_search(gsys_env *env, paths_search *search) {
    if (!search) return;
    for (uint32_t i = 0; i < search->tiles.count; i++) {
        paths_search_tile *tile = search->tiles.data[i];
        if (tile->cost_tile) gsys_free(env, tile->cost_tile, sizeof *tile->cost_tile);
        gsys_free(env, tile, sizeof *tile);
    }
    gsys_array_free(env, &search->tiles);
    gsys_array_free(env, &search->directory);
    gsys_array_free(env, &search->jump_point_best_g);
    gsys_array_free(env, &search->nodes);
    gsys_array_free(env, &search->blocks);
    gsys_array_free(env, &search->flood_stack);
    gsys_array_free(env, &search->partial_goals);
    gsys_array_free(env, &search->segment_min_costs);
    gsys_paths_free_field(env, &search->field);
    gsys_free(env, search, sizeof *search);
}
