// Keeps the navigation cache up to date as the grid is edited, streamed, loaded and rolled back.
//
// Normally the grid's journal lists the changed rectangles, and only those cells are read again. Components
// are invalidated only if a cell's walkable or unloaded bit really changed, and cached jumps also if its cost
// did.
#include "paths/jumps/jump_points.h"

typedef enum refresh_mode {
    REREAD_CELLS,        // the cells are known to have been edited
    REREAD_CHANGED_TILES // the cells may have changed: reread each whole tile whose chunks' stamps differ
} refresh_mode;

// How often a line of cells changes between walkable and blocked, from bit `first` to bit `last`.
static uint32_t count_transitions(uint64_t line, int64_t first, int64_t last) {
    return gsys_count_bits((line ^ (line >> 1)) & paths_bit_range(first, last - 1));
}

// Whether an edit within a box of a tile may have disconnected cells outside the box. It has not if the
// walkable cells around the box form a single arc, since any path through the box can follow that arc
// instead.
//
// Keeping the labels after such an edit more than halves the time of connectivity checks while a player
// builds.
static bool edit_may_disconnect(const paths_tile *tile, paths_box edited) {
    // The tile that has these cells in its interior makes this test for them.
    bool is_only_in_border =
        edited.x1 == 0 || edited.y1 == 0 || edited.x0 == PATHS_TILE_LAST || edited.y0 == PATHS_TILE_LAST;
    if (is_only_in_border) return false;
    paths_box ring = paths_box_inflate(edited, 1, 1);
    if (!paths_box_contains_box(PATHS_WHOLE_TILE, ring)) return true;
    uint32_t transitions = count_transitions(tile->rows[ring.y0], ring.x0, ring.x1) +
                           count_transitions(tile->rows[ring.y1], ring.x0, ring.x1) +
                           count_transitions(tile->columns[ring.x0], ring.y0, ring.y1) +
                           count_transitions(tile->columns[ring.x1], ring.y0, ring.y1);
    return transitions > 2;
}

static void refresh_tile(paths_nav_cache *cache, paths_tile *tile, paths_box positions, refresh_mode mode) {
    paths_box local = paths_box_intersect(paths_grid_to_tile(tile, positions), PATHS_WHOLE_TILE);
    if (paths_box_is_empty(local)) return;
    if (mode == REREAD_CHANGED_TILES) {
        if (gsys_paths_tile_chunks_are_unchanged(cache, tile)) return;
        local = PATHS_WHOLE_TILE;
    }
    bool was_unloaded = tile->is_unloaded;
    paths_tile_changes changes = gsys_paths_read_tile(cache, tile, local);
    cache->needs_eviction |= tile->is_unloaded && !was_unloaded;
    gsys_paths_list_for_eviction_if_unloaded(cache, tile);
    if (paths_box_is_empty(changes.any)) return;
    gsys_paths_invalidate_jump_lists(cache, paths_tile_to_grid(tile, changes.any));
    if (paths_box_is_empty(changes.walkable)) return;
    tile->has_components = false;
    if (edit_may_disconnect(tile, changes.walkable)) cache->first_valid_label = cache->next_label;
}

// Refreshes every cached tile that depends on a box of the grid, even if only through its border.
static void refresh_cells(paths_nav_cache *cache, paths_box cells, refresh_mode mode) {
    paths_box positions = paths_positions_covering(cells, cache->profile.unit_size);
    paths_box tiles = gsys_paths_tile_range(paths_box_inflate(positions, 1, 1));
    tiles = paths_box_intersect(tiles, cache->tile_range);
    if (paths_box_is_empty(tiles)) return;
    // The range can be vast in an unbounded world, so loop over whichever is fewer.
    if (paths_box_area(tiles) > cache->tiles.count) {
        for (uint32_t i = 0; i < cache->tiles.count; i++)
            refresh_tile(cache, cache->tiles.data[i], positions, mode);
        return;
    }
    for (int64_t y = tiles.y0; y <= tiles.y1; y++) {
        for (int64_t x = tiles.x0; x <= tiles.x1; x++) {
            paths_tile *tile = paths_find_tile(cache, x, y);
            if (tile) refresh_tile(cache, tile, positions, mode);
        }
    }
}

// For a restore, or more edits than the journal holds. Only the chunks that were written are examined, so a
// rollback takes time in proportion to what changed. With a million cells cached, that is three times as fast
// as checking every tile.
static void sync_without_journal(paths_nav_cache *cache, grid_change_counters counters) {
    const gsys_grid *grid = cache->grid;
    uint64_t synced_stamp = cache->synced.last_stamp;
    bool chunks_loaded_or_unloaded = counters.chunk_set_stamp > synced_stamp;
    if (chunks_loaded_or_unloaded) {
        refresh_cells(cache, (paths_box){INT32_MIN, INT32_MIN, INT32_MAX, INT32_MAX}, REREAD_CHANGED_TILES);
        return;
    }
    uint32_t edge = gsys_grid_get_chunk_edge(grid);
    for (uint32_t chunk_index = gsys_grid_next_written_chunk(grid, 0, synced_stamp); chunk_index != GSYS_NONE;
         chunk_index = gsys_grid_next_written_chunk(grid, chunk_index + 1, synced_stamp)) {
        grid_chunk_info chunk = gsys_grid_get_chunk_info(grid, chunk_index);
        refresh_cells(cache, paths_chunk_cells(chunk.x, chunk.y, edge), REREAD_CHANGED_TILES);
    }
}

void gsys_paths_sync_cache(paths_nav_cache *cache) {
    const gsys_grid *grid = cache->grid;
    grid_change_counters counters = gsys_grid_get_change_counters(grid);
    bool was_restored = cache->synced.restore_count != counters.restore_count;
    if (was_restored || !gsys_grid_journal_reaches(grid, cache->synced.change_count)) {
        sync_without_journal(cache, counters);
    } else {
        for (uint64_t number = cache->synced.change_count; number < counters.change_count; number++) {
            const grid_change *change = gsys_grid_get_change(grid, number);
            if (change->layers & cache->profile.layers_read)
                refresh_cells(cache, paths_box_from_rect(change->rect), REREAD_CELLS);
        }
    }
    cache->synced = counters;
}
