// The instance's lifetime, the limits on its caches' memory, and the public calls that use a navigation cache
// without a search.
#include "state.h"

enum {
    DEFAULT_BUDGET = 10000,
    DEFAULT_CACHE_LIMIT = 128 << 20,
    // Tiles that never had a loaded chunk are kept up to this number. Otherwise, repeating a search
    // for a goal that is not loaded would allocate at every tick.
    MAX_KEPT_UNLOADED_TILES = 64,
    // A cache that has had this many tiles is cleared once it is down to a quarter of its peak.
    MIN_PEAK_TO_SHRINK = 32
};

// ---- The caches' memory ----

static void clear_caches(gsys_paths *paths) {
    for (uint32_t i = 0; i < paths->caches.count; i++)
        gsys_paths_clear_cache(&paths->base.env, paths->caches.data[i]);
    paths->active_request = 0;
}

static void free_searches(gsys_paths *paths) {
    gsys_env *env = &paths->base.env;
    for (uint32_t i = 0; i < paths->workers.count; i++) {
        gsys_paths_free_search(env, paths->workers.data[i].search);
        gsys_visit_free(env, gsys_paths_visit_output, &paths->workers.data[i].output);
    }
    gsys_array_free(env, &paths->workers);
    gsys_paths_free_search(env, paths->calling_thread.search);
    gsys_paths_free_search(env, paths->request_search);
    paths->calling_thread.search = paths->request_search = NULL;
    paths->active_request = 0;
}

// Whether a search has a pointer to a tile, or may have a node for one of the tile's jump points.
static bool search_refers_to(const paths_search *search, const paths_tile *tile) {
    for (uint32_t i = 0; i < search->active_tile_count; i++) {
        if (search->tiles.data[i]->cached == tile) return true;
    }
    if (tile->jump_point_ids.count == 0 || paths_box_is_empty(search->explored)) return false;
    return paths_box_contains(paths_box_from_rect(gsys_paths_explored_tiles(search)), tile->x, tile->y);
}

static void evict_unloaded_tiles(gsys_paths *paths, paths_nav_cache *cache) {
    uint32_t max_kept = GSYS_MAX(MAX_KEPT_UNLOADED_TILES, cache->tiles.count / 2);
    if (!cache->needs_eviction && cache->eviction_list_length <= max_kept) return;
    cache->needs_eviction = false;
    while (cache->eviction_list) {
        if (paths->active_request && search_refers_to(paths->request_search, cache->eviction_list))
            paths->active_request = 0;
        gsys_paths_evict_first_tile(&paths->base.env, cache);
    }
}

// Keeps a cache's memory in proportion to the part of a streamed world that is loaded now.
static void shrink_to_loaded_world(gsys_paths *paths, paths_nav_cache *cache) {
    bool chunks_loaded_or_unloaded =
        gsys_grid_get_change_counters(paths->grid).chunk_set_stamp > cache->synced.last_stamp;
    if (cache->tiles.count && chunks_loaded_or_unloaded) gsys_paths_sync_cache(cache);
    evict_unloaded_tiles(paths, cache);
    if (cache->peak_tile_count < MIN_PEAK_TO_SHRINK || cache->tiles.count >= cache->peak_tile_count / 4)
        return;
    // The cache's arrays and the searches' tiles still have the size that the larger world needed.
    gsys_paths_clear_cache(&paths->base.env, cache);
    free_searches(paths);
}

void gsys_paths_trim_caches(gsys_paths *paths) {
    GSYS_ASSERT(!paths->base.busy);
    uint64_t bytes = 0;
    for (uint32_t i = 0; i < paths->caches.count; i++) {
        shrink_to_loaded_world(paths, paths->caches.data[i]);
        bytes += gsys_paths_cache_bytes(paths->caches.data[i]);
    }
    if (bytes > paths->cache_limit) clear_caches(paths);
}

paths_access gsys_paths_sync_and_access(gsys_paths *paths, uint32_t profile_ordinal) {
    paths_nav_cache *cache = paths_cache_of(paths, profile_ordinal);
    if (cache) gsys_paths_sync_cache(cache);
    return (paths_access){.env = &paths->base.env, .cache = cache};
}

gsys_result gsys_paths_ensure_search(gsys_paths *paths, paths_search **search) {
    if (!*search) *search = gsys_alloc_zeroed(&paths->base.env, sizeof **search);
    return *search ? GSYS_OK : GSYS_ERR_MEMORY;
}

GSYS_COLD gsys_result gsys_paths_drop_caches(gsys_paths *paths) {
    GSYS_TRY(paths_check_writable(paths));
    gsys_env *env = &paths->base.env;
    clear_caches(paths);
    free_searches(paths);
    gsys_array_free(env, &paths->jobs);
    gsys_array_free(env, &paths->previous_cells);
    gsys_array_free(env, &paths->staged_results);
    gsys_visit_free(env, gsys_paths_visit_request, &paths->spare_request);
    return GSYS_OK;
}

// ---- The instance ----

GSYS_COLD gsys_result gsys_paths_create(const gsys_paths_desc *desc, gsys_paths **paths) {
    if (!paths) return GSYS_ERR_ARGUMENT;
    *paths = NULL;
    gsys_paths_desc settings;
    GSYS_TRY(gsys_desc_read(&settings, sizeof settings, desc));
    if (!settings.grid) return GSYS_ERR_ARGUMENT;
    gsys_result result;
    gsys_paths *created = gsys_instance_create(&gsys_paths_module, settings.host, &result);
    if (!created) return result;
    created->grid = settings.grid;
    created->cache_limit = settings.cache_limit ? settings.cache_limit : DEFAULT_CACHE_LIMIT;
    created->state.budget = settings.budget ? settings.budget : DEFAULT_BUDGET;
    *paths = created;
    return GSYS_OK;
}

static void free_registry(gsys_env *env, paths_registry *registry) {
    gsys_visit_free(env, gsys_names_visit, &registry->names);
    gsys_visit_free(env, gsys_map_visit, &registry->ordinals);
}

GSYS_COLD gsys_result gsys_paths_destroy(gsys_paths *paths) {
    if (!paths) return GSYS_OK;
    GSYS_TRY(gsys_paths_drop_caches(paths));
    gsys_env *env = &paths->base.env;
    for (uint32_t i = 0; i < paths->caches.count; i++)
        gsys_free(env, paths->caches.data[i], sizeof(paths_nav_cache));
    gsys_array_free(env, &paths->caches);
    gsys_array_free(env, &paths->filters);
    free_registry(env, &paths->profile_registry);
    free_registry(env, &paths->filter_registry);
    gsys_visit_free(env, gsys_paths_visit_output, &paths->calling_thread.output);
    gsys_instance_destroy(&paths->base);
    return GSYS_OK;
}

uint64_t gsys_paths_memory(const gsys_paths *paths) {
    return paths ? gsys_instance_memory(&paths->base) : 0;
}

// ---- Calls on one profile's cache ----

// Checks the instance and the host's profile number, and gives access to that profile's cache.
static gsys_result access_profile(gsys_paths *paths, uint32_t profile, bool other_arguments_are_valid,
                                  paths_access *access) {
    GSYS_TRY(paths_check_writable(paths));
    uint32_t ordinal = paths_ordinal_of(&paths->profile_registry, profile);
    if (!other_arguments_are_valid || ordinal == 0 || ordinal == GSYS_NONE) return GSYS_ERR_ARGUMENT;
    gsys_paths_trim_caches(paths);
    *access = gsys_paths_sync_and_access(paths, ordinal);
    GSYS_ASSERT(access->cache);
    return GSYS_OK;
}

static void prepare_tile(paths_access *access, paths_jump *scratch, int64_t x, int64_t y) {
    paths_tile *tile = gsys_paths_get_tile(access, x, y);
    if (!tile || !gsys_paths_build_components(access, tile)) return;
    // Paths seldom jump through a tile that is nearly rough, and its lists would be large.
    if (!tile->costs || paths_jump_allowance(tile) > PATHS_MAX_JUMP_ALLOWANCE / 2)
        gsys_paths_cache_tile_jump_lists(access, scratch, tile);
}

gsys_result gsys_paths_prepare(gsys_paths *paths, uint32_t profile, const gsys_grid_rect *rect) {
    paths_access access;
    GSYS_TRY(
        access_profile(paths, profile, rect && !paths_box_is_empty(paths_box_from_rect(*rect)), &access));
    paths_box cells = paths_box_intersect(paths_box_from_rect(*rect), paths_grid_bounds(paths->grid));
    if (paths_box_is_empty(cells)) return GSYS_OK;
    if (GSYS_MAX(paths_box_width(cells), paths_box_height(cells)) > 2 * GSYS_PATHS_MAX_RADIUS)
        return GSYS_ERR_LIMIT;
    GSYS_TRY(gsys_paths_ensure_search(paths, &paths->calling_thread.search));
    gsys_zone_begin(access.env, "paths.prepare");
    paths_box tiles = gsys_paths_tile_range(cells);
    for (int64_t y = tiles.y0; y <= tiles.y1 && access.result == GSYS_OK; y++) {
        for (int64_t x = tiles.x0; x <= tiles.x1; x++)
            prepare_tile(&access, paths->calling_thread.search->jumps, x, y);
        evict_unloaded_tiles(paths, access.cache);
    }
    gsys_zone_end(access.env);
    return access.result;
}

gsys_result gsys_paths_connected(gsys_paths *paths, uint32_t profile, const gsys_grid_cell *from,
                                 const gsys_grid_cell *to, uint32_t *status) {
    paths_access access;
    GSYS_TRY(access_profile(paths, profile, from && to && status, &access));
    gsys_paths_query query = {.from = *from, .to = *to, .radius = GSYS_PATHS_MAX_RADIUS};
    uint32_t connectivity = gsys_paths_check_connectivity(&access, &query, true);
    if (access.result == GSYS_OK) *status = connectivity;
    return access.result;
}

gsys_result gsys_paths_check(gsys_paths *paths, uint32_t profile, const gsys_grid_cell *cells,
                             uint32_t stride, uint32_t count, uint32_t *good) {
    if (stride == 0) stride = sizeof *cells;
    paths_access access;
    GSYS_TRY(access_profile(paths, profile, (cells || !count) && good && stride >= sizeof *cells, &access));
    uint32_t reachable = gsys_paths_count_reachable_waypoints(&access, (const char *)cells, stride, count);
    if (access.result == GSYS_OK) *good = reachable;
    return access.result;
}
