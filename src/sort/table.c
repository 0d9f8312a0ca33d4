// Decodes, saves and loads a direction table. Its serialized form is one section:
//
//     u32 items, u32 axes, u32 levels for each axis, u32 end of each stream, and the streams (see table.h)
#include "table.h"

#include "core/serial/envelope.h"

#define KIND "sort-table"
#define VERSION 1

gsys_sort_table *gsys_sort_table_allocate(const gsys_sort *sort, gsys_result *result) {
    gsys_host host = {.size = sizeof host, .allocator = &sort->base.env.allocator};
    return gsys_env_create(&host, sizeof(gsys_sort_table), result);
}

gsys_result gsys_sort_table_destroy(gsys_sort_table *table) {
    if (!table) return GSYS_OK;
    gsys_array_free(&table->env, &table->streams);
    gsys_env_destroy(&table->env, sizeof *table);
    return GSYS_OK;
}

uint32_t gsys_sort_table_count(const gsys_sort_table *table) {
    return table ? table->count : 0;
}

uint64_t gsys_sort_table_memory(const gsys_sort_table *table) {
    return table ? table->env.bytes : 0;
}

// ---- Decoding ----

typedef struct bit_reader {
    const uint8_t *bytes;
    uint64_t position, end; // in bits
    uint32_t k;             // the order of the current block's code
} bit_reader;

static bit_reader open_stream(const gsys_sort_table *table, uint32_t stream) {
    uint64_t begin = stream ? table->stream_ends[stream - 1] : 0;
    return (bit_reader){table->streams.data, begin * 8, (uint64_t)table->stream_ends[stream] * 8, 0};
}

// At least 57 bits of the streams, from this bit on.
static GSYS_ALWAYS_INLINE uint64_t bits_at(const bit_reader *reader, uint64_t position) {
    uint64_t word;
    memcpy(&word, reader->bytes + (size_t)(position / 8), sizeof word);
    return word >> (position % 8);
}

static GSYS_ALWAYS_INLINE void begin_block(bit_reader *reader) {
    reader->k = (uint32_t)bits_at(reader, reader->position) & ((1u << TABLE_K_BITS) - 1);
    reader->position += TABLE_K_BITS;
}

// Reads one exponential Golomb code. It advances by at most 94 bits even in a corrupted stream, which
// TABLE_PADDING allows for.
static GSYS_ALWAYS_INLINE uint32_t read_number(bit_reader *reader) {
    uint32_t zeros = gsys_lowest_bit(bits_at(reader, reader->position) | 0x80000000u);
    uint64_t leading_one = (uint64_t)1 << (zeros + reader->k);
    uint64_t low_bits = bits_at(reader, reader->position + zeros + 1) & (leading_one - 1);
    reader->position += 2 * zeros + reader->k + 1;
    return (uint32_t)(leading_one + low_bits - ((uint64_t)1 << reader->k));
}

static uint32_t zigzag_decode(uint32_t number) {
    return (number >> 1) ^ (0u - (number & 1));
}

bool gsys_sort_table_decode(const gsys_sort_table *table, uint32_t axis, uint32_t *levels, uint32_t *counts) {
    GSYS_ASSERT(axis < table->axis_count);
    bit_reader parents = open_stream(table, 0), differences = open_stream(table, 1 + axis);
    uint32_t count = table->count, level_count = table->level_counts[axis];
    gsys_zero(counts, level_count * sizeof *counts);
    for (uint32_t item = 0; item < count; item++) {
        if (item % TABLE_BLOCK_SIZE == 0) {
            begin_block(&parents);
            begin_block(&differences);
        }
        uint32_t items_between = read_number(&parents), difference = read_number(&differences);
        uint32_t parent_level = items_between < item ? levels[item - 1 - items_between] : 0;
        uint32_t level = parent_level + zigzag_decode(difference);
        if (level >= level_count || parents.position > parents.end || differences.position > differences.end)
            return false;
        levels[item] = level;
        counts[level]++;
    }
    return true;
}

// ---- Serialization ----

static void write_table(const void *subject, gsys_writer *writer) {
    const gsys_sort_table *table = subject;
    gsys_write_u32(writer, table->count);
    gsys_write_u32(writer, table->axis_count);
    gsys_write_bytes(writer, table->level_counts, table->axis_count * sizeof *table->level_counts);
    gsys_write_bytes(writer, table->stream_ends, (1 + table->axis_count) * sizeof *table->stream_ends);
    gsys_write_bytes(writer, table->streams.data, table->streams.count);
}

gsys_result gsys_sort_table_finish(gsys_sort_table *table) {
    gsys_bytes trimmed = {0};
    GSYS_TRY(gsys_array_resize(&table->env, &trimmed, (uint64_t)table->streams.count + TABLE_PADDING));
    trimmed.count = table->streams.count;
    gsys_copy(trimmed.data, table->streams.data, trimmed.count);
    gsys_array_free(&table->env, &table->streams);
    table->streams = trimmed;
    table->hash = gsys_hash_written(write_table, table) | 1;
    return GSYS_OK;
}

gsys_result gsys_sort_table_save(const gsys_sort_table *table, void *out, uint64_t capacity, uint64_t *size) {
    if (!table) return GSYS_ERR_ARGUMENT;
    gsys_writer writer = gsys_writer_to(out, capacity);
    gsys_envelope_begin(&writer, 1);
    uint64_t section = gsys_section_begin(&writer, KIND, "", VERSION);
    write_table(table, &writer);
    gsys_section_end(&writer, section);
    return gsys_envelope_end(&writer, size);
}

// Each item takes at least one bit, so a corrupted count cannot cause a huge allocation.
static bool has_valid_sizes(const gsys_sort_table *table) {
    bool is_valid = table->count <= GSYS_SORT_MAX_COUNT && table->count / 8 <= table->stream_ends[0];
    for (uint32_t axis = 0; axis < table->axis_count; axis++) {
        is_valid &= table->level_counts[axis] <= table->count &&
                    table->stream_ends[axis] <= table->stream_ends[1 + axis];
    }
    return is_valid;
}

static gsys_result read_table(gsys_sort *sort, gsys_sort_table *table, gsys_reader *reader) {
    table->count = gsys_read_u32(reader);
    table->axis_count = gsys_read_u32(reader);
    bool has_valid_axis_count = table->axis_count == TABLE_OCTANT_AXES || table->axis_count == TABLE_MAX_AXES;
    if (!gsys_read_check(reader, has_valid_axis_count, "number of directions")) return reader->result;
    gsys_read_bytes(reader, table->level_counts, table->axis_count * sizeof *table->level_counts);
    gsys_read_bytes(reader, table->stream_ends, (1 + table->axis_count) * sizeof *table->stream_ends);
    uint32_t size = table->stream_ends[table->axis_count];
    if (!gsys_read_check(reader, has_valid_sizes(table) && size == reader->left, "sizes"))
        return reader->result;

    GSYS_TRY(gsys_read_try(reader, gsys_array_resize(&table->env, &table->streams, size)));
    gsys_read_bytes(reader, table->streams.data, size);
    GSYS_TRY(gsys_read_try(reader, gsys_sort_table_finish(table)));
    GSYS_TRY(gsys_read_try(reader, gsys_array_reserve(&sort->base.env, &sort->stage_keys, table->count)));
    GSYS_TRY(gsys_read_try(reader, gsys_array_reserve(&sort->base.env, &sort->run_order, table->count)));
    for (uint32_t axis = 0; axis < table->axis_count; axis++) {
        gsys_read_check(reader,
                        gsys_sort_table_decode(table, axis, sort->stage_keys.data, sort->run_order.data),
                        "order");
    }
    return reader->result;
}

gsys_result gsys_sort_table_load(gsys_sort *sort, const void *bytes, uint64_t size, gsys_sort_table **table,
                                 gsys_error *error) {
    if (table) *table = NULL;
    if (!sort || !bytes || !table) return gsys_fail_plain(error, GSYS_ERR_ARGUMENT);
    gsys_envelope envelope;
    gsys_reader reader;
    GSYS_TRY(gsys_envelope_open(&envelope, bytes, size, "the direction table", NULL, error));
    GSYS_TRY(gsys_envelope_find(&envelope, KIND, NULL, VERSION, &reader));
    gsys_result result;
    gsys_sort_table *loaded = gsys_sort_table_allocate(sort, &result);
    if (!loaded) return gsys_fail_plain(error, result);
    result = read_table(sort, loaded, &reader);
    if (result == GSYS_OK) {
        *table = loaded;
    } else {
        gsys_sort_table_destroy(loaded);
    }
    return result;
}
