// The lifetime of the navigation cache's tiles: building each on first use, counting its memory, and evicting
// it once its chunks have unloaded. See nav_cache.h for the layout.
#include "nav_cache.h"

// ---- Allocation ----

bool gsys_paths_grow_array(paths_access *access, gsys_array *array, size_t item_size, uint32_t extra) {
    return paths_require_writable(access) &&
           paths_try(access, gsys_array_grow(access->env, array, item_size, (uint64_t)array->count + extra));
}

void *gsys_paths_alloc_zeroed(paths_access *access, size_t bytes) {
    if (!paths_require_writable(access)) return NULL;
    void *block = gsys_alloc_zeroed(access->env, bytes);
    if (!block) access->result = GSYS_ERR_MEMORY;
    return block;
}

// A tile and its costs share one block.
static size_t tile_block_size(const paths_nav_cache *cache) {
    return sizeof(paths_tile) + (paths_has_uniform_cost(&cache->profile) ? 0 : sizeof(paths_terrain_costs));
}

static size_t jump_point_table_size(const paths_tile *tile) {
    return tile->jump_point_at ? PATHS_TILE_CELLS * sizeof *tile->jump_point_at : 0;
}

#define CAPACITY_BYTES(array) ((uint64_t)(array).capacity * sizeof *(array).data)

void gsys_paths_recount_tile_bytes(paths_nav_cache *cache, paths_tile *tile) {
    cache->tile_bytes -= tile->counted_bytes;
    tile->counted_bytes = tile_block_size(cache) + jump_point_table_size(tile) +
                          CAPACITY_BYTES(tile->jump_point_ids) + CAPACITY_BYTES(tile->dependencies) +
                          CAPACITY_BYTES(tile->run_components) + CAPACITY_BYTES(tile->components);
    cache->tile_bytes += tile->counted_bytes;
}

uint64_t gsys_paths_cache_bytes(const paths_nav_cache *cache) {
    return cache->tile_bytes + CAPACITY_BYTES(cache->jump_list_starts) +
           CAPACITY_BYTES(cache->free_jump_point_ids) + CAPACITY_BYTES(cache->jump_items);
}

// ---- Building tiles ----

static void link_neighbours(const paths_nav_cache *cache, paths_tile *tile) {
    for (uint32_t i = 0; i < GSYS_COUNT_OF(paths_sides); i++) {
        uint32_t side = paths_sides[i];
        paths_tile *neighbour = paths_find_tile(cache, tile->x + paths_dx[side], tile->y + paths_dy[side]);
        tile->neighbours[side] = neighbour;
        if (neighbour) neighbour->neighbours[paths_opposite(side)] = tile;
    }
}

static paths_tile *build_tile(paths_access *access, int64_t x, int64_t y) {
    paths_nav_cache *cache = access->cache;
    if (!paths_require_writable(access) || !paths_reserve_extra(access, &cache->tiles, 1)) return NULL;
    if (!paths_try(access, gsys_map_reserve_extra(access->env, &cache->tile_indices, 1))) return NULL;
    paths_tile *tile = gsys_paths_alloc_zeroed(access, tile_block_size(cache));
    if (!tile) return NULL;
    tile->x = (int32_t)x;
    tile->y = (int32_t)y;
    tile->dependency_bounds = PATHS_EMPTY_BOX;
    if (!paths_has_uniform_cost(&cache->profile)) tile->costs = (paths_terrain_costs *)(tile + 1);
    gsys_paths_read_tile(cache, tile, PATHS_WHOLE_TILE);

    link_neighbours(cache, tile);
    if (cache->tiles.count == 0) cache->tile_range = PATHS_EMPTY_BOX;
    cache->tile_range = paths_box_union(cache->tile_range, paths_box_at(x, y));
    gsys_paths_recount_tile_bytes(cache, tile);
    gsys_map_put(&cache->tile_indices, paths_tile_key(tile->x, tile->y), cache->tiles.count);
    gsys_array_push(&cache->tiles, tile);
    gsys_paths_list_for_eviction_if_unloaded(cache, tile);
    cache->peak_tile_count =
        GSYS_MAX(cache->peak_tile_count, cache->tiles.count - cache->eviction_list_length);
    return tile;
}

paths_tile *gsys_paths_get_tile(paths_access *access, int64_t x, int64_t y) {
    paths_tile *tile = paths_find_tile(access->cache, x, y);
    return tile ? tile : build_tile(access, x, y);
}

paths_box gsys_paths_tile_range(paths_box cells) {
    return (paths_box){paths_tile_of(cells.x0), paths_tile_of(cells.y0), paths_tile_of(cells.x1),
                       paths_tile_of(cells.y1)};
}

paths_tile_cell gsys_paths_locate(paths_access *access, paths_tile *hint, int64_t x, int64_t y) {
    int32_t tile_x = paths_tile_of(x), tile_y = paths_tile_of(y);
    bool hint_is_right = hint && hint->x == tile_x && hint->y == tile_y;
    return (paths_tile_cell){.tile = hint_is_right ? hint : gsys_paths_get_tile(access, tile_x, tile_y),
                             .x = (int32_t)(x - paths_tile_origin(tile_x)),
                             .y = (int32_t)(y - paths_tile_origin(tile_y))};
}

uint64_t gsys_paths_tile_content_hash(paths_tile *tile) {
    if (tile->content_hash) return tile->content_hash;
    uint64_t hash = gsys_hash_bytes(tile->rows, sizeof tile->rows, 0);
    hash = gsys_hash_bytes(tile->unloaded, sizeof tile->unloaded, hash);
    if (tile->costs) hash = gsys_hash_bytes(tile->costs->cells, sizeof tile->costs->cells, hash);
    tile->content_hash = hash;
    return hash;
}

// ---- Evicting tiles ----

void gsys_paths_list_for_eviction_if_unloaded(paths_nav_cache *cache, paths_tile *tile) {
    if (!tile->is_unloaded || tile->is_in_eviction_list) return;
    tile->is_in_eviction_list = true;
    tile->next_to_evict = cache->eviction_list;
    cache->eviction_list = tile;
    cache->eviction_list_length++;
}

GSYS_COLD static void free_tile(gsys_env *env, const paths_nav_cache *cache, paths_tile *tile) {
    if (tile->jump_point_at) gsys_free(env, tile->jump_point_at, jump_point_table_size(tile));
    gsys_array_free(env, &tile->jump_point_ids);
    gsys_array_free(env, &tile->dependencies);
    gsys_array_free(env, &tile->run_components);
    gsys_array_free(env, &tile->components);
    gsys_free(env, tile, tile_block_size(cache));
}

// An exact connectivity check uses labels only if `tile_range` fits in its window, so the range must not keep
// growing as a player travels through a streamed world.
static void recompute_tile_range(paths_nav_cache *cache) {
    cache->tile_range = PATHS_EMPTY_BOX;
    for (uint32_t i = 0; i < cache->tiles.count; i++) {
        const paths_tile *tile = cache->tiles.data[i];
        cache->tile_range = paths_box_union(cache->tile_range, paths_box_at(tile->x, tile->y));
    }
    cache->evicted_count = 0;
}

void gsys_paths_evict_first_tile(gsys_env *env, paths_nav_cache *cache) {
    paths_tile *tile = cache->eviction_list;
    GSYS_ASSERT(tile && cache->eviction_list_length > 0);
    cache->eviction_list = tile->next_to_evict;
    cache->eviction_list_length--;
    tile->is_in_eviction_list = false;
    if (!tile->is_unloaded) return;

    GSYS_ASSERT(tile->dependencies.count == 0); // its jump lists were invalidated as its cells unloaded
    for (uint32_t i = 0; i < tile->jump_point_ids.count; i++)
        gsys_array_push(&cache->free_jump_point_ids, tile->jump_point_ids.data[i]);
    for (uint32_t side = 0; side < GSYS_COUNT_OF(tile->neighbours); side++) {
        if (tile->neighbours[side]) tile->neighbours[side]->neighbours[paths_opposite(side)] = NULL;
    }
    uint32_t index = gsys_map_remove(&cache->tile_indices, paths_tile_key(tile->x, tile->y));
    paths_tile *last = cache->tiles.data[--cache->tiles.count];
    cache->tiles.data[index] = last;
    if (last != tile) gsys_map_put(&cache->tile_indices, paths_tile_key(last->x, last->y), index);
    cache->tile_bytes -= tile->counted_bytes;
    free_tile(env, cache, tile);
    if (++cache->evicted_count > cache->tiles.count) recompute_tile_range(cache);
}

void gsys_paths_clear_cache(gsys_env *env, paths_nav_cache *cache) {
    for (uint32_t i = 0; i < cache->tiles.count; i++) free_tile(env, cache, cache->tiles.data[i]);
    gsys_array_free(env, &cache->tiles);
    gsys_visit_free(env, gsys_map_visit, &cache->tile_indices);
    cache->tile_bytes = 0;
    cache->peak_tile_count = cache->evicted_count = 0;

    cache->eviction_list = NULL;
    cache->eviction_list_length = 0;
    cache->needs_eviction = false;

    gsys_array_free(env, &cache->jump_list_starts);
    gsys_array_free(env, &cache->free_jump_point_ids);
    gsys_array_free(env, &cache->jump_items);
    cache->invalidated_item_count = 0;

    gsys_array_free(env, &cache->visits);
    for (uint32_t i = 0; i < GSYS_COUNT_OF(cache->frontiers); i++) gsys_array_free(env, &cache->frontiers[i]);
}
