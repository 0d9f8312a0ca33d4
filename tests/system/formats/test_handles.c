// The index's and the encounter's kept files, as a later version of the game loads them.
#include "kept.h"

#define KEY gsys_hash_name

// The handle that version 1 gave to the first tag or watch in a slot.
#define OLD_HANDLE(slot) ((uint64_t)1 << 32 | (slot))

static world w;

static void load_parts(const char *name, const gsys_part *parts, uint32_t count) {
    byte_buffer file = read_kept(name);
    assert_ok(gsys_snapshot_load(parts, count, file.bytes, file.size, NULL, NULL));
    free(file.bytes);
}

static gsys_index_watch add_watch(uint32_t all_count, uint32_t other_count) {
    const gsys_tag tags[] = {KEY("hurt"), KEY("unit.*"), KEY("unit.foot")};
    gsys_index_query query = {sizeof query, all_count, other_count, other_count, tags, tags + 1, tags + 2};
    gsys_index_watch watch;
    assert_ok(gsys_index_add_watch(w.index, &query, &watch));
    return watch;
}

static uint32_t events_of(gsys_index_watch watch) {
    gsys_span events;
    uint32_t count = 0;
    assert_ok(gsys_index_events(w.index, &events));
    for (uint32_t i = 0; i < events.count; i++)
        count += GSYS_SPAN_AT(gsys_index_event, events, i)->watch == watch;
    return count;
}

static void check_old_tags(void) {
    const char *const names[] = {"unit.foot", "unit.air", "hurt", "unit.*"};
    for (uint32_t i = 0; i < COUNT_OF(names); i++)
        assert_string_equal(gsys_index_tag_name(w.index, OLD_HANDLE(i)), names[i]);
    assert_null(gsys_index_tag_name(w.index, OLD_HANDLE(4)));
    gsys_index_query query = {sizeof query, .all_count = 1, .all = &(gsys_tag){OLD_HANDLE(2)}};
    gsys_object first;
    assert_ok(gsys_index_first(w.index, &query, &first));
    require(gsys_index_id(w.index, first) == 101 && gsys_index_has(w.index, first, OLD_HANDLE(2)));
    assert_ok(gsys_index_untag(w.index, first, OLD_HANDLE(2)));
    assert_false(gsys_index_has(w.index, first, KEY("hurt")));
}

TEST(tags_and_watches_that_were_held_or_stored_in_version_1_all_stay_good) {
    const char *const names[] = {"burning", "hurt", "unit.*", "unit.foot"};
    gsys_tag held[COUNT_OF(names)];
    world_start(&w, CAP);
    assert_ok(gsys_index_create(&(gsys_index_desc){sizeof(gsys_index_desc), .host = &w.host}, &w.index));
    for (uint32_t i = 0; i < COUNT_OF(names); i++)
        assert_ok(gsys_index_define_tag(w.index, names[i], &held[i]));
    gsys_index_watch added = add_watch(0, 0), same = add_watch(1, 1);
    load_parts("world.snapshot", &(gsys_part){"index", gsys_index_instance(w.index)}, 1);
    for (uint32_t i = 0; i < COUNT_OF(names); i++)
        assert_string_equal(gsys_index_tag_name(w.index, held[i]), names[i]);
    require(gsys_index_member_count(w.index, held[0]) == 0 && gsys_index_member_count(w.index, held[1]) == 4);

    assert_int_equal(events_of(same), 2);
    assert_ok(gsys_index_update(w.index, SAVED_AT + 1));
    require(events_of(same) == 2 && events_of(added) == CROWD - 1);
    assert_ok(gsys_index_remove_watch(w.index, OLD_HANDLE(0)));
    assert_result(gsys_index_remove_watch(w.index, same), GSYS_ERR_STALE_HANDLE);
    check_old_tags();
    world_finish(&w);
}

TEST(an_index_of_version_2_keeps_its_watches_and_the_handles_of_version_1) {
    open_scene(&w, INDEX);
    gsys_index_watch removed = add_watch(0, 0), kept = add_watch(1, 0);
    load_parts("index-2.snapshot", w.parts, 1);
    require(events_of(OLD_HANDLE(0)) == 2 && events_of(kept) == 4);
    assert_result(gsys_index_remove_watch(w.index, removed), GSYS_ERR_STALE_HANDLE);
    check_old_tags();
    assert_ok(gsys_index_update(w.index, SAVED_AT + 2));
    require(events_of(OLD_HANDLE(0)) == 1 && events_of(kept) == 1);
    world_finish(&w);
}

static void check_only_event(uint32_t kind) {
    gsys_span events;
    assert_ok(gsys_encounter_events(w.encounter, &events));
    assert_int_equal(events.count, 1);
    assert_int_equal(GSYS_SPAN_AT(gsys_encounter_event, events, 0)->kind, kind);
}

TEST(an_encounter_of_version_2_keeps_its_events_its_stall_and_a_removal) {
    gsys_encounter_object_status hold = {.size = sizeof hold};
    open_scene(&w, ENCOUNTER);
    load_parts("encounter-2.snapshot", (gsys_part[]){w.parts[0], w.parts[2]}, 2);
    check_only_event(GSYS_ENCOUNTER_EVENT_STALLED);
    assert_ok(gsys_encounter_object_info(w.encounter, KEY("hold"), &hold));
    require(hold.status == GSYS_ENCOUNTER_ACTIVE && hold.missing == 1);
    assert_ok(gsys_encounter_update(w.encounter, SAVED_AT + 3, NULL));
    check_only_event(GSYS_ENCOUNTER_EVENT_REMOVED);
    world_finish(&w);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(tags_and_watches_that_were_held_or_stored_in_version_1_all_stay_good),
        cmocka_unit_test(an_index_of_version_2_keeps_its_watches_and_the_handles_of_version_1),
        cmocka_unit_test(an_encounter_of_version_2_keeps_its_events_its_stall_and_a_removal),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
