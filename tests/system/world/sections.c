#include "sections.h"

static const uint8_t *read_bytes(const uint8_t *cursor, void *out, size_t size) {
    memcpy(out, cursor, size);
    return cursor + size;
}

static const uint8_t *read_string(const uint8_t *cursor, const char **text) {
    uint32_t length;
    cursor = read_bytes(cursor, &length, sizeof length);
    *text = (const char *)cursor;
    return cursor + length + 1;
}

uint32_t list_sections(byte_buffer whole, section *out, uint32_t capacity) {
    uint32_t count;
    const uint8_t *cursor = read_bytes(whole.bytes + FORMAT_OFFSET + 4, &count, sizeof count) + 8;
    require(count <= capacity);
    for (section *entry = out; entry < out + count; entry++) {
        cursor = read_string(read_string(cursor, &entry->kind), &entry->name);
        entry->bytes = read_bytes(read_bytes(cursor, &entry->version, 4), &entry->size, 8);
        cursor = entry->bytes + entry->size;
    }
    require(cursor + 8 == whole.bytes + whole.size);
    return count;
}

static uint8_t *write_bytes(uint8_t *cursor, const void *bytes, size_t size) {
    if (size) memcpy(cursor, bytes, size);
    return cursor + size;
}

static uint8_t *write_string(uint8_t *cursor, const char *text) {
    uint32_t length = (uint32_t)strlen(text);
    return write_bytes(write_bytes(cursor, &length, sizeof length), text, length + 1);
}

byte_buffer wrap_sections(const section *sections, uint32_t count) {
    byte_buffer whole = {.size = 32};
    for (const section *entry = sections; entry < sections + count; entry++)
        whole.size += 22 + strlen(entry->kind) + strlen(entry->name) + entry->size;
    require(whole.bytes = malloc(whole.size));
    uint8_t *cursor =
        write_bytes(write_bytes(whole.bytes, "GSYS\r\n\x1A\n\1\0\0\0", 12), &count, sizeof count) + 8;
    for (const section *entry = sections; entry < sections + count; entry++) {
        cursor = write_string(write_string(cursor, entry->kind), entry->name);
        cursor = write_bytes(write_bytes(write_bytes(cursor, &entry->version, 4), &entry->size, 8),
                             entry->bytes, entry->size);
    }
    repair_envelope(whole);
    return whole;
}

void repair_envelope(byte_buffer whole) {
    if (whole.size < 32) return;
    write_bytes(whole.bytes + SIZE_OFFSET, &whole.size, sizeof whole.size);
    repair_checksum(whole.bytes, whole.size);
}
