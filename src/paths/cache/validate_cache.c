// Asserts that the parts of a navigation cache agree with each other, and with the grid if the cache is
// synced.
#include "paths/state.h"

#if GSYS_ASSERTS

#include <stdlib.h>

// ---- Tiles ----

static void validate_tile_list(const paths_nav_cache *cache) {
    gsys_map_validate(&cache->tile_indices);
    GSYS_ASSERT(cache->tile_indices.count == cache->tiles.count);
    uint64_t bytes = 0;
    uint32_t flagged_count = 0, listed_count = 0;
    for (uint32_t i = 0; i < cache->tiles.count; i++) {
        const paths_tile *tile = cache->tiles.data[i];
        GSYS_ASSERT(paths_find_tile(cache, tile->x, tile->y) == tile);
        GSYS_ASSERT(paths_box_contains(cache->tile_range, tile->x, tile->y));
        GSYS_ASSERT(!tile->costs == paths_has_uniform_cost(&cache->profile));
        GSYS_ASSERT(!tile->is_unloaded || tile->is_in_eviction_list);
        for (uint32_t j = 0; j < GSYS_COUNT_OF(paths_sides); j++) {
            uint32_t side = paths_sides[j];
            GSYS_ASSERT(tile->neighbours[side] ==
                        paths_find_tile(cache, tile->x + paths_dx[side], tile->y + paths_dy[side]));
        }
        bytes += tile->counted_bytes;
        flagged_count += tile->is_in_eviction_list;
    }
    for (const paths_tile *tile = cache->eviction_list; tile; tile = tile->next_to_evict) {
        listed_count++;
        GSYS_ASSERT(tile->is_in_eviction_list && listed_count <= flagged_count);
    }
    GSYS_ASSERT(bytes == cache->tile_bytes);
    GSYS_ASSERT(listed_count == flagged_count && listed_count == cache->eviction_list_length);
}

static bool is_synced(const paths_nav_cache *cache) {
    grid_change_counters counters = gsys_grid_get_change_counters(cache->grid);
    return counters.change_count == cache->synced.change_count &&
           counters.restore_count == cache->synced.restore_count;
}

// Edits have left the tile as it would be if it were built now.
static void validate_tile_against_grid(const paths_nav_cache *cache, const paths_tile *tile) {
    paths_terrain_costs fresh_costs = {0};
    paths_tile fresh = {.x = tile->x, .y = tile->y, .costs = tile->costs ? &fresh_costs : NULL};
    gsys_paths_read_tile(cache, &fresh, PATHS_WHOLE_TILE);
    GSYS_ASSERT(memcmp(tile->rows, fresh.rows, sizeof fresh.rows) == 0);
    GSYS_ASSERT(memcmp(tile->columns, fresh.columns, sizeof fresh.columns) == 0);
    GSYS_ASSERT(memcmp(tile->unloaded, fresh.unloaded, sizeof fresh.unloaded) == 0);
    GSYS_ASSERT(!tile->costs || memcmp(tile->costs, &fresh_costs, sizeof fresh_costs) == 0);
    GSYS_ASSERT(tile->is_unloaded == fresh.is_unloaded);
    uint64_t content_hash = gsys_paths_tile_content_hash(&fresh);
    GSYS_ASSERT(tile->content_hash == 0 || tile->content_hash == content_hash);
}

// ---- Connected components ----

// Every run has a component, runs that touch have the same one, and every portal leads to a walkable cell.
static void validate_components(const paths_nav_cache *cache, const paths_tile *tile) {
    uint32_t run_count = 0;
    for (uint32_t y = 1; y <= PATHS_TILE_INTERIOR; y++) {
        uint64_t row = tile->rows[y] & PATHS_INTERIOR_BITS;
        GSYS_ASSERT(tile->first_run[y] == run_count);
        run_count += gsys_count_bits(paths_run_starts(row));
        uint64_t contacts = y > 1 ? paths_run_starts(row & tile->rows[y - 1]) : 0;
        for (; contacts; contacts &= contacts - 1) {
            uint32_t x = gsys_lowest_bit(contacts);
            GSYS_ASSERT(gsys_paths_component_at(tile, x, y) == gsys_paths_component_at(tile, x, y - 1));
        }
    }
    GSYS_ASSERT(run_count == tile->run_components.count);
    for (uint32_t run = 0; run < run_count; run++)
        GSYS_ASSERT(tile->run_components.data[run] < tile->components.count);

    for (uint32_t i = 0; i < tile->components.count; i++) {
        const paths_component *component = &tile->components.data[i];
        GSYS_ASSERT(component->label < cache->next_label);
        for (uint32_t index = component->first_portal; index; index = tile->portals[index].next) {
            paths_portal portal = tile->portals[index];
            const paths_tile *neighbour = tile->neighbours[portal.direction];
            GSYS_ASSERT(portal.next < index);
            GSYS_ASSERT(!neighbour || paths_bitmap_get(neighbour->rows, portal.x, portal.y));
        }
    }
}

// ---- The jump cache ----

// A cached list is what a scan would find now. The scan has read-only access, so it fails if it needs a tile
// that has been evicted, and then there is nothing to compare.
static void validate_jump_list(const paths_nav_cache *cache, paths_tile_cell from, uint32_t direction,
                               const paths_jump_item *list) {
    paths_access access = {.cache = (paths_nav_cache *)cache};
    paths_jump jumps[PATHS_MAX_SUCCESSORS];
    paths_scan scan = {.access = &access, .max_distance = PATHS_MAX_JUMP, .jumps = jumps};
    paths_scan_extent extent = gsys_paths_scan(&scan, from, direction);
    if (access.result != GSYS_OK) return;
    GSYS_ASSERT(!list->header.is_invalidated && list->header.count == scan.jump_count);
    GSYS_ASSERT(memcmp(&list->header.extent, &extent, sizeof extent) == 0);
    paths_box cells_read = paths_tile_to_grid(from.tile, paths_extent_to_box(extent, from.x, from.y));
    GSYS_ASSERT(paths_box_contains_box(from.tile->dependency_bounds, cells_read));
    for (uint32_t i = 0; i < scan.jump_count; i++) {
        const paths_jump *jump = &jumps[i];
        uint32_t key = jump->is_jump_point
                           ? gsys_paths_get_jump_point_key(&access, jump->end, jump->direction)
                           : PATHS_CELL_KEY | jump->direction;
        GSYS_ASSERT(list[1 + i].key == key && list[1 + i].dx == jump->dx && list[1 + i].dy == jump->dy);
        if (!from.tile->costs) continue;
        GSYS_ASSERT(list[1 + scan.jump_count + i / 2].costs[i % 2] == jump->cost);
        GSYS_ASSERT(memcmp(&list[1 + i].sidestep, &jump->sidestep, sizeof jump->sidestep) == 0);
    }
}

// Returns the number of the jump point's cached lists.
static uint32_t validate_jump_point(const paths_nav_cache *cache, paths_tile_cell cell, uint32_t id) {
    uint32_t list_count = 0;
    uint32_t all_entries = ((1u << PATHS_ENTRY_COUNT) - 1) & ~(1u << PATHS_NO_DIRECTION);
    uint32_t directions = cell.tile->costs ? all_entries : PATHS_STRAIGHT_DIRECTIONS;
    for (; directions; directions &= directions - 1) {
        uint32_t direction = gsys_lowest_bit(directions);
        uint32_t start = cache->jump_list_starts
                             .data[paths_jump_list_of(paths_key(id, direction), cell.tile->costs != NULL)];
        if (!start) continue;
        GSYS_ASSERT(start < cache->jump_items.count);
        validate_jump_list(cache, cell, direction, &cache->jump_items.data[start]);
        list_count++;
    }
    return list_count;
}

// Each cached list of the tile's jump points has one dependency. Sets `id_is_used` for each jump point.
static void validate_tile_jump_points(const paths_nav_cache *cache, paths_tile *tile, bool *id_is_used,
                                      uint32_t id_count) {
    uint32_t jump_point_count = 0, list_count = 0;
    for (int32_t i = 0; tile->jump_point_at && i < PATHS_TILE_CELLS; i++) {
        uint32_t index_plus_1 = tile->jump_point_at[i];
        if (!index_plus_1) continue;
        GSYS_ASSERT(index_plus_1 <= tile->jump_point_ids.count);
        uint32_t id = tile->jump_point_ids.data[index_plus_1 - 1];
        GSYS_ASSERT(id < id_count && !id_is_used[id]);
        id_is_used[id] = true;
        jump_point_count++;
        list_count +=
            validate_jump_point(cache, (paths_tile_cell){tile, i % PATHS_TILE_SIDE, i / PATHS_TILE_SIDE}, id);
    }
    GSYS_ASSERT(jump_point_count == tile->jump_point_ids.count && list_count == tile->dependencies.count);
    for (uint32_t i = 0; i < tile->dependencies.count; i++)
        GSYS_ASSERT(cache->jump_list_starts.data[tile->dependencies.data[i].list] != 0);
}

// Each id belongs to one jump point, or is free.
static void validate_jump_points(const paths_nav_cache *cache) {
    uint32_t id_count = cache->jump_list_starts.count / paths_lists_per_jump_point(&cache->profile);
    GSYS_ASSERT(cache->free_jump_point_ids.capacity >= id_count);
    bool *id_is_used = calloc((size_t)id_count + 1, sizeof *id_is_used);
    if (!id_is_used) return;
    for (uint32_t i = 0; i < cache->tiles.count; i++)
        validate_tile_jump_points(cache, cache->tiles.data[i], id_is_used, id_count);
    for (uint32_t i = 0; i < cache->free_jump_point_ids.count; i++) {
        uint32_t id = cache->free_jump_point_ids.data[i];
        GSYS_ASSERT(id < id_count && !id_is_used[id]);
        id_is_used[id] = true;
    }
    for (uint32_t id = 0; id < id_count; id++) GSYS_ASSERT(id_is_used[id]);
    free(id_is_used);
}

// The lists lie end to end, and those that are not invalidated are the ones in `jump_list_starts`.
static void validate_jump_items(const paths_nav_cache *cache) {
    uint32_t valid_list_count = 0, invalidated_item_count = 0, start_count = 0;
    for (uint32_t start = 1, length; start < cache->jump_items.count; start += length) {
        const paths_jump_item *list = &cache->jump_items.data[start];
        length = paths_jump_list_length(&cache->profile, list->header.count);
        GSYS_ASSERT(start + length <= cache->jump_items.count);
        valid_list_count += !list->header.is_invalidated;
        invalidated_item_count += list->header.is_invalidated ? length : 0;
    }
    for (uint32_t i = 0; i < cache->jump_list_starts.count; i++)
        start_count += cache->jump_list_starts.data[i] != 0;
    GSYS_ASSERT(valid_list_count == start_count && invalidated_item_count == cache->invalidated_item_count);
}

void gsys_paths_validate_cache(const paths_nav_cache *cache) {
    GSYS_ASSERT(cache->first_valid_label >= 1 && cache->first_valid_label <= cache->next_label);
    validate_tile_list(cache);
    for (uint32_t i = 0; i < cache->tiles.count; i++) {
        const paths_tile *tile = cache->tiles.data[i];
        if (is_synced(cache)) validate_tile_against_grid(cache, tile);
        if (tile->has_components) validate_components(cache, tile);
    }
    validate_jump_items(cache);
    validate_jump_points(cache);
}

#endif
