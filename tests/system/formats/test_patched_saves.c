// The kept files of the bus and the triggers, as a later version of the game loads them.
#include "kept.h"

#include <stdio.h>

static test_world world;
static char dropped[256];

static void append_dropped(void *user, const char *part, const char *kind, const char *name) {
    (void)user, (void)part;
    snprintf(dropped + strlen(dropped), sizeof dropped - strlen(dropped), "%s %s;", kind, name);
}

static void load(const char *name) {
    byte_buffer file = read_kept(name);
    gsys_load_desc desc = {sizeof desc, .dropped = append_dropped};
    dropped[0] = 0;
    assert_ok(gsys_snapshot_load(world.parts, world.part_count, file.bytes, file.size, &desc, NULL));
    free(file.bytes);
}

// `text` with `insertion` after the first `marker` in it. It lasts until the next call.
static const char *patched(const char *text, const char *marker, const char *insertion) {
    static char out[2048];
    const char *found = strstr(text, marker);
    require(found);
    found += strlen(marker);
    require(snprintf(out, sizeof out, "%.*s%s%s", (int)(found - text), text, insertion, found) <
            (int)sizeof out);
    return out;
}

// The patch inserts a delay before the two that are waiting in the save.
static void load_with_one_more_delay(const char *name) {
    gsys_json *json;
    const char *text =
        patched(scene_triggers, "\"do\": [", "{\"delay\": {\"time\": 15, \"do\": {\"say\": 7}}},");
    open_scene(&world, TRIGGER);
    assert_ok(gsys_json_create(NULL, text, strlen(text), &json, NULL));
    assert_ok(gsys_trigger_read_triggers(world.trigger, NULL, gsys_json_root(json), NULL));
    assert_ok(gsys_json_destroy(json));
    load(name);
}

static void advance_past_delays(void) {
    assert_ok(gsys_trigger_advance(world.trigger, 1, 1));
    assert_ok(gsys_trigger_update(world.trigger, 100, NULL));
}

TEST(version_1_keeps_a_changed_triggers_named_delay_and_reports_its_unnamed_one) {
    load_with_one_more_delay("world.snapshot");
    advance_past_delays();
    assert_string_equal(dropped, "delay first;");
    assert_true(world.collected_count == 1 && world.collected[0] == 2);
    world_finish(&world);
}

TEST(version_2_keeps_both_delays_the_events_and_the_topics) {
    gsys_span events;
    load_with_one_more_delay("messages-2.snapshot");
    assert_string_equal(gsys_bus_topic_name(world.bus, 3), "unheard");
    uint32_t queued = gsys_bus_queued_count(world.bus);
    assert_ok(gsys_bus_merge(world.bus));
    assert_int_equal(gsys_bus_queued_count(world.bus), queued + 1);
    assert_ok(gsys_trigger_events(world.trigger, &events));
    require(events.count > 0);
    assert_int_equal(GSYS_SPAN_AT(gsys_trigger_event, events, 0)->key, gsys_hash_name("first"));
    advance_past_delays();
    assert_string_equal(dropped, "");
    assert_true(world.collected_count == 2 && world.collected[0] == 42 && world.collected[1] == 2);
    world_finish(&world);
}

// How often a new trigger on the success of "squad" fires in the first release's mission.
static uint64_t firings_of_new_trigger(bool renames_another) {
    char text[2048];
    gsys_trigger_status status = {.size = sizeof status};
    snprintf(text, sizeof text, "%s",
             patched(scene_mission, "\"triggers\": {", "\"new\": {\"on\": {\"succeeded\": \"squad\"}},"));
    const char *mission = renames_another ? patched(text, "\"squad\"}},  \"count", "ing") : text;
    world_start(&world, MEMORY_CAP);
    open_encounter_without_mission(&world);
    assert_ok(gsys_encounter_read_mission(world.encounter, NULL,
                                          &(gsys_json_file){strlen(mission), mission, NULL}, NULL));
    load("world.snapshot");
    for (uint32_t now = SAVED_AT + 1; now < SAVED_AT + 5; now++) {
        assert_ok(gsys_encounter_update(world.encounter, now, NULL));
        assert_ok(gsys_bus_update(world.bus, now, NULL));
    }
    assert_ok(gsys_trigger_info(world.trigger, gsys_hash_name("new"), &status));
    world_finish(&world);
    return status.firings;
}

TEST(a_new_trigger_catches_up_in_version_1_unless_any_fired_one_was_dropped) {
    assert_int_equal(firings_of_new_trigger(false), 1);
    assert_int_equal(firings_of_new_trigger(true), 0);
    assert_contains(dropped, "trigger count;");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(version_1_keeps_a_changed_triggers_named_delay_and_reports_its_unnamed_one),
        cmocka_unit_test(version_2_keeps_both_delays_the_events_and_the_topics),
        cmocka_unit_test(a_new_trigger_catches_up_in_version_1_unless_any_fired_one_was_dropped),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
