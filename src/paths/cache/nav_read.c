// Reads the grid into a tile of the navigation cache. This is where a movement profile's rules are applied:
// its cost table, its slope limit, obstacles, and the size of the unit.
//
// The cost of each cell is first read into a buffer. For a large unit, the blocked cells are then dilated by
// the unit's size, so that every search can treat the unit as a single cell. The tile's bitmaps come last.
#include "nav_cache.h"

enum {
    BUFFER_SIDE = PATHS_TILE_SIDE + GSYS_PATHS_MAX_UNIT_SIZE,
    MAX_CELLS_TO_TRANSPOSE_SINGLY = 64, // beyond this, transposing the whole bitmap is faster
    U16_SHIFT = 1                       // a value takes 1 << shift bytes
};

// The costs of a box of the grid, row by row from its low corner. 0 is blocked.
typedef struct cost_buffer {
    paths_box box;
    uint8_t costs[BUFFER_SIDE][BUFFER_SIDE];
} cost_buffer;

// ---- The costs of cells ----

// A rectangle of cells within one chunk, and where their costs go.
typedef struct chunk_part {
    uint32_t chunk_index;
    uint32_t chunk_edge;
    uint32_t first_index; // of the rectangle's low corner, in the chunk's layers
    uint32_t width, height;
    uint8_t *costs; // of that corner, in a cost_buffer
} chunk_part;

static uint8_t cost_of_value(const paths_profile *profile, int64_t value) {
    return value >= 0 && value < (int64_t)sizeof profile->costs ? profile->costs[value] : 0;
}

static void apply_cost_table(const paths_nav_cache *cache, chunk_part part) {
    const paths_profile *profile = &cache->profile;
    grid_layer_view layer = {0}; // without a cost layer, every cell has the value 0
    if (profile->cost_layer != GSYS_NONE)
        layer = gsys_grid_get_layer_view(cache->grid, profile->cost_layer, part.chunk_index);
    for (size_t y = 0; y < part.height; y++) {
        uint8_t *costs = part.costs + y * BUFFER_SIDE;
        uint32_t first = part.first_index + (uint32_t)y * part.chunk_edge;
        if (!layer.values) {
            memset(costs, cost_of_value(profile, grid_view_integer(&layer, first)), part.width);
        } else if (layer.type == GSYS_GRID_U8) {
            // The usual type of layer has a loop of its own, which speeds up a first search by a fifth.
            const uint8_t *values = layer.values + first;
            for (uint32_t x = 0; x < part.width; x++) costs[x] = profile->costs[values[x]];
        } else {
            for (uint32_t x = 0; x < part.width; x++)
                costs[x] = cost_of_value(profile, grid_view_integer(&layer, first + x));
        }
    }
}

static void block_steep_cells(const paths_nav_cache *cache, chunk_part part) {
    grid_layer_view layer = gsys_grid_get_layer_view(cache->grid, GSYS_GRID_STEEPNESS, part.chunk_index);
    uint32_t max_steepness = cache->profile.max_steepness;
    GSYS_ASSERT(layer.type == GSYS_GRID_U16);
    for (size_t y = 0; y < part.height; y++) {
        uint8_t *costs = part.costs + y * BUFFER_SIDE;
        size_t first = part.first_index + y * part.chunk_edge;
        for (uint32_t x = 0; x < part.width; x++) {
            uint32_t steepness =
                layer.values ? grid_bits_at(layer.values, U16_SHIFT, first + x) : layer.uniform_bits;
            costs[x] = steepness > max_steepness ? 0 : costs[x];
        }
    }
}

// Fills the buffer. Sets a bit in `unloaded`, whose origin is the buffer's, for each position at which the
// unit would cover a cell that is not loaded.
static void read_costs(const paths_nav_cache *cache, cost_buffer *buffer, uint64_t *unloaded) {
    const gsys_grid *grid = cache->grid;
    const paths_profile *profile = &cache->profile;
    uint32_t edge = gsys_grid_get_chunk_edge(grid);
    paths_box in_bounds = paths_box_intersect(buffer->box, paths_grid_bounds(grid));
    paths_box chunks = paths_chunk_range(grid, in_bounds);
    paths_box unit_bounds =
        paths_box_translate(paths_unit_bounds(grid, profile->unit_size), -buffer->box.x0, -buffer->box.y0);
    unit_bounds = paths_box_intersect(unit_bounds, PATHS_WHOLE_TILE);
    GSYS_ASSERT(paths_box_width(buffer->box) < BUFFER_SIDE && paths_box_height(buffer->box) < BUFFER_SIDE);
    memset(buffer->costs, 0, (size_t)paths_box_height(buffer->box) * BUFFER_SIDE);

    for (int64_t chunk_y = chunks.y0; chunk_y <= chunks.y1; chunk_y++) {
        for (int64_t chunk_x = chunks.x0; chunk_x <= chunks.x1; chunk_x++) {
            paths_box chunk = paths_chunk_cells(chunk_x, chunk_y, edge);
            paths_box cells = paths_box_intersect(chunk, in_bounds);
            paths_box local = paths_box_translate(cells, -buffer->box.x0, -buffer->box.y0);
            uint32_t chunk_index = gsys_grid_find_available_chunk(grid, (int32_t)chunk_x, (int32_t)chunk_y);
            if (chunk_index == GSYS_NONE) {
                paths_box positions =
                    paths_box_intersect(paths_positions_covering(local, profile->unit_size), unit_bounds);
                for (int64_t y = positions.y0; y <= positions.y1; y++)
                    unloaded[y] |= paths_box_row_mask(positions, y);
                continue;
            }
            chunk_part part = {.chunk_index = chunk_index,
                               .chunk_edge = edge,
                               .first_index = (uint32_t)((cells.y0 - chunk.y0) * edge + cells.x0 - chunk.x0),
                               .width = (uint32_t)paths_box_width(cells),
                               .height = (uint32_t)paths_box_height(cells),
                               .costs = (uint8_t *)buffer->costs + local.y0 * BUFFER_SIDE + local.x0};
            apply_cost_table(cache, part);
            if (profile->flags & GSYS_PATHS_LIMIT_SLOPE) block_steep_cells(cache, part);
            bool obstacles_block = !(profile->flags & GSYS_PATHS_IGNORE_OBSTACLES);
            if (obstacles_block && gsys_grid_get_chunk_info(grid, chunk_index).may_have_obstacles)
                gsys_grid_zero_under_obstacles(grid, paths_box_to_rect(cells), part.costs, BUFFER_SIDE);
        }
    }
}

// ---- Large units ----

// Blocked if either cost is, and otherwise the higher. Subtracting 1 wraps "blocked" around to the maximum.
static uint8_t worse_cost(uint8_t a, uint8_t b) {
    return (uint8_t)(a - 1) > (uint8_t)(b - 1) ? a : b;
}

// Turns the costs for a unit of one size into those for a unit that is one cell larger.
static void dilate(cost_buffer *buffer) {
    int64_t height = paths_box_height(buffer->box);
    for (int64_t y = 0; y < height; y++) {
        uint8_t *row = buffer->costs[y];
        for (int x = 0; x < BUFFER_SIDE - 1; x++) row[x] = worse_cost(row[x], row[x + 1]);
        if (y == 0) continue;
        uint8_t *previous_row = buffer->costs[y - 1];
        for (int x = 0; x < BUFFER_SIDE; x++) previous_row[x] = worse_cost(previous_row[x], row[x]);
    }
}

// ---- Bitmaps ----

// Compares two arrays of 64 bytes, eight at a time. Bit i of the result is set if their bytes i differ.
static uint64_t difference_mask(const uint8_t *a, const uint8_t *b) {
    const uint64_t low_seven_bits = 0x7F7F7F7F7F7F7F7Fu;
    const uint64_t gather_top_bits = 0x0002040810204081u; // a product with this has them all in its top byte
    uint64_t mask = 0;
    for (uint32_t offset = 0; offset < 64; offset += 8) {
        uint64_t word_a, word_b;
        memcpy(&word_a, a + offset, 8);
        memcpy(&word_b, b + offset, 8);
        uint64_t difference = word_a ^ word_b;
        // The top bit of each byte that is not zero.
        uint64_t top_bits = (((difference & low_seven_bits) + low_seven_bits) | difference) & ~low_seven_bits;
        uint64_t eight_bits = (top_bits * gather_top_bits) >> 56;
        mask |= eight_bits << offset;
    }
    return mask;
}

// Transposes a bitmap by swapping ever smaller blocks across the diagonal (Warren, Hacker's Delight, 7-3).
static void transpose(const uint64_t *rows, uint64_t *columns) {
    memcpy(columns, rows, 64 * sizeof *rows);
    uint64_t mask = 0xFFFFFFFFu;
    for (uint32_t width = 32; width > 0; width /= 2, mask ^= mask << width) {
        for (uint32_t i = 0; i < 64; i = (i + width + 1) & ~width) {
            uint64_t swapped = ((columns[i] >> width) ^ columns[i + width]) & mask;
            columns[i] ^= swapped << width;
            columns[i + width] ^= swapped;
        }
    }
}

static void find_cost_boundaries(paths_tile *tile, int64_t first_row, int64_t last_row) {
    for (int64_t y = GSYS_MAX(first_row, 1); y <= GSYS_MIN(last_row, PATHS_TILE_INTERIOR); y++) {
        // The comparisons read one byte past a row, which affects only a border bit that is masked off. Past
        // the last row, that byte is the first of `boundaries`.
        const uint8_t *row = (const uint8_t *)tile->costs + y * PATHS_TILE_SIDE;
        uint64_t boundaries = 0;
        for (int64_t dy = -1; dy <= 1; dy++) {
            const uint8_t *other_row = row + dy * PATHS_TILE_SIDE;
            uint64_t walkable = tile->rows[y + dy];
            boundaries |= difference_mask(row, other_row) & walkable;            // the same column
            boundaries |= difference_mask(row, other_row + 1) & (walkable >> 1); // the column to the east
            boundaries |= (difference_mask(row + 1, other_row) & walkable) << 1; // the column to the west
        }
        tile->costs->boundaries[y] = boundaries & tile->rows[y] & PATHS_INTERIOR_BITS;
    }
}

// Brings a transposed bitmap up to date after changes within a box.
static void update_columns(const uint64_t *rows, uint64_t *columns, paths_box changed) {
    if (paths_box_is_empty(changed)) return;
    if (paths_box_area(changed) > MAX_CELLS_TO_TRANSPOSE_SINGLY) {
        transpose(rows, columns);
        return;
    }
    for (int64_t y = changed.y0; y <= changed.y1; y++) {
        for (int64_t x = changed.x0; x <= changed.x1; x++)
            columns[x] ^= (uint64_t)(paths_bitmap_get(rows, x, y) != paths_bitmap_get(columns, y, x)) << y;
    }
}

// The lowest of 64 costs that is not 0, or else 255. Subtracting 1 wraps "blocked" around to the maximum.
static uint8_t lowest_cost(const uint8_t *costs) {
    uint8_t below_lowest = UINT8_MAX - 1;
    for (uint32_t i = 0; i < PATHS_TILE_SIDE; i++)
        below_lowest = GSYS_MIN(below_lowest, (uint8_t)(costs[i] - 1));
    return (uint8_t)(below_lowest + 1);
}

// Sets a row's share of a tile's total.
static void set_row_count(uint16_t *total, uint8_t *row_count, uint32_t count) {
    *total = (uint16_t)(*total + count - *row_count);
    *row_count = (uint8_t)count;
}

// Splits a row's boundary cells into those of its lowest cost and the rest, and counts the smaller group. So
// a single cell of another cost counts once, though it makes nine boundary cells. A straight road or river,
// along either axis, counts next to nothing.
static uint32_t row_roughness(const paths_terrain_costs *costs, int64_t y) {
    uint64_t boundaries = costs->boundaries[y];
    if (!boundaries || boundaries == costs->boundaries[y - 1]) return 0;
    uint8_t cheapest_row[PATHS_TILE_SIDE];
    memset(cheapest_row, costs->row_min_costs[y], sizeof cheapest_row);
    uint64_t dearer = difference_mask(costs->cells + y * PATHS_TILE_SIDE, cheapest_row);
    uint32_t dearer_count = gsys_count_bits(boundaries & dearer),
             cheapest_count = gsys_count_bits(boundaries & ~dearer);
    return GSYS_MIN(dearer_count, cheapest_count);
}

// Updates a tile's lowest cost and its counts, after changes in some rows.
static void summarise_costs(paths_tile *tile, int64_t first_row, int64_t last_row) {
    paths_terrain_costs *costs = tile->costs;
    for (int64_t y = first_row; y <= last_row; y++) {
        costs->row_min_costs[y] = lowest_cost(costs->cells + y * PATHS_TILE_SIDE);
        set_row_count(&costs->roughness, &costs->row_roughness[y], row_roughness(costs, y));
        if (y == 0) continue;
        uint64_t corners = paths_run_starts(tile->rows[y - 1]) & tile->rows[y] & tile->rows[y] << 1;
        set_row_count(&costs->corner_count, &costs->row_corner_counts[y], gsys_count_bits(corners));
    }
    costs->min_cost = lowest_cost(costs->row_min_costs);
}

// ---- Tiles ----

// Hashes the stamps of the chunks that a tile is read from. `is_unloaded` receives whether none is loaded.
static uint64_t hash_chunk_stamps(const paths_nav_cache *cache, int64_t tile_x, int64_t tile_y,
                                  bool *is_unloaded) {
    const gsys_grid *grid = cache->grid;
    gsys_grid_rect bounds = gsys_grid_get_bounds(grid);
    uint64_t hash = gsys_hash_bytes(&bounds, sizeof bounds, gsys_grid_get_chunk_edge(grid));
    paths_box positions =
        paths_box_translate(PATHS_WHOLE_TILE, paths_tile_origin(tile_x), paths_tile_origin(tile_y));
    paths_box chunks = paths_chunk_range(grid, paths_cells_covered(positions, cache->profile.unit_size));
    *is_unloaded = true;
    for (int64_t y = chunks.y0; y <= chunks.y1; y++) {
        for (int64_t x = chunks.x0; x <= chunks.x1; x++) {
            uint32_t chunk_index = gsys_grid_find_available_chunk(grid, (int32_t)x, (int32_t)y);
            *is_unloaded &= chunk_index == GSYS_NONE;
            uint64_t stamp = chunk_index == GSYS_NONE
                                 ? UINT64_MAX
                                 : gsys_grid_get_chunk_info(grid, chunk_index).content_stamp;
            hash = paths_hash_combine(hash, stamp);
        }
    }
    return hash;
}

bool gsys_paths_tile_chunks_are_unchanged(const paths_nav_cache *cache, const paths_tile *tile) {
    bool is_unloaded;
    return tile->chunk_stamps_hash == hash_chunk_stamps(cache, tile->x, tile->y, &is_unloaded);
}

bool gsys_paths_tile_has_loaded_chunk(const paths_nav_cache *cache, int64_t x, int64_t y) {
    bool is_unloaded;
    hash_chunk_stamps(cache, x, y, &is_unloaded);
    return !is_unloaded;
}

// Extends a box to the cells whose bits are set in row `y`.
static paths_box include_bits(paths_box box, uint64_t bits, int64_t y) {
    return bits ? paths_box_union(box, (paths_box){gsys_lowest_bit(bits), y, gsys_highest_bit(bits), y})
                : box;
}

// Copies the buffer to a box of the tile's costs. Returns the bounding box of the cells that changed.
static paths_box update_costs(paths_tile *tile, const cost_buffer *buffer, paths_box local) {
    paths_terrain_costs *costs = tile->costs;
    paths_box changed = PATHS_EMPTY_BOX;
    for (int64_t y = local.y0; y <= local.y1; y++) {
        uint8_t *row = costs->cells + y * PATHS_TILE_SIDE, old_row[PATHS_TILE_SIDE];
        memcpy(old_row, row, sizeof old_row);
        memcpy(row + local.x0, buffer->costs[y - local.y0], (size_t)paths_box_width(local));
        changed = include_bits(changed, difference_mask(row, old_row), y);
    }
    bool is_new_tile = costs->min_cost == 0;
    if (paths_box_is_empty(changed) && !is_new_tile) return changed;
    paths_box affected = is_new_tile
                             ? PATHS_WHOLE_TILE
                             : paths_box_intersect(paths_box_inflate(changed, 1, 1), PATHS_WHOLE_TILE);
    find_cost_boundaries(tile, affected.y0, affected.y1);
    update_columns(costs->boundaries, costs->boundary_columns, affected);
    summarise_costs(tile, affected.y0, GSYS_MIN(affected.y1 + 1, PATHS_TILE_LAST));
    return changed;
}

paths_tile_changes gsys_paths_read_tile(const paths_nav_cache *cache, paths_tile *tile, paths_box local) {
    static const uint8_t blocked_row[PATHS_TILE_SIDE] = {0};
    GSYS_ASSERT(!paths_box_is_empty(local) && paths_box_contains_box(PATHS_WHOLE_TILE, local));
    uint32_t unit_size = cache->profile.unit_size;
    uint64_t unloaded[PATHS_TILE_SIDE] = {0};
    cost_buffer buffer;
    buffer.box = paths_tile_to_grid(tile, paths_cells_covered(local, unit_size));
    read_costs(cache, &buffer, unloaded);
    for (uint32_t size = 1; size < unit_size; size++) dilate(&buffer);

    uint64_t column_mask = paths_bit_range(local.x0, local.x1);
    paths_tile_changes changes = {.walkable = PATHS_EMPTY_BOX};
    for (int64_t y = local.y0; y <= local.y1; y++) {
        const uint8_t *costs = buffer.costs[y - local.y0];
        uint64_t walkable = difference_mask(costs, blocked_row) << local.x0;
        uint64_t walkable_changes = (walkable ^ tile->rows[y]) & column_mask;
        uint64_t unloaded_changes = ((unloaded[y - local.y0] << local.x0) ^ tile->unloaded[y]) & column_mask;
        tile->rows[y] ^= walkable_changes;
        tile->unloaded[y] ^= unloaded_changes;
        changes.walkable = include_bits(changes.walkable, walkable_changes | unloaded_changes, y);
    }
    update_columns(tile->rows, tile->columns, changes.walkable);
    changes.any = changes.walkable;
    if (tile->costs) changes.any = paths_box_union(changes.any, update_costs(tile, &buffer, local));
    tile->chunk_stamps_hash = hash_chunk_stamps(cache, tile->x, tile->y, &tile->is_unloaded);
    tile->content_hash = 0;
    return changes;
}
