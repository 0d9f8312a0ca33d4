// The jump cache: the successors of each jump point, kept so that later searches need not scan for them
// again. It makes a long path across a map of rooms more than six times as fast.
//
// A jump point has an id, and a jump list for each direction in which it can be entered. A list
// is cached when a search first needs it, together with the extent of the cells that its scan read. An edit
// invalidates only the lists whose extents it overlaps.
//
// All lists lie end to end in the cache's `jump_items`. An invalidated list stays there until compaction.
#include "jump_points.h"

// ---- Ids of jump points ----

static bool add_free_id(paths_access *access) {
    paths_nav_cache *cache = access->cache;
    uint32_t list_count = paths_lists_per_jump_point(&cache->profile);
    uint32_t id = cache->jump_list_starts.count / list_count;
    if (!paths_try(access, id < PATHS_MAX_VERTICES ? GSYS_OK : GSYS_ERR_LIMIT)) return false;
    if (!paths_reserve_extra(access, &cache->jump_list_starts, list_count)) return false;
    if (!paths_reserve_extra(access, &cache->free_jump_point_ids, id + 1)) return false;
    for (uint32_t i = 0; i < list_count; i++) gsys_array_push(&cache->jump_list_starts, 0);
    gsys_array_push(&cache->free_jump_point_ids, id);
    return true;
}

// Returns the new jump point's id, or GSYS_NONE after a failure.
static uint32_t add_jump_point(paths_access *access, paths_tile_cell cell) {
    paths_nav_cache *cache = access->cache;
    paths_tile *tile = cell.tile;
    if (!paths_require_writable(access)) return GSYS_NONE;
    if (cache->free_jump_point_ids.count == 0 && !add_free_id(access)) return GSYS_NONE;
    if (!tile->jump_point_at)
        tile->jump_point_at = gsys_paths_alloc_zeroed(access, PATHS_TILE_CELLS * sizeof *tile->jump_point_at);
    if (!tile->jump_point_at || !paths_reserve_extra(access, &tile->jump_point_ids, 1)) return GSYS_NONE;
    uint32_t id = cache->free_jump_point_ids.data[--cache->free_jump_point_ids.count];
    gsys_array_push(&tile->jump_point_ids, id);
    tile->jump_point_at[cell.y * PATHS_TILE_SIDE + cell.x] = (uint16_t)tile->jump_point_ids.count;
    gsys_paths_recount_tile_bytes(cache, tile);
    return id;
}

uint32_t gsys_paths_get_jump_point_key(paths_access *access, paths_tile_cell cell, uint32_t direction) {
    const paths_tile *tile = cell.tile;
    uint32_t index_plus_1 = tile->jump_point_at ? tile->jump_point_at[cell.y * PATHS_TILE_SIDE + cell.x] : 0;
    uint32_t id = index_plus_1 ? tile->jump_point_ids.data[index_plus_1 - 1] : add_jump_point(access, cell);
    return id == GSYS_NONE ? GSYS_NONE : paths_key(id, direction);
}

// ---- Dependencies ----
//
// Two boxes overlap if four comparisons all hold. With the four numbers packed into 16-bit lanes, a single
// subtraction makes them all, which speeds up an edit followed by a short search by about a fifth.

enum {
    LANE_BIAS = 1024 // makes every lane positive
};

#define LANE_TOP_BITS 0x8000800080008000u

static uint64_t pack_lanes(int64_t a, int64_t b, int64_t c, int64_t d) {
    GSYS_ASSERT(GSYS_MIN(GSYS_MIN(a, b), GSYS_MIN(c, d)) > -LANE_BIAS);
    return (uint64_t)(a + LANE_BIAS) | (uint64_t)(b + LANE_BIAS) << 16 | (uint64_t)(c + LANE_BIAS) << 32 |
           (uint64_t)(d + LANE_BIAS) << 48;
}

static uint64_t pack_box(paths_box box) {
    return pack_lanes(box.x1, box.y1, -box.x0, -box.y0);
}

static uint64_t pack_edit(paths_box edit) {
    return pack_lanes(edit.x0, edit.y0, -edit.x1, -edit.y1);
}

// The two overlap if each lane of the box is at least that of the edit, so that no lane borrows its top bit.
static bool packed_boxes_overlap(uint64_t packed_box, uint64_t packed_edit) {
    return (((packed_box | LANE_TOP_BITS) - packed_edit) & LANE_TOP_BITS) == LANE_TOP_BITS;
}

static void add_dependency(paths_tile_cell from, uint32_t list, paths_scan_extent extent) {
    paths_tile *tile = from.tile;
    paths_box box = paths_extent_to_box(extent, from.x, from.y);
    gsys_array_push(&tile->dependencies, (paths_jump_dependency){pack_box(box), list});
    tile->dependency_bounds = paths_box_union(tile->dependency_bounds, paths_tile_to_grid(tile, box));
}

// ---- Caching jump lists ----

static paths_jump_item to_jump_item(paths_access *access, const paths_jump *jump) {
    int32_t width = paths_abs(jump->dx), height = paths_abs(jump->dy);
    return (paths_jump_item){
        .key = jump->is_jump_point ? gsys_paths_get_jump_point_key(access, jump->end, jump->direction)
                                   : PATHS_CELL_KEY | jump->direction,
        .dx = jump->dx,
        .dy = jump->dy,
        .long_axis = (uint8_t)GSYS_MAX(width, height),
        .short_axis = (uint8_t)GSYS_MIN(width, height),
    };
}

uint32_t gsys_paths_cache_jump_list(paths_access *access, paths_jump *scratch, paths_tile_cell from,
                                    uint32_t key) {
    paths_nav_cache *cache = access->cache;
    uint32_t list = paths_jump_list_of(key, !paths_has_uniform_cost(&cache->profile));
    GSYS_ASSERT(cache->jump_list_starts.data[list] == 0);
    if (!paths_require_writable(access) || !from.tile) return 0;
    paths_scan scan = {.access = access, .max_distance = PATHS_MAX_JUMP, .jumps = scratch};
    paths_scan_extent extent = gsys_paths_scan(&scan, from, paths_key_direction(key));
    uint32_t length = paths_jump_list_length(&cache->profile, scan.jump_count);
    // Perhaps one item more, for the unused index 0.
    if (!paths_reserve_extra(access, &cache->jump_items, length + 1)) return 0;
    if (!paths_reserve_extra(access, &from.tile->dependencies, 1)) return 0;

    uint32_t start = GSYS_MAX(cache->jump_items.count, 1);
    paths_jump_item *items = cache->jump_items.data + start;
    items[0] = (paths_jump_item){.header = {.extent = extent, .count = (uint16_t)scan.jump_count}};
    for (uint32_t i = 0; i < scan.jump_count; i++) items[1 + i] = to_jump_item(access, &scratch[i]);
    if (access->result != GSYS_OK) return 0;
    if (!paths_has_uniform_cost(&cache->profile)) {
        paths_jump_item *cost_items = items + 1 + scan.jump_count;
        for (uint32_t i = 0; i < scan.jump_count; i++) {
            items[1 + i].sidestep = scratch[i].sidestep;
            cost_items[i / 2].costs[i % 2] = scratch[i].cost;
        }
    }
    add_dependency(from, list, extent);
    gsys_paths_recount_tile_bytes(cache, from.tile);
    cache->jump_items.count = start + length;
    cache->jump_list_starts.data[list] = start;
    return start;
}

void gsys_paths_cache_tile_jump_lists(paths_access *access, paths_jump *scratch, paths_tile *tile) {
    const paths_nav_cache *cache = access->cache;
    for (int32_t line = 1; line <= PATHS_TILE_INTERIOR; line++) {
        for (uint32_t i = 0; i < GSYS_COUNT_OF(paths_sides); i++) {
            uint8_t direction = paths_sides[i];
            bool is_vertical = paths_dy[direction] != 0, is_ascending = direction >= PATHS_EAST;
            if (is_vertical && !paths_has_diagonals(&cache->profile)) continue;
            const uint64_t *lines = is_vertical ? tile->columns : tile->rows;
            uint64_t previous_is_walkable = is_ascending ? lines[line] << 1 : lines[line] >> 1;
            uint64_t enterable = lines[line] & previous_is_walkable & PATHS_INTERIOR_BITS;
            uint64_t jump_points = paths_forced_neighbour_mask(lines, line, is_ascending) & enterable;
            for (; jump_points; jump_points &= jump_points - 1) {
                int32_t offset = (int32_t)gsys_lowest_bit(jump_points);
                paths_tile_cell cell = {tile, is_vertical ? line : offset, is_vertical ? offset : line};
                uint32_t key = gsys_paths_get_jump_point_key(access, cell, direction);
                if (key == GSYS_NONE) return;
                if (!cache->jump_list_starts.data[paths_jump_list_of(key, tile->costs != NULL)])
                    gsys_paths_cache_jump_list(access, scratch, cell, key);
            }
        }
    }
}

// ---- Invalidation ----

static void invalidate_in_tile(paths_nav_cache *cache, paths_tile *tile, paths_box cells) {
    if (!paths_boxes_overlap(tile->dependency_bounds, cells)) return;
    uint64_t packed_edit = pack_edit(paths_grid_to_tile(tile, cells));
    paths_jump_dependency *dependencies = tile->dependencies.data;
    for (uint32_t i = tile->dependencies.count; i-- > 0;) {
        if (GSYS_LIKELY(!packed_boxes_overlap(dependencies[i].packed_box, packed_edit))) continue;
        uint32_t *start = &cache->jump_list_starts.data[dependencies[i].list];
        GSYS_ASSERT(*start != 0);
        paths_jump_item *first = &cache->jump_items.data[*start];
        first->header.is_invalidated = true;
        cache->invalidated_item_count += paths_jump_list_length(&cache->profile, first->header.count);
        *start = 0;
        dependencies[i] = dependencies[--tile->dependencies.count];
    }
}

// Slides the valid lists down over the invalidated ones, without allocating.
static void compact_jump_items(paths_nav_cache *cache) {
    paths_jump_item *items = cache->jump_items.data;
    uint32_t *starts = cache->jump_list_starts.data;
    // Moving a list needs a link from its header back to its entry in `starts`. The link takes the bytes of
    // the header's extent, and the entry holds those bytes meanwhile.
    for (uint32_t list = 0; list < cache->jump_list_starts.count; list++) {
        uint32_t start = starts[list];
        if (!start) continue;
        starts[list] = items[start].header.list;
        items[start].header.list = list;
    }
    uint32_t new_start = 1;
    for (uint32_t start = 1, length; start < cache->jump_items.count; start += length) {
        length = paths_jump_list_length(&cache->profile, items[start].header.count);
        if (items[start].header.is_invalidated) continue;
        uint32_t list = items[start].header.list;
        items[start].header.list = starts[list];
        starts[list] = new_start;
        memmove(&items[new_start], &items[start], length * sizeof *items);
        new_start += length;
    }
    GSYS_ASSERT(new_start == cache->jump_items.count - cache->invalidated_item_count);
    cache->jump_items.count = new_start;
    cache->invalidated_item_count = 0;
}

void gsys_paths_invalidate_jump_lists(paths_nav_cache *cache, paths_box cells) {
    if (cache->jump_items.count == 0) return;
    paths_box scan_starts = paths_box_inflate(cells, PATHS_MAX_JUMP + 1, PATHS_MAX_JUMP + 1);
    paths_box tiles = paths_box_intersect(gsys_paths_tile_range(scan_starts), cache->tile_range);
    for (int64_t y = tiles.y0; y <= tiles.y1; y++) {
        for (int64_t x = tiles.x0; x <= tiles.x1; x++) {
            paths_tile *tile = paths_find_tile(cache, x, y);
            if (tile) invalidate_in_tile(cache, tile, cells);
        }
    }
    // Compacting only once this much is garbage keeps its amortised cost in proportion to the edits.
    uint64_t compaction_cost = (uint64_t)cache->jump_items.count + cache->jump_list_starts.count;
    if (cache->invalidated_item_count > compaction_cost / 2) compact_jump_items(cache);
}
