// Taking stored bytes apart into sections and wrapping sections up again, from docs/saving.md alone.
#ifndef FORMATS_SECTIONS_H
#define FORMATS_SECTIONS_H

#include "world.h"

#define FORMAT_OFFSET 8
#define SIZE_OFFSET 16

typedef struct section {
    const char *kind, *name;
    uint32_t version;
    const uint8_t *bytes;
    uint64_t size;
} section;

// The sections of sound bytes, which they point into. Returns their number.
uint32_t list_sections(stored whole, section *out, uint32_t capacity);

stored wrap_sections(const section *sections, uint32_t count);

// Makes the header's size and the checksum right, if there is room for them.
void seal(stored whole);

#endif
