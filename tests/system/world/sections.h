// Splitting an envelope into sections and building one from sections. It follows docs/formats.md, and shares
// no code with the library.
#ifndef FORMATS_SECTIONS_H
#define FORMATS_SECTIONS_H

#include "world.h"

// The fields of an envelope's header.
#define FORMAT_OFFSET 8
#define COUNT_OFFSET 12
#define SIZE_OFFSET 16

typedef struct section {
    const char *kind, *name;
    uint32_t version;
    const uint8_t *bytes;
    uint64_t size;
} section;

// Lists the sections of a valid envelope, and returns their number. They point into the envelope.
uint32_t list_sections(byte_buffer envelope, section *out, uint32_t capacity);

byte_buffer wrap_sections(const section *sections, uint32_t count);

// Recomputes the header's size and the checksum, if the bytes are long enough to hold them.
void repair_envelope(byte_buffer envelope);

#endif
