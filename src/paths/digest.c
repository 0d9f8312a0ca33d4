// The digest of a paused search: a hash of every part of the grid that the search has depended on so far.
//
// If the digest is the same in a later tick, the search would have gone the same way on the edited grid, so
// it can be resumed. The digest depends only on the cells, and never on what was cached or on the history of
// edits. So a restored instance restarts a request at exactly the tick at which the original would.
#include "heuristic.h"
#include "state.h"

typedef struct digest_builder {
    paths_access *access;
    paths_box readable_tiles;
    uint64_t hash;
} digest_builder;

gsys_grid_rect gsys_paths_explored_tiles(const paths_search *search) {
    if (paths_box_is_empty(search->explored)) return (gsys_grid_rect){0};
    return paths_box_to_rect(gsys_paths_tile_range(paths_window_to_grid(search, search->explored)));
}

// The tiles that a search can possibly read. Its jumps may run on past its window.
static paths_box find_readable_tiles(const paths_nav_cache *cache, const gsys_paths_query *query) {
    paths_box window = gsys_paths_search_window(cache->grid, query, cache->profile.unit_size);
    if (paths_box_is_empty(window)) return PATHS_EMPTY_BOX;
    paths_box cells = paths_box_inflate(window, PATHS_MAX_JUMP + 1, PATHS_MAX_JUMP + 1);
    return gsys_paths_tile_range(paths_box_intersect(cells, paths_grid_bounds(cache->grid)));
}

static void hash_tiles(digest_builder *builder, paths_box tiles) {
    tiles = paths_box_intersect(tiles, builder->readable_tiles);
    for (int64_t y = tiles.y0; y <= tiles.y1; y++) {
        for (int64_t x = tiles.x0; x <= tiles.x1; x++) {
            paths_tile *tile = gsys_paths_get_tile(builder->access, x, y);
            if (!tile) return;
            builder->hash = paths_hash_combine(builder->hash, gsys_paths_tile_content_hash(tile));
        }
    }
}

// A paths_goal_fn. Hashes the search tiles on which some cells of the goals, overlay or group are marked.
static void hash_tiles_of_marked_cells(void *context, paths_box cells) {
    digest_builder *builder = context;
    paths_box positions = paths_positions_covering(cells, builder->access->cache->profile.unit_size);
    // One cell more for the stop cells around the overlay, and another for the tiles' borders.
    hash_tiles(builder, gsys_paths_tile_range(paths_box_inflate(positions, 2, 2)));
}

// Hashes the heights that a line of sight from any goal to the target could cross.
static uint64_t hash_heights(uint64_t hash, const gsys_grid *grid, const gsys_paths_query *query) {
    GSYS_ASSERT(query->range <= GSYS_PATHS_MAX_RANGE);
    paths_box box = paths_box_intersect(paths_box_around(query->to, query->range), paths_grid_bounds(grid));
    if (paths_box_is_empty(box)) return hash;
    for (int64_t y = box.y0; y <= box.y1; y++) {
        int32_t heights[2 * GSYS_PATHS_MAX_RANGE + 1];
        for (int64_t x = box.x0; x <= box.x1; x++) {
            int64_t height;
            bool is_loaded =
                gsys_grid_get(grid, GSYS_GRID_HEIGHT, (int32_t)x, (int32_t)y, &height) == GSYS_OK;
            heights[x - box.x0] = is_loaded ? (int32_t)height : INT32_MIN;
        }
        hash = gsys_hash_bytes(heights, (uint64_t)paths_box_width(box) * sizeof *heights, hash);
    }
    return hash;
}

uint64_t gsys_paths_digest(paths_access *access, const gsys_paths_query *query, uint32_t connectivity,
                           gsys_grid_rect explored_tiles) {
    const paths_nav_cache *cache = access->cache;
    gsys_grid_rect bounds = gsys_grid_get_bounds(cache->grid);
    // The other results of the connectivity check depend on what is cached, and do not affect the search.
    uint32_t seed = paths_is_disconnected(connectivity) ? connectivity : 0;
    digest_builder builder = {.access = access,
                              .readable_tiles = find_readable_tiles(cache, query),
                              .hash = gsys_hash_bytes(&bounds, sizeof bounds, seed)};
    hash_tiles(&builder, paths_box_from_rect(explored_tiles));
    if (query->kind != GSYS_PATHS_REACH)
        gsys_paths_for_each_goal(cache, query, hash_tiles_of_marked_cells, &builder);
    for (uint32_t i = 0; i < query->overlay_count; i++)
        hash_tiles_of_marked_cells(&builder,
                                   paths_box_at(query->overlay[i].cell.x, query->overlay[i].cell.y));
    for (uint32_t i = 0; i < query->group_count; i++)
        hash_tiles_of_marked_cells(&builder, paths_box_at(query->group[i].x, query->group[i].y));
    // The cost floor comes from many more tiles than the search explores, but only its value matters.
    paths_cost_floor cost_floor = gsys_paths_find_cost_floor(access, query, &connectivity);
    if (cost_floor.radius) builder.hash = gsys_hash_bytes(&cost_floor, sizeof cost_floor, builder.hash);
    return query->flags & GSYS_PATHS_NEED_SIGHT ? hash_heights(builder.hash, cache->grid, query)
                                                : builder.hash;
}
