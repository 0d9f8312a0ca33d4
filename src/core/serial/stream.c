// Serialization streams: strings, arrays and read errors. A string is a u32 length, its bytes and a
// terminator.
#include "stream.h"

#include "core/text.h"

gsys_result gsys_writer_finish(const gsys_writer *writer, uint64_t *size) {
    if (size) *size = writer->size;
    return writer->out && writer->size > writer->capacity ? GSYS_ERR_CAPACITY : GSYS_OK;
}

void gsys_write_string(gsys_writer *writer, const char *text) {
    if (!text) text = "";
    size_t length = strlen(text);
    gsys_write_u32(writer, (uint32_t)length);
    gsys_write_bytes(writer, text, length + 1);
}

void gsys_write_items(gsys_writer *writer, const gsys_array *array, size_t item_size) {
    gsys_write_u32(writer, array->count);
    gsys_write_bytes(writer, array->data, (uint64_t)array->count * item_size);
}

gsys_result gsys_read_fail(gsys_reader *reader, gsys_result result, const char *format, ...) {
    if (reader->result != GSYS_OK) return reader->result;
    GSYS_ASSERT(result != GSYS_OK);
    va_list arguments;
    va_start(arguments, format);
    gsys_vfail_at(reader->error, result, reader->source, 0, 0, format, arguments);
    va_end(arguments);
    reader->left = 0;
    reader->result = result;
    return result;
}

gsys_result gsys_read_try(gsys_reader *reader, gsys_result result) {
    if (result == GSYS_OK) return reader->result;
    return gsys_read_fail(reader, result, "cannot load %s: %s", reader->subject, gsys_result_text(result));
}

const void *gsys_read_view(gsys_reader *reader, uint64_t size) {
    if (size > reader->left) {
        gsys_read_fail(reader, GSYS_ERR_CORRUPT, "%s is damaged: it ends too soon", reader->subject);
    }
    if (reader->result != GSYS_OK) return NULL;
    reader->cursor += size;
    reader->left -= size;
    return reader->cursor - size;
}

uint32_t gsys_read_count(gsys_reader *reader, uint64_t item_size) {
    uint32_t count = gsys_read_u32(reader);
    return gsys_read_check(reader, count <= reader->left / GSYS_MAX(item_size, 1), "count") ? count : 0;
}

const char *gsys_read_string(gsys_reader *reader) {
    uint32_t length = gsys_read_u32(reader);
    const char *text = gsys_read_view(reader, (uint64_t)length + 1);
    bool ends_at_length = text && memchr(text, 0, (size_t)length + 1) == text + length;
    bool is_valid = ends_at_length && gsys_utf8_is_valid(text, length);
    return gsys_read_check(reader, is_valid, "string") ? text : "";
}

gsys_result gsys_read_items(gsys_reader *reader, gsys_env *env, gsys_array *array, size_t item_size) {
    uint32_t count = gsys_read_count(reader, item_size);
    array->count = 0;
    GSYS_TRY(gsys_read_try(reader, gsys_array_fit(env, array, item_size, count)));
    gsys_read_bytes(reader, array->data, (uint64_t)count * item_size);
    array->count = count;
    return GSYS_OK;
}

void gsys_write_prefixes(gsys_writer *writer, const gsys_array *array, size_t item_size, size_t prefix_size) {
    gsys_write_u32(writer, array->count);
    for (uint32_t i = 0; i < array->count; i++)
        gsys_write_bytes(writer, (char *)array->data + i * item_size, prefix_size);
}

gsys_result gsys_read_prefixes(gsys_reader *reader, gsys_env *env, gsys_array *array, size_t item_size,
                               size_t prefix_size) {
    uint32_t count = gsys_read_count(reader, prefix_size);
    array->count = 0;
    GSYS_TRY(gsys_read_try(reader, gsys_array_set_count(env, array, item_size, count)));
    for (uint32_t i = 0; i < count; i++)
        gsys_read_bytes(reader, (char *)array->data + i * item_size, prefix_size);
    return GSYS_OK;
}
