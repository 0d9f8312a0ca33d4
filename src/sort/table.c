// Decoding, saving and loading a direction table. It is stored as one section:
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
    uint64_t at, end;
    uint32_t k;
} bit_reader;

static bit_reader open_stream(const gsys_sort_table *table, uint32_t stream) {
    uint64_t begin = stream ? table->ends[stream - 1] : 0;
    return (bit_reader){table->streams.data, begin * 8, (uint64_t)table->ends[stream] * 8, 0};
}

// The next 57 bits or more.
static GSYS_ALWAYS_INLINE uint64_t bits_at(const bit_reader *reader, uint64_t at) {
    uint64_t word;
    memcpy(&word, reader->bytes + (size_t)(at / 8), sizeof word);
    return word >> (at % 8);
}

static GSYS_ALWAYS_INLINE void begin_block(bit_reader *reader) {
    reader->k = (uint32_t)bits_at(reader, reader->at) & ((1u << TABLE_K_BITS) - 1);
    reader->at += TABLE_K_BITS;
}

// Moves on by at most 94 bits, whatever the stream holds.
static GSYS_ALWAYS_INLINE uint32_t read_number(bit_reader *reader) {
    uint32_t zeros = gsys_lowest_bit(bits_at(reader, reader->at) | 0x80000000u);
    uint64_t top = (uint64_t)1 << (zeros + reader->k);
    uint64_t rest = bits_at(reader, reader->at + zeros + 1) & (top - 1);
    reader->at += 2 * zeros + reader->k + 1;
    return (uint32_t)(top + rest - ((uint64_t)1 << reader->k));
}

bool gsys_sort_table_decode(const gsys_sort_table *table, uint32_t axis, uint32_t *levels, uint32_t *counts) {
    bit_reader parents = open_stream(table, 0), steps = open_stream(table, 1 + axis);
    uint32_t count = table->count, level_count = table->levels[axis];
    gsys_zero(counts, level_count * sizeof *counts);
    for (uint32_t item = 0; item < count; item++) {
        if (item % TABLE_BLOCK == 0) {
            begin_block(&parents);
            begin_block(&steps);
        }
        uint32_t back = read_number(&parents), step = read_number(&steps);
        uint32_t level = (back < item ? levels[item - 1 - back] : 0) + ((step >> 1) ^ (0u - (step & 1)));
        if (level >= level_count || parents.at > parents.end || steps.at > steps.end) return false;
        levels[item] = level;
        counts[level]++;
    }
    return true;
}

// ---- The stored form ----

static void write_table(const void *subject, gsys_writer *writer) {
    const gsys_sort_table *table = subject;
    gsys_write_u32(writer, table->count);
    gsys_write_u32(writer, table->axes);
    gsys_write_bytes(writer, table->levels, table->axes * sizeof *table->levels);
    gsys_write_bytes(writer, table->ends, (1 + table->axes) * sizeof *table->ends);
    gsys_write_bytes(writer, table->streams.data, table->streams.count);
}

gsys_result gsys_sort_table_seal(gsys_sort_table *table) {
    gsys_bytes exact = {0};
    GSYS_TRY(gsys_array_resize(&table->env, &exact, (uint64_t)table->streams.count + TABLE_PADDING));
    exact.count = table->streams.count;
    gsys_copy(exact.data, table->streams.data, exact.count);
    gsys_array_free(&table->env, &table->streams);
    table->streams = exact;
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

// Each item takes a bit at least, so a damaged count cannot claim much memory.
static bool has_sound_sizes(const gsys_sort_table *table) {
    bool sound = table->count <= GSYS_SORT_MAX_COUNT && table->count / 8 <= table->ends[0];
    for (uint32_t axis = 0; axis < table->axes; axis++) {
        sound &= table->levels[axis] <= table->count && table->ends[axis] <= table->ends[1 + axis];
    }
    return sound;
}

static gsys_result read_table(gsys_sort *sort, gsys_sort_table *table, gsys_reader *reader) {
    table->count = gsys_read_u32(reader);
    table->axes = gsys_read_u32(reader);
    bool known = table->axes == TABLE_OCTANT_AXES || table->axes == TABLE_MOST_AXES;
    if (!gsys_read_check(reader, known, "number of directions")) return reader->result;
    gsys_read_bytes(reader, table->levels, table->axes * sizeof *table->levels);
    gsys_read_bytes(reader, table->ends, (1 + table->axes) * sizeof *table->ends);
    uint32_t size = table->ends[table->axes];
    if (!gsys_read_check(reader, has_sound_sizes(table) && size == reader->left, "sizes"))
        return reader->result;

    GSYS_TRY(gsys_read_try(reader, gsys_array_resize(&table->env, &table->streams, size)));
    gsys_read_bytes(reader, table->streams.data, size);
    GSYS_TRY(gsys_read_try(reader, gsys_sort_table_seal(table)));
    GSYS_TRY(gsys_read_try(reader, gsys_array_reserve(&sort->base.env, &sort->digits, table->count)));
    GSYS_TRY(gsys_read_try(reader, gsys_array_reserve(&sort->base.env, &sort->run_order, table->count)));
    for (uint32_t axis = 0; axis < table->axes; axis++) {
        gsys_read_check(reader, gsys_sort_table_decode(table, axis, sort->digits.data, sort->run_order.data),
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
