// The instance, its profiles and filters, the care of its caches, and the questions that need no search.
#include "state.h"

enum {
    DEFAULT_BUDGET = 10000,
    DEFAULT_CACHE_LIMIT = 128 << 20,
    // Vacant tiles that may stay, so that a steady tick whose goals are not loaded allocates nothing.
    SPARE_TILES = 64,
    // A ground that has had this many tiles starts afresh once it is down to a quarter of its most.
    LARGE_GROUND = 32
};

// ---- Caches ----

static void clear_grounds(gsys_paths *paths) {
    for (uint32_t i = 0; i < paths->grounds.count; i++)
        gsys_paths_clear_ground(&paths->base.env, paths->grounds.data[i]);
    paths->trickling = 0;
}

static void free_searches(gsys_paths *paths) {
    gsys_env *env = &paths->base.env;
    for (uint32_t i = 0; i < paths->workers.count; i++) {
        gsys_paths_free_search(env, paths->workers.data[i].search);
        gsys_visit_free(env, gsys_paths_visit_output, &paths->workers.data[i].output);
    }
    gsys_array_free(env, &paths->workers);
    gsys_paths_free_search(env, paths->own.search);
    gsys_paths_free_search(env, paths->trickle);
    paths->own.search = paths->trickle = NULL;
    paths->trickling = 0;
}

// Whether a search has a page of a tile, or may hold the number of one of its corners.
static bool is_used_by(const paths_search *search, const paths_tile *tile) {
    for (uint32_t i = 0; i < search->open_pages; i++) {
        if (search->pages.data[i]->tile == tile) return true;
    }
    paths_box seen =
        gsys_paths_tiles_under(paths_box_moved(search->seen, search->origin_x, search->origin_y));
    return tile->corners.count && !paths_box_is_empty(search->seen) && paths_box_has(seen, tile->x, tile->y);
}

static void drop_vacant_tiles(gsys_paths *paths, paths_ground *ground) {
    if (!ground->has_unloaded && ground->vacant_count <= GSYS_MAX(SPARE_TILES, ground->tiles.count / 2))
        return;
    ground->has_unloaded = false;
    while (ground->vacant) {
        if (paths->trickling && is_used_by(paths->trickle, ground->vacant)) paths->trickling = 0;
        gsys_paths_drop_vacant_tile(&paths->base.env, ground);
    }
}

// So a streamed world's caches follow what is loaded, and not all that ever was.
static void follow_streaming(gsys_paths *paths, paths_ground *ground) {
    if (ground->tiles.count && gsys_grid_read_change_counters(paths->grid).layout_stamp > ground->seen_stamp)
        gsys_paths_sync(ground);
    drop_vacant_tiles(paths, ground);
    if (ground->most_tiles < LARGE_GROUND || ground->tiles.count >= ground->most_tiles / 4) return;
    // Its arrays and the searches' pages have the size of the larger world.
    gsys_paths_clear_ground(&paths->base.env, ground);
    free_searches(paths);
}

void gsys_paths_trim(gsys_paths *paths) {
    uint64_t bytes = 0;
    for (uint32_t i = 0; i < paths->grounds.count; i++) {
        follow_streaming(paths, paths->grounds.data[i]);
        bytes += gsys_paths_ground_bytes(paths->grounds.data[i]);
    }
    if (bytes > paths->cache_limit) clear_grounds(paths);
}

paths_access gsys_paths_access(gsys_paths *paths, uint32_t profile) {
    paths_ground *ground = paths_ground_of(paths, profile);
    if (ground) gsys_paths_sync(ground);
    return (paths_access){&paths->base.env, ground, GSYS_OK};
}

gsys_result gsys_paths_need_search(gsys_paths *paths, paths_search **search) {
    if (!*search) *search = gsys_alloc_zeroed(&paths->base.env, sizeof **search);
    return *search ? GSYS_OK : GSYS_ERR_MEMORY;
}

GSYS_COLD gsys_result gsys_paths_drop_caches(gsys_paths *paths) {
    GSYS_TRY(paths_ready(paths));
    gsys_env *env = &paths->base.env;
    clear_grounds(paths);
    free_searches(paths);
    gsys_array_free(env, &paths->jobs);
    gsys_array_free(env, &paths->listed_cells);
    gsys_array_free(env, &paths->turns);
    gsys_visit_free(env, gsys_paths_walk_request, &paths->spare);
    return GSYS_OK;
}

// Checks the arguments that every call on one profile has.
static gsys_result open_ground(gsys_paths *paths, uint32_t profile, bool has_arguments,
                               paths_access *access) {
    GSYS_TRY(paths_ready(paths));
    profile = paths_place_of(&paths->defined_profiles, profile);
    if (!has_arguments || profile == 0 || profile == GSYS_NONE) return GSYS_ERR_ARGUMENT;
    gsys_paths_trim(paths);
    *access = gsys_paths_access(paths, profile);
    return GSYS_OK;
}

static void prepare_tile(paths_access *access, paths_landing *landings, paths_tile *tile) {
    if (!tile || !gsys_paths_find_regions(access, tile) || tile->weights) return;
    gsys_paths_prepare_jumps(access, landings, tile);
}

gsys_result gsys_paths_prepare(gsys_paths *paths, uint32_t profile, const gsys_grid_rect *rect) {
    paths_access access;
    GSYS_TRY(open_ground(paths, profile, rect && !paths_box_is_empty(paths_box_of(rect)), &access));
    paths_box cells = paths_box_cut(paths_box_of(rect), paths_grid_bounds(paths->grid));
    if (paths_box_is_empty(cells)) return GSYS_OK;
    if (GSYS_MAX(cells.x1 - cells.x0, cells.y1 - cells.y0) >= 2 * GSYS_PATHS_MAX_RADIUS)
        return GSYS_ERR_LIMIT;
    GSYS_TRY(gsys_paths_need_search(paths, &paths->own.search));
    gsys_zone_begin(access.env, "paths.prepare");
    paths_box tiles = gsys_paths_tiles_under(cells);
    for (int64_t y = tiles.y0; y <= tiles.y1 && access.result == GSYS_OK; y++) {
        for (int64_t x = tiles.x0; x <= tiles.x1; x++)
            prepare_tile(&access, paths->own.search->landings, gsys_paths_tile(&access, x, y));
        drop_vacant_tiles(paths, access.ground);
    }
    gsys_zone_end(access.env);
    return access.result;
}

// ---- The instance ----

GSYS_COLD gsys_result gsys_paths_create(const gsys_paths_desc *desc, gsys_paths **paths) {
    gsys_paths_desc own;
    GSYS_TRY(gsys_desc_read(&own, sizeof own, desc));
    if (!paths || !own.grid) return GSYS_ERR_ARGUMENT;
    gsys_result result;
    gsys_paths *made = gsys_instance_create(&gsys_paths_module, own.host, &result);
    if (!made) return result;
    made->grid = own.grid;
    made->cache_limit = own.cache_limit ? own.cache_limit : DEFAULT_CACHE_LIMIT;
    made->state.budget = own.budget ? own.budget : DEFAULT_BUDGET;
    *paths = made;
    return GSYS_OK;
}

static void free_definitions(gsys_env *env, paths_definitions *defined) {
    gsys_visit_free(env, gsys_names_visit, &defined->names);
    gsys_visit_free(env, gsys_map_visit, &defined->places);
}

GSYS_COLD gsys_result gsys_paths_destroy(gsys_paths *paths) {
    if (!paths) return GSYS_OK;
    GSYS_TRY(gsys_paths_drop_caches(paths));
    gsys_env *env = &paths->base.env;
    for (uint32_t i = 0; i < paths->grounds.count; i++)
        gsys_free(env, paths->grounds.data[i], sizeof(paths_ground));
    gsys_array_free(env, &paths->grounds);
    gsys_array_free(env, &paths->filters);
    free_definitions(env, &paths->defined_profiles);
    free_definitions(env, &paths->defined_filters);
    gsys_visit_free(env, gsys_paths_visit_output, &paths->own.output);
    gsys_instance_destroy(&paths->base);
    return GSYS_OK;
}

uint64_t gsys_paths_memory(const gsys_paths *paths) {
    return paths ? gsys_instance_memory(&paths->base) : 0;
}

// ---- Profiles and filters ----

// Above every place, and positive as a signed number.
static uint32_t number_of(const char *name) {
    return 1u << 30 | (uint32_t)(gsys_hash_name(name) >> 34);
}

static gsys_result define(gsys_env *env, paths_definitions *defined, const char *name, uint32_t *number) {
    uint32_t id;
    GSYS_TRY(gsys_name_check(name));
    if (gsys_map_get(&defined->places, number_of(name)) != GSYS_NONE) return GSYS_ERR_EXISTS;
    GSYS_TRY(gsys_map_reserve_extra(env, &defined->places, 1));
    GSYS_TRY(gsys_names_add(env, &defined->names, name, &id));
    *number = number_of(name);
    gsys_map_put(&defined->places, *number, id + 1);
    return GSYS_OK;
}

static gsys_result read_costs(const gsys_grid *grid, const gsys_paths_profile_desc *desc,
                              paths_profile *profile) {
    if (desc->cost_count > sizeof profile->costs) return GSYS_ERR_LIMIT;
    if (!desc->costs != !desc->cost_count || (desc->costs && !desc->layer)) return GSYS_ERR_ARGUMENT;
    if (desc->layer) {
        GSYS_TRY(gsys_grid_find_layer(grid, desc->layer, &profile->layer));
        if (!gsys_grid_is_integer_layer(grid, profile->layer)) return GSYS_ERR_ARGUMENT;
        profile->layers |= 1u << profile->layer;
    }
    profile->costs[0] = 1;
    gsys_copy(profile->costs, desc->costs, desc->cost_count);
    for (uint32_t value = 0; value < sizeof profile->costs; value++) {
        uint32_t cost = profile->costs[value];
        if (cost && (cost < profile->least_cost || !profile->least_cost)) profile->least_cost = cost;
        profile->most_cost = GSYS_MAX(profile->most_cost, cost);
    }
    return profile->least_cost ? GSYS_OK : GSYS_ERR_ARGUMENT;
}

static gsys_result read_profile(const gsys_grid *grid, const gsys_paths_profile_desc *theirs,
                                paths_profile *profile) {
    gsys_paths_profile_desc desc;
    GSYS_TRY(gsys_desc_read(&desc, sizeof desc, theirs));
    if (desc.flags & ~(uint32_t)(GSYS_PATHS_LIMIT_SLOPE | GSYS_PATHS_IGNORE_OBSTACLES))
        return GSYS_ERR_ARGUMENT;
    if (desc.max_steepness && !(desc.flags & GSYS_PATHS_LIMIT_SLOPE)) return GSYS_ERR_ARGUMENT;
    if (desc.moves > GSYS_PATHS_FOUR_WAYS) return GSYS_ERR_UNSUPPORTED;
    if (desc.unit_size > GSYS_PATHS_MAX_UNIT_SIZE) return GSYS_ERR_LIMIT;
    *profile = (paths_profile){
        .layer = GSYS_NONE,
        .layers = 1u << GSYS_GRID_TERRAIN | 1u << GSYS_GRID_HEIGHT | 1u << GSYS_GRID_STEEPNESS,
        .flags = desc.flags,
        .ways = desc.moves == GSYS_PATHS_FOUR_WAYS ? PATHS_STRAIGHT_WAYS : 0xFF,
        .unit_size = GSYS_MAX(desc.unit_size, 1),
        .max_steepness = desc.max_steepness,
    };
    return read_costs(grid, &desc, profile);
}

GSYS_COLD gsys_result gsys_paths_define_profile(gsys_paths *paths, const char *name,
                                                const gsys_paths_profile_desc *desc, uint32_t *profile) {
    GSYS_TRY(paths_ready(paths));
    if (!profile) return GSYS_ERR_ARGUMENT;
    gsys_env *env = &paths->base.env;
    paths_profile read;
    GSYS_TRY(read_profile(paths->grid, desc, &read));
    GSYS_TRY(gsys_array_reserve_extra(env, &paths->grounds, 1));
    paths_ground *ground = gsys_alloc_zeroed(env, sizeof *ground);
    if (!ground) return GSYS_ERR_MEMORY;
    gsys_result result = define(env, &paths->defined_profiles, name, profile);
    if (result != GSYS_OK) {
        gsys_free(env, ground, sizeof *ground);
        return result;
    }
    ground->profile = read;
    ground->grid = paths->grid;
    ground->first_label = ground->next_label = 1;
    memset(ground->even_costs, (int)read.least_cost, sizeof ground->even_costs);
    gsys_array_push(&paths->grounds, ground);
    return GSYS_OK;
}

gsys_result gsys_paths_find_profile(const gsys_paths *paths, const char *name, uint32_t *profile) {
    if (!paths || !name || !profile) return GSYS_ERR_ARGUMENT;
    if (gsys_names_find(&paths->defined_profiles.names, name) == GSYS_NONE) return GSYS_ERR_NOT_FOUND;
    *profile = number_of(name);
    return GSYS_OK;
}

GSYS_COLD gsys_result gsys_paths_define_filter(gsys_paths *paths, const char *name,
                                               gsys_paths_filter_fn *accepts, void *user, uint32_t *filter) {
    GSYS_TRY(paths_ready(paths));
    if (!accepts || !filter) return GSYS_ERR_ARGUMENT;
    GSYS_TRY(gsys_array_reserve_extra(&paths->base.env, &paths->filters, 1));
    GSYS_TRY(define(&paths->base.env, &paths->defined_filters, name, filter));
    gsys_array_push(&paths->filters, (paths_filter){accepts, user});
    return GSYS_OK;
}

// ---- Questions ----

gsys_result gsys_paths_connected(gsys_paths *paths, uint32_t profile, const gsys_grid_cell *from,
                                 const gsys_grid_cell *to, uint32_t *status) {
    paths_access access;
    GSYS_TRY(open_ground(paths, profile, from && to && status, &access));
    gsys_paths_query query = {.from = *from, .to = *to, .radius = GSYS_PATHS_MAX_RADIUS};
    uint32_t verdict = gsys_paths_judge(&access, &query, true);
    if (access.result == GSYS_OK) *status = verdict;
    return access.result;
}

gsys_result gsys_paths_check(gsys_paths *paths, uint32_t profile, const gsys_grid_cell *cells,
                             uint32_t stride, uint32_t count, uint32_t *good) {
    paths_access access;
    GSYS_TRY(open_ground(paths, profile, (cells || !count) && good && (!stride || stride >= sizeof *cells),
                         &access));
    uint32_t walkable =
        gsys_paths_walkable(&access, (const char *)cells, stride ? stride : sizeof *cells, count);
    if (access.result == GSYS_OK) *good = walkable;
    return access.result;
}
