// Defining movement profiles and filters. Each profile gets a navigation cache of its own, which starts
// empty.
#include "state.h"

// ---- Names and numbers ----

// The top 30 bits of the name's hash, with bit 30 set: above every ordinal, and positive as an int32_t.
static uint32_t number_for_name(const char *name) {
    return 1u << 30 | (uint32_t)(gsys_hash_name(name) >> 34);
}

static gsys_result register_name(gsys_env *env, paths_registry *registry, const char *name,
                                 uint32_t *number) {
    GSYS_TRY(gsys_name_check(name));
    if (gsys_map_get(&registry->ordinals, number_for_name(name)) != GSYS_NONE) return GSYS_ERR_EXISTS;
    GSYS_TRY(gsys_map_reserve_extra(env, &registry->ordinals, 1));
    uint32_t name_id;
    GSYS_TRY(gsys_names_add(env, &registry->names, name, &name_id));
    GSYS_ASSERT(name_id == registry->ordinals.count); // no name is ever removed
    *number = number_for_name(name);
    gsys_map_put(&registry->ordinals, *number, name_id + 1);
    return GSYS_OK;
}

// ---- Profiles ----

static gsys_result read_cost_table(const gsys_grid *grid, const gsys_paths_profile_desc *desc,
                                   paths_profile *profile) {
    if (desc->cost_count > sizeof profile->costs) return GSYS_ERR_LIMIT;
    bool has_table = desc->costs != NULL;
    if (has_table != (desc->cost_count > 0) || (has_table && !desc->layer)) return GSYS_ERR_ARGUMENT;
    if (desc->layer) {
        GSYS_TRY(gsys_grid_find_layer(grid, desc->layer, &profile->cost_layer));
        if (!gsys_grid_is_integer_layer(grid, profile->cost_layer)) return GSYS_ERR_ARGUMENT;
        profile->layers_read |= 1u << profile->cost_layer;
    }
    profile->costs[0] = 1; // the default table
    gsys_copy(profile->costs, desc->costs, desc->cost_count);
    profile->min_cell_cost = UINT8_MAX;
    for (uint32_t value = 0; value < sizeof profile->costs; value++) {
        uint32_t cost = profile->costs[value];
        if (cost == 0) continue;
        profile->min_cell_cost = GSYS_MIN(profile->min_cell_cost, cost);
        profile->max_cell_cost = GSYS_MAX(profile->max_cell_cost, cost);
    }
    bool blocks_everything = profile->max_cell_cost == 0;
    return blocks_everything ? GSYS_ERR_ARGUMENT : GSYS_OK;
}

static gsys_result read_profile(const gsys_grid *grid, const gsys_paths_profile_desc *host_desc,
                                paths_profile *profile) {
    gsys_paths_profile_desc desc;
    GSYS_TRY(gsys_desc_read(&desc, sizeof desc, host_desc));
    if (desc.flags & ~(uint32_t)(GSYS_PATHS_LIMIT_SLOPE | GSYS_PATHS_IGNORE_OBSTACLES))
        return GSYS_ERR_ARGUMENT;
    if (desc.max_steepness && !(desc.flags & GSYS_PATHS_LIMIT_SLOPE)) return GSYS_ERR_ARGUMENT;
    if (desc.moves > GSYS_PATHS_FOUR_WAYS) return GSYS_ERR_UNSUPPORTED;
    if (desc.unit_size > GSYS_PATHS_MAX_UNIT_SIZE) return GSYS_ERR_LIMIT;
    *profile = (paths_profile){
        .cost_layer = GSYS_NONE,
        .layers_read = 1u << GSYS_GRID_TERRAIN | 1u << GSYS_GRID_HEIGHT | 1u << GSYS_GRID_STEEPNESS,
        .flags = desc.flags,
        .direction_mask =
            desc.moves == GSYS_PATHS_FOUR_WAYS ? PATHS_STRAIGHT_DIRECTIONS : PATHS_ALL_DIRECTIONS,
        .unit_size = GSYS_MAX(desc.unit_size, 1),
        .max_steepness = desc.max_steepness,
    };
    return read_cost_table(grid, &desc, profile);
}

gsys_result gsys_paths_define_profile(gsys_paths *paths, const char *name,
                                      const gsys_paths_profile_desc *desc, uint32_t *profile) {
    GSYS_TRY(paths_check_writable(paths));
    if (!profile) return GSYS_ERR_ARGUMENT;
    gsys_env *env = &paths->base.env;
    paths_profile checked;
    GSYS_TRY(read_profile(paths->grid, desc, &checked));
    GSYS_TRY(gsys_array_reserve_extra(env, &paths->caches, 1));
    paths_nav_cache *cache = gsys_alloc_zeroed(env, sizeof *cache);
    if (!cache) return GSYS_ERR_MEMORY;
    gsys_result result = register_name(env, &paths->profile_registry, name, profile);
    if (result != GSYS_OK) {
        gsys_free(env, cache, sizeof *cache);
        return result;
    }
    cache->profile = checked;
    cache->grid = paths->grid;
    cache->simd = env->simd;
    cache->first_valid_label = cache->next_label = 1; // a new component has label 0
    memset(cache->uniform_costs, (int)checked.min_cell_cost, sizeof cache->uniform_costs);
    gsys_array_push(&paths->caches, cache);
    return GSYS_OK;
}

gsys_result gsys_paths_find_profile(const gsys_paths *paths, const char *name, uint32_t *profile) {
    if (!paths || !name || !profile) return GSYS_ERR_ARGUMENT;
    if (gsys_names_find(&paths->profile_registry.names, name) == GSYS_NONE) return GSYS_ERR_NOT_FOUND;
    *profile = number_for_name(name);
    return GSYS_OK;
}

// ---- Filters ----

gsys_result gsys_paths_define_filter(gsys_paths *paths, const char *name, gsys_paths_filter_fn *accepts,
                                     void *user, uint32_t *filter) {
    GSYS_TRY(paths_check_writable(paths));
    if (!accepts || !filter) return GSYS_ERR_ARGUMENT;
    GSYS_TRY(gsys_array_reserve_extra(&paths->base.env, &paths->filters, 1));
    GSYS_TRY(register_name(&paths->base.env, &paths->filter_registry, name, filter));
    gsys_array_push(&paths->filters, (paths_filter){accepts, user});
    return GSYS_OK;
}
