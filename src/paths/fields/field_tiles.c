// Sets up field tiles, and turns a finished field into an answer. See field.h.
//
// The answer is two arrays over a rectangle: each cell's cost, and the direction of its next step. A reach
// also lists its cells.
#include "paths/search.h"

enum {
    STRIP_WIDTH = 8 // a field tile is set up in strips of this many columns, whose flags fill one word a row
};

// ---- Setting up ----

static bool grow_by_one_tile(paths_access *access, paths_field *field) {
    bool has_capacity = paths_reserve_extra(access, &field->search_tiles, 1) &&
                        paths_reserve_extra(access, &field->best_costs, PATHS_TILE_CELLS) &&
                        paths_reserve_extra(access, &field->cell_costs, PATHS_TILE_CELLS) &&
                        paths_reserve_extra(access, &field->flags, PATHS_TILE_CELLS) &&
                        paths_reserve_extra(access, &field->entry_directions, PATHS_TILE_CELLS) &&
                        paths_reserve_extra(access, &field->settled, PATHS_TILE_SIDE);
    if (!has_capacity) return false;
    field->best_costs.count += PATHS_TILE_CELLS;
    field->cell_costs.count = field->flags.count = field->entry_directions.count = field->best_costs.count;
    field->settled.count += PATHS_TILE_SIDE;
    return true;
}

// Turns the eight bits of a row from `first_column` on into eight bytes of 0 or 1.
static inline uint64_t bits_to_bytes(uint64_t row, size_t first_column) {
    const uint64_t every_byte = 0x0101010101010101u;
    uint64_t own_bits = ((row >> first_column & 0xFF) * every_byte) & 0x8040201008040201u;
    return (own_bits + 0x7F * every_byte) >> 7 & every_byte;
}

// Sets up the rows from `first_y` to `last_y` of the strip that starts at column `x`.
static void fill_strip(paths_search *search, const paths_search_tile *tile, size_t x, int64_t first_y,
                       int64_t last_y) {
    const paths_field *field = &search->field;
    const size_t first_cell = paths_field_cell(tile, tile->x0, tile->y0);
    uint32_t *best_costs = field->best_costs.data + first_cell;
    uint8_t *cell_costs = field->cell_costs.data + first_cell, *flags = field->flags.data + first_cell;
    const uint8_t *tile_costs = tile->costs;
    const uint32_t cost_limit = search->cost_limit;
    const paths_box interior = {1, 1, PATHS_TILE_INTERIOR, PATHS_TILE_INTERIOR};
    const paths_box owned =
        paths_box_intersect(paths_box_translate(search->window, -tile->x0, -tile->y0), interior);
    const uint64_t owned_flags = bits_to_bytes(paths_bit_range(owned.x0, owned.x1), x) * PATHS_FIELD_OWNED;
    const uint64_t owned_rows = paths_bit_range(owned.y0, owned.y1);
    // Rows wrap around at the border. That is harmless, since its cells are never expanded.
    uint64_t north = bits_to_bytes(tile->walkable[(first_y - 1) & PATHS_TILE_LAST], x);
    uint64_t walkable = bits_to_bytes(tile->walkable[first_y & PATHS_TILE_LAST], x);
    for (int64_t y = first_y; y <= last_y; y++) {
        uint64_t south = bits_to_bytes(tile->walkable[(y + 1) & PATHS_TILE_LAST], x);
        uint64_t row_flags = walkable * PATHS_FIELD_WALKABLE + north * PATHS_FIELD_NORTH_WALKABLE +
                             south * PATHS_FIELD_SOUTH_WALKABLE +
                             bits_to_bytes(tile->unpruned[y], x) * PATHS_FIELD_UNPRUNED +
                             (owned_rows >> y & 1 ? owned_flags : 0);
        size_t cell = (size_t)y * PATHS_TILE_SIDE + x;
        memcpy(flags + cell, &row_flags, STRIP_WIDTH);
        memcpy(cell_costs + cell, tile_costs + cell, STRIP_WIDTH);
        for (size_t i = 0; i < STRIP_WIDTH; i++) best_costs[cell + i] = cost_limit;
        north = walkable;
        walkable = south;
    }
}

// The part of a tile that is set up for a field of this radius, in the tile's coordinates.
static paths_box box_in_use(const paths_search *search, const paths_search_tile *tile, int64_t radius) {
    paths_box box =
        paths_clip_to_search_tile(tile, paths_box_inflate(search->field.sources, radius + 1, radius + 1));
    box.x0 -= box.x0 % STRIP_WIDTH;
    return box;
}

// Sets up the cells of `box` that are not in `done`, which is empty or lies within it.
static void fill_box(paths_search *search, const paths_search_tile *tile, paths_box box, paths_box done) {
    for (int64_t x = box.x0; x <= box.x1; x += STRIP_WIDTH) {
        if (x < done.x0 || x > done.x1) {
            fill_strip(search, tile, (size_t)x, box.y0, box.y1);
        } else {
            fill_strip(search, tile, (size_t)x, box.y0, done.y0 - 1);
            fill_strip(search, tile, (size_t)x, done.y1 + 1, box.y1);
        }
    }
}

bool gsys_paths_add_field_tile(paths_search *search, paths_search_tile *tile) {
    GSYS_ASSERT(!tile->field_tile);
    paths_field *field = &search->field;
    if (!grow_by_one_tile(&search->access, field)) return false;
    gsys_array_push(&field->search_tiles, tile->index);
    tile->field_tile = field->search_tiles.count;
    memset(field->settled.data + field->settled.count - PATHS_TILE_SIDE, 0, sizeof tile->walkable);
    fill_box(search, tile, box_in_use(search, tile, field->radius), PATHS_EMPTY_BOX);
    return true;
}

void gsys_paths_widen_field(paths_search *search, uint32_t radius) {
    paths_field *field = &search->field;
    GSYS_ASSERT(radius >= field->radius);
    for (uint32_t i = 0; i < field->search_tiles.count; i++) {
        const paths_search_tile *tile = search->tiles.data[field->search_tiles.data[i]];
        fill_box(search, tile, box_in_use(search, tile, radius), box_in_use(search, tile, field->radius));
    }
    field->radius = radius;
}

// ---- The answer ----

// In window coordinates.
static paths_box box_of_settled_cells(const paths_search *search) {
    const paths_field *field = &search->field;
    paths_box area = PATHS_EMPTY_BOX;
    for (uint32_t i = 0; i < field->search_tiles.count; i++) {
        const paths_search_tile *tile = search->tiles.data[field->search_tiles.data[i]];
        const uint64_t *settled = field->settled.data + (size_t)i * PATHS_TILE_SIDE;
        paths_box box = box_in_use(search, tile, field->radius);
        uint64_t columns = 0;
        for (int64_t y = box.y0; y <= box.y1; y++) columns |= settled[y];
        if (!columns) continue;
        while (!settled[box.y0]) box.y0++;
        while (!settled[box.y1]) box.y1--;
        box.x0 = gsys_lowest_bit(columns);
        box.x1 = gsys_highest_bit(columns);
        area = paths_box_union(area, paths_box_translate(box, tile->x0, tile->y0));
    }
    return area;
}

// Where the answer is being written.
typedef struct field_writer {
    int64_t x0;                // the area's first column, in window coordinates
    uint32_t *costs;           // the current row's
    uint8_t *steps;            // the same
    gsys_grid_cell *next_cell; // NULL for a flow field
} field_writer;

// Writes the settled cells that a tile has in row `y` of the window.
static void write_tile_row(const paths_search *search, const paths_search_tile *tile, int64_t y,
                           field_writer *writer) {
    const paths_field *field = &search->field;
    const uint32_t first_cell = paths_field_cell(tile, tile->x0, y);
    const uint32_t *best_costs = field->best_costs.data + first_cell;
    const uint8_t *entry_directions = field->entry_directions.data + first_cell;
    const int64_t offset = tile->x0 - writer->x0;
    const int64_t grid_x0 = search->origin_x + tile->x0, grid_y = search->origin_y + y;
    field_writer out = *writer; // a copy, which stores of bytes cannot alias
    for (uint64_t bits = field->settled.data[first_cell / PATHS_TILE_SIDE]; bits; bits &= bits - 1) {
        int64_t x = gsys_lowest_bit(bits);
        // PATHS_NO_DIRECTION wraps around here, and is restored by the minimum.
        uint32_t way_back = (uint32_t)PATHS_SOUTH_EAST - entry_directions[x];
        out.costs[offset + x] = best_costs[x];
        out.steps[offset + x] = (uint8_t)GSYS_MIN(way_back, (uint32_t)PATHS_NO_DIRECTION);
        if (out.next_cell) *out.next_cell++ = (gsys_grid_cell){(int32_t)(grid_x0 + x), (int32_t)grid_y};
    }
    writer->next_cell = out.next_cell;
}

void gsys_paths_write_field(paths_search *search, paths_output *output, gsys_paths_answer *answer) {
    GSYS_ASSERT(search->field.settled_count > 0);
    paths_box area = box_of_settled_cells(search);
    uint32_t area_size = (uint32_t)paths_box_area(area);
    uint32_t listed_count = search->query.kind == GSYS_PATHS_REACH ? search->field.settled_count : 0;
    bool has_capacity = paths_reserve_extra(&search->access, &output->costs, area_size) &&
                        paths_reserve_extra(&search->access, &output->steps, area_size) &&
                        paths_reserve_extra(&search->access, &output->cells, listed_count);
    if (!has_capacity) return;
    field_writer writer = {.x0 = area.x0,
                           .costs = output->costs.data + output->costs.count,
                           .steps = output->steps.data + output->steps.count,
                           .next_cell = listed_count ? output->cells.data + output->cells.count : NULL};
    memset(writer.costs, 0xFF, (size_t)area_size * sizeof *writer.costs); // GSYS_NONE
    memset(writer.steps, PATHS_NO_DIRECTION, area_size);
    int64_t first_x = area.x0 / PATHS_TILE_INTERIOR * PATHS_TILE_INTERIOR;
    for (int64_t y = area.y0; y <= area.y1; y++) {
        for (int64_t x = first_x; x <= area.x1; x += PATHS_TILE_INTERIOR) {
            const paths_search_tile *tile = paths_find_search_tile(search, x, y);
            if (tile && tile->field_tile) write_tile_row(search, tile, y, &writer);
        }
        writer.costs += paths_box_width(area);
        writer.steps += paths_box_width(area);
    }
    output->costs.count += area_size;
    output->steps.count += area_size;
    output->cells.count += listed_count;
    answer->count = listed_count;
    answer->area = paths_box_to_rect(paths_window_to_grid(search, area));
}

// ---- Memory ----

gsys_result gsys_paths_reserve_field_like(gsys_env *env, paths_field *field, const paths_field *model) {
    GSYS_TRY(gsys_array_reserve(env, &field->search_tiles, model->search_tiles.capacity));
    GSYS_TRY(gsys_array_reserve(env, &field->best_costs, model->best_costs.capacity));
    GSYS_TRY(gsys_array_reserve(env, &field->cell_costs, model->cell_costs.capacity));
    GSYS_TRY(gsys_array_reserve(env, &field->flags, model->flags.capacity));
    GSYS_TRY(gsys_array_reserve(env, &field->entry_directions, model->entry_directions.capacity));
    GSYS_TRY(gsys_array_reserve(env, &field->settled, model->settled.capacity));
    return gsys_array_reserve(env, &field->nodes, model->nodes.capacity);
}

void gsys_paths_free_field(gsys_env *env, paths_field *field) {
    gsys_array_free(env, &field->search_tiles);
    gsys_array_free(env, &field->best_costs);
    gsys_array_free(env, &field->cell_costs);
    gsys_array_free(env, &field->flags);
    gsys_array_free(env, &field->entry_directions);
    gsys_array_free(env, &field->settled);
    gsys_array_free(env, &field->nodes);
}
