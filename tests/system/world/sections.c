// See sections.h.
#include "sections.h"

#define HEADER_SIZE 24
#define CHECKSUM_SIZE 8

// The lengths and terminators of a section's two strings, its version and its size.
#define SECTION_OVERHEAD 22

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

uint32_t list_sections(byte_buffer envelope, section *out, uint32_t capacity) {
    uint32_t count;
    read_bytes(envelope.bytes + COUNT_OFFSET, &count, sizeof count);
    const uint8_t *cursor = envelope.bytes + HEADER_SIZE;
    require(count <= capacity);
    for (section *entry = out; entry < out + count; entry++) {
        cursor = read_string(cursor, &entry->kind);
        cursor = read_string(cursor, &entry->name);
        cursor = read_bytes(cursor, &entry->version, sizeof entry->version);
        entry->bytes = read_bytes(cursor, &entry->size, sizeof entry->size);
        cursor = entry->bytes + entry->size;
    }
    require(cursor + CHECKSUM_SIZE == envelope.bytes + envelope.size);
    return count;
}

static uint8_t *write_bytes(uint8_t *cursor, const void *bytes, size_t size) {
    if (size) memcpy(cursor, bytes, size);
    return cursor + size;
}

static uint8_t *write_string(uint8_t *cursor, const char *text) {
    uint32_t length = (uint32_t)strlen(text);
    cursor = write_bytes(cursor, &length, sizeof length);
    return write_bytes(cursor, text, length + 1);
}

byte_buffer wrap_sections(const section *sections, uint32_t count) {
    byte_buffer envelope = {.size = HEADER_SIZE + CHECKSUM_SIZE};
    for (const section *entry = sections; entry < sections + count; entry++)
        envelope.size += SECTION_OVERHEAD + strlen(entry->kind) + strlen(entry->name) + entry->size;
    require(envelope.bytes = malloc(envelope.size));
    write_bytes(envelope.bytes, "GSYS\r\n\x1A\n", FORMAT_OFFSET);
    write_bytes(envelope.bytes + FORMAT_OFFSET, &(uint32_t){1}, sizeof(uint32_t));
    write_bytes(envelope.bytes + COUNT_OFFSET, &count, sizeof count);
    uint8_t *cursor = envelope.bytes + HEADER_SIZE;
    for (const section *entry = sections; entry < sections + count; entry++) {
        cursor = write_string(cursor, entry->kind);
        cursor = write_string(cursor, entry->name);
        cursor = write_bytes(cursor, &entry->version, sizeof entry->version);
        cursor = write_bytes(cursor, &entry->size, sizeof entry->size);
        cursor = write_bytes(cursor, entry->bytes, entry->size);
    }
    repair_envelope(envelope);
    return envelope;
}

void repair_envelope(byte_buffer envelope) {
    if (envelope.size < HEADER_SIZE + CHECKSUM_SIZE) return;
    write_bytes(envelope.bytes + SIZE_OFFSET, &envelope.size, sizeof envelope.size);
    repair_checksum(envelope.bytes, envelope.size);
}
