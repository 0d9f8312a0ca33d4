// Reads the grid into bit tiles, and keeps them in step with its journal.
//
// An edit rereads only the cells that it names. Regions and jumps are dropped only if a bit did change.
#include "navigation.h"

enum {
    PATCH_SIDE = 64 + GSYS_PATHS_MAX_UNIT_SIZE
};

// The costs of a box of cells, from its low corner. 0 is blocked.
typedef struct patch {
    paths_box box;
    uint8_t costs[PATCH_SIDE][PATCH_SIDE];
} patch;

bool gsys_paths_grow(paths_access *access, gsys_array *array, size_t item_size, uint32_t more) {
    return paths_may_change(access) &&
           paths_try(access, gsys_array_grow(access->env, array, item_size, (uint64_t)array->count + more));
}

void *gsys_paths_alloc(paths_access *access, size_t bytes) {
    if (!paths_may_change(access)) return NULL;
    void *block = gsys_alloc_zeroed(access->env, bytes);
    if (!block) access->result = GSYS_ERR_MEMORY;
    return block;
}

// ---- Reading cells ----

static uint8_t cost_of(const paths_profile *profile, int64_t value) {
    return value >= 0 && value < 256 ? profile->costs[value] : 0;
}

static void read_layer(const paths_ground *ground, uint32_t slot, uint32_t index, uint32_t count,
                       uint8_t *out) {
    const paths_profile *profile = &ground->profile;
    if (profile->layer == GSYS_NONE) {
        memset(out, 1, count);
        return;
    }
    grid_layer_view layer = gsys_grid_read_layer_view(ground->grid, profile->layer, slot);
    if (!layer.values) {
        memset(out, cost_of(profile, grid_view_integer(&layer, 0)), count);
    } else if (layer.type == GSYS_GRID_U8) {
        const uint8_t *values = layer.values + index;
        for (uint32_t i = 0; i < count; i++) out[i] = profile->costs[values[i]];
    } else {
        for (uint32_t i = 0; i < count; i++) out[i] = cost_of(profile, grid_view_integer(&layer, index + i));
    }
}

// The costs of `count` cells in a row of one chunk.
static void read_row(const paths_ground *ground, uint32_t slot, uint32_t index, uint32_t count,
                     uint8_t *out) {
    const gsys_grid *grid = ground->grid;
    const paths_profile *profile = &ground->profile;
    read_layer(ground, slot, index, count, out);
    if (profile->flags & GSYS_PATHS_LIMIT_SLOPE) {
        grid_layer_view steepness = gsys_grid_read_layer_view(grid, GSYS_GRID_STEEPNESS, slot);
        for (uint32_t i = 0; i < count; i++) {
            uint32_t value =
                steepness.values ? grid_load_bits(steepness.values, 1, index + i) : steepness.uniform_bits;
            out[i] = value > profile->max_steepness ? 0 : out[i];
        }
    }
}

// Blocks the cells of a part of one chunk that lie under an obstacle.
static void read_obstacles(const paths_ground *ground, uint32_t slot, paths_box part, uint8_t *out) {
    const gsys_grid *grid = ground->grid;
    bool is_bare = !gsys_grid_read_chunk_info(grid, slot).may_have_obstacles;
    if (is_bare || (ground->profile.flags & GSYS_PATHS_IGNORE_OBSTACLES)) return;
    gsys_grid_rect cells = {(int32_t)part.x0, (int32_t)part.y0, (int32_t)part.x1, (int32_t)part.y1};
    gsys_grid_zero_under_obstacles(grid, cells, out, PATCH_SIDE);
}

paths_box gsys_paths_chunks_under(const gsys_grid *grid, paths_box cells) {
    cells = paths_box_cut(cells, paths_grid_bounds(grid));
    if (paths_box_is_empty(cells)) return PATHS_NO_BOX;
    gsys_grid_rect chunks = gsys_grid_read_chunk_range(
        grid, (gsys_grid_rect){(int32_t)cells.x0, (int32_t)cells.y0, (int32_t)cells.x1, (int32_t)cells.y1});
    return paths_box_of(&chunks);
}

// Fills a patch, and marks in `unloaded` where on it a unit would stand on a cell that is not loaded.
static void read_patch(const paths_ground *ground, patch *read, uint64_t *unloaded) {
    paths_box wanted = paths_box_cut(read->box, paths_grid_bounds(ground->grid));
    paths_box chunks = gsys_paths_chunks_under(ground->grid, wanted);
    paths_box places =
        paths_box_cut(paths_box_moved(paths_bounds_for(ground->grid, ground->profile.unit_size),
                                      -read->box.x0, -read->box.y0),
                      PATHS_WHOLE_TILE);
    int64_t edge = gsys_grid_read_chunk_edge(ground->grid);
    memset(read->costs, 0, (size_t)(read->box.y1 - read->box.y0 + 1) * PATCH_SIDE);
    for (int64_t chunk_y = chunks.y0; chunk_y <= chunks.y1; chunk_y++) {
        for (int64_t chunk_x = chunks.x0; chunk_x <= chunks.x1; chunk_x++) {
            paths_box chunk = paths_box_grown(paths_box_at(chunk_x * edge, chunk_y * edge), 0, edge - 1);
            paths_box part = paths_box_cut(chunk, wanted);
            paths_box local = paths_box_moved(part, -read->box.x0, -read->box.y0);
            uint32_t slot = gsys_grid_find_available_chunk(ground->grid, (int32_t)chunk_x, (int32_t)chunk_y);
            if (slot == GSYS_NONE) {
                local = paths_box_cut(paths_box_grown(local, ground->profile.unit_size - 1, 0), places);
                for (int64_t y = local.y0; y <= local.y1; y++) unloaded[y] |= paths_row_in(local, y);
                continue;
            }
            int64_t index = (part.y0 - chunk.y0) * edge + part.x0 - chunk.x0;
            for (int64_t y = local.y0; y <= local.y1; y++, index += edge) {
                read_row(ground, slot, (uint32_t)index, (uint32_t)(part.x1 - part.x0 + 1),
                         &read->costs[y][local.x0]);
            }
            read_obstacles(ground, slot, part, &read->costs[local.y0][local.x0]);
        }
    }
}

// Blocked if either is, and otherwise the dearer: subtracting 1 makes blocked the largest.
static uint8_t worse(uint8_t a, uint8_t b) {
    return (uint8_t)(a - 1) > (uint8_t)(b - 1) ? a : b;
}

// Makes each cell stand for the square that is one larger.
static void widen(patch *read) {
    int64_t height = read->box.y1 - read->box.y0 + 1;
    for (int64_t y = 0; y < height; y++) {
        uint8_t *row = read->costs[y];
        for (int x = 0; x < PATCH_SIDE - 1; x++) row[x] = worse(row[x], row[x + 1]);
        for (int x = 0; x < PATCH_SIDE && y > 0; x++)
            read->costs[y - 1][x] = worse(read->costs[y - 1][x], row[x]);
    }
}

// ---- Bits ----

// A bit for each of 64 bytes that differs between `a` and `b`.
static uint64_t differing(const uint8_t *a, const uint8_t *b) {
    const uint64_t low = 0x7F7F7F7F7F7F7F7Fu;
    uint64_t bits = 0;
    for (uint32_t at = 0; at < 64; at += 8) {
        uint64_t left, right;
        memcpy(&left, a + at, 8);
        memcpy(&right, b + at, 8);
        uint64_t word = left ^ right;
        uint64_t tops = (((word & low) + low) | word) & ~low;
        bits |= (tops * 0x0002040810204081u) >> 56 << at;
    }
    return bits;
}

// Swaps ever smaller blocks across the diagonal (Warren, Hacker's Delight, 7-3).
static void transpose(const uint64_t *rows, uint64_t *columns) {
    memcpy(columns, rows, 64 * sizeof *rows);
    uint64_t mask = 0xFFFFFFFFu;
    for (uint32_t width = 32; width > 0; width /= 2, mask ^= mask << width) {
        for (uint32_t at = 0; at < 64; at = (at + width + 1) & ~width) {
            uint64_t swapped = ((columns[at] >> width) ^ columns[at + width]) & mask;
            columns[at] ^= swapped << width;
            columns[at + width] ^= swapped;
        }
    }
}

static void find_uneven(paths_tile *tile, int64_t first, int64_t last) {
    for (int64_t y = GSYS_MAX(first, 1); y <= GSYS_MIN(last, PATHS_TILE); y++) {
        // Reading one byte beyond a row spoils only its rim; the last row's is the first of `uneven`.
        const uint8_t *row = (const uint8_t *)tile->weights + y * 64;
        uint64_t uneven = 0;
        for (int64_t dy = -1; dy <= 1; dy++) {
            const uint8_t *other = row + dy * 64;
            uint64_t open = tile->rows[y + dy];
            uneven |= (differing(row, other) & open) | (differing(row, other + 1) & open >> 1);
            uneven |= (differing(row + 1, other) & open) << 1;
        }
        tile->weights->uneven[y] = uneven & tile->rows[y] & PATHS_INSIDE;
    }
}

// ---- Tiles ----

static paths_box cells_of(const paths_tile *tile) {
    return paths_box_moved(PATHS_WHOLE_TILE, paths_tile_start(tile->x), paths_tile_start(tile->y));
}

// Differs from an earlier one if a chunk that the tile is read from does, whatever has been restored since.
static uint64_t signature_of(const paths_ground *ground, const paths_tile *tile, bool *is_vacant) {
    *is_vacant = true;
    gsys_grid_rect bounds = gsys_grid_read_bounds(ground->grid);
    uint64_t signature = gsys_hash_bytes(&bounds, sizeof bounds, gsys_grid_read_chunk_edge(ground->grid));
    paths_box chunks = gsys_paths_chunks_under(
        ground->grid, paths_box_grown(cells_of(tile), 0, ground->profile.unit_size - 1));
    for (int64_t y = chunks.y0; y <= chunks.y1; y++) {
        for (int64_t x = chunks.x0; x <= chunks.x1; x++) {
            uint32_t slot = gsys_grid_find_available_chunk(ground->grid, (int32_t)x, (int32_t)y);
            *is_vacant &= slot == GSYS_NONE;
            signature = paths_fold(signature, slot == GSYS_NONE
                                                  ? UINT64_MAX
                                                  : gsys_grid_read_chunk_info(ground->grid, slot).stamp);
        }
    }
    return signature;
}

// Rereads a box of a tile. Returns the box of the cells that opened, closed, loaded or unloaded.
static paths_box read_tile(const paths_ground *ground, paths_tile *tile, paths_box local) {
    static const uint8_t blocked[64] = {0};
    uint32_t size = ground->profile.unit_size;
    uint64_t unloaded[64] = {0}, span = paths_span(local.x0, local.x1);
    patch read;
    read.box = paths_box_moved(paths_box_grown(local, 0, size - 1), paths_tile_start(tile->x),
                               paths_tile_start(tile->y));
    read_patch(ground, &read, unloaded);
    for (uint32_t side = 1; side < size; side++) widen(&read);

    paths_box changed = PATHS_NO_BOX;
    bool repriced = false;
    for (int64_t y = local.y0; y <= local.y1; y++) {
        const uint8_t *costs = read.costs[y - local.y0];
        uint64_t flipped = (differing(costs, blocked) << local.x0 ^ tile->rows[y]) & span;
        uint64_t streamed = (unloaded[y - local.y0] << local.x0 ^ tile->unloaded[y]) & span;
        tile->rows[y] ^= flipped;
        tile->unloaded[y] ^= streamed;
        if (flipped | streamed) {
            paths_box row = {gsys_lowest_bit(flipped | streamed), y, gsys_highest_bit(flipped | streamed), y};
            changed = paths_box_joined(changed, row);
        }
        if (!tile->weights) continue;
        uint8_t *kept = tile->weights->costs + y * 64 + local.x0;
        size_t width = (size_t)(local.x1 - local.x0 + 1);
        repriced = repriced || memcmp(kept, costs, width) != 0;
        memcpy(kept, costs, width);
    }
    if (repriced) find_uneven(tile, local.y0 - 1, local.y1 + 1);
    if (!paths_box_is_empty(changed)) transpose(tile->rows, tile->columns);
    tile->signature = signature_of(ground, tile, &tile->is_vacant);
    tile->hash = 0;
    return changed;
}

static size_t tile_size(const paths_ground *ground) {
    bool has_weights = ground->profile.least_cost != ground->profile.most_cost;
    return sizeof(paths_tile) + (has_weights ? sizeof(paths_weights) : 0);
}

#define BYTES_OF(array) ((uint64_t)(array).capacity * sizeof *(array).data)

void gsys_paths_weigh_tile(paths_ground *ground, paths_tile *tile) {
    ground->tile_bytes -= tile->bytes;
    tile->bytes = tile_size(ground) + (tile->corner_at ? PATHS_TILE_CELLS * sizeof *tile->corner_at : 0) +
                  BYTES_OF(tile->corners) + BYTES_OF(tile->watches) + BYTES_OF(tile->run_regions) +
                  BYTES_OF(tile->regions);
    ground->tile_bytes += tile->bytes;
}

uint64_t gsys_paths_ground_bytes(const paths_ground *ground) {
    return ground->tile_bytes + BYTES_OF(ground->fans) + BYTES_OF(ground->free_corners) +
           BYTES_OF(ground->jumps);
}

static void list_if_vacant(paths_ground *ground, paths_tile *tile) {
    if (!tile->is_vacant || tile->is_listed) return;
    tile->is_listed = true;
    tile->next_vacant = ground->vacant;
    ground->vacant = tile;
    ground->vacant_count++;
}

static paths_tile *make_tile(paths_access *access, int64_t x, int64_t y) {
    paths_ground *ground = access->ground;
    if (!paths_may_change(access) || !paths_room(access, &ground->tiles, 1) ||
        !paths_try(access, gsys_map_reserve_extra(access->env, &ground->tile_places, 1))) {
        return NULL;
    }
    paths_tile *tile = gsys_paths_alloc(access, tile_size(ground));
    if (!tile) return NULL;
    tile->x = (int32_t)x;
    tile->y = (int32_t)y;
    tile->watched = PATHS_NO_BOX;
    if (tile_size(ground) > sizeof *tile) tile->weights = (paths_weights *)(tile + 1);
    read_tile(ground, tile, PATHS_WHOLE_TILE);

    for (uint32_t i = 0; i < 4; i++) {
        uint32_t side = paths_sides[i];
        tile->next[side] = paths_find_tile(ground, x + paths_dx[side], y + paths_dy[side]);
        if (tile->next[side]) tile->next[side]->next[7 - side] = tile;
    }
    ground->tiled = paths_box_joined(ground->tiles.count ? ground->tiled : PATHS_NO_BOX, paths_box_at(x, y));
    gsys_paths_weigh_tile(ground, tile);
    gsys_map_put(&ground->tile_places, paths_key(tile->x, tile->y), ground->tiles.count);
    gsys_array_push(&ground->tiles, tile);
    list_if_vacant(ground, tile);
    ground->most_tiles = GSYS_MAX(ground->most_tiles, ground->tiles.count - ground->vacant_count);
    return tile;
}

paths_tile *gsys_paths_tile(paths_access *access, int64_t x, int64_t y) {
    paths_tile *tile = paths_find_tile(access->ground, x, y);
    return tile ? tile : make_tile(access, x, y);
}

paths_box gsys_paths_tiles_under(paths_box box) {
    return (paths_box){paths_tile_of(box.x0), paths_tile_of(box.y0), paths_tile_of(box.x1),
                       paths_tile_of(box.y1)};
}

paths_spot gsys_paths_locate(paths_access *access, paths_tile *hint, int64_t x, int64_t y) {
    int32_t tile_x = paths_tile_of(x), tile_y = paths_tile_of(y);
    if (!hint || hint->x != tile_x || hint->y != tile_y) hint = gsys_paths_tile(access, tile_x, tile_y);
    return (paths_spot){hint, (int32_t)(x - paths_tile_start(tile_x)),
                        (int32_t)(y - paths_tile_start(tile_y))};
}

uint64_t gsys_paths_tile_hash(paths_tile *tile) {
    if (tile->hash) return tile->hash;
    uint64_t hash = gsys_hash_bytes(tile->rows, sizeof tile->rows, 0);
    hash = gsys_hash_bytes(tile->unloaded, sizeof tile->unloaded, hash);
    if (tile->weights) hash = gsys_hash_bytes(tile->weights->costs, sizeof tile->weights->costs, hash);
    return tile->hash = hash;
}

GSYS_COLD static void free_tile(gsys_env *env, const paths_ground *ground, paths_tile *tile) {
    if (tile->corner_at) gsys_free(env, tile->corner_at, PATHS_TILE_CELLS * sizeof *tile->corner_at);
    gsys_array_free(env, &tile->corners);
    gsys_array_free(env, &tile->watches);
    gsys_array_free(env, &tile->run_regions);
    gsys_array_free(env, &tile->regions);
    gsys_free(env, tile, tile_size(ground));
}

// A box that trailed behind a long walk would keep labels from being trusted.
static void fit_box_to_tiles(paths_ground *ground) {
    ground->tiled = PATHS_NO_BOX;
    for (uint32_t i = 0; i < ground->tiles.count; i++) {
        const paths_tile *tile = ground->tiles.data[i];
        ground->tiled = paths_box_joined(ground->tiled, paths_box_at(tile->x, tile->y));
    }
    ground->dropped_tiles = 0;
}

void gsys_paths_drop_vacant_tile(gsys_env *env, paths_ground *ground) {
    paths_tile *tile = ground->vacant;
    ground->vacant = tile->next_vacant;
    ground->vacant_count--;
    tile->is_listed = false;
    if (!tile->is_vacant) return;
    for (uint32_t i = 0; i < tile->corners.count; i++)
        gsys_array_push(&ground->free_corners, tile->corners.data[i]);
    for (uint32_t side = 0; side < GSYS_COUNT_OF(tile->next); side++) {
        if (tile->next[side]) tile->next[side]->next[7 - side] = NULL;
    }
    uint32_t place = gsys_map_remove(&ground->tile_places, paths_key(tile->x, tile->y));
    paths_tile *last = ground->tiles.data[place] = ground->tiles.data[--ground->tiles.count];
    if (last != tile) gsys_map_put(&ground->tile_places, paths_key(last->x, last->y), place);
    ground->tile_bytes -= tile->bytes;
    free_tile(env, ground, tile);
    if (++ground->dropped_tiles > ground->tiles.count) fit_box_to_tiles(ground);
}

void gsys_paths_clear_ground(gsys_env *env, paths_ground *ground) {
    for (uint32_t i = 0; i < ground->tiles.count; i++) free_tile(env, ground, ground->tiles.data[i]);
    ground->vacant = NULL;
    ground->has_unloaded = false;
    ground->vacant_count = ground->most_tiles = ground->dropped_tiles = 0;
    gsys_array_free(env, &ground->tiles);
    gsys_visit_free(env, gsys_map_visit, &ground->tile_places);
    gsys_array_free(env, &ground->fans);
    gsys_array_free(env, &ground->free_corners);
    gsys_array_free(env, &ground->jumps);
    gsys_array_free(env, &ground->visits);
    for (uint32_t i = 0; i < GSYS_COUNT_OF(ground->frontiers); i++)
        gsys_array_free(env, &ground->frontiers[i]);
    ground->dead_jumps = 0;
    ground->tile_bytes = 0;
}

// ---- Following edits ----

// Whether a change within a box of a tile leaves connected all that was connected outside it. It does if the
// open cells round the box form one arc, since any way through can go round. The rim is other tiles'.
static bool parts_nothing(const paths_tile *tile, paths_box box) {
    if (box.x1 == 0 || box.y1 == 0 || box.x0 == 63 || box.y0 == 63) return true;
    paths_box ring = paths_box_grown(box, 1, 1);
    if (!paths_box_covers(PATHS_WHOLE_TILE, ring)) return false;
    uint64_t top = tile->rows[ring.y0], bottom = tile->rows[ring.y1], across = paths_span(ring.x0, box.x1);
    uint64_t left = tile->columns[ring.x0], right = tile->columns[ring.x1],
             down = paths_span(ring.y0, box.y1);
    return gsys_count_bits((top ^ top >> 1) & across) + gsys_count_bits((bottom ^ bottom >> 1) & across) +
               gsys_count_bits((left ^ left >> 1) & down) + gsys_count_bits((right ^ right >> 1) & down) <=
           2;
}

// With `may_be_same`, it is read only if one of its chunks is not the one that it was read from.
static void refresh_tile(paths_ground *ground, paths_tile *tile, paths_box cells, bool may_be_same) {
    paths_box own = cells_of(tile);
    if (!paths_boxes_meet(own, cells)) return;
    if (may_be_same && tile->signature == signature_of(ground, tile, &(bool){0})) return;
    if (may_be_same) cells = own;
    bool was_vacant = tile->is_vacant;
    paths_box changed = read_tile(ground, tile, paths_box_moved(paths_box_cut(own, cells), -own.x0, -own.y0));
    ground->has_unloaded |= tile->is_vacant && !was_vacant;
    list_if_vacant(ground, tile);
    if (paths_box_is_empty(changed)) return;
    tile->has_regions = false;
    if (!parts_nothing(tile, changed)) ground->first_label = ground->next_label;
    gsys_paths_forget_jumps(ground, paths_box_moved(changed, own.x0, own.y0));
}

static void refresh_cells(paths_ground *ground, paths_box cells, bool may_be_same) {
    cells = paths_box_grown(cells, ground->profile.unit_size - 1, 0);
    paths_box tiles = paths_box_cut(gsys_paths_tiles_under(paths_box_grown(cells, 1, 1)), ground->tiled);
    if (paths_box_is_empty(tiles)) return;
    if ((tiles.x1 - tiles.x0 + 1) * (tiles.y1 - tiles.y0 + 1) > ground->tiles.count) {
        for (uint32_t i = 0; i < ground->tiles.count; i++)
            refresh_tile(ground, ground->tiles.data[i], cells, may_be_same);
        return;
    }
    for (int64_t y = tiles.y0; y <= tiles.y1; y++) {
        for (int64_t x = tiles.x0; x <= tiles.x1; x++) {
            paths_tile *tile = paths_find_tile(ground, x, y);
            if (tile) refresh_tile(ground, tile, cells, may_be_same);
        }
    }
}

// Where the journal cannot tell: the tiles of the chunks that were written, or all if one has come or gone.
static void refresh_written(paths_ground *ground) {
    const gsys_grid *grid = ground->grid;
    if (gsys_grid_read_change_counters(grid).layout_stamp > ground->seen_stamp) {
        refresh_cells(ground, (paths_box){INT32_MIN, INT32_MIN, INT32_MAX, INT32_MAX}, true);
        return;
    }
    int64_t edge = gsys_grid_read_chunk_edge(grid);
    for (uint32_t slot = 0;
         (slot = gsys_grid_next_written_chunk(grid, slot, ground->seen_stamp)) != GSYS_NONE; slot++) {
        grid_chunk_info chunk = gsys_grid_read_chunk_info(grid, slot);
        refresh_cells(ground, paths_box_grown(paths_box_at(chunk.x * edge, chunk.y * edge), 0, edge - 1),
                      true);
    }
}

void gsys_paths_sync(paths_ground *ground) {
    const gsys_grid *grid = ground->grid;
    grid_change_counters version = gsys_grid_read_change_counters(grid);
    if (ground->seen_restores != version.restore_count ||
        !gsys_grid_journal_reaches(grid, ground->seen_changes)) {
        refresh_written(ground);
    } else {
        for (uint64_t number = ground->seen_changes; number < version.change_count; number++) {
            const grid_change *change = gsys_grid_read_change(grid, number);
            if (change->layers & ground->profile.layers)
                refresh_cells(ground, paths_box_of(&change->rect), false);
        }
    }
    ground->seen_stamp = version.last_stamp;
    ground->seen_changes = version.change_count;
    ground->seen_restores = version.restore_count;
}
