// The index's and the encounter's kept files, as a later version of the game loads them.
#include "kept.h"

#define KEY gsys_hash_name

// The handle that version 1 gave to the first tag or watch in a slot.
#define OLD_HANDLE(slot) ((uint64_t)1 << 32 | (slot))

static test_world world;

static void load_parts(const char *name, const gsys_part *parts, uint32_t count) {
    byte_buffer file = read_kept(name);
    assert_ok(gsys_snapshot_load(parts, count, file.bytes, file.size, NULL, NULL));
    free(file.bytes);
}

static gsys_index_watch add_watch(uint32_t all_count, uint32_t other_count) {
    const gsys_tag tags[] = {KEY("hurt"), KEY("unit.*"), KEY("unit.foot")};
    gsys_index_query query = {sizeof query, all_count, other_count, other_count, tags, tags + 1, tags + 2};
    gsys_index_watch watch;
    assert_ok(gsys_index_add_watch(world.index, &query, &watch));
    return watch;
}

static uint32_t count_events_of(gsys_index_watch watch) {
    gsys_span events;
    uint32_t count = 0;
    assert_ok(gsys_index_events(world.index, &events));
    for (uint32_t i = 0; i < events.count; i++)
        count += GSYS_SPAN_AT(gsys_index_event, events, i)->watch == watch;
    return count;
}

static void check_old_tags(void) {
    const char *const names[] = {"unit.foot", "unit.air", "hurt", "unit.*"};
    for (uint32_t i = 0; i < COUNT_OF(names); i++)
        assert_string_equal(gsys_index_tag_name(world.index, OLD_HANDLE(i)), names[i]);
    assert_null(gsys_index_tag_name(world.index, OLD_HANDLE(4)));
    gsys_index_query query = {sizeof query, .all_count = 1, .all = &(gsys_tag){OLD_HANDLE(2)}};
    gsys_object first;
    assert_ok(gsys_index_first(world.index, &query, &first));
    require(gsys_index_id(world.index, first) == 101 && gsys_index_has(world.index, first, OLD_HANDLE(2)));
    assert_ok(gsys_index_untag(world.index, first, OLD_HANDLE(2)));
    assert_false(gsys_index_has(world.index, first, KEY("hurt")));
}

TEST(the_handles_of_tags_and_watches_from_version_1_stay_valid) {
    const char *const names[] = {"burning", "hurt", "unit.*", "unit.foot"};
    gsys_tag defined_tags[COUNT_OF(names)];
    world_start(&world, MEMORY_CAP);
    assert_ok(
        gsys_index_create(&(gsys_index_desc){sizeof(gsys_index_desc), .host = &world.host}, &world.index));
    for (uint32_t i = 0; i < COUNT_OF(names); i++)
        assert_ok(gsys_index_define_tag(world.index, names[i], &defined_tags[i]));
    gsys_index_watch added = add_watch(0, 0), same = add_watch(1, 1);
    load_parts("world.snapshot", &(gsys_part){"index", gsys_index_instance(world.index)}, 1);
    for (uint32_t i = 0; i < COUNT_OF(names); i++)
        assert_string_equal(gsys_index_tag_name(world.index, defined_tags[i]), names[i]);
    require(gsys_index_member_count(world.index, defined_tags[0]) == 0 &&
            gsys_index_member_count(world.index, defined_tags[1]) == 4);

    assert_int_equal(count_events_of(same), 2);
    assert_ok(gsys_index_update(world.index, SAVED_AT + 1));
    require(count_events_of(same) == 2 && count_events_of(added) == ENTITY_COUNT - 1);
    assert_ok(gsys_index_remove_watch(world.index, OLD_HANDLE(0)));
    assert_result(gsys_index_remove_watch(world.index, same), GSYS_ERR_STALE_HANDLE);
    check_old_tags();
    world_finish(&world);
}

TEST(an_index_of_version_2_keeps_its_watches_and_the_handles_of_version_1) {
    open_scene(&world, INDEX);
    gsys_index_watch removed = add_watch(0, 0), kept = add_watch(1, 0);
    load_parts("index-2.snapshot", world.parts, 1);
    require(count_events_of(OLD_HANDLE(0)) == 2 && count_events_of(kept) == 4);
    assert_result(gsys_index_remove_watch(world.index, removed), GSYS_ERR_STALE_HANDLE);
    check_old_tags();
    assert_ok(gsys_index_update(world.index, SAVED_AT + 2));
    require(count_events_of(OLD_HANDLE(0)) == 1 && count_events_of(kept) == 1);
    world_finish(&world);
}

static void check_only_event(uint32_t kind) {
    gsys_span events;
    assert_ok(gsys_encounter_events(world.encounter, &events));
    assert_int_equal(events.count, 1);
    assert_int_equal(GSYS_SPAN_AT(gsys_encounter_event, events, 0)->kind, kind);
}

TEST(an_encounter_of_version_2_keeps_its_events_its_stall_and_a_removal) {
    gsys_encounter_object_status hold = {.size = sizeof hold};
    open_scene(&world, ENCOUNTER);
    load_parts("encounter-2.snapshot", (gsys_part[]){world.parts[0], world.parts[2]}, 2);
    check_only_event(GSYS_ENCOUNTER_EVENT_STALLED);
    assert_ok(gsys_encounter_object_info(world.encounter, KEY("hold"), &hold));
    require(hold.status == GSYS_ENCOUNTER_ACTIVE && hold.missing == 1);
    assert_ok(gsys_encounter_update(world.encounter, SAVED_AT + 3, NULL));
    check_only_event(GSYS_ENCOUNTER_EVENT_REMOVED);
    world_finish(&world);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_handles_of_tags_and_watches_from_version_1_stay_valid),
        cmocka_unit_test(an_index_of_version_2_keeps_its_watches_and_the_handles_of_version_1),
        cmocka_unit_test(an_encounter_of_version_2_keeps_its_events_its_stall_and_a_removal),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
