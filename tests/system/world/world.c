// The world's host, its store, and the calls that serialize it.
#include "world.h"

#include <stdio.h>

static void open_blob(test_world *world) {
    assert_ok(
        gsys_blob_create(&(gsys_blob_desc){sizeof(gsys_blob_desc), .host = &world->host}, &world->blob));
    world_add_part(world, "blob", gsys_blob_instance(world->blob));
}

static void fill_blob(test_world *world) {
    assert_ok(gsys_blob_set(world->blob, "the host's own", 15, 7));
}

static const scene blob_scene = {"blob", open_blob, fill_blob};

const scene *const scenes[SCENES] = {&blob_scene, &index_scene,   &sleep_scene,    &utility_scene,
                                     &fsm_scene,  &grid_scene,    &paths_scene,    &sort_scene,
                                     &bus_scene,  &trigger_scene, &encounter_scene};

// ---- The host ----

static void *allocate_within_cap(void *user, uint64_t bytes, uint32_t alignment) {
    test_world *world = user;
    void *block;
    require(bytes > 0);
    if (bytes > world->memory_cap - world->live_bytes) return NULL;
    require(posix_memalign(&block, alignment < sizeof block ? sizeof block : alignment, bytes) == 0);
    world->live_bytes += bytes;
    return block;
}

static void release_block(void *user, void *block, uint64_t bytes, uint32_t alignment) {
    (void)alignment;
    ((test_world *)user)->live_bytes -= bytes;
    free(block);
}

static void save_log_message(void *user, uint32_t level, const char *message) {
    (void)level;
    test_world *world = user;
    snprintf(world->message, sizeof world->message, "%s", message);
}

// ---- The store ----

const uint8_t *log_find(const record_log *log, uint64_t key, uint64_t *size) {
    const uint8_t *found = NULL;
    uint64_t header[2];
    for (uint64_t offset = 0; offset < log->size; offset += sizeof header + header[1]) {
        memcpy(header, log->bytes + offset, sizeof header);
        if (header[0] != key) continue;
        found = header[1] ? log->bytes + offset + sizeof header : NULL;
        *size = header[1];
    }
    return found;
}

bool log_append(record_log *log, uint64_t key, const void *bytes, uint64_t size) {
    const uint64_t header[2] = {key, size};
    if (sizeof header + size > sizeof log->bytes - log->size) return false;
    memcpy(log->bytes + log->size, header, sizeof header);
    if (size) memcpy(log->bytes + log->size + sizeof header, bytes, size);
    log->size += sizeof header + size;
    return true;
}

static gsys_result read_from_log(void *log, uint64_t key, void *out, uint64_t size, gsys_error *error) {
    (void)error;
    uint64_t found_size;
    const uint8_t *found = log_find(log, key, &found_size);
    if (!found) return GSYS_ERR_NOT_FOUND;
    if (found_size != size) return GSYS_ERR_CORRUPT;
    memcpy(out, found, size);
    return GSYS_OK;
}

static gsys_result write_to_log(void *user, const gsys_grid_record *records, uint32_t count,
                                const void *bytes, gsys_error *error) {
    (void)error;
    record_log *log = user;
    uint64_t size_before = log->size;
    for (uint32_t i = 0; i < count; i++) {
        if (log_append(log, records[i].key, (const uint8_t *)bytes + records[i].offset, records[i].size))
            continue;
        log->size = size_before;
        return GSYS_ERR_IO;
    }
    return GSYS_OK;
}

// ---- The world ----

void world_start(test_world *world, uint64_t memory_cap) {
    memset(world, 0, offsetof(test_world, log.bytes));
    world->memory_cap = memory_cap;
    world->allocator =
        (gsys_allocator){sizeof world->allocator, 0, allocate_within_cap, release_block, world};
    world->host = (gsys_host){sizeof world->host, .allocator = &world->allocator, .log = save_log_message,
                              .log_user = world};
    world->store = (gsys_grid_store){sizeof world->store, 0, read_from_log, write_to_log, &world->log};
}

void world_finish(test_world *world) {
    world_validate(world);
    assert_ok(world->encounter ? gsys_encounter_destroy(world->encounter)
                               : gsys_trigger_destroy(world->trigger));
    assert_ok(gsys_bus_destroy(world->bus));
    assert_ok(gsys_sort_destroy(world->sort));
    assert_ok(gsys_paths_destroy(world->paths));
    assert_ok(gsys_grid_destroy(world->grid));
    assert_ok(gsys_fsm_destroy(world->fsm));
    assert_ok(gsys_utility_destroy(world->utility));
    assert_ok(gsys_sleep_destroy(world->sleep));
    assert_ok(gsys_index_destroy(world->index));
    assert_ok(gsys_blob_destroy(world->blob));
    require(world->live_bytes == 0);
}

void world_add_part(test_world *world, const char *name, gsys_instance *instance) {
    require(world->part_count < COUNT_OF(world->parts));
    world->parts[world->part_count++] = (gsys_part){name, instance};
}

void world_collect(test_world *world, uint64_t number) {
    if (world->collected_count < COUNT_OF(world->collected))
        world->collected[world->collected_count++] = number;
}

uint64_t world_hash(const test_world *world) {
    return gsys_snapshot_hash(world->parts, world->part_count);
}

void world_validate(const test_world *world) {
    const gsys_instance *instances[] = {
        gsys_blob_instance(world->blob), gsys_index_instance(world->index), gsys_sleep_instance(world->sleep),
        gsys_utility_instance(world->utility), gsys_fsm_instance(world->fsm), gsys_grid_instance(world->grid),
        gsys_paths_instance(world->paths), gsys_sort_instance(world->sort), gsys_bus_instance(world->bus),
        // An encounter's validator covers the trigger instance that it owns.
        world->encounter ? gsys_encounter_instance(world->encounter) : gsys_trigger_instance(world->trigger)};
    for (uint32_t i = 0; i < COUNT_OF(instances); i++) validate(instances[i]);
}

// ---- Serialized bytes ----

byte_buffer save_parts(const gsys_part *parts, uint32_t count) {
    byte_buffer saved;
    assert_ok(gsys_snapshot_save(parts, count, NULL, 0, &saved.size));
    require(saved.bytes = malloc(saved.size));
    assert_ok(gsys_snapshot_save(parts, count, saved.bytes, saved.size, &saved.size));
    return saved;
}

uint64_t *entity_handles_of(test_world *world, uint32_t scene_number) {
    uint64_t *const handles_by_scene[] = {world->handles.objects, world->handles.sleepers,
                                          world->handles.agents, world->handles.machines};
    return handles_by_scene[scene_number - INDEX];
}

static gsys_result export_to(const test_world *world, uint32_t scene_number, const uint64_t *handles,
                             uint32_t count, byte_buffer *out) {
    void *to = out->bytes;
    switch (scene_number) {
    case INDEX: return gsys_index_export(world->index, handles, 0, count, to, out->size, &out->size, NULL);
    case SLEEP: return gsys_sleep_export(world->sleep, handles, 0, count, to, out->size, &out->size, NULL);
    case UTILITY:
        return gsys_utility_export(world->utility, handles, 0, count, to, out->size, &out->size, NULL);
    default: return gsys_fsm_export(world->fsm, handles, 0, count, to, out->size, &out->size, NULL);
    }
}

byte_buffer export_parcel(const test_world *world, uint32_t scene_number, const uint64_t *handles,
                          uint32_t count) {
    byte_buffer parcel = {0};
    assert_ok(export_to(world, scene_number, handles, count, &parcel));
    require(parcel.bytes = malloc(parcel.size));
    assert_ok(export_to(world, scene_number, handles, count, &parcel));
    return parcel;
}

gsys_result import_parcel(test_world *world, uint32_t scene_number, byte_buffer parcel,
                          const gsys_import_desc *desc, uint64_t out[ENTITY_COUNT], uint32_t *total,
                          gsys_error *error) {
    const void *from = parcel.bytes;
    switch (scene_number) {
    case INDEX:
        return gsys_index_import(world->index, from, parcel.size, desc, out, ENTITY_COUNT, total, error);
    case SLEEP:
        return gsys_sleep_import(world->sleep, from, parcel.size, desc, out, ENTITY_COUNT, total, error);
    case UTILITY:
        return gsys_utility_import(world->utility, from, parcel.size, desc, out, ENTITY_COUNT, total, error);
    default: return gsys_fsm_import(world->fsm, from, parcel.size, desc, out, ENTITY_COUNT, total, error);
    }
}
