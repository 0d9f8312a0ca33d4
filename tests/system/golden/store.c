// A grid store that only appends: each record is its key, its size and its bytes, and the last of a key
// holds.
#include "scene.h"

record_log store_log;

static gsys_result read_record(void *user, uint64_t key, void *out, uint64_t size, gsys_error *cause) {
    (void)user, (void)cause;
    const uint8_t *found = NULL;
    uint64_t head[2], found_size = 0;
    for (uint64_t at = 0; at < store_log.size; at += sizeof head + head[1]) {
        memcpy(head, store_log.bytes + at, sizeof head);
        if (head[0] != key) continue;
        found = store_log.bytes + at + sizeof head;
        found_size = head[1];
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
        const uint64_t head[2] = {records[i].key, records[i].size};
        if (sizeof head + head[1] > sizeof store_log.bytes - store_log.size) return GSYS_ERR_IO;
        uint8_t *end = store_log.bytes + store_log.size;
        memcpy(end, head, sizeof head);
        if (head[1]) memcpy(end + sizeof head, (const uint8_t *)bytes + records[i].offset, (size_t)head[1]);
        store_log.size += sizeof head + head[1];
    }
    return GSYS_OK;
}

const gsys_grid_store store = {.size = sizeof store, .read = read_record, .write = write_records};
