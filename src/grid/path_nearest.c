// The nearest matching cell: square rings outward, until no ring can hold a nearer one than the best so far.
//
// Ring r has four sides of 2r cells; ring 0 is one cell. A filter's answers cannot be checked afterwards, so
// unlike the other searches this one is saved as it stands, and never run again.
#include "path_search.h"

typedef struct finder {
    paths_access *access;
    const gsys_grid *grid;
    const gsys_paths_query *query;
    const paths_filter *filter;
    paths_tile *tile;
    const paths_region *refused; // the last region that proved not to be connected
} finder;

static bool is_connected(finder *find, paths_spot spot, gsys_grid_cell cell) {
    const paths_region *region = gsys_paths_region(find->access, spot);
    if (!region || region == find->refused) return false;
    gsys_paths_query between = {.from = find->query->to, .to = cell, .radius = GSYS_PATHS_MAX_RADIUS};
    if (gsys_paths_judge(find->access, &between, true) == GSYS_PATHS_FOUND) return true;
    if (paths_box_covers(gsys_paths_window(find->grid, &between), paths_box_at(cell.x, cell.y)))
        find->refused = region;
    return false;
}

static bool matches(finder *find, gsys_grid_cell cell) {
    const gsys_paths_query *query = find->query;
    uint32_t index, slot = grid_locate(find->grid, cell.x, cell.y, &index);
    if (slot == GSYS_NONE) return false;
    if (query->flags & GSYS_PATHS_MATCH_VALUE) {
        const grid_layer *layer = &find->grid->state.layers[query->layer];
        uint32_t bits = grid_bits(grid_plane_of(find->grid, query->layer, slot), layer->shift, index);
        if (grid_number(layer->type, bits) != query->value) return false;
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
static bool advance(finder *find, paths_rings *rings, paths_box side) {
    const grid_shape *shape = &find->grid->state.shape;
    bool is_row = rings->side < 2;
    int64_t x = side.x0 + (is_row ? rings->along : 0), y = side.y0 + (is_row ? 0 : rings->along);
    if (!paths_box_has(side, x, y)) return false;
    gsys_grid_cell cell = {(int32_t)x, (int32_t)y};
    uint32_t index;
    if (grid_locate(find->grid, cell.x, cell.y, &index) == GSYS_NONE) {
        rings->met_unloaded = true;
        rings->along += shape->edge - (is_row ? index % shape->edge : index / shape->edge);
        return true;
    }
    rings->along++;
    if ((!rings->has_best || is_nearer(find->query->from, cell, rings->best)) && matches(find, cell)) {
        rings->has_best = true;
        rings->best = cell;
    }
    return true;
}

uint32_t gsys_paths_find_nearest(paths_access *access, const gsys_grid *grid, const gsys_paths_query *query,
                                 const paths_filter *filter, paths_rings *rings, uint64_t *work,
                                 uint64_t until) {
    finder find = {.access = access, .grid = grid, .query = query, .filter = filter};
    paths_box window = gsys_paths_window(grid, query), centre = paths_box_at(query->from.x, query->from.y);
    // The world has moved on since the last tick.
    if (rings->has_best && !matches(&find, rings->best)) *rings = (paths_rings){0};

    for (; !paths_box_is_empty(window); rings->ring++, rings->side = 0) {
        int64_t ring = rings->ring;
        if (rings->has_best && ring * ring > distance_squared(query->from, rings->best)) break;
        if (ring > query->radius || paths_box_covers(paths_box_grown(centre, ring - 1, ring - 1), window))
            break;
        for (; rings->side < 4; rings->side++, rings->along = 0) {
            paths_box side = paths_box_cut(side_of(query->from, ring, rings->side), window);
            for (; *work < until && access->result == GSYS_OK && advance(&find, rings, side);) ++*work;
            if (*work >= until || access->result != GSYS_OK) return GSYS_PATHS_PENDING;
        }
    }
    if (rings->has_best) return GSYS_PATHS_FOUND;
    if (rings->met_unloaded) return GSYS_PATHS_NOT_LOADED;
    return paths_box_covers(window, paths_box_of(&grid->state.shape.bounds)) ? GSYS_PATHS_UNREACHABLE
                                                                             : GSYS_PATHS_BOUNDED;
}
