// Serialized data that must be refused with a message that names the cause: data from a newer release, and
// data with huge sizes or counts. Each case is a kept file with one field changed, and its checksum repaired.
#include "kept.h"

#include <gsys/sqlite.h>

#include <unistd.h>

#define NEWER_VERSION 1000

static test_world world;
static gsys_error error;

// A file, and how to read it. `scene_number` is open.
typedef struct format {
    const char *name;
    uint32_t scene_number;
    gsys_result (*read)(const struct format *self, byte_buffer bytes);
    uint64_t offset; // of a store's record among the others
} format;

static gsys_result read_snapshot(const format *self, byte_buffer bytes) {
    (void)self;
    return gsys_snapshot_load(world.parts, world.part_count, bytes.bytes, bytes.size, NULL, &error);
}

static gsys_result read_parcel(const format *self, byte_buffer bytes) {
    uint64_t imported[ENTITY_COUNT];
    uint32_t total;
    return import_parcel(&world, self->scene_number, bytes, NULL, imported, &total, &error);
}

static gsys_result read_table(const format *self, byte_buffer bytes) {
    (void)self;
    gsys_sort_table *table;
    gsys_result result = gsys_sort_table_load(world.sort, bytes.bytes, bytes.size, &table, &error);
    assert_ok(gsys_sort_table_destroy(table));
    return result;
}

static gsys_result read_recording(const format *self, byte_buffer bytes) {
    (void)self;
    return gsys_bus_start_replay(world.bus, bytes.bytes, bytes.size, &error);
}

static gsys_result read_piece(const format *self, byte_buffer bytes) {
    (void)self;
    return gsys_grid_import_revision(world.grid, bytes.bytes, bytes.size, NULL, &error);
}

static byte_buffer records, grid_snapshot;

// Opens the store, and reads the chunks of its last flush and of the snapshot's revision.
static gsys_result read_record(const format *self, byte_buffer bytes) {
    const gsys_grid_rect stored_cells = {-4, 0, 3, 3};
    assert_ok(gsys_grid_destroy(world.grid));
    replace_record(records, self->offset, bytes, &world.log);
    world.message[0] = 0;
    gsys_result result = error.result = open_streaming_grid(&world, 0);
    memcpy(error.message, world.message, sizeof error.message - 1);
    if (result == GSYS_OK) result = gsys_grid_fetch(world.grid, &stored_cells, &error);
    if (result == GSYS_OK)
        result = gsys_grid_load(world.grid, grid_snapshot.bytes, grid_snapshot.size, &error);
    return result == GSYS_OK ? gsys_grid_fetch(world.grid, &stored_cells, &error) : result;
}

// The sections of the kept snapshot that the open scene reads.
static byte_buffer extract_scene(void) {
    section sections[MAX_SECTIONS], selected[COUNT_OF(world.parts)];
    byte_buffer file = read_kept("world.snapshot");
    uint32_t count = 0;
    for (uint32_t i = 0, total = list_sections(file, sections, MAX_SECTIONS); i < total; i++) {
        if (count < world.part_count && strcmp(sections[i].name, world.parts[count].name) == 0)
            selected[count++] = sections[i];
    }
    byte_buffer scene_alone = wrap_sections(selected, count);
    free(file.bytes);
    return scene_alone;
}

typedef void trial_fn(const format *file_format, byte_buffer valid);

static void try_records(trial_fn *trial) {
    uint64_t header[2], size;
    uint32_t tried_count = 0;
    records = read_kept("store.records");
    for (uint64_t offset = 0; offset < records.size; offset += sizeof header + header[1]) {
        memcpy(header, records.bytes + offset, sizeof header);
        open_scene(&world, GRID);
        grid_snapshot = extract_scene();
        bool is_current = log_find(&world.log, header[0], &size) == world.log.bytes + offset + sizeof header;
        if (is_current && header[0] != 1) { // key 1 is only a signature
            trial(&(format){"a record", GRID, read_record, offset},
                  (byte_buffer){records.bytes + offset + sizeof header, size});
            tried_count++;
        }
        free(grid_snapshot.bytes);
        world_finish(&world);
    }
    assert_int_equal(tried_count, 6); // the head, two logs and three chunks
    free(records.bytes);
}

static void try_every_format(trial_fn *trial) {
    format formats[2 * SCENES] = {{"directions.table", SORT, read_table, 0},
                                  {"bus.recording", BUS, read_recording, 0}};
    uint32_t count = 2;
    formats[count++] = (format){"revision.piece", GRID, read_piece, 0};
    for (uint32_t i = 0; i < SCENES; i++) {
        formats[count++] = (format){scenes[i]->kind, i, read_snapshot, 0};
        if (parcel_names[i]) formats[count++] = (format){parcel_names[i], i, read_parcel, 0};
    }
    for (const format *file_format = formats; file_format < formats + count; file_format++) {
        open_scene(&world, file_format->scene_number);
        byte_buffer valid =
            file_format->read == read_snapshot ? extract_scene() : read_kept(file_format->name);
        trial(file_format, valid);
        free(valid.bytes);
        world_finish(&world);
    }
    try_records(trial);
}

static gsys_result read_changed(const format *file_format, byte_buffer valid, uint64_t offset,
                                const void *field, size_t size) {
    byte_buffer changed = {malloc(valid.size), valid.size};
    require(changed.bytes);
    memcpy(changed.bytes, valid.bytes, valid.size);
    memcpy(changed.bytes + offset, field, size);
    repair_checksum(changed.bytes, changed.size);
    error = (gsys_error){0};
    gsys_result result = file_format->read(file_format, changed);
    free(changed.bytes);
    return result;
}

// ---- Newer releases ----

static void check_newer(const format *file_format, byte_buffer valid, uint64_t offset, const char *subject) {
    assert_result(read_changed(file_format, valid, offset, &(uint32_t){NEWER_VERSION}, sizeof(uint32_t)),
                  GSYS_ERR_VERSION);
    assert_contains(error.message, "from a newer gsys");
    assert_contains(error.message, subject);
}

static void raise_each_version(const format *file_format, byte_buffer valid) {
    section sections[MAX_SECTIONS];
    check_newer(file_format, valid, FORMAT_OFFSET, "format 1000");
    uint32_t count = list_sections(valid, sections, MAX_SECTIONS);
    for (uint32_t i = 0; i < count; i++) {
        // A section's contents follow its u32 version and its u64 size.
        uint64_t contents_offset = (uint64_t)(sections[i].bytes - valid.bytes);
        uint64_t version_offset = contents_offset - sizeof(uint64_t) - sizeof(uint32_t);
        check_newer(file_format, valid, version_offset, sections[i].kind);
    }
    assert_ok(file_format->read(file_format, valid));
}

TEST(a_newer_envelope_or_section_is_refused_by_name) {
    try_every_format(raise_each_version);
}

// An encounter's section ends with its triggers' version and contents.
TEST(newer_triggers_inside_a_mission_are_refused_by_name) {
    section mission[COUNT_OF(world.parts)], triggers;
    uint8_t bytes[4096];
    byte_buffer trigger_save = {bytes, 0};
    load_scene(&world, ENCOUNTER);
    byte_buffer saved = save_parts(world.parts, world.part_count);
    assert_ok(gsys_trigger_save(world.trigger, bytes, sizeof bytes, &trigger_save.size));
    list_sections(saved, mission, COUNT_OF(mission));
    list_sections(trigger_save, &triggers, 1);
    uint64_t offset =
        (uint64_t)(mission->bytes - saved.bytes) + mission->size - triggers.size - sizeof(uint32_t);
    check_newer(&(format){.read = read_snapshot}, saved, offset, "encounter");
    free(saved.bytes);
    world_finish(&world);
}

// Sets a byte of the SQLite file's header, whose numbers are big-endian. The refusal must leave the file
// alone.
static void check_sqlite_refuses(uint32_t offset, gsys_result expected, const char *cause) {
    char path[] = "/tmp/gsys-store-XXXXXX";
    gsys_sqlite *sqlite;
    byte_buffer file = read_kept("store.sqlite");
    file.bytes[offset] = 0x7F;
    write_scratch(path, file);
    gsys_sqlite_desc desc = {sizeof desc, .path = path};
    assert_result(gsys_sqlite_create(&desc, &sqlite, &error), expected);
    assert_contains(error.message, cause);
    assert_string_equal(error.source, path);
    uint64_t size;
    char *after = read_test_file(path, &size);
    require(after && size == file.size && memcmp(after, file.bytes, size) == 0);
    require(unlink(path) == 0);
    free(after);
    free(file.bytes);
}

TEST(a_newer_sqlite_store_is_refused_by_name) {
    check_sqlite_refuses(63, GSYS_ERR_VERSION, "from a newer gsys");
}

// ---- Huge sizes and counts ----

static void set_huge_sizes(const format *file_format, byte_buffer valid) {
    section first[MAX_SECTIONS];
    const uint64_t size = (uint64_t)5 << 30;
    list_sections(valid, first, MAX_SECTIONS);
    assert_result(read_changed(file_format, valid, SIZE_OFFSET, &size, sizeof size), GSYS_ERR_CORRUPT);
    assert_contains(error.message, "should have 5368709120");
    uint64_t section_size_offset = (uint64_t)(first->bytes - valid.bytes) - sizeof size;
    assert_result(read_changed(file_format, valid, section_size_offset, &size, sizeof size),
                  GSYS_ERR_CORRUPT);
    assert_contains(error.message, "ends too soon");
    assert_result(read_changed(file_format, valid, COUNT_OFFSET, &(uint32_t){UINT32_MAX}, 4),
                  GSYS_ERR_CORRUPT);
    assert_contains(error.message, "is damaged");
}

TEST(a_header_that_claims_gigabytes_is_refused_by_name) {
    try_every_format(set_huge_sizes);
    check_sqlite_refuses(28, GSYS_ERR_CORRUPT, "malformed"); // its number of pages
}

// Any four bytes may be a count. Where they are not, the file may still be valid. The lower count is
// within most stated limits.
static void set_a_huge_count_at_every_offset(const format *file_format, byte_buffer valid) {
    static const uint32_t huge_counts[] = {0x3FFFFFF0, 0x00F00000};
    for (uint64_t offset = SIZE_OFFSET + 8; offset + 12 <= valid.size; offset++) {
        for (uint32_t i = 0; i < COUNT_OF(huge_counts); i++) {
            gsys_result result =
                read_changed(file_format, valid, offset, &huge_counts[i], sizeof *huge_counts);
            bool is_explained = result != GSYS_ERR_MEMORY && error.result == result && error.message[0];
            if (result == GSYS_OK || is_explained) continue;
            fail_test(__FILE__, __LINE__, "%s, with %u at byte %d: %s", file_format->name, huge_counts[i],
                      (int)offset, gsys_result_text(result));
        }
    }
}

TEST(a_count_larger_than_the_data_allocates_nothing_large) {
    try_every_format(set_a_huge_count_at_every_offset);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_newer_envelope_or_section_is_refused_by_name),
        cmocka_unit_test(newer_triggers_inside_a_mission_are_refused_by_name),
        cmocka_unit_test(a_newer_sqlite_store_is_refused_by_name),
        cmocka_unit_test(a_header_that_claims_gigabytes_is_refused_by_name),
        cmocka_unit_test(a_count_larger_than_the_data_allocates_nothing_large),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
