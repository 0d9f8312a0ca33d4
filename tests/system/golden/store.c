// A grid store that only appends: each record is its key, its size and its bytes, and the last record with a
// key wins.
#include "scene.h"

record_log store_log;

static gsys_result read_record(void *user, uint64_t key, void *out, uint64_t size, gsys_error *cause) {
    (void)user, (void)cause;
    const uint8_t *found = NULL;
    uint64_t header[2], found_size = 0;
    for (uint64_t offset = 0; offset < store_log.size; offset += sizeof header + header[1]) {
        memcpy(header, store_log.bytes + offset, sizeof header);
        if (header[0] != key) continue;
        found = store_log.bytes + offset + sizeof header;
        found_size = header[1];
    }
    if (found_size == 0) return GSYS_ERR_NOT_FOUND;
    if (found_size != size) return GSYS_ERR_CORRUPT;
    memcpy(out, found, (size_t)size);
    return GSYS_OK;
}

static gsys_result write_records(void *user, const gsys_grid_record *records, uint32_t count,
                                 const void *bytes, gsys_error *cause) {
    (void)user, (void)cause;
    for (uint32_t i = 0; i < count; i++) {
        const uint64_t header[2] = {records[i].key, records[i].size};
        if (sizeof header + header[1] > sizeof store_log.bytes - store_log.size) return GSYS_ERR_IO;
        uint8_t *end = store_log.bytes + store_log.size;
        memcpy(end, header, sizeof header);
        if (header[1])
            memcpy(end + sizeof header, (const uint8_t *)bytes + records[i].offset, (size_t)header[1]);
        store_log.size += sizeof header + header[1];
    }
    return GSYS_OK;
}

const gsys_grid_store store = {.size = sizeof store, .read = read_record, .write = write_records};
