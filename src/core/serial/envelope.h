// The envelope: the container format of everything that gsys serializes. It has a header, named and versioned
// sections, and a checksum. A snapshot has one section for each instance. A parcel, a chunk, a direction
// table and a recording each have a single section. docs/formats.md describes their contents.
//
//     header   "GSYS" 0D 0A 1A 0A, u32 format (1), u32 section count, u64 total size
//     section  string kind, string name, u32 version, u64 size, that many bytes
//     trailer  u64 XXH3 of all that comes before it
#ifndef GSYS_CORE_ENVELOPE_H
#define GSYS_CORE_ENVELOPE_H

#include "stream.h"

// ---- Writing ----

// An envelope starts at the beginning of a writer. gsys_section_begin returns the offset that
// gsys_section_end needs. The sizes and the checksum are filled in only if everything fits in the writer's
// buffer.
void gsys_envelope_begin(gsys_writer *writer, uint32_t section_count);
uint64_t gsys_section_begin(gsys_writer *writer, const char *kind, const char *name, uint32_t version);
void gsys_section_end(gsys_writer *writer, uint64_t contents_offset);
gsys_result gsys_envelope_end(gsys_writer *writer, uint64_t *size);

// ---- Reading ----

typedef struct gsys_envelope {
    gsys_reader sections;
    uint32_t section_count;
} gsys_envelope;

// Checks the header, the size and the checksum. `subject` names the data in error messages, as in "the
// snapshot".
gsys_result gsys_envelope_open(gsys_envelope *envelope, const void *bytes, uint64_t size, const char *subject,
                               const char *source, gsys_error *error);

typedef struct gsys_section {
    const char *kind, *name;
    uint32_t version;
    uint64_t size;
    const uint8_t *contents;
} gsys_section;

// Reads the next of an envelope's `sections`. Returns false if they are damaged.
bool gsys_section_next(gsys_reader *sections, gsys_section *section);

// Opens a reader on the section with this kind and name. A NULL name selects the only section of that kind.
// Fails with GSYS_ERR_NOT_FOUND, or with GSYS_ERR_VERSION if the section is newer than `version`.
gsys_result gsys_envelope_find(const gsys_envelope *envelope, const char *kind, const char *name,
                               uint32_t version, gsys_reader *reader);

// Returns the reader's result, which is GSYS_ERR_CORRUPT if bytes are left over.
gsys_result gsys_section_close(gsys_reader *reader);

#endif
