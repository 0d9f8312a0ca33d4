// The world's host, its store, and the calls that serialize it.
#include "world.h"

#include <stdio.h>

static void open_blob(world *w) {
    assert_ok(gsys_blob_create(&(gsys_blob_desc){sizeof(gsys_blob_desc), .host = &w->host}, &w->blob));
    world_add_part(w, "blob", gsys_blob_instance(w->blob));
}

static void fill_blob(world *w) {
    assert_ok(gsys_blob_set(w->blob, "the host's own", 15, 7));
}

static const scene blob_scene = {"blob", open_blob, fill_blob};

const scene *const scenes[SCENES] = {&blob_scene, &index_scene,   &sleep_scene,    &utility_scene,
                                     &fsm_scene,  &grid_scene,    &paths_scene,    &sort_scene,
                                     &bus_scene,  &trigger_scene, &encounter_scene};

// ---- The host ----

static void *allocate_within_cap(void *user, uint64_t bytes, uint32_t alignment) {
    world *w = user;
    void *block;
    require(bytes > 0);
    if (bytes > w->cap - w->live_bytes) return NULL;
    require(posix_memalign(&block, alignment < sizeof block ? sizeof block : alignment, bytes) == 0);
    w->live_bytes += bytes;
    return block;
}

static void release_block(void *user, void *block, uint64_t bytes, uint32_t alignment) {
    (void)alignment;
    ((world *)user)->live_bytes -= bytes;
    free(block);
}

static void keep_message(void *user, uint32_t level, const char *message) {
    (void)level;
    world *w = user;
    snprintf(w->message, sizeof w->message, "%s", message);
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
    uint64_t before = log->size;
    for (uint32_t i = 0; i < count; i++) {
        if (log_append(log, records[i].key, (const uint8_t *)bytes + records[i].offset, records[i].size))
            continue;
        log->size = before;
        return GSYS_ERR_IO;
    }
    return GSYS_OK;
}

// ---- The world ----

void world_start(world *w, uint64_t cap) {
    memset(w, 0, offsetof(world, log.bytes));
    w->cap = cap;
    w->allocator = (gsys_allocator){sizeof w->allocator, 0, allocate_within_cap, release_block, w};
    w->host = (gsys_host){sizeof w->host, .allocator = &w->allocator, .log = keep_message, .log_user = w};
    w->store = (gsys_grid_store){sizeof w->store, 0, read_from_log, write_to_log, &w->log};
}

void world_finish(world *w) {
    world_validate(w);
    assert_ok(w->encounter ? gsys_encounter_destroy(w->encounter) : gsys_trigger_destroy(w->trigger));
    assert_ok(gsys_bus_destroy(w->bus));
    assert_ok(gsys_sort_destroy(w->sort));
    assert_ok(gsys_paths_destroy(w->paths));
    assert_ok(gsys_grid_destroy(w->grid));
    assert_ok(gsys_fsm_destroy(w->fsm));
    assert_ok(gsys_utility_destroy(w->utility));
    assert_ok(gsys_sleep_destroy(w->sleep));
    assert_ok(gsys_index_destroy(w->index));
    assert_ok(gsys_blob_destroy(w->blob));
    require(w->live_bytes == 0);
}

void world_add_part(world *w, const char *name, gsys_instance *instance) {
    require(w->part_count < COUNT_OF(w->parts));
    w->parts[w->part_count++] = (gsys_part){name, instance};
}

void world_note(world *w, uint64_t number) {
    if (w->note_count < COUNT_OF(w->notes)) w->notes[w->note_count++] = number;
}

uint64_t world_hash(const world *w) {
    return gsys_snapshot_hash(w->parts, w->part_count);
}

void world_validate(const world *w) {
    const gsys_instance *instances[] = {
        gsys_blob_instance(w->blob), gsys_index_instance(w->index), gsys_sleep_instance(w->sleep),
        gsys_utility_instance(w->utility), gsys_fsm_instance(w->fsm), gsys_grid_instance(w->grid),
        gsys_paths_instance(w->paths), gsys_sort_instance(w->sort), gsys_bus_instance(w->bus),
        // An encounter's validator covers the trigger instance that it owns.
        w->encounter ? gsys_encounter_instance(w->encounter) : gsys_trigger_instance(w->trigger)};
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

uint64_t *crowd_of(world *w, uint32_t scene_number) {
    uint64_t *const crowds[] = {w->handles.objects, w->handles.sleepers, w->handles.agents,
                                w->handles.machines};
    return crowds[scene_number - INDEX];
}

static gsys_result export_to(const world *w, uint32_t scene_number, const uint64_t *handles, uint32_t count,
                             byte_buffer *out) {
    void *to = out->bytes;
    switch (scene_number) {
    case INDEX: return gsys_index_export(w->index, handles, 0, count, to, out->size, &out->size, NULL);
    case SLEEP: return gsys_sleep_export(w->sleep, handles, 0, count, to, out->size, &out->size, NULL);
    case UTILITY: return gsys_utility_export(w->utility, handles, 0, count, to, out->size, &out->size, NULL);
    default: return gsys_fsm_export(w->fsm, handles, 0, count, to, out->size, &out->size, NULL);
    }
}

byte_buffer export_parcel(const world *w, uint32_t scene_number, const uint64_t *handles, uint32_t count) {
    byte_buffer parcel = {0};
    assert_ok(export_to(w, scene_number, handles, count, &parcel));
    require(parcel.bytes = malloc(parcel.size));
    assert_ok(export_to(w, scene_number, handles, count, &parcel));
    return parcel;
}

gsys_result import_parcel(world *w, uint32_t scene_number, byte_buffer parcel, const gsys_import_desc *desc,
                          uint64_t out[CROWD], uint32_t *total, gsys_error *error) {
    const void *from = parcel.bytes;
    switch (scene_number) {
    case INDEX: return gsys_index_import(w->index, from, parcel.size, desc, out, CROWD, total, error);
    case SLEEP: return gsys_sleep_import(w->sleep, from, parcel.size, desc, out, CROWD, total, error);
    case UTILITY: return gsys_utility_import(w->utility, from, parcel.size, desc, out, CROWD, total, error);
    default: return gsys_fsm_import(w->fsm, from, parcel.size, desc, out, CROWD, total, error);
    }
}
