// The header, sections and checksum of stored bytes. envelope.h gives the layout.
#include "envelope.h"

enum {
    FORMAT = 1,
    SIZE_OFFSET = 16,
    HEADER_SIZE = 24,
    CHECKSUM_SIZE = 8
};

// The line endings and the Ctrl-Z show up a transfer in text mode, as PNG's do.
static const uint8_t magic[8] = {'G', 'S', 'Y', 'S', '\r', '\n', 0x1A, '\n'};

static bool has_fitted(const gsys_writer *writer) {
    return writer->out && writer->size <= writer->capacity;
}

void gsys_envelope_begin(gsys_writer *writer, uint32_t section_count) {
    gsys_write_bytes(writer, magic, sizeof magic);
    gsys_write_u32(writer, FORMAT);
    gsys_write_u32(writer, section_count);
    gsys_write_u64(writer, 0);
}

uint64_t gsys_section_begin(gsys_writer *writer, const char *kind, const char *name, uint32_t version) {
    gsys_write_string(writer, kind);
    gsys_write_string(writer, name);
    gsys_write_u32(writer, version);
    gsys_write_u64(writer, 0);
    return writer->size;
}

void gsys_section_end(gsys_writer *writer, uint64_t begun) {
    uint64_t size = writer->size - begun;
    if (has_fitted(writer)) memcpy(writer->out + begun - sizeof size, &size, sizeof size);
}

gsys_result gsys_envelope_end(gsys_writer *writer, uint64_t *size) {
    uint64_t whole = writer->size + CHECKSUM_SIZE, checksum = 0;
    if (has_fitted(writer)) {
        memcpy(writer->out + SIZE_OFFSET, &whole, sizeof whole);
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
        bool mangled = size > 4 && memcmp(bytes, magic, 4) == 0;
        return gsys_read_fail(reader, GSYS_ERR_CORRUPT, "%s %s", subject,
                              mangled ? "is damaged: it may have been copied as text" : "is not gsys data");
    }
    gsys_read_view(reader, sizeof magic);
    uint32_t format = gsys_read_u32(reader);
    envelope->section_count = gsys_read_u32(reader);
    unsigned long long stated = gsys_read_u64(reader), present = size;
    if (format > FORMAT) {
        return gsys_read_fail(reader, GSYS_ERR_VERSION,
                              "%s is in format %u, from a newer gsys: this one reads %u", subject, format,
                              (uint32_t)FORMAT);
    }
    if (stated != present) {
        return gsys_read_fail(reader, GSYS_ERR_CORRUPT, "%s is %s: it has %llu bytes and should have %llu",
                              subject, present < stated ? "cut short" : "too long", present, stated);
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
    gsys_reader rest = envelope->sections;
    uint32_t matches = 0;
    *reader = rest;
    gsys_section section;
    for (uint32_t i = 0; i < envelope->section_count && gsys_section_next(&rest, &section); i++) {
        if (strcmp(section.kind, kind) != 0 || (name && strcmp(section.name, name) != 0)) continue;
        reader->cursor = section.contents;
        reader->left = section.size;
        reader->version = section.version;
        matches++;
    }
    reader->result = gsys_section_close(&rest);
    if (matches == 0 && name) {
        gsys_read_fail(reader, GSYS_ERR_NOT_FOUND, "%s has no %s section named \"%s\"", rest.subject, kind,
                       name);
    } else if (matches == 0) {
        gsys_read_fail(reader, GSYS_ERR_NOT_FOUND, "%s has no %s section", rest.subject, kind);
    } else if (matches > 1 && !name) {
        gsys_read_fail(reader, GSYS_ERR_ARGUMENT, "%s has %u %s sections: name the one to load", rest.subject,
                       matches, kind);
    } else if (reader->version > version) {
        gsys_read_fail(reader, GSYS_ERR_VERSION, "%s has %s version %u, from a newer gsys: this one reads %u",
                       rest.subject, kind, reader->version, version);
    }
    gsys_read_check(reader, matches == 1 && reader->version > 0, "section");
    return reader->result;
}

gsys_result gsys_section_close(gsys_reader *reader) {
    gsys_read_check(reader, reader->left == 0, "length");
    return reader->result;
}
