// Exporting objects as a parcel, and importing them into another index. Each test fills `world`, exports from
// it, and replaces it with an empty index.
#include "world.h"

#include "support/damage.h"

#include <stdio.h>

enum {
    MAX_OBJECTS = 6000
};

// The latest export, and what its import gave.
static struct {
    uint8_t bytes[MAX_OBJECTS * 80];
    uint64_t size;
    gsys_object objects[MAX_OBJECTS];
    uint32_t count;
    char left_behind[256];
} parcel;

static void start_again(void) {
    finish_world(NULL);
    start_world(NULL);
}

static void export_objects(const gsys_object *objects, uint32_t count) {
    uint64_t hash = gsys_index_hash(world), measured;
    assert_ok(gsys_index_export(world, objects, 0, count, NULL, 0, &measured, NULL));
    assert_ok(
        gsys_index_export(world, objects, 0, count, parcel.bytes, sizeof parcel.bytes, &parcel.size, NULL));
    require(parcel.size == measured && gsys_index_hash(world) == hash);
}

static void record_left_behind(void *user, const gsys_reference *reference) {
    (void)user;
    size_t length = strlen(parcel.left_behind);
    snprintf(parcel.left_behind + length, sizeof parcel.left_behind - length, "%u %s %s;", reference->item,
             reference->kind, reference->name);
    assert_result(gsys_index_destroy(world), GSYS_ERR_BUSY);
}

// `user` is not NULL for a lenient import.
static gsys_result import_parcel(void *user, const uint8_t *bytes, uint64_t size, gsys_error *error) {
    gsys_import_desc desc = {
        .size = sizeof desc, .flags = user ? GSYS_LOAD_LENIENT : 0, .left_behind = record_left_behind};
    parcel.left_behind[0] = 0;
    return gsys_index_import(world, bytes, size, &desc, parcel.objects, MAX_OBJECTS, &parcel.count, error);
}

static gsys_result import_latest(bool is_lenient, gsys_error *error) {
    return import_parcel(is_lenient ? &parcel : NULL, parcel.bytes, parcel.size, error);
}

// Exports an object with no name or tag, a named object with two tags, and an object with a third tag.
static void export_squad(void) {
    define("enemy.*");
    gsys_object objects[] = {add(UINT64_MAX, 0), add(7, define("enemy.air")), add(8, define("enemy.sea"))};
    assert_ok(gsys_index_tag(world, objects[1], define("cloaked")));
    assert_ok(gsys_index_set_name(world, objects[1], "R\xC3\xA9my"));
    add(9, define("unsent"));
    export_objects(objects, 3);
    start_again();
}

TEST(objects_keep_their_ids_names_and_tags_under_other_handles) {
    export_squad();
    gsys_tag cloaked = define("cloaked"), sea = define("enemy.sea"), air = define("enemy.air");
    gsys_tag flying = define("enemy.air.*"), enemies = define("enemy.*");
    assert_ok(gsys_index_remove(world, add(1, sea)));
    add(2, cloaked);
    watch(WITH(enemies));
    assert_ok(gsys_index_update(world, 0));
    assert_ok(import_latest(false, NULL));

    gsys_object named;
    gsys_tag tags[4];
    uint32_t total;
    require(parcel.count == 3 && gsys_index_id(world, parcel.objects[0]) == UINT64_MAX);
    assert_ok(gsys_index_find_object(world, "R\xC3\xA9my", &named));
    assert_ok(gsys_index_list_tags_of(world, named, tags, 4, &total));
    require(named == parcel.objects[1] && total == 2 && tags[0] == cloaked && tags[1] == air);
    require(gsys_index_has(world, named, flying) && gsys_index_has(world, parcel.objects[2], sea));
    require(!gsys_index_name(world, parcel.objects[2]) && count_of(WITH(cloaked)) == 2);
    assert_string_equal(update(), "+7 +8");
    assert_string_equal(parcel.left_behind, "");
}

TEST(a_missing_tag_fails_the_import_or_is_listed) {
    export_squad();
    gsys_tag air = define("enemy.air");
    uint64_t hash = gsys_index_hash(world);
    gsys_error error;
    assert_result(import_latest(false, &error), GSYS_ERR_NOT_FOUND);
    assert_contains(error.message, "\"cloaked\"");
    require(gsys_index_hash(world) == hash);
    assert_ok(import_latest(true, NULL));
    assert_string_equal(parcel.left_behind, "1 tag cloaked;2 tag enemy.sea;");
    require(gsys_index_has(world, parcel.objects[1], air) && gsys_index_name(world, parcel.objects[1]));
}

TEST(a_name_that_is_taken_fails_the_import_or_is_listed) {
    export_squad();
    define("enemy.air"), define("enemy.sea"), define("cloaked");
    assert_ok(import_latest(false, NULL));
    gsys_object first = parcel.objects[1], named;
    uint64_t hash = gsys_index_hash(world);
    gsys_error error;
    assert_result(import_latest(false, &error), GSYS_ERR_EXISTS);
    assert_contains(error.message, "R\xC3\xA9my");
    require(error.item == 1 && gsys_index_hash(world) == hash);
    assert_ok(import_latest(true, NULL));
    assert_string_equal(parcel.left_behind, "1 name R\xC3\xA9my;");
    assert_ok(gsys_index_find_object(world, "R\xC3\xA9my", &named));
    require(named == first && !gsys_index_name(world, parcel.objects[1]) && count_of(NULL) == 6);
}

TEST(an_object_with_a_thousand_tags_keeps_them_all) {
    gsys_object object = add(1, 0);
    define("squad.*");
    for (uint32_t i = 0; i < 1002; i++)
        assert_ok(gsys_index_tag(world, object, define_numbered("squad.", i)));
    assert_ok(gsys_index_remove_tag(world, define("squad.5")));
    assert_ok(gsys_index_untag(world, object, define("squad.6")));
    export_objects(&object, 1);
    start_again();
    for (uint32_t i = 1002; i--;) define_numbered("squad.", i);
    assert_ok(import_latest(false, NULL));
    for (uint32_t i = 0; i < 1002; i++) {
        require(gsys_index_has(world, parcel.objects[0], define_numbered("squad.", i)) == (i != 5 && i != 6));
    }
}

TEST(bad_arguments_are_refused) {
    gsys_object object = add(1, 0);
    gsys_error error;
    uint64_t size;
    assert_result(gsys_index_export(world, (gsys_object[]){object, 0}, 0, 2, NULL, 0, &size, &error),
                  GSYS_ERR_STALE_HANDLE);
    require(error.item == 1);
    assert_result(gsys_index_export(NULL, &object, 0, 1, NULL, 0, &size, NULL), GSYS_ERR_ARGUMENT);
    assert_result(gsys_index_import(NULL, "", 0, NULL, NULL, 0, &parcel.count, NULL), GSYS_ERR_ARGUMENT);
    export_objects(NULL, 0);
    assert_ok(import_latest(false, NULL));
    require(parcel.count == 0 && count_of(NULL) == 1);
}

// ---- Crowds ----

// More sets than the first layer of mask bits can serve. They range from a few members to most of the
// objects, and some are in families.
enum {
    TAGS = 80
};

static void define_all(gsys_tag tags[TAGS]) {
    define("a.*");
    for (uint32_t i = 0; i < TAGS; i++) tags[i] = define_numbered(i % 2 ? "a.b." : i % 4 ? "a." : "c", i);
    define("a.b.*");
}

// An object's tags and name depend only on its id.
static void add_crowd(const gsys_tag tags[TAGS], uint32_t first_id, uint32_t count, gsys_object *objects) {
    for (uint32_t id = first_id; id < first_id + count; id++) {
        gsys_random random;
        gsys_random_seed(&random, id, 0);
        gsys_object object = *objects++ = add(id, 0);
        for (uint32_t i = 0; i < 3; i++) {
            assert_ok(gsys_index_tag(world, object,
                                     tags[gsys_random_below(&random, 1 + gsys_random_below(&random, TAGS))]));
        }
        char name[16];
        snprintf(name, sizeof name, "unit %u", id);
        if (id % 50 == 0) assert_ok(gsys_index_set_name(world, object, name));
    }
}

static void start_with_residents(gsys_tag tags[TAGS], uint32_t residents) {
    start_again();
    define_all(tags);
    add_crowd(tags, 10000, residents, parcel.objects);
    for (uint32_t i = 0; i < residents; i += 40) assert_ok(gsys_index_remove(world, parcel.objects[i]));
    watch(WITH(tags[1]));
}

// Fails each allocation of an import in turn. The import must end in the same state as adding the objects one
// by one.
static void check_crowd(uint32_t residents, uint32_t count) {
    gsys_tag tags[TAGS];
    start_with_residents(tags, 0);
    add_crowd(tags, 0, count, parcel.objects);
    assert_ok_despite_failures(&host, gsys_index_instance(world),
                               gsys_index_export(world, parcel.objects, 0, count, parcel.bytes,
                                                 sizeof parcel.bytes, &parcel.size, NULL));
    start_with_residents(tags, residents);
    add_crowd(tags, 0, count, parcel.objects);
    update();
    uint64_t expected = gsys_index_hash(world);
    uint32_t family_size = gsys_index_member_count(world, define("a.*"));

    start_with_residents(tags, residents);
    assert_ok_despite_failures(&host, gsys_index_instance(world), import_latest(false, NULL));
    update();
    require(gsys_index_hash(world) == expected &&
            gsys_index_member_count(world, define("a.*")) == family_size);
    assert_ok(gsys_index_remove_many(world, parcel.objects, 0, count, NULL));
    reload();
}

TEST(a_crowd_is_imported_whole_despite_failed_allocations) {
    check_crowd(0, 40);
    check_crowd(300, 200);
    check_crowd(3000, 2500);
}

// ---- Damage ----

static void exercise(void *user) {
    (void)user;
    update();
    require(count_of(NULL) == 1 + parcel.count);
    assert_ok(gsys_index_remove_many(world, parcel.objects, 0, parcel.count, NULL));
    require(gsys_index_member_count(world, define("enemy.*")) == 1);
}

TEST(damaged_parcels_are_refused_or_harmless) {
    export_squad();
    gsys_tag enemies = define("enemy.*");
    define("enemy.sea"), define("cloaked");
    assert_ok(gsys_index_set_name(world, add(1, define("enemy.air")), "R\xC3\xA9mx"));
    watch(WITH(enemies));
    damage_trial trial = {gsys_index_instance(world), import_parcel, exercise, NULL};
    check_damaged_bytes(&trial, parcel.bytes, parcel.size);
    trial.user = &parcel;
    check_damaged_bytes(&trial, parcel.bytes, parcel.size);
}

TEST(a_parcel_that_names_a_family_is_corrupted) {
    gsys_object object = add(1, define("enemy.x"));
    export_objects(&object, 1);
    parcel.bytes[parcel.size - 10] = '*';
    repair_checksum(parcel.bytes, parcel.size);
    define("enemy.*");
    assert_result(import_latest(true, NULL), GSYS_ERR_CORRUPT);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        WORLD_TEST(objects_keep_their_ids_names_and_tags_under_other_handles),
        WORLD_TEST(a_missing_tag_fails_the_import_or_is_listed),
        WORLD_TEST(a_name_that_is_taken_fails_the_import_or_is_listed),
        WORLD_TEST(an_object_with_a_thousand_tags_keeps_them_all),
        WORLD_TEST(bad_arguments_are_refused),
        WORLD_TEST(a_crowd_is_imported_whole_despite_failed_allocations),
        WORLD_TEST(damaged_parcels_are_refused_or_harmless),
        WORLD_TEST(a_parcel_that_names_a_family_is_corrupted),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
