// Making a direction table: finding each item's parent, and encoding the levels of each axis. See table.h.
#include "table.h"

enum {
    CANDIDATES = 16, // how far to look for a parent, back among the items and each way along the curve
    CELL_BITS = 10
};

typedef struct baker {
    gsys_sort *sort;
    gsys_sort_table *table;
    gsys_sort_geometry geometry;
    float tolerance;
    gsys_error *error;
    // Each has a number for each item.
    uint32_t *cells, *parents, *levels, *numbers, *order;
} baker;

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
    writer->pending |= bits << writer->pending_bits;
    for (writer->pending_bits += count; writer->pending_bits >= 8; writer->pending_bits -= 8) {
        gsys_array_push(writer->bytes, (uint8_t)writer->pending);
        writer->pending >>= 8;
    }
}

static uint32_t width_of(uint32_t number, uint32_t k) {
    return gsys_highest_bit((uint64_t)number + ((uint64_t)1 << k));
}

static uint32_t best_k(const uint32_t *numbers, uint32_t count) {
    uint32_t any = 1, best = 0, least_bits = UINT32_MAX;
    for (uint32_t i = 0; i < count; i++) any |= numbers[i];
    for (uint32_t k = 0; k <= gsys_highest_bit(any) + 1; k++) {
        uint32_t bits = 0;
        for (uint32_t i = 0; i < count; i++) bits += 2 * width_of(numbers[i], k) - k;
        if (bits >= least_bits) continue;
        least_bits = bits;
        best = k;
    }
    return best;
}

static gsys_result write_stream(baker *b, uint32_t stream) {
    gsys_sort_table *table = b->table;
    bit_writer writer = {.bytes = &table->streams};
    for (uint32_t first = 0; first < table->count; first += TABLE_BLOCK) {
        const uint32_t *numbers = b->numbers + first;
        uint32_t count = GSYS_MIN(TABLE_BLOCK, table->count - first), k = best_k(numbers, count);
        GSYS_TRY(gsys_fail_plain(b->error,
                                 gsys_array_reserve_extra(&table->env, &table->streams, TABLE_BLOCK * 8)));
        write_bits(&writer, k, TABLE_K_BITS);
        for (uint32_t i = 0; i < count; i++) {
            uint32_t width = width_of(numbers[i], k);
            write_bits(&writer, (uint64_t)1 << (width - k), width - k + 1);
            write_bits(&writer, numbers[i] + ((uint64_t)1 << k) - ((uint64_t)1 << width), width);
        }
    }
    if (writer.pending_bits) write_bits(&writer, 0, 8 - writer.pending_bits);
    table->ends[stream] = table->streams.count;
    return GSYS_OK;
}

// ---- Levels ----

// Leaves the depths in the sort's scratch, and the items in `order`, nearest first.
static gsys_result sort_along(baker *b, sort_camera camera) {
    camera.flags = GSYS_SORT_FRONT_TO_BACK;
    GSYS_TRY(gsys_sort_geometry_order(b->sort, &b->geometry, &camera, b->order, b->error));
    for (uint32_t item = 0; item < b->geometry.count; item++) {
        if (gsys_float_is_finite(b->sort->depths.data[item])) continue;
        return gsys_fail_item(b->error, GSYS_ERR_INVALID, item, "the depth of item %u is not finite", item);
    }
    return GSYS_OK;
}

static gsys_result write_axis(baker *b, uint32_t axis) {
    GSYS_TRY(sort_along(b, gsys_sort_table_camera(2 * axis)));
    uint32_t count = b->geometry.count, level_count = 0;
    double level_begins = 0;
    for (uint32_t i = 0; i < count; i++) {
        double depth = b->sort->depths.data[b->order[i]];
        if (i == 0 || (depth > level_begins && depth - level_begins >= b->tolerance)) {
            level_begins = depth;
            level_count++;
        }
        b->levels[b->order[i]] = level_count - 1;
    }
    b->table->levels[axis] = level_count;
    for (uint32_t item = 0; item < count; item++) {
        uint32_t step = b->levels[item] - (item ? b->levels[b->parents[item]] : 0);
        b->numbers[item] = step << 1 ^ (0u - (step >> 31));
    }
    return write_stream(b, 1 + axis);
}

// ---- Parents ----

// Gives each item a cell in a cubic grid round the mesh, with x, y and z in CELL_BITS each.
static gsys_result find_cells(baker *b) {
    uint32_t count = b->geometry.count, *coordinates[] = {b->parents, b->levels, b->numbers};
    double low[3], extent = FLT_MIN;
    for (uint32_t axis = 0; axis < 3; axis++) {
        sort_camera camera = {0};
        camera.direction[axis] = 1;
        GSYS_TRY(sort_along(b, camera));
        const float *depths = b->sort->depths.data;
        low[axis] = depths[b->order[0]];
        extent = GSYS_MAX(extent, depths[b->order[count - 1]] - low[axis]);
        memcpy(coordinates[axis], depths, count * sizeof *depths);
    }
    for (uint32_t item = 0; item < count; item++) {
        b->cells[item] = 0;
        for (uint32_t axis = 0; axis < 3; axis++) {
            double along = (gsys_float_from_bits(coordinates[axis][item]) - low[axis]) / extent;
            b->cells[item] |= (uint32_t)(along * ((1 << CELL_BITS) - 1)) << (axis * CELL_BITS);
        }
    }
    return GSYS_OK;
}

// A cell's place on the Z-order curve.
static uint32_t curve_place(uint32_t cell) {
    uint32_t place = 0;
    for (uint32_t bit = 0; bit < 3 * CELL_BITS; bit++) {
        place |= (cell >> bit & 1) << (bit % CELL_BITS * 3 + bit / CELL_BITS);
    }
    return place;
}

// Rises with the bits that an item would take with this parent: twice the distance costs a bit on every axis,
// and twice as far back costs about two.
static uint64_t parent_cost(const baker *b, uint32_t item, uint32_t parent) {
    uint64_t squared = 1;
    for (uint32_t shift = 0; shift < 3 * CELL_BITS; shift += CELL_BITS) {
        uint32_t mask = (1 << CELL_BITS) - 1;
        int64_t apart = (int64_t)(b->cells[item] >> shift & mask) - (b->cells[parent] >> shift & mask);
        squared += (uint64_t)(apart * apart);
    }
    return squared * (b->table->axes + gsys_highest_bit(item - parent) * 3);
}

static uint32_t best_parent(const baker *b, uint32_t place) {
    uint32_t item = b->order[place], best = item - 1;
    uint64_t least = UINT64_MAX;
    for (uint32_t step = 1; step <= CANDIDATES; step++) {
        uint32_t candidates[] = {item - step, place >= step ? b->order[place - step] : GSYS_NONE,
                                 place + step < b->geometry.count ? b->order[place + step] : GSYS_NONE};
        for (uint32_t i = 0; i < GSYS_COUNT_OF(candidates); i++) {
            uint64_t cost = candidates[i] < item ? parent_cost(b, item, candidates[i]) : UINT64_MAX;
            if (cost >= least) continue;
            least = cost;
            best = candidates[i];
        }
    }
    return best;
}

static gsys_result write_parents(baker *b) {
    uint32_t count = b->geometry.count;
    GSYS_TRY(find_cells(b));
    for (uint32_t item = 0; item < count; item++) b->numbers[item] = curve_place(b->cells[item]);
    GSYS_TRY(
        gsys_fail_plain(b->error, gsys_sort_u32(b->sort, b->numbers, count, GSYS_SORT_ASCENDING, b->order)));
    for (uint32_t place = 0; place < count; place++) b->parents[b->order[place]] = best_parent(b, place);
    for (uint32_t item = 0; item < count; item++) b->numbers[item] = item - 1 - b->parents[item];
    return write_stream(b, 0);
}

// ---- The whole table ----

static GSYS_NOINLINE gsys_result write_streams(baker *b) {
    GSYS_TRY(write_parents(b));
    for (uint32_t axis = 0; axis < b->table->axes; axis++) GSYS_TRY(write_axis(b, axis));
    return GSYS_OK;
}

static gsys_result bake(baker *b) {
    gsys_env *env = &b->sort->base.env;
    size_t count = b->geometry.count;
    if (count == 0) return GSYS_OK;
    uint64_t bytes = (uint64_t)count * BAKER_ARRAYS * sizeof(uint32_t);
    b->cells = gsys_alloc(env, bytes);
    if (!b->cells) return gsys_fail_plain(b->error, GSYS_ERR_MEMORY);
    b->parents = b->cells + count;
    b->levels = b->parents + count;
    b->numbers = b->levels + count;
    b->order = b->numbers + count;

    gsys_zone_begin(env, "sort.bake");
    gsys_fp_mode mode = gsys_fp_enter();
    gsys_result result = write_streams(b);
    gsys_fp_leave(mode);
    gsys_zone_end(env);
    gsys_free(env, b->cells, bytes);
    return result;
}

gsys_result gsys_sort_table_create(gsys_sort *sort, const gsys_sort_geometry *geometry,
                                   const gsys_sort_table_desc *desc, gsys_sort_table **table,
                                   gsys_error *error) {
    if (table) *table = NULL;
    if (!sort || !table) return gsys_fail_plain(error, GSYS_ERR_ARGUMENT);
    gsys_sort_table_desc ours;
    GSYS_TRY(gsys_fail_plain(error, gsys_desc_read(&ours, sizeof ours, desc)));
    if ((ours.directions && ours.directions != 8 && ours.directions != 26) || ours.reserved ||
        !sort_is_distance(ours.tolerance)) {
        return gsys_fail(error, GSYS_ERR_ARGUMENT, "a table has 8 or 26 directions, and a tolerance from 0");
    }
    baker b = {.sort = sort, .tolerance = ours.tolerance, .error = error};
    GSYS_TRY(gsys_sort_read_geometry(geometry, &b.geometry, error));
    if (b.geometry.layers || b.geometry.biases) {
        return gsys_fail(error, GSYS_ERR_ARGUMENT, "a table cannot have layers or biases");
    }
    gsys_result result;
    b.table = gsys_sort_table_allocate(sort, &result);
    if (!b.table) return gsys_fail_plain(error, result);
    b.table->count = b.geometry.count;
    b.table->axes = ours.directions == 8 ? TABLE_OCTANT_AXES : TABLE_MOST_AXES;
    result = bake(&b);
    if (result == GSYS_OK) result = gsys_fail_plain(error, gsys_sort_table_seal(b.table));
    if (result == GSYS_OK) {
        *table = b.table;
    } else {
        gsys_sort_table_destroy(b.table);
    }
    return result;
}
