#include "sections.h"

static const uint8_t *take(const uint8_t *at, void *out, size_t size) {
    memcpy(out, at, size);
    return at + size;
}

static const uint8_t *take_string(const uint8_t *at, const char **text) {
    uint32_t length;
    at = take(at, &length, sizeof length);
    *text = (const char *)at;
    return at + length + 1;
}

uint32_t list_sections(stored whole, section *out, uint32_t capacity) {
    uint32_t count;
    const uint8_t *at = take(whole.bytes + FORMAT_OFFSET + 4, &count, sizeof count) + 8;
    require(count <= capacity);
    for (section *one = out; one < out + count; one++) {
        at = take_string(take_string(at, &one->kind), &one->name);
        one->bytes = take(take(at, &one->version, 4), &one->size, 8);
        at = one->bytes + one->size;
    }
    require(at + 8 == whole.bytes + whole.size);
    return count;
}

static uint8_t *put(uint8_t *at, const void *bytes, size_t size) {
    if (size) memcpy(at, bytes, size);
    return at + size;
}

static uint8_t *put_string(uint8_t *at, const char *text) {
    uint32_t length = (uint32_t)strlen(text);
    return put(put(at, &length, sizeof length), text, length + 1);
}

stored wrap_sections(const section *sections, uint32_t count) {
    stored whole = {.size = 32};
    for (const section *one = sections; one < sections + count; one++)
        whole.size += 22 + strlen(one->kind) + strlen(one->name) + one->size;
    require(whole.bytes = malloc(whole.size));
    uint8_t *at = put(put(whole.bytes, "GSYS\r\n\x1A\n\1\0\0\0", 12), &count, sizeof count) + 8;
    for (const section *one = sections; one < sections + count; one++) {
        at = put_string(put_string(at, one->kind), one->name);
        at = put(put(put(at, &one->version, 4), &one->size, 8), one->bytes, one->size);
    }
    seal(whole);
    return whole;
}

void seal(stored whole) {
    if (whole.size < 32) return;
    put(whole.bytes + SIZE_OFFSET, &whole.size, sizeof whole.size);
    repair_checksum(whole.bytes, whole.size);
}
