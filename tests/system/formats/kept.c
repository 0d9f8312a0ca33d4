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

void open_scene(test_world *world, uint32_t scene_number) {
    byte_buffer records = read_kept("store.records");
    world_start(world, MEMORY_CAP);
    memcpy(world->log.bytes, records.bytes, records.size);
    world->log.size = records.size;
    free(records.bytes);
    scenes[scene_number]->open(world);
}

void load_scene(test_world *world, uint32_t scene_number) {
    gsys_blob *blob;
    gsys_error error;
    uint64_t size;
    byte_buffer file = read_kept("world.snapshot");
    open_scene(world, scene_number);
    if (gsys_snapshot_load(world->parts, world->part_count, file.bytes, file.size, NULL, &error) != GSYS_OK)
        fail_test(__FILE__, __LINE__, "%s", error.message);
    assert_ok(gsys_blob_create(NULL, &blob));
    assert_ok(gsys_snapshot_load(&(gsys_part){"cast", gsys_blob_instance(blob)}, 1, file.bytes, file.size,
                                 NULL, NULL));
    const void *handles = gsys_blob_get(blob, &size, NULL);
    require(size <= sizeof world->handles);
    memcpy(&world->handles, handles, size);
    assert_ok(gsys_blob_destroy(blob));
    free(file.bytes);
}

void write_scratch(char *path, byte_buffer contents) {
    int file = mkstemp(path);
    require(file >= 0);
    require(write(file, contents.bytes, contents.size) == (ssize_t)contents.size);
    require(close(file) == 0);
}

// A link holds the checksum of an earlier record, so one pass in order repairs them all.
void replace_record(byte_buffer records, uint64_t offset, byte_buffer record, record_log *log) {
    uint64_t header[2]; // a record's key and size
    uint64_t old_checksums[32], new_checksums[32];
    uint32_t change_count = 0;
    log->size = 0;
    for (uint64_t record_offset = 0; record_offset < records.size;
         record_offset += sizeof header + header[1]) {
        memcpy(header, records.bytes + record_offset, sizeof header);
        byte_buffer old = {records.bytes + record_offset + sizeof header, header[1]};
        byte_buffer copy = record_offset == offset ? record : old;
        require(log_append(log, header[0], copy.bytes, copy.size));
        if (record_offset < offset || copy.size < 32) continue;
        copy.bytes = log->bytes + log->size - copy.size;
        for (uint8_t *field = copy.bytes; field + 16 <= copy.bytes + copy.size; field++) {
            for (uint32_t i = 0; i < change_count; i++) {
                if (memcmp(field, &old_checksums[i], 8) == 0) memcpy(field, &new_checksums[i], 8);
            }
        }
        repair_checksum(copy.bytes, copy.size);
        require(change_count < COUNT_OF(old_checksums));
        memcpy(&old_checksums[change_count], old.bytes + old.size - 8, 8);
        memcpy(&new_checksums[change_count++], copy.bytes + copy.size - 8, 8);
    }
}
