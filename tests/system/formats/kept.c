// Reading the kept files.
#include "kept.h"

#include <stdio.h>
#include <unistd.h>

const char *const parcel_names[SCENES] = {
    [INDEX] = "index.parcel", [SLEEP] = "sleep.parcel", [UTILITY] = "utility.parcel", [FSM] = "fsm.parcel"};

byte_buffer read_kept(const char *name) {
    char path[256];
    byte_buffer file;
    snprintf(path, sizeof path, "tests/system/formats/kept/%s", name);
    require(file.bytes = (uint8_t *)read_test_file(path, &file.size));
    return file;
}

void open_scene(world *w, uint32_t scene_number) {
    byte_buffer records = read_kept("store.records");
    world_start(w, CAP);
    memcpy(w->log.bytes, records.bytes, records.size);
    w->log.size = records.size;
    free(records.bytes);
    scenes[scene_number]->open(w);
}

void load_scene(world *w, uint32_t scene_number) {
    gsys_blob *blob;
    gsys_error error;
    uint64_t size;
    byte_buffer file = read_kept("world.snapshot");
    open_scene(w, scene_number);
    if (gsys_snapshot_load(w->parts, w->part_count, file.bytes, file.size, NULL, &error) != GSYS_OK)
        fail_test(__FILE__, __LINE__, "%s", error.message);
    assert_ok(gsys_blob_create(NULL, &blob));
    assert_ok(gsys_snapshot_load(&(gsys_part){"cast", gsys_blob_instance(blob)}, 1, file.bytes, file.size,
                                 NULL, NULL));
    const void *handles = gsys_blob_get(blob, &size, NULL);
    require(size <= sizeof w->handles);
    memcpy(&w->handles, handles, size);
    assert_ok(gsys_blob_destroy(blob));
    free(file.bytes);
}

void write_scratch(char *path, byte_buffer contents) {
    int file = mkstemp(path);
    require(file >= 0 && write(file, contents.bytes, contents.size) == (ssize_t)contents.size &&
            close(file) == 0);
}

// A link holds the checksum of an earlier record, so one pass in order repairs them all.
void replace_record(byte_buffer records, uint64_t offset, byte_buffer record, record_log *log) {
    uint64_t head[2], before[32], after[32];
    uint32_t changes = 0;
    log->size = 0;
    for (uint64_t from = 0; from < records.size; from += sizeof head + head[1]) {
        memcpy(head, records.bytes + from, sizeof head);
        byte_buffer old = {records.bytes + from + sizeof head, head[1]}, copy = from == offset ? record : old;
        require(log_append(log, head[0], copy.bytes, copy.size));
        if (from < offset || copy.size < 32) continue;
        copy.bytes = log->bytes + log->size - copy.size;
        for (uint8_t *field = copy.bytes; field + 16 <= copy.bytes + copy.size; field++) {
            for (uint32_t i = 0; i < changes; i++) {
                if (memcmp(field, &before[i], 8) == 0) memcpy(field, &after[i], 8);
            }
        }
        repair_checksum(copy.bytes, copy.size);
        require(changes < COUNT_OF(before));
        memcpy(&before[changes], old.bytes + old.size - 8, 8);
        memcpy(&after[changes++], copy.bytes + copy.size - 8, 8);
    }
}
