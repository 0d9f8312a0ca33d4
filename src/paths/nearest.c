// The nearest matching cell: square rings outward, until no ring can hold a nearer one than the best so far.
//
// Ring r has four sides of 2r cells; ring 0 is one cell. A filter's answers cannot be checked afterwards, so
// unlike the other searches this one is saved as it stands. Between ticks it follows the grid's journal, and
// tries again the cells that were edited behind it.
#include "search.h"

enum {
    FIRST_SURVEY = 32 // from this ring on, each power of two asks whether anything further out is loaded
};

typedef struct finder {
    paths_access *access;
    const gsys_grid *grid;
    const gsys_paths_query *query;
    const paths_filter *filter;
    paths_rings *rings;
    paths_tile *tile;
    uint64_t first_refused; // labels from this one on were given to regions that proved not to be connected
    paths_box chunk_cells;  // of the chunk that was last located, within the bounds or not
    int64_t edge;
    uint32_t slot;
    grid_layer_view values;
} finder;

static finder finder_for(paths_access *access, const gsys_grid *grid, const gsys_paths_query *query,
                         const paths_filter *filter, paths_rings *rings) {
    return (finder){access,
                    grid,
                    query,
                    filter,
                    rings,
                    NULL,
                    access->ground ? access->ground->next_label : 0,
                    PATHS_NO_BOX,
                    gsys_grid_read_chunk_edge(grid),
                    GSYS_NONE,
                    {0}};
}

static uint32_t unit_size_of(const finder *find) {
    return find->query->profile ? find->access->ground->profile.unit_size : 1;
}

// ---- One cell ----

static void enter_chunk(finder *find, gsys_grid_cell cell) {
    gsys_grid_rect chunk =
        gsys_grid_read_chunk_range(find->grid, (gsys_grid_rect){cell.x, cell.y, cell.x, cell.y});
    find->chunk_cells =
        paths_box_grown(paths_box_at(chunk.x0 * find->edge, chunk.y0 * find->edge), 0, find->edge - 1);
    find->slot = gsys_grid_find_available_chunk(find->grid, chunk.x0, chunk.y0);
    if (find->slot != GSYS_NONE && (find->query->flags & GSYS_PATHS_MATCH_VALUE))
        find->values = gsys_grid_read_layer_view(find->grid, find->query->layer, find->slot);
}

static inline bool is_loaded(finder *find, gsys_grid_cell cell) {
    if (!paths_box_has(find->chunk_cells, cell.x, cell.y)) enter_chunk(find, cell);
    return find->slot != GSYS_NONE;
}

static bool is_connected(finder *find, paths_spot spot, gsys_grid_cell cell) {
    const paths_ground *ground = find->access->ground;
    const paths_region *region = gsys_paths_region(find->access, spot);
    gsys_paths_query between = {.from = find->query->to, .to = cell, .radius = GSYS_PATHS_MAX_RADIUS};
    uint64_t next_label = ground->next_label;
    if (!region || region->label >= find->first_refused ||
        gsys_paths_judge(find->access, &between, true) != GSYS_PATHS_FOUND) {
        find->rings->met_unconnected = true;
        return false;
    }
    if (ground->next_label != next_label) find->first_refused = ground->next_label;
    return true;
}

static bool matches(finder *find, gsys_grid_cell cell) {
    const gsys_paths_query *query = find->query;
    if (!is_loaded(find, cell)) return false;
    if (query->flags & GSYS_PATHS_MATCH_VALUE) {
        int64_t index = (cell.y - find->chunk_cells.y0) * find->edge + cell.x - find->chunk_cells.x0;
        if (grid_view_integer(&find->values, (uint32_t)index) != query->value) return false;
    }
    if (query->profile) {
        paths_spot spot = gsys_paths_locate(find->access, find->tile, cell.x, cell.y);
        find->tile = spot.tile;
        if (!paths_is_open(spot)) return false;
        if ((query->flags & GSYS_PATHS_CONNECTED) && !is_connected(find, spot, cell)) return false;
    }
    return !find->filter || find->filter->accepts(find->filter->user, query->id, cell.x, cell.y);
}

static int64_t distance_squared(gsys_grid_cell a, gsys_grid_cell b) {
    int64_t dx = (int64_t)a.x - b.x, dy = (int64_t)a.y - b.y;
    return dx * dx + dy * dy;
}

static bool is_nearer(gsys_grid_cell from, gsys_grid_cell cell, gsys_grid_cell best) {
    int64_t distance = distance_squared(from, cell), least = distance_squared(from, best);
    if (distance != least) return distance < least;
    return cell.y != best.y ? cell.y < best.y : cell.x < best.x;
}

static void try_cell(finder *find, gsys_grid_cell cell) {
    paths_rings *rings = find->rings;
    if ((!rings->has_best || is_nearer(find->query->from, cell, rings->best)) && matches(find, cell)) {
        rings->has_best = true;
        rings->best = cell;
    }
}

// ---- Rings ----

// A ring and all within it.
static paths_box square_of(const gsys_paths_query *query, int64_t ring) {
    return paths_box_grown(paths_box_at(query->from.x, query->from.y), ring, ring);
}

// North, south, west and east. Each side has one of the ring's corners.
static paths_box side_of(gsys_grid_cell from, int64_t ring, uint32_t side) {
    const paths_box sides[4] = {{-ring, -ring, ring - 1, -ring},
                                {1 - ring, ring, ring, ring},
                                {-ring, 1 - ring, -ring, ring},
                                {ring, -ring, ring, ring - 1}};
    if (ring == 0) return side == 0 ? paths_box_at(from.x, from.y) : PATHS_NO_BOX;
    return paths_box_moved(sides[side], from.x, from.y);
}

// Tries the next cell of a side, or passes over a chunk that is not loaded. Returns false at the side's end.
static bool advance(finder *find, paths_box side) {
    paths_rings *rings = find->rings;
    bool is_row = rings->side < 2;
    int64_t x = side.x0 + (is_row ? rings->along : 0), y = side.y0 + (is_row ? 0 : rings->along);
    if (!paths_box_has(side, x, y)) return false;
    gsys_grid_cell cell = {(int32_t)x, (int32_t)y};
    if (!is_loaded(find, cell)) {
        rings->along += (uint32_t)(is_row ? find->chunk_cells.x1 - x : find->chunk_cells.y1 - y) + 1;
        return true;
    }
    rings->along++;
    try_cell(find, cell);
    return true;
}

static bool is_all_loaded(const gsys_grid *grid, paths_box cells) {
    paths_box chunks = gsys_paths_chunks_under(grid, cells);
    for (int64_t y = chunks.y0; y <= chunks.y1; y++) {
        for (int64_t x = chunks.x0; x <= chunks.x1; x++) {
            if (gsys_grid_find_available_chunk(grid, (int32_t)x, (int32_t)y) == GSYS_NONE) return false;
        }
    }
    return true;
}

static bool is_any_loaded_beyond(const gsys_grid *grid, paths_box window, paths_box searched) {
    int64_t edge = gsys_grid_read_chunk_edge(grid);
    for (uint32_t slot = 0; slot < gsys_grid_read_chunk_count(grid); slot++) {
        grid_chunk_info chunk = gsys_grid_read_chunk_info(grid, slot);
        if (!chunk.is_available) continue;
        paths_box cells = paths_box_grown(paths_box_at(chunk.x * edge, chunk.y * edge), 0, edge - 1);
        cells = paths_box_cut(cells, window);
        if (!paths_box_is_empty(cells) && !paths_box_covers(searched, cells)) return true;
    }
    return false;
}

// Whether this ring and those beyond it cannot hold a better cell.
static bool is_done(const finder *find, paths_box window) {
    const paths_rings *rings = find->rings;
    int64_t ring = rings->ring;
    paths_box searched = square_of(find->query, ring - 1);
    if (rings->has_best && ring * ring > distance_squared(find->query->from, rings->best)) return true;
    if (paths_box_is_empty(window) || paths_box_covers(searched, window)) return true;
    bool surveys = ring >= FIRST_SURVEY && (ring & (ring - 1)) == 0 && rings->side == 0 && rings->along == 0;
    return surveys && !is_all_loaded(find->grid, paths_box_cut(searched, window)) &&
           !is_any_loaded_beyond(find->grid, window, searched);
}

uint32_t gsys_paths_find_nearest(paths_access *access, const gsys_grid *grid, const gsys_paths_query *query,
                                 const paths_filter *filter, paths_rings *rings, uint64_t *work,
                                 uint64_t until) {
    finder find = finder_for(access, grid, query, filter, rings);
    uint32_t unit_size = unit_size_of(&find);
    paths_box window = gsys_paths_window(grid, query, unit_size);
    for (; !is_done(&find, window); rings->ring++, rings->side = 0) {
        for (; rings->side < 4; rings->side++, rings->along = 0) {
            paths_box side = paths_box_cut(side_of(query->from, rings->ring, rings->side), window);
            for (; *work < until && access->result == GSYS_OK && advance(&find, side);) ++*work;
            if (*work >= until || access->result != GSYS_OK) return GSYS_PATHS_PENDING;
        }
    }
    if (rings->has_best) return GSYS_PATHS_FOUND;
    if (!paths_box_is_empty(window) && !is_all_loaded(grid, paths_box_grown(window, 0, unit_size - 1)))
        return GSYS_PATHS_NOT_LOADED;
    paths_box bounds = paths_bounds_for(grid, unit_size);
    return paths_box_is_empty(bounds) || paths_box_covers(window, bounds) ? GSYS_PATHS_UNREACHABLE
                                                                          : GSYS_PATHS_BOUNDED;
}

// ---- Following edits ----

// A bit for each layer that can make a cell match. A filter may read any.
static uint32_t layers_read(const finder *find) {
    if (find->filter) return GRID_ALL_LAYERS;
    // A chunk that loads names every layer, so any one will do to hear of it.
    uint32_t layer = find->query->flags & GSYS_PATHS_MATCH_VALUE ? find->query->layer : GSYS_GRID_TERRAIN;
    return 1u << layer | (find->query->profile ? find->access->ground->profile.layers : 0);
}

// Returns false if the search may have passed over a better cell all the same.
static bool try_edited_cells(finder *find, uint64_t since, uint64_t most_cells) {
    const gsys_grid *grid = find->grid;
    const paths_profile *profile = find->query->profile ? &find->access->ground->profile : NULL;
    paths_box searched = paths_box_cut(square_of(find->query, find->rings->ring),
                                       gsys_paths_window(grid, find->query, unit_size_of(find)));
    if (!gsys_grid_journal_reaches(grid, since)) return false;
    for (uint64_t number = since; number < gsys_grid_read_change_counters(grid).change_count; number++) {
        const grid_change *change = gsys_grid_read_change(grid, number);
        // A door that opens anywhere may connect cells that were turned down.
        if (profile && find->rings->met_unconnected && (change->layers & profile->layers)) return false;
        paths_box cells = paths_box_grown(paths_box_of(&change->rect), unit_size_of(find) - 1, 0);
        cells = paths_box_cut(cells, searched);
        if (!(change->layers & layers_read(find)) || paths_box_is_empty(cells)) continue;
        uint64_t count = (uint64_t)((cells.x1 - cells.x0 + 1) * (cells.y1 - cells.y0 + 1));
        if (count > most_cells) return false;
        most_cells -= count;
        for (int64_t y = cells.y0; y <= cells.y1; y++) {
            for (int64_t x = cells.x0; x <= cells.x1; x++)
                try_cell(find, (gsys_grid_cell){(int32_t)x, (int32_t)y});
        }
    }
    return true;
}

void gsys_paths_review_nearest(paths_access *access, const gsys_grid *grid, const gsys_paths_query *query,
                               const paths_filter *filter, paths_rings *rings, uint64_t since,
                               uint64_t work) {
    if (work == 0 || rings->is_in_doubt) return;
    finder find = finder_for(access, grid, query, filter, rings);
    // Trying more cells than the search has would be slower than starting again.
    rings->is_in_doubt =
        !try_edited_cells(&find, since, work) ||
        (rings->has_best && (!paths_box_has(paths_grid_bounds(grid), rings->best.x, rings->best.y) ||
                             !matches(&find, rings->best)));
}
