// Binary serialization streams: little-endian fields with no padding.
//
// A writer can measure, fill a buffer or hash, so one function gives a module's size, its saved bytes and its
// state hash.
//
// A reader's error is sticky: after the first failure, every read gives zeros. Check the reader's result
// before you use a value as an index, and again at the end.
#ifndef GSYS_CORE_STREAM_H
#define GSYS_CORE_STREAM_H

#include "core/containers/array.h"
#include "core/fp.h"

typedef struct gsys_writer {
    uint8_t *out; // NULL to measure
    uint64_t capacity;
    uint64_t size; // of all that was written, whether it fitted or not
    void *hasher;  // set by gsys_hash_written, where `out` is a staging buffer
} gsys_writer;

static inline gsys_writer gsys_writer_to(void *out, uint64_t capacity) {
    return (gsys_writer){.out = out, .capacity = out ? capacity : 0};
}

// Ends a public call that writes bytes: sets `size`, and fails with GSYS_ERR_CAPACITY if they did not fit.
gsys_result gsys_writer_finish(const gsys_writer *writer, uint64_t *size);

// The XXH3 of all that `write` writes.
uint64_t gsys_hash_written(void (*write)(const void *subject, gsys_writer *writer), const void *subject);

// The slow path of gsys_write_bytes, for bytes that do not fit in the buffer.
void gsys_write_overflow(gsys_writer *writer, const void *bytes, uint64_t size);

// This also writes arrays of fixed-width numbers, since every target is little-endian.
static inline void gsys_write_bytes(gsys_writer *writer, const void *bytes, uint64_t size) {
    if (GSYS_LIKELY(writer->size + size <= writer->capacity)) {
        if (size) memcpy(writer->out + writer->size, bytes, (size_t)size);
        writer->size += size;
    } else {
        gsys_write_overflow(writer, bytes, size);
    }
}

// Writes a u32 length, the bytes and a terminator. NULL is written as "".
void gsys_write_string(gsys_writer *writer, const char *text);

struct gsys_load;

typedef struct gsys_reader {
    const uint8_t *cursor;
    uint64_t left; // bytes after the cursor
    gsys_result result;
    gsys_error *error;
    const char *source;     // the file's name, for errors
    const char *subject;    // what is being read, for errors: "the sleep section"
    uint32_t version;       // of the section that is being read
    struct gsys_load *load; // the snapshot load that this is part of, or NULL
} gsys_reader;

// Records the first failure, and returns the reader's result.
gsys_result gsys_read_fail(gsys_reader *reader, gsys_result result, const char *format, ...)
    GSYS_PRINTF(3, 4);

// The same for the result of an allocation or another call. GSYS_OK is not recorded.
gsys_result gsys_read_try(gsys_reader *reader, gsys_result result);

// Unless `is_valid`, fails with GSYS_ERR_CORRUPT and a message that names the field `what`. Returns whether
// the reader is still free of errors.
static inline bool gsys_read_check(gsys_reader *reader, bool is_valid, const char *what) {
    if (!is_valid) gsys_read_fail(reader, GSYS_ERR_CORRUPT, "%s is damaged: bad %s", reader->subject, what);
    return is_valid && reader->result == GSYS_OK;
}

// Consumes `size` bytes and returns an unaligned pointer to them in the input, or NULL after a failure.
const void *gsys_read_view(gsys_reader *reader, uint64_t size);

static inline void gsys_read_bytes(gsys_reader *reader, void *out, uint64_t size) {
    if (GSYS_LIKELY(size <= reader->left)) {
        gsys_copy(out, reader->cursor, (size_t)size);
        reader->cursor += size;
        reader->left -= size;
    } else {
        gsys_read_view(reader, size); // records the failure
        gsys_zero(out, (size_t)size);
    }
}

// Reads a count of items that take at least `item_size` serialized bytes each. If the remaining bytes cannot
// hold that many, it fails and returns 0, so a damaged count never causes a large allocation.
uint32_t gsys_read_count(gsys_reader *reader, uint64_t item_size);

// Reads a string, and returns a pointer into the input: valid UTF-8 with a terminator, or "" after a failure.
const char *gsys_read_string(gsys_reader *reader);

// gsys_write_u32(writer, value), gsys_read_u32(reader), and so on.
#define GSYS_STREAM_FIELD(name, type)                                                                        \
    static inline void gsys_write_##name(gsys_writer *writer, type value) {                                  \
        gsys_write_bytes(writer, &value, sizeof value);                                                      \
    }                                                                                                        \
    static inline type gsys_read_##name(gsys_reader *reader) {                                               \
        type value;                                                                                          \
        gsys_read_bytes(reader, &value, sizeof value);                                                       \
        return value;                                                                                        \
    }
GSYS_STREAM_FIELD(u8, uint8_t)
GSYS_STREAM_FIELD(u16, uint16_t)
GSYS_STREAM_FIELD(u32, uint32_t)
GSYS_STREAM_FIELD(u64, uint64_t)
GSYS_STREAM_FIELD(i32, int32_t)
GSYS_STREAM_FIELD(i64, int64_t)
GSYS_STREAM_FIELD(f32, float)
GSYS_STREAM_FIELD(f64, double)
#undef GSYS_STREAM_FIELD

// These write and read the count and the items of an array of fixed-width numbers. Reading replaces the
// array's contents.
#define gsys_write_array(writer, array) gsys_write_items(writer, &(array)->raw, sizeof *(array)->data)
#define gsys_read_array(reader, env, array) gsys_read_items(reader, env, &(array)->raw, sizeof *(array)->data)

// The same for a public struct that may grow: only its fields up to `last` are serialized, and any later
// fields are read as 0.
#define GSYS_BYTES_UP_TO(type, last) (offsetof(type, last) + sizeof(((type *)0)->last))
#define gsys_write_events(writer, array, type, last)                                                         \
    gsys_write_prefixes(writer, &(array)->raw, sizeof(type), GSYS_BYTES_UP_TO(type, last))
#define gsys_read_events(reader, env, array, type, last)                                                     \
    gsys_read_prefixes(reader, env, &(array)->raw, sizeof(type), GSYS_BYTES_UP_TO(type, last))

void gsys_write_prefixes(gsys_writer *writer, const gsys_array *array, size_t item_size, size_t prefix_size);
gsys_result gsys_read_prefixes(gsys_reader *reader, gsys_env *env, gsys_array *array, size_t item_size,
                               size_t prefix_size);
void gsys_write_items(gsys_writer *writer, const gsys_array *array, size_t item_size);
gsys_result gsys_read_items(gsys_reader *reader, gsys_env *env, gsys_array *array, size_t item_size);

#endif
