// Snapshots and checkpoints, on blobs and on a small module of names that need registered code.
#include "support/support.h"

#include "core/containers/names.h"
#include "core/serial/instance.h"

#include <stdio.h>

typedef struct name_table {
    gsys_instance base;
    gsys_names state;
    int commits, aborts;
} name_table;

static void write_table(const gsys_instance *instance, gsys_writer *writer) {
    const gsys_names *names = &((const name_table *)instance)->state;
    gsys_write_u32(writer, names->ids.live_count);
    for (uint32_t id = 0; id < names->entries.count; id++) {
        if (gsys_names_text(names, id)) gsys_write_string(writer, gsys_names_text(names, id));
    }
}

// Names that begin with "mod." represent code that is not registered.
static gsys_result prepare_table(gsys_instance *instance, void *staged, gsys_reader *reader) {
    for (uint32_t left = gsys_read_count(reader, sizeof(uint32_t)); left > 0; left--) {
        const char *name = gsys_read_string(reader);
        if (strncmp(name, "mod.", 4) == 0) {
            GSYS_TRY(gsys_read_missing(reader, "state", name));
        } else {
            GSYS_TRY(gsys_read_try(reader, gsys_names_add(&instance->env, staged, name, NULL)));
        }
    }
    return reader->result;
}

static void validate_table(const gsys_instance *instance) {
    gsys_names_validate(&((const name_table *)instance)->state);
}

static void count_commit(gsys_instance *instance) {
    ((name_table *)instance)->commits++;
}

static void count_abort(gsys_instance *instance, void *staged) {
    (void)staged;
    ((name_table *)instance)->aborts++;
}

static const gsys_module table_module = {
    .name = "labels",
    .version = 1,
    .size = sizeof(name_table),
    .state_offset = offsetof(name_table, state),
    .state_size = sizeof(gsys_names),
    .visit = gsys_names_visit,
    .write = write_table,
    .prepare = prepare_table,
    .commit = count_commit,
    .abort = count_abort,
    .validate = validate_table,
};

static test_host host;
static name_table *units;
static gsys_blob *game;
static gsys_part parts[2];
static uint8_t bytes[1024];
static uint64_t size;
static gsys_error error;

static void add_name(const char *name) {
    assert_ok(gsys_names_add(&units->base.env, &units->state, name, NULL));
}

static int set_up(void **unused) {
    (void)unused;
    test_host_start(&host);
    gsys_result result;
    units = gsys_instance_create(&table_module, &host.host, &result);
    assert_ok(gsys_blob_create(&(gsys_blob_desc){.size = sizeof(gsys_blob_desc), .host = &host.host}, &game));
    parts[0] = (gsys_part){"units", &units->base};
    parts[1] = (gsys_part){"game", gsys_blob_instance(game)};
    add_name("ada");
    assert_ok(gsys_blob_set(game, "score", 5, 3));
    return gsys_snapshot_save(parts, 2, bytes, sizeof bytes, &size);
}

static int tear_down(void **unused) {
    (void)unused;
    gsys_instance_destroy(&units->base);
    assert_ok(gsys_blob_destroy(game));
    test_host_finish(&host);
    return 0;
}

static void assert_load_fails(uint64_t length, gsys_result result, const char *message) {
    uint64_t before = gsys_snapshot_hash(parts, 2);
    gsys_load_desc desc = {.size = sizeof desc, .source = "slot1.sav"};
    assert_result(gsys_snapshot_load(parts, 2, bytes, length, &desc, &error), result);
    assert_contains(error.message, message);
    assert_string_equal(error.source, "slot1.sav");
    assert_int_equal(gsys_snapshot_hash(parts, 2), before);
}

TEST(the_serialized_layout_is_as_documented) {
    static const char expected[] = "GSYS\r\n\x1A\n"
                                   "\1\0\0\0"
                                   "\1\0\0\0"
                                   "\x4B\0\0\0\0\0\0\0"
                                   "\4\0\0\0blob\0"
                                   "\4\0\0\0game\0"
                                   "\1\0\0\0"
                                   "\x0D\0\0\0\0\0\0\0"
                                   "\3\0\0\0"
                                   "\5\0\0\0score";
    assert_ok(gsys_snapshot_save(&parts[1], 1, bytes, sizeof bytes, &size));
    uint64_t checksum = gsys_hash_bytes(expected, sizeof expected - 1, 0);
    assert_int_equal(size, sizeof expected - 1 + sizeof checksum);
    assert_memory_equal(bytes, expected, sizeof expected - 1);
    assert_memory_equal(bytes + size - sizeof checksum, &checksum, sizeof checksum);
}

TEST(a_set_is_restored_whole_or_not_at_all) {
    uint64_t saved = gsys_snapshot_hash(parts, 2);
    add_name("bo");
    assert_ok(gsys_blob_set(game, "a later score", 13, 4));
    uint64_t later = gsys_snapshot_hash(parts, 2);
    for (uint64_t nth = 1;; nth++) {
        test_host_fail_after(&host, nth);
        gsys_result result = gsys_snapshot_load(parts, 2, bytes, size, NULL, &error);
        if (result == GSYS_OK) break;
        require(result == GSYS_ERR_MEMORY && gsys_snapshot_hash(parts, 2) == later && units->commits == 0);
    }
    require(saved != later && gsys_snapshot_hash(parts, 2) == saved && units->commits == 1 &&
            units->aborts > 0);
    uint32_t version;
    assert_memory_equal(gsys_blob_get(game, &size, &version), "score", 5);
    require(size == 5 && version == 3);
}

TEST(one_part_can_be_loaded_alone) {
    add_name("bo");
    assert_ok(gsys_blob_set(game, NULL, 0, 0));
    assert_ok(gsys_instance_load(gsys_blob_instance(game), bytes, size, NULL));
    assert_memory_equal(gsys_blob_get(game, NULL, NULL), "score", 5);
    assert_int_equal(gsys_names_find(&units->state, "bo"), 1);
}

TEST(each_kind_of_bad_snapshot_is_named) {
    assert_load_fails(0, GSYS_ERR_CORRUPT, "the snapshot is empty");
    assert_load_fails(size - 1, GSYS_ERR_CORRUPT, "cut short");
    assert_load_fails(size + 1, GSYS_ERR_CORRUPT, "too long");
    parts[1].name = "world";
    assert_load_fails(size, GSYS_ERR_NOT_FOUND, "has no blob section named \"world\"");
    assert_int_equal(error.item, 1);
    bytes[24 + 11 + 10] = 9; // the first section's version
    assert_load_fails(size, GSYS_ERR_CORRUPT, "bad checksum");
    repair_checksum(bytes, size);
    assert_load_fails(size, GSYS_ERR_VERSION, "labels version 9, from a newer gsys");
    bytes[8] = 2;
    assert_load_fails(size, GSYS_ERR_VERSION, "format 2, from a newer gsys");
    bytes[4] = '\n';
    assert_load_fails(size, GSYS_ERR_CORRUPT, "copied as text");
    bytes[0] = '{';
    assert_load_fails(size, GSYS_ERR_CORRUPT, "is not gsys data");
}

TEST(damage_anywhere_is_refused) {
    add_name("bo");
    check_damaged_snapshots(&units->base, &units->base, NULL, NULL);
    check_damaged_snapshots(parts[1].instance, parts[1].instance, NULL, NULL);
}

static void list_dropped(void *user, const char *part, const char *kind, const char *name) {
    assert_result(gsys_blob_destroy(game), GSYS_ERR_BUSY);
    sprintf((char *)user + strlen(user), "%s %s %s;", part, kind, name);
}

TEST(a_lenient_load_lists_what_it_drops) {
    add_name("mod.fly");
    add_name("mod.swim");
    assert_ok(gsys_snapshot_save(parts, 2, bytes, sizeof bytes, &size));
    assert_load_fails(size, GSYS_ERR_NOT_FOUND, "section \"units\" needs the state \"mod.fly\"");
    char list[128] = "";
    gsys_load_desc desc = {
        .size = sizeof desc, .flags = GSYS_LOAD_LENIENT, .dropped = list_dropped, .user = list};
    assert_ok_despite_failures(&host, &units->base, gsys_snapshot_load(parts, 2, bytes, size, &desc, NULL));
    assert_string_equal(list, "units state mod.fly;units state mod.swim;");
    assert_int_equal(units->state.ids.live_count, 1);
}

TEST(bad_sets_and_small_buffers_are_refused) {
    uint64_t needed;
    for (uint64_t capacity = 0; capacity < size; capacity++) {
        bytes[capacity] = 0xAB;
        assert_result(gsys_snapshot_save(parts, 2, bytes, capacity, &needed), GSYS_ERR_CAPACITY);
        require(needed == size && bytes[capacity] == 0xAB);
    }
    units->base.busy = 1;
    assert_result(gsys_snapshot_save(parts, 2, NULL, 0, &needed), GSYS_ERR_BUSY);
    units->base.busy = 0;
    parts[1].name = "units";
    assert_result(gsys_snapshot_save(parts, 2, NULL, 0, &needed), GSYS_ERR_ARGUMENT);
    parts[1] = (gsys_part){"twice", &units->base};
    assert_result(gsys_snapshot_load(parts, 2, bytes, size, NULL, NULL), GSYS_ERR_ARGUMENT);
    assert_result(gsys_snapshot_save(NULL, 1, NULL, 0, &needed), GSYS_ERR_ARGUMENT);
    assert_result(gsys_snapshot_save(parts, UINT32_MAX, NULL, 0, &needed), GSYS_ERR_LIMIT);
    assert_result(gsys_blob_set(game, bytes, UINT64_MAX, 0), GSYS_ERR_LIMIT);
}

TEST(a_hash_is_the_xxh3_of_what_is_written_however_long) {
    static uint8_t large[8 + 10000] = {3, 0, 0, 0, 0x10, 0x27, 0, 0, 42};
    assert_ok(gsys_blob_set(game, large + 8, 10000, 3));
    assert_int_equal(hash_of(parts[1].instance), gsys_hash_bytes(large, sizeof large, 0));
}

TEST(a_checkpoint_rolls_back_again_and_again_without_allocating) {
    gsys_checkpoint *checkpoint;
    gsys_checkpoint_desc desc = {.size = sizeof desc, .host = &host.host};
    assert_ok(gsys_checkpoint_create(&desc, &checkpoint));
    assert_result(gsys_checkpoint_restore(checkpoint), GSYS_ERR_STATE);
    assert_ok_despite_failures(&host, NULL, gsys_checkpoint_take(checkpoint, parts, 2));
    uint64_t taken = gsys_snapshot_hash(parts, 2);
    for (int round = 0; round < 3; round++) {
        for (int i = 0; i < 50; i++) add_name((char[]){(char)('A' + i), 0});
        gsys_names_remove(&units->state, 0);
        assert_ok(gsys_blob_set(game, bytes, 100, 1));
        uint64_t allocations = host.allocations;
        assert_ok(gsys_checkpoint_restore(checkpoint));
        validate(&units->base);
        require(host.allocations == allocations && gsys_snapshot_hash(parts, 2) == taken);
    }
    require(units->commits == 3 && gsys_checkpoint_memory(checkpoint) > 0);

    gsys_visit_free(&units->base.env, gsys_names_visit, &units->state);
    assert_ok_despite_failures(&host, &units->base, gsys_checkpoint_restore(checkpoint));
    assert_int_equal(gsys_snapshot_hash(parts, 2), taken);

    assert_ok(gsys_snapshot_load(parts, 2, bytes, size, NULL, NULL));
    assert_result(gsys_checkpoint_restore(checkpoint), GSYS_ERR_STATE);
    assert_ok(gsys_checkpoint_destroy(checkpoint));
}

#define WITH_PARTS(test) cmocka_unit_test_setup_teardown(test, set_up, tear_down)

// Checkpoints are taken of changing sets of blobs, and both are destroyed in any order.
TEST(a_checkpoint_becomes_invalid_when_one_of_its_instances_is_destroyed) {
    enum {
        COUNT = 6
    };
    static const char *const names[COUNT] = {"a", "b", "c", "d", "e", "f"};
    gsys_blob *blobs[COUNT];
    gsys_checkpoint *checkpoints[COUNT];
    uint32_t members[COUNT] = {0}; // of each checkpoint that can be restored, a bit for each blob
    uint32_t restored = 0, refused = 0;
    gsys_random rng;
    gsys_random_seed(&rng, 1, 0);
    for (int i = 0; i < COUNT; i++) {
        assert_ok(gsys_blob_create(NULL, &blobs[i]));
        assert_ok(gsys_checkpoint_create(NULL, &checkpoints[i]));
    }
    for (int step = 0; step < 3000; step++) {
        uint32_t chosen = gsys_random_below(&rng, COUNT), action = gsys_random_below(&rng, 6);
        if (action == 0) {
            assert_ok(gsys_blob_destroy(blobs[chosen]));
            assert_ok(gsys_blob_create(NULL, &blobs[chosen])); // most often at the same address
            for (int i = 0; i < COUNT; i++) members[i] = members[i] >> chosen & 1 ? 0 : members[i];
        } else if (action == 1) {
            assert_ok(gsys_checkpoint_destroy(checkpoints[chosen]));
            assert_ok(gsys_checkpoint_create(NULL, &checkpoints[chosen]));
            members[chosen] = 0;
        } else {
            gsys_part set[COUNT];
            uint32_t count = 0;
            members[chosen] = 1 + gsys_random_below(&rng, (1 << COUNT) - 1);
            for (int i = 0; i < COUNT; i++) {
                if (members[chosen] >> i & 1)
                    set[count++] = (gsys_part){names[i], gsys_blob_instance(blobs[i])};
            }
            assert_ok(gsys_checkpoint_take(checkpoints[chosen], set, count));
        }
        for (int i = 0; i < COUNT; i++) {
            assert_result(gsys_checkpoint_restore(checkpoints[i]), members[i] ? GSYS_OK : GSYS_ERR_STATE);
            validate(gsys_blob_instance(blobs[i]));
            ++*(members[i] ? &restored : &refused);
        }
    }
    require(restored > 1000 && refused > 1000);
    for (int i = 0; i < COUNT; i++) {
        assert_ok(gsys_blob_destroy(blobs[i]));
        assert_ok(gsys_checkpoint_destroy(checkpoints[i]));
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        WITH_PARTS(the_serialized_layout_is_as_documented),
        WITH_PARTS(a_set_is_restored_whole_or_not_at_all),
        WITH_PARTS(one_part_can_be_loaded_alone),
        WITH_PARTS(each_kind_of_bad_snapshot_is_named),
        WITH_PARTS(damage_anywhere_is_refused),
        WITH_PARTS(a_lenient_load_lists_what_it_drops),
        WITH_PARTS(bad_sets_and_small_buffers_are_refused),
        WITH_PARTS(a_hash_is_the_xxh3_of_what_is_written_however_long),
        WITH_PARTS(a_checkpoint_rolls_back_again_and_again_without_allocating),

        cmocka_unit_test(a_checkpoint_becomes_invalid_when_one_of_its_instances_is_destroyed),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
