// Bakes a direction table: chooses each item's parent, and encodes the levels along each axis. See table.h.
#include "table.h"

enum {
    // A parent is sought among this many preceding items, and as many on each side in Morton order.
    CANDIDATES = 16,
    CELL_BITS = 10 // of each coordinate of a cell
};

typedef struct table_baker {
    gsys_sort *sort;
    gsys_sort_table *table;
    gsys_sort_geometry geometry;
    float tolerance;
    gsys_error *error;
    // Each of these arrays has as many elements as there are items.
    uint32_t *cells; // see find_cells
    uint32_t *parents;
    uint32_t *levels;
    uint32_t *numbers; // the stream to be encoded
    uint32_t *order;
} table_baker;

enum {
    BAKER_ARRAYS = 5
};

// ---- Encoding ----

typedef struct bit_writer {
    gsys_bytes *bytes;
    uint64_t pending;
    uint32_t pending_bits;
} bit_writer;

static void write_bits(bit_writer *writer, uint64_t bits, uint32_t count) {
    GSYS_ASSERT(writer->pending_bits + count <= 64 && bits >> count == 0);
    writer->pending |= bits << writer->pending_bits;
    for (writer->pending_bits += count; writer->pending_bits >= 8; writer->pending_bits -= 8) {
        gsys_array_push(writer->bytes, (uint8_t)writer->pending);
        writer->pending >>= 8;
    }
}

// How many bits follow the leading one in a number's code. The whole code has 2 * width - k + 1 bits.
static uint32_t code_width(uint32_t number, uint32_t k) {
    return gsys_highest_bit((uint64_t)number + ((uint64_t)1 << k));
}

// The order of the code that makes a block shortest.
static uint32_t best_k(const uint32_t *numbers, uint32_t count) {
    uint32_t all_bits = 1, best = 0, fewest_bits = UINT32_MAX;
    for (uint32_t i = 0; i < count; i++) all_bits |= numbers[i];
    for (uint32_t k = 0; k <= gsys_highest_bit(all_bits) + 1; k++) {
        uint32_t bits = 0;
        for (uint32_t i = 0; i < count; i++) bits += 2 * code_width(numbers[i], k) - k;
        if (bits >= fewest_bits) continue;
        fewest_bits = bits;
        best = k;
    }
    return best;
}

// Encodes `numbers`.
static gsys_result write_stream(table_baker *baker, uint32_t stream) {
    gsys_sort_table *table = baker->table;
    bit_writer writer = {.bytes = &table->streams};
    for (uint32_t first = 0; first < table->count; first += TABLE_BLOCK_SIZE) {
        const uint32_t *numbers = baker->numbers + first;
        uint32_t count = GSYS_MIN(TABLE_BLOCK_SIZE, table->count - first), k = best_k(numbers, count);
        GSYS_TRY(gsys_fail_plain(
            baker->error, gsys_array_reserve_extra(&table->env, &table->streams, TABLE_BLOCK_SIZE * 8)));
        write_bits(&writer, k, TABLE_K_BITS);
        for (uint32_t i = 0; i < count; i++) {
            uint32_t width = code_width(numbers[i], k);
            // The code is width - k zeros, a one, and then the low `width` bits of number + 2^k.
            write_bits(&writer, (uint64_t)1 << (width - k), width - k + 1);
            write_bits(&writer, numbers[i] + ((uint64_t)1 << k) - ((uint64_t)1 << width), width);
        }
    }
    if (writer.pending_bits) write_bits(&writer, 0, 8 - writer.pending_bits);
    table->stream_ends[stream] = table->streams.count;
    return GSYS_OK;
}

// ---- Levels ----

// Leaves the depths in the sort's scratch, and the items in `order`, nearest first.
static gsys_result sort_along(table_baker *baker, sort_camera camera) {
    camera.flags = GSYS_SORT_FRONT_TO_BACK;
    GSYS_TRY(gsys_sort_checked_geometry(baker->sort, &baker->geometry, &camera, baker->order, baker->error));
    for (uint32_t item = 0; item < baker->geometry.count; item++) {
        if (gsys_float_is_finite(baker->sort->depths.data[item])) continue;
        return gsys_fail_item(baker->error, GSYS_ERR_INVALID, item, "the depth of item %u is not finite",
                              item);
    }
    return GSYS_OK;
}

// Maps 0, -1, 1, -2 and so on to 0, 1, 2, 3.
static uint32_t zigzag_encode(uint32_t difference) {
    return difference << 1 ^ (0u - (difference >> 31));
}

static gsys_result write_axis(table_baker *baker, uint32_t axis) {
    GSYS_TRY(sort_along(baker, gsys_sort_table_camera(2 * axis)));
    uint32_t count = baker->geometry.count, level_count = 0;
    double level_start_depth = 0;
    for (uint32_t i = 0; i < count; i++) {
        double depth = baker->sort->depths.data[baker->order[i]];
        bool is_new_level = depth > level_start_depth && depth - level_start_depth >= baker->tolerance;
        if (i == 0 || is_new_level) {
            level_start_depth = depth;
            level_count++;
        }
        baker->levels[baker->order[i]] = level_count - 1;
    }
    baker->table->level_counts[axis] = level_count;
    for (uint32_t item = 0; item < count; item++) {
        uint32_t parent_level = item ? baker->levels[baker->parents[item]] : 0;
        baker->numbers[item] = zigzag_encode(baker->levels[item] - parent_level);
    }
    return write_stream(baker, 1 + axis);
}

// ---- Parents ----

// Quantizes each item's position to a cell of a cubic grid round the mesh, packed as x, y and z.
static gsys_result find_cells(table_baker *baker) {
    uint32_t count = baker->geometry.count;
    // These arrays are not in use yet, so they hold the bits of the float coordinates.
    uint32_t *coordinates[] = {baker->parents, baker->levels, baker->numbers};
    double low[3], extent = FLT_MIN;
    for (uint32_t axis = 0; axis < 3; axis++) {
        sort_camera camera = {0};
        camera.direction[axis] = 1;
        GSYS_TRY(sort_along(baker, camera));
        const float *depths = baker->sort->depths.data;
        low[axis] = depths[baker->order[0]];
        extent = GSYS_MAX(extent, depths[baker->order[count - 1]] - low[axis]);
        memcpy(coordinates[axis], depths, count * sizeof *depths);
    }
    for (uint32_t item = 0; item < count; item++) {
        baker->cells[item] = 0;
        for (uint32_t axis = 0; axis < 3; axis++) {
            double fraction = (gsys_float_from_bits(coordinates[axis][item]) - low[axis]) / extent;
            baker->cells[item] |= (uint32_t)(fraction * ((1 << CELL_BITS) - 1)) << (axis * CELL_BITS);
        }
    }
    return GSYS_OK;
}

// Interleaves the bits of a cell's coordinates, which gives its index along the Z-order curve.
static uint32_t morton_code(uint32_t cell) {
    uint32_t code = 0;
    for (uint32_t bit = 0; bit < 3 * CELL_BITS; bit++) {
        uint32_t axis = bit / CELL_BITS, bit_of_axis = bit % CELL_BITS;
        code |= (cell >> bit & 1) << (bit_of_axis * 3 + axis);
    }
    return code;
}

// A score that rises with the bits that an item would take with this parent. Doubling the distance in space
// costs about one bit on every axis, and doubling the distance in indices costs about two bits once.
static uint64_t parent_cost(const table_baker *baker, uint32_t item, uint32_t parent) {
    uint64_t distance_squared = 1;
    for (uint32_t shift = 0; shift < 3 * CELL_BITS; shift += CELL_BITS) {
        uint32_t mask = (1 << CELL_BITS) - 1;
        int64_t difference =
            (int64_t)(baker->cells[item] >> shift & mask) - (baker->cells[parent] >> shift & mask);
        distance_squared += (uint64_t)(difference * difference);
    }
    return distance_squared * (baker->table->axis_count + gsys_highest_bit(item - parent) * 3);
}

// The best parent for the item at this index of `order`, which is in Morton order.
static uint32_t best_parent(const table_baker *baker, uint32_t index) {
    uint32_t item = baker->order[index], best = item - 1;
    uint64_t lowest_cost = UINT64_MAX;
    for (uint32_t step = 1; step <= CANDIDATES; step++) {
        uint32_t before_on_curve = index >= step ? baker->order[index - step] : GSYS_NONE;
        uint32_t after_on_curve =
            index + step < baker->geometry.count ? baker->order[index + step] : GSYS_NONE;
        uint32_t candidates[] = {item - step, before_on_curve, after_on_curve};
        for (uint32_t i = 0; i < GSYS_COUNT_OF(candidates); i++) {
            // A parent must be decoded before its item. This also skips the candidates that are out of range.
            if (candidates[i] >= item) continue;
            uint64_t cost = parent_cost(baker, item, candidates[i]);
            if (cost >= lowest_cost) continue;
            lowest_cost = cost;
            best = candidates[i];
        }
    }
    return best;
}

static gsys_result write_parents(table_baker *baker) {
    uint32_t count = baker->geometry.count;
    GSYS_TRY(find_cells(baker));
    for (uint32_t item = 0; item < count; item++) baker->numbers[item] = morton_code(baker->cells[item]);
    GSYS_TRY(gsys_fail_plain(
        baker->error, gsys_sort_u32(baker->sort, baker->numbers, count, GSYS_SORT_ASCENDING, baker->order)));
    for (uint32_t index = 0; index < count; index++)
        baker->parents[baker->order[index]] = best_parent(baker, index);
    for (uint32_t item = 0; item < count; item++) baker->numbers[item] = item - 1 - baker->parents[item];
    return write_stream(baker, 0);
}

// ---- The whole table ----

static GSYS_NOINLINE gsys_result write_streams(table_baker *baker) {
    GSYS_TRY(write_parents(baker));
    for (uint32_t axis = 0; axis < baker->table->axis_count; axis++) GSYS_TRY(write_axis(baker, axis));
    return GSYS_OK;
}

static gsys_result bake(table_baker *baker) {
    gsys_env *env = &baker->sort->base.env;
    size_t count = baker->geometry.count;
    if (count == 0) return GSYS_OK;
    uint64_t bytes = (uint64_t)count * BAKER_ARRAYS * sizeof(uint32_t);
    baker->cells = gsys_alloc(env, bytes);
    if (!baker->cells) return gsys_fail_plain(baker->error, GSYS_ERR_MEMORY);
    baker->parents = baker->cells + count;
    baker->levels = baker->parents + count;
    baker->numbers = baker->levels + count;
    baker->order = baker->numbers + count;

    gsys_zone_begin(env, "sort.bake");
    gsys_fp_mode mode = gsys_fp_enter();
    gsys_result result = write_streams(baker);
    gsys_fp_leave(mode);
    gsys_zone_end(env);
    gsys_free(env, baker->cells, bytes);
    return result;
}

gsys_result gsys_sort_table_create(gsys_sort *sort, const gsys_sort_geometry *geometry,
                                   const gsys_sort_table_desc *desc, gsys_sort_table **table,
                                   gsys_error *error) {
    if (table) *table = NULL;
    if (!sort || !table) return gsys_fail_plain(error, GSYS_ERR_ARGUMENT);
    gsys_sort_table_desc settings;
    GSYS_TRY(gsys_fail_plain(error, gsys_desc_read(&settings, sizeof settings, desc)));
    bool has_valid_directions =
        settings.directions == 0 || settings.directions == 8 || settings.directions == 26;
    if (!has_valid_directions || settings.reserved || !sort_is_non_negative(settings.tolerance)) {
        return gsys_fail(error, GSYS_ERR_ARGUMENT, "a table has 8 or 26 directions, and a tolerance from 0");
    }
    table_baker baker = {.sort = sort, .tolerance = settings.tolerance, .error = error};
    GSYS_TRY(gsys_sort_read_geometry(geometry, &baker.geometry, error));
    if (baker.geometry.layers || baker.geometry.biases) {
        return gsys_fail(error, GSYS_ERR_ARGUMENT, "a table cannot have layers or biases");
    }
    gsys_result result;
    baker.table = gsys_sort_table_allocate(sort, &result);
    if (!baker.table) return gsys_fail_plain(error, result);
    baker.table->count = baker.geometry.count;
    baker.table->axis_count = settings.directions == 8 ? TABLE_OCTANT_AXES : TABLE_MAX_AXES;
    result = bake(&baker);
    if (result == GSYS_OK) result = gsys_fail_plain(error, gsys_sort_table_finish(baker.table));
    if (result == GSYS_OK) {
        *table = baker.table;
    } else {
        gsys_sort_table_destroy(baker.table);
    }
    return result;
}
