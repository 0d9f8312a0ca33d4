// The header, sections and checksum of serialized data. envelope.h gives the layout.
#include "envelope.h"

enum {
    ENVELOPE_FORMAT = 1,
    TOTAL_SIZE_OFFSET = 16,
    HEADER_SIZE = 24,
    CHECKSUM_SIZE = 8
};

// As in PNG, the line endings and the Ctrl-Z reveal a file that was transferred in text mode.
static const uint8_t magic[8] = {'G', 'S', 'Y', 'S', '\r', '\n', 0x1A, '\n'};

static bool fits_in_buffer(const gsys_writer *writer) {
    return writer->out && writer->size <= writer->capacity;
}

void gsys_envelope_begin(gsys_writer *writer, uint32_t section_count) {
    GSYS_ASSERT(writer->size == 0 && !writer->hasher);
    gsys_write_bytes(writer, magic, sizeof magic);
    gsys_write_u32(writer, ENVELOPE_FORMAT);
    gsys_write_u32(writer, section_count);
    gsys_write_u64(writer, 0); // the total size, which gsys_envelope_end fills in
}

uint64_t gsys_section_begin(gsys_writer *writer, const char *kind, const char *name, uint32_t version) {
    gsys_write_string(writer, kind);
    gsys_write_string(writer, name);
    gsys_write_u32(writer, version);
    gsys_write_u64(writer, 0); // the section's size, which gsys_section_end fills in
    return writer->size;
}

void gsys_section_end(gsys_writer *writer, uint64_t contents_offset) {
    GSYS_ASSERT(contents_offset > HEADER_SIZE && contents_offset <= writer->size);
    uint64_t size = writer->size - contents_offset;
    if (fits_in_buffer(writer)) memcpy(writer->out + contents_offset - sizeof size, &size, sizeof size);
}

gsys_result gsys_envelope_end(gsys_writer *writer, uint64_t *size) {
    uint64_t total_size = writer->size + CHECKSUM_SIZE, checksum = 0;
    if (fits_in_buffer(writer)) {
        memcpy(writer->out + TOTAL_SIZE_OFFSET, &total_size, sizeof total_size);
        checksum = gsys_hash_bytes(writer->out, writer->size, 0);
    }
    gsys_write_u64(writer, checksum);
    return gsys_writer_finish(writer, size);
}

gsys_result gsys_envelope_open(gsys_envelope *envelope, const void *bytes, uint64_t size, const char *subject,
                               const char *source, gsys_error *error) {
    gsys_reader *reader = &envelope->sections;
    *envelope = (gsys_envelope){.sections = {.cursor = bytes, .left = size, .error = error}};
    reader->source = source;
    reader->subject = subject;
    if (size == 0) return gsys_read_fail(reader, GSYS_ERR_CORRUPT, "%s is empty", subject);
    if (!bytes) return gsys_read_fail(reader, GSYS_ERR_ARGUMENT, "%s is NULL", subject);
    if (memcmp(bytes, magic, (size_t)GSYS_MIN(size, sizeof magic)) != 0) {
        bool has_signature = size > 4 && memcmp(bytes, magic, 4) == 0;
        return gsys_read_fail(reader, GSYS_ERR_CORRUPT, "%s %s", subject,
                              has_signature ? "is damaged: it may have been copied as text"
                                            : "is not gsys data");
    }
    gsys_read_view(reader, sizeof magic);
    uint32_t format = gsys_read_u32(reader);
    envelope->section_count = gsys_read_u32(reader);
    unsigned long long stated_size = gsys_read_u64(reader), actual_size = size;
    if (format > ENVELOPE_FORMAT) {
        return gsys_read_fail(reader, GSYS_ERR_VERSION,
                              "%s is in format %u, from a newer gsys: this one reads %u", subject, format,
                              (uint32_t)ENVELOPE_FORMAT);
    }
    if (stated_size != actual_size) {
        return gsys_read_fail(reader, GSYS_ERR_CORRUPT, "%s is %s: it has %llu bytes and should have %llu",
                              subject, actual_size < stated_size ? "cut short" : "too long", actual_size,
                              stated_size);
    }
    if (!gsys_read_check(reader, format > 0 && size >= HEADER_SIZE + CHECKSUM_SIZE, "header")) {
        return reader->result;
    }
    uint64_t checksum;
    reader->left -= CHECKSUM_SIZE;
    memcpy(&checksum, reader->cursor + reader->left, sizeof checksum);
    gsys_read_check(reader, checksum == gsys_hash_bytes(bytes, size - CHECKSUM_SIZE, 0), "checksum");
    return reader->result;
}

bool gsys_section_next(gsys_reader *sections, gsys_section *section) {
    section->kind = gsys_read_string(sections);
    section->name = gsys_read_string(sections);
    section->version = gsys_read_u32(sections);
    section->size = gsys_read_u64(sections);
    section->contents = gsys_read_view(sections, section->size);
    return sections->result == GSYS_OK;
}

gsys_result gsys_envelope_find(const gsys_envelope *envelope, const char *kind, const char *name,
                               uint32_t version, gsys_reader *reader) {
    gsys_reader sections = envelope->sections;
    uint32_t match_count = 0;
    *reader = sections;
    gsys_section section;
    for (uint32_t i = 0; i < envelope->section_count && gsys_section_next(&sections, &section); i++) {
        if (strcmp(section.kind, kind) != 0 || (name && strcmp(section.name, name) != 0)) continue;
        reader->cursor = section.contents;
        reader->left = section.size;
        reader->version = section.version;
        match_count++;
    }
    reader->result = gsys_section_close(&sections);
    if (match_count == 0 && name) {
        gsys_read_fail(reader, GSYS_ERR_NOT_FOUND, "%s has no %s section named \"%s\"", sections.subject,
                       kind, name);
    } else if (match_count == 0) {
        gsys_read_fail(reader, GSYS_ERR_NOT_FOUND, "%s has no %s section", sections.subject, kind);
    } else if (match_count > 1 && !name) {
        gsys_read_fail(reader, GSYS_ERR_ARGUMENT, "%s has %u %s sections: name the one to load",
                       sections.subject, match_count, kind);
    } else if (reader->version > version) {
        gsys_read_fail(reader, GSYS_ERR_VERSION, "%s has %s version %u, from a newer gsys: this one reads %u",
                       sections.subject, kind, reader->version, version);
    }
    gsys_read_check(reader, match_count == 1 && reader->version > 0, "section");
    return reader->result;
}

gsys_result gsys_section_close(gsys_reader *reader) {
    gsys_read_check(reader, reader->left == 0, "length");
    return reader->result;
}
