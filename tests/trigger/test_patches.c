// Patches: loading a save, or hot reloading, after the triggers or their vocabulary have been edited.
#include "rig.h"

#include <stdio.h>

static void list_dropped(void *user, const char *part, const char *kind, const char *name) {
    (void)part;
    test_rig *rig = user;
    size_t used = strlen(rig->diagnostics);
    snprintf(rig->diagnostics + used, sizeof rig->diagnostics - used, "%s %s;", kind, name);
}

// Loads a snapshot of `from` into `to`, and lists what the load drops in the diagnostics of `to`.
static void load(test_rig *from, test_rig *to) {
    uint64_t size;
    uint8_t *bytes = save_instance(gsys_trigger_instance(from->trigger), &size);
    gsys_load_desc desc = {.size = sizeof desc, .dropped = list_dropped, .user = to};
    gsys_part part = {NULL, gsys_trigger_instance(to->trigger)};
    to->diagnostics[0] = 0;
    assert_ok_despite_failures(&to->host, part.instance,
                               gsys_snapshot_load(&part, 1, bytes, size, &desc, NULL));
    validate(part.instance);
    free(bytes);
}

// ---- Delays ----

// Runs the results `before`, which start delays, and then patches those results to `after`, both by a load
// and by a reload. An empty `transcript` means that the delay must be reported as dropped.
static void check_patch(const char *before, const char *after, const char *transcript) {
    char old[512], patched[512];
    test_rig rigs[2];
    snprintf(old, sizeof old, "{'t': {'on': 'hit', 'do': [%s]}}", before);
    snprintf(patched, sizeof patched, "{'t': {'on': 'hit', 'do': [%s]}}", after);
    rig_start_with(&rigs[0], old);
    rig_start_with(&rigs[1], patched);
    rig_hit(&rigs[0], 0, 0);
    load(&rigs[0], &rigs[1]);
    assert_string_equal(rigs[1].diagnostics, *transcript ? "" : "delay t;");
    assert_ok(rig_read(&rigs[0], patched));
    assert_string_equal(rigs[0].diagnostics, *transcript ? "" : "dropped a delay of the trigger \"t\"\n");
    for (test_rig *rig = rigs; rig < rigs + 2; rig++) {
        rig_wait(rig, 100);
        assert_transcript(rig, transcript);
        rig_finish(rig);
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

static gsys_result run_out_of_memory(void *user, const gsys_trigger_call *call) {
    (void)user, (void)call;
    return GSYS_ERR_MEMORY;
}

TEST(a_reload_reports_the_unfinished_results_that_it_drops) {
    test_rig rig;
    rig_start_with(&rig, "{'t': {'on': 'hit', 'do': ['host', {'say': 'old'}]}}");
    rig.action = run_out_of_memory;
    assert_result(gsys_bus_send(rig.bus, rig.hit, 0, 0, NULL, 0), GSYS_ERR_MEMORY);
    assert_ok(rig_read(&rig, "{'t': {'on': 'hit', 'do': [{'say': 'first'}, {'say': 'second'}]}}"));
    assert_string_equal(rig.diagnostics, "dropped the unfinished results of the trigger \"t\"\n");
    rig_wait(&rig, 1);
    assert_transcript(&rig, "");
    rig_finish(&rig);
}

// ---- The vocabulary ----

static const gsys_parameter gold = {GSYS_TYPE_INTEGER, .name = "gold"},
                            gems = {GSYS_TYPE_INTEGER, .name = "gems"},
                            luck = {GSYS_TYPE_INTEGER, .name = "luck"};

static gsys_bus_topic start_looting(test_rig *rig, const gsys_parameter *fields, uint32_t count,
                                    const char *text) {
    gsys_bus_topic topic;
    rig_start(rig, 1);
    gsys_trigger_kind kind = {sizeof kind, count, "looted", .parameters = fields};
    assert_ok(gsys_trigger_define_message(rig->trigger, &kind, &topic, NULL));
    assert_ok(rig_read(rig, text));
    return topic;
}

static void check_fields(const gsys_parameter *fields, uint32_t count, const char *transcript) {
    const char *text = "{'t': {'on': 'looted', 'do': {'delay': {'time': 5, 'do': {'note': "
                       "{'whole': '@gold', 'who': 1}}}}}}";
    test_rig old, next;
    gsys_bus_topic topic = start_looting(&old, (const gsys_parameter[]){gold, gems}, 2, text);
    start_looting(&next, fields, count, text);
    assert_ok(gsys_bus_send(old.bus, topic, 0, 0, (const int64_t[]){30, 4}, 16));
    load(&old, &next);
    assert_string_equal(next.diagnostics, *transcript ? "" : "delay t;");
    rig_wait(&next, 5);
    assert_transcript(&next, transcript);
    rig_finish(&old);
    rig_finish(&next);
}

TEST(a_waiting_message_keeps_its_fields_by_name) {
    check_fields((const gsys_parameter[]){gems, gold}, 2, "30 0.5 1 1 0;");
    check_fields((const gsys_parameter[]){luck, gems, gold}, 3, "30 0.5 1 1 0;");
    check_fields(&gold, 1, "30 0.5 1 1 0;");
    check_fields((const gsys_parameter[]){gold, luck}, 2, "");
}

static void check_choices(const char *choices, const char *dropped, const char *transcript) {
    const char *text = "{'stall': {'on': 'hit', 'do': 'host'},"
                       " 'cup': {'on': {'looted': 'cup'}, 'do': {'say': 'cup'}}, 'any': {'on': 'looted'}}";
    test_rig old, next;
    gsys_parameter item = {GSYS_TYPE_CHOICE, .name = "item", .choices = "cup|ring"};
    gsys_bus_topic topic = start_looting(&old, &item, 1, text);
    item.choices = choices;
    start_looting(&next, &item, 1, text);
    old.action = next.action = run_out_of_memory;
    assert_result(gsys_bus_send(old.bus, old.hit, 0, 0, NULL, 0), GSYS_ERR_MEMORY);
    assert_result(gsys_bus_send(old.bus, topic, 0, 0, &(int64_t){1}, 8), GSYS_ERR_MEMORY);
    assert_result(gsys_bus_send(old.bus, topic, 0, 0, &(int64_t){0}, 8), GSYS_ERR_MEMORY);
    load(&old, &next);
    assert_string_equal(next.diagnostics, dropped);
    assert_ok(gsys_trigger_remove(next.trigger, KEY("stall")));
    rig_wait(&next, 1);
    assert_transcript(&next, transcript);
    rig_finish(&old);
    rig_finish(&next);
}

TEST(a_waiting_message_keeps_its_choices_by_name) {
    check_choices("map|ring|cup", "", "cup;");
    check_choices("map|cup", "message looted;", "cup;");
}

TEST(keys_and_clocks_keep_their_meaning_when_others_are_added_removed_or_reordered) {
    test_rig old, next;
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
    assert_string_equal(next.diagnostics, "trigger c;");
    assert_contains(next.host.last_log, "clock 2, \"weeks\"");
    assert_true(rig_status(&next, "a").firings == 1 && rig_status(&next, "b").firings == 0 &&
                rig_status(&next, "new").firings == 0);
    assert_result(gsys_trigger_enable(next.trigger, KEY("c"), 1), GSYS_ERR_NOT_FOUND);
    assert_string_equal(gsys_trigger_clock_name(next.trigger, weeks), "weeks");
    assert_true(gsys_trigger_time(next.trigger, weeks) == 0 && gsys_trigger_time(next.trigger, days) == 2);
    assert_ok(gsys_trigger_advance(next.trigger, days, 1));
    rig_wait(&next, 1);
    assert_transcript(&next, "a;");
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
        cmocka_unit_test(a_waiting_message_keeps_its_choices_by_name),
        cmocka_unit_test(keys_and_clocks_keep_their_meaning_when_others_are_added_removed_or_reordered),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
