// A save, or a running instance, meets the next version of the triggers or of their vocabulary.
#include "rig.h"

#include <stdio.h>

static void list_dropped(void *user, const char *part, const char *kind, const char *name) {
    (void)part;
    rig *r = user;
    size_t used = strlen(r->findings);
    snprintf(r->findings + used, sizeof r->findings - used, "%s %s;", kind, name);
}

// What it drops is in the findings of `to`.
static void load(rig *from, rig *to) {
    uint64_t size;
    uint8_t *bytes = save_instance(gsys_trigger_instance(from->trigger), &size);
    gsys_load_desc desc = {.size = sizeof desc, .dropped = list_dropped, .user = to};
    gsys_part part = {NULL, gsys_trigger_instance(to->trigger)};
    to->findings[0] = 0;
    assert_ok_despite_failures(&to->host, part.instance,
                               gsys_snapshot_load(&part, 1, bytes, size, &desc, NULL));
    free(bytes);
}

// ---- Delays ----

// Starts the delays among the results `before`, and patches those to `after`, by a load and by a reload.
// An empty story stands for a delay that is reported as dropped.
static void check_patch(const char *before, const char *after, const char *story) {
    char old[512], patched[512];
    rig rigs[2];
    snprintf(old, sizeof old, "{'t': {'on': 'hit', 'do': [%s]}}", before);
    snprintf(patched, sizeof patched, "{'t': {'on': 'hit', 'do': [%s]}}", after);
    rig_play(&rigs[0], old);
    rig_play(&rigs[1], patched);
    rig_hit(&rigs[0], 0, 0);
    load(&rigs[0], &rigs[1]);
    assert_string_equal(rigs[1].findings, *story ? "" : "delay t;");
    assert_ok(rig_read(&rigs[0], patched));
    assert_string_equal(rigs[0].findings, *story ? "" : "dropped a delay of the trigger \"t\"\n");
    for (rig *r = rigs; r < rigs + 2; r++) {
        rig_wait(r, 100);
        assert_story(r, story);
        rig_finish(r);
    }
}

#define DELAY(line) "{'delay': {'time': 5, 'do': {'say': '" line "'}}}"
#define NAMED(name, line) "{'delay': {'time': 5, 'name': '" name "', 'do': {'say': '" line "'}}}"
#define NEVER(result) "{'if': {'test': {'flag': 0}, 'then': " result "}}"

TEST(a_delay_runs_its_own_results_wherever_a_patch_moves_it) {
    check_patch(DELAY("win"), DELAY("hint") "," DELAY("win"), "win;");
    check_patch(NEVER(DELAY("hint")) "," DELAY("win"), DELAY("win"), "win;");
    check_patch(DELAY("a") "," DELAY("b"), DELAY("b") "," DELAY("a"), "a;b;");
    check_patch(DELAY("win"), "{'twice': {'DELAY': {'do': {'SAY': 'win'}, 'time': 90}}}", "win;");
    check_patch("{'delay': {'time': 1, 'do': " DELAY("win") "}}",
                DELAY("hint") ", {'delay': {'time': 1, 'do': " DELAY("win") "}}", "win;");
}

TEST(a_delay_whose_results_are_gone_is_reported_as_dropped) {
    check_patch(DELAY("win"), DELAY("lose"), "");
    check_patch("{'delay': {'time': 5, 'do': {'note': 1}}}", "{'delay': {'time': 5, 'do': {'note': 2}}}", "");
    check_patch(NAMED("a", "win"), NAMED("b", "lose"), "");
}

TEST(a_named_delay_follows_edits_to_its_results_unless_it_shares_the_name) {
    check_patch(NAMED("n", "old"), DELAY("old") "," NAMED("n", "new"), "new;");
    check_patch(NAMED("n", "win"), NAMED("n", "hint") "," NAMED("n", "win"), "win;");
    check_patch(NAMED("n", "win"), NAMED("n", "hint") "," NAMED("n", "lose"), "");
    check_patch(NAMED("n", "win") "," NEVER(NAMED("n", "lose")), NAMED("n", "lose"), "");
}

static gsys_result lack_memory(void *user, const gsys_trigger_call *call) {
    (void)user, (void)call;
    return GSYS_ERR_MEMORY;
}

TEST(a_reload_reports_the_unfinished_results_that_it_drops) {
    rig r;
    rig_play(&r, "{'t': {'on': 'hit', 'do': ['host', {'say': 'old'}]}}");
    r.action = lack_memory;
    assert_result(gsys_bus_send(r.bus, r.hit, 0, 0, NULL, 0), GSYS_ERR_MEMORY);
    assert_ok(rig_read(&r, "{'t': {'on': 'hit', 'do': [{'say': 'first'}, {'say': 'second'}]}}"));
    assert_string_equal(r.findings, "dropped the unfinished results of the trigger \"t\"\n");
    rig_wait(&r, 1);
    assert_story(&r, "");
    rig_finish(&r);
}

// ---- The vocabulary ----

static const gsys_parameter gold = {GSYS_TYPE_INTEGER, .name = "gold"},
                            gems = {GSYS_TYPE_INTEGER, .name = "gems"},
                            luck = {GSYS_TYPE_INTEGER, .name = "luck"};

static gsys_bus_topic start_looting(rig *r, const gsys_parameter *fields, uint32_t count, const char *text) {
    gsys_bus_topic topic;
    rig_start(r, 1);
    gsys_trigger_kind kind = {sizeof kind, count, "looted", .parameters = fields};
    assert_ok(gsys_trigger_define_message(r->trigger, &kind, &topic, NULL));
    assert_ok(rig_read(r, text));
    return topic;
}

static void check_fields(const gsys_parameter *fields, uint32_t count, const char *story) {
    const char *text = "{'t': {'on': 'looted', 'do': {'delay': {'time': 5, 'do': {'note': "
                       "{'whole': '@gold', 'who': 1}}}}}}";
    rig old, next;
    gsys_bus_topic topic = start_looting(&old, (const gsys_parameter[]){gold, gems}, 2, text);
    start_looting(&next, fields, count, text);
    assert_ok(gsys_bus_send(old.bus, topic, 0, 0, (const int64_t[]){30, 4}, 16));
    load(&old, &next);
    assert_string_equal(next.findings, *story ? "" : "delay t;");
    rig_wait(&next, 5);
    assert_story(&next, story);
    rig_finish(&old);
    rig_finish(&next);
}

TEST(a_waiting_message_keeps_its_fields_by_name) {
    check_fields((const gsys_parameter[]){gems, gold}, 2, "30 0.5 1 1 0;");
    check_fields((const gsys_parameter[]){luck, gems, gold}, 3, "30 0.5 1 1 0;");
    check_fields(&gold, 1, "30 0.5 1 1 0;");
    check_fields((const gsys_parameter[]){gold, luck}, 2, "");
}

static void check_choices(const char *choices, const char *dropped, const char *story) {
    const char *text = "{'stall': {'on': 'hit', 'do': 'host'},"
                       " 'cup': {'on': {'looted': 'cup'}, 'do': {'say': 'cup'}}, 'any': {'on': 'looted'}}";
    rig old, next;
    gsys_parameter item = {GSYS_TYPE_CHOICE, .name = "item", .choices = "cup|ring"};
    gsys_bus_topic topic = start_looting(&old, &item, 1, text);
    item.choices = choices;
    start_looting(&next, &item, 1, text);
    old.action = next.action = lack_memory;
    assert_result(gsys_bus_send(old.bus, old.hit, 0, 0, NULL, 0), GSYS_ERR_MEMORY);
    assert_result(gsys_bus_send(old.bus, topic, 0, 0, &(int64_t){1}, 8), GSYS_ERR_MEMORY);
    assert_result(gsys_bus_send(old.bus, topic, 0, 0, &(int64_t){0}, 8), GSYS_ERR_MEMORY);
    load(&old, &next);
    assert_string_equal(next.findings, dropped);
    assert_ok(gsys_trigger_remove(next.trigger, KEY("stall")));
    rig_wait(&next, 1);
    assert_story(&next, story);
    rig_finish(&old);
    rig_finish(&next);
}

TEST(a_waiting_message_keeps_its_choices_by_word) {
    check_choices("map|ring|cup", "", "cup;");
    check_choices("map|cup", "message looted;", "cup;");
}

TEST(keys_and_clocks_name_the_same_things_in_a_version_with_more_fewer_and_others_first) {
    rig old, next;
    gsys_trigger_clock days, weeks;
    rig_start(&old, 1);
    rig_start(&next, 1);
    assert_ok(gsys_trigger_define_clock(old.trigger, "days", &days));
    assert_ok(rig_read(
        &old, "{'a': {'on': {'hit': 1}, 'do': {'delay': {'time': 3, 'clock': 'days', 'do': {'say': 'a'}}}},"
              " 'b': {'on': {'hit': 2}}, 'c': {'on': 'hit'}}"));
    rig_hit(&old, 1, 0);
    assert_ok(gsys_trigger_advance(old.trigger, days, 2));

    assert_ok(gsys_trigger_define_clock(next.trigger, "weeks", &weeks));
    assert_ok(gsys_trigger_define_clock(next.trigger, "days", &days));
    assert_ok(rig_read(
        &next,
        "{'new': {'on': 'hit'}, 'b': {'on': {'hit': 2}},"
        " 'a': {'on': {'hit': 1}, 'do': {'delay': {'time': 3, 'clock': 'days', 'do': {'say': 'a'}}}}}"));
    load(&old, &next);
    assert_string_equal(next.findings, "trigger c;");
    assert_contains(next.host.last_log, "clock 2, \"weeks\"");
    assert_true(rig_status(&next, "a").firings == 1 && rig_status(&next, "b").firings == 0 &&
                rig_status(&next, "new").firings == 0);
    assert_result(gsys_trigger_enable(next.trigger, KEY("c"), 1), GSYS_ERR_NOT_FOUND);
    assert_string_equal(gsys_trigger_clock_name(next.trigger, weeks), "weeks");
    assert_true(gsys_trigger_time(next.trigger, weeks) == 0 && gsys_trigger_time(next.trigger, days) == 2);
    assert_ok(gsys_trigger_advance(next.trigger, days, 1));
    rig_wait(&next, 1);
    assert_story(&next, "a;");
    rig_finish(&old);
    rig_finish(&next);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_delay_runs_its_own_results_wherever_a_patch_moves_it),
        cmocka_unit_test(a_delay_whose_results_are_gone_is_reported_as_dropped),
        cmocka_unit_test(a_named_delay_follows_edits_to_its_results_unless_it_shares_the_name),
        cmocka_unit_test(a_reload_reports_the_unfinished_results_that_it_drops),
        cmocka_unit_test(a_waiting_message_keeps_its_fields_by_name),
        cmocka_unit_test(a_waiting_message_keeps_its_choices_by_word),
        cmocka_unit_test(keys_and_clocks_name_the_same_things_in_a_version_with_more_fewer_and_others_first),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
