// Finds the nearest matching cell by searching square rings outward from `from`, until no further ring could
// hold a nearer cell than the best so far. Ring 0 is one cell, and ring r has four sides of 2r cells.
//
// A host's filter may not give the same answers twice, so unlike the other searches this one is never
// replayed: its progress is saved as it is. Between ticks it reads the grid's journal, and tests again the
// cells that were edited within the rings already searched.
#include "nearest.h"

enum {
    SIDE_COUNT = 4,
    // From this ring on, each ring that is a power of two checks whether anything further out is loaded.
    FIRST_RING_TO_CHECK_LOADED = 32
};

typedef struct ring_search {
    paths_access *access;
    const gsys_grid *grid;
    const gsys_paths_query *query;
    const paths_filter *filter;
    paths_nearest_progress *progress;
    const paths_profile *profile; // or NULL
    uint32_t unit_size;
    paths_box window;
    // Labels from this one on were given to components that proved not to be connected to `to`.
    uint64_t first_unconnected_label;

    // The tile and the chunk of the last cell tested, which are likely to hold the next cell too.
    paths_tile *last_tile;
    paths_box chunk_cells;
    bool chunk_is_loaded;
    grid_layer_view chunk_values; // for GSYS_PATHS_MATCH_VALUE
} ring_search;

static ring_search make_ring_search(const paths_nearest_args *args) {
    const paths_nav_cache *cache = args->access->cache;
    GSYS_ASSERT(args->query->kind == GSYS_PATHS_NEAREST && !cache == !args->query->profile);
    uint32_t unit_size = cache ? cache->profile.unit_size : 1;
    return (ring_search){.access = args->access,
                         .grid = args->grid,
                         .query = args->query,
                         .filter = args->filter,
                         .progress = args->progress,
                         .profile = cache ? &cache->profile : NULL,
                         .unit_size = unit_size,
                         .window = gsys_paths_search_window(args->grid, args->query, unit_size),
                         .first_unconnected_label = cache ? cache->next_label : 0,
                         .chunk_cells = PATHS_EMPTY_BOX};
}

// ---- Testing one cell ----

static GSYS_NOINLINE void find_chunk(ring_search *search, gsys_grid_cell cell) {
    const gsys_grid *grid = search->grid;
    gsys_grid_rect chunk = gsys_grid_get_chunk_range(grid, (gsys_grid_rect){cell.x, cell.y, cell.x, cell.y});
    uint32_t chunk_index = gsys_grid_find_available_chunk(grid, chunk.x0, chunk.y0);
    search->chunk_cells = paths_chunk_cells(chunk.x0, chunk.y0, gsys_grid_get_chunk_edge(grid));
    search->chunk_is_loaded = chunk_index != GSYS_NONE;
    if (search->chunk_is_loaded && (search->query->flags & GSYS_PATHS_MATCH_VALUE))
        search->chunk_values = gsys_grid_get_layer_view(grid, search->query->layer, chunk_index);
}

// Also makes the cell's chunk the current one. The cell is within the grid's bounds.
static inline bool is_cell_loaded(ring_search *search, gsys_grid_cell cell) {
    if (!paths_box_contains(search->chunk_cells, cell.x, cell.y)) find_chunk(search, cell);
    return search->chunk_is_loaded;
}

// `located` is the same walkable cell, in its tile.
static bool is_connected_to_target(ring_search *search, gsys_grid_cell cell, paths_tile_cell located) {
    const paths_nav_cache *cache = search->access->cache;
    const paths_component *component = paths_get_component(search->access, located);
    gsys_paths_query path = {.from = search->query->to, .to = cell, .radius = GSYS_PATHS_MAX_RADIUS};
    uint64_t next_label_before = cache->next_label;
    bool needs_check = component && component->label < search->first_unconnected_label;
    if (!needs_check || gsys_paths_check_connectivity(search->access, &path, true) != GSYS_PATHS_FOUND) {
        search->progress->has_rejected_unconnected = true;
        return false;
    }
    // A new label for connected components must not be mistaken for a label of unconnected ones.
    if (cache->next_label != next_label_before) search->first_unconnected_label = cache->next_label;
    return true;
}

static bool cell_matches(ring_search *search, gsys_grid_cell cell) {
    const gsys_paths_query *query = search->query;
    if (!is_cell_loaded(search, cell)) return false;
    if (query->flags & GSYS_PATHS_MATCH_VALUE) {
        paths_box chunk = search->chunk_cells;
        int64_t index = (cell.y - chunk.y0) * paths_box_width(chunk) + cell.x - chunk.x0;
        if (grid_view_integer(&search->chunk_values, (uint32_t)index) != query->value) return false;
    }
    if (search->profile) {
        paths_tile_cell located = gsys_paths_locate(search->access, search->last_tile, cell.x, cell.y);
        search->last_tile = located.tile;
        if (!paths_is_walkable(located)) return false;
        if ((query->flags & GSYS_PATHS_CONNECTED) && !is_connected_to_target(search, cell, located))
            return false;
    }
    return !search->filter || search->filter->accepts(search->filter->user, query->id, cell.x, cell.y);
}

static int64_t distance_squared(gsys_grid_cell a, gsys_grid_cell b) {
    int64_t dx = (int64_t)a.x - b.x, dy = (int64_t)a.y - b.y;
    return dx * dx + dy * dy;
}

// Ties go to the lowest y, and then the lowest x.
static bool is_nearer(gsys_grid_cell from, gsys_grid_cell cell, gsys_grid_cell best) {
    int64_t distance = distance_squared(from, cell), best_distance = distance_squared(from, best);
    if (distance != best_distance) return distance < best_distance;
    return cell.y != best.y ? cell.y < best.y : cell.x < best.x;
}

static void test_cell(ring_search *search, gsys_grid_cell cell) {
    paths_nearest_progress *progress = search->progress;
    if (progress->has_best && !is_nearer(search->query->from, cell, progress->best)) return;
    if (!cell_matches(search, cell)) return;
    progress->has_best = true;
    progress->best = cell;
}

// ---- Searching rings ----

// The sides are north, south, west and east. Each includes one of the ring's corners.
static paths_box ring_side(gsys_grid_cell centre, int64_t ring, uint32_t side) {
    if (ring == 0) return side == 0 ? paths_box_at(centre.x, centre.y) : PATHS_EMPTY_BOX;
    const paths_box sides[SIDE_COUNT] = {{-ring, -ring, ring - 1, -ring},
                                         {1 - ring, ring, ring, ring},
                                         {-ring, 1 - ring, -ring, ring},
                                         {ring, -ring, ring, ring - 1}};
    return paths_box_translate(sides[side], centre.x, centre.y);
}

// One unit of work: tests the next cell of a side, or skips a chunk that is not loaded. Returns false, with
// nothing done, at the end of the side.
static bool advance_along_side(ring_search *search, paths_box side) {
    paths_nearest_progress *progress = search->progress;
    bool is_row = progress->side < 2;
    int64_t x = side.x0 + (is_row ? progress->offset : 0), y = side.y0 + (is_row ? 0 : progress->offset);
    if (!paths_box_contains(side, x, y)) return false;
    gsys_grid_cell cell = {(int32_t)x, (int32_t)y};
    if (is_cell_loaded(search, cell)) {
        progress->offset++;
        test_cell(search, cell);
    } else {
        int64_t cells_left_in_chunk = is_row ? search->chunk_cells.x1 - x : search->chunk_cells.y1 - y;
        progress->offset += 1 + (uint32_t)cells_left_in_chunk;
    }
    return true;
}

static bool is_all_loaded(const gsys_grid *grid, paths_box cells) {
    paths_box chunks = paths_chunk_range(grid, cells);
    for (int64_t y = chunks.y0; y <= chunks.y1; y++) {
        for (int64_t x = chunks.x0; x <= chunks.x1; x++) {
            if (gsys_grid_find_available_chunk(grid, (int32_t)x, (int32_t)y) == GSYS_NONE) return false;
        }
    }
    return true;
}

static bool has_loaded_cell_outside(const gsys_grid *grid, paths_box window, paths_box searched) {
    uint32_t edge = gsys_grid_get_chunk_edge(grid), chunk_count = gsys_grid_get_chunk_count(grid);
    for (uint32_t chunk_index = 0; chunk_index < chunk_count; chunk_index++) {
        grid_chunk_info chunk = gsys_grid_get_chunk_info(grid, chunk_index);
        if (!chunk.is_available) continue;
        paths_box cells = paths_box_intersect(paths_chunk_cells(chunk.x, chunk.y, edge), window);
        if (!paths_box_is_empty(cells) && !paths_box_contains_box(searched, cells)) return true;
    }
    return false;
}

// Whether the current ring and those beyond it cannot hold a better cell.
static bool is_finished(const ring_search *search) {
    const paths_nearest_progress *progress = search->progress;
    int64_t ring = progress->ring;
    paths_box searched = paths_box_around(search->query->from, ring - 1);
    if (progress->has_best && ring * ring > distance_squared(search->query->from, progress->best))
        return true;
    if (paths_box_is_empty(search->window) || paths_box_contains_box(searched, search->window)) return true;

    // In a streamed world, do not search on through thousands of rings that are not loaded.
    bool is_start_of_ring = progress->side == 0 && progress->offset == 0;
    bool is_power_of_two = (ring & (ring - 1)) == 0;
    if (ring < FIRST_RING_TO_CHECK_LOADED || !is_power_of_two || !is_start_of_ring) return false;
    if (is_all_loaded(search->grid, paths_box_intersect(searched, search->window))) return false;
    return !has_loaded_cell_outside(search->grid, search->window, searched);
}

static uint32_t status_without_match(const ring_search *search) {
    paths_box window = search->window;
    if (!paths_box_is_empty(window) &&
        !is_all_loaded(search->grid, paths_cells_covered(window, search->unit_size)))
        return GSYS_PATHS_NOT_LOADED;
    paths_box bounds = paths_unit_bounds(search->grid, search->unit_size);
    bool searched_whole_grid = paths_box_is_empty(bounds) || paths_box_contains_box(window, bounds);
    return searched_whole_grid ? GSYS_PATHS_UNREACHABLE : GSYS_PATHS_BOUNDED;
}

uint32_t gsys_paths_run_nearest(const paths_nearest_args *args, uint64_t *work, uint64_t work_limit) {
    ring_search search = make_ring_search(args);
    paths_nearest_progress *progress = args->progress;
    for (; !is_finished(&search); progress->ring++, progress->side = 0) {
        for (; progress->side < SIDE_COUNT; progress->side++, progress->offset = 0) {
            paths_box side = ring_side(args->query->from, progress->ring, progress->side);
            side = paths_box_intersect(side, search.window);
            for (;; ++*work) {
                if (*work >= work_limit || search.access->result != GSYS_OK) return GSYS_PATHS_PENDING;
                if (!advance_along_side(&search, side)) break;
            }
        }
    }
    return progress->has_best ? GSYS_PATHS_FOUND : status_without_match(&search);
}

void gsys_paths_write_nearest(const paths_nearest_args *args, paths_output *output,
                              gsys_paths_answer *answer) {
    if (answer->status != GSYS_PATHS_FOUND || !paths_reserve_extra(args->access, &output->cells, 1)) return;
    gsys_array_push(&output->cells, args->progress->best);
    answer->count = 1;
}

// ---- Following edits ----

// A bit for each layer whose edits can make a cell match.
static uint32_t relevant_layers(const ring_search *search) {
    if (search->filter) return GRID_ALL_LAYERS;
    // A query that reads no layer must still notice chunks that load. Those are journalled with every layer.
    uint32_t layer = search->query->flags & GSYS_PATHS_MATCH_VALUE ? search->query->layer : GSYS_GRID_TERRAIN;
    return 1u << layer | (search->profile ? search->profile->layers_read : 0);
}

// Tests up to `max_cells` edited cells. Returns false if a better cell may still have been missed.
static bool test_edited_cells(ring_search *search, uint64_t first_change, uint64_t max_cells) {
    const gsys_grid *grid = search->grid;
    if (!gsys_grid_journal_reaches(grid, first_change)) return false;
    paths_box searched =
        paths_box_intersect(paths_box_around(search->query->from, search->progress->ring), search->window);
    uint64_t change_count = gsys_grid_get_change_counters(grid).change_count;
    for (uint64_t number = first_change; number < change_count; number++) {
        const grid_change *change = gsys_grid_get_change(grid, number);
        // A door that opens anywhere may connect cells that were rejected.
        bool may_change_connectivity = search->profile && (change->layers & search->profile->layers_read);
        if (may_change_connectivity && search->progress->has_rejected_unconnected) return false;

        paths_box cells = paths_positions_covering(paths_box_from_rect(change->rect), search->unit_size);
        cells = paths_box_intersect(cells, searched);
        if (!(change->layers & relevant_layers(search)) || paths_box_is_empty(cells)) continue;
        uint64_t cell_count = (uint64_t)paths_box_area(cells);
        if (cell_count > max_cells) return false;
        max_cells -= cell_count;
        for (int64_t y = cells.y0; y <= cells.y1; y++) {
            for (int64_t x = cells.x0; x <= cells.x1; x++)
                test_cell(search, (gsys_grid_cell){(int32_t)x, (int32_t)y});
        }
    }
    return true;
}

static bool best_still_matches(ring_search *search) {
    gsys_grid_cell best = search->progress->best;
    // A load may have given the grid other bounds.
    return paths_box_contains(paths_grid_bounds(search->grid), best.x, best.y) && cell_matches(search, best);
}

void gsys_paths_recheck_nearest(const paths_nearest_args *args, uint64_t first_change, uint64_t work) {
    paths_nearest_progress *progress = args->progress;
    if (work == 0 || progress->is_outdated) return;
    ring_search search = make_ring_search(args);
    // Testing more cells than the search has tested so far would be slower than restarting it.
    bool missed_nothing = test_edited_cells(&search, first_change, work);
    progress->is_outdated = !missed_nothing || (progress->has_best && !best_still_matches(&search));
}
