// Text past a limit is refused by name, and within a cap on memory: JSON, missions and brains.
#include "kept.h"

#include <stdio.h>

static test_world world;
static gsys_error error;
static char text[17 << 20];
static size_t length;

// Adds to the text. A ' stands for a ", a # for the number of the repeat, and a + for the next number.
static void repeat(uint32_t times, const char *part) {
    for (uint32_t i = 0; i < times; i++) {
        for (const char *cursor = part; *cursor; cursor++) {
            require(length + 16 < sizeof text);
            if (*cursor == '#' || *cursor == '+') {
                length += (size_t)snprintf(text + length, 16, "%u", i + (*cursor == '+'));
            } else {
                text[length++] = (char)(*cursor == '\'' ? '"' : *cursor);
            }
        }
    }
}

static void add(const char *part) {
    repeat(1, part);
}

static gsys_json_file take_text(void) {
    gsys_json_file file = {length, text, "large.json"};
    length = 0;
    return file;
}

static void check_limit(gsys_result result, const char *cause) {
    if (result != GSYS_ERR_LIMIT)
        fail_test(__FILE__, __LINE__, "no limit: %s", result ? error.message : "accepted");
    assert_contains(error.message, cause);
    assert_contains(error.source, "large.json");
    world_finish(&world);
}

static void check_json_is_refused(const char *cause) {
    gsys_json *json;
    gsys_json_file file = take_text();
    world_start(&world, MEMORY_CAP);
    gsys_json_desc desc = {sizeof desc, .host = &world.host, .source = file.source};
    check_limit(gsys_json_create(&desc, file.text, file.size, &json, &error), cause);
}

// Each prefab's file has the same text.
static gsys_result open_same_text(void *user, const char *path, const void **contents, uint64_t *size) {
    (void)path;
    *contents = ((const gsys_json_file *)user)->text;
    *size = ((const gsys_json_file *)user)->size;
    return GSYS_OK;
}

static void check_mission_is_refused(const char *cause) {
    gsys_json_file file = take_text();
    gsys_encounter_read_desc desc = {sizeof desc, .open = open_same_text, .user = &file};
    world_start(&world, MEMORY_CAP);
    open_encounter_without_mission(&world);
    check_limit(gsys_encounter_read_mission(world.encounter, &desc, &file, &error), cause);
}

static void check_brain_is_refused(const char *cause) {
    gsys_json_file file = take_text();
    world_start(&world, MEMORY_CAP);
    open_utility_without_brains(&world);
    check_limit(gsys_utility_read_brain(world.utility, NULL, &file, NULL, &error), cause);
}

TEST(deep_nesting_is_refused_by_each_reader) {
    void (*const readers[])(const char *) = {check_json_is_refused, check_mission_is_refused,
                                             check_brain_is_refused};
    for (uint32_t i = 0; i < COUNT_OF(readers); i++) {
        repeat(100000, i % 2 ? "[" : "{'a':");
        readers[i]("nest more than");
    }
}

TEST(too_much_json_is_refused) {
    length = sizeof text;
    check_json_is_refused("bytes");
    add("[");
    repeat(1 << 20, "0,");
    add("0]");
    check_json_is_refused("more than 1048576 values");
}

TEST(deep_groups_and_clauses_are_refused) {
    add("{");
    repeat(GSYS_ENCOUNTER_MAX_NESTING + 1, "'objects': {'g#': {'kind': 'group',");
    repeat(GSYS_ENCOUNTER_MAX_NESTING + 1, "}}");
    add("}");
    check_mission_is_refused("more than 16 deep");

    add("{'triggers': {'t': {'on': 'started', 'if':");
    repeat(GSYS_TRIGGER_MAX_DEPTH, "{'not':");
    add("{'chance': 1}");
    repeat(GSYS_TRIGGER_MAX_DEPTH + 3, "}");
    check_mission_is_refused("more than 32 deep");
}

// A file of two kilobytes expands to 4^14 objects.
TEST(prefabs_that_multiply_are_refused) {
    add("{'objects': {'top': {'prefab': 'p0'}}, 'prefabs': {");
    repeat(14, "'p#': {'objects': {'a': {'prefab': 'p+'}, 'b': {'prefab': 'p+'},"
               " 'c': {'prefab': 'p+'}, 'd': {'prefab': 'p+'}}},");
    add("'p14': {'objects': {'leaf': {'kind': 'counter'}}}}}");
    check_mission_is_refused("more than");
}

// Each use of the file is in a deeper folder, so no path comes twice.
TEST(prefab_files_that_never_end_are_refused) {
    add("{'objects': {'a': {'prefab': 'a/large.json'}, 'b': {'prefab': 'b/large.json'}}}");
    check_mission_is_refused("more than 16 deep");
}

TEST(parameters_that_double_are_refused) {
    add("{'parameters': {'p0': {'default': 'win'},");
    repeat(40, "'p+': {'default': ['$p#', '$p#']},");
    add("}, 'triggers': {'t': {'on': 'started', 'do': '$p40'}}}");
    check_mission_is_refused("more than 524288 values");
}

TEST(too_many_objects_are_refused) {
    add("{'objects': {");
    repeat(GSYS_ENCOUNTER_MAX_OBJECTS + 1, "'o#': {'kind': 'counter'},");
    add("}}");
    check_mission_is_refused("65536");
}

TEST(too_large_a_brain_is_refused) {
    add("{'name': 'a', 'actions': {");
    repeat(50000, "'a#': {},");
    add("}}");
    check_brain_is_refused("256");

    add("{'name': 'a', 'actions': {'a': {'considerations': {");
    repeat(50000, "'c#': {'input': 'fear'},");
    add("}}}}");
    check_brain_is_refused("32");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(deep_nesting_is_refused_by_each_reader),
        cmocka_unit_test(too_much_json_is_refused),
        cmocka_unit_test(deep_groups_and_clauses_are_refused),
        cmocka_unit_test(prefabs_that_multiply_are_refused),
        cmocka_unit_test(prefab_files_that_never_end_are_refused),
        cmocka_unit_test(parameters_that_double_are_refused),
        cmocka_unit_test(too_many_objects_are_refused),
        cmocka_unit_test(too_large_a_brain_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
